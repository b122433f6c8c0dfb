/* OpenMP's rules for `map`. One directive changes a block's count of references at most once. */

#include "device.h"

/* frontend/c/openmp/ writes these records, with the same numbers. */
enum { TO = 1, FROM = 2, ALWAYS = 4, DELETE = 8, IMPLICIT = 16 };

typedef struct {
    char *base; /* The variable, or the value of the pointer, from which the data is reached. */
    char *start;
    long size;
    char *pointer; /* Where that pointer lies, if the device may have a copy of it. */
    long kind;
    char *translated; /* What `base` is on the device. Entering sets it. */
} Map;

static long directive_number;

/* An implicit map of no bytes only asks where a pointer leads. */
static int is_question(Map *map) { return !map->size && map->kind & IMPLICIT; }

static Block *present_block(Map *map) {
    if (map->size < 0)
        __saphir_fail("%s: a section has a negative length or is not contiguous", directive);
    Block *block = is_question(map) ? NULL : find_block(map->start, map->size);
    if (!block) return NULL;
    long rest = map->start + map->size - block->end;
    if (block->start <= map->start && rest <= 0) return block;
    if (map->kind & IMPLICIT && (rest <= 0 || !find_block(block->end, rest))) return block;
    __saphir_fail("%s: only a part of these %ld bytes is on the device", directive, map->size);
}

/* Will a larger map of the same directive make a block that holds this one? */
static int lies_in_another(Map *map, Map *maps, long count) {
    for (Map *other = maps; other < maps + count; other++)
        if (other->size > map->size && other->start <= map->start &&
            map->start + map->size <= other->start + other->size && !present_block(other))
            return 1;
    return 0;
}

static void enter_maps(Map *maps, long count) {
    directive_number++;
    for (Map *map = maps; map < maps + count; map++) {
        if (!map->size || present_block(map) || lies_in_another(map, maps, count)) continue;
        Block *block = new_block(map->start, map->size);
        block->base = map->base;
        block->made = directive_number;
    }
    for (Map *map = maps; map < maps + count; map++) {
        Block *block = present_block(map);
        if (block) {
            if (block->counted != directive_number) block->references++;
            block->counted = directive_number;
            if (map->kind & TO && (block->made == directive_number || map->kind & ALWAYS))
                copy_block(block, map->start, map->size, 1);
        } else {
            block = find_pointee(map->start);
        }
        map->translated = block ? on_device(block, map->base) : map->base;
    }
    for (Map *map = maps; map < maps + count; map++)
        if (map->pointer) attach(map->pointer, map->translated);
}

static int is_unused(Block *block) { return block->allocation && !block->references; }

static void exit_maps(Map *maps, long count) {
    directive_number++;
    for (Map *map = maps; map < maps + count; map++) {
        Block *block = present_block(map);
        if (!block) continue;
        if (map->kind & DELETE) block->references = 0;
        else if (block->counted != directive_number) block->references--;
        block->counted = directive_number;
    }
    for (Map *map = maps; map < maps + count; map++) {
        Block *block = present_block(map);
        if (block && map->kind & FROM && (is_unused(block) || map->kind & ALWAYS))
            copy_block(block, map->start, map->size, 0);
    }
    for (Map *map = maps; map < maps + count; map++)
        if (map->pointer) detach(map->pointer, map->kind & DELETE);
    for (Map *map = maps; map < maps + count; map++) {
        Block *block = find_block(map->start, map->size);
        if (block && is_unused(block)) delete_block(block);
    }
}

static void update_maps(Map *maps, long count) {
    for (Map *map = maps; map < maps + count; map++) {
        Block *block = present_block(map);
        if (block) copy_block(block, map->start, map->size, map->kind & TO);
    }
}
