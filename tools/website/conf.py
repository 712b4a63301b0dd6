"""Sphinx's settings. Sphinx runs this file in the folder that sources.py has written."""

import html
import json
import re
import sys
from pathlib import Path
from typing import Any

from docutils import nodes

import nnts_course as nnts
from tools import address, assets

extensions = ["myst_nb", "numpydoc", "sphinx_copybutton", "sphinxcontrib.katex"]
nb_execution_mode = "off"
nb_code_prompt_show, nb_code_prompt_hide = "Show the plotting code", "Hide the plotting code"
myst_enable_extensions = ["amsmath", "colon_fence", "dollarmath"]
myst_heading_anchors, myst_dmath_double_inline = 4, True
katex_css_path, katex_options = "fonts.css", "strict: false"
copybutton_selector, copybutton_exclude = ".highlight:not(.output .highlight) pre", ".gp, .go"
default_role, autodoc_typehints = "literal", "none"
autodoc_default_options = {"members": True, "inherited-members": "Forecaster"}
smartquotes = autosummary_generate = numpydoc_show_class_members = toc_object_entries = False

html_title, author = json.loads(Path("course.json").read_bytes())
author = html.escape(author)  # the theme escapes neither this nor the logo's text
html_theme = "sphinx_book_theme"
html_theme_options: dict = {"logo": {"text": html.escape(html_title)}, "navbar_persistent": []}
html_theme_options |= dict.fromkeys(["use_download_button", "use_fullscreen_button"], False)
html_context = {"colab": address.colab_url("")}
html_copy_source = html_scaled_image_link = html_show_copyright = False
html_css_files = ["site.css", "sliders.css", "answers.css"]
html_js_files = ["scrolling.js", "sliders.js", "answers.js"]
templates_path, html_static_path, html_extra_path = ["templates"], ["static"], ["extra"]

_FOLDERS = {"data": "Data", "series": "Samples, transforms and scores", "networks": "Training"}
_FOLDERS |= {"forecasting": "Forecasting", "classroom": "In the notebook"}


def setup(app: Any) -> None:
    sys.modules["nnts"] = nnts  # so that the reference spells names as the lessons do
    reference = assets.fill("reference.rst", sections=_public())
    Path(app.srcdir, "reference.rst").write_text(reference, encoding="utf-8")
    app.connect("doctree-read", _adjust, priority=100)


def _public() -> dict[str, dict[str, Any]]:
    """The package's functions and classes by name, under the reference's headings."""
    sections: dict[str, dict[str, Any]] = {title: {} for title in _FOLDERS.values()}
    for name in nnts.__all__:
        if callable(thing := getattr(nnts, name)):
            sections[_FOLDERS.get(thing.__module__.split(".")[1], "In the notebook")][name] = thing
            continue
        for inner, member in vars(thing).items():
            if inner[0] != "_" and getattr(member, "__module__", "") == thing.__name__:
                sections.setdefault(f"The module {name}", {})[f"{name}.{inner}"] = member
    return sections


def _adjust(_: Any, page: nodes.document) -> None:
    for section in page.findall(nodes.section):  # a heading keeps the anchor that it has on GitHub
        if "slug" in section and section["slug"] not in section["ids"]:
            section["ids"].insert(0, section["slug"])
    for display in list(page.findall(nodes.math_block)):  # equations side by side can wrap
        parts = display.astext().split(r"\qquad")
        if len(parts) > 1 and all(map(_is_whole, parts)):
            row = [nodes.math_block(tex, tex, **display.attributes) for tex in parts]
            display.replace_self(nodes.container("", *row, classes=["equations"]))


def _is_whole(tex: str) -> bool:
    opened, closed = r"\{|\\begin\b|\\left\b", r"\}|\\end\b|\\right\b"
    return len(re.findall(opened, tex)) == len(re.findall(closed, tex))
