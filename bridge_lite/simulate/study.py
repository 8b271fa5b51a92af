"""Any analysis, over repeated trials whose truth is known."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..core.checks import RandomSource, check_count, check_option, require, resolve_seed
from ..core.estimands import INDIRECT, NATURAL_EFFECTS, PARTS
from ..core.messages import ArgumentError, Caution, listing
from ..core.results import Description, Result, interval_format
from ..core.running import progress
from ..data.gate import MAX_ROWS
from ..edpm.mediation import bayes_mediate
from ..gam.mediation import mediate
from ..plots.effects import plot_repeats
from ..plots.theme import Axes
from .structural import SimulatedTrial, StructuralModel

MAX_REPLICATES = 100_000

Method = Callable[..., Any]


def study(
    model: StructuralModel | SimulatedTrial,
    *,
    n: int,
    analysis: Method | Mapping[str, Method] | None = None,
    replicates: int = 500,
    truth: Mapping[str, float] | None = None,
    n_jobs: int | None = None,
    rng: RandomSource = None,
) -> "Study":
    r"""Run many trials, analyse each, and measure the answers against the truth.

    The measures follow Morris, White and Crowther (2019). Over :math:`R` trials, a share
    :math:`p` such as coverage has the Monte Carlo error :math:`\sqrt{p (1 - p) / R}`. Each
    replicate has its own random numbers, so the result is the same on any number of workers, and a
    longer study begins with the replicates of a shorter one.

    Parameters
    ----------
    model
        A structural model, or a trial simulated from one.
    n
        How many people each trial has.
    analysis
        A function, called as ``analysis(data, rng=generator)``. It returns a result with a
        ``summary()``, or a DataFrame, with a row for each effect and columns estimate, low and
        high. A dict of such functions compares them on the same trials. The default is
        ``partial(mediate, **model.roles)``, or ``bayes_mediate`` with a post-treatment confounder.
    replicates
        How many trials to run.
    truth
        The true value of each effect to judge, by label. The default is the model's.
    n_jobs
        How many processes joblib uses, or -1 for all cores. To use a Dask cluster, make the call
        inside ``with joblib.parallel_config(backend="dask")``.
    rng
        A seed or a numpy Generator.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> from functools import partial
    >>> sleep = bl.simulate.sleep().model
    >>> lines = partial(bl.mediate, **sleep.roles, model="linear", n_resamples=200)
    >>> found = bl.simulate.study(sleep, n=300, analysis=lines, replicates=20, rng=1)
    >>> float(found.summary().loc["JIIE", "coverage"])
    0.0
    """
    found = run_study(as_model(model), n, analysis, replicates, truth, n_jobs, rng)
    found._check_any_worked()
    return found


def run_study(
    model: StructuralModel,
    n: int,
    analysis: Method | Mapping[str, Method] | None,
    replicates: int,
    truth: Mapping[str, float] | None,
    n_jobs: int | None,
    rng: RandomSource,
) -> "Study":
    import joblib

    check_count("n", n, 1, MAX_ROWS)
    check_count("replicates", replicates, 2, MAX_REPLICATES)
    usual = mediate if model.post_treatment is None else bayes_mediate
    analysis = partial(usual, **model.roles) if analysis is None else analysis
    methods = dict(analysis) if isinstance(analysis, Mapping) else {"": analysis}
    holds = methods and all(map(callable, methods.values()))
    require(holds, "analysis", "be a function, or a dict of them", analysis)
    truths, seed = pd.Series(model.truth if truth is None else truth), resolve_seed(rng)
    truths.index = _labels(truths.index)

    tasks = (joblib.delayed(_replicate)(model, n, methods, seed, i) for i in range(replicates))
    finished = joblib.Parallel(n_jobs, return_as="generator")(tasks)
    answers = [*progress(finished, replicates, "Simulating")]
    runs = pd.concat({name: _runs(name, [a[name] for a in answers], truths) for name in methods})
    if truth is not None and (unknown := truths.index.difference(runs.index.unique(1))).size:
        raise ArgumentError(f"truth= has {listing(unknown)}, which no analysis gives.")
    return Study(runs.rename_axis(["analysis", "effect", "replicate"]), n, seed)


def as_model(model: Any) -> StructuralModel:
    model = model.model if isinstance(model, SimulatedTrial) else model
    rule = "be a StructuralModel or a simulated trial, such as bl.simulate.baseline()"
    require(isinstance(model, StructuralModel), "model", rule, type(model).__name__)
    return model


def _replicate(
    model: StructuralModel, n: int, methods: dict[str, Method], seed: int, number: int
) -> dict[str, pd.DataFrame | str]:
    """Return each analysis's table, or the message of its failure."""
    data = model.sample(n, rng=np.random.default_rng([seed, number, 0])).data
    answers = {}
    for name, method in methods.items():
        try:
            result = method(data.copy(), rng=np.random.default_rng([seed, number, 1]))
            table = result if isinstance(result, pd.DataFrame) else result.summary()
            answers[name] = _checked(table)
        except Exception as error:  # counted and reported, so that one odd trial loses no others
            answers[name] = f"{type(error).__name__}: {error}"
    return answers


