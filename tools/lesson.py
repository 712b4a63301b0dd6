"""Read a lesson's source, and check that it is well formed. docs/contributing.md has the format."""

import copy
import functools
import hashlib
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import jupytext
from nbformat import NotebookNode

ROOT = Path(__file__).parent.parent
ROLES = {"exercise", "hint", "stub", "wrong", "solution", "check", "answer", "question", "claim"}
_MARKS = {"hide-code", "show-code", "build", "untrained", "leak"}
_MARKS |= {"steps", "numbers", "slides-only", "notebook-only"}
_LETTERS = {role: role[0] for role in ("exercise", "hint", "wrong", "check", "answer", "question")}
_LETTERS |= {"stub": "t", "solution": "s"}
_WELL_FORMED = re.compile(r"(\.|qa|eh?a|ehtw+s+ca?)*")


@dataclass
class Lesson:
    path: Path
    sections: tuple[str, ...] = ()  # the headings to which an instructor has cut it, if any
    recorded: bool = False  # whether its outputs are to come from tools/recording.py

    @property
    def number(self) -> str:
        return self.name[:2]

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def title(self) -> str:
        """The first heading, such as "03 · NNAR on airline passengers"."""
        return self._opening(r"^# (.+)") or self.name

    @property
    def question(self) -> str:
        """The question in bold with which the lesson opens."""
        return self._opening(r"^\*\*([^*]+)\*\*")

    @property
    def minutes(self) -> str:
        return self._opening(r"About\s+(\d+)\s+minutes")

    @property
    def prerequisites(self) -> list[str]:
        """The numbers of the earlier lessons to which the paragraph with the minutes links."""
        paragraph = self._opening(r"About\s+\d+\s+minutes((?:.|\n(?!\n))*)")
        return sorted({n for n in re.findall(r"\]\((\d\d)_", paragraph) if n < self.number})

    @property
    def headings(self) -> list[str]:
        return list(filter(None, map(heading, self.cells())))

    def _opening(self, pattern: str) -> str:
        prose = re.sub(r"(?m)^#( %%.*| |$)", "", self.path.read_text(encoding="utf-8"))
        found = re.search(pattern, prose, re.MULTILINE)
        return " ".join(found[1].split()) if found else ""

    @property
    def notebook(self) -> Path:
        return self.path.parent.parent / "notebooks" / f"{self.name}.ipynb"

    def shown_cells(self) -> list[NotebookNode]:
        """`cells` without the spare solutions."""
        cells = self.cells()
        return cells[:1] + [cell for before, cell in pairwise(cells) if not is_spare(cell, before)]

    def cells(self) -> list[NotebookNode]:
        """The source's cells, with ids that last as long as a cell's text does."""
        cells = copy.deepcopy(_parsed(self.path.read_text(encoding="utf-8")))
        repeats: Counter[str] = Counter()
        for cell in cells:
            repeats[cell.source] += 1
            digest = hashlib.sha256(f"{repeats[cell.source]}{cell.source}".encode())
            cell.id = digest.hexdigest()[:8]
            cell.metadata.pop("lines_to_next_cell", None)
            unknown = set(cell.metadata) - {"tags", "slideshow", "alt", "says"}
            if unknown or set(cell.metadata.get("tags", [])) - ROLES - _MARKS:
                raise ValueError(f"{self.name}: cannot read the cell header {dict(cell.metadata)}")
        shape = _WELL_FORMED.match("".join(_LETTERS.get(role(cell), ".") for cell in cells))
        if shape and shape.end() < len(cells):
            raise ValueError(
                f"{self.name}: expected exercise, hint, stub, wrong, solution, check; or "
                f"exercise or question, then answer. See {cells[shape.end()].source[:80]!r}"
            )
        return cells


@functools.cache
def _parsed(source: str) -> list[NotebookNode]:
    return jupytext.reads(source, fmt="py:percent").cells


def lessons(numbers: list[str] | None = None) -> list[Lesson]:
    """All lessons in order, or those with the given numbers."""
    found: dict[str, Lesson] = {}
    for lesson in map(Lesson, sorted(ROOT.glob("lessons/[0-9]*.py"))):
        if (first := found.setdefault(lesson.number, lesson)) is not lesson:
            raise SystemExit(f"{first.name} and {lesson.name} have one number. Renumber either.")
    wanted = [number.zfill(2) for number in numbers or found]
    if missing := set(wanted) - set(found):
        raise SystemExit(f"There is no lesson {min(missing)}. Choose from {', '.join(found)}.")
    return [found[number] for number in wanted]


def role(cell: NotebookNode) -> str:
    """The part that a cell plays, or "" for an ordinary one."""
    if slide_type(cell) == "notes":
        return "notes"
    return next((tag for tag in cell.metadata.get("tags", []) if tag in ROLES), "")


def heading(cell: NotebookNode) -> str:
    """The section that starts in this cell, or ""."""
    found = re.search(r"(?m)^## +(.+)", re.sub(r"(?s)```.*?```", "", cell.source))
    is_prose = cell.cell_type == "markdown" and not role(cell) and not is_for_slides(cell)
    return found[1].strip() if found and is_prose else ""


def is_for_slides(cell: NotebookNode) -> bool:
    return "slides-only" in cell.metadata.get("tags", [])


def is_spare(cell: NotebookNode, before: NotebookNode) -> bool:
    """A second solution is there to prove that the check accepts any design. Nobody reads it."""
    return role(cell) == role(before) == "solution"


def slide_type(cell: NotebookNode) -> str:
    return cell.metadata.get("slideshow", {}).get("slide_type", "skip")
