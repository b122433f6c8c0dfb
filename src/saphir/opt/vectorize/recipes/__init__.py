"""Recipes: each knows one way to do one kind of node in lanes.

A recipe only emits. Its price is that of what it emits in a rehearsal, so the two cannot disagree.
To support a new kind of loop, make a node for it in legality, write its recipe, and list it here.
"""

from __future__ import annotations

from saphir.opt.vectorize import nodes
from saphir.opt.vectorize.nodes import Node
from saphir.opt.vectorize.recipes import accesses, nests, values, variables
from saphir.opt.vectorize.recipes.values import Recipe

__all__ = ["Recipe", "recipes_for"]

_RECIPES: dict[str, type[Recipe]] = {
    nodes.INVARIANT: values.Invariant,
    nodes.INDUCTION: values.Induction,
    nodes.COMPUTE: values.Compute,
    nodes.CALL: values.MathCall,
    nodes.EXIT: values.Exit,
    nodes.STORE_GROUP: accesses.InterleavedStore,
    nodes.PREVIOUS: variables.Previous,
    nodes.LAST: variables.Last,
    nodes.REDUCTION: variables.Reduction,
    nodes.GROUPED_SUM: variables.GroupedSum,
    nodes.SCAN: variables.Scan,
    nodes.SELECTION: variables.Select,
    nodes.ENTER: nests.Enter,
    nodes.PHI: nests.Phi,
    nodes.REPEAT: nests.Repeat,
}


def recipes_for(node: Node) -> list[Recipe]:
    """List the ways to do a node. The plan takes the cheapest that the target has code for."""
    if node.kind in (nodes.LOAD, nodes.STORE):
        return accesses.recipes_for_access(node)
    return [_RECIPES[node.kind](node)]
