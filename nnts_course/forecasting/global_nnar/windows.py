"""Windows of one series, on a scale that it shares with all others."""

from typing import Any, NamedTuple

import numpy as np

from nnts_course.forecasting.effects import covariate_slopes
from nnts_course.forecasting.history import History
from nnts_course.forecasting.nnar.intervals import drift_error
from nnts_course.forecasting.nnar.preparation import moving_level, season_of, swings_grow_with_level
from nnts_course.series.cleaning import fill_gaps

_MAX_INPUT = 8
_MOST_WINDOWS = 2000  # to train on: the latest


class Cut(NamedTuple):
    """A row for each origin. The forecast is `baseline + unit * output`, before logs are undone."""

    inputs: dict[str, np.ndarray]  # for the network, under the names of its inputs
    target: np.ndarray  # NaN where it is missing
    baseline: np.ndarray


class Windows:
    """What the training values say of a series' scale, season, covariates and level."""

    def __init__(self, history: History, lags: int, horizon: int, with_effects: bool) -> None:
        n, period = len(history.y), history.period
        history.set_aside_repeating_covariates()
        self._history, self._with_effects = history, with_effects
        self._lags, self._ahead = lags, np.arange(1, horizon + 1)
        self.origins = np.arange(max(n - _MOST_WINDOWS, 0), n - 1)
        self.numbers = 3 * lags + 4 * horizon  # in one sample, at most
        self._log = swings_grow_with_level(fill_gaps(history.y, period))
        self._least = np.nanmin(history.y) / 2
        y = self.logged(history.y)
        self._slopes = covariate_slopes(y, history.exog, period)
        left = y - history.exog @ self._slopes
        season = season_of(left, period)
        self._season = season.effects if season else np.zeros(1)
        adjusted = fill_gaps(left - np.resize(self._season, n))
        self._level = moving_level(adjusted)

        self._alpha = self._level.alpha if self._level else 0.0
        surprises = self._level.transform(adjusted) if self._level else adjusted - adjusted.mean()
        self._noise, self._drift = surprises.std(), surprises.mean()
        step = np.hypot(self._noise, self._drift)
        self.unit = step * self._growth(horizon)
        relative_step = min(step / (1 if self._log else np.nanmean(np.abs(y)) or 1), 1)
        self.weight = relative_step * self._growth(horizon) + 0.01  # makes the loss a percentage
        self._traits = [self._alpha, np.log(relative_step / 0.07 + 0.1) / 2]

    def _growth(self, horizon: int) -> np.ndarray:
        """How the error grows with the horizon, for a level that wanders."""
        return np.sqrt(1 + np.arange(horizon) * self._alpha**2)

    def spread(self, horizon: int) -> np.ndarray:
        """The size of error to expect at each step: from the noise, and from a wrong drift."""
        carried = drift_error(self._noise, self._drift, len(self._history.y)) * self._alpha
        return np.hypot(self._noise * self._growth(horizon), carried * np.arange(1, horizon + 1))

    def sample(self, count: int, random: np.random.Generator) -> Cut:
        return self.cut(self._history.y, self._history.exog, random.choice(self.origins, count))

    def cut(self, y: np.ndarray, exog: np.ndarray, origins: Any) -> Cut:
        """The windows that end at `origins`. `exog` may reach further than `y`."""
        n, length = len(y), len(y) + len(self._ahead)
        season = np.resize(self._season, length)
        effect = (exog @ self._slopes)[np.minimum(np.arange(length), len(exog) - 1)]
        adjusted = np.append(self.logged(y), np.full(length - n, np.nan)) - season - effect
        filled = fill_gaps(adjusted[:n])
        count = np.arange(1, n + 1)
        level = self._level.levels(filled)[1:] if self._level else np.cumsum(filled) / count

        at, unit = np.asarray(origins)[:, None], np.where(self.unit > 0, self.unit, 1)
        past = filled[np.maximum(at + np.arange(1 - self._lags, 1), 0)] - level[at]
        drift = (level[at] - level[0]) / (at + 3) * len(self._ahead)
        inputs = {
            "past": (np.hstack([past, drift]) / unit[-1]).clip(-_MAX_INPUT, _MAX_INPUT),
            "traits": np.tile(self._traits, (len(origins), 1)),  # the same, whichever way up
        }
        if self._with_effects:  # of the season and the covariates, over window and horizon
            span = np.maximum(at + np.arange(1 - self._lags, len(self._ahead) + 1), 0)
            inputs["effects"] = np.stack([season[span], effect[span]], -1) / unit[-1] / _MAX_INPUT
        later = at + self._ahead
        return Cut(
            inputs={name: values.astype("float32") for name, values in inputs.items()},
            target=((adjusted[later] - level[at]) / unit).astype("float32"),
            baseline=level[at] + season[later] + effect[later],
        )

    def restore(self, values: np.ndarray) -> np.ndarray:
        return np.exp(values) if self._log else values

    def logged(self, y: np.ndarray) -> np.ndarray:
        return np.log(np.where(y <= 0, self._least, y)) if self._log else y
