"""From a recipe to loaded code, by way of the cache. Only a miss imports the compiler."""

from __future__ import annotations

from saphir.api.recipe import Recipe
from saphir.api.reporting import public_error
from saphir.driver.cache import Cache, make_key
from saphir.driver.headers import Record, Recorder, Replayer, is_current
from saphir.driver.lock import compiler_lock, is_verifying
from saphir.objects.flat import inflate
from saphir.runtime.calls.binding import Code
from saphir.runtime.process import check_host
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Program:
    """What a library and its functions share. It pickles as its recipe and its headers.

    `exports` has the symbol, the flat shape and the description of each function and variable, and
    `types` the flat shape of each structure.
    """

    __slots__ = ("code", "exports", "headers", "recipe", "types", "warnings")

    def __init__(self, recipe: Recipe, headers: Record | None = None) -> None:
        self.recipe = recipe
        try:
            check_host()
            entry = _entry(recipe, headers)
            self.code = Code([inflate(flat) for flat in entry["objects"]], recipe.libraries)
        except CompileError as error:
            raise public_error(error) from None
        self.headers: Record = entry["headers"]
        self.exports: dict[str, tuple[str, tuple[Any, ...], str]] = entry["exports"]
        self.types: dict[str, tuple[Any, ...]] = entry["types"]
        self.warnings: list[str] = entry["warnings"]

    def __reduce__(self) -> tuple[object, ...]:
        return _restore, (self.recipe.fields(), self.headers)


def _restore(fields: dict[str, Any], headers: Record) -> Program:
    return Program(Recipe(**fields), headers)


def _entry(recipe: Recipe, headers: Record | None) -> dict[str, Any]:
    files = Recorder() if headers is None else Replayer(headers)
    verify = is_verifying()
    cache = Cache() if recipe.use_cache else None
    key = make_key(recipe.fields(), verify) if cache else ""
    entry: dict[str, Any] | None = cache.get(key) if cache else None
    if entry is not None and is_current(entry["headers"], files):
        return entry
    files = Recorder() if headers is None else files
    with compiler_lock:
        from saphir.api.build import build

        entry = build(recipe, files, verify)
    if cache and not files.has_read_clock:
        cache.put(key, entry)
    return entry
