"""The words of a mediation report: its finding, its methods paragraph and its checklist."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..core.estimands import DIRECT, INDIRECT, INTERACTION, through
from ..core.messages import joined
from ..gam.confounding import ConfoundingSensitivity
from ..gam.measurement import MeasurementSensitivity
from ..gam.result import MediationResult
from ..gam.specification import CLEARLY_WORSE, SpecificationSensitivity
from ..graphs.comparison import Comparison
from ..graphs.dag import DAG
from ..graphs.result import Discovery
from ..graphs.stability import STABLE
from . import graph
from .passages import YOURS, Effects, Passage, checklist, sign, software

# A correlation this small is common between any two things measured on the same people.
SLIGHT = 0.1


@dataclass(frozen=True)
class Wording:
    """Words for the results of BriDGE's six steps. A step that was not done is None."""

    assumed: DAG
    found: Discovery | None
    comparison: Comparison | None
    fit: MediationResult
    models: SpecificationSensitivity
    confounding: ConfoundingSensitivity
    noise: MeasurementSensitivity | None

    def finding(self) -> Passage:
        """The result in a few sentences, with whatever makes it fragile."""
        effects, doubts = self._effects, [*self._doubts()]
        paragraphs = [f"This report compares {self.fit.contrast}.", *effects.paragraphs()]
        differ = "matter differently" if effects.sign(INTERACTION) else "may matter differently"
        paragraphs.append(
            (
                "The remainder.",
                f"The two parts need not add up to the total, since the mediators {differ} under "
                f"treatment ({effects.quoted(INTERACTION)}).",
            )
        )
        if each := self._each_mediator():
            paragraphs.append(("Each mediator alone (IIE).", each))
        if doubts:
            lead = "The indirect effect is fragile." if effects.sign(INDIRECT) else "Take care."
            paragraphs.append((lead, " ".join(doubts)))
        elif effects.sign(INDIRECT):
            paragraphs.append(
                (
                    "How firm is it?",
                    "The indirect effect held under each model that fitted well. It still assumes "
                    f"that no confounder was left out. {self.confounding.sentence}",
                )
            )
        return Passage(paragraphs)

    def methods(self) -> Passage:
        """A methods paragraph to edit."""
        settings, described = self.fit.settings, self.fit.describe()
        sentences = [
            f"We compared {self.fit.contrast}, following the BriDGE protocol (Veltri and Banerjee "
            f"2026). The outcome was {settings['outcome']}, and we studied mediation through "
            f"{joined(settings['mediators'])}.",
            YOURS.format("when each was measured, and whether this was preregistered"),
            described.on("participants", "missing"),
            self._search,
            described.on("model", "scale"),
            "We estimated interventional direct and indirect effects by g-computation.",
            described.on("intervals"),
            "We refitted with other model forms, and varied the strength of a hidden confounder "
            "of mediators and outcome.",
            "As a further check, we allowed for error in the mediators by simulation and "
            "extrapolation." * (self.noise is not None),
            software(self.fit.seed),
        ]
        return Passage([" ".join(filter(None, sentences))])

    def checklist(self) -> Passage:
        """BriDGE's reporting checklist, filled in."""
        fit, effects, described = self.fit, self._effects, self.fit.describe()
        agreement = graph.scores(self.comparison) if self.comparison else ""
        cautions = " ".join(fit.cautions) or "The checks of basis and overlap raised no caution."
        return checklist(
            {
                "Who was analysed": described.on("participants", "missing"),
                "Assumed graph": "; ".join(sorted(f"{a} -> {b}" for a, b in self.assumed.edges)),
                "Timing": YOURS.format("when the covariates, mediators and outcome were measured"),
                "Discovery and constraints": self._search or "Not done. See step 3.",
                "Stability": f"{self._stability()} {agreement}",
                "Outcome model": described.on("model"),
                "Diagnostics": f"The model explains {fit.diagnostics().explained:.0%} of the "
                f"outcome's variance. {cautions}",
                "Effects": "; ".join(map(effects.quoted, effects.summary.index)) + ".",
                "Intervals": described.on("intervals"),
                "Sensitivity: model": self.models.sentence,
                "Sensitivity: measurement": self.noise.sentence if self.noise else "Not done.",
                "Sensitivity: confounding": self.confounding.sentence,
                "Software": software(fit.seed),
            }
        )

    @property
    def _effects(self) -> Effects:
        fit, settings = self.fit, self.fit.settings
        route, interval = joined(settings["mediators"]), f"{100 * settings['level']:g}% CI"
        return Effects(fit.summary(), DIRECT, INDIRECT, fit.measure, route, interval)

    def _each_mediator(self) -> str:
        effects, names = self._effects, self.fit.settings["mediators"]
        if len(names) == 1:
            return ""
        signs = {name: effects.sign(through(name)) for name in names}
        words = {1: "a rise", -1: "a fall", 0: "no clear change"}
        each = (
            f"Through {name} we estimate {words[way]} ({effects.quoted(through(name))})."
            for name, way in signs.items()
        )
        text = f"{' '.join(each)} These need not add up to the JIIE.{self._linked_mediators()}"
        if {1, -1} <= {*signs.values()}:
            return f"{text} They pull in opposite directions, and partly cancel."
        if any(signs.values()) and not effects.sign(INDIRECT):
            return (
                f"{text} With several intervals, one can exclude zero by chance. Unless you "
                "planned to single it out, call it exploratory."
            )
        return text

    def _linked_mediators(self) -> str:
        if self.found is None:
            return ""
        edges, names = self.found.summary(), self.fit.settings["mediators"]
        between = edges[edges["from"].isin(names) & edges["to"].isin(names)]
        linked = between[between["strength"] >= STABLE]
        if linked.empty:
            return ""
        a, b = linked.iloc[0][["from", "to"]]
        return (
            f" The data link {a} with {b}. If one acts through the other, the later one gets the "
            "credit here."
        )

    def _doubts(self) -> Iterator[str]:
        way = self._effects.sign(INDIRECT)
        if not graph.supports(self.assumed, self.fit.settings):
            yield "By your own graph, this analysis is confounded: see step 1."
        models: Any = self.models.summary().xs(INDIRECT, level="effect")
        good = models[models["aic"] <= CLEARLY_WORSE]
        if others := [name for name, row in good.iterrows() if sign(row) != way]:
            yield (
                f"The verdict on the indirect effect changes under {len(others)} of the "
                f"{len(good)} outcome models that fit well ({'; '.join(others)})."
            )
        if way:
            yield from self._doubts_of_a_clear_effect(way)
        yield from self.fit.cautions

    def _doubts_of_a_clear_effect(self, way: int) -> Iterator[str]:
        doubt, yardsticks = abs(self.confounding.doubt_point), self.confounding.yardsticks.abs()
        if doubt < SLIGHT:
            yield (
                f"A slight hidden confounder, of strength {doubt:.2f}, would bring its interval to "
                "zero."
            )
        elif doubt <= yardsticks.max():
            yield (
                f"A hidden confounder no stronger than {yardsticks.idxmax()} would bring its "
                "interval to zero."
            )
        if self.noise and sign(self.noise.summary().loc[INDIRECT]) != way:
            yield "It is no longer clear once error in the mediators is allowed for."

    @property
    def _search(self) -> str:
        return self.found.describe().on("search") if self.found else ""

    def _stability(self) -> str:
        if self.found is None:
            return "Not assessed."
        edges = self.found.summary()
        stable = edges[edges["status"] == "stable"]
        arrows = [f"{a} -> {b}" for a, b in zip(stable["from"], stable["to"], strict=True)]
        return f"Stable arrows: {'; '.join(arrows)}." if arrows else "No arrow was stable."
