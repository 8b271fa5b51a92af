"""Runs one algorithm on every resample."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.checks import check_count, check_option, check_share
from ..core.messages import ArgumentError, DataError, LimitError
from ..core.row_weights import Resampler
from ..core.running import one_thread, progress
from ..data.trial import Trial
from ..data.variables import Variable
from . import causal_learn
from .binned import BinnedData
from .climbing import TABU_LENGTH, climb, max_min_neighbours
from .constraints import COVARIATE, MEDIATOR, OUTCOME, TREATMENT, Constraints, build_constraints
from .curved import curved_links
from .exact import exact_search, table_size
from .gaussian import GaussianData, GaussianScore
from .orientation import Marks, equivalence_class
from .score import Score

# The most variables that each algorithm takes.
ALGORITHMS = {"exact": 30, "mmhc": 30, "hc": 30, "tabu": 30, "pc": 20, "fci": 12}
RESAMPLINGS = {"bootstrap": Resampler.bootstrap, "halves": Resampler.halves}
MAX_EXACT = 10
PAPERS_BINS, MAX_BINS = 5, 20
MAX_LEVELS_IN_ALL = 120
BATCH_CELLS = 4_000_000


@dataclass(frozen=True)
class Search:
    """A trial's variables, their constraints, and an algorithm's settings."""

    variables: Sequence[Variable]
    constraints: Constraints
    resampler: Resampler
    cluster: Ints | None
    algorithm: str
    bins: int | None
    alpha: float
    resampling: str

    @classmethod
    def of(cls, trial: Trial, settings: dict[str, Any]) -> "Search":
        roles = {
            COVARIATE: trial.covariates,
            TREATMENT: [trial.assignment],
            MEDIATOR: trial.mediators,
            OUTCOME: [trial.outcome],
        }
        # The order comes from the values, so that no answer depends on a name or a position.
        variables = [v for own in roles.values() for v in sorted(own, key=_fingerprint)]
        role = np.repeat([*roles], [len(own) for own in roles.values()])
        edges = {key: settings[key] for key in ("required", "forbidden", "allowed")}
        constraints = build_constraints([v.name for v in variables], role, **edges)
        resampler = Resampler(trial.arm, trial.cluster)
        options = (settings[key] for key in ("algorithm", "bins", "alpha", "resampling"))
        return cls(variables, constraints, resampler, trial.cluster, *options)

    def __post_init__(self) -> None:
        n_levels = sum(len(variable.levels) for variable in self.variables)
        if n_levels > MAX_LEVELS_IN_ALL:
            raise LimitError(
                f"The limit is {MAX_LEVELS_IN_ALL} levels over all text columns, but these have "
                f"{n_levels}. Merge levels, or pass a site or a clinic as cluster=."
            )
        n_complete = len(self._rows()[0][-1])
        needed = 2 * sum(max(len(v.levels) - 1, 3) for v in self.variables)
        if n_complete < needed:
            raise DataError(
                f"These variables need at least {needed} complete rows, but the data have "
                f"{n_complete}. Pass fewer mediators or covariates, or merge a column's levels."
            )

    @property
    def names(self) -> list[Hashable]:
        return [variable.name for variable in self.variables]

    @property
    def n_bins(self) -> int | None:
        return self.bins or (PAPERS_BINS if self.algorithm in ("mmhc", "hc", "tabu") else None)

    @property
    def is_exact(self) -> bool:
        return self.algorithm == "exact" and len(self.variables) <= MAX_EXACT

    def with_values(self, changed: dict[int, Floats]) -> "Search":
        each = enumerate(self.variables)
        return replace(
            self, variables=[replace(v, values=changed.get(i, v.values)) for i, v in each]
        )

    def run(self, n_resamples: int, rng: np.random.Generator) -> Marks:
        """Return a graph for each resample or, if there are none, one for the data as they are."""
        for_weights, for_ties = rng.spawn(2)
        n_rows = len(self.variables[0].values)
        with one_thread():
            shared = self.variables, *self._rows(), self.constraints
            data = (
                BinnedData(*shared, self.n_bins)
                if self.n_bins
                else GaussianData(*shared, self.cluster)
            )
            cells = max(n_rows, data.cells, 8 * table_size(data.richest) if self.is_exact else 0)
            batches = RESAMPLINGS[self.resampling](
                self.resampler, n_resamples, max(BATCH_CELLS // cells, 16), for_weights
            )
            found = (
                graphs
                for weights in (batches if n_resamples else [np.ones((1, n_rows))])
                for graphs in self._graphs(data(weights), for_ties)
            )
            return np.concatenate([*progress(found, max(n_resamples, 1), "Searching", len)])

    def _graphs(self, score: Score, rng: np.random.Generator) -> Iterator[Marks]:
        constraints = self.constraints
        if self.algorithm in ("pc", "fci"):
            algorithm = getattr(causal_learn, self.algorithm)
            for fits, marks in causal_learn.run_each(algorithm, score, constraints, self.alpha):
                yield np.broadcast_to(marks, (len(fits), *marks.shape))
            return
        if self.is_exact:
            arrows = exact_search(score, constraints)
        elif self.algorithm == "mmhc":
            among = max_min_neighbours(score, constraints, self.alpha)
            arrows = climb(score, constraints, rng, among=among)
        else:
            patience = 0 if self.algorithm == "hc" else TABU_LENGTH
            arrows = climb(score, constraints, rng, patience=patience)
        curved = np.zeros_like(arrows)
        if isinstance(score, GaussianScore):
            curved = curved_links(score, constraints, arrows)
        yield equivalence_class(arrows, constraints, curved)

    def _rows(self) -> tuple[list[Ints], Ints]:
        """Return nested sets of rows, and which of them scores each variable.

        Leaving out a row for its missing outcome would link the outcome's causes, so a variable
        uses every row that has it and all that may come before it.
        """
        role = self.constraints.role
        latest = role.copy()
        for _ in role:
            latest = np.maximum(latest, (latest[:, None] * self.constraints.allowed).max(axis=0))
        absent = np.isnan([variable.values for variable in self.variables])
        present = [~absent[role <= last].any(axis=0) for last in latest]
        _, first, stage = np.unique(
            [-rows.sum() for rows in present], return_index=True, return_inverse=True
        )
        return [np.flatnonzero(present[v]) for v in first], stage


def check_options(settings: dict[str, Any]) -> None:
    algorithm, bins = settings["algorithm"], settings["bins"]
    n_variables = len(settings["mediators"]) + len(settings["covariates"]) + 2
    check_option("algorithm", algorithm, ALGORITHMS)
    check_option("resampling", settings["resampling"], RESAMPLINGS)
    if bins is not None:
        check_count("bins", bins, 2, MAX_BINS)
    check_share("alpha", settings["alpha"], 0.05)
    if algorithm == "fci" and (settings["required"] or settings["forbidden"]):
        raise ArgumentError(
            "fci cannot honour required= or forbidden=. Its edges say what is an ancestor of "
            "what, and may stand for hidden causes, so it has no way to state that a direct "
            "arrow is present or absent. Leave these out, or choose another algorithm."
        )
    if n_variables > ALGORITHMS[algorithm]:
        raise LimitError(
            f"The limit for {algorithm} is {ALGORITHMS[algorithm]} variables, but {n_variables} "
            "were given. Combine items into scales, or leave out those that matter least."
        )


def _fingerprint(variable: Variable) -> list[float]:
    values = variable.values[~np.isnan(variable.values)]
    if variable.levels:
        _, first, inverse = np.unique(values, return_index=True, return_inverse=True)
        values = first[inverse].astype(float)
    return ((values[:1000] - values.mean()) / values.std()).round(6).tolist()
