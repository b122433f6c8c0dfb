"""Writes IR as `.sir` text, which `docs/ir.md` describes.

Broken IR prints too, since that is when one most wants to look. A value or block that is not in
the function shows as `%?7` or `b?7`, with its id.
"""

from __future__ import annotations

from saphir.ir import ops, shapes
from saphir.ir.assembly import is_argument
from saphir.ir.graph import ANY, FALSE, NULL, TRUE, Access, Block, Edge, Value
from saphir.ir.module import DEFAULT, DEFAULT_PRIORITY, EXTERNAL, Function, Module, Symbol, Variable
from saphir.ir.spelling import NAME, VERSION, WORD, quote, quote_bytes, quote_unless, spell_scalar
from saphir.ir.types import VOID, Aggregate, Signature, Type
from saphir.support.location import Location


def print_module(module: Module, locations: bool = False) -> str:
    parts = [f"sir {VERSION}\nmodule {quote(module.name)}\n"]
    parts += [f"asm {quote(text)}\n" for text in module.assembly]
    follows_gap = True
    for symbol in module.symbols.values():
        if isinstance(symbol, Function):
            text = FunctionPrinter(symbol, locations).text()
        elif isinstance(symbol, Variable):
            text = _variable(symbol, locations)
        else:
            continue  # A label is printed in its function.
        has_body = text.endswith("}\n") and symbol.is_defined()
        parts.append("\n" + text if follows_gap or has_body else text)
        follows_gap = has_body
    return "".join(parts)


def print_function(function: Function) -> str:
    return FunctionPrinter(function, False).text()


def describe(function: Function, place: Value | Block) -> str:
    """Return the line that `print_function` shows for one instruction or block header."""
    printer = FunctionPrinter(function, False)
    return printer.header(place) if isinstance(place, Block) else printer.instruction(place)


def _name(symbol: Symbol) -> str:
    return "@" + quote_unless(NAME, symbol.name)


def _location(location: Location) -> str:
    file, line, column = location.resolve()
    return f"loc {quote(file)}:{line}:{column}"


def _properties(symbol: Symbol, own: list[str], locations: bool) -> list[str]:
    words = [] if symbol.linkage == EXTERNAL else [symbol.linkage]
    if symbol.visibility != DEFAULT:
        words.append(symbol.visibility)
    if symbol.keep:
        words.append("keep")
    words += own
    if isinstance(symbol, Function):
        for word, number, default in (
            ("align", symbol.align, 1),
            ("constructor_priority", symbol.constructor_priority, DEFAULT_PRIORITY),
            ("destructor_priority", symbol.destructor_priority, DEFAULT_PRIORITY),
        ):
            if number != default:
                words.append(f"{word} {number}")
    elif isinstance(symbol, Variable) and symbol.common:
        words.append("common")
    if symbol.aliasee is not None:
        words.append(f"alias {_name(symbol.aliasee)}")
    if symbol.section is not None:
        words.append(f"section {quote(symbol.section)}")
    if locations and symbol.location is not None:
        words.append(_location(symbol.location))
    return words


def _variable(variable: Variable, locations: bool) -> str:
    own = ["readonly"] * variable.readonly + ["thread_local"] * variable.thread_local
    own += ["group"] * variable.group
    words = [f"var {_name(variable)} size {variable.size} align {variable.align}"]
    words += _properties(variable, own, locations)
    if variable.data is not None:
        items = [quote_bytes(variable.data)] if variable.data else []
        for offset, symbol, addend in variable.relocations:
            shift = f" {'+' if addend > 0 else '-'} {abs(addend)}" if addend else ""
            items.append(f"{_name(symbol)}{shift} at {offset}")
        words += ["=", ", ".join(items) or "zeros"]
    return " ".join(words) + "\n"


def _parameter_type(type: Type | Aggregate) -> str:
    if isinstance(type, Type):
        return type.name
    fields = "".join([f", {field} at {offset}" for offset, field in type.fields])
    members = f", member_align {type.member_align}" * (type.member_align != type.align)
    return f"{{size {type.size}, align {type.align}{members}{fields}}}"


