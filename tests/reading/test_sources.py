"""Graph objects, arrays and ensembles, with the options that complete them."""

from collections import Counter

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import rustworkx
from scipy import io as matrix_io
from scipy import sparse

from continuum import ModelError
from continuum_validation.reading import read_networks

# A hub, a repeated link, a loop, and the isolated site 3.
LINKS = [(1, 0), (2, 0), (2, 0), (4, 0), (4, 4), (5, 2)]
DEGREES = [4, 1, 3, 0, 3, 1]


def multigraph():
    graph = nx.empty_graph(6, nx.MultiGraph)
    graph.add_edges_from(LINKS)
    return graph


def read(data, **options):
    (network,) = read_networks(data, **options)
    return network


def assert_whole(network):
    assert network.degrees.tolist() == DEGREES
    assert (network.loops, network.repeated, network.complete) == (1, 1, True)


def test_graph_objects():
    rust = rustworkx.PyGraph()
    rust.extend_from_edge_list(LINKS)
    matrix = nx.to_scipy_sparse_array(multigraph())
    for graph in multigraph(), igraph.Graph(6, LINKS), rust, matrix:
        assert_whole(read(graph))
        assert read(graph).births is None


def test_arrays_of_links_are_completed_by_sites():
    for links in LINKS, np.array(LINKS, float), np.array(LINKS) + 1, iter(LINKS):
        assert_whole(read(links, sites=6))
    bare = read(multigraph().edges(data=True))
    assert (bare.sites, bare.complete, bare.unused_labels) == (5, False, 1)


@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gml, nx.write_pajek, nx.write_gexf])
@pytest.mark.parametrize("name", ["graph", "graph.gz"])
def test_graph_files_are_told_by_content(tmp_path, write, name):
    write(multigraph(), tmp_path / name)
    assert_whole(read(tmp_path / name))


@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
def test_matrix_market(tmp_path, symmetry):
    matrix_io.mmwrite(tmp_path / "a.mtx", nx.to_scipy_sparse_array(multigraph()), symmetry=symmetry)
    assert_whole(read(tmp_path / "a.mtx"))


def test_pajek_sites_with_one_label_stay_apart(tmp_path):
    (tmp_path / "a.net").write_text('*Vertices 4\n1 "0"\n2 "0"\n3 "0"\n4 "0"\n*Arcs\n1 2\n3 2\n')
    network = read(tmp_path / "a.net")
    assert network.degrees.tolist() == [1, 2, 1, 0]
    assert "directions" in network.describe()


@pytest.mark.parametrize(
    "text",
    [
        "*Vertices 2\n*Edges\n1 7\n",
        "*Vertices 99999999999\n",
        "graph [ node [ id 1 ] edge [",
        "<graphml><graph>",
        "<graphml><graph><node id='a'/></graph><graph><node id='b'/></graph></graphml>",
        "<gexf><graph>",
        "<gexf><graph><node id='a'/><edge source='a' target='b'/></graph></gexf>",
        "<gexf><graph><node id='a'/><edge source='a' target='a' end='3'/></graph></gexf>",
        "%%MatrixMarket matrix coordinate pattern general\n3 3 99999999999\n1 2\n",
        "%%MatrixMarket matrix coordinate pattern general\n3 3 1\n1 9\n",
        "%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 2\n",
    ],
)
def test_broken_graph_files(tmp_path, text):
    (tmp_path / "broken").write_text(text)
    with pytest.raises(ModelError, match="broken: "):
        read(tmp_path / "broken")


SIMPLE = nx.barabasi_albert_graph(30, 2, seed=1)
GRAPHML = "\n".join(nx.generate_graphml(SIMPLE))
MATRIX = nx.to_numpy_array(SIMPLE, dtype=int).tolist()
LOWER = "".join(f"{v + 1} {u + 1}\n" for u, v in SIMPLE.edges)
GRAPH_FILES = {
    "matrix.net": "*Vertices 30\n*Matrix\n" + "".join(" ".join(map(str, r)) + "\n" for r in MATRIX),
    "arcs.net": "*Vertices 30\n*Arcs\n"
    + "".join(f"{u + 1} {v + 1}\n" for u, v in SIMPLE.to_directed().edges),
    "a.lgl": "".join(f"# {u}\n" + "".join(f"{v}\n" for v in SIMPLE[u] if v > u) for u in SIMPLE),
    "one-percent.mtx": "%MatrixMarket matrix coordinate pattern symmetric\n30 30 56\n" + LOWER,
    "namespace.graphml": GRAPHML.replace('/xmlns"', '/xmlns/graphml"'),
    "vector.graphml": GRAPHML.replace(
        "<graph ", '<key id="p" for="node" attr.name="p" attr.type="vector_float"/><graph '
    ),
}


