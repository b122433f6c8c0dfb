"""Finds saphir's own modules with one listing of each folder.

Compiling a small file imports some 300 modules. For each, Python would ask its other finders first,
and then the disk twice. What is not plainly a source file is left to them, and Python still does
the loading.
"""

from __future__ import annotations

import os
from importlib.machinery import ModuleSpec, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class SourceFinder:
    def __init__(self) -> None:
        self._listings: dict[str, dict[str, str | None]] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if not name.startswith("saphir.") or path is None or len(path) != 1:
            return None
        stem = name.rpartition(".")[2]
        place, suffix = path[0] + os.sep + stem, self._suffixes(path[0]).get(stem)
        is_package = suffix == "" and self._suffixes(place).get("__init__") == "py"
        if not is_package and suffix != "py":
            return None
        file = f"{place}{os.sep}__init__.py" if is_package else f"{place}.py"
        spec = ModuleSpec(name, SourceFileLoader(name, file), origin=file)
        spec.has_location = True
        spec.submodule_search_locations = [place] if is_package else None
        return spec

    def _suffixes(self, folder: str) -> dict[str, str | None]:
        """Map each stem to its suffix, or to None if it has several, as a compiled module does."""
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            try:
                entries = os.listdir(folder)
            except OSError:  # It may lie in an archive.
                entries = []
            for entry in entries:
                stem, _, suffix = entry.partition(".")
                listing[stem] = None if stem in listing else suffix
        return self._listings[folder]
