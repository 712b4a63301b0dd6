"""Turn a lesson's cells into the notebook that each kind of reader gets."""

import base64
import copy
import html
import re
from collections.abc import Iterable, Iterator

import nbformat
from nbformat import NotebookNode

from tools import colab
from tools.assets import WEB
from tools.excerpts import excerpt
from tools.lesson import Lesson, heading, is_for_slides, role, slide_type
from tools.recording import recording
from tools.slides import marks, own_heading, shows_code, titles

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
# The theme "white" has its font with it. The usual one goes online.
_RISE = {"theme": "white", "transition": "none", "center": False, "margin": 0}
_RISE |= {"controls": False, "slideNumber": "c/t"}
_SHARP_FIGURES = """
%config InlineBackend.figure_formats = ["retina"]
%config InlineBackend.rc = {"savefig.dpi": 150}"""  # the second line is for sliders
_VERDICTS = {"stub": "not attempted", "wrong": "wrong", "solution": "correct"}
_HOW_TO = "How exercises work"  # a section of lesson 00
_HOW_TO_WITHOUT_CHECKS = f"""\
## {_HOW_TO}

Replace each `...`, or `raise NotImplementedError`, by your answer, and run the cell. If you are
stuck, unfold the hint. This edition has no solutions, and gives no verdict: your instructor will
say how answers are marked. Nothing later depends on them.

From lesson 01 on, the last exercise is a **build exercise**: you define and train a model of any
design, to beat a stated baseline on data that it has not seen. A first reading can skip sections
marked *(optional)*."""


def student(lesson: Lesson) -> NotebookNode:
    """Stubs to fill in, with hints and solutions folded away. No claims and no speaker notes."""
    return _with_set_up(lesson, _student_cells(lesson.shown_cells()))


def solved(lesson: Lesson) -> NotebookNode:
    """What the tests run: code, claims, and each check on stub, wrong answer and solution."""
    return _notebook(_solved_cells(lesson.cells()))


def instructor(lesson: Lesson) -> NotebookNode:
    """For presenting live: solutions in place of stubs, open answers, and speaker notes."""
    source, cells = cells_with_outputs(lesson), []
    for cell, kind, title in zip(source, marks(source), titles(source), strict=True):
        cell.metadata["slideshow"] = {"slide_type": kind}
        if title and not own_heading(cell):
            cells.append(nbformat.v4.new_markdown_cell(f"### {title}", id=f"{cell.id}-title"))
            cells[-1].metadata["slideshow"] = {"slide_type": "slide"}
            cell.metadata["slideshow"] = {"slide_type": "-"}
        if kind != "skip" and not shows_code(cell):
            cell.metadata["jupyter"] = {"source_hidden": True}
        if role(cell) not in ("claim", "wrong") and (role(cell) != "stub" or kind != "skip"):
            cells.append(_collapsed(cell) if role(cell) == "check" else cell)
    notebook = _with_set_up(lesson, cells)
    notebook.cells[0].source += _SHARP_FIGURES
    # RISE takes no script, but puts its overlay into the page as it is.
    script = html.escape((WEB / "rise.js").read_text(encoding="utf-8"))
    notebook.metadata["rise"] = _RISE | {"overlay": f'<iframe hidden onload="{script}"></iframe>'}
    return notebook


def without_solutions(lesson: Lesson) -> NotebookNode:
    """For homework. The checks go too, since their code often holds the answer."""
    cells: list[NotebookNode] = []
    for cell in cells_with_outputs(lesson):
        answers_exercise = role(cell) == "answer" and role(cells[-1]) != "question"
        if role(cell) not in ("solution", "check") and not answers_exercise:
            cells.append(cell)
    notebook = _with_set_up(lesson, _student_cells(list(_without_talk_of_checks(cells))))
    # The badge would open the public notebook, with its solutions.
    notebook.cells = [cell for cell in notebook.cells if cell.id != colab.BADGE_ID]
    return notebook


def published(lesson: Lesson) -> NotebookNode:
    """The student's notebook with its stored outputs, stamped with the present address."""
    return _with_set_up(lesson, _student_cells(cells_with_outputs(lesson)))


def for_colab(lesson: Lesson) -> NotebookNode:
    notebook = published(lesson)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = colab.with_absolute_links(cell.source)
    return notebook


