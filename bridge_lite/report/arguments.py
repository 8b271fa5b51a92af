"""The command's options and help, and how to say a function's message in their terms."""

import argparse
import shlex
from importlib.metadata import version
from typing import Any, NoReturn

from ..core.messages import ArgumentError, DataError, InputError

EXAMPLES = """\
examples:
  bridge-lite report --example

  how a treatment works
  bridge-lite report trial.csv --treatment arm --control placebo \\
      --mediators sleep mood --outcome score --covariates age site

  whom it helps, with an ordered outcome
  bridge-lite report trial.sav --treatment arm --control placebo \\
      --outcome relief --best-to-worst Complete Marked Some None

  with a confounder that the treatment affects
  bridge-lite report trial.xlsx --treatment arm --control placebo \\
      --mediators diet --post-treatment exercise --outcome weight

Put quotation marks around a name or a value with spaces in it.
"""
# Where the advice for a command line is more than a change of spelling.
ADVICE = {
    (DataError, "scales"): "Give its answers with --scale COLUMN LOWEST ... HIGHEST.",
    (ArgumentError, "rho"): "Pass one number, or the two ends of a range.",
    (DataError, "post_treatment"): "Leave out --post-treatment, and list both under --mediators.",
}
HINTS = {"best_to_worst": " A scale of numbers can be given as a range, such as 7..1."}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized") and "--" not in message:
            message += ". Put quotation marks around a name with spaces"
        if "command" in message:
            message = "The first word must be report, as in: bridge-lite report --example"
        self.exit(2, f"bridge-lite: {message}. See bridge-lite report --help.\n")


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="bridge-lite", description="How a treatment works, and whom it helps.")
    top.add_argument("--version", action="version", version=version("bridge-lite"))
    report = top.add_subparsers(dest="command", required=True).add_parser(
        "report",
        help="analyse a trial, and write a page and a notebook",
        usage="bridge-lite report FILE --treatment COLUMN --outcome COLUMN [options]",
        description="Analyse a randomised trial. Write one HTML page, and beside it the notebook\n"
        "that made it. Neither holds participants' rows.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = report.add_argument
    add("file", nargs="?", metavar="FILE", help="CSV, Excel, SPSS or Stata: a row for each person")
    add("--example", action="store_true", help="report on the JOBS II trial, with no file")
    add("-o", "--output", default="report.html", metavar="PAGE", help="default: report.html")

    def several(group: argparse._ArgumentGroup, flag: str, metavar: str, text: str) -> None:
        group.add_argument(flag, nargs="+", action="extend", default=[], metavar=metavar, help=text)

    roles = report.add_argument_group("the trial")
    add = roles.add_argument
    add("--treatment", metavar="COLUMN", help="the column that gives the arm")
    add("--control", metavar="VALUE", help="the control arm, unless the arms are 0 and 1")
    add("--treated", metavar="VALUE", help="the treated arm, if there are more than two")
    add("--outcome", metavar="COLUMN", help="the column of the outcome")
    several(roles, "--covariates", "COLUMN", "measured before the treatment")
    several(roles, "--categorical", "COLUMN", "covariates whose numbers are only labels")
    add("--cluster", metavar="COLUMN", help="each person's class, clinic or other group")

    mediation = report.add_argument_group("how it works: direct and indirect effects")
    add = mediation.add_argument
    several(mediation, "--mediators", "COLUMN", "measured between the treatment and the outcome")
    add("--dag", metavar="GRAPH", help="your graph, as 'arm -> mood -> score' or a dagitty file")
    alpha = "the mediators' reliability, such as Cronbach's alpha (default: suppose 0.8)"
    several(mediation, "--reliability", "[COLUMN=]R", alpha)
    natural = "a confounder that the treatment affects: gives natural effects of one mediator"
    add("--post-treatment", metavar="COLUMN", help=natural)

    ordinal = report.add_argument_group("whom it helps: an ordered outcome")
    several(ordinal, "--best-to-worst", "VALUE", "each category in order, or a range like 0..10")

    reading = report.add_argument_group("reading the file")
    add = reading.add_argument
    several(reading, "--missing", "[COLUMN=]VALUE", "codes for no answer, such as -99 or age=999")
    several(reading, "--not-missing", "[COLUMN=]VALUE", "real values that look like such codes")
    add(
        "--scale",
        nargs="+",
        action="append",
        default=[],
        metavar=("COLUMN", "ANSWER"),
        help="score a column's words, lowest first: as 1, 2, 3 and so on, or two as 0 and 1",
    )
    add("--sheet", metavar="NAME", help="the workbook's sheet, if several hold data")
    add("--separator", metavar="MARK", help="what parts the cells, such as ';' or tab")
    add("--header", type=int, metavar="ROW", help="the row of column names, counted from 1")
    add("--decimal", metavar="MARK", help="'.' or ',', if the file leaves it in doubt")
    add("--encoding", metavar="NAME", help="such as cp1251, if not Unicode or Western European")

    add = report.add_argument_group("settings").add_argument
    add(
        "--rho",
        nargs="+",
        type=float,
        metavar="R",
        help="how alike a person would be in the two arms: a correlation, or the ends of a range "
        "(default: 0 1 with --best-to-worst, and 0 0.9 with --post-treatment)",
    )
    add("--level", type=float, default=0.95, help="the intervals' level (default: 0.95)")
    add("--seed", type=int, default=1, help="for the resamples (default: 1)")
    return top


def in_flags(error: Exception) -> str:
    """Word an error for someone at a command line."""
    if not isinstance(error, InputError):
        return str(error)
    if advice := ADVICE.get((type(error), error.about)):
        return f"{error.problem} {advice}"
    return error.worded(_as_flag) + HINTS.get(error.about, "")


def _as_flag(argument: str, value: Any) -> str:
    words = [] if value is None else [repr(value)]
    if isinstance(value, list):
        words = [shlex.quote(str(own)) for own in value]
    if isinstance(value, dict):
        words = [shlex.quote(f"{column}={v}") for column, values in value.items() for v in values]
    return " ".join([f"--{argument.replace('_', '-')}", *words])
