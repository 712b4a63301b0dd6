"""One network for many series."""

from collections.abc import Hashable
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from nnts_course.forecasting.base import Arrays, Chosen, Forecaster, each_series
from nnts_course.forecasting.global_nnar.network import predict, trained
from nnts_course.forecasting.global_nnar.windows import Windows
from nnts_course.forecasting.held_out import held_out_errors
from nnts_course.forecasting.history import History
from nnts_course.series.validation import whole_number

# These join the held-out errors, and decide the intervals where those are few.
_GAUSSIAN_ERRORS = ndtri(np.linspace(0.5, 1, 21)[1:-1])


class GlobalNNAR(Forecaster):
    """One network that forecasts `horizon` steps of any of many series directly.

    Each series loses its season and the linear effect of its covariates. Its windows are then
    centred on their recent level and divided by its typical step, so that all series look alike.
    The network minimises the absolute error. Intervals come from the errors of a second network,
    trained without the later part of each series when they are first asked for.

    It trains on the latest 2,000 windows of each series. With covariates, it also sees the season
    and their effect, and so learns how the two interact. For a few short series, use `NNAR`.

    Parameters
    ----------
    horizon : int
        The number of outputs, up to 1,000. Beyond it, forecasts are fed back.
    period : int, optional
        The number of steps in a season. By default it is read from the dates.
    lags : int, optional
        The length of a window. By default two seasons or the horizon, and more for long series.
    k : int, default 256
        ReLU units beside the linear path; 0 is the linear model.
    seed : int, default 0
        Fixes the starting weights and the order of the samples.

    Attributes
    ----------
    lags : int
        As stated or chosen.
    model : keras.Model
        The trained network.

    Examples
    --------
    >>> riders = nnts.load("ridership")["2016":]
    >>> nnts.GlobalNNAR(horizon=14).fit(riders).forecast(14).loc["polk"].shape
    (14, 5)
    """

    uses_exog = allows_gaps = True
    least_values = 8
    lags = Chosen()

    def __init__(
        self,
        horizon: int,
        period: int | None = None,
        lags: int | None = None,
        k: int = 256,
        seed: int = 0,
    ) -> None:
        self.horizon, self.lags, self.k, self.seed = horizon, lags, k, seed
        super().__init__(period)

    def fit(self, y: Any = None, exog: Any = None, *, series: Any = None) -> Self:
        """Train the network on all the series.

        Parameters
        ----------
        y, series : Series, array, DataFrame or dict
            The series, under either name. Any DataFrame counts as many.
        exog : DataFrame, Series, array or dict, optional
            Covariates, shared by the series or in a dict with a table for each.

        Returns
        -------
        GlobalNNAR
            This model.
        """
        return super().fit(_as_many(y if series is None else series), exog)

    def update(self, y: Any, exog: Any = None) -> Self:
        return super().update(_as_many(y), exog)

    def forecast(
        self, horizon: int | None = None, exog: Any = None, level: Any = (80, 95)
    ) -> pd.DataFrame:
        """Forecast the times that follow each series.

        Parameters
        ----------
        horizon : int, optional
            How many steps; by default as many as the network has outputs.
        exog : DataFrame, Series, array or dict, optional
            The covariates at those times, if the model was fitted with any.
        level : number or sequence of numbers, default (80, 95)
            The prediction intervals, in per cent. `()` gives none.

        Returns
        -------
        DataFrame
            As from `Forecaster.forecast`.
        """
        return super().forecast(self.horizon if horizon is None else horizon, exog, level)

    def _check_settings(self) -> None:
        super()._check_settings()
        whole_number(self.horizon, "horizon", most=1000)
        whole_number(self.k, "k", least=0, most=4096)
        whole_number(self.seed, "seed", least=0, most=2**31 - 5)
        if self.stated("lags") is not None:
            whole_number(self.stated("lags"), "lags", most=1000)

    def _describe(self) -> str:
        if not self._histories:
            return f"GlobalNNAR(horizon={self.horizon}), not fitted"
        return (
            f"GlobalNNAR: {len(self._histories)} series, period {self.period}, "
            f"{self.lags} lags, {self.k} hidden units, {self.horizon} outputs"
        )

    def _fit_all(self, histories: dict[Hashable, History]) -> None:
        periods = {history.period for history in histories.values()}
        if len(periods) > 1:
            raise ValueError(f"The series have the periods {sorted(periods)}. Fit each kind apart.")
        length = int(np.median([len(history.y) for history in histories.values()]))
        longer = min(4 * self.horizon, length // 20)  # for series that have the values to spare
        lags = self.stated("lags") or min(max(2 * periods.pop(), self.horizon, longer, 8), 200)
        self._chosen = self._chosen | {"lags": lags}
        self._windows, self._errors = {}, np.empty(0)
        with_effects = self.k > 0 and any(history.exog.size for history in histories.values())
        for name, history in each_series(histories, "preparing"):
            self._windows[name] = Windows(history, lags, self.horizon, with_effects)
        self.model = trained(list(self._windows.values()), self.k, self.seed)

    def _forecast_all(self, futures: Arrays, probabilities: np.ndarray) -> Arrays:
        errors, rows = np.append(0, self._quantiles(probabilities)), {}
        for name, point in self._points(futures).items():
            windows = self._windows[name]
            spread = np.outer(errors, windows.spread(len(point)))
            rows[name] = windows.restore(windows.logged(point) + spread)
        return rows

    def _points(self, futures: Arrays) -> Arrays:
        """Forecast `horizon` steps at a time, and feed them back until each future is covered."""
        values = {name: self._histories[name].y for name in futures}
        exog = {name: np.vstack([self._histories[name].exog, futures[name]]) for name in futures}
        while due := [name for name in futures if len(values[name]) < len(exog[name])]:
            cuts = [self._windows[n].cut(values[n], exog[n], [len(values[n]) - 1]) for n in due]
            for name, cut, output in zip(due, cuts, predict(self.model, cuts), strict=True):
                windows = self._windows[name]
                block = windows.restore(cut.baseline[0] + windows.unit * output)
                values[name] = np.append(values[name], block)[: len(exog[name])]
        return {name: values[name][-len(future) :] for name, future in futures.items()}

    def _quantiles(self, probabilities: np.ndarray) -> np.ndarray:
        """Of the held-out errors of all series and steps, taken with either sign."""
        if not len(probabilities):
            return probabilities
        if not len(self._errors):
            # Few origins, where series are short: the copy must learn nearly as much as the model.
            length = np.median([len(history.y) for history in self._histories.values()])
            origins = int(np.clip(length / 100 + 100 / len(self._histories), 1, 100))
            errors = held_out_errors(self, self.horizon, GlobalNNAR._score, origins, share=1 / 3)
            self._errors = np.append(errors[np.isfinite(errors)], _GAUSSIAN_ERRORS)
        return np.quantile(np.append(self._errors, -self._errors), probabilities)

    def _score(self, name: Hashable, forecast: np.ndarray, outcome: np.ndarray) -> np.ndarray:
        windows = self._windows[name]
        spread = windows.spread(len(forecast))
        return (windows.logged(outcome) - windows.logged(forecast)) / np.where(
            spread, spread, np.nan
        )


def _as_many(y: Any) -> Any:
    return y.rename_axis(columns="series") if isinstance(y, pd.DataFrame) else y
