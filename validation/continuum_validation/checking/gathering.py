"""The networks that a check or a fit rests on: read, complete and independent."""

from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

from continuum import ModelError
from continuum.model import Model
from continuum_validation.checking.evidence import Evidence
from continuum_validation.checking.growth import (
    growth,
    least_degree,
    varies_links,
)
from continuum_validation.checking.invariants import (
    illegal_links,
)
from continuum_validation.checking.snapshots import later_states
from continuum_validation.reading import read_networks
from continuum_validation.sampling import Network
from continuum_validation.sampling.requests import checked_generator


def gather(
    data: Any,
    model: Model,
    reading: dict[str, Any],
    of: str | None,
    rng: Any,
    workers: int | None,
    executor: Executor | None,
) -> Evidence:
    """Read the data, and refuse them if the model may have sites that they leave out."""
    generator, of = checked_generator(rng), model.degree_name(of)
    networks = read_networks(data, **reading, directed=model.directed, of=of)
    if not varies_links(model):
        require_all_sites(networks, model)
    if model.directed and any(network.edges is None for network in networks):
        networks = [replace(n.counting(of), edges=None, directed=False) for n in networks]
    # To leave out a network with illegal links would hide them.
    legal = not any(any(illegal_links(network, model)) for network in networks)
    series = later_states(networks, step=len(growth(model))) if legal else {}
    earlier = {place for places in series.values() for place in places}
    independent = [network for place, network in enumerate(networks) if place not in earlier]
    notes = (_snapshots(len(networks), series),) if series else ()
    return Evidence(independent, generator, workers, executor, notes, of)


def require_all_sites(networks: list[Network], model: Model) -> None:
    """Refuse lists of links if the model may have isolated sites."""
    least, start = least_degree(model), model.initial
    if not least or (start and start.sites > least and not start.degrees.all()):
        for network in networks:
            if not network.complete:
                raise ModelError(
                    "a list of links leaves out isolated sites, and this model makes them; give "
                    "the number of all living sites as sites= (--sites on the command line): "
                    f"the links show {network.sites:,}{_label_range(network)}"
                )


def _snapshots(networks: int, series: dict[int, list[int]]) -> str:
    earlier = sum(map(len, series.values()))
    growing = f"network {min(series) + 1}" if len(series) == 1 else f"{len(series)} others"
    return (
        f"Left out {earlier} of the {networks} networks, as earlier snapshots of {growing}: "
        "the states of one growing network are no ensemble, so only the last is tested."
    )


def _label_range(network: Network) -> str:
    if not network.unused_labels or network.labels is None:
        return ""
    return f", with labels from {network.labels[0]} to {network.labels[-1]}"
