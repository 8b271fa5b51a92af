"""The command as a user meets it. test_wheel.py runs it from the built package."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
from html import escape
from pathlib import Path

import nbformat
import numpy as np
import pytest

import bridge_lite as bl
from bridge_lite.report.cli import main

MEDIATION = "trial.csv --treatment arm --control waitlist --outcome score --mediators efficacy"
ORDINAL = "trial.csv --treatment arm --control waitlist --outcome support --best-to-worst 5..1"


@pytest.fixture(autouse=True)
def trial(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trial = data.assign(
        arm=np.take(["waitlist", "coaching"], data["arm"]),
        name=[f"Participant {i}" for i in data.index],
        coded=data["age"].mask(data.index < 4, -99),
    )
    trial.to_csv("trial.csv", index=False)
    return trial


def command(line, *more):
    return main(["report", *shlex.split(line), *more])


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def page():
    return re.sub(r"base64,[^\"]*", "", Path("report.html").read_text(encoding="utf-8"))


def test_a_mediation_report_is_whole_private_and_keeps_names_as_text(trial, tmp_path):
    odd = "<b>'âge\" $x$ {0} \\n *a*"
    trial.rename(columns={"efficacy": odd}).to_csv("trial.csv", index=False)
    Path("random.py").write_text("raise SystemExit('a stray module')")
    line = (
        "--treatment ARM --control waitlist --outcome score --covariates coded,site --missing -99"
    )
    assert command(line, "--mediators", odd, "support", "--", str(tmp_path / "trial.csv")) == 0

    notebook = nbformat.read("report.ipynb", as_version=4)
    parameters = {}
    exec(
        next(c.source for c in notebook.cells if "parameters" in c.metadata.get("tags", [])),
        parameters,
    )
    assert parameters["roles"]["mediators"][0] == odd and parameters["file"] == "trial.csv"
    data = bl.read_table(parameters["file"], **parameters["reading"])
    total = bl.mediate(data, **parameters["roles"], rng=1).summary().loc["TE", "estimate"]

    html = page()
    assert f"TE {total:.2f}" in html and "4 without a covariate" in html
    assert re.findall(r"<h2>(\d)\. ", html) == [*"123456"] and "was not done" not in html
    assert html.index("In brief") < html.index("Methods, to edit") < html.index("checklist</h2>")
    assert escape(odd) in html and "<b>" not in html
    assert not re.search(r"<script|https?://|<link", html)
    for written in (html, json.dumps(notebook)):
        for private in (str(tmp_path), sys.prefix, "Participant 1", f"{trial['score'][0]:.5f}"):
            assert private not in written


def test_own_graph_clusters_and_a_check_that_does_not_apply(trial):
    trial.assign(efficacy=trial["efficacy"] > 3.3, group=trial.index // 8).to_csv("trial.csv")
    Path("graph.txt").write_text("dag { arm -> efficacy -> score\n age -> {efficacy score} }")
    assert command(f"{MEDIATION} --dag graph.txt --cluster group --level 0.9") == 0
    for words in ("analysis is confounded", "age as covariates", "of 20 clusters", "90% CI"):
        assert words in page()
    assert "The correction was not done." in page()


def test_natural_effects_across_rho():
    bl.simulate.moved_confounder(n=200, rng=1).data.to_csv("trial.csv")
    assert command("trial.csv --treatment Z --mediators M --post-treatment V --outcome Y") == 0
    for words in ("any rho from 0 to 0.9", "one-step correction", "<th>NDE</th>", "<td>0.6</td>"):
        assert words in page()


def test_an_ordinal_report_replaces_only_an_untouched_one(capsys):
    assert command(ORDINAL) == 0
    assert "sharp bounds" in page() and "η, helped" in page()
    # Jupyter rewrites a notebook's layout on opening it.
    notebook = json.loads(Path("report.ipynb").read_bytes())
    Path("report.ipynb").write_text(json.dumps(notebook))
    assert command(f"{ORDINAL} --rho 0.5 --seed 7") == 0
    assert "rho assumed to be 0.5" in page() and "Seed 7" in page()

    for path, original in files().items():
        if path.stem == "report":
            path.write_bytes(original.replace(b"In brief", b"My summary"))
            edited = files()
            assert command(ORDINAL) == 1 and files() == edited
            assert f"{path} has been edited" in capsys.readouterr().err
            path.write_bytes(original)

    before = files()
    start = [sys.executable, "-m", "bridge_lite", "report", *shlex.split(MEDIATION)]
    shown = {key: value for key, value in os.environ.items() if key != "TQDM_DISABLE"}
    with subprocess.Popen(start, stderr=subprocess.PIPE, env=shown, start_new_session=True) as run:
        progress = b""
        while not re.search(rb"\| ([4-9]|\d\d)/", progress):
            assert run.poll() is None
            progress += run.stderr.read1()
        os.killpg(run.pid, signal.SIGINT)
        said = run.stderr.read().decode()
    assert run.returncode == 130 and "Traceback" not in said and files() == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "Name one file"),
        ("trial.csv", "--treatment and --outcome"),
        ("trial.csv --treatment arm --outcome score", "--mediators for how"),
        (MEDIATION.replace("trial", "none"), "No such file"),
        (MEDIATION.replace("--control waitlist", ""), "name it with --control."),
        (MEDIATION.replace("waitlist", "wait"), "no row has --control 'wait'"),
        (f"{MEDIATION} suport", "Did you mean 'support'?"),
        (f"{MEDIATION} site", "--scale COLUMN"),
        (f"{MEDIATION} --covariates coded", "pass --missing coded=-99. If it is real, pass --not-"),
        (f"{MEDIATION} --missing cded=-99", "Did you mean 'coded'?"),
        (f"{MEDIATION} --dag 'arm -> score -> arm'", "cycle"),
        (f"{MEDIATION} --dag 'arm -> eficacy -> score'", "Did you mean 'efficacy'?"),
        (f"{MEDIATION} --dag 'arm -> score'", "--dag lacks it"),
        (f"{MEDIATION} --dag none.txt", "neither a file nor arrows"),
        (f"{MEDIATION} --reliability 80", "above 0 and up to 1"),
        (f"{MEDIATION} --reliability high", "takes one number"),
        (f"{MEDIATION} --level 95", "level"),
        (f"{MEDIATION} --rho 0.5", "--rho cannot be used"),
        (f"{MEDIATION} --post-treatment support", "Leave out --post-treatment"),
        (f"{MEDIATION} --sheet 2", "Leave out --sheet."),
        (f"{MEDIATION} --output trial.csv", "would overwrite trial.csv"),
        (f"{MEDIATION} --output report.pdf", "end in .html"),
        (f"{MEDIATION} --output none/report.html", "does not exist"),
        (f"{ORDINAL} --dag g.txt", "--dag cannot be used"),
        (f"{ORDINAL} --rho 2", "from -1 to 1"),
        (ORDINAL.replace("5..1", "4,3,2,1"), "holds 5, which --best-to-worst does not list"),
    ],
)
def test_bad_input_gets_one_message_before_the_notebook_starts(capsys, line, message):
    before = files()
    assert command(line) == 1
    (said,) = capsys.readouterr().err.splitlines()
    assert message in said and files() == before
