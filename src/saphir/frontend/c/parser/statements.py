"""Statements and blocks (C17 6.8)."""

from __future__ import annotations

from saphir.frontend.c import tree, types
from saphir.frontend.c.checker import statements as check
from saphir.frontend.c.checker.conversions import condition, rvalue
from saphir.frontend.c.checker.state import Body
from saphir.frontend.c.entities import Label, Object, Region
from saphir.frontend.c.errors import Consequence, UnknownName
from saphir.frontend.c.parser import attributes, declarations, expressions
from saphir.frontend.c.parser.cursor import Cursor
from saphir.frontend.c.tokens import END, IDENTIFIER, Token
from saphir.frontend.c.tree import Expr, Statement
from saphir.support.diagnostics import CompileError


def block(p: Cursor, body: Body) -> tree.Compound:
    """block = "{" local-labels* (label | declaration | statement)* "}"

    The caller opens the scope, since a function's body shares that of the parameters.
    """
    result = tree.Compound(p.expect("{"), [], body.region)
    items = result.items
    has_local_labels = p.text == "__label__"
    if has_local_labels:
        body.local_labels.append(_local_labels(p, body))
    context = p.depth, body.switch, body.break_to, body.continue_to
    scopes = p.checker.scopes.depth()
    while p.text != "}":
        start = p.position
        try:
            if _at_label(p):
                items.append(_label(p, body))
            elif _at_declaration(p):
                count = len(items)
                declarations.declaration(p, items)
                if len(items) == count or isinstance(items[-1], tree.Evaluate):
                    # A declaration is never the value of a statement expression.
                    items.append(tree.Compound(p.token, []))
            elif p.token.kind == END:
                raise p.error("'}'", notes=[("this '{' is still open", result.token)])
            else:
                items.append(_unlabelled(p, body))
        except CompileError as error:
            p.recovery().statement(error, start, scopes)
            p.depth, body.switch, body.break_to, body.continue_to = context
            body.region = result.outer
    body.end = p.advance()
    if has_local_labels:
        body.local_labels.pop()
    result.inner, body.region = body.region, result.outer
    return result


def _local_labels(p: Cursor, body: Body) -> dict[str, Label]:
    """local-labels = "__label__" identifier ("," identifier)* ";" """
    labels = {}
    while p.accept("__label__"):
        while True:
            name = p.identifier()
            labels[name.text] = Label(name.text, name, body.function)
            if not p.accept(","):
                break
        p.expect(";")
    return labels


def statement_expression(p: Cursor, token: Token) -> Expr:
    """statement-expression = "(" block ")" """
    body = p.checker.inside_function("a statement expression", token)
    outer = body.region
    body.region = Region(outer, True)
    failures = p.checker.failures
    compound = _compound(p, body)
    body.region = outer
    if p.checker.failures > failures:
        raise Consequence  # Its type is not known.
    return check.statement_expression(token, compound)


def _at_label(p: Cursor) -> bool:
    text = p.text
    return text == "case" or text == "default" or (p.peek() == ":" and p.at_identifier())


def _at_declaration(p: Cursor) -> bool:
    if p.text == "__attribute__":
        return p.at_specifier(p.past_attributes(0))
    if p.token.kind != IDENTIFIER:
        return False
    while p.text == "__extension__":
        p.advance()
    if p.at_specifier() or p.text == "_Static_assert":
        return True
    if p.text not in p.checker.scopes.visible and p.at_identifier() and p.at_identifier(1):
        raise UnknownName(p.token, True)
    return False


def _label(p: Cursor, body: Body) -> Statement:
    """label = (identifier | "default" | "case" constant ("..." constant)?) ":" """
    token = p.advance()
    first = last = None
    if token.text == "case":
        first = expressions.conditional(p)
        last = expressions.conditional(p) if p.accept("...") else first
    p.expect(":")
    if token.text in ("case", "default"):
        return check.case_label(body, token, first, last)
    target = check.place_label(body, token)
    target.label.may_be_unused = p.text == "__attribute__"  # No other attribute is common here.
    return target


def _statement(p: Cursor, body: Body) -> Statement:
    """statement = label* unlabelled"""
    if not _at_label(p):
        return _unlabelled(p, body)
    result = tree.Compound(p.token, [])
    while _at_label(p):
        result.items.append(_label(p, body))
    result.items.append(_unlabelled(p, body))
    return result


def _unlabelled(p: Cursor, body: Body) -> Statement:
    """unlabelled = compound | selection | iteration | jump | assembly | expression? ";" """
    parse = _BY_FIRST_TOKEN.get(p.text)
    if parse is None:
        result = check.expression_statement(body, expressions.expression(p))
        p.expect(";")
        return result
    p.nest()
    result = parse(p, body)
    p.depth -= 1
    return result


def _compound(p: Cursor, body: Body) -> tree.Compound:
    """compound = block"""
    p.checker.scopes.enter()
    result = block(p, body)
    p.checker.scopes.leave()
    return result


def _null(p: Cursor, body: Body) -> Statement:
    """null = ";" """
    return tree.Compound(p.advance(), [])


def _attributed(p: Cursor, body: Body) -> Statement:
    """attributed = attributes statement"""
    attributes.attributes(p, [])
    return _statement(p, body)


def _condition(p: Cursor) -> Expr:
    """condition = "(" expression ")" """
    start, scopes = p.position, p.checker.scopes.depth()
    try:
        p.expect("(")
        result = _test(p)
        p.expect(")")
    except CompileError as error:
        p.recovery().header(error, start, scopes)
        return tree.Constant(types.INT, p.token, 1)
    return result


