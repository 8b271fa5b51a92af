"""The conventional answers on the trials of ``edpm_coverage``. ``make studies`` runs this.

Straight lines must either ignore the confounder that the treatment moves, or adjust for it.
"""

from functools import partial

import numpy as np
import pandas as pd

import bridge_lite as bl

from .edpm_coverage import REPLICATES, SCENARIOS, N, seed
from .stored import StoredStudy


def analyse(
    data: pd.DataFrame, rng: np.random.Generator, roles: dict, adjust: bool
) -> pd.DataFrame:
    fit = bl.mediate(
        data,
        treatment=roles["treatment"],
        mediators=[roles["mediator"]],
        outcome=roles["outcome"],
        covariates=roles["covariates"] + [roles["post_treatment"]] * adjust,
        model="linear",
        n_resamples=200,
        rng=rng,
    )
    parts = ["JIIE", "interaction"]
    low, high = fit.resamples[parts].sum(axis=1).quantile([0.025, 0.975])
    estimate = fit.summary()["estimate"][parts].sum()
    return pd.DataFrame(
        {"estimate": estimate, "low": low, "high": high}, index=["NIE"]
    )


def run(cell: tuple[str], replicates: int) -> bl.simulate.Study:
    [name] = cell
    model = SCENARIOS[name](0).model
    return bl.simulate.study(
        model,
        n=N,
        analysis={
            way: partial(analyse, roles=model.roles, adjust=way == "adjusting")
            for way in ("ignoring", "adjusting")
        },
        replicates=replicates,
        truth=model.truth[["NIE"]],
        rng=seed(name),
    )


CELLS = {(name,): REPLICATES for name in SCENARIOS if name != "one cluster"}
STUDY = StoredStudy("linear_mediation", ["scenario"], CELLS, run)

if __name__ == "__main__":
    STUDY.regenerate()
