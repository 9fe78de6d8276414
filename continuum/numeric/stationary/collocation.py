"""The compiled loops that take a cohort through the stretches of its life.

On each stretch the values p at the stages obey (D − A) p = D·1 p(start), where D differentiates
and A holds the jumps. Along one degree that is block tridiagonal, and the Thomas algorithm solves
it. The lines of a second degree are taken from the lowest up, and again until they settle if that
degree loses links. Nothing is pivoted, so the rare sites keep their digits.
"""

from typing import NamedTuple

import numpy as np

from continuum.support.arguments import Floats, Integers
from continuum.support.compiled import compiled, inlined

_SETTLED = 1e-9
_MAX_SWEEPS = 20_000


class Jumps(NamedTuple):
    """The rates at which sites move to the next node, apart from their age factors."""

    gains: Floats  # [gain, row, line, node]
    axes: Integers  # of each gain: 0 along a line, and 1 across the lines
    losses: Floats  # [node]
    losses_across: Floats  # [line]


class _Stretch(NamedTuple):
    """One row of sites on one stretch. The first axes are the line and the node."""

    start: Floats
    values: Floats  # [..., stage]
    rising: Floats  # [..., axis, stage]
    inverses: Floats  # [..., stage, stage], of the blocks that elimination leaves
    occupied: Integers  # [line + 1]: the nodes of a line that hold any site
    inverted: Integers  # [line]: those that have their inverses


@compiled
def collocated(
    cohort: Floats,
    jumps: Jumps,
    clocks: Floats,
    measures: Floats,
    derivative: Floats,
    entry: tuple[float, ...],
    least: float,
    sums: Floats,
) -> bool:
    """Advance `cohort[row, line, node]`, and add its integral under each measure to the sums.

    `clocks[stretch, gain, stage]` are the age factors, and last that of the losses. `entry` is D·1,
    as a tuple so that the loops over the stages have a fixed length. Flows of sites below
    `least` are dropped. Return whether all stretches have settled.
    """
    (rows, lines, nodes), stages = cohort.shape, len(entry)
    values, rising = np.zeros((lines, nodes, stages)), np.zeros((lines, nodes, 2, stages))
    inverses, forward = np.empty((lines, nodes, stages, stages)), np.empty((nodes + 1, stages))
    occupied, inverted = np.zeros(lines + 2, np.int64), np.zeros(lines, np.int64)
    for row in range(rows):
        start = cohort[row]
        state = _Stretch(start, values, rising, inverses, occupied, inverted)
        for line in range(lines):
            occupied[line + 1] = nodes
        for stretch in range(len(clocks)):
            for line in range(lines):
                inverted[line] = 0
                for node in range(occupied[line + 1]):
                    for stage in range(stages):
                        values[line, node, stage] = start[line, node]
            for sweep in range(_MAX_SWEEPS + 1):
                if sweep == _MAX_SWEEPS:
                    return False
                moved = False
                for line in range(lines):
                    size = _eliminate(
                        state, jumps, clocks[stretch], derivative, entry, least, row, line, forward
                    )
                    moved |= _substitute(
                        state, jumps, clocks[stretch], entry, least, line, size, forward
                    )
                if not (moved and jumps.losses_across[-1] > 0):
                    break
            for line in range(lines):
                for node in range(inverted[line]):
                    start[line, node] = values[line, node, stages - 1]
                    for index in range(len(sums)):
                        total = 0.0
                        for stage in range(stages):
                            total += measures[stretch, index, stage] * values[line, node, stage]
                        sums[index, row, line, node] += total
    return True


