"""The words of a report on an ordinal outcome."""

from dataclasses import dataclass
from functools import partial

import pandas as pd

from ..core.results import span, with_interval
from ..core.rho import Rho
from ..ordinal.bounds import OrdinalBounds
from ..ordinal.posterior import OrdinalPosterior
from ..ordinal.result import as_shown
from .passages import YOURS, Passage, checklist, sign, software


@dataclass(frozen=True)
class Wording:
    """Words for the bounds and the posterior of one trial."""

    bounds: OrdinalBounds
    post: OrdinalPosterior

    def finding(self) -> Passage:
        """The result in a few sentences, with how far it depends on the model."""
        bounds, post = as_shown(self.bounds.summary()), as_shown(self.post.summary())
        net, helped, harmed = (span(r.low, r.high, "z.0%") for r in post.itertuples())
        sure, modelled = sign(bounds.iloc[0]), sign(post.iloc[0])
        more = {1: "more people are helped than harmed", -1: "more people are harmed than helped"}
        limits = span(bounds["low"].iloc[0], bounds["high"].iloc[0], "z.0%")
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
                f"This report compares {self.post.contrast}. {self.post.describe().on('outcome')} "
                "Nobody is seen in both arms, so a trial alone only bounds how many are helped. A "
                "model narrows that, by assuming rho: how alike a person's two outcomes would be.",
                verdict,
                (
                    "Net benefit.",
                    f"The share helped less the share harmed is {net} under the model, for "
                    f"{Rho.of(self.post.settings['rho'])}. With no model it is {limits}. Both "
                    f"allow for sampling error, at the {self._level} level.",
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
        bounds, post = as_shown(self.bounds.summary()), as_shown(self.post.summary())
        spelt = partial(span, style="z.2f")
        columns = {
            "share": ["γ, net benefit", "η, helped", "1 − τ, harmed"],
            "sharp bounds": map(spelt, bounds["bound_low"], bounds["bound_high"]),
            f"their {self._level} limits": map(spelt, bounds["low"], bounds["high"]),
            f"posterior ({self._level} interval)": [
                with_interval(row, "z.2f") for row in post.itertuples()
            ],
        }
        note = (
            "The sharp bounds ignore sampling error. Their limits and the posterior allow for it."
        )
        return Passage([note], pd.DataFrame(columns))

    def methods(self) -> Passage:
        """A methods paragraph to edit."""
        post = self.post.describe()
        sentences = [
            f"We compared {self.post.contrast}. {post.on('outcome')}",
            YOURS.format("when it was measured, and whether this was preregistered"),
            "We estimated the shares of people who would be helped (η) and harmed (1 − τ) if "
            "treated, and their difference, the net benefit γ.",
            self.bounds.describe().on("bounds"),
            post.on("model", "rho", "intervals"),
            software(self.post.seed),
        ]
        return Passage([" ".join(sentences)])

    def checklist(self) -> Passage:
        """What a reader of the paper needs, filled in."""
        post = self.post.describe()
        items = {
            "Who was analysed": post.on("participants"),
            "Categories, best first": ", ".join(map(str, self.post.settings["best_to_worst"])),
            "Bounds": self.bounds.describe().on("bounds"),
            "Model": post.on("model", "rho", "intervals"),
            "Cautions and assumptions": " ".join(post.notes),
            "Software": software(self.post.seed),
        }
        return checklist(items)

    @property
    def _level(self) -> str:
        return f"{100 * self.post.settings['level']:g}%"
