"""The structures that Python and machine code share, and what both know of NumPy's."""

from __future__ import annotations

from ctypes import Structure, c_int64, sizeof

from saphir.frontend.python.translation import CHILD, DETAIL_WORDS, HEADER
from saphir.runtime.calls import cpython

BINS = 256  # Four sizes for each power of two.
BORROWED = 1 << 62  # The count of a block that must never be freed.

# This many frames are taken to fit on any stack, so shallow recursion never asks about it.
SHALLOW = 32


def _words(names: str) -> list[tuple[str, type[c_int64]]]:
    return [(name, c_int64) for name in names.split()]


class Block(Structure):
    """The header of counted memory.

    child, count     as the front end knows them
    next, previous   its neighbours among the call's live blocks; or `next` in its bin
    start, size      what `malloc` gave
    object           null, or the Python object that arrays in this block take as their base
    is_exported      that object is a capsule, which has taken over the block's memory
    """

    _fields_ = _words("child count next previous start size object is_exported")


class StateFields(Structure):
    """What one call at a time works with. States are used again, and never freed.

    alarm                    nonzero once it is time to look for signals
    deepest, stack_floor     past these, `check_depth` asks Python
    self                     the Python object
    arguments, result        of a request to Python
    error_*                  the exception that a request raised
    members, member_count    the table of the states for its parallel loops, itself first
    status                   of its share of the latest of those
    pooled, pool_limit       the bytes in `bins`, which list freed blocks by size
    is_first                 it has the large pool, so it goes where the next call takes it
    live                     the head of the ring of blocks that the call has allocated
    """

    _fields_ = [
        ("details", c_int64 * DETAIL_WORDS),
        *_words("alarm deepest stack_floor self arguments result"),
        *_words("error_type error_value error_traceback pooled pool_limit is_first"),
        *_words("members member_count status"),
        ("live", Block),
        ("bins", c_int64 * BINS),
    ]


class Team(Structure):
    """One run of a parallel loop. `entry` and `record` are the body and its captured values."""

    _fields_ = _words("state entry record size finished")


TEAM_BYTES = sizeof(Team)

assert Block.child.offset == CHILD and Block.is_exported.offset < HEADER

# Support routines, besides those of the front end's contract.
SWEEP = "saphir.sweep"  # (state): free every live block.
EXPORT = "saphir.export"  # (block) -> its `object`, made if need be, or null.
TO_PYTHON = "saphir.to_python"  # (state, handler, arguments, result) -> status
POLL = "saphir.poll"  # (state) -> status
TICK = "saphir.tick"  # (state): a thread that sets the alarm after a while.
BOX_ARRAY = "saphir.box_array"  # (parts, dtype, i32 ndim, i32 flags) -> object
RUN_TEAM = "saphir.run_team"  # (state, entry, record, i32 threads) -> status
RETAIN_SHARED = "saphir.retain_shared"  # These two are for code that a team runs.
RELEASE_SHARED = "saphir.release_shared"
RECRUIT = "recruit"  # These two name requests to workers.py.
DISBAND = "disband"
STUB = "saphir.stub"
HOST = "saphir.host."  # Then a number: the Python object that serves that host call.

# More of `PyArrayObject`, and of `PyArray_Descr` in NumPy 2.
ARRAY_NDIM = cpython.ARRAY_DATA + 8
ARRAY_SHAPE = cpython.ARRAY_DATA + 16
ARRAY_STRIDES = cpython.ARRAY_DATA + 24
ARRAY_F_CONTIGUOUS = 0x2
ARRAY_ALIGNED = 0x100
DTYPE_SCALAR_TYPE = object.__basicsize__
DTYPE_BYTE_ORDER = DTYPE_SCALAR_TYPE + 10

# Where NumPy's scalars, and Python's floats and complex numbers, keep their value.
NUMBER_VALUE = object.__basicsize__
REFERENCE_COUNT = cpython.OBJECT_TYPE - 8
LIST_SIZE = object.__basicsize__  # Of a tuple too.
CELL_CONTENTS = object.__basicsize__

# Indices in the table of NumPy's C API.
NUMPY_API = {"PyArray_Scalar": 60, "PyArray_NewFromDescr": 94, "PyArray_SetBaseObject": 282}
