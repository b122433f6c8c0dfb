import json
import re
import subprocess
from dataclasses import replace

import pytest

from benchmarks import against, catalog, instructions, packages
from benchmarks.__main__ import main
from benchmarks.catalog import Compiler, Program
from benchmarks.measure import Failure, Result, count_steps, measure, use
from benchmarks.report import Report, mean_ratios, real_programs
from benchmarks.stress import growth, shapes
from tests.helpers import needs, needs_x86_64

SOURCE = """#include <stdio.h>
int main(int count, char **words) { printf("%s %d\\n", words[count - 1], ANSWER); return STATUS; }
"""


def gcc(answer, status=0):
    return Compiler("gcc", ("gcc",), (f"-DANSWER={answer}", f"-DSTATUS={status}"))


@needs("gcc")
def test_only_right_answers_are_timed(tmp_path):
    (tmp_path / "p.c").write_text(SOURCE)
    program = Program("p", (tmp_path / "p.c",), {"load": ("word",)})
    compilers = [gcc(1), gcc("2-1"), gcc(2), gcc(1, status=3), gcc("?")]
    steps = []
    first, same, wrong, failing, broken = measure(program, compilers, 2, steps.append).values()

    assert len(steps) == count_steps(program, compilers, 2)
    assert steps[5:10] == steps[10:] == [f"running load from {c.label}" for c in compilers]
    assert first.failures == same.failures == []
    assert len(same.run_seconds["load"]) == 2
    assert same.compile_megabytes > 1
    assert wrong.failures == [r"load printed b'word 2\n', not b'word 1\n'"]
    assert failing.failures == ["load exited with 3"]
    assert broken.failures[0].startswith("compiling p.c exited with 1")
    assert wrong.run_seconds == failing.run_seconds == broken.run_seconds == {}


def test_a_failure_is_not_averaged_away():
    unit, quick, partial = gcc(1), gcc(2), gcc(3)
    seconds = {
        "a": {unit: 8.0, quick: 1.0, partial: 1.0},
        "b": {unit: 2.0, quick: 1.0, partial: None},
    }
    assert mean_ratios(seconds, unit, inverse=True) == {
        unit: 1,
        quick: pytest.approx(4),
        partial: None,
    }
    assert mean_ratios(seconds, unit)[quick] == pytest.approx(0.25)


@needs("gcc")
def test_the_command_writes_tables_and_json(tmp_path, capsys):
    path = tmp_path / "figures.json"
    assert main(["sort", "--runs=1", "--without=saphir", "--without=clang", f"--json={path}"]) == 0
    assert "scalar: speed of code" in capsys.readouterr().out
    scalar = json.loads(path.read_text())["groups"]["scalar"]
    assert list(scalar["programs"]) == ["sort"]
    assert scalar["means"]["speed"] == {"gcc -O2": 1}


def test_an_unknown_name_lists_the_known_ones(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["srot"])
    assert "sudoku" in capsys.readouterr().err


@needs("gcc")
def test_the_programs_are_clean_standard_c():
    sources = sorted(catalog.PROGRAMS.glob("*/*.c"))
    # These include the headers of packages that have to be downloaded.
    sources = [path for path in sources if path.parent.name != catalog.PACKAGES.name]
    flags = ["-std=c17", "-pedantic", "-Wall", "-Wextra", "-fsyntax-only"]
    checked = subprocess.run(["gcc", *flags, *sources], capture_output=True, text=True)
    assert (checked.returncode, checked.stderr) == (0, "")


