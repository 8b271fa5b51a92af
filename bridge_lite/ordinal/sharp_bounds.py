r"""What two margins say about a joint table, and no more.

Categories run from best to worst. With margins :math:`p_1, p_0` and :math:`D = F_1 - F_0`,

.. math:: \max(p_0 + D) \le \tau \le 1 + \min D, \qquad \max D \le \eta \le 1 + \min(D - p_1)

(Lu, Ding and Dasgupta 2018). The bounds on :math:`\gamma` are likewise the best of some linear
functions of the margins (Lu, Zhang and Ding 2020).
"""

import functools

import numpy as np
import scipy

from ..core.arrays import Floats

ESTIMANDS = ["tau", "eta", "gamma"]


def payoffs(n_categories: int) -> Floats:
    """Return what each cell, as [estimand, treated, control], counts towards each estimand."""
    gain = np.sign(np.arange(n_categories) - np.arange(n_categories)[:, None])
    return np.array([gain >= 0, gain > 0, gain], dtype=float)


@functools.lru_cache(maxsize=32)
def lower_bounds(n_categories: int) -> tuple[Floats, ...]:
    """Return six matrices, whose rows act on the control and treated margins laid end to end.

    The largest value is a lower bound on τ, -τ, η, -η, γ and -γ in turn.
    """
    below = np.tri(n_categories + 1, n_categories, -1)  # row k gives P(Y < k)
    up_to, before = below[1:], below[:-1]
    # Each pair acts on (control, treated). An upper bound is a lower one with the arms swapped.
    better, no_worse = (-up_to, up_to), (-before, up_to)
    first, second = np.triu_indices(n_categories)
    net = -(before[first] + below[np.maximum(second, first + 1)]), up_to[first] + up_to[second] - 1
    return (
        np.hstack(no_worse),
        np.hstack([better[1] - 1, better[0]]),
        np.hstack(better),
        np.hstack([no_worse[1] - 1, no_worse[0]]),
        np.hstack(net),
        np.hstack(net[::-1]),
    )


def sharp_bounds(control: Floats, treated: Floats) -> Floats:
    """Return [..., estimand, (low, high)] from margins [..., category]."""
    margins = np.concatenate([control, treated], axis=-1)
    ends = np.stack(
        [(margins @ rows.T).max(axis=-1) for rows in lower_bounds(control.shape[-1])], -1
    )
    return as_intervals(ends)


def as_intervals(ends: Floats) -> Floats:
    """Turn lower bounds on τ, -τ, η, -η, γ and -γ into [..., estimand, (low, high)]."""
    intervals = ends.reshape(*ends.shape[:-1], 3, 2) * [1, -1]
    return np.clip(intervals, [[0], [0], [-1]], 1).round(12) + 0.0


def attaining_table(control: Floats, treated: Floats, payoff: Floats) -> Floats:
    """Return the [treated, control] table with these margins and the least payoff."""
    size = len(control)
    each, every = scipy.sparse.eye_array(size), np.ones((1, size))
    sums = scipy.sparse.vstack([scipy.sparse.kron(each, every), scipy.sparse.kron(every, each)])
    found = scipy.optimize.linprog(payoff.ravel(), A_eq=sums, b_eq=np.append(treated, control))
    return np.maximum(found.x.reshape(size, size), 0)
