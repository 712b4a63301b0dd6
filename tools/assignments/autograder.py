"""Write the hidden tests in Otter's format, and have Otter make Gradescope's zip from them."""

import io
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib.util import find_spec
from pathlib import Path

from tools import address, colab
from tools.assignments.data import Data, as_code
from tools.assignments.source import Assignment, Exercise, function_name
from tools.lesson import ROOT

MANIFEST = "assignment.json"
_GUARD = "nnts_guard"
# Until grades are published, a student sees no message that their own code could have written.
_CONFIG = {"show_hidden": True, "force_public_test_summary": False, "plugins": [f"{_GUARD}.Guard"]}
_OTTERS_NAMES = {"name", "points", "all_or_nothing", "OK_FORMAT"}
_OPENING = """\
import inspect as _inspect

from otter.test_files import test_case as _test_case

import nnts_course as nnts

OK_FORMAT = False
name = {name!r}


def _try(test, notebook):
    answers = {{key: notebook.get(key, ...) for key in _inspect.signature(test).parameters}}
    try:
        if any(answer is ... for answer in answers.values()):
            raise NotImplementedError
        test(**answers)
    except NotImplementedError:
        raise AssertionError("Not attempted.") from None
    except SystemExit:
        raise AssertionError("Your code called exit.") from None
"""
# Otter quotes the line that failed. This one gives nothing away.
_CASE = """\
{source}


@_test_case(name={title!r}, points={points!r}, hidden=True)
def _case_{number}(env):
    _try({function}, env)
"""


def require_otter() -> None:
    if not find_spec("otter"):
        raise SystemExit(
            "Assignments need Otter, in an environment of its own:\n"
            "  python3.14 -m venv .venv-marking\n"
            "  .venv-marking/bin/python -m pip install -r requirements-marking.txt\n"
            "Then run this command with .venv-marking/bin/python."
        )


def write_tests(assignment: Assignment, data: Data, folder: Path) -> dict[int, Path]:
    """A file for each marked exercise, by its number."""
    folder.mkdir(parents=True)
    paths = {}
    for exercise in assignment.marked:
        paths[exercise.number] = folder / f"exercise_{exercise.number:02}.py"
        paths[exercise.number].write_text(_test_file(exercise, data), encoding="utf-8")
    return paths


def write_zip(assignment: Assignment, data: Data, tests: Path, path: Path) -> None:
    """The zip carries the package, so that a later version of the course changes no mark."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        guard = folder / f"{_GUARD}.py"
        shutil.copy(Path(__file__).with_name("guard.py"), guard)
        (folder / "otter_config.json").write_text(json.dumps(_CONFIG))
        (folder / "requirements.txt").write_text("\n".join(_requirements()))
        zipfile.ZipFile(io.BytesIO(colab.archive())).extractall(folder)
        command = [sys.executable, "-B", "-m", "otter", "generate", "--python-version", "3.14"]
        command += ["--tests-dir", str(tests.resolve()), "--output-path", str(path.resolve())]
        subprocess.run([*command, "nnts_course"], cwd=folder, check=True)
        points = {exercise.name: exercise.points for exercise in assignment.marked}
        manifest = {"stamp": data.stamp if data.given else "", "points": points}
        with zipfile.ZipFile(path, "a") as archive:
            archive.write(guard, guard.name)
            archive.writestr(MANIFEST, json.dumps(manifest))


def _test_file(exercise: Exercise, data: Data) -> str:
    values, hidden = data.given | data.held_back, exercise.tagged("hidden")
    names = [*values, *map(function_name, hidden)]
    if taken := [name for name in names if name in _OTTERS_NAMES or names.count(name) > 1]:
        raise ValueError(f"{exercise.name}: the name {taken[0]!r} is taken. Choose another.")
    parts = [_OPENING.format(name=exercise.name), as_code(values) + "\n"]
    for number, cell in enumerate(hidden, start=1):
        function = function_name(cell)
        case = {"title": function.replace("_", " "), "points": cell.metadata["points"]}
        parts.append(_CASE.format(source=cell.source, number=number, function=function, **case))
    return "\n\n".join(parts)


def _requirements() -> list[str]:
    """What Gradescope installs beside Otter: the marking environment, without JupyterLab."""
    lines = (ROOT / "requirements-marking.txt").read_text(encoding="utf-8").splitlines()
    lines += address.PYPROJECT["project"]["dependencies"]
    return [line for line in lines if not line.startswith(("#", "-e", "otter", "jupyterlab"))]
