# %% [markdown] slideshow={"slide_type": "slide"}
# # 03 · NNAR on airline passengers
#
# **It is December 1958. How many people will fly next month, and can a neural network tell us
# more than the calendar does?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - read the name NNAR$(p, P, k)_m$, list its inputs and count its weights;
# - take a series through six steps to a tested Keras model;
# - recognise a forecast that only repeats the last value, and repair it;
# - say when hidden units are worth having.
#
# *About 90 minutes. You need the Keras workflow of [lesson 01](01_neural_networks.ipynb)
# and the autoregression of [lesson 02](02_autoregression.ipynb).*

# %%
import inspect

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from statsmodels.graphics.tsaplots import plot_acf, plot_pacf

import nnts_course as nnts

nnts.start()

import keras

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A network on a window of the past
#
# Linear autoregression forecasts $y_t$ by a weighted sum of the $p$ values before it. **Neural
# network autoregression** replaces the sum by a network with $k$ hidden units:
#
# $$\begin{gathered}
# h_j = f\Big(b_j + \sum_{i=1}^{p} U_{ji}\, y_{t-i}\Big), \\
# \hat{y}_t = \beta_0 + \sum_{j=1}^{k} \beta_j h_j, \qquad y_t = \hat{y}_t + \varepsilon_t .
# \end{gathered}$$
#
# This is **NNAR$(p, k)$**: the multilayer perceptron of lesson 01, with lags as its inputs.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The forecast is $\hat{y}_t$, and $\varepsilon_t$ is noise.

# %% [markdown]
# As in lesson 01, $U$ and $\beta$ are weights, $b_j$ and $\beta_0$ biases, and $f$ the activation
# function. The forecast is $\hat{y}_t$, and $\varepsilon_t$ is noise.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Four lags and three hidden units

# %% slideshow={"slide_type": "-"} alt="A network with the four last values as inputs, three hidden units and one output, the forecast."
nnts.diagrams.network(
    inputs=["$y_{t-4}$", "$y_{t-3}$", "$y_{t-2}$", "$y_{t-1}$"],
    hidden=["$h_1$", "$h_2$", "$h_3$"],
    outputs=[r"$\hat{y}_t$"],
)

# %% [markdown] slideshow={"slide_type": "-"}
# NNAR(4, 3). Every arrow is a weight, and every unit to the right of the inputs has a bias:
# with $d$ inputs that makes $k(d + 1) + (k + 1)$ weights, here 19.

# %% [markdown] slideshow={"slide_type": "notes"}
# Count together: 12 arrows in, 3 arrows out and 4 biases. Does the network know that its inputs are
# in time order? It does not: shuffle the four columns in the same way for every sample, and it
# learns just as well. The window is its whole memory.

# %% [markdown]
# This is an ordinary regression, and the window of $p$ values is its whole memory.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Seasonal lags
#
# If a series repeats every $m$ steps, the same season of earlier years is useful too.
# **NNAR$(p, P, k)_m$** has the inputs
#
# $$\underbrace{y_{t-1}, \dots, y_{t-p}}_{\text{the last } p \text{ steps}}, \qquad
# \underbrace{y_{t-m}, y_{t-2m}, \dots, y_{t-Pm}}_{\text{the last } P \text{ seasons}} .$$
#
# A lag that is in both lists is still only one input.

# %% slideshow={"slide_type": "-"}
nnts.seasonal_lags(p=3, P=2, period=4)

# %% [markdown] slideshow={"slide_type": "notes"}
# This is quarterly data: the last three quarters, and the same quarter one and two years ago. What
# changes at $p = 4$? Nothing, since lag 4 is already there. Capital $P$ counts seasons and not
# steps.

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): read the name
#
# Which lags are the inputs of NNAR$(3, 2, 10)_6$, smallest first, and how many weights does it
# have, biases included? Then count the weights of NNAR$(12, 1, 50)_{12}$.

# %% [markdown] tags=["hint"]
# List the lags first and remove any that appear twice. Each hidden unit has one weight per
# input and a bias; the output has one weight per hidden unit and a bias.

# %% tags=["stub", "numbers"]
quiz_lags = ...  # a list of numbers
quiz_weights = ...
big_weights = ...

# %% tags=["wrong"]
quiz_lags = [1, 2, 3, 6, 12]
quiz_weights = 71
big_weights = 751

# %% tags=["solution"]
quiz_lags = [1, 2, 3, 6, 12]
quiz_weights = 10 * (5 + 1) + (10 + 1)
big_weights = 50 * (12 + 1) + (50 + 1)


# %% tags=["check"]
@nnts.check
def exercise_1(quiz_lags, quiz_weights, big_weights):
    assert sorted(quiz_lags) == [1, 2, 3, 6, 12], "Take the last 3 steps, then 2 multiples of 6."
    assert quiz_weights != 60, "You have counted the arrows. Add the biases."
    assert quiz_weights == 71, "Use k(d + 1) + (k + 1), where d is the number of lags."
    assert big_weights != 751, "Lag 12 is both a recent lag and a seasonal one. Count it once."
    assert big_weights == 701, "The second network has 12 inputs and 50 hidden units."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Lags 1, 2, 3, 6 and 12, with 71 weights. In the second network lag 12 is already among the last
# twelve, so it is simply NNAR(12, 50), with 701 weights.

# %% [markdown] slideshow={"slide_type": "notes"}
# Take a show of hands on 701 against 751. Then ask how many monthly values they would want before
# estimating 701 numbers; we are about to have 96.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Six steps from a series to a forecast
#
# 1. **Explore** the data.
# 2. **Split** them in time.
# 3. **Define** the network.
# 4. **Make samples**: windows and targets.
# 5. **Train** on the early samples.
# 6. **Test** on later ones, beside simple baselines.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Step 1: explore
#
# Our data are the monthly totals of international airline passengers from 1949 to 1960, in
# thousands. We look at the first eight years only.

# %% [markdown]
# What we see shapes the model that we build, so a look at the test years is already a small
# **leak**.

# %% slideshow={"slide_type": "-"} alt="Left: monthly passengers from 1949 to 1956 rise, with a yearly wave that grows. Right: each year drawn against the month has the same shape, peaking in July and August."
passengers = nnts.load("airline")
train = passengers[:"1956"]

