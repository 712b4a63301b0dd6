"""`model.fit` without the waiting."""

from contextlib import suppress
from typing import Any

import keras
import tensorflow as tf

from nnts_course.networks.batches import Batches, first_batches, sources
from nnts_course.networks.epochs import Epochs
from nnts_course.networks.objective import NotArrays, is_stateful, require_compiled
from nnts_course.networks.watch import Watch
from nnts_course.series.validation import whole_number

_STEP_METHODS = ["fit", "evaluate", "train_step", "test_step", "make_train_function"]
_BATCH_HOOKS = [f"on_{k}batch_{end}" for k in ("", "train_", "test_") for end in ("begin", "end")]


def fit(
    model: keras.Model,
    X: Any = None,
    target: Any = None,
    epochs: int = 200,
    batch_size: int | None = 32,
    sample_weight: Any = None,
    validation_data: Any = None,
    patience: int | None = None,
    shuffle: bool | str = True,
    verbose: int | str = True,
    *,
    x: Any = None,
    y: Any = None,
    callbacks: Any = None,
    validation_split: float = 0.0,
    class_weight: dict[int, float] | None = None,
    initial_epoch: int = 0,
    steps_per_epoch: int | None = None,
    validation_steps: int | None = None,
    validation_batch_size: int | None = None,
    validation_freq: int | list[int] = 1,
) -> keras.callbacks.History:
    """Train a compiled Keras model as `model.fit` does, many steps to a compiled call.

    What it cannot speed up, such as a generator or a custom `train_step`, it hands to `model.fit`.
    An interrupt keeps the training done so far. A loss of NaN or inf raises ValueError and leaves
    the model as it was.

    Parameters
    ----------
    model : keras.Model
        Compiled with an optimizer and a loss. It is changed in place.
    X, target : array-like, or a list or dict of them
        One row for each sample. `X` alone may be a `tf.data.Dataset` or a generator of batches.
    x, y : array-like, or a list or dict of them
        The same, under Keras's names.
    epochs, initial_epoch : int
        The epoch to stop at (200, where `model.fit` has 1), and the one to start from.
    batch_size, validation_batch_size : int
        Rows in a batch, for arrays. By default 32, and for validation as for training.
    sample_weight : array-like
        The weight of each sample in the loss.
    class_weight : dict
        The weight of each class in the training loss.
    validation_data : tuple or tf.data.Dataset
        `(X, target)` or `(X, target, sample_weight)`, scored after each epoch.
    validation_split : float
        The share of the rows, taken from the end, to use as validation data.
    validation_freq : int or list of int
        Validate every so many epochs, or after those listed.
    patience : int
        Short for `EarlyStopping(patience=patience, restore_best_weights=True)`, on the validation
        loss, or on the training loss if there are no validation data.
    callbacks : list of keras.callbacks.Callback
        As for `model.fit`.
    shuffle : bool, default True
        Whether to put the rows of arrays in a new order for each epoch.
    steps_per_epoch, validation_steps : int
        Batches in an epoch and in a validation, if not all.
    verbose : {0, 1, 2, "auto"}
        0 shows nothing, 2 a line for each epoch, and the others a bar that vanishes at the end.

    Returns
    -------
    keras.callbacks.History
        Its `history` holds the loss and the metrics of each epoch.

    Examples
    --------
    >>> X = np.linspace(-1, 1, 50)[:, None]
    >>> model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
    >>> model.compile("adam", "mse", metrics=["mae"])
    >>> sorted(nnts.fit(model, X, 2 * X, validation_split=0.2, patience=5, verbose=0).history)
    ['loss', 'mae', 'val_loss', 'val_mae']
    """
    require_compiled(model)
    if (X is None) == (x is None) or not (target is None or y is None):
        raise TypeError("Give the inputs once, as X or x, and the targets once, as target or y.")
    x, y = X if x is None else x, target if y is None else y
    epochs = whole_number(epochs, "epochs", least=0)
    batch_size = whole_number(32 if batch_size is None else batch_size, "batch_size")
    if isinstance(validation_data, tuple | list) and not 1 <= len(validation_data) <= 3:
        raise ValueError("validation_data must be (X, target) or (X, target, sample_weight).")
    callbacks, stopper = keras.tree.flatten(callbacks or []), None
    if patience is not None:
        stopper = keras.callbacks.EarlyStopping(
            "val_loss" if validation_split or validation_data is not None else "loss",
            patience=whole_number(patience, "patience", least=0),
            restore_best_weights=True,
        )
        callbacks.append(stopper)

    raises = not any(isinstance(one, keras.callbacks.TerminateOnNaN) for one in callbacks)
    watch, training, validation = Watch(initial_epoch, verbose not in (0, 2), raises), None, None
    with suppress(NotArrays):
        train, held_out = sources((x, y, sample_weight), validation_data, validation_split)
        watch.data = {"loss": train, "val_loss": held_out}
        # With steps_per_epoch, finite data run out in ways that are best left to Keras.
        endless = isinstance(x, tf.data.Dataset) and x.cardinality() == tf.data.INFINITE_CARDINALITY
        if _suits(model, callbacks) and shuffle != "batch" and endless == bool(steps_per_epoch):
            batches = Batches(train, batch_size, steps_per_epoch, class_weight)
            if held_out is not None:
                scored = first_batches(
                    held_out, validation_batch_size or batch_size, validation_steps
                )
                validation, watch.data["val_loss"] = Epochs(model, scored, False), scored.data
            training, watch.data["loss"] = Epochs(model, batches, True, bool(shuffle)), batches.data

    callbacks, verbose = [watch, *callbacks], 2 if verbose == 2 else 0
    try:
        if training:
            span = range(initial_epoch, epochs)
            return _train(model, training, validation, validation_freq, span, callbacks, verbose)
        return model.fit(
            x,
            y,
            batch_size=batch_size,
            epochs=epochs,
            verbose=verbose,
            callbacks=callbacks,
            validation_split=validation_split,
            validation_data=validation_data,
            shuffle=shuffle,
            class_weight=class_weight,
            sample_weight=sample_weight,
            initial_epoch=initial_epoch,
            steps_per_epoch=steps_per_epoch,
            validation_steps=validation_steps,
            validation_batch_size=validation_batch_size,
            validation_freq=validation_freq,
        )
    except KeyboardInterrupt:
        if stopper:
            stopper.on_train_end()
        raise
    finally:
        watch.bar.close()


