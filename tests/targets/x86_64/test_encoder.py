"""Every row of the instruction table, against GNU as and objdump."""

import itertools
import random
import re

import pytest

from saphir.ir.module import EXTERNAL, Module, Symbol
from saphir.objects.elf import write_elf
from saphir.support.diagnostics import InternalError
from saphir.targets.x86_64.assembler import Assembler
from saphir.targets.x86_64.encoder import encode, encodings
from saphir.targets.x86_64.instructions import FORMS
from saphir.targets.x86_64.listing import Listing
from saphir.targets.x86_64.output import Memory
from saphir.targets.x86_64.registers import K0, R12, R13, RAX, RBP, RCX, RSP, XMM0
from saphir.targets.x86_64.vectors.instructions import SSE, fill_table
from tests.targets.x86_64.support import function, gnu_assemble, needs_binutils, run, section_bytes

fill_table((SSE, 128, 256, 512))

SYMBOL = Symbol("elsewhere", EXTERNAL)
REGISTERS = (0, 1, 4, 5, 7, 8, 12, 13, 15)
ADDRESSES = [
    Memory(RAX),
    Memory(RSP),
    Memory(RBP),
    Memory(R12, offset=-128),
    Memory(R13, R12, 8),
    Memory(RCX, 9, 2, 128),
    Memory(-1, RBP, 4, 8),
    Memory(offset=40),
    Memory(RAX, offset=64),
    Memory(RCX, offset=24),
    Memory(RSP, offset=127 * 16),
    Memory(RBP, offset=-128 * 64),
    Memory(symbol=SYMBOL, offset=12),
]
EDGES = [n + d for bits in (7, 8, 15, 16, 31, 32) for n in (2**bits, -(2**bits)) for d in (-1, 0)]
IMMEDIATES = [0, 1, 2, -1, *EDGES, 2**16 - 128, 2**32 - 129, 2**64 - 1, 2**64 - 2**31, -(2**63)]


def choices(row, index):
    role, lines = row.roles[index], encodings(row)
    if role == "m" and lines[0].index_kind != "r64":  # These differ from all of REGISTERS.
        places = [(RAX, 2, 4, 0), (R13, 11, 8, 8), (RSP, 14, 1, -512), (RBP, 3, 2, 1016)]
        return [Memory(base, XMM0 + n, scale, offset) for base, n, scale, offset in places]
    if role == "m":
        return ADDRESSES
    if role == "l":
        return [SYMBOL]
    if role == "i":
        fitting = [e for e in lines if e.immediate >= 0]
        return [v for v in IMMEDIATES if any(e.immediate_value(v) is not None for e in fitting)]
    if lines[0].kinds[index] == "k":
        return list(range(K0 + 1, K0 + 8))
    return [r + (0 if lines[0].kinds[index][0] == "r" else XMM0) for r in REGISTERS]


def samples(row, rng):
    """Every choice for each operand, among random others, and every immediate with rax and rcx."""
    columns = [choices(row, index) for index in range(len(row.roles))]
    if not columns:
        yield ()
    count = max(map(len, columns), default=0)
    for _ in range(2):
        shuffled = [rng.sample(column, len(column)) for column in columns]
        yield from (tuple(c[n % len(c)] for c in shuffled) for n in range(count))
    if row.roles in ("xi", "ri", "wi") and RAX in columns[0]:
        yield from itertools.product((RAX, RCX), columns[1])


def assert_agreement(cases, folder):
    module = Module("rows")
    symbol, outputs = function(module, "f"), (Assembler(), Listing())
    for out in outputs:
        out.begin_function(symbol)
        for row, operands in cases:
            out.emit(row, *operands)
        out.end_function()
    ours = folder / "ours.o"
    ours.write_bytes(write_elf(outputs[0].finish(module)))
    theirs = gnu_assemble(outputs[1].finish(module), folder / "theirs.o")

    expected, actual = section_bytes(theirs, ".text"), section_bytes(ours, ".text")
    if actual != expected:
        position = 0
        for row, operands in cases:
            end = position + len(encode(row, operands)[0])
            assert actual[position:end].hex() == expected[position:end].hex(), (row, operands)
            position = end
    assert len(actual) == len(expected)
    assert relocations(ours) == relocations(theirs)


def relocations(path):
    return sorted(re.findall(r"(\w+) +(R_X86_64\w+) +(.*)", run("objdump", "-r", path)))


@needs_binutils
def test_every_row_agrees_with_gnu_as(tmp_path):
    rng = random.Random(1)
    cases = [(row, operands) for row in FORMS.values() for operands in samples(row, rng)]
    # as turns this one into `nop`.
    cases = [case for case in cases if case != (FORMS["xchg64_rr"], (RAX, RAX))]
    # A gather's mask must differ from its result.
    cases = [(row, o) for row, o in cases if row.roles != "wmw" or o[0] != o[2]]
    assert {row for row, _ in cases} == set(FORMS.values())
    assert_agreement(cases, tmp_path)


