"""What the library has: by module or type, the files that hold it, and the names in each.

`name=function` is for a function that goes by another name in its file.
"""

from __future__ import annotations

from saphir.frontend.python.library.index_numpy import NUMPY
from saphir.frontend.python.library.index_python import PYTHON

INDEX: dict[str, dict[str, str]] = {
    family: PYTHON.get(family, {}) | NUMPY.get(family, {}) for family in PYTHON | NUMPY
}
