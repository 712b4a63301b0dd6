"""The linear effect of covariates, for a model that then forecasts what is left."""

import numpy as np

from nnts_course.forecasting.nnar.preparation import moving_level, season_of
from nnts_course.forecasting.ridge import likeliest_ridge
from nnts_course.series.cleaning import fill_gaps
from nnts_course.series.transforms import RecentLevel


def covariate_slopes(y: np.ndarray, exog: np.ndarray, period: int) -> np.ndarray:
    """A ridge regression, after season and level have been taken out of both its sides."""
    if not exog.shape[1]:
        return np.zeros(0)
    season = season_of(y, period)
    level = moving_level(fill_gaps(season.transform(y) if season else y))

    def surprises(x: np.ndarray) -> np.ndarray:
        own_season = season_of(x, period, shrink=False) if season else None
        x = fill_gaps(own_season.transform(x) if own_season else x)
        x = RecentLevel(level.alpha).fit(x).transform(x) if level else x
        return x - x.mean()

    return likeliest_ridge(np.column_stack([surprises(x) for x in exog.T]), surprises(y))
