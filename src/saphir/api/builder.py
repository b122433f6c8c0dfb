"""The public builder of IR.

It writes `.sir` text, whose format has a version, and holds nothing of the private graph. So the
graph is free to change, and no misuse can get further than the parser and the verifier.
"""

from __future__ import annotations

from saphir.ir import ops, shapes, spelling
from saphir.ir.types import SCALARS, VOID

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_FLAGS = tuple(ops.FLAG_NAMES.values())
# These have operands that are not values, so they have methods of their own or exist only as text.
_IRREGULAR = ("leaf", "call", "slot", "alloca", "extract", "reduce")


class Value:
    """A parameter, a result, a constant or a symbol's address. `type` is a name such as "i32"."""

    __slots__ = ("_home", "_text", "type")

    def __init__(self, text: str, type: str, home: object) -> None:
        self._text = text
        self.type = type
        self._home = home  # The function or the builder where the text means this value.

    def __repr__(self) -> str:
        return f"<{self.type} {self._text}>"


class Block:
    """A place to jump to. Its `params` take the place of φ-functions."""

    __slots__ = ("_home", "_lines", "_name", "params")

    def __init__(self, name: str, params: tuple[Value, ...], home: _Function) -> None:
        self._name = name
        self.params = params
        self._home = home
        self._lines: list[str] = []


class _Function:
    __slots__ = ("blocks", "head", "slots", "value_count")

    def __init__(self) -> None:
        self.head = ""
        self.blocks: list[Block] = []
        self.slots: list[str] = []
        self.value_count = 0

    def new_value(self, type: str) -> Value:
        self.value_count += 1
        return Value(f"%{self.value_count - 1}", _type(type), self)

    def lines(self) -> list[str]:
        entry, *others = self.blocks
        lines = [self.head + " {", *self.slots, *entry._lines]
        for block in others:
            params = f"({_typed(block.params)})" if block.params else ""
            lines += [f"{block._name}{params}:", *block._lines]
        return [*lines, "}"]


