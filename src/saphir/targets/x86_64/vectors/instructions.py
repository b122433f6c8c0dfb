"""The packed instructions, which extend the table of `x86_64/instructions.py`.

    paddd_rr  vpaddd128_rrr  vpaddd512_rrm    SSE has no bits, and the rest have the widest vector.
    vcmpps256k_rrri                           The result is a mask register.
    vmovdqu32256z_rrm  vmovdqu32256k_mrr      Under a mask, which zeroes lanes or keeps them.

A mask register is the operand after the destination. One line here stands for all the encodings
of an instruction: `v` is a vector of the row's width, and `v2` one of half as many bits.
"""

from __future__ import annotations

from saphir.targets.x86_64.instructions import COMMUTES, add_line, pairs

# By the name of a row without its operands: the feature that brings it.
NEEDS: dict[str, str] = {}

SSE = 0  # In place of the bits of a VEX or EVEX encoding.

_Shape = tuple[str, str, str]  # Roles, operands and places.

_UNARY = ("wr", "v, v/m", "RM")
_BINARY = ("wrr", "v, v, v/m", "RVM")
_UNARY_IMM = ("wri", "v, v/m, imm8", "RMI")
_BINARY_IMM = ("wrri", "v, v, v/m, imm8", "RVMI")
_ACCUMULATING = ("xrr", "v, v, v/m", "RVM")
_WIDENING = ("wr", "v, v2/m", "RM")
_NARROWING = ("wr", "v2, v/m", "RM")
_BY_COUNT = ("wrr", "v, v, xmm/m128", "RVM")
_BY_IMM = ("wri", "v, v, imm8", "VMI")
_TO_BITS = ("wr", "r32, v", "RM")

_IN_BASE_TABLE = frozenset(
    [
        n
        for op in ("andps", "xorps", "pcmpeqd", "pshufd", "blendvps", "blendvpd")
        for n in (op, f"v{op}128")
    ]
)

_filled: set[int] = set()


def fill_table(widths: tuple[int, ...]) -> None:
    """Add the rows for some of SSE, 128, 256 and 512 bits. Few programs need them all."""
    for bits in widths:
        if bits not in _filled:
            _filled.add(bits)
            _common(_Rows(bits, bits == 512))
            if bits != 512:
                _before_avx512(_Rows(bits, False))
                _only_by_name(_Rows(bits, False))
            if bits != SSE:
                _since_avx2(_Rows(bits, bits == 512))
            if bits == 512:
                for any_bits in (128, 256, 512):
                    _avx512(_Rows(any_bits, True))
                _masks()


class _Rows:
    """Adds rows of one width and one kind of encoding."""

    def __init__(self, bits: int, evex: bool) -> None:
        self.bits = bits
        self.evex = evex

    def add(
        self, shape: _Shape, space: str, table: str, needs: str = "sse2", traits: int = 0
    ) -> None:
        """`space` is the prefix, the opcode map and W. Only EVEX heeds a `w1` in lowercase.

        `table` alternates mnemonics, less their v, and opcodes. `72/6` has a digit for ModRM, and
        `cmpps:k` a suffix for the name. With `:_`, the mnemonic is all of the name.
        """
        roles, template, places = shape
        operands = [self._operand(word) for word in template.split(", ")]
        if self.bits == SSE and "V" in places:  # The destination is also the first source.
            del operands[1]
            roles, places = "x" + roles[2:], places.replace("V", "")
        head, spelled = self._prefix(space), ", ".join(operands)
        # In AT&T's syntax, only a suffix tells the width of memory that narrows into an xmm.
        width = {128: "x", 256: "y"}.get(self.bits, "") if shape is _NARROWING else ""
        for word, opcode in pairs(table):
            op, _, suffix = word.partition(":")
            op = op if self.bits == SSE else "v" + op
            stem = op if suffix == "_" else f"{op}{self.bits or ''}{suffix}"
            opcode = f"{head} {opcode[:2]} {opcode[2:] or '/r'}" + " ib" * (places[-1] in "IH")
            opcode += " z" * (suffix == "z")
            if stem not in _IN_BASE_TABLE:
                add_line(stem, op + width, roles, spelled, places, opcode, traits)
            NEEDS[stem] = needs if "avx512" in needs or not self.evex else "avx512f"

    def _operand(self, word: str) -> str:
        if word.startswith("m") and ":" in word:  # Lanes of so many bits, by a vector of indices.
            return word[:4] + self._operand(word[4:])
        if word[0] != "v":
            return word
        register, _, memory = word.partition("/")
        bits = (self.bits or 128) // int(register[1:] or 1)
        name = "zmm" if bits == 512 else "ymm" if bits == 256 else "xmm"
        return f"m{bits}" if memory == "only" else f"{name}/m{bits}" if memory else name

    def _prefix(self, space: str) -> str:
        *fields, w = space.split(".")
        if self.bits == SSE:
            escape = f"0F {fields.pop()[2:]}".rstrip()
            return " ".join(fields + ["REX.W"] * (w == "W1") + [escape])
        w = w.upper() if self.evex else w.replace("w1", "W0")
        return ".".join(["EVEX" if self.evex else "VEX", str(self.bits), *fields, w])