@pytest.mark.parametrize("name", GRAPH_FILES)
def test_graph_files_as_other_programs_write_them(tmp_path, name):
    (tmp_path / name).write_text(GRAPH_FILES[name])
    assert sorted(read(tmp_path / name).degrees) == sorted(dict(SIMPLE.degree).values())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("%%MatrixMarket matrix coordinate pattern symmetric\n% 30 30 56\n" + LOWER, "without %"),
        ('graph\n[\n Creator Gephi\n node\n [\n id "0"\n ]\n]\n', "line 3.* quotes.* GEXF"),
    ],
    ids=["sizes in a comment", "Gephi's GML"],
)
def test_a_faulty_graph_file_gets_its_cause(tmp_path, text, cause):
    (tmp_path / "a").write_text(text)
    with pytest.raises(ModelError, match=cause):
        read(tmp_path / "a")


def test_mirrored_links_count_once():
    one_way = np.array(MATRIX)
    one_way[0, 1] = 0
    matrices = map(sparse.csr_array, [one_way, np.triu(MATRIX), one_way * 0.5, one_way > 0])
    for data in *matrices, SIMPLE.to_directed(), SIMPLE.to_directed().edges:
        assert read(data).degrees.tolist() == [degree for _, degree in SIMPLE.degree]
    assert "1 one-way link" in read(sparse.csr_array(one_way)).describe()


def test_the_edges_of_a_multigraph():
    edges = multigraph().edges
    for links in edges, edges(), edges(keys=True, data=True), edges(data="w"), list(edges):
        assert_whole(read(links, sites=6))
    assert read(nx.grid_2d_graph(2, 3).edges).degrees.sum() == 14


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, dict])
def test_frames(frame):
    new, old = map(list, zip(*LINKS, strict=True))
    assert_whole(read(frame({"time": [0.5] * 6, "Target": old, "Source": new}), sites=6))
    assert_whole(
        read(frame({"a": list(map(str, old)), "b": [9] * 6, "c": new}), sites=6, columns=("a", "c"))
    )
    assert read(frame({"name": list("abcdef"), "degree": DEGREES})).degrees.tolist() == DEGREES
    assert read(frame({"u": ["07", "7"], "v": ["1", "1"]})).sites == 3
    assert len(read_networks([frame({"u": new, "v": old})] * 2)) == 2


def test_the_index_of_a_series_counts():
    assert sorted(read(pd.Series(DEGREES).value_counts(), kind="histogram").degrees) == sorted(
        DEGREES
    )
    assert read(pd.Series(DEGREES)[::-1], births=True).degrees.tolist() == DEGREES
    assert read(pl.Series(DEGREES)).degrees.tolist() == DEGREES


def test_merging_keeps_one_of_each_link():
    assert read(multigraph(), merge=True).degrees.tolist() == [3, 1, 2, 0, 3, 1]


def test_births_order_the_sites():
    graph = nx.MultiGraph(LINKS)  # its nodes come in the order 1, 0, 2, 4, 5
    graph.add_node(3)
    for births in True, "labels", [10, 0, 20, 40, 50, 30], {site: site for site in range(6)}:
        network = read(graph, births=births)
        assert_whole(network)
        assert network.births.tolist() == [1, 2, 3, 4, 5, 6]
    assert read(LINKS, sites=6, births=[6, 5, 4, 3, 2, 1]).degrees.tolist() == DEGREES[::-1]


def test_tied_births_stay_tied():
    network = read(multigraph(), births=[1990, 1992, 1991, 1992, 1990, 1995])
    assert network.births.tolist() == [1, 1, 3, 4, 4, 6]
    assert network.degrees.tolist() == [4, 3, 3, 1, 0, 1]


def test_births_may_be_dates_or_a_series():
    days = np.datetime64("2020-01-01") + np.array([0, 2, 1, 2, 0, 5])
    series = pd.Series(days, index=list(multigraph()))
    for births in days, days.tolist(), series[::-1], series.to_dict(), pl.Series(days):
        assert read(multigraph(), births=births).degrees.tolist() == [4, 3, 3, 1, 0, 1]
    with pytest.raises(ModelError, match="date for every site"):
        read(multigraph(), births=series.shift())


