"""NNAR's linear skip path."""

from dataclasses import dataclass

import numpy as np

from nnts_course.forecasting.nnar.inputs import Samples
from nnts_course.forecasting.ridge import likeliest_penalty


@dataclass
class Linear:
    slopes: np.ndarray
    intercept: float

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return X @ self.slopes + self.intercept


def fit_linear(samples: Samples, k: int, ingredients: set[str]) -> tuple[Linear, np.ndarray]:
    """The linear path, and a column of its errors for each block that is left out of the fit."""
    X, target, blocks = samples.X, samples.target, samples.blocks
    if k and "skip" not in ingredients:
        fits = np.zeros((1 + X.shape[1], blocks[-1] + 2))
    elif "shrinkage" in ingredients:
        fits = _stable(_least_squares(X, target, blocks, samples.age), samples.lags)
    else:
        fits = _least_squares(X, target, blocks)
    left_over = target[:, None] - X @ fits[1:, :-1] - fits[0, :-1]
    return Linear(fits[1:, -1], fits[0, -1]), left_over


def _least_squares(
    X: np.ndarray, target: np.ndarray, blocks: np.ndarray, age: np.ndarray | None = None
) -> np.ndarray:
    """Intercept and slopes without each block in turn, and in the last column from all rows.

    With `age`, a ridge penalty in proportion to it shrinks each slope.
    """
    rows = np.column_stack([np.ones(len(X)), X, target])
    parts = np.stack([part.T @ part for part in (rows[blocks == b] for b in range(blocks[-1] + 1))])
    moments = np.concatenate([parts.sum(axis=0) - parts, parts.sum(axis=0)[None]])
    gram = moments[:, :-1, :-1]
    if age is not None:
        penalty = likeliest_penalty(X / np.sqrt(age), target)
        gram = gram + np.diag(penalty * np.append(1, age))
    return (np.linalg.pinv(gram, rcond=1e-12, hermitian=True) @ moments[:, :-1, -1:])[..., 0].T


def _stable(fits: np.ndarray, back: np.ndarray) -> np.ndarray:
    """Damp the slopes on the lags `back` just enough that fed-back forecasts cannot explode."""
    slopes = fits[1 : len(back) + 1]
    if np.abs(slopes[:, -1]).sum() <= 1:
        return fits
    polynomial = np.eye(1, back[0] + 1)[0]
    polynomial[back] = -slopes[:, -1]
    growth = max(1.0, np.abs(np.roots(polynomial)).max())
    return np.vstack([fits[:1], slopes / growth ** back[:, None], fits[len(back) + 1 :]])
