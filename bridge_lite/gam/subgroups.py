"""The effects within subgroups, and their differences."""

import itertools
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..core.effects import MAIN_EFFECTS, PARTS
from ..core.messages import DataError
from ..core.results import Description, Result, interval_format, with_interval
from ..core.row_weights import Resampler
from ..data.gate import check_subgroup
from ..data.trial import Trial
from ..plots.effects import plot_alternatives
from ..plots.theme import Axes, as_typed
from . import reading
from .analysis import Analysis
from .result import MediationResult


@dataclass(frozen=True, eq=False, repr=False)
class SubgroupResult(Result):
    """What ``mediate(..., by=...)`` returns. Print it to read it.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> roles = dict(treatment="treat", mediators=["job_seek"], outcome="depress2")
    >>> fit = bl.mediate(bl.datasets.jobs(), **roles, by="sex", n_resamples=200, rng=1)
    >>> len(fit.summary().index.unique("group"))  # two subgroups, and their difference
    3
    """

    _trial: Trial
    _groups: dict[Any, MediationResult]

    @property
    def settings(self) -> dict[str, Any]:
        return deepcopy(self._settings)

    @property
    def seed(self) -> int:
        return int(self._settings["rng"])

    def summary(self) -> pd.DataFrame:
        """Return rows (group, effect), with columns estimate, low, high and meaning.

        The subgroups come first. Then comes each difference, labelled as in ``"male - female"``.
        """
        tables = {level: fit.summary() for level, fit in self._groups.items()}
        for (first, a), (second, b) in itertools.combinations(self._groups.items(), 2):
            estimate, resampled, jackknifed = (
                getattr(b._bootstrap, part) - getattr(a._bootstrap, part)
                for part in ("estimate", "resampled", "jackknifed")
            )
            fewer_clusters = max(a._analysis, b._analysis, key=lambda analysis: analysis.level)
            low, high, _ = fewer_clusters.interval(estimate, resampled, jackknifed)
            meaning = (
                f"The effect where {self._settings['by']} is {second}, less where it is {first}"
            )
            tables[f"{second} - {first}"] = a._analysis.table(estimate, low, high).assign(
                meaning=meaning
            )
        return pd.concat(tables, names=["group", "effect"])

    @property
    def groups(self) -> dict[Any, MediationResult]:
        """Each subgroup's own result, with its figures, diagnostics and sensitivity analyses.

        Its ``settings`` give the whole result again, and not the subgroup's alone.
        """
        return dict(self._groups)

    def plot(self, ax: Any = None) -> list[Axes]:
        """Draw the direct and indirect effects, and their differences. ``ax`` takes two axes."""
        summary = self.summary()
        effects = {e: summary.xs(e, level="effect")[PARTS] for e in MAIN_EFFECTS[:2]}
        names = [as_typed(self._named(group)) for group in effects["IDE"].index]
        return plot_alternatives(effects, names, f"effect on {self._trial.outcome.name}", ax)

    @property
    def _settings(self) -> dict[str, Any]:
        return next(iter(self._groups.values()))._settings

    def _named(self, group: Any) -> str:
        return f"{self._settings['by']} = {group}" if group in self._groups else group

    def describe(self) -> Description:
        summary, settings, trial = self.summary(), self._settings, self._trial
        style = interval_format(summary)
        table = [["group", "direct (IDE)", "indirect (JIIE)", "total (TE)"]] + [
            [self._named(group), *(with_interval(rows.loc[e], style) for e in MAIN_EFFECTS)]
            for group, rows in ((g, summary.xs(g)) for g in summary.index.unique("group"))
        ]
        sizes = "; ".join(
            f"{len(fit._trial.arm):,} with {self._named(level)}"
            for level, fit in self._groups.items()
        )
        facts = [
            *trial.describe_rows(),
            f"Each subgroup has its own model: {sizes}.",
            f"{100 * settings['level']:g}% BCa intervals from "
            f"{trial.describe_resamples(settings['n_resamples'])}, seed {self.seed}.",
        ]
        notes = [
            *(
                f"{self._named(g)}: {note}"
                for g, fit in self._groups.items()
                for note in fit.cautions
            ),
            *trial.notes,
            "Judge by the difference's interval. An effect that is clear in one subgroup and "
            "unclear in another may be the same in both. No interval allows for the others.",
            reading.ASSUMPTION,
        ]
        title = f"How {trial.treatment} affects {trial.outcome.name}, by {settings['by']}"
        return Description(title, facts, table, notes)


def analyse_subgroups(trial: Trial, settings: dict[str, Any]) -> SubgroupResult:
    """All subgroups share the resamples, so a difference is right even if clusters span them."""
    assert trial.subgroup is not None
    membership = trial.subgroup.values.astype(np.intp)
    resampler, groups = Resampler(trial.arm, trial.cluster, membership), {}
    for position, level in enumerate(trial.subgroup.levels):
        rows = membership == position
        try:
            analysis = Analysis(check_subgroup(trial, rows), settings, resampler, rows, level)
            groups[level] = MediationResult(analysis, analysis.bootstrap())
        except ValueError as error:
            raise DataError(f"Where {settings['by']} is {level!r}: {error}") from None
    return SubgroupResult(trial, groups)
