import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bridge_lite.data.codes import non_answers, suspected_codes


def with_value(data, column, value, rows=(3, 50, 70)):
    changed = data.astype({column: object if isinstance(value, str) else float})
    changed.loc[list(rows), column] = value
    return changed


@pytest.mark.parametrize(
    "convert",
    [
        lambda d: d.convert_dtypes(),
        lambda d: d.convert_dtypes(dtype_backend="pyarrow"),
        lambda d: d.astype("category"),
        lambda d: d.astype(object),
        lambda d: d.astype("string"),
        lambda d: d.astype({"site": pd.CategoricalDtype(["unused", "Zürich", "Bern", "Genève"])}),
        lambda d: d.iloc[:, ::-1],
        lambda d: d.set_axis([0] * len(d)),
        lambda d: d.set_index(["site", "age"], drop=False),
    ],
    ids=["nullable", "arrow", "category", "object", "text", "unused", "order", "index", "multi"],
)
def test_the_frame_is_unchanged_and_its_form_makes_no_difference(data, numbers, convert):
    data = with_value(data, "score", np.nan)
    converted = convert(data)
    before = converted.copy(deep=True)
    roles = {"covariates": ["age", "site"]}
    assert_allclose(numbers(converted, **roles), numbers(data, **roles), atol=1e-9)
    pd.testing.assert_frame_equal(converted, before)


@pytest.mark.parametrize("spelling", ["n/a", " NA ", "", ".", "#N/A", "NaN", "null", "-"])
@pytest.mark.parametrize("column", ["score", "support", "age", "arm"])
def test_the_usual_spellings_of_missing_are_missing(data, numbers, column, spelling):
    assert_array_equal(
        numbers(with_value(data, column, spelling)), numbers(with_value(data, column, np.nan))
    )


@pytest.mark.parametrize("text", ["<5", "4,5", "None", "1_0"])
@pytest.mark.parametrize("column", ["score", "support", "age"])
def test_other_text_among_numbers_is_refused(data, numbers, column, text):
    with pytest.raises(ValueError, match=f"'{column}' must hold numbers.*'{text}'"):
        numbers(with_value(data, column, text))


def test_none_is_a_level_and_na_can_be_declared_one(data, analyse, numbers):
    expected = numbers(data, covariates="site")
    assert_allclose(numbers(data.replace("Bern", "None"), covariates="site"), expected, atol=1e-6)
    renamed = data.replace("Bern", "NA")
    assert_allclose(numbers(renamed, covariates="site", not_missing=["NA"]), expected, atol=1e-6)
    lost = analyse(renamed, covariates="site").counts.loc["no covariate"].sum()
    assert lost == (data.site == "Bern").sum()


@pytest.mark.parametrize(("column", "code"), [("score", -99), ("age", 999), ("support", 9)])
def test_a_code_must_be_declared_missing_or_real(data, analyse, numbers, column, code):
    coded = with_value(data, column, code)
    with pytest.raises(ValueError, match=rf"'{column}' holds {code} .* missing=.* not_missing="):
        numbers(coded)
    expected = numbers(with_value(data, column, np.nan))
    assert_array_equal(numbers(coded, missing=[code]), expected)
    assert_array_equal(numbers(coded, missing={column: code}), expected)
    assert analyse(coded, not_missing={column: [code]}).counts.loc["complete"].sum() == len(data)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*range(101), -99], [-99]),
        ([*range(101), -9, 999], [-9, 999]),
        ([*range(101), -99, -98, -1], [-99, -98]),
        ([1, 2, 3, 4, 5, 97, 98, 99], [97, 98, 99]),
        ([1, 2, 3, 4, 5, 8, 9], [8, 9]),
        ([1, 2, 3, 4, 5, -1], [-1]),
        ([0, 1, 9], [9]),
        ([0, 1, -99], [-99]),
        ([*range(1, 10), 99], [99]),
        ([*range(19, 70), 99], [99]),
        ([20.5, 31.2, 27.7, 99.9], [99.9]),
        ([*range(-3, 4), -99], [-99]),
        ([*range(101), 999, 1200], [999]),
        ([*range(101), 800, 999], [999]),
        ([*range(101), -99, -990.5], [-99]),
        ([*range(101), 555, 9990], [555, 9990]),
        ([*range(1, 8), 9, 9], [9]),
        ([*range(11), -1, -1, -1], [-1]),
        ([*range(71), 99, 99], [99]),
        ([*range(8), 9, 9], []),
        ([*range(1, 8), 9], []),
        ([*range(11), *[0] * 6, *[1] * 20, -1, -1, -1], []),
        ([4, 5, 6, 8] * 9, []),
        ([*range(101)], []),
        ([*range(1, 10)], []),
        ([*range(-9, 10)], []),
        ([-1, 0, 1], []),
        ([-1, 1], []),
        ([0, 1, 2, 3, 4, 5, 8], []),
        ([*range(18, 95), 99], []),
        ([0, 33, 66, 99], []),
        ([1, 2, 3, 500], []),
    ],
)
def test_which_values_are_taken_for_codes(values, codes):
    assert suspected_codes(np.array(values, dtype=float)) == codes


