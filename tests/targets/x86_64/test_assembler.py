"""Branch relaxation and alignment."""

import random

import pytest

from saphir.ir.module import Module
from saphir.support.diagnostics import InternalError
from saphir.targets.x86_64.assembler import Assembler
from saphir.targets.x86_64.instructions import FORMS
from saphir.targets.x86_64.listing import Listing
from saphir.targets.x86_64.relaxation import Gap, relax
from tests.targets.x86_64.support import function, gnu_assemble, needs_binutils, section_bytes


def write(out, bodies):
    """A body is a list of ("nops", count), ("bind", n), ("align", bytes, skip) and (jump, n)."""
    module = Module("jumps")
    for number, body in enumerate(bodies):
        out.begin_function(function(module, f"f{number}"))
        labels = {step[1]: out.new_label() for step in body if step[0] == "bind"}
        for kind, n, *rest in body:
            if kind == "nops":
                for _ in range(n):
                    out.emit(FORMS["nop"])
            elif kind == "bind":
                out.bind(labels[n])
            elif kind == "align":
                out.align(n, *rest)
            else:
                out.emit(FORMS[kind], labels[n])
        out.end_function()
    return out.finish(module)


def assert_agreement(bodies, folder):
    theirs = gnu_assemble(write(Listing(), bodies), folder / "theirs.o")
    assert write(Assembler(), bodies).sections[".text"].data == section_bytes(theirs, ".text")


@needs_binutils
def test_jumps_relax_as_in_gnu_as(tmp_path):
    rng = random.Random(1)
    bodies = []
    for jump in ("jmp_l", "jne_l", "call_l"):
        for distance in range(122, 131):
            bodies.append([(jump, 0), ("nops", distance), ("bind", 0)])
            bodies.append([("bind", 0), ("nops", distance), (jump, 0)])
    for _ in range(60):
        body = [("bind", n) for n in range(8)] + [("nops", rng.randrange(40)) for _ in range(12)]
        body += [(rng.choice(("jmp_l", "jl_l")), rng.randrange(8)) for _ in range(25)]
        bodies.append(rng.sample(body, len(body)))
    assert_agreement(bodies, tmp_path)


@needs_binutils
def test_padding_agrees_with_gnu_as(tmp_path):
    bodies = [
        [("bind", 0), ("nops", n), ("align", size, skip), ("nops", 105), ("je_l", 0)]
        for n in range(33)
        for size, skip in ((16, 10), (32, 31), (8, 0))
    ]
    assert_agreement(bodies, tmp_path)


def assert_settled(gaps, labels, start):
    shifts = relax(gaps, labels, start)
    assert shifts[0] == start
    for number, gap in enumerate(gaps):
        assert shifts[number + 1] == shifts[number] + gap.size
        if gap.alignment:
            padding = -(gap.position + shifts[number]) % gap.alignment
            assert gap.size == (padding if padding <= gap.longest else 0)
        elif gap.size != gap.longest:
            position, count = labels[gap.label]
            assert -128 <= position + shifts[count] - gap.position - shifts[number + 1] < 128


def test_short_jumps_reach_across_padding():
    rng = random.Random(2)
    for _ in range(300):
        gaps, labels, position = [], [], 0
        for number in range(60):
            position += rng.randrange(16)
            labels.append((position, number))
            if rng.random() < 0.2:
                gaps.append(Gap(position, rng.choice((7, 15)), -1, 16))
            else:
                gaps.append(Gap(position, 6, min(max(number + rng.randint(-14, 14), 0), 59)))
        assert_settled(gaps, labels, 16 * rng.randrange(9))


def test_a_chain_in_which_each_jump_lengthens_the_one_before():
    count = 20_000
    gaps = [Gap(100 * n, 5, n) for n in range(count)]
    labels = [(100 * n + 125, n + 2) for n in range(count - 1)] + [(100 * count + 200, count)]
    assert_settled(gaps, labels, 0)
    assert {gap.size for gap in gaps} == {5}


def test_a_label_must_be_bound_once():
    out = Assembler()
    out.begin_function(function(Module("m"), "f"))
    bound = out.new_label()
    out.bind(bound)
    with pytest.raises(InternalError, match="bound twice"):
        out.bind(bound)
    out.emit(FORMS["jmp_l"], out.new_label())
    with pytest.raises(InternalError, match="never bound"):
        out.end_function()
