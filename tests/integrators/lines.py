"""Plain solvers of rate equations: cohorts on a grid in ln s, stepped by `solve_ivp`.

They share nothing with the package. Sums over cohorts use the
trapezoid rule, so their error falls as the square of the spacing.
"""

import numpy as np
from scipy.integrate import solve_ivp


def _masses(grid, cells, born, log_t):
    """Return the sites that each unit cell and each of `born` later cohorts stands for."""
    spacing, t = grid[1] - grid[0], np.exp(log_t)
    later = spacing * np.exp(grid[:born])
    later[0] /= 2
    later[-1] += (log_t - grid[born - 1] - spacing) / 2 * np.exp(grid[born - 1])
    return np.concatenate([np.ones(cells), later, [(log_t - grid[born - 1]) / 2 * t]])


def _step(slope, grid, born, state, rtol=1e-7):
    span = grid[born - 1], grid[born]
    options = {"rtol": rtol, "atol": 1e-300, "first_step": span[1] - span[0]}
    return solve_ivp(slope, span, state, **options).y[:, -1]


def degrees_by_lines(gain, t, intervals, m=1.0, sites=2, degree=1.0):
    """Return birth times from t₀ to t and their degrees, for ∂k/∂t = gain(k, masses)."""
    grid = np.linspace(np.log(sites), np.log(t), intervals + 1)
    k = np.append(np.full(sites, degree), m)
    for born in range(1, intervals + 1):

        def slope(log_t, k, born=born):
            masses = _masses(grid, sites, born, log_t)
            return np.exp(log_t) * gain(np.append(k, m), masses)[:-1]

        k = np.append(_step(slope, grid, born, k), m)
    return np.exp(grid).clip(max=t), k[sites:]


def fields_by_lines(rate, t, intervals, birth, initial, deaths=0.0, kinds=1):
    """Return birth times from 1 to t and the first field, for ∂fields/∂t = rate(*fields, total, t).

    A field has a row for each of some equally common kinds of site.
    """
    grid = np.linspace(0, np.log(t), intervals + 1)
    birth, initial = (np.tile(np.reshape(x, (-1, 1, 1)), (1, kinds, 1)) for x in (birth, initial))
    fields = np.concatenate([initial, birth], axis=-1).astype(float)
    for born in range(1, intervals + 1):

        def slope(log_t, state, born=born):
            now, masses = np.exp(log_t), _masses(grid, 1, born, log_t)
            if deaths:
                living = 1 + (1 - deaths) * np.expm1([0, *grid[:born], log_t])
                masses *= (living / living[-1]) ** (deaths / (1 - deaths))
            full = np.concatenate([state.reshape(*birth.shape[:2], -1), birth], axis=-1)
            rates = rate(*full, lambda weight: np.mean(weight @ masses), now)
            return now * np.array(rates)[..., :-1].ravel()

        later = _step(slope, grid, born, fields.ravel() + 1e-200, rtol=1e-10)
        fields = np.concatenate([later.reshape(fields.shape), birth], axis=-1)
    return np.exp(grid).clip(max=t), fields[0, :, 1:].mean(axis=0)


def equation_1(c):
    def gain(k, masses):
        total = masses @ k
        return k / total + 2 * c * k * (total - k) / (total**2 - masses @ k**2)

    return gain


def equation_2(c):
    return lambda k, masses: (1 + 2 * c) * k / (masses @ k)


def links_by_lines(change, t, intervals, initial):
    """Return birth times, and n between the unit cells of `initial` and then those cohorts.

    A site is born with one link, by Eq. 10, and ∂n/∂t = change(n, k, masses).
    """
    cells = len(initial)
    grid = np.linspace(np.log(cells), np.log(t), intervals + 1)

    def with_newborn(n, masses):
        k, newest = n @ masses[:-1], masses[-1]
        # The newborn's own cell adds k/total to each degree; solve that for the total.
        known = masses[:-1] @ k + newest
        total = known + newest * (1 - newest / known)
        column = k / (total - newest)
        return np.block([[n, column[:, None]], [column, 1 / total]])

    n = with_newborn(np.asarray(initial, float), np.append(np.ones(cells), 0))
    for born in range(1, intervals + 1):

        def slope(log_t, state, born=born):
            masses = _masses(grid, cells, born, log_t)
            full = with_newborn(state.reshape(cells + born, -1), masses)
            return np.exp(log_t) * change(full, full @ masses, masses)[:-1, :-1].ravel()

        n = _step(slope, grid, born, n.ravel() + 1e-200).reshape(n.shape)
        n = with_newborn(n, _masses(grid, cells, born, grid[born]))
    return np.exp(grid).clip(max=t), n


def equation_10(c):
    return lambda n, k, masses: 2 * c * n / (masses @ k)


def added_links(c):
    return lambda n, k, masses: 2 * c * np.outer(k, k) / (masses @ k) ** 2


def extrapolated(solver, rule, t, intervals, **options):
    """Return birth times and a fourth-order solution, from two grids."""
    s, coarse = solver(rule, t, intervals, **options)
    _, fine = solver(rule, t, 2 * intervals, **options)
    cells = len(coarse) - len(s)
    shared = np.append(np.arange(cells), cells + 2 * np.arange(len(s)))
    return s, (4 * fine[np.ix_(*[shared] * fine.ndim)] - coarse) / 3
