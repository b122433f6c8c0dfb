"""Writes IR that works with CPython."""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import NULL, Block, Value
from saphir.ir.module import EXTERNAL, Function, Module, Variable
from saphir.ir.ops import Op
from saphir.ir.types import I64, PTR, VOID, Signature, Type
from saphir.runtime.calls import cpython

# self, the arguments, how many are positional, and the names of the rest.
FASTCALL = Signature((PTR, PTR, I64, PTR), (PTR,))


class Writer(Builder):
    """A builder of a new function that can call CPython, and leave when a check fails."""

    __slots__ = ("module",)

    def __init__(self, module: Module, name: str, signature: Signature) -> None:
        function = module.symbols.get(name)
        if not isinstance(function, Function):  # It may have been declared.
            function = Function(name, signature)
            module.add(function)
        super().__init__(function.new_entry())
        self.module = module

    def api(self, name: str, result: Type, *args: Value) -> Value:
        return self.external(cpython.PREFIX + name, result, *args)

    def external(self, name: str, result: Type, *args: Value) -> Value:
        """Call a function by its name, and declare it if it is new."""
        signature = Signature(
            tuple([arg.type for arg in args]), () if result is VOID else (result,)
        )
        if name not in self.module.symbols:
            self.module.add(Function(name, signature))
        return self.call(self.module.symbols[name].address, signature, list(args))

    def python_object(self, name: str) -> Value:
        name = cpython.PREFIX + name
        if name not in self.module.symbols:
            self.module.add(Variable(name, EXTERNAL))
        return self.module.symbols[name].address

    def field(self, base: Value, offset: int, type: Type = PTR) -> Value:
        return self.load(type, self.offset(base, offset))

    def require(self, op: Op, left: Value, right: Value, otherwise: Block) -> None:
        rest = self.function.new_block()
        self.branch(self.compare(op, left, right), rest, otherwise)[1].unlikely = True
        self.move_to_end(rest)

    def require_no_exception(self, otherwise: Block) -> None:
        self.require(ops.EQ, self.api("PyErr_Occurred", PTR), NULL, otherwise)

    def resize_float(self, value: Value, type: Type) -> Value:
        if value.type is type:
            return value
        return self.convert(ops.FPEXT if type.bits > value.type.bits else ops.FPTRUNC, type, value)
