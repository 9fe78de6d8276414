"""Estimates of the free parameters of a model, by the method of simulated moments."""
