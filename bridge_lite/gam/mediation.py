"""The public call: from a data frame to direct and indirect effects."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from ..core.checks import RandomSource, as_list, require
from ..core.messages import ArgumentError, listing
from ..core.row_weights import Resampler
from ..core.splines import BASIS_SIZE
from ..data.gate import check_trial
from ..data.settings import Declared
from .analysis import Analysis, MediationSettings, check_size_at_a_glance
from .result import MediationResult
from .subgroups import SubgroupResult, analyse_subgroups
from .terms import default_pairs


def mediate(
    data: pd.DataFrame,
    *,
    treatment: Hashable,
    mediators: Sequence[Hashable],
    outcome: Hashable,
    covariates: Sequence[Hashable] = (),
    categorical: Sequence[Hashable] = (),
    cluster: Hashable = None,
    by: Hashable = None,
    control: Any = None,
    treated: Any = None,
    model: str = "interaction",
    pairs: Sequence[Sequence[Hashable]] | None = None,
    three_way: bool = False,
    basis_size: int = BASIS_SIZE,
    missing: Declared = None,
    not_missing: Declared = None,
    n_resamples: int = 2000,
    level: float = 0.95,
    rng: RandomSource = None,
) -> MediationResult | SubgroupResult:
    r"""Split a treatment's effect into a direct part and a part through the mediators.

    Write :math:`\theta(a, b)` for the mean outcome with the treatment set to :math:`a`, and the
    mediators drawn as they are under treatment :math:`b`, given the covariates.

    .. math::

        \text{IDE} &= \theta(1, 0) - \theta(0, 0) \\
        \text{JIIE} &= \theta(0, 1) - \theta(0, 0) \\
        \text{TE} &= \theta(1, 1) - \theta(0, 0) \\
        \text{interaction} &= \text{TE} - \text{IDE} - \text{JIIE}

    A mediator's IIE is the JIIE with only that mediator moved, and the others drawn independently
    of it as under control. This is the GAM mediation of Veltri and Banerjee (2026), averaged over
    the observed mediators.

    Parameters
    ----------
    data
        A DataFrame with a row for each participant. It is not changed.
    treatment
        The column that gives the arm.
    mediators
        Numeric columns, measured after the treatment and before the outcome.
    outcome
        A numeric column. With two values it gets a logit link, and effects stay on its own scale:
        for 0 and 1, they are differences in probability.
    covariates
        Columns measured before the treatment. Numbers enter as curves, and text as levels.
    categorical
        Covariates whose numbers are only labels, such as site codes. They enter as levels.
    cluster
        The column that gives each row's class, clinic or other group, if people in a group are
        alike. Whole groups are then resampled.
    by
        A column, fixed before the treatment, with up to 10 values. Each subgroup then gets its own
        model, and the result also gives their differences.
    control
        The control arm's value. Needed unless the arms are coded 0/1 or False/True.
    treated
        The treated arm's value. Needed, with ``control``, if there are three or more arms.
    model
        ``"interaction"`` fits a curve for each mediator in each arm, and a surface for each pair.
        ``"additive"`` fits one curve for each mediator, shared by the arms.
        ``"linear"`` fits straight lines throughout, with each mediator's slope set by arm.
    pairs
        The pairs of mediators that may interact, as in ``[("M1", "M2")]``. By default, all pairs
        of up to three mediators under ``model="interaction"``, and otherwise none.
    three_way
        Whether each pair's surface may differ by arm too.
    basis_size
        How many basis functions each curve has, from 4 to 40. More allow sharper bends.
    missing
        Values that mean no answer: a list for all columns, or a dict of lists by column.
    not_missing
        Values that look like codes for no answer but are real, in the same form.
    n_resamples
        How many bootstrap resamples the intervals use. Smoothing is chosen again in each.
    level
        The intervals' confidence level.
    rng
        A seed or a numpy Generator.

    Returns
    -------
    :class:`MediationResult`, or :class:`SubgroupResult` with ``by``

    Examples
    --------
    >>> import bridge_lite as bl
    >>> trial = bl.simulate.baseline(n=1000, rng=1)
    >>> fit = bl.mediate(trial.data, treatment="T", mediators=["M1", "M2"], outcome="Y", rng=1)
    >>> fit.summary()["estimate"].round(1).to_dict()
    {'IDE': 2.0, 'JIIE': 2.5, 'interaction': 1.1, 'TE': 5.6, 'IIE[M1]': 1.8, 'IIE[M2]': 0.6}
    """
    settings = MediationSettings.of(locals())
    check_size_at_a_glance(data, settings)
    trial = check_trial(data, settings)
    settings = replace(settings, pairs=_checked_pairs(settings))
    if three_way and not settings.pairs:
        raise ArgumentError(
            "three_way=True lets a pair of mediators interact differently in each arm, but this "
            "model has no pair.",
            'It needs model="interaction" and two mediators, or {pairs}.',
        )
    if by is not None:
        return analyse_subgroups(trial, settings)
    return MediationResult.of(Analysis(trial, settings, Resampler(trial.arm, trial.cluster)))


def _checked_pairs(settings: MediationSettings) -> list[tuple[Hashable, Hashable]]:
    mediators, positions = settings.mediators, set()
    if settings.pairs is None:
        return default_pairs(mediators) if settings.model == "interaction" else []
    for pair in as_list(settings.pairs):
        if settings.model != "interaction":
            raise ArgumentError(
                f'pairs= needs model="interaction", but model is {settings.model!r}.'
            )
        found = [j for j, name in enumerate(mediators) if name in as_list(pair)]
        rule = f"name two of the mediators ({listing(mediators)})"
        advice = "Pass a list such as [('M1', 'M2')]."
        require(len(found) == len(as_list(pair)) == 2, "Each of pairs", rule, pair, advice)
        positions.add((found[0], found[1]))
    return [(mediators[j], mediators[k]) for j, k in sorted(positions)]
