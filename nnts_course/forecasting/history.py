"""One series as a model sees it, and the way back to the user's times and units.

Every forecaster gets its data through a History, so none has to think of units, holidays, changes
of the clock, gaps at the end, odd values, a floor at zero, or covariates that say nothing new.
"""

import copy
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd
from pandas import offsets

from nnts_course.forecasting.covariates import Covariates, RepeatingCovariates, informative
from nnts_course.series.cleaning import fill_gaps, odd_values, usual_season
from nnts_course.series.tables import counts_rows
from nnts_course.series.timeline import calendar_places, seasonal_period, spacing
from nnts_course.series.transforms import Log
from nnts_course.series.validation import is_constant, label

if TYPE_CHECKING:
    from nnts_course.forecasting.base import Forecaster

_MAX_GAP_SHARE = 0.25
_CONTEXT = 500  # an update checks its new values against this many before them


class Ahead(NamedTuple):
    """What a model is asked for: a forecast for each row of `exog`, of which `wanted` are kept."""

    exog: np.ndarray
    wanted: np.ndarray
    times: pd.Index
    shift: Any  # the effect of the covariates that the model does not see


class History:
    """The training series of `model`, with its covariates.

    Attributes
    ----------
    y : numpy.ndarray
        A value for each step of the calendar from the first observation to the last, divided by
        `unit`. It has NaN only if the model `allows_gaps`.
    exog : numpy.ndarray
        The standardised covariates that carry information, with a row for each value of `y`.
    period : int
        The number of steps in a season.
    """

    y: np.ndarray
    _observed: np.ndarray  # the same with its gaps, and to its end even after `until`

    def __init__(
        self, model: "Forecaster", series: pd.Series, exog: Any, shared: Covariates | None = None
    ) -> None:
        self.log, self._allows_gaps, self._cleans = model.log, model.allows_gaps, model.cleans
        self._has_fixed_inputs = model.has_fixed_inputs
        self._step, self._fitted_on = spacing(series.index), series.index
        self.period = model.stated("period") or seasonal_period(series.index)
        self._on_calendar = _calendar_matters(series, self._step, self.period)

        known = _known(series)
        self._covariates = (shared or Covariates(exog, {None: series})) if model.uses_exog else None
        raw = self._covariates_at(exog, series.index, known)
        seen = raw[known]
        self._centre = seen.mean(axis=0)
        # Nothing can be learned of a covariate that never moved, so it stays at zero.
        self._spread = np.where(is_constant(seen), np.inf, seen.std(axis=0))
        self._used = np.ones(raw.shape[1], bool) if model.has_fixed_inputs else informative(seen)
        self._repeating: RepeatingCovariates | None = None

        self.unit, self._odd, self._judged = 1.0, np.empty(0, int), 0
        self._observe(series, raw)
        if model.scales:
            self.unit = _typical_step(self.y)
            self.y, self._observed = self.y / self.unit, self._observed / self.unit

    def extended(self, series: pd.Series, exog: Any) -> Self:
        """The same series with later values, in the same unit and with the same covariates."""
        if series.index[0] != self._fitted_on[0] or len(series) < len(self._fitted_on):
            raise ValueError(
                f"update needs the whole series: from {label(self._fitted_on[0])} to "
                f"{label(self._fitted_on[-1])} or later."
            )
        unchanged = self.index[-1] in series.index[len(self.index) - 1 : len(self.index)]
        spacing(series.index[max(len(self.index) - _CONTEXT, 0) if unchanged else 0 :])
        new = copy.copy(self)
        new._observe(series, self._covariates_at(exog, series.index, _known(series)))
        return new

    def until(self, stop: int) -> Self:
        """Its first `stop` values, less any gaps at their end. A later call can move on again."""
        new = copy.copy(self)
        new.y = self._usable(self._observed[:stop])
        return new

    def for_training_until(self, stop: int) -> Self:
        """The same, without the covariates that had said nothing new by then."""
        new = self.until(stop)
        if not self._has_fixed_inputs:
            seen = self._exog[: len(new.y)][~np.isnan(self._observed[: len(new.y)])]
            new._used = informative(seen * self._used)
        return new

    def following(self, steps: int) -> tuple[np.ndarray, np.ndarray]:
        """The covariates and the outcomes of up to `steps` steps after an earlier origin."""
        rows = slice(len(self.y), min(len(self.y) + steps, len(self._observed)))
        return self._exog[rows][:, self._used], self._observed[rows]

    @property
    def exog(self) -> np.ndarray:
        return self._exog[: len(self.y), self._used]

    @property
    def exog_scale(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and standard deviation by which `exog` was standardised."""
        return self._centre[self._used], self._spread[self._used]

    @property
    def odd_times(self) -> pd.Index:
        return self.times(self._odd)

    def times(self, places: np.ndarray) -> pd.Index:
        """The times of the observations at these `places` of `y`."""
        return self.index[self._rows[places]]

    def set_aside_repeating_covariates(self, cycles: int = 2) -> None:
        """For a model that removes the season, and would wipe out a dummy for December with it.

        The model can do so only in a series of more than so many `cycles`.
        """
        if self.exog.size and len(self.y) > cycles * self.period:
            exog = self._exog[: len(self.y)] * self._used
            self._repeating = RepeatingCovariates(exog, fill_gaps(self.y), self.period)
            self._used = self._used & ~self._repeating.columns

    def ahead(self, times: pd.Index, exog: Any) -> Ahead:
        """The steps from the end of `y` to the last of the future `times`."""
        places = len(self.index) + np.arange(len(times))
        if self._on_calendar:
            places = calendar_places(self.index.append(times), self._step)[len(self.index) :]
        wanted = np.maximum(places - self._start - len(self.y), 0)
        raw = self._covariates_at(exog, times, undated=counts_rows(self.index))
        trailing = self._exog[len(self.y) :]
        given = np.vstack([trailing, (raw - self._centre) / self._spread])
        future = given[_row_at_each_place(np.append(np.arange(len(trailing)), wanted))]
        shift = self._repeating.shift(future, len(self.y)) if self._repeating else 0.0
        return Ahead(future[:, self._used], wanted, times, shift)

    def in_units(self, values: np.ndarray, ahead: Ahead) -> np.ndarray:
        """Rows of forecasts, bounds or paths from the model, as the user gets them."""
        values = ((values + ahead.shift) * self.unit)[:, ahead.wanted]
        if np.isnan(values).any():
            raise ValueError("The model's forecasts are not numbers. Try a simpler model or form.")
        values = np.maximum(np.exp(values) if self.log else values, self.floor)
        if self._closed_days:
            values[:, ahead.times.day_of_week.isin(self._closed_days)] = np.nan
        return values

    def _covariates_at(
        self, exog: Any, times: pd.Index, needed: Any = True, undated: bool = False
    ) -> np.ndarray:
        if self._covariates is None:
            return np.empty((len(times), 0))
        return self._covariates.at(exog, times, needed, undated)

    def _observe(self, series: pd.Series, raw: np.ndarray) -> None:
        values, known = series.to_numpy(), _known(series)
        self.index, self.floor = series.index, _floor(values[known])
        self._closed_days = _closed_days(series.index, known, self._step)
        _refuse_many_gaps(series.index, known, self._closed_days)
        values = (Log().transform(series).to_numpy() if self.log else values) / self.unit

        places = np.arange(len(values))
        if self._on_calendar:
            places = calendar_places(series.index, self._step)
        self._start = int(places[known].min())
        self._rows = (_row_at_each_place(places) if self._on_calendar else places)[self._start :]
        self._exog = ((raw - self._centre) / self._spread)[self._rows]
        y = np.full(len(self._rows), np.nan)
        y[places[known] - self._start] = values[known]

        y = _without_gaps_at_the_end(y)
        if self._cleans:
            self._odd, self._judged = self._odd_places(y), len(y)
            y[self._odd] = np.nan
        self._observed, self.y = _without_gaps_at_the_end(y), self._usable(y)

    def _usable(self, y: np.ndarray) -> np.ndarray:
        y = _without_gaps_at_the_end(y)
        return y if self._allows_gaps else fill_gaps(y, self.period)

    def _odd_places(self, y: np.ndarray) -> np.ndarray:
        """After an update, the whole series is judged again only if its end has an odd value."""
        exog, start = self._exog[: len(y)], self._judged - max(_CONTEXT, 10 * self.period)
        is_longer = 0 < start < self._judged <= len(y)
        if is_longer and not odd_values(y[start:], self.period, exog[start:]).any():
            return self._odd[self._odd < start]
        return np.flatnonzero(odd_values(y, self.period, exog))


def _known(series: pd.Series) -> np.ndarray:
    known = ~np.isnan(series.to_numpy())
    if not known.any():
        raise ValueError("y has no values: it is NaN at all times.")
    return known


def _without_gaps_at_the_end(y: np.ndarray) -> np.ndarray:
    return y[: len(y) - np.isnan(y[::-1]).argmin()]


def _row_at_each_place(places: np.ndarray) -> np.ndarray:
    """A place that has no row of its own, such as a holiday, gets the one before."""
    rows = np.zeros(places.max() + 1, int)
    rows[places] = np.arange(len(places))
    return np.maximum.accumulate(rows)


def _typical_step(y: np.ndarray) -> float:
    y = y[~np.isnan(y)]
    step = np.abs(np.diff(y)).mean() if len(y) > 1 and not is_constant(y) else 0
    return float(step or np.abs(y).max() or 1)


def _calendar_matters(series: pd.Series, step: Any, period: int) -> bool:
    """Trading days with no weekly pattern, such as returns, are better taken as consecutive."""
    if period == 1:
        return False
    if not isinstance(step, offsets.BusinessDay) or not isinstance(series.index, pd.DatetimeIndex):
        return getattr(series.index, "tz", None) is not None and isinstance(step, offsets.Tick)
    places = calendar_places(series.index, step)
    y = np.full(places[-1] + 1, np.nan)
    y[places] = series
    if _known(series).sum() < 4 * period:
        return True
    return np.nanvar(np.diff(y - usual_season(y, period)[0])) <= 0.9 * np.nanvar(np.diff(y))


def _floor(values: np.ndarray) -> float:
    """What has never been negative stays so, unless it is a measurement on its way through zero."""
    lowest = values.min()
    if lowest < 0:
        return -np.inf
    is_count = lowest == 0 or np.array_equal(values, values.round())
    falling = values[-len(values) // 5 :].max() < values[: len(values) // 2 + 1].mean() / 2
    return -np.inf if falling and not is_count else 0.0


def _closed_days(index: pd.Index, known: np.ndarray, step: Any) -> list[int]:
    """The weekdays that have never had a value in a daily series. They get no forecast."""
    if known.all() or step != offsets.Day() or np.ptp(np.flatnonzero(known)) < 21:
        return []
    return sorted(set(range(7)) - set(index.day_of_week[known].unique()))


def _refuse_many_gaps(index: pd.Index, known: np.ndarray, closed_days: list[int]) -> None:
    first, last = np.flatnonzero(known)[[0, -1]]
    missing = ~known & ~index.day_of_week.isin(closed_days) if closed_days else ~known
    share = missing[first : last + 1].mean()
    if share > _MAX_GAP_SHARE:
        raise ValueError(
            f"y is nan at {label(index[first + missing[first:].argmax()])} and at {share:.0%} of "
            f"all times; the limit is {_MAX_GAP_SHARE:.0%}. Use a fuller stretch, or longer steps."
        )
