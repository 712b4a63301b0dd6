"""From a series and its covariates to the network's inputs, and from its outputs to quantiles."""

from typing import NamedTuple

import numpy as np

from nnts_course.forecasting.batching import batches_by_shape
from nnts_course.forecasting.chronos.network import DTYPE, Design, Network
from nnts_course.series.validation import is_constant

_TOKENS_IN_A_BATCH = 1024  # more are no faster, and take more memory


class Group(NamedTuple):
    """A row for the target and then one for each covariate, with NaN for what is not known."""

    past: np.ndarray
    future: np.ndarray


class Tokens:
    """A group's `past` and `future`, as patches of asinh((value - mean) / spread)."""

    def __init__(self, group: Group, design: Design) -> None:
        past, future = group
        self.mean = np.nanmean(past, axis=1, keepdims=True)
        self.spread = np.nanstd(past, axis=1, keepdims=True)
        # A constant target comes back as it is, and a covariate that never moved stays at zero.
        self.spread[is_constant(past.T)] = 0
        unit = np.where(self.spread > 0, self.spread, np.inf)
        past, future = (np.arcsinh((part - self.mean) / unit) for part in group)

        before, after = (-part.shape[1] % design.patch for part in group)
        past = np.pad(past, [(0, 0), (before, 0)], constant_values=np.nan)
        future = np.pad(future, [(0, 0), (0, after)], constant_values=np.nan)
        self.past = patches(past, np.arange(-past.shape[1], 0), design)
        self.future = patches(future, np.arange(future.shape[1]), design)
        self.shape = (*self.past.shape[:2], self.future.shape[1])

    def unscaled(self, quantiles: np.ndarray) -> np.ndarray:
        return self.mean[0] + self.spread[0] * np.sinh(quantiles)


def patches(values: np.ndarray, times: np.ndarray, design: Design) -> np.ndarray:
    """(row, patch, feature): a patch's times, then its values, then a 1 for each that is known."""
    parts = np.broadcast_arrays(times / design.time_scale, np.nan_to_num(values), ~np.isnan(values))
    cut = [part.reshape(len(values), -1, design.patch) for part in parts]
    return np.concatenate(cut, axis=-1, dtype=DTYPE)


def one_pass(network: Network, groups: list[Group]) -> list[np.ndarray]:
    """Each group's (quantile, step)."""
    tokens = [Tokens(group, network.design) for group in groups]
    shapes = {place: one.shape for place, one in enumerate(tokens)}
    quantiles = {}
    for batch in batches_by_shape(shapes, _batch_size):
        past = np.stack([tokens[place].past for place in batch])
        future = np.stack([tokens[place].future for place in batch])
        for place, scaled in zip(batch, np.asarray(network(past, future), float), strict=True):
            quantiles[place] = tokens[place].unscaled(scaled[:, : groups[place].future.shape[1]])
    return [quantiles[place] for place in range(len(groups))]


def _batch_size(rows: int, behind: int, ahead: int) -> int:
    return _TOKENS_IN_A_BATCH // (rows * (behind + 1 + ahead))
