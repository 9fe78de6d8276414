"""The rules as arrays, for the compiled chain."""

from typing import NamedTuple

from continuum.support.arguments import Floats, Integers

# The kinds below ADD give birth. GROW_DISTINCT chooses its targets uniformly, without repeats.
GROW, GROW_DISTINCT, ADD, REMOVE = range(4)


class Stages(NamedTuple):
    """A run of stages. Each array is indexed by the stage first."""

    kinds: Integers
    links: Integers  # that one event adds
    weights: Floats  # [draw, :] = (α, β, γ) of the weight α·k + β + γ·mean_k
    sites: Integers  # before the stage
    chances: Floats  # of 0, 1, 2, ... events