fig, (left, right) = plt.subplots(1, 2, width_ratios=[3, 2], sharey=True)
nnts.plots.series(train, "passengers (thousands)", ax=left)
for year, months in train.groupby(train.index.year):
    right.plot(months.index.month, months, color=nnts.plots.BLUE, alpha=(year - 1947) / 9)
right.set(xlabel="month (darker is later)", xticks=[1, 4, 7, 10])
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The level rises, every year has the same shape, and the swings grow with the level.

# %% [markdown] slideshow={"slide_type": "notes"}
# Let the room name the three features before you read the line; each will need a remedy. Why hide
# the last four years even from a plot? What we see shapes the model that we build, so looking is
# already a small leak.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Step 1: which lags matter?
#
# The ACF is the correlation with each lag. The PACF is what a lag adds to the nearer ones.

# %% slideshow={"slide_type": "-"} alt="The ACF of the training years falls slowly, with a peak at lag 12. The PACF has its largest bars at lags 1 and 13."
fig, axes = plt.subplots(1, 2, figsize=(9, 3.3), sharey=True)
for ax, plot, name in zip(axes, (plot_acf, plot_pacf), ("ACF", "PACF"), strict=True):
    plot(train, ax=ax, lags=24, zero=False, title=name, alpha=None)
    ax.set(xlabel="lag (months)", xticks=[1, 6, 12, 18, 24])
axes[0].set_ylabel("correlation")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# These suggest the lags. The ACF has a peak at 12, and the PACF's largest bars are at 1 and 13. We
# will first ignore this advice, as many tutorials do.

# %% [markdown] slideshow={"slide_type": "notes"}
# The slow fall of the ACF comes from the trend, and does not mean that every lag is useful. Lag 13
# is the surprise, and its bar is negative. Leave it as a puzzle, which the repair will solve.

# %% tags=["claim"]
from statsmodels.tsa.stattools import acf, pacf

assert acf(train, nlags=24)[6:].argmax() + 6 == 12
assert set(np.argsort(np.abs(pacf(train, nlags=24, method="ywm")))[-3:]) == {0, 1, 13}

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Step 2: split
#
# Train on the past, choose between models on **validation** years, and open the **test** years
# once, at the very end.

# %% slideshow={"slide_type": "-"} alt="A time line: 1949 to 1956 for training, then two years for validation and two for the test."
nnts.diagrams.timeline({"1949–1960": [("train", 96), ("validate", 24), ("test", 24)]})

# %% [markdown]
# We standardise with the mean and standard deviation of the training years alone.
# Scaling by all twelve years would tell the model how high the series is going to climb.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `train` holds the `passengers` up to 1956. Only those years set the scale.

# %% slideshow={"slide_type": "-"}
known = passengers[:"1958"]  # the test years stay out of sight
validation = known["1957":]

scaler = nnts.Standardize().fit(train)
scaled = scaler.transform(known)

# %% [markdown] slideshow={"slide_type": "notes"}
# A random split, as in ordinary regression, would let the model train on months that come after
# those it is tested on. Scaling is the less obvious leak: the mean of all twelve years tells the
# model how high the series will climb.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Step 3: define the network
#
# We begin with a classic of the tutorials: four lags, 30 ReLU units and one output.


# %% slideshow={"slide_type": "-"}
def make_network(n_inputs, units, activation="relu"):
    hidden = keras.layers.Dense(units, activation)
    output = keras.layers.Dense(1)
    model = keras.Sequential([keras.Input((n_inputs,)), hidden, output])
    model.compile(keras.optimizers.Adam(learning_rate=0.003), loss="mse")
    return model


make_network(n_inputs=4, units=30).count_params()

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `Dense` is a layer of units. `compile` chooses a loss, here the mean squared error, and an
# optimiser that lowers it.

# %% [markdown] slideshow={"slide_type": "notes"}
# Check the count by the formula: 30 times 5, plus 31. That is about twice as many weights as we
# will have training samples. The output has no activation, because a forecast may be any number.

# %% tags=["claim"]
assert [make_network(4, k).count_params() for k in (3, 30, 100, 500)] == [19, 181, 601, 3001]
assert make_network(5, 10).count_params() == 71 and make_network(12, 50).count_params() == 701

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Step 4: make samples
#
# A **sample** is one window together with the value that follows it, its **target**. Each row
# below is a sample of NNAR$(4, k)$.

# %% slideshow={"slide_type": "-"} alt="The samples of NNAR(4, k) on twelve values. Each row has four neighbouring inputs and the next value as target; targets up to y9 are for training, later ones for testing."
nnts.diagrams.patterns(lags=[1, 2, 3, 4], n=12, n_train=9)

# %% [markdown] slideshow={"slide_type": "notes"}
# This toy series has twelve values, nine of them for training, and a sample goes with its target.
# Follow one value down its column: it is first a target, and then an input four times. Why are
# there eight rows and not twelve? The first four values have no full window before them.

# %% [markdown]
# This toy series has twelve values, of which nine are for training. A sample belongs to the side
# on which its *target* lies.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Is this a leak?

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** The first test sample takes all its inputs from the training stretch. Does
# that leak anything about the future to the model?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# No. By the time we forecast $y_{10}$, those values are known. It would be a leak to *train* on a
# sample whose target lies in the test stretch.

# %% [markdown] slideshow={"slide_type": "notes"}
# The test for a leak is always the same: was this number known when the forecast was made? Cutting
# the series first and making windows afterwards is not wrong, but it wastes the first test months.

# %% [markdown]
# Seasonal lags put holes in the window. The next figure starts at NNAR$(3, 2, k)_4$. Move the
# sliders and watch how many samples are left. Going from $p = 3$ to $p = 4$ changes nothing,
# because lag 4 is already there as a seasonal lag.


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Seasonal lags put holes in the window


# %% slideshow={"slide_type": "-"} alt="The samples of NNAR(3, 2, k) with period 4 on twelve values. The first has inputs y1, y5, y6, y7 and y8 and target y9; there are four in all."
def draw_patterns(p=3, P=2):
    nnts.diagrams.patterns(nnts.seasonal_lags(p, P, period=4), n=12, n_train=10)


nnts.slider(draw_patterns, p=(1, 5, 1), P=(1, 2, 1))

