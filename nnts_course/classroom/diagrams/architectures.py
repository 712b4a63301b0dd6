"""Diagrams of DeepAR and N-BEATS."""

from itertools import pairwise

from nnts_course.classroom.diagrams import shapes
from nnts_course.classroom.diagrams.shapes import HIDDEN, INPUT, OTHER, OUTPUT


def covariate_kinds() -> None:
    """For which days each kind of input is known at the origin."""
    ax = shapes.canvas(9, 3.6)
    rows = [
        ("target", "this station's riders", False),
        ("past covariate", "riders at all stations", False),
        ("future covariate", "holidays, time of year", True),
        ("static covariate", "which station this is", True),
    ]
    for y, (kind, example, known_ahead) in zip((2.7, 1.95, 1.2, 0.45), rows, strict=True):
        shapes.text(ax, (1.9, y), kind, align="right")
        shapes.box(ax, (4.1, y), example, INPUT, (4.0, 0.55))
        words, colour = ("known", INPUT) if known_ahead else ("unknown", OTHER)
        shapes.box(ax, (7.6, y), words, colour, (2.4, 0.55))
    ax.plot([6.25, 6.25], [0.1, 3.1], "--", color=OTHER)
    for x, words in ((4.1, "the last 56 days"), (6.1, "origin"), (7.8, "the next 14 days")):
        shapes.text(ax, (x, 3.3), words)


def deepar_steps(sampling: bool = False) -> None:
    """Three steps of DeepAR.

    Parameters
    ----------
    sampling : bool, default False
        It reads its own draws, and not observed values.
    """
    ax = shapes.canvas(9, 3.7)
    times = ["T", "T+1", "T+2", "T+3"] if sampling else ["t-2", "t-1", "t", "t+1"]
    cells, drawn = [], None
    for x, (before, now) in zip((1.3, 4.5, 7.7), pairwise(times), strict=True):
        value = rf"\tilde{{z}}_{{{before}}}" if drawn else f"z_{{{before}}}"
        read = shapes.box(ax, (x, 0.4), f"${value}$, $v_{{{now}}}$, $g$", INPUT, (1.9, 0.55))
        cells.append(shapes.box(ax, (x, 1.35), "LSTM", HIDDEN))
        density = shapes.box(ax, (x, 2.3), r"$\mu$, $\sigma$, $\nu$", OUTPUT, (1.3, 0.55))
        words = rf"draw $\tilde{{z}}_{{{now}}}$" if sampling else f"score $z_{{{now}}}$"
        top = shapes.box(ax, (x, 3.25), words, OTHER, (1.5, 0.55))
        for start, end in pairwise([read, cells[-1], density, top]):
            shapes.arrow(ax, start, end)
        if drawn:
            ax.plot([x - 2.45, x - 1.6, x - 1.6], [3.25, 3.25, 0.4], color=OUTPUT)
            shapes.arrow(ax, (x - 1.63, 0.4), read, OUTPUT)
        drawn = top if sampling else None
    for start, end in pairwise(cells):
        shapes.arrow(ax, start, end)


def nbeats_blocks() -> None:
    """Three blocks. Each backcast is subtracted from the input, and the forecasts are added."""
    ax = shapes.canvas(9, 3.7)
    residual = shapes.box(ax, (0.55, 3.1), "past", INPUT, (0.9, 0.55))
    sums = []
    for x, name in zip((1.7, 4.1, 6.5), ("trend", "season", "generic"), strict=True):
        block = shapes.box(ax, (x, 1.75), f"{name}\nblock", HIDDEN, (1.2, 0.8))
        minus = shapes.node(ax, (x + 1.2, 3.1), "−", OTHER, 0.22)
        sums.append(shapes.node(ax, (x, 0.4), "+", OTHER, 0.22))
        shapes.arrow(ax, residual, minus)
        shapes.arrow(ax, (x, 3.13), block)
        shapes.arrow(ax, block, minus, INPUT, bend=0.4)
        shapes.arrow(ax, block, sums[-1], OUTPUT)
        shapes.text(ax, (x + 1.25, 2.35), "backcast", 12, "left")
        shapes.text(ax, (x + 0.1, 1.0), "forecast", 12, "left")
        residual = minus
    shapes.arrow(ax, residual, shapes.box(ax, (8.55, 3.1), "rest", OTHER, (0.7, 0.55)))
    for start, end in pairwise(
        [*sums, shapes.box(ax, (8.2, 0.4), "forecast", OUTPUT, (1.3, 0.55))]
    ):
        shapes.arrow(ax, start, end, OUTPUT)
