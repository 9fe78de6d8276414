"""The start and the end of a run within its block."""

from continuum_validation.simulation.links import add_link
from continuum_validation.simulation.site_draws import weigh_site
from continuum_validation.simulation.state import (
    NONE,
    State,
    TrackedState,
    called,
    inline,
    poll,
    tracked,
)
from continuum_validation.simulation.stream import seed
from continuum_validation.simulation.structs import part


@inline
def give_birth(net: State) -> int:
    """Add a site without links, and return it. The caller weighs it."""
    site = net.born
    net.degree[site] = 0
    if net.directed:
        net.in_degree[site] = 0
    if net.survivors.size:
        net.survivors[net.living] = site
    if net.links_before.size:
        net.links_before[site] = net.links
    net.born = site + 1
    net.living += 1
    return site


@called
def begin_run(net: State, row: int) -> None:
    """Set up the initial network and the random stream of a row of the block."""
    poll(net)
    seed(net, net.first_run + row)
    room = 2 * net.capacity
    net.row_start = row * net.t
    net.degree = part(net.all_degrees, net.row_start, net.t)
    if net.directed:
        net.in_degree = part(net.all_in_degrees, net.row_start, net.t)
    net.ends = part(net.all_ends, row * room if net.all_ends.size > room else 0, room)
    net.born = net.living = net.links = net.skipped = 0
    for index in range(len(net.moves)):
        move = net.moves[index]
        move.events.carry = move.links.carry = 0
        move.events.owed = move.links.owed = 0.0
    for bucket in range(net.buckets.size):
        net.buckets[bucket] = 0
    for place in range(net.queues.size):
        net.queues[place] = 0
    _clear_tracking(net)
    for _ in range(net.start_sites):
        weigh_site(net, give_birth(net))
    for link in range(net.start_ends.size >> 1):
        add_link(net, net.start_ends[2 * link], net.start_ends[2 * link + 1])


@inline
def end_run(net: State, row: int) -> None:
    """Record the counts of a run. Its degrees and links are in the block already."""
    net.counts[row], net.counts[(net.counts.size >> 1) + row] = net.links, net.skipped


@tracked
def _clear_tracking(net: TrackedState) -> None:
    site_pools, link_pools = len(net.site_pools), len(net.link_pools)
    for index in range(site_pools + link_pools):
        pool = net.site_pools[index] if index < site_pools else net.link_pools[index - site_pools]
        pool.mean_low = pool.mean_high = -1.0
        pool.horizon = pool.free_leaf = 0
        for link in range(pool.leaf_of.size):
            pool.leaf_of[link], pool.link_at[link] = NONE, link + 1
        for node in range(pool.tree.size):
            pool.tree[node] = 0.0
    for site in range(net.first_end.size):
        net.first_end[site] = NONE
    for site in range(net.anchor.size):
        net.anchor[site] = 0
    net.floor = net.link_work = net.link_draws = 0
    net.exact = False
    for index in range(len(net.covers)):
        net.covers[index].room = net.covers[index].wasted = 0
    for index in range(len(net.rosters)):
        roster = net.rosters[index]
        roster.used = 0
        for place in range(roster.blocks.size):
            roster.blocks[place] = 0
