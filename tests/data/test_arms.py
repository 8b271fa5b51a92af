import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal


@pytest.mark.parametrize("coding", [(False, True), (0.0, 1.0), ("0", "1"), ("FALSE", "True")])
def test_zero_or_false_is_the_control(data, numbers, coding):
    assert_array_equal(numbers(data.assign(arm=np.take(coding, data.arm))), numbers(data))


@pytest.mark.parametrize("coding", [("placebo", "drug"), (1, 2), (2, 1), ("no", "yes"), (-1, 1)])
def test_any_other_coding_needs_the_control_named(data, numbers, coding):
    coded = data.assign(arm=np.take(coding, data.arm))
    with pytest.raises(ValueError, match="control=") as error:
        numbers(coded)
    assert all(repr(level) in str(error.value) for level in coding)
    assert_array_equal(numbers(coded, control=coding[0]), numbers(data))
    assert_array_equal(numbers(coded, treated=coding[1]), numbers(data))


def test_the_named_control_wins_over_zero(data, numbers):
    assert_allclose(numbers(data, control=1), numbers(data.assign(arm=1 - data.arm)))


def test_case_and_spaces_make_no_new_level(data, analyse, numbers):
    spellings = np.array([[" Placebo", "placebo", "PLACEBO\xa0"], ["Drug", "drug ", "DRUG"]])
    typed = data.assign(arm=spellings[data.arm, np.arange(len(data)) % 3])
    assert_array_equal(numbers(typed, control="placebo"), numbers(data))
    assert "control (arm = placebo)" in str(analyse(typed, control="placebo")).lower()


def test_three_arms_need_a_contrast_and_the_third_is_counted(data, analyse, numbers):
    three = pd.concat([data, data.head(30).assign(arm=2, score="withdrawn")])
    for choice in ({}, {"control": 0}, {"treated": 1}):
        with pytest.raises(ValueError, match=r"0, 1, 2.*control= and treated="):
            numbers(three, **choice)
    assert_array_equal(numbers(three, control=0, treated=1), numbers(data))
    assert "30 in other arms" in str(analyse(three, control=0, treated=1))


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"control": "waitlist"}, "no row has control='waitlist'"),
        ({"control": 1, "treated": 1}, "must differ"),
    ],
)
def test_an_impossible_contrast_is_refused(data, numbers, choice, message):
    with pytest.raises(ValueError, match=message):
        numbers(data, **choice)


def test_an_empty_or_tiny_arm_is_refused(data, numbers):
    control, treated = data[data.arm == 0], data[data.arm == 1]
    with pytest.raises(ValueError, match="an arm is empty"):
        numbers(control)
    with pytest.raises(ValueError, match="no values"):
        numbers(data.head(0))
    with pytest.raises(ValueError, match=r"at least 10 .* treated arm \(arm = 1\) has 3"):
        numbers(pd.concat([control, treated.head(3)]))
    with pytest.raises(ValueError, match=rf"has 0\. {len(treated)} have no outcome"):
        numbers(data.assign(score=data.score.where(data.arm == 0)))


def test_an_accent_is_one_letter_however_it_is_encoded(data, numbers):
    treated = np.where(data.index % 2, "trait\u00e9", "traite\u0301")
    typed = data.assign(arm=np.where(data.arm, treated, "placebo"))
    assert_array_equal(numbers(typed, control="placebo"), numbers(data))
