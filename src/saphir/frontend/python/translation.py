"""What the front end hands to the run time, and what it expects of it.

The entry is `(ptr state, ptr result, parts of the arguments, parts of the hidden ones) -> i32`.
It returns 0, and stores the parts of its result. Each owner among those carries one reference.
Any other status is an exception: see `Site`. Nothing is released on the way out of one, so the run
time frees whatever a call allocated and did not return.

Every array has an owner: a block that starts with `HEADER` bytes of the run time's. An argument's
owner is borrowed, and its count never falls to zero. The run time supplies these functions.

    allocate(ptr state, i64 bytes, i32 zeroed) -> ptr    A block with one reference, or null
    retain(ptr block)                                    These two accept null
    release(ptr state, ptr block)                        The last one also releases its child
    check_depth(ptr state, i64 depth) -> i32             1 if too deep, or a negative status
    gather(ptr state, i64 iterations) -> i32             Threads for a launch, or a negative status
    own_state() -> ptr                                   In a parallel body, its thread's state
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

    from saphir.frontend.python.types import Record, Type
    from saphir.ir.module import Function, Module

ALLOCATE = "saphir.allocate"
RETAIN = "saphir.retain"
RELEASE = "saphir.release"
CHECK_DEPTH = "saphir.check_depth"
GATHER = "saphir.gather"
OWN_STATE = "saphir.own_state"
MOST_THREADS = 1024
DISTRIBUTIONS = "saphir.random_"  # Then the rest of the name of a C routine of NumPy's.

WORD = 8
HEADER = 64  # A block's contents start here, aligned to this much.
CHILD = 0  # The offset in a block of a pointer to another that it holds, or null.

# The contents of a list, dict or set: a count of items, the room for them, and their address in
# its child. A dict or set also counts its live items and the slots of its hash table, if any.
LENGTH, CAPACITY, ITEMS, LIVE, SLOTS = range(0, 5 * WORD, WORD)

# The state starts with this many words, for the arguments of an exception.
DETAIL_WORDS = 32

# A status has a site's number in its low bits, counted from 1. A negative one means that the run
# time itself holds the exception, from a host call or an interrupt.
SITE_MASK = 0xFFFFF


class Settings:
    """What the decorator's arguments, and the call at hand, ask for."""

    __slots__ = ("device", "disjoint", "fastmath", "numpy_errors", "parallel", "varying")

    def __init__(self) -> None:
        # "" for the host alone, "cuda" for arrays on a device, or "kernel" for one of its threads.
        self.device = ""
        # No argument in `Translation.written` overlaps another one.
        self.disjoint = False
        self.fastmath = False
        # Division of Python's numbers by zero gives what NumPy's would.
        self.numpy_errors = False
        self.parallel = False
        # Globals, cells and attributes of these names keep changing: pass their numbers in.
        self.varying: frozenset[str] = frozenset()


class Compiled:
    """The base of what `saphir.jit` returns, by which the front end knows a decorated callee."""

    py_func: Any
    settings: Settings
    # From the decorator's signatures: parameter types, and the result's type or None.
    declared: list[tuple[tuple[Type, ...], Type | None]]


class Read:
    """Something that the code was made for, and that the program could change.

    `holder` is the function being compiled, or came from an earlier read, perhaps inside a tuple
    or as the `py_func` of a `Compiled`. The kinds are:

    "global"       `key` names a global of the function `holder`, or else a built-in.
    "cell"         `key` is an index into the function's closure.
    "attribute"    `key` names an attribute: of a module or class, or a function's `__code__`,
                   `__defaults__` or `__kwdefaults__`.

    If `passed` is None, the code needs this very `value`. Otherwise it takes any value of that
    type as a hidden argument, as it does for arrays, whose contents may change.
    """

    __slots__ = ("holder", "key", "kind", "passed", "value")

    def __init__(self, holder: Any, kind: str, key: Any, value: Any, passed: Type | None) -> None:
        self.holder = holder
        self.kind = kind
        self.key = key
        self.value = value
        self.passed = passed


class Site:
    """A place that raises `exception(*arguments)`, with the parts of those in the state.

    `frames` lists the user's code and line for each call on the way there, outermost first.
    """

    __slots__ = ("arguments", "exception", "frames")

    def __init__(
        self, exception: type, arguments: Record, frames: tuple[tuple[CodeType, int], ...]
    ) -> None:
        self.exception = exception
        self.arguments = arguments
        self.frames = frames


class HostCall:
    """A call into CPython, such as `print` or `numpy.linalg.solve`.

    `function` is declared like the entry, and the run time gives it a body. That calls `name` in
    `module` with the arguments, of which the last go by `keywords`, and converts the answer to
    `result`. An array in the answer gets an owner that keeps it alive.
    """

    __slots__ = ("arguments", "frames", "function", "keywords", "module", "name", "result")

    def __init__(
        self,
        function: Function,
        module: str,
        name: str,
        arguments: Record,
        keywords: tuple[str, ...],
        result: Type,
        frames: tuple[tuple[CodeType, int], ...],
    ) -> None:
        self.function = function
        self.module = module
        self.name = name
        self.arguments = arguments
        self.keywords = keywords
        self.result = result
        self.frames = frames


class Translation:
    __slots__ = (
        "entry",
        "hosts",
        "kernels",
        "module",
        "reads",
        "result",
        "sites",
        "types",
        "variables",
        "written",
    )

    entry: Function

    def __init__(self, module: Module) -> None:
        self.module = module
        # Of the arguments, hidden ones last. Their containers may hold more than they were given.
        self.types: tuple[Type, ...] = ()
        self.result: Type | None = None  # None if it can only raise.
        self.reads: list[Read] = []
        self.sites: list[Site] = []
        self.hosts: list[HostCall] = []
        # For the function of each host call that launches a kernel on a device, the kernel. Its
        # second parameter is a constant to be: whether the host has made its checks.
        self.kernels: dict[Function, Function] = {}
        # The arguments, hidden ones included, in which it may write to an array or a container.
        self.written: set[int] = set()
        # For users to read: the types of each variable of the outermost function.
        self.variables: dict[str, Type] = {}
