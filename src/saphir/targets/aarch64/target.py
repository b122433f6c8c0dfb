"""What front ends and passes know about AArch64, on Linux and on macOS."""

from __future__ import annotations

from saphir.ir.assembly import Assembly
from saphir.ir.builder import Builder
from saphir.ir.graph import Value
from saphir.ir.ops import Op
from saphir.ir.target import Target
from saphir.ir.types import F32, F64, F128, I64, Aggregate, Signature, Type
from saphir.targets.aarch64 import features

# `__ARM_NEON` is left out: programs that see it include the intrinsics' header.
_MACROS = {
    **dict.fromkeys(("__aarch64__", "__AARCH64EL__", "__LP64__", "_LP64"), "1"),
    **dict.fromkeys(("__ARM_64BIT_STATE", "__ARM_ARCH_ISA_A64", "__ARM_PCS_AAPCS64"), "1"),
    **dict.fromkeys(("__ARM_FEATURE_CLZ", "__ARM_FEATURE_FMA", "__ARM_FEATURE_IDIV"), "1"),
    **dict.fromkeys(("__ARM_FEATURE_UNALIGNED", "__FP_FAST_FMA", "__FP_FAST_FMAF"), "1"),
    **{"__ARM_ARCH": "8", "__ARM_ARCH_PROFILE": "'A'", "__ARM_FP": "14"},
}
_LINUX_MACROS = "__linux__ __linux __gnu_linux__ __unix__ __unix __ELF__"
_APPLE_MACROS = "__APPLE__ __MACH__ __arm64__ __arm64"


class AArch64(Target):
    """`march` is spelled as for gcc, such as "armv8.2-a+nolse", or is "native" for the host.

    `changes` are further extensions: "+lse". Apple's variant has the feature "apple".
    """

    def __init__(
        self, march: str = "armv8-a", changes: tuple[str, ...] = (), is_apple: bool = False
    ) -> None:
        super().__init__()
        self.name = "aarch64"
        self.triple = "aarch64-apple-darwin" if is_apple else "aarch64-linux-gnu"
        self.features = features.changed(features.of_architecture(march), changes)
        self.features |= {"apple"} if is_apple else set()
        self._arguments = march, changes, is_apple
        self._variants: dict[frozenset[str], Target] = {}
        system = _APPLE_MACROS if is_apple else _LINUX_MACROS
        self.macros = _MACROS | dict.fromkeys(system.split(), "1")
        if "lse" in self.features:
            self.macros["__ARM_FEATURE_ATOMICS"] = "1"
        self.char_is_signed = self.wchar_is_signed = is_apple
        self.long_double = F64 if is_apple else F128
        self.unnamed_bit_fields_align = not is_apple
        self.va_list_members = () if is_apple else _VA_LIST
        self.va_list_is_array = False
        self.memory_letters = "Q"
        self.vector_bytes = 16 if "simd" in self.features else 0
        self.vector_widths = (16,) if self.vector_bytes else ()
        self.vector_registers = self.float_registers = 32
        self.longest_structure = 4
        self.integer_registers = 28
        # An index leaves no room for an offset, whereas an access advances a pointer for free.
        self.index_scales = ()
        self._costs: dict[tuple[Op, Type, Type, object], int | None] = {}

    def vector_cost(self, op: Op, result: Type, operand: Type, aux: object = None) -> int | None:
        key = (op, result, operand, aux)
        if key not in self._costs:
            from saphir.targets.aarch64.vectors.costs import cost

            self._costs[key] = cost(op, result, operand, aux)
        return self._costs[key]

    def with_features(self, features: frozenset[str]) -> Target:
        if features and features not in self._variants:
            march, changes, is_apple = self._arguments
            self._variants[features] = AArch64(march, (*changes, *sorted(features)), is_apple)
        return self._variants.get(features, self)

    def has_fma(self, type: Type) -> bool:
        return type.element is F32 or type.element is F64

    def passes_whole(self, type: Type, is_named: bool) -> bool:
        return type.bits == 1 or type.size in (8, 16)

    def packed_parameters(self, signature: Signature) -> list[int]:
        if "apple" not in self.features:
            return []
        from saphir.targets.aarch64.abi import named_on_stack

        return named_on_stack(signature)

    def swap_pair(
        self, builder: Builder, address: Value, expected: list[Value], new: list[Value]
    ) -> list[Value]:
        from saphir.targets.aarch64.atomics import SWAP_PAIR

        return builder.asm(SWAP_PAIR, [address, *expected, *new], (I64,) * 4)[:2]

    def can_encode(self, assembly: Assembly) -> bool:
        from saphir.targets.aarch64.templates import can_encode

        return can_encode(assembly)

    def expand_va_arg(self, builder: Builder, va_list: Value, type: Type | Aggregate) -> Value:
        from saphir.targets.aarch64.varargs import expand_va_arg

        return expand_va_arg(builder, va_list, type, "apple" in self.features)


_VA_LIST = (
    ("__stack", "pointer"),
    ("__gr_top", "pointer"),
    ("__vr_top", "pointer"),
    ("__gr_offs", "int"),
    ("__vr_offs", "int"),
)
