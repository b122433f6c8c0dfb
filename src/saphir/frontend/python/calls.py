"""Calls. A Python function is translated in line, which gives it its caller's constants, closures
and lazy arrays. Only what recurses, or is large and called from many places, becomes a function.
"""

from __future__ import annotations

import builtins
import sys
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR, CO_VARARGS, CO_VARKEYWORDS
from types import FunctionType

from saphir.frontend.python import elementwise, iterators, library
from saphir.frontend.python.machine import Cell, Frame, Machine
from saphir.frontend.python.markers import prange
from saphir.frontend.python.operations import force
from saphir.frontend.python.translation import Compiled, Settings
from saphir.frontend.python.typeof import is_named_tuple
from saphir.frontend.python.types import Record, Static, Type, Union
from saphir.frontend.python.unit import is_library
from saphir.frontend.python.values import Val, constant, known, make_tuple, record, static

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

_MOST_INLINED = 3000  # IR values, in all the copies of one function.
# Their Python would fail deep inside.
_NOT_TRANSLATED = ("numpy", "scipy", "random", "numba", "copy", "heapq", "logging", "statistics")
_INSTEAD = {
    "collections.deque": "use a list, and the index of its head",
    "collections.defaultdict": "use a dict, with get() or setdefault()",
    "collections.Counter": "use a dict: counts[x] = counts.get(x, 0) + 1",
    "collections.OrderedDict": "use a dict, which keeps its order",
    "functools.reduce": "write the loop",
    "itertools": "write the loops",
    "operator": "use a lambda",
    "_operator": "use the operator, or a lambda",
    "copy": "use the copy() method",
    "frozenset": "use a set, or a tuple",
    "hash": "work one out with numpy.uint64, which wraps around",
    "math.fsum": "use sum()",
    "numpy.nditer": "loop over the array's 'flat'",
}


def call(m: Machine, callee: Val, args: list[Val], keywords: dict[str, Val]) -> Val:
    type = callee.type
    if isinstance(type, Union):
        return m.dispatch(callee, lambda own: call(m, own, args, keywords))
    if type.family == "method" and isinstance(type, Record):
        return call(m, static(type.info), callee.items() + args, keywords)
    if type.family == "function" and isinstance(type, Record):
        return _call_inner(m, callee, args, keywords)
    if not isinstance(type, Static) or not callable(type.value):
        raise m.error(f"'{type}' object is not callable")
    target = type.value
    implementation = _implementation(target)
    if implementation is not None:
        return _call_library(m, implementation, args, keywords)
    if type.family == "ufunc" and target is getattr(sys.modules["numpy"], target.__name__, None):
        return elementwise.call_ufunc(m, target, args, keywords)
    if isinstance(target, Compiled):
        return _call_decorated(m, target, args, keywords)
    if isinstance(target, FunctionType) and _package(target) not in _NOT_TRANSLATED:
        return call_function(m, target, m.settings, _bind_function(m, target, args, keywords))
    if isinstance(target, builtins.type):
        return _call_class(m, target, args, keywords)
    raise m.error(_refusal(target))


def may_write(callee: Val, args: list[Val], names: tuple[str, ...]) -> bool:
    """Could a call change an array?"""
    type = callee.type
    if "out" in names or any(_runs_code(own) for val in args for own in val.type.alternatives()):
        return True
    if isinstance(type, Static) and type.family == "ufunc":
        return bool(len(args) > type.value.nin)
    if isinstance(type, Static) and isinstance(type.value, builtins.type):
        return False
    is_method = isinstance(type, Record) and type.kind == "method"
    found = callee.info if is_method else _implementation(known(callee))
    if found is None or not is_library(found) or library.has_trait(found, "mutates"):
        return True
    parameters = found.__code__.co_varnames[library.has_trait(found, "intrinsic") :]
    return "out" in parameters[: len(args) + is_method]


def _runs_code(argument: Type) -> bool:
    """Could the callee run the user's code through it?"""
    is_decorated = isinstance(argument, Static) and isinstance(argument.value, Compiled)
    return is_decorated or argument.family in ("function", "method") or argument.single_use


