"""Checks that a notebook's prose matches its run."""

import os

import numpy as np
from numpy.typing import ArrayLike


def claim(condition: ArrayLike, words: str) -> None:
    """Check a conclusion that the text draws. An array or a list must hold throughout.

    If it is false, print a note and go on, since a reader may have changed a seed or a size. With
    the environment variable ``BRIDGE_LITE_STRICT`` set to ``1``, as when the book is tested or
    built, raise an ``AssertionError`` instead.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> bl.claim(len(bl.datasets.jobs()) > 500, "the trial has over 500 people")
    """
    if np.all(condition):
        return
    note = f"The text says that {words}. This run does not show that."
    if os.environ.get("BRIDGE_LITE_STRICT") == "1":
        raise AssertionError(note)
    print(f"Note: {note}")
