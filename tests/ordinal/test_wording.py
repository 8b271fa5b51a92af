"""A report says what was done, whatever the settings."""

from dataclasses import replace

import numpy as np

import bridge_lite as bl
from bridge_lite.report.ordinal import Wording


def test_the_methods_follow_the_settings(streptomycin):
    bounds = bl.ordinal_bounds(**streptomycin, covariates=["gender"], level=0.9)
    changes = dict(link="logit", cutpoints="shared", population="finite", rho=0.3)
    wording = Wording(bounds, bl.ordinal_posterior(**streptomycin, **changes, rng=1))
    for text in map(repr, (wording.methods(), wording.checklist())):
        assert "ordered logit" in text and "probit" not in text
        assert "shared by the arms" in text and "for each arm" not in text
        assert "the people in the trial, for rho assumed to be 0.3" in text
        assert "within 2 strata, adjusted for gender (2 levels), and given 90%" in text


def test_the_report_speaks_of_the_harmed_and_says_which_range_ignores_sampling(streptomycin):
    wording = Wording(
        bl.ordinal_bounds(**streptomycin), bl.ordinal_posterior(**streptomycin, rng=1)
    )
    passages = [wording.finding(), wording.side_by_side(), wording.methods(), wording.checklist()]
    assert "not harmed" not in repr(passages).lower()
    assert "ignoring sampling error, the bounds on the net benefit are 0.12 to 0.85" in repr(
        passages
    )


def test_notes_have_kinds_and_settings_repeat_the_bounds(streptomycin):
    wider = bl.simulate.ordinal(500, spread=1.8, rng=1).data
    roles = dict(treatment="T", outcome="Y", best_to_worst=range(5))
    post = bl.ordinal_posterior(wider, **roles, cutpoints="shared", rng=1)
    assert [(c.kind, c.about) for c in post.cautions] == [("fit", "cutpoints")]
    bounds = bl.ordinal_bounds(**streptomycin, level=0.8)
    assert all(note.kind for note in [*post.notes, *bounds.notes])
    again = bl.ordinal_bounds(streptomycin["data"], **bounds.settings)
    assert again.summary().equals(bounds.summary())


def test_a_limit_just_below_zero_keeps_its_sign(streptomycin):
    limits = np.array([[0.5, 1], [0.3, 1], [-0.0007, 0.9]])
    bounds = replace(bl.ordinal_bounds(**streptomycin), _limits=limits)
    wording = Wording(bounds, bl.ordinal_posterior(**streptomycin, rng=1))
    assert "-0.0007 to 0.90" in str(bounds) and "-0.0007 to 0.90" in repr(wording.side_by_side())
    assert "-0.07% to 90%" in repr(wording.finding()) and "e-" not in repr(wording.side_by_side())
