"""An instructor's own course, from one TOML file. docs/teaching.md describes it."""

import argparse
import base64
import mimetypes
import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path

from tools.lesson import ROOT, Lesson, lessons

FILE = ROOT / "course.toml"
TITLE = "Neural Networks for Time Series"
_KINDS = {"title": str, "instructor": str, "logo": str, "lessons": list, "lectures": dict}
_EXAMPLES = {str: '"text"', list: '["03", "04: A heading"]', dict: '{"A title" = ["03"]}'}


@dataclass
class Course:
    """`title` and `instructor` are plain text. `logo` is a data: address for an <img>, or ""."""

    title: str = TITLE
    instructor: str = ""
    logo: str = ""
    lessons: list[Lesson] = field(default_factory=lessons)
    lectures: dict[str, list[Lesson]] = field(default_factory=dict)

    @property
    def byline(self) -> str:
        return " · ".join(filter(None, [self.title, self.instructor]))

    def limited_to(self, numbers: list[str]) -> "Course":
        """With only the lessons of these numbers, if any are given. They keep their sections."""
        own = {lesson.number: lesson for lesson in self.lessons}
        chosen = [own.get(lesson.number, lesson) for lesson in lessons(numbers)]
        return replace(self, lessons=chosen) if numbers else self

    def recorded(self) -> "Course":
        """With sliders that move and sharp figures. A lesson runs once, when it is first needed."""

        def marked(some: list[Lesson]) -> list[Lesson]:
            return [replace(lesson, recorded=True) for lesson in some]

        lectures = {title: marked(parts) for title, parts in self.lectures.items()}
        return replace(self, lessons=marked(self.lessons), lectures=lectures)


def add_option(parser: argparse.ArgumentParser) -> None:
    """Add --course, whose value goes to `load`."""
    parser.add_argument(
        "--course", type=Path, metavar="FILE", help=f"your settings; default: {FILE.name}, if any"
    )


def load(path: Path | None = None) -> Course:
    """The course in `path`, or else in course.toml, or else the whole course."""
    if path is None and not FILE.exists():
        return Course()
    path = path or FILE
    try:
        return _course(tomllib.loads(path.read_text(encoding="utf-8-sig")), path.parent)
    except (OSError, ValueError, SystemExit) as error:
        raise SystemExit(f"{path}: {error}") from None


def _course(settings: dict, folder: Path) -> Course:
    for name, value in settings.items():
        if name not in _KINDS:
            raise ValueError(f"There is no setting {name!r}. Choose from {', '.join(_KINDS)}.")
        if not isinstance(value, _KINDS[name]):
            raise ValueError(f"Write it as {name} = {_EXAMPLES[_KINDS[name]]}, not {value!r}.")
    plans = settings.get("lectures", {})
    lectures = {title: _selection(title, entries) for title, entries in plans.items()}
    included = lessons()
    if plans or "lessons" in settings:
        entries = sum(plans.values(), settings.get("lessons", []))
        included = sorted(_selection("lessons", entries), key=lambda lesson: lesson.number)
    return Course(
        title=settings.get("title") or TITLE,
        instructor=settings.get("instructor", ""),
        logo=_picture(folder / settings["logo"]) if settings.get("logo") else "",
        lessons=included,
        lectures=lectures,
    )


def _selection(name: str, entries: object) -> list[Lesson]:
    """An entry is a lesson, "03", or one of its sections, "04: Feed the forecast back"."""
    if not entries or not isinstance(entries, list):
        raise ValueError(f"{name!r} must be a list such as {_EXAMPLES[list]}, not {entries!r}.")
    wanted: dict[Path, list[str]] = {}
    for entry in entries:
        number, _, heading = (part.strip() for part in str(entry).partition(":"))
        (lesson,) = lessons([number])
        wanted.setdefault(lesson.path, []).append(heading and _section(lesson, heading))
    return [Lesson(path, tuple(parts) if all(parts) else ()) for path, parts in wanted.items()]


def _section(lesson: Lesson, heading: str) -> str:
    for section in lesson.headings:
        if heading.lower() in (section.lower(), section.lower().removesuffix(" (optional)")):
            return section
    choices = "".join(f"\n  {section}" for section in lesson.headings)
    raise ValueError(f"Lesson {lesson.number} has no section {heading!r}. Choose from:{choices}")


def _picture(path: Path) -> str:
    kind = mimetypes.guess_type(path)[0]
    if kind not in ("image/png", "image/jpeg", "image/svg+xml"):
        raise ValueError(f"The logo must be a PNG, JPEG or SVG file, not {path.name!r}.")
    return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
