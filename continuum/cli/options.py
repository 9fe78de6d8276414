"""The arguments that commands share: a model with its values, and counts such as 1e6."""

import inspect
import re
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from continuum.support.errors import ModelError, suggestion

if TYPE_CHECKING:
    from continuum.model import Model, RateEquation

Command = TypeVar("Command", bound=click.Command)

_SWITCHES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_MAX_COUNT_DIGITS = 300
_FIELD = re.compile(r"\s*(?:[d∂](\w+)\s*/\s*[d∂]t|(\w+))\s*=(.*)", re.DOTALL)
_EQUATION_OPTIONS = {
    "equation": 'A rate equation, as "k/total(k)". For several fields repeat it, as "x = …".',
    "birth": "Its k(s,s); by default 1. Repeat it as --equation.",
    "initial": "What its first sites hold; by default the birth value. Repeat it as --equation.",
    "start": "Its first time; by default 1.",
    "deaths": "Its sites removed for each birth; by default 0.",
}

of_option = click.option("--of", metavar="NAME", help="k_in, k_out or k; or an equation's field.")


def count(text: str) -> int:
    """Read a whole number, which may be written as 1e6."""
    try:
        number = Decimal(text)
    except InvalidOperation:
        number = Decimal("nan")
    if not number.is_finite() or number != number.to_integral_value():
        raise click.BadParameter(f"{text!r} is not a whole number, such as 1000 or 1e6")
    if number.adjusted() > _MAX_COUNT_DIGITS:
        raise click.BadParameter(f"{text} is too large")
    return int(number)


def sites_option(
    default: str | None, text: str = "The number of births, t."
) -> Callable[[Command], Command]:
    """Return the option --sites."""
    return click.option("--sites", type=count, default=default, show_default=True, help=text)


def fluctuation_options(command: Command) -> Command:
    """Add the options that ask for more than the mean."""
    knn = "Add the neighbours' degree and the assortativity."
    click.option("--moments", is_flag=True, help="Add ⟨kⁿ⟩ and the largest degree.")(command)
    site = "Add the law and the variance of the site born S-th. Repeat it for several."
    click.option("--site", "births", metavar="S", type=count, multiple=True, help=site)(command)
    return click.option("--correlations", is_flag=True, help=knn)(command)


def assignments(pairs: Sequence[str]) -> dict[str, str]:
    """Read words of the form name=value."""
    values: dict[str, str] = {}
    for pair in pairs:
        name, _, value = (part.strip() for part in pair.partition("="))
        if not name or not value:
            raise ModelError(f"expected name=value without spaces, such as c=-1/2, not {pair!r}")
        if name in values:
            raise ModelError(f"{name} is given twice")
        values[name] = value
    return values


def equation_options(command: Command) -> Command:
    """Add the options that state a rate equation."""
    for name, text in _EQUATION_OPTIONS.items():
        click.option(f"--{name}", metavar="TEXT", multiple=True, help=text)(command)
    return command


def take_equation(options: dict[str, Any]) -> "RateEquation | None":
    """Take the `equation_options` out of a command's options, and return what they state."""
    given = {name: texts for name in _EQUATION_OPTIONS if (texts := options.pop(name, ()))}
    if not given:
        return None
    if "equation" not in given:
        raise click.UsageError(f"--{next(iter(given))} belongs to an --equation")
    from continuum.model import RateEquation

    arguments = {name: _by_field(name, texts) for name, texts in given.items()}
    return RateEquation(arguments.pop("equation"), **arguments)


def _by_field(option: str, texts: Sequence[str]) -> Any:
    """Return one text, or those of several fields by name."""
    if option in ("start", "deaths"):  # which all fields share
        if len(texts) > 1:
            raise ModelError(f"--{option} is given twice")
        return texts[0]
    matches = [_FIELD.fullmatch(text) for text in texts]
    if matches == [None]:
        return texts[0]
    fields = {match[1] or match[2]: match[3] for match in matches if match}
    if len(fields) < len(texts):
        raise ModelError(f'each --{option} needs a field of its own, as in --{option} "x = 1"')
    return fields


def load_model(
    name: str, pairs: Sequence[str], spare: Collection[str] = ()
) -> "Model | RateEquation":
    """Return the preset or the model file of that name, with the values that follow it.

    It need not have a use for the values named in `spare`.
    """
    from continuum.model import Model
    from continuum.model.file import read_model
    from continuum.models import PRESETS

    def usable(parameters: Collection[str]) -> dict[str, Any]:
        return {k: v for k, v in assignments(pairs).items() if k in parameters or k not in spare}

    if preset := PRESETS.get(name.lower().replace("-", "_")):
        values = usable(parameters := inspect.signature(preset).parameters)
        return preset(**_options(values, parameters), **values)
    if not Path(name).exists() and not Path(name).suffix:
        raise ModelError(f"{name!r} is neither a preset nor a file; {suggestion(name, PRESETS)}")
    stated = read_model(name)
    values = usable(stated.parameters)
    if isinstance(stated, Model):
        stated = stated.replace(**_options(values, stated.parameters))
    return stated.bind(**values)


def load_subject(
    name: str | None, pairs: Sequence[str], equation: "RateEquation | None"
) -> "Model | RateEquation":
    """Return what a command is about: a model, or else the equation of its options."""
    if equation is None and name is not None:
        return load_model(name, pairs)
    if equation is None or (name is not None and "=" not in name):
        raise click.UsageError("give either a MODEL or an --equation")
    return equation.bind(**assignments([*filter(None, [name]), *pairs]))


def _options(values: dict[str, Any], parameters: Any) -> dict[str, Any]:
    """Take the keywords of `Model` out of the values."""
    readers: dict[str, Callable[[str], object]] = {
        "multilinks": lambda word: _SWITCHES.get(word, word),
        "loops": lambda word: _SWITCHES.get(word, word),
        "directed": lambda word: _SWITCHES.get(word, word),
        "schedule": str,
    }
    for name in {"initial", "fitness"} & set(values):
        raise ModelError(f"{name} needs a model file; `continuum models MODEL` prints one to edit")
    return {
        name: read(values.pop(name).lower())
        for name, read in readers.items()
        if name in values and name not in parameters
    }
