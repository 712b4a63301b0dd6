"""Scores of forecasts against outcomes, paired by position. Lower is better, except coverage."""

from typing import Any

import numpy as np
import pandas as pd

from nnts_course.series.validation import label, require_length, whole_number


def rmse(actual: Any, forecast: Any) -> float:
    """Root mean squared error.

    Parameters
    ----------
    actual : array-like
        The outcomes.
    forecast : array-like or number
        A forecast for each outcome, or one for all.

    Returns
    -------
    float
        In the units of the outcomes.

    Examples
    --------
    >>> nnts.rmse([1, 2], [4, 5])
    3.0
    """
    y, f = _paired(actual, forecast)
    return float(np.sqrt(np.mean((y - f) ** 2)))


def mae(actual: Any, forecast: Any) -> float:
    """Mean absolute error.

    Parameters
    ----------
    actual : array-like
        The outcomes.
    forecast : array-like or number
        A forecast for each outcome, or one for all.

    Returns
    -------
    float
        In the units of the outcomes.

    Examples
    --------
    >>> nnts.mae([1, 2], [2, 5])
    2.0
    """
    y, f = _paired(actual, forecast)
    return float(np.mean(np.abs(y - f)))


def smape(actual: Any, forecast: Any) -> float:
    """Symmetric mean absolute percentage error: the mean of ``200 |y - f| / (|y| + |f|)``.

    Parameters
    ----------
    actual : array-like
        The outcomes.
    forecast : array-like or number
        A forecast for each outcome, or one for all.

    Returns
    -------
    float
        In per cent. Forecasting 0 for 0 is no error.

    Examples
    --------
    >>> nnts.smape([30], [10])
    100.0
    """
    y, f = _paired(actual, forecast)
    size = np.abs(y) + np.abs(f)
    return float(np.mean(200 * np.abs(y - f) / np.where(size == 0, 1, size)))


def naive_error(train: Any, period: int = 1) -> float:
    """The MAE within `train` of repeating the value `period` steps back; NaN if that is 0."""
    values, period = np.asarray(train, float), whole_number(period, "period")
    require_length(len(values), period + 1, f"MASE with period {period}")
    return float(np.nanmean(np.abs(values[period:] - values[:-period]))) or np.nan


def mase(actual: Any, forecast: Any, train: Any, period: int = 1) -> float:
    """Mean absolute scaled error: the MAE over that of the (seasonal) naive forecast on `train`.

    Parameters
    ----------
    actual : array-like
        The outcomes.
    forecast : array-like or number
        A forecast for each outcome, or one for all.
    train : array-like
        The training series.
    period : int, default 1
        The lag of the naive forecast: 1, or the length of a season.

    Returns
    -------
    float
        NaN if the naive forecast is perfect on `train`.

    Examples
    --------
    >>> nnts.mase([5], [4], train=[0, 2, 4])
    0.5
    """
    return mae(actual, forecast) / naive_error(train, period)


def coverage(actual: Any, lower: Any, upper: Any) -> float:
    """The share of outcomes that fall inside their intervals.

    Parameters
    ----------
    actual : array-like
        The outcomes.
    lower, upper : array-like
        The bounds of each interval.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> nnts.coverage([1, 5], lower=[0, 0], upper=[2, 2])
    0.5
    """
    y, lo, hi = _paired(actual, lower, upper)
    return float(np.mean((lo <= y) & (y <= hi)))


def interval_score(actual: Any, lower: Any, upper: Any, level: float = 95) -> float:
    """Mean width of `level` per cent intervals, plus a penalty for the distance of each miss.

    Parameters
    ----------
    actual : array-like
        The outcomes.
    lower, upper : array-like
        The bounds of each interval.
    level : float, default 95
        The share of outcomes that the intervals are meant to hold, in per cent.

    Returns
    -------
    float
        In the units of the outcomes.

    Examples
    --------
    >>> round(nnts.interval_score([3], lower=[0], upper=[2], level=80), 6)  # 2 wide, and 1 off
    12.0
    """
    y, lo, hi = _paired(actual, lower, upper)
    miss = np.maximum(lo - y, 0) + np.maximum(y - hi, 0)
    return float(np.mean(hi - lo + miss / tail_probability(level)))


def pinball(actual: Any, quantile: Any, probability: float) -> float:
    """Mean pinball (quantile) loss: lowest, on average, for the true quantile.

    Parameters
    ----------
    actual : array-like
        The outcomes.
    quantile : array-like
        The forecast quantile for each.
    probability : float
        The share of outcomes that should fall below it, between 0 and 1.

    Returns
    -------
    float
        In the units of the outcomes.

    Examples
    --------
    >>> nnts.pinball([10], [6], 0.75)
    3.0
    """
    if not 0 < probability < 1:
        raise ValueError(f"probability lies between 0 and 1, such as 0.9, not {probability!r}.")
    y, q = _paired(actual, quantile)
    return float(np.mean(np.maximum(probability * (y - q), (probability - 1) * (y - q))))


def crps(actual: Any, paths: Any) -> float:
    """Mean continuous ranked probability score of simulated futures. For one path it is the MAE.

    Parameters
    ----------
    actual : array-like
        The outcomes.
    paths : array-like
        A row for each outcome and a column for each simulated value, as from `NNAR.simulate`.

    Returns
    -------
    float
        In the units of the outcomes.

    Examples
    --------
    >>> nnts.crps([1], [[0, 2]])
    0.5
    """
    draws = np.sort(np.asarray(paths, float), axis=-1)
    if draws.ndim != 2 or not draws.size:
        raise ValueError(f"paths needs a row for each outcome, but has shape {draws.shape}.")
    largest = pd.Series(draws[:, -1], paths.index) if hasattr(paths, "columns") else draws[:, -1]
    y = _paired(actual, largest)[0].reshape(-1, 1)
    # Twice the pinball loss, averaged over the quantiles that the sorted draws are.
    probabilities = (np.arange(draws.shape[1]) + 0.5) / draws.shape[1]
    return float(2 * np.mean((y - draws) * (probabilities - (y < draws))))


def tail_probability(level: float) -> float:
    """The probability on each side of a central `level` per cent interval."""
    if not 1 <= level < 100:
        raise ValueError(f"A level is a percentage such as 80 or 95, not {level!r}.")
    return (1 - level / 100) / 2


def _paired(actual: Any, *forecasts: Any) -> list[np.ndarray]:
    """Arrays of one shape: (n,) against (n, 1) would broadcast to n x n and score nonsense."""
    arrays = [np.squeeze(np.asarray(values, float)) for values in (actual, *forecasts)]
    for forecast, array in zip(forecasts, arrays[1:], strict=True):
        if array.shape != arrays[0].shape and np.ndim(forecast) > 0:
            raise ValueError(
                f"The outcomes have shape {np.shape(actual)} and the forecasts "
                f"{np.shape(forecast)}. Give one forecast for each outcome."
            )
        both_timed = isinstance(actual, pd.Series) and isinstance(forecast, pd.Series)
        if both_timed and not actual.index.equals(forecast.index):
            raise ValueError(
                f"The outcomes (from {label(actual.index[0])}) and the forecasts (from "
                f"{label(forecast.index[0])}) are for different times. Select the same times."
            )
    for array in arrays:
        if not np.isfinite(array).all():
            place = int(np.argmin(np.isfinite(array)))
            raise ValueError(f"Cannot score {array.flat[place]} at position {place}. Leave it out.")
    if arrays[0].size == 0:
        raise ValueError("There are no outcomes to score.")
    return arrays
