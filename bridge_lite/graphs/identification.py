"""Whether a graph lets the data give an effect, in plain words."""

from collections.abc import Callable, Hashable
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from ..core.messages import Note, joined
from ..core.results import Description, Result
from .criteria import adjusts_split, back_doors, front_door, has_path, is_identified
from .separation import Graph, ancestors, descendants, minimal_separators, open_paths, spelt

Names = list[Hashable]


class _Verdict(NamedTuple):
    answer: str  # yes, no or unknown
    meaning: str
    adjust_for: tuple[Hashable, ...] | None = None


_UNKNOWN = _Verdict("unknown", "Give the undirected edges their directions, and ask again.")


@dataclass(frozen=True, eq=False, repr=False)
class Identification(Result):
    """What :meth:`bridge_lite.DAG.identify` found. Print it to read it.

    A "no" means that no formula gives the effect, unless more is assumed than the graph says
    (Tian and Pearl 2002; Shpitser 2013). "Unknown" arises only from undirected edges.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> dag = bl.DAG("T -> M -> Y; T -> Y; M <-> Y")
    >>> dag.identify("T", "Y").summary()["identified"].to_dict()
    {'total': True, 'direct': False, 'indirect': False}
    """

    _title: str
    _verdicts: dict[str, _Verdict]
    _roles: dict[str, Any] | None
    _advice: str

    def summary(self) -> pd.DataFrame:
        """Return rows total, direct and indirect, with columns identified, adjust_for, meaning.

        A last column, ``answer``, is yes, no or unknown. ``identified`` is true for yes alone.
        """
        table = pd.DataFrame([*self._verdicts.values()], index=[*self._verdicts])
        table.insert(0, "identified", table["answer"] == "yes")
        return table[["identified", "adjust_for", "meaning", "answer"]]

    @property
    def roles(self) -> dict[str, Any] | None:
        """The arguments for ``mediate(data, **roles)``, or None if no such analysis fits the graph.

        They include as a mediator any confounder that the treatment affects.
        """
        return deepcopy(self._roles)

    def describe(self) -> Description:
        rows = [[name, v.answer, v.meaning] for name, v in self._verdicts.items()]
        if rows[1][1:] == rows[2][1:]:
            rows[1:] = [["direct and indirect", *rows[1][1:]]]
        trust = "All of this holds only if the graph is right, and no arrow is missing from it."
        notes = [Note(self._advice, "advice"), Note(trust, "assumption")]
        return Description(self._title, [], [["effect", "identified?", "why"], *rows], notes)


