"""Links object files into one image for an address in this process.

The image has three segments, each starting on a page of its own: code with the call stubs,
constants with the global offset table, and variables.

The target's `loading` module says which relocations go `VIA_GOT` and which are `CALLS`, and gives
the `STUB` that jumps through an entry, with its relocations. Its `patch` fills in the field at an
address so that it refers to a target, and returns whether that is within reach.
"""

from __future__ import annotations

from saphir.objects import model
from saphir.objects.model import ObjectFile, ObjectSymbol, Section
from saphir.support.diagnostics import CompileError
from saphir.systems.base import PAGE
from saphir.targets import host_loading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

CODE, CONSTANTS, VARIABLES = range(3)


class Image:
    """Resolves and lays out the objects. The caller fills in `imports`, and then calls `write`."""

    __slots__ = (
        "_bounds",
        "_cpu",
        "_got",
        "_got_entries",
        "_offsets",
        "_stub_entries",
        "_stubs",
        "align",
        "exports",
        "imports",
        "needed",
        "segments",
        "size",
    )

    def __init__(self, objects: list[ObjectFile], loading: ModuleType | None = None) -> None:
        """With another machine's `loading` module, the image is for a process on that one."""
        _reject_thread_locals(objects)
        self._cpu = loading or host_loading()
        self.exports = _global_definitions(objects)
        self._bounds: dict[str, tuple[int, int]] = {}  # The span of the sections of each name.
        self._offsets: dict[Section, int] = {}
        self.segments: list[tuple[int, int]] = []
        self.size = 0
        self.align = PAGE
        # The symbols that no object defines, and an object that cannot do without each, if any.
        self.needed: dict[str, ObjectFile | None] = {}
        self.imports: dict[str, int] = {}

        sections = [s for obj in objects for s in obj.sections.values() if s.flags & model.ALLOC]
        self._got = Section(".got", model.PROGBITS, model.ALLOC)
        self._stubs = Section(".plt", model.PROGBITS, model.ALLOC | model.EXECUTE)
        self._stubs.align = 16
        self._got_entries: dict[ObjectSymbol, int] = {}
        self._stub_entries: dict[ObjectSymbol, int] = {}
        for section in sections:
            self._make_entries(section)
        self._lay_out([*sections, self._stubs, self._got])

        for obj in objects:
            for symbol in obj.symbols:
                if self._definition(symbol) is None and self._boundary(symbol.name) is None:
                    needer = None if symbol.binding == model.WEAK else obj
                    self.needed[symbol.name] = self.needed.get(symbol.name) or needer

    def _definition(self, symbol: ObjectSymbol) -> ObjectSymbol | None:
        return symbol if symbol.binding == model.LOCAL else self.exports.get(symbol.name)

    def _make_entries(self, section: Section) -> None:
        """Other libraries may be beyond the reach of a call, so calls to them go by a stub."""
        for _, type, symbol, _ in section.relocations:
            if type in self._cpu.VIA_GOT:
                self._got_entry(symbol)
            elif (
                type in self._cpu.CALLS
                and self._definition(symbol) is None
                and symbol not in self._stub_entries
            ):
                stub = self._stub_entries[symbol] = self._stubs.size
                self._stubs.data += self._cpu.STUB
                entry = self._got_entry(symbol)
                for offset, kind, addend in self._cpu.STUB_RELOCATIONS:
                    relocation = (stub + offset, kind, self._got.start, entry + addend)
                    self._stubs.relocations.append(relocation)

    def _got_entry(self, symbol: ObjectSymbol) -> int:
        entry = self._got_entries.get(symbol)
        if entry is None:
            entry = self._got_entries[symbol] = self._got.reserve(8, 8)
            self._got.relocations.append((entry, self._cpu.ARCHITECTURE.absolute64, symbol, 0))
        return entry

    def _lay_out(self, sections: list[Section]) -> None:
        groups: dict[str, list[Section]] = {}
        for section in sorted(sections, key=_priority):
            groups.setdefault(_output_name(section), []).append(section)
        for segment in (CODE, CONSTANTS, VARIABLES):
            start = self.size
            # Huge arrays of zeros go last, where they do not push other things out of reach.
            for name, group in sorted(groups.items(), key=lambda item: item[0] == ".bss"):
                if _segment(name, group) == segment:
                    for section in group:
                        self.align = max(self.align, section.align)
                        self._offsets[section] = self.size + -self.size % section.align
                        self.size = self._offsets[section] + section.size
                    self._bounds[name] = (self._offsets[group[0]], self.size)
            self.size += -self.size % PAGE
            self.segments.append((start, self.size))

    def span(self, section_name: str) -> tuple[int, int]:
        return self._bounds.get(section_name, (0, 0))

    def _boundary(self, name: str) -> int | None:
        """As with ld, `__start_x` and `__stop_x` enclose the sections called x."""
        for end, prefix in enumerate(("__start_", "__stop_")):
            if name.startswith(prefix) and name[len(prefix) :] in self._bounds:
                return self._bounds[name[len(prefix) :]][end]
        return None

    def offset(self, definition: ObjectSymbol) -> int:
        assert definition.section is not None
        return self._offsets[definition.section] + definition.offset

    def write(self, code: memoryview, whole: memoryview, base: int) -> None:
        """Copy the sections into zeroed memory for the address `base`, and relocate them.

        The first segment goes to `code`, since its own pages may not be writable.
        """
        for section, start in self._offsets.items():
            memory = code if start < len(code) else whole
            memory[start : start + len(section.data)] = section.data
            for offset, type, symbol, addend in section.relocations:
                place = start + offset
                value = self._target(type, symbol, base) + addend
                if type == self._cpu.ARCHITECTURE.absolute64:
                    memory[place : place + 8] = (value % (1 << 64)).to_bytes(8, "little")
                elif not self._cpu.patch(memory, place, type, value, base + place):
                    name = symbol.name or section.name
                    raise CompileError(f"'{name}' is too far from the code that uses it")

    def _target(self, type: int, symbol: ObjectSymbol, base: int) -> int:
        if type in self._cpu.VIA_GOT:
            return base + self._offsets[self._got] + self._got_entries[symbol]
        definition = self._definition(symbol)
        if definition is not None:
            return base + self.offset(definition)
        if type in self._cpu.CALLS:
            return base + self._offsets[self._stubs] + self._stub_entries[symbol]
        boundary = self._boundary(symbol.name)
        return self.imports[symbol.name] if boundary is None else base + boundary


