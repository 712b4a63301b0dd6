"""Linear autoregression."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from statsmodels.tsa.ar_model import AutoReg

from nnts_course.forecasting.base import Chosen
from nnts_course.forecasting.classical.common import Classical, or_none
from nnts_course.forecasting.history import History
from nnts_course.forecasting.orders import ar_order
from nnts_course.series.patterns import oldest_first
from nnts_course.series.validation import require_length


class AR(Classical):
    """Linear autoregression by least squares, with any covariates as further inputs.

    Parameters
    ----------
    lags : int or list of int, optional
        An order p, for the lags 1 to p, or the lags themselves. By default the AIC chooses.
    log : bool, default False
        Model the logarithms.

    Attributes
    ----------
    lags : list of int
        As stated or chosen.

    Examples
    --------
    >>> nnts.AR().fit(nnts.load("sunspots")).lags
    [1, 2, 3, 4, 5, 6, 7, 8, 9]
    """

    uses_exog = True
    lags = Chosen()

    def __init__(self, lags: int | Iterable[int] | None = None, log: bool = False) -> None:
        self.lags = None if lags is None else sorted(oldest_first(lags).tolist())
        super().__init__(log=log)

    def _describe(self) -> str:
        return f"AR with lags {self.lags}" if self.lags else "AR"

    def _estimate(self, history: History) -> None:
        y, exog = history.y, history.exog
        lags = sorted(oldest_first(self.stated("lags") or ar_order(y)).tolist())
        self._chosen = self._chosen | {"lags": lags}
        weights = len(lags) + exog.shape[1] + 1
        require_length(len(y), lags[-1] + weights + 1, self._describe(), "fewer lags")
        self._mean = y.mean()  # a level far from zero would swamp the other columns
        self._fitted = AutoReg(y - self._mean, lags, exog=or_none(exog)).fit()

    def _moments(self, history: History, future: np.ndarray) -> tuple[Any, Any]:
        n = len(history.y)
        applied = self._fitted.apply(history.y - self._mean, or_none(history.exog))
        prediction = applied.get_prediction(n, n + len(future) - 1, exog_oos=or_none(future))
        return prediction.predicted_mean + self._mean, prediction.se_mean

    def _result(self, history: History) -> Any:
        centre, spread = history.exog_scale
        exog = or_none(history.exog * spread + centre)
        return AutoReg(history.y * history.unit, self.lags, exog=exog).fit()
