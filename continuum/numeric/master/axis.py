"""The nodes of one coordinate of a site, which are laid as the network comes to need them."""

from collections.abc import Callable

import numpy as np

from continuum.support.arguments import Floats


class Axis:
    """The first of `all_nodes`, with `margin` of them beyond the largest value at the start.

    The last node never lies above the largest possible degree. Where that holds it back, it rises
    with the network, by `lift` in the coming span, so that a condensate stays below it.
    """

    def __init__(self, all_nodes: Floats, whole: int, margin: int, largest: float) -> None:
        self.all_nodes, self._whole, self.margin = all_nodes, whole, margin
        self.nodes = all_nodes[: self._size_for(largest)].copy()
        self.at_ceiling, self.lift = False, 0.0

    def along_span(self, part: float = 1) -> Floats:
        """Return the nodes so far along the span for which room was made."""
        if not self.lift:
            return self.nodes
        return np.append(self.nodes[:-1], self.nodes[-1] + part * self.lift)

    def pass_span(self) -> None:
        """Move the nodes to the end of the span."""
        self.nodes, self.lift = self.along_span(), 0.0

    def make_room(
        self, before: float, after: float, newborn: float, crowded: bool
    ) -> Callable[[Floats], Floats] | None:
        """Lay the nodes for a span, and return how to carry counts over to them, if need be.

        `before` and `after` are the largest possible degrees, and `newborn` that of a new site.
        The axis is `crowded` if sites have come near its end.
        """
        size, homes, top = len(self.nodes), self.all_nodes, self.nodes[-1]
        changed = False
        if self.at_ceiling:
            size -= 1
            while homes[size] + homes[size + 1] < 2 * before:
                size += 1
            size += 1
        else:
            size = max(size + self.margin * crowded, self._size_for(newborn))
            if self._whole < after < homes[size - 1]:
                # Sites on the nodes above the ceiling, if any, came there by rounding alone.
                self.at_ceiling, changed, top = True, True, max(before, self._whole)
                size = int(homes.searchsorted(top - 0.5)) + 1
                size -= homes[size - 1] - top > top - homes[size - 2]
        if changed := changed or size > len(self.nodes):
            self.nodes = homes[:size].copy()
            if self.at_ceiling:
                self.nodes[-1] = top
        self.lift = after - self.nodes[-1] if self.at_ceiling else 0.0
        return self._resized if changed else None

    def _size_for(self, degree: float) -> int:
        return int(self.all_nodes.searchsorted(degree)) + self.margin

    def _resized(self, counts: Floats) -> Floats:
        kept = min(len(self.nodes), len(counts)) - 1
        result = np.zeros((len(self.nodes), *counts.shape[1:]))
        result[:kept] = counts[:kept]
        result[-1 if self.at_ceiling else kept] = counts[kept:].sum(axis=0)
        return result
