# %% [markdown] slideshow={"slide_type": "slide"}
# # 18 · Your own data
#
# **You have a file, and someone wants a forecast from it by Friday. Which model do you trust, and
# how far?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - read your own file, of one series or many;
# - use holidays and other covariates without looking into the future;
# - choose a model, test it once, and export a forecast with calibrated intervals;
# - find the leaks in someone else's notebook.
#
# *About 90 minutes. You need the NNAR of [lesson 03](03_nnar_airline.ipynb) and the backtest of
# [lesson 04](04_forecasting_ahead.ipynb).*

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Settings
#
# In the notebook, this is the only cell that you need to change. As it stands, it reads a sample:
# the daily riders at three railway stations in Chicago.

# %% slideshow={"slide_type": "-"}
FILE = None  # such as "sales.csv"; None is the sample
COLUMN = "riders"  # what to forecast; None if there is only one
BY = "station"  # the column that names the series; None for one
HORIZON = 14  # how many steps ahead you need to see
HOLIDAYS = "US"  # a country's code, a list of dates, or None
COVARIATES = {}  # such as {"promotion": 0}; see "Covariates"
PERIOD = None  # steps in a season; None takes it from the dates
READING = {}  # such as {"date_format": "%d/%m/%Y"}, if asked for
MOST_VALUES = 2000  # of longer series, use only the latest
SAVE_IN = None  # a folder; None is beside this notebook

# %% [markdown]
# A file of your own needs this lesson as a notebook, in JupyterLab or Colab. The text describes the
# sample, so your results will differ from it.

# %% [markdown] tags=["notebook-only"]
# Run the lesson once on the sample. Then drag your CSV or Excel file into the file browser, change
# the first five settings, and run all cells again.

# %%
import copy
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from statsmodels.graphics.tsaplots import plot_acf

import nnts_course as nnts

nnts.start()

import keras


def plain(number):  # sales in millions are hard to read as 1.687e+06
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.4g}"


pd.set_option("display.float_format", plain)
plt.rcParams["axes.formatter.limits"] = -5, 12

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask the class a week ahead to bring a file. Go through the sample together first, then let them
# change the settings. Have them say aloud who needs their forecast before they choose a horizon.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Read, and check what was read
#
# A **long table** has a row for each series and time. We write the sample in that form. These rows
# are the sample's, whatever your `FILE` is.

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
scratch = Path(tempfile.mkdtemp())
stations = nnts.load("ridership")["2012":].iloc[:, :3]
rows = stations.reset_index().melt("date", var_name="station", value_name="riders")
rows.to_csv(scratch / "riders.csv", index=False)
rows.sort_values("date").head(5)

# %% [markdown] slideshow={"slide_type": "notes"}
# Match the three columns to the settings: `COLUMN` is riders and `BY` is station. Ask who has a
# wide file instead, with a column for each series. They name the column that they want, and set
# `BY` to `None`.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Does it agree with the file?

# %% [markdown] slideshow={"slide_type": "-"}
# `nnts.read_series` gives each series a column. Compare its counts, times and ranges with your
# file.


# %% slideshow={"slide_type": "-"} tags=["hide-code"]
def read(column, text=False):
    values = nnts.read_series(FILE or scratch / "riders.csv", column, by=BY, text=text, **READING)
    return pd.DataFrame(values).rename_axis(columns="series")


raw = read(COLUMN)
recent = raw.loc[raw.first_valid_index() : raw.last_valid_index()].tail(MOST_VALUES)
period = PERIOD or nnts.seasonal_period(recent.index)

print(f"{recent.shape[1]} series, with a seasonal period of {period}")
print(f"from {nnts.label(recent.index[0])} to {nnts.label(recent.index[-1])}")
recent.agg(["count", "min", "max"]).T.assign(gaps=recent.isna().sum()).head(10)

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask which number in this table deserves a question: the minimum of 0 at Quincy/Wells. A zero may
# be a closed station or a failed counter, and only the owner of the data knows which. A wrong first
# or last date often means that days and months were exchanged.

# %% [markdown]
# The reader lays the values on evenly spaced times, because a lag of 7 rows means a week only if
# no day is absent. A warning lists whatever it skipped: read it. Where a file is ambiguous, the
# reader stops and names an argument, which you enter in `READING`. For example, 01/02/2024 is in
# February in London and in January in New York.
#
# We leave out any series that has ended, or has only just begun.

# %%
running = recent.tail(max(HORIZON, period)).notna().any()
Y = recent.loc[:, running & (recent.count() >= min(max(20, period + 2), recent.count().max()))]
print("Left out:", list(recent.columns.difference(Y.columns)) or "none")

