import io
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import redirect_stdout

import pytest
from click.testing import CliRunner

import continuum
from continuum import models
from continuum.cli import main


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command, status=0):
    result = CliRunner().invoke(main, command.split() if isinstance(command, str) else command)
    assert result.exit_code == status, result.output
    return result


def data(command, status=0):
    return json.loads(run(f"{command} --json", status).stdout)


def test_derive():
    assert data("derive decaying c=-1/4")["values"] == {"beta": 1 / 3, "gamma": 4}
    assert "Rate equation (Eq. 1)" in run("derive Developing").stdout
    assert run("derive developing --latex").stdout == continuum.derive(models.developing()).latex()
    assert run("derive developing --solve gamma=5/2").stdout == "c = 1/2\n"
    assert data("derive developing --solve beta=0.75") == {"solutions": [{"c": "1"}]}


def test_a_printed_preset_is_a_model_file(tmp_path):
    (tmp_path / "model.toml").write_text(run("models developing m=2 multilinks=True").stdout)
    expected = models.developing(1, m=2, multilinks=True, schedule="even")
    assert data("models model.toml c=1 schedule=even") == expected.to_dict()


def test_models_lists_every_preset_with_its_source():
    entries = data("models")
    assert [entry["name"] for entry in entries] == list(models.PRESETS)
    assert all(entry["source"].endswith(")") for entry in entries)
    assert "Dorogovtsev and Mendes (2000)" in run("models").stdout


def test_the_exit_status_is_the_verdict():
    job = "validate barabasi_albert --sites 1e3 --seed 1"
    assert data(job)["verdict"] == "agrees"
    assert data(f"{job} --runs 2", status=3)["verdict"] == "inconclusive"
    assert "disagrees" in run([*job.split(), "--theory", "attractiveness A=1"], status=1).stdout


def test_an_exported_network_can_be_checked_and_fitted():
    run("simulate decaying c=-1/4 --sites 5e3 --seed 1 --out edges.csv")
    assert data("check decaying c=-1/4 --data edges.csv")["verdict"] == "agrees"
    assert data("check decaying c=-1/2 --data edges.csv", status=1)["verdict"] == "disagrees"
    assert data("fit decaying --data edges.csv")["values"]["c"] == pytest.approx(-0.25, abs=0.03)


def test_a_directed_export_keeps_its_directions():
    run("simulate price A=1 m=2 --sites 500 --seed 1 --out edges.csv")
    job = "check price A=1 m=2 --data edges.csv"
    assert data(job)["verdict"] == data(f"{job} --of k")["verdict"] == "agrees"
    assert data(f"{job} --columns 1,0", status=1)["causes"][0]["kind"] == "reversed"


@pytest.mark.parametrize(
    "command",
    [
        "derive decaying",
        "derive aging alpha=1/2",
        "solve decaying c=-1/4 --sites 1e9",
        "solve decaying c=-1/4 --sites 1e9 --links",
        "solve developing c=1 --sites 1e3",
        "degrees decaying c=-1/2",
        "degrees decaying c=-1/2 --sites 100",
        "simulate decaying c=-1/2 --sites 1e3 --runs 10 --clusters",
        "simulate developing c=1 --sites 1e3 --out edges.txt",
        "validate decaying c=-1/4 --sites 300 --seed 1",
    ],
)
def test_every_result_has_json_and_a_picture(command, tmp_path):
    assert data(f"{command} --plot picture.png")["model"]["format"] == 1
    assert (tmp_path / "picture.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("derive developping", "did you mean 'developing'"),
        ("derive absent.toml", "No such file"),
        ("derive developing c", "name=value"),
        ("derive developing c=1 c=2", "twice"),
        ("derive developing x=1", "unknown keyword 'x'"),
        ("derive developing c=nan", "finite"),
        ("derive developing loops=maybe", "True or False"),
        ("derive fitness fitness=uniform", "model file"),
        ("derive developing --solve gama=3", "did you mean 'gamma'"),
        ("derive chung_lu --plot a.png", "two axes"),
        ("solve developing", "c must have a value"),
        ("solve decaying c=-1", "use a rate below 1"),
        ("solve decaying c=0 --sites 1.5", "whole number"),
        ("solve decaying c=0 --sites inf", "whole number"),
        ("solve decaying c=0 --sites 1e999999999", "too large"),
        ("solve decaying c=0 --closure exact", "closure"),
        ("solve decaying c=0 --rtol nan", "rtol"),
        ("solve decaying c=0 --plot picture.doc", ".png"),
        ("solve decaying c=0 --plot absent/picture.png", "cannot write"),
        ("degrees barabasi_albert --sites 0", "t=0"),
        ("simulate barabasi_albert --sites 1e15", "t"),
        ("simulate barabasi_albert --runs -1", "runs"),
        ("simulate barabasi_albert --seed -1", "rng"),
        ("simulate barabasi_albert --runs 2 --out edges.csv", "one network"),
        ("simulate barabasi_albert --out absent/edges.csv", "cannot write"),
        ("validate barabasi_albert --window 1 0.5", "window"),
        ("validate barabasi_albert --workers 0", "workers"),
        ("check barabasi_albert --data absent.txt", "absent.txt"),
        ("compare nonlinear m=2", "give a file and models"),
        ("paper --out /dev/null/figures", "cannot make the folder"),
    ],
)
def test_bad_input_gets_a_message_and_leaves_no_file(command, message):
    assert message in run(command, status=2).stderr
    assert not os.listdir()  # noqa: PTH208


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert ".[plot]" in run("degrees barabasi_albert --plot a.png", status=2).stderr
    assert ".[dask]" in run("simulate barabasi_albert --scheduler 127.0.0.1:1", status=2).stderr


