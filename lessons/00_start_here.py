# %% [markdown] slideshow={"slide_type": "slide"}
# # 00 · Start here
#
# **We have ten years of monthly airline passengers. Can a network forecast the next two years, and
# how sure can it be?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - make a forecast with a neural network, and read its intervals;
# - judge it against simpler forecasts;
# - find your way round the course, its notation and its exercises.
#
# *About 25 minutes. You need linear regression and some NumPy.*

# %% [markdown] tags=["notebook-only"]
# To run a cell, click on it and press **Shift+Enter**. Start with the collapsed one at the very
# top, which installs the course if it is missing, and carry on down the page. The next code cell
# takes a few seconds, because it loads Keras, our library for networks.

# %% [markdown]
# We begin by importing NumPy, pandas, Matplotlib and the course's own helper package, `nnts` for
# short.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import nnts_course as nnts

nnts.start()

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A first forecast
#
# We show a **pretrained** network the months from 1949 to 1958, and ask for 24 more.

# %% slideshow={"slide_type": "-"}
airline = nnts.load("airline")
past, future = airline[:"1958"], airline["1959":]

forecast = nnts.Pretrained().fit(past).forecast(24)
forecast.head(3)

# %% [markdown] slideshow={"slide_type": "-"}
# The values are in thousands of passengers. The outcome should fall between `lo_80` and `hi_80`
# four times in five.

# %% [markdown] slideshow={"slide_type": "notes"}
# `nnts` is the course's helper package. This network has already learned from simulated series, so
# `fit` only shows it the data. Have somebody read the first row aloud as a sentence. What could a
# planner do with the bounds that the forecast alone does not allow? They could decide how much
# spare capacity to keep.

# %% [markdown]
# That range is the 80% **prediction interval**. The 95% interval is wider. Nothing had to be
# trained, because this network has already learned to forecast, from millions of simulated series.
# It has never seen a real one. You will train such a network yourself in lesson 22.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The network beside a baseline
#
# A **baseline** is a simple method that a model must beat. The *seasonal naive* forecast repeats
# the last year.

# %% slideshow={"slide_type": "-"} alt="Two forecasts of airline passengers, with shaded intervals. The network continues both the season and the growth. Seasonal naive repeats the last year, and falls further and further below what happened."
tables = {"pretrained network": forecast}
tables["seasonal naive"] = nnts.SeasonalNaive().fit(past).forecast(24)

fig, axes = plt.subplots(1, 2, sharey=True, gridspec_kw={"wspace": 0.08})
for ax, (name, table) in zip(axes, tables.items(), strict=True):
    nnts.plots.forecast(past["1955":], table, future, "passengers (thousands)", ax=ax)
    ax.set_title(name)
    ax.get_legend().remove()
    ax.label_outer()
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=5)
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The network continues both the season and the growth. Its intervals widen with time.

# %% [markdown] slideshow={"slide_type": "notes"}
# Nobody told the network that this series grows, or that it has a summer peak. Ask how it could
# know: it worked both out from the 120 values.

# %% tags=["claim"]
assert list(forecast) == ["forecast", "lo_80", "hi_80", "lo_95", "hi_95"]
assert (np.diff(forecast[["lo_95", "lo_80", "hi_80", "hi_95"]], axis=1) > 0).all()
ours, baseline = (nnts.rmse(future, table["forecast"]) for table in tables.values())
assert ours < 0.7 * baseline
assert forecast["forecast"]["1960"].mean() > 1.04 * forecast["forecast"]["1959"].mean()
width = (forecast["hi_95"] - forecast["lo_95"]).to_numpy()
assert (width[12:] > width[:12]).all()

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Is one picture enough?

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** Neither method saw the red dots. Is that one picture enough to show that the
# network is a good forecaster?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# No. It shows one series, one starting time and one weak rival. Any of the three may have been lucky.

# %% [markdown] slideshow={"slide_type": "notes"}
# Collect objections until all three have come up. The weak rival is the easiest to overlook: a
# method that ignores growth had no chance on this series. The next two slides deal with the
# starting time and with the rivals.

# %% [markdown]
# ### Other starting times
#
# Move the slider to forecast from other years.

