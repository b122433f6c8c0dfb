"""The atomic instructions, and the loops that stand in for those that Armv8.0 lacks.

A loop holds the address exclusively from its load to its store, and any other access in between
could make it fail for ever. So each is one instruction until registers have been allocated.
"""

from __future__ import annotations

from saphir.codegen.machine import Instruction
from saphir.ir.assembly import Assembly
from saphir.targets.aarch64.instructions import TABLE
from saphir.targets.aarch64.registers import SCRATCH
from saphir.targets.aarch64.writer import Writer

# The letters that make a load acquire and a store release.
ORDERINGS = {"relaxed": "", "acquire": "a", "release": "l", "acq_rel": "al", "seq_cst": "al"}

# It stores the old value again if that is not the expected one, or the load might have been torn.
SWAP_PAIR = Assembly(
    "1: ldaxp %0, %1, [%4]; cmp %0, %5; ccmp %1, %6, 0, eq; csel %2, %7, %0, eq; "
    "csel %3, %8, %1, eq; stlxp w16, %2, %3, [%4]; cbnz w16, 1b",
    ("=&r",) * 4 + ("r",) * 5,
    ("memory", "cc"),
)

_CHOICES = {"smin": "lt", "smax": "gt", "umin": "lo", "umax": "hi"}
_LOGIC = {"or": "orr", "xor": "eor", "nand": "and"}
_UPDATES = ("ldadd", "ldclr", "ldeor", "ldset", "ldsmax", "ldsmin", "ldumax", "ldumin", "swp")


def write_update(out: Writer, instruction: Instruction) -> None:
    """The uses are the address and the operand. It defines the old value, and a scratch."""
    (old, new), (address, operand) = instruction.def_regs, instruction.use_regs
    update, order, bits = instruction.immediate
    again, width = _load_exclusive(out, old, address, order, bits), max(bits, 32)
    if update == "xchg":
        new = operand
    elif update in _CHOICES:
        if bits >= 32:
            out.op(f"cmp{width}_rr", old, operand)
        else:
            extend = f"{update[0]}xt{'b' if bits == 8 else 'h'}"
            out.op(f"{extend}32_r", new, old)
            out.op(f"cmp32_{extend}_rri", new, operand, 0)
        out.op(f"csel{width}_rri", new, old, operand, _CHOICES[update])
    else:
        out.op(f"{_LOGIC.get(update, update)}{width}_rr", new, old, operand)
        if update == "nand":
            out.op(f"mvn{width}_r", new, new)
    _store_exclusive(out, new, address, order, bits, again)


def write_swap(out: Writer, instruction: Instruction) -> None:
    """The uses are the address, the expected value and the new one. It defines the old one."""
    (old,), (address, expected, new) = instruction.def_regs, instruction.use_regs
    order, bits = instruction.immediate
    again, done = _load_exclusive(out, old, address, order, bits), out.output.new_label()
    if bits >= 32:
        out.op(f"cmp{bits}_rr", old, expected)
    else:
        out.op(f"cmp32_uxt{'b' if bits == 8 else 'h'}_rri", old, expected, 0)
    out.op("bne_l", done)
    _store_exclusive(out, new, address, order, bits, again)
    out.output.bind(done)


def write_pair_swap(out: Writer, instruction: Instruction) -> None:
    """Do what the template of SWAP_PAIR says, without an assembler."""
    low, high, *stored = instruction.def_regs
    address, expected_low, expected_high, *new = instruction.use_regs
    again = out.output.new_label()
    out.output.bind(again)
    out.op("ldaxp_r", low, high, address)
    out.op("cmp64_rr", low, expected_low)
    out.op("ccmp64_rrii", high, expected_high, 0, "eq")
    for half in zip(stored, new, (low, high), strict=True):
        out.op("csel64_rri", *half, "eq")
    out.op("stlxp_rrr", SCRATCH, *stored, address)
    out.op("cbnz32_rl", SCRATCH, again)


def _load_exclusive(out: Writer, old: int, address: int, order: str, bits: int) -> int:
    again = out.output.new_label()
    out.output.bind(again)
    out.op(f"ld{ORDERINGS[order].strip('l')}xr{bits}_r", old, address)
    return again


def _store_exclusive(
    out: Writer, new: int, address: int, order: str, bits: int, again: int
) -> None:
    out.op(f"st{ORDERINGS[order].strip('a')}xr{bits}_rr", SCRATCH, new, address)
    out.op("cbnz32_rl", SCRATCH, again)


def _add_rows(log: int) -> None:
    letter, r = ("b", "h", "", "")[log], "WWWX"[log]

    def add(op: str, kinds: str, operands: str, bits: int) -> None:
        TABLE[f"{op}{8 << log}_{kinds}"] = f"{op}{letter} {operands}, [<Pn>]", log << 30 | bits

    for op, bits in (("ldxr", 0x085F_7C00), ("ldaxr", 0x085F_FC00), ("ldar", 0x08DF_FC00)):
        add(op, "r", f"<{r}d>", bits)
    add("stlr", "rr", f"<{r}t>", 0x089F_FC00)
    add("stxr", "rr", f"<Ws>, <{r}t>", 0x0800_7C00)
    add("stlxr", "rr", f"<Ws>, <{r}t>", 0x0800_FC00)
    for order in ("", "a", "l", "al"):
        acquires, releases = "a" in order, "l" in order
        add("cas" + order, "rrr", f"<{r}y>, <{r}t>", 0x08A0_7C00 | acquires << 22 | releases << 15)
        for code, op in enumerate(_UPDATES):
            bits = 0x3820_0000 | acquires << 23 | releases << 22 | code << 12
            add(op + order, "rr", f"<{r}m>, <{r}d>", bits)


for _log in range(4):
    _add_rows(_log)
TABLE.update(
    ldaxp_r=("ldaxp <Xd>, <Xe>, [<Pn>]", 0xC87F_8000),
    stlxp_rrr=("stlxp <Ws>, <Xt>, <Xa>, [<Pn>]", 0xC820_8000),
)
