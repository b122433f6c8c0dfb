/* The thread pool, and the sharing of a loop's iterations among a team.

   A team borrows idle workers from one list and puts them back in the same order. So nested loops
   and calls from several threads need no special case, and a thread number stays with one worker,
   whose cache holds that share of the data. */

#include "runtime.h"

#define CACHE_LINE 64
#define SPINS_PER_LOOK 128 /* Between two looks at the clock. */
#define SPIN_SECONDS 1e-3  /* A wake-up costs a few percent of this. */
#define GREEDY_SECONDS 2e-5 /* After this, a spinning thread offers its processor to others. */

/* An event is set once, and any number of threads may wait for it. */
typedef int Event;
enum { CLEAR, SET, AWAITED };

typedef struct Worker Worker;
struct Worker {
    Event start;
    int number;
    Team *team;
    _Alignas(CACHE_LINE) Event done;
    int status;
    _Alignas(CACHE_LINE) Worker *next;
};

struct Team {
    Body *body;
    void *record;
    int64_t chunk;
    int schedule, size;
    Thread *parent;
    Worker leader; /* The launching thread, with the workers behind it. */
    _Alignas(CACHE_LINE) uint64_t next_iteration;
};

static SystemOnce once;
static SystemKey current;
static Controls initial_controls;
static double spin_seconds;
static int processors; /* 0 until they have been counted. */
static Lock pool_lock;
static Worker *idle;
static int busy_count;

static void relax(void) {
#ifdef __x86_64__
    __asm__ volatile("pause");
#endif
}

/* Returns whether the event came. With more threads than processors, spinning only delays it. */
static int spin(Event *event) {
    int is_crowded = __atomic_load_n(&busy_count, __ATOMIC_RELAXED) >= __saphir_processors();
    double limit = is_crowded ? 0 : spin_seconds, start = 0;
    for (;;) {
        for (int i = 0; i < SPINS_PER_LOOK; i++) {
            if (__atomic_load_n(event, __ATOMIC_ACQUIRE) == SET) return 1;
            relax();
        }
        double now = system_seconds();
        if (!start) start = now;
        if (now - start >= limit) return 0;
        if (now - start >= GREEDY_SECONDS) system_yield();
    }
}

static void await(Event *event) {
    if (__atomic_load_n(event, __ATOMIC_ACQUIRE) == SET || spin(event)) return;
    for (;;) {
        int seen = CLEAR;
        __atomic_compare_exchange_n(event, &seen, AWAITED, 0, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE);
        if (seen == SET) return;
        system_sleep(event, AWAITED);
    }
}

static void announce(Event *event) {
    if (__atomic_exchange_n(event, SET, __ATOMIC_RELEASE) == AWAITED) system_wake(event, 1 << 30);
}

