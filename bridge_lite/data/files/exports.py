"""What is particular to the exports of Qualtrics, SurveyMonkey and REDCap."""

import re
import unicodedata
from typing import Any

import pandas as pd

from ...core.messages import DataError
from .limits import check_cells

_MARKS = ["Status", "DistributionChannel"]
_TRIAL_RUNS = "(Offline )?Survey (Preview|Test)( Spam)?|(Imported )?Spam"
_OLDER_QUALTRICS = ("V1", "ResponseID")
_FILLERS = {"Response", "Open-Ended Response"}  # SurveyMonkey's, under a question with no options
_EVENTS = "^(redcap_(event_name|repeat_inst(rument|ance))|Event Name|Repeat Inst(rument|ance))$"


def export_headings(rows: list[list[Any]]) -> int:
    """How many rows are headings, if they begin as a known export does. Otherwise 0."""
    for count, row in enumerate(rows[1:3], 2):
        if any(re.match(r"""\{["']ImportId""", str(cell)) for cell in row):
            return count
    names, second, *rest = [*rows, [None]]
    is_monkey = _FILLERS.intersection(second).difference(*rest) or names[0] == "Respondent ID"
    return 2 if (is_monkey and second[0] == "") or (names[0], second[0]) == _OLDER_QUALTRICS else 0


def joined_names(headings: list[list[Any]]) -> tuple[list[str], dict[str, str]]:
    """Return the names, and the texts under them. A question that spans columns names them all."""
    top, texts, *_ = ([*map(_name, row)] for row in [*headings, []])
    names, labels, question = [*top], {}, ""
    for j, (name, text) in enumerate(zip(top, texts, strict=False)):
        question = name or question
        is_spanned = not name or (top[j + 1 : j + 2] == [""] and any(texts[j + 1 : j + 2]))
        if text and question and text not in _FILLERS:
            names[j] = f"{question} - {text}" if is_spanned else name
            labels[names[j]] = text
    return names, labels


def _name(cell: Any) -> str:
    text = f"{cell:.15g}" if isinstance(cell, float) else str(cell)
    return " ".join(unicodedata.normalize("NFC", text).split())


def is_trial_run(cells: pd.DataFrame, labels: dict[str, str]) -> pd.Series:
    """Mark the responses that Qualtrics says are previews, tests or spam."""
    cells = cells.rename(columns=labels if _OLDER_QUALTRICS in labels.items() else {})
    marks = cells.loc[:, ~cells.columns.duplicated()].reindex(columns=_MARKS)
    status, channel = (marks[name].map(str) for name in _MARKS)
    found = status.str.fullmatch(_TRIAL_RUNS) | channel.isin(["preview", "test"])
    # As codes, 1, 2 and 8 add up. A trial's own Status of 1 or 2 must not be taken for them.
    code = pd.to_numeric(status, errors="coerce")
    if {"ResponseId", "ResponseID", "DistributionChannel"} & {*cells} and (code == 0).any():
        found |= code.isin([1, 2, 8, 9, 12, 17])
    if found.any() and found.all():
        raise DataError("Qualtrics marks every response in it as a preview, a test or spam.")
    return found


def one_row_each(cells: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Put REDCap's events side by side. A field of several events has the event in its names."""
    marks, person = cells.iloc[:, 1:].filter(regex=_EVENTS), cells.iloc[:, 0]
    if marks.empty or person.is_unique or person.name in marks:
        return cells
    event = marks.map(_name).agg(lambda parts: "_".join(filter(None, parts)), axis=1)
    fields = cells.drop(columns=marks.columns)
    if (arm := event.str.extract(r"_arm_(\d+)")[0]).nunique() > 1:  # whose events must line up
        fields["redcap_arm"], event = arm, event.str.replace(r"_arm_\d+", "", regex=True)
    fields.index = pd.MultiIndex.from_arrays([person, event])
    if fields.index.has_duplicates:
        raise DataError(f"Row {cells.index[fields.index.duplicated()][0]:,} repeats an event.")
    wide = {}
    for name, values in fields.mask(fields == "").items():
        by_event = values.dropna().groupby(level=1, sort=False)
        if len(by_event) < 2 or name == person.name or name.startswith("redcap_"):
            wide[name] = values.groupby(level=0, sort=False).first()
        else:
            wide |= {f"{name}_{when}".rstrip("_"): part.droplevel(1) for when, part in by_event}
    check_cells(person.nunique() * len(wide))
    notes.append(f"REDCap's {len(cells):,} rows became one for each record, with events in names.")
    return pd.DataFrame(wide, person.unique(), dtype=object).fillna("")