# %% [markdown] slideshow={"slide_type": "-"}
# NNAR$(3, 2, k)_4$: the first sample is $y_1, y_5, y_6, y_7, y_8 \to y_9$. The longest lag is 8, so
# the first eight values are never targets, and $n$ values give $n - 8$ samples.

# %% [markdown] slideshow={"slide_type": "notes"}
# Before you lower $P$, have the room predict the number of rows. It is the longest lag that costs
# samples, and not the number of lags. With monthly data, each further seasonal lag costs a whole
# year of targets.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Step 4 in code

# %% [markdown] slideshow={"slide_type": "-"}
# `nnts.make_patterns` does this cutting. It returns a matrix with a row for each sample, oldest
# input first, and a vector of targets. The last 24 targets are our validation months.

# %% slideshow={"slide_type": "-"}
X, target = nnts.make_patterns(scaled, lags=[1, 2, 3, 4])
X_train, target_train = X[:-24], target[:-24]
X_valid, target_valid = X[-24:], target[-24:]
X_train.shape, X_valid.shape

# %% [markdown] slideshow={"slide_type": "notes"}
# There are 96 training months, so why 92 samples? The first four have no window. All 24 validation
# months keep theirs, because a window may reach back into the training years.

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): cut the samples yourself
#
# Write `my_patterns(y, lags)` for a NumPy array `y` and a list of lags in increasing order. It
# should return the same `X` and `target` as `nnts.make_patterns`, without calling it.

# %% [markdown] tags=["hint"]
# The first time with a full window is `t = max(lags)`. The row for time `t` holds `y[t - lag]`
# for each lag, longest lag first.


# %% tags=["stub"]
def my_patterns(y, lags):
    raise NotImplementedError


# %% tags=["wrong"]
def my_patterns(y, lags):
    times = range(max(lags), len(y))
    return np.array([[y[t - lag] for lag in lags] for t in times]), y[max(lags) :]


# %% tags=["solution"]
def my_patterns(y, lags):
    times = range(max(lags), len(y))
    X = np.array([[y[t - lag] for lag in reversed(lags)] for t in times])
    return X, y[max(lags) :]


# %% tags=["check"]
@nnts.check
def exercise_2(my_patterns):
    y = np.arange(1.0, 15.0)
    for lags in ([1, 2, 3], [1, 2, 3, 4, 8]):
        X, target = map(np.asarray, my_patterns(y, lags))
        right_X, right_target = nnts.make_patterns(y, lags)
        assert X.shape == right_X.shape, f"X should have shape {right_X.shape}, not {X.shape}."
        assert not np.array_equal(X[:, ::-1], right_X), "Nearly: put the oldest input first."
        assert np.array_equal(X, right_X), f"On 1, 2, ... the first row should be {right_X[0]}."
        assert np.array_equal(target.ravel(), right_target), "Each target follows its window."


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Step 5: train

# %% slideshow={"slide_type": "-"}
keras.utils.set_random_seed(0)
classic = make_network(n_inputs=4, units=30)
history = classic.fit(
    X_train,
    target_train,
    epochs=100,
    batch_size=12,
    validation_data=(X_valid, target_valid),
    validation_freq=10,  # validate every tenth epoch, to save time
    verbose=0,
)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The **seed** fixes the random starting weights. `fit` adjusts them after each batch of 12 samples,
# and one pass through all the samples is an **epoch**.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Step 5: the learning curves

# %% slideshow={"slide_type": "-"} alt="The training loss falls steeply and then levels off. The validation loss levels off several times higher."
plt.semilogy(range(1, 101), history.history["loss"], label="training")
plt.semilogy(range(10, 101, 10), history.history["val_loss"], "o-", label="validation")
plt.gca().set(xlabel="epoch", ylabel="mean squared error (scaled)")
plt.legend()
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Both losses level off, so the optimiser works. The validation loss is higher, since the swings are
# larger in those years. Neither says that the forecasts are good.

# %% [markdown] slideshow={"slide_type": "notes"}
# The gap between the curves is easily read as overfitting. That would show as a validation loss
# that rises, and this one does not. A loss in scaled units means little until a baseline stands
# beside it.

# %% tags=["claim"]
seen, unseen = history.history["loss"], history.history["val_loss"]
assert seen[-1] < 0.5 * seen[0] and 1.5 * seen[-1] < unseen[-1] < 1.3 * min(unseen)
assert validation.diff().std() > 1.5 * train.diff().std()

# %% [markdown]
# ### Step 6: test
#
# For now we score the validation years. Each forecast looks **one step** ahead, from the
# true values of the four months before it, and we convert it back to passengers before judging it.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Step 6: test, for now on the validation years

# %% slideshow={"slide_type": "-"} alt="Observed passengers from 1955 to 1958 with the network's forecasts for the last two years. The forecast has the right shape, but its rises and falls come about a month late."
outputs = classic.predict(X_valid, verbose=0)[:, 0]
classic_forecast = pd.Series(scaler.inverse(outputs), index=validation.index)

curves = {"observed": known["1955":], "NNAR(4, 30)": classic_forecast}
nnts.plots.series(curves, "passengers (thousands)")

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** These one-step forecasts look like the data. Are they good?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The picture cannot tell us. A copy of the data, one month late, would look as good.

# %% [markdown] slideshow={"slide_type": "notes"}
# Take a vote first. Then have someone read the error vertically, in September 1958. The eye
# measures the shortest distance between two curves, and on a steep slope that is horizontal.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Why the forecast trails the data
#
# Compare it with last month's value (**naive**), and with the same month last year (**seasonal
# naive**).

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
baselines = {
    "naive": nnts.rmse(validation, known.shift(1)["1957":]),
    "seasonal naive": nnts.rmse(validation, known.shift(12)["1957":]),
}
classic_rmse = nnts.rmse(validation, classic_forecast)
pd.Series(baselines | {"NNAR(4, 30)": classic_rmse}).to_frame("validation RMSE")

# %% [markdown] slideshow={"slide_type": "-"}
# Our 181 weights do only a little better than repeating last month, and worse than looking up
# last year.

# %% [markdown] slideshow={"slide_type": "notes"}
# The scores are in thousands of passengers, on the same 24 months. Neither baseline has a single
# weight. Seasonal naive wins although it ignores a whole year of growth, which hints at what the
# network lacks.

# %% [markdown]
# To see why, plot each month's forecast error against that month's change. A forecast that repeats
# last month misses by exactly that change, so its points would lie on the diagonal.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Errors against monthly changes
#
# A forecast that repeats last month misses by exactly the month's change.

