"""Switches, block moves, addresses, frames and calls, run natively from IR."""

import ctypes
import random
import re
import subprocess

import pytest

from saphir.ir.parser import parse_module
from saphir.support.location import Source
from saphir.support.options import Context, Options
from saphir.targets.x86_64.backend import compile_to_assembly
from saphir.targets.x86_64.target import X86_64
from tests.helpers import needs, needs_x86_64, saphir
from tests.targets.x86_64.expressions import run_natively

pytestmark = needs_x86_64


def parse(text):
    return parse_module(Source("test.sir", "sir 1\n" + text))


def native(text, **options):
    """Return a function that calls the module's functions by name, with 64-bit integers."""
    library = run_natively(parse(text), **options)

    def call(name, *args):
        prototype = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * len(args))
        return prototype(library.address(name))(*args)

    return call


def mnemonics(text, march="x86-64"):
    listing = compile_to_assembly(parse(text), X86_64(march), Context(Options(2, march)))
    words = [line.split()[0] for line in listing.splitlines() if line[:1].isspace()]
    return [word for word in words if not word.startswith(".")]


def switch_function(name, bits, cases, exhaustive=False):
    edges = "".join(f", {case}: done({answer})" for case, answer in cases.items())
    return f"""
func @{name}(i64 %wide) -> i64 {{
  %x = {"trunc" if bits < 64 else "add"} i{bits} %wide{"" if bits < 64 else ", 0"}
  switch i{bits} %x, default: {"never" if exhaustive else "done(-1)"}{edges}
never:
  unreachable
done(i64 %answer):
  return %answer
}}"""


def test_random_switches():
    rng = random.Random(1)
    switches = []
    for _ in range(250):
        bits = rng.choice([8, 16, 32, 32, 64])
        answers, cases = rng.choice([1, 2, 3, 50]), {}
        for _ in range(rng.choice([0, 1, 1, 2, 3, 9])):
            case = rng.choice([0, 0, 2, -9, 40, 2 ** (bits - 1) - 7, rng.getrandbits(bits)])
            for _ in range(rng.choice([1, 2, 4, 7, 30])):
                cases[case % 2**bits] = rng.randrange(-1, answers)
                case += rng.choice([1, 1, 1, 2, 5, 14])
        switches.append((bits, cases, bool(cases) and rng.random() < 0.2))
    call = native("".join(switch_function(f"f{n}", *s) for n, s in enumerate(switches)))
    for number, (bits, cases, exhaustive) in enumerate(switches):
        nearby = [case + step for case in [*cases, 0, 2 ** (bits - 1)] for step in (-64, -1, 0, 1)]
        for x in cases if exhaustive else nearby:
            garbage = rng.getrandbits(64) << bits
            wanted = cases.get(x % 2**bits, -1)
            assert call(f"f{number}", (x % 2**bits | garbage) % 2**64) == wanted, (cases, x)


@pytest.mark.parametrize("step", [1, 1000])
def test_a_huge_switch(step):
    cases = {n * step: n % 7 for n in range(50_000 if step == 1 else 1000)}
    call = native(switch_function("f", 32, cases))
    for x in random.Random(step).sample(list(cases), 200):
        assert (call("f", x), call("f", x + 1)) == (cases[x], cases.get(x + 1, -1))


def test_switches_become_tables_and_bit_tests():
    assert "movslq" in mnemonics(switch_function("f", 32, {n: n for n in range(8)}))
    assert "btq" in mnemonics(switch_function("f", 32, dict.fromkeys([9, 10, 13, 32], 1)))


def test_copies_and_fills_touch_exactly_their_bytes():
    sizes = [*range(70), 127, 128, 129, 300]
    bodies = {"copy": "memcpy %to, %from", "fill": "memset %to, %byte", "set": "memset %to, 0xA5"}
    call = native(
        "".join(
            f"func @{name}{size}(ptr %to, ptr %from, i8 %byte) {{\n{body}, {size}\nreturn\n}}\n"
            for name, body in bodies.items()
            for size in sizes
        )
    )
    data = random.Random(1).randbytes(320)
    source = ctypes.create_string_buffer(data)
    for name, wanted in [("copy", data), ("fill", b"\x81" * 320), ("set", b"\xa5" * 320)]:
        for size in sizes:
            target = ctypes.create_string_buffer(321)
            call(f"{name}{size}", ctypes.addressof(target) + 1, ctypes.addressof(source), 0x7781)
            assert target.raw == b"\0" + wanted[:size] + bytes(320 - size)


