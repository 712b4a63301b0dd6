# %% [markdown] slideshow={"slide_type": "slide"}
# # 09 · Application: when is an LSTM worth it?
#
# **Every Sunday night, Chicago's railway plans the next two weeks. How many people will enter each
# station on each day, and can a network say so better than its strongest rivals?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - see through a forecast plot that looks too good;
# - take a raw table to a tested, saved network in ordinary Keras;
# - compare it fairly with tuned rivals, with a standard error;
# - find out by ablation where a gain comes from.
#
# *About 120 minutes. You need the Keras workflow of [lesson 01](01_neural_networks.ipynb), the
# rolling origins of [lesson 04](04_forecasting_ahead.ipynb) and the LSTM of
# [lesson 08](08_lstm.ipynb). The code runs for over a minute.*

# %%
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
from pandas.tseries.holiday import USFederalHolidayCalendar
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.preprocessing import QuantileTransformer
from threadpoolctl import threadpool_limits

import nnts_course as nnts

nnts.start()
threadpool_limits(1)  # on jobs this small, scikit-learn's threads mostly wait for one another

import keras
import tensorflow as tf
from keras import layers

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A lovely plot
#
# A much-copied tutorial (Brownlee, in the further reading) forecasts the airline passengers so:
#
# 1. Scale the whole series to lie between 0 and 1.
# 2. Train on the first eight years, and test on the last four.
# 3. Give an LSTM of four units this month's value, and ask for next month's.
#
# It reports a test RMSE of 47.53 thousand passengers.

# %%
passengers = nnts.load("airline")
low, span = passengers.min(), passengers.max() - passengers.min()  # a leak: all twelve years
X, next_month = nnts.make_windows((passengers - low) / span, length=1)

keras.utils.set_random_seed(0)
tutorial = keras.Sequential([keras.Input((1, 1)), layers.LSTM(4), layers.Dense(1)])
tutorial.compile("adam", "mse")
nnts.fit(tutorial, X[:94], next_month[:94], epochs=100, batch_size=1, verbose=0)

months = passengers.index[97:143]  # the 46 months that the tutorial scores
echo = pd.Series(low + span * tutorial(X[96:142]).numpy()[:, 0], months)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Has it learned the season?

# %% slideshow={"slide_type": "-"} alt="Left: the LSTM's forecasts of 1957 to 1960 seem almost to coincide with the airline series. Right: enlarged, they are the data shifted one month to the right."
fig, (left, right) = plt.subplots(1, 2, width_ratios=[3, 2])
nnts.plots.series({"observed": passengers, "LSTM": echo}, "passengers (thousands)", ax=left)
nnts.plots.series({"observed": passengers["1959":], "LSTM": echo["1959":]}, ax=right)
plt.show()

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# On the left the forecasts seem to lie on the data. The right panel enlarges the last two years.

# %% [markdown] slideshow={"slide_type": "notes"}
# Let the room admire the left panel, and then compare the peaks on the right. Ask how a model that
# sees one number could know the month. It cannot, and each of its peaks comes a month late.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### It has learned to repeat its input

# %% tags=["hide-code"] slideshow={"slide_type": "-"}
airline_rmse = {
    "LSTM": nnts.rmse(passengers[months], echo),
    "last value": nnts.rmse(passengers[months], passengers.shift(1)[months]),
}
pd.DataFrame(airline_rmse, ["test RMSE (thousands)"]).round(2)

# %% [markdown] slideshow={"slide_type": "-"}
# The forecast is the data, one month late, and **repeating the last value does about as well**.
# The scaling is a leak, since the maximum comes from 1960. Worse, a sequence of length one gives a
# memory nothing to remember.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what the reported RMSE says by itself: nothing, until a baseline stands beside it. The leak is
# the fault that is easiest to name, but removing it would not give the model a season. For that it
# needs a window of at least twelve months.

# %% tags=["claim"]
assert round(airline_rmse["last value"], 2) == 48.66
assert round(nnts.rmse(passengers.iloc[96:], passengers.shift(1).iloc[96:]), 2) == 48.04
assert 0.9 < airline_rmse["LSTM"] / airline_rmse["last value"] < 1.25
assert echo.corr(passengers.shift(1)) > 0.99 and passengers.idxmax().year == 1960

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): idle weights
#
# The tutorial's model has 101 weights: 96 in the LSTM and 5 in the output. Every sequence has one
# step and starts from $h_0 = c_0 = 0$. How many weights can have no effect on the forecast?

# %% [markdown] tags=["hint"]
# What do the recurrent weights multiply? What does the forget gate multiply?

# %% tags=["stub", "numbers"]
idle_weights = ...

# %% tags=["wrong"] says="One whole gate"
idle_weights = 64

# %% tags=["solution"]
idle_weights = 4 * (4 * 4) + 4 + 4


# %% tags=["check"]
@nnts.check
def exercise_1(idle_weights):
    assert idle_weights != 64, "Those are the recurrent weights. One whole gate is idle too."
    assert idle_weights == 72, "Count, once each, the weights that only act on h_0 or c_0."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The 64 recurrent weights multiply $h_0 = 0$. The forget gate multiplies $c_0 = 0$, so its 4 input
# weights and 4 biases are idle too, which makes 72.

# %% [markdown] slideshow={"slide_type": "notes"}
# The answer 64 finds the recurrent weights, and misses the forget gate. Ask what is left of the
# LSTM: a small feedforward network of one input. The input shape `(1, 1)` is the sign to look for
# in other people's code.

# %% tags=["claim"]
with tf.GradientTape() as tape:
    total = tf.reduce_sum(tutorial(X))
gradients = tape.gradient(total, tutorial.trainable_weights)
assert tutorial.count_params() == 101
assert sum(int((g.numpy() == 0).sum()) for g in gradients) == 72

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A whole project: Chicago's riders
#
# We have daily entries at 20 stations, from 2001 to 2016. Before looking, we fix the rules.
#
# - **Task:** each Sunday night, forecast the next 14 days at every station.
# - **Score:** the mean absolute error (MAE), in riders.
# - **Split:** the last two years are the test. The two before are for validation, and choose every
#   hyperparameter of every model.

# %% [markdown]
# In this project `nnts` only loads the table, draws and checks exercises. The modelling code will
# run in any project of yours.

