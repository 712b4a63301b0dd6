# %% [markdown] slideshow={"slide_type": "slide"}
# # 04 · Forecasting ahead, and choosing a model
#
# **Aircraft are ordered years before they fly. How many passengers will there be two summers from
# now, and how wrong could we be?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - turn a one-step network into a forecast for any horizon, in two ways;
# - make intervals from simulated paths, and measure their coverage;
# - choose between models by time series cross-validation.
#
# *About 90 minutes. You need NNAR and the log growth of [lesson 03](03_nnar_airline.ipynb).*

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import nnts_course as nnts

nnts.start()

import keras

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Three kinds of forecast
#
# We stand at the **origin** $T$, the last time observed, and look up to $H$ steps ahead.
#
# | Kind | The forecast of $y_{T+j}$ is made from |
# |---|---|
# | **one-step** | the true values up to $y_{T+j-1}$, so we must wait for them |
# | **dynamic**, or recursive | the values up to $y_T$, and then our own forecasts |
# | **direct** | the values up to $y_T$, by an output trained for step $j$ |

# %% [markdown] slideshow={"slide_type": "notes"}
# Which kind were all the forecasts of lesson 03? One-step: to draw two years of them, we let the
# network see each month as it arrived. A planner cannot wait, and needs one of the other two. The
# number of steps $H$ is called the horizon.

# %% [markdown]
# $H$ is the **horizon**. Every forecast in lesson 03 was of the first kind: to draw two years of
# them, we let the network see each month as it arrived. A planner cannot wait.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A one-step network to start from
#
# We put the origin at December 1956, and prepare the airline series as before: logs, the change over
# twelve months, and standardisation. `nnts.Chain` applies the three in turn, and can undo them. The
# network gets the last 13 values of the result, which we call `z`.

# %% slideshow={"slide_type": "-"}
passengers = nnts.load("airline")
known = passengers[:"1958"]
past, future = known[:"1956"], known["1957":]

prepare = nnts.Chain(nnts.Log(), nnts.Difference(12), nnts.Standardize()).fit(past)
z = prepare.transform(past).dropna()
X, target = nnts.make_patterns(z, lags=13)
X.shape

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `train(X, target)` fits lesson 03's 30 ReLU units to these samples, and gives us `network`.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room account for the 71 samples. There are 96 months; the yearly difference takes 12, and
# the first window takes 13. The chain is fitted to `past` alone, so nothing after the origin enters
# the scaling.

# %% [markdown]
# The network has the 30 ReLU units of lesson 03. We will train many like it, so `train` returns
# a function from windows to forecasts.


# %%
def build(outputs=1, hidden=True):
    model = keras.Sequential([keras.Input((13,))])
    if hidden:
        model.add(keras.layers.Dense(30, "relu"))
    model.add(keras.layers.Dense(outputs))
    model.compile(keras.optimizers.Adam(learning_rate=0.003), loss="mse")
    return model


def train(X, target, seed=0):
    """Train a network. Return it as a function from rows of 13 values to their forecasts."""
    keras.utils.set_random_seed(seed)
    model = build()
    nnts.fit(model, X, target, epochs=100, batch_size=12, verbose=0)
    return lambda windows: model(windows).numpy()[:, 0]


network = train(X, target)

# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ## Feed the forecast back
#
# Write $g$ for the trained network and $\hat{y}_t$ for its forecast of $y_t$. Where a value is not
# yet known, we use its forecast. With two lags,
#
# $$\begin{aligned}
# \hat{y}_{T+1} &= g(y_{T-1},\, y_T) \\
# \hat{y}_{T+2} &= g(y_T,\, \hat{y}_{T+1}) \\
# \hat{y}_{T+3} &= g(\hat{y}_{T+1},\, \hat{y}_{T+2})
# \end{aligned}$$


# %% slideshow={"slide_type": "fragment"}
def feed_back(predict, window, horizon):
    values = list(window)
    for _ in range(horizon):
        latest = np.array([values[-len(window) :]])  # a batch of one window
        values.append(predict(latest)[0])
    return np.array(values[len(window) :])


# %% [markdown]
# Test a new loop on a simple case. The rule "one plus half the last value",
# started from 10, should give 6 and then 4.

# %%
feed_back(lambda windows: 1 + 0.5 * windows[:, -1], window=[10.0], horizon=4)

# %% tags=["claim"]
assert feed_back(lambda w: 1 + 0.5 * w[:, -1], [10.0], 4).tolist() == [6, 4, 3, 2.5]

# %% [markdown]
# Now the network, which works on `z`. Move the slider, and watch the window fill up with forecasts.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The window fills with forecasts

# %% slideshow={"slide_type": "-"} alt="The prepared series up to the origin and its dynamic forecasts after it. A shaded window of 13 months holds the inputs for step 6: eight observations and five forecasts."
z_ahead = pd.Series(feed_back(network, z.iloc[-13:], horizon=24), index=future.index)


def draw_window(step=6):
    line = pd.concat([z, z_ahead.iloc[:step]])
    nnts.plots.series({"observed": z["1955":], "fed back": z_ahead}, "log growth (standardised)")
    plt.axvspan(line.index[-14], line.index[-2], color=nnts.plots.GREY, alpha=0.2)
    plt.plot(line.index[-1], line.iloc[-1], "o", color=nnts.plots.RED, markersize=10)
    plt.title(f"{min(step - 1, 13)} of the 13 inputs are forecasts", loc="right")


nnts.slider(draw_window, step=(1, 24, 1))

# %% [markdown] slideshow={"slide_type": "-"}
# The shaded window gives the red forecast. With $p$ lags, from step $p + 1$ on **only forecasts
# are left in the window**.

# %% [markdown] slideshow={"slide_type": "notes"}
# Move from step 1 to step 14, and have the room call out when the last observation leaves the
# window. The blue curve never changes, because it was all computed at the origin. The network was
# trained on true inputs only, and treats its own forecasts as if they were true.

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): when do the data run out?
#
# NNAR$(3, 2, k)_4$ has the lags 1, 2, 3, 4 and 8. In a dynamic forecast, how many of its five
# inputs are observations at step 4? Which is the first step at which none of them is?

