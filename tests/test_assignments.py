"""Each assignment runs under papermill against its own autograder, and the two commands work."""

import json
import shutil
import zipfile
from pathlib import Path

import nbformat
import pandas as pd
import papermill
import pytest
from nbformat.v4 import new_code_cell
from traitlets.config import Config

from book.assignments.__main__ import main
from book.assignments.making import MASTERS, PRACTICE, draw_trial, refresh_practice

pytestmark = [
    pytest.mark.xdist_group("course"),
    pytest.mark.filterwarnings("ignore:Traits should be given as instances"),  # Otter's widgets
]

IDS = ["ada", "007", "li.wei"]
SECRET = "a secret for the tests"
# A typical slip, the only questions that it should cost, and part of its hint.
SLIPS = {
    "1-whole-game": ("replace=True", "replace=False", ["q3_bootstrap"], "Draw with replacement"),
    "2-graphs": ('{"income"}', '{"income", "review"}', ["q1_draw"], "review is a collider"),
    "3-mechanism": (
        "jackknifed.mean() - jackknifed",
        "jackknifed - jackknifed.mean()",
        ["q4_bca"],
        "acceleration",
    ),
    "4-influence": ("weights=T / e1", "weights=T", ["q2_step"], "one over the chance"),
    "5-ordinal": (
        "[*treated, *control]",
        "[*control, *treated]",
        ["q3_bounds"],
        "rows must add up",
    ),
    "6-capstone": (
        'covariates=["entry_grade"]',
        "covariates=[]",
        ["q3_effects", "q4_mechanism"],
        "baseline cause",
    ),
}
START = """%reset -f
import os, sys
os.chdir({folder!r})
sys.modules.pop("key", None)
sys.path.insert(0, {folder!r})
"""
MARK = """
import json, pathlib, runpy
from otter.test_files import create_test_file

questions = [create_test_file(str(path), None) for path in pathlib.Path("tests").glob("*.py")]
for question in questions:
    question.run(globals())
marks = runpy.run_path({script!r})["marks"](questions)
marks["possible"] = {{question.name: question.possible for question in questions}}
pathlib.Path("marks.json").write_text(json.dumps(marks))
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    (folder / "roster.csv").write_text(
        "Name;ID\nAda;Ada\nJames;007\nWei;li.wei\nBo;bo\nCy;cy\nDi;di\n"
    )
    (folder / ".gitignore").write_text("mine\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSE_SECRET", SECRET)
        assert main(["make", str(folder / "roster.csv"), "--course", str(folder)]) == 0
    return folder


def read(path, old="", new=""):
    notebook = nbformat.read(path, as_version=4)
    assert any(old in cell.source for cell in notebook.cells)
    for cell in notebook.cells:
        cell.source = cell.source.replace(old, new)
    return notebook


@pytest.mark.parametrize("name", [master.stem for master in sorted(MASTERS.glob("*.ipynb"))])
def test_right_blank_and_wrong_answers_get_their_marks(course, tmp_path, name):
    old, new, lost, hint = SLIPS[name]
    solution = course / "solutions" / f"{name}.ipynb"
    cases = {student: (student, read(solution)) for student in IDS}
    cases["blank"] = "ada", read(course / "students" / "ada" / solution.name)
    cases["slip"] = "ada", read(solution, old, new)

    # One kernel runs them all in turn, which saves starting five.
    whole = nbformat.v4.new_notebook(metadata=cases["blank"][1].metadata)
    for case, (student, notebook) in cases.items():
        folder = shutil.copytree(course / "keys" / student / name, tmp_path / case)
        nbformat.write(notebook, folder / solution.name)
        with zipfile.ZipFile(course / "autograders" / f"{name}.zip") as autograder:
            autograder.extractall(folder)
        code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
        # A figure earns no automatic mark, so it is drawn for one student only.
        code = [source for source in code if case == IDS[0] or "plt.show" not in source]
        if case == "blank":
            code = [f"try: exec({source!r})\nexcept Exception: pass" for source in code]
        whole.cells += [
            new_code_cell(START.format(folder=str(folder))),
            *map(new_code_cell, code),
            new_code_cell(MARK.format(script=str(PRACTICE / "one_submission.py"))),
        ]
    encrypted = Config(KernelManager={"transport_encryption": "auto"})
    papermill.execute_notebook(
        whole, None, progress_bar=False, shutdown_kernel="immediate", config=encrypted
    )

    marks = {case: json.loads((tmp_path / case / "marks.json").read_text()) for case in cases}
    possible = marks["blank"]["possible"]
    for student in IDS:
        assert marks[student]["hints"] == "" and marks[student]["total"] == sum(possible.values())
    assert marks["blank"]["total"] == 0 and sum(possible.values()) >= 12
    assert sorted(q for q in possible if marks["slip"][q] < possible[q]) == lost
    assert hint in marks["slip"]["hints"] and "KEY" not in marks["slip"]["hints"]


def test_a_folder_is_marked_whatever_is_in_it(course, tmp_path):
    name, inbox = "5-ordinal.ipynb", tmp_path / "inbox"
    (inbox / "007").mkdir(parents=True)
    solution = course / "solutions" / name
    submissions = {
        f"Lovelace_ADA_12345_{name}": read(solution),
        f"007/{name}": read(solution, "import otter", "import time; time.sleep(999)"),
        "li.wei.ipynb": read(solution, "import otter", "import os; os._exit(1)"),
        "bo.ipynb": read(course / "students" / "bo" / name, "_Type your answer", "=SUM(A1)"),
        "=stranger.ipynb": read(solution),
    }
    for file, notebook in submissions.items():
        nbformat.write(notebook, inbox / file)
    (inbox / "cy.ipynb").write_text("not JSON")

    command = ["grade", "5", str(inbox), "--course", str(course), "--timeout", "45"]
    assert main(command) == 0
    marks = pd.read_csv(course / "marks-5-ordinal.csv", dtype={"id": str}).set_index("id")
    assert marks["status"].dropna().tolist() == [
        *("timed out", "marked", "marked", "not a notebook", "not submitted", "crashed"),
        "no one ID in its name",
    ]
    assert marks.loc[["ada", "bo", "007", "li.wei"], "total"].tolist() == [14, 0, 0, 0]
    assert marks.loc["bo", "written 1"].startswith("'=SUM(A1)")
    assert marks["file"].iloc[-1] == "'=stranger.ipynb"
    assert main(command) == 1


def test_an_estimate_stored_under_other_defaults_costs_no_marks(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("released") / "course.zip", tmp_path)
    name, inbox = "1-whole-game", tmp_path / "inbox"
    inbox.mkdir()
    # Bo has Ada's trial and drops rows. Both keys are off, as they are for half of all trials.
    with (tmp_path / "keys" / "ada" / name / "key.py").open("a") as key:
        key.write("KEY['indirect'] += 0.1\n")
    shutil.copytree(tmp_path / "keys" / "ada", tmp_path / "keys" / "bo")
    solution = tmp_path / "solutions" / f"{name}.ipynb"
    nbformat.write(read(solution), inbox / "ada.ipynb")
    nbformat.write(read(solution, "mediate(data,", "mediate(data[:400],"), inbox / "bo.ipynb")
    assert main(["grade", "1", str(inbox), "--course", str(tmp_path)]) == 0
    marks = pd.read_csv(tmp_path / f"marks-{name}.csv")
    assert marks[["id", "total", "q5_adjust"]].values.tolist() == [["ada", 14, 2], ["bo", 12, 0]]


def test_a_folders_own_gitignore_is_kept(course):
    assert (course / ".gitignore").read_text() == "mine\n"


def test_each_student_and_secret_gives_another_trial(course, monkeypatch, capsys):
    master = MASTERS / "2-graphs.ipynb"
    trials = [
        draw_trial(master, *pair)[0] for pair in [("ada", SECRET), ("bo", SECRET), ("ada", "x")]
    ]
    assert len({*trials}) == 3
    assert (course / "students" / "ada" / "2-graphs.csv").read_text() == trials[0]
    assert {path.suffix for path in course.glob("students/*/*")} == {".ipynb", ".csv"}
    for secret, message in [("", "COURSE_SECRET"), ("quite another secret", "another secret")]:
        monkeypatch.setenv("COURSE_SECRET", secret)
        assert main(["make", str(course / "roster.csv"), "--course", str(course)]) == 1
        assert message in capsys.readouterr().err


@pytest.mark.parametrize("roster", ["ada\nbo\n", "id\nada\nADA\n", "id\nada\n../bo\n"])
def test_a_bad_roster_is_refused(tmp_path, monkeypatch, roster):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COURSE_SECRET", SECRET)
    Path("roster.csv").write_text(roster)
    assert main(["make", "roster.csv"]) == 1 and not Path("_course").exists()


def test_the_books_copies_come_from_todays_masters(tmp_path):
    refresh_practice(tmp_path)
    assert len([*tmp_path.iterdir()]) == 12
    for fresh in tmp_path.iterdir():
        is_current = fresh.read_text("utf-8") == (PRACTICE / fresh.name).read_text("utf-8")
        assert is_current, f"{fresh.name} is stale: run python -m book.assignments practice"
