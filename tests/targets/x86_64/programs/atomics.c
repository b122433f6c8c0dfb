#include <pthread.h>
#include <stdio.h>

enum { THREADS = 3, ROUNDS = 20000 };
static unsigned char byte;
static unsigned short half;
static long sum, guarded, lock;
static unsigned bits;
static _Atomic double real;
static unsigned __int128 pair __attribute__((aligned(16)));
static _Thread_local long own = 7;

static void *work(void *argument) {
  for (int i = 0; i < ROUNDS; i++) {
    __atomic_fetch_add(&byte, 3, __ATOMIC_RELAXED);
    own += __atomic_sub_fetch(&half, 1, __ATOMIC_SEQ_CST) < 0x10000;
    __sync_fetch_and_add(&sum, i);
    own += __atomic_fetch_xor(&bits, i * (long)argument, __ATOMIC_ACQ_REL) != -1u;
    real += 0.5;
    __sync_fetch_and_add(&pair, -1UL);
    while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE))
      while (__atomic_load_n(&lock, __ATOMIC_RELAXED)) __builtin_prefetch(&guarded);
    guarded++;
    __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
  }
  return (void *)own;
}

#define EACH(T) { \
    T cell = 0x5a, seen = 1, trail[9]; \
    trail[0] = __sync_fetch_and_nand(&cell, 0x33); \
    trail[1] = __sync_fetch_and_or(&cell, 0x02); \
    trail[2] = __sync_and_and_fetch(&cell, -9); \
    __sync_fetch_and_xor(&cell, -2), __sync_fetch_and_sub(&cell, 100); \
    trail[3] = __sync_fetch_and_sub(&cell, -7); \
    trail[4] = __sync_bool_compare_and_swap(&cell, seen, 9); \
    trail[5] = seen = __sync_val_compare_and_swap(&cell, 0, 9); \
    trail[6] = __sync_bool_compare_and_swap(&cell, seen, -3); \
    trail[7] = __sync_lock_test_and_set(&cell, 4); \
    __sync_synchronize(); \
    trail[8] = cell; \
    for (int i = 0; i < 9; i++) printf("%ld%c", (long)(trail[i] ^ trail[i] >> 7), " \n"[i == 8]); \
  }

int main(void) {
  pthread_t threads[THREADS];
  long total = 0;
  for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], 0, work, (void *)(i + 1));
  for (int i = 0; i < THREADS; i++) {
    void *result;
    pthread_join(threads[i], &result);
    total += (long)result;
  }
  printf("%d %d %ld %x %g %ld %ld %ld\n", byte, half, sum, bits, real, guarded, total, own);
  printf("%lx %lx\n", (long)(pair >> 64), (long)pair);
  EACH(signed char) EACH(unsigned short) EACH(int) EACH(long) EACH(__int128)
}
