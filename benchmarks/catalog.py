"""Which programs are measured, under which compilers and flags."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks import packages
from tools.commands import SAPHIR_CC

PROGRAMS = Path(__file__).resolve().parent / "programs"

_AVX2 = "-march=x86-64-v3"
_NATIVE = "-march=native"


@dataclass(frozen=True)
class Compiler:
    name: str
    command: tuple[str, ...]
    flags: tuple[str, ...]
    # Only its compile time and memory are measured.
    only_compiles: bool = False
    # An earlier compiler, whose very objects it must make.
    twin: Compiler | None = None

    @property
    def label(self) -> str:
        return " ".join([self.name, *[flag for flag in self.flags if flag not in (_AVX2, _NATIVE)]])


@dataclass(frozen=True)
class Program:
    """What is built once by each compiler, and the arguments of each workload that it then runs."""

    name: str
    sources: tuple[Path, ...]
    workloads: dict[str, tuple[str, ...]]
    flags: tuple[str, ...] = ()
    builds: int = 1  # The quickest counts.
    has_main: bool = True


@dataclass(frozen=True)
class Group:
    """Programs that share a table. The first compiler gives the right output, and the unit."""

    name: str
    compilers: tuple[Compiler, ...]
    # A further compiler against which to give the mean speed.
    second_baseline: Compiler | None = None
    cpu_feature: str | None = None
    # Also give the last compiler's speed against whichever of the others is the fastest.
    against_fastest: bool = False

    def workloads(self) -> dict[str, Path]:
        paths = sorted((PROGRAMS / self.name).glob("*.lua" if self is LUA else "*.c"))
        return {path.stem: path for path in paths}

    def programs(self, names: list[str]) -> list[Program]:
        """Return what runs the workloads that are named, alone or by their group."""
        chosen = {
            n: path for n, path in self.workloads().items() if n in names or self.name in names
        }
        if self is LUA and chosen:
            return [lua_program({name: (str(path),) for name, path in chosen.items()})]
        if self is PACKAGES:
            return [_library_program(name, path) for name, path in chosen.items()]
        if self is SMALL:
            return [
                Program(name, (path,), {}, (), builds=15, has_main=False)
                for name, path in chosen.items()
            ]
        return [Program(name, (path,), {name: ()}) for name, path in chosen.items()]


def lua_program(workloads: dict[str, tuple[str, ...]]) -> Program:
    return Program("lua", packages.LUA.sources(), workloads, packages.LUA.flags)


def _library_program(name: str, workload: Path) -> Program:
    package = next(package for package in packages.LIBRARIES if package.name == name)
    flags = (*package.flags, f"-I{package.folder()}")
    return Program(name, (*package.sources(), workload), {name: ()}, flags)


def saphir(*flags: str) -> Compiler:
    return Compiler("saphir", SAPHIR_CC, flags)


def compiled_build(pure: Compiler, python: Path) -> Compiler:
    """Return the same compiler, from the build that another Python has installed."""
    command = (str(python), "-I", *pure.command[1:])
    return Compiler("compiled", command, pure.flags, only_compiles=True, twin=pure)


def peer(name: str, *flags: str) -> Compiler:
    return Compiler(name, (name,), flags)


_PEERS = (peer("gcc", "-O2"), peer("clang", "-O2"))
_AT_O2 = (*_PEERS, saphir("-O2"))
_ALSO_AT_O0 = (*_PEERS, replace(saphir("-O0"), only_compiles=True), saphir("-O2"))
_UNVECTORIZED = saphir("-O2", _AVX2, "-fno-tree-vectorize")
_WITH_AVX2 = (
    peer("gcc", "-O3", _AVX2),
    peer("clang", "-O3", _AVX2),
    _UNVECTORIZED,
    saphir("-O2", _AVX2),
)
_FOR_THIS_CPU = (peer("gcc", "-O3", _NATIVE), peer("clang", "-O3", _NATIVE), saphir("-O3", _NATIVE))
# Each kernel is built with its range checks and without, and the unit is ours without.
_CHECKED_OR_NOT = (
    saphir("-O3", _NATIVE),
    saphir("-O3", _NATIVE, "-DCHECKED"),
    peer("gcc", "-O3", _NATIVE, "-DCHECKED"),
    peer("clang", "-O3", _NATIVE, "-DCHECKED"),
)

LUA = Group("lua", _ALSO_AT_O0)
PACKAGES = Group("packages", _ALSO_AT_O0)
SMALL = Group("small", _AT_O2)
GROUPS = (
    LUA,
    PACKAGES,
    SMALL,
    Group("scalar", _AT_O2),
    Group("vector", _WITH_AVX2, _UNVECTORIZED, "avx2"),
    Group("kernels", _FOR_THIS_CPU, against_fastest=True),
    Group("checks", _CHECKED_OR_NOT),
)