class IRBuilder:
    """Builds a module for `compile_ir`, one instruction at a time. `str` gives its text.

    Types and opcodes are named as in `.sir` text. An operand is a value that a method has
    returned, or a Python number, which takes its type from its place.
    """

    __module__ = "saphir"
    __slots__ = ("_block", "_declarations", "_functions", "_signatures")

    def __init__(self) -> None:
        self._declarations: dict[str, str] = {}
        self._functions: list[_Function] = []
        self._signatures: dict[str, tuple[list[str], str | None]] = {}
        self._block: Block | None = None

    def function(
        self, name: str, params: Sequence[str], result: str | None = None
    ) -> tuple[Value, ...]:
        """Begin a function, enter its first block, and return its parameters."""
        symbol, function = self._sign(name, params, result), _Function()
        values = tuple([function.new_value(type) for type in params])
        function.head = f"func {symbol}({_typed(values)}){_arrow(result)}"
        self._block = Block("entry", (), function)
        function.blocks.append(self._block)
        self._functions.append(function)
        self._declarations[symbol] = ""
        return values

    def declare(self, name: str, params: Sequence[str], result: str | None = None) -> Value:
        """Make known a function of a library, or one that is defined later. Return its address."""
        symbol = self._sign(name, params, result)
        self._declarations.setdefault(symbol, f"func {symbol}({', '.join(params)}){_arrow(result)}")
        return Value(symbol, "ptr", self)

    def variable(self, name: str, data: bytes, align: int = 16) -> Value:
        """Define writable static memory that starts as `data`, and return its address."""
        symbol = _symbol(name)
        if symbol in self._declarations:
            raise ValueError(f"{symbol} is declared already")
        contents = spelling.quote_bytes(memoryview(data).tobytes())
        self._declarations[symbol] = f"var {symbol} align {align:d} = {contents}"
        return Value(symbol, "ptr", self)

    def block(self, *params: str) -> Block:
        """Add a block, with parameters of these types, to the current function."""
        function = self._current()._home
        values = tuple([function.new_value(type) for type in params])
        function.blocks.append(Block(f"b{len(function.blocks)}", values, function))
        return function.blocks[-1]

    def enter(self, block: Block) -> tuple[Value, ...]:
        """Append to `block` from now on, and return its parameters."""
        if not isinstance(block, Block) or block._home not in self._functions:
            raise ValueError(f"{block!r} is not a block of this builder")
        self._block = block
        return block.params

    def constant(self, type: str, number: float) -> Value:
        """Give a number a type, for a place that has none to offer."""
        return Value(f"{_type(type)} {self._operand(number)}", type, self)

    def op(self, opcode: str, *operands: Value | float, type: str | None = None) -> Value:
        """Append an instruction such as "add nsw" or "load", and return its result, if any.

        `type` is the one that the text would show. It is needed where no operand has it.
        """
        name, *flags = opcode.split() or [""]
        op = ops.BY_NAME.get(name)
        is_regular = op is not None and op.shape not in _IRREGULAR
        if op is None or not is_regular or (op.is_terminator and op.shape != "stop"):
            raise ValueError(f"{name!r} is not an opcode that op() takes")
        if not set(flags) <= set(_FLAGS):
            raise ValueError(f"the flags are {', '.join(_FLAGS)}, and not {' '.join(flags)!r}")
        implied = shapes.implied_type(op)
        governing = implied or spelling.read_type(_type(type or _shown_type(op, operands)))
        assert governing is not None
        words = [name, *flags, *([] if implied else [governing.name])]
        result = shapes.expected_types(op, governing)[0]
        text = " ".join([*words, self._operands(operands)])
        return self._append(text, None if result is VOID else result.name)

    def slot(self, size: int, align: int = 16) -> Value:
        """Reserve stack memory for the whole call, and return its address."""
        function = self._current()._home
        address = function.new_value("ptr")
        function.slots.append(f"  {address._text} = slot {size:d}, align {align:d}")
        return address

    def call(self, name: str, *arguments: Value | float) -> Value:
        """Call a function that has been begun or declared, and return its result, if any."""
        symbol = _symbol(name)
        if symbol not in self._signatures:
            raise ValueError(f"{symbol} is not declared")
        params, result = self._signatures[symbol]
        if len(arguments) != len(params):
            raise TypeError(f"{symbol} takes {len(params)} arguments, got {len(arguments)}")
        passed = [f"{t} {self._operand(a, t)}" for t, a in zip(params, arguments, strict=True)]
        return self._append(f"call {symbol}({', '.join(passed)}){_arrow(result)}", result)

    def jump(self, target: Block, *arguments: Value | float) -> None:
        self._append(f"jump {self._edge(target, arguments)}")

    def branch(
        self,
        condition: Value,
        if_true: Block,
        if_false: Block,
        true_arguments: Sequence[Value | float] = (),
        false_arguments: Sequence[Value | float] = (),
    ) -> None:
        edges = self._edge(if_true, true_arguments), self._edge(if_false, false_arguments)
        self._append(f"branch {self._operand(condition)}, {', '.join(edges)}")

    def ret(self, result: Value | float | None = None) -> None:
        self._append("return" if result is None else f"return {self._operand(result)}")

    def __str__(self) -> str:
        lines = [f"sir {spelling.VERSION}", *filter(None, self._declarations.values())]
        for function in self._functions:
            lines += ["", *function.lines()]
        return "\n".join(lines) + "\n"

    def _sign(self, name: str, params: Sequence[str], result: str | None) -> str:
        symbol = _symbol(name)
        signature = [_type(type) for type in params], None if result is None else _type(result)
        if symbol in self._declarations and self._signatures.get(symbol) != signature:
            raise ValueError(f"{symbol} is declared already, with another type")
        self._signatures[symbol] = signature
        return symbol

    def _current(self) -> Block:
        if self._block is None:
            raise ValueError("no function has been begun")
        return self._block

    def _append(self, text: str, result: str | None = None) -> Value:
        block = self._current()
        value = Value("", "void", None) if result is None else block._home.new_value(result)
        block._lines.append(f"  {text}" if result is None else f"  {value._text} = {text}")
        return value

    def _edge(self, target: Block, arguments: Sequence[Value | float]) -> str:
        if not isinstance(target, Block) or target._home is not self._current()._home:
            raise ValueError(f"{target!r} is not a block of the current function")
        return target._name + (f"({self._operands(arguments)})" if arguments else "")

    def _operands(self, operands: Sequence[Value | float]) -> str:
        return ", ".join([self._operand(operand) for operand in operands])

    def _operand(self, operand: object, known_type: str = "") -> str:
        if isinstance(operand, Value):
            if operand._home is not self and operand._home is not self._current()._home:
                raise ValueError(f"{operand!r} is not a value of the current function")
            return operand._text.removeprefix(known_type + " ")
        if isinstance(operand, float):
            return float.__repr__(operand)
        if hasattr(operand, "__index__"):
            return str(operand.__index__())
        raise TypeError(f"an operand must be a value or a number, not {type(operand).__name__}")


def _shown_type(op: ops.Op, operands: Sequence[object]) -> str:
    """Return the type of the first value in a place that has the instruction's own type."""
    probe = SCALARS["f80"]
    if op.shape != "splat":
        for operand, expected in zip(operands, shapes.expected_types(op, probe)[1], strict=False):
            if expected is probe and isinstance(operand, Value):
                return operand.type
    raise TypeError(f"this {op.name} needs type=, since no operand shows it")


def _type(name: str) -> str:
    if not isinstance(name, str) or spelling.read_type(name) is None:
        raise ValueError(f"{name!r} is not a type; the scalar types are {', '.join(SCALARS)}")
    return name


def _symbol(name: str) -> str:
    return "@" + spelling.quote_unless(spelling.NAME, name)


def _typed(values: Sequence[Value]) -> str:
    return ", ".join([f"{value.type} {value._text}" for value in values])


def _arrow(result: str | None) -> str:
    return "" if result is None else f" -> {result}"
