import csv
from dataclasses import replace

import pytest

from continuum_validation.paper import reproduce
from continuum_validation.paper.claims import claims_of

CORRECTED = ["do not depend", "quantitatively", "narrow region", "Eq. 14", "Adding links uniformly"]


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    return reproduce(tmp_path_factory.mktemp("paper") / "figures", quick=True, rng=1)


def test_the_paper_is_rerun(paper):
    corrected = [claim.statement for claim in paper.claims if not claim.holds]
    assert all(words in text for words, text in zip(CORRECTED, corrected, strict=True))

    folder = paper.files[0].parent
    assert sorted(folder.iterdir()) == sorted(paper.files)
    assert all(path.stat().st_size > 500 for path in paper.files)
    with (folder / "exponents.csv").open() as file:
        rows = {(row["model"], float(row["c"])): row for row in csv.DictReader(file)}
    assert float(rows["developing", 1]["beta_finite"]) == pytest.approx(0.810, abs=0.005)
    assert rows["decaying", -0.75]["gamma_asymptotic"] == ""

    # A claim is judged by the evidence: spoil a simulation, and it falls.
    reports = paper.experiments.reports
    spoilt = reports | {1.0: replace(reports[1.0], verdict="disagrees")}
    assert not claims_of(replace(paper.experiments, reports=spoilt))[0].holds
