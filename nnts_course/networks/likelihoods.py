"""Negative log densities, one value per observation, for use inside a Keras loss.

Arguments may be tensors, arrays or numbers. The result has the precision of the tensors among
them, or float64 if there are none. Keeping `sigma`, `scale` and `nu` positive is the caller's job.
"""

import math
from itertools import permutations
from typing import Any

import numpy as np
import tensorflow as tf
from keras import ops


def gaussian_nll(y: Any, mean: Any, sigma: Any) -> Any:
    """Minus the log of the normal density at `y`.

    Parameters
    ----------
    y, mean, sigma : tensor, array or float
        Observations, their means, and their standard deviations (not variances).

    Returns
    -------
    tensor
        One value for each observation.

    Examples
    --------
    >>> round(float(nnts.gaussian_nll(1.0, mean=0.0, sigma=1.0)), 3)
    1.419
    """
    y, mean, sigma = _aligned(y, mean, sigma)
    z = (y - mean) / sigma
    return 0.5 * math.log(2 * math.pi) + ops.log(sigma) + 0.5 * z**2


def student_t_nll(y: Any, mean: Any, scale: Any, nu: Any) -> Any:
    """Minus the log of Student's t density at `y`.

    Parameters
    ----------
    y, mean, scale, nu : tensor, array or float
        Observations, their centres and scales, and the degrees of freedom.
        The variance is ``scale**2 * nu / (nu - 2)``.

    Returns
    -------
    tensor
        One value for each observation.

    Examples
    --------
    >>> round(float(nnts.student_t_nll(0.0, mean=0.0, scale=1.0, nu=1.0)), 3)
    1.145
    """
    y, mean, scale, nu = _aligned(y, mean, scale, nu)
    z = (y - mean) / scale
    constant = tf.math.lgamma(nu / 2) - tf.math.lgamma((nu + 1) / 2) + ops.log(math.pi * nu) / 2
    return constant + ops.log(scale) + (nu + 1) / 2 * ops.log1p(z**2 / nu)


def mixture_nll(y: Any, logits: Any, means: Any, sigmas: Any) -> Any:
    """Minus the log density at `y` of a mixture of normal distributions.

    Parameters
    ----------
    y : tensor, array or float
        Observations.
    logits, means, sigmas : tensor or array
        The components, along the last axis. They are mixed in the proportions softmax(logits).

    Returns
    -------
    tensor
        One value for each observation.

    Examples
    --------
    >>> round(float(nnts.mixture_nll(0.0, logits=[0, 0], means=[-1, 1], sigmas=[1, 1])), 3)
    1.419
    """
    y, logits, means, sigmas = _tensors(y, logits, means, sigmas)
    each = gaussian_nll(_column(y, means) - means, 0, sigmas)
    return -ops.logsumexp(ops.log_softmax(logits) - each, axis=-1)


def _tensors(*values: Any) -> list[Any]:
    """One dtype for all: left to Keras, a Python number would be rounded to float32."""
    kinds = [tf.as_dtype(value.dtype) for value in values if ops.is_tensor(value)]
    kinds = [kind for kind in kinds if kind.is_floating]
    dtype = max(kinds, key=lambda kind: kind.size, default=tf.float64)
    return [
        tf.cast(value if _is_symbolic(value) else np.asarray(value, float), dtype)
        for value in values
    ]


def _is_symbolic(value: Any) -> bool:
    return ops.is_tensor(value) or hasattr(value, "__tf_tensor__")  # a Keras weight has the latter


def _aligned(*values: Any) -> list[Any]:
    tensors = _tensors(*values)
    for flat, column in permutations([tuple(tensor.shape) for tensor in tensors], 2):
        if flat and flat[-1] != 1 and column == (*flat, 1):
            raise ValueError(
                f"Shapes {flat} and {column} would pair every observation with every forecast. "
                "Give both the same shape."
            )
    return tensors


def _column(y: Any, means: Any) -> Any:
    """`y` with a last axis of length 1, which Keras may have added already."""
    has_one = len(y.shape) == len(means.shape) and y.shape[-1] == 1
    return y if has_one else y[..., None]
