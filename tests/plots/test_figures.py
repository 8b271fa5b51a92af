import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose

import bridge_lite as bl


def test_the_effects_figure_draws_the_summary_on_the_given_axes(data, analyse):
    fit, ax = analyse(data), plt.gca()
    assert fit.plot(ax) is ax
    drawn = np.concatenate([line.get_xdata() for line in ax.lines[1:]])
    assert_allclose(drawn, fit.summary()[["low", "high", "estimate"]].to_numpy().ravel())


def test_the_curves_follow_the_true_ones():
    data = bl.simulate.sleep(5000, rng=1).data
    data["fatigue"] += 5 * data.coaching
    fit = bl.mediate(
        data, treatment="coaching", mediators="hours", outcome="fatigue", n_resamples=200, rng=1
    )
    lines, labels = fit.plot_curves()[0].get_legend_handles_labels()
    assert labels == ["control (coaching = 0)", "treated (coaching = 1)"]
    hours = np.linspace(6, 9, 7)
    for arm, line in enumerate(lines):
        truth = 20 + 5 * arm + 3 * (hours - 7.5) ** 2
        assert_allclose(np.interp(hours, *line.get_data()), truth, atol=0.7)


def test_each_histogram_holds_every_resample(data, analyse):
    axes = analyse(data).plot_bootstrap()
    assert [sum(bar.get_height() for bar in ax.patches) for ax in axes] == [200] * 6


@pytest.mark.parametrize("method", ["plot", "plot_curves", "plot_bootstrap"])
def test_names_are_not_read_as_maths_and_settings_are_left_alone(data, analyse, method):
    names = {"arm": "$^$", "efficacy": r"$\nonsense$", "score": "$_$"}
    fit = analyse(
        data.rename(columns=names),
        treatment=names["arm"],
        mediators=[names["efficacy"], "support", "age"],
        outcome=names["score"],
        covariates=[],
    )
    before = dict(plt.rcParams)
    np.ravel(getattr(fit, method)())[0].figure.canvas.draw()
    assert dict(plt.rcParams) == before


def test_the_wrong_number_of_axes_is_explained(data, analyse):
    with pytest.raises(ValueError, match="2 panels, but ax holds 1"):
        analyse(data).plot_curves(plt.gca())
