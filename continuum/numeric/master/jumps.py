"""The stepper: sites gain and lose link ends by jumps between neighbouring nodes.

    N′ = N + A [θ N′ + (1 − θ) N] + source,     A = the jumps up and down, less the deaths.

With θ = (h − 1)/2h a step agrees with h successive events to second order, and for one event it is
exact. A network that only grows in proportion is a fixed point, so the steps leave no error in a
stationary P(k). Arrays have the axes (node, row, column); jumps may have one column for all.

Where a second degree changes too, its nodes are the slowest part of the rows, and its jumps B have
an array for each node of the first. Each of A and B then steps from where the other has brought
the counts half way, which keeps the second order and needs only tridiagonal systems.
"""

import numpy as np

from continuum.support.arguments import Floats, Integers
from continuum.support.compiled import compiled, inlined

# A negative jump may take this much more than the node below holds, so a power law passes freely.
_STEEPEST = 1.25
NO_SOURCE = np.empty((0, 0))


@inlined
def _stable(theta: float, leaving: float) -> float:
    """Return a more implicit θ for sites that would leave their node more than once."""
    return max(theta, (1 - theta) * (1 - 1 / max(leaving, 1.0)))


@compiled
def jumps_of(
    nodes: Floats, lift: float, gain: Floats, loss: Floats, counts: Floats, theta: float
) -> Floats:
    """Return the jumps up and down that keep the mean and the variance of a change in degree.

    Between wide nodes that takes a negative jump, which is limited where `counts` rise steeply.
    The last node rises by `lift` in the step, and carries its sites along. A third array holds the
    θ of each node.
    """
    size, rows, columns = gain.shape
    jumps = np.empty((3, size, rows, columns))
    last = size - 1
    for node in range(size):
        below = nodes[node] - nodes[node - 1] if node else 1.0
        above = nodes[node + 1] - nodes[node] if node < last else below
        below += (1 - theta) * lift * (node == last)
        above += (1 - theta) * lift * (node == last - 1)
        for row in range(rows):
            for column in range(columns):
                gained = gain[node, row, column]
                lost = loss[node, min(column, loss.shape[1] - 1)]
                drift = gained - lost
                down = (gained + lost - drift * above) / (below * (above + below)) if node else 0.0
                if down < 0:
                    room = _STEEPEST * counts[node - 1, row, column]
                    held = counts[node, row, column]
                    down *= 1.0 if room > held else room / (held + 1e-300)
                if drift < 0 and node:
                    down = max(down, -drift / below)
                up = (drift + down * below) / above
                if node == last:
                    up, down = 0.0, max(lift - drift, 0.0) / below
                jumps[0, node, row, column], jumps[1, node, row, column] = up, down
                jumps[2, node, row, column] = _stable(theta, up + down)
    return jumps


@compiled
def advanced(counts: Floats, jumps: Floats, theta: float, death: float, source: Floats) -> Floats:
    """Return the counts after a step. `source` has the axes (node, row), or no nodes for none."""
    size, rows, columns = counts.shape
    after, carried = np.zeros_like(counts), np.zeros(jumps.shape[1:])
    shared = jumps.shape[3] == 1
    # The Thomas algorithm for the tridiagonal system of each row and column.
    for node in range(size):
        low, high = max(node - 1, 0), min(node + 1, size - 1)
        for row in range(rows):
            arriving = source[node, row] if len(source) else 0.0
            if shared:
                own, lower, upper, solved, pivot = _eliminate(
                    jumps, carried, theta, death, node, row, 0
                )
                for column in range(columns):
                    known = own * counts[node, row, column] + lower * counts[low, row, column]
                    known += upper * counts[high, row, column] + solved * after[low, row, column]
                    after[node, row, column] = (known + arriving) * pivot
                continue
            for column in range(columns):
                own, lower, upper, solved, pivot = _eliminate(
                    jumps, carried, theta, death, node, row, column
                )
                known = own * counts[node, row, column] + lower * counts[low, row, column]
                known += upper * counts[high, row, column] + solved * after[low, row, column]
                after[node, row, column] = (known + arriving) * pivot
    for node in range(size - 2, -1, -1):
        for row in range(rows):
            for column in range(columns):
                carry = carried[node, row, 0 if shared else column]
                after[node, row, column] += carry * after[node + 1, row, column]
    return after


