"""Declarations of typedefs, objects and functions: scope, linkage and storage (C17 6.7, 6.9)."""

from __future__ import annotations

from saphir.frontend.c import constants, tree, types
from saphir.frontend.c.checker import initializers, operands
from saphir.frontend.c.checker.attributes import apply_attributes, settle_alias, switch_on
from saphir.frontend.c.checker.conversions import require_usable, rvalue
from saphir.frontend.c.checker.declarators import has_attribute, requested_alignment, type_of
from saphir.frontend.c.checker.state import Body, Checker, hidden_local, redefinition
from saphir.frontend.c.checker.tags import make_transparent
from saphir.frontend.c.entities import (
    EXTERNAL,
    INTERNAL,
    NO_LINKAGE,
    Addressable,
    Definition,
    Entity,
    Function,
    Object,
    Region,
    Typedef,
)
from saphir.frontend.c.syntax import Attribute, BracedList, Declarator, FunctionOf, Specifiers
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.tree import Expr, Statement
from saphir.frontend.c.types import UNKNOWN, VOID, ArrayType, CType, FunctionType
from saphir.support.diagnostics import CompileError


def declare(checker: Checker, specifiers: Specifiers, declarator: Declarator) -> Entity:
    """Bring a name into scope. Its initializer, if it has one, comes next."""
    type = type_of(checker, specifiers, declarator)
    if specifiers.is_implicit:
        checker.warn(
            f"the type of '{declarator.name}' defaults to 'int'", declarator.token, "implicit-int"
        )
    if specifiers.is_constexpr:
        if isinstance(type, FunctionType) or specifiers.storage in ("extern", "typedef"):
            raise CompileError("only an object's definition can be 'constexpr'", declarator.token)
        type, specifiers.storage = types.qualify(type, types.CONST), "static"
    if specifiers.storage == "typedef":
        return _typedef(checker, specifiers, declarator, type)
    if isinstance(type, FunctionType):
        return _function(checker, specifiers, declarator, type)
    return _object(checker, specifiers, declarator, type)


def infer_type(specifiers: Specifiers, declarator: Declarator, initializer: Expr) -> None:
    """Give `auto` or `__auto_type` its meaning."""
    if not declarator.derivations:
        specifiers.type = types.qualify(rvalue(initializer).type.plain, specifiers.qualifiers)


def _typedef(
    checker: Checker, specifiers: Specifiers, declarator: Declarator, type: CType
) -> Entity:
    name = declarator.name
    attributes = specifiers.attributes + declarator.attributes
    if attributes:
        align = requested_alignment(attributes)
        type = types.realign(type, align) if align else type
        if has_attribute(attributes, "may_alias"):
            type = types.qualify(type, types.MAY_ALIAS)
        if has_attribute(attributes, "transparent_union"):
            make_transparent(type)
    earlier = checker.scopes.innermost(name)
    if earlier is not None:
        if not isinstance(earlier, Typedef):
            raise _different_kind(declarator, earlier)
        if not types.compatible(earlier.type, type):
            raise _conflict(declarator, earlier, type)
    typedef = Typedef(name, type, declarator.token)
    checker.scopes.declare(name, typedef)
    return typedef


def _function(
    checker: Checker, specifiers: Specifiers, declarator: Declarator, type: FunctionType
) -> Function:
    name, token, storage = declarator.name, declarator.token, specifiers.storage
    at_file_scope = checker.scopes.at_file_scope()
    is_allowed = storage in ("", "extern") or (storage == "static" and at_file_scope)
    if not is_allowed or specifiers.is_thread_local:
        raise CompileError(f"invalid storage class for function '{name}'", token)
    function = _redeclared(checker, declarator, type, storage or "extern")
    if function is None:
        function = Function(name, type, token, INTERNAL if storage == "static" else EXTERNAL)
        checker.linked[name] = function
    assert isinstance(function, Function)
    checker.scopes.declare(name, function)
    if specifiers.is_inline:
        switch_on(function, "inline")
        function.has_plain_inline |= storage != "extern"
    if at_file_scope and (storage == "extern" or not specifiers.is_inline):
        function.has_extern_declaration = True
    apply_attributes(checker, function, specifiers, declarator)
    return function


