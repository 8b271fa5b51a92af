"""Sentences on a total effect and its direct and indirect parts, whichever method found them."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..core.estimands import TOTAL
from ..core.results import interval_format, rounded
from .passages import sign


@dataclass(frozen=True)
class Effects:
    """``summary`` has the row TE, and the rows named by ``direct`` and ``indirect``."""

    summary: pd.DataFrame
    direct: str
    indirect: str
    outcome: str
    route: str
    interval: str  # such as "95% CI"

    def quoted(self, label: str) -> str:
        estimate, limits = rounded(self.summary.loc[label], interval_format(self.summary))
        return f"{label} {estimate}, {self.interval} {limits}"

    def sign(self, label: str) -> int:
        return sign(self.summary.loc[label])

    def paragraphs(self) -> list[Any]:
        found = [
            ("Total effect (TE).", self._sentence(TOTAL, "an overall effect")),
            (
                f"Indirect effect ({self.indirect}), through {self.route}.",
                self._sentence(self.indirect, "an indirect effect"),
            ),
            (
                f"Direct effect ({self.direct}), by other routes.",
                self._sentence(self.direct, "a direct effect"),
            ),
        ]
        together = self._together()
        return [*found, ("Taken together.", together)] if together else found

    def _sentence(self, label: str, kind: str) -> str:
        if self.sign(label) == 0:
            return f"There is no clear evidence of {kind} on {self.outcome} ({self.quoted(label)})."
        up = self.sign(label) > 0
        # Randomisation vouches for the total alone.
        verb = (
            ("raised" if up else "lowered")
            if label == TOTAL
            else f"is estimated to {'raise' if up else 'lower'}"
        )
        return f"The treatment {verb} {self.outcome} ({self.quoted(label)})."

    def _together(self) -> str:
        total, direct, indirect = map(self.sign, (TOTAL, self.direct, self.indirect))
        if direct * indirect < 0:
            return (
                "The two routes pull in opposite directions, so the total hides part of each. No "
                "proportion mediated makes sense."
            )
        if indirect * total < 0:
            return "The indirect effect runs against the total, so it does not explain it."
        if indirect and not total:
            return (
                "An indirect effect can be clear where the total is not, since the total is often "
                "less precise. It does not show that the treatment works overall."
            )
        if indirect and not direct:
            return (
                "This does not show that the mediation is complete. The direct effect may be "
                "anywhere in its interval."
            )
        if not indirect:
            return (
                "This is not evidence that there is no mediation. The indirect effect may be "
                "anywhere in its interval, so ask whether its ends would matter."
            )
        return ""