# The rest is laid out as a table, which a formatter would spread over many lines.
# fmt: off


def _common(rows: _Rows) -> None:
    """What comes in every encoding."""
    add = rows.add
    for op, load, store in (("movups", "10", "11"), ("movaps", "28", "29")):
        if rows.bits > 128:
            add(_UNARY, "0F.W0", f"{op} {load}")
            add(("wr", "v/m, v", "MR"), "0F.W0", f"{op} {store}")
    for p, space in (("ps", "0F.W0"), ("pd", "66.0F.w1")):
        add(_BINARY, space, f"add{p} 58  mul{p} 59  and{p} 54  xor{p} 57", traits=COMMUTES)
        add(_BINARY, space, f"sub{p} 5C  min{p} 5D  div{p} 5E  max{p} 5F")
        add(_UNARY, space, f"sqrt{p} 51")

    add(_BINARY, "66.0F.W0", """
        paddb FC   paddw FD   paddd FE    paddsb EC   paddsw ED   paddusb DC  paddusw DD
        pavgb E0   pavgw E3   psadbw F6   pmullw D5   pmulhw E5   pmulhuw E4  pmaddwd F5
        pminub DA  pmaxub DE  pminsw EA   pmaxsw EE
    """, traits=COMMUTES)
    add(_BINARY, "66.0F.w1", "paddq D4  pmuludq F4", traits=COMMUTES)
    add(_BINARY, "66.0F.W0", """
        psubb F8      psubw F9      psubd FA      psubsb E8  psubsw E9  psubusb D8  psubusw D9
        punpcklbw 60  punpcklwd 61  punpckldq 62  packsswb 63  packssdw 6B  packuswb 67
        punpckhbw 68  punpckhwd 69  punpckhdq 6A
    """)
    add(_BINARY, "66.0F.w1", "psubq FB  punpcklqdq 6C  punpckhqdq 6D")
    add(_BINARY, "66.0F38.W0", """
        pminsb 38  pminsd 39  pminuw 3A  pminud 3B  pmaxsb 3C  pmaxsd 3D  pmaxuw 3E  pmaxud 3F
        pmulld 40
    """, "sse4.1", COMMUTES)
    add(_BINARY, "66.0F38.w1", "pmuldq 28", "sse4.1", COMMUTES)
    add(_BINARY, "66.0F38.W0", "packusdw 2B", "sse4.1")
    add(_UNARY, "66.0F38.W0", "pabsb 1C  pabsw 1D  pabsd 1E", "ssse3")

    add(_BY_COUNT, "66.0F.W0", "psllw F1  pslld F2  psrlw D1  psrld D2  psraw E1  psrad E2")
    add(_BY_COUNT, "66.0F.w1", "psllq F3  psrlq D3")
    add(_BY_IMM, "66.0F.W0", """
        psllw 71/6  pslld 72/6  pslldq 73/7  psraw 71/4
        psrlw 71/2  psrld 72/2  psrldq 73/3  psrad 72/4
    """)
    add(_BY_IMM, "66.0F.w1", "psllq 73/6  psrlq 73/2")

    add(_BINARY, "66.0F38.W0", "pshufb 00", "ssse3")
    add(_BINARY_IMM, "66.0F3A.W0", "palignr 0F", "ssse3")
    add(_BINARY_IMM, "0F.W0", "shufps C6")
    for prefix, op in pairs("66 pshufd  F2 pshuflw  F3 pshufhw"):
        add(_UNARY_IMM, f"{prefix}.0F.W0", f"{op} 70")

    for ratio, table in (
        (2, "pmovsxbw 20  pmovsxwd 23  pmovsxdq 25  pmovzxbw 30  pmovzxwd 33  pmovzxdq 35"),
        (4, "pmovsxbd 21  pmovsxwq 24  pmovzxbd 31  pmovzxwq 34"),
        (8, "pmovsxbq 22  pmovzxbq 32"),
    ):
        add(("wr", f"v, v{ratio}/m", "RM"), "66.0F38.W0", table, "sse4.1")
    add(_UNARY, "0F.W0", "cvtdq2ps 5B")
    add(_UNARY, "F3.0F.W0", "cvttps2dq 5B")
    add(_WIDENING, "0F.W0", "cvtps2pd 5A")
    add(_WIDENING, "F3.0F.W0", "cvtdq2pd E6")
    add(_NARROWING, "66.0F.w1", "cvtpd2ps 5A  cvttpd2dq E6")


