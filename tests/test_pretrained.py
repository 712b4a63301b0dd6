"""nnts.Pretrained and its simulator. The shared suites hold what it owes as a forecaster."""

import os
import subprocess
import sys

import keras
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nnts_course as nnts
from benchmarks import m3
from nnts_course.forecasting.pretrained import model, network
from nnts_course.forecasting.pretrained.inputs import describe
from tests.forecasters import monthly, noise, wave


def point(y, horizon, period=None):
    return nnts.Pretrained(period).fit(y).forecast(horizon, level=())["forecast"].to_numpy()


@pytest.mark.parametrize(("sample", "lead"), [("m3_monthly", 0.99), ("m3_quarterly", 0.97)])
def test_it_beats_theta_on_the_validation_months_with_intervals_that_hold(sample, lead):
    (period, horizon), (train, validation) = m3.SAMPLES[sample], m3.split(sample, validation=True)
    ours, theta = (
        m3.score(m.fit(train).forecast(horizon), train, validation, period)
        for m in (nnts.Pretrained(period), nnts.Theta(period=period))
    )
    assert ours["sMAPE"] < lead * theta["sMAPE"]
    assert 76 < ours["cover 80"] < 86 and 92 < ours["cover 95"] < 97.5


@pytest.mark.parametrize("period", [1, 4, 7, 12, 24])
def test_the_weights_fit_this_simulator_at_every_level(period):
    """This fails if the simulator or the inputs change, and the weights are not remade."""
    y = nnts.simulate(500, 66, period, seed=123).astype(float)
    y = y[(y.min(axis=1) > 0) & (y != y.round()).any(axis=1)]
    table = nnts.Pretrained(period).fit(dict(enumerate(y[:, :60]))).forecast(6, level=(30, 65, 90))
    for level in (30, 65, 90):
        held = nnts.coverage(y[:, 60:].ravel(), table[f"lo_{level}"], table[f"hi_{level}"])
        assert 100 * held == pytest.approx(level, abs=6)


@pytest.mark.parametrize("period", [2, 3, 4, 7, 9, 12, 17, 24, 52, 100, 365, 1440])
def test_any_period_is_continued(period):
    shape = np.random.default_rng(period).normal(0, 10, period)
    y = 100 + np.tile(shape - shape.mean(), 10) + noise(0, 10 * period) / 2
    assert nnts.mae(y[-2 * period :], point(y[: -2 * period], 2 * period, period)) < 2.5


@settings(max_examples=25)
@given(
    st.lists(st.floats(-1e12, 1e12) | st.integers(0, 3).map(float), min_size=3, max_size=200),
    st.sampled_from([1, 4, 7, 12, 52, 10**6]),
    st.sampled_from([1, 48, 49, 500]),
)
def test_any_series_gets_finite_ordered_quantiles(values, period, horizon):
    table = nnts.Pretrained(period).fit(values).forecast(horizon, level=(1, 80, 99.99))
    ordered = table[["lo_99.99", "lo_80", "lo_1", "forecast", "hi_1", "hi_80", "hi_99.99"]]
    assert np.isfinite(ordered).all(axis=None)
    assert (np.diff(ordered) >= -1e-6 * np.abs(ordered.to_numpy()[:, 1:])).all()


def test_a_forecast_depends_on_neither_the_horizon_nor_the_other_series(airline):
    alone = nnts.Pretrained().fit(airline).forecast(5)
    together = nnts.Pretrained().fit({"a": airline, "b": -airline[30:]}).forecast(600)
    np.testing.assert_allclose(together.loc["a"][:5], alone, rtol=1e-5)


def test_far_ahead_the_season_goes_on_and_the_intervals_widen():
    table = nnts.Pretrained(12).fit(100 + wave(120) + noise(0, 120)).forecast(240)
    assert np.corrcoef(table["forecast"][-12:], wave(12))[0, 1] > 0.98
    assert (np.diff((table["hi_80"] / table["lo_80"])[11::12]) > 0).all()


@pytest.mark.parametrize("level", [-1000, 0, 1e9])
def test_small_changes_on_any_level_are_seen(level):
    y = level + wave(108) + noise(0, 108)
    assert nnts.mae(y[96:], point(y[:96], 12, 12)) < 3.5


