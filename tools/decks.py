"""Write the slides, each deck as one HTML file and as PDFs."""

import argparse
import html
from dataclasses import replace
from pathlib import Path
from typing import Any

from tools import address, assets, editions, settings
from tools.browser import chromium, visit
from tools.excerpts import lost_links, title_cell
from tools.lesson import ROOT, Lesson
from tools.settings import Course
from tools.slides import Slide, slides, with_outline, without_notes

LARGEST_DECK = 10_000_000  # bytes, which can still be sent by email
# The lecturer's has a page for each step, and the students' a page for each slide. See deck.css.
PDFS = {"": "lecturer", "_answers": "students", "_questions": "students unanswered"}


def write_html(
    lesson: Lesson, folder: Path, course: Course | None = None, on_site: bool = False
) -> Path:
    """On the site, a deck has no speaker notes, and leads back to the lesson's page."""
    deck = lesson_slides(lesson)
    if on_site:
        deck = [replace(slide, notes="", link=f"../{lesson.name}.html") for slide in deck]
    return _write(lesson.title, deck, folder / f"{lesson.name}.html", course or Course())


def write_lectures(course: Course, folder: Path) -> list[Path]:
    """A deck for each of the course's lectures: a cover, and then its lessons or sections."""
    paths = []
    for number, (title, parts) in enumerate(course.lectures.items(), start=1):
        contents = [lesson.title.partition(" · ")[2] or lesson.title for lesson in parts]
        cover = title_cell(html.escape(title), f"**{html.escape(course.byline)}**", contents)
        deck = slides([cover]) + [slide for lesson in parts for slide in lesson_slides(lesson)]
        paths.append(_write(title, deck, folder / f"lecture_{number}.html", course))
    return paths


def write_pdf(browser: Any, deck: Path) -> list[str]:
    """Print `deck` to its PDFs, beside it. Returns the deck's faults."""
    with visit(browser, deck, "?print-pdf") as (page, faults):
        faults += page.evaluate("deckFaults")
        for ending, readers in PDFS.items():
            page.evaluate("readers => document.body.dataset.readers = readers", readers)
            path = deck.with_name(f"{deck.stem}{ending}.pdf")
            page.pdf(path=path, prefer_css_page_size=True, print_background=True)
    if deck.stat().st_size > LARGEST_DECK:
        faults.append(f"has {deck.stat().st_size / 1e6:.1f} MB, more than {LARGEST_DECK / 1e6:g}")
    return faults


def write_pdfs(decks: list[Path]) -> list[str]:
    with chromium() as browser:
        return [f"{deck.stem}: {fault}" for deck in decks for fault in write_pdf(browser, deck)]


def lesson_slides(lesson: Lesson) -> list[Slide]:
    deck = slides(editions.cells_with_outputs(lesson))
    link = address.colab_url(lesson.notebook.name) or f"../../notebooks/{lesson.notebook.name}"
    # An excerpt's title already lists its sections.
    return [
        replace(slide, link=link) for slide in (deck if lesson.sections else with_outline(deck))
    ]


def _write(title: str, deck: list[Slide], path: Path, course: Course) -> Path:
    reveal, web = assets.library("reveal.js"), assets.WEB
    page = assets.fill(
        "deck.html",
        title=title,
        course=course,
        slides=deck,
        styles=assets.styles(reveal / "dist/reveal.css", web / "sliders.css", web / "deck.css"),
        scripts=assets.inline_scripts(
            reveal / "dist/reveal.js",
            reveal / "dist/plugin/notes.js",
            web / "sliders.js",
            web / "deck.js",
        ),
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8")
    return path


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m tools decks", description=__doc__)
    parser.add_argument(
        "numbers", nargs="*", metavar="NN", help="default: the course's lectures, or its lessons"
    )
    parser.add_argument("--check", action="store_true", help="fail if any slide has a fault")
    parser.add_argument("--still", action="store_true", help="run no lesson; sliders stay still")
    settings.add_option(parser)
    options = parser.parse_args(arguments)
    course, folder = settings.load(options.course), ROOT / "build" / "decks"
    chosen = course.limited_to(options.numbers)
    if not options.still:
        chosen = chosen.recorded()
    if course.lectures and not options.numbers:
        decks = write_lectures(chosen, folder)
    else:
        decks = [write_html(lesson, folder, course) for lesson in chosen.lessons]
    faults = write_pdfs(decks)
    unnoted = [
        f"{lesson.name}: no speaker notes on slides {', '.join(map(str, numbers))}"
        for lesson in chosen.lessons
        if (numbers := without_notes(lesson_slides(lesson)))
    ]
    lost = lost_links(chosen.lessons, course.lessons + chosen.lessons)
    print(*lost, *(f"Wrote {deck} and its PDFs" for deck in decks), *unnoted, sep="\n")
    if faults and options.check:
        raise SystemExit("\n".join(faults))
    print("\n".join(faults) or "Every slide fits.")


if __name__ == "__main__":
    main()
