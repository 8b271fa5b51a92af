"""Tests what a graph predicts against data."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.checks import check_share
from ..core.messages import DataError
from ..core.results import Description, Result
from ..core.running import one_thread, progress
from ..data.gate import check_columns
from ..data.settings import Declared
from ..plots.graph import plot_p_values
from ..plots.theme import Axes
from .independence import independence_p_value

MIN_ROWS = 20
MAX_SHOWN = 20


class Independence(NamedTuple):
    """The claim that ``x`` and ``y`` are unrelated among people alike in ``given``."""

    x: Hashable
    y: Hashable
    given: tuple[Hashable, ...]

    def __repr__(self) -> str:
        given = f" | {', '.join(map(str, self.given))}" if self.given else ""
        return f"{self.x} _||_ {self.y}{given}"


@dataclass(frozen=True, eq=False, repr=False)
class CheckResult(Result):
    """What :meth:`bridge_lite.DAG.check` found. Print it to read it.

    If a claim holds, the residuals of its two variables, given the rest, have
    :math:`E[r_X r_Y] = 0` (Shah and Peters 2020). Each test looks at that, for lines and bends.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> data = bl.simulate.baseline(rng=1).data
    >>> bl.DAG("T -> M1 -> Y").check(data).summary()["rejected"].to_dict()
    {'T _||_ Y | M1': True}
    """

    _tests: pd.DataFrame
    _n_rows: int
    _alpha: float

    def summary(self) -> pd.DataFrame:
        """Return a row for each test, the most doubtful first.

        The columns are x, y, given, n (the rows used), p, p_adjusted and rejected. A test that the
        rows cannot support has no p-value.
        """
        return self._tests.copy()

    @property
    def passed(self) -> bool:
        """Whether no implied independence was rejected."""
        return not self._tests["rejected"].any()

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the adjusted p-values of the most doubtful claims."""
        return plot_p_values(self._tests["p_adjusted"].dropna().head(MAX_SHOWN), self._alpha, ax)

    def describe(self) -> Description:
        tests = self._tests
        n_rejected, n_tested = tests["rejected"].sum(), tests["p"].count()
        if tests.empty:
            title = "The graph implies no independence, so no data can contradict it"
            return Description(title, [], [["", ""]], [])
        table = [["claim", "rows", "p", "adjusted p", "verdict"]] + [
            [claim, f"{test.n:,}", _p_value(test.p), _p_value(test.p_adjusted), _verdict(test)]
            for claim, test in tests.head(MAX_SHOWN).iterrows()
        ]
        facts = [
            "A _||_ B | C claims that A and B are unrelated among people alike in C. Holm's "
            f"adjustment keeps the chance of any false alarm below {self._alpha:g}."
        ]
        if tests["n"].min() < self._n_rows:
            facts.append(
                f"Each test uses those of the {self._n_rows:,} rows with all its variables."
            )
        notes = [
            "A rejected claim points to a missing arrow, a reversed one or a hidden common cause."
            if n_rejected
            else "That does not prove the graph. Other graphs make the same claims, and a small "
            "trial misses weak links."
        ]
        if len(tests) > MAX_SHOWN:
            notes.append(
                f"These are the {MAX_SHOWN} most doubtful. summary() has all {len(tests)}."
            )
        if n_tested < len(tests):
            notes.append(f"The rows were too few or too alike for {len(tests) - n_tested} claims.")
        title = f"The data reject {n_rejected or 'none'} of the graph's claims ({n_tested} tested)"
        return Description(title, facts, table, notes)


def check_independencies(
    data: pd.DataFrame,
    measured: Sequence[Hashable],
    claims: Sequence[Independence],
    alpha: float,
    missing: Declared,
    not_missing: Declared,
) -> CheckResult:
    check_share("alpha", alpha, 0.05)
    variables = {v.name: v for v in check_columns(data, measured, missing, not_missing)}

    def test(claim: Independence) -> tuple[int, float]:
        involved = [variables[name] for name in (claim.x, claim.y, *claim.given)]
        rows = ~np.isnan([variable.values for variable in involved]).any(axis=0)
        if (n := int(rows.sum())) < MIN_ROWS:
            return n, np.nan
        x, y, *given = (replace(v, values=v.values[rows]) for v in involved)
        return n, independence_p_value(x, y, given)

    with one_thread():
        rows = [(*claim, *test(claim)) for claim in progress(claims, len(claims), "Testing")]
    tests = pd.DataFrame(rows, columns=["x", "y", "given", "n", "p"], index=[*map(str, claims)])
    if claims and tests["p"].isna().all():
        raise DataError(
            f"A test needs at least {MIN_ROWS} rows in which its variables are present and vary "
            f"apart from one another, but no claim has them. The most rows are {tests['n'].max()}."
        )
    tests = tests.sort_values("p", kind="stable")
    tests["p_adjusted"] = _holm(tests["p"].to_numpy(dtype=float))
    return CheckResult(tests.assign(rejected=tests["p_adjusted"] < alpha), len(data), alpha)


def _holm(ascending: Floats) -> Floats:
    remaining = np.count_nonzero(~np.isnan(ascending)) - np.arange(len(ascending))
    return np.minimum(np.maximum.accumulate(remaining * ascending), 1)


def _p_value(p: float) -> str:
    return "" if np.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"


def _verdict(test: pd.Series) -> str:
    return "rejected" if test.rejected else "not tested" if np.isnan(test.p) else "not rejected"
