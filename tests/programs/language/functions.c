/* Calls: variadic, old-style, inline and indirect, and the attributes of declarations. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "check.h"

struct pair { int i; double d; };
struct big { long a, b, c; };

static double sum(const char *format, va_list list) {
    double total = 0;
    for (; *format; format++) {
        if (*format == 'i') total += va_arg(list, int);
        else if (*format == 'd') total += va_arg(list, double);
        else if (*format == 'L') total += va_arg(list, long double);
        else if (*format == 'b') total += va_arg(list, struct big).c;
        else { struct pair p = va_arg(list, struct pair); total += p.i + p.d; }
    }
    return total;
}

static double sum_twice(const char *format, ...) {
    va_list first, second;
    va_start(first, format);
    va_copy(second, first);
    double total = sum(format, first) + sum(format, second);
    va_end(first);
    va_end(second);
    return total;
}

static double old_style(c, f, p) float f; char c; int p[]; { return c + f + *p; }
static int prototyped_first(char, short);
static int prototyped_first(c, s) char c; short s; { return c + s; }
static int no_prototype() { return 4; }
static signed char narrow(unsigned char c, short s, _Bool b) { return c + s + b; }
static int (*choose(int which))(void) { return which ? no_prototype : 0; }

inline int emitted(int x) { return x + 1; }
extern int emitted(int);
extern inline __attribute__((gnu_inline)) int replaced(void) { return 1; }
int replaced(void) { return 1; }
static inline void never_called(void) { __asm__("nop"); }

extern int magnitude(int) __asm__("abs");
int renamed __asm__("another_name") = 3;
extern int another_name;
extern int absent(void) __attribute__((weak));
typedef int byte __attribute__((mode(QI)));

typedef union { int *i; long *l; } number __attribute__((transparent_union));
static int first_int(number n) { return *n.i; }

static int counter(void) { static int count = 10; return count++; }
static int other_counter(void) { static int count; return count++; }
int shadowed = 5;

int main(void) {
    struct pair pair = {1, 0.5};
    int three = 3, shadowed = 6;
    char text[16];
    int (*unprototyped)() = (int (*)())snprintf;
    CHECK(sum_twice("idLpb", (char)1, 2.0f, 3.0L, pair, (struct big){0, 0, 4}) == 23);
    CHECK(sum_twice("iiiiipiddddddddp", 1, 1, 1, 1, 1, pair, 1, 1., 1., 1., 1., 1., 1., 1., 1., pair) == 34);
    CHECK(old_style(257, 0.5f, &three) == 4.5 && prototyped_first(1, 2) == 3);
    CHECK(narrow(OPAQUE(456), 1, 2) == -54 && (***choose)(1)() == 4 && no_prototype() == 4);
    CHECK(unprototyped(text, sizeof text, "%.1f", 2.5f) == 3 && !strcmp(text, "2.5"));
    CHECK(OPAQUE(&emitted)(1) == 2 && replaced() == 1 && magnitude(-2) == 2 && another_name == 3);
    CHECK(!absent && sizeof(byte) == 1 && first_int(&three) == 3);
    CHECK(counter() == 10 && other_counter() == 0 && counter() == 11);
    CHECK(div(OPAQUE(7), 2).rem == 1 && ldiv(OPAQUE(7), 2).quot == 3);
    { extern int shadowed; CHECK(shadowed == 5); }
    CHECK(shadowed == 6);
    return failures;
}
