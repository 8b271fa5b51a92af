"""What a result says of itself, from which come its text, its HTML and its exports."""

import math
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import pandas as pd

from . import tables
from .estimands import MAIN_EFFECTS, PLAIN_NAMES
from .messages import Caution, Note

TEXT_WIDTH = 100

_NUMBER, _WORDS = "text-align:right;white-space:nowrap", "text-align:left"


@dataclass(frozen=True)
class Description:
    """A title, facts about the analysis, a table, and notes on how to read it.

    The facts are worded for a methods section, which picks them by kind. The table's first row is
    its header. Labels come first, and last the words that explain them.
    """

    title: str
    facts: Sequence[str]
    table: list[list[str]]
    notes: Sequence[str]

    def on(self, *kinds: str) -> str:
        """Return the facts of these kinds, as running text."""
        return " ".join(f for f in self.facts if isinstance(f, Note) and f.kind in kinds)

    @property
    def cautions(self) -> list[Caution]:
        return [note for note in self.notes if isinstance(note, Caution)]

    def for_paper(self) -> pd.DataFrame:
        header, *body = self.table
        return pd.DataFrame(body, columns=header).drop(columns="meaning", errors="ignore")

    def text(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self.table, strict=True)]
        table = [""]
        for label, *numbers, words in self.table:
            start = "  ".join([label.ljust(widths[0]), *map(str.rjust, numbers, widths[1:]), ""])
            first, *rest = textwrap.wrap(words, max(TEXT_WIDTH - len(start), 30)) or [""]
            table += [start + first, *(" " * len(start) + line for line in rest)]
        facts = [textwrap.fill(fact, TEXT_WIDTH) for fact in [self.title, *self.facts]]
        notes = [textwrap.fill(f"- {n}", TEXT_WIDTH, subsequent_indent="  ") for n in self.notes]
        return "\n".join([*facts, *(table if self.table[1:] else []), "", *notes]).rstrip()

    def html(self) -> str:
        header, *body = self.table
        numbers = [_NUMBER] * (len(header) - 2)
        room = min(16, max(len(cells[-1]) for cells in self.table) // 2)
        # A short label, such as an edge, stays on one line.
        wrap = "nowrap" if max(len(cells[0]) for cells in self.table) <= 24 else "normal"
        label = f"{_WORDS};font-weight:bold;white-space:{wrap}"
        styles = [label, *numbers, f"{_WORDS};min-width:{room}em"]

        def row(cells: list[str], tag: str) -> str:
            return "<tr>{}</tr>".format(
                "".join(
                    f'<{tag} style="padding:0.3em 0.6em;{style}">{escape(cell)}</{tag}>'
                    for cell, style in zip(cells, styles, strict=True)
                )
            )

        facts = "".join(f"<br>{escape(fact)}" for fact in self.facts)
        table = (
            f'<div style="overflow-x:auto"><table><thead>{row(header, "th")}</thead>'
            f"<tbody>{''.join(row(cells, 'td') for cells in body)}</tbody></table></div>"
        )
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes)
        # The two ignore classes keep MathJax away from a column named like $x$.
        return (
            '<div class="bridge-lite tex2jax_ignore mathjax_ignore">'
            f"<p><strong>{escape(self.title)}</strong>{facts}</p>"
            f"{table if body else ''}<ul>{notes}</ul></div>"
        )


class Result(ABC):
    """A result that shows its display when printed, or at the end of a notebook cell."""

    @abstractmethod
    def describe(self) -> Description:
        """Return the title, facts, table and notes that the display and the exports show."""

    @abstractmethod
    def summary(self) -> pd.DataFrame: ...

    def to_markdown(self) -> str:
        """Return the displayed table, rounded for a paper, and any warnings, as Markdown."""
        described = self.describe()
        return tables.markdown(described.for_paper(), described.cautions)

    def to_latex(self) -> str:
        """Return the same as LaTeX, for the booktabs package."""
        described = self.describe()
        return tables.latex(described.for_paper(), described.cautions)

    def to_csv(self) -> str:
        """Return the summary at full precision, and any warnings, as CSV that is safe to open."""
        warnings = " ".join(self.describe().cautions)
        return tables.csv(self.summary().assign(**{"warnings": warnings} if warnings else {}))

    def __repr__(self) -> str:
        return self.describe().text()

    def _repr_html_(self) -> str:
        return self.describe().html()


def interval_table(summary: pd.DataFrame, level: float) -> list[list[str]]:
    """Lay out a summary with columns estimate, low, high and meaning."""
    style = interval_format(summary)
    return [["", "estimate", f"{100 * level:g}% interval", "meaning"]] + [
        [label, *rounded(row, style), row.meaning] for label, row in summary.iterrows()
    ]


def effects_table(
    name: str, summary: pd.DataFrame, effects: Sequence[str] = MAIN_EFFECTS
) -> list[list[str]]:
    """Lay out rows (anything, effect), with a column for each of some effects."""
    style = interval_format(summary)
    return [[name, *map(PLAIN_NAMES.__getitem__, effects)]] + [
        [str(key), *(with_interval(rows.loc[effect], style) for effect in effects)]
        for key, rows in ((key, summary.xs(key)) for key in summary.index.unique(0))
    ]


def with_interval(row: Any, style: str) -> str:
    return "{} ({})".format(*rounded(row, style))


def rounded(row: Any, style: str) -> tuple[str, str]:
    """Return an estimate and its span, with more digits if a table's ``style`` would blur them."""
    if (width := row.high - row.low) > 0 and len(f"{width:{style}}".lstrip("0.")) < 2:
        style = _style_for(width, digits=1)
    return f"{row.estimate:{style}}", span(row.low, row.high, style)


def span(low: float, high: float, style: str) -> str:
    """Spell an interval. A limit that is not zero never looks it, since its sign is a verdict."""

    def spelt(limit: float) -> str:
        if limit == 0 or f"{abs(limit):{style}}" != f"{0:{style}}":
            return f"{limit:{style}}"
        return f"{100 * limit:.1g}%" if style.endswith("%") else f"{limit:.1g}"

    return f"{spelt(low)} to {spelt(high)}"


def interval_format(table: pd.DataFrame) -> str:
    """Show about as many digits as the widest of these intervals can support."""
    return _style_for(2 * float((table["high"] - table["low"]).max()), digits=2)


def _style_for(width: float, digits: int) -> str:
    if not 1e-5 < width < 1e10:
        return "z.3g"
    return f"z,.{max(0, digits - math.floor(math.log10(width)))}f"
