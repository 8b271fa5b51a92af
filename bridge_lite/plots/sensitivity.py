"""Figures of how the effects move when an assumption does."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.estimands import DIRECT, INDIRECT, PARTS, PLAIN_NAMES
from .theme import COLOURS, Axes, as_typed, effect_colour, panels

MAX_YARDSTICKS = 2
_LINES = {DIRECT: "--", INDIRECT: "-"}


def plot_by_strength(
    effects: pd.DataFrame, tipping_point: float, yardsticks: pd.Series, label: str, ax: Axes | None
) -> Axes:
    """Draw rows (strength, effect) as lines with bands, and mark the strongest yardsticks."""
    with panels(ax, 1, height=3.6) as (axes,):
        axes.axhline(0, color=COLOURS["guide"], linewidth=1)
        axes.axvline(0, color=COLOURS["guide"], linewidth=1)
        for effect, line in _LINES.items():
            rows, colour = effects.xs(effect, level=1), COLOURS[effect]
            axes.fill_between(rows.index, rows["low"], rows["high"], color=colour, alpha=0.18, lw=0)
            axes.plot(rows["estimate"], line, color=colour, label=PLAIN_NAMES[effect])
        if np.isfinite(tipping_point):
            axes.plot(tipping_point, 0, "X", color=COLOURS["problem"], ms=9, label="tipping point")
        strongest = yardsticks.loc[yardsticks.abs().nlargest(MAX_YARDSTICKS).index]
        for rank, (name, strength) in enumerate(strongest.items()):
            axes.axvline(strength, color=COLOURS["edge"], linewidth=1, linestyle=":")
            axes.annotate(
                f"as {as_typed(name, 20)}",
                (strength, 1 - rank),
                xycoords=axes.get_xaxis_transform(),
                xytext=(0, 4 if rank else -2),
                textcoords="offset points",
                ha="center",
                va="bottom" if rank else "top",
                size=9,
                bbox={"facecolor": "white", "edgecolor": "none", "pad": 1},
            )
        axes.set(xlabel="strength of the hidden confounder", ylabel=as_typed(label))
        axes.margins(x=0)
        axes.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))
    return axes


def plot_extrapolation(
    path: pd.DataFrame, curve: pd.DataFrame, corrected: pd.DataFrame, label: str, ax: Axes | None
) -> Axes:
    """Draw the effects against the amount of error, and their extrapolation to none."""
    with panels(ax, 1, height=3.4) as (axes,):
        axes.axvspan(0, 1, color=COLOURS["guide"], alpha=0.12, lw=0)
        for (effect, line), nudge in zip(_LINES.items(), (-1, 1), strict=True):
            colour, (estimate, low, high) = COLOURS[effect], corrected.loc[effect, PARTS]
            at = nudge * 0.004 * path.index[-1]
            axes.plot(curve[effect], line, color=colour, linewidth=1.5, label=PLAIN_NAMES[effect])
            axes.plot(path[effect], "o", color=colour)
            axes.plot([at, at], [low, high], color=colour, linewidth=2.5)
            axes.plot(at, estimate, "o", color=colour, mfc="white", ms=8, mew=2)
        axes.set(xlabel="variance of the error (0: none, 1: as measured)", ylabel=as_typed(label))
        axes.legend(ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
    return axes


def plot_by_shifts(
    shifts: Floats, parts: Floats, effect: str, outcome: Hashable, ax: Axes | None
) -> Axes:
    """Draw contours of [estimate low high, treated shift, control shift], shaded where clear."""
    estimate, low, high = parts
    with panels(ax, 1, height=4.6, width=5.6) as (axes,):
        colour = effect_colour(effect)
        axes.plot(0, 0, "o", color=COLOURS["truth"], label="missing at random", zorder=3)
        if (clear := np.maximum(low, -high)).max() > 0:
            axes.contourf(shifts, shifts, clear, [0, np.inf], colors=[colour], alpha=0.2)
            axes.fill([], [], color=colour, alpha=0.2, lw=0, label="interval excludes zero")
        contours = axes.contour(
            shifts, shifts, estimate, 6, colors=COLOURS["edge"], linewidths=1, linestyles="solid"
        )
        axes.clabel(contours, [level for level in np.asarray(contours.levels) if level])
        if estimate.min() < 0 < estimate.max():
            axes.contour(shifts, shifts, estimate, [0], colors=COLOURS["problem"], linewidths=2.5)
            axes.plot([], [], color=COLOURS["problem"], linewidth=2.5, label="no effect")
        axes.set_xlabel("shift in the control arm's missing outcomes")
        axes.set_ylabel("shift in the treated arm's missing outcomes")
        axes.set_title(as_typed(f"{PLAIN_NAMES.get(effect, effect)} effect on {outcome}", 50))
        axes.legend(ncols=3, loc="upper center", bbox_to_anchor=(0.5, -0.15), columnspacing=0.8)
    return axes
