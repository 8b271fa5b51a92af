"""The look of every figure. matplotlib loads when the first one is drawn."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.arrays import Floats
from ..core.messages import ArgumentError

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
else:
    Axes = Any

#: The colour of each thing, the same in every figure. The hues are Okabe and Ito's, with Tol's
#: wine, and stay distinct under colour blindness.
COLOURS = {
    "control": "#0072B2",
    "treated": "#E69F00",
    "IDE": "#CC79A7",
    "NDE": "#CC79A7",
    "NIE": "#009E73",
    "JIIE": "#009E73",
    "IIE": "#009E73",
    "interaction": "#8A8A8A",
    "TE": "#333333",
    "gamma": "#333333",
    "eta": "#56B4E9",
    "tau": "#882255",
    "bounds": "#E4E4E4",
    "edge": "#333333",
    "truth": "#000000",
    "problem": "#D55E00",
    "guide": "#8A8A8A",
}

WIDTH = 6.4

_STYLE: dict[Any, Any] = {
    "figure.figsize": (WIDTH, 3.4),
    "figure.constrained_layout.use": True,
    # Opaque, so that a figure is as legible on a dark page as on a light one.
    "figure.facecolor": "white",
    "axes.facecolor": "white",
    "font.size": 11,
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#555555",
    "axes.prop_cycle": "cycler(color=['#333333', '#56B4E9', '#D55E00', '#8A8A8A'])",
    "lines.linewidth": 2,
    "legend.frameon": False,
    "legend.fontsize": 10,
    "xtick.labelsize": 10,
    "ytick.labelsize": 10,
}


def use_theme() -> None:
    """Give your own matplotlib figures the book's look.

    The package's figures have it anyway, and do not change matplotlib's settings.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> import matplotlib
    >>> with matplotlib.rc_context():
    ...     bl.plots.use_theme()
    ...     matplotlib.rcParams["axes.spines.top"]
    False
    """
    import matplotlib

    matplotlib.rcParams.update(_STYLE)


@contextmanager
def panels(
    ax: Any, count: int, *, height: float, width: float = WIDTH, columns: int = 2, **shared: bool
) -> Iterator[list[Axes]]:
    """Yield the caller's axes, or ``count`` new ones in ``columns``, with the theme in force."""
    import matplotlib.pyplot as plt

    if ax is not None:
        axes = list(np.ravel(ax))
        if len(axes) != count:
            raise ArgumentError(f"This figure has {count} panels, but ax holds {len(axes)} axes.")
    else:
        n_rows = -(-count // columns)
        # Made outside rc_context, which would undo a notebook's switch to showing figures.
        figure = plt.figure(
            figsize=(width, height * n_rows), layout="constrained", facecolor="white"
        )
    with plt.rc_context(_STYLE):
        if ax is None:
            axes = list(figure.subplots(n_rows, min(count, columns), squeeze=False, **shared).flat)  # type: ignore[call-overload]
            if len(axes) > count:
                axes.pop().remove()
        yield axes


def label_rows(axes: Axes, names: list[str]) -> None:
    """Name the rows of a figure that has one for each thing, from the top down."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(max(len(names), 1) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def shaded_table(axes: Axes, shares: Floats, rows: list[str], columns: list[str]) -> None:
    """Write each share as a percentage, on a cell that is darker the larger it is."""
    edges = (np.arange(size + 1) - 0.5 for size in shares.shape[::-1])
    axes.pcolormesh(*edges, shares, cmap="Greys", vmin=0, vmax=1.25, ec="white", lw=1.5)
    size = 9 if len(columns) > 8 else 10
    for (row, column), share in np.ndenumerate(shares):
        ink = "white" if share > 0.65 else "black"
        axes.text(column, row, f"{100 * share:.0f}", ha="center", va="center", c=ink, size=size)
    label_rows(axes, rows)
    axes.set_xticks(range(len(columns)), columns, size=size)
    axes.tick_params(length=0)
    axes.spines["bottom"].set_visible(False)


def effect_colour(label: str) -> str:
    return COLOURS.get(label.partition("[")[0], COLOURS["TE"])


def as_typed(name: object, width: int = 30) -> str:
    """Wrap a long name, and keep matplotlib from reading its dollar signs as mathematics."""
    lines = [textwrap.fill(line, width) for line in str(name).splitlines()]
    return "\n".join(lines).replace("$", r"\$")
