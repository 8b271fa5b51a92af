"""A checked trial with its settings: all that is needed to fit it, or to fit it again otherwise."""

import itertools
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Mask
from ..core.checks import check_count, check_limit, check_option
from ..core.estimands import PARTS, SCALES, Estimand, Means, cells_of, interventional
from ..core.families import Binomial, Family
from ..core.intervals import check_resamples
from ..core.messages import ArgumentError, DataError, listing
from ..core.reml import Fit
from ..core.row_weights import Resampler
from ..core.running import one_thread, progress
from ..core.splines import BASIS_SIZE
from ..data.gate import MIN_ARM_SIZE
from ..data.redundancy import Redundancy
from ..data.settings import Settings
from ..data.trial import Trial
from ..data.variables import Kind
from .balancing import Balance, adjustment_columns
from .estimator import MEMORY_SIZE, Estimator
from .terms import MODELS, Terms, default_pairs, shows_bends

MIN_BASIS, MAX_BASIS = 4, 40
# With fewer rows' worth of information than this, the default draws only the curves that are clear.
SMALL_TRIAL, CLEAR = 150, 0.001
MAX_COLUMNS, MAX_CELLS = 1500, 150_000_000
FEWER = "Pass fewer mediators, pairs or covariates."
FAMILIES: dict[Kind, type[Family]] = {Kind.BINARY: Binomial}


@dataclass(frozen=True, kw_only=True)
class MediationSettings(Settings):
    model: str
    pairs: Sequence[tuple[Hashable, Hashable]]
    three_way: bool
    basis_size: int
    n_resamples: int

    def __post_init__(self) -> None:
        if not self.mediators:
            raise ArgumentError(
                "Mediation needs a mediator, but", "{mediators} is empty. Name one."
            )
        check_option("model", self.model, MODELS)
        advice = 'For straight lines, pass model="linear".'
        check_count("basis_size", self.basis_size, MIN_BASIS, MAX_BASIS, advice)
        check_resamples(self.n_resamples, self.level)


class Bootstrap(NamedTuple):
    """The means and coefficients are stacked as ``Analysis.weights`` says."""

    means: Means
    coefficients: Floats
    terms: Terms
    family: Family
    effective_size: float
    n_unmatched: int  # rows with a covariate level that one arm lacks


