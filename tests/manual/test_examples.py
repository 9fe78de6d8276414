"""Runs every example of the README and the manual, and the notebook, each in an empty folder."""

import tomllib

import nbformat
import pytest

from continuum_validation.paper.figures import FIGURES
from tests.manual.examples import (
    DOCS,
    NOTEBOOK,
    PAGES,
    ROOT,
    has_examples,
    pictures_of,
    run_notebook,
    run_page,
)

GALLERY = DOCS / "gallery.md"


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_of_a_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_page(page)
    if page == GALLERY:
        assert {path.name for path in tmp_path.iterdir()} == pictures_of(page)


def test_every_picture_is_shown_and_has_a_source():
    stored = {path.name for path in (DOCS / "figures").iterdir()}
    assert stored == set().union(*map(pictures_of, PAGES))
    assert stored <= pictures_of(GALLERY) | {f"{name}.png" for name in FIGURES}


def test_every_page_is_in_the_navigation():
    sections = tomllib.loads((ROOT / ".zensical.toml").read_text())["project"]["nav"]
    listed = [page for section in sections for pages in section.values() for page in pages]
    assert sorted(listed) == sorted(path.name for path in DOCS.iterdir() if path.is_file())


def displayed(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [output.data for output in outputs if "data" in output]


def test_the_notebook_shows_what_it_stores_and_what_its_text_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    derived, plot, report, guessed, verdict = fresh = displayed(run_notebook())
    assert derived["text/plain"] == guessed["text/plain"] == "(3 - r)/(1 - r)"
    assert "image/png" in plot
    assert "Verdict: agrees" in report["text/html"]
    assert verdict["text/plain"] == "'agrees'"

    stored = displayed(nbformat.read(NOTEBOOK, as_version=4))
    texts = [[data["text/plain"] for data in outputs] for outputs in (fresh, stored)]
    assert texts[0] == texts[1], "run python -m tests.manual notebook"