/* A lock is 1 when it is held, and 2 if threads may be asleep on it. */
void __saphir_lock(Lock *lock) {
    for (int i = 0; i < SPINS_PER_LOOK; i++) {
        int expected = 0;
        if (!__atomic_load_n(lock, __ATOMIC_RELAXED) &&
            __atomic_compare_exchange_n(lock, &expected, 1, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
            return;
        relax();
    }
    while (__atomic_exchange_n(lock, 2, __ATOMIC_ACQUIRE)) system_sleep(lock, 2);
}

void __saphir_unlock(Lock *lock) {
    if (__atomic_exchange_n(lock, 0, __ATOMIC_RELEASE) == 2) system_wake(lock, 1);
}

int __saphir_processors(void) {
    int count = __atomic_load_n(&processors, __ATOMIC_RELAXED);
    if (!count) __atomic_store_n(&processors, count = system_processors(), __ATOMIC_RELAXED);
    return count;
}

/* A child process has none of the workers, and may be about to choose its processors. */
static void forget_workers(void) {
    idle = NULL;
    pool_lock = busy_count = processors = 0;
}

static void free_outermost(void *value) {
    Thread *thread = value;
    if (!thread->level) free(thread);
}

static void initialize(void) {
    if (!system_new_key(&current, free_outermost)) __saphir_fail("no thread-local key is left");
    __saphir_read_controls(&initial_controls);
    spin_seconds = SPIN_SECONDS;
    if (__saphir_variable_is("OMP_WAIT_POLICY", "passive")) spin_seconds = 0;
    if (__saphir_variable_is("OMP_WAIT_POLICY", "active")) spin_seconds *= 1000;
    system_after_fork(forget_workers);
}

Thread *__saphir_thread(void) {
    system_once(&once, initialize);
    Thread *thread = system_get(current);
    if (!thread) {
        thread = __saphir_zeros(sizeof *thread);
        thread->team_size = 1;
        thread->controls = initial_controls;
        system_set(current, thread);
    }
    return thread;
}

static void run_share(Team *team, Worker *self, int number) {
    Thread *parent = team->parent, *outer = system_get(current);
    Thread thread = {
        .team = team,
        .parent = parent,
        .number = number,
        .team_size = team->size,
        .level = parent->level + 1,
        .active_level = parent->active_level + (team->size > 1),
        .controls = parent->controls,
    };
    int listed = __saphir_threads_at_level(thread.level);
    if (listed) thread.controls.threads = listed;
    system_set(current, &thread);
    self->status = team->body(&thread, team->record);
    system_set(current, outer);
    announce(&self->done); /* From here on, the team may be gone. */
}

static void *work(void *argument) {
    Worker *self = argument;
    for (;;) {
        await(&self->start);
        __atomic_store_n(&self->start, CLEAR, __ATOMIC_RELAXED);
        run_share(self->team, self, self->number);
    }
}

static Worker *new_worker(void) {
    char *space = __saphir_zeros(sizeof(Worker) + CACHE_LINE);
    Worker *worker = (Worker *)(space + -(size_t)space % CACHE_LINE);
    if (system_start_thread(work, worker, __saphir_stack_size())) return worker;
    free(space);
    return NULL;
}

/* The team stays smaller than `wanted` if the system starts no more threads. */
static Worker *borrow_workers(Team *team, int wanted) {
    Worker *last = &team->leader;
    __saphir_lock(&pool_lock);
    while (team->size < wanted && (idle || (idle = new_worker()))) {
        last = last->next = idle;
        idle = last->next;
        last->next = NULL;
        last->team = team;
        last->number = team->size++;
        __atomic_store_n(&last->done, CLEAR, __ATOMIC_RELAXED);
    }
    __atomic_fetch_add(&busy_count, team->size - 1, __ATOMIC_RELAXED);
    __saphir_unlock(&pool_lock);
    return last;
}

static void return_workers(Team *team, Worker *last) {
    __saphir_lock(&pool_lock);
    last->next = idle;
    idle = team->leader.next;
    __atomic_fetch_sub(&busy_count, team->size - 1, __ATOMIC_RELAXED);
    __saphir_unlock(&pool_lock);
}

/* Waits for the first `count` threads of a team, and returns the first status that is not 0. */
static int await_threads(Team *team, int count) {
    int status = 0;
    for (Worker *worker = &team->leader; count--; worker = worker->next) {
        await(&worker->done);
        if (!status) status = worker->status;
    }
    return status;
}

static int team_size(Thread *parent, int asked) {
    Controls *controls = &parent->controls;
    if (parent->active_level >= controls->most_active_levels) return 1;
    int size = asked > 0 ? asked : controls->threads ? controls->threads : __saphir_processors();
    int room = controls->thread_limit;
    for (Thread *outer = parent; outer; outer = outer->parent) room /= outer->team_size;
    return size < room ? size : room;
}

int __saphir_run_parallel(Body *body, void *record, int threads, int schedule, int64_t chunk) {
    Thread *parent = __saphir_thread();
    if (schedule == RUNTIME) schedule = parent->controls.schedule, chunk = parent->controls.chunk;
    if (schedule != DYNAMIC && schedule != GUIDED) schedule = STATIC;
    if (chunk < 1) chunk = schedule != STATIC;
    Team team = {body, record, chunk, schedule, 1, parent};

    int wanted = team_size(parent, threads);
    Worker *last = wanted > 1 ? borrow_workers(&team, wanted) : NULL;
    for (Worker *worker = team.leader.next; worker; worker = worker->next) announce(&worker->start);
    run_share(&team, &team.leader, 0);
    int status = await_threads(&team, team.size);
    if (team.size > 1) return_workers(&team, last);
    return status;
}

int __saphir_take_turn(Thread *thread) {
    if (!thread->has_turn) thread->earlier_status = await_threads(thread->team, thread->number);
    thread->has_turn = 1;
    return thread->earlier_status;
}

/* Sets `first` and `end`. They are equal when the thread's share is done. */
void __saphir_next_range(Thread *thread, uint64_t count) {
    Team *team = thread->team;
    uint64_t size = team->size, number = thread->number;
    uint64_t first, length = team->chunk < count ? team->chunk : count;
    uint64_t *next = &team->next_iteration;
    if (thread->ranges_taken++ && thread->end == count) {
        first = count;
    } else if (size == 1) {
        first = 0, length = count;
    } else if (team->schedule == DYNAMIC) {
        first = __atomic_fetch_add(next, length, __ATOMIC_RELAXED);
    } else if (team->schedule == GUIDED) {
        first = __atomic_load_n(next, __ATOMIC_RELAXED);
        do {
            length = (count - first + size - 1) / size;
            if (length < team->chunk) length = team->chunk;
        } while (first < count && !__atomic_compare_exchange_n(next, &first, first + length, 0,
                                                              __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    } else if (length) {
        first = ((thread->ranges_taken - 1) * size + number) * length;
    } else if (thread->ranges_taken == 1) {
        uint64_t longer = count % size; /* This many threads take one iteration more. */
        first = count / size * number + (number < longer ? number : longer);
        length = count / size + (number < longer);
    } else {
        first = count;
    }
    thread->first = first < count ? first : count;
    thread->end = first < count && length < count - first ? first + length : count;
}
