"""The chance that a draw falls on a site, given only the expected numbers of sites.

A site of weight w holds the share w/W. A linear weight has a total W that does not fluctuate. Any
other follows the heaviest site, so that site sees its own weight in W and the others see the mean
of 1/W. Arrays have the axes (node, kind), and a weight comes as its logarithms by node and by kind.
"""

import numpy as np

from continuum.support.arguments import Floats
from continuum.support.compiled import compiled

# No weight is quite 0, so a choice turns uniform once the sites with a weight are used up.
LEAST = 1e-130
# Empty nodes have vast shares while no site has a weight, and a product of two must be a float.
_LARGEST_SHARE = 1e140
_LOG_ZERO = -1e200
_WIDEST_LOG = 280.0
_TOLERANCE = 1e-7
# The forms of a chance: min(1, x), x/(1 + x) and 1 − exp(−x).
CAPPED, ODDS, POISSON = range(3)


@compiled
def linear_shares(counts: Floats, log_node: Floats) -> Floats:
    """Return each site's share of a weight whose total is fixed."""
    shares, total = np.empty_like(counts), 0.0
    for node in range(len(counts)):
        weight = max(np.exp(min(log_node[node], _WIDEST_LOG)), LEAST)
        for kind in range(counts.shape[1]):
            shares[node, kind] = weight
            total += weight * counts[node, kind]
    for node in range(len(counts)):
        for kind in range(counts.shape[1]):
            shares[node, kind] = min(shares[node, kind] / total, _LARGEST_SHARE)
    return shares


@compiled
def _lightest_top(counts: Floats, log_node: Floats, log_kind: Floats) -> tuple[float, float]:
    """Return the logarithm of weight above which there is one site, and the part of its ties."""
    logs, masses, size = np.empty(counts.size), np.empty(counts.size), 0
    for node in range(len(counts)):
        for kind in range(counts.shape[1]):
            if counts[node, kind] > 1e-14:
                logs[size] = max(log_node[node] + log_kind[kind], _LOG_ZERO)
                masses[size] = counts[node, kind]
                size += 1
    wanted, pivot = 1.0, 0.0
    while size:  # a selection by halving, since sorting would cost more than all the rest
        pivot, heavier, tied = logs[size // 2], 0.0, 0.0
        for cell in range(size):
            heavier += masses[cell] * (logs[cell] > pivot)
            tied += masses[cell] * (logs[cell] == pivot)
        upwards = heavier >= wanted - 1e-9
        if not upwards:
            if heavier + tied >= wanted - 1e-9:
                return pivot, min((wanted - heavier) / tied, 1.0)
            wanted -= heavier + tied
        kept = 0
        for cell in range(size):
            log, mass = logs[cell], masses[cell]
            logs[kept], masses[kept] = log, mass
            kept += (log > pivot) if upwards else (log < pivot)
        size = kept
    return pivot, 1.0


@compiled
def shares_beside_top(counts: Floats, log_node: Floats, log_kind: Floats, nodes: Floats) -> Floats:
    """Return each site's mean share of a weight whose total follows the heaviest site."""
    size, kinds = counts.shape
    threshold, tied = _lightest_top(counts, log_node, log_kind)
    least = 1.0 if threshold == _LOG_ZERO else LEAST
    peak, of_kind = _LOG_ZERO, np.empty(kinds)
    for kind in range(kinds):
        peak = max(peak, log_kind[kind])
    for kind in range(kinds):
        of_kind[kind] = np.exp(log_kind[kind] - peak)
    weights, top = np.empty_like(counts), np.empty_like(counts)
    rest = ends = squares = weight = weighted_ends = top_sites = top_ends = 0.0
    for node in range(size):
        of_node = np.exp(min(log_node[node] + peak - threshold, _WIDEST_LOG))
        light = light_weight = heavy = 0.0
        for kind in range(kinds):
            log = max(log_node[node] + log_kind[kind], _LOG_ZERO)
            top[node, kind] = 1.0 if log > threshold else tied * (log == threshold)
            weights[node, kind] = max(of_node * of_kind[kind], least)
            others = counts[node, kind] * (1 - top[node, kind])
            light, light_weight = light + others, light_weight + others * weights[node, kind]
            heavy += counts[node, kind] * top[node, kind]
        k = nodes[node]
        rest, ends, squares = rest + light, ends + light * k, squares + light * k * k
        weight, weighted_ends = weight + light_weight, weighted_ends + light_weight * k
        top_sites, top_ends = top_sites + heavy, top_ends + heavy * k
    # A link that the heaviest site holds is one that the rest lack, at their weight per link.
    mean = ends / (rest + 1e-300)
    per_link = max((weighted_ends - weight * mean) / (max(squares - ends * mean, 0.0) + 1e-9), 0.0)
    beside, inverse = np.empty(size), 0.0
    for node in range(size):
        beside[node] = max(weight - per_link * (nodes[node] - top_ends / top_sites), weight / 10)
        for kind in range(kinds):
            inverse += counts[node, kind] * top[node, kind] / (weights[node, kind] + beside[node])
    for node in range(size):
        for kind in range(kinds):
            as_top = top[node, kind] / (weights[node, kind] + beside[node])
            weights[node, kind] *= as_top + (1 - top[node, kind]) * inverse
    return weights


@compiled
def summing_to(counts: Floats, amounts: Floats, total: float, form: int) -> Floats:
    """Return the chances of one form at x = z·amount, with the z at which they add up to a total.

    Their sum is concave in z, so Newton's method from 0 approaches the root from below.
    """
    z, chances = 0.0, np.empty_like(counts)
    for _ in range(200):
        found = slope = 0.0
        for node in range(len(counts)):
            for kind in range(counts.shape[1]):
                x = z * amounts[node, kind]
                if form == CAPPED:
                    chance, change = min(x, 1.0), 1.0 * (x < 1)
                elif form == ODDS:
                    chance, change = x / (1 + x), 1 / (1 + x) ** 2
                else:
                    chance = -np.expm1(-x) if x > 1e-5 else x - x * x / 2
                    change = 1 - chance
                chances[node, kind] = chance
                found += counts[node, kind] * chance
                slope += counts[node, kind] * change * amounts[node, kind]
        if found >= total * (1 - _TOLERANCE) or not slope > 1e-280 * total:
            break
        z += (total - found) / slope
    return chances
