"""The instructor's notebooks as a live show in RISE."""

import re
import sys
from pathlib import Path

import nbformat
from playwright.sync_api import expect

from tools import editions, markup, pack
from tools.execution import execute
from tools.lesson import Lesson, lessons, slide_type
from tools.settings import Course
from tools.slides import slides

NNTS = Path(sys.executable).with_name("nnts")
SCREENS = [{"width": 1920, "height": 1080}, {"width": 1366, "height": 768}]
PATIENCE = 180_000  # ms
SLIDE = "section.present section.present"
TALK = """\
# %% [markdown] slideshow={"slide_type": "slide"}
# # 99 · Trial

# %%
import nnts_course as nnts
from nnts_course.classroom.style import use_style

use_style()

# %% slideshow={"slide_type": "slide"}
nnts.slider(lambda a=3, b=1, c=1: nnts.plots.series([a, b, c]), a=(0, 4, 1), b=[1, 2], c=(0, 4, 1))

# %% [markdown] slideshow={"slide_type": "-"}
# The foot.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask them why.

# %% slideshow={"slide_type": "slide"}
import random

nnts.plots.series([random.random() for _ in range(5)]);

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The end

# %%
"the last cell has run"
"""
# Sizes are in the pixels of a deck's page, which is 720 high.
FAULTS = """async (slide) => {
  const frame = () => new Promise(requestAnimationFrame);
  do await frame();
  while (!document.querySelector("#rise-custom-css").sheet || slide.innerText.includes("$$"));
  await document.fonts.ready;
  for (let i = 0; i < 3; i++) await frame();
  const shown = (selector) => [...slide.querySelectorAll(selector)].filter((e) => e.offsetHeight);
  const box = (e) => e.getBoundingClientRect();
  const size = (e) => parseFloat(getComputedStyle(e).fontSize) * 720 / innerHeight;
  const drawn = (e) => Math.min(e.width, e.height * e.naturalWidth / e.naturalHeight);
  const isOff = (e) => box(e).bottom > innerHeight || box(e).right > innerWidth || box(e).top < 0;
  const heading = shown("h1, h2, h3, h4")[0];
  return Object.entries({
    "no heading on top": !heading || box(heading).top > 0.15 * innerHeight,
    "small text": shown("p, li").some((e) => size(e) < 21.5),
    "small code or table": shown(".cm-line, pre, td, .widget-label").some((e) => size(e) < 17),
    "small figure": shown("img").some(
      (e) => drawn(e) < 0.5 * innerWidth && e.height < 0.4 * innerHeight),
    "stray code": shown(".jp-InputPlaceholder").length,
    "off the screen": shown(".jp-Cell, .cm-line, img, table, .widget-readout").some(isOff),
  }).filter(([, found]) => found).map(([fault]) => fault);
}"""


def visit(browser, url, path):
    page = browser.new_page(viewport=SCREENS[1])
    page.set_default_timeout(PATIENCE)
    page.route(lambda address: not address.startswith(url), lambda route: route.abort())
    page.goto(f"{url}/{path}?token=test")
    return page


def test_every_slide_has_the_heading_and_the_code_that_it_has_in_the_deck(lesson):
    live = []
    for cell in editions.instructor(lesson).cells:
        if slide_type(cell) in ("slide", "subslide"):
            assert cell.cell_type == "markdown"
            live.append((markup.markdown(re.match(r"#+ +(.+)", cell.source)[1]), []))
        elif cell.cell_type == "code" and slide_type(cell) != "skip":
            live[-1][1].append((markup.code(cell.source), "jupyter" not in cell.metadata))
    deck = slides(editions.cells_with_outputs(lesson))
    for (heading, code), slide in zip(live, deck, strict=True):
        assert heading == slide.heading
        assert all((source in "".join(slide.steps)) == is_shown for source, is_shown in code)


