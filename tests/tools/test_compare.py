from dataclasses import replace

import pytest

from tests.helpers import needs, needs_x86_64
from tools import compare
from tools.compare import FAILED, PASSED, SKIPPED, Settings

pytestmark = needs("gcc")

# gcc plays a compiler with faults, which the programs ask for by testing this macro.
FAULTY = Settings(levels=("0",), compiler=("gcc", "-DFAULTY"))


def program(folder, usual="", faulty="", name="program.c"):
    path = folder / name
    body = f'puts("start");\n#ifdef FAULTY\n{faulty}\n#else\n{usual}\n#endif'
    path.write_text(f"#include <stdio.h>\n#include <stdlib.h>\nint main(void) {{\n{body}\n}}\n")
    return path


@pytest.mark.parametrize(
    ("usual", "faulty", "kind", "reason"),
    [
        ("return 3;", "return 3;", PASSED, ""),
        ("return 3;", "return 4;", FAILED, "exited with 4 (expected status 3)"),
        ('puts("a");', 'puts("b");', FAILED, r"line 2 of the output is b'b\n' (expected b'a\n')"),
        ('puts("a");', "", FAILED, "line 2 of the output is b''"),
        ("", "abort();", FAILED, "was killed"),
        ("", "#error no good", FAILED, "#error no good"),
        ("abort();", "", SKIPPED, "under gcc, the program was killed"),
        ("#error no good", "", SKIPPED, "under gcc, the compiler exited with 1"),
    ],
)
def test_verdicts(tmp_path, usual, faulty, kind, reason):
    verdict = compare.check(program(tmp_path, usual, faulty), FAULTY)
    assert verdict.kind == kind
    assert reason in str(verdict)


def test_an_endless_program_is_stopped(tmp_path):
    verdict = compare.check(program(tmp_path, "", "for (;;);"), replace(FAULTY, timeout=0.1))
    assert verdict.reasons == ("at -O0, the program timed out (expected status 0)",)


@pytest.mark.parametrize("name", ["program.expected", "program.c.expected"])
def test_an_expected_file_gives_the_output(tmp_path, name):
    (tmp_path / name).write_text("start\nmore\n")
    assert compare.check(program(tmp_path), FAULTY).kind == FAILED
    assert compare.check(program(tmp_path, "#error", 'puts("more");'), FAULTY).kind == PASSED


@needs_x86_64
@pytest.mark.parametrize("mode", [[], ["--interpret"]])
def test_the_command_runs_saphir(tmp_path, capsys, mode):
    program(tmp_path, "return 3;", name="good.c")
    assert compare.main([str(tmp_path), "--levels=2", *mode]) == 0
    assert capsys.readouterr().out == "1 passed, 0 failed, 0 skipped\n"
    bad = program(tmp_path, "", 'puts("more");', name="[bad].c")
    assert compare.main([str(bad), "--levels=0", "--reference=gcc -DFAULTY", *mode]) == 1
    assert capsys.readouterr().out.startswith("failed [bad].c: at -O0, line 2 of the output")


@pytest.mark.parametrize("arguments", [[], ["--levels=9"], ["--jobs=0"], ["--reference=no-cc"]])
def test_bad_arguments_are_refused(tmp_path, capsys, arguments):
    if arguments:
        program(tmp_path)
    with pytest.raises(SystemExit, match="2"):
        compare.main([str(tmp_path), *arguments])
    assert "error:" in capsys.readouterr().err
