"""Write the folder that Sphinx reads: lessons, documents, the home page and the settings."""

import base64
import hashlib
import json
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import nbformat

from tools import address, assets
from tools.excerpts import excerpt, unlinked
from tools.lesson import ROOT, Lesson, lessons
from tools.settings import Course
from tools.website.cells import page_cells

_LINK = re.compile(r"(!?)\[([^\[\]]*)\]\((?=[\w./-]*[#)])([^#)]*)#?((?:\([^()]*\)|[^()\s])*)\)")
_PART = re.compile(r"(?m)^# \| ([IVX]+\. .+) \| (\d\d)–(\d\d) \| (.+) \|$")
_SECTION = re.compile(r"(?ms)^### ([^\n]+)\n\n(.*?)(?=^#|\Z)")
_LEAD = re.compile(r"(?s)(?:\A|\n\n(?=\*\*))([\w*].+?\.)(?=\s)")  # the first, or in bold


def documents() -> dict[Path, str]:
    """The Markdown files that become pages, with the names of those pages."""
    named = {"README.md": "about", "datasets/README.md": "datasets", "CHANGELOG.md": "changelog"}
    found = {path: path.stem for path in sorted(ROOT.glob("docs/*.md"))}
    return found | {ROOT / path: name for path, name in named.items() if (ROOT / path).exists()}


def write_sources(course: Course, folder: Path) -> None:
    shutil.copytree(Path(__file__).parent, folder)
    for name in ("sliders.css", "sliders.js", "answers.css", "answers.js"):
        shutil.copy(assets.WEB / name, folder / "static")
    (frames := folder / "extra" / "frames").mkdir(parents=True)
    names = [course.title, course.instructor]
    files = {"static/fonts.css": assets.fonts(), "course.json": json.dumps(names)}
    for path, name in documents().items():
        files[f"{name}.md"] = _relinked(path.read_text("utf-8"), path.parent, course, folder)
    files["glossary.md"] = re.sub(
        r"(?m)^\| Term .*\n.*\n((?:\|.*\n)*)", _terms, files["glossary.md"]
    )
    for lesson in course.lessons:
        notebook = nbformat.v4.new_notebook(cells=list(page_cells(lesson)))
        notebook.metadata.language_info = {"name": "python"}
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = _relinked(cell.source, lesson.notebook.parent, course, folder)
        files[lesson.notebook.name] = _without_frames(nbformat.writes(notebook), frames)
    files["index.md"] = _home(course, files["about.md"], files["teaching.md"])
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")


def _home(course: Course, readme: str, guide: str) -> str:
    """The README gives the opening, lesson 00's map the parts, and the guide the routes."""
    every = [lesson.path for lesson in lessons()]
    rows = _PART.findall(every[0].read_text("utf-8"))
    parts: dict[tuple[str, str], list[Lesson]] = {}
    for lesson in course.lessons:
        part = ((name, idea) for name, first, last, idea in rows if first <= lesson.number <= last)
        parts.setdefault(next(part, ("More lessons", "")), []).append(lesson)
    routes = guide.partition("\n## Routes\n")[2].partition("\n## ")[0]
    return assets.fill(
        "index.md",
        course=course,
        is_whole=[one.path for one in course.lessons if not one.sections] == every,
        opening=readme.split("\n\n")[1],
        picture=re.findall(r"(?m)^!\[.*", readme)[:1],
        parts=parts,
        core=readme.partition("\n## Lessons\n\n")[2].partition("\n\n")[0],
        routes={name: _LEAD.findall(text) for name, text in _SECTION.findall(routes)},
        documents=documents().values(),
        wheel=address.WHEEL,
        slug=_slug,
        plain=lambda text: re.sub(r"[^\w\s]", lambda mark: f"&#{ord(mark[0])};", text),
    )


def _relinked(text: str, home: Path, course: Course, folder: Path) -> str:
    """Point links that were written for the checkout, in the folder `home`, at the pages."""
    cut = {lesson.notebook.name: lesson for lesson in course.lessons if lesson.sections}

    def link(match: re.Match[str]) -> str:
        is_picture, label, target, fragment = match.groups()
        path = (home / target).resolve()
        if is_picture:
            return f"![{label}]({Path(shutil.copy(path, folder)).name})"
        page = path.name if path.suffix == ".ipynb" else f"{documents().get(path, '')}.md"
        if fragment and page in cut and not _holds(cut[page], fragment):
            return label
        if page != ".md" or not target:
            return f"[{label}]({target and page}{fragment and '#' + _slug(fragment)})"
        if not path.exists():  # Sphinx will report it
            return match[0]
        file = f"{address.repository()}/blob/HEAD/{path.relative_to(ROOT.resolve()).as_posix()}"
        return f"[{label}](https://github.com/{file})" if address.repository() else label

    return _LINK.sub(link, unlinked(text, course.lessons))


def _holds(lesson: Lesson, heading: str) -> bool:
    kept = "\n".join(cell.source for cell in excerpt(lesson, lesson.shown_cells()))
    return _slug(heading) in map(_slug, re.findall(r"(?m)^#+ (.+)", kept))


def _slug(heading: str) -> str:
    """The anchor that GitHub gives to a heading, from its text or from Jupyter's anchor."""
    return re.sub(r"[^\w-]", "", unquote(heading).lower().replace(" ", "-"))


def _terms(table: re.Match[str]) -> str:
    """A table of the glossary as Sphinx's entries, each with a link to its passage."""
    entries = []
    for row in table[1].splitlines():
        term, meaning = row.strip("| ").split(" | ", maxsplit=1)
        if link := re.fullmatch(r"\[(.+)\]\(((\d\d)_.+)\)", term):
            term, meaning = link[1], f"{meaning} [Lesson&nbsp;{link[3]}]({link[2]})"
        entries.append(f"{term}\n  {meaning}\n")
    return "\n".join(["```{glossary}", *entries, "```\n"])


def _without_frames(text: str, folder: Path) -> str:
    """A slider's frames go to files in `folder`, so that a page opens without waiting for them."""

    def move(frame: re.Match[str]) -> str:
        name = f"{hashlib.sha256(frame[1].encode()).hexdigest()[:16]}.webp"
        (folder / name).write_bytes(base64.b64decode(frame[1]))
        return f"{folder.name}/{name}"

    return re.sub(r"data:image/webp;base64,([\w+/=]+)", move, text)
