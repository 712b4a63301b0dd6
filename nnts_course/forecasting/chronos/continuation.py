"""Forecasts that go beyond the network's longest horizon."""

import numpy as np

from nnts_course.forecasting.chronos.network import Network
from nnts_course.forecasting.chronos.tokens import Group, one_pass
from nnts_course.forecasting.quantiles import quantiles_at

_PATHS = np.arange(1, 10) / 10


def forecast_quantiles(network: Network, groups: list[Group], context: int) -> list[np.ndarray]:
    """Each group's (quantile, step), at the network's own probabilities, for any horizon."""
    longest = network.design.horizon
    firsts = [Group(past[:, -context:], future[:, :longest]) for past, future in groups]
    return [
        _continued(network, group, first, context)
        for group, first in zip(groups, one_pass(network, firsts), strict=True)
    ]


def _continued(network: Network, group: Group, known: np.ndarray, context: int) -> np.ndarray:
    """Feed nine deciles back as if each had happened, and pool the forecasts that follow them."""
    grid, length = np.array(network.design.quantiles), group.past.shape[1]
    while (done := known.shape[1]) < group.future.shape[1]:
        branches = []
        for path in quantiles_at(_PATHS, grid, known):
            past = np.hstack([group.past, group.future[:, :done]])
            past[0, length:] = path
            future = group.future[:, done : done + network.design.horizon]
            branches.append(Group(past[:, -context:], future))
        pooled = np.vstack(one_pass(network, branches)).T
        weights = np.outer(_shares(_PATHS), _shares(grid)).ravel()
        steps = [np.interp(grid, weights[row.argsort()].cumsum(), np.sort(row)) for row in pooled]
        known = np.hstack([known, np.transpose(steps)])
    return known


def _shares(grid: np.ndarray) -> np.ndarray:
    """The probability that each quantile stands for."""
    edges = np.concatenate([[0], grid, [1]])
    widths = edges[2:] - edges[:-2]
    return widths / widths.sum()
