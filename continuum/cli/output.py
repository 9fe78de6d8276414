"""How a command's result reaches the user: text or JSON, a plot, progress, the exit status."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from continuum.cli.options import (
    assignments,
    equation_options,
    load_model,
    load_subject,
    of_option,
    take_equation,
)
from continuum.support.errors import ModelError
from continuum.support.imports import optional

if TYPE_CHECKING:
    from continuum.support.results import Result, Table

PLOT_OPTIONS = "continuum.plot"
"""Where in its context a command leaves keywords for its result's `plot`."""

_STATUS = {"disagrees": 1, "inconclusive": 3}
_PLOT_FORMATS = (".png", ".pdf", ".svg", ".eps", ".jpg", ".jpeg")
# Where no terminal sets a width, tables are not folded.
_PIPE_WIDTH = 200

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def model_command(function: Callable[..., "Result | None"]) -> click.Command:
    """Make a command of a function that takes a model and returns a result to show.

    If the command gets the `equation_options`, the function takes `equation` too.
    """

    def load(name: str, values: list[str], options: dict[str, Any]) -> Any:
        from continuum.model import Model

        equation = take_equation(options)
        model = load_model(name, values, spare=equation.parameters if equation else ())
        if not isinstance(model, Model):
            raise ModelError(f"{name} holds a rate equation, and this command needs rules")
        if equation:
            own = {k: v for k, v in assignments(values).items() if k in equation.parameters}
            options["equation"] = equation.bind(**own)
        return model

    return _command(function, load, required=True)


def theory_command(function: Callable[..., "Result | None"]) -> click.Command:
    """Make a command of a function that takes a model or a rate equation."""

    def load(name: str | None, values: list[str], options: dict[str, Any]) -> Any:
        return load_subject(name, values, take_equation(options))

    return equation_options(_command(function, load, required=False))


def _command(
    function: Callable[..., "Result | None"], load: Callable[..., Any], required: bool
) -> click.Command:
    @wraps(function)
    def run(model: str, values: list[str], **options: Any) -> "Result | None":
        return function(load(model, values, options), **options)

    values = click.argument("values", metavar="[NAME=VALUE]...", nargs=-1)
    return of_option(result_command(click.argument("model", required=required)(values(run))))


def result_command(function: Callable[..., "Result | None"]) -> click.Command:
    """Make a command of a function that returns a result to show."""

    @wraps(function)
    def run(as_json: bool, plot: str | None, **options: Any) -> None:
        with ExitStack() as stack:
            # The picture's file is tried first, so that no long job ends in a wrong path.
            draw = None if plot is None else stack.enter_context(_picture(plot))
            with progress_bars():
                result = function(**options)
            if result is None:
                return
            if draw is not None:
                draw(result)
        show(result, as_json=as_json)
        click.get_current_context().exit(_STATUS.get(getattr(result, "verdict", ""), 0))

    plot_option = click.option("--plot", metavar="FILE", help="Draw it as PNG, PDF or SVG.")
    return json_option(plot_option(click.command()(run)))


def show(result: "Result", *, as_json: bool) -> None:
    """Print a result."""
    if as_json:
        print_json(result.to_dict())
    else:
        print_text(result._sections())


def print_json(data: object) -> None:
    """Print plain data."""
    click.echo(json.dumps(data, indent=2, allow_nan=False))


def print_text(sections: list["str | Table"]) -> None:
    """Print paragraphs and tables."""
    from rich.console import Console

    from continuum.support.results import print_sections

    console = Console(force_jupyter=False)
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    with console.capture() as captured:  # on a closed pipe, Rich itself would exit with 1
        print_sections(console, sections)
    click.echo(captured.get(), nl=False)


@contextmanager
def progress_bars() -> Iterator[None]:
    """Show the progress of the work inside, if a terminal is watching."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress

    from continuum.support.progress import display

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        token = display.set(bars)
        try:
            yield
        finally:
            display.reset(token)


@contextmanager
def _picture(path: str) -> Iterator[Callable[["Result"], None]]:
    from continuum.support.files import replacing

    suffix = Path(path).suffix.lower()
    if suffix not in _PLOT_FORMATS:
        raise ModelError(f"cannot draw {path}: end its name in one of {', '.join(_PLOT_FORMATS)}")
    figure = optional("matplotlib.figure", "plot").Figure(layout="constrained", dpi=150)
    with replacing(path) as draft:

        def draw(result: "Result") -> None:
            result.plot(figure.subplots(), **click.get_current_context().meta.get(PLOT_OPTIONS, {}))
            figure.savefig(draft, format=suffix[1:])

        yield draw
