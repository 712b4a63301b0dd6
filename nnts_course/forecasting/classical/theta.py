"""The Theta method."""

from typing import Any

import numpy as np
from scipy.signal import lfilter
from statsmodels.tsa.forecasting.theta import ThetaModel

from nnts_course.forecasting.classical.common import Classical
from nnts_course.forecasting.history import History


class Theta(Classical):
    """The Theta method: smoothing plus half the linear trend, after seasonal adjustment.

    statsmodels cannot apply it to new data at fixed parameters, so `update` estimates it again.

    Parameters
    ----------
    period : int, optional
        The number of steps in a season. By default it is read from the dates.
    log : bool, default False
        Model the logarithms.

    Examples
    --------
    >>> nnts.Theta().fit(nnts.load("airline")).forecast(12, level=()).shape
    (12, 1)
    """

    def _estimate(self, history: History) -> None:
        self._fitted = _theta(history.y, history.period)

    def _moments(self, history: History, future: np.ndarray) -> tuple[Any, Any]:
        y, period, horizon = history.y, history.period, len(future)
        fitted = self._fitted if history is self._training else _theta(y, period)
        # statsmodels' own variance counts the season as noise. Theta is simple smoothing with a
        # drift, so take that model's variance, on the adjusted series.
        cycle = fitted.forecast_components(period)["seasonal"].to_numpy()
        season = cycle[np.arange(-len(y), horizon) % period]
        relative = fitted.model.method.startswith("mul")
        adjusted = y / season[: len(y)] if relative else y - season[: len(y)]
        alpha = fitted.params["alpha"]
        errors = lfilter([1], [1, alpha - 1], np.diff(adjusted))
        sd = np.sqrt(np.mean(errors**2) * (1 + np.arange(horizon) * alpha**2))
        return fitted.forecast(horizon), sd * season[len(y) :] if relative else sd

    def _result(self, history: History) -> Any:
        return _theta(history.y * history.unit, history.period)


def _theta(y: np.ndarray, period: int) -> Any:
    return ThetaModel(y, period=period, deseasonalize=1 < period <= len(y) / 2).fit()
