"""A program from Csmith, compiled by a random recipe, against gcc's build at `-O0`.

Csmith's headers would cost both compilers more than most programs do. So each program gets a short
prelude of ours, and just those of Csmith's arithmetic functions that it calls.
"""

from __future__ import annotations

import random
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

from tools.fuzz.calls import Call
from tools.fuzz.cases import Case, Mismatch
from tools.fuzz.recipes import LEVELS, Build, choose_recipe
from tools.fuzz.runner import Entry, runner_for

_TYPEDEFS = "".join(
    f"typedef signed {type} int{bits}_t; typedef unsigned {type} uint{bits}_t;\n"
    for type, bits in (("char", 8), ("short", 16), ("int", 32), ("long", 64))
)
_PRELUDE = """
int printf(const char *, ...);
uint64_t total;
__attribute__((noinline)) static void hash(uint64_t n) { total = total * 1000003 + n; }
"""
_CALLER = 'int main(void) { printf("%lx\\n", checksum()); }\n'
_ENTRY = Entry("checksum")
_MILLISECONDS = 30  # Nearly every program that ends does so within one.

# The most functions, and the depths of blocks and expressions. The last are Csmith's defaults.
_SIZES = [(2, 4, 6)] * 8 + [(3, 3, 8)] * 8 + [(4, 4, 5)] * 8 + [(6, 3, 4)] * 7 + [(10, 5, 10)]
# Leaving features out at random makes the others meet more often.
_FEATURES = "arrays bitfields comma-operators consts divs jumps packed-struct pointers volatiles"


def find_headers() -> Path | None:
    program = shutil.which("csmith")
    if program is None:
        return None
    include = Path(program).resolve().parents[1] / "include"
    return next((header.parent for header in sorted(include.glob("csmith*/csmith.h"))), None)


@cache
def _arithmetic() -> dict[str, str]:
    """Return the text of each of Csmith's functions such as `safe_add_func_int8_t_s_s`."""
    command = ["gcc", "-E", "-P", f"-I{find_headers()}", "-xc", "-"]
    text = subprocess.check_output(command, input='#include "csmith.h"', text=True)
    found = re.finditer(r"(?ms)^static [\w ]+\s*\((safe_\w+)\)\(.*?^}\n", text)
    return {match[1]: match[0] for match in found}


class CsmithCase(Case):
    def __init__(self, seed: int, processors: Sequence[str]) -> None:
        dice = random.Random(f"csmith {seed}")
        self.recipe = choose_recipe(dice, processors, LEVELS)
        functions, blocks, expressions = dice.choice(_SIZES)
        self._options = f"""--seed {seed} --concise --no-argc --no-hash-value-printf
            --max-funcs {functions} --max-block-depth {blocks} --max-expr-complexity {expressions}
            --max-array-dim 2 --max-array-len-per-dim 7""".split()
        self._options += [f"--no-{name}" for name in _FEATURES.split() if dice.random() < 0.15]
        self._options += ["--inline-function"] * (dice.random() < 0.3)

    def check(self) -> bool:
        if "safe_" not in self._source and "for (" not in self._source.partition("checksum(")[0]:
            return False  # Csmith has stopped at once.
        machine = self.recipe.machine
        runner = runner_for(machine)
        with tempfile.TemporaryDirectory(prefix="saphir-csmith-") as folder:
            library = Path(folder, "reference.so")
            gcc = [machine.gcc, "-w", "-pipe", "-shared", "-fPIC", "-nostdlib", "-xc", "-"]
            subprocess.run([*gcc, "-o", library], input=self._source, text=True, check=True)
            runner.open(library, _ENTRY.name)
        wanted = runner.call(
            _ENTRY, Call([], []), _MILLISECONDS * (10 if machine.is_foreign else 1)
        )
        if not wanted.is_defined:
            return False
        build = Build(self.recipe)
        runner.load(build.generate(build.optimize(build.read(self._source))))
        difference = runner.call(_ENTRY, Call([], []), 100 * _MILLISECONDS).difference(wanted)
        if difference:
            raise Mismatch(f"against gcc, {difference}")
        return True

    def program(self) -> str:
        return self._source + _CALLER

    @cached_property
    def _source(self) -> str:
        with tempfile.TemporaryDirectory(prefix="saphir-csmith-") as folder:  # It leaves a file.
            text = subprocess.check_output(["csmith", *self._options], cwd=folder, text=True)
        text = text.partition('#include "csmith.h"')[2]
        text = re.sub(r"int main \(void\)", "uint64_t checksum(void)", text)
        text = re.sub(r'transparent_crc\((.*), ".*", print_hash_value\)', r"hash(\1)", text)
        text = re.sub(r"platform_main_begin\(\);|crc32_gentab\(\);", "", text)
        text = re.sub(r"platform_main_end\(.*", "return total;", text)
        called = [_arithmetic()[name] for name in dict.fromkeys(re.findall(r"safe_\w+", text))]
        return "".join([_TYPEDEFS, _PRELUDE, *called, text])
