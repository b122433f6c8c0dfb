"""The instruction table, from which both bytes and text are made.

A row is its syntax, whose operands `fields.py` describes, and its bits with every operand zero
(Arm Architecture Reference Manual for A-profile, part C). Its name is a stem, `_`, and a letter for
each operand that it reads: r, i, m, s or l for a register, number, address, symbol or label. A `z`
in place of an `r` names the same row with the zero register there.
"""

from __future__ import annotations

from saphir.codegen.machine import Form
from saphir.support.diagnostics import InternalError
from saphir.targets.aarch64.fields import CONDITIONS, Field, field
from saphir.targets.aarch64.registers import ZR

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

TABLE: dict[str, tuple[str, int]] = {}  # A compilation makes only the few rows that it uses.

_SETTING_FLAGS = "adds subs ands bics cmp cmn tst ccmp ccmn fcmp fccmp"
_rows: dict[str, Row] = {}


class Row(Form):
    """`roles` has that of each field. A tied register is the first of both `defs` and `uses`."""

    __slots__ = ("bits", "fields", "roles", "sets_flags", "texts", "touches_memory")

    def __init__(self, name: str, syntax: str, bits: int, kinds: str) -> None:
        first, *rest = syntax.split("<")
        self.bits = bits
        self.texts = [first]  # Around the fields.
        self.fields: list[Field] = []
        read = iter(kinds)
        for piece in rest:
            operand, _, text = piece.partition(">")
            place = field(operand)
            if place.role != "w" and next(read) == "z":
                self.bits += place.bits(ZR)
                self.texts[-1] += place.text(ZR) + text
            else:
                self.fields.append(place)
                self.texts.append(text)
        self.roles = "".join([place.role for place in self.fields])
        self.sets_flags = syntax.partition(" ")[0] in _SETTING_FLAGS.split()
        self.touches_memory = "m" in self.roles or "[<P" in syntax or syntax.startswith("dmb")
        super().__init__(name, "x" in self.roles)

    def encode(self, operands: Sequence[Any]) -> int:
        """Return the instruction, without the distance to a label or symbol."""
        bits = self.bits
        for place, operand in zip(self.fields, operands, strict=True):
            bits += place.bits(operand)
        if bits < 0:
            raise InternalError(f"{self.name} cannot take the operands {operands}")
        return bits


def listed_name(name: str) -> str:
    stem, _, kinds = name.rpartition("_")
    return f"{stem}_{kinds.replace('z', 'r')}"


def row(name: str) -> Row:
    found = _rows.get(name)
    if found is None:
        entry = TABLE.get(listed_name(name))
        if entry is None:
            raise InternalError(f"AArch64 has no instruction {name}")
        found = _rows[name] = Row(name, *entry, name.rpartition("_")[2])
    return found


