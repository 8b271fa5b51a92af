"""The usual straight-line answers, from statsmodels, to set beside ours."""

import warnings
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..core.arrays import Floats, Mask
from ..core.estimands import PARTS
from ..core.messages import DataError
from ..core.running import one_thread
from ..data.variables import Kind, Variable
from .analysis import Analysis

IMAI_DRAWS = 1000
DIVERGED = 20  # a standard error, in log-odds
# statsmodels keeps every person's effect in every draw, so the draws are taken in parts.
IMAI_CELLS = 2_000_000


def conventional_answers(analysis: Analysis, ours: pd.DataFrame) -> pd.DataFrame:
    import statsmodels.api as sm

    # The same draws as statsmodels', which spends its time making a scipy object for each.
    class Linear(sm.OLS):  # type: ignore[misc]
        def get_distribution(self, params: Floats, scale: float, exog: Floats) -> Any:
            return SimpleNamespace(rvs=lambda n, rng: rng.normal(exog @ params, np.sqrt(scale), n))

    class Logit(sm.GLM):  # type: ignore[misc]
        def get_distribution(self, params: Floats, scale: float, exog: Floats) -> Any:
            return SimpleNamespace(rvs=lambda n, rng: 1.0 * (rng.logistic(size=n) < exog @ params))

    def model(variable: Variable, design: Floats) -> Any:
        own = _scored(variable, rows)
        return (
            Logit(own, design, sm.families.Binomial())
            if variable.kind == Kind.BINARY
            else Linear(own, design)
        )

    trial, rows, level = analysis.trial, analysis.trial.has_no_gap, analysis.settings.level
    covariates = [
        c.indicators()[:, 1:] if c.levels else scipy.stats.zscore(c.values)
        for c in trial.covariates
    ]
    mediators = np.transpose([_scored(mediator, rows) for mediator in trial.mediators])
    outcome = trial.outcome.values[rows]
    before = np.column_stack([trial.arm, np.ones(len(rows)), *covariates])[rows]
    every = np.hstack([before, mediators])
    if len(every) < 2 * every.shape[1]:
        raise DataError(
            f"The usual methods drop each row with a gap, and only {len(every)} are left."
        )
    errors: dict[str, Any] = {}
    if trial.cluster is not None:
        errors = {"cov_type": "cluster", "cov_kwds": {"groups": trial.cluster[rows]}}

    def treatment_effect(fit: Any) -> list[float]:
        return [fit.params[0], *fit.conf_int(1 - level)[0]]

    with one_thread():
        total, direct = (sm.OLS(outcome, design).fit(**errors) for design in (before, every))
        table = {("bridge_lite", label): list(row) for label, row in ours[PARTS].iterrows()}
        table["Baron-Kenny", "direct"] = treatment_effect(direct)
        table["Baron-Kenny", "indirect"] = [total.params[0] - direct.params[0], np.nan, np.nan]
        table["Baron-Kenny", "total"] = treatment_effect(total)

        names = analysis.settings.mediators
        for j, name in enumerate(names, start=before.shape[1]):
            moved = sm.OLS(every[:, j], before).fit(**errors)
            a, b = moved.params[0], direct.params[j]
            reach = np.hypot(a * direct.bse[j], b * moved.bse[0]) * scipy.special.ndtri(
                (1 + level) / 2
            )
            table["Sobel", f"indirect[{name}]"] = [a * b, a * b - reach, a * b + reach]

        rng, explained = np.random.default_rng(analysis.settings.rng), model(trial.outcome, every)
        draws = [
            _imai(explained, model(mediator, before), j, errors, rng)
            for j, mediator in enumerate(trial.mediators, before.shape[1])
        ]
    scale = np.ptp(outcome) / np.ptp(explained.endog)
    tails = [(1 - level) / 2, (1 + level) / 2]
    effects = {f"ACME[{name}]": acme for name, (acme, _) in zip(names, draws, strict=True)}
    for label, values in (effects | {"ADE": draws[0][1]}).items():
        table["Imai", label] = [scale * values.mean(), *(scale * np.quantile(values, tails))]
    index = pd.MultiIndex.from_tuples(table, names=["method", "effect"])
    return pd.DataFrame([*table.values()], index=index, columns=PARTS)


def _scored(variable: Variable, rows: Mask) -> Floats:
    values = variable.values[rows]
    is_binary = variable.kind == Kind.BINARY
    return 1.0 * (values == values.max()) if is_binary else scipy.stats.zscore(values)


def _imai(
    outcome: Any, mediator: Any, position: int, errors: dict[str, Any], rng: np.random.Generator
) -> Any:
    """Return draws of the average causal mediation effect, and of the average direct effect."""
    from statsmodels.api import GLM
    from statsmodels.stats.mediation import Mediation

    mediation = Mediation(
        outcome, mediator, [0, 0], position, outcome_fit_kwargs=errors, mediator_fit_kwargs=errors
    )
    with warnings.catch_warnings(action="ignore"):  # of a logit that diverges, dealt with here
        for model, slopes in ((outcome, [0, position]), (mediator, [0])):
            if isinstance(model, GLM) and not model.fit().bse[slopes].max() < DIVERGED:
                return np.full((2, 1), np.nan)
        size = max(IMAI_CELLS // len(outcome.endog), 10)
        sizes = (min(size, IMAI_DRAWS - done) for done in range(0, IMAI_DRAWS, size))
        parts = (mediation.fit(n_rep=n, rng=rng) for n in sizes)
        return np.hstack([[part.ACME_avg, part.ADE_avg] for part in parts])
