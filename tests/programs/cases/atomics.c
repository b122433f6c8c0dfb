/* _Atomic, <stdatomic.h> and the builtins. Threads show that no update is lost. */
#include <stdatomic.h>

#include "../language/check.h"

int pthread_create(unsigned long *, void *, void *(*)(void *), void *), pthread_join(unsigned long, void **);

typedef struct { short x, y; } Point;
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
    unsigned long thread;
    pthread_create(&thread, 0, work, 0);
    work(0);
    pthread_join(thread, 0);
    CHECK(count == 40000 && total == 20000 && guarded == 40000);

    _Atomic unsigned char c = 250;
    CHECK((c += 10) == 4 && c-- == 4 && (c *= 100) == 44 && (c >>= 1) == 22 && (c += 1.9) == 23);
    atomic_bool flag = 0;
    CHECK((flag += 2) == 1 && flag-- == 1 && flag-- == 0 && flag == 1);
    long cells[8], *_Atomic p = cells;
    CHECK(++p == cells + 1 && (p += 3) == cells + 4 && atomic_fetch_sub(&p, 2) == cells + 4);
    CHECK(p == cells + 2);

    _Atomic Point point = (Point){1, 2};
    Point expected = {0, 0};
    CHECK(_Alignof(_Atomic Point) == 4 && !atomic_compare_exchange_strong(&point, &expected, expected));
    CHECK(expected.y == 2 && atomic_compare_exchange_strong(&point, &expected, ((Point){3, 4})));
    CHECK(atomic_load(&point).x == 3 && atomic_is_lock_free(&point));
    _Atomic _Complex float z = 1.0if;
    z *= z;
    CHECK(z == -1);

    int n = 12;
    CHECK(__atomic_nand_fetch(&n, 10, OPAQUE(__ATOMIC_RELAXED)) == ~8 && __sync_fetch_and_and(&n, 15) == ~8);
    CHECK(__sync_val_compare_and_swap(&n, 1, 2) == 7 && __sync_bool_compare_and_swap(&n, 7, 9));
    CHECK(__sync_lock_test_and_set(&n, 1) == 9 && (__sync_lock_release(&n), n == 0));
    double d = 1, with = 2, old;
    __atomic_exchange(&d, &with, &old, __ATOMIC_ACQ_REL);
    __sync_synchronize(), atomic_signal_fence(memory_order_seq_cst);
    CHECK(d == 2 && old == 1);
    _Static_assert(__atomic_always_lock_free(8, 0) && !__atomic_always_lock_free(3, 0), "");
    return failures;
}
