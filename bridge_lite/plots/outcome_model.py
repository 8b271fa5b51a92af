"""Figures of an outcome model: its curves and surfaces, its residuals, and the arms' overlap."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from ..core.arrays import Floats, Ints
from ..core.estimands import ARMS
from .theme import COLOURS, Axes, as_typed, panels

# The share of a panel's height that the mediator's histograms take.
HISTOGRAM_HEIGHT = 0.18
MAX_DOTS = 2000
# A surface is drawn within this share of the axes' length from somebody's values.
NEAR = 0.12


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
            for curve, arm in zip(arms, ARMS, strict=True):
                _draw_curve(panel, curve, COLOURS[arm])
            bottom, top = panel.get_ylim()
            ticks = [tick for tick in panel.get_yticks() if bottom <= tick <= top]
            panel.set_yticks(ticks)
            panel.set_ylim(bottom - (top - bottom) * 1.3 * HISTOGRAM_HEIGHT, top)
            _draw_histograms(panel, [curve.observed for curve in arms], HISTOGRAM_HEIGHT)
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
    grid, label = curve.grid[seen], as_typed(curve.label, width=26)
    panel.plot(grid, curve.fitted[seen], color=colour, marker=marker, label=label)
    panel.fill_between(grid, curve.low[seen], curve.high[seen], color=colour, alpha=0.18, lw=0)


def _draw_histograms(panel: Axes, arms: Sequence[Floats], height: float | None = None) -> None:
    """Draw each arm's shares or, with a ``height``, a strip of them along the panel's foot."""
    # Centre the bins on the values, so that a rating scale shows no false gaps.
    distinct = np.unique(np.concatenate(arms))
    low, high = distinct[[0, -1]]
    half = np.median(np.diff(distinct if len(distinct) <= 30 else np.linspace(low, high, 25))) / 2
    edges = np.arange(low - half, high + 1.5 * half, max(2 * half, (high - low) / 40))
    shares = np.array([np.histogram(values, edges)[0] / len(values) for values in arms])
    place = panel.transData if height is None else panel.get_xaxis_transform()
    for own, arm in zip(
        shares if height is None else height * shares / shares.max(), ARMS, strict=True
    ):
        panel.stairs(own, edges, transform=place, color=COLOURS[arm], fill=True, alpha=0.15)
        label = arm if height is None else None
        panel.stairs(own, edges, transform=place, color=COLOURS[arm], linewidth=1.4, label=label)


def plot_residuals(
    residual: Floats, arm: Ints, against: Mapping[str, Floats], ax: Any, points: bool
) -> list[Axes]:
    """Draw a panel for each variable: the residuals, and each arm's mean in eighths of it."""
    with panels(ax, len(against), height=2.6, sharey=True) as axes:
        for panel, (name, values) in zip(axes, against.items(), strict=True):
            panel.axhline(0, color=COLOURS["guide"], linewidth=1)
            for code, label in enumerate(ARMS):
                rows = pd.DataFrame({"x": values, "y": residual})[arm == code]
                dots = rows.iloc[:: 1 + len(rows) // MAX_DOTS] if points else rows.iloc[:0]
                panel.scatter(dots["x"], dots["y"], s=5, lw=0, alpha=0.3, color=COLOURS[label])
                means = rows.groupby(np.ceil(8 * rows["x"].rank(pct=True))).mean()
                panel.plot(means["x"], means["y"], "o-", ms=4, color=COLOURS[label], label=label)
            panel.set(xlabel=as_typed(name), ylabel="residual")
        if not points:
            axes[0].set_ylim(-2 * residual.std(), 2 * residual.std())
        axes[0].legend(ncols=2, loc="upper center", columnspacing=1)
    return axes


def plot_overlap(mediators: Mapping[Hashable, Sequence[Floats]], ax: Any) -> list[Axes]:
    """Draw a panel for each mediator, from its control and its treated values."""
    with panels(ax, len(mediators), height=2.4) as axes:
        for panel, (name, arms) in zip(axes, mediators.items(), strict=True):
            _draw_histograms(panel, arms)
            panel.set(xlabel=as_typed(name), ylabel="share of the arm")
        axes[0].legend()
    return axes


def plot_surfaces(
    x: Floats,
    y: Floats,
    arms: Mapping[str, tuple[Floats, Floats]],
    labels: Sequence[Hashable],
    ax: Any,
) -> list[Axes]:
    """Draw each arm's surface, given with its people's (x, y). ``labels`` name x, y and height."""
    from matplotlib.ticker import MaxNLocator

    span = np.array([np.ptp(x), np.ptp(y)])
    grid = np.stack(np.meshgrid(x, y), axis=2) / span
    surfaces = []
    for people, surface in arms.values():
        # A rating scale's neighbouring points should join up.
        gap = max(0.75 / max(len(np.unique(values)) - 1, 1) for values in people.T)
        distance = scipy.spatial.KDTree(people / span).query(grid)[0]
        surfaces.append(np.ma.masked_where(distance > max(NEAR, gap), surface))
    levels = MaxNLocator(10).tick_values(
        min(s.min() for s in surfaces), max(s.max() for s in surfaces)
    )
    with panels(ax, 2, height=3.1, sharex=True, sharey=True) as axes:
        for panel, (title, (people, _)), surface in zip(axes, arms.items(), surfaces, strict=True):
            filled = panel.contourf(x, y, surface, levels=levels, cmap="viridis")
            dots = people[:: 1 + len(people) // MAX_DOTS]
            panel.scatter(dots[:, 0], dots[:, 1], s=2, lw=0, color="white")
            panel.set(title=as_typed(title, 24), xlabel=as_typed(labels[0]))
        axes[0].set_ylabel(as_typed(labels[1]))
        axes[0].figure.colorbar(filled, ax=axes, label=as_typed(labels[2]))
    return axes
