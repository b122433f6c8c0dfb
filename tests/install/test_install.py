"""Install saphir as its users do, away from the checkout, and compile the example."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.install

ROOT = Path(__file__).resolve().parents[2]


def run(folder, *command, **changes):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.check_output(command, cwd=folder, env=environment | changes, text=True)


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
