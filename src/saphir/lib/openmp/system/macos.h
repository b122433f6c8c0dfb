/* The interface of system.h on macOS, where a public call to wait on an address came only in 14.4.
   Sleepers share a few condition variables instead. */

#define DEFAULT_STACK (8 << 20) /* The system's own is 512 KiB. */
#define LARGEST_PAGE 16384
#define ONLINE_PROCESSORS 58
#define UPTIME_CLOCK 8
#define BUCKETS 61

typedef unsigned long SystemKey;
typedef long SystemOnce;
typedef struct { long space[8]; } Opaque; /* Thread attributes, a mutex or a condition variable. */
typedef struct { long seconds, nanoseconds; } Time;
typedef struct { Opaque mutex, condition; } Bucket;

int sched_yield(void);
long sysconf(int);
int clock_gettime(int, Time *), clock_getres(int, Time *);
int pthread_attr_init(Opaque *), pthread_attr_destroy(Opaque *);
int pthread_attr_setstacksize(Opaque *, size_t);
int pthread_create(void **, Opaque *, void *(*)(void *), void *), pthread_detach(void *);
int pthread_mutex_init(Opaque *, void *), pthread_cond_init(Opaque *, void *);
int pthread_mutex_lock(Opaque *), pthread_mutex_unlock(Opaque *);
int pthread_cond_wait(Opaque *, Opaque *), pthread_cond_broadcast(Opaque *);
int pthread_atfork(void (*)(void), void (*)(void), void (*)(void));
int pthread_key_create(SystemKey *, void (*)(void *));
void *pthread_getspecific(SystemKey);
int pthread_setspecific(SystemKey, const void *);
void dispatch_once_f(SystemOnce *, void *, void (*)(void *));

static Bucket buckets[BUCKETS];
static SystemOnce buckets_once;

static inline int system_start_thread(void *(*run)(void *), void *argument, size_t stack) {
    Opaque attributes;
    void *thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack ? stack + -stack % LARGEST_PAGE : DEFAULT_STACK);
    int failure = pthread_create(&thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    if (!failure) pthread_detach(thread);
    return !failure;
}

static void call_function(void *function) { ((void (*)(void))function)(); }

static inline void system_once(SystemOnce *once, void (*run)(void)) {
    dispatch_once_f(once, run, call_function);
}

static inline void system_after_fork(void (*in_child)(void)) { pthread_atfork(0, 0, in_child); }

static void reset_buckets(void) {
    for (Bucket *bucket = buckets; bucket < buckets + BUCKETS; bucket++) {
        *bucket = (Bucket){0};
        pthread_mutex_init(&bucket->mutex, NULL);
        pthread_cond_init(&bucket->condition, NULL);
    }
}

static void make_buckets(void) {
    reset_buckets();
    system_after_fork(reset_buckets);
}

static Bucket *lock_bucket(int *word) {
    system_once(&buckets_once, make_buckets);
    Bucket *bucket = &buckets[(size_t)word % BUCKETS];
    pthread_mutex_lock(&bucket->mutex);
    return bucket;
}

static inline void system_sleep(int *word, int expected) {
    Bucket *bucket = lock_bucket(word);
    if (__atomic_load_n(word, __ATOMIC_ACQUIRE) == expected)
        pthread_cond_wait(&bucket->condition, &bucket->mutex);
    pthread_mutex_unlock(&bucket->mutex);
}

static inline void system_wake(int *word, int most) {
    Bucket *bucket = lock_bucket(word);
    pthread_cond_broadcast(&bucket->condition);
    pthread_mutex_unlock(&bucket->mutex);
}

static inline void system_yield(void) { sched_yield(); }

static inline int system_processors(void) {
    long count = sysconf(ONLINE_PROCESSORS);
    return count > 0 ? count : 1;
}

static inline double system_seconds(void) {
    Time now;
    clock_gettime(UPTIME_CLOCK, &now);
    return now.seconds + 1e-9 * now.nanoseconds;
}

static inline double system_tick(void) {
    Time tick;
    clock_getres(UPTIME_CLOCK, &tick);
    return tick.seconds + 1e-9 * tick.nanoseconds;
}

static inline int system_new_key(SystemKey *key, void (*dispose)(void *)) {
    return !pthread_key_create(key, dispose);
}

static inline void *system_get(SystemKey key) { return pthread_getspecific(key); }
static inline void system_set(SystemKey key, void *value) { pthread_setspecific(key, value); }
