"""From the package's source to C files, by way of mypyc."""

from __future__ import annotations

import re
import shutil
from pathlib import Path
from typing import Any

from tools.compiled.annotate import annotate
from tools.compiled.classes import Hierarchy
from tools.compiled.modules import hot_files, module_name

HERE = Path(__file__).resolve().parent

_FUNCTION = re.compile(r"^\w.*CPyDef_\w+\(.*\) \{\n(?:.+\n)*?\}$", re.MULTILINE)
# The block that returns the value by which a function says that it has raised.
_EXIT_ON_ERROR = re.compile(
    r"^(CPyL\d+): ;\n(?: +tuple_\w+ __tmp.*\n)?"
    r" +\w+ = (?:NULL|2|CPY_INT_TAG|-113\.0|__tmp\d+);\n +return",
    re.MULTILINE,
)


class BuildError(Exception):
    """The compiled build cannot be made, or would not be right."""


def stage(package: Path, copy: Path) -> list[Path]:
    """Write an annotated copy of the package's Python, and return the files to compile."""
    texts = {path: path.read_text("utf-8") for path in sorted(package.rglob("*.py"))}
    hot = hot_files(package)
    compiled = {module_name(path, package) for path in hot}
    hierarchy = Hierarchy({module_name(path, package): text for path, text in texts.items()})
    if faults := list(hierarchy.faults(compiled)):
        raise BuildError("\n".join(faults))
    opened = hierarchy.open_classes(compiled)
    for path in hot:
        module = module_name(path, package)
        texts[path] = annotate(texts[path], [name for home, name in opened if home == module])
    texts[package / "__init__.py"] = "__version__: str\n"  # Or mypy would read the API and NumPy.
    shutil.rmtree(copy, ignore_errors=True)
    for path, text in texts.items():
        staged = copy / path.relative_to(package)
        staged.parent.mkdir(parents=True, exist_ok=True)
        staged.write_text(text, "utf-8")
    return [copy / path.relative_to(package) for path in hot]


def translate(package: Path, folder: Path) -> list[Any]:
    """Return setuptools' extensions: one library with all the code, then a stub for each module."""
    from mypyc.build import mypycify

    files = stage(package, folder / package.name)
    flags = ["--config-file=", "--follow-imports=silent", f"--cache-dir={folder / 'mypy'}"]
    try:
        extensions = mypycify(
            [*flags, *map(str, files[::-1])],  # mypy infers the types of the last one first.
            opt_level="1",  # Higher levels take twice as long, and give no more speed.
            debug_level="0",
            multi_file=True,
            target_dir=str(folder / "c"),
            group_name=package.name,  # Modules find their folders from the library's, at the top.
        )
    except SystemExit:
        raise BuildError("mypyc refused the source") from None
    if culprits := tests_of_identity((folder / "c/ops.txt").read_text("utf-8")):
        raise BuildError(f"`is` cannot compare tuples or numbers once compiled: {culprits}")
    library = extensions[0]
    for path in map(Path, library.sources):
        if path.name.startswith("__native_"):
            # With relative names, tracebacks find the installed source.
            text = path.read_text("utf-8").replace(f'"{folder}/', '"')
            path.write_text(check_the_stack(text), "utf-8")
    library.sources.append(str(HERE / "stack.c"))
    library.include_dirs.append(str(HERE))
    for extension in extensions:
        flags = [flag for flag in extension.extra_compile_args if flag != "-Werror"]
        extension.extra_compile_args = [*flags, "-ffp-contract=off"]
    return extensions


def tests_of_identity(listing: str) -> list[str]:
    """Find in mypyc's IR the functions that compare the address of an object made on the spot."""
    found = []
    for function in listing.split("\ndef "):
        boxes = set(re.findall(r"(\w+) = box\((?:tuple|int|short_int|float)\b", function))
        if any(boxes & set(pair) for pair in re.findall(r"= (\w+) [=!]= (\w+)\n", function)):
            found.append(function.partition("(")[0])
    return found


def check_the_stack(text: str) -> str:
    """Make each function that can raise, and so each that can recurse, look at the stack first."""

    def add_check(match: re.Match[str]) -> str:
        exit = _EXIT_ON_ERROR.search(match[0])
        if exit is None:
            return match[0]
        check = f"    if (unlikely(saphir_stack_is_full())) goto {exit[1]};\n"
        return match[0].replace("{\n", "{\n" + check, 1)

    return '#include "stack.h"\n' + _FUNCTION.sub(add_check, text)
