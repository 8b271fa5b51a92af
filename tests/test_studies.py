"""The stored tables come from today's code, and meet their targets."""

import pandas as pd
import pytest

from book.studies import gam_coverage


@pytest.mark.parametrize(("scenario", "n"), gam_coverage.CELLS)
def test_the_first_replicates_are_as_stored(scenario, n):
    stored = pd.read_csv(gam_coverage.FIRST_REPLICATES).query("scenario == @scenario and n == @n")
    numbers = range(gam_coverage.REPLICATES_KEPT)
    rerun = pd.concat([gam_coverage.replicate(scenario, n, number) for number in numbers])
    pd.testing.assert_frame_equal(
        rerun.reset_index(drop=True),
        stored.reset_index(drop=True),
        atol=1e-4,
        obj="`make studies` table",
    )


@pytest.mark.parametrize(("effect", "widest"), [("IDE", 0.42), ("JIIE", 0.75), ("TE", 0.87)])
def test_the_default_is_calibrated_on_the_baseline(effect, widest):
    table = pd.read_csv(gam_coverage.TABLE, index_col=["scenario", "n", "model", "effect"])
    cell = table.loc["baseline", 1000, "interaction", effect]
    assert cell["replicates"] >= 500
    assert 0.93 <= cell["coverage"] <= 0.97
    assert cell["width"] <= widest
