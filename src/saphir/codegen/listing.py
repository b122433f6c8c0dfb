"""Prints functions and data as text for the GNU assembler. A target adds its instructions."""

from __future__ import annotations

from saphir.codegen.output import SERIAL, Output
from saphir.ir.module import DEFAULT, Label, Module, Symbol, Variable
from saphir.objects import model
from saphir.objects.data import (
    code_section_name,
    group_data,
    symbol_binding,
    symbol_type,
    table_section_name,
)
from saphir.objects.model import Architecture, FrameState, Section, encode_name
from saphir.objects.unwind import rules_between
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.objects.dwarf.record import Row
    from saphir.objects.fragments import Fragment
    from saphir.support.location import Location

_SYMBOL_TYPES = {
    model.FUNCTION: "@function",
    model.OBJECT: "@object",
    model.THREAD_LOCAL: "@tls_object",
}
_SECTION_TYPES = {
    model.PROGBITS: "@progbits",
    model.NOBITS: "@nobits",
    model.NOTE: "@note",
    model.INIT_ARRAY: "@init_array",
    model.FINI_ARRAY: "@fini_array",
    model.PREINIT_ARRAY: "@preinit_array",
}
_SECTION_FLAGS = ((model.ALLOC, "a"), (model.WRITE, "w"), (model.EXECUTE, "x"), (model.TLS, "T"))

_ESCAPES = [chr(b) if 32 <= b < 127 and chr(b) not in '"\\' else f"\\{b:03o}" for b in range(256)]
_BYTES_PER_LINE = 32

# Stands for the prefix of our own labels, until we know one that clashes with no symbol.
LOCAL = "\0"


