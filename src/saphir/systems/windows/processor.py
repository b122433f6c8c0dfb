"""Asks the processor itself for its features, as Windows tells of too few."""

from __future__ import annotations

from ctypes import CFUNCTYPE, c_uint32, c_void_p

from saphir.systems.base import PAGE, System

# cpuid(leaf, results)
_CPUID = (
    b"\x49\x89\xd8\x49\x89\xd1"  # mov %rbx, %r8; mov %rdx, %r9
    b"\x89\xc8\x31\xc9\x0f\xa2"  # mov %ecx, %eax; xor %ecx, %ecx; cpuid
    b"\x41\x89\x01\x41\x89\x59\x04\x41\x89\x49\x08"  # Store eax, ebx and ecx at (%r9).
    b"\x4c\x89\xc3\xc3"  # mov %r8, %rbx; ret
)
_XGETBV = b"\x31\xc9\x0f\x01\xd0\xc3"  # xor %ecx, %ecx; xgetbv; ret

_EAX, _EBX, _ECX = range(3)
_EXTENDED = 0x8000_0000
# By leaf and register, the bit of each feature.
_BITS = {
    (1, _ECX): "pni 0 pclmulqdq 1 ssse3 9 fma 12 sse4_1 19 sse4_2 20 movbe 22 popcnt 23 aes 25 "
    "osxsave 27 avx 28",
    (7, _EBX): "bmi1 3 avx2 5 bmi2 8 avx512f 16 avx512dq 17 avx512cd 28 avx512bw 30 avx512vl 31",
    (7, _ECX): "avx512vbmi 1",
    (_EXTENDED + 1, _ECX): "abm 5",
}
# The parts of the state that the system must save, for features that start with these names.
_STATES = ((0x06, ("avx", "fma")), (0xE6, ("avx512",)))


def identify(system: System) -> list[str]:
    pages = system.map(PAGE, PAGE, PAGE)
    try:
        pages.install(_CPUID + _XGETBV)
        call = CFUNCTYPE(None, c_uint32, c_void_p)(pages.base)

        def cpuid(leaf: int, register: int) -> int:
            results = (c_uint32 * 3)()
            call(leaf, results)
            return int(results[register])

        features = ["sse2"]
        for (leaf, register), text in _BITS.items():
            word = cpuid(leaf, register) if leaf <= cpuid(leaf & _EXTENDED, _EAX) else 0
            names, bits = text.split()[::2], text.split()[1::2]
            features += [n for n, bit in zip(names, bits, strict=True) if word >> int(bit) & 1]
        saved = CFUNCTYPE(c_uint32)(pages.base + len(_CPUID))() if "osxsave" in features else 0
    finally:
        pages.unmap()
    for needed, prefixes in _STATES:
        if saved & needed != needed:
            features = [name for name in features if not name.startswith(prefixes)]
    return features
