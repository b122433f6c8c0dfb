"""NEON's rows of the instruction table.

A stem is `v`, the mnemonic, and the bits of a lane: the narrower one, if two widths meet. Apart
from those that widen or narrow, all work on a whole register, whatever part of it matters.
"""

from __future__ import annotations

from saphir.targets.aarch64.instructions import TABLE, Row, row

_FULL = 1 << 30
_UNSIGNED = 1 << 29
_LETTERS = {8: "b", 16: "h", 32: "s", 64: "d"}

_names: dict[str, str] = {}


def has(stem: str) -> bool:
    return stem in _names


def vector_row(stem: str) -> Row:
    return row(_names[stem])


def _add(stem: str, syntax: str, bits: int) -> None:
    operands = [piece.partition(">")[0] for piece in syntax.split("<")[1:]]
    kinds = ["i" if o[0].islower() else "" if o[1] in "desi" else "r" for o in operands]
    _names[stem] = f"v{stem}_{''.join(kinds)}"
    TABLE[_names[stem]] = syntax, bits


def _lanes(bits: int, register_bits: int = 128) -> str:
    return f"{register_bits // bits}{_LETTERS[bits]}"


def _opcodes(text: str, position: int) -> list[tuple[str, int]]:
    """Read `mnemonic:opcode`. Of `a/b` the second has the U bit, and `+` sets bit 23."""
    found = []
    for entry in text.split():
        names, _, code = entry.partition(":")
        bits = int(code) << position | code.startswith("+") << 23
        found += [(op, bits | n << 29) for n, op in enumerate(names.split("/")) if op]
    return found


def _result(op: str) -> str:
    accumulates = any(part in op for part in ("mla", "mls", "adalp", "sra", "sli"))
    return "<Vx>" if accumulates else "<Vd>"