@inlined
def _copy(target: Floats, source: Floats) -> None:
    """Assign one array to another, which Numba itself takes seconds to compile."""
    cells, values = target.ravel(), source.ravel()
    for cell in range(len(cells)):
        cells[cell] = values[cell]


@compiled
def jumps_across(
    nodes: Floats, lift: float, gain: Floats, loss: Floats, counts: Floats, theta: float
) -> Floats:
    """Return the jumps of a second degree that has these nodes, at each node of the first."""
    size, rows, columns = gain.shape
    shape = (len(nodes), rows // len(nodes), columns)
    jumps = np.empty((size, 3, *shape))
    for node in range(size):
        gained, held = gain[node].reshape(shape), counts[node].reshape(shape)
        _copy(jumps[node], jumps_of(nodes, lift, gained, loss, held, theta))
    return jumps


@compiled
def _add_change_across(
    target: Floats, counts: Floats, across: Floats, theta: float, part: float
) -> None:
    """Add a part of what a step in the second degree does to the counts."""
    shape, no_source = (across.shape[2], across.shape[3], counts.shape[2]), np.empty((0, 0))
    for node in range(len(counts)):
        after = advanced(counts[node].reshape(shape), across[node], theta, 0.0, no_source).ravel()
        before, cells = counts[node].ravel(), target[node].ravel()
        for cell in range(len(cells)):
            cells[cell] += part * (after[cell] - before[cell])


@compiled
def advanced_both(
    counts: Floats, jumps: Floats, across: Floats | None, theta: float, death: float, source: Floats
) -> Floats:
    """Return the counts after a step in both degrees, or in the first if `across` is None."""
    if across is None:
        return advanced(counts, jumps, theta, death, source)
    start = counts.copy()
    if theta:
        _add_change_across(start, counts, across, theta, theta)
    after = advanced(start, jumps, theta, death, source)
    old, middle, new = counts.ravel(), start.ravel(), after.ravel()
    for cell in range(len(old)):
        change = new[cell] - middle[cell]
        middle[cell], new[cell] = old[cell] + theta * change, old[cell] + change
    _add_change_across(after, start, across, theta, 1.0)
    return after


@inlined
def _eliminate(
    jumps: Floats, carried: Floats, theta: float, death: float, node: int, row: int, column: int
) -> tuple[float, float, float, float, float]:
    """Return the factors of the old counts here, below and above, of the new below, and of all."""
    low, high = max(node - 1, 0), min(node + 1, len(carried) - 1)
    rising, falling = (
        jumps[0, low, row, column] * (low < node),
        jumps[1, high, row, column] * (high > node),
    )
    leaving = jumps[0, node, row, column] + jumps[1, node, row, column]
    late, late_below, late_above = (
        jumps[2, node, row, column],
        jumps[2, low, row, column],
        jumps[2, high, row, column],
    )
    solved = late_below * rising
    pivot = 1 / (1 + late * leaving + theta * death - solved * carried[low, row, column])
    carried[node, row, column] = late_above * falling * pivot
    own = 1 - (1 - late) * leaving - (1 - theta) * death
    return own, rising - solved, (1 - late_above) * falling, solved, pivot


@compiled
def fill_dips(counts: Floats, nodes: Floats) -> float:
    """Fill the negative counts beside a steep front, keeping the sites and their mean degree.

    Return the largest share of a column's link ends that had to be put back.
    """
    size, rows, columns = counts.shape
    largest = 0.0
    for row, column in np.ndindex(rows, columns):
        law, debt, excess = counts[:, row, column], 0.0, 0.0
        for turn in range(2 * size):  # downwards, and then upwards with what is still owed
            node = size - 1 - turn if turn < size else turn - size
            held = law[node] + debt
            if held < 0 or debt:
                excess += (max(held, 0.0) - law[node]) * nodes[node]
                law[node], debt = max(held, 0.0), min(held, 0.0)
            elif turn >= size:
                break
        if excess:
            sites, ends, spread = 1e-300, 0.0, 0.0
            for node in range(size):
                sites, ends = sites + law[node], ends + law[node] * nodes[node]
            for node in range(size):
                spread += law[node] * (nodes[node] - ends / sites) ** 2
            # A tilt takes the excess out, as far as the farthest sites can bear it.
            reach = 0.0
            for node in range(size):
                reach = max(reach, abs(nodes[node] - ends / sites) * (law[node] > 1e-12 * sites))
            slope = (
                min(max(excess / (spread + 1e-300), -0.5 / reach), 0.5 / reach) if reach else 0.0
            )
            for node in range(size):
                law[node] *= max(1 - slope * (nodes[node] - ends / sites), 0.0)
            largest = max(largest, abs(excess) / (ends + 1e-300))
    return largest


@compiled
def fill_both(counts: Floats, nodes: Floats, second: Floats | None) -> float:
    """Do as `fill_dips` does, and first along the nodes of a second degree that changes."""
    if second is not None:
        shape = (len(second), counts.shape[1] // len(second), counts.shape[2])
        for node in range(len(counts)):
            fill_dips(counts[node].reshape(shape), second)
    return fill_dips(counts, nodes)


@compiled
def _part_of(jumps: Floats, first: int, rules: int, share: float, theta: float) -> Floats:
    """Return a share of the jumps in so many columns, with its own θ."""
    part = np.empty((3, jumps.shape[1], jumps.shape[2], rules))
    for node, row, rule in np.ndindex(part.shape[1:]):
        up = part[0, node, row, rule] = share * jumps[0, node, row, first + rule]
        down = part[1, node, row, rule] = share * jumps[1, node, row, first + rule]
        part[2, node, row, rule] = _stable(theta, up + down)
    return part


@compiled
def _part_across(
    across: Floats | None, first: int, rules: int, share: float, theta: float
) -> Floats | None:
    if across is None:
        return None
    part = np.empty((len(across), 3, across.shape[2], across.shape[3], rules))
    for node in range(len(across)):
        _copy(part[node], _part_of(across[node], first, rules, share, theta))
    return part


@compiled
def along_age(
    nodes: Floats,
    second: Floats | None,
    newborn: Floats,
    jumps: Floats,
    across: Floats | None,
    thetas: Floats,
    parts: Integers,
) -> Floats:
    """Follow newborn sites through stretches of age, each in so many parts with their θ.

    `newborn` has a column for each `Grow` rule, and the jumps have those columns for each stretch.
    Return the laws at the start and at the end of each stretch, and those that its events find.
    """
    size, rows, rules = newborn.shape
    laws, law, no_source = np.zeros_like(jumps), newborn, np.empty((0, 0))
    for stretch in range(len(thetas)):
        first, share, theta = stretch * rules, 1 / parts[stretch], thetas[stretch]
        part = _part_of(jumps, first, rules, share, theta)
        part_across = _part_across(across, first, rules, share, theta)
        for node, row, rule in np.ndindex(size, rows, rules):
            laws[0, node, row, first + rule] = law[node, row, rule]
        for _ in range(parts[stretch]):
            later = advanced_both(law, part, part_across, theta, 0.0, no_source)
            fill_both(later, nodes, second)
            for node, row, rule in np.ndindex(size, rows, rules):
                before, after = law[node, row, rule], later[node, row, rule]
                found = before + part[2, node, row, rule] * (after - before)
                laws[1, node, row, first + rule] = after
                laws[2, node, row, first + rule] += share * found
            law = later
    return laws
