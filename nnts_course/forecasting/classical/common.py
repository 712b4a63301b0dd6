"""What the statsmodels baselines share."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from nnts_course.forecasting.base import Forecaster
from nnts_course.forecasting.history import History
from nnts_course.forecasting.naive import gaussian_rows
from nnts_course.series.validation import is_constant

MAX_SEASONAL_STATES = 24
_THREADS = ThreadpoolController()  # made once: finding the libraries takes as long as a small fit


class Classical(Forecaster):
    """A model with Gaussian forecasts."""

    least_values = 6
    _training: History | None = None  # None for a constant series, which needs no model

    @property
    def result(self) -> Any:
        """statsmodels' own result, in the series' units. None if the series is constant."""
        if self._members:
            raise ValueError("Each series has its own result: use model.models[name].result.")
        with quietly():
            return self._training and self._result(self._training)

    def _fit(self, history: History) -> None:
        self._training = None if is_constant(history.y) else history
        if self._training:
            with quietly():
                self._estimate(history)

    def _forecast(self, history: History, exog: np.ndarray, probabilities: np.ndarray) -> list:
        mean, sd = np.full(len(exog), history.y[-1]), np.zeros(len(exog))
        if self._training:
            with quietly():
                mean, sd = self._moments(history, exog)
        return gaussian_rows(np.asarray(mean), np.asarray(sd), probabilities)

    def _estimate(self, history: History) -> None:
        raise NotImplementedError

    def _moments(self, history: History, future: np.ndarray) -> tuple[Any, Any]:
        """Mean and standard deviation of what follows `history`, at the fitted parameters."""
        raise NotImplementedError

    def _result(self, history: History) -> Any:
        raise NotImplementedError


@contextmanager
def quietly() -> Iterator[None]:
    """Poor candidates warn, and then lose. On matrices this small, more threads only spin."""
    with warnings.catch_warnings(action="ignore"), _THREADS.limit(limits=1, user_api="blas"):
        yield


def or_none(exog: np.ndarray) -> np.ndarray | None:
    return exog if exog.size else None
