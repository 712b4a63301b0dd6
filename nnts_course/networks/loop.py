"""Many training or validation steps in one compiled call."""

import time
from collections.abc import Iterator
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from nnts_course.networks.objective import Data, dtype_for, forward, has_metrics
from nnts_course.networks.programs import Program

_BUFFER_BYTES = 2**20
_MAX_STEPS_PER_CALL = 256
_SECONDS_PER_CALL = 0.2  # Python sees an interrupt, and redraws the bar, only between calls


class Loop:
    """Steps over batches of `batch_size` rows shaped like those of `like`.

    Batches are gathered into a buffer of fixed size, so the length of the data is no part of
    the compiled program. With `short`, it also takes batches that have only so many real rows,
    and gives the rest a weight of zero. `metrics` holds the model's, as of the latest step.
    """

    def __init__(
        self, model: keras.Model, like: Data, batch_size: int, training: bool, short: int = 0
    ) -> None:
        batch_bytes = batch_size * sum(4 * array[0].size for array in like.arrays())
        capacity = int(np.clip(_BUFFER_BYTES // batch_bytes, 1, _MAX_STEPS_PER_CALL))
        self._buffer = layout = like.map(
            lambda a: np.zeros((capacity, batch_size, *a.shape[1:]), dtype_for(model, a))
        )
        self._sizes = np.zeros(capacity, "int32")
        self._capacity, self._steps_per_call = capacity, min(2, capacity)

        def steps(arrays: list[Any], sizes: Any, count: Any) -> Any:
            def body(i: Any, losses: Any) -> tuple[Any, Any]:
                sliced = iter([tf.gather(array, i) for array in arrays])
                batch = layout.map(lambda _: next(sliced))
                loss = _step(model, batch, training, short, tf.gather(sizes, i) if short else None)
                return i + 1, tf.where(tf.range(capacity) == i, tf.cast(loss, tf.float64), losses)

            start = 0, tf.zeros(capacity, tf.float64)
            losses = tf.while_loop(lambda i, _: i < count, body, start)[1]
            results = model.get_metrics_result() if has_metrics(model) else {}
            self.metrics = dict.fromkeys(results)  # a shared program would have other names
            return [losses, *results.values()]

        self._program = Program(steps, layout.arrays(), self._sizes, np.int32(0))

    def run(self, data: Data, rows: np.ndarray, sizes: Any = None) -> Iterator[np.ndarray]:
        """Take a step for each line of `rows`, yielding the losses of a few steps at a time.

        `sizes` counts the real rows in each line.
        """
        buffers, arrays, done = self._buffer.arrays(), data.arrays(), 0
        while done < len(rows):
            part = slice(done, done + self._steps_per_call)
            count, started = len(rows[part]), time.perf_counter()
            for buffer, array in zip(buffers, arrays, strict=True):
                buffer[:count] = array[rows[part]]
            if sizes is not None:
                self._sizes[:count] = sizes[part]
            *tensors, real, last = map(tf.constant, [*buffers, self._sizes, np.int32(count)])
            losses, *results = (one.numpy() for one in self._program(tensors, real, last))
            self.metrics = dict(zip(self.metrics, results, strict=True))
            yield losses[:count]
            affordable = int(count * _SECONDS_PER_CALL / (time.perf_counter() - started + 1e-9))
            self._steps_per_call = max(1, min(affordable, self._capacity))
            done += count


def _step(model: keras.Model, batch: Data, training: bool, short: int, real: Any) -> Any:
    """`model.train_step` or `test_step`, on a batch whose first `real` rows count."""
    size, weighted = batch.arrays()[0].shape[0], batch
    if short:
        share = tf.where(tf.range(size) < real, size / real, 0)
        if batch.weight is not None:
            share = tf.transpose(tf.transpose(tf.cast(batch.weight, share.dtype)) * share)
        weighted = batch._replace(weight=share)
    with tf.GradientTape(watch_accessed_variables=training) as tape:
        loss, target, output = forward(model, weighted, training)
        scaled = model.optimizer.scale_loss(loss)
    if training:
        weights = model.trainable_weights
        _apply(model.optimizer, tape.gradient(scaled, weights), weights)
    if not has_metrics(model):
        return loss

    def update_metrics(rows: int = 0) -> None:
        whole = Data(batch.x, (target, output), batch.weight)
        x, pair, weight = whole.map(lambda tensor: tensor[:rows]) if rows else whole
        model.compute_metrics(x, *pair, weight)

    if short:  # most metrics ignore weights, so they are shown the real rows only
        tf.cond(real < size, lambda: update_metrics(short), update_metrics)
    else:
        update_metrics()
    return loss


def _apply(optimizer: Any, gradients: list[Any], weights: list[keras.Variable]) -> None:
    """`optimizer.apply`, with a schedule traced once. Weight decay asks for it at every weight."""
    rate = optimizer.learning_rate
    vars(optimizer)["_get_current_learning_rate"] = lambda: rate
    try:
        optimizer.apply(gradients, weights)
    finally:
        del vars(optimizer)["_get_current_learning_rate"]


def snapshot(model: keras.Model) -> list[np.ndarray]:
    """Weights, random state and the optimizer's memory."""
    return [variable.numpy() for variable in _state(model)]


def restore(model: keras.Model, values: list[np.ndarray]) -> None:
    assign(_state(model), values)


def assign(variables: list[keras.Variable], values: list[np.ndarray]) -> None:
    for variable, value in zip(variables, values, strict=True):
        try:  # Keras's own assign checks and casts, which adds up over hundreds of small fits
            tf.raw_ops.AssignVariableOp(resource=variable.value.handle, value=value)
        except (AttributeError, TypeError, ValueError):
            variable.assign(value)


def _state(model: keras.Model) -> list[keras.Variable]:
    memory = model.optimizer.variables if model.optimizer else []
    return [*model.trainable_variables, *model.non_trainable_variables, *memory]