# %% [markdown] tags=["hint"]
# At step $j$, lag $i$ points at time $T + j - i$. That value has been observed if $i \ge j$.

# %% tags=["stub", "numbers"]
observed_at_step_4 = ...
first_step_with_none = ...

# %% tags=["wrong"]
observed_at_step_4 = 2
first_step_with_none = 6

# %% tags=["solution"]
observed_at_step_4 = sum(lag >= 4 for lag in [1, 2, 3, 4, 8])
first_step_with_none = 8 + 1


# %% tags=["check"]
@nnts.check
def exercise_1(observed_at_step_4, first_step_with_none):
    assert observed_at_step_4 == 2, "Write out the five times for step 4. Time T is observed."
    assert first_step_with_none != 6, "It is the longest lag that counts, not the number of lags."
    assert first_step_with_none == 9, "Find the last step at which the longest lag reaches time T."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# At step 4, lags 4 and 8 still reach observations. Lag 8 does so up to step 8, so step 9 is the
# first that rests on forecasts alone.

# %% [markdown] slideshow={"slide_type": "notes"}
# An answer of 6 comes from counting the five inputs. It is the longest lag that decides. The data
# still matter after step 9, but only through earlier forecasts.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A trap: ranking one-step against dynamic scores
#
# Here is one network, on the same 24 months, used in both ways.

# %% [markdown]
# To undo a yearly difference, `prepare.inverse` needs the `history` of the series before the
# forecast. For the dynamic forecast that is `past`. For one-step forecasts it grows month by month.

# %%
dynamic = prepare.inverse(z_ahead, history=past)

true_windows = nnts.make_patterns(prepare.transform(known).dropna(), lags=13)[0][-24:]
one_step = pd.Series(np.nan, index=future.index)
for j, z_next in enumerate(network(true_windows)):
    one_step.iloc[j] = prepare.inverse(np.array([z_next]), history=known.iloc[: len(past) + j])[0]

# %% slideshow={"slide_type": "-"} alt="Passengers from 1956 to 1958. The one-step forecasts stay near the data throughout. The dynamic forecast strays further from them."
curves = {"observed": passengers["1956":"1958"], "one-step": one_step, "dynamic": dynamic}
nnts.plots.series(curves, "passengers (thousands)")

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Growth slowed in 1958. The one-step forecasts learn of it, and the dynamic one cannot.

# %% [markdown] slideshow={"slide_type": "notes"}
# Why do the two curves agree in January 1957? At the first step they have the same inputs. After
# that, how far the dynamic forecast strays is largely luck, and another seed can give a very
# different curve.

# %% [markdown]
# Growth slowed sharply in 1958. The one-step forecasts are told so a month later, and adjust. The
# dynamic forecast is never told, so how far it strays is largely luck, and another seed can give a
# very different curve. We score both, and do the same for lesson 03's SARIMA.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Two models, each scored in both ways

# %% tags=["hide-code"] slideshow={"slide_type": "-"}
sarima = nnts.ARIMA((0, 1, 1), (0, 1, 1), log=True)
rival = {"SARIMA": sarima}

kinds = pd.DataFrame(
    {
        "one-step RMSE": nnts.backtest(rival, known, horizon=1, folds=24, refit=False)["RMSE"],
        "dynamic RMSE": nnts.backtest(rival, known, horizon=24, folds=1)["RMSE"],
    }
)
kinds.loc["network"] = nnts.rmse(future, one_step), nnts.rmse(future, dynamic)
kinds.rename_axis(None)

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** A report quotes the network's one-step RMSE beside SARIMA's dynamic RMSE,
# "on the same test months". What would its reader conclude, and is that fair?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# That the network is better. But it had the easier task, which more than halves SARIMA's error.
# Scores can be compared only if the forecasts had **the same origins and the same horizon**.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask how this could happen by accident. A statistics package forecasts dynamically by default,
# while `model.predict` on test windows is one-step. Nobody has to cheat.

# %% tags=["claim"]
assert (kinds["one-step RMSE"] < kinds["dynamic RMSE"]).all()
assert kinds.loc["SARIMA", "one-step RMSE"] < 0.5 * kinds.loc["SARIMA", "dynamic RMSE"]
assert kinds.loc["network", "one-step RMSE"] < 0.9 * kinds.loc["SARIMA", "dynamic RMSE"]

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Forecast every step directly
#
# Give the network $H$ outputs, and train output $j$ on the value $j$ steps after the window.

# %% slideshow={"slide_type": "-"} alt="A network with lagged values as inputs and three outputs, the forecasts one, two and three steps ahead."
nnts.diagrams.network(
    inputs=["$y_{T-2}$", "$y_{T-1}$", "$y_T$"],
    hidden=["$h_1$", "$h_2$", "$h_3$"],
    outputs=[rf"$\hat{{y}}_{{T+{j}}}$" for j in (1, 2, 3)],
)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Nothing is fed back, but the horizon must be fixed before training.

# %% [markdown] slideshow={"slide_type": "notes"}
# An early mistake cannot spoil the later forecasts, since none of them reads it. What does that
# cost? More weights, and $H - 1$ fewer samples, because every sample now needs $H$ targets.

# %% [markdown]
# Nothing is fed back, so an early mistake cannot spoil later forecasts. The cost is more weights,
# $H - 1$ fewer samples, and a horizon that is fixed before training.
#
# ### Your own model as a forecaster
#
# To compare the two kinds fairly we need many origins.

# %% [markdown] slideshow={"slide_type": "slide"}
# `nnts.KerasForecaster` does what we have just done by hand. It takes a function that builds *your*
# model, transforms and standardises the series, trains, and feeds forecasts back.


# %% slideshow={"slide_type": "-"}
def forecaster(outputs, seed=0, hidden=True):
    growth = [nnts.Log(), nnts.Difference(12)]
    training = {"validation": 0, "seed": seed, "epochs": 100, "batch_size": 12}
    return nnts.KerasForecaster(lambda: build(outputs, hidden), 13, growth, **training)


