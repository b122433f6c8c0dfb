"""gcc's flags. They are parsed by hand: argparse is slow to import and cannot keep their order."""

from __future__ import annotations

import os
import re

from saphir.driver import stages
from saphir.frontend.c.preprocessor.predefined import STANDARD_VERSIONS
from saphir.support.diagnostics import CompileError
from saphir.support.options import Options

_VECTOR_WIDTHS = {"128": 16, "256": 32, "512": 64, "none": 64}
_LEVELS = {"": 1, "0": 0, "1": 1, "2": 2, "3": 3, "g": 1, "s": 2, "z": 2, "fast": 3}
# Of several such flags, the one that stops earliest wins.
_PRODUCTS = {
    "-E": stages.PREPROCESSED,
    "-fsyntax-only": stages.NOTHING,
    "--emit=ir": stages.IR,
    "-S": stages.ASSEMBLY,
    "-c": stages.OBJECT,
}
# Each of these takes a value, joined to it or as the next argument.
_VALUED = ("-o", "-D", "-U", "-I", "-L", "-l", "-x", "-isystem", "-Xlinker")
# The field of `Options` that each switch sets, and its value.
_SWITCHES = {
    "-fPIC": ("pic", True),
    "-fpic": ("pic", True),
    "-fPIE": ("pic", False),
    "-fpie": ("pic", False),
    "-fwrapv": ("wrap_signed", True),
    "-fno-wrapv": ("wrap_signed", False),
    "-fno-strict-overflow": ("wrap_signed", True),
    "-fstrict-aliasing": ("strict_aliasing", True),
    "-fno-strict-aliasing": ("strict_aliasing", False),
    "-ffp-contract=fast": ("contract_floats", True),
    # "on" allows fusing only within an expression, whose bounds the optimizer does not know.
    "-ffp-contract=on": ("contract_floats", False),
    "-ffp-contract=off": ("contract_floats", False),
    "-fassociative-math": ("associative_math", True),
    "-fno-associative-math": ("associative_math", False),
    "-funsafe-math-optimizations": ("associative_math", True),
    "-ffinite-math-only": ("finite_math", True),
    "-fno-finite-math-only": ("finite_math", False),
    "-fmath-errno": ("math_errno", True),
    "-fno-math-errno": ("math_errno", False),
    "-fverify": ("verify", True),
    "-fstats": ("statistics", True),
}
_LINKER_FLAGS = {"-rdynamic": "--export-dynamic", "-s": "--strip-all"}
_VECTORIZERS = ("vectorize", "slp")
_REMARK_GROUPS = {"vec": "vectorize,slp", "nests": "nests,interchange,distribute,unroll-and-jam"}
# These ask for what we do anyway, or allow something without demanding it.
_IGNORED = (
    r"-W(?![alp],).*|-pedantic(-errors)?|-pipe|-m64|-mtune=.*|-f(no-)?diagnostics-.*"
    r"|-fno-(common|stack-protector|signed-zeros|trapping-math|pic|PIC|pie|PIE)"
    r"|-f(signed-char|omit-frame-pointer|openmp-simd|reciprocal-math|unroll-loops)"
)
_GCC_NAMES = {
    "-fno-unroll-loops": "unroll-partly",
    "-fno-tree-loop-distribute-patterns": "memory-idioms",
}
_SOURCE_SUFFIXES = (".c", ".i", ".sir", ".s")
_FOREIGN_SUFFIXES = (".h", ".S", ".cc", ".cpp", ".cxx", ".C", ".m", ".f", ".f90", ".py", ".ll")


