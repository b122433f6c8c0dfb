"""The translation unit, declarations, function definitions and initializers (C17 6.7 and 6.9)."""

from __future__ import annotations

from saphir.frontend.c import tree
from saphir.frontend.c.checker import declarations as check
from saphir.frontend.c.checker import declarators as check_declarator
from saphir.frontend.c.checker import statements as check_statement
from saphir.frontend.c.checker.attributes import apply_pragma
from saphir.frontend.c.checker.specifiers import declare_builtin_typedefs
from saphir.frontend.c.entities import NO_LINKAGE, Object
from saphir.frontend.c.parser import attributes, declarators, expressions, specifiers, statements
from saphir.frontend.c.parser.cursor import Cursor
from saphir.frontend.c.syntax import BracedList, Declarator, Designator, FunctionOf, Specifiers
from saphir.frontend.c.tokens import END
from saphir.frontend.c.tree import Expr, Statement
from saphir.support.diagnostics import CompileError, FatalError

_TAGS = ("struct", "union", "enum")


def translation_unit(p: Cursor) -> None:
    """translation-unit = (declaration | function-definition | ";")*"""
    declare_builtin_typedefs(p.checker, p.token)
    while p.token.kind != END:
        start = p.position
        try:
            external_declaration(p)
        except CompileError as error:
            p.recovery().external_declaration(error, start)
    if p.checker.failures:
        return
    for token, pragma, name, other in p.pragmas.of_symbols:
        apply_pragma(p.checker, token, pragma, name, other)
    check.finish_unit(p.checker)
    if p.checker.wants_warnings():
        from saphir.frontend.c.warnings.unused import check_unit

        check_unit(p.checker)


def external_declaration(p: Cursor) -> None:
    if p.text == "__asm__":
        p.advance()
        p.expect("(")
        p.checker.assembly.append(attributes.quoted(p))
        p.expect(")")
        p.expect(";")
    elif p.text == ";" or p.text == "__extension__":
        p.advance()
    elif p.text == "#pragma omp":
        from saphir.frontend.c.openmp.directives import at_file_scope

        at_file_scope(p)
    elif not _skip_unused_prototype(p):
        declaration(p, [])


def _skip_unused_prototype(p: Cursor) -> bool:
    """Step over `extern T *name(...) attributes;` in a system header, if `name` never recurs.

    Such declarations are most of a typical unit. A tag in the result's type might be declared by
    it, so that form is parsed.
    """
    if p.text != "extern" or not p.token.source.is_system:
        return False
    distance = 1
    while p.peek(distance) == "*" or (p.at_specifier(distance) and p.peek(distance) not in _TAGS):
        distance += 1
    if (
        not p.at_identifier(distance)
        or p.peek(distance + 1) != "("
        or p.count_mentions(p.peek(distance)) > 1
    ):
        return False
    distance = p.past_attributes(p.past_parentheses(distance + 1))
    if p.peek(distance) != ";":
        return False
    p.skip(distance + 1)
    return True


def declaration(p: Cursor, code: list[Statement]) -> None:
    """declaration = specifiers (init-declarator ("," init-declarator)*)? ";" | static-assertion

    Adds to `code` what must run when control passes the declaration.
    """
    if p.text == "_Static_assert":
        static_assertion(p)
        return
    start = len(p.checker.bounds)
    base = specifiers.specifiers(p)
    if p.pragmas.implied:
        base.attributes[:0] = p.pragmas.attributes_at(p.position)
    if p.text != ";":
        declarator = declarators.declarator(p, True)
        last = declarator.derivations[-1] if declarator.derivations else None
        if isinstance(last, FunctionOf) and _at_definition(p, last):
            _function_definition(p, base, declarator, last)
            return
        _init_declarator(p, base, declarator, start, code)
        while p.accept(","):
            _init_declarator(p, base, declarators.declarator(p, True), start, code)
    p.expect(";")
    _evaluate_bounds(p, start, code)


def _evaluate_bounds(p: Cursor, start: int, code: list[Statement]) -> None:
    if len(p.checker.bounds) > start:
        code += [tree.Evaluate(bound) for bound in p.checker.claim_bounds(start)]


