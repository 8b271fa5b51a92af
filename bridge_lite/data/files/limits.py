"""How large a file may be."""

import math

from ...core.checks import check_limit
from ...core.messages import LimitError

MAX_BYTES = 200_000_000
MAX_CELLS = 20_000_000
ADVICE = "Export only the columns that you need."


def check_bytes(size: int, limit: int = MAX_BYTES, what: str = "the file is") -> None:
    if size > limit:
        found = f"{what} {math.ceil(size / 1e6):,} MB"
        raise LimitError(f"The limit is {limit / 1e6:,.0f} MB, but {found}.", ADVICE)


def check_cells(count: int) -> None:
    check_limit(count, MAX_CELLS, "cells", ADVICE)
