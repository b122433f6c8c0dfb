"""Every row of the instruction table gives the bytes that GNU `as` makes of its text."""

import random
import struct

import pytest

import saphir.targets.aarch64.atomics
import saphir.targets.aarch64.vectors.instructions  # noqa: F401
from saphir.ir.module import Module
from saphir.objects.elf import write_elf
from saphir.support.diagnostics import InternalError
from saphir.targets.aarch64.assembler import Assembler
from saphir.targets.aarch64.fields import CONDITIONS, Memory, Number, Register, fits_pair
from saphir.targets.aarch64.immediates import (
    constant_steps,
    decode_float,
    encode_bitmask,
    encode_float,
    is_arithmetic,
)
from saphir.targets.aarch64.instructions import TABLE, row
from saphir.targets.aarch64.listing import Listing
from saphir.targets.aarch64.registers import SP, ZR, V
from tests.targets.aarch64.emulation import needs_arm, run, tool
from tests.targets.x86_64.support import function, section_bytes, variable

SYMBOLIC = {
    "adrp_s": ["", "got", "gottprel", "tlsdesc"],
    "add_rs": ["lo12", "tprel_lo12_nc", "tlsdesc_lo12"],
    "add_high_rs": ["tprel_hi12"],
    "descriptor_call_s": ["tlsdesccall"],
    "ldr64_m": ["lo12", "got_lo12", "gottprel_lo12", "tlsdesc_lo12"],
    **{name: ["lo12"] for name in ("ldr8_m", "ldrs32_16_m", "str32_rm", "ldrf128_m")},
}


def bitmasks(bits):
    for size in (size for size in (2, 4, 8, 16, 32, 64) if size <= bits):
        for ones in range(1, size):
            for start in range(size):
                run_of_ones = (1 << ones) - 1 << start
                element = (run_of_ones | run_of_ones >> size) & (1 << size) - 1
                yield element * ((1 << bits) - 1) // ((1 << size) - 1)


FLOATS = [sign * n / 16 * 2.0**e for sign in (1, -1) for n in (16, 21, 31) for e in range(-3, 5)]
NUMBERS = [
    *range(-1024, 1024),
    *[4095, 4096, 0xFFF000, 0xABCD, 0xFF00FF0000FF00FF, (1 << 64) - 1],
    *list(bitmasks(32))[::17],
    *list(bitmasks(64))[::53],
    *[int.from_bytes(struct.pack(f, number), "little") for f in "fd" for number in FLOATS],
]
_choices = {}


def choices(field):
    if field not in _choices:
        _choices[field] = []
        for candidate in [*CONDITIONS, *NUMBERS]:
            try:
                if field.bits(candidate) >= 0:
                    _choices[field].append(candidate)
            except (AttributeError, TypeError, ValueError, OverflowError):
                continue
    return _choices[field]


def random_operands(rng, form):
    """The registers differ, since `as` refuses some overlaps. Those of a list are neighbours."""
    free, operands = rng.sample(range(31), 6), []
    for field in form.fields:
        if isinstance(field, Register):
            if field.kind in "WXUP":
                special = ZR if field.kind in "WX" else SP
                is_special = rng.random() < 0.15 and ZR not in operands
                operands.append(special if is_special else free.pop())
            else:
                operands.append(V[free.pop()] if field.factor else V[(operands[-1] + 1) % 32])
        elif isinstance(field, Number):
            found = choices(field)
            operands.append(rng.choice([found[0], found[-1], rng.choice(found), rng.choice(found)]))
        elif field.role == "m":
            offset = rng.choice([0, 1, -256, 255, *[n * field.size for n in (1, -64, 63, 4095)]])
            memory = Memory(rng.choice([SP, free.pop()]), offset)
            if rng.random() < 0.4:
                memory.offset, memory.index = 0, free.pop()
                memory.extension = rng.choice(["", "sxtw", "uxtw"])
                memory.shift = rng.choice([0, field.size.bit_length() - 1])
            operands.append(memory)
        else:
            operands.append(rng.randrange(2))  # The label ahead of the instruction, or behind it.
    return operands


def is_valid(form, operands):
    stem = form.name.partition("_")[0]
    if stem[:-2] in ("sbfx", "ubfx", "bfxil", "sbfiz", "ubfiz", "bfi"):
        return operands[-2] + operands[-1] <= int(stem[-2:])
    if (
        "xt" in form.name
        and form.name.endswith("_rri")
        and stem[:3] in ("add", "sub", "cmp", "cmn")
    ):
        return operands[-1] <= 4
    try:
        return form.encode(operands) >= 0
    except InternalError:
        return False


def assemble_both_ways(folder, write):
    paths = []
    for out in (Assembler(), Listing(frozenset({"lse"}))):
        module = Module("rows")
        out.begin_function(function(module, "f"))
        write(out, module)
        out.end_function()
        paths.append(folder / f"{len(paths)}.o")
        made = out.finish(module)
        if isinstance(made, str):
            (folder / "rows.s").write_text(made)
            run(tool("as"), folder / "rows.s", "-o", paths[-1])
        else:
            paths[-1].write_bytes(write_elf(made))
    return paths


