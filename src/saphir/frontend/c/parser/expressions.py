"""Expressions (C17 6.5). Binary operators are parsed by precedence climbing."""

from __future__ import annotations

from saphir.frontend.c import tree, types
from saphir.frontend.c.checker import calls, conversions, operands, operators
from saphir.frontend.c.checker import declarations as check_declaration
from saphir.frontend.c.checker import statements as check_statement
from saphir.frontend.c.errors import Consequence
from saphir.frontend.c.parser import declarations, declarators, statements
from saphir.frontend.c.parser.cursor import KEYWORDS, Cursor
from saphir.frontend.c.tokens import CHARACTER, IDENTIFIER, NUMBER, STRING, Token
from saphir.frontend.c.tree import Expr
from saphir.frontend.c.types import CType
from saphir.frontend.c.words import words

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {op: level + 1 for level, row in enumerate(_LEVELS) for op in row.split()}
_ASSIGNMENTS = words("= *= /= %= += -= <<= >>= &= ^= |=")
_POSTFIX = words("[ ( . -> ++ --")
_PREFIX = words("& * + - ~ ! ++ -- && sizeof _Alignof __extension__ __imag__ __real__")
_CONSTANTS = {"__false__": (types.BOOL, 0), "__true__": (types.BOOL, 1)} | {
    "__nullptr__": (types.NULLPTR, 0)
}
# A long run of these is flat, or is lowered by a loop, so it does not count as nesting.
_FLAT = (tree.Binary, tree.Constant, tree.Logical)


def expression(p: Cursor) -> Expr:
    """expression = assignment ("," assignment)*"""
    first = assignment(p)
    if p.text != ",":
        return first
    token, items = p.token, [first]
    while p.accept(","):
        items.append(assignment(p))
    return operators.comma(token, items)


def assignment(p: Cursor) -> Expr:
    """assignment = conditional (assignment-operator assignment)?"""
    left = conditional(p)
    if p.text not in _ASSIGNMENTS:
        return left
    token = p.advance()
    p.nest()
    right = assignment(p)
    p.depth -= 1
    return operators.assign(p.checker, token, left, right)


def conditional(p: Cursor) -> Expr:
    """conditional = binary ("?" expression? ":" conditional)?"""
    test = _cast(p)
    if p.text in _PRECEDENCE:
        test = _binary(p, test, 1)
    if p.text != "?":
        return test
    token = p.advance()
    p.nest()
    if_true = None if p.text == ":" else expression(p)
    p.expect(":")
    if_false = conditional(p)
    p.depth -= 1
    return operators.conditional(p.checker, token, test, if_true, if_false)


def integer_constant(p: Cursor, what: str) -> int:
    """constant-expression = conditional"""
    return conversions.integer_constant(conditional(p), what)


def _binary(p: Cursor, left: Expr, lowest: int) -> Expr:
    """binary = cast (binary-operator cast)*

    Starts after `left`, and takes the operators whose precedence is at least `lowest`.
    """
    depth = p.depth
    precedence = _PRECEDENCE[p.text]
    while precedence >= lowest:
        token = p.advance()
        right = _cast(p)
        if _PRECEDENCE.get(p.text, 0) > precedence:
            right = _binary(p, right, precedence + 1)
        left = operators.binary(p.checker, token, left, right)
        precedence = _PRECEDENCE.get(p.text, 0)
        if precedence >= lowest and not isinstance(left, _FLAT):
            p.nest()
    p.depth = depth
    return left


def _cast(p: Cursor) -> Expr:
    """cast = "(" type-name ")" cast | unary
    unary = prefix | postfix
    """
    text = p.text
    if text in _PREFIX:
        p.nest()
        result = _prefix(p)
    elif text == "(" and p.at_specifier(1):
        p.nest()
        token = p.token
        type, bounds = _parenthesized_type(p)
        if p.text == "{":
            result = _compound_literal(p, type, bounds)
        else:
            result = operands.after(bounds, conversions.cast(token, type, _cast(p)))
    else:
        result = _primary(p)
        return _postfix(p, result) if p.text in _POSTFIX else result
    p.depth -= 1
    return result


def _parenthesized_type(p: Cursor) -> tuple[CType, list[Expr]]:
    """Parse `( type-name )`. Also return what must run to size the arrays in it."""
    start = len(p.checker.bounds)
    p.expect("(")
    type = declarators.type_name(p)
    p.expect(")")
    return type, p.checker.claim_bounds(start)


def _compound_literal(p: Cursor, type: CType, bounds: list[Expr]) -> Expr:
    """compound-literal = "(" type-name ")" braced-list, and the postfix operators after it"""
    literal = check_declaration.compound_literal(p.checker, type, declarations.braced_list(p))
    return _postfix(p, operands.after(bounds, literal))


def _prefix(p: Cursor) -> Expr:
    """prefix = unary-operator cast | ("++" | "--") unary | "&&" identifier | size"""
    text = p.text
    token = p.advance()
    if text == "sizeof" or text == "_Alignof":
        return _size(p, token, text == "sizeof")
    if text == "&&":
        return check_statement.label_address(p.checker, p.identifier())
    operand = _cast(p)
    if text == "&":
        return operators.address_of(token, operand)
    if text == "*":
        return operators.dereference(token, operand)
    if text == "!":
        return operators.logical_not(token, operand)
    if text == "++" or text == "--":
        return operators.increment(p.checker, token, operand, False)
    if text == "__extension__":
        return operand
    if text == "__real__" or text == "__imag__":
        from saphir.frontend.c.checker import complex

        return complex.part(token, operand, text == "__imag__")
    return operators.unary(token, operand)


