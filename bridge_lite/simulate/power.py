"""Power by sample size and effect size, and the sample size for a wanted power."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..core.arrays import Floats
from ..core.checks import (
    RandomSource,
    as_list,
    check_count,
    check_option,
    check_share,
    require,
    resolve_seed,
)
from ..core.estimands import INDIRECT
from ..core.messages import ArgumentError
from ..core.results import Description, Result
from ..data.gate import MAX_ROWS
from ..gam.mediation import mediate
from ..plots.power import plot_power
from ..plots.theme import Axes
from .structural import SimulatedTrial, StructuralModel
from .study import Method, Study, as_model, run_study

# Enough to tell whether an interval excludes zero, on average over many trials.
QUICK_RESAMPLES = 400


def power(
    model: StructuralModel | SimulatedTrial | Callable[..., Any],
    *,
    sizes: Sequence[int],
    multipliers: Sequence[float] = (1,),
    effect: str = INDIRECT,
    analysis: Method | None = None,
    replicates: int = 200,
    n_jobs: int | None = None,
    rng: RandomSource = None,
) -> "Power":
    """Find how often an effect's interval excludes zero, for each sample size and effect size.

    This is the power grid of BriDGE (Veltri and Banerjee 2026), with a :func:`study` in each cell.
    Power is :math:`P(0 < L) + P(U < 0)`, for an interval from :math:`L` to :math:`U`.

    Parameters
    ----------
    model
        A structural model or, to vary the effect size, a function that makes one when called as
        ``model(multiplier=...)``. :func:`baseline` is such a function.
    sizes
        The numbers of people to try.
    multipliers
        The values to pass to that function.
    effect
        The label of the effect to detect.
    analysis
        One function, as in :func:`study`. The default is ``mediate`` with 400 resamples.
    replicates, n_jobs, rng
        As in :func:`study`.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> grid = bl.simulate.power(bl.simulate.sleep(), sizes=[400], replicates=10, rng=1)
    >>> grid.summary()["power"].tolist()
    [1.0]
    """
    sizes, multipliers = as_list(sizes), as_list(multipliers)
    require(sizes, "sizes", "be numbers", sizes)
    holds = multipliers and all(isinstance(m, Real) for m in multipliers)
    require(holds, "multipliers", "be numbers", multipliers)
    for n in sizes:
        check_count("n", n, 1, MAX_ROWS)
    if not callable(model) and multipliers != [1]:
        raise ArgumentError(
            "A finished model has no multiplier. To vary the effect, pass a function that takes "
            "multiplier= and returns a model, such as bl.simulate.baseline."
        )
    require(analysis is None or callable(analysis), "analysis", "be one function", analysis)
    seed, studies = resolve_seed(rng), {}
    for multiplier in sorted({*multipliers}):
        world = as_model(model(multiplier=multiplier) if callable(model) else model)
        check_option("effect", effect, world.truth.index)
        method = analysis or partial(mediate, **world.roles, n_resamples=QUICK_RESAMPLES)
        for n in sorted({*sizes}):
            own = np.random.default_rng([seed, n])
            found = run_study(world, n, method, replicates, world.truth[[effect]], n_jobs, own)
            studies[multiplier, n] = found
        # A size too small to analyse has no power, but the largest must run.
        found._check_any_worked()
    return Power(studies, effect, seed)


@dataclass(frozen=True, eq=False, repr=False)
class Power(Result):
    """What :func:`power` found. Print it, or end a notebook cell with it, to read it.

    ``seed`` gives the same grid again when passed as ``rng``.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> model = bl.simulate.sleep().model
    >>> len(bl.simulate.power(model, sizes=[60, 120], replicates=3, rng=1).summary())
    2
    """

    _studies: dict[tuple[float, int], Study]
    _effect: str
    seed: int

    def summary(self) -> pd.DataFrame:
        """Return a row for each (multiplier, n), with the columns of a study's summary."""
        tables = {cell: found.summary() for cell, found in self._studies.items()}
        return pd.concat(tables, names=["multiplier", "n"]).droplevel("effect")

    def sample_size(self, power: float = 0.8) -> pd.DataFrame:
        """Return the people needed at each multiplier, with columns n, low and high.

        ``n`` is interpolated between the sizes tried, and is NaN if it lies outside them. ``low``
        and ``high`` move the power by two Monte Carlo standard errors.
        """
        check_share("power", power, 0.8)
        rows = {}
        for multiplier, cells in self.summary().groupby("multiplier"):
            sizes, replicates = (
                cells.index.get_level_values("n").to_numpy(),
                cells["replicates"].min(),
            )
            shares = cells["power"].clip(0.5 / replicates, 1 - 0.5 / replicates).to_numpy()
            margin = 2 * np.sqrt(power * (1 - power) / replicates)
            rows[multiplier] = [_size_for(power + by, sizes, shares) for by in (0, -margin, margin)]
        table = pd.DataFrame.from_dict(rows, orient="index", columns=["n", "low", "high"])
        return table.rename_axis("multiplier")

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the power as a heatmap."""
        return plot_power(self.summary()["power"].unstack(), self._effect, ax)

    def describe(self) -> Description:
        summary, needed = self.summary(), self.sample_size()
        grid = summary["power"].unstack()
        table = [["multiplier", "truth", *(f"n = {n:,}" for n in grid), "people for 80% power"]]
        for multiplier, shares in grid.iterrows():
            answer = f"about {needed.loc[multiplier, 'n']:,.0f}"
            if np.isnan(needed.loc[multiplier, "n"]):
                few = shares.iloc[-1] >= 0.8
                answer = f"at most {grid.columns[0]:,}" if few else f"over {grid.columns[-1]:,}"
            truth = f"{summary.loc[multiplier, 'truth'].iloc[0]:.3g}"
            table.append([f"{multiplier:g}", truth, *(f"{share:.0%}" for share in shares), answer])
        facts = [
            f"Each share is of {summary['replicates'].min():,} trials, with a Monte Carlo standard "
            f"error of at most {0.5 / summary['replicates'].min() ** 0.5:.1%}. Seed {self.seed}."
        ]
        notes = [note for found in self._studies.values() for note in found._failures()]
        return Description(f"Power to detect the {self._effect}", facts, table, notes)


def _size_for(wanted: float, sizes: Floats, shares: Floats) -> float:
    """Power's normal score is close to a straight line in the square root of n."""
    scores = scipy.special.ndtri(scipy.optimize.isotonic_regression(shares).x)
    root = np.interp(scipy.special.ndtri(wanted), scores, np.sqrt(sizes), left=np.nan, right=np.nan)
    return float(np.ceil(round(root**2, 6)))