# %%
riders = nnts.load("ridership")

# %%
weeks = riders.to_numpy("float32").T.reshape(20, -1, 7)  # station, week, Monday to Sunday
mondays = riders.index[::7]

# An origin is the number of the first week to be forecast. The inputs look back 164 weeks.
valid_start, test_start = len(mondays) - 208, len(mondays) - 104
train_origins = np.arange(164, valid_start - 1)
valid_origins = np.arange(valid_start, test_start - 1)
refit_origins = np.arange(164, test_start - 1)
test_origins = np.arange(test_start, len(mondays) - 1)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Stations differ
#
# Here are two of the 20, from October 2011 to January 2012.

# %% slideshow={"slide_type": "-"} alt="Daily riders at two stations from October 2011 to January 2012. Both fall at weekends, at Thanksgiving and round Christmas, and Clark/Lake falls much further than Belmont."
nnts.plots.series(riders.loc["2011-10":"2012-01", ["clark_lake", "belmont"]], "riders a day")

# %% [markdown] slideshow={"slide_type": "-"}
# What a holiday does depends on the holiday, the weekday **and** the station. A linear model must be
# told of such *interactions*; trees and networks can find them.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room find the weekends, Thanksgiving and Christmas. Ask whether one "holiday" coefficient
# could serve both stations: no, since Clark/Lake loses a far larger share of its riders. Both
# curves come from the training years, because looking at the test years is already a way of using
# them.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Covariates known ahead
#
# The calendar is a **future covariate**: we know it for the days that we forecast. Most offices close
# on major holidays, and few on minor ones such as Columbus Day, so each kind gets a column.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Further columns mark the days around a major holiday, the nearness of Christmas and the New Year,
# the time of year and the weekday.

# %%
days = riders.index
holidays = USFederalHolidayCalendar().holidays(days[0], days[-1], return_name=True)
is_major = holidays.str.contains("New Year|Memorial|Independence|Labor|Thanksgiving|Christmas")

calendar = pd.DataFrame(index=days)
calendar["major"] = days.isin(holidays.index[is_major]).astype(float)
calendar["minor"] = days.isin(holidays.index[~is_major]).astype(float)
for shift in (-2, -1, 1, 2):
    calendar[f"major {shift:+}"] = calendar["major"].shift(shift, fill_value=0)
for date in ("12-25", "01-01"):  # 1 on the date, falling to 0 a week before and after
    on_date = pd.Series(days.strftime("%m-%d") == date, days)
    calendar[f"near {date}"] = on_date.rolling(13, 1, center=True, win_type="triang").sum()
calendar["year"] = days.day_of_year / 365.25
for k in (1, 2):
    angle = 2 * np.pi * k * calendar["year"]
    calendar[f"sin {k}"], calendar[f"cos {k}"] = np.sin(angle), np.cos(angle)
calendar = calendar.join(pd.get_dummies(days.day_name()).set_index(days))

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Samples with a past and a future

# %% slideshow={"slide_type": "-"} alt="A sample cut at the origin. The past holds eight weeks of riders and holidays. For the next 14 days, riders are the target, and the calendar and lag features are the future input."
nnts.diagrams.two_week_window()

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The input `past` ends at the origin, and `future` has a row for each day ahead.

# %% [markdown] slideshow={"slide_type": "notes"}
# Point to the origin, Sunday night. Ask why something called `future` is not a leak: it describes
# future days, but all of it is known on that Sunday. Only the riders to the right of the origin are
# hidden.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### One scale for all stations

# %% [markdown] slideshow={"slide_type": "-"}
# One **global model** serves all stations, so each window is put on a common scale:
#
# $$\text{change} = \frac{\text{riders} - \text{usual}}{\text{level}}$$

# %% [markdown] slideshow={"slide_type": "-"}
# Here *usual* is the median of that weekday over the last eight weeks, and *level* is the mean of
# those 56 days. Both are known at the origin. A whole week is one time step, which keeps the
# sequences short.


# %%
def windows(origins, before=8, after=2):
    """The weeks round each origin at each station: (origins × 20, before + after, 7)."""
    picked = weeks[:, origins[:, None] + np.arange(-before, after)]
    return picked.swapaxes(0, 1).reshape(-1, before + after, 7)


def median(values, axis=1):
    return np.median(values, axis, keepdims=True)


def rescale(window):
    level, usual = window[:, :8].mean(axis=(1, 2), keepdims=True), median(window[:, :8])
    return (window - usual) / level, usual / level, level


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Lag features

# %% [markdown] slideshow={"slide_type": "-"}
# Trees do best with **lag features**: summaries of the past, lined up with the day to be forecast.
# Ridge, the trees and the networks all get the same ones:
#
# - the usual value of that weekday, and of Sunday, which a holiday resembles;
# - the changes in the last three weeks, and on the last three days;
# - that weekday's median over 4, 26 and 52 weeks, which shows whether a recent rise is unusual;
# - what happened at this time of year in the three years before.

# %% [markdown]
# `np.broadcast_arrays` repeats a value for all the days to which it applies.


# %%
def lag_features(origins, past, usual, level):
    """What the riders before the origin say about each day ahead: (samples, 2, 7, features)."""
    years = [rescale(windows(origins - back))[0] for back in (52, 104, 156)]
    typical_year = np.median(years, axis=0)
    typical_week = median(typical_year[:, :, :5], axis=2)  # over Monday to Friday
    recent_week = median(past[:, :, :5], axis=2)

    columns = [usual, usual[:, :, 6:]]  # this weekday, and Sunday
    columns += [past[:, [week]] for week in (5, 6, 7)]
    columns += [recent_week[:, [week]] for week in (5, 6, 7)]
    columns += [past[:, 7:, [day]] for day in (4, 5, 6)]  # the last three days
    columns += [median(windows(origins, n, 0)) / level - usual for n in (4, 26, 52)]
    columns += [years[0][:, 8:], typical_year[:, 8:], typical_week[:, 8:], typical_week[:, [7]]]
    return np.stack(np.broadcast_arrays(*columns), axis=-1)


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Inputs, target and weight