def _package(target: Any) -> str:
    return str(getattr(target, "__module__", "")).partition(".")[0]


def _implementation(target: Any) -> Any:
    """Return the library's version of a function, if it has one."""
    if isinstance(target, FunctionType) and is_library(target):
        return library.find("saphir", "prange") if target is prange else target
    module, name = getattr(target, "__module__", None), getattr(target, "__name__", None)
    if type(target).__name__ == "ufunc":
        module = "numpy"
    if not isinstance(module, str) or not isinstance(name, str):
        return None
    is_real = getattr(sys.modules.get(module), name, None) is target
    return library.find(module, name) if is_real else None


def _refusal(target: Any) -> str:
    module, name = getattr(target, "__module__", None), getattr(target, "__name__", target)
    if module is None and type(getattr(target, "__self__", None)).__name__ in (
        "RandomState",
        "Random",
    ):
        module = "random"
    if name == "default_rng":
        return "a generator cannot be made in compiled code; make it outside, and pass it in"
    if module in ("random", "numpy.random"):
        return (
            f"the global random function '{name}' is not supported; pass a numpy.random.Generator"
        )
    owner: Any = getattr(target, "__self__", None)
    if module is None and hasattr(owner, "__name__"):  # As in `dict.fromkeys`.
        name = f"{owner.__name__}.{name}"
    full = str(name if module in (None, "builtins", "__main__") else f"{module}.{name}").lstrip("_")
    instead = _INSTEAD.get(full) or _INSTEAD.get(str(module))
    if hasattr(target, "cache_info"):
        instead = "drop the decorator, and pass a dict or an array for the results"
    elif isinstance(target, builtins.type) and _package(target) not in ("builtins", "numpy"):
        instead = instead or "use a tuple or a named tuple"
    instead = instead or "call it outside, and pass the result in"
    return f"'{full}' is not supported in compiled code; {instead}"


def bind(
    m: Machine,
    code: CodeType,
    args: list[Val],
    keywords: dict[str, Val],
    default: Callable[[int], Val | None],
    skipped: int = 0,
) -> list[Val]:
    """Return a value for each parameter after the `skipped` ones. `default` takes its index."""
    count = code.co_argcount

    def refusal(problem: str) -> Exception:
        return m.error(f"{library.public_name(code)}() {problem}")

    if code.co_flags & (CO_VARKEYWORDS | CO_COROUTINE | CO_ASYNC_GENERATOR):
        raise refusal("has a '**' parameter or is 'async'; write a plain function with named ones")
    names = code.co_varnames[: count + code.co_kwonlyargcount]
    extra = args[count - skipped :]
    if extra and not code.co_flags & CO_VARARGS:
        raise refusal(f"takes {count - skipped} positional arguments, but got {len(args)}")
    given = dict(zip(names[skipped:count], args, strict=False))
    for keyword, val in keywords.items():
        if keyword not in names[max(skipped, code.co_posonlyargcount) :]:
            raise refusal(f"has no argument '{keyword}' in compiled code")
        if given.setdefault(keyword, val) is not val:
            raise refusal(f"got multiple values for argument '{keyword}'")
    bound = []
    for index, parameter in list(enumerate(names))[skipped:]:
        found = given.get(parameter) or default(index)
        if found is None:
            raise refusal(f"is missing the argument '{parameter}'")
        bound.append(found)
    return [*bound, make_tuple(extra)] if code.co_flags & CO_VARARGS else bound


def _bind_function(
    m: Machine, function: Any, args: list[Val], keywords: dict[str, Val], skipped: int = 0
) -> list[Val]:
    code: CodeType = function.__code__
    trusted = is_library(function)

    def default(index: int) -> Val | None:
        if index >= code.co_argcount:
            defaults, name = function.__kwdefaults__ or {}, code.co_varnames[index]
            if name not in defaults:
                return None
            if trusted:
                return constant(defaults[name])
            m.unit.read(function, "attribute", "__kwdefaults__", defaults, passed=False)
            return m.read(defaults, "item", name, defaults[name])
        values = function.__defaults__ or ()
        if code.co_argcount - index > len(values):
            return None
        if trusted:
            return constant(values[index - code.co_argcount])
        return m.read(function, "attribute", "__defaults__", values).items()[
            index - code.co_argcount
        ]

    return bind(m, code, args, keywords, default, skipped)


