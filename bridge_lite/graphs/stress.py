"""The same search under other settings, or on data made worse."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.messages import ArgumentError, Note
from ..core.results import Description, Result
from ..data.variables import Kind, Variable
from ..plots.graph import plot_strengths
from ..plots.theme import Axes
from .comparison import compare_graphs
from .dag import DAG
from .search import Search
from .stability import ABSENT, MAJORITY, Stability

# One draw of the noise could be lucky, so the resamples are shared among several.
NOISE_DRAWS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Stress(Result):
    """What a stress test found. Print it, or end a notebook cell with it, to read it.

    These are the checks of discovery settings in BriDGE (Veltri and Banerjee 2026).

    Examples
    --------
    >>> import bridge_lite as bl
    >>> trial = bl.simulate.weak_signal(rng=1)
    >>> found = bl.discover(trial.data, **trial.model.roles, n_resamples=100, rng=1)
    >>> strength = found.stress_signal([1, 0.1]).summary().loc["M1", "Y"]
    >>> bool(strength["0.1"] < strength["1"])
    True
    """

    _varied: str
    _original: Stability
    _runs: dict[str, Stability]
    _blurred: bool = False

    def summary(self) -> pd.DataFrame:
        """Return the strength of each link, with a column for each setting."""
        names, links = self._original.names, self._original.links()
        index = pd.Index([(names[a], names[b]) for a, b in links], name=("from", "to"))
        strengths = {key: [run.strength[at] for at in links] for key, run in self._runs.items()}
        return pd.DataFrame(strengths, index=index)

    @property
    def dags(self) -> dict[str, DAG]:
        """The averaged graph under each setting."""
        return {setting: run.averaged() for setting, run in self._runs.items()}

    def compare(self, dag: DAG | str | None = None) -> pd.DataFrame:
        """Return shd, precision, recall and jaccard for each setting.

        They are measured against ``dag`` or, by default, the graph first found.
        """
        reference = self._original.averaged() if dag is None else dag
        found = [vars(compare_graphs(reference, run, [])) for run in self._runs.values()]
        return pd.DataFrame(found, [*self._runs], ["shd", "precision", "recall", "jaccard"])

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the strengths as a shaded table, leaving out links that are always absent."""
        return plot_strengths(self._shown, self._varied, ax)

    def _evidence_on(self, found: Stability) -> list[Stability]:
        if found.names != self._original.names or (found.strength != self._original.strength).any():
            raise ArgumentError("One stress test is another's.", "Pass this result's as {stress}.")
        if self._blurred:
            problem = "Added noise removes true edges too, so it cannot judge a disagreement."
            raise ArgumentError(problem, "{stress} takes stress_grid() and stress_algorithms().")
        return [*self._runs.values()]

    @property
    def _shown(self) -> pd.DataFrame:
        original, strengths = self._original, self.summary()
        joins = [original.kind(*link) for link in original.links()]
        strengths.index = [f"{a} {j} {b}" for (a, b), j in zip(strengths.index, joins, strict=True)]
        return strengths[strengths.max(axis=1) > ABSENT]

    def describe(self) -> Description:
        table = [["link", "lowest", "highest", "found under"]]
        for link, strengths in self._shown.iterrows():
            found = strengths > MAJORITY
            where = "every setting" if found.all() else "none"
            if 0 < found.mean() < 1:
                where = "; ".join(found.index[found])
            if MAJORITY < found.mean() < 1:
                where = f"all but {'; '.join(found.index[~found])}"
            table.append([link, f"{strengths.min():.2f}", f"{strengths.max():.2f}", where])
        facts = [Note(f"Settings: {'; '.join(self._runs)}.", "stress")]
        note = "A link that comes and goes with the settings cannot carry a claim about mechanism."
        title = f"The strength of each link, by {self._varied}"
        return Description(title, facts, table, [Note(note, "reading")])


def run_blurred(search: Search, role: int, kept: float) -> Stability:
    """Search with noise in one role's variables, each correlating ``kept`` with what it was."""
    n_resamples, rng = search.settings.n_resamples, np.random.default_rng(search.settings.rng)
    graphs = []
    for share in np.array_split(range(n_resamples), min(NOISE_DRAWS, max(n_resamples, 1))):
        variables = [
            replace(v, values=_blurred(v, kept, rng)) if own == role else v
            for v, own in zip(search.variables, search.constraints.role, strict=True)
        ]
        noisy = replace(search.changed(n_resamples=len(share)), variables=variables)
        graphs.append(noisy.run(rng).marks)
    return Stability(np.concatenate(graphs), search.constraints)


def _blurred(variable: Variable, kept: float, rng: np.random.Generator) -> Floats:
    values, present = variable.values, variable.seen
    if variable.kind <= Kind.BINARY:
        stays = (rng.random(len(values)) < kept) | np.isnan(values)
        return np.where(stays, values, rng.choice(present, len(values)))
    return values + present.std() * np.sqrt(1 / kept**2 - 1) * rng.normal(size=len(values))
