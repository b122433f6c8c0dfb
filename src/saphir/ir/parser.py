"""Reads `.sir` text, which `docs/ir.md` describes.

The first pass creates the symbols and the blocks, so that the second can resolve every name in
instructions and data. Only values are then left to be used before their definitions.
"""

from __future__ import annotations

from saphir.ir import ops, semantics, shapes, spelling
from saphir.ir.assembly import Assembly, is_argument
from saphir.ir.graph import ANY, Access, Block, Value, access
from saphir.ir.module import (
    ATTRIBUTES,
    EXTERNAL,
    HIDDEN,
    INLINE_ONLY,
    INTERNAL,
    PROTECTED,
    WEAK,
    Function,
    Label,
    Module,
    Symbol,
    Variable,
)
from saphir.ir.ops import Op
from saphir.ir.scanner import Line, scan
from saphir.ir.types import PTR, VOID, Aggregate, Signature, Type
from saphir.ir.verifier import VerifyError, verify_module
from saphir.support.diagnostics import CompileError
from saphir.support.location import Location, Source

_FLAGS = {name: flag for flag, name in ops.FLAG_NAMES.items()}


def parse_module(source: Source) -> Module:
    """Return the module, verified. Raise `CompileError` if the text is not valid IR."""
    module = _ModuleParser(source).parse()
    try:
        verify_module(module)
    except VerifyError as error:
        raise CompileError(error.problem, error.location) from None
    return module


class _SignatureReader:
    """Reads a parameter list one type at a time. The caller reads what follows each type."""

    def __init__(self, line: Line) -> None:
        self.line = line
        self.params: list[Type | Aggregate] = []
        self.returned: Aggregate | None = None
        self.fixed: int | None = None
        self.started = False
        line.expect("(")

    def next_type(self) -> Type | None:
        """Return the type of the next argument's value, or None after the last."""
        line = self.line
        while not line.accept(")"):
            first, self.started = not self.started, True
            if not first:
                line.expect(",")
            if first and line.accept("returned"):
                self.returned = line.aggregate()
                return PTR
            if self.fixed is None and line.accept("..."):
                self.fixed = len(self.params)
                continue
            param = line.aggregate() if line.peek() == "{" else line.type()
            self.params.append(param)
            return param if isinstance(param, Type) else PTR
        return None

    def finish(self) -> Signature:
        return Signature(tuple(self.params), self.line.result_types(), self.returned, self.fixed)


