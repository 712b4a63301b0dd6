"""Write the students' hand-out, or an edition of the notebooks."""

import argparse
import html
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from nnts_course.classroom.workspace import PAGES, with_local_links
from nnts_course.resources import ARCHIVE
from tools import address, assets, colab, editions, settings
from tools.excerpts import lost_links, unlinked
from tools.lesson import ROOT, Lesson
from tools.settings import Course

Edition = Callable[[Lesson], NotebookNode]
EDITIONS = {"instructor": editions.instructor, "no-solutions": editions.without_solutions}
_INSTRUCTIONS = f"""\
On Colab: choose File > Upload notebook, then Runtime > Run all. A notebook needs no other file.
If your own code asks for other data than the lesson's, a message will ask for {ARCHIVE}.

On your own computer, with Python 3.14, in this folder:

    python3.14 -m venv .venv
    .venv/bin/python -m pip install ./{address.WHEEL}
    .venv/bin/jupyter lab

On Windows, write py -3.14 for python3.14, and .venv\\Scripts\\ for .venv/bin/.

To look things up: {", ".join(PAGES)}.
"""


def notebooks(edition: Edition, course: Course) -> dict[str, NotebookNode]:
    """The course's notebooks by file name, under its banner and with no link that leads out."""
    found = {lesson.notebook.name: edition(lesson) for lesson in course.lessons}
    for notebook in found.values():
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = unlinked(cell.source, course.lessons)
        if course.byline != settings.TITLE or course.logo:
            logo = f'<img src="{course.logo}" alt="Logo" width="120"> ' if course.logo else ""
            banner = f"<p>{logo}<b>{html.escape(course.byline)}</b></p>"
            skip = {"slideshow": {"slide_type": "skip"}}
            notebook.cells.insert(1, new_markdown_cell(banner, id="banner", metadata=skip))
    return found


def pages(edition: Edition, course: Course) -> dict[str, str]:
    """The documents that go with the notebooks, by file name."""
    names, found = [*PAGES, *(lesson.notebook.name for lesson in course.lessons)], {}
    for name in PAGES:
        text = (ROOT / "docs" / name).read_text(encoding="utf-8")
        if edition is editions.without_solutions:
            text = re.sub(r"(?m)^\|.*\b(The|A) check\b.*\n", "", text)
        found[name] = with_local_links(text, names)
    return found


def write_edition(edition: Edition, course: Course, folder: Path) -> Path:
    """A student's notebooks are self-contained. The instructor's run in the checkout."""
    found = notebooks(edition, course)
    if edition is editions.instructor:
        _write(found | {"rise.css": (assets.WEB / "rise.css").read_text(encoding="utf-8")}, folder)
        return folder
    for path in folder.glob("[0-9][0-9]_*.ipynb"):  # an earlier run may have had other lessons
        path.unlink()
    _write({name: colab.self_contained(notebook) for name, notebook in found.items()}, folder)
    return folder


def write_wheel(edition: Edition, course: Course, folder: Path) -> Path:
    """Built apart from the checkout, whose own wheel holds every lesson with its solutions."""
    with tempfile.TemporaryDirectory() as temporary:
        source = Path(temporary)
        litter = shutil.ignore_patterns(".*", "__pycache__")
        for name in ("nnts_course", "datasets"):
            shutil.copytree(ROOT / name, source / name, ignore=litter)
        shutil.copy(ROOT / "pyproject.toml", source)
        _write({"README.md": course.title}, source)
        _write(notebooks(edition, course), source / "notebooks")
        _write(pages(edition, course), source / "docs")
        command = [sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", str(folder), temporary]
        pip = subprocess.run(command, capture_output=True, text=True)
    if pip.returncode:
        raise SystemExit(f"pip could not build the wheel:\n{pip.stderr}")
    return folder / address.WHEEL


def write_handout(edition: Edition, course: Course, path: Path) -> Path:
    """A zip of notebooks, package, pages and instructions, which is all that a class needs."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary:
        folder = write_edition(edition, course, Path(temporary))
        write_wheel(edition, course, folder)
        (folder / ARCHIVE).write_bytes(colab.archive())
        instructions = {"README.txt": f"{course.byline}\n\n{_INSTRUCTIONS}"}
        _write(pages(edition, course) | instructions, folder)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in sorted(folder.iterdir()):
                archive.write(file, f"{path.stem}/{file.name}")
    return path


def write_downloads(course: Course, folder: Path) -> None:
    """What a web site offers: the notebooks, the hand-out, and its two forms of the package."""
    write_edition(editions.published, course, folder / "notebooks")
    write_edition(editions.for_colab, course, folder / "colab")
    handout = write_handout(editions.published, course, folder / "nnts-handout.zip")
    with zipfile.ZipFile(handout) as archive:
        for path in (folder / address.WHEEL, folder / "colab" / ARCHIVE):
            path.write_bytes(archive.read(f"{handout.stem}/{path.name}"))


def _write(files: dict, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        text = content if isinstance(content, str) else nbformat.writes(content) + "\n"
        (folder / name).write_text(text, encoding="utf-8")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m tools pack", description=__doc__)
    parser.add_argument("what", choices=["handout", *EDITIONS])
    parser.add_argument("numbers", nargs="*", metavar="NN", help="default: the course's lessons")
    parser.add_argument("--no-solutions", action="store_true", help="for the hand-out's notebooks")
    settings.add_option(parser)
    options = parser.parse_intermixed_args(arguments)
    course, build = settings.load(options.course).limited_to(options.numbers), ROOT / "build"
    sources: list[Lesson | Path] = [*course.lessons]
    if options.what == "handout":
        edition = editions.without_solutions if options.no_solutions else editions.published
        path = write_handout(edition, course, build / "nnts-handout.zip")
        sources += [ROOT / "docs" / name for name in PAGES]
    elif options.no_solutions:
        parser.error("--no-solutions goes with handout")
    else:
        path = write_edition(EDITIONS[options.what], course, build / options.what)
    numbers = ", ".join(lesson.number for lesson in course.lessons)
    print(*lost_links(sources, course.lessons), f"Wrote {path}, with lessons {numbers}", sep="\n")


if __name__ == "__main__":
    main()
