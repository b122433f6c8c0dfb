"""The reference interpreter. It stops at undefined behaviour, so it catches a pass that adds some.

Values are patterns, as in `semantics.py`. A test of a pass needs no C library:

    machine = Interpreter(module, max_steps=100_000)
    array = machine.allocate(struct.pack("<3i", 1, 2, 3))
    assert machine.call("sum", array, 3) == 6
    assert machine.read(array, 4) == b"\\1\\0\\0\\0"
    assert machine.read(machine.address_of("counter"), 4) == bytes(4)

`call` returns None, one pattern, or a tuple for several results. `steps` counts the instructions
executed so far. Python functions can stand in for those that the module only declares:

    seen = []
    Interpreter(module, externals={"observe": seen.append, "twice": lambda x: 2 * x})

An interpreter holds one run's memory, and assumes that the module stays as it is: make a new one
after a pass. With a `Host`, which `saphir.runtime.interpret` supplies, it calls native code too.
"""

from saphir.ir.interpreter.errors import RunError, UndefinedBehaviour
from saphir.ir.interpreter.host import Host
from saphir.ir.interpreter.machine import Interpreter

__all__ = ["Host", "Interpreter", "RunError", "UndefinedBehaviour"]
