import re
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_readme_example_runs_from_the_wheel_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)

    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)[1]
    script = [sys.executable, "-c", f"{example}\nprint(bl.__file__)"]
    printed = subprocess.check_output(script, cwd=tmp_path, text=True)
    assert "JIIE" in printed
    assert Path(printed.splitlines()[-1]).is_relative_to(tmp_path)