# %% slideshow={"slide_type": "-"} alt="Forecast errors against the change since last month. The points follow the diagonal of the naive forecast more than the horizontal line of a perfect one."
change = known.diff()["1957":]
error = validation - classic_forecast

fig, ax = plt.subplots()
ax.plot(change, error, "o", label="NNAR(4, 30)")
ax.axline((0, 0), slope=1, color=nnts.plots.ORANGE, label="repeating last month")
ax.axhline(0, color=nnts.plots.GREY, linestyle="--", label="a perfect forecast")
ax.set(xlabel="change since last month (thousands)", ylabel="forecast error (thousands)")
ax.legend()
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The errors tend to follow the changes: the network misses much of a jump, and is a month late.

# %% [markdown] slideshow={"slide_type": "notes"}
# Each dot is one validation month. Four months say little about the time of year, so the network
# cannot tell whether the next move is up or down. Under squared error its best choice is then to
# stay near the last value. This plot is worth making for any one-step forecast that looks good.

# %% tags=["claim"]
assert baselines["seasonal naive"] < classic_rmse < baselines["naive"] < 1.35 * classic_rmse
assert error.corr(change) > 0.5
assert classic_forecast.corr(known.shift(1)) > classic_forecast.corr(validation)

# %% [markdown]
# Four months say little about where we are in the year, and so about whether the next move is up or
# down. Under squared error, a network that cannot tell does best to stay near the last value.
#
# ### Would a bigger network help?
#
# To find out we need many fits, so we use `nnts.fit`. It shuffles the samples differently, so a
# seed's result is not exactly that of `model.fit`.

# %% [markdown] slideshow={"slide_type": "slide"}
# Steps 2 to 6 fit in one function.


# %% slideshow={"slide_type": "-"}
def one_step(series, lags, units=30, seed=0, activation="relu", epochs=100):
    """One-step forecasts of the last 24 values, from a fit to the rest."""
    scaler = nnts.Standardize().fit(series.iloc[:-24])
    X, target = nnts.make_patterns(scaler.transform(series), lags)

    keras.utils.set_random_seed(seed)
    model = make_network(len(lags), units, activation)
    nnts.fit(model, X[:-24], target[:-24], epochs=epochs, batch_size=12, verbose=0)

    outputs = model(X[-24:]).numpy()[:, 0]
    return pd.Series(scaler.inverse(outputs), index=series.index[-24:])


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `nnts.fit` is a faster stand-in for `model.fit`.


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### No width beats seasonal naive

# %% slideshow={"slide_type": "-"} alt="Validation RMSE for three seeds at each of four widths, beside the two naive forecasts. No width does better than seasonal naive."
seeds = range(3)
by_width = {}
for units in nnts.progress([3, 30, 100, 500]):
    forecasts = [one_step(known, [1, 2, 3, 4], units, seed) for seed in seeds]
    by_width[f"NNAR(4, {units})"] = [nnts.rmse(validation, f) for f in forecasts]

nnts.plots.spread(baselines | by_width, "validation RMSE (thousands of passengers)")

# %% [markdown] slideshow={"slide_type": "-"}
# A dot for each seed. From 19 weights to 3,001, no network beats seasonal naive. **Width cannot
# supply what the inputs lack.**

# %% [markdown] slideshow={"slide_type": "notes"}
# Adding units is the natural first response to a poor network, which is why we try it. Three units
# do worst, partly because 100 epochs are too few for them. All these networks see the same four
# numbers, and none is told what month it is.

# %% [markdown]
# Three units do worse than 30, partly because they are undertrained. With `epochs=1000` the gap
# narrows, but seasonal naive still wins.

# %% tags=["claim"]
short, wide = np.mean(by_width["NNAR(4, 3)"]), np.mean(by_width["NNAR(4, 30)"])
longer = [nnts.rmse(validation, one_step(known, [1, 2, 3, 4], 3, s, epochs=1000)) for s in seeds]
assert short > wide and np.mean(longer) < short, (by_width, longer)
assert min(longer) > baselines["seasonal naive"]
assert min(map(min, by_width.values())) > baselines["seasonal naive"]

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### What is missing?
#
# **Pause and think.** It is June, and you may look up three past months before you forecast July.
# Which three would you choose?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Last July shows what a July is like. Last June and this June show how far the level has moved
# since. Those are lags 12, 13 and 1.

# %% [markdown] slideshow={"slide_type": "notes"}
# The three most recent months are the tempting choice, and are nearly what we gave the network.
# Write the rule on the board: this June, plus last year's step from June to July. Last June enters
# with a minus sign, which explains the negative bar at lag 13 of the PACF.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Repair the inputs
#
# **First, show it last year.** Lag 12 gives the same month a year ago. With lag 13 as well, the
# network can see how that month differed from the one before it.
#
# **Second, take out the trend.** Forecast the yearly change of the logarithm,
#
# $$z_t = \log y_t - \log y_{t-12},$$
#
# and then recover $y_t = y_{t-12} \exp(z_t)$.

# %% [markdown]
# As in lesson 02, logs steady the swings, and the yearly difference removes trend and season. What
# remains is roughly the growth rate over a year, the **log growth**.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Log passengers, and their log growth

# %% slideshow={"slide_type": "-"} alt="Left: log passengers rise with a wave of steady size. Right: the yearly change of the log moves around 0.13 with no trend."
growth = np.log(known).diff(12).dropna()

fig, (left, right) = plt.subplots(1, 2)
nnts.plots.series(np.log(train), "log passengers", ax=left)
nnts.plots.series(growth[:"1956"], "log growth over a year", ax=right)

# %% [markdown] slideshow={"slide_type": "-"}
# The logs still climb out of any training range. The log growth has no trend, so its future should
# lie in the range that the network was trained on.

# %% [markdown] slideshow={"slide_type": "notes"}
# Read a value of 0.1 on the right as about 10% more passengers than a year before. The season has
# gone along with the trend, because each month is compared with the same month. What did it cost?
# The first twelve values, which have no year before them.

# %% [markdown]
# We try the two repairs in turn, with the same 30 units, and score both in passengers.