# %% [markdown] slideshow={"slide_type": "-"}
# The target is the change. An error in it, times the level, is an error in riders. So with the
# level as **sample weight**, Keras's loss `"mae"` is exactly our score.


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# A sample is one station at one origin. These are the shapes of the training inputs:


# %% tags=["hide-code"] slideshow={"slide_type": "-"}
def make_samples(origins):
    """(inputs, target, weight), the three things that Keras expects of a data set."""
    change, usual, level = rescale(windows(origins))
    by_week = calendar.to_numpy("float32").reshape(len(mondays), 7, -1)
    dates = by_week[origins.repeat(20)[:, None] + np.arange(-8, 2)]
    off = dates[:, :8, :, 0] + dates[:, :8, :, 1] / 2  # past holidays; a minor one counts half
    extras = off[:, 7:], off[:, 7:].sum(axis=2, keepdims=True), np.arange(14).reshape(2, 7)
    future = [
        lag_features(origins, change[:, :8], usual, level),
        np.stack(np.broadcast_arrays(*extras), axis=-1),
        dates[:, 8:],
    ]
    inputs = {
        "past": np.concatenate([change[:, :8], off], axis=-1),
        "future": np.concatenate(future, axis=-1, dtype="float32").reshape(len(level), 14, -1),
        "station": np.tile(np.arange(20), len(origins)),
    }
    return inputs, change[:, 8:].reshape(-1, 14), level.ravel()


train, valid, refit = map(make_samples, (train_origins, valid_origins, refit_origins))
{name: values.shape for name, values in train[0].items()}


# %% [markdown] slideshow={"slide_type": "notes"}
# Read the shapes aloud: eight past weeks, each with seven changes and seven holiday flags, and 14
# days ahead, each with its row of features. Ask what training without the weights would do. It
# would care as much for the smallest station as for the busiest, and our score does not.


# %%
def errors_of(forecast, samples):
    """Absolute errors in riders, as (origin, station, day ahead)."""
    _, target, level = samples
    return np.abs((target - forecast) * level[:, None]).reshape(-1, 20, 14)


def seasonal_naive(inputs):
    return np.tile(inputs["past"][:, -1, :7], 2)


# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 2 (pencil): which inputs leak?
#
# Which of these could be a column of `future`, with a value for each of the 14 days?
#
# - **a**: riders 14 days earlier
# - **b**: riders 7 days earlier
# - **c**: whether the schools are on holiday
# - **d**: that day's snowfall

# %% [markdown] tags=["hint"]
# It is Sunday night. Try to fill in the row for day 10.

# %% tags=["stub"]
honest_columns = ...  # a list of letters

# %% tags=["wrong"] says="day 10"
honest_columns = ["a", "b", "c"]

# %% tags=["solution"]
honest_columns = ["a", "c"]


# %% tags=["check"]
@nnts.check
def exercise_2(honest_columns):
    chosen = {letter.lower() for letter in honest_columns if letter.isalpha()}
    assert "b" not in chosen, "For day 10, has the day a week earlier happened yet?"
    assert "d" not in chosen, "The archive holds the snowfall. Did anyone know it on Sunday?"
    assert chosen == {"a", "c"}, "Keep every column that can be filled in at the origin."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Only a and c. A lag must be at least as long as the horizon, and of the weather we know only a
# forecast. [Lesson 21](21_long_memories.ipynb) measures how much observed weather flatters a model.

# %% [markdown] slideshow={"slide_type": "notes"}
# Column b is the trap, because it is honest for the first seven days. Column d looks harmless in an
# archive, where every row is filled in. For any column, ask on which date its value became known.

# %% tags=["claim"]
origin, true_weeks = valid_origins[:1], weeks
honest = make_samples(origin)
weeks = np.where(np.arange(len(mondays))[:, None] < origin, weeks, 1 + 2 * weeks)
altered, weeks = make_samples(origin), true_weeks
assert all(np.array_equal(honest[0][name], altered[0][name]) for name in honest[0])
assert not np.allclose(honest[1], altered[1]) and np.array_equal(honest[2], altered[2])
assert mondays[0].day_name() == "Monday" and list(calendar)[:2] == ["major", "minor"]

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Rivals first
#
# - **Seasonal naive** repeats last week.
# - **SARIMA**, with a regression on the holidays, is fitted to each station.
# - **Ridge** is linear regression with L2 regularisation, also for each station.
# - **Boosted trees** add up hundreds of decision trees, each correcting those before it.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Ridge and the trees read the same features as the networks, and the rivals are tuned on the
# validation years.

# %% [markdown]
# An untuned rival proves nothing. The defaults below come from a search on the validation years,
# `benchmarks/ridership_search.py` in the course's repository. The trees had the most trials. They start
# with squared loss, which learns quickly, and finish with absolute loss, our score. Three times as many
# trees were 1% better still, but are too slow for this notebook.
#
# You may take `sarima` on trust at a first reading. It removes the holidays' effect, estimates each
# station's parameters once, and forecasts from every origin. Like the others, it returns changes.


# %%
def sarima(origins, order=(2, 0, 1), fit_weeks=104):
    """Regression on the holidays with SARIMA errors, estimated before the first origin."""
    starts, y = 7 * origins, riders.to_numpy(float)
    x = calendar.iloc[:, :8].to_numpy() * (days.day_of_week < 5)[:, None]
    differences = [(z[7:] - z[:-7])[: starts[0] - 7][-5 * 364 :] for z in (x, y)]
    effect = x @ np.linalg.lstsq(*differences, rcond=None)[0]
    first, paths = starts[0] - 7 * fit_weeks, []
    for series in (y - effect)[first : starts[-1]].T:
        model = sm.tsa.SARIMAX(series, None, order, (0, 1, 1, 7), concentrate_scale=True)
        estimate = model.clone(series[: starts[0] - first], simple_differencing=True)
        guess = [0.3] * sum(order) + [-0.8]
        state = model.filter(estimate.fit(guess, disp=False, return_params=True)).predicted_state
        # The state at an origin depends on earlier days only. Step it on for 14 days.
        steps = [np.linalg.matrix_power(model["transition"], h) for h in range(14)]
        paths.append((model["design"] @ steps)[:, 0] @ state[:, starts - first])
    ahead = effect[starts[:, None] + np.arange(14)].swapaxes(1, 2)
    _, usual, level = rescale(windows(origins))
    forecast = (np.transpose(paths, (2, 0, 1)) + ahead).reshape(-1, 2, 7)
    return (forecast / level - usual).reshape(-1, 14)


