"""The contract that every forecaster keeps, on one series or on many."""

import copy
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd

from nnts_course.forecasting.covariates import Covariates, of_series
from nnts_course.forecasting.history import History
from nnts_course.progress_bar import progress
from nnts_course.series.scores import tail_probability
from nnts_course.series.tables import about, by_name
from nnts_course.series.timeline import future_times
from nnts_course.series.validation import label, require_length, whole_number

MAX_HORIZON = 10_000
Arrays = dict[Hashable, np.ndarray]


class Chosen:
    """A setting that `fit` chooses if it is None. It reads as the choice; each fit chooses anew."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, model: "Forecaster", value: Any) -> None:
        model._stated = model._stated | {self._name: value}

    def __get__(self, model: Any, owner: type | None = None) -> Any:
        return self if model is None else model._chosen.get(self._name, model.stated(self._name))


class Forecaster:
    """The base of all forecasters: `fit` to a series or a table, then `forecast` what follows.

    A subclass writes `_fit` and `_forecast` for one series, which it gets as a `History`.

    Parameters
    ----------
    period : int, optional
        The number of steps in a season. By default it is read from the dates: 12 for months.
    log : bool, default False
        Model the logarithms. The forecast is then a median, in the series' own units.

    Attributes
    ----------
    period : int
        As stated, or as `fit` read it from the dates.
    models : dict
        After a local model is fitted to a table: the fitted forecaster of each series.

    Examples
    --------
    >>> class Mean(nnts.Forecaster):
    ...     def _fit(self, history):
    ...         self.mean = history.y.mean()
    ...     def _forecast(self, history, exog, probabilities):
    ...         rows = [self.mean, *np.quantile(history.y, probabilities)]
    ...         return np.outer(rows, np.ones(len(exog)))
    >>> Mean().fit([1, 2, 9]).forecast(1, level=())["forecast"].round(6).tolist()
    [4.0]
    """

    uses_exog = False
    allows_gaps = False  # or else they are filled for it
    scales = True  # it gets the series in units of its typical step
    cleans = True  # it gets the series without its odd values
    has_fixed_inputs = False  # every series gives it the same covariates, even uninformative ones
    least_values = 1  # a shorter series is refused

    period = Chosen()
    _stated: dict[str, Any] = {}
    _chosen: dict[str, Any] = {}
    _histories: dict[Hashable, History] = {}

    def __init__(self, period: int | None = None, log: bool = False) -> None:
        self.period, self.log = period, log
        self._check_settings()

    def fit(self, y: Any, exog: Any = None) -> Self:
        """Learn from a series, or from many.

        Parameters
        ----------
        y : Series, array, DataFrame or dict
            One series, a table with one in each column, or a dict of series. NaN is a gap.
        exog : DataFrame, Series, array or dict, optional
            Covariates (exogenous variables): numbers, true/false or text. They are shared by the
            series, or are a dict with a table for each. A model with no use for them ignores them.

        Returns
        -------
        Forecaster
            This model. A fit that fails or is interrupted leaves the last one usable.
        """
        self._check_settings()
        named, histories = by_name(y), {}
        shared = Covariates(exog, named) if self.has_fixed_inputs else None
        for name, series in each_series(named, "preparing"):
            with about(name):
                histories[name] = History(self, series, of_series(exog, name), shared)
        vars(self).update(vars(self._fitted_to(histories)))
        return self

    def update(self, y: Any, exog: Any = None) -> Self:
        """Move the origin to the end of `y`, without fitting again.

        Parameters
        ----------
        y : Series, array, DataFrame or dict
            What the model was fitted to, with later values added.
        exog : DataFrame, Series, array or dict, optional
            The covariates for all of `y`.

        Returns
        -------
        Forecaster
            This model.
        """
        self._require_fit()
        histories = {}
        for name, series in each_series(by_name(y), "preparing"):
            if name not in self._histories:
                what = "a single series" if name is None else f"a series named {name!r}"
                raise ValueError(f"The model was not fitted to {what}. Fit it again.")
            with about(name):
                histories[name] = self._histories[name].extended(series, of_series(exog, name))
        if missing := [name for name in self._histories if name not in histories]:
            raise ValueError(f"update needs every series of the fit, and {missing[0]!r} is absent.")
        self._histories = histories
        return self

    def forecast(self, horizon: int, exog: Any = None, level: Any = (80, 95)) -> pd.DataFrame:
        """Forecast the times that follow the series.

        Parameters
        ----------
        horizon : int
            How many steps, up to 10,000.
        exog : DataFrame, Series, array or dict, optional
            The covariates at those times, if the model was fitted with any.
        level : number or sequence of numbers, default (80, 95)
            The prediction intervals, in per cent. `()` gives none.

        Returns
        -------
        DataFrame
            `forecast`, and `lo_` and `hi_` for each level, in the series' units. It is indexed
            by time or, after a fit to many series, by (series, time).
        """
        columns, probabilities = table_columns(level)
        times = self._future_times(horizon)
        return as_frame(self._forecast_at(times, exog, probabilities), times, columns)

    def stated(self, setting: str) -> Any:
        """What the user gave for a setting that `fit` may choose.

        Parameters
        ----------
        setting : str
            Its name, such as "period".

        Returns
        -------
        object
            The value, or None if it was left to `fit`.
        """
        return self._stated.get(setting)

    @property
    def models(self) -> dict[Hashable, Self]:
        self._require_fit()
        members = {name: copy.copy(member) for name, member in self._members.items()}
        for name, member in members.items():
            member._histories = {None: self._histories[name]}
        return members

    def __repr__(self) -> str:
        if self._members:
            return f"{type(self).__name__}: one model for each of {len(self._members)} series"
        text = self._describe() + (" on logs" if self.log else "")
        if None in self._histories and len(odd := self._histories[None].odd_times):
            text += f"; odd values left out at {', '.join(map(label, odd))}"
        return text

    # What a subclass writes.

    def _fit(self, history: History) -> None:
        """Learn from `history.y` and `history.exog`."""
        raise NotImplementedError

    def _forecast(self, history: History, exog: np.ndarray, probabilities: np.ndarray) -> Any:
        """A row of forecasts, then a row for each probability. `exog` has a row for each step."""
        raise NotImplementedError

    def _describe(self) -> str:
        return type(self).__name__

    def _check_settings(self) -> None:
        """Runs before each fit as well, since a setting may have been changed."""
        if self.stated("period") is not None:
            whole_number(self.stated("period"), "period")

    # A global model replaces the first of these two, or both.

    _members: dict[Hashable, Any] = {}

    def _fit_all(self, histories: dict[Hashable, History]) -> None:
        self._members, members = {}, {}
        if None in histories:
            return self._fit(histories[None])
        for name, history in each_series(histories, "fitting"):
            member = members[name] = copy.copy(self)
            member._histories, member._chosen = {None: history}, {"period": history.period}
            with about(name):
                member._fit(history)
        self._members = members

    def _forecast_all(self, futures: Arrays, probabilities: np.ndarray) -> Arrays:
        rows = {}
        for name, exog in each_series(futures, "forecasting"):
            with about(name):
                model = self._members.get(name, self)
                rows[name] = model._forecast(self._histories[name], exog, probabilities)
        return rows

    def _fitted_to(self, histories: dict[Hashable, History]) -> Self:
        """A copy, so that a failure leaves this model as it was."""
        for name, history in histories.items():
            with about(name):
                require_length(len(history.y), self.least_values, type(self).__name__)
        fitted = copy.copy(self)
        fitted._histories = histories
        periods = {history.period for history in histories.values()}
        fitted._chosen = {"period": periods.pop()} if len(periods) == 1 else {}
        fitted._fit_all(histories)
        return fitted

    def _forecast_at(
        self, times: Mapping[Hashable, pd.Index], exog: Any, probabilities: np.ndarray
    ) -> Arrays:
        """For each series, rows of forecasts and quantiles at its future `times`, in its units."""
        aheads = {}
        for name, when in times.items():
            with about(name):
                aheads[name] = self._histories[name].ahead(when, of_series(exog, name))
        rows = self._forecast_all({name: a.exog for name, a in aheads.items()}, probabilities)
        return {
            name: self._histories[name].in_units(np.asarray(rows[name], float), ahead)
            for name, ahead in aheads.items()
        }

    def _future_times(self, horizon: int) -> dict[Hashable, pd.Index]:
        self._require_fit()
        horizon = whole_number(horizon, "horizon", most=MAX_HORIZON)
        times, index = {}, None
        for name, history in self._histories.items():
            if index is None or not history.index.is_(index):  # a table's columns share theirs
                index, following = history.index, future_times(history.index, horizon)
            times[name] = following
        return times

    def _require_fit(self) -> None:
        if not self._histories:
            raise ValueError(f"Fit the model first: {type(self).__name__}(...).fit(y).")


def table_columns(level: Any) -> tuple[list[str], np.ndarray]:
    """The columns of a forecast table, and the probability below each of its bounds."""
    levels = list(level) if isinstance(level, Iterable) else [] if level is None else [level]
    tails = [tail_probability(percent) for percent in levels]
    names = [f"{side}_{percent:g}" for percent in levels for side in ("lo", "hi")]
    return ["forecast", *names], np.array([p for tail in tails for p in (tail, 1 - tail)])


def as_frame(rows: Arrays, times: dict[Hashable, pd.Index], columns: Any) -> pd.DataFrame:
    first, *others = times.values()
    index = first
    if None not in rows:
        names = pd.Index(list(rows), tupleize_cols=False).repeat(len(first))
        index = pd.MultiIndex.from_arrays([names, first.append(others)], names=["series", "time"])
    return pd.DataFrame(np.hstack(list(rows.values())).T, index, columns)


def each_series(named: Mapping[Hashable, Any], doing: str) -> Iterable[tuple[Hashable, Any]]:
    return named.items() if len(named) == 1 else progress(named.items(), doing, unit="series")
