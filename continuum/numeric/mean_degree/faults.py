"""Why a solution ends: a field blows up or turns negative, or a total vanishes."""

import numpy as np

from continuum.numeric.grids.panels import NODES, ORDER, basis
from continuum.numeric.mean_degree.equations import Equations
from continuum.numeric.mean_degree.profile import LARGEST
from continuum.numeric.mean_degree.step import PanelStep
from continuum.support.errors import SolverError
from continuum.symbolic.forms import LIVING

# A change of the logarithm, per unit of ln(t − t₀), that no power law reaches.
_RUNAWAY = 50
# The half width of a panel that was far too narrow for any regular solution.
_STALLED = 1e-3
_PLACES = np.linspace(-1, 1, 4001)


def check_integrable(equations: Equations) -> None:
    """Raise if a rate or a total cannot be integrated from age 0."""
    rates = [f"the rate of {field}" for field in equations.equation.fields]
    powers = np.concatenate(equations.age_powers)
    for name, power in zip([*rates, *_total_names(equations)], powers, strict=True):
        if power > 1 - 1e-9:
            raise SolverError(
                f"{name} diverges at age 0, from t={equations.start:g} on; write age + 1 for age"
            )


def check_fields(step: PanelStep, rtol: float) -> None:
    """Raise if a field of a finished step is negative, or about to overflow."""
    equations = step.network.equations
    if step.k.max() > LARGEST:
        name = equations.equation.fields[step.k.max(axis=(0, 2, 3)).argmax()]
        raise SolverError(f"{name} blows up: it passes {LARGEST:g} near {_time(step, 1)}")
    if equations.uses_s:
        oldest = np.argmin(step.birth_times)
        for index, name in enumerate(_total_names(equations)):
            edge = np.abs(step.cohorts.last(index)[:, oldest]).max() * step.birth_times[oldest]
            if edge > rtol / 100 * step.sizes[index]:
                raise SolverError(f"{name} diverges at s = 0, {_time(step, -1)}; write s + 1 for s")
    if min(step.k.min(), step.cohorts.births.min()) >= 0:
        return
    k = np.concatenate([step.k, np.repeat(step.cohorts.births, ORDER, axis=-1)], axis=-1)
    panels = np.abs(k).max(axis=0).reshape(*k.shape[1:3], -1, ORDER)
    sizes = np.repeat(panels.max(axis=-1), ORDER, axis=-1) + step.floor
    negative = k < -min(100 * rtol, 0.01) * sizes * max(1, step.network.early / step.elapsed[-1])
    # Without the layer a new cohort is not yet born at the nodes before its own.
    births = np.full(k.shape[-1], -1.0)
    births[step.new] = -1 if step.state.layer else NODES
    negative &= (NODES[:, None] >= births)[:, None, None]
    if negative.any():
        fields, kinds, cohorts = negative.any(axis=0).nonzero()
        below = basis(_PLACES) @ k[:, fields, kinds, cohorts] < 0
        below &= _PLACES[:, None] >= births[cohorts]
        place, which = np.unravel_index(below.argmax(), below.shape)
        name = equations.equation.fields[fields[which]]
        raise SolverError(f"{name} turns negative near {_time(step, float(_PLACES[place]))}")


def diagnosis(last: PanelStep | None, failed: PanelStep) -> SolverError | None:
    """Return the fault towards which the `last` good step was running, if it shows one."""
    equations = failed.network.equations
    fields, totals = equations.equation.fields, _total_names(equations)
    time = _time(failed, -1)
    if last is None:
        first = PanelStep(failed.network, failed.state, *np.log(failed.elapsed[[0, -1]]))
        slopes = first.cohorts.slopes(first.k)
        for index, name in enumerate(totals):
            if not abs(total := first.cohorts.totals[index][0].item()) > 1e-9 * first.sizes[index]:
                fault = "is not a number" if np.isnan(total) else "is zero"
                return SolverError(f"{name} {fault} at the start, {time}; give another initial")
        if not (finite := np.isfinite(slopes).all(axis=(0, 2, 3))).all():
            return SolverError(f"the rate of {fields[finite.argmin()]} is not finite at {time}")
        if equations.uses_s:
            return SolverError(f"the oldest sites blow up at once, at {time}; write s + 1 for s")
        return None
    span = np.diff(np.log(last.elapsed[-2:])).item()
    for index, name in enumerate(totals):
        before, after = np.abs(last.cohorts.totals[index].ravel()[-2:])
        if np.log(before / after) > _RUNAWAY * span:
            return SolverError(f"{name} falls to zero near {time}")
    tops = np.abs(last.k[-2:]).max(axis=(2, 3))
    if (rising := np.log(tops[1] / tops[0]) > _RUNAWAY * span).any():
        return SolverError(f"{fields[rising.argmax()]} blows up near {time}")
    before, after = last.k[-2:]
    falling = (after > last.floor) & (after < before * np.exp(-_RUNAWAY * span))
    if last.half < _STALLED and (falling := falling.any(axis=(1, 2))).any():
        return SolverError(f"{fields[falling.argmax()]} falls to zero or below near {time}")
    return None


def _total_names(equations: Equations) -> list[str]:
    return [str(total).replace(LIVING.name, "total(1)") for total in equations.program.totals]


def _time(step: PanelStep, place: float) -> str:
    elapsed = step.elapsed[-1] * np.exp(step.half * (place - 1))
    return f"t={step.network.equations.start + elapsed:.4g}"
