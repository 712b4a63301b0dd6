"""Score several forecasters on the same origins."""

import copy
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nnts_course.forecasting.base import Forecaster, table_columns
from nnts_course.forecasting.covariates import of_series, rows_at
from nnts_course.progress_bar import progress
from nnts_course.series import scores
from nnts_course.series.splits import time_folds
from nnts_course.series.tables import about, by_name, counts_rows
from nnts_course.series.timeline import seasonal_period
from nnts_course.series.validation import label

_LEAST_VALUES = 20


def backtest(
    models: Mapping[str, Forecaster],
    y: Any,
    horizon: int = 12,
    folds: int = 5,
    exog: Any = None,
    refit: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Time series cross-validation: score forecasters from the same rolling origins.

    It is `rolling_forecasts` and then `score_forecasts`. Call those to see the forecasts too.

    Parameters
    ----------
    models : dict of Forecaster
        The models by name. They are copied, and stay as they are.
    y : Series, array, DataFrame or dict
        One series or many. The last test block ends with the data.
    horizon : int, default 12
        How many steps to forecast from each origin.
    folds : int, default 5
        How many origins.
    exog : DataFrame, Series, array or dict, optional
        Covariates for all of `y`. They count as known in advance.
    refit : bool, default True
        Fit at every origin. With False, fit at the first and afterwards only `update`. So
        ``horizon=1, refit=False`` scores one-step forecasts of the last `folds` values.
    **options
        `level` (prediction intervals, in per cent), `step` (the distance between origins) and
        `period` (the lag that scales the MASE), as for `rolling_forecasts`.

    Returns
    -------
    DataFrame
        A row for each model: RMSE, MAE, MASE, and the coverage of each interval, from 0 to 1.

    Examples
    --------
    >>> models = {"seasonal naive": nnts.SeasonalNaive(), "ETS": nnts.ETS()}
    >>> scores = nnts.backtest(models, nnts.load("airline"), horizon=12, folds=3, level=80)
    >>> list(scores)
    ['RMSE', 'MAE', 'MASE', 'coverage_80']
    >>> scores["MAE"].idxmin()
    'ETS'
    """
    return score_forecasts(rolling_forecasts(models, y, horizon, folds, exog, refit, **options))


def rolling_forecasts(
    models: Mapping[str, Forecaster],
    y: Any,
    horizon: int = 12,
    folds: int = 5,
    exog: Any = None,
    refit: bool = True,
    level: Any = (),
    step: int | None = None,
    period: int | None = None,
) -> pd.DataFrame:
    """Forecast from several origins at the end of the data, seeing nothing after each.

    All series are cut at the same date; those without dates are taken to end together. A series
    that starts late joins, for all models alike, at the first fit by which it has 20 values and
    more than a season. One that has ended is left out.

    Parameters
    ----------
    models : dict of Forecaster
        The models by name. They are copied, and stay as they are.
    y : Series, array, DataFrame or dict
        One series or many.
    horizon : int, default 12
        How many steps to forecast from each origin.
    folds : int, default 5
        How many origins.
    exog : DataFrame, Series, array or dict, optional
        Covariates for all of `y`. They count as known in advance.
    refit : bool, default True
        Fit at every origin. With False, fit at the first and afterwards only `update`.
    level : number or sequence of numbers, optional
        Prediction intervals, in per cent.
    step : int, optional
        The distance between origins; by default `horizon`.
    period : int, optional
        The lag of the naive forecast that scales the MASE; by default read from the dates.

    Returns
    -------
    DataFrame
        A row for each model and forecast, indexed by the time forecast: `model`, `series` (if
        there are many), `origin`, `ahead`, `actual`, `forecast`, any bounds, and `naive_error`,
        the scale of the MASE.

    Examples
    --------
    >>> runs = nnts.rolling_forecasts({"naive": nnts.Naive()}, [3, 1, 4, 1, 5], horizon=1, folds=2)
    >>> runs[["actual", "forecast"]].to_numpy().tolist()
    [[1.0, 4.0], [5.0, 1.0]]
    """
    if not isinstance(models, Mapping) or not models:
        raise ValueError('Pass the models by name, as in {"naive": nnts.Naive()}.')
    data, (columns, probabilities) = _Aligned(y, exog, period), table_columns(level)
    splits, parts = time_folds(len(data.times), horizon, folds, step), []
    with progress(label="backtest", total=len(models) * folds, unit="fold") as bar:
        for title, original in models.items():
            model = copy.copy(original)
            for fold, (_, future) in enumerate(splits):
                origin = data.times[future.start - 1]
                fitting = refit or fold == 0
                if fitting:
                    names = data.running(future, until=future.stop if refit else len(data.times))
                try:
                    (model.fit if fitting else model.update)(data.before(future, names), data.exog)
                    times = {name: data.during(future, name) for name in names}
                    times = {name: when for name, when in times.items() if len(when)}
                    rows = model._forecast_at(times, data.exog, probabilities)
                except ValueError as error:
                    raise ValueError(f"{title}, from {label(origin)}: {error}") from error
                parts += [_Part(title, name, future, times[name], rows[name]) for name in rows]
                bar.update()
    return data.beside_outcomes(parts, columns)


def score_forecasts(forecasts: pd.DataFrame, by: str | list[str] = "model") -> pd.DataFrame:
    """Score the rows of `rolling_forecasts` in groups. Gaps are left out.

    Parameters
    ----------
    forecasts : DataFrame
        From `rolling_forecasts`.
    by : str or list of str, default "model"
        The columns to group by, such as `["model", "ahead"]` or `["model", "series"]`.

    Returns
    -------
    DataFrame
        RMSE, MAE and MASE for each group, and the coverage of each interval, from 0 to 1.

    Examples
    --------
    >>> runs = nnts.rolling_forecasts({"naive": nnts.Naive()}, np.arange(9), horizon=2, folds=2)
    >>> nnts.score_forecasts(runs, by="ahead")["MAE"].tolist()
    [1.0, 2.0]
    """
    levels = [name.removeprefix("lo_") for name in forecasts if name.startswith("lo_")]

    def score(rows: pd.DataFrame) -> pd.Series:
        actual, forecast = rows["actual"], rows["forecast"]
        result = {"RMSE": scores.rmse(actual, forecast), "MAE": scores.mae(actual, forecast)}
        result["MASE"] = np.mean(np.abs(actual - forecast) / rows["naive_error"])
        for level in levels:
            bounds = rows[f"lo_{level}"], rows[f"hi_{level}"]
            result[f"coverage_{level}"] = scores.coverage(actual, *bounds)
        return pd.Series(result)

    # A weekday on which a series had never been open has no forecast.
    observed = forecasts.dropna(subset=["actual", "forecast"]).reset_index(drop=True)
    return observed.groupby(by, sort=False)[list(observed)].apply(score)


class _Part(NamedTuple):
    """What one model said of one series from one origin."""

    model: str
    name: Hashable
    future: slice
    times: pd.Index
    rows: np.ndarray


class _Aligned:
    """The series on one line of `times`, of which a slice is the stretch to be forecast."""

    def __init__(self, y: Any, exog: Any, period: int | None) -> None:
        self._series = by_name(y)
        indexes = [series.index for series in self._series.values()]
        self.times = max(indexes, key=len)
        if all(map(counts_rows, indexes)):
            self._starts = {name: len(self.times) - len(s) for name, s in self._series.items()}
        else:
            for index in indexes:
                self.times = self.times if index.is_(self.times) else self.times.union(index)
            self._starts = {name: self._start_of(name) for name in self._series}
        self._values = {name: series.to_numpy() for name, series in self._series.items()}
        self._period = period or seasonal_period(self.times)
        # With times of their own, the covariates can be handed to every fold whole.
        self.exog = exog
        if isinstance(exog, dict) and None not in self._series:
            self.exog = {name: self._timed(exog, name) for name in self._series}
        elif exog is not None:
            observed = [s.index[s.notna()] for s in self._series.values()]
            self.exog = rows_at(exog, self.times, self.times.isin(observed[0].append(observed[1:])))

    def running(self, future: slice, until: int) -> list[Hashable]:
        """The series with enough values before `future`, and with any from there to `until`."""
        counts = {name: self._count(name, 0, future.start) for name in self._series}
        need = min(max(_LEAST_VALUES, self._period + 2), max(counts.values()))
        ready = [name for name, count in counts.items() if count >= need]
        return [name for name in ready if self._count(name, future.start, until)] or ready

    def before(self, future: slice, names: list[Hashable]) -> Any:
        past = {name: self._series[name].iloc[self._rows(name, 0, future.start)] for name in names}
        return past.get(None, past)

    def during(self, future: slice, name: Hashable) -> pd.Index:
        return self._series[name].index[self._rows(name, future.start, future.stop)]

    def beside_outcomes(self, parts: list[_Part], columns: list[str]) -> pd.DataFrame:
        models, names, futures, times, rows = zip(*parts, strict=True)
        sizes, actual, scales = list(map(len, times)), [], []
        for name, future in zip(names, futures, strict=True):
            actual.append(self._cut(name, future.start, future.stop))
            past = self._cut(name, 0, future.start)
            scales.append(scores.naive_error(past, self._period if len(past) > self._period else 1))
        table: dict[str, Any] = {"model": pd.Index(models, tupleize_cols=False).repeat(sizes)}
        if None not in self._series:
            table["series"] = pd.Index(names, tupleize_cols=False).repeat(sizes)
        table["origin"] = self.times[[future.start - 1 for future in futures]].repeat(sizes)
        table["ahead"] = np.concatenate([np.arange(1, size + 1) for size in sizes])
        table["actual"] = np.concatenate(actual)
        table |= dict(zip(columns, np.hstack(rows), strict=True))
        table["naive_error"] = np.repeat(scales, sizes)
        return pd.DataFrame(table, times[0].append(list(times[1:])))

    def _rows(self, name: Hashable, start: int, stop: int) -> slice:
        return slice(max(start - self._starts[name], 0), max(stop - self._starts[name], 0))

    def _cut(self, name: Hashable, start: int, stop: int) -> np.ndarray:
        return self._values[name][self._rows(name, start, stop)]

    def _count(self, name: Hashable, start: int, stop: int) -> int:
        return int(np.sum(~np.isnan(self._cut(name, start, stop))))

    def _start_of(self, name: Hashable) -> int:
        index = self._series[name].index
        start = self.times.get_loc(index[0])
        if not self.times[start : start + len(index)].equals(index):
            raise ValueError(f"Series {name!r} has other times than the rest. Test it apart.")
        return start

    def _timed(self, exog: dict, name: Hashable) -> pd.DataFrame:
        with about(name):
            series = self._series[name]
            return rows_at(of_series(exog, name), series.index, series.notna().to_numpy())
