"""The instruction table, from which both machine code and assembly text are made.

A row's name is Intel's mnemonic, then the operand bits, then one letter for each operand in Intel
order: r for a register, m for memory, i for an immediate, and l for a label or symbol.

    add32_rr  add8_mi  mov64_ri  idiv64_r  imul32_rri  cmovle32_rm    integers give their width,
    movzx32_8_rm  movsx64_32_rr                                       extensions give both,
    setle_r  jle_l  jmp_r  call_l  ret  cdq                           and these have just one.
    shl32_ri  shl32_r  shld64_rr                                      Without i, cl is the count.
    addsd_rr  vaddsd_rrr  xorps_rr  vfmadd231sd_rrm                   SSE and scalar AVX: no bits,
    cvtsi2sd64_rr  vcvttss2si32_rm                                    or those of the integer.
    movd_to_xmm_rr  vmovq_from_xmm_rr  movq_rm                        Between register classes.
    vxorps128_rrm  vmovaps128_rr                                      Packed AVX: the vector's.
    sete_into_r  sqrtsd_into_rr                                       Reads the bits that it keeps.
    fld80_m  fistp64_m  faddp  fstp_st0                               x87: the bits in memory.

The table's columns are those of Intel's manual. `r/m32` or `xmm/m` makes two rows. Several lines
may define the same row, and then the shortest that fits the operands is used.
`vectors/instructions.py` adds the rest of the packed instructions when a program needs them.
"""

from __future__ import annotations

from saphir.codegen.machine import Form


class Row(Form):
    """One instruction with one kind for each operand.

    `roles` has a letter for each explicit operand: w for a register that is written, r for one
    that is read, x for both, m for memory, i for an immediate, and l for a label or symbol.

    Each of `lines` is a way to encode the row:

    - The AT&T mnemonic, with any operands that never vary.
    - The operands. `imm32` is any pattern of 32 bits, `simm32` is sign-extended to the width of the
      first operand, and `uimm32` is zero-extended. `RAX` and `1` match only themselves.
    - Where each operand goes: in ModRM's Reg or r/M field, in Vex.vvvv, the Opcode, an Immediate or
      a Displacement, in the upper Half of an immediate, in EVEX's masK field, or (-) nowhere.
    - The opcode.
    """

    __slots__ = ("lines", "reads_flags", "roles", "writes_flags")

    def __init__(self, name: str, roles: str, traits: int) -> None:
        self.name = name
        self.tied = roles.lstrip("m")[:1] == "x"
        self.commutative = bool(traits & COMMUTES) and (
            roles.count("r") + roles.count("x") >= 2 and roles[:2] != "mr"
        )
        self.roles = roles
        self.reads_flags = bool(traits & _READS_FLAGS)
        self.writes_flags = bool(traits & _WRITES_FLAGS)
        self.lines: list[tuple[str, str, str, str]] = []

    def swapped(self) -> Form:
        if not self.name.startswith("cmov"):
            return self
        condition = self.name[4:-5]  # What follows is the width and `_rr`.
        return FORMS[f"cmov{NEGATED[condition]}{self.name[-5:]}"]

    def reading_memory(self, index: int) -> Form | None:
        stem, _, kinds = self.name.rpartition("_")
        if stem.rstrip("0123456789_") not in _READS_SLOTS:
            return None
        place = [n for n, role in enumerate(self.roles) if role in "rx"][index]
        row = FORMS.get(f"{stem}_{kinds[:place]}m{kinds[place + 1 :]}")
        return row if self.roles[place] == "r" else None


FORMS: dict[str, Row] = {}

# The suffixes of jcc, setcc and cmovcc, by their number. Neighbours negate each other.
CONDITIONS = tuple("o no b ae e ne be a s ns p np l ge le g".split())  # noqa: SIM905
NEGATED = {name: CONDITIONS[number ^ 1] for number, name in enumerate(CONDITIONS)}
NEGATED.update(ne_or_p="e_and_np", e_and_np="ne_or_p")  # The equality of floats takes two.