class Request:
    """What a command line asks for."""

    def __init__(self, level: int = 0, march: str = "x86-64") -> None:
        self.options = Options(level, march, os.environ.get("SAPHIR_VERIFY", "") not in ("", "0"))
        self.has_level = False
        self.product: str | None = None  # None means a linked program or library.
        self.output: str | None = None
        # Files, libraries and the linker's flags, in order, and which of them are to be compiled.
        self.link_arguments: list[str] = []
        self.source_indices: list[int] = []
        self.files: list[str] = []
        self.link_kind = "pie"
        self.is_quiet = False
        self.is_timed = False
        self.wants_debug_information = False
        # Pairs of a remark's kind and its origin, where "" stands for any pass.
        self.remarks: set[tuple[str, str]] = set()
        self.dump_folder: str | None = None  # None means standard error.
        self._is_all_c = False
        self._chose_contraction = False
        self._system_folders: list[str] = []

    def sources(self) -> list[str]:
        return [self.link_arguments[index] for index in self.source_indices]

    def parse(self, arguments: list[str]) -> None:
        stack = arguments[::-1]
        stops = set()
        while stack:
            argument = stack.pop()
            if argument == "-" or not argument.startswith("-"):
                self._add_file(argument)
            elif argument in _PRODUCTS or argument in ("-P", "-shared", "-static"):
                stops.add(argument)
            elif argument.startswith(_VALUED):
                flag = next(flag for flag in _VALUED if argument.startswith(flag))
                value = argument[len(flag) :] or (stack.pop() if stack else "")
                if not value:
                    raise CompileError(f"{flag} needs a value")
                self._set_value(flag, value)
            elif not (self._set_compiler_flag(argument) or self._set_driver_flag(argument)):
                raise CompileError(f"unknown option {argument}; --help lists the options")
        self._settle(stops)

    def _settle(self, flags: set[str]) -> None:
        """Apply the flags whose meaning does not depend on their order."""
        self.options.include_paths += self._system_folders
        self.product = next((_PRODUCTS[flag] for flag in _PRODUCTS if flag in flags), None)
        if self.product == stages.PREPROCESSED and "-P" in flags:
            self.product = stages.BARE_PREPROCESSED
        if "-shared" in flags and "-static" in flags:
            raise CompileError("-shared and -static cannot be combined")
        if "-shared" in flags:
            self.link_kind = "shared"
            self.options.pic = True
        elif "-static" in flags:
            self.link_kind = "static"

    def _add_file(self, path: str) -> None:
        if self._is_all_c or path == "-" or path.endswith(_SOURCE_SUFFIXES):
            self.source_indices.append(len(self.link_arguments))
        self.link_arguments.append(path)
        self.files.append(path)

    def _set_value(self, flag: str, value: str) -> None:
        if flag == "-o":
            self.output = value
        elif flag == "-D":
            name, equals, body = value.partition("=")
            self.options.macros.append((name, body if equals else "1"))
        elif flag == "-U":
            self.options.macros.append((value, None))
        elif flag == "-I":
            self.options.include_paths.append(value)
        elif flag == "-isystem":
            self._system_folders.append(value)
        elif flag == "-x":
            if value not in ("c", "none"):
                raise CompileError(f"cannot compile the language '{value}'; -x takes c or none")
            self._is_all_c = value == "c"
        else:
            self.link_arguments.append(value if flag == "-Xlinker" else flag + value)

    def _set_compiler_flag(self, flag: str) -> bool:
        options = self.options
        name, _, value = flag.partition("=")
        if flag in _SWITCHES:
            setattr(options, *_SWITCHES[flag])
            self._chose_contraction |= name == "-ffp-contract"
        elif flag in ("-ffast-math", "-fno-fast-math"):
            self._set_fast_math(flag == "-ffast-math")
        elif flag.startswith("-O") and (flag[2:] in _LEVELS or flag[2:].isdecimal()):
            options.level = _LEVELS.get(flag[2:], 3)
            self.has_level = True
            if flag == "-Ofast":
                self._set_fast_math(True)
        elif name == "-march":
            options.march = value
        elif name == "-mprefer-vector-width":
            if value not in _VECTOR_WIDTHS:
                raise CompileError(f"unknown width '{value}'; {name} takes 128, 256, 512 or none")
            options.widest_vector = _VECTOR_WIDTHS[value]
        elif name == "-std" or flag == "-ansi":
            options.standard = _standard("c89" if flag == "-ansi" else value)
        elif name == "-fdump-ir":
            options.dumped_passes.update(_pass_names(value))
        elif flag == "-ftree-vectorize":
            options.disabled_passes.difference_update(_VECTORIZERS)
        elif flag == "-fno-tree-vectorize":
            options.disabled_passes.update(_VECTORIZERS)
        elif flag in _GCC_NAMES:
            options.disabled_passes.add(_GCC_NAMES[flag])
        elif flag.startswith("-fno-") and not re.fullmatch(_IGNORED, flag):
            from saphir.opt.pipeline import PASS_NAMES

            options.disabled_passes.add(flag[5:])
            return flag[5:] in PASS_NAMES
        else:
            return False
        return True

    def _set_fast_math(self, on: bool) -> None:
        options = self.options
        options.associative_math = options.finite_math = options.approximate_math = on
        options.math_errno = not on
        if not self._chose_contraction:
            options.contract_floats = on

    def _set_driver_flag(self, flag: str) -> bool:
        if flag in ("-pie", "-no-pie"):
            self.link_kind = flag[1:]
        elif flag in _LINKER_FLAGS:
            self.link_arguments.append(_LINKER_FLAGS[flag])
        elif flag.startswith("-Wl,"):
            self.link_arguments += flag.split(",")[1:]
        elif flag == "-pthread":
            self.options.macros.append(("_REENTRANT", "1"))
            self.link_arguments.append("-lpthread")
        elif flag == "-w":
            self.is_quiet = True
        elif flag == "-ftime-report":
            self.is_timed = True
        elif re.fullmatch(r"-g(gdb)?[0-3]?|-gdwarf(-\d)?", flag):
            self.wants_debug_information = not flag.endswith("0")
        elif match := re.fullmatch(r"-fopt-info(?:-(.+?))??(?:-(optimized|missed|all))?", flag):
            kinds = ["optimized", "missed"] if match[2] == "all" else [match[2] or "optimized"]
            name = _REMARK_GROUPS.get(match[1], match[1])
            origins = _pass_names(name) if name else [""]
            self.remarks.update((kind, origin) for kind in kinds for origin in origins)
        elif flag.startswith("-fdump-folder="):
            self.dump_folder = flag.partition("=")[2]
        else:
            return re.fullmatch(_IGNORED, flag) is not None
        return True

    def check_files(self) -> None:
        if not self.files:
            raise CompileError("no input files")
        if self.dump_folder is not None and not os.path.isdir(self.dump_folder):
            raise CompileError(f"cannot write dumps to '{self.dump_folder}', which is no folder")
        sources = set(self.sources())
        for path in self.files:
            if path != "-" and not os.path.exists(path):
                raise CompileError(f"cannot read {path}: No such file or directory")
            if path not in sources and path.endswith(_FOREIGN_SUFFIXES):
                raise CompileError(f"cannot compile {path}; if it is C, put -x c before it")


def _pass_names(text: str) -> list[str]:
    """Read `all`, or names between commas."""
    from saphir.opt.pipeline import PASS_NAMES, check_pass_name

    names = list(PASS_NAMES) if text == "all" else text.split(",")
    for name in names:
        check_pass_name(name)
    return names


def _standard(name: str) -> str:
    match = re.fullmatch(r"(c|gnu)(\d\d)", name)
    if match is None or match[2] not in STANDARD_VERSIONS:
        raise CompileError(
            f"unknown standard '{name}'; -std= takes c89, c99, c11 and c17, or gnu89 to gnu17"
        )
    return name