def test_every_slide_of_a_lesson_fits_the_screen_and_can_be_read_in_a_hall(browser, lab, tmp_path):
    (lesson,) = lessons(["06"])
    folder = pack.write_edition(editions.instructor, Course(lessons=[lesson]), tmp_path / "talk")
    with lab(NNTS, folder) as url:
        page = visit(browser, url, f"rise/{lesson.notebook.name}")
        page.locator(f"{SLIDE}[style*='--size']").wait_for()
        faults, count = {}, len(slides(editions.cells_with_outputs(lesson)))
        for first, screen in enumerate(SCREENS):  # half of the slides on each
            page.set_viewport_size(screen)
            for i in range(first, count, 2):
                page.evaluate(f"location.hash = '/slide-{i}-0'")
                if found := page.locator(f"#slide-{i}-0.present").evaluate(FAULTS):
                    faults[screen["height"], i + 1] = found
        page.close()
    assert not faults


def test_sliders_cells_and_notes_in_a_show_opened_as_the_guide_says(browser, lab, tmp_path):
    for name in ("lessons", "notebooks"):
        (tmp_path / name).mkdir()
    lesson = Lesson(tmp_path / "lessons" / "99_trial.py")
    lesson.path.write_text(TALK, encoding="utf-8")
    execute(stored := editions.student(lesson))
    nbformat.write(stored, lesson.notebook)
    folder = pack.write_edition(editions.instructor, Course(lessons=[lesson]), tmp_path / "talk")

    with lab(NNTS, folder) as url:
        page = visit(browser, url, "lab/tree/99_trial.ipynb")
        page.get_by_text("| Idle").wait_for()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator(".lm-Menu [data-command='runmenu:run-all']").click()
        page.locator(".widget-interact img").wait_for(state="attached")
        page.locator(".jp-InputPrompt", has_text="[5]:").wait_for(state="attached")
        expect(page.get_by_text("Run the cell to get")).to_be_hidden()
        assert page.get_by_text("Jupyter news").count() == 0

        page.locator("[data-command='RISE:preview']").click()
        show = page.frame_locator("iframe[src*='/rise/']")
        slide = show.locator(SLIDE)
        show.locator("#slide-3-0.present[style*='--size']").wait_for()  # Run All selects the last
        page.get_by_title(re.compile("full ?screen", re.IGNORECASE)).first.click()
        page.wait_for_function("document.fullscreenElement")
        slide.click()
        page.keyboard.press("Shift+Space")

        figure = slide.locator("img:visible")
        before = figure.get_attribute("src")
        slide.locator(".jp-CodeCell.jp-mod-active").wait_for()
        page.keyboard.press("Shift+Enter")
        expect(figure).not_to_have_attribute("src", before, timeout=PATIENCE)
        expect(slide).to_have_id("slide-2-0")
        assert slide.evaluate(FAULTS) == []

        page.keyboard.press("Shift+Space")
        figure, track = slide.locator(".widget-interact img"), slide.locator(".noUi-target").first
        at_defaults = figure.get_attribute("src")
        for _ in range(2):  # the second slider is one that the show itself made
            track.click(position={"x": 0.25 * track.bounding_box()["width"], "y": 2})
            expect(figure).not_to_have_attribute("src", at_defaults, timeout=PATIENCE)
            figure.click()
            page.keyboard.press("Shift+Enter")
            expect(figure).to_have_attribute("src", at_defaults, timeout=PATIENCE)
            slide.get_by_text("Run the cell to get").wait_for(state="attached")
            expect(slide.locator("img:visible")).to_have_count(1)
            assert slide.evaluate(FAULTS) == []

        with page.expect_popup() as opened:
            page.keyboard.press("s")
        notes = opened.value.locator("body")
        expect(notes).to_contain_text("2 of 4: 99 · Trial", timeout=PATIENCE)
        assert notes.inner_text().count("Ask them why.") == 1
        expect(slide).to_have_id("slide-1-0")
        notes.press("Space")
        expect(notes).to_contain_text("3 of 4", timeout=PATIENCE)
        expect(slide).to_have_id("slide-2-0")
        page.context.close()

    # Opening the show saved the notebook. With a new kernel, the slider is one still picture.
    with lab(NNTS, folder) as url:
        page = visit(browser, url, "lab/workspaces/without-the-show/tree/99_trial.ipynb")
        page.get_by_text("| Idle").wait_for()
        slider = page.locator(".jp-CodeCell", has_text="Run the cell to get")
        expect(slider.locator("img:visible")).to_have_count(1, timeout=PATIENCE)
        page.close()
