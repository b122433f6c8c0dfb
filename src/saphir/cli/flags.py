"""Reading gcc's command line. It is parsed by hand: argparse is slow to import and loses order."""

from __future__ import annotations

import os
import re

from saphir.cli import flag_table as table
from saphir.cli.request import Request
from saphir.driver.dependencies import quote_for_make
from saphir.frontend.c.preprocessor.predefined import STANDARD_VERSIONS
from saphir.support import languages
from saphir.support.diagnostics import CompileError
from saphir.support.files import read_source

_LEVELS = {"": 1, "0": 0, "1": 1, "2": 2, "3": 3, "g": 1, "s": 2, "z": 2, "fast": 3}
_REMARK_GROUPS = {"vec": "vectorize,slp", "nests": "nests,interchange,distribute,unroll-and-jam"}
_ISO_STANDARDS = {"1990": "c90", "199409": "c90", "1999": "c99", "2011": "c11", "2017": "c17"}
_ISO_STANDARDS |= {"2018": "c17", "2024": "c23"}
_LINKERS = ("bfd", "gold", "lld", "mold")
# Each of these takes a value, joined to it or as the next argument.
_VALUED = (
    *("-o", "-D", "-U", "-x", "-B", "-MF", "-MT", "-MQ", "--param"),
    *("-Xlinker", "-Xassembler", "-Xpreprocessor", *table.LISTS, *table.LINKER_VALUED),
)
_MOST_RESPONSE_FILES = 2000


def parse(arguments: list[str], level: int = 0, march: str = "") -> Request:
    """`level` and `march` are the command's defaults."""
    request = Request(level, march)
    reader = _Reader(request)
    request.arguments = _expand_response_files(arguments)
    reader.read(request.arguments)
    reader.finish()
    request.settle()
    return request


