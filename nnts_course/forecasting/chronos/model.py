"""Chronos-2 as a forecaster."""

from collections.abc import Hashable
from pathlib import Path

import numpy as np

from nnts_course.forecasting.base import Arrays, Forecaster
from nnts_course.forecasting.chronos.continuation import forecast_quantiles
from nnts_course.forecasting.chronos.download import CHRONOS_2, folder_of
from nnts_course.forecasting.chronos.network import Network
from nnts_course.forecasting.chronos.tokens import Group
from nnts_course.forecasting.chronos.weights import load
from nnts_course.forecasting.history import History
from nnts_course.forecasting.quantiles import quantiles_at
from nnts_course.series.validation import whole_number


class Chronos(Forecaster):
    """Amazon's pretrained transformer Chronos-2, in Keras. `fit` trains nothing.

    The first `fit` downloads the weights (478 MB, Apache 2.0 licence). Each series is forecast
    from its own past and its covariates, and the forecast is the median.

    The network gives 21 quantiles, from 1% to 99%, for up to 1,024 steps. Other levels are
    interpolated. All steps are forecast together, so the first changes a little with the horizon.
    Further steps come from feeding nine deciles back, which is nine times as slow.

    It estimates no coefficient for a covariate. From a short history it may find only part of an
    effect, and an event that has always come in the same month is taken for the season.

    The quantiles are those of the makers' library, chronos-forecasting, with these exceptions:

    - As for every forecaster here, odd values become gaps, gaps at the end become steps ahead,
      holidays get a place in the calendar, and what has never been negative stays so.
    - Text covariates become columns of 0 and 1. Redundant covariates are dropped, and one that is
      constant throughout the context is held there.
    - Quantiles that cross are sorted, and a constant series comes back exactly.
    - Intervals wider than 98% get Gaussian tails, where the library repeats the 98% interval.

    Parameters
    ----------
    model : str or Path, default "amazon/chronos-2"
        A name on the Hugging Face hub, or a folder with `config.json` and `model.safetensors`.
        The default is fetched at a fixed revision.
    context : int, optional
        How many of the latest steps it reads; by default as many as it can, 8,192. The time taken
        grows with this, times one more than the number of covariates.
    period : int, optional
        The number of steps in a season, by default read from the dates. It serves only to tell
        odd values from seasonal peaks: the network is not told.

    Attributes
    ----------
    network : keras.Layer
        The network, which all forecasters of the same `model` share.

    Examples
    --------
    >>> table = nnts.Chronos().fit(nnts.load("airline")[:120]).forecast(24, level=80)
    >>> table.iloc[0].round().tolist()
    [345.0, 327.0, 363.0]
    """

    uses_exog = allows_gaps = True
    least_values = 2

    def __init__(
        self, model: str | Path = CHRONOS_2, context: int | None = None, period: int | None = None
    ) -> None:
        self.model, self.context = model, context
        super().__init__(period)

    def download(self) -> Path:
        """Fetch the weights if they are not on this computer.

        Returns
        -------
        Path
            Their folder.
        """
        return folder_of(self.model)

    @property
    def network(self) -> Network:
        return load(self._folder if self._histories else self.download())

    def _check_settings(self) -> None:
        super()._check_settings()
        if not isinstance(self.model, str | Path):
            raise ValueError(
                f"model must be a name on the hub or a folder, not {self.model!r:.60}."
            )
        if self.context is not None:
            whole_number(self.context, "context", least=2)

    def _describe(self) -> str:
        if not self._histories:
            return f"Chronos({str(self.model)!r}), not fitted"
        return f"Chronos: {self.model}, reading up to {self._context:,} steps"

    def _fit_all(self, histories: dict[Hashable, History]) -> None:
        self._folder = self.download()
        longest = self.network.design.context
        self._context = whole_number(self.context or longest, "context", most=longest)

    def _forecast_all(self, futures: Arrays, probabilities: np.ndarray) -> Arrays:
        groups = []
        for name, exog in futures.items():
            history, unknown = self._histories[name], np.full(len(exog), np.nan)
            past = np.vstack([history.y[-self._context :], history.exog[-self._context :].T])
            groups.append(Group(past, np.vstack([unknown, exog.T])))
        grid, wanted = np.array(self.network.design.quantiles), np.append(0.5, probabilities)
        quantiles = forecast_quantiles(self.network, groups, self._context)
        return {
            name: quantiles_at(wanted, grid, rows)
            for name, rows in zip(futures, quantiles, strict=True)
        }
