"""What front ends and passes know about x86-64 Linux."""

from __future__ import annotations

from saphir.ir.builder import Builder
from saphir.ir.graph import Value
from saphir.ir.ops import Op
from saphir.ir.target import Target
from saphir.ir.types import F32, F64, F80, Aggregate, Type
from saphir.support.diagnostics import CompileError
from saphir.targets.x86_64 import varargs, vector_costs

# The features of the psABI's levels that change our code. Level 4 adds none yet.
_V1 = frozenset({"sse2"})
_V2 = _V1 | {"sse3", "ssse3", "sse4.1", "sse4.2", "popcnt"}
_V3 = _V2 | {"avx", "avx2", "bmi1", "bmi2", "fma", "lzcnt", "movbe"}

_PROCESSORS = (
    (_V1, "x86-64 nocona core2 k8 opteron athlon64 amdfam10 barcelona atom bonnell btver1"),
    (
        _V2,
        "x86-64-v2 nehalem corei7 westmere sandybridge corei7-avx ivybridge core-avx-i "
        "silvermont goldmont goldmont-plus tremont btver2 bdver1 bdver2 bdver3",
    ),
    (
        _V3,
        "x86-64-v3 x86-64-v4 haswell core-avx2 broadwell skylake skylake-avx512 cannonlake "
        "cascadelake cooperlake icelake-client icelake-server tigerlake rocketlake alderlake "
        "raptorlake meteorlake arrowlake lunarlake sapphirerapids emeraldrapids graniterapids "
        "sierraforest bdver4 znver1 znver2 znver3 znver4 znver5",
    ),
)

_KERNEL_NAMES = {"sse3": "pni", "sse4.1": "sse4_1", "sse4.2": "sse4_2", "lzcnt": "abm"}

# `__SSE2__` and its kin are left out: programs that see them include the intrinsics' headers.
_MACROS = (
    "__x86_64__ __x86_64 __amd64__ __amd64 __linux__ __linux __gnu_linux__ __unix__ __unix "
    "__ELF__ __LP64__ _LP64"
)


class X86_64(Target):
    """`march` names a level of the psABI, a processor, or the host as "native"."""

    def __init__(self, march: str = "x86-64") -> None:
        super().__init__()
        self.name = "x86_64"
        self.features = _host_features() if march == "native" else _features(march)
        self.macros = dict.fromkeys(_MACROS.split(), "1")
        self.system_include_paths = [
            "/usr/local/include",
            "/usr/include/x86_64-linux-gnu",
            "/usr/include",
        ]
        self.long_double = F80
        self.vector_bytes = 32 if "avx2" in self.features else 0
        self.vector_widths = (16, 32) if self.vector_bytes else ()
        self.vector_registers = 16
        self.integer_registers = 15
        self.index_scales = (1, 2, 4, 8)

    def vector_cost(self, op: Op, result: Type, operand: Type, aux: object = None) -> int | None:
        return vector_costs.cost(op, result, operand, aux) if self.vector_bytes else None

    def has_fma(self, type: Type) -> bool:
        return "fma" in self.features and (type.element is F32 or type.element is F64)

    def expand_va_arg(self, builder: Builder, va_list: Value, type: Type | Aggregate) -> Value:
        return varargs.expand_va_arg(builder, va_list, type)


def _features(march: str) -> frozenset[str]:
    for features, names in _PROCESSORS:
        if march in names.split():
            return features
    raise CompileError(
        f"unknown processor '{march}' for -march; "
        "try x86-64, x86-64-v2, x86-64-v3, x86-64-v4 or native"
    )


def _host_features() -> frozenset[str]:
    """Return the highest level whose features the kernel says that programs may use."""
    try:
        with open("/proc/cpuinfo", encoding="ascii", errors="replace") as file:
            flags = next((line for line in file if line.startswith("flags")), "").split()
    except OSError:
        return _V1
    for level in (_V3, _V2):
        if all(_KERNEL_NAMES.get(feature, feature) in flags for feature in level):
            return level
    return _V1
