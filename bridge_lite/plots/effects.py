"""Figures of effects: their intervals, and the resamples behind them."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..core.estimands import DIRECT, INDIRECT, PLAIN_NAMES
from .theme import COLOURS, Axes, as_typed, effect_colour, label_rows, panels


def plot_intervals(summary: pd.DataFrame, axis_label: str, ax: Axes | None) -> Axes:
    """Draw a dot and a bar for each row of estimate, low and high."""
    names = [_name(label) for label in summary.index]
    row_height = 0.2 + 0.2 * max(len(name.splitlines()) for name in names)
    with panels(ax, 1, height=1.0 + row_height * len(summary)) as (axes,):
        _draw_intervals(axes, summary, list(summary.index))
        label_rows(axes, names)
        axes.set_xlabel(as_typed(axis_label, width=48))
    return axes


def plot_alternatives(
    effects: pd.DataFrame, names: list[str], axis_label: str, ax: Any
) -> list[Axes]:
    """From rows (analysis, effect), draw a panel for the direct effect and one for the indirect."""
    labels = DIRECT, INDIRECT
    row_height = 0.15 + 0.18 * max(len(name.splitlines()) for name in names)
    height = 1.0 + row_height * len(names)
    with panels(ax, len(labels), height=height, sharey=True, sharex=True) as axes:
        for panel, label in zip(axes, labels, strict=True):
            _draw_intervals(panel, effects.xs(label, level=1), [label] * len(names))
            label_rows(panel, names)
            panel.set(title=_name(label), xlabel=as_typed(axis_label, 22))
    return axes


def plot_repeats(analyses: Mapping[str, pd.DataFrame], effect: str, ax: Any) -> list[Axes]:
    """Draw a stack of intervals for each analysis. Those that miss the truth stand out."""
    with panels(ax, len(analyses), height=3.2, sharex=True, sharey=True) as axes:
        for panel, (name, runs) in zip(axes, analyses.items(), strict=True):
            truth = runs["truth"].iloc[0]
            covers = (runs["low"] <= truth) & (truth <= runs["high"])
            kinds = [
                (runs[covers], effect_colour(effect), "."),
                (runs[~covers], COLOURS["problem"], "x"),
            ]
            for rows, colour, marker in kinds:
                panel.hlines(rows.index + 1, rows["low"], rows["high"], color=colour, linewidth=1)
                panel.plot(rows["estimate"], rows.index + 1, marker, color=colour, markersize=3.5)
            panel.axvline(truth, color=COLOURS["truth"], linestyle="--", linewidth=1)
            title = f"{name}: " * bool(name) + f"{covers.sum()} of {len(runs)} cover"
            panel.set(title=as_typed(title), xlabel=_name(effect), ylabel="trial")
    return axes


def _draw_intervals(axes: Axes, rows: pd.DataFrame, labels: list[str]) -> None:
    axes.axvline(0, color=COLOURS["guide"], linewidth=1)
    for position, (label, (_, row)) in enumerate(zip(labels, rows.iterrows(), strict=True)):
        colour = effect_colour(label)
        axes.plot([row["low"], row["high"]], [position] * 2, color=colour, linewidth=2.5)
        fill = "white" if label.startswith("IIE") else colour
        axes.plot(row["estimate"], position, "o", color=colour, mfc=fill, markersize=7)


def plot_resamples(
    resampled: pd.DataFrame, summary: pd.DataFrame, axis_label: str, ax: Any
) -> list[Axes]:
    """Draw a histogram of each column, with its estimate and limits."""
    with panels(ax, len(summary), height=2.2) as axes:
        for panel, (label, row) in zip(axes, summary.iterrows(), strict=True):
            panel.hist(resampled[label], bins=40, color=effect_colour(label), alpha=0.6)
            if resampled[label].min() < 0 < resampled[label].max():
                panel.axvline(0, color=COLOURS["guide"], linewidth=1)
            panel.axvline(row["estimate"], color="black", linewidth=1.5)
            for limit in (row["low"], row["high"]):
                panel.axvline(limit, color="black", linewidth=1, linestyle=":")
            panel.set(title=_name(label), xlabel=as_typed(axis_label), ylabel="resamples")
            panel.locator_params(nbins=4)
    return axes


def _name(label: str) -> str:
    return as_typed(PLAIN_NAMES.get(label, label), width=26)