# %%
def from_growth(y, seed):
    """One-step forecasts of the last 24 values of y, by way of its yearly log change."""
    forecast = one_step(np.log(y).diff(12).dropna(), [1, 12, 13], seed=seed)
    return y.shift(12).iloc[-24:] * np.exp(forecast)


runs = {
    "lags 1, 12, 13": [one_step(known, [1, 12, 13], seed=seed) for seed in seeds],
    "… on log growth": [from_growth(known, seed) for seed in seeds],
}

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Each repair lowers the error

# %% slideshow={"slide_type": "-"} alt="Validation RMSE by seed. Seasonal lags bring the error well below seasonal naive, and working on log growth lowers it further."
by_inputs = {"lags 1, 2, 3, 4": by_width["NNAR(4, 30)"]}
for name, forecasts in runs.items():
    by_inputs[name] = [nnts.rmse(validation, f) for f in forecasts]

nnts.plots.spread(baselines | by_inputs, "validation RMSE (thousands of passengers)")

# %% [markdown] slideshow={"slide_type": "-"}
# With the same 30 units, better inputs cut the error by more than half.

# %% [markdown] slideshow={"slide_type": "notes"}
# Set this beside the picture of the four widths, where no row passed seasonal naive. The repaired
# networks have three inputs, one fewer than before. All rows are scored in passengers, since an
# RMSE of log growth could not be compared with the others.

# %% tags=["claim"]
assert (
    max(by_inputs["lags 1, 12, 13"])
    < baselines["seasonal naive"]
    < min(by_inputs["lags 1, 2, 3, 4"])
)
assert np.mean(by_inputs["… on log growth"]) < np.mean(by_inputs["lags 1, 12, 13"])
assert np.mean(by_inputs["… on log growth"]) < 0.5 * np.mean(by_inputs["lags 1, 2, 3, 4"])

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The repaired forecast

# %% slideshow={"slide_type": "-"} alt="The repaired network's forecasts for 1957 and 1958 rise and fall in the same months as the data."
curves = {"observed": known["1955":], "lags 1, 12, 13 on log growth": runs["… on log growth"][0]}
nnts.plots.series(curves, "passengers (thousands)")

# %% [markdown] slideshow={"slide_type": "-"}
# The delay has gone: the forecast now turns in the same month as the data.

# %% [markdown] slideshow={"slide_type": "notes"}
# Look again at September 1958, where the first network was a month late. These are still one-step
# forecasts, and each has seen the true month before it. They say nothing yet about forecasting two
# years ahead.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A trap: bounded units cannot follow a trend
#
# Sigmoid and tanh units level off. Here a tanh network meets the easiest series there is.

# %% slideshow={"slide_type": "-"} alt="A straight rising line. The tanh network's one-step forecasts bend away below it as soon as it leaves the training range."
line = pd.Series(np.arange(72.0))
flattened = one_step(line, [1], units=3, activation="tanh")

nnts.plots.series({"observed": line, "tanh network, one step ahead": flattened}, "value", "step")
plt.axvline(47.5, color=nnts.plots.GREY, linestyle="--")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Training ends at the dashed line. The network is told each true last value, and still falls behind.

# %% [markdown] slideshow={"slide_type": "notes"}
# Which model would be perfect here? The last value plus one, which is linear. A tanh lies between
# −1 and 1, so the output has a ceiling that no input can raise. After differencing, this series is
# a constant.

# %% [markdown]
# Since $|h_j| \le 1$, its output can never pass $\beta_0 + \sum_j |\beta_j|$. This is the heatwave of
# lesson 01 again, and a series with a trend has one every year. ReLU units have no such ceiling, but
# they continue with whatever slope they had at the edge of the data. It is safer to remove the trend first.

# %% tags=["claim"]
shortfall = (line - flattened).dropna()
assert shortfall.is_monotonic_increasing and shortfall.iloc[-1] > 12

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (code): which lag did the work?
#
# Use `one_step` on `known`, with seed 0, to forecast from lags 1 and 12 only. Store the forecasts
# in `without_13`, and compare their RMSE on `validation` with that of lags 1, 12 and 13. Why does
# one more lag matter so much?

# %% [markdown] tags=["hint"]
# Think of how you would forecast July by hand, from this June and from last year's June and July.

# %% tags=["stub"]
without_13 = ...

# %% tags=["wrong"]
without_13 = one_step(known, list(range(1, 13)))

# %% tags=["solution"]
without_13 = one_step(known, [1, 12])
print(nnts.rmse(validation, without_13), by_inputs["lags 1, 12, 13"][0])


# %% tags=["check"]
@nnts.check
def exercise_3(without_13):
    assert np.shape(without_13) == (24,), "Store the 24 forecasts themselves, not their RMSE."
    gap = nnts.rmse(one_step(known, [1, 12]), np.asarray(without_13))
    assert gap < 0.5, "Pass the list [1, 12] as the lags, and leave the other settings alone."


# %% [markdown] tags=["answer"]
# Without lag 13 the error is much larger. A good rule is "this June, plus last year's step from
# June to July", or $y_{t-1} + (y_{t-12} - y_{t-13})$, and it needs all three lags.

# %% tags=["claim"]
assert nnts.rmse(validation, one_step(known, [1, 12])) > 1.25 * np.mean(by_inputs["lags 1, 12, 13"])

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Average the random starts
#
# Why not keep the best seed? On 24 months, much of its lead is luck. Instead, **average the
# forecasts** of all the networks: an **ensemble**. Here are our three with lags 1, 12 and 13.

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
members = runs["lags 1, 12, 13"]
pd.Series(
    {
        "worst network": max(by_inputs["lags 1, 12, 13"]),
        "mean of the three RMSEs": np.mean(by_inputs["lags 1, 12, 13"]),
        "RMSE of the mean forecast": nnts.rmse(validation, sum(members) / len(members)),
    }
).to_frame("validation RMSE")

# %% [markdown] slideshow={"slide_type": "-"}
# The last row can never be above the middle one. Where one network is too high and another too
# low their errors cancel, and where they agree nothing is lost.

# %% [markdown] slideshow={"slide_type": "notes"}
# The last two rows sound alike: one averages the scores, and the other averages the forecasts and
# then scores once. The gain is small here, because the networks share most of their errors. The
# larger benefit is that we cannot end up with the first row.

# %% [markdown]
# Averaging does not remove an error that all the networks share, so the gain may be small.