def _same_width(n: int) -> None:
    t, size, lane = _lanes(n), n.bit_length() - 4 << 22 | _FULL, _LETTERS[n]
    three = "add/sub:16 sqadd/uqadd:1 sqsub/uqsub:5 cmgt/cmhi:6 cmge/cmhs:7 sshl/ushl:8 addp:23"
    three += " cmtst/cmeq:17"
    if n < 64:
        three += " /urhadd:2 smax/umax:12 smin/umin:13 sabd/uabd:14 mla/mls:18 mul:19"
    for op, bits in _opcodes(three, 11):
        _add(f"{op}{n}", f"{op} {_result(op)}.{t}, <Vn>.{t}, <Vm>.{t}", 0x0E20_0400 | size | bits)
    for op, bits in _opcodes("uzp1:1 trn1:2 zip1:3 uzp2:5 trn2:6 zip2:7", 12):
        _add(f"{op}_{n}", f"{op} <Vd>.{t}, <Vn>.{t}, <Vm>.{t}", 0x0E00_0800 | size | bits)
    for op, bits in _opcodes("abs/neg:11" + " /clz:4" * (n < 64) + " cnt:5" * (n == 8), 12):
        _add(f"{op}{n}", f"{op} <Vd>.{t}, <Vn>.{t}", 0x0E20_0800 | size | bits)
    for group, bits in ((64, 0), (32, _UNSIGNED), (16, 1 << 12)):
        if n < group:
            _add(f"rev{group}_{n}", f"rev{group} <Vd>.{t}, <Vn>.{t}", 0x0E20_0800 | size | bits)
    for op, bits in _opcodes("sshr/ushr:0 ssra/usra:2 shl/sli:10", 11):
        count = f"#<{'left' if op in ('shl', 'sli') else 'right'}{n}>"
        _add(f"{op}{n}", f"{op} {_result(op)}.{t}, <Vn>.{t}, {count}", 0x4F00_0400 | bits)
    for op, bits in _opcodes("addv:27 smaxv/umaxv:10 sminv/uminv:26", 12) if n < 64 else ():
        _add(f"{op}{n}", f"{op} <{lane.upper()}d>, <Vn>.{t}", 0x0E30_0800 | size | bits)

    r, at = "X" if n == 64 else "W", f"{lane}[<lane{n}>]"
    _add(f"dup{n}", f"dup <Vd>.{t}, <{r}n>", 0x4E00_0C00 | n // 8 << 16)
    _add(f"dup_lane{n}", f"dup <Vd>.{t}, <Vn>.{at}", 0x4E00_0400)
    _add(f"ins{n}", f"ins <Vx>.{at}, <{r}n>", 0x4E00_1C00)
    _add(f"ins_lane{n}", f"ins <Vx>.{at}, <Vn>.{lane}[<source{n}>]", 0x6E00_0400)
    _add(f"umov{n}", f"umov <{r}d>, <Vn>.{at}", 0x0E00_3C00 | (n == 64) << 30)
    for shift in range(0, n, 8) if n in (16, 32) else ():
        for op, bits in _opcodes("movi/mvni:0", 0):
            bits |= 0x4F00_0400 | (n == 16) << 15 | shift // 8 << 13
            _add(f"{op}{n}_{shift}", f"{op} <Vd>.{t}, #<byte>, lsl #{shift}", bits)


def _two_widths(n: int) -> None:
    """A mnemonic that ends in 2 has its narrow lanes in the upper half of a register."""
    wide, size = _lanes(2 * n), n.bit_length() - 4 << 22
    for op, bits in _opcodes("saddlp/uaddlp:2 sadalp/uadalp:6", 12):
        _add(f"{op}{n}", f"{op} {_result(op)}.{wide}, <Vn>.{_lanes(n)}", 0x4E20_0800 | size | bits)
    for two, narrow, upper in (("", _lanes(n, 64), 0), ("2", _lanes(n), _FULL)):
        long = "saddl/uaddl:0 saddw/uaddw:1 ssubl/usubl:2 ssubw/usubw:3 smlal/umlal:8"
        for op, bits in _opcodes(long + " smlsl/umlsl:10 smull/umull:12", 12):
            first = wide if op.endswith("w") else narrow
            syntax = f"{op}{two} {_result(op)}.{wide}, <Vn>.{first}, <Vm>.{narrow}"
            _add(f"{op}{two}_{n}", syntax, 0x0E20_0000 | upper | size | bits)
        for op, bits in _opcodes("sshll/ushll:20", 11):
            syntax = f"{op}{two} <Vd>.{wide}, <Vn>.{narrow}, #<left{n}>"
            _add(f"{op}{two}_{n}", syntax, 0x0F00_0400 | upper | bits)
        operands = f"{'<Vx>' if upper else '<Vd>'}.{narrow}, <Vn>.{wide}"
        for op, bits in _opcodes("xtn/sqxtun:18 sqxtn/uqxtn:20", 12):
            _add(f"{op}{two}_{n}", f"{op}{two} {operands}", 0x0E20_0800 | upper | size | bits)
        _add(f"shrn{two}_{n}", f"shrn{two} {operands}, #<right{n}>", 0x0F00_8400 | upper)
        if n == 32:
            _add(f"fcvtn{two}_32", f"fcvtn{two} {operands}", 0x0E61_6800 | upper)
            _add(f"fcvtl{two}_32", f"fcvtl{two} <Vd>.2d, <Vn>.{narrow}", 0x0E61_7800 | upper)


def _floats(n: int) -> None:
    t, size = _lanes(n), (n == 64) << 22 | _FULL
    three = "fmaxnm:24 fminnm:+24 fmla:25 fmls:+25 fadd:26 fsub/fabd:+26 /fmul:27 /fdiv:31"
    for op, bits in _opcodes(three + " fcmeq/fcmge:28 /fcmgt:+28", 11):
        _add(f"{op}{n}", f"{op} {_result(op)}.{t}, <Vn>.{t}, <Vm>.{t}", 0x0E20_0400 | size | bits)
    two = "frintn:24 frintm:25 frintp:+24 frintz:+25 scvtf/ucvtf:29 fcvtzs/fcvtzu:+27"
    for op, bits in _opcodes(two + " fabs/fneg:+15 /fsqrt:+31", 12):
        _add(f"{op}{n}", f"{op} <Vd>.{t}, <Vn>.{t}", 0x0E20_0800 | size | bits)
    _add(f"fmov{n}", f"fmov <Vd>.{t}, #<floats{n}>", 0x4F00_F400 | (n == 64) << 29)


def _structures(n: int, register_bits: int) -> None:
    t = _lanes(n, register_bits)
    for count, code in ((2, 8), (3, 4), (4, 0)):
        bits = 0x0C00_0000 | (register_bits == 128) << 30 | code << 12 | n.bit_length() - 4 << 10
        for op, places, load in (("ld", "di", 1 << 22), ("st", "tj", 0)):
            registers = ", ".join([f"<V{places[k > 0]}>.{t}" for k in range(count)])
            _add(f"{op}{count}_{t}", f"{op}{count} {{{registers}}}, [<Pn>]", bits | load)


def structure_row(op: str, count: int, lane_bits: int, lanes: int) -> Row:
    return vector_row(f"{op}{count}_{lanes}{_LETTERS[lane_bits]}")


for _bits in _LETTERS:
    _same_width(_bits)
    _structures(_bits, 128)
    if _bits < 64:
        _two_widths(_bits)
        _structures(_bits, 64)
    if _bits >= 32:
        _floats(_bits)
for _code, _op in enumerate(("and", "bic", "orr", "orn", "eor", "bsl", "bit", "bif")):
    _syntax = f"{_op} {'<Vx>' if _code > 4 else '<Vd>'}.16b, <Vn>.16b, <Vm>.16b"
    _add(_op, _syntax, 0x4E20_1C00 | _code >> 2 << 29 | (_code & 3) << 22)
_add("mvn", "mvn <Vd>.16b, <Vn>.16b", 0x6E20_5800)
_add("movi8", "movi <Vd>.16b, #<byte>", 0x4F00_E400)
_add("ext", "ext <Vd>.16b, <Vn>.16b, <Vm>.16b, #<u4@11>", 0x6E00_0000)
_add("tbl", "tbl <Vd>.16b, {<Vn>.16b}, <Vm>.16b", 0x4E00_0000)
_add("tbx", "tbx <Vx>.16b, {<Vn>.16b}, <Vm>.16b", 0x4E00_1000)
