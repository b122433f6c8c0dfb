"""What front ends and passes know about x86-64 Windows."""

from __future__ import annotations

from saphir.ir.builder import Builder
from saphir.ir.graph import Value
from saphir.ir.types import F64, Aggregate, Type
from saphir.targets.x86_64.microsoft import abi
from saphir.targets.x86_64.target import X86_64

# As with MinGW, there is no `_MSC_VER`, and the commonest of Microsoft's keywords are macros.
_MACROS = {
    "_WIN32": "1",
    "_WIN64": "1",
    "_M_X64": "100",
    "_M_AMD64": "100",
    "__int64": "long long",
    "__forceinline": "__inline__ __attribute__((__always_inline__))",
    "__declspec(x)": "__declspec_##x",
    "__declspec_align(n)": "__attribute__((__aligned__(n)))",
    "__declspec_noinline": "__attribute__((__noinline__))",
    "__declspec_noreturn": "__attribute__((__noreturn__))",
    **dict.fromkeys(["__declspec_dllexport", "__declspec_dllimport", "__declspec_restrict"], ""),
    **dict.fromkeys(["__cdecl", "__fastcall", "__stdcall"], ""),
}
_NOT_HERE = ("linux", "unix", "ELF", "LP64")


class Windows(X86_64):
    def __init__(
        self, march: str = "x86-64", widest_vector: int = 64, changes: tuple[str, ...] = ()
    ) -> None:
        super().__init__(march, widest_vector, changes)
        self.triple = "x86_64-windows-msvc"
        kept = [name for name in self.macros if not any(word in name for word in _NOT_HERE)]
        self.macros = dict.fromkeys(kept, "1") | _MACROS
        self.system_include_paths = []
        self.is_microsoft = True
        self.long_size, self.wchar_size, self.wchar_is_signed = 4, 2, False
        self.long_double = F64
        self.va_list_members, self.va_list_is_array = (), False

    def passes_whole(self, type: Type, is_named: bool) -> bool:
        return type.bits == 1

    def expand_va_arg(self, builder: Builder, va_list: Value, type: Type | Aggregate) -> Value:
        return abi.expand_va_arg(builder, va_list, type)
