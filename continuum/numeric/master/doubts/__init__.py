"""Where the closures of the master equation fail, as read from its own solution.

They work with expected numbers, so they fail where one site or one link decides a total. Each
module here knows one cause. Its limits are those beyond which `python -m tests.studies promise`
finds errors above the promised ones.
"""

from collections.abc import Iterator
from dataclasses import replace

from continuum.numeric.master.doubts import hubs, neighbours, scatter, young
from continuum.numeric.master.doubts.evidence import RunMeasures
from continuum.numeric.master.stepper import Stepper
from continuum.numeric.prediction import Doubts

_FEW_SITES = 0.04


def doubts_about(run: Stepper) -> Doubts:
    """Return what is in doubt about the network that a run has reached. Later causes prevail."""
    evidence = RunMeasures(run)
    found = Doubts()
    for cause in hubs.doubts, scatter.doubts, neighbours.doubts, young.doubts, _few_sites:
        for doubt in cause(evidence):
            found = replace(found, **{name: x for name, x in vars(doubt).items() if x})
    return found


def _few_sites(evidence: RunMeasures) -> Iterator[Doubts]:
    if max(evidence.repeats.values(), default=0) > _FEW_SITES:
        yield Doubts(strain="a few sites hold most of the weight", few_sites=True)
