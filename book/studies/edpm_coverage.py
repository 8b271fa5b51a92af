"""Coverage of the natural effects, before and after the correction. ``make studies`` runs this.

What a trial shows does not depend on the true ρ. So each trial is fitted once, and judged against
the truth under each ρ.
"""

import functools
import zlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

import bridge_lite as bl
from bridge_lite import simulate

from .stored import StoredStudy

N, REPLICATES, RHOS = 500, 200, [0, 0.5]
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
    models = {rho: SCENARIOS[name](rho).model for rho in RHOS}
    truth = {
        f"{version}: {assumed}: {rho}: {effect}": value
        for version in ("uncorrected", "corrected")
        for assumed in ASSUMED
        for rho, model in models.items()
        for effect, value in model.truth.items()
    }
    options = {"components": (1, 1)} if name == "one cluster" else {}
    return Intervals(
        simulate.study(
            models[0],
            n=N,
            analysis=functools.partial(analyse, **models[0].roles, **options),
            replicates=replicates,
            truth=truth,
            rng=zlib.crc32(name.encode()),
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
    # The last lay too near its target for 200 trials to settle.
    {(name,): REPLICATES for name in SCENARIOS} | {("weight loss",): 600},
    run,
    shown=("kappa 1",),
    agree=agree,
)

if __name__ == "__main__":
    STUDY.regenerate()