def _train(
    model: keras.Model,
    training: Epochs,
    validation: Epochs | None,
    freq: int | list[int],
    epochs: range,
    callbacks: list[Any],
    verbose: int,
) -> keras.callbacks.History:
    """The outer loop of `model.fit`. The first callback is the `Watch`."""
    params = {"verbose": verbose, "epochs": epochs.stop, "steps": len(training.batches.sizes)}
    hooks = keras.callbacks.CallbackList(callbacks, True, bool(verbose), model, **params)
    at_once = 1 if callbacks[1:] or validation or verbose else training.most_at_once()
    model.stop_training, logs = False, None
    hooks.on_train_begin()
    for first in epochs[::at_once]:
        hooks.on_epoch_begin(first)
        block = training.run(min(at_once, epochs.stop - first), callbacks[0].bar.update)
        for epoch, logs in enumerate(block, first):
            if validation and (
                epoch + 1 in freq if isinstance(freq, list) else not (epoch + 1) % freq
            ):
                hooks.on_test_begin()
                (scores,) = validation.run()
                hooks.on_test_end(scores)
                logs |= {f"val_{name}": score for name, score in scores.items()}
            hooks.on_epoch_end(epoch, logs)
        if model.stop_training:
            break
    if epochs.stop:
        model.optimizer.finalize_variable_values(model.trainable_weights)
    hooks.on_train_end(logs)
    return model.history


def _suits(model: keras.Model, callbacks: list[Any]) -> bool:
    """Would a compiled loop do all that `model.fit` does with these?"""
    if any(_overrides(model, keras.Model, method) for method in _STEP_METHODS):
        return False
    if model.optimizer is None:
        raise ValueError('The model has no optimizer: compile it with one, such as "adam".')
    per_batch = any(
        _overrides(callback, keras.callbacks.Callback, hook)
        for callback in callbacks
        for hook in _BATCH_HOOKS
        if not (type(callback) is keras.callbacks.ModelCheckpoint and callback.save_freq == "epoch")
    )
    reductions = {getattr(loss, "reduction", "") for loss in tf.nest.flatten(model.loss)}
    return not (
        per_batch
        or reductions & {None, "none"}
        or is_stateful(model)
        or model.run_eagerly
        or model.distribute_strategy.num_replicas_in_sync > 1
        or (model.built and not model.trainable_weights)
    )


def _overrides(instance: Any, base: type, method: str) -> bool:
    return getattr(getattr(instance, method), "__func__", None) is not getattr(base, method)