# These mean the same with a memory operand, and read no more bytes than a scalar's slot has.
_READS_SLOTS = frozenset(
    ["add", "sub", "and", "or", "xor", "cmp", "test", "imul", "mov", "movzx", "movsx"]
    + [f"cmov{condition}" for condition in CONDITIONS]
    + [
        prefix + op + suffix
        for op in ("add", "sub", "mul", "div", "min", "max", "ucomi")
        for prefix in ("", "v")
        for suffix in ("ss", "sd")
    ]
)

COMMUTES = 1
_READS_FLAGS = 2
_WRITES_FLAGS = 4

# Bits, AT&T suffix, prefix, and the widest immediate with its place in the opcode column.
_WIDTHS = (
    (8, "b", "", "imm8", "ib"),
    (16, "w", "66 ", "imm16", "iw"),
    (32, "l", "", "imm32", "id"),
    (64, "q", "REX.W ", "simm32", "id"),
)
_ACCUMULATORS = {8: "AL", 16: "AX", 32: "EAX", 64: "RAX"}

_variants: dict[tuple[str, str], list[tuple[str, str]]] = {}


def add_line(
    stem: str, text: str, roles: str, operands: str, places: str, opcode: str, traits: int = 0
) -> None:
    """Enter one line of the manual. `roles` describes an `r/m` operand as a register."""
    variants = _variants.get((roles, operands))
    if variants is None:
        variants = _variants[roles, operands] = _expand(roles, operands)
    line = (text, operands, places, opcode)
    for suffix, row_roles in variants:
        name = stem + suffix
        row = FORMS.get(name)
        if row is None:
            row = FORMS[name] = Row(name, row_roles, traits)
        row.lines.append(line)


def _expand(roles: str, operands: str) -> list[tuple[str, str]]:
    """Return the name's suffix and the roles, for each row that a line stands for."""
    choices = [roles]
    for index, operand in enumerate(operands.split(", ")):
        if "/m" in operand:
            choices.append(roles[:index] + "m" + roles[index + 1 :])
    return [("_" + c.replace("w", "r").replace("x", "r") if c else "", c) for c in choices]


def _bare(name: str, text: str, opcode: str, traits: int = 0) -> None:
    add_line(name, text, "", "", "", opcode, traits)


def pairs(table: str) -> list[tuple[str, str]]:
    """Read mnemonics that alternate with opcodes."""
    words = table.split()
    return list(zip(words[::2], words[1::2], strict=True))


# The rest is laid out as a table, which a formatter would spread over many lines.
# fmt: off


