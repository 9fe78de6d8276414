"""Model files: a short TOML form of a model, or of a rate equation."""

import inspect
import re
import tomllib
import unicodedata
from collections.abc import Collection
from dataclasses import fields
from typing import Any

import tomli_w

from continuum.model.distribution import Distribution, spelled
from continuum.model.equation import RateEquation
from continuum.model.expressions import parse
from continuum.model.initial import InitialNetwork
from continuum.model.model import Model, check_rule_count, require_model
from continuum.model.rule import Rule
from continuum.model.rules import RULES
from continuum.model.stored import Stored
from continuum.support.arguments import one_of, shown
from continuum.support.errors import ModelError
from continuum.support.files import FilePath, as_path, replacing

FORMATS = (1, 2)
MAX_BYTES = 2**25
_OPTIONS = ("directed", "multilinks", "loops", "schedule", "initial", "fitness")
_TOML_SLIPS = {
    r"\r.": "end its lines with LF or CRLF",
    r"=\s*(?!true|false)(?i:true|false)\s*$": "write true and false in lower case",
    r"\{[^=]*:": "write a table like {1 = 0.5, 3 = 0.5}",
    r"=\s*-?\d+,\d+\s*$": "write a decimal with a point, as 0.5",
    r"^[^=\"']*[^\0-\x7f]": "a key with letters outside ASCII goes in quotes",
    r"^[^=]*$": "a line holds key = value, a [table], or a comment after #",
}


def to_document(stated: Stored) -> dict[str, Any]:
    """Return the content of a model file, in the earliest format that can hold it."""
    if isinstance(stated, RateEquation):
        return {"format": 2, "equation": stated.settings()}
    model = require_model(stated)
    newer = model.directed or model.schedule == "single"
    document: dict[str, Any] = {"format": max(1 + newer, *(r.file_format for r in model.rules))}
    for name, value in model.options.items():
        if isinstance(value, InitialNetwork):
            value = {"sites": value.sites, "links": value.links}
        document[name] = value.settings() if isinstance(value, Distribution) else value
    document["rules"] = [{"rule": type(rule).__name__} | rule.settings() for rule in model.rules]
    for table in document["rules"]:
        if isinstance(table.get("links"), dict):
            table["links"] = {str(key): value for key, value in table["links"].items()}
    return document


def from_document(document: dict[str, Any]) -> Model | RateEquation:
    """Return the model or the rate equation that the content of a file states."""
    document = _known_keys(document, ["format", "rules", "equation", "parameters", *_OPTIONS])
    version = document.pop("format", None)
    if version not in (None, *FORMATS, *map(str, FORMATS)) or isinstance(version, bool):
        raise ModelError(
            f"its format is {shown(version)}, and this release reads up to format = {FORMATS[-1]}; "
            "a later format needs a later release"
        )
    if not isinstance(document.get("parameters", {}), dict):
        raise ModelError("parameters must be a [parameters] table, with lines like c = 0.5")
    if str(version) == "1" and not {"directed", "equation"} & set(document):
        document |= {
            key: _renamed(document[key]) for key in {"rules", "parameters"} & set(document)
        }
    values = document.pop("parameters", {})
    stated = _equation(document) if "equation" in document else _model(document)
    stated = stated.bind(**values)
    # One value may be stated by another, as in A = "2*B".
    inner = {x: values[x] for x in stated.parameters if x in values and parse(values[x]).is_number}
    return stated.bind(**inner)


def _renamed(value: Any) -> Any:
    """Add an underscore to `k_in` and `k_out`, which in the first format can name parameters."""
    if isinstance(value, dict):
        return {_renamed(key): _renamed(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_renamed, value))
    return re.sub(r"\b(k_(in|out)_*)\b", r"\1_", value) if isinstance(value, str) else value


def _model(document: dict[str, Any]) -> Model:
    tables = document.pop("rules", None)
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise ModelError(
            'it needs a [[rules]] table for each rule, with a line like rule = "Grow", '
            "or an [equation] table"
        )
    check_rule_count(len(tables))
    if isinstance(document.get("initial"), dict):
        document["initial"] = _known_keys(document["initial"], ["sites", "links"])
    if isinstance(document.get("schedule"), str):
        document["schedule"] = document["schedule"].lower()
    return Model(*map(_rule, tables), **document)


