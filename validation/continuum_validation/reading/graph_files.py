"""The graph file formats, each told by how it opens."""

import io
import re
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from continuum.support.errors import ModelError
from continuum.support.imports import optional
from continuum_validation.reading import graphs
from continuum_validation.reading.building import check_size, of_graph
from continuum_validation.reading.directions import as_given
from continuum_validation.sampling.network import Network

_OPENINGS = {
    "mtx": r"\A\s*%{1,2} ?MatrixMarket",
    "graphml": r"<graphml\b",
    "gexf": r"<gexf\b",
    "gml": r"^[ \t]*graph\s*\[",
    "pajek": r"^[ \t]*\*vertices\s",
}
_EXPORT = "export the network as GraphML, GEXF or a list of links"
_NOT_READ = {
    "GDF": r"\A\s*nodedef>",
    "DOT": r"^[ \t]*(strict )?(di)?graph\b[^\n{,;]*+\s*+\{[ \t]*+($|.*-[->])",
    "JSON": r'\A\s*(\{\s*"|\[\s*\{|\[\s*\[[^\n]*\]\s*,\s*\[)',
    "UCINET's DL": r"\A\s*dl\s+n\s*=",
    "LEDA": r"\A\s*LEDA\.GRAPH",
    "XML of another kind than GraphML and GEXF": r"\A\s*<[?!]",
}
DYNAMIC = r"\A\s*%\s*(?!bip\b)\w+\s+dynamic\b"
_SHEET_OPENINGS = {
    r"\A\s*%\s*bip\b": "KONECT's '% bip' says that the two columns number two separate sets of "
    "sites; give each set its own labels, and remove that line",
    DYNAMIC: "KONECT's '% dynamic' says that a row with -1 removes a link; read it with history(), "
    "or give columns=(0, 1, 3, 2) (--columns 0,1,3,2) for the ends, the time and the change",
}
_LGL = re.compile(r"\A\s*# \S++ *\n++(\w\S*+( \S++)? *\n++)++# \S+ *\n+\w")
_PAJEK_LINKS = re.compile(rb"(?im)^[ \t]*\*(arcs|edges).*(\s*^[ \t]*%.*)*\s*(?P<link>\d)?")
_MIXED = "some links have no direction"
_HEAD = 2**16


def graph_format(text: str, name: str, kind: str | None) -> str | None:
    """Return the graph format of a file, or None for a table. Refuse any other that is known."""
    head = text[:_HEAD]
    if "continuum-births" in head:  # these lines can fill it
        head = re.sub(r"(?m)^.*continuum-births.*\n", "", text)[:_HEAD]

    def found(patterns: dict[str, str]) -> str | None:
        flags = re.IGNORECASE | re.MULTILINE
        return next((key for key in patterns if re.search(patterns[key], head, flags)), None)

    if form := found(_OPENINGS):
        return form
    if name.lower().removesuffix(".gz").endswith(".lgl"):
        return "lgl"
    if form := found(_NOT_READ):
        raise ModelError(f"it is {form}, which continuum does not read; {_EXPORT}")
    if cause := found({cause: opening for opening, cause in _SHEET_OPENINGS.items()}):
        raise ModelError(cause)
    if kind is None and _LGL.match(head):
        raise ModelError(
            "it may be LGL, where '# a' heads the neighbours of a; end its name in .lgl, or give "
            "kind= (--kind) if those lines are comments"
        )
    return None


def read_graph(text: str, form: str, directed: bool) -> Network:
    """Return the network in the text of a graph file, for a model that is `directed` or not."""
    content = text.lstrip().encode(errors="surrogateescape")
    if form == "mtx":
        return _read_matrix(content, directed)
    if form == "gexf":
        return _read_gexf(content, directed)
    mixed = False
    if form == "graphml":
        content, mixed = _graphml_of_one_kind(_plain_graphml(content))
    if form == "pajek":
        content, mixed = _pajek_of_one_kind(content)
        if declared := re.search(r"(?i)\*vertices\s+(\d{1,30})", text):
            check_size(int(declared[1]))
    graph = _read_with_igraph(content + b"\n", form, directed)
    if form == "pajek" and "*matrix" in text.lower():
        from scipy import sparse

        entries = graph.es["weight"] if graph.ecount() else []
        ends = np.array(graph.get_edgelist(), np.int32).reshape(-1, 2).T
        if None not in entries:
            matrix = sparse.coo_array((entries, tuple(ends)), shape=(graph.vcount(),) * 2)
            labels = graphs.from_graph(graph, directed).labels
            return replace(graphs.from_matrix(matrix, directed), labels=labels)
    network = graphs.from_graph(graph, directed)
    return replace(network, directed=False).noting(_MIXED) if mixed and directed else network


