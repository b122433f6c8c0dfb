/* <assert.h>: diagnostics (C17 7.2). It has no guard, since each inclusion looks at NDEBUG. */

#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#elif defined _WIN32
void _assert(const char *, const char *, unsigned);
#define assert(condition) ((condition) ? (void)0 : _assert(#condition, __FILE__, __LINE__))
#elif defined __APPLE__
void __assert_rtn(const char *, const char *, int, const char *) __attribute__((__noreturn__));
#define assert(condition) \
    ((condition) ? (void)0 : __assert_rtn(__func__, __FILE__, __LINE__, #condition))
#else
void __assert_fail(const char *, const char *, unsigned, const char *) __attribute__((__noreturn__));
#define assert(condition) \
    ((condition) ? (void)0 : __assert_fail(#condition, __FILE__, __LINE__, __func__))
#endif

#define static_assert _Static_assert
