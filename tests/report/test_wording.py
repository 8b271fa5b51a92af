"""A report's words follow its results."""

import numpy as np
import pandas as pd
import pytest

import bridge_lite as bl
from bridge_lite import report

ROLES = dict(treatment="T", mediators=["M"], outcome="Y", covariates=["C"])


def finding(a, b, direct, n=600, confounding=0.0, dag=None, twins=False):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(3, n))
    # Twins give the arms the same noise, so that a true zero is estimated as zero.
    arm, (c, m, y) = np.arange(n) % 2, noise[:, np.arange(n) // 2] if twins else noise
    m += a * arm + confounding * c
    data = pd.DataFrame({"T": arm, "C": c, "M": m, "Y": direct * arm + b * m + confounding * c + y})
    fit = bl.mediate(data, **ROLES, n_resamples=200, rng=1)
    checks = fit.sensitivity_specification(), fit.sensitivity_confounding()
    assumed = bl.DAG(dag) if dag else report.graph.usual(ROLES)
    return repr(report.mediation.Wording(assumed, None, None, fit, *checks, None).finding())


def test_a_clear_effect():
    text = finding(1, -1, -1)
    assert "The treatment lowered Y" in text and text.count("estimated to lower") == 2
    assert "held under each model" in text and "fragile" not in text


def test_a_null_result_is_no_proof_of_nothing():
    text = finding(0, 0, 0, twins=True)
    assert text.count("no clear evidence") == 3 and "not evidence that there is no" in text
    assert "raise" not in text and "lower" not in text


def test_opposite_signs():
    text = finding(1, 1, -1, twins=True)
    assert "opposite directions" in text and "no clear evidence of an overall" in text


def test_no_claim_of_complete_mediation():
    assert "does not show that the mediation is complete" in finding(1, 1, 0, twins=True)


def test_an_effect_that_a_plausible_confounder_would_remove_is_fragile():
    text = finding(1, 0.4, 0, confounding=1.5)
    assert "fragile" in text and "no stronger than C" in text


def test_an_analysis_that_the_users_graph_rules_out():
    graph = "T -> M -> Y; U -> {M Y}; U [latent]"
    assert "By your own graph, this analysis is confounded" in finding(1, 1, 0, dag=graph)
    wider = bl.DAG("T -> M -> Y; {C W} -> {M Y}")
    assert "W" in repr(report.graph.assumption(wider, ROLES))


@pytest.mark.parametrize(
    ("control", "treated", "words"),
    [
        ([10, 20, 70], [70, 20, 10], "alone shows that more people are helped than harmed"),
        ([70, 20, 10], [10, 20, 70], "alone shows that more people are harmed than helped"),
        ([100] * 7, [140, 110, 100, 100, 100, 90, 60], "The verdict rests on the model"),
        ([30, 40, 30], [30, 40, 30], "No verdict"),
    ],
)
def test_ordinal_verdicts(control, treated, words):
    order = range(len(control))
    outcomes = [*np.repeat(order, control), *np.repeat(order, treated)]
    data = pd.DataFrame({"T": np.repeat([0, 1], sum(control)), "Y": outcomes})
    roles = dict(treatment="T", outcome="Y", best_to_worst=order)
    results = bl.ordinal_bounds(data, **roles), bl.ordinal_posterior(data, **roles, rng=1)
    assert words in repr(report.ordinal.Wording(*results).finding())


def test_a_natural_effect_that_depends_on_rho_is_fragile():
    trial = bl.simulate.moved_confounder(n=500, kappa=1, rng=1)
    # Taking a multiple of the mediator from the outcome moves the NIE to about zero.
    nie, shift = trial.truth["NIE"], trial.data.groupby("Z")["M"].mean().diff().iloc[1]
    data = trial.data.assign(Y=trial.data["Y"] - nie / shift * trial.data["M"])
    post = bl.bayes_mediate(data, **trial.model.roles, rho=(-1, 1), n_sweeps=400, rng=1)
    signs = post.by_rho([-1, 1]).xs("NIE", level="estimand").apply(report.passages.sign, axis=1)
    assert signs.nunique() == 2 and "fragile" in repr(report.natural.Wording(post).finding())


@pytest.mark.parametrize(
    ("model", "algorithm", "said", "unsaid"),
    [
        ("interaction", "exact", ["penalised splines", "unbinned"], ["straight lines"]),
        ("linear", "mmhc", ["straight lines", "bins"], ["spline", "unbinned"]),
    ],
)
def test_the_methods_paragraph_follows_an_edited_notebook(data, model, algorithm, said, unsaid):
    roles = dict(treatment="arm", mediators=["efficacy"], outcome="score")
    fit = bl.mediate(data, **roles, model=model, n_resamples=200, rng=1)
    found = bl.discover(data, **roles, algorithm=algorithm, n_resamples=20, rng=1)
    checks = fit.sensitivity_specification([]), fit.sensitivity_confounding()
    wording = report.mediation.Wording(report.graph.usual(roles), found, None, fit, *checks, None)
    for text in (repr(wording.methods()), repr(wording.checklist()).partition("Diagnostics")[0]):
        assert all(words in text for words in said) and not any(words in text for words in unsaid)
