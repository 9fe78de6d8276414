"""Whether links have directions, and whether the data have those that the model needs."""

import re
from dataclasses import replace

import numpy as np

from continuum.model.model import DEGREE_WORDS
from continuum.support.errors import ModelError
from continuum_validation.reading.completing import once_each_way
from continuum_validation.reading.sheets import Sheet
from continuum_validation.sampling.network import Network

IGNORED = "ignored the directions of links"

_FORWARD = ("->", "-->", "=>", ">", "→", "directed")
_BACKWARD = ("<-", "<--", "<=", "<", "←")
_NEITHER = ("--", "<->", "<-->", "<=>", "↔", "undirected", "mutual")
# The first line of KONECT's files, and of SNAP's.
_SAYS_UNDIRECTED = re.compile(r"""[\s"']*(%\s*sym\b|#\s*undirected\b)""", re.IGNORECASE)


def as_given(network: Network, has_directions: bool, directed: bool) -> Network:
    """Return a graph with its directions, if it has them and a `directed` model needs them."""
    if not has_directions:
        return network
    if directed:
        return replace(network, directed=True)
    undirected = once_each_way(replace(network, directed=False))
    return undirected.noting(IGNORED)


def as_listed(network: Network, sheet: Sheet, skipped: int, by_user: bool) -> Network:
    """Return the links of a table, from the first column to the second unless a mark says else.

    The first rows were `skipped`. Columns that were chosen `by_user` are never exchanged.
    """
    assert network.edges is not None
    known = _FORWARD + _BACKWARD + _NEITHER
    edges = network.edges
    for at in (at for at, cell in enumerate(sheet.first) if cell.lower() in known):
        marks = np.strings.lower(np.strings.strip(sheet.read([at])[0][skipped:].astype(str)))
        if np.isin(marks, _NEITHER).any():
            return network.noting(f"column {at} marks links as undirected")
        if not by_user:
            edges = np.where(np.isin(marks, _BACKWARD)[:, None], edges[:, ::-1], edges)
    return replace(network, edges=edges, directed=True)


def as_commented(network: Network, text: str) -> Network:
    """Return the links of a table without directions, if the file opens by denying them."""
    if network.directed and (said := _SAYS_UNDIRECTED.match(text)):
        return replace(network, directed=False).noting(f"the file opens with {said[1]!r}")
    return network


def for_model(network: Network, directed: bool, of: str) -> Network:
    """Return a network as a model takes it, or say why it cannot."""
    if network.edges is None:
        if network.of != of:
            remedy = f'give of="{network.of}" (--of {network.of})'
            remedy = remedy if directed else "the model is not directed; give it directed=True"
            held, wanted = DEGREE_WORDS[network.of], DEGREE_WORDS[of]
            raise ModelError(f"the data hold {held}s, not {wanted}s; {remedy}")
        return network
    if network.directed and network.t is None and (halved := once_each_way(network)) is not network:
        network = replace(halved, directed=False)
    if of == "k" and network.directed:
        return replace(network, directed=False).noting(IGNORED)
    if of != "k" and not network.directed:
        notes = f" ({'; '.join(network.notes)})" if network.notes else ""
        raise ModelError(
            f"the model is directed, and the links of the data are not{notes}; give them with "
            'their directions, or give of="k" (--of k) to test them without'
        )
    return network
