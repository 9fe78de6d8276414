"""Random numbers: Doty-Humphrey's SFC64, as in NumPy, with a stream for each run.

A seed yields a key of 192 bits, from which SplitMix64 derives the state of each run.
"""

import numpy as np

from continuum_validation.simulation.state import State, inline
from continuum_validation.simulation.structs import high_product

_WARM_UP = 12


@inline
def word(net: State) -> np.uint64:
    """Return 64 random bits."""
    a, b, c = net.a, net.b, net.c
    output = a + b + net.counter
    net.counter += np.uint64(1)
    net.a = b ^ (b >> np.uint64(11))
    net.b = c + (c << np.uint64(3))
    net.c = ((c << np.uint64(24)) | (c >> np.uint64(40))) + output
    return output


@inline
def below(net: State, count: int) -> int:
    """Return one of 0 to count − 1, each with a chance within 2⁻⁶⁴ of 1/count."""
    index: int = high_product(word(net), count)
    return index


@inline
def uniform(net: State) -> float:
    """Return a number in [0, 1)."""
    return below(net, 1 << 53) * 2.0**-53


@inline
def _mixed(key: np.uint64, run: int) -> np.uint64:
    """Return output number `run` of SplitMix64, which is different for every run."""
    z = key + np.uint64(run) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inline
def seed(net: State, run: int) -> None:
    """Start the stream of a run. Thanks to the counter, no two meet within 2⁶⁴ draws."""
    net.a, net.b, net.c = _mixed(net.key[0], run), _mixed(net.key[1], run), _mixed(net.key[2], run)
    net.counter = np.uint64(1)
    for _ in range(_WARM_UP):
        word(net)