wrapped = forecaster(outputs=1).fit(past).forecast(24, level=())
wrapped.assign(by_hand=dynamic).head(3)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `build` makes our Keras model. The column `by_hand` is our own dynamic forecast.

# %% [markdown] slideshow={"slide_type": "notes"}
# The two columns agree, so the wrapper hides nothing that we have not done. It takes a function and
# not a model, because each new fit needs fresh weights. With one output it feeds back, and with
# several it trains them as direct forecasts.

# %% [markdown]
# With the same 13 lags and the same seed, it repeats our own numbers. `level=()` asks for no
# intervals, and `validation=0` trains on all the samples, as we did. If the model has several outputs, they are trained as direct forecasts.

# %% tags=["claim"]
assert np.allclose(wrapped["forecast"], dynamic, rtol=1e-3)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Error by horizon
#
# One origin proves little. `nnts.rolling_forecasts` moves the origin along, a month at a time from
# December 1956, and keeps every forecast up to 12 months ahead. We add the dynamic model without its
# hidden layer, which is linear.

# %% slideshow={"slide_type": "-"}
models = {"seasonal naive": nnts.SeasonalNaive(), "SARIMA": sarima}
for seed in range(3):
    models[f"dynamic {seed}"] = forecaster(outputs=1, seed=seed)
    models[f"direct {seed}"] = forecaster(outputs=12, seed=seed)
    models[f"linear, fed back {seed}"] = forecaster(outputs=1, seed=seed, hidden=False)

rolled = nnts.rolling_forecasts(models, passengers, horizon=12, folds=37, step=1, refit=False)
rolled[["model", "origin", "ahead", "actual", "forecast"]].head(3)

# %% [markdown] slideshow={"slide_type": "notes"}
# Each row is one forecast: who made it, from which origin, and how many steps ahead. With
# `refit=False` a model is trained at the first origin, and after that is only shown the new values.
# Why 37 origins? The last one must leave twelve months to score.

# %% [markdown]
# With `refit=False`, each model is trained at the first origin and is then only shown the new
# values. The column `ahead` counts the steps from the origin. `nnts.score_forecasts` scores the
# rows in any groups that you like; `nnts.backtest` is just these two functions in a row.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Errors grow with the horizon

# %% slideshow={"slide_type": "-"} alt="RMSE against months ahead. Seasonal naive is flat and high. The three dynamic networks climb steeply and end above it. The direct networks and the linear models climb slowly, and SARIMA is lowest on average."
by_horizon = nnts.score_forecasts(rolled, by=["model", "ahead"])["RMSE"].unstack("model")

fig, ax = plt.subplots()
for number, kind in enumerate(
    ["dynamic", "direct", "linear, fed back", "SARIMA", "seasonal naive"]
):
    lines = ax.plot(by_horizon.filter(like=kind), color=f"C{number}")
    lines[0].set_label(kind)
ax.set(xlabel="months ahead", ylabel="RMSE (thousands)", ylim=0)
fig.legend(ncols=5, loc="outside upper center", columnspacing=1)
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# A line for each seed. Errors grow with the horizon, and fastest for the dynamic networks.

# %% [markdown] slideshow={"slide_type": "notes"}
# The quick conclusion, that feeding back is bad, is wrong: the linear model is fed back too, and
# does well. Feeding back magnifies the faults of the one-step model, and ours has 451 weights for
# 71 samples. Why is seasonal naive flat? Up to twelve months ahead, it always copies a value that
# is one year old.

# %% [markdown]
# A year ahead, the dynamic networks have lost their whole lead over seasonal naive. The direct
# networks do much better, and SARIMA is the best on average. But feeding back is not bad in itself:
# it magnifies the faults of the one-step model. Ours has 451 weights for 71 samples. The linear
# model is fed back too, and comes near the direct networks. Both kinds are in use today: in
# [lesson 20](20_deepar_and_nbeats.ipynb), DeepAR is dynamic and N-BEATS is direct.

# %% tags=["claim"]
fed, direct = (by_horizon.filter(like=kind).mean(axis=1) for kind in ("dynamic", "direct"))
assert fed[12] > 2 * fed[1] and fed[12] > 1.2 * direct[12] and direct[12] > direct[1]
assert fed[12] > 0.95 * by_horizon.loc[12, "seasonal naive"] > direct[12]
assert by_horizon["SARIMA"].mean() < direct.mean() < fed.mean()
linear = by_horizon.filter(like="linear").mean(axis=1)
assert linear[12] < 0.93 * fed[12] and linear.mean() < 1.2 * direct.mean()
assert build().count_params() == 451 and len(X) == 71

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### One interval for all horizons?
#
# **Pause and think.** We know the typical size of the one-step errors. Why not draw a band of that
# size round all 24 months of a dynamic forecast?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Each shock becomes an input to the later steps, and new shocks join it. So the error at step 24 is
# usually much larger than at step 1.

# %% [markdown] slideshow={"slide_type": "notes"}
# A random walk makes this concrete. After 24 steps its error is the sum of 24 shocks, and so about
# five times as large as after one. For a linear model there is a formula for this growth; for a
# network there is none, so we simulate.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Intervals from simulated paths
#
# The model says $y_t = \hat{y}_t + \varepsilon_t$. The dynamic forecast sets every future shock
# $\varepsilon_t$ to zero. Instead, **draw one at each step, and feed back the sum**. Each run of the
# loop is then one possible future, a **path**.


# %% slideshow={"slide_type": "-"}
def simulate(predict, windows, shocks):
    """Continue each row of `windows`, adding the same row of `shocks` step by step."""
    values, length = np.array(windows), np.shape(windows)[1]
    for shock in shocks.T:
        following = predict(values[:, -length:]) + shock
        values = np.column_stack([values, following])
    return values[:, length:]


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# A 95% interval runs from the 2.5% to the 97.5% quantile of the paths at each step.