def _signature(signature: Signature, arguments: list[str]) -> str:
    """Spell a signature, with each of `arguments` after the type of its parameter."""
    items = [_parameter_type(param) for param in signature.params]
    if signature.returned is not None:
        items.insert(0, "returned " + _parameter_type(signature.returned))
    items += ["?"] * (len(arguments) - len(items))
    for index, argument in enumerate(arguments):
        items[index] = f"{items[index]} {argument}".rstrip()
    if signature.fixed is not None:
        items.insert(signature.fixed + int(signature.returned is not None), "...")
    text = f"({', '.join(items)})"
    results = ", ".join([type.name for type in signature.results])
    if len(signature.results) > 1:
        return f"{text} -> ({results})"
    return f"{text} -> {results}" if results else text


def _constant(value: Value) -> str:
    type = value.type
    if not type.is_vector:
        return spell_scalar(type, value.aux)
    lanes = [spell_scalar(type.element, lane) for lane in value.aux]
    return lanes[0] if len(set(lanes)) == 1 else f"<{', '.join(lanes)}>"


def _access(access: Access) -> str:
    kind = quote_unless(WORD, access.kind)
    align = f" align {access.align}" if access.align != 1 else ""
    if access.owner or access.member:
        return f"access({kind}, {quote_unless(WORD, access.owner)}, {access.member}){align}"
    return f"access({kind}){align}"


def _instructions(block: Block) -> list[Value]:
    """List the instructions, even if a faulty pass has tied them in a loop."""
    seen: dict[Value, None] = {}
    value = block.first
    while value is not None and value not in seen:
        seen[value] = None
        value = value.next
    return list(seen)


