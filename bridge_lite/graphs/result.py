"""What :func:`bridge_lite.discover` returns."""

import itertools
from collections.abc import Hashable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..core.checks import as_list
from ..core.messages import ArgumentError
from ..core.results import Description, Result
from ..data.trial import Trial
from ..plots.graph import Edge, plot_graph
from ..plots.theme import COLOURS, Axes
from . import reading
from .choices import analysis_called_for
from .comparison import Comparison, compare_graphs
from .constraints import MEDIATOR, OUTCOME
from .dag import DAG, Positions
from .orientation import Marks
from .search import Search, check_options
from .stability import MAJORITY, STABLE, Stability
from .stress import Stress, check_shares, run_blurred

MAX_LABELLED = 16


@dataclass(frozen=True, eq=False, repr=False)
class Discovery(Result):
    """The graphs of one search. Print it, or end a notebook cell with it, to read them.

    A result cannot be changed. It can be pickled, and holds the analysed columns, so share a
    pickle as carefully as the data.

    :func:`discover` gives the score and its source.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> trial = bl.simulate.chain(rng=1)
    >>> found = bl.discover(trial.data, **trial.model.roles, n_resamples=100, rng=1)
    >>> found.summary().set_index(["from", "to"])["status"]["M3", "Y"]
    'stable'
    """

    _trial: Trial
    _search: Search
    _marks: Marks
    _arguments: dict[str, Any]

    @property
    def settings(self) -> dict[str, Any]:
        return deepcopy(self._settings)

    @property
    def seed(self) -> int:
        return int(self._settings["rng"])

    def summary(self) -> pd.DataFrame:
        """Return a row for each arrow that was allowed, the best supported first.

        ``strength`` is the share of resamples that link the two variables. ``direction`` is the
        share of those with this arrow, counting half where either would fit. ``status`` is stable
        (strength 0.85 or more, direction over 0.8), absent (strength up to 0.3, or direction
        under 0.2) or ambiguous. With no resamples, an arrow is only "found once".
        """
        return self._stability.table()

    @property
    def dag(self) -> DAG:
        """The averaged graph, of the links that most resamples have. It never has a cycle.

        Links with no known direction are in its ``undirected``, and not in its ``edges``. Where
        ``fci`` cannot rule out a hidden cause, the pair is in ``bidirected`` as well.
        """
        return self._stability.averaged()

    @property
    def pag(self) -> pd.DataFrame:
        """Each link that is not absent, with its commonest pair of end marks and their share.

        After ``fci`` this is a partial ancestral graph: ``->`` is a cause, ``<->`` a hidden common
        cause, and ``o`` an end that could be either a head or a tail.
        """
        rows = reading.commonest_ends(self._marks, self._stability)
        names = self._search.names
        return pd.DataFrame(
            [(names[a], edge, names[b], share) for a, edge, b, share in rows],
            columns=["from", "edge", "to", "share"],
        )

    def graphs(self, most: int = 20) -> pd.DataFrame:
        """Return the graphs that the resamples found most often, with columns share and dag."""
        distinct, counts = np.unique(self._marks, axis=0, return_counts=True)
        rows = [
            (counts[i] / len(self._marks), self._averaged(distinct[i : i + 1]).averaged())
            for i in np.argsort(-counts, kind="stable")[:most]
        ]
        return pd.DataFrame(rows, columns=["share", "dag"])

    def choices(self) -> pd.DataFrame:
        """Return each analysis that the resamples' graphs call for, with its share of them.

        ``mediators`` are those on a path from the treatment to the outcome, taking an edge of
        unknown direction either way. ``covariates`` are the other causes of those and of the
        outcome. Taking both guards against a confounder with one weak arrow.
        """
        chosen = np.stack(analysis_called_for(self._marks, self._search.constraints.role), axis=1)
        distinct, counts = np.unique(chosen, axis=0, return_counts=True)
        rows = [
            (*map(self._named, distinct[i]), counts[i] / len(self._marks))
            for i in np.argsort(-counts, kind="stable")
        ]
        return pd.DataFrame(rows, columns=["mediators", "covariates", "share"])

    def compare(self, dag: DAG | str, *, stress: Stress | Sequence[Stress] = ()) -> Comparison:
        """Set the averaged graph beside your own, and say what to do about each difference.

        Pass this result's ``stress_grid()`` or ``stress_algorithms()``, or a list of them, as
        ``stress`` to learn which differences survive.
        """
        runs = [run for test in as_list(stress) for run in test._evidence_on(self._stability)]
        return compare_graphs(dag, self._stability, self._search.constraints, runs)

    def stress_grid(
        self, *, bins: Sequence[int] = (3, 4, 5, 6), alphas: Sequence[float] = (0.01, 0.05, 0.1)
    ) -> Stress:
        """Run the paper's MMHC under each number of bins and each level of its tests."""
        settings = {
            f"{size}, {alpha}": ("mmhc", size, alpha)
            for size, alpha in itertools.product(as_list(bins), as_list(alphas))
        }
        return self._rerun("bins and α", settings)

    def stress_algorithms(
        self, algorithms: Sequence[str] = ("exact", "mmhc", "hc", "tabu", "pc")
    ) -> Stress:
        """Run each algorithm on the same resamples, with this result's ``bins`` and ``alpha``."""
        search = self._search
        settings = {name: (name, search.bins, search.alpha) for name in as_list(algorithms)}
        return self._rerun("algorithm", settings)

    def stress_noise(self, reliabilities: Sequence[float] = (1, 0.9, 0.7, 0.5)) -> Stress:
        """Search again with measurement error added to the mediators.

        At a reliability of 0.7, the present values make up 70% of a mediator's variance. In a
        binary or text column, values are redrawn at random to the same effect.
        """
        check_shares(shares := as_list(reliabilities), "reliabilities")
        return self._blur("mediators' reliability", MEDIATOR, {f"{r:g}": r**0.5 for r in shares})

    def stress_signal(self, shares: Sequence[float] = (1, 0.75, 0.5, 0.25)) -> Stress:
        """Search again with noise in the outcome, which cuts its correlations to these shares."""
        check_shares(shares := as_list(shares), "shares")
        return self._blur("share of the outcome's signal", OUTCOME, {f"{s:g}": s for s in shares})

    @property
    def counts(self) -> pd.DataFrame:
        """How many rows of each arm were complete, and how many lacked what."""
        return self._trial.counts()

    @property
    def notes(self) -> list[str]:
        """What to keep in mind when reading the graph, the most serious first."""
        return reading.notes(self._trial, self._search, self._marks)

    def plot(self, ax: Axes | None = None, *, positions: Positions | None = None) -> Axes:
        """Draw each link that is not absent. Those that are not stable show their strength.

        A link is dotted if the averaged graph lacks it, and headless if its direction is unknown.
        """
        shown = self._shown()
        edges = [
            Edge(
                a,
                b,
                kind,
                doubtful=strength <= MAJORITY,
                colour=COLOURS["edge" if strength >= STABLE else "guide"],
                label=f"{strength:.2f}" if strength < STABLE and len(shown) <= MAX_LABELLED else "",
            )
            for a, kind, b, strength, _ in shown
        ]
        stages = self._search.constraints.role.tolist()
        return plot_graph(self._search.names, edges, positions=positions, stages=stages, ax=ax)

    @property
    def _settings(self) -> dict[str, Any]:
        return self._arguments

    @cached_property
    def _stability(self) -> Stability:
        return self._averaged(self._marks)

    def _averaged(self, marks: Marks) -> Stability:
        return Stability(marks, self._search.names, self._search.constraints)

    def _named(self, chosen: Sequence[bool]) -> tuple[Hashable, ...]:
        names = {*itertools.compress(self._search.names, chosen)}
        as_given = [*self._settings["mediators"], *self._settings["covariates"]]
        return tuple(name for name in as_given if name in names)

    def _rerun(self, varied: str, settings: dict[str, tuple[str, int | None, float]]) -> Stress:
        if not settings:
            raise ArgumentError(f"A stress test needs at least one setting of the {varied}.")
        searches = {}
        for key, (algorithm, bins, alpha) in settings.items():
            check_options(self._settings | {"algorithm": algorithm, "bins": bins, "alpha": alpha})
            searches[key] = replace(self._search, algorithm=algorithm, bins=bins, alpha=alpha)
        n_resamples = self._settings["n_resamples"]
        runs = {
            key: s.run(n_resamples, np.random.default_rng(self.seed)) for key, s in searches.items()
        }
        return self._stress(varied, runs)

    def _blur(self, varied: str, role: int, settings: dict[str, float]) -> Stress:
        n_resamples = self._settings["n_resamples"]
        runs = {
            key: run_blurred(
                self._search, role, kept, n_resamples, np.random.default_rng(self.seed)
            )
            if kept < 1
            else self._marks
            for key, kept in settings.items()
        }
        return self._stress(varied, runs, blurred=True)

    def _stress(self, varied: str, runs: dict[str, Marks], blurred: bool = False) -> Stress:
        averaged = {key: self._averaged(marks) for key, marks in runs.items()}
        return Stress(varied, self._stability, self._search.constraints, averaged, blurred)

    def _shown(self) -> list[reading.Link]:
        return reading.links(self._search, self._marks, self._stability)

    def describe(self) -> Description:
        return reading.display(self._trial, self._search, self._settings, self._shown(), self.notes)
