"""A directed acyclic graph."""

import graphlib
from collections.abc import Hashable, Iterable


class DAG:
    """Arrows from causes to effects, with no cycle.

    Attributes
    ----------
    edges
        The set of ``(from, to)`` pairs.
    nodes
        The variables, each after all of its causes.
    """

    def __init__(
        self, edges: Iterable[tuple[Hashable, Hashable]], *, nodes: Iterable[Hashable] = ()
    ) -> None:
        pairs = list(edges)
        sorter: graphlib.TopologicalSorter[Hashable] = graphlib.TopologicalSorter()
        for node in nodes:
            sorter.add(node)
        for cause, effect in pairs:
            sorter.add(effect, cause)
        try:
            self.nodes = tuple(sorter.static_order())
        except graphlib.CycleError as error:
            cycle = " -> ".join(map(str, error.args[1]))
            raise ValueError(
                f"A variable cannot cause itself, but the graph has {cycle}."
            ) from None
        self.edges = frozenset(pairs)

    def descendants(self, node: Hashable) -> set[Hashable]:
        """Return the variables that ``node`` affects, directly or through others."""
        reached = {node}
        for later in self.nodes:
            if any((cause, later) in self.edges for cause in reached):
                reached.add(later)
        return reached - {node}

    def __repr__(self) -> str:
        pairs = [(a, b) for a in self.nodes for b in self.nodes if (a, b) in self.edges]
        return f"DAG({pairs!r})"
