"""Links with times, in the forms that people save."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

from continuum import ModelError, models
from continuum_validation import check, history
from tests.histories.generators import grown

ROWS = grown(60, 1, m=2, add=0.5, ends=(lambda s: s.k,) * 2)
DAYS = np.datetime64("2001-12-25") + ROWS[:, 2]
SHUFFLED = np.random.default_rng(0).permutation(len(ROWS))


def same(h, other):
    ranks = (np.unique(each.times, return_inverse=True)[1] for each in (h, other))
    degrees = (sorted(each.at().degrees) for each in (h, other))
    return h.counts == other.counts and np.array_equal(*ranks) and next(degrees) == next(degrees)


def saved(tmp_path, head, line):
    fields = (
        {"u": u, "v": v, "t": t, "day": day} for (u, v, t, _), day in zip(ROWS, DAYS, strict=True)
    )
    lines = np.array([line.format(**each) for each in fields])[SHUFFLED]
    (path := tmp_path / "links.txt").write_text("\n".join([head, *lines]))
    return path


@pytest.mark.parametrize(
    ("head", "line"),
    [
        ("", "{u} {v} {t}"),
        ("src dst time", "{u} {v} 108204{t:04}"),
        ("", "{u},{v},-3,1407{t:06}"),
        ("Date;From;To", "{day};user {u};user {v}"),
        ("", "{u} {v} {day} 10:30:00"),
        ("a\tb\tweight\tcreated_at", "{u}\t{v}\t0.5\t{day}T23:00:00-02:00"),
        ("% sym unweighted", "{u} {v} 1 {t}"),
        ("A title\t\t", "{u}\t{v}\t108204{t:04}"),
        ("", "{u},{v},{day}\n{v},{u},{day}"),
        ("from,to,date,duration", "{u},{v},{day},00:{u:02}"),
        ("", "{u} {v} 1600000000000000{t:03}"),
    ],
)
def test_the_times_of_a_file_are_found(tmp_path, head, line):
    assert same(history(saved(tmp_path, head, line)), history(ROWS, (0, 1, 2)))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, dict])
def test_frames_keep_their_dates(frame):
    h = history(frame({"when": DAYS.astype("M8[ns]"), "to": ROWS[:, 1], "from": ROWS[:, 0]}))
    assert same(h, history(ROWS))
    assert h.at("2002-01-04").links == np.count_nonzero(ROWS[:, 2] <= 10)
    assert h.at("3000-01-01").links == len(ROWS)


@pytest.mark.parametrize(
    ("head", "line", "cause"),
    [
        ("", "9{t:06} {u} {v}", "same sites"),
        ("from to weight", "{u} {v} {t}", "no column looks like times"),
        ("from,to,date,year", "{u},{v},{day},{t}", "all look like times"),
        ("from,to,date", "{u},{v},", "no column looks like times"),
        ("from,to,date", "{u},{v},01/02/2{t:03}", "starts with its year"),
        ("% sym unweighted", "{u} {v}", "which it lacks"),
        ("% bip unweighted", "{u} {v} 1 {t}", "two separate sets"),
        ("from to time\n70 -1 3", "{u} {v} {t}", "only negative label"),
        ("", "{t} {u} {v}", "same sites"),
        ("", "{u} 1 {v} {day}", "same sites"),
        ("buyer,seller", "n{u},n{v}", "header or a link"),
        ("from,to\nid,id", "n{u},n{v}", "second header"),
        (f"60 60 {len(ROWS)}", "{u} {v} 108204{t:04}", "size of a matrix"),
        ("", "{u} {v} {{'time': {t}}}", "networkx"),
        ("", "{u} {v} {day} 01:05 PM", "24-hour"),
        ("from,to,time\n1,2,1_0", "{u},{v},{t}", "line 2, .* not a number"),
        ("from,to,time\n1,2,2002-02-30", "{u},{v},{day}", "line 2, .* a date"),
        (f"# continuum-network version=1 sites=60 links={len(ROWS)} t=60", "{u} {v}", "saved"),
    ],
)
def test_a_doubtful_file_is_asked_about(tmp_path, head, line, cause):
    with pytest.raises(ModelError, match=cause):
        history(saved(tmp_path, head, line))


@pytest.mark.parametrize(
    ("text", "instant"),
    [
        ("2004-04-15T14:56:01.25Z", "2004-04-15T14:56:01.25"),
        ("2004/4/5 1:05", "2004-04-05T01:05"),
        ("2004.04.15", "2004-04-15"),
        ("2004-04", "2004-04-01"),
        ("2004-04-15 01:05:00 +0200", "2004-04-14T23:05"),
        ("2004-04-15 01:05:00 UTC", "2004-04-15T01:05"),
    ],
)
@pytest.mark.parametrize("separator", ", ")
def test_a_date_keeps_its_clock_and_zone(tmp_path, text, instant, separator):
    (path := tmp_path / "links").write_text(
        "1 0 X\n2 0 X\n".replace(" ", separator).replace("X", text)
    )
    assert history(path, (0, 1, 2)).times[0] == np.datetime64(instant)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (None, "one row for each link"),
        (["a.csv", "b.csv"], "one file at a time"),
        (ROWS.T, "on its side"),
        (np.ma.masked_equal(ROWS, 5), "masked"),
        (nx.path_graph(4).edges, "order of time"),
        ([(k, 900 // k**2) for k in range(1, 25)], "same sites"),
        ({"from": [[1], [2, 3]], "to": [1, 2]}, "differ in length"),
        ({"from": [1, 2], "to": [0, 1], "time": [1, 10**400]}, "row 2 has the time"),
    ],
)
def test_what_is_no_history_is_refused(data, cause):
    with pytest.raises(ModelError, match=cause):
        history(data)


def test_a_total_below_text_labels_is_asked_about(tmp_path):
    path = saved(tmp_path, "from,to,time", "n{u},n{v},{t}")
    path.write_text(path.read_text() + "\nTotal,143,9999")
    with pytest.raises(ModelError, match=r"may be a total.*columns="):
        history(path)
    assert history(path, (0, 1, 2)).sites == 62


@pytest.mark.parametrize(
    ("head", "line"),
    [
        ("% sym unweighted", "{u} {v} 1 {t}"),
        ("Source,Target,Type,time", "{u},{v},Undirected,{t}"),
        ("", "{u},{v},{day}\n{v},{u},{day}"),
    ],
)
def test_directions_are_not_made_up(tmp_path, head, line):
    with pytest.raises(ModelError, match="no directions"):
        history(saved(tmp_path, head, line), directed=True)


def test_arrows_and_replies_keep_their_directions(tmp_path):
    arrows = history(saved(tmp_path, "", "{v} <- {u} {day}"), directed=True)
    assert arrows.counts == history(ROWS, directed=True).counts
    replies = saved(tmp_path, "from,to,time", "{u},{v},{t}\n{v},{u},{t}.5")
    assert history(replies, directed=True).at().links == 2 * len(ROWS)


def test_events_are_sorted_and_the_impossible_counted(tmp_path):
    rows = "a b 1 1/c a 1 2/c b 1 2/d e 1 3/d a 1 4/a b -1 5/e b -1 6/b a 1 7/a c 1 8"
    (path := tmp_path / "out.tsv").write_text("% asym dynamic\n" + rows.replace("/", "\n"))
    h = history(path, merge=True)
    assert list(h.counts.values()) == [1, 2, 2, 1, 1, 1]
    assert "merged 1 repeated link" in h.describe()
    assert [h.at(time).links for time in (4, 5, 8)] == [5, 4, 5]
    assert history(path).at().repeated == 1
    assert history(path, directed=True, merge=True).at().links == 6


def test_signs_of_links_are_not_taken_for_removals():
    signed = ROWS.copy()
    signed[::3, 3] = -1
    assert same(history(signed), history(ROWS))
    assert history(grown(60, 1, remove=0.5)).counts["links removed"] > 20


def test_a_newcomers_rows_need_not_share_a_time():
    assert history(ROWS[:, :2]).rates().m == history(ROWS).rates().m == 2
    mixed = grown(200, 1, m=lambda rng, t: rng.choice([1, 3]))
    assert history(mixed[:, :2]).counts["links between old sites"] == 0


def test_a_report_says_how_to_use_times(tmp_path):
    path, model = (
        saved(tmp_path, "from,to,rating,date", "{u},{v},5,{day}"),
        models.developing(0.5, 2),
    )
    assert "columns=(0, 1, 3)" in check(path, model).read[0]
    assert "time stamps" in check(path, model, columns=(0, 1, 3)).read[0]
    assert "times" not in check(saved(tmp_path, "from,to,weight", "{u},{v},{t}"), model).read[0]
