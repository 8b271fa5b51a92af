"""Time ``bayes_mediate`` beside statsmodels' ``Mediation``, and its moves: ``make bench``."""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import bridge_lite as bl
from bridge_lite.core.convergence import convergence

from .timing import cpu_seconds, describe_machine, median_seconds, record, record_goal

TRIALS_FOR_MIXING = 10


def fit(trial: bl.simulate.SimulatedTrial, **options: object) -> bl.MediationPosterior:
    return bl.bayes_mediate(trial.data, **trial.model.roles, rng=1, **options)


def linear_peer(data: pd.DataFrame, covariates: str = "C1 + C2", draws: int = 1000) -> pd.DataFrame:
    import statsmodels.api as sm
    from statsmodels.stats.mediation import Mediation

    outcome = sm.OLS.from_formula(f"Y ~ Z + M + V + {covariates}", data)
    mediator = sm.OLS.from_formula(f"M ~ Z + V + {covariates}", data)
    return Mediation(outcome, mediator, "Z", "M").fit(n_rep=draws).summary()


def compare_with_statsmodels() -> None:
    trial = bl.simulate.moved_confounder(500, rng=1)
    first = cpu_seconds(fit, trial)[0]
    ours = median_seconds(lambda: fit(trial).summary())
    peer, answer = cpu_seconds(linear_peer, trial.data)
    record_goal("bayes_mediate", ours, "statsmodels", peer, 15)
    print(fit(trial).summary().iloc[:, :3].assign(truth=trial.truth).round(2))
    print("Straight lines that adjust for V answer another question:")
    print(answer.loc[["ADE (control)", "ACME (treated)"]].round(2))
    print(f"\n500 rows: {ours:.2f} s, and {first:.1f} s for this process's first call")
    print(f"statsmodels: {peer:.1f} s, {peer / ours:.1f} times as long")


def mixing() -> None:
    """Compare effective draws a second of the sampler's time, over several trials."""
    from bridge_lite.edpm.gibbs import run_chains

    print("\nEffective draws a second, as geometric means")
    rows = {}
    for scenario in (
        bl.simulate.moved_confounder,
        bl.simulate.skewed_mediator,
        bl.simulate.two_outcomes,
    ):
        for seed in range(TRIALS_FOR_MIXING):
            for moves in (False, True):
                post = fit(scenario(rng=seed), moves=moves, n_draws=400, rho=0.5)
                effort = post.settings["components"], post.settings["n_sweeps"], 400
                seconds = cpu_seconds(run_chains, post._model, *effort, moves, 1)[0]
                counts = post.clusters.to_numpy().reshape(4, -1, 2)
                ess = convergence(counts, ["outer", "inner"])["ess"]
                ess["NIE"] = post.convergence().loc[("uncorrected", "NIE"), "ess"]
                rows[scenario.__name__, moves, seed] = np.log(ess / seconds)
    logs = pd.DataFrame(rows).T.rename_axis(["scenario", "moves", "trial"])
    print(np.exp(logs.groupby(["scenario", "moves"]).mean()).round(0))
    gain = (logs.xs(True, level="moves") - logs.xs(False, level="moves")).groupby("scenario")
    print("With the moves, times as many, and the log's standard error")
    table = np.exp(gain.mean()).join(gain.sem().add_suffix("_error"))
    print(table.round(2))
    record("moves", table.reset_index())


def main() -> None:
    print(describe_machine("numba", "statsmodels"))
    with threadpool_limits(1):
        compare_with_statsmodels()
        mixing()


if __name__ == "__main__":
    main()
