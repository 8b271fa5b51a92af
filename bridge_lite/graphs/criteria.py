"""When a graph identifies an effect: by adjustment, by a front door, or by any formula at all."""

from collections.abc import Hashable

from .separation import Graph, Nodes, ancestors, descendants, separated, without_arrows


def back_doors(graph: Graph, causes: Nodes, effects: Nodes) -> tuple[Graph, set[Hashable]]:
    """Return the graph that an adjustment must separate them in, and what it may not contain.

    This is the adjustment criterion in the form of van der Zander and others (2014): cut the first
    arrow of each causal path, and adjust for nothing on such a path or downstream of one.
    """
    imposed = without_arrows(graph, graph, causes)
    on_paths = descendants(imposed, causes) & ancestors(graph, effects, avoiding=causes)
    return without_arrows(graph, causes, on_paths), descendants(imposed, on_paths) | {*causes}


def adjusts(graph: Graph, causes: Nodes, effects: Nodes, given: Nodes) -> bool:
    """Say whether adjusting for ``given`` gives the joint effect of ``causes`` on ``effects``."""
    cut, forbidden = back_doors(graph, causes, effects)
    return forbidden.isdisjoint(given) and separated(cut, causes, effects, given)


def adjusts_split(graph: Graph, x: Hashable, mediators: Nodes, y: Hashable, given: Nodes) -> bool:
    """Say whether ``given`` yields the effect of x on the mediators, and that of both on y."""
    return adjusts(graph, [x], mediators, given) and adjusts(graph, [x, *mediators], [y], given)


def front_door(graph: Graph, x: Hashable, y: Hashable, usable: Nodes, given: Nodes) -> Nodes:
    """Return the largest front door among ``usable``, if any, for people alike in ``given``."""
    without_x = without_arrows(graph, [x], graph)
    door = [m for m in usable if separated(without_x, [x], [m], given)]
    while x not in ancestors(graph, [y], avoiding=door):
        cut = without_arrows(graph, door, graph)
        if (kept := [m for m in door if separated(cut, [m], [y], [x, *given])]) == door:
            return door
        door = kept
    return []


def has_path(graph: Graph, x: Hashable, mediators: Nodes, y: Hashable, kind: str) -> bool:
    """Say whether a causal path passes a mediator, or for the ``kind`` "direct" avoids them all."""
    if kind == "direct":
        return x in ancestors(graph, [y], avoiding=mediators)
    return x in ancestors(graph, ancestors(graph, [y], avoiding=[x]).intersection(mediators))


def is_identified(
    graph: Graph, measured: Nodes, x: Hashable, y: Hashable, mediators: Nodes
) -> bool:
    """Say whether any formula gives the effect of x on y and its split by any ``mediators``.

    y depends on the districts among its causes once x is set. Each must follow from the whole
    distribution by dropping what does not cause it, and what lies in other districts (Tian and
    Pearl 2002). And none may need x both as the mediators see it and as y does (Shpitser 2013).
    No formula exists where these fail (Huang and Valtorta 2006).
    """
    behind = {node: ancestors(graph, [node], avoiding=measured) for node in measured}
    confounded = {a: {b for b in measured if behind[a] & behind[b]} for a in measured}
    causes = ancestors(graph, [y], avoiding=[x])
    children = {node for node in measured if any(x in graph[own] for own in behind[node])}
    indirect = children & ancestors(graph, causes.intersection(mediators), avoiding=[x])
    direct = children & ancestors(graph, [y], avoiding=[x, *mediators])
    for node in causes.intersection(measured):
        district = ancestors(confounded, [node], avoiding={*measured} - causes)
        dropped: set[Hashable] = set()
        for _ in measured:
            dropped = {*measured} - ancestors(graph, district, avoiding=dropped)
            dropped = {*measured} - ancestors(confounded, district, avoiding=dropped)
        if {*measured} - dropped != district or (district & direct and district & indirect):
            return False
    return True
