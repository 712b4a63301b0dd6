"""Diagrams for day-ahead forecasting and for signal processing."""

from itertools import pairwise

from nnts_course.classroom.diagrams import shapes
from nnts_course.classroom.diagrams.shapes import HIDDEN, INPUT, OTHER, OUTPUT


def _past_and_future(rows: tuple[str, str], boxes: tuple[str, ...], spans: tuple[str, str]) -> None:
    """A table cut at the origin. `boxes` label the past, the target and the future."""
    ax = shapes.canvas(9, 3.3)
    shapes.text(ax, (1.75, 2.35), rows[0], align="right")
    shapes.text(ax, (1.75, 1.35), rows[1], align="right")
    shapes.box(ax, (3.6, 1.7), boxes[0], INPUT, (3.3, 1.9))
    shapes.box(ax, (7.1, 2.35), boxes[1], OUTPUT, (3.3, 0.6))
    shapes.box(ax, (7.1, 1.35), boxes[2], INPUT, (3.3, 1.2))
    ax.plot([5.35, 5.35], [0.55, 2.9], "--", color=OTHER)
    shapes.text(ax, (5.35, 3.08), "the origin: now")
    shapes.text(ax, (3.6, 0.4), spans[0])
    shapes.text(ax, (7.1, 0.4), spans[1])


def day_ahead_window(known: int) -> None:
    """Which part of a table goes where.

    Parameters
    ----------
    known : int
        How many columns are known ahead.
    """
    _past_and_future(
        ("demand", f"{known} columns\nknown ahead"),
        (f"past\n(24, {known + 1})", "target (24,)", f"future\n(24, {known})"),
        ("the last 24 hours", "the next 24 hours"),
    )


def two_week_window() -> None:
    """The three parts of a sample of daily riders."""
    _past_and_future(
        ("riders", "known at\nthe origin"),
        (
            "past\n(8 weeks, 14)\n7 days' riders, 7 holiday flags",
            "target (14 days,)",
            "future (14 days, features)\ncalendar and lag features",
        ),
        ("the last 8 weeks", "the next 14 days"),
    )


def _encoder_decoder(read: list[str], known: list[str], outputs: list[str]) -> None:
    """Each list labels the first and the last step of its kind."""
    ax = shapes.canvas(9, 3.8)
    inputs = [read[0], "…", read[1], known[0], "…", known[1]]
    places, cells = (0.8, 2.0, 3.2, 5.4, 6.75, 8.1), []
    for step, (x, words) in enumerate(zip(places, inputs, strict=True)):
        cells.append(shapes.box(ax, (x, 1.9), "…" if words == "…" else "LSTM", HIDDEN, (0.8, 0.6)))
        if words == "…":
            continue
        below = shapes.box(ax, (x, 0.8), words, INPUT, (1.5 if step > 2 else 1.1, 0.7))
        shapes.arrow(ax, below, cells[-1])
        if step > 2:
            above = shapes.box(ax, (x, 3.1), outputs[0 if step == 3 else 1], OUTPUT, (1.5, 0.7))
            shapes.arrow(ax, cells[-1], above)
    for before, after in pairwise(cells):
        shapes.arrow(ax, before, after)
    shapes.text(ax, (4.3, 2.15), "$h, c$")
    shapes.text(ax, (2.0, 0.17), "encoder")
    shapes.text(ax, (6.75, 0.17), "decoder")


def day_ahead_network() -> None:
    """An encoder that reads the past, and a decoder that walks through the hours ahead."""
    _encoder_decoder(
        [f"past\nhour {hour}" for hour in (1, 24)],
        [f"future and\npast hour {hour}" for hour in (1, 24)],
        [f"change\nat lead {hour}" for hour in (1, 24)],
    )


def two_week_network() -> None:
    """An encoder that reads eight weeks, and a decoder that steps through 14 days."""
    _encoder_decoder(
        [f"past\nweek {week}" for week in (1, 8)],
        [f"future\nday {day}" for day in (1, 14)],
        [f"change\non day {day}" for day in (1, 14)],
    )


def filter_taps() -> None:
    """A filter with two delayed inputs and two delayed outputs."""
    ax = shapes.canvas(9, 3.7)
    total = shapes.node(ax, (4.5, 2.9), "+", HIDDEN)
    inputs = [
        shapes.box(ax, (1.8, 2.9 - 1.05 * lag), f"$x_{{{time}}}$", INPUT)
        for lag, time in enumerate(("t", "t-1", "t-2"))
    ]
    outputs = [
        shapes.box(ax, (7.2, 2.9 - 1.05 * lag), rf"$\hat{{y}}_{{{time}}}$", OUTPUT)
        for lag, time in enumerate(("t", "t-1", "t-2"))
    ]
    shapes.arrow(ax, total, outputs[0])
    for lag in range(3):
        shapes.arrow(ax, inputs[lag], total)
        shapes.text(ax, (2.85, 3.1 - 0.6 * lag), rf"$\theta_{lag}$")
        if lag:
            shapes.arrow(ax, outputs[lag], total)
            shapes.text(ax, (6.15, 3.1 - 0.6 * lag), rf"$\phi_{lag}$")
            for line, x in ((inputs, 1.3), (outputs, 7.7)):
                shapes.arrow(ax, line[lag - 1], line[lag], OTHER)
                shapes.text(ax, (x, 3.42 - 1.05 * lag), "delay", 12)
    shapes.text(ax, (1.8, 0.22), "this half alone: FIR")
    shapes.text(ax, (7.2, 0.22), "with feedback: IIR")
