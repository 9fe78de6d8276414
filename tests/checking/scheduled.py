"""A generator in plain Python for each schedule, which shares nothing with the engine."""

import math
import random

import numpy as np

from tests.checking.generators import bernoulli, poisson


def geometric(rng, rate):
    events = 0
    while rng.random() < rate / (1 + rate):
        events += 1
    return events


EVENTS = {
    "bernoulli": lambda rng, rate, step: bernoulli(rng, rate),
    "even": lambda rng, rate, step: math.floor((step + 1) * rate) - math.floor(step * rate),
    "poisson": lambda rng, rate, step: poisson(rng, rate),
    "geometric": lambda rng, rate, step: geometric(rng, rate),
}


def evolving(n, seed, c, a=1, b=1, schedule="bernoulli", start=((0, 1),)):
    """Return the links of a network that grows by the weight k**a, one link for each site.

    Before each birth, c links are added by the weight k**b at both ends, or −c are removed.
    """
    rng = random.Random(seed)
    links = [tuple(sorted(link)) for link in start]
    linked, degrees = set(links), np.bincount(np.ravel(links), minlength=n).astype(float)

    def draw(sites, power, count):
        sums = np.cumsum(degrees[:sites] ** power if links else np.ones(sites))
        return np.searchsorted(sums, [rng.random() * sums[-1] for _ in range(count)], "right")

    def add(link):
        links.append(link)
        linked.add(link)
        degrees[list(link)] += 1

    for step, new in enumerate(range(np.max(links) + 1, n)):
        for _ in range(EVENTS[schedule](rng, abs(c), step)):
            if c < 0 and links:
                link = links.pop(rng.randrange(len(links)))
                linked.remove(link)
                degrees[list(link)] -= 1
            elif c > 0 and len(links) < new * (new - 1) // 2:
                link = 0, 0
                while link[0] == link[1] or link in linked:
                    link = tuple(sorted(draw(new, b, 2).tolist()))
                add(link)
        add((int(draw(new, a, 1)[0]), new))
    return links
