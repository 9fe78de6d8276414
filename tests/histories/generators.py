"""Histories from plain loops that share no code with the package. A row is (u, v, time, change)."""

import numpy as np


def grown(
    sites,
    seed,
    weight=lambda s: s.k,
    m=1,
    *,
    add=0.0,
    ends=None,
    remove=0.0,
    link_weight=None,
    directed=False,
    draw="bernoulli",
):
    """Return the rows of steps that add, remove and then grow. Each event has its own time.

    A weight takes the living sites, with arrays `k`, `k_in`, `k_out` and `age`. `m` is a number, or
    a function of the generator and t.
    """
    rng = np.random.default_rng(seed)
    net = _Net(sites, directed)
    first = (1 if callable(m) else m) + 1
    for u in range(first):
        for v in range(u):
            net.change(u, v, 1)
    for net.born in range(first, sites):
        for _ in range(_count(rng, add, draw)):
            if len(net.links) < net.born * (net.born - 1) // (2 - directed):
                sums = {end: end(net).cumsum() for end in set(ends)}
                u = v = 0
                while u == v or net.pair(u, v) in net.links:
                    u, v = (_pick(rng, sums[end]) for end in ends)
                net.time += 1
                net.change(u, v, 1)
        for _ in range(min(_count(rng, remove, draw), len(net.links))):
            links = list(net.links)
            chosen = rng.integers(len(links))
            if link_weight:
                chosen = _pick(rng, np.cumsum(link_weight(*net.k[np.array(links).T])))
            net.time += 1
            net.change(*links[chosen], -1)
        weights = np.array(weight(net), float)
        net.time += 1
        for _ in range(min(m(rng, net.born + 1) if callable(m) else m, net.born)):
            target = _pick(rng, (weights if weights.any() else weights + 1).cumsum())
            weights[target] = 0
            net.change(net.born, target, 1)
    return np.array(net.rows)


def web(sites, seed, alpha, beta, delta_in, delta_out):
    """Return the rows of Bollobás's process, by copying ends: one directed link a step."""
    rng = np.random.default_rng(seed)
    rows, born = [(1, 0, 0, 1)], 2

    def old(side, delta):
        place = rng.random() * (len(rows) + delta * born)
        return rows[int(place)][side] if place < len(rows) else int((place - len(rows)) / delta)

    while born < sites:
        kind = rng.random()
        u = born if kind < alpha else old(0, delta_out)
        v = born if kind >= alpha + beta else old(1, delta_in)
        rows.append((u, v, len(rows), 1))
        born += max(u, v) == born
    return np.array(rows)


def stamped(rows, stamps, seed=0):
    """Return the rows with so many equally wide stamps, under other labels and in random order."""
    rng, rows = np.random.default_rng(seed), rows.copy()
    rows[:, 2] = rows[:, 2] * stamps // (rows[-1, 2] + 1)
    rows[:, :2] = rng.permutation(rows[:, :2].max() + 1)[rows[:, :2]]
    return rng.permutation(rows)


class _Net:
    def __init__(self, sites, directed):
        self.directed, self.born, self.time = directed, 0, 0
        self.rows, self.links = [], {}
        self._degrees = np.zeros((3, sites))

    k_out, k_in, k = (property(lambda s, at=at: s._degrees[at, : s.born]) for at in range(3))

    @property
    def age(self):
        return np.arange(self.born, 0.0, -1)

    def pair(self, u, v):
        return (u, v) if self.directed else (max(u, v), min(u, v))

    def change(self, u, v, sign):
        self.rows.append((u, v, self.time, sign))
        for degree, site in (0, u), (1, v), (2, u), (2, v):
            self._degrees[degree, site] += sign
        if sign > 0:
            self.links[self.pair(u, v)] = None
        else:
            del self.links[u, v]


def _count(rng, rate, draw):
    if not rate or draw == "bernoulli":
        return int(rate + rng.random()) if rate else 0
    return rng.poisson(rate) if draw == "poisson" else rng.geometric(1 / (1 + rate)) - 1


def _pick(rng, sums):
    return int(sums.searchsorted(rng.random() * sums[-1], "right"))