@pytest.mark.parametrize(
    ("labelled", "held", "codes"),
    [
        ([1, 5, 10], range(1, 11), []),
        ([1, 9], range(1, 10), []),
        ([-3, 0, 3], range(-3, 4), []),
        ([-1, 0, 1], [-1, 0, 1], []),
        ([0, 100], [0, 12, 50, 88, 100], []),
        ([0, 5, 10, 15], [0, 5, 10, 15], []),
        ([1, 2, 3, 4, 5], [1, 2, 3, 3.5, 4, 5, 55], []),
        ([0], [0, 1], []),
        ([1, 2, 8, 9], [1, 2, 8, 9], [8, 9]),
        ([-9, -8, 1, 2, 3], [-9, -8, 1, 2, 3], [-9, -8]),
        ([1, 5, 6, 7], range(1, 8), [6, 7]),
        ([-1, 99], [-1, *range(20), 99], [-1, 99]),
        ([0, 10, 77, 88], [*range(11), 77, 88], [77, 88]),
    ],
)
def test_the_pattern_of_labels_shows_the_non_answers(labelled, held, codes):
    assert non_answers(dict.fromkeys(labelled, "žodis"), held) == codes


@pytest.mark.parametrize("name", ["id", "Subject", "record_id", "Participant No."])
def test_several_rows_for_each_person_are_never_more_people(data, analyse, name):
    visits = pd.concat([data.assign(**{name: range(len(data))})] * 3, ignore_index=True)
    for frame in (visits, visits.assign(arm=visits["arm"].where(visits.index < len(data)))):
        with pytest.raises(ValueError, match=f"160 values in 480 rows.*cluster='{name}'"):
            analyse(frame)
    assert analyse(visits, cluster=name).counts.loc["complete"].sum() == 480


def test_other_columns_that_repeat_stop_nothing(data, numbers):
    school = 2 * (data.index % 10) + data["arm"]
    others = dict(school=school, school_id=school, patient=data["arm"])
    others |= dict(id=data.groupby("site").cumcount(), pid=[0, *range(159)])
    assert_array_equal(numbers(data.assign(**others)), numbers(data))


@pytest.mark.parametrize("label", ["1.{}".format, lambda i: 10**17 + i, lambda i: str(10**17 + i)])
def test_cluster_labels_never_merge(data, numbers, label):
    group = pd.Series(data.index % 20 + 1)
    assert_array_equal(
        numbers(data.assign(group=group.map(label)), cluster="group"),
        numbers(data.assign(group=group), cluster="group"),
    )


def test_cluster_labels_that_have_lost_digits_are_refused(data, numbers):
    with pytest.raises(ValueError, match="may have merged"):
        numbers(data.assign(group=1e17 + data.index), cluster="group")


@pytest.mark.parametrize("column", ["score", "efficacy", "age"])
def test_infinite_constant_and_empty_columns_are_refused(data, numbers, column):
    with pytest.raises(ValueError, match=f"'{column}' is infinite in 3"):
        numbers(with_value(data, column, -np.inf))
    with pytest.raises(ValueError, match=f"'{column}' is constant: it is 4"):
        numbers(data.assign(**{column: 4}))
    with pytest.raises(ValueError, match=f"'{column}' is empty"):
        numbers(data.assign(**{column: np.nan}))


def test_dates_and_identifiers_are_refused(data, numbers):
    data = data.assign(
        day=pd.date_range("2026-01-01", periods=len(data)), id="P" + data.index.astype(str)
    )
    with pytest.raises(ValueError, match="'day' holds dates"):
        numbers(data, covariates="day")
    with pytest.raises(ValueError, match="'id' is text with 160 different values"):
        numbers(data, covariates="id")


