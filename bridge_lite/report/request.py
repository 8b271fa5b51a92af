"""Turns the command line into the template's parameters, and stops at anything wrong with it."""

import os
import re
from argparse import Namespace
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..core.checks import check_share, require
from ..core.intervals import fewest_resamples
from ..core.messages import ArgumentError
from ..data import datasets
from ..data.categories import MAX_CATEGORIES
from ..data.columns import key_of
from ..data.files.read_table import read_table
from ..data.files.recoding import recoded
from ..data.settings import check_column
from ..edpm.mediation import check_call
from ..gam.measurement import check_reliability
from ..gam.mediation import mediate
from ..graphs.dag import DAG, known
from ..ordinal.posterior import MIN_DRAWS, ordinal_posterior

EXAMPLE: dict[str, Any] = {
    "treatment": "treat",
    "mediators": ["job_seek"],
    "outcome": "depress2",
    "covariates": ["depress1", "econ_hard", "sex", "age"],
}
NOT_FOR = {
    "mediation": (["rho"], "without --best-to-worst or --post-treatment"),
    "natural": (["dag", "reliability"], "with --post-treatment"),
    "ordinal": (["mediators", "post_treatment", "dag", "reliability"], "with --best-to-worst"),
}
SUPPOSED_RELIABILITY = 0.8
FILE_OPTIONS = ["sheet", "separator", "header", "decimal", "encoding"]


@dataclass(frozen=True)
class Request:
    tags: set[str]  # of the template's cells to keep
    parameters: dict[str, Any]
    folder: Path  # where the notebook runs


def check_request(given: Namespace, page: Path) -> Request:
    kind = "ordinal" if given.best_to_worst else "natural" if given.post_treatment else "mediation"
    if given.example:
        for role, names in EXAMPLE.items():
            if not (getattr(given, role) or (role in NOT_FOR[kind][0])):
                setattr(given, role, names)
    _check_flags(given, kind)
    parameters: dict[str, Any] = {}
    if given.example:
        data, folder = datasets.jobs(), page.parent
    else:
        data, reading = _read(given)
        file, folder = _as_seen_from(page.parent, Path(given.file).expanduser())
        parameters = {"file": file, "reading": reading}
    parameters |= {"roles": _roles(given, data, kind), "level": given.level, "seed": given.seed}
    if kind == "mediation":
        parameters["reliability"] = _reliability(given.reliability, data)
    else:
        rho = given.rho or [0, 1 if kind == "ordinal" else 0.9]
        parameters["rho"] = rho[0] if len(rho) == 1 else rho
    if given.dag:
        parameters["dag"] = _graph_text(given.dag)
    _dry_run(kind, data, parameters)
    tags = {kind, "example" if given.example else "file"}
    if kind == "mediation":
        tags |= {"own graph" if given.dag else "usual graph"}
        tags |= set() if given.reliability else {"supposed"}
    return Request(tags, parameters, folder)


def _check_flags(given: Namespace, kind: str) -> None:
    if bool(given.file) == given.example:
        raise ArgumentError("Name one file, straight after 'report', or pass --example with none.")
    if not (given.treatment and given.outcome):
        raise ArgumentError("Name the columns of both --treatment and --outcome.")
    if kind == "natural" and not given.mediators:
        raise ArgumentError("--post-treatment needs a mediator too. Name it with --mediators.")
    if kind == "mediation" and not given.mediators:
        raise ArgumentError(
            "Say what to report on: --mediators for how the treatment works, or --best-to-worst "
            "for whom it helps."
        )
    of_files = ["missing", "scale", *FILE_OPTIONS] * given.example
    for flags, when in (NOT_FOR[kind], (of_files, "with --example")):
        if unused := [flag.replace("_", "-") for flag in flags if getattr(given, flag)]:
            raise ArgumentError(f"--{unused[0]} cannot be used {when}. Leave one of them out.")
    require(given.seed >= 0, "--seed", "be 0 or more", given.seed)


def _read(given: Namespace) -> tuple[pd.DataFrame, dict[str, Any]]:
    reading = {key: getattr(given, key) for key in FILE_OPTIONS}
    reading = {key: value for key, value in reading.items() if value is not None}
    data = read_table(given.file, **reading)
    if given.missing:
        reading["missing"] = _declared(given.missing, data)
    if given.scale:
        reading["scales"] = {_column(name, data): _values(rest) for name, *rest in given.scale}
    return recoded(data, reading.get("missing"), reading.get("scales")), reading


