"""Prose for a report, and the passages that every kind of report has."""

import platform
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from importlib.metadata import version
from typing import Any

import pandas as pd

from ..core.messages import joined

LIBRARIES = ["bridge-lite", "numpy", "scipy", "pandas"]
YOURS = "[For you to add: {}.]"


@dataclass(frozen=True, repr=False)
class Passage:
    """Paragraphs and perhaps a table, all plain text. A pair is a lead-in and its paragraph."""

    paragraphs: list[str | tuple[str, str]]
    table: pd.DataFrame | None = None

    def __repr__(self) -> str:
        lines = [p if isinstance(p, str) else " ".join(p) for p in self.paragraphs]
        rows = [] if self.table is None else self.table.astype(str).to_numpy().tolist()
        return "\n\n".join([*lines, *map(": ".join, rows)])

    def _repr_html_(self) -> str:
        parts = [
            f"<p>{escape(p)}</p>"
            if isinstance(p, str)
            else f"<p><strong>{escape(p[0])}</strong> {escape(p[1])}</p>"
            for p in self.paragraphs
        ]
        if self.table is not None:
            table = self.table.to_html(index=False, border=0, justify="left")
            parts.append(f'<div style="overflow-x:auto">{table}</div>')
        return f'<div class="passage tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


@contextmanager
def optional(what: str) -> Iterator[None]:
    """Run a check that some trials do not allow. If this one does not, say why and go on."""
    from IPython.display import display

    try:
        yield
    except ValueError as error:
        display(Passage([(f"{what} was not done.", str(error))]))  # type: ignore[no-untyped-call]


def source(data: pd.DataFrame, result: Any) -> Passage:
    """Say what was read, and who was analysed and who was not."""
    counts = result.counts.rename_axis("participants").reset_index()
    return Passage(
        [
            " ".join([f"The data have {len(data):,} rows.", *data.attrs.get("notes", [])]),
            result.describe().on("participants"),
        ],
        counts,
    )


def reproduction(seed: int) -> Passage:
    """Give the seed and the versions."""
    libraries = [f"{name} {version(name)}" for name in LIBRARIES]
    made_with = joined([f"Python {platform.python_version()}", *libraries])
    return Passage([f"Seed {seed}. Made with {made_with}. The notebook has the code."])


def checklist(items: Mapping[str, str]) -> Passage:
    return Passage([], pd.DataFrame([*items.items()], columns=["item", "this analysis"]))


def software(seed: int) -> str:
    return f"The analysis used bridge-lite {version('bridge-lite')}, with seed {seed}."


def adjustment(result: Any) -> str:
    names = [covariate.name for covariate in result._trial.covariates]
    return f"adjusted for {joined(names)}" if names else "with no covariates"


def contrast(result: Any) -> str:
    trial = result._trial
    control, treated = (
        f"{label:g}" if isinstance(label, float) else label for label in trial.arm_labels
    )
    return f"{trial.treatment} = {treated} with {trial.treatment} = {control}"


def sign(row: Any) -> int:
    """1 or -1 if an interval lies on one side of zero, and 0 if it includes zero."""
    return int(row["low"] > 0) - int(row["high"] < 0)