# %% [markdown] tags=["notebook-only"]
# In a notebook, a slider appears once you have run its cell. Until then you see a still picture.


# %% slideshow={"slide_type": "slide"} alt="The network's forecast from the end of 1957. It expects the fast growth to go on, and lies above most of the values that followed."
def draw_origin(last_year=1957):
    seen = airline[: str(last_year)]
    table = nnts.Pretrained().fit(seen).forecast(24)
    nnts.plots.forecast(seen, table, airline[table.index], "passengers (thousands)")
    plt.gca().set(xlim=airline.index[[0, -1]], ylim=(0, 800))


nnts.slider(draw_origin, last_year=(1949, 1958, 1))

# %% [markdown] slideshow={"slide_type": "-"}
# The last time that the model sees is the **origin**. At the end of 1957, it cannot know that
# growth will almost stop in 1958.

# %% [markdown] slideshow={"slide_type": "notes"}
# Go back to 1949, and step forwards. Ask in which year the network starts to believe in the season.
# With one year of data, nobody could tell a season from chance.

# %% tags=["claim"]
missed = nnts.Pretrained().fit(airline[:"1957"]).forecast(24)["forecast"]
assert (missed > airline[missed.index]).mean() > 0.8
assert airline["1958"].sum() < 1.04 * airline["1957"].sum() > 1.15 * airline["1956"].sum()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A fairer contest
#
# A **backtest** repeats the forecast from many origins. We add three classical methods, which are
# fitted to this very series.

# %% slideshow={"slide_type": "-"}
models = {
    "seasonal naive": nnts.SeasonalNaive(),
    "Theta": nnts.Theta(),
    "ETS": nnts.ETS(),
    "seasonal ARIMA": nnts.ARIMA((0, 1, 1), (0, 1, 1), log=True),
    "pretrained network": nnts.Pretrained(),
}
scores = nnts.backtest(models, airline, horizon=12, folds=7)

# %% [markdown] slideshow={"slide_type": "-"}
# The `horizon` is the number of steps in each forecast, and `folds` counts the origins. You will meet
# the classical methods in later lessons. This ARIMA is a hard rival: it was designed for these data.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Five methods, seven origins

# %% slideshow={"slide_type": "-"} alt="RMSE over seven origins. Seasonal naive is far behind. The pretrained network is ahead of Theta and ETS, and close to the seasonal ARIMA."
nnts.plots.spread(scores["RMSE"].to_dict(), "RMSE from 7 origins (thousands of passengers)")

# %% [markdown] slideshow={"slide_type": "-"}
# The **root mean squared error** (RMSE) is the typical size of an error, so further left is better.
# The network is ahead of the automatic methods, and close to the expert's ARIMA.

# %% [markdown] slideshow={"slide_type": "notes"}
# Start with seasonal naive, to show how easy the first contest was. Can seven origins separate the
# two best methods? They cannot, and lesson 19 shows how to tell.

# %% tags=["claim"]
error = scores["RMSE"]
assert error["pretrained network"] < error[["seasonal naive", "Theta", "ETS"]].min(), error
assert abs(error["pretrained network"] / error["seasonal ARIMA"] - 1) < 0.15, error

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Then why build your own?
#
# A laser's light comes in irregular pulses, unlike anything that the pretrained network has seen. So we
# also train a network on the laser's own past: an **NNAR**, or neural network autoregression.

# %% slideshow={"slide_type": "-"} alt="Two forecasts of a laser's pulses. The pretrained network's forecast fades towards a flat line. That of the NNAR keeps pulsing with the measurements."
laser = nnts.load("santafe_laser")
on_laser = {"pretrained network": nnts.Pretrained(), "NNAR": nnts.NNAR()}

fig, axes = plt.subplots(1, 2, sharey=True, figsize=(9, 3))
for ax, (name, model) in zip(axes, on_laser.items(), strict=True):
    table = model.fit(laser.loc[:1000]).forecast(40)
    nnts.plots.forecast(laser.loc[975:1000], table, laser.loc[table.index], "intensity", ax=ax)
    ax.set(title=name, xlabel="time step", ylim=(0, 320))
    ax.get_legend().remove()
    ax.label_outer()
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The pretrained network's forecast fades. The NNAR's keeps pulsing with the measurements, the red
# dots.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask which of the two they would trust on a series of their own. The right answer is "whichever
# wins a backtest", and the next slide runs one.

