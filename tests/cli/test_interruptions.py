"""Signals, full disks, internal errors, and sharing the machine."""

import os
import pty
import re
import resource
import signal
import subprocess
import sys
import time

import pytest

from saphir.cli import progress
from saphir.driver.slots import Slots
from saphir.driver.workers import run_in_parallel
from saphir.opt import pipeline

COMMAND = [sys.executable, "-m", "saphir", "cc"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_a_signal(folder, number):
    for name in ("a.c", "b.c"):
        os.mkfifo(name)
    with (
        subprocess.Popen([*COMMAND, "-c", "-fjobs=2", "a.c", "b.c"], stderr=subprocess.PIPE) as cc,
        open("a.c", "w"),  # Each waits until a worker has started to read it.
        open("b.c", "w"),
    ):
        cc.send_signal(number)
        assert cc.stderr.read() == b""  # It ends only when the workers have closed it too.
        assert cc.wait() == (-number if number == signal.SIGKILL else 128 + number)
    assert sorted(os.listdir()) == ["a.c", "b.c"]


@pytest.mark.parametrize("flags", ["-c", "-S", ""])
def test_a_full_disk_leaves_nothing_behind(folder, flags):
    (folder / "a.c").write_text("char a[50000] = {[49999] = 1}; int main(void) {}")
    (folder / "out").write_text("old")
    finished = subprocess.run(
        [*COMMAND, *flags.split(), "a.c", "-o", "out"],
        capture_output=True,
        env={**os.environ, "TMPDIR": str(folder), "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert finished.returncode == 1
    assert re.fullmatch(rb"saphir: error: cannot write .*: File too large\n", finished.stderr)
    assert sorted(os.listdir()) == ["a.c", "out"]
    assert (folder / "out").read_text() == "old"


def test_an_internal_error_names_its_place_and_saves_the_source(saphir, folder, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    monkeypatch.setitem(pipeline._loaded, "sink", lambda function, _: {"f": 0}[function.name])
    (folder / "a.h").write_text("void g(void) {}")
    (folder / "a.c").write_text('void f(void) {}\n#include "a.h"')
    status, _, messages = saphir("cc -O2 -c a.c")
    assert status == 1
    assert "internal error: KeyError: 'g' in a.c, during 'sink' on 'g';" in messages
    (saved,) = folder.glob("saphir-crash-*.i")
    assert f"note: {saved} reproduces it" in messages
    assert "'-O2'" in saved.read_text().splitlines()[-1]
    (folder / "a.h").unlink()
    assert "during 'sink' on 'g'" in saphir(f"cc -O2 -c {saved.name}")[2]


@pytest.mark.parametrize("tokens", [b"", b"ab"])
@pytest.mark.parametrize("style", ["fifo", "descriptors"])
def test_workers_take_slots_from_make_and_return_them(folder, monkeypatch, tokens, style):
    os.mkfifo("jobs")
    pipe = os.open("jobs", os.O_RDWR | os.O_NONBLOCK)
    os.write(pipe, tokens)
    where = f"fifo:{folder}/jobs" if style == "fifo" else f"{pipe},{pipe}"
    monkeypatch.setenv("MAKEFLAGS", f" -j3 --jobserver-auth={where}")
    slots = Slots()
    workers = set(run_in_parallel(lambda job: os.getpid(), [0] * 8, slots))
    slots.close()
    assert len(workers) == 1 + len(tokens)
    os.write(pipe, b".")
    assert sorted(os.read(pipe, 9)) == sorted(tokens + b".")
    os.close(pipe)


def test_a_file_is_not_taken_for_makes_pipe(folder, monkeypatch):
    (folder / "data").write_text("precious")
    with open("data", "r+") as file:
        monkeypatch.setenv("MAKEFLAGS", f"--jobserver-auth={file.fileno()},{file.fileno()}")
        slots = Slots()
        assert slots.take() in (b"", b"+")
        slots.close()


def test_a_terminal_shows_progress(saphir, folder, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "_FIRST_DELAY", 0)
    monkeypatch.setattr(progress, "_INTERVAL", 0.02)
    monkeypatch.setitem(pipeline._loaded, "sink", lambda *_: time.sleep(0.1))
    (folder / "a.c").write_text("void slow(void) {}")
    assert saphir("cc -O1 -c a.c") == (0, "", "")
    screen, terminal = pty.openpty()
    saved = os.dup(2)
    try:
        os.dup2(terminal, 2)
        saphir("cc -O1 -c a.c")
    finally:
        os.dup2(saved, 2)
    os.write(terminal, b"$")
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(screen, 4096)
    for descriptor in (screen, terminal, saved):
        os.close(descriptor)
    assert b"s] a.c: sink: slow\r" in shown
    assert shown.endswith(b"\r\x1b[K$")
