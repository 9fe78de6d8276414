"""The paper of Dorogovtsev and Mendes, rerun: its figures, its numbers and its claims."""

from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from continuum.support.errors import ModelError
from continuum.support.files import FilePath, as_path, replacing
from continuum.support.imports import optional
from continuum.support.results import Result, Table
from continuum_validation.paper.claims import Claim, claims_of
from continuum_validation.paper.experiments import Experiments, run_experiments
from continuum_validation.paper.figures import FIGURES, STYLE, draw_beta
from continuum_validation.paper.tables import CLAIM_COLUMNS, TABLES, claim_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["Reproduction", "reproduce"]

_PICTURE_FORMATS = ("png", "pdf")


@dataclass(frozen=True, eq=False, repr=False)
class Reproduction(Result):
    """The paper's experiments, the verdict on each of its claims, and the files written."""

    experiments: Experiments
    claims: tuple[Claim, ...]
    files: tuple[Path, ...]

    def _sections(self) -> list[str | Table]:
        return [
            "Scaling behaviour of developing and decaying networks",
            Table(claim_rows(self.claims), CLAIM_COLUMNS),
            f"Wrote {len(self.files)} files to {self.files[0].parent}",
        ]

    def _data(self) -> Mapping[str, object]:
        return {
            "claims": [
                dict(zip(CLAIM_COLUMNS, row, strict=True)) for row in claim_rows(self.claims)
            ],
            "exponents": [
                {"c": c, "beta": report.beta, "gamma": report.gamma, "verdict": report.verdict}
                for c, report in self.experiments.reports.items()
            ],
            "files": self.files,
        }

    def _draw(self, ax: "Axes") -> None:
        draw_beta(ax, self.experiments)


def reproduce(
    out: FilePath = "figures",
    *,
    quick: bool = False,
    rng: Any = None,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Reproduction:
    """Rerun the paper at its own statistics, and write figures and tables to the folder `out`.

    `quick` uses a hundredth of the runs. The other keywords are those of `simulate`.
    """
    matplotlib = optional("matplotlib", "plot")
    folder = as_path(out)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ModelError(f"cannot make the folder {out}: {error.strerror}") from error
    pictures = [f"{name}.{suffix}" for name in FIGURES for suffix in _PICTURE_FORMATS]
    with ExitStack() as stack:
        # No file is replaced until all are ready, so the folder never mixes two runs.
        drafts = {
            name: stack.enter_context(replacing(folder / name)) for name in [*pictures, *TABLES]
        }
        experiments = run_experiments(quick=quick, rng=rng, workers=workers, executor=executor)
        claims = claims_of(experiments)
        for name, write in TABLES.items():
            drafts[name].write_text(write(experiments, claims), encoding="utf-8")
        with matplotlib.rc_context(STYLE):
            for name, make in FIGURES.items():
                figure = make(experiments)
                for suffix in _PICTURE_FORMATS:
                    figure.savefig(drafts[f"{name}.{suffix}"])
                    figure.set_layout_engine("none")  # the next format keeps this layout
    return Reproduction(experiments, claims, tuple(folder / name for name in drafts))
