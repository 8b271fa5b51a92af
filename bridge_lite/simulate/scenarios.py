"""The named scenarios. Those that name no source were invented for this book.

A model works out its truth once, so each is kept.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from ..core.arrays import Floats, Ints
from ..core.checks import RandomSource, require
from ..data import datasets
from .structural import Equations, SimulatedTrial, StructuralModel


def coin(rng: Generator, n: int) -> Ints:
    return rng.integers(2, size=n)


def normal(rng: Generator, n: int, mean: float = 0, sd: float = 1) -> Floats:
    return rng.normal(mean, sd, n)


def shared_noise(U: Floats, correlation: float, rng: Generator) -> Floats:
    """Standard normal noise, which has this correlation with any other made from ``U``."""
    return rng.normal(np.sqrt(abs(correlation)) * U, np.sqrt(1 - abs(correlation)))


def _with_mediators(equations: Equations, hidden: Sequence[str] = ()) -> StructuralModel:
    mediators = [name for name in equations if name.startswith("M")]
    return StructuralModel(
        equations, treatment="T", mediators=mediators, outcome="Y", hidden=hidden
    )


def _shifted(shift: float, sd: float = 1) -> Callable[..., Floats]:
    return lambda T, rng: rng.normal(shift * T, sd)


def _baseline_mean(T: Floats, M1: Floats, M2: Floats, multiplier: float = 1) -> Floats:
    untreated = 1.2 * M1 + 0.9 * M2 + 0.5 * M1**2 + 0.3 * M1 * M2
    return multiplier * untreated + T * (1.5 + multiplier * 0.5 * M1 + multiplier * 0.7 * M2)


@lru_cache(maxsize=32)
def _baseline(k: float) -> StructuralModel:
    equations: Equations = {
        "T": coin,
        "M1": lambda T, rng, n: rng.normal(k * T) + 0.5 * np.sin(rng.normal(size=n)),
        "M2": lambda T, rng, n: rng.normal(k * 0.8 * T) + 0.5 * np.exp(rng.normal(size=n) / 2),
        "Y": lambda T, M1, M2, rng: rng.normal(_baseline_mean(T, M1, M2, k)),
    }
    return _with_mediators(equations)


def baseline(n: int = 1000, *, multiplier: float = 1, rng: RandomSource = None) -> SimulatedTrial:
    r"""Simulate the two-mediator trial of the BriDGE paper (Veltri and Banerjee 2026).

    The treatment :math:`T` is a fair coin, and every :math:`e` and :math:`v` is standard normal.

    .. math::

        M_1 &= T + e_1 + 0.5 \sin v_1 \\
        M_2 &= 0.8 T + e_2 + 0.5 \exp(v_2 / 2) \\
        Y &= 1.5 T + 1.2 M_1 + 0.9 M_2 + 0.5 M_1^2 + 0.3 M_1 M_2 + 0.5 T M_1 + 0.7 T M_2 + e_3

    ``multiplier`` scales the treatment's effects on the mediators, and theirs on the outcome.

    Readers who compare with the paper will find larger effects in its Table 1. We could not obtain
    those from these equations, whose total effect agrees with the difference in means in the
    paper's Table 3. The truth here is computed from the equations.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> trial = bl.simulate.baseline(n=1000, rng=1)
    >>> list(trial.data.columns)
    ['T', 'M1', 'M2', 'Y']
    >>> trial.truth[["IDE", "JIIE", "TE"]].round(1).to_dict()
    {'IDE': 1.9, 'JIIE': 2.8, 'TE': 5.8}
    """
    return _baseline(multiplier).sample(n, rng=rng)


_SLEEP = StructuralModel(
    {
        "coaching": coin,
        "hours": lambda coaching, rng: rng.normal(7.5, 1.2 - 0.45 * coaching),
        "fatigue": lambda hours, rng: rng.normal(20 + 3 * (hours - 7.5) ** 2, 4),
    },
    treatment="coaching",
    mediators=["hours"],
    outcome="fatigue",
)


def sleep(n: int = 1000, *, rng: RandomSource = None) -> SimulatedTrial:
    r"""Simulate an invented trial of sleep coaching, in which straight lines mislead.

    Coaching pulls short and long sleepers towards the middle, and leaves the average alone.
    Fatigue is lowest in the middle. The whole effect goes through the hours slept.

    .. math::

        \text{hours} &= 7.5 + (1.2 - 0.45\,\text{coaching})\, e_1 \\
        \text{fatigue} &= 20 + 3\,(\text{hours} - 7.5)^2 + 4 e_2

    Examples
    --------
    >>> import bridge_lite as bl
    >>> bl.simulate.sleep(n=600, rng=1).truth[["IDE", "JIIE"]].round(1).to_dict()
    {'IDE': 0.0, 'JIIE': -2.6}
    """
    return _SLEEP.sample(n, rng=rng)


_CHAIN = _with_mediators(
    {
        "T": coin,
        "M1": _shifted(1),
        "M2": lambda M1, rng: rng.normal(0.8 * M1),
        "M3": lambda M2, rng: rng.normal(0.7 * M2),
        "Y": lambda T, M3, rng: rng.normal(0.8 * T + M3 + 0.2 * M3**2),
    }
)


def chain(n: int = 1000, *, rng: RandomSource = None) -> SimulatedTrial:
    r"""Simulate three mediators that pass the effect along, each to the next.

    .. math::

        M_1 &= T + e_1, \quad M_2 = 0.8 M_1 + e_2, \quad M_3 = 0.7 M_2 + e_3 \\
        Y &= 0.8 T + M_3 + 0.2 M_3^2 + e_4

    Only :math:`M_3` touches the outcome, so the other two have an IIE of zero.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> bl.simulate.chain(rng=1).dag
    DAG('T -> M1; T -> Y; M1 -> M2; M2 -> M3; M3 -> Y')
    """
    return _CHAIN.sample(n, rng=rng)


def _five_y(T: Floats, M1: Floats, M2: Floats, M3: Floats, rng: Generator) -> Floats:
    return rng.normal(T + 0.8 * M1 + 0.3 * M1**2 + 1.5 * np.tanh(M2) + 0.5 * M3)


_SHIFTED = {f"M{j}": _shifted(shift) for j, shift in enumerate([1, 0.8, 0.6, 1, 0.6], 1)}
_FIVE = _with_mediators({"T": coin, **_SHIFTED, "Y": _five_y})


def five_mediators(n: int = 1000, *, rng: RandomSource = None) -> SimulatedTrial:
    r"""Simulate five mediators, of which the last two respond to the treatment but do nothing.

    .. math::

        M_j &= s_j T + e_j, \quad s = (1,\ 0.8,\ 0.6,\ 1,\ 0.6) \\
        Y &= T + 0.8 M_1 + 0.3 M_1^2 + 1.5 \tanh M_2 + 0.5 M_3 + e_6

    Examples
    --------
    >>> import bridge_lite as bl
    >>> bl.simulate.five_mediators(rng=1).truth[["IIE[M3]", "IIE[M4]"]].round(2).to_dict()
    {'IIE[M3]': 0.3, 'IIE[M4]': 0.0}
    """
    return _FIVE.sample(n, rng=rng)


_WEAK = _with_mediators(
    {
        "T": coin,
        "M1": _shifted(1, sd=1.5),
        "M2": _shifted(0.5, sd=1.5),
        "Y": lambda T, M1, M2, rng: rng.normal(0.3 * T + 0.3 * M1 + 0.1 * M2),
    }
)


def weak_signal(n: int = 1000, *, rng: RandomSource = None) -> SimulatedTrial:
    r"""Simulate the baseline's graph with noisier mediators, and effects of a more usual size.

    .. math::

        M_1 &= T + 1.5 e_1, \quad M_2 = 0.5 T + 1.5 e_2 \\
        Y &= 0.3 T + 0.3 M_1 + 0.1 M_2 + e_3

    Examples
    --------
    >>> import bridge_lite as bl
    >>> bl.simulate.weak_signal(rng=1).truth[["IDE", "JIIE"]].round(2).to_dict()
    {'IDE': 0.3, 'JIIE': 0.35}
    """
    return _WEAK.sample(n, rng=rng)


@lru_cache(maxsize=32)
def _confounded(r: float) -> StructuralModel:
    equations: Equations = {
        "T": coin,
        "U": normal,
        "M1": lambda T, U, rng: T + shared_noise(U, r, rng),
        "M2": lambda T, U, rng: 0.8 * T + shared_noise(U, r, rng),
        "Y": lambda T, M1, M2, U, rng: (
            0.5 * T + 0.3 * M1 + 0.1 * M1**2 + 0.2 * M2 + shared_noise(np.sign(r) * U, r, rng)
        ),
    }
    return _with_mediators(equations, hidden=["U"])


def hidden_confounder(
    n: int = 1000, *, strength: float = 0.3, rng: RandomSource = None
) -> SimulatedTrial:
    r"""Simulate two mediators that share an unmeasured cause :math:`U` with the outcome.

    .. math::

        M_1 &= T + u_1, \quad M_2 = 0.8 T + u_2 \\
        Y &= 0.5 T + 0.3 M_1 + 0.1 M_1^2 + 0.2 M_2 + u_3 \\
        u_j &= \sqrt{r}\, U + \sqrt{1 - r}\, e_j

    ``strength`` is :math:`r`, the correlation of each mediator's noise with the outcome's, as in
    ``fit.sensitivity_confounding()``. If it is negative, :math:`U` lowers the outcome. It does not
    change the true effects.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> bl.simulate.hidden_confounder(strength=0.3, rng=1).truth[["IDE", "JIIE"]].round(2).to_dict()
    {'IDE': 0.5, 'JIIE': 0.56}
    """
    holds = isinstance(strength, Real) and -1 < float(strength) < 1
    require(holds, "strength", "be a correlation, between -1 and 1", strength)
    return _confounded(strength).sample(n, rng=rng)


@cache
def _jobs() -> pd.DataFrame:
    return datasets.jobs()


def _recorded(column: str) -> Callable[..., Any]:
    return lambda person: _jobs()[column].to_numpy()[person]


_SEMI_SYNTHETIC = _with_mediators(
    {
        "person": lambda n: np.arange(n) % len(_jobs()),
        "T": lambda n: np.resize(_jobs()["treat"], n),
        **{name: _recorded(name) for name in ("depress1", "econ_hard", "sex", "age")},
        "M1": lambda T, depress1, age, rng: rng.normal(
            T - 0.8 * (depress1 - 1.9) + 0.02 * (age - 38)
        ),
        "M2": lambda T, econ_hard, sex, rng: rng.normal(
            0.8 * T - 0.4 * (econ_hard - 3) + 0.3 * sex
        ),
        "Y": lambda T, M1, M2, depress1, econ_hard, rng: rng.normal(
            _baseline_mean(T, M1, M2) - 1.5 * np.log(depress1) - 0.4 * (econ_hard - 3)
        ),
    },
    hidden=["person"],
)


def semi_synthetic_jobs(n: int = 899, *, rng: RandomSource = None) -> SimulatedTrial:
    r"""Simulate two mediators and an outcome for the real people and arms of JOBS II.

    ``T``, ``depress1``, ``econ_hard``, ``sex`` and ``age`` are those of
    :func:`~bridge_lite.datasets.jobs`, repeated if ``n`` is over 899. The rest is invented, and
    says nothing about the real workshop. With :math:`f` the mean outcome of :func:`baseline`,

    .. math::

        M_1 &= T - 0.8\,(\text{depress1} - 1.9) + 0.02\,(\text{age} - 38) + e_1 \\
        M_2 &= 0.8 T - 0.4\,(\text{econ_hard} - 3) + 0.3\,\text{sex} + e_2 \\
        Y &= f(T, M_1, M_2) - 1.5 \log \text{depress1} - 0.4\,(\text{econ_hard} - 3) + e_3

    Examples
    --------
    >>> import bridge_lite as bl
    >>> trial = bl.simulate.semi_synthetic_jobs(rng=1)
    >>> bool((trial.data["T"] == bl.datasets.jobs()["treat"]).all())
    True
    """
    return _SEMI_SYNTHETIC.sample(n, rng=rng)
