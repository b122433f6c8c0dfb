import gc
import os
import stat
import subprocess
import sys

import pytest

from saphir.driver import binutils
from saphir.driver.limits import compiling
from saphir.driver.output import check_outputs, write_output
from saphir.driver.slots import Slots
from saphir.driver.toolchain import Toolchain
from saphir.driver.workers import run_in_parallel
from saphir.support.diagnostics import CompileError, Diagnostics
from saphir.support.options import Options
from tests.helpers import needs


def test_compiling_restores_pythons_settings():
    before = gc.isenabled(), sys.getrecursionlimit()
    with pytest.raises(KeyError), compiling:
        with compiling:
            pass
        assert not gc.isenabled()
        assert sys.getrecursionlimit() >= 100_000
        raise KeyError
    assert (gc.isenabled(), sys.getrecursionlimit()) == before


def test_workers_return_results_in_order():
    sizes = [3, 300_000, 0, 70_000, 1]
    results = run_in_parallel(lambda job: (bytes(sizes[job]), str(job)), sizes, Slots(2))
    assert list(results) == [(bytes(size), str(job)) for job, size in enumerate(sizes)]


def test_a_dead_worker_loses_only_its_job():
    results = run_in_parallel(
        lambda job: os._exit(1) if job % 2 else (b"", "ok"), [0] * 6, Slots(2)
    )
    assert list(results) == [(b"", "ok"), None] * 3


def test_output_replaces_a_file_through_its_link(tmp_path):
    (tmp_path / "real").write_text("old")
    (tmp_path / "link").symlink_to("real")
    write_output(str(tmp_path / "link"), b"new", is_executable=True)
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"
    assert os.access(tmp_path / "real", os.X_OK)
    assert sorted(os.listdir(tmp_path)) == ["link", "real"]


def test_output_writes_into_a_special_file(tmp_path):
    path = str(tmp_path / "pipe")
    os.mkfifo(path)
    reader = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    write_output(path, b"data")
    assert os.read(reader, 9) == b"data"
    os.close(reader)
    assert stat.S_ISFIFO(os.stat(path).st_mode)


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    (tmp_path / "out").write_text("old")
    monkeypatch.setattr(os, "replace", fail)
    with pytest.raises(CompileError, match="No space left"):
        write_output(str(tmp_path / "out"), b"new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


def test_an_input_is_known_by_any_name(tmp_path):
    (tmp_path / "a.c").touch()
    (tmp_path / "b").hardlink_to(tmp_path / "a.c")
    with pytest.raises(CompileError, match="is also an input"):
        check_outputs([str(tmp_path / "b")], [str(tmp_path / "a.c")])


@pytest.mark.parametrize("missing", ["libc6-dev", "gcc", "binutils"])
def test_linking_names_the_missing_package(tmp_path, monkeypatch, missing):
    (tmp_path / "12").mkdir()
    for package, name in (("libc6-dev", "crti.o"), ("gcc", "12/crtbeginS.o")):
        if package != missing:
            (tmp_path / name).touch()
    tools = Toolchain(Options())
    tools.libc_folders, tools.libgcc_folders = [str(tmp_path)], [f"{tmp_path}/*"]
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(CompileError, match=f"install the Debian package {missing}"):
        binutils.link("pie", [], {}, Diagnostics(), tools)


@needs("ld")
@pytest.mark.parametrize("kind", ["pie", "no-pie", "static"])
def test_links_each_kind_of_program(tmp_path, kind):
    source = tmp_path / "main.s"
    source.write_text('.globl main\nmain: mov $5, %eax\nret\n.section .note.GNU-stack,""\n')
    diagnostics, tools = Diagnostics(), Toolchain(Options())
    objects = {0: binutils.assemble(str(source), diagnostics, tools)}
    program = binutils.link(kind, ["main.s"], objects, diagnostics, tools)
    write_output(str(tmp_path / "main"), program, is_executable=True)
    assert subprocess.run([tmp_path / "main"], check=False).returncode == 5
    assert diagnostics.warnings == []
    is_position_independent = program[16] == 3
    assert is_position_independent == (kind == "pie")
    assert (b"libc.so.6\0" in program[:4096]) == (kind != "static")


def test_the_compile_path_imports_nothing_slow(tmp_path):
    (tmp_path / "a.c").write_text("#include <stddef.h>\nint f(int a) { return a / 3; }")
    script = (
        "import sys; before = set(sys.modules); from saphir.cli.cc import main\n"
        "assert main(['-O2', '-c', 'a.c']) == 0; print(*set(sys.modules) - before)"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    packages = {name.partition(".")[0] for name in output.split()}
    assert packages - sys.stdlib_module_names - {"saphir__mypyc"} == {"saphir"}
    assert not packages & {"typing", "dataclasses", "argparse", "subprocess", "ctypes"}
