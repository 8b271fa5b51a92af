import io

import pandas as pd
from markdown_it import MarkdownIt

import bridge_lite as bl
from bridge_lite.core.results import interval_format, span, with_interval

NAME = r"=2*[a](b)|<i>_$x$_ 5% \input"


def renamed(data, call):
    roles = dict(treatment="arm", mediators=[NAME, "support"], outcome="score")
    return call(data.rename(columns={"efficacy": NAME}), **roles, n_resamples=200, rng=1)


def test_markdown_shows_a_name_as_typed(data):
    html = MarkdownIt().enable("table").render(renamed(data, bl.mediate).to_markdown())
    assert pd.Series([html]).str.count("<td").item() == 6 * 3
    assert f"IIE[{NAME}]".replace("<i>", "&lt;i&gt;") in html


def test_latex_escapes_a_name_and_sets_minus_signs(data):
    latex = renamed(data.assign(score=-data["score"]), bl.mediate).to_latex()
    assert r"\_\$x\$\_ 5\% \textbackslash{}input" in latex and "TE & $-$" in latex


def test_csv_keeps_full_precision_and_starts_no_formula(data):
    fit = renamed(data, bl.mediate)
    table = pd.read_csv(io.StringIO(fit.to_csv()), index_col=0)
    assert (table["estimate"] - fit.summary()["estimate"]).abs().max() < 1e-12
    edges = pd.read_csv(io.StringIO(renamed(data, bl.discover).to_csv()))
    assert f"'{NAME}" in {*edges["from"]} and not edges["to"].str.startswith("=").any()


def test_every_export_keeps_the_warnings_as_text(data, analyse):
    apart = data.assign(efficacy=data.efficacy + 3 * data.arm).rename(columns={"efficacy": "a_*b*"})
    fit = analyse(apart, mediators=["a_*b*"])
    assert "*Note.* Poor overlap" in fit.to_markdown() and r"of a\_\*b\* that" in fit.to_markdown()
    assert r"of a\_{*}b{*} that" in fit.to_latex()
    assert pd.read_csv(io.StringIO(fit.to_csv()))["warnings"].str.contains("Poor overlap").all()
    calm = analyse(data, mediators=["support"])
    assert not calm.cautions and "warnings" not in calm.to_csv()


def test_a_wide_interval_does_not_blur_the_others():
    rows = pd.DataFrame({"estimate": [3, 0.31], "low": [-40, 0.12], "high": [46, 0.48]})
    shown = [with_interval(row, interval_format(rows)) for row in rows.itertuples()]
    assert shown == ["3 (-40 to 46)", "0.31 (0.12 to 0.48)"]


def test_a_limit_near_zero_keeps_its_sign():
    assert span(-0.0007, 0.4, "z.2f") == "-0.0007 to 0.40"
    assert span(0.003, 0.4, "z.0%") == "0.3% to 40%" and span(0, 0.4, "z.2f") == "0.00 to 0.40"
