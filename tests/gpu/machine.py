"""What the interpreters of PTX and HSAIL share: memory, threads and the translation to Python.

Each device function becomes a generator, which yields at barriers, shuffles and atomics. Global
addresses are the host's own, and only what `Program.allow` has listed may be touched. Every
access is checked for its bounds and its alignment.
"""

import bisect
import ctypes
import itertools
import math

from tests.gpu.arithmetic import Fault

WARP = 32
_GAP = 16  # Between objects, so that an overrun hits nothing.
_UNSET = 0xA5
_CELLS = {1: ctypes.c_uint8, 2: ctypes.c_uint16, 4: ctypes.c_uint32, 8: ctypes.c_uint64}


class Segment:
    """Objects by their first address. `base` is the flat address of the segment's zero."""

    def __init__(self, size=0):
        self.starts, self.ends, self.size, self.base = [], [], size, 0
        if size:
            self.buffer = ctypes.create_string_buffer(size + 256)
            self.base = ctypes.addressof(self.buffer) + 255 & -256

    def add(self, start, size):
        index = bisect.bisect(self.starts, start)
        self.starts.insert(index, start)
        self.ends.insert(index, start + size)

    def push(self, size, align):
        start = (self.ends[-1] + _GAP if self.ends else 0) + align - 1 & -align
        start += 0 if start & align or not self.ends else align  # No better aligned than asked.
        if start + size > self.size:
            raise Fault("a segment is full")
        self.add(start, size)
        ctypes.memset(self.base + start, _UNSET, size)
        return start

    def pop(self, count):
        del self.starts[len(self.starts) - count :], self.ends[len(self.ends) - count :]

    def locate(self, address, size):
        index = bisect.bisect(self.starts, address) - 1
        if index < 0 or address + size > self.ends[index]:
            raise Fault(f"{size} bytes at {address:#x} are out of bounds")
        return self.base + address


class Thread:
    def __init__(self, launch, group, index, group_index):
        self.launch, self.index, self.group_index = launch, index, group_index
        self.segments = {"global": launch.program.memory, "group": group, "private": launch.stack()}

    def locate(self, space, address, size):
        if space == "flat":
            space = "global"
            for name in ("group", "private"):
                if 0 <= address - self.segments[name].base < self.segments[name].size:
                    space, address = name, address - self.segments[name].base
                    break
        if address % size:
            raise Fault(f"{size} bytes at {address:#x} in {space} memory are misaligned")
        return self.segments[space].locate(address, size)

    def load(self, space, address, size, count=1, is_invariant=False):
        at = self.locate(space, address, size * count)
        if is_invariant:
            self.launch.invariant.update(range(at, at + size * count))
        if count == 1:
            return _CELLS[size].from_address(at).value
        return (_CELLS[size] * count).from_address(at)[:]

    def store(self, space, address, size, *patterns):
        at = self.locate(space, address, size * len(patterns))
        if self.launch.program.has_invariant_loads:
            self.launch.written.update(range(at, at + size * len(patterns)))
        (_CELLS[size] * len(patterns)).from_address(at)[:] = patterns

    def update(self, space, address, size, change, *operands):
        private = self.segments["private"]
        if 0 <= self.locate(space, address, size) - private.base < private.size:
            raise Fault("private memory has no atomic instructions")
        old = self.load(space, address, size)
        self.store(space, address, size, change(old, *operands))
        return old


class Launch:
    def __init__(self, program, groups, size):
        self.program, self.groups, self.size = program, groups, size
        self.invariant, self.written = set(), set()

    def stack(self):
        return Segment(self.program.stack_size)

    def run_group(self, kernel, arguments, group_index):
        group = Segment(1 << 17)
        for size, align in self.program.group_variables:
            group.push(size, align)
        positions = itertools.product(*map(range, self.size[::-1]))
        threads = [
            kernel(Thread(self, group, position[::-1], group_index), *map(bytearray, arguments))
            for position in positions
        ]
        ready = dict.fromkeys(range(len(threads)))  # With what each is to be sent.
        barriers, shuffles = {}, {}
        while ready:
            running, ready = ready, {}
            for rank, reply in running.items():
                try:
                    event = threads[rank].send(reply)
                except StopIteration:
                    continue
                except UnboundLocalError as error:
                    raise Fault(f"a register is read before it is written: {error}") from None
                if event is None:
                    ready[rank] = None
                else:
                    (barriers if event[0] == "barrier" else shuffles)[rank] = event[1:]
            ready.update(_exchange(shuffles))
            awaited = len(barriers) + len(shuffles) if self.program.exit_releases_barriers else 0
            if (
                not ready
                and len(barriers) == (awaited or len(threads))
                and len(set(barriers.values())) == 1
            ):
                ready, barriers = dict.fromkeys(sorted(barriers)), {}
        if barriers or shuffles:
            raise Fault("the threads of a group do not all reach the same barrier or shuffle")


def _exchange(waiting):
    """Complete the shuffles whose lanes have all arrived. Each offers (value, source, mask)."""
    replies = {}
    for rank, (_, source, mask) in waiting.items():
        first = rank - rank % WARP
        if not mask >> rank % WARP & 1:
            raise Fault("a lane takes part in a shuffle whose mask leaves it out")
        if all(first + lane in waiting for lane in range(WARP) if mask >> lane & 1):
            replies[rank] = waiting[first + source][0] if mask >> source & 1 else 0xDEADBEEF
    for rank in replies:
        del waiting[rank]
    return replies


