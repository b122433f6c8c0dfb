/* The omp_* functions that concern the host, and the lock of atomic updates. */

#include <limits.h>
#include <omp.h>

#include "runtime.h"

static Controls *controls(void) { return &__saphir_thread()->controls; }

HIDDEN int omp_get_thread_num(void) { return __saphir_thread()->number; }
HIDDEN int omp_get_num_threads(void) { return __saphir_thread()->team_size; }
HIDDEN int omp_get_num_procs(void) { return __saphir_processors(); }
HIDDEN int omp_get_thread_limit(void) { return controls()->thread_limit; }
HIDDEN void omp_set_num_threads(int count) { controls()->threads = count > 0 ? count : 1; }

HIDDEN int omp_get_max_threads(void) {
    return controls()->threads ? controls()->threads : __saphir_processors();
}

HIDDEN int omp_in_parallel(void) { return __saphir_thread()->active_level > 0; }
HIDDEN int omp_get_level(void) { return __saphir_thread()->level; }
HIDDEN int omp_get_active_level(void) { return __saphir_thread()->active_level; }

static Thread *ancestor(int level) {
    Thread *thread = __saphir_thread();
    while (thread && thread->level != level) thread = thread->parent;
    return thread;
}

HIDDEN int omp_get_ancestor_thread_num(int level) {
    return ancestor(level) ? ancestor(level)->number : -1;
}

HIDDEN int omp_get_team_size(int level) {
    return ancestor(level) ? ancestor(level)->team_size : -1;
}

HIDDEN void omp_set_dynamic(int is_on) { controls()->is_dynamic = is_on != 0; }
HIDDEN int omp_get_dynamic(void) { return controls()->is_dynamic; }
HIDDEN void omp_set_nested(int is_on) { controls()->most_active_levels = is_on ? INT_MAX : 1; }
HIDDEN int omp_get_nested(void) { return controls()->most_active_levels > 1; }
HIDDEN int omp_get_max_active_levels(void) { return controls()->most_active_levels; }

HIDDEN void omp_set_max_active_levels(int levels) {
    if (levels >= 0) controls()->most_active_levels = levels;
}

HIDDEN void omp_set_schedule(omp_sched_t kind, int chunk) {
    controls()->schedule = kind & ~omp_sched_monotonic;
    controls()->chunk = chunk > 0 ? chunk : 0;
}

HIDDEN void omp_get_schedule(omp_sched_t *kind, int *chunk) {
    *kind = controls()->schedule;
    *chunk = controls()->chunk ? controls()->chunk : *kind == DYNAMIC || *kind == GUIDED;
}

HIDDEN double omp_get_wtime(void) { return system_seconds(); }
HIDDEN double omp_get_wtick(void) { return system_tick(); }

/* On the host, a target loop has one team. */
HIDDEN int omp_is_initial_device(void) { return 1; }
HIDDEN int omp_get_team_num(void) { return 0; }
HIDDEN int omp_get_num_teams(void) { return 1; }
HIDDEN void omp_set_default_device(int number) { controls()->device = number; }
HIDDEN int omp_get_default_device(void) { return controls()->device; }

HIDDEN void omp_init_lock(omp_lock_t *lock) { lock->__state = 0; }
HIDDEN void omp_destroy_lock(omp_lock_t *lock) {}
HIDDEN void omp_set_lock(omp_lock_t *lock) { __saphir_lock(&lock->__state); }
HIDDEN void omp_unset_lock(omp_lock_t *lock) { __saphir_unlock(&lock->__state); }

static int try_lock(Lock *lock) {
    int expected = 0;
    return __atomic_compare_exchange_n(lock, &expected, 1, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

HIDDEN int omp_test_lock(omp_lock_t *lock) { return try_lock(&lock->__state); }

HIDDEN void omp_init_nest_lock(omp_nest_lock_t *lock) { *lock = (omp_nest_lock_t){0}; }
HIDDEN void omp_destroy_nest_lock(omp_nest_lock_t *lock) {}

static int is_mine(omp_nest_lock_t *lock) {
    return __atomic_load_n(&lock->__owner, __ATOMIC_RELAXED) == __saphir_thread();
}

static int deepen(omp_nest_lock_t *lock) {
    __atomic_store_n(&lock->__owner, __saphir_thread(), __ATOMIC_RELAXED);
    return ++lock->__depth;
}

HIDDEN void omp_set_nest_lock(omp_nest_lock_t *lock) {
    if (!is_mine(lock)) __saphir_lock(&lock->__state);
    deepen(lock);
}

HIDDEN int omp_test_nest_lock(omp_nest_lock_t *lock) {
    return is_mine(lock) || try_lock(&lock->__state) ? deepen(lock) : 0;
}

HIDDEN void omp_unset_nest_lock(omp_nest_lock_t *lock) {
    if (--lock->__depth) return;
    __atomic_store_n(&lock->__owner, NULL, __ATOMIC_RELAXED);
    __saphir_unlock(&lock->__state);
}

/* For `atomic` on a type that no instruction can update. */
static omp_nest_lock_t atomic_lock;

void __saphir_begin_atomic(void) { omp_set_nest_lock(&atomic_lock); }
void __saphir_end_atomic(void) { omp_unset_nest_lock(&atomic_lock); }

/* gcc's loops would ask the functions above which thread they are, and get wrong answers. */
HIDDEN void GOMP_parallel(void) {
    __saphir_fail("code that gcc compiled with -fopenmp must be in a shared library of its own");
}
