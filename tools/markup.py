"""Markdown, code and outputs as HTML. Decks, site and problem sheets all go through here."""

import html
import re

import pygments
from markdown_it import MarkdownIt
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

_LEXER, _FORMATTER = PythonLexer(), HtmlFormatter(nowrap=True)
CODE_STYLE = "\n".join(_FORMATTER.get_token_style_defs("pre"))
_PARSER = MarkdownIt(
    "commonmark", {"highlight": lambda source, language, _: code(source) * (language == "python")}
).enable(["table", "strikethrough"])
# As in Jupyter, maths is lifted out first, so that its *, _ and | are not read as Markdown.
_CODE_OR_MATHS = re.compile(
    r"```.*?```|`[^`]+`|\\\$"
    r"|\$\$(?P<display>.+?)\$\$"
    r"|(?P<environment>\\begin\{(?P<name>[a-z]+\*?)\}.*?\\end\{(?P=name)\})"
    r"|\$(?P<inline>(?:\\.|[^$\\\n]|\n(?!\n))+)\$",
    re.DOTALL,
)


def markdown(text: str) -> str:
    """Formulas are left as TeX in elements of class `math`, for web/maths.js to typeset."""
    formulas = []

    def lift(match: re.Match[str]) -> str:
        if not match.lastgroup:
            return match[0]
        kind = "inline" if match.lastgroup == "inline" else "display"
        formulas.append(f'<span class="math {kind}">{html.escape(match[match.lastgroup])}</span>')
        return f"@@{len(formulas) - 1}@@"

    page = _PARSER.render(_CODE_OR_MATHS.sub(lift, text))
    page = re.sub(r"[\w(]*@@\d+@@[\w).,;:?]*", r'<span class="unbroken">\g<0></span>', page)
    return re.sub(r"@@(\d+)@@", lambda mark: formulas[int(mark[1])], page)


def code(source: str) -> str:
    coloured = pygments.highlight(source, _LEXER, _FORMATTER)
    return f'<pre class="code"><code>{coloured.rstrip()}</code></pre>'


def outputs(cell: NotebookNode) -> str:
    return "\n".join(_output(output, cell.metadata.get("alt", "")) for output in cell.outputs)


def _output(output: NotebookNode, alt: str) -> str:
    data = output.get("data", {})
    if "image/png" in data and "text/html" in data:  # a recorded slider
        return data["text/html"]
    if "image/png" in data:
        picture = "data:image/png;base64," + "".join(data["image/png"].split())
        width = output.metadata.get("image/png", {}).get("width", "")
        return f'<figure><img src="{picture}" width="{width}" alt="{html.escape(alt)}"></figure>'
    if "text/html" in data:
        bare = re.sub(r'<style scoped>.*?</style>| border="1"', "", data["text/html"], flags=re.S)
        return f'<div class="output">{bare}</div>'
    if text := data.get("text/markdown") or data.get("text/latex"):
        return markdown(text)
    text = re.sub(r"\x1b\[[\d;]*m", "", output.get("text") or data.get("text/plain", "")).rstrip()
    return text and f'<pre class="output">{html.escape(text)}</pre>'
