"""Calls of GNU's builtins, and of functions that nothing declares."""

from __future__ import annotations

from saphir.frontend.c import builtins, constants, tree, types
from saphir.frontend.c.checker import operands, operators
from saphir.frontend.c.checker.conversions import (
    common_type,
    convert,
    integer_constant,
    require_usable,
    rvalue,
    without_place,
)
from saphir.frontend.c.checker.operands import require_count
from saphir.frontend.c.checker.state import Checker, hidden_local
from saphir.frontend.c.entities import EXTERNAL, Function
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.tree import Constant, Expr, Intrinsic
from saphir.frontend.c.types import INT, VOID, CType, FunctionType, PointerType, pointer_to
from saphir.ir import floats, ops, semantics
from saphir.support.diagnostics import CompileError

_LETTERS = {
    "v": VOID,
    "h": types.UNSIGNED_SHORT,
    "i": INT,
    "u": types.UNSIGNED,
    "q": types.LONG_LONG,
    "y": types.UNSIGNED_LONG_LONG,
    "f": types.FLOAT,
    "d": types.DOUBLE,
    "p": types.VOID_POINTER,
    "k": pointer_to(types.qualify(VOID, types.CONST)),
    "I": pointer_to(INT),
    "o": types.UNSIGNED_INT128,
}
_NEVER_RETURN = frozenset(["abort", "exit", "_exit", "_Exit", "_longjmp"])
_ORDERINGS = {"isgreater": ">", "isgreaterequal": ">=", "isless": "<", "islessequal": "<="}
_JUMP_BUFFER = types.ArrayType(types.LONG_LONG, 64)  # Room for any C library's `jmp_buf`.
_HIGHEST_LOCALITY = 3


def _letter_type(checker: Checker, letter: str) -> CType:
    if letter in "nl":
        return checker.longs[letter == "l"]
    if letter in "mt":
        return checker.words[letter == "t"]
    if letter in "cs":
        return pointer_to(types.qualify(checker.char, types.CONST if letter == "s" else 0))
    if letter == "a":
        type = checker.va_list
        return pointer_to(type.element) if isinstance(type, types.ArrayType) else type
    if letter in "FDE":
        return pointer_to(_letter_type(checker, letter.lower()))
    if letter in "xzw":
        return types.complex_of(_letter_type(checker, "fde"["xzw".index(letter)]))
    return checker.long_double if letter == "e" else _LETTERS[letter]


def _prototype(checker: Checker, letters: str) -> FunctionType:
    result, *params = [_letter_type(checker, letter) for letter in letters.rstrip(".")]
    return FunctionType(result, params, True, letters.endswith("."))


def _undeclared_function(checker: Checker, token: Token, symbol_name: str) -> Expr:
    """Name a function by what is known of it: another block's declaration, or the library's."""
    name = token.text if symbol_name == token.text else builtins.PREFIX + symbol_name
    function = checker.linked.get(name)
    if function is None:
        type = FunctionType(INT, [], False, False)
        if symbol_name in builtins.LIBRARY:
            type = _prototype(checker, builtins.LIBRARY[symbol_name])
        function = checker.linked[name] = Function(name, type, token, EXTERNAL)
        function.attributes = ("implicit",)
        if symbol_name in _NEVER_RETURN:
            function.attributes += ("noreturn",)
    if symbol_name == name:
        checker.scopes.declare(name, function)
    else:
        function.symbol_name = symbol_name
    return tree.Name(function.type, token, function)


def _call_library(checker: Checker, token: Token, name: str, args: list[Expr]) -> Expr:
    return operands.call(checker, _undeclared_function(checker, token, name), args)


