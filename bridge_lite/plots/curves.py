"""The fitted outcome against each mediator, by arm."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Floats
from .theme import COLOURS, Axes, as_typed, panels

# The share of a panel's height that the mediator's histograms take.
HISTOGRAM_HEIGHT = 0.18


class ArmCurve(NamedTuple):
    label: str
    observed: Floats  # the mediator's values in this arm
    grid: Floats
    fitted: Floats
    low: Floats
    high: Floats


def plot_curves(
    curves: Mapping[Hashable, Sequence[ArmCurve]], outcome_label: str, ax: Any
) -> list[Axes]:
    """Draw a panel for each mediator, from its control and its treated curve."""
    with panels(ax, len(curves), height=3.8 if len(curves) < 3 else 2.8) as axes:
        for panel, (name, arms) in zip(axes, curves.items(), strict=True):
            colours = COLOURS["control"], COLOURS["treated"]
            for curve, colour in zip(arms, colours, strict=True):
                _draw_curve(panel, curve, colour)
            bottom, top = panel.get_ylim()
            ticks = [tick for tick in panel.get_yticks() if bottom <= tick <= top]
            panel.set_yticks(ticks)
            panel.set_ylim(bottom - (top - bottom) * 1.3 * HISTOGRAM_HEIGHT, top)
            _draw_histograms(panel, arms, colours)
            panel.set(xlabel=as_typed(name), ylabel=as_typed(outcome_label))
        if ax is None and len(axes) > 1:
            for right_panel in axes[1::2]:
                right_panel.set_ylabel("")
            entries = axes[0].get_legend_handles_labels()
            axes[0].figure.legend(*entries, loc="outside upper center", ncols=2)
        else:
            axes[0].legend()
    return axes


def _draw_curve(panel: Axes, curve: ArmCurve, colour: str) -> None:
    """Solid with a band where the arm has data, and dashed where the curve is extrapolated."""
    seen = (curve.grid >= curve.observed.min()) & (curve.grid <= curve.observed.max())
    marker = "o" if len(curve.grid) <= 10 else ""
    panel.plot(curve.grid, curve.fitted, color=colour, linestyle="--", linewidth=1.2)
    panel.plot(
        curve.grid[seen],
        curve.fitted[seen],
        color=colour,
        marker=marker,
        label=as_typed(curve.label, width=26),
    )
    panel.fill_between(
        curve.grid[seen], curve.low[seen], curve.high[seen], color=colour, alpha=0.18, linewidth=0
    )


def histogram_edges(values: Floats) -> Floats:
    """Centre the bins on the values, so that a rating scale shows no false gaps."""
    distinct = np.unique(values)
    low, high = distinct[[0, -1]]
    centres = distinct if len(distinct) <= 30 else np.linspace(low, high, 25)
    half = np.median(np.diff(centres)) / 2
    return np.arange(low - half, high + 1.5 * half, max(2 * half, (high - low) / 40))


def _draw_histograms(panel: Axes, arms: Sequence[ArmCurve], colours: Sequence[str]) -> None:
    edges = histogram_edges(np.concatenate([arm.observed for arm in arms]))
    shares = [np.histogram(arm.observed, edges)[0] / len(arm.observed) for arm in arms]
    for share, colour in zip(shares, colours, strict=True):
        heights = HISTOGRAM_HEIGHT * share / np.max(shares)
        along_axis = panel.get_xaxis_transform()
        panel.stairs(heights, edges, transform=along_axis, color=colour, fill=True, alpha=0.12)
        panel.stairs(heights, edges, transform=along_axis, color=colour, linewidth=1.3)
