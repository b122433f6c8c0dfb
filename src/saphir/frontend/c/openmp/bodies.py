"""Lowering the body of a parallel loop, which reaches its surroundings' variables from afar."""

from __future__ import annotations

from copy import copy

from saphir.frontend.c import types
from saphir.frontend.c.entities import Addressable, Object
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.openmp.constructs import RESIDENT, LoopConstruct
from saphir.ir import parallel
from saphir.ir.graph import Value
from saphir.support.diagnostics import CompileError


class BodyLowering(Lowering):
    """`captured` has the address that the body uses for each variable of the surroundings.

    For a target loop those are placeholders, which `mapping.py` replaces.
    """

    __slots__ = ("_construct", "_parent", "captured", "checks_default")

    def __init__(self, parent: Lowering, construct: LoopConstruct) -> None:
        body = parallel.new_body(parent.symbols.module, parent.function)
        body.location = construct.token
        options = parent.options
        if options.offload and construct.name.startswith("target"):
            options = copy(options)
            options.math_errno = False  # A device has no `errno`.
        super().__init__(body, parent.symbols, parent.target, options)
        self.builder.location, self.site = construct.token, parent.site
        self.checks = parent.checks
        self._parent = parent
        self._construct = construct
        self.captured: dict[Object, Value] = {}
        self.checks_default = False

    def address_of(self, entity: Addressable) -> Value:
        if isinstance(entity, Object) and entity not in self.slots and self.is_outer(entity):
            return self._capture(entity)
        return super().address_of(entity)

    def slot_of(self, object: Object) -> Value:
        if object not in self.slots and self.is_outer(object):
            return self._capture(object)
        return super().slot_of(object)

    def is_outer(self, variable: Object) -> bool:
        """A hidden variable, such as an array's size, is known by having been set."""
        parent = self._parent
        if variable in self._construct.outer or variable in parent.slots:
            return True
        return isinstance(parent, BodyLowering) and parent.is_outer(variable)

    def _capture(self, variable: Object) -> Value:
        construct, location = self._construct, self.builder.location
        is_fixed = variable.type.qualifiers & types.CONST or variable.is_thread_local
        is_unlisted = variable.name and variable not in construct.clauses.listed("shared")
        if self.checks_default and is_unlisted and not is_fixed:
            message = f"'{variable.name}' is in no clause, although the default is 'none'"
            raise CompileError(message, location)
        if variable not in self.captured:
            if not construct.name.startswith("target") or RESIDENT in variable.attributes:
                return self._parent.address_of(variable)
            if variable.is_thread_local:
                message = f"a target loop cannot use the thread-local '{variable.name}'"
                raise CompileError(message, location)
            size = variable.type.size if variable.type.is_scalar else 1
            self.captured[variable] = self.builder.slot(size, variable.type.align)
        return self.captured[variable]
