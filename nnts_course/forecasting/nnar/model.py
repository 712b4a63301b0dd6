"""Neural network autoregression, in the steps of lesson 03."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from nnts_course.forecasting.base import Forecaster, as_frame
from nnts_course.forecasting.history import History
from nnts_course.forecasting.nnar.inputs import choose_order, make_samples
from nnts_course.forecasting.nnar.intervals import widened_shocks
from nnts_course.forecasting.nnar.linear import fit_linear
from nnts_course.forecasting.nnar.networks import fit_networks
from nnts_course.forecasting.nnar.preparation import Preparation, ingredients
from nnts_course.forecasting.paths import PATHS, feed_back
from nnts_course.series.patterns import oldest_first, seasonal_lags
from nnts_course.series.validation import whole_number


class NNAR(Forecaster):
    """Neural network autoregression: a linear path plus the mean of `repeats` small networks.

    With x the lags of the prepared series, oldest first, and then any covariates, each network
    forecasts ``x @ slopes + intercept + tanh(x @ U + b) @ beta + beta_0``.

    Parameters
    ----------
    p : int, optional
        How many of the last values are inputs. Orders left out are chosen from the training data.
    P : int, optional
        How many of the last seasons are inputs: the lags `period`, twice `period`, and so on.
    k : int, optional
        The tanh units of each network; 0 is the linear model.
    period : int, optional
        The number of steps in a season. By default it is read from the dates.
    repeats : int, default 20
        How many networks are averaged.
    prepare : bool or list of str, default True
        True takes out scale, season and trend where it finds them. False is the textbook model on
        the standardised series. A list keeps some of the ingredients in the Notes.
    seed : int, default 0
        Fixes the starting weights and the simulated paths.
    log : bool, default False
        Model the logarithms, whatever `prepare` would choose.

    Attributes
    ----------
    order : tuple
        (p, P, k), as stated or chosen.
    lags : list of int
        The lags that are inputs.
    preparation : Preparation
        What was taken out of the series. Print it to see.
    linear : Linear
        The linear path's `slopes` and `intercept`.
    networks : Ensemble or None
        The weights `U`, `b`, `beta` and `beta_0`. The first axis of each counts the networks.
    residuals : Series
        Errors on the prepared scale, each from fits that left its time out.

    Notes
    -----
    Each ingredient of `prepare` is decided on the training data:

    - "log" takes logs of a positive series whose changes are likelier on that scale.
    - "season" subtracts seasonal effects, giving recent cycles more weight.
    - "level" subtracts the recent level, unless the series keeps returning to its mean.
    - "skip" fits the linear path first, and the networks learn what it leaves.
    - "shrinkage" shrinks season, drift, old lags and the networks' output, each by its evidence.
      It keeps the linear path stable and, without covariates, limits jumps of the level.

    Each network is blind to one of ten blocks of the samples, and training stops when the error
    there stops falling. Intervals come from 1,000 paths that resample those errors, widened for the
    error in scale, season and drift. The forecast is the fed-back one, not the mean of the paths.

    Examples
    --------
    >>> net = nnts.NNAR(p=2, k=4).fit(nnts.load("lynx"))
    >>> net.networks.U.shape
    (20, 2, 4)
    >>> list(net.forecast(10))
    ['forecast', 'lo_80', 'hi_80', 'lo_95', 'hi_95']
    >>> net.simulate(10, paths=100).shape
    (10, 100)
    """

    uses_exog = allows_gaps = True
    least_values = 6

    def __init__(
        self,
        p: int | None = None,
        P: int | None = None,
        k: int | None = None,
        period: int | None = None,
        repeats: int = 20,
        prepare: bool | Iterable[str] = True,
        seed: int = 0,
        log: bool = False,
    ) -> None:
        self.p, self.P, self.k, self.repeats = p, P, k, repeats
        self.prepare, self.seed = prepare, seed
        super().__init__(period, log)

    def _fit(self, history: History) -> None:
        # Prepare: logs, season and level, where the series calls for them.
        self.preparation = Preparation(history, ingredients(self.prepare))
        z = self.preparation.series(history.y)

        # Choose the lags, and cut the series into samples (patterns).
        self._order = choose_order(z, history, self.preparation, self.p, self.P, self.k)
        samples = make_samples(z, history, self.preparation, self.lags)

        # Fit the linear path. The networks then learn what it leaves over.
        k, parts = self.order[2], self.preparation.ingredients
        self.linear, left_over = fit_linear(samples, k, parts)
        self.networks, errors = fit_networks(samples, left_over, k, parts, self.repeats, self.seed)

        # Keep the out-of-sample errors: the intervals resample them.
        self.residuals = pd.Series(errors + samples.jumps, samples.times, name="residual")

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return self.linear(X) + self.networks(X) if self.networks else self.linear(X)

    def _paths(self, history: History, exog: np.ndarray, shocks: np.ndarray) -> np.ndarray:
        """Feed the forecasts back, once for each row of `shocks`."""
        back = oldest_first(self.lags)
        covariates = self.preparation.covariates(np.vstack([history.exog, exog]))[-len(exog) :]

        def predict(windows: np.ndarray, step: int) -> np.ndarray:
            beside = np.tile(covariates[step], (len(windows), 1))
            return self._predict(np.hstack([windows[:, -back], beside]))

        recent = self.preparation.series(history.y)[-back[0] :].clip(*self.preparation.usual)
        return self.preparation.restore(feed_back(predict, recent, shocks), history.y)

    def _shocks(self, paths: int, horizon: int) -> np.ndarray:
        return widened_shocks(
            self.residuals.to_numpy(), self.preparation, paths, horizon, self.seed
        )

    def _forecast(self, history: History, exog: np.ndarray, probabilities: np.ndarray) -> Any:
        point = self._paths(history, exog, np.zeros((1, len(exog))))
        if not len(probabilities):
            return point
        paths = self._paths(history, exog, self._shocks(PATHS, len(exog)))
        return np.vstack([point, np.quantile(paths, probabilities, axis=0)])

    def simulate(self, horizon: int, exog: Any = None, paths: int = PATHS) -> pd.DataFrame:
        """Possible futures of one series.

        Parameters
        ----------
        horizon : int
            How many steps.
        exog : DataFrame, Series or array, optional
            The covariates at those times, if the model was fitted with any.
        paths : int, default 1000
            How many futures.

        Returns
        -------
        DataFrame
            One future in each column, in the units of the series.
        """
        times = self._future_times(horizon)
        if self._members:
            raise ValueError("Simulate one series at a time: net.models[name].simulate(...).")
        history, paths = self._histories[None], whole_number(paths, "paths", most=10**8 // horizon)
        ahead = history.ahead(times[None], exog)
        values = self._paths(history, ahead.exog, self._shocks(paths, len(ahead.exog)))
        return as_frame({None: history.in_units(values, ahead)}, times, range(paths))

    @property
    def order(self) -> tuple[Any, Any, Any]:
        return self._order if None in self._histories else (self.p, self.P, self.k)

    @property
    def lags(self) -> list[int]:
        return seasonal_lags(*self._order[:2], self._chosen["period"])

    def _check_settings(self) -> None:
        super()._check_settings()
        for name in ("p", "P", "k"):
            if getattr(self, name) is not None:
                whole_number(getattr(self, name), name, least=0, most=1000)
        whole_number(self.repeats, "repeats", most=1000)
        whole_number(self.seed, "seed", least=0, most=2**63)
        ingredients(self.prepare)

    def _describe(self) -> str:
        p, P, k = ("?" if value is None else value for value in self.order)
        if not self._histories:
            return f"NNAR({p},{P},{k}), not fitted"
        name = f"NNAR({p},{P},{k})_{self.period}" if P else f"NNAR({p},{k})"
        inputs = len(self.linear.slopes)
        model = (
            f"mean of {len(self.networks.U)} networks {inputs}-{k}-1" if self.networks else "linear"
        )
        lags = f"1 to {p}" if not P and len(self.lags) > 4 else self.lags
        return f"{name}: {model}, lags {lags}; {self.preparation}"
