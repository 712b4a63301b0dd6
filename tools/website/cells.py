"""A lesson's cells as a web page shows them."""

import ast
import re
from collections.abc import Iterator

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from tools import colab, editions
from tools.excerpts import BRIDGE_ID
from tools.lesson import Lesson, role

_DRAWS = re.compile(r"\bplt\.|\bnnts\.(plots\.|diagrams\.|slider\()")
_MODELS = re.compile(
    r"^class |\b(keras|layers|ops|tf)\.|\bnnts\.[A-Z]"
    r"|\.(fit|minimize|backtest|rolling_forecasts)\("
)
_STEP = re.compile(r"(?m)^ +[\w, ]+ = (?!plt\.)")


def page_cells(lesson: Lesson) -> Iterator[NotebookNode]:
    for cell in editions.published(lesson).cells:
        is_for_running = cell.id.startswith((colab.SET_UP_ID, colab.BADGE_ID, BRIDGE_ID))
        tags = cell.metadata.get("tags", [])
        if is_for_running or role(cell) == "check" or "notebook-only" in tags:
            continue
        if role(cell) in ("exercise", "question"):
            title, task = re.split(r"\A(#.*\n|)", cell.source, maxsplit=1)[1:]
            yield new_markdown_cell(f"{title}\n:::{{container}} {role(cell)}\n\n{task}\n:::")
        elif cell.cell_type == "markdown":
            yield new_markdown_cell(cell.source)
        elif role(cell) == "stub" and cell.outputs:  # a form that checks the answer
            yield new_code_cell(
                cell.source, outputs=cell.outputs, metadata={"tags": ["remove-input"]}
            )
        else:
            shown, folded = (cell.source, "") if "show-code" in tags else split(cell.source)
            parts = [new_code_cell(shown), new_code_cell(folded, metadata={"tags": ["hide-input"]})]
            parts = [part for part in parts if part.source]
            for last in parts[-1:]:
                last.outputs = cell.outputs
                last.metadata["mystnb"] = {"image": {"alt": cell.metadata.get("alt", "")}}
            yield from parts


def split(code: str) -> tuple[str, str]:
    """What a cell computes, and the plotting code that ends it.

    That starts at a statement that draws. It comes after all that builds, trains or tests a model,
    and after any function that does not draw, or that calculates in three steps or more.
    """
    lines, start = code.splitlines(), None
    for statement in ast.parse(re.sub(r"(?m)^\s*[%!].*", "", code)).body:
        text = ast.unparse(statement)
        draws = _DRAWS.search(text)
        computes = text.startswith("def ") and (not draws or len(_STEP.findall(text)) > 2)
        if computes or _MODELS.search(text):
            start = None
        elif draws and start is None:
            start = statement.lineno - 1
    if start is None or (start and len(lines) - start < 3):  # the fold would be as long
        return code, ""
    return "\n".join(lines[:start]).rstrip(), "\n".join(lines[start:])
