"""Values far from all the rest."""

import numpy as np

from .arrays import Floats, Mask
from .messages import Caution


def winsorise(x: Floats, spans: float) -> Floats:
    """Clip to ``spans`` interquartile ranges beyond the quartiles of the distinct values."""
    low, high = np.nanquantile(np.unique(x), [0.25, 0.75])
    return np.clip(x, low - spans * (high - low), high + spans * (high - low))


def is_outlier(x: Floats) -> Mask:
    """Mark values so far out that they are more likely mistyped than skewed."""
    return np.abs(x - winsorise(x, 20)) > 0


def outlier_cautions(name: object, x: Floats, harm: str) -> list[str]:
    if not (outliers := x[is_outlier(x)]).size:
        return []
    text = (
        f"Extreme value: {name} reaches {outliers[np.abs(outliers).argmax()]:g}, far from its "
        f"other values, and that {harm}. Check that the value is right."
    )
    return [Caution(text, "outlier", name)]
