"""Global value numbering, which also learns from branches and sees what memory holds.

      %a = add i32 %x, %y
      store i32 %p, %a                      %a = add i32 %x, %y
      branch %c, yes, no                    store i32 %p, %a
    yes:                                    branch %c, yes, no
      %b = add i32 %y, %x           =>    yes:
      %l = load i32 %p                      return 0
      %s = select i32 %c, %l, 7
      %d = sub i32 %s, %b
      return %d

The walk goes down the dominator tree with a table of what has been computed on the way (Briggs,
Cooper and Simpson, "Value Numbering", 1997). It is the simplifier's own sweep, so each instruction
is looked up in its canonical form, and each discovery feeds the rules at once.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir.graph import Block, Value
from saphir.ir.module import Function
from saphir.ir.ops import ADD, CONST, PTRADD
from saphir.opt.gvn.contents import Contents
from saphir.opt.gvn.facts import Facts
from saphir.opt.gvn.scopes import Scopes
from saphir.opt.simplify import Simplifier

__all__ = ["number_values"]


def number_values(function: Function, analyses: Analyses) -> bool:
    return _Numbering(function, analyses).run(analyses.dominators().preorder)


class _Numbering(Simplifier):
    def __init__(self, function: Function, analyses: Analyses) -> None:
        super().__init__(function, analyses, "gvn")
        self._tree = analyses.dominators()
        self._scopes = Scopes()
        self._facts = Facts(self._scopes)
        self._contents = Contents(function, self._tree, self._scopes)
        # A leader that fails to dominate one block of the walk dominates no later one, so this
        # table needs no scopes.
        self._leaders: dict[tuple[object, ...], Value] = {}

    def enter(self, block: Block) -> None:
        self._scopes.enter(self._tree.depth[block.id])
        self._contents.enter(block)
        if len(block.preds) == 1:
            self._facts.learn(block.preds[0])
        elif block.preds and len(block.params) > 1:
            self._merge_congruent_params(block)

    def prepare(self, value: Value) -> None:
        constants = self._facts.constants
        for arg in value.args:
            if arg in constants and self.analyses.allows(value):
                value.set_args([constants.get(old, old) for old in value.args])
                self.changed = True
                break

    def reuse(self, value: Value) -> Value | None:
        op = value.op
        if not op.is_pure:
            return self._reuse_contents(value) if op.reads or op.writes else None
        args = value.args
        key: tuple[object, ...]
        if len(args) != 2 or value.aux is not None:
            key = (op, value.type, value.aux, *args)
        else:
            left, right = args
            key = (op, right, left) if op.commutative and left.id < right.id else (op, left, right)
            if op is PTRADD:
                self._contents.alias.forget(value)
            elif op.shape == "int_compare":
                outcome = self._facts.decide(value)
                if outcome is not None:
                    return outcome

        leader = self._leaders.get(key)
        if leader is not None and leader.block is not None:
            assert value.block is not None
            if self._tree.dominates(leader.block, value.block):
                leader.flags &= value.flags
                return self._facts.constants.get(leader, leader)
        self._leaders[key] = value
        return None

    def _reuse_contents(self, access: Value) -> Value | None:
        known = self._contents.visit(access)
        if known is not None:
            diagnostics = self.analyses.context.diagnostics
            diagnostics.optimized("gvn", f"removed a redundant {access.op}", access.location)
            diagnostics.count("gvn", f"{access.op}s removed")
        return known

    def _merge_congruent_params(self, block: Block) -> None:
        """Merge parameters that get the same arguments, or start alike and take the same steps."""
        leaders: dict[tuple[object, ...], Value] = {}
        for param in block.params.copy():
            key = tuple([_relative_to(param, edge.args[param.aux]) for edge in block.preds])
            leader = leaders.setdefault(key, param)
            if leader is not param:
                self.replace(param, leader)


def _relative_to(param: Value, arg: Value) -> object:
    if arg is param:
        return None
    if (arg.op is ADD or arg.op is PTRADD) and arg.block is not None:
        start, step = arg.args
        if start is param and step.op is CONST:
            return (step,)
    return arg
