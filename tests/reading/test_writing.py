"""Our own files come back whole, and other programs read them."""

from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import io as matrix_io

from continuum import ModelError
from continuum_validation.reading import read_networks, write_network

SUFFIXES = [".csv", ".tsv", ".txt", ".CSV.GZ", ".graphml", ".gml", ".net", ".mtx", ".gml.gz"]
NETWORK = SimpleNamespace(
    t=9,
    births=np.array([2, 3, 4, 6, 8]),
    edges=np.array([(1, 0), (1, 0), (2, 2), (3, 1)]),
    directed=False,
)
_BODY = "\n# continuum-births 2-4 6 8\n1,0\n1,0\n2,2\n3,1\n"
SAVED = {
    1: "# continuum-network version=1 sites=5 links=4 t=9" + _BODY,
    2: "# continuum-network version=2 sites=5 links=4 t=9 directed=true" + _BODY,
}


@st.composite
def networks(draw):
    t = draw(st.integers(1, 80))
    births = sorted(draw(st.sets(st.integers(1, t), min_size=1) | st.just(range(1, t + 1))))
    site = st.integers(0, len(births) - 1)
    edges = np.array(draw(st.lists(st.tuples(site, site), max_size=20)), np.int32).reshape(-1, 2)
    directed = draw(st.booleans())
    if draw(st.booleans()):  # as an undirected graph is often listed
        edges = np.vstack([edges, edges[:, ::-1]])
    return SimpleNamespace(t=t, births=np.array(births), edges=edges, directed=directed)


def pairs(edges, directed=False):
    return sorted(map(list if directed else sorted, edges.tolist()))


@given(networks())
def test_round_trip(tmp_path_factory, network):
    folder = tmp_path_factory.mktemp("saved")
    for suffix in SUFFIXES:
        write_network(network, folder / f"network{suffix}")
        (back,) = read_networks(folder / f"network{suffix}", directed=network.directed)
        assert (back.t, back.births.tolist()) == (network.t, network.births.tolist())
        assert pairs(back.edges, back.directed) == pairs(network.edges, network.directed)
        assert (back.sites, back.complete) == (len(network.births), True)


def test_other_programs_read_the_files(tmp_path):
    for suffix in SUFFIXES:
        write_network(NETWORK, tmp_path / f"a{suffix}")
    assert pairs(np.loadtxt(tmp_path / "a.csv", int, delimiter=",")) == pairs(NETWORK.edges)
    assert nx.read_edgelist(tmp_path / "a.txt", create_using=nx.MultiGraph).size() == 4
    graphs = nx.read_graphml(tmp_path / "a.graphml"), nx.read_gml(tmp_path / "a.gml")
    for graph in *graphs, nx.read_pajek(tmp_path / "a.net"):
        assert [degree for _, degree in graph.degree] == [2, 3, 2, 1, 0]
    assert [birth for _, birth in graphs[0].nodes(data="birth")] == [2, 3, 4, 6, 8]
    assert matrix_io.mmread(tmp_path / "a.mtx", spmatrix=False).toarray()[1].tolist() == [
        2,
        0,
        0,
        1,
        0,
    ]


@pytest.mark.parametrize("version", SAVED)
def test_every_format_opens(tmp_path, version):
    (tmp_path / "a.csv").write_text(SAVED[version])
    (back,) = read_networks(tmp_path / "a.csv", directed=version == 2)
    assert (back.t, back.births.tolist(), back.directed) == (9, [2, 3, 4, 6, 8], version == 2)
    assert back.edges.tolist() == NETWORK.edges.tolist()
    write_network(back, tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_text() == SAVED[version]


def test_other_programs_read_the_directions(tmp_path):
    directed = SimpleNamespace(**vars(NETWORK) | {"directed": True})
    for suffix, read in (
        (".graphml", nx.read_graphml),
        (".gml", nx.read_gml),
        (".net", nx.read_pajek),
    ):
        write_network(directed, tmp_path / f"a{suffix}")
        assert [k for _, k in read(tmp_path / f"a{suffix}").in_degree] == [2, 1, 1, 0, 0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version=1", "version=3", "format version 3"),
        ("version=1", "version=2", "lacks directed="),
        ("3,1\n", "", "promises 4 links, and 3 follow"),
        ("3,1\n", "3,7\n", "labels from 0 to 4"),
        ("2-4", "2-3", "births of 5 sites"),
        ("t=9", "", "lacks"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, old, new, message):
    path = tmp_path / "a.csv"
    write_network(NETWORK, path)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ModelError, match=message):
        read_networks(path)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("old")
    with pytest.raises(TypeError):
        write_network(
            SimpleNamespace(t=2, births=[1, 2], edges=np.array([["a", "b"]]), directed=False), path
        )
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
    for name, message in ("a.cvs", "did you mean '.csv'"), ("none/a.csv", "cannot write"):
        with pytest.raises(ModelError, match=message):
            write_network(NETWORK, tmp_path / name)
