/* Decided by tail calls: recursion should become loops, and mutual recursion jumps. */
#include "../common.h"

enum { COUNT = 2000, ROUNDS = SCALED(250) };

struct node {
    struct node *next;
    long value;
};

static struct node nodes[COUNT];

__attribute__((noinline)) static long total(const struct node *list) {
    return list ? list->value + total(list->next) : 0;
}

__attribute__((noinline)) static unsigned divisor(unsigned a, unsigned b) {
    return b ? divisor(b, a % b) : a;
}

static long falling(const struct node *list, long last, long turns);

__attribute__((noinline)) static long rising(const struct node *list, long last, long turns) {
    if (!list)
        return turns;
    if (list->value < last)
        return falling(list->next, list->value, turns + 1);
    return rising(list->next, list->value, turns);
}

__attribute__((noinline)) static long falling(const struct node *list, long last, long turns) {
    if (!list)
        return turns;
    if (list->value > last)
        return rising(list->next, list->value, turns + 1);
    return falling(list->next, list->value, turns);
}

int main(void) {
    for (int i = 0; i < COUNT; i++) {
        nodes[i].next = i + 1 < COUNT ? &nodes[i + 1] : NULL;
        nodes[i].value = random_below(100000);
    }
    for (int round = 0; round < ROUNDS; round++) {
        long common = 0;
        for (int i = round; i < COUNT; i += 2)
            common += divisor(nodes[i].value, nodes[i - round].value);
        record(common);
        record(total(&nodes[round]));
        record(rising(&nodes[round], 0, 0));
    }
    return report();
}