# %% [markdown]
# Training uses random numbers, so we repeat it with five **seeds**, the numbers that fix those random
# choices. A network's **hidden units** let it learn curved relations; with `k=0` it has none, and is a
# linear regression. With `refit=False`, each model is trained once, at the first origin.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### A backtest on the laser
#
# Training is random, so we repeat it from five **seeds**. Without its hidden units, the NNAR is a
# linear regression.

# %% slideshow={"slide_type": "-"} alt="RMSE on the laser over 25 origins. The five seeds of the NNAR differ visibly, and all have a smaller error than the naive forecast, the pretrained network and the linear model."
rivals = {"naive": nnts.Naive(), "pretrained": nnts.Pretrained(), "no hidden units": nnts.NNAR(k=0)}
networks = {seed: nnts.NNAR(seed=seed) for seed in range(5)}
rmse = nnts.backtest(rivals | networks, laser.loc[:2000], 40, folds=25, refit=False)["RMSE"]

rows = rmse[list(rivals)].to_dict() | {"NNAR, five seeds": rmse[list(networks)]}
nnts.plots.spread(rows, "RMSE from 25 origins (laser intensity)")

# %% [markdown] slideshow={"slide_type": "-"}
# Here the NNAR wins, from every seed. **This course teaches when a network wins, why, and how to
# build it.**

# %% [markdown] slideshow={"slide_type": "notes"}
# Point to the five dots. Regression gives the same answer every time, and a network does not, so
# one run of a network is not a result.

# %% tags=["claim"]
by_seed = rows["NNAR, five seeds"].to_numpy()
assert max(by_seed.max(), 1.2 * by_seed.mean()) < rmse[list(rivals)].min(), rmse
assert np.ptp(by_seed) > 0.02 * by_seed.mean()
faded, pulsing = (np.ptp(m.forecast(40)["forecast"].to_numpy()[-16:]) for m in on_laser.values())
assert pulsing > 0.6 * np.ptp(laser.loc[1001:1040].to_numpy()) > 2 * faded

# %% [markdown]
# ## Check your set-up
#
# Every lesson is a Jupyter notebook, which runs on your own computer or on Google Colab. You can
# read a lesson without running it, but to write code you need the notebook. This lesson's notebook
# also tests your installation.

# %% [markdown] tags=["notebook-only"]
# If you saw the forecasts, the main parts work. The next cell also tries automatic differentiation,
# which all training relies on, and lists your versions. Quote them if you ever ask for help.

# %% tags=["notebook-only"]
import platform

import ipywidgets
import keras
import statsmodels
import tensorflow as tf

print("Python", platform.python_version())
for library in (tf, keras, np, pd, statsmodels, ipywidgets):
    print(library.__name__, library.__version__)

three = tf.Variable(3.0)
with tf.GradientTape() as tape:
    square = three**2
ready = keras.backend.backend() == "tensorflow" and float(tape.gradient(square, three)) == 6
print("✓ Ready." if ready else "✗ Something is off: install again, as the README describes.")

# %% tags=["claim"]
assert ready

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Keep your work
#
# - **On your own computer**, `nnts lab` gives you copies of the lessons, and never overwrites one
#   that you have changed. To start again, `nnts fresh 03` puts an untouched copy of lesson 03
#   beside yours.
# - **On Colab**, choose *File → Save a copy in Drive* first, or your edits will be lost. Under
#   *Runtime → Change runtime type*, choose **CPU**: our networks are too small to need a GPU.