def call_undeclared(checker: Checker, token: Token, args: list[Expr]) -> Expr:
    """Check a call of a name that is not in scope."""
    if token.text.startswith(builtins.PREFIX):
        if not builtins.is_builtin(token.text):
            raise CompileError(f"the builtin '{token.text}' is not supported", token)
        return _builtin(checker, token, token.text.removeprefix(builtins.PREFIX), args)
    if token.text.startswith(builtins.ATOMIC_PREFIXES):
        from saphir.frontend.c.checker import atomics

        return atomics.call(checker, token, args)
    if token.text not in checker.linked or "implicit" not in checker.linked[token.text].attributes:
        _warn_of_implicit_declaration(checker, token)
    return call(checker, _undeclared_function(checker, token, token.text), args)


def _warn_of_implicit_declaration(checker: Checker, token: Token) -> None:
    from saphir.frontend.c.warnings.hints import did_you_mean, header_notes

    name, option = token.text, "implicit-function-declaration"
    if checker.is_on(option):
        known = [f.name for f in checker.linked.values() if "implicit" not in f.attributes]
        message = f"implicit declaration of function '{name}'{did_you_mean(name, known)}"
        checker.warn(message, token, option, header_notes(name))


def call(checker: Checker, callee: Expr, args: list[Expr]) -> Expr:
    entity = callee.entity if isinstance(callee, tree.Name) else None
    if isinstance(entity, Function) and not entity.is_defined:
        name = entity.name
        # No library can define `alloca`, so it is the builtin even without the prefix.
        if name == "alloca" or (name.startswith(builtins.PREFIX) and builtins.is_builtin(name)):
            return _builtin(checker, callee.token, name.removeprefix(builtins.PREFIX), args)
        if name in builtins.COMPLEX_PARTS and entity.linkage == EXTERNAL:
            standard = _prototype(checker, builtins.LIBRARY[name])
            if types.compatible(entity.type, standard):
                return _builtin(checker, callee.token, name, args)
    return operands.call(checker, callee, args)


def _builtin(checker: Checker, token: Token, name: str, args: list[Expr]) -> Expr:
    if name in builtins.FLOATING:
        from saphir.frontend.c.checker import mathematics

        return mathematics.floating(checker, token, *builtins.FLOATING[name], args)
    if name in builtins.LIBRARY:
        return _library(checker, token, name, args)
    if name in builtins.INTRINSICS:
        return _intrinsic(checker, token, name, args)
    if name in builtins.OVERFLOW:
        return _overflow(checker, token, name, args)
    if name in builtins.CLASSIFIERS:
        require_count(token, args, 1, 1)
        return _classified(token, name, _floating(args[0]))
    if name in builtins.COMPARISONS:
        return _quiet_comparison(token, name, args)
    if name not in builtins.ARITIES:
        raise CompileError(f"'{token.text}' cannot be redeclared", token)
    require_count(token, args, *builtins.ARITIES[name])
    if name in ("constant_p", "va_arg_pack", "va_arg_pack_len") or name.endswith("object_size"):
        return _query(checker, token, name, args)
    if name.startswith(("cpu_", "ir")):
        from saphir.frontend.c.checker import machine

        return machine.builtin(checker, token, name, args)
    if name.startswith("va_"):
        return _variadic(checker, token, name, args)
    if name.startswith("shuffle"):
        from saphir.frontend.c.checker import vectors

        return (vectors.shuffle if name == "shuffle" else vectors.shuffle_vector)(token, args)
    if name == "complex" or name == "tgmath":
        from saphir.frontend.c.checker import mathematics

        if name == "complex":
            return mathematics.make_complex(token, args)
        return call(checker, *mathematics.choose_function(token, args))
    if name.endswith(("jmp", "_address", "_addr")):
        return _of_frames(checker, token, name, args)
    return _special(checker, token, name, args)


