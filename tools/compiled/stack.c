/* The slow path of stack.h: another thread has come, or the stack is nearly full. */

#include "stack.h"

#include <pthread.h>

/* For what runs between two checks: Python's own frames, an import, a signal handler. */
#define RESERVE (128 * 1024)

uintptr_t saphir_stack_floor, saphir_stack_size;

static _Thread_local uintptr_t lowest, size;

static void find_stack(void) {
#ifdef __APPLE__
    size = pthread_get_stacksize_np(pthread_self());
    lowest = (uintptr_t)pthread_get_stackaddr_np(pthread_self()) - size;
#else
    pthread_attr_t attributes;
    void *address;
    size_t length;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    if (pthread_attr_getstack(&attributes, &address, &length) == 0) {
        lowest = (uintptr_t)address;
        size = length;
    }
    pthread_attr_destroy(&attributes);
#endif
}

int saphir_examine_stack(uintptr_t here) {
    if (size == 0)
        find_stack();
    if (size == 0) { /* Linux needs /proc to find the main thread's stack. */
        size = 8 * RESERVE;
        lowest = here - size + RESERVE;
    }
    uintptr_t reserve = size / 4 < RESERVE ? size / 4 : RESERVE;
    saphir_stack_floor = lowest + reserve;
    saphir_stack_size = size - reserve;
    if (here - lowest >= reserve) /* That includes a stack of the program's own making. */
        return 0;
    PyErr_SetString(PyExc_RecursionError, "the C stack is full");
    return 1;
}
