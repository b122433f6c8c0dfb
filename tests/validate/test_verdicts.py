"""The answers for pairs of functions that are written by hand."""

# ruff: noqa: E501

import pytest

from saphir.ir.parser import parse_module
from saphir.support.location import Source
from saphir.validate.check import PROVED, REFUTED, UNKNOWN, Change, Checker

PRELUDE = """sir 1
var @g size 8 align 8 = zeros
var @h size 8 align 8 = zeros
var @table align 4 readonly = i32 2, i32 3, i32 5
func @effect(ptr) -> i32
func @reader(ptr) -> i32 pure
func @fixed(i32) -> i32 const
func @fail() noreturn
func @old() -> ptr
func @new() -> ptr malloc
"""
PARAMS = "ptr %p, ptr %q, i32 %x, i32 %y, i64 %n, i1 %c"
CALL = "%e = call @effect(ptr null) -> i32"
FITS_WIDE = "%f = bitcast f32 %x; %w = fptosi inrange i64 %f; "
LOOP = "jump head(0); head(i32 %i):; %j = add i32 %i, 1; {}; %more = slt i32 %j, {}"
LOOP += "; branch %more, head(%j), done; done:; return %j"


def check(before, after, params=PARAMS, words=("", ""), bound=2):
    def function(body, attributes):
        lines = body.replace("; ", "\n")
        text = f"{PRELUDE}func @f({params}) -> i32 {attributes} {{\n{lines}\n}}\n"
        return parse_module(Source("test.sir", text)).symbols["f"]

    return Checker(bound, 3, False).check(Change(*map(function, (before, after), words)))


# The first refines the second, and an interpreter can show that the reverse is not so.
ONE_WAY = {
    "flag": ("%r = add i32 %x, %y; return %r", "%r = add nsw i32 %x, %y; return %r"),
    "division": ("return 0", "%r = udiv i32 %x, %y; return 0"),
    "overflow": ("return 1", "%s = add nsw i32 %x, 1; %t = slt i32 %x, %s; %r = zext i32 %t; return %r"),
    "load": ("return 0", "%r = load i32 %p; return 0"),
    "wider load": ("%r = load i32 %p; return %r", "%w = load i64 %p; %r = trunc i32 %w; return %r"),
    "unreachable": ("return 1", "branch %c, a, b; a:; return 1; b:; unreachable"),
    "trap after a call": (f"{CALL}; %r = udiv i32 1, %x; return %r", f"%r = udiv i32 1, %x; {CALL}; return %r"),
    "range of a conversion": (FITS_WIDE + "%r = fptosi i32 %f; return %r", FITS_WIDE + "%r = fptosi inrange i32 %f; return %r"),
    "bounds": ("return 0", "%s = slot 8, align 4; %a = ptradd %s, %n; store i32 %a, 1; return 0"),
    "constant": ("return 0", "branch %c, a, b; a:; store i32 @table, 2; return 0; b:; return 0"),
}  # fmt: skip

EQUAL = {
    "sum": ("%a = add i32 %x, %x; %r = sub i32 %a, %y; return %r", "%a = shl i32 %x, 1; %b = mul i32 %y, -1; %r = add i32 %a, %b; return %r"),
    "select": ("branch %c, a, b; a:; return %x; b:; return %y", "%r = select i32 %c, %x, %y; return %r"),
    "bits": ("%a = or i32 %x, %y; %b = and i32 %x, %y; %r = add i32 %a, %b; return %r", "%r = add i32 %x, %y; return %r"),
    "private slot": (f"%s = slot 4, align 4; store i32 %s, %x; {CALL}; %r = load i32 %s; return %r", f"{CALL}; return %x"),
    "halves": ("store i16 %p, 1; %a = ptradd %p, 2; store i16 %a, 2; return 0", "store i32 %p, 0x20001; return 0"),
    "two variables": ("store i32 @g, 1; store i32 @h, 2; return 0", "store i32 @h, 2; store i32 @g, 1; return 0"),
    "const": (f"%r = call @fixed(i32 %x) -> i32; {CALL}; %s = call @fixed(i32 %x) -> i32; return %s", f"%r = call @fixed(i32 %x) -> i32; {CALL}; return %r"),
    "table": ("%a = ptradd @table, 8; %r = load i32 %a; return %r", "return 5"),
    "vector": ("%v = load i32x2 %p; %w = shuffle i32x2 %v, %v, <1, 0>; %r = reduce add i32 %w; return %r", "%a = load i32 %p; %b = ptradd %p, 4; %d = load i32 %b; %r = add i32 %a, %d; return %r"),
    "dying slot": ("%s = slot 4, align 4; %r = call @effect(ptr %s) -> i32; store i32 %s, 1; return %r", "%s = slot 4, align 4; %r = call @effect(ptr %s) -> i32; return %r"),
}  # fmt: skip

