"""`-fsanitize=undefined` stops at each fault, says which and where, and stops at nothing else."""

import re
import signal
import subprocess
from pathlib import Path

import pytest

from saphir.cli.flags import parse
from saphir.ir import ops
from saphir.opt.pipeline import optimize
from saphir.support.diagnostics import CompileError
from saphir.support.options import Context
from saphir.support.sanitizers import ALL, UNDEFINED
from saphir.targets.x86_64.target import X86_64
from tests.frontend.c.support import instructions, lower
from tests.helpers import PROGRAMS, build_and_run, needs, needs_x86_64, saphir
from tests.targets.aarch64.emulation import ARM, needs_arm

FAULTS = Path(__file__).with_name("faults.c")
EVERYTHING = "-fsanitize=undefined,float-cast-overflow,float-divide-by-zero"


def expected_reports():
    """Yield the line of each case, the line of its fault, and the check with its message."""
    lines = dict(enumerate(FAULTS.read_text().splitlines(), 1))
    faults = {n: found.groups() for n in lines if (found := re.search("// (.*?): (.*)", lines[n]))}
    for number, text in lines.items():
        if text.startswith("    CASE("):
            place = number if number in faults else min(faults)
            yield number, place, *faults[place]


@needs("ld")
@pytest.mark.parametrize(
    ("flags", "runner"),
    [
        *[pytest.param([level], [], marks=needs_x86_64) for level in ("-O0", "-O1", "-O3")],
        *[
            pytest.param([level, *ARM.flags], ARM.runner, marks=needs_arm)
            for level in ("-O0", "-O2")
        ],
    ],
)
def test_each_fault_is_reported_and_its_neighbour_is_not(flags, runner, tmp_path):
    program = tmp_path / "faults"
    built = saphir("cc", EVERYTHING, *flags, FAULTS.name, "-o", program, cwd=FAULTS.parent)
    assert built.returncode == 0, built.stderr.decode()

    def run(*args):
        command = ["sh", "-c", 'ulimit -c 0; exec "$@"', "sh", *runner, program, *args]
        return subprocess.run(command, capture_output=True, text=True, timeout=60, cwd=tmp_path)

    sound = run()
    assert (sound.returncode, sound.stderr) == (0, "")
    reports = list(expected_reports())
    assert {check for _, _, check, _ in reports} == ALL - {"bounds-strict"}
    for case, line, check, message in reports:
        failed = run(str(case))
        pattern = re.escape(f"runtime error: {message} [-fsanitize={check}]\n")
        pattern = rf"faults\.c:{line}:\d+: " + pattern.replace(r"\?", "0x[0-9a-f]+")
        assert re.match(pattern, failed.stderr), (case, failed.stderr)
        assert -failed.returncode in (signal.SIGILL, signal.SIGTRAP)


@needs_x86_64
@needs("ld")
@pytest.mark.parametrize("name", ["language/variable_arrays", "language/records"])
def test_sound_programs_pass(name, tmp_path):
    result = build_and_run(PROGRAMS / f"{name}.c", tmp_path, "-w", "-O2", "-fsanitize=undefined")
    assert (result.returncode, result.stderr) == (0, b"")


@needs_x86_64
@needs("ld")
@needs("gdb")
def test_a_backtrace_tells_the_kind_and_the_line_of_a_silent_trap(tmp_path):
    source = tmp_path / "a.c"
    source.write_text(
        "int main(int n, char **argv) {\n  int x = 0x7ffffffe + n;\n  x += n;\n  return x + n;\n}"
    )
    flags = "-O2", "-g", "-fsanitize=undefined", "-fsanitize-trap=undefined"
    result = build_and_run(source, tmp_path, *flags)
    assert (result.returncode, result.stderr) == (-signal.SIGILL, b"")
    command = ["gdb", "-nx", "-batch", "-ex", "run", "-ex", "bt", tmp_path / "program"]
    trace = subprocess.run(command, capture_output=True, text=True, timeout=60).stdout
    assert re.search(r"#0 .* __saphir_signed_integer_overflow.*\n#1 .* main .*a\.c:3\n", trace)


@needs_x86_64
def test_the_path_is_text_and_follows_the_prefix_map(tmp_path):
    source = tmp_path / "100%s{}.c"
    source.write_text("int main(int n, char **argv) { return 1 / (n - 1); }")
    flags = "-fsanitize=integer-divide-by-zero", f"-ffile-prefix-map={tmp_path}=src"
    done = saphir("run", *flags, source, text=True, cwd=tmp_path)
    assert done.stderr.startswith("src/100%s{}.c:1:41: runtime error: division by zero")


