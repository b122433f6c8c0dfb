"""Random expressions on vectors, complex numbers and __int128 must print what they do in gcc."""

import random
import subprocess

import pytest

from tests.helpers import build_and_run, needs, needs_x86_64

pytestmark = [needs("gcc"), needs_x86_64]

LANES = {"char": 1, "short": 2, "int": 4, "long": 8}


def vector_case(dice):
    element, size = dice.choice([*LANES.items(), ("float", 4), ("double", 8)])
    is_float = element not in LANES
    sign = "" if is_float else dice.choice(["signed", "unsigned"])
    count = dice.choice([n for n in (1, 2, 4, 8, 16, 32) if n * size <= 64])
    index = next(name for name, bytes in LANES.items() if bytes == size)

    def operand(depth):
        if depth == 0:
            return dice.choice("ab")
        x, y = operand(depth - 1), operand(dice.randrange(depth))
        picks = ", ".join(str(dice.randrange(2 * count)) for _ in range(count))
        lane = dice.choice([dice.randrange(count), f"m[0] & {count - 1}"])
        forms = [
            f"({x} {dice.choice('+-*')} {dice.choice([y, y, '3'])})",
            f"__builtin_convertvector({x} {dice.choice(['<', '>=', '==', '!='])} {y}, T)",
            f"__builtin_shuffle({x}, {y}, {dice.choice(['m', f'(M){{{picks}}}'])})",
            f"({{ T t = {x}; t[{lane}]++; t; }})",
        ]
        if not is_float:
            forms += [
                f"({x} {dice.choice('&|^')} ~{y})",
                f"({x} {dice.choice(['<<', '>>'])} {dice.choice([f'({y} & 7)', '5'])})",
                f"({x} {dice.choice('/%')} {dice.choice([f'(({y} & 31) + 1)', '7'])})",
            ]
        return dice.choice([*forms, f"({x} / 4)"])

    def lanes():
        return ", ".join(str(dice.randint(-120, 120)) for _ in range(count))

    shape = f"__attribute__((vector_size({size * count})))"
    return f"""typedef {sign} {element} T {shape}; typedef {index} M {shape};
        volatile T x = {{{lanes()}}}, y = {{{lanes()}}}; volatile M n = {{{lanes()}}};
        T a = x, b = y; M m = n; T r = {operand(3)};
        for (int i = 0; i < {count}; i++) printf("%La ", (long double)r[i]);"""


def complex_case(dice):
    parts = ["float", "double", "long double", "int", "long"]
    declarations = "".join(
        f"volatile {dice.choice(['_Complex', '_Complex', ''])} {dice.choice(parts)} {name} = "
        f"{dice.randint(1, 9)} + {dice.randint(-9, 9)}i;"
        for name in "abc"
    )
    first, second, third = dice.choices("+-*", k=3)
    return f"""{declarations} c {third}= (a {first} -b) {second} (c + 2i);
        _Complex long double r = c; printf("%La %La", __real__ r + 0, __imag__ r + 0);"""


def wide_case(dice):
    def number():
        value = dice.getrandbits(dice.choice([5, 63, 64, 65, 127, 128]))
        return f"(unsigned __int128){value >> 64}u << 64 | {value % (1 << 64)}u"

    types = ["__int128", "unsigned __int128", "__int128", "long", "unsigned"]
    a, b, c = (f"volatile {dice.choice(types)} {name} = {number()};" for name in "abc")
    step = dice.choice(
        ["+ b", "- b", "* b", "^ b", "< b", ">= b", "/ (b & ~2 | 1)", "% (b & ~2 | 1)"]
    )
    last = dice.choice(["<< (c & 127)", ">> (c & 127)", ">> 70", "* c", "/ 10"])
    return f"""{a}{b}{c} __int128 r = (__int128)(a {step}) {last};
        printf("%lx %lx %a", (long)(r >> 64), (long)r, (double)r);"""


def check(make_case, seed, count, level, folder):
    dice = random.Random(seed)
    cases = [make_case(dice) for _ in range(count)]
    functions = "".join(
        f'void f{n}(void) {{ {case} printf("\\n"); }}\n' for n, case in enumerate(cases)
    )
    calls = "".join(f"f{n}();" for n in range(count))
    source = folder / "random.c"
    source.write_text(f"int printf(const char *, ...);\n{functions}int main(void) {{ {calls} }}")
    subprocess.run(["gcc", "-w", "-fwrapv", source], cwd=folder, check=True)
    expected = subprocess.run([folder / "a.out"], capture_output=True, check=True).stdout
    found = build_and_run(source, folder, "-w", "-fwrapv", *level.split()).stdout
    for case, ours, theirs in zip(cases, found.splitlines(), expected.splitlines(), strict=True):
        assert ours == theirs, case


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("make_case", [vector_case, complex_case, wide_case])
def test_results_match(make_case, level, tmp_path):
    check(make_case, level, 20, level, tmp_path)
