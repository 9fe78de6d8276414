"""Under a directed model every reader keeps directions, or says that the data have none."""

import re

import igraph
import networkit
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import rustworkx
from scipy import io as matrix_io

from continuum import ModelError
from continuum_validation.reading import read_networks

GRAPH = nx.empty_graph(30, nx.DiGraph)
GRAPH.add_edges_from((new, old) for old, new in nx.barabasi_albert_graph(30, 2, seed=1).edges)
GRAPH.add_edges_from([(0, 1), (3, 29)])  # one pair is linked both ways
LINKS, PLAIN = list(GRAPH.edges), nx.Graph(GRAPH)
IN, OUT = (np.array([k for _, k in view]) for view in (GRAPH.in_degree, GRAPH.out_degree))


def read(data, **options):
    (network,) = read_networks(data, **{"directed": True} | options)
    return network


def assert_kept(network):
    labels = np.arange(30) if network.labels is None else network.labels - network.labels.min()
    assert network.directed
    assert sorted(map(tuple, labels[network.edges].tolist())) == sorted(LINKS)
    assert not network.repeated


def rows(form, first=0):
    return "".join(form.format(u + first, v + first) + "\n" for u, v in LINKS)


def by_networkit(directed):
    graph = networkit.Graph(30, directed=directed)
    for link in LINKS:
        graph.addEdge(*link)
    return graph


def by_rustworkx(directed):
    graph = rustworkx.PyDiGraph() if directed else rustworkx.PyGraph()
    graph.extend_from_edge_list(LINKS)
    return graph


OBJECTS = {
    "networkx": lambda directed: GRAPH if directed else PLAIN,
    "edges": lambda directed: (GRAPH if directed else PLAIN).edges(data=True),
    "in_edges": lambda directed: GRAPH.in_edges if directed else nx.MultiGraph(PLAIN).edges,
    "igraph": lambda directed: igraph.Graph(LINKS, directed=directed),
    "NetworKit": by_networkit,
    "rustworkx": by_rustworkx,
    "matrix": lambda directed: nx.to_scipy_sparse_array(GRAPH if directed else PLAIN),
    "array": lambda directed: np.array((GRAPH if directed else PLAIN.to_directed()).edges),
    "both ways": lambda directed: GRAPH if directed else PLAIN.to_directed(),
}


@pytest.mark.parametrize("name", OBJECTS)
def test_objects(name):
    assert_kept(read(OBJECTS[name](True)))
    with pytest.raises(ModelError, match="model is directed, and the links of the data are not"):
        read(OBJECTS[name](False))
    assert not read(OBJECTS[name](False), of="k").directed
    assert read(OBJECTS[name](True), of="k").degrees.tolist() == (IN + OUT).tolist()
    assert not read(OBJECTS[name](True), directed=False).directed


def write_matrix(graph, path):
    with path.open("wb") as file:
        matrix_io.mmwrite(file, nx.to_scipy_sparse_array(graph))


@pytest.mark.parametrize(
    "write", [nx.write_graphml, nx.write_gml, nx.write_pajek, nx.write_gexf, write_matrix]
)
def test_graph_files(tmp_path, write):
    write(GRAPH, tmp_path / "a")
    assert_kept(read(tmp_path / "a"))
    write(PLAIN, tmp_path / "a")
    with pytest.raises(ModelError, match="a: the model is directed"):
        read(tmp_path / "a")


