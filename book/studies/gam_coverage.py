"""How often the intervals of ``mediate`` cover the truth. ``make studies`` runs this."""

import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import bridge_lite as bl

TABLE = Path(__file__).with_suffix(".csv")
# The first replicates in full, so that a test can tell when the table has gone stale.
FIRST_REPLICATES = TABLE.with_stem("gam_coverage_first")
REPLICATES, REPLICATES_KEPT = 1000, 2
MODELS = ["interaction", "linear"]
EFFECTS = ["IDE", "JIIE", "TE"]


def one_mediator(**equations: Any) -> bl.simulate.StructuralModel:
    coin = {"T": lambda rng, n: rng.integers(2, size=n)}
    return bl.simulate.StructuralModel(
        coin | equations, treatment="T", mediators=["M"], outcome="Y"
    )


SCENARIOS = {
    "baseline": bl.simulate.baseline().model,
    "sleep": bl.simulate.sleep().model,
    "skewed mediator": one_mediator(
        M=lambda T, rng: rng.lognormal(0.5 * T, 1.2),
        Y=lambda T, M, rng: rng.normal(T + 2 * np.log(M)),
    ),
    "binary outcome": one_mediator(
        M=lambda T, rng: rng.normal(0.7 * T),
        Y=lambda T, M, rng: (
            rng.logistic(-1 + 0.5 * T + 0.6 * M + 0.3 * M**2) > 0
        ),
    ),
    "faint curve": one_mediator(
        M=lambda T, rng: rng.normal(T),
        Y=lambda T, M, rng: rng.normal(T + 0.3 * M + 0.08 * M**2),
    ),
    "faint curve in one arm": one_mediator(
        M=lambda T, rng: rng.normal(T),
        Y=lambda T, M, rng: rng.normal(T + 0.3 * M + 0.08 * (1 - T) * M**2),
    ),
}
CELLS = [
    ("baseline", 1000),
    ("baseline", 200),
    ("sleep", 600),
    ("skewed mediator", 1000),
    ("binary outcome", 500),
    ("faint curve", 300),
    ("faint curve in one arm", 300),
]


def replicate(scenario: str, n: int, number: int) -> pd.DataFrame:
    """Run one trial, and analyse it with each model on default settings."""
    world = SCENARIOS[scenario]
    rng = np.random.default_rng([zlib.crc32(scenario.encode()), n, number])
    data = world.sample(n, rng=rng).data
    roles = {
        "treatment": world.treatment,
        "mediators": world.mediators,
        "outcome": world.outcome,
    }
    summaries = {
        (scenario, n, number, model): bl.mediate(
            data, **roles, model=model, rng=rng
        )
        .summary()
        .loc[EFFECTS, ["estimate", "low", "high"]]
        for model in MODELS
    }
    return pd.concat(
        summaries, names=["scenario", "n", "replicate", "model", "effect"]
    ).reset_index()


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    truths = {name: world.truth for name, world in SCENARIOS.items()}
    truth = [
        truths[s][effect]
        for s, effect in zip(runs["scenario"], runs["effect"], strict=True)
    ]
    runs = runs.assign(
        truth=truth,
        error=runs["estimate"] - truth,
        covered=(runs["low"] <= truth) & (runs["high"] >= truth),
        width=runs["high"] - runs["low"],
    )
    return runs.groupby(["scenario", "n", "model", "effect"], sort=False).agg(
        replicates=("error", "size"),
        truth=("truth", "first"),
        bias=("error", "mean"),
        bias_error=("error", "sem"),
        coverage=("covered", "mean"),
        coverage_error=("covered", "sem"),
        width=("width", "mean"),
        width_error=("width", "sem"),
    )


def main() -> None:
    jobs = (
        delayed(replicate)(*cell, number)
        for cell in CELLS
        for number in range(REPLICATES)
    )
    runs = pd.concat(Parallel(n_jobs=-1, verbose=1)(jobs), ignore_index=True)
    summarise(runs).round(4).to_csv(TABLE)
    runs[runs["replicate"] < REPLICATES_KEPT].round(6).to_csv(
        FIRST_REPLICATES, index=False
    )


if __name__ == "__main__":
    main()