DIFFERENT = {
    "value": ("%r = ashr i32 %x, 1; return %r", "%r = sdiv i32 %x, 2; return %r"),
    "aliasing": ("store i32 %p, 1; store i32 %q, 2; %r = load i32 %p; return %r", "store i32 %p, 1; store i32 %q, 2; return 1"),
    "order of stores": ("store i32 %p, 1; store i32 %q, 2; return 0", "store i32 %q, 2; store i32 %p, 1; return 0"),
    "load across a call": (f"%r = load i32 @g; {CALL}; return %r", f"{CALL}; %r = load i32 @g; return %r"),
    "store across a call": (f"store i32 @g, 1; {CALL}; store i32 @g, 2; return 0", f"{CALL}; store i32 @g, 2; return 0"),
    "escaped slot": (f"%s = slot 4, align 4; store ptr @g, %s; store i32 %s, 1; {CALL}; %r = load i32 %s; return %r", f"%s = slot 4, align 4; store ptr @g, %s; store i32 %s, 1; {CALL}; return 1"),
    "lost call": (f"{CALL}; return 0", "return 0"),
    "call that ends it": ("store i32 @g, 1; call @fail(); unreachable", "call @fail(); unreachable"),
    "volatile": ("%a = volatile_load i32 %p; %r = volatile_load i32 %p; return %r", "%r = volatile_load i32 %p; return %r"),
    "trap": ("branch %c, a, b; a:; trap; b:; return 0", "return 0"),
    "memset": ("memset %p, 0, 8; return 0", "store i32 %p, 0; return 0"),
    "second trip": (LOOP.format("store i32 @g, %i", "%x"), LOOP.format("store i32 @g, 0", "%x")),
    "zero's sign": ("%f = bitcast f32 %x; %s = fadd f32 %f, 0.0; %r = bitcast i32 %s; return %r", "%f = bitcast f32 %x; %s = fadd f32 %f, -0.0; %r = bitcast i32 %s; return %r"),
}  # fmt: skip

# The interpreter cannot tell these apart, but they must not be proved.
DOUBTFUL = {
    "load, then a store of another type": ("%r = load i32 %p access(int); store f32 %q, 1.0 access(float); return %r", "store f32 %q, 1.0 access(float); %r = load i32 %p access(int); return %r"),
    "pure call across a store": ("%r = call @reader(ptr %p) -> i32; store i32 %p, 1; return %r", "store i32 %p, 1; %r = call @reader(ptr %p) -> i32; return %r"),
    "pure call with a float for an integer": ("%r = call @fixed(i32 %x) -> i32; return %r", "%f = bitcast f32 %x; %r = call @fixed(f32 %f) -> i32; return %r"),
    "store that could race": ("%r = load i32 @g; return %r", "%r = load i32 @g; store i32 @g, %r; return %r"),
    "slot that was set to zero": ("%s = slot 4, align 4; store i32 %s, 0; %r = load i32 %s; return %r", "%s = slot 4, align 4; %r = load i32 %s; return %r"),
    "smaller slot": ("%s = slot 8, align 4; %r = call @effect(ptr %s) -> i32; return %r", "%s = slot 4, align 4; %r = call @effect(ptr %s) -> i32; return %r"),
    "new endless loop": ("return 0", "branch %c, a, b; a:; jump a; b:; return 0"),
    "allocation on one path only": ("branch %c, a, b; a:; %m = call @new() -> ptr; return 1; b:; %o = call @old() -> ptr; store i32 %o, 1; store i32 %p, 2; %r = load i32 %o; return %r", "branch %c, a, b; a:; %m = call @new() -> ptr; return 1; b:; %o = call @old() -> ptr; store i32 %o, 1; store i32 %p, 2; return 1"),
    "undefined after an event": ("volatile_store i32 %p, 1; unreachable", "volatile_store i32 %p, 1; return 0"),
    "never ends": ("jump a; a:; jump a", "jump b; b:; jump b"),
    "too many trips": (LOOP.format("%k = add i32 1, 1", 1000), "return 7"),
    "always undefined": ("%r = udiv i32 %x, 0; return %r", "return 7"),
    "contradictory promises": ("%a = add nuw i32 %x, -2; %b = sub nuw i32 %x, 2; return 0", "return 7"),
}  # fmt: skip