def _object(
    checker: Checker, specifiers: Specifiers, declarator: Declarator, type: CType
) -> Object:
    name, token, storage = declarator.name, declarator.token, specifiers.storage
    at_file_scope = checker.scopes.at_file_scope()
    if at_file_scope or storage == "extern":
        object = _linked_object(checker, specifiers, declarator, type)
        if storage != "extern":
            object.is_defined = True  # Tentatively, unless an initializer follows.
    else:
        if (earlier := checker.scopes.innermost(name)) is not None:
            raise redefinition(f"'{name}'", token, earlier)
        object = Object(name, type, token, storage != "static")
        if checker.body is not None:
            checker.body.locals[object] = checker.body.continue_to
        object.is_register = storage == "register"
        object.is_defined = True
    if not object.is_automatic:
        object.is_thread_local = specifiers.is_thread_local
        if isinstance(type, ArrayType) and type.size_holder is not None:
            raise CompileError(f"the size of '{name}' is not constant", token)
    elif specifiers.is_thread_local:
        raise CompileError(f"thread-local '{name}' must also be 'static' or 'extern'", token)
    checker.scopes.declare(name, object)
    apply_attributes(checker, object, specifiers, declarator)
    if "used" in object.attributes and storage == "static" and checker.body is not None:
        assert checker.body.function.definition is not None
        checker.body.function.definition.kept.append(object)
    return object


def _linked_object(
    checker: Checker, specifiers: Specifiers, declarator: Declarator, type: CType
) -> Object:
    name, token, storage = declarator.name, declarator.token, specifiers.storage
    if storage == "register" and declarator.symbol_name:
        raise CompileError("a global register variable is not supported", token)
    if storage in ("auto", "register"):
        raise CompileError(f"'{name}' cannot be '{storage}' at file scope", token)
    if type.is_variably_modified:
        raise CompileError(f"'{name}' has linkage, so its type cannot vary in size", token)
    object = _redeclared(checker, declarator, type, storage)
    if object is None:
        object = Object(name, type, token, False, INTERNAL if storage == "static" else EXTERNAL)
        checker.linked[name] = object
        return object
    assert isinstance(object, Object)
    if object.is_thread_local != specifiers.is_thread_local:
        raise CompileError(f"only some declarations of '{name}' are thread-local", token)
    return object


def _redeclared(
    checker: Checker, declarator: Declarator, type: CType, storage: str
) -> Addressable | None:
    """Find the entity that an earlier declaration gave this name, and merge the types."""
    name, token = declarator.name, declarator.token
    earlier = checker.linked.get(name)
    in_scope = checker.scopes.innermost(name)
    if in_scope is not None and in_scope is not earlier:
        raise _different_kind(declarator, in_scope)
    if earlier is None:
        return None
    if isinstance(earlier, Function) != isinstance(type, FunctionType):
        raise _different_kind(declarator, earlier)
    if storage == "static" and earlier.linkage == EXTERNAL:
        raise _clash(f"static declaration of '{name}' follows a non-static one", token, earlier)
    if storage == "" and earlier.linkage == INTERNAL:
        raise _clash(f"non-static declaration of '{name}' follows a static one", token, earlier)
    if types.compatible(earlier.type, type):
        earlier.type = types.composite(earlier.type, type)
    elif _overrides_guess(earlier, type):
        earlier.type = type
    else:
        raise _conflict(declarator, earlier, type)
    if "implicit" in earlier.attributes:
        earlier.attributes = ()
    return earlier


def _overrides_guess(earlier: Addressable, type: CType) -> bool:
    """May this type replace that of an implicit declaration? In gcc, it may if no call suffers."""
    guess = earlier.type
    if "implicit" not in earlier.attributes or not isinstance(guess, FunctionType):
        return False
    return guess.is_prototyped or (isinstance(type, FunctionType) and type.result is VOID)


def _clash(message: str, token: Token, earlier: Entity) -> CompileError:
    return CompileError(message, token, [("the previous declaration is here", earlier.token)])