class Question:
    """How ``x`` affects ``y``, by a graph in which only some variables are ``measured``."""

    def __init__(self, graph: Graph, measured: Names, x: Hashable, y: Hashable) -> None:
        self.graph, self.measured, self.x, self.y = graph, measured, x, y
        self.affected, causes = descendants(graph, [x]), ancestors(graph, [y], avoiding=[x])
        self.certain = {node: {c for c in graph[node] if node not in graph[c]} for node in graph}
        self.between = [node for node in measured if node in self.affected & causes - {y}]

    def answer(self, mediators: Names) -> Identification:
        graph, x, y, total = self.graph, self.x, self.y, self._total()
        title = f"Can the data say how {x} affects {y}"
        title += f", through {joined(mediators)}?" if mediators else "?"
        split, roles = self._split(mediators)
        verdicts = {"total": total, "direct": split, "indirect": split}
        for part in ("direct", "indirect") if mediators else ():
            if not has_path(graph, x, mediators, y, part):
                meaning = f"The graph has no {part} path, so it says that this effect is 0."
                verdicts[part] = _Verdict("yes", meaning, split.adjust_for)
            elif split.answer == "no" and not has_path(self.certain, x, mediators, y, part):
                verdicts[part] = _UNKNOWN

        advice = "No estimator in this package fits this graph."
        if roles:
            call = f"mediate(data, {', '.join(f'{k}={value!r}' for k, value in roles.items())})"
            advice = f"Estimate all three with {call}."
            if added := roles["mediators"][: -len(mediators)]:
                advice = (
                    f"Count {joined(added)} among the mediators. The effects through all of them "
                    f"together are identified: {call}."
                )
            if len(mediators) == len(added) == 1:
                advice += (
                    f" To single out {mediators[0]}, assume how alike a person's {added[0]} would "
                    f"be in the two arms, and use bayes_mediate with post_treatment={added[0]!r}."
                )
        elif total.adjust_for is not None:
            advice = f"For the total effect, compare the arms' means of {y}"
            advice += f", adjusted for {joined(total.adjust_for)}." if total.adjust_for else "."
        return Identification(title, verdicts, roles, advice)

    def _total(self) -> _Verdict:
        graph, x, y = self.graph, self.x, self.y
        cut, forbidden = back_doors(graph, [x], [y])
        for found in minimal_separators(cut, x, y, {*self.measured} - forbidden):
            return _adjustment([node for node in self.measured if node in found], f"{x} and {y}")
        if y not in self.affected:
            return _Verdict("yes", "There is no causal path, so the graph says the effect is 0.")
        door = partial(front_door, graph, x, y, self.between)
        if door(given := []) or door(given := _fewest(self._baseline([]), door)):
            how = f"passes through {joined(door(given))}, so the front-door formula gives it"
            how += f", among people alike in {joined(given)}." if given else "."
            return _Verdict("yes", f"No adjustment is enough, but the whole effect {how}")
        why = f"No measured variables close every back door between {x} and {y}."
        more = " There is no other formula either."
        behind = ancestors(cut, [y])  # an instrument shares no cause with the outcome
        if free := [z for z in self.measured if z in graph[x] and not ancestors(cut, [z]) & behind]:
            more += f" With further assumptions, {joined(free)} could serve as an instrument."
        return self._by_any_formula([], why, more)

    def _split(self, mediators: Names) -> tuple[_Verdict, dict[str, Any] | None]:
        """Look for covariates to adjust for and, if they are not enough, for further mediators."""
        if not mediators:
            return _Verdict("no", "There is no measured mediator, so nothing to split."), None
        baseline, later = self._baseline(mediators), [n for n in self.between if n not in mediators]

        def splits(more: Names, covariates: Names = baseline) -> bool:
            return adjusts_split(self.graph, self.x, [*more, *mediators], self.y, covariates)

        if not splits(added := []) and not splits(added := _fewest(later, splits)):
            return self._by_any_formula(mediators, self._open_door(mediators, baseline)), None
        covariates = _fewest(baseline, partial(splits, added))
        roles = {"treatment": self.x, "mediators": [*added, *mediators], "outcome": self.y}
        roles["covariates"] = covariates
        if not added:
            return _adjustment(covariates, "the treatment, mediators and outcome"), roles
        obstacle = (
            f"The treatment affects {joined(added)}, which in turn confounds a mediator and the "
            "outcome. Ignoring it leaves that in, and adjusting for it blocks part of the effect."
        )
        return self._by_any_formula(mediators, obstacle), roles

    def _by_any_formula(self, mediators: Names, obstacle: str, if_none: str = "") -> _Verdict:
        """More arrows never help, so a "no" without the undirected edges is a "no" with them."""
        if not is_identified(self.certain, self.measured, self.x, self.y, mediators):
            return _Verdict("no", obstacle + if_none)
        if any(self.certain[node] != self.graph[node] for node in ancestors(self.graph, [self.y])):
            return _UNKNOWN
        return _Verdict("yes", f"{obstacle} But the general formula (the ID algorithm) gives it.")

    def _baseline(self, mediators: Names) -> Names:
        upstream = ancestors(self.graph, [self.x, *mediators, self.y]) - {*mediators, self.y}
        return [node for node in self.measured if node in upstream - self.affected]

    def _open_door(self, mediators: Names, baseline: Names) -> str:
        """Show a back door that stays open after adjusting for all that may be adjusted for."""
        graph, x, y = self.graph, self.x, self.y
        doors = [(m, y, {x, *baseline, *mediators} - {m}) for m in mediators]
        doors += [(x, later, {*baseline}) for later in [*mediators, y]]
        paths = [
            (all(node in self.measured for _, node in path), len(path), spelt(graph, path))
            for start, end, given in doors
            for path in open_paths(graph, start, end, given)
            if path[1][0] == "<-"
        ]
        path = f"The path {min(paths)[2]}" if paths else "Some open path"
        return f"{path} is not causal, and no measured baseline variable closes it."


def _fewest(names: Names, suffice: Callable[[Names], object]) -> Names:
    for name in names[:]:
        if suffice(rest := [other for other in names if other != name]):
            names = rest
    return names


def _adjustment(covariates: Names, between: str) -> _Verdict:
    if not covariates:
        return _Verdict("yes", f"Nothing confounds {between}, so no adjustment is needed.", ())
    return _Verdict("yes", f"Adjust for {joined(covariates)}.", tuple(covariates))