class Program:
    """A loaded module. `parameters[kernel]` lists the size of each argument."""

    def __init__(self):
        self.memory = Segment()
        self.parameters = {}
        self.variables = {}  # The address of each, in its own segment.
        self.sizes = {}
        self.group_variables = []
        self.has_invariant_loads = False
        self.exit_releases_barriers = False  # As PTX has it. In HSAIL all must arrive.
        self.stack_size = 1 << 10
        self.scope = {"Fault": Fault}
        self._buffers = []
        self._group = Segment(1 << 17)

    def allow(self, address, size):
        self.memory.add(address, size)

    def forbid(self, address):
        index = self.memory.starts.index(address)
        del self.memory.starts[index], self.memory.ends[index]

    def declare(self, name, size, align, is_group, data=b""):
        self.sizes[name] = size
        if is_group:
            self.group_variables.append((size, align))
            self.variables[name] = self._group.push(size, align)
            return
        self._buffers.append(ctypes.create_string_buffer(size + 2 * align))
        start = ctypes.addressof(self._buffers[-1]) + align - 1 & -align
        address = self.variables[name] = start | align
        ctypes.memmove(address, data, len(data))
        self.allow(address, size)

    def launch(self, kernel, groups, size, arguments):
        """Run a grid to its end. `groups` and `size` have three axes, and `arguments` are bytes."""
        if list(map(len, arguments)) != self.parameters[kernel]:
            raise Fault(f"the arguments do not have the sizes {self.parameters[kernel]}")
        if not 0 < math.prod(size) <= 1024:
            raise Fault(f"a group cannot have the size {size}")
        launch = Launch(self, groups, size)
        for position in itertools.product(*map(range, groups[::-1])):
            launch.run_group(self.scope[identifier(kernel)], arguments, position[::-1])
        if launch.invariant & launch.written:
            raise Fault("the kernel writes what it reads through the read-only cache")


def identifier(name):
    return "v_" + "".join(c if c.isalnum() else f"_{ord(c):x}" for c in name)


class Translation:
    """The Python of one function. Parameters are bytearrays, and registers are local variables."""

    def __init__(self, program, name, parameters):
        self.program, self.name = program, name
        self.head = [f"def {identifier(name)}({', '.join(['T', *map(identifier, parameters)])}):"]
        self.blocks = [[]]
        self.labels = {}
        self.locals = {}
        self.guard = ""

    def emit(self, statement):
        self.blocks[-1].append(self.guard + statement)

    def helper(self, function):
        """Make a function or a table known to the generated code, and return its name."""
        name = f"h{id(function)}"
        self.program.scope[name] = function
        return name

    def assign(self, target, function, *operands):
        self.emit(f"{target} = {self.helper(function)}({', '.join(operands)})")

    def label(self, name):
        self.labels[name] = len(self.blocks)
        self.blocks.append([])

    def jump(self, label):
        """`label` is an expression that gives a label's name."""
        self.emit(f"at = {self.helper(self.labels)}[{label}]; continue")

    def leave(self):
        self.emit("break")

    def barrier(self):
        self.emit(f"yield 'barrier', {self.name!r}, {len(self.blocks)}, {len(self.blocks[-1])}")

    def call(self, name, parameters):
        self.emit(
            f"yield from {identifier(name)}({', '.join(['T', *map(identifier, parameters)])})"
        )

    def private(self, name, size, align):
        self.locals[name] = identifier(name)
        self.head.append(f" {identifier(name)} = T.segments['private'].push({size}, {align})")
        self.program.stack_size += 8 * (size + 2 * align + _GAP)

    def symbol(self, name):
        return self.locals.get(name) or str(self.program.variables[name])

    def parameter(self, name, size):
        self.emit(f"{identifier(name)} = bytearray({size})")

    def read_parameter(self, target, name, offset, size):
        self.assign(target, _read_parameter, identifier(name), str(offset), str(size))

    def write_parameter(self, name, offset, size, source):
        data = f"({source} & {(1 << 8 * size) - 1}).to_bytes({size}, 'little')"
        self.emit(f"{identifier(name)}[{offset}:{offset + size}] = {data}")

    def load(self, targets, space, address, size, is_invariant=False):
        self.program.has_invariant_loads |= is_invariant
        how = f"{space!r}, {address}, {size}, {len(targets)}, {is_invariant}"
        self.emit(f"{', '.join(targets)} = T.load({how})")

    def store(self, sources, space, address, size):
        self.emit(f"T.store({space!r}, {address}, {size}, {', '.join(sources)})")

    def update(self, target, space, address, size, change, operands):
        self.emit("yield")  # Others get in between, so that loops on a swap really retry.
        how = f"{space!r}, {address}, {size}, {self.helper(change)}"
        self.emit(f"{target} = T.update({how}, {', '.join(operands)})")

    def finish(self):
        lines = [*self.head, " at = 0", " while True:"]
        for number, block in enumerate(self.blocks):
            lines += [f"  if at <= {number}:", *["   " + line for line in block or ["pass"]]]
        lines += ["  raise Fault('a function runs past its end'); yield"]
        lines += [f" T.segments['private'].pop({len(self.locals)})"]
        exec("\n".join(lines), self.program.scope)


def _read_parameter(data, offset, size):
    if offset % size or not 0 <= offset <= len(data) - size:
        raise Fault(f"{size} bytes at {offset} are no aligned part of a parameter")
    return int.from_bytes(data[offset : offset + size], "little")