def _before_avx512(rows: _Rows) -> None:
    """What has no form of 512 bits, or has another name there."""
    add = rows.add
    add(_BINARY, "66.0F.W0", """
        pand DB  por EB  pxor EF  pcmpeqb 74  pcmpeqw 75  pcmpeqd 76
    """, traits=COMMUTES)
    add(_BINARY, "66.0F.W0", "pandn DF  pcmpgtb 64  pcmpgtw 65  pcmpgtd 66")
    add(_BINARY, "66.0F38.W0", "pcmpeqq 29", "sse4.1", COMMUTES)
    add(_BINARY, "66.0F38.W0", "pcmpgtq 37", "sse4.2")
    add(_BINARY_IMM, "66.0F3A.W0", "pblendw 0E", "sse4.1")
    add(_UNARY_IMM, "66.0F3A.W0", "roundps 08  roundpd 09", "sse4.1")
    add(_TO_BITS, "66.0F.W0", "pmovmskb D7")
    for p, space in (("ps", "0F.W0"), ("pd", "66.0F.W0")):
        add(_BINARY_IMM, space, f"cmp{p} C2")
        add(_TO_BITS, space, f"movmsk{p} 50")

    if rows.bits <= 128:
        for lane, r, w, insert, extract in (
            ("b", "r32", "W0", "20", "14"), ("d", "r32", "W0", "22", "16"),
            ("q", "r64", "W1", "22", "16"),
        ):
            space = "66.0F3A." + w
            add(("wrri", f"v, v, {r}/m, imm8", "RVMI"), space, f"pinsr{lane} {insert}", "sse4.1")
            add(("wri", f"{r}, v, imm8", "MRI"), space, f"pextr{lane} {extract}", "sse4.1")
        add(("wrri", "v, v, r32/m, imm8", "RVMI"), "66.0F.W0", "pinsrw C4")
        add(("wri", "r32, v, imm8", "RMI"), "66.0F.W0", "pextrw C5")
        add(_BINARY_IMM, "66.0F3A.W0", "insertps 21", "sse4.1")
    if rows.bits == SSE:
        add(("wrr", "v, v, v", "RVM"), "F3.0F.W0", "movss:low 10")
        return

    add(_BINARY_IMM, "66.0F3A.W0", "pblendd 02")
    by_mask = ("wrrr", "v, v, v/m, v", "RVMH")  # if clear, if set, mask
    add(by_mask, "66.0F3A.W0", "blendvps 4A  blendvpd 4B  pblendvb 4C")
    for lane, w in (("d", "W0"), ("q", "W1")):
        add(("wrm", "v, v, m", "RVM"), "66.0F38." + w, f"pmaskmov{lane} 8C")
        add(("mrr", "m, v, v", "MVR"), "66.0F38." + w, f"pmaskmov{lane} 8E")
    for kind, data, index, w, low in _INDEXED:
        shape = ("wmw", f"{data}, {index}, {data}", "RMV")
        add(shape, "66.0F38." + w, f"pgather{kind} 9{low}")
    if rows.bits == 256:
        add(("wrri", "v, v, v2/m, imm8", "RVMI"), "66.0F3A.W0", "inserti128:_ 38")
        add(("wri", "v2, v, imm8", "MRI"), "66.0F3A.W0", "extracti128:_ 39")
        add(("wrri", "v, v, v2/m, imm8", "RVMI"), "66.0F3A.W0", "insertf128:_ 18")
        add(("wri", "v2, v, imm8", "MRI"), "66.0F3A.W0", "extractf128:_ 19")
        add(_BINARY_IMM, "66.0F3A.W0", "perm2i128:_ 46")
        add(_UNARY_IMM, "66.0F3A.W1", "permq 00")


