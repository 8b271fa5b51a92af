"""From one graph for each resample to the strength of each edge, and one averaged graph."""

from collections import Counter
from collections.abc import Hashable

import numpy as np

from ..core.arrays import Floats, Mask
from .constraints import COVARIATE, OUTCOME, TREATMENT, Constraints, reachable
from .dag import DAG
from .orientation import CIRCLE, HEAD, NO_EDGE, TAIL, Marks, may_point, points

# A link whose strength is 0.3 has a p-value near 0.05, and one at 0.85 near 0.001.
STABLE, MAJORITY, ABSENT = 0.85, 0.5, 0.3
KNOWN_DIRECTION = 0.8

_AT_START, _AT_END = {TAIL: "-", HEAD: "<", CIRCLE: "o"}, {TAIL: "-", HEAD: ">", CIRCLE: "o"}


class Stability:
    """Shares of the resamples, as [from, to].

    ``strength`` is the share with a link, and the others are shares of those. In ``direction`` an
    edge that may point either way counts half to each. ``hidden`` counts two-headed edges.
    """

    def __init__(self, marks: Marks, constraints: Constraints) -> None:
        self.marks, self.names, self.constraints = marks, constraints.names, constraints
        linked = (marks != NO_EDGE).sum(axis=0)
        forwards = (points(marks).sum(axis=0) + may_point(marks).sum(axis=0)) / 2
        two_headed = ((marks == HEAD) & (marks.swapaxes(1, 2) == HEAD)).sum(axis=0)
        self.strength: Floats = linked / len(marks)
        self.hidden: Floats = two_headed / np.maximum(linked, 1)
        self._undecided = (marks == CIRCLE).sum(axis=0) / np.maximum(linked, 1)
        unseen = np.where(constraints.allowed.T, 0.5, 1.0) * constraints.allowed
        self.direction: Floats = np.where(linked > 0, forwards / np.maximum(linked, 1), unseen)

    def status(self, a: int, b: int) -> str:
        if self.strength[a, b] >= STABLE and self.direction[a, b] > KNOWN_DIRECTION:
            return "found once" if len(self.marks) == 1 else "stable"
        is_rare = self.strength[a, b] <= ABSENT or self.direction[a, b] < 1 - KNOWN_DIRECTION
        return "absent" if is_rare else "ambiguous"

    def ranked(self) -> list[tuple[int, int]]:
        """Every arrow that was allowed, the best supported first."""
        arrows = [(a, b) for a, b in np.argwhere(self.constraints.allowed).tolist()]
        return sorted(arrows, key=lambda at: (-self.strength[at], sorted(at), -self.direction[at]))

    def links(self, above: float = -1) -> list[tuple[int, int]]:
        """Each pair whose strength is ``above`` this, once, in its likelier direction."""
        arrows = [arrow for arrow in self.ranked()[::-1] if self.strength[arrow] > above]
        return [*{frozenset(arrow): arrow for arrow in arrows}.values()][::-1]

    def commonest_ends(self) -> list[tuple[int, str, int, float]]:
        """Spell each link that is not absent as most resamples have it, and give their share."""
        found = []
        for a, b in self.links(above=ABSENT):
            ends = Counter(map(tuple, self.marks[:, [b, a], [a, b]].tolist()))
            del ends[NO_EDGE, NO_EDGE]
            (start, end), count = ends.most_common(1)[0]
            if start == HEAD != end:
                a, b, start, end = b, a, end, start
            edge = f"{_AT_START[start]}-{_AT_END[end]}".replace("--", "-", 1)
            found.append((a, edge, b, count / len(self.marks)))
        return found

    def kind(self, a: int, b: int) -> str:
        if self.hidden[a, b] > MAJORITY:
            return "<->"
        known = self.direction[a, b] > KNOWN_DIRECTION * (1 - self.hidden[a, b]) + 1e-12
        return "->" if known else "--"

    def averaged(self) -> DAG:
        """Keep the links that most resamples have. The best supported arrows go in first."""
        edges: dict[str, list[tuple[Hashable, Hashable]]] = {"->": [], "--": [], "<->": []}
        arrows = self.constraints.required.copy()
        support = self.strength * self.direction
        for a, b in sorted(self.links(above=MAJORITY), key=lambda at: -support[at]):
            kind = self.kind(a, b)
            if kind == "->" and reachable(arrows)[b, a]:  # it would close a cycle
                if not self.constraints.allowed[b, a]:
                    continue
                kind = "--"
            arrows[a, b] = kind == "->"
            edges[kind].append((self.names[a], self.names[b]))
            if self.hidden[a, b] + self._undecided[b, a] > MAJORITY:  # FCI leaves a confounder open
                edges["<->"].append((self.names[a], self.names[b]))
        return DAG(edges["->"], nodes=self.names, undirected=edges["--"], bidirected=edges["<->"])

    def analyses(self) -> Mask:
        """Mark, as [graph, 2, variable], the mediators and the covariates that each calls for."""
        role, arrows = self.constraints.role, may_point(self.marks)
        is_treatment, is_outcome = role == TREATMENT, role == OUTCOME
        reaches = reachable(arrows & ~is_outcome[:, None] & ~is_treatment)
        affected = np.any(reaches[:, is_treatment], axis=1)
        mediators = affected & np.any(reaches[..., is_outcome], axis=2)
        analysed = mediators | is_treatment | is_outcome
        covariates = np.any(arrows & analysed[:, None], axis=2) & ~affected & ~analysed
        # With no mediator there is only a total effect, which needs nothing but the baseline.
        covariates &= np.any(mediators, axis=1)[:, None] | (role == COVARIATE)
        return np.stack([mediators, covariates], axis=1)
