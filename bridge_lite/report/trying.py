"""Tries each analysis cheaply, so that bad input is refused before the notebook starts."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..core.checks import check_share
from ..core.intervals import fewest_resamples
from ..core.messages import ArgumentError
from ..edpm.mediation import check_call
from ..gam.measurement import check_reliability
from ..gam.mediation import mediate
from ..graphs.dag import DAG, known
from ..ordinal.posterior import MIN_DRAWS, ordinal_posterior

RESAMPLES = 2000


def try_analysis(kind: str, data: pd.DataFrame, parameters: Mapping[str, Any]) -> None:
    roles, level = dict(parameters["roles"]), parameters["level"]
    check_share("level", level, 0.95)
    if kind == "ordinal":
        ordinal_posterior(data, **roles, rho=parameters["rho"], n_draws=MIN_DRAWS, rng=0)
    elif kind == "natural":
        check_call(data, **roles, rho=parameters["rho"])
    else:
        if fewest_resamples(level) > RESAMPLES:
            raise ArgumentError(
                f"A report's {RESAMPLES:,} resamples allow a --level of up to 0.995."
            )
        mediate(data, **roles, level=0.5, n_resamples=fewest_resamples(0.5), rng=0)
        check_reliability(parameters["reliability"], roles["mediators"])
        if "dag" in parameters:
            _check_graph(DAG(parameters["dag"]), data, roles)


def _check_graph(dag: DAG, data: pd.DataFrame, roles: Mapping[str, Any]) -> None:
    try:
        known([node for node in dag.nodes if node not in dag.latent], list(data))
    except ValueError as error:
        raise ArgumentError(
            f"In --dag, {error} Mark one that was not measured, as in 'U [latent]', and put a name "
            "with spaces in double quotes."
        ) from None
    measured = {*dag.nodes} - dag.latent
    for name in [roles["treatment"], *roles["mediators"], roles["outcome"]]:
        if name not in measured:
            raise ArgumentError(f"The analysis uses {name!r}, but --dag lacks it. Add its arrows.")
