/* What the parts of the OpenMP run time share.

   Each executable and shared library carries a copy of the run time. All state is reached through
   the functions named __saphir_*, so the dynamic linker makes the copies share one pool. The omp_*
   functions are hidden, so that they never bind to another OpenMP library in the process. */

#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "system.h"

#define HIDDEN __attribute__((visibility("hidden")))

/* ir/parallel.py has the same numbers. */
enum { RUNTIME, STATIC, DYNAMIC, GUIDED, AUTO };

/* OpenMP's internal control variables. The threads of a team inherit them. */
typedef struct {
    int threads; /* 0 stands for all processors. */
    int thread_limit, most_active_levels, is_dynamic;
    int schedule, chunk;
    int device;
} Controls;

typedef struct Team Team;
typedef struct Thread Thread;

/* A thread's part in one team. Outside parallel loops, it is a team of its own, at level 0. */
struct Thread {
    int64_t first, end; /* The current range of iterations. Compiled code reads these two. */
    int64_t ranges_taken;
    Team *team;
    Thread *parent;
    int number, team_size, level, active_level;
    int has_turn, earlier_status;
    Controls controls;
};

typedef int Body(Thread *thread, void *record);

/* A lock is 0 when it is free. */
typedef int Lock;

int __saphir_run_parallel(Body *body, void *record, int threads, int schedule, int64_t chunk);
Thread *__saphir_thread(void);
void __saphir_lock(Lock *lock);
void __saphir_unlock(Lock *lock);
int __saphir_processors(void);

HIDDEN void __saphir_read_controls(Controls *controls);
HIDDEN int __saphir_threads_at_level(int level);
HIDDEN size_t __saphir_stack_size(void);
HIDDEN int __saphir_variable_is(const char *name, const char *word);
HIDDEN _Noreturn void __saphir_fail(const char *format, ...);
HIDDEN void *__saphir_zeros(size_t size);
