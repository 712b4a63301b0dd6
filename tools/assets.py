"""Scripts, styles and fonts, in a form that can be pasted into a page."""

import base64
import functools
import re
from pathlib import Path

import jinja2

from tools.markup import CODE_STYLE

WEB = Path(__file__).parent / "web"
MODULES = Path(__file__).parent / "node_modules"
_FACES = [
    ("source-sans-3", "latin", "400-normal"),
    ("source-sans-3", "latin", "400-italic"),
    ("source-sans-3", "latin", "600-normal"),
    ("source-sans-3", "greek", "400-normal"),
    ("source-sans-3", "greek", "600-normal"),
    ("source-code-pro", "latin", "400-normal"),
]


def library(name: str) -> Path:
    if not (MODULES / name).exists():
        raise SystemExit(
            "KaTeX, reveal.js and the fonts are not installed. Install Node.js 26, then run: "
            "npm install --prefix tools"
        )
    return MODULES / name


def styles(*paths: Path) -> str:
    """The fonts, KaTeX's styles and the common ones, followed by those in `paths`."""
    return "\n".join([fonts(), CODE_STYLE, *map(_read, [WEB / "common.css", *paths])])


def fonts() -> str:
    """The fonts of the text, and KaTeX's with its styles."""
    faces = [
        f"@font-face {{font-family: {family}; font-weight: {face[:3]}; font-style: {face[4:]};"
        + "unicode-range: U+370-3FF;" * (script == "greek")
        + f"{_font(library(f'@fontsource/{family}/files/{family}-{script}-{face}.woff2'))}}}"
        for family, script, face in _FACES
    ]
    katex = re.sub(
        r"src:url\((fonts/[^)]+\.woff2)\)[^;}]*",
        lambda source: _font(library(f"katex/dist/{source[1]}")),
        _read(library("katex/dist/katex.min.css")),
    )
    return "\n".join([*faces, katex])


def scripts(*paths: Path) -> str:
    """KaTeX and the call that typesets the page, followed by the scripts in `paths`."""
    paths = (library("katex/dist/katex.min.js"), WEB / "maths.js", *paths)
    return re.sub(r"//# sourceMappingURL=\S+", "", "\n;".join(map(_read, paths)))


def inline_scripts(*paths: Path) -> str:
    # Either of these, even inside a string, would upset the search for the element's end.
    return scripts(*paths).replace("</script", r"<\/script").replace("<script", r"\x3Cscript")


def fill(template: str, **values: object) -> str:
    return _template(template).render(values)


@functools.cache
def _template(name: str) -> jinja2.Template:
    return jinja2.Template(_read(WEB / name), trim_blocks=True)


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _font(path: Path) -> str:
    return f"src:url(data:font/woff2;base64,{base64.b64encode(path.read_bytes()).decode()})"