# %% [markdown]
# This is `feed_back` with a shock added and a row for each path, so a thousand paths still take
# only one call of the network per step. A 95% interval runs from the 2.5% to the 97.5% quantile of
# the paths at that step.
#
# Again we try a case with a known answer. For $y_t = 0.5\, y_{t-1} + \varepsilon_t$ with standard
# normal shocks, the error after two steps is $0.5\, \varepsilon_{T+1} + \varepsilon_{T+2}$. So the
# half-width of the interval should be $1.96$ at the first step and $1.96 \sqrt{1.25} = 2.19$ at the
# second.

# %%
random = np.random.default_rng(0)
toy = simulate(lambda w: 0.5 * w[:, -1], np.zeros((200_000, 1)), random.normal(size=(200_000, 2)))
np.quantile(toy, 0.975, axis=0).round(2)

# %% tags=["claim"]
assert np.allclose(np.quantile(toy, 0.975, axis=0), [1.96, 2.19], atol=0.03)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Where do the shocks come from?
#
# For real data we need not assume a normal distribution. We can draw the shocks, with replacement,
# from the network's residuals, its errors on the training data. This is called a **bootstrap**.


# %% slideshow={"slide_type": "-"}
def bootstrap(predict, window, errors, horizon, paths=1000):
    centred = errors - errors.mean()
    shocks = np.random.default_rng(0).choice(centred, (paths, horizon))
    return simulate(predict, np.tile(window, (paths, 1)), shocks)


residuals = target - network(X)
paths = prepare.inverse(bootstrap(network, z.iloc[-13:], residuals, 24), history=past)
low, high = np.quantile(paths, [0.025, 0.975], axis=0)
print(f"inside the 95% interval: {nnts.coverage(future, low, high):.0%} of the months")

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room say what this number should be, before they read it: about 95%. Centring the
# residuals keeps their mean from adding a drift to every path. The paths are turned back into
# passengers first, and the quantiles are taken afterwards.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The 95% band from the residuals

# %% slideshow={"slide_type": "-"} alt="A narrow 95% band around the dynamic forecast for 1957 and 1958. Many of the observed values lie outside it."
table = pd.DataFrame({"forecast": dynamic, "lo_95": low, "hi_95": high})
nnts.plots.forecast(past["1955":], table, future, "passengers (thousands)")

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** The band is narrow, but it misses far more than one month in
# twenty. Why?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# We drew **in-sample** residuals. The network was trained to make exactly those errors small.

# %% [markdown] slideshow={"slide_type": "notes"}
# The slowdown of 1958 is the obvious thing to blame. Grant it, then ask what the band would look
# like if the network had fitted its 71 samples perfectly. It would have no width at all.

# %% tags=["claim"]
assert nnts.coverage(future, low, high) < 0.8

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Errors on data that the network has not seen
#
# Cut the training samples into blocks. Take each block's errors from a network that was trained on
# the other blocks. These are **out-of-sample** errors.


# %% slideshow={"slide_type": "-"}
def unseen_errors(X, target, blocks=4):
    errors = np.empty(len(X))
    for rows in np.array_split(np.arange(len(X)), blocks):
        other = train(np.delete(X, rows, axis=0), np.delete(target, rows))
        errors[rows] = target[rows] - other(X[rows])
    return errors


# %% [markdown]
# ### Measure the coverage
#
# Does that fix the intervals? The share of outcomes inside them is their **coverage**, and they are
# **calibrated** if it matches their level. Two airline years will not do, since one surprise decides them all. The
# yearly sunspot numbers give us 77 origins. We take square roots to steady their swings, train the
# same network on the years to 1920, and look twelve years ahead from each later origin.

# %%
roots = np.sqrt(nnts.load("sunspots"))
roots = nnts.Standardize().fit(roots.loc[:1920]).transform(roots)
sun_X, sun_target = nnts.make_patterns(roots.loc[:1920], lags=13)
sun_network = train(sun_X, sun_target)

sources = {
    "in-sample residuals": sun_target - sun_network(sun_X),
    "out-of-sample errors": unseen_errors(sun_X, sun_target),
}

# %% [markdown]
# `nnts.make_windows` cuts out the 13 values up to each origin, with shape (origins, 13, 1), and the 12
# outcomes after it. From each window we simulate 400 paths, and count the outcomes inside their band.

# %%
windows, outcomes = nnts.make_windows(roots.loc[1921 - 13 :], length=13, horizon=12)
starts = np.repeat(windows[:, :, 0], 400, axis=0)  # 400 paths from each origin

inside = {}
for name, pool in sources.items():
    shocks = np.random.default_rng(0).choice(pool - pool.mean(), (len(starts), 12))
    futures = simulate(sun_network, starts, shocks).reshape(len(windows), 400, 12)
    lower, upper = np.quantile(futures, [0.025, 0.975], axis=1)
    inside[name] = 100 * ((lower <= outcomes) & (outcomes <= upper)).mean(axis=0)
inside = pd.DataFrame(inside, index=range(1, 13))

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Measure the coverage
#
# The share of outcomes that fall inside their intervals is the **coverage**.

# %% slideshow={"slide_type": "-"} alt="Measured coverage of 95% intervals against years ahead. With in-sample residuals it is far below 95% at every horizon. With out-of-sample errors it stays near 95%."
nnts.plots.series(inside, "outcomes inside (%)", "years ahead")
plt.axhline(95, color=nnts.plots.GREY, linestyle="--")
plt.ylim(0, 102)
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# 95% intervals for the sunspots, from 77 origins. In-sample residuals cover far too little. With
# the same network, out-of-sample errors give about 95% or more.

# %% [markdown] slideshow={"slide_type": "notes"}
# We change to the sunspots because two airline years are decided by a single surprise. Both lines
# have the same point forecasts, and differ only in the pool of shocks. Would 100% be better still?
# No, it would mean that the intervals are too wide.

# %% [markdown]
# The repair is a rough one. Each of the other networks has less data than the real one, so the
# intervals may be too wide. For the short airline series they become several times wider.