def test_a_damaged_download_is_not_unpacked(tmp_path):
    (tmp_path / "lupa-2.8.tar.gz").write_bytes(b"something else")
    with pytest.raises(packages.DownloadError, match="wrong SHA-256"):
        packages.LUA.folder(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["lupa-2.8.tar.gz"]


def test_a_command_is_stopped_at_its_cap_and_fails_before_it():
    assert use(["sh", "-c", "while :; do :; done"], 60, cpu_cap=1).was_stopped
    with pytest.raises(Failure, match="exited with 3"):
        use(["sh", "-c", "exit 3"], 60, cpu_cap=1)


@needs("ld")
@needs_x86_64
def test_growth_is_shown_only_for_right_checksums(monkeypatch, tmp_path, capsys):
    def tiny(dice, scale):
        yield f"u32 run(u32 x) {{ return {scale}; }}"

    monkeypatch.setitem(growth._SHAPES, "expr", tiny)
    monkeypatch.setitem(shapes.CHECKSUMS, tiny, ("a5cb03da", "cb372a23"))
    path = tmp_path / "figures.json"
    arguments = ["expr", "--runs=1", "--without=gcc", "--without=clang", f"--json={path}"]
    assert main(arguments) == 0
    assert "a5cb03da cb372a23" in capsys.readouterr().out
    assert json.loads(path.read_text())["groups"]["shapes"]["expr"]["saphir -O2"]["10"]["seconds"]

    monkeypatch.setitem(shapes.CHECKSUMS, tiny, ("a5cb03da", "00000000"))
    assert main(arguments) == 1
    assert "expr at scale 10 printed 'cb372a23', not '00000000'" in capsys.readouterr().err


@needs("gcc")
@needs("valgrind")
def test_instruction_counts_follow_the_work_and_are_kept(tmp_path, monkeypatch):
    source, program, cache = tmp_path / "spin.c", tmp_path / "spin", tmp_path / "cache"
    source.write_text(
        "int main(int n, char **w) { for (volatile int i = 0; i < n * 100000; i++); }\n"
    )
    subprocess.run(["gcc", "-O2", source, "-o", program], check=True)
    once = instructions.count(program, [], cache)
    twice = instructions.count(program, ["word"], cache)
    assert 300_000 < twice.instructions - once.instructions < 800_000

    monkeypatch.setenv("PATH", "")
    assert instructions.count(program, [], cache) == once


@needs("gcc")
def test_a_twin_is_not_run_and_must_make_the_same_objects(tmp_path):
    (tmp_path / "p.c").write_text(SOURCE)
    program = Program("p", (tmp_path / "p.c",), {"load": ("word",)}, builds=2)
    unit = gcc(1)
    compilers = [unit, *[replace(gcc(n), only_compiles=True, twin=unit) for n in ("2-1", 2)]]
    steps = []
    first, same, other = measure(program, compilers, 1, steps.append).values()

    assert len(steps) == count_steps(program, compilers, 1) == 7
    assert 0.02 < first.code_kilobytes < 0.2
    assert (same.failures, same.run_seconds, same.compile_seconds > 0) == ([], {}, True)
    assert other.failures == [f"compiling p.c gave other bytes than {unit.label}"]
    assert other.compile_seconds is None


def test_lua_counts_as_one_of_the_real_programs():
    unit, ours = gcc(1), gcc(2)

    def report(group, name, seconds):
        made = Report(group, [unit, ours])
        results = {unit: Result(1.0, 1.0, 1.0, {key: [1.0] for key in seconds})}
        results[ours] = Result(3.0, 1.0, 1.0, {key: [time] for key, time in seconds.items()})
        made.add(Program(name, (), dict.fromkeys(seconds, ())), results)
        return made

    lua = report(catalog.LUA, "lua", {"calls": 2.0, "tables": 8.0})
    assert real_programs([lua]) is None
    whole = real_programs([lua, report(catalog.PACKAGES, "lz4", {"lz4": 1.0})])
    means = whole.to_json()["means"]
    assert means["speed"][ours.label] == pytest.approx(0.5)
    assert means["compile_time"][ours.label] == pytest.approx(3)
    assert len(whole.tables()) == 4


@needs("gcc")
@needs("git")
@needs("valgrind")
def test_slower_code_than_a_commit_made_is_an_error(tmp_path, capsys):
    """The compiler in this repository is a stand-in that runs gcc."""
    compiler = tmp_path / "src/saphir/__main__.py"
    compiler.parent.mkdir(parents=True)
    (compiler.parent / "__init__.py").touch()
    compiler.write_text("import os, sys; os.execvp('gcc', ['gcc', *sys.argv[2:], '-O2'])")
    git = ["git", "-C", tmp_path, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "src"], ["commit", "-m", "First"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    compiler.write_text(compiler.read_text().replace("-O2", "-O0"))

    assert against.main(["HEAD", "constants"], tmp_path) == 1
    printed = capsys.readouterr()
    assert re.search(r"\| constants \| [\d,]+ \| [\d,]+ \| \+\d\d", printed.out)
    assert printed.err == "error: grown by over 2%: constants\n"
    assert against.main(["no-such-commit", "constants"], tmp_path) == 1
    assert "no-such-commit" in capsys.readouterr().err
