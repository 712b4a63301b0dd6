import functools
import html
import json
import re
import zipfile
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup

from nnts_course.classroom.workspace import PAGES
from tests.leaks import found_in, parts, readable, squeezed
from tools import address, assets, decks, editions, pack
from tools.browser import visit
from tools.lesson import ROOT, lessons, role
from tools.settings import Course
from tools.site import write_pages
from tools.website.cells import split

PRIVATE = """\
# %% [markdown] slideshow={"slide_type": "slide"}
# # 90 · Zebra answers
#
# *About 5 minutes.*

# %% [markdown] tags=["exercise"]
# The zebra task.

# %% [markdown] tags=["answer"]
# The okapi answer.
"""
# A query, and a glossary term or an anchor that must be among its first three results.
QUERIES = {
    "backtest": "Backtest",
    "backtesting": "Backtest",
    "GARCH": "GARCH",
    "regularization": "Regularisation",
    "regularisation": "Regularisation",
    "overfit": "Overfitting",
    "vanishing gradient": "Vanishing",
    "prediction intervals": "Prediction-interval",
    "cross validation": "cross-validation",
    "what is dropout": "Dropout",
    "layer normalization": "Layer-normalisation",
    "stationarity": "Stationary",
    "BPTT": "BPTT",
    "transformers": "Transformer",
    "early stopping": "Early-stopping",
    "Kalman": "Kalman",
    "seasonal_lags": "seasonal_lags",
}
# What a reader could not see: a formula as TeX, or anything wider than its box with no sign of it.
FAULTS = """async () => {
  document.querySelectorAll("article details").forEach((folded) => (folded.open = true));
  await document.fonts.ready;
  await new Promise(requestAnimationFrame); // at a new width, the side bars slide into place
  await Promise.allSettled(document.getAnimations().map((motion) => motion.finished));
  for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame);
  const article = document.querySelector("article, .bd-search-container");
  const prose = article.cloneNode(true);
  prose.querySelectorAll(".katex, pre, code, script, style").forEach((part) => part.remove());
  const cut = [...article.querySelectorAll(".katex-html, pre, div, dt")].filter(
    (box) => box.clientWidth && box.scrollWidth > box.clientWidth + 2 && !box.closest(".scrolls")
  );
  return [
    document.documentElement.scrollWidth > innerWidth && "is wider than the window",
    article.querySelector(".katex-error, [mathcolor='#cc0000']")?.textContent,
    prose.textContent.match(/(\\\\[a-zA-Z(]{2,}|[_^]\\{|\\$[^$\\d\\s][^$]*\\$|\\$\\$|:::).{0,30}/)?.[0],
    ...cut.map((box) => `cuts off ${box.className}: ${box.textContent.trim().slice(0, 40)}`),
  ].filter(Boolean);
}"""


@pytest.fixture(scope="module")
def site(chosen, tmp_path_factory):
    """Without PDFs, which take long to print. The last test has them."""
    folder, course = tmp_path_factory.mktemp("site"), Course(lessons=chosen)
    assert write_pages(course, folder) == []
    pack.write_downloads(course, folder)
    for lesson in chosen:
        decks.write_html(lesson, folder / "decks", course, on_site=True)
    return folder


