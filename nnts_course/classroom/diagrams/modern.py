"""Local and global models, and stacks of causal convolutions."""

from nnts_course.classroom.diagrams import shapes
from nnts_course.classroom.diagrams.shapes import HIDDEN, INPUT, OTHER, OUTPUT


def local_and_global() -> None:
    """Three series with a model each, beside the same three with one model between them."""
    ax = shapes.canvas(9, 2.8)
    shapes.text(ax, (2.1, 2.55), "local: weights for each series")
    shapes.text(ax, (6.9, 2.55), "global: weights for all")
    shared = shapes.box(ax, (6.9, 1.15), "model", HIDDEN, (1.0, 1.95))
    for name, y in zip("ABC", (1.85, 1.15, 0.45), strict=True):
        own = shapes.box(ax, (2.1, y), f"model {name}", HIDDEN)
        for x, model in ((2.1, own), (6.9, shared)):
            shapes.arrow(ax, shapes.box(ax, (x - 1.45, y), f"past {name}", INPUT), model)
            shapes.arrow(ax, model, shapes.box(ax, (x + 1.45, y), f"future {name}", OUTPUT))


def dilated_stack(dilations: list[int], steps: int = 20) -> None:
    """Causal layers with two taps each, and the paths that lead to the last output.

    Parameters
    ----------
    dilations : list of int
        One for each layer, from the input upwards.
    steps : int, default 20
        The length of the window.
    """
    ax = shapes.canvas(9, 0.62 * len(dilations) + 1.0)

    def at(back: int, row: int) -> shapes.Point:
        return 8.7 - 7.2 * back / (steps - 1), 0.7 + 0.62 * row

    reached = {0}
    for row in range(len(dilations), -1, -1):
        shapes.text(
            ax,
            (1.2, at(0, row)[1]),
            f"$\\delta$ = {dilations[row - 1]}" if row else "input",
            align="right",
        )
        colour = INPUT if row == 0 else OUTPUT if row == len(dilations) else HIDDEN
        for backs, size, shade in ((range(steps), 5, OTHER), (reached, 12, colour)):
            ax.plot(
                *zip(*(at(back, row) for back in backs), strict=True), "o", ms=size, color=shade
            )
        taps = (0, dilations[row - 1]) if row else ()
        links = [(back, back + tap) for back in reached for tap in taps if back + tap < steps]
        for upper, lower in links:
            ax.plot(
                *zip(at(upper, row), at(lower, row - 1), strict=True), color=OTHER, lw=1.3, zorder=1
            )
        reached = {lower for _, lower in links}
    for back in range(0, steps, 5):
        shapes.text(ax, (at(back, 0)[0], 0.28), f"$t-{back}$" if back else "$t$")
