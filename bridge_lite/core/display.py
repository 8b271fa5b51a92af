"""One layout for every result, as text and as HTML."""

import math
import textwrap
from dataclasses import dataclass
from html import escape

import pandas as pd

TEXT_WIDTH = 100


@dataclass(frozen=True)
class Display:
    """A title, facts about the analysis, a summary table, and notes on how to read it."""

    title: str
    facts: list[str]
    summary: pd.DataFrame  # estimate, low, high, meaning
    level: float
    notes: list[str]

    def text(self) -> str:
        rows = self._cells()
        widths = [max(len(row[i]) for row in rows) for i in range(3)]
        table = []
        for label, estimate, interval, meaning in rows:
            start = f"{label:<{widths[0]}}  {estimate:>{widths[1]}}  {interval:>{widths[2]}}  "
            first, *rest = textwrap.wrap(meaning, max(TEXT_WIDTH - len(start), 30))
            table += [start + first, *(" " * len(start) + line for line in rest)]
        facts = [textwrap.fill(fact, TEXT_WIDTH) for fact in [self.title, *self.facts]]
        notes = [textwrap.fill(f"- {n}", TEXT_WIDTH, subsequent_indent="  ") for n in self.notes]
        return "\n".join([*facts, "", *table, "", *notes]).rstrip()

    def html(self) -> str:
        number = "text-align:right;white-space:nowrap"
        styles = [
            "text-align:left;font-weight:bold",
            number,
            number,
            "text-align:left;min-width:16em",
        ]

        def row(cells: list[str], tag: str) -> str:
            return "<tr>{}</tr>".format(
                "".join(
                    f'<{tag} style="padding:0.3em 0.6em;{style}">{escape(cell)}</{tag}>'
                    for cell, style in zip(cells, styles, strict=True)
                )
            )

        header, *body = self._cells()
        facts = "".join(f"<br>{escape(fact)}" for fact in self.facts)
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes)
        # The two ignore classes keep MathJax away from a column named like $x$.
        return (
            '<div class="bridge-lite tex2jax_ignore mathjax_ignore">'
            f"<p><strong>{escape(self.title)}</strong>{facts}</p>"
            f'<div style="overflow-x:auto"><table><thead>{row(header, "th")}</thead>'
            f"<tbody>{''.join(row(cells, 'td') for cells in body)}</tbody></table></div>"
            f"<ul>{notes}</ul></div>"
        )

    def _cells(self) -> list[list[str]]:
        style = _number_format(float((self.summary["high"] - self.summary["low"]).max()))
        return [["", "estimate", f"{100 * self.level:g}% interval", "meaning"]] + [
            [label, f"{estimate:{style}}", f"{low:{style}} to {high:{style}}", meaning]
            for label, estimate, low, high, meaning in self.summary.itertuples()
        ]


def _number_format(width: float) -> str:
    """Show about as many digits as an interval of this width can support."""
    if not 1e-5 < width < 1e10:
        return "z.3g"
    return f"z,.{max(0, 2 - math.floor(math.log10(width * 2)))}f"
