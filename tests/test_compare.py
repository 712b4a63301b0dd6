import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nnts_course as nnts


def simulated_errors(random, origins, horizon, step, series, handicap=0.0):
    """Two models whose errors accumulate over the horizon, from shocks that the series share."""
    starts, ahead = step * np.arange(origins)[:, None], np.arange(1, horizon + 1)
    shape = (2, series, starts.max() + horizon + 1)
    walks = (random.normal(size=shape) + random.normal(size=(2, 1, shape[2]))).cumsum(axis=2)
    errors = walks[..., starts + ahead] - walks[..., starts]
    errors[0] *= 1 + handicap
    return errors


def as_runs(models, errors, step):
    _, series, origins, horizon = errors.shape
    keys = [models, range(series), step * np.arange(origins), np.arange(1, horizon + 1)]
    index = pd.MultiIndex.from_product(keys, names=["model", "series", "origin", "ahead"])
    runs = index.to_frame(index=False).assign(actual=errors.ravel(), forecast=0.0, naive_error=2.0)
    return runs.set_axis((runs["origin"] + runs["ahead"]).to_numpy())


def simulated_runs(random, origins, horizon, step, series):
    return as_runs(["a", "b"], simulated_errors(random, origins, horizon, step, series), step)


def rejection_rate(trials, origins, horizon, step, series, handicap=0.0):
    """All trials in one call: each is a model with the loss of model 0 plus the trial's gap."""
    random, design = np.random.default_rng(0), (origins, horizon, step, series, handicap)
    gaps = [np.subtract(*np.abs(simulated_errors(random, *design))) for _ in range(trials)]
    runs = as_runs(range(trials + 1), 1000 + np.array([0 * gaps[0], *gaps]), step)
    return np.mean(nnts.compare(runs, against=0)["p_value"] < 0.05)


@pytest.mark.parametrize(
    ("origins", "horizon", "step", "series"),
    [(26, 4, 4, 10), (100, 12, 1, 1), (60, 6, 2, 5), (5, 3, 3, 1)],
)
def test_equal_models_are_told_apart_one_time_in_twenty(origins, horizon, step, series):
    assert 0.02 <= rejection_rate(400, origins, horizon, step, series) <= 0.08


def test_a_real_lead_is_found():
    assert rejection_rate(50, 60, 4, 4, 10, handicap=0.4) > 0.8


@pytest.mark.parametrize(
    ("loss", "score", "power"),
    [("absolute", "MAE", 1), ("squared", "RMSE", 2), ("scaled", "MASE", 1)],
)
def test_the_difference_is_that_of_the_scores(loss, score, power):
    runs = simulated_runs(np.random.default_rng(0), 20, 3, 3, 4)
    runs.iloc[[5, 245], runs.columns.get_loc("actual")] = np.nan  # the same gap for both
    a, b = nnts.score_forecasts(runs)[score] ** power
    assert nnts.compare(runs, "b", loss).loc["a", "difference"] == pytest.approx(a - b)


def test_independent_series_give_the_paired_t_test():
    runs = simulated_runs(np.random.default_rng(0), 1, 3, 3, 30)
    mae = nnts.score_forecasts(runs, ["model", "series"])["MAE"]
    result = nnts.compare(runs, "b", independent=True)
    assert result.loc["a", "p_value"] == pytest.approx(stats.ttest_rel(mae["a"], mae["b"]).pvalue)
    with pytest.raises(ValueError, match="1 origin.*independent=True"):
        nnts.compare(runs, "b")


def test_a_model_has_no_lead_over_itself(airline):
    runs = nnts.rolling_forecasts({"a": nnts.Naive(), "b": nnts.Naive()}, airline, 3, 8)
    assert nnts.compare(runs, "b").to_numpy().tolist() == [[0, 0, 1]]
    with pytest.raises(ValueError, match=r"\['a', 'b'\]"):
        nnts.compare(runs, "ETS")