# %% tags=["claim"]
assert nnts.rmse(validation, sum(members) / len(members)) < np.mean(by_inputs["lags 1, 12, 13"])

# %% [markdown] slideshow={"slide_type": "slide"}
# ## All of it in one object
#
# `nnts.NNAR` standardises, makes the samples, trains 20 tanh networks and averages them. With
# `prepare=False` it is the textbook model, plus early stopping.

# %% slideshow={"slide_type": "-"}
textbook = nnts.NNAR(prepare=False).fit(known)
print(textbook)

# %% [markdown] slideshow={"slide_type": "notes"}
# Decode the line together: one recent lag, one seasonal lag, two hidden units and a season of 12.
# "2-2-1" counts inputs, hidden units and outputs. Which lag that we found useful is missing? Lag
# 13.

# %% [markdown]
# Read "2-2-1" as two inputs, two hidden units and one output. Orders that you leave out are chosen:
# $p$ by the AIC of a linear autoregression after de-seasoning, $P = 1$ for seasonal data, and $k$ as
# about half the number of inputs. These rules are modelled on those of R's `nnetar`, but pick
# different orders for about a quarter of monthly series.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The preparation
#
# By default it also takes logs and removes the season, where the training data call for that. In
# place of our difference, it subtracts the **recent level**: a running average in which the newest
# value has the weight `alpha`.

# %% slideshow={"slide_type": "-"}
net = nnts.NNAR().fit(known)
print(net)

# %% [markdown] slideshow={"slide_type": "notes"}
# Match each phrase of the output to something that we did by hand. All these choices were made from
# the data passed to `fit`, so they leak nothing. It is a good habit to print a fitted model before
# trusting it.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The source of its fit

# %% slideshow={"slide_type": "-"}
print(inspect.getsource(nnts.NNAR._fit))

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room find the six steps in this code. Which one is missing? The test is left to us.

# %% [markdown]
# | Our step | In `_fit` |
# |---|---|
# | 1. Explore | `Preparation` chooses the transforms |
# | 2. Split | `make_samples` cuts time into ten blocks; each network leaves one out, for early stopping |
# | 3. Define | `choose_order` sets $p$, $P$ and $k$ |
# | 4. Make samples | `make_samples` |
# | 5. Train | `fit_linear` fits a linear model, and `fit_networks` learns what that leaves over |
# | 6. Test | left to us; the `errors` on the held-out blocks give the intervals of lesson 04 |

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Its weights
#
# They have the names of our first equation. The first axis counts the networks, and `U` then has a
# row for each input and a column for each unit.

# %% slideshow={"slide_type": "-"}
for name in ("U", "b", "beta", "beta_0"):
    print(name, getattr(net.networks, name).shape)
print("linear slopes", net.linear.slopes.shape)

# %% [markdown] slideshow={"slide_type": "notes"}
# Read the shape of `U` aloud as networks, inputs and hidden units, and compare it with the printed
# name two slides back. The linear slopes go straight from the inputs to the output. The networks
# learn only what that linear model leaves over.

# %% [markdown]
# The textbook model has no linear part, so that equation is all we need to repeat its forecast.

# %%
known_scaler, weights = nnts.Standardize().fit(known), textbook.networks
x = known_scaler.transform(known).to_numpy()[[-12, -1]]  # lags 12 and 1

h = np.tanh(x @ weights.U + weights.b)  # a row for each network
outputs_of_20 = (h * weights.beta).sum(axis=1) + weights.beta_0
by_hand = known_scaler.inverse(outputs_of_20).mean()
print(f"by hand {by_hand:.1f}, from NNAR {textbook.forecast(1)['forecast'].item():.1f}")

# %% tags=["claim"]
assert textbook.order == (1, 1, 2) and not textbook.linear.slopes.any()
assert np.isclose(by_hand, textbook.forecast(1)["forecast"].item(), rtol=1e-5)
assert net.networks.U.shape == (20, len(net.lags), net.order[2])
assert all(words in str(net) for words in ("logs", "season removed", "recent level (alpha"))
for step in ("Preparation", "choose_order", "make_samples", "fit_linear", "fit_networks", "errors"):
    assert step in inspect.getsource(nnts.NNAR._fit)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Two classical rivals
#
# **Exponential smoothing** (ETS) keeps a level, a trend and a seasonal shape. After each forecast
# it moves each of them by a share of the error $e_t$. [Lesson 06](06_exponential_smoothing.ipynb)
# builds it.
#
# **ARIMA** regresses a differenced series on its own lags and past errors, and **seasonal ARIMA**
# (SARIMA) adds seasonal lags. Ours forecasts the log growth by its last value, corrected by three
# earlier errors:
#
# $$\hat{z}_t = z_{t-1} + \theta\, e_{t-1} + \Theta\, e_{t-12} + \theta\Theta\, e_{t-13} .$$

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Only the two coefficients $\theta$ and $\Theta$ are estimated.

# %% [markdown]
# Only $\theta$ and $\Theta$ are estimated. The orders `(0, 1, 1)` count lags, differences and errors,
# first by the month and then by the year.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The test
#
# Our choices are made. We refit everything on 1949–58 and forecast each month of 1959–60, one
# step ahead. `NNAR(k=0)` has the preparation and the linear model, but no hidden units.

# %% slideshow={"slide_type": "-"}
models = {
    "naive": nnts.Naive(),
    "seasonal naive": nnts.SeasonalNaive(),
    "ETS": nnts.ETS(),
    "SARIMA": nnts.ARIMA((0, 1, 1), (0, 1, 1), log=True),
    "NNAR(prepare=False)": nnts.NNAR(prepare=False),
    "NNAR()": nnts.NNAR(),
    "NNAR(k=0)": nnts.NNAR(k=0),
}
scores = nnts.backtest(models, passengers, horizon=1, folds=24, refit=False)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `backtest` fits each model once, and then reveals the last 24 values one at a time.

# %% [markdown]
# `nnts.backtest` fits each model once, and then reveals the last 24 values one at a time. We add our
# two hand-made networks, with three seeds each.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The test scores

# %% slideshow={"slide_type": "-"} alt="Test RMSE of all the models. The four-lag network is down with the naive forecasts. The repaired network, the prepared NNAR with or without hidden units, and ETS have about half that error or less, and none improves on SARIMA."
test = passengers["1959":]
final = scores["RMSE"].to_dict()
final["our 4 lags"] = [nnts.rmse(test, one_step(passengers, [1, 2, 3, 4], seed=s)) for s in seeds]
final["our log growth"] = [nnts.rmse(test, from_growth(passengers, s)) for s in seeds]

