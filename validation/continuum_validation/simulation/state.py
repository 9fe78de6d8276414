"""The memory of a run: the network, its rules, and what their random choices draw on.

Sites are indexes from 0 in order of birth. Link i joins `ends[2i]` and `ends[2i + 1]`, so a site
appears in `ends` once for each unit of its degree. A directed link has its source first.
"""

from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import Floats, Integers
from continuum_validation.simulation.helpers import helper
from continuum_validation.simulation.structs import Struct, flag_set

Indexes: TypeAlias = NDArray[np.int32]
Rest = ParamSpec("Rest")
Value = TypeVar("Value")

GROW, ADD_LINKS, REMOVE_LINKS, REMOVE_SITES, REWIRE = range(5)
# The law of a count. COIN and OWED are BERNOULLI and EVEN around a mean that changes.
FIXED, BERNOULLI, EVEN, POISSON, GEOMETRIC, COIN, OWED, LISTED = range(8)
BY_LINK, BY_SITE, BY_NEIGHBOUR = range(3)
# The tight loop that can stand in for the moves.
GENERAL, DEGREE_LOOP, DEVELOPING_LOOP, DECAYING_LOOP, GROWTH_LOOP = range(5)
# How a pool proposes a site: an end of a link; an end or a uniform site; the same, thinned by a
# table and by fitness; the same within a band of ages; a leaf of a sum tree.
BY_DEGREE, LINEAR, THINNED, BANDED, TREE = range(5)
# A degree counts both ends of links, their targets or their sources.
TOTAL, INWARD, OUTWARD = 0, 1, 3
NONE = -1


class Stopped(Exception):
    """The caller asked the run to stop."""


class BadWeight(Exception):
    """A weight is negative or not finite, at the values left in `State.fault_*`."""


class Underflow(Exception):
    """The legal pairs weigh too little against the illegal ones for floating point."""


class Overfull(Exception):
    """A run made more links than it had room for."""


class Pool(Struct):
    """The sites, or the links, under one weight."""

    kind: int
    number: int  # by which an error finds the weight
    side: int  # the degree that the line or the table is a function of
    slope: float
    offset: float
    per_mean: float  # the line is slope * k + offset + per_mean * mean_k
    table: Floats  # by degree; for links, by both degrees
    log_table: Floats
    bounds: Floats  # for links, by the anchors of both ends
    program: Floats  # for a weight of several variables
    log_program: Floats
    stack: Floats
    mean_low: float  # the leaves bound the weights while mean_k stays in this range
    mean_high: float
    mean_margin: float  # 0 for a program without mean_k
    horizon: int  # and up to this many births
    aging: int  # how often the program has the age in it
    steep: bool  # whether a positive weight can round to zero
    tree: Floats
    height: int
    leaf_of: Indexes  # by link
    link_at: Indexes  # by leaf; for a free leaf, the next free one
    free_leaf: int
    by_age: Floats
    log_by_age: Floats
    rising: Floats  # the largest age factor up to each age
    falling: Floats  # and from each age on
    one_peak: bool  # whether the age factor has no dip
    tilt: float  # the rate of a factor exp(tilt * age), which the leaves hold
    band_ages: Integers  # the least age of each band, and one past all ages
    band_bounds: Floats
    band_sums: Floats
    queues: Integers  # of ends that are drawn ahead, for each band; empty in a small network
    age_rate: float  # that of a factor exp(age_rate * age), of either sign
    log_lasting: Floats  # the largest age factor without that one, before the next power of two
    log_fitness: Floats  # of every run in the block, and at most 0


class Count(Struct):
    """A number that is drawn again and again: of a rule's events in a step, or of their links."""

    law: int
    mean: float
    by_birth: Floats  # the mean by the births so far, if it depends on time
    whole: int
    numerator: int  # of the rest of the mean
    denominator: int
    carry: int  # what the law keeps for the next draw
    owed: float
    numbers: Integers
    beyond: Floats  # the chance of more than each of the numbers


class Roster(Struct):
    """Lists of sites, one for each site: its neighbours, or the targets of its links."""

    both_ways: bool
    blocks: Integers  # the start, the length and the room of each list
    slots: Indexes
    used: int


