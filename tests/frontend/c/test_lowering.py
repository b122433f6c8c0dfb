"""What the lowering promises the optimizer, beyond what running a program shows."""

import pytest

from saphir.ir import ops
from saphir.ir.graph import ANY
from saphir.ir.module import EXTERNAL, INLINE_ONLY, INTERNAL, WEAK
from saphir.ir.types import F64, I8, I32, PTR, Aggregate, Signature
from tests.frontend.c.support import instructions, lower
from tests.helpers import PROGRAMS, needs_x86_64, saphir


def emitted(source, op, **options):
    return instructions(lower(source, **options).symbols["f"], op)


@needs_x86_64
@pytest.mark.parametrize(
    "path",
    sorted(path for name in ("language", "cases", "odd") for path in PROGRAMS.glob(f"{name}/*.c")),
    ids=lambda path: path.stem,
)
def test_programs_run_without_undefined_behaviour(path):
    result = saphir("run", path, "--interpret")
    expected = path.with_suffix(".expected")
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout == (expected.read_bytes() if expected.exists() else b"")


@pytest.mark.parametrize(
    ("code", "op", "flags"),
    [
        ("i + 1", ops.ADD, ops.NSW),
        ("-i", ops.SUB, ops.NSW),
        ("i++", ops.ADD, ops.NSW),
        ("c++", ops.ADD, 0),
        ("i + 1u", ops.ADD, 0),
        ("i << 2", ops.SHL, ops.IN_RANGE),
        ("i = d", ops.FPTOSI, ops.IN_RANGE),
        ("&p[i]", ops.MUL, ops.NSW),
    ],
)
def test_flags(code, op, flags):
    [value] = emitted(f"void f(int i, char c, double d, int *p) {{ {code}; }}", op)
    assert value.flags == flags


def test_wrapping_arithmetic_promises_nothing():
    [add] = emitted("int f(int i) { return i + 1; }", ops.ADD, wrap_signed=True)
    assert add.flags == 0


@pytest.mark.parametrize(
    ("target", "kind", "member"),
    [
        ("*(unsigned *)p", "i32", None),
        ("*(char *)p", "", None),
        ("*(char **)p", "ptr", None),
        ("s->d", "f64", 8),
        ("s->array[1]", "i16", None),
        ("s->u.i", "", None),
        ("s->u.array[1]", "", None),
        ("s->bits", "", None),
        ("*(int *)&s->d", "", None),
        ("*(any *)p", "", None),
    ],
)
def test_alias_classes(target, kind, member):
    source = f"""
        struct s {{ short array[2]; double d; union {{ int i, array[2]; }} u; int bits : 3; }} *s;
        typedef int __attribute__((may_alias)) any;
        void *p;
        void f(void) {{ {target} = 0; }}"""
    [store] = emitted(source, ops.STORE)
    assert store.aux.kind == kind
    assert (store.aux.member if store.aux.owner else None) == member
    assert emitted(source, ops.STORE, strict_aliasing=False)[0].aux is ANY


def test_a_bit_field_store_spares_its_neighbours():
    stores = emitted("struct { int x : 24; char c; } s; void f(void) { s.x = 1; }", ops.STORE)
    assert [store.args[1].type.size for store in stores] == [2, 1]


@pytest.mark.parametrize(
    ("condition", "unlikely"),
    [
        ("__builtin_expect(a, 0)", [[True, False]]),
        ("(int)__builtin_expect(!!a, 1) != 0", [[False, True]]),
        ("!__builtin_expect(a < b, 0)", [[True, False]]),
        ("__builtin_expect(a && b, 0)", [[False, False], [True, False]]),
        ("__builtin_expect(a, 1) && b", [[False, True], [False, False]]),
    ],
)
def test_expectations_mark_edges(condition, unlikely):
    branches = emitted(f"void f(int a, int b) {{ if ({condition}) a++; }}", ops.BRANCH)
    assert [[edge.unlikely for edge in branch.block.succs] for branch in branches] == unlikely


def test_conditions_become_branches_at_the_loop_keyword():
    function = lower("void f(int a, int b) {\nwhile\n(a < b && !(a == 3)) a++; }").symbols["f"]
    assert not instructions(function, ops.ZEXT)
    assert [value.location.resolve()[1] for value in instructions(function, ops.BRANCH)] == [2, 2]


