"""The comment by which a saved network comes back whole.

    continuum-network version=1 sites=4 links=3 t=6
    continuum-births 1-2 4 6

It says that the sites are labelled from 0 in order of birth. The second line, wrapped as often as
needed, is there only if sites were removed. Version 2 adds `directed=true` to the first line, and
is written only for directed networks, so that earlier releases open all others.
"""

import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from continuum.support.arguments import Integers, counted
from continuum.support.errors import ModelError
from continuum_validation.reading.building import check_size, of_graph
from continuum_validation.sampling.network import Network

VERSION = 2
_RANGES_A_LINE = 12
_OPENING = re.compile(r"continuum-network\W+version=(\w{1,9})(.*)", re.IGNORECASE)
_SIZES = re.compile(r"\W+sites=(\d{1,18})\W+links=(\d{1,18})\W+t=(\d{1,18})", re.IGNORECASE)
_DIRECTED = re.compile(r"\Wdirected=(true|false)\b", re.IGNORECASE)
_BIRTHS = re.compile(r"continuum-births(.*)", re.IGNORECASE)
_RANGE = re.compile(r"(\d{1,18})(?:-(\d{1,18}))?")


@dataclass(frozen=True, eq=False)
class Stamp:
    """What a list of links cannot say by itself."""

    births: Integers
    links: int
    t: int
    directed: bool

    def lines(self) -> list[str]:
        """Return the text of the comment."""
        sites = len(self.births)
        version, keys = (2, " directed=true") if self.directed else (1, "")
        sizes = f"sites={sites} links={self.links} t={self.t}"
        lines = [f"continuum-network version={version} {sizes}{keys}"]
        if 0 < sites < self.t:
            gaps = np.flatnonzero(np.diff(self.births) > 1)
            firsts = self.births[np.r_[0, gaps + 1]].tolist()
            lasts = self.births[np.r_[gaps, -1]].tolist()
            ranges = [f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True)]
            for start in range(0, len(ranges), _RANGES_A_LINE):
                lines.append(f"continuum-births {' '.join(ranges[start : start + _RANGES_A_LINE])}")
        return lines

    @classmethod
    def find(cls, text: str) -> Self | None:
        """Return the stamp near the top of a file, if it has one."""
        opening = _OPENING.search(text, 0, 2000)
        if not opening:
            return None
        if opening[1] not in map(str, range(1, VERSION + 1)):
            raise ModelError(
                f"the file has format version {opening[1]}, and this release reads versions "
                f"1 to {VERSION}; upgrade continuum"
            )
        sizes = _SIZES.match(opening[2])
        if not sizes:
            raise _damaged("lacks sites, links or t")
        sites, links, t = map(int, sizes.groups())
        check_size(sites, links)
        key = _DIRECTED.search(opening[2])
        if not key and int(opening[1]) > 1:
            raise _damaged("lacks directed=")
        directed = key is not None and key[1].lower() == "true"
        if sites == t or not sites:
            return cls(np.arange(1, sites + 1), links, t, directed)
        ranges = _RANGE.findall(" ".join(_BIRTHS.findall(text)))
        firsts, lasts = np.array([(a, b or a) for a, b in ranges], np.int64).reshape(-1, 2).T
        lengths = lasts - firsts + 1
        rising = (lengths > 0).all() and (firsts > np.r_[0, lasts[:-1]]).all()
        if not rising or lengths.sum() != sites or lasts[-1] > t:
            raise _damaged(f"does not list the births of {counted(sites, 'site')}")
        births = np.repeat(lasts - np.cumsum(lengths), lengths) + 1 + np.arange(sites)
        return cls(births, links, t, directed)

    def restore(self, pairs: Any) -> Network:
        """Return the network that was saved with these links."""
        edges = np.asarray(pairs, np.int64).reshape(-1, 2)
        sites = len(self.births)
        if len(edges) != self.links:
            raise _damaged(f"promises {counted(self.links, 'link')}, and {len(edges):,} follow")
        if edges.size and not 0 <= edges.min() <= edges.max() < sites:
            raise _damaged(f"promises labels from 0 to {sites - 1}, and others follow")
        return of_graph(sites, edges, _births=self.births, t=self.t, directed=self.directed)


def _damaged(fault: str) -> ModelError:
    return ModelError(
        f"the continuum-network comment {fault}; "
        "if the file was edited on purpose, delete that comment"
    )
