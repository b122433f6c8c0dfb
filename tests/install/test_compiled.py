"""The compiled build, beside the pure Python of the checkout. `make test-compiled` runs these."""

import os
import subprocess
import sys

import pytest

from saphir.cli.version import is_compiled
from tests.helpers import LIBRARY, PROGRAMS, ROOT

pytestmark = pytest.mark.skipif(not is_compiled(), reason="`make test-compiled` runs it")

SOURCES = [
    *sorted(PROGRAMS.glob("cases/*.c")),
    *sorted(PROGRAMS.glob("language/*.c")),
    *sorted(ROOT.glob("benchmarks/programs/scalar/*.c")),
    *sorted(ROOT.glob("benchmarks/programs/vector/*.c")),
]
CONFIGURATIONS = [
    "-O2 -c",
    "-O0 -g -c",
    "-O3 -march=x86-64-v4 -ffast-math -fPIC -g -c --target=x86_64-linux-gnu",
    "-Os -fsanitize=undefined -fstack-protector-strong -S",
]


def python(library, *arguments, cwd):
    environment = {**os.environ, "PYTHONPATH": str(library), "SAPHIR_CACHE_DIR": str(cwd / "cache")}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


def test_each_build_names_itself(tmp_path):
    for library, build in ((LIBRARY, "compiled with mypyc"), (ROOT / "src", "pure Python")):
        printed = python(library, "-m", "saphir", "--version", cwd=tmp_path).stdout
        assert printed.endswith(f"\nBuild: {build}\n")


@pytest.mark.parametrize("flags", CONFIGURATIONS)
def test_both_builds_give_the_same_bytes(flags, tmp_path):
    sources = SOURCES if flags == CONFIGURATIONS[0] else SOURCES[CONFIGURATIONS.index(flags) :: 3]
    made = []
    for library in (LIBRARY, ROOT / "src"):
        done = python(
            library, "-m", "saphir", "cc", "-Wall", *flags.split(), *sources, cwd=tmp_path
        )
        assert done.returncode == 0, done.stderr
        made.append({"messages": done.stderr.replace(str(library), "")})
        for path in tmp_path.glob("*.[os]"):
            made[-1][path.name] = path.read_bytes()
            path.unlink()
    assert len(made[0]) > len(sources) // 2
    assert [name for name in made[1] if made[0][name] != made[1][name]] == []


def test_the_builds_do_not_share_cached_code(tmp_path):
    code = "from saphir.driver.cache import make_key; print(make_key('kind', 1))"
    compiled, again, pure = [
        python(library, "-c", code, cwd=tmp_path).stdout
        for library in (LIBRARY, LIBRARY, ROOT / "src")
    ]
    assert "" != compiled == again != pure


def test_a_full_stack_is_an_error_and_no_crash(tmp_path):
    code = """
import threading, saphir

def compile(depth):
    try:
        print(saphir.compile_c(f"int f(int x) {{ return {'(' * depth}x{')' * depth}; }}").f(7))
    except saphir.CompileError as error:
        print("deeply" in str(error))

threading.stack_size(256 * 1024)
for depth in (3000, 10):
    thread = threading.Thread(target=compile, args=[depth])
    thread.start()
    thread.join()
compile(3000)
"""
    done = python(LIBRARY, "-c", code, cwd=tmp_path)
    assert (done.returncode, done.stdout.split()) == (0, ["True", "7", "7"]), done.stderr


def test_each_module_knows_its_folder(tmp_path):
    code = """
import os, sys, saphir.codegen.pipeline
print({os.path.exists(m.__file__) for name, m in sys.modules.items() if name.startswith("saphir")})
"""
    assert python(LIBRARY, "-c", code, cwd=tmp_path).stdout == "{True}\n"


def test_a_module_brings_in_no_more_than_it_does_as_python(tmp_path):
    code = f"""
import sys
from saphir.cli.cc import main
main(["-O2", "-c", {str(ROOT / "benchmarks/programs/small/greet.c")!r}])
print(*sys.modules)
"""
    compiled, pure = [
        set(python(library, "-c", code, cwd=tmp_path).stdout.split())
        for library in (LIBRARY, ROOT / "src")
    ]
    assert compiled - pure == {"saphir__mypyc"}