class _ModuleParser:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.module = Module(source.name)
        self.lines = scan(source)
        self.has_locations = any(
            line.tokens[-6:-5] == ["loc"] and line.tokens[-2] == ":" for line in self.lines
        )
        self.bodies: list[_BodyParser] = []
        self.initializers: list[tuple[Variable, Line]] = []
        self.aliases: list[tuple[Symbol, Location, str]] = []

    def parse(self) -> Module:
        self.version()
        body = None
        for line in self.lines[1:]:
            if body is None:
                body = self.declaration(line)
            elif line.accept("}"):
                line.expect_end()
                self.bodies.append(body)
                body = None
            else:
                body.outline(line)
        if body is not None:
            raise CompileError("this function lacks its closing '}'", body.start)
        for alias, place, name in self.aliases:
            alias.aliasee = self.declared(name, place)
        for variable, line in self.initializers:
            self.initializer(variable, line)
        for body in self.bodies:
            body.parse()
        return self.module

    def version(self) -> None:
        if not self.lines or not self.lines[0].accept("sir"):
            start = self.lines[0].here() if self.lines else Location(self.source, 0)
            raise CompileError(f"expected 'sir {spelling.VERSION}' on the first line", start)
        if not self.lines[0].accept(str(spelling.VERSION)):
            raise self.lines[0].expected(f"version {spelling.VERSION} of the format")
        self.lines[0].expect_end()

    def declaration(self, line: Line) -> _BodyParser | None:
        """Read a line outside any function. Return the body that it opens, if it does."""
        if line.accept("func"):
            return self.function(line)
        if line.accept("var"):
            self.variable(line)
        elif line.accept("asm"):
            self.module.assembly.append(line.string())
            line.expect_end()
        elif line.accept("module"):
            self.module.name = line.string()
            line.expect_end()
        else:
            raise line.expected("'func' or 'var'")
        return None

    def function(self, line: Line) -> _BodyParser | None:
        start = line.here()
        function = Function(line.symbol_name(), Signature(()))
        self.add(function, start)
        has_body = line.tokens[-1] == "{"
        names: list[tuple[Location, str]] = []
        reader = _SignatureReader(line)
        while reader.next_type() is not None:
            if line.accept("restrict"):
                function.restricted.add(len(names))
            is_named = has_body or line.peek().startswith("%")
            names.append((line.here(), line.value_name() if is_named else ""))
        function.signature = reader.finish()
        self.properties(function, line, "{")
        if not line.accept("{"):
            return None
        line.expect_end()
        body = _BodyParser(self, function, start)
        for (place, name), param in zip(names, function.entry.params, strict=True):
            body.define(name, param, place)
        return body

    def variable(self, line: Line) -> None:
        start = line.here()
        variable = Variable(line.symbol_name(), EXTERNAL)
        self.add(variable, start)
        variable.size = line.count() if line.accept("size") else 0
        variable.align = line.count() if line.accept("align") else 1
        self.properties(variable, line, "=")
        if line.accept("="):
            self.initializers.append((variable, line))

    def properties(self, symbol: Symbol, line: Line, closer: str) -> None:
        while line.peek() not in ("", closer):
            if line.peek() in (INTERNAL, WEAK, INLINE_ONLY):
                symbol.linkage = line.take()
            elif line.peek() in (HIDDEN, PROTECTED):
                symbol.visibility = line.take()
            elif line.accept("alias"):
                self.aliases.append((symbol, line.here(), line.symbol_name()))
            elif line.accept("keep"):
                symbol.keep = True
            elif line.accept("section"):
                symbol.section = line.string()
            elif line.accept("loc"):
                symbol.location = line.location()
            elif isinstance(symbol, Function) and line.peek() in ATTRIBUTES:
                symbol.attributes.add(line.take())
            elif isinstance(symbol, Function) and line.accept("features"):
                symbol.features = frozenset(line.string().split(","))
            elif isinstance(symbol, Function) and line.accept("align"):
                symbol.align = line.count()
            elif isinstance(symbol, Function) and line.accept("constructor_priority"):
                symbol.constructor_priority = line.count()
            elif isinstance(symbol, Function) and line.accept("destructor_priority"):
                symbol.destructor_priority = line.count()
            elif isinstance(symbol, Variable) and line.accept("common"):
                symbol.common = True
            elif isinstance(symbol, Variable) and line.accept("readonly"):
                symbol.readonly = True
            elif isinstance(symbol, Variable) and line.accept("thread_local"):
                symbol.thread_local = True
            elif isinstance(symbol, Variable) and line.accept("group"):
                symbol.group = True
            else:
                raise line.expected(f"an attribute or '{closer}'")

    def initializer(self, variable: Variable, line: Line) -> None:
        data = bytearray()
        more = not line.accept("zeros")
        while more:
            if line.peek().startswith('"'):
                data += spelling.unquote_bytes(line.take())
            elif line.peek().startswith("@"):
                symbol = self.symbol(line)
                addend = line.count() if line.accept("+") else 0
                addend -= line.count() if line.accept("-") else 0
                variable.relocations.append((line.keyed("at"), symbol, addend))
            else:
                type = line.type()
                data += semantics.to_bytes(type, line.constant(type).aux)
            more = line.accept(",")
        line.expect_end()
        variable.data = bytes(data)
        ends = [offset + PTR.size for offset, _, _ in variable.relocations]
        variable.size = variable.size or max([len(data), *ends])

    def add(self, symbol: Symbol, place: Location) -> None:
        if symbol.name in self.module.symbols:
            raise CompileError(f"{symbol} is declared twice", place)
        symbol.location = None if self.has_locations else place
        self.module.add(symbol)

    def symbol(self, line: Line) -> Symbol:
        place = line.here()
        return self.declared(line.symbol_name(), place)

    def declared(self, name: str, place: Location) -> Symbol:
        if name not in self.module.symbols:
            raise CompileError(f"@{name} is not declared", place)
        return self.module.symbols[name]