# %% [markdown]
# scikit-learn needs a flat table, so each day to be forecast becomes a row. The search also offered
# ridge and the trees the raw weeks of `past`, and both did worse with them.


# %%
def as_rows(inputs, past_weeks=0):
    """A row for each day to be forecast: station, `future`, and the last weeks of `past`."""
    past = inputs["past"][:, 8 - past_weeks :].reshape(len(inputs["past"]), -1)
    future = inputs["future"].reshape(14 * len(past), -1)
    return np.column_stack([inputs["station"].repeat(14), future, past.repeat(14, axis=0)]).astype(
        "float32"
    )


def ridge(samples, inputs, penalty=1, past_weeks=0):
    """One regression for each station."""
    rows, new = as_rows(samples[0], past_weeks), as_rows(inputs, past_weeks)
    target, forecast = samples[1].ravel(), np.empty(len(new))
    for station in range(20):
        own, wanted = rows[:, 0] == station, new[:, 0] == station
        forecast[wanted] = Ridge(penalty).fit(rows[own], target[own]).predict(new[wanted])
    return forecast.reshape(-1, 14)


# %%
TREE_SETTINGS = {
    "learning_rate": 0.05,
    "max_leaf_nodes": 127,
    "min_samples_leaf": 20,
    "max_features": 0.5,
}


def boosted_trees(samples, inputs, squared=60, absolute=200, past_weeks=0, **settings):
    """Trees under squared loss, followed by trees under absolute loss that correct them."""
    settings = TREE_SETTINGS | {"categorical_features": [0], "early_stopping": False} | settings
    rows, new = as_rows(samples[0], past_weeks), as_rows(inputs, past_weeks)
    # Trees only use the order of values. Binning them here is quicker than leaving it to `fit`.
    ranks = QuantileTransformer(n_quantiles=250, random_state=0).fit(rows[:, 1:])
    for table in (rows, new):
        table[:, 1:] = np.round(250 * ranks.transform(table[:, 1:]))
    residual, forecast = samples[1].ravel(), 0
    for loss, count in {"squared_error": squared, "absolute_error": absolute}.items():
        if count:
            model = HistGradientBoostingRegressor(loss, max_iter=count, random_state=0, **settings)
            model.fit(rows, residual, sample_weight=samples[2].repeat(14))
            residual, forecast = residual - model.predict(rows), forecast + model.predict(new)
    return forecast.reshape(-1, 14)


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Three networks

# %% slideshow={"slide_type": "-"} alt="An encoder LSTM reads the eight past weeks and passes its two states to a decoder LSTM. The decoder reads the inputs of each of the next 14 days and gives a change for each."
nnts.diagrams.two_week_network()

# %% [markdown] slideshow={"slide_type": "-"}
# - The **MLP** reads one day's row of `future`, as the trees do.
# - The **LSTM** adds its summary $h$ of `past` to every row.
# - The **encoder-decoder**, drawn here, starts a second LSTM from that summary.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask which of the three can use the order of the past weeks: the two that have an LSTM. The MLP is
# not blind to the past, though, since the lag features are in `future`. No forecast is fed back, so
# even the decoder makes direct forecasts.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The parts in Keras
#
# - The **functional API** allows several inputs: each layer is called on the tensors that it reads.
# - `Normalization` standardises the inputs, and is saved with the model.
# - `Embedding` learns eight numbers for each station, a **static covariate**.
# - `Dense` acts on the last axis, so all 14 days share its weights.
# - The last layer starts at zero.

# %% [markdown]
# No forecast is fed back, so these are *direct* forecasts. With several inputs we need the
# **functional API**, in which each layer is called on the tensors that it reads. `Normalization`
# standardises with the training data's mean and variance, and is saved with the model. `Embedding`
# learns eight numbers to describe each station, a **static covariate**. `Dense` acts on the last axis,
# so all 14 days share its weights. `SpatialDropout1D` drops the same units on all of them.


# %%
def standardised(tensor):
    layer = layers.Normalization()
    layer.adapt(train[0][tensor.name])
    return layer(tensor)


def build(kind, units=32, width=64, depth=2, dropout=0.0, activation="relu"):
    past = keras.Input(train[0]["past"].shape[1:], name="past")
    future = keras.Input(train[0]["future"].shape[1:], name="future")
    station = keras.Input((), dtype="int32", name="station")
    identity = layers.RepeatVector(14)(layers.Embedding(20, 8)(station))
    x = layers.Concatenate()([standardised(future), identity])

    if kind == "MLP":  # it ignores `past`, but older Keras wants every input connected
        x = x + 0 * past[:, :1, :1]
    else:
        _, h, c = layers.LSTM(units, return_state=True)(standardised(past))
        if kind == "LSTM":
            memory = layers.RepeatVector(14)(h)
        else:
            memory = layers.LSTM(units, return_sequences=True)(x, initial_state=[h, c])
        x = layers.Concatenate()([x, memory])

    for _ in range(depth):
        x = layers.Dense(width, activation)(x)
    x = layers.SpatialDropout1D(dropout)(x)
    change = layers.Flatten()(layers.Dense(1, kernel_initializer="zeros")(x))
    return keras.Model({"past": past, "future": future, "station": station}, change)


# %% [markdown] slideshow={"slide_type": "notes"}
# Open `build` in the notebook, and have the room call out the shape after each line. Ask why the
# last layer starts at zero: the untrained network then forecasts the usual value.

# %%
keras.utils.set_random_seed(0)
first_try = build("MLP", dropout=0.1)
first_try.summary()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Train, validate, save
#
# A `tf.data.Dataset` shuffles and batches the samples. Shuffling is safe, because we have already
# split by time.


# %% slideshow={"slide_type": "-"}
def batches(samples, size=128):
    dataset = tf.data.Dataset.from_tensor_slices(samples)
    return dataset.shuffle(len(dataset)).batch(size, drop_remainder=True)


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Our `first_try` is the MLP, with dropout. Its samples are `train` and `valid`.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The ordinary workflow

