"""The words of a report on an ordinal outcome."""

from dataclasses import dataclass

import pandas as pd

from ..core.results import with_interval
from ..core.rho import Rho
from ..ordinal.bounds import OrdinalBounds
from ..ordinal.reading import as_shown
from ..ordinal.result import OrdinalPosterior
from .passages import YOURS, Passage, adjustment, checklist, contrast, sign, software


@dataclass(frozen=True)
class Wording:
    """Words for the bounds and the posterior of one trial."""

    bounds: OrdinalBounds
    post: OrdinalPosterior

    def finding(self) -> Passage:
        """The result in a few sentences, with how far it depends on the model."""
        bounds, post = as_shown(self.bounds.summary()), as_shown(self.post.summary())
        net, helped, harmed = (f"{r.low:z.0%} to {r.high:z.0%}" for r in post.itertuples())
        sure, modelled = sign(bounds.iloc[0]), sign(post.iloc[0])
        more = {1: "more people are helped than harmed", -1: "more people are harmed than helped"}
        limits = f"{bounds['low'].iloc[0]:z.0%} to {bounds['high'].iloc[0]:z.0%}"
        if sure:
            verdict = "The verdict.", f"Randomisation alone shows that {more[sure]}."
        elif modelled:
            verdict = (
                "The verdict rests on the model.",
                f"Under it, {more[modelled]}. Randomisation alone does not settle that.",
            )
        else:
            verdict = (
                "No verdict.",
                "The trial does not show whether more people are helped or harmed. That is not "
                "evidence that the treatment does nothing.",
            )
        return Passage(
            [
                f"This report compares {contrast(self.post)}, on {self._scale()}. Nobody is seen "
                "in both arms, so a trial alone only bounds how many are helped. A model narrows "
                "that, by assuming rho: how alike a person's two outcomes would be.",
                verdict,
                (
                    "Net benefit.",
                    f"The share helped less the share harmed is {net} under the model, for "
                    f"{self._rho}. With no model it is {limits}. Both allow for sampling error, "
                    f"at the {self._level} level.",
                ),
                (
                    "Helped and harmed.",
                    f"Under the model, {helped} would be better off if treated, and {harmed} worse "
                    "off. Both shares include chance differences, so quote them together.",
                ),
            ]
        )

    def side_by_side(self) -> Passage:
        """A table of the bounds beside the posterior."""
        bounds = self.bounds.summary()
        names = {
            "gamma": "γ, net benefit",
            "eta": "η, helped",
            "tau": "τ, not harmed (1 less the harmed)",
        }
        rows = [
            [
                name,
                "{bound_low:z.2f} to {bound_high:z.2f}".format(**bounds.loc[label]),
                "{low:z.2f} to {high:z.2f}".format(**bounds.loc[label]),
                with_interval(self.post.summary().loc[label], "z.2f"),
            ]
            for label, name in names.items()
        ]
        level = self._level
        columns = [
            "share",
            "sharp bounds",
            f"their {level} limits",
            f"posterior ({level} interval)",
        ]
        return Passage([], pd.DataFrame(rows, columns=columns))

    def methods(self) -> Passage:
        """A methods paragraph to edit."""
        sentences = [
            f"We compared {contrast(self.post)}, on {self._scale()}.",
            YOURS.format("when it was measured, and whether this was preregistered"),
            "We estimated the shares of people who would be no worse off (τ) and better off (η) if "
            "treated, and the net benefit γ = τ + η − 1.",
            *(self._bounds(), self._model(), software(self.post.seed)),
        ]
        return Passage([" ".join(sentences)])

    def checklist(self) -> Passage:
        """What a reader of the paper needs, filled in."""
        order = ", ".join(map(str, self.post.settings["best_to_worst"]))
        return checklist(
            {
                "Who was analysed": " ".join(self.post._trial.describe_rows()),
                "Categories, best first": order,
                "Bounds": self._bounds(),
                "Model": self._model(),
                "Cautions and assumptions": " ".join(self.post.notes),
                "Software": software(self.post.seed),
            }
        )

    @property
    def _rho(self) -> Rho:
        return Rho.of(self.post.settings["rho"])

    @property
    def _level(self) -> str:
        return f"{100 * self.post.settings['level']:g}%"

    def _scale(self) -> str:
        best, *_, worst = self.post.settings["best_to_worst"]
        return f"{self.post.settings['outcome']}, from {best} (best) to {worst} (worst)"

    def _bounds(self) -> str:
        return (
            f"We computed sharp bounds (Lu, Ding and Dasgupta 2018), {adjustment(self.bounds)}, "
            f"and their {self._level} confidence limits."
        )

    def _model(self) -> str:
        return (
            "We fitted a Bayesian ordered probit model with cutpoints for each arm (after Dey, "
            f"Sarkar and Dasgupta 2026), {adjustment(self.post)}. A Gaussian copula joined each "
            f"person's two latent scores, and the intervals are for {self._rho}."
        )
