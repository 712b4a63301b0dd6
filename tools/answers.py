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

import numpy as np
from IPython.display import HTML, display

import nnts_course

Rule = tuple[float, float, str]  # the lowest and highest answer that get a message


def show_form(stub: str, wrong: str, solution: str, check: str, lesson: dict[str, Any]) -> None:
    """Display a form for web/answers.js. The texts are the code of the exercise's cells."""
    names = re.findall(r"(?m)^(\w+) = \.\.\.", stub)
    right, mistaken = dict(lesson), dict(lesson)
    exec(solution, right)
    exec(wrong, mistaken)
    quoted = [node.value for node in ast.walk(ast.parse(check)) if isinstance(node, ast.Constant)]
    exec(check.replace("@nnts.check\n", ""), scope := dict(right))
    test = scope[re.findall(r"@nnts\.check\ndef (\w+)", check)[0]]

    def field(name: str, place: tuple[int, ...]) -> str:
        """One number, judged with all the others right."""

        def verdict(answer: float) -> str:
            changed = np.array(right[name], float)
            changed[place] = answer
            scope[name] = changed.tolist()
            with contextlib.redirect_stdout(io.StringIO()):
                message = nnts_course.check(test).message
            scope[name] = right[name]
            return message

        mistakes = [*np.ravel(np.array(mistaken.get(name))), *quoted]
        likely = [float(x) for x in mistakes if isinstance(x, Real)]
        found = rules(verdict, float(np.array(right[name])[place]), likely)
        return (
            f"<label><code>{name}{list(place) or ''}</code> = "
            f'<input data-rules="{html.escape(json.dumps(found))}" autocomplete="off" size="9">'
            "<output></output></label>"
        )

    fields = [field(name, place) for name in names for place in np.ndindex(np.shape(right[name]))]
    display(HTML(f'<form class="answer">{"".join(fields)}<button>Check</button></form>'))


def rules(verdict: Callable[[float], str], right: float, likely: list[float]) -> list[Rule]:
    """Where `verdict` gives each message, near `right` and `likely` mistakes. The first wins."""
    far = 1000 * (1 + abs(right))
    elsewhere = [(-1e300, right, verdict(right - far)), (right, 1e300, verdict(right + far))]
    found: list[Rule] = []
    known = {message for _, _, message in elsewhere}
    for answer in [right, -right, *likely]:
        if (message := verdict(answer)) not in known or not found:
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
