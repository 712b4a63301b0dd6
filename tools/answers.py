"""In a lesson's kernel: try an exercise's check on numbers, so that a page can stand in for it."""

import ast
import contextlib
import html
import io
import json
import re
from collections.abc import Callable
from numbers import Real
from typing import Any

from IPython.display import HTML, display

import nnts_course

Rule = tuple[float, float, str]  # the lowest and highest answer that get a message


def show_form(stub: str, wrong: str, solution: str, check: str, lesson: dict[str, Any]) -> None:
    """Display a form for web/answers.js, if every answer is a number. The texts are cells' code."""
    names = re.findall(r"(?m)^(\w+) = \.\.\.", stub)
    right, mistaken = dict(lesson), dict(lesson)
    exec(solution, right)
    if not names or not all(isinstance(right[name], Real) for name in names):
        return
    exec(wrong, mistaken)
    quoted = [node.value for node in ast.walk(ast.parse(check)) if isinstance(node, ast.Constant)]
    exec(check.replace("@nnts.check\n", ""), scope := dict(right))
    test = scope[re.findall(r"@nnts\.check\ndef (\w+)", check)[0]]

    def field(name: str) -> str:
        def verdict(answer: float) -> str:
            scope[name] = answer
            with contextlib.redirect_stdout(io.StringIO()):
                message = nnts_course.check(test).message
            scope[name] = right[name]
            return message

        likely = [float(x) for x in [mistaken.get(name), *quoted] if isinstance(x, Real)]
        found = html.escape(json.dumps(rules(verdict, float(right[name]), likely)))
        return (
            f'<label><code>{name}</code> = <input data-rules="{found}" autocomplete="off" size="9">'
            "<output></output></label>"
        )

    display(HTML(f'<form class="answer">{"".join(map(field, names))}<button>Check</button></form>'))


def rules(verdict: Callable[[float], str], right: float, likely: list[float]) -> list[Rule]:
    """Where `verdict` gives each message, near `right` and `likely` mistakes. The first wins."""
    far = 1000 * (1 + abs(right))
    elsewhere = [(-1e300, right, verdict(right - far)), (right, 1e300, verdict(right + far))]
    found, known = [], {message for _, _, message in elsewhere}
    for answer in [right, -right, *likely]:
        if (message := verdict(answer)) not in known or answer == right:
            known.add(message)
            low, high = (_edge(verdict, answer, answer + reach) for reach in (-far, far))
            found.append((low, high, message))
    return found + elsewhere


def _edge(verdict: Callable[[float], str], inside: float, outside: float) -> float:
    message = verdict(inside)
    for _ in range(45):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if verdict(middle) == message else (inside, middle)
    return inside
