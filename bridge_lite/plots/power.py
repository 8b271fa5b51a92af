"""The figure of a power study."""

import pandas as pd

from .theme import Axes, as_typed, panels, shaded_table


def plot_power(power: pd.DataFrame, effect: str, ax: Axes | None) -> Axes:
    """Draw a heatmap, from a row for each multiplier and a column for each sample size."""
    power = power.sort_index(ascending=False)
    with panels(ax, 1, height=1.2 + 0.45 * len(power)) as (axes,):
        shaded_table(
            axes, power.to_numpy(), [f"{m:g}" for m in power.index], [f"{n:,}" for n in power]
        )
        axes.set(xlabel="people", ylabel="effect multiplier")
        axes.set_title(f"% of trials that detect the {as_typed(effect)}")
    return axes
