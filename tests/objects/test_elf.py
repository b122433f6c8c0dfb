"""Objects from the assembler and from the listing, as the system's tools read and link them."""

import re

import pytest

from saphir.ir.module import EXTERNAL, INLINE_ONLY, INTERNAL, WEAK, Label, Module, Symbol
from saphir.objects.elf import write_elf
from saphir.support.diagnostics import CompileError
from saphir.targets.x86_64.assembler import Assembler
from saphir.targets.x86_64.listing import Listing
from saphir.targets.x86_64.output import Memory
from saphir.targets.x86_64.registers import RAX, RCX, RDI
from tests.helpers import needs
from tests.targets.x86_64.support import (
    define,
    emit,
    function,
    gnu_assemble,
    needs_binutils,
    run,
    section_bytes,
    variable,
)

both_outputs = pytest.mark.parametrize("output", [Assembler, Listing])

MAIN = r"""
#include <stdio.h>
extern const char *const pointers[];
extern char *labels[];
extern _Thread_local int per_thread;
int pick(long), read_state(void), bump(void), call_inline(void), seven(void);
void *absent_address(void);
int inlined(void) { return 77; }
int overridden(void) { return 2; }
int main(void) {
    int bumped = bump();
    printf("%s %d %d %d %d ", pointers[1], pick(0), pick(1), pick(2), read_state());
    printf("%d %d %d %d ", bumped, per_thread, call_inline(), overridden());
    printf("%d %d %d ", !absent_address(), ((int (*)(void))labels[0])(), !!labels[1]);
    printf("%d\n", seven());
}
"""


def library(out):
    module = Module("library.c")
    text = variable(module, ".str.1", b"..bye", INTERNAL, 6, 1, readonly=True)
    state = variable(module, "state", b"", size=4, visibility="hidden")
    per_thread = variable(module, "per_thread", b"\x29", size=4, thread_local=True)
    variable(module, "zero_per_thread", b"\0", size=64, thread_local=True)
    variable(module, "pointers", b"", size=16, readonly=True, relocations=[(8, text, 2)])
    variable(module, "aligned", b"\1", size=100, align=64)
    pooled = variable(module, ".Lconst.07", b"\7", INTERNAL, 1, 1, readonly=True)
    variable(module, "custom", b"\1", section="my_section")

    pick = function(module, "pick")
    out.begin_function(pick)
    cases = [out.new_label() for _ in range(3)]
    emit(out, ("lea64_rm", RCX, Memory(symbol=out.jump_table(cases[::-1]))))
    emit(out, ("movsx64_32_rm", RAX, Memory(RCX, RDI, 4)), ("add64_rr", RAX, RCX), ("jmp_r", RAX))
    landing = Label("landing", pick)
    for n, case in enumerate(cases):
        out.align(16, 15)
        out.bind(case)
        if n == 1:
            out.bind_symbol(landing)
        emit(out, ("mov32_ri", RAX, 10 + n), ("ret",))
    out.end_function()
    deleted = Label("deleted", pick)
    variable(module, "labels", b"", size=16, relocations=[(0, landing, 0), (8, deleted, 0)])

    start = function(module, "start", INTERNAL, "constructor")
    start.section = ".text.startup"
    define(out, start, ("mov32_mi", Memory(symbol=state), 1000), ("ret",))
    stop = function(module, "stop", INTERNAL, "destructor")
    puts = Symbol("puts", EXTERNAL)
    define(out, stop, ("lea64_rm", RDI, Memory(symbol=text)), ("jmp_l", puts))
    define(out, function(module, "read_state"), ("mov32_rm", RAX, Memory(symbol=state)), ("ret",))
    define(
        out,
        function(module, "bump"),
        ("mov64_rm", RAX, Memory(symbol=per_thread, relocation="gottpoff")),
        ("addfs64_rm", RAX, Memory()),
        ("inc32_m", Memory(RAX)),
        ("mov32_rm", RAX, Memory(RAX)),
        ("ret",),
    )
    define(out, function(module, "seven"), ("movzx32_8_rm", RAX, Memory(symbol=pooled)), ("ret",))
    inlined = function(module, "inlined", INLINE_ONLY)
    define(out, function(module, "call_inline"), ("jmp_l", inlined))
    define(out, function(module, "overridden", WEAK), ("mov32_ri", RAX, 1), ("ret",))
    absent = Memory(symbol=Symbol("absent", WEAK), relocation="got")
    define(out, function(module, "absent_address"), ("mov64_rm", RAX, absent), ("ret",))
    return module


def save(out, module, path):
    if isinstance(out, Listing):
        return gnu_assemble(out.finish(module), path)
    path.write_bytes(write_elf(out.finish(module)))
    return path


