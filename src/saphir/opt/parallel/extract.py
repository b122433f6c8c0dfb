"""Copies code into the device's module, with all that it refers to."""

from __future__ import annotations

from saphir.ir import ops, parallel
from saphir.ir.builder import Builder
from saphir.ir.graph import User, Value
from saphir.ir.module import EXTERNAL, INTERNAL, Function, Symbol, Variable
from saphir.ir.offload import Offload
from saphir.support.diagnostics import CompileError
from saphir.support.location import Location
from saphir.transform.clone import clone_blocks


class Extractor:
    __slots__ = ("_copies", "_offload", "_pending")

    def __init__(self, offload: Offload) -> None:
        self._offload = offload
        self._copies: dict[Symbol, Symbol] = {}
        self._pending: list[Symbol] = []
        for variable in offload.resident:
            copy = self._copy_of(variable, None)
            copy.linkage, copy.keep = EXTERNAL, True

    def copy_body(self, original: Function, copy: Function, params: list[Value]) -> None:
        """Continue the entry block of `copy` with the original's code."""
        if original.labels:
            raise CompileError("a device has no addresses of labels", original.location)
        values = dict(zip(original.entry.params, params, strict=True))
        for block in original.blocks:
            users: list[User] = [*block.instructions(), *block.succs]
            for user in users:
                at = user.location if isinstance(user, Value) else block.terminator.location
                for arg in user.args:
                    if arg.op is ops.SYMBOL:
                        values[arg] = self._copy_of(arg.aux, at).address
        builder = Builder(copy.entry)
        builder.location = original.location
        builder.jump(clone_blocks(original.blocks, copy, values)[original.entry])

    def finish(self) -> None:
        while self._pending:
            original = self._pending.pop()
            copy = self._copies[original]
            if isinstance(original, Variable) and isinstance(copy, Variable):
                copy.relocations = [
                    (offset, self._copy_of(symbol, original.location), addend)
                    for offset, symbol, addend in original.relocations
                ]
            elif isinstance(original, Function) and isinstance(copy, Function):
                self.copy_body(original, copy, copy.new_entry().params)

    def _copy_of(self, symbol: Symbol, use: Location | None) -> Symbol:
        symbol = symbol.resolve()
        if symbol in self._copies:
            return self._copies[symbol]
        if symbol.name == parallel.LAUNCH:
            raise CompileError("code on a device cannot start a parallel loop", use)
        linkage = INTERNAL if symbol.is_defined() else EXTERNAL
        copy: Symbol
        if isinstance(symbol, Function):
            copy = Function(symbol.name, symbol.signature, linkage)
            copy.attributes = symbol.attributes - {"constructor", "destructor"}
            copy.restricted = symbol.restricted.copy()
        elif isinstance(symbol, Variable):
            if symbol in self._offload.host_only and not symbol.readonly:
                message = f"code on the device uses '{symbol.name}', which is not declared for it"
                raise CompileError(message, use)
            copy = Variable(symbol.name, linkage, symbol.size, symbol.align)
            copy.data, copy.readonly = symbol.data, symbol.readonly
            copy.thread_local, copy.group = symbol.thread_local, symbol.group
        else:
            raise CompileError("a device has no addresses of labels", use)
        copy.location = symbol.location
        # The kernels may have declared one of the device's own functions.
        known = self._offload.device.symbols.setdefault(copy.name, copy)
        self._copies[symbol] = known
        if known is copy and symbol.is_defined():
            self._pending.append(symbol)
        return known
