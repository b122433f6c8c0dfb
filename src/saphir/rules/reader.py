"""Reads `.rules` files into trees. `docs/rules.md` describes the language.

    (mul x #c) => (shl x (ctz #c)) if (eq (popcount #c) 1)

The reader expands alternatives and definitions. It gives no meaning to any name.
"""

from __future__ import annotations

import re
from itertools import product

from saphir.support.diagnostics import CompileError
from saphir.support.location import Location, location_at

_TOKEN = re.compile(r"(?:\w+@)?\(|\)|[^\s()]+")
_ATOM = re.compile(
    r"(?P<head>-?\d[\w.]*|#?\w+)(?P<flags>(?:\.\w+)*)(?P<once>!?)(?P<types>(?::[\w/]+)*)"
)
_ALTERNATIVES = (re.compile(r"\{([^{}]*)\}"), re.compile(r"\[([^\[\]]*)\]"))


class Node:
    """`name@(head.flag!:type args)`, or a leaf `head:type`."""

    __slots__ = ("args", "flags", "head", "is_leaf", "name", "once", "types")

    def __init__(self, head: str, args: list[Node], is_leaf: bool) -> None:
        self.head = head
        self.args = args
        self.is_leaf = is_leaf
        self.name = ""
        self.flags: list[str] = []
        self.once = False
        self.types: list[str] = []

    def walk(self) -> list[Node]:
        """List this node and all below it, parents first."""
        return [self, *[node for arg in self.args for node in arg.walk()]]


class Rule:
    """`text` is the rule's line, with one choice made for each alternative."""

    __slots__ = ("guards", "location", "pattern", "result", "text")

    def __init__(
        self, pattern: Node, result: Node, guards: list[Node], text: str, location: Location
    ) -> None:
        self.pattern = pattern
        self.result = result
        self.guards = guards
        self.text = text
        self.location = location


def read_rules(text: str, file_name: str) -> list[Rule]:
    rules = []
    definitions: dict[str, tuple[Node, Node]] = {}
    for number, line in enumerate(text.splitlines(), 1):
        line = " ".join(line.partition(";")[0].split())
        if not line:
            continue
        location = location_at(file_name, number, 1)
        for variant in _expand_alternatives(line, location):
            parser = _Parser(variant, definitions, location)
            if parser.accept("let"):
                parser.definition()
            else:
                rules.append(parser.rule())
    return rules


def _expand_alternatives(line: str, location: Location) -> list[str]:
    """All `{a|b}` of a line vary together, and so do all `[a|b]`."""
    counts = []
    for brackets in _ALTERNATIVES:
        sizes = {group.count("|") + 1 for group in brackets.findall(line)}
        if len(sizes) > 1:
            raise CompileError("alternatives that vary together differ in number", location)
        counts.append(range(max(sizes, default=1)))
    variants = []
    for choices in product(*counts):
        variant = line
        for brackets, choice in zip(_ALTERNATIVES, choices, strict=True):
            pieces = brackets.split(variant)
            pieces[1::2] = [group.split("|")[choice] for group in pieces[1::2]]
            variant = "".join(pieces)
        variants.append(variant.strip())
    return variants


class _Parser:
    def __init__(
        self, line: str, definitions: dict[str, tuple[Node, Node]], location: Location
    ) -> None:
        self.line = line
        self.tokens: list[str] = _TOKEN.findall(line)[::-1]
        self.definitions = definitions
        self.location = location

    def rule(self) -> Rule:
        pattern = self._node()
        self._expect("=>")
        result = self._node()
        guards = []
        if self.tokens:
            self._expect("if")
            guards.append(self._node())
            while self.tokens:
                guards.append(self._node())
        return Rule(pattern, result, guards, self.line, self.location)

    def definition(self) -> None:
        form = self._node()
        self._expect("=")
        self.definitions[form.head] = (form, self._node())
        if self.tokens:
            raise CompileError("expected the end of the line", self.location)

    def accept(self, token: str) -> bool:
        if self.tokens[-1:] != [token]:
            return False
        self.tokens.pop()
        return True

    def _expect(self, token: str) -> None:
        if not self.accept(token):
            raise CompileError(f"expected '{token}'", self.location)

    def _next(self) -> str:
        if not self.tokens:
            raise CompileError("the rule ends too early", self.location)
        return self.tokens.pop()

    def _node(self) -> Node:
        opening = self._next()
        is_leaf = not opening.endswith("(")
        token = opening if is_leaf else self._next()
        atom = _ATOM.fullmatch(token)
        if atom is None:
            raise CompileError(f"unexpected '{token}'", self.location)
        node = Node(atom["head"], [], is_leaf)
        while not is_leaf and not self.accept(")"):
            node.args.append(self._node())
        if node.head in self.definitions:
            node = self._expand_definition(node)
        if not is_leaf:
            node.name = opening[:-1].removesuffix("@")
        node.flags += atom["flags"].split(".")[1:]
        node.once |= atom["once"] == "!"
        node.types += atom["types"].split(":")[1:]
        return node

    def _expand_definition(self, use: Node) -> Node:
        form, body = self.definitions[use.head]
        if len(use.args) != len(form.args):
            raise CompileError(f"'{use.head}' takes {len(form.args)} operands", self.location)
        return _substitute(body, {p.head: a for p, a in zip(form.args, use.args, strict=True)})


def _substitute(node: Node, arguments: dict[str, Node]) -> Node:
    """Return a copy of the tree, with each leaf that names an argument replaced by it."""
    if node.is_leaf and node.head in arguments:
        copy = _substitute(arguments[node.head], {})
    else:
        copy = Node(node.head, [_substitute(arg, arguments) for arg in node.args], node.is_leaf)
        copy.name = node.name
    copy.flags += node.flags
    copy.once |= node.once
    copy.types += node.types
    return copy
