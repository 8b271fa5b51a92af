"""Scenarios with a confounder that the treatment affects.

A hidden variable U enters the confounder's error in both worlds, and so gives them correlation rho.
"""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.random import Generator

from ..core.arrays import Floats, Mask
from ..core.checks import RandomSource, require
from ..core.rho import Rho
from .scenarios import coin, normal, shared_noise
from .structural import Equations, SimulatedTrial, StructuralModel


def _error(arm: Floats, shared: Floats, rho: float, rng: Generator) -> Floats:
    return shared_noise(np.where(arm, 1, np.sign(rho)) * shared, rho, rng)


def _skew_normal(slant: float, rng: Generator, n: int) -> Floats:
    folded, plain = rng.normal(size=(2, n))
    return (slant * np.abs(folded) + plain) / np.hypot(1, slant)


def _model(equations: Equations, dropout: Any = None) -> StructuralModel:
    """The last three equations are the confounder's, the mediator's and the outcome's."""
    treatment, *_, v, m, y = equations
    roles: dict[str, Any] = {"treatment": treatment, "post_treatment": v, "outcome": y}
    return StructuralModel(equations, **roles, mediators=[m], hidden=["U"], dropout=dropout)


def _leaves(risk: pd.Series, share: float, rng: Generator) -> Mask:
    """Choose about ``share`` of the people, with log odds that rise with ``risk``."""
    expit, values = scipy.special.expit, risk.to_numpy()
    shift = scipy.optimize.brentq(lambda shift: expit(values + shift).mean() - share, -99, 99)
    return rng.random(len(values)) < expit(values + shift)


def _lose_v_and_y(data: pd.DataFrame, rng: Generator, share: float) -> pd.DataFrame:
    lost = _leaves(0.5 * data["M"] - 0.5 * data["Z"] + 0.3 * data["C1"], share, rng)
    return data.assign(V=data["V"].mask(lost), Y=data["Y"].mask(lost))


def _dropout(lose: Callable[..., pd.DataFrame], share: float) -> Any:
    require(0 <= share < 1, "dropout", "be a share, from 0 to under 1", share)
    return partial(lose, share=share) if share else None


@lru_cache(maxsize=32)
def _moved(kappa: float, rho: float, dropout: float) -> StructuralModel:
    equations: Equations = {
        **{"Z": coin, "U": normal, "C1": normal, "C2": normal},
        "V": lambda Z, C1, U, rng: 0.5 * Z + 0.5 * C1 + _error(Z, U, rho, rng),
        "M": lambda Z, V, C2, rng, n: rng.normal(0.3 * Z + kappa * V + 0.3 * C2, size=n),
        "Y": lambda Z, V, M, C1, C2, rng, n: rng.normal(
            Z + M + kappa * V * (1 + M) + 0.3 * Z * M**2 + (np.sin(2 * C1) + 0.5 * C2), size=n
        ),
    }
    return _model(equations, _dropout(_lose_v_and_y, dropout))


def moved_confounder(
    n: int = 500,
    *,
    kappa: float = 0.5,
    rho: float = 0.5,
    dropout: float = 0,
    rng: RandomSource = None,
) -> SimulatedTrial:
    r"""Simulate a trial whose natural effects depend on rho, by as much as ``kappa`` says.

    :math:`Z` is a fair coin. The covariates and errors are standard normal, and the confounder's
    errors in the two worlds have correlation ``rho``.

    .. math::

        V &= 0.5 Z + 0.5 C_1 + e_Z \\
        M &= 0.3 Z + \kappa V + 0.3 C_2 + e \\
        Y &= Z + M + \kappa V + \kappa M V + 0.3 Z M^2 + \sin 2 C_1 + 0.5 C_2 + e'

    A share ``dropout`` of the people lose V and Y, by chances that depend on M, Z and C1.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> bl.simulate.moved_confounder(kappa=1, rho=0, rng=1).truth.round(1).to_dict()
    {'NDE': 1.2, 'NIE': 2.4, 'TE': 3.6}
    """
    return _moved(kappa, Rho.number(rho), dropout).sample(n, rng=rng)


def _wide_v(Z: Floats, C1: Floats, C2: Floats, U: Floats, rng: Generator) -> Floats:
    error = _error(Z, U, 0.3, rng)
    control = 1.3 + 0.6 * C1 - 0.7 * C2 + np.sqrt(3) * error
    return np.where(Z, 1.4 - 0.5 * C1 + 0.3 * C2 + np.sqrt(10) * error, control)


def _first_m(Z: Floats, V: Floats, C1: Floats, C2: Floats, rng: Generator, n: int) -> Floats:
    return 1 + 1.7 * Z + 0.5 * V + 0.4 * C1 + 0.9 * C2 + 3 * _skew_normal(10, rng, n)


def _first_y(
    Z: Floats, V: Floats, M: Floats, C1: Floats, C2: Floats, rng: Generator, n: int
) -> Floats:
    first = rng.normal(5 + 2.5 * Z + 1.8 * M + 1.3 * V - 1.2 * C1 + 0.3 * C2, 1.5)
    second = rng.normal(-5 - 1.5 * Z - M - 0.7 * V + 0.4 * C1 + 0.3 * C2, 0.5)
    return np.where(rng.random(n) < 0.6, first, second)


def _third_m(Z: Floats, V: Floats, C1: Floats, C2: Floats, rng: Generator, n: int) -> Floats:
    return -1.5 + 0.5 * Z + 0.1 * V + 0.1 * C1 + 0.3 * C2 + _skew_normal(7, rng, n)


