"""Which build of saphir this is, for `--version`."""

from __future__ import annotations

import os
from _imp import extension_suffixes

from saphir.ir import graph

_LOG = os.path.join(os.path.dirname(os.path.dirname(__file__)), "failed-build.log")  # By setup.py.


def is_compiled() -> bool:
    return graph.__file__.endswith(tuple(extension_suffixes()))


def describe_build() -> str:
    if is_compiled():
        return "Build: compiled with mypyc"
    if os.path.exists(_LOG):
        return f"Build: pure Python, because compiling it failed; see {_LOG}"
    return "Build: pure Python"
