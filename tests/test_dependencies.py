"""pyproject.toml declares what the package imports, and the lock satisfies it."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
USED_THROUGH_OTHERS = {"ipykernel", "jinja2", "tabulate"}


def imported():
    for path in (ROOT / "bridge_lite").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_the_package_declares_what_it_imports_and_no_more():
    owners = packages_distributions()
    used = {canonicalize_name(owners[name][0]) for name in {*imported()} - sys.stdlib_module_names}
    declared = {canonicalize_name(Requirement(line).name) for line in PROJECT["dependencies"]}
    assert declared == used | USED_THROUGH_OTHERS


def test_the_lock_satisfies_every_requirement():
    lock = (ROOT / "requirements.lock").read_text("utf-8")
    assert "://" not in lock
    for lines in [PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()]:
        for wanted in map(Requirement, lines):
            pins = re.findall(rf"^{canonicalize_name(wanted.name)}==(\S+)", lock, re.MULTILINE)
            assert pins and all(pin in wanted.specifier for pin in pins), wanted
