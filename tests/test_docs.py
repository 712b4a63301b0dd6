"""Every relative link in the README, the docs and the lessons leads to a file, and to a heading."""

import re
from functools import cache

import pytest

from tools.lesson import ROOT, lessons, role

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
LESSONS = {lesson.notebook: lesson for lesson in lessons()}
# A link must work both in the student's notebook and on the lesson's web page.
NOT_IN_BOTH = {"slides-only", "notebook-only"}


def without_code_blocks(markdown):
    return re.sub(r"(?s)```.*?```", "", markdown)


def prose(lesson, keep=lambda cell: True):
    cells = [cell for cell in lesson.cells() if cell.cell_type == "markdown" and keep(cell)]
    return "\n\n".join(cell.source for cell in cells)


def is_shown(cell):
    tags = set(cell.metadata.get("tags", []))
    return role(cell) in ("", "exercise", "question") and not tags & NOT_IN_BOTH


def headings(markdown):
    return re.findall(r"(?m)^#+ +(.+)", without_code_blocks(markdown).replace("`", ""))


@cache
def anchors(path):
    """Jupyter keeps a heading's case and punctuation, and GitHub drops them."""
    if path in LESSONS:
        titles = headings(prose(LESSONS[path], is_shown))
    else:
        titles = headings(path.read_text(encoding="utf-8"))
        titles = [re.sub(r"[^\w -]", "", title.lower()) for title in titles]
    return {title.replace(" ", "-") for title in titles}


def broken_links(markdown, path):
    text = re.sub(r"`[^`]*`|\$[^$]*\$", "", without_code_blocks(markdown))
    broken = []
    for link in re.findall(r"\]\((?!\w+:)((?:\([^()]*\)|[^()])+)\)", text):
        file, _, anchor = link.partition("#")  # JupyterLab does not decode %28
        target = (path.parent / file).resolve() if file else path
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_the_links_of_a_page(path):
    assert broken_links(path.read_text(encoding="utf-8"), path) == []


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_the_links_of_a_lesson(path):
    assert broken_links(prose(LESSONS[path]), path) == []


def test_a_missing_file_or_heading_is_found():
    links = ["docs/none.md", "docs/glossary.md#none", "notebooks/00_start_here.ipynb#None", "#none"]
    assert broken_links(" ".join(f"[a]({link})" for link in links), ROOT / "README.md") == links


def test_the_glossary_links_to_passages():
    text = (ROOT / "docs" / "glossary.md").read_text(encoding="utf-8")
    assert re.findall(r"\[([^]]+)\]\([^)#]+\.ipynb\)", text) == []
