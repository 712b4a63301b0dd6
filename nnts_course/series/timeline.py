"""The spacing of a series' times: its seasonal period, and which times come next."""

import numpy as np
import pandas as pd
from pandas import offsets

from nnts_course.series.validation import label

_DAY, _WEEK = pd.Timedelta(days=1), pd.Timedelta(days=7)
_MAX_HOLIDAY_SHARE = 0.1
_WEEKDAYS = np.array(["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"])
_MONTHS = {
    (offsets.MonthBegin, offsets.MonthEnd, offsets.BMonthBegin, offsets.BMonthEnd): 1,
    (offsets.QuarterBegin, offsets.QuarterEnd, offsets.BQuarterBegin, offsets.BQuarterEnd): 3,
    (offsets.YearBegin, offsets.YearEnd, offsets.BYearBegin, offsets.BYearEnd): 12,
}
type Step = offsets.BaseOffset | float


def spacing(index: pd.Index) -> Step:
    """The step between the times of `index`. Uneven steps would misalign every lag."""
    if isinstance(index, pd.PeriodIndex):
        return index.freq.base * int(_even_step(index.asi8, index, index.freq.n))
    if isinstance(index, pd.DatetimeIndex):
        return index.freq or _calendar_step(index)
    if pd.api.types.is_numeric_dtype(index):
        return _even_step(index.to_numpy(), index)
    raise ValueError(
        f"The index holds {index[0]!r}, which is neither a date nor a number. "
        "Convert it with y.index = pd.to_datetime(y.index), or pass y.to_numpy()."
    )


def future_times(index: pd.Index, horizon: int) -> pd.Index:
    step = spacing(index)
    if isinstance(index, pd.DatetimeIndex):
        return pd.date_range(index[-1] + step, periods=horizon, freq=step, name=index.name)
    if isinstance(index, pd.RangeIndex):
        return pd.RangeIndex(
            index[-1] + step, index[-1] + step * (horizon + 1), step, name=index.name
        )
    return pd.Index([index[-1] + step * ahead for ahead in range(1, horizon + 1)], name=index.name)


def seasonal_period(index: pd.Index) -> int:
    """The number of steps in the shortest usual cycle.

    Parameters
    ----------
    index : pandas.Index
        Evenly spaced times.

    Returns
    -------
    int
        12 for months, 7 for days, 6 without Sundays, 24 for hours, and so on. 1 if there is none.

    Examples
    --------
    >>> nnts.seasonal_period(nnts.load("airline").index)
    12
    """
    step = spacing(index)
    if isinstance(step, offsets.BusinessDay):
        return sum(_open_days(step)) if step.n == 1 else 1
    if months := months_in(step):
        return 12 // months if 12 % months == 0 else 1
    if length := length_of(step):
        cycle = _DAY if length < _DAY else _WEEK if length < _WEEK else 52 * _WEEK
        if length >= pd.Timedelta(minutes=1) and not cycle % length:
            return cycle // length
    return 1


def months_in(step: Step) -> int:
    """How many months a step is, or 0 if it is not counted in months."""
    if not isinstance(step, offsets.BaseOffset):
        return 0
    named = [months for kinds, months in _MONTHS.items() if isinstance(step, kinds)]
    return step.n * (named[0] if named else step.kwds.get("months", 0))


def length_of(step: Step) -> pd.Timedelta | None:
    """How long a step is, if every step is as long."""
    if isinstance(step, offsets.Week):
        return step.n * _WEEK
    if isinstance(step, offsets.Day):
        return step.n * _DAY
    return pd.Timedelta(step) if isinstance(step, offsets.Tick) else None


def calendar_places(times: pd.Index, step: Step) -> np.ndarray:
    """Each time's distance from the first, in steps of the calendar and of the clock on the wall.

    An absent holiday keeps its place, and so does the hour that the clocks skip in spring. The
    hour that they repeat in autumn has one place.
    """
    if isinstance(times, pd.DatetimeIndex):
        if isinstance(step, offsets.BusinessDay) and step.n == 1:
            days = times.tz_localize(None).to_numpy("datetime64[D]")
            return np.busday_count(days[0], days, _open_days(step))
        if times.tz and (length := length_of(step)) and length < _DAY:
            clock = times.tz_localize(None)
            return np.maximum((clock - clock[0]).to_numpy() // length.to_timedelta64(), 0)
    return np.arange(len(times))


def working_week(index: pd.DatetimeIndex) -> offsets.BusinessDay | None:
    """The step of a daily series that always skips the same weekdays; None for any other."""
    clock = index.tz_localize(None)
    steps = np.diff(clock.to_numpy()) / _DAY.to_timedelta64()
    if (steps % 1).any() or steps.min() == steps.max():
        return None
    counts = np.bincount(clock.day_of_week, minlength=7)
    is_open = counts > 0
    # Each must be usual: a weekly series that a holiday moves by a day is not one of these.
    usual = 1 < is_open.sum() < 7 and counts[is_open].min() >= max(2, counts.max() / 2)
    if usual and is_open.tolist() != _open_days(offsets.BusinessDay()):
        return offsets.CustomBusinessDay(weekmask=" ".join(_WEEKDAYS[is_open]))
    return offsets.BusinessDay() if steps.min() == 1 and not is_open[5:].any() else None


def has_few_holidays(places: np.ndarray) -> bool:
    """Are so few working days absent that they count as holidays, and not as gaps?"""
    return places[-1] <= len(places) * (1 + _MAX_HOLIDAY_SHARE)


def _open_days(step: offsets.BusinessDay) -> list[bool]:
    return (getattr(step, "calendar", None) or np.busdaycalendar()).weekmask.tolist()


def _even_step(times: np.ndarray, index: pd.Index, default: int = 1) -> float:
    steps = np.diff(times)
    if len(steps) == 0:
        return default
    _refuse_jumps(steps - steps.min() > 1e-6 * abs(steps.min()), index)
    return steps.min().item()


def _calendar_step(index: pd.DatetimeIndex) -> offsets.BaseOffset:
    if len(index) < 2:
        raise ValueError("One date does not show the frequency. State it with y.asfreq(...).")
    step = working_week(index)  # pandas would take Monday to Saturday for weekdays
    if step and has_few_holidays(calendar_places(index, step)):
        return step
    if len(index) >= 3 and index.inferred_freq:
        return pd.tseries.frequencies.to_offset(index.inferred_freq)
    months = (index.year * 12 + index.month).to_numpy()
    if np.diff(months).min() > 0 and index.day.nunique() == 1:
        return pd.DateOffset(months=int(_even_step(months, index)))
    if np.diff(months).min() > 0:
        _even_step(months, index)
    steps = index[1:] - index[:-1]
    _refuse_jumps(steps != steps.min(), index)
    return pd.tseries.frequencies.to_offset(steps.min())


def _refuse_jumps(jumps: np.ndarray, index: pd.Index) -> None:
    if jumps.any():
        row = int(np.argmax(jumps))
        raise ValueError(
            f"The times are unevenly spaced: {label(index[row])} is followed by "
            f"{label(index[row + 1])}. Put the missing times back with y.asfreq(...) or "
            "y.reindex(...), or pass y.to_numpy() to treat the values as consecutive."
        )