def _different_kind(declarator: Declarator, earlier: Entity) -> CompileError:
    message = f"'{declarator.name}' is redeclared as a different kind of symbol"
    return _clash(message, declarator.token, earlier)


def _conflict(declarator: Declarator, earlier: Entity, type: CType) -> CompileError:
    message = f"conflicting types for '{declarator.name}': '{type}', but earlier '{earlier.type}'"
    return _clash(message, declarator.token, earlier)


def open_region(checker: Checker, entity: Entity) -> Statement | None:
    """Start the scope of a variably modified name. Return the allocation, if it needs one."""
    body = checker.inside_function("a type of variable size", entity.token)
    region = body.region = Region(body.region, False)
    if not isinstance(entity, Object) or entity.type.size != UNKNOWN:
        return None
    region.saved_stack = hidden_local(types.VOID_POINTER, entity.token)
    return tree.Allocate(entity, region)


def initialize(
    checker: Checker, entity: Entity, initializer: Expr | BracedList
) -> Statement | None:
    """Give a declared object its initializer. Return the statement that runs it, if any does."""
    name, token = entity.name, entity.token
    if not isinstance(entity, Object):
        raise CompileError(f"'{name}' is not an object, and cannot be initialized", token)
    if entity.linkage != NO_LINKAGE and not checker.scopes.at_file_scope():
        raise CompileError(f"'{name}' is 'extern', and cannot be initialized here", token)
    if entity.initializer is not None or entity.alias:
        raise redefinition(f"'{name}'", initializer.token, entity)
    entity.is_defined = True
    entity.initializer = initializers.pieces_of(checker, entity, initializer)
    if entity.is_automatic:
        return tree.Initialize(entity)
    entity.image = constants.image_of(entity.initializer)
    return None


def define_constant(checker: Checker, entity: Entity, value: Expr | BracedList | None) -> None:
    """Initialize a `constexpr` object, whose type must hold the value exactly."""
    assert value is not None
    initialize(checker, entity, value)
    type = entity.type
    if isinstance(value, tree.Constant) and type.is_arithmetic and value.type.is_arithmetic:
        held = constants.fold_conversion(value.type, type, value.value)
        is_exact = constants.fold_conversion(type, value.type, held) == value.value
        if not is_exact or (type.is_integer and held != value.value):
            raise CompileError(f"'{type.plain}' cannot hold this value exactly", value.token)


def schedule_cleanup(checker: Checker, entity: Entity, attributes: list[Attribute]) -> None:
    """Apply `cleanup`: from here on, leaving the scope calls a function on the variable."""
    for attribute in attributes:
        token = attribute.token
        if attribute.name != "cleanup":
            continue
        if not isinstance(entity, Object) or not entity.is_automatic:
            raise CompileError("only an automatic variable can have a cleanup", token)
        if checker.context.options.exceptions:
            raise CompileError(
                "cannot honour -fexceptions: unwinding would skip this cleanup", token
            )
        entity.may_change = True
        variable = tree.Name(entity.type, token, entity)
        address = tree.AddressOf(types.pointer_to(entity.type), token, variable)
        body = checker.inside_function("a cleanup", token)
        body.region = Region(body.region, False)
        body.region.cleanup = operands.call(checker, operands.name(checker, token), [address])


def compound_literal(checker: Checker, type: CType, braces: BracedList) -> Expr:
    object = Object("", type, braces.token, not checker.scopes.at_file_scope())
    initialize(checker, object, braces)
    return tree.CompoundLiteral(object.type, braces.token, object)


def require_size(object: Object) -> None:
    if not object.type.is_complete():
        message = f"'{object.name}' has incomplete type '{object.type}'"
        raise CompileError(message, object.token)


def old_style_parameters(checker: Checker, step: FunctionOf, declared: list[Object]) -> None:
    """Match the declarations ahead of an old-style body with its identifier list."""
    by_name = {param.name: param for param in declared}
    for token in step.names:
        param = by_name.pop(token.text, None)
        if param is None:
            if checker.scopes.innermost(token.text) is not None:
                raise CompileError(f"redefinition of parameter '{token.text}'", token)
            checker.warn(f"the type of '{token.text}' defaults to 'int'", token, "implicit-int")
            param = Object(token.text, types.INT, token, True)
            checker.scopes.declare(token.text, param)
        step.params.append(param)
    for name, param in by_name.items():
        raise CompileError(f"'{name}' is declared as a parameter, but is not one", param.token)


