/* Walks random expression trees. Values are tagged unions, passed and returned by value. */
#include "../common.h"

enum { TREES = 24, ROUNDS = SCALED(25000), DEPTH = 7, VARIABLES = 8 };

typedef struct {
    int references, length;
    unsigned hash;
} Text;

typedef struct {
    union {
        int32_t integer;
        double real;
        Text *text;
    } as;
    enum { INTEGER, REAL, TEXT } tag;
} Value;

typedef struct Node {
    enum { CONSTANT, VARIABLE, ASSIGN, ADD, SUBTRACT, HALVE, LESS, CHOOSE, SEQUENCE } kind;
    int variable;
    Value constant;
    struct Node *operands[3];
} Node;

static Value integer(int32_t n) {
    return (Value){.as.integer = n, INTEGER};
}

static Value real(double x) {
    return (Value){.as.real = x, REAL};
}

static Value text(int length, unsigned hash) {
    Text *made = allocate(1, sizeof *made);
    *made = (Text){1, length, hash};
    return (Value){.as.text = made, TEXT};
}

static Value retain(Value value) {
    if (value.tag == TEXT)
        value.as.text->references++;
    return value;
}

static void release(Value value) {
    if (value.tag == TEXT && --value.as.text->references == 0)
        free(value.as.text);
}

static double to_real(Value value) {
    double x = value.tag == INTEGER ? value.as.integer
               : value.tag == REAL  ? value.as.real
                                    : value.as.text->length + value.as.text->hash % 4;
    release(value);
    return x;
}

static Value add(Value a, Value b) {
    if (a.tag == INTEGER && b.tag == INTEGER) {
        int64_t sum = (int64_t)a.as.integer + b.as.integer;
        return sum == (int32_t)sum ? integer((int32_t)sum) : real((double)sum);
    }
    if (a.tag != TEXT || b.tag != TEXT)
        return real(to_real(a) + to_real(b));
    Value joined = text((a.as.text->length + b.as.text->length) % 99,
                        31 * a.as.text->hash + b.as.text->hash);
    release(a);
    release(b);
    return joined;
}

static Value evaluate(const Node *node, Value *variables) {
    if (node->kind == CONSTANT)
        return retain(node->constant);
    if (node->kind == VARIABLE)
        return retain(variables[node->variable]);
    Value first = evaluate(node->operands[0], variables);
    switch (node->kind) {
    case ASSIGN:
        release(variables[node->variable]);
        return variables[node->variable] = retain(first);
    case ADD:
        return add(first, evaluate(node->operands[1], variables));
    case SUBTRACT:
        return real(to_real(first) - to_real(evaluate(node->operands[1], variables)));
    case HALVE:
        return first.tag == INTEGER ? integer(first.as.integer / 2) : real(to_real(first) / 2);
    case LESS:
        return integer(to_real(first) < to_real(evaluate(node->operands[1], variables)));
    case CHOOSE:
        return evaluate(node->operands[to_real(first) > 0 ? 1 : 2], variables);
    default:
        release(first);
        return evaluate(node->operands[1], variables);
    }
}

static Value random_value(void) {
    int choice = random_below(8), n = random_below(100);
    return choice == 0 ? text(n, n * n) : choice == 1 ? real(n / 8.0) : integer(n - 40);
}

static Node *random_tree(int depth) {
    Node *node = allocate(1, sizeof *node);
    node->kind = depth ? ASSIGN + random_below(SEQUENCE - VARIABLE) : random_below(ASSIGN);
    node->variable = random_below(VARIABLES);
    node->constant = random_value();
    for (int i = 0; depth && i < 2 + (node->kind == CHOOSE); i++)
        node->operands[i] = random_tree(depth - 1);
    return node;
}

int main(void) {
    Node *trees[TREES];
    Value variables[VARIABLES] = {0};
    for (int i = 0; i < TREES; i++)
        trees[i] = random_tree(DEPTH);
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < TREES; i++) {
            release(variables[i % VARIABLES]);
            variables[i % VARIABLES] = random_value();
            record_real(to_real(evaluate(trees[i], variables)));
        }
    return report();
}
