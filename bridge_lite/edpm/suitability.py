"""Refuses a trial that a mixture of normal regressions cannot represent."""

import numpy as np

from ..core.messages import DataError, LimitError, verbatim
from ..data.variables import Kind, Variable
from .model import Model

MAX_ROWS, MAX_COLUMNS, ROWS_PER_COLUMN = 100_000, 40, 5
# The share of an arm that may hold one value: of the confounder, and of the mediator or outcome.
MAX_TIED_RANKS, MAX_TIED = 0.25, 0.5


def check_model(model: Model) -> None:
    trial = model.trial
    names = verbatim(repr([variable.name for variable in trial.mediators]))
    instead = f"Use mediate(mediators={names}), whose interventional effects take such data"
    if model.has_confounder and (found := _too_discrete(model, model.measured[0], MAX_TIED_RANKS)):
        raise DataError(
            f"The post-treatment confounder must be continuous, but {found}. People who tie have "
            f"no order, so no one copula joins its two worlds.",
            f"{instead}, and need no rho.",
            about="post_treatment",
        )
    for role, variable in zip(("mediator", "outcome"), model.measured[-2:], strict=True):
        if found := _too_discrete(model, variable, MAX_TIED):
            raise DataError(
                f"The {role} must be continuous for a mixture of normal regressions, but {found}.",
                f"{instead}.",
                about="post_treatment",
            )
    n_columns = len(model.rows.columns) - 5
    if n_columns + 3 > min(MAX_COLUMNS + 3, int(trial.is_complete.sum()) // ROWS_PER_COLUMN):
        raise LimitError(
            f"The limits are {MAX_COLUMNS} slopes for the covariates, and {ROWS_PER_COLUMN} "
            f"complete rows for each slope, but they need {n_columns}, and "
            f"{trial.is_complete.sum():,} rows are complete. Pass fewer, or merge their levels."
        )
    if len(trial.arm) > MAX_ROWS:
        raise LimitError(
            f"The limit for bayes_mediate is {MAX_ROWS:,} rows, but the data have "
            f"{len(trial.arm):,}. mediate takes more."
        )


def _too_discrete(model: Model, variable: Variable, most_tied: float) -> str:
    seen = ~np.isnan(variable.values)
    if variable.kind <= Kind.RATING:
        return f"{variable.name!r} has only {len({*variable.seen})} values, not {Kind.RATING + 1}"
    for arm in (0, 1):
        own = variable.values[seen & (model.trial.arm == arm)]
        values, counts = np.unique(own, return_counts=True)
        # A small arm can tie this often by chance.
        if counts.max() > most_tied * len(own) + np.sqrt(len(own)):
            return (
                f"{variable.name!r} is {values[counts.argmax()]:g} in "
                f"{counts.max() / len(own):.0%} of {model.trial.arm_name(arm)}"
            )
    return ""
