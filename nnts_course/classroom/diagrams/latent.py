"""Hidden states: the state-space model, deep transitions and the encoder-decoder."""

from itertools import pairwise

import matplotlib.pyplot as plt

from nnts_course.classroom.diagrams import shapes
from nnts_course.classroom.diagrams.shapes import HIDDEN, INPUT, OTHER, OUTPUT


def state_space() -> None:
    """Three steps of a hidden chain, with the noise that enters it and its measurements."""
    ax = shapes.canvas(9, 3.4)
    states = []
    for x, time in zip((3.0, 5.4, 7.8), ("t-1", "t", "t+1"), strict=True):
        state = shapes.node(ax, (x, 1.85), f"$s_{{{time}}}$")
        seen = shapes.node(ax, (x, 0.45), f"$y_{{{time}}}$", INPUT)
        shapes.arrow(ax, shapes.node(ax, (x, 3.02), f"$w_{{{time}}}$", OTHER), state)
        error = shapes.node(ax, (x - 1.1, 0.45), rf"$\varepsilon_{{{time}}}$", OTHER)
        shapes.arrow(ax, error, seen)
        shapes.arrow(ax, state, seen)
        shapes.text(ax, (x + 0.22, 2.45), "$B$")
        shapes.text(ax, (x + 0.22, 1.15), "$C$")
        shapes.text(ax, (x - 1.05, 2.07), "$A$")
        states.append(state)
    shapes.arrow(ax, (1.5, 1.85), states[0])
    shapes.arrow(ax, states[-1], (8.9, 1.85))
    for state, following in pairwise(states):
        shapes.arrow(ax, state, following)
    for y, name in ((3.02, "shocks"), (1.85, "hidden state"), (0.45, "observed")):
        shapes.text(ax, (0.05, y), name, align="left")
    plt.show()


def deep_transition() -> None:
    """An Elman step above a step with hidden layers before and after the state."""
    ax = shapes.canvas(9, 3.4)
    for y, title, deep in ((2.5, "Elman", False), (0.75, "deep cell", True)):
        shapes.text(ax, (0.05, y), title, align="left")
        chain = [shapes.node(ax, (1.7, y), "$x_t$", INPUT)]
        if deep:
            chain.append(shapes.box(ax, (3.35, y), "hidden layer", size=(1.5, 0.55)))
        chain.append(state := shapes.node(ax, (5.0, y), "$h_t$"))
        if deep:
            chain.append(shapes.box(ax, (6.65, y), "hidden layer", size=(1.5, 0.55)))
        chain.append(shapes.node(ax, (8.3, y), r"$\hat{y}_t$", OUTPUT))
        for start, end in pairwise(chain):
            shapes.arrow(ax, start, end)
        before = shapes.node(ax, (2.4 if deep else 3.9, y + (0.85 if deep else 0.53)), "$h_{t-1}$")
        shapes.arrow(ax, before, chain[1] if deep else state)
    plt.show()


def next_symbol(text: str) -> None:
    """A recurrent network that reads a text, with each following symbol as its target.

    Parameters
    ----------
    text : str
        What it reads.
    """
    ax = shapes.canvas(9, 3.8)
    step, cells = 7.2 / (len(text) - 1), []
    for place, (symbol, following) in enumerate(pairwise(text.replace(" ", "␣"))):
        x = 1.7 + step * (place + 0.5)
        column = [
            shapes.node(ax, (x, 0.3), symbol, INPUT, radius=0.24),
            shapes.box(ax, (x, 1.1), "", size=(0.8, 0.3)),
            shapes.box(ax, (x, 1.9), f"$h_{place + 1}$", HIDDEN, size=(0.8, 0.5)),
            shapes.box(ax, (x, 2.75), f"$p_{place + 1}$", OUTPUT, size=(0.8, 0.4)),
        ]
        for start, end in pairwise(column):
            shapes.arrow(ax, start, end)
        shapes.node(ax, (x, 3.45), following, INPUT, radius=0.24)
        cells.append(column[2])
    for cell, later in pairwise(cells):
        shapes.arrow(ax, cell, later)
    rows = {0.3: "input", 1.1: "embedding", 1.9: "LSTM", 2.75: "softmax", 3.45: "target"}
    for y, name in rows.items():
        shapes.text(ax, (0.05, y), name, align="left")
    plt.show()


def translator(source: str, target: str, start: str = "^") -> None:
    """An encoder that reads one text, and a decoder that writes another.

    Parameters
    ----------
    source, target : str
        What is read, and what is written.
    start : str, default "^"
        The decoder's first input.
    """
    ax = shapes.canvas(9, 3.2)
    inputs = source.replace(" ", "␣") + start + target[:-1]
    step, cells = 8.2 / len(inputs), []
    for place, symbol in enumerate(inputs):
        writing = place >= len(source)
        x = 0.1 + step * (place + 0.5) + 0.6 * writing
        cell = shapes.box(ax, (x, 1.6), "", HIDDEN if writing else OTHER, size=(0.55 * step, 0.5))
        shapes.arrow(ax, shapes.node(ax, (x, 0.7), symbol, INPUT, radius=0.2), cell)
        if writing:
            written = shapes.node(ax, (x, 2.5), target[place - len(source)], OUTPUT, radius=0.2)
            shapes.arrow(ax, cell, written)
        cells.append(cell)
    for cell, later in pairwise(cells):
        shapes.arrow(ax, cell, later)
    border = 0.4 + step * len(source)
    shapes.text(ax, (border, 1.85), "state", size=13)
    shapes.text(ax, (border / 2, 0.2), "the encoder reads")
    shapes.text(ax, ((border + 9) / 2, 0.2), "the decoder is fed the symbol before")
    shapes.text(ax, ((border + 9) / 2, 3.0), "and writes the next")
    plt.show()
