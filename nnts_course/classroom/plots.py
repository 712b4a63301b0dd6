"""The plots that many lessons share. Each draws on `ax`, or on a new figure."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from nnts_course.classroom.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY

__all__ = ["series", "forecast", "loss", "spread"]
__all__ += ["BLUE", "GREEN", "GREY", "INK", "ORANGE", "PURPLE", "RED", "SKY"]


def series(data: Any, ylabel: str = "", xlabel: str = "", ax: Axes | None = None) -> None:
    """One series, or a dict or table of them. One named "observed" is drawn in black.

    Parameters
    ----------
    data : Series, array, DataFrame or dict of series
        What to draw. Several get a legend.
    ylabel, xlabel : str, optional
        By default, the names of the series and of its index.
    ax : Axes, optional
        Where to draw. By default, on a new figure.

    Examples
    --------
    >>> nnts.plots.series(nnts.load("airline"), "passengers (thousands)")
    """
    ax = ax or plt.subplots()[1]
    several = isinstance(data, Mapping | pd.DataFrame)
    for name, values in data.items() if several else [("observed", data)]:
        line = _timed(values)
        style: dict[str, Any] = {"color": INK, "linewidth": 1.5} if name == "observed" else {}
        ax.plot(line.index, line.to_numpy(), label=_plain(name), **style)
    if isinstance(line.index, pd.DatetimeIndex):
        room = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi
        ticks = AutoDateLocator(minticks=2, maxticks=max(5, int(1.4 * room)))
        ax.xaxis.set(major_locator=ticks, major_formatter=ConciseDateFormatter(ticks))
    ax.set_xlabel(_plain(xlabel or line.index.name or "time"))
    ax.set_ylabel(_plain(ylabel or ("" if several else line.name or "")))
    if several:
        _legend_above(ax)


def forecast(
    history: Any, table: pd.DataFrame, actual: Any = None, ylabel: str = "", ax: Axes | None = None
) -> None:
    """A forecast table with its intervals, after the `history` and against what happened.

    Parameters
    ----------
    history : Series or array
        The values up to the forecast origin.
    table : DataFrame
        What a forecaster's `forecast` returned for one series.
    actual : Series or array, optional
        The values that followed.
    ylabel : str, optional
        By default, the name of `history`.
    ax : Axes, optional
        Where to draw. By default, on a new figure.

    Examples
    --------
    >>> y = nnts.load("airline")
    >>> nnts.plots.forecast(y, nnts.SeasonalNaive().fit(y).forecast(24))
    """
    ax = ax or plt.subplots()[1]
    series(history, ylabel, ax=ax)
    point = _timed(table["forecast"])
    single = len(table) == 1  # one step makes neither a line nor a band
    ax.plot(point.index, point.to_numpy(), "o" if single else "-", color=BLUE, label="forecast")
    levels = sorted((name[3:] for name in table if name.startswith("lo_")), key=float)
    for rank, level in enumerate(levels):
        bounds = table[f"lo_{level}"], table[f"hi_{level}"]
        shade = 0.25 / (rank + 1)
        ax.fill_between(
            point.index, *bounds, color=BLUE, alpha=shade, lw=8 * single, label=f"{level}%"
        )
    if actual is not None:
        times = _timed(actual).index if isinstance(actual, pd.Series) else point.index
        ax.plot(times, np.asarray(actual), ".", color=RED, label="what happened")
    _legend_above(ax)


def loss(history: Any, ylabel: str = "loss", ax: Axes | None = None) -> None:
    """Learning curves, from a Keras History or a dict of named curves.

    Parameters
    ----------
    history : History or dict
        What `fit` returned, of which the training and validation loss are drawn; or curves by name.
    ylabel : str, default "loss"
        The loss and its units.
    ax : Axes, optional
        Where to draw. By default, on a new figure.

    Examples
    --------
    >>> nnts.plots.loss({"loss": [4, 2, 1], "val_loss": [5, 3, 4]}, "MSE")
    """
    ax = ax or plt.subplots()[1]
    names = {"loss": "training", "val_loss": "validation"}
    curves = getattr(history, "history", history)
    if "loss" in curves:  # metrics and learning rates are on other scales
        curves = {name: curves[name] for name in names if name in curves}
    for name, values in curves.items():
        ax.plot(np.arange(1, len(values) + 1), values, label=_plain(names.get(name, name)))
    everything = np.concatenate(list(curves.values()))
    wide = everything.max() > 30 * everything.min() > 0
    ax.set(xlabel="epoch", ylabel=_plain(ylabel), yscale="log" if wide else "linear")
    _legend_above(ax)


def spread(
    scores: Mapping[str, float | Sequence[float]], xlabel: str, ax: Axes | None = None
) -> None:
    """A row per model: a dot for each seed's score, or a diamond for a model with one score.

    Parameters
    ----------
    scores : dict
        For each model's name, one score or a sequence of them.
    xlabel : str
        The score and its units.
    ax : Axes, optional
        Where to draw. By default, on a new figure.

    Examples
    --------
    >>> nnts.plots.spread({"naive": 5.0, "network": [4.1, 4.6, 5.2]}, "MAE (riders)")
    """
    ax = ax or plt.subplots(figsize=(9, 1.1 + 0.42 * len(scores)))[1]
    for row, score in enumerate(scores.values()):
        values = np.atleast_1d(score)
        marker, colour = ("o", BLUE) if np.ndim(score) else ("D", INK)
        ax.plot(values, np.full(len(values), row), marker, color=colour, alpha=0.7, markersize=8)
    ax.set_yticks(range(len(scores)), [_plain(name) for name in scores])
    ax.set(xlabel=_plain(xlabel), ylim=(len(scores) - 0.5, -0.5))


def _timed(values: Any) -> pd.Series:
    line = values if isinstance(values, pd.Series) else pd.Series(np.ravel(values))
    return line.to_timestamp() if isinstance(line.index, pd.PeriodIndex) else line


def _plain(text: Any) -> str:
    """Labels may come from a user's file, where $ is money and not mathematics."""
    plain = str(text).replace("$", r"\$")
    return " " + plain if plain.startswith("_") else plain  # a legend leaves out a name like _id


def _legend_above(ax: Axes) -> None:
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=5, borderaxespad=0, columnspacing=1.2)
