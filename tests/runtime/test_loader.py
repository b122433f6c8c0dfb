import ctypes
import gc
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from saphir.ir.module import EXTERNAL, INTERNAL, WEAK, Module, Symbol
from saphir.runtime import nonshared
from saphir.runtime.loader import load
from saphir.support.diagnostics import CompileError
from saphir.targets.x86_64.assembler import Assembler
from saphir.targets.x86_64.output import Memory
from saphir.targets.x86_64.registers import RAX, RBX, RDI, RDX, RSI
from tests.helpers import ROOT, needs, needs_x86_64
from tests.targets.x86_64.support import define, function, run, variable

pytestmark = needs_x86_64


def extern(name):
    return Symbol(name, EXTERNAL)


def got(name, linkage=EXTERNAL):
    return Memory(symbol=Symbol(name, linkage), relocation="got")


def one_function(name, *code, linkage=EXTERNAL, source="one.c"):
    module, out = Module(source), Assembler()
    define(out, function(module, name, linkage), *code)
    return out.finish(module)


def constant(name, value, **options):
    return one_function(name, ("mov32_ri", RAX, value), ("ret",), **options)


def call(library, name, *args, type=ctypes.c_long):
    return ctypes.CFUNCTYPE(type, *[type] * len(args))(library.address(name))(*args)


def protection(address):
    for line in Path("/proc/self/maps").read_text().splitlines():
        start, end, letters = re.match(r"(\w+)-(\w+) (...)", line).groups()
        if int(start, 16) <= address < int(end, 16):
            return letters
    return None


def program(*ending):
    """Prints from a constructor, main, an exit handler and two destructors."""
    module, out = Module("program.c"), Assembler()

    def printer(name, *attributes):
        text = variable(module, name + ".text", name.encode() + b"\0", INTERNAL, readonly=True)
        code = ("lea64_rm", RDI, Memory(symbol=text)), ("jmp_l", extern("puts"))
        return define(out, function(module, name, INTERNAL, *attributes), *code)

    printer("constructor", "constructor")
    printer("last", "destructor")
    printer("destructor", "destructor")
    handler = printer("handler")
    define(
        out,
        function(module, "main"),
        ("push64_r", RBX),
        ("mov32_rr", RBX, RDI),
        ("mov64_rm", RDI, Memory(RSI, offset=8)),
        ("call_l", extern("puts")),
        ("lea64_rm", RDI, Memory(symbol=handler)),
        ("call_l", extern("atexit")),
        *ending,
        ("mov32_rr", RAX, RBX),
        ("pop64_r", RBX),
        ("ret",),
    )
    return out.finish(module)


OUTPUT = "constructor\né\nhandler\ndestructor\nlast\n"


def test_a_program_runs_from_constructors_to_destructors(capfd):
    library = load([program()], [])
    assert library.run_main(["program", "é", "x"]) == 3
    del library
    assert capfd.readouterr().out == OUTPUT


def run_in_child(ending):
    code = "from tests.runtime.test_loader import *\n"
    code += f"load([program({ending})], []).run_main(['program', 'é'])"
    environment = {**os.environ, "PYTHONPATH": f"{ROOT}:{ROOT / 'src'}"}
    command = [sys.executable, "-c", code]
    return subprocess.run(command, capture_output=True, text=True, env=environment, timeout=60)


def test_exit_runs_the_handlers_too():
    done = run_in_child("('mov32_ri', RDI, 9), ('call_l', extern('exit'))")
    assert (done.returncode, done.stdout) == (9, OUTPUT)


def test_a_broken_pipe_ends_the_program():
    done = run_in_child(f"('mov32_ri', RDI, {int(signal.SIGPIPE)}), ('call_l', extern('raise'))")
    assert done.returncode == -signal.SIGPIPE


def test_python_gets_its_signals_back():
    assert load([constant("main", -1)], []).run_main([]) == -1
    signal.raise_signal(signal.SIGPIPE)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)


def test_main_sees_the_live_environment(monkeypatch):
    monkeypatch.setenv("SAPHIR_NEW_VARIABLE", "1")
    code = [("mov64_rm", RAX, got("environ")), ("cmp64_mr", Memory(RAX), RDX)]
    code += [("mov32_ri", RAX, 0), ("sete_r", RAX), ("ret",)]
    assert load([one_function("main", *code)], []).run_main([]) == 1


