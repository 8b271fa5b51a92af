"""Settings for the tests and for the docstrings' examples."""

import os

import matplotlib
import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be limited)
from hypothesis import settings
from threadpoolctl import threadpool_limits

os.environ["TQDM_DISABLE"] = "1"
# Workers that each start a thread for every core spend their time waiting on one another.
threadpool_limits(1, user_api="blas")
matplotlib.use("agg")
settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")
