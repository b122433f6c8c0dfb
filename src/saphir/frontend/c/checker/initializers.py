"""Matches an initializer with the parts of its object (C17 6.7.9).

Designators may come in any order and override each other, so the values first go into a sparse
tree that mirrors the type. Flattening the tree then gives pieces in order of address.
"""

from __future__ import annotations

from saphir.frontend.c import tree, types
from saphir.frontend.c.checker.conversions import as_if_by_assignment, convert, require_usable
from saphir.frontend.c.checker.operands import member_path
from saphir.frontend.c.checker.state import Checker
from saphir.frontend.c.entities import Object
from saphir.frontend.c.syntax import BracedList, Designator
from saphir.frontend.c.tree import Expr, Piece
from saphir.frontend.c.types import (
    UNKNOWN,
    ArrayType,
    ComplexType,
    CType,
    Field,
    RecordType,
    VectorType,
)
from saphir.support.diagnostics import CompileError

_UNBOUNDED = 1 << 63
# Each element of `[first ... last]` takes memory in the compiler.
_LONGEST_RANGE = 1 << 22


class _Aggregate:
    """The values of an array or a record so far, by index, on top of the value `whole`.

    One that `is_braced` has zeros in all other parts, whatever an enclosing `whole` has there.
    """

    __slots__ = ("children", "is_braced", "whole")

    def __init__(self, whole: Expr | None, is_braced: bool) -> None:
        self.children: dict[int, Expr | _Aggregate] = {}
        self.whole = whole
        self.is_braced = is_braced


class _Cursor:
    """A position in one aggregate. A stack of them is the standard's "current object"."""

    __slots__ = ("count", "index", "is_union", "type", "values")

    def __init__(self, type: CType, values: _Aggregate) -> None:
        self.type = type
        self.values = values
        self.index = 0
        if isinstance(type, RecordType):
            self.is_union, self.count = type.record.is_union, len(type.record.fields)
        elif isinstance(type, VectorType):
            self.is_union, self.count = False, type.lanes
        else:
            assert isinstance(type, ArrayType)
            self.is_union, self.count = False, _UNBOUNDED if type.length == UNKNOWN else type.length

    def current_type(self) -> CType:
        type = self.type
        if isinstance(type, (ArrayType, VectorType)):
            return type.element
        assert isinstance(type, RecordType)
        return type.record.fields[self.index].type

    def set(self, value: Expr | _Aggregate) -> None:
        if self.is_union:
            self.values.children.clear()
            self.values.whole = None
        self.values.children[self.index] = value

    def advance(self) -> None:
        self.index = self.count if self.is_union else self.index + 1

    def descend(self) -> _Cursor:
        """Step into the current part, keeping what it has been given already."""
        child = self.values.children.get(self.index)
        if not isinstance(child, _Aggregate):
            child = _Aggregate(child, False)
            self.set(child)
        return _Cursor(self.current_type(), child)


def pieces_of(checker: Checker, object: Object, initializer: Expr | BracedList) -> list[Piece]:
    """Check an initializer, and give an array of unknown length the length that it implies."""
    type, token = object.type, initializer.token
    if type.is_scalar and isinstance(initializer, Expr):
        converted = as_if_by_assignment(checker, initializer, type, "initialization")
        return [Piece(0, type.size, converted, None)]
    if not isinstance(type, ArrayType):
        require_usable(type, object.token)
    elif type.size_holder is not None or type.element.size == UNKNOWN:
        if isinstance(initializer, BracedList) and not initializer.items and type.is_complete():
            return []
        raise CompileError("a variable-length array cannot be initialized", token)
    elif not _takes_whole(type, initializer):
        raise CompileError(f"invalid initializer for '{type}'", token)

    value = _Matcher(checker).whole(type, initializer)
    if isinstance(type, ArrayType) and type.length == UNKNOWN:
        object.type = ArrayType(type.element, _implied_length(value))
        object.type.align = type.align
    pieces: list[Piece] = []
    _flatten(value, object.type, 0, None, pieces, None, not object.is_automatic)
    return pieces


def _implied_length(value: Expr | _Aggregate) -> int:
    if isinstance(value, Expr):
        assert isinstance(value.type, ArrayType)
        return value.type.length
    return max(value.children, default=-1) + 1


def _is_string_for(type: CType, value: Expr | BracedList) -> bool:
    if not isinstance(value, tree.StringLiteral) or not isinstance(type, ArrayType):
        return False
    assert isinstance(value.type, ArrayType)
    return type.element.is_integer and type.element.rank == value.type.element.rank


def _is_vector(value: Expr | BracedList) -> bool:
    return isinstance(value, Expr) and isinstance(value.type, VectorType)


def _takes_whole(type: CType, value: Expr | BracedList) -> bool:
    if isinstance(value, BracedList):
        return True
    if isinstance(type, ArrayType):
        return _is_string_for(type, value)
    if isinstance(type, VectorType):
        return isinstance(value.type, VectorType)
    return not _has_parts(type) or value.type.plain is type.plain


def _has_parts(type: CType) -> bool:
    """Do the items of a braced list go to its parts, one by one?"""
    return isinstance(type, (ArrayType, RecordType, VectorType)) and not isinstance(
        type, ComplexType
    )


