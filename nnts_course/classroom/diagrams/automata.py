"""Finite automata, and the square in which a series of four symbols is drawn."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Circle, FancyArrowPatch, Rectangle
from matplotlib.path import Path

from nnts_course.classroom.diagrams import shapes
from nnts_course.classroom.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY

_COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY, "#B8A800", "#7B3294", "#8C510A")
_RADIUS = 0.3


def automaton(
    moves: Any,
    accepts: Any = None,
    start: int | None = None,
    probability: Any = None,
    names: Sequence[str] | None = None,
    ring: bool = False,
    ax: Axes | None = None,
) -> None:
    """The states of an automaton, with an arrow for each move.

    Parameters
    ----------
    moves : array of int
        `moves[q][a]` is the state that follows q on the symbol a.
    accepts : array of bool, optional
        Accepting states get a double rim.
    start : int, optional
        The first state.
    probability : array, optional
        Of the shape of `moves`. Arrows carry it, and those below 0.005 are left out.
    names : sequence of str, optional
        The states' labels; by default their numbers.
    ring : bool, default False
        Put the states in a ring, and not a row.
    ax : Axes, optional
        Where to draw.
    """
    count = len(moves)
    if ring:
        seats = np.argsort(_tour(moves, start or 0))
        turns = np.exp(1j * np.pi * (1 - 2 * seats / count))
        places = max(1.5, 0.23 * count) * (1.4 * turns.real + 1j * turns.imag)
    else:
        places = 2.1 * np.arange(count) + 0j
    ax = ax or plt.subplots(figsize=(9, 4 if ring else 2.6))[1]
    ax.set_aspect("equal")
    ax.axis("off")

    labels = defaultdict(list)
    for q, place in enumerate(places):
        colour, name = _COLOURS[q % len(_COLOURS)], names[q] if names else str(q)
        shapes.node(ax, _xy(place), name, colour, _RADIUS)
        if accepts is not None and accepts[q]:
            ax.add_patch(Circle(_xy(place), 0.8 * _RADIUS, fc="none", ec=colour, lw=1.5, zorder=3))
        for a, target in enumerate(moves[q]):
            if probability is None:
                labels[q, target].append(str(a))
            elif probability[q][a] >= 0.005:
                labels[q, target].append(f"{a} ({probability[q][a]:.2f})")

    spots = [*places]
    for (q, target), words in labels.items():
        if q == target:
            spot = _loop(ax, places[q], turns[q] if ring else 1j)
        else:
            skips = not ring and abs(target - q) > 1
            bend = -0.42 if skips else -0.2 * ((target, q) in labels)
            spot = _move(ax, places[q], places[target], bend)
            if ring and not bend:  # crossing arrows would share a middle
                spot = 0.6 * places[q] + 0.4 * places[target]
        backing = {"fc": "white", "ec": "none", "pad": 1}
        ax.text(*_xy(spot), ", ".join(words), ha="center", va="center", bbox=backing, zorder=2)
        spots.append(spot)
    if start is not None:
        tail = places[start] + 0.9 * (turns[start] * np.exp(1.1j) if ring else -1)
        _arrow(ax, [tail, _rim(places[start], tail)], GREY)
        spots.append(tail)
    across, up = np.real(spots), np.imag(spots)
    ax.set(xlim=(across.min() - 0.5, across.max() + 0.5), ylim=(up.min() - 0.35, up.max() + 0.35))


def second_order_cell() -> None:
    """The last symbol works a switch that sends the old state through one of two matrices."""
    ax = shapes.canvas(9, 3)
    old = shapes.node(ax, (0.7, 1.1), "$h_{t-1}$", radius=0.4)
    switch = shapes.box(ax, (2.4, 1.1), "switch", shapes.INPUT)
    new = shapes.node(ax, (6.6, 1.1), "$h_t$", radius=0.4)
    shapes.arrow(ax, old, switch)
    shapes.arrow(ax, shapes.node(ax, (2.4, 2.5), "$y_{t-1}$", shapes.INPUT, 0.4), switch, BLUE)
    for a, height in enumerate((1.8, 0.4)):
        weights = shapes.box(ax, (4.6, height), f"$W^{{({a})}}$")
        shapes.arrow(ax, switch, weights)
        shapes.arrow(ax, weights, new)
        shapes.text(ax, (3.45, 1.1 + 0.9 * (height - 1.1)), f"if {a}")
    shapes.arrow(ax, new, shapes.node(ax, (8.3, 1.1), r"$\hat{y}_t$", shapes.OUTPUT, 0.4))


def symbol_square(ax: Axes, names: Sequence[str], corners: Any, depth: int = 0) -> None:
    """The unit square with its corners named, and the cell of each suffix.

    Parameters
    ----------
    ax : Axes
        Where to draw.
    names, corners : sequence
        Each symbol's name, and its corner (x, y).
    depth : int, default 0
        The length of the suffixes.
    """
    ax.set(xlim=(-0.09, 1.09), ylim=(-0.09, 1.09), aspect="equal")
    ax.axis("off")
    ax.add_patch(Rectangle((0, 0), 1, 1, fc="none", ec=GREY, lw=1))
    corners = np.asarray(corners)
    for name, corner in zip(names, corners, strict=True):
        x, y = 1.11 * corner - 0.055
        ax.text(x, y, name, ha="center", va="center", size=15, weight="bold")
    for word in product(range(len(names)), repeat=depth) if depth else ():
        side = 0.5**depth
        x, y = 0.5 ** np.arange(depth, 0, -1) @ corners[list(word)]
        ax.add_patch(Rectangle((x, y), side, side, fc=shapes.tint(_COLOURS[word[-1]]), ec="w"))
        label = "".join(names[a] for a in word)
        shapes.text(ax, (x + side / 2, y + side / 2), label, size=27 - 6 * depth)


def hidden_states(ax: Axes, points: Any, groups: Any, title: str = "") -> None:
    """The states of two tanh units, coloured as `automaton` colours the states `groups`.

    Parameters
    ----------
    ax : Axes
        Where to draw.
    points, groups : array
        The states, with a last axis of 2, and the number of each one's group.
    title : str, optional
        Above the axes.
    """
    x, y = np.reshape(points, (-1, 2)).T
    colours = to_rgba_array(_COLOURS)[np.ravel(groups) % len(_COLOURS)]
    ax.scatter(x, y, s=45, c=colours, alpha=0.5, lw=0)
    ax.set(xlim=(-1.12, 1.12), ylim=(-1.12, 1.12), xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    ax.set(xlabel="unit 1", ylabel="unit 2", title=title, aspect="equal")


def _tour(moves: Any, start: int) -> list[int]:
    """All the states, depth first, so that most arrows join neighbours."""
    order, stack = [], [*range(len(moves)), start]
    while stack:
        if (q := stack.pop()) not in order:
            order.append(q)
            stack.extend(reversed(moves[q]))
    return order


def _move(ax: Axes, start: complex, end: complex, bend: float) -> complex:
    """Draw an arrow between two states, and return its middle."""
    control = start + (end - start) * (0.5 - 1j * bend)
    first, last = _rim(start, control), _rim(end, control)
    _arrow(ax, [first, control, last])
    return (first + 2 * control + last) / 4


def _loop(ax: Axes, place: complex, outward: complex) -> complex:
    """Draw an arrow from a state to itself, and return the place for its label."""
    first, last = (place + _RADIUS * outward * np.exp(turn) for turn in (0.55j, -0.55j))
    _arrow(ax, [first, place + 0.95 * outward, last])
    return place + (0.82 + 0.12 * abs(outward.real)) * outward


def _rim(place: complex, towards: complex) -> complex:
    return place + 1.1 * _RADIUS * (towards - place) / abs(towards - place)


def _arrow(ax: Axes, points: list[complex], colour: str = INK) -> None:
    """A line, or a curve with one control point. Clipping by patches is too slow for a slider."""
    codes = [Path.MOVETO, *([Path.LINETO] if len(points) == 2 else [Path.CURVE3] * 2)]
    path = Path([_xy(point) for point in points], codes)
    arrow = FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=13, color=colour, lw=1.3)
    ax.add_artist(arrow).set_in_layout(False)


def _xy(place: complex) -> shapes.Point:
    return place.real, place.imag
