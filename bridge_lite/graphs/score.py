"""What a search needs from the data, whether they are binned or not."""

from collections.abc import Sequence
from typing import Protocol

from ..core.arrays import Floats, Ints, Mask

# How a variable enters another's regression. Binned data have only the first two.
OMITTED, LINE, CURVE = range(3)


class Score(Protocol):
    """BIC and tests for a batch of resamples, or "fits". Higher scores are better.

    ``richest[i, j]`` is the last of the three forms in which variable i may enter j's regression.
    """

    n_fits: int
    richest: Ints

    def table(self, child: int, candidates: Sequence[int]) -> Floats:
        """Score each choice of forms, up to a constant: an axis for each candidate, then fits."""

    def gains(self, fits: Ints, children: Ints, forms: Ints, wanted: Mask) -> Floats:
        """Return [case, variable, form]: what a child gains if that variable takes that form.

        ``forms[case]`` are the child's present parents. Only ``wanted[case]`` need be computed.
        """

    def p_values(self, x: int, y: int, given: Sequence[int], fits: Ints) -> Floats:
        """Test that ``x`` and ``y`` are independent, given others."""
