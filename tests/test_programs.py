"""Whole C programs, compiled to native code at each level. They exit with 0 if all is well."""

import pytest

from tests.helpers import PROGRAMS, build_and_run, needs, needs_avx2, needs_x86_64

SOURCES = sorted(path for path in PROGRAMS.glob("*/*.c") if path.parent.name != "bad")

CONFIGURATIONS = [
    "-O0",
    "-O1 -fPIC",
    "-O2",
    pytest.param("-O3 -march=x86-64-v3", marks=needs_avx2),
]


@needs_x86_64
@needs("ld")
@pytest.mark.parametrize("flags", CONFIGURATIONS)
@pytest.mark.parametrize("source", SOURCES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_program(source, flags, tmp_path):
    result = build_and_run(source, tmp_path, "-w", *flags.split())
    assert result.returncode == 0, result.stdout + result.stderr
    expected = source.with_suffix(".expected")
    if expected.exists():
        assert result.stdout == expected.read_bytes()
