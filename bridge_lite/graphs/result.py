"""What :func:`bridge_lite.discover` returns."""

import itertools
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..core.checks import as_list, require
from ..core.messages import Caution, Note
from ..core.outliers import outlier_cautions
from ..core.results import Description
from ..data.trial import TrialResult
from ..plots.graph import Edge, plot_graph
from ..plots.theme import COLOURS, Axes
from .checking import INDEPENDENT_ROWS
from .comparison import Comparison, compare_graphs
from .constraints import MEDIATOR, OUTCOME
from .dag import DAG, Positions
from .search import Search, SearchSettings
from .stability import ABSENT, KNOWN_DIRECTION, MAJORITY, STABLE, Stability
from .stress import Stress, run_blurred

MAX_LABELLED = 16


@dataclass(frozen=True, eq=False, repr=False)
class Discovery(TrialResult):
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

    _settings: SearchSettings
    _search: Search
    _stability: Stability

    def summary(self) -> pd.DataFrame:
        """Return a row for each arrow that was allowed, the best supported first.

        ``strength`` is the share of resamples that link the two variables. ``direction`` is the
        share of those with this arrow, counting half where either would fit. ``status`` is stable
        (strength 0.85 or more, direction over 0.8), absent (strength up to 0.3, or direction
        under 0.2) or ambiguous. With no resamples, an arrow is only "found once".
        """
        found, names = self._stability, self._stability.names
        rows = [
            (names[a], names[b], found.strength[a, b], found.direction[a, b], found.status(a, b))
            for a, b in found.ranked()
        ]
        return pd.DataFrame(rows, columns=["from", "to", "strength", "direction", "status"])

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
        names, ends = self._stability.names, self._stability.commonest_ends()
        rows = [(names[a], edge, names[b], share) for a, edge, b, share in ends]
        return pd.DataFrame(rows, columns=["from", "edge", "to", "share"])

    def graphs(self, most: int = 20) -> pd.DataFrame:
        """Return the graphs that the resamples found most often, with columns share and dag."""
        rows = [
            (share, Stability(marks[None], self._search.constraints).averaged())
            for marks, share in _commonest(self._stability.marks)[:most]
        ]
        return pd.DataFrame(rows, columns=["share", "dag"])

    def choices(self) -> pd.DataFrame:
        """Return each analysis that the resamples' graphs call for, with its share of them.

        ``mediators`` are those on a path from the treatment to the outcome, taking an edge of
        unknown direction either way. ``covariates`` are the other causes of those and of the
        outcome. Taking both guards against a confounder with one weak arrow.
        """
        names, settings = self._stability.names, self._settings
        as_given = [*settings.mediators, *settings.covariates]
        rows = [
            (*(tuple(n for n in as_given if own[names.index(n)]) for own in chosen), share)
            for chosen, share in _commonest(self._stability.analyses())
        ]
        return pd.DataFrame(rows, columns=["mediators", "covariates", "share"])

    def compare(self, dag: DAG | str, *, stress: Stress | Sequence[Stress] = ()) -> Comparison:
        """Set the averaged graph beside your own, and say what to do about each difference.

        Pass this result's ``stress_grid()`` or ``stress_algorithms()``, or a list of them, as
        ``stress`` to learn which differences survive.
        """
        runs = [run for test in as_list(stress) for run in test._evidence_on(self._stability)]
        return compare_graphs(dag, self._stability, runs)

    def stress_grid(
        self, *, bins: Sequence[int] = (3, 4, 5, 6), alphas: Sequence[float] = (0.01, 0.05, 0.1)
    ) -> Stress:
        """Run the paper's MMHC under each number of bins and each level of its tests."""
        pairs = itertools.product(as_list(bins), as_list(alphas))
        settings = {f"{n}, {a}": {"algorithm": "mmhc", "bins": n, "alpha": a} for n, a in pairs}
        return self._rerun("bins and alpha", settings)

    def stress_algorithms(
        self, algorithms: Sequence[str] = ("exact", "mmhc", "hc", "tabu", "pc")
    ) -> Stress:
        """Run each algorithm on the same resamples, with this result's ``bins`` and ``alpha``."""
        return self._rerun("algorithm", {name: {"algorithm": name} for name in as_list(algorithms)})

    def stress_noise(self, reliabilities: Sequence[float] = (1, 0.9, 0.7, 0.5)) -> Stress:
        """Search again with measurement error added to the mediators.

        At a reliability of 0.7, the present values make up 70% of a mediator's variance. In a
        binary or text column, values are redrawn at random to the same effect.
        """
        return self._blur("mediators' reliability", MEDIATOR, "reliabilities", reliabilities, 0.5)

    def stress_signal(self, shares: Sequence[float] = (1, 0.75, 0.5, 0.25)) -> Stress:
        """Search again with noise in the outcome, which cuts its correlations to these shares."""
        return self._blur("share of the outcome's signal", OUTCOME, "shares", shares, 1)

    def plot(self, ax: Axes | None = None, *, positions: Positions | None = None) -> Axes:
        """Draw each link that is not absent. Those that are not stable show their strength.

        A link is dotted if the averaged graph lacks it, and headless if its direction is unknown.
        """
        shown, edges = self._links(), []
        for a, kind, b, strength, _ in shown:
            label = f"{strength:.2f}" if strength < STABLE and len(shown) <= MAX_LABELLED else ""
            colour = COLOURS["edge" if strength >= STABLE else "guide"]
            edges.append(Edge(a, b, kind, ":" if strength <= MAJORITY else "-", colour, label))
        stages = self._search.constraints.role.tolist()
        return plot_graph(self._stability.names, edges, positions=positions, stages=stages, ax=ax)

    def describe(self) -> Description:
        trial, shown, is_single = self._trial, self._links(), len(self._stability.marks) == 1
        table = [["edge", "strength", "direction", "reading"]]
        for a, kind, b, strength, direction in shown:
            reading = "found once" if is_single else _reading(kind, strength, direction)
            table.append([f"{a} {kind} {b}", f"{strength:.2f}", f"{direction:.2f}", reading])
        legend = (
            "Strength is the share of resamples with the link, and direction the share of those "
            f"with this arrow. Links of strength up to {ABSENT} are absent, and not listed. The "
            f"seed was {self.seed}."
        )
        facts = [*trial.describe_rows(), *self._search.describe(), Note(legend, "legend")]
        title = f"{'Links' if shown else 'No links'} found from {trial.treatment} to "
        return Description(f"{title}{trial.outcome.name}", facts, table, [*self._notes()])

    def _notes(self) -> Iterator[str]:
        for v in [] if self._settings.n_bins else self._search.variables:
            yield from outlier_cautions(v.name, v.values, "can hide or invent its links")
        if len(self._stability.marks) > 1:
            graphs = _commonest(self._stability.marks)
            text = f"Different graphs among the resamples: {len(graphs):,}. The commonest is in "
            yield Note(f"{text}{graphs[0][1]:.0%} of them.", "stability")
        else:
            yield Caution("This is one search, so nothing shows how stable it is.", "stability")
        yield from self._trial.notes
        if self._trial.cluster is None:
            yield INDEPENDENT_ROWS
        hidden = (
            "An o marks an end that could be a head or a tail, so M o-> Y may be a cause, a hidden "
            "confounder or both."
            if self._settings.algorithm == "fci"
            else "The search assumes that no two variables share a hidden cause."
        )
        yield Note(f"A link that is not found may only be too weak to see. {hidden}", "assumption")

    def _links(self) -> list[tuple[Hashable, str, Hashable, float, float]]:
        """Return each link that is not absent, with a head only if its direction is known."""
        found, names, kinds = self._stability, self._stability.names, {}
        if self._settings.algorithm == "fci":
            for a, kind, b, _ in found.commonest_ends():
                is_known = kind == "<->" or found.direction[a, b] > KNOWN_DIRECTION
                kinds[a, b] = kind if is_known else "o-o"
        else:
            undirected = self.dag.undirected
            for a, b in found.links(above=ABSENT):
                kinds[a, b] = "--" if {names[a], names[b]} in undirected else found.kind(a, b)
        return [
            (names[a], kind, names[b], found.strength[a, b], found.direction[a, b])
            for (a, b), kind in kinds.items()
        ]

    def _rerun(self, varied: str, settings: dict[str, dict[str, Any]]) -> Stress:
        require(settings, f"The settings of the {varied}", "be at least one", [])
        searches = {key: self._search.changed(**options) for key, options in settings.items()}
        return Stress(varied, self._stability, {key: s.run() for key, s in searches.items()})

    def _blur(self, varied: str, role: int, argument: str, given: Any, power: float) -> Stress:
        shares, found = as_list(given), self._stability
        holds = shares and all(isinstance(s, Real) and 0 < float(s) <= 1 for s in shares)
        require(holds, argument, "be numbers above 0 and up to 1", given)
        blurred = partial(run_blurred, self._search, role)
        runs = {f"{share:g}": blurred(share**power) if share < 1 else found for share in shares}
        return Stress(varied, found, runs, _blurred=True)


def _commonest(found: Any) -> list[tuple[Any, float]]:
    """Return the distinct things that the resamples found, with their shares, commonest first."""
    distinct, counts = np.unique(found, axis=0, return_counts=True)
    return [(distinct[i], counts[i] / len(found)) for i in np.argsort(-counts, kind="stable")]


def _reading(kind: str, strength: float, direction: float) -> str:
    if strength < STABLE:
        return "ambiguous: comes and goes"
    if kind == "<->":
        return "linked by a hidden cause"
    if direction <= KNOWN_DIRECTION or kind in ("--", "o-o"):
        return "ambiguous: linked, but the direction is unknown"
    return "stable" if kind == "->" else "stable link: a cause or a hidden one"
