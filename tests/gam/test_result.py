import pickle

import numpy as np
import pytest


def test_the_summary_has_the_fixed_labels(data, analyse):
    summary = analyse(data).summary()
    rows = ["IDE", "JIIE", "interaction", "TE", "IIE[efficacy]", "IIE[support]"]
    assert list(summary.index) == rows
    assert list(summary.columns) == ["estimate", "low", "high", "meaning"]


def test_a_result_cannot_be_changed_and_pickles(data, analyse):
    mediators = ["efficacy", "support"]
    fit = analyse(data, mediators=mediators)
    text, resamples = str(fit), fit.resamples
    summary, taken = fit.summary(), fit.resamples
    summary.iloc[0, 0] = taken.iloc[0, 0] = data.iloc[:, 0] = 0
    mediators.clear()
    fit.settings["pairs"].clear()
    with pytest.raises(AttributeError):
        fit.seed = 2
    for same in (fit, pickle.loads(pickle.dumps(fit))):
        assert str(same) == text
        assert same.resamples.equals(resamples)
        assert len(same.plot_curves()) == 2


@pytest.mark.parametrize("unit", [1e-9, 1e-3, 1, 1e6])
def test_the_display_shows_the_estimate_in_any_unit(data, analyse, unit):
    fit = analyse(data.assign(score=data.score * unit))
    shown = next(line for line in str(fit).splitlines() if line.startswith("TE")).split()[1]
    assert float(shown.replace(",", "")) == pytest.approx(
        fit.summary().loc["TE", "estimate"], rel=0.02
    )
    assert f">{shown}<" in fit._repr_html_()


def test_names_and_levels_stay_text_in_html(data, analyse):
    data = data.assign(arm=np.take(["<i>", "<script>"], data.arm)).rename(
        columns={"support": "<b>"}
    )
    html = analyse(data, mediators=["efficacy", "<b>"], control="<i>")._repr_html_()
    for tag in ("b", "i", "script"):
        assert f"<{tag}>" not in html
        assert f"&lt;{tag}&gt;" in html


def test_poor_overlap_is_said_in_the_result(data, analyse):
    assert "extrapolation" not in str(analyse(data))
    apart = analyse(data.assign(efficacy=data.efficacy + 3 * data.arm))
    assert "efficacy" in apart.notes[0]
    assert "extrapolation" in str(apart)


def test_a_binary_outcome_says_its_scale_and_when_events_are_few(data, analyse):
    fit = analyse(data.assign(score=data.score > data.score.quantile(0.9)))
    assert "differences in the probability" in str(fit)
    assert fit.notes[0].startswith("Few events")


def test_one_wild_mediator_value_is_named(data, analyse):
    data.loc[0, "efficacy"] = 345
    assert analyse(data).notes[0].startswith("Extreme value: efficacy reaches 345")


def test_a_skewed_outcome_in_a_small_trial_is_said(data, analyse):
    for scores, is_said in ((data.score, False), (np.exp(data.score / 4), True)):
        kinds = [caution.kind for caution in analyse(data.assign(score=scores)).cautions]
        assert ("skewness" in kinds) == is_said
