/* Decided by split-if: the results of inlined predicates should never be materialized. */
#include "../common.h"

enum { COUNT = 2048, ROUNDS = SCALED(700) };
enum verdict { ACCEPTED, TOO_SMALL, OUTSIDE, FORBIDDEN };

struct box {
    int left, top, width, height;
    unsigned flags;
};

static struct box boxes[COUNT];

static inline int is_small(const struct box *box) {
    return box->width < 4 || box->height < 4;
}

static inline int is_inside(const struct box *box, int limit) {
    return box->left + box->width <= limit && box->top + box->height <= limit;
}

static inline enum verdict judge(const struct box *box, int limit) {
    if (is_small(box))
        return TOO_SMALL;
    if (!is_inside(box, limit))
        return OUTSIDE;
    if (box->flags & 4)
        return FORBIDDEN;
    return ACCEPTED;
}

__attribute__((noinline)) static long survey(const struct box *box, int count, int limit) {
    long area = 0, faults = 0;
    for (const struct box *end = box + count; box < end; box++) {
        enum verdict verdict = judge(box, limit);
        if (verdict == ACCEPTED)
            area += box->width * box->height;
        else if (verdict == OUTSIDE)
            faults += box->left;
        else if (verdict == FORBIDDEN)
            faults ^= box->flags;
    }
    return area - faults;
}

int main(void) {
    for (int i = 0; i < COUNT; i++) {
        boxes[i].left = random_below(900);
        boxes[i].top = random_below(900);
        boxes[i].width = random_below(60);
        boxes[i].height = random_below(60);
        boxes[i].flags = random_bits();
    }
    for (int round = 0; round < ROUNDS; round++)
        record(survey(boxes + round % 2, COUNT - round % 3 - 1, 400 + round));
    return report();
}
