"""Executes instructions. IR calls go on a list of frames, and never on Python's stack."""

from __future__ import annotations

import struct
from collections.abc import Callable
from functools import partial

from saphir.ir import ops
from saphir.ir.assembly import is_argument, is_result
from saphir.ir.graph import Edge, Value
from saphir.ir.interpreter.backtrace import add_backtrace
from saphir.ir.interpreter.errors import Misuse, RunError, UndefinedBehaviour
from saphir.ir.interpreter.frames import Frame, slots_of
from saphir.ir.interpreter.host import Host, Pattern
from saphir.ir.interpreter.library import Library
from saphir.ir.interpreter.memory import Memory
from saphir.ir.module import INLINE_ONLY, WEAK, Function, Module, Symbol, Variable
from saphir.ir.semantics import Undefined, evaluate, update
from saphir.ir.types import I32, PTR, Signature, Type

_DEEPEST_CALL = 500_000  # What an 8 MB stack holds of the smallest native frames.
_JMP_BUF = struct.Struct("<3Q")  # The frame's serial, the call's id and the stack's mark.
_MAIN = Signature((I32, PTR, PTR), (I32,))

# Library functions that act on the call stack or end the program, so native code cannot do them.
_SETJMP = ("setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp")
_LONGJMP = ("longjmp", "_longjmp", "siglongjmp", "__longjmp_chk")
_UNSUPPORTED = ("getcontext", "setcontext", "swapcontext", "pthread_create", "thrd_create", "vfork")
_BUILT_IN = frozenset((*_SETJMP, *_LONGJMP, *_UNSUPPORTED, "atexit", "exit", "memmove"))


class _Exit(RunError):
    """The program called `exit`. Only `run_main` expects that."""

    def __init__(self, status: int) -> None:
        super().__init__(f"the program exited with status {status}")
        self.status = status


class _LongJump(Exception):
    """Travels out through any native calls to the loop that runs `frames[depth]`."""

    def __init__(self, depth: int, call: Value, stack_mark: int, result: int) -> None:
        super().__init__()
        self.depth = depth
        self.call = call
        self.stack_mark = stack_mark
        self.result = result


