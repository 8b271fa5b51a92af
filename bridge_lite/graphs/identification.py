"""Whether a graph lets the data give an effect, in plain words."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..core.messages import joined
from ..core.results import Description, Result
from .separation import Graph, adjusts, ancestors, descendants

if TYPE_CHECKING:
    from .dag import DAG

# dowhy tries every subset of the treatment's effects as a front door.
MAX_FRONT_DOOR_CANDIDATES = 10


@dataclass(frozen=True)
class _Verdict:
    identified: bool
    adjust_for: tuple[Hashable, ...] | None
    meaning: str


@dataclass(frozen=True, eq=False, repr=False)
class Identification(Result):
    """What :meth:`bridge_lite.DAG.identify` found. Print it to read it.

    The split is identified if baseline covariates close the back doors from the treatment to the
    mediators, and from both to the outcome (Vansteelandt and Daniel 2017).

    Examples
    --------
    >>> import bridge_lite as bl
    >>> dag = bl.DAG("T -> M -> Y; T -> Y; M <-> Y")
    >>> dag.identify("T", "Y").summary()["identified"].to_dict()
    {'total': True, 'direct': False, 'indirect': False}
    """

    _title: str
    _total: _Verdict
    _split: _Verdict
    _roles: dict[str, Any] | None
    _advice: str

    def summary(self) -> pd.DataFrame:
        """Return rows total, direct and indirect, with columns identified, adjust_for, meaning."""
        verdicts = {"total": self._total, "direct": self._split, "indirect": self._split}
        return pd.DataFrame([vars(verdict) for verdict in verdicts.values()], index=[*verdicts])

    @property
    def roles(self) -> dict[str, Any] | None:
        """The arguments for ``mediate(data, **roles)``, or None if no such analysis fits the graph.

        They include as a mediator any confounder that the treatment affects.
        """
        if self._roles is None:
            return None
        return {key: v.copy() if isinstance(v, list) else v for key, v in self._roles.items()}

    def describe(self) -> Description:
        verdicts = {"total": self._total, "direct and indirect": self._split}
        table = [["effect", "identified?", "why"]] + [
            [name, "yes" if verdict.identified else "no", verdict.meaning]
            for name, verdict in verdicts.items()
        ]
        trust = "All of this holds only if the graph is right, and no arrow is missing from it."
        return Description(self._title, [], table, [self._advice, trust])


def identifies_split(
    graph: Graph,
    treatment: Hashable,
    mediators: list[Hashable],
    outcome: Hashable,
    covariates: list[Hashable],
) -> bool:
    return adjusts(graph, [treatment], mediators, covariates) and adjusts(
        graph, [treatment, *mediators], [outcome], covariates
    )


def identify_effects(
    dag: DAG, treatment: Hashable, mediators: list[Hashable], outcome: Hashable
) -> Identification:
    r"""The split needs baseline covariates :math:`C` that close two kinds of back door.

    They must give the effect of :math:`T` on the mediators, and the joint effect of :math:`T` and
    the mediators on :math:`Y` (Vansteelandt and Daniel 2017).
    """
    graph = dag.to_networkx()
    measured = [node for node in dag.nodes if node not in dag.latent]
    affected = descendants(graph, [treatment])
    upstream = ancestors(graph, [treatment, *mediators, outcome]) - {treatment, *mediators, outcome}
    baseline = [node for node in measured if node in upstream - affected]
    causes_outcome = ancestors(graph, [outcome])
    later = [node for node in measured if node in upstream & affected & causes_outcome]

    def splits(through: list[Hashable], covariates: list[Hashable]) -> bool:
        return identifies_split(graph, treatment, through, outcome, covariates)

    def fewest(names: list[Hashable], suffice: Any) -> list[Hashable]:
        for name in names[:]:
            if suffice(rest := [other for other in names if other != name]):
                names = rest
        return names

    total = _total_effect(dag, treatment, outcome)
    title = f"Can the data say how {treatment} affects {outcome}"
    title += f", through {joined(mediators)}?" if mediators else "?"
    only_total = (
        f"For the total effect, compare the arms' means of {outcome}"
        + (f", adjusted for {joined(total.adjust_for)}." if total.adjust_for else ".")
        if total.adjust_for is not None
        else "No estimator in this package fits this graph."
    )
    if not mediators:
        split = _Verdict(
            False, None, "There is no measured mediator, so there is nothing to split."
        )
        return Identification(title, total, split, None, only_total)
    if not splits([*mediators, *later], baseline):
        split = _Verdict(False, None, _why_not(dag, treatment, mediators, outcome, baseline))
        return Identification(title, total, split, None, only_total)

    confounders = fewest(later, lambda rest: splits([*mediators, *rest], baseline))
    through = [*confounders, *mediators]
    covariates = fewest(baseline, lambda rest: splits(through, rest))
    roles = {
        "treatment": treatment,
        "mediators": through,
        "outcome": outcome,
        "covariates": covariates,
    }
    call = f"mediate(data, {', '.join(f'{key}={value!r}' for key, value in roles.items())})"
    if confounders:
        those = joined(confounders)
        meaning = (
            f"The treatment affects {those}, which in turn confounds a mediator and the outcome. "
            f"Ignoring {those} leaves that confounding in, and adjusting for it as a covariate "
            "blocks part of the effect."
        )
        advice = (
            f"Count {those} among the mediators. The effects through all of them together are "
            f"identified: {call}."
        )
        if len(mediators) == len(confounders) == 1:
            advice += (
                f" To single out {mediators[0]}, assume how alike a person's {those} would be in "
                f"the two arms, and use bayes_mediate with post_treatment={confounders[0]!r}."
            )
        return Identification(title, total, _Verdict(False, None, meaning), roles, advice)
    meaning = _adjustment(covariates, "Nothing confounds the treatment, mediators and outcome")
    if affected.isdisjoint(causes_outcome.intersection(mediators)):
        meaning += " No mediator lies on a causal path, so the graph says the indirect effect is 0."
    split = _Verdict(True, tuple(covariates), meaning)
    return Identification(title, total, split, roles, f"Estimate all three with {call}.")


def _total_effect(dag: DAG, treatment: Hashable, outcome: Hashable) -> _Verdict:
    from unittest.mock import patch

    # Importing dowhy warns about its own source, and changes how every list and number prints.
    with warnings.catch_warnings(action="ignore"), patch("sympy.init_printing"):
        from dowhy.causal_identifier import auto_identifier
        from dowhy.graph import get_instruments

    graph, name_of = _for_dowhy(dag)
    key = {name: key for key, name in name_of.items()}
    ends = graph, [key[treatment]], [key[outcome]]
    observed = [key[node] for node in dag.nodes if node not in dag.latent]

    def named(keys: Iterable[str]) -> list[Hashable]:
        return [node for node in dag.nodes if key[node] in {*keys}]

    for found in auto_identifier.identify_generalized_adjustment_set(*ends, observed):
        covariates = named(found.get_adjustment_variables())
        if adjusts(dag.to_networkx(), [treatment], [outcome], covariates):
            meaning = _adjustment(covariates, f"Nothing confounds {treatment} and {outcome}")
            return _Verdict(True, tuple(covariates), meaning)
    if outcome not in dag.descendants(treatment):
        return _Verdict(True, None, "There is no causal path, so the graph says the effect is 0.")
    if dag.undirected:
        return _Verdict(
            False, None, "No adjustment works for every direction of the unknown edges."
        )
    if len(
        descendants(graph, ends[1]).intersection(observed)
    ) <= MAX_FRONT_DOOR_CANDIDATES + 2 and (
        door := named(auto_identifier.identify_frontdoor(*ends, observed))
    ):
        return _Verdict(
            True,
            None,
            f"No adjustment removes the confounding, but the whole effect passes through "
            f"{joined(door)}, so the front-door formula gives it. dowhy can estimate that.",
        )
    meaning = f"No measured variables close every back door between {treatment} and {outcome}."
    if instruments := named({*get_instruments(*ends)}.intersection(observed)):
        meaning += f" With further assumptions, {joined(instruments)} could serve as an instrument."
    return _Verdict(False, None, meaning)


def _for_dowhy(dag: DAG) -> tuple[Graph, dict[str, Hashable]]:
    """dowhy needs text for names, and a direction for every edge."""
    import networkx as nx

    graph = dag.to_networkx()
    graph.remove_edges_from(sorted(e, key=dag.nodes.index, reverse=True) for e in dag.undirected)
    name_of = {f"v{i}": node for i, node in enumerate(graph)}
    return nx.relabel_nodes(graph, {name: key for key, name in name_of.items()}), name_of


def _why_not(
    dag: DAG,
    treatment: Hashable,
    mediators: list[Hashable],
    outcome: Hashable,
    baseline: list[Hashable],
) -> str:
    """Show a back door that stays open after adjusting for all that may be adjusted for."""
    doors: list[tuple[Hashable, Hashable, list[Hashable]]] = [
        (m, outcome, [treatment, *baseline, *(other for other in mediators if other != m)])
        for m in mediators
    ]
    doors += [(treatment, later, baseline) for later in [*mediators, outcome]]
    hidden = [" <-> ", " -- ", *(f" {node} " for node in dag.latent)]
    paths = [
        path
        for start, end, given in doors
        for path in dag.open_paths(start, end, given)
        if not path.startswith(f"{start} -> ")
    ]
    paths.sort(key=lambda path: not any(mark in path for mark in hidden))
    if not paths:
        return "No measured baseline variables remove the confounding."
    return f"The path {paths[0]} is not causal, and no measured baseline variable closes it."


def _adjustment(covariates: Sequence[Hashable], otherwise: str) -> str:
    if covariates:
        return f"Adjust for {joined(covariates)}."
    return f"{otherwise}, so no adjustment is needed."
