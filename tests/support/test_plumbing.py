import json
import os
from dataclasses import dataclass

import numpy as np
import pytest
from rich.progress import Progress

import continuum_validation
from continuum import ModelError
from continuum.support import progress
from continuum.support.errors import suggestion
from continuum.support.files import replacing
from continuum.support.results import Result, Table
from continuum_validation.verdicts import Judged

TEXT = "<script>[bold]$x$"


@dataclass(frozen=True, eq=False, repr=False)
class Echo(Result):
    def _sections(self):
        return [TEXT, Table([(TEXT, 1 / 3)], header=(TEXT, "value"))]

    def _data(self):
        return {"values": np.array([1, np.nan, np.inf]), "pair": (np.int64(1), None)}

    def _draw(self, ax):
        ax.plot([0, 1])


def test_a_users_text_stays_text():
    assert str(Echo()).count(TEXT) == 3
    page = Echo()._repr_html_()
    assert page.count("&lt;script&gt;") == 3
    assert "<script>" not in page


def test_a_list_of_names_is_short_and_cannot_steer_a_terminal():
    text = suggestion("x", ["\x1b[2J", "a" * 10**5, *map(str, range(1000))])
    assert text.isprintable()
    assert len(text) < 300
    assert text.endswith("27 and 972 more")


def test_plain_data_is_strict_json():
    text = json.dumps(Echo().to_dict(), allow_nan=False)
    assert json.loads(text) == {"values": [1, None, None], "pair": [1, None]}


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_write_that_stops_halfway_leaves_the_old_file(tmp_path, error):
    path = tmp_path / "edges.csv"
    path.write_text("old")

    def write_half():
        with replacing(path) as draft:
            draft.write_text("half")
            raise error

    with pytest.raises((KeyboardInterrupt, ModelError)):
        write_half()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")
def test_a_replaced_file_keeps_its_link_and_its_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(mode=0o600)
    link.symlink_to(target)
    with replacing(link) as draft:
        draft.write_text("new")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


def test_progress_reaches_the_display_and_leaves_it():
    bars = Progress(disable=True)
    token = progress.display.set(bars)
    with progress.tracking("work", 4) as advance:
        advance(1)
        assert [task.percentage for task in bars.tasks] == [25]
    progress.display.reset(token)
    assert not bars.tasks


def test_every_result_of_the_validator_is_at_its_top_level():
    exported = [getattr(continuum_validation, name) for name in continuum_validation.__all__]
    kinds = {*Result.__subclasses__(), *Judged.__subclasses__()} - {Judged}
    results = [kind for kind in kinds if kind.__module__.startswith("continuum_validation")]
    assert results
    assert [result for result in results if result not in exported] == []
