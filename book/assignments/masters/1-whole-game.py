"""A walking programme lifts mood, partly through time outdoors, with diminishing returns."""

from typing import Any

import numpy as np
import pandas as pd


def draw(rng: np.random.Generator, n: int = 800) -> tuple[str, dict[str, Any]]:
    walks, before = rng.integers(2, size=n), rng.normal(50, 8, n)
    outdoors = (
        5
        + rng.uniform(1, 1.6) * walks
        + 0.08 * (before - 50)
        + rng.normal(0, 1.1, n)
    )
    curve = rng.uniform(2, 3) * (outdoors - 5) - 0.3 * (outdoors - 5) ** 2
    mood = (
        25
        + 0.5 * before
        + rng.uniform(1, 3) * walks
        + curve
        + rng.normal(0, 4, n)
    )
    data = pd.DataFrame(
        {
            "walks": walks,
            "mood_before": before,
            "age": rng.integers(25, 75, n),
            "outdoors": outdoors.clip(0),
            "mood": np.where(rng.random(n) < 0.06, np.nan, mood),
            "would_recommend": mood / 8 + rng.normal(0, 0.5, n),
        }
    ).round(1)
    arms = data.groupby("walks")["mood"]
    key = {
        "complete": data["mood"].count(),
        "total": arms.mean()[1] - arms.mean()[0],
        "error": np.sqrt((arms.sem() ** 2).sum()),
    }
    return data.to_csv(index=False, na_rep="-99", lineterminator="\n"), key
