"""What the library's Python needs, and Python cannot say."""

from __future__ import annotations

from saphir.frontend.python.iterators import iterator
from saphir.frontend.python.library import intrinsic
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.types import FLOAT64, INT32, Number, Static
from saphir.frontend.python.unions import cast
from saphir.frontend.python.values import Val, known
from saphir.ir.types import F32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn


@intrinsic()
def refuse(m: Machine, *pieces: Val) -> NoReturn:
    """Stop compiling. A piece of the message that is no string stands for its type."""
    words = [known(p) if isinstance(p.type, Static) else p.type for p in pieces]
    raise m.error("".join(map(str, words)))


@intrinsic()
def kind(m: Machine, x: Val) -> str:
    """Return NumPy's letter for a number's kind, or else ""."""
    return x.type.kind if isinstance(x.type, Number) else ""


@intrinsic()
def like(m: Machine, model: Val, x: Val) -> Val:
    """Cast a number to the type of another, with no check."""
    return cast(m, x, model.number)


@intrinsic()
def libm(m: Machine, name: Val, *args: Val) -> Val:
    """Call a function of the C library on real floats of one type, in their precision."""
    type = args[0].value.type
    full = known(name) + "f" * (type is F32)
    return Val(args[0].type, [m.call_c(full, [arg.value for arg in args], type, "const")])


@intrinsic()
def scaled(m: Machine, x: Val, exponent: Val) -> Val:
    """Multiply by a power of two, in double precision."""
    args = [cast(m, x, FLOAT64).value, cast(m, exponent, INT32).value]
    return Val(FLOAT64, [m.call_c("ldexp", args, args[0].type, "const")])


@intrinsic("unions")
def forever(m: Machine, item: Val) -> Val:
    """Repeat an item. This hands it to a generator expression without a closure, whose cells would
    not outlast a `yield` of the generator that loops over the expression.
    """
    return iterator("repeat", item)