def test_objects_see_each_other_and_strong_beats_weak():
    caller = one_function("caller", ("jmp_l", extern("f")))
    weak = [constant("f", n, linkage=WEAK) for n in (1, 2)]
    assert call(load([caller, *weak], []), "caller") == 1
    assert call(load([caller, *weak, constant("f", 3)], []), "caller") == 3
    with pytest.raises(CompileError, match="undefined reference to 'f'"):
        load([caller, constant("f", 4, linkage=INTERNAL)], [])


def test_a_missing_weak_symbol_is_null():
    obj = one_function("f", ("mov64_rm", RAX, got("saphir_absent", WEAK)), ("ret",))
    assert call(load([obj], []), "f") == 0


def test_libm_is_bound():
    library = load([one_function("f", ("jmp_l", extern("cbrt")))], ["m", "pthread"])
    assert call(library, "f", 8.0, type=ctypes.c_double) == 2.0


@needs("gcc")
def test_a_named_library_is_bound(tmp_path, monkeypatch):
    (tmp_path / "answer.c").write_text("long answer(void) { return 42; }")
    run("gcc", "-shared", "-fPIC", tmp_path / "answer.c", "-o", tmp_path / "libanswer.so.3")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    obj = one_function("f", ("jmp_l", extern("answer")))
    for name in ("answer", str(tmp_path / "libanswer.so.3")):
        assert call(load([obj], [name]), "f") == 42


def test_the_stand_in_for_stat(tmp_path):
    (tmp_path / "file").write_bytes(bytes(123))
    library = load([nonshared.nonshared_object(["stat"])], [])
    path = ctypes.create_string_buffer(bytes(tmp_path / "file"))
    status = (ctypes.c_long * 18)()
    assert call(library, "stat", ctypes.addressof(path), ctypes.addressof(status)) == 0
    assert status[6] == 123


def test_pages_are_protected_aligned_and_given_back():
    module, out = Module("m"), Assembler()
    code = define(out, function(module, "code"), ("ret",))
    variable(module, "pointer", b"", size=8, readonly=True, relocations=[(0, code, 1)])
    variable(module, "zeros", b"", size=1 << 20, align=1 << 16)
    library = load([out.finish(module)], [])
    code, pointer, zeros = map(library.address, ("code", "pointer", "zeros"))
    assert list(map(protection, (code, pointer, zeros))) == ["r-x", "r--", "rw-"]
    assert ctypes.c_void_p.from_address(pointer).value == code + 1
    assert zeros % (1 << 16) == 0
    del library
    gc.collect()
    assert protection(code) != "r-x"


def test_code_that_may_have_left_a_handler_behind_stays():
    address = load([one_function("f", ("jmp_l", extern("signal")))], []).address("f")
    gc.collect()
    assert protection(address) == "r-x"


def test_start_and_stop_enclose_a_section():
    objects = []
    for name in "ab":
        module = Module(name)
        variable(module, name, bytes(8), section="entries")
        objects.append(Assembler().finish(module))
    code = ("mov64_rm", RAX, got("__stop_entries")), ("sub64_rm", RAX, got("__start_entries"))
    assert call(load([*objects, one_function("f", *code, ("ret",))], []), "f") == 16


def test_errors_name_the_culprit():
    with pytest.raises(CompileError, match=r"undefined reference to 'Py_Initialize' \(in one.c\)"):
        load([one_function("f", ("jmp_l", extern("Py_Initialize")))], [])
    with pytest.raises(CompileError, match=r"multiple definition of 'f', in a\.c and in b\.c"):
        load([constant("f", 1, source="a.c"), constant("f", 2, source="b.c")], [])
    with pytest.raises(CompileError, match="undefined reference to 'main'"):
        load([], []).run_main([])
    with pytest.raises(CompileError, match="cannot load the library 'saphir_absent'"):
        load([], ["saphir_absent"])
    module = Module("m")
    variable(module, "x", b"\1", thread_local=True)
    with pytest.raises(CompileError, match="thread-local variable 'x'"):
        load([Assembler().finish(module)], [])


def test_another_host_is_refused(monkeypatch):
    monkeypatch.setattr(sys, "platform", "freebsd14")
    with pytest.raises(CompileError, match="needs Linux on x86-64 or AArch64"):
        load([], [])
