"""A model's errors on the later part of its own data, from a copy that is blind to that part."""

import math
from collections.abc import Callable, Hashable

import numpy as np

from nnts_course.forecasting.base import Forecaster
from nnts_course.forecasting.history import History

_MOST_SERIES, _MOST_FORECASTS = 300, 3000
_MOST_SPACING = 4.7  # between origins; no whole number, so that they fall on every weekday
_LEAST_VALUES = 8
_PLENTY_OF_ERRORS = 100


def held_out_errors[Model: Forecaster](
    model: Model,
    horizon: int,
    score: Callable[[Model, Hashable, np.ndarray, np.ndarray], np.ndarray],
    origins: int,
    share: float,
) -> np.ndarray:
    """A row for each series and origin, and a column for each step; NaN where there is no outcome.

    The copy is blind to at most this `share` of each series.
    `score(blind, name, forecast, outcome)` puts one forecast's errors on a scale for all series.
    """
    sample = list(model._histories.items())[:: math.ceil(len(model._histories) / _MOST_SERIES)]
    places = _origins(dict(sample), horizon, min(origins, _MOST_FORECASTS // len(sample)), share)
    errors = [np.full(horizon, np.nan)]
    if not places:
        return np.array(errors)
    early = {name: model._histories[name].for_training_until(at[0]) for name, at in places.items()}
    try:
        blind = model._fitted_to(early)
    except ValueError as error:
        raise ValueError(f"For its intervals, the model is fitted to less data. {error}") from error

    for turn in range(max(map(len, places.values()))):
        due = {name: at[turn] for name, at in places.items() if turn < len(at)}
        blind._histories = {name: early[name].until(origin) for name, origin in due.items()}
        futures, outcomes = {}, {}
        for name, history in blind._histories.items():
            futures[name], outcomes[name] = history.following(horizon)
        for name, rows in blind._forecast_all(futures, np.empty(0)).items():
            scores = score(blind, name, rows[0], outcomes[name])
            errors.append(np.append(scores, np.full(horizon - len(scores), np.nan)))
    return np.array(errors)


def _origins(histories: dict[Hashable, History], horizon: int, most: int, share: float) -> dict:
    """For each series that is long enough, how many of its values precede each origin."""
    typical = int(np.median([len(history.y) for history in histories.values()]))
    period = max(history.period for history in histories.values())
    # A copy that has seen too few seasons would make errors that the model itself does not.
    least = max(_LEAST_VALUES, typical // 4)
    if (typical - 2 * period - horizon) * len(histories) >= _PLENTY_OF_ERRORS:
        least = max(least, 2 * period + 1)
    elif typical - period - horizon > 2:
        least = max(least, period + 2)

    room = min(min(typical - least, int(share * typical)) - horizon, _MOST_SPACING * (most - 1))
    back = horizon + np.linspace(0, max(room, 0), most).round().astype(int)
    lengths = {name: len(history.y) for name, history in histories.items()}
    return {
        name: np.unique(np.maximum(n - back, max(least, n - int(share * n))))
        for name, n in lengths.items()
        if n > least
    }
