"""Trials with an ordinal outcome, in which both of each person's outcomes are known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.checks import RandomSource, check_count, require, resolve_seed
from ..core.rho import Rho
from ..data.gate import MAX_ROWS
from ..ordinal.copula import estimands
from ..ordinal.sharp_bounds import ESTIMANDS


@dataclass(frozen=True, eq=False, repr=False)
class OrdinalTrial:
    """One run of :func:`ordinal`.

    ``data`` has columns T and Y, and ``both`` has each person's Y0 and Y1. ``truth`` holds tau, eta
    and gamma in the population. ``seed`` gives the same trial again when passed as ``rng``.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> list(bl.simulate.ordinal(rng=1).both)
    ['Y0', 'Y1']
    """

    data: pd.DataFrame
    both: pd.DataFrame
    truth: pd.Series
    best_to_worst: list[int]
    seed: int

    @property
    def sample_truth(self) -> pd.Series:
        """tau, eta and gamma among these very people."""
        gain = np.sign(self.both["Y0"] - self.both["Y1"])
        return pd.Series([np.mean(gain >= 0), np.mean(gain > 0), np.mean(gain)], ESTIMANDS)

    def __repr__(self) -> str:
        return f"Simulated ordinal trial of {len(self.data):,} people. See .data, .both and .truth."


def ordinal(
    n: int = 500,
    *,
    rho: float = 0.5,
    beta: float = -0.6,
    cutpoints: Sequence[float] = (-2, -1, 0, 1),
    spread: float = 1,
    rng: RandomSource = None,
) -> OrdinalTrial:
    r"""Simulate the trial of Dey, Sarkar and Dasgupta (2026), with half of the people treated.

    .. math:: Z(0) = e(0), \qquad Z(1) = \beta + \text{spread} \times e(1)

    The errors are standard normal, with correlation ``rho``. A person's category is the number of
    cutpoints below their :math:`Z`, and 0 is the best. The paper's ``spread`` is 1.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> bl.simulate.ordinal(rho=0.5, rng=1).truth.round(4).to_dict()
    {'tau': 0.8572, 'eta': 0.5304, 'gamma': 0.3876}
    """
    check_count("n", n, 1, MAX_ROWS)
    rho, cuts, seed = Rho.number(rho), np.asarray(cutpoints, dtype=float), resolve_seed(rng)
    require(
        cuts.ndim == 1 and cuts.size and (np.diff(cuts) > 0).all(), "cutpoints", "rise", cutpoints
    )
    require(spread > 0, "spread", "be positive", spread)
    generator = np.random.default_rng(seed)
    control, noise = generator.normal(size=(2, n))
    treated = beta + spread * (rho * control + np.sqrt(1 - rho**2) * noise)
    both = pd.DataFrame(
        {"Y0": np.searchsorted(cuts, control), "Y1": np.searchsorted(cuts, treated)}
    )
    arm = generator.permutation(n) % 2
    data = pd.DataFrame({"T": arm, "Y": np.where(arm, both["Y1"], both["Y0"])})
    truth = pd.Series(
        estimands(cuts, (cuts - beta) / spread, np.array([rho]))[0], ESTIMANDS, name="truth"
    )
    return OrdinalTrial(data, both, truth, list(range(len(cuts) + 1)), seed)
