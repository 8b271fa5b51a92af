"""The named scenarios. Those that name no source were invented for this book.

Their equations are named functions, so that a trial can be pickled.
"""

from collections.abc import Sequence
from functools import cache, lru_cache, partial
from numbers import Real
from typing import Any

import numpy as np
from numpy.random import Generator

from ..core.arrays import Floats, Ints
from ..core.checks import RandomSource
from ..core.messages import ArgumentError
from ..data import datasets
from .structural import SimulatedTrial, StructuralModel


def coin(rng: Generator, n: int) -> Ints:
    return rng.integers(2, size=n)


def normal(rng: Generator, n: int, mean: float = 0, sd: float = 1) -> Floats:
    return rng.normal(mean, sd, n)


def _baseline_m1(T: Floats, rng: Generator, n: int, multiplier: float) -> Floats:
    return multiplier * T + rng.normal(size=n) + 0.5 * np.sin(rng.normal(size=n))


def _baseline_m2(T: Floats, rng: Generator, n: int, multiplier: float) -> Floats:
    return multiplier * 0.8 * T + rng.normal(size=n) + 0.5 * np.exp(rng.normal(size=n) / 2)


def _baseline_mean(T: Floats, M1: Floats, M2: Floats, multiplier: float = 1) -> Floats:
    untreated = 1.2 * M1 + 0.9 * M2 + 0.5 * M1**2 + 0.3 * M1 * M2
    return multiplier * untreated + T * (1.5 + multiplier * 0.5 * M1 + multiplier * 0.7 * M2)


def _baseline_y(
    T: Floats, M1: Floats, M2: Floats, rng: Generator, n: int, multiplier: float
) -> Floats:
    return _baseline_mean(T, M1, M2, multiplier) + rng.normal(size=n)


def _two_mediators(equations: dict[str, Any], hidden: Sequence[str] = ()) -> StructuralModel:
    return StructuralModel(
        equations, treatment="T", mediators=["M1", "M2"], outcome="Y", hidden=hidden
    )


# A model works out its truth once, so each is kept.
@lru_cache(maxsize=32)
def _baseline(multiplier: float) -> StructuralModel:
    equations: dict[str, Any] = {"M1": _baseline_m1, "M2": _baseline_m2, "Y": _baseline_y}
    scaled = {
        name: partial(equation, multiplier=multiplier) for name, equation in equations.items()
    }
    return _two_mediators({"T": coin} | scaled)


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


def _hours(coaching: Floats, rng: Generator, n: int) -> Floats:
    return 7.5 + (1.2 - 0.45 * coaching) * rng.normal(size=n)


def _fatigue(hours: Floats, rng: Generator, n: int) -> Floats:
    return 20 + 3 * (hours - 7.5) ** 2 + 4 * rng.normal(size=n)


_SLEEP = StructuralModel(
    {"coaching": coin, "hours": _hours, "fatigue": _fatigue},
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


def _shifted(T: Floats, rng: Generator, n: int, shift: float = 1, noise: float = 1) -> Floats:
    return shift * T + noise * rng.normal(size=n)


def _chain_m2(M1: Floats, rng: Generator, n: int) -> Floats:
    return 0.8 * M1 + rng.normal(size=n)


def _chain_m3(M2: Floats, rng: Generator, n: int) -> Floats:
    return 0.7 * M2 + rng.normal(size=n)


def _chain_y(T: Floats, M3: Floats, rng: Generator, n: int) -> Floats:
    return 0.8 * T + M3 + 0.2 * M3**2 + rng.normal(size=n)


_CHAIN = StructuralModel(
    {"T": coin, "M1": _shifted, "M2": _chain_m2, "M3": _chain_m3, "Y": _chain_y},
    treatment="T",
    mediators=["M1", "M2", "M3"],
    outcome="Y",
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


def _five_y(T: Floats, M1: Floats, M2: Floats, M3: Floats, rng: Generator, n: int) -> Floats:
    return T + 0.8 * M1 + 0.3 * M1**2 + 1.5 * np.tanh(M2) + 0.5 * M3 + rng.normal(size=n)


_FIVE_SHIFTS = {"M1": 1, "M2": 0.8, "M3": 0.6, "M4": 1, "M5": 0.6}
_FIVE = StructuralModel(
    {"T": coin}
    | {name: partial(_shifted, shift=shift) for name, shift in _FIVE_SHIFTS.items()}
    | {"Y": _five_y},
    treatment="T",
    mediators=list(_FIVE_SHIFTS),
    outcome="Y",
)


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


def _weak_y(T: Floats, M1: Floats, M2: Floats, rng: Generator, n: int) -> Floats:
    return 0.3 * T + 0.3 * M1 + 0.1 * M2 + rng.normal(size=n)


_WEAK = _two_mediators(
    {
        "T": coin,
        "M1": partial(_shifted, shift=1, noise=1.5),
        "M2": partial(_shifted, shift=0.5, noise=1.5),
        "Y": _weak_y,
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


def _shared_noise(U: Floats, rng: Generator, strength: float) -> Floats:
    return np.sqrt(abs(strength)) * U + np.sqrt(1 - abs(strength)) * rng.normal(size=len(U))


def _confounded_m(T: Floats, U: Floats, rng: Generator, shift: float, strength: float) -> Floats:
    return shift * T + _shared_noise(U, rng, strength)


def _confounded_y(
    T: Floats, M1: Floats, M2: Floats, U: Floats, rng: Generator, strength: float
) -> Floats:
    mean = 0.5 * T + 0.3 * M1 + 0.1 * M1**2 + 0.2 * M2
    return mean + _shared_noise(np.sign(strength) * U, rng, strength)


@lru_cache(maxsize=32)
def _confounded(strength: float) -> StructuralModel:
    equations = {
        "T": coin,
        "U": normal,
        "M1": partial(_confounded_m, shift=1, strength=strength),
        "M2": partial(_confounded_m, shift=0.8, strength=strength),
        "Y": partial(_confounded_y, strength=strength),
    }
    return _two_mediators(equations, hidden=["U"])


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
    if not (isinstance(strength, Real) and -1 < float(strength) < 1):
        raise ArgumentError(f"strength is a correlation, between -1 and 1, but is {strength!r}.")
    return _confounded(strength).sample(n, rng=rng)


_jobs = cache(datasets.jobs)


def _person(n: int) -> Ints:
    return np.arange(n) % len(_jobs())


def _assigned(n: int) -> Ints:
    return _recorded(_person(n), "treat")


def _recorded(person: Ints, column: str) -> Any:
    return _jobs()[column].to_numpy()[person]


def _jobs_m1(T: Floats, depress1: Floats, age: Floats, rng: Generator) -> Floats:
    return rng.normal(T - 0.8 * (depress1 - 1.9) + 0.02 * (age - 38))


def _jobs_m2(T: Floats, econ_hard: Floats, sex: Floats, rng: Generator) -> Floats:
    return rng.normal(0.8 * T - 0.4 * (econ_hard - 3) + 0.3 * sex)


def _jobs_y(
    T: Floats, M1: Floats, M2: Floats, depress1: Floats, econ_hard: Floats, rng: Generator
) -> Floats:
    return rng.normal(_baseline_mean(T, M1, M2) - 1.5 * np.log(depress1) - 0.4 * (econ_hard - 3))


_SEMI_SYNTHETIC = _two_mediators(
    {"person": _person, "T": _assigned}
    | {name: partial(_recorded, column=name) for name in ("depress1", "econ_hard", "sex", "age")}
    | {"M1": _jobs_m1, "M2": _jobs_m2, "Y": _jobs_y},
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
