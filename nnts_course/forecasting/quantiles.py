"""Quantiles at any probability, from the few that a network gives."""

import numpy as np
from scipy.special import ndtri


def quantiles_at(
    wanted: np.ndarray, grid: np.ndarray, quantiles: np.ndarray, gaussian: bool = False
) -> np.ndarray:
    """From a row for each probability in `grid`, a row for each of `wanted`.

    The tails are a Gaussian's. Between two rows it goes straight, or as a `gaussian` does.
    """
    ordered = np.sort(quantiles, axis=0)  # a network's quantiles may cross
    rows = []
    for p in wanted:
        above = np.clip(np.searchsorted(grid, p), 1, len(grid) - 1)
        points = np.array([grid[above - 1], grid[above], p])
        low, high, at = ndtri(points) if gaussian or not grid[0] <= p <= grid[-1] else points
        step = ordered[above] - ordered[above - 1]
        rows.append(ordered[above - 1] + step * (at - low) / (high - low))
    return np.array(rows)
