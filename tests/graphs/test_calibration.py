"""What the stored study of clusters and gaps must show."""

import pandas as pd

from book.studies.graph_recovery_design import GAPS, STUDY

TABLE = pd.read_csv(STUDY.table)


def test_false_alarms_stay_below_the_level():
    assert TABLE["replicates"].min() >= 500 and TABLE["alarm"].max() <= 0.05


def test_gaps_seldom_give_a_false_stable_link():
    assert TABLE[TABLE["design"].isin(GAPS)]["false_stable"].lt(0.05).tolist() == [True] * len(GAPS)


def test_a_large_missing_arrow_is_found_with_twenty_clusters():
    assert TABLE.set_index(["design", "size"]).loc[("clusters randomised", 20), "power"] > 0.8
