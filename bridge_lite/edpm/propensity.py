"""Inverse-probability weights: for being in one's arm, and for staying to each measurement."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.random import Generator

from ..core.arrays import Floats, Mask
from ..data.gaps import StandIns
from .model import Model

# A faint pull on the slopes keeps a fit finite when a covariate's level is all in one arm.
SHRINKAGE, MIN_CHANCE = 0.25, 0.01


@dataclass(frozen=True)
class Weights:
    """Drop-out has three stages: V and M in either order, and then Y.

    The chance of reaching a stage may depend on everything that was seen before it. If some row
    has a value after a gap, rows without such gaps first become its ``stand_ins``.
    """

    order: list[int]  # of V, M and Y, which are 0, 1 and 2
    propensity: Floats  # of treatment
    complete: Floats  # how many people each complete row speaks for
    stages: Floats  # [stage, row], zero for a row that did not reach the stage
    stand_ins: StandIns | None

    @classmethod
    def of(cls, model: Model) -> "Weights":
        (v, m, _), columns = model.seen, model.rows.columns.astype(float)
        # Take the order in which fewer rows have the second measurement without the first.
        order = [1, 0, 2] if (m & ~v).sum() > (v & ~m).sum() else [0, 1, 2]
        reached = np.logical_and.accumulate(model.seen[order])
        in_order = (reached == model.seen[order]).all() and model.trial.has_covariates.all()
        stand_ins = None if in_order else StandIns(model.trial)
        arm, known = columns[1], columns[:-3]
        weights = stand_ins.weights if stand_ins else np.ones(len(arm))
        propensity = chances(np.delete(known, 1, axis=0), arm == 1, weights)
        chance, stages = np.where(arm, propensity, 1 - propensity), []
        for stayed, measured in zip(reached, columns[-3:][order], strict=True):
            if weights[~stayed].any():
                chance *= chances(known, stayed, weights)
            stages.append(stayed / np.maximum(chance, MIN_CHANCE))
            known, weights = np.vstack([known, measured, measured * arm]), weights * stayed
        return cls(order, propensity, weights * stages[2], np.array(stages), stand_ins)


def dropout_model(model: Model, order: list[int]) -> Callable[[Floats, Generator], Floats]:
    """Return a function that blanks a replica's V, M and Y, each given those before it.

    Those who stay are a selected group. Blanking the same rows as in the trial would select
    nobody, and make a right model look wrong.
    """
    baseline, measured = np.split(model.rows.columns.astype(float), [-3])
    # The outcome goes first if it is more often seen after a gap than lost at the end.
    others, outcome = model.seen[:2].all(axis=0), model.seen[2]
    order = [2, *order[:2]] if (outcome & ~others).sum() > (others & ~outcome).sum() else order
    order = [v for v in order if v > 0 or model.has_confounder]

    def known(variable: int, values: Floats) -> Floats:
        earlier = values[order[: order.index(variable)]]
        # Scaled up to escape the shrinkage, since someone who has left may never return.
        gone, earlier = 10.0 * np.isnan(earlier), np.nan_to_num(earlier)
        return np.vstack([baseline, gone, earlier, earlier * baseline[1]])

    measured, seen = np.where(model.seen, measured, np.nan), model.seen
    slopes = {v: logistic_slopes(known(v, measured), seen[v]) for v in order if not seen[v].all()}

    def blank(values: Floats, rng: Generator) -> Floats:
        for v, own in slopes.items():
            chance = scipy.special.expit(own @ known(v, values))
            values[v, rng.random(len(chance)) >= chance] = np.nan
        return values

    return blank


def chances(x: Floats, happened: Mask, weights: Floats) -> Floats:
    return scipy.special.expit(logistic_slopes(x, happened, weights) @ x)


def logistic_slopes(x: Floats, happened: Mask, weights: Floats | float = 1) -> Floats:
    """Fit a logistic regression on [column, row], whose first column is the constant."""
    penalty = np.diag([0.0] + [SHRINKAGE] * (len(x) - 1))
    beta = np.zeros(len(x))
    for _ in range(50):
        fitted = scipy.special.expit(beta @ x)
        information = (x * weights * fitted * (1 - fitted)) @ x.T + penalty
        step = np.linalg.solve(information, x @ (weights * (happened - fitted)) - penalty @ beta)
        beta += step / max(1, np.abs(step).max() / 2)
        if np.abs(step).max() < 1e-9:
            break
    return beta
