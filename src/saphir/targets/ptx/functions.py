"""The PTX of one function. Registers stay virtual, since the driver allocates them."""

from __future__ import annotations

from saphir.codegen.gpu.accesses import accessed_type
from saphir.codegen.gpu.emit import Emitter, Register, result_type, width
from saphir.codegen.gpu.model import ARGUMENT, FLAT, GLOBAL, GROUP, PRIVATE, SHUFFLE_DOWN, Reference
from saphir.codegen.gpu.symbols import Symbols, storage
from saphir.ir import kernels, ops
from saphir.ir.graph import Block, Value
from saphir.ir.module import Function, Variable
from saphir.ir.ops import Op
from saphir.ir.types import I32, I64, VOID, Aggregate, Type

_BINARY = {
    ops.ADD: "add.s",
    ops.SUB: "sub.s",
    ops.MUL: "mul.lo.s",
    ops.SMULH: "mul.hi.s",
    ops.UMULH: "mul.hi.u",
    ops.SDIV: "div.s",
    ops.UDIV: "div.u",
    ops.SREM: "rem.s",
    ops.UREM: "rem.u",
    ops.AND: "and.b",
    ops.OR: "or.b",
    ops.XOR: "xor.b",
    ops.SHL: "shl.b",
    ops.LSHR: "shr.u",
    ops.ASHR: "shr.s",
    ops.SMIN: "min.s",
    ops.SMAX: "max.s",
    ops.UMIN: "min.u",
    ops.UMAX: "max.u",
    # Without a rounding mode, the driver would fuse products into sums.
    ops.FADD: "add.rn.f",
    ops.FSUB: "sub.rn.f",
    ops.FMUL: "mul.rn.f",
    ops.FDIV: "div.rn.f",
}
_COMPARISONS = {
    ops.EQ: "eq.s",
    ops.NE: "ne.s",
    ops.SLT: "lt.s",
    ops.SLE: "le.s",
    ops.ULT: "lt.u",
    ops.ULE: "le.u",
    ops.FEQ: "eq.f",
    ops.FNE: "neu.f",
    ops.FLT: "lt.f",
    ops.FLE: "le.f",
}
_UNARY = {
    ops.ABS: "abs.s{n}",
    ops.CLZ: "clz.b32",
    ops.POPCOUNT: "popc.b32",
    ops.FNEG: "neg.f{n}",
    ops.FABS: "abs.f{n}",
    ops.FSQRT: "sqrt.rn.f{n}",
    ops.FFLOOR: "cvt.rmi.f{n}.f{n}",
    ops.FCEIL: "cvt.rpi.f{n}.f{n}",
    ops.FTRUNC: "cvt.rzi.f{n}.f{n}",
    ops.FNEAREST: "cvt.rni.f{n}.f{n}",
    ops.ZEXT: "cvt.u{n}.u{m}",
    ops.SEXT: "cvt.s{n}.s{m}",
    ops.SITOFP: "cvt.rn.f{n}.s{m}",
    ops.UITOFP: "cvt.rn.f{n}.u{m}",
    ops.FPTOSI: "cvt.rzi.s{n}.f{m}",
    ops.FPTOUI: "cvt.rzi.u{n}.f{m}",
    ops.FPEXT: "cvt.f64.f32",
    ops.FPTRUNC: "cvt.rn.f32.f64",
}
_TEMPLATES: dict[Op | str, str] = {
    ops.FMA: "fma.rn.f{n} {d}, {a}, {b}, {c}",
    ops.SELECT: "selp.b{n} {d}, {b}, {c}, {a}",
    ops.FENCE: "fence.sc.gpu",
    ops.JUMP: "bra {a}",
    ops.TRAP: "trap",
    "clz 64": "clz.b64 {t}, {a}; cvt.u64.u32 {d}, {t}",
    "popcount 64": "popc.b64 {t}, {a}; cvt.u64.u32 {d}, {t}",
    "and 1": "and.pred {d}, {a}, {b}",
    "or 1": "or.pred {d}, {a}, {b}",
    "xor 1": "xor.pred {d}, {a}, {b}",
    "copy": "mov.b{n} {d}, {a}",
    "copy 1": "mov.pred {d}, {a}",
    "low half": "cvt.u32.u64 {d}, {a}",
    "low bit": "and.b{n} {t}, {a}, 1; setp.ne.s{n} {d}, {t}, 0",
}
_TEMPLATES.update([(op, name + "{n} {d}, {a}, {b}") for op, name in _BINARY.items()])
_TEMPLATES.update([(op, f"setp.{name}" + "{m} {d}, {a}, {b}") for op, name in _COMPARISONS.items()])
_TEMPLATES.update([(op, name + " {d}, {a}") for op, name in _UNARY.items()])

