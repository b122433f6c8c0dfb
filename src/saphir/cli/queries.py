"""Answers to the questions that people and build systems ask of a compiler."""

from __future__ import annotations

import os

from saphir import __version__
from saphir.cli.request import Request
from saphir.cli.version import describe_build
from saphir.driver.toolchain import Toolchain
from saphir.frontend.c.preprocessor.includes import OUR_HEADERS, SearchPath
from saphir.frontend.c.preprocessor.predefined import predefined_macros
from saphir.targets import chosen_triple, make_target

_HELP = """\
usage: saphir-cc [OPTION]... FILE...

Compile C (.c, .i), saphir's IR (.sir) and assembly (.s, .S), and link the results with objects
and libraries. A FILE of - is C on standard input, and @FILE holds more arguments.

Where to stop:
  -E [-P|-dM|-dD]     preprocess to standard output [without markers | only | with definitions]
  -M, -MM             write a rule for make that names all headers, or all but the system's
  -fsyntax-only       check the source and write nothing
  --emit=ir           write the optimized IR to standard output
  --emit=ptx, --emit=hsail  write the kernels, for a GPU, to standard output
  -S                  write assembly text to FILE.s
  -c                  write an object to FILE.o
  -o PATH             write to PATH instead; a linked program is otherwise a.out
  -MD, -MMD           also write the rule of -M or -MM, as -MF, -MT, -MQ and -MP direct

The language:
  -D NAME[=BODY], -U NAME, -include FILE, -x LANGUAGE
  -I FOLDER, -iquote FOLDER, -isystem FOLDER, -idirafter FOLDER, -nostdinc
  -std=c89|c99|c11|c17|c23, or the same with gnu; the default is gnu17
  -fwrapv             signed overflow wraps
  -fsanitize=undefined  stop at undefined behaviour, and say where; -fsanitize-trap only stops
  -fno-strict-aliasing  any pointer may point to an object of any type
  -ffp-contract=fast  fuse a * b + c into one rounding; the default is off
  -ffast-math         regroup float sums, disregard NaNs, and vectorize math calls
  -fopenmp            compile OpenMP's loops, and link the thread pool
  -foffload=nvptx-none|hsa  also compile target loops for a device; hsa runs gccbrig

The code:
  -O0 -O1 -O2 -O3 -Os how hard to optimize, or to do so for size; the default is -O0
  -g                  write debug information
  -march=CPU          x86-64 (the default), x86-64-v2, -v3 (AVX2), -v4 (AVX-512) or native
  --target=TRIPLE     x86_64-linux-gnu or aarch64-linux-gnu; the default is this machine
  --sysroot=FOLDER    look there for the headers and libraries of the target
  -mprefer-vector-width=BITS
                      the widest vectors to use: 128, 256 or 512
  -fPIC               code for a shared library
  -fno-tree-vectorize do not vectorize loops
  -fno-PASS           skip a pass; `saphir opt --help` lists them
  -fjobs=N            use at most N processes

Linking:
  -L FOLDER, -l NAME, -shared, -static, -no-pie, -r, -rdynamic, -pthread, -s, -Wl,FLAG,...

Reports:
  -Wall, -Werror, -w  print more warnings, make them errors, or print none
  -v                  show the search path for headers, and the linker's command
  -fopt-info[-PASS][-missed|-all]  say what was optimized, or why not
  -fopt-fuel=N        stop optimizing after N steps, and name the last one
  -fstats             count what each pass did
  -fdump-ir=PASS,...  show the IR after each change by these passes, or by all
  -fdump-folder=PATH  write those dumps to files there
  -ftime-report       show the CPU time of each phase
  -fverify            check the compiler's own work after every pass
  --version, --help

docs/commands.md lists the rest of gcc's flags that are honoured, accepted or refused."""

# Meson chooses gcc's flags for a compiler whose `--version` names the Foundation.
_VERSION = f"""\
saphir-cc {__version__}
saphir takes the flags of GCC. It is not GCC, and no work of the Free Software Foundation."""


def answer(request: Request) -> str:
    query, _, name = request.queries[0].partition("=")
    if query in ("--help", "--version"):
        return _HELP if query == "--help" else f"{_VERSION}\n{describe_build()}"
    if query in ("-dumpversion", "-dumpfullversion"):
        version = _gcc_version(request)
        return version.partition(".")[0] if query == "-dumpversion" else version
    if query in ("-dumpmachine", "-print-multiarch"):
        return chosen_triple(request.options)
    if query.startswith("-print-multi-"):
        return {"-print-multi-lib": ".;", "-print-multi-os-directory": "../lib"}.get(query, ".")
    if query == "-print-sysroot":
        return request.options.sysroot
    tools = request.toolchain()
    if query == "-print-prog-name":
        return {"ld": tools.linker[0], "as": tools.assembler[0]}.get(name, name)
    if query == "-print-search-dirs":
        return (
            f"install: {os.path.dirname(OUR_HEADERS)}/\n"
            f"programs: ={os.pathsep.join(request.tool_folders)}\n"
            f"libraries: ={os.pathsep.join(tools.library_folders())}"
        )
    return _find_file(name if query == "-print-file-name" else "libgcc.a", tools)


def _find_file(name: str, tools: Toolchain) -> str:
    """Like gcc, answer with the bare name if there is no such file."""
    if name == "include":
        return OUR_HEADERS
    paths = [os.path.join(folder, name) for folder in tools.library_folders()]
    return next(filter(os.path.exists, paths), name)


def _gcc_version(request: Request) -> str:
    macros = predefined_macros(make_target(request.options), request.options)
    return ".".join([macros.get(f"__GNUC{part}__", "0") for part in ("", "_MINOR", "_PATCHLEVEL")])


def describe_setup(request: Request) -> str:
    """What `-v` says. CMake and Meson read the search path, in gcc's very words."""
    options = request.options
    lines = [
        f"Target: {chosen_triple(options)}",
        "Thread model: posix",
        f"saphir version {__version__} (gcc version {_gcc_version(request)} compatibility)",
    ]
    if request.languages:
        path = SearchPath(options, make_target(options))
        for heading, folders in (
            ('#include "..." search starts here:', path.folders[: path.first_angled]),
            ("#include <...> search starts here:", path.folders[path.first_angled :]),
        ):
            lines += [heading, *[f" {folder}" for folder in folders if os.path.isdir(folder)]]
        lines.append("End of search list.")
    return "\n".join(lines)
