"""Choices made from the training data: how many lags, and is there a season?"""

import numpy as np
from scipy.fft import next_fast_len
from scipy.linalg import toeplitz

from nnts_course.series.validation import is_constant

_MAX_AUTOMATIC_ORDER = 36
_NORMAL_90_PER_CENT = 1.645


def autocovariances(y: np.ndarray, most: int) -> np.ndarray:
    """At the lags 0 to `most`."""
    size = next_fast_len(len(y) + most, real=True)
    return np.fft.irfft(np.abs(np.fft.rfft(y - y.mean(), size)) ** 2, size)[: most + 1] / len(y)


def ar_aic(y: np.ndarray) -> np.ndarray:
    """The AIC of the linear autoregressions (Yule-Walker) of order 0, 1, 2, ..."""
    most = min(int(10 * np.log10(len(y))), len(y) // 4, _MAX_AUTOMATIC_ORDER)
    if most < 1 or is_constant(y):
        return np.array([len(y) * np.log(np.var(y) + 1e-300)])
    covariances = autocovariances(y, most)
    covariances[0] *= 1 + 1e-9  # keeps an exactly predictable series from being singular
    # The diagonal of the Cholesky factor holds each order's one-step error.
    variances = np.diag(np.linalg.cholesky(toeplitz(covariances))) ** 2
    return len(y) * np.log(variances + 1e-300) + 2 * np.arange(most + 1)


def ar_order(y: np.ndarray) -> int:
    """The order with the lowest AIC, and at least 1."""
    return max(int(np.argmin(ar_aic(y))), 1)


def has_season(y: np.ndarray, period: int) -> bool:
    """Is the autocorrelation at the seasonal lag significant, by Bartlett's formula?"""
    if period < 2 or len(y) < 2 * period + 1 or is_constant(y):
        return False
    covariances = autocovariances(y, period)
    r = covariances[1:] / covariances[0]
    return bool(r[-1] > _NORMAL_90_PER_CENT * np.sqrt((1 + 2 * np.sum(r[:-1] ** 2)) / len(y)))