def _integers(n: int) -> None:
    """R is the register of this width, and G the same where 31 is the stack pointer."""
    sf, wide = (n == 64) << 31, (n == 64) << 22
    r, g = "XP" if n == 64 else "WU"

    def add(name: str, syntax: str, bits: int) -> None:
        TABLE[name.replace("#", str(n))] = (
            syntax.replace("<R", f"<{r}").replace("<G", f"<{g}"),
            sf | bits,
        )

    def shifted(op: str, head: str, kinds: str, bits: int, shifts: int) -> None:
        add(f"{op}#_{kinds}", f"{op} {head}, <Rm>", bits)
        for number, shift in enumerate(("lsl", "lsr", "asr", "ror")[:shifts]):
            add(
                f"{op}#_{shift}_{kinds}i",
                f"{op} {head}, <Rm>, {shift} #<count{n}>",
                bits | number << 22,
            )

    for op, code, result in (
        *[("add", 0, "<Gd>, "), ("adds", 1, "<Rd>, "), ("cmn", 1, "")],
        *[("sub", 2, "<Gd>, "), ("subs", 3, "<Rd>, "), ("cmp", 3, "")],
    ):
        bits = code << 29 | (0 if result else ZR)
        add(f"{op}#_ri", f"{op} {result}<Gn>, #<imm12>", bits | 0x1100_0000)
        shifted(op, result.replace("G", "R") + "<Rn>", "rr", bits | 0x0B00_0000, 3)
        for option, how in enumerate(("uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw")):
            if n == 64 or how[3] in "bh":
                syntax = f"{op} {result}<Gn>, <{'X' if option == 3 else 'W'}m>, {how} #<u3@10>"
                add(f"{op}#_{how}_rri", syntax, bits | 0x0B20_0000 | option << 13)
    shifted("neg", "<Rd>", "r", 0x4B00_03E0, 3)

    for code, (op, inverse) in enumerate(
        (("and", "bic"), ("orr", "orn"), ("eor", "eon"), ("ands", "bics"))
    ):
        result = "<Rd>" if op == "ands" else "<Gd>"
        add(f"{op}#_ri", f"{op} {result}, <Rn>, #<mask{n}>", code << 29 | 0x1200_0000)
        shifted(op, "<Rd>, <Rn>", "rr", code << 29 | 0x0A00_0000, 4)
        shifted(inverse, "<Rd>, <Rn>", "rr", code << 29 | 0x0A20_0000, 4)
    add("tst#_ri", f"tst <Rn>, #<mask{n}>", 0x7200_001F)
    shifted("tst", "<Rn>", "rr", 0x6A00_001F, 4)
    shifted("mvn", "<Rd>", "r", 0x2A20_03E0, 4)
    add("mov#_r", "mov <Rd>, <Rm>", 0x2A00_03E0)
    add("mask#_i", f"orr <Gd>, {r.lower()}zr, #<mask{n}>", 0x3200_03E0)
    add("movn#_ii", f"movn <Rd>, #<u16@5>, lsl #<half{n}>", 0x1280_0000)
    add("movz#_ii", f"movz <Rd>, #<u16@5>, lsl #<half{n}>", 0x5280_0000)
    add("movk#_rii", f"movk <Rx>, #<u16@5>, lsl #<half{n}>", 0x7280_0000)

    signed, merging, unsigned = 0x1300_0000 | wide, 0x3300_0000 | wide, 0x5300_0000 | wide
    add("lsl#_ri", f"lsl <Rd>, <Rn>, #<lsl{n}>", unsigned)
    for op, bits in (("lsr", unsigned), ("asr", signed)):
        add(f"{op}#_ri", f"{op} <Rd>, <Rn>, #<u{n.bit_length() - 1}@16>", bits | n - 1 << 10)
    add("ror#_ri", f"ror <Rd>, <Ro>, #<count{n}>", 0x1380_0000 | wide)
    add("extr#_rri", f"extr <Rd>, <Rn>, <Rm>, #<count{n}>", 0x1380_0000 | wide)
    for extract, insert, result, kinds, bits in (
        ("sbfx", "sbfiz", "d", "rii", signed),
        ("ubfx", "ubfiz", "d", "rii", unsigned),
        ("bfxil", "bfi", "x", "rrii", merging),
    ):
        add(f"{extract}#_{kinds}", f"{extract} <R{result}>, <Rn>, #<from{n}>, #<width{n}>", bits)
        add(f"{insert}#_{kinds}", f"{insert} <R{result}>, <Rn>, #<to{n}>, #<width{n}>", bits)
    for letter, size in (("b", 8), ("h", 16), ("w", 32)):
        if size < n:
            add(f"sxt{letter}#_r", f"sxt{letter} <Rd>, <Wn>", signed | size - 1 << 10)

    for op, code in (("udiv", 2), ("sdiv", 3), ("lsl", 8), ("lsr", 9), ("asr", 10), ("ror", 11)):
        add(f"{op}#_rr", f"{op} <Rd>, <Rn>, <Rm>", 0x1AC0_0000 | code << 10)
    for op, code in (("rbit", 0), ("rev16", 1), ("rev", 3 if sf else 2), ("clz", 4)):
        add(f"{op.replace('16', 'h')}#_r", f"{op} <Rd>, <Rn>", 0x5AC0_0000 | code << 10)
    products = [("mul", "mneg", "madd", "msub", "R", 0x1B00_0000)]
    if sf:
        products += [("smull", "smnegl", "smaddl", "smsubl", "W", 0x1B20_0000)]
        products += [("umull", "umnegl", "umaddl", "umsubl", "W", 0x1BA0_0000)]
        add("smulh#_rr", "smulh <Xd>, <Xn>, <Xm>", 0x1B40_7C00)
        add("umulh#_rr", "umulh <Xd>, <Xn>, <Xm>", 0x1BC0_7C00)
    for *names, factor, bits in products:
        for number, op in enumerate(names):
            syntax, code = f"{op} <Rd>, <{factor}n>, <{factor}m>", bits | (number & 1) << 15
            if number < 2:
                add(f"{op}#_rr", syntax, code | ZR << 10)
            else:
                add(f"{op}#_rrr", syntax + ", <Ra>", code)

    for op, bits in (("csel", 0), ("csinc", 1 << 10), ("csinv", 1 << 30), ("csneg", 0x4000_0400)):
        add(f"{op}#_rri", f"{op} <Rd>, <Rn>, <Rm>, <cond>", 0x1A80_0000 | bits)
    add("adc#_rr", "adc <Rd>, <Rn>, <Rm>", 0x1A00_0000)
    add("sbc#_rr", "sbc <Rd>, <Rn>, <Rm>", 0x5A00_0000)
    add("cset#_i", "cset <Rd>, <unless>", 0x1A9F_07E0)
    add("csetm#_i", "csetm <Rd>, <unless>", 0x5A9F_03E0)
    for op, bits in (("ccmn", 0x3A40_0000), ("ccmp", 0x7A40_0000)):
        add(f"{op}#_rrii", f"{op} <Rn>, <Rm>, #<u4@0>, <cond>", bits)
        add(f"{op}#_riii", f"{op} <Rn>, #<u5@16>, #<u4@0>, <cond>", bits | 1 << 11)
    add("cbz#_rl", "cbz <Rt>, <l19>", 0x3400_0000)
    add("cbnz#_rl", "cbnz <Rt>, <l19>", 0x3500_0000)

    for f, register, type in ((32, "S", 0), (64, "D", 1 << 22)):
        for op, bits in (("scvtf", 0x1E22_0000), ("ucvtf", 0x1E23_0000)):
            add(f"{op}{f}_#_r", f"{op} <{register}d>, <Rn>", bits | type)
        for op, bits in (("fcvtzs", 0x1E38_0000), ("fcvtzu", 0x1E39_0000)):
            add(f"{op}#_{f}_r", f"{op} <Rd>, <{register}n>", bits | type)
    register = "D" if sf else "S"
    add("fmov#_out_r", f"fmov <Rd>, <{register}n>", 0x1E26_0000 | wide)
    add("fmov#_in_r", f"fmov <{register}d>, <Rn>", 0x1E27_0000 | wide)


