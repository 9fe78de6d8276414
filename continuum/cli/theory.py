"""The commands of the theory: derive, solve, degrees and models."""

import inspect
import math
from typing import TYPE_CHECKING, Any

import click

import continuum
from continuum.cli.options import (
    assignments,
    equation_options,
    fluctuation_options,
    load_subject,
    sites_option,
    take_equation,
)
from continuum.cli.output import (
    PLOT_OPTIONS,
    json_option,
    model_command,
    print_json,
    print_text,
    theory_command,
)

if TYPE_CHECKING:
    from continuum.model import Model, RateEquation
    from continuum.support.results import Result


@click.option("--latex", is_flag=True, help="Print the steps as LaTeX.")
@click.option("--solve", metavar="gamma=5/2", help="Find the parameter that gives an exponent.")
@click.option("--for", "for_", metavar="NAME", help="The parameter to solve for, of several.")
@click.option("--range", "ranges", metavar="r=0:1", multiple=True, help="An axis of the plot.")
@theory_command
def derive(
    model: "Model | RateEquation",
    latex: bool,
    solve: str | None,
    for_: str | None,
    ranges: tuple[str, ...],
    of: str | None,
) -> "Result | None":
    """Derive the rate equations and the exponents.

    A parameter without a value stays symbolic.
    """
    context = click.get_current_context()
    if (for_ and solve is None) or (ranges and not context.params["plot"]):
        raise click.UsageError("--for goes with --solve, and --range with --plot")
    context.meta[PLOT_OPTIONS] = {name: _range(text) for name, text in assignments(ranges).items()}
    derivation = continuum.derive(model, of=of)
    if not latex and solve is None:
        return derivation
    shared = context.params
    if shared["plot"] or (latex and solve is not None):
        raise click.UsageError("use only one of --latex, --solve and --plot")
    if solve is not None:
        _print_roots(derivation.solve(for_=for_, **assignments([solve])), as_json=shared["as_json"])
    elif shared["as_json"]:
        print_json(derivation.to_dict() | {"latex": derivation.latex()})
    else:
        click.echo(derivation.latex().rstrip())
    return None


def _range(text: str) -> tuple[float, float]:
    from continuum.model import parse

    try:
        low, high = (float(parse(end)) for end in text.split(":"))
    except (ValueError, TypeError):
        raise click.UsageError(f"--range needs two numbers, as r=0:1, not {text!r}") from None
    return low, high


def _print_roots(roots: list[dict[str, Any]], *, as_json: bool) -> None:
    if as_json:
        print_json({"solutions": [{name: str(x) for name, x in root.items()} for root in roots]})
    else:
        click.echo("\n".join(f"{name} = {x!s}" for root in roots for name, x in root.items()))


@sites_option("1e6")
@click.option("--links", is_flag=True, help="Solve for n(s,s',t) instead of k(s,t).")
@click.option("--closure", help="asymptotic, distinct, master or exact; by default the best.")
@click.option("--rtol", type=float, help="The relative error allowed in solving the equation.")
@theory_command
def solve(model: Any, sites: int, links: bool, **options: Any) -> "Result":
    """Integrate the mean degree k(s,t), or the links."""
    given = {name: value for name, value in options.items() if value is not None}
    if not links:
        return continuum.integrate(model, sites, **given)
    if "of" in given:
        raise click.UsageError("use only one of --links and --of")
    return continuum.integrate_links(model, sites, **given)


@sites_option(None, "The number of births; by default the infinite network.")
@fluctuation_options
@model_command
def degrees(model: "Model", sites: int | None, of: str | None, **wanted: Any) -> "Result":
    """Solve for the degree distribution P(k)."""
    from continuum.cli.fluctuations import beyond_the_mean

    p = continuum.degree_distribution(model, math.inf if sites is None else sites, of=of)
    return beyond_the_mean(p, **wanted)


@equation_options
@click.command()
@click.argument("model", required=False)
@click.argument("values", metavar="[NAME=VALUE]...", nargs=-1)
@json_option
def models(model: str | None, values: list[str], as_json: bool, **options: Any) -> None:
    """List the presets, or print one or an equation as a model file."""
    from continuum.model.file import to_text
    from continuum.models import PRESETS

    if (equation := take_equation(options)) or model is not None:
        stated = load_subject(model, values, equation)
        return print_json(stated.to_dict()) if as_json else click.echo(to_text(stated), nl=False)
    entries = [_entry(name, preset) for name, preset in PRESETS.items()]
    if as_json:
        return print_json(entries)
    layout = "{name} {arguments}\n    {description}\n    {source}\n    {rules}"
    return print_text(["Presets", *(layout.format(**entry) for entry in entries)])


def _entry(name: str, preset: Any) -> dict[str, str]:
    description, *_, source = (inspect.getdoc(preset) or "").splitlines()
    *parameters, _ = inspect.signature(preset).parameters.values()
    arguments = (f"{p.name}={'…' if p.default == p.name else p.default}" for p in parameters)
    return {
        "name": name,
        "arguments": " ".join(arguments),
        "description": description,
        "source": source,
        "rules": ", ".join(map(repr, preset().rules)),
    }
