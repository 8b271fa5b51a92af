"""Searches by tests of independence: causal-learn's PC and FCI, and the first phase of MMHC."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..core.arrays import Mask
from .binned import grouped, members
from .constraints import TREATMENT, Constraints, reachable
from .orientation import CIRCLE, HEAD, NO_EDGE, TAIL, Marks
from .score_based import Score


class _Test:
    """Answers causal-learn's questions for one fit, and keeps the fits that would answer alike.

    Those would take the same steps to the same graph, so one run serves them all. A set of fits is
    a bit mask, and a question is worked out for every fit the first time that any asks it.
    """

    method = "bridge_lite"

    def __init__(self, score: Score, constraints: Constraints, alpha: float) -> None:
        self._score, self.constraints, self.alpha = score, constraints, alpha
        self._independent_in = functools.cache(self._work_out)
        self._may_cause = reachable(constraints.allowed)
        self.no_data = np.empty((0, len(constraints.role)))
        self.fits = 0

    def __call__(self, x: int, y: int, given: Sequence[int] = ()) -> float:
        independent = self.fits & self._independent_in(min(x, y), max(x, y), frozenset(given))
        first = self.fits & -self.fits
        answer = bool(independent & first)
        self.fits = independent if answer else self.fits ^ independent
        return float(answer)

    def _work_out(self, x: int, y: int, others: frozenset[int]) -> int:
        given = sorted(map(int, others))
        if self.constraints.required[x, y] or self.constraints.required[y, x]:
            return 0
        # What cannot cause either of the two cannot separate them, except by a fluke.
        if not self._may_cause[np.ix_(given, [x, y])].any(axis=1).all():
            return 0
        p_values = self._score.p_values(int(x), int(y), given, np.arange(self._score.n_fits))
        return int.from_bytes(np.packbits(p_values > self.alpha, bitorder="little"), "little")


def run_each(name: str, score: Score, constraints: Constraints, alpha: float) -> Iterator[Marks]:
    """Yield each graph that PC or FCI finds, once for each fit that has it."""
    test, left = _Test(score, constraints, float(alpha)), (1 << score.n_fits) - 1
    while left:
        test.fits = left
        # causal-learn's [a, b] is the mark at a: -1 for a tail, 1 for a head, 2 for a circle.
        found = (_pc if name == "pc" else _fci)(test).graph.T
        marks = np.array([NO_EDGE, HEAD, CIRCLE, TAIL], dtype=np.int8)[found] * constraints.joinable
        yield np.broadcast_to(marks, (test.fits.bit_count(), *marks.shape))
        left ^= test.fits


def _pc(test: _Test) -> Any:
    """The order-independent PC of Colombo and Maathuis (2014)."""
    from causallearn.utils.PCUtils import BackgroundKnowledgeOrientUtils, Meek, UCSepset
    from causallearn.utils.PCUtils.BackgroundKnowledge import BackgroundKnowledge
    from causallearn.utils.PCUtils.SkeletonDiscovery import skeleton_discovery

    found = skeleton_discovery(test.no_data, test.alpha, test, stable=True, show_progress=False)
    found.test = None  # each later step would make a deep copy of it
    knowledge, nodes = BackgroundKnowledge(), found.G.nodes
    for cause, effect in np.argwhere(test.constraints.one_way):
        knowledge.add_forbidden_by_node(nodes[effect], nodes[cause])
    BackgroundKnowledgeOrientUtils.orient_by_background_knowledge(found, knowledge)
    found = UCSepset.uc_sepset(found, priority=2, background_knowledge=knowledge)
    return Meek.meek(found, background_knowledge=knowledge).G


def _fci(test: _Test) -> Any:
    """FCI, step by step, with the rules of Zhang (2008) that hold without selection.

    causal-learn's own call reads "earlier" as "a cause", which would hide every confounder of a
    mediator and the outcome. Time order only puts a head at the later end.
    """
    from causallearn.graph.GraphNode import GraphNode
    from causallearn.search.ConstraintBased import FCI
    from causallearn.utils.cit import CIT_Base

    class LibraryTest(CIT_Base):  # type: ignore[misc]
        method, __call__ = test.method, staticmethod(test)

    asks, constraints = LibraryTest.__new__(LibraryTest), test.constraints
    nodes = [GraphNode(f"X{v}") for v in range(len(constraints.role))]
    graph, separators, _ = FCI.fas(test.no_data, nodes, asks, test.alpha, show_progress=False)
    FCI.rule0(graph, nodes, separators, None, False)
    FCI.removeByPossibleDsep(graph, asks, test.alpha, separators)
    FCI.rule0(graph, nodes, separators, None, False)

    randomised = (constraints.role == TREATMENT) & ~constraints.allowed.any(axis=0)

    def impose_design() -> None:
        graph.graph[~constraints.joinable] = 0
        forwards = constraints.one_way & (graph.graph != 0)
        graph.graph[forwards.T] = 1
        graph.graph[forwards & randomised[:, None]] = -1

    seen = set()
    impose_design()
    while (state := graph.graph.tobytes()) not in seen:
        seen.add(state)
        FCI.rulesR1R2cycle(graph, None, False, False)
        FCI.ruleR3(graph, separators, None, False, False)
        FCI.ruleR4B(graph, -1, test.no_data, asks, test.alpha, separators, False, None, False)
        FCI.rule8(graph, nodes, False)
        FCI.rule9(graph, nodes, False)
        FCI.rule10(graph, False)
        impose_design()
    return graph


def max_min_neighbours(score: Score, constraints: Constraints, alpha: float) -> Mask:
    """Mark [fit, a, b] where each chooses the other as a neighbour, by tests alone.

    This is the first phase of MMHC (Tsamardinos, Brown and Aliferis 2006).
    """
    possible, forced = constraints.joinable, constraints.required | constraints.required.T
    each = [_neighbours(score, v, possible[v], forced[v], alpha) for v in range(len(possible))]
    chosen = np.stack(each, axis=1)
    return chosen & chosen.swapaxes(1, 2)


def _neighbours(score: Score, target: int, possible: Mask, forced: Mask, alpha: float) -> Mask:
    # The largest p-value of each variable, given any subset of those chosen so far.
    weakest = np.tile(np.where(possible & ~forced, 0.0, 1.0), (score.n_fits, 1))
    chosen = np.tile(forced, (score.n_fits, 1))
    subsets = np.zeros((score.n_fits, 1), dtype=np.intp)
    for v in np.flatnonzero(forced).tolist():
        subsets = np.hstack([subsets, subsets | 1 << v])

    fits, untested = np.arange(score.n_fits), subsets
    while fits.size:
        for subset, cells in grouped(untested.ravel()):
            asking, given = fits[cells // untested.shape[1]], members(subset)
            alive = weakest[asking] <= alpha
            for v in {*np.flatnonzero(alive.any(axis=0)).tolist()} - {*given}:
                own = asking[alive[:, v]]
                weakest[own, v] = np.maximum(weakest[own, v], score.p_values(v, target, given, own))
        waiting = np.where(chosen[fits], np.inf, weakest[fits])
        goes_on = waiting.min(axis=1) <= alpha
        fits, subsets, new = fits[goes_on], subsets[goes_on], waiting.argmin(axis=1)[goes_on]
        chosen[fits, new] = True
        untested = subsets | 1 << new[:, None]
        subsets = np.hstack([subsets, untested])
    # Those chosen early were tested against the later ones too, which is the backward phase.
    return forced | chosen & (weakest <= alpha)