class Interpreter:
    def __init__(
        self,
        module: Module,
        externals: dict[str, Callable[..., Pattern]] | None = None,
        host: Host | None = None,
        max_steps: int | None = None,
    ) -> None:
        self.steps = 0
        self._module = module
        self._externals = externals or {}
        self._host = host
        self._is_aapcs = host is not None and host.is_aapcs
        self._max_steps = 1 << 62 if max_steps is None else max_steps
        self._memory = Memory([(v.size, v.align) for v in module.variables()], host)
        self._library = None if host is None else Library(module, self._memory, host)
        self._served = {} if self._library is None else self._library.handlers
        self._addresses: dict[Symbol, int] = {}
        self._functions: dict[int, Function] = {}  # By address. Native ones are not here.
        self._slots: dict[Function, list[Value]] = {}
        self._frames: list[Frame] = []
        self._results: list[Pattern] = []  # Of the latest return.
        self._exit_handlers: list[int] = []
        self._load_variables()

    def call(self, name: str, *args: Pattern) -> Pattern:
        """Run a function. Return None, its result, or a tuple of its results."""
        function = self._defined(name)
        types = function.signature.argument_types()
        patterns = [_wrap(type, arg) for type, arg in zip(types, args, strict=True)]
        results = self._run(function, function.signature, patterns)
        return tuple(results) if len(results) > 1 else results[0] if results else None

    def run_main(self, argv: list[bytes], environment: int = 0) -> int:
        """Run constructors, `main`, exit handlers and destructors, and return the status."""
        main = self._defined("main")
        strings = [self.allocate(argument + b"\0") for argument in argv]
        args = [
            len(argv),
            self.allocate(struct.pack(f"<{len(argv) + 1}Q", *strings, 0)),
            environment,
        ]
        functions = self._module.functions()
        for function in sorted(functions, key=lambda f: f.destructor_priority):
            if "destructor" in function.attributes:
                self._exit_handlers.append(self._address(function))
        try:
            for function in sorted(functions, key=lambda f: f.constructor_priority):
                if "constructor" in function.attributes:
                    self._run(function, _MAIN, args)
            results = self._run(main, _MAIN, args)
            status: int = results[0] if results else 0
        except _Exit as exit:
            status = exit.status
        while self._exit_handlers:
            try:
                self._run_handler(self._exit_handlers.pop())
            except _Exit as exit:
                status = exit.status
        return status & 0xFF

    def allocate(self, contents: bytes | int) -> int:
        """Return the address of a new object that holds these bytes, or this many zeros."""
        data = bytes(contents)
        address = self._memory.statics.allocate(len(data), 16)
        self._memory.write(address, data)
        return address

    def read(self, address: int, size: int) -> bytes:
        return self._memory.read(address, size)

    def write(self, address: int, data: bytes) -> None:
        self._memory.write(address, data)

    def address_of(self, name: str) -> int:
        return self._address(self._module.symbols[name])

    # Symbols.

    def _defined(self, name: str) -> Function:
        function = self._module.symbols.get(name)
        function = function and function.resolve()
        if not isinstance(function, Function) or not function.is_defined():
            raise RunError(f"there is no function '{name}' to run")
        return function

    def _load_variables(self) -> None:
        memory = self._memory
        variables = self._module.variables()
        for variable in variables:
            self._addresses[variable] = memory.statics.allocate(
                variable.size, variable.align, variable.location
            )
        for variable in variables:
            start = self._addresses[variable]
            memory.write(start, variable.data or b"")
            for offset, symbol, addend in variable.relocations:
                memory.store(PTR, start + offset, (self._address(symbol) + addend) & PTR.mask)
            if variable.readonly:
                memory.readonly.add(start)

    def _address(self, symbol: Symbol) -> int:
        address = self._addresses.get(symbol)
        if address is None:
            address = self._addresses[symbol] = self._bind(symbol)
        return address

    def _bind(self, symbol: Symbol) -> int:
        """Find or make the address of anything but a variable of this module."""
        if symbol.aliasee is not None:
            return self._address(symbol.aliasee)
        host = self._host
        is_ours = symbol.is_defined() or (
            not isinstance(symbol, Variable)
            and (
                symbol.name in self._externals
                or symbol.name in _BUILT_IN
                or symbol.name in self._served
            )
        )
        if host is not None and (not is_ours or symbol.linkage == INLINE_ONLY):
            native = host.find(symbol.name)
            if native is not None:
                return native
        if not is_ours:
            if symbol.linkage == WEAK:
                return 0
            raise RunError(f"undefined reference to '{symbol.name}'")
        if host is not None and isinstance(symbol, Function):
            address = host.wrap(symbol.signature, partial(self._run, symbol, symbol.signature))
        else:
            address = self._memory.statics.allocate(0, 16)
        if isinstance(symbol, Function):
            self._functions[address] = symbol
        return address

    # The main loop.

    def _run(self, function: Function, signature: Signature, args: list[Pattern]) -> list[Pattern]:
        """Run a call to its end. This nests only when native code calls back."""
        if not function.is_defined():
            return self._call_stand_in(function.name, signature, args)
        frames = self._frames
        depth, mark = len(frames), self._memory.stack.mark()
        try:
            self._enter(function, signature, args)
            while len(frames) > depth:
                try:
                    self._execute(depth)
                except _LongJump as jump:
                    if jump.depth < depth:
                        raise
                    self._land(jump)
            return self._results
        except Undefined as error:
            notes = error.notes if isinstance(error, Misuse) else []
            failure = UndefinedBehaviour(f"undefined behaviour: {error}", function.location, notes)
            add_backtrace(failure, frames)
            raise failure from None
        except RunError as error:
            if error.location is None:  # Or else a callback has been here before.
                add_backtrace(error, frames)
            raise
        finally:
            del frames[depth:]
            self._memory.stack.release(mark)

    def _run_handler(self, address: int) -> None:
        if address in self._functions:
            self._run(self._functions[address], Signature(()), [])
        else:
            self._call_native(address, Signature(()), [])

    def _execute(self, depth: int) -> None:
        frames = self._frames
        while len(frames) > depth:
            frame = frames[-1]
            value = frame.at
            if self.steps >= self._max_steps:
                raise RunError(f"the program is still running after {self.steps} steps")
            self.steps += 1
            op = value.op
            args = self._operands(frame, value.args)
            if op.is_pure:
                operand_type = value.args[-1].type
                result = evaluate(op, value.type, operand_type, args, value.flags, value.aux)
            elif op is ops.RETURN:
                self._return(frame, args, depth)
                continue
            elif op.is_terminator:
                self._follow(frame, self._choose_edge(value, args))
                continue
            elif op is ops.CALL:
                self._call(frame, args[0], args[1:])
                continue
            elif op is ops.ASM:
                _pass_through(frame, value, args)
                continue
            else:
                result = self._touch_memory(frame, value, args)
            frame.values[value.id] = result
            assert value.next is not None
            frame.at = value.next

    def _operands(self, frame: Frame, args: list[Value]) -> list[Pattern]:
        values = frame.values
        return [
            values[a.id] if a.id >= 0 else a.aux if a.op is ops.CONST else self._address(a.aux)
            for a in args
        ]

    def _touch_memory(self, frame: Frame, value: Value, args: list[Pattern]) -> Pattern:
        op, memory = value.op, self._memory
        if op is ops.PAGE_LOAD:
            return memory.load_within_page(value.type, args[0])
        if op.shape == "load":
            return memory.load(value.type, args[0])
        if op is ops.SLOT:
            return frame.values[value.id]
        if op is ops.ALLOCA:
            return memory.stack.allocate(args[0], value.aux, value.location)
        if op is ops.STACK_SAVE:
            return memory.stack.mark()
        if op is ops.MASKED_LOAD or op is ops.GATHER:
            loaded = [0] * value.type.lanes
            for lane, address in _active_lanes(value, value.type, args):
                loaded[lane] = memory.load(value.type.element, address)
            return tuple(loaded)
        if op.shape == "store":
            memory.store(value.args[1].type, args[0], args[1])
        elif op is ops.MASKED_STORE or op is ops.SCATTER:
            type = value.args[-1].type
            for lane, address in _active_lanes(value, type, args):
                memory.store(type.element, address, args[-1][lane])
        elif op is ops.MEMCPY:
            memory.copy(args[0], args[1], args[2])
        elif op is ops.MEMSET:
            memory.fill(args[0], args[1], args[2])
        elif op is ops.STACK_RESTORE:
            if args[0] < frame.stack_mark:
                raise Undefined("the stack is restored to a state that this call did not save")
            memory.stack.release(args[0])
        elif op is ops.VA_START:
            memory.write(args[0], frame.va_list(self._is_aapcs))
        elif op is ops.NATIVE:
            raise RunError(f"the interpreter cannot execute the instruction '{value.aux}'")
        elif op is ops.RETURN_ADDRESS or op is ops.FRAME_ADDRESS:
            raise RunError(f"the interpreter has no machine frames, and cannot execute {op}")
        elif op is not ops.FENCE and op is not ops.PREFETCH:
            return self._access_atomically(value, args)
        return None

    def _access_atomically(self, value: Value, args: list[Pattern]) -> Pattern:
        """There is one thread, so these are plain accesses."""
        op, memory, address = value.op, self._memory, args[0]
        type = value.args[1].type if op is ops.ATOMIC_STORE else value.type
        if address % type.size:
            raise Undefined(f"an atomic access to {address:#x} is not aligned")
        old = memory.load(type, address)
        if op is ops.ATOMIC_RMW:
            memory.store(type, address, update(value.aux[0], type, old, args[1]))
        elif op is ops.ATOMIC_STORE or (op is ops.ATOMIC_CAS and old == args[1]):
            memory.store(type, address, args[-1])
        return old

    def _choose_edge(self, terminator: Value, args: list[Pattern]) -> Edge:
        assert terminator.block is not None
        op, edges = terminator.op, terminator.block.succs
        if op is ops.JUMP:
            return edges[0]
        if op is ops.BRANCH:
            return edges[0] if args[0] else edges[1]
        if op is ops.SWITCH:
            cases: tuple[int, ...] = terminator.aux
            return edges[cases.index(args[0]) + 1] if args[0] in cases else edges[0]
        if op is ops.INDIRECT_JUMP:
            for edge in edges:
                if edge.target.label is not None and self._address(edge.target.label) == args[0]:
                    return edge
            raise Undefined("an indirect jump goes to none of its labels")
        if op is ops.TRAP:
            raise RunError("the program reached a trap")
        raise Undefined("control reached `unreachable`")

    def _follow(self, frame: Frame, edge: Edge) -> None:
        target = edge.target
        if edge.args:
            for param, pattern in zip(target.params, self._operands(frame, edge.args), strict=True):
                frame.values[param.id] = pattern
        assert target.first is not None
        frame.at = target.first

    # Calls.

    def _call(self, frame: Frame, address: int, args: list[Pattern]) -> None:
        signature: Signature = frame.at.aux
        function = self._functions.get(address)
        if function is None:
            frame.finish_call(signature.results, self._call_native(address, signature, args))
        elif function.is_defined():
            self._enter(function, signature, args)
        else:
            results = self._call_stand_in(function.name, signature, args)
            frame.finish_call(signature.results, results)

    def _enter(self, function: Function, signature: Signature, args: list[Pattern]) -> None:
        if len(self._frames) >= _DEEPEST_CALL:
            raise RunError(f"stack overflow: calls are nested {_DEEPEST_CALL} deep")
        stack = self._memory.stack
        frame = Frame(function, self.steps, stack.mark())
        frame.receive(self._memory, signature, args, self._is_aapcs)
        # Slots come first wherever they stand in the entry block, so that no restore frees them.
        if function not in self._slots:
            self._slots[function] = slots_of(function)
        for slot in self._slots[function]:
            frame.values[slot.id] = stack.allocate(slot.aux[0], slot.aux[1], slot.location)
        self._frames.append(frame)

    def _return(self, frame: Frame, results: list[Pattern], depth: int) -> None:
        if "noreturn" in frame.function.attributes:
            raise Undefined(f"{frame.function} returns, but is marked noreturn")
        self._memory.stack.release(frame.stack_mark)
        self._frames.pop()
        self._results = results
        if len(self._frames) > depth:
            self._frames[-1].finish_call(frame.function.signature.results, results)

    def _call_native(
        self, address: int, signature: Signature, args: list[Pattern]
    ) -> list[Pattern]:
        if self._library is None or not self._memory.is_foreign(address):
            raise Undefined(f"call of {address:#x}, where there is no function")
        return self._library.call(address, signature, args)

    def _call_stand_in(self, name: str, signature: Signature, args: list[Pattern]) -> list[Pattern]:
        """Call one of the externals, or a library function that the interpreter does itself."""
        types = signature.results
        if name in self._externals:
            result = self._externals[name](*args)
            results = result if len(types) > 1 else [result]
            return [_wrap(type, pattern) for type, pattern in zip(types, results, strict=False)]
        if self._library is not None and name in self._served:
            return self._library.serve(
                name, args, self._frames[-1].at.location if self._frames else None
            )
        if name in _UNSUPPORTED:
            raise RunError(f"the interpreter has one thread and one stack, and cannot run '{name}'")
        if len(args) < (3 if name == "memmove" else 2 if name in _LONGJMP else 1):
            raise Undefined(f"@{name} is called with too few arguments")
        if name == "memmove":  # The optimizer introduces calls of it.
            if args[2]:
                self._memory.write(args[0], self._memory.read(args[1], args[2]))
            return [args[0]]
        if name == "exit":
            raise _Exit(args[0])
        if name in _LONGJMP:
            raise self._long_jump(args[0], args[1])
        if name in _SETJMP:
            frame = self._frames[-1]
            frame.setjmp_calls[frame.at.id] = frame.at
            mark = self._memory.stack.mark()
            self._memory.write(args[0], _JMP_BUF.pack(frame.serial, frame.at.id, mark))
        else:
            self._exit_handlers.append(args[0])
        return [0]

    def _long_jump(self, buffer: int, result: int) -> _LongJump:
        serial, id, mark = _JMP_BUF.unpack(self._memory.read(buffer, _JMP_BUF.size))
        for depth in reversed(range(len(self._frames))):
            frame = self._frames[depth]
            if frame.serial == serial and id in frame.setjmp_calls:
                return _LongJump(depth, frame.setjmp_calls[id], mark, result or 1)
        raise Undefined("longjmp to a call that has returned, or that never called setjmp")

    def _land(self, jump: _LongJump) -> None:
        self._memory.stack.release(jump.stack_mark)
        del self._frames[jump.depth + 1 :]
        frame = self._frames[-1]
        frame.at = jump.call
        frame.finish_call((I32,), [jump.result])