def _arithmetic(bits: int, suffix: str, prefix: str, imm: str, i: str) -> None:
    """The integer instructions that come in all four widths. Bit 0 of an opcode is 0 for bytes."""
    r, m, rm, accumulator = f"r{bits}", f"m{bits}", f"r/m{bits}", _ACCUMULATORS[bits]
    wide = int(bits > 8)

    def code(byte: int) -> str:
        return f"{prefix}{byte + wide:02X}"

    for n, op in enumerate(("add", "or", "adc", "sbb", "and", "sub", "xor", "cmp")):
        stem, text, x = f"{op}{bits}", op + suffix, "r" if op == "cmp" else "x"
        traits = _WRITES_FLAGS | (_READS_FLAGS if op in ("adc", "sbb") else 0)
        traits |= 0 if op in ("sbb", "sub", "cmp") else COMMUTES
        add_line(stem, text, x + "r", f"{rm}, {r}", "MR", f"{code(8 * n)} /r", traits)
        add_line(stem, text, x + "m", f"{r}, {m}", "RM", f"{code(8 * n + 2)} /r", traits)
        if wide:
            add_line(stem, text, x + "i", f"{rm}, simm8", "MI", f"{prefix}83 /{n} ib", traits)
        add_line(stem, text, x + "i", f"{rm}, {imm}", "MI", f"{code(0x80)} /{n} {i}", traits)
        add_line(stem, text, x + "i", f"{accumulator}, {imm}", "-I", f"{code(8 * n + 4)} {i}")

    stem, text = f"test{bits}", "test" + suffix
    add_line(stem, text, "rr", f"{rm}, {r}", "MR", f"{code(0x84)} /r", _WRITES_FLAGS | COMMUTES)
    add_line(stem, text, "ri", f"{rm}, {imm}", "MI", f"{code(0xF6)} /0 {i}", _WRITES_FLAGS)
    add_line(stem, text, "ri", f"{accumulator}, {imm}", "-I", f"{code(0xA8)} {i}")

    add_line(f"not{bits}", "not" + suffix, "x", rm, "M", f"{code(0xF6)} /2")
    add_line(f"neg{bits}", "neg" + suffix, "x", rm, "M", f"{code(0xF6)} /3", _WRITES_FLAGS)
    add_line(f"inc{bits}", "inc" + suffix, "x", rm, "M", f"{code(0xFE)} /0", _WRITES_FLAGS)
    add_line(f"dec{bits}", "dec" + suffix, "x", rm, "M", f"{code(0xFE)} /1", _WRITES_FLAGS)
    # These work on rdx:rax.
    for op, digit in pairs("mul 4  imul 5  div 6  idiv 7"):
        add_line(f"{op}{bits}", op + suffix, "r", rm, "M", f"{code(0xF6)} /{digit}", _WRITES_FLAGS)

    for op, digit in pairs("rol 0  ror 1  shl 4  shr 5  sar 7"):
        stem, text = f"{op}{bits}", op + suffix
        add_line(stem, text, "xi", f"{rm}, imm8", "MI", f"{code(0xC0)} /{digit} ib", _WRITES_FLAGS)
        add_line(stem, text, "xi", f"{rm}, 1", "M-", f"{code(0xD0)} /{digit}")
        add_line(stem, text + " %cl,", "x", rm, "M", f"{code(0xD2)} /{digit}", _WRITES_FLAGS)

    stem, text = f"mov{bits}", "mov" + suffix
    add_line(stem, text, "wr", f"{rm}, {r}", "MR", f"{code(0x88)} /r")
    add_line(stem, text, "wm", f"{r}, {m}", "RM", f"{code(0x8A)} /r")
    add_line(stem, text, "wi", f"{rm}, {imm}", "MI", f"{code(0xC6)} /0 {i}")
    if bits < 64:
        add_line(stem, text, "wi", f"{r}, {imm}", "OI", f"{prefix}{0xB0 + 8 * wide:02X}+r {i}")
    add_line(f"xchg{bits}", "xchg" + suffix, "mx", f"{m}, {r}", "MR", f"{code(0x86)} /r")


def _locked(bits: int, suffix: str, prefix: str, imm: str, i: str) -> None:
    """The atomic updates of memory."""
    r, m, wide = f"r{bits}", f"m{bits}", int(bits > 8)
    lock = "66 F0 " if bits == 16 else "F0 " + prefix

    def add(op: str, roles: str, operand: str, opcode: str) -> None:
        stem, text = f"lock_{op}{bits}", f"lock {op}{suffix}"
        places = "MI" if "i" in roles else "MR"
        add_line(stem, text, roles, f"{m}, {operand}", places, lock + opcode, _WRITES_FLAGS)

    add("xadd", "mx", r, f"0F {0xC0 + wide:02X} /r")
    add("cmpxchg", "mr", r, f"0F {0xB0 + wide:02X} /r")  # It compares with rax, and sets it.
    for op, n in (("add", 0), ("or", 1), ("and", 4), ("sub", 5), ("xor", 6)):
        add(op, "mr", r, f"{8 * n + wide:02X} /r")
        if wide:
            add(op, "mi", "simm8", f"83 /{n} ib")
        add(op, "mi", imm, f"{0x80 + wide:02X} /{n} {i}")