class FunctionPrinter:
    """A subclass may choose other `names` and `block_names`."""

    def __init__(self, function: Function, locations: bool) -> None:
        self.function = function
        self.locations = locations
        self.bodies = {block: _instructions(block) for block in function.blocks}
        self.block_names = {block: f"b{number}" for number, block in enumerate(self.bodies)}
        self.names: dict[Value, str] = {}
        for block, body in self.bodies.items():
            defined = block.params.copy()
            for value in body:
                defined += value.results if value.type is VOID else (value,)
            for value in defined:
                self.names.setdefault(value, f"%{len(self.names)}")

    def text(self) -> str:
        function = self.function
        if not self.bodies:
            return self.declaration() + "\n"
        lines = [self.declaration() + " {"]
        placed = {block.label for block in self.bodies}
        lines += [f"  label {_name(label)}" for label in function.labels if label not in placed]
        for block, body in self.bodies.items():
            lines.append(self.header(block))
            lines += ["  " + self.instruction(value) for value in body]
        return "\n".join(lines) + "\n}\n"

    def declaration(self) -> str:
        function = self.function
        if self.bodies:
            arguments = [self.names[param] for param in function.entry.params]
        else:
            arguments = [""] * len(function.signature.argument_types())
        for index in range(len(arguments)):
            if index in function.restricted:
                arguments[index] = "restrict " + arguments[index]
        head = f"func {_name(function)}{_signature(function.signature, arguments)}"
        own = sorted(function.attributes)
        if function.features:
            own.append(f"features {quote(','.join(sorted(function.features)))}")
        return " ".join([head, *_properties(function, own, self.locations)])

    def header(self, block: Block) -> str:
        text = self.block_name(block)
        if block.params and block is not self.function.entry:
            text += f"({', '.join([f'{p.type} {self.operand(p, None)}' for p in block.params])})"
        return text + ":" if block.label is None else f"{text} label {_name(block.label)}:"

    def instruction(self, value: Value) -> str:
        try:
            text = self.operation(value)
        except (AttributeError, LookupError, TypeError, ValueError):
            text = f"{value.op} {value.type} {self.operands(value.args, [])} ; malformed"
        defined = value.results if value.type is VOID else (value,)
        if defined:
            text = f"{self.operands(list(defined), [])} = {text}"
        if self.locations and value.location is not None:
            text += " " + _location(value.location)
        return text

    def operation(self, value: Value) -> str:
        op = value.op
        if op is ops.CALL:
            types: list[Type | None] = value.aux.argument_types()
            arguments = self.each_operand(value.args[1:], types)
            word = "call reassoc" if value.flags & ops.REASSOC else "call"
            return f"{word} {self.operand(value.args[0], None)}{_signature(value.aux, arguments)}"
        if op is ops.RETURN:
            results: list[Type | None] = list(self.function.signature.results)
            return f"return {self.operands(value.args, results)}".rstrip()
        if op is ops.ASM:
            return self.assembly(value)
        if op is ops.NATIVE:
            return f"native {quote(value.aux)} {value.type} {self.operands(value.args, [])}"

        words = [op.name, *[name for flag, name in ops.FLAG_NAMES.items() if value.flags & flag]]
        if op is ops.REDUCE:
            words.append(value.aux.name)
        elif op in ops.ATOMICS:
            words += value.aux if op is ops.ATOMIC_RMW else [value.aux]
        type = shapes.governing_type(value)
        if type is not shapes.implied_type(op):
            words.append(type.name)
        items = self.each_operand(value.args, shapes.expected_types(op, type)[1])
        items += self.extras(value)
        if items:
            words.append(", ".join(items))
        if op in ops.ACCESSES and value.aux is not ANY:
            words.append(_access(value.aux))
        return " ".join(words)

    def assembly(self, value: Value) -> str:
        assembly = value.aux
        args = self.each_operand(value.args, [])
        items = [
            f"{quote(c)} {args.pop(0)}" if is_argument(c) else quote(c)
            for c in assembly.constraints
        ]
        words = ["asm", *["volatile"] * assembly.volatile]
        words.append(f"{quote(assembly.template)}({', '.join(items)})")
        words += [f"clobber {quote(clobber)}" for clobber in assembly.clobbers]
        if assembly.labels:
            words.append(f"labels {assembly.labels}")
        if value.results:
            words.append(f"-> ({', '.join([result.type.name for result in value.results])})")
        elif value.type is not VOID:
            words.append(f"-> {value.type}")
        return " ".join(words)

    def extras(self, value: Value) -> list[str]:
        """Spell what follows the operands."""
        op = value.op
        if op is ops.EXTRACT or op is ops.INSERT or op is ops.PREFETCH:
            return [str(value.aux)]
        if op is ops.SHUFFLE:
            return [f"<{', '.join([str(lane) for lane in value.aux])}>"]
        if op is ops.SLOT:
            return [str(value.aux[0]), f"align {value.aux[1]}"]
        if op is ops.ALLOCA:
            return [f"align {value.aux}"]
        if not op.is_terminator or value.block is None:
            return []
        edges = [self.edge(edge) for edge in value.block.succs]
        if op is ops.SWITCH:
            cases = ["default", *[spell_scalar(value.args[0].type, case) for case in value.aux]]
            return [f"{case}: {edge}" for case, edge in zip(cases, edges, strict=True)]
        return edges

    def edge(self, edge: Edge) -> str:
        text = self.block_name(edge.target)
        if edge.args:
            text += f"({self.operands(edge.args, [param.type for param in edge.target.params])})"
        return text + " unlikely" if edge.unlikely else text

    def block_name(self, block: Block) -> str:
        return self.block_names.get(block) or f"b?{block.id}"

    def operands(self, values: list[Value], types: list[Type | None]) -> str:
        return ", ".join(self.each_operand(values, types))

    def each_operand(self, values: list[Value], types: list[Type | None]) -> list[str]:
        return [self.operand(v, types[i] if i < len(types) else None) for i, v in enumerate(values)]

    def operand(self, value: Value, expected: Type | None) -> str:
        if value.op is ops.SYMBOL:
            return _name(value.aux)
        if value.op is not ops.CONST:
            return self.names.get(value) or f"%?{value.id}"
        if value.type is expected or (expected is None and value in (TRUE, FALSE, NULL)):
            return _constant(value)
        return f"{value.type} {_constant(value)}"
