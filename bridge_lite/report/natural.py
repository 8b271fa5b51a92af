"""The words of a report on natural effects, with a confounder that the treatment affects."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.results import interval_format, with_interval
from ..core.rho import Rho
from ..edpm.result import MediationPosterior
from .passages import YOURS, Effects, Passage, checklist, sign, software


@dataclass(frozen=True)
class Wording:
    """Words for a posterior from :func:`bridge_lite.bayes_mediate`."""

    post: MediationPosterior

    def finding(self) -> Passage:
        """The result in a few sentences, with how far it depends on rho."""
        opening = f"This report compares {self.post.contrast}. {self.post.describe().on('rho')}"
        paragraphs = [opening, *self._effects.paragraphs(), self._dependence()]
        if cautions := self.post.cautions:
            paragraphs.append(("Take care.", " ".join(cautions)))
        return Passage(paragraphs)

    def by_rho(self) -> Passage:
        """A table of the corrected effects at several values of rho."""
        found, style = self._across(4), interval_format(self.post.summary())
        table = found.apply(with_interval, axis=1, style=style).unstack()
        return Passage([], table.rename("{:.2g}".format).rename_axis(columns=None).reset_index())

    def mixing(self) -> Passage:
        """A table of how well the chains agree on each effect."""
        found = self.post.convergence().rename_axis(["version", "effect"])
        table = found.round({"r_hat": 2, "ess": 0}).astype({"ess": "Int64"})
        return Passage([], table.set_axis(["R-hat", "effective draws"], axis=1).reset_index())

    def methods(self) -> Passage:
        """A methods paragraph to edit."""
        settings = self.post.settings
        sentences = [
            f"We compared {self.post.contrast}, and split the effect on {settings['outcome']} "
            f"into natural direct and indirect effects through {settings['mediator']}.",
            YOURS.format("when each was measured, and why this range of rho"),
            self.post.describe().on("missing", "model", "sampling", "rho"),
            software(self.post.seed),
        ]
        return Passage([" ".join(sentences)])

    def checklist(self) -> Passage:
        """What a reader of the paper needs, filled in."""
        post, described = self.post, self.post.describe()
        items = {
            "Who was analysed": described.on("participants", "missing"),
            "Timing": YOURS.format("when the confounder, mediator and outcome were measured"),
            "Model": described.on("model"),
            "Sampling": described.on("sampling"),
            "Effects": "; ".join(map(self._effects.quoted, post.summary().index)) + ".",
            "Sensitivity": f"{described.on('rho')} {self._dependence()[1]}",
            "Cautions and assumptions": " ".join(described.notes),
            "Software": software(post.seed),
        }
        return checklist(items)

    @property
    def _effects(self) -> Effects:
        settings = self.post.settings
        names = str(settings["outcome"]), str(settings["mediator"])
        interval = f"{100 * settings['level']:g}% credible interval"
        return Effects(self.post.summary(), "NDE", "NIE", *names, interval)

    def _across(self, count: int) -> pd.DataFrame:
        rho = Rho.of(self.post.settings["rho"])
        low, high = (rho.low, rho.high) if rho.low < rho.high else (0, 0.9)
        return self.post.by_rho([*np.linspace(low, high, count), rho.low])

    def _dependence(self) -> tuple[str, str]:
        signs = self._across(10).xs("NIE", level="estimand").apply(sign, axis=1)
        span = f"from {signs.index[0]:g} to {signs.index[-1]:g}"
        if signs.nunique() == 1:
            verdict = "excludes" if signs.iloc[0] else "includes"
            return "Does rho matter?", f"The NIE's interval {verdict} zero at every rho {span}."
        clear = ", ".join(f"{rho:.2g}" for rho in signs.index[signs != 0])
        return (
            "The indirect effect is fragile.",
            f"Of the values of rho {span}, its interval excludes zero at {clear}"
            + (", and it changes sign" if {1, -1} <= {*signs} else " only")
            + ". No data can say which value is right.",
        )
