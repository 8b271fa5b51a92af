"""Whether Markov chains have settled."""

from collections.abc import Sequence

import pandas as pd

from .arrays import Floats
from .messages import Caution


def convergence(draws: Floats, names: Sequence[str]) -> pd.DataFrame:
    """From [chain, draw, quantity], return rank-normalised R-hat and the effective sample size."""
    from arviz_stats.base import array_stats

    axes = {"chain_axis": 0, "draw_axis": 1}
    found = {"r_hat": array_stats.rhat(draws, **axes), "ess": array_stats.ess(draws, **axes)}
    return pd.DataFrame(found, index=list(names))


def unsettled(
    table: pd.DataFrame,
    longer: str = "n_draws",
    most_r_hat: float = 1.02,
    fewest_effective: float = 300,
) -> list[str]:
    r_hat, ess = table["r_hat"].max(), table["ess"].min()
    if r_hat <= most_r_hat and ess >= fewest_effective:
        return []
    text = (
        f"The chains have not settled: R-hat reaches {r_hat:.2f}, and the effective sample size "
        f"falls to {ess:,.0f}. The intervals are rough. Pass a larger {longer}."
    )
    return [Caution(text, "convergence", longer)]
