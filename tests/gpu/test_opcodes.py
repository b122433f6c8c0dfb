"""Every scalar opcode and atomic update computes on a device what `ir/semantics.py` defines."""

import itertools
import random

import numpy as np
import pytest

from saphir.ir import floats, ops, semantics
from saphir.ir.parser import parse_module
from saphir.ir.types import F32, F64, I1, I8, I16, I32, I64
from saphir.support.location import Source
from tests.gpu.support import DEVICES, load, run

INTEGERS, FLOATS = (I1, I8, I16, I32, I64), (F32, F64)
ROWS = 40


def cases(type):
    """Yield instructions on the operands %a, %b and %c, each with the type of its result."""
    for op in ops.ALL:
        kind, _, form = op.shape.partition("_")
        if op.shape == "overflow" and type in INTEGERS[1:]:
            yield f"{op} {type} %a, %b", I1
        elif kind == ("int" if type.is_int else "float") and not (op is ops.BSWAP and type is I1):
            count = {"unary": 1, "ternary": 3}.get(form, 2)
            operands = ["%a", "%divisor" if op.can_trap else "%b", "%c"][:count]
            if not (op.can_trap and type is I1):
                yield f"{op} {type} {', '.join(operands)}", I1 if form == "compare" else type
    yield f"select {type} %bit, %a, %b", type
    for other in INTEGERS + FLOATS:
        wider = other.bits > type.bits
        if type.is_int != other.is_int:
            names = ["sitofp", "uitofp"] if type.is_int else ["fptosi", "fptoui"]
        elif type.is_int:
            names = ["zext", "sext"] if wider else ["trunc"]
        else:
            names = ["fpext" if wider else "fptrunc"]
        yield from [(f"{name} {other} %a", other) for name in names if other is not type]


def kernel(type):
    lines = [
        "sir 1\nfunc @__saphir_thread_index(i32) -> i32\nfunc @k(ptr %in, ptr %out) kernel {",
        "%t = call @__saphir_thread_index(i32 0) -> i32\n%row = zext i64 %t",
        "%from = mul i64 %row, 32\n%to = mul i64 %row, 1024\n%mine = ptradd %in, %from",
    ]
    for index, name in enumerate(["a", "b", "c", "divisor"]):
        lines.append(
            f"%at_{name} = ptradd %mine, {8 * index}\n"
            f"%wide_{name} = load i64 %at_{name} access(i64) align 8"
        )
        # Truncation leaves other bits above a narrow integer.
        is_narrow = type in INTEGERS[:-1]
        lines.append(
            f"%{name} = "
            + (f"trunc {type} %wide_{name}" if is_narrow else f"load {type} %at_{name}")
        )
    lines.append("%bit = trunc i1 %wide_c\n%results = ptradd %out, %to")
    for index, (text, result) in enumerate(cases(type)):
        lines.append(f"%r{index} = {text}\n%p{index} = ptradd %results, {8 * index}")
        lines.append(f'store {result} %p{index}, %r{index} access("") align 8')
    return "\n".join(lines) + "\nreturn\n}\n"


def pattern(type, generator):
    if type.is_float:
        special = [
            0.0,
            -0.0,
            0.5,
            -2.5,
            3.5,
            255.9,
            -129.0,
            2.0**31,
            2.0**63,
            1e30,
            1e-40,
            np.inf,
            np.nan,
        ]
        return floats.from_float(type, generator.choice([*special, generator.uniform(-9, 9)]))
    edge = generator.choice(
        [
            0,
            1,
            5,
            type.bits,
            type.mask,
            type.mask >> 1,
            1 << type.bits - 1,
            generator.getrandbits(64),
        ]
    )
    return (generator.getrandbits(64) & ~type.mask) | edge & type.mask


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("type", INTEGERS + FLOATS, ids=str)
def test_opcodes(type, device, tmp_path):
    generator, text = random.Random(type.name), kernel(type)
    rows = [
        [pattern(type, generator) for _ in range(3)] + [generator.choice([1, 3, -7, 100]) % 2**64]
        for _ in range(ROWS)
    ]
    out = np.zeros((ROWS, 128), np.uint64)
    run(load(text, device, tmp_path, 0), "k", 1, ROWS, np.array(rows, np.uint64), out)
    body = parse_module(Source("k.sir", text)).symbols["k"].entry.instructions()
    computed = [value.args[1] for value in body if value.op is ops.STORE]
    for (row, actual), (index, value) in itertools.product(
        zip(rows, out, strict=True), enumerate(computed)
    ):
        a, b, c, divisor = [number & type.mask for number in row]
        operands = (
            [row[2] & 1, a, b]
            if value.op is ops.SELECT
            else [a, divisor if value.op.can_trap else b, c]
        )
        expected, got = (
            semantics.evaluate(
                value.op, value.type, value.args[0].type, operands[: len(value.args)]
            ),
            int(actual[index]),
        )
        both_nan = value.type.is_float and all(
            floats.is_nan(value.type, x) for x in (expected, got)
        )
        assert got == expected or both_nan, (value.op, value.type, [hex(x) for x in operands])