@functools.cache
def article(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser").article


def broken_links(site):
    pages = {path.name: path.read_text(encoding="utf-8") for path in site.glob("*.html")}
    broken = []
    for name, text in pages.items():
        for link in set(re.findall(r'(?:href|src|action)="([^":]+)"', text)):
            target, _, anchor = unquote(html.unescape(link)).partition("#")
            target = target.partition("?")[0] or name
            found = f'id="{anchor}"' in pages.get(target, "")
            if not (found if anchor else (site / target).is_file()):
                broken.append((name, link))
    return broken


def text_of(site):
    """The PDFs are left aside: they are prints of the decks beside them."""
    files = [path for path in site.rglob("*.*") if path.suffix not in (".pdf", ".ttf")]
    return readable(*(re.sub(rb"\A\s*<!DOCTYPE", b"<!doctype", f.read_bytes()) for f in files))


def test_no_link_is_broken(site):
    assert [link for link in broken_links(site) if not link[1].endswith(".pdf")] == []


def test_every_page_works_offline_is_typeset_and_fits_a_desktop_and_a_phone(site, browser):
    found = []
    with visit(browser, site / "index.html") as (page, faults):
        page.context.set_offline(True)  # much quicker than to inspect every request
        page.unroute_all()
        widths = [1280, 390]
        for path in sorted(site.glob("*.html")):
            page.goto(path.as_uri())
            for width in widths:
                page.set_viewport_size({"width": width, "height": 720})
                faults += [f"at {width} px: {fault}" for fault in page.evaluate(FAULTS)]
            widths.reverse()  # the next page starts at this width, and is laid out once less
            found += [f"{path.name} {fault}" for fault in faults]
            faults.clear()
    assert found == []


def test_formulas_are_set_by_the_katex_whose_styles_the_site_has(site, browser):
    styles = json.loads(assets.library("katex/package.json").read_bytes())
    with visit(browser, site / "notation.html") as (page, _):
        assert page.evaluate("katex.version") == styles["version"]
        assert page.locator("article .katex-base").count() > 10


def test_the_home_page_shows_the_way_in(site, chosen):
    home = article(site / "index.html")
    assert "airline passengers" in home.img["alt"]
    assert home.select_one("a.start")["href"] == f"{chosen[0].name}.html"
    listed = [link["href"] for link in home.select(".lessons a")]
    assert listed == [f"{lesson.name}.html" for lesson in chosen]
    assert re.match(r"[IVX]+\. ", home.h3.text)
    if chosen == lessons():
        assert home.select("#what-you-will-be-able-to-do li") and len(home.select("h3")) >= 6
        routes = home.select("#routes li")
        assert len(routes) >= 3 and all(len(route.text.split()) > 8 for route in routes)


def test_a_lesson_has_its_figures_and_folds_and_nothing_that_needs_a_kernel(site, lesson):
    page, cells = article(site / f"{lesson.name}.html"), lesson.cells()
    alts = {cell.metadata["alt"] for cell in cells if "alt" in cell.metadata and not role(cell)}
    assert {image["alt"] for image in page.select("img")} == alts
    assert page.select("section > details pre") and not page.select("details[open]")
    assert not re.search(r"Shift\+Enter|b64decode|_set_up", page.text)
    unseen = {"notebook-only", "slides-only"}
    hidden = [cell for cell in cells if unseen & set(cell.metadata.get("tags", []))]
    shown = squeezed("".join(cell.source for cell in cells if cell not in hidden))
    texts = {squeezed(cell.source) for cell in hidden}
    assert found_in(squeezed(page.text), {text for text in texts if text not in shown}) == set()
    buttons = page.select_one(".buttons")
    assert "Colab" in buttons.text
    assert buttons.select_one(f"a[href='notebooks/{lesson.notebook.name}']")


def test_a_reader_unfolds_copies_turns_the_page_and_opens_the_menu(site, chosen, browser):
    with visit(browser, site / f"{chosen[0].name}.html", width=390) as (page, faults):
        page.emulate_media(color_scheme="dark")
        page.wait_for_selector("html[data-theme=dark]")
        ground = page.locator("article img").first.evaluate("e => getComputedStyle(e).background")
        assert ground.startswith("rgb(255, 255, 255)")
        solution = page.locator("section > details:has(pre)").first
        assert solution.locator("pre").first.is_hidden()
        solution.locator("summary").click()
        page.evaluate("addEventListener('copy', () => (copied = document.activeElement.value))")
        solution.locator(".copybtn").first.click()
        assert page.evaluate("copied").strip() == solution.locator("pre").first.inner_text().strip()
        page.locator("a.right-next").click()
        page.wait_for_selector(f"a.left-prev[href='{chosen[0].name}.html']")
        page.wait_for_load_state()
        page.locator(".primary-toggle:visible").click()
        page.get_by_role("link", name="Glossary", exact=True).first.wait_for()
    assert faults == []


@pytest.mark.parametrize(
    ("shown", "folded"),
    [
        ("", "nnts.diagrams.notation()"),
        ("z = y.diff()", "fig, ax = plt.subplots()\nax.plot(z)\nplt.show()"),
        ("z = y.diff()\nnnts.plots.series(z)", ""),
        ("fig, ax = plt.subplots()\nax.plot(model.fit(y).forecast(3))\nplt.show()", ""),
        ("def draw(n):\n    a = n\n    b = a\n    c = b\n    plt.plot(c)\nnnts.slider(draw)", ""),
        ("plt.figure()\ndef smooth(y):\n    return y", "plt.plot(y)\nplt.grid()\nplt.show()"),
    ],
)
def test_only_plotting_code_is_folded(shown, folded):
    assert split(f"{shown}\n{folded}".strip()) == (shown, folded)


def test_search_puts_the_explanation_near_the_top(site, browser):
    with visit(browser, site / "index.html") as (page, faults):
        page.locator(".search-button-field:visible").click()
        page.locator("input[name=q]:visible").fill("backtesting")
        page.keyboard.press("Enter")
        page.get_by_text("Search finished").wait_for()
        assert "glossary.html#term-Backtest" in page.locator("ul.search a").first.get_attribute(
            "href"
        )
        # Sphinx's results, which it shows from the last to the first.
        best = (
            "q => Search._performSearch(...Search._parseQuery(q)).slice(-3).map(r => r[2]).join()"
        )
        top = {query: page.evaluate(best, query) for query in QUERIES}
    assert {query: top[query] for query in QUERIES if QUERIES[query] not in top[query]} == {}
    assert faults == []


def test_every_glossary_link_lands_on_its_passage(site, chosen):
    source = (ROOT / "docs" / "glossary.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| \[(.+?)\]\(\.\./notebooks/(\w+)\.ipynb#(\S+)\) \|", source)
    glossary, names = article(site / "glossary.html"), {lesson.name for lesson in chosen}
    entries = {term.text.rstrip("#"): term.find_next("dd") for term in glossary.select("dt[id]")}
    assert len(rows) == len(entries) > 100
    for term, name, heading in (row for row in rows if row[1] in names):
        page, anchor = entries[term].select("a")[-1]["href"].split("#")
        section = article(site / page).find(id=unquote(anchor))
        title = section.find(re.compile(r"h\d")).text
        assert page == f"{name}.html" and squeezed(title) == squeezed(unquote(heading)), term


@pytest.mark.parametrize(
    ("name", "argument"), [("NNAR", "repeats"), ("backtest", "folds"), ("load", "name")]
)
def test_the_reference_explains_a_name_and_lists_it(site, name, argument):
    reference = article(site / "reference.html")
    entry = reference.find(id=name.lower())
    assert argument in [term.text for term in entry.select(".field-list dt strong")]
    returning = reference.find(id="nnts.Forecaster.forecast").parent if name == "NNAR" else entry
    assert "Returns" in returning.text and ">>>" in entry.text
    assert returning is entry or entry.select_one("a[href='#nnts.Forecaster.forecast']")
    assert reference.select_one(f".autosummary a[href='#nnts.{name}']")
    assert article(site / "genindex.html").select_one(f"a[href='reference.html#nnts.{name}']")


def test_the_handout_holds_notebooks_package_pages_and_instructions(site, chosen):
    with zipfile.ZipFile(site / "nnts-handout.zip") as archive:
        names = {name.partition("/")[2] for name in archive.namelist()}
    notebooks = [lesson.notebook.name for lesson in chosen]
    assert names == {address.WHEEL, "nnts_course.zip", "README.txt", *PAGES, *notebooks}
    for name in notebooks:
        assert '_carried = \\"UEsD' in (site / "notebooks" / name).read_text(encoding="utf-8")


def test_no_speaker_note_or_path_of_this_machine_is_on_the_site(site, chosen):
    text, notes, solutions = text_of(site), parts(chosen, "notes"), parts(chosen, "solution")
    assert notes and found_in(text, notes) == set() and found_in(text, solutions)
    paths = re.compile(rf"{re.escape(str(ROOT))}/|/source/|site-packages")
    pages = [*site.glob("*.html"), site / "searchindex.js"]
    assert [page.name for page in pages if paths.search(page.read_text(encoding="utf-8"))] == []


def test_the_handout_without_solutions_has_none_at_any_depth(site, chosen, tmp_path):
    path = pack.write_handout(
        editions.without_solutions, Course(lessons=chosen), tmp_path / "a.zip"
    )
    private = parts(lessons(), "solution", "check", "answer", "wrong", "claim", "notes")
    assert found_in(readable(path.read_bytes()), private) == set()

    # The search does see them: a check is base64, in JSON, in a wheel, in a zip.
    with zipfile.ZipFile(tmp_path / "control.zip", "w", zipfile.ZIP_DEFLATED) as control:
        control.write(site / address.WHEEL, "wheel")
    checks = parts(chosen, "check")
    assert checks and found_in(readable((tmp_path / "control.zip").read_bytes()), checks) == checks


def test_an_instructors_own_course_follows_the_settings_and_keeps_a_private_lesson_out(
    clone, monkeypatch
):
    folder, python = clone
    (folder / "lessons/90_zebra_answers.py").write_text(PRIVATE, encoding="utf-8")
    with (folder / "README.md").open("a", encoding="utf-8") as readme:
        readme.write(
            "| | [90 Zebra answers](notebooks/90_zebra_answers.ipynb) | The zebra task |\n"
        )
    python("-m", "tools", "build", "90")
    handout, site = folder / "build/nnts-handout.zip", folder / "build/site"

    python("-m", "tools.pack", "handout", "90", "--no-solutions")
    text = readable(handout.read_bytes())
    assert "zebratask" in text and "okapianswer" not in text
    assert found_in(text, parts(lessons(), "solution", "check")) == set()

    (folder / "logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    (folder / "course.toml").write_text(
        'title = "Own & <u>*title*"\ninstructor = "Own <u>name"\nlogo = "logo.svg"\n'
        'lessons = ["04: Feed the forecast back"]'
    )
    monkeypatch.setenv("NNTS_REPOSITORY", "owner/name")
    assert "README.md links to what is left out: 00" in python("-m", "tools", "site", "--still")
    assert broken_links(site) == []
    text = text_of(site)
    assert not re.search("(?i)zebra(task|answers)|okapi", text)
    assert found_in(text, parts(lessons(["03"]), "solution", "check")) == set()
    name = "04_forecasting_ahead"
    for path in ("index.html", f"{name}.html", f"decks/{name}.html", f"notebooks/{name}.ipynb"):
        page = (site / path).read_text(encoding="utf-8")
        assert "Own &amp; &lt;u&gt;*title*" in page and "Own &lt;u&gt;name" in page
        assert not re.search("<u>(name|.title)", page)
        assert "image/svg+xml;base64" in page or path == f"{name}.html"
    page = article(site / f"{name}.html")
    assert page.find(id="feed-the-forecast-back") and not page.find(id="choosing-a-model")
    assert page.select_one("a.start")["href"] == address.colab_url(f"{name}.ipynb")
