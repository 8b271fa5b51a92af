"""What each kind of outcome needs: a way to fit it, and to turn a linear predictor into a mean."""

import numpy as np
import scipy

from .arrays import Floats
from .gram import Design
from .reml import LeastSquares, Newton, Smoother


class Family:
    """A continuous outcome, with the identity link. The model fits ``(y - offset) / unit``.

    Another family overrides what differs. Its link must be canonical for its ``variance``.
    """

    link = "identity"

    def __init__(self, outcome: Floats) -> None:
        self.offset, self.unit = float(outcome.mean()), float(outcome.std())

    def inverse_link(self, linear: Floats) -> Floats:
        return linear

    def variance(self, mean: Floats) -> Floats:
        return np.ones_like(mean)

    def loss(self, y: Floats, linear: Floats) -> Floats:
        """Each row's negative log likelihood, up to a constant."""
        return np.full_like(y, np.log(np.mean((y - linear) ** 2)) / 2)

    def bounded(self, mean: Floats) -> Floats:
        """Bring an average, whose weights may be negative, back to where a mean can lie."""
        return mean

    def smoother(self, design: Design, outcome: Floats, penalties: Floats) -> Smoother:
        y = (outcome - self.offset) / self.unit
        if self.link == "identity":
            return LeastSquares(design, y, penalties)
        return Newton(design, y, penalties, self)

    def mean(self, linear: Floats) -> Floats:
        return self.offset + self.unit * self.inverse_link(linear)


class Binomial(Family):
    """An outcome with two values, of which the higher is the event."""

    link = "logit"

    def __init__(self, outcome: Floats) -> None:
        self.offset, self.unit = float(outcome.min()), float(np.ptp(outcome))

    def inverse_link(self, linear: Floats) -> Floats:
        return scipy.special.expit(linear)

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def loss(self, y: Floats, linear: Floats) -> Floats:
        return np.logaddexp(0, (1 - 2 * y) * linear)

    def bounded(self, mean: Floats) -> Floats:
        return mean.clip(0, 1)
