"""Boxes and arrows."""

from collections.abc import Collection, Mapping

from .theme import COLOURS, Axes, as_typed, panels


def diagram(
    boxes: Mapping[str, tuple[float, float]],
    arrows: Mapping[tuple[str, str], str],
    *,
    hidden: Collection[str] = (),
    ax: Axes | None = None,
) -> Axes:
    """Draw labelled boxes joined by arrows.

    Parameters
    ----------
    boxes
        Each label's position, with both coordinates between 0 and 1.
    arrows
        The colour of each ``(from, to)`` arrow.
    hidden
        Boxes for things that were not measured. They and their arrows are dashed.
    ax
        Where to draw. By default, in a new figure.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> boxes = {"cause": (0.2, 0.5), "effect": (0.8, 0.5)}
    >>> ax = bl.plots.diagram(boxes, {("cause", "effect"): "black"})
    >>> ax.texts[0].get_text()
    'cause'
    """
    with panels(ax, 1, height=2.8) as (axes,):
        drawn = {
            label: axes.text(
                *position,
                as_typed(label, width=40),
                ha="center",
                va="center",
                bbox={
                    "boxstyle": "round,pad=0.5",
                    "facecolor": "white" if label in hidden else "#F2F2F2",
                    "edgecolor": COLOURS["guide"],
                    "linestyle": "--" if label in hidden else "-",
                },
            )
            for label, position in boxes.items()
        }
        for (cause, effect), colour in arrows.items():
            axes.annotate(
                "",
                xy=boxes[effect],
                xytext=boxes[cause],
                arrowprops={
                    "arrowstyle": "-|>,head_width=0.3,head_length=0.6",
                    "color": colour,
                    "linewidth": 1.8,
                    "linestyle": "--" if cause in hidden else "-",
                    "patchA": drawn[cause].get_bbox_patch(),
                    "patchB": drawn[effect].get_bbox_patch(),
                },
            )
        axes.set(xlim=(0, 1), ylim=(0, 1))
        axes.set_axis_off()
    return axes