class _Reader:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._options = request.options
        self._language = ""
        self._chose_contraction = False
        self._for_preprocessor: list[str] = []
        self._for_sanitizer: list[str] = []
        # By name, the flags that we cannot honour. A later flag may still take one back.
        self._refusals: dict[str, str] = {}

    def read(self, arguments: list[str]) -> None:
        stack = arguments[::-1]
        while stack:
            argument = stack.pop()
            name, equals, value = argument.partition("=")
            self._request.has_linker_input |= argument.startswith(("-l", "-Wl,", "-Xlinker"))
            if argument == "-" or not argument.startswith("-"):
                self._request.add_file(argument, self._language)
            elif self._look_up(argument, name, value):
                self._refusals.pop(name.replace("-fno-", "-f", 1), None)
            elif name in table.TEXTS:
                setattr(self._options, table.TEXTS[name], value if equals else _next(name, stack))
            elif argument.startswith(_VALUED):
                flag = next(flag for flag in _VALUED if argument.startswith(flag))
                joined = argument[len(flag) :].removeprefix("=" if flag[1] == "-" else "")
                self._set_value(flag, joined or _next(flag, stack))
            elif not (self._set_compiler_flag(argument) or self._set_driver_flag(argument)):
                self._set_last(argument, name)

    def finish(self) -> None:
        # To the preprocessor itself, `-MD` takes the name of the file.
        arguments = []
        for argument in self._for_preprocessor:
            arguments += [argument, "-MF"] if argument in ("-MD", "-MMD") else [argument]
        self.read(arguments)
        if self._for_sanitizer:
            from saphir.cli import sanitizer_flags

            sanitizer_flags.apply(self._for_sanitizer, self._options)
        if self._refusals:
            raise CompileError(next(iter(self._refusals.values())))

    def _look_up(self, flag: str, name: str, value: str) -> bool:
        """Obey a flag that a row of a table describes in full."""
        request, options = self._request, self._options
        is_on = not flag.startswith("-fno-")
        feature = flag[2 if is_on else 5 :] if flag.startswith("-f") else ""
        if flag == "-w":
            options.warning_flags.append(flag)
        if flag in table.MODES:
            request.modes.add(flag)
        elif flag in table.SWITCHES:
            setattr(options, *table.SWITCHES[flag])
        elif feature in table.TOGGLES:
            setattr(options, table.TOGGLES[feature], is_on)
        elif feature in table.PASSES:
            options.disabled_passes.difference_update(table.PASSES[feature])
            options.disabled_passes.update(() if is_on else table.PASSES[feature])
        elif name in table.CHOICES:
            field, choices = table.CHOICES[name]
            if value not in choices:
                raise CompileError(f"unknown option {flag}; {name} takes {', '.join(choices)}")
            setattr(options, field, choices[value])
            self._chose_contraction |= name == "-ffp-contract"
        elif flag in table.LINKER_SWITCHES:
            request.link_arguments.append(table.LINKER_SWITCHES[flag])
        elif name in table.QUERIES or (name.startswith("--print-") and name[1:] in table.QUERIES):
            request.queries.append(flag if name in table.QUERIES else flag[1:])
        else:
            return flag in table.ACCEPTED or flag.startswith(table.ACCEPTED_PREFIXES)
        return True

    def _set_value(self, flag: str, value: str) -> None:
        request, options = self._request, self._options
        if flag in table.LISTS:
            getattr(options, table.LISTS[flag]).append(value)
        elif flag in ("-L", "-l"):
            request.link_arguments.append(flag + value)
        elif flag in table.LINKER_VALUED:
            request.link_arguments += [flag, value]
        elif flag == "-Xlinker":
            request.link_arguments.append(value)
        elif flag == "-Xassembler":
            request.assembler_arguments.append(value)
        elif flag == "-Xpreprocessor":
            self._for_preprocessor.append(value)
        elif flag == "-o":
            request.output = value
        elif flag == "-B":
            request.tool_folders.append(value)
        elif flag == "-D":
            name, equals, body = value.partition("=")
            options.macros.append((name, body if equals else "1"))
        elif flag == "-U":
            options.macros.append((value, None))
        elif flag == "-MF":
            request.dependency_file = value
        elif flag in ("-MT", "-MQ"):
            request.dependency_targets.append(value if flag == "-MT" else quote_for_make(value))
        elif flag == "-x":
            if value != "none" and value not in languages.ALL:
                known = ", ".join([*languages.ALL, "none"])
                raise CompileError(f"cannot compile the language '{value}'; -x takes {known}")
            self._language = "" if value == "none" else value
        # That leaves `--param`, which tunes gcc's passes.

    def _set_compiler_flag(self, flag: str) -> bool:
        options = self._options
        name, _, value = flag.partition("=")
        if flag.startswith("-O") and (flag[2:] in _LEVELS or flag[2:].isdecimal()):
            options.level = _LEVELS.get(flag[2:], 3)
            options.for_size = flag in ("-Os", "-Oz")
            self._request.has_level = True
            if flag == "-Ofast":
                self._set_fast_math(True)
        elif flag in ("-ffast-math", "-fno-fast-math"):
            self._set_fast_math(flag == "-ffast-math")
        elif flag in ("-fsigned-zeros", "-fno-reciprocal-math", "-fno-unsafe-math-optimizations"):
            # Each takes back a part of `-ffast-math` that has no switch of its own here.
            options.associative_math = options.finite_math = options.approximate_math = False
        elif name in ("-std", "--std"):
            options.standard = _standard(value)
        elif flag.startswith("-fno-builtin-"):
            options.ordinary_functions.add(flag.removeprefix("-fno-builtin-"))
        elif name in ("-ffile-prefix-map", "-fmacro-prefix-map", "-fdebug-prefix-map"):
            old, equals, new = value.rpartition("=")
            if not equals:
                raise CompileError(f"{name} takes OLD=NEW")
            if name != "-fdebug-prefix-map":
                options.macro_prefixes.append((old, new))
            if name != "-fmacro-prefix-map":
                options.debug_prefixes.append((old, new))
        elif flag.startswith(table.FOR_DIAGNOSTICS) and flag[3:4] != ",":
            options.warning_flags.append(flag)
        elif name == "-fopt-fuel":
            if not value.isdecimal():
                raise CompileError(f"{name} takes a number of steps")
            options.fuel = int(value)
        elif flag.startswith(("-fsanitize", "-fno-sanitize")):
            self._for_sanitizer.append(flag)
        elif name == "-fdump-ir":
            options.dumped_passes.update(_pass_names(value))
        else:
            return False
        return True

    def _set_fast_math(self, on: bool) -> None:
        options = self._options
        options.associative_math = options.finite_math = options.approximate_math = on
        options.math_errno = not on
        if not self._chose_contraction:
            options.contract_floats = on

    def _set_driver_flag(self, flag: str) -> bool:
        request = self._request
        name, _, value = flag.partition("=")
        if flag in ("-pie", "-no-pie"):
            request.link_kind = flag[1:]
        elif flag.startswith("-Wl,"):
            request.link_arguments += flag.split(",")[1:]
        elif flag.startswith("-Wa,"):
            request.assembler_arguments += flag.split(",")[1:]
        elif flag.startswith("-Wp,"):
            self._for_preprocessor += flag.split(",")[1:]
        elif flag == "-pthread":
            request.options.macros.append(("_REENTRANT", "1"))
            request.link_arguments.append("-lpthread")
        elif name == "-fuse-ld" and value in _LINKERS:
            request.linker = value
        elif name == "-fjobs" and value.isdecimal() and int(value):
            request.jobs = int(value)
        elif name == "-fdump-folder":
            request.dump_folder = value
        elif flag.startswith("-g"):
            return self._set_debug_flag(flag)
        elif flag.startswith("-fopt-info"):
            return self._set_remarks(flag)
        else:
            return flag.startswith("-f") and self._set_tuning(name[2:])
        return True

    def _set_debug_flag(self, flag: str) -> bool:
        if re.fullmatch(r"-g(gdb)?[0-3]?|-gdwarf(-\d)?", flag):
            self._options.debug = not flag.endswith("0")
            return True
        # These shape the debug information, if there is any.
        pattern = r"-gz(=.*)?|-g(no-)?(record-gcc-switches|column-info|strict-dwarf|pubnames)"
        return re.fullmatch(pattern, flag) is not None

    def _set_remarks(self, flag: str) -> bool:
        match = re.fullmatch(r"-fopt-info(?:-(.+?))??(?:-(optimized|missed|all))?", flag)
        if match is not None:
            kinds = ["optimized", "missed"] if match[2] == "all" else [match[2] or "optimized"]
            name = _REMARK_GROUPS.get(match[1], match[1])
            origins = _pass_names(name) if name else [""]
            self._request.remarks.update((kind, origin) for kind in kinds for origin in origins)
        return match is not None

    def _set_tuning(self, feature: str) -> bool:
        """Take what follows `-f`: the name of a pass to skip, or a knob that only gcc has."""
        name = feature.removeprefix("no-")
        if name != feature:
            from saphir.opt.pipeline import PASS_NAMES

            if name in PASS_NAMES:
                self._options.disabled_passes.add(name)
                return True
        return name in table.TUNING or name.startswith(table.TUNING_FAMILIES)

    def _set_last(self, flag: str, name: str) -> None:
        """What is left is refused, or else a feature of the processor."""
        positive = name.replace("-fno-", "-f", 1)
        for what, names in table.REFUSED.items():
            if name in names.split():
                self._refusals[name] = f"cannot honour {flag}: saphir has no support for {what}"
                return
            if positive in names.split() and flag == name:
                self._refusals.pop(positive, None)
                return
        if flag.startswith("-m") and flag == name:
            self._options.features.append(flag[2:])  # The target knows its own.
            return
        raise CompileError(f"unknown option {flag}; --help lists the options")