def _only_by_name(rows: _Rows) -> None:
    """What no generic operation needs, but an intrinsic does."""
    add = rows.add
    add(_UNARY, "0F.W0", "rcpps 53  rsqrtps 52")
    add(_UNARY, "66.0F.W0", "cvtps2dq 5B")
    add(_NARROWING, "F2.0F.W0", "cvtpd2dq E6")
    add(_BINARY, "F2.0F.W0", "addsubps D0  haddps 7C  hsubps 7D", "sse3")
    add(_BINARY, "66.0F.W0", "addsubpd D0  haddpd 7C  hsubpd 7D", "sse3")
    add(_BINARY, "66.0F38.W0", """
        phaddw 01  phaddd 02  phaddsw 03  pmaddubsw 04  phsubw 05  phsubd 06  phsubsw 07
        psignb 08  psignw 09  psignd 0A   pmulhrsw 0B
    """, "ssse3")
    add(_BINARY_IMM, "66.0F3A.W0", "dpps 40  mpsadbw 42", "sse4.1")
    if rows.bits != SSE:
        add(_BINARY, "66.0F38.W0", "permilps 0C  permilpd 0D", "avx")
    if rows.bits <= 128:
        add(_BINARY_IMM, "66.0F3A.W0", "dppd 41", "sse4.1")
        add(_UNARY, "66.0F38.W0", "phminposuw 41", "sse4.1")
        add(_BINARY, "66.0F38.W0", "aesenc DC  aesenclast DD  aesdec DE  aesdeclast DF", "aes")
        add(_UNARY, "66.0F38.W0", "aesimc DB", "aes")
        add(_UNARY_IMM, "66.0F3A.W0", "aeskeygenassist DF", "aes")
        add(_BINARY_IMM, "66.0F3A.W0", "pclmulqdq 44", "pclmul")


# The lanes of the index and of the data, the operands for both, W and the opcode's last digit.
_INDEXED = (
    ("dd", "v",  "m32:v", "W0", "0"), ("dq", "v", "m64:v2", "W1", "0"),
    ("qd", "v2", "m32:v", "W0", "1"), ("qq", "v", "m64:v",  "W1", "1"),
)


def _since_avx2(rows: _Rows) -> None:
    add = rows.add
    add(_BINARY, "66.0F38.W0", "psrlvd 45  psravd 46  psllvd 47", "avx2")
    add(_BINARY, "66.0F38.W1", "psrlvq 45  psllvq 47", "avx2")
    for lane, bits, w, byte in (
        ("b", 8, "W0", "78"), ("w", 16, "W0", "79"), ("d", 32, "W0", "58"), ("q", 64, "w1", "59")
    ):
        add(("wr", f"v, xmm/m{bits}", "RM"), "66.0F38." + w, f"pbroadcast{lane} {byte}")
    if rows.bits >= 256:
        add(_BINARY, "66.0F38.W0", "permd 36")  # indices, then values
    # The digits say which operands are multiplied, and which is added: 231 is 2 × 3 + 1.
    for p, w in (("ps", "W0"), ("pd", "W1")):
        for order, high, traits in (("213", "A", COMMUTES), ("231", "B", 0)):
            table = f"fmadd* {high}8  fmsub* {high}A  fnmadd* {high}C  fnmsub* {high}E"
            add(_ACCUMULATING, "66.0F38." + w, table.replace("*", order + p), "fma", traits)