UPDATES = [
    (name, type) for type in INTEGERS[1:] for name in ops.UPDATES if name not in ("fadd", "xchg")
]
UPDATES += [("fadd", F32), ("fadd", F64)]
THREADS = 5


def atomic_kernel():
    """Each thread applies every update to a cell in global, in group and in private memory."""
    lines = [
        "sir 1\nfunc @__saphir_thread_index(i32) -> i32\nfunc @__saphir_barrier()",
        "var @shared size 16 align 8 internal group = zeros",
        "func @k(ptr %cells, ptr %operands, ptr %copies) kernel {\n%own = slot 16, align 8",
        "%t = call @__saphir_thread_index(i32 0) -> i32\n%row = zext i64 %t",
        "%skip = mul i64 %row, 512\n%mine = ptradd %operands, %skip",
    ]
    for n, (name, type) in enumerate(UPDATES):
        at, order = 8 * n + 8 - type.size, ops.ORDERS[n % len(ops.ORDERS)]
        lines.append(f"""%g{n} = ptradd %cells, {at}
            %s{n} = ptradd @shared, {8 - type.size}
            %o{n} = ptradd %mine, {8 * n}
            %c{n} = ptradd %copies, {at}
            %first{n} = atomic_load seq_cst {type} %g{n}
            atomic_store release {type} %s{n}, %first{n}
            call @__saphir_barrier()
            %x{n} = load {type} %o{n} access("") align 8
            atomic_store relaxed {type} %own, %x{n}
            %y{n} = atomic_rmw xchg relaxed {type} %own, %first{n}
            %old{n} = atomic_rmw {name} {order} {type} %g{n}, %y{n}
            %was{n} = atomic_rmw {name} {order} {type} %s{n}, %y{n}
            call @__saphir_barrier()
            %last{n} = atomic_load acquire {type} %s{n}
            %lost{n} = atomic_rmw xchg relaxed {type} %c{n}, %last{n}
            call @__saphir_barrier()""")
    return "\n".join(lines) + "\nreturn\n}\n"


@pytest.mark.parametrize("device", DEVICES)
def test_atomic_updates_under_contention(device, tmp_path):
    generator = random.Random(3)
    cells = np.array([generator.getrandbits(64) for _ in range(64)], np.uint64)
    operands = np.zeros((THREADS, 64), np.uint64)
    expected = cells.copy()
    for n, (name, type) in enumerate(UPDATES):
        shift = 64 - type.bits
        if type.is_float:  # Subnormals, which add exactly in any order unless they are flushed.
            cells[n] = 7 << shift
        total, same = int(cells[n]) >> shift, generator.getrandbits(type.bits)
        for row in operands:
            row[n] = (
                1 if type.is_float else same if name == "nand" else generator.getrandbits(type.bits)
            )
            total = semantics.update(name, type, total, int(row[n]))
        expected[n] = total << shift | int(cells[n]) & (1 << shift) - 1
    copies = cells.copy()
    run(load(atomic_kernel(), device, tmp_path, 1), "k", 1, THREADS, cells, operands, copies)
    assert list(cells) == list(expected) and list(copies) == list(expected)
