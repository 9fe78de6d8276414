import contextlib
from pathlib import Path

import pytest
import scipy.stats
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from continuum import AddLinks, Grow, Model, ModelError, RemoveLinks, RemoveSites, Rewire, models
from continuum.model import RateEquation
from continuum.model.file import read_model

STORED = Path(__file__).with_name("format-1.toml")
GROW = '[[rules]]\nrule = "Grow"\n'


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "model.toml"

    def load(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_model(path)

    return load


def test_format_1_opens_whole():
    assert Model.load(STORED) == Model(
        AddLinks(0.25, (1, "k + A")),
        RemoveLinks(0.1, "k1*k2"),
        RemoveSites(0.2),
        Rewire(1, "site", "k/age"),
        Grow(2, "fitness*k"),
        multilinks=True,
        loops=True,
        schedule="poisson",
        initial={"sites": 4, "links": [(0, 1), (1, 2)]},
        fitness=scipy.stats.beta(2, 3),
    )


@pytest.mark.parametrize(
    "model",
    [
        *(preset() for preset in models.PRESETS.values()),
        Model.load(STORED),
        Model(Grow(1, "exp(1)*k + atan(1) + E + max(k, 2)")),
        models.fitness(fitness=scipy.stats.rv_discrete(values=([0.5, 2], [0.25, 0.75]))),
        models.fitness(fitness=scipy.stats.poisson(2, loc=1)),
    ],
)
def test_a_saved_model_reads_back(model, tmp_path):
    model.save(tmp_path / "model.toml")
    assert Model.load(tmp_path / "model.toml") == model


def test_files_as_people_save_them(load):
    typed = '\ufeffLoops = true\r\n\r\n[[Rules]]\r\nRule = "grow"\r\nLinks = 2.0\r\n'
    assert load(typed) == Model(Grow(2), loops=True)
    law = GROW + 'Links = {Distribution = "Poisson", MU = "3/2"}'
    assert load(law) == Model(Grow(scipy.stats.poisson(1.5)))
    linked = GROW + 'links = "m"\nweight = "k + A"\n[parameters]\nA = "m/2"\nm = 3'
    assert load(linked) == Model(Grow(3, "k + 3/2"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", r"\[\[rules\]\]"),
        (b"\xff\xfe\0\1", "UTF-8"),
        ("format = 3\n" + GROW, "later release"),
        ("multilink = true\n" + GROW, "did you mean 'multilinks'"),
        (GROW + "wieght = 1", "did you mean 'weight'"),
        (GROW + "weight = k+1", "go in quotes"),
        (GROW + "loops = true", "move it above"),
        (GROW + "links = 1\nLinks = 2", "twice"),
        ('[[rules]]\nrule = "AddLink"', "did you mean 'AddLinks'"),
        ('[[rules]]\nrule = "AddLinks"', "needs a line rate"),
        ("[[rules]]\nlinks = 1", "needs a line like rule"),
        (GROW + '[fitness]\ndistribution = "unifrom"', "did you mean 'uniform'"),
        (GROW + '[fitness]\ndistribution = "beta"', "missing"),
        (GROW + 'weight = "k+A"\n[parameters]\na = 1', "did you mean 'A'"),
        ("directed = True\n" + GROW, "lower case"),
        (GROW + "links = {1: 0.5, 3: 0.5}", "{1 = 0.5"),
        (GROW + "triads = 0,5", "with a point"),
        (GROW + "[parameters]\nα = 1", "outside ASCII"),
        (GROW * 33 + "links = -1", "33 rules are too many"),
        ('[equation.rate]\nx = "x/t"\nbirth = 2', "birth stands among the rates"),
        ('[equation]\nrate = "k/t"\n' + GROW, "cannot stand beside"),
        ("x = " + "[" * 5000, "nest"),
    ],
    ids=lambda value: repr(value)[-30:],
)
def test_a_bad_file_names_its_cause(load, content, message):
    with pytest.raises(ModelError, match=message):
        load(content)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("links =\xa0 2", "NO-BREAK SPACE"),
        ("weight = \u201ck\u201d", "LEFT DOUBLE QUOTATION MARK"),
        ("links = \u22121", "MINUS SIGN"),
    ],
)
def test_a_character_from_a_web_page_is_named(load, line, name):
    with pytest.raises(ModelError, match=f"line 3.*{name}"):
        load(f'[[rules]]\nrule = "Grow"\n{line}\n')


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"absent\.toml: No such file"):
        Model.load(tmp_path / "absent.toml")


def test_a_failed_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "model.toml"
    path.write_text("old")
    own_law = scipy.stats.rv_histogram(([1, 2], [0, 1, 2]))
    with pytest.raises(ModelError, match="cannot hold"):
        models.fitness(fitness=own_law).save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


values = st.recursive(
    st.booleans()
    | st.integers(-3, 2**62)
    | st.floats()
    | st.dates()
    | st.sampled_from(["k", "c", "Grow", "Rewire", "site", "uniform", "beta", ""]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["sites", "links", "distribution", "values", "probabilities", "c"]),
            inner,
            max_size=2,
        )
    ),
    max_leaves=5,
)


WHOLE = [
    Model.load(STORED),
    Model(Grow({1: "A", 3: "1 - A"}, triads=0.5, redirect=0.1, rate="t"), directed=True),
    Model(Grow(scipy.stats.poisson(2), "k_out + A", direction="in"), directed=True),
    RateEquation({"x": "A*x/total(y)", "y": "1/t"}, {"x": 2, "y": "s"}, start=2, deaths=0.5),
]


def tables_in(value):
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [value] * isinstance(value, dict) + [t for item in inner for t in tables_in(item)]


@settings(max_examples=300)
@given(st.data())
def test_a_damaged_file_is_refused_or_reads_back(load, data):
    document = data.draw(st.sampled_from(WHOLE)).to_dict() | {"parameters": {"A": 1}}
    tables = tables_in(document)
    table = tables[data.draw(st.integers(0, len(tables) - 1))]
    table[data.draw(st.sampled_from(sorted(table)))] = data.draw(values)
    with contextlib.suppress(ModelError):
        model = load(tomli_w.dumps(document))
        assert load(tomli_w.dumps(model.to_dict())) == model


@pytest.mark.parametrize("schedule", [None, "bernoulli", "poisson"])
def test_a_schedule_stays_declared_or_open(schedule, tmp_path):
    models.developing(schedule=schedule).bind(c=1).replace(loops=True).save(tmp_path / "m.toml")
    model = Model.load(tmp_path / "m.toml")
    assert (model.declared_schedule, model.schedule) == (schedule, schedule or "bernoulli")
    assert (model == models.developing(1, loops=True)) == (schedule != "poisson")