class _Matcher:
    __slots__ = ("checker", "repeated")

    def __init__(self, checker: Checker) -> None:
        self.checker = checker
        # Once there is a range, each expression converts to one node, which is evaluated once.
        self.repeated: dict[Expr, Expr] | None = None

    def whole(self, type: CType, value: Expr | BracedList) -> Expr | _Aggregate:
        """Match a value with an entire object of `type`."""
        if isinstance(value, Expr):
            return self._expression(type, value)
        items = value.items
        is_wrapped = bool(items) and (
            _is_string_for(type, items[0])
            or (isinstance(type, VectorType) and _is_vector(items[0]))
        )
        if _has_parts(type) and (value.designators or not is_wrapped):
            return self._aggregate(type, value)
        if value.designators:
            raise CompileError(f"a designator cannot select part of '{type}'", value.token)
        if len(items) > 1:
            self.checker.warn("excess elements in initializer", items[1].token)
        if items:
            return self.whole(type, items[0])
        require_usable(type, value.token)
        return convert(tree.Constant(types.INT, value.token, 0), type.plain)

    def _expression(self, type: CType, value: Expr) -> Expr:
        if isinstance(type, ArrayType):
            assert isinstance(value, tree.StringLiteral)
            if len(value.data) > type.size != UNKNOWN:
                self.checker.warn(f"the string is too long for '{type}'", value.token)
            return value
        if self.repeated is None:
            return as_if_by_assignment(self.checker, value, type, "initialization")
        if value not in self.repeated:
            self.repeated[value] = as_if_by_assignment(self.checker, value, type, "initialization")
        return self.repeated[value]

    def _aggregate(self, type: CType, braces: BracedList) -> _Aggregate:
        stack = [_Cursor(type, _Aggregate(None, True))]
        for position, item in enumerate(braces.items):
            if position in braces.designators:
                del stack[1:]
                self._designate(stack, braces.designators[position], 0, item)
                continue
            while stack[-1].index >= stack[-1].count and len(stack) > 1:
                stack.pop()
                stack[-1].advance()
            self._store(stack, item)
        return stack[0].values

    def _store(self, stack: list[_Cursor], value: Expr | BracedList) -> None:
        """Give the value to the current part, or where braces were left out, to its first part."""
        cursor = stack[-1]
        while cursor.index < cursor.count:
            type = cursor.current_type()
            if type.is_scalar or _takes_whole(type, value):
                cursor.set(self.whole(type, value))
                cursor.advance()
                return
            cursor = cursor.descend()
            stack.append(cursor)
        self.checker.warn("excess elements in initializer", value.token)

    def _designate(
        self,
        stack: list[_Cursor],
        designators: list[Designator],
        start: int,
        value: Expr | BracedList,
    ) -> None:
        for position in range(start, len(designators)):
            designator = designators[position]
            token = designator.token
            type = stack[-1].current_type() if position else stack[-1].type
            if designator.name:
                path = member_path(type, token)
            elif not isinstance(type, ArrayType):
                raise CompileError(f"an index cannot select part of '{type}'", token)
            else:
                _check_range(type, designator)
                path = [designator.last]
            for depth, index in enumerate(path):
                if position or depth:
                    stack.append(stack[-1].descend())
                stack[-1].index = index
            if designator.first < designator.last:
                self.repeated = self.repeated or {}
                for index in range(designator.first, designator.last):
                    stack[-1].index = index
                    self._designate(stack.copy(), designators, position + 1, value)
                stack[-1].index = designator.last
        self._store(stack, value)


def _check_range(type: ArrayType, designator: Designator) -> None:
    first, last = designator.first, designator.last
    if first > last:
        raise CompileError("the range of indices is empty", designator.token)
    if first < 0 or last >= (_UNBOUNDED if type.length == UNKNOWN else type.length):
        raise CompileError(f"the index is outside the bounds of '{type}'", designator.token)
    if last - first >= _LONGEST_RANGE:
        raise CompileError("the range of indices is too long", designator.token)


def _flatten(
    value: Expr | _Aggregate,
    type: CType,
    offset: int,
    bit_field: Field | None,
    pieces: list[Piece],
    beneath: Expr | None,
    may_grow: bool = False,
) -> None:
    """`beneath` is an enclosing record's value, which has already set these bytes.

    `may_grow` says that this is a static object, so a flexible array member can extend it.
    """
    is_padded = value.is_braced if isinstance(value, _Aggregate) else isinstance(type, ArrayType)
    if beneath is not None and is_padded and type.size > 0:
        zeros = tree.StringLiteral(ArrayType(types.UNSIGNED_CHAR, type.size), beneath.token, b"")
        pieces.append(Piece(offset, type.size, zeros, None))
        beneath = None
    if isinstance(value, Expr):
        size = type.size
        if bit_field is not None:
            size = max(part.offset + part.size for part in bit_field.parts)
        elif isinstance(value, tree.StringLiteral):
            size = value.type.size if size == UNKNOWN else min(size, value.type.size)
        pieces.append(Piece(offset, size, value, bit_field))
        return
    if isinstance(type, VectorType):
        lanes = {index: lane for index, lane in value.children.items() if isinstance(lane, Expr)}
        for first in list(lanes.values())[:1]:
            zero = tree.Constant(type.element, first.token, 0)
            items = [lanes.get(index, zero) for index in range(type.lanes)]
            pieces.append(
                Piece(offset, type.size, tree.Parts(type.plain, first.token, items), None)
            )
        return
    if value.whole is not None:
        _flatten(value.whole, type, offset, None, pieces, beneath)
        beneath = value.whole
    children = value.children
    if isinstance(type, ArrayType):
        element = type.element
        for index in sorted(children):
            _flatten(children[index], element, offset + index * element.size, None, pieces, beneath)
        return
    assert isinstance(type, RecordType)
    for index in sorted(children):
        field, count = type.record.fields[index], len(pieces)
        if field.parts:
            _flatten(children[index], field.type, offset, field, pieces, beneath)
        else:
            _flatten(children[index], field.type, offset + field.offset, None, pieces, beneath)
        if field.type.size == UNKNOWN and len(pieces) > count and not may_grow:
            message = "only a static structure can initialize its flexible array member"
            raise CompileError(message, pieces[count].value.token)
