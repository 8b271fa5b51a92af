"""Coverage of the ordinal methods on awkward designs. ``make studies`` runs this.

A design gives each person's covariates, arm, and latent mean in each world. The errors are normal
with correlation ``RHO``, which the posterior is told. The bounds are judged on the same trials.
"""

import functools
import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import expit

import bridge_lite as bl

from .stored import StoredStudy

RHO, DRAWS, REPLICATES = 0.5, 600, 500
ESTIMANDS, PARTS = ["tau", "eta", "gamma"], ["estimate", "low", "high"]
CUTPOINTS = {2: [-0.25], 5: [-1.5, -0.7, 0.1, 1.0]}
SITES = np.random.default_rng(0).normal(size=30)

Rng = np.random.Generator


@dataclass
class Design:
    """``lost`` maps a column to the chance that it is missing, given the outcome's rank."""

    arm: np.ndarray
    mean: Any
    effect: Any
    covariates: dict[str, Any] = field(default_factory=dict)
    lost: dict[str, Any] = field(default_factory=dict)
    cluster: np.ndarray | None = None
    icc: float = 0


def nothing_wrong(n: int, rng: Rng) -> Design:
    x = rng.normal(size=(8, n))
    named = {f"x{i}": own for i, own in enumerate(x)}
    return Design(np.arange(n) % 2, 0.6 * x[0] + 0.3 * x[1], -0.5, named)


def modifier(n: int, rng: Rng) -> Design:
    x = rng.normal(size=n)
    return Design(np.arange(n) % 2, 0.5 * x, -0.4 - 0.8 * x, {"x": x})


def unequal_allocation(n: int, rng: Rng, change: float = 1.2) -> Design:
    high, x = rng.random(n) < 0.5, rng.normal(size=n)
    arm = rng.random(n) < np.where(high, 0.85, 0.5)
    effect = -0.5 - change * (high - 0.5)
    return Design(arm, 0.5 * high + 0.4 * x, effect, {"high": high, "x": x})


def nominal_modifier(n: int, rng: Rng) -> Design:
    level = rng.integers(4, size=n)
    arm = rng.random(n) < np.array([0.5, 0.8, 0.3, 0.5])[level]
    mean, effect = np.array([[0, 0.6, -0.4, 0.2], [-0.2, -1.3, 0.4, -0.6]])
    named = {"clinic": np.array([*"abcd"])[level]}
    return Design(arm, mean[level], effect[level], named)


def outcomes_missing(n: int, rng: Rng) -> Design:
    x = rng.normal(size=n)
    lost = {"Y": lambda _: expit(-1 + 1.3 * x)}
    return Design(np.arange(n) % 2, 0.5 * x, -0.4 - 0.6 * x, {"x": x}, lost)


def treated_drop_out(n: int, rng: Rng) -> Design:
    """The last covariate matters, and comes too late to split most strata."""
    arm, (z, w, x) = np.arange(n) % 2, rng.normal(size=(3, n))
    lost = {"Y": lambda _: arm * expit(-0.7 + 1.3 * x)}
    return Design(arm, 0.9 * x, -0.4, {"z": z, "w": w, "x": x}, lost)


def site_codes(n: int, rng: Rng) -> Design:
    """Sites with sicker patients treat more of them."""
    site = rng.integers(30, size=n)
    arm = rng.random(n) < np.where(SITES[site] > 0, 0.7, 0.4)
    return Design(arm, 0.6 * SITES[site], -0.5, {"site": site + 1})


def covariate_gaps(n: int, rng: Rng) -> Design:
    arm, x = np.arange(n) % 2, rng.normal(size=n)
    lost = {"x": lambda worse: expit(-1.2 + (0.5 + 2 * arm) * worse)}
    return Design(arm, 0.6 * x, -0.5, {"x": x}, lost)


def mixed_gaps(n: int, rng: Rng) -> Design:
    """Two covariates have gaps that depend on the outcome, and some outcomes are missing too."""
    arm, (x, z) = np.arange(n) % 2, rng.normal(size=(2, n))
    lost = {
        "x": lambda worse: expit(-1.8 + 2 * arm * worse),
        "z": lambda worse: expit(-1.8 - worse),
        "Y": lambda _: 0.1 + 0.1 * arm,
    }
    return Design(
        arm, 0.6 * x + 0.3 * z, -0.5 - 0.4 * x, {"x": x, "z": z}, lost
    )


def clusters(
    n: int, rng: Rng, control: int, treated: int, spread: float = 0
) -> Design:
    """``spread`` is the standard deviation of the logarithms of the clusters' sizes."""
    count = control + treated
    sizes = np.exp(spread * rng.normal(size=count))
    extra = rng.choice(count, n - 3 * count, p=sizes / sizes.sum())
    cluster, x = np.r_[np.arange(3 * count) % count, extra], rng.normal(size=n)
    arm = cluster >= control
    return Design(arm, 0.5 * x, -0.5, {"x": x}, cluster=cluster, icc=0.15)


def both_arms(n: int, rng: Rng) -> Design:
    arm, cluster = np.arange(n) % 2, np.arange(n) // 2 % 20
    return Design(arm, 0, -0.5, cluster=cluster, icc=0.2)


def clusters_and_gaps(n: int, rng: Rng) -> Design:
    design = clusters(n, rng, 15, 15, 0.5)
    design.lost = {"x": lambda worse: expit(-1.3 + 2 * design.arm * worse)}
    return design