def _pass_through(frame: Frame, value: Value, args: list[Pattern]) -> None:
    """Run an `asm` whose template is empty: each output is the input that shares its register."""
    assembly = value.aux
    if assembly.template.strip():
        raise RunError("the interpreter cannot execute inline assembly")
    outputs = {n: 0 for n, constraint in enumerate(assembly.constraints) if is_result(constraint)}
    read = [pair for pair in enumerate(assembly.constraints) if is_argument(pair[1])]
    for (number, constraint), pattern in zip(read, args, strict=True):
        shared = int(constraint) if constraint.isdecimal() else number
        if shared in outputs:
            outputs[shared] = pattern
    results = value.results or (value,)
    frame.finish_call(tuple([result.type for result in results]), [*outputs.values(), 0])


def _active_lanes(access: Value, type: Type, args: list[Pattern]) -> list[tuple[int, int]]:
    """List the lanes that a masked access touches, each with its address."""
    if access.op is ops.GATHER or access.op is ops.SCATTER:
        offsets = [access.args[2].type.signed(index) * args[3] for index in args[2]]
    else:
        offsets = list(range(0, type.size, type.element.size))
    return [(n, args[0] + offset & PTR.mask) for n, offset in enumerate(offsets) if args[1][n]]


def _wrap(type: Type, number: Pattern) -> Pattern:
    """Make a pattern of what Python code supplied, which may be negative."""
    return tuple([lane & type.mask for lane in number]) if type.is_vector else number & type.mask