@dataclass(frozen=True)
class Analysis:
    """A subgroup's ``rows`` are its part of the whole trial, whose resamples it shares."""

    trial: Trial
    settings: MediationSettings
    resampler: Resampler
    rows: Mask | None = None
    subgroup: Any = None

    def changed(self, **settings: Any) -> "Analysis":
        return replace(self, settings=replace(self.settings, **settings))

    @property
    def estimand(self) -> Estimand:
        return interventional(self.settings.mediators)

    @cached_property
    def is_straight(self) -> bool:
        """Whether a small trial's mediators get lines. A model that the user has set is kept."""
        trial, settings = self.trial, self.settings
        chosen = settings.model, settings.basis_size, settings.three_way, settings.pairs
        if chosen != ("interaction", BASIS_SIZE, False, default_pairs(settings.mediators)):
            return False
        arm, outcome = trial.arm[trial.is_complete], trial.outcome.values[trial.is_complete]
        information = 4 * len(arm) * arm.var()
        if trial.outcome.kind == Kind.BINARY:
            information *= 4 * np.var(outcome == outcome[0])
        return bool(information <= SMALL_TRIAL) and not shows_bends(trial, self._pairs, CLEAR)

    @property
    def _pairs(self) -> list[tuple[int, int]]:
        position = self.settings.mediators.index
        return [(position(a), position(b)) for a, b in self.settings.pairs]

    def estimator(self, blurred: Trial | None = None, like: Fit | None = None) -> Estimator:
        """Fit the trial, or the same model to a copy whose mediators are ``blurred``."""
        trial, settings = blurred or self.trial, self.settings
        if settings.model != "additive":
            _check_slopes_by_arm(trial)
        options = settings.basis_size, settings.three_way, self.is_straight
        terms = Terms(trial, settings.model, self._pairs, *options)
        _check_size(trial, terms)
        family = FAMILIES.get(trial.outcome.kind, Family)(trial.outcome.values[trial.is_complete])
        estimator = Estimator(trial, terms, family, like)
        _check_shared_levels(estimator.balance)
        return estimator

    def weights(self, batch: int, jackknife: bool = True) -> Iterator[Floats]:
        """Yield the jackknife's weights and then the bootstrap's, the same each time.

        A "stack" holds a statistic of the data in its first row, and then one under each of these.
        """
        rng, n_resamples = np.random.default_rng(self.settings.rng), self.settings.n_resamples
        batch = min(batch, MEMORY_SIZE // len(self.trial.arm if self.rows is None else self.rows))
        left_out = self.resampler.jackknife(batch, rng)
        resamples = self.resampler.bootstrap(n_resamples, batch, rng)
        resamples = progress(resamples, n_resamples, "Resampling", len)
        for weights in itertools.chain(left_out if jackknife else (), resamples):
            yield weights if self.rows is None else weights[:, self.rows]

    def stacked(self, batch: int) -> Iterator[Floats]:
        """Yield the weights for a whole stack."""
        return itertools.chain([np.ones((1, len(self.trial.arm)))], self.weights(batch))

    def bootstrap(self) -> Bootstrap:
        with one_thread():
            estimator = self.estimator()
            found = estimator(cells_of(self.estimand), self.weights(estimator.batch))
        n_unmatched = int(np.sum(~estimator.balance.compared))
        return Bootstrap(
            *found, estimator.terms, estimator.family, estimator.stand_ins.size, n_unmatched
        )

    def parts(self, stack: Floats) -> Floats:
        """Return each column's estimate, low and high."""
        return np.transpose([stack[0], *self.resampler.split(stack).limits(self.settings.level)])

    def table(
        self, stack: Floats, scale: str = "difference", estimand: Estimand | None = None
    ) -> pd.DataFrame:
        """Return the estimand's rows, from a stack of contrasts on a scale."""
        estimand = estimand or self.estimand
        table = pd.DataFrame(SCALES[scale].back(self.parts(stack)), [*estimand], PARTS)
        return table.assign(meaning=[effect.meaning for effect in estimand.values()])

    def without_baseline(self, values: Floats, rows: Mask, keep: int | None = None) -> Floats:
        """Remove from some rows what the arm and covariates explain, but for one to ``keep``."""
        covariates = [c for position, c in enumerate(self.trial.covariates) if position != keep]
        size = 2 if self.settings.model == "linear" else self.settings.basis_size
        adjusters = adjustment_columns(self.trial, covariates, size)[0]
        design = np.column_stack([self.trial.arm, adjusters])[rows]
        return values[rows] - design @ np.linalg.lstsq(design, values[rows], rcond=None)[0]


def _check_slopes_by_arm(trial: Trial) -> None:
    """A mediator that is stuck in one arm has no slope there, and any answer would be arbitrary."""
    names = [mediator.name for mediator in trial.mediators]
    for arm in (0, 1):
        within = Redundancy(trial.mediators, trial.is_complete & (trial.arm == arm))
        if stuck := within.most_redundant(names, among=names):
            name, sources = stuck
            how = f"can be computed from {listing(sources)}" if sources else "has only one value"
            raise DataError(
                f"The mediator {name!r} {how} in the arm {trial.arm_name(arm)}, so the data cannot "
                "say what it does there.",
                'To assume that it acts alike in both arms, pass model="additive".',
            )


def check_size_at_a_glance(data: pd.DataFrame, settings: MediationSettings) -> None:
    """Refuse from the first rows what is surely too large, since checking all of them is slow."""
    if isinstance(data, pd.DataFrame) and len(data) > MAX_CELLS // MAX_COLUMNS:
        size, by_arm = (
            2 if settings.model == "linear" else settings.basis_size,
            settings.model != "additive",
        )
        n_columns = sum(
            (min(values.astype(str).nunique(), size) - 1)
            * (1 + by_arm * (name in settings.mediators))
            for name, values in data.head(2000).items()
            if name in [*settings.mediators, *settings.covariates]
        )
        check_limit(n_columns * len(data), MAX_CELLS, "for coefficients times rows", FEWER)


def _check_size(trial: Trial, terms: Terms) -> None:
    n_columns = terms.penalties.shape[1]
    check_limit(n_columns, MAX_COLUMNS, "coefficients", FEWER)
    check_limit(n_columns * len(trial.arm), MAX_CELLS, "for coefficients times rows", FEWER)
    n_free, n_complete = int((~terms.penalties.any(axis=0)).sum()), trial.is_complete.sum()
    if n_complete < 2 * n_free:
        raise DataError(
            f"This model has {n_free} slopes and levels to estimate, which needs at least "
            f"{2 * n_free} complete rows, but the data have {n_complete}. Pass fewer mediators or "
            "covariates, or merge a covariate's levels."
        )


def _check_shared_levels(balance: Balance) -> None:
    compared = balance.compared
    if min(compared[arm.rows].sum() for arm in balance.arms) < MIN_ARM_SIZE:
        raise DataError(
            f"Each arm needs at least {MIN_ARM_SIZE} rows whose covariate levels occur in both "
            f"arms, but {np.sum(~compared)} of the {len(compared)} rows have a level that one arm "
            "lacks. Merge levels, or leave out that covariate."
        )