SPACES = {GLOBAL: ".global", GROUP: ".shared", PRIVATE: ".local", ARGUMENT: ".param", FLAT: ""}
_SPECIAL_REGISTERS = {
    kernels.THREAD_INDEX: "%tid",
    kernels.GROUP_INDEX: "%ctaid",
    kernels.GROUP_SIZE: "%ntid",
    kernels.GROUP_COUNT: "%nctaid",
}
_UPDATES = {
    "xchg": "exch.b",
    "add": "add.u",
    "sub": "add.u",
    "and": "and.b",
    "or": "or.b",
    "xor": "xor.b",
    "smin": "min.s",
    "smax": "max.s",
    "umin": "min.u",
    "umax": "max.u",
    "fadd": "add.f",
}
_REGISTERS = {1: ("%p", ".pred"), 32: ("%r", ".b32"), 64: ("%rd", ".b64")}


def _memory_type(type: Type) -> str:
    return f".{'f' if type.is_float else 'u'}{8 * type.size}"


def _word(type: Type) -> str:
    return f".b{max(width(type), 32)}"


def header(function: Function, symbols: Symbols) -> str:
    name, params = symbols.names[function], []
    is_kernel = "kernel" in function.attributes
    for param, shape in zip(function.entry.params, function.signature.params, strict=True):
        if isinstance(shape, Aggregate):
            params.append(f".param .align {shape.align} .b8 $a{param.aux}[{max(shape.size, 1)}]")
        else:
            type = _memory_type(shape) if is_kernel else _word(param.type)
            params.append(f".param {type} $a{param.aux}")
    result = result_type(function)
    returns = "" if result is VOID else f"(.param {_word(result)} $result) "
    return f"{'.visible .entry ' if is_kernel else '.func '}{returns}{name}({', '.join(params)})"


