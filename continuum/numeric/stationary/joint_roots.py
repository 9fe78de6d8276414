"""The constants of a directed model whose weights depend on both degrees.

Where the weights are linear in them, the means (1, k_in, k_out) of the sites of one age and fitness
obey a closed equation. Other weights need the whole lattice.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import compress

import numpy as np
from scipy.optimize import least_squares
from sympy import S, Symbol

from continuum.model import FITNESS, K_IN, K, evaluate
from continuum.numeric.grids.fitness import fitness_nodes
from continuum.numeric.stationary.births import BirthDegrees
from continuum.numeric.stationary.consistency import solve
from continuum.numeric.stationary.lattice import FIELDS, RESOLUTIONS, Lattice, joint_life
from continuum.numeric.stationary.rates import FITNESS_NODES, long_time_rates
from continuum.support.arguments import Floats
from continuum.support.errors import Unsupported
from continuum.symbolic.stationary.joint import JointRates
from continuum.symbolic.stationary.sums import is_linear

_WORK = 1.5e5
_NEGLIGIBLE = 1e-30
_TOLERANCE, _MAX_STEPS = 1e-7, 60
# If the last nodes take more of a gain than this, those beyond them would change its constant.
_MOST_AT_THE_EDGE = 0.02


@lru_cache(maxsize=32)
def joint_roots(joint: JointRates) -> Floats:
    """Return the strength of each weight and of the flat loss, if the parameters are numbers."""
    strengths, condenses = _known(joint)
    if not (free := np.isnan(strengths)).any():
        return strengths
    if condenses:
        raise _condensate()
    require_old_sites(joint)
    rates = [*(gains[0].rate for _, gains in joint.weights), joint.sides[K_IN].flat_loss]
    wanted = np.array(rates, dtype=float)[free]

    def root(moved: Callable[[Floats], Floats], guess: Floats) -> Floats:
        def errors(step: Floats) -> Floats:
            strengths[free] = np.exp(guess + step)
            return np.asarray(np.log(moved(strengths)[free].clip(1e-100) / wanted))

        # The search must start where no hub outgrows the network.
        for _ in range(_MAX_STEPS):
            if errors(0 * guess).max() < 0.5:
                break
            guess = guess - 1.5
        step = least_squares(
            errors, 0 * guess, ftol=1e-6, xtol=1e-13, gtol=1e-11, max_nfev=_MAX_STEPS
        ).x
        if not np.abs(errors(step)).max() < _TOLERANCE:
            raise _condensate()
        return np.asarray(guess + step)

    guess = np.log(wanted / (1 + float(joint.mean_degree(K))))
    changing = tuple(field for field, side in joint.sides.items() if side.gains or side.loses)
    # A class for each value of the other degree would miss the far end of a heavy law.
    ways = [FIELDS] if BirthDegrees.of(joint.births).power_tails else [FIELDS, changing]
    for linear_in in ways if rates[-1] == 0 else ():
        if all(is_linear(weight, linear_in) for weight in joint.ageless_weights):
            root(partial(_by_means, joint, linear_in), guess)
            return strengths
    fine, _, coarse = Lattice.ladder(joint, _WORK)
    rough = root(partial(_on_lattice, coarse), guess)
    strengths[free] = np.exp(2 * root(partial(_on_lattice, fine), rough) - rough)
    gains = compress(fine.flows(strengths, _NEGLIGIBLE)[1], free)
    if any(gain[:, fine.at_the_edge].sum() > _MOST_AT_THE_EDGE * gain.sum() for gain in gains):
        raise _condensate()
    return strengths


def require_old_sites(joint: JointRates) -> None:
    """Refuse gains that go to the last few sites."""
    if any(gains[0].age_factor_summable for _, gains in joint.weights):
        raise Unsupported(
            "links go to the last few sites, whose mean field follows one degree of a site and "
            "not two; give a finite t, or simulate"
        )


def _known(joint: JointRates) -> tuple[Floats, bool]:
    """Return the strengths that need no joint law, or else NaN, and whether hubs condense."""
    strengths, flat, condenses = [], 0.0, False
    for field in FIELDS:
        side = joint.sides[field]
        if side.other is None:
            alone = solve(long_time_rates(side))
            if alone.kinetics.floors.any() or (alone.condensed >= 1 and side.flat_loss != 0):
                raise _condensate()
            strengths += alone.kinetics.strengths.tolist()
            flat, condenses = flat + alone.kinetics.flat, condenses or alone.condensed > 0
            continue
        view = joint.views(field)[-1]
        runaway = {gain.constant for gain in view.gains if gain.runaway}
        for gain, *_ in side.sums.values():
            condenses |= (idle := view.stuck or gain.constant in runaway)
            if idle or gain.age_factor_summable:
                strengths.append(0)
            else:
                strengths.append(float(1 / gain.constant) if gain.known else np.nan)
        flat += np.nan if side.flat_loss != 0 else 0
    return np.array([*strengths, flat]), condenses


@lru_cache(maxsize=4)
def _newborn(joint: JointRates, linear_in: Sequence[Symbol]) -> tuple[Floats, dict[str, Floats]]:
    """Return the means at birth of each class of sites, and the values that define the classes.

    They are the fitness, and any degree in which the weights are not linear, which never changes.
    """
    values, shares = fitness_nodes(joint.fitness, FITNESS_NODES, 1e-100)
    born = np.array([[1, *(float(joint.sides[x].terms.birth_degree) for x in FIELDS)]])
    names = dict.fromkeys(map(str, FIELDS), np.zeros(1))
    for axis in (axis for axis, field in enumerate(FIELDS) if field not in linear_in):
        lattice = Lattice.graded(joint, *RESOLUTIONS[1])
        moments = [(lattice.born * x).sum(axis=1 - axis) for x in (1, *lattice.degrees)]
        born, names[FIELDS[axis].name] = np.transpose(moments), lattice.nodes[axis]
        born[:, 1 + axis] = 0
    return np.multiply.outer(shares, born), names | {FITNESS.name: values[:, None]}


def _by_means(joint: JointRates, linear_in: Sequence[Symbol], strengths: Floats) -> Floats:
    """Return the link ends that linear weights move, and very many if the means diverge."""
    (born, classes), (course, lasting) = _newborn(joint, linear_in), joint_life(joint)
    rates = np.zeros((len(lasting), *born.shape[:-1], 2, 3))
    for index, weight in enumerate(joint.ageless_weights):
        slopes = (weight.diff(name) if name in linear_in else S.Zero for name in FIELDS)
        line = np.stack([evaluate(part, **classes) for part in (weight, *slopes)], axis=-1)
        field = FIELDS.index(joint.weights[index][0])
        rates[index, ..., field, :] = strengths[index] * np.nan_to_num(line, posinf=0, neginf=0)
    rates[-1, ..., 1:] = np.diag([-float(joint.sides[field].loss) for field in FIELDS])
    born, rates = born.reshape(-1, 3), rates.reshape(len(rates), -1, 2, 3)
    changes = np.tensordot(lasting, rates, 1)
    gaps = course.renewal * np.eye(2) - changes[..., 1:]
    # Past this the sums over ages diverge, though their formula may be finite and positive again.
    if not ((np.linalg.det(gaps) > 0) & (np.linalg.trace(gaps) > 0)).all():
        return np.full(len(rates), 1e100)
    sums, old = course.means(born, rates)
    known = course.renewal * old[:, 1:] + changes[..., 0] * old[:, :1]
    old[:, 1:] = np.linalg.solve(gaps, known[..., None])[..., 0]
    sums += np.multiply.outer(lasting, old)
    return np.append(np.einsum("grfn,grn->g", rates[:-1], sums[:-1]), 0)


def _on_lattice(lattice: Lattice, strengths: Floats) -> Floats:
    sites, gains, _ = lattice.flows(strengths, _NEGLIGIBLE)
    return np.array([*map(np.sum, gains), strengths[-1] * (sites * (lattice.degrees[0] > 0)).sum()])


def _condensate() -> Unsupported:
    return Unsupported(
        "the finite degrees take too few of the link ends, as sites fill up or hubs condense or "
        "nearly do, and the joint law of k_in and k_out follows neither; simulate the model"
    )
