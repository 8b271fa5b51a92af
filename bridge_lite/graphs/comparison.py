"""Sets a discovered graph beside the researcher's own."""

import itertools
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..core.messages import ArgumentError, Note, listing, suggestion
from ..core.results import Description, Result
from ..plots.graph import Edge, plot_graph
from ..plots.theme import COLOURS, Axes
from .constraints import Constraints, time_order
from .dag import DAG, Positions
from .separation import Graph, ancestors
from .stability import ABSENT, MAJORITY, STABLE, Stability

COLUMNS = ["from", "to", "assumed", "found", "kind", "strength", "direction", "step", "next_step"]
_AGREED = "agreed", "unoriented"

_BACKWARDS = 1, "The search drew this edge against the time order. If that is certain, enforce it."
_BARRED = 1, "The constraints rule your arrow out. Check the timing, then allow it or drop it."
_UNSTABLE = 2, "The resamples disagree. Keep your graph, and treat this edge as an open question."
_UNTESTED = 3, "The resamples agree. Use stress= to see if other algorithms and settings do."
_ROBUST = (
    4,
    "The difference survives the stress tests. If theory allows, revise your graph and refit. If "
    "not, suspect measurement error, a hidden confounder or too small a trial.",
)
_FRAGILE = (
    5,
    "Some other settings agree with your graph, so this is weak evidence against it. Report both "
    "results, and mind that searches on bins often lose true edges.",
)
_SINGLE = 2, "This was a single search. Resample it, to see whether the edge is stable."
_NO_DIRECTION = 5, "The data show the link, but not its direction. Report yours as an assumption."


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """What :meth:`bridge_lite.Discovery.compare` found. Print it to read it.

    ``shd``, the structural Hamming distance, counts the edges to add, remove or reverse to turn one
    graph into the other. ``precision`` is the share of found edges that were assumed, ``recall``
    the share of assumed edges that were found, and ``jaccard`` the share of all edges that are in
    both. A found edge with no direction agrees with either arrow. A share of nothing is 1.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> trial = bl.simulate.baseline(rng=1)
    >>> found = bl.discover(trial.data, **trial.model.roles, n_resamples=100, rng=1)
    >>> found.compare("T -> {M1 M2} -> Y").summary()[["from", "to", "kind"]].values.tolist()
    [['T', 'Y', 'extra']]
    """

    shd: int
    precision: float
    recall: float
    jaccard: float
    _pairs: pd.DataFrame
    _constraints: Constraints
    _notes: list[str]

    def summary(self) -> pd.DataFrame:
        """Return a row for each disagreement, with the next step of the BriDGE workflow.

        ``kind`` is extra, missing, reversed, confounded (after ``fci``) or unoriented. ``step`` is
        1 for constraints, 2 for stability, 3 for stress tests, 4 for revising and 5 for reporting.
        """
        return self._pairs[self._pairs["kind"] != "agreed"].reset_index(drop=True)

    def plot(self, ax: Axes | None = None, *, positions: Positions | None = None) -> Axes:
        """Draw the found graph, with each disagreement named. A missing edge is dotted."""
        edges = []
        for a, b, assumed, found, kind in self._pairs[COLUMNS[:5]].itertuples(index=False):
            shape = found or assumed
            edge = Edge(b, a) if shape == "<-" else Edge(a, b, shape)
            odd = replace(edge, style="-" if found else ":", colour=COLOURS["problem"], label=kind)
            edges.append(edge if kind in _AGREED else odd)
        names, stages = self._constraints.names, self._constraints.role.tolist()
        return plot_graph(names, edges, positions=positions, stages=stages, ax=ax)

    def describe(self) -> Description:
        table = [["edge", "is", "strength", "next step"]]
        for a, b, assumed, found, kind, strength, _, step, advice in self.summary().to_numpy():
            edge = f"{a} {assumed or found} {b}"
            table.append([edge, kind, f"{strength:.2f}", f"Step {step}. {advice}"])
        title = f"The graphs differ in {self.shd} edge{'s' * (self.shd != 1)}"
        shares = (f"{n} {vars(self)[n.lower()]:.2f}" for n in ("precision", "recall", "Jaccard"))
        facts = [Note(f"SHD {self.shd}, {', '.join(shares)}.", "agreement")]
        notes = [Note(note, "reading") for note in self._notes]
        return Description(title if self.shd else "The graphs agree", facts, table, notes)


