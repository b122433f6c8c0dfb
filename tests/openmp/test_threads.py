"""Parallel loops on the host: the programs, the environment, shared libraries and Python."""

import ctypes
import os
import random

import pytest

import saphir
from saphir.cli.main import main
from tests import helpers
from tests.helpers import needs
from tests.openmp.support import PROGRAMS, build, run

pytestmark = needs("ld")

SETTINGS = """
#include "check.h"
int main(void) {
    int owner[6], size = 0;
#pragma omp parallel for schedule(runtime) reduction(max : size)
    for (int i = 0; i < 6; i++) owner[i] = omp_get_thread_num(), size = omp_get_num_threads();
    printf("%d:", size);
    for (int i = 0; i < 6; i++) printf("%d", owner[i]);
}
"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("name", ["loops", "sharing", "atomics", "pool"])
def test_program(name, level, tmp_path):
    program = build(PROGRAMS / f"{name}.c", tmp_path / "program", level)
    for threads in ("1", "3"):
        result = run(program, OMP_NUM_THREADS=threads)
        assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    return build(SETTINGS, tmp_path_factory.mktemp("settings") / "program", "-static")


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"OMP_NUM_THREADS": "3"}, "3:001122"),
        ({"OMP_NUM_THREADS": " 2, 5 ", "OMP_SCHEDULE": "STATIC, 2"}, "2:001100"),
        ({"OMP_NUM_THREADS": "5", "OMP_THREAD_LIMIT": "2"}, "2:000111"),
        ({"OMP_NUM_THREADS": "4", "OMP_MAX_ACTIVE_LEVELS": "0"}, "1:000000"),
        ({"OMP_NUM_THREADS": "6", "OMP_WAIT_POLICY": "passive", "OMP_STACKSIZE": "1M"}, "6:012345"),
    ],
)
def test_environment(settings, variables, expected):
    result = run(settings, **variables)
    assert (result.stdout, result.stderr) == (expected, "")


def test_a_bad_setting_is_reported_and_ignored(settings):
    result = run(settings, OMP_NUM_THREADS="two")
    assert "ignoring OMP_NUM_THREADS=two" in result.stderr
    assert result.stdout.startswith(f"{len(os.sched_getaffinity(0))}:")


@needs("taskset")
def test_the_team_follows_the_affinity(settings):
    assert run("taskset", "-c", str(min(os.sched_getaffinity(0))), settings).stdout == "1:000000"


def test_a_program_and_its_library_share_one_pool(tmp_path):
    library = """
    #include <omp.h>
    int level(void) {
        int deepest = 0;
    #pragma omp parallel for reduction(max : deepest)
        for (int i = 0; i < 4; i++) deepest = 10 * omp_get_level() + omp_get_num_threads();
        return deepest;
    }
    """
    program = """
    #include "check.h"
    int level(void);
    int main(void) {
        omp_set_num_threads(3);
        CHECK(level() == 13);
    #pragma omp parallel for
        for (int i = 0; i < 3; i++) CHECK(level() == 21);
    }
    """
    shared = build(library, tmp_path / "library.so", "-shared", "-fPIC")
    assert run(build(program, tmp_path / "program", shared)).returncode == 0
    assert ctypes.CDLL(shared).level() == 10 + len(os.sched_getaffinity(0))


def test_libraries_in_python_share_one_pool():
    source = """
    #include <omp.h>
    void set(int count) { omp_set_num_threads(count); }
    int team(void) {
        int size = 0;
    #pragma omp parallel for lastprivate(size)
        for (int i = 0; i < 9; i++) size = omp_get_num_threads();
        return size;
    }
    """
    first, second = [saphir.compile_c(source, openmp=True, optimize=level) for level in (0, 2)]
    first.set(3)
    assert second.team() == 3
    assert saphir.compile_c(source).team() == 1
    first.set(len(os.sched_getaffinity(0)))


def test_loops_are_vectorized_within_each_thread(tmp_path, capfd):
    source = """
    float dot(int n, float *a, float *b) {
        float sum = 0;
    #pragma omp parallel for reduction(+ : sum)
        for (int i = 0; i < n; i++) sum += a[i] * b[i];
        return sum;
    }
    void scale(int rows, long n, float *a, float *b) {
    #pragma omp parallel for collapse(2)
        for (int i = 0; i < rows; i++)
            for (long j = 0; j < n; j++) a[i * n + j] = 2 * b[i * n + j];
    }
    void look_up(long n, float *a, float *table, int *where) {
    #pragma omp simd
        for (long i = 0; i < n; i++) a[i] = 1 / (1 + 2 / (3 + 4 / (5 + 6 / table[where[i]])));
    }
    """
    build(source, tmp_path / "loops.o", "-c", "-O2", "-march=x86-64-v3", "-fopt-info-vec")
    lines = [line for line in capfd.readouterr().err.splitlines() if "loop vectorized" in line]
    assert sorted(int(line.split(":")[1]) for line in lines) == [5, 11, 15]


def test_without_the_flag_directives_are_ignored(tmp_path):
    source = tmp_path / "plain.c"
    source.write_text("#ifndef _OPENMP\nint main(void) {\n#pragma omp task\nreturn 0; }\n#endif\n")
    assert main(["cc", str(source), "-o", str(tmp_path / "plain")]) == 0


def test_the_math_header_works_with_fast_math(tmp_path):
    source = "#include <math.h>\nint main(int n, char **words) { return exp(n) > 3; }"
    assert run(build(source, tmp_path / "program", "-ffast-math")).returncode == 0


@needs("gcc")
def test_loops_from_gcc_need_a_library_of_their_own(tmp_path):
    theirs = tmp_path / "theirs.c"
    theirs.write_text("""int count(void) {
        int n = 0;
    #pragma omp parallel for reduction(+ : n) num_threads(2)
        for (int i = 0; i < 9; i++) n++;
        return n;
    }""")
    results = []
    for flag, name in (("-shared", "theirs.so"), ("-c", "theirs.o")):
        assert run("gcc", "-fopenmp", "-fPIC", flag, theirs, "-o", tmp_path / name).returncode == 0
        source = "int count(void);\nint main(void) { return count(); }"
        results.append(run(build(source, tmp_path / "program", tmp_path / name, "-lgomp")))
    assert [result.returncode for result in results] == [9, 1]
    assert "must be in a shared library of its own" in results[1].stderr


def test_saphir_run_has_the_pool_and_the_interpreter_has_not(tmp_path):
    source = tmp_path / "settings.c"
    source.write_text(SETTINGS.replace("schedule(runtime)", "num_threads(2)"))
    flags = ["-fopenmp", f"-I{PROGRAMS}", source]
    assert helpers.saphir("run", *flags).stdout == b"2:000111"
    assert b"cannot run parallel loops" in helpers.saphir("run", "--interpret", *flags).stderr


def random_header(dice, name):
    type = dice.choice(["int", "unsigned", "long", "unsigned long", "short", "unsigned char"])
    low, high, step = dice.randint(9, 12), dice.randint(9, 30), dice.choice(["1", "3", "step"])
    equal = dice.choice(["", "="])
    if dice.random() < 0.5:
        return f"for ({type} {name} = {low}; {name} <{equal} {high} + zero; {name} += {step})"
    return f"for ({type} {name} = {high} + zero; {name} >{equal} {low}; {name} -= {step})"


@pytest.mark.parametrize("seed", range(3))
def test_random_nests_give_the_serial_result(seed):
    dice = random.Random(seed)
    functions = []
    for number in range(6):
        names = "ijk"[: dice.randint(1, 3)]
        directive = dice.choice(["parallel for", "parallel for simd", "simd"])
        if directive != "simd":
            schedule = dice.choice(["static", "static, 5", "dynamic, 3", "guided"])
            directive += f" schedule({schedule}) num_threads({dice.randint(1, 5)})"
        depth = dice.randint(1, len(names))
        functions.append(f"""
        long f{number}(int step, int zero) {{
            unsigned long sum = 1, last = 0;
        #pragma omp {directive} collapse({depth}) reduction(+ : sum) reduction(max : last)
            {" ".join(random_header(dice, name) for name in names)} {{
                unsigned long key = {" + ".join(f"{n} * {64**k}" for k, n in enumerate(names))};
                sum += key * key, last = key > last ? key : last;
            }}
            return sum * 31 + last;
        }}""")
    source = "\n".join(functions)
    serial, parallel = saphir.compile_c(source, optimize=0), saphir.compile_c(source, openmp=True)
    for name in [f"f{number}" for number in range(6)]:
        assert getattr(parallel, name)(4, 0) == getattr(serial, name)(4, 0), name
