import os
import signal
import subprocess
import sys

import pytest

from saphir import __version__
from saphir.driver import stages
from tests.helpers import needs, saphir

MAIN = "int twice(int); int main(void) { return twice(21); }"
TWICE = "int twice(int n) { return 2 * n; }"


@pytest.fixture
def program(folder):
    (folder / "main.c").write_text(MAIN)
    (folder / "twice.c").write_text(TWICE)


def status_of(path):
    return subprocess.run([path], check=False).returncode


def start(*arguments, **pipes):
    command = [sys.executable, "-m", "saphir", "cc", *arguments]
    return subprocess.Popen(command, stderr=subprocess.PIPE, **pipes)


def test_version_and_help(saphir):
    assert saphir("cc --version")[1].startswith(f"saphir-cc {__version__}\n")
    status, text, errors = saphir("--version")
    version, build = text.splitlines()
    assert (status, version, errors) == (0, f"saphir {__version__}", "")
    assert build in ("Build: pure Python", "Build: compiled with mypyc")
    assert saphir("cc --version")[1].endswith(f"\n{build}\n")
    for command in ("", "cc", "run", "opt"):
        assert saphir(f"{command} --help")[1].startswith("usage: saphir")


def test_preprocesses_to_standard_output(saphir, folder):
    (folder / "a.c").write_text("int a = N;\n")
    assert saphir("cc -E -DN=1 a.c") == (0, '# 1 "a.c"\nint a = 1;\n', "")
    assert saphir("cc -E -P a.c -o /dev/stdout")[1] == "int a = N;\n"
    assert saphir("cc -E -P a.c a.c")[1] == "int a = N;\n" * 2


def test_messages_come_in_input_order(saphir, folder):
    for number in range(6):
        (folder / f"{number}.c").write_text(f"#warning {number}\n" + "x\n" * 500 * number)
    status, _, messages = saphir("cc -E 0.c 1.c 2.c 3.c 4.c 5.c")
    assert status == 0
    assert messages.splitlines()[::3] == [
        f"{n}.c:1:2: warning: #warning {n} [-Wcpp]" for n in range(6)
    ]


def test_warnings_can_be_silenced(saphir, folder):
    (folder / "a.c").write_text("#warning a")
    assert saphir("cc -E -g a.c a.c")[2].count("warning: #warning") == 2
    assert saphir("cc -E -g -w a.c")[2] == ""


def test_an_error_keeps_the_old_output_and_makes_no_new_one(saphir, folder):
    (folder / "bad.c").write_text("int a;\n#error no\n")
    (folder / "old.o").write_text("old")
    for flags in ("-c", "-S", "", "-E -o bad.i", "-c -o old.o"):
        assert saphir(f"cc bad.c {flags}") == (
            1,
            "",
            "bad.c:2:2: error: #error no\n#error no\n ^\n",
        )
    assert sorted(os.listdir()) == ["bad.c", "old.o"]
    assert (folder / "old.o").read_text() == "old"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("frobnicate", "unknown command 'frobnicate'"),
        ("cc", "no input files"),
        ("cc absent.c", "cannot read absent.c: No such file or directory"),
        ("cc -E -x c .", "cannot read .: Is a directory"),
        ("cc main.c other.cpp", "cannot compile other.cpp"),
        ("cc -E main.c -o ./main.c", "the output ./main.c is also an input"),
        ("cc -o main.c twice.c", "will not overwrite the source file main.c"),
        ("cc -c main.c ./main.c", "two inputs would both be compiled to main.o"),
        ("cc -c main.c twice.c -o a.o", "-o names one output"),
        ("cc -E main.c -o no/a.i", "cannot write no/a.i: No such file or directory"),
        ("cc -march=z80 main.c", "unknown processor 'z80'"),
    ],
)
def test_refuses(saphir, folder, program, line, message):
    (folder / "other.cpp").touch()
    status, _, messages = saphir(line)
    assert status == 1
    assert messages.startswith(f"saphir: error: {message}")
    assert (folder / "main.c").read_text() == MAIN


