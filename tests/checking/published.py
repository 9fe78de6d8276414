"""Directed, accelerating and one-event models in plain Python, typed from their definitions.

Each returns the links of `n` sites, labelled from 0 in order of birth, as (source, target).
"""

import random
from functools import partial

from continuum import Grow, Model, models
from tests.checking.generators import bernoulli

LINK = ((1, 0),)


def _by_degree(rng, ends, sites, offset):
    """Draw a site by its places in `ends`, plus an offset."""
    uniform = rng.random() * (len(ends) + offset * sites) >= len(ends)
    return rng.randrange(sites) if uniform else rng.choice(ends)


def _distinct(draw, count, taken=()):
    found = list(taken)
    while len(found) < len(taken) + count:
        if (site := draw()) not in found:
            found.append(site)
    return found[len(taken) :]


def _sites(links):
    return max(map(max, links)) + 1


def price(n, seed, A, m=1, start=LINK):
    rng, links = random.Random(seed), list(start)
    cited = [target for _, target in links]
    for new in range(_sites(links), n):
        targets = _distinct(partial(_by_degree, rng, cited, new, A), min(m, new))
        links += [(new, old) for old in targets]
        cited += targets
    return links


def web(n, seed, alpha, beta, gamma, delta_in, delta_out, start=((0, 1), (1, 2), (2, 0))):
    rng, sites = random.Random(seed), _sites(start)
    sources, targets = map(list, zip(*start, strict=True))
    while sites < n:
        source = _by_degree(rng, sources, sites, delta_out)
        target = _by_degree(rng, targets, sites, delta_in)
        (event,) = rng.choices("abc", (alpha, beta, gamma))
        sources.append(sites if event == "a" else source)
        targets.append(sites if event == "c" else target)
        sites += event != "b"
    return list(zip(sources, targets, strict=True))


def redirected(n, seed, r):
    rng, parents = random.Random(seed), [0]  # the first site passes nothing on
    for new in range(1, n):
        old = rng.randrange(new)
        parents.append(parents[old] if rng.random() < r else old)
    return list(enumerate(parents))[1:]


def _grown(n, seed, links_of, p=0):
    """Growth by degree from one link, with `links_of(rng, t)` links and a chance `p` of triads."""
    rng, links, ends, neighbours = random.Random(seed), list(LINK), [0, 1], [[1], [0]]
    for new in range(2, n):
        targets, last = [], None
        for _ in range(min(links_of(rng, new + 1), new)):
            near = targets and rng.random() < p and set(neighbours[last]) - set(targets)
            if not near:
                (last,) = _distinct(partial(rng.choice, ends), 1, targets)
            targets.append(rng.choice(sorted(near)) if near else last)
        neighbours.append(targets)
        for old in targets:
            links.append((new, old))
            neighbours[old].append(new)
            ends += [new, old]
    return links


def holme_kim(n, seed, p, m=2):
    return _grown(n, seed, lambda rng, t: m, p)


def dual(n, seed, p):
    return _grown(n, seed, lambda rng, t: 1 if rng.random() < p else 3)


def mean_links(n, seed, m):
    return _grown(n, seed, lambda rng, t: bernoulli(rng, m))


def accelerated(n, seed, theta, lag=0):
    return _grown(n, seed, lambda rng, t: bernoulli(rng, (t - lag) ** theta))


def word_web(n, seed, c):
    rng, links, ends = random.Random(seed), list(LINK), [0, 1]
    for new in range(2, n):
        for _ in range(bernoulli(rng, c * (new + 1))):
            pair = 0, 0
            while pair[0] == pair[1]:
                pair = rng.choice(ends), rng.choice(ends)
            links.append(pair)
            ends += pair
        links.append((new, rng.choice(ends)))
        ends += links[-1]
    return links


def additive_fitness(n, seed, b):
    """Growth by k + b × a fitness that is uniform on 0 to 1."""
    rng, links, ends = random.Random(seed), list(LINK), [0, 1]
    fitness = [rng.random() for _ in range(n)]
    for new in range(2, n):
        while True:
            old = rng.randrange(new)
            if rng.random() * (len(ends) + b * new) < len(ends):
                old = rng.choice(ends)
                break
            if rng.random() < fitness[old]:
                break
        links.append((new, old))
        ends += [new, old]
    return links


def local_events(n, seed, p, q, m=2):
    """Each step adds m links (p), moves m (q), or adds a site; targets weigh k + 1."""
    rng = random.Random(seed)
    near = [[other for other in range(m + 1) if other != site] for site in range(m + 1)]
    urn = list(range(m + 1)) * (m + 1)

    def link(u, v):
        near[u].append(v)
        near[v].append(u)
        urn.extend((u, v))

    def legal_pair(sites):
        while True:
            u, v = rng.choice(sites), rng.choice(urn)
            if u != v and v not in near[u]:
                return u, v

    while len(near) < n:
        event, sites = rng.random(), range(len(near))
        if event >= p + q:
            targets = _distinct(lambda: rng.choice(urn), m)
            near.append([])
            urn.append(len(sites))
            for old in targets:
                link(len(sites), old)
            continue
        for _ in range(m):
            if len(urn) == len(sites) ** 2:  # every pair is linked
                break
            if event < p:
                link(*legal_pair(sites))
                continue
            while not near[kept := rng.choice(sites)]:
                pass
            if len(near[kept]) < len(sites) - 1:
                lost, (_, gained) = rng.choice(near[kept]), legal_pair([kept])
                for u, v in (kept, lost), (lost, kept):
                    near[u].remove(v)
                    urn.remove(u)
                link(kept, gained)
    return [(u, v) for u, others in enumerate(near) for v in others if v < u]


WEB = {"alpha": 0.41, "beta": 0.44, "gamma": 0.15, "delta_in": 0.5, "delta_out": 1}
# Each generator, its model with free parameters, and values for them.
FAMILIES = {
    "Price": (lambda n, seed, A: price(n, seed, A, 3), models.price(m=3), {"A": 1}),
    "Bollobás": (web, models.bollobas(), WEB),
    "redirection": (redirected, models.redirection(), {"r": 0.4}),
    "Holme–Kim": (lambda n, seed, p: holme_kim(n, seed, p, 3), models.holme_kim(m=3), {"p": 0.5}),
    "dual": (dual, models.dual(1, 3), {"p": 0.5}),
    "mean of links": (mean_links, Model(Grow("m")), {"m": 1.5}),
    "accelerated": (accelerated, models.accelerated(), {"theta": 0.2}),
    "word web": (word_web, models.word_web(), {"c": 0.002}),
    "additive fitness": (
        additive_fitness,
        Model(Grow(1, "k + b * fitness"), fitness={"distribution": "uniform"}),
        {"b": 2},
    ),
    "local events": (local_events, models.albert_barabasi(m=2), {"p": 0.3, "q": 0.2}),
}
# A wrong value for one parameter, and the cause that must be named.
WRONG_VALUES = {
    "Price": ({"A": 3}, "weight"),
    "Bollobás": ({"delta_out": 8}, "weight"),
    "redirection": ({"r": 0.7}, "redirect"),
    "Holme–Kim": ({"p": 0.3}, "triads"),
    "dual": ({"p": 0.7}, "links"),
    "mean of links": ({"m": 1.7}, "links"),
    "accelerated": ({"theta": 0.25}, "links"),
    "word web": ({"c": 0.003}, "rate"),
}
