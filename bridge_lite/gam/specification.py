"""The effects under other outcome models."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..core.arrays import Floats
from ..core.checks import as_list
from ..core.estimands import DIRECT, INDIRECT, PARTS, TOTAL, contrasts
from ..core.intervals import fewest_resamples
from ..core.messages import InputError
from ..core.results import Description, Result, effects_table, interval_format
from ..plots.effects import plot_alternatives
from ..plots.theme import Axes
from .analysis import Analysis, MediationSettings
from .diagnostics import diagnose
from .terms import default_pairs

# An AIC this far above the best means that a model fits clearly worse.
CLEARLY_WORSE = 10
MIN_RESAMPLES = 500


@dataclass(frozen=True, eq=False, repr=False)
class SpecificationSensitivity(Result):
    """What ``fit.sensitivity_specification()`` returns. Print it to read it.

    Each model gives the effects of :func:`~bridge_lite.mediate`. Varying it is part of step 6 of
    BriDGE (Veltri and Banerjee 2026).

    Examples
    --------
    >>> import bridge_lite as bl
    >>> trial = bl.simulate.sleep(rng=1)
    >>> fit = bl.mediate(trial.data, **trial.model.roles, n_resamples=200, rng=1)
    >>> fit.sensitivity_specification().summary()["aic"].idxmax()[0]  # the worst fit
    'linear'
    """

    _table: pd.DataFrame
    _outcome: Hashable
    _notes: list[str]

    def summary(self) -> pd.DataFrame:
        """Return rows (model, effect), with columns estimate, low, high and aic.

        ``aic`` is how far the model's AIC lies above the best. Over 10 is a clearly worse fit.
        """
        return self._table.copy()

    @property
    def sentence(self) -> str:
        """The finding, worded for a paper."""
        style, indirect = interval_format(self._table), self._of(INDIRECT)
        fits_well = indirect["aic"] <= CLEARLY_WORSE
        good, bad = indirect[fits_well], indirect[~fits_well]

        def span(rows: pd.DataFrame) -> str:
            low, high = (f"{value:{style}}" for value in rows["estimate"].agg(["min", "max"]))
            return low if low == high else f"between {low} and {high}"

        clear = int(((good["low"] > 0) | (good["high"] < 0)).sum())
        how_many = {len(good): "each", 0: "none"}.get(clear, str(clear))
        text = (
            f"Of {len(indirect)} outcome models, {len(good)} fitted about as well as the best. "
            f"There, the indirect effect was {span(good)} and the direct effect "
            f"{span(self._of(DIRECT)[fits_well])}, and the indirect effect's interval excluded "
            f"zero in {how_many} of them."
        )
        if len(bad):
            text += (
                f" Under the models that fitted clearly worse ({'; '.join(bad.index)}), the "
                f"indirect effect was {span(bad)}."
            )
        return text

    def plot(self, ax: Any = None) -> list[Axes]:
        """Draw the direct and indirect effects under each model. ``ax`` takes two axes."""
        names = [
            name + " (fits worse)" * (aic > CLEARLY_WORSE)
            for name, aic in self._of(TOTAL)["aic"].items()
        ]
        return plot_alternatives(self._table, names, f"effect on {self._outcome}", ax)

    def _of(self, effect: str) -> pd.DataFrame:
        return self._table.xs(effect, level="effect")

    def describe(self) -> Description:
        table = effects_table("model", self._table)
        for row, aic in zip(
            table, ["AIC", *self._of(TOTAL)["aic"].map("+{:.0f}".format)], strict=True
        ):
            row.insert(1, aic)
        facts = [f"AIC is measured from the best. Over {CLEARLY_WORSE} is a clearly worse fit."]
        return Description(
            "The effects under other models", facts, table, [self.sentence, *self._notes]
        )


def vary_specification(
    analysis: Analysis, fitted: Floats, basis_sizes: Sequence[int]
) -> SpecificationSensitivity:
    settings = analysis.settings
    few = min(max(MIN_RESAMPLES, 2 * fewest_resamples(settings.level)), settings.n_resamples)
    # Every model meets the same few resamples, so the fitted one shows how they mislead them all.
    whole = analysis.table(fitted)[PARTS]
    error = analysis.table(fitted[: len(fitted) - settings.n_resamples + few])[PARTS] - whole
    tables, notes = {"as fitted": whole.assign(aic=diagnose(analysis).aic)}, []
    others = {name: analysis.changed(**change) for name, change in _changes(settings, basis_sizes)}
    for name, other in others.items():
        if other.settings != settings:
            try:
                means = other.changed(n_resamples=few).bootstrap().means
                table = other.table(contrasts(other.estimand, means.cells))[PARTS] - error
                tables[name] = table.assign(aic=diagnose(other).aic)
            except InputError as reason:
                notes.append(f"The model {name!r} could not be fitted. {reason}")
    found = pd.concat(tables, names=["model", "effect"])
    found["aic"] -= found["aic"].min()
    return SpecificationSensitivity(found, settings.outcome, notes)


def _changes(
    settings: MediationSettings, basis_sizes: Sequence[int]
) -> Iterator[tuple[str, dict[str, Any]]]:
    pairs = settings.pairs if settings.model == "interaction" else default_pairs(settings.mediators)
    curves = {"model": "interaction", "pairs": pairs}
    yield "interaction", curves
    for size in as_list(basis_sizes):
        if settings.model == "linear":
            yield f"interaction, basis of {size}", curves | {"basis_size": size}
        else:
            yield f"basis of {size}", {"basis_size": size}
    if pairs:
        name = "two-way only" if settings.three_way else "three-way"
        yield name, curves | {"three_way": not settings.three_way}
    for model in ("additive", "linear"):
        yield model, {"model": model, "pairs": [], "three_way": False}
