"""The `continuum` command. Its modules import nothing slow until a command runs."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pkgutil import resolve_name
from typing import Any

import click

from continuum.support.errors import ModelError, SolverError, Unsupported

# By name, so that the theory runs without importing the validator.
_COMMANDS = {
    "derive": "continuum.cli.theory:derive",
    "solve": "continuum.cli.theory:solve",
    "degrees": "continuum.cli.theory:degrees",
    "simulate": "continuum_validation.commands:simulate",
    "validate": "continuum_validation.commands:validate",
    "check": "continuum_validation.commands:check",
    "fit": "continuum_validation.commands:fit",
    "measure": "continuum_validation.commands:measure",
    "compare": "continuum_validation.commands:compare",
    "paper": "continuum_validation.commands:paper",
    "models": "continuum.cli.theory:models",
}
_BAD_INPUT, _FAULT, _INTERRUPTED, _CLOSED_PIPE = 2, 70, 130, 141


@contextmanager
def _exit_statuses() -> Iterator[None]:
    """End any error with one message. Python and click would exit with 1, which is "disagrees"."""
    try:
        yield
        return
    except (click.ClickException, click.exceptions.Exit):
        raise
    except BrokenPipeError:
        with suppress(OSError, AttributeError):  # or Python's last flush would fail too
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise click.exceptions.Exit(_CLOSED_PIPE) from None
    except (ModelError, Unsupported, SolverError, OSError) as error:
        message, status = f"Error: {error}", _BAD_INPUT
    except MemoryError:
        message, status = "Error: out of memory; use fewer sites or workers", _BAD_INPUT
    except KeyboardInterrupt:
        message, status = "Interrupted.", _INTERRUPTED
    except Exception as error:
        message, status = f"Error: a fault in continuum itself: {error!r}", _FAULT
    with suppress(OSError):
        click.echo(message, err=True)
    raise click.exceptions.Exit(status)


class _Commands(click.Group):
    """Loads a command when it is asked for, and turns every error into one message."""

    def main(self, *arguments: Any, **options: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows would have no β
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        try:
            return super().main(*arguments, **options)
        except BrokenPipeError:  # while click told of a wrong usage
            sys.exit(_BAD_INPUT)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return resolve_name(_COMMANDS[cmd_name]) if cmd_name in _COMMANDS else None

    def make_context(self, *arguments: Any, **options: Any) -> click.Context:
        with _exit_statuses():
            return super().make_context(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        with _exit_statuses():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="continuum-networks")
def main() -> None:
    """Derive, integrate, simulate and check models of evolving networks.

    \b
    MODEL is the name of a preset or a TOML file, followed by values:
      continuum validate developing c=1 --sites 1e4 --runs 1000

    Exit status: 0 fine, 1 disagrees, 2 bad input, 3 inconclusive.
    """
