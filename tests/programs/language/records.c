/* Structures, unions and bit-fields: layout, access, copying and passing. */
#include <stddef.h>
#include <string.h>
#include "check.h"

struct point { int x, y; };
struct mixed { float f; char c; double d; };
struct large { long words[12]; };
struct nested { char tag; union { int i; struct { short low, high; }; }; struct point at; };
struct flexible { char count; long items[]; };
struct bits { int a : 3; unsigned b : 5; _Bool c : 1; long d : 40; unsigned e : 32; };
struct beside { char before; int x : 12; char after; };
struct __attribute__((packed)) tight { char c; int i; unsigned low : 3; long all : 64; };
struct gaps { char a : 2; int : 0; char b : 2; long : 5; };
struct aligned { char c; _Alignas(32) char d; short e __attribute__((aligned(8))); };
typedef long loose __attribute__((aligned(1)));
#pragma pack(push, 2)
struct paired { char c; long l; };
#pragma pack(pop)
struct unpaired { char c; long l; };

static struct point swap(struct point p) { return (struct point){p.y, p.x}; }
static struct mixed scale(struct mixed m, int by) { m.f *= by; m.d *= by; return m; }
static struct large reverse(struct large l) {
    struct large r;
    for (int i = 0; i < 12; i++) r.words[i] = l.words[11 - i], l.words[11 - i] = 0;
    return r;
}
static struct bits same(struct bits b) { return b; }
static struct tight same_tight(struct tight t) { return t; }

static void layout(void) {
    CHECK(sizeof(struct mixed) == 16 && offsetof(struct nested, high) == 6);
    CHECK(sizeof(struct flexible) == 8 && offsetof(struct flexible, items[2]) == 24);
    CHECK(sizeof(struct bits) == 16 && sizeof(struct beside) == 4 && sizeof(struct tight) == 14);
    CHECK(sizeof(struct gaps) == 5 && _Alignof(struct gaps) == 1 && sizeof(struct {}) == 0);
    CHECK(sizeof(struct aligned) == 64 && offsetof(struct aligned, e) == 40);
    CHECK(sizeof(struct paired) == 10 && sizeof(struct unpaired) == 16);
    CHECK(sizeof(struct { char c; loose l; }) == 9);
    CHECK(sizeof(char[(size_t)&((struct nested *)0)->at.y]) == 12);
    _Alignas(64) char local = 0;
    CHECK((size_t)OPAQUE(&local) % 64 == 0 && __alignof__(local) == 64);
}

static void bit_fields(void) {
    struct bits b = {-4, 31, 2, -(1L << 39), -1};
    CHECK(b.a == -4 && b.b == 31 && b.c == 1 && b.d == -(1L << 39) && b.e == 0xffffffff);
    CHECK((b.a = 5) == -3 && (b.b += 3) == 2 && b.b-- == 2 && (b.b = 0, --b.b) == 31);
    CHECK(b.b - 32 < 0 && b.e - 32 > 0 && (b.b = 1) - 2 < 0 && (0, b.b) - 2 < 0);
    CHECK(same(b).d == -(1L << 39) && same(b).a == -3 && (b.c = 0.5) == 1);
    struct beside s = {1, -1, 2};
    s.x = 0x800;
    CHECK(s.before == 1 && s.x == -2048 && s.after == 2);
    static struct tight t = {1, 2, 5, -0x123456789abcdef};
    CHECK(t.low == 5 && t.all == -0x123456789abcdef && (t.all = -2) == -2 && t.low == 5);
    CHECK(same_tight(t).all == -2 && same_tight(t).i == 2);
    volatile struct bits v = b;
    v.b ^= 6;
    CHECK(v.b == 7 && v.a == -3);
}

static void values(void) {
    struct point p = {1, 2}, q, r;
    p = swap(p);
    CHECK(p.x == 2 && p.y == 1 && swap(swap(p)).x == 2 && (q = r = p).y == 1 && r.x == 2);
    p = (struct point){p.y, p.x};
    CHECK(p.x == 1 && p.y == 2 && (OPAQUE(0) ? p : q).x == 2 && (0, p).y == 2);
    struct mixed m = scale((struct mixed){1.5f, 'm', 2.5}, 2);
    CHECK(m.f == 3 && m.c == 'm' && m.d == 5);
    struct large l = {{1, 2, [11] = 12}};
    CHECK(reverse(l).words[0] == 12 && l.words[11] == 12);
    l = reverse(l);
    CHECK(l.words[11] == 1 && l.words[10] == 2);
    volatile struct point v = p;
    q = v;
    CHECK(q.x == 1 && (v = r).x == 2 && v.y == 1);
}

static int pun_through_union(float f) {
    union { float f[1]; int i[1]; } u, *p = OPAQUE(&u);
    p->i[0] = 0;
    p->f[0] = f;
    return p->i[0];
}

typedef short __attribute__((may_alias)) any_short;
__attribute__((noinline)) static int overwrite(int *i, any_short *s) { *i = 1; *s = 2; return *i; }

static void unions(void) {
    struct nested n = {.i = 0x00020001};
    union number { int i; double d; };
    int word;
    CHECK(n.low == 1 && n.high == 2 && pun_through_union(1) == 0x3f800000);
    CHECK(((union number)2.5).d == 2.5 && overwrite(&word, (any_short *)&word) == 2);
}

int main(void) {
    layout();
    bit_fields();
    values();
    unions();
    return failures;
}
