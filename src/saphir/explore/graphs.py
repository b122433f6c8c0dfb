"""Control-flow graphs and dominator trees, laid out in layers by fast-sugiyama."""

from __future__ import annotations

from importlib.util import find_spec
from typing import Any

from saphir.analysis.manager import Analyses

# For each reachable block, in reverse postorder: its id, its immediate dominator, the header of
# its innermost loop (-1 for none), the depth of that loop, and its successors.
Shape = tuple[tuple[int, int, int, int, tuple[int, ...]], ...]

_MOST_BLOCKS = 3000
# In pixels: the distance between layers, and the room for a block and for an edge that passes.
_LAYER = 62
_BLOCK = 92
_LANE = 14


def can_draw() -> bool:
    return find_spec("fast_sugiyama") is not None


def shape_of(analyses: Analyses) -> Shape:
    idom, loops = analyses.dominators().idom, analyses.loops()
    shape = []
    for block in analyses.order():
        parent, loop = idom[block.id], loops.loop_of(block)
        targets = tuple(dict.fromkeys([edge.target.id for edge in block.succs]))
        home = (-1, 0) if loop is None else (loop.header.id, loop.depth)
        shape.append((block.id, -1 if parent is None else parent.id, *home, targets))
    return tuple(shape)


def describe(shape: Shape) -> dict[str, Any]:
    """The pictures are left out if they would be too large, or the library is missing."""
    graph: dict[str, Any] = {"blocks": shape}
    if len(shape) <= _MOST_BLOCKS and can_draw():
        number = {block[0]: index for index, block in enumerate(shape)}
        edges = [(index, number[to]) for index, block in enumerate(shape) for to in block[4]]
        graph["flow"] = _lay_out(len(shape), edges)
        tree = [(number[block[1]], index) for index, block in enumerate(shape) if index]
        graph["tree"] = _lay_out(len(shape), tree)
    return graph


def _lay_out(count: int, edges: list[tuple[int, int]]) -> dict[str, Any]:
    """Return each block's x and y, and each edge's ends and the lanes that it takes between them.

    Blocks are numbered in reverse postorder. An edge that goes back is laid out upside down.
    """
    downward = sorted({(min(edge), max(edge)) for edge in edges if edge[0] != edge[1]})
    points, links = _place(downward) if downward else ({0: (0, 0)}, [])
    # A long edge passes through a dummy node in each layer, and those come after the blocks.
    onward = {source: target for source, target in links if source >= count}
    lanes: dict[tuple[int, int], list[int]] = {}
    for source, target in links:
        if source < count:
            way: list[int] = []
            while target >= count:
                x, y = points[target]
                if way[-3:-2] == [x]:
                    way[-1] = y
                else:
                    way += x, y, y  # A lane: its x, and where it starts and ends.
                target = onward[target]
            lanes[source, target] = way
    routes = [[a, b, *lanes.get((min(a, b), max(a, b)), [])] for a, b in edges]
    return {"points": [points[index] for index in range(count)], "routes": routes}


def _place(edges: list[tuple[int, int]]) -> tuple[dict[int, tuple[int, int]], list[Any]]:
    from fast_sugiyama import from_edges

    count = max([target for _, target in edges]) + 1
    # The other rankings solve a linear program, which is slow on a large function.
    ((positions, _, _, links),) = from_edges(
        edges, vertex_spacing=_BLOCK, dummy_vertices=True, ranking_type="up", transpose=count < 300
    )
    layers: dict[float, list[tuple[float, int]]] = {}
    for node, (x, y) in positions:
        layers.setdefault(-y, []).append((x, int(node)))
    points = {}
    for depth, key in enumerate(sorted(layers)):
        # The library knows nothing of widths, so push apart what would touch.
        free = float("-inf")
        for x, node in sorted(layers[key]):
            half = (_BLOCK if node < count else _LANE) // 2
            x = max(x, free + half)
            points[node], free = (round(x), depth * _LAYER), x + half
    return points, list(links or ())
