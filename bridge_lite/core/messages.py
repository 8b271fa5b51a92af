"""Errors and notes. Each carries its kind and what it is about, so no code reads its English."""

import difflib
from collections.abc import Callable, Hashable, Iterable
from string import Formatter
from typing import Any, Self


def as_keyword(argument: str, value: Any) -> str:
    return f"{argument}=" + ("" if value is None else repr(value))


def verbatim(text: str) -> str:
    """Protect the user's text inside an error's advice."""
    return text.replace("{", "{{").replace("}", "}}")


class InputError(ValueError):
    """A ``problem``, and ``advice`` on what to pass.

    In the advice, ``{control}`` stands for that argument, with any value given here as
    ``control=``. Each interface spells it in its own way. ``about`` defaults to the first.
    """

    def __init__(self, problem: str, advice: str = "", about: str = "", **values: Any) -> None:
        super().__init__(problem)
        self.problem, self.advice, self.values = problem, advice, values
        self._named = [name for _, name, _, _ in Formatter().parse(advice) if name]
        self.about = about or next(iter(self._named), "")

    def worded(self, spell: Callable[[str, Any], str] = as_keyword) -> str:
        spelt = {name: spell(name, self.values.get(name)) for name in self._named}
        return f"{self.problem} {self.advice.format_map(spelt)}".strip()

    def after(self, opening: str) -> Self:
        """Return the same error, with words in front that say where it arose."""
        return type(self)(
            f"{opening} {self.problem}".strip(), self.advice, self.about, **self.values
        )

    def __str__(self) -> str:
        return self.worded()


class ArgumentError(InputError):
    """An argument that makes no sense, alone or beside the others."""


class DataError(InputError):
    """Data that cannot be analysed as they are."""


class LimitError(InputError):
    """More than a stated limit allows."""


class Note(str):
    """A sentence that knows its ``kind``, and the argument, column or effects that it is about."""

    kind: str
    about: Any

    def __new__(cls, text: str, kind: str = "", about: Any = None) -> Self:
        note = super().__new__(cls, text)
        note.kind, note.about = kind, about
        return note


class Caution(Note):
    """A finding that makes a result less certain than its intervals say."""


def joined(words: Iterable[object]) -> str:
    *others, last = map(str, words)
    return f"{', '.join(others)} and {last}" if others else last


def listing(values: Iterable[Any], most: int = 8) -> str:
    """Quote some values for a message."""
    quoted = [repr(value) for value in values]
    more = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more


def suggestion(name: Any, known: Iterable[Hashable]) -> str:
    """Offer the nearest known name, as a sentence that follows another."""
    folded = {str(other).strip().casefold(): other for other in known}
    nearest = difflib.get_close_matches(str(name).strip().casefold(), folded, n=1, cutoff=0.5)
    return f" Did you mean {folded[nearest[0]]!r}?" if nearest else ""