def _roles(given: Namespace, data: pd.DataFrame, kind: str) -> dict[str, Any]:
    one = ["treatment", "outcome", "post_treatment", "cluster"]
    roles: dict[str, Any] = {
        role: _column(getattr(given, role), data) for role in one if getattr(given, role)
    }
    for role in ("mediators", "covariates", "categorical"):
        words = getattr(given, role)
        names = [n for word in words for n in _split(word, data)]
        roles |= {role: [_column(name, data) for name in names]} if names else {}
    roles |= {arm: getattr(given, arm) for arm in ("control", "treated") if getattr(given, arm)}
    if given.not_missing:
        roles["not_missing"] = _declared(given.not_missing, data)
    if kind == "ordinal":
        roles["best_to_worst"] = _values(given.best_to_worst)
    if kind == "natural":
        roles["mediator"], *others = roles.pop("mediators")
        advice = "For several, leave out --post-treatment, and list the confounder among them."
        require(not others, "--mediators", "be one column here", given.mediators, advice)
    return roles


def _column(name: str, data: pd.DataFrame) -> str:
    """A name typed in another letter case is that column, if only one fits."""
    alike = [column for column in data if key_of(column) == key_of(name)]
    return alike[0] if len(alike) == 1 else name


def _split(word: str, data: pd.DataFrame) -> list[str]:
    if _column(word, data) in data:
        return [word]
    return [part.strip() for part in word.split(",") if part.strip()]


def _values(words: list[str]) -> list[Any]:
    """Read a list typed with spaces, with commas, or as a range of whole numbers."""
    if len(words) != 1:
        return words
    if ends := re.fullmatch(r"(-?\d+)\.\.(-?\d+)", words[0]):
        first, last = map(int, ends.groups())
        step = 1 if first <= last else -1
        return [*range(first, last + step, step)[: MAX_CATEGORIES + 1]]
    return [part.strip() for part in words[0].split(",")]


def _by_column(words: Iterable[str], data: pd.DataFrame, flag: str) -> dict[str | None, list[str]]:
    found: dict[str | None, list[str]] = {}
    for word in words:
        name, equals, value = word.rpartition("=")
        if equals:
            check_column(data, _column(name, data), f"name in {flag}")
        found.setdefault(_column(name, data) if equals else None, []).append(value)
    return found


def _declared(words: list[str], data: pd.DataFrame) -> Any:
    found = _by_column(words, data, "a missing-value code")
    everywhere = found.pop(None, [])
    if not found:
        return everywhere
    return {name: [*everywhere, *found.get(name, [])] for name in (data if everywhere else found)}


def _reliability(words: list[str], data: pd.DataFrame) -> Any:
    found = _by_column(words, data, "--reliability")
    try:
        numbers = {name: float(value) for name, (value,) in found.items()}
    except ValueError:
        numbers = {}
    if len(numbers) != len(words) or (None in numbers and len(numbers) > 1):
        raise ArgumentError("--reliability takes one number, or COLUMN=NUMBER for each mediator.")
    return numbers.get(None, numbers or SUPPOSED_RELIABILITY)


def _graph_text(given: str) -> str:
    if os.path.isfile(given):
        return Path(given).read_text(encoding="utf-8-sig")
    if "->" not in given and "<-" not in given:
        raise ArgumentError(f"--dag {given!r} is neither a file nor arrows, as in 'arm -> mood'.")
    return given


def _as_seen_from(folder: Path, file: Path) -> tuple[str, Path]:
    """Return a path that does not spell out the machine's folders, and where it starts."""
    file = file.parent.resolve() / file.name
    shared = set(file.parents) & {folder, *folder.parents}
    if len(shared) < 2:
        return file.name, file.parent
    return Path(os.path.relpath(file, folder)).as_posix(), folder


def _dry_run(kind: str, data: pd.DataFrame, parameters: Mapping[str, Any]) -> None:
    """Try the analysis cheaply, so that bad input is refused before the notebook starts."""
    roles, level = parameters["roles"], parameters["level"]
    check_share("--level", level, 0.95)
    if kind == "ordinal":
        ordinal_posterior(data, **roles, rho=parameters["rho"], n_draws=MIN_DRAWS, rng=0)
    elif kind == "natural":
        check_call(data, **roles, rho=parameters["rho"])
    else:
        require(level <= 0.995, "--level", "be at most 0.995 for a report's resamples", level)
        mediate(data, **roles, level=0.5, n_resamples=fewest_resamples(0.5), rng=0)
        check_reliability(parameters["reliability"], roles["mediators"])
        if "dag" in parameters:
            _check_graph(DAG(parameters["dag"]), data, roles)


def _check_graph(dag: DAG, data: pd.DataFrame, roles: Mapping[str, Any]) -> None:
    try:
        known([node for node in dag.nodes if node not in dag.latent], list(data))
    except ValueError as error:
        raise ArgumentError(
            f"In --dag, {error} Mark one that was not measured, as in 'U [latent]', and put a name "
            "with spaces in double quotes."
        ) from None
    measured = {*dag.nodes} - dag.latent
    for name in [roles["treatment"], *roles["mediators"], roles["outcome"]]:
        if name not in measured:
            raise ArgumentError(f"The analysis uses {name!r}, but --dag lacks it. Add its arrows.")
