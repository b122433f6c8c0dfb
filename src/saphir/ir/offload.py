"""What a module that offloads knows beyond its code."""

from __future__ import annotations

from saphir.ir.module import Function, Module, Symbol, Variable

IMAGE = "saphir.image"  # The variable that describes the device's code to the run time.


class Offload:
    """A front end fills in what it knows, and the pass `outline` the device's module.

    `resident` variables have a copy on the device, which the run time can reach. No kernel may name
    one that is `host_only`. `disjoint` has, for a body, the indices of parameters that point to
    different objects, and are all the pointers that it is handed.

    `kernels` lists those of `device` by their numbers, and `failing` those that can give a status.
    """

    __slots__ = ("device", "disjoint", "failing", "host_only", "kernels", "resident")

    def __init__(self, name: str) -> None:
        self.resident: list[Variable] = []
        self.host_only: set[Symbol] = set()
        self.disjoint: dict[Function, set[int]] = {}
        self.device = Module(name)
        self.kernels: list[Function] = []
        self.failing: set[Function] = set()
