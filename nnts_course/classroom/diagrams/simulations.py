"""Pretraining on simulations, and a network that weighs linear rules."""

from itertools import pairwise

from nnts_course.classroom.diagrams import shapes
from nnts_course.classroom.diagrams.shapes import HIDDEN, INPUT, OTHER, OUTPUT


def pretraining() -> None:
    """A network learns once from a simulator, and then forecasts real series as it is."""
    ax, size = shapes.canvas(9, 2.9), (1.6, 0.75)
    shapes.box(ax, (5.9, 1.45), "one\nnetwork", HIDDEN, (1.3, 2.4))
    recipe = shapes.box(ax, (1.9, 2.2), "draw a\nrecipe", OTHER, (1.2, 0.75))
    simulated = shapes.box(ax, (3.85, 2.2), "simulate\na past", INPUT, size)
    real = shapes.box(ax, (3.85, 0.7), "a real\npast", INPUT, size)
    shapes.arrow(ax, recipe, simulated)
    for y, past, words in (
        (2.2, simulated, "fit its\nfuture"),
        (0.7, real, "forecast its\nfuture"),
    ):
        shapes.arrow(ax, past, (5.25, y))
        shapes.arrow(ax, (6.55, y), shapes.box(ax, (7.95, y), words, OUTPUT, size))
    shapes.text(ax, (0.1, 2.2), "once:", align="left")
    shapes.text(ax, (0.1, 0.7), "for every new series:", align="left")


def gated_rules(inputs: int, rules: int, horizon: int, quantiles: int) -> None:
    """An MLP weighs linear forecasts, and places the quantiles round the result.

    Parameters
    ----------
    inputs, rules, horizon, quantiles : int
        How many there are of each, for the shapes in the labels.
    """
    ax, size = shapes.canvas(9, 3.3), (1.65, 0.75)
    window = shapes.box(ax, (0.7, 1.65), f"window\n({inputs})", INPUT, (1.15, 0.75))
    linear = shapes.box(ax, (2.9, 2.8), f"linear rules\n({rules}, {horizon})", HIDDEN, size)
    mlp = shapes.box(ax, (2.7, 1.05), "MLP", HIDDEN, (1.2, 0.75))
    gates = shapes.box(ax, (4.8, 1.65), f"gates\n({rules})", HIDDEN, (1.2, 0.75))
    offsets = shapes.box(ax, (4.8, 0.5), f"offsets\n({horizon}, {quantiles})", HIDDEN, (1.2, 0.75))
    mean = shapes.box(ax, (6.4, 2.8), f"weighted sum\n({horizon})", OTHER, size)
    plus = shapes.node(ax, (6.4, 1.65), "+", OTHER, 0.25)
    output = shapes.box(
        ax, (8.1, 1.65), f"quantiles\n({horizon}, {quantiles})", OUTPUT, (1.4, 0.75)
    )
    paths = [window, linear, mean, plus, output], [window, mlp, gates, mean], [mlp, offsets, plus]
    for path in paths:
        for start, end in pairwise(path):
            shapes.arrow(ax, start, end)