def test_hours_get_the_pattern_of_their_weekday():
    hours = pd.date_range("2024-01-01", periods=24 * 35, freq="h")
    y = pd.Series(100 + wave(len(hours), 24) - 40 * (hours.day_of_week > 4), hours)
    y += noise(0, len(hours))
    assert nnts.mae(y[-168:], point(y[:-168], 168)) < 4
    assert str(nnts.Pretrained().fit(y)) == "Pretrained: period 168"
    assert str(nnts.Pretrained().fit(y[:400])) == str(nnts.Pretrained(24).fit(y))


def test_holidays_are_used_as_covariates():
    riders = nnts.load("ridership").loc["2011":"2014-12-20", "clark_lake"]
    days = nnts.calendar(riders.index, holidays="US", ahead=7)
    christmas = [
        nnts.Pretrained().fit(riders, exog).forecast(7, exog).loc["2014-12-25", "forecast"]
        for exog in (None, days)
    ]
    assert christmas[1] < 5000 and christmas[0] > 15_000


def test_it_needs_no_tensorflow_nor_statsmodels_and_little_room():
    code = "import sys, nnts_course as n; n.Pretrained().fit(n.load('airline')).forecast(2); "
    code += "assert not {'keras', 'statsmodels'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert model.WEIGHTS.stat().st_size < 8e6


def test_keras_and_numpy_run_the_same_network(airline):
    inputs, _ = describe(airline.to_numpy(float)[None], 12, 24)
    weights = model.members()[0]
    tensors = keras.tree.map_structure(keras.ops.convert_to_tensor, (weights, inputs))
    np.testing.assert_allclose(
        network.quantiles(*tensors, keras.ops), network.quantiles(weights, inputs), atol=1e-3
    )


def test_the_command_makes_weights_of_the_shipped_design_from_its_seed(tmp_path):
    code = (
        "import sys, tools.pretrain as p; p.MEMBERS = 1; p.SERIES_PER_DRAW = p.BATCH_SIZE = 32\n"
        "p.COMMON_PERIODS = sorted(set(p.COMMON_PERIODS)); p.DRAWS = len(p.COMMON_PERIODS) + 2\n"
        "for file in sys.argv[1:]: p.main(['--rounds', '1', '--output', file])"
    )
    files = [tmp_path / "first.npz", tmp_path / "second.npz"]
    # For so few steps, optimising the machine code would take far longer than running it.
    unoptimised = os.environ | {"XLA_FLAGS": "--xla_backend_optimization_level=0"}
    subprocess.run([sys.executable, "-c", code, *files], check=True, env=unoptimised)
    first, second = (dict(np.load(file)) for file in files)
    shipped = {name: weights.shape for name, weights in model.members()[0].items()}
    assert {name: weights.shape[1:] for name, weights in first.items()} == shipped
    assert first["gaps_bias"].any() and all(np.array_equal(first[k], second[k]) for k in first)


@given(st.integers(1, 5), st.integers(1, 60), st.integers(1, 200), st.integers(0, 10**6))
def test_simulations_are_finite_and_follow_their_seed(count, length, period, seed):
    y = nnts.simulate(count, length, period, seed)
    assert y.shape == (count, length) and np.isfinite(y).all()
    assert np.array_equal(y, nnts.simulate(count, length, period, seed))


def test_a_part_that_is_left_out_is_gone():
    def seasonal_share(without):
        steps = np.diff(nnts.simulate(300, 121, without=without)).reshape(300, 10, 12)
        return np.nanmedian(steps.mean(axis=1).var(axis=1) / (steps.var(axis=(1, 2)) + 1e-12))

    assert seasonal_share(["season"]) < 0.15 < 0.3 < seasonal_share([])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((0, 5), "count"), ((10**6, 10**6), "length"), ((1, 5, 12, 0, ["seasons"]), "'seasons'")],
)
def test_bad_settings_of_the_simulator_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        nnts.simulate(*arguments)


def test_a_month_or_two_is_too_short():
    with pytest.raises(ValueError, match="too short"):
        nnts.Pretrained().fit(monthly([1, 2]))


def test_conformal_intervals_on_ragged_series_with_covariates():
    x = monthly(noise(1, 123))
    y = 100 + 3 * x[:120] + noise(0, 120)
    model = nnts.Conformal(nnts.Pretrained()).fit({"long": y, "short": y[70:]}, x)
    forecast = model.forecast(3, x, level=80)["forecast"]
    np.testing.assert_allclose(forecast, np.tile(100 + 3 * x[120:], 2), atol=4.5)