class TextOutput(Output):
    __slots__ = (
        "_bound",
        "_defined",
        "_file_count",
        "_label_count",
        "_lines",
        "_marks",
        "_names",
        "_tables",
    )

    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        self._lines: list[str] = []
        self._names: dict[Symbol, str] = {}  # Every symbol that was mentioned, as it is written.
        self._defined: set[str] = set()
        self._bound: set[Symbol] = set()
        self._marks: dict[int, Location | None] = {}  # By the index of a line, while tracing.
        self._label_count = 0
        self._file_count = 0
        self._tables: list[tuple[Label, list[int]]] = []

    def start_trace(self) -> None:
        """Remember where the next lines come from."""
        self.is_debugging, self._marks = True, {len(self._lines): None}

    def locate(self, location: Location | None) -> None:
        if self._marks:
            self._marks[len(self._lines)] = location
        super().locate(location)

    def end_trace(self) -> list[tuple[str, Location | None]]:
        marks, self._marks, self.is_debugging = self._marks, {}, self._record is not None
        traced, location = [], None
        for index in range(min(marks), len(self._lines)):
            location = marks.get(index, location)
            traced.append((self._lines[index].replace(LOCAL, ".L"), location))
        return traced

    def _open_function(self) -> None:
        function = self.function
        self._lines.append("")
        self._switch_to(code_section_name(function), model.PROGBITS, model.ALLOC | model.EXECUTE)
        self._lines.append(f"\t.balign {self._alignment()}")
        self._define(function)
        self._lines.append("\t.cfi_startproc")

    def _close_function(self) -> None:
        name = self._name(self.function)
        self._lines.append("\t.cfi_endproc")
        self._lines.append(f"\t.size {name}, .-{name}")
        for table, labels in self._tables:
            self._switch_to(table_section_name(self.function), model.PROGBITS, model.ALLOC)
            self._lines.append("\t.balign 4")
            self.bind_symbol(table)
            self._lines += [f"\t.long {LOCAL}{label}-{self._name(table)}" for label in labels]
        self._tables = []

    def _change_frame(self, old: FrameState, new: FrameState) -> None:
        for name, operands in rules_between(old, new):
            self._lines.append(f"\t.cfi_{name} {', '.join(map(str, operands))}")

    def _add_row(self, row: Row) -> None:
        self._name_files()
        flag = " prologue_end" * row.ends_prologue
        self._lines.append(f"\t.loc {row.file} {row.line} {row.column}{flag}")

    def _name_files(self) -> None:
        if self._record is not None and self._file_count < len(self._record.files):
            for path in self._record.paths()[self._file_count :]:
                self._file_count += 1
                self._lines.append(f'\t.file {self._file_count} "{_escape(encode_name(path))}"')

    def inline(self, parts: list[str | Symbol | int], location: Location | None) -> None:
        text, serial = "", self.new_label()
        for part in parts:
            if isinstance(part, str):
                text += str(serial) if part == SERIAL else part.partition(LOCAL)[0]
            else:
                text += f"{LOCAL}{part}" if isinstance(part, int) else self._name(part)
        if location is None or self._record is not None:
            self._lines.append("\t" + text)
        else:  # The assembler's own errors then name the source.
            file, line, _ = location.resolve()
            self._lines.append(f'# {line} "{_escape(encode_name(file))}" 1\n\t{text}\n# 0 "" 2')

    def new_label(self) -> int:
        self._label_count += 1
        return self._label_count

    def bind(self, label: int) -> None:
        self._lines.append(f"{LOCAL}{label}:")

    def bind_symbol(self, label: Label) -> None:
        self._bound.add(label)
        self._lines.append(self._name(label) + ":")

    def align(self, alignment: int, max_skip: int) -> None:
        if max_skip:  # To the assembler, zero means no limit.
            self._lines.append(f"\t.balign {alignment},,{max_skip}")

    def jump_table(self, labels: list[int]) -> Symbol:
        table = Label("table", self.function)
        self._tables.append((table, labels.copy()))
        return table

    def finish(self, module: Module) -> str:
        sections = {".text", ".data", ".bss", ".rodata", ".eh_frame", ".note.GNU-stack"}
        sections.update([code_section_name(function) for function in module.functions()])
        for section, variables in group_data(module):
            sections.add(section.name)
            self._lines.append("")
            if section.name != model.COMMON:
                self._switch_to(section.name, section.type, section.flags)
            for variable in variables:
                self._variable(variable, section)
        for alias in module.aliases():
            self._alias(alias, alias.resolve())
        for fragment in self._fragments():
            sections.add(fragment.header.name)
            self._fragment(fragment)
        if self._record is not None:
            self._name_files()
            self._switch_to(".debug_line", model.PROGBITS, 0)  # The assembler fills it.

        self._lines.append("")
        for symbol, name in self._names.items():
            if isinstance(symbol, Label):
                if symbol not in self._bound:  # Its block was deleted.
                    self._lines += ["\t.text", name + ":"]
            elif symbol.name in sections:
                raise _unwritable(symbol.name, symbol)
            elif symbol.name not in self._defined:
                self._describe(symbol, False)
        self._lines.append('\t.section .note.GNU-stack,"",@progbits\n')

        prefix = ".L"
        names = sections.union([s.name for s in self._names if not isinstance(s, Label)])
        while any(name.rstrip("0123456789") == prefix for name in names):
            prefix += "_"
        heading = f'\t.file "{_escape(encode_name(module.name))}"\n'
        return heading + "\n".join(self._lines).replace(LOCAL, prefix)

    def _variable(self, variable: Variable, section: Section) -> None:
        if variable.common:
            self._defined.add(variable.name)
            self._describe(variable, True)
            self._lines.append(f"\t.comm {self._name(variable)}, {variable.size}, {variable.align}")
            return
        if variable.align > 1:
            self._lines.append(f"\t.balign {variable.align}")
        if variable.name:
            self._lines.append(f"\t.size {self._name(variable)}, {variable.size}")
            self._define(variable)
        data = b"" if section.type == model.NOBITS else variable.data or b""
        done = 0
        for offset, symbol, addend in sorted(variable.relocations, key=lambda entry: entry[0]):
            self._bytes(data[done:offset], offset - done)
            self._lines.append(f"\t.quad {self._name(symbol)}" + (f"{addend:+}" if addend else ""))
            done = offset + 8
        self._bytes(data[done:], variable.size - done)

    def _alias(self, alias: Symbol, original: Symbol) -> None:
        """The assembler hands on the original's size."""
        self._defined.add(alias.name)
        self._describe(alias, True)
        self._lines.append(f"\t.set {self._name(alias)}, {self._name(original)}")

    def _fragment(self, fragment: Fragment) -> None:
        header, data, done = fragment.header, bytes(fragment.data), 0
        self._lines.append("")
        self._switch_to(header.name, header.type, header.flags)
        self._lines.append(f"\t.balign {header.align}")
        for offset, target, addend in fragment.holes:
            self._bytes(data[done:offset], offset - done)
            if isinstance(target, str):
                self._lines.append(f"\t.long {target}+{addend}")
                done = offset + 4
            else:
                is_plain = symbol_type(target, True) != model.THREAD_LOCAL
                name = self._name(target)
                self._lines.append(f"\t.quad {name}" if is_plain else f"\t.long {name}@dtpoff, 0")
                done = offset + 8
        self._bytes(data[done:], len(data) - done)

    def _bytes(self, data: bytes, size: int) -> None:
        """Print `data`, and then zeros up to `size`."""
        data = data.rstrip(b"\0")
        for start in range(0, len(data), _BYTES_PER_LINE):
            self._lines.append(f'\t.ascii "{_escape(data[start : start + _BYTES_PER_LINE])}"')
        if size > len(data):
            self._lines.append(f"\t.zero {size - len(data)}")

    def _switch_to(self, name: str, type: int, flags: int) -> None:
        if name in (".text", ".data", ".bss"):
            self._lines.append("\t" + name)
        else:
            letters = "".join([letter for flag, letter in _SECTION_FLAGS if flags & flag])
            self._lines.append(
                f'\t.section {_quote(name, None)},"{letters}",{_SECTION_TYPES[type]}'
            )

    def _define(self, symbol: Symbol) -> None:
        self._defined.add(symbol.name)
        self._describe(symbol, True)
        self._lines.append(self._name(symbol) + ":")

    def _describe(self, symbol: Symbol, defined: bool) -> None:
        name, binding = self._name(symbol), symbol_binding(symbol, defined)
        if binding == model.WEAK:
            self._lines.append("\t.weak " + name)
        elif binding == model.GLOBAL and (defined or name.startswith(".L")):
            self._lines.append("\t.globl " + name)
        if symbol.visibility != DEFAULT and binding != model.LOCAL:
            self._lines.append(f"\t.{symbol.visibility} {name}")
        type = symbol_type(symbol.resolve(), defined)
        if type != model.UNTYPED:
            self._lines.append(f"\t.type {name}, {_SYMBOL_TYPES[type]}")

    def _name(self, symbol: Symbol) -> str:
        name = self._names.get(symbol)
        if name is None:
            if isinstance(symbol, Label):
                name = f"{LOCAL}{self.new_label()}"
            else:
                name = _quote(symbol.name, symbol)
            self._names[symbol] = name
        return name


def _quote(name: str, symbol: Symbol | None) -> str:
    if name.isascii() and name.replace(".", "_").isidentifier() and name != ".":
        return name
    # Even between quotes, the assembler gives these a meaning.
    if not name or name[0] == "%" or any(c in '"\\,;@' or c < " " for c in name):
        raise _unwritable(name, symbol)
    return f'"{name}"'


def _escape(data: bytes) -> str:
    return "".join([_ESCAPES[byte] for byte in data])


def _unwritable(name: str, symbol: Symbol | None) -> CompileError:
    message = f"assembly text cannot express the name '{name}'; an object file (-c) can"
    return CompileError(message, symbol.location if symbol else None)
