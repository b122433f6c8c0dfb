/* Each case is a line. With `bad` zero it comes as near as it can to the fault after it, and with
   `bad` one it commits it. `./faults LINE` runs one case that way, and `./faults` all the other. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define CASE(...) if (line == 0 || line == __LINE__) { __VA_ARGS__; }
#define USE(x) (sink = (long)(x))

volatile long sink;
struct pair { int a[2], b; };
struct tail { int length, items[1]; };
struct __attribute__((packed)) packed { char c; int x, a[2]; };
typedef int loose __attribute__((aligned(1)));
typedef int lanes __attribute__((vector_size(16)));
enum flag : _Bool { OFF, ON };
enum colour { RED, GREEN };
int grid[3][4];
_Alignas(16) char bytes[64];
static void returns(void) {}
_Noreturn void stop(void) __asm__("stop_or_not");
void stop_or_not(void) {}

__attribute__((no_sanitize("address", "shift,builtin"))) static int exempt(int x) {
    return (x << 31) + __builtin_ctz(x - 1) * 0;
}
__attribute__((no_sanitize_undefined)) static int anything(char *p) { return *(int *)p; }
__attribute__((no_sanitize("null"))) static int still_checked(int x) {
    return x + 1; // signed-integer-overflow: 2147483647 + 1 overflows 'int'
}

int main(int argc, char **argv) {
    int line = argc > 1 ? atoi(argv[1]) : 0, bad = line != 0, a[4] = {0};
    struct pair pair = {0}, *p = &pair, *null = argc > 9 ? p : 0;
    struct tail *tail = calloc(1, 64);
    long big = LONG_MAX;
    __int128 huge = (__int128)big << 64;

    CASE(USE(INT_MAX - 1 + bad + 1)) // signed-integer-overflow: 2147483647 + 1 overflows 'int'
    CASE(USE(-big - (1 + bad))) // signed-integer-overflow: -9223372036854775807 - 2 overflows 'long'
    CASE(USE((46340 + bad) * 46341)) // signed-integer-overflow: 46341 * 46341 overflows 'int'
    CASE(USE(huge * (1 + bad))) // signed-integer-overflow: 0x7fffffffffffffff0000000000000000 * 0x00000000000000000000000000000002 overflows '__int128'
    CASE(int x = INT_MAX - 1 + bad; USE(++x)) // signed-integer-overflow: 2147483647 + 1 overflows 'int'
    CASE(unsigned short x = 65535; USE(x *= 32768 + bad)) // signed-integer-overflow: 65535 * 32769 overflows 'int'
    CASE(USE(-(-INT_MAX - bad))) // signed-integer-overflow: the negation of -2147483648 does not fit in 'int'
    CASE(USE(labs(-big - bad))) // signed-integer-overflow: the negation of -9223372036854775808 does not fit in 'long'
    CASE(USE((-INT_MAX - bad) / (bad - 1 - bad))) // signed-integer-overflow: -2147483648 / -1 overflows 'int'
    CASE(USE((-INT_MAX - bad) % -1)) // signed-integer-overflow: -2147483648 % -1 overflows 'int'
    CASE(for (int i = INT_MAX - 9 + bad, n = 0; n < 9; n++) USE(i++)) // signed-integer-overflow: 2147483647 + 1 overflows 'int'
    CASE((void)(big + bad)) // signed-integer-overflow: 9223372036854775807 + 1 overflows 'long'
    CASE(USE(7 / (1 - bad))) // integer-divide-by-zero: division by zero
    CASE(unsigned x = 7; USE(x %= 1 - bad)) // integer-divide-by-zero: division by zero
    CASE(USE(1u << (31 + bad))) // shift-exponent: the shift count 32 is out of range for 'unsigned int'
    CASE(USE(big >> -bad)) // shift-exponent: the shift count -1 is out of range for 'long'
    CASE(USE(1 >> ((long)bad << 32))) // shift-exponent: the shift count 4294967296 is out of range for 'int'
    CASE(char x = 1; USE(x >>= (long)bad << 32)) // shift-exponent: the shift count 4294967296 is out of range for 'int'
    CASE(USE(1 << (30 + bad))) // shift-base: 1 << 31 is negative or overflows 'int'
    CASE(USE(-bad << 0)) // shift-base: -1 << 0 is negative or overflows 'int'
    CASE(USE((bad ? null : p)->b)) // null: access to 'struct pair' through a null pointer
    CASE((bad ? null : p)->a[1] = 1) // null: access to 'struct pair' through a null pointer
    CASE(pair = *(bad ? null : p)) // null: access to 'struct pair' through a null pointer
    CASE((bad ? 0 : bytes)[9]++) // null: access to 'char' through a null pointer
    CASE((bad ? 0 : returns)()) // null: call through a null pointer
    CASE(USE(*(int *)(bytes + 4 + bad))) // alignment: access to 'int' at ?, which is not a multiple of 4
    CASE(((struct pair *)&bytes[2 * bad])->a[1] = 0) // alignment: access to 'struct pair' at ?, which is not a multiple of 4
    CASE(USE(a[3 + bad])) // bounds: index 4 is out of bounds for 'int [4]'
    CASE(*(a + -bad) = 1) // bounds: index -1 is out of bounds for 'int [4]'
    CASE(USE(&a[4 + bad])) // bounds: index 5 is out of bounds for 'int [4]'
    CASE(USE((&a[4 + bad])[-1] + *(&a[4] - 1))) // bounds: index 5 is out of bounds for 'int [4]'
    CASE(grid[1][3 + bad]++) // bounds: index 4 is out of bounds for 'int [4]'
    CASE(USE(grid[2 + bad][0])) // bounds: index 3 is out of bounds for 'int [3][4]'
    CASE(USE(p->a[1 + bad])) // bounds: index 2 is out of bounds for 'int [2]'
    CASE(struct tail t[2] = {0}; USE(t[0].items[bad])) // bounds: index 1 is out of bounds for 'int [1]'
    CASE(int v[3 + bad][2 + bad]; v[1][1 + 2 * bad] = 0) // bounds: index 3 is out of bounds for 'int [*]' of length 3
    CASE(lanes v = {0}; USE(v[3 + bad])) // bounds: index 4 is out of bounds for 'int __attribute__((vector_size(16)))'
    CASE(char v[1 - bad]; USE(sizeof v)) // vla-bound: an array is given the length 0
    CASE(short n = 1 - 3 * bad; USE(sizeof(int[n]))) // vla-bound: an array is given the length -2
    CASE(_Bool b; memset(&b, 1 + bad, 1); USE(b)) // bool: load of 2, which is not a value of '_Bool'
    CASE(enum flag e; memset(&e, 1 + bad, 1); USE(e)) // enum: load of 2, which is not a value of 'enum flag'
    CASE(if (bad) __builtin_unreachable()) // unreachable: control reached __builtin_unreachable
    CASE(if (bad) stop()) // unreachable: a function that is declared noreturn has returned
    CASE(char *q = (char *)(8L + bad - bad); USE(q - (8 + bad))) // pointer-overflow: the pointer 0x8 - 9 wraps round
    CASE(int *q = (int *)(-8L + 4 * bad); USE(++q)) // pointer-overflow: the pointer 0xfffffffffffffffc + 1 wraps round
    CASE(USE((&p->b)[(long)bad << 62])) // pointer-overflow: the pointer ? + 4611686018427387904 wraps round
    CASE(USE(__builtin_clz(1 - bad))) // builtin: the argument of __builtin_clz is zero
    CASE(USE(__builtin_ctzl(1 - bad))) // builtin: the argument of __builtin_ctz is zero
    CASE(USE((int)(2147483647.5 + bad * .5))) // float-cast-overflow: 2147483648 is outside the range of 'int'
    CASE(USE((int)(-2147483648.5 - bad * .5))) // float-cast-overflow: -2147483649 is outside the range of 'int'
    CASE(USE((int)(-0x1p31f - bad * 256))) // float-cast-overflow: -2147483904 is outside the range of 'int'
    CASE(unsigned char c = 0; USE(c -= .5L + bad * .5)) // float-cast-overflow: -1 is outside the range of 'unsigned char'
    CASE(USE(bad ? __builtin_nan("") : 0)) // float-cast-overflow: nan is outside the range of 'long'
    CASE(USE(1 / (1.0 - bad) > 0)) // float-divide-by-zero: division by zero
    CASE(USE(still_checked(INT_MAX - 1 + bad)))

    /* All of this is sound, or so common that gcc and clang let it pass. */
    struct packed *packed = (struct packed *)(bytes + argc - 1);
    USE(packed->x + packed->a[argc] + (*packed->a)++ + *(loose *)(bytes + argc));
    USE(tail->items[argc + 5] + (&grid[0][0])[argc + 5] + *(enum colour *)memset(a, 7, 4));
    USE(&null->b), USE(&null->a[argc]), USE(&grid[argc + 2][0]), USE(null + (argc - 1));
    USE(p + 1 + (size_t)-argc), USE(sizeof *null), USE(1 >> (int)((long)argc << 32));
    USE(UINT_MAX + argc), USE((char)(argc + 200)), USE(-argc >> 1), USE((_Bool)-(1e99 * argc));
    USE(exempt(argc) + anything(bytes + argc));
    USE(__real__((_Complex double)argc / (argc - 1.0 + 0i)) > 0);
    _Atomic int counter = INT_MAX;
    USE(counter += argc);
    return 0;
}