def _third_y(Z: Floats, V: Floats, M: Floats, C1: Floats, C2: Floats, rng: Generator) -> Floats:
    curve = 0.2 * np.maximum(M - 0.4, 0) + 0.6 * M**2
    return rng.normal(5 + 2.5 * Z + curve + 0.3 * V + 0.4 * C1 + 0.3 * C2, 0.2)


@cache
def _wide(mediator: Any, outcome: Any) -> StructuralModel:
    covariates = {"C1": partial(normal, sd=3), "C2": partial(normal, sd=4)}
    return _model({"Z": coin, "U": normal, **covariates, "V": _wide_v, "M": mediator, "Y": outcome})


def two_outcomes(n: int = 500, *, rng: RandomSource = None) -> SimulatedTrial:
    r"""Simulate scenario S1 of Bae, Daniels and Perri (2024), with columns Z, C1, C2, V, M and Y.

    The outcome follows one of two opposite regressions, at random. The mediator is skewed, and its
    arms overlap poorly. The effects do not depend on rho. With :math:`s` skew-normal,

    .. math::

        M &= 1 + 1.7 Z + 0.5 V + 0.4 C_1 + 0.9 C_2 + 3 s \\
        E\,Y &= 0.6\,(5 + 2.5 Z + 1.8 M + 1.3 V - 1.2 C_1) \\
            &\quad - 0.4\,(5 + 1.5 Z + M + 0.7 V - 0.4 C_1) + 0.3 C_2

    Examples
    --------
    >>> import bridge_lite as bl
    >>> bl.simulate.two_outcomes(rng=1).truth.round(1)["NIE"].item()
    1.2
    """
    return _wide(_first_m, _first_y).sample(n, rng=rng)


def skewed_mediator(n: int = 500, *, rng: RandomSource = None) -> SimulatedTrial:
    r"""Simulate scenario S3 of Bae, Daniels and Perri (2024), with columns Z, C1, C2, V, M and Y.

    The outcome is a curve in a skewed mediator, with little noise. The effects do not depend on
    rho. With :math:`s` skew-normal,

    .. math::

        M &= -1.5 + 0.5 Z + 0.1 V + 0.1 C_1 + 0.3 C_2 + s \\
        Y &= 5 + 2.5 Z + 0.2\,(M - 0.4)_+ + 0.6 M^2 + 0.3 V + 0.4 C_1 + 0.3 C_2 + 0.2 e

    Examples
    --------
    >>> import bridge_lite as bl
    >>> bl.simulate.skewed_mediator(rng=1).truth.round(1).to_dict()
    {'NDE': 2.5, 'NIE': 0.3, 'TE': 2.8}
    """
    return _wide(_third_m, _third_y).sample(n, rng=rng)


def _give_up(data: pd.DataFrame, rng: Generator, share: float) -> pd.DataFrame:
    early = _leaves(-0.35 * data["early_loss"], share / 2, rng)
    late = _leaves(-0.6 * data["activity"], share / (2 - share), rng)
    return data.assign(
        activity=data["activity"].mask(early), final_loss=data["final_loss"].mask(early | late)
    )


@lru_cache(maxsize=32)
def _weight_loss(rho: float, dropout: float) -> StructuralModel:
    equations: Equations = {
        "coaching": coin,
        "bmi": partial(normal, mean=34, sd=4),
        "sex": lambda rng, n: np.where(rng.random(n) < 0.7, "female", "male"),
        "U": normal,
        "early_loss": lambda coaching, bmi, U, rng: (
            2 + 2 * coaching + 0.15 * (bmi - 34) + 2 * _error(coaching, U, rho, rng)
        ),
        "activity": lambda coaching, early_loss, sex, rng: rng.normal(
            4.5 + 0.2 * coaching + 0.35 * early_loss + 0.4 * (sex == "male"), 1.3
        ).clip(0),
        "final_loss": lambda coaching, early_loss, activity, bmi, rng: (
            rng.normal(0.5 * coaching + 0.1 * (bmi - 34) + 0.8 * early_loss, 2)
            + (0.6 + 0.15 * early_loss) * (activity - 5)
        ),
    }
    return _model(equations, _dropout(_give_up, dropout))


def weight_loss(
    n: int = 600, *, rho: float = 0.5, dropout: float = 0.2, rng: RandomSource = None
) -> SimulatedTrial:
    r"""Simulate an invented trial of weight-loss coaching.

    ``early_loss`` is the kilograms lost by month 3. It encourages ``activity``, the hours on the
    move each week in months 4 to 12, which in turn keeps that weight off. ``final_loss`` is the
    kilograms lost by month 18, and ``bmi`` and ``sex`` are baseline covariates. Write the first
    three as :math:`V`, :math:`M` and :math:`Y`, and :math:`B` for ``bmi`` less 34.

    .. math::

        V &= 2 + 2 T + 0.15 B + 2 e_T \\
        M &= (4.5 + 0.2 T + 0.35 V + 0.4\,\text{male} + 1.3 e)_+ \\
        Y &= 0.5 T + 0.1 B + 0.8 V + (0.6 + 0.15 V)(M - 5) + 2 e'

    About a share ``dropout`` leave: half after month 3, mostly those who lost little, and half
    after month 12, mostly the inactive.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> list(bl.simulate.weight_loss(rng=1).data)
    ['coaching', 'bmi', 'sex', 'early_loss', 'activity', 'final_loss']
    """
    return _weight_loss(Rho.number(rho), dropout).sample(n, rng=rng)
