"""Tables for a paper. Whatever a column is named, its name stays text in each format."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "\n": " ", "α": r"$\alpha$", "⊥": r"$\perp$"}
    | {
        sign: f"\\text{name}{{}}"
        for sign, name in zip(
            "\\~^<>|",
            ["backslash", "asciitilde", "asciicircum", "less", "greater", "bar"],
            strict=True,
        )
    }
)
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|$&~@^]")
_MINUS = re.compile(r"(?<![^ (])-(?=\d)")
_FORMULA = re.compile(r"\s*[=+\-@]")


def markdown(table: pd.DataFrame, notes: Sequence[str]) -> str:
    def escaped(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))

    body = _each_cell(table, escaped).to_markdown(index=False, disable_numparse=True)
    return "\n\n".join([body, *(f"*Note.* {escaped(note)}" for note in notes)])


def latex(table: pd.DataFrame, notes: Sequence[str]) -> str:
    def escaped(text: str) -> str:
        return _MINUS.sub("$-$", text.translate(_LATEX))

    body = _each_cell(table, escaped).style.hide().to_latex(hrules=True)
    return body + "".join(f"\n\\emph{{Note.}} {escaped(note)}\n" for note in notes)


def csv(table: pd.DataFrame) -> str:
    def as_text(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    labelled = not isinstance(table.index, pd.RangeIndex)
    safe = _each_cell(table, as_text).rename(index=as_text)
    return safe.to_csv(index=labelled, lineterminator="\n")


def _each_cell(table: pd.DataFrame, change: Any) -> pd.DataFrame:
    return table.map(change).rename(columns=change)