@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt, 130), (ZeroDivisionError, 70)])
def test_a_stop_is_never_taken_for_a_verdict(monkeypatch, error, status):
    def stop(model, of):
        raise error

    monkeypatch.setattr(continuum, "derive", stop, raising=False)
    assert "Traceback" not in run("derive developing", status).output


def test_help_loads_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "continuum", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "validate" in done.stdout
    assert not any(name in done.stderr for name in ("numpy", "sympy", "scipy", "numba"))


def test_output_is_utf_8_whatever_the_locale():
    command = [sys.executable, "-m", "continuum", "validate", "--help"]
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "γ" in subprocess.run(command, env=windows, capture_output=True).stdout.decode()


def test_main_prints_to_a_redirected_stdout():
    with redirect_stdout(io.StringIO()) as text, pytest.raises(SystemExit, match="0"):
        main(["derive", "developing"])
    assert "Rate equation" in text.getvalue()


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/stdout")
def test_a_log_that_is_appended_to_keeps_its_lines(tmp_path):
    (tmp_path / "log").write_text("# earlier\n")
    job = "-m continuum simulate barabasi_albert --sites 50 --out /dev/stdout"
    with (tmp_path / "log").open("a") as log:
        done = subprocess.run([sys.executable, *job.split()], stdout=log, stderr=subprocess.PIPE)
    assert b"50 births" in done.stderr
    earlier, _, *links = (tmp_path / "log").read_text().splitlines()
    assert (earlier, len(links)) == ("# earlier", 49)


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/stdout")
@pytest.mark.parametrize("job", ["--help", "models", "simulate barabasi_albert --out /dev/stdout"])
def test_a_closed_pipe_is_no_verdict(job):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "continuum", *job.split()]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, b"Error" in done.stderr) == (141, False)


def test_columns_are_names_or_positions(tmp_path):
    run("simulate barabasi_albert m=2 --sites 300 --seed 1 --out edges.txt")
    links = (tmp_path / "edges.txt").read_text().splitlines()[1:]
    (tmp_path / "timed.txt").write_text("when a b\n" + "".join(f"9999 {link}\n" for link in links))
    job = "check barabasi_albert m=2 --data timed.txt"
    assert "--columns" in run(job, status=2).stderr
    assert data(f"{job} --columns a,2")["verdict"] == "agrees"


@pytest.fixture
def cluster():
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        yield cluster


def test_a_dask_cluster_gives_the_same_result(cluster):
    job = "validate barabasi_albert --sites 300 --runs 200 --seed 1"
    assert data(f"{job} --scheduler {cluster.scheduler_address}") == data(f"{job} --workers 1")


def test_a_lost_scheduler_is_named(cluster):
    def close_when_busy():
        while not cluster.scheduler.tasks:
            time.sleep(0.01)
        cluster.close()

    job = f"simulate barabasi_albert --runs 1e6 --workers 1 --scheduler {cluster.scheduler_address}"
    closer = threading.Thread(target=close_when_busy, daemon=True)
    closer.start()
    assert "scheduler or a worker has stopped" in run(job, status=2).stderr
    closer.join()