# %% tags=["claim"]
repaired = bootstrap(network, z.iloc[-13:], unseen_errors(X, target), 24)
repaired = np.quantile(prepare.inverse(repaired, history=past), [0.025, 0.975], axis=0)
assert nnts.coverage(future, *repaired) > 0.9 and np.ptp(repaired, axis=0).sum() > 3 * sum(
    high - low
)
assert len(windows) == 77
assert inside["in-sample residuals"].mean() < 86
assert inside["out-of-sample errors"].mean() > 88

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): a question that no interval answers
#
# The airline wants the chance that **at least one** month of a forecast exceeds its capacity. Write
# `chance_of_overflow(paths, capacity)` for an array with a row for each path and a column for each
# month. Then try it with a capacity 10% above the peak of `dynamic`, on our `paths` and on new ones
# that use `unseen_errors(X, target)`.

# %% [markdown] tags=["hint"]
# Answer yes or no for each path first. Then average over the paths.


# %% tags=["stub"]
def chance_of_overflow(paths, capacity):
    raise NotImplementedError


# %% tags=["wrong"]
def chance_of_overflow(paths, capacity):
    return (paths > capacity).mean(axis=0).max()


# %% tags=["solution"]
def chance_of_overflow(paths, capacity):
    return (paths > capacity).any(axis=1).mean()


wider = bootstrap(network, z.iloc[-13:], unseen_errors(X, target), 24)
wider = prepare.inverse(wider, history=past)
seats = 1.1 * dynamic.max()
print(chance_of_overflow(paths, seats), chance_of_overflow(wider, seats))


# %% tags=["check"]
@nnts.check
def exercise_2(chance_of_overflow):
    four = np.array([[9, 1, 1], [1, 9, 1], [9, 1, 7], [1, 1, 1]])
    chance = chance_of_overflow(four, 5)
    assert np.ndim(chance) == 0, "Return one number, from 0 to 1."
    assert chance != 0.5, "That is the riskiest single month. Any month of a path may overflow."
    assert np.isclose(chance, 0.75), "Count the paths that exceed the capacity at least once."
    assert np.isclose(chance_of_overflow(four[1:], 8), 2 / 3, atol=0.01), (
        "Use the capacity that is passed in."
    )


# %% [markdown] tags=["answer"]
# The in-sample residuals make the risk look much smaller. Monthly intervals cannot give this number
# at all, because it depends on how the months move together. Paths can, and they answer questions
# about a year's total in the same way.

# %% tags=["claim"]
assert chance_of_overflow(paths, seats) < 0.5 * chance_of_overflow(wider, seats)

# %% [markdown]
# ### The same in one line
#
# `nnts.NNAR` holds one block back from each of its networks, so it already has out-of-sample
# errors. `forecast` feeds back, and takes its intervals from 1,000 paths.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The same in one line
#
# `nnts.NNAR().fit(known).forecast(24)` simulates paths with out-of-sample errors.

# %% slideshow={"slide_type": "-"} alt="NNAR's forecast for 1959 and 1960, with 80% and 95% bands that widen with the horizon, and the values that were observed."
outlook = nnts.NNAR().fit(known).forecast(24)
nnts.plots.forecast(known["1956":], outlook, passengers["1959":], "passengers (thousands)")

# %% [markdown] slideshow={"slide_type": "-"}
# The bands widen, but **the forecast is too low almost throughout**. It continues the slow growth
# of 1958, and fast growth returned.

# %% [markdown] slideshow={"slide_type": "notes"}
# Each of NNAR's networks has a block held back, which supplies those errors. Notice that the
# outcomes lie on one side of the forecast, month after month. Errors from one origin move together,
# so 24 months are far from being 24 independent tests of an interval.

# %% [markdown]
# Intervals assume that the future will be like the past, so measure them. Give `backtest` a `level`,
# and it reports the coverage.

# %%
rivals = {"SARIMA": sarima, "NNAR": nnts.NNAR()}
measured = nnts.backtest(rivals, passengers, horizon=12, folds=4, refit=False, level=(80, 95))
measured

# %% [markdown]
# These are only 48 outcomes from four origins, and the misses of one year come together. Even a
# good model's figures can be far from 0.80 and 0.95. [Lesson 19](19_is_the_lead_real.ipynb) shows how to
# repair intervals that miss too often.

# %% tags=["claim"]
width = outlook["hi_95"] - outlook["lo_95"]
assert width.iloc[12:].mean() > width.iloc[:12].mean()
assert (outlook["forecast"] < passengers["1959":]).sum() >= 22
totals = pd.concat([known, outlook["forecast"]]).resample("YS").sum().pct_change()
assert totals["1959":].max() < 0.8 * passengers.resample("YS").sum().pct_change()["1959":].min(), (
    totals
)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Which forecast did we make? (optional)
#
# Under squared error the best forecast is the conditional mean. Two steps ahead, with one lag,
#
# $$\begin{aligned}
# \text{the mean is} \quad & \mathbb{E}\big[g(\hat{y}_{T+1} + \varepsilon_{T+1})\big], \\
# \text{but feeding back gives} \quad & g(\hat{y}_{T+1}).
# \end{aligned}$$
#
# The two agree if $g$ is linear. For a network, in general, they do not.

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** Take $g(y) = y^2$, $\hat{y}_{T+1} = 0$ and shocks of variance 1. What are the two?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Feeding back gives $0^2 = 0$. The mean is $\mathbb{E}[\varepsilon_{T+1}^2] = 1$.

# %% [markdown] slideshow={"slide_type": "notes"}
# Draw the parabola, and mark shocks of −1 and 1: both raise the result, so they do not cancel. The
# mean of a function is not the function of the mean. To get the mean forecast of a network, average
# its simulated paths.

# %% [markdown]
# ### The fed-back forecast and the mean, for the lynx
#
# `log=True` fits the network to the logarithms
# and reports its results in lynx. The method `simulate` hands us NNAR's paths, one to a column.

# %%
lynx = nnts.load("lynx")
cycle = nnts.NNAR(p=2, k=4, prepare=False, log=True).fit(lynx.loc[:1920])

log_fed_back = np.log(cycle.forecast(30, level=())["forecast"])
lynx_paths = cycle.simulate(30, paths=4000)
log_mean = np.log(lynx_paths).mean(axis=1)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The fed-back forecast and the mean, for the lynx
#
# An NNAR forecasts 30 years from 1920. The grey lines are some of its paths.

