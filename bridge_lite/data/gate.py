"""The one way from a data frame and column roles to a checked trial."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Mask
from ..core.checks import check_limit, require
from ..core.messages import ArgumentError, DataError, LimitError, listing
from .categories import as_ordered, choose_arms
from .clusters import check_clusters, with_clusters
from .columns import Column, key_of
from .covariates import MAX_LEVELS, with_codes_as_levels, with_gaps_filled
from .redundancy import Redundancy
from .settings import Declared, Settings, check_column, check_declared, check_roles
from .trial import Trial
from .variables import Variable

MIN_ARM_SIZE = 10
MAX_ROWS = 1_000_000
MAX_VARIABLES = 100
MAX_BANDS = 15
MAX_SUBGROUPS = 10


def check_trial(data: pd.DataFrame, settings: Settings, nominal: bool = False) -> Trial:
    """Check the roles, the arms and the values, and return copies as typed variables.

    With ``nominal``, as for a graph, any variable may be levels, and no gap is filled.
    A post-treatment confounder comes back as the first of the mediators.
    """
    treatment, outcome, covariates = settings.treatment, settings.outcome, settings.covariates
    confounders, cluster, by = (
        [] if name is None else [name]
        for name in (settings.post_treatment, settings.cluster, settings.by)
    )
    _check_size(data, len(settings.mediators) + len(covariates))
    roles = {"treatment": [treatment], "outcome": [outcome], "mediator": settings.mediators}
    roles |= {"post-treatment confounder": confounders, "covariate": covariates}
    check_roles(data, roles | {"cluster": cluster, "subgroup column": by})
    check_declared(data, settings.missing, settings.not_missing)
    measured_names = [outcome, *confounders, *settings.mediators]
    for name in settings.categorical:
        check_column(data, name, "name in categorical=")
        holds = nominal or name not in measured_names
        require(holds, "Each of categorical", "be a covariate", name)

    def column(name: Hashable, rows: Any = slice(None)) -> Column:
        # A listed category is an answer, even if it is spelt like a missing value.
        listed = settings.best_to_worst if name == outcome else None
        return Column(name, data[name].iloc[rows], settings.missing, listed or settings.not_missing)

    assignment = column(treatment)
    control_key, treated_key = choose_arms(assignment, settings.control, settings.treated)
    arm = assignment.recoded({control_key: 0, treated_key: 1})
    n_assigned = int(np.isfinite(assignment.as_levels().values).sum())

    in_arms = np.flatnonzero(~np.isnan(arm))
    subgroups = [_subgroups(column(name, in_arms), data[name]) for name in by]
    has_subgroup = ~np.isnan([arm[in_arms], *(v.values for v in subgroups)]).any(axis=0)
    rows = in_arms[has_subgroup]
    baseline = [_numbers_or_levels(column(name, rows), settings.categorical) for name in covariates]
    columns = [column(name, rows) for name in measured_names]
    measured = []
    if settings.best_to_worst is not None:
        measured.append(as_ordered(columns.pop(0), settings.best_to_worst))
    measured += [
        _numbers_or_levels(c, settings.categorical)
        if nominal and not c.scores()
        else c.as_numbers()
        for c in columns
    ]
    for variable in [*baseline, *subgroups, *measured]:
        _check_varies(variable, variable.values, "")
    trial = Trial(
        treatment=treatment,
        arm_labels=(assignment.labels[control_key], assignment.labels[treated_key]),
        arm=arm[rows].astype(np.intp),
        mediators=tuple(measured[1:]),
        outcome=measured[0],
        covariates=tuple(baseline),
        subgroup=subgroups[0].among(has_subgroup) if by else None,
        without_subgroup=len(in_arms) - len(rows),
        without_treatment=len(data) - n_assigned,
        in_other_arms=n_assigned - len(in_arms),
        notes=tuple(note for c in columns for note in c.scoring_note()),
    )
    trial = trial if nominal else with_gaps_filled(trial)
    _check_complete_rows(trial)
    return _without_redundancy(with_codes_as_levels(check_clusters(trial, data, rows, settings)))


def check_subgroup(trial: Trial, rows: Mask) -> Trial:
    """Check part of a trial as a trial of its own. Covariates that are constant there drop out."""
    covariates = (covariate.among(rows) for covariate in trial.covariates)
    part = Trial(
        treatment=trial.treatment,
        arm_labels=trial.arm_labels,
        arm=trial.arm[rows],
        mediators=tuple(mediator.among(rows) for mediator in trial.mediators),
        outcome=trial.outcome.among(rows),
        covariates=tuple(c for c in covariates if np.ptp(c.values) > 0),
    )
    _check_complete_rows(part)
    if trial.cluster is not None:
        part = with_clusters(part, trial.cluster[rows])
    return _without_redundancy(part)


def check_columns(
    data: pd.DataFrame,
    names: Sequence[Hashable],
    missing: Declared,
    not_missing: Declared,
    categorical: Sequence[Hashable] = (),
) -> list[Variable]:
    """Check and return the variables of a graph, which play no roles."""
    _check_size(data, len(names))
    check_roles(data, {"graph's variable": names})
    check_declared(data, missing, not_missing)
    variables = [
        _numbers_or_levels(Column(n, data[n], missing, not_missing), categorical) for n in names
    ]
    for variable in variables:
        _check_varies(variable, variable.values, "")
    return variables


def _check_size(data: pd.DataFrame, n_variables: int) -> None:
    if not isinstance(data, pd.DataFrame):
        raise ArgumentError(
            f"The data must be a pandas DataFrame with a row for each participant, but a "
            f"{type(data).__name__} was passed."
        )
    check_limit(len(data), MAX_ROWS, "rows")
    check_limit(n_variables, MAX_VARIABLES, "mediators and covariates")


def _numbers_or_levels(column: Column, categorical: Sequence[Hashable]) -> Variable:
    if column.name not in categorical and column.is_mostly_numbers():
        return column.as_numbers()
    variable = column.as_levels()
    # Bands such as "18-24" are few. Many such values are numbers with units, or dates.
    numeric = np.mean([str(level).lstrip("-$€£")[:1].isdigit() for level in variable.levels]) > 0.5
    numeric &= column.name not in categorical
    limit = min(MAX_BANDS if numeric else MAX_LEVELS, max(2, len(variable.values) // 2))
    if len(variable.levels) > limit:
        raise DataError(
            f"Column {column.name!r} is text with {len(variable.levels):,} different values "
            f"({listing(variable.levels, most=3)}), where {limit} is the most for such data.",
            "If it is meant to be numbers, convert it. Otherwise merge its levels"
            + (", or pass {categorical}." if numeric else "."),
            categorical=[column.name],
        )
    return variable


def _subgroups(column: Column, series: pd.Series) -> Variable:
    if column.is_mostly_numbers() and any(not isinstance(key, str) for key in column.labels):
        column.as_numbers()  # stops at a code such as -99, which is no subgroup
    variable = column.as_levels()
    if len(variable.levels) > MAX_SUBGROUPS:
        raise LimitError(
            f"{column.name!r} has {len(variable.levels):,} values, and",
            f"{{by}} takes up to {MAX_SUBGROUPS} subgroups. Make groups first, as with pandas.cut.",
        )
    # An ordered category, or a file's codes, know better than the alphabet.
    codes = series.attrs.get("codes", {}).get(column.name, {})
    order = (
        series.cat.categories
        if getattr(series.dtype, "ordered", False)
        else sorted(codes, key=codes.get)
    )
    keys = [
        key
        for key in dict.fromkeys([*map(key_of, order), *column.sorted_keys()])
        if key in column.labels
    ]
    values = column.recoded({key: position for position, key in enumerate(keys)})
    return Variable(column.name, values, tuple(column.labels[key] for key in keys))


def _check_varies(variable: Variable, values: Floats, where: str) -> None:
    values = values[~np.isnan(values)]
    if len(values) == 0:
        raise DataError(f"Column {variable.name!r} is empty: every value is missing.")
    if values.min() == values.max():
        value = repr(variable.levels[int(values[0])]) if variable.levels else f"{values[0]:g}"
        raise DataError(
            f"Column {variable.name!r} is constant: it is {value} in every row{where}, so nothing "
            "can be learnt from it. Check the column, or leave it out."
        )


def _check_complete_rows(trial: Trial) -> None:
    complete = trial.is_complete
    for arm, (name, counts) in enumerate(trial.counts().items()):
        if (n_complete := np.sum(complete & (trial.arm == arm))) < MIN_ARM_SIZE:
            lost = "".join(f" {n} have {kind}." for kind, n in counts.iloc[1:].items() if n)
            if trial.without_treatment:
                lost += f" The treatment is blank in {trial.without_treatment:,} rows."
            raise DataError(
                f"Each arm needs at least {MIN_ARM_SIZE} complete rows, but the {name} arm "
                f"({trial.treatment} = {trial.arm_labels[arm]}) has {n_complete}.{lost}"
            )
    for variable in [trial.outcome, *trial.mediators, *trial.covariates]:
        _check_varies(variable, variable.values[complete], " that is complete")


def _without_redundancy(trial: Trial) -> Trial:
    """Leave out covariates that add nothing. Refuse a treatment or mediator that adds nothing."""
    variables = [trial.assignment, *trial.mediators, *trial.covariates]
    # Filled values would hide a dependence, so they count only if little else is left.
    whole = trial.has_no_gap
    enough = whole.sum() > 3 * sum(len(v.levels) or 1 for v in variables)
    redundancy = Redundancy(variables, whole if enough else trial.is_complete)

    kept, notes = [covariate.name for covariate in trial.covariates], [*trial.notes]
    while kept and (found := redundancy.most_redundant(kept, among=kept)):
        kept.remove(found[0])
        notes.append(f"The covariate {found[0]!r} was left out: it repeats {listing(found[1])}.")

    causes = [trial.treatment, *(mediator.name for mediator in trial.mediators)]
    if found := redundancy.most_redundant(causes, among=[*causes, *kept]):
        role = "treatment" if found[0] == trial.treatment else "mediator"
        raise DataError(
            f"The {role} {found[0]!r} can be computed from {listing(found[1])}, so their effects "
            "cannot be told apart. Leave out one of these columns."
        )
    covariates = tuple(covariate for covariate in trial.covariates if covariate.name in kept)
    return replace(trial, covariates=covariates, notes=tuple(notes))
