"""Merges neighbouring machine instructions, before registers are allocated.

ldr a, [p]; ldr b, [p, #8]          =>      ldp a, b, [p]
ldr a, [p]; add q, p, #8            =>      ldr a, [p], #8
add q, p, #8; str a, [q]            =>      str a, [p, #8]!
cmp a, b; csel; cmp a, b; csel      =>      cmp a, b; csel; csel
"""

from __future__ import annotations

from saphir.codegen.machine import Address, Instruction, MachineBlock, MachineFunction
from saphir.targets.aarch64 import pseudo
from saphir.targets.aarch64.fields import fits_access, fits_pair
from saphir.targets.aarch64.instructions import Row, row
from saphir.targets.aarch64.pseudo import Mode

_PAIR_WINDOW = 16  # How many instructions a search looks past.
_STEP_WINDOW = 64
_PAIRED = ("32", "64", "f32", "f64", "f128")
_STEPS = {"add64_ri": 1, "sub64_ri": -1}
_HARMLESS = (pseudo.CONSTANT, pseudo.ADDRESS, pseudo.BLEND)  # To the flags and to memory.


def combine(function: MachineFunction) -> None:
    for block in function.blocks:
        _share_comparisons(block)
        _pair_accesses(block, function.recipes)
        _fold_steps(block, function.recipes)


def _share_comparisons(block: MachineBlock) -> None:
    """Selection gives each user of a condition its own. The allocator keeps the flags intact."""
    in_flags: tuple[object, ...] = ()
    kept = []
    for instruction in block.instructions:
        form = instruction.form
        if form.name.startswith(("cmp", "cmn", "tst", "fcmp")):
            meaning = (form, instruction.uses, instruction.immediate)
            if meaning == in_flags:
                continue
            in_flags = meaning
        elif form.sets_flags if isinstance(form, Row) else form not in _HARMLESS:
            in_flags = ()
        kept.append(instruction)
    block.instructions = kept


class _Access:
    """A load or a store at a constant offset from a register or a slot."""

    __slots__ = ("base", "is_load", "is_pair", "offset", "size", "stem")

    def __init__(self, instruction: Instruction, address: Address, form: Row) -> None:
        self.stem = form.name.rpartition("_")[0]
        self.is_load = self.stem[0] == "l"
        self.is_pair = self.stem[2] == "p"
        self.base = instruction.uses[-1] if address.has_base else address.slot
        self.offset = address.offset
        self.size = form.fields[-1].size

    def is_apart_from(self, other: _Access) -> bool:
        if self.base != other.base:
            return not isinstance(self.base, int) and not isinstance(other.base, int)
        return self.offset + self.size <= other.offset or other.offset + other.size <= self.offset

    def pairs_with(self, other: _Access) -> bool:
        is_alike = self.stem == other.stem and self.base == other.base
        is_next = is_alike and abs(self.offset - other.offset) == self.size
        return is_next and fits_pair(min(self.offset, other.offset), self.size)


def _is_volatile(instruction: Instruction) -> bool:
    return isinstance(instruction.address, Mode) and instruction.address.is_volatile


def _access(instruction: Instruction) -> _Access | None:
    form, address = instruction.form, instruction.address
    if address is None or address.scale or address.symbol or not isinstance(form, Row):
        return None
    if _is_volatile(instruction) or form.name.startswith("prfm"):
        return None
    return _Access(instruction, address, form)


def _pair_accesses(block: MachineBlock, recipes: dict[int, Instruction]) -> None:
    """A load moves up to its partner, and a store moves down to it."""
    code: list[Instruction | None] = list(block.instructions)
    waiting: list[tuple[int, _Access]] = []
    stores: list[tuple[int, _Access]] = []
    for position, instruction in enumerate(block.instructions):
        form, access = instruction.form, _access(instruction)
        if instruction.defs and instruction.defs[0] in recipes:
            continue
        if access is None:
            if waiting and (
                form.touches_memory if isinstance(form, Row) else form not in _HARMLESS
            ):
                only_reads = form.name.startswith("ldr") and not _is_volatile(instruction)
                waiting = [(at, a) for at, a in waiting if a.is_load and only_reads]
            continue
        waiting = [
            (at, a)
            for at, a in waiting
            if position - at <= _PAIR_WINDOW and (a.is_load or a.is_apart_from(access))
        ]
        for at, partner in waiting:
            if partner.pairs_with(access) and not (
                access.is_load and any(n > at and not s.is_apart_from(access) for n, s in stores)
            ):
                waiting.remove((at, partner))
                pair = _pair(block.instructions[at], instruction, partner, access)
                code[at], code[position] = (pair, None) if access.is_load else (None, pair)
                if not access.is_load:
                    stores.append((position, partner))
                break
        else:
            if access.stem[3:] in _PAIRED:
                waiting.append((position, access))
        if not access.is_load:
            stores = [*stores[-2 * _PAIR_WINDOW :], (position, access)]
    block.instructions = [instruction for instruction in code if instruction is not None]


def _pair(first: Instruction, second: Instruction, a: _Access, b: _Access) -> Instruction:
    low, high = (first, second) if a.offset < b.offset else (second, first)
    kinds = low.form.name[len(a.stem) + 1 : -1] + high.form.name[len(a.stem) + 1 :]
    uses = (low.uses[:-1] if isinstance(a.base, int) else low.uses) + high.uses
    form = row(f"{a.stem[:2]}p{a.stem[3:]}_{kinds}")
    location = (first if a.is_load else second).location
    return Instruction(form, low.defs + high.defs, uses, (), low.address, None, location)


def _fold_steps(block: MachineBlock, recipes: dict[int, Instruction]) -> None:
    code = block.instructions
    carried = {arg for edge in block.succs for arg in edge.args}
    position = 0
    while position < len(code):
        step = code[position]
        sign = _STEPS.get(step.form.name, 0)
        is_step = sign and step.uses[0] not in recipes and step.uses[0] not in carried
        if not (is_step and _fold_step(code, position, sign * step.immediate[0])):
            position += 1


def _fold_step(code: list[Instruction], position: int, amount: int) -> bool:
    """Let an access do the addition at `position`, if the old pointer is then needed no more."""
    (old,), (new,) = code[position].uses, code[position].defs
    end = min(position + _STEP_WINDOW, len(code))
    needed = next((at for at in range(position + 1, end) if new in code[at].uses), end - 1)
    later: list[Instruction] = []  # The accesses that would go by the new pointer instead.
    for at in range(end - 1, max(position - _STEP_WINDOW, 0) - 1, -1):
        instruction = code[at]
        uses = instruction.uses
        if at == position or (old not in uses and new not in uses):
            continue
        access = _access(instruction)
        if access is None or access.base not in (old, new) or old in uses[:-1]:
            if old in uses:
                return False
            continue
        offset = access.offset + (amount if access.base == new else 0)
        fits = fits_pair(amount, access.size) if access.is_pair else -256 <= amount < 256
        if at <= needed and offset in (0, amount) and fits and new not in uses[:-1]:
            mode, kinds = "pre" if offset else "post", instruction.form.name[len(access.stem) : -1]
            instruction.form = row(f"{access.stem}_{mode}{kinds}ri")
            instruction.defs.insert(0, new)
            uses[:] = [old, *uses[:-1]]
            instruction.immediate, instruction.address = (amount,), None
            for other in later:
                assert other.address is not None
                other.uses[-1] = new
                other.address = Address(True, 0, other.address.offset - amount)
            del code[position]
            return True
        if access.base == old:
            if not (fits_pair if access.is_pair else fits_access)(offset - amount, access.size):
                return False
            later.append(instruction)
    return False
