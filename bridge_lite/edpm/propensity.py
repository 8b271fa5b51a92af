"""Inverse-probability weights: for being in one's arm, and for staying to each measurement."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.random import Generator

from ..core.arrays import Floats, Mask
from .model import Model

# A faint pull on the slopes keeps a fit finite when a covariate's level is all in one arm.
SHRINKAGE, MIN_CHANCE = 0.25, 0.01


@dataclass(frozen=True)
class Weights:
    """Drop-out has three stages: V and M in either order, and then Y.

    The chance of reaching a stage may depend on everything that was seen before it.
    """

    order: list[int]  # of V, M and Y, which are 0, 1 and 2
    propensity: Floats  # of treatment
    reached: Mask  # [stage, row]
    stages: Floats  # [stage, row], zero for a row that did not reach the stage

    @classmethod
    def of(cls, model: Model) -> "Weights":
        (v, m, _), columns = model.seen, model.rows.columns.astype(float)
        # Take the order in which fewer rows have the second measurement without the first.
        order = [1, 0, 2] if (m & ~v).sum() > (v & ~m).sum() else [0, 1, 2]
        reached = np.logical_and.accumulate(model.seen[order])
        arm, known = columns[1], columns[:-3]
        propensity = chances(np.delete(known, 1, axis=0), arm == 1)
        chance, at_risk = np.where(arm, propensity, 1 - propensity), np.ones(len(arm), bool)
        stages = []
        for stayed, measured in zip(reached, columns[-3:][order], strict=True):
            if not stayed[at_risk].all():
                chance[at_risk] *= chances(known[:, at_risk], stayed[at_risk])
            stages.append(stayed / np.maximum(chance, MIN_CHANCE))
            known, at_risk = np.vstack([known, measured, measured * arm]), stayed
        return cls(order, propensity, reached, np.array(stages))


def dropout_model(model: Model, order: list[int]) -> Callable[[Floats, Generator], Floats]:
    """Return a function that blanks a replica's V, M and Y, each given those before it.

    Those who stay are a selected group. Blanking the same rows as in the trial would select
    nobody, and make a right model look wrong.
    """
    baseline, measured = np.split(model.rows.columns.astype(float), [-3])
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


def chances(x: Floats, happened: Mask) -> Floats:
    return scipy.special.expit(logistic_slopes(x, happened) @ x)


def logistic_slopes(x: Floats, happened: Mask) -> Floats:
    """Fit a logistic regression on [column, row], whose first column is the constant."""
    penalty = np.diag([0.0] + [SHRINKAGE] * (len(x) - 1))
    beta = np.zeros(len(x))
    for _ in range(50):
        fitted = scipy.special.expit(beta @ x)
        information = (x * fitted * (1 - fitted)) @ x.T + penalty
        step = np.linalg.solve(information, x @ (happened - fitted) - penalty @ beta)
        beta += step / max(1, np.abs(step).max() / 2)
        if np.abs(step).max() < 1e-9:
            break
    return beta