def _floats(n: int) -> None:
    def add(name: str, syntax: str, bits: int) -> None:
        syntax = syntax.replace("<F", "<D" if n == 64 else "<S")
        TABLE[name.replace("#", str(n))] = syntax, bits | (n == 64) << 22

    for op, code in (("fmul", 0), ("fdiv", 1), ("fadd", 2), ("fsub", 3), ("fnmul", 8)):
        add(f"{op}#_rr", f"{op} <Fd>, <Fn>, <Fm>", 0x1E20_0800 | code << 12)
    add("fabd#_rr", "fabd <Fd>, <Fn>, <Fm>", 0x7EA0_D400)
    for code, op in (*enumerate(("fmov", "fabs", "fneg", "fsqrt")), *enumerate(_ROUNDINGS, 8)):
        add(f"{op}#_r", f"{op} <Fd>, <Fn>", 0x1E20_4000 | code << 15)
    other, code = ("<Sd>", 4) if n == 64 else ("<Dd>", 5)
    add(f"fcvt{96 - n}_r", f"fcvt {other}, <Fn>", 0x1E20_4000 | code << 15)
    for code, op in enumerate(("fmadd", "fmsub", "fnmadd", "fnmsub")):
        bits = 0x1F00_0000 | code >> 1 << 21 | (code & 1) << 15
        add(f"{op}#_rrr", f"{op} <Fd>, <Fn>, <Fm>, <Fa>", bits)
    add("fcmp#_rr", "fcmp <Fn>, <Fm>", 0x1E20_2000)
    add("fcmp#_zero_r", "fcmp <Fn>, #0.0", 0x1E20_2008)
    add("fccmp#_rrii", "fccmp <Fn>, <Fm>, #<u4@0>, <cond>", 0x1E20_0400)
    add("fcsel#_rri", "fcsel <Fd>, <Fn>, <Fm>, <cond>", 0x1E20_0C00)
    add("fmov#_i", f"fmov <Fd>, #<float{n}>", 0x1E20_1000)