def _size(p: Cursor, token: Token, is_sizeof: bool) -> Expr:
    """size = ("sizeof" | "_Alignof") (unary | "(" type-name ")")"""
    if p.text == "(" and p.at_specifier(1):
        type, bounds = _parenthesized_type(p)
        if p.text != "{":
            if not is_sizeof:
                return tree.Constant(p.checker.size, token, operands.align_of_type(token, type))
            size = conversions.convert(operands.size_of_type(token, type), p.checker.size)
            return size if isinstance(size, tree.Constant) else operands.after(bounds, size)
        operand = _compound_literal(p, type, bounds)
    else:
        operand = _cast(p)
    if is_sizeof:
        return conversions.convert(operands.size_of(token, operand), p.checker.size)
    return tree.Constant(p.checker.size, token, operands.align_of(token, operand))


def _postfix(p: Cursor, result: Expr) -> Expr:
    """postfix = primary postfix-operator*
    postfix-operator = "[" expression "]" | arguments | ("." | "->") identifier | "++" | "--"
    """
    depth = p.depth
    while p.text in _POSTFIX:
        text = p.text
        p.nest()
        if text == "(":
            result = calls.call(p.checker, result, _arguments(p))
            continue
        token = p.advance()
        if text == "->" or text == ".":
            result = operands.member(token, result, p.identifier())
        elif text == "[":
            result = operators.subscript(token, result, expression(p))
            p.expect("]")
        else:
            result = operators.increment(p.checker, token, result, True)
    p.depth = depth
    return result


def _arguments(p: Cursor) -> list[Expr]:
    """arguments = "(" (assignment ("," assignment)*)? ")" """
    p.expect("(")
    args = [] if p.text == ")" else [assignment(p)]
    while p.accept(","):
        args.append(assignment(p))
    p.expect(")")
    return args


def _primary(p: Cursor) -> Expr:
    """primary = identifier | constant | string | "(" expression ")" | "(" compound ")" | special"""
    kind, checker = p.token.kind, p.checker
    if kind == IDENTIFIER:
        if p.text in checker.scopes.visible or (p.peek() != "(" and p.text not in KEYWORDS):
            return operands.name(checker, p.advance())
    elif kind == NUMBER:
        return operands.number(checker, p.advance())
    elif kind == STRING:
        return string(p)
    elif kind == CHARACTER:
        return operands.character(checker, p.advance())
    p.nest()
    if p.text == "(":
        token = p.advance()
        result = statements.statement_expression(p, token) if p.text == "{" else expression(p)
        p.expect(")")
    else:
        result = _special(p)
    p.depth -= 1
    return result


def string(p: Cursor) -> tree.StringLiteral:
    """string = string-literal+"""
    tokens = []
    while p.token.kind == STRING:
        tokens.append(p.advance())
    if not tokens:
        raise p.error("a string literal")
    return operands.string(p.checker, tokens)


def _special(p: Cursor) -> Expr:
    """special = generic-selection | offsetof | va-arg | types-compatible | identifier arguments"""
    text = p.text
    if text in _CONSTANTS:
        return tree.Constant(_CONSTANTS[text][0], p.advance(), _CONSTANTS[text][1])
    if text == "_Generic":
        parse = _generic_selection
    elif text == "__builtin_offsetof":
        parse = _offsetof
    elif text == "__builtin_va_arg":
        parse = _va_arg
    elif text == "__builtin_types_compatible_p":
        parse = _types_compatible
    elif text == "__builtin_convertvector":
        parse = _convert_vector
    elif p.at_identifier():
        if p.checker.failures and p.recovery().is_suspect(text):
            raise Consequence
        token = p.advance()
        return calls.call_undeclared(p.checker, token, _arguments(p))
    else:
        raise p.error("an expression")
    token, start = p.advance(), len(p.checker.bounds)
    p.expect("(")
    result = parse(p, token)
    p.expect(")")
    bounds = p.checker.claim_bounds(start)
    return operands.after(bounds, result) if parse is _va_arg else result


def _generic_selection(p: Cursor, token: Token) -> Expr:
    """generic-selection = "_Generic" "(" assignment ("," association)+ ")"
    association = (type-name | "default") ":" assignment
    """
    control = assignment(p)
    choices = []
    while p.accept(","):
        type = None if p.accept("default") else declarators.type_name(p)
        p.expect(":")
        choices.append((type, assignment(p)))
    return operands.generic_selection(token, control, choices)


def _offsetof(p: Cursor, token: Token) -> Expr:
    """offsetof = "__builtin_offsetof" "(" type-name "," identifier postfix-operator* ")" """
    origin = tree.Constant(types.pointer_to(declarators.type_name(p)), token, 0)
    p.expect(",")
    member = _postfix(
        p, operands.member(token, operators.dereference(token, origin), p.identifier())
    )
    return conversions.cast(token, p.checker.size, operators.address_of(token, member))


def _va_arg(p: Cursor, token: Token) -> Expr:
    """va-arg = "__builtin_va_arg" "(" assignment "," type-name ")" """
    va_list = assignment(p)
    p.expect(",")
    return calls.va_arg(p.checker, token, va_list, declarators.type_name(p))


def _convert_vector(p: Cursor, token: Token) -> Expr:
    """convert-vector = "__builtin_convertvector" "(" assignment "," type-name ")" """
    from saphir.frontend.c.checker import vectors

    operand = assignment(p)
    p.expect(",")
    return vectors.convert_lanes(token, operand, declarators.type_name(p))


def _types_compatible(p: Cursor, token: Token) -> Expr:
    """types-compatible = "__builtin_types_compatible_p" "(" type-name "," type-name ")" """
    first = declarators.type_name(p)
    p.expect(",")
    return tree.Constant(types.INT, token, int(types.similar(first, declarators.type_name(p))))
