"""Redraw the manual's figures: python -m tests.manual [gallery] [notebook] [paper]"""

import contextlib
import shutil
import sys
import tempfile

import matplotlib
import nbformat

from continuum_validation.paper import reproduce
from tests.manual.examples import DOCS, NOTEBOOK, pictures_of, run_notebook, run_page


@contextlib.contextmanager
def drawing_for(page):
    """Work in an empty folder, and keep the pictures that the page shows."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        yield
        for picture in pictures_of(page):
            shutil.copy(picture, DOCS / "figures")


def draw_gallery():
    page = DOCS / "gallery.md"
    with drawing_for(page), matplotlib.rc_context({"figure.figsize": (6, 4), "savefig.dpi": 130}):
        run_page(page)


def draw_notebook():
    nbformat.write(run_notebook(), NOTEBOOK)


def draw_paper():
    with drawing_for(DOCS / "paper.md"):
        reproduce(".", rng=1)


def main():
    matplotlib.use("Agg")
    sources = {"gallery": draw_gallery, "notebook": draw_notebook, "paper": draw_paper}
    chosen = sys.argv[1:] or sources
    if not set(chosen) <= set(sources):
        return __doc__
    for name in chosen:
        sources[name]()
    return 0


if __name__ == "__main__":
    sys.exit(main())
