"""The stored coverage of ``bayes_mediate`` meets its targets."""

import pandas as pd
import pytest

from book.studies import edpm_coverage
from book.studies.stored import coverage_limits

STUDY = edpm_coverage.STUDY


def test_the_corrected_posterior_meets_its_targets():
    table = pd.read_csv(STUDY.table).query("version == 'corrected'")
    right = table[table["assumed"] == table["true"].map("rho {:g}".format)]
    assert len(right) == len(STUDY.replicates) * 2 * 3 and right["replicates"].min() >= 200
    for row in right.itertuples():
        assert row.coverage >= coverage_limits(row.replicates, len(right))[0], row
    assert right.groupby("effect")["coverage"].mean().between(0.93, 0.97).all()
    widths = table.groupby(["scenario", "effect"])["width"].max()
    assert widths["skewed mediator", "NIE"] <= 0.65 and widths["skewed mediator", "NDE"] <= 0.89
    assert widths["two outcomes", "NIE"] <= 9.5 and widths["two outcomes", "NDE"] <= 10.2


@pytest.mark.parametrize("version", ["corrected", "uncorrected"])
@pytest.mark.parametrize(("stretch", "shift"), [(0.7, 0), (1.3, 0), (1, 0.2)])
def test_intervals_that_shrink_grow_or_move_are_stale(version, stretch, shift):
    for _, stored in pd.read_csv(STUDY.first_table).groupby("scenario"):
        own = stored["effect"].str.startswith(version)
        stored = stored[["estimate", "low", "high", "truth"]]
        parts = stored.loc[own, ["estimate", "low", "high"]]
        centre = parts["estimate"] + shift * (parts["high"] - parts["low"])
        changed = stored.copy()
        changed.update((parts.sub(parts["estimate"], axis=0) * stretch).add(centre, axis=0))
        assert STUDY.agree(stored, stored) and not STUDY.agree(changed, stored)
