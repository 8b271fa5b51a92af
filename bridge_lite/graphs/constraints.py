"""Which arrows a search may draw, and which it must."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Ints, Mask
from ..core.checks import require
from ..core.messages import ArgumentError
from ..data.variables import Variable
from .dag import DAG, known, read_edges
from .dagitty import Pair

# The order of measurement.
COVARIATE, TREATMENT, MEDIATOR, OUTCOME = range(4)
# How a variable enters another's regression. Binned data have only the first two.
OMITTED, LINE, CURVE = range(3)

Arrows = str | Iterable[Pair]
Rows = tuple[list[Ints], Ints]  # nested sets of rows, and which of them scores each variable


@dataclass(frozen=True)
class Constraints:
    """``allowed`` and ``required`` are indexed [from, to], and ``role`` has each variable's."""

    role: Ints
    allowed: Mask
    required: Mask
    names: Sequence[Hashable] = ()

    @classmethod
    def of(cls, by_role: list[list[Variable]], *rules: list[Pair]) -> "Constraints":
        """``rules`` are the arrows that are required, forbidden, and allowed despite the order."""
        names = [variable.name for own in by_role for variable in own]
        role = np.repeat([COVARIATE, TREATMENT, MEDIATOR, OUTCOME], [*map(len, by_role)])
        must, must_not, lifted = masks = np.zeros((3, len(names), len(names)), dtype=bool)
        for mask, pairs in zip(masks, rules, strict=True):
            for pair in pairs:
                mask[tuple(map(names.index, known(pair, names)))] = True
        may = time_order(role) | lifted & ~np.eye(len(names), dtype=bool)
        DAG(rules[0])  # refuses a cycle
        for clash, advice in [
            (must & must_not, "is both in {required} and in {forbidden}. Remove it from one."),
            (lifted & must_not, "is both in {allowed} and in {forbidden}. Remove it from one."),
            (must & ~may, "is against the time order or into the treatment, so needs {allowed}."),
        ]:
            for cause, effect in np.argwhere(clash):
                raise ArgumentError(f"The arrow {names[cause]} -> {names[effect]}", advice)
        return cls(role, may & ~must_not & ~reachable(must).T, must, names)

    @property
    def one_way(self) -> Mask:
        return self.allowed & ~self.allowed.T

    @property
    def joinable(self) -> Mask:
        return self.allowed | self.allowed.T

    def groups(self) -> list[Ints]:
        """Split the variables so that no cycle can span two groups. Each is searched alone."""
        reaches = reachable(self.allowed)
        together = reaches & reaches.T | np.eye(len(reaches), dtype=bool)
        groups = [np.flatnonzero(row) for i, row in enumerate(together) if row.argmax() == i]
        return [group for group in groups if self.allowed[:, group].any()]


def time_order(role: Ints) -> Mask:
    """Arrows run forwards, and none joins the treatment to a covariate, since chance set it."""
    allowed = (role[:, None] <= role) & (role != TREATMENT)
    return allowed & ~np.eye(len(role), dtype=bool)


def as_arrows(given: Arrows | None, argument: str) -> list[Pair]:
    parts = read_edges(given if given is not None else ())
    joined = {node for pair in parts.edges["->"] for node in pair}
    only_arrows = not (parts.edges["--"] or parts.edges["<->"] or {*parts.nodes} - joined)
    require(only_arrows, argument, "be one-headed arrows, as in 'M1 -> M2; M2 -> M1'", given)
    return parts.edges["->"]


def reachable(arrows: Mask) -> Mask:
    """Mark [..., from, to] where a path of one or more arrows leads."""
    reach = arrows.astype(np.float32)
    for _ in range(int(arrows.shape[-1] - 1).bit_length()):
        reach = np.minimum(reach + reach @ reach, 1)
    return reach > 0