def _call_library(m: Machine, function: Any, args: list[Val], keywords: dict[str, Val]) -> Val:
    if not library.takes_arrays(function):
        return _run_library(m, function, args, keywords)
    from saphir.frontend.python.library.arguments import with_arrays

    def run(row: list[Val]) -> Val:
        named = dict(zip(keywords, row[len(args) :], strict=True))
        return _run_library(m, function, row[: len(args)], named)

    return with_arrays(m, function, [*args, *keywords.values()], run)


def _run_library(m: Machine, function: Any, args: list[Val], keywords: dict[str, Val]) -> Val:
    if not library.has_trait(function, "fuses"):
        args = [force(m, val) for val in args]
        keywords = {name: force(m, val) for name, val in keywords.items()}
    if not library.has_trait(function, "intrinsic"):
        bound = _bind_function(m, function, args, keywords)
        if library.has_trait(function, "outlined"):
            from saphir.frontend.python.outline import call_outlined

            return call_outlined(m, function, m.settings, bound)
        return inline(m, function, function.__code__, m.settings, bound, [])
    if not function.__code__.co_flags & CO_VARKEYWORDS:
        _bind_function(m, function, args, keywords, skipped=1)
    row = [*args, *keywords.values()]

    def run(row: list[Val]) -> Val:
        for n, val in enumerate([] if library.has_trait(function, "unions") else row):
            if isinstance(val.type, Union):
                return m.dispatch_nth(row, n, run)
        named = dict(zip(keywords, row[len(args) :], strict=True))
        return constant(function(m, *row[: len(args)], **named))

    return run(row)


def _call_class(m: Machine, cls: Any, args: list[Val], keywords: dict[str, Val]) -> Val:
    args = [force(m, val) for val in args]
    if issubclass(cls, BaseException) and not keywords:
        return record("new exception", args, cls)
    if is_named_tuple(cls):
        keywords = {name: force(m, val) for name, val in keywords.items()}
        new: Any = cls.__new__
        defaults = dict(enumerate(reversed(new.__defaults__ or ())))

        def default(index: int) -> Val | None:
            back = new.__code__.co_argcount - 1 - index
            return constant(defaults[back]) if back in defaults else None

        if new.__globals__.get("__name__") != f"namedtuple_{cls.__name__}":
            raise m.error(f"'{cls.__name__}' has a constructor of its own, which is not supported")
        return record("tuple", bind(m, new.__code__, args, keywords, default, 1), cls)
    if _package(cls) == "numpy" and issubclass(cls, sys.modules["numpy"].generic):
        return m.invoke("numpy.scalar", static(cls), *args, **keywords)
    raise m.error(_refusal(cls))


def _call_inner(m: Machine, callee: Val, args: list[Val], keywords: dict[str, Val]) -> Val:
    """Call a function that compiled code has made."""
    function, code, settings = callee.info
    closure, defaults, pairs = [item.items() for item in callee.items()]
    named = {known(name): val for name, val in zip(pairs[::2], pairs[1::2], strict=True)}

    def default(index: int) -> Val | None:
        if index >= code.co_argcount:
            return named.get(code.co_varnames[index])
        return (
            defaults[index - code.co_argcount]
            if code.co_argcount - index <= len(defaults)
            else None
        )

    if not is_library(function) and any(frame.flow.code is code for frame in m.frames):
        raise m.error(
            "an inner function cannot call itself; define it outside, and pass it what it uses"
        )
    bound = _forced(m, bind(m, code, args, keywords, default))
    return inline(m, function, code, settings, bound, closure)


