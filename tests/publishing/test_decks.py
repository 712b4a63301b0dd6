import nbformat
import pytest
from pypdf import PdfReader

from tools import decks, editions, recording, settings
from tools.browser import visit
from tools.lesson import ROOT, Lesson, lessons
from tools.site import write_pages

# Presses on through every step, as a lecturer would. It shares no code with the deck's own check.
OFF_SCREEN = """() => {
  const found = new Set();
  for (let more = true; more; Reveal.next()) {
    document.getAnimations().forEach((animation) => animation.finish());
    const page = Reveal.getCurrentSlide().querySelector(".page");
    const foot = page.querySelector("footer").getBoundingClientRect();
    for (const part of page.querySelectorAll("p, li, img, code, table, input")) {
      const box = part.getBoundingClientRect();
      if (box.left < 0 || box.top < 0 || box.right > 1280 || box.bottom > Math.min(foot.top, 690) + 4) found.add(part.textContent);
    }
    more = !Reveal.isLastSlide() || Reveal.availableFragments().next;
  }
  return [...found];
}"""  # noqa: E501
SLIDE = '# %% [markdown] slideshow={"slide_type": "slide"}\n'
QUESTION = (
    '# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}\n# ## Why?\n\n'
    '# %% [markdown] tags=["answer"]\n# Because.\n'
)
SLIDERS = """
# %%
import matplotlib.pyplot as plt
import nnts_course as nnts

# %% slideshow={"slide_type": "slide"} alt="A <bar>."
def draw(height=3, colour="red"):
    plt.figure(figsize=(9, 2)).gca().bar(0, height, color=colour)
    plt.ylim(0, 4)
    print(f"<{colour}> {height}")

nnts.slider(draw, height=(1, 4, 1), colour=["red", "blue"])

# %% slideshow={"slide_type": "slide"} tags=["steps"] alt="A growing bar."
nnts.slider(draw, height=(1, 3, 1))

# %% [markdown] slideshow={"slide_type": "slide"}
# ## End
"""


def deck_of(text, folder, recorded=False):
    lesson = Lesson(folder / "lessons" / "99_trial.py", recorded=recorded)
    lesson.path.parent.mkdir()
    lesson.notebook.parent.mkdir()
    lesson.path.write_text(text)
    nbformat.write(editions.student(lesson), lesson.notebook)
    return decks.write_html(lesson, folder)


def test_deck_fits_and_needs_no_network(lesson, browser, tmp_path):
    with visit(browser, decks.write_html(lesson, tmp_path)) as (page, faults):
        assert page.evaluate("deckFaults") == []
        assert page.evaluate("Reveal.getTotalSlides()") >= 5
        assert page.evaluate(OFF_SCREEN) == []
    assert faults == []


def test_the_two_lecture_route_is_two_decks_that_fit(browser, tmp_path):
    first, second = decks.write_lectures(settings.load(ROOT / "docs/two-lectures.toml"), tmp_path)
    for deck, present, absent in [
        (first, ["Networks on a window", "The unit", "Repair the inputs"], "Overfitting"),
        (second, ["Networks with a state", "A memory with gates"], "Holt's method: two states"),
    ]:
        with visit(browser, deck) as (page, faults):
            assert page.evaluate("deckFaults") == faults == []
            headings = [text.strip() for text in page.locator(".page header").all_text_contents()]
        assert set(present) <= set(headings) and absent not in headings


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ("# - a line\n" * 20, "too tall"),
        ("# $$" + "x + " * 60 + "x$$\n", "too wide"),
        (
            '# Why?\n\n# %% [markdown] slideshow={"slide_type": "fragment"}\n' + "# - a\n" * 20,
            "tall",
        ),
        ("# $\\frac{1}$\n", "raw LaTeX"),
        ("# $\\nosuchcommand$\n", "raw LaTeX"),
        ("# The rate \\alpha\n", "raw LaTeX"),
        ("# ![A picture](missing.png)\n", "requests missing.png"),
    ],
)
def test_the_check_names_a_bad_slide(body, fault, browser, tmp_path):
    deck = deck_of(f"{SLIDE}# # Good\n# $x_t$\n\n{SLIDE}# ## Bad\n#\n{body}", tmp_path)
    with visit(browser, deck) as (page, _):
        named = page.evaluate("deckFaults")
    assert len(named) == 1 and named[0].startswith("slide 2 (Bad)") and fault in named[0]


def test_the_answer_is_the_next_step_and_the_notes_open(browser, tmp_path):
    deck = deck_of(
        f"{SLIDE}# # First\n\n{QUESTION}\n"
        '# %% [markdown] slideshow={"slide_type": "notes"}\n# Wait for hands.\n',
        tmp_path,
    )
    with visit(browser, deck) as (page, _):
        page.evaluate("deckFaults")
        page.keyboard.press("Space")
        assert page.get_by_text("Because.").first.is_hidden()
        page.keyboard.press("Space")
        page.locator(".answer").wait_for()
        with page.expect_popup() as popup:
            page.keyboard.press("s")
        popup.value.get_by_text("Wait for hands.").wait_for()
        shown = popup.value.frame_locator("#current-slide iframe").locator("section.present header")
        assert shown.inner_text() == "Why?"


