"""A student's own Keras model as a forecaster."""

import copy
import inspect
import random
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import keras
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nnts_course.forecasting.base import Arrays, Forecaster, each_series
from nnts_course.forecasting.history import History
from nnts_course.forecasting.paths import PATHS, draw_shocks, feed_back
from nnts_course.networks.training import fit
from nnts_course.series.patterns import make_windows, oldest_first
from nnts_course.series.tables import about
from nnts_course.series.transforms import Chain, Standardize, Transform
from nnts_course.series.validation import require_length

_ROWS_AT_ONCE = 1024


class _Samples(NamedTuple):
    X: list[np.ndarray]  # an array for each of the model's inputs
    target: np.ndarray

    def rows(self, rows: slice) -> "_Samples":
        return _Samples([x[rows] for x in self.X], self.target[rows])


class KerasForecaster(Forecaster):
    """Train your own Keras model, afresh in each `fit`, and forecast with it.

    On a table of series, one model is trained on the windows of all. The model's input shape says
    what it gets, and its H outputs forecast H steps directly; beyond them they are fed back.

    - ``(features,)``: the `lags`, oldest first, then the covariates at the times being forecast.
    - ``(time, features)``: windows, as from `make_windows` with the covariates as `future`.
    - Two inputs: the past, ``(lags, 1 + covariates)``, and the future, ``(H, covariates)``.

    Parameters
    ----------
    build : callable
        Makes and compiles a model that starts with `keras.Input`.
    lags : int or list of int
        A number p, for the last p values, or the lags themselves.
    transforms : list of Transform, optional
        Each series passes through its own copy of these, and is then standardised.
    validation : float, default 0.15
        The share of each series' samples, at its end, that is not trained on. It is the validation
        data for `callbacks` and `patience`, and gives the errors for the intervals.
    seed : int, default 0
        Fixes the starting weights, the shuffling and the simulated paths.
    log : bool, default False
        Model the logarithms.
    **training
        Arguments of `nnts.fit`, such as `epochs`, `batch_size` and `callbacks`.

    Attributes
    ----------
    model : keras.Model
        The trained model.
    history : keras.callbacks.History
        Its learning curves.

    Examples
    --------
    >>> def build():
    ...     model = keras.Sequential([keras.Input((9,)), keras.layers.Dense(1)])
    ...     model.compile("adam", "mse")
    ...     return model
    >>> nnts.KerasForecaster(build, lags=9).fit(nnts.load("sunspots")).forecast(11).shape
    (11, 5)
    """

    uses_exog = has_fixed_inputs = True
    scales = False  # the user's transforms expect the series' own units

    def __init__(
        self,
        build: Callable[[], Any],
        lags: int | Iterable[int],
        transforms: Iterable[Transform] = (),
        validation: float = 0.15,
        seed: int = 0,
        log: bool = False,
        **training: Any,
    ) -> None:
        self.build, self.lags, self.transforms = build, lags, list(transforms)
        self.validation, self.seed, self.training = validation, seed, training
        super().__init__(log=log)

    def _check_settings(self) -> None:
        if isinstance(self.build, keras.Model) or not callable(self.build):
            raise ValueError(
                "Pass a function that builds and compiles the model, not the model itself: "
                "each fit must start from weights that have seen no data."
            )
        if not 0 <= self.validation < 1:
            raise ValueError(f"validation is a share from 0 to below 1, not {self.validation!r}.")
        for name in set(vars(self)) & set(inspect.signature(fit).parameters) - {"model"}:
            raise ValueError(f"Set {name} in the forecaster's `training`, which is a dict.")
        oldest_first(self.lags)

    def _fit_all(self, histories: dict[Hashable, History]) -> None:
        self._back, self._steps, early, late = oldest_first(self.lags), {}, [], {}
        with _seeded(self.seed):
            self.model = self.build()
            shape = self.model.output_shape
            if len(shape) != 2 or isinstance(shape, list):
                raise ValueError(
                    "The model must give one row of forecasts for each sample, but its output has "
                    f"shape {shape}. Check return_sequences, or add Flatten."
                )
            self._outputs = shape[-1]
            for name, history in histories.items():
                with about(name):
                    steps = Chain(*copy.deepcopy(self.transforms), Standardize())
                    self._steps[name] = steps.fit(history.y)
                    trained, late[name] = self._split(self._samples(history, steps))
                    early.append(trained)
            training = dict(self.training)
            if "callbacks" in training:  # or EarlyStopping would remember the last fit's best
                training["callbacks"] = [copy.copy(callback) for callback in training["callbacks"]]
            if self.validation and {"patience", "callbacks"} & set(training):
                training["validation_data"] = _joined(list(late.values()))
            self.history = fit(self.model, *_joined(early), **training)
        self._errors = {
            name: held.target - self._predict(held.X)
            for name, held in late.items()
            if self.validation
        }

    def _samples(self, history: History, steps: Chain) -> _Samples:
        z, length = steps.transform(history.y), int(self._back[0])
        table = np.column_stack([z, history.exog])[np.isfinite(z)]
        need = len(z) - len(table) + length + 2 * self._outputs + 1
        require_length(len(z), need, f"lag {length} with {self._outputs} outputs", "shorter lags")
        moved = None if self._has_decoder else range(1, table.shape[1])
        windows, target = make_windows(table, length, self._outputs, future=moved)
        ahead = sliding_window_view(table[length:, 1:], self._outputs, axis=0).swapaxes(1, 2)
        X = self._inputs(windows, ahead)
        needed, given = [part.shape[1:] for part in X], [x.shape[1:] for x in self.model.inputs]
        if needed != given:
            raise ValueError(
                f"These lags and covariates need {_spell(needed)}, "
                f"but the model has {_spell(given)}."
            )
        return _Samples(X, target)

    def _split(self, samples: _Samples) -> tuple[_Samples, _Samples]:
        n = len(samples.target)
        held = min(int(np.ceil(n * self.validation)), n - self._outputs)
        # With several outputs, the last training targets would reach into the held-out stretch.
        overlap = self._outputs - 1 if held else 0
        return samples.rows(slice(n - held - overlap)), samples.rows(slice(n - held, n))

    @property
    def _has_decoder(self) -> bool:
        return len(self.model.inputs) > 1

    def _inputs(self, windows: np.ndarray, ahead: np.ndarray) -> list[np.ndarray]:
        if not self._has_decoder and len(self.model.inputs[0].shape) != 3:
            return [np.hstack([windows[:, -self._back, 0], ahead.reshape(len(windows), -1)])]
        past = windows if len(self._back) == self._back[0] else windows[:, -self._back]
        return [past, ahead] if self._has_decoder else [past]

    def _predict(self, X: list[np.ndarray]) -> np.ndarray:
        starts = range(0, len(X[0]), _ROWS_AT_ONCE)
        parts = [_for_keras([x[start : start + _ROWS_AT_ONCE] for x in X]) for start in starts]
        return np.concatenate([self.model.predict_on_batch(part) for part in parts], dtype=float)

    def _forecast_all(self, futures: Arrays, probabilities: np.ndarray) -> Arrays:
        if len(probabilities) and not self._errors:
            raise ValueError("Intervals need validation > 0. Set that, or pass level=().")
        rows = {}
        for name, exog in each_series(futures, "forecasting"):
            shocks = np.zeros((1, len(exog)))
            if len(probabilities):
                drawn = draw_shocks(self._errors[name], PATHS, len(exog), self.seed)
                shocks = np.vstack([shocks, drawn])
            paths = self._paths(self._histories[name], self._steps[name], exog, shocks)
            bounds: Any = (
                np.quantile(paths[1:], probabilities, axis=0) if len(probabilities) else []
            )
            rows[name] = np.vstack([paths[0], *bounds])
        return rows

    def _paths(
        self, history: History, steps: Chain, exog: np.ndarray, shocks: np.ndarray
    ) -> np.ndarray:
        length, outputs = self._back[0], self._outputs
        # The last block of outputs may reach past the horizon, where the last values are held.
        covariates = np.vstack(
            [history.exog[-length:], exog, *[exog[-1:]] * (-len(exog) % outputs)]
        )

        def predict(recent: np.ndarray, step: int) -> np.ndarray:
            distinct = recent[:1] if step == 0 else recent  # all paths start alike
            known = np.tile(covariates[step : length + step + outputs], (len(distinct), 1, 1))
            beside = known[:, :length] if self._has_decoder else known[:, -length:]
            windows = np.concatenate([distinct[..., None], beside], axis=2)
            forecasts = self._predict(self._inputs(windows, known[:, -outputs:]))
            return np.broadcast_to(forecasts, (len(recent), outputs))

        recent = steps.transform(history.y)[-length:]
        return steps.inverse(feed_back(predict, recent, shocks), history.y)


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Keras draws its starting weights from Python's generator. Lend it one, and NumPy's too."""
    before = random.getstate(), np.random.get_state()
    random.seed(int(seed))
    np.random.seed(seed)
    try:
        yield
    finally:
        random.setstate(before[0])
        np.random.set_state(before[1])


def _joined(parts: list[_Samples]) -> tuple[Any, np.ndarray]:
    if len(parts) == 1:  # its windows stay a view of the series
        return _for_keras(parts[0].X), parts[0].target
    X = [np.concatenate(x, dtype="float32") for x in zip(*(p.X for p in parts), strict=True)]
    return _for_keras(X), np.concatenate([part.target for part in parts])


def _for_keras(X: list[np.ndarray]) -> Any:
    return X if len(X) > 1 else X[0]


def _spell(shapes: list[tuple[int, ...]]) -> str:
    return " and ".join(f"keras.Input({shape})" for shape in shapes)
