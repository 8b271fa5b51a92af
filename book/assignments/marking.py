"""Runs Otter on each submission, in a process of its own, and gathers the marks."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
import psutil
from tqdm import tqdm

from bridge_lite.core import tables

from .making import SECRET

MOST_BYTES = 50_000_000
# Some autograders of assignment 1 compare the answer with an estimate stored in the key. The
# answer is computed when marking, under today's defaults, and so the key's estimate must be too.
STORED_ESTIMATE = "{'mood_before', 'age'} and abs(indirect - KEY['indirect'])"
FRESH_ESTIMATE = """
import bridge_lite as bl
KEY["indirect"] = bl.mediate(
    bl.read_table("1-whole-game.csv", missing=[-99]), treatment="walks", mediators=["outdoors"],
    outcome="mood", covariates=["mood_before", "age"], n_resamples=200, rng=1,
).summary().loc["JIIE", "estimate"]
"""


def mark_folder(
    course: Path,
    assignment: str,
    folder: Path,
    output: Path | None,
    timeout: float,
) -> Path:
    name = _named(assignment, course)
    output = output or course / f"marks-{name}.csv"
    if output.exists():
        raise ValueError(
            f"{output} may hold marks that you added. Move it, or pass --output."
        )
    if not (folder.is_dir() and output.parent.is_dir()):
        raise ValueError(f"Both {folder} and {output.parent} must be folders.")
    ids = sorted(path.parent.name for path in course.glob(f"keys/*/{name}"))
    files = {student: [] for student in [*ids, ""]}
    for path in sorted(folder.rglob("*.ipynb")):
        within = path.relative_to(folder)
        if not any(part.startswith((".", "__MACOSX")) for part in within.parts):
            files[_owner(within, ids, name)].append(within)

    def row(student: str) -> dict[str, Any]:
        own = files[student]
        start = {
            "id": student,
            "file": "; ".join(path.as_posix() for path in own),
        }
        if len(own) != 1:
            return start | {
                "status": "several notebooks" if own else "not submitted"
            }
        return start | _mark(
            folder / own[0], course.resolve(), name, student, timeout
        )

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        rows = [
            *tqdm(
                pool.map(row, ids), total=len(ids), desc="Marking", leave=False
            )
        ]
    rows += [
        {"file": path.as_posix(), "status": "no one ID in its name"}
        for path in files[""]
    ]
    table = pd.DataFrame(rows)
    words = sorted(
        column for column in table if column.startswith(("hints", "written"))
    )
    order = dict.fromkeys(
        ["id", "file", "status", "total", *table.drop(columns=words), *words]
    )
    output.write_text(
        tables.csv(table.reindex(columns=[*order])), encoding="utf-8-sig"
    )
    return output


def _named(assignment: str, course: Path) -> str:
    names = sorted(path.stem for path in course.glob("autograders/*.zip"))
    for name in names:
        if assignment in (name, name.partition("-")[0]):
            return name
    raise ValueError(
        f"{course} has no assignment {assignment!r}. It has {names or 'none yet'}."
    )


def _owner(path: Path, ids: list[str], name: str) -> str:
    """The one ID that stands as a word in the path, as learning platforms put it."""
    text = path.with_suffix("").as_posix().casefold().replace(name, "")
    found = [
        i
        for i in ids
        if i in text
        and re.search(rf"(?<![^\W_]){re.escape(i)}(?![^\W_])", text)
    ]
    whole = [
        i for i in found if not any(i in other for other in found if other != i)
    ]
    return whole[0] if len(whole) == 1 else ""


def _mark(
    file: Path, course: Path, name: str, student: str, timeout: float
) -> dict[str, Any]:
    if file.stat().st_size > MOST_BYTES:
        return {"status": "over 50 MB"}
    try:
        written = _written_answers(file)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError):
        return {"status": "not a notebook", "total": 0}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        lay_out(course, name, student, Path(scratch))
        shutil.copy(file, Path(scratch, f"{name}.ipynb"))
        if not _ran_in_time(name, scratch, timeout):
            return {"status": "timed out", "total": 0} | written
        result = Path(scratch, "marks.json")
        marks = json.loads(result.read_text()) if result.exists() else {}
    return (
        {"status": "marked"} | marks
        if marks
        else {"status": "crashed", "total": 0}
    ) | written


def lay_out(course: Path, name: str, student: str, folder: Path) -> None:
    """Copy a student's trial and key, and the autograder, to the folder where they are marked."""
    shutil.copytree(
        course / "keys" / student / name, folder, dirs_exist_ok=True
    )
    copy = shutil.copy(course / "autograders" / f"{name}.zip", folder)
    with zipfile.ZipFile(copy) as autograder:
        test = zipfile.Path(autograder, "tests/q5_adjust.py")
        is_stored = test.exists() and STORED_ESTIMATE in test.read_text("utf-8")
    if is_stored and name == "1-whole-game":
        with (folder / "key.py").open("a", encoding="utf-8") as key:
            key.write(FRESH_ESTIMATE)


def _written_answers(file: Path) -> dict[str, str]:
    answers = [
        cell.source
        for cell in nbformat.read(file, as_version=4).cells
        if cell.cell_type == "markdown"
        and "otter_answer_cell" in cell.metadata.get("tags", [])
    ]
    return {f"written {number}": text for number, text in enumerate(answers, 1)}


def _ran_in_time(name: str, folder: str, timeout: float) -> bool:
    settings = {
        key: value for key, value in os.environ.items() if key != SECRET
    }
    settings |= {"TMPDIR": folder, "IPYTHONDIR": folder, "TQDM_DISABLE": "1"}
    command = [
        sys.executable,
        "-P",
        Path(__file__).with_name("one_submission.py"),
        name,
    ]
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    with psutil.Popen(command, cwd=folder, env=settings, **quiet) as process:
        try:
            process.wait(timeout)
        except psutil.TimeoutExpired:
            # The kernel is in a session of its own, so it would outlive its parent.
            for member in [*process.children(recursive=True), process]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.kill()
            return False
    return True
