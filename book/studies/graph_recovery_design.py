"""False alarms and false links, in trials with clusters or with gaps."""

import zlib

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import bridge_lite as bl

from .graph_recovery import Searches
from .stored import StoredStudy

TRUTH = bl.DAG("T -> {M1 M2} -> Y; C -> Y")
CHAIN = bl.DAG("T -> M -> Y; C -> {M Y}")
CLUSTERED = [
    "clusters randomised",
    "four control clusters",
    "a trait of the cluster",
    "people randomised",
]
GAPS = ["mediator by outcome", "covariate by outcome", "mediator at random"]


def clustered(
    design: str, size: int, rng: np.random.Generator
) -> dict[str, bool]:
    """``size`` clusters of 5 to 34 people hold a fifth of each noise's variance."""
    cluster = np.repeat(np.arange(size), rng.integers(5, 35, size))
    shared = rng.normal(0, 0.5, (4, size))[:, cluster]
    c, e1, e2 = shared[:3] + rng.normal(size=(3, len(cluster)))
    arm = cluster >= (4 if design == "four control clusters" else size // 2)
    if design == "a trait of the cluster":
        c = 2 * shared[0]
    if design == "people randomised":  # and the effect is 0 only on average
        arm = rng.random(len(cluster)) < 0.5
        e2 = e2 + (arm - 0.5) * shared[3]
    m = 0.6 * arm + 0.5 * c + e1
    y = 0.6 * m + 0.5 * c + e2
    data = pd.DataFrame({"T": arm, "C": c, "M": m, "Y": y, "id": cluster})
    direct = data.assign(Y=y + arm)
    return {
        "alarm": not CHAIN.check(data, cluster="id").passed,
        "naive_alarm": not CHAIN.check(data).passed,
        "power": not CHAIN.check(direct, cluster="id").passed,
    }


def with_gaps(
    design: str, size: int, rng: np.random.Generator
) -> dict[str, bool]:
    """About 30% of ``size`` people lack a value: most often, treated ones who do well."""
    arm, (c, e1, e2, e3) = (
        rng.integers(2, size=size),
        rng.normal(size=(4, size)),
    )
    m1, m2 = 0.6 * arm + e1, 0.6 * arm + e2
    y = 0.8 * (m1 + m2) + 0.6 * c + e3
    data = pd.DataFrame({"T": arm, "C": c, "M1": m1, "M2": m2, "Y": y})
    log_odds = -0.85 if design == "mediator at random" else arm * y - 1.3
    column = "C" if design == "covariate by outcome" else "M1"
    data.loc[rng.logistic(size=size) < log_odds, column] = np.nan

    measures = {}
    for prefix, rows in (("", data), ("naive_", data.dropna())):
        arrows = bl.discover(
            rows,
            treatment="T",
            mediators=["M1", "M2"],
            outcome="Y",
            covariates=["C"],
            n_resamples=100,
            rng=rng,
        ).summary()
        stable = arrows.query("strength >= 0.85")[["from", "to"]].to_numpy()
        false = {*map(frozenset, stable)} - {*map(frozenset, TRUTH.edges)}
        measures[f"{prefix}false_stable"] = bool(false)
        measures[f"{prefix}alarm"] = not TRUTH.check(rows).passed
    return measures


def replicate(design: str, size: int, number: int) -> dict[str, bool]:
    rng = np.random.default_rng([zlib.crc32(design.encode()), size, number])
    return (with_gaps if design in GAPS else clustered)(design, size, rng)


def run(cell: tuple[str, int], replicates: int) -> Searches:
    rows = Parallel()(delayed(replicate)(*cell, i) for i in range(replicates))
    columns = ["alarm", "naive_alarm", "power"]
    columns += ["false_stable", "naive_false_stable"]
    runs = pd.DataFrame(rows, columns=columns, dtype=float)
    return Searches(runs.rename_axis("replicate"))


CELLS = [
    *((design, size) for design in CLUSTERED for size in (8, 12, 20, 40)),
    *((design, 2000) for design in GAPS),
]
CELLS.remove(("four control clusters", 8))  # the same as clusters randomised
STUDY = StoredStudy(
    "graph_recovery_design", ["design", "size"], dict.fromkeys(CELLS, 500), run
)

if __name__ == "__main__":
    STUDY.regenerate()