def symbols(path):
    """Return the section, type, binding, visibility and size of each name."""
    sections = dict(re.findall(r"\[ *(\d+)\] (\S+)", run("readelf", "-SW", path)))
    rows = re.findall(
        r"\d+: \w+ +(\d+) (\w+) +(\w+) +(\w+) +(\w+) (.+)", run("readelf", "-sW", path)
    )
    return {
        name: (sections.get(index, index), type, binding, visibility, int(size))
        for size, type, binding, visibility, index, name in rows
        if type != "SECTION" and name != "_GLOBAL_OFFSET_TABLE_"
    }


@needs_binutils
@needs("gcc")
@both_outputs
@pytest.mark.parametrize("kind", ["-pie", "-no-pie", "-static", "-shared"])
def test_the_linker_accepts_it(output, kind, tmp_path):
    if kind == "-static" and "/" not in run("gcc", "-print-file-name=libc.a"):
        pytest.skip("the static C library is not installed")
    out = output()
    linked = save(out, library(out), tmp_path / "library.o")
    if kind == "-shared":
        run("gcc", "-shared", "-Wl,-z,text", linked, "-o", tmp_path / "library.so")
        kind, linked = "-pie", tmp_path / "library.so"
    (tmp_path / "main.c").write_text(MAIN)
    run("gcc", kind, tmp_path / "main.c", linked, "-o", tmp_path / "program")
    assert run(tmp_path / "program") == "bye 12 11 10 1000 42 42 77 2 1 11 1 7\n..bye\n"
    assert re.search(r"GNU_STACK.* RW  ", run("readelf", "-lW", tmp_path / "program"))


@needs_binutils
def test_symbols_and_data_are_the_same_in_both(tmp_path):
    paths = []
    for out in (Assembler(), Listing()):
        paths.append(save(out, library(out), tmp_path / f"{len(paths)}.o"))
    ours, theirs = map(symbols, paths)
    assert ours == theirs
    assert ours[".str.1"] == (".rodata", "OBJECT", "LOCAL", "DEFAULT", 6)
    assert ours["state"] == (".bss", "OBJECT", "GLOBAL", "HIDDEN", 4)
    assert ours["per_thread"] == (".tdata", "TLS", "GLOBAL", "DEFAULT", 4)
    assert ours["zero_per_thread"][0] == ".tbss"
    assert ours["pointers"][0] == ".data.rel.ro"
    assert ours["custom"][0] == "my_section"
    assert ours["overridden"] == (".text", "FUNC", "WEAK", "DEFAULT", 6)
    assert ours["inlined"] == ("UND", "NOTYPE", "GLOBAL", "DEFAULT", 0)
    for name in (".data", ".tdata", ".data.rel.ro", "my_section"):
        assert section_bytes(paths[0], name) == section_bytes(paths[1], name)


@needs_binutils
@both_outputs
def test_awkward_names_and_bytes_survive(output, tmp_path):
    names = ["rax", "byte", "x.3", "$1", "9", ".", ".L1", ".L_2", "naïve", "变量", "a b", "a+(#:"]
    module, out = Module('a "b"\n.c'), output()
    data = bytes(range(256)) + b"\1" + b"7" + b"\\"
    out.begin_function(function(module, "f"))
    out.bind(out.new_label())
    for name in names:
        symbol = variable(module, name, data, align=1)
        emit(out, ("lea64_rm", RAX, Memory(symbol=symbol, offset=-1)), ("call_l", symbol))
    out.end_function()
    path = save(out, module, tmp_path / "names.o")
    assert section_bytes(path, ".data") == data * len(names)
    strings = section_bytes(path, ".strtab")
    assert all(name.encode() + b"\0" in strings for name in names)
    assert run("objdump", "-r", "-j", ".text", path).count("R_X86_64_PC32") == len(names)


@pytest.mark.parametrize("name", ["%rax", 'a"b', "a\n.byte 1", "a@b", ".text", ""])
def test_the_listing_refuses_names_that_it_cannot_write(name):
    module, out = Module("m"), Listing()
    with pytest.raises(CompileError, match="cannot express"):
        define(out, function(module, "f"), ("call_l", Symbol(name, EXTERNAL)))
        out.finish(module)


@both_outputs
@pytest.mark.parametrize(
    "fields",
    [
        {"section": ".text"},
        {"section": ".bss"},
        {"section": ".rodata"},
        {"section": ".tdata"},
        {"section": ".data", "thread_local": True},
    ],
)
def test_a_section_must_suit_its_variable(output, fields):
    module = Module("m")
    variable(module, "x", b"\1", **fields)
    with pytest.raises(CompileError, match="'x' causes a section type conflict"):
        output().finish(module)


def test_zeros_take_no_room_in_the_file():
    module = Module("m")
    variable(module, "huge", b"\0\0", size=1 << 40)
    assert len(write_elf(Assembler().finish(module))) < 1000
