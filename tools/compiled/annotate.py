"""Adds what only mypyc needs to a copy of the source, and moves no line.

In the source itself these would be noise, and importing `typing` would slow every start.

    LIMIT = 8                LIMIT: Final = 8                  A constant, not a dictionary look-up.

                             @mypyc_attr(...)                  On the blank line above a class
    class Builder:           class Builder:                    from which plain Python derives.
"""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Collection

_FUTURE = "from __future__ import annotations\n\n"
_IMPORTS = (
    "from __future__ import annotations; MYPY = False\n"
    "if MYPY: from typing import Final; from mypy_extensions import mypyc_attr\n"
)
_OPEN = b"@mypyc_attr(allow_interpreted_subclasses=True)"


def annotate(text: str, open_classes: Collection[str]) -> str:
    if _FUTURE not in text:
        return text
    tree = ast.parse(text)
    lines = text.encode().split(b"\n")  # Columns count bytes.
    _mark_final(lines, tree.body, _constants(tree))
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            names = [part.id for part in ast.walk(node) if isinstance(part, ast.Name)]
            _mark_final(lines, node.body, set(filter(str.isupper, names)))
            if node.name in open_classes:
                lines[node.lineno - 2] = _OPEN
    return b"\n".join(lines).decode().replace(_FUTURE, _IMPORTS, 1)


def _mark_final(lines: list[bytes], statements: list[ast.stmt], constants: set[str]) -> None:
    for node in statements:
        match node:
            case ast.Assign(targets=[ast.Name(id=name) as target]) if name in constants:
                _surround(lines, target, b"", b": Final")
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr()) if name in constants:
                _surround(lines, node.annotation, b"Final[", b"]")


def _constants(tree: ast.Module) -> set[str]:
    """Return the globals that are bound once. A name in mixed case is that of a type."""
    bindings: Counter[str] = Counter()
    for statement in tree.body:
        is_scope = isinstance(statement, (ast.FunctionDef, ast.ClassDef))
        for node in ast.walk(statement):
            if isinstance(node, ast.Global):
                bindings.update(node.names)
            elif isinstance(node, ast.Name) and not is_scope and not isinstance(node.ctx, ast.Load):
                bindings[node.id] += 1
    once = {name for name, count in bindings.items() if count == 1}
    return {name for name in once if name.isupper() or name.islower()} - {"__all__"}


def _surround(lines: list[bytes], node: ast.expr, before: bytes, after: bytes) -> None:
    assert node.end_lineno is not None and node.end_col_offset is not None
    for row, column, text in (
        (node.end_lineno - 1, node.end_col_offset, after),
        (node.lineno - 1, node.col_offset, before),
    ):
        lines[row] = lines[row][:column] + text + lines[row][column:]
