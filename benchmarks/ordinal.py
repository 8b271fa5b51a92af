"""Time ``ordinal_posterior`` beside MCMCpack's ``MCMCoprobit``, if R has it: ``make bench``."""

from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import bridge_lite as bl

from .timing import describe_machine, median_seconds, record_goal, run_in_r

ROLES: dict[str, Any] = {"treatment": "T", "outcome": "Y", "best_to_worst": range(5)}
# Its default method, with the proposals tuned: its default scale mixes fifty times more slowly.
OPROBIT = """
d <- read.csv(file("stdin"))
time <- system.time(invisible(capture.output(
  draws <- MCMCpack::MCMCoprobit(Y ~ ., data = d, tune = 0.08))))
write.csv(cbind(as.data.frame(draws), seconds = time[[1]] + time[[2]]), row.names = FALSE)
"""


def trial(n: int, n_covariates: int, cutpoints: Any = (-2, -1, 0, 1)) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    covariates, arm = rng.normal(size=(n, n_covariates)), np.arange(n) % 2
    latent = rng.normal(-0.6 * arm + 0.4 * covariates.sum(axis=1))
    outcome = np.searchsorted(cutpoints, latent)
    return pd.DataFrame(covariates).add_prefix("C").assign(T=arm, Y=outcome)


def fit(data: pd.DataFrame, cutpoints: str = "by_arm") -> bl.OrdinalPosterior:
    covariates = list(data.filter(like="C"))
    return bl.ordinal_posterior(data, **ROLES, covariates=covariates, cutpoints=cutpoints, rng=1)


def compare_with_mcmcpack() -> None:
    from arviz_stats.base import array_stats

    for n_covariates in (0, 3):
        data = trial(500, n_covariates)
        print(
            f"\n500 rows, {n_covariates} covariates: the worst parameter's effective draws a second"
        )
        peer = np.nan
        if (draws := run_in_r(OPROBIT, "MCMCpack", data)) is None:
            print("MCMCoprobit is skipped: it needs Rscript, with the MCMCpack package.")
        else:
            seconds = draws.pop("seconds").iloc[0]
            peer = (
                array_stats.ess(draws.to_numpy()[None], chain_axis=0, draw_axis=1).min() / seconds
            )
            print(
                f"MCMCoprobit {peer:9,.0f}; beta {draws['T'].mean():.3f} ({draws['T'].std():.3f})"
            )
        for cutpoints in ("by_arm", "shared"):
            found = fit(data, cutpoints)
            ours = found.convergence()["ess"].min() / median_seconds(fit, data, cutpoints)
            beta = found.parameters.get("beta")
            if draws is not None:
                work = f"ordinal_posterior, {n_covariates} covariates, {cutpoints} cutpoints"
                goal = 50 if n_covariates else 1000
                gap = np.nan if beta is None else abs(beta.mean() - draws["T"].mean())
                record_goal(work, 10_000 / ours, "MCMCoprobit", 10_000 / peer, goal, gap)
            answer = "" if beta is None else f"; beta {beta.mean():.3f} ({beta.std():.3f})"
            print(f"{cutpoints:11} {ours:9,.0f}, {ours / peer:,.0f} times as many{answer}")


def scale() -> None:
    print("\n   rows  covariates  seconds for a default call with its summary")
    for size in [(500, 0), (500, 3), (10_000, 0), (10_000, 3)]:
        seconds = median_seconds(lambda data: fit(data).summary(), trial(*size))
        print("{:7,}  {:10}".format(*size), f"{seconds:8.2f}")


def bounds_on_a_long_scale() -> None:
    data = trial(5000, 4, np.linspace(-2.75, 2.25, 100))
    roles = ROLES | {"best_to_worst": range(101), "covariates": list(data.filter(like="C"))}
    seconds = median_seconds(lambda: bl.ordinal_bounds(data, **roles).summary())
    print(f"\nThe bounds, for 101 categories, 5,000 rows and 4 covariates: {seconds:.2f} seconds")


def main() -> None:
    print(describe_machine("scipy"))
    with threadpool_limits(1):
        compare_with_mcmcpack()
        scale()
        bounds_on_a_long_scale()


if __name__ == "__main__":
    main()