fig, ax = plt.subplots(figsize=(9, 3.9))
nnts.plots.spread(final, "test RMSE, one step ahead (thousands of passengers)", ax=ax)

# %% [markdown] slideshow={"slide_type": "-"}
# The repair holds on years that we never looked at, and is about as good as ETS. But **no network
# improves on SARIMA, which has two coefficients**.

# %% [markdown] slideshow={"slide_type": "notes"}
# The last two rows are our own networks, with a dot for each seed. Compare `NNAR()` with
# `NNAR(k=0)`: what did the hidden units add? Almost nothing, so the credit belongs to the
# preparation. In fairness, SARIMA's orders were chosen on this very series.

# %% [markdown]
# Ten years give about a hundred samples, from which SARIMA estimates two numbers and our network 151.
# Its orders were also chosen on this very series, and it is known as the *airline model*.
#
# The textbook NNAR, with neither logs nor lag 13, is between the naive forecasts and the repaired
# ones. The prepared `NNAR()` does far better, and so does `NNAR(k=0)`. The credit belongs to the
# preparation, and the hidden units add almost nothing.

# %% tags=["claim"]
assert max(final["our log growth"]) < 0.7 * min(*final["our 4 lags"], final["seasonal naive"])
assert 0.8 < np.mean(final["our log growth"]) / final["ETS"] < 1.3
assert final["SARIMA"] < min(*final["our log growth"], final["NNAR()"])
assert 1.4 * final["NNAR()"] < final["NNAR(prepare=False)"] < final["seasonal naive"]
assert (
    0.9 < final["NNAR()"] / final["NNAR(k=0)"] < 1.1 and make_network(3, 30).count_params() == 151
)

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (interpretation): no hidden units
#
# With $k = 0$ the inputs go straight to the output. A friend says that the textbook
# NNAR$(1, 1, 0)_{12}$ is therefore the seasonal autoregression of SARIMA,
#
# $$(1 - \phi B)(1 - \Phi B^{12})\, y_t = \varepsilon_t .$$
#
# Here $\phi$ and $\Phi$ are coefficients, and $B$ shifts back one step: $B^i y_t = y_{t-i}$. Multiply
# out the brackets. Is your friend right?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# No. The product gives $y_t = \phi y_{t-1} + \Phi y_{t-12} - \phi\Phi\, y_{t-13} + \varepsilon_t$,
# which includes lag 13. NNAR$(1, 1, 0)_{12}$ has lags 1 and 12 only: it is an AR(12) with ten
# coefficients held at zero, a *subset* autoregression.

# %% [markdown] slideshow={"slide_type": "notes"}
# The minus times minus in the product is easily lost when the terms change sides. Tie the result to
# the repair: the lag that the brackets supply is the one that we had to add by hand, and the one
# that the textbook NNAR lacks.

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### When could a network win?
#
# **Pause and think.** A linear model and a network are given the same lags. What must be true of
# the series for the network to forecast better?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The conditional mean must be a nonlinear function of those lags, and there must be enough samples
# to tell that bend from the noise.

# %% [markdown] slideshow={"slide_type": "notes"}
# "A complicated series" is not an answer, since trend, season and cycles can all be linear in the
# lags. Both conditions are needed. With about a hundred airline samples, a slight bend would be
# lost in the noise.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Where hidden units help
#
# Once logged and differenced, the airline series is close to linear, and a network has little to
# add. The yearly numbers of lynx trapped in Canada are different.

# %% slideshow={"slide_type": "-"} alt="The logarithm of lynx trappings from 1821 to 1920 cycles about every ten years, climbing slowly and falling fast."
lynx = np.log10(nnts.load("lynx"))
nnts.plots.series(lynx.loc[:1920], "log10 of lynx trapped")

# %% [markdown] slideshow={"slide_type": "-"}
# The cycle is asymmetric: the numbers climb for about six years, and fall in about four.

# %% [markdown] slideshow={"slide_type": "notes"}
# Count the years up and the years down in one cycle. Would the picture look the same if time ran
# backwards? It would not, whereas a linear autoregression with Gaussian noise always does.

# %% [markdown]
# A linear autoregression with Gaussian noise looks the same whether it is played forwards or
# backwards, so it cannot make such a cycle. We hold out the last 14 years and give a linear model
# and a network the same two lags, the fewest that can describe a cycle. A longer linear model, with
# its order chosen by the AIC, keeps the comparison fair.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### On the lynx, the network wins

# %% slideshow={"slide_type": "-"} alt="Test RMSE on log lynx. All five seeds of NNAR(2, 4) have a lower error than the linear AR(2) and the longer AR chosen by AIC."
linear = {"naive": nnts.Naive(), "AR(2)": nnts.AR(2), "AR, order by AIC": nnts.AR()}
networks = {seed: nnts.NNAR(p=2, k=4, prepare=False, seed=seed) for seed in range(5)}

lynx_rmse = nnts.backtest(linear, lynx, horizon=1, folds=14, refit=False)["RMSE"].to_dict()
lynx_rmse["NNAR(2, 4)"] = nnts.backtest(networks, lynx, horizon=1, folds=14, refit=False)["RMSE"]
nnts.plots.spread(lynx_rmse, "test RMSE, one step ahead (log10 of lynx trapped)")

# %% [markdown] slideshow={"slide_type": "-"}
# On the lynx of 1921–34 the hidden units help. NNAR(2, 4) has the same inputs as AR(2), and on
# average over the seeds its error is clearly smaller.

# %% [markdown] slideshow={"slide_type": "notes"}
# The longer AR is there so that the linear side is not held to two lags. The five dots show the
# luck of the seed, but not the luck of these 14 years. Lesson 04 repeats the contest on five other
# decades, and finds a much smaller lead.

# %% [markdown]
# Fourteen years are a short test, so the size of the gain is uncertain.
# [Lesson 04](04_forecasting_ahead.ipynb) shows how to test on many stretches.