def test_random_address_arithmetic():
    rng = random.Random(1)
    functions, expected = [], []
    for number in range(300):
        pointer, offset, lines = rng.choice(["%p", "@near", "%slot"]), 0, []
        lines += ["%slot = slot 8, align 8", f"%base = ptrtoint i64 {pointer}"]
        for step in range(rng.randint(1, 4)):
            term, value = rng.choice([("%i", -3), ("%j", 1 << 33), ("40", 40), ("-8", -8)])
            for depth in range(rng.randrange(4)):
                op = rng.choice(["add", "shl", "mul"])
                operand = rng.choice(
                    [1, 2, 3, 4] if op == "shl" else [-1, 2, 4, 8, 1 << 23, 1 << 31]
                )
                lines.append(f"%t{step}{depth} = {op} i64 {term}, {operand}")
                term = f"%t{step}{depth}"
                value = {"add": value + operand, "mul": value * operand}.get(
                    op, value << operand % 64
                )
            lines.append(f"%p{step} = ptradd {pointer}, {term}")
            pointer, offset = f"%p{step}", offset + value
        lines += [f"%end = ptrtoint i64 {pointer}", "%r = sub i64 %end, %base", "return %r\n}\n"]
        functions.append("\n".join([f"func @f{number}(ptr %p, i64 %i, i64 %j) -> i64 {{", *lines]))
        expected.append(offset % 2**64)
    call = native("var @near size 8 align 8 = zeros\n" + "".join(functions))
    assert [call(f"f{n}", 4096, -3, 1 << 33) % 2**64 for n in range(300)] == expected


def test_a_load_does_not_sink_past_a_store():
    call = native("""
func @f(i64 %x) -> i64 {
  %slot = slot 8, align 8
  store i64 %slot, %x
  %old = load i64 %slot
  store i64 %slot, 100
  %sum = add i64 %old, %x
  return %sum
}""")
    assert call("f", 4) == 8


@pytest.mark.parametrize("align", [16, 32, 4096])
def test_stack_memory_is_aligned(align):
    call = native(f"""
func @f(i64 %size) -> i64 {{
  %slot = slot 24, align {align}
  %first = alloca %size, align {align}
  %second = alloca %size, align {align}
  memset %slot, 1, 24
  memset %first, 2, %size
  memset %second, 3, %size
  %a = ptrtoint i64 %slot
  %b = ptrtoint i64 %first
  %c = ptrtoint i64 %second
  %ab = or i64 %a, %b
  %abc = or i64 %ab, %c
  %misaligned = and i64 %abc, {align - 1}
  %kept = load i8 %first
  %wide = zext i64 %kept
  %r = add i64 %misaligned, %wide
  return %r
}}""")
    assert [call("f", size) for size in (1, 17, 5000)] == [2, 2, 2]


def test_long_doubles_that_swap_and_outlive_their_loop():
    call = native("""
func @f(i64 %count) -> i64 {
  jump loop(1.0, 2.0, %count)
loop(f80 %a, f80 %b, i64 %n):
  %m = add i64 %n, -1
  %again = ne i64 %m, 0
  branch %again, loop(%b, %a, %m), done
done:
  %tens = fmul f80 %a, 10.0
  %sum = fadd f80 %tens, %b
  %r = fptosi inrange i64 %sum
  return %r
}""")
    assert [call("f", n) for n in (1, 2, 3, 40)] == [12, 21, 12, 21]


def test_unused_long_double_results_leave_the_x87_stack():
    call = native(
        "func @one() -> f80 {\nreturn 1.0\n}\nfunc @drop() {\n%x = call @one() -> f80\nreturn\n}\n"
        + "func @f() -> i64 {\n"
        + "call @drop()\n" * 9
        + "%x = call @one() -> f80\n%r = fptosi i64 %x\nreturn %r\n}",
        level=2,
    )
    assert call("f") == 1


def test_tail_calls_use_no_stack():
    call = native(
        """
func @count(i64 %n, i64 %sum) -> i64 {
  %stop = eq i64 %n, 0
  branch %stop, done(%sum), more
more:
  %m = add i64 %n, -1
  %total = add i64 %sum, 2
  %r = call @count(i64 %m, i64 %total) -> i64
  jump done(%r)
done(i64 %result):
  return %result
}""",
        level=2,
    )
    assert call("count", 10**7, 0) == 2 * 10**7