def _avx512(rows: _Rows) -> None:
    """What AVX-512 F, CD, BW and DQ add, which VL gives at every width."""
    add = rows.add
    add(_BINARY, "66.0F38.W1", """
        pminsq 39  pminuq 3B  pmaxsq 3D  pmaxuq 3F  pmullq 40
    """, traits=COMMUTES)
    add(_BINARY, "66.0F38.W1", "psravq 46  psrlvw 10  psravw 11  psllvw 12  prolvq 15  permw 8D")
    add(_BINARY, "66.0F38.W0", "prolvd 15")
    add(_UNARY, "66.0F38.W1", "pabsq 1F  plzcntq 44")
    add(_UNARY, "66.0F38.W0", "plzcntd 44")
    add(_BY_COUNT, "66.0F.W1", "psraq E2")
    add(_BY_IMM, "66.0F.W1", "psraq 72/4")
    add(_ACCUMULATING, "66.0F38.W0", "permt2d 7E")  # values, indices, more values
    add(_ACCUMULATING, "66.0F38.W1", "permt2w 7D")
    add(_ACCUMULATING, "66.0F38.W0", "permt2b 7D", "avx512vbmi")
    add(_BINARY, "66.0F38.W0", "permb 8D", "avx512vbmi")

    for ratio, table in (
        (2, "pmovwb 30  pmovdw 33  pmovqd 35"), (4, "pmovdb 31  pmovqw 34"), (8, "pmovqb 32")
    ):
        add(("wr", f"v{ratio}, v", "MR"), "F3.0F38.W0", table)
    for shape, space, table in (
        (_UNARY,     "F2.0F.W0", "cvtudq2ps 7A"),  (_UNARY,     "0F.W0", "cvttps2udq 78"),
        (_WIDENING,  "F3.0F.W0", "cvtudq2pd 7A"),  (_NARROWING, "0F.W1", "cvttpd2udq 78"),
        (_NARROWING, "F2.0F.W1", "cvtuqq2ps 7A"),  (_NARROWING, "0F.W1", "cvtqq2ps 5B"),
        (_UNARY,     "F3.0F.W1", "cvtqq2pd E6  cvtuqq2pd 7A"),
        (_UNARY,     "66.0F.W1", "cvttpd2qq 7A  cvttpd2uqq 78"),
        (_WIDENING,  "66.0F.W0", "cvttps2qq 7A  cvttps2uqq 78"),
    ):
        add(shape, space, table)

    comparing = ("wrri", "k, v, v/m, imm8", "RVMI")
    add(comparing, "0F.W0", "cmpps:k C2")
    add(comparing, "66.0F.W1", "cmppd:k C2")
    for lane, bits, w, prefix, signed, unsigned, blend, spread in (
        ("b", 8,  "W0", "F2", "3F", "3E", "66", "28"),
        ("w", 16, "W1", "F2", "3F", "3E", "66", "28"),
        ("d", 32, "W0", "F3", "1F", "1E", "64", "38"),
        ("q", 64, "W1", "F3", "1F", "1E", "64", "38"),
    ):
        add(comparing, "66.0F3A." + w, f"pcmp{lane} {signed}  pcmpu{lane} {unsigned}")
        add(("wrrr", "v, k, v, v/m", "RKVM"), "66.0F38." + w, f"pblendm{lane} {blend}")
        add(("wr", "v, k", "RM"), "F3.0F38." + w, f"pmovm2{lane} {spread}")
        add(("wrr", "v, k, v/m", "RKM"), f"{prefix}.0F.{w}", f"movdqu{bits}:z 6F")
        add(("mrr", "v/only, k, v", "MKR"), f"{prefix}.0F.{w}", f"movdqu{bits}:k 7F")
    for kind, data, index, w, low in _INDEXED:
        add(("wwm", f"{data}, k, {index}", "RKM"), "66.0F38." + w, f"pgather{kind}:k 9{low}")
        add(("mwr", f"{index}, k, {data}", "MKR"), "66.0F38." + w, f"pscatter{kind}:k A{low}")

    if rows.bits == 512:
        add(_BINARY, "66.0F.W0", "pandd DB  pord EB  pxord EF", traits=COMMUTES)
        add(_BINARY, "66.0F.W0", "pandnd DF")
        add(("xrri", "v, v, v/m, imm8", "RVMI"), "66.0F3A.W0", "pternlogd 25")
        add(_UNARY_IMM, "66.0F3A.W0", "rndscaleps 08")
        add(_UNARY_IMM, "66.0F3A.W1", "rndscalepd 09")
        add(("wrri", "v, v, v2/m, imm8", "RVMI"), "66.0F3A.W1", "inserti64x4:_ 3A")
        add(("wri", "v2, v, imm8", "MRI"), "66.0F3A.W1", "extracti64x4:_ 3B")
        add(_BINARY_IMM, "66.0F3A.W1", "shufi64x2:_ 43")


def _masks() -> None:
    """The bits of a mask register above its lanes are garbage, so most need only one width."""
    for op, opcode in pairs("""
        kandq 0F.W1:41     kandnq 0F.W1:42    korq 0F.W1:45  kxnorq 0F.W1:46  kxorq 0F.W1:47
        kunpckbw 66.0F.W0:4B  kunpckwd 0F.W0:4B  kunpckdq 0F.W1:4B
    """):
        add_line(op, op, "wrr", "k, k, k", "RVM", f"VEX.256.{opcode.replace(':', ' ')} /r")
    add_line("knotq", "knotq", "wr", "k, k", "RM", "VEX.128.0F.W1 44 /r")
    add_line("kmovq", "kmovq", "wr", "k, k/m", "RM", "VEX.128.0F.W1 90 /r")
    add_line("kmovq", "kmovq", "mr", "m, k", "MR", "VEX.128.0F.W1 91 /r")
    for op, byte in pairs("kshiftrq 31  kshiftlq 33"):
        add_line(op, op, "wri", "k, k, imm8", "RMI", f"VEX.128.66.0F3A.W1 {byte} /r ib")
    for op, space in pairs("kmovb 66.0F.W0  kmovw 0F.W0  kmovd F2.0F.W0  kmovq F2.0F.W1"):
        operands = "r64, k" if op == "kmovq" else "r32, k"
        add_line(op + "_from_k", op, "wr", operands, "RM", f"VEX.128.{space} 93 /r")
