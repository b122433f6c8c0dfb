"""From preprocessed tokens to IR."""

from __future__ import annotations

from saphir.frontend.c.checker.state import Checker
from saphir.frontend.c.errors import Abandoned
from saphir.frontend.c.lowering.definitions import lower_unit
from saphir.frontend.c.parser.cursor import Cursor
from saphir.frontend.c.parser.declarations import translation_unit
from saphir.frontend.c.tokens import Token
from saphir.ir.module import Module
from saphir.ir.target import Target
from saphir.support.diagnostics import CompileError
from saphir.support.options import Context


def translate(tokens: list[Token], name: str, target: Target, context: Context) -> Module:
    """Parse, check and lower a translation unit. A `CompileError` has all the errors."""
    return translate_with(Checker(target, context), tokens, name)


def translate_with(checker: Checker, tokens: list[Token], name: str) -> Module:
    """Like `translate`, for a caller who will then ask `checker` what was declared."""
    target, context = checker.target, checker.context
    context.timers.start("parse and check")
    if context.options.openmp:
        from saphir.frontend.c.openmp.pragmas import open_pragmas

        tokens = open_pragmas(tokens)
    cursor = Cursor(tokens, checker)
    recorded = None
    if context.options.debug:
        from saphir.frontend.c.lowering.debug import RecordingScopes

        recorded = checker.scopes = RecordingScopes(cursor)
    try:
        translation_unit(cursor)
        if context.diagnostics.errors:
            raise Abandoned
        context.timers.start("lower to IR")
        lowered = None if recorded is None else recorded.lowered
        module = lower_unit(name, list(checker.linked.values()), target, context.options, lowered)
        module.source = None if recorded is None else recorded.describe()
        module.assembly += checker.assembly
        if module.offload is not None:
            from saphir.frontend.c.openmp.mapping import describe_variables

            describe_variables(module, module.offload, list(checker.linked.values()))
        return module
    except Abandoned:
        raise context.diagnostics.failure() from None
    except CompileError as error:
        raise context.diagnostics.failure(error) from None
    except RecursionError:
        # The parser limits each kind of nesting, but types and operator chains can multiply it.
        last = CompileError("the program is nested too deeply", cursor.token)
        raise context.diagnostics.failure(last) from None
