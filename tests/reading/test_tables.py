"""Text files as people save them: the same network, or an error that names the cause."""

import contextlib
import gzip
import io
import json
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from continuum import ModelError
from continuum_validation import history
from continuum_validation.reading import delimited, files, read_networks

GRAPH = nx.barabasi_albert_graph(300, 2, seed=1)
LINKS = list(GRAPH.edges)
DEGREES = [degree for _, degree in GRAPH.degree]
HISTOGRAM = sorted(Counter(DEGREES).items())
PADDED = ["0" * (site % 2) + str(site // 2) for site in GRAPH]
ODD_LABELS = ["hub", *PADDED[1:]]


def rows(form, pairs=LINKS):
    return "".join(form.format(*pair, i=index) for index, pair in enumerate(pairs))


def saved_by_numpy(array, **options):
    text = io.StringIO()
    np.savetxt(text, array, **options)
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "data.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        (network,) = read_networks(path, **options)
        return network

    return read


EDGE_LISTS = {
    "spaces": rows("{} {}\n"),
    "aligned": rows("{:>6} {:>6}  \n"),
    "tabs": rows("{}\t{}\n"),
    "tabs and spaces": rows("{}\t{}\n", LINKS[:150]) + rows("{} {}\n", LINKS[150:]),
    "commas": rows("{}, {}\n"),
    "semicolons": rows("{};{};0,5\n"),
    "decimal commas": rows("{} {} 0,5\n"),
    "pipes": "| from | to |\n|---|---|\n" + rows("| {} | {} |\n"),
    "windows": "\ufeff" + rows("{},{}\r\n"),
    "old mac": rows("{},{}\r"),
    "quotes": '"Source","Target"\n' + rows('"{}","{}"\n'),
    "empty rows": rows("{},{}\n\n,\n"),
    "comments": "% made by hand\n" + rows("{} {} # link\n// next\n"),
    "title": "My network, run 3\n\nFROM,TO\n" + rows("{},{}\n"),
    "unknown header": "buyer seller\n" + rows("{} {}\n"),
    "commented header": "# time src dst\n" + rows("{i} {} {}\n"),
    "columns by name": "id,weight,target,source\n" + rows("{i},1,{},{}\n"),
    "pandas": ",0,1\n" + rows("{i},{},{}\n"),
    "pandas, sorted": ",0,1\n" + rows("{},{},{}\n", [(i * 7 % 596, *LINKS[i]) for i in range(596)]),
    "R": '"from" "to"\n' + rows('"{i}" {} {}\n'),
    "empty first column": rows(",{},{}\n"),
    "savetxt": saved_by_numpy(LINKS),
    "networkx": rows("{} {} {{'weight': 1, 'kind': 2}}\n"),
    "tuples": rows("({}, {})\n"),
    "arrows": rows("{} -> {}\n"),
    "text labels": rows("n{} n{}\n"),
    "text labels with spaces": "source,target\n" + rows("site {},site {}\n"),
    "commas in labels": rows('"Doe, {}","Doe, {}"\n'),
    "long labels": rows("1000000000000000000{:03} 1000000000000000000{:03}\n"),
    "negative labels": rows("-{} -{}\n"),
    "sizes first": f"300 {len(LINKS)}\n" + rows("{} {}\n"),
    "joined": "u,v\n" + rows("{},{}\n", LINKS[:400]) + "u,v\n" + rows("{},{}\n", LINKS[400:]),
    "latin-1": rows("é{} é{}\n").encode("latin-1"),
    "weights and times": rows("{} {} 3 16000{i:05}\n"),
    "times as row numbers": rows("{0} {1} 1 {i}\n"),
    "times as steps": rows("{1} {0} {1}\n"),
    "steps from 1": rows("{} {} {}\n", [(v, u, v + 1) for u, v in LINKS]),
    "dates": rows("{},{},2020-01-05 08:00\n"),
    "both directions": rows("{0}\t{1}\n{1}\t{0}\n"),
    "semicolon after a tab": rows("{}\t{};\n"),
    "hashtags": "source,target\n" + rows("#t{},#t{}\n"),
    "hashtags without a header": "# tags\n" + rows("#t{} #t{}\n"),
    "line breaks in quotes": "source,target,note\r\n" + rows('no # {},no # {},"a\n1,2\n# b"\r\n'),
    "NA as a label": "from,to\n" + rows("n{},n{}\n").replace("n0,", "NA,"),
    "two forms of an accent": rows("caf\xe9{},cafe\u0301{}\n"),
    "07 and 7 among text": rows("{} {}\n", [(ODD_LABELS[u], ODD_LABELS[v]) for u, v in LINKS]),
    "07 and 7 alone": rows("{} {}\n", [(PADDED[u], PADDED[v]) for u, v in LINKS]),
    "one column padded": rows("{:04} {}\n"),
    "a word for the first weight": rows("n{} n{} 0.5\n").replace("0.5", "high", 1),
    "unknown header above weights": "buyer seller w\n" + rows("n{} n{} 0.5\n"),
    "start and end as times": "start,end,from,to\n" + rows("{i},9999,{},{}\n"),
    "gzip": gzip.compress(rows("{} {}\n").encode()),
}


@pytest.mark.parametrize("form", EDGE_LISTS)
def test_edge_lists(read, form):
    network = read(EDGE_LISTS[form])
    assert sorted(network.degrees) == sorted(DEGREES)
    assert (len(network.edges), network.repeated, network.births) == (len(LINKS), 0, None)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (rows("{}\n", zip(DEGREES)), {}),
        ("Degree\n" + rows("{}\n", zip(DEGREES)), {}),
        ("degree,colour\n" + rows("{},red\n", zip(DEGREES)), {}),
        (saved_by_numpy(DEGREES), {}),
        (str(DEGREES), {"kind": "degrees"}),
        ("gene,count\n" + rows("g{i},{}\n", zip(DEGREES)), {"kind": "degrees"}),
        ("a b c\n" + rows("x {i} {}\n", zip(DEGREES)), {"columns": "C"}),
        ("node\tk\n" + rows("{i}\t{}\n", zip(DEGREES)), {}),
        (rows("{i} {}\n", zip(DEGREES)), {"kind": "degrees"}),
        ("Degree;Count\n" + rows("{};{}\n", HISTOGRAM), {}),
        (",count\n" + rows("{},{}\n", HISTOGRAM), {"kind": "histogram"}),
        (",0\n" + rows("{i},{}\n", zip(DEGREES)), {}),
        (",0\n" + rows("{},{}\n", HISTOGRAM), {"kind": "histogram"}),
        ("# N(k) k\n" + rows("{1} {0}\n", HISTOGRAM), {}),
        (rows("{} {}\n", HISTOGRAM), {"kind": "histogram"}),
        (rows("{}\n", zip(nx.degree_histogram(GRAPH))), {"kind": "histogram"}),
        ("k,P(k)\n" + rows("{},{:.6f}\n", [(k, n / 300) for k, n in HISTOGRAM]), {"sites": 300}),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_degrees_and_histograms(read, content, options):
    network = read(content, **options)
    assert sorted(network.degrees) == sorted(DEGREES)
    assert network.edges is None


REFUSED = {
    "histogram": (rows("{} {}\n", HISTOGRAM), "kind="),
    "short histogram": ("1 600\n2 200\n3 100\n", "kind="),
    "counts first": (rows("{1} {0}\n", HISTOGRAM[:6]), "kind="),
    "site and degree": (rows("{i} {}\n", zip(DEGREES)), "kind="),
    "site and degree, some isolated": (
        rows("{} {}\n", enumerate(np.subtract(DEGREES, 2), 1)),
        "kind=",
    ),
    "name and degree": (rows("n{i} {}\n", zip(DEGREES)), "kind="),
    "adjacency list": ("\n".join(nx.generate_adjlist(GRAPH)), "adjacency list"),
    "adjacency matrix": (saved_by_numpy(nx.to_numpy_array(GRAPH)), "adjacency matrix"),
    "header among labels": ("buyer seller\n" + rows("n{} n{}\n"), "header or a link"),
    "second header": ("from,to\nid,id\n" + rows("n{},n{}\n"), "line 2, .* second header"),
    "units": ("from,to,w\nVon,Nach,kg\n" + rows("n{},n{},1\n"), "line 2, .* second header"),
    "multiline adjacency list": (
        "\n".join(nx.generate_multiline_adjlist(GRAPH)).replace("{}", "3"),
        "multiline adjacency list",
    ),
    "pandas' header": ("0,1\n" + rows("{},{}\n"), "header=False"),
    "pandas' header, labels from 1": ("0,1\n" + rows("{},{}\n", np.add(LINKS, 1)), "header=False"),
    "pandas' header of degrees": ("0\n" + rows("{}\n", zip(DEGREES)), "header=False"),
    "pandas' index of degrees": (",0\n1,600\n2,200\n3,90\n4,40\n6,7\n9,1\n", "kind="),
    "sites above degrees": ("300\n" + rows("{}\n", zip(DEGREES)), "number of sites"),
    "sites and m above links": ("300 2\n" + rows("{} {}\n"), "number of sites"),
    "on its side": (saved_by_numpy(np.transpose(LINKS)), "on its side"),
    "lost column": ("source,target\n" + rows("{1}\n"), "only one column"),
    "counts alone": ("count\n" + rows("{1}\n", HISTOGRAM), "only one column"),
    "total": (rows("{},{}\n") + "Total,596\n", "line 597"),
    "total among text": (rows("n{},n{}\n") + "Total,596\n", "line 597, .* a total"),
    "cut short": (rows("{},{}\n") + "17", "line 597"),
    "empty cell": (",1\n" + rows("{},{}\n"), "line 1,"),
    "spreadsheet error": (rows("{},{}\n") + "#REF!,3\n", "line 597"),
    "nan": ("NaN\n" + rows("{}\n", zip(DEGREES)), "line 1,"),
    "fraction": (rows("{} {}\n") + "1.5 2\n", "line 597, .* 1.5, which is not a whole"),
    "negative degree": ("1\n2\n-3\n", "negative"),
    "shares": ("k,p\n1,0.75\n3,0.25\n", "sites="),
    "huge histogram": ("k,n\n1,1e15\n", "limit"),
    "labelled matrix": (
        rows(";v{}", zip(GRAPH)) + "\n" + "".join(f"v{site}{';0;1' * 150}\n" for site in GRAPH),
        "adjacency matrix",
    ),
    "matrix without its banner": ("300 300 596\n" + rows("{} {} 1\n"), "size of a matrix"),
    "names with spaces": (rows("North{0} Gate{0} North{1} Gate{1} {{}}\n"), "quotes"),
    "one name with a space": (rows("n{} n{}\n") + "New York n1\n", "line 597, .* 3 cells"),
    "thousands": (rows("{},{}\n") + "1,024,7\n", "line 597, .* 3 cells"),
    "open quote": ("u,v,note\n" + rows("{},{},x\n").replace("x", '"5 in', 2), "line 2, .* quote"),
    "endless quote": (rows("n{},n{}\n", LINKS[:5]) + f'"{"a" * 10**6}",b\n', "quote"),
    "emptied column": (rows("{},\n"), "only one column"),
    "no site": (rows("{} {} 1\n") + "300 -1 1\n", "line 597, .*sites=301"),
    "link commented out": (rows("n{} n{}\n") + "#n1 n7\n", "line 597, .* comment"),
    "comment after a label": (rows("n{},n{}\n") + "n1,n7 # new\n", "line 597, .* comment"),
    "two sets of sites": ("% bip unweighted\n" + rows("{} {}\n"), "two separate sets"),
    "removals": ("% sym dynamic\n" + rows("{} {} +1 {i}\n"), "removes a link"),
    "LGL": (rows("# {}\n{}\n"), r"\.lgl"),
    "GDF": ("nodedef> name\n0\n1\nedgedef> node1,node2\n0,1\n", "GDF"),
    "DOT": ("graph G {\n" + rows("{} -- {};\n") + "}\n", "DOT"),
    "LEDA": ("LEDA.GRAPH\nvoid\nvoid\n-2\n2\n|{}|\n|{}|\n1\n1 2 0 |{}|\n", "LEDA"),
    "JSON": (json.dumps(LINKS), "JSON"),
    "empty": ("# nothing\n\n", "no rows"),
    "header only": ("source,target\n", "no rows"),
    "utf-16": (rows("{} {}\n").encode("utf-16"), "UTF-8"),
    "broken gzip": (gzip.compress(rows("{} {}\n").encode())[:-20], "cannot read"),
}


@pytest.mark.parametrize("form", REFUSED)
def test_doubtful_files_are_refused_with_the_cause(read, form):
    content, cause = REFUSED[form]
    with pytest.raises(ModelError, match=r"data\.txt: .*" + cause):
        read(content)


NEWEST_FIRST = [(300, 298), *((site, site // 2) for site in range(299, 1, -1))]
R_SHARES = [(k + 1, n / 300) for k, n in enumerate(nx.degree_histogram(GRAPH))]
ASKED = {
    "row numbers": (rows("{i} {} {}\n"), {}, {"columns": (1, 2)}),
    "time first": (rows("1{i:04}\t{}\t{}\n"), {"kind": "links"}, {"columns": (1, 2)}),
    "day first": (rows("{} {} {}\n", [(v // 9, v, u) for u, v in LINKS]), {}, {"columns": [1, 2]}),
    "step first": (rows("{} {} {}\n", [(v + 1, u, v) for u, v in LINKS]), {}, {"columns": (1, 2)}),
    "step between": (
        rows("{} {} {}\n", [(v, v + 1, u) for u, v in LINKS]),
        {},
        {"columns": (0, 2)},
    ),
    "weight first": (
        rows("{} {} {}\n", [(v % 5, u, v) for u, v in LINKS]),
        {},
        {"columns": (1, 2)},
    ),
    "weight between": (rows("{} 1 {}\n"), {}, {"columns": (0, 2)}),
    "type between": (rows("g{}\tpp\tg{}\n"), {}, {"columns": (0, 2)}),
    "R's names": ("V1,V2,V3\n" + rows("1{i:04},{},{}\n"), {}, {"columns": ("v2", "v3")}),
    "unknown header": (
        "Title\nbuyer seller\n" + rows("n{} n{}\n"),
        {},
        {"columns": ("buyer", "seller")},
    ),
    "some weights": (rows("{} {}\n")[:-1] + " 0.5\n", {}, {"columns": (0, 1)}),
    "one row": (rows(" {} {}"), {}, {"kind": "links"}),
    "hashtags only in front": (rows("n{} n{}\n").replace("n0 ", "#n0 "), {}, {"kind": "links"}),
    "R's shares": (
        '"","x"\n' + rows('"{}",{}\n', R_SHARES),
        {"kind": "histogram", "sites": 300},
        {"columns": 1},
    ),
}


@pytest.mark.parametrize("form", ASKED)
def test_the_remedy_that_is_offered_works(read, form):
    content, options, remedy = ASKED[form]
    with pytest.raises(ModelError, match=f"{next(iter(remedy))}="):
        read(content, **options)
    assert sorted(read(content, **options, **remedy).degrees) == sorted(DEGREES)


def test_chosen_columns_do_not_hide_further_labels(read):
    with pytest.raises(ModelError, match=r"line 597, .* 4 cells"):
        read(rows("g{} pp g{}\n") + "g1 pp g7 g8\n", columns=(0, 2))


@pytest.mark.parametrize("step", [1, 7])
def test_chosen_columns_do_not_split_thousands(read, step):
    with pytest.raises(ModelError, match="thousands"):
        read(rows("{:,},{:,}\n", np.multiply(LINKS, 4 * step).tolist()), columns=(0, 1))


def test_a_doubt_shows_the_first_row(read):
    with pytest.raises(ModelError, match=r"\[0\] 'g0', \[1\] 'pp', \[2\] 'g1'"):
        read(ASKED["type between"][0])


def test_the_first_link_of_a_tree_is_not_lost_as_its_sizes(read):
    with pytest.raises(ModelError, match="numbers of sites and links"):
        read(rows("{} {}\n", NEWEST_FIRST))
    assert read(rows("{} {}\n", NEWEST_FIRST), kind="links").links == 299


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (("form", "to"), "did you mean 'from'"),
        ((0, 3), "no column 3"),
        (("to", 1), "twice"),
        ((0, 1, 2), "one or two"),
        ((-1, 0), "too small"),
        (("from", "w"), "not a whole number"),
    ],
)
def test_wrong_columns(read, columns, message):
    with pytest.raises(ModelError, match=message):
        read("from,to,w\n" + rows("{},{},0.5\n"), columns=columns)


def test_a_tree_is_not_taken_for_a_histogram(read):
    tree = nx.barabasi_albert_graph(200, 1, seed=2)
    rng = np.random.default_rng(1)
    named = (
        labels[np.array(tree.edges)] for labels in (rng.permutation(200), rng.permutation(9999))
    )
    for pairs in tree.edges, [(v, u) for u, v in tree.edges], *named:
        assert read(rows("{} {}\n", pairs)).links == 199


def test_a_forest_may_have_its_first_link_the_other_way_round(read):
    assert read("0 1\n3 0\n4 0\n7 4\n9 2\n").links == 5


def test_a_first_row_like_the_header_of_pandas_is_a_link_on_request(read):
    assert read("0,1\n" + rows("{},{}\n"), kind="links").repeated == 1


def test_says_what_was_skipped_and_merged(read):
    text = read("Calls\nsrc dst time\n" + rows("{0} {1} 5\n{0} {1} 6\n"), merge=True).describe()
    for part in "596 links", "skipped line 1, 'Calls'", "column 0 and 1", "merged 596":
        assert part in text


def test_lines_keep_their_numbers_across_blocks(read, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 100)
    assert read("# note\n" * 90 + rows("{} {}\n")).links == len(LINKS)
    with pytest.raises(ModelError, match="line 687,"):
        read("# note\n" * 90 + rows("{} {}\n") + "7 x\n")


@pytest.mark.parametrize("form", EDGE_LISTS)
def test_blocks_change_nothing(read, monkeypatch, form):
    whole = read(EDGE_LISTS[form])
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 500)
    assert np.array_equal(read(EDGE_LISTS[form]).edges, whole.edges)


def test_the_size_limit_holds_after_decompression(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_CHARACTERS", 1000)
    for content in b"1 2\n" * 300, gzip.compress(b"1 2\n" * 300):
        with pytest.raises(ModelError, match="limit of 1,000"):
            read(content)


PIECES = [*'012 \t,;"\n\n\n#-.e(){}', "source", "target", "k", "count", "nan", "1e400", "9" * 30]
PIECES += ["time", "2004-04-15", "1:05", "-1"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=40), min_size=20, max_size=20))
def test_any_text_is_read_or_refused(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("any") / "data"
    for pieces in texts:
        path.write_text("".join(pieces))
        for read in read_networks, history:
            with contextlib.suppress(ModelError):
                read(path)
