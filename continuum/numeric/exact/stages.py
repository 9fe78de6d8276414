"""The rules as arrays, for the compiled chain."""

from typing import NamedTuple

from continuum.support.arguments import Floats, Integers

# The kinds below ADD give birth. GROW_DISTINCT chooses its targets uniformly, without repeats.
GROW, GROW_DISTINCT, ADD, REMOVE = range(4)


class Stages(NamedTuple):
    """A run of stages. Each array is indexed by the stage first."""

    kinds: Integers
    draws: Integers  # that a link makes among the old sites, for the degree followed
    fills: Integers  # 1 if the links of a newborn site add to that degree
    weights: Floats  # [draw, :] = (α, β, γ) of the weight α·k + β + γ·mean_k
    sites: Integers  # before the stage
    chances: Floats  # of 0, 1, 2, ... events, or links of a birth
    ends_per_link: int