# %% slideshow={"slide_type": "-"}
folder = tempfile.TemporaryDirectory()
best_file = Path(folder.name, "riders.keras")
callbacks = [
    keras.callbacks.EarlyStopping(patience=4, restore_best_weights=True),
    keras.callbacks.ModelCheckpoint(best_file, save_best_only=True),
]
data, held_out = batches(train), tf.data.Dataset.from_tensors(valid)  # one large batch
adam = keras.optimizers.Adam(0.005)
first_try.compile(adam, "mae", metrics=["mae"], jit_compile=True, steps_per_execution=len(data))
history = first_try.fit(
    data, epochs=30, validation_data=held_out, callbacks=callbacks, shuffle=False, verbose=0
)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Stop when the validation loss stops falling, and save the best epoch.

# %% [markdown] slideshow={"slide_type": "notes"}
# Nothing here comes from the course's package. Ask why `shuffle=False` is right: the data set
# shuffles itself. `jit_compile` and `steps_per_execution` only make training quicker.

# %% [markdown]
# Two arguments make `fit` quick. `jit_compile` compiles the training step to machine code, and
# `steps_per_execution` runs many mini-batches (here, an epoch) before returning to Python.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Learning curves

# %% slideshow={"slide_type": "-"} alt="The training MAE keeps falling. The validation MAE lies well above it and stops falling after a few epochs."
nnts.plots.loss({name: history.history[name] for name in ("loss", "val_loss")}, "MAE (riders)")
plt.locator_params(axis="x", integer=True)

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** Is the gap between the curves all overfitting?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# No. The validation years are harder for seasonal naive too, which fits nothing. Overfitting shows
# when the gap *grows*.

# %% [markdown] slideshow={"slide_type": "notes"}
# A gap between the curves is easily read as overfitting, but these curves come from different
# years. Ask how to check that: score a model with no weights on both periods. Then have the room
# point to the epoch that the checkpoint kept.

# %% [markdown]
# `ModelCheckpoint` saved the best epoch. The reloaded model should repeat the lowest validation loss.
# The metric is not weighted, so it is a fraction of the level.

# %%
reloaded = keras.saving.load_model(best_file)
scores = reloaded.evaluate(held_out, return_dict=True, verbose=0)
print(f"reloaded: MAE {scores['loss']:.1f} riders, or {scores['mae']:.1%} of the level")
print(f"lowest in training: {min(history.history['val_loss']):.1f} riders")

# %% tags=["claim"]
assert np.isclose(scores["loss"], min(history.history["val_loss"]), rtol=1e-4)
assert np.isclose(scores["loss"], errors_of(reloaded(valid[0]).numpy(), valid).mean(), rtol=1e-3)
naive_train, naive_valid = (errors_of(seasonal_naive(s[0]), s).mean() for s in (train, valid))
assert naive_valid > 1.1 * naive_train

# %% [markdown]
# The search improved on this first try. It preferred weight decay (`AdamW`) to dropout, and a learning
# rate that falls to zero over ten epochs (`CosineDecay`). That recipe needs no early stopping, so it
# can also train on the validation years.


# %%
def fit_network(samples, kind, epochs=10, rate=0.01, decay=0.5, seed=0, **design):
    keras.utils.set_random_seed(seed)
    model, data = build(kind, **design), batches(samples)
    schedule = keras.optimizers.schedules.CosineDecay(rate, epochs * len(data))
    optimizer = keras.optimizers.AdamW(schedule, weight_decay=decay)
    model.compile(optimizer, "mae", jit_compile=True, steps_per_execution=len(data))
    model.fit(data, epochs=epochs, shuffle=False, verbose=0)
    return model


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The test
#
# The choices are made. We refit every model on all the years before the test.
#
# Our entry, also chosen on validation, is an **ensemble**: the mean forecast of the MLP and the
# encoder-decoder.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The networks use the best recipe of the search: weight decay, and a learning rate that falls to
# zero over ten epochs.

# %% [markdown] slideshow={"slide_type": "notes"}
# Take a vote on the order of the models before showing the result. The encoder-decoder is the
# tempting choice, as the most elaborate. Ask why we may now train on the validation years: they
# have made their choices, and this recipe needs no early stopping.

# %%
test = make_samples(test_origins)
forecasts = {
    "seasonal naive": seasonal_naive(test[0]),
    "SARIMA": sarima(test_origins),
    "ridge": ridge(refit, test[0]),
    "boosted trees": boosted_trees(refit, test[0]),
}

# %%
designs = {"MLP": {}, "LSTM": {"units": 16}, "encoder-decoder": {"depth": 1}}
for kind, design in designs.items():
    network = fit_network(refit, kind, **design)
    forecasts[kind] = network.predict(test[0], batch_size=4096, verbose=0)
forecasts["ensemble"] = (forecasts["MLP"] + forecasts["encoder-decoder"]) / 2
errors = {name: errors_of(forecast, test) for name, forecast in forecasts.items()}

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Eight forecasts of the test years

# %% slideshow={"slide_type": "-"} alt="Test MAE of eight forecasts. Seasonal naive is above 400 riders, SARIMA and ridge are far lower, and the trees and the networks are lower again and close together."
mae = pd.Series({name: error.mean() for name, error in errors.items()})
ax = mae.plot.barh(figsize=(9, 3.8), xlabel="test MAE (riders)")
ax.bar_label(ax.containers[0], fmt="%.0f", padding=3)
ax.invert_yaxis()

# %% [markdown] slideshow={"slide_type": "-"}
# The trees and the networks are close together, and far ahead of the linear models.

# %% [markdown] slideshow={"slide_type": "notes"}
# Read the bars from the top, and compare them with the vote. Ask what we would have concluded with
# only seasonal naive and SARIMA as rivals: a great victory for the LSTM. The lowest five bars are
# too close to rank by eye.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Could the lead be luck?
#
# Stations share their weather, and neighbouring forecasts share a week. So the **Diebold-Mariano test**
#
# 1. averages the difference in error to one number for each origin;
# 2. gives their mean a **Newey-West** standard error, which allows for autocorrelation.
#
# A lead of more than two standard errors is hard to explain by luck.

# %% [markdown]
# A regression on a constant estimates a mean, and `cov_type="HAC"` asks for Newey-West. The
# standard error covers the luck of these two years. It leaves out the luck of the seed: in the
# notebook, another `seed` for `fit_network` shows that.


