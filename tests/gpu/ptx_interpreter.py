"""Runs PTX text on the host, for tests.

program = PtxProgram(text)
program.allow(array.ctypes.data, array.nbytes)
program.launch("saxpy", (4, 1, 1), (64, 1, 1), [struct.pack("f", 2), ...])
"""

import re

from tests.gpu.arithmetic import Fault, comparison, conversion, operation, reader, writer
from tests.gpu.machine import WARP, Program, Translation, identifier

_FUNCTION = re.compile(
    r"\.(entry|func)\s*(\([^)]*\))?\s*([\w$]+)\s*\(([^)]*)\)[^{;]*(?:;|\{(.*?)^\})", re.S | re.M
)
_DECLARATION = re.compile(
    r"\.(global|const|shared|local|param)\s+(?:\.align\s+(\d+)\s+)?\.[a-z](\d+)\s+([\w$]+)"
    r"(?:\[(\d+)\])?(?:\s*=\s*\{?([^};]*))?"
)
_STATEMENT = re.compile(r"[\s{}]*(?:([\w$]+):|([^;]+);)")
_OPERAND = re.compile(r"\{[^}]*\}|\([^)]*\)|[^,\s][^,]*")
_TYPE = re.compile(r"[subf]\d+|pred")
_SPACES = {"global": "global", "const": "global", "shared": "group", "local": "private"}
_SPECIAL = {
    "%tid": "T.index",
    "%ctaid": "T.group_index",
    "%ntid": "T.launch.size",
    "%nctaid": "T.launch.groups",
}
_ROUNDINGS = {"rmi": "floor", "rpi": "ceil", "rzi": "trunc", "rni": "rint"}
_UNSIGNED = {"lo": "lt", "ls": "le", "hi": "gt", "hs": "ge"}


def _declarations(text):
    """Yield the space, the name, the sizes of an item and of the whole, the alignment and data."""
    for space, align, bits, name, count, data in _DECLARATION.findall(text):
        size = int(bits) // 8
        yield space, name, size, size * int(count or 1), int(align or size), data


def _number(text):
    return int(text[2:], 16) if text[:2].lower() in ("0f", "0d") else int(text.rstrip("U"), 0)


def _flushing_add(a, b):
    def flush(x):
        return x if x & 0x7F800000 else x & 0x80000000

    return flush(operation("add", "f32")(flush(a), flush(b)))


class PtxProgram(Program):
    def __init__(self, text):
        super().__init__()
        text = re.sub(r"//.*", "", text)
        for space, name, item, size, align, data in _declarations(_FUNCTION.sub("", text)):
            numbers = [self._initial(word.strip()) for word in data.split(",") if word]
            packed = b"".join((n % (1 << 8 * item)).to_bytes(item, "little") for n in numbers)
            self.declare(name, size, align, space == "shared", packed)
        for kind, result, name, parameters, body in _FUNCTION.findall(text):
            declared = list(_declarations(result + parameters))
            if kind == "entry":
                self.parameters[name] = [size for _, _, _, size, _, _ in declared]
            if body:
                _Function(self, name, [entry[1] for entry in declared]).translate(body)

    def _initial(self, word):
        match = re.fullmatch(r"generic\(([\w$]+)\)(?:\+(-?\d+))?", word)
        return self.variables[match[1]] + int(match[2] or 0) if match else _number(word)


