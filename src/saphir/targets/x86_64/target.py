"""What front ends and passes know about x86-64 Linux."""

from __future__ import annotations

from saphir.ir.assembly import Assembly
from saphir.ir.builder import Builder
from saphir.ir.graph import Value
from saphir.ir.ops import Op
from saphir.ir.target import Target
from saphir.ir.types import F32, F64, F80, I64, Aggregate, Type
from saphir.targets.x86_64 import features, varargs
from saphir.targets.x86_64.classify import is_sse_vector

_MACROS = (
    "__x86_64__ __x86_64 __amd64__ __amd64 __linux__ __linux __gnu_linux__ __unix__ __unix "
    "__ELF__ __LP64__ _LP64 __GCC_ASM_FLAG_OUTPUTS__"
)


class X86_64(Target):
    """`march` names a level of the psABI, a processor, or the host as "native".

    `changes` then turn features on or off in order, by gcc's names: "avx2", "no-popcnt". No vector
    register is used beyond `widest_vector` bytes.
    """

    def __init__(
        self, march: str = "x86-64", widest_vector: int = 64, changes: tuple[str, ...] = ()
    ) -> None:
        super().__init__()
        self.name = "x86_64"
        self.triple = "x86_64-linux-gnu"
        self.features = features.changed(features.of_processor(march), changes)
        self._arguments = march, widest_vector, changes
        self._variants: dict[frozenset[str], Target] = {}
        self.macros = dict.fromkeys(_MACROS.split() + features.macros(self.features), "1")
        self.system_include_paths = [
            "/usr/local/include",
            "/usr/include/x86_64-linux-gnu",
            "/usr/include",
        ]
        self.long_double = F80
        self.has_cheap_masks = "avx512f" in self.features
        widest = 64 if self.has_cheap_masks else 32 if "avx2" in self.features else 16
        self.vector_bytes = min(widest, widest_vector)
        self.vector_widths = tuple([size for size in (16, 32, 64) if size <= self.vector_bytes])
        self.vector_registers = 16
        self.combines_conditions = False
        self.integer_registers = 15
        self.index_scales = (1, 2, 4, 8)
        self.long_division = "div"
        # The ABI follows the processor, whatever width the vectorizer prefers.
        self.widest_passed = 64 if self.has_cheap_masks else 32 if "avx" in self.features else 16
        self._costs: dict[tuple[Op, Type, Type, object], int | None] = {}

    def vector_cost(self, op: Op, result: Type, operand: Type, aux: object = None) -> int | None:
        key = (op, result, operand, aux)
        if key not in self._costs:
            from saphir.targets.x86_64.vectors.costs import cost

            self._costs[key] = cost(self, op, result, operand, aux)
        return self._costs[key]

    def with_features(self, features: frozenset[str]) -> Target:
        if features and features not in self._variants:
            march, widest_vector, changes = self._arguments
            # A set has no order, so what it turns off goes last.
            own = sorted(features, key=lambda name: (name.startswith("no-"), name))
            self._variants[features] = type(self)(march, widest_vector, (*changes, *own))
        return self._variants.get(features, self)

    def has_fma(self, type: Type) -> bool:
        return "fma" in self.features and (type.element is F32 or type.element is F64)

    def passes_whole(self, type: Type, is_named: bool) -> bool:
        return type.bits == 1 or is_sse_vector(type, self.widest_passed if is_named else 16)

    def passed_alignment(self, type: Type) -> int:
        return type.size

    def swap_pair(
        self, builder: Builder, address: Value, expected: list[Value], new: list[Value]
    ) -> list[Value]:
        swap = Assembly("lock cmpxchg16b %2", ("+a", "+d", "+m", "b", "c"), ("memory",))
        return builder.asm(swap, [*expected, address, *new], (I64, I64))

    def can_encode(self, assembly: Assembly) -> bool:
        from saphir.targets.x86_64.templates import known_rows

        return known_rows(assembly) is not None

    def expand_va_arg(self, builder: Builder, va_list: Value, type: Type | Aggregate) -> Value:
        return varargs.expand_va_arg(builder, va_list, type)
