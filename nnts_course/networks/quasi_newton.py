"""Full-batch fitting of a Keras model with SciPy's optimizers."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import keras
import numpy as np
import scipy.optimize
import tensorflow as tf
from threadpoolctl import threadpool_limits

from nnts_course.networks.objective import (
    as_data,
    dtype_for,
    explain_non_finite,
    forward,
    prepare,
    require_compiled,
)
from nnts_course.networks.programs import Program
from nnts_course.progress_bar import progress
from nnts_course.series.validation import whole_number

_RESTARTS = 5


@dataclass
class Minimum:
    """How `minimize` ended. `history` holds the loss at the start and after each iteration."""

    converged: bool
    loss: float
    iterations: int
    message: str
    history: list[float] = field(repr=False)


def minimize(
    model: keras.Model,
    X: Any,
    target: Any,
    sample_weight: Any = None,
    max_iterations: int = 1000,
    method: str = "L-BFGS-B",
    warn: bool = True,
    verbose: bool = True,
) -> Minimum:
    """Minimise a compiled model's loss on all the data at once, and keep the best weights.

    Meant for small, smooth problems; dropout is off, and the compiled optimizer is not used. For
    more than three or four exact digits, build the model after `nnts.start(dtype="float64")`.

    Parameters
    ----------
    model : keras.Model
        Compiled with a loss, and without weight constraints. It is changed in place.
    X, target, sample_weight : array-like, or a list or dict of them
        One row for each sample, as for `model.fit`. A pandas Series is one column.
    max_iterations : int, default 1000
        The most iterations to take.
    method : {"L-BFGS-B", "BFGS", "CG"}, default "L-BFGS-B"
        The method of `scipy.optimize.minimize`.
    warn, verbose : bool, default True
        Whether to warn if it did not converge, and whether to show a progress bar.

    Returns
    -------
    Minimum
        `converged`, `loss`, `iterations`, `message`, and the `history` of the loss. It has
        converged only if no step downhill from the result gains anything.

    Examples
    --------
    >>> line = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
    >>> line.compile(loss="mse")
    >>> nnts.minimize(line, [[0.0], [1.0], [2.0], [3.0]], [1.5, 2.5, 4.5, 7.5]).converged
    True
    >>> [round(weight.item(), 1) for weight in line.get_weights()]
    [2.0, 1.0]
    """
    if method not in ("L-BFGS-B", "BFGS", "CG"):
        raise ValueError(f'method must be "L-BFGS-B", "BFGS" or "CG", not {method!r}.')
    max_iterations = whole_number(max_iterations, "max_iterations")
    require_compiled(model)
    data = as_data(X, target, sample_weight)
    prepare(model, data)
    objective = _Objective(model, data)
    if not np.isfinite(objective.best_loss):
        raise ValueError(f"The loss is not finite: {explain_non_finite(model, data, True)}.")

    history, converged = [objective.best_loss], False
    bar = progress(label="minimising", total=max_iterations, disable=not verbose)

    def record(intermediate_result: Any) -> None:
        history.append(objective.best_loss)
        bar.update()

    # SciPy's default tolerances are absolute, and stop too soon on a small loss.
    stops = {"ftol": objective.precision * 1e-2, "maxcor": 30} if method == "L-BFGS-B" else {}
    # SciPy's matrices here are tiny, and spare BLAS threads would spin while the model is running.
    threads = threadpool_limits(1, "blas")
    try:
        for _ in range(_RESTARTS):
            before, scale = objective.best_loss, abs(objective.best_loss) or 1.0
            result = scipy.optimize.minimize(
                objective,
                objective.best_point,
                args=(scale,),
                jac=True,
                method=method,
                callback=record,
                options={"maxiter": max_iterations + 1 - len(history), "gtol": 1e-12, **stops},
            )
            inverse_hessian = result.get("hess_inv")
            stopped_itself = len(history) <= max_iterations
            converged = stopped_itself and objective.is_settled(scale, inverse_hessian, history[0])
            if converged or not stopped_itself or objective.best_loss >= before:
                break
    finally:
        threads.restore_original_limits()
        bar.close()
        objective.assign(objective.best_point)

    message = "converged"
    if not converged and len(history) > max_iterations:
        message = f"still improving after {max_iterations} iterations; raise max_iterations"
    elif not converged:
        message = "stuck where the gradient is not zero; scale the data, or use float64"
    if warn and not converged:
        warnings.warn(f"nnts.minimize did not converge: {message}.", RuntimeWarning, stacklevel=2)
    return Minimum(converged, objective.best_loss, len(history) - 1, message, history)


class _Objective:
    """Loss and gradient as a function of one flat vector, remembering the best point so far."""

    def __init__(self, model: keras.Model, data: Any) -> None:
        self._weights = weights = model.trainable_weights
        if any(weight.constraint for weight in weights):
            raise ValueError(
                "nnts.minimize cannot honour weight constraints. Use nnts.fit, or pass the "
                "weight through a sigmoid or softplus instead."
            )
        self._sizes = [int(np.prod(weight.shape)) for weight in weights]
        arrays = data.map(lambda array: tf.constant(array, dtype_for(model, array))).arrays()
        layout = data.map(lambda _: 0)

        def evaluate(point: Any, arrays: list[Any]) -> Any:
            self.assign(point)
            remaining = iter(arrays)
            with tf.GradientTape() as tape:
                loss = tf.reduce_sum(forward(model, layout.map(lambda _: next(remaining)))[0])
            dtypes.add(loss.dtype.name)
            gradients = tape.gradient(
                loss, [w.value for w in weights], unconnected_gradients="zero"
            )
            return tf.concat(
                [tf.cast(tf.reshape(g, [-1]), "float64") for g in [loss, *gradients]], 0
            )

        dtypes = {weight.dtype for weight in weights}
        self.best_point = np.concatenate(
            [np.ravel(weight.numpy()) for weight in weights], dtype=float
        )
        self._program, self._arrays = Program(evaluate, self.best_point, arrays), arrays
        self.precision = max(float(np.finfo(dtype).eps) for dtype in dtypes)
        self.best_loss = np.inf
        self(self.best_point, 1.0)

    def __call__(self, point: np.ndarray, scale: float) -> tuple[float, np.ndarray]:
        values = self._evaluate(point)
        if not np.isfinite(values).all():
            # Given inf or NaN, SciPy stops and reports success. A high plateau makes it step back.
            return self.best_loss / scale + 1, np.zeros_like(point)
        if values[0] < self.best_loss:
            self.best_loss, self.best_point, self._gradient = (
                float(values[0]),
                point.copy(),
                values[1:],
            )
        return values[0] / scale, values[1:] / scale

    def assign(self, point: Any) -> None:
        for weight, part in zip(self._weights, tf.split(point, self._sizes), strict=True):
            weight.assign(tf.cast(tf.reshape(part, weight.shape), weight.dtype))

    def is_settled(self, scale: float, inverse_hessian: Any, first_loss: float) -> bool:
        """Is there next to nothing left to gain, down the gradient or along a Newton step?

        Trying the steps, unlike judging the gradient's size, works in any units.
        """
        tolerance = np.sqrt(self.precision)
        worthwhile = tolerance * (abs(self.best_loss) + tolerance * min(abs(first_loss), 1.0))
        start, loss, gradient = self.best_point, self.best_loss, self._gradient
        newton = [] if inverse_hessian is None else [inverse_hessian @ (gradient / scale)]
        for direction in [gradient, *newton]:
            slope = gradient @ direction
            if slope <= 0:
                continue
            # A step that would gain four times `worthwhile` if the loss were a plane.
            trial = self._evaluate(start - 4 * worthwhile / slope * direction)[0]
            if trial < loss - worthwhile:
                return False
        return True

    def _evaluate(self, point: np.ndarray) -> np.ndarray:
        """The loss, followed by the gradient."""
        return self._program(tf.constant(point), self._arrays).numpy()
