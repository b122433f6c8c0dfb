"""Random records and constant expressions must give the same bytes as they do in gcc."""

import random
import subprocess

import pytest

from tests.frontend.c.support import lower
from tests.helpers import needs, needs_x86_64

pytestmark = [needs("gcc"), needs_x86_64]

INTEGERS = {"char": 8, "unsigned char": 8, "short": 16, "int": 32, "unsigned": 32, "long": 64}
SCALARS = [*INTEGERS, "_Bool", "unsigned long", "float", "double", "long double"]


def assert_same_data(source, names, folder):
    dumps = "".join(f"dump(&{name}, sizeof {name});" for name in names)
    (folder / "data.c").write_text(f"""{source}
        int printf(const char *, ...);
        void dump(const void *p, int size) {{
            for (int i = 0; i < size; i++) printf("%02x", ((unsigned char *)p)[i]);
            printf("\\n");
        }}
        int main(void) {{ {dumps} }}""")
    subprocess.run(["gcc", "-w", "-Wno-packed-bitfield-compat", "data.c"], cwd=folder, check=True)
    output = subprocess.run([folder / "a.out"], capture_output=True, text=True, check=True).stdout
    symbols = lower(source).symbols
    for name, expected in zip(names, output.splitlines(), strict=True):
        line = next(line for line in source.splitlines() if f" {name}" in line)
        assert symbols[name].data.ljust(symbols[name].size, b"\0").hex() == expected, line


def random_member(dice, name):
    """Return a declaration, and whether it takes an initializer."""
    attribute = dice.choice(["packed", "aligned(2)", "aligned(16)", *[""] * 15])
    attribute = f"__attribute__(({attribute}))"
    if dice.random() < 0.35:
        return f"{dice.choice(SCALARS)} {name} {attribute};", True
    type, bits = dice.choice(list(INTEGERS.items()))
    if dice.random() < 0.2:
        return f"{type} : {dice.choice([0, dice.randint(1, bits)])};", False
    return f"{type} {name} : {dice.randint(1, bits)} {attribute};", True


@pytest.mark.parametrize("seed", range(2))
def test_layout(seed, tmp_path):
    dice = random.Random(seed)
    lines, names = [], []
    for n in range(300):
        members = [random_member(dice, f"m{i}") for i in range(dice.randint(1, 7))]
        keyword = dice.choice(["struct"] * 5 + ["union"])
        packed = dice.choice(["", "", "__attribute__((packed))"])
        values = [str(dice.getrandbits(31) - 2**30) for _, is_named in members if is_named]
        lines.append(f"#pragma pack({dice.choice(['', '', '', '', 1, 2, 4, 8])})")
        lines.append(
            f"{keyword} {packed} {{ {' '.join(member for member, _ in members)} }} r{n}_ = "
            f"{{ {', '.join(values[: 1 if keyword == 'union' else None])} }};"
            f"long a{n}_ = __alignof__(__typeof__(r{n}_));"
        )
        names += [f"r{n}_", f"a{n}_"]
    assert_same_data("\n".join([*lines, "#pragma pack()"]), names, tmp_path)


def random_integer(dice, depth):
    if depth == 0:
        number = dice.choice([0, 1, 2, 127, 255, 2**31 - 1, 2**31, 2**32 - 1, dice.getrandbits(63)])
        return dice.choice([str(number), hex(number)]) + dice.choice(["", "", "u", "l", "ull"])
    a, b, c = [random_integer(dice, dice.randrange(depth)) for _ in range(3)]
    operator = dice.choice(["+", "-", "*", "&", "|", "^", "<", ">=", "==", "&&", "||"])
    return dice.choice(
        [
            f"({a} {operator} {b})",
            f"({a} {dice.choice('/%')} ({b} & 0xff | 2))",
            f"({a} {dice.choice(['<<', '>>'])} ({b} & 31))",
            f"({dice.choice('-~!+')}{a})",
            f"(({dice.choice([*INTEGERS, '_Bool'])}){a})",
            f"({a} ? {b} : {c})",
            f"({a} / 3.0{dice.choice(['', 'f', 'L'])} < {b})",
        ]
    )


def test_constant_expressions(tmp_path):
    dice = random.Random(0)
    lines = [f"{dice.choice(SCALARS)} c{n}_ = {random_integer(dice, 4)};" for n in range(1000)]
    assert_same_data("\n".join(lines), [f"c{n}_" for n in range(1000)], tmp_path)
