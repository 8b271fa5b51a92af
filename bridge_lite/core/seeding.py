"""The one way that ``rng=`` becomes a seed."""

import numpy as np

RandomSource = int | np.integer | np.random.Generator | None


def resolve_seed(rng: RandomSource) -> int:
    """Return an integer that reproduces the run, so that a result can record it."""
    if rng is None or isinstance(rng, np.random.Generator):
        return int(np.random.default_rng(rng).integers(2**53))
    if isinstance(rng, int | np.integer) and rng >= 0:
        return int(rng)
    raise ValueError(
        f"rng must be a whole number of 0 or more, a numpy Generator or None, but is {rng!r}."
    )