# %%
def lead(rival, ours):
    """How much lower our MAE is than the rival's, and the standard error of that."""
    gaps = (rival - ours).mean(axis=(1, 2))  # one number for each origin
    mean = sm.OLS(gaps, np.ones(len(gaps))).fit(cov_type="HAC", cov_kwds={"maxlags": 4})
    return pd.Series({"lead": mean.params[0], "standard error": mean.bse[0]})


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The lead over the trees, in riders

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
over_trees = pd.DataFrame(
    {name: lead(errors["boosted trees"], errors[name]) for name in [*designs, "ensemble"]}
).T
over_trees.round(1)

# %% [markdown] slideshow={"slide_type": "-"}
# A negative lead favours the trees. **The ensemble and the trees tie.** Single networks are a
# little behind.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room divide each lead by its standard error. Ask why we may not now tune the networks
# until they win: the test years would then have chosen the model. A tie means that these two years
# cannot separate the models, not that they are equal.

# %% [markdown]
# On the validation years the ensemble was ahead of these trees, by less than two standard errors.
# That lead has not survived. We could now change the networks until they win, but then the test years
# would have chosen the model, and would test nothing.
#
# What is clear is the gain over the linear models: nearly a fifth of ridge's error, and more than a
# quarter of SARIMA's. Averaging two networks also helps, since their errors partly cancel.

# %% tags=["claim"]
assert mae["seasonal naive"] > 400 > mae["SARIMA"] > mae["ridge"] > 1.15 * mae[list(designs)].max()
assert 0.78 < mae["ensemble"] / mae["ridge"] < 0.84 and mae["ensemble"] < 0.75 * mae["SARIMA"]
for rival in ("ridge", "SARIMA"):
    gain, uncertainty = lead(errors[rival], errors["ensemble"])
    assert gain > 3 * uncertainty
assert abs(over_trees.loc["ensemble", "lead"]) < 2 * over_trees.loc["ensemble", "standard error"]
assert 1 < mae[list(designs)].mean() / mae["boosted trees"] < 1.06
assert mae["ensemble"] < mae[["MLP", "encoder-decoder"]].mean() - 1

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One forecast


# %% slideshow={"slide_type": "-"} alt="Two weeks round Thanksgiving 2014 at Clark/Lake. The ensemble follows the fall on the holiday and the day after. Seasonal naive misses it."
def draw_forecast(station="clark_lake", week=14):
    _, usual, level = rescale(windows(test_origins[[week]]))
    column = riders.columns.get_loc(station)
    observed = riders[station][mondays[test_origins[week]] :].iloc[:14]
    curves = {"observed": observed}
    for name in ("ensemble", "boosted trees", "seasonal naive"):
        change = forecasts[name][20 * week + column].reshape(2, 7)
        curves[name] = pd.Series(((usual[column] + change) * level[column]).ravel(), observed.index)
    nnts.plots.series(curves, "riders a day")


nnts.slider(draw_forecast, station=list(riders.columns), week=(0, 102, 1))

# %% [markdown] slideshow={"slide_type": "-"}
# At Clark/Lake in November 2014, both learned models expect Thanksgiving, and the quiet Friday
# after it.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask how the models knew about the Friday, which is no federal holiday: a column marks the day
# after a major one, and they see earlier years. Then move to an ordinary week, where seasonal naive
# is hard to tell from the others. One well-chosen picture shows how a model wins, and never whether
# it does.

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (code): where do the errors fall?
#
# Write `holiday_mae(error, origins)`. It takes one array of `errors`, and returns the MAE on
# major holidays and the MAE on all other days. Compare ridge with the ensemble.

# %% [markdown] tags=["hint"]
# Day `d` of origin `o` is row `7 * o + d` of `calendar`. Average over the stations first.


# %% tags=["stub"]
def holiday_mae(error, origins):
    raise NotImplementedError


# %% tags=["wrong"] says="counts weeks"
def holiday_mae(error, origins):
    major = calendar["major"].to_numpy()[origins[:, None] + np.arange(14)] == 1
    return error.mean(axis=1)[major].mean(), error.mean(axis=1)[~major].mean()


# %% tags=["solution"]
def holiday_mae(error, origins):
    major = calendar["major"].to_numpy()[7 * origins[:, None] + np.arange(14)] == 1
    return error.mean(axis=1)[major].mean(), error.mean(axis=1)[~major].mean()


for name in ("ridge", "ensemble"):
    print(name, np.round(holiday_mae(errors[name], test_origins)))


# %% tags=["check"]
@nnts.check
def exercise_3(holiday_mae):
    major = np.array([calendar["major"][monday:].iloc[:14] for monday in mondays[valid_origins]])
    error = np.where(major[:, None], 5.0, 1.0) * np.arange(1, 21)[:, None]
    assert np.allclose(holiday_mae(error, valid_origins), (52.5, 10.5)), (
        "Return the holidays' MAE first, over all stations. An origin counts weeks, not days."
    )


# %% [markdown] tags=["answer"]
# The ensemble gains far more on a holiday than on another day. Holidays are where interactions matter.

# %% tags=["claim"]
on_holiday = calendar["major"].to_numpy()[7 * test_origins[:, None] + np.arange(14)] == 1
by_day = np.array([errors[name].mean(axis=1) for name in ("ridge", "ensemble")])
holiday, other = by_day[:, on_holiday].mean(axis=1), by_day[:, ~on_holiday].mean(axis=1)
assert holiday[0] - holiday[1] > 2 * (other[0] - other[1])

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Why did the networks beat the linear models?
#
# An **ablation** removes one thing and trains again.
#
# - **Nonlinearity:** the MLP without its activation functions.
# - **More series:** the MLP trained on the busiest station alone, and scored there.
# - **Recurrence:** the MLP in place of the encoder-decoder.


# %%
def only_station(samples, station):
    return keras.tree.map_structure(lambda values: values[station::20], samples)


