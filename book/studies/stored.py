"""Keeps a study's table, and its first replicates, by which a test tells if it is stale.

    python -m book.studies.gam_coverage                      # every cell
    python -m book.studies.gam_coverage chain baseline,200   # cells whose keys start so
    python -m book.studies.gam_coverage --resume --jobs 1    # stale cells, on one core

A cell's summary and first replicates come from one run, and a fingerprint ties them together.
"""

import argparse
import hashlib
import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from scipy import stats

REPLICATES_KEPT = 2

Cell = tuple[Any, ...]


def coverage_limits(
    replicates: int, cells: int, level: float = 0.95
) -> tuple[float, float]:
    """Return the least and the most coverage that Monte Carlo error explains.

    If every interval covers as often as ``level`` says, all of ``cells`` measured coverages lie
    within these limits in at least 19 studies of 20. They are binomial, with Bonferroni's rule.
    """
    low, high = stats.binom.interval(1 - 0.05 / cells, replicates, level)
    return low / replicates, high / replicates


def same_numbers(rerun: pd.DataFrame, stored: pd.DataFrame) -> bool:
    return np.allclose(rerun, stored, atol=1e-4, equal_nan=True)


@dataclass(frozen=True)
class StoredStudy:
    """``run(cell, replicates)`` returns something with ``runs`` and a ``summary()``.

    The index of ``runs`` has a level ``replicate``. ``shown`` is a cell whose every interval a
    chapter draws. ``agree`` compares the numbers of a rerun with the stored ones.
    """

    name: str
    keys: list[str]
    replicates: Mapping[Cell, int]
    run: Callable[[Any, int], Any]
    shown: Cell | None = None
    agree: Callable[[pd.DataFrame, pd.DataFrame], bool] = same_numbers
    folder: Path = Path(__file__).parent

    @property
    def table(self) -> Path:
        return self.folder / f"{self.name}.csv"

    @property
    def first_table(self) -> Path:
        return self.table.with_stem(f"{self.name}_first")

    def stored(self, table: Path) -> dict[tuple[str, ...], pd.DataFrame]:
        """Return each cell's rows as text, so that saving them again changes nothing."""
        if not table.exists():
            return {}
        rows = pd.read_csv(table, dtype=str, keep_default_na=False)
        return dict(iter(rows.groupby(self.keys, sort=False)))

    def is_tied(self, cell: Cell) -> bool:
        """Whether a cell's stored rows all come from one run, of today's size."""
        summary = self.stored(self.table).get(_label(cell))
        first = self.stored(self.first_table).get(_label(cell))
        if summary is None or first is None:
            return False
        marks = set(first.pop("fingerprint"))
        return marks == {self._fingerprint(cell, summary, first)}

    def is_fresh(self, cell: Cell) -> bool:
        """Whether today's code gives a cell's first replicates again."""
        runs = _first(self.run(cell, REPLICATES_KEPT).runs)
        rerun = self._as_text(cell, runs).reset_index(drop=True)
        stored = self.stored(self.first_table)[_label(cell)]
        stored = stored.reset_index(drop=True).reindex(columns=rerun.columns)
        labels, numbers = rerun.columns.drop(runs.columns), runs.columns
        return rerun[labels].equals(stored[labels]) and self.agree(
            *(own[numbers].apply(pd.to_numeric) for own in (rerun, stored))
        )

    def regenerate(self, arguments: Sequence[str] | None = None) -> None:
        """Run the study's command. Each cell is saved as soon as it is done."""
        parser = argparse.ArgumentParser(
            self.name,
            description=__doc__,
            formatter_class=argparse.RawTextHelpFormatter,
        )
        parser.add_argument("cells", nargs="*", help=",".join(self.keys))
        parser.add_argument("--jobs", type=int, default=-1, help="workers")
        parser.add_argument(
            "--resume", action="store_true", help="skip cells that are fresh"
        )
        given = parser.parse_args(arguments)
        chosen = set()
        for name in given.cells:
            named = {c for c in self.replicates if _starts_with(c, name)}
            if not named:
                known = "; ".join(",".join(_label(c)) for c in self.replicates)
                parser.error(f"There is no cell {name!r}. There are: {known}")
            chosen |= named
        for cell, replicates in self.replicates.items():
            if chosen and cell not in chosen:
                continue
            if given.resume and self.is_tied(cell) and self.is_fresh(cell):
                continue
            with joblib.parallel_config(n_jobs=given.jobs):
                self._save(cell, self.run(cell, replicates))
        for table in (self.table, self.first_table):
            self._write(table, {})

    def _save(self, cell: Cell, found: Any) -> None:
        summary = found.summary()
        print(cell, summary.round(3).to_string(), sep="\n", flush=True)
        summary = self._as_text(cell, summary.round(4))
        first = self._as_text(cell, _first(found.runs))
        first["fingerprint"] = self._fingerprint(cell, summary, first)
        if cell == self.shown:
            runs = found.runs.select_dtypes("number").round(3)
            runs.to_csv(self.table.with_stem(f"{self.name}_runs"))
        self._write(self.table, {_label(cell): summary})
        self._write(self.first_table, {_label(cell): first})

    def _write(self, table: Path, new: dict[Any, pd.DataFrame]) -> None:
        """Keep the cells that the study has today, in its order."""
        cells = self.stored(table) | new
        kept = [cells[c] for c in map(_label, self.replicates) if c in cells]
        pd.concat(kept).to_csv(table, index=False)

    def _as_text(self, cell: Cell, rows: pd.DataFrame) -> pd.DataFrame:
        text = pd.concat({_label(cell): rows}, names=self.keys).to_csv()
        return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)

    def _fingerprint(self, cell: Cell, *tables: pd.DataFrame) -> str:
        # Blanks are skipped, since another cell may bring columns of its own.
        rows = [
            sorted(entry for entry in row.items() if entry[1])
            for table in tables
            for row in table.to_dict("records")
        ]
        content = repr([self.replicates[cell], rows]).encode()
        return hashlib.sha256(content).hexdigest()[:8]


def _label(cell: Cell) -> tuple[str, ...]:
    return tuple(map(str, cell))


def _starts_with(cell: Cell, name: str) -> bool:
    return any(
        name == ",".join(_label(cell)[: i + 1]) for i in range(len(cell))
    )


def _first(runs: pd.DataFrame) -> pd.DataFrame:
    kept = runs.index.get_level_values("replicate") < REPLICATES_KEPT
    return runs[kept].select_dtypes("number").round(6)
