"""A checked column, and the one place that decides what kind of variable it is."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import numpy as np

from ..core.arrays import Floats, Ints, Mask


class Kind(IntEnum):
    """What a variable holds. For numbers, the value is the most distinct values allowed."""

    NOMINAL = 0  # levels with no order
    ORDINAL = 1  # categories in a stated order
    BINARY = 2
    RATING = 7  # such as a Likert item
    SHORT_SCALE = 12  # such as pain from 0 to 10
    CONTINUOUS = 2**31


@dataclass(frozen=True)
class Variable:
    """Numbers or, if it has ``levels``, positions among them. NaN is missing.

    The gate ``filled`` a covariate's gaps, with values that are ``trusted`` or only hold the place.
    """

    name: Hashable
    values: Floats
    levels: tuple[Any, ...] = ()
    kind: Kind = Kind.NOMINAL
    filled: Mask | None = None
    trusted: bool = True

    @classmethod
    def of_numbers(cls, name: Hashable, values: Floats) -> "Variable":
        n_values = max(len(np.unique(values[~np.isnan(values)])), Kind.BINARY)
        return cls(name, values, kind=min(kind for kind in Kind if n_values <= kind))

    @property
    def seen(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    @property
    def gaps(self) -> Mask:
        """Where the data have no value."""
        return np.isnan(self.values) if self.filled is None else self.filled

    @property
    def is_known(self) -> Mask:
        return ~np.isnan(self.values) if self.trusted else ~self.gaps

    def indicators(self) -> Floats:
        """One column of zeros and ones for each level."""
        return np.asarray(self.values[:, None] == np.arange(len(self.levels)), dtype=float)

    def as_nominal(self) -> "Variable":
        """Take each value as a level, and keep only the levels that somebody has."""
        held = np.unique(self.seen)
        levels = tuple(self.levels[int(v)] if self.levels else f"{v:g}" for v in held)
        positions = np.where(np.isnan(self.values), np.nan, np.searchsorted(held, self.values))
        return replace(self, values=positions, levels=levels, kind=Kind.NOMINAL)

    def among(self, rows: Any) -> "Variable":
        filled = None if self.filled is None else self.filled[rows]
        part = replace(self, values=self.values[rows], filled=filled)
        return part.as_nominal() if self.levels else part

    def bins(self, count: int) -> Ints:
        """Number each row's equal-frequency bin. Ties stay together, so there may be fewer."""
        distinct = np.unique(self.seen)
        cuts = distinct[:-1]
        if not self.levels and len(distinct) > count:
            # With most rows at a ceiling, a cut there would leave a single bin.
            cuts = np.minimum(np.quantile(self.seen, np.arange(1, count) / count), distinct[-2])
        held = np.unique(np.searchsorted(cuts, distinct))
        numbers = np.searchsorted(held, np.searchsorted(cuts, self.values))
        return np.where(np.isnan(self.values), 0, numbers)


def linear_columns(variables: Sequence[Variable], constant: bool = False) -> Floats:
    """Standardised numbers and centred indicators, with 0 in any gap."""
    blocks = [np.ones((len(variables[0].values), int(constant)))]
    for variable in variables:
        own = variable.indicators() if variable.levels else variable.values[:, None]
        own = np.where(variable.gaps[:, None], 0, own - own[~variable.gaps].mean(axis=0))
        blocks.append(own if variable.levels else own / (own[~variable.gaps].std() or 1))
    return np.hstack(blocks)
