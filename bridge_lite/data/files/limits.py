"""How large a file may be."""

from ...core.messages import LimitError

MAX_BYTES = 200_000_000
MAX_CELLS = 20_000_000


def check_bytes(size: int, limit: int = MAX_BYTES, what: str = "it has") -> None:
    if size > limit:
        raise LimitError(
            f"The limit is {limit / 1e6:,.0f} MB, but {what} {size / 1e6:,.0f}. Export only the "
            "columns that you need."
        )


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise LimitError(
            f"The limit is {MAX_CELLS:,} cells, but it has {count:,}. Export only the columns "
            "that you need."
        )
