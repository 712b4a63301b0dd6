"""Diagrams of networks that forecast a distribution, or that feed their shocks back."""

from nnts_course.classroom.diagrams import shapes
from nnts_course.classroom.diagrams.shapes import HIDDEN, INPUT, OTHER, OUTPUT


def density_network(heads: dict[str, str], density: str) -> None:
    """The past, hidden units, a head for each parameter, and the density.

    Parameters
    ----------
    heads : dict
        The activation of each parameter, by name.
    density : str
        The label of the last box.
    """
    height = 0.95 * len(heads) + 0.3
    ax, middle = shapes.canvas(9, height), height / 2
    past = shapes.box(ax, (0.7, middle), "the past", INPUT, (1.2, 0.7))
    hidden = shapes.box(ax, (2.4, middle), "hidden\nunits", HIDDEN, (1.2, 0.9))
    result = shapes.box(ax, (8.05, middle), density, OTHER, (1.7, 0.9))
    shapes.arrow(ax, past, hidden)
    for row, (name, activation) in enumerate(heads.items()):
        y = height - 0.625 - 0.95 * row
        link = shapes.box(ax, (4.35, y), activation, OTHER, (1.3, 0.55))
        head = shapes.node(ax, (6.0, y), name, OUTPUT, 0.38)
        for start, end in ((hidden, link), (link, head), (head, result)):
            shapes.arrow(ax, start, end)


def shock_feedback() -> None:
    """A Jordan network that subtracts its last forecast from the last value."""
    ax = shapes.canvas(9, 2.6)
    value = shapes.node(ax, (0.7, 1.9), "$y_{t-1}$", INPUT, 0.42)
    minus = shapes.node(ax, (2.4, 1.9), "$-$", OTHER, 0.25)
    network = shapes.box(ax, (5.3, 1.9), "network $g$", HIDDEN, (1.9, 0.8))
    forecast = shapes.node(ax, (8.1, 1.9), r"$\hat{y}_t$", OUTPUT, 0.42)
    delay = shapes.box(ax, (5.3, 0.5), "delay", OTHER)
    shapes.text(ax, (3.5, 2.2), "error $e_{t-1}$")
    shapes.text(ax, (3.5, 0.75), r"$\hat{y}_{t-1}$")
    ax.plot([8.1, 8.1], [1.5, 0.5], [4.8, 2.4], [0.5, 0.5], color=shapes.INK, lw=1.3)
    for start, end in ((value, minus), (minus, network), (network, forecast)):
        shapes.arrow(ax, start, end)
    shapes.arrow(ax, (8.1, 0.5), delay)
    shapes.arrow(ax, (2.4, 0.5), minus)


def garch_unfolded() -> None:
    """Three steps of the GARCH recursion, with its coefficients on the arrows."""
    ax = shapes.canvas(9, 2.7)
    previous: shapes.Patch | shapes.Point = (0.3, 2.0)
    for x, now, before in ((2.0, "t-1", "t-2"), (4.7, "t", "t-1"), (7.4, "t+1", "t")):
        state = shapes.node(ax, (x, 2.0), rf"$\sigma^2_{{{now}}}$", HIDDEN, 0.45)
        shock = shapes.node(ax, (x, 0.5), rf"$\varepsilon^2_{{{before}}}$", INPUT, 0.42)
        for start in (previous, shock, (x + 0.9, 1.1)):
            shapes.arrow(ax, start, state)
        shapes.text(ax, (x - 1.25, 2.22), r"$\beta$")
        shapes.text(ax, (x - 0.2, 1.2), r"$\alpha$")
        shapes.text(ax, (x + 1.02, 1.0), r"$\omega$")
        previous = state
    shapes.arrow(ax, previous, (8.9, 2.0))
