"""The exact chain of a finite network whose weights are linear."""

from continuum.numeric.exact.solution import solve_exact

__all__ = ["solve_exact"]
