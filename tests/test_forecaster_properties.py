"""Properties of every forecaster, on generated series."""

import inspect
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

import nnts_course as nnts
from tests.forecasters import FORECASTERS, make, monthly, noise, wave

seeds = st.integers(1, 10**6)
few = settings(max_examples=2, phases=[Phase.explicit, Phase.generate])
WITH_COVARIATES = [name for name in FORECASTERS if make(name).uses_exog]
every = pytest.mark.parametrize("name", FORECASTERS)
with_covariates = pytest.mark.parametrize("name", WITH_COVARIATES)
seasonal = pytest.mark.parametrize("name", [name for name in FORECASTERS if name != "Naive"])
# The naive forecasts repeat values by definition, odd ones too.
learners = pytest.mark.parametrize("name", [name for name in FORECASTERS if "Naive" not in name])


def point(model, horizon, exog=None):
    return model.forecast(horizon, exog, level=())["forecast"].to_numpy()


def test_every_public_forecaster_is_in_the_suite():
    public = [getattr(nnts, name) for name in nnts.__all__]
    classes = {c for c in public if inspect.isclass(c) and issubclass(c, nnts.Forecaster)}
    assert classes - {nnts.Forecaster} == {type(make(name)) for name in FORECASTERS}


@every
@few
@given(seeds, st.sampled_from([1e-6, 1e3, 1e9]), st.sampled_from([1e6, 1e-6]))
def test_units_do_not_matter(name, seed, unit, covariate_unit):
    x = monthly(np.random.default_rng(seed).uniform(0, 10, 78))
    y = (150 + 3 * x + wave(78) + noise(seed, 78))[:72]
    plain, scaled = (
        make(name, covariates=1).fit(y * u, x * v).forecast(6, x * v, level=80) / u
        for u, v in ((1, 1), (unit, covariate_unit))
    )
    np.testing.assert_allclose(scaled, plain, rtol=2e-3)


@with_covariates
@few
@given(seeds)
def test_a_covariate_s_effect_is_found_and_redundant_ones_do_no_harm(name, seed):
    promotion = np.append(np.random.default_rng(seed).random(96) < 0.3, [0, 1]).astype(float)
    x = pd.DataFrame({"on": promotion, "off": 1 - promotion, "tax": [7.0] * 96 + [9, 9]})
    y = 1000 * (100 + 50 * promotion[:96] + noise(seed, 96))
    forecast = point(make(name, covariates=3).fit(y, x), 2, x)
    if name == "Chronos":  # it fits no coefficient, and finds 30-110% of the effect over 40 seeds
        assert abs(forecast[0] - 100_000) < 8_000 and 112_000 < forecast[1] < 158_000
    else:
        np.testing.assert_allclose(forecast, [100_000, 150_000], atol=8_000)


@with_covariates
@few
@given(seeds)
def test_an_event_that_moves_takes_its_effect_along(name, seed):
    if name == "Chronos":
        pytest.xfail("it takes an event that was always in December for the season")
    december = monthly(np.arange(60) % 12 == 11)
    y = (100 + 0.2 * np.arange(60) + 40 * december + noise(seed, 60))[:58]
    moved = pd.Series([1.0, 0.0], december.index[58:])
    november, after = point(make(name, covariates=1).fit(y, december), 2, moved)

    # A model with a lag of twelve has two explanations, and may share the effect between them.
    shares = name in ("AR", "textbook NNAR", "KerasForecaster")
    np.testing.assert_allclose([november, after], [151.6, 111.8], atol=40 if shares else 8)


@with_covariates
@few
@given(seeds)
def test_fourier_terms_beside_a_season_do_no_harm(name, seed):
    t = np.arange(75)
    x = pd.concat({"sin": monthly(wave(75)), "cos": monthly(np.cos(np.pi * t / 6))}, axis=1)
    y = monthly(100 + t + wave(75) + noise(seed, 75))[:72]
    # Bounded units cannot follow a trend, as lesson 03 shows.
    tolerance = 25 if name == "textbook NNAR" else 7
    forecast = point(make(name, covariates=2).fit(y, x), 3, x)
    np.testing.assert_allclose(forecast, [172, 183, 191], atol=tolerance)


@every
@few
@given(seeds, st.integers(1, 6))
def test_gaps_at_the_end_are_steps_ahead(name, seed, gaps):
    y = monthly(100 + 2 * np.arange(90) + noise(seed, 90).cumsum())
    with_gaps = make(name).fit(y.mask(y.index >= y.index[-gaps])).forecast(2, level=80)
    without = make(name).fit(y[:-gaps]).forecast(gaps + 2, level=80)[gaps:]
    pd.testing.assert_frame_equal(with_gaps, without, rtol=1e-6)


@seasonal
@few
@given(seeds)
def test_friday_stays_friday_after_holidays(name, seed):
    days = pd.bdate_range("2024-01-01", "2024-06-28")
    y = pd.Series(100 + 50 * (days.day_of_week == 4) + noise(seed, len(days)), days)
    holidays = ["2024-02-19", "2024-03-29", "2024-05-27", "2024-06-26"]
    forecast = point(make(name, period=5).fit(y.drop(pd.to_datetime(holidays))), 5)
    np.testing.assert_allclose(forecast, [100, 100, 100, 100, 150], atol=12)


