"""Figures of a model's fit."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..core.arrays import Floats, Ints
from .curves import histogram_edges
from .theme import COLOURS, Axes, as_typed, panels

ARMS = ("control", "treated")
MAX_DOTS = 2000
# A surface is drawn within this share of the axes' length from somebody's values.
NEAR = 0.12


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
            edges = histogram_edges(np.concatenate(arms))
            for values, label in zip(arms, ARMS, strict=True):
                shares = np.histogram(values, edges)[0] / len(values)
                panel.stairs(shares, edges, color=COLOURS[label], fill=True, alpha=0.2)
                panel.stairs(shares, edges, color=COLOURS[label], linewidth=1.5, label=label)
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
