"""Intervals for any forecaster, from its own errors in a backtest."""

import copy
from collections.abc import Hashable
from typing import Any, Self

import numpy as np

from nnts_course.forecasting.base import Arrays, Forecaster
from nnts_course.forecasting.held_out import held_out_errors
from nnts_course.forecasting.history import History
from nnts_course.series.validation import whole_number

_RECENT_VALUES = 100
_STALE_AFTER = 125  # new values


class Conformal(Forecaster):
    """The forecasts of `model`, with split conformal intervals.

    A copy of the model is fitted to the earlier part of the data, at least half, and forecasts the
    rest from many origins. Its absolute errors are divided by each series' recent error of the
    seasonal naive forecast, and pooled. Their quantile at each step ahead gives the half-width.
    This happens when intervals are first asked for, and again once `update` has added an eighth
    to the series, or 125 values.

    Parameters
    ----------
    model : Forecaster
        Any other forecaster. It is copied, and stays as it is.
    origins : int, default 100
        The most origins to calibrate on; fewer for short series, and for over 30 series.

    Attributes
    ----------
    fitted : Forecaster
        The copy of `model` that was fitted to all the data.

    Notes
    -----
    The intervals are symmetric (on logs, if `model` takes logs), and hold on average over series
    and times if the coming errors are like the past ones. They do not allow for odd values. A 95%
    interval needs 19 past errors for each step, pooled over up to 300 series.

    Examples
    --------
    >>> model = nnts.Conformal(nnts.Theta()).fit(nnts.load("airline"))
    >>> list(model.forecast(12, level=90))
    ['forecast', 'lo_90', 'hi_90']
    """

    def __init__(self, model: Forecaster, origins: int = 100) -> None:
        self.model, self.origins = model, origins
        super().__init__()

    @property
    def uses_exog(self) -> bool:  # type: ignore[override]
        return self.model.uses_exog

    def _check_settings(self) -> None:
        if not isinstance(self.model, Forecaster) or isinstance(self.model, Conformal):
            raise ValueError(
                f"Conformal wraps another forecaster, such as nnts.ETS(), not {self.model!r:.60}."
            )
        if self.log or self.stated("period"):
            raise ValueError("Set log and period on the model that Conformal wraps.")
        whole_number(self.origins, "origins")

    def fit(self, y: Any, exog: Any = None) -> Self:
        self._check_settings()
        self._follow(copy.copy(self.model).fit(y, exog))
        self._scores, self._stale_at = np.empty((0, 0)), 0
        return self

    def update(self, y: Any, exog: Any = None) -> Self:
        self._require_fit()
        self._follow(copy.copy(self.fitted).update(y, exog))
        return self

    def _follow(self, fitted: Forecaster) -> None:
        self.fitted, self._histories, self._chosen = fitted, fitted._histories, fitted._chosen

    def __repr__(self) -> str:
        return f"Conformal({self.fitted if self._histories else self.model})"

    def _forecast_all(self, futures: Arrays, probabilities: np.ndarray) -> Arrays:
        points = self.fitted._forecast_all(futures, probabilities[:0])
        if not len(probabilities):
            return points
        horizon = int(np.median(list(map(len, futures.values()))))
        length = int(np.median([len(history.y) for history in self._histories.values()]))
        if horizon > self._scores.shape[1] or length >= self._stale_at:
            self._calibrate(horizon, length)
        widths, rows = _half_widths(self._scores[:, :horizon], probabilities), {}
        for name, (point, *_) in points.items():
            # A series that ends in gaps has further to go, and errs there as a random walk does.
            steps = np.arange(1, len(point) + 1)
            known = np.minimum(steps, horizon)
            scale = _recent_change(self._histories[name], self._seasonal) * np.sqrt(steps / known)
            rows[name] = np.vstack([point, point + scale * widths[:, known - 1]])
        return rows

    def _calibrate(self, horizon: int, length: int) -> None:
        seasonal = length >= 2.5 * (self.period or 1)

        def score(blind: Forecaster, name: Hashable, forecast: Any, outcome: Any) -> np.ndarray:
            scale = _recent_change(blind._histories[name], seasonal)
            return np.abs(outcome - forecast) / (scale or np.inf)

        self._scores = held_out_errors(self.fitted, horizon, score, self.origins, share=1 / 2)
        self._seasonal, self._stale_at = seasonal, length + min(length // 8 + 1, _STALE_AFTER)


def _half_widths(scores: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """A row for each probability, negative for a lower bound, and a column for each step."""
    counts = np.isfinite(scores).sum(axis=0)
    # The next error is as likely to take any rank among these: hence the n + 1.
    coverage = np.abs(2 * probabilities - 1)[:, None]
    ranks = np.ceil((counts + 1) * coverage - 1e-9).astype(int)
    if (ranks > counts).any():
        raise ValueError(
            f"A {coverage.max():.0%} interval needs {round(1 / (1 - coverage.max())) - 1} past "
            f"errors for each step ahead, and these data give {counts.min()}. Use more data, a "
            "lower level or a shorter horizon, or the model's own intervals."
        )
    ordered = np.sort(scores, axis=0)
    return np.sign(probabilities - 0.5)[:, None] * np.take_along_axis(ordered, ranks - 1, 0)


def _recent_change(history: History, seasonal: bool) -> float:
    """The mean size of the latest changes over a season or a step; of all, if those are zero."""
    lag = history.period if seasonal and len(history.y) > history.period else 1
    changes = np.abs(history.y[lag:] - history.y[:-lag])
    changes = changes[~np.isnan(changes)]
    return float(changes[-_RECENT_VALUES:].mean() or changes.mean()) if len(changes) else 0.0
