"""Prose for a report: the passages that every kind has, and sentences on an effect's parts."""

import platform
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from importlib.metadata import version
from typing import Any

import pandas as pd

from ..core.estimands import TOTAL
from ..core.messages import joined
from ..core.results import interval_format, rounded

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


def sign(row: Any) -> int:
    """1 or -1 if an interval lies on one side of zero, and 0 if it includes zero."""
    return int(row["low"] > 0) - int(row["high"] < 0)


@dataclass(frozen=True)
class Effects:
    """``summary`` has the row TE, and the rows named by ``direct`` and ``indirect``."""

    summary: pd.DataFrame
    direct: str
    indirect: str
    outcome: str
    route: str
    interval: str  # such as "95% CI"

    def quoted(self, label: str) -> str:
        estimate, limits = rounded(self.summary.loc[label], interval_format(self.summary))
        return f"{label} {estimate}, {self.interval} {limits}"

    def sign(self, label: str) -> int:
        return sign(self.summary.loc[label])

    def paragraphs(self) -> list[Any]:
        found = [
            ("Total effect (TE).", self._sentence(TOTAL, "an overall effect")),
            (
                f"Indirect effect ({self.indirect}), through {self.route}.",
                self._sentence(self.indirect, "an indirect effect"),
            ),
            (
                f"Direct effect ({self.direct}), by other routes.",
                self._sentence(self.direct, "a direct effect"),
            ),
        ]
        together = self._together()
        return [*found, ("Taken together.", together)] if together else found

    def _sentence(self, label: str, kind: str) -> str:
        if self.sign(label) == 0:
            return f"There is no clear evidence of {kind} on {self.outcome} ({self.quoted(label)})."
        up = self.sign(label) > 0
        # Randomisation vouches for the total alone.
        verb = (
            ("raised" if up else "lowered")
            if label == TOTAL
            else f"is estimated to {'raise' if up else 'lower'}"
        )
        return f"The treatment {verb} {self.outcome} ({self.quoted(label)})."

    def _together(self) -> str:
        total, direct, indirect = map(self.sign, (TOTAL, self.direct, self.indirect))
        if direct * indirect < 0:
            return (
                "The two routes pull in opposite directions, so the total hides part of each. No "
                "proportion mediated makes sense."
            )
        if indirect * total < 0:
            return "The indirect effect runs against the total, so it does not explain it."
        if indirect and not total:
            return (
                "An indirect effect can be clear where the total is not, since the total is often "
                "less precise. It does not show that the treatment works overall."
            )
        if indirect and not direct:
            return (
                "This does not show that the mediation is complete. The direct effect may be "
                "anywhere in its interval."
            )
        if not indirect:
            return (
                "This is not evidence that there is no mediation. The indirect effect may be "
                "anywhere in its interval, so ask whether its ends would matter."
            )
        return ""
