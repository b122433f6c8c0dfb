"""Shrinks IR by delta debugging, with edits that keep it well formed.

Each kind of edit is tried at all its sites at once, then on halves of them, and so on down to
single sites. The kinds take turns until none helps. See Zeller and Hildebrandt, "Simplifying and
Isolating Failure-Inducing Input", 2002.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.graph import Value, const
from saphir.ir.module import Function, Label, Module, Symbol, Variable
from saphir.ir.parser import parse_module
from saphir.ir.printer import print_module
from saphir.ir.target import Target
from saphir.ir.types import PTR, VOID
from saphir.opt.build_ssa import build_ssa
from saphir.opt.clean_cfg import flatten_cfg
from saphir.support.location import Source
from saphir.support.options import Context
from saphir.transform.unreachable import remove_unreachable_blocks

_Edits = Iterator[Callable[[], object]]


def shrink_ir(text: str, accepts: Callable[[str], bool]) -> None:
    """Offer ever smaller texts. Each that is accepted is the start of those that follow."""
    before = None
    while text != before:
        before = text
        for kind in _KINDS:
            size = len(list(kind(_parse(text))))
            while size:
                start = 0
                while (smaller := _edited(text, kind, start, size)) is not None:
                    if _weight(smaller) < _weight(text) and accepts(smaller):
                        text = smaller
                    else:
                        start += size
                size //= 2


def _parse(text: str) -> Module:
    return parse_module(Source("reduced.sir", text))


def _weight(text: str) -> tuple[int, int, int]:
    return text.count("\n"), text.count("%"), len(text)


def _edited(text: str, kind: Callable[[Module], _Edits], start: int, size: int) -> str | None:
    """Return None if there are no sites from `start` on."""
    module = _parse(text)
    edits = list(kind(module))[start : start + size]
    if not edits:
        return None
    try:
        for edit in edits:
            edit()
        for function in module.functions():
            remove_unreachable_blocks(function, _analyses(function, module))
            _remove_unused_values(function)
        return print_module(module)
    except Exception:
        return text  # Some edits are passes, and may be what is at fault.


def _analyses(function: Function, module: Module) -> Analyses:
    return Analyses(function, module, Target(), Context())


def _instructions(module: Module) -> list[Value]:
    return [v for f in module.functions() for block in f.blocks for v in block.instructions()]


def _remove_unused_values(function: Function) -> None:
    work = [value for block in function.blocks for value in block.instructions()]
    while work:
        value = work.pop()
        if value.block and not (value.uses or value.op.has_effect or value.op.shape == "leaf"):
            work += value.args
            value.remove()


def _unused_symbols(module: Module) -> _Edits:
    users = [*_instructions(module)]
    edges = [
        edge
        for value in users
        if value.op.is_terminator and value.block
        for edge in value.block.succs
    ]
    used: set[Symbol | None] = {
        a.aux for user in (*users, *edges) for a in user.args if a.op is ops.SYMBOL
    }
    used |= {symbol for variable in module.variables() for _, symbol, _ in variable.relocations}
    used |= {symbol.function for symbol in used if isinstance(symbol, Label)}
    used |= {symbol.aliasee for symbol in module.aliases()}
    for name, symbol in module.symbols.items():
        if symbol not in used:
            yield partial(module.symbols.pop, name)


def _branches(which: int, module: Module) -> _Edits:
    for function in module.functions():
        for block in function.blocks:
            if block.terminator.op in (ops.BRANCH, ops.SWITCH):
                yield partial(block.keep_only, block.succs[which])


def _effects(module: Module) -> _Edits:
    for value in _instructions(module):
        if value.op.has_effect and not value.op.is_terminator:
            yield partial(_replace_by_constant, value, 0)


def _constants(number: int, module: Module) -> _Edits:
    for value in _instructions(module):
        if value.type is not VOID and value.type is not PTR:
            yield partial(_replace_by_constant, value, number)


def _replace_by_constant(value: Value, number: int) -> None:
    for result in value.results or (value,):
        if result.uses:
            result.replace_uses(const(result.type, number))
    value.remove()


def _operands(which: int, module: Module) -> _Edits:
    def bypass(value: Value) -> None:
        value.replace_with(value.args[which])

    for value in _instructions(module):
        if value.args and value.args[which].type is value.type:
            yield partial(bypass, value)


def _parameters(module: Module) -> _Edits:
    """A parameter becomes one of its arguments. The verifier refuses those that come too late."""

    def replace(param: Value) -> None:
        assert param.block is not None
        arguments = [edge.args[param.aux] for edge in param.block.preds]
        param.replace_uses(min([a for a in arguments if a is not param], key=lambda a: a.id))
        param.block.remove_param(param)

    for function in module.functions():
        for block in function.blocks[1:]:
            yield from [partial(replace, param) for param in block.params]


def _details(module: Module) -> _Edits:
    for symbol in module.symbols.values():
        if isinstance(symbol, Variable) and symbol.data:
            yield partial(setattr, symbol, "data", b"")
        elif isinstance(symbol, Function) and symbol.attributes:
            yield symbol.attributes.clear
    yield from [partial(setattr, v, "flags", 0) for v in _instructions(module) if v.flags]


def _tidying(run: Callable[[Function, Analyses], bool], module: Module) -> _Edits:
    for function in module.functions():
        yield partial(run, function, _analyses(function, module))


_KINDS: list[Callable[[Module], _Edits]] = [
    partial(_tidying, build_ssa),
    _effects,
    _unused_symbols,
    partial(_branches, -1),
    partial(_branches, 0),
    partial(_tidying, flatten_cfg),
    _parameters,
    partial(_constants, 0),
    partial(_operands, 0),
    partial(_operands, -1),
    partial(_constants, 1),
    _details,
]