# %%
busiest = riders.columns.get_loc("clark_lake")
linear = fit_network(refit, "MLP", activation=None)
local = fit_network(only_station(refit, busiest), "MLP", epochs=120)
linear_errors, local_errors = (errors_of(net(test[0]).numpy(), test) for net in (linear, local))

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What each part is worth, in riders

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
pairs = {
    "nonlinearity": (linear_errors, errors["MLP"]),
    "more series (at Clark/Lake)": (local_errors[:, [busiest]], errors["MLP"][:, [busiest]]),
    "recurrence": (errors["MLP"], errors["encoder-decoder"]),
}
ablations = pd.DataFrame(
    {
        part: {"MAE without": without.mean(), "MAE with": kept.mean(), **lead(without, kept)}
        for part, (without, kept) in pairs.items()
    }
).T
ablations.round(1)

# %% [markdown] slideshow={"slide_type": "-"}
# **Nonlinearity explains the gain.** Recurrence adds nothing that we can measure.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for a guess at the largest row before you show the table. The LSTM is easily given the credit,
# yet the MLP matches it, because the lag features leave it little to remember. The middle row's
# errors are larger only because that station is the busiest.

# %% [markdown]
# The lag features already summarise the past, which leaves the LSTM little to remember. The other
# stations may help a little, but ten years of one station are already many samples. Short series have
# more to gain from each other, as in [lesson 17](17_many_series.ipynb).
#
# The test is already open, so these ablations explain our result and must not choose a new model.

# %% tags=["claim"]
in_errors = ablations["lead"] / ablations["standard error"]
share = ablations["lead"] / ablations["MAE without"]
assert in_errors["nonlinearity"] > 3 and share["nonlinearity"] > 0.15
assert abs(in_errors["recurrence"]) < 2.5 and abs(share["recurrence"]) < 0.03
assert -0.02 < share["more series (at Clark/Lake)"] < 0.08

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A laser: memory or nonlinearity?
#
# The Santa Fe competition gave out 1,000 readings of a chaotic laser, and asked for the next 100.

# %% slideshow={"slide_type": "-"} alt="The laser's intensity oscillates quickly. The swings grow, collapse suddenly and grow again, three times in 1,000 steps."
laser = nnts.load("santafe_laser")
nnts.plots.series(laser.iloc[:1000], "intensity", "step")
plt.gca().lines[0].set_linewidth(0.8)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The swings grow, and then collapse. The hard part is to foresee when.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask whether a linear model could produce this shape. Its swings could grow or shrink, but could
# not collapse because they had grown large. Notice also how little there is to learn from: only a
# few collapses.

# %% [markdown]
# The swings grow and collapse. Here we build no features: a linear autoregression, an MLP and an LSTM
# each read the last 25 values, and have their forecasts fed back. One origin would tell us little,
# so we use 180 from the readings that follow.

# %%
z = ((laser - laser.iloc[:1000].mean()) / laser.iloc[:1000].std()).to_numpy()
lags, following = nnts.make_windows(z[:1000], length=25)
starts, sequels = (part[::50] for part in nnts.make_windows(z[975:], length=25, horizon=100))


def error_by_horizon(predict):
    path = starts
    for _ in range(100):
        path = np.hstack([path, predict(path[:, -25:]).reshape(-1, 1, 1)])
    return np.mean((sequels - path[:, 25:, 0]) ** 2, axis=0) / sequels.var()


# %%
def fit_laser(kind, seed):
    keras.utils.set_random_seed(seed)
    if kind == "LSTM":
        hidden = [layers.LSTM(24)]
    else:
        hidden = [layers.Flatten(), layers.Dense(32, "tanh"), layers.Dense(32, "tanh")]
    model = keras.Sequential([keras.Input((25, 1)), *hidden, layers.Dense(1)])
    rate = keras.optimizers.schedules.CosineDecay(0.02, decay_steps=40 * 31)  # epochs × batches
    model.compile(keras.optimizers.Adam(rate, clipnorm=1.0), "mse")
    nnts.fit(model, lags, following, epochs=40, batch_size=32, verbose=0)
    return model.predict_on_batch


autoregression = Ridge(1e-6).fit(lags[:, :, 0], following)
nmse = {"AR(25)": [error_by_horizon(lambda x: autoregression.predict(x[:, :, 0]))]}
for kind in ("MLP", "LSTM"):
    nmse[kind] = [error_by_horizon(fit_laser(kind, seed)) for seed in range(2)]

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Error by horizon, from two seeds

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Each model reads the last 25 values, and has its forecasts fed back, from 180 origins.

# %% slideshow={"slide_type": "-"} alt="Normalised MSE against horizon. The MLPs and LSTMs start far below the autoregression, and their errors grow until they reach it."
colours = nnts.plots.INK, nnts.plots.BLUE, nnts.plots.ORANGE
for (name, curves), colour in zip(nmse.items(), colours, strict=True):
    plt.plot(range(1, 101), np.transpose(curves), color=colour, linewidth=1.2)[0].set_label(name)
plt.xlabel("horizon (steps)")
plt.ylabel("MSE / variance")
plt.legend()
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# For some 50 steps both networks are far ahead of the linear model, and **the MLP does as well as the
# LSTM**. In a chaotic system small errors grow, so in the end none beats the mean, which scores 1.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask which of the two explanations in the section's title survives. The MLP has no state, so the
# gain over the autoregression comes from nonlinearity. The rise at long horizons is no fault of
# training: chaos enlarges any error, however small.

# %% tags=["claim"]
early, late = (
    {k: np.mean(v, axis=0)[part].mean() for k, v in nmse.items()}
    for part in (slice(50), slice(90, 100))
)
assert len(starts) == 180 and max(early["MLP"], early["LSTM"]) < 0.65 * early["AR(25)"]
assert early["MLP"] < 1.3 * early["LSTM"] and min(late.values()) > 0.8

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (interpretation): the best seed
#
# A colleague trains twenty laser LSTMs, shows the one that best follows steps 1001 to 1100, and
# credits its memory. What would you ask for?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The test data chose that model. Ask for all the seeds, many origins, and an MLP on the same window.

# %% [markdown] slideshow={"slide_type": "notes"}
# There are two faults, and finding the first tends to end the search. One is the choice of a seed
# by its test score, and the other is the credit given to memory without an ablation. Ask how the
# colleague could have chosen a seed honestly: on a validation stretch before step 1001.

# %% [markdown]
# ## Your own project
#
# The last exercise uses the years before the validation period.