# %% tags=["claim"]
assert np.mean(lynx_rmse["NNAR(2, 4)"]) < 0.9 * lynx_rmse["AR(2)"]
assert max(lynx_rmse["NNAR(2, 4)"]) < lynx_rmse["AR, order by AIC"]
assert 0.55 < (lynx.loc[:1920].diff().dropna() > 0).mean() < 0.68

# %% [markdown]
# ## Build your own
#
# `visits` holds 400 days of simulated visits to a growing website.


# %%
def website(days):
    noise = np.random.default_rng(0).normal(size=(days, 2))
    week = np.resize([0.2, 0.25, 0.2, 0.15, 0.0, -0.4, -0.3], days)
    level = np.cumsum(0.004 + 0.02 * noise[:, 0])
    return pd.Series(1000 * np.exp(level + week + 0.01 * noise[:, 1]))


visits = website(400)

# %% [markdown] tags=["exercise", "build"] slideshow={"slide_type": "slide"}
# ### Exercise 5 (build): the six steps
#
# Train a Keras model, once, on the daily `visits` to a growing website. Then write
# `my_forecasts(y)`, which takes a longer Series and returns one-step forecasts of its last 100
# values, in visits. The check uses the next 100 days. Beat the RMSE of seasonal naive ($m = 7$) by
# 25%.

# %% [markdown] tags=["hint"]
# Follow `from_growth` and `one_step`, with a week in place of a year. Keep the scaler from training.


# %% tags=["stub"]
def my_forecasts(y):  # first define, compile and fit a model, outside this function
    raise NotImplementedError


# %% tags=["wrong", "untrained"] says="train for longer"
my_model = make_network(n_inputs=3, units=8)


def my_forecasts(y):
    windows = nnts.make_patterns(y / 1000, [1, 7, 8])[0][-100:]
    return 1000 * my_model(windows).numpy()[:, 0]


# %% tags=["wrong", "leak"] says="leak"
def smoothed_samples(y):
    z = 20 * np.log(y).diff(7).dropna()
    smooth = z.rolling(3, center=True, min_periods=1).mean()  # lag 1 of this holds the target
    X, target = nnts.make_patterns(z, 2)
    return np.hstack([X, nnts.make_patterns(smooth, 2)[0][:, -1:]]), target


my_model = make_network(n_inputs=3, units=30)
nnts.fit(my_model, *smoothed_samples(visits), epochs=100, batch_size=12, verbose=0)


def my_forecasts(y):
    z = my_model(smoothed_samples(y)[0][-100:]).numpy()[:, 0]
    return y.shift(7).iloc[-100:] * np.exp(z / 20)


assert nnts.mase(visits.iloc[-100:], my_forecasts(visits), visits.iloc[-100:], 7) < 0.15

# %% tags=["solution"]
my_growth = np.log(visits).diff(7).dropna()
my_scaler = nnts.Standardize().fit(my_growth)
my_X, my_target = nnts.make_patterns(my_scaler.transform(my_growth), lags=[1, 7, 8])

my_model = keras.Sequential(
    [keras.Input(shape=(3,)), keras.layers.Dense(8, "tanh"), keras.layers.Dense(1)]
)
my_model.compile(keras.optimizers.Adam(learning_rate=0.01), loss="mse")
my_history = my_model.fit(my_X, my_target, epochs=20, validation_split=0.2, verbose=0)


def my_forecasts(y):
    z = my_scaler.transform(np.log(y).diff(7).dropna())
    windows = nnts.make_patterns(z, lags=[1, 7, 8])[0][-100:]
    growth = my_scaler.inverse(my_model.predict(windows, verbose=0)[:, 0])
    return y.shift(7).iloc[-100:] * np.exp(growth)


# %% tags=["solution"]
my_X, my_target = nnts.make_patterns(visits, lags=21)
my_model = keras.Sequential([keras.Input((21,)), keras.layers.Dense(1)])
my_model.compile(keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(0.03, 3600)), "mse")
nnts.fit(my_model, my_X / my_X[:, -1:] - 1, my_target / my_X[:, -1] - 1, epochs=300, verbose=0)


def my_forecasts(y):
    windows = nnts.make_patterns(y, lags=21)[0][-100:]
    return windows[:, -1] * (1 + my_model(windows / windows[:, -1:] - 1).numpy()[:, 0])


# %% tags=["check"]
@nnts.check
def exercise_5(my_forecasts):
    y = website(500)
    forecasts = np.ravel(my_forecasts(y.copy()))
    assert forecasts.shape == (100,), "Return 100 forecasts."
    assert np.isfinite(forecasts).all(), "Some forecasts are missing."
    again = np.ravel(my_forecasts(y.where(y.index < 450, 2 * y)))
    assert np.allclose(again[:51], forecasts[:51], rtol=1e-4), (
        "A forecast changed when its own day and later days changed: a leak. "
        "Do you smooth or scale with later values, or train inside the function?"
    )
    yours, baseline = (nnts.rmse(y.iloc[400:], f) for f in (forecasts, y.shift(7).iloc[400:]))
    print(f"RMSE: yours {yours:.0f}, seasonal naive {baseline:.0f}")
    assert yours < 0.75 * baseline, "Remove the trend, include lags 7 and 8, or train for longer."


# %% [markdown] tags=["answer"]
# Lags 1, 7 and 8 play the parts of lags 1, 12 and 13.

# %% [markdown] slideshow={"slide_type": "notes"}
# This is the airline repair with a week in place of a year, so let students find the lags
# themselves. The scaler must be the one from training. Fitting a new one inside the function uses
# later values, and is reported as a leak.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - NNAR is regression on lagged values. The window is all that it remembers.
# - Split in time first; explore, scale and choose without the test years.
# - A forecast that follows the data closely may only be repeating it. Compare it with the naive forecasts.
# - Inputs and transforms matter more than width. Remove a trend before you train.
# - Average several random starts.
# - Hidden units help when the dynamics are nonlinear. Otherwise expect a linear model to do as well.

# %% [markdown]
# ### Further reading
#
# - Hyndman and Athanasopoulos, [*Forecasting: Principles and Practice*](https://otexts.com/fpp3/),
#   3rd edition, section 12.4, is the source of the NNAR notation.
# - The help page of `nnetar`, in R's `forecast` package, states its rules for the orders.
#
# **Next:** every forecast here looked one month ahead. In
# [lesson 04](04_forecasting_ahead.ipynb) we look two years ahead, and say how sure we are.