def _library(checker: Checker, token: Token, name: str, args: list[Expr]) -> Expr:
    length = constants.string_length(rvalue(args[0])) if name == "strlen" and args else None
    if length is not None and len(args) == 1:
        return Constant(checker.size, token, length)
    if name in builtins.COMPLEX_PARTS:
        from saphir.frontend.c.checker import complex

        (z,) = _converted(checker, token, builtins.LIBRARY[name], args)
        if name.startswith("conj"):
            return complex.unary(token, "~", z)
        return without_place(complex.part(token, without_place(z), name.startswith("cimag")))
    checked = _call_library(checker, token, name, args)
    if name not in builtins.CHECKED or checker.body is None:
        return checked
    assert isinstance(checked, tree.Call)
    args = checked.args
    fits = _ask(checker, INT, token, "fits", args[-1 - builtins.CHECKED[name] :], 0)
    plain = _call_library(checker, token, name[2:].removesuffix("_chk"), args[:-1])
    return tree.Conditional(checked.type, token, fits, plain, checked)


def _ask(
    checker: Checker, type: CType, token: Token, name: str, args: list[Expr], unknown: int
) -> Expr:
    if checker.body is None:
        return Constant(type, token, unknown)
    definition = checker.body.function.definition
    assert definition is not None
    definition.queries.add(name)
    return tree.Query(type, token, name, args, unknown)


def _query(checker: Checker, token: Token, name: str, args: list[Expr]) -> Expr:
    if name == "constant_p":
        operand = args[0]
        # What a variable holds is found out later, together with the answers of other queries.
        if isinstance(operand, (Constant, tree.StringLiteral)):
            return Constant(INT, token, 1)
        if not checker.context.options.level or not operand.type.is_scalar:
            return Constant(INT, token, 0)
        return _ask(checker, INT, token, name, args, 0)
    if args:
        kind = integer_constant(args[1], "the second argument")
        if not 0 <= kind <= 3:
            raise CompileError("the second argument must be from 0 to 3", args[1].token)
        asked = [*_converted(checker, token, "vk", args[:1]), Constant(INT, token, kind)]
        unknown = 0 if kind & 2 else types.SIZE.ir.mask
        return _ask(checker, checker.size, token, "object_size", asked, unknown)
    if not checker.inside_function(f"'{token.text}'", token).type.is_variadic:
        raise CompileError(f"'{token.text}' is used in a function with fixed arguments", token)
    return _ask(checker, INT, token, name, [], 0)


def _converted(checker: Checker, token: Token, letters: str, args: list[Expr]) -> list[Expr]:
    return operands.arguments(checker, token, f"'{token.text}'", _prototype(checker, letters), args)


def _intrinsic(checker: Checker, token: Token, name: str, args: list[Expr]) -> Expr:
    letters, name = builtins.INTRINSICS[name]
    type, args = _letter_type(checker, letters[0]), _converted(checker, token, letters, args)
    first = args[0] if args else None
    if name == "alloca":
        # As in gcc, its memory lasts for the whole call, so the arrays around it must too.
        region = checker.inside_function("'alloca'", token).region
        while region is not None:
            region.saved_stack, region = None, region.parent
    elif name in builtins.CLASSIFIERS:
        return _classified(token, name, args[0])
    elif isinstance(first, Constant) and name != "expect":
        return Constant(type, token, _fold_bits(name, first))
    elif isinstance(first, Constant) and name == "expect" and isinstance(args[1], Constant):
        return first
    return Intrinsic(type, token, name, args)


def _fold_bits(name: str, operand: Constant) -> int:
    ir, x = operand.type.ir, operand.value
    if name == "parity":
        return x.bit_count() & 1
    if name == "ffs":
        return (x & -x).bit_length()
    if name == "clrsb":
        return ir.bits - 1 - min(x, x ^ ir.mask).bit_length()
    return int(semantics.evaluate(ops.BY_NAME[name], ir, ir, [x]))


def _classified(token: Token, name: str, x: Expr) -> Expr:
    if not isinstance(x, Constant) or name == "isnormal":
        return Intrinsic(INT, token, name, [x])
    ir, value = x.type.ir, x.value
    is_infinite, is_negative = floats.is_infinite(ir, value), floats.is_negative(ir, value)
    answers = {"isfinite": floats.is_finite(ir, value), "isnan": floats.is_nan(ir, value)}
    answer = int(is_negative if name == "signbit" else answers.get(name, is_infinite))
    return Constant(INT, token, -answer if name == "isinf_sign" and is_negative else answer)