class FunctionWriter(Emitter):
    def __init__(self, function: Function, symbols: Symbols) -> None:
        super().__init__(function, symbols, _TEMPLATES)
        self._tables = 0

    def text(self) -> str:
        self.run()
        counts = dict.fromkeys(_REGISTERS, 0)
        for lines in self.lines.values():
            for register in [register for line in lines for register in line.registers()]:
                if not register.name:
                    register.name = f"{_REGISTERS[register.bits][0]}{counts[register.bits]}"
                    counts[register.bits] += 1
        text = [header(self.function, self.symbols), "{"]
        for bits, (prefix, type) in _REGISTERS.items():
            text += [f"    .reg {type} {prefix}<{counts[bits]}>;"] if counts[bits] else []
        for slot in self.slots:
            size, align = storage(*slot.aux)
            text.append(f"    .local .align {align} .b8 {self.name(slot)}[{size}];")
        return "\n".join([*text, *self.body(), "}"])

    def label(self, block: Block) -> str:
        return f"$L{block.id}"

    def name(self, symbol: Variable | Value) -> str:
        if isinstance(symbol, Variable):
            return self.symbols.names[symbol]
        return f"$slot{symbol.id}" if symbol.op is ops.SLOT else f"$a{symbol.aux}"

    def receive(self, index: int, param: Value) -> None:
        type = _memory_type(param.type) if self.is_kernel else _word(param.type)
        self.from_word(param, f"ld.param{type} ", f", [$a{index}]")

    def compute(self, value: Value) -> None:
        """A scaled 32-bit index takes one widening product."""
        if (value.op is ops.SHL or value.op is ops.MUL) and value.type is I64:
            index, count = value.args
            extends = index.op in (ops.SEXT, ops.ZEXT) and index.args[0].type is I32
            if extends and count.op is ops.CONST:
                scale = count.aux if value.op is ops.MUL else 1 << count.aux
                if scale < 1 << 31:
                    name = "mul.wide.s32 " if index.op is ops.SEXT else "mul.wide.u32 "
                    narrow = self.operand(index.args[0])
                    self.define(name, self.register(value), ", ", narrow, f", {scale}")
                    return
        super().compute(value)

    def access(self, value: Value, reference: Reference) -> None:
        op, space, symbol = reference.op, SPACES[reference.segment], reference.symbol
        base = self.register(value.args[0]) if symbol is None else self.name(symbol)
        address = ["[", base, f"+{reference.offset}]" if reference.offset else "]"]
        if op is ops.ATOMIC_RMW or op is ops.ATOMIC_CAS:
            self._update(value, reference, address)
            return
        results = list(value.results) or ([] if value.type is VOID else [value])
        data = results or value.args[1:]
        if op in ops.ATOMICS:
            space = self._ordering(
                str(reference.how), reference, "acquire" if results else "release"
            )
        elif op is not ops.LOAD and op is not ops.STORE and reference.segment != PRIVATE:
            space = ".volatile" + space
        elif reference.is_invariant and reference.segment == GLOBAL:
            space += ".nc"
        suffix = space + (f".v{len(data)}" if len(data) > 1 else "") + _memory_type(data[0].type)
        operands = self.listed(data, "{", "}")
        if results:
            self.define(f"ld{suffix} ", *operands, ", ", *address, written=len(results))
        else:
            self.use(f"st{suffix} ", *address, ", ", *operands)

    def _ordering(self, order: str, reference: Reference, strongest: str) -> str:
        """Spell an order, a scope and a space. A fence makes an access sequentially consistent."""
        scope = ".cta" if reference.segment == GROUP else ".gpu"
        if order == "seq_cst":
            self.use("fence.sc" + scope)
        return f".{order if order == 'relaxed' else strongest}{scope}{SPACES[reference.segment]}"

    def _update(self, value: Value, reference: Reference, address: list[Register | str]) -> None:
        how, bits = reference.how, accessed_type(value).bits
        update, order = how if isinstance(how, tuple) else ("", how)
        operands = [self.operand(arg) for arg in value.args[1:]]
        if update == "sub":
            negated = Register(bits)
            self.define(f"neg.s{bits} ", negated, ", ", self.register(value.args[1]))
            operands = [negated]
        ordering = self._ordering(str(order), reference, "acq_rel")
        name = f"{ordering}.{_UPDATES.get(update, 'cas.b')}{bits} "
        rest = [part for operand in operands for part in (", ", operand)]
        if not value.uses and order == "relaxed" and update not in ("", "xchg"):
            self.use("red" + name, *address, *rest)
        else:
            self.define("atom" + name, self.register(value), ", ", *address, *rest)

    def call(self, value: Value) -> None:
        callee, args = value.args[0].aux, value.args[1:]
        words = [self.as_word(arg) for arg in args]
        self.use("{")
        for index, (arg, word) in enumerate(zip(args, words, strict=True)):
            self.use(f".param {_word(arg.type)} $p{index}")
            self.use(f"st.param{_word(arg.type)} [$p{index}], ", word)
        passed = ", ".join([f"$p{index}" for index in range(len(args))])
        if value.type is VOID:
            self.use(f"call {self.symbols.names[callee]}, ({passed})")
        else:
            self.use(f".param {_word(value.type)} $returned")
            self.use(f"call ($returned), {self.symbols.names[callee]}, ({passed})")
            self.from_word(value, f"ld.param{_word(value.type)} ", ", [$returned]")
        self.use("}")

    def intrinsic(self, value: Value, name: str) -> None:
        if name == kernels.BARRIER:
            self.use("bar.sync 0")
        elif name == SHUFFLE_DOWN:
            data, distance, mask = map(self.operand, value.args[1:])
            result = self.register(value)
            self.define("shfl.sync.down.b32 ", result, ", ", data, ", ", distance, ", 31, ", mask)
        else:
            special = f", {_SPECIAL_REGISTERS[name]}.{'xyz'[value.args[1].aux]}"
            self.define("mov.u32 ", self.register(value), special)

    def address_of(self, value: Value, segment: str, symbol: Variable | Value) -> None:
        self.define(f"mov.u{value.type.bits} ", self.register(value), ", " + self.name(symbol))

    def to_flat(self, value: Value, segment: str) -> None:
        wide = Register(64)
        self.define("cvt.u64.u32 ", wide, ", ", self.register(value.args[0]))
        self.define(f"cvta{SPACES[segment]}.u64 ", self.register(value), ", ", wide)

    def branch(self, condition: Register, if_set: bool, label: str) -> None:
        self.use("@" if if_set else "@!", condition, f" bra {label}")

    def jump_table(self, index: Register, labels: list[str]) -> None:
        self._tables += 1
        self.use(f"$T{self._tables}: .branchtargets {', '.join(labels)}")
        self.use("brx.idx ", index, f", $T{self._tables}")

    def leave(self, result: Value | None) -> None:
        if result is not None:
            self.use(f"st.param{_word(result.type)} [$result], ", self.as_word(result))
        self.use("ret")
