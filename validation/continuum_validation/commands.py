"""The commands of the validator: simulate, validate, check, fit, measure, compare and paper."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, redirect_stdout
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

import continuum_validation as evidence
from continuum.cli.options import (
    count,
    equation_options,
    fluctuation_options,
    load_model,
    sites_option,
)
from continuum.cli.output import json_option, model_command, progress_bars, result_command, show
from continuum.support.errors import ModelError
from continuum.support.imports import optional

if TYPE_CHECKING:
    from continuum.model import Model
    from continuum.support.results import Result

_CONNECT_SECONDS = 10


def _random_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that become a function's `rng`, `workers` and `executor`."""

    @click.option("--seed", "rng", type=count, help="Make the result repeatable.")
    @click.option("--workers", type=count, help="Threads; by default one for each core.")
    @click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
    @wraps(function)
    def run(*arguments: Any, scheduler: str | None, **options: Any) -> Any:
        given = {name: value for name, value in options.items() if value is not None}
        if scheduler is None:
            return function(*arguments, **given)
        with _dask_executor(scheduler) as executor:
            return function(*arguments, executor=executor, **given)

    return run


@contextmanager
def _dask_executor(address: str) -> Iterator[Executor]:
    import logging

    distributed = optional("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise ModelError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    log = logging.getLogger("distributed.client")
    level = log.level
    log.setLevel(logging.CRITICAL)  # it would print tracebacks of what our message says
    try:
        with client:
            yield client.get_executor(pure=False)
    finally:
        log.setLevel(level)


@sites_option("1e4")
@click.option("--runs", type=count, help="Average over this many networks.")
@click.option("--clusters", is_flag=True, help="Measure the sizes of the clusters too.")
@click.option("--out", metavar="FILE", help="Write the links of one network.")
@fluctuation_options
@model_command
@_random_options
def simulate(
    model: "Model", sites: int, clusters: bool, out: str | None = None, **options: Any
) -> "Result":
    """Simulate one network, or an ensemble."""
    wanted = {name: options.pop(name) for name in ("births", "moments", "correlations")}
    if out is None:
        from continuum.cli.fluctuations import beyond_the_mean
        from continuum.support.arguments import birth_numbers

        birth_numbers(wanted["births"], sites)  # a wrong site is refused before the long work
        options |= {"clusters": clusters, "correlations": wanted["correlations"]}
        return beyond_the_mean(evidence.simulate(model, sites, **options), **wanted)
    if any(wanted.values()):
        raise click.UsageError("--out writes links; leave out --site, --moments and --correlations")
    if options.get("runs", 1) != 1 or clusters:
        raise click.UsageError("--out writes one network; leave out --runs and --clusters")
    from continuum.support.files import open_descriptor
    from continuum_validation.reading import network_format, write_network

    network_format(out)  # a wrong name is refused before the long work
    if open_descriptor(out) == 1 and out != os.devnull:  # the summary is not for that reader
        click.get_current_context().with_resource(redirect_stdout(sys.stderr))
    network = evidence.sample(model, sites, rng=options.get("rng"), of=options.get("of"))
    write_network(network, out)
    return network


@sites_option("1e4")
@click.option("--runs", type=count, default="1000", show_default=True, help="Networks to simulate.")
@click.option("--theory", metavar='"MODEL NAME=VALUE..."', help="Take the theory of another model.")
@click.option("--window", type=(float, float), help="The range of s/t for β; by default 0.01 1.")
@click.option("--k-min", type=count, help="The least degree for γ; by default 10.")
@click.option("--correlations", is_flag=True, help="Compare variances, hubs and neighbours too.")
@equation_options
@model_command
@_random_options
def validate(model: "Model", sites: int, theory: str | None = None, **options: Any) -> "Result":
    """Hold the theory against a simulation of the same size."""
    if "equation" in options:
        if theory is not None:
            raise click.UsageError("use only one of --theory and --equation")
        options["theory"] = options.pop("equation")
    elif theory is not None:
        words = theory.split(" ")
        values = [word for word in words if "=" in word]
        name = " ".join(word for word in words if word not in values).strip()
        options["theory"] = load_model(name, values)
    return evidence.validate(model, sites, **options)


def _columns(text: str) -> tuple[str | int, ...]:
    names = [name.strip() for name in text.split(",")]
    return tuple(int(name) if name.isdecimal() else name for name in names)


def _data_options(command: click.Command) -> click.Command:
    """Add the options that say which networks to read, and how."""
    kinds = click.Choice(["links", "degrees", "histogram"], case_sensitive=False)
    options: list[Callable[[click.Command], click.Command]] = [
        click.option(
            "--data",
            metavar="FILE",
            required=True,
            multiple=True,
            help="Repeat it for an ensemble.",
        ),
        sites_option(None, "The number of sites, counting those without links."),
        click.option("--kind", type=kinds, help="What the file holds, where that is ambiguous."),
        click.option(
            "--columns",
            metavar="A,B[,TIME]",
            type=_columns,
            help="The columns to read, by name or by position from 0. A third holds the times.",
        ),
        click.option("--births", is_flag=True, default=None, help="Labels are in order of birth."),
        click.option("--merge", is_flag=True, default=None, help="Merge repeated links."),
        click.option("--alpha", type=float, help="The rate of false alarms; by default 0.001."),
    ]
    for option in options:
        option(command)
    return command


@_data_options
@model_command
@_random_options
def check(model: "Model", data: tuple[str, ...], **options: Any) -> "Result":
    """Test whether networks in files follow the model."""
    return evidence.check(data[0] if len(data) == 1 else list(data), model, **options)


@_data_options
@model_command
@_random_options
def fit(model: "Model", data: tuple[str, ...], **options: Any) -> "Result":
    """Estimate the model's free parameters from networks in files."""
    return evidence.fit(data[0] if len(data) == 1 else list(data), model, **options)


def _history_options(command: click.Command) -> click.Command:
    """Add the options of `history`."""
    click.option(
        "--columns",
        metavar="A,B,TIME",
        type=_columns,
        help="The two ends, the time, and any column of ±1; by name or by position from 0.",
    )(command)
    return click.option("--merge", is_flag=True, help="Drop a link that is there already.")(command)


@_history_options
@click.option("--directed", is_flag=True, help="Links run from the first end to the second.")
@result_command
@click.argument("file")
def measure(file: str, **options: Any) -> "Result":
    """Measure the rates and the attachment kernels of links with times."""
    return evidence.Survey.of(evidence.history(file, **options))


@_history_options
@click.option("--data", metavar="FILE", help="The links with their times; or give FILE first.")
@result_command
@click.argument("words", metavar="MODEL [NAME=VALUE]... [MODEL [NAME=VALUE]...]...", nargs=-1)
def compare(words: tuple[str, ...], data: str | None, **options: Any) -> "Result":
    """Rank models by AIC on links with times."""
    names = list(words)
    data = data or (names.pop(0) if names else None)
    stated: list[list[str]] = []
    for word in names:
        if "=" in word and stated:
            stated[-1].append(word)
        else:
            stated.append([word])
    if not stated or "=" in stated[0][0]:
        raise click.UsageError("give a file and models, as in: nonlinear m=2 aging m=2 --data FILE")
    from continuum.model import require_model

    models = [require_model(load_model(name, values)) for name, *values in stated]
    return evidence.compare(evidence.history(data, directed=models[0].directed, **options), models)


@click.command()
@click.option(
    "--out", metavar="FOLDER", default="figures", show_default=True, help="Where to write."
)
@click.option("--quick", is_flag=True, help="Use a hundredth of the runs.")
@json_option
@_random_options
def paper(as_json: bool, **options: Any) -> None:
    """Rerun the paper: its figures, numbers and claims."""
    from continuum_validation.paper import reproduce

    with progress_bars():
        result = reproduce(**options)
    show(result, as_json=as_json)
