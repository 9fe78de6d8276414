"""Generators in plain Python, right and wrong, that share nothing with the engine.

Each returns the links of a network of `n` sites, labelled from 0 in order of birth.
"""

import random
from itertools import combinations

import numpy as np


def clique(sites):
    return list(combinations(range(sites), 2))


def star(sites):
    return [(0, site) for site in range(1, sites)]


def path(sites):
    return [(site - 1, site) for site in range(1, sites)]


def ring(sites):
    return [*path(sites), (0, sites - 1)]


def growing(n, m, seed, start=None, merge=False, update=True, ghosts=()):
    """Preferential growth. `merge` drops repeated targets; without `update` no weight changes.

    Each of the `ghosts` weighs one more than its degree.
    """
    rng = random.Random(seed)
    links = list(start or clique(m + 1))
    ends = [*ghosts, *(end for link in links for end in link)]
    for new in range(max(ends) + 1, n):
        targets = {rng.choice(ends) for _ in range(m)}
        while not merge and len(targets) < min(m, new):
            targets.add(rng.choice(ends))
        links += [(new, old) for old in sorted(targets)]
        if update == "newcomers":
            ends += [new] * m
        elif update:
            ends += [*sorted(targets), *[new] * len(targets)]
    return links


def triadic(n, m, seed, chance):
    """Each link after the first goes, with this chance, to a neighbour of the first target."""
    rng = random.Random(seed)
    links = clique(m + 1)
    ends = [end for link in links for end in link]
    neighbours = [[other for other in range(m + 1) if other != site] for site in range(m + 1)]
    for new in range(m + 1, n):
        first = rng.choice(ends)
        targets = {first}
        while len(targets) < m:
            targets.add(rng.choice(neighbours[first] if rng.random() < chance else ends))
        neighbours.append(sorted(targets))
        for old in neighbours[new]:
            links.append((new, old))
            neighbours[old].append(new)
            ends += [new, old]
    return links


def shuffled(links, seed, swaps=10):
    """Exchange the ends of two links, `swaps` times for each link. Every degree stays."""
    rng, links = random.Random(seed), list(links)
    linked = set(map(frozenset, links))
    for _ in range(round(swaps * len(links))):
        i, j = rng.randrange(len(links)), rng.randrange(len(links))
        (a, b), (c, d) = links[i], links[j][:: rng.choice((1, -1))]
        new = {frozenset((a, d)), frozenset((c, b))}
        if len({a, b, c, d}) == 4 and not new & linked:
            linked ^= new | {frozenset((a, b)), frozenset((c, d))}
            links[i], links[j] = (a, d), (c, b)
    return links


def years(n, count=12):
    """Return a year for each birth, with more births in each year than in the one before."""
    return (count * np.sqrt(np.arange(n) / n)).astype(int)


def days(n, seed, births_a_day=3):
    """Return the day of each birth, in a Poisson process."""
    return np.random.default_rng(seed).exponential(1 / births_a_day, n).cumsum().astype(int)


def relabelled(links, times, seed):
    """Return the links and the times under random labels, which hide the order within a tie."""
    labels = np.random.default_rng(seed).permutation(len(times))
    return labels[np.asarray(links)], np.asarray(times)[labels.argsort()]


def weighted(n, m, seed, weight):
    """Growth by any function of the array of degrees."""
    rng = np.random.default_rng(seed)
    links, degrees = clique(m + 1), np.full(n, float(m))
    for new in range(m + 1, n):
        weights = weight(degrees[:new])
        targets = rng.choice(new, m, replace=False, p=weights / weights.sum())
        degrees[targets] += 1
        links += [(new, old) for old in targets.tolist()]
    return links


def coins(n, m, seed):
    """Each old site is linked independently, with probability m k / Σk."""
    rng = np.random.default_rng(seed)
    links, degrees = clique(m + 1), np.zeros(n)
    degrees[: m + 1] = m
    for new in range(m + 1, n):
        targets = np.flatnonzero(rng.random(new) < m * degrees[:new] / degrees.sum())
        degrees[targets] += 1
        degrees[new] = len(targets)
        links += [(new, old) for old in targets.tolist()]
    return links


def bernoulli(rng, rate):
    return int(rate) + (rng.random() < rate % 1)


def poisson(rng, rate):
    events, time = 0, rng.expovariate(1)
    while time < rate:
        events, time = events + 1, time + rng.expovariate(1)
    return events


def developing(n, c, seed, illegal="redraw both", uniform=False, schedule=bernoulli, start=None):
    """The paper's developing network. An illegal pair may also be "kept", "dropped", or have only
    its second end redrawn."""
    rng = random.Random(seed)
    links = list(start or clique(2))
    ends = [end for link in links for end in link]
    linked = set(map(frozenset, links))

    def add(u, v):
        links.append((u, v))
        ends.extend((u, v))
        linked.add(frozenset((u, v)))

    for new in range(max(ends) + 1, n):
        pool = range(new) if uniform else ends
        for _ in range(schedule(rng, c)):
            if illegal != "kept" and len(linked) == new * (new - 1) // 2:
                break
            u, v = rng.choice(pool), rng.choice(pool)
            tries = 0
            while u == v or (illegal.startswith("redraw") and frozenset((u, v)) in linked):
                tries += 1
                if illegal != "redraw second" or tries % 1000 == 0:  # u may be linked to all
                    u = rng.choice(pool)
                v = rng.choice(pool)
            if illegal == "kept" or frozenset((u, v)) not in linked:
                add(u, v)
        add(new, rng.choice(ends))
    return links


def decaying(n, c, seed, by_product=False):
    """The paper's decaying network, with links removed uniformly or by their ends' degrees."""
    rng = random.Random(seed)
    links, degrees, largest = [(1, 0)], [1, 1], 1
    for new in range(2, n):
        if links and rng.random() < -c:
            index = rng.randrange(len(links))
            while by_product:
                u, v = links[index]
                if rng.random() * largest**2 < degrees[u] * degrees[v]:
                    break
                index = rng.randrange(len(links))
            for end in links[index]:
                degrees[end] -= 1
            links[index] = links[-1]
            links.pop()
        old = rng.choice(rng.choice(links)) if links else rng.randrange(new)
        links.append((new, old))
        degrees.append(1)
        degrees[old] += 1
        largest = max(largest, degrees[old])
    return links