# %% [markdown] tags=["notebook-only"]
# Type `nnts fresh` in a terminal, with the course's environment active, in the place where you ran
# `nnts lab`. If you named a folder then, name it again: `nnts fresh 03 FOLDER`.
#
# Every lesson runs by itself, from top to bottom. If something goes wrong, restart its
# kernel (on Colab, its session) and run all the cells. Your last digits may differ from the stored
# ones, but the conclusions should not.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have everybody run "Check your set-up", and wait for "Ready". Pair those who do not get it with a
# neighbour, and fix their installation in the break. Have Colab users save their copy now.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The map
#
# Lessons 00 to 11, 18, 19 and 22 are the **core route**, best taken in order. Lessons 12 to 16 are
# electives, which no later part needs.
#
# | Part | Lessons | The idea |
# |---|---|---|
# | I. Feed-forward networks | 00–04 | Regression on a window of the past |
# | II. Recurrent networks | 05–09 | A memory in place of the window |
# | III. Noise models | 10–12 | A whole distribution in place of one number |
# | IV. Symbols and signals | 13–16 | The same tools on DNA, text and signals |
# | V. Practice | 17–18 | Many series, and your own |
# | VI. Forecasting today | 19–24 | Testing a lead; today's networks, trained and pretrained; anomalies |

# %% [markdown] slideshow={"slide_type": "notes"}
# Say which parts your own course covers. Parts I and II build every idea from a single unit, and
# the later parts reuse them. A student who has a series of their own can look ahead to lesson 18 at
# any time.

# %% [markdown]
# | Lesson | The question that it answers |
# |---|---|
# | 00 Start here | What does a forecast look like? |
# | [01 Neural networks](01_neural_networks.ipynb) | How does a network learn a curve? |
# | [02 Autoregression](02_autoregression.ipynb) | What can a series tell us about its own future? |
# | [03 NNAR on airline passengers](03_nnar_airline.ipynb) | How do I build a forecasting network? |
# | [04 Forecasting ahead](04_forecasting_ahead.ipynb) | How do I look further ahead, and choose a model? |
# | [05 The basic RNN](05_basic_rnn.ipynb) | How can a network remember? |
# | [06 Exponential smoothing](06_exponential_smoothing.ipynb) | Why is a classical method a recurrent network? |
# | [07 Backpropagation through time](07_backpropagation_through_time.ipynb) | Why is a long memory hard to learn? |
# | [08 LSTM](08_lstm.ipynb) | How do gates help? |
# | [09 A whole project](09_when_lstm_pays.ipynb) | When is an LSTM worth it? |
# | [10 Forecasting a distribution](10_forecasting_distributions.ipynb) | What if one number is not enough? |
# | [11 Shocks and volatility](11_volatility.ipynb) | Can we forecast risk? |
# | [12 State-space models](12_state_space.ipynb) | How is the Kalman filter related to a network? |
# | [13 Symbolic series](13_symbolic_series.ipynb) | How do we predict letters instead of numbers? |
# | [14 Automata](14_automata.ipynb) | Can we read the rules out of a trained network? |
# | [15 Language](15_language.ipynb) | How does a network write and translate? |
# | [16 Signals](16_signals.ipynb) | How do we filter, separate and recognise signals? |
# | [17 Many series](17_many_series.ipynb) | Can one network forecast hundreds of series? |
# | [18 Your own data](18_your_own_data.ipynb) | How do I get from my file to a forecast? |
# | [19 Is the lead real?](19_is_the_lead_real.ipynb) | Could the winner have been lucky? |
# | [20 DeepAR and N-BEATS](20_deepar_and_nbeats.ipynb) | What is inside the networks that libraries offer? |
# | [21 Long memories](21_long_memories.ipynb) | Which network reads a long past best? |
# | [22 Pretrain your own forecaster](22_pretrain_a_forecaster.ipynb) | Can a network learn to forecast from simulations? |
# | [23 Inside a foundation model](23_foundation_model.ipynb) | How does Chronos-2 work, and what won where? |
# | [24 Anomalies](24_anomalies.ipynb) | How do we find what should not be there? |

# %% [markdown] slideshow={"slide_type": "slide"}
# ## One notation throughout

# %% slideshow={"slide_type": "-"} alt="The input x t, which is the last value, and the previous state feed the hidden state. It gives the forecast's mean and variance. The observed value minus the mean is the error."
nnts.diagrams.notation()