DESIGNS: dict[str, Any] = {
    "nothing wrong": nothing_wrong,
    "modifier": modifier,
    "unequal allocation": unequal_allocation,
    "unequal allocation, faint modifier": functools.partial(
        unequal_allocation, change=0.4
    ),
    "nominal modifier": nominal_modifier,
    "outcomes missing": outcomes_missing,
    "treated drop out": treated_drop_out,
    "site codes": site_codes,
    "covariate gaps": covariate_gaps,
    "mixed gaps": mixed_gaps,
    "30 clusters": functools.partial(clusters, control=15, treated=15),
    "12 unequal clusters": functools.partial(
        clusters, control=6, treated=6, spread=0.7
    ),
    "4 and 20 clusters": functools.partial(clusters, control=4, treated=20),
    "clusters with both arms": both_arms,
    "clusters and gaps": clusters_and_gaps,
}
# With two categories the bounds on γ meet, so their width cannot hide a bias.
CELLS = [
    ("nothing wrong", 5, 200),
    ("modifier", 5, 600),
    ("unequal allocation", 5, 800),
    ("unequal allocation, faint modifier", 5, 800),
    ("nominal modifier", 5, 600),
    ("outcomes missing", 5, 800),
    ("treated drop out", 2, 600),
    ("site codes", 2, 450),
    ("covariate gaps", 5, 600),
    ("mixed gaps", 2, 600),
    ("30 clusters", 5, 450),
    ("12 unequal clusters", 2, 360),
    ("4 and 20 clusters", 5, 360),
    ("clusters with both arms", 5, 400),
    ("clusters and gaps", 2, 600),
]

Cell = tuple[str, int, int]


def simulate(
    cell: Cell, rng: Rng
) -> tuple[pd.DataFrame, dict[str, Any], np.ndarray]:
    """Return a trial, its roles, and τ, η and γ among its own people."""
    name, n_categories, n = cell
    design = DESIGNS[name](n, rng)
    noise = np.sqrt(1 - design.icc) * rng.normal(size=(2, n))
    if design.cluster is not None:
        noise += (
            np.sqrt(design.icc) * rng.normal(size=(2, n))[:, design.cluster]
        )
    other = design.effect + RHO * noise[0] + np.sqrt(1 - RHO**2) * noise[1]
    y0, y1 = (
        np.searchsorted(CUTPOINTS[n_categories], design.mean + e)
        for e in (noise[0], other)
    )
    outcome, gain = np.where(design.arm, y1, y0), np.sign(y0 - y1)
    data = pd.DataFrame(
        {"T": 1 * design.arm, "Y": outcome, **design.covariates}
    )
    for column, chance in design.lost.items():
        data[column] = data[column].mask(
            rng.random(n) < chance(outcome / (n_categories - 1) - 0.5)
        )
    roles = {
        "treatment": "T",
        "outcome": "Y",
        "best_to_worst": range(n_categories),
        "covariates": [*design.covariates],
    }
    if design.cluster is not None:
        data["group"], roles["cluster"] = design.cluster, "group"
    return data, roles, np.mean([gain >= 0, gain > 0, gain], axis=1).round(12)


@functools.cache
def population_truth(cell: Cell) -> np.ndarray:
    """Many trials, and not one large one, so that the clusters too are averaged over."""
    rng = np.random.default_rng(0)
    return np.mean([simulate(cell, rng)[2] for _ in range(2000)], axis=0)


def replicate(cell: Cell, number: int) -> pd.DataFrame:
    rng = np.random.default_rng([zlib.crc32(cell[0].encode()), number])
    data, roles, own_truth = simulate(cell, rng)
    fit = bl.ordinal_posterior(data, **roles, rho=RHO, n_draws=DRAWS, rng=rng)
    results = {"super": fit, "bounds": bl.ordinal_bounds(data, **roles)}
    if "cluster" not in roles:
        results["finite"] = fit.at(population="finite")
    tables = {
        method: found.summary()
        .reindex(columns=PARTS)
        .assign(own_truth=own_truth)
        for method, found in results.items()
    }
    return pd.concat(tables, names=["method", "estimand"])


@dataclass(frozen=True)
class Intervals:
    cell: Cell
    runs: pd.DataFrame

    def summary(self) -> pd.DataFrame:
        runs = self.runs
        truth = np.where(
            runs.index.get_level_values("method") == "finite",
            runs["own_truth"],
            np.resize(population_truth(self.cell), len(runs)),
        )
        scores = {
            "coverage": (runs["low"] <= truth) & (truth <= runs["high"]),
            "width": runs["high"] - runs["low"],
            "bias": runs["estimate"] - truth,
        }
        groups = pd.DataFrame(scores).groupby(
            ["method", "estimand"], sort=False
        )
        return groups.mean().assign(replicates=groups.size())


def run(cell: Cell, replicates: int) -> Intervals:
    tables = Parallel()(
        delayed(replicate)(cell, number) for number in range(replicates)
    )
    return Intervals(
        cell, pd.concat(dict(enumerate(tables)), names=["replicate"])
    )


STUDY = StoredStudy(
    "ordinal_designs",
    ["design", "categories", "n"],
    dict.fromkeys(CELLS, REPLICATES),
    run,
)

if __name__ == "__main__":
    STUDY.regenerate()