def _words(bits: int, suffix: str, prefix: str, imm: str, i: str) -> None:
    """The integer instructions that have no form for bytes."""
    r, rm, flags = f"r{bits}", f"r/m{bits}", _WRITES_FLAGS
    stem, text = f"imul{bits}", "imul" + suffix
    add_line(stem, text, "xr", f"{r}, {rm}", "RM", f"{prefix}0F AF /r", flags | COMMUTES)
    add_line(stem, text, "wri", f"{r}, {rm}, simm8", "RMI", f"{prefix}6B /r ib", flags)
    add_line(stem, text, "wri", f"{r}, {rm}, {imm}", "RMI", f"{prefix}69 /r {i}")
    for n, cc in enumerate(CONDITIONS):
        opcode, traits = f"{prefix}0F {0x40 + n:02X} /r", _READS_FLAGS | COMMUTES
        add_line(f"cmov{cc}{bits}", "cmov" + cc, "xr", f"{r}, {rm}", "RM", opcode, traits)
    for op, byte in pairs("bsf BC  bsr BD"):
        opcode = f"{prefix}0F {byte} /r"
        add_line(f"{op}{bits}", op + suffix, "wr", f"{r}, {rm}", "RM", opcode, flags)
    for op, byte in pairs("popcnt B8  tzcnt BC  lzcnt BD"):
        opcode = f"66 F3 0F {byte} /r" if bits == 16 else f"F3 {prefix}0F {byte} /r"
        add_line(f"{op}{bits}", op + suffix, "wr", f"{r}, {rm}", "RM", opcode, flags)
        if op == "tzcnt":
            add_line(f"{op}{bits}_into", op + suffix, "xr", f"{r}, {rm}", "RM", opcode, flags)
    for op, base in (("movzx", 0xB6), ("movsx", 0xBE)):
        for n, (source, letter, _, _, _) in enumerate(_WIDTHS[: 1 if bits == 16 else 2]):
            stem, text = f"{op}{bits}_{source}", op[:4] + letter + suffix
            add_line(stem, text, "wr", f"{r}, r/m{source}", "RM", f"{prefix}0F {base + n:02X} /r")


def _bit_manipulation(bits: int, suffix: str, prefix: str) -> None:
    """Instructions for 32 and 64 bits, with those of BMI1 and BMI2."""
    r, rm, w, flags = f"r{bits}", f"r/m{bits}", f"W{bits // 64}", _WRITES_FLAGS
    add_line(f"lea{bits}", "lea" + suffix, "wm", f"{r}, m", "RM", f"{prefix}8D /r")
    add_line(f"bswap{bits}", "bswap" + suffix, "x", r, "O", f"{prefix}0F C8+r")
    for n, op in enumerate(("bt", "bts", "btr", "btc")):
        stem, text, x = f"{op}{bits}", op + suffix, "x" if n else "r"
        add_line(stem, text, x + "r", f"{r}, {r}", "MR", f"{prefix}0F {0xA3 + 8 * n:02X} /r", flags)
        add_line(stem, text, x + "i", f"{rm}, imm8", "MI", f"{prefix}0F BA /{4 + n} ib", flags)
    for op, by_imm, by_cl in (("shld", "A4", "A5"), ("shrd", "AC", "AD")):
        stem, text = f"{op}{bits}", op + suffix
        add_line(stem, text, "xri", f"{r}, {r}, imm8", "MRI", f"{prefix}0F {by_imm} /r ib", flags)
        add_line(stem, text + " %cl,", "xr", f"{r}, {r}", "MR", f"{prefix}0F {by_cl} /r", flags)

    for op, roles, places, pp, byte, traits in (
        ("andn",   "wrr", "RVM", "",    "F2 /r", flags),
        ("blsr",   "wr",  "VM",  "",    "F3 /1", flags),
        ("blsmsk", "wr",  "VM",  "",    "F3 /2", flags),
        ("blsi",   "wr",  "VM",  "",    "F3 /3", flags),
        ("bextr",  "wrr", "RMV", "",    "F7 /r", flags),
        ("bzhi",   "wrr", "RMV", "",    "F5 /r", flags),
        ("shlx",   "wrr", "RMV", "66.", "F7 /r", 0),
        ("sarx",   "wrr", "RMV", "F3.", "F7 /r", 0),
        ("shrx",   "wrr", "RMV", "F2.", "F7 /r", 0),
        ("pdep",   "wrr", "RVM", "F2.", "F5 /r", 0),
        ("pext",   "wrr", "RVM", "F3.", "F5 /r", 0),
        ("mulx",   "wwr", "RVM", "F2.", "F6 /r", 0),  # high, low = rdx × operand
    ):
        operands = ", ".join([rm if place == "M" else r for place in places])
        add_line(f"{op}{bits}", op, roles, operands, places, f"VEX.128.{pp}0F38.{w} {byte}", traits)
    opcode = f"VEX.128.F2.0F3A.{w} F0 /r ib"
    add_line(f"rorx{bits}", "rorx", "wri", f"{r}, {rm}, imm8", "RMI", opcode)


