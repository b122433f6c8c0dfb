"""`compile_c` and `compile_ir`, which check their arguments and make a recipe of them."""

from __future__ import annotations

import os
import warnings

from saphir.api.library import Library
from saphir.api.program import Program
from saphir.api.recipe import IR, C, Recipe
from saphir.api.reporting import public_error
from saphir.support.diagnostics import CompileError
from saphir.support.files import read_source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    from saphir.api.builder import IRBuilder

    Path = str | os.PathLike[str]


def compile_c(
    source: Path | Iterable[Path],
    *,
    defines: Mapping[str, str | int | float | None] | None = None,
    include_dirs: Iterable[Path] = (),
    libraries: Iterable[Path] = (),
    optimize: int = 2,
    openmp: bool = False,
    release_gil: bool = False,
    cache: bool = True,
    name: str = "<string>",
) -> Library:
    """Compile C for this CPU, and load it. No other compiler, linker or header is needed.

    source: C text, a path, or a list of either, which are compiled apart and linked.
    defines: the body of each macro. None stands for 1, as with `-DNAME`.
    include_dirs: folders to search ahead of saphir's standard headers.
    libraries: shared libraries besides libc and libm, as paths or as names after `-l`.
    optimize: the level, from 0 to 3.
    openmp: obey `#pragma omp`, as with `-fopenmp`.
    release_gil: let other Python threads run during a call.
    cache: use the disk cache.
    name: the file name of text in messages.

    Raises `CompileError`. The compiler's warnings are issued as `SyntaxWarning`.
    """
    is_single = isinstance(source, (str, bytes, os.PathLike)) or not hasattr(source, "__iter__")
    units: Any = [source] if is_single else source
    sources = [_source(unit, name, (".c", ".i")) for unit in units]
    if not sources:
        raise ValueError("source is an empty list")
    if defines is not None and not hasattr(defines, "items"):
        raise TypeError(f"defines must map names to bodies, not be {type(defines).__name__}")
    macros = [_macro(*item) for item in (defines or {}).items()]
    folders, libraries = _paths(include_dirs, "include_dirs"), _paths(libraries, "libraries")
    level = _level(optimize)
    switches = bool(release_gil), bool(cache), bool(openmp)
    return _make(Recipe(C, sources, macros, folders, libraries, level, *switches))


def compile_ir(
    source: Path | IRBuilder,
    *,
    libraries: Iterable[Path] = (),
    optimize: int = 2,
    release_gil: bool = False,
    cache: bool = True,
    name: str = "<string>",
) -> Library:
    """Verify saphir's IR, compile it for this CPU, and load it.

    `source` is `.sir` text, a path or an `IRBuilder`. The options are those of `compile_c`.
    """
    if not isinstance(source, (str, os.PathLike)):
        from saphir.api.builder import IRBuilder

        source = str(source) if isinstance(source, IRBuilder) else source
    sources = [_source(source, name, (".sir",))]
    libraries, level = _paths(libraries, "libraries"), _level(optimize)
    return _make(Recipe(IR, sources, [], [], libraries, level, bool(release_gil), bool(cache)))


def _make(recipe: Recipe) -> Library:
    program = Program(recipe)
    for warning in program.warnings:
        warnings.warn(warning, SyntaxWarning, stacklevel=3)
    return Library(program)


def _source(unit: object, name: str, suffixes: tuple[str, ...]) -> tuple[str, str]:
    if not isinstance(name, str):
        raise TypeError(f"name must be a string, not {type(name).__name__}")
    if isinstance(unit, str):
        # No program is one line that ends like a file's name and has none of these characters.
        if not unit.endswith(suffixes) or any(character in unit for character in "\n;#}"):
            return str(name), unit.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    elif not isinstance(unit, os.PathLike):
        raise TypeError(f"source must be text or a path, not {type(unit).__name__}")
    try:
        source = read_source(os.fsdecode(unit))
    except CompileError as error:
        raise public_error(error) from None
    return source.name, source.text


def _macro(name: object, body: object) -> tuple[str, str | None]:
    if not isinstance(name, str) or not name.partition("(")[0].isidentifier() or "\n" in name:
        raise ValueError(f"{name!r} is not the name of a macro")
    if isinstance(body, str):
        if "\n" in body or "\r" in body:
            raise ValueError(f"the body of the macro {name} has more than one line")
        return str(name), str(body)
    if body is None or hasattr(body, "__index__"):
        return str(name), str(1 if body is None else body.__index__())
    if isinstance(body, float):
        text = float.__repr__(body)
        return str(name), text.replace("inf", "__builtin_inf()").replace("nan", '__builtin_nan("")')
    raise TypeError(
        f"the macro {name} must be a string, a number or None, not {type(body).__name__}"
    )


def _paths(paths: Any, option: str) -> list[str]:
    if isinstance(paths, (str, bytes, os.PathLike)):
        raise TypeError(f"{option} must be a list, not {type(paths).__name__}")
    return [str(os.fsdecode(path)) for path in paths]


def _level(level: object) -> int:
    if type(level) is not int or not 0 <= level <= 3:
        raise ValueError(f"optimize must be 0, 1, 2 or 3, not {level!r}")
    return level
