"""Diagrams of feed-forward networks and of the data that they are fed."""

from collections.abc import Mapping, Sequence

from nnts_course.classroom.diagrams import shapes
from nnts_course.classroom.diagrams.shapes import HIDDEN, INPUT, OTHER, OUTPUT


def network(inputs: Sequence[str], hidden: Sequence[str], outputs: Sequence[str]) -> None:
    """A network with one hidden layer.

    Parameters
    ----------
    inputs, hidden, outputs : sequence of str
        The labels of each layer's units.
    """
    height = 0.85 * max(len(inputs), len(hidden), len(outputs)) + 0.6
    ax = shapes.canvas(8, height)
    previous: list[shapes.Patch] = []
    layers = [
        ("inputs", inputs, INPUT),
        ("hidden units", hidden, HIDDEN),
        ("outputs" if len(outputs) > 1 else "output", outputs, OUTPUT),
    ]
    for x, (title, labels, colour) in zip((1.2, 4, 6.8), layers, strict=True):
        shapes.text(ax, (x, height - 0.25), title)
        top = (height - 0.5) / 2 + 0.85 * (len(labels) - 1) / 2
        units = [
            shapes.node(ax, (x, top - 0.85 * i), s, colour, 0.38) for i, s in enumerate(labels)
        ]
        for source in previous:
            for unit in units:
                shapes.arrow(ax, source, unit, OTHER)
        previous = units


def patterns(lags: Sequence[int], n: int, n_train: int | None = None) -> None:
    """A row for each sample of a series: its inputs, and its target.

    Parameters
    ----------
    lags : sequence of int
        The lags that are inputs.
    n : int
        The length of the series.
    n_train : int, optional
        How many of its values are training data.
    """
    targets, cell = range(max(lags) + 1, n + 1), 7.6 / n
    height = 0.46 * len(targets) + 0.6
    ax = shapes.canvas(9, height)
    for x, words, colour in ((2.0, "input", INPUT), (3.2, "target", OUTPUT)):
        shapes.box(ax, (x, height - 0.25), words, colour, (1.0, 0.36))
    unused = []
    for row, target in enumerate(targets):
        y = height - 0.8 - 0.46 * row
        if n_train is not None:
            shapes.text(ax, (0.3, y), "train" if target <= n_train else "test", align="left")
        if target - 1 == n_train:
            ax.plot([0.2, 8.9], [y + 0.23] * 2, "--", color=OTHER, lw=1.2)
        for t in range(1, n + 1):
            at = (1.2 + cell * (t - 0.5), y)
            if t == target or target - t in lags:
                colour = OUTPUT if t == target else INPUT
                shapes.box(ax, at, f"$y_{{{t}}}$", colour, (cell * 0.9, 0.36))
            else:
                unused.append(at)
    ax.plot([x for x, _ in unused], [y for _, y in unused], ".", color=OTHER, markersize=3)


def timeline(rows: Mapping[str, Sequence[tuple[str, float]]]) -> None:
    """Bars cut into named stretches.

    Parameters
    ----------
    rows : dict
        The name and length of each stretch, as in ``{"fold 1": [("train", 96), ("test", 12)]}``.
    """
    colours = {"train": INPUT, "validate": HIDDEN, "test": OUTPUT}
    unit = 7.4 / max(sum(length for _, length in parts) for parts in rows.values())
    height = 0.6 * len(rows) + 0.6
    ax = shapes.canvas(9, height)
    for row, (name, parts) in enumerate(rows.items()):
        x, y = 1.4, height - 0.35 - 0.6 * row
        shapes.text(ax, (1.25, y), name, align="right")
        for words, length in parts:
            width = length * unit
            colour = colours.get(words, OTHER)
            fits = width > 0.11 * len(words)
            shapes.box(ax, (x + width / 2, y), words * fits, colour, (width, 0.44))
            if not fits and x + width < 7.95 and (words, length) == parts[-1]:
                shapes.text(ax, (x + width + 0.1, y), words, align="left")
            x += width
    shapes.arrow(ax, (1.4, 0.3), (8.2, 0.3))
    shapes.text(ax, (8.3, 0.3), "time", align="left")
