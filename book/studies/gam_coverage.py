"""How often the intervals of ``mediate`` cover the truth. ``make studies`` runs this."""

import zlib
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

import bridge_lite as bl

from .stored import StoredStudy

# A tenth of the default, which makes each limit noisier, and the intervals about 2% wider.
RESAMPLES = 200
HIDDEN_STRENGTH, RELIABILITY = 0.3, 0.7


def one_mediator(**equations: Any) -> bl.simulate.StructuralModel:
    coin = {"T": lambda rng, n: rng.integers(2, size=n)}
    return bl.simulate.StructuralModel(
        coin | equations,
        treatment="T",
        mediators=["M"],
        outcome="Y",
    )


def by_school(school: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Noise of which a fifth is shared within each school."""
    return rng.normal(rng.normal(scale=0.5, size=40)[school])


SCENARIOS = {
    "baseline": bl.simulate.baseline().model,
    "chain": bl.simulate.chain().model,
    "five mediators": bl.simulate.five_mediators().model,
    "spread only": bl.simulate.sleep().model,
    "binary outcome": one_mediator(
        M=lambda T, rng: rng.normal(0.7 * T),
        Y=lambda T, M, rng: (
            rng.logistic(-1 + 0.5 * T + 0.6 * M + 0.3 * M**2) > 0
        ),
    ),
    "five-point mediator": one_mediator(
        M=lambda T, rng: rng.normal(3 + 0.8 * T).round().clip(1, 5),
        Y=lambda T, M, rng: rng.normal(0.5 * T + 0.15 * M**2),
    ),
    "curved confounder": one_mediator(
        C=lambda rng, n: rng.normal(size=n),
        M=lambda T, C, rng: rng.normal(0.8 * T + 0.5 * C**2),
        Y=lambda T, M, C, rng: rng.normal(0.5 * T + 0.5 * M + C**2),
    ),
    "25% missing": bl.simulate.baseline().model,
    "40 clusters": one_mediator(
        school=lambda n: np.arange(n) % 40,
        T=lambda school, rng: (rng.permutation(40) % 2)[school],
        M=lambda T, school, rng: 0.8 * T + by_school(school, rng),
        Y=lambda T, M, school, rng: (
            0.5 * T + 0.5 * M + 0.2 * M**2 + by_school(school, rng)
        ),
    ),
    "mediator not moved": one_mediator(
        M=lambda rng, n: rng.normal(size=n),
        Y=lambda T, M, rng: rng.normal(0.5 * T + 0.5 * M),
    ),
    "mediator does nothing": one_mediator(
        M=lambda T, rng: rng.normal(0.8 * T),
        Y=lambda T, rng: rng.normal(0.5 * T),
    ),
    "neither link": one_mediator(
        M=lambda rng, n: rng.normal(size=n),
        Y=lambda T, rng: rng.normal(0.5 * T),
    ),
    "skewed mediator": one_mediator(
        M=lambda T, rng: rng.lognormal(0.5 * T, 1.2),
        Y=lambda T, M, rng: rng.normal(T + 2 * np.log(M)),
    ),
    "faint curve": one_mediator(
        M=lambda T, rng: rng.normal(T),
        Y=lambda T, M, rng: rng.normal(T + 0.3 * M + 0.08 * M**2),
    ),
    "faint curve in one arm": one_mediator(
        M=lambda T, rng: rng.normal(T),
        Y=lambda T, M, rng: rng.normal(T + 0.3 * M + 0.08 * (1 - T) * M**2),
    ),
    "hidden confounder": bl.simulate.hidden_confounder(
        strength=HIDDEN_STRENGTH
    ).model,
    "measurement error": one_mediator(
        M=lambda T, rng: rng.normal(T),
        Y=lambda T, M, rng: rng.normal(0.5 * T + 0.6 * M + 0.2 * M**2),
    ),
}
USUAL = list(SCENARIOS)[:12]
CELLS = {
    **{(scenario, n): 500 for n in (200, 1000) for scenario in USUAL},
    # A rate of false alarms needs more trials than a coverage does.
    **{(scenario, n): 1000 for n in (200, 1000) for scenario in USUAL[9:]},
    ("baseline", 200): 1000,
    ("baseline", 1000): 1000,
    ("skewed mediator", 1000): 500,
    ("faint curve", 300): 500,
    ("faint curve in one arm", 300): 500,
    ("hidden confounder", 1000): 500,
    ("measurement error", 500): 500,
}


def analyse(
    data: pd.DataFrame, rng: np.random.Generator, scenario: str, model: str
) -> pd.DataFrame:
    roles = SCENARIOS[scenario].roles
    if scenario == "40 clusters":
        roles |= {"covariates": [], "cluster": "school"}
    if scenario == "25% missing":
        chance = special.expit(0.8 * data["M1"] - 0.5 * data["T"] - 1.42)
        data["Y"] = data["Y"].mask(rng.random(len(data)) < chance)
    if scenario == "measurement error":
        error = data["M"].std() * np.sqrt(1 / RELIABILITY - 1)
        data["M"] = rng.normal(data["M"], error)
    options = {} if model == "corrected" else {"model": model}
    fit = bl.mediate(data, **roles, **options, n_resamples=RESAMPLES, rng=rng)
    if model != "corrected":
        return fit.summary()
    if scenario == "measurement error":
        return fit.sensitivity_measurement(RELIABILITY).summary()
    return fit.sensitivity_confounding().at(HIDDEN_STRENGTH)


def run(cell: tuple[str, int], replicates: int) -> bl.simulate.Study:
    scenario, n = cell
    second = "corrected" if scenario in list(SCENARIOS)[-2:] else "linear"
    return bl.simulate.study(
        SCENARIOS[scenario],
        n=n,
        analysis={
            model: partial(analyse, scenario=scenario, model=model)
            for model in ("interaction", second)
        },
        replicates=replicates,
        rng=np.random.default_rng([zlib.crc32(scenario.encode()), n, 2]),
    )


STUDY = StoredStudy("gam_coverage", ["scenario", "n"], CELLS, run)

if __name__ == "__main__":
    STUDY.regenerate()
