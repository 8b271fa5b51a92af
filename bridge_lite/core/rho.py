"""The correlation between two worlds, which no data identify: a number, a range or a prior."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Floats
from .checks import require
from .estimands import PARTS
from .messages import ArgumentError

RANGE_STEPS = 10


@dataclass(frozen=True)
class Rho:
    """A number is a range whose ends are equal. A prior's ends are those of its support."""

    low: float
    high: float
    prior: Any = None

    @classmethod
    def of(cls, given: Any) -> "Rho":
        is_prior = hasattr(given, "dist") or hasattr(given, "icdf")
        ends = given.support() if is_prior else given
        ends = np.asarray(ends, dtype=object).tolist()
        ends = [np.asarray(end).tolist() for end in ends] if isinstance(ends, list) else [ends] * 2
        if not (
            len(ends) == 2
            and all(isinstance(end, Real) for end in ends)
            and -1 <= ends[0] <= ends[1] <= 1
        ):
            found = f"a prior from {ends[0]:g} to {ends[1]:g}" if is_prior else repr(given)
            raise ArgumentError(
                f"rho is a correlation, from -1 to 1, but is {found}.",
                "Pass a number, a pair (low, high), or a frozen scipy.stats distribution such as "
                "beta(2, 2).",
                about="rho",
            )
        return cls(float(ends[0]), float(ends[1]), given if is_prior else None)

    @classmethod
    def number(cls, given: Any) -> float:
        rho = cls.of(given)
        require(rho.low == rho.high, "rho", "be a single number here", given)
        return rho.low

    def values(self, n_draws: int, rng: np.random.Generator) -> Floats:
        """Return [value, draw]: values that all draws share, or one from the prior for each."""
        if self.prior is not None:
            quantile = getattr(self.prior, "ppf", None) or self.prior.icdf
            return np.asarray(quantile((rng.permutation(n_draws) + 0.5) / n_draws))[None]
        return np.unique(np.linspace(self.low, self.high, RANGE_STEPS + 1))[:, None]

    def __str__(self) -> str:
        if self.prior is not None:
            return f"rho averaged over a prior with mean {self.prior.mean():.2f}"
        if self.low == self.high:
            return f"rho assumed to be {self.low:g}"
        return f"any rho from {self.low:g} to {self.high:g}"


def union_interval(draws: Floats, level: float, labels: Sequence[str]) -> pd.DataFrame:
    """From [rho, draw, effect], return the mean, and limits that hold for every rho."""
    low, high = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=1)
    parts = [draws.mean(axis=(0, 1)), low.min(axis=0), high.max(axis=0)]
    return pd.DataFrame(np.transpose(parts), list(labels), PARTS)


def intervals_by_rho(
    values: Any, draws_at: Callable[[Floats], Floats], level: float, labels: Sequence[str]
) -> pd.DataFrame:
    """Return rows (rho, estimand). ``draws_at`` takes what ``Rho.values`` gives."""
    rising = sorted({*map(Rho.number, np.atleast_1d(np.array(values, object)).tolist() or [None])})
    draws = draws_at(np.array(rising)[:, None])
    tables = [union_interval(own[None], level, labels) for own in draws]
    return pd.concat(tables, keys=rising, names=["rho", "estimand"])
