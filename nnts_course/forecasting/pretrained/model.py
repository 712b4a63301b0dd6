"""The course's own pretrained network, as a forecaster."""

import functools
from collections.abc import Hashable
from pathlib import Path

import numpy as np

from nnts_course.forecasting.base import Arrays, Forecaster, each_series
from nnts_course.forecasting.batching import batches_by_shape
from nnts_course.forecasting.effects import covariate_slopes
from nnts_course.forecasting.history import History
from nnts_course.forecasting.pretrained.inputs import context_length, describe, knee_of
from nnts_course.forecasting.pretrained.network import PROBABILITIES, quantiles
from nnts_course.forecasting.quantiles import quantiles_at
from nnts_course.resources import filled
from nnts_course.series.timeline import length_of, spacing

WEIGHTS = Path(__file__).with_name("weights.npz")
_LONGEST_SIMULATED_PERIOD = 168
_VALUES_IN_A_BATCH = 200_000


class Pretrained(Forecaster):
    """A small network that has learned from simulated series alone. `fit` does not train it.

    It comes with the course, and needs neither a download nor TensorFlow. It reads the latest 144
    values or six cycles, whichever is more, and its forecast is the median. It has learned to look
    48 steps ahead; after that the season goes on, the trend fades and the intervals keep widening.

    Covariates get a ridge regression in `fit`, and the network forecasts what that leaves. It
    knows neither a second season, such as the year in daily data (use `calendar`), nor nonlinear
    dynamics (use `NNAR`). For a series that is mostly zero, the median is zero.

    Parameters
    ----------
    period : int, optional
        The number of steps in a season. By default it is read from the dates, and for steps
        shorter than a day it is a week, once there are three weeks of values.

    Examples
    --------
    >>> nnts.Pretrained().fit(nnts.load("airline")).forecast(24).shape
    (24, 5)
    """

    uses_exog = True
    least_values = 3

    def __init__(self, period: int | None = None) -> None:
        super().__init__(period)

    def _describe(self) -> str:
        if not self._histories:
            return "Pretrained(), not fitted"
        periods = ", ".join(map(str, sorted(set(self._periods.values()))))
        return f"Pretrained: period {periods}" + (", after a regression" if self._effects else "")

    def _fit_all(self, histories: dict[Hashable, History]) -> None:
        self._periods, self._effects = {}, {}
        for name, history in each_series(histories, "fitting"):
            self._periods[name] = self.stated("period") or _longest_season(history)
            if history.exog.size:
                self._effects[name] = _Effect(history)

    def _forecast_all(self, futures: Arrays, probabilities: np.ndarray) -> Arrays:
        series, shapes = {}, {}
        for name, exog in futures.items():
            history, period = self._histories[name], self._periods[name]
            effect = self._effects.get(name)
            series[name] = effect.remove(history) if effect else history.y
            if period > max(len(history.y), _LONGEST_SIMULATED_PERIOD):
                period = 1
            shapes[name] = period, len(exog)

        rows: Arrays = {}
        for batch in batches_by_shape(shapes, _batch_size):
            forecasts = _run([series[name] for name in batch], *shapes[batch[0]], probabilities)
            rows.update(zip(batch, forecasts, strict=True))
        for name in futures.keys() & self._effects.keys():
            rows[name] = self._effects[name].add(rows[name], futures[name])
        return rows


class _Effect:
    """What the covariates do to one series: in per cent, unless it has negative values."""

    def __init__(self, history: History) -> None:
        history.set_aside_repeating_covariates()
        self._knee = knee_of(history.y)
        bent = np.arcsinh(history.y / self._knee)
        self.slopes = covariate_slopes(bent, history.exog, history.period)

    def add(self, values: np.ndarray, exog: np.ndarray) -> np.ndarray:
        return self._knee * np.sinh(np.arcsinh(values / self._knee) + exog @ self.slopes)

    def remove(self, history: History) -> np.ndarray:
        left = self.add(history.y, -history.exog)
        return left if history.y.min() < 0 else np.maximum(left, 0)


def _batch_size(period: int, horizon: int) -> int:
    return _VALUES_IN_A_BATCH // (context_length(period) + horizon) + 1


def _run(series: list[np.ndarray], period: int, horizon: int, wanted: np.ndarray) -> np.ndarray:
    """For each series, the ensemble's median, and then its quantile at each of `wanted`."""
    past = np.full((len(series), context_length(period)), np.nan)
    for row, y in zip(past, series, strict=True):
        row[-len(y) :] = y[-len(row) :]
    inputs, scale = describe(past, period, horizon)
    mean = np.mean([quantiles(weights, inputs) for weights in members()], axis=0)
    by_probability = mean.swapaxes(0, 1).astype(float)
    rows = quantiles_at(np.append(0.5, wanted), PROBABILITIES, by_probability, gaussian=True)
    return scale.undo(rows).swapaxes(0, 1)


def _longest_season(history: History) -> int:
    """A week of hours also holds their daily pattern, and knows a Sunday from a Monday."""
    step, week = history.period > 1 and length_of(spacing(history.index)), 7 * history.period
    is_day = step and step * history.period == np.timedelta64(1, "D")
    return week if is_day and len(history.y) >= 3 * week else history.period


@functools.cache
def members() -> list[dict[str, np.ndarray]]:
    """The weights of each network of the ensemble, by layer."""
    with np.load(filled(WEIGHTS)) as file:
        stacks = {name: file[name].astype("float32") for name in file}
    return [dict(zip(stacks, layers, strict=True)) for layers in zip(*stacks.values(), strict=True)]
