"""Fills in the template, and runs it with papermill in this very Python."""

import logging
import pprint
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from traitlets.config import Config

from ..core.messages import DataError
from .request import NOT_FOR, Request

TEMPLATE = Path(__file__).with_name("template.ipynb")
# A cell with any of these tags is kept only if the request has one of them.
CHOICES = {*NOT_FOR, "file", "example", "own graph", "usual graph", "supposed"}


class _ThisPython(AsyncKernelManager):
    """Ignores registered kernels, which may belong to another environment."""

    def _kernel_spec_manager_default(self) -> KernelSpecManager:
        return KernelSpecManager(kernel_dirs=[])


def filled_template(request: Request) -> Any:
    notebook = nbformat.read(TEMPLATE, as_version=4)  # type: ignore[no-untyped-call]
    cells = []
    for cell in notebook.cells:
        tags = {*cell.metadata.get("tags", [])}
        if "parameters" in tags:
            cell.source = "\n".join(
                f"{name} = {pprint.pformat(value, width=90, sort_dicts=False, compact=True)}"
                for name, value in request.parameters.items()
            )
        if tags & request.tags or not tags & CHOICES:
            cells.append(cell)
    notebook.cells = cells
    return notebook


def strip_records(notebook: Any) -> None:
    """Remove papermill's records, which hold absolute paths and times."""
    del notebook.metadata["papermill"]
    for cell in notebook.cells:
        cell.metadata.pop("papermill", None)
        cell.metadata.pop("execution", None)


def run(request: Request) -> Any:
    """Return the executed notebook, with nothing in it that tells of this machine."""
    logging.getLogger("papermill").disabled = True
    with tempfile.TemporaryDirectory() as scratch:
        try:
            notebook = papermill.execute_notebook(
                filled_template(request),
                None,
                cwd=request.folder,
                progress_bar={"desc": "Analysing", "file": sys.stderr, "leave": False},
                shutdown_kernel="immediate",
                kernel_manager_class=_ThisPython,
                config=Config(KernelManager={"transport_encryption": "auto"}),
                # The user's start-up scripts and stray modules have no part in the analysis.
                extra_arguments=[
                    f"--ipython-dir={scratch}",
                    "--InteractiveShellApp.ignore_cwd=True",
                    "--log-level=CRITICAL",
                ],
            )
        except papermill.PapermillExecutionError as error:
            if error.ename == "KeyboardInterrupt":
                raise KeyboardInterrupt from None
            raise DataError(f"The analysis stopped. {error.evalue or error.ename}") from None
    if any(cell.get("execution_count", 1) is None for cell in notebook.cells):
        raise KeyboardInterrupt  # papermill stops quietly at Ctrl-C
    strip_records(notebook)
    for cell in notebook.cells:
        if "outputs" in cell:
            # Progress bars and libraries' warnings, which quote paths.
            cell.outputs = [output for output in cell.outputs if output.output_type != "stream"]
    return notebook
