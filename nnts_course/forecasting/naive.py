"""The forecasts that any model has to beat."""

from statistics import NormalDist

import numpy as np

from nnts_course.forecasting.base import Forecaster
from nnts_course.forecasting.history import History
from nnts_course.series.validation import require_length


class SeasonalNaive(Forecaster):
    """Repeat the last season. Intervals are those of a Gaussian seasonal random walk.

    Parameters
    ----------
    period : int, optional
        The number of steps in a season. By default it is read from the dates.
    log : bool, default False
        Make the intervals on the logarithms.

    Attributes
    ----------
    sigma : float
        The root mean square of the changes over a season, from which the intervals are made.

    Examples
    --------
    >>> nnts.SeasonalNaive(period=2).fit([1, 2, 9]).forecast(3)["forecast"].tolist()
    [2.0, 9.0, 2.0]
    """

    scales = cleans = False  # it repeats the values as they are

    def _fit(self, history: History) -> None:
        y, period = history.y, history.period
        require_length(len(y), period + 1, f"a naive forecast with period {period}")
        self.sigma = float(np.sqrt(np.mean((y[period:] - y[:-period]) ** 2)))

    def _forecast(self, history: History, exog: np.ndarray, probabilities: np.ndarray) -> list:
        seasons, phase = np.divmod(np.arange(len(exog)), history.period)
        point = history.y[-history.period :][phase]
        return gaussian_rows(point, self.sigma * np.sqrt(seasons + 1), probabilities)


class Naive(SeasonalNaive):
    """Repeat the last value. Intervals are those of a Gaussian random walk.

    Parameters
    ----------
    log : bool, default False
        Make the intervals on the logarithms.

    Examples
    --------
    >>> nnts.Naive().fit([1, 2, 9]).forecast(2)["forecast"].tolist()
    [9.0, 9.0]
    """

    def __init__(self, log: bool = False) -> None:
        super().__init__(period=1, log=log)


def gaussian_rows(mean: np.ndarray, sd: np.ndarray, probabilities: np.ndarray) -> list:
    """The mean, and then the quantile at each probability."""
    return [mean, *(mean + sd * NormalDist().inv_cdf(p) for p in probabilities)]
