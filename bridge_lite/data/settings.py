"""The arguments of a call: which column plays which role, and what all analyses share."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from ..core.checks import as_list, check_share, resolve_seed
from ..core.messages import ArgumentError, listing, suggestion

Declared = Sequence[Any] | Mapping[Hashable, Any] | None


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Each method adds its own options in a subclass, and checks them in ``__post_init__``."""

    treatment: Hashable
    outcome: Hashable
    mediators: Sequence[Hashable] = ()
    covariates: Sequence[Hashable] = ()
    categorical: Sequence[Hashable] = ()
    post_treatment: Hashable = None
    cluster: Hashable = None
    by: Hashable = None
    control: Any = None
    treated: Any = None
    best_to_worst: Sequence[Any] | None = None
    missing: Declared = None
    not_missing: Declared = None
    level: float = 0.95
    rng: int = 0
    given: tuple[str, ...] = ()  # the arguments that the call has

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> Self:
        """Copy a public call's ``locals()``, so that no later change by the caller reaches them."""
        given = {k: _COPIES.get(k, lambda v: v)(v) for k, v in arguments.items() if k != "data"}
        check_share("level", given.get("level", cls.level), cls.level)
        return cls(**given, given=tuple(given))

    def arguments(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.given}


def _as_lists(declared: Declared) -> Declared:
    """Copy values that are given for all columns, or column by column."""
    if isinstance(declared, Mapping):
        return {name: as_list(values) for name, values in declared.items()}
    return as_list(declared)


def _as_order(best_to_worst: Any) -> list[Any]:
    if isinstance(best_to_worst, set | frozenset | Mapping):
        raise ArgumentError(
            f"A {type(best_to_worst).__name__} has no order, so",
            "{best_to_worst} must be a list, from the best category to the worst.",
        )
    order = as_list(best_to_worst)
    if any(not pd.api.types.is_scalar(category) or pd.isna(category) for category in order):
        problem = f"Each category must be text or a number, not blank: {listing(order, 20)}."
        raise ArgumentError(problem, about="best_to_worst")
    return order


_COPIES: dict[str, Any] = {
    "mediators": as_list,
    "covariates": as_list,
    "categorical": as_list,
    "best_to_worst": _as_order,
    "missing": _as_lists,
    "not_missing": _as_lists,
    "rng": resolve_seed,
}


def check_roles(data: pd.DataFrame, roles: Mapping[str, Sequence[Hashable]]) -> None:
    taken: dict[Hashable, str] = {}
    for role, names in roles.items():
        for name in names:
            check_column(data, name, role)
            if name in taken:
                how = "twice" if taken[name] == role else f"as {taken[name]} and"
                raise ArgumentError(
                    f"A column can play only one role, but {name!r} is given {how} as {role}. "
                    "Remove one."
                )
            taken[name] = role


def check_column(data: pd.DataFrame, name: Hashable, role: str) -> None:
    if not isinstance(name, Hashable):
        raise ArgumentError(
            f"The {role} must be one column's name, but is a {type(name).__name__}."
        )
    columns = list(data.columns)
    if columns.count(name) > 1:
        raise ArgumentError(
            f"The {role} {name!r} is the name of {columns.count(name)} columns. Rename all but one."
        )
    if name not in columns:
        raise ArgumentError(
            f"The {role} {name!r} is not a column of the data.{suggestion(name, columns)} "
            f"The columns are {listing(columns, most=20)}."
        )


def check_declared(data: pd.DataFrame, missing: Declared, not_missing: Declared) -> None:
    for argument, declared in (("missing", missing), ("not_missing", not_missing)):
        for name in declared if isinstance(declared, Mapping) else ():
            check_column(data, name, f"key of {argument}=")