def test_an_internal_error_is_one_line(saphir, program, monkeypatch):
    monkeypatch.setattr(stages, "compile_file", lambda *_: {}["key"])
    status, _, messages = saphir("cc -c main.c")
    assert status == 1
    assert messages.startswith("saphir: internal error: KeyError: 'key' in main.c; please report")
    assert messages.count("\n") == 1
    monkeypatch.setenv("SAPHIR_TRACEBACK", "1")
    assert saphir("cc -c main.c")[2].startswith("Traceback")


def test_a_closed_pipe_ends_quietly(program):
    reader, writer = os.pipe()
    os.close(reader)
    with start("-E", "main.c", stdout=writer) as process:
        os.close(writer)
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_ctrl_c_ends_quietly(folder, program):
    os.mkfifo("slow.c")
    # Opening the pipe waits until the compiler has started to read it.
    with start("-E", "slow.c", "main.c") as process, open("slow.c", "w"):
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 130)


def test_writes_ir_that_compiles_again(saphir, folder, program):
    status, text, _ = saphir("cc --emit=ir twice.c")
    assert (status, text.split("\n")[0]) == (0, "sir 1")
    (folder / "twice.sir").write_text(text)
    assert saphir("cc --emit=ir twice.sir")[1] == text


def test_time_report_names_the_phases(saphir, program):
    phases = [line.split()[0] for line in saphir("cc -E -ftime-report main.c")[2].splitlines()]
    assert {"preprocess", "total"} <= set(phases)


@needs("ld")
@pytest.mark.parametrize("flags", ["", "-O2 -no-pie", "-static", "-pthread -rdynamic -lm"])
def test_compiles_and_links(saphir, program, flags):
    assert saphir(f"cc main.c twice.c {flags}") == (0, "", "")
    assert status_of("./a.out") == 42


@needs("ld")
@pytest.mark.parametrize(
    ("flags", "made"), [("-c", "twice.o"), ("-S", "twice.s"), ("-E -o twice.i", "twice.i")]
)
def test_links_what_it_wrote(saphir, program, flags, made):
    assert saphir(f"cc twice.c {flags}")[0] == 0
    assert saphir(f"cc main.c {made} -o program") == (0, "", "")
    assert status_of("./program") == 42


@needs("ld")
def test_links_archives_and_shared_libraries(saphir, folder, program):
    saphir("cc -c twice.c")
    subprocess.run(["ar", "rc", "libarchive.a", "twice.o"], check=True)
    assert saphir("cc -shared -fPIC twice.c -o libshared.so") == (0, "", "")
    for library in ("archive", "shared"):
        assert saphir(f"cc main.c -L. -l{library} -Wl,-rpath,{folder} -o {library}")[0] == 0
        assert status_of(f"./{library}") == 42


@needs("ld")
def test_a_link_error_names_the_source(saphir, program):
    status, _, messages = saphir("cc main.c")
    assert status == 1
    assert "main.c" in messages
    assert "undefined reference to `twice'" in messages
    assert "saphir-" not in messages
    assert not os.path.exists("a.out")


@pytest.mark.parametrize(
    ("name", "line"),
    [("readonly", 1), ("dead-symbols", 3), ("build-ssa", 5), ("small-copies", 6), ("dead-code", 7)],
)
def test_a_remark_names_its_line(name, line):
    source = b"""static int table[2] = {1, 2};
        int look(int) __attribute__((pure));
        static int twice(int x) { return 2 * x; }
        int f(char *p, char *q, int i) {
            int sum = twice(table[i]);
            __builtin_memcpy(p, q, 4);
            if (i) sum++; else look(i);
            return sum;
        }"""
    finished = saphir("cc", "-O2", "--emit=ir", f"-fopt-info-{name}", "-", input=source)
    places = [remark.split(":")[1] for remark in finished.stderr.decode().splitlines()]
    assert str(line) in places
