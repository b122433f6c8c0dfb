"""Shortcuts for the preprocessor's tests."""

import pytest

from saphir.frontend.c.preprocessor import preprocess
from saphir.support.diagnostics import CompileError
from saphir.support.location import Source
from saphir.support.options import Context
from saphir.targets.x86_64.target import X86_64


def context_with(**options):
    context = Context()
    for name, value in options.items():
        setattr(context.options, name, value)
    return context


def tokens_of(source, context=None):
    """Preprocess a text or a Source, and drop the END token."""
    source = Source("test.c", source) if isinstance(source, str) else source
    return preprocess(source, X86_64(), context or Context())[:-1]


def expand(source, **options):
    """Return the resulting tokens, with one space between each two."""
    return " ".join(token.text for token in tokens_of(source, context_with(**options)))


def error_of(source, **options):
    """Return the first line of the error."""
    with pytest.raises(CompileError) as caught:
        expand(source, **options)
    return next(line for line in str(caught.value).splitlines() if ": error: " in line)


def warnings_of(source):
    context = Context()
    tokens_of(source, context)
    return [warning.splitlines()[0] for warning in context.diagnostics.warnings]
