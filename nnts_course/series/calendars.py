"""Covariates from the calendar: weekdays, further seasons and holidays."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from holidays import country_holidays

from nnts_course.series.timeline import future_times, length_of, months_in, spacing
from nnts_course.series.validation import whole_number

_DAY = pd.Timedelta(days=1)
_YEAR = 365.25 * _DAY
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def calendar(
    times: Any,
    holidays: Any = None,
    seasons: Iterable[float] | float | None = None,
    around: int = 1,
    harmonics: int = 4,
    ahead: int = 0,
) -> pd.DataFrame:
    """Covariates that are known for any date, for the `exog` of a forecaster.

    Parameters
    ----------
    times : DatetimeIndex or PeriodIndex
        Evenly spaced times.
    holidays : str, list of dates, or dict, optional
        A country's code from the `holidays` package ("US", or with a region "DE-BY"), your own
        dates, or a dict from date to name. Each name gets its own column, so that a major holiday
        can differ from a minor one; two more let weekends differ.
        For weeks or months it marks the step in which it falls.
    seasons : number or sequence of numbers, optional
        Lengths of cycles, in steps (for working days: in days). A week becomes a column for each
        weekday but the first, and any other cycle sines and cosines (Fourier terms). By default:
        the day, the week and the year, as far as they are longer than a step.
    around : int, default 1
        How many days before and after a holiday get columns too; for longer steps, how many steps.
    harmonics : int, default 4
        Pairs of sine and cosine for each cycle. More pairs follow sharper shapes.
    ahead : int, default 0
        How many further times to add, so that the table also covers the forecast.

    Returns
    -------
    DataFrame
        Numbers, indexed by the times.

    Notes
    -----
    A holiday that the training data never held has no effect on a forecast. A week is taken to
    start on its date; ``around=1`` covers weeks that are dated by their end.

    Examples
    --------
    >>> X = nnts.calendar(pd.date_range("2016-12-01", "2016-12-20"), holidays="US", ahead=14)
    >>> X.loc["2016-12-24", ["Saturday", "Christmas Day", "Christmas Day -1"]].tolist()
    [1.0, 0.0, 1.0]
    """
    if not isinstance(times, pd.DatetimeIndex | pd.PeriodIndex) or not len(times):
        raise ValueError(f"A calendar needs dates, such as y.index, not {times!r:.60}.")
    step = spacing(times)
    if whole_number(ahead, "ahead", least=0):
        times = times.append(future_times(times, ahead))
    clock = times.to_timestamp() if isinstance(times, pd.PeriodIndex) else times.tz_localize(None)
    months = months_in(step)
    length = months * _YEAR / 12 if months else length_of(step) or _DAY
    if months:
        position = (clock.year * 12 + clock.month - 1).to_numpy() / months
    else:
        position = ((clock - pd.Timestamp(0)) / length).to_numpy()

    if seasons is None:
        seasons = [cycle / length for cycle in (_DAY, 7 * _DAY, _YEAR) if cycle >= 2 * length]
    columns: dict[str, Any] = {}
    for season in seasons if isinstance(seasons, Iterable) else [seasons]:
        if season < 2 or (365 <= season <= 366 and length > _DAY):
            raise ValueError(
                f"A season of {season:g} does not fit these times. Give its length in steps: "
                f"a year is {_YEAR / length:.4g}."
            )
        if season * length == 7 * _DAY:
            days = sorted(set(clock.day_of_week) if len(clock) * length >= 7 * _DAY else range(7))
            columns |= {_WEEKDAYS[day]: clock.day_of_week == day for day in days[1:]}
            continue
        for j in range(1, min(whole_number(harmonics, "harmonics", most=100), int(season / 2)) + 1):
            angle = 2 * np.pi * (j * position / season % 1)
            if 2 * j < season:  # at two steps to a wave, the sine is always zero
                columns[f"sin {j}/{season:g}"] = np.sin(angle)
            columns[f"cos {j}/{season:g}"] = np.cos(angle)
    if holidays is not None:
        around = whole_number(around, "around", least=0, most=30)
        columns |= _holiday_columns(_named_dates(holidays, clock), clock, length, months, around)
    return pd.DataFrame(columns, times, dtype=float)


def _named_dates(holidays: Any, clock: pd.DatetimeIndex) -> list[tuple[pd.Timestamp, str]]:
    if isinstance(holidays, str):
        country, _, region = holidays.upper().partition("-")
        years = range(clock[0].year - 1, clock[-1].year + 2)
        try:
            known = country_holidays(country, region or None, years, language="en_US")
        except NotImplementedError:
            raise ValueError(
                f"There are no holidays for {holidays!r}. Give a country's two-letter code, such "
                'as "US" or "DE-BY", or a list of dates.'
            ) from None
        # The day off that is given for a holiday on a weekend goes by the same name.
        pairs = [(day, name.split(" (")[0]) for day in known for name in known.get_list(day)]
    elif isinstance(holidays, Mapping) or isinstance(
        getattr(holidays, "index", 0), pd.DatetimeIndex
    ):
        pairs = list(holidays.items())
    else:
        pairs = [(day, "holiday") for day in holidays]
    try:
        days = pd.to_datetime([str(day)[:10] for day, _ in pairs], format="%Y-%m-%d")
    except ValueError as error:
        cause = str(error).partition(". You might")[0]
        raise ValueError(
            f"Write each holiday as year-month-day, like 2024-12-25: {cause}."
        ) from None
    return [(day, str(name)) for day, (_, name) in zip(days, pairs, strict=True)]


def _holiday_columns(
    dates: list[tuple[pd.Timestamp, str]],
    clock: pd.DatetimeIndex,
    length: pd.Timedelta,
    months: int,
    around: int,
) -> dict[str, np.ndarray]:
    def slot(times: pd.DatetimeIndex) -> np.ndarray:
        """Which day, or which longer step, each time is in."""
        if months:
            first = clock[0].month - (months if clock[0].is_month_end else 1)
            return np.asarray((times.year - clock[0].year) * 12 + times.month - 1 - first) // months
        return np.asarray((times - clock[0].normalize()) // max(length, _DAY))

    slots, columns = slot(clock), {}
    on_any, near_any = np.zeros((2, len(clock)), bool)
    for name in sorted({name for _, name in dates}):
        marked = slot(pd.DatetimeIndex([day for day, its_name in dates if its_name == name]))
        columns[name] = np.isin(slots, marked)
        on_any |= columns[name]
        for shift in (*range(-around, 0), *range(1, around + 1)):
            near = columns[f"{name} {shift:+}"] = np.isin(slots, marked + shift) & ~columns[name]
            near_any |= near
    if length <= _DAY:  # a day off changes less if it would have been one anyway
        weekend = clock.day_of_week >= 5
        columns["weekend holiday"] = on_any & weekend
        if around:
            columns["weekend near a holiday"] = near_any & weekend
    return columns
