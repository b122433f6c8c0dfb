/* The interface of system.h on Windows. */

#define DEFAULT_STACK (8 << 20) /* As on Linux. It is only reserved. */
#define STACK_IS_RESERVATION 0x10000
#define FOR_EVER 0xffffffff
#define ALL_GROUPS 0xffff
#define NO_KEY 0xffffffff

typedef unsigned SystemKey;
typedef void *SystemOnce;

void *CreateThread(void *, size_t, void *(*)(void *), void *, unsigned, unsigned *);
int CloseHandle(void *);
int WaitOnAddress(void *, void *, size_t, unsigned);
void WakeByAddressSingle(void *), WakeByAddressAll(void *);
int SwitchToThread(void);
void *GetCurrentProcess(void);
int GetProcessAffinityMask(void *, uint64_t *, uint64_t *);
unsigned GetActiveProcessorCount(unsigned short);
int QueryPerformanceCounter(int64_t *), QueryPerformanceFrequency(int64_t *);
int InitOnceBeginInitialize(SystemOnce *, unsigned, int *, void **);
int InitOnceComplete(SystemOnce *, unsigned, void *);
unsigned FlsAlloc(void (*)(void *));
void *FlsGetValue(unsigned);
int FlsSetValue(unsigned, void *);

static inline int system_start_thread(void *(*run)(void *), void *argument, size_t stack) {
    stack = stack ? stack : DEFAULT_STACK;
    void *thread = CreateThread(NULL, stack, run, argument, STACK_IS_RESERVATION, NULL);
    if (thread) CloseHandle(thread);
    return thread != NULL;
}

static inline void system_sleep(int *word, int expected) {
    WaitOnAddress(word, &expected, sizeof expected, FOR_EVER);
}

static inline void system_wake(int *word, int most) {
    if (most == 1) WakeByAddressSingle(word);
    else WakeByAddressAll(word);
}

static inline void system_yield(void) { SwitchToThread(); }

/* A mask covers one group of at most 64 processors, so it counts only if it leaves some out. */
static inline int system_processors(void) {
    uint64_t ours = 0, all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &ours, &all);
    int count = ours != all ? __builtin_popcountll(ours) : GetActiveProcessorCount(ALL_GROUPS);
    return count ? count : 1;
}

static inline double system_tick(void) {
    int64_t frequency;
    QueryPerformanceFrequency(&frequency);
    return 1.0 / frequency;
}

static inline double system_seconds(void) {
    int64_t now;
    QueryPerformanceCounter(&now);
    return now * system_tick();
}

static inline void system_once(SystemOnce *once, void (*run)(void)) {
    int is_pending;
    if (!InitOnceBeginInitialize(once, 0, &is_pending, NULL) || !is_pending) return;
    run();
    InitOnceComplete(once, 0, NULL);
}

static inline void system_after_fork(void (*in_child)(void)) {}

static inline int system_new_key(SystemKey *key, void (*dispose)(void *)) {
    return (*key = FlsAlloc(dispose)) != NO_KEY;
}

static inline void *system_get(SystemKey key) { return FlsGetValue(key); }
static inline void system_set(SystemKey key, void *value) { FlsSetValue(key, value); }
