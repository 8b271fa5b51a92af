"""The effects under other outcome models."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ..core.checks import as_list
from ..core.effects import MAIN_EFFECTS, PARTS
from ..core.intervals import fewest_resamples
from ..core.results import Description, Result, interval_format, with_interval
from ..plots.effects import plot_alternatives
from ..plots.theme import Axes
from .analysis import Analysis, check_basis_size
from .diagnostics import diagnose
from .estimator import Bootstrap
from .terms import default_pairs

# An AIC this far above the best means that a model fits clearly worse.
CLEARLY_WORSE = 10
AS_FITTED = "as fitted"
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
    _settings: dict[str, Any]
    _notes: list[str]

    def summary(self) -> pd.DataFrame:
        """Return rows (model, effect), with columns estimate, low, high and aic.

        ``aic`` is how far the model's AIC lies above the best. Over 10 is a clearly worse fit.
        """
        return self._table.copy()

    @property
    def sentence(self) -> str:
        """The finding, worded for a paper."""
        style, indirect = interval_format(self._table), self._of("JIIE")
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
            f"{span(self._of('IDE')[fits_well])}, and the indirect effect's interval excluded zero "
            f"in {how_many} of them."
        )
        if len(bad):
            text += (
                f" Under the models that fitted clearly worse ({'; '.join(bad.index)}), the "
                f"indirect effect was {span(bad)}."
            )
        return text

    def plot(self, ax: Any = None) -> list[Axes]:
        """Draw the direct and indirect effects under each model. ``ax`` takes two axes."""
        effects = {effect: self._of(effect)[PARTS] for effect in MAIN_EFFECTS[:2]}
        names = [
            name + " (fits worse)" * (aic > CLEARLY_WORSE)
            for name, aic in self._of("TE")["aic"].items()
        ]
        return plot_alternatives(effects, names, f"effect on {self._settings['outcome']}", ax)

    def _of(self, effect: str) -> pd.DataFrame:
        return self._table.xs(effect, level="effect")

    def describe(self) -> Description:
        style = interval_format(self._table)
        table = [["model", "AIC", "direct (IDE)", "indirect (JIIE)", "total (TE)"]] + [
            [
                name,
                f"+{aic:.0f}",
                *(with_interval(self._of(e).loc[name], style) for e in MAIN_EFFECTS),
            ]
            for name, aic in self._of("TE")["aic"].items()
        ]
        facts = [f"AIC is measured from the best. Over {CLEARLY_WORSE} is a clearly worse fit."]
        return Description(
            "The effects under other models", facts, table, [self.sentence, *self._notes]
        )


def vary_specification(
    analysis: Analysis, fitted: Bootstrap, basis_sizes: Sequence[int]
) -> SpecificationSensitivity:
    settings = analysis.settings
    pairs = (
        settings["pairs"]
        if settings["model"] == "interaction"
        else default_pairs(settings["mediators"])
    )
    curves = {"model": "interaction", "pairs": pairs}
    plain = {"pairs": [], "three_way": False}
    changes: dict[str, dict[str, Any]] = {"interaction": curves}
    for size in as_list(basis_sizes):
        check_basis_size(size)
        if settings["model"] == "linear":
            changes[f"interaction, basis of {size}"] = curves | {"basis_size": size}
        else:
            changes[f"basis of {size}"] = {"basis_size": size}
    if pairs:
        changes["two-way only" if settings["three_way"] else "three-way"] = curves | {
            "three_way": not settings["three_way"]
        }
    changes |= {model: plain | {"model": model} for model in ("additive", "linear")}

    few = min(max(MIN_RESAMPLES, 2 * fewest_resamples(settings["level"])), len(fitted.resampled))
    # Every model meets the same few resamples, so the fitted one shows how they mislead them all.
    low, high, _ = analysis.interval(fitted.estimate, fitted.resampled[:few], fitted.jackknifed)
    low, high = fitted.low - low, fitted.high - high
    others = ((name, analysis.changed(**change)) for name, change in changes.items())
    tables, notes = {}, []
    for name, other in itertools.chain([(AS_FITTED, analysis)], others):
        if name != AS_FITTED and other.settings == settings:
            continue
        try:
            found = fitted
            if name != AS_FITTED:
                rough = other.changed(n_resamples=few).bootstrap()
                found = replace(rough, low=rough.low + low, high=rough.high + high)
        except ValueError as error:
            notes.append(f"The model {name!r} could not be fitted. {error}")
            continue
        table = other.table(found.estimate, found.low, found.high)[PARTS]
        tables[name] = table.assign(aic=diagnose(other).aic)
    whole = pd.concat(tables, names=["model", "effect"])
    return SpecificationSensitivity(
        whole.assign(aic=whole["aic"] - whole["aic"].min()), settings, notes
    )
