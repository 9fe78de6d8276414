"""The grids that the solvers share: panels in time, degrees, cohorts and fitness."""
