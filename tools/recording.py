"""Run a lesson for screens without a kernel, and keep its outputs in build/recordings."""

import hashlib
import html
import json
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook
from tqdm import tqdm

from tools.digest import package_digest
from tools.execution import execute
from tools.lesson import ROOT, Lesson, role

FOLDER = ROOT / "build" / "recordings"
_IN_KERNEL = [Path(__file__).with_name(name) for name in ("frames.py", "answers.py")]
_IMPORT = f"import sys; sys.path.append({str(ROOT)!r}); import tools.answers, tools.frames"


def recording(lesson: Lesson) -> list[NotebookNode]:
    """The code cells with sharp figures and sliders, and the numeric exercises with their forms."""
    notebook, path = script(lesson), _path(lesson)
    if not path.exists():
        cells = tqdm(desc=f"Recording {lesson.name}", total=len(notebook.cells), unit="cell")
        with cells:
            execute(notebook, after_cell=cells.update)
        keep(lesson, notebook)
    recorded = nbformat.read(path, as_version=4).cells
    alts = {cell.id: cell.metadata.get("alt", "") for cell in notebook.cells}
    for cell in recorded:
        for output in cell.outputs:
            if page := output.get("data", {}).get("text/html"):
                alt = f' alt="{html.escape(alts[cell.id])}"'
                output.data["text/html"] = page.replace(' alt=""', alt)
    return recorded


def script(lesson: Lesson) -> NotebookNode:
    cells = lesson.shown_cells()
    code = [cell for cell in cells if cell.cell_type == "code" and not role(cell)]
    started = 1 + next((i for i, cell in enumerate(code) if "nnts.start(" in cell.source), 0)
    code.insert(started, new_code_cell(f"{_IMPORT}; tools.frames.start()", id="start"))
    code.append(new_code_cell("tools.frames.finish()", id="finish"))
    for i, cell in enumerate(cells):
        if role(cell) == "stub" and "numbers" in cell.metadata.tags:
            parts = {role(part): part.source for part in reversed(cells[i:])}
            texts = [parts[name] for name in ("stub", "wrong", "solution", "check")]
            code.append(new_code_cell(f"tools.answers.show_form(*{texts}, globals())", id=cell.id))
    return new_notebook(cells=code)


def keep(lesson: Lesson, notebook: NotebookNode) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    for outdated in FOLDER.glob(f"{lesson.name}-*"):
        outdated.unlink()
    nbformat.write(notebook, unfinished := _path(lesson).with_suffix(".part"))
    unfinished.replace(_path(lesson))


def _path(lesson: Lesson) -> Path:
    """Named after all the code that bears on the outputs. Prose does not."""
    code = [cell.source for cell in script(lesson).cells if cell.id != "start"]
    code += [package_digest(), *(path.read_text(encoding="utf-8") for path in _IN_KERNEL)]
    digest = hashlib.sha256(json.dumps(code).encode()).hexdigest()[:12]
    return FOLDER / f"{lesson.name}-{digest}.ipynb"