def _equation(document: dict[str, Any]) -> RateEquation:
    table = document.pop("equation")
    if not isinstance(table, dict):
        raise ModelError('equation must be an [equation] table, with a line like rate = "k/(2*t)"')
    settings = _known_keys(table, inspect.signature(RateEquation).parameters)
    if "fitness" in document and "fitness" not in settings:
        settings["fitness"] = document.pop("fitness")
    if document:
        raise ModelError(f"{next(iter(document))} cannot stand beside an [equation] table")
    if "rate" not in settings:
        raise ModelError('the [equation] table needs a line like rate = "k/(2*t)"')
    equation = RateEquation(**settings)
    for name in {"birth", "start", "initial", "deaths"}.intersection(equation.fields):
        if not any(name in map(str, rate.free_symbols) for rate in equation.rates):
            raise ModelError(f"{name} stands among the rates; move it up to the [equation] table")
    return equation


def read_model(path: FilePath) -> Model | RateEquation:
    """Read a model file of either kind."""
    try:
        with as_path(path).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ModelError(f"it is larger than {MAX_BYTES >> 20} MiB")
        text = content.decode("utf-8-sig")
        return from_document(tomllib.loads(text))
    except OSError as error:
        reason = error.strerror
    except UnicodeDecodeError:
        reason = "it is not UTF-8 text; save it as UTF-8"
    except tomllib.TOMLDecodeError as error:
        reason = f"it is not TOML: {error}; {_toml_remedy(text, str(error))}"
    except RecursionError:
        reason = "its brackets nest too deeply"
    except ValueError as error:
        reason = str(error)
    raise ModelError(f"cannot read the model file {path}: {reason}")


def _toml_remedy(text: str, error: str) -> str:
    """Name the slip in the faulty line, or a character that a web page has left there."""
    place = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(place[1]) - 1 if place else -1].partition("#")[0]
    for character in line.strip(" \r"):
        if not character.isascii() and not character.isalnum():
            name = unicodedata.name(character, "character")
            return f"that line has a {name} (U+{ord(character):04X}); retype it in plain ASCII"
    slips = (remedy for slip, remedy in _TOML_SLIPS.items() if re.search(slip, line[:200]))
    return next(slips, 'fractions and expressions go in quotes, as "1/2"')


def to_text(model: Stored) -> str:
    """Return a model's file, unless it would not read back as the same model."""
    text = tomli_w.dumps(to_document(model))
    try:
        if from_document(tomllib.loads(text)) != model:
            raise ModelError("it would read back as another model")
    except ModelError as error:
        raise ModelError(f"a model file cannot hold this model: {error}") from None
    return text


def write_model(model: Stored, path: FilePath) -> None:
    """Write a model file."""
    with replacing(path) as draft:
        draft.write_text(to_text(model), encoding="utf-8")


def _known_keys(table: dict[str, Any], known: Collection[str]) -> dict[str, Any]:
    """Return a table with its keys in lower case, if they are all known."""
    folded = {one_of("key", key.lower(), known): value for key, value in table.items()}
    if len(folded) < len(table):
        raise ModelError("a key stands twice, in different letter case")
    return folded


def _rule(table: dict[str, Any]) -> Rule:
    name = next((value for key, value in table.items() if key.lower() == "rule"), None)
    if name is None:
        raise ModelError(f'the rule {shown(table)} needs a line like rule = "Grow"')
    kind = RULES[one_of("rule", spelled(str(name).replace("_", ""), RULES), RULES)]
    arguments = inspect.signature(kind).parameters
    for key in table:
        if key.lower() in _OPTIONS:
            raise ModelError(f"{key} belongs to the model; move it above the first [[rules]]")
    settings = _known_keys(table, ["rule", *arguments])
    del settings["rule"]
    for argument in arguments.values():
        if argument.default is argument.empty and argument.name not in settings:
            raise ModelError(f"the rule {kind.__name__} needs a line {argument.name} = ...")
    for word in (field.name for field in fields(kind) if field.type is str):
        if isinstance(settings.get(word), str):
            settings[word] = settings[word].lower()
    return kind(**settings)
