"""Take scale, season and level out of a series, so that a network meets only the dynamics."""

import copy
from collections.abc import Iterable

import numpy as np
from scipy.signal import lfilter

from nnts_course.forecasting.history import History
from nnts_course.forecasting.orders import ar_aic, autocovariances
from nnts_course.series.cleaning import fill_gaps
from nnts_course.series.transforms import Chain, Deseason, Log, RecentLevel, Standardize
from nnts_course.series.validation import is_constant

INGREDIENTS = ("log", "season", "level", "skip", "shrinkage")
_ALPHAS = (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)
# Wandering series often look mean-reverting by chance, so a fixed mean needs strong evidence:
# this much AIC, or an autocorrelation that averages out below this.
_AIC_FOR_A_FIXED_MEAN, _MEMORY_OF_A_FIXED_MEAN = 8.0, 0.15
_DRIFT_DOUBT = 4.0  # a drift with this squared t-statistic is trusted by half
_JUMP = 4.5  # in median absolute deviations: about three standard deviations


def ingredients(prepare: bool | Iterable[str]) -> set[str]:
    if not isinstance(prepare, Iterable):
        return set(INGREDIENTS if prepare else ())
    chosen = {prepare} if isinstance(prepare, str) else set(prepare)
    if unknown := chosen - set(INGREDIENTS):
        raise ValueError(f"prepare has no ingredient {unknown.pop()!r}. Choose from {INGREDIENTS}.")
    return chosen


class Preparation:
    """The transforms, among the `ingredients`, that the training series calls for."""

    def __init__(self, history: History, ingredients: set[str]) -> None:
        y, period = history.y, history.period
        self.ingredients, self.length, filled = ingredients, len(y), fill_gaps(y, period)
        shrink = "shrinkage" in ingredients

        self.log = "log" in ingredients and swings_grow_with_level(filled)
        self._least = filled.min() / 2
        self.season = None
        if "season" in ingredients:
            self.season = season_of(np.log(y) if self.log else y, period, shrink)
        self._adjust = Chain(*filter(None, [Log() if self.log else None, self.season]))
        adjusted = self._adjusted(y)

        self.level = moving_level(adjusted) if "level" in ingredients else None
        scaler = Standardize()
        self._centre = Chain(*filter(None, [self.level]), scaler).fit(adjusted)

        self.usual = (-np.inf, np.inf)  # prepared values outside this range are jumps
        self.drift, self._doubt = 0.0, 0.0
        if self.level and shrink:
            z = self._centre.transform(adjusted)
            if not history.exog.size:  # or else a jump may be the very effect to be learned
                self.usual = _usual_range(z)
            self.drift = float(scaler.mean / scaler.scale + z.clip(*self.usual).mean())
            self._doubt = _DRIFT_DOUBT / (len(y) * self.drift**2 + _DRIFT_DOUBT)

        # What is taken out of y is taken out of its causes too, so that they stay related.
        if self.season:
            history.set_aside_repeating_covariates()
        steps = [*filter(None, [self.season, self.level]), Standardize()]
        self._covariates = [Chain(*copy.deepcopy(steps)).fit(column) for column in history.exog.T]

    def __str__(self) -> str:
        done = ["logs" if self.log else "", "season removed" if self.season else ""]
        if self.level:
            done.append(f"centred on the recent level (alpha {self.level.alpha:g})")
        return ", ".join(filter(None, [*done, "standardised"]))

    def series(self, y: np.ndarray) -> np.ndarray:
        return self._centre.transform(self._adjusted(y))

    def covariates(self, exog: np.ndarray) -> np.ndarray:
        prepared = np.empty(exog.shape)
        for column, steps in enumerate(self._covariates):
            prepared[:, column] = steps.transform(exog[:, column])
        return prepared

    def restore(self, paths: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Prepared values that follow `y`, in its units. A doubtful drift is shrunk."""
        adjusted = self._centre.inverse(paths - self._doubt * self.drift, self._adjusted(y))
        return self._adjust.inverse(adjusted, self._usable(y))

    @property
    def estimates(self) -> float:
        """About how many numbers the preparation has estimated."""
        seasonal = self.season.trust * (self.season.period - 1) if self.season else 0
        return seasonal + (3 if self.level else 1)

    def _adjusted(self, y: np.ndarray) -> np.ndarray:
        """`y` after logs and seasonal adjustment, with its gaps bridged."""
        return fill_gaps(self._adjust.transform(self._usable(y)))

    def _usable(self, y: np.ndarray) -> np.ndarray:
        """Logs were our choice, so a zero that arrives after the fit must not be an error."""
        return np.where(y <= 0, self._least, y) if self.log else y


def swings_grow_with_level(y: np.ndarray) -> bool:
    """Are the changes likelier on the log scale? The geometric mean makes the units agree."""
    if y.min() <= 0:
        return False
    logs = np.log(y)
    return bool(np.exp(logs.mean()) * np.std(np.diff(logs)) < np.std(np.diff(y)))


def season_of(y: np.ndarray, period: int, shrink: bool = True) -> Deseason | None:
    if not 1 < period < len(y) / 2 or is_constant(y):
        return None
    memory = max(0.8, 1 - 2 * period / len(y))  # seasons change: favour recent ones
    season = Deseason(period, shrink, memory).fit(y)
    return season if season.trust else None


def moving_level(y: np.ndarray) -> RecentLevel | None:
    """The recent level that `y` stays closest to, or None if `y` keeps returning to its mean."""
    if is_constant(y):
        return None
    covariances = autocovariances(y, max(1, len(y) // 10))
    if covariances[1:].mean() < _MEMORY_OF_A_FIXED_MEAN * covariances[0]:
        return None
    # The distance from a level with weight alpha is a filter of the changes.
    changes, distances = np.diff(y, prepend=y[0]), np.empty((len(_ALPHAS), len(y) - 1))
    for row, alpha in enumerate(_ALPHAS):
        changes[0] = y[0] - y[: round(1 / alpha)].mean()
        distances[row] = lfilter([1], [1, alpha - 1], changes)[1:]
    best = np.abs(distances - distances.mean(axis=1, keepdims=True)).mean(axis=1).argmin()
    fixed = ar_aic(y[1:]).min() + _AIC_FOR_A_FIXED_MEAN < ar_aic(distances[best]).min()
    return None if fixed else RecentLevel(_ALPHAS[best]).fit(y)


def _usual_range(z: np.ndarray) -> tuple[float, float]:
    median = np.median(z)
    reach = _JUMP * np.median(np.abs(z - median)) or np.inf
    return median - reach, median + reach
