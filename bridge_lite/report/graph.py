"""The assumed graph: the usual one, whether it supports the analysis, and how the data differ."""

from collections.abc import Mapping
from typing import Any

from ..core.messages import joined
from ..graphs.comparison import Comparison
from ..graphs.criteria import adjusts_split
from ..graphs.dag import DAG
from ..graphs.separation import Graph
from .passages import Passage

_USUAL = (
    "This is the usual graph: the treatment moves each mediator, and each moves the outcome. Its "
    "strongest claim is what it lacks, a hidden cause of both a mediator and the outcome. To state "
    "your own, pass --dag."
)


def usual(roles: Mapping[str, Any]) -> DAG:
    """Parallel mediators, a direct effect, and covariates that affect all but the treatment."""
    treatment, mediators, outcome = roles["treatment"], roles["mediators"], roles["outcome"]
    causes = [treatment, *roles.get("covariates", [])]
    into_outcome = [(mediator, outcome) for mediator in mediators]
    return DAG([(a, b) for a in causes for b in [*mediators, outcome]] + into_outcome)


def supports(dag: DAG, roles: Mapping[str, Any]) -> bool:
    """Whether, by this graph, these covariates remove all confounding from the split."""
    treatment, covariates = roles["treatment"], roles.get("covariates", [])
    graph: Graph = {name: set() for name in covariates} | dag._graph
    adjusts = adjusts_split(graph, treatment, roles["mediators"], roles["outcome"], covariates)
    return adjusts and dag.descendants(treatment).isdisjoint(covariates)


def assumption(dag: DAG, roles: Mapping[str, Any]) -> Passage:
    """Say where the graph came from, and whether the analysis fits it."""
    if dag == usual(roles):
        return Passage([_USUAL])
    if supports(dag, roles):
        return Passage(["If your graph is right, this analysis identifies the effects."])
    found = dag.identify(roles["treatment"], roles["outcome"], mediators=roles["mediators"])
    remedy = found.summary().loc["indirect", "meaning"]
    if found.roles:
        remedy = f"It calls for {joined(found.roles['mediators'])} as mediators, and "
        covariates = found.roles["covariates"]
        remedy += f"{joined(covariates)} as covariates." if covariates else "no covariates."
    return Passage([("By your own graph, this analysis is confounded.", remedy)])


def differences(comparison: Comparison, roles: Mapping[str, Any]) -> Passage:
    """List the disagreements, less those that leave the analysis as it is."""
    found, covariates = comparison.summary(), roles.get("covariates", [])
    harmless = found["from"].isin(covariates) & (
        found["to"].isin(covariates) | (found["kind"] == "missing")
    )
    paragraphs: list[Any] = [scores(comparison)]
    if harmless.any():
        paragraphs.append(
            f"Of these, {harmless.sum()} join two covariates, or are arrows from a covariate that "
            "the search did not find. They leave the analysis as it is, and are not listed."
        )
    shown = comparison.describe().for_paper().assign(**{"next step": found["next_step"]})[~harmless]
    return Passage(paragraphs, None if shown.empty else shown)


def scores(comparison: Comparison) -> str:
    if comparison.shd == 0:
        return "The discovered graph agrees with the assumed one."
    return (
        f"The discovered graph differs from the assumed one in {comparison.shd} "
        f"edge{'s' * (comparison.shd > 1)} (precision {comparison.precision:.2f}, recall "
        f"{comparison.recall:.2f})."
    )