def _test(p: Cursor) -> Expr:
    start = p.position
    result = expressions.expression(p)
    if isinstance(result, tree.Assign) and result.token.text == "=" and p.checker.wants_warnings():
        first = start - p.position
        if p.peek(first) != "(" or p.past_parentheses(first) != 0:
            message = "an assignment is used as a condition; did you mean '=='?"
            note = ("parentheses around it say that it is meant", None)
            p.checker.warn(message, result.token, "parentheses", [note])
    return condition(result)


def _if(p: Cursor, body: Body) -> Statement:
    """if = "if" condition statement ("else" "if" condition statement)* ("else" statement)?"""
    result = tree.If(p.token, [], None)
    p.checker.scopes.enter()
    while p.accept("if"):
        test = _condition(p)
        result.arms.append((test, _statement(p, body)))
        if not p.accept("else"):
            break
    else:
        result.otherwise = _statement(p, body)
    p.checker.scopes.leave()
    return result


def _switch(p: Cursor, body: Body) -> Statement:
    """switch = "switch" "(" expression ")" statement"""
    token = p.advance()
    p.checker.scopes.enter()
    start, scopes = p.position, p.checker.scopes.depth()
    try:
        p.expect("(")
        result = check.begin_switch(body, token, expressions.expression(p))
        p.expect(")")
    except CompileError as error:
        p.recovery().header(error, start, scopes)
        result = check.begin_switch(body, token, tree.Constant(types.LONG, token, 0))
    outer = body.switch, body.break_to
    body.switch, body.break_to = result, result.exit
    result.body = _statement(p, body)
    body.switch, body.break_to = outer
    p.checker.scopes.leave()
    check.end_switch(result)
    return result


def _new_loop(body: Body, token: Token) -> tree.Loop:
    return tree.Loop(token, check.unnamed_label(body, token), check.unnamed_label(body, token))


def _loop_body(p: Cursor, body: Body, loop: tree.Loop) -> None:
    for name in p.pragmas.reductions.get(loop.token, ()):
        variable = p.checker.scopes.visible.get(name)
        if isinstance(variable, Object):
            loop.reductions.append(variable)
    outer = body.break_to, body.continue_to
    body.break_to, body.continue_to = loop.exit, loop.next
    loop.body = _statement(p, body)
    body.break_to, body.continue_to = outer


def _while(p: Cursor, body: Body) -> Statement:
    """while = "while" condition statement"""
    loop = _new_loop(body, p.advance())
    p.checker.scopes.enter()
    loop.condition = _condition(p)
    _loop_body(p, body, loop)
    p.checker.scopes.leave()
    return loop


def _do(p: Cursor, body: Body) -> Statement:
    """do = "do" statement "while" condition ";" """
    loop = _new_loop(body, p.advance())
    p.checker.scopes.enter()
    _loop_body(p, body, loop)
    p.expect("while")
    loop.condition = _condition(p)
    p.expect(";")
    p.checker.scopes.leave()
    return loop


def _for(p: Cursor, body: Body) -> Statement:
    """for = "for" "(" (declaration | expression? ";") expression? ";" expression? ")" statement"""
    result = tree.Compound(p.advance(), [], body.region)
    p.checker.scopes.enter()
    start, scopes = p.position, p.checker.scopes.depth()
    try:
        p.expect("(")
        if _at_declaration(p):
            declarations.declaration(p, result.items)
        elif not p.accept(";"):
            result.items.append(tree.Evaluate(rvalue(expressions.expression(p))))
            p.expect(";")
        loop = _new_loop(body, result.token)
        loop.condition = None if p.text == ";" else _test(p)
        p.expect(";")
        loop.step = None if p.text == ")" else rvalue(expressions.expression(p))
        p.expect(")")
    except CompileError as error:
        p.recovery().header(error, start, scopes)
        loop = _new_loop(body, result.token)
    _loop_body(p, body, loop)
    p.checker.scopes.leave()
    result.items.append(loop)
    result.inner, body.region = body.region, result.outer
    return result


def _jump(p: Cursor, body: Body) -> Statement:
    """jump = (goto | "break" | "continue" | "return" expression?) ";"
    goto = "goto" (identifier | "*" expression)
    """
    token = p.advance()
    if token.text == "return":
        value = None if p.text == ";" else expressions.expression(p)
        result = check.return_statement(p.checker, body, token, value)
    elif token.text != "goto":
        result = check.break_or_continue(body, token)
    elif p.accept("*"):
        result = check.computed_goto(body, token, expressions.expression(p))
    else:
        result = check.goto(body, p.identifier())
    p.expect(";")
    return result


def _assembly(p: Cursor, body: Body) -> Statement:
    from saphir.frontend.c.parser.assembly import assembly

    return assembly(p, body)


def _directive(p: Cursor, body: Body) -> Statement:
    from saphir.frontend.c.openmp.directives import directive

    return directive(p, body, _statement)


_BY_FIRST_TOKEN = {
    "#pragma omp": _directive,
    "{": _compound,
    ";": _null,
    "__attribute__": _attributed,
    "__asm__": _assembly,
    "if": _if,
    "switch": _switch,
    "while": _while,
    "do": _do,
    "for": _for,
    "goto": _jump,
    "break": _jump,
    "continue": _jump,
    "return": _jump,
}