def test_students_get_a_page_for_each_slide_with_or_without_answers(browser, tmp_path):
    deck = deck_of(f"{SLIDE}# # First\n\n{QUESTION}", tmp_path)
    assert decks.write_pdf(browser, deck) == []
    for ending, answered in [("", [0, 0, 1]), ("_answers", [0, 1]), ("_questions", [0, 0])]:
        pages = [
            page.extract_text() for page in PdfReader(tmp_path / f"99_trial{ending}.pdf").pages
        ]
        assert ["Because." in page for page in pages] == answered and "Why?" in pages[-1]


def test_a_derivation_appears_line_by_line_and_then_its_conclusion(browser, tmp_path):
    maths = (
        r"$$\begin{aligned} p &= \frac{1}{q} \\ &= \begin{pmatrix} r \\ s \end{pmatrix} \\ t &= u"
    )
    cell = SLIDE.replace("\n", ' tags=["steps"]\n')
    deck = deck_of(f"{cell}# ## Derive\n#\n# {maths} \\end{{aligned}}$$\n#\n# So.\n", tmp_path)
    with visit(browser, deck) as (page, _):
        page.evaluate("deckFaults")
        parts = page.locator(".katex-html .mathnormal, .text p:last-child").filter(visible=True)
        for seen in ["pq", "pqrs", "pqrstu", "So.pqrstu"]:
            assert "".join(sorted(parts.all_text_contents())) == seen
            page.keyboard.press("Space")


def test_outline_dividers_numbers_and_controls(browser, tmp_path):
    titles = ["# Title", "## One", "## Two", "### More"]
    deck = deck_of("\n".join(f"{SLIDE}# {title}\n" for title in titles), tmp_path)
    with visit(browser, deck) as (page, _):
        page.evaluate("deckFaults")
        headings = [text.strip() for text in page.locator(".page header").all_text_contents()]
        assert headings == ["Title", "Outline", "One", "Two", "Two", "More"]
        shown = page.locator("section.present")
        page.get_by_role("button", name="Next").click()
        shown.locator("li", has_text="Two").click()
        assert shown.locator(".number").inner_text() == "4 of 6"
        page.get_by_role("button", name="Back").click()
        assert shown.locator(".number").inner_text() == "3 of 6"
        assert shown.get_by_role("link").get_attribute("href").endswith("99_trial.ipynb")


def test_sliders_answer_to_mouse_touch_and_keys(browser, tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "FOLDER", tmp_path / "recordings")
    page = browser.new_page(viewport={"width": 1920, "height": 1080}, has_touch=True)
    page.goto(deck_of(SLIDERS, tmp_path, recorded=True).as_uri())
    assert page.evaluate("deckFaults") == []
    shown, pictures = page.locator("section.present"), {}
    height, colour = shown.get_by_role("slider").all()

    def state():
        printed = shown.locator("pre").inner_text()
        picture = shown.get_by_role("img").get_attribute("src")
        assert pictures.setdefault(picture, printed) == printed, "Two settings have one picture."
        return printed

    assert state() == "<red> 3" and shown.get_by_role("img").get_attribute("alt") == "A <bar>."
    height.click(position={"x": 2, "y": 18})
    assert state() == "<red> 1"
    colour.tap(position={"x": colour.bounding_box()["width"] - 4, "y": 18})
    assert state() == "<blue> 1"
    height.press("ArrowRight")
    assert state() == "<blue> 2" and height.get_attribute("aria-valuetext") == "2"
    for expected in ["<red> 1", "<red> 2", "<red> 3"]:  # a clicker leaves it, and steps the next
        page.keyboard.press("PageDown")
        assert state() == expected
    page.keyboard.press("PageUp")
    assert state() == "<red> 2"
    page.close()


def test_a_recorded_lesson_is_sharp_at_1080p_and_small(browser, tmp_path):
    deck = decks.write_html(
        settings.Course(lessons=lessons(["02"])).recorded().lessons[0], tmp_path
    )
    assert deck.stat().st_size < decks.LARGEST_DECK
    with visit(browser, deck) as (page, faults):
        assert page.evaluate("deckFaults") == faults == page.evaluate(OFF_SCREEN) == []
        assert page.locator(".slider input").count() >= 1
        widths = page.evaluate("[...document.images].map((image) => image.naturalWidth)")
        assert len(widths) >= 5 and min(widths) >= 1500


def test_the_same_recording_gives_the_page_its_slider_and_its_form(browser, tmp_path):
    assert write_pages(settings.Course(lessons=lessons(["02"])).recorded(), tmp_path) == []
    with visit(browser, tmp_path / "02_autoregression.html") as (page, faults):
        picture = page.locator(".slider img")
        first = picture.get_attribute("src")
        page.locator(".slider input").press("End")
        picture.evaluate("image => image.decode()")
        assert first.startswith("frames/") and picture.get_attribute("src") != first
        assert "ACF" in picture.get_attribute("alt")

        assert page.get_by_text("next_four = ...").count() == 0
        fields = page.locator("form.answer input").all()
        for field, typed in zip(fields, ["6", "4.1", "", "5/2", "2"], strict=True):
            field.fill(typed)
        page.keyboard.press("Enter")
        said = page.locator("form.answer output").all_text_contents()
        assert [message[0] for message in said] == list("✓✗○✓✓") and "Apply the rule" in said[1]
    assert faults == []
