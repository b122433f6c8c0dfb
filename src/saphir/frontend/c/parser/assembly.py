"""The `asm` statement."""

from __future__ import annotations

from saphir.frontend.c import tree
from saphir.frontend.c.checker import assembly as check
from saphir.frontend.c.checker.state import Body
from saphir.frontend.c.checker.statements import goto
from saphir.frontend.c.parser import expressions
from saphir.frontend.c.parser.attributes import quoted
from saphir.frontend.c.parser.cursor import Cursor
from saphir.support.diagnostics import CompileError

_OUTPUTS, _INPUTS, _CLOBBERS, _LABELS = range(4)


def assembly(p: Cursor, body: Body) -> tree.Statement:
    """assembly = "asm" ("volatile" | "inline" | "goto")* "(" string sections ")" ";"
    sections = (":" operands (":" operands (":" strings (":" identifiers)?)?)?)?
    """
    token = p.advance()
    qualifiers = []
    while p.text in ("volatile", "__inline__", "goto"):
        qualifiers.append(p.text)
        p.advance()
    p.expect("(")
    result = tree.InlineAssembly(token, quoted(p), "volatile" in qualifiers)
    names: dict[str, int] = {}
    section = -1
    while p.text == ":" or p.text == "::":
        section += len(p.advance().text)
        if section > (_LABELS if "goto" in qualifiers else _CLOBBERS):
            raise CompileError("this 'asm' has too many sections", token)
        while p.text not in (":", "::", ")"):
            _item(p, body, result, section, names)
            if not p.accept(","):
                break
    p.expect(")")
    p.expect(";")
    return check.finish(result, names, section < 0)


def _item(
    p: Cursor, body: Body, result: tree.InlineAssembly, section: int, names: dict[str, int]
) -> None:
    """operand = ("[" identifier "]")? string "(" expression ")" """
    if section == _CLOBBERS:
        result.clobbers.append(quoted(p).lstrip("%#"))
    elif section == _LABELS:
        names[p.text] = check.first_label(result) + len(result.jumps)
        result.jumps.append(goto(body, p.identifier()))
    else:
        if p.accept("["):
            names[p.identifier().text] = len(result.operands)
            p.expect("]")
        token, constraint = p.token, quoted(p)
        p.expect("(")
        expr = expressions.expression(p)
        p.expect(")")
        letters = p.checker.target.memory_letters
        result.operands.append(check.operand(token, constraint, expr, section == _OUTPUTS, letters))
