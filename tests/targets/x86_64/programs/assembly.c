#include <cpuid.h>
#include <stdio.h>
#include <string.h>

typedef int four __attribute__((vector_size(16)));
static long counter = 5, table[4] = {1, 2, 3, 4};
long shared = 40;

__asm__(".text\n.globl seven\nseven: movl $7, %eax\n ret");
int seven(void);

#define APART __attribute__((noinline))

APART long plain(long a, long b) {
  long r;
  __asm__("leaq (%1,%2,2), %0" : "=r"(r) : "r"(a), "r"(b));
  return r + a;
}

APART long tied(long a, long b) {
  long c = a;
  __asm__("addq %1, %0" : "+r"(c) : "rm"(b) : "cc");
  __asm__("xchgq %0, %1; incq %0" : "+r"(a), "+r"(b));
  __asm__("subq %[by], %[to]" : [to] "=r"(b) : [by] "ri"(3L), "0"(b));
  return c * 10000 + a * 100 + b;
}

APART long early(long a, long b) {
  long r;
  __asm__("movq $100, %0; addq %1, %0; addq %2, %0" : "=&r"(r) : "r"(a), "r"(b));
  return r;
}

APART unsigned long fixed(unsigned long a, unsigned long b, unsigned char n) {
  unsigned long low, high;
  __asm__("mulq %3" : "=a"(low), "=d"(high) : "%0"(a), "rm"(b));
  __asm__("shlq %b1, %0" : "+r"(high) : "Jc"(n));
  __asm__("shlq %b1, %0" : "+r"(high) : "Jc"(2));
  return low ^ high;
}

APART long memory(long *p) {
  long local = 3;
  __asm__("addq $2, %0; incq %1; addq $1, %H2" : "+m"(*p), "+m"(local), "+m"(table));
  __asm__ volatile("addq %1, %0" : "+m"(counter) : "er"(shared));
  __asm__ volatile("movq $9, (%0)" : : "r"(p + 1) : "memory");
  return local + counter + table[1] + p[0] + p[1];
}

APART unsigned modifiers(unsigned x) {
  __asm__("xchgb %b0, %h0; rol%z0 $4, %0; {addl %1, %k0|add %k0, %1}; addw $%c2, %w0; addl $%n2, %0"
          : "+Q"(x) : "i"(16), "n"(3));
  return x;
}

APART int flags(long a, long b) {
  _Bool below;
  int equal;
  __asm__("cmpq %3, %2" : "=@ccb"(below), "=@ccz"(equal) : "r"(a), "r"(b));
  return below * 10 + equal;
}

APART long clobbers(long a, long b, long c, double d) {
  __asm__ volatile("xorl %%ebx, %%ebx; xorl %%r12d, %%r12d; xorl %%edi, %%edi; pxor %%xmm0, %%xmm0"
                   : : : "rbx", "r12", "rdi", "xmm0");
  return a + b + c + (long)d;
}

APART long system_call(void) {
  register long fourth __asm__("r10") = 8;
  long old, result;
  /* rt_sigprocmask fails unless its fourth argument arrives. */
  __asm__ volatile("syscall" : "=a"(result) : "0"(14L), "D"(0L), "S"(0L), "d"(&old), "r"(fourth)
                   : "rcx", "r11", "memory");
  return result;
}

APART double floats(double x, four *v) {
  long bits;
  __asm__("addsd %0, %0" : "+x"(x));
  __asm__("movq %1, %0" : "=r"(bits) : "r"(x));
  __asm__("paddd %1, %0" : "+x"(*v) : "x"((four){1, 2, 3, 4}));
  return x + (bits >> 52);
}

APART long double x87(long double x, double y) {
  long double angle, sine;
  float cosine;
  int whole;
  for (int i = 0; i < 9; i++) { /* A register left on the stack each time would overflow it. */
    __asm__("fpatan" : "=t"(angle) : "0"(x), "u"(y) : "st(1)");
    __asm__("fsincos" : "=t"(cosine), "=u"(sine) : "0"(angle));
    __asm__("fmul %1, %0" : "+t"(x) : "f"(y));
    __asm__("fistl %0" : "=m"(whole) : "t"(x));
  }
  return sine * 10 + cosine + whole;
}

APART int jumps(int x) {
  __asm__ goto("cmpl $1, %0; jl %l[less]; jg %l[more]" : : "r"(x) : "cc" : less, more);
  return 0;
less:
  return -1;
more:
  __asm__ goto("addl $2, %0; jns %l[done]" : "+r"(x) : : : done);
  x = 0;
done:
  return x;
}

static inline int count_down(int n) {
  int steps = 0;
  __asm__("again%=: incl %1; decl %0; jnz again%=" : "+r"(n), "+r"(steps));
  return steps;
}

APART long crowded(long *p) {
  long a = p[0], b = p[1], c = p[2], d = p[3], e = p[4], f = p[5], g = p[6], h = p[7], sum = 0;
  for (int i = 0; i < 3; i++) {
    __asm__("addq %1, %0; addq %2, %1; addq %3, %2; addq %4, %3; addq %5, %4; addq %6, %5; addq %7, %6"
            : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f), "+r"(g) : "r"(h) : "rax", "rdx");
    sum = sum * 3 + a + g;
  }
  return sum + b + c + d + e + f;
}

int main(void) {
  long cells[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  four v = {10, 20, 30, 40};
  unsigned name[4] = {0}, highest;
  printf("%d %ld %ld %ld\n", seven(), plain(3, 4), tied(5, 7), early(1, 2));
  printf("%lx %ld %x\n", fixed(0x123456789abcdef, 0xfedcba987, 3), memory(cells), modifiers(0x1234));
  printf("%d %d %d\n", flags(1, 2), flags(2, 2), flags(3, 2));
  printf("%ld %ld %g", clobbers(1, 2, 3, 4.0), system_call(), floats(1.5, &v));
  printf(" %d\n", v[3]);
  printf("%d %d %d %d\n", jumps(0), jumps(1), jumps(5), count_down(3) + count_down(4));
  printf("%ld %.4Lf\n", crowded(cells), x87(2, 1.25));
  __get_cpuid(0, &highest, &name[0], &name[2], &name[1]);
  __builtin_cpu_init();
  printf("%s %d %d\n", (char *)name, !!__builtin_cpu_is("intel"), !!__builtin_cpu_is("amd"));
#define SHOW(feature) printf("%d", !!__builtin_cpu_supports(feature))
  SHOW("sse2"), SHOW("sse4.2"), SHOW("avx"), SHOW("avx2"), SHOW("bmi2"), SHOW("avx512f");
  SHOW("xop"), SHOW("sse4a"), SHOW("avx512er"), SHOW("avx2");
}
