"""The design of a trial as weights on its rows: every method takes its resamples from here."""

from collections.abc import Iterator

import numpy as np
import scipy

from .arrays import Floats, Ints
from .intervals import Resampled, satterthwaite

JACKKNIFE_GROUPS = 100


def bootstrap_weights(
    n_rows: int, n_resamples: int, batch: int, rng: np.random.Generator
) -> Iterator[Floats]:
    """Yield batches of resamples, each as the number of times that it draws each row."""
    for done in range(0, n_resamples, batch):
        weights = np.empty((min(batch, n_resamples - done), n_rows))
        for resample, drawn in zip(weights, rng.integers(n_rows, size=weights.shape), strict=True):
            resample[:] = np.bincount(drawn, minlength=n_rows)
        yield weights


def half_sample_weights(
    n_rows: int, n_resamples: int, batch: int, rng: np.random.Generator
) -> Iterator[Floats]:
    """Yield batches of resamples that each hold a random half of the rows, none twice."""
    half = np.arange(n_rows) % 2 == 0
    for done in range(0, n_resamples, batch):
        size = min(batch, n_resamples - done)
        yield rng.permuted(np.tile(half, (size, 1)), axis=1).astype(float)


class Resampler:
    """Resamples rows or, if ``cluster`` numbers each row's from 0, whole clusters.

    Clusters that each lie in one arm, or in one subgroup, are drawn within it, so that no resample
    lacks one.
    """

    def __init__(
        self, arm: Ints, cluster: Ints | None = None, subgroup: Ints | None = None
    ) -> None:
        self._cluster = cluster
        self._strata = [len(arm)]
        if cluster is not None:
            first_rows = np.unique(cluster, return_index=True)[1]
            stratum = np.zeros(len(first_rows), dtype=np.intp)
            for factor in (arm,) if subgroup is None else (arm, 2 * subgroup):
                stratum += factor[first_rows] * (factor == factor[first_rows][cluster]).all()
            self._strata = np.unique(stratum, return_counts=True)[1].tolist()
            self._cluster = np.argsort(np.argsort(stratum, kind="stable"))[cluster]
        self._groups = [min(n, JACKKNIFE_GROUPS // len(self._strata)) for n in self._strata]

    def bootstrap(self, n_resamples: int, batch: int, rng: np.random.Generator) -> Iterator[Floats]:
        strata = (bootstrap_weights(n, n_resamples, batch, own) for n, own in self._streams(rng))
        return map(self._on_rows, *strata)

    def halves(self, n_resamples: int, batch: int, rng: np.random.Generator) -> Iterator[Floats]:
        strata = (half_sample_weights(n, n_resamples, batch, own) for n, own in self._streams(rng))
        return map(self._on_rows, *strata)

    def jackknife(self, batch: int, rng: np.random.Generator) -> Iterator[Floats]:
        """Return batches that leave out one unit each, or one random group of many."""
        starts, groups = np.cumsum([0, *self._groups]), np.arange(sum(self._groups))[:, None]
        group = np.concatenate(
            [
                start + rng.permutation(n) % own
                for n, own, start in zip(self._strata, self._groups, starts, strict=False)
            ]
        )
        return (
            self._on_rows(1.0 * (group != groups[i : i + batch]))
            for i in range(0, len(groups), batch)
        )

    def split(self, stack: Floats) -> Resampled:
        """Take a statistic's rows: of the data, then under the jackknife, then the resamples."""
        estimate, *jackknifed, resampled = np.split(stack, np.cumsum([1, *self._groups]))
        return Resampled(estimate[0], resampled, *satterthwaite(jackknifed, self._strata))

    def bayesian(self, n_draws: int, rng: np.random.Generator) -> Floats:
        """Return the Bayesian bootstrap's weights (Rubin 1981), not yet scaled to sum to 1."""
        return self._on_rows(rng.standard_exponential((sum(self._strata), n_draws)).T)

    def widened(self, level: float) -> float:
        """Return the level to ask of the resamples, which understate what few clusters vary by.

        The normal quantile becomes a t quantile, times the variance's small-sample factor
        (Hesterberg 2015).
        """
        if self._cluster is None:
            return level
        n_clusters = sum(self._strata)
        df = n_clusters - len(self._strata)
        quantile = np.sqrt(n_clusters / df) * scipy.special.stdtrit(df, (1 + level) / 2)
        return float(2 * scipy.special.ndtr(quantile) - 1)

    def _streams(self, rng: np.random.Generator) -> Iterator[tuple[int, np.random.Generator]]:
        """Strata that took turns at one stream would make the resamples depend on the batch."""
        streams = rng.spawn(len(self._strata)) if len(self._strata) > 1 else [rng]
        return zip(self._strata, streams, strict=True)

    def _on_rows(self, *strata: Floats) -> Floats:
        return strata[0] if self._cluster is None else np.hstack(strata)[:, self._cluster]
