"""All that decides what a library is, as plain data: the cache's key, and a library's pickle."""

from __future__ import annotations

C = "c"
IR = "ir"


class Recipe:
    """`sources` has the name and text of each unit, and `macros` each name and body."""

    __slots__ = (
        "include_dirs",
        "language",
        "level",
        "libraries",
        "macros",
        "openmp",
        "release_gil",
        "sources",
        "use_cache",
    )

    def __init__(
        self,
        language: str,
        sources: list[tuple[str, str]],
        macros: list[tuple[str, str | None]],
        include_dirs: list[str],
        libraries: list[str],
        level: int,
        release_gil: bool,
        use_cache: bool,
        openmp: bool = False,
    ) -> None:
        self.language = language
        self.sources = sources
        self.macros = macros
        self.include_dirs = include_dirs
        self.libraries = libraries
        self.level = level
        self.release_gil = release_gil
        self.use_cache = use_cache
        self.openmp = openmp

    def fields(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.__slots__}
