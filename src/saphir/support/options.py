"""The choices that steer one compilation."""

from __future__ import annotations

from saphir.support.diagnostics import Diagnostics
from saphir.support.files import Files
from saphir.support.fuel import Fuel
from saphir.support.timers import Timers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from saphir.support.observer import Observer


class Options:
    __slots__ = (
        "after_paths",
        "approximate_math",
        "associative_math",
        "assumes_headers",
        "branch_protection",
        "builtins",
        "char_is_signed",
        "checks",
        "common",
        "contract_floats",
        "data_sections",
        "debug",
        "debug_prefixes",
        "disabled_passes",
        "dumped_passes",
        "embed_paths",
        "exceptions",
        "features",
        "finite_math",
        "for_size",
        "forced_includes",
        "forced_macros",
        "frame_pointer",
        "fuel",
        "function_sections",
        "gnu89_inline",
        "hosted",
        "include_paths",
        "keeps_definitions",
        "level",
        "macro_prefixes",
        "macros",
        "march",
        "math_errno",
        "offload",
        "openmp",
        "ordinary_functions",
        "pic",
        "plt",
        "predefines",
        "preprocessed",
        "promise_alignment",
        "quote_paths",
        "silent_checks",
        "stack_protector",
        "standard",
        "standard_headers",
        "statistics",
        "strict_aliasing",
        "sysroot",
        "system_paths",
        "trigraphs",
        "triple",
        "verify",
        "visibility",
        "warning_flags",
        "widest_vector",
        "wrap_signed",
    )

    def __init__(self, level: int = 0, march: str = "", verify: bool = False) -> None:
        self.level = level
        self.for_size = False  # Of what the level does, leave out whatever makes the code larger.
        self.triple = ""  # The machine to compile for, if not this one.
        self.sysroot = ""  # The folder that stands for its root.
        self.march = march  # Empty for the target's baseline.
        self.features: list[str] = []  # Changes to that processor, as in "avx2" or "no-popcnt".
        self.widest_vector = 64  # In bytes. The processor may allow less.
        # Run the IR verifier after every pass, and the allocation checker.
        self.verify = verify
        # The code may go into a shared library, where other modules can replace its symbols.
        self.pic = False
        # Fuse `a * b + c` into one rounding where the target can.
        self.contract_floats = False
        # The parts of `-ffast-math`: regroup sums and products, disregard NaNs, infinities and the
        # sign of zero, leave `errno` alone, and use vector routines that are a few ulps off.
        self.associative_math = False
        self.finite_math = False
        self.math_errno = True
        self.approximate_math = False
        # Say on each access how its address is aligned, which code for a GPU needs to know.
        self.promise_alignment = False
        self.openmp = False
        self.offload = ""  # What target loops are also compiled to: "ptx" or "hsail".
        self.strict_aliasing = True
        self.wrap_signed = False
        # From `sanitizers.ALL`: what to check at run time, and what then traps without a word.
        self.checks: set[str] = set()
        self.silent_checks: set[str] = set()
        # Describe the program to debuggers. Paths that start with an old prefix get the new one.
        self.debug = False
        self.debug_prefixes: list[tuple[str, str]] = []
        # Give each function and each variable a section, which the linker can then drop.
        self.function_sections = False
        self.data_sections = False
        # For definitions that name none: "default", "hidden" or "protected".
        self.visibility = "default"
        self.common = False  # The linker merges tentative definitions.
        # Which functions get one: "explicit", "buffers", "strong" or "all".
        self.stack_protector = ""
        self.frame_pointer = False
        # The control-flow checks that the code is fit for: "branch", "return" or "full".
        self.branch_protection = ""
        self.plt = True  # If not, calls to other modules go through the global offset table.
        self.disabled_passes: set[str] = set()
        self.fuel: int | None = None  # How many steps the optimizer may take.
        # Keep the IR after each change that these passes make, and count what passes do.
        self.dumped_passes: set[str] = set()
        self.statistics = False
        self.standard = "gnu17"
        self.gnu89_inline = False
        self.char_is_signed: bool | None = None  # None leaves it to the target.
        self.trigraphs = False
        self.hosted = True
        self.exceptions = False  # Unwinding through a frame must run its cleanups.
        # May a function with a name from the C library be taken for it? Never those in the set.
        self.builtins = True
        self.ordinary_functions: set[str] = set()
        self.warning_flags: list[str] = []  # As given and in order: "-Wall", "-pedantic".
        # Folders of headers, in the order of the search. The standard ones precede the last.
        self.quote_paths: list[str] = []
        self.include_paths: list[str] = []
        self.system_paths: list[str] = []
        self.after_paths: list[str] = []
        self.standard_headers = True
        self.embed_paths: list[str] = []
        self.assumes_headers = False  # A missing header is yet to be generated.
        # Files that are read before the source: first for their macros alone, then in full.
        self.forced_macros: list[str] = []
        self.forced_includes: list[str] = []
        self.predefines = True
        self.preprocessed = False
        self.keeps_definitions = False  # In preprocessed text.
        self.macro_prefixes: list[tuple[str, str]] = []  # For `__FILE__`: old and new.
        # In command-line order: (name, body) defines a macro, and (name, None) removes it.
        self.macros: list[tuple[str, str | None]] = []

    def is_c89(self) -> bool:
        return self.standard.endswith(("89", "90"))

    def is_c23(self) -> bool:
        return self.standard.endswith("23")


def remapped(path: str, prefixes: list[tuple[str, str]]) -> str:
    """Apply a flag like `-ffile-prefix-map`, of which the last that fits wins."""
    for old, new in reversed(prefixes):
        if path.startswith(old):
            return new + path[len(old) :]
    return path


class Context:
    """What every stage of one compilation shares."""

    __slots__ = (
        "diagnostics",
        "distribute",
        "files",
        "fuel",
        "language",
        "observer",
        "options",
        "timers",
    )

    def __init__(self, options: Options | None = None, timed: bool = False) -> None:
        self.options = options or Options()
        self.diagnostics = Diagnostics(self.options.statistics, self.options.warning_flags)
        self.files = Files()
        self.fuel = None if self.options.fuel is None else Fuel(self.options.fuel)
        self.language = ""  # One of `languages.ALL`, unless the source's name is to tell.
        self.timers = Timers(timed)
        # If set, the back end hands itself to this, which has workers compile the functions.
        self.distribute: Callable[[Any], None] | None = None
        self.observer: Observer | None = None
