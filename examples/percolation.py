"""Open the cells of a grid in random order until water can flow from the top to the bottom.

That happens when about 59.27% are open. No formula is known, so the number comes from runs like
this one. Union-find is all branches and scattered reads, which NumPy's routines cannot speed up.
"""

import numpy as np

from saphir import jit, prange


def find(parent, cell):  # Compiled along with its caller: it needs no decorator.
    while parent[cell] != cell:
        parent[cell] = parent[parent[cell]]
        cell = parent[cell]
    return cell


def open_fraction(order, side):
    top, bottom = side * side, side * side + 1
    parent = np.arange(side * side + 2)
    is_open = np.zeros(side * side + 2, np.bool_)
    is_open[top] = is_open[bottom] = True
    for count, cell in enumerate(order, 1):
        is_open[cell] = True
        row, column = divmod(cell, side)
        above = cell - side if row > 0 else top
        below = cell + side if row < side - 1 else bottom
        left = cell - 1 if column > 0 else cell
        right = cell + 1 if column < side - 1 else cell
        for neighbour in (above, below, left, right):
            if is_open[neighbour]:
                parent[find(parent, neighbour)] = find(parent, cell)
        if find(parent, top) == find(parent, bottom):
            return count / len(order)
    return 1.0


@jit(parallel=True)
def thresholds(orders, side):
    found = np.empty(len(orders))
    for trial in prange(len(orders)):
        found[trial] = open_fraction(orders[trial], side)
    return found


if __name__ == "__main__":
    side, trials = 100, 200
    random = np.random.default_rng(1)
    found = thresholds(np.array([random.permutation(side**2) for _ in range(trials)]), side)
    print(f"The threshold is {found.mean():.3f} ± {found.std() / trials**0.5:.3f}")
