"""The words of a report on natural effects, with a confounder that the treatment affects."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.results import interval_format, with_interval
from ..core.rho import Rho
from ..edpm.result import CHAINS, MediationPosterior
from .effects import Effects
from .passages import YOURS, Passage, adjustment, checklist, contrast, sign, software


@dataclass(frozen=True)
class Wording:
    """Words for a posterior from :func:`bridge_lite.bayes_mediate`."""

    post: MediationPosterior

    def finding(self) -> Passage:
        """The result in a few sentences, with how far it depends on rho."""
        paragraphs = [
            f"This report compares {contrast(self.post)}, for {self._rho}. That is how alike a "
            f"person's {self.post.settings['post_treatment']} would be in the two arms.",
            *self._effects.paragraphs(),
            self._dependence(),
        ]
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
        table = {
            "R-hat": found["r_hat"].map("{:.2f}".format),
            "effective draws": found["ess"].map("{:.0f}".format),
        }
        return Passage([], pd.DataFrame(table).reset_index())

    def methods(self) -> Passage:
        """A methods paragraph to edit."""
        settings = self.post.settings
        sentences = [
            f"We compared {contrast(self.post)}, and split the effect on {settings['outcome']} "
            f"into natural direct and indirect effects through {settings['mediator']}, with "
            f"{settings['post_treatment']} as a post-treatment confounder (Zhang and Daniels "
            f"2026).",
            YOURS.format("when each was measured, and why this range of rho"),
            *(self._model(), self._sampling(), self._copula()),
            "Missing values were taken to be missing at random.",
            software(self.post.seed),
        ]
        return Passage([" ".join(sentences)])

    def checklist(self) -> Passage:
        """What a reader of the paper needs, filled in."""
        post, mixing = self.post, self.post.convergence().loc["corrected"]
        return checklist(
            {
                "Who was analysed": " ".join(post._trial.describe_rows(post.counts)),
                "Timing": YOURS.format("when the confounder, mediator and outcome were measured"),
                "Model": self._model(),
                "Sampling": f"{self._sampling()} The corrected effects' largest R-hat was "
                f"{mixing['r_hat'].max():.2f}.",
                "Effects": "; ".join(map(self._effects.quoted, post.summary().index)) + ".",
                "Sensitivity": f"{self._copula()} {self._dependence()[1]}",
                "Cautions and assumptions": " ".join(post.notes),
                "Software": software(post.seed),
            }
        )

    @property
    def _rho(self) -> Rho:
        return Rho.of(self.post.settings["rho"])

    @property
    def _effects(self) -> Effects:
        settings = self.post.settings
        names = str(settings["outcome"]), str(settings["mediator"])
        interval = f"{100 * settings['level']:g}% credible interval"
        return Effects(self.post.summary(), "NDE", "NIE", *names, interval)

    def _across(self, count: int) -> pd.DataFrame:
        rho = self._rho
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

    def _model(self) -> str:
        return (
            f"We fitted an enriched Dirichlet process mixture, {adjustment(self.post)}, and gave "
            "each posterior draw a one-step correction by the influence function."
        )

    def _sampling(self) -> str:
        settings = self.post.settings
        return (
            f"We ran {CHAINS} chains of {settings['n_sweeps']:,} sweeps, and kept "
            f"{settings['n_draws']} mixtures."
        )

    def _copula(self) -> str:
        return (
            "A Gaussian copula joined the confounder's values in the two arms, and the intervals "
            f"are for {self._rho}."
        )