@pytest.mark.parametrize("name", ONE_WAY)
def test_undefined_behaviour_may_go_but_not_come(name):
    safer, bolder = ONE_WAY[name]
    assert check(bolder, safer).answer == PROVED
    assert check(safer, bolder).answer == REFUTED


@pytest.mark.parametrize("name", EQUAL)
def test_equal(name):
    one, other = EQUAL[name]
    assert check(one, other) == check(other, one) == (PROVED, [], None)


@pytest.mark.parametrize("name", DIFFERENT)
def test_different(name):
    one, other = DIFFERENT[name]
    assert check(one, other).answer == check(other, one).answer == REFUTED


@pytest.mark.parametrize("name", DOUBTFUL)
def test_doubtful(name):
    assert check(*DOUBTFUL[name]).answer == UNKNOWN


def test_a_counterexample_tells_its_story():
    before = f"{CALL}; %t = eq i32 %e, 77; %r = zext i32 %t; return %r"
    notes = check(before, f"{CALL}; return 0", params="").notes
    assert notes == [
        "given:  event 1 yields 77",
        "both:   call @effect(0x0)",
        "before: return 1",
        "after:  return 0",
    ]


@pytest.mark.parametrize(
    ("params", "first", "second"),
    [
        ("ptr %p, ptr %q", "access(int)", "access(float)"),
        ("ptr %p, ptr %q", 'access(int, "pair", 0)', 'access(int, "pair", 1)'),
        ("ptr restrict %p, ptr %q", "", ""),
    ],
)
def test_promises_about_aliasing(params, first, second):
    start = f"store i32 %p, 1 {first}; store i32 %q, 2 {second}"
    before = f"{start}; %r = load i32 %p {first}; return %r"
    assert check(before, f"{start}; return 1", params).answer == PROVED
    assert check(before, f"{start}; return 2", params).answer == REFUTED


@pytest.mark.parametrize("start", ["%a = ptradd %p, 0", "%a = call @new() -> ptr"])
@pytest.mark.parametrize(("given", "answer"), [("null", PROVED), ("%a", REFUTED)])
def test_a_callee_needs_the_only_pointer(start, given, answer):
    start += f"; store i32 %a, 1; %e = call @effect(ptr {given}) -> i32"
    before = f"{start}; %r = load i32 %a; return %r"
    assert check(before, f"{start}; return 1", "ptr restrict %p").answer == answer


@pytest.mark.parametrize(
    ("body", "holds"),
    [
        ("return %x", {"const", "pure"}),
        ("%r = load i32 %p; return %r", {"pure"}),
        ("%r = call @reader(ptr %p) -> i32; return %r", {"pure"}),
        ("store i32 %p, 1; return 0", set()),
        ("call @fail(); unreachable", {"noreturn"}),
    ],
)
def test_new_attributes(body, holds):
    attributes = ("const", "pure", "noreturn")
    assert {a for a in attributes if check(body, body, words=("", a)).answer == PROVED} == holds


def test_the_bound_is_stated_and_limits_the_proof():
    before = LOOP.format("store i32 @g, %i", "%x")
    after = LOOP.format("%k = and i32 %i, 3; store i32 @g, %k", "%x")
    assert check(before, after, bound=3) == (PROVED, [], 3)
    assert check(before, after, bound=4).answer == REFUTED


def test_a_loop_of_fixed_length_is_followed_to_its_end():
    loop = LOOP.format("%k = add i32 1, 1", 100)
    assert check(loop, "return 100") == (PROVED, [], None)
    assert check(loop, "return 99").answer == REFUTED
