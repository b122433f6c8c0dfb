"""Looks through a function's body, once it is checked."""

from __future__ import annotations

from saphir.frontend.c import tree
from saphir.frontend.c.checker.state import Body, Checker
from saphir.frontend.c.warnings import comparisons, flow, formats, unused
from saphir.frontend.c.warnings.walk import descendants


def inspect_function(checker: Checker, body: Body) -> None:
    definition = body.function.definition
    assert definition is not None
    nodes = list(descendants(definition.body))
    for node in nodes:
        if isinstance(node, tree.Call):
            formats.check_call(checker, node)
        elif isinstance(node, tree.Comparison):
            comparisons.check_comparison(checker, node)
        elif isinstance(node, tree.Evaluate):
            unused.check_discarded(checker, node.expr)
        elif isinstance(node, tree.Loop) and node.step is not None:
            unused.check_discarded(checker, node.step)
    unused.check_locals(checker, body, nodes)
    # An OpenMP construct hides its statements from the walk.
    if not any(isinstance(node, tree.Directive) for node in nodes):
        flow.follow(checker, body, nodes)
