import bridge_lite as bl


def test_jobs_is_whole_and_each_call_gets_its_own_copy():
    changed = bl.datasets.jobs()
    changed["treat"] = 0
    jobs = bl.datasets.jobs()
    assert jobs.shape == (899, 17)
    assert jobs.notna().all().all()
    assert jobs["treat"].sum() == 600
