"""Simulate a model: one network, the statistics of many, or a statistic of each run."""

from continuum_validation.sampling.ensemble import Batches, Clusters, Ensemble
from continuum_validation.sampling.measuring import measure_runs
from continuum_validation.sampling.network import Network
from continuum_validation.sampling.simulating import age_bands, simulate
from continuum_validation.sampling.single import sample
from continuum_validation.simulation.results import Runs

__all__ = [
    "Batches",
    "Clusters",
    "Ensemble",
    "Network",
    "Runs",
    "age_bands",
    "measure_runs",
    "sample",
    "simulate",
]
