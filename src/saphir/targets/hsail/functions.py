"""The HSAIL of one function."""

from __future__ import annotations

from saphir.codegen.gpu.accesses import accessed_type
from saphir.codegen.gpu.emit import Emitter, Register, result_type, width
from saphir.codegen.gpu.model import ARGUMENT, FLAT, GLOBAL, GROUP, PRIVATE, Reference
from saphir.codegen.gpu.symbols import Symbols, storage
from saphir.ir import kernels, ops
from saphir.ir.graph import Block, Value
from saphir.ir.module import Function, Variable
from saphir.ir.ops import Op
from saphir.ir.types import VOID, Aggregate, Type
from saphir.targets.hsail.registers import INDEX_REGISTER, allocate_registers

_BINARY = {
    ops.ADD: "add_u",
    ops.SUB: "sub_u",
    ops.MUL: "mul_u",
    ops.SMULH: "mulhi_s",
    ops.UMULH: "mulhi_u",
    ops.SDIV: "div_s",
    ops.UDIV: "div_u",
    ops.SREM: "rem_s",
    ops.UREM: "rem_u",
    ops.AND: "and_b",
    ops.OR: "or_b",
    ops.XOR: "xor_b",
    ops.SHL: "shl_u",
    ops.LSHR: "shr_u",
    ops.ASHR: "shr_s",
    ops.SMIN: "min_s",
    ops.SMAX: "max_s",
    ops.UMIN: "min_u",
    ops.UMAX: "max_u",
    ops.FADD: "add_f",
    ops.FSUB: "sub_f",
    ops.FMUL: "mul_f",
    ops.FDIV: "div_f",
}
_COMPARISONS = {
    ops.EQ: "eq_b1_u",
    ops.NE: "ne_b1_u",
    ops.SLT: "lt_b1_s",
    ops.SLE: "le_b1_s",
    ops.ULT: "lt_b1_u",
    ops.ULE: "le_b1_u",
    ops.FEQ: "eq_b1_f",
    ops.FNE: "neu_b1_f",
    ops.FLT: "lt_b1_f",
    ops.FLE: "le_b1_f",
}
_UNARY = {
    ops.ABS: "abs_s{n}",
    ops.POPCOUNT: "popcount_u32_b32",
    ops.FNEG: "neg_f{n}",
    ops.FABS: "abs_f{n}",
    ops.FSQRT: "sqrt_f{n}",
    ops.FFLOOR: "floor_f{n}",
    ops.FCEIL: "ceil_f{n}",
    ops.FTRUNC: "trunc_f{n}",
    ops.FNEAREST: "rint_f{n}",
    ops.ZEXT: "cvt_u{n}_u{m}",
    ops.SEXT: "cvt_s{n}_s{m}",
    ops.SITOFP: "cvt_f{n}_s{m}",
    ops.UITOFP: "cvt_f{n}_u{m}",
    ops.FPTOSI: "cvt_zeroi_s{n}_f{m}",
    ops.FPTOUI: "cvt_zeroi_u{n}_f{m}",
    ops.FPEXT: "cvt_f64_f32",
    ops.FPTRUNC: "cvt_f32_f64",
}
# gccbrig crashes on `mulhi` of 32 bits.
_HIGH_HALF = (
    "mov_b32 {t}, {a}; cvt_X64_X32 {w}, {t}; mov_b32 {t}, {b}; cvt_X64_X32 {v}, {t}; "
    "mul_u64 {w}, {w}, {v}; shr_u64 {w}, {w}, 32; cvt_u32_u64 {d}, {w}"
)
_TEMPLATES: dict[Op | str, str] = {
    ops.FMA: "fma_f{n} {d}, {a}, {b}, {c}",
    ops.SELECT: "cmov_b{n} {d}, {a}, {b}, {c}",
    ops.CLZ: "firstbit_u32_u32 {t}, {a}; min_u32 {d}, {t}, 32",  # Zero gives all ones.
    ops.FENCE: "memfence_scar_agent",
    ops.JUMP: "br {a}",
    ops.TRAP: "debugtrap_u32 0; ret",
    "clz 64": "firstbit_u32_u64 {t}, {a}; min_u32 {t}, {t}, 64; cvt_u64_u32 {d}, {t}",
    "popcount 64": "popcount_u32_b64 {t}, {a}; cvt_u64_u32 {d}, {t}",
    "smulh 32": _HIGH_HALF.replace("X", "s"),
    "umulh 32": _HIGH_HALF.replace("X", "u"),
    "copy": "mov_b{n} {d}, {a}",
    "copy 1": "mov_b1 {d}, {a}",
    "low half": "cvt_u32_u64 {d}, {a}",
    "low bit": "and_b{n} {t}, {a}, 1; cmp_ne_b1_u{n} {d}, {t}, 0",
}
_TEMPLATES.update([(op, name + "{n} {d}, {a}, {b}") for op, name in _BINARY.items()])
_TEMPLATES.update([(op, f"cmp_{name}" + "{m} {d}, {a}, {b}") for op, name in _COMPARISONS.items()])
_TEMPLATES.update([(op, name + " {d}, {a}") for op, name in _UNARY.items()])