def test_no_tail_call_leaves_a_frame_that_is_in_use():
    text = "func @g(ptr)\nfunc @f() {\n%slot = slot 8, align 8\ncall @g(ptr %slot)\nreturn\n}"
    assert "call" in mnemonics(text)


def test_no_tail_call_leaves_a_frame_whose_address_was_taken():
    text = "func @g(ptr)\nfunc @f() {\n%frame = frame_address\ncall @g(ptr %frame)\nreturn\n}"
    assert "call" in mnemonics(text)


@pytest.mark.parametrize("arm", ["volatile_store i32 @v, 2", "call @g()"])
@pytest.mark.parametrize("other", ["left", "join"])
def test_a_short_return_is_not_copied_if_its_assembly_defines_a_label(arm, other):
    text = f"""
var @v align 4 = i32 0
func @g()
func @f(i1 %c) {{
  branch %c, {other}, right
left:
  volatile_store i32 @v, 1
  jump join
right:
  {arm}
  jump join
join:
  asm volatile "here: nop"()
  return
}}"""
    assert mnemonics(text).count("here:") == 1


def test_a_slot_that_no_callee_can_see_allows_a_tail_call():
    body = "%slot = slot 8, align 8\n%x = volatile_load i64 %slot\ncall @g(i64 %x)\nreturn"
    assert "call" not in mnemonics(f"func @g(i64)\nfunc @f() {{\n{body}\n}}")


@pytest.mark.parametrize(
    ("op", "mnemonic", "jump"),
    [
        ("sadd", "addq", "jo"),
        ("ssub", "subq", "jo"),
        ("smul", "imulq", "jo"),
        ("uadd", "addq", "jb"),
        ("umul", "mulq", "jb"),
    ],
)
def test_a_test_of_overflow_shares_its_arithmetic(op, mnemonic, jump):
    text = f"""
func @f(i64 %a, i64 %b) -> i64 {{
  %overflows = {op}_overflow i64 %a, %b
  branch %overflows, bad unlikely, good
good:
  %result = {op[1:]} i64 %a, %b
  return %result
bad:
  trap
}}"""
    assert [m for m in mnemonics(text) if m != "movq"] == [mnemonic, jump, "ret", "ud2"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("%r = add i128 %a, %b", ["addq", "adcq"]),
        ("%r = sub i128 %a, %b", ["subq", "sbbq"]),
        (
            "%x = and i128 %a, 0xffffffffffffffff\n%y = lshr i128 %b, 64\n%r = mul i128 %x, %y",
            ["mulq"],
        ),
        ("%r = smin i128 %a, %b", ["cmpq", "sbbq", "cmovl"] * 2),
    ],
)
def test_128_bit_integers_take_few_instructions(body, expected):
    text = f"func @f(i128 %a, i128 %b) -> i128 {{\n{body}\nreturn %r\n}}"
    assert [m for m in mnemonics(text) if m != "movq"] == [*expected, "ret"]


def test_selects_share_a_comparison_until_the_flags_change():
    text = """
func @f(i64 %a, i64 %b) -> i64 {
  %low = smin i64 %a, %b
  %high = smax i64 %a, %b
  %span = sub i64 %high, %low
  %less = slt i64 %a, %b
  %result = select i64 %less, %span, %b
  return %result
}"""
    assert mnemonics(text).count("cmpq") == 2
    run = native(text, level=2)
    assert (run("f", 3, 10), run("f", 10, 3)) == (7, 3)