def _control_and_others() -> None:
    add_line("mov64", "movl", "wi", "r32, uimm32", "OI", "B8+r id")
    add_line("mov64", "movabsq", "wi", "r64, imm64", "OI", "REX.W B8+r io")
    add_line("movsx64_32", "movslq", "wr", "r64, r/m32", "RM", "REX.W 63 /r")
    add_line("xchg64", "xchgq", "xx", "r64, r64", "MR", "REX.W 87 /r")
    add_line("xchg64", "xchgq", "xx", "RAX, r64", "-O", "REX.W 90+r")
    add_line("xchg64", "xchgq", "xx", "r64, RAX", "O-", "REX.W 90+r")
    # Relative to the thread's own block, whose first word points to itself.
    add_line("movfs64", "movq", "wm", "r64, fs:m64", "RM", "64 REX.W 8B /r")
    add_line("addfs64", "addq", "xm", "r64, fs:m64", "RM", "64 REX.W 03 /r", _WRITES_FLAGS)
    # The linker knows this pair by its padding, and may rewrite it.
    add_line("lea_tls", "data16 leaq", "wm", "r64, m", "RM", "66 REX.W 8D /r")
    add_line("call_tls", ".value 0x6666; rex64 call", "l", "rel32", "D", "66 66 REX.W E8 cd")
    add_line("push64", "pushq", "r", "r64", "O", "50+r")
    add_line("push64", "pushq", "m", "m64", "M", "FF /6")
    add_line("push64", "pushq", "i", "simm8", "I", "6A ib")
    add_line("push64", "pushq", "i", "simm32", "I", "68 id")
    add_line("pop64", "popq", "w", "r64", "O", "58+r")
    add_line("pop64", "popq", "m", "m64", "M", "8F /0")
    add_line("call", "call", "l", "rel32", "D", "E8 cd", _WRITES_FLAGS)
    add_line("call", "call *", "r", "r/m64", "M", "FF /2", _WRITES_FLAGS)
    add_line("jmp", "jmp", "l", "rel8", "D", "EB cb")
    add_line("jmp", "jmp", "l", "rel32", "D", "E9 cd")
    add_line("jmp", "jmp *", "r", "r/m64", "M", "FF /4")
    for n, cc in enumerate(CONDITIONS):
        add_line("j" + cc, "j" + cc, "l", "rel8", "D", f"{0x70 + n:02X} cb", _READS_FLAGS)
        add_line("j" + cc, "j" + cc, "l", "rel32", "D", f"0F {0x80 + n:02X} cd")
        add_line("set" + cc, "set" + cc, "w", "r/m8", "M", f"0F {0x90 + n:02X} /0", _READS_FLAGS)
        add_line(f"set{cc}_into", "set" + cc, "x", "r8", "M", f"0F {0x90 + n:02X} /0", _READS_FLAGS)
    for op, digit in pairs("prefetchnta 0  prefetcht0 1  prefetcht1 2  prefetcht2 3"):
        add_line(op, op, "m", "m", "M", f"0F 18 /{digit}")
    for op, operands, opcode in (
        ("crc32b", "r32, r/m8",  "F2 0F 38 F0"), ("crc32w", "r32, r/m16", "66 F2 0F 38 F1"),
        ("crc32l", "r32, r/m32", "F2 0F 38 F1"), ("crc32q", "r64, r/m64", "F2 REX.W 0F 38 F1"),
    ):
        add_line(op, op, "xr", operands, "RM", opcode + " /r")
    for op, digit in pairs("ldmxcsr 2  stmxcsr 3  clflush 7"):
        add_line(op, op, "m", "m", "M", f"0F AE /{digit}")
    opcode = "F0 REX.W 0F C7 /1"
    add_line("lock_cmpxchg16b", "lock cmpxchg16b", "m", "m", "M", opcode, _WRITES_FLAGS)
    for op, opcode in pairs("""
        cpuid 0F.A2   xgetbv 0F.01.D0  rdtsc 0F.31      rdtscp 0F.01.F9
        pause F3.90   lfence 0F.AE.E8  sfence 0F.AE.F8  int3 CC
    """):
        _bare(op, op, opcode.replace(".", " "))
    _bare("ret",        "ret",        "C3")
    _bare("leave",      "leave",      "C9")
    _bare("nop",        "nop",        "90")
    _bare("endbr64",    "endbr64",    "F3 0F 1E FA")
    _bare("ud2",        "ud2",        "0F 0B")
    _bare("mfence",     "mfence",     "0F AE F0")
    _bare("cdq",        "cltd",       "99")
    _bare("cqo",        "cqto",       "REX.W 99")
    _bare("rep_movsb",  "rep movsb",  "F3 A4")
    _bare("rep_stosb",  "rep stosb",  "F3 AA")
    _bare("rep_movsq",  "rep movsq",  "F3 REX.W A5")
    _bare("rep_stosq",  "rep stosq",  "F3 REX.W AB")
    _bare("vzeroupper", "vzeroupper", "VEX.128.0F.WIG 77")


