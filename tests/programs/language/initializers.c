/* Initializers, each checked for an object with static storage and for an automatic one. */
#include <stddef.h>
#include <string.h>
#include "check.h"

#define BOTH(declaration, test) \
    do { { static declaration; CHECK(test); } dirty(); { declaration; CHECK(test); } } while (0)
#define LIST(...) {__VA_ARGS__}

struct point { int x, y; };
struct line { struct point from, to; char name[4]; };
union either { char c; long l; struct point p; };
struct table { int count; short items[]; };

static void dirty(void) { volatile char junk[256]; for (int i = 0; i < 256; i++) junk[i] = -1; }
static int twice(int x) { return 2 * x; }

int numbers[] = {1, 2, 3, 4};
int tentative[];
int tentative[3];
extern int later[];
int *into_later = &later[1];
int later[] = {5, 6};
static struct line global = {{1, 2}, {3, 4}, "abc"};
static struct table grown = {3, {7, 8, 9}};
static const int limit = 12;

static void addresses(void) {
    static int *a = numbers + 2, *b = &numbers[3] - 1, *c = &global.to.y, *d = &*numbers;
    static const char *tail = "hello" + 3, *name = global.name;
    static long as_integer = (long)numbers + 4, distance = &numbers[3] - numbers;
    static int (*call[])(int) = {twice, &twice, **twice};
    static void *self = &self;
    static _Bool exists = &global;
    static int copied = limit + 1, letter = "abc"[1], *chosen = 1 ? numbers : 0;
    CHECK(*a == 3 && a == b && *c == 4 && *d == 1 && *tail == 'l' && name[2] == 'c');
    CHECK(*(int *)as_integer == 2 && distance == 3 && call[2](4) == 8 && self == &self);
    CHECK(exists && copied == 13 && letter == 'b' && chosen == numbers && *into_later == 6);
    static const struct { double d; const char *s; short a[3]; } fixed = {0.5, "xy", {-1}};
    struct { double d; const char *s; int a[20]; } read = {fixed.d, fixed.s, {[0 ... 18] = *fixed.a}};
    CHECK(read.d == 0.5 && read.s[1] == 'y' && read.a[18] == -1 && !read.a[19]);
    CHECK(grown.items[2] == 9 && sizeof tentative == 12 && tentative[2] == 0);
}

static void braces(void) {
    BOTH(int a[2][2] = LIST(1, 2, 3), a[1][0] == 3 && a[1][1] == 0);
    BOTH(int a[][2] = LIST({1}, 2, 3, 4), sizeof a == 24 && a[0][1] == 0 && a[2][0] == 4);
    BOTH(struct line l = LIST(1, 2, 3, 4, "ab"), l.to.x == 3 && l.name[1] == 'b' && !l.name[3]);
    BOTH(struct line l[] = LIST(1, 2, {3}, 'a', 'b', 'c', 'd', 5), l[1].from.x == 5 && !l[0].to.y);
    BOTH(int i = LIST(5), i == 5);
    BOTH(double d[3] = LIST(1, -0.0), d[0] == 1 && 1 / d[1] < 0 && 1 / d[2] > 0);
    BOTH(long double d[] = LIST(0.1L, 2), d[0] == 0.1L && d[1] == 2);
    BOTH(union either u[] = LIST(1, 2), sizeof u == 16 && u[1].c == 2);
    BOTH(char s[3] = "abc", sizeof s == 3 && s[2] == 'c');
    BOTH(char s[] = LIST("abc"), sizeof s == 4 && !s[3]);
    BOTH(unsigned char s[40] = "\xff", s[0] == 255 && !s[1] && !s[39]);
    BOTH(char s[][3] = LIST("a", "bcd"), sizeof s == 6 && !s[0][2] && s[1][2] == 'd');
    BOTH(wchar_t s[] = L"a€", sizeof s == 12 && s[1] == 0x20ac && !s[2]);
    BOTH(const char *s[] = LIST("a", "bc"), s[1][1] == 'c');
    BOTH(short a[30] = LIST(1, 2, 3, 4, 5, 6, 7, 8, 9, 1, 2, 3, 4, 5, 6, 7, 8, 0), a[16] == 8 && !a[29]);
}

static void designators(void) {
    BOTH(int a[] = LIST([3] = 1, 2, [1] = 3, 4), sizeof a == 20 && a[4] == 2 && a[2] == 4 && !a[0]);
    BOTH(struct line l = LIST(.from.y = 1, 2, 3, "x"), !l.from.x && l.to.y == 3 && *l.name == 'x');
    BOTH(struct line l = LIST(.to.x = 1, .to = {.y = 2}), l.to.x == 0 && l.to.y == 2);
    BOTH(struct line l = LIST(.to = {1, 2}, .to.x = 0), l.to.x == 0 && l.to.y == 2);
    BOTH(struct line l = LIST(.name = "abc", .name[1] = 0), !l.name[1] && l.name[2] == 'c');
    BOTH(union either u = LIST(.l = -1, .p.y = 3), u.p.x == 0 && u.p.y == 3);
    BOTH(int a[6] = LIST([1 ... 3] = 7, 8, [2] = 0), a[1] == 7 && !a[2] && a[3] == 7 && a[4] == 8);
    BOTH(struct point p[2] = LIST([0].x = 5, [0 ... 1].y = 1), p[0].x == 5 && p[1].y && !p[1].x);
    BOTH(struct point p = LIST(y: 2), p.y == 2);
}

static int *file_literal = (int[]){1, 2};
static struct point from_literal = (struct point){3, 4};

static void automatic(void) {
    int n = 0, once[4] = {[0 ... 3] = ++n};
    struct point p = {1, 2};
    struct line l = {p, 3, 4}, lines[] = {l, p, p};
    CHECK(n == 1 && once[0] == 1 && once[3] == 1);
    CHECK(l.from.y == 2 && l.to.x == 3 && lines[0].to.y == 4 && lines[1].to.y == 2);
    CHECK(++file_literal[1] == 3 && from_literal.y == 4 && sizeof (int[]){1, 2, 3} == 12);
    for (int i = 0; i < 2; i++) {
        int *fresh = (int[2]){i};
        CHECK(fresh[0] == i && fresh[1]++ == 0);
    }
}

/* gcc forgets all of a value that is overridden in part, so only the new parts are checked. */
static void overrides(void) {
    struct all { struct point p, q; char name[8]; int row[20]; int *address[2]; };
    struct outer { struct all a; };
    static const struct point half = {5};
    static const struct all old = {{1, 2}, {3, 4}, "abcdef", {7, 8, 9}, {numbers, numbers}};
    BOTH(struct outer o = LIST(old, .a.p = {5}), o.a.p.x == 5 && o.a.p.y == 0);
    BOTH(struct outer o = LIST(old, .a.q = half), o.a.q.x == 5 && o.a.q.y == 0);
    BOTH(struct outer o = LIST(old, .a.name = "x"), !memcmp(o.a.name, (char[8]){'x'}, 8));
    BOTH(struct outer o = LIST(old, .a.name = "x", .a.name[2] = 1), !o.a.name[3]);
    BOTH(struct outer o = LIST(old, .a.row = {[1] = 6}), !o.a.row[0] && !o.a.row[2]);
    BOTH(struct outer o = LIST(old, .a.address = {later}), !o.a.address[1]);
}

int main(void) {
    addresses();
    braces();
    designators();
    automatic();
    overrides();
    return failures;
}