# %% slideshow={"slide_type": "-"} alt="Thirty simulated paths of log lynx drift out of step. The fed-back forecast keeps cycling at almost full height, while the mean of the paths flattens out."
nnts.plots.series({"fed back": log_fed_back, "mean of the paths": log_mean}, "log of lynx trapped")
plt.plot(np.log(lynx_paths.iloc[:, :30]), color=nnts.plots.GREY, alpha=0.3, lw=0.8, zorder=1)
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Each path keeps cycling, but the shocks push them out of step, and their mean flattens. The
# fed-back forecast claims to know the year of a peak a quarter of a century away.

# %% [markdown] slideshow={"slide_type": "notes"}
# Which curve is the better forecast? The one that looks like lynx is the more attractive. But it
# costs a great deal of squared error to forecast a peak and meet a trough, so the flat one is the
# safer.

# %% tags=["claim"]
assert log_mean.iloc[-10:].std() < 0.35 * log_fed_back.iloc[-10:].std()
assert abs(log_mean.iloc[0] - log_fed_back.iloc[0]) < 0.01

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A trap: the exponential of a log forecast is a median
#
# Taking $\exp$ keeps values in order, so it keeps the median. It does not keep the mean.

# %% slideshow={"slide_type": "-"} alt="A histogram of simulated lynx numbers ten years ahead has a long right tail. The exponential of the mean log lies near the median, and the mean is about twice as large."
in_1930 = lynx_paths.loc[1930]
marks = {"exp of the mean log": np.exp(log_mean.loc[1930]), "median": in_1930.median()}
marks["mean"] = in_1930.mean()

fig, ax = plt.subplots(figsize=(9, 3.3))
ax.hist(in_1930, bins=np.arange(0, 5001, 100), color=nnts.plots.GREY, alpha=0.4)
for number, (name, value) in enumerate(marks.items()):
    ax.axvline(value, color=f"C{number}", linestyle=["-", "--", "-"][number], label=name)
ax.set(xlabel="lynx trapped in 1930", ylabel="paths")
ax.legend()
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Paths for the lynx, ten years ahead. The long tail pulls the mean far above the other two.

# %% [markdown] slideshow={"slide_type": "notes"}
# The difference matters when forecasts are added up, since means add and medians do not. To get a
# mean, transform each path back first and then average. For next month's passengers the gap is
# under one per cent, because their errors are small.

# %% [markdown]
# When the errors of the logs are symmetric, their mean is also their median, and `exp` carries it
# to the median of the series. If those errors are normal with variance $\sigma^2$, the mean is
# larger by the factor $e^{\sigma^2 / 2}$. For next month's passengers that is well under one per
# cent; for the lynx ten years on it is about two. A median is the right forecast under absolute
# error. If you need a mean, say to add up totals, transform the paths back and *then* average.

# %% tags=["claim"]
assert 0.75 < marks["exp of the mean log"] / marks["median"] < 1.33
assert 1.6 < marks["mean"] / marks["exp of the mean log"] < 3
assert np.exp(np.log(future / one_step).var() / 2) < 1.01

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Choosing a model
#
# In ordinary regression we shuffle the rows into $N$ folds, and test on each in turn. In **time
# series cross-validation**, or evaluation on a **rolling origin**, training always ends before
# testing begins.

# %% slideshow={"slide_type": "-"}
nnts.time_folds(n=100, horizon=10, folds=3)

# %% [markdown] slideshow={"slide_type": "-"}
# Each pair of slices picks the training rows and then the test rows, like scikit-learn's
# `TimeSeriesSplit`.

# %% [markdown] slideshow={"slide_type": "notes"}
# Draw the three folds as bars on the board. Each training stretch starts at 0 and grows, and no row
# is tested twice. An earlier fold's test rows become training rows later, which is no leak, since
# by then they are the past.

# %% [markdown]
# ### Shuffled folds against a rolling origin
#
# Does the order matter? We give our network the raw airline series to 1958, with its trend left in,
# and estimate its one-step error in both ways. Both test the same 60 months, in five folds.

# %%
raw_X, raw_target = nnts.make_patterns(known / 100 - 2, lags=13)  # of about unit size
every_row = np.arange(len(raw_X))
drawn = np.random.default_rng(0).permutation(every_row[-60:]).reshape(5, 12)

folds = {
    "shuffled folds": [(np.delete(every_row, rows), rows) for rows in drawn],
    "rolling origin": nnts.time_folds(len(raw_X), horizon=12, folds=5),
}


def fold_rmse(seen, unseen):
    forecasts = train(raw_X[seen], raw_target[seen])(raw_X[unseen])
    return 100 * nnts.rmse(raw_target[unseen], forecasts)


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Shuffled folds against a rolling origin
#
# The raw airline series, with its trend. Both methods test the same 60 months.

# %% slideshow={"slide_type": "-"} alt="RMSE in five shuffled folds and in five with a rolling origin. The shuffled scores are lower on average."
estimates = {
    name: [fold_rmse(*fold) for fold in nnts.progress(splits)] for name, splits in folds.items()
}
nnts.plots.spread(estimates, "one-step RMSE in each fold (thousands of passengers)")

# %% [markdown] slideshow={"slide_type": "-"}
# **Shuffled folds make the model look too good.** A shuffled test month lies between training months, so the
# network only has to fill a gap. A real forecast has to go beyond all that it has seen.

# %% [markdown] slideshow={"slide_type": "notes"}
# No target was in its own training set, so this can pass for a fair test. Recall the heatwave of
# lesson 01: only the rolling origin makes the network go beyond its training range. For a
# stationary series with uncorrelated errors, shuffling is sound.

# %% [markdown]
# A rolling origin also trains on fewer samples, as a real forecaster would have. Shuffling is sound
# for a stationary autoregression with uncorrelated errors, which is why we removed the trend before
# taking errors from blocks. A rolling origin needs no such conditions.

