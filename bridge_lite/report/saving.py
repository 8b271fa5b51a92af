"""Writes the page and the notebook whole or not at all, and only over an untouched earlier report.

Each file carries a fingerprint of its own content, so an edit shows with no record kept elsewhere.
"""

import hashlib
import json
import os
import shutil
import signal
import tempfile
from pathlib import Path
from typing import Any

import nbformat

from ..core.messages import ArgumentError

MARK = "bridge-lite"


def targets(output: str, inputs: list[str]) -> tuple[Path, Path]:
    """Return the page and the notebook, having checked that both may be written."""
    page = Path(output).expanduser()
    for given in inputs:
        if any(_same_file(given, path) for path in (page, page.parent / f"{page.stem}.ipynb")):
            raise ArgumentError(f"The report would overwrite {given}. Choose another --output.")
    if page.suffix.lower() not in (".html", ".htm"):
        raise ArgumentError(f"--output names a page, so it must end in .html, but is {output!r}.")
    folder = page.parent.resolve()
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise ArgumentError(f"The folder {page.parent} does not exist, or cannot be written to.")
    page = folder / page.name
    check_untouched(page, page.with_suffix(".ipynb"))
    return page, page.with_suffix(".ipynb")


def check_untouched(page: Path, notebook: Path) -> None:
    for path, is_ours in ((notebook, _is_our_notebook), (page, _is_our_page)):
        if os.path.lexists(path) and not (path.is_file() and is_ours(path.read_bytes())):
            raise ArgumentError(
                f"{path.name} has been edited, or was not written by this command, so it is left "
                "as it is. Choose another --output, or move it."
            )


def save(page: Path, html: str, notebook: Path, executed: Any) -> None:
    executed.metadata[MARK] = {"fingerprint": _of_cells(executed.cells)}
    contents = {
        notebook: nbformat.writes(executed).encode(),  # type: ignore[no-untyped-call]
        page: html.encode() + _closing_line(html.encode()),
    }
    with tempfile.TemporaryDirectory(prefix=".report-", dir=page.parent) as scratch:
        for path, content in contents.items():
            Path(scratch, path.name).write_bytes(content)
            if path.is_file():
                shutil.copymode(path, Path(scratch, path.name))
        check_untouched(page, notebook)  # the user may have saved an edit meanwhile
        # A page must not be left beside another run's notebook.
        stops = {s: signal.signal(s, signal.SIG_IGN) for s in (signal.SIGINT, signal.SIGTERM)}
        try:
            for path in contents:
                Path(scratch, path.name).replace(path)
        finally:
            for stop, handler in stops.items():
                signal.signal(stop, handler)


def _same_file(given: str, path: Path) -> bool:
    return os.path.exists(given) and path.exists() and path.samefile(given)


def _closing_line(html: bytes) -> bytes:
    return f"<!-- {MARK} {hashlib.sha256(html).hexdigest()} -->\n".encode()


def _is_our_page(content: bytes) -> bool:
    return content.endswith(_closing_line(content[: -len(_closing_line(b""))]))


def _of_cells(cells: Any) -> str:
    """Only what was typed counts, since Jupyter rewrites the rest on opening."""
    typed = [[cell["cell_type"], "".join(cell["source"])] for cell in cells]
    return hashlib.sha256(json.dumps(typed).encode()).hexdigest()


def _is_our_notebook(content: bytes) -> bool:
    try:
        notebook = json.loads(content)
        return bool(notebook["metadata"][MARK]["fingerprint"] == _of_cells(notebook["cells"]))
    except (ValueError, KeyError, TypeError):
        return False
