"""The expected network where weights depend on age.

The rules see every cohort. The sites born in a span are followed along their age, a step at a time
at first, so that a weight may be singular at age 0 or die off within a few steps.
"""

from functools import cached_property

import numpy as np

from continuum.numeric.formula import Formula
from continuum.numeric.grids.cohorts import ladder
from continuum.numeric.master.jumps import NO_SOURCE, advanced_both, along_age
from continuum.numeric.master.network import ExpectedNetwork
from continuum.numeric.master.state import Hazards, MidpointState, Span
from continuum.numeric.master.turns import Turn
from continuum.numeric.rates import Weight
from continuum.support.arguments import Floats

_MOST_PARTS = 16
_YOUNG_SPANS, _LINKS_LEFT, _LONGEST_YOUTH = 3, 0.5, 1e12


class AgingNetwork(ExpectedNetwork):
    """A network whose weights depend on age.

    In a span the rules see the old cohorts and, after them, the stretches of age that the young
    sites cross. Those born just before the span are followed from their birth again.
    """

    def by_cell(self) -> Floats:
        return np.asarray(self.cohorts.laws @ self.cohorts.living * self.chances)

    def guess(self, span: Span) -> Floats:
        cohorts, ages = self.cohorts, self.cohorts.ages()
        self._log_ages: dict[Formula, Floats] = {}
        if not span.births:
            self._old, self._living = len(ages), cohorts.living
            self._ages, self._durations = ages[:, None], np.ones(1)
            return self._counts(cohorts.laws)
        newer = np.append(np.cumsum(cohorts.sizes[::-1])[::-1], 0)
        # One step over the span would blur the sites that still gain many links within it.
        youth = min(self._youth, _YOUNG_SPANS * span.births, newer[0] / 4)
        self._runs = int(np.count_nonzero(newer > max(cohorts.width * span.births, youth)))
        self._old = cohorts.first + self._runs * cohorts.rules
        redone = newer[self._runs]
        self._rungs = ladder(redone + span.births, cohorts.width)
        self._lengths, self._waited = _stretches(self._rungs)
        self._durations, delays = _stretches(ladder(span.births, cohorts.width))
        self._durations /= span.births
        young = np.repeat(self._waited + 1, cohorts.rules)
        self._ages = np.vstack([ages[: self._old, None] + delays, young[:, None] + 0 * delays])
        self._present = _present(self._rungs, redone, span.births)
        # Sites of the same age have much the same degrees as they had one span ago.
        runs = np.maximum(len(cohorts.sizes) - newer[::-1].searchsorted(self._waited, "right"), 0)
        alike = (cohorts.first + runs[:, None] * cohorts.rules + np.arange(cohorts.rules)).ravel()
        deaths = self.rates.deaths_at(self.born) * span.births
        self._count_living(span, deaths / (cohorts.living.sum() + span.births / 2))
        return self._counts(cohorts.laws[..., np.append(np.arange(self._old), alike)])

    def attempt(self, span: Span, state: MidpointState, hazards: Hazards) -> Floats:
        old, rules, theta = self._old, self.cohorts.rules, span.theta
        seen = state.counts.reshape(len(self.nodes), len(self.chances), -1)
        start = np.ascontiguousarray(self.cohorts.laws[..., :old])
        jumps = self._jumps(hazards, seen, theta, slice(old))
        self._end = advanced_both(start, *jumps, theta, 0.0, NO_SOURCE)
        self._fill(self._end)
        middle = start + jumps[0][2] * (self._end - start)
        if not span.births:
            return self._counts(middle)
        part = np.repeat(self._lengths / span.births, rules)
        jumps = self._jumps(hazards, seen, theta, slice(old, None), part)
        links, regularity = self._young_gains(state, hazards, span)
        # Where a site gains several links in a stretch, it takes them about one at a time.
        draws = np.clip(self._lengths / np.maximum(regularity, 1e-9) + 0.5, 1, _MOST_PARTS)
        parts = np.floor(np.clip(3 * links, 1, draws))
        thetas = np.maximum(1 - regularity * parts / self._lengths, 0) / 2
        nodes, newborn = (
            (self.nodes, self._second.nodes if self._second else None),
            self._newborn(self._births),
        )
        first, last, found = along_age(*nodes, newborn, *jumps, thetas, parts.astype(np.int64))
        self._young = first + (last - first) * np.repeat((1 - 1 / self._lengths) / 2, rules)
        self._count_living(span, hazards.death)
        return self._counts(np.concatenate([middle, found], axis=-1))

    def accept(self, span: Span, hazards: Hazards, cohort_loss: Floats | None) -> None:
        cohorts, rules = self.cohorts, self.cohorts.rules
        if span.births:
            total = cohorts.living.sum()
            cohorts.keep(self._runs)
        cohorts.laws = self._end
        newborn = self._pass(span, hazards)
        if not span.births:
            return
        survival = span.survival(hazards.death)
        living = self._lengths * survival ** (self._waited / span.births)
        living *= (total * survival + newborn - cohorts.living.sum()) / living.sum() / rules
        laws = self._young.reshape(*self._young.shape[:2], -1, rules)[:, :, ::-1]
        sizes = self._lengths[::-1]
        laws = laws.reshape(self._young.shape)
        places = np.repeat((sizes[:, None] + 1) / 2, rules, axis=1)
        cohorts.append(laws, np.repeat(living[::-1], rules), sizes, places)
        cohorts.merge()

    def add_site(self, turns: list[Turn]) -> None:
        laws, living = self._single_birth(turns)
        self.cohorts.append(laws, living, np.ones(1), np.ones_like(living))
        self.cohorts.merge()

    def by_cohort(self, values: Floats) -> Floats:
        values = values.reshape(self.cohorts.laws.shape)
        return np.asarray(self.chances @ (values * self.cohorts.laws).sum(axis=0))

    @cached_property
    def _youth(self) -> float:
        """The age by which a site has nearly all its links from weights that fade with age."""
        ages, found, rates = np.geomspace(1e60, 1, 2000), [0.0], self.rates.at(self.born)
        for flow in rates.gains:
            links = flow.rate(self.born, rates.mean_degree)
            for part in flow.weight.products:
                later = np.logaddexp.accumulate(part.age.log(age=ages).clip(-1e9) + np.log(ages))
                found.append(ages[links * np.exp(later - later[-1]) > _LINKS_LEFT].max(initial=0))
        return float(max(age for age in found if age < _LONGEST_YOUTH))

    def _young_gains(
        self, state: MidpointState, hazards: Hazards, span: Span
    ) -> tuple[Floats, Floats]:
        """Return the links that a site gains in each stretch, and the regularity of a step's."""
        links, squares = np.zeros((2, len(self._lengths)))
        shape = (len(self.chances), -1)
        for outcome in hazards.outcomes:
            if outcome.gains:
                ends = np.einsum("nk,nk->k", state.counts, sum(outcome.gains)).reshape(shape)
                by_stretch = ends.sum(axis=0)[self._old :].reshape(len(links), -1).sum(axis=1)
                links += by_stretch
                squares += by_stretch**2 * outcome.turn.event.regularity(self.model, self.born)
        per_site = links * self._lengths / (span.births * self._present + 1e-200)
        return per_site, squares / (links**2 + 1e-300)

    def _count_living(self, span: Span, death: float) -> None:
        survival, rules = span.survival(death), self.cohorts.rules
        old = self.cohorts.living[: self._old] * (1 - span.theta * (1 - survival))
        young = self._present * survival ** (self._waited / span.births) / rules
        self._living = np.append(old, np.repeat(young, rules))

    def _counts(self, laws: Floats) -> Floats:
        return (laws * np.outer(self.chances, self._living)).reshape(len(laws), -1)

    def _log_kind(self, weight: Weight) -> Floats:
        if weight.age not in self._log_ages:
            logs = np.maximum(weight.age.log(age=self._ages), -1e200)
            peak = logs.max(axis=1)
            self._log_ages[weight.age] = peak + np.log(
                np.exp(logs - peak[:, None]) @ self._durations
            )
        return np.add.outer(super()._log_kind(weight), self._log_ages[weight.age]).ravel()

    def _by_kind(self, weight: Weight) -> Floats:
        by_age = weight.age(age=self._ages) @ self._durations
        return np.outer(super()._by_kind(weight), by_age).ravel()


def _stretches(rungs: Floats) -> tuple[Floats, Floats]:
    """Return the lengths of the stretches between rungs, and the mean wait until each."""
    return np.diff(rungs), (rungs[:-1] + rungs[1:] - 1) / 2


def _present(rungs: Floats, redone: float, births: int) -> Floats:
    """Return the mean number of young sites in each stretch of age, over a span."""
    # The age a is there from the start if a < redone, and else from a − redone steps on.
    late = np.maximum(rungs - redone, 0)
    return np.asarray(np.diff(rungs - late * (late + 1) / (2 * births)))
