"""Blocks of runs. Run number r depends on the model, t, the key and r, and on nothing else."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from continuum.model import K1, K2, MEAN_K, Distribution, K
from continuum.support.arguments import Floats, Integers
from continuum.support.errors import ModelError, SolverError
from continuum_validation.simulation import state
from continuum_validation.simulation.formulas import STORED
from continuum_validation.simulation.moves import run_tracked
from continuum_validation.simulation.plan import Plan, tree_size
from continuum_validation.simulation.queues import LINK_QUEUE, SITE_QUEUE
from continuum_validation.simulation.results import Runs
from continuum_validation.simulation.state import (
    Count,
    Cover,
    Indexes,
    Move,
    Pool,
    Roster,
    State,
    TrackedState,
)
from continuum_validation.simulation.structs import Fields
from continuum_validation.simulation.tables import UNIFORM, log_fitness

Key = tuple[int, ...]
"""Three words of 64 bits, from which the streams of all runs come."""

_BLOCK_SIZE = 2**18  # sites or links: enough to hide the cost of a call, few enough for the cache
_MOST_BARRED = 256
_MOST_ENTRIES = 2**23  # of a cover, at 96 bytes each
_FITNESS_PAGE, _FITNESS_PIECE = 2**13, 2**17


def blocks(plan: Plan, key: Key, runs: range, stop: Integers, edges: bool) -> Iterator[Runs]:
    """Yield the runs in blocks. Setting `stop[0]` from another thread raises `Stopped` here."""
    engine = Engine(plan, stop)
    rows = max(_BLOCK_SIZE // max(plan.t, plan.capacity * edges), 1)
    starts = runs[::rows]
    for first in starts[:-1]:
        yield engine.run(key, first, np.empty((rows, plan.t), np.int32), edges)
    last = engine.run(key, starts[-1], np.empty((runs.stop - starts[-1], plan.t), np.int32), edges)
    del engine  # a huge run gives its memory back before the statistics take theirs
    yield last


class Engine:
    """The working memory of one thread, with room to record so many `entries` of a run."""

    def __init__(self, plan: Plan, stop: Integers, entries: int = 0) -> None:
        self._plan, self.stop = plan, stop
        self.kernel = run_tracked if entries else plan.kernel
        t, capacity, model = plan.t, plan.capacity, plan.model
        self._ends = np.empty(2 * capacity, np.int32)
        self._pools = {weight: _pool(fields, t) for weight, fields in plan.site_pools.items()}
        link_pools = {weight: _pool(fields, capacity) for weight, fields in plan.link_pools.items()}
        for pool in _trees(link_pools):
            pool.write(leaf_of=np.empty(capacity, np.int32), link_at=np.empty(capacity, np.int32))
        self._weights = [*self._pools.items(), *link_pools.items()]
        for number, (_, pool) in enumerate(self._weights):
            pool.write(number=number)
        rosters = {
            name: Roster(
                both_ways=name == "neighbours",
                blocks=np.empty(3 * t, np.int64),
                slots=np.empty(slots, np.int32),
            )
            for name, slots in plan.rosters.items()
        }
        moves, covers = [], []
        for rule, fields in zip(plan.rules, plan.moves, strict=True):
            pools = [self._pools[weight] for weight in rule.site_weights]
            pools += [link_pools[weight] for weight in rule.link_weights]
            counts = {name: Count(**fields[name]) for name in ("events", "links")}
            parts: Fields = counts | dict(zip(("pool", "second"), pools, strict=False))
            if fields["kind"] == state.ADD_LINKS:
                covers.append(_cover(t, capacity) if plan.kernel is run_tracked else Cover())
                parts["cover"] = covers[-1]
            moves.append(Move(**fields | parts | rosters))
        self._state = (TrackedState if self.kernel is run_tracked else State)(
            t=t,
            capacity=capacity,
            moves=moves,
            shortcut=plan.shortcut,
            surplus=plan.loop.surplus,
            shares=plan.shares,
            uniform=Pool(**UNIFORM),
            single=model.schedule == "single",
            directed=model.directed,
            multilinks=model.multilinks,
            loops=model.loops,
            stop=stop,
            patience=plan.patience,
            start_sites=model.start.sites,
            start_ends=plan.start_ends,
            weights=np.empty(max(t, capacity * plan.anchored)),
        )
        self._reserve_lists()
        if plan.draws_ahead:
            self._share_queues(_trees(link_pools))
        if self.kernel is run_tracked:
            self._reserve(journal=4 * entries, barred=_MOST_BARRED)
            self._state.write(site_pools=_trees(self._pools), link_pools=_trees(link_pools))
            self._state.write(rosters=list(rosters.values()), covers=covers)

    def _reserve_lists(self) -> None:
        plan, t, capacity = self._plan, self._plan.t, self._plan.capacity
        if plan.hashed:
            self._reserve(chain=capacity)
            self._state.write(buckets=np.empty(plan.buckets, np.int64))
        if any("band_ages" in fields for fields in plan.site_pools.values()):
            self._reserve(links_before=t)
        if plan.pairs:
            gaps = 2 * (capacity + t)
            self._reserve(heads=t, reached=t, tails=2 * capacity, gaps=3 * gaps)
            self._state.write(range_sums=np.empty(2 * t), gap_weights=np.empty(gaps))
        if plan.listed:
            self._reserve(first_end=t, next_end=2 * capacity, previous_end=2 * capacity)
            self._reserve(survivors=t * plan.mortal, anchor=t * plan.anchored)

    @property
    def born(self) -> int:
        """The births of the run under way."""
        return int(self._state.read("born"))

    @property
    def journal(self) -> tuple[Indexes, int]:
        """The entries that had room, in rows of four, and the number of all."""
        entries = self._state.read("entries")
        return self._state.read("journal").reshape(-1, 4)[:entries], entries

    def run(self, key: Key, first_run: int, degrees: Indexes, edges: bool) -> Runs:
        """Make a run for each row of `degrees`, and keep the links if `edges` says so."""
        plan, rows = self._plan, len(degrees)
        fitness = self._draw_fitness(key, first_run, rows)
        counts = np.empty((2, rows), np.int64)
        ends = np.empty((rows, plan.capacity, 2), np.int32) if edges else None
        in_degrees = np.empty_like(degrees) if plan.model.directed else None
        self._state.write(
            key=key,
            first_run=first_run,
            all_degrees=degrees,
            all_ends=self._ends if ends is None else ends,
            counts=counts,
        )
        if fitness is not None:
            self._state.write(fitness=fitness)
        if in_degrees is not None:
            self._state.write(all_in_degrees=in_degrees)
        try:
            self.kernel(self._state.address)
        except (state.BadWeight, state.Underflow, state.Overfull) as fault:
            raise self._explained(fault) from None
        links, skipped = counts[0], counts[1]
        return Runs(
            degrees, links, skipped, ends, fitness, first_run, plan.model.directed, in_degrees
        )

    def _share_queues(self, link_pools: list[Pool]) -> None:
        """Give a queue to each band of each pool that proposes ends, out of one array."""
        pools = [pool for pool in self._pools.values() if pool.read("kind") != state.TREE]
        sizes = [SITE_QUEUE * max(len(pool.read("band_sums")), 1) for pool in pools]
        stops = np.cumsum([0, *sizes, *[LINK_QUEUE] * len(link_pools)])
        queues = np.empty(stops[-1], np.int64)
        for pool, start, stop in zip(pools + link_pools, stops, stops[1:], strict=False):
            pool.write(queues=queues[start:stop])
        self._state.write(queues=queues)

    def _reserve(self, **sizes: int) -> None:
        self._state.write(**{name: np.empty(size, np.int32) for name, size in sizes.items()})

    def _draw_fitness(self, key: Key, first_run: int, rows: int) -> Floats | None:
        law, t = self._plan.model.fitness, self._plan.t
        if law is None:
            return None
        # SciPy is slow to call, so short runs share a stream, in pages that no block can shift.
        page = max(_FITNESS_PAGE // t, 1)
        pages = [
            piece
            for number in range(first_run // page, (first_run + rows - 1) // page + 1)
            for piece in self._draw_page(law, (*key, number), page * t)
        ]
        fitness: Floats = np.concatenate(pages, dtype=np.float64).reshape(-1, t)
        fitness = fitness[first_run % page :][:rows]
        for weight, split in self._plan.site_weights.items():
            if split.fitness != 1:
                self._pools[weight].write(log_fitness=log_fitness(split.fitness, fitness))
        return fitness

    def _draw_page(self, law: Distribution, seed: Key, size: int) -> Iterator[Floats]:
        generator = np.random.default_rng(seed)
        for start in range(0, size, _FITNESS_PIECE):
            if self.stop[0]:
                raise state.Stopped
            yield law.draw(min(_FITNESS_PIECE, size - start), generator)

    def _explained(self, fault: Exception) -> Exception:
        read = self._state.read
        if isinstance(fault, state.Overfull):
            return SolverError(f"a run made over {self._plan.capacity} links; try another seed")
        weight, pool = self._weights[read("fault_pool")]
        if isinstance(fault, state.Underflow):
            return ModelError(
                f"after {self.born} births the allowed pairs weigh so much less than the others "
                f"that floating point cannot resolve them; use a milder weight than {weight}"
            )
        x, y = read("fault_x"), read("fault_y")
        values = {K: x, MEAN_K: y, K1: x, K2: y}
        if pool.read("side"):
            values[self._plan.site_weights[weight].variable] = x
        elif not weight.has(K1, K2) and (split := self._plan.site_weights[weight]).line is None:
            stored = (
                {} if split.is_tabled else dict(zip(STORED, pool.read("stack")[::2], strict=False))
            )
            values |= {name: value for name, value in stored.items() if split.degree.has(name)}
        place = ", ".join(f"{name}={value:g}" for name, value in values.items() if weight.has(name))
        return ModelError(
            f"the weight {weight} is negative or not finite at {place}, which a run reached; "
            "bound it with max(..., 0) or min"
        )


def _pool(fields: Fields, leaves: int) -> Pool:
    if fields.get("kind") != state.TREE:
        return Pool(**fields, band_sums=np.empty(len(fields.get("band_ages", ()))))
    depth = max(len(fields.get(name, ())) for name in ("program", "log_program"))
    size = tree_size(leaves)
    room = np.empty(size + 8)
    tree = room[-room.ctypes.data // 8 % 8 :][:size]  # from the start of a cache line
    return Pool(
        **fields,
        tree=tree,
        height=size.bit_length() - 2,
        band_sums=np.empty(64),
        stack=np.zeros(depth + 16 + 2 * len(STORED)),
    )


def _cover(t: int, capacity: int) -> Cover:
    room = min(tree_size(t + capacity + 1), _MOST_ENTRIES)
    sizes = {"changes": room, "entry_of": t, "sites": room, "gaps": 6 * room}
    lists = {name: np.empty(size, np.int32) for name, size in sizes.items()}
    return Cover(**lists, trees=np.empty(8 * room))


def _trees(pools: dict[Any, Pool]) -> list[Pool]:
    return [pool for pool in pools.values() if pool.read("kind") == state.TREE]