def _init_declarator(
    p: Cursor, base: Specifiers, declarator: Declarator, start: int, code: list[Statement]
) -> None:
    """init-declarator = declarator ("asm" "(" string ")")? attributes ("=" initializer)?"""
    checker = p.checker
    if p.accept("__asm__"):
        p.expect("(")
        declarator.symbol_name = attributes.quoted(p)
        p.expect(")")
    attributes.attributes(p, declarator.attributes)
    value: Expr | BracedList | None = None
    if base.type is None and p.accept("="):
        value = expressions.assignment(p)
        check.infer_type(base, declarator, value)
    entity = check.declare(checker, base, declarator)
    if value is not None:
        base.type = None  # The next declarator infers its own.
    if base.is_constexpr:
        value = _initializer(p) if value is None and p.expect("=") else value
        check.define_constant(checker, entity, value)
        return
    _evaluate_bounds(p, start, code)
    if entity.type.is_variably_modified:
        allocation = check.open_region(checker, entity)
        if allocation is not None:
            code.append(allocation)
    if p.accept("="):
        value = _initializer(p)
    if value is not None:
        initialization = check.initialize(checker, entity, value)
        if initialization is not None:
            code.append(initialization)
    elif isinstance(entity, Object) and entity.linkage == NO_LINKAGE:
        check.require_size(entity)
    if base.attributes or declarator.attributes:
        check.schedule_cleanup(checker, entity, base.attributes + declarator.attributes)


def static_assertion(p: Cursor) -> None:
    """static-assertion = "_Static_assert" "(" constant-expression ("," string)? ")" ";" """
    token = p.advance()
    p.expect("(")
    value = expressions.integer_constant(p, "the asserted expression")
    message = attributes.quoted(p) if p.accept(",") else ""
    p.expect(")")
    p.expect(";")
    check.static_assertion(token, value != 0, message)


def _at_definition(p: Cursor, step: FunctionOf) -> bool:
    return p.text == "{" or (bool(step.names) and p.text != "__attribute__" and p.at_specifier())


def _function_definition(
    p: Cursor, base: Specifiers, declarator: Declarator, step: FunctionOf
) -> None:
    """function-definition = specifiers declarator old-style-declarations block"""
    checker = p.checker
    if not checker.scopes.at_file_scope():
        if base.token.resolve()[2] == 1:  # It is not indented, so it was not meant to be nested.
            raise FatalError(f"expected '}}' before the function '{declarator.name}'", base.token)
        raise CompileError("nested functions are not supported", declarator.token)
    if step.names:
        _old_style_declarations(p, step)
    definition = check.begin_function(checker, base, declarator, step)
    body = checker.inside_function("a statement", p.token)
    failures = checker.failures
    definition.body.append(statements.block(p, body))
    if checker.failures == failures:  # What was skipped may have held any label or use.
        check_statement.end_function(checker, body)
    checker.scopes.leave()
    checker.body = None


def _old_style_declarations(p: Cursor, step: FunctionOf) -> None:
    """old-style-declarations = (specifiers declarator attributes ("," ...)* ";")*"""
    checker = p.checker
    checker.scopes.enter()
    declared = []
    while p.at_specifier():
        base = specifiers.specifiers(p)
        while True:
            declarator = declarators.declarator(p, True)
            attributes.attributes(p, declarator.attributes)
            declared.append(check_declarator.parameter(checker, base, declarator))
            if not p.accept(","):
                break
        p.expect(";")
    check.old_style_parameters(checker, step, declared)
    step.scope = checker.scopes.leave()
    step.bounds = checker.claim_bounds(0)


def _initializer(p: Cursor) -> Expr | BracedList:
    """initializer = assignment | braced-list"""
    return braced_list(p) if p.text == "{" else expressions.assignment(p)


def braced_list(p: Cursor) -> BracedList:
    """braced-list = "{" (designation? initializer ("," designation? initializer)* ","?)? "}" """
    braces = BracedList(p.advance())
    p.nest()
    while p.text != "}":
        if p.text == "." or p.text == "[" or (p.peek() == ":" and p.at_identifier()):
            braces.designators[len(braces.items)] = _designation(p)
        braces.items.append(_initializer(p))
        if p.text != ",":
            break
        p.advance()
    p.expect("}")
    p.depth -= 1
    return braces


def _designation(p: Cursor) -> list[Designator]:
    """designation = ("." identifier | "[" constant ("..." constant)? "]")+ "=" | identifier ":" """
    if p.at_identifier():
        name = p.advance()
        p.advance()
        return [Designator(name, name.text)]
    designators = []
    while p.text == "." or p.text == "[":
        token = p.advance()
        if token.text == ".":
            name = p.identifier()
            designators.append(Designator(name, name.text))
        else:
            first = expressions.integer_constant(p, "the index")
            last = expressions.integer_constant(p, "the index") if p.accept("...") else first
            p.expect("]")
            designators.append(Designator(token, "", first, last))
    # An old GNU form leaves out the `=` after a single index.
    if p.text == "=" or len(designators) > 1 or designators[0].name:
        p.expect("=")
    return designators
