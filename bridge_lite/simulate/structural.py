"""Structural models: equations that generate a trial, and the effects that they imply."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd

from ..core.checks import RandomSource, as_list, check_count, require, resolve_seed
from ..core.estimands import (
    CELLS,
    SCALES,
    Cell,
    Estimand,
    Means,
    cells_of,
    contrasts,
    interventional,
    natural_effects,
    on_scale,
)
from ..core.messages import ArgumentError, listing
from ..data.gate import MAX_ROWS
from ..data.variables import Kind, Variable
from ..graphs.dag import DAG

TRUTH_BATCHES, TRUTH_BATCH_SIZE = 40, 50_000
SUPPLIED = {"rng", "n"}

World = dict[str, Any]
Equations = Mapping[str, Callable[..., Any]]


class StructuralModel:
    r"""A trial written as equations, one for each variable.

    Each equation is a function. Its parameters name the variables that cause it, and it may also
    ask for ``rng``, a numpy Generator, and ``n``, the number of participants. It should
    describe one person at a time: a median or a standard deviation taken inside an equation would
    move with each intervention, so write such values in as constants.

    The truth comes from intervening on the same equations. For :math:`\theta(a, b)`, the mediators
    are generated under treatment :math:`b`, and the outcome from them under treatment :math:`a`.
    The two runs share every variable that the treatment does not affect, hidden ones included,
    and are otherwise independent.

    Parameters
    ----------
    equations
        A function for each variable, in any order. The treatment's gives 0 or 1.
    treatment, mediators, outcome
        Which variables play these roles.
    hidden
        Variables that act, but are left out of the data.
    post_treatment
        A confounder that the treatment affects, with one mediator. The truth is then the NDE, NIE
        and TE, and the roles are those of ``bayes_mediate``. A hidden cause of it ties its two
        worlds together.
    dropout
        A function, called as ``dropout(data, rng)``, that returns each trial's data with some
        values missing. The truth is still everyone's.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> model = bl.simulate.StructuralModel(
    ...     {
    ...         "T": lambda rng, n: rng.integers(2, size=n),
    ...         "M": lambda T, rng, n: 2 * T + rng.normal(size=n),
    ...         "Y": lambda T, M, rng, n: T + 3 * M + rng.normal(size=n),
    ...     },
    ...     treatment="T", mediators=["M"], outcome="Y",
    ... )
    >>> model.truth[["IDE", "JIIE"]].round(2).to_dict()
    {'IDE': 1.0, 'JIIE': 6.0}
    >>> model.sample(n=100, rng=1).data.shape
    (100, 3)
    """

    def __init__(
        self,
        equations: Equations,
        *,
        treatment: str,
        mediators: Sequence[str],
        outcome: str,
        hidden: Sequence[str] = (),
        post_treatment: str | None = None,
        dropout: Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame] | None = None,
    ) -> None:
        self.equations = dict(equations)
        self.treatment, self.outcome = treatment, outcome
        self.mediators, self.hidden = tuple(as_list(mediators)), tuple(as_list(hidden))
        self._arguments = {name: self._arguments_of(name) for name in self.equations}
        self.post_treatment, self.dropout = post_treatment, dropout
        holds = post_treatment is None or len(self.mediators) == 1
        require(holds, "With post_treatment=, mediators", "name one mediator", mediators)
        roles = [treatment, *self.mediators, outcome, *self.hidden, *as_list(post_treatment)]
        rule = f"have a variable of its own, with an equation ({listing(self.equations)})"
        for name in roles:
            require(name in self.equations and roles.count(name) == 1, "Each role", rule, name)
        edges = [(c, name) for name, own in self._arguments.items() for c in own if c in equations]
        self.dag = DAG(edges, nodes=self.equations, latent=self.hidden)

    def __getstate__(self) -> bytes:
        return bytes(cloudpickle.dumps(vars(self)))  # plain pickle refuses a lambda

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(cloudpickle.loads(state))

    def _arguments_of(self, name: str) -> list[str]:
        require(name not in SUPPLIED, "An equation's name", "be other than 'rng' and 'n'", name)
        require(
            callable(self.equations[name]), "Each equation", "be a function", self.equations[name]
        )
        known = SUPPLIED | self.equations.keys()
        parameters = inspect.signature(self.equations[name]).parameters.values()
        for parameter in parameters:
            if parameter.name not in known and parameter.default is parameter.empty:
                raise ArgumentError(
                    f"The equation for {name!r} asks for {parameter.name!r}, which has no "
                    f"equation. It can ask for {listing([*self.equations, 'rng', 'n'], most=20)}."
                )
        return [parameter.name for parameter in parameters if parameter.name in known]

    def sample(self, n: int = 1000, *, rng: RandomSource = None) -> "SimulatedTrial":
        """Run one trial with ``n`` participants."""
        check_count("n", n, 1, MAX_ROWS)
        seed = resolve_seed(rng)
        world = self._run(n, [seed], {})
        data = pd.DataFrame(
            {name: world[name] for name in self.equations if name not in self.hidden}
        )
        if self.dropout is not None:
            data = self.dropout(data, np.random.default_rng([seed, 1]))
        return SimulatedTrial(data, self, seed)

    @property
    def roles(self) -> dict[str, Any]:
        """The arguments for ``mediate(data, **roles)``, or else for ``bayes_mediate``.

        The covariates are the measured variables that the treatment, mediators and outcome do not
        affect.
        """
        given = [self.treatment, *self.mediators, self.outcome]
        later = {*given, *self.hidden}.union(*map(self.dag.descendants, given))
        through: dict[str, Any] = {"mediators": list(self.mediators)}
        if self.post_treatment is not None:
            through = {"mediator": self.mediators[0], "post_treatment": self.post_treatment}
        return {
            "treatment": self.treatment,
            **through,
            "outcome": self.outcome,
            "covariates": [name for name in self.equations if name not in later],
        }

    @property
    def truth(self) -> pd.Series:
        """The true effects, labelled as summaries are, from two million simulated people."""
        return self.true_effects().rename("truth")

    @property
    def truth_error(self) -> pd.Series:
        """The Monte Carlo standard error of each true effect."""
        batches = contrasts(self._estimand, self._means.cells)[1:]
        return pd.DataFrame(batches, columns=[*self._estimand]).sem().rename("truth_error")

    def true_effects(self, scale: str = "difference") -> pd.Series:
        """Return the truth for ``fit.summary(scale)``."""
        effects = contrasts(self._estimand, on_scale(self._means, scale))[0]
        return pd.Series(SCALES[scale].back(effects).round(12) + 0.0, [*self._estimand])

    def true_means(self) -> pd.Series:
        """Return the truth for ``fit.means()``."""
        means = {cell[:2]: self._means.cells[cell][0] for cell in CELLS}
        return pd.Series(means).rename_axis(Cell._fields[:2])

    @property
    def _estimand(self) -> Estimand:
        if self.post_treatment is None:
            return interventional(self.mediators)
        return natural_effects(*self.mediators)

    @cached_property
    def _means(self) -> Means:
        """Over all the batches of people, and then in each."""
        cells = [*dict.fromkeys([*CELLS, *cells_of(self._estimand)])]
        batches = np.array([self._intervene(cells, batch) for batch in range(TRUTH_BATCHES)])
        if not np.isfinite(batches).all():
            raise ArgumentError(
                "The true effects need everyone's values, but the equations give missing or "
                "infinite ones. To study drop-out, pass dropout= instead."
            )
        *theta, variance = np.vstack([batches.mean(axis=0), batches]).T
        outcome = Variable.of_numbers("", 1.0 * self._run(TRUTH_BATCH_SIZE, [0], {})[self.outcome])
        extremes, is_binary = (
            (outcome.values.min(), outcome.values.max()),
            outcome.kind == Kind.BINARY,
        )
        return Means(dict(zip(cells, theta, strict=True)), np.sqrt(variance), extremes, is_binary)

    def _intervene(self, cells: list[Cell], batch: int) -> list[float]:
        """Return each cell's mean, and last the outcome's pooled variance within arms."""
        affected = self.dag.descendants(self.treatment) | {*self.mediators, self.outcome}
        everyone = self._run(TRUTH_BATCH_SIZE, [batch, 0], {})
        background = {name: values for name, values in everyone.items() if name not in affected}

        def run(stream: int, arm: int, mediators: World) -> World:
            assigned = {self.treatment: np.full(TRUTH_BATCH_SIZE, arm)}
            return self._run(TRUTH_BATCH_SIZE, [batch, stream], background | assigned | mediators)

        # Both arms reuse a stream's noise, so most of it cancels from their difference.
        under, others = [run(2, arm, {}) for arm in (0, 1)], run(3, 0, {})

        def mean_outcome(cell: Cell) -> float:
            drawn = {name: under[cell.mediators][name] for name in self.mediators}
            if cell.apart is not None:
                name = self.mediators[cell.apart]
                drawn = {name: others[name] for name in drawn} | {name: under[cell.under][name]}
            elif self.post_treatment is not None and cell.treatment == cell.mediators:
                drawn = {}  # within one world, the mediator and the outcome see the same confounder
            return float(np.mean(run(1, cell.treatment, drawn)[self.outcome]))

        arms = pd.Series(everyone[self.outcome]).groupby(everyone[self.treatment])
        return [*map(mean_outcome, cells), arms.transform("var").mean(skipna=False)]

    def _run(self, n: int, seed: list[int], fixed: World) -> World:
        """Evaluate the equations in causal order, except for the variables held fixed."""
        world = dict(fixed)
        streams = np.random.SeedSequence(seed).spawn(len(self.equations))
        stream_of = dict(zip(sorted(self.equations), streams, strict=True))
        for name in map(str, self.dag.nodes):
            if name in world:
                continue
            supplied = {"rng": np.random.default_rng(stream_of[name]), "n": n}
            # Copies, since an equation may change its arguments in place.
            arguments = {
                a: supplied[a] if a in supplied else world[a].copy() for a in self._arguments[name]
            }
            values = np.asarray(self.equations[name](**arguments))
            rule, advice = "give one value for each participant", "Draw noise with size=n."
            require(values.shape == (n,), f"The equation for {name!r}", rule, values.shape, advice)
            holds = name != self.outcome or values.dtype.kind in "biuf"
            require(holds, f"The outcome {name!r}", "be numbers or True/False", str(values[0]))
            world[name] = values.astype(int) if values.dtype == bool else values
        if not np.isin(world[self.treatment], (0, 1)).all():
            raise ArgumentError(
                f"The equation for the treatment {self.treatment!r} must give 0 or 1."
            )
        return world


@dataclass(frozen=True, eq=False, repr=False)
class SimulatedTrial:
    """One run of a :class:`StructuralModel`.

    ``data`` is a DataFrame with a row for each participant, ``model`` is the model that made it,
    and ``seed`` gives the same trial again when passed as ``rng``.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> trial = bl.simulate.sleep()
    >>> trial.model.sample(len(trial.data), rng=trial.seed).data.equals(trial.data)
    True
    """

    data: pd.DataFrame
    model: StructuralModel
    seed: int

    @property
    def truth(self) -> pd.Series:
        """The model's true effects."""
        return self.model.truth

    @property
    def dag(self) -> DAG:
        """The model's causal graph, in which hidden variables are latent."""
        return self.model.dag

    def __repr__(self) -> str:
        return (
            f"Simulated trial of {len(self.data):,} participants, with columns "
            f"{listing(self.data.columns)}. See .data, .truth and .dag."
        )
