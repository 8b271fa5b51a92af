"""Coverage of the natural effects, before and after the correction. ``make studies`` runs this.

What a trial shows does not depend on the true ρ. So each trial is fitted once, and judged against
the truth under each ρ.
"""

import functools
import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

import bridge_lite as bl
from bridge_lite import simulate

from .stored import StoredStudy

N, REPLICATES, RHOS, SCHOOLS = 500, 200, [0, 0.5], 20
ASSUMED = {"rho 0": 0, "rho 0.5": 0.5, "range": (0, 0.9)}
LEVELS = ["version", "assumed", "true", "effect"]


def fifteen_covariates(rho: float) -> simulate.SimulatedTrial:
    """Add numbers, binaries and a site. Four of them confound, and the rest are noise."""
    usual = simulate.moved_confounder(rho=rho).model.equations

    def mediator(Z, V, C2, C3, C4, B1, site, rng, n):  # noqa: ANN001, ANN202
        more = 0.3 * C3 - 0.2 * C4 + 0.4 * (B1 - 0.4) + 0.3 * (site == "north")
        return usual["M"](Z, V, C2, rng, n) + more

    def outcome(Z, V, M, C1, C2, C3, C4, B1, site, rng, n):  # noqa: ANN001, ANN202
        more = 0.4 * C3 + 0.3 * C4 - 0.5 * B1 + 0.4 * (site == "south")
        return usual["Y"](Z, V, M, C1, C2, rng, n) + more

    added = (
        {f"C{i}": usual["C1"] for i in range(3, 11)}
        | {f"B{i}": lambda rng, n: rng.random(n) < 0.4 for i in range(1, 5)}
        | {"site": lambda rng, n: rng.choice(["north", "east", "south"], n)}
    )
    return simulate.StructuralModel(
        usual | added | {"M": mediator, "Y": outcome},
        treatment="Z",
        mediators=["M"],
        outcome="Y",
        post_treatment="V",
        hidden=["U"],
    ).sample(N, rng=0)


SCENARIOS = {
    "kappa 1": lambda rho: simulate.moved_confounder(kappa=1, rho=rho),
    "two outcomes": lambda rho: simulate.two_outcomes(),
    "skewed mediator": lambda rho: simulate.skewed_mediator(),
    "kappa 0.5": lambda rho: simulate.moved_confounder(rho=rho),
    "20% missing": lambda rho: simulate.moved_confounder(rho=rho, dropout=0.2),
    "15 covariates": fifteen_covariates,
    "kappa 0": lambda rho: simulate.moved_confounder(kappa=0, rho=rho),
    "one cluster": lambda rho: simulate.moved_confounder(rho=rho),
    "weight loss": lambda rho: simulate.weight_loss(rho=rho),
}


def straight_lines(
    noise: Callable[..., np.ndarray], dropout: object = None, **design: object
) -> simulate.StructuralModel:
    """A trial whose only difficulty is its design. Its effects do not depend on ρ."""
    equations = {
        "school": lambda n: np.arange(n) % SCHOOLS,
        "Z": lambda rng, n: rng.integers(2, size=n),
        "C": lambda rng, n: rng.normal(size=n),
        "V": lambda Z, C, school, rng: 0.5 * Z + 0.3 * C + noise(school, rng),
        "M": lambda Z, V, C, school, rng: (
            0.4 * Z + 0.5 * V + 0.8 * C + noise(school, rng)
        ),
        "Y": lambda Z, V, M, C, school, rng: (
            0.3 * Z + 0.4 * V + 0.5 * M + 0.8 * C + noise(school, rng)
        ),
    }
    return simulate.StructuralModel(
        equations | design,
        treatment="Z",
        mediators=["M"],
        outcome="Y",
        post_treatment="V",
        dropout=dropout,
    )


