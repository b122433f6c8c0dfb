"""Shortcuts for the tests of the C parser, checker and lowering."""

from pathlib import Path

import pytest

from saphir.driver.limits import compiling
from saphir.frontend.c.preprocessor import preprocess
from saphir.frontend.c.translate import translate
from saphir.ir.verifier import verify_module
from saphir.support.diagnostics import CompileError
from saphir.support.location import Source
from saphir.support.options import Context
from saphir.targets.x86_64.target import X86_64


def lower(source, context=None, march="x86-64", **options):
    """Translate a text or a file, and return the verified module."""
    context = context or Context()
    for name, value in options.items():
        setattr(context.options, name, value)
    if isinstance(source, Path):
        source = Source(str(source), source.read_text("utf-8", "surrogateescape"))
    else:
        source = Source("test.c", source)
    target = X86_64(march)
    with compiling:
        module = translate(preprocess(source, target, context), source.name, target, context)
    verify_module(module)
    return module


def error_of(source):
    with pytest.raises(CompileError) as caught:
        lower(source)
    return caught.value


def instructions(function, op=None):
    values = [value for block in function.blocks for value in block.instructions()]
    return [value for value in values if op is None or value.op is op]
