"""Text that shrinks with its axes, so that a label fits its box in a panel of any size."""

from typing import Any

from matplotlib.text import Text

MAX_ENLARGED = 1.1


class ScaledText(Text):
    """For axes whose data are in points. ``size`` is the font's size when they are drawn 1:1."""

    def __init__(self, x: float, y: float, text: str, *, size: float, **style: Any) -> None:
        super().__init__(x, y, text, fontsize=size, clip_on=False, in_layout=False, **style)
        self.set(ha="center", va="center")
        self._natural_size = size

    def draw(self, renderer: Any) -> None:
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (1, 0)])
        scale = (right - left) / renderer.points_to_pixels(1)
        self.set_fontsize(self._natural_size * min(scale, MAX_ENLARGED))
        super().draw(renderer)