def _x87() -> None:
    for stem, text, opcode in (
        ("fld32",    "flds",     "D9 /0"), ("fstp32",   "fstps",    "D9 /3"),
        ("fld64",    "fldl",     "DD /0"), ("fstp64",   "fstpl",    "DD /3"),
        ("fld80",    "fldt",     "DB /5"), ("fstp80",   "fstpt",    "DB /7"),
        ("fild16",   "filds",    "DF /0"), ("fistp16",  "fistps",   "DF /3"),
        ("fild32",   "fildl",    "DB /0"), ("fistp32",  "fistpl",   "DB /3"),
        ("fild64",   "fildll",   "DF /5"), ("fistp64",  "fistpll",  "DF /7"),
        ("fisttp32", "fisttpl",  "DB /1"), ("fisttp64", "fisttpll", "DD /1"),
        ("fadd32",   "fadds",    "D8 /0"), ("fadd64",   "faddl",    "DC /0"),
        ("fmul32",   "fmuls",    "D8 /1"), ("fmul64",   "fmull",    "DC /1"),
        ("fsub32",   "fsubs",    "D8 /4"), ("fsub64",   "fsubl",    "DC /4"),
        ("fldcw",    "fldcw",    "D9 /5"), ("fnstcw",   "fnstcw",   "D9 /7"),
    ):
        add_line(stem, text, "m", "m", "M", opcode)
    # AT&T's mnemonics for subtraction and division are Intel's, reversed.
    _bare("faddp",    "faddp %st, %st(1)",   "DE C1")
    _bare("fmulp",    "fmulp %st, %st(1)",   "DE C9")
    _bare("fsubp",    "fsubrp %st, %st(1)",  "DE E9")  # st1 - st0
    _bare("fsubrp",   "fsubp %st, %st(1)",   "DE E1")  # st0 - st1
    _bare("fdivp",    "fdivrp %st, %st(1)",  "DE F9")  # st1 / st0
    _bare("fdivrp",   "fdivp %st, %st(1)",   "DE F1")  # st0 / st1
    _bare("fucomip",  "fucomip %st(1), %st", "DF E9", _WRITES_FLAGS)  # st0 against st1
    _bare("fcomip",   "fcomip %st(1), %st",  "DF F1", _WRITES_FLAGS)
    _bare("fld_st0",  "fld %st(0)",          "D9 C0")
    _bare("fstp_st0", "fstp %st(0)",         "DD D8")
    _bare("fstp_st1", "fstp %st(1)",         "DD D9")
    _bare("fxch",     "fxch %st(1)",         "D9 C9")
    for op, byte in pairs("fchs E0  fabs E1  fld1 E8  fldz EE  fsqrt FA"):
        _bare(op, op, "D9 " + byte)