class _BodyParser:
    def __init__(self, outer: _ModuleParser, function: Function, start: Location) -> None:
        self.outer = outer
        self.function = function
        self.start = start
        self.block = function.new_entry()
        self.blocks: dict[str, Block] = {}
        self.instructions: list[tuple[Block, Line]] = []
        self.values: dict[str, Value] = {}
        # A stand-in for each value that has been used but not yet defined.
        self.pending: dict[str, Value] = {}
        # Each use of a name, the type that it must turn out to have, and its place.
        self.typed_uses: list[tuple[str, Type, Location]] = []

    def outline(self, line: Line) -> None:
        """Read a line in the first pass, which leaves instructions for later."""
        if line.tokens[-1] == ":":
            self.header(line)
        elif line.accept("label"):
            self.label(line)
            line.expect_end()
        else:
            self.instructions.append((self.block, line))

    def header(self, line: Line) -> None:
        place = line.here()
        name = line.word("the name of a block")
        if name in self.blocks:
            raise CompileError(f"the block {name} is defined twice", place)
        if self.blocks or self.instructions:
            self.block = self.function.new_block()
            if line.accept("("):
                self.parameter(line)
                while line.accept(","):
                    self.parameter(line)
                line.expect(")")
        self.blocks[name] = self.block
        if line.accept("label"):
            self.block.label = self.label(line)
        line.expect(":")
        line.expect_end()

    def parameter(self, line: Line) -> None:
        param = self.block.add_param(line.type())
        place = line.here()
        self.define(line.value_name(), param, place)

    def label(self, line: Line) -> Label:
        place = line.here()
        label = Label(line.symbol_name(), self.function)
        self.outer.add(label, place)
        self.function.labels.append(label)
        return label

    def define(self, name: str, value: Value, place: Location) -> None:
        if name in self.values:
            raise CompileError(f"{name} is defined twice", place)
        self.values[name] = value
        if name in self.pending:
            self.pending.pop(name).replace_uses(value)

    def parse(self) -> None:
        for block, line in self.instructions:
            self.block = block
            self.instruction(line)
        for name, stand_in in self.pending.items():
            raise CompileError(f"{name} is not defined", stand_in.location)
        for name, type, place in self.typed_uses:
            if self.values[name].type is not type:
                raise CompileError(f"{name} has type {self.values[name].type}, not {type}", place)

    def instruction(self, line: Line) -> None:
        start = line.here()
        if self.block.is_terminated():
            raise CompileError("this instruction follows the block's terminator", start)
        names = []
        if line.peek().startswith("%"):
            names.append(line.take())
            while line.accept(","):
                names.append(line.value_name())
            line.expect("=")

        op = self.opcode(line)
        if op is ops.CALL:
            value = self.call(line)
        elif op is ops.ASM:
            value = self.assembly(line)
        elif op is ops.NATIVE:
            value = self.native(line)
        elif op is ops.RETURN:
            results = self.operands(line, list(self.function.signature.results))
            value = self.function.new_value(op, VOID, results)
        else:
            value = self.operation(op, line)
        if line.accept("loc"):
            value.location = line.location()
        elif not self.outer.has_locations:
            value.location = start
        line.expect_end()
        self.block.insert(value)

        defined = value.results if value.type is VOID else (value,)
        if names and len(names) != len(defined):
            raise CompileError(f"this {op} has {len(defined)} results, not {len(names)}", start)
        for name, result in zip(names, defined, strict=False):
            self.define(name, result, start)

    def opcode(self, line: Line) -> Op:
        op = ops.BY_NAME.get(line.peek())
        if op is None or op.shape == "leaf":
            raise line.expected("an opcode")
        line.take()
        return op

    def call(self, line: Line) -> Value:
        flags = ops.REASSOC if line.accept("reassoc") else 0
        args = [self.operand(line, None)]
        reader = _SignatureReader(line)
        while (type := reader.next_type()) is not None:
            args.append(self.operand(line, type))
        signature = reader.finish()
        call = self.with_results(ops.CALL, signature.results, args, signature)
        call.flags = flags
        return call

    def assembly(self, line: Line) -> Value:
        volatile, template = line.accept("volatile"), line.string()
        constraints: list[str] = []
        args, clobbers = [], []
        line.expect("(")
        while not line.accept(")"):
            if constraints:
                line.expect(",")
            constraints.append(line.string())
            if is_argument(constraints[-1]):
                args.append(self.operand(line, None))
        while line.accept("clobber"):
            clobbers.append(line.string())
        labels = line.count() if line.accept("labels") else 0
        assembly = Assembly(template, tuple(constraints), tuple(clobbers), volatile, labels)
        return self.with_results(ops.ASM, line.result_types(), args, assembly)

    def native(self, line: Line) -> Value:
        name, type = line.string(), line.type()
        args = [self.operand(line, None)]
        while line.accept(","):
            args.append(self.operand(line, None))
        return self.function.new_value(ops.NATIVE, type, args, name)

    def with_results(
        self, op: Op, types: tuple[Type, ...], args: list[Value], aux: object
    ) -> Value:
        new_value = self.function.new_value
        value = new_value(op, types[0] if len(types) == 1 else VOID, args, aux)
        if len(types) > 1:
            value.results = tuple([new_value(ops.RESULT, type, [], value) for type in types])
        return value

    def operation(self, op: Op, line: Line) -> Value:
        flags = 0
        while op.is_pure and line.peek() in _FLAGS:
            flags |= _FLAGS[line.take()]
        leading: object = None
        if op is ops.REDUCE:
            leading = self.opcode(line)
        elif op is ops.ATOMIC_RMW:
            leading = line.word("an update"), line.word("a memory order")
        elif op in ops.ATOMICS:
            leading = line.word("a memory order")
        type = shapes.implied_type(op)
        if type is None:
            type = line.type()
        elif type is not VOID:
            type = line.optional_type() or type
        result, operand_types = shapes.expected_types(op, type)
        args = self.operands(line, operand_types)
        return self.function.new_value(op, result, args, leading or self.aux(op, type, line), flags)

    def aux(self, op: Op, type: Type, line: Line) -> object:
        """Read what follows the operands."""
        if op in ops.ACCESSES:
            return self.access(line) if line.accept("access") else ANY
        if op is ops.EXTRACT or op is ops.INSERT or op is ops.PREFETCH:
            return line.keyed(",")
        if op is ops.SHUFFLE:
            return self.lanes(line)
        if op is ops.SLOT:
            size = line.count()
            line.expect(",")
            return size, line.keyed("align")
        if op is ops.ALLOCA:
            line.expect(",")
            return line.keyed("align")
        if op is ops.SWITCH:
            return self.cases(type, line)
        if op is ops.JUMP:
            self.edge(line)
        while op.is_terminator and line.accept(","):
            self.edge(line)
        return None

    def lanes(self, line: Line) -> tuple[int, ...]:
        line.expect(",")
        lanes = [line.keyed("<")]
        while not line.accept(">"):
            lanes.append(line.keyed(","))
        return tuple(lanes)

    def access(self, line: Line) -> Access:
        line.expect("(")
        kind, owner, member = line.word_or_string(), "", 0
        if line.accept(","):
            owner = line.word_or_string()
            line.expect(",")
            member = line.integer()
        line.expect(")")
        return access(kind, owner, member, line.keyed("align") if line.peek() == "align" else 1)

    def cases(self, type: Type, line: Line) -> tuple[int, ...]:
        for text in (",", "default", ":"):
            line.expect(text)
        self.edge(line)
        cases = []
        while line.accept(","):
            cases.append(line.scalar(type.element))
            line.expect(":")
            self.edge(line)
        return tuple(cases)

    def edge(self, line: Line) -> None:
        place = line.here()
        name = line.word("the name of a block")
        if name not in self.blocks:
            raise CompileError(f"the block {name} is not defined", place)
        target = self.blocks[name]
        args = []
        if target.params:
            line.expect("(")
            args = self.operands(line, [param.type for param in target.params])
            line.expect(")")
        self.block.add_edge(target, args).unlikely = line.accept("unlikely")

    def operands(self, line: Line, types: list[Type | None]) -> list[Value]:
        args: list[Value] = []
        for type in types:
            if args:
                line.expect(",")
            args.append(self.operand(line, type))
        return args

    def operand(self, line: Line, expected: Type | None) -> Value:
        type = line.optional_type() or expected
        if line.peek().startswith("@"):
            return self.outer.symbol(line).address
        if not line.peek().startswith("%"):
            return line.constant(type)
        place = line.here()
        name = line.take()
        if type is not None:
            self.typed_uses.append((name, type, place))
        if name not in self.values and name not in self.pending:
            self.pending[name] = self.function.new_value(ops.PARAM, VOID, [], None, 0, place)
        return self.values.get(name) or self.pending[name]
