"""Draws a causal graph, and how far it can be trusted."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.messages import LimitError
from . import layout
from .theme import COLOURS, Axes, as_typed, label_rows, panels, shaded_table

MAX_DRAWN = 60
FONT_SIZE, LABEL_WIDTH = 11, 16
PADDING = np.array([8.0, 6.0])
MARGIN, ROUNDED = 8.0, "round,pad=0,rounding_size=5"
HEAD_LENGTH, HEAD_WIDTH, CIRCLE_RADIUS = 9.0, 3.6, 3.2
MIN_P = 1e-6


@dataclass(frozen=True)
class Edge:
    """``kind`` spells the two ends: ``->``, ``--``, ``<->``, ``o->`` or ``o-o``."""

    start: Hashable
    end: Hashable
    kind: str = "->"
    style: str = "-"  # dashed if hidden, dotted if doubtful
    colour: str = COLOURS["edge"]
    label: str = ""


def plot_graph(
    nodes: Sequence[Hashable],
    edges: Sequence[Edge],
    *,
    latent: Collection[Hashable] = (),
    positions: Mapping[Any, tuple[float, float]] | None = None,
    stages: Sequence[int] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw boxes and edges. ``stages`` gives the earliest column that each node may stand in."""
    from matplotlib.patches import FancyBboxPatch

    if not 0 < len(nodes) <= MAX_DRAWN:
        raise LimitError(f"A figure holds 1 to {MAX_DRAWN} variables, but there are {len(nodes)}.")
    labels = [as_typed(node, LABEL_WIDTH) for node in nodes]
    half_sizes = np.array([_text_size(label) for label in labels]) / 2 + PADDING
    ends = [(nodes.index(edge.start), nodes.index(edge.end)) for edge in edges]
    given = [positions[node] for node in nodes if node in positions] if positions else []
    if len({*given}) == len(nodes) > 1:
        centres = layout.spread_out(np.array(given, dtype=float), half_sizes)
    else:
        arrows = [pair for pair, edge in zip(ends, edges, strict=True) if edge.kind == "->"]
        column = layout.causal_columns(arrows, np.array(stages or [0] * len(nodes)))
        centres = layout.arrange(column, half_sizes, np.array(ends, dtype=int).reshape(-1, 2))
    # A second edge between the same two boxes must not hide the first.
    lines = [
        layout.route(a, b, centres, half_sizes, bowed=bool({(a, b), (b, a)} & {*ends[:i]}))
        for i, (a, b) in enumerate(ends)
    ]
    extent = np.vstack([centres - half_sizes, centres + half_sizes, *lines])
    low, high = extent.min(axis=0) - MARGIN, extent.max(axis=0) + MARGIN
    width, height = (high - low) / 72 + 0.1

    with panels(ax, 1, height=height, width=width) as (axes,):
        for node, label, centre, half in zip(nodes, labels, centres, half_sizes, strict=True):
            fill, outline = ("white", "--") if node in latent else ("#F2F2F2", "-")
            look: Any = {"facecolor": fill, "edgecolor": COLOURS["guide"], "linestyle": outline}
            axes.add_patch(FancyBboxPatch(centre - half, 2 * half[0], 2 * half[1], ROUNDED, **look))
            _write(axes, centre, label, FONT_SIZE)
        taken = [*centres]
        for edge, line in zip(edges, lines, strict=True):
            _draw_edge(axes, edge, line)
            if edge.label:
                # The spot nearest the middle that is clear of the other labels and edges.
                spots = line[len(line) // 5 : -len(line) // 5]
                rest = np.vstack([*taken, *(other for other in lines if other is not line)])
                room = np.linalg.norm(spots[:, None] - rest, axis=2).min(axis=1)
                off_centre = np.abs(np.linspace(-1, 1, len(spots)))
                taken.append(spots[np.argmax(np.minimum(room, 24) - off_centre)])
                backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
                _write(axes, taken[-1], edge.label, FONT_SIZE - 2, bbox=backing)
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
        axes.set_axis_off()
    return axes


def _text_size(label: str) -> tuple[float, float]:
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font, lines = FontProperties(size=FONT_SIZE), label.replace(r"\$", "$").splitlines() or [""]
    widths = [text_to_path.get_text_width_height_descent(line, font, False)[0] for line in lines]
    return max(*widths, FONT_SIZE), 1.2 * FONT_SIZE * len(lines)


def _write(axes: Axes, at: Floats, text: str, size: float, **style: Any) -> None:
    from .scaled_text import ScaledText

    axes.add_artist(ScaledText(at[0], at[1], text, size=size, zorder=4, **style))


def _draw_edge(axes: Axes, edge: Edge, line: Floats) -> None:
    from matplotlib.patches import Circle, Polygon

    colour = COLOURS["guide"] if edge.style == "--" else edge.colour
    for mark in (edge.kind[-1], edge.kind[0]):
        tip, distance = line[-1], np.linalg.norm(line - line[-1], axis=1)
        if mark != "-":
            length = 2 * CIRCLE_RADIUS if mark == "o" else HEAD_LENGTH
            line = line[: max(np.count_nonzero(distance > length), 1)]
            back = (line[-1] - tip) / np.linalg.norm(line[-1] - tip)
            line = np.vstack([line, tip + length * back])
            wing = HEAD_WIDTH * back[::-1] * [-1, 1]
            axes.add_patch(
                Circle((tip + line[-1]) / 2, CIRCLE_RADIUS, fc="white", ec=colour, lw=1.3, zorder=3)
                if mark == "o"
                else Polygon([tip, line[-1] + wing, line[-1] - wing], color=colour, lw=0)
            )
        line = line[::-1]
    axes.plot(*line.T, color=colour, linewidth=1.5, linestyle=edge.style, solid_capstyle="butt")


def plot_p_values(p_values: pd.Series, alpha: float, ax: Axes | None) -> Axes:
    """Draw a dot for each claim's p-value, and a cross where it is rejected."""
    with panels(ax, 1, height=1.0 + 0.32 * max(len(p_values), 1)) as (axes,):
        axes.axvline(alpha, color=COLOURS["guide"], linewidth=1, linestyle="--")
        for row, p in enumerate(p_values):
            marker, colour = ("X", COLOURS["problem"]) if p < alpha else ("o", COLOURS["edge"])
            axes.plot(max(p, MIN_P), row, marker, color=colour, markersize=8)
        label_rows(axes, [as_typed(claim, 44) for claim in p_values.index])
        axes.set(xscale="log", xlim=(MIN_P / 2, 2), xlabel="adjusted p-value")
        axes.set_xticks([MIN_P, 1e-3, alpha, 1], ["≤ 10⁻⁶", "0.001", f"{alpha:g}", "1"])
        axes.minorticks_off()
    return axes


def plot_strengths(strengths: pd.DataFrame, axis_label: str, ax: Axes | None) -> Axes:
    """Draw a shaded table, with a row for each edge and a column for each setting."""
    with panels(ax, 1, height=1.2 + 0.34 * max(len(strengths), 1)) as (axes,):
        settings = [str(setting).replace(", ", "\n") for setting in strengths.columns]
        shaded_table(axes, strengths.to_numpy(float), [*map(as_typed, strengths.index)], settings)
        axes.set(xlabel=axis_label, title="% of resamples with the link")
    return axes
