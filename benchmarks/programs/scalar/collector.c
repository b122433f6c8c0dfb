/* A copying garbage collector with tagged words, under a program that rebuilds trees. */
#include "../common.h"

enum { WORDS = 1 << 17, TREES = 48, ROUNDS = SCALED(90000), MOST_ROOTS = 256 };

/* An odd word is a number. An even one points at a header, which is followed by the fields. */
typedef uintptr_t Word;

typedef struct {
    Word *start, *free, *spare;
    Word roots[MOST_ROOTS];
    int root_count;
} Heap;

static Word number(uintptr_t n) {
    return n << 1 | 1;
}

static int is_number(Word word) {
    return word & 1;
}

static size_t length(Word object) {
    return *(Word *)object >> 1;
}

static Word *fields(Word object) {
    return (Word *)object + 1;
}

/* The header of an object that has moved is its new address. */
static Word forward(Heap *heap, Word word) {
    if (is_number(word))
        return word;
    Word *old = (Word *)word;
    if (is_number(*old)) {
        Word *copy = heap->free;
        size_t size = length(word) + 1;
        for (size_t i = 0; i < size; i++)
            copy[i] = old[i];
        heap->free += size;
        *old = (Word)copy;
    }
    return *old;
}

static void collect(Heap *heap) {
    Word *scan = heap->free = heap->spare;
    heap->spare = heap->start;
    heap->start = scan;
    for (int i = 0; i < heap->root_count; i++)
        heap->roots[i] = forward(heap, heap->roots[i]);
    for (; scan < heap->free; scan++)
        *scan = forward(heap, *scan);
    require(heap->free - heap->start < WORDS * 3 / 4, "the heap is full");
}

static void push(Heap *heap, Word word) {
    heap->roots[heap->root_count++] = word;
}

static Word pop(Heap *heap) {
    return heap->roots[--heap->root_count];
}

/* Makes an object of the last few roots. */
static Word gather(Heap *heap, size_t count) {
    if (heap->free + count + 1 > heap->start + WORDS)
        collect(heap);
    Word object = (Word)heap->free;
    *heap->free = number(count);
    heap->free += count + 1;
    while (count)
        fields(object)[--count] = pop(heap);
    return object;
}

static Word grow(Heap *heap, int depth) {
    if (depth == 0)
        return number(random_below(1000));
    size_t count = 2 + (depth & 1);
    for (size_t i = 0; i < count; i++)
        push(heap, grow(heap, depth - 1));
    return gather(heap, count);
}

static Word mirror(Heap *heap, Word tree) {
    if (is_number(tree))
        return tree + 2;
    int place = heap->root_count;
    size_t count = length(tree);
    push(heap, tree);
    for (size_t i = count; i > 0; i--)
        push(heap, mirror(heap, fields(heap->roots[place])[i - 1]));
    Word mirrored = gather(heap, count);
    pop(heap);
    return mirrored;
}

static uint64_t weigh(Word tree) {
    if (is_number(tree))
        return tree >> 1;
    uint64_t weight = 0;
    for (size_t i = 0; i < length(tree); i++)
        weight = 3 * weight + weigh(fields(tree)[i]);
    return weight;
}

int main(void) {
    Heap heap = {.spare = allocate(WORDS, sizeof(Word))};
    heap.start = heap.free = allocate(WORDS, sizeof(Word));
    for (int i = 0; i < TREES; i++)
        push(&heap, grow(&heap, 6));
    for (int round = 0; round < ROUNDS; round++) {
        int from = random_below(TREES), to = random_below(TREES);
        Word tree = round % 4 ? mirror(&heap, heap.roots[from]) : grow(&heap, 5 + round / 4 % 3);
        heap.roots[to] = tree;
        record(weigh(tree));
    }
    return report();
}