# %% tags=["claim"]
assert np.mean(estimates["shuffled folds"]) < 0.8 * np.mean(estimates["rolling origin"])

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### Mean or spread?
#
# **Pause and think.** Over five folds, one model has the RMSEs 1, 1, 1, 1 and 11. Another scores 3
# in every fold. Which would you rather use?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Both average 3. The first is usually better and sometimes a disaster, and five folds say little
# about how often. Report the spread beside the mean.

# %% [markdown] slideshow={"slide_type": "notes"}
# Either choice can be defended, so ask for a business in which each is right. Where one large error
# empties a warehouse, the steady model is worth more. Before deciding, look at what happened in the
# bad fold.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Train, validate, test, $N$ times over
#
# Lesson 03 judged the lynx models on one stretch of 14 years. Now we use five decades, in green,
# to **validate**, that is, to choose. The **test** years play no part in the choice.

# %% slideshow={"slide_type": "-"} alt="Five folds. Each trains on a longer stretch and validates on the decade after it. A last row trains on all 100 years and tests on the final 14."
decades = nnts.time_folds(n=100, horizon=10, folds=5)
rows = {f"fold {i}": [("train", a.stop), ("validate", 10)] for i, (a, _) in enumerate(decades, 1)}
nnts.diagrams.timeline(rows | {"at the end": [("train", 100), ("test", 14)]})

# %% [markdown] slideshow={"slide_type": "notes"}
# This is lesson 03's split, repeated five times. Where does a model choose its own order, or its
# moment to stop? Inside the blue stretch of each fold, or the green score would be too good.

# %% [markdown]
# In each fold a model is fitted once, and forecasts the decade one step at a time. Whatever it
# tunes for itself, such as the order of the AR or the moment to stop training, it tunes inside the
# training stretch.

# %%
log_lynx = np.log10(nnts.load("lynx"))
candidates = {"naive": nnts.Naive(), "AR(2)": nnts.AR(2), "AR, order by AIC": nnts.AR()}
for p, k in [(1, 4), (2, 4), (8, 4), (2, 16)]:  # from the fewest weights to the most
    candidates[f"NNAR({p}, {k})"] = nnts.NNAR(p=p, k=k, prepare=False)

by_fold = {}
for _, decade in nnts.progress(decades):
    so_far = log_lynx.iloc[: decade.stop]
    scores = nnts.backtest(candidates, so_far, horizon=1, folds=10, refit=False)
    by_fold[so_far.index[-1]] = scores["RMSE"]
by_fold = pd.DataFrame(by_fold)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Seven models on five decades

# %% tags=["hide-code"] slideshow={"slide_type": "-"}
summary = by_fold.assign(mean=by_fold.mean(axis=1), sd=by_fold.std(axis=1))
summary.rename_axis(index=None, columns="decade to")

# %% [markdown] slideshow={"slide_type": "-"}
# Validation RMSE of log10 lynx. Read the **mean** for accuracy and the **standard deviation** for
# reliability. The winner changes from decade to decade.

# %% [markdown] slideshow={"slide_type": "notes"}
# Find the winner of each column, to see how little one decade proves. NNAR(1, 4) is no better than
# naive, because one lag cannot tell a rise from a fall. The networks with two lags are the
# steadiest, but lead AR(2) by much less than in lesson 03.

# %% [markdown]
# One lag cannot describe a cycle, and NNAR(1, 4) is no better than naive. The long models, with
# eight or so lags, have both good decades and very bad ones. The networks with two lags are the
# steadiest, but on average they lead AR(2) by much less than lesson 03's single stretch suggested.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Choose, and then test once
#
# A mean of $N$ folds is uncertain by roughly its standard deviation divided by $\sqrt{N}$, the
# **standard error**. The **one-standard-error rule** takes the simplest model whose mean is within
# one standard error of the best.

# %% tags=["hide-code"] slideshow={"slide_type": "-"}
best = summary["mean"].idxmin()
limit = summary.loc[best, "mean"] + summary.loc[best, "sd"] / np.sqrt(len(decades))
tied = [name for name in candidates if summary.loc[name, "mean"] <= limit]
tied

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# These models are within that limit. The first has the fewest weights, and is our choice.

# %% [markdown] slideshow={"slide_type": "notes"}
# Work out the limit from the table: the best mean, plus its standard deviation over the root of 5.
# The rule says that a lead smaller than the noise is no reason for a more complicated model. It is
# a rule of thumb, and lesson 19 has a proper test.

# %% [markdown]
# The first of these has the fewest weights, and is our choice. For comparison, we also test the
# network with the lowest mean.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The chosen model on the test years

# %% tags=["hide-code"] slideshow={"slide_type": "-"}
best_network = summary["mean"].filter(like="NNAR").idxmin()
finalists = {name: candidates[name] for name in ["naive", tied[0], best_network]}
tested = nnts.backtest(finalists, log_lynx, horizon=1, folds=14, refit=False)
tested.rename_axis(index=None, columns="test, 1921–34")

# %% [markdown] slideshow={"slide_type": "-"}
# The rule chose a linear model, which beats naive. The network does better on these 14 years, but five
# decades could not show that its lead is reliable.

# %% [markdown]
# Lesson 03 has already shown us these years, so they are not the untouched test that a real project
# needs. And we chose on one-step errors: validate at the horizon at which you will forecast.

# %% [markdown] slideshow={"slide_type": "notes"}
# Should we now switch to the network? Going back to choose again would turn the test into a sixth
# validation fold. Admit, too, that lesson 03 has already shown us these years, so they are not the
# untouched test that a real project needs.

# %% tags=["claim"]
assert by_fold.idxmin().nunique() > 1 and best_network in ("NNAR(2, 4)", "NNAR(2, 16)")
assert tied[0].startswith("AR") and summary["sd"].idxmin().startswith("NNAR(2,"), summary
assert tested["RMSE"].is_monotonic_decreasing
assert summary.loc["NNAR(1, 4)", "mean"] > 0.9 * summary.loc["naive", "mean"]
assert summary.loc[["AR, order by AIC", "NNAR(8, 4)"], "sd"].min() > 1.3 * summary["sd"].min()
assert summary.loc[best_network, "mean"] > 0.88 * summary.loc["AR(2)", "mean"]

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 3 (interpretation): the best of 200
#
# A colleague scores 200 network designs on the same five rolling origins. She reports the winner's mean
# validation RMSE as the accuracy to expect. No fold was shuffled, so what is wrong?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Each score is part skill and part luck, and the lowest of 200 was picked partly for its luck, which
# will not return. She should report the winner's score on later data that played no part in the choice,
# beside the baselines' scores on the same data.

