"""Rate equations and directed degrees on the command line."""

import json
import shlex

import pytest
from click.testing import CliRunner

from continuum.cli import main

EQ_2 = "--equation '(1 + 2*c)*k/total(k)'"
WEIGHTED = "--equation 'k = w/total(w)' --equation 'dw/dt = 2*w/total(w)' --birth k=1 --birth w=1"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command, status=0):
    result = CliRunner().invoke(main, shlex.split(command))
    assert result.exit_code == status, result.output
    return result.stderr if status == 2 else result.stdout


def data(command):
    return json.loads(run(f"{command} --json"))


def test_derive_and_solve_take_an_equation():
    assert data(f"derive {EQ_2} c=1")["values"]["beta"] == 0.75
    assert run(f"derive {EQ_2} --solve gamma=5/2") == "c = 1/2\n"
    solved = data("solve --equation 'm*k/total(k)' --birth m --initial 2*m m=3 --sites 1e4")
    assert solved["k"][0] == pytest.approx(600)


def test_several_fields():
    assert data(f"derive {WEIGHTED} --of w")["values"]["beta"] == pytest.approx(2 / 3)
    assert "k(s,t), w(s,t)" in run(f"solve {WEIGHTED} --plot fields.png")


def test_a_printed_equation_is_a_model_file(tmp_path):
    (tmp_path / "own.toml").write_text(run(f"models {EQ_2}"))
    assert data("derive own.toml c=0")["values"]["gamma"] == 3
    assert "agrees" in run("validate barabasi_albert --sites 1e3 --seed 1 --theory 'own.toml c=0'")
    assert "needs rules" in run("simulate own.toml c=0", status=2)


def test_validate_shares_values_between_the_model_and_the_equation():
    job = "validate decaying c=-1/4 --sites 3e3 --seed 1 --equation '(a + 2*c)*k/total(k)'"
    run(f"{job} a=1")
    run(f"{job} a=1.3", status=1)


def test_phases(tmp_path):
    assert run("derive decaying m=m --solve beta=0 --for c") == "c = -m/2\n"
    run("derive decaying m=m --plot phases.png --range c=-2:0 --range m=1/2:3")
    assert (tmp_path / "phases.png").stat().st_size


def test_of_picks_a_degree():
    assert data("derive price A=1 m=3")["values"]["gamma"] == pytest.approx(7 / 3)
    assert data("solve price A=1 m=3 --sites 100 --of k_out")["k"][-1] == 3
    assert data("simulate barabasi_albert directed=true --sites 100 --of k_out")["of"] == "k_out"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("derive", "either a MODEL or an --equation"),
        (f"derive developing {EQ_2}", "either a MODEL or an --equation"),
        ("derive developing --birth 2", "--birth belongs to an --equation"),
        ("derive decaying --plot x.png --range c=low", "two numbers"),
        ("derive decaying --for c", "--for goes with --solve"),
        ("derive --equation k/t --equation y/t", "a field of its own"),
        ("derive --equation k/t --start 1 --start 2", "--start is given twice"),
        ("derive --equation 'open(1)'", "unknown function"),
        (f"solve {EQ_2}", "c must have a value"),
        ("solve --equation k**2", "k blows up near t=2"),
        ("solve --equation k/t --links", "no links"),
        ("degrees barabasi_albert --of k_in", "k_in"),
        (f"validate developing c=1 {EQ_2} --theory decaying", "only one of"),
    ],
)
def test_bad_input_is_named(command, words):
    assert words in run(command, status=2)
