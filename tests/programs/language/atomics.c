/* _Atomic, <stdatomic.h> and the builtins. */
#include <stdatomic.h>

#include "check.h"

typedef struct { short x, y; } Point;

int main(void)
{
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
