"""Compiled libraries and their functions."""

from __future__ import annotations

from saphir.api.errors import Diagnostic
from saphir.api.program import Program
from saphir.driver.headers import Replayer
from saphir.driver.lock import compiler_lock
from saphir.runtime.calls import foreign, shapes
from saphir.runtime.calls.binding import NativeFunction
from saphir.runtime.calls.shapes import Shape

TYPE_CHECKING = False
if TYPE_CHECKING:
    import inspect
    from typing import Any

    from saphir.api.exploration import Exploration


class _Signature:
    """Makes a function's `__signature__` on demand, because `inspect` is slow to import."""

    def __get__(self, function: Function | None, owner: type) -> inspect.Signature | None:
        from inspect import Parameter, Signature

        if function is None:
            return None
        shape = function._shape
        params = [
            Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, annotation=param.name)
            for name, _, param in shape.parts[1:]
        ]
        return Signature(params, return_annotation=shape.inner.name)


class Function(NativeFunction):
    """A compiled function, which keeps its library loaded. `address` is that of its code."""

    __module__ = "saphir"
    __signature__ = _Signature()

    def __init__(self, program: Program, name: str) -> None:
        symbol, shape, description = program.exports[name]
        super().__init__(program.code, name, symbol, Shape.inflate(shape))
        self._program = program
        vars(self).update(
            __name__=name, __qualname__=name, __doc__=description, __module__="saphir"
        )

    @property
    def ctypes(self) -> Any:
        """A ctypes function pointer, with `argtypes` and `restype`."""
        pointer = foreign.to_ctypes_function(self._shape)(self.address)
        pointer._owner = self._program
        return pointer

    def low_level_callable(self, user_data: Any = None) -> Any:
        """Return a `scipy.LowLevelCallable`, which SciPy calls with no Python in between."""
        from scipy import LowLevelCallable

        return LowLevelCallable(self.ctypes, user_data)

    def __reduce__(self) -> tuple[Any, ...]:
        return Function, (self._program, self.__name__)

    def __repr__(self) -> str:
        return f"<saphir.Function {str(self.__doc__).splitlines()[0]}>"


class Library:
    """Loaded code, whose functions and variables are attributes, and also items.

    A function hides a method of the same name. `Library.ir(library)` still reaches that.
    """

    __module__ = "saphir"
    __slots__ = ("__dict__", "__program", "__weakref__")

    __program: Program

    def __init__(self, program: Program) -> None:
        object.__setattr__(self, "_Library__program", program)
        for name in program.exports.keys() & vars(Library).keys():
            if program.exports[name][1][0] == shapes.FUNCTION:
                vars(self)[name] = Function(program, name)

    def ir(self) -> str:
        """Return the optimized IR, as `.sir` text."""
        with compiler_lock:
            from saphir.api.build import show_ir

            return show_ir(self.__program.recipe, Replayer(self.__program.headers))

    def assembly(self) -> str:
        """Return the code, as text for the GNU assembler."""
        with compiler_lock:
            from saphir.api.build import show_assembly

            return show_assembly(self.__program.recipe, Replayer(self.__program.headers))

    def remarks(self) -> list[Diagnostic]:
        """Return what the optimizer did, and why it did not do more."""
        with compiler_lock:
            from saphir.api.build import show_remarks

            return show_remarks(self.__program.recipe, Replayer(self.__program.headers))

    def explore(self) -> Exploration:
        """Return a page that shows what the compiler did, to save or to display in a notebook."""
        with compiler_lock:
            from saphir.api.build import show_page

            return show_page(self.__program.recipe, Replayer(self.__program.headers))

    def dtype(self, name: str) -> Any:
        """Return NumPy's structured type for a typedef, or for a tag as in "struct point"."""
        types = self.__program.types
        if name not in types:
            raise KeyError(f"the library has no structure {name!r}; it has {sorted(types)}")
        return foreign.to_dtype(Shape.inflate(types[name]))

    def __getitem__(self, name: str) -> Any:
        function = vars(self).get(name)
        if function is not None:
            return function
        program = self.__program
        symbol, flat, _ = program.exports[name]
        shape = Shape.inflate(flat)
        if shape.kind == shapes.FUNCTION:
            return vars(self).setdefault(name, Function(program, name))
        return program.code.read(symbol, shape)

    def __setitem__(self, name: str, value: object) -> None:
        symbol, flat, _ = self.__program.exports[name]
        shape = Shape.inflate(flat)
        if shape.kind == shapes.FUNCTION or shape.is_const:
            raise AttributeError(f"'{name}' is {'const' if shape.is_const else 'a function'}")
        self.__program.code.write(symbol, shape, value, f"the variable '{name}' ({shape.name})")

    def __getattr__(self, name: str) -> Any:
        return self[self.__known(name)]

    def __setattr__(self, name: str, value: object) -> None:
        self[self.__known(name)] = value

    def __known(self, name: str) -> str:
        if name not in object.__getattribute__(self, "_Library__program").exports:
            message = f"the library defines no function or variable {name!r} that is not static"
            raise AttributeError(message, name=name, obj=self)
        return name

    def __iter__(self) -> Any:
        return iter(self.__program.exports)

    def __dir__(self) -> list[str]:
        return [*self, *[name for name in vars(Library) if name[0] != "_"]]

    def __reduce__(self) -> tuple[Any, ...]:
        return Library, (self.__program,)

    def __repr__(self) -> str:
        names = ", ".join([name for name, _ in self.__program.recipe.sources])
        return f"<saphir.Library of {names}>"