GRAPHML, GEXF = ("\n".join(lines(GRAPH)) for lines in (nx.generate_graphml, nx.generate_gexf))
MATRIX = "".join(" ".join(map(str, r)) + "\n" for r in nx.to_numpy_array(GRAPH, dtype=int).tolist())
ARCS = "*Vertices 30\n*Arcs\n" + rows("{} {}", 1)
KEPT = {
    "plain": rows("{} {}"),
    "target first": "Target,Source\n" + rows("{1},{0}"),
    "cited first": "cited\tciting\n" + rows("{1}\t{0}"),
    "arrows": rows("{} -> {}"),
    "arrows back": rows("{1} <- {0}"),
    "arrows of both kinds": re.sub(r"(\d+5) -> (\d+)", r"\2 <- \1", rows("{} -> {}")),
    "Gephi": "Source,Target,Type\n" + rows("{},{},Directed"),
    "KONECT": "% asym unweighted\n" + rows("{} {}", 1),
    "a.lgl": "".join(f"# {u}\n" + "".join(f"{v}\n" for v in GRAPH[u]) for u in GRAPH),
    "no edges": ARCS + "*Edges\n",
    "Pajek's matrix": "*Vertices 30\n*Matrix\n" + MATRIX,
    "GraphML, by edge": GRAPHML.replace('"directed"', '"undirected"').replace(
        "<edge ", '<edge directed="true" '
    ),
    "GEXF, by edge": GEXF.replace('"directed"', '"undirected"').replace(
        "<edge ", '<edge type="directed" '
    ),
}
DENIED = {
    "dashes": (rows("{} -- {}"), "column 1 marks"),
    "Gephi": ("Source,Target,Type\n" + rows("{},{},Undirected"), "column 2 marks"),
    "KONECT": ("% sym unweighted\n" + rows("{} {}", 1), "% sym"),
    "SNAP": ("# Undirected graph: a.txt\n" + rows("{}\t{}"), "# Undirected"),
    "both ways": (rows("{0} {1}\n{1} {0}"), "listed both ways"),
    "no arcs": (ARCS.replace("Arcs", "Edges") + "*Arcs\n", "are not;"),
    "arcs and edges": (ARCS.replace("*Arcs", "*Edges\n5 9\n*Arcs"), "some links"),
    "GraphML": (GRAPHML.replace("<edge ", '<edge directed="false" ', 1), "some links"),
    "GEXF": (GEXF.replace("<edge ", '<edge type="undirected" ', 1), "some links"),
    "format 1": ("# continuum-network version=1 sites=30 links=58 t=30\n" + rows("{} {}"), "not;"),
}


@pytest.mark.parametrize("name", KEPT)
def test_files_that_give_directions(tmp_path, name):
    (tmp_path / name).write_text(KEPT[name])
    assert_kept(read(tmp_path / name))


@pytest.mark.parametrize("name", DENIED)
def test_files_that_deny_them(tmp_path, name):
    text, cause = DENIED[name]
    (tmp_path / name).write_text(text)
    with pytest.raises(ModelError, match=f"model is directed.*{cause}"):
        read(tmp_path / name)
    assert read(tmp_path / name, of="k").sites == 30


def test_merging_keeps_one_link_each_way():
    assert_kept(read(LINKS + LINKS[:5], merge=True))


def test_of_says_which_degrees_a_list_holds():
    table = pd.DataFrame({"Id": range(30), "Degree": IN + OUT, "outdegree": OUT, "In-Degree": IN})
    views = GRAPH.in_degree, GRAPH.out_degree, GRAPH.degree
    for of, degrees, view in zip((None, "k_out", "k"), (IN, OUT, IN + OUT), views, strict=True):
        for data in degrees, table, view:
            network = read(data, of=of)
            assert (network.degrees.tolist(), network.links) == (degrees.tolist(), len(LINKS))
    assert read(table, directed=False).degrees.tolist() == (IN + OUT).tolist()
    assert read(table[["outdegree", "In-Degree"]]).degrees.tolist() == IN.tolist()
    assert read(np.bincount(IN), kind="histogram").links == len(LINKS)
    for data, options, remedy in [
        (table[["Id", "outdegree"]], {}, 'give of="k_out"'),
        (GRAPH.degree, {}, 'give of="k"'),
        (GRAPH.in_degree, {"directed": False}, "directed=True"),
        (IN, {"directed": False, "of": "k_in"}, "needs a directed model"),
    ]:
        with pytest.raises(ModelError, match=remedy):
            read(data, **options)
