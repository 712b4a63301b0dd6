"""Sphinx's settings. What depends on the course comes from sources.py, in course.json."""

import html
import json
import re
import sys
from pathlib import Path
from typing import Any

from docutils import nodes

import nnts_course
from tools import assets
from tools.website.names import sections

sys.modules["nnts"] = nnts_course  # so that the reference spells names as the lessons do
# Written here, since it imports TensorFlow, which Sphinx's process must do anyway.
Path("reference.rst").write_text(assets.fill("reference.rst", sections=sections()), "utf-8")

extensions = ["myst_nb", "numpydoc", "sphinx_copybutton", "sphinxcontrib.katex"]
extensions += ["sphinx.ext.autodoc", "sphinx.ext.autosummary"]
nb_execution_mode = "off"
nb_code_prompt_show, nb_code_prompt_hide = "Show the plotting code", "Hide the plotting code"
myst_enable_extensions = ["amsmath", "colon_fence", "deflist", "dollarmath"]
myst_heading_anchors = 4
myst_dmath_double_inline = True
smartquotes = False

default_role = "literal"
autodoc_typehints = "none"
autodoc_preserve_defaults = True
autosummary_generate = False
numpydoc_show_class_members = False
toc_object_entries = False

_course = json.loads(Path("course.json").read_bytes())
html_title, html_logo = _course["title"], _course["logo"]
html_context = {"colab": _course["colab"]}
author = html.escape(_course["by"])  # the theme escapes neither this nor the logo's text
html_theme = "sphinx_book_theme"
html_theme_options = {
    "logo": {"text": html.escape(html_title)},
    "navbar_persistent": [],  # or there would be two search buttons
    "use_download_button": False,
    "use_fullscreen_button": False,
}
html_copy_source = html_scaled_image_link = html_show_copyright = False
html_css_files = ["site.css", "sliders.css", "answers.css"]
html_js_files = ["scrolling.js", "sliders.js", "answers.js"]
templates_path, html_static_path, html_extra_path = ["templates"], ["static"], ["extra"]
katex_css_path = "fonts.css"
katex_options = "strict: false"
copybutton_selector = ".highlight:not(.output .highlight) pre"
copybutton_exclude = ".gp, .go"


def setup(app: Any) -> None:
    app.connect("doctree-read", _use_githubs_anchors, priority=100)
    app.connect("doctree-read", _let_displays_wrap)


def _use_githubs_anchors(_: Any, page: nodes.document) -> None:
    """So that one address of a heading serves in the repository and on the site."""
    for section in page.findall(nodes.section):
        if slug := section.get("slug"):
            section["ids"] = list(dict.fromkeys([slug, *section["ids"]]))


def _let_displays_wrap(_: Any, page: nodes.document) -> None:
    """Equations that stand side by side become displays of their own, in a row that can wrap."""
    for display in list(page.findall(nodes.math_block)):
        parts = display.astext().split(r"\qquad")
        if len(parts) > 1 and all(map(_is_whole, parts)):
            row = [nodes.math_block(tex, tex, **display.attributes) for tex in parts]
            display.replace_self(nodes.container("", *row, classes=["equations"]))


def _is_whole(tex: str) -> bool:
    return len(re.findall(r"\{|\\begin\b|\\left\b", tex)) == len(
        re.findall(r"\}|\\end\b|\\right\b", tex)
    )
