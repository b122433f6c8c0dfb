"""What a pass's code says of itself. It comes from the source, as mypyc drops docstrings."""

from __future__ import annotations

import ast
from functools import cache
from pathlib import Path

from saphir.opt.pipeline import PASS_NAMES, pass_home

_ROOT = Path(__file__).parents[2]


@cache
def pass_summary(name: str) -> str:
    """Return the first paragraph of its module, and of its function if the module has others."""
    module, entry = pass_home(name)
    place = _ROOT.joinpath(*module.split("."))
    tree = ast.parse(
        (place / "__init__.py" if place.is_dir() else place.with_suffix(".py")).read_bytes()
    )
    texts = [ast.get_docstring(tree)]
    if sum([pass_home(other)[0] == module for other in PASS_NAMES]) > 1:
        for node in tree.body:
            if isinstance(node, ast.FunctionDef) and node.name == entry:
                texts.append(ast.get_docstring(node))
    return " ".join([word for text in texts if text for word in text.partition("\n\n")[0].split()])