class _Function(Translation):
    def translate(self, body):
        self.widths, self.tables, label = {}, {}, None
        for name, statement in _STATEMENT.findall(body):
            if name:
                self.label(label := name)
                continue
            self.guard = ""
            if guard := re.match(r"@(!?)(\S+)\s+", statement):
                self.guard = f"if {'not ' * len(guard[1])}{identifier(guard[2])}: "
                statement = statement[guard.end() :]
            opcode, rest = [*statement.split(None, 1), ""][:2]
            operands = [operand.strip() for operand in _OPERAND.findall(rest)]
            if opcode == ".branchtargets":
                self.tables[label] = operands
            elif opcode.startswith("."):
                self.directive(statement)
            else:
                self.instruction(*opcode.split("."), operands=operands)
        self.finish()

    def directive(self, statement):
        if registers := re.match(r"\.reg\s+\.(\w+)\s+(.*)", statement):
            for name in registers[2].split(","):
                bits = 1 if registers[1] == "pred" else int(registers[1][1:])
                self.widths[name.strip().split("<")[0]] = bits
        for space, name, _, size, align, _ in _declarations(statement):
            if space == "param":
                self.parameter(name, size)
            elif space == "local":
                self.private(name, size, align)
            else:
                self.program.declare(name, size, align, space == "shared")

    def width(self, register):
        return self.widths.get(register) or self.widths.get(register.rstrip("0123456789"))

    def value(self, operand):
        special, _, axis = operand.partition(".")
        if special in _SPECIAL:
            return f"{_SPECIAL[special]}[{'xyz'.index(axis)}]"
        if self.width(operand):
            return identifier(operand)
        return str(_number(operand)) if re.match(r"-?\d", operand) else self.symbol(operand)

    def address(self, operand):
        base, _, offset = operand.strip("[]").partition("+")
        mask = (1 << (self.width(base) or 64)) - 1
        return f"({self.value(base)} + {offset or 0} & {mask})"

    def instruction(self, name, *words, operands):
        types = [word.replace("pred", "b1") for word in words if _TYPE.fullmatch(word)]
        space = next((_SPACES[word] for word in words if word in _SPACES), "flat")
        if name in ("ld", "st"):
            self.access(name, words, types[0], space, operands)
        elif name in ("atom", "red"):
            target = identifier(operands.pop(0)) if name == "atom" else "_"
            flushes = types[0] == "f32" and space != "group"
            change = _flushing_add if flushes else operation(words[-2], types[0])
            address, values = self.address(operands[0]), list(map(self.value, operands[1:]))
            self.update(target, space, address, int(types[0][1:]) // 8, change, values)
        elif name == "bra":
            self.jump(repr(operands[0]))
        elif name == "brx":
            self.jump(f"{self.tables[operands[1]]}[{self.value(operands[0])}]")
        elif name == "call":
            names = re.findall(r"[\w$]+", " ".join(operands))
            self.call(names.pop(operands[0].startswith("(")), names)
        elif name in ("ret", "exit"):
            self.leave()
        elif name == "trap":
            self.emit("raise Fault('trap')")
        elif name in ("bar", "barrier"):
            self.barrier()
        elif name == "shfl":
            self.shuffle(words[1], identifier(operands[0]), *map(self.value, operands[1:]))
        elif name == "cvta":
            sign = "-" if "to" in words else "+"
            base = f"T.segments[{space!r}].base"
            self.emit(f"{identifier(operands[0])} = {self.value(operands[1])} {sign} {base}")
        elif name == "mov" and "{" in "".join(operands):
            self.pack(int(types[0][1:]) // 2, *[re.findall(r"[%\w]+", text) for text in operands])
        elif name not in ("fence", "membar"):
            function = _computation(name, words, types, self.width(operands[0]))
            self.assign(identifier(operands[0]), function, *map(self.value, operands[1:]))

    def access(self, name, words, type, space, operands):
        data, place = operands if name == "ld" else operands[::-1]
        items, size = [item.strip() for item in data.strip("{}").split(",")], int(type[1:]) // 8
        values = list(map(self.value, items))
        if "param" in words:
            base, _, offset = place.strip("[]").partition("+")
            for index, value in enumerate(values):
                where = base, int(offset or 0) + index * size, size
                if name == "ld":
                    self.read_parameter(value, *where)
                else:
                    self.write_parameter(*where, value)
        elif name == "ld":
            if {"volatile", "relaxed", "acquire"} & set(words):
                self.emit("yield")
            self.load(values, space, self.address(place), size, "nc" in words)
        else:
            self.store(values, space, self.address(place), size)
        for item, value in zip(items, values, strict=True):
            if name == "ld" and type[0] == "s":
                self.assign(value, conversion(type, type, None, self.width(item)), value)

    def pack(self, half, targets, sources):
        if len(targets) == 1:
            low, high = map(self.value, sources)
            self.emit(f"{identifier(targets[0])} = {low} | {high} << {half}")
        else:
            low, high = map(identifier, targets)
            self.emit(f"{high}, {low} = divmod({self.value(sources[0])}, {1 << half})")

    def shuffle(self, mode, target, value, distance, clamp, mask):
        assert clamp == ("0" if mode == "up" else "31"), "segments of a warp are not supported"

        def source(thread, distance):
            (x, y, z), (width, height, _) = thread.index, thread.launch.size
            lane = (x + width * (y + height * z)) % WARP
            other = {
                "down": lane + distance,
                "up": lane - distance,
                "bfly": lane ^ distance,
                "idx": distance,
            }
            return other[mode] if 0 <= other[mode] < WARP else lane

        lane = f"{self.helper(source)}(T, {distance})"
        self.emit(f"{target} = yield 'shuffle', {value}, {lane}, {mask} & 0xFFFFFFFF")


def _computation(name, words, types, register_bits):
    type = types[-1]
    bits, read = int(type[1:]), reader(type)
    if {"approx", "ftz", "sat", "rz", "rm", "rp", "cc"} & set(words):
        raise Fault(f"{name}.{'.'.join(words)} is not supported")
    if name == "setp":
        return comparison(_UNSIGNED.get(words[0], words[0]), type)
    if name == "selp":
        return lambda a, b, condition: (a if condition else b) % (1 << bits)
    if name == "mov":
        return operation(name, f"b{bits}")
    if name == "cvt":
        return conversion(types[0], type, _ROUNDINGS.get(words[0]), register_bits)
    if "wide" in words:
        write = writer(f"u{2 * bits}")
        return lambda a, b, c=0: write(read(a) * read(b) + c)
    if name == "clz":
        return lambda a: bits - read(a).bit_length()
    if name == "bfe":
        write, letter = writer(type), type[0]
        return lambda a, start, count: write(reader(f"{letter}{count}")(read(a) >> start))
    if name == "shf":  # Shifts two registers as one.
        assert words[1] == "wrap"
        if words[0] == "l":
            return lambda low, high, count: read((high << 32 | low) << count % 32 >> 32)
        return lambda low, high, count: read((high << 32 | low) >> count % 32)
    return operation({"popc": "popcount"}.get(name, name) + "hi" * ("hi" in words), type)
