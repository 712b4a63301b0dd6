"""Is one forecaster's lead over another more than luck?"""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from scipy import fft, stats

_LOSSES = {
    "absolute": lambda errors, runs: errors.abs(),
    "squared": lambda errors, runs: errors**2,
    "scaled": lambda errors, runs: errors.abs() / runs["naive_error"],
}


def compare(
    runs: pd.DataFrame, against: Hashable, loss: str = "absolute", independent: bool = False
) -> pd.DataFrame:
    """The Diebold-Mariano test of each model against one, on the forecasts that both made.

    The differences in loss are first averaged over the series and the steps of each origin, so
    series that share shocks do not count as separate evidence. The variance of their mean is then
    estimated from their slowest cosine waves, which allows for overlapping horizons.

    It needs about three times as many origins as overlap at one time, and does not correct for
    comparing many models.

    Parameters
    ----------
    runs : DataFrame
        From `rolling_forecasts`.
    against : str
        The name of the model to compare with.
    loss : {"absolute", "squared", "scaled"}, default "absolute"
        The losses whose means are the MAE, the MSE and the MASE.
    independent : bool, default False
        True says that the series share no shocks. Each series then counts as one piece of
        evidence, and a single origin is enough.

    Returns
    -------
    DataFrame
        A row for each other model: the `difference` in mean loss (negative is better than
        `against`), its `standard_error`, and the two-sided `p_value`, from Student's t. With few
        origins a lead needs well over two standard errors, so read the p-value.

    Examples
    --------
    >>> models = {"naive": nnts.Naive(), "seasonal naive": nnts.SeasonalNaive()}
    >>> runs = nnts.rolling_forecasts(models, nnts.load("ridership"), horizon=7, folds=50)
    >>> bool(nnts.compare(runs, against="naive").loc["seasonal naive", "p_value"] < 0.01)
    True
    """
    names = list(runs["model"].unique())
    if against not in names or len(names) < 2:
        raise ValueError(f"Compare against one of two or more models; the runs hold {names}.")
    if loss not in _LOSSES:
        raise ValueError(f"There is no loss {loss!r}. Choose from {', '.join(_LOSSES)}.")
    if independent and "series" not in runs:
        raise ValueError("independent=True is for many series, and these runs hold one.")
    keys = [key for key in ("origin", "series", "ahead") if key in runs]
    losses = runs.assign(loss=_LOSSES[loss](runs["actual"] - runs["forecast"], runs).to_numpy())
    losses = losses.pivot(index=keys, columns="model", values="loss")
    overlap, rows = _overlap(runs), {}
    for name in (name for name in names if name != against):
        gaps = (losses[name] - losses[against]).dropna()
        groups = gaps.groupby(level="series" if independent else "origin")
        # A group with fewer forecasts has less say in the mean, and so in its variance.
        deviations = (
            (groups.sum() - groups.size() * gaps.mean()) / groups.size().mean()
        ).to_numpy()
        n = len(deviations)
        waves = n - 1 if independent else min(round(n ** (2 / 3)), n // (3 * overlap - 2), n - 1)
        if waves < 1:
            raise ValueError(
                f"{n} {'series' if independent else 'origin(s)'} cannot tell a lead from luck. "
                "Use more folds or, if the series share no shocks, pass independent=True."
            )
        error = np.sqrt(np.mean(fft.dct(deviations, norm="ortho")[1 : waves + 1] ** 2) / n)
        ratio = abs(gaps.mean()) / error if error else np.inf if gaps.any() else 0
        rows[name] = gaps.mean(), error, 2 * stats.t.sf(ratio, waves)
    columns = ["difference", "standard_error", "p_value"]
    return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("model")


def _overlap(runs: pd.DataFrame) -> int:
    """From how many origins the same time is forecast, at most."""
    keys = [runs[key].to_numpy() for key in ("model", "series") if key in runs]
    return int(runs.groupby([runs.index, *keys]).size().max())
