"""Decides which section each of a module's variables goes into, and puts it there."""

from __future__ import annotations

from saphir.ir import module as ir
from saphir.ir.module import Function, Label, Module, Symbol, Variable
from saphir.objects.model import (
    ALLOC,
    COMMON,
    DEFAULT,
    EXECUTE,
    FINI_ARRAY,
    FUNCTION,
    GLOBAL,
    HIDDEN,
    INIT_ARRAY,
    LOCAL,
    NOBITS,
    NOTE,
    OBJECT,
    PREINIT_ARRAY,
    PROGBITS,
    PROTECTED,
    THREAD_LOCAL,
    TLS,
    UNTYPED,
    WEAK,
    WRITE,
    Architecture,
    ObjectFile,
    ObjectSymbol,
    Section,
)
from saphir.support.diagnostics import CompileError
from saphir.support.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.objects.fragments import Fragment

# The sections whose type and least flags follow from their name, as do those of `.data.x`.
_STANDARD_SECTIONS = {
    "text": (PROGBITS, ALLOC | EXECUTE),
    "data": (PROGBITS, ALLOC | WRITE),
    "bss": (NOBITS, ALLOC | WRITE),
    "tdata": (PROGBITS, ALLOC | WRITE | TLS),
    "tbss": (NOBITS, ALLOC | WRITE | TLS),
    "init_array": (INIT_ARRAY, ALLOC | WRITE),
    "fini_array": (FINI_ARRAY, ALLOC | WRITE),
    "preinit_array": (PREINIT_ARRAY, ALLOC | WRITE),
    "note": (NOTE, ALLOC),
}
_MOST_STORED = 256 << 20  # An object file is put together in memory.
_VISIBILITIES = {ir.DEFAULT: DEFAULT, ir.HIDDEN: HIDDEN, ir.PROTECTED: PROTECTED}


def separate_sections(module: Module, options: Options) -> None:
    """Carry out `-ffunction-sections` and `-fdata-sections`."""
    for function in module.functions() if options.function_sections else ():
        function.section = function.section or ".text." + function.name
    for variable in module.variables() if options.data_sections else ():
        if variable.section is None and not variable.common:
            variable.section = f"{_default_section(variable)}.{variable.name}"


def table_section_name(function: Function) -> str:
    """A jump table keeps its function alive, so it shares a section only if the function does."""
    name = function.section or ""
    return ".rodata" + name.removeprefix(".text") if name.startswith(".text.") else ".rodata"


def code_section_name(function: Function) -> str:
    name = function.section or ".text"
    if _standard_kind(name)[1] & WRITE or name == ".rodata":
        raise _conflict(function, name)
    return name


def group_data(module: Module) -> list[tuple[Section, list[Variable]]]:
    """Return empty sections, each with the variables that belong in it.

    The pointers to constructors and destructors are among them, as variables with no name.
    """
    functions = [f for f in module.functions() if f.linkage != ir.INLINE_ONLY]
    variables = [v for v in module.variables() if v.linkage != ir.INLINE_ONLY]
    for function in functions:
        if "constructor" in function.attributes:
            variables.append(_pointer_to(function, ".init_array", function.constructor_priority))
        if "destructor" in function.attributes:
            variables.append(_pointer_to(function, ".fini_array", function.destructor_priority))

    code_sections = {code_section_name(function) for function in functions}
    groups: dict[str, tuple[Section, list[Variable]]] = {}
    stored = 0
    for variable in variables:
        name = variable.section or _default_section(variable)
        if name == COMMON and not variable.common:
            raise _conflict(variable, name)
        if name not in groups:
            type, flags = _standard_kind(name)
            flags |= EXECUTE if name in code_sections else 0
            flags |= TLS | WRITE if variable.thread_local and not flags & WRITE else 0
            groups[name] = (Section(name, type, flags), [])
        section, members = groups[name]
        # The dynamic linker writes to pointers, even constant ones.
        if not variable.readonly or variable.relocations:
            section.flags |= WRITE
        if (
            (section.flags & WRITE and (section.flags & EXECUTE or name == ".rodata"))
            or bool(section.flags & TLS) != variable.thread_local
            or (section.type == NOBITS and not _is_zero(variable))
        ):
            raise _conflict(variable, name)
        members.append(variable)
        stored += 0 if section.type == NOBITS or variable.common else variable.size
        if stored > _MOST_STORED:
            message = (
                f"with '{variable.name}', the initialized data exceeds {_MOST_STORED >> 20} MB"
            )
            raise CompileError(message, variable.location)
    return list(groups.values())


def symbol_type(symbol: Symbol, defined: bool) -> int:
    if isinstance(symbol, Variable) and symbol.thread_local:
        return THREAD_LOCAL
    if not defined:
        return UNTYPED
    return FUNCTION if isinstance(symbol, Function) else OBJECT


def symbol_binding(symbol: Symbol, defined: bool) -> int:
    if symbol.linkage == ir.WEAK:
        return WEAK
    return LOCAL if defined and symbol.linkage == ir.INTERNAL else GLOBAL