_SEGMENTS = {
    GLOBAL: "_global",
    GROUP: "_group",
    PRIVATE: "_private",
    ARGUMENT: "_kernarg",
    FLAT: "",
}
_INDICES = {
    kernels.THREAD_INDEX: "workitemid_u32 ",
    kernels.GROUP_INDEX: "workgroupid_u32 ",
    kernels.GROUP_SIZE: "workgroupsize_u32 ",
    kernels.GROUP_COUNT: "gridgroups_u32 ",
}
# The operation, and the letter of its type.
_UPDATES = {
    "xchg": ("exch", "b"),
    "add": ("add", "u"),
    "sub": ("sub", "u"),
    "and": ("and", "b"),
    "or": ("or", "b"),
    "xor": ("xor", "b"),
    "smin": ("min", "s"),
    "smax": ("max", "s"),
    "umin": ("min", "u"),
    "umax": ("max", "u"),
}


def _memory_type(type: Type) -> str:
    return f"{'f' if type.is_float else 'u'}{8 * type.size}"


def _word(type: Type) -> str:
    return f"{'f' if type.is_float else 'u'}{max(width(type), 32)}"


class FunctionWriter(Emitter):
    def __init__(self, function: Function, symbols: Symbols) -> None:
        super().__init__(function, symbols, _TEMPLATES)
        self.spilled_bytes = 0

    def text(self) -> str:
        self.run()
        text = [self._header(), "{"]
        for slot in self.slots:
            size, align = storage(*slot.aux)
            text.append(f"    align({align}) private_u8 {self.name(slot)}[{size}];")
        for name, bits in allocate_registers(self.lines):
            text.append(f"    spill_u{bits} {name};")
            self.spilled_bytes += bits // 8
        return "\n".join([*text, *self.body(), "};"])

    def _header(self) -> str:
        function, params = self.function, []
        for param, shape in zip(function.entry.params, function.signature.params, strict=True):
            if isinstance(shape, Aggregate):
                params.append(
                    f"align({shape.align}) kernarg_u8 %a{param.aux}[{max(shape.size, 1)}]"
                )
            elif self.is_kernel:
                params.append(f"kernarg_{_memory_type(shape)} %a{param.aux}")
            else:
                params.append(f"arg_{_word(param.type)} %a{param.aux}")
        name, result = self.symbols.names[function], result_type(function)
        if self.is_kernel:
            return f"prog kernel &{name}({', '.join(params)})"
        returns = "" if result is VOID else f"arg_{_word(result)} %result"
        return f"function &{name}({returns})({', '.join(params)})"

    def label(self, block: Block) -> str:
        return f"@L{block.id}"

    def name(self, symbol: Variable | Value) -> str:
        if isinstance(symbol, Variable):
            return "&" + self.symbols.names[symbol]
        return f"%slot{symbol.id}" if symbol.op is ops.SLOT else f"%a{symbol.aux}"

    def receive(self, index: int, param: Value) -> None:
        kind = (
            f"kernarg_{_memory_type(param.type)}" if self.is_kernel else f"arg_{_word(param.type)}"
        )
        self.from_word(param, f"ld_{kind} ", f", [%a{index}]")

    def _address(self, register: Value, reference: Reference) -> list[Register | str]:
        symbol, offset = reference.symbol, reference.offset
        named = "" if symbol is None else f"[{self.name(symbol)}]"
        if register.op is ops.CONST:
            return [named + (f"[{offset}]" if offset else "")]
        return [named + "[", self.register(register), f"{offset:+}]" if offset else "]"]

    def access(self, value: Value, reference: Reference) -> None:
        address = self._address(value.args[0], reference)
        if reference.op in ops.ATOMICS:
            self._atomic(value, reference, address)
            return
        results = list(value.results) or ([] if value.type is VOID else [value])
        data = results or value.args[1:]
        size = len(data) * data[0].type.size
        is_volatile = reference.op is ops.VOLATILE_LOAD or reference.op is ops.VOLATILE_STORE
        if is_volatile and size >= 4 and reference.segment != PRIVATE:
            self._atomic(value, reference, address)  # HSAIL has no other way to say so.
            return
        suffix = (f"_v{len(data)}" if len(data) > 1 else "") + _SEGMENTS[reference.segment]
        suffix += f"_align({size})" if size > 1 else ""
        suffix += "_const" if reference.is_invariant and reference.segment == GLOBAL else ""
        name = f"{'ld' if results else 'st'}{suffix}_{_memory_type(data[0].type)} "
        self.define(name, *self.listed(data, "(", ")"), ", ", *address, written=len(results))

    def _atomic(self, value: Value, reference: Reference, address: list[Register | str]) -> None:
        how, letter = reference.how, "b"
        if isinstance(how, tuple):
            (name, letter), strong, how = _UPDATES[how[0]], "scar", how[1]
        elif reference.op is ops.ATOMIC_CAS:
            name, strong = "cas", "scar"
        else:
            name, strong = ("st", "screl") if value.type is VOID else ("ld", "scacq")
        order = strong if how in ops.ORDERS and how != "relaxed" else "rlx"
        scope = "wg" if reference.segment == GROUP else "agent"
        type = f"{letter}{accessed_type(value).bits}"
        suffix = f"{name}{_SEGMENTS[reference.segment]}_{order}_{scope}_{type} "
        rest = [part for arg in value.args[1:] for part in (", ", self.operand(arg))]
        if value.type is VOID:
            self.use("atomicnoret_" + suffix, *address, *rest)
        else:
            self.define("atomic_" + suffix, self.register(value), ", ", *address, *rest)

    def call(self, value: Value) -> None:
        callee, args = value.args[0].aux, value.args[1:]
        words = [self.as_word(arg) for arg in args]
        returned = "" if value.type is VOID else "%returned"
        self.use("{")
        if returned:
            self.use(f"arg_{_word(value.type)} {returned}")
        for index, arg in enumerate(args):
            self.use(f"arg_{_word(arg.type)} %p{index}")
        for index, (arg, word) in enumerate(zip(args, words, strict=True)):
            self.use(f"st_arg_{_word(arg.type)} ", word, f", [%p{index}]")
        passed = ", ".join([f"%p{index}" for index in range(len(args))])
        self.use(f"call &{self.symbols.names[callee]}({returned})({passed})")
        if returned:
            self.from_word(value, f"ld_arg_{_word(value.type)} ", f", [{returned}]")
        self.use("}")

    def intrinsic(self, value: Value, name: str) -> None:
        if name == kernels.BARRIER:
            self.use("barrier")
        else:
            self.use(f"{_INDICES[name]}{INDEX_REGISTER}, {value.args[1].aux}")
            self.define("add_u32 ", self.register(value), f", {INDEX_REGISTER}, 0")

    def address_of(self, value: Value, segment: str, symbol: Variable | Value) -> None:
        name = f"lda{_SEGMENTS[segment]}_u{value.type.bits} "
        self.define(name, self.register(value), f", [{self.name(symbol)}]")

    def to_flat(self, value: Value, segment: str) -> None:
        name = f"stof{_SEGMENTS[segment]}_nonull_u64_u32 "
        self.define(name, self.register(value), ", ", self.register(value.args[0]))

    def branch(self, condition: Register, if_set: bool, label: str) -> None:
        if not if_set:
            condition, original = Register(1), condition
            self.define("not_b1 ", condition, ", ", original)
        self.use("cbr_b1 ", condition, f", {label}")

    def jump_table(self, index: Register, labels: list[str]) -> None:
        self.use("sbr_u32 ", index, f" [{', '.join(labels)}]")

    def leave(self, result: Value | None) -> None:
        if result is not None:
            self.use(f"st_arg_{_word(result.type)} ", self.as_word(result), ", [%result]")
        self.use("ret")
