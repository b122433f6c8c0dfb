/* Builtins whose code depends on the processor. One that is left out here is refused. */

#define BUILTIN static inline __attribute__((always_inline))

#ifdef __x86_64__
/* Instruction fetches see earlier stores, so only the compiler must keep the order. */
BUILTIN void __clear_cache(void *start, void *end)
{
    __asm__ volatile("" : : : "memory");
}

/* Garbage collectors call this, to find on the stack what the callers keep in registers. */
BUILTIN void unwind_init(void)
{
    __asm__ volatile("" : : : "rbx", "rbp", "r12", "r13", "r14", "r15", "memory");
}
#endif
