"""What CONTRIBUTING.md says of the design is so."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import bridge_lite as bl
from bridge_lite.core.estimands import contrasts
from bridge_lite.data.variables import Kind
from bridge_lite.gam.analysis import FAMILIES

ROOT = Path(__file__).parents[1]
TEXT = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")
EXAMPLES = {}
exec("\n".join(re.findall(r"```python\n(.*?)```", TEXT, re.DOTALL)), EXAMPLES)


def test_the_example_family_gives_statsmodels_means(monkeypatch):
    monkeypatch.setitem(FAMILIES, Kind.CONTINUOUS, EXAMPLES["Poisson"])
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"arm": np.arange(400) % 2})
    data["M"] = rng.normal(0.5 * data["arm"])
    data["Y"] = rng.poisson(np.exp(1.5 + 0.2 * data["arm"] + 0.4 * data["M"]))
    roles = dict(treatment="arm", mediators=["M"], outcome="Y")
    fit = bl.mediate(data, **roles, model="linear", n_resamples=200, rng=1)
    peer = smf.glm("Y ~ arm * M", data, family=sm.families.Poisson()).fit()
    for (a, b), mean in fit.means()["estimate"].items():
        assert mean == pytest.approx(peer.predict(data[data.arm == b].assign(arm=a)).mean(), 1e-3)
    assert "a log link" in fit.describe().on("model")


def test_the_example_estimand_has_an_estimate_and_a_truth():
    trial = bl.simulate.baseline(rng=1)
    fit = bl.mediate(trial.data, **trial.model.roles, n_resamples=200, rng=1)
    estimate, truth = (
        contrasts(EXAMPLES["among_treated"], means.cells)[0, 0]
        for means in (fit._bootstrap.means, trial.model._means)
    )
    assert estimate == pytest.approx(fit.natural().loc["total NDE", "estimate"])
    assert truth == pytest.approx(trial.truth["IDE"] + trial.truth["interaction"])


def test_the_reading_path_is_short_and_free_of_pandas():
    section = TEXT.partition("## A reading path")[2].partition("\n## ")[0]
    names = re.findall(r"`(\w+/\w+\.py)`", section)
    sources = [(ROOT / "bridge_lite" / name).read_text(encoding="utf-8") for name in names]
    assert len(names) > 15 and sum(source.count("\n") for source in sources) < 2500
    assert not any("import pandas" in source for source in sources)