def cells_with_outputs(lesson: Lesson) -> list[NotebookNode]:
    """The source's cells in the chosen sections, with the recorded or the stored outputs."""
    stored = nbformat.read(lesson.notebook, as_version=4).cells if lesson.notebook.exists() else []
    ran = {cell.id: cell for cell in (recording(lesson) if lesson.recorded else stored)}
    cells = lesson.shown_cells()
    for cell in cells:
        if cell.cell_type == "code" and not role(cell):
            if cell.id not in ran:
                raise SystemExit(
                    f"The code of {lesson.name} has changed. "
                    f"First run: python -m tools.build {lesson.number}"
                )
            cell.update(outputs=ran[cell.id].outputs, execution_count=ran[cell.id].execution_count)
        elif role(cell) == "stub" and cell.id in ran:
            cell.outputs = ran[cell.id].outputs
    return list(excerpt(lesson, cells))


def _without_talk_of_checks(cells: list[NotebookNode]) -> Iterator[NotebookNode]:
    is_how_to = False
    for cell in cells:
        if heading(cell) or role(cell) == "exercise":
            is_how_to = heading(cell) == _HOW_TO
            if is_how_to:
                yield _with_source(cell, _HOW_TO_WITHOUT_CHECKS)
        if role(cell) in ("exercise", "hint", "stub"):
            yield _with_source(cell, re.sub(r"\b([Tt]he[\s#]+)check\b", r"\1marker", cell.source))
        elif not is_how_to or cell.cell_type == "code":
            yield cell


def _student_cells(cells: list[NotebookNode]) -> Iterator[NotebookNode]:
    solution = None
    for cell, following in zip(cells, [*map(role, cells[1:]), ""], strict=True):
        part = role(cell)
        if part == "solution":
            solution = cell
        elif part == "hint":
            yield _folded(cell, "Hint", cell.source)
        elif part == "check":
            yield _collapsed(_encoded(cell))
            if solution and following != "answer":
                yield _folded(solution, "Solution", _fenced(solution))
                solution = None
        elif part == "answer" and solution:
            yield _folded(cell, "Solution", f"{_fenced(solution)}\n\n{cell.source}")
            solution = None
        elif part == "answer":
            yield _folded(cell, "Answer", cell.source)
        elif part not in ("claim", "notes", "wrong") and not is_for_slides(cell):
            yield cell


def _solved_cells(cells: list[NotebookNode]) -> Iterator[NotebookNode]:
    attempts = []
    for cell in cells:
        if role(cell) in _VERDICTS:
            attempts.append(cell)
        elif role(cell) == "check":
            # The decorator binds the verdict to the name of the checking function.
            name = re.findall(r"@nnts\.check\ndef (\w+)", cell.source)[0]
            for attempt in attempts:
                proof = f"assert {name} == {_VERDICTS[role(attempt)]!r}, {name}.message"
                if says := attempt.metadata.get("says"):
                    proof += f"\nassert {says!r} in {name}.message, {name}.message"
                yield _with_source(
                    attempt, "\n\n".join([attempt.source, _encoded(cell).source, proof])
                )
            attempts = []
        elif cell.cell_type == "code":
            yield cell


def _with_set_up(lesson: Lesson, cells: Iterable[NotebookNode]) -> NotebookNode:
    cells = list(cells)
    return _notebook([*colab.opening_cells(lesson.notebook.name, cells), *cells])


def _notebook(cells: Iterable[NotebookNode]) -> NotebookNode:
    notebook = nbformat.v4.new_notebook(metadata=copy.deepcopy(_METADATA), cells=list(cells))
    for cell in notebook.cells:
        cell.metadata["slideshow"] = {"slide_type": slide_type(cell)}
    return notebook


def _with_source(cell: NotebookNode, source: str) -> NotebookNode:
    changed = copy.deepcopy(cell)
    changed.source = source
    return changed


def _fenced(cell: NotebookNode) -> str:
    return f"```python\n{cell.source}\n```"


def _folded(cell: NotebookNode, title: str, body: str) -> NotebookNode:
    source = f"<details>\n<summary><b>{title}</b></summary>\n\n{body}\n\n</details>"
    return nbformat.v4.new_markdown_cell(source, id=cell.id, metadata=cell.metadata)


def _encoded(check: NotebookNode) -> NotebookNode:
    """A click opens a collapsed cell, and a check's code often holds the answer."""
    code = base64.b64encode(check.source.encode()).decode()
    lines = [
        "# The check is encoded, so that it does not show the answer.",
        "from base64 import b64decode",
        f'exec(b64decode("{code}"))',
    ]
    return _with_source(check, "\n".join(lines))


def _collapsed(cell: NotebookNode) -> NotebookNode:
    """JupyterLab shows a collapsed cell's first line; Colab shows its @title."""
    collapsed = _with_source(cell, f"# @title Run this cell to check your answer\n{cell.source}")
    collapsed.metadata.update(jupyter={"source_hidden": True}, cellView="form")
    return collapsed
