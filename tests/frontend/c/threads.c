/* Atomic updates from two threads, of which none is lost. */
#include <pthread.h>
#include <stdatomic.h>

#include "../../programs/language/check.h"

static atomic_int count;
static _Atomic double total;
static atomic_flag lock = ATOMIC_FLAG_INIT;
static int guarded;
static _Thread_local int own = 5;

static void *work(void *unused)
{
    for (int i = 0; i < 20000; i++) {
        count++, total += 0.5, own++;
        while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire))
            ;
        guarded++;
        atomic_flag_clear_explicit(&lock, memory_order_release);
    }
    CHECK(own == 20005);
    return unused;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
    work(0);
    pthread_join(thread, 0);
    CHECK(count == 40000 && total == 20000 && guarded == 40000);
    return failures;
}
