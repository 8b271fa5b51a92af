"""d-separation, and the smallest sets that bring it about.

The functions take a networkx DiGraph. An edge of unknown direction is in it both ways, so what is
separated here is separated whichever way that edge points.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection, Hashable, Iterator
from typing import Any

from ..core.messages import LimitError

Graph = Any  # networkx loads on first use
Nodes = Collection[Hashable]

MAX_ANSWERS = 10_000
MAX_STEPS = 1_000_000


def ancestors(graph: Graph, nodes: Nodes) -> set[Hashable]:
    """Return ``nodes`` and their causes, direct or not."""
    return descendants(graph.reverse(copy=False), nodes)


def descendants(graph: Graph, nodes: Nodes) -> set[Hashable]:
    """Return ``nodes`` and their effects, direct or not."""
    import networkx as nx

    return set(itertools.chain.from_iterable(nx.bfs_layers(graph, list(nodes))))


def separated(graph: Graph, xs: Nodes, ys: Nodes, given: Nodes) -> bool:
    """Apply the criterion of Lauritzen and others (1990): no path in the ancestors' moral graph."""
    moral = _moral(graph, [*xs, *ys, *given])
    moral.remove_nodes_from(given)
    return descendants(moral, xs).isdisjoint(ys)


def minimal_separators(
    graph: Graph, x: Hashable, y: Hashable, usable: Nodes
) -> Iterator[frozenset[Hashable]]:
    """Yield each set of ``usable`` variables that separates two, and has none to spare.

    The first lies next to ``x``. Each other comes from pushing an earlier one past one of its
    members (Kloks and Kratsch 1993), so the work grows with the answers and not with all subsets.
    """
    import networkx as nx

    moral = _moral(graph, [x, y])
    for node in set(moral) - {x, y, *usable}:  # cannot block, so it joins its neighbours
        moral.add_edges_from(itertools.combinations(moral[node], 2))
        moral.remove_node(node)
    if moral.has_edge(x, y):
        return

    def tightened(blocked: Nodes) -> frozenset[Hashable]:
        far_side = nx.node_connected_component(nx.restricted_view(moral, blocked, []), y)
        return frozenset(nx.node_boundary(moral, far_side))

    waiting = [tightened(set(moral[x]))]
    seen = set(waiting)
    while waiting:
        separator = waiting.pop()
        yield separator
        pushed = {tightened({*separator, *moral[n]}) for n in separator if y not in moral[n]}
        waiting += pushed - seen
        seen |= pushed


def back_doors(graph: Graph, causes: Nodes, effects: Nodes) -> tuple[Graph, set[Hashable]]:
    """Return the graph that an adjustment must separate them in, and what it may not contain.

    This is the adjustment criterion in the form of van der Zander and others (2014): cut the first
    arrow of each causal path, and adjust for nothing on such a path or downstream of one.
    """
    into_causes, out_of_causes = graph.copy(), graph.copy()
    into_causes.remove_edges_from(list(graph.in_edges(causes)))
    out_of_causes.remove_edges_from(list(graph.out_edges(causes)))
    on_paths = descendants(into_causes, causes) & ancestors(out_of_causes, effects) - {*causes}
    cut = graph.copy()
    cut.remove_edges_from(itertools.product(causes, on_paths))
    return cut, descendants(into_causes, on_paths) | {*causes}


def adjusts(graph: Graph, causes: Nodes, effects: Nodes, given: Nodes) -> bool:
    """Say whether adjusting for ``given`` gives the joint effect of ``causes`` on ``effects``."""
    cut, forbidden = back_doors(graph, causes, effects)
    return forbidden.isdisjoint(given) and separated(cut, causes, effects, given)


def open_paths(
    graph: Graph, x: Hashable, y: Hashable, given: Nodes
) -> Iterator[list[tuple[str, Hashable]]]:
    """Yield each open path from ``x``, as the arrow and the variable of each step."""
    opens_collider, useful = ancestors(graph, given), ancestors(graph, [x, y, *given])
    waiting: list[list[tuple[str, Hashable]]] = [[("", x)]]
    for _ in range(MAX_STEPS):
        if not waiting:
            return
        path = waiting.pop()
        arrived, node = path[-1]
        if node == y:
            yield path[1:]
            continue
        unvisited = useful.difference(node for _, node in path)
        for arrow, neighbours in (("->", graph.succ[node]), ("<-", graph.pred[node])):
            is_collider = (arrived, arrow) == ("->", "<-")
            if node in opens_collider if is_collider else node not in given:
                waiting += [[*path, (arrow, n)] for n in neighbours if n in unvisited]
    raise LimitError("The graph has too many paths to list. d_separated says if any is open.")


def listed(answers: Iterator[Any], what: str) -> list[Any]:
    found = list(itertools.islice(answers, MAX_ANSWERS + 1))
    if len(found) > MAX_ANSWERS:
        raise LimitError(
            f"The limit is {MAX_ANSWERS:,} {what}, but the graph has more. Draw fewer variables."
        )
    return found


def _moral(graph: Graph, nodes: Nodes) -> Graph:
    import networkx as nx

    return nx.moral_graph(graph.subgraph(ancestors(graph, nodes)))