def _sse(
    stem: str, op: str, roles: str, operands: str, places: str, opcode: str,
    traits: int = 0, bits: str = "",
) -> None:
    """An SSE instruction, and the VEX form that has the same operands, and `bits` in its name."""
    add_line(stem, op, roles, operands, places, opcode, traits)
    add_line(f"v{stem}{bits}", "v" + op, roles, operands, places, _vex(opcode), traits)


def _sse_merging(
    stem: str, op: str, roles: str, source: str, opcode: str, traits: int = 0, bits: str = ""
) -> None:
    """An SSE instruction whose VEX form has an operand for what the destination held before."""
    immediate = "I" if roles[-1] == "i" else ""
    add_line(stem, op, roles, "xmm, " + source, "RM" + immediate, opcode, traits)
    if roles[0] == "w":
        add_line(stem + "_into", op, "x" + roles[1:], "xmm, " + source, "RM" + immediate, opcode)
    operands, places = "xmm, xmm, " + source, "RVM" + immediate
    add_line(f"v{stem}{bits}", "v" + op, "wr" + roles[1:], operands, places, _vex(opcode), traits)


def _vex(opcode: str) -> str:
    """Turn `F2 REX.W 0F 2A /r` into `VEX.128.F2.0F.W1 2A /r`."""
    prefixes, _, rest = opcode.partition("0F ")
    space = "0F"
    if rest[:3] in ("38 ", "3A "):
        space, rest = space + rest[:2], rest[3:]
    pp = prefixes[:2] + "." if prefixes[:2] in ("66", "F2", "F3") else ""
    return f"VEX.128.{pp}{space}.W{int('REX.W' in prefixes)} {rest}"


def _scalar_floats(s: str, prefix: str, packed_prefix: str, other: str, w: int) -> None:
    """SSE2 and AVX on the lowest lane, where `s` is "ss" or "sd"."""
    for op, byte in pairs("add 58  mul 59  sub 5C  min 5D  div 5E  max 5F"):
        traits = COMMUTES if op in ("add", "mul") else 0
        _sse_merging(op + s, op + s, "xr", "xmm/m", f"{prefix} 0F {byte} /r", traits)
    _sse_merging("sqrt" + s, "sqrt" + s, "wr", "xmm/m", f"{prefix} 0F 51 /r")
    _sse_merging(f"cvt{s}2{other}", f"cvt{s}2{other}", "wr", "xmm/m", f"{prefix} 0F 5A /r")
    _sse_merging("cmp" + s, "cmp" + s, "xri", "xmm/m, imm8", f"{prefix} 0F C2 /r ib")
    _sse_merging("round" + s, "round" + s, "wri", "xmm/m, imm8", f"66 0F 3A {10 + w:02X} /r ib")
    _sse("mov" + s, "mov" + s, "wm", "xmm, m", "RM", f"{prefix} 0F 10 /r")
    _sse("mov" + s, "mov" + s, "mr", "m, xmm", "MR", f"{prefix} 0F 11 /r")
    for op, byte in pairs("ucomi 2E  comi 2F"):
        opcode = f"{packed_prefix}0F {byte} /r"
        _sse(op + s, op + s, "rr", "xmm, xmm/m", "RM", opcode, _WRITES_FLAGS)
    for bits, suffix, rex, _, _ in _WIDTHS[2:]:
        op = f"cvtsi2{s}"
        _sse_merging(f"{op}{bits}", op + suffix, "wr", f"r/m{bits}", f"{prefix} {rex}0F 2A /r")
        for op, byte in pairs(f"cvtt{s}2si 2C  cvt{s}2si 2D"):
            _sse(f"{op}{bits}", op, "wr", f"r{bits}, xmm/m", "RM", f"{prefix} {rex}0F {byte} /r")


