"""One small project, built by each build system and rebuilt after a header has changed."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from tests.helpers import ROOT, needs

pytestmark = pytest.mark.projects

BUILT = "4 words, 16 letters, 1.00, 64 bits, saphir 1\n"
REBUILT = "4 words, 64 letters, 2.00, 64 bits, saphir 1\n"
# What dpkg-buildflags gives on Debian 13.
DEBIAN = {
    "CFLAGS": "-g -O2 -Werror=implicit-function-declaration -ffile-prefix-map=/build=. "
    "-fstack-protector-strong -fstack-clash-protection -Wformat -Werror=format-security "
    "-fcf-protection",
    "CPPFLAGS": "-Wdate-time -D_FORTIFY_SOURCE=2",
    "LDFLAGS": "-Wl,-z,relro",
}


@pytest.fixture
def project(tmp_path):
    return Path(shutil.copytree(Path(__file__).parent / "tally", tmp_path / "project"))


def check(shell, project, build, program, **variables):
    shell(build, project, **variables)
    assert shell(program, project) == BUILT
    time.sleep(0.05)  # A file's time has the grain of the kernel's tick.
    (project / "src/scale.h").write_text("#define SCALE 4\n")
    shell(build, project, **variables)
    assert shell(program, project) == REBUILT


@needs("make")
def test_make_with_debians_flags(shell, project):
    check(shell, project, "make -f plain.mk", "./tally", **DEBIAN)
    assert "__stack_chk_fail" in shell("nm tally", project)
    (project / "src/scale.h").unlink()
    shell("sed -i 's/#include \"scale.h\"/#define SCALE 1/' src/tally.c", project)
    assert shell("make -s -f plain.mk && ./tally", project) == BUILT


@needs("cmake")
@pytest.mark.parametrize(
    "generator", ["Unix Makefiles", pytest.param("Ninja", marks=needs("ninja"))]
)
def test_cmake(shell, project, generator):
    project = project.rename(project.with_name("a project"))
    shell(f"cmake -B build -G '{generator}' -DCMAKE_BUILD_TYPE=RelWithDebInfo", project)
    check(shell, project, "cmake --build build --parallel 1", "build/tally")
    assert "is_letter" not in shell("nm -D build/libcounting.so", project)


@needs("meson")
def test_meson(shell, project):
    shell("meson setup build --buildtype=debugoptimized", project)
    check(shell, project, "meson compile -j1 -C build", "build/tally")
    assert "is_letter" not in shell("nm -D build/libcounting.so", project)


@needs("automake")
@needs("libtoolize")
def test_autoconf_and_libtool(shell, project):
    report = shell("autoreconf --install && ./configure", project)
    assert "whether the compiler supports GNU C... yes" in report
    assert "dependency style of saphir-cc... gcc3" in report
    assert "whether to build shared libraries... yes" in report
    check(shell, project, "make", "./tally")


@needs("ccache")
def test_ccache(shell, project, tmp_path):
    variables = {
        "CC": "ccache saphir-cc",
        "CFLAGS": "-O2",
        "CCACHE_DIR": str(tmp_path / "ccache"),
        "CCACHE_SLOPPINESS": "include_file_mtime,include_file_ctime",
    }
    check(shell, project, "make -f plain.mk", "./tally", **variables)
    shell("rm src/*.o src/*.d && make -f plain.mk", project, **variables)
    assert shell("./tally", project) == REBUILT
    counts = dict(map(str.split, shell("ccache --print-stats", **variables).splitlines()))
    assert (counts["direct_cache_hit"], counts["cache_miss"]) == ("2", "3")


@pytest.fixture
def open_tools():
    """A copy of the compiler that any user may run, since a server does not run as root."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        shutil.copytree(ROOT / "src/saphir", f"{folder}/saphir")
        yield Path(folder)


@pytest.fixture
def distcc_server(open_tools, tmp_path):
    compiler, log = open_tools / "saphir-cc", tmp_path / "distccd.log"
    user = {"user": "nobody"} if os.getuid() == 0 else {}
    for python in (sys.executable, "/usr/bin/python3"):
        compiler.write_text(f'#!/bin/sh\nPYTHONPATH={open_tools} exec {python} -m saphir cc "$@"\n')
        compiler.chmod(0o755)
        if subprocess.run([compiler, "-v"], cwd="/", capture_output=True, **user).returncode == 0:
            break
    else:
        pytest.skip("the server's user can run no Python 3.11")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (open_tools / "compilers").write_text(f"{compiler}\n")
    command = ["distccd", "--daemon", "--no-detach", "--jobs=1", "--log-stderr", "--log-level=info"]
    command += ["--listen=127.0.0.1", "--allow=127.0.0.1", f"--port={port}"]
    environment = {"PATH": os.environ["PATH"], "DISTCC_CMDLIST": str(open_tools / "compilers")}
    with (
        open(log, "w") as stream,
        subprocess.Popen(command, env=environment, stderr=stream, cwd="/", **user) as server,
    ):
        try:
            deadline = time.monotonic() + 20
            while "listening on" not in log.read_text():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            yield port, log
        finally:
            server.terminate()


@needs("distccd")
def test_distcc(shell, project, tmp_path, distcc_server):
    port, log = distcc_server
    variables = {
        "CC": "distcc saphir-cc",
        "CFLAGS": "-O2 -g",
        "DISTCC_HOSTS": f"127.0.0.1:{port}",
        "DISTCC_DIR": str(tmp_path),
        "DISTCC_FALLBACK": "0",
    }
    check(shell, project, "make -f plain.mk", "./tally", **variables)
    assert log.read_text().count("COMPILE_OK") == 3