def test_an_ensemble_may_open_with_a_tiny_network():
    for tiny in [1, 1], np.array([1, 2, 1]):
        assert [n.sites for n in read_networks([tiny, DEGREES])] == [len(tiny), 6]
    assert len(read_networks([[1, 2, 1]] * 4, kind="degrees")) == 4


def test_the_record_says_what_it_came_from(tmp_path):
    (tmp_path / "links").write_text("t a b\n" + "".join(f"9 {u} {v}\n" for u, v in LINKS))
    sources = {
        "graph": read(multigraph()),
        "array": read(LINKS, sites=6),
        "file": read(tmp_path / "links", columns=("a", 2), sites=6),
        "degrees": read(DEGREES),
        "histogram": read(Counter(DEGREES), kind="histogram"),
    }
    for source, network in sources.items():
        assert (network.source, sorted(network.degrees)) == (source, sorted(DEGREES))


def test_ensembles():
    mixed = [multigraph(), np.array(LINKS), DEGREES]
    assert [n.sites for n in read_networks(mixed, sites=[6, 8, 6])] == [6, 8, 6]
    assert [n.links for n in read_networks([DEGREES, DEGREES])] == [6, 6]
    assert [n.links for n in read_networks(np.array([LINKS] * 3))] == [6, 6, 6]
    assert sorted(read(Counter(DEGREES), kind="histogram").degrees) == sorted(DEGREES)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (None, {}, "expected a graph"),
        (3.5, {}, "expected a graph"),
        ([], {}, "empty"),
        (nx.Graph(), {}, "no sites"),
        ("no such file", {}, "no such file: cannot read"),
        ([1, np.nan], {}, "nan"),
        ([1, 1e300], {}, "whole"),
        ([1, 10**15], {}, "limit"),
        ([(0, 1), (1,)], {}, "differ in length"),
        (np.ones((2, 9)), {}, "two columns"),
        (pd.DataFrame({"source": [0, 1], "target": [1, None]}), {}, "row 2 has the label nan"),
        (pl.DataFrame({"source": ["a", "b"], "target": ["b", None]}), {}, "row 2 has the label"),
        (pd.DataFrame(columns=["source", "target"]), {}, "no rows"),
        (pd.DataFrame(np.eye(6)), {}, "adjacency matrix"),
        (pd.Series(DEGREES).value_counts(), {}, "kind="),
        (LINKS, {"columns": ("a", "b")}, "no header"),
        (multigraph(), {"columns": (0, 1)}, "no columns"),
        (multigraph().degree, {"kind": "links"}, "holds degrees"),
        (LINKS, {"kind": "edges"}, "unknown kind"),
        (multigraph(), {"kind": "degrees"}, "holds links"),
        (LINKS, {"sites": 4}, "hold 5 sites"),
        (LINKS, {"sites": 1e12}, "limit"),
        (multigraph(), {"sites": 7}, "hold 6 sites"),
        ([LINKS, LINKS], {"sites": [6]}, "sites has 1 entries"),
        ([LINKS, [1, -1, 1, 1]], {}, "network 2: .*negative"),
        (DEGREES, {"merge": True}, "needs links"),
        (LINKS, {"births": [1, 2]}, "each of 5 sites"),
        (LINKS, {"births": [3] * 5}, "the same time"),
        (LINKS, {"births": {0: 1}}, "no entry for site 1"),
        ([("a", "b"), ("b", "c")], {"births": True}, "whole-number label"),
        ({1: 2, 2: 1}, {"kind": "histogram", "births": True}, "whole-number label"),
    ],
)
def test_bad_data(data, options, message):
    with pytest.raises(ModelError, match=message):
        read_networks(data, **options)


def test_the_edge_view_of_networkx_is_a_list_of_links():
    graph = nx.barabasi_albert_graph(50, 2, seed=1)
    for edges in graph.edges, graph.edges(), graph.edges(data=True):
        (network,) = read_networks(edges)
        assert network.degrees.tolist() == [degree for _, degree in graph.degree]


@pytest.mark.parametrize("data", [b"edges.txt", [(0, 1, {}), 5]])
def test_bytes_and_broken_edge_lists_are_refused(data):
    with pytest.raises(ModelError):
        read_networks(data)