def compare_graphs(dag: DAG | str, stability: Stability, stressed: list[Stability]) -> Comparison:
    names, constraints = stability.names, stability.constraints
    assumed = dag if isinstance(dag, DAG) else DAG(dag)
    unanalysed = [n for n in assumed.nodes if n not in names and n not in assumed.latent]
    undrawn = [name for name in names if name not in assumed.nodes]
    if unanalysed and undrawn:
        raise ArgumentError(
            f"{unanalysed[0]!r} was not searched, and the graph lacks {listing(undrawn)}."
            f"{suggestion(unanalysed[0], undrawn)} If they differ, name them all in the graph."
        )
    theory, found = _edges_among(assumed, names), _edges_among(stability.averaged(), names)
    others = [_edges_among(other.averaged(), names) for other in stressed]
    forwards = time_order(constraints.role)

    def next_step(a: int, b: int, kind: str) -> tuple[int, str]:
        if kind == "unoriented":
            return _NO_DIRECTION
        start, end = (b, a) if kind == "reversed" else (a, b)
        if kind != "missing" and found[start, end] in ("->", "--") and not forwards[start, end]:
            return _BACKWARDS
        if kind != "extra" and theory[a, b] == "->" and not constraints.allowed[a, b]:
            return _BARRED
        if len(stability.marks) == 1:
            return _SINGLE
        if ABSENT < stability.strength[a, b] < STABLE:
            return _UNSTABLE
        if not others:
            return _UNTESTED
        persists = np.mean([_kind(theory[a, b], other[a, b]) == kind for other in others])
        return _ROBUST if persists >= STABLE else _FRAGILE

    rows = []
    for a, b in itertools.combinations(range(len(names)), 2):
        if (theory[a, b] or found[a, b]) == "<-":
            a, b = b, a
        if kind := _kind(theory[a, b], found[a, b]):
            shares = stability.strength[a, b], stability.direction[a, b]
            advice = (0, "") if kind == "agreed" else next_step(a, b, kind)
            rows.append((names[a], names[b], theory[a, b], found[a, b], kind, *shares, *advice))
    pairs = pd.DataFrame(rows, columns=COLUMNS)

    n_agreed = int(pairs["kind"].isin(_AGREED).sum())
    n_found, n_assumed = (int((pairs[graph] != "").sum()) for graph in ("found", "assumed"))
    totals = n_found, n_assumed, n_found + n_assumed - n_agreed
    precision, recall, jaccard = (n_agreed / total if total else 1.0 for total in totals)
    notes = [f"An edge is found if over {MAJORITY:.0%} of resamples have it."]
    if len(assumed.nodes) + len(undrawn) > len(names):
        notes.append(
            "A path through variables that were not searched counts as an edge, and a common "
            "cause among them as a link of any direction."
        )
    notes.append("Whatever you decide, report the first graph, the constraints and each revision.")
    return Comparison(len(pairs) - n_agreed, precision, recall, jaccard, pairs, constraints, notes)


def _kind(assumed: str, found: str) -> str:
    if not (assumed and found):
        return "missing" if assumed else "extra" if found else ""
    if assumed in ("--", "<->") or assumed == found:
        return "agreed"
    return {"--": "unoriented", "<->": "confounded"}.get(found, "reversed")


def _edges_among(dag: DAG, names: Sequence[Hashable]) -> np.ndarray:
    """Spell the edge that the graph implies for each pair, once other variables are ignored."""
    graph: Graph = {name: set() for name in names} | dag._graph
    behind = [ancestors(graph, [name], avoiding=names) for name in names]
    causes = [{cause for node in nodes for cause in graph[node]} for nodes in behind]
    spelt = np.full((len(names), len(names)), "", dtype=object)
    for a, b in itertools.permutations(range(len(names)), 2):
        forwards, backwards = names[a] in causes[b], names[b] in causes[a]
        if forwards or backwards:
            spelt[a, b] = "--" if forwards and backwards else "->" if forwards else "<-"
        elif behind[a] & behind[b]:
            spelt[a, b] = "<->"
    return spelt
