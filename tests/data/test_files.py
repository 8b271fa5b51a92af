"""However a trial was saved, it reads as the same table, or the message names the cause."""

import csv
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bridge_lite as bl

RELIEF = ["Complete", "Marked", "Some", "None"]


@pytest.fixture
def trial(data):
    rng = np.random.default_rng(1)
    return data.round(2).assign(
        arm=np.take(["waitlist", "coaching"], data["arm"]),
        relief=rng.choice(RELIEF, len(data)),
        score=data["score"].round(1).mask(rng.random(len(data)) < 0.05),
    )


@pytest.fixture
def read(tmp_path):
    def call(content, **options):
        path = tmp_path / "trial.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return bl.read_table(path, **options)

    return call


def text(trial, **options):
    return trial.to_csv(**dict(index=False, lineterminator="\n") | options)


def under_names(trial, *rows):
    names, body = text(trial).split("\n", 1)
    return f"{names}\n{text(pd.DataFrame(rows), header=False)}{body}"


def european(trial):
    return text(trial, sep=";", decimal=",", lineterminator="\r\n")


IMPORT_IDS = [json.dumps({"ImportId": f"QID{i}"}) for i in range(7)]
QUESTIONS = ["Arm", "How old?", "Site", "Efficacy, of 8 items", "Support\nnow", "Score", "Relief"]
FORMS = {
    "plain": text,
    "european": lambda t: european(t).encode("cp1252"),
    "european with a title": lambda t: "Coaching, week 12\nZürich, 2026\n\n" + european(t),
    "separator line": lambda t: "sep=;\n" + european(t),
    "quoted decimal commas": lambda t: text(t, decimal=","),
    "tabs": lambda t: text(t, sep="\t"),
    "bars": lambda t: text(t, sep="|"),
    "spaces": lambda t: text(t, sep=" ", na_rep="NA"),
    "aligned": lambda t: t.to_string(index=False, na_rep="NA"),
    "spaces after commas": lambda t: text(t).replace(",", ", "),
    "unicode text": lambda t: text(t, sep="\t").encode("utf-16"),
    "byte order mark": lambda t: text(t).encode("utf-8-sig"),
    "old Mac lines": lambda t: text(t, lineterminator="\r"),
    "all quoted": lambda t: text(t, quoting=csv.QUOTE_ALL),
    "padded title": lambda t: f"Trial,,,,,,\n,,,,,,\n{text(t)},,,,,,\n,,,,,,\n",
    "details above": lambda t: f"Exported,2026-03-01\nRows,160\n\n{text(t)}",
    "group headings": lambda t: f",Before,Before,After,After,After,After\n{text(t)}",
    "qualtrics": lambda t: under_names(t, QUESTIONS, IMPORT_IDS),
    "question texts": lambda t: under_names(t, QUESTIONS),
    "units": lambda t: under_names(t, ["", "years", "", "", "", "points", ""]),
    "no units": lambda t: under_names(t, ["", "-", "", "-", "-", "-", ""]),
    "two files joined": lambda t: text(t[:70]) + "\n" + text(t[70:]),
    "totals": lambda t: text(t) + "\nMean,44.1,,3.3,3.0,49.2,\n",
    "arms' means": lambda t: (
        text(t) + "\nMean,44,,3.3,3,49,\nwaitlist Average,44,,3,3,48,\n,4,,1,1,2,\n"
    ),
    "subtotal": lambda t: text(t[:70]) + "Subtotal,44,,3,3,49,\n" + text(t[70:], header=False),
    "key below": lambda t: text(t) + "\nKey\nsupport,1 is never\n",
    "source line": lambda t: text(t) + "Source: the trial office\n",
    "trailing separators": lambda t: text(t).replace("\n", ",\n"),
    "blank first column": lambda t: "," + text(t).replace("\n", "\n,"),
    "two surveys joined": lambda t: FORMS["qualtrics"](t[:70]) + FORMS["qualtrics"](t[70:]),
    "NA": lambda t: text(t, na_rep="NA"),
    "n/a": lambda t: text(t, na_rep="n/a"),
    "dots": lambda t: text(t, na_rep="."),
    "scientific": lambda t: text(t, float_format="%.6e"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_text_reads_as_the_trial(trial, read, form):
    pd.testing.assert_frame_equal(read(FORMS[form](trial)), trial)


@pytest.mark.parametrize("names", [True, False])
def test_row_names_shift_no_column(trial, read, names):
    numbered = trial.set_axis(range(1, len(trial) + 1))
    saved = text(numbered, index=True, index_label="" if names else False)
    pd.testing.assert_frame_equal(read(saved).drop(columns="column 1"), trial)


@pytest.mark.parametrize("separator", " \t,")
@pytest.mark.parametrize("rows", [3, 60])
def test_r_writes_a_subset_with_its_old_row_names(trial, read, separator, rows):
    subset = trial[trial["age"] > 30][:rows]
    style = dict(sep=separator, na_rep="NA", quoting=csv.QUOTE_NONNUMERIC)
    found = read(text(subset.rename(index=str), index=True, index_label=False, **style))
    assert found.pop("column 1").tolist() == subset.index.tolist()
    pd.testing.assert_frame_equal(found, subset.reset_index(drop=True))


def test_rows_may_all_end_at_their_last_value(trial, read):
    trial = trial.drop(columns="relief")
    for separator in ",;\t":
        saved = text(trial, sep=separator).replace(f"{separator}\n", "\n")
        pd.testing.assert_frame_equal(read(saved), trial)


AWKWARD = st.lists(
    st.sampled_from([*",;|\t\n\"' \\#é€?", "word", "Total", "3", '""', "\n1,2,3\n", " 'a' "]),
    max_size=8,
).map(lambda parts: f"{''.join(parts)}z")


@settings(max_examples=150)
@given(
    st.lists(st.tuples(AWKWARD, st.floats(-1e6, 1e6), AWKWARD), min_size=1, max_size=25),
    st.permutations(["id", "arm", "it's, (a) note", "score", "why?"]),
    st.sampled_from([",.", ";,", ";.", "\t.", "\t,", "|."]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_table_comes_back(tmp_path_factory, rows, order, marks, quoting, ends, encoding):
    frame = pd.DataFrame(rows, columns=["it's, (a) note", "score", "why?"])
    frame = frame.assign(id=frame.index + 1, arm=np.resize(["a b", "c d"], len(rows)))[order]
    path = tmp_path_factory.mktemp("f") / "t.csv"
    style = dict(sep=marks[0], decimal=marks[1], quoting=quoting, lineterminator=ends)
    frame.to_csv(path, index=False, encoding=encoding, **style)
    try:
        found = bl.read_table(path)
    except ValueError as error:  # only 1,234 and its like may be left to the user
        assert error.about == "decimal"
        found = bl.read_table(path, decimal=marks[1])
    expected = frame.map(lambda cell: cell.strip() if isinstance(cell, str) else cell)
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_exact=True)


def test_notes_say_what_was_set_aside(trial, read):
    saved = "Title\n\n" + FORMS["qualtrics"](trial) + "Total,7000,,,,,\n"
    assert read(saved).attrs["notes"] == [
        "Set aside row 1 above the column names.",
        "Set aside rows 4, 5 as further headings.",
        "Set aside row 166 as totals or notes below the data.",
    ]


@pytest.mark.parametrize("row", ["coaching,refused,Bern,x,x,x,None", "coaching,,,,,,"])
def test_a_participant_with_few_answers_is_kept(trial, read, row):
    names, body = text(trial).split("\n", 1)
    found = read(f"{names}\n{row}\n{body}{row}\n")
    assert list(found) == list(trial) and len(found) == len(trial) + 2


def test_previews_are_set_aside_and_odd_names_are_not(read):
    rows = ["Al,IP Address,1", "Me,Survey Preview,2", "Bo,IP Address,3", "Cy,IP Address,4"]
    found = read("\n".join(["name,Status,x", *rows, "Max,IP Address,5"]))
    assert found["x"].tolist() == [1, 3, 4, 5] and "previews" in found.attrs["notes"][0]


def test_an_answer_that_sounds_like_a_total_is_kept(read):
    arms = ["Partial knee"] * 350 + ["Total knee"] * 350
    assert len(read(text(pd.DataFrame({"arm": arms, "x": range(700)})))) == 700
    health = pd.DataFrame({"health": ["Good"] * 30 + ["Average"], "arm": "a", "x": range(31)})
    assert len(read(text(health))) == 31


def test_a_mostly_blank_first_column_loses_no_row_below_a_subtotal(trial, read):
    saved = "," + FORMS["subtotal"](trial).replace("\n", "\nchecked,", 1).replace("\n", "\n,")
    assert len(read("note" + saved.replace(",checked", "checked"))) == len(trial)


def test_a_long_answer_may_span_lines(read):
    assert read('a,b,c\n1,2,"Well, fine\nthanks, really"\n3,4,x\n')["a"].tolist() == [1, 3]


def test_names_may_be_numbers_or_answers_and_a_table_may_be_all_words(trial, read):
    for changed in (
        trial.set_axis(["arm", "0", "site", "4", "8", "12", "relief"], axis=1),
        trial[["arm", "relief"]].rename(columns={"arm": "coaching"}),
    ):
        pd.testing.assert_frame_equal(read("A title\n" + text(changed)), changed)


@pytest.mark.parametrize(
    ("saved", "options", "expected"),
    [
        ('a,b\n"1,234.5",x\n"12,000",x\n', {}, [1234.5, 12000]),
        ("a;b\n1.234,5;x\n12.000;x\n", {}, [1234.5, 12000]),
        ("a;b\n1 234,5;x\n−2;x\n", {}, [1234.5, -2]),
        ('a,b\n"1,234",0.5\n7,1.5\n', {}, [1234, 7]),
        ("a;b\n1,234;0,5\n7;1\n", {}, [1.234, 7]),
        ("a,b\n1.234,1\n7,2\n", {}, [1.234, 7]),
        ("a;b\n1,234;1\n7;2\n", {"decimal": "."}, [1234, 7]),
        ("a;b\n-99,0;1\n7,5;2\n", {"missing": [-99]}, [np.nan, 7.5]),
        ("a;b\n4,5;1\n<5;2\n3;4\n", {}, [4.5, "<5", 3]),
        ("a,b\n7.5%,1\nn/a,2\n12%,3\n", {}, [7.5, np.nan, 12]),
        ('a,b\n"£1,200.50",1\n£12,3\n', {}, [1200.5, 12]),
        ('a,b\n"1,2",1\n3,2\n', {"decimal": "."}, ["1,2", "3"]),
        ('a,b\n"1,2",1\n3,2\n', {"decimal": ","}, [1.2, 3]),
        ('a,b\n"1,2",0.5\n"2,4",2.5\n3,1\n', {}, ["1,2", "2,4", "3"]),
        ('a,b\n"1,2",1\n"1,2,4",2\n3,1\n', {}, ["1,2", "1,2,4", "3"]),
        ("a;b\n1,2;0,5\n1,2,4;2\n3;1\n", {}, ["1,2", "1,2,4", "3"]),
        ('a,b\n"1,2",1\n"3,3",2\n', {}, [1.2, 3.3]),
        ('a,b\n5.920,"72,5"\n4.060,55\n', {}, [5.92, 4.06]),
        ('a,b\n5.920,1\n4.060,2\n"4,25",3\n', {}, ["5.920", "4.060", "4,25"]),
        ("a\tb\n5.920\t0.5\n4.060\t1.5\n", {}, [5.92, 4.06]),
        ("a;b\n4.5;72,5\n3.25;55,5\n", {}, [4.5, 3.25]),
        ("a,b\n1.1,1\n1.10,2\n", {}, ["1.1", "1.10"]),
        ("a,b\n1.1,1\n1.10,2\n1.05,2\n", {}, [1.1, 1.1, 1.05]),
        ("a:b\n1:2\n3:4\n", {"separator": ":"}, [1, 3]),
        ("a\tb\n1\t2\n", {"separator": "tab"}, [1]),
        ("By,Ann\n\na,b\n1,2\n3,4\n", {"header": 3}, [1, 3]),
        ("a,2020\n,5\n4,6\n", {"header": 1}, [np.nan, 4]),
        ("a\nada\nbo\n", {}, ["ada", "bo"]),
        ("a,b\n007,1\n012,2\n", {}, ["007", "012"]),
        ("a,b\n-,1\n+,2\n++,3\n", {}, ["-", "+", "++"]),
        ("a,b\nПлацебо,1\nДоза,2\n".encode("cp1251"), {"encoding": "cp1251"}, ["Плацебо", "Доза"]),
    ],
)
def test_values(read, saved, options, expected):
    pd.testing.assert_series_equal(read(saved, **options)["a"], pd.Series(expected, name="a"))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.floats(-1e9, 1e9), min_size=3, max_size=20), st.sampled_from([",.", ";,", "\t,"])
)
def test_any_numbers_come_back_exactly(tmp_path_factory, values, marks):
    path, frame = tmp_path_factory.mktemp("f") / "t.csv", pd.DataFrame({"x": values, "y": 0.5})
    frame.to_csv(path, index=False, sep=marks[0], decimal=marks[1])
    assert bl.read_table(path)["x"].tolist() == values


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("", "no data"),
        ("a,b\n", "no data"),
        ("a,b\nTotal,0\n", "no participants"),
        ("1,2\n3,4\n5,6\n", "no row of column names"),
        ("a;b\n1,234;1\n7;2\n", "1,234, which could mean 1234 or 1.234"),
        ("a;b\n1.234;1\n7;2\n", "decimal="),
        ('a,b\n"1,2",1\n3,2\n"4,1",2\n', "1,2, which could mean a number or two ticked options"),
        ("a\tb\n1,2\t1\n3\t2\n", "ticked options"),
        ("a,b\n1,2\n3,4,5\n6,7\n8,9\n", "Row 3 has 3 cells"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8", "Row 4 has 2 cells"),
        ('a,b\n1,2\n3,"4\n5,6\n', "line 3"),
        ("a,b,c\n1,2,3\n4,6\n7,8,9\n", "Row 3 has 2 cells"),
        ("a\tb\n774\t1\n1.507\t2\n", "decimal="),
        ("a;b\n5.920;72,5\n4.060;55,5\n", "5.920, which could mean 5.92 or 5920"),
        ('a,b\n"1,234","72,5"\n7,55\n8,60\n', "1,234, which could mean"),
        ("arm,x\n" + "a,1\n" * 9 + "Average,2\nb,3\n", "Row 11 looks like"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8,9\nA,C,B\n1,3,2\n", "Row 5 names the columns again"),
        ("a,b\n1,2\n3,4\n5,6\n\nEXCLUDED,\n7,8\n", "Row 6 looks like a heading"),
        ('"a,b"\n"1,x"\n"2,y"\n', "all in one cell"),
        ("<!doctype html>\n<table></table>", "web page"),
        (bytes(range(256)), "Save it as CSV"),
        (b"PK\x03\x04 and no more", "does not open as a workbook"),
        (b"\xd0\xcf\x11\xe0 and no more", "does not open as a workbook"),
        (b"$FL2 and no more", "damaged"),
    ],
)
def test_a_bad_file_names_the_cause(read, saved, message):
    with pytest.raises(ValueError, match=message):
        read(saved)


def test_a_wrong_path_or_option_names_the_cause(tmp_path, read):
    for path, message in [(tmp_path / "no.csv", "No such file"), (tmp_path, "folder"), (3, "path")]:
        with pytest.raises(ValueError, match=message):
            bl.read_table(path)
    for options, message in [
        ({"sheet": 0}, "no sheets"),
        ({"missing": {"A": 9}}, "mean 'a'"),
        ({"separator": "comma"}, "one mark"),
        ({"header": 0}, "whole number from 1"),
        ({"header": 9}, "no data under"),
        ({"encoding": "klingon"}, "known one"),
    ]:
        with pytest.raises(ValueError, match=message):
            read("a,b\n1,2\n3,4\n", **options)


def test_too_large_a_file_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(201_000_000)
    with pytest.raises(ValueError, match="limit is 200 MB, but the file is 201 MB"):
        bl.read_table(tmp_path / "big.csv")
    (tmp_path / "long.csv").write_text("a,b\n" + "1,2\n" * 10_000_000)
    with pytest.raises(ValueError, match="20,000,000 cells, but there are 20,000,002"):
        bl.read_table(tmp_path / "long.csv")


def test_a_far_cell_counts_only_if_it_holds_something(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "stray.xlsx"
    for row in (["a", "b"], [1, 2], [3, 4]):
        book.active.append(row)
    book.active["XFD1000000"].number_format = "0.0"
    book.save(path)
    assert bl.read_table(path)["b"].tolist() == [2, 4]
    book.active["T1000000"] = 1
    book.save(path)
    with pytest.raises(ValueError, match="stray cell"):
        bl.read_table(path)


def test_an_undeclared_code_stops_the_analysis_until_declared(trial, read, numbers):
    saved = text(trial, na_rep="-99")
    with pytest.raises(ValueError, match="holds -99"):
        numbers(read(saved), control="waitlist")
    for missing in ([-99], -99, ["-99"], {"score": [-99]}):
        pd.testing.assert_frame_equal(read(saved, missing=missing), trial)


def test_words_are_scored_in_the_order_given(trial, read):
    found = read(text(trial), scales={"relief": RELIEF[::-1], "arm": ["WAITLIST", "coaching"]})
    assert found["relief"].tolist() == [4 - RELIEF.index(word) for word in trial["relief"]]
    assert found["arm"].tolist() == (trial["arm"] == "coaching").tolist()
    with pytest.raises(ValueError, match="holds 'None', which its scale"):
        read(text(trial), scales={"relief": RELIEF[:3]})


def test_a_workbook_with_a_title_notes_and_merged_cells(trial, tmp_path):
    trial = trial.sort_values("arm", ignore_index=True)
    with pd.ExcelWriter(path := tmp_path / "trial.xlsx") as book:
        pd.DataFrame({"name": ["arm"], "meaning": ["Arm"]}).to_excel(book, sheet_name="Notes")
        trial.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
        sheet = book.sheets["Data"]
        sheet["B1"] = "Coaching trial"
        sheet.merge_cells("B1:H1")
        sheet.merge_cells("B4:B30")
    pd.testing.assert_frame_equal(bl.read_table(path), trial)
    pd.testing.assert_frame_equal(bl.read_table(path.rename(tmp_path / "misnamed.csv")), trial)


def test_a_choice_of_sheets_is_the_users(trial, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "trial.xlsx") as book:
        trial[:15].to_excel(book, sheet_name="Pilot", index=False)
        trial.to_excel(book, sheet_name="Main", index=False)
    for sheet, message in [(None, "'Pilot', 'Main' each hold"), ("Mian", "no sheet 'Mian'")]:
        with pytest.raises(ValueError, match=message):
            bl.read_table(path, sheet=sheet)
    for sheet in ("main", 1):
        pd.testing.assert_frame_equal(bl.read_table(path, sheet=sheet), trial)


def test_a_zip_archive_is_named_as_such(trial, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("trial.csv", text(trial))
    with pytest.raises(ValueError, match="unzip"):
        bl.read_table(tmp_path / "export.zip")


AGREEMENT = dict(enumerate(["Never", "Seldom", "Sometimes", "Often", "Always"], 1))


@pytest.fixture(params=["sav", "dta"])
def labelled(request, trial, tmp_path):
    def call(support_labels, support=trial["support"]):
        labels = {"arm": {1: "waitlist", 2: "coaching"}, "relief": dict(enumerate(RELIEF, 1))}
        codes = {name: {v: k for k, v in own.items()} for name, own in labels.items()}
        coded = trial.assign(support=support, **{n: trial[n].map(codes[n]) for n in codes})
        labels["support"], path = support_labels, tmp_path / f"trial.{request.param}"
        if request.param == "sav":
            declared = {"missing_ranges": {"score": [-99]}, "variable_value_labels": labels}
            pyreadstat.write_sav(coded.fillna(-99), path, **declared)
        else:
            coded.to_stata(path, write_index=False, value_labels=labels, version=118)
        return bl.read_table(path)

    return call


@pytest.mark.parametrize(
    "labels", [AGREEMENT, AGREEMENT | {3: "Not sure"}, {1: "Never", 5: "Always"}, {5: "5 or more"}]
)
def test_labelled_values_give_the_clean_analysis(trial, labelled, numbers, labels):
    found, clean = labelled(labels), numbers(trial, control="waitlist")
    assert found["relief"].tolist() == trial["relief"].tolist()
    for control in ("waitlist", 1):
        np.testing.assert_allclose(numbers(found, control=control), clean)
    roles = dict(treatment="arm", control="waitlist", outcome="relief")
    pd.testing.assert_frame_equal(
        bl.ordinal_bounds(found, **roles, best_to_worst=[1, 2, 3, 4]).summary(),
        bl.ordinal_bounds(trial, **roles, best_to_worst=RELIEF).summary(),
    )


@pytest.mark.parametrize(
    ("labels", "code", "label"),
    [
        (AGREEMENT, 6, "Don't know"),
        (AGREEMENT, 6, "Does not apply"),
        (AGREEMENT, 7, "Weiß nicht"),
        ({}, 6, "Ne sait pas"),
        ({1: "Nie", 5: "Immer"}, 6, "Weiß nicht"),
        ({1: "Nie", 5: "Immer"}, 0, "Trifft nicht zu"),
        ({1: "Nunca", 3: "A veces", 5: "Siempre"}, 9, "No sabe"),
    ],
)
def test_a_non_answer_is_never_scored_unasked(trial, labelled, numbers, labels, code, label):
    unsure = trial.index < 9
    coded = trial["support"].mask(unsure, code)
    found = labelled(labels | {code: label}, coded)
    with pytest.raises(ValueError, match=f"{label}.* missing=.* not_missing="):
        numbers(found, control="waitlist")
    real = dict(control="waitlist", not_missing={"support": [code]})
    np.testing.assert_allclose(numbers(found, **real), numbers(trial.assign(support=coded), **real))
    np.testing.assert_allclose(
        numbers(found, control="waitlist", missing={"support": [code]}),
        numbers(trial.assign(support=trial["support"].mask(unsure)), control="waitlist"),
    )
