/* The table of host memory that is present on the device, in the order of its addresses. */

#include "device.h"

#define KEPT_ALIGNMENT 16 /* A block is as well aligned on the device as on the host, up to this. */
#define SMALL 256 /* Such allocations are reused, as a driver takes long to make and free one. */

/* A pointer in a block, whose copy on the device points to the device's memory. */
typedef struct Attachment Attachment;
struct Attachment {
    char *pointer;
    long count;
    Attachment *next; /* In the order of their addresses. */
};

typedef struct Block Block;
struct Block {
    char *start, *end;
    char *base; /* The pointer through which it was mapped, which may lie outside. */
    char *allocation; /* Null for a resident variable, which stays whatever its references. */
    long shift; /* From a host address to the device's. */
    long references;
    long made, counted; /* The numbers of the directives that did so last. */
    Attachment *attachments;
    Block *next_spare;
};

static Driver *driver;
static Block **blocks, *spare_blocks;
static long block_count, block_room;

/* Returns the index of the first block that ends after an address. */
static long block_index(const char *address) {
    long low = 0, high = block_count;
    while (low < high) {
        long middle = (low + high) / 2;
        if (blocks[middle]->end > address) high = middle;
        else low = middle + 1;
    }
    return low;
}

/* Returns the first block that overlaps some bytes. An empty range counts as one byte. */
static Block *find_block(const char *start, long size) {
    long index = block_index(start);
    int overlaps = index < block_count && blocks[index]->start < start + (size ? size : 1);
    return overlaps ? blocks[index] : NULL;
}

/* A pointer belongs to a block also if it is just past it, or on the way from its base. */
static Block *find_pointee(const char *pointer) {
    Block *block = find_block(pointer, 0), *ending = NULL;
    for (long i = 0; !block && pointer && i < block_count; i++) {
        Block *other = blocks[i];
        if (other->base <= pointer && pointer < other->start) block = other;
        else if (other->end <= pointer && pointer <= other->base) block = other;
        else if (other->end == pointer) ending = other;
    }
    return block ? block : ending;
}

static Block *insert_block(Block *block, char *start, long size) {
    if (block_count == block_room) {
        block_room = 2 * block_room + 16;
        blocks = realloc(blocks, block_room * sizeof *blocks);
        if (!blocks) __saphir_fail("out of memory");
    }
    long index = block_index(start);
    memmove(blocks + index + 1, blocks + index, (block_count++ - index) * sizeof *blocks);
    block->base = block->start = start;
    block->end = start + size;
    return blocks[index] = block;
}

static int is_small(long size) { return size <= SMALL - 2 * KEPT_ALIGNMENT; }

static Block *new_block(char *start, long size) {
    Block *block = is_small(size) ? spare_blocks : NULL;
    if (block) {
        spare_blocks = block->next_spare;
    } else {
        block = __saphir_zeros(sizeof *block);
        /* The room behind is for a narrow atomic access, which touches its whole word. */
        block->allocation = driver->allocate(is_small(size) ? SMALL : size + 2 * KEPT_ALIGNMENT);
        if (!block->allocation)
            __saphir_fail("%s: the device has no room for %ld bytes", directive, size);
    }
    block->shift = (size_t)block->allocation + (size_t)start % KEPT_ALIGNMENT - (size_t)start;
    return insert_block(block, start, size);
}

static void delete_block(Block *block) {
    long index = block_index(block->start);
    memmove(blocks + index, blocks + index + 1, (--block_count - index) * sizeof *blocks);
    for (Attachment *next; block->attachments; block->attachments = next) {
        next = block->attachments->next;
        free(block->attachments);
    }
    if (is_small(block->end - block->start)) {
        block->next_spare = spare_blocks;
        spare_blocks = block;
    } else {
        driver->release(block->allocation);
        free(block);
    }
}

static char *on_device(Block *block, const char *host) {
    return (char *)((size_t)host + block->shift);
}

/* Copies what the block has of some bytes. Attached pointers keep their values on both sides. */
static void copy_block(Block *block, char *start, long size, int is_inward) {
    char *end = start + size < block->end ? start + size : block->end;
    if (start < block->start) start = block->start;
    for (Attachment *skipped = block->attachments; start < end; skipped = skipped->next) {
        char *stop = skipped && skipped->pointer < end ? skipped->pointer : end;
        char *copy = on_device(block, start);
        if (start < stop && is_inward) driver->copy_in(copy, start, stop - start);
        else if (start < stop) driver->copy_out(start, copy, stop - start);
        if (!skipped) break;
        if (start < skipped->pointer + sizeof(void *)) start = skipped->pointer + sizeof(void *);
    }
}

static Attachment **find_attachment(Block *holder, char *pointer) {
    Attachment **link = &holder->attachments;
    while (*link && (*link)->pointer < pointer) link = &(*link)->next;
    return link;
}

/* Gives the device's copy of a pointer a value of its own, if there is such a copy. */
static void attach(char *pointer, char *value) {
    Block *holder = find_block(pointer, 0);
    if (!holder) return;
    Attachment **link = find_attachment(holder, pointer);
    if (!*link || (*link)->pointer != pointer) {
        Attachment *attachment = __saphir_zeros(sizeof *attachment);
        *attachment = (Attachment){pointer, 0, *link};
        *link = attachment;
    }
    (*link)->count++;
    driver->copy_in(on_device(holder, pointer), &value, sizeof value);
}

static void detach(char *pointer, int is_for_good) {
    Block *holder = find_block(pointer, 0);
    if (!holder) return;
    Attachment **link = find_attachment(holder, pointer), *attachment = *link;
    if (!attachment || attachment->pointer != pointer) return;
    if (--attachment->count && !is_for_good) return;
    *link = attachment->next;
    free(attachment);
    driver->copy_in(on_device(holder, pointer), pointer, sizeof(void *));
}
