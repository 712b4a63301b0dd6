"""Seasonal ARIMA, with a search for its orders."""

import itertools
import warnings
from contextlib import suppress
from typing import Any

import numpy as np
from statsmodels.tsa.statespace.sarimax import SARIMAX
from statsmodels.tsa.statespace.tools import diff
from statsmodels.tsa.stattools import kpss

from nnts_course.forecasting.classical.common import MAX_SEASONAL_STATES, Classical, or_none
from nnts_course.forecasting.covariates import informative
from nnts_course.forecasting.history import History
from nnts_course.forecasting.orders import has_season
from nnts_course.progress_bar import progress
from nnts_course.series.validation import is_constant, require_length

_VALUES_TO_CHOOSE_ON = 500
_KPSS_5_PER_CENT = 0.463
_OPTIONS = {"cov_type": "none", "maxiter": 200, "low_memory": True, "disp": False}


class ARIMA(Classical):
    """Seasonal ARIMA(p, d, q)(P, D, Q), or with covariates a regression with such errors.

    Parameters
    ----------
    order : tuple of int, optional
        (p, d, q): lags, differences and lagged errors. By default tests choose the differences, and
        the AICc chooses p and q up to 2 on the latest 500 values. The coefficients come from all.
    seasonal : tuple of int, optional
        (P, D, Q) or (P, D, Q, period): the same, in steps of a season.
    period : int, optional
        The number of steps in a season. By default it is read from the dates.
    log : bool, default False
        Model the logarithms.

    Examples
    --------
    >>> nnts.ARIMA((0, 1, 1), (0, 1, 1), log=True).fit(nnts.load("airline"))
    ARIMA(0, 1, 1)(0, 1, 1)_12 on logs
    """

    uses_exog = True

    def __init__(
        self,
        order: tuple[int, int, int] | None = None,
        seasonal: tuple[int, ...] | None = None,
        period: int | None = None,
        log: bool = False,
    ) -> None:
        self.order, self.seasonal = order, seasonal
        super().__init__(period, log)

    def stated(self, setting: str) -> Any:
        if setting == "period" and self.seasonal and len(self.seasonal) == 4:
            return self.seasonal[3]
        return super().stated(setting)

    def _describe(self) -> str:
        if not self._training:
            return "ARIMA"
        order, (*seasonal, period), _ = self._form
        return f"ARIMA{order}" + (f"{tuple(seasonal)}_{period}" if period else "")

    def _fit(self, history: History) -> None:
        super()._fit(history)
        if self._training and self.order and not self._converged:
            message = f"{self._describe()} did not converge. Try lower orders, or ARIMA()."
            warnings.warn(message, stacklevel=4)

    def _estimate(self, history: History) -> None:
        d, seasonal = self._differences(history)
        m, D = history.period, seasonal[1]
        orders = (
            [tuple(self.order)] if self.order else list(itertools.product(range(3), [d], range(3)))
        )
        require_length(len(history.y), d + D * m + sum(orders[0]) + 5, "this ARIMA")
        constant = d + D < (1 if self.order else 2)
        forms = [
            (o, (*seasonal, m if any(seasonal) else 0), "c" if constant else "n") for o in orders
        ]

        if D:
            history.set_aside_repeating_covariates(cycles=1)
        changes = diff(history.exog, d, D, m).round(9)
        # Without a constant term, a covariate that changes steadily is not redundant.
        self._columns = informative(changes if constant else np.pad(changes, [(0, 1), (0, 0)]))
        self._mean = history.y.mean()
        y, exog = self._data(history)

        def model(form: Any, latest: int) -> SARIMAX:
            """Differencing first gives the same estimates from a state half as large."""
            return SARIMAX(y[-latest:], or_none(exog[-latest:]), *form, simple_differencing=True)

        latest = max(_VALUES_TO_CHOOSE_ON, 3 * m)
        if is_constant(exog[-latest:]).any():
            latest = len(y)  # its effect shows only in older values
        results = {}
        for form in progress(forms, "choosing a model"):
            with suppress(np.linalg.LinAlgError):
                results[form] = model(form, latest).fit(**_OPTIONS)
        if not results:
            raise ValueError("This ARIMA cannot be estimated from these values. Try other orders.")
        self._form = min(results, key=lambda form: np.nan_to_num(results[form].aicc, nan=np.inf))
        best = results[self._form]
        if len(y) > latest:
            with progress(label="estimating", unit="iteration") as bar:
                whole = model(self._form, len(y))
                best = whole.fit(best.params, callback=lambda _: bar.update(), **_OPTIONS)
        # Flag 2 is a line search that found no lower point, which also happens at an optimum.
        self._params, self._converged = best.params, best.mle_retvals["warnflag"] != 1
        self._filter, self._filtered = self._smooth(y, exog, self._params), (y, exog)

    def _differences(self, history: History) -> tuple[int, tuple[int, ...]]:
        """d and (P, D, Q), judged on what the covariates leave unexplained."""
        y, exog, m = history.y, history.exog, history.period
        if exog.size:
            changes = np.diff(exog, axis=0)
            y = y - exog @ np.linalg.lstsq(changes - changes.mean(axis=0), np.diff(y))[0]
        seasonal = tuple(self.seasonal[:3]) if self.seasonal else (0, 0, 0)
        if not self.order and not self.seasonal and has_season(np.diff(y), m):
            seasonal = (0, 1, int(m <= MAX_SEASONAL_STATES))
        if any(seasonal) and m < 2:
            raise ValueError("A seasonal ARIMA needs a period: pass one, such as period=12.")
        return self.order[1] if self.order else int(_wanders(diff(y, 0, seasonal[1], m))), seasonal

    def _data(self, history: History) -> tuple[np.ndarray, np.ndarray]:
        return history.y - self._mean, history.exog[:, self._columns]

    def _smooth(self, y: np.ndarray, exog: np.ndarray, params: Any, **options: Any) -> Any:
        return SARIMAX(y, or_none(exog), *self._form, **options).smooth(params, cov_type="none")

    def _moments(self, history: History, future: np.ndarray) -> tuple[Any, Any]:
        y, exog = self._data(history)
        done = len(self._filtered[0])
        if not all(map(np.array_equal, (y[:done], exog[:done]), self._filtered)):
            self._filter = self._smooth(y, exog, self._params)
        elif len(y) > done:  # carry on, rather than filter the whole past at every origin
            # One new row of covariates looks like a second constant to statsmodels 0.14.
            new = y[done:], or_none(exog[done:])
            self._filter = self._filter.extend(*new, validate_specification=False)
        self._filtered = y, exog
        future = future[:, self._columns]
        options = {"exog": or_none(future), "extend_kwargs": {"validate_specification": False}}
        prediction = self._filter.get_forecast(len(future), **options)
        return prediction.predicted_mean + self._mean, prediction.se_mean

    def _result(self, history: History) -> Any:
        y, exog = self._data(history)
        centre, spread = (part[self._columns] for part in history.exog_scale)
        unit, params = history.unit, self._params.copy()
        first = int(self._form[2] == "c")  # the parameters: a constant, slopes, ..., the variance
        slopes = params[first : first + exog.shape[1]]
        slopes *= unit / spread
        params[-1] *= unit**2
        if first:
            params[0] *= unit
            if not self._form[0][1] and not self._form[1][1]:
                level = self._mean * unit - slopes @ centre
                params[0] += level * self._filter.polynomial_reduced_ar.sum()
        y = (y + self._mean) * unit
        return self._smooth(y, exog * spread + centre, params, initial_variance=1e6 * np.mean(y**2))


def _wanders(y: np.ndarray) -> bool:
    """Does the KPSS test reject a fixed level at 5%?"""
    if len(y) < 5 or is_constant(y):
        return False
    with warnings.catch_warnings(action="ignore"):  # about its p-value, which is not used
        return bool(kpss(y, nlags=int(3 * np.sqrt(len(y)) / 13))[0] > _KPSS_5_PER_CENT)
