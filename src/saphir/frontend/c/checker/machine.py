"""The builtins that speak of the machine: its features, and the operations of intrinsic headers.

`__builtin_ir("name", operands...)` applies an opcode of the IR, or else an instruction of the
target. Its type is that of the operands. `__builtin_ir_as(like, "name", operands...)` has the type
of `like`, which is not evaluated. These two are for our own headers.
"""

from __future__ import annotations

from saphir.frontend.c import tree, types
from saphir.frontend.c.checker.conversions import convert, rvalue
from saphir.frontend.c.checker.state import Checker
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.tree import Constant, Expr, Intrinsic
from saphir.frontend.c.types import VectorType
from saphir.support.diagnostics import CompileError

_AVX, _AVX512 = 0x06, 0xE6  # The bits of XCR0.
_EBX, _ECX, _EDX = 1, 2, 3

# The leaf and the register of cpuid, the state that must be saved, and each feature with its bit.
_FEATURES = (
    (1, _EDX, 0, "cmov 15 mmx 23 sse 25 sse2 26"),
    (1, _ECX, 0, "sse3 0 pclmul 1 ssse3 9 cmpxchg16b 13 sse4.1 19 sse4.2 20 movbe 22 popcnt 23"),
    (1, _ECX, 0, "aes 25 xsave 26 osxsave 27 rdrnd 30"),
    (1, _ECX, _AVX, "fma 12 avx 28 f16c 29"),
    (7, _EBX, 0, "bmi 3 bmi2 8 rdseed 18 adx 19 sha 29"),
    (7, _EBX, _AVX, "avx2 5"),
    (7, _EBX, _AVX512, "avx512f 16 avx512dq 17 avx512ifma 21 avx512pf 26 avx512er 27"),
    (7, _EBX, _AVX512, "avx512cd 28 avx512bw 30 avx512vl 31"),
    (7, _ECX, 0, "gfni 8"),
    (7, _ECX, _AVX, "vaes 9 vpclmulqdq 10"),
    (7, _ECX, _AVX512, "avx512vbmi 1 avx512vbmi2 6 avx512vnni 11 avx512bitalg 12"),
    (7, _ECX, _AVX512, "avx512vpopcntdq 14"),
    (0x8000_0001, _ECX, 0, "abm 5 lzcnt 5 sse4a 6"),
    (0x8000_0001, _ECX, _AVX, "xop 11 fma4 16"),
)
_MAKERS = {"intel": b"Genu", "amd": b"Auth"}  # How the name in leaf 0 starts.


def builtin(checker: Checker, token: Token, name: str, args: list[Expr]) -> Expr:
    if name.startswith("ir"):
        return _operation(token, args[0] if name == "ir_as" else None, args[name == "ir_as" :])
    if "__x86_64__" not in checker.target.macros:
        raise CompileError(f"'{token.text}' exists only on x86-64", token)
    if name == "cpu_init":
        return convert(Constant(types.INT, token, 0), types.VOID)
    from saphir.frontend.c.routines import call_routine

    asked, questions = _text(args[0]), _questions()
    if asked not in questions or (asked in _MAKERS) != (name == "cpu_is"):
        raise CompileError(f"'{token.text}' does not know '{asked}'", args[0].token)
    numbers = [list(questions).index(asked), *questions[asked]]
    operands: list[Expr] = [Constant(types.UNSIGNED, token, number) for number in numbers]
    return call_routine(checker, token, "processor.h", types.INT, "has", operands)


def _questions() -> dict[str, tuple[int, ...]]:
    """Return the leaf, the register, a mask, what it must leave, and the state."""
    questions: dict[str, tuple[int, ...]] = {}
    for maker, start in _MAKERS.items():
        questions[maker] = 0, _EBX, 0xFFFF_FFFF, int.from_bytes(start, "little"), 0
    for leaf, register, state, table in _FEATURES:
        words = table.split()
        for feature, bit in zip(words[::2], words[1::2], strict=True):
            questions[feature] = leaf, register, 1 << int(bit), 1 << int(bit), state
    return questions


def _text(expr: Expr) -> str:
    if not isinstance(expr, tree.StringLiteral):
        raise CompileError("this argument must be a string literal", expr.token)
    return expr.data.decode("utf-8", "replace")


def _operation(token: Token, like: Expr | None, args: list[Expr]) -> Expr:
    name, operands = _text(args[0]), [rvalue(arg) for arg in args[1:]]
    type = (like or operands[0]).type.plain
    if not (type.is_value and all(operand.type.is_value for operand in operands)):
        raise CompileError(f"'{name}' takes only scalars and vectors", token)
    if name in ("splat", "insert") and isinstance(type, VectorType):
        lane = min(int(name == "insert"), len(operands) - 1)
        operands[lane] = convert(operands[lane], type.element)
    return Intrinsic(types.VOID if name.endswith("store") else type, token, "ir " + name, operands)
