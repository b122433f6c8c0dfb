import pytest

from tests import helpers

ECHO = r"""
#include <math.h>
#include <stdio.h>
int main(int count, char **words) {
    printf("%s %s %g\n", words[1], words[2], cbrt(count * 9.0));
    return 7;
}
"""
SUM = """\
sir 1
func @main() -> i32 {
entry:
  %sum = add i32 40, 2
  return %sum
}
"""
LOOP = "void f(int *a, int n) { for (int i = 0; i < n; i++) a[i] += 3; }"


def run(*arguments):
    finished = helpers.saphir("run", *arguments, text=True)
    return finished.returncode, finished.stdout, finished.stderr


@pytest.mark.parametrize("flags", [[], ["--interpret"], ["--interpret", "-O2"]])
def test_run_passes_arguments_and_status(folder, flags):
    (folder / "echo.c").write_text(ECHO)
    assert run("echo.c", *flags, "--", "--help", "b c") == (7, "--help b c 3\n", "")


@pytest.mark.parametrize("flags", [[], ["--interpret"]])
def test_run_takes_ir(folder, flags):
    (folder / "sum.sir").write_text(SUM)
    assert run("sum.sir", *flags) == (42, "", "")


def test_a_language_that_is_named_holds(folder, saphir):
    (folder / "sum.txt").write_text(SUM)
    assert run("-x", "sir", "sum.txt") == run("--interpret", "-x", "sir", "sum.txt") == (42, "", "")
    assert "return 42" in saphir("opt -x sir sum.txt --passes=simplify")[1]


def test_a_bad_setting_is_no_internal_error(folder, saphir, monkeypatch):
    (folder / "sum.sir").write_text(SUM)
    monkeypatch.setenv("SAPHIR_CACHE_MB", "lots")
    message = "saphir: error: SAPHIR_CACHE_MB must be a whole number, not 'lots'\n"
    assert saphir("cc -fopenmp sum.sir") == saphir("cache") == (1, "", message)


def test_the_interpreter_reports_undefined_behaviour(folder):
    (folder / "a.c").write_text("int main(int count, char **words) {\nreturn 1 / (count - 1); }")
    status, _, messages = run("--interpret", "a.c")
    assert status == 1
    assert messages.startswith("a.c:2:")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run sum.sir word", "the program's arguments go after --"),
        ("run sum.sir -c", "`saphir run` writes no file"),
        ("run --interpret sum.sir sum.sir", "--interpret takes one file"),
        ("opt sum.sir --passes=polish", "unknown pass 'polish'; the passes are "),
        ("opt sum.sir sum.sir", "takes one .sir or .c file"),
        ("opt sum.sir -o sum.sir", "is also an input"),
    ],
)
def test_refuses(saphir, folder, line, message):
    (folder / "sum.sir").write_text(SUM)
    status, _, messages = saphir(line)
    assert status == 1
    assert message in messages


def test_opt_runs_only_the_chosen_passes(saphir, folder):
    (folder / "sum.sir").write_text(SUM)
    assert "add i32 40, 2" in saphir("opt sum.sir --passes=dead-code")[1]
    assert "return 42" in saphir("opt sum.sir --passes=simplify,dead-code")[1]
    assert "return 42" in saphir("opt sum.sir -O1")[1]


def test_invalid_ir_is_the_users_error(saphir, folder):
    (folder / "bad.sir").write_text(SUM.replace("40", "%sum"))
    status, _, messages = saphir("opt bad.sir")
    assert status == 1
    assert messages.startswith("bad.sir:4:")


def test_remarks_are_printed_on_request(saphir, folder):
    (folder / "a.c").write_text(LOOP)
    command = "opt a.c -O2 -march=x86-64-v3"
    assert ": optimized: " in saphir(f"{command} -fopt-info-vec")[2]
    for flags in ("", "-fopt-info-vec-missed", "-fopt-info-vec -fno-tree-vectorize"):
        assert saphir(f"{command} {flags}")[2] == ""


def test_dumps_and_counters_are_printed_on_request(saphir, folder):
    (folder / "sum.sir").write_text(SUM)
    messages = saphir("opt sum.sir -O1 -fdump-ir=simplify,sink -fstats")[2]
    assert messages.startswith("; after simplify\nfunc @")
    assert "return 42" in messages
    assert "; after sink" not in messages
    assert "1 simplify: runs that changed a function" in messages


def test_dumps_can_go_to_files(saphir, folder):
    (folder / "sum.sir").write_text(SUM)
    command = "cc -c -O1 sum.sir -fdump-ir=all -fdump-folder="
    assert saphir(f"{command}.") == (0, "", "")
    assert "return 42" in (folder / "sum.sir.simplify.dump").read_text()
    assert "no folder" in saphir(f"{command}absent")[2]
