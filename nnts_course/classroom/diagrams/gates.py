"""The paths of a gradient through time, and the insides of gated cells."""

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from nnts_course.classroom.diagrams import shapes
from nnts_course.classroom.diagrams.shapes import HIDDEN, INPUT, OTHER, OUTPUT
from nnts_course.classroom.style import INK, PURPLE, RED

_TOP, _MIDDLE, _GATES, _BUS = 2.85, 2.05, 1.15, 0.35  # the heights of a cell's four rows


def bptt_paths(steps: int = 4) -> None:
    """Four unfolded steps, and the paths from the last state back to the uses of W.

    Parameters
    ----------
    steps : int, default 4
        How many of the paths to draw, shortest first.
    """
    ax, places = shapes.canvas(9, 4), [0.5 + 1.45 * t for t in range(5)]
    states = [shapes.node(ax, (x, 2.55), f"$h_{t}$") for t, x in enumerate(places)]
    _chain(ax, *states, shapes.node(ax, (7.45, 2.55), r"$\hat{y}_4$", OUTPUT))
    shapes.arrow(ax, (7.79, 2.55), shapes.node(ax, (8.55, 2.55), "$L_4$", OTHER))
    for t, x in enumerate(places[1:], 1):
        shapes.arrow(ax, shapes.node(ax, (x, 3.6), f"$x_{t}$", INPUT), states[t])
        use, y = x - 0.75, 1.8 - 0.48 * (4 - t)
        shapes.text(ax, (use, 2.78), "$W$")
        if 4 - t >= steps:
            continue
        ax.plot([places[4], places[4], use], [2.2, y, y], color=RED)
        shapes.arrow(ax, (use, y - 0.03), (use, 2.5), RED)
        factors = "".join(rf"J_{s}\," for s in range(4, t, -1))
        shapes.text(ax, (6.5, y), rf"${factors} f'(a_{t})\, h_{t - 1}$", align="left")


def lstm_cell(up_to: str = "output") -> None:
    """One LSTM step.

    Parameters
    ----------
    up_to : {"forget", "input", "output"}, default "output"
        The last gate to draw.
    """
    stage = ["forget", "input", "output"].index(up_to)
    ax = shapes.canvas(9, 3.3)
    gates = _gate_row(ax, [("f", 2.3), ("i", 3.65), ("g", 5.0), ("o", 6.35)][: (1, 3, 4)[stage]])
    keep = _operation(ax, 2.3, _TOP)
    line = [shapes.node(ax, (0.6, _TOP), "$c_{t-1}$", radius=0.38), keep]
    _chain(ax, gates[0], keep)
    if stage >= 1:
        line.append(_operation(ax, 5.0, _TOP, "+"))
        write = _operation(ax, 5.0, _MIDDLE)
        _chain(ax, gates[2], write, line[-1])
        _elbow(ax, 3.65, write)
    if stage == 2:
        read, squash = _operation(ax, 7.45, _GATES), shapes.box(ax, (7.45, _MIDDLE), "tanh")
        shapes.arrow(ax, (7.45, _TOP), squash)
        _chain(ax, squash, read, shapes.node(ax, (8.45, _GATES), "$h_t$", radius=0.38))
        _chain(ax, gates[3], read)
    _chain(ax, *line, shapes.node(ax, (8.45, _TOP), "$c_t$", radius=0.38), colour=HIDDEN)


def gru_cell() -> None:
    """One GRU step, with the reset gate where Keras puts it by default."""
    ax = shapes.canvas(9, 3.3)
    reset, candidate, update = _gate_row(ax, [("r", 2.3), ("g", 4.5), ("z", 5.9)])
    keep, add = _operation(ax, 5.9, _TOP), _operation(ax, 7.35, _TOP, "+")
    old = shapes.node(ax, (0.6, _TOP), "$h_{t-1}$", radius=0.38)
    _chain(ax, old, keep, add, shapes.node(ax, (8.45, _TOP), "$h_t$", radius=0.38), colour=HIDDEN)
    weighted = shapes.box(ax, (3.4, _MIDDLE), "$W_g h_{t-1} + b'_g$", size=(1.55, 0.55))
    scale, write = _operation(ax, 3.4, _GATES), _operation(ax, 7.35, _MIDDLE)
    shapes.arrow(ax, (3.4, _TOP), weighted)
    _chain(ax, weighted, scale, candidate)
    _chain(ax, reset, scale)
    _chain(ax, update, keep)
    _chain(ax, update, shapes.box(ax, (7.35, _GATES), "$1 - z_t$", size=(0.9, 0.55)), write, add)
    _elbow(ax, 4.5, write)
    shapes.text(ax, (4.6, 0.58), "$x_t$ only", size=12, align="left")


def _gate_row(ax: Axes, gates: list[tuple[str, float]]) -> list[Patch]:
    """A box for each (letter, place), fed from below by the input and the last state."""
    names = {"f": "forget", "i": "input", "o": "output", "r": "reset", "z": "update"}
    shapes.box(ax, (0.8, _BUS), r"$x_t,\ h_{t-1}$", INPUT, (1.2, 0.55))
    ax.plot([1.4, gates[-1][1]], [_BUS, _BUS], color=INK, lw=1.3)
    boxes = []
    for letter, x in gates:
        words = f"{names.get(letter, 'candidate')}\n${letter}_t$"
        colour = OUTPUT if letter in names else PURPLE
        boxes.append(shapes.box(ax, (x, _GATES), words, colour, (1.15, 0.66)))
        shapes.arrow(ax, (x, _BUS - 0.03), boxes[-1])
    return boxes


def _operation(ax: Axes, x: float, y: float, sign: str = "×") -> Patch:
    return shapes.node(ax, (x, y), sign, OTHER, 0.2)


def _chain(ax: Axes, *parts: Patch, colour: str = INK) -> None:
    for start, end in zip(parts, parts[1:], strict=False):
        shapes.arrow(ax, start, end, colour)


def _elbow(ax: Axes, x: float, end: Patch) -> None:
    """Up from the gate at `x`, then right to `end` in the middle row."""
    ax.plot([x, x], [_GATES, _MIDDLE], color=INK, lw=1.3)
    shapes.arrow(ax, (x - 0.03, _MIDDLE), end)
