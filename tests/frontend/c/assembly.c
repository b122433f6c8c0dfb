/* Inline assembly. */
#include "../../programs/language/check.h"

#ifdef __x86_64__
static int is_zero(int x)
{
    asm goto("testl %0, %0; jz %l[yes]" : : "r"(x) : "cc" : yes);
    return 0;
yes:
    return 1;
}

static inline __attribute__((always_inline)) int shifted(int x, int n)
{
    if (__builtin_constant_p(n))
        asm("shll %1, %0" : "+r"(x) : "i"(n));
    else
        asm("shll %%cl, %0" : "+r"(x) : "c"(n));
    return x;
}
#endif

int main(void)
{
    int x = 5;
    asm("" : "+r"(x) : : "memory");
    CHECK(x == 5);
#ifdef __x86_64__
    struct { int bits : 5, cell; } s = {0, 3};
    asm("addl %[n], %[sum]" : [sum] "=r"(s.bits) : "[sum]"(x), [n] "ri"(2 + 2));
    asm("addl %1, %0" : "+m"(s.cell) : "r"(x));
    CHECK(s.bits == 9 && s.cell == 8 && is_zero(0) && !is_zero(x));
    CHECK(shifted(x, 2) == 20 && shifted(1, OPAQUE(4)) == 16);
    register long fixed asm("r10") = 42;
    long copy;
    asm("movq %%r10, %0" : "=r"(copy) : "r"(fixed));
    asm volatile("xchgq %rbx, %rbx");
    CHECK(copy == 42);
#endif
    return failures;
}
