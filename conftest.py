"""Settings for the tests and for the docstrings' examples."""

import os

import matplotlib
from hypothesis import settings

os.environ["TQDM_DISABLE"] = "1"
matplotlib.use("agg")
settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")
