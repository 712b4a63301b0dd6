"""In a lesson's kernel: sharp figures, and a picture for each position of each slider."""

import base64
import contextlib
import html
import inspect
import io
import itertools
import json
import math
from collections.abc import Callable
from typing import Any
from unittest import mock

import matplotlib.pyplot as plt
import numpy as np
from IPython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure
from PIL import Image

import nnts_course

DENSITY = 2  # a figure as wide as a slide then has a pixel for each pixel of a 1080p screen
MOST_FRAMES = 48
MOST_BYTES = 2_000_000  # of one slider, so that a deck with three stays under 10 MB
_waiting: list[tuple[Any, Callable, dict]] = []


def start() -> None:
    """Call this after `nnts.start`, and `finish` after the lesson's last cell."""
    plt.close(plt.figure())  # the first figure sets up Jupyter's own formatter, over any other
    get_ipython().display_formatter.formatters["image/png"].for_type(Figure, _still)
    setattr(nnts_course, "slider", _slider)  # noqa: B010 (mypy forbids the assignment)


def finish() -> None:
    """Frames are drawn last, so that they cannot change a later result."""
    for place, draw, ranges in _waiting:
        picture, _ = _frame(draw, {})
        data = {"text/html": slider_html(draw, ranges), "image/png": _encoded(picture, "png")}
        place.update(data, raw=True)


def thinned(positions: dict[str, list], defaults: dict[str, Any], most: int) -> dict[str, list]:
    """At most `most` combinations, if that leaves each control its two ends and its default."""
    counts = {name: len(values) for name, values in positions.items()}
    while math.prod(counts.values()) > most and max(counts.values()) > 3:
        counts[max(counts, key=counts.__getitem__)] -= 1
    kept = {}
    for name, values in positions.items():
        places = np.linspace(0, len(values) - 1, counts[name]).round().astype(int)
        if (default := values.index(defaults[name])) not in places:
            places[1 + np.abs(places[1:-1] - default).argmin()] = default
        kept[name] = [values[place] for place in places]
    return kept


def positions(span: Any, default: Any) -> list:
    """All that a control of `nnts.slider` can be set to."""
    if isinstance(span, bool):
        return [False, True]
    if not isinstance(span, tuple):
        return list(span)
    low, high, step = span
    steps = int((high - low) / step + 1e-9)
    return sorted({default, *(round(low + i * step, 10) for i in range(steps + 1))})


def slider_html(draw: Callable, ranges: dict[str, Any]) -> str:
    """What web/sliders.js brings to life. The last control changes fastest among the frames."""
    defaults = {name: inspect.signature(draw).parameters[name].default for name in ranges}
    picture, printed = _frame(draw, {})
    first = _address(picture)
    grid = {name: positions(span, defaults[name]) for name, span in ranges.items()}
    grid = thinned(grid, defaults, min(MOST_FRAMES, MOST_BYTES // len(first)))
    frames = []
    for values in itertools.product(*grid.values()):
        frame, text = _frame(draw, dict(zip(grid, values, strict=True)))
        frames.append([_address(frame), text])
    controls = "".join(_control(name, values, defaults[name]) for name, values in grid.items())
    stored = json.dumps(frames).replace("<", r"\u003c")
    return (
        f'<div class="slider"><div class="slider-controls" data-prevent-swipe>{controls}</div>'
        f'<figure><img src="{first}" width="{picture.width // DENSITY}" alt=""></figure>'
        f'<pre class="output">{html.escape(printed)}</pre>'
        f'<script type="application/json">{stored}</script></div>'
    )


def _slider(draw: Callable, **ranges: Any) -> None:
    _waiting.append((display("", display_id=True), draw, ranges))


def _control(name: str, values: list, default: Any) -> str:
    labels = [f"{value:g}" if isinstance(value, float) else str(value) for value in values]
    return (
        f"<label>{name.replace('_', ' ')} "
        f'<input type="range" max="{len(values) - 1}" value="{values.index(default)}" '
        f'autocomplete="off" data-labels="{html.escape(json.dumps(labels))}">'
        f'<output style="width: {max(map(len, labels))}ch"></output></label>'
    )


def _frame(draw: Callable, values: dict[str, Any]) -> tuple[Image.Image, str]:
    with mock.patch.object(plt, "show"), contextlib.redirect_stdout(io.StringIO()) as printed:
        draw(**values)
    if len(plt.get_fignums()) != 1:
        raise ValueError(f"{draw.__name__} must draw one figure, to have a slider on a web page.")
    picture = _picture(plt.gcf())
    plt.close()
    return picture, printed.getvalue().rstrip()


def _still(figure: Figure) -> tuple[str, dict[str, int]]:
    picture = _picture(figure)
    return _encoded(picture, "png"), {"width": picture.width // DENSITY}


def _picture(figure: Figure) -> Image.Image:
    """A palette makes the file a third of the size."""
    margins = None if figure.get_constrained_layout() else "tight"
    figure.savefig(file := io.BytesIO(), format="tiff", dpi=100 * DENSITY, bbox_inches=margins)
    picture = Image.open(file).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    picture.putpalette([255 if part > 250 else part for part in picture.getpalette() or []])
    return picture


def _address(picture: Image.Image) -> str:
    return "data:image/webp;base64," + _encoded(picture, "webp", lossless=True, method=1)


def _encoded(picture: Image.Image, kind: str, **options: Any) -> str:
    picture.save(file := io.BytesIO(), kind, **options)
    return base64.b64encode(file.getvalue()).decode()