class Cover(Struct):
    """Bounds that cover the legal pairs of one AddLinks. `saturation.py` explains them."""

    room: int  # for entries; 0 while the cover is not in use
    wasted: int  # the work of the draws that failed, since it was last taken up or given up
    mean_low: float
    mean_high: float
    born: int  # the births that it knows of
    changes: Indexes  # the sites whose links have changed since
    change_count: int
    entry_of: Indexes  # by site
    sites: Indexes  # by entry
    entries: int
    trees: Floats  # of the entries as first ends, of the same as second ends, and of the gaps
    gaps: Indexes
    gap_count: int


class Move(Struct):
    """A rule with its numbers."""

    kind: int
    events: Count
    links: Count
    pool: Pool
    second: Pool
    loser: int
    outward: bool  # whether a new site is the first end of its links
    triads: float
    neighbours: Roster
    redirect: float
    targets: Roster
    cover: Cover


class State(Struct):
    """A network whose weights need no bookkeeping, and the block of runs that it is part of."""

    a: np.uint64  # the generator
    b: np.uint64
    c: np.uint64
    counter: np.uint64
    born: int
    living: int
    links: int
    skipped: int
    degree: Indexes  # negative for a removed site, and for a target that a Grow has taken
    in_degree: Indexes  # empty unless links are directed
    ends: Indexes
    t: int
    moves: list[Move]
    shortcut: int
    single: bool  # whether a step is one event
    shares: Floats  # the running sums of the moves' chances but the last, if they are constant
    uniform: Pool
    directed: bool
    multilinks: bool
    loops: bool
    stop: Integers
    patience: int  # the work that is too little for a change of method to pay
    buckets: Integers  # a hash table of the links, empty if no rule asks whether a pair is linked
    chain: Indexes
    survivors: Indexes  # the living sites in any order, empty if none is ever removed
    queues: Integers  # those of all pools
    links_before: Indexes  # each birth, empty unless a pool draws from bands of ages
    surplus: Indexes  # for the loop of `growth.py`: the initial sites, once for each gain

    # Room for the exact draws that take over when rejection stalls.
    barred: Indexes  # the illegal sites that one draw has taken out of the trees
    weights: Floats
    range_sums: Floats
    heads: Indexes
    tails: Indexes
    reached: Indexes
    gaps: Indexes
    gap_weights: Floats
    gap_count: int
    fault_pool: int
    fault_x: float
    fault_y: float

    key: NDArray[np.uint64]
    first_run: int
    row_start: int  # where the sites of this run begin in an array of the block
    start_sites: int
    start_ends: Indexes
    capacity: int
    fitness: Floats
    all_degrees: Indexes
    all_in_degrees: Indexes
    all_ends: Indexes  # of every run, or of the last
    counts: Integers  # the links of each run, and then what each has skipped


class TrackedState(State):
    """A network with sum trees of its weights, or with the list of each site's links."""

    site_pools: list[Pool]
    link_pools: list[Pool]
    first_end: Indexes
    next_end: Indexes
    previous_end: Indexes
    anchor: Indexes  # a degree near the site's own, by which the weights of its links are bounded
    link_draws: int  # in the run
    exact: bool  # whether an anchor leaves its degree no leeway
    floor: int  # a site of at most this degree may have the anchor 0
    link_work: int  # the proposals of links and the changes of their bounds, under this floor
    covers: list[Cover]
    rosters: list[Roster]
    journal: Indexes  # empty unless the run is recorded
    entries: int


inline = helper(inline=True)
called = helper()


def tracked(
    function: Callable[Concatenate[TrackedState, Rest], Value],
) -> Callable[Concatenate[State, Rest], Value]:
    """Mark code for a `TrackedState` alone. For a `State` the moves compile without it."""
    return helper(unless=State)(function)  # type: ignore[return-value]


@inline
def degree_of(net: State, site: int, side: int) -> int:
    """Return one of a site's degrees. It is negative wherever the total one is."""
    k: int = net.degree[site]
    if side == TOTAL or k < 0:
        return k
    inward: int = net.in_degree[site]
    return inward if side == INWARD else k - inward


@inline
def poll(net: State) -> None:
    """End the run if the caller has asked for that."""
    if flag_set(net.stop):
        raise Stopped
