"""Sum trees: node i holds the sum of nodes 2i and 2i + 1, and the second half are the leaves.

Sums are always taken afresh and never by subtraction, so no rounding error builds up, and a light
leaf is not lost once a heavy one is gone.
"""

from continuum.support.arguments import Floats
from continuum_validation.simulation.state import State, TrackedState, called, inline
from continuum_validation.simulation.stream import uniform
from continuum_validation.simulation.structs import prefetch


@inline
def leaf(tree: Floats, index: int) -> float:
    """Return the weight of a leaf."""
    weight: float = tree[(tree.size >> 1) + index]
    return weight


@inline
def set_leaf(tree: Floats, index: int, weight: float, height: int) -> None:
    """Change the weight of a leaf, and the sums up to a height above it."""
    node = (tree.size >> 1) + index
    tree[node] = weight
    for _ in range(height):
        weight += tree[node ^ 1]
        node >>= 1
        tree[node] = weight


@inline
def add_up(tree: Floats) -> None:
    """Compute every sum from the leaves."""
    node = (tree.size >> 1) - 1
    while node:
        tree[node] = tree[2 * node] + tree[2 * node + 1]
        node -= 1


@inline
def _child(net: State, tree: Floats, node: int, width: int) -> int:
    """Return one of a node's `width` descendants of one level, by its weight."""
    point, covered = uniform(net) * tree[node], 0.0
    first = node = node * width
    for child in range(first, first + width - 1):  # counting needs no unpredictable branch
        covered += tree[child]
        node += point >= covered
    return node


@called
def descend(net: TrackedState, tree: Floats, node: int, height: int) -> int:
    """Return a leaf below a node, by its weight. Rounding can give one of weight 0."""
    for _ in range(height % 3):
        node = _child(net, tree, node, 2)
    for left in range(height // 3, 0, -1):  # three levels down lie eight nodes in one cache line
        if left == 1:  # load what a change to one of these leaves will touch, all at once
            prefetch(tree, 2 * node)
            prefetch(tree, 4 * node)
            prefetch(net.degree, 8 * node - (tree.size >> 1) + 4)
        node = _child(net, tree, node, 8)
    return node - (tree.size >> 1)


@inline
def range_sum(tree: Floats, start: int, stop: int) -> float:
    """Return the sum of the leaves from start to stop − 1."""
    start += tree.size >> 1
    stop += tree.size >> 1
    total = 0.0
    while start < stop:
        if start & 1:
            total += tree[start]
        if stop & 1:
            total += tree[stop - 1]
        start = (start + 1) >> 1
        stop >>= 1
    return total
