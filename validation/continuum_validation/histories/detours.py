"""A newcomer's targets, where a link may go on to a neighbour: triads and redirection."""

from functools import cached_property

import numpy as np
from sympy import Expr

from continuum.model import AGE, Grow, Model
from continuum.support.arguments import Floats, Integers
from continuum.support.errors import Unsupported
from continuum_validation.histories.choices import TargetChooser, Tilts, log_shares, parameters_of
from continuum_validation.histories.counts import amount
from continuum_validation.histories.passes.draws import MOST_LISTED, log_triad_chances
from continuum_validation.histories.passes.sums import inflows
from continuum_validation.histories.replay import Choices
from continuum_validation.histories.rows import link_changes, younger_first
from continuum_validation.histories.weights import Infeasible, Values
from continuum_validation.reading.labels import pair_keys


def targets_of(choices: Choices, model: Model, rule: Grow) -> TargetChooser:
    """Return the choices of a `Grow`, or refuse one whose detours have no exact likelihood."""
    if rule.triads == 0 and rule.redirect == 0:
        return TargetChooser(choices, model, rule.weight)
    events, most = choices.replay.events, np.diff(choices.starts).max()
    if (np.diff(events.born)[events.tied] > 1).sum() > 0.1 * len(events.tied):
        cause = "needs the time of each birth"
    elif rule.redirect == 0:
        if Triads.suits(choices, model):
            return Triads(choices, model, rule.weight, rule.triads)
        cause = f"takes at most {MOST_LISTED} links a newcomer, and no loops or repeated links"
    elif most == 1 and not rule.weight.has(AGE):
        return Redirection(choices, model, rule.weight, rule.redirect)
    else:
        cause = "takes one link a newcomer, and no age"
    raise Unsupported(
        f"the likelihood of {rule} {cause}; fit the last network instead, as in fit(h.at(), model)"
    )


class _Detour(TargetChooser):
    def __init__(self, choices: Choices, model: Model, weight: Expr, chance: Expr) -> None:
        super().__init__(choices, model, weight)
        self._chance, self.parameters = chance, parameters_of(weight, chance)

    def chance(self, values: Values) -> float:
        chance = float(amount(self._chance, 1, values))
        if chance > 1:
            raise Infeasible
        return chance


class Triads(_Detour):
    """Each link after the first may go to a neighbour of the last target that came by weight."""

    @staticmethod
    def suits(choices: Choices, model: Model) -> bool:
        """Whether the sets are small enough to sum over their orders, and the links simple."""
        simple = not (model.multilinks or model.loops) and choices.replay.copies is None
        return simple and bool(np.diff(choices.starts).max() <= MOST_LISTED)

    def logs(self, values: Values, tilts: Tilts = ()) -> Floats:
        choices, logs = self.choices, np.empty(len(self.choices))
        _, chosen, totals = self.weighed(values, tilts)
        degrees = choices.replay.by_state(choices.replay.degrees["k"])[choices.states[:, 0]]
        chance = self.chance(values)
        log_triad_chances(chosen, choices.starts, totals, degrees, self._neighbours, chance, logs)
        return logs

    @cached_property
    def _neighbours(self) -> Integers:
        """For each pick, a bit for each pick of its event to which it was linked."""
        choices, replay = self.choices, self.choices.replay
        pairs, ranks = np.unique(pair_keys(younger_first(replay.edges)), return_inverse=True)
        keys = np.sort(ranks << 32 | np.arange(len(ranks)))
        steps = link_changes(replay.changes)[keys & 0xFFFFFFFF]
        made, at = np.r_[0, np.cumsum(steps)], choices.by_pick(choices.at)
        places = np.arange(len(at)) - choices.by_pick(choices.starts[:-1])
        bits = np.zeros(len(at), np.int64)
        for gap in range(1, places.max() + 1):
            later = np.flatnonzero(places >= gap)
            wanted = pair_keys(younger_first(choices.sites[np.c_[later, later - gap], 0]))
            rank = np.searchsorted(pairs, wanted).clip(max=len(pairs) - 1)
            later, rank = later[pairs[rank] == wanted], rank[pairs[rank] == wanted] << 32
            links = made[keys.searchsorted(rank | at[later])] - made[keys.searchsorted(rank)]
            if links.max(initial=0) > 1:
                raise Unsupported(
                    "the likelihood of triads takes no sites that are linked both ways"
                )
            bits[later] |= links << places[later] - gap
            bits[later - gap] |= links << places[later]
        return bits


class Redirection(_Detour):
    """The link may go on from the chosen site along a uniform one of its outgoing links."""

    def logs(self, values: Values, tilts: Tilts = ()) -> Floats:
        choices, replay, chance = self.choices, self.choices.replay, self.chance(values)
        parts, chosen, totals = self.weighed(values, tilts)
        k_out, onward = replay.by_state(replay.degrees["k_out"]), np.empty(len(choices))
        chosen *= 1 - chance * (k_out[choices.states[:, 0]] > 0)
        firsts = np.r_[0, np.cumsum(np.bincount(replay.edges[:, 0], minlength=len(replay.births)))]
        for part in parts:
            if part.aging is not None:
                raise Unsupported("the likelihood of redirection takes no age")
            inflows(
                *(replay.edges, replay.changes, replay.after, firsts, part.table / k_out.clip(1)),
                *(choices.at, choices.sites[:, 0].copy(), onward),
            )
            chosen += chance * part.scale * onward
        return log_shares(chosen, totals)
