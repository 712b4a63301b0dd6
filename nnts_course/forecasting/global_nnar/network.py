"""GlobalNNAR's network, and how it is trained."""

import math
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from nnts_course.forecasting.global_nnar.windows import Cut, Windows
from nnts_course.networks.training import fit

_BATCH_SIZE, _EPOCHS, _LEAST_STEPS, _MOST_STEPS = 128, 20, 400, 3000
_MOST_NUMBERS = 6 * 10**7  # in the training samples
_MIRRORED_SHARE = 0.4
_STEP_UNITS = 32


def build(shapes: dict[str, tuple[int, ...]], horizon: int, k: int, seed: int) -> keras.Model:
    """A linear path and `k` hidden units. Until it is trained, it adds nothing to the baseline."""
    seeds = iter(range(seed, seed + 4))

    def hidden(units: int, activation: str | None = "relu") -> layers.Layer:
        start = keras.initializers.GlorotUniform(next(seeds))
        return layers.Dense(units, activation, kernel_initializer=start, dtype="float32")

    def output(units: int) -> layers.Layer:
        return layers.Dense(units, kernel_initializer="zeros", dtype="float32")

    inputs = {
        name: keras.Input(shape, dtype="float32", name=name) for name, shape in shapes.items()
    }
    window = ops.hstack([inputs["past"], inputs["traits"]])
    if not k:
        return keras.Model(inputs, output(horizon)(window)[..., None])
    effects = inputs.get("effects")
    everything = (
        window if effects is None else ops.hstack([window, effects[..., 0], effects[..., 1]])
    )
    summary = hidden(k)(everything)
    forecast = output(horizon)(ops.hstack([window, summary]))[..., None]
    if effects is not None:
        # One small network serves every step: it learns that a holiday matters less on a Sunday.
        step = hidden(_STEP_UNITS, None)(effects[:, -horizon:])
        step = ops.relu(step + hidden(_STEP_UNITS, None)(summary)[:, None, :])
        forecast += output(1)(hidden(_STEP_UNITS)(step))
    return keras.Model(inputs, forecast)


def trained(series: list[Windows], k: int, seed: int) -> keras.Model:
    """A network that minimises the weighted absolute error, on windows drawn from all series."""
    random = np.random.default_rng(seed)
    counts = np.array([len(windows.origins) for windows in series])
    steps = np.clip(_EPOCHS * counts.sum() // _BATCH_SIZE, _LEAST_STEPS, _MOST_STEPS)
    epochs = math.ceil(steps * _BATCH_SIZE * series[0].numbers / _MOST_NUMBERS)
    draws = random.multinomial(steps // epochs * _BATCH_SIZE, counts / counts.sum())
    order = random.permutation(draws.sum())
    inputs, target = _joined(
        [w.sample(n, random) for w, n in zip(series, draws.tolist(), strict=True)], order
    )
    weight = np.repeat([w.weight.astype("float32") for w in series], draws, axis=0)[order]
    weight[np.isnan(target)] = 0

    # Some windows go in upside down, or the network would learn that everything grows.
    mirrored = random.random(len(target)) < _MIRRORED_SHARE
    for signed in (target, *(x for name, x in inputs.items() if name != "traits")):
        signed[mirrored] *= -1

    model = build({name: x.shape[1:] for name, x in inputs.items()}, target.shape[1], k, seed)
    rate = keras.optimizers.schedules.CosineDecay(0.002, int(steps))
    model.compile(keras.optimizers.AdamW(rate, weight_decay=0.1), "mae")
    target = np.nan_to_num(target)[..., None]
    fit(model, inputs, target, epochs, _BATCH_SIZE, weight / weight.mean(), shuffle=False)
    return model


def predict(model: keras.Model, cuts: list[Cut]) -> np.ndarray:
    return np.asarray(model(_joined(cuts)[0]), float)[..., 0]


def _joined(cuts: list[Cut], rows: Any = slice(None)) -> tuple[dict[str, np.ndarray], np.ndarray]:
    inputs = {name: np.concatenate([c.inputs[name] for c in cuts])[rows] for name in cuts[0].inputs}
    return inputs, np.concatenate([cut.target for cut in cuts])[rows]
