"""The effects within subgroups, and their differences."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..core.estimands import SCALES
from ..core.messages import Caution, InputError, Note
from ..core.results import Description, effects_table
from ..core.row_weights import Resampler
from ..data.gate import check_subgroup
from ..data.trial import Trial, TrialResult
from ..plots.effects import plot_alternatives
from ..plots.theme import Axes, as_typed
from .analysis import Analysis, MediationSettings
from .cautions import ASSUMPTION, gap_notes
from .result import MediationResult, describe_intervals


@dataclass(frozen=True, eq=False, repr=False)
class SubgroupResult(TrialResult):
    """What ``mediate(..., by=...)`` returns. Print it to read it.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> roles = dict(treatment="treat", mediators=["job_seek"], outcome="depress2")
    >>> fit = bl.mediate(bl.datasets.jobs(), **roles, by="sex", n_resamples=200, rng=1)
    >>> len(fit.summary().index.unique("group"))  # two subgroups, and their difference
    3
    """

    _settings: MediationSettings
    _groups: dict[Any, MediationResult]

    def summary(self, scale: str = "difference") -> pd.DataFrame:
        """Return rows (group, effect), with columns estimate, low, high and meaning.

        The subgroups come first. Then comes each difference, labelled as in ``"male - female"``.
        ``scale`` is as for one group. On a scale of ratios, the difference is a ratio of ratios.
        """
        tables = {level: fit.summary(scale) for level, fit in self._groups.items()}
        against = "over" if SCALES[scale].is_ratio else "less"
        for (first, a), (second, b) in itertools.combinations(self._groups.items(), 2):
            table = a._analysis.table(b._contrasts(scale) - a._contrasts(scale), scale)
            meaning = (
                f"The effect where {self._settings.by} is {second}, {against} where it is {first}"
            )
            tables[f"{second} - {first}"] = table.assign(meaning=meaning)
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
        names = [as_typed(self._named(group)) for group in summary.index.unique("group")]
        return plot_alternatives(summary, names, f"effect on {self._settings.outcome}", ax)

    def describe(self) -> Description:
        summary, settings, trial = self.summary(), self._settings, self._trial
        table = effects_table("group", summary.rename(self._named, level="group"))
        sizes = "; ".join(
            f"{len(fit._trial.arm):,} with {self._named(level)}"
            for level, fit in self._groups.items()
        )
        facts = [
            *trial.describe_rows(),
            *gap_notes(trial, sum(fit._bootstrap.effective_size for fit in self._groups.values())),
            Note(f"Each subgroup had its own model: {sizes}.", "model"),
            Note(describe_intervals(trial, settings), "intervals"),
        ]
        notes = [
            *(
                Caution(f"{self._named(level)}: {note}", note.kind, note.about)
                for level, fit in self._groups.items()
                for note in fit.cautions
            ),
            *trial.notes,
            "Judge by the difference's interval. An effect that is clear in one subgroup and "
            "unclear in another may be the same in both. No interval allows for the others.",
            ASSUMPTION,
        ]
        title = f"How {trial.treatment} affects {settings.outcome}, by {settings.by}"
        return Description(title, facts, table, notes)

    def _named(self, group: Any) -> str:
        return f"{self._settings.by} = {group}" if group in self._groups else group


def analyse_subgroups(trial: Trial, settings: MediationSettings) -> SubgroupResult:
    """All subgroups share the resamples, so a difference is right even if clusters span them."""
    assert trial.subgroup is not None
    membership = trial.subgroup.values.astype(np.intp)
    resampler, groups = Resampler(trial.arm, trial.cluster, membership), {}
    for position, level in enumerate(trial.subgroup.levels):
        rows = membership == position
        try:
            analysis = Analysis(check_subgroup(trial, rows), settings, resampler, rows, level)
            groups[level] = MediationResult.of(analysis)
        except InputError as error:
            raise error.after(f"Where {settings.by} is {level!r}:") from None
    return SubgroupResult(trial, settings, groups)