# %% [markdown] slideshow={"slide_type": "-"}
# Weights $U$ and $W$ mix the last value with a memory $h$, and weights $\beta$ turn that into a
# forecast $\hat{y}_t$. What happens is the forecast plus noise: $y_t = \hat{y}_t + \varepsilon_t$.

# %% [markdown] slideshow={"slide_type": "notes"}
# Nobody needs to learn these symbols today. Trace the path from the last value to the forecast, and
# then to the error. The sign is easy to get wrong: the error is observed minus forecast, so a
# forecast that is too low has a positive error.

# %% [markdown]
# There is no need to learn these symbols now. Each is introduced again later.
#
# | Symbol | Meaning |
# |---|---|
# | $y_t$ | the value observed at time $t$ |
# | $x_t$ | the input for forecasting $y_t$; in the simplest case $y_{t-1}$ |
# | $h_t$ | the hidden state, a network's summary of its inputs; $h_0 = 0$ unless we say otherwise |
# | $U$, $W$, $\beta$ | the weights on the input, on the previous state, and from state to output |
# | $b$, $f$ | a bias (an intercept), and an activation function |
# | $\hat{y}_t$, $\sigma_t^2$ | the forecast ("y hat"; some lectures write $\eta_t$) and its variance |
# | $\varepsilon_t$, $e_t$ | the noise, and the **error**, observed minus forecast; on training data, the **residual** |

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How exercises work
#
# Try each exercise yourself first. If you are stuck, unfold the hint. Unfold the solution last.
#
# - **In the notebook**, replace each `...`, or `raise NotImplementedError`, by your answer. Run that
#   cell and the collapsed one below it, which says *not attempted*, *correct*, or what is wrong.
# - **On the web page**, most exercises whose answer is a few numbers check themselves. Those that
#   ask for code need the notebook.
#
# Nothing later depends on your answers, and an unfinished exercise never stops the notebook.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Build exercises
#
# From lesson 01 on, the last exercise is a **build exercise**. In an empty cell of the notebook you
# define and train a model to beat a stated baseline. Any design is allowed. The check scores your
# model on data that it has not seen.

# %% [markdown]
# Open questions have a model answer in place of a check. A first reading can skip sections marked
# *(optional)*. Now try this self-test, and give a wrong answer once to see what happens.

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (code): NumPy
#
# Write `naive_rmse(y)` for a NumPy array `y`. Forecast every value but the first by the value
# before it, and return the square root of the mean of the squared errors.

# %% [markdown] tags=["hint"]
# `y[1:]` drops the first value and `y[:-1]` drops the last. You need no loop.


# %% tags=["stub"]
def naive_rmse(y):
    raise NotImplementedError


# %% tags=["wrong"]
def naive_rmse(y):
    return np.mean(np.sqrt((y[1:] - y[:-1]) ** 2))


# %% tags=["solution"]
def naive_rmse(y):
    return np.sqrt(np.mean((y[1:] - y[:-1]) ** 2))


# %% tags=["check"]
@nnts.check
def exercise_1(naive_rmse):
    for y in (np.array([1.0, 2.0, 9.0]), np.array([4.0, 1.0, 5.0, 9.0, 2.0])):
        result = naive_rmse(y.copy())
        assert result is not None and np.ndim(result) == 0, "Return a single number."
        assert not np.isclose(result, nnts.mae(y[1:], y[:-1])), "Square, average, then the root."
        assert np.isclose(result, nnts.rmse(y[1:], y[:-1]), atol=0.01), (
            f"{y} has {len(y) - 1} errors. Work through them by hand."
        )


# %% [markdown] slideshow={"slide_type": "notes"}
# The order of the operations matters: square, then average, then take the root. Taking the root
# before the average gives the mean absolute error instead. Anybody who needs a loop here should
# revise NumPy's slices before lesson 02.

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 2 (pencil): the chain rule
#
# A tiny model forecasts $\hat{y} = 3h$, where $h = (Ux)^2$. Its loss is $L = (y - \hat{y})^2$. Find
# $dL/dU$ at $U = 0.5$, for $x = 2$ and $y = 5$.