@needs("gcc")
@pytest.mark.parametrize("flags", [[], ["-fPIC"], ["-fPIC", "-shared"]])
def test_thread_local_variables(flags, tmp_path):
    (tmp_path / "ours.c").write_text("""
        extern _Thread_local int theirs;
        static _Thread_local int ours[3] = {1, 2, 3};
        int step(int i) { return ++ours[i] + ++theirs; }""")
    (tmp_path / "main.c").write_text("""
        #include <pthread.h>
        #include <stdio.h>
        _Thread_local int theirs = 10;
        int step(int);
        void *run(void *unused) { step(2); printf("%d ", step(2)); return 0; }
        int main(void) {
            pthread_t thread;
            run(0);
            pthread_create(&thread, 0, run, 0);
            pthread_join(thread, 0);
            run(0);
        }""")
    ours, program = tmp_path / "ours.out", tmp_path / "program"
    stop = [] if "-shared" in flags else ["-c"]
    assert saphir("cc", "-O2", *flags, *stop, tmp_path / "ours.c", "-o", ours).returncode == 0
    subprocess.run(["gcc", "-pthread", tmp_path / "main.c", ours, "-o", program], check=True)
    assert subprocess.run([program], capture_output=True).stdout == b"17 17 21 "


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ("%o = shl i64 %i, 3\n%q = ptradd %p, %o\n%x = load i64 %q\n%r = add i64 %i, %x", "addq"),
        ("%x = load i8 %p\n%r = sext i64 %x", "movsbq"),
        ("%x = load i32 %p\n%r = zext i64 %x", "movl"),
        ("%r = mul i64 %i, 9", "leaq"),
        ("%x = load i64 %p\n%y = or i64 %x, 4\nstore i64 %p, %y\n%r = add i64 %i, 1", "orq"),
    ],
)
def test_operands_are_folded(body, wanted):
    code = mnemonics(f"func @f(ptr %p, i64 %i) -> i64 {{\n{body}\nreturn %r\n}}")
    assert wanted in code and len(code) <= 4


def test_spilled_values_are_read_in_place_and_take_turns_in_slots():
    def stage(name, onward):
        loads = [f"%{name}{n} = volatile_load i64 %p" for n in range(24)]
        sums = [f"%{name}s{n + 1} = xor i64 %{name}s{n}, %{name}{n}" for n in range(24)]
        return "\n".join([f"{name}(i64 %{name}s0):", *loads, "fence seq_cst", *sums, onward])

    text = f"""func @f(ptr %p) -> i64 {{
jump a(1)
{stage("a", "jump b(%as24)")}
{stage("b", "return %bs24")}
}}"""
    listing = compile_to_assembly(parse(text), X86_64(), Context(Options(2, verify=True)))
    read = re.findall(r"xorq (-?\d*)\(%rsp\)", listing)
    assert len(read) >= 18 and len(set(read)) <= len(read) // 2 + 1


def test_edges_share_the_moves_that_they_have_in_common():
    tests = [f"%t{n} = eq i64 %x, {n}0\nbranch %t{n}, done(77), b{n}\nb{n}:" for n in range(1, 5)]
    text = "func @f(i64 %x) -> i64 {\n" + "\n".join(tests)
    text += "\njump done(%x)\ndone(i64 %r):\n%s = mul i64 %r, %x\nreturn %s\n}"
    assert compile_to_assembly(parse(text), X86_64(), Context(Options(2))).count("$77") == 1
    call = native(text)
    assert [call("f", x) for x in (10, 40, 5)] == [770, 3080, 25]


def test_a_conditional_move_writes_the_register_that_its_loop_awaits():
    text = """
func @f(i64 %x, i64 %y, i64 %n) -> i64 {
  jump loop(%x, %y, %n)
loop(i64 %a, i64 %b, i64 %left):
  %p = xor i64 %a, 5
  %q = xor i64 %b, 9
  %high = smax i64 FIRST, SECOND
  %other = mul i64 %left, 77
  %next = add i64 %left, -1
  %more = ne i64 %next, 0
  branch %more, loop(%other, %high, %next), done
done:
  return %high
}"""
    texts = [text.replace("FIRST, SECOND", pair) for pair in ("%p, %q", "%q, %p")]
    assert len(mnemonics(texts[0])) == len(mnemonics(texts[1]))
    for each in texts:
        run = native(each, level=2)
        assert (run("f", 1000, 3, 2), run("f", 3, 8, 2)) == (1000 ^ 5 ^ 9, 154 ^ 5)


def test_many_ways_into_a_slow_path_share_one_prologue():
    tests = [
        f"%t{n} = eq i64 %x, {n}0\nbranch %t{n}, slow unlikely, b{n}\nb{n}:" for n in range(1, 7)
    ]
    text = "func @labs(i64) -> i64\nfunc @f(i64 %x) -> i64 {\n" + "\n".join(tests)
    text += "\nreturn %x\nslow:\n%y = call @labs(i64 %x) -> i64\n%s = add i64 %x, %y\nreturn %s\n}"
    code = mnemonics(text)
    assert code.count("subq") == 1 and code.index("ret") < code.index("subq")
    call = native(text)
    assert [call("f", x) for x in (10, 60, 5)] == [20, 120, 5]
