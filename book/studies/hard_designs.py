"""``mediate`` on trials that its model was not written for. ``make studies`` runs this.

Each design was fixed, with its number of trials, before its result was seen.
"""

import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

import bridge_lite as bl

from .stored import StoredStudy

REPLICATES, RESAMPLES = 500, 200
# A first run left these in doubt. Each has one fresh run, which is published alone.
DOUBTFUL = ["log-normal outcome", "rare event"]
SITES = np.random.default_rng(30).normal(size=31)


def world(
    mediators: str = "M", lose: Any = None, **equations: Callable[..., Any]
) -> bl.simulate.StructuralModel:
    """``lose`` gives each column's chance of a gap, from the whole data."""

    def dropout(data: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        chances = lose(data, rng)
        gaps = {k: rng.random(len(data)) < p for k, p in chances.items()}
        return data.assign(**{k: data[k].mask(gap) for k, gap in gaps.items()})

    return bl.simulate.StructuralModel(
        {"T": lambda rng, n: rng.integers(2, size=n)} | equations,
        treatment="T",
        mediators=mediators.split(),
        outcome="Y",
        dropout=lose and dropout,
    )


def normal(rng: np.random.Generator, n: int) -> np.ndarray:
    return rng.normal(size=n)


def confounded(lose: Any) -> bl.simulate.StructuralModel:
    return world(
        lose=lose,
        x=normal,
        M=lambda T, x, rng: rng.normal(0.6 * T + 0.5 * x),
        Y=lambda T, M, x, rng: rng.normal(0.3 * T + 0.6 * M + 0.5 * x),
    )


def shifted(T: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.normal(0.5 * T)


def by_cluster(cluster: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.normal(rng.normal(scale=0.5, size=24)[cluster])


def visits(data: pd.DataFrame, rng: np.random.Generator) -> dict[str, Any]:
    """Those who did badly at one visit tend not to come back."""
    second = rng.random(len(data)) < expit(-1.7 + data["M1"] * data["T"])
    third = second | (rng.random(len(data)) < expit(-2 + 0.7 * data["M2"]))
    return {"M2": second, "Y": third}


def eight(x0, x1, x2, x3, x4, x5, x6, x7):  # noqa: ANN001, ANN201
    return 0.25 * (x0 + x1 + x2 + x3 + x4 + x5 + x6 + x7)


def eight_covariates(lose: Any = None) -> bl.simulate.StructuralModel:
    model = world(
        lose=lose,
        **{f"x{i}": normal for i in range(8)},
        risk=eight,
        M=lambda T, risk, rng: rng.normal(0.6 * T + risk),
        Y=lambda T, M, risk, rng: rng.normal(0.3 * T + 0.4 * M + risk),
    )
    model.hidden = ("risk",)
    return model


def skewed(count: int) -> bl.simulate.StructuralModel:
    """Log-normal mediators with a common cause, and straight lines."""
    outcomes = {
        1: lambda T, M1, rng: rng.normal(0.3 * T + 0.4 * M1),
        2: lambda T, M1, M2, x, z, rng: rng.normal(
            0.3 * T + 0.3 * M1 + 0.2 * M2 + 0.5 * x + 0.3 * z
        ),
        3: lambda T, M1, M2, M3, rng: rng.normal(
            0.3 * T + 0.3 * M1 + 0.2 * M2 + 0.1 * M3
        ),
    }
    covariates = {"x": lambda U, rng: rng.lognormal(U / 2, 0.5), "z": normal}
    names = [f"M{j}" for j in range(1, count + 1)]
    model = world(
        " ".join(names),
        U=normal,
        **(covariates if count == 2 else {}),
        **dict.fromkeys(
            names, lambda T, U, rng: rng.lognormal(0.4 * T + 0.6 * U, 0.5)
        ),
        Y=outcomes[count],
    )
    model.hidden = ("U",)
    return model


MODIFIED = {
    ("modifier, idle mediator", 1000): world(
        x=normal,
        M=lambda T, x, rng: rng.normal(0.6 * T + 0.7 * x),
        Y=lambda T, x, rng: rng.normal(0.3 * T + 0.6 * T * x + 0.5 * x),
    ),
    ("modifier of both paths", 1000): world(
        x=normal,
        M=lambda T, x, rng: rng.normal(T * (0.5 + 0.5 * x) + 0.3 * x),
        Y=lambda T, M, x, rng: rng.normal(
            0.3 * T + M * (0.5 + 0.4 * x) + 0.5 * x
        ),
    ),
    ("modifier, outcomes lost", 1000): world(
        lose=lambda data, _: {"Y": expit(-1 + 1.3 * data["x"])},
        x=normal,
        M=lambda T, x, rng: rng.normal(0.6 * T + 0.5 * x),
        Y=lambda T, M, x, rng: rng.normal(
            0.3 * T + 0.6 * T * x + 0.4 * M + 0.5 * x
        ),
    ),
    ("unequal allocation", 1000): world(
        high=lambda rng, n: rng.integers(2, size=n),
        T=lambda high, rng: rng.random(len(high)) < 0.5 + 0.35 * high,
        M=lambda T, high, rng: rng.normal(0.6 * T + 0.5 * high),
        Y=lambda T, M, high, rng: rng.normal(T * (0.2 + high) + 0.4 * M),
    ),
    ("modifier, binary outcome", 1000): world(
        x=normal,
        M=lambda T, x, rng: rng.normal(0.6 * T + 0.7 * x),
        Y=lambda T, M, x, rng: rng.logistic(0.3 * T + T * x + 0.3 * M) > 0,
    ),
    ("nominal modifier, two mediators", 600): world(
        "M1 M2",
        town=lambda rng, n: rng.choice(["a", "b", "c"], n),
        M1=lambda T, town, rng: rng.normal(0.6 * T + (town == "a")),
        M2=lambda T, M1, town, rng: rng.normal(T * (town == "b") + 0.3 * M1),
        Y=lambda T, M1, M2, town, rng: rng.normal(
            T * (town == "a") + 0.3 * M1 + 0.6 * M2 * (town != "c")
        ),
    ),
    ("curved modifier", 1000): world(
        x=normal,
        M=lambda T, x, rng: rng.normal(0.6 * T + 0.5 * x**2),
        Y=lambda T, M, x, rng: rng.normal(0.4 * T * x**2 + 0.3 * M),
    ),
    ("no modifier, eight covariates", 150): eight_covariates(),
    ("site codes", 600): world(
        site=lambda rng, n: rng.integers(1, 31, n),
        M=lambda T, site, rng: rng.normal(0.6 * T + 0.7 * SITES[site]),
        Y=lambda T, M, site, rng: rng.normal(0.3 * (T + M) + SITES[site]),
    ),
}
GAPS = {
    ("mediator lost by outcome", 800): confounded(
        lambda data, _: {"M": expit(-1.3 + data["T"] * data["Y"])}
    ),
    ("confounder lost by outcome", 800): confounded(
        lambda data, _: {"x": expit(-1.3 + 0.8 * data["Y"])}
    ),
    ("mediator lost at random", 800): confounded(lambda *_: {"M": 0.3}),
    ("mediator and outcome lost", 800): confounded(
        lambda data, _: {"M": 0.3, "Y": expit(-1.3 + data["T"] * data["M"])}
    ),
    ("three kinds of gap", 800): confounded(
        lambda data, _: {
            "M": expit(-2 + 0.7 * data["Y"]),
            "Y": expit(-2 + 0.7 * data["M"]),
            "x": 0.1,
        }
    ),
    ("a few gaps in each covariate", 800): eight_covariates(
        lambda *_: {f"x{i}": 0.08 for i in range(8)}
    ),
    ("drop-out between mediators", 800): world(
        "M1 M2",
        lose=visits,
        M1=shifted,
        M2=lambda T, M1, rng: rng.normal(0.3 * T + 0.6 * M1),
        Y=lambda T, M1, M2, rng: rng.normal(0.3 * T + 0.5 * M1 + 0.4 * M2),
    ),
    ("mediator lost by event", 800): world(
        lose=lambda data, _: {"M": 0.1 + 0.4 * data["Y"] * data["T"]},
        M=shifted,
        Y=lambda T, M, rng: rng.logistic(-1 + 0.3 * T + 0.7 * M) > 0,
    ),
}
AWKWARD = {
    ("unequal arms and spread", 200): world(
        T=lambda rng, n: rng.random(n) < 0.8,
        M=shifted,
        Y=lambda T, M, rng: rng.normal(
            0.3 * T + 0.5 * M, np.exp(0.5 * M) * (3 - 2 * T)
        ),
    ),
    ("log-normal outcome", 200): world(
        M=shifted,
        Y=lambda T, M, rng: rng.lognormal(0.3 * T + 0.5 * M - 0.5),
    ),
    ("outcome with a floor", 200): world(
        M=shifted, Y=lambda T, M, rng: rng.normal(0.3 * T + M).clip(0.5)
    ),
    ("rare event", 300): world(
        M=shifted,
        Y=lambda T, M, rng: rng.logistic(-3.3 + 0.3 * T + 0.7 * M) > 0,
    ),
    ("4 clusters against 20", 360): world(
        cluster=lambda n: np.arange(n) % 24,
        T=lambda cluster: cluster >= 4,
        M=lambda T, cluster, rng: 0.5 * T + by_cluster(cluster, rng),
        Y=lambda T, M, cluster, rng: (
            0.3 * T + 0.5 * M + by_cluster(cluster, rng)
        ),
    ),
}
SMALL = {
    ("three skewed mediators", 50): skewed(3),
    ("three skewed mediators", 120): skewed(3),
    ("one skewed mediator", 60): skewed(1),
    ("two skewed mediators, two covariates", 60): skewed(2),
}
DESIGNS = MODIFIED | GAPS | AWKWARD | SMALL


def roles_of(model: bl.simulate.StructuralModel) -> dict[str, Any]:
    if "cluster" in model.equations:
        return model.roles | {"covariates": [], "cluster": "cluster"}
    return model.roles


def run(cell: tuple[str, int], replicates: int) -> bl.simulate.Study:
    (name, n), model = cell, DESIGNS[cell]
    seed = zlib.crc32(name.encode()) + (name in DOUBTFUL)
    default = partial(bl.mediate, **roles_of(model), n_resamples=RESAMPLES)
    return bl.simulate.study(
        model,
        n=n,
        analysis={
            "default": default,
            "linear": partial(default, model="linear"),
        },
        replicates=replicates,
        rng=np.random.default_rng([seed, n]),
    )


CELLS = dict.fromkeys(DESIGNS, REPLICATES)
STUDY = StoredStudy("hard_designs", ["design", "n"], CELLS, run)

if __name__ == "__main__":
    STUDY.regenerate()
