"""A causal graph, and the questions that it can answer."""

import graphlib
import itertools
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd

from ..core.checks import as_list, check_limit, require
from ..core.messages import ArgumentError, listing, suggestion
from ..data.gate import check_columns
from ..data.settings import Declared
from ..plots.graph import Edge, plot_graph
from ..plots.theme import Axes
from . import dagitty, separation
from .checking import CheckResult, Independence, check_independencies, cluster_numbers
from .criteria import back_doors
from .dagitty import Pair
from .identification import Identification, Question
from .separation import listed, minimal_separators

MAX_NODES = 200

Positions = Mapping[Any, tuple[float, float]]


@dataclass(frozen=True, init=False, repr=False)
class DAG:
    r"""A directed acyclic graph: arrows from causes to effects, with no cycle.

    It says that :math:`p(x) = \prod_j p(x_j \mid \text{parents of } x_j)`, and that an intervention
    changes only its own variable's factor (Pearl 2009).

    ``edges`` is the set of ``(from, to)`` arrows, and ``nodes`` lists each variable after its
    causes. ``latent``, ``bidirected``, ``undirected`` and ``positions`` are as passed. A graph
    cannot be changed. With undirected edges, an answer is given only if it holds either way.

    Parameters
    ----------
    edges
        Text in dagitty's syntax, such as the model code from dagitty.net, or ``(from, to)`` pairs.
        In text, put a name with spaces or signs in double quotes.
    nodes
        Further variables, which need have no arrow.
    latent
        Variables that were not measured: ``U [latent]`` in text.
    bidirected
        Pairs with a hidden common cause: ``A <-> B``.
    undirected
        Pairs of which one causes the other, but it is not known which: ``A -- B``.
    positions
        Where to draw each variable, as ``(x, y)``. As in dagitty, y grows downwards.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> dag = bl.DAG("C -> X -> Y; C -> Y")
    >>> dag == bl.DAG([("C", "X"), ("X", "Y"), ("C", "Y")])
    True
    >>> dag.open_paths("X", "Y")
    ['X -> Y', 'X <- C -> Y']
    >>> dag.adjustment_sets("X", "Y")
    [{'C'}]
    """

    nodes: tuple[Hashable, ...] = field(compare=False)
    edges: frozenset[Pair]
    latent: frozenset[Hashable]
    bidirected: frozenset[frozenset[Hashable]]
    undirected: frozenset[frozenset[Hashable]]
    _names: frozenset[Hashable]
    _parts: dagitty.Parts = field(compare=False)

    def __init__(
        self,
        edges: str | Iterable[Pair] = (),
        *,
        nodes: Iterable[Hashable] = (),
        latent: Iterable[Hashable] = (),
        bidirected: Iterable[Pair] = (),
        undirected: Iterable[Pair] = (),
        positions: Positions | None = None,
    ) -> None:
        parts = read_edges(edges)
        parts.edges["<->"] += _pairs(bidirected)
        parts.edges["--"] += _pairs(undirected)
        ends = itertools.chain(*itertools.chain(*parts.edges.values()))
        names = [*dict.fromkeys([*as_list(nodes), *parts.nodes, *ends])]
        check_limit(len(names), MAX_NODES, "variables")
        parts.nodes = _causal_order(names, parts.edges["->"])
        vars(self).update(nodes=tuple(parts.nodes), _names=frozenset(names), _parts=parts)
        parts.tags["latent"] += self._known(latent)
        parts.positions |= self._placed(positions)

        for arrow, pairs in parts.edges.items():
            for a, b in pairs:
                require(a != b, "An edge", "join two variables", f"{a} {arrow} {b}")
            parts.edges[arrow] = self._in_order(pairs)
        vars(self).update(
            edges=frozenset(parts.edges["->"]),
            latent=frozenset(parts.tags["latent"]),
            bidirected=frozenset(map(frozenset, parts.edges["<->"])),
            undirected=frozenset(map(frozenset, parts.edges["--"])),
        )

    @property
    def positions(self) -> Positions:
        return MappingProxyType(self._parts.positions)

    def to_dagitty(self) -> str:
        """Return model code to paste into dagitty.net, or to pass to ``DAG`` again."""
        kind = "pdag" if self.undirected else "dag"
        return "\n".join([f"{kind} {{", *dagitty.statements(self._parts), "}"])

    def to_networkx(self) -> Any:
        """Return the arrows as a networkx DiGraph, the form that dowhy takes.

        An undirected edge is there both ways, and a two-headed arrow is a further variable.
        """
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from(self.nodes)
        graph.add_edges_from(self._parts.edges["->"])
        for pair in self._parts.edges["--"]:
            graph.add_edges_from([pair, pair[::-1]])
        for pair in self._parts.edges["<->"]:
            graph.add_edges_from((separation.HiddenCause(frozenset(pair)), node) for node in pair)
        return graph

    def descendants(self, node: Hashable) -> set[Hashable]:
        """Return the variables that ``node`` may affect, directly or through others."""
        return separation.descendants(self._graph, self._known([node])) - {node}

    def d_separated(self, x: Any, y: Any, given: Any = ()) -> bool:
        """Say whether ``given`` blocks every path between ``x`` and ``y``.

        If so, the graph implies that they are independent among people alike in ``given``. Each
        argument is a name or a list of names.
        """
        return separation.separated(self._graph, *self._apart(x, y, given))

    def open_paths(self, x: Hashable, y: Hashable, given: Any = ()) -> list[str]:
        """Return the paths between two variables that ``given`` leaves open, shortest first."""
        given = self._apart([x], [y], given)[2]
        paths = listed(separation.open_paths(self._graph, x, y, given), "open paths")
        by_length = sorted((len(path), separation.spelt(self._graph, path)) for path in paths)
        return [*dict.fromkeys(text for _, text in by_length)]

    def adjustment_sets(self, treatment: Hashable, outcome: Hashable) -> list[set[Hashable]]:
        """Return each smallest set of measured variables to adjust for, to get the total effect.

        ``[set()]`` means that no adjustment is needed, and ``[]`` that none is enough.
        """
        self._apart([treatment], [outcome])
        cut, forbidden = back_doors(self._graph, [treatment], [outcome])
        return [*map(set, self._separators(cut, treatment, outcome, {*self._measured} - forbidden))]

    def implied_independencies(self) -> list[Independence]:
        """Return what the graph predicts about the measured variables, as ``(x, y, given)``.

        There is one for each pair with no edge, and each smallest set that separates them.
        """
        found = (
            Independence(x, y, given)
            for x, y in itertools.combinations(self._measured, 2)
            if x not in self._graph[y] and y not in self._graph[x]
            for given in self._separators(self._graph, x, y, self._measured)
        )
        return listed(found, "implied independencies")

    def check(
        self,
        data: pd.DataFrame,
        *,
        alpha: float = 0.05,
        categorical: Sequence[Hashable] = (),
        cluster: Hashable = None,
        missing: Declared = None,
        not_missing: Declared = None,
    ) -> CheckResult:
        """Test each implied independence on the data, allowing for curves.

        Holm's correction keeps the chance of any false alarm below ``alpha``. The other options
        are as in :func:`mediate`. Without ``cluster``, rows are taken as independent.

        Examples
        --------
        >>> import bridge_lite as bl
        >>> data = bl.simulate.chain(n=1000, rng=1).data
        >>> bl.DAG("T -> M1 -> M2 -> M3 -> Y; T -> Y").check(data).passed
        True
        >>> bl.DAG("T -> M1 -> M2 -> M3 -> Y").check(data).passed
        False
        """
        declared = missing, not_missing
        variables = check_columns(data, self._measured, *declared, self._known(categorical))
        clusters = None if cluster is None else cluster_numbers(data, cluster, *declared)
        return check_independencies(variables, self.implied_independencies(), clusters, alpha)

    def identify(
        self,
        treatment: Hashable = None,
        outcome: Hashable = None,
        *,
        mediators: Sequence[Hashable] | None = None,
    ) -> Identification:
        """Say whether the total, direct and indirect effects can be learnt, and how.

        ``treatment`` and ``outcome`` default to the variables marked ``[exposure]`` and
        ``[outcome]``, and ``mediators`` to every measured variable on a path between the two.

        Examples
        --------
        >>> import bridge_lite as bl
        >>> dag = bl.DAG("T -> M -> Y; T -> Y; C -> {M Y}")
        >>> dag.identify(treatment="T", mediators=["M"], outcome="Y").roles
        {'treatment': 'T', 'mediators': ['M'], 'outcome': 'Y', 'covariates': ['C']}
        """
        treatment = self._marked("exposure", "{treatment}") if treatment is None else treatment
        outcome = self._marked("outcome", "{outcome}") if outcome is None else outcome
        ends, through = self._apart([treatment, outcome], mediators)
        for name in ends + through:
            require(name not in self.latent, "A variable with a role", "not be latent", name)
        question = Question(self._graph, self._measured, treatment, outcome)
        return question.answer(question.between if mediators is None else through)

    def plot(self, ax: Axes | None = None, *, positions: Positions | None = None) -> Axes:
        """Draw the graph, with causes to the left of effects unless every variable has a position.

        What was not measured is dashed, and an edge of unknown direction has no head.
        """
        edges = [
            Edge(a, b, arrow, "--" if arrow == "<->" or a in self.latent else "-")
            for arrow, pairs in self._parts.edges.items()
            for a, b in pairs
        ]
        placed = {**self.positions, **self._placed(positions)}
        return plot_graph(self.nodes, edges, latent=self.latent, positions=placed, ax=ax)

    def __repr__(self) -> str:
        return f"DAG({'; '.join(dagitty.statements(self._parts))!r})"

    @cached_property
    def _graph(self) -> separation.Graph:
        return {node: {*causes} for node, causes in self.to_networkx().pred.items()}

    @property
    def _measured(self) -> list[Hashable]:
        return [node for node in self.nodes if node not in self.latent]

    def _known(self, names: Any) -> list[Hashable]:
        return known(names, self.nodes)

    def _placed(self, positions: Positions | None) -> dict[Hashable, tuple[float, float]]:
        self._known(positions)
        return {node: (float(x), float(y)) for node, (x, y) in (positions or {}).items()}

    def _apart(self, *groups: Any) -> list[list[Hashable]]:
        """Check that the groups name variables, and none twice."""
        lists = [self._known(group) for group in groups]
        names = [*itertools.chain(*lists)]
        if twice := {name for name in names if names.count(name) > 1}:
            raise ArgumentError(f"A variable can play only one role, but {listing(twice)} has two.")
        return lists

    def _marked(self, tag: str, argument: str) -> Hashable:
        if len(marked := {*self._parts.tags[tag]}) != 1:
            raise ArgumentError(f"{len(marked)} variables are marked [{tag}].", f"Pass {argument}.")
        return marked.pop()

    def _separators(self, graph: Any, x: Hashable, y: Hashable, usable: Any) -> list[Any]:
        return self._in_order(listed(minimal_separators(graph, x, y, usable), "sets"))

    def _in_order(self, groups: Iterable[Iterable[Hashable]]) -> list[Any]:
        places = sorted({tuple(sorted(map(self.nodes.index, names))) for names in groups})
        return [tuple(self.nodes[i] for i in place) for place in sorted(places, key=len)]