def _pajek_of_one_kind(content: bytes) -> tuple[bytes, bool]:
    """Drop empty lists, as igraph goes by the last one; say whether arcs and edges both remain."""
    kinds = {found[1].lower() for found in _PAJEK_LINKS.finditer(content) if found["link"]}
    if kinds:
        content = _PAJEK_LINKS.sub(lambda found: found[0] if found["link"] else b"", content)
    return content, len(kinds) > 1


def _graphml_of_one_kind(content: bytes) -> tuple[bytes, bool]:
    """Give the graph the kind of its edges, which igraph ignores; say whether there are both."""
    own = re.findall(rb"""<edge\s[^>]*?\bdirected\s*=\s*["'](true|1)?""", content)
    default = re.compile(rb"""(edgedefault\s*=\s*["'])(un)?""")
    if not own or not (stated := default.search(content)):
        return content, False
    kinds = set(map(bool, own))
    if len(own) < len(re.findall(rb"<edge\s", content)):
        kinds.add(not stated[2])
    return default.sub(rb"\1" if all(kinds) else rb"\1un", content, 1), len(kinds) > 1


def _read_with_igraph(content: bytes, form: str, directed: bool) -> Any:
    igraph = optional("igraph", "graphs")
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about attributes, which we do not use
        copy = Path(folder, "graph")
        copy.write_bytes(content)
        try:
            options = {"directed": directed} if form == "lgl" else {}
            return igraph.Graph.Read(str(copy), format=form, **options)
        except (igraph.InternalError, ValueError, NotImplementedError) as error:
            reason = re.sub(r"^Error at \S+ |\.? -- .*$", "", str(error))
            rules = "text needs quotes and ids must be numbers, which Gephi's GML ignores; "
            raise ModelError(
                f"it is not valid {form.upper()}: {reason}; {rules * (form == 'gml')}"
                f"correct it, or {_EXPORT}"
            ) from None


def _read_matrix(content: bytes, directed: bool) -> Network:
    from scipy import io as matrix_io
    from scipy import sparse

    content = re.sub(rb"(?i)\A%+ ?MatrixMarket", b"%%MatrixMarket", content) + b"\n"
    try:
        rows, columns, entries, *_ = matrix_io.mminfo(io.BytesIO(content))
        check_size(max(rows, columns))
        if entries > len(content):
            raise ValueError(f"it is too short for its {entries:,} entries")
        matrix = sparse.coo_array(matrix_io.mmread(io.BytesIO(content), spmatrix=False))
    except (ValueError, OverflowError) as error:
        raise ModelError(
            "it is not valid Matrix Market, whose first line without % must give the numbers of "
            f"rows, of columns and of the entries that follow: {error}"
        ) from None
    return graphs.from_matrix(matrix, directed)


def _plain_graphml(content: bytes) -> bytes:
    """Return GraphML without the namespaces and the types of attributes that igraph refuses."""
    if b"<hyperedge" in content or re.search(rb"</graph>\s*<graph\b", content):
        raise ModelError("it holds hyperedges or several graphs; save one plain graph in a file")
    head, graph, body = re.split(rb"(<graph[\s>/]|\Z)", content, maxsplit=1)
    head = re.sub(rb"""\sxmlns\s*=\s*["'][^"']*["']""", b"", head)
    other_type = rb"""attr\.type\s*=\s*["'](?!(boolean|int|long|float|double)["'])[^"']*["']"""
    return re.sub(other_type, b'attr.type="string"', head) + graph + body


def _read_gexf(content: bytes, directed: bool) -> Network:
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise ModelError(f"it is not valid XML: {error}") from None
    if root.find(".//{*}graph//*[@end]") is not None:
        raise ModelError("parts of its network end at some time; export it as it is at one time")
    nodes = root.findall(".//{*}node")
    sites = {node.get("id"): site for site, node in enumerate(nodes)}
    edges = root.findall(".//{*}edge")
    ends = [edge.get(end) for edge in edges for end in ("source", "target")]
    if len(sites) < len(nodes) or not sites.keys() >= set(ends) or None in sites:
        raise ModelError("each node needs an id of its own, and each edge the ids of two nodes")
    labels = graphs.whole_labels([node.get(name) for node in nodes] for name in ("label", "id"))
    network = of_graph(len(sites), [sites[end] for end in ends], labels=labels)
    default = next((graph.get("defaultedgetype") for graph in root.iterfind("{*}graph")), None)
    kinds = {edge.get("type", default) == "directed" for edge in edges} or {default == "directed"}
    network = as_given(network, all(kinds), directed)
    return network.noting(_MIXED) if directed and len(kinds) > 1 else network