def begin_function(
    checker: Checker, specifiers: Specifiers, declarator: Declarator, step: FunctionOf
) -> Definition:
    """Declare a function that is being defined, and enter the scope of its body."""
    name, token = declarator.name, declarator.token
    type = type_of(checker, specifiers, declarator)
    assert isinstance(type, FunctionType)
    if specifiers.is_implicit:
        checker.warn(f"the result of '{name}' defaults to 'int'", token, "implicit-int")
    passed = type.params
    if not step.is_prototyped:
        passed = _old_style_passing(checker, declarator, step)
        earlier = checker.linked.get(name)
        if isinstance(earlier, Function) and _prototype(earlier) is not None:
            type = FunctionType(type.result, passed, True, _is_variadic(earlier))
    function = _function(checker, specifiers, declarator, type)
    # GNU's `extern inline` only stands in for the definition, which may still come.
    stand_in = function.definition
    if stand_in is not None and not (stand_in.is_extern_inline and _is_gnu(checker, function)):
        raise redefinition(f"'{name}'", token, function)
    if type.result is not VOID and not type.result.is_complete():
        require_usable(type.result, token)
    for param in step.params:
        require_size(param)

    is_extern_inline = specifiers.is_inline and specifiers.storage == "extern"
    definition = function.definition = Definition(step.params, passed, is_extern_inline)
    definition.body += [tree.Evaluate(bound) for bound in step.bounds]
    function.is_defined = True
    function.token = token
    checker.body = Body(function, type)
    checker.scopes.enter()
    for key, entity in step.scope.items():
        checker.scopes.declare(key, entity)
    return definition


def _prototype(function: Addressable | None) -> FunctionType | None:
    type = None if function is None or "implicit" in function.attributes else function.type
    return type if isinstance(type, FunctionType) and type.is_prototyped else None


def _is_variadic(function: Function) -> bool:
    return isinstance(function.type, FunctionType) and function.type.is_variadic


def _old_style_passing(checker: Checker, declarator: Declarator, step: FunctionOf) -> list[CType]:
    """Arguments arrive promoted, unless an earlier prototype names the parameter's own type."""
    passed = [types.promote_argument(param.type) for param in step.params]
    prototype = _prototype(checker.linked.get(declarator.name))
    if prototype is not None:
        for index, (param, type) in enumerate(zip(step.params, prototype.params, strict=False)):
            if types.similar(param.type, type):
                passed[index] = type
    return passed


def _is_gnu(checker: Checker, function: Function) -> bool:
    """Does `inline` have its meaning from before C99?"""
    options = checker.context.options
    return options.gnu89_inline or options.is_c89() or "gnu_inline" in function.attributes


def finish_unit(checker: Checker) -> None:
    """Settle what had to wait for the last declaration: tentative and inline definitions."""
    for entity in checker.linked.values():
        if entity.alias:
            settle_alias(entity)
        if not entity.is_defined:
            continue
        if isinstance(entity, Object):
            type = entity.type
            if isinstance(type, ArrayType) and not type.is_complete():
                checker.warn(f"array '{entity.name}' is assumed to have one element", entity.token)
                entity.type = ArrayType(type.element, 1)
            require_size(entity)
        elif isinstance(entity, Function) and entity.linkage == EXTERNAL:
            assert entity.definition is not None
            if _is_gnu(checker, entity):
                is_inline_only = entity.definition.is_extern_inline and not entity.has_plain_inline
            else:
                is_inline_only = not entity.has_extern_declaration
            if is_inline_only:
                switch_on(entity, "inline_only")


def static_assertion(token: Token, holds: bool, message: str) -> None:
    if not holds:
        raise CompileError(f"static assertion failed{': ' if message else ''}{message}", token)
