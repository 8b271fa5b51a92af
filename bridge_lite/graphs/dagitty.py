"""Reads and writes graphs in the syntax of dagitty (Textor and others 2016)."""

import itertools
import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NoReturn

import numpy as np

from ..core.checks import check_limit
from ..core.messages import ArgumentError

Pair = tuple[Hashable, Hashable]

MAX_CHARACTERS = 200_000
_BARE = r"[\w.]+(?:-[\w.]+)*"
# A line break ends a statement, unless an arrow or a bracket comes next.
_BREAK = r"\n(?=[^\S\n]*+(?!<-|->|--|[→←↔\[])\S)"
_TOKEN = re.compile(rf'"(?:[^"\\]|\\.)*"|<->|->|<-|--|-?{_BARE}|{_BREAK}|\S', re.DOTALL)
_HEADER = re.compile(
    rf'\s*(?:strict\s+)?(p?dag|digraph|[mp]ag)\b\s*+(?:{_BARE}|"[^"]*")?\s*(?={{)', re.IGNORECASE
)
_ARROWS = {"->": "->", "<-": "<-", "<->": "<->", "--": "--", "→": "->", "←": "<-", "↔": "<->"}
_TAGS = {
    "latent": ("latent", "l", "unobserved", "u"),
    "exposure": ("exposure", "e", "source"),
    "outcome": ("outcome", "o", "target"),
}


@dataclass
class Parts:
    """Everything that a graph's text can say."""

    nodes: list[Hashable] = field(default_factory=list)
    edges: dict[str, list[Pair]] = field(default_factory=lambda: {"->": [], "<->": [], "--": []})
    tags: dict[str, list[Hashable]] = field(default_factory=lambda: {tag: [] for tag in _TAGS})
    positions: dict[Hashable, tuple[float, float]] = field(default_factory=dict)


def statements(parts: Parts) -> list[str]:
    """Write the variables that need a mention of their own, and then the edges."""
    joined = {node for pairs in parts.edges.values() for pair in pairs for node in pair}
    lines = []
    for node in parts.nodes:
        options = [tag for tag, nodes in parts.tags.items() if node in nodes]
        if node in parts.positions:
            # dagitty misreads an exponent.
            x, y = (np.format_float_positional(at, trim="0") for at in parts.positions[node])
            options.append(f'pos="{x},{y}"')
        if options or node not in joined:
            lines.append(_quoted(node) + (f" [{','.join(options)}]" if options else ""))
    for arrow, pairs in parts.edges.items():
        lines += [f"{_quoted(a)} {arrow} {_quoted(b)}" for a, b in pairs]
    return lines


def _quoted(node: Hashable) -> str:
    name = str(node)
    if re.fullmatch(r"[A-Za-z0-9_.]+", name) and name not in ("graph", "node"):
        return name
    return '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", name))


class Parser:
    def __init__(self, text: str) -> None:
        check_limit(len(text), MAX_CHARACTERS, "characters in a graph")
        self.parts, self._text = Parts(), text
        header = _HEADER.match(text)
        if header and header[1].lower() in ("mag", "pag"):
            raise ArgumentError(
                f"This is a {header[1]}, whose edges stand for many causal graphs. Draw one of "
                "them as a dag, with <-> for a hidden common cause."
            )
        self._tokens = [*_TOKEN.finditer(text, header.end() if header else 0)][::-1]
        (self._term if header else self._statements)(depth=0)
        self._skip("\n", ";")
        if self._tokens:
            self._fail("the end of the graph")

    @property
    def _next(self) -> str:
        return self._tokens[-1][0] if self._tokens else ""

    def _accept(self, *tokens: str) -> str:
        return self._tokens.pop()[0] if self._next in tokens else ""

    def _skip(self, *tokens: str) -> None:
        while self._accept(*tokens):
            pass

    def _statements(self, depth: int) -> list[Hashable]:
        first = len(self.parts.nodes)
        self._skip("\n", ";", ",")
        while self._next not in ("", "}"):
            self._statement(depth)
            # dagitty needs no separator, but in text typed here a gap is more often part of a name.
            if depth == 0 and self._next not in ("", "\n", ";", ","):
                self._fail("an arrow or a semicolon")
            self._skip("\n", ";", ",")
        return self.parts.nodes[first:]

    def _statement(self, depth: int) -> None:
        if len(self._tokens) > 2 and self._tokens[-2][0] == "=":  # such as bb="0,0,1,1"
            del self._tokens[-3:]
            return
        is_global, left, is_edge = self._next == "graph", self._term(depth), False
        while arrow := _ARROWS.get(self._accept(*_ARROWS)):
            self._skip("\n")
            right, is_edge = self._term(depth), True
            pairs = itertools.product(*((right, left) if arrow == "<-" else (left, right)))
            self.parts.edges["->" if arrow == "<-" else arrow] += pairs
            left = right
        options = self._options()
        only_settings = options and "pos" not in options and None not in options.values()
        if is_global and only_settings and not is_edge:  # such as graph [bb="0,0,1,1"]
            self.parts.nodes.pop()
        for node in [] if is_edge else left:
            self._describe(node, options)

    def _term(self, depth: int) -> list[Hashable]:
        if depth < 10 and self._accept("{"):
            nodes = self._statements(depth + 1)
            if not self._accept("}"):
                self._fail("a closing brace")
            return list(dict.fromkeys(nodes))
        self.parts.nodes.append(self._name())
        return self.parts.nodes[-1:]

    def _name(self) -> str:
        if len(self._next) > 1 and self._next[0] == '"':
            return re.sub(r'\\(["\\])', r"\1", self._tokens.pop()[0][1:-1])
        if not re.fullmatch(f"-?{_BARE}", self._next):
            self._fail("a name")
        return self._tokens.pop()[0]

    def _options(self) -> dict[str, str | None]:
        options: dict[str, str | None] = {}
        if self._accept("["):
            self._skip("\n")
            while not self._accept("]"):
                key = self._name().casefold()
                options[key] = self._name() if self._accept("=") else None
                self._skip("\n", ",", ";")
        return options

    def _describe(self, node: Hashable, options: dict[str, str | None]) -> None:
        for key, value in options.items():
            if tag := next((tag for tag, words in _TAGS.items() if key in words), None):
                self.parts.tags[tag].append(node)
            elif key == "pos":
                try:
                    x, y = map(float, re.split("[,;]", value or ""))
                except ValueError:
                    raise ArgumentError(f'{node!r} needs two numbers, as in pos="0,1".') from None
                self.parts.positions[node] = x, y
            elif key in ("selected", "s"):
                raise ArgumentError(
                    f"{node!r} is marked as selected, and these graphs cannot allow for selection. "
                    "Remove the mark, and pass the variable in given= to see what it opens."
                )
            elif value is None and key not in ("adjusted", "a"):
                raise ArgumentError(f"{node!r} is marked {key!r}, not latent, exposure or outcome.")

    def _fail(self, expected: str) -> NoReturn:
        at = self._tokens[-1].start() if self._tokens else len(self._text.rstrip())
        line = self._text.count("\n", 0, at) + 1
        found = repr(self._next) if self._next.strip() else "nothing"
        raise ArgumentError(
            f"Cannot read the graph: after {self._text[max(0, at - 30) : at].strip()!r} in line "
            f"{line} should come {expected}, but there is {found}. Write arrows as in "
            "'T -> M -> Y; T -> Y', and put a name with spaces or signs in \"double quotes\"."
        )