def _overflow(checker: Checker, token: Token, name: str, args: list[Expr]) -> Expr:
    operator, letter = builtins.OVERFLOW[name]
    require_count(token, args, 3, 3)
    left, right, result = [rvalue(arg) for arg in args]
    effects: list[Expr] = []
    if name.endswith("_p"):  # The last argument only gives the type.
        if tree.is_bit_field(result):
            raise CompileError(f"'{token.text}' is not supported for a bit-field", token)
        type = result.type.plain
        effects = [] if isinstance(result, Constant) else [result]
        result = operators.address_of(token, tree.Name(type, token, hidden_local(type, token)))
    type = result.type.target if isinstance(result.type, PointerType) else VOID
    if not (left.type.is_integer and right.type.is_integer and type.is_integer) or type.rank == 1:
        raise CompileError(f"'{token.text}' needs two integers and a pointer to one", token)
    if letter:
        type = _letter_type(checker, letter)
        left, right = convert(left, type), convert(right, type)
    if name.endswith("_p") and isinstance(left, Constant) and isinstance(right, Constant):
        a, b = left.value, right.value
        exact = {"+": a + b, "-": a - b, "*": a * b}[operator]
        overflows = constants.wrap(type, exact) != exact
        return operands.after(effects, Constant(types.BOOL, token, int(overflows)))
    args = [left, right, convert(result, pointer_to(type))]
    return operands.after(effects, Intrinsic(types.BOOL, token, operator, args))


def _floating(arg: Expr) -> Expr:
    arg = rvalue(arg)
    if not arg.type.is_floating:
        raise CompileError(f"the argument must be floating, not '{arg.type}'", arg.token)
    return arg


def _quiet_comparison(token: Token, name: str, args: list[Expr]) -> Expr:
    require_count(token, args, 2, 2)
    left, right = rvalue(args[0]), rvalue(args[1])
    a, b = left.type, right.type
    if not (a.is_arithmetic and b.is_arithmetic and (a.is_floating or b.is_floating)):
        raise CompileError(f"'{token.text}' needs floating arguments", token)
    left, right = convert(left, common_type(a, b)), convert(right, common_type(a, b))
    if name in _ORDERINGS:
        return tree.Comparison(INT, token, _ORDERINGS[name], left, right)
    return Intrinsic(INT, token, name, [left, right])


def _va_list(checker: Checker, arg: Expr) -> Expr:
    """Return the address of a `va_list`'s state."""
    wanted = _letter_type(checker, "a")
    if isinstance(checker.va_list, types.ArrayType):
        arg = rvalue(arg)
        if isinstance(arg.type, PointerType) and pointer_to(arg.type.target.plain) is wanted:
            return arg
    elif arg.type.plain is wanted:
        return operators.address_of(arg.token, arg)
    raise CompileError(f"expected a 'va_list', not '{arg.type}'", arg.token)


def _variadic(checker: Checker, token: Token, name: str, args: list[Expr]) -> Expr:
    va_list = _va_list(checker, args[0])
    if name == "va_end":
        return convert(va_list, VOID)
    if name == "va_copy":
        assert isinstance(va_list.type, PointerType)
        tag = va_list.type.target.plain
        source = tree.Dereference(tag, token, _va_list(checker, args[1]))
        return convert(tree.Assign(tag, token, tree.Dereference(tag, token, va_list), source), VOID)
    if not checker.inside_function("'va_start'", token).type.is_variadic:
        raise CompileError("'va_start' is used in a function with fixed arguments", token)
    return Intrinsic(VOID, token, name, [va_list])


def va_arg(checker: Checker, token: Token, va_list: Expr, type: CType) -> Expr:
    require_usable(type, token)
    if isinstance(type, types.ArrayType):
        raise CompileError(f"no argument has the type '{type}'", token)
    passed = types.promote_argument(type)
    if passed.size != type.size:
        checker.warn(f"'{type}' is promoted to '{passed}' when passed through '...'", token)
    return convert(Intrinsic(passed, token, "va_arg", [_va_list(checker, va_list)]), type.plain)


