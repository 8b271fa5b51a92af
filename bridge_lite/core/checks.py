"""The checks of an argument that every call shares."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from .messages import ArgumentError, LimitError, listing

RandomSource = int | np.integer | np.random.Generator | None


def as_list(given: Any) -> list[Any]:
    """Read ``None`` as nothing, and one name or value as a list of one."""
    if given is None:
        return []
    return list(given) if pd.api.types.is_list_like(given) else [given]


def require(holds: object, argument: str, rule: str, given: object, advice: str = "") -> None:
    """Refuse a value that breaks its ``rule``, which follows the word "must"."""
    if not holds:
        raise ArgumentError(f"{argument} must {rule}, but is {given!r}.", advice, about=argument)


def check_count(argument: str, given: object, least: int, most: int, advice: str = "") -> None:
    holds = isinstance(given, Integral) and least <= int(given) <= most
    require(holds, argument, f"be a whole number from {least:,} to {most:,}", given, advice)


def check_share(argument: str, given: object, usual: float) -> None:
    holds = isinstance(given, Real) and 0 < float(given) < 1
    require(holds, argument, f"lie between 0 and 1, such as {usual}", given)


def check_option(argument: str, given: Any, options: Iterable[Any]) -> None:
    require(given in [*options], argument, f"be one of {listing(options)}", given)


def check_limit(count: int, limit: int, what: str, advice: str = "") -> None:
    if count > limit:
        raise LimitError(f"The limit is {limit:,} {what}, but there are {count:,}.", advice)


def resolve_seed(rng: RandomSource) -> int:
    """Return an integer that reproduces the run, so that a result can record it."""
    if rng is None or isinstance(rng, np.random.Generator):
        return int(np.random.default_rng(rng).integers(2**53))
    holds = isinstance(rng, int | np.integer) and rng >= 0
    require(holds, "rng", "be a whole number of 0 or more, a numpy Generator or None", rng)
    return int(rng)
