"""The stored coverage of the ordinal methods meets its targets."""

import pandas as pd
import pytest

from book.studies import ordinal_coverage, ordinal_designs
from book.studies.stored import coverage_limits


@pytest.mark.parametrize(("errors", "categories", "n"), ordinal_coverage.CELLS)
def test_the_ordinal_posterior_meets_its_targets(errors, categories, n):
    table = pd.read_csv(ordinal_coverage.STUDY.table)
    table = table.query("errors == @errors and categories == @categories and n == @n")
    covered = ["tau_coverage", "eta_coverage"]
    assert table["replicates"].min() >= 500
    assert table.query("assumed in ['range', 'bounds']")[covered].min().min() >= 0.94
    if errors == "normal" and categories <= 5:
        right = table[table["assumed"] == table["true_rho"].map("rho {:g}".format)]
        assert len(right) == 12 and right[covered].stack().between(0.92, 0.98).all()


@pytest.mark.parametrize("design", [cell[0] for cell in ordinal_designs.CELLS])
def test_awkward_designs_are_covered(design):
    table = pd.read_csv(ordinal_designs.STUDY.table).query("design == @design")
    assert len(table) >= 6 and table["replicates"].min() >= 500
    assert table.query("method == 'bounds'")["coverage"].min() >= 0.92
    # The study has some 80 coverages of the posterior, each with its Monte Carlo error.
    limits = coverage_limits(ordinal_designs.REPLICATES, cells=80)
    posterior = table.query("method != 'bounds'")
    if design == "site codes":  # the calibration page says why τ and η fall short here
        assert posterior["coverage"].min() >= 0.85
        posterior = posterior.query("estimand == 'gamma'")
    assert posterior["coverage"].between(*limits).all()
