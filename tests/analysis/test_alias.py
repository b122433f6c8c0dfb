"""Address decomposition and alias analysis, on pairs of accesses."""

import pytest

from saphir.analysis.address import decompose
from saphir.analysis.alias import AliasAnalysis
from saphir.ir import ops
from saphir.ir.parser import parse_module
from saphir.support.location import Source

TEMPLATE = """sir 1
var @a size 1024 align 4 = zeros
var @b size 8 align 4 = zeros
var @fixed size 8 align 4 readonly = zeros
var @weak size 8 align 4 weak
func @unknown(ptr)
func @reader(ptr) pure
func @maker(returned {size 32, align 8}) const
func @malloc(i64) -> ptr malloc
func @setjmp(ptr) -> i32 returns_twice
func @f(ptr %p, ptr %q, ptr restrict %r, i64 %i, i64 %j, i1 %c) {
  %s = slot 32, align 8
  %loaded = load ptr @b
  BODY
  return
}
"""
INDEXED = "%i8 = shl i64 %i, 3; %j8 = mul i64 %j, 8; %x = ptradd %p, %i8; %y = ptradd %p, %j8; "
MALLOC = "%m = call @malloc(i64 8) -> ptr; "
WALK = "jump loop(%r); loop(ptr %w):; %n = ptradd %w, 4; branch %c, loop(NEXT), out; out:; "


def last_two(body):
    text = TEMPLATE.replace("BODY", body.replace("; ", "\n"))
    function = parse_module(Source("test.sir", text)).symbols["f"]
    first, second, _ = function.blocks[-1].instructions()[-3:]
    return AliasAnalysis(function), first, second


@pytest.mark.parametrize(
    "body",
    [
        "store i32 @a, 0; %v = load i32 @b",
        "store i32 %p, 0; %v = load i32 @fixed",
        "%n = ptradd %p, 4; store i32 %p, 0; %v = load i32 %n",
        INDEXED + "%n = ptradd %y, 4; store i32 %x, 0; %v = load i32 %n",
        "store i32 %p, 0 access(int); %v = load f32 %q access(float)",
        'store i32 %p, 0 access(int, "s", 0); %v = load i32 %q access(int, "s", 1)',
        "store i32 %loaded, 0; %v = load i32 %s",
        "call @unknown(ptr %s); store i32 %p, 0; %v = load i32 %s",
        "call @unknown(ptr %p); %v = load i32 %s",
        "call @reader(ptr %p); %v = load i32 %p",
        "store i32 %r, 0; %v = load i32 %p",
        WALK.replace("NEXT", "%n") + "store i32 %w, 0; %v = load i32 %p",
        MALLOC + "store i32 %m, 0; %v = load i32 %loaded",
        "%n = ptradd %p, 8; memset %n, 0, %i; %v = load i64 %p",
    ],
)
def test_does_not_clobber(body):
    alias, writer, load = last_two(body)
    assert not alias.may_clobber(writer, load)


@pytest.mark.parametrize(
    "body",
    [
        "store i32 %p, 0; %v = load i32 %q",
        "store i32 %p, 0; %v = load i32 @a",
        "%n = ptradd %p, 3; store i32 %p, 0 access(int); %v = load f32 %n access(float)",
        INDEXED + "store i32 %x, 0 access(int); %v = load f32 %y access(float)",
        INDEXED + "%n = ptradd %y, 6; store i32 %x, 0; %v = load i32 %n",
        'store i32 %p, 0 access(int, "s", 0); %v = load i32 %q access(int, "t", 1)',
        "store ptr %p, %s; call @unknown(ptr null); %v = load i32 %s",
        "%e = select ptr %c, %s, %p; store i32 %e, 0; %v = load i32 %s",
        "%k = ptrtoint i64 %s; %e = inttoptr ptr %k; store i32 %e, 0; %v = load i32 %s",
        "call @maker(returned {size 32, align 8} %s); %v = load i32 %s",
        "%k = call @setjmp(ptr %p) -> i32; %v = load i32 %s",
        "store ptr %p, %r; %e = load ptr %q; store i32 %e, 0; %v = load i32 %r",
        "%k = ptrtoint i64 %r; %l = ptrtoint i64 %p; %d = sub i64 %k, %l; %e = ptradd %p, %d; "
        "store i32 %e, 0; %v = load i32 %r",
        WALK.replace("NEXT", "%p") + "store i32 %w, 0; %v = load i32 %q",
        WALK.replace("NEXT", "%n") + "store i32 %w, 0; %v = load i32 %r",
        MALLOC + "store ptr %p, %m; %e = load ptr %q; store i32 %e, 0; %v = load i32 %m",
        "%n = ptradd %p, 800; memset %p, 0, %i; %v = load i64 %n",
    ],
)
def test_may_clobber(body):
    alias, writer, load = last_two(body)
    assert alias.may_clobber(writer, load)
    assert alias.may_alias(writer, load) and alias.may_alias(load, writer)


@pytest.mark.parametrize(
    ("stride", "second", "may_meet"), [(12, "%q", True), (4, "%n", True), (12, "%n", False)]
)
def test_a_store_may_start_a_structure_inside_an_old_one(stride, second, may_meet):
    alias, first, last = last_two(
        f"%a = mul i64 %i, {stride}; %b = mul i64 %j, {stride}; "
        "%x = ptradd %p, %a; %y = ptradd %p, %b; %n = ptradd %y, 4; "
        f'store i32 %x, 0 access(int, "s", 0); store i32 {second}, 1 access(int, "s", 1)'
    )
    assert alias.may_alias(first, last) == alias.may_reuse(last, first) == may_meet


def test_neighbours_may_meet_in_another_iteration():
    alias, store, load = last_two(INDEXED + "%n = ptradd %x, 8; store i64 %n, 0; %v = load i64 %x")
    assert not alias.may_alias(store, load)
    assert alias.may_ever_alias(store, load)


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("%e = ptradd %s, 28", True),
        ("%e = ptradd %s, 29", False),
        ("%e = ptradd %s, -1", False),
        ("%e = ptradd %p, 0", False),
        ("%e = ptradd @weak, 0", False),
        ("%k = and i64 %i, 255; %l = shl i64 %k, 2; %e = ptradd @a, %l", True),
        ("%k = and i64 %i, 256; %l = shl i64 %k, 2; %e = ptradd @a, %l", False),
    ],
)
def test_dereferenceable(address, expected):
    alias, pointer, _ = last_two(address + "; %v = load i32 %e")
    assert alias.is_dereferenceable(pointer, 4) == expected


def test_decomposition():
    _, pointer, _ = last_two(
        "%a = add i64 %i, -1; %b = mul i64 %a, 12; %d = sub i64 %b, %j; %e = ptradd %p, %d; "
        "%f = ptradd %e, %j; %g = ptradd %f, 4; %v = load i32 %g"
    )
    address = decompose(pointer)
    assert (address.base.op, address.base.aux, address.offset) == (ops.PARAM, 0, -8)
    assert {term.aux: coefficient for term, coefficient in address.terms.items()} == {3: 12}