def _checked(table: pd.DataFrame) -> pd.DataFrame:
    table = table[PARTS].astype(float).set_axis(_labels(table.index))
    if table.index.has_duplicates or (table["low"] > table["high"]).any():
        raise ArgumentError(
            "Each row needs a label of its own, and a low that is not above its high."
        )
    return table


def _labels(index: pd.Index) -> list[str]:
    return [
        ": ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in index
    ]


def _runs(name: str, answers: list[pd.DataFrame | str], truths: pd.Series) -> pd.DataFrame:
    tables = {i: answer for i, answer in enumerate(answers) if not isinstance(answer, str)}
    labels = dict.fromkeys(label for table in tables.values() for label in table.index)
    if not (effects := [label for label in truths.index if label in labels or not tables]):
        raise ArgumentError(
            f"The analysis {f'{name!r} ' if name else ''}gives {listing(labels)}, but the truth is "
            f"known for {listing(truths.index)}. Use those labels, or pass truth=."
        )
    numbers = np.full((len(effects), len(answers), len(PARTS)), np.nan)
    for number, table in tables.items():
        numbers[:, number] = table.reindex(effects).to_numpy(dtype=float)
    index = pd.MultiIndex.from_product([range(len(effects)), range(len(answers))])
    runs = pd.DataFrame(numbers.reshape(-1, len(PARTS)), index.set_levels(effects, level=0), PARTS)
    messages = np.tile(
        [answer if isinstance(answer, str) else "" for answer in answers], len(effects)
    )
    # An analysis that never gives an interval has not failed.
    expected = runs.notna().groupby(level=0).transform("any").assign(estimate=True)
    unanswered = (messages == "") & (runs.isna() & expected).any(axis=1)
    messages = np.where(unanswered, "No estimate or no interval", messages)
    return runs.assign(truth=np.repeat(truths[effects].to_numpy(), len(answers)), failure=messages)


