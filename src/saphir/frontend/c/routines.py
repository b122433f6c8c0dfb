"""Builtins that are written in C, in `builtin_sources/`. A file is read when first needed.

Their functions have no linkage, so each unit gets its own copy of those that it calls.
"""

from __future__ import annotations

import os

from saphir.frontend.c import tree
from saphir.frontend.c.checker import operands
from saphir.frontend.c.checker.state import Checker
from saphir.frontend.c.entities import INTERNAL, NO_LINKAGE, Addressable
from saphir.frontend.c.parser.cursor import Cursor
from saphir.frontend.c.parser.declarations import translation_unit
from saphir.frontend.c.preprocessor import preprocess
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.types import CType
from saphir.support.diagnostics import CompileError
from saphir.support.location import Source
from saphir.support.options import Context

_FOLDER = os.path.join(os.path.dirname(__file__), "builtin_sources")


def call_routine(
    checker: Checker, token: Token, file: str, type: CType, name: str, args: list[tree.Expr]
) -> tree.Expr:
    """Call a function of `file`, in which the macro `T` stands for `type`."""
    if (file, type) not in checker.routines:
        checker.routines[file, type] = _read(checker, file, type)
    function = checker.routines[file, type].get(name)
    if function is None:
        raise CompileError(f"'{token.text}' is not supported on this target", token)
    return operands.call(checker, tree.Name(function.type, token, function), args)


def _read(user: Checker, file: str, type: CType) -> dict[str, Addressable]:
    with open(os.path.join(_FOLDER, file), encoding="utf-8") as stream:
        source = Source(f"<saphir>/{file}", stream.read())
    context = Context()  # The program's macros and names have no say here.
    context.options.macros.append(("T", type.name))
    checker = Checker(user.target, context)
    translation_unit(Cursor(preprocess(source, user.target, context), checker))
    for entity in checker.linked.values():
        assert entity.linkage == INTERNAL
        entity.linkage = NO_LINKAGE
        entity.attributes += ("no_sanitize all",)
    return checker.linked
