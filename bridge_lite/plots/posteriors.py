"""Figures of a posterior: its draws, its chains, its fit, and how it moves with rho."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..core.arrays import Floats
from ..core.estimands import ARMS, PLAIN_NAMES
from .theme import COLOURS, Axes, as_typed, panels


def plot_posteriors(draws: pd.DataFrame, axis_label: str, ax: Any) -> list[Axes]:
    """Draw a panel for each effect, from columns (corrected or uncorrected, effect)."""
    with panels(ax, 3, height=2.7, columns=3) as axes:
        for panel, (effect, after) in zip(axes, draws["corrected"].items(), strict=True):
            before, colour = draws["uncorrected", effect], COLOURS[effect]
            low, high = np.quantile([before, after], [0.0005, 0.9995])
            grid = np.linspace(low, high, 120)
            panel.fill_between(
                grid, _density(after, grid), color=colour, alpha=0.45, lw=0, label="corrected"
            )
            panel.plot(
                grid, _density(before, grid), "--", color=colour, lw=1.5, label="uncorrected"
            )
            panel.set(title=PLAIN_NAMES[effect], xlabel=as_typed(axis_label, 18), yticks=[], ylim=0)
            panel.locator_params(nbins=4)
        axes[0].set_ylabel("posterior density")
        axes[-1].set_ylim(0, 1.4 * axes[-1].get_ylim()[1])
        axes[-1].legend(loc="upper center", labelspacing=0.1, borderpad=0)
    return axes


def plot_predictive(seen: pd.DataFrame, replicas: pd.DataFrame, ax: Any) -> list[Axes]:
    """Draw smoothed histograms. ``seen`` is indexed by arm, and ``replicas`` by (replica, arm)."""
    with panels(ax, seen.shape[1], height=2.7, columns=3) as axes:
        for panel, (name, values) in zip(axes, seen.items(), strict=True):
            width = 0.25 * values.std()
            low, high = values.quantile([0.002, 0.998])
            grid = np.linspace(low - 2 * width, high + 2 * width, 120)
            for (_, arm), own in replicas[name].groupby(level=[0, 1]):
                panel.plot(
                    grid, _density(own, grid, width), c=COLOURS[ARMS[arm]], lw=0.6, alpha=0.3
                )
            for arm, own in values.groupby(level=0):
                panel.plot(grid, _density(own, grid, width), c=COLOURS[ARMS[arm]], label=ARMS[arm])
            panel.set(xlabel=as_typed(name, 18), yticks=[], ylim=0)
        axes[0].set_ylabel("density")
        axes[0].set_ylim(0, 1.3 * axes[0].get_ylim()[1])
        axes[0].legend(loc="upper left", labelspacing=0.1, borderpad=0, handlelength=1)
    return axes


def plot_ratio(mediator: pd.Series, ratio: Floats, cap: float, ax: Any) -> list[Axes]:
    """Draw the mediator, which is indexed by arm, and each treated row's ratio against it."""
    with panels(ax, 2, height=2.8, sharex=True) as axes:
        bins = np.histogram_bin_edges(mediator.dropna(), 25).tolist()
        for arm, name in enumerate(ARMS):
            axes[0].hist(
                mediator.loc[arm].dropna(), bins, color=COLOURS[name], alpha=0.55, label=name
            )
        axes[0].set(xlabel=as_typed(mediator.name), ylabel="people")
        axes[0].legend(ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1), columnspacing=1)
        axes[1].axhline(1, color=COLOURS["guide"], linewidth=1)
        axes[1].scatter(mediator.loc[1], ratio, s=9, lw=0, color=COLOURS["treated"])
        if np.nanmax(ratio) > cap:
            axes[1].axhline(cap, color=COLOURS["problem"], linestyle=":", label="cap")
            axes[1].legend()
        axes[1].set(xlabel=as_typed(mediator.name), ylabel="density ratio")
    return axes


def _density(values: pd.Series, grid: Floats, width: float | None = None) -> Floats:
    step = grid[1] - grid[0]
    counts = np.histogram(values.dropna(), len(grid), (grid[0] - step / 2, grid[-1] + step / 2))[0]
    spread = (width or 0.2 * values.std()) / step
    return scipy.ndimage.gaussian_filter1d(counts / values.count() / step, spread, mode="constant")


def plot_traces(chains: Mapping[str, Floats], ax: Any) -> list[Axes]:
    """Draw a panel for each quantity, from its [chain, draw] values."""
    with panels(ax, len(chains), height=2.3) as axes:
        for panel, (name, draws) in zip(axes, chains.items(), strict=True):
            panel.plot(draws.T, linewidth=0.6, alpha=0.8)
            panel.set(xlabel="draw", ylabel=as_typed(name))
    return axes


def plot_against_rho(
    table: pd.DataFrame,
    titles: Mapping[str, str],
    axis_label: str,
    ax: Any,
    bounds: pd.DataFrame | None = None,
) -> list[Axes]:
    """Draw a panel for each titled estimand from rows (rho, estimand), with any bounds behind."""
    with panels(ax, len(titles), height=2.9, columns=len(titles), sharey=True) as axes:
        for panel, (estimand, title) in zip(axes, titles.items(), strict=True):
            rows, colour = table.xs(estimand, level=1), COLOURS[estimand]
            if bounds is not None:
                panel.axhspan(*bounds.loc[estimand], color=COLOURS["bounds"], lw=0)
            panel.axhline(0, color=COLOURS["guide"], linewidth=1)
            panel.fill_between(
                rows.index, rows["low"], rows["high"], color=colour, alpha=0.25, lw=0
            )
            panel.plot(rows["estimate"], color=colour)
            panel.set(title=title, xlabel="assumed ρ")
            panel.margins(x=0)
        axes[0].set_ylabel(as_typed(axis_label))
    return axes
