"""The choices that steer one compilation."""

from __future__ import annotations

from saphir.support.diagnostics import Diagnostics
from saphir.support.files import Files
from saphir.support.timers import Timers


class Options:
    __slots__ = (
        "approximate_math",
        "associative_math",
        "branch_protection",
        "common",
        "contract_floats",
        "data_sections",
        "debug",
        "debug_prefixes",
        "disabled_passes",
        "dumped_passes",
        "finite_math",
        "frame_pointer",
        "function_sections",
        "include_paths",
        "level",
        "macros",
        "march",
        "math_errno",
        "pic",
        "plt",
        "stack_protector",
        "standard",
        "statistics",
        "strict_aliasing",
        "sysroot",
        "triple",
        "verify",
        "visibility",
        "widest_vector",
        "wrap_signed",
    )

    def __init__(self, level: int = 0, march: str = "", verify: bool = False) -> None:
        self.level = level
        self.triple = ""  # The machine to compile for, if not this one.
        self.sysroot = ""  # The folder that stands for its root.
        self.march = march  # Empty for the target's baseline.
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
        self.strict_aliasing = True
        self.wrap_signed = False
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
        # Keep the IR after each change that these passes make, and count what passes do.
        self.dumped_passes: set[str] = set()
        self.statistics = False
        self.standard = "gnu17"
        self.include_paths: list[str] = []
        # In command-line order: (name, body) defines a macro, and (name, None) removes it.
        self.macros: list[tuple[str, str | None]] = []


class Context:
    """What every stage of one compilation shares."""

    __slots__ = ("diagnostics", "files", "options", "timers")

    def __init__(self, options: Options | None = None, timed: bool = False) -> None:
        self.options = options or Options()
        self.diagnostics = Diagnostics(self.options.statistics)
        self.files = Files()
        self.timers = Timers(timed)
