"""Which arrows a search may draw, and which it must."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Ints, Mask
from ..core.checks import require
from ..core.messages import ArgumentError
from .dag import DAG, known, read_edges
from .dagitty import Pair

# The order of measurement.
COVARIATE, TREATMENT, MEDIATOR, OUTCOME = range(4)

Arrows = str | Iterable[Pair]


@dataclass(frozen=True)
class Constraints:
    """``allowed`` and ``required`` are indexed [from, to], and ``role`` has each variable's."""

    role: Ints
    allowed: Mask
    required: Mask

    @property
    def one_way(self) -> Mask:
        return self.allowed & ~self.allowed.T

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


def build_constraints(names: Sequence[Hashable], role: Ints, *rules: list[Pair]) -> Constraints:
    """``rules`` are the arrows that are required, forbidden, and allowed against the time order."""

    def marked(pairs: list[Pair]) -> Mask:
        mask = np.zeros((len(names), len(names)), dtype=bool)
        for pair in pairs:
            cause, effect = map(names.index, known(pair, names))
            mask[cause, effect] = True
        return mask

    must, must_not, lifted = map(marked, rules)
    may = time_order(role) | lifted & ~np.eye(len(names), dtype=bool)
    DAG(rules[0])  # refuses a cycle
    for clash, advice in [
        (must & must_not, "is both in {required} and in {forbidden}. Remove it from one."),
        (lifted & must_not, "is both in {allowed} and in {forbidden}. Remove it from one."),
        (must & ~may, "is against the time order or into the treatment. Put it in {allowed} too."),
    ]:
        for cause, effect in np.argwhere(clash):
            raise ArgumentError(f"The arrow {names[cause]} -> {names[effect]}", advice)
    return Constraints(role, may & ~must_not & ~reachable(must).T, must)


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