# %%
practice = riders[: mondays[valid_start]].iloc[:-1].copy()
holiday_flag = calendar["major"][practice.index]

# %% [markdown] tags=["exercise", "build"] slideshow={"slide_type": "slide"}
# ### Exercise 5 (build): next week, from any day
#
# `practice` holds the riders up to August 2012, and `holiday_flag` marks the major holidays. Cut
# windows from each station, and build, compile and train one `my_model` for all.
#
# - **Input** `(n, 28, 3)`: for each of the last 28 days, the riders divided by their mean over
#   those days, the holiday flag, and the flag of seven days later.
# - **Output** `(n, 7)`: the next seven days' riders, divided by the same mean.
#
# On two later years, your MAE must be at least 25% below that of seasonal naive.

# %% [markdown] tags=["hint"]
# `np.lib.stride_tricks.sliding_window_view(values, 35, axis=0)` gives every 35 days. Every third
# window is plenty. Use the loss `"mae"`.

# %% tags=["stub"]
my_model = ...  # cut the windows, then define, compile and train

# %% tags=["wrong", "untrained"] says="trained"
my_model = keras.Sequential([keras.Input((28, 3)), layers.Flatten(), layers.Dense(7)])

# %% tags=["wrong", "leak"] says="overlap"
cuts = np.lib.stride_tricks.sliding_window_view(practice.to_numpy(), 28, axis=0)[::9].reshape(
    -1, 28
)
scaled = cuts / cuts.mean(axis=1, keepdims=True)
my_x = np.stack([scaled, 0 * scaled, 0 * scaled], axis=-1)
my_model = keras.Sequential(
    [keras.Input((28, 3)), layers.Flatten(), layers.Dense(7, kernel_initializer="zeros")]
)
my_model.compile(keras.optimizers.Adam(0.01), "mse")
leaky = nnts.fit(my_model, my_x, scaled[:, -7:], epochs=40, batch_size=128, verbose=0)
assert leaky.history["loss"][-1] < 0.002

# %% tags=["solution"]
slide = np.lib.stride_tricks.sliding_window_view
cuts = slide(practice.to_numpy(), 35, axis=0)[::3].reshape(-1, 35)
flags = slide(holiday_flag.to_numpy(), 35)[::3].repeat(20, axis=0)
scaled = cuts / cuts[:, :28].mean(axis=1, keepdims=True)
my_x, my_y = np.stack([scaled[:, :28], flags[:, :28], flags[:, 7:]], axis=-1), scaled[:, 28:]

hidden = [layers.Dense(128, "relu"), layers.Dense(128, "relu")]
my_model = keras.Sequential([keras.Input((28, 3)), layers.Flatten(), *hidden, layers.Dense(7)])
rate = keras.optimizers.schedules.CosineDecay(0.005, decay_steps=10 * len(my_x) // 128)
my_model.compile(keras.optimizers.Adam(rate), "mae", jit_compile=True, steps_per_execution=32)
my_model.fit(my_x, my_y, epochs=10, batch_size=128, verbose=0)

# %% tags=["solution"]
by_weeks = [layers.Reshape((4, 21)), layers.GRU(48), layers.Dense(64, "relu"), layers.Dense(7)]
my_model = keras.Sequential([keras.Input((28, 3)), *by_weeks])
rate = keras.optimizers.schedules.CosineDecay(0.02, decay_steps=10 * len(my_x) // 128)
my_model.compile(keras.optimizers.Adam(rate), "mae")
nnts.fit(my_model, my_x, my_y, epochs=10, batch_size=128, verbose=0)


# %% tags=["check"]
@nnts.check
def exercise_5(my_model):
    rows = np.arange(7 * valid_start, 7 * test_start - 6, 3)[:, None] + np.arange(-28, 7)
    counts = riders.to_numpy()[rows].swapaxes(1, 2).reshape(-1, 35)
    flags = calendar["major"].to_numpy()[rows].repeat(20, axis=0)
    level = counts[:, :28].mean(axis=1, keepdims=True)
    x = np.stack([counts[:, :28] / level, flags[:, :28], flags[:, 7:]], axis=-1)
    output = np.asarray(my_model(x.astype("float32")))
    assert output.shape == (len(x), 7), f"The output should be (n, 7), not {output.shape}."
    forecast, last_week, target = output * level, counts[:, 21:28], counts[:, 28:]
    yours, naive = np.abs(target - forecast).mean(), np.abs(target - last_week).mean()
    print(f"MAE in riders: yours {yours:.0f}, seasonal naive {naive:.0f}")
    assert np.abs(forecast - last_week).mean() > 0.4 * naive, (
        "Your model copies its last seven inputs. Do your targets overlap your inputs?"
    )
    assert yours < 2 * naive, "That is far behind. Is the model trained, on scaled windows?"
    assert yours < 0.75 * naive, "You are not 25% ahead. Use the flags, and train for longer."


# %% [markdown] tags=["answer"]
# A GRU that reads a week at each step passes too. If your training loss was almost zero, suspect a leak.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room draw one window of 35 days before anyone writes code. Ask why the flag of seven days
# later is allowed: the calendar is known ahead. The subtle leak is to divide by the mean of all 35
# days, which includes the targets.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - A forecast that follows the data closely may be the last value. Score the naive forecast.
# - Give the rivals the same inputs and the same loss, tune them, and test once.
# - Report a lead with its standard error, and explain it by an ablation.
# - With years of data, networks clearly beat linear models. Tuned trees are their real rival.
# - An LSTM is worth its cost only if it beats an MLP. That needs a past which a window or a few features
#   cannot summarise, as in lesson 08.
# - Use only inputs that were known at the origin.

# %% [markdown]
# ### Further reading
#
# - Brownlee, [the airline LSTM tutorial](https://machinelearningmastery.com/time-series-prediction-lstm-recurrent-neural-networks-python-keras/).
# - Diebold and Mariano, "Comparing Predictive Accuracy" (1995).
# - Weigend and Gershenfeld (editors), *Time Series Prediction: Forecasting the Future and
#   Understanding the Past* (1994), describes the Santa Fe competition.
#
# **Next:** a planner needs to know how wrong a forecast may be. In
# [lesson 10](10_forecasting_distributions.ipynb) the network forecasts a whole distribution.
