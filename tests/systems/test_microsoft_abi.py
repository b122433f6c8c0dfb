"""Holds Microsoft's layouts and calling convention against clang's and gcc's, on Linux."""

import random
import re
import subprocess

import pytest

from saphir.driver import stages
from saphir.objects.elf import write_elf
from saphir.support.options import Context, Options
from tests.helpers import needs, needs_linux, needs_x86_64
from tools import abi_fuzz

pytestmark = [needs("clang"), needs_linux]


def compile_for_windows(path, level=0):
    options = Options(level, verify=True)
    options.triple = "x86_64-windows-msvc"
    return stages.compile_object(str(path), stages.make_target(options), Context(options))


def record(rng, n):
    members = []
    for m in range(rng.randint(1, 6)):
        base, bits = rng.choice([("char", 8), ("short", 16), ("long", 32), ("long long", 64)])
        choices = [f"{base} m{m} : {rng.randint(1, bits)};"] * 3 + [f"{base} : 0;", f"{base} m{m};"]
        choices += [f"{base} m{m} __attribute__((aligned({1 << rng.randrange(6)})));"]
        members.append(rng.choice(choices + [f"t{rng.randrange(n)} m{m};" for _ in "x" * bool(n)]))
    keyword, pack = rng.choice(["struct"] * 3 + ["union"]), rng.choice([""] * 4 + ["1", "2", "4"])
    return f"#pragma pack({pack})\ntypedef {keyword} {{ {' '.join(members)} char z; }} t{n};\n"


def test_layouts(tmp_path):
    rng = random.Random(1)
    types = "".join(record(rng, n) for n in range(300))
    facts = [f for n in range(300) for f in (f"sizeof(t{n})", f"_Alignof(t{n})")]
    facts += [f"__builtin_offsetof(t{n}, z)" for n in range(300)]
    command = ["clang", "--target=x86_64-pc-windows-msvc", "-w", "-S", "-xc", "-", "-o", "-"]
    text = subprocess.check_output(
        command, input=f"{types}int f[] = {{{','.join(facts)}}};", text=True
    )
    numbers = zip(facts, re.findall(r"\.long\s+(\d+)", text), strict=True)
    checks = "".join(f'_Static_assert({f} == {n}, "{f}");\n' for f, n in numbers)
    (tmp_path / "a.c").write_text(types + checks + "int x;")
    assert compile_for_windows(tmp_path / "a.c").symbols


@needs("gcc")
@needs_x86_64
@pytest.mark.parametrize(("seed", "level"), [(1, 0), (2, 2)])
def test_generated_signatures_both_ways(tmp_path, seed, level):
    """gcc takes the other side, with `ms_abi` on every function."""
    for name, text in abi_fuzz.generate(seed, 25).items():
        # Leave out what gcc lays out in Linux's way, and what Microsoft's C does not have.
        text = text.replace("long double", "double")
        text = re.sub(r"\blong\b", "long long", text).replace("ul;", "ull;").replace("ul)", "ull)")
        text = re.sub(r"__attribute__\(\(packed\)\)|[a-z][a-z ]*(?<!m) : \d+;", "", text)
        text = re.sub(r"(m\d+) : \d+;", r"\1;", text).replace("{  }", "{ char none; }")
        text = text.replace("int main(", "int run(").replace("puts(place); ", "")
        (tmp_path / name).write_text(text)
        text = re.sub(r"(?m)^(?=\w[\w *]*\b(f\d+|call_f\d+|wrong|run)\()", "MS ", text)
        (tmp_path / f"gcc_{name}").write_text(text.replace("#include <stdarg.h>", GCC_SIDE))
    (tmp_path / "main.c").write_text(MAIN)
    for ours, theirs in (("callers.c", "gcc_callees.c"), ("callees.c", "gcc_callers.c")):
        obj = compile_for_windows(tmp_path / ours, level)
        for symbol in obj.symbols:
            symbol.name = "ms_memcpy" if symbol.name == "memcpy" else symbol.name
        (tmp_path / "ours.o").write_bytes(write_elf(obj))
        subprocess.run(["gcc", "-w", theirs, "main.c", "ours.o"], cwd=tmp_path, check=True)
        assert subprocess.run([tmp_path / "a.out"], timeout=60).returncode == 0


# On Linux, gcc's `va_arg` does not know that large structures come by address.
GCC_SIDE = """
#define MS __attribute__((ms_abi))
#define va_list __builtin_ms_va_list
#define va_start __builtin_ms_va_start
#define va_end __builtin_ms_va_end
#define IS_WORD(t) (sizeof(t) <= 8 && !(sizeof(t) & sizeof(t) - 1))
#define va_arg(a, t) (a += 8, *(IS_WORD(t) ? (t *)(a - 8) : *(t **)(a - 8)))
"""
MAIN = """
__attribute__((ms_abi)) int run(void);
__attribute__((ms_abi)) void *ms_memcpy(void *a, void *b, long n) { return memcpy(a, b, n); }
int main(void) { return run(); }
"""
