"""The machine that a tool builds for, and how its programs are built and run on this one."""

from __future__ import annotations

import argparse
import shutil
from dataclasses import dataclass

from saphir.systems import host_triple
from saphir.targets import AARCH64_LINUX, X86_64_LINUX


@dataclass(frozen=True)
class Machine:
    """A machine other than this one needs Debian's cross gcc, and qemu-user."""

    triple: str = host_triple()

    @property
    def is_foreign(self) -> bool:
        return self.triple != host_triple()

    @property
    def gcc(self) -> str:
        return f"{self.triple}-gcc" if self.is_foreign else "gcc"

    @property
    def flags(self) -> tuple[str, ...]:
        """For saphir."""
        return (f"--target={self.triple}",) if self.is_foreign else ()

    @property
    def runner(self) -> tuple[str, ...]:
        """What goes ahead of a program in a command."""
        qemu = f"qemu-{self.triple.partition('-')[0]}"
        return (qemu, "-L", f"/usr/{self.triple}") if self.is_foreign else ()

    def missing_tools(self) -> list[str]:
        return [tool for tool in (self.gcc, *self.runner[:1]) if shutil.which(tool) is None]


HOST = Machine()


def add_target_option(parser: argparse.ArgumentParser) -> None:
    help = "build for this machine, and run under qemu if it is another"
    parser.add_argument("--target", type=_machine, default=HOST, metavar="TRIPLE", help=help)


def _machine(triple: str) -> Machine:
    if triple not in (X86_64_LINUX, AARCH64_LINUX):
        raise argparse.ArgumentTypeError(f"choose {X86_64_LINUX} or {AARCH64_LINUX}")
    machine = Machine(triple)
    if machine.missing_tools():
        raise argparse.ArgumentTypeError(f"not installed: {', '.join(machine.missing_tools())}")
    return machine
