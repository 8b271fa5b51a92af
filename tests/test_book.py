"""Each notebook in the table of contents runs once, and the strict build renders its outputs."""

import re

import nbformat
import pytest
from papermill import PapermillExecutionError

from book.build import build_site, launch_settings
from book.execute import ROOT, NotebookFault, executed, notebooks, run

each_notebook = pytest.mark.parametrize("source", notebooks(), ids=lambda path: path.stem)


def code_cells(path):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]


@each_notebook
def test_the_notebook_runs_and_its_claims_hold(source):
    assert all(cell.execution_count for cell in code_cells(executed(source, reuse=False)))


@each_notebook
def test_the_source_has_no_outputs(source):
    assert not any(cell.outputs or cell.execution_count for cell in code_cells(source))


def test_no_notebook_is_left_out_of_the_contents():
    found = {
        path for path in ROOT.glob("book/**/*.ipynb") if ".ipynb_checkpoints" not in path.parts
    }
    assert found == set(notebooks())


def test_the_site_builds_and_stands_alone():
    site = build_site()
    assert (site / "index.html").exists()
    for path in [*site.rglob("*.html"), *site.rglob("*.ipynb")]:
        text = path.read_text(encoding="utf-8")
        assert str(ROOT) not in text, path
        assert not re.search(r'<(script|img|link)[^>]* (src|href)="(https?:)?//', text), path


@pytest.mark.parametrize(
    ("code", "fault", "message"),
    [
        ("assert 1 > 2", PapermillExecutionError, "AssertionError"),
        ("import warnings; warnings.warn('careful')", NotebookFault, "careful"),
        ("import matplotlib.pyplot as plt; plt.plot([1, 2])", NotebookFault, "alt text"),
    ],
)
def test_a_faulty_notebook_fails(tmp_path, code, fault, message):
    notebook = nbformat.read(notebooks()[0], as_version=4)
    notebook.cells = [nbformat.v4.new_code_cell(code)]
    nbformat.write(notebook, tmp_path / "faulty.ipynb")
    with pytest.raises(fault, match=message):
        run(tmp_path / "faulty.ipynb")


@pytest.mark.parametrize(
    "address",
    [
        "https://github.com/someone/bridge-lite",
        "https://name:secret@github.com/someone/bridge-lite.git",
        "git@github.com:someone/bridge-lite.git",
    ],
)
def test_launch_buttons_point_at_the_repository(address):
    options = launch_settings(address, "main")
    assert options["repository_url"] == "https://github.com/someone/bridge-lite"


def test_a_chapters_binder_button_opens_its_source(tmp_path, monkeypatch):
    monkeypatch.setenv("BOOK_REPOSITORY", "https://github.com/someone/bridge-lite")
    monkeypatch.setenv("BOOK_BRANCH", "course")
    chapter = notebooks()[1].relative_to(ROOT)
    page = (build_site(tmp_path) / chapter.with_suffix(".html")).read_text(encoding="utf-8")
    link = "https://mybinder.org/v2/gh/someone/bridge-lite/course?urlpath=lab/tree/"
    assert link + chapter.as_posix() in page


@pytest.mark.parametrize("address", ["", "../bridge-lite", "https://notgithub.com/a/b"])
def test_no_button_rather_than_a_dead_one(address):
    assert launch_settings(address, "main") == {}