def _fused(s: str, w: int) -> None:
    """The digits say which operands are multiplied, and which is added: 231 is 2 × 3 + 1."""
    for n, op in enumerate(("vfmadd", "vfmsub", "vfnmadd", "vfnmsub")):
        for order, base in (("132", 0x99), ("213", 0xA9), ("231", 0xB9)):
            text, traits = op + order + s, COMMUTES if order == "213" else 0
            opcode = f"VEX.128.66.0F38.W{w} {base + 2 * n:02X} /r"
            add_line(text, text, "xrr", "xmm, xmm, xmm/m", "RVM", opcode, traits)


def _whole_registers() -> None:
    """What scalar code needs of packed SSE2 and AVX, and the ways in and out of their registers."""
    for op, load, store in (("movups", "10", "11"), ("movaps", "28", "29")):
        _sse(op, op, "wr", "xmm, xmm/m", "RM", f"0F {load} /r", 0, "128")
        add_line(op, op, "mr", "m, xmm", "MR", f"0F {store} /r")
        add_line(f"v{op}128", "v" + op, "wr", "xmm/m, xmm", "MR", _vex(f"0F {store} /r"))
    for op, byte in pairs("andps 54  andnps 55  orps 56  xorps 57  unpcklps 14"):
        traits = COMMUTES if op in ("andps", "orps", "xorps") else 0
        _sse_merging(op, op, "xr", "xmm/m", f"0F {byte} /r", traits, "128")
    _sse_merging("pcmpeqd", "pcmpeqd", "xr", "xmm/m", "66 0F 76 /r", COMMUTES, "128")
    _sse("pshufd", "pshufd", "wri", "xmm, xmm/m, imm8", "RMI", "66 0F 70 /r ib", 0, "128")
    for op, byte in pairs("vblendvps 4A  vblendvpd 4B"):
        opcode = f"VEX.128.66.0F3A.W0 {byte} /r ib"
        add_line(op + "128", op, "wrrr", "xmm, xmm, xmm/m, xmm", "RVMH", opcode)

    for op, r, rex in (("movd", "r32", ""), ("movq", "r64", "REX.W ")):
        _sse(op + "_to_xmm", op, "wr", f"xmm, {r}", "RM", f"66 {rex}0F 6E /r")
        _sse(op + "_from_xmm", op, "wr", f"{r}, xmm", "MR", f"66 {rex}0F 7E /r")
    _sse("movd", "movd", "wm", "xmm, m", "RM", "66 0F 6E /r")
    _sse("movd", "movd", "mr", "m, xmm", "MR", "66 0F 7E /r")
    _sse("movq", "movq", "wr", "xmm, xmm/m", "RM", "F3 0F 7E /r")
    _sse("movq", "movq", "wr", "xmm/m, xmm", "MR", "66 0F D6 /r")


def _fill_table() -> None:
    for bits, suffix, prefix, imm, i in _WIDTHS:
        _arithmetic(bits, suffix, prefix, imm, i)
        _locked(bits, suffix, prefix, imm, i)
        if bits >= 16:
            _words(bits, suffix, prefix, imm, i)
        if bits >= 32:
            _bit_manipulation(bits, suffix, prefix)
    _control_and_others()
    _x87()
    _scalar_floats("ss", "F3", "", "sd", 0)
    _scalar_floats("sd", "F2", "66 ", "ss", 1)
    _fused("ss", 0)
    _fused("sd", 1)
    _whole_registers()


_fill_table()
