"""Aliases, common variables, visibility, priorities and sections, from the IR to a program."""

import re

import pytest

from saphir.ir.interpreter import Interpreter
from saphir.ir.module import Module
from saphir.ir.parser import parse_module
from saphir.ir.printer import print_module
from saphir.objects.elf import write_elf
from saphir.runtime.linker import Image
from saphir.support.diagnostics import CompileError
from saphir.support.location import Source
from saphir.support.options import Context, Options
from saphir.targets.x86_64.assembler import Assembler
from saphir.targets.x86_64.backend import compile_to_object
from saphir.targets.x86_64.target import X86_64
from tests.objects.support import both_routes, compile_text, execute, link, needs_tools
from tests.targets.x86_64.support import needs_binutils, run, variable

pytestmark = needs_tools

# `main` returns 7 + 10 + 3 + 123.
PROGRAM = """sir 1
var @cell size 4 align 4 internal = i32 1
var @view size 4 align 4 readonly alias @cell
var @quiet size 4 align 4 internal = i32 2
var @door size 4 align 4 internal alias @quiet
var @order size 4 align 4 common = zeros
func @other() -> i32 weak alias @ten
func @ten() -> i32 internal align 256 {
  return 10
}
func @note(i32 %n) protected {
  %old = load i32 @order
  %shifted = mul i32 %old, 10
  %new = add i32 %shifted, %n
  store i32 @order, %new
  return
}
func @third() internal constructor {
  call @note(i32 3)
  return
}
func @second() internal constructor constructor_priority 1000 {
  call @note(i32 2)
  return
}
func @first() internal constructor constructor_priority 200 {
  call @note(i32 1)
  return
}
func @main() -> i32 {
  %before = load i32 @view
  %seven = add i32 %before, 6
  store i32 @cell, %seven
  store i32 @door, 3
  %a = load i32 @view
  %b = call @other() -> i32
  %c = load i32 @quiet
  %d = load i32 @order
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %all = add i32 %ab, %cd
  return %all
}
"""


def parse(text):
    return parse_module(Source("a.sir", text))


def test_the_text_form_and_the_interpreter_know_the_properties():
    printed = print_module(parse(PROGRAM))
    assert print_module(parse(printed)) == printed
    assert Interpreter(parse(printed)).run_main([b"a"]) == 143


@both_routes
@pytest.mark.parametrize("level", [0, 2])
def test_the_properties_reach_the_program(route, level, tmp_path):
    ours = compile_text(tmp_path / "a.sir", PROGRAM, route, level)
    rows = [line.split() for line in run("readelf", "-sW", ours).splitlines()]
    symbols = {row[7]: row[1:7] for row in rows if len(row) == 8}
    assert symbols["order"] == ["0000000000000004", "4", "OBJECT", "GLOBAL", "DEFAULT", "COM"]
    assert symbols["view"][1:4] == ["4", "OBJECT", "GLOBAL"]
    assert symbols["other"][:4] == [*symbols["ten"][:2], "FUNC", "WEAK"]
    assert symbols["note"][4] == "PROTECTED"
    rival = compile_text(tmp_path / "b.sir", "sir 1\nvar @order size 64 align 8 common = zeros\n")
    program = link(tmp_path, ours, rival)
    assert execute(program).returncode == 143
    assert re.search(r"00 t ten\n", run("nm", program))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("func @a() alias @b\nfunc @b()", "does not define"),
        ("func @a() alias @a", "does not define"),
        ("func @a() alias @c", "not declared"),
        ("var @a alias @b = i8 1\nvar @b = i8 1", "both an alias and a definition"),
        ("var @a common = i8 1", "all zeros"),
        ("func @a() align 3", "power of two"),
        ("func @a() constructor_priority 70000", "priority above"),
    ],
)
def test_impossible_properties_are_refused(text, message):
    with pytest.raises(CompileError, match=message):
        parse(f"sir 1\n{text}\n")


def test_the_loader_merges_common_variables():
    def unit(words):
        module = parse(f"sir 1\nvar @a {words}\n")
        return compile_to_object(module, X86_64("x86-64"), Context(Options()))

    small, large = unit("size 4 common = zeros"), unit("size 64 common = zeros")
    assert Image([small, large, small]).exports["a"].size == 64
    assert Image([small, unit("= i64 1"), large]).exports["a"].size == 8


@both_routes
def test_a_shared_library_takes_the_address_of_a_protected_function(route, tmp_path):
    text = "sir 1\nfunc @f() -> ptr protected {\n  return @f\n}\n"
    ours = compile_text(tmp_path / "a.sir", text, route, 2, pic=True)
    run("gcc", "-shared", ours, "-o", tmp_path / "liba.so")
    main = "void *f(void); int main(void) { return f() != f; }"
    assert execute(link(tmp_path, tmp_path / "liba.so", main=main)).returncode == 0


UNUSED = """
int unused_data = 1, unused_zero, used = 5;
const char unused_text[] = "abc";
int absent(int);
int unused(int n) {
    switch (n) {
    case 0: return absent(5); case 1: return absent(n) + 1; case 2: return absent(2) * 3;
    case 3: return absent(1) - 4; case 4: return -absent(1); case 5: return ~absent(0);
    }
    return 0;
}
int main(void) { return used * 1.5; }
"""


@both_routes
def test_the_linker_can_drop_separate_sections(route, tmp_path):
    choices = {"function_sections": True, "data_sections": True, "debug": True}
    ours = compile_text(tmp_path / "a.c", UNUSED, route, 2, **choices)
    program = link(tmp_path, ours, "-Wl,--gc-sections")
    assert execute(program).returncode == 7
    assert "unused" not in run("nm", program)


@needs_binutils
def test_an_object_may_have_more_sections_than_its_header_can_count(tmp_path):
    module = Module("many.c")
    for n in range(65600):
        variable(module, f"v{n}", bytes([n % 251 + 1]), align=1, section=f".data.{n}")
    ours = tmp_path / "many.o"
    ours.write_bytes(write_elf(Assembler().finish(module)))
    names = [f"v{n}" for n in (0, 65278, 65279, 65520, 65521, 65534, 65599)]
    main = f"extern unsigned char {','.join(names)}; int main(void) {{ return {'+'.join(names)}; }}"
    expected = sum(int(name[1:]) % 251 + 1 for name in names) % 256
    assert execute(link(tmp_path, ours, main=main)).returncode == expected
