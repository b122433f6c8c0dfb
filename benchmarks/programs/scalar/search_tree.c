/* Insertions, deletions and range queries in an AVL tree whose nodes come from malloc. */
#include "../common.h"

enum { KEYS = 30000, OPERATIONS = SCALED(800000) };

typedef struct Node {
    struct Node *child[2];
    int key, height;
} Node;

static int height(const Node *node) {
    return node ? node->height : 0;
}

static Node *measure(Node *node) {
    int left = height(node->child[0]), right = height(node->child[1]);
    node->height = 1 + (left > right ? left : right);
    return node;
}

static Node *raise_child(Node *node, int side) {
    Node *raised = node->child[side];
    node->child[side] = raised->child[!side];
    raised->child[!side] = measure(node);
    return measure(raised);
}

static Node *balance(Node *node) {
    int lean = height(node->child[1]) - height(node->child[0]);
    if (lean >= -1 && lean <= 1)
        return measure(node);
    int side = lean > 0;
    Node *heavy = node->child[side];
    if (height(heavy->child[!side]) > height(heavy->child[side]))
        node->child[side] = raise_child(heavy, !side);
    return raise_child(node, side);
}

static Node *insert(Node *node, int key) {
    if (!node) {
        node = allocate(1, sizeof *node);
        node->key = key;
    } else if (key != node->key) {
        int side = key > node->key;
        node->child[side] = insert(node->child[side], key);
    }
    return balance(node);
}

static Node *erase(Node *node, int key) {
    if (!node)
        return NULL;
    if (key != node->key) {
        int side = key > node->key;
        node->child[side] = erase(node->child[side], key);
    } else if (node->child[0] && node->child[1]) {
        const Node *successor = node->child[1];
        while (successor->child[0])
            successor = successor->child[0];
        node->key = successor->key;
        node->child[1] = erase(node->child[1], node->key);
    } else {
        Node *only = node->child[node->child[0] == NULL];
        free(node);
        return only;
    }
    return balance(node);
}

static long sum_between(const Node *node, int low, int high) {
    if (!node)
        return 0;
    if (node->key < low)
        return sum_between(node->child[1], low, high);
    if (node->key > high)
        return sum_between(node->child[0], low, high);
    long below = sum_between(node->child[0], low, high);
    return below + node->key + sum_between(node->child[1], low, high);
}

int main(void) {
    Node *root = NULL;
    for (int i = 0; i < OPERATIONS; i++) {
        root = insert(root, random_below(KEYS));
        root = erase(root, random_below(KEYS));
        int low = random_below(KEYS);
        record((uint64_t)sum_between(root, low, low + 20));
    }
    record((uint64_t)height(root));
    while (root)
        root = erase(root, root->key);
    return report();
}
