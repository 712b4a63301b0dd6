"""Part of the course: a lesson cut to some sections, and text without its links to the rest."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from nnts_course.classroom.workspace import ANCHOR
from tools.lesson import Lesson, heading, role

BRIDGE_ID = "bridge"
_BRIDGE = "%%capture\n# @title Run this cell. It has the code of sections that are left out."
_TARGET = rf"\]\((?:[^()\s]*/)?(?P<name>\d\d_\w+)\.ipynb(?:{ANCHOR})?\)"
_LINK = re.compile(rf"\[(?P<text>[^\[\]]*){_TARGET}")
_ROW_OF_A_LESSON = re.compile(rf"(?m)^\|.*\[\d\d [^\]]+{_TARGET}.*\n")


def excerpt(lesson: Lesson, cells: list[NotebookNode]) -> Iterator[NotebookNode]:
    """The chosen sections. They may need the code before them, which stays, out of sight."""
    if not lesson.sections:
        yield from cells
        return
    kept = [section for section in lesson.headings if section in lesson.sections]
    yield title_cell(lesson.title, "These sections of the lesson:", kept)
    current, pairs = "", []
    for cell in cells:
        current = heading(cell) or current
        pairs.append((current, cell))
    end = max(i for i, (section, _) in enumerate(pairs) if section in kept) + 1
    for i, (is_kept, run) in enumerate(groupby(pairs[:end], lambda pair: pair[0] in kept)):
        part = [cell for _, cell in run]
        if is_kept:
            yield from part
        elif code := [c.source for c in part if c.cell_type == "code" and not role(c)]:
            folded = {"jupyter": {"source_hidden": True}, "cellView": "form"}
            source = "\n\n".join([_BRIDGE, *code])
            yield new_code_cell(source, id=f"{BRIDGE_ID}-{i}", metadata=folded)


def title_cell(title: str, line: str, contents: list[str]) -> NotebookNode:
    source = f"# {title}\n\n{line}\n\n" + "\n".join(f"- {item}" for item in contents)
    return new_markdown_cell(source, id="title", metadata={"slideshow": {"slide_type": "slide"}})


def unlinked(text: str, kept: list[Lesson]) -> str:
    """A link to a lesson that is left out becomes plain text, and its row in a table goes."""
    names = {lesson.name for lesson in kept}
    text = _ROW_OF_A_LESSON.sub(lambda row: row[0] if row["name"] in names else "", text)
    return _LINK.sub(lambda link: link[0] if link["name"] in names else link["text"], text)


def lost_links(sources: Iterable[Lesson | Path], kept: list[Lesson]) -> list[str]:
    """A line for each lesson or document that links to lessons other than those `kept`."""
    names, report = {lesson.name for lesson in kept}, []
    for source in sources:
        if isinstance(source, Lesson):
            text = "\n".join(cell.source for cell in excerpt(source, source.shown_cells()))
        else:
            text = source.read_text(encoding="utf-8")
        if lost := {link["name"][:2] for link in _LINK.finditer(text) if link["name"] not in names}:
            report.append(f"{source.name} links to what is left out: {', '.join(sorted(lost))}")
    return report