def lose_by_outcome(
    data: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    """Over a third lack V, M or C, more so with high outcomes, and M more so if treated."""
    y = data["Y"]
    odds = {
        "V": 0.4 * y - 2.3,
        "M": 0.6 * y * data["Z"] - 1.8,
        "C": 0.4 * y - 2.3,
    }
    return data.assign(
        **{
            name: data[name].mask(rng.logistic(x) > 0)
            for name, x in odds.items()
        }
    )


DESIGNS = {
    # Whole schools are randomised, and a fifth of each noise is shared within them.
    "20 clusters": straight_lines(
        lambda school, rng: rng.normal(rng.normal(0, 0.5, SCHOOLS)[school]),
        Z=lambda school, rng: (rng.permutation(SCHOOLS) % 2)[school],
    ),
    "gaps by outcome": straight_lines(
        lambda school, rng: rng.normal(size=len(school)), lose_by_outcome
    ),
}
OPTIONS = {
    "one cluster": {"components": (1, 1)},
    "20 clusters": {"covariates": ["C"], "cluster": "school"},
    "gaps by outcome": {"covariates": ["C"]},
}


def seed(name: str) -> int:
    """The weight-loss cell was doubtful once, so it has fresh trials."""
    return zlib.crc32(name.encode()) + (name == "weight loss")


def analyse(
    data: pd.DataFrame, rng: np.random.Generator, **options: object
) -> pd.DataFrame:
    post = bl.bayes_mediate(data, **options, rng=rng)
    return pd.concat(
        {
            (version, assumed, str(true)): post.at(rho).summary(corrected)
            for version, corrected in [
                ("uncorrected", False),
                ("corrected", True),
            ]
            for assumed, rho in ASSUMED.items()
            for true in RHOS
        }
    )


@dataclass(frozen=True)
class Intervals:
    study: simulate.Study

    @property
    def runs(self) -> pd.DataFrame:
        runs = self.study.runs
        return runs[runs.index.get_level_values(0).str.contains("rho 0: 0: ")]

    def summary(self) -> pd.DataFrame:
        table = self.study.summary().drop(columns=["power", "power_error"])
        return table.set_axis(
            table.index.str.split(": ", expand=True).set_names(LEVELS)
        )


def run(cell: tuple[str], replicates: int) -> Intervals:
    [name] = cell
    models = {
        rho: DESIGNS.get(name) or SCENARIOS[name](rho).model for rho in RHOS
    }
    truth = {
        f"{version}: {assumed}: {rho}: {effect}": value
        for version in ("uncorrected", "corrected")
        for assumed in ASSUMED
        for rho, model in models.items()
        for effect, value in model.truth.items()
    }
    options = models[0].roles | OPTIONS.get(name, {})
    return Intervals(
        simulate.study(
            models[0],
            n=N,
            analysis=functools.partial(analyse, **options),
            replicates=replicates,
            truth=truth,
            rng=seed(name),
        )
    )


def agree(rerun: pd.DataFrame, stored: pd.DataFrame) -> bool:
    """Allow for Monte Carlo error: on another processor the chains part ways.

    The first half of the rows is uncorrected, and each half is judged alone.
    """
    width = stored["high"] - stored["low"]
    gaps = (rerun - stored).div(width, axis=0).abs().drop(columns="truth")
    growth = np.log((rerun["high"] - rerun["low"]) / width)
    return bool(
        np.allclose(rerun["truth"], stored["truth"], atol=1e-4)
        and gaps.to_numpy().max() < 0.3
        and gaps.to_numpy().reshape(2, -1).mean(axis=1).max() < 0.1
        and abs(growth.to_numpy().reshape(2, -1).mean(axis=1)).max() < 0.15
    )


STUDY = StoredStudy(
    "edpm_coverage",
    ["scenario"],
    {(name,): REPLICATES for name in SCENARIOS | DESIGNS},
    run,
    shown=("kappa 1",),
    agree=agree,
)

if __name__ == "__main__":
    STUDY.regenerate()
