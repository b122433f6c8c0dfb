"""The optimizer's remarks in a Python user's terms, and the checks that are left in loops."""

from __future__ import annotations

from saphir.analysis.cold import cold_blocks
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.api.compilation import Compilation
from saphir.api.errors import Diagnostic
from saphir.api.reporting import diagnostic
from saphir.frontend.python.translation import SITE_MASK, Translation
from saphir.ir import ops
from saphir.ir.graph import Edge, Value
from saphir.support.diagnostics import Remark
from saphir.support.location import Location

_LONGEST_WAY_OUT = 16  # In blocks.


def label_checks(translation: Translation) -> dict[Location, str]:
    """Give each check a location of its own, which passes keep. Return what each one raises."""
    labels = {}
    for function in translation.module.functions():
        for block in function.blocks:
            for edge in block.succs:
                status, place = edge.unlikely and _status(edge), block.terminator.location
                if status and place is not None:
                    place = block.terminator.location = Location(place.source, place.offset)
                    labels[place] = translation.sites[(status & SITE_MASK) - 1].exception.__name__
    return labels


def _status(first: Edge) -> int:
    """Find a constant status that is handed to the block that returns it."""
    edges = [first]
    for edge in edges:
        block = edge.target
        if block.is_terminated() and block.terminator.op is ops.RETURN and edge.args:
            is_status = block.terminator.args[0].args == block.params[:1]
            if is_status and edge.args[0].op is ops.CONST:
                return int(edge.args[0].aux)
        if len(edges) < _LONGEST_WAY_OUT:
            edges += [onward for onward in block.succs if onward.unlikely] or block.succs
    return 0


def remarks_on(
    translation: Translation, labels: dict[Location, str], job: Compilation
) -> list[Diagnostic]:
    remarks = in_python_terms(translation, labels, job)
    return list(dict.fromkeys([diagnostic(r.kind, r.message, r.location) for r in remarks]))


def in_python_terms(
    translation: Translation, labels: dict[Location, str], job: Compilation
) -> list[Remark]:
    """Reword the log. The translation has been optimized since its checks were labelled."""
    remarks, causes = [], {}
    for remark in job.log.remarks:
        if (remark.origin, remark.kind) == ("predicate", "missed"):
            causes[remark.location] = remark.message.partition(": ")[2]
        else:
            remark.message = _reworded(remark.message)
            remarks.append(remark)
    for function in translation.module.functions():
        analyses = Analyses(function, translation.module, job.target, job.context)
        cold = cold_blocks(analyses.order())
        for block in analyses.order():
            loop, branch = analyses.loops().loop_of(block), block.terminator
            place = branch.location
            if loop and block not in cold and branch.op is ops.BRANCH and place in labels:
                cause = (
                    _cause(branch, loop) or causes.get(place) or "it is not made in every iteration"
                )
                message = f"the {labels[place]} check stays in the loop: {cause}"
                remarks.append(Remark("missed", "check", message, place))
    return remarks


def removed_checks(translation: Translation, labels: dict[Location, str]) -> list[Remark]:
    """List the checks that have no branch of their own any more."""
    kept = {b.terminator.location for f in translation.module.functions() for b in f.blocks}
    return [
        Remark("optimized", "check", f"{name} check removed, or merged with another", place)
        for place, name in labels.items()
        if place not in kept
    ]


def _reworded(message: str) -> str:
    """Advice for C, after a semicolon, has one counterpart here or none."""
    fact, _, advice = message.replace("-ffast-math", "fastmath=True").partition("; ")
    if "-math" in advice:
        return f"{fact}; fastmath=True allows that"
    return f"{fact}; {advice}" if advice and "restrict" not in advice else fact


def _cause(branch: Value, loop: Loop) -> str | None:
    values, is_carried = [branch.args[0]], False
    for value in values:
        if not loop.is_invariant(value):
            if value.op.reads:
                return "it depends on a value that is loaded or returned by a call there"
            is_carried |= value.op is ops.PARAM
            values += [arg for arg in value.args if arg not in values]
    return "no test before the loop can tell that it passes" if is_carried else None
