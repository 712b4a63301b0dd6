"""Cut a series into the inputs and targets of a regression."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from nnts_course.series.validation import as_series, as_table, require_length, whole_number


def seasonal_lags(p: int, P: int = 0, period: int = 1) -> list[int]:
    """The lags of NNAR(p, P, k): the last `p` steps and the last `P` seasons, each lag once.

    Parameters
    ----------
    p : int
        How many of the last steps.
    P : int, default 0
        How many of the last seasons.
    period : int, default 1
        The number of steps in a season.

    Returns
    -------
    list of int
        The lags, in ascending order.

    Examples
    --------
    >>> nnts.seasonal_lags(p=3, P=2, period=4)
    [1, 2, 3, 4, 8]
    """
    p, P = whole_number(p, "p", least=0), whole_number(P, "P", least=0)
    period = whole_number(period, "period")
    return sorted({*range(1, p + 1), *range(period, P * period + 1, period)})


def oldest_first(lags: int | Iterable[int]) -> np.ndarray:
    """Lags in the order of a pattern's columns. A number p stands for 1, ..., p."""
    if not isinstance(lags, Iterable):
        lags = range(1, whole_number(lags, "lags") + 1)
    distinct = {whole_number(lag, "Each lag") for lag in lags}
    if not distinct:
        raise ValueError("lags is empty. Give at least one, such as [1].")
    return np.array(sorted(distinct, reverse=True))


def make_patterns(y: Any, lags: int | Iterable[int]) -> tuple[np.ndarray, np.ndarray]:
    """Cut a series into samples (patterns) for a dense network.

    With lags [1, 2, 3, 4, 8] the first is Y1 Y5 Y6 Y7 Y8 -> Y9.

    Parameters
    ----------
    y : Series or array
        The series, without gaps.
    lags : int or list of int
        A number p, for the lags 1 to p, or the lags themselves.

    Returns
    -------
    X, target : numpy.ndarray
        Inputs of shape (n, lags), oldest first, and the n values that follow them.

    Examples
    --------
    >>> X, target = nnts.make_patterns(np.arange(10), lags=3)
    >>> X[0].tolist(), float(target[0])
    ([0.0, 1.0, 2.0], 3.0)
    """
    values, back = as_series(y).to_numpy(), oldest_first(lags)
    require_length(len(values), back[0] + 1, f"lag {back[0]}", "shorter lags")
    return sliding_window_view(values[:-1], back[0])[:, back[0] - back], values[back[0] :].copy()


def make_windows(
    data: Any,
    length: int,
    horizon: int = 1,
    target: Hashable | None = None,
    future: Iterable[Hashable] | str | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Cut series into windows for a recurrent or a direct model.

    Overlapping windows share their memory: `.copy()` them to edit them.

    Parameters
    ----------
    data : Series, DataFrame or array
        A row for each time, without gaps.
    length : int
        The steps in a window.
    horizon : int, default 1
        How many values follow each window as its target.
    target : column name, optional
        The column to forecast; by default the first.
    future : column name or list of them, optional
        Covariates that are known ahead. They are moved `horizon` steps earlier, so that a window
        ends with their values at the times being forecast.

    Returns
    -------
    X, target : numpy.ndarray
        Of shapes (n, length, features) and (n, horizon).

    Examples
    --------
    >>> [part.shape for part in nnts.make_windows(np.arange(10), length=3, horizon=2)]
    [(6, 3, 1), (6, 2)]
    """
    table = as_table(data)
    length, horizon = whole_number(length, "length"), whole_number(horizon, "horizon")
    require_length(
        len(table), length + horizon, f"a window of {length} with horizon {horizon}", "less of each"
    )
    goal = 0 if target is None else _position(table, target)
    names = [future] if isinstance(future, str) else [] if future is None else future
    ahead = [_position(table, name) for name in names]
    if goal in ahead:
        raise ValueError(
            f"The target {table.columns[goal]!r} cannot be known ahead: take it out of `future`."
        )
    values = table.to_numpy()
    inputs = values[:-horizon].copy()
    inputs[:, ahead] = values[horizon:, ahead]
    windows = sliding_window_view(inputs, length, axis=0).swapaxes(1, 2)
    return windows, sliding_window_view(values[length:, goal], horizon)


def _position(table: pd.DataFrame, name: Hashable) -> int:
    if name not in table.columns:
        raise ValueError(f"There is no column {name!r}. Choose from {list(table.columns)}.")
    return list(table.columns).index(name)
