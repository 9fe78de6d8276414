"""The move of each rule, and the loop that fires them."""

from continuum.support.compiled import compiled
from continuum_validation.simulation.choices import (
    choose_link,
    choose_pair,
    choose_site,
    open_pairs,
)
from continuum_validation.simulation.journal import ADD, ALONE, BORN, DIED, REMOVE, note
from continuum_validation.simulation.links import add_link, may_link, remove_link
from continuum_validation.simulation.rosters import free_neighbour
from continuum_validation.simulation.runs import begin_run, end_run, give_birth
from continuum_validation.simulation.schedules import draw_count, draw_move
from continuum_validation.simulation.shortcuts import decay, develop, grow_by_degree
from continuum_validation.simulation.site_draws import on_side, propose_site, weigh_site
from continuum_validation.simulation.state import (
    ADD_LINKS,
    BY_LINK,
    BY_NEIGHBOUR,
    DECAYING_LOOP,
    DEGREE_LOOP,
    DEVELOPING_LOOP,
    GENERAL,
    GROW,
    INWARD,
    NONE,
    OUTWARD,
    REMOVE_LINKS,
    REMOVE_SITES,
    REWIRE,
    TREE,
    Move,
    Overfull,
    State,
    TrackedState,
    degree_of,
    inline,
    poll,
    tracked,
)
from continuum_validation.simulation.stream import below, uniform
from continuum_validation.simulation.structs import pointer_to


@inline
def _grow(net: State, move: Move) -> None:
    due = draw_count(net, move.links)
    # One link needs no bookkeeping of targets, and its first proposal nearly always succeeds.
    target = propose_site(net, move.pool) if due == 1 and not move.redirect and net.living else NONE
    if target >= 0 and net.links < net.capacity:
        site = give_birth(net)
        add_link(net, site if move.outward else target, target if move.outward else site)
        note(net, ADD, net.links - 1, site)
    else:
        _grow_links(net, move, due)


@inline
def _grow_links(net: State, move: Move, due: int) -> None:
    links = due if net.multilinks and net.living else min(due, net.living)
    net.skipped += due - links
    first = net.links
    if first + links > net.capacity:
        raise Overfull
    by_weight = NONE
    # The targets wait past the last link until all are drawn, so that no degree changes.
    for link in range(first, first + links):
        target = NONE
        if move.triads and link > first and uniform(net) < move.triads:
            target = free_neighbour(net, move.neighbours, by_weight)
        if target == NONE:
            by_weight = choose_site(net, move.pool, NONE)
            if move.redirect and uniform(net) < move.redirect:
                target = free_neighbour(net, move.targets, by_weight)
            target = by_weight = by_weight if target == NONE else target
        net.ends[2 * link] = target
        if link + 1 < first + links and not net.multilinks:
            net.degree[target] = ~net.degree[target]
            if move.pool.kind == TREE:
                weigh_site(net, target)
    site = give_birth(net)
    for link in range(first, first + links):
        target = net.ends[2 * link]
        net.degree[target] = max(net.degree[target], ~net.degree[target])
        add_link(net, site if move.outward else target, target if move.outward else site)
        note(net, ADD, net.links - 1, site)
    if links == 0:
        weigh_site(net, site)
        note(net, BORN, site, site)


@inline
def _add_links(net: State, move: Move, count: int) -> int:
    possible, dense = open_pairs(net, count)
    for _ in range(possible):
        u, v = propose_site(net, move.pool), propose_site(net, move.second)
        if u < 0 or v < 0 or not may_link(net, u, v):
            u, v = choose_pair(net, move, dense)
        add_link(net, u, v)
        note(net, ADD, net.links - 1, ALONE)
    return possible


@inline
def _remove_links(net: State, move: Move, count: int) -> int:
    possible = min(count, net.links)
    for _ in range(possible):
        weighted = move.pool.kind == TREE
        link = choose_link(net, move.pool) if weighted else below(net, net.links)
        note(net, REMOVE, link, ALONE)
        remove_link(net, link)
    return possible


@tracked
def _remove_sites(net: TrackedState, count: int) -> int:
    possible = min(count, net.living)
    for _ in range(possible):
        place = below(net, net.living)
        site = net.survivors[place]
        while net.first_end[site] != NONE:
            note(net, REMOVE, net.first_end[site] >> 1, ALONE - 1 - site)
            remove_link(net, net.first_end[site] >> 1)
        note(net, DIED, site, ALONE - 1 - site)
        net.living -= 1
        net.survivors[place] = net.survivors[net.living]
        net.degree[site] = NONE
        if net.directed:
            net.in_degree[site] = NONE
        weigh_site(net, site)
    return possible


@tracked
def _rewire(net: TrackedState, move: Move, count: int) -> int:
    done, moving = 0, INWARD * net.directed
    # The site that is to be uniform is at the end that moves, or at the other one.
    far = move.loser == BY_NEIGHBOUR
    side = OUTWARD * net.directed if far else moving
    for _ in range(count if net.links else 0):
        end = on_side(below(net, 2 * net.links), moving)
        # Keeping an end with the chance 1/k makes its site uniform among those with links.
        while move.loser != BY_LINK and below(net, degree_of(net, net.ends[end ^ far], side)):
            end = on_side(below(net, 2 * net.links), moving)
        staying = net.ends[end ^ 1]
        target = choose_site(net, move.pool, staying)
        if target != NONE:
            note(net, REMOVE, end >> 1, ALONE)
            remove_link(net, end >> 1)
            add_link(net, staying, target)
            note(net, ADD, net.links - 1, ALONE)
            done += 1
    return done


@inline
def _fire(net: State, move: Move, events: int) -> None:
    count, done = events * move.links.whole, 0
    if move.kind == ADD_LINKS:
        done = _add_links(net, move, count)
    elif move.kind == REMOVE_LINKS:
        done = _remove_links(net, move, count)
    elif move.kind == REMOVE_SITES:
        count, done = events, _remove_sites(net, events)
    elif move.kind == REWIRE:
        done = _rewire(net, move, count)
    net.skipped += count - done


@inline
def _take_steps(net: State) -> None:
    while net.born < net.t:
        poll(net)
        index, stop = 0, len(net.moves)
        if net.single:
            index = draw_move(net)
            stop = index + 1
        while index < stop:
            move = net.moves[index]
            events = draw_count(net, move.events)
            index += 1
            if move.kind == GROW:
                while events and net.born < net.t:
                    _grow(net, move)
                    events -= 1
                if events:  # a birth beyond t ends the run
                    break
            elif events:
                _fire(net, move, events)


_state_at, _tracked_state_at = pointer_to(State), pointer_to(TrackedState)


@compiled
def run_plain(address: int) -> None:
    """Fill the block of the `State` at an address."""
    net = _state_at(address)
    for row in range(net.counts.size >> 1):
        begin_run(net, row)
        if net.shortcut == GENERAL:
            _take_steps(net)
        elif net.shortcut == DEGREE_LOOP:
            grow_by_degree(net)
        elif net.shortcut == DEVELOPING_LOOP:
            develop(net)
        elif net.shortcut == DECAYING_LOOP:
            decay(net)
        end_run(net, row)


@compiled
def run_tracked(address: int) -> None:
    """Fill the block of the `TrackedState` at an address."""
    net = _tracked_state_at(address)
    for row in range(net.counts.size >> 1):
        begin_run(net, row)
        _take_steps(net)
        end_run(net, row)