@dataclass(frozen=True, eq=False, repr=False)
class Study(Result):
    """What :func:`study` found. Print it, or end a notebook cell with it, to read it.

    ``n`` is the size of each trial, and ``seed`` gives the same study again when passed as ``rng``.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> found = bl.simulate.study(bl.simulate.sleep().model, n=100, replicates=3, rng=1)
    >>> int(found.summary().loc["JIIE", "replicates"])
    3
    """

    _runs: pd.DataFrame
    n: int
    seed: int

    def summary(self) -> pd.DataFrame:
        """Return a row for each effect or, with a dict of analyses, each (analysis, effect).

        The columns are truth, replicates, failed, bias, rmse, coverage, width and power, the last
        five each with a Monte Carlo standard error, as in ``coverage_error``. Power is the share of
        intervals that exclude zero. A failed replicate counts against coverage and power.
        """
        runs = self._runs
        worked = runs["failure"] == ""
        error = (runs["estimate"] - runs["truth"]).where(worked)
        measures = pd.DataFrame(
            {
                "bias": error,
                "rmse": error**2,
                "coverage": worked
                & (runs["low"] <= runs["truth"])
                & (runs["truth"] <= runs["high"]),
                "width": (runs["high"] - runs["low"]).where(worked),
                "power": worked & ((runs["low"] > 0) | (runs["high"] < 0)),
            }
        )
        cells = runs.assign(failed=~worked).groupby(level=[0, 1], sort=False)
        table = cells.agg(
            truth=("truth", "first"), replicates=("truth", "size"), failed=("failed", "sum")
        )
        measures = measures.astype(float)
        no_interval = worked & runs["low"].isna()
        measures.loc[no_interval, ["coverage", "power"]] = np.nan
        for name, values in measures.items():
            by_cell = values.groupby(level=[0, 1], sort=False)
            table[name], table[f"{name}_error"] = by_cell.mean(), by_cell.sem()
        table["rmse"] **= 0.5
        table["rmse_error"] /= (2 * table["rmse"]).where(table["rmse"] > 0, 1)
        return self._unnamed(table)

    @property
    def runs(self) -> pd.DataFrame:
        """Each replicate's estimate, low, high and truth, and the message of any failure."""
        return self._unnamed(self._runs.copy())

    def plot(self, ax: Any = None, *, effect: str | None = None) -> list[Axes]:
        """Draw the first 100 intervals for one effect, by default the indirect, against the truth.

        ``ax`` takes one axes for each analysis.
        """
        effects = list(self._runs.index.unique("effect"))
        effect = effect or next(
            (e for e in effects if e in (INDIRECT, NATURAL_EFFECTS[1])), effects[0]
        )
        check_option("effect", effect, effects)
        runs = self._runs.xs(effect, level="effect")
        return plot_repeats(
            {name: runs.xs(name).head(100) for name in runs.index.unique(0)}, effect, ax
        )

    def _check_any_worked(self) -> None:
        for name, failures in self._runs["failure"].groupby("analysis", sort=False):
            if (failures != "").all():
                raise ArgumentError(
                    f"The analysis {f'{name!r} ' if name else ''}failed in every replicate of "
                    f"{self.n:,} people. The first failure was {failures.iloc[0]}"
                )

    def _unnamed(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.droplevel(0) if list(table.index.unique(0)) == [""] else table

    def describe(self) -> Description:
        summary, style = self.summary(), interval_format(self._runs)
        table = [["effect", "truth", "bias", "RMSE", "width", "coverage", "power"]] + [
            [
                label,
                f"{row.truth:{style}}",
                f"{row.bias:{style}} ({row.bias_error:{style}})",
                f"{row.rmse:{style}}",
                f"{row.width:{style}}",
                f"{row.coverage:.3f} ({row.coverage_error:.3f})",
                f"{row.power:.3f} ({row.power_error:.3f})",
            ]
            for label, (_, row) in zip(_labels(summary.index), summary.iterrows(), strict=True)
        ]
        title = f"{summary['replicates'].max():,} simulated trials of {self.n:,} people"
        facts = [f"Brackets hold Monte Carlo standard errors. Seed {self.seed}."]
        return Description(title, facts, table, self._failures())

    def _failures(self) -> list[str]:
        failed = self._runs.query("failure != ''").reset_index()
        return [
            Caution(
                f"{f'{name}: ' if name else ''}{own['replicate'].nunique():,} of the trials of "
                f"{self.n:,} failed, and count against coverage and power. The first failure was "
                f"{own['failure'].iloc[0]}",
                "failures",
                name,
            )
            for name, own in failed.groupby("analysis", sort=False)
        ]