def test_only_what_is_referred_to_is_in_the_module():
    module = lower("""
        int declared(void), called(void);
        static int unused(void) { return declared(); }
        static int used(void) { static int count; return called() + count; }
        static int kept __attribute__((used));
        const char *f(void) { return sizeof unused() + used() ? "a" : "a"; }""")
    assert set(module.symbols) == {"kept", "f", "used", "called", ".str.1", "count.2"}


@pytest.mark.parametrize(
    ("source", "standard", "linkage"),
    [
        ("inline void g(void) {}", "gnu17", INLINE_ONLY),
        ("inline void g(void) {} void g(void);", "gnu17", EXTERNAL),
        ("extern inline void g(void) {}", "gnu17", EXTERNAL),
        ("static inline void g(void) {}", "gnu17", INTERNAL),
        ("void g(); extern inline __attribute__((gnu_inline)) void g() {}", "gnu17", INLINE_ONLY),
        ("inline void g(void) {}", "gnu89", EXTERNAL),
        ("extern inline void g(void) {}", "gnu89", INLINE_ONLY),
        ("__attribute__((weak)) void g(void) {}", "gnu17", WEAK),
    ],
)
def test_linkage(source, standard, linkage):
    module = lower(source + "void f(void) { g(); }", standard=standard)
    assert module.symbols["g"].linkage == linkage


def test_an_inline_wrapper_does_not_become_its_own_callee():
    module = lower("""
        int real(int) __asm__("g");
        extern inline __attribute__((gnu_inline)) int g(int x) { return x ? real(x) : 0; }
        int f(int x) { return g(x); }""")
    assert not module.symbols["g"].is_defined()


def test_signatures():
    module = lower("""
        struct pair { char c; double d; }; struct empty {};
        struct pair f(short s, struct empty e, int *restrict p, ...) {}""")
    pair = Aggregate(16, 8, ((0, I8), (8, F64)))
    assert module.symbols["f"].signature == Signature((I32, PTR), (), pair, 2)
    assert module.symbols["f"].restricted == {2}


def test_a_call_without_a_prototype_may_be_variadic():
    source = "int g(); int h() {} void f(void) { g(1.0f); h(); }"
    first, second = emitted(source, ops.CALL)
    assert (first.aux, second.aux) == (Signature((F64,), (I32,), None, 1), Signature((), (I32,)))


def test_attributes_of_functions():
    module = lower("""
        struct big { long a[9]; };
        int _setjmp(void *);
        _Noreturn void stop(void);
        __attribute__((const)) struct big make(int);
        __attribute__((const)) int take(struct big);
        void f(void) { _setjmp(0); take(make(1)); stop(); }""")
    assert module.symbols["_setjmp"].attributes == {"returns_twice"}
    assert module.symbols["make"].attributes == set()
    assert module.symbols["take"].attributes == {"pure"}
    assert instructions(module.symbols["f"])[-1].op is ops.UNREACHABLE


def test_variables():
    symbols = lower("""
        const int table[100] = {1, 2};
        const volatile int port = 1;
        _Thread_local int mine __attribute__((aligned(64), section("own")));
        const int *p = table + 3;""").symbols
    table, mine = symbols["table"], symbols["mine"]
    assert (table.data, table.size, table.readonly) == (b"\1\0\0\0\2", 400, True)
    assert not symbols["port"].readonly
    assert (mine.thread_local, mine.align, mine.section) == (True, 64, "own")
    assert symbols["p"].relocations == [(0, table, 12)]


def test_library_calls_become_opcodes_only_if_they_are_the_standard_ones():
    call = "int f(int x) { return abs(x); }"
    assert emitted("int abs(int);" + call, ops.ABS)
    assert not emitted("int abs(long);" + call, ops.ABS)
    assert not emitted("static int abs(int x) { return 1; }" + call, ops.ABS)


def test_products_are_fused_only_on_request_and_within_an_expression():
    source = (
        "double f(double a, double b) { double t = a * b; b -= a * a; return (t + b) * a - b; }"
    )
    assert len(emitted(source, ops.FMA, march="x86-64-v3", contract_floats=True)) == 2
    assert not emitted(source, ops.FMA, march="x86-64-v3")
    assert not emitted(source, ops.FMA, contract_floats=True)


def test_an_attribute_of_the_function_that_is_returned_is_not_the_returners():
    source = "void (__attribute__((noreturn)) *f(void))(void) { return 0; }"
    assert "noreturn" not in lower(source).symbols["f"].attributes
    source = "void (__attribute__((noreturn)) f)(void) {}"
    assert "noreturn" in lower(source).symbols["f"].attributes
