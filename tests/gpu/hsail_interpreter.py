"""Runs HSAIL text on the host, for tests. It is used like `ptx_interpreter.PtxProgram`."""

import re

from tests.gpu.arithmetic import Fault, comparison, conversion, operation, reader
from tests.gpu.machine import Program, Translation, identifier

_FUNCTION = re.compile(
    r"(kernel|function) &([\w.]+)((?:\((?:align\(\d+\)|[^)])*\))+)\s*\{(.*?)^\};", re.S | re.M
)
_DECLARATION = re.compile(
    r"(?:align\((\d+)\) )?\b(global|group|private|spill|kernarg|arg)_[a-z](\d+) [&%]([\w.]+)"
    r"(?:\[(\d+)\])?(?: = u8\[\]\(([^)]*)\))?"
)
_STATEMENT = re.compile(r"[\s{}]*(?:(@\w+):|([^;]+);)")
_OPERAND = re.compile(r"\([^)]*\)|[^,\s][^,]*")
_ADDRESS = re.compile(r"(?:\[[&%]([\w.]+)\])?(?:\[(\$\w+)?([-+]?\d+)?\])?")
_SEGMENTS = {"global": "global", "group": "group", "private": "private", "spill": "private"}
_WIDTHS = {"c": 1, "s": 32, "d": 64}
_INDICES = {
    "workitemid": "T.index[{0}]",
    "workgroupid": "T.group_index[{0}]",
    "workgroupsize": "T.launch.size[{0}]",
    "gridgroups": "T.launch.groups[{0}]",
}


def _declarations(text):
    for align, segment, bits, name, count, data in _DECLARATION.findall(text):
        size = int(bits) // 8
        yield segment, name, size * int(count or 1), int(align or size), data


def _check_limits(body):
    counts = dict.fromkeys(_WIDTHS, 0)
    for letter, number in re.findall(r"\$([csd])(\d+)", body):
        counts[letter] = max(counts[letter], int(number) + 1)
    if counts["c"] > 128 or counts["s"] + 2 * counts["d"] > 2048:
        raise Fault(f"a function has too many registers: {counts}")


class HsailProgram(Program):
    def __init__(self, text):
        super().__init__()
        for segment, name, size, align, data in _declarations(_FUNCTION.sub("", text)):
            initial = bytes(map(int, data.split(","))) if data else b""
            self.declare(name, size, align, segment == "group", initial)
        for kind, name, parameters, body in _FUNCTION.findall(text):
            declared = list(_declarations(parameters))
            if kind == "kernel":
                self.parameters[name] = [size for _, _, size, _, _ in declared]
            _check_limits(body)
            _Function(self, name, ["%" + entry[1] for entry in declared]).translate(body)


class _Function(Translation):
    def translate(self, body):
        for label, statement in _STATEMENT.findall(body):
            self.guard = ""
            if label:
                self.label(label)
            elif _DECLARATION.match(statement):
                segment, name, size, align, _ = next(_declarations(statement))
                if segment == "arg":
                    self.parameter("%" + name, size)
                else:
                    self.private("%" + name, size, align)
            else:
                opcode, _, rest = statement.partition(" ")
                self.instruction(*opcode.split("_"), rest=rest)
        self.finish()

    def value(self, operand):
        if operand.startswith("$"):
            return identifier(operand)
        return str(int(operand[2:], 16) if operand[:2] in ("0F", "0D") else int(operand))

    def address(self, operand, space):
        name, register, offset = _ADDRESS.fullmatch(operand).groups()
        symbol = self.symbol(operand[1].strip("&") + name) if name else "0"
        total = f"{symbol} + {self.value(register or '0')} + {offset or 0}"
        # As under gccbrig, a 32-bit address does not wrap.
        return f"({total})" if space in ("group", "private") else f"({total} & {2**64 - 1})"

    def instruction(self, name, *words, rest):
        operands = _OPERAND.findall(rest)
        types = [word for word in words if re.fullmatch(r"[subf]\d+", word)]
        space = next((_SEGMENTS[word] for word in words if word in _SEGMENTS), "flat")
        target = identifier(operands[0]) if operands else None
        if name in ("ld", "st"):
            self.access(name, words, int(types[0][1:]) // 8, space, *operands)
        elif name.startswith("atomic"):
            self.atomic(words[0], types[0], space, ["$_"] * (name != "atomic") + operands)
        elif name in ("br", "cbr"):
            self.guard = f"if {target}: " if name == "cbr" else ""
            self.jump(repr(operands[-1]))
        elif name == "sbr":
            self.jump(f"{re.findall(r'@[A-Za-z0-9_]+', rest)}[{identifier(rest.split()[0])}]")
        elif name == "call":
            self.call(rest[1 : rest.index("(")], re.findall(r"%\w+", rest))
        elif name == "ret":
            self.leave()
        elif name == "debugtrap":
            self.emit("raise Fault('trap')")
        elif name == "barrier":
            self.barrier()
        elif name in _INDICES:
            self.emit(f"{target} = {_INDICES[name].format(operands[1])}")
        elif name == "lda":
            self.emit(f"{target} = {self.address(operands[1], space)}")
        elif name == "stof":
            self.emit(f"{target} = T.segments[{space!r}].base + {self.value(operands[1])}")
        elif name != "memfence":
            function = _computation(name, words, types, _WIDTHS[operands[0][1]])
            self.assign(target, function, *map(self.value, operands[1:]))

    def access(self, name, words, size, space, data, place):
        values = [self.value(item.strip()) for item in data.strip("()").split(",")]
        if "arg" in words or "kernarg" in words:
            parameter, _, offset = _ADDRESS.fullmatch(place).groups()
            where = "%" + parameter, int(offset or 0), size
            if name == "ld":
                self.read_parameter(values[0], *where)
            else:
                self.write_parameter(*where, values[0])
        elif name == "ld":
            self.load(values, space, self.address(place, space), size, "const" in words)
        else:
            self.store(values, space, self.address(place, space), size)

    def atomic(self, name, type, space, operands):
        target, size = identifier(operands[0]), int(type[1:]) // 8
        address, values = self.address(operands[1], space), list(map(self.value, operands[2:]))
        if name == "ld":
            self.emit("yield")
            self.load([target], space, address, size)
        elif name == "st":
            self.store(values, space, address, size)
        else:
            self.update(target, space, address, size, operation(name, type), values)


def _computation(name, words, types, register_bits):
    type = types[-1]
    bits, read = int(type[1:]), reader(type)
    if name == "cmp":
        return comparison(words[0], type)
    if name == "cmov":
        return lambda condition, a, b: read(a if condition else b)
    if name == "cvt":
        return conversion(types[0], type, "trunc" if "zeroi" in words else None, register_bits)
    if name == "firstbit":
        return lambda a: bits - read(a).bit_length() if read(a) else 0xFFFFFFFF
    if name in ("shl", "shr"):
        shift = operation(name, type)
        return lambda a, count: shift(a, count % bits)
    return operation(name, type)