def _special(checker: Checker, token: Token, name: str, args: list[Expr]) -> Expr:
    if name == "choose_expr":
        return args[1] if integer_constant(args[0], "the first argument") else args[2]
    if name == "__clear_cache" or name == "unwind_init":
        from saphir.frontend.c.routines import call_routine

        return call_routine(checker, token, "machine.h", VOID, name, args)
    if name == "LINE":
        return Constant(INT, token, token.resolve()[1])
    if name == "FILE" or name == "FUNCTION":
        function = "" if checker.body is None else checker.body.function.name
        data = (token.resolve()[0] if name == "FILE" else function).encode(errors="surrogateescape")
        element = types.qualify(checker.char, types.CONST)
        return rvalue(tree.StringLiteral(types.ArrayType(element, len(data) + 1), token, data))
    if name == "alloca_with_align":
        bits = integer_constant(args[1], "the alignment")
        if bits < 8 or bits & (bits - 1):
            raise CompileError("the alignment must be a power of 2, in bits", args[1].token)
        result = _intrinsic(checker, token, "alloca", args[:1])
        assert isinstance(result, Intrinsic)
        result.args.append(Constant(types.SIZE, token, bits // 8))
        return result
    if name == "classify_type":
        return Constant(INT, token, _type_class(rvalue(args[0]).type))
    if name == "expect_with_probability":
        return _intrinsic(checker, token, "expect", args[:2])
    if name == "fpclassify":
        classes = _converted(checker, token, "viiiii", args[:5])
        return Intrinsic(INT, token, name, [*classes, _floating(args[5])])
    address, *rest = _converted(checker, token, "vk.", args)
    if name == "prefetch":
        locality = integer_constant(rest[1], "the locality") if rest[1:] else _HIGHEST_LOCALITY
        locality = locality if 0 <= locality <= _HIGHEST_LOCALITY else 0
        hint = Intrinsic(VOID, token, name, [address, Constant(INT, token, locality)])
        return operands.after(rest[:1], hint)
    assert name == "assume_aligned"
    return tree.Cast(types.VOID_POINTER, token, operands.after(rest, address))


def _of_frames(checker: Checker, token: Token, name: str, args: list[Expr]) -> Expr:
    pointer = types.VOID_POINTER
    definition = checker.inside_function(f"'{token.text}'", token).function.definition
    assert definition is not None
    definition.is_resumed |= name == "setjmp"
    if name.endswith("_address"):
        # Frames are not chained, and null is gcc's answer for a frame that it cannot find.
        is_outer = integer_constant(args[0], "the level") != 0
        return Constant(pointer, token, 0) if is_outer else Intrinsic(pointer, token, name, [])
    (address,) = _converted(checker, token, "vp", args[:1])
    if name.endswith("_addr"):
        return without_place(address)
    # The program's buffer has only five words. It points to a real one in the frame of `setjmp`.
    kept = types.qualify(pointer, types.MAY_ALIAS)
    cell = tree.Dereference(kept, token, convert(address, pointer_to(kept)))
    if name == "longjmp":
        return _call_library(checker, token, "_longjmp", [cell, args[1]])
    buffer = rvalue(tree.Name(_JUMP_BUFFER, token, hidden_local(_JUMP_BUFFER, token)))
    stored = tree.Assign(pointer, token, cell, convert(buffer, pointer))
    return _call_library(checker, token, "_setjmp", [stored])


def _type_class(type: CType) -> int:
    """Return gcc's number for a kind of type."""
    if isinstance(type, types.ComplexType):
        return 9
    if isinstance(type, types.VectorType):
        return -1
    if isinstance(type, types.RecordType):
        return 13 if type.record.is_union else 12
    return 1 if type.is_integer else 8 if type.is_floating else 5 if type.is_scalar else 0
