"""Compiles the hot modules with mypyc when a wheel is built. docs/install.md has the rules."""

import contextlib
import os
import sys
import traceback
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parent
sys.path.insert(0, str(ROOT))

from tools.compiled.build import add_compiled_modules, obstacle  # noqa: E402

MYPY = "mypy==2.5.0"  # Exactly, because its C is edited. Keep it as in constraints.txt.
CHOICE = os.environ.get("SAPHIR_BUILD", "")


class WithCompiledModules(Distribution):
    def has_ext_modules(self) -> bool:
        return True


class BuildAndCompile(build_py):
    def run(self) -> None:
        super().run()
        built = Path(self.build_lib).resolve() / "saphir"
        log = built / "failed-build.log"  # `--version` looks for it.
        log.unlink(missing_ok=True)
        try:
            add_compiled_modules(ROOT / "src/saphir", built, built.parents[1] / "mypyc")
        except Exception as error:
            log.write_text(traceback.format_exc(), "utf-8")
            do_without(f"it failed: {error}")


def do_without(reason: str) -> None:
    if CHOICE == "compiled":
        sys.exit(f"error: no compiled build of saphir, because {reason}")
    message = f"warning: saphir will run as pure Python. No compiled build, because {reason}\n"
    sys.stderr.write(message)
    with contextlib.suppress(OSError), open("/dev/tty", "w") as terminal:
        terminal.write(f"\n{message}")  # pip shows the output only of a build that fails.


if CHOICE not in ("", "pure", "compiled"):
    sys.exit(f"error: SAPHIR_BUILD is {CHOICE!r}, and must be 'pure' or 'compiled'")
if CHOICE != "pure" and "egg_info" in sys.argv:  # The installer asks what the build will need.
    setup(setup_requires=[] if obstacle() else [MYPY])
elif CHOICE == "pure" or "bdist_wheel" not in sys.argv:
    setup()
elif reason := obstacle():
    do_without(reason)
    setup()
else:
    setup(distclass=WithCompiledModules, cmdclass={"build_py": BuildAndCompile})
