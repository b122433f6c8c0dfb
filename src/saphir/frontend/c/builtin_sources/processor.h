/* __builtin_cpu_supports and __builtin_cpu_is, for x86-64. */

static unsigned cpuid(unsigned leaf, int which) {
  unsigned words[4];
  __asm__("cpuid" : "=a"(words[0]), "=b"(words[1]), "=c"(words[2]), "=d"(words[3])
          : "a"(leaf), "c"(0));
  return words[which];
}

/* Registers are numbered eax, ebx, ecx, edx. `state` are the bits of XCR0 by which the system says
   that it saves the registers of a feature. */
static __attribute__((noinline, cold)) int ask(unsigned leaf, int which, unsigned mask,
                                               unsigned expected, unsigned state) {
  unsigned saved = 0;
  if (cpuid(1, 2) >> 27 & 1)
    __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "rdx");
  return (saved & state) == state && cpuid(leaf & 0x80000000, 0) >= leaf &&
         (cpuid(leaf, which) & mask) == expected;
}

/* A virtual machine takes microseconds over cpuid, so each answer is kept, plus one. */
static inline int has(int number, unsigned leaf, int which, unsigned mask, unsigned expected,
                      unsigned state) {
  static char answers[64];
  char answer = __atomic_load_n(&answers[number], __ATOMIC_RELAXED);
  if (!answer) {
    answer = 1 + ask(leaf, which, mask, expected, state);
    __atomic_store_n(&answers[number], answer, __ATOMIC_RELAXED);
  }
  return answer - 1;
}
