import struct

import pytest

from saphir.ir.interpreter import Interpreter, RunError, UndefinedBehaviour
from saphir.ir.parser import parse_module
from saphir.support.location import Source


def load(text, **options):
    return Interpreter(parse_module(Source("test.sir", "sir 1\n" + text)), **options)


def test_block_parameters_are_assigned_together():
    machine = load("""
    func @swap(i32 %n) -> (i32, i32) {
      jump loop(%n, 1, 2)
    loop(i32 %i, i32 %a, i32 %b):
      %j = sub i32 %i, 1
      switch i32 %i, default: loop(%j, %b, %a), 0: done
    done:
      return %a, %b
    }
    func @first() -> i32 {
      %a, %b = call @swap(i32 5) -> (i32, i32)
      return %a
    }""")
    assert machine.call("swap", 2) == (1, 2)
    assert machine.steps == 8
    assert machine.call("first") == 2


def test_memory_vectors_and_relocations():
    machine = load("""
    var @numbers = i32 1, i32 2, i32 3, i32 4, i32 5
    var @second = @numbers + 4 at 0
    func @f(ptr %out) -> i32 {
      %p = load ptr @second
      %v = load i32x4 %p
      %w = mul i32x4 %v, -1
      store i32x4 %out, %w
      memset @numbers, 7, 2
      %sum = reduce add i32 %v
      return %sum
    }""")
    out = machine.allocate(16)
    assert machine.call("f", out) == 14
    assert machine.read(out, 16) == struct.pack("<4i", -2, -3, -4, -5)
    assert machine.read(machine.address_of("numbers"), 4) == b"\7\7\0\0"


def test_recursion_is_not_limited_by_pythons():
    machine = load("""
    func @depth(i32 %n) -> i32 {
      %slot = slot 8, align 8
      %m = sub i32 %n, 1
      switch i32 %n, default: deeper, 0: done(0)
    deeper:
      %d = call @depth(i32 %m) -> i32
      %e = add i32 %d, 1
      jump done(%e)
    done(i32 %r):
      return %r
    }""")
    assert machine.call("depth", 5000) == 5000


def test_reused_stack_reads_zero():
    machine = load("""
    func @f() -> i64 {
      %slot = slot 2000000, align 64
      %old = load i64 %slot
      store i64 %slot, -1
      return %old
    }""")
    assert [machine.call("f") for _ in range(3)] == [0, 0, 0]


def test_the_callee_owns_a_copy_of_an_aggregate():
    machine = load("""
    func @bump(returned {size 4, align 4} %out, {size 4, align 4} %in) {
      %x = load i32 %in
      %y = add i32 %x, 1
      store i32 %in, %y
      memcpy %out, %in, 4
      return
    }""")
    out, argument = machine.allocate(4), machine.allocate(b"\5\0\0\0")
    machine.call("bump", out, argument)
    assert (machine.read(out, 1), machine.read(argument, 1)) == (b"\6", b"\5")


def test_computed_goto_and_externals():
    seen = []
    text = """
    var @table readonly = @one at 0, @two at 8
    func @observe(i32)
    func @negate(i32) -> i32
    func @absent() weak
    func @f(i64 %offset) -> ptr {
      %entry = ptradd @table, %offset
      %target = load ptr %entry
      indirect_jump %target, second, first
    first label @one:
      jump done(1)
    second label @two:
      %n = call @negate(i32 2) -> i32
      jump done(%n)
    done(i32 %r):
      call @observe(i32 %r)
      return @absent
    }"""
    machine = load(text, externals={"observe": seen.append, "negate": lambda x: -x})
    assert [machine.call("f", 0), machine.call("f", 8)] == [0, 0]
    assert seen == [1, 2**32 - 2]