def _accesses() -> None:
    """A stem ends in the bits that are moved. `f` means a vector register, `s` a signed load."""

    def add(stem: str, op: str, register: str, size: int, bits: int) -> None:
        data, kinds = (f"<{register}d>", "") if op[0] == "l" else (f"<{register}t>", "r")
        TABLE[f"{stem}_{kinds}m"] = f"{op} {data}, <m{size}>", bits
        TABLE[f"{stem}_post_{kinds}ri"] = f"{op} {data}, [<Pb>], #<s9@12>", bits | 1 << 10
        TABLE[f"{stem}_pre_{kinds}ri"] = f"{op} {data}, [<Pb>, #<s9@12>]!", bits | 3 << 10

    for log, letter in enumerate(("b", "h", "", "")):
        size, bits, register = 1 << log, log << 30 | 0x3800_0000, "WWWX"[log]
        add(f"str{8 * size}", "str" + letter, register, size, bits)
        add(f"ldr{8 * size}", "ldr" + letter, register, size, bits | 1 << 22)
        if size < 8:
            add(f"ldrs64_{8 * size}", "ldrs" + (letter or "w"), "X", size, bits | 2 << 22)
        if size < 4:
            add(f"ldrs32_{8 * size}", "ldrs" + letter, "W", size, bits | 3 << 22)
    for log, register in enumerate("BHSDQ"):
        bits = (log & 3) << 30 | 0x3C00_0000 | log >> 2 << 23
        add(f"strf{8 << log}", "str", register, 1 << log, bits)
        add(f"ldrf{8 << log}", "ldr", register, 1 << log, bits | 1 << 22)
    for stem, register, size, bits in (
        *[("32", "W", 4, 0x2800_0000), ("64", "X", 8, 0xA800_0000)],
        *[
            ("f32", "S", 4, 0x2C00_0000),
            ("f64", "D", 8, 0x6C00_0000),
            ("f128", "Q", 16, 0xAC00_0000),
        ],
    ):
        for op, places, kinds, code in (
            ("stp", "ta", "rr", bits),
            ("ldp", "de", "", bits | 1 << 22),
        ):
            head, step = (
                f"{op} <{register}{places[0]}>, <{register}{places[1]}>",
                f"#<s7@15*{size}>",
            )
            TABLE[f"{op}{stem}_{kinds}m"] = f"{head}, <pair{size}>", code | 2 << 23
            TABLE[f"{op}{stem}_post_{kinds}ri"] = f"{head}, [<Pb>], {step}", code | 1 << 23
            TABLE[f"{op}{stem}_pre_{kinds}ri"] = f"{head}, [<Pb>, {step}]!", code | 3 << 23
    for level, hint in enumerate(("pldl1strm", "pldl3keep", "pldl2keep", "pldl1keep")):
        TABLE[f"prfm{level}_m"] = f"prfm {hint}, <m8>", 0xF880_0000 | (1, 4, 2, 0)[level]


_ROUNDINGS = ("frintn", "frintp", "frintm", "frintz")

TABLE.update(
    adrp_s=("adrp <Xd>, <symbol>", 0x9000_0000),
    add_rs=("add <Pd>, <Pn>, #<symbol>", 0x9100_0000),
    add_high_rs=("add <Pd>, <Pn>, #<symbol>, lsl #12", 0x9140_0000),
    uxtb32_r=("uxtb <Wd>, <Wn>", 0x5300_1C00),
    uxth32_r=("uxth <Wd>, <Wn>", 0x5300_3C00),
    b_l=("b <l26>", 0x1400_0000),
    bl_l=("bl <l26>", 0x9400_0000),
    br_r=("br <Xn>", 0xD61F_0000),
    blr_r=("blr <Xn>", 0xD63F_0000),
    tbz_ril=("tbz <Xt>, #<bit64>, <l14>", 0x3600_0000),
    tbnz_ril=("tbnz <Xt>, #<bit64>, <l14>", 0x3700_0000),
    ret_=("ret", 0xD65F_03C0),
    nop_=("nop", 0xD503_201F),
    brk_i=("brk #<u16@5>", 0xD420_0000),
    yield_=("yield", 0xD503_203F),
    isb_=("isb", 0xD503_3FDF),
    dmb_ish_=("dmb ish", 0xD503_3BBF),
    dmb_ishld_=("dmb ishld", 0xD503_39BF),
    descriptor_call_s=(".tlsdesccall <symbol>\n\tblr x16", 0xD63F_0200),
    thread_=("mrs <Xd>, tpidr_el0", 0xD53B_D040),
    # What scalar code needs of the vector instructions.
    mov128_r=("mov <Vd>.16b, <Vo>.16b", 0x4EA0_1C00),
    movi_i=("movi <Vd>.2d, #<bytemask>", 0x6F00_E400),
    cnt_half_r=("cnt <Vd>.8b, <Vn>.8b", 0x0E20_5800),
    addv_half_r=("addv <Bd>, <Vn>.8b", 0x0E31_B800),
)
for _number, _name in enumerate(CONDITIONS):
    TABLE[f"b{_name}_l"] = f"b.{_name} <l19>", 0x5400_0000 | _number
for _bits in (32, 64):
    _integers(_bits)
    _floats(_bits)
_accesses()
