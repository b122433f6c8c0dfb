/* Compiled functions recurse on the C stack, where Python's recursion limit does not see them.
   Each begins with STACK_IS_FULL(), and so raises RecursionError where it would have crashed. */

#pragma once
#include <Python.h>
#include <stdint.h>

/* The usable part of the stack that was checked last. The GIL guards both. */
extern Py_LOCAL_SYMBOL uintptr_t saphir_stack_floor, saphir_stack_size;

Py_LOCAL_SYMBOL int saphir_examine_stack(uintptr_t here);

static inline int saphir_stack_is_full(void) {
    char mark;
    uintptr_t here = (uintptr_t)&mark;
    return here - saphir_stack_floor >= saphir_stack_size && saphir_examine_stack(here);
}
