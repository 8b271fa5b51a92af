"""Runs one algorithm on every resample."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.checks import check_count, check_limit, check_option, check_share
from ..core.messages import ArgumentError, DataError, Note, joined
from ..core.row_weights import Resampler
from ..core.running import one_thread, progress
from ..data.gaps import StandIns
from ..data.settings import Settings
from ..data.trial import Trial
from ..data.variables import Variable
from .binned import BinnedData
from .constraint_based import max_min_neighbours, run_each
from .constraints import Constraints, Rows, as_arrows
from .dagitty import Pair
from .gaussian import GaussianData
from .orientation import Marks, equivalence_class
from .score_based import TABU_LENGTH, Score, climb, exact_search, table_size
from .stability import Stability

MAX_VARIABLES = {"exact": 30, "mmhc": 30, "hc": 30, "tabu": 30, "pc": 20, "fci": 12}
RESAMPLINGS = {"bootstrap": Resampler.bootstrap, "halves": Resampler.halves}
MAX_RESAMPLES = 10_000
MAX_EXACT = 10
PAPERS_BINS, MAX_BINS = 5, 20
MAX_LEVELS_IN_ALL = 120
BATCH_CELLS = 4_000_000

_WORDS = {
    "exact": "a tabu search for the best BIC (the variables were too many for an exact one)",
    "mmhc": "max-min hill climbing (tests at {:g}, then BIC)",
    "hc": "hill climbing towards the best BIC",
    "tabu": "a tabu search for the best BIC",
    "pc": "the PC algorithm (tests at {:g})",
    "fci": "the FCI algorithm (tests at {:g})",
}


@dataclass(frozen=True, kw_only=True)
class SearchSettings(Settings):
    algorithm: str
    bins: int | None
    alpha: float
    required: list[Pair]
    forbidden: list[Pair]
    allowed: list[Pair]
    resampling: str
    n_resamples: int

    def __post_init__(self) -> None:
        for argument in ("required", "forbidden", "allowed"):
            vars(self)[argument] = as_arrows(getattr(self, argument), argument)
        check_option("algorithm", self.algorithm, MAX_VARIABLES)
        check_option("resampling", self.resampling, RESAMPLINGS)
        check_count("n_resamples", self.n_resamples, 0, MAX_RESAMPLES)
        if self.bins is not None:
            check_count("bins", self.bins, 2, MAX_BINS)
        check_share("alpha", self.alpha, 0.05)
        if self.algorithm == "fci" and (self.required or self.forbidden):
            problem = "FCI's edges tell of ancestors and hidden causes, not of direct arrows, so"
            raise ArgumentError(problem, "fci cannot honour {required} or {forbidden}.")
        n_variables = len(self.mediators) + len(self.covariates) + 2
        what, advice = f"variables for {self.algorithm}", "Combine items, or leave some out."
        check_limit(n_variables, MAX_VARIABLES[self.algorithm], what, advice)

    @property
    def n_bins(self) -> int | None:
        return self.bins or (PAPERS_BINS if self.algorithm in ("mmhc", "hc", "tabu") else None)


@dataclass(frozen=True)
class Search:
    """A trial's variables, their constraints, and an algorithm's settings."""

    trial: Trial
    settings: SearchSettings
    variables: list[Variable]
    constraints: Constraints

    @classmethod
    def of(cls, trial: Trial, settings: SearchSettings) -> "Search":
        roles = [trial.covariates, [trial.assignment], trial.mediators, [trial.outcome]]
        # The order comes from the values, so that no answer depends on a name or a position.
        by_role = [sorted(own, key=_fingerprint) for own in roles]
        variables = [variable for own in by_role for variable in own]
        rules = settings.required, settings.forbidden, settings.allowed
        n_levels = sum(len(variable.levels) for variable in variables)
        advice = "Merge levels, or pass a site or a clinic as {cluster}."
        check_limit(n_levels, MAX_LEVELS_IN_ALL, "levels over all text columns", advice)
        needed = 2 * sum(max(len(v.levels) - 1, 3) for v in variables)
        if (n_complete := trial.is_complete.sum()) < needed:
            raise DataError(
                f"These variables need at least {needed} complete rows, but the data have "
                f"{n_complete}. Pass fewer mediators or covariates, or merge a column's levels."
            )
        return cls(trial, settings, variables, Constraints.of(by_role, *rules))

    @property
    def is_exact(self) -> bool:
        return self.settings.algorithm == "exact" and len(self.variables) <= MAX_EXACT

    def changed(self, **options: Any) -> "Search":
        return replace(self, settings=replace(self.settings, **options))

    def run(self, rng: np.random.Generator | None = None) -> Stability:
        """Find a graph for each resample or, if there are none, one for the data as they are."""
        trial, settings, n_resamples = self.trial, self.settings, self.settings.n_resamples
        for_weights, for_ties = np.random.default_rng(rng or settings.rng).spawn(2)
        with one_thread():
            shared, bins = (self.variables, self._rows(), self.constraints), settings.n_bins
            data = BinnedData(*shared, bins) if bins else GaussianData(*shared, trial.cluster)
            cells = max(len(trial.arm), data.cells, 8 * table_size(data.richest) * self.is_exact)
            size, draw = max(BATCH_CELLS // cells, 16), RESAMPLINGS[settings.resampling]
            batches = draw(Resampler(trial.arm, trial.cluster), n_resamples, size, for_weights)
            # Where a gap depends on the outcome, the complete rows alone would link its causes.
            stand_ins = StandIns(replace(trial, outcome=replace(trial.outcome, levels=())))
            found = (
                graphs
                for weights in (batches if n_resamples else [np.ones((1, len(trial.arm)))])
                for graphs in self._graphs(data(stand_ins.worth * stand_ins(weights)), for_ties)
            )
            marks = np.concatenate([*progress(found, n_resamples or 1, "Searching", len)])
        return Stability(marks, self.constraints)

    def describe(self) -> list[Note]:
        """Say what was done, as in a methods section."""
        settings, cluster = self.settings, self.trial.cluster
        how = "an exact search for the best BIC" if self.is_exact else _WORDS[settings.algorithm]
        data = f"up to {n} bins of each variable" if (n := settings.n_bins) else "unbinned data"
        kind = "bootstrap resample" if settings.resampling == "bootstrap" else "random half-sample"
        repeats = f"in {settings.n_resamples:,} {kind}{'s' * (settings.n_resamples > 1)}"
        repeats += "" if cluster is None else f" of {cluster.max() + 1:,} clusters"

        def rule(wording: str, arrows: list[Pair]) -> str:
            return wording.format(joined(f"{a} -> {b}" for a, b in arrows)) if arrows else ""

        facts = [
            f"We looked for the causal graph by {how.format(settings.alpha)}, on {data}, "
            f"{repeats if settings.n_resamples else 'without resampling'}.",
            "Arrows had to follow the time order, and none could enter the treatment"
            f"{rule(', except that we allowed {}', settings.allowed)}."
            f"{rule(' We required {}.', settings.required)}"
            f"{rule(' We forbade {}.', settings.forbidden)}",
        ]
        return [Note(fact, "search") for fact in facts]

    def _graphs(self, score: Score, rng: np.random.Generator) -> Iterable[Marks]:
        constraints, algorithm = self.constraints, self.settings.algorithm
        if algorithm in ("pc", "fci"):
            return run_each(algorithm, score, constraints, self.settings.alpha)
        if self.is_exact:
            arrows = exact_search(score, constraints)
        elif algorithm == "mmhc":
            among = max_min_neighbours(score, constraints, self.settings.alpha)
            arrows = climb(score, constraints, rng, among=among)
        else:
            arrows = climb(score, constraints, rng, patience=TABU_LENGTH * (algorithm != "hc"))
        return [equivalence_class(arrows, constraints, score.curved_links(constraints, arrows))]

    def _rows(self) -> Rows:
        """Score a variable on every row that has it and all that may come before it.

        Leaving out a row for its missing outcome would link the outcome's causes.
        """
        role = latest = self.constraints.role
        for _ in role:
            latest = np.maximum(latest, (latest[:, None] * self.constraints.allowed).max(axis=0))
        absent = np.isnan([variable.values for variable in self.variables])
        present = np.array([~absent[role <= last].any(axis=0) for last in latest])
        _, first, stage = np.unique(-present.sum(axis=1), return_index=True, return_inverse=True)
        return [np.flatnonzero(present[v]) for v in first], stage


def _fingerprint(variable: Variable) -> list[float]:
    values = variable.seen
    if variable.levels:
        _, first, inverse = np.unique(values, return_index=True, return_inverse=True)
        values = first[inverse].astype(float)
    return ((values[:1000] - values.mean()) / values.std()).round(6).tolist()