# %% [markdown] tags=["hint"]
# Work out $h$ and $\hat{y}$. Then multiply $dL/d\hat{y}$, $d\hat{y}/dh$ and $dh/dU$.

# %% tags=["stub", "numbers"]
slope = ...

# %% tags=["wrong"]
slope = 48

# %% tags=["solution"]
slope = -2 * (5 - 3) * 3 * (2 * 0.5 * 2**2)


# %% tags=["check"]
@nnts.check
def exercise_2(slope):
    loss = [(5 - 3 * (U * 2) ** 2) ** 2 for U in (0.5 - 1e-6, 0.5 + 1e-6)]
    right = (loss[1] - loss[0]) / 2e-6
    assert not np.isclose(slope, -right), "Check the sign: a larger forecast would lower this loss."
    assert np.isclose(slope, right), "There are three factors, and the last one contains x twice."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Here $h = 1$ and $\hat{y} = 3$, so $dL/dU = -2(y - \hat{y}) \cdot 3 \cdot 2Ux^2 = -48$. Training a
# network is this calculation, repeated for every weight.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what the sign tells us to do with U. Whoever says "increase it" has invented gradient
# descent, the subject of the next lesson.

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 3 (pencil): likelihood
#
# The values 1, 2 and 6 are independent draws from a Gaussian distribution with mean $\hat{y}$ and
# variance $\sigma^2$. Which $\hat{y}$ and $\sigma^2$ make them most likely?

# %% [markdown] tags=["hint"]
# Each value $y$ adds $\tfrac12 \log(2\pi\sigma^2) + (y - \hat{y})^2 / (2\sigma^2)$ to the negative
# log-likelihood. Set the derivatives of the sum to zero, first for $\hat{y}$ and then for $\sigma^2$.

# %% tags=["stub", "numbers"]
best_mean = ...
best_variance = ...

# %% tags=["wrong"]
best_mean = 3
best_variance = 7

# %% tags=["solution"]
best_mean = (1 + 2 + 6) / 3
best_variance = ((1 - 3) ** 2 + (2 - 3) ** 2 + (6 - 3) ** 2) / 3


# %% tags=["check"]
@nnts.check
def exercise_3(best_mean, best_variance):
    draws = np.array([1, 2, 6])
    assert np.isclose(best_mean, draws.mean()), "The best mean has the least sum of squared errors."
    assert not np.isclose(best_variance, draws.var(ddof=1)), (
        "That is the unbiased estimate, which is not the most likely one."
    )
    assert abs(best_variance - draws.var()) < 0.07, "Use the squared errors, and take no root."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The mean is 3 and the variance is $14/3$, the mean squared error. With Gaussian noise, the
# most likely mean is the one with the least squared error.

# %% [markdown] slideshow={"slide_type": "notes"}
# Dividing by 2 gives 7, the unbiased estimate from a statistics course, which is not the most
# likely one. The point to keep is that least squares is maximum likelihood with Gaussian noise.
# Reassure anyone who is lost: likelihoods are not needed until lesson 10.

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (interpretation): intervals
#
# A colleague's 80% intervals have contained the outcome in every one of the last 200 one-month
# forecasts. Is that good news?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Not really. About 40 outcomes should have fallen outside. The intervals are too wide, and anyone
# who plans by them is paying for risks that are not there.

# %% [markdown] slideshow={"slide_type": "notes"}
# It is tempting to count every miss as a failure. Offer the interval from zero to infinity, which
# never misses, and ask how many aircraft they would order.

# %% [markdown]
# If the first exercise was hard, work through NumPy's beginners' guide before going on. If the
# second was, revise the chain rule before lesson 01. Likelihood can wait until lesson 10.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - A forecast is a number together with a statement of how wrong it may be.
# - Judge it on data that the model has not seen, beside simple and classical baselines.
# - One series, one origin and one seed prove little.

# %% [markdown]
# ### Further reading
#
# - Hyndman and Athanasopoulos, [*Forecasting: Principles and Practice*](https://otexts.com/fpp3/),
#   3rd edition, teaches our classical baselines.
#
# **Next:** in [lesson 01](01_neural_networks.ipynb) we start to build a network ourselves,
# from a single unit.
