"""Cut a lesson into slides, by the rules under "Slide marks" in docs/contributing.md."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from nbformat import NotebookNode

from tools import markup
from tools.execution import pictures
from tools.lesson import heading, role, slide_type

_HEADING = re.compile(r"^(#+) +(.+)$", re.MULTILINE)


@dataclass
class Slide:
    """Texts are HTML. `steps[0]` is there from the start, and each key press adds one."""

    heading: str
    kind: str = ""
    steps: list[str] = field(default_factory=lambda: [""])
    notes: str = ""
    section: str = ""
    needs_notes: bool = False
    link: str = ""


def marks(cells: list[NotebookNode]) -> list[str]:
    """Each cell's slide type, once every question on a slide has its answer as the next step."""
    kinds = [slide_type(cell) for cell in cells]
    parts = [*map(role, cells), "", ""]
    unanswered = False
    for i, part in enumerate(parts[:-2]):
        if part in ("exercise", "question"):
            unanswered = kinds[i] != "skip"
        elif part in ("claim", "wrong", "check"):
            kinds[i] = "skip"
        elif part == "answer" or (part == "solution" and parts[i + 2] != "answer"):
            if unanswered and kinds[i] in ("skip", "-"):
                kinds[i] = "fragment"
            unanswered = False
    return kinds


def titles(cells: list[NotebookNode]) -> Iterator[str | None]:
    """For each cell, the heading in Markdown of the slide that it opens, or None."""
    title, topic = None, ""
    for cell, kind in zip(cells, marks(cells), strict=True):
        opens = kind in ("slide", "subslide") or (kind != "skip" and title is None)
        if opens and (own := own_heading(cell)):
            title = own[2]
        elif opens and not (title and role(cell) in ("answer", "solution", "hint", "stub")):
            title = topic
        yield title if opens else None
        if cell.cell_type == "markdown" and not role(cell):  # an exercise's heading ends with it
            headings = _HEADING.findall(re.sub(r"```.*?```", "", cell.source, flags=re.DOTALL))
            topic = headings[-1][1] if headings else topic


def own_heading(cell: NotebookNode) -> re.Match[str] | None:
    return _HEADING.match(cell.source) if cell.cell_type == "markdown" else None


def shows_code(cell: NotebookNode) -> bool:
    tags = cell.metadata.get("tags", [])
    return "show-code" in tags or not ("hide-code" in tags or pictures(cell))


def slides(cells: list[NotebookNode]) -> list[Slide]:
    """`cells` are a lesson's source cells, with outputs."""
    deck: list[Slide] = []
    section = ""
    for cell, kind, title in zip(cells, marks(cells), titles(cells), strict=True):
        text = cell.source if cell.cell_type == "markdown" else ""
        section = markup.markdown(heading(cell)) or section
        if title is not None:
            own = own_heading(cell)
            deck.append(Slide(markup.markdown(title), "title" if own and own[1] == "#" else ""))
            deck[-1].section = section
            deck[-1].steps[0] = _block(cell, text[own.end() :] if own else text)
        elif kind == "notes":
            deck[-1].notes += markup.markdown(text)
        elif kind == "fragment":
            deck[-1].steps.append(_block(cell, text))
        elif kind == "-":
            deck[-1].steps[-1] += _block(cell, text)
        if kind != "skip" and (cell.get("outputs") or role(cell) in ("question", "exercise")):
            deck[-1].needs_notes = True
    return deck


def with_outline(deck: list[Slide]) -> list[Slide]:
    """Adds an outline after the title, and a divider before each section of several slides."""
    sizes = Counter(slide.section for slide in deck if slide.section)
    if len(sizes) < 2:
        return deck

    def contents(current: str) -> list[str]:
        here = ' aria-current="step"'
        items = [
            f'<li data-section="{html.escape(name)}"{here if name == current else ""}>{name}</li>'
            for name in sizes
        ]
        return [f"<ol>{''.join(items)}</ol>"]

    whole = [deck[0], Slide("Outline", "outline", contents(""))]
    for slide in deck[1:]:
        if slide.section != whole[-1].section and sizes[slide.section] > 1:
            whole.append(
                Slide(slide.section, "divider", contents(slide.section), "", slide.section)
            )
        whole.append(slide)
    return whole


def without_notes(deck: list[Slide]) -> list[int]:
    """The numbers of the slides that lack notes. A question's may be on its answer's slide."""
    return [
        number
        for number, (slide, after) in enumerate(zip(deck, [*deck[1:], Slide("")], strict=True), 1)
        if slide.needs_notes
        and not slide.notes
        and not (after.notes and after.steps[0].startswith('<div class="text answer'))
    ]


def _block(cell: NotebookNode, text: str) -> str:
    tags = cell.metadata.get("tags", [])
    classes = f"{role(cell)} steps" if "steps" in tags else role(cell)
    if cell.cell_type == "markdown":
        return text.strip() and f'<div class="text {classes}">{markup.markdown(text)}</div>'
    shown = shows_code(cell)
    parts = [markup.code(cell.source) if shown else "", "" if role(cell) else markup.outputs(cell)]
    if "nnts.slider(" in cell.source and "slider-controls" not in parts[1]:
        parts.insert(1, '<div class="slider-controls"></div>')  # a still leaves room for them
    return f'<div class="cell {classes}">{"".join(parts)}</div>'
