/* What libSystem lacks, or does not do as a loaded library needs. */

/* It starts the line that names a stand-in. `runtime/nonshared.py` keeps those that are wanted. */
#define PUBLIC

extern char __dso_handle;
int __cxa_atexit(void (*)(void), void *, void *);

PUBLIC int atexit(void (*handler)(void)) { return __cxa_atexit(handler, 0, &__dso_handle); }

PUBLIC void *mempcpy(void *to, const void *from, __SIZE_TYPE__ size) {
    return (char *)__builtin_memcpy(to, from, size) + size;
}
