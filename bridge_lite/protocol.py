"""Where graphs meet effects: the analysis under each graph that the data support."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .core.checks import check_count, require
from .core.estimands import MAIN_EFFECTS, PARTS
from .core.messages import Caution, DataError, Note, listing
from .core.results import Description, Result, interval_format, with_interval
from .core.running import progress
from .data.gate import check_trial
from .data.settings import Settings
from .gam.mediation import mediate
from .graphs.result import Discovery
from .graphs.search import MAX_RESAMPLES
from .plots.effects import plot_alternatives
from .plots.theme import Axes, as_typed


def effects_by_graph(
    data: pd.DataFrame,
    found: Discovery,
    *,
    most: int = 12,
    model: str = "interaction",
    n_resamples: int = 2000,
    level: float = 0.95,
) -> "EffectsByGraph":
    """Estimate the effects under each analysis that the resampled graphs call for.

    A graph picks the mediators and the covariates, as in ``found.choices()``. The analysis
    with every variable comes first, since it is the one that no search has chosen. Each interval
    takes its graph as given, so read them to see what survives, and not to pick the best. The
    effects are those of :func:`mediate`. This joins steps 3 and 5 of BriDGE (Veltri and Banerjee
    2026).

    Parameters
    ----------
    data
        The data that were searched.
    found
        The result of :func:`discover`, which also supplies the roles and the seed.
    most
        How many of the commonest choices to fit. The result says what share they cover.
    model, n_resamples, level
        As in :func:`mediate`.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> data = bl.simulate.weak_signal(n=300, rng=1).data
    >>> found = bl.discover(data, treatment="T", mediators=["M1", "M2"], outcome="Y", rng=1)
    >>> effects = bl.effects_by_graph(data, found, most=2).summary()
    >>> effects.query("effect == 'JIIE'")["mediators"].tolist()
    [('M1', 'M2'), ('M1',)]
    """
    require(isinstance(found, Discovery), "found", "be a result of discover", type(found).__name__)
    check_count("most", most, 1, MAX_RESAMPLES)
    _check_same_data(data, found)
    everything = tuple(found._settings.mediators), tuple(found._settings.covariates)
    shares = {(m, c): share for m, c, share in found.choices().itertuples(index=False)}
    choices = [*dict.fromkeys([everything, *[*shares][:most]])]
    shared = {f.name: found.settings[f.name] for f in fields(Settings) if f.name in found.settings}
    refit = partial(mediate, data, **shared, model=model, n_resamples=n_resamples, level=level)

    rows, cautions = [], []
    for mediators, covariates in progress(choices, len(choices), "Refitting"):
        fit = refit(mediators=mediators or everything[0], covariates=covariates)
        effects = fit.summary().loc[MAIN_EFFECTS, PARTS]
        if not mediators:  # with no path through a mediator, the whole effect is direct
            effects.loc["IDE"], effects.loc["JIIE"] = effects.loc["TE"], 0.0
        cautions += fit.cautions
        share = shares.get((mediators, covariates), 0.0)
        rows += [(mediators, covariates, share, *row) for row in effects.itertuples()]
    table = pd.DataFrame(rows, columns=["mediators", "covariates", "share", "effect", *PARTS])
    return EffectsByGraph(table, found._settings, level, n_resamples, [*dict.fromkeys(cautions)])


def _check_same_data(data: pd.DataFrame, found: Discovery) -> None:
    trials = check_trial(data, found._settings, nominal=True), found._trial
    given, searched = ([t.outcome, *t.mediators, *t.covariates] for t in trials)
    if not np.array_equal([v.values for v in given], [v.values for v in searched], equal_nan=True):
        raise DataError("These are not the data that were searched. Pass the same frame to both.")
    for variable in given[: 1 + len(found._trial.mediators)]:
        if variable.levels:
            raise DataError(
                f"Effects need numbers for the mediators and the outcome, but {variable.name!r} is "
                f"text ({listing(variable.levels)}). Score it, or make it True/False."
            )


@dataclass(frozen=True, eq=False, repr=False)
class EffectsByGraph(Result):
    """What :func:`bridge_lite.effects_by_graph` found. Print it to read it.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> trial = bl.simulate.sleep(rng=1)
    >>> found = bl.discover(trial.data, **trial.model.roles, n_resamples=100, rng=1)
    >>> bl.effects_by_graph(trial.data, found, most=1).summary()["effect"].tolist()
    ['IDE', 'JIIE', 'TE']
    """

    _table: pd.DataFrame
    _search: Settings
    _level: float
    _n_resamples: int
    _cautions: list[Caution]

    def summary(self) -> pd.DataFrame:
        """Return a row for each analysis and effect.

        The columns are mediators, covariates, share (of the resamples), effect, estimate, low and
        high.
        """
        return self._table.copy()

    def plot(self, ax: Any = None) -> list[Axes]:
        """Draw the direct and indirect effects under each analysis. ``ax`` takes two axes."""
        names = [
            as_typed(f"{row.share:.0%}: {_analysis(row.mediators, row.covariates)}", 34)
            for row in self._of("TE").itertuples()
        ]
        effects = self._table.set_index("effect", append=True)
        return plot_alternatives(effects, names, f"effect on {self._search.outcome}", ax)

    def _of(self, effect: str) -> pd.DataFrame:
        return self._table[self._table["effect"] == effect].reset_index(drop=True)

    def describe(self) -> Description:
        style = interval_format(self._table)

        def cell(row: Any) -> str:
            return "0 by assumption" if row.low == row.high else with_interval(row, style)

        direct, indirect = self._of("IDE"), self._of("JIIE")
        table = [["share", "direct (IDE)", "indirect (JIIE)", "analysis"]] + [
            [f"{a.share:.0%}", cell(a), cell(b), _analysis(a.mediators, a.covariates)]
            for a, b in zip(direct.itertuples(), indirect.itertuples(), strict=True)
        ]
        facts = [
            f"These analyses are what {direct['share'].sum():.0%} of the resampled graphs choose. "
            "The first uses every variable.",
            f"{100 * self._level:g}% intervals from "
            f"{self._n_resamples:,} resamples, seed {self._search.rng}.",
        ]
        notes = [*self._cautions, _survival("indirect", indirect), _survival("direct", direct)]
        advice = "Report the analysis that you planned, and these beside it."
        notes.append(Note(f"No interval allows for the choice of graph. {advice}", "search"))
        title = f"How {self._search.treatment} affects {self._search.outcome}, by graph"
        return Description(title, facts, table, notes)


def _survival(name: str, rows: pd.DataFrame) -> Note:
    sides = {"lies above": rows["low"] > 0, "lies below": rows["high"] < 0}
    sides["includes"] = ~(sides["lies above"] | sides["lies below"])
    parts = [
        f"{side} zero in {holds.sum()} ({rows['share'][holds].sum():.0%} of the graphs)"
        for side, holds in sides.items()
        if holds.any()
    ]
    text = f"Of these {len(rows)} analyses, the {name} effect's interval {', and '.join(parts)}."
    return Note(text, "agreement", name)


def _analysis(mediators: Sequence[Hashable], covariates: Sequence[Hashable]) -> str:
    through = f"through {', '.join(map(str, mediators))}" if mediators else "no mediator"
    return through + (f"; adjusted for {', '.join(map(str, covariates))}" if covariates else "")
