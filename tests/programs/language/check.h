/* One line for each check. A program returns `failures`, so it exits with 0 if all of them hold. */
int printf(const char *, ...);
static int failures;
#define CHECK(...) \
    ((__VA_ARGS__) ? 0 : (failures = 1, printf("%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__)))
#define HAS_TYPE(expression, type) _Generic((expression), type: 1, default: 0)
/* The same value, but not known at compile time. */
#define OPAQUE(x) ({ volatile __typeof__(x) opaque = (x); opaque; })