def _call_decorated(m: Machine, callee: Compiled, args: list[Val], keywords: dict[str, Val]) -> Val:
    from saphir.frontend.python.signatures import call_declared

    function = callee.py_func
    if callee.settings.device == "kernel" or (
        callee.settings.device and not m.outer_settings.device
    ):
        raise m.error(f"{function.__name__}() runs on a GPU, so it cannot be called from here")
    bound = _bind_function(m, function, args, keywords)
    if not callee.declared:
        return call_function(m, function, callee.settings, bound)
    return call_declared(m, callee, [force(m, val) for val in bound])


def call_function(m: Machine, function: Any, settings: Settings, args: list[Val]) -> Val:
    """Call one of the user's functions, with a value for each parameter."""
    code = function.__code__
    m.read(function, "attribute", "__code__", code)
    args = _forced(m, args)
    copies = m.unit.inlined.setdefault(code, {})
    place = m.place()
    recurses = any(frame.function is function and frame.flow.code is code for frame in m.frames)
    is_costly = sum(size for at, size in copies.items() if at != place) > _MOST_INLINED
    can_outline = not code.co_flags & CO_GENERATOR and not any(holds_code(a.type) for a in args)
    if recurses and not can_outline:
        raise m.error(
            "a recursive function cannot be a generator, or take an iterator or a closure"
        )
    is_costly &= not m.outer_settings.device
    if recurses or (is_costly and can_outline and m.handling_frame() is None):
        from saphir.frontend.python.outline import call_outlined

        return call_outlined(m, function, settings, args)
    before = m.function.value_count
    result = inline(m, function, code, settings, args, outer_cells(function))
    copies[place] = m.function.value_count - before
    return result


def _forced(m: Machine, args: list[Val]) -> list[Val]:
    """Give each argument its memory, also those in the tuple of a `*args` parameter."""
    return [
        make_tuple([force(m, item) for item in val.items()])
        if val.type.family == "tuple" and val.info is None
        else force(m, val)
        for val in args
    ]


def outer_cells(function: Any) -> list[Val]:
    names = function.__code__.co_freevars
    return [static(Cell(name, function, index)) for index, name in enumerate(names)]


def holds_code(type: Type) -> bool:
    """Does a value refer to frames of the translator, so that it cannot leave an IR function?"""
    if isinstance(type, Record):
        return type.kind in ("function", "iterator") or any(map(holds_code, type.items))
    return isinstance(type, Union) and any(map(holds_code, type.members))


def make_cell(m: Machine, frame: Frame, index: int) -> None:
    # A generator's may have been made when it was called.
    types = frame.locals[index].type.alternatives()
    if any(isinstance(getattr(type, "value", None), Cell) for type in types):
        return
    cell = Cell(frame.flow.names[index])
    m.cells[cell] = force(m, frame.locals[index])
    frame.own_cells.append(cell)
    frame.locals[index] = static(cell)


def inline(
    m: Machine, function: Any, code: CodeType, settings: Settings, args: list[Val], cells: list[Val]
) -> Val:
    from saphir.frontend.python.interpreter import run, step_through

    frame = Frame(m, function, code, settings)
    frame.locals[: len(args)] = args
    frame.locals[len(frame.locals) - 1 - len(cells) : -1] = cells
    entry = frame.flow.entry
    if code.co_flags & CO_GENERATOR:
        # These must be there ahead of the loop that consumes it, which then carries them.
        for index in frame.flow.lasting_cells:
            make_cell(m, frame, index)
        # What comes ahead of an expression's loop only sets it up.
        while code.co_name == "<genexpr>" and entry.instructions[0].name != "for_iter":
            m.frames.append(frame)
            try:
                step_through(m, frame, entry)
            finally:
                m.frames.pop()
            assert entry.following is not None
            entry = entry.following
        return iterators.suspended(frame, entry)
    run(m, frame, entry)
    (result,) = m.rejoin(frame.returns, frame.pinned)
    if frame.own_cells and not holds_code(result.type):
        for cell in frame.own_cells:
            m.cells.pop(cell, None)
    return result
