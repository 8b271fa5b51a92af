"""Plain words for a search: its links, how they were found, and what to keep in mind."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

import numpy as np

from ..core.outliers import outlier_cautions
from ..core.results import Description
from ..data.trial import Trial
from .orientation import CIRCLE, HEAD, NO_EDGE, TAIL, Marks
from .search import Search
from .stability import ABSENT, KNOWN_DIRECTION, STABLE, Stability

Link = tuple[Hashable, str, Hashable, float, float]  # start, kind, end, strength, direction

_AT_START, _AT_END = {TAIL: "-", HEAD: "<", CIRCLE: "o"}, {TAIL: "-", HEAD: ">", CIRCLE: "o"}
_SEARCHES = {
    "exact": "Tabu search by BIC, since the variables are too many for an exact one",
    "mmhc": "Max-min hill climbing (tests at {alpha:g}, then BIC)",
    "hc": "Hill climbing by BIC",
    "tabu": "Tabu search by BIC",
    "pc": "PC, with tests at {alpha:g}",
    "fci": "FCI, with tests at {alpha:g}",
}


def commonest_ends(marks: Marks, stability: Stability) -> list[tuple[int, str, int, float]]:
    """Spell each link that is not absent as most resamples have it, and give their share."""
    found = []
    for a, b in stability.links():
        if stability.strength[a, b] > ABSENT:
            ends = Counter(map(tuple, marks[:, [b, a], [a, b]].tolist()))
            del ends[NO_EDGE, NO_EDGE]
            (start, end), count = ends.most_common(1)[0]
            if start == HEAD != end:
                a, b, start, end = b, a, end, start
            edge = f"{_AT_START[start]}-{_AT_END[end]}".replace("--", "-", 1)
            found.append((a, edge, b, count / len(marks)))
    return found


def links(search: Search, marks: Marks, stability: Stability) -> list[Link]:
    """Return each link that is not absent, with a head only if its direction is known."""
    names, kinds = search.names, {}
    if search.algorithm == "fci":
        for a, kind, b, _ in commonest_ends(marks, stability):
            is_known = kind == "<->" or stability.direction[a, b] > KNOWN_DIRECTION
            kinds[a, b] = kind if is_known else "o-o"
    else:
        undirected = stability.averaged().undirected
        for a, b in stability.links():
            if stability.strength[a, b] > ABSENT:
                kinds[a, b] = "--" if {names[a], names[b]} in undirected else stability.kind(a, b)
    return [
        (names[a], kind, names[b], stability.strength[a, b], stability.direction[a, b])
        for (a, b), kind in kinds.items()
    ]


def notes(trial: Trial, search: Search, marks: Marks) -> list[str]:
    found = [
        note
        for v in ([] if search.n_bins else search.variables)
        for note in outlier_cautions(v.name, v.values, "can hide or invent its links")
    ]
    if len(marks) > 1:
        counts = np.unique(marks, axis=0, return_counts=True)[1]
        found.append(
            f"Different graphs among the resamples: {len(counts):,}. The commonest is in "
            f"{counts.max() / counts.sum():.0%} of them."
        )
    else:
        found.append("This is a single search, so nothing shows how stable it is.")
    hidden = (
        "An o marks an end that could be a head or a tail, so M o-> Y may be a cause, a hidden "
        "confounder or both."
        if search.algorithm == "fci"
        else "The search assumes that no two variables share a hidden cause."
    )
    absence = "A link that is not found may only be too weak to see."
    return [*found, *trial.notes, f"{absence} {hidden}"]


def display(
    trial: Trial, search: Search, settings: dict[str, Any], shown: list[Link], remarks: list[str]
) -> Description:
    table = [["edge", "strength", "direction", "reading"]] + [
        [
            f"{a} {kind} {b}",
            f"{strength:.2f}",
            f"{direction:.2f}",
            "found once" if settings["n_resamples"] <= 1 else _reading(kind, strength, direction),
        ]
        for a, kind, b, strength, direction in shown
    ]
    how = "Exact search by BIC" if search.is_exact else _SEARCHES[search.algorithm]
    data = f"up to {search.n_bins} bins of each variable" if search.n_bins else "unbinned data"
    rules = [
        f" {key.capitalize()}: {', '.join(f'{a} -> {b}' for a, b in settings[key])}."
        for key in ("allowed", "required", "forbidden")
        if settings[key]
    ]
    resamples = trial.describe_resamples(settings["n_resamples"])
    resamples += ", each a random half" * (search.resampling == "halves")
    facts = [
        *trial.describe_rows(),
        f"{how.format(alpha=search.alpha)}, on {data}. {resamples}, seed {settings['rng']}.",
        f"Arrows follow the time order, and none enters the treatment.{''.join(rules)}",
        "Strength is the share of resamples with the link, and direction the share of those "
        f"with this arrow. Links of strength up to {ABSENT} are absent, and not listed.",
    ]
    title = f"{'Links' if shown else 'No links'} found from {trial.treatment} to "
    return Description(f"{title}{trial.outcome.name}", facts, table, remarks)


def _reading(kind: str, strength: float, direction: float) -> str:
    if strength < STABLE:
        return "ambiguous: comes and goes"
    if kind == "<->":
        return "linked by a hidden cause"
    if direction <= KNOWN_DIRECTION or kind in ("--", "o-o"):
        return "ambiguous: linked, but the direction is unknown"
    return "stable" if kind == "->" else "stable link: a cause or a hidden one"