# %% tags=["claim"]
assert period == 7 and Y.shape == (1688, 3) and np.array_equal(Y[stations.columns], stations)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Fix the test before you look
#
# We choose a model on **validation** origins, and judge that choice on later **test** origins.

# %% [markdown] slideshow={"slide_type": "-"}
# Each gets up to a quarter of the data, and up to 26 origins, one horizon apart. If there is room,
# validation covers a whole season. Otherwise a model that ignores Christmas could win on the summer.

# %% slideshow={"slide_type": "-"} alt="A time line cut into a long training stretch, then a validation and a test stretch of a year each."
if len(Y) < max(20, 2 * HORIZON + 12):
    raise ValueError(f"{len(Y)} values are too few. You need 20, and twice the HORIZON plus 12.")
test_folds = int(np.clip(len(Y) // 4 // HORIZON, 1, 26))
known = Y.iloc[: -test_folds * HORIZON]

season_folds = int(np.ceil(period / HORIZON))
has_room = len(known) - season_folds * HORIZON > period + 1
validation_folds = max(test_folds, season_folds) if has_room else test_folds
train = known.iloc[: -validation_folds * HORIZON]

sizes = {"train": len(train), "validate": len(known) - len(train), "test": len(Y) - len(known)}
nnts.diagrams.timeline({f"{len(Y)} times": list(sizes.items())})

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why the split comes before the first plot: whatever we see guides our choices, so looking at
# the test is a way of using it. The origins are one horizon apart, so no day is scored twice.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Inspect the training stretch

# %% slideshow={"slide_type": "-"} alt="Left: daily riders at one station, with a weekly swing and a dip at the turn of the year. Right: the autocorrelations of the daily changes peak at lags 7 and 14."
shown = train.count().idxmax()  # or the name of any other series
units = f"{COLUMN}, {BY} {shown}" if BY and COLUMN else shown
changes = train[shown].diff().dropna()

fig, (left, right) = plt.subplots(1, 2, width_ratios=[3, 2])
nnts.plots.series(train[shown].tail(max(280, 3 * period)), units, ax=left)
plot_acf(changes, right, lags=min(max(2 * period, 10), len(changes) // 2), zero=False, title="")
right.set(xlabel="lag (steps)", ylabel="autocorrelation of changes")
right.locator_params("x", integer=True)
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Look for a trend, a break and lone spikes. On the right, a season shows as a peak at its period.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why the right panel uses changes: a trend would make every autocorrelation high, and hide the
# season. Then ask what the deep dips on the left are. They are holidays, which no weekly lag can
# foresee.

# %% [markdown]
# The sample has a weekly season, and dips on holidays. If your peaks fall at multiples of another
# lag, enter it as `PERIOD`. With under two seasons of training data, the plot stops before the
# period. After a break, such as a change in how the thing is measured, lower `MOST_VALUES` to leave
# the older values out.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Gaps and closed days
#
# | An empty day means | What to do |
# |---|---|
# | nobody recorded the value | leave the gap |
# | nothing was sold | write 0 in the file |
# | closed, as on every Sunday | leave it out: the week has 6 steps, and Sunday gets no forecast |

# %% [markdown]
# Each forecaster deals with gaps itself, from the values up to its origin, and gaps are never
# scored. To see why you should not fill them first, we cut one into the airline series.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Two ways to fill a gap in the airline series

# %% slideshow={"slide_type": "-"} alt="A five-month gap in the airline series. The straight line across it climbs towards the first value after the gap; the repeated last value stays flat."
airline = nnts.load("airline")["1954":"1955"]


def show_gap(length=5):
    holed = airline.copy()
    holed.iloc[13 : 13 + length] = np.nan
    around = slice(12, 14 + length)
    fills = {"straight line": holed.interpolate(), "last value": holed.ffill()}
    lines = {name: fill.iloc[around] for name, fill in fills.items()}
    nnts.plots.series({"observed": holed, **lines}, "passengers (thousands)")


nnts.slider(show_gap, length=(1, 9, 1))

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The straight line climbs across the gap, and the last value stays flat.

# %% [markdown] slideshow={"slide_type": "notes"}
# Move the slider: the whole line swings with the gap's far end, while the repeated value never
# moves. Ask which fill is nearer the truth. The line usually is, and it is fine for describing the
# past.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Fill first, and backtest afterwards?

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** Why must we not draw the straight line before a backtest?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# It aims at the first value after the gap. A forecast made inside the gap would already know where
# the series is going.

# %% [markdown] slideshow={"slide_type": "notes"}
# Put an origin in the middle of the gap, and ask what was known on that day: nothing after the last
# observed value. The slope of the line is therefore a leak. The forecasters of `nnts` deal with
# gaps themselves, from the values up to each origin.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Covariates
#
# A **covariate**, or exogenous variable, is an input other than the series' own past.
#
# | Kind | Known | Example | Use |
# |---|---|---|---|
# | **future** | in advance | holidays, your own prices | as it is |
# | **past** | up to the origin | the weather | lagged by the horizon or more |
# | **static** | never changes | a station's district | in one model for many series |

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `nnts.calendar` makes the usual future covariates: weekdays, the time of year and holidays.

# %% [markdown]
# A model of one series learns nothing from a static covariate, since it is constant there. The
# most useful future covariate is often the calendar. `nnts.calendar` makes columns for weekdays,
# sines and cosines for the year (**Fourier terms**), and a column for each holiday and the days
# beside it.

# %%
coming = nnts.Naive().fit(Y[shown]).forecast(HORIZON).index
times = Y.index.append(coming)
has_dates = isinstance(times, pd.DatetimeIndex | pd.PeriodIndex)
calendar = (
    nnts.calendar(Y.index, HOLIDAYS, ahead=HORIZON) if has_dates else pd.DataFrame(index=times)
)
print(f"{calendar.shape[1]} columns, such as {list(calendar.columns[::12])}")

# %% [markdown]
# `COVARIATES` names further columns of your file, and says **what a blank means** in each. In
# `{"promotion": 0, "event": "", "price": None}`, a blank promotion is 0, events are text, and a
# blank price is an error. Put planned values in extra rows of the file, with `COLUMN` left empty.


# %%
def covariate(name, blank):
    values = read(name, text=isinstance(blank, str)).reindex(times)
    values = values[Y.columns] if BY else values.set_axis(Y.columns, axis=1)
    if blank is None and values.loc[coming].isna().any(axis=None):
        raise ValueError(f"Add {HORIZON} rows to the file, with the coming values of {name!r}.")
    if values.loc[coming].isna().all(axis=None):
        print(f"The file plans no {name}, so all count as {blank!r}. If that is wrong, add rows.")
    values = values if blank is None else values.fillna(blank)
    print(f"Planned {name} for series {shown}: {values.loc[coming, shown].tolist()}")
    return values


extra = {name: covariate(name, blank) for name, blank in COVARIATES.items()}
X = {s: calendar.assign(**{name: values[s] for name, values in extra.items()}) for s in Y}

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): what will you know?
#
# A shop forecasts its daily sales for the next 7 days. It would like to use the number of
# visitors to its website, but that count arrives 2 days late: at the end of day $t$, the latest
# count is that of day $t - 2$. What is the smallest lag of the count that can serve as a
# covariate for all 7 days?

# %% [markdown] tags=["hint"]
# The hardest day is the last, $t + 7$. How far back from there is the latest count?

# %% tags=["stub", "numbers"]
smallest_lag = ...

# %% tags=["wrong"]
smallest_lag = 7

# %% tags=["solution"]
smallest_lag = 7 + 2


# %% tags=["check"]
@nnts.check
def exercise_1(smallest_lag):
    assert np.ndim(smallest_lag) == 0, "Give one number, the smallest lag that is safe."
    assert smallest_lag >= 7, "For day t + 7 that would be a count of a day that has not begun."
    assert smallest_lag >= 9, "That count exists at the end of day t, but has it arrived?"
    assert smallest_lag == 9, "That is safe, but a fresher count is available."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Lag 9, the horizon plus the delay. To use a past covariate here, shift its column down by that
# many rows in your file, and delete the first rows.

# %% [markdown] slideshow={"slide_type": "notes"}
# Draw a line from day $t - 2$ to day $t + 7$, and count the steps. The answer 7 forgets the delay,
# and the answer 3 is right only for tomorrow. A file does not show such delays, since it was
# completed afterwards.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Backtest against the baselines
#
# - The candidates are naive forecasts, classical models, lesson 00's pretrained network, and NNAR.
# - NNAR enters without covariates, with them, and with them but no hidden units.
# - We choose the lowest MASE, which puts large and small series on one scale.

# %% [markdown]
# Two slow candidates enter only where they suit: ARIMA for little data, and the `GlobalNNAR` of
# [lesson 17](17_many_series.ipynb) for ten series or more. Add a Keras model of your own with
# `nnts.KerasForecaster`. To save time, each model is fitted at the first origin only.

# %%
candidates = {"naive": (nnts.Naive(), None)}  # a model, and its covariates
if 1 < period < len(train):
    candidates["seasonal naive"] = nnts.SeasonalNaive(period), None
candidates["ETS"] = nnts.ETS(period=period), None
if Y.size <= 500 and period <= 12:
    candidates["ARIMA"] = nnts.ARIMA(period=period), None
candidates["pretrained"] = nnts.Pretrained(PERIOD), None
candidates["NNAR"] = nnts.NNAR(period=period), None
if X[shown].shape[1]:
    candidates["pretrained + covariates"] = nnts.Pretrained(PERIOD), X
    candidates["linear + covariates"] = nnts.NNAR(k=0, period=period), X
    candidates["NNAR + covariates"] = nnts.NNAR(period=period), X
if Y.shape[1] >= 10:
    candidates["GlobalNNAR + covariates"] = nnts.GlobalNNAR(HORIZON, period), X


def roll(entries, data, folds, level=()):
    options = {"refit": False, "level": level, "period": period}
    return pd.concat(
        nnts.rolling_forecasts({name: model}, data, HORIZON, folds, exog, **options)
        for name, (model, exog) in entries.items()
    )


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Errors on the validation origins

# %% slideshow={"slide_type": "-"} alt="Validation MASE of each candidate. On the sample, the three models with the calendar have the smallest errors, and the naive forecast by far the largest."
validation = nnts.score_forecasts(roll(candidates, known, validation_folds))["MASE"]
chosen = validation.idxmin()
print("Chosen:", chosen)

fig, ax = plt.subplots(figsize=(9, 3.5))
ax.bar_label(ax.barh(validation.index, validation), fmt="%.2f", padding=4)
ax.set_xlabel(f"validation MASE, 1 to {HORIZON} steps ahead")
ax.margins(x=0.1)
ax.invert_yaxis()
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# On the sample, **the calendar matters more than the choice of model**.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the class sort the bars into groups before reading the labels. The three shortest share the
# calendar, and have little else in common. Ask where an extra day of work should go: into what is
# known about the future, before another architecture.

# %% [markdown]
# If nothing is clearly ahead of naive on your series, as is usual with market prices, that is your
# finding. Try any other settings now, before the test. If an NNAR won, see how much its score
# depends on the seed. The luckiest seed is not a candidate: we keep seed 0.

# %%
model, exog = candidates[chosen]
if "NNAR" in chosen:
    others = {f"seed {seed}": (copy.copy(model), exog) for seed in (1, 2)}
    for seed, (other, _) in enumerate(others.values(), start=1):
        other.seed = seed
    reseeded = nnts.score_forecasts(roll(others, known, validation_folds))["MASE"]
    print(f"MASE with seed 0: {validation[chosen]:.3f}; with others: {reseeded.to_numpy()}")

# %% tags=["claim"]
informed = validation.index.str.endswith("covariates")
assert validation[informed].max() < 0.9 * validation[~informed].min()
assert np.ptp(validation[informed]) < validation[~informed].min() - validation[informed].max()
assert "NNAR" not in chosen or reseeded.max() < 0.9 * validation[~informed].min()

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Open the test, once
#
# `nnts.compare` gives each rival's MASE minus the chosen model's. A p-value below 0.05 says that
# luck explains the difference poorly. The chosen model's own row has none.

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
tested = roll(candidates, Y, test_folds)
verdict = nnts.score_forecasts(tested)[["MASE"]]
if test_folds > 1:  # one origin cannot tell a lead from luck
    verdict = verdict.join(nnts.compare(tested, against=chosen, loss="scaled"))
verdict.round(3)

# %% [markdown] slideshow={"slide_type": "-"}
# On the sample, the lead over every model without the calendar is real.

# %% [markdown] slideshow={"slide_type": "notes"}
# A positive difference means that the rival is worse. Ask which row measures the calendar (NNAR),
# and which the hidden units (linear + covariates). With few origins, a large p-value means "cannot
# tell", and not "equal".

# %% [markdown]
# Hidden units add less than the calendar does. With few origins, expect large p-values: they mean
# "cannot tell", and not "equal". [Lesson 19](19_is_the_lead_real.ipynb) explains the test.

# %% tags=["claim"]
assert (verdict["difference"][~informed] > 0).all() and verdict["p_value"][~informed].max() < 0.05
assert np.ptp(verdict["MASE"][informed]) < 0.6 * verdict.loc["NNAR", "difference"]

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### A different winner
#
# **Pause and think.** Suppose that another model wins the test. Should you switch to it?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# No. The test would become a second validation, and nothing would be left to judge the choice.

# %% [markdown] slideshow={"slide_type": "notes"}
# Expect the objection that it is foolish to keep a model that lost. Ask what you could then say of
# the new model's error: only a number that was picked for being low. Report the loss, and let both
# models forecast the coming weeks as a fresh test.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Calibrated intervals
#
# `nnts.Conformal` keeps a model's forecasts, and takes the width of its intervals from the errors
# of a backtest before the origin. That needs enough data. A short series keeps the model's own.

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
length = known.count().median()
can_calibrate = (min(length // 2, length - period - 2) - HORIZON) * Y.shape[1] >= 40
final = nnts.Conformal(model) if can_calibrate else copy.copy(model)
print("Intervals:", "conformal" if can_calibrate else "the model's own")

record = roll({chosen: (final, exog)}, Y, test_folds, level=(80, 95))
nnts.score_forecasts(record)

# %% [markdown] slideshow={"slide_type": "-"}
# The test coverages should be near 0.80 and 0.95. If they fall short, tell whoever uses the forecast.

# %% [markdown] slideshow={"slide_type": "notes"}
# The MASE is that of the last table, because only the intervals have changed. Ask whether a
# coverage of 1.00 would be good news: no, such intervals are too wide to plan with. Lesson 19
# builds the method.

# %% [markdown]
# The intervals assume that the coming errors are like those of the backtest. With only two or three
# years of data, that backtest covers part of a year. If it held Christmas, the intervals are too
# wide for the summer. If it held only the summer, they are too narrow for Christmas.

# %% tags=["claim"]
covered = nnts.score_forecasts(record).iloc[0]
assert abs(covered["coverage_80"] - 0.8) < 0.06 and abs(covered["coverage_95"] - 0.95) < 0.03

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One test origin at a time
#
# An average hides how a model fails. Step through the origins, starting from the worst.

# %% slideshow={"slide_type": "-"} alt="The chosen model's forecast for one station from its worst test origin, with 80% and 95% intervals. Several of the values that followed lie outside them."
by_origin = [rows for _, rows in record[record["series"] == shown].groupby("origin")]
by_origin.sort(key=lambda rows: -(rows["actual"] - rows["forecast"]).abs().mean())
context = max(4 * HORIZON, 2 * period, 30)


def show_origin(rank=1):
    rows = by_origin[rank - 1]
    past = Y[shown].loc[: rows["origin"].iloc[0]].tail(context)
    nnts.plots.forecast(past, rows, rows["actual"], units)


nnts.slider(show_origin, rank=(1, len(by_origin), 1))

# %% [markdown]
# At the worst origin, many outcomes fall outside the 80% interval together. Misses come in runs,
# which an average coverage does not show.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Misses come in runs, which an average coverage does not show.

# %% [markdown] slideshow={"slide_type": "notes"}
# Read the dates, and ask why the forecast is too low. The origin follows two quiet holiday weeks,
# and the model seems to expect the dip to last. Then move to the last rank, the picture that a
# seller would choose. An honest report shows a typical origin and a bad one.

# %% tags=["claim"]
worst = by_origin[0]
assert nnts.coverage(worst["actual"], worst["lo_80"], worst["hi_80"]) < 0.65

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 2 (interpretation): nine out of nine
#
# A colleague's 80% intervals held all 9 test outcomes, from 3 origins. She wants to shrink them.
# If they were exactly right and the outcomes independent, how likely would 9 out of 9 be? What do
# you advise?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The chance is $0.8^9 \approx 0.13$. Errors from one origin tend to move together, so the true
# chance is higher still. She should leave the intervals alone.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask how many separate results she has: nearer three than nine. A perfect record feels like strong
# evidence, but about one test in eight would give it even with independent outcomes.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Forecast and export
#
# The test has done its work, so we fit the chosen model to all the data.

# %% slideshow={"slide_type": "-"} alt="The latest values at one station, followed by the forecast for two weeks with its 80% and 95% intervals."
forecast = final.fit(Y, exog).forecast(HORIZON, exog)
nnts.plots.forecast(Y[shown].tail(context), forecast.loc[shown], ylabel=units)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The forecast continues the weekly pattern. `nnts.write_forecast` saves it as a table.

# %% [markdown] slideshow={"slide_type": "notes"}
# Check the picture before sending the file: the weekends fall on the right days, and the level
# joins the past. Ask how this forecast can be scored: not yet at all. Its only evidence is the test
# of the same method.

# %% [markdown]
# With covariates of your own, this is what to expect *if the plan is kept*. The export never
# replaces a file, since old forecasts are the evidence by which you will judge the model.

# %%
folder = SAVE_IN or ("." if FILE else scratch)  # the sample's forecast is not worth keeping
saved = nnts.write_forecast(forecast.dropna().assign(model=chosen), folder)
print(f"Saved as {saved if FILE or SAVE_IN else 'a temporary file'}")
forecast.head(7)

# %% tags=["claim"]
assert np.allclose(pd.read_csv(saved)["forecast"], forecast["forecast"]) and len(forecast) == 42

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Do it again next week
#
# Score the last forecast against the new values. Then `update` moves the origin, without training.
# We practise this by going back one horizon.

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
in_service = copy.copy(model).fit(Y.iloc[:-HORIZON], exog)
last_time = in_service.forecast(HORIZON, exog, level=())["forecast"]
errors = Y.tail(HORIZON) - last_time.unstack("series")
usual = nnts.score_forecasts(record)["MAE"].item()
print(f"MAE: latest {plain(errors.abs().mean(axis=None))}, test {plain(usual)}")

this_time = in_service.update(Y, exog).forecast(HORIZON, exog, level=())

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# ```python
# model.update(Y, X).forecast(14, X)  # Y has the new values, and X the covariates
# ```
#
# Fit again on a schedule. Choose again only if the errors stay above those of the test.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask whether the gap between these two numbers says that the model has changed. It does not: the
# first is from a single origin, and the slider showed how much those differ. A new contest every
# week would mostly follow noise.

# %% [markdown]
# Fit again on a schedule, such as monthly. Choose again only when the errors stay above those of the
# test for several rounds: a new contest every week would mostly follow noise.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The whole project, in short


# %% slideshow={"slide_type": "-"}
def whole_project(path, folder):
    Y = nnts.read_series(path, "riders", by="station")
    X = nnts.calendar(Y.index, holidays="US", ahead=14)
    models = {"seasonal naive": nnts.SeasonalNaive(), "NNAR": nnts.NNAR()}
    plan = {"horizon": 14, "folds": 26, "exog": X, "refit": False}

    scores = nnts.backtest(models, Y.iloc[: -26 * 14], **plan)  # validate
    best = models[scores["MASE"].idxmin()]
    runs = nnts.rolling_forecasts(models, Y, **plan)  # test, once

    nnts.write_forecast(nnts.Conformal(best).fit(Y, X).forecast(14, X), folder)
    return nnts.compare(runs, against="seasonal naive", loss="scaled")


# %% [markdown]
# In the notebook, try `whole_project(scratch / "riders.csv", ".")`, or copy it to start a project of
# your own.

# %% tags=["claim"]
two_stations = rows[(rows["station"] != "belmont") & (rows["date"] >= "2013")]
two_stations.to_csv(scratch / "two.csv", index=False)
assert whole_project(scratch / "two.csv", scratch / "short").loc["NNAR", "p_value"] < 0.05
assert len(pd.read_csv(scratch / "short" / "forecast_1.csv")) == 2 * 14

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A notebook to audit
#
# A colleague has forecast a share price one day ahead, far better than the naive forecast does.
# We know that this is impossible, because we made the price: it is a random walk, whose steps are
# independent noise with a standard deviation of 1.

# %% slideshow={"slide_type": "-"}
price = pd.Series(100 + np.random.default_rng(0).normal(size=1000).cumsum())

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The colleague's code: which lines leak?

# %% slideshow={"slide_type": "-"}
smooth = price.rolling(3, center=True, min_periods=1).mean()  # A
smooth = (smooth - smooth.mean()) / smooth.std()  # B
lags = pd.DataFrame({lag: smooth.shift(lag) for lag in range(1, 11)}).dropna()  # C
X_fit, X_test = train_test_split(lags, test_size=0.3, random_state=0)  # D
fits = [Ridge(a).fit(X_fit, price[X_fit.index]) for a in (1e-4, 1e-2, 1)]  # E
outcome, yesterday = price[X_test.index], price.shift(1)[X_test.index]
reported = min(nnts.rmse(outcome, fit.predict(X_test)) for fit in fits)  # F

print(f"RMSE {reported:.2f}; naive {nnts.rmse(outcome, yesterday):.2f}")

# %% [markdown]
# `Ridge` is linear regression with a penalty `a` on large weights. `train_test_split` splits the
# rows at random into two sets.

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (audit): find the leaks
#
# Which of the lines A to F bring in something that the forecaster could not have known at the
# time? Which one do you suspect of doing the most harm?

# %% [markdown] tags=["hint"]
# Judge each line as though the others were sound. Which times does it read, and what does it choose?

# %% tags=["stub"]
leaky_lines = ...  # letters, such as "XYZ"
worst_line = ...

# %% tags=["wrong"]
leaky_lines = "BD"
worst_line = "D"

# %% tags=["solution"]
leaky_lines = "ABDF"
worst_line = "A"


# %% tags=["check"]
@nnts.check
def exercise_3(leaky_lines, worst_line):
    found = set("".join(leaky_lines).upper()) & set("ABCDEF")
    assert found <= set("ABDF"), "One of your lines uses only earlier or training values."
    assert len(found) == 4, (
        "There are more. A leak can be in an input, a scale, a split or a choice."
    )
    worst = "".join(worst_line).strip().upper()
    assert worst == "A", "Which line puts the very value to be forecast into an input?"


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# In A, yesterday's centred average contains *today*, the target. B scales by the whole series, D
# trains on days later than the test days, and F chooses a model by its test score.

# %% [markdown] slideshow={"slide_type": "notes"}
# Say that `Ridge` is regression with a penalty `a`, and that `train_test_split` splits at random.
# Let pairs search for five minutes. The random split is the best-known leak, and so the obvious
# suspect. Collect votes for the worst line before showing the next figure.

# %% [markdown]
# To see how much the smoothing is to blame, we remove the other three leaks, and then run the
# experiment with a centred average and with one that looks only backwards.


# %%
def audited(center):
    average = price.rolling(3, center=center, min_periods=1).mean()
    average = (average - average[:700].mean()) / average[:700].std()
    inputs = pd.DataFrame({lag: average.shift(lag) for lag in range(1, 11)})
    model = Ridge(1e-4).fit(inputs[10:700], price[10:700])
    return nnts.rmse(price[700:], model.predict(inputs[700:]))


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Which leak did the harm?

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# We remove the leaks in the scale, the split and the choice, and then the centred average too.

# %% slideshow={"slide_type": "-"} alt="RMSE on a random walk. The reported score, and the one with three leaks removed, are far below the naive forecast's. With all four removed the advantage is gone."
audit = {
    "as reported": reported,
    "three leaks removed": audited(center=True),
    "all four removed": audited(center=False),
    "naive": nnts.rmse(price[700:], price.shift(1)[700:]),
}
nnts.plots.spread(audit, "RMSE, one day ahead (units of price)")

# %% [markdown] slideshow={"slide_type": "-"}
# One argument, `center=True`, produced the whole lead.

# %% [markdown] slideshow={"slide_type": "notes"}
# Return to the votes. Ask whether the other three leaks may then stay: no, they are nearly harmless
# only to a linear model with a thousand values. The warning sign was the score itself, since
# nothing can beat naive on a random walk.

# %% [markdown]
# With all four removed, the lead over the naive forecast is gone. On a random walk no
# honest model can expect one.
#
# The other three leaks are nearly harmless to a linear model with a thousand values. They do more
# damage with a flexible network, a short series and many settings to choose from, and you cannot
# tell how much until you have removed them.

# %% tags=["claim"]
assert max(reported, audit["three leaks removed"]) < 0.65 * audit["naive"]
assert abs(reported - audit["three leaks removed"]) < 0.1
assert audit["all four removed"] > 0.97 * audit["naive"]

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Build your own
#
# A shop keeps a daily table. Its promotions are planned weeks ahead, and its customers are counted
# each evening.


# %% slideshow={"slide_type": "-"}
def simulate_shop(n, seed):
    rng = np.random.default_rng(seed)
    promotion = (rng.random(n) < 0.25).astype(float)
    week = np.resize([-15, -10, -5, 0, 10, 25, -5], n)
    sales = 100 + week + 40 * promotion + rng.normal(0, 5, n)
    customers = sales / 4 + rng.normal(0, 0.2, n)
    return pd.DataFrame({"sales": sales, "promotion": promotion, "customers": customers})


shop = simulate_shop(700, seed=0)

# %% [markdown] tags=["exercise", "build"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (build): a week ahead, with covariates
#
# Train a Keras model on `shop`, once. Then write `my_forecasts(table)`, which takes another such
# table and returns 200 forecasts: the sales of its last 200 days, each **as forecast 7 days
# before**. Beat the MAE of seasonal naive by 40%.

# %% [markdown] tags=["hint"]
# Which column is a future covariate, and which a past one? Last week's sales mislead unless the
# model knows last week's promotion. `shift` makes lags.


# %% tags=["stub"]
def my_forecasts(table):  # first define, compile and fit a model, outside this function
    raise NotImplementedError


# %% tags=["wrong", "untrained"] says="train for longer"
my_model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])


def my_forecasts(table):
    inputs = np.column_stack([table["sales"].shift(7) / 100, table["promotion"]])
    return 100 * my_model(inputs[-200:]).numpy()[:, 0]


# %% tags=["wrong", "leak"] says="leak"
my_model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
my_model.compile(keras.optimizers.Adam(0.03), "mse")
nnts.fit(my_model, shop[["customers"]] / 25 - 1, shop["sales"] / 100 - 1, epochs=30, verbose=0)


def my_forecasts(table):
    return 100 + 100 * my_model(table[["customers"]].to_numpy()[-200:] / 25 - 1).numpy()[:, 0]


assert nnts.mae(shop["sales"].to_numpy()[-200:], my_forecasts(shop)) < 2


# %% tags=["solution"]
def my_inputs(table):
    past = [(table["sales"].shift(lag) - 100) / 20 for lag in (7, 14)]
    promotions = [table["promotion"].shift(lag) for lag in (0, 7, 14)]
    return np.column_stack(past + promotions)[14:]


my_model = keras.Sequential(
    [keras.Input((5,)), keras.layers.Dense(16, "relu"), keras.layers.Dense(1)]
)
my_model.compile(keras.optimizers.Adam(learning_rate=0.01), loss="mae")
my_target = (shop["sales"].to_numpy()[14:] - 100) / 20
my_history = my_model.fit(my_inputs(shop), my_target, epochs=15, verbose=0)


def my_forecasts(table):
    return 100 + 20 * my_model.predict(my_inputs(table)[-200:], verbose=0)[:, 0]


# %% tags=["solution"]
def my_inputs(table):
    return np.column_stack([np.eye(7)[table.index % 7], table["promotion"]])


my_model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(1)])
my_model.compile(keras.optimizers.SGD(0.1), "mse")
nnts.fit(my_model, my_inputs(shop), shop["sales"].to_numpy(), epochs=30, verbose=0)


def my_forecasts(table):
    return my_model(my_inputs(table)[-200:]).numpy()[:, 0]


# %% tags=["check"]
@nnts.check
def exercise_4(my_forecasts):
    table = simulate_shop(300, seed=1)
    forecasts = np.ravel(my_forecasts(table.copy()))
    assert forecasts.shape == (200,) and np.isfinite(forecasts).all(), "Return 200 numbers."
    changed = table.copy()
    changed.loc[200:, ["sales", "customers"]] *= 2
    assert np.allclose(np.ravel(my_forecasts(changed))[:107], forecasts[:107], rtol=1e-4), (
        "A forecast used sales or customers from after its origin: a leak. Lag them by 7 or more."
    )
    sales = table["sales"].to_numpy()
    yours, baseline = (nnts.mae(sales[100:], f) for f in (forecasts, sales[93:-7]))
    print(f"MAE: yours {yours:.1f}, seasonal naive {baseline:.1f}")
    assert yours < 0.6 * baseline, "Use the promotions, scale the data, or train for longer."


# %% [markdown] tags=["answer"]
# The day's customers explain its sales almost perfectly, but are unknown a week before.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the class name each column's kind before they write code: promotion is a future covariate,
# and customers a past one. The noise in the sales has a standard deviation of 5, so an MAE far
# below 4 is a sign of a leak.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways: a checklist
#
# 1. Do the counts, the dates and the ranges agree with the file?
# 2. Were the horizon, the score and the test fixed before you looked?
# 3. Is every fill, average and scale computed from the past alone?
# 4. Will you know each covariate at the origin?
# 5. Did the baselines get the same origins, and the same care?
# 6. Is the lead larger than luck explains?
# 7. Did the intervals cover what they promise?

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The final project
#
# **Does a neural network forecast your data better than the classical methods do?**
#
# - Choose new data: one series or many, with at least 200 time steps.
# - Say who needs the forecast, and fix the test first.
# - Fit baselines, and two networks that differ in an idea. Write at least one yourself in Keras.
# - Open the test once, test the lead, measure coverage, and recommend a model.
#
# A well-founded "no" is worth as much as a well-founded "yes".

# %% [markdown]
# The course's `docs/final-project.md` has the full brief and the marking scheme. You can start from
# this lesson's notebook, but there **Run All opens the test**. Stop before "Open the test, once"
# until both your networks are settled.

# %% [markdown] slideshow={"slide_type": "notes"}
# Agree on each series, horizon and test before the work begins. Warn students not to run this
# whole lesson on their project data, since that opens the test.

# %% [markdown]
# ### Further reading
#
# - Hyndman and Athanasopoulos, [*Forecasting: Principles and Practice*](https://otexts.com/fpp3/),
#   3rd edition, chapter 13, treats practical matters.
# - The course's `docs/your-data.md` lists what `read_series` reads and what it refuses.
#
# **Next:** we took a p-value and an interval on trust. In
# [lesson 19](19_is_the_lead_real.ipynb) we build both, and see when they fail.