@inlined
def _eliminate(
    state: _Stretch,
    jumps: Jumps,
    clocks: Floats,
    derivative: Floats,
    entry: tuple[float, ...],
    least: float,
    row: int,
    line: int,
    forward: Floats,
) -> int:
    """Go up a line for as long as it holds sites, and return how many nodes that is."""
    start, values, rising, inverses, occupied, inverted = state
    (lines, nodes), stages, known = start.shape, len(entry), len(forward) - 1
    fed = max(occupied[line], occupied[line + 1], occupied[line + 2], inverted[line])
    if not fed:
        return 0
    for node in range(nodes):
        if node == inverted[line]:
            _invert(state, jumps, clocks, derivative, entry, row, line, node)
            inverted[line] += 1
        largest = 0.0
        for stage in range(stages):
            arriving = entry[stage] * start[line, node]
            if node:
                arriving += rising[line, node - 1, 0, stage] * forward[node - 1, stage]
            if line:
                arriving += rising[line - 1, node, 1, stage] * values[line - 1, node, stage]
            if line + 1 < lines:
                falling = jumps.losses_across[line + 1] * clocks[-1, stage]
                arriving += falling * values[line + 1, node, stage]
            forward[known, stage], largest = arriving, max(largest, abs(arriving))
        # The flow decides, since a node that sites leave at once passes on more than it holds.
        for stage in range(stages):
            total = 0.0
            for other in range(stages):
                total += inverses[line, node, stage, other] * forward[known, other]
            forward[node, stage] = total * (largest >= least)
        if largest < least and node + 1 >= fed:
            return node + 1
    return int(nodes)


@inlined
def _invert(
    state: _Stretch,
    jumps: Jumps,
    clocks: Floats,
    derivative: Floats,
    entry: tuple[float, ...],
    row: int,
    line: int,
    node: int,
) -> None:
    """Find the rates of a node at the stages, and the inverse of its block."""
    rising, block, stages = state.rising, state.inverses, len(entry)
    loss = jumps.losses[node]
    for stage in range(stages):
        along = across = 0.0
        for gain in range(len(jumps.axes)):
            rate = jumps.gains[gain, row, line, node] * clocks[gain, stage]
            along, across = along + rate * (1 - jumps.axes[gain]), across + rate * jumps.axes[gain]
        rising[line, node, 0, stage], rising[line, node, 1, stage] = along, across
        for other in range(stages):
            block[line, node, stage, other] = derivative[stage, other]
        leaving = along + across + (loss + jumps.losses_across[line]) * clocks[-1, stage]
        block[line, node, stage, stage] += leaving
        if node and loss:
            for other in range(stages):
                back = rising[line, node - 1, 0, stage] * block[line, node - 1, stage, other]
                block[line, node, stage, other] -= back * loss * clocks[-1, other]
    for pivot in range(stages):
        scale, block[line, node, pivot, pivot] = 1 / block[line, node, pivot, pivot], 1
        for other in range(stages):
            block[line, node, pivot, other] *= scale
        for stage in range(stages):
            if stage != pivot:
                factor, block[line, node, stage, pivot] = block[line, node, stage, pivot], 0
                for other in range(stages):
                    block[line, node, stage, other] -= factor * block[line, node, pivot, other]


@inlined
def _substitute(
    state: _Stretch,
    jumps: Jumps,
    clocks: Floats,
    entry: tuple[float, ...],
    least: float,
    line: int,
    size: int,
    forward: Floats,
) -> bool:
    """Come down the line with the sites that lose links. Return whether any value has moved."""
    values, stages, moved, top = state.values, len(entry), False, 0
    for node in range(size - 1, -1, -1):
        loss = jumps.losses[node + 1] if node + 1 < size else 0.0
        change = largest = 0.0
        for stage in range(stages):
            value = forward[node, stage]
            for other in range(stages if loss else 0):
                falling = loss * clocks[-1, other] * values[line, node + 1, other]
                value += state.inverses[line, node, stage, other] * falling
            change = max(change, abs(value - values[line, node, stage]))
            values[line, node, stage], largest = value, max(largest, abs(value))
        moved |= change > _SETTLED * largest + least / _SETTLED
        top = max(top, (node + 1) * (largest > 0))
    state.occupied[line + 1] = top
    return moved