def known(names: Any, variables: Sequence[Hashable]) -> list[Hashable]:
    """Return a name or several as a list, having checked that each is among ``variables``."""
    for name in (names := as_list(names)):
        if name not in variables:
            problem = f"{name!r} is not one of the variables, {listing(variables, most=20)}."
            raise ArgumentError(problem + suggestion(name, variables))
    return list(names)


def read_edges(edges: str | Iterable[Pair]) -> dagitty.Parts:
    if isinstance(edges, str):
        return dagitty.Parser(edges).parts
    parts = dagitty.Parts()
    parts.edges["->"] += _pairs(edges)
    return parts


def _pairs(given: Any) -> list[Pair]:
    pairs = [tuple(as_list(pair)) for pair in as_list(given)]
    for pair in pairs:
        is_pair = len(pair) == 2 and all(np.isscalar(n) or isinstance(n, tuple) for n in pair)
        require(is_pair, "An edge", "be in text, or in a list of pairs such as [('T', 'M')]", pair)
    # A set's order changes from one run to the next.
    return sorted(pairs, key=str) if isinstance(given, set | frozenset) else pairs


def _causal_order(nodes: list[Hashable], edges: list[Pair]) -> list[Hashable]:
    sorter = graphlib.TopologicalSorter[Hashable]({node: [] for node in nodes})
    for cause, effect in edges:
        sorter.add(effect, cause)
    try:
        return list(sorter.static_order())
    except graphlib.CycleError as error:
        cycle = " -> ".join(map(str, error.args[1]))
        raise ArgumentError(f"Nothing can cause itself, but there is the cycle {cycle}.") from None
