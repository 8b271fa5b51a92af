"""The usual straight-line answers, from statsmodels, to set beside ours."""

import warnings
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..core.arrays import Floats
from ..core.estimands import PARTS
from ..core.running import one_thread
from ..data.variables import Kind
from .analysis import Analysis

IMAI_DRAWS = 1000
DIVERGED = 20  # a standard error, in log-odds
# statsmodels keeps every person's effect in every draw, so the draws are taken in parts.
IMAI_CELLS = 2_000_000


def conventional_answers(analysis: Analysis, ours: pd.DataFrame) -> pd.DataFrame:
    import statsmodels.api as sm

    class _MediatorModel(sm.OLS):  # type: ignore[misc]
        def get_distribution(self, params: Floats, scale: float, exog: Floats) -> Any:
            # The same draws as statsmodels', which spends its time making a scipy object for each.
            mean = exog @ params
            return SimpleNamespace(rvs=lambda size, rng: rng.normal(mean, np.sqrt(scale), size))

    trial, rows, level = analysis.trial, analysis.trial.is_complete, analysis.settings.level
    covariates = [
        c.indicators()[:, 1:] if c.levels else scipy.stats.zscore(c.values)
        for c in trial.covariates
    ]
    mediators, outcome = trial.mediator_values[rows], trial.outcome.values[rows]
    mediators = (mediators - mediators.mean(axis=0)) / mediators.std(axis=0)
    before = np.column_stack([trial.arm, np.ones(len(rows)), *covariates])[rows]
    every = np.hstack([before, mediators])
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

        moves = [_MediatorModel(values, before) for values in mediators.T]
        names = analysis.settings.mediators
        for j, (name, model) in enumerate(zip(names, moves, strict=True), start=before.shape[1]):
            moved = model.fit(**errors)
            a, b = moved.params[0], direct.params[j]
            reach = np.hypot(a * direct.bse[j], b * moved.bse[0]) * scipy.special.ndtri(
                (1 + level) / 2
            )
            table["Sobel", f"indirect[{name}]"] = [a * b, a * b - reach, a * b + reach]

        binary = trial.outcome.kind == Kind.BINARY
        scale = np.ptp(outcome) if binary else 1
        model = (
            sm.GLM(1.0 * (outcome == outcome.max()), every, family=sm.families.Binomial())
            if binary
            else sm.OLS(outcome, every)
        )
        rng, tails = (
            np.random.default_rng(analysis.settings.rng),
            [(1 - level) / 2, (1 + level) / 2],
        )
        draws = [
            _imai(model, move, j, errors, rng) for j, move in enumerate(moves, before.shape[1])
        ]
    effects = {f"ACME[{name}]": acme for name, (acme, _) in zip(names, draws, strict=True)}
    for label, values in (effects | {"ADE": draws[0][1]}).items():
        table["Imai", label] = [scale * values.mean(), *(scale * np.quantile(values, tails))]
    index = pd.MultiIndex.from_tuples(table, names=["method", "effect"])
    return pd.DataFrame([*table.values()], index=index, columns=PARTS)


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
        if isinstance(outcome, GLM) and not outcome.fit().bse[[0, position]].max() < DIVERGED:
            return np.full((2, 1), np.nan)
        return _draws(mediation, len(outcome.endog), rng)


def _draws(mediation: Any, n_rows: int, rng: np.random.Generator) -> Any:
    size = max(IMAI_CELLS // n_rows, 10)
    parts = (
        mediation.fit(n_rep=min(size, IMAI_DRAWS - done), rng=rng)
        for done in range(0, IMAI_DRAWS, size)
    )
    return np.hstack([[part.ACME_avg, part.ADE_avg] for part in parts])
