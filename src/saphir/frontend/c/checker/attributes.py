"""What attributes and pragmas say about an object or a function."""

from __future__ import annotations

from saphir.frontend.c import attributes as known
from saphir.frontend.c.checker.state import Checker
from saphir.frontend.c.entities import EXTERNAL, NO_LINKAGE, Addressable, Function, Object
from saphir.frontend.c.syntax import Attribute, Declarator, Specifiers
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.words import words
from saphir.support.diagnostics import CompileError

_SWITCHES = known.OF_FUNCTIONS | words(
    "cleanup common deprecated gnu_inline nocommon stack_protect unused used warn_unused_result "
    "weak weakref"
)
_VISIBILITIES = {name: name for name in ("default", "hidden", "protected")} | {"internal": "hidden"}
# A variable cannot stand for these, and programs that name them expect to read them.
_FRAME_REGISTERS = words("sp esp rsp bp ebp rbp fp x29")


def apply_attributes(
    checker: Checker, entity: Addressable, specifiers: Specifiers, declarator: Declarator
) -> None:
    name = declarator.symbol_name
    if name and isinstance(entity, Object) and entity.is_register:
        entity.register = name.lstrip("%#")
        if entity.register in _FRAME_REGISTERS:
            raise CompileError(
                f"a variable in the register '{name}' is not supported", entity.token
            )
    elif name:
        entity.symbol_name = name
    if specifiers.attributes or declarator.attributes:
        for attribute in specifiers.attributes + declarator.attributes:
            _apply(checker, entity, attribute)


def _apply(checker: Checker, entity: Addressable, attribute: Attribute) -> None:
    name, token = attribute.name, attribute.token
    if name == "weak" and entity.linkage != EXTERNAL:
        raise CompileError(f"weak '{entity.name}' must have external linkage", token)
    if name in _SWITCHES:
        switch_on(entity, name)
    if name in ("alias", "weakref") and attribute.text:
        _make_alias(entity, attribute.text, token)
    elif name == "noipa":
        switch_on(entity, "noinline")
    elif name == "section":
        entity.section = attribute.text
    elif name == "aligned":
        entity.align = max(entity.align, attribute.number)
    elif name == "visibility" or (name == "pragma visibility" and not entity.visibility):
        if attribute.text not in _VISIBILITIES:
            raise CompileError(f"unknown visibility '{attribute.text}'", token)
        entity.visibility = _VISIBILITIES[attribute.text]
    elif isinstance(entity, Function):
        if name == "target":
            _add_features(checker, entity, attribute)
        elif name.startswith("no_sanitize"):
            for check in (attribute.text or name.removeprefix("no_sanitize_")).split(","):
                switch_on(entity, f"no_sanitize {check.strip()}")
        elif name == "format":
            entity.format = attribute.text, attribute.number, attribute.second_number
        elif name in ("constructor", "destructor") and attribute.number >= 0:
            entity.priorities = (entity.priorities or {}) | {name: attribute.number}


def switch_on(entity: Addressable, name: str) -> None:
    if name not in entity.attributes:
        entity.attributes += (name,)


def _make_alias(entity: Addressable, target: str, token: Token) -> None:
    has_value = entity.initializer is not None if isinstance(entity, Object) else entity.is_defined
    if has_value or entity.linkage == NO_LINKAGE:
        raise CompileError(f"'{entity.name}' is defined, so it cannot be an alias", token)
    entity.alias = target


def _add_features(checker: Checker, function: Function, attribute: Attribute) -> None:
    for feature in attribute.text.replace(",", " ").split():
        if feature != "default" and not feature.startswith("tune=") and feature != "fpmath=sse":
            opposite = feature[3:] if feature.startswith("no-") else "no-" + feature
            function.features = (*[f for f in function.features if f != opposite], feature)
    try:
        checker.target.with_features(frozenset(function.features))
    except CompileError as error:
        raise CompileError(error.message, attribute.token) from None


def apply_pragma(checker: Checker, token: Token, pragma: str, name: str, other: str) -> None:
    """Apply `weak name`, `weak name = other` or `redefine_extname name other`."""
    entity, model = checker.linked.get(name), checker.linked.get(other)
    if entity is None and pragma == "weak" and model is not None:
        if isinstance(model, Function):
            entity = checker.linked[name] = Function(name, model.type, token, EXTERNAL)
        else:
            entity = checker.linked[name] = Object(name, model.type, token, False, EXTERNAL)
    if entity is not None and pragma == "weak":
        _apply(checker, entity, Attribute("weak", token))
        _apply(checker, entity, Attribute("alias", token, 0, other))
    elif entity is not None and entity.linkage == EXTERNAL:
        entity.symbol_name = other


def settle_alias(entity: Addressable) -> None:
    """An alias has no definition of its own. A weak reference is a weak declaration, renamed."""
    if isinstance(entity, Function) and entity.is_defined:
        raise CompileError(f"'{entity.name}' is defined, so it cannot be an alias", entity.token)
    entity.is_defined = False
    if "weakref" in entity.attributes:
        entity.symbol_name, entity.alias, entity.linkage = entity.alias, "", EXTERNAL
        switch_on(entity, "weak")
