"""Runs the book's notebooks with papermill, and keeps their outputs for the site."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
import papermill
import yaml
from traitlets.config import Config

from bridge_lite.report.notebook import strip_records

ROOT = Path(__file__).resolve().parents[1]
EXECUTED = ROOT / "_build" / "executed"
CELL_TIMEOUT = 600


class NotebookFault(Exception):
    """A notebook ran, but is not fit to publish."""


def notebooks() -> list[Path]:
    """Return every notebook in the table of contents, but for the blank assignments."""
    contents = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
    paths = [
        ROOT / f"{page.removesuffix('.ipynb')}.ipynb"
        for page in _pages(contents)
        if "/assignments/" not in page
    ]
    return [path for path in paths if path.exists()]


def _pages(entry: Any) -> Iterator[str]:
    if isinstance(entry, list):
        for item in entry:
            yield from _pages(item)
    elif isinstance(entry, dict):
        for key, value in entry.items():
            yield from [value] if key in ("root", "file") else _pages(value)


def run(source: Path) -> nbformat.NotebookNode:
    """Run a notebook. Raise on an error, a failed claim, a warning or an unlabelled figure."""
    # On a new machine matplotlib announces its font cache, which would count as a warning.
    import matplotlib.font_manager  # noqa: F401

    # One thread, as on Binder.
    os.environ.update(
        TQDM_DISABLE="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1"
    )
    # A false claim only gives a reader a note, but must not be published.
    os.environ["BRIDGE_LITE_STRICT"] = "1"
    notebook = papermill.execute_notebook(
        source,
        None,
        cwd=source.parent,
        progress_bar=False,
        execution_timeout=CELL_TIMEOUT,
        shutdown_kernel="immediate",
        config=Config(KernelManager={"transport_encryption": "auto"}),
    )
    strip_records(notebook)
    for cell in notebook.cells:
        _check_outputs(source, cell)
    return notebook


def _check_outputs(source: Path, cell: nbformat.NotebookNode) -> None:
    labels = cell.metadata.get("mystnb", {})
    labelled = "caption" in labels.get("figure", {}) and "alt" in labels.get(
        "image", {}
    )
    for output in cell.get("outputs", []):
        if (
            output.get("name") == "stderr"
            and "expected-warning" not in cell.metadata.tags
        ):
            raise NotebookFault(f"{source.name} gave a warning:\n{output.text}")
        if "image/png" in output.get("data", {}) and not labelled:
            raise NotebookFault(
                f"A figure in {source.name} lacks a caption or alt text:\n{cell.source}"
            )


def executed(source: Path, *, reuse: bool = True) -> Path:
    """Return a copy with outputs, running it unless nothing it depends on has changed."""
    inputs = [
        source,
        Path(__file__),
        ROOT / "requirements.lock",
        *sorted(ROOT.glob("bridge_lite/**/*.py")),
        ROOT / "bridge_lite" / "report" / "template.ipynb",
        *sorted(ROOT.glob("book/*/*.csv")),
    ]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in inputs))
    folder = EXECUTED / source.relative_to(ROOT)
    copy = folder / f"{digest.hexdigest()[:16]}.ipynb"
    if not (reuse and copy.exists()):
        print(f"Running {source.relative_to(ROOT)}", flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        for earlier in folder.iterdir():
            earlier.unlink()
        nbformat.write(run(source), copy)
    return copy
