"""Ridge regression that chooses its own penalty."""

import numpy as np

_PENALTIES = 10.0 ** np.arange(-6, 3.1, 0.5)


def likeliest_ridge(X: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The slopes of a ridge regression without an intercept, shrunk as far as the data suggest."""
    penalty = likeliest_penalty(X, target) * np.eye(X.shape[1])
    return np.linalg.solve(X.T @ X + penalty, target @ X)


def likeliest_penalty(X: np.ndarray, target: np.ndarray) -> float:
    """The ridge penalty with the highest marginal likelihood (empirical Bayes)."""
    sizes, directions = np.linalg.eigh(X.T @ X)
    sizes, penalties = np.maximum(sizes, 0), _PENALTIES[:, None]
    explained = np.sum((target @ X @ directions) ** 2 / (sizes + penalties), axis=1)
    misfit = len(X) * np.log(np.maximum(target @ target - explained, 1e-12))
    return float(_PENALTIES[np.argmin(misfit + np.log1p(sizes / penalties).sum(axis=1))])
