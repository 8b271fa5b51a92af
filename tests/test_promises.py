"""Report notebooks and a course folder that commit cb68c9a made still rerun and mark.

The files in ``released/`` are as that commit wrote them, from simulated trials, less the notebooks'
outputs and the course's copies for handing out. Never regenerate them.
"""

import ast
import re
import runpy
import shutil
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import nbformat
import pandas as pd
import pytest

from book.assignments.__main__ import main
from book.assignments.marking import lay_out

RELEASED = Path(__file__).with_name("released")
ASSIGNMENTS = ["1-whole-game", "2-graphs", "3-mechanism", "4-influence", "5-ordinal", "6-capstone"]


def rerun(path):
    """Run the cells here, which saves starting a kernel. Return their names and their HTML."""
    names, shown = {}, []
    for cell in nbformat.read(path, as_version=4).cells:
        source = re.sub(r"(?m)^%.*", "", cell.source) if cell.cell_type == "code" else ""
        if steps := ast.parse(source).body:
            last = steps.pop().value if isinstance(steps[-1], ast.Expr) else ast.Constant(None)
            names["display"] = lambda *values: shown.extend(values)
            exec(ast.unparse(steps), names)
            shown.append(eval(ast.unparse(last), names))
    return names, " ".join(each._repr_html_() for each in shown if hasattr(each, "_repr_html_"))


@pytest.fixture(autouse=True)
def _no_screen(monkeypatch):
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))
    with plt.rc_context():
        yield


@pytest.fixture
def course(tmp_path):
    with zipfile.ZipFile(RELEASED / "course.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("mediation", ["JIIE", "This is the usual graph", "an exact search"]),
        ("own-graph", ["JIIE", "age and sleep as covariates", "an exact search"]),
        ("natural", ["NIE", "sleep", "NDE"]),
        ("ordinal", ["τ", "bounds", "good"]),
    ],
)
def test_a_report_notebook_reruns(name, words, monkeypatch, capsys):
    monkeypatch.chdir(RELEASED)
    _, page = rerun(f"{name}.ipynb")
    assert [word for word in [*words, "120 rows"] if word not in page] == []
    # A check that fails is reported as not done, and the notebook goes on.
    assert not re.search("not done", page + capsys.readouterr().out, re.IGNORECASE)


@pytest.mark.filterwarnings("ignore:Traits should be given as instances")  # Otter's widgets
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_each_solution_passes_its_hidden_tests(course, name, monkeypatch):
    from otter.test_files import create_test_file

    lay_out(course, name, "ada", folder := course / "marking")
    monkeypatch.chdir(folder)
    key = SimpleNamespace(**runpy.run_path("key.py"))
    monkeypatch.setitem(sys.modules, "key", key)
    shutil.unpack_archive(course / "autograders" / f"{name}.zip", folder)
    names, _ = rerun(shutil.copy(course / "solutions" / f"{name}.ipynb", folder))
    questions = [create_test_file(str(path), None) for path in folder.glob("tests/*.py")]
    for question in questions:
        question.run(names)
    assert len(questions) >= 3 and [q.name for q in questions if not q.passed_all] == []


def test_the_command_marks_with_the_old_keys(course):
    (inbox := course / "inbox").mkdir()
    shutil.copy(course / "solutions" / "5-ordinal.ipynb", inbox / "ada.ipynb")
    assert main(["grade", "5", str(inbox), "--course", str(course)]) == 0
    marks = pd.read_csv(course / "marks-5-ordinal.csv")
    assert marks[["id", "status", "total"]].values.tolist() == [["ada", "marked", 14]]
