"""What a command line asks for, and the checks that need all of it."""

from __future__ import annotations

import os

from saphir.driver import stages
from saphir.support import languages
from saphir.support.diagnostics import CompileError
from saphir.support.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.driver.toolchain import Toolchain

# Of several such flags, the one that stops earliest wins.
_PRODUCTS = {
    "-M": stages.DEPENDENCIES,
    "-MM": stages.DEPENDENCIES,
    "-E": stages.PREPROCESSED,
    "-fsyntax-only": stages.NOTHING,
    "--emit=ir": stages.IR,
    "--emit=ptx": stages.PTX,
    "--emit=hsail": stages.HSAIL,
    "-S": stages.ASSEMBLY,
    "-c": stages.OBJECT,
}
_LINK_KINDS = ("-r", "-shared", "-static-pie", "-static")
_IDLE_ASSEMBLER_FLAGS = (
    *("--noexecstack", "--64", "--fatal-warnings", "--no-warn", "-W", "-I", "--gdwarf"),
    *("--compress-debug-sections", "--nocompress-debug-sections", "-mbranches-within-32B"),
)
_FOREIGN_SUFFIXES = (".cc", ".cpp", ".cxx", ".C", ".m", ".f", ".f90", ".py", ".ll")


class Request:
    def __init__(self, level: int = 0, march: str = "") -> None:
        self.options = Options(level, march, os.environ.get("SAPHIR_VERIFY", "") not in ("", "0"))
        self.arguments: list[str] = []
        self.has_level = False
        self.modes: set[str] = set()
        self.queries: list[str] = []
        self.product: str | None = None  # None means a linked program or library.
        self.output: str | None = None
        # Files, libraries and the linker's flags, in order, and the language of each source.
        self.link_arguments: list[str] = []
        self.languages: dict[int, str] = {}
        self.files: list[str] = []
        self.has_linker_input = False  # A library or a flag can be enough, as in `-Wl,--version`.
        self.link_kind = "pie"
        self.linker = ""  # From `-fuse-ld=`.
        self.tool_folders: list[str] = []
        self.assembler_arguments: list[str] = []
        self.dependency_file: str | None = None
        self.dependency_targets: list[str] = []  # As make is to read them.
        self.jobs = 0  # The most processes to use, or 0 to work it out.
        # Pairs of a remark's kind and its origin, where "" stands for any pass.
        self.remarks: set[tuple[str, str]] = set()
        self.dump_folder: str | None = None  # None means standard error.

    @property
    def is_quiet(self) -> bool:
        return "-w" in self.modes

    @property
    def is_timed(self) -> bool:
        return "-ftime-report" in self.modes

    @property
    def reports(self) -> bool:
        """Are passes to say what they do, or how long they take?"""
        options = self.options
        asks = self.remarks or self.is_timed or options.statistics or options.dumped_passes
        return bool(asks) or options.fuel is not None

    def sources(self) -> list[str]:
        return [self.link_arguments[index] for index in self.languages]

    def toolchain(self) -> Toolchain:
        from saphir.driver.toolchain import Toolchain

        tools = Toolchain(self.options)
        tools.modes = self.modes
        tools.prefer(self.tool_folders, self.linker)
        tools.assembler += ["--gdwarf-2"] if self.options.debug else []
        tools.assembler += [f"-I{folder}" for folder in self.options.include_paths]
        tools.assembler += self.assembler_arguments
        return tools

    def add_file(self, path: str, language: str) -> None:
        """Without a language, the file's suffix says what it is."""
        language = language or languages.language_of(path)
        if language:
            self.languages[len(self.link_arguments)] = language
        self.link_arguments.append(path)
        self.files.append(path)

    def settle(self) -> None:
        """Apply the flags whose meaning does not depend on their order."""
        modes, options = self.modes, self.options
        self.product = next((_PRODUCTS[flag] for flag in _PRODUCTS if flag in modes), None)
        if "-v" in modes and not (self.files or self.has_linker_input):
            self.link_arguments.clear()  # Then it is only a question.
        if self.product == stages.PREPROCESSED:
            options.keeps_definitions = "-dD" in modes
            if "-dM" in modes:
                self.product = stages.MACROS
            elif "-P" in modes:
                self.product = stages.BARE_PREPROCESSED
        if "-MG" in modes and self.product != stages.DEPENDENCIES:
            raise CompileError("-MG needs -M or -MM")
        options.assumes_headers = "-MG" in modes
        if "-shared" in modes and "-static" in modes:
            raise CompileError("-shared and -static cannot be combined")
        self.link_kind = next((flag[1:] for flag in _LINK_KINDS if flag in modes), self.link_kind)
        options.pic |= self.link_kind == "shared"
        if not options.hosted:
            options.builtins = False
        if not options.builtins:
            options.disabled_passes.add("memory-idioms")
        options.include_paths += _folders_in("CPATH")
        options.system_paths += _folders_in("C_INCLUDE_PATH")

    def check_files(self) -> None:
        if not self.files and not (self.product is None and self.has_linker_input):
            raise CompileError("no input files")
        if self.dump_folder is not None and not os.path.isdir(self.dump_folder):
            raise CompileError(f"cannot write dumps to '{self.dump_folder}', which is no folder")
        sources = set(self.sources())
        for path in self.files:
            if path != "-" and not os.path.exists(path):
                raise CompileError(f"cannot read {path}: No such file or directory")
            if path not in sources and path.endswith(_FOREIGN_SUFFIXES):
                raise CompileError(f"cannot compile {path}; if it is C, put -x c before it")
        if self.product in (None, stages.OBJECT):
            self._check_assembler_arguments()
        if self.product not in (*stages.PREPROCESSING, stages.NOTHING):
            for index, language in self.languages.items():
                if language == languages.HEADER:
                    raise CompileError(
                        f"cannot compile {self.link_arguments[index]}: saphir makes no "
                        "precompiled headers; to compile it as C, put -x c before it"
                    )

    def _check_assembler_arguments(self) -> None:
        """C becomes an object without the assembler, so its flags would be lost."""
        kinds = set(self.languages.values()) - {languages.ASSEMBLER, languages.ASSEMBLER_WITH_CPP}
        for argument in self.assembler_arguments if kinds else ():
            if not argument.startswith(_IDLE_ASSEMBLER_FLAGS):
                raise CompileError(f"cannot honour -Wa,{argument}: C does not go through `as`")


def _folders_in(variable: str) -> list[str]:
    """Read a search path from the environment. An empty entry is the current folder."""
    value = os.environ.get(variable)
    return [folder or os.curdir for folder in value.split(os.pathsep)] if value else []
