"""d-separation, and the smallest sets that bring it about.

A graph here maps each variable to its direct causes. An edge of unknown direction is in it both
ways, so what is separated here is separated whichever way that edge points.
"""

import itertools
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass
from typing import Any

from ..core.messages import LimitError

Graph = dict[Hashable, set[Hashable]]
Nodes = Collection[Hashable]
Path = list[tuple[str, Hashable]]  # each variable, after the arrow that leads to it

MAX_ANSWERS = 10_000
MAX_STEPS = 1_000_000


@dataclass(frozen=True)
class HiddenCause:
    """The unnamed variable behind a two-headed arrow."""

    of: frozenset[Hashable]


def ancestors(graph: Graph, nodes: Nodes, avoiding: Nodes = ()) -> set[Hashable]:
    """Return ``nodes`` and their causes, direct or not, by paths that hold none of ``avoiding``."""
    found, waiting, barred = {*nodes}, [*nodes], {*avoiding}
    while waiting:
        waiting += (new := graph[waiting.pop()] - found - barred)
        found |= new
    return found


def descendants(graph: Graph, nodes: Nodes) -> set[Hashable]:
    """Return ``nodes`` and their effects, direct or not."""
    return ancestors(_reversed(graph), nodes)


def without_arrows(graph: Graph, starts: Nodes, ends: Nodes) -> Graph:
    return graph | {end: graph[end].difference(starts) for end in ends}


def separated(graph: Graph, xs: Nodes, ys: Nodes, given: Nodes) -> bool:
    """Apply the criterion of Lauritzen and others (1990): no path in the ancestors' moral graph."""
    return ancestors(_moral(graph, [*xs, *ys, *given]), xs, avoiding=given).isdisjoint(ys)


def minimal_separators(graph: Graph, x: Hashable, y: Hashable, usable: Nodes) -> Iterator[Nodes]:
    """Yield each set of ``usable`` variables that separates two, and has none to spare.

    The first lies next to ``x``. Each other comes from pushing an earlier one past one of its
    members (Kloks and Kratsch 1993), so the work grows with the answers and not with all subsets.
    """
    moral, kept = _moral(graph, [x, y]), {x, y, *usable}

    def around(node: Hashable, blocked: Nodes) -> frozenset[Hashable]:
        side = ancestors(moral, [node], avoiding=blocked)
        return frozenset().union(*(moral[member] for member in side)) - side

    # What cannot block joins its neighbours.
    beside = {node: around(node, kept) for node in kept.intersection(moral)}
    waiting = [] if y in beside[x] else [around(y, beside[x])]
    seen = set(waiting)
    while waiting:
        yield (separator := waiting.pop())
        pushed = {around(y, separator | beside[n]) for n in separator if y not in beside[n]}
        waiting += pushed - seen
        seen |= pushed


def open_paths(graph: Graph, x: Hashable, y: Hashable, given: Nodes) -> Iterator[Path]:
    opens_collider, useful = ancestors(graph, given), ancestors(graph, [x, y, *given])
    effects, waiting = _reversed(graph), [[("", x)]]
    for _ in range(MAX_STEPS):
        if not waiting:
            return
        path = waiting.pop()
        arrived, node = path[-1]
        if node == y:
            yield path
            continue
        unvisited = useful.difference(node for _, node in path)
        for arrow, neighbours in (("->", effects[node]), ("<-", graph[node])):
            is_collider = (arrived, arrow) == ("->", "<-")
            if node in opens_collider if is_collider else node not in given:
                waiting += [[*path, (arrow, n)] for n in neighbours & unvisited]
    raise LimitError("The graph has too many paths to list. d_separated says if any is open.")


def spelt(graph: Graph, path: Path) -> str:
    words = [str(path[0][1])]
    for (_, last), (arrow, node) in itertools.pairwise(path):
        if isinstance(last, HiddenCause):
            words += ["<->", str(node)]
        elif not isinstance(node, HiddenCause):
            words += ["--" if node in graph[last] and last in graph[node] else arrow, str(node)]
    return " ".join(words)


def listed(answers: Iterator[Any], what: str) -> list[Any]:
    if len(found := list(itertools.islice(answers, MAX_ANSWERS + 1))) > MAX_ANSWERS:
        raise LimitError(f"The limit is {MAX_ANSWERS:,} {what}, but the graph has more.")
    return found


def _reversed(graph: Graph) -> Graph:
    return {cause: {node for node in graph if cause in graph[node]} for cause in graph}


def _moral(graph: Graph, nodes: Nodes) -> Graph:
    """Among ``nodes`` and their causes, join each to itself, its parents, children and spouses."""
    moral: Graph = {node: set() for node in ancestors(graph, nodes)}
    for family in ({child, *graph[child]} for child in moral):
        for member in family:
            moral[member] |= family
    return moral