class ObjectBuilder:
    """Fills an object file from the IR's symbols. The target adds the code."""

    __slots__ = ("_architecture", "_symbols", "obj")

    def __init__(self, architecture: Architecture) -> None:
        self.obj = ObjectFile("", architecture.machine)
        self._architecture = architecture
        self._symbols: dict[Symbol, ObjectSymbol] = {}

    def symbol(self, symbol: Symbol) -> ObjectSymbol:
        """Symbols of one name are the same, except for labels, which belong to their function."""
        result = self._symbols.get(symbol)
        if result is None:
            if _is_unlisted(symbol):
                result = ObjectSymbol("", LOCAL)
            else:
                result = self.obj.symbol(symbol.name)
                if result.section is None:
                    _describe(result, symbol, False)
            self._symbols[symbol] = result
        return result

    def define(self, symbol: Symbol, section: Section, offset: int, size: int) -> None:
        result = self.symbol(symbol)
        result.section, result.offset, result.size = section, offset, size
        if not isinstance(symbol, Label):
            _describe(result, symbol, True)

    def code_section(self, name: str) -> Section:
        return self.obj.section(name, PROGBITS, ALLOC | EXECUTE)

    def add_fragment(self, fragment: Fragment) -> None:
        """What the fragment refers to must be defined by now, except for other sections."""
        header, architecture = fragment.header, self._architecture
        section = self.obj.section(header.name, header.type, header.flags)
        start = section.reserve(0, header.align)
        section.data += fragment.data
        for offset, target, addend in fragment.holes:
            if isinstance(target, str):
                type, symbol = architecture.absolute32, self.obj.section(target, PROGBITS, 0).start
            else:
                symbol = self.symbol(target)
                is_plain = symbol.type != THREAD_LOCAL
                type = architecture.absolute64 if is_plain else architecture.thread_offset
            section.relocations.append((start + offset, type, symbol, addend))
        _refer_by_section(section)

    def finish(self, module: Module) -> ObjectFile:
        """Add the module's data and aliases."""
        self.obj.name = module.name
        pointer_relocation = self._architecture.absolute64
        for header, variables in group_data(module):
            section = self.obj.section(header.name, header.type, header.flags)
            for variable in variables:
                start = section.reserve(variable.size, variable.align)
                if variable.data and section.type != NOBITS:
                    section.data[start : start + len(variable.data)] = variable.data
                for offset, target, addend in variable.relocations:
                    section.data[start + offset : start + offset + 8] = bytes(8)
                    section.relocations.append(
                        (start + offset, pointer_relocation, self.symbol(target), _signed(addend))
                    )
                if variable.name:
                    self.define(variable, section, start, variable.size)
                if variable.common:
                    self.symbol(variable).align = variable.align
        for alias in module.aliases():
            original = self.symbol(alias.resolve())
            assert original.section is not None
            self.define(alias, original.section, original.offset, original.size)
            self.symbol(alias).type = original.type
        # Nothing jumps to a label whose block was deleted, but it still needs an address.
        for symbol, result in self._symbols.items():
            if result.section is None and isinstance(symbol, Label):
                result.section = self.code_section(".text")
                result.offset = result.section.size
        for section in self.obj.sections.values():
            _refer_by_section(section)
        return self.obj


def _is_unlisted(symbol: Symbol) -> bool:
    """In the symbol table, a label would stand for the rest of its function in gdb and perf."""
    if isinstance(symbol, Variable) and not symbol.thread_local:
        return symbol.linkage == ir.INTERNAL and symbol.name.startswith(".L")
    return isinstance(symbol, Label)


def _refer_by_section(section: Section) -> None:
    """A relocation reaches a place that has no name from the start of its section."""
    for index, (offset, type, symbol, addend) in enumerate(section.relocations):
        if not symbol.name and symbol.section is not None:
            addend = _signed(addend + symbol.offset)
            section.relocations[index] = (offset, type, symbol.section.start, addend)


def _describe(result: ObjectSymbol, symbol: Symbol, defined: bool) -> None:
    result.type = symbol_type(symbol, defined)
    result.binding = symbol_binding(symbol, defined)
    result.visibility = DEFAULT if result.binding == LOCAL else _VISIBILITIES[symbol.visibility]


def _default_section(variable: Variable) -> str:
    if variable.common:
        return COMMON
    if variable.thread_local:
        return ".tbss" if _is_zero(variable) else ".tdata"
    if variable.readonly:
        return ".data.rel.ro" if variable.relocations else ".rodata"
    return ".bss" if _is_zero(variable) else ".data"


def _standard_kind(name: str) -> tuple[int, int]:
    if name == COMMON:
        return NOBITS, ALLOC | WRITE
    stem = name.split(".")[1] if name.startswith(".") else ""
    return _STANDARD_SECTIONS.get(stem, (PROGBITS, ALLOC))


def _is_zero(variable: Variable) -> bool:
    data = variable.data or b""
    return not variable.relocations and data.count(0) == len(data)


def _pointer_to(function: Function, section: str, priority: int) -> Variable:
    pointer = Variable("", ir.INTERNAL, 8, 8)
    pointer.data = b""
    pointer.relocations.append((0, function, 0))
    # The linker sorts these sections by their numbers.
    pointer.section = section if priority == ir.DEFAULT_PRIORITY else f"{section}.{priority:05}"
    return pointer


def _signed(addend: int) -> int:
    return (addend + (1 << 63)) % (1 << 64) - (1 << 63)


def _conflict(symbol: Symbol, section: str) -> CompileError:
    message = f"'{symbol.name}' causes a section type conflict in '{section}'"
    return CompileError(message, symbol.location)
