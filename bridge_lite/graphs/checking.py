"""Tests what a graph predicts against data."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Ints, Mask
from ..core.checks import check_share, require
from ..core.messages import DataError, Note
from ..core.results import Description, Result
from ..core.running import one_thread, progress
from ..data.clusters import MIN_CLUSTERS, cluster_labels
from ..data.columns import Column
from ..data.covariates import with_codes_as_levels
from ..data.gaps import StandIns
from ..data.settings import check_column
from ..data.trial import Trial
from ..data.variables import Variable
from ..plots.graph import plot_p_values
from ..plots.theme import Axes
from .independence import independence_p_value

MIN_ROWS = 20
MAX_SHOWN = 20
INDEPENDENT_ROWS = Note("Rows were taken as independent. If they are not, pass cluster=.", "design")


class Independence(NamedTuple):
    """The claim that ``x`` and ``y`` are unrelated among people alike in ``given``."""

    x: Hashable
    y: Hashable
    given: tuple[Hashable, ...]

    def __repr__(self) -> str:
        return self.spelt("_||_")  # as dagitty does, since not every console has the sign

    def spelt(self, sign: str) -> str:
        given = f" | {', '.join(map(str, self.given))}" if self.given else ""
        return f"{self.x} {sign} {self.y}{given}"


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
    {'T ⊥ Y | M1': True}
    """

    _tests: pd.DataFrame
    _facts: list[Note]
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
        if (tests := self._tests).empty:
            title = "The graph implies no independence, so no data can contradict it"
            return Description(title, [], [["", ""]], [])
        n_rejected, n_tested = tests["rejected"].sum(), tests["p"].count()
        table = [["claim", "rows", "p", "adjusted p", "verdict"]]
        for *claim, n, p, adjusted, rejected in tests.head(MAX_SHOWN).itertuples(index=False):
            verdict = "rejected" if rejected else "not tested" if np.isnan(p) else "not rejected"
            numbers = f"{n:,}", _p_value(p), _p_value(adjusted)
            table.append([repr(Independence(*claim)), *numbers, verdict])
        notes = [
            "A rejected claim points to a missing arrow, a reversed one or a hidden common cause."
            if n_rejected
            else "That does not prove the graph. Other graphs make the same claims, and a small "
            "trial misses weak links."
        ]
        if len(tests) > MAX_SHOWN:
            notes.append(f"The {MAX_SHOWN} most doubtful are here. summary() has all {len(tests)}.")
        if n_tested < len(tests):
            notes.append(f"The data were too few or too alike for {len(tests) - n_tested} claims.")
        title = f"The data reject {n_rejected or 'none'} of the graph's claims ({n_tested} tested)"
        return Description(title, self._facts, table, [Note(n, "reading") for n in notes])


def cluster_numbers(data: pd.DataFrame, name: Hashable, *declared: Any) -> Ints:
    check_column(data, name, "cluster")
    numbers, held = pd.factorize(cluster_labels(Column(name, data[name], *declared)))
    require(len(held) >= MIN_CLUSTERS, "The clusters", f"be {MIN_CLUSTERS} or more", len(held))
    return numbers


def check_independencies(
    variables: list[Variable], claims: list[Independence], cluster: Ints | None, alpha: float
) -> CheckResult:
    """``variables`` are in causal order."""
    check_share("alpha", alpha, 0.05)
    named, n_rows = {v.name: v for v in variables}, len(variables[0].values) if variables else 0

    def test(claim: Independence) -> tuple[int, float]:
        x, y, *given = involved = [named[name] for name in (claim.x, claim.y, *claim.given)]
        rows = np.all([variable.is_known for variable in involved], axis=0)
        if (n := int(rows.sum())) < MIN_ROWS:
            return n, np.nan
        weights = np.ones(n) if rows.all() else _stand_ins(variables, involved, rows)[rows]
        # Numbers that act as labels become levels. No arms need be allowed for, so any two will do.
        mixed = with_codes_as_levels(Trial(None, (0, 1), np.arange(n_rows) % 2, (x,), y, (*given,)))
        x, y, *given = (variable.among(rows) for variable in (x, y, *mixed.covariates))
        own = None if cluster is None else cluster[rows]
        return n, independence_p_value(x, y, given, weights, own)

    with one_thread():
        rows = [(*claim, *test(claim)) for claim in progress(claims, len(claims), "Testing")]
    tests = pd.DataFrame(rows, [c.spelt("⊥") for c in claims], ["x", "y", "given", "n", "p"])
    if claims and tests["p"].isna().all():
        raise DataError(
            f"A test needs at least {MIN_ROWS} rows in which its variables are present and vary "
            "apart from one another, and more clusters than terms, but no claim has them."
        )
    tests = tests.sort_values("p", kind="stable")
    holm = (tests["p"] * (tests["p"].count() - np.arange(len(tests)))).cummax().clip(upper=1)
    legend = (
        "A _||_ B | C claims that A and B are unrelated among people alike in C. Holm's adjustment "
        f"keeps the chance of any false alarm below {alpha:g}."
    )
    facts = [Note(legend, "legend"), INDEPENDENT_ROWS]
    if cluster is not None:
        facts[1] = Note(f"The tests allowed for {cluster.max() + 1:,} clusters.", "design")
    if tests["n"].min() < n_rows:
        text = f"Those of the {n_rows:,} rows with all of a test's variables stood for the rest."
        facts.append(Note(text, "participants"))
    return CheckResult(tests.assign(p_adjusted=holm, rejected=holm < alpha), facts, alpha)


def _stand_ins(variables: list[Variable], involved: list[Variable], rows: Mask) -> Floats:
    """Weigh a claim's rows as a trial's, since leaving out those with a gap can link its causes.

    The last variable serves as the outcome, and the binary one that best tells the gaps as the arm.
    """
    *others, last = variables
    usable = [v for v in others if v.is_known.all() or any(v is own for own in involved)]
    binary = [v for v in usable if v.is_known.all() and 2 in (v.kind, len(v.levels))]
    arms = [v.bins(2) for v in binary] or [np.zeros(len(rows), dtype=np.intp)]
    arm = max(arms, key=lambda arm: (arm @ (rows - rows.mean())) ** 2 / (arm.var() or 1))
    return StandIns(Trial(None, (0, 1), arm, (*usable,), replace(last, levels=()), ())).weights


def _p_value(p: float) -> str:
    return "" if np.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"
