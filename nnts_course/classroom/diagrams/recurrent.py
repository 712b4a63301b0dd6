"""Diagrams of recurrent networks and of the sequences that they read and write."""

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from nnts_course.classroom.diagrams import shapes
from nnts_course.classroom.diagrams.shapes import HIDDEN, INPUT, OTHER, OUTPUT

_ROWS = (0.5, 1.8, 3.1)  # the heights of input, state and output


def unfolded_rnn(
    U: str = "$U$", W: str = "$W$", readout: str = r"$\beta_1$", steps: int = 3
) -> None:
    """The basic RNN with its weights, as a loop with a delay and unfolded in time.

    Parameters
    ----------
    U, W, readout : str, optional
        The labels of the input, recurrent and output weights.
    steps : int, default 3
        How many steps to unfold, up to 3.
    """
    ax = shapes.canvas(9, 4)
    shapes.text(ax, (1.4, 3.8), "folded")
    state = _step(ax, 2.1, ("$x_t$", "$h_t$", r"$\hat{y}_t$"), U, readout)
    delay = shapes.box(ax, (0.6, _ROWS[1]), "delay", OTHER, (0.8, 0.5))
    shapes.arrow(ax, state, delay, bend=0.5)
    shapes.arrow(ax, delay, state, bend=0.5)
    shapes.text(ax, (1.25, 1.2), W)

    shapes.text(ax, (6.3, 3.8), "unfolded")
    previous = shapes.node(ax, (3.7, _ROWS[1]), "$h_0$", OTHER, 0.36)
    for t in range(1, steps + 1):
        x = 3.7 + 1.55 * t
        state = _step(ax, x, (f"$y_{t - 1}$", f"$h_{t}$", rf"$\hat{{y}}_{t}$"), U, readout)
        shapes.arrow(ax, previous, state)
        shapes.text(ax, (x - 0.78, _ROWS[1] + 0.22), W)
        previous = state


def elman_and_jordan() -> None:
    """Two networks with a context layer: a copy of the last state, or of the last output."""
    ax = shapes.canvas(9, 4)
    for x, name, copied, kept in ((1.2, "Elman", 1, "h"), (5.7, "Jordan", 2, r"\hat{y}")):
        shapes.text(ax, (x + 0.9, 3.8), name)
        layers = [
            shapes.box(ax, (x, y), words, colour, (1.5, 0.55))
            for y, words, colour in zip(
                _ROWS,
                ("input $x_t$", "hidden $h_t$", r"output $\hat{y}_t$"),
                (INPUT, HIDDEN, OUTPUT),
                strict=True,
            )
        ]
        context = shapes.box(ax, (x + 1.9, _ROWS[0]), f"context ${kept}_{{t-1}}$", size=(1.7, 0.55))
        shapes.arrow(ax, layers[0], layers[1])
        shapes.arrow(ax, layers[1], layers[2])
        shapes.arrow(ax, context, layers[1])
        shapes.arrow(ax, layers[copied], context, OTHER, bend=-0.45)
        shapes.text(ax, (x - 0.2, 1.15), "$U$")
        shapes.text(ax, (x + 0.65, 1.08), "$W$")
        shapes.text(ax, (x + 1.65 + 0.2 * (copied - 1), 1.15 + 0.6 * copied), "copy")


def sequence_tasks() -> None:
    """One-to-many, many-to-one and many-to-many: which steps have an input, and which an output."""
    ax = shapes.canvas(9, 3)
    tasks = {
        "one-to-many": ([0], [0, 1, 2]),
        "many-to-one": ([0, 1, 2], [2]),
        "many-to-many": ([0, 1, 2], [0, 1, 2]),
    }
    for column, (name, (inputs, outputs)) in enumerate(tasks.items()):
        shapes.text(ax, (1.5 + 3 * column, 2.75), name)
        states: list[Patch] = []
        for t in range(3):
            x = 0.65 + 3 * column + 0.85 * t
            state = shapes.node(ax, (x, 1.25), "$h$", HIDDEN, 0.25)
            if states:
                shapes.arrow(ax, states[-1], state)
            if t in inputs:
                shapes.arrow(ax, shapes.node(ax, (x, 0.35), "$x$", INPUT, 0.25), state)
            if t in outputs:
                shapes.arrow(ax, state, shapes.node(ax, (x, 2.15), r"$\hat{y}$", OUTPUT, 0.25))
            states.append(state)


def window_shapes() -> None:
    """One window as an array, for three kinds of input: time runs down, and features across."""
    ax = shapes.canvas(9, 3.4)
    layouts = {
        1.7: ("a scalar", [("y", 0)]),
        4.2: ("a lag vector", [("y", 2), ("y", 1), ("y", 0)]),
        7.3: ("a covariate", [("y", 0), ("v", 0)]),
    }
    for x, (name, features) in layouts.items():
        shapes.text(ax, (x, 3.15), name)
        shapes.text(ax, (x, 0.25), f"(batch, 4, {len(features)})")
        for row in range(4):
            for column, (symbol, lag) in enumerate(features):
                at = (x + 0.7 * (column - (len(features) - 1) / 2), 2.55 - 0.55 * row)
                colour = INPUT if symbol == "y" else OTHER
                shapes.box(ax, at, f"${symbol}_{row + 3 - lag}$", colour, (0.62, 0.46))
    shapes.arrow(ax, (0.85, 2.75), (0.85, 0.7))
    shapes.text(ax, (0.75, 1.75), "time", align="right")


def _step(ax: Axes, x: float, labels: tuple[str, str, str], U: str, readout: str) -> Patch:
    source, state, output = (
        shapes.node(ax, (x, y), words, colour, 0.36)
        for y, words, colour in zip(_ROWS, labels, (INPUT, HIDDEN, OUTPUT), strict=True)
    )
    shapes.arrow(ax, source, state)
    shapes.arrow(ax, state, output)
    shapes.text(ax, (x + 0.1, 1.15), U, align="left")
    shapes.text(ax, (x + 0.1, 2.45), readout, align="left")
    return state
