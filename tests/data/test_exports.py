"""One simulated trial, saved in exports/ as programs and people save it, gives one analysis."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import bridge_lite as bl
from bridge_lite.report.cli import main

EXPORTS = Path(__file__).parent / "exports"
CLEAN = pd.read_csv(EXPORTS / "clean.csv", keep_default_na=False, na_values=[""])
NAMES = {
    "self_efficacy": "self-efficacy",
    "record_id": "id",
    "wellbeing_week_12_arm_1": "wellbeing",
}
ROLES = dict(control="waitlist", mediators=["self-efficacy", "support"], outcome="wellbeing")
CHANGED = {"far_cell.xlsx", "no_answer.sav", "stray_comma.csv", "undeclared.csv"}


def read(name, **options):
    return bl.read_table(EXPORTS / name, **options)


@pytest.fixture
def saved(tmp_path):
    def call(*lines):
        (tmp_path / "export.csv").write_text("\n".join(lines), encoding="utf-8")
        return bl.read_table(tmp_path / "export.csv")

    return call


@pytest.mark.parametrize("name", sorted({path.name for path in EXPORTS.glob("[a-z]*")} - CHANGED))
def test_each_export_holds_the_trial(name):
    found = read(name).rename(columns=NAMES).sort_values("id", ignore_index=True)
    pd.testing.assert_frame_equal(found[list(CLEAN)], CLEAN, check_dtype=False)


def test_a_stray_comma_changes_no_other_column():
    found = read("stray_comma.csv")
    np.testing.assert_allclose(found["self-efficacy"], CLEAN["self-efficacy"] + 1)
    np.testing.assert_allclose(found["wellbeing"], CLEAN["wellbeing"] * 10)


def test_what_only_the_user_can_settle_stops_the_analysis(analyse):
    with pytest.raises(ValueError, match="holds -99"):
        analyse(read("undeclared.csv"), **ROLES)
    pd.testing.assert_frame_equal(read("undeclared.csv", missing=[-99]), CLEAN)
    with pytest.raises(ValueError, match="'Not sure'"):
        analyse(read("no_answer.sav"), **ROLES | {"mediators": ["support"]})


def test_dotted_classes_stay_twenty(numbers):
    np.testing.assert_array_equal(
        numbers(read("dotted_ids.csv"), **ROLES, cluster="class"),
        numbers(CLEAN.assign(group=CLEAN.index % 20), **ROLES, cluster="group"),
    )


def test_a_far_cell_is_refused_before_loading(tmp_path):
    far = (
        b'<table:table-row table:number-rows-repeated="999838"><table:table-cell/>'
        b'</table:table-row><table:table-row><table:table-cell table:number-columns-repeated="89"/>'
        b'<table:table-cell office:value-type="float" office:value="1"/></table:table-row>'
    )
    with (
        zipfile.ZipFile(EXPORTS / "clean.ods") as clean,
        zipfile.ZipFile(tmp_path / "far.ods", "w") as changed,
    ):
        for name in clean.namelist():
            end = b"</table:table>"
            changed.writestr(name, clean.read(name).replace(end, far + end))
    for path in (EXPORTS / "far_cell.xlsx", tmp_path / "far.ods"):
        with pytest.raises(ValueError, match=r"there are 90,000,000\. Delete any stray cell"):
            bl.read_table(path)


def test_question_texts_are_kept():
    assert read("qualtrics.csv").attrs["labels"]["age"] == "How old are you?"
    assert "9 rows" in read("qualtrics_full.csv").attrs["notes"][1]
    assert list(read("surveymonkey.csv"))[-3:] == [
        "Which do you do? - Swimming",
        "Gender",
        "Gender - Other (please specify)",
    ]


PILOTS = {
    "qualtrics": (
        ["Status,ResponseId,Q1", "Response Type,Response ID,Mood", '"{""ImportId"":""status""}",,'],
        "{status},R_{i},{answer}",
    ),
    "older qualtrics": (["V1,V2,Q1,", "ResponseID,Status,Mood,"], "R_{i},{status},{answer},"),
    "surveymonkey": (["Respondent ID,Email,Q1", ",,Response"], "{i},,{answer}"),
}


@pytest.mark.parametrize("n", [1, 2, 5])
@pytest.mark.parametrize("answer", ["Good", 4])
@pytest.mark.parametrize("platform", PILOTS)
def test_a_pilot_is_read(saved, platform, answer, n):
    headings, row = PILOTS[platform]
    statuses = [0] * n + [1, 2, 8] * ("status" in row)
    rows = [row.format(i=i, status=status, answer=answer) for i, status in enumerate(statuses)]
    assert saved(*headings, *rows)["Q1"].tolist() == [answer] * n


def test_a_trials_own_status_or_response_is_data(saved):
    found = saved("note,Status,result", ",1,Response", "a,0,None", "b,2,Response")
    assert found["Status"].tolist() == [1, 0, 2]


def test_previews_in_spss_are_set_aside(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"Status": [1, 0, 8, 0], "Q1": [1, 2, 3, 4]}),
        tmp_path / "export.sav",
        column_labels={"Q1": "Mood"},
        variable_value_labels={"Status": {0: "IP Address", 1: "Survey Preview", 8: "Spam"}},
    )
    found = bl.read_table(tmp_path / "export.sav")
    assert found["Q1"].tolist() == [2, 4] and found.attrs["labels"] == {"Q1": "Mood"}


def test_an_impossible_date_in_stata(tmp_path):
    frame = pd.DataFrame({"day": [1e9, 2e4], "x": [1, 2]})
    pyreadstat.write_dta(frame, tmp_path / "trial.dta", variable_format={"day": "%td"})
    found = bl.read_table(tmp_path / "trial.dta")
    assert found["x"].tolist() == [1, 2] and "impossible" in found.attrs["notes"][0]


def test_redcaps_arms_line_up_and_its_repeats_stay_apart(saved):
    found = saved(
        "record_id,redcap_event_name,redcap_repeat_instance,score,dose",
        *["7,start_arm_1,,1,", "7,end_arm_1,,2,", "7,end_arm_1,1,,10", "7,end_arm_1,2,,20"],
        *["3,start_arm_2,,3,", "3,end_arm_2,,4,", "5,start_arm_2,,5,"],
    )
    expected = {"record_id": [7, 3, 5], "score_start": [1, 3, 5], "score_end": [2, 4, np.nan]}
    expected |= {"dose_end_1": [10, np.nan, np.nan], "dose_end_2": [20, np.nan, np.nan]}
    pd.testing.assert_frame_equal(found, pd.DataFrame(expected | {"redcap_arm": [1, 2, 2]}))


def test_the_command_takes_a_separator_and_a_header(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("trial.txt").write_text("Trial\n" + CLEAN.to_csv(sep=":", index=False), encoding="utf-8")
    line = "report trial.txt --treatment arm --outcome wellbeing --mediators support"
    assert main([*line.split(), "--separator", ":", "--header", "2"]) == 1
    assert "has 'coaching', 'waitlist'" in capsys.readouterr().err