def _next(flag: str, stack: list[str]) -> str:
    if not stack or not stack[-1]:
        raise CompileError(f"{flag} needs a value")
    return stack.pop()


def _expand_response_files(arguments: list[str]) -> list[str]:
    """Replace each `@FILE` by the arguments in that file, which may name more files."""
    expanded = []
    stack = arguments[::-1]
    files = 0
    while stack:
        argument = stack.pop()
        if not argument.startswith("@") or not os.path.exists(argument[1:]):
            expanded.append(argument)
            continue
        files += 1
        if files > _MOST_RESPONSE_FILES:
            raise CompileError(f"too many response files; does {argument[1:]} name itself?")
        stack += reversed(_split_response(read_source(argument[1:]).text))
    return expanded


def _split_response(text: str) -> list[str]:
    """Split at white space. Unlike in a shell, a backslash escapes within any quotes too."""
    piece = r"""\\(.)|"((?:\\.|[^"\\])*)"?|'((?:\\.|[^'\\])*)'?"""

    def unquote(match: re.Match[str]) -> str:
        return match[1] or re.sub(r"(?s)\\(.)", r"\1", match[2] or match[3] or "")

    found = re.finditer(rf"""(?sa)(?:{piece}|[^\s\\"'])+""", text)
    return [re.sub(f"(?s){piece}", unquote, word[0]) for word in found]


def _pass_names(text: str) -> list[str]:
    """Read `all`, or names between commas."""
    from saphir.opt.pipeline import PASS_NAMES, check_pass_name

    names = list(PASS_NAMES) if text == "all" else text.split(",")
    for name in names:
        check_pass_name(name)
    return names


def _standard(name: str) -> str:
    """Return "c" or "gnu", and then two digits of the year."""
    usual = _ISO_STANDARDS.get(name.removeprefix("iso9899:"), name)
    for draft, year in (("9x", "99"), ("1x", "11"), ("2x", "23")):
        usual = usual.replace(draft, year)
    if usual[:-2] not in ("c", "gnu") or usual[-2:] not in STANDARD_VERSIONS:
        raise CompileError(
            f"unknown standard '{name}'; -std= takes c89, c99, c11, c17 and c23, or gnu89 to gnu23"
        )
    return usual
