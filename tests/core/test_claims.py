"""A false claim fails the build, and only gives a reader a note."""

import nbformat
import numpy as np
import pandas as pd
import pytest
from papermill import PapermillExecutionError

import bridge_lite as bl
from book.execute import notebooks, run

FALSE = [False, np.float64("nan") < 1, [True, False], pd.Series([1, -1]) > 0]


@pytest.mark.parametrize("strict", ["0", "1"])
def test_a_true_claim_is_silent(strict, monkeypatch, capsys):
    monkeypatch.setenv("BRIDGE_LITE_STRICT", strict)
    bl.claim(pd.DataFrame([[1, 2], [3, 4]]) > 0, "all are positive")
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("condition", FALSE)
def test_a_reader_gets_a_note(condition, monkeypatch, capsys):
    monkeypatch.delenv("BRIDGE_LITE_STRICT", raising=False)
    bl.claim(condition, "the arms differ")
    note = "Note: The text says that the arms differ. This run does not show that.\n"
    assert capsys.readouterr() == (note, "")


@pytest.mark.parametrize("condition", FALSE)
def test_a_strict_run_fails_with_the_words(condition, monkeypatch):
    monkeypatch.setenv("BRIDGE_LITE_STRICT", "1")
    with pytest.raises(AssertionError, match="the arms differ"):
        bl.claim(condition, "the arms differ")


def test_the_book_is_run_strictly(tmp_path, monkeypatch):
    monkeypatch.setenv("BRIDGE_LITE_STRICT", "0")
    notebook = nbformat.read(notebooks()[0], as_version=4)
    code = "import bridge_lite as bl; bl.claim(1 > 2, 'one exceeds two')"
    notebook.cells = [nbformat.v4.new_code_cell(code)]
    nbformat.write(notebook, tmp_path / "false.ipynb")
    with pytest.raises(PapermillExecutionError, match="The text says that one exceeds two"):
        run(tmp_path / "false.ipynb")
