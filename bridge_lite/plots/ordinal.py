"""Figures of an ordinal outcome, and of whom a treatment helps."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from .theme import COLOURS, Axes, as_typed, label_rows, panels

MAX_NAMED = 12
TITLES = {"gamma": "net benefit (γ)", "eta": "helped (η)", "tau": "harmed (1 − τ)"}


def plot_shares(bounds: pd.DataFrame, posterior: pd.DataFrame | None, ax: Axes | None) -> Axes:
    """Draw the net benefit, the helped and the harmed: bounds, under limits or a posterior."""
    with panels(ax, 1, height=2.3) as (axes,):
        rows, lines = np.arange(3), bounds if posterior is None else posterior
        colours = [COLOURS[key] for key in TITLES]
        width = bounds["bound_high"] - bounds["bound_low"]
        axes.barh(
            rows,
            width,
            0.55,
            bounds["bound_low"],
            color=COLOURS["bounds"],
            ec=COLOURS["guide"],
            label="bounds",
        )
        name = "confidence limits" if posterior is None else "posterior"
        axes.hlines(rows, lines["low"], lines["high"], colors=colours, linewidth=2.5, label=name)
        if posterior is not None:
            axes.scatter(posterior["estimate"], rows, c=colours, zorder=3)
        axes.axvline(0, color=COLOURS["guide"], linewidth=1)
        label_rows(axes, [*TITLES.values()])
        axes.set_xlim(min(lines["low"].min(), bounds["bound_low"].min(), 0) - 0.03, 1.03)
        axes.set_xlabel("share of people")
        axes.legend(ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
    return axes


def plot_arms(shares: pd.DataFrame, outcome: Hashable, ax: Axes | None) -> Axes:
    """Draw side-by-side bars, from a row for each arm and a column for each category."""
    with panels(ax, 1, height=2.9) as (axes,):
        for (arm, own), nudge in zip(shares.iterrows(), (-0.2, 0.2), strict=True):
            axes.bar(np.arange(len(own)) + nudge, own, 0.4, color=COLOURS[arm], label=arm)
        _label_columns(axes, shares.columns)
        axes.set(xlabel=as_typed(f"{outcome}, from best to worst", 60), ylabel="share of the arm")
        axes.legend(ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
    return axes


def plot_joint(table: pd.DataFrame, ax: Axes | None) -> Axes:
    """Draw a heatmap. The helped lie above the diagonal, and the harmed below."""
    from matplotlib.colors import to_rgb

    shares, size = table.to_numpy(), len(table)
    side = np.sign(np.arange(size) - np.arange(size)[:, None])
    hues = np.array([to_rgb(COLOURS[key]) for key in ("guide", "eta", "tau")])[side]
    depth = 0.75 * (shares / shares.max())[..., None] ** 0.7
    with panels(ax, 1, height=4.2, width=5.2) as (axes,):
        axes.imshow(1 - depth * (1 - hues), interpolation="nearest")
        for (row, column), share in np.ndenumerate(shares if size <= MAX_NAMED else shares[:0]):
            if share >= 0.005:
                axes.text(column, row, f"{100 * share:.0f}", ha="center", va="center", size=9)
        _label_columns(axes, table.columns)
        axes.set_yticks(*_ticks(table.index))
        helped, harmed = shares[side > 0].sum(), shares[side < 0].sum()
        axes.set(xlabel="if not treated", ylabel="if treated")
        axes.set_title(f"{helped:.0%} helped, {harmed:.0%} harmed")
    return axes


def plot_slopes(
    along_rho: pd.DataFrame, along_effect: pd.DataFrame, rho: float, ax: Any
) -> list[Axes]:
    """Draw the derivatives of τ and η in ρ: against ρ, and against the effect."""
    with panels(ax, 2, height=2.9) as axes:
        for panel, curves in zip(axes, (along_rho, along_effect), strict=True):
            panel.axhline(0, color=COLOURS["guide"], linewidth=1)
            panel.plot(curves["tau"], color=COLOURS["tau"], label="τ")
            panel.plot(curves["eta"], "--", color=COLOURS["eta"], label="η")
        axes[0].set(xlabel="ρ", ylabel="change for a unit of ρ", title="In this trial")
        axes[1].set(xlabel="effect β (negative helps)", title=f"At ρ = {rho:g}")
        axes[0].legend()
    return axes


def _label_columns(axes: Axes, categories: pd.Index) -> None:
    longest = max(len(word) for category in categories for word in [*str(category).split(), ""])
    if longest * min(len(categories), MAX_NAMED) > 60:
        axes.set_xticks(*_ticks(categories, 30), rotation=25, ha="right", size=9)
    else:
        axes.set_xticks(*_ticks(categories))


def _ticks(categories: pd.Index, width: int = 12) -> tuple[range, list[str]]:
    places = range(0, len(categories), 1 + (len(categories) - 1) // MAX_NAMED)
    return places, [as_typed(categories[place], width) for place in places]