def test_a_binary_outcome_may_be_typed_in_several_ways(data, numbers):
    well = data.score > 48
    expected = numbers(data.assign(score=well.astype(int)))
    for typed in (well, well + 1, np.where(well, "Yes", "no ")):
        assert_allclose(numbers(data.assign(score=typed)), expected)
    with pytest.raises(ValueError, match="Say which value counts as 1"):
        numbers(data.assign(score=np.where(well, "well", "ill")))


def test_every_incomplete_row_is_counted_by_arm(data, analyse):
    control, treated = data.index[data.arm == 0], data.index[data.arm == 1]
    for column, rows in [
        ("score", control[:4]),
        ("support", treated[:3]),
        ("age", treated[3:5]),
        ("arm", control[4:5]),
    ]:
        data = with_value(data, column, np.nan, rows)
    fit = analyse(data)
    assert fit.counts.to_dict("index") == {
        "complete": {"control": len(control) - 5, "treated": len(treated) - 5},
        "no outcome": {"control": 4, "treated": 0},
        "no mediator": {"control": 0, "treated": 3},
        "no covariate": {"control": 0, "treated": 2},
    }
    text = " ".join(str(fit).split())
    assert "159 rows used" in text
    assert "4 without the outcome (4 control, 0 treated)" in text
    assert "2 without a covariate (0 control, 2 treated). Left out: 1 without a treatment" in text


@pytest.mark.parametrize("binary", [False, True])
def test_a_level_held_by_one_person_works_in_every_resample(data, analyse, binary):
    if binary:
        data["score"] = data.score > 48
    usual = analyse(data, covariates="site", n_resamples=2000).resamples
    data.loc[0, "site"], data.loc[[1, 2], "site"] = "Aarau", "Zug"
    rare = analyse(data, covariates="site", n_resamples=2000).resamples
    assert_allclose(rare.std(), usual.std(), rtol=0.1)


@pytest.mark.parametrize("model", ["interaction", "linear"])
@pytest.mark.parametrize("binary", [False, True])
def test_one_wild_covariate_value_hardly_moves_the_effects(data, numbers, binary, model):
    if binary:
        data["score"] = data.score > 48
    clean = numbers(data, model=model)
    mistyped = numbers(with_value(data, "age", 19750, rows=[0]), model=model)
    assert (abs(mistyped - clean) < 0.2 * (clean[:, [2]] - clean[:, [1]])).all()


def test_a_decimal_code_is_found_in_single_precision(data, analyse):
    coded = with_value(data, "score", -99.9).astype({"score": "float32"})
    with pytest.raises(ValueError, match=r"holds -99\.9 in 3 rows"):
        analyse(coded)
    assert analyse(coded, missing=iter([-99.9])).counts.loc["no outcome"].sum() == 3


def test_the_advice_on_a_text_outcome_keeps_every_row(data, numbers):
    well = data.score > 48
    data["score"] = np.where(well, "Well", np.where(data.index % 2, "Ill", " ill"))
    with pytest.raises(ValueError, match="Or use") as error:
        numbers(data)
    assert_array_equal(eval(str(error.value).partition("Or use ")[2][:-1]), well)


@pytest.mark.parametrize("form", ["{},5", "{} years", "${}"])
def test_numbers_in_disguise_do_not_become_levels(data, numbers, form):
    with pytest.raises(ValueError, match=r"'age' is text .* meant to be numbers"):
        numbers(data.assign(age=data.age.map(form.format)))


def test_bands_are_levels(data, analyse):
    bands = pd.cut(data.age, [0, 30, 50, 70], labels=["18-30", "31-50", "51+"])
    assert "age (3 levels)" in " ".join(str(analyse(data.assign(age=bands))).split())


def test_cells_with_lists_are_refused(data, numbers):
    with pytest.raises(ValueError, match="'age' holds lists"):
        numbers(data.assign(age=[[1, 2]] * len(data)))


def test_a_row_that_is_wild_twice_makes_no_column_redundant(data, analyse):
    data.loc[0, ["efficacy", "age", "score"]] = 12345, 54321, 4321
    notes = " ".join(analyse(data).notes)
    assert "efficacy reaches 12345" in notes
    assert "score reaches 4321" in notes
