"""How errors and warnings reach the user."""

import os
import pty
import subprocess
import sys

import pytest

import saphir as api

THREE = "int a = x;\nint *p = 1;\nint b = y;\nint c = z;\n"


def test_messages_keep_their_order_and_nothing_is_written(folder, saphir):
    (folder / "a.c").write_text(THREE)
    status, _, messages = saphir("cc -c a.c")
    headings = [line.split(": ")[1] for line in messages.splitlines() if line.startswith("a.c")]
    assert (status, headings) == (1, ["error", "warning", "error", "error"])
    assert os.listdir() == ["a.c"]


@pytest.mark.parametrize(
    ("flag", "count"), [("", 20), ("-fmax-errors=2", 2), ("-ferror-limit=0", 30)]
)
def test_error_limit(folder, saphir, flag, count):
    (folder / "a.c").write_text("".join(f"int a{n} = *{n};\n" for n in range(30)))
    messages = saphir(f"cc -c a.c {flag}")[2]
    assert messages.count("invalid operand") == count
    assert ("too many errors" in messages) == (count < 30)


@pytest.mark.parametrize("mode", ["-c", "-E", "-M", "-E -dM", "-fsyntax-only"])
def test_werror_fails_and_writes_nothing(folder, saphir, mode):
    (folder / "a.c").write_text("#warning mind\nint a;\n")
    status, _, messages = saphir(f"cc {mode} -Werror a.c -o out")
    assert (status, os.listdir()) == (1, ["a.c"])
    assert "error: #warning mind [-Werror=cpp]" in messages
    assert saphir(f"cc {mode} -Werror -w a.c -o out") == (0, "", "")


@pytest.mark.parametrize(
    ("flags", "status", "is_named"),
    [
        ("-Werror -Wshadow -Wformat=2 -Wstrict-aliasing=3 -Werror=vla -W", 0, False),
        ("-Werror -Wno-shiny", 0, False),
        ("-Wshiny", 0, True),
        ("-Wshiny -Werror", 1, True),
    ],
)
def test_probes_for_flags(folder, saphir, flags, status, is_named):
    (folder / "a.c").write_text("int a;\n")
    result, _, messages = saphir(f"cc -fsyntax-only a.c {flags}")
    assert result == status
    assert ("unrecognized command-line option '-Wshiny'" in messages) == is_named


def test_colour_by_flag_leaves_the_source_line_alone(folder, saphir):
    line = 'int a = x; // "a.c: error: no"'
    (folder / "a.c").write_text(line)
    lines = saphir("cc -c a.c -fdiagnostics-color=always")[2].splitlines()
    assert "\x1b[1;31merror:\x1b[0m" in lines[0]
    assert lines[1] == line
    assert "\x1b" not in saphir("cc -c a.c")[2]


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_colour_on_a_terminal(folder, no_colour):
    (folder / "a.c").write_text("#error x\n")
    reader, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": no_colour, "GCC_COLORS": "on"}
    subprocess.run(
        [sys.executable, "-m", "saphir", "cc", "-E", "a.c"], stderr=terminal, env=environment
    )
    shown = os.read(reader, 4096)
    os.close(reader)
    os.close(terminal)
    assert (b"\x1b[1;31m" in shown) == (not no_colour)


def test_python_gets_every_error():
    with pytest.raises(api.CompileError) as caught:
        api.compile_c(THREE)
    found = [(each.severity, each.line) for each in caught.value.diagnostics]
    assert found == [("error", 1), ("error", 3), ("error", 4), ("warning", 2)]