@needs_binutils
def test_every_addressing_mode_agrees_with_gnu_as(tmp_path):
    rng = random.Random(2)
    cases = []
    for base, index in itertools.product(range(-1, 16), repeat=2):
        for offset in (0, 127, -128, 128, -129, 2**31 - 1, -(2**31)) if index != RSP else ():
            memory = Memory(base, index, rng.choice((1, 2, 4, 8)), offset)
            cases.append((FORMS["mov8_mr"], (memory, rng.randrange(16))))
            cases.append((FORMS["vmovups256_rm"], (XMM0 + rng.randrange(16), memory)))
    for name, operands in (("mov64_rm", (RAX,)), ("call_m", ()), ("jmp_m", ())):
        cases.append((FORMS[name], (*operands, Memory(symbol=SYMBOL, relocation="got"))))
    local = Symbol("per_thread", EXTERNAL)
    cases += [
        (FORMS["add64_rm"], (R12, Memory(symbol=local, relocation="gottpoff"))),
        (FORMS["lea64_rm"], (RAX, Memory(R12, offset=4, symbol=local, relocation="tpoff"))),
        (FORMS["mov32_mi"], (Memory(RAX, RCX, 4, symbol=local, relocation="tpoff"), 7)),
        (FORMS["movfs64_rm"], (RAX, Memory(symbol=local, relocation="tpoff"))),
    ]
    assert_agreement(cases, tmp_path)


@needs_binutils
def test_names_say_what_the_bytes_do(tmp_path):
    """Intel's syntax is a second opinion on the mnemonic, the width and the order of operands."""
    rows = [row for row in FORMS.values() if row.roles != "l"]
    code = bytearray()
    for row in rows:
        operands = [choices(row, n)[0] for n in range(len(row.roles))]
        steps = [n if kind == "k" else 9 + n for n, kind in enumerate(encodings(row)[0].kinds)]
        operands = [
            o + n if isinstance(o, int) else o for n, o in zip(steps, operands, strict=True)
        ]
        operands = [-1 if role == "i" else o for role, o in zip(row.roles, operands, strict=True)]
        code += encode(row, tuple(operands))[0]
    (tmp_path / "code").write_bytes(code)
    flags = ("-D", "-b", "binary", "-mi386:x86-64", "-Mintel", "--no-show-raw-insn")
    lines = re.findall(r":\t(.*)", run("objdump", *flags, tmp_path / "code"))
    sizes = {"b": "8", "w": "16", "d": "32", "": "64", "BYTE": "8", "WORD": "16", "DWORD": "32"}
    sizes.update(QWORD="64", TBYTE="80")
    for row, line in zip(rows, lines, strict=True):
        mnemonic, _, operands = (
            re.sub("(rep|lock) ", r"\1_", line).removeprefix("data16 ").partition(" ")
        )
        mnemonic = "movsx" if mnemonic == "movsxd" else mnemonic
        assert row.name.startswith(mnemonic), line
        registers = re.findall(r"\b(r|k|[xyz]mm)(\d+)", re.sub(r"\[.*\]", "", operands))
        numbers = [int(n) + 8 * (kind == "k") for kind, n in registers]
        assert numbers == [9 + n for n, role in enumerate(row.roles) if role in "wrx"], line
        bits = re.match(r"(?:fs)?(\d*)", row.name[len(mnemonic) :])[1]
        if bits in ("128", "256", "512"):
            widest = max(re.findall(r"([xyz])mm", operands.lower()), default="x")
            assert widest == {"128": "x", "256": "y", "512": "z"}[bits], line
        elif bits:
            first = re.search(
                r"\br\d+(\w?)|(\w+) PTR" if "cvt" not in line else r"\br\d+(\w?)", line
            )
            assert first is None or sizes[first[first.lastindex]] == bits, line


@pytest.mark.parametrize(
    ("name", "operands", "code"),
    [
        ("mov64_ri", (RAX, 0xFFFFFFFF), "b8ffffffff"),
        ("mov64_ri", (RAX, 2**64 - 1), "48c7c0ffffffff"),
        ("mov64_ri", (RAX, 2**32), "48b80000000001000000"),
        ("and32_ri", (RCX, 0xFFFFFFF0), "83e1f0"),
        ("and16_ri", (RCX, 0xFF), "6681e1ff00"),
        ("push64_i", (0x80,), "6880000000"),
    ],
)
def test_short_forms_keep_the_value(name, operands, code):
    assert encode(FORMS[name], operands)[0].hex() == code


@pytest.mark.parametrize(
    ("name", "operands"),
    [
        ("and64_ri", (RAX, 0xFFFFFFFF)),
        ("mov64_mi", (Memory(RAX), 2**31)),
        ("add8_ri", (RAX, 256)),
        ("add32_rr", (RAX, XMM0)),
        ("addsd_rr", (XMM0, RAX)),
        ("add32_rr", (RAX,)),
        ("lea64_rm", (RAX, Memory(RAX, RSP))),
        ("lea64_rm", (RAX, Memory(RAX, RCX, 3))),
        ("lea64_rm", (RAX, Memory(RAX, offset=2**31))),
        ("lea64_rm", (RAX, Memory(RAX, symbol=SYMBOL))),
    ],
)
def test_operands_that_do_not_fit_are_refused(name, operands):
    with pytest.raises(InternalError):
        encode(FORMS[name], operands)


def test_only_register_uses_commute():
    assert FORMS["add32_rr"].commutative and FORMS["add32_rr"].tied
    assert FORMS["vpaddd256_rrr"].commutative and not FORMS["vpaddd256_rrr"].tied
    for name in ("add32_rm", "add32_mr", "add32_ri", "vaddsd_rrm", "sub32_rr", "minsd_rr"):
        assert not FORMS[name].commutative
