"""What front ends and passes may ask about the machine, without naming it."""

from __future__ import annotations

from saphir.ir.assembly import Assembly
from saphir.ir.builder import Builder
from saphir.ir.graph import Value
from saphir.ir.ops import Op
from saphir.ir.types import F64, Aggregate, Signature, Type
from saphir.support.diagnostics import CompileError


class Target:
    """A 64-bit little-endian machine with no vectors. Each back end subclasses it."""

    def __init__(self) -> None:
        self.name = "generic"
        self.triple = ""
        self.features: frozenset[str] = frozenset()
        # Macros that tell a C program about the machine, such as `__x86_64__`.
        self.macros: dict[str, str] = {}
        self.system_include_paths: list[str] = []
        self.char_is_signed = True
        self.wchar_is_signed = True
        self.long_size = 8
        self.wchar_size = 4
        self.long_double = F64
        # Records, bit-fields and enumerations follow Microsoft's rules, and so do calls.
        self.is_microsoft = False
        # Bit-fields without a name raise the alignment of their record, as those with one do.
        self.unnamed_bit_fields_align = False
        # `va_list` is a structure of these, each an "int", "unsigned" or "pointer", or an array
        # of one such structure. With no members it is a `char *`.
        self.va_list_members: tuple[tuple[str, str], ...] = (
            ("gp_offset", "unsigned"),
            ("fp_offset", "unsigned"),
            ("overflow_arg_area", "pointer"),
            ("reg_save_area", "pointer"),
        )
        self.va_list_is_array = True
        self.memory_letters = ""  # Its own constraints for an operand of an asm that is in memory.
        # The sizes of vector that fill a register and are worth trying, narrowest first.
        self.vector_widths: tuple[int, ...] = ()
        # The preferred one of those, or 0 for none.
        self.vector_bytes = 0
        self.vector_registers = 0
        # Masks have registers of their own, and a masked access costs about as much as a plain one.
        self.has_cheap_masks = False
        # One instruction loads or stores structures of so many members, with a vector for each.
        self.longest_structure = 1
        # A wide access costs no more than a narrow one, whatever its address.
        self.has_unaligned_access = True
        # The `and` or `or` of two comparisons costs no more than a second branch.
        self.combines_conditions = True
        self.integer_registers = 16
        self.float_registers = 16
        # The factors by which an address operand can multiply its index for free. With none, each
        # array is best walked by a pointer of its own.
        self.index_scales: tuple[int, ...] = (1,)
        # The `native` instruction that divides a high and a low i64 by a third, if there is one.
        self.long_division = ""

    def vector_cost(self, op: Op, result: Type, operand: Type, aux: object = None) -> int | None:
        """Price an operation on vectors in simple instructions, or None if it has no code.

        `operand` is the type of the last operand: what is stored, compared, converted, shuffled
        or reduced. For a gather it is that of the indices. `aux` is the instruction's, except:

        - For a scatter, it is the type of the indices.
        - For a shift or a rotation, it is True if the lanes may have different counts.

        A vector may be wider than a register. It is then split, and priced as all its pieces.
        """
        return None

    def with_features(self, features: frozenset[str]) -> Target:
        """Return the target as a function with these further features sees it.

        Raise `CompileError` if one is unknown.
        """
        return self

    def has_fma(self, type: Type) -> bool:
        return False

    def passes_whole(self, type: Type, is_named: bool) -> bool:
        """Does a vector travel in one vector register, and not like a structure that holds it?"""
        return type.size <= 16

    def calls_like(self, other: Target, signature: Signature) -> bool:
        """Do this and a variant with other features agree on where a call's vectors travel?"""
        types: list[Type] = []
        for passed in (
            *signature.params[: signature.fixed],
            *signature.results,
            signature.returned,
        ):
            if isinstance(passed, Aggregate):
                types += [type for _, type in passed.fields if type.size == passed.size]
            elif passed is not None:
                types.append(passed)
        vectors = [type for type in types if type.is_vector]
        return all(self.passes_whole(v, True) == other.passes_whole(v, True) for v in vectors)

    def packed_parameters(self, signature: Signature) -> list[int]:
        """Return the indices of those that travel at their own size, even below 32 bits."""
        return []

    def passed_alignment(self, type: Type) -> int:
        """Return the alignment of the structure that a wide scalar or a vector is passed like."""
        return min(type.size, 16)

    def swap_pair(
        self, builder: Builder, address: Value, expected: list[Value], new: list[Value]
    ) -> list[Value]:
        """Emit `atomic_cas` on 16 bytes. Each list has the low half, and then the high one."""
        raise CompileError("this processor has no atomic access to 16 bytes", builder.location)

    def can_encode(self, assembly: Assembly) -> bool:
        """Can the back end do without an assembler for this template?"""
        return not assembly.template.strip()

    def expand_va_arg(self, builder: Builder, va_list: Value, type: Type | Aggregate) -> Value:
        """Emit code that steps over the next variadic argument, and return its address."""
        raise NotImplementedError(f"the {self.name} target has no calling convention")
