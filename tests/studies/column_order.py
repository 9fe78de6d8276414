"""How often a table of whole numbers without a header is read, asked about, or misread.

python -m tests.studies.column_order
"""

from collections import Counter, defaultdict
from itertools import product

import numpy as np

from continuum import Grow, Model, ModelError, models
from continuum_validation import sample
from continuum_validation.reading import read_networks

MODELS = {
    "tree": models.barabasi_albert(),
    "m=3": models.barabasi_albert(m=3),
    "developing": models.developing(c=1),
    "decaying": models.decaying(c=-0.7),
    "superlinear": Model(Grow(1, "k**1.6")),
    "aging": models.aging(alpha=2),
    "repeated links": Model(Grow(2), multilinks=True),
}
ROWS = ("oldest first", "newest first", "shuffled", "by older end")
ENDS = ("newer first", "older first", "either first")
LABELS = ("from 0", "from 1", "permuted", "sparse")
PLAIN = ("u v", "u v one", "u v weight", "u v count", "u v weight unix", "u v step", "u v row")
PLAIN += ("u v weight step", "u v weight day")
OTHER = ("row u v", "unix u v", "step u v", "year u v", "day u v", "weight u v", "count u v")
OTHER += ("u weight v", "u one v", "u step v", "u day v", "row unix u v", "day weight u v")


def columns(model, sites, rows, ends, labels, rng):
    """Return the columns that a table of one network may have, by name."""
    links = np.sort(sample(model, sites, rng=rng).edges).astype(int)
    links = links[np.lexsort(links.T[::-1] if rows == "by older end" else links.T)]
    links = {"newest first": links[::-1], "shuffled": rng.permutation(links)}.get(rows, links)
    birth, size = links[:, 1], len(links)
    links = {"newer first": links[:, ::-1], "older first": links}.get(
        ends, rng.permuted(links, axis=1)
    )
    names = {
        "permuted": rng.permutation(sites),
        "sparse": rng.choice(10**6, sites, replace=False),
    }.get(labels, np.arange(sites) + (labels == "from 1"))
    return {
        **dict(zip("uv", names[links].T, strict=True)),
        "one": np.ones(size, int),
        "weight": rng.integers(1, 6, size),
        "count": rng.zipf(2.5, size),
        "row": np.arange(size) + rng.integers(2),
        "step": birth + rng.integers(-1, 3),
        "day": birth * 30 // sites,
        "year": 1990 + birth * 30 // sites,
        "unix": 10**9 + 60 * birth,
    }


def outcome(table, form):
    rows = list(zip(*(table[name].tolist() for name in form.split()), strict=True))
    try:
        (network,) = read_networks(rows)
    except ModelError:
        return "asked"
    degrees = np.unique([table["u"], table["v"]], return_counts=True)[1]
    return "read" if sorted(network.degrees) == sorted(degrees) else "misread"


def main(seed=1):
    rng, found = np.random.default_rng(seed), defaultdict(Counter)
    for model, sites, *layout in product(MODELS.values(), (40, 300, 1500), ROWS, ENDS, LABELS):
        table = columns(model, sites, *layout, rng)
        for form in PLAIN + OTHER:
            result = outcome(table, form)
            group = (
                f"{'plain' if form in PLAIN else 'other'}, {'40' if sites == 40 else 'more'} sites"
            )
            for row in form, group:
                found[row][result] += 1
    print("columns | read | asked | misread")
    for row, counts in sorted(found.items()):
        print(row, *(counts[result] for result in ("read", "asked", "misread")), sep=" | ")
    return not any(found[form]["misread"] for form in PLAIN)


if __name__ == "__main__":
    raise SystemExit(not main())
