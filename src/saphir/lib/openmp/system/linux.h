/* The interface of system.h on Linux. Only here is there the part that offloading needs. */

#ifdef __x86_64__
#define SYS_FUTEX 202
#else
#define SYS_FUTEX 98
#endif
#define FUTEX_WAIT_PRIVATE 128
#define FUTEX_WAKE_PRIVATE 129
#define MONOTONIC_CLOCK 1
#define RESOLVE_NOW 2
#define SHARE_SYMBOLS 0x100
#define MOST_PROCESSORS 8192

typedef unsigned SystemKey;
typedef int SystemOnce;
typedef struct { long space[8]; } ThreadAttributes;
typedef struct { long seconds, nanoseconds; } Time;

long syscall(long, ...);
int sched_yield(void);
int sched_getaffinity(int, size_t, void *);
int clock_gettime(int, Time *);
int clock_getres(int, Time *);
int pthread_attr_init(ThreadAttributes *);
int pthread_attr_setstacksize(ThreadAttributes *, size_t);
int pthread_attr_destroy(ThreadAttributes *);
int pthread_create(unsigned long *, ThreadAttributes *, void *(*)(void *), void *);
int pthread_detach(unsigned long);
int pthread_once(SystemOnce *, void (*)(void));
int pthread_atfork(void (*)(void), void (*)(void), void (*)(void));
int pthread_key_create(SystemKey *, void (*)(void *));
void *pthread_getspecific(SystemKey);
int pthread_setspecific(SystemKey, const void *);
void *dlopen(const char *, int);
void *dlsym(void *, const char *);
char *dlerror(void);
int memfd_create(const char *, unsigned);
long write(int, const void *, size_t);
int snprintf(char *, size_t, const char *, ...);

/* A `stack` of 0 bytes asks for the system's default. Returns whether the thread started. */
static inline int system_start_thread(void *(*run)(void *), void *argument, size_t stack) {
    ThreadAttributes attributes;
    unsigned long thread;
    pthread_attr_init(&attributes);
    if (stack) pthread_attr_setstacksize(&attributes, stack);
    int failure = pthread_create(&thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    if (!failure) pthread_detach(thread);
    return !failure;
}

/* Sleeps if `word` holds `expected`. It may wake for no reason. */
static inline void system_sleep(int *word, int expected) {
    syscall(SYS_FUTEX, word, (long)FUTEX_WAIT_PRIVATE, (long)expected, NULL);
}

static inline void system_wake(int *word, int most) {
    syscall(SYS_FUTEX, word, (long)FUTEX_WAKE_PRIVATE, (long)most);
}

static inline void system_yield(void) { sched_yield(); }

/* Counts the processors on which this thread may run. */
static inline int system_processors(void) {
    unsigned long mask[MOST_PROCESSORS / 64] = {0};
    int count = 0;
    sched_getaffinity(0, sizeof mask, mask);
    for (int i = 0; i < MOST_PROCESSORS / 64; i++) count += __builtin_popcountl(mask[i]);
    return count ? count : 1;
}

static inline double system_seconds(void) {
    Time now;
    clock_gettime(MONOTONIC_CLOCK, &now);
    return now.seconds + 1e-9 * now.nanoseconds;
}

static inline double system_tick(void) {
    Time tick;
    clock_getres(MONOTONIC_CLOCK, &tick);
    return tick.seconds + 1e-9 * tick.nanoseconds;
}

static inline void system_once(SystemOnce *once, void (*run)(void)) { pthread_once(once, run); }
static inline void system_after_fork(void (*in_child)(void)) { pthread_atfork(0, 0, in_child); }

/* A key has a value in each thread, which is handed to `dispose` when the thread ends. */
static inline int system_new_key(SystemKey *key, void (*dispose)(void *)) {
    return !pthread_key_create(key, dispose);
}

static inline void *system_get(SystemKey key) { return pthread_getspecific(key); }
static inline void system_set(SystemKey key, void *value) { pthread_setspecific(key, value); }

static inline void *system_open_library(const char *name) { return dlopen(name, RESOLVE_NOW); }
static inline void *system_find(void *library, const char *name) { return dlsym(library, name); }
static inline const char *system_library_error(void) { return dlerror(); }

/* Lets all libraries that are loaded later find the math functions. */
static inline void system_share_math_library(void) {
    dlopen("libm.so.6", RESOLVE_NOW | SHARE_SYMBOLS);
}

/* Loads a shared library from memory. The file stays open, so that no other gets its name. */
static inline void *system_load_library(const char *bytes, size_t size) {
    int file = memfd_create("saphir-kernels", 1);
    for (size_t done = 0; done < size;) {
        long written = write(file, bytes + done, size - done);
        if (written <= 0) return NULL;
        done += written;
    }
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    return system_open_library(path);
}
