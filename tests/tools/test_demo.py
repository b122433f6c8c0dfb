import subprocess
from pathlib import Path

from tests.helpers import needs, needs_avx2
from tools import demo

REQUIRE = Path(demo.__file__).with_name("require.sh")


@needs("ld")
@needs_avx2
def test_the_demo_shows_the_vectorized_loop(capfd, monkeypatch):
    monkeypatch.setattr(demo, "_RUNS", 1)
    assert demo.main() == 0
    output, remarks = capfd.readouterr()
    assert "examples/pluck.c:10:5: optimized: " in remarks
    assert "times as fast" in output


def test_the_gain_is_the_ratio_of_the_times():
    assert "4.0 times as fast" in demo.describe_gain(2.0, 0.5)


def test_missing_system_packages_are_named(tmp_path):
    command = ["/bin/sh", REQUIRE, "binutils", "git"]
    finished = subprocess.run(command, env={"PATH": tmp_path}, capture_output=True, text=True)
    assert finished.returncode == 1
    assert finished.stderr.endswith("apt-get install binutils git\n")