@seasonal
@pytest.mark.parametrize("end", ["2024-04-03 23:00", "2024-10-26 23:00"], ids=["after", "before"])
def test_the_peak_keeps_its_hour_when_the_clocks_change(name, end):
    hours = pd.date_range(end=pd.Timestamp(end, tz="Europe/Berlin"), periods=24 * 12, freq="h")
    y = pd.Series(100 + 50 * (hours.hour == 8) + noise(0, len(hours)), hours)
    model = nnts.ARIMA((0, 0, 0), (0, 1, 0)) if name == "ARIMA" else make(name, period=24)
    forecast = model.fit(y).forecast(12, level=())["forecast"]
    np.testing.assert_allclose(forecast, 100 + 50 * (forecast.index.hour == 8), atol=12)


@seasonal
def test_a_long_season_is_not_dropped(name):
    weeks = pd.date_range("2019-01-06", periods=312, freq="W")
    y = pd.Series(100 + wave(312, 52) + noise(0, 312), weeks)
    model = nnts.ARIMA((1, 0, 0), (0, 1, 0)) if name == "ARIMA" else make(name, period=52)
    assert nnts.mae(y[260:], point(model.fit(y[:260]), 52)) < 6


@learners
@few
@given(seeds, st.integers(5, 71))
@example(1, 71)
def test_one_odd_value_does_not_take_over(name, seed, place):
    y = monthly(100 + noise(seed, 72))
    y.iloc[place] = 1000
    model = make(name).fit(y)
    np.testing.assert_allclose(point(model, 12), 100, atol=10)
    assert f"left out at {y.index[place]:%Y-%m-%d}" in str(model)


@learners
@pytest.mark.parametrize(("months", "share"), [(1, 0), (3, 0.05)])
def test_a_brief_closure_changes_little(name, months, share):
    y = monthly(100 + wave(96) + noise(0, 96))
    closed = y.copy()
    closed.iloc[40 : 40 + months] *= share
    usual, disturbed = (make(name).fit(series).forecast(12, level=80) for series in (y, closed))
    np.testing.assert_allclose(disturbed, usual, atol=3)


@every
@few
@given(seeds, st.sampled_from(["fading", "intermittent", "rainfall"]))
@example(1, "intermittent")
@example(1, "rainfall")
def test_what_rests_on_zero_stays_at_or_above_it(name, seed, kind):
    draw = np.random.default_rng(seed)
    values = {
        "fading": draw.poisson(np.linspace(60, 3, 72)),
        "intermittent": draw.poisson(4, 72) * (draw.random(72) < 0.3),
        "rainfall": draw.gamma(1, 30, 72),
    }
    table = make(name).fit(monthly(values[kind])).forecast(12, level=90)
    assert (table >= 0).all(axis=None) and (table["hi_90"] > 0).all()


@pytest.mark.parametrize("name", ["ARIMA", "ETS", "NNAR"])
def test_a_measurement_on_its_way_through_zero_goes_on(name):
    y = monthly(np.linspace(80, 6.5, 50) + noise(0, 50) / 4)
    assert point(make(name).fit(y), 12)[-1] < -5


@with_covariates
def test_covariates_for_other_years_are_refused(name):
    y, x = (pd.Series(noise(first, 20), range(first, first + 20)) for first in (2000, 2001))
    with pytest.raises(ValueError, match="no row for 2000"):
        make(name, 1, covariates=1).fit(y, x)


@every
def test_the_user_s_random_state_is_left_alone(name, airline):
    np.random.seed(5)
    random.seed(5)
    make(name).fit(airline).forecast(2)
    assert np.random.rand() == np.random.RandomState(5).rand()
    assert random.random() == random.Random(5).random()


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("SeasonalNaive", "period", 5),
        ("AR", "lags", [2]),
        ("ARIMA", "order", (1, 1, 0)),
        ("ETS", "form", "ANN"),
        ("Theta", "log", True),
        ("NNAR", "p", 7),
        ("NNAR", "prepare", False),
        ("GlobalNNAR", "lags", 3),
        ("KerasForecaster", "validation", 0.5),
        ("Conformal", "model", nnts.Naive()),
    ],
)
def test_a_setting_changed_before_the_fit_is_honoured(name, setting, value, airline):
    model = make(name).fit(airline[:72])
    before = point(model, 3)
    setattr(model, setting, value)
    assert not np.allclose(point(model.fit(airline[:72]), 3), before, rtol=1e-5)


def test_a_setting_that_cannot_be_honoured_is_refused(airline):
    with pytest.raises(AttributeError):
        nnts.NNAR().order = (3, 0, 2)
    for model, setting, value in [(nnts.NNAR(), "p", -1), (make("KerasForecaster"), "epochs", 3)]:
        setattr(model, setting, value)
        with pytest.raises(ValueError, match=setting):
            model.fit(airline)


@every
def test_a_table_gives_each_series_its_own_forecast(name):
    table = pd.DataFrame({"big": monthly(900 + wave(90) + noise(0, 90))})
    table["late"] = monthly(100 - wave(90) + noise(1, 90))[12:]
    model = make(name).fit(table[:84])
    forecasts = model.update(table).forecast(3, level=80)
    assert forecasts.index.names == ["series", "time"]
    assert forecasts.loc["late"].index.equals(monthly(np.zeros(93)).index[90:])
    expected = np.concatenate([900 + wave(93)[90:], 100 - wave(93)[90:]])
    np.testing.assert_allclose(forecasts["forecast"], expected, atol=35 if name == "Naive" else 9)