def _reject_thread_locals(objects: list[ObjectFile]) -> None:
    for obj in objects:
        for symbol in obj.symbols:
            if symbol.type == model.THREAD_LOCAL:
                raise CompileError(
                    f"{obj.name}: the thread-local variable '{symbol.name}' cannot be loaded into "
                    "a running process; build an executable or a shared library instead"
                )


def _global_definitions(objects: list[ObjectFile]) -> dict[str, ObjectSymbol]:
    """A strong definition wins, then the largest common one, then the first weak one."""
    definitions: dict[str, ObjectSymbol] = {}
    strong: dict[str, ObjectFile] = {}
    for obj in objects:
        for symbol in obj.symbols:
            if symbol.section is None or symbol.binding == model.LOCAL:
                continue
            name = symbol.name
            if symbol.binding == model.WEAK:
                definitions.setdefault(name, symbol)
            elif symbol.align:
                rival = definitions.get(name)
                if name not in strong and not (rival and rival.align and rival.size >= symbol.size):
                    definitions[name] = symbol
            elif name in strong:
                where = f"in {strong[name].name} and in {obj.name}"
                raise CompileError(f"multiple definition of '{name}', {where}")
            else:
                definitions[name], strong[name] = symbol, obj
    return definitions


def _output_name(section: Section) -> str:
    if section.type == model.INIT_ARRAY:
        return ".init_array"
    return ".fini_array" if section.type == model.FINI_ARRAY else section.name


def _priority(section: Section) -> int:
    """`.init_array.101` comes before `.init_array.200`, and both before `.init_array`."""
    number = section.name[len(_output_name(section)) + 1 :]
    return int(number) if number.isdecimal() else 1 << 16


def _segment(name: str, sections: list[Section]) -> int:
    flags = 0
    for section in sections:
        flags |= section.flags
    if flags & model.EXECUTE and flags & model.WRITE:
        raise CompileError(f"the section '{name}' would be both writable and executable")
    if flags & model.EXECUTE:
        return CODE
    relocated_only = name in (".data.rel.ro", ".init_array", ".fini_array")
    return VARIABLES if flags & model.WRITE and not relocated_only else CONSTANTS