def checked(text, flags="-fsanitize=undefined"):
    context = Context(parse(flags.split()).options)
    module = lower(text, context)
    if context.options.level:
        optimize(module, X86_64("x86-64"), context)
    return module


def handlers(text, flags="-fsanitize=undefined"):
    names = [re.fullmatch(r"__saphir_(\w+)\.\d+", name) for name in checked(text, flags).symbols]
    return {name[1].replace("_", "-") for name in names if name}


SHIFT = "int f(int x, int y) { return (x << y) + x / y; }"
IN_SHIFT = {"shift-base", "shift-exponent", "signed-integer-overflow", "integer-divide-by-zero"}
TAIL = "struct s { int n, a[1]; }; int f(struct s *p, int i) { return p->a[i]; }"


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        (SHIFT, "-fsanitize=undefined", IN_SHIFT),
        (SHIFT, "-fsanitize=undefined -std=c89", IN_SHIFT - {"shift-base"}),
        (SHIFT, "-fsanitize=undefined -std=gnu90", IN_SHIFT - {"shift-base"}),
        (SHIFT, "-fsanitize=shift-base", {"shift-base"}),
        ("int f(int x) { return (x << 2) + -x; }", "-fsanitize=undefined -fwrapv", set()),
        ("int f(double x) { return 1 / x; }", "-fsanitize=undefined", set()),
        ("unsigned f(unsigned x) { return x / 3 + (x >> 3); }", "-fsanitize=undefined", set()),
        (TAIL, "-fsanitize=bounds", set()),
        (TAIL, "-fsanitize=bounds-strict", {"bounds-strict"}),
        ('__attribute__((no_sanitize("shift")))' + SHIFT, "-fsanitize=shift", set()),
        ('[[gnu::no_sanitize("undefined")]] int f();' + SHIFT, "-fsanitize=undefined", set()),
    ],
)
def test_which_checks_are_made(text, flags, expected):
    assert handlers(text, flags) == expected


def test_the_optimizer_removes_checks_that_cannot_fail():
    text = "int a[9]; void f(void) { for (int i = 0; i < 9; i++) a[i] = i; }"
    function = checked(text, "-O2 -fsanitize=undefined").symbols["f"]
    assert not instructions(function, ops.CALL)


@pytest.mark.parametrize(
    ("prefix", "flags"),
    [
        ("", "-fsanitize-trap=all"),
        ("", "-ffreestanding"),
        ("static void dprintf(int level) {}", ""),
        ("extern int dprintf;", ""),
    ],
)
def test_a_silent_trap_needs_no_library(prefix, flags):
    module = checked(prefix + SHIFT, f"-fsanitize=undefined {flags}")
    assert "dprintf" not in module.symbols
    assert sum(len(instructions(f, ops.TRAP)) for f in module.functions()) == len(IN_SHIFT)


@pytest.mark.parametrize(
    ("flags", "checks", "silent"),
    [
        ("-fsanitize=undefined", UNDEFINED, set()),
        ("-fsanitize=undefined -fsanitize-undefined-trap-on-error", UNDEFINED, UNDEFINED),
        ("-fsanitize-trap=null,bool -fsanitize=null,array-bounds", {"null", "bounds"}, {"null"}),
        (
            "-fsanitize=null,bool -fsanitize-trap -fno-sanitize-trap=null",
            {"null", "bool"},
            {"bool"},
        ),
        ("-fsanitize=shift -fno-sanitize=shift-base,function,vptr", {"shift-exponent"}, set()),
        ("-fsanitize=address,null -fno-sanitize=address", {"null"}, set()),
        ("-fsanitize=thread,null -fno-sanitize=all -fsanitize=bool", {"bool"}, set()),
        ("-fsanitize=null -fsanitize-recover -fno-sanitize-recover=all", {"null"}, set()),
        ("-fsanitize-trap=undefined -fsanitize-recover=all", set(), set()),
    ],
)
def test_flags(flags, checks, silent):
    options = parse(flags.split()).options
    assert (options.checks, options.silent_checks) == (checks, silent)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-fsanitize=undefined,address", "cannot honour -fsanitize=address"),
        ("-fsanitize=object-size", "cannot honour -fsanitize=object-size"),
        ("-fsanitize=null -fsanitize-recover=all", "a failed check ends the program"),
        ("-fsanitize=undefned", "unknown check 'undefned'"),
        ("-fsanitize=", "unknown check ''"),
        ("-fsanitize=all", "must name the checks"),
        ("-fsanitize-coverage=trace-pc", "cannot honour -fsanitize-coverage=trace-pc"),
    ],
)
def test_refusals(flags, message):
    with pytest.raises(CompileError, match=message):
        parse(flags.split())