@needs_arm
def test_every_row(tmp_path):
    rng, samples = random.Random(1), []
    names = [name for name in TABLE if "s" not in row(name).roles]
    for name in [*names, "str64_zm", "stp32_zrm", "str8_post_zri", "csinc32_rzi", "madd64_rrz"]:
        form, found = row(name), []
        for _ in range(300):
            operands = random_operands(rng, form)
            found += [(form, operands)] * is_valid(form, operands)
            if len(found) == 8:
                break
        assert len(found) == 8, name
        samples += found

    def write(out, _):
        for form, operands in samples:
            labels = [out.new_label(), out.new_label()]
            out.bind(labels[0])
            is_jump = form.roles.endswith("l")
            out.emit(form, *([*operands[:-1], labels[operands[-1]]] if is_jump else operands))
            out.emit(row("nop_"))
            out.bind(labels[1])

    ours, theirs = [section_bytes(path, ".text") for path in assemble_both_ways(tmp_path, write)]
    assert len(ours) == len(theirs) == 8 * len(samples)
    wrong = [s for n, s in enumerate(samples) if ours[8 * n :][:8] != theirs[8 * n :][:8]]
    assert not wrong


@needs_arm
def test_rows_that_name_symbols(tmp_path):
    assert {name for name in TABLE if "s" in row(name).roles} <= SYMBOLIC.keys()

    def write(out, module):
        plain, local = variable(module, "v", None), variable(module, "t", None, thread_local=True)
        for name, relocations in SYMBOLIC.items():
            form = row(name)
            registers = [V[3] if field.kind == "Q" else 3 for field in form.fields[:-1]]
            for relocation in relocations:
                symbol = local if "tp" in relocation or "tls" in relocation else plain
                out.emit(
                    form, *registers, Memory(5, 32 * (relocation == "lo12"), symbol, relocation)
                )
        for name in ("b_l", "bl_l"):
            out.emit(row(name), plain)

    ours, theirs = assemble_both_ways(tmp_path, write)
    assert section_bytes(ours, ".text") == section_bytes(theirs, ".text")
    listed = [
        run(tool("objdump"), "-r", "-j.text", path).splitlines()[3:] for path in (ours, theirs)
    ]
    assert listed[0] == listed[1]
    assert len(listed[0]) > 19


@pytest.mark.parametrize(("bits", "count"), [(32, 1302), (64, 5334)])
def test_bit_masks(bits, count):
    masks, rng = set(bitmasks(bits)), random.Random(bits)
    assert len({encode_bitmask(mask, bits) for mask in masks} - {-1}) == len(masks) == count
    others = {mask ^ 1 << rng.randrange(bits) for mask in masks} - masks
    assert {encode_bitmask(other, bits) for other in others} == {-1}


def test_constants_are_built_in_few_steps():
    rng = random.Random(2)
    for _ in range(3000):
        halves = [rng.choice([0, 0xFFFF, 0x5555, 0x00FF, rng.getrandbits(16)]) for _ in range(4)]
        pattern, register = sum(half << 16 * n for n, half in enumerate(halves)), None
        steps = constant_steps(pattern)
        for name, (number, *shift) in steps:
            placed, mask = number << sum(shift), (1 << int(name[4:6])) - 1
            if name.startswith("movk"):
                placed |= register & ~(0xFFFF << shift[0])
            register = (~placed if name.startswith("movn") else placed) & mask
        assert register == pattern
        assert len(steps) <= max(4 - max(halves.count(0), halves.count(0xFFFF)), 1)


@pytest.mark.parametrize(("code", "bits"), [("f", 32), ("d", 64)])
def test_a_float_is_an_immediate_only_if_it_comes_back_the_same(code, bits):
    numbers = [n / 32 * 2.0**exponent for n in range(-64, 64) for exponent in range(-8, 9)]
    patterns = {x: int.from_bytes(struct.pack("<" + code, x), "little") for x in numbers}
    encoded = {x: encode_float(pattern, bits) for x, pattern in patterns.items()}
    fitting = {x: eight for x, eight in encoded.items() if eight >= 0}
    assert fitting == {decode_float(eight): eight for eight in range(256)}


def test_add_takes_twelve_bits_in_two_places():
    fitting = {number << shift for number in range(4096) for shift in (0, 12)}
    near = {number + step for number in fitting for step in (-4096, -1, 0, 1, 4096)}
    assert set(filter(is_arithmetic, near)) == fitting


@pytest.mark.parametrize("size", [4, 8, 16])
def test_a_pair_reaches_as_far_as_seven_signed_bits(size):
    reached = [offset for offset in range(-2000, 2000) if fits_pair(offset, size)]
    assert reached == [size * steps for steps in range(-(2**6), 2**6)]
