"""Finds where a class hierarchy crosses between compiled modules and plain Python."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator, Mapping

# A module's dotted name, and a name in it.
Place = tuple[str, str]


class Hierarchy:
    def __init__(self, sources: Mapping[str, str]) -> None:
        self._classes: dict[Place, ast.ClassDef] = {}
        self._imports: dict[Place, Place] = {}
        for module, text in sources.items():
            for node in _statements(ast.parse(text).body):
                if isinstance(node, ast.ClassDef):
                    self._classes[module, node.name] = node
                elif isinstance(node, ast.ImportFrom) and node.module:
                    for alias in node.names:
                        self._imports[module, alias.asname or alias.name] = node.module, alias.name

    def open_classes(self, compiled: Collection[str]) -> set[Place]:
        """Return the compiled classes from which plain Python derives."""
        return {ancestor for _, ancestor in self._crossings(compiled) if ancestor[0] in compiled}

    def faults(self, compiled: Collection[str]) -> Iterator[str]:
        """Name what would behave differently once compiled, and that mypyc does not notice."""
        for place, ancestor in self._crossings(compiled):
            name = ".".join(place)
            if place[0] in compiled:
                yield f"{name} is compiled, and its base {ancestor[1]} is not"
                continue
            # Compiled code reads a field at its offset, and never asks the object's class.
            hidden = _class_values(self._classes[place]) & _fields(self._classes[ancestor])
            for field in sorted(hidden):
                yield f"{name} overrides {field}, a field of the compiled {ancestor[1]}"

    def _crossings(self, compiled: Collection[str]) -> Iterator[tuple[Place, Place]]:
        for place in self._classes:
            for ancestor in self._ancestors(place):
                if (place[0] in compiled) != (ancestor[0] in compiled):
                    yield place, ancestor

    def _ancestors(self, place: Place) -> Iterator[Place]:
        for base in self._classes[place].bases:
            found = self._resolve(place[0], base)
            if found in self._classes:
                yield found
                yield from self._ancestors(found)

    def _resolve(self, module: str, node: ast.expr) -> Place:
        place = module, ast.unparse(node)
        if isinstance(node, ast.Attribute):
            place = ".".join(self._resolve(module, node.value)), node.attr
        while place in self._imports and place not in self._classes:
            place = self._imports[place]
        return place


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        yield node
        for part in ("body", "orelse"):
            yield from _statements(getattr(node, part, []))


def _class_values(node: ast.ClassDef) -> set[str]:
    """Return the names that a look-up would find in the class itself: also methods and slots."""
    names = set()
    for statement in node.body:
        match statement:
            case ast.FunctionDef(name=name):
                names.add(name)
            case ast.Assign(targets=[ast.Name(id="__slots__")], value=ast.Tuple(elts=slots)):
                names.update(map(ast.literal_eval, slots))
            case ast.Assign(targets=[ast.Name(id=name)]) if name != "__slots__":
                names.add(name)
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr()):
                names.add(name)
    return names


def _fields(node: ast.ClassDef) -> set[str]:
    names = _class_values(node) - {f.name for f in node.body if isinstance(f, ast.FunctionDef)}
    for part in ast.walk(node):
        match part:
            case ast.Attribute(value=ast.Name(id="self"), attr=name, ctx=ast.Store()):
                names.add(name)
    return names
