"""Invertible transforms that learn only from the data given to `fit`."""

from typing import Any, Self

import numpy as np
import pandas as pd

from nnts_course.series.cleaning import fill_gaps
from nnts_course.series.validation import (
    as_table,
    is_constant,
    label,
    require_length,
    whole_number,
)


class Transform:
    """`fit` on the training data, then `transform` any data and `inverse` the forecasts.

    A Series comes back as a Series. Where a transform depends on what came earlier, pass the
    untransformed values before the stretch as `history`.
    """

    _fitted = False

    def fit(self, y: Any) -> Self:
        """Learn what the transform needs.

        Parameters
        ----------
        y : Series or array
            The training data.

        Returns
        -------
        Transform
            This transform.
        """
        self._fit(y)
        self._fitted = True
        return self

    def transform(self, y: Any, history: Any = ()) -> Any:
        """Apply the transform.

        Parameters
        ----------
        y : Series or array
            Any stretch of the series.
        history : Series or array, optional
            The untransformed values before these, if the transform depends on what came earlier.

        Returns
        -------
        Series or array
            Of the same kind and shape.
        """
        return _like(y, self._forward(self._values(y, history), np.asarray(history, float)))

    def inverse(self, z: Any, history: Any = ()) -> Any:
        """Undo `transform`.

        Parameters
        ----------
        z : Series or array
            Transformed values: one path or several, with time along the last axis.
        history : Series or array, optional
            The untransformed values before these, if the transform depends on what came earlier.

        Returns
        -------
        Series or array
            In the series' own units.
        """
        return _like(z, self._backward(self._values(z, history), np.asarray(history, float)))

    def _values(self, y: Any, history: Any) -> np.ndarray:
        if not self._fitted:
            raise ValueError(f"Call {type(self).__name__}().fit(training data) first.")
        return np.asarray(y, float)

    def _fit(self, y: Any) -> None:
        pass

    def _forward(self, y: np.ndarray, history: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _backward(self, z: np.ndarray, history: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class Standardize(Transform):
    """Subtract the training mean and divide by the training standard deviation, by column.

    Attributes
    ----------
    mean, scale : float or numpy.ndarray
        What is subtracted, and the divisor. A constant column has the scale 1.

    Examples
    --------
    >>> nnts.Standardize().fit([1, 3]).transform([5]).tolist()
    [3.0]
    """

    def _fit(self, y: Any) -> None:
        values = _numbers(y)
        self.mean, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        self.constant = is_constant(values)
        self.scale = np.where(self.constant, 1.0, spread)[()]
        self.mean = np.where(self.constant, np.nanmax(values, axis=0), self.mean)[()]

    def _forward(self, y: np.ndarray, history: np.ndarray) -> np.ndarray:
        return (y - self.mean) / self.scale

    def _backward(self, z: np.ndarray, history: np.ndarray) -> np.ndarray:
        return z * self.scale + self.mean


class Log(Transform):
    """Natural logarithms, for positive series whose swings grow with their level.

    Examples
    --------
    >>> nnts.Log().transform([1, np.e]).tolist()
    [0.0, 1.0]
    """

    _fitted = True

    def transform(self, y: Any, history: Any = ()) -> Any:
        values = np.asarray(y, float)
        if (values <= 0).any():
            place = tuple(np.argwhere(values <= 0)[0])
            time = y.index[place[0]] if isinstance(y, pd.Series | pd.DataFrame) else place[0]
            raise ValueError(
                f"Logs need positive values, but y is {values[place]:g} at {label(time)}. "
                "Model this series without logs."
            )
        return _like(y, np.log(values))

    def _backward(self, z: np.ndarray, history: np.ndarray) -> np.ndarray:
        return np.exp(z)


class Difference(Transform):
    """The change over `lag` steps. Without a history, the first `lag` results are NaN.

    Parameters
    ----------
    lag : int, default 1
        1 removes a trend, and the length of a season removes that too.

    Examples
    --------
    >>> nnts.Difference().transform([3, 5, 6]).tolist()
    [nan, 2.0, 1.0]
    >>> nnts.Difference().inverse([2, 1], history=[3]).tolist()
    [5.0, 6.0]
    """

    _fitted = True

    def __init__(self, lag: int = 1) -> None:
        self.lag = whole_number(lag, "lag")

    def _forward(self, y: np.ndarray, history: np.ndarray) -> np.ndarray:
        earlier = np.concatenate([np.full(self.lag, np.nan), history, y])
        return y - earlier[len(history) : -self.lag]

    def _backward(self, z: np.ndarray, history: np.ndarray) -> np.ndarray:
        if len(history) < self.lag:
            raise ValueError(f"Undoing differences needs the last {self.lag} values as `history`.")
        y = np.empty_like(z)
        for phase, last in enumerate(history[-self.lag :]):
            y[..., phase :: self.lag] = last + np.cumsum(z[..., phase :: self.lag], axis=-1)
        return y


class RecentLevel(Transform):
    """The distance of each value from an exponentially weighted mean of those before it.

    Parameters
    ----------
    alpha : float
        The weight of the latest value: 1 gives differences, and less averages more noise.

    Examples
    --------
    >>> nnts.RecentLevel(0.5).fit([4, 4]).transform([8, 8], history=[4, 4]).tolist()
    [4.0, 2.0]
    """

    def __init__(self, alpha: float) -> None:
        if not 0 < alpha <= 1:
            raise ValueError(f"alpha must be above 0 and at most 1, not {alpha!r}.")
        self.alpha = alpha

    def _fit(self, y: Any) -> None:
        values = np.asarray(y, float)
        self._first_level = values[~np.isnan(values)][: round(1 / self.alpha)].mean()

    def levels(self, y: np.ndarray) -> np.ndarray:
        """Follow the level through a series.

        Parameters
        ----------
        y : array
            The series, from its start.

        Returns
        -------
        numpy.ndarray
            The level before each value, and then the one after the last.
        """
        from scipy.signal import lfilter  # slow to import, and only this transform needs it

        y = np.asarray(y, float)
        known, keep, first = ~np.isnan(y), 1 - self.alpha, self._first_level
        smooth = lfilter([self.alpha], [1, -keep], np.append(first, y[known]), zi=[keep * first])[0]
        if known.all():
            return smooth
        return smooth[np.append(0, np.cumsum(known))]  # a gap leaves the level where it was

    def _forward(self, y: np.ndarray, history: np.ndarray) -> np.ndarray:
        return y - self.levels(np.append(history, y))[len(history) : -1]

    def _backward(self, z: np.ndarray, history: np.ndarray) -> np.ndarray:
        return self.levels(history)[-1] + z + self.alpha * (np.cumsum(z, axis=-1) - z)


class Deseason(Transform):
    """Subtract each season's average distance from a centred moving average.

    Parameters
    ----------
    period : int
        The number of steps in a season.
    shrink : bool, default False
        Multiply the effects by `trust`, which falls from 1 to 0 as noise alone becomes enough to
        explain them.
    memory : float, default 1
        Each cycle weighs this many times as much as the next.

    Attributes
    ----------
    effects : numpy.ndarray
        What is subtracted at each step of the season, counted from the first training value.
    trust : float
        The factor by which the effects were shrunk.

    Examples
    --------
    >>> nnts.Deseason(period=2).fit([1, 3, 1, 3]).effects.round(6).tolist()
    [-1.0, 1.0]
    """

    def __init__(self, period: int, shrink: bool = False, memory: float = 1.0) -> None:
        self.memory = memory
        self.period, self.shrink = whole_number(period, "period", least=2), shrink

    def _fit(self, y: Any) -> None:
        series, period = _numbers(y), self.period
        if series.ndim > 1:
            raise ValueError(f"Deseason takes one series, not a table of shape {series.shape}.")
        require_length(len(series), 2 * period, f"a season of period {period}")
        self._start = y.index[0] if isinstance(y, pd.Series) else None
        weights = np.convolve(np.ones(period), np.ones(2 - period % 2))
        trend = np.convolve(fill_gaps(series, period), weights / weights.sum(), mode="valid")
        times = np.arange(len(trend)) + period // 2
        distances = series[times] - trend
        phases, distances = times[~np.isnan(distances)] % period, distances[~np.isnan(distances)]
        counts = np.maximum(np.bincount(phases, minlength=period), 1)
        plain = np.bincount(phases, distances, period) / counts
        noise = np.sum((distances - plain[phases]) ** 2) / max(len(distances) - period, 1)
        weights = self.memory ** (np.arange(len(phases))[::-1] / period) + 1e-12
        weights /= np.bincount(phases, weights)[phases]
        effects = np.bincount(phases, weights * distances, period)
        by_chance, found = 1.5 * noise * np.sum(weights**2) / period, np.var(effects, ddof=1)
        self.trust = max(0.0, 1 - by_chance / found) if self.shrink and found else 1.0
        self.effects = self.trust * (effects - effects.mean())

    def _values(self, y: Any, history: Any) -> np.ndarray:
        values, first = super()._values(y, history), history if len(history) else y
        if isinstance(first, pd.Series) and self._start not in (None, first.index[0]):
            raise ValueError(
                f"Seasons are counted from {label(self._start)}, but these values start at "
                f"{label(first.index[0])}. Pass all the values before them as `history`."
            )
        return values

    def _season(self, values: np.ndarray, history: np.ndarray) -> np.ndarray:
        start, length = len(history) % self.period, values.shape[-1]
        return np.tile(self.effects, length // self.period + 2)[start : start + length]

    def _forward(self, y: np.ndarray, history: np.ndarray) -> np.ndarray:
        return y - self._season(y, history)

    def _backward(self, z: np.ndarray, history: np.ndarray) -> np.ndarray:
        return z + self._season(z, history)


class Chain(Transform):
    """Several transforms, applied in order and undone in reverse.

    Parameters
    ----------
    *steps : Transform
        The transforms.

    Examples
    --------
    >>> growth = nnts.Chain(nnts.Log(), nnts.Difference(12)).fit(nnts.load("airline"))
    >>> round(float(growth.transform(nnts.load("airline")).iloc[-1]), 3)
    0.065
    """

    def __init__(self, *steps: Transform) -> None:
        self.steps = list(steps)

    def _fit(self, y: Any) -> None:
        for step in self.steps:
            y = step.fit(y).transform(y)

    def transform(self, y: Any, history: Any = ()) -> Any:
        for step, before in self._stages(history):
            y = step.transform(y, before)
        return y

    def inverse(self, z: Any, history: Any = ()) -> Any:
        for step, before in reversed(self._stages(history)):
            z = step.inverse(z, before)
        return z

    def _stages(self, history: Any) -> list[tuple[Transform, Any]]:
        """Each step with the history as that step sees it."""
        stages = []
        for step in self.steps:
            stages.append((step, history))
            history = step.transform(history) if len(history) else history
        return stages


def _numbers(y: Any) -> np.ndarray:
    """`y` checked, with one dimension if it has one column. A clean array needs no table."""
    if (
        isinstance(y, np.ndarray)
        and y.ndim == 1
        and y.dtype == float
        and np.isfinite(y).all()
        and len(y)
    ):
        return y
    values = as_table(y, "y", allow_nan=True).to_numpy()
    return values[:, 0] if values.shape[1] == 1 else values


def _like(original: Any, values: np.ndarray) -> Any:
    if isinstance(original, pd.Series):
        return pd.Series(values, original.index, name=original.name)
    if isinstance(original, pd.DataFrame):
        return pd.DataFrame(values, original.index, original.columns)
    return values