JUMPS = """
var @buffer size 200 align 8 = zeros
func @_setjmp(ptr) -> i32 returns_twice
func @longjmp(ptr, i32) noreturn
func @throw(i32 %value) {
  call @longjmp(ptr @buffer, i32 %value)
  unreachable
}
func @catch(i32 %value) -> i32 {
  %r = call @_setjmp(ptr @buffer) -> i32
  switch i32 %r, default: caught, 0: try
try:
  call @throw(i32 %value)
  unreachable
caught:
  return %r
}"""


def test_longjmp():
    machine = load(JUMPS)
    assert [machine.call("catch", 7), machine.call("catch", 0)] == [7, 1]
    with pytest.raises(UndefinedBehaviour, match="has returned"):
        machine.call("throw", 1)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("%x = add nsw i32 2147483647, 1", "signed overflow"),
        ("%x = udiv i32 1, 0", "division by zero"),
        ("%x = load i32 null", "null pointer"),
        ("%x = load i32 ptr 0x10000", "no object"),
        ("%x = load i64 @constant", "bounds of a static"),
        ("store i32 @constant, 1", "read-only"),
        ("%s = slot 4, align 4; %p = ptradd %s, 1; store i32 %p, 0", "bounds of a stack"),
        ("%s = slot 4, align 4; %p = ptradd %s, -1; store i8 %p, 0", "bounds of a stack"),
        ("%p = call @leak() -> ptr; %q = call @leak() -> ptr; %x = load i8 %p", "lifetime"),
        (
            "%m = stack_save; %p = alloca 4, align 4; stack_restore %m; "
            "%q = alloca 4, align 4; %x = load i8 %p",
            "lifetime",
        ),
        ("%s = slot 8, align 4; %p = ptradd %s, 1; memcpy %p, %s, 2", "overlap"),
        ("call @constant()", "no function"),
        ("indirect_jump @constant", "none of its labels"),
        ("unreachable", "unreachable"),
    ],
)
def test_undefined_behaviour_is_caught_where_it_happens(body, message):
    lines = body.split("; ")
    ending = [] if body.startswith(("indirect", "unreachable")) else ["return"]
    leak = ["func @leak() -> ptr {", "%s = slot 4, align 4", "return %s", "}"]
    constant = "var @constant readonly = i32 1"
    machine = load("\n".join(["func @f() {", *lines, *ending, "}", *leak, constant]))
    with pytest.raises(UndefinedBehaviour, match=message) as caught:
        machine.call("f")
    assert caught.value.location.resolve()[1] == 2 + len(lines)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("trap", "reached a trap"),
        ("jump loop\nloop:\njump loop", "still running after 100 steps"),
        ("call @missing()\nreturn", "undefined reference to 'missing'"),
        ("call @pthread_create()\nreturn", "one thread"),
        ("%p = alloca -1, align 8\nreturn", "stack is full"),
    ],
)
def test_other_failures_are_told_apart(body, message):
    text = f"func @missing()\nfunc @pthread_create()\nfunc @f() {{\n{body}\n}}"
    with pytest.raises(RunError, match=message) as caught:
        load(text, max_steps=100).call("f")
    assert caught.value.location is not None


def test_atomics_and_empty_assembly():
    text = """sir 1
var @cell size 8 align 8 = i32 12
func @f(i64 %offset) -> (i32, i32, i32, i32, i32) {
  %p = ptradd @cell, %offset
  %a = atomic_rmw nand seq_cst i32 %p, 6
  %b = atomic_cas relaxed i32 %p, 0, 1
  %c = atomic_cas relaxed i32 %p, %b, 9
  fence acquire
  %d = atomic_load acquire i32 %p
  %e, %taken = asm ""("=r", "0" %d) labels 1 -> (i32, i32)
  return %a, %b, %c, %e, %taken
}"""
    interpreter = Interpreter(parse_module(Source("atomics.sir", text)))
    assert interpreter.call("f", 0) == (12, 0xFFFF_FFFB, 0xFFFF_FFFB, 9, 0)
    with pytest.raises(UndefinedBehaviour, match="not aligned"):
        interpreter.call("f", 2)
