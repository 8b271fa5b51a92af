import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import bridge_lite as bl


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"outcome": "scroe"}, "outcome 'scroe' is not a column.*Did you mean 'score'"),
        ({"mediators": ["Efficacy "]}, "Did you mean 'efficacy'"),
        ({"covariates": ["efficacy"]}, "'efficacy' is given as mediator and as covariate"),
        ({"mediators": ["support", "support"]}, "'support' is given twice as mediator"),
        ({"outcome": ["score"]}, "one column's name, but is a list"),
        ({"mediators": []}, "mediators= is empty"),
        ({"missing": {"scor": [-99]}}, "Did you mean 'score'"),
    ],
)
def test_a_wrong_role_is_named(data, numbers, roles, message):
    with pytest.raises(ValueError, match=message):
        numbers(data, **roles)


def test_a_repeated_name_matters_only_if_it_is_used(data, numbers):
    assert_array_equal(numbers(pd.concat([data, data.site], axis=1)), numbers(data))
    with pytest.raises(ValueError, match="'age' is the name of 2 columns"):
        numbers(pd.concat([data, data.age], axis=1))


def test_one_name_needs_no_list(data, numbers):
    assert_array_equal(
        numbers(data, mediators="efficacy", covariates="age"),
        numbers(data, mediators=pd.Index(["efficacy"]), covariates=("age",)),
    )


@pytest.mark.parametrize(
    "name", ["C", "class", "self-efficacy", "Q3 (post)", "âge", "<b>", "$x$", 7]
)
@pytest.mark.parametrize("column", ["arm", "efficacy", "score", "age"])
def test_any_name_works_in_any_role(data, analyse, numbers, column, name):
    new = {c: name if c == column else c for c in data}
    fit = analyse(
        data.rename(columns=new),
        treatment=new["arm"],
        mediators=[new["efficacy"], "support"],
        outcome=new["score"],
        covariates=[new["age"]],
    )
    assert_array_equal(fit.summary().iloc[:, :3], numbers(data))
    assert str(name) in " ".join(str(fit).split())


@pytest.mark.parametrize("order", [["a", "b", "c", "total"], ["total", "c", "a", "b"]])
@pytest.mark.parametrize("score", [lambda x: x.sum(axis=1), lambda x: x.mean(axis=1).round(2)])
def test_a_total_beside_its_items_is_left_out(data, analyse, numbers, order, score):
    items = np.random.default_rng(1).integers(1, 6, (len(data), 3))
    data[["a", "b", "c"]], data["total"] = items, score(items)
    fit = analyse(data, covariates=order)
    assert_allclose(fit.summary().iloc[:, :3], numbers(data, covariates=["a", "b", "c"]), atol=1e-6)
    assert any("'total' was left out" in note for note in fit.notes)


def test_a_copied_covariate_changes_nothing(data, numbers):
    copies = data.assign(
        months=12 * data.age, town=data.site + "!", code=pd.factorize(data.site)[0]
    )
    assert_array_equal(
        numbers(copies, covariates=["age", "months", "code", "site", "town"]),
        numbers(data, covariates=["age", "site"]),
    )


def test_a_redundant_mediator_or_treatment_is_refused(data, numbers):
    data = data.assign(both=data.efficacy + data.support, group=np.take(["a", "b"], data.arm))
    with pytest.raises(
        ValueError, match="mediator 'both' can be computed from 'efficacy', 'support'"
    ):
        numbers(data, mediators=["efficacy", "support", "both"])
    with pytest.raises(ValueError, match="treatment 'arm' can be computed from 'group'"):
        numbers(data, covariates=["age", "group"])


def test_input_past_the_limits_is_refused():
    roles = dict(treatment=0, outcome=1, mediators=[2])
    with pytest.raises(ValueError, match="limit is 1,000,000 rows"):
        bl.mediate(pd.DataFrame(index=range(1_000_001)), **roles)
    with pytest.raises(ValueError, match="limit is 100 mediators and covariates"):
        bl.mediate(pd.DataFrame(), **roles, covariates=range(3, 200))
    with pytest.raises(ValueError, match="DataFrame"):
        bl.mediate("trial.csv", **roles)
