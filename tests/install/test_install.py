"""Install saphir as its users do, away from the checkout, and compile the example."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.helpers import needs

pytestmark = pytest.mark.install

ROOT = Path(__file__).resolve().parents[2]


def run(folder, *command, **changes):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= {"SAPHIR_BUILD": "pure"} | changes  # The compiled build takes minutes.
    return subprocess.check_output(command, cwd=folder, env=environment, text=True)


def wheel(folder):
    """Build by way of the source distribution, which checks that too."""
    run(folder, sys.executable, "-m", "build", "--outdir", "dist", ROOT)
    (path,) = (folder / "dist").glob("*.whl")
    return path


def git_url(folder):
    if not shutil.which("git") or not (ROOT / ".git").exists():
        pytest.skip("needs git, and a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("requirement", [wheel, git_url])
def test_an_installed_saphir_compiles_the_example(tmp_path, requirement):
    run(tmp_path, sys.executable, "-m", "venv", "venv")
    run(tmp_path, "venv/bin/pip", "install", requirement(tmp_path))
    assert run(tmp_path, "venv/bin/saphir", "--version").endswith("\nBuild: pure Python\n")
    shutil.copy(ROOT / "examples/pluck.c", tmp_path)
    run(tmp_path, "venv/bin/saphir-cc", "-O2", "pluck.c", "-o", "pluck")
    picture = run(tmp_path, "./pluck")
    assert picture.splitlines()[0].rstrip() == " " * 11 + "*" * 11
    assert picture.count("*") == 5 * 64
    assert run(tmp_path, "venv/bin/saphir", "run", "pluck.c") == picture

    readme = (ROOT / "README.md").read_text()
    bare = {"PATH": "", "SAPHIR_CACHE_DIR": str(tmp_path / "cache")}
    for code, printed in re.findall(r"```python\n(.*?)```\s+```\n(.*?)```", readme, re.DOTALL):
        assert run(tmp_path, "venv/bin/python", "-c", code, **bare) == printed
    assert "<title>saphir explorer</title>" in (tmp_path / "page.html").read_text()


@pytest.fixture
def clone(tmp_path):
    """A copy of what a build reads."""
    for name in ("src", "tools"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("MANIFEST.in", "README.md", "pyproject.toml", "setup.py"):
        shutil.copy(ROOT / name, tmp_path)
    return tmp_path


def build_wheel(folder, **changes):
    """Return what `--version` says of the wheel, and the names of its files."""
    run(folder, sys.executable, "-m", "build", "--wheel", **changes)
    (path,) = (folder / "dist").glob("*.whl")
    with zipfile.ZipFile(path) as archive:
        archive.extractall(folder / "unpacked")
        return run(
            folder / "unpacked", sys.executable, "-m", "saphir", "--version"
        ), archive.namelist()


def test_without_a_c_compiler_the_build_is_pure(clone, capfd):
    version, _ = build_wheel(clone, SAPHIR_BUILD="", CC="no-such-compiler")
    assert version.endswith("\nBuild: pure Python\n")
    assert "it needs a C compiler" in capfd.readouterr().err
    with pytest.raises(subprocess.CalledProcessError):
        build_wheel(clone, SAPHIR_BUILD="compiled", CC="no-such-compiler")


@needs("gcc")
def test_a_failed_build_leaves_pure_python_and_says_so(clone, capfd):
    (clone / "tools/compiled/modules.py").write_text(
        (ROOT / "tools/compiled/modules.py")
        .read_text()
        .replace(
            "def hot_files", "_HOT = {'support': 'timers', 'analysis': 'order'}\ndef hot_files"
        )
    )
    with open(clone / "tools/compiled/stack.h", "a") as header:
        header.write("#if __has_include(<CPy.h>)\n#error\n#endif\n")
    version, names = build_wheel(clone, SAPHIR_BUILD="")
    assert "saphir will run as pure Python" in capfd.readouterr().err
    assert "Build: pure Python, because compiling it failed" in version
    assert "CompileError" in Path(version.split()[-1]).read_text()
    assert not [name for name in names if name.endswith(".so")]