# %% [markdown] slideshow={"slide_type": "notes"}
# Imagine 200 designs that are all equally good: one of them still comes first, with a score better
# than the truth. Her choice of model may be fine, and it is the reported number that is wrong.
# Trying seeds by hand until one looks good is the same fault.

# %% [markdown]
# ## Build your own
#
# `pulses` is an array of the first 3,000 values of the laser of lesson 02, standardised.


# %%
def laser_until(end):
    values = nnts.load("santafe_laser").to_numpy()
    return nnts.Standardize().fit(values[:3000]).transform(values[:end])


pulses = laser_until(3000)

# %% [markdown] tags=["exercise", "build"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (build): twenty steps ahead
#
# Train a dynamic or a direct network, once, on the laser's `pulses`. Then write `my_forecast(y,
# T)`, which stands at the origin `y[T]` of a longer array and returns forecasts of the 20 values
# after it. The check uses later origins. Beat the MAE of a direct linear model with 25 lags by 30%.

# %% [markdown] tags=["hint"]
# `nnts.make_windows(pulses, length=25, horizon=20)` gives direct samples. In a loop, `model(x)` is
# much faster than `model.predict(x)`.


# %% tags=["stub"]
def my_forecast(y, T):  # first define, compile and fit a model, outside this function
    raise NotImplementedError


# %% tags=["wrong", "untrained"] says="train for longer"
my_model = keras.Sequential([keras.Input((25,)), keras.layers.Dense(20)])


def my_forecast(y, T):
    return my_model(y[None, T - 24 : T + 1]).numpy()[0]


# %% tags=["wrong", "leak"] says="leak"
my_model = build()
nnts.fit(my_model, *nnts.make_patterns(pulses, lags=13), epochs=20, verbose=0)


def my_forecast(y, T):  # 20 one-step forecasts
    return my_model(nnts.make_patterns(y[T - 12 : T + 21], lags=13)[0]).numpy()[:, 0]


# %% tags=["solution"]
my_windows, my_targets = nnts.make_windows(pulses, length=25, horizon=20)
my_model = keras.Sequential(
    [
        keras.Input(shape=(25,)),
        keras.layers.Dense(64, activation="relu"),
        keras.layers.Dense(64, activation="relu"),
        keras.layers.Dense(20),
    ]
)
my_model.compile(keras.optimizers.Adam(learning_rate=0.005), loss="mae")
my_history = my_model.fit(
    my_windows[:, :, 0], my_targets, epochs=25, batch_size=64, validation_split=0.2, verbose=0
)


def my_forecast(y, T):
    return my_model(y[None, T - 24 : T + 1]).numpy()[0]


# %% tags=["solution"]
my_model = keras.Sequential([keras.Input((16,)), keras.layers.Dense(40, "tanh")])
my_model.add(keras.layers.Dense(1))
my_model.compile(keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(0.02, 9400)), "mae")
nnts.fit(my_model, *nnts.make_patterns(pulses, lags=16), epochs=100, verbose=0)


def my_forecast(y, T):
    return feed_back(lambda w: my_model.predict_on_batch(w)[:, 0], y[T - 15 : T + 1], 20)


# %% tags=["check"]
@nnts.check
def exercise_4(my_forecast):
    y, origins = laser_until(5500), np.arange(3000, 5450, 61)
    forecasts = np.array([np.ravel(my_forecast(y.copy(), T)) for T in origins])
    assert forecasts.shape == (len(origins), 20), "Return 20 forecasts."
    changed = np.where(np.arange(len(y)) > 3000, y + 5, y)
    assert np.allclose(np.ravel(my_forecast(changed, 3000)), forecasts[0], atol=1e-4), (
        "Changing values after y[T] changed your forecast: a leak. Are these one-step forecasts?"
    )
    windows, outcomes = nnts.make_windows(y, length=25, horizon=20)
    design, rows = np.column_stack([np.ones(len(windows)), windows[:, :, 0]]), origins - 24
    weights = np.linalg.lstsq(design[: 3000 - 44], outcomes[: 3000 - 44], rcond=None)[0]
    yours, linear = (nnts.mae(outcomes[rows], f) for f in (forecasts, design[rows] @ weights))
    print(f"MAE: yours {yours:.3f}, linear {linear:.3f}")
    assert yours < 0.7 * linear, "End the window with y[T]. Use more units, or train for longer."


# %% [markdown] tags=["answer"]
# A direct network with 20 outputs passes. So does a good one-step network that is fed back.

# %% [markdown] slideshow={"slide_type": "notes"}
# The function is handed the whole array, future included, so it is easy to return twenty one-step
# forecasts by accident. Changing the values after the origin exposes that. The other slip is a
# window that stops one value short of `y[T]`.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - To look further ahead, feed forecasts back or train an output for each step.
# - Compare models only on the same origins and horizon, and plot the error by horizon.
# - Simulate paths for intervals, with **out-of-sample** errors. Then measure the coverage.
# - (Optional.) A fed-back forecast is not a mean, and nor is the exponential of a log forecast.
# - Choose by time series cross-validation, and prefer the simpler of tied models. Test once.

# %% [markdown]
# ### Further reading
#
# - Hyndman and Athanasopoulos, [*Forecasting: Principles and Practice*](https://otexts.com/fpp3/),
#   3rd edition: sections 5.10 (cross-validation) and 12.4 (intervals for NNAR).
# - Bergmeir, Hyndman and Koo (2018), "A note on the validity of cross-validation for evaluating
#   autoregressive time series prediction", *Computational Statistics & Data Analysis* 120, says
#   when shuffled folds are safe.
#
# **Next:** so far a network has remembered only what we put in its window. In
# [lesson 05](05_basic_rnn.ipynb) it gets a memory of its own.
