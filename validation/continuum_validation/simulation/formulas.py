"""Weights of several variables, which no table can hold, as postfix programs.

A program runs on intervals. Given a box it bounds the weight there, and given a point it returns
the weight itself. The ranges of two variables are arguments, and those of the others lie at the
bottom of the stack.
"""

import math

import numpy as np
import sympy
from sympy import Expr, Symbol

from continuum.model import AGE, FITNESS, K_IN, K_OUT
from continuum.support.arguments import Floats
from continuum_validation.simulation.state import Pool, State, called, inline

_NUMBER, _STORED, _X, _Y, _ADD, _MUL, _POW, _MIN, _MAX, _LOG, _EXP, _ATAN = range(12)
_OPERATIONS = {
    sympy.Add: _ADD,
    sympy.Mul: _MUL,
    sympy.Pow: _POW,
    sympy.Min: _MIN,
    sympy.Max: _MAX,
    sympy.log: _LOG,
    sympy.exp: _EXP,
    sympy.atan: _ATAN,
}
STORED = (K_IN, K_OUT, FITNESS, AGE)
_BOTTOM = 2 * len(STORED)
_YOUNGEST, _OLDEST = _BOTTOM - 2, _BOTTOM - 1
_SLACK = 4
ROUNDING = 1e-12
"""A weight that is negative by less than this is a rounded zero."""


def program(expression: Expr, x: Symbol, y: Symbol) -> Floats:
    """Return an expression as pairs of an operation and its number."""

    def postfix(node: Expr) -> list[float]:
        if node.is_number:
            return [_NUMBER, complex(node).real if node.is_real else math.nan]
        if node.is_Symbol:
            return (
                [_STORED, 2 * STORED.index(node)] if node in STORED else [{x: _X, y: _Y}[node], 0]
            )
        first, *others = map(postfix, node.args)
        operation = [_OPERATIONS[node.func], 0]
        return first + [code for other in others or [[]] for code in other + operation]

    return np.array(postfix(expression), np.float64)


@inline
def store_site(net: State, pool: Pool, site: int, births: int) -> None:
    """Give a pool's program the other variables of a site, with its ages up to so many births."""
    stack = pool.stack
    if net.directed:
        stack[0] = stack[1] = net.in_degree[site]
        stack[2] = stack[3] = net.degree[site] - net.in_degree[site]
    if net.fitness.size:
        stack[4] = stack[5] = net.fitness[net.row_start + site]
    stack[_YOUNGEST], stack[_OLDEST] = net.born - site, max(births, net.born) - site


@inline
def _rising(operation: float, x: float) -> float:
    if operation == _LOG:
        return math.log(x)
    return math.exp(x) if operation == _EXP else math.atan(x)


@called
def _combined(operation: float, a: float, b: float, c: float, d: float) -> tuple[float, float]:
    """Return the range of an operation on [a, b] and [c, d]."""
    if operation == _ADD:
        return a + c, b + d
    if operation == _MIN:
        return min(a, c), min(b, d)
    if operation == _MAX:
        return max(a, c), max(b, d)
    if operation == _MUL:
        p, q, r, s = a * c, a * d, b * c, b * d
    elif c == d:
        p = r = a**c
        q = s = p if a == b else b**c
        if a < 0 <= b:
            r, s = 0.0**c, math.pow(-0.0, c)
    else:
        p, q, r, s = a**c, a**d, b**c, b**d if a >= 0 else math.nan
    if p != p or q != q or r != r or s != s:
        return math.nan, math.nan
    return min(min(p, q), min(r, s)), max(max(p, q), max(r, s))


@called
def upper_bound(code: Floats, stack: Floats, x0: float, x1: float, y0: float, y1: float) -> float:
    """Return a bound of a program on [x0, x1] × [y0, y1], or NaN if it may be undefined there."""
    top = _BOTTOM
    low = high = 0.0
    for step in range(code.size >> 1):
        operation = code[2 * step]
        if operation <= _Y:
            stack[top], stack[top + 1] = low, high
            top += 2
            low = high = code[2 * step + 1]
            if operation == _STORED:
                low, high = stack[int(low)], stack[int(low) + 1]
            elif operation != _NUMBER:
                low, high = (x0, x1) if operation == _X else (y0, y1)
        elif operation <= _MAX:
            top -= 2
            low, high = _combined(operation, stack[top], stack[top + 1], low, high)
        else:
            low, high = _rising(operation, low), _rising(operation, high)
        if low != low or high != high:
            return math.nan
    return high


@called
def weight_bound(pool: Pool, x0: float, x1: float, y0: float, y1: float) -> float:
    """Return a bound of a pool's weight on a box; NaN if it is negative or undefined."""
    bound = upper_bound(pool.program, pool.stack, x0, x1, y0, y1)
    return max(bound, 0.0) if bound > -ROUNDING else math.nan


@called
def lasting_bound(pool: Pool, k: float) -> float:
    """Return a bound of the stored site's weight over its ages and the pool's range of mean_k.

    A variable that stands twice, as in age·exp(−age), makes the bound on a wide range far too
    high. So young ages are split off until the rest no longer matters.
    """
    stack, young = pool.stack, 0.0
    oldest = stack[_OLDEST]
    while True:
        rest = weight_bound(pool, k, k, pool.mean_low, pool.mean_high)
        split = _SLACK * stack[_YOUNGEST]
        if pool.aging < 2 or rest <= _SLACK * young or split >= oldest:
            return young if rest < young else rest
        stack[_OLDEST] = split
        piece = weight_bound(pool, k, k, pool.mean_low, pool.mean_high)
        if piece != piece:
            return piece
        young, stack[_YOUNGEST], stack[_OLDEST] = max(young, piece), split, oldest


@called
def log_weight_at(pool: Pool, x: float, y: float) -> float:
    """Return the logarithm of a pool's weight, also where the weight is beyond floating point."""
    weight = weight_bound(pool, x, x, y, y)
    if not 1e-300 <= weight < math.inf:
        logarithm = upper_bound(pool.log_program, pool.stack, x, x, y, y)
        if logarithm == logarithm:
            return logarithm
    return math.log(weight)
