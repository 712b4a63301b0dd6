# %% [markdown] slideshow={"slide_type": "slide"}
# # 17 · Many series
#
# **You must forecast 300 monthly series, and none has much over ten years of history. Each is short
# for a network. Are they enough together?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - normalise windows so that one network can learn from many series;
# - forecast series on which a network was never trained;
# - tell what comes from preparing the data, and what from hidden units;
# - compare models over many series, with a standard error.
#
# *About 85 minutes. You need the NNAR of
# [lesson 03](03_nnar_airline.ipynb), the direct forecasts of [lesson 04](04_forecasting_ahead.ipynb),
# and the smoothing and functional API of [lesson 06](06_exponential_smoothing.ipynb). The code runs
# for under a minute.*

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

import nnts_course as nnts

nnts.start()

import keras
from keras import layers

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Three hundred short series
#
# They are a random sample of the monthly series of the **M3 competition**. The task is to forecast
# the last $H = 18$ months of each. Those are the test, and we validate on the 18 before.

# %%
m3 = nnts.load("m3_monthly")
H = 18


def part(split):
    values = m3.loc[m3["split"] == split, "value"]
    return {name: y.to_numpy() for name, y in values.groupby("series")}


known = part("train")  # all but the test
train = {name: y[:-H] for name, y in known.items()}
validation = {name: y[-H:] for name, y in known.items()}
names = list(known)

# %% slideshow={"slide_type": "-"} alt="Six of the series. They differ in length and level; some are noisy, some seasonal and some smooth trends."
fig, axes = plt.subplots(2, 3, figsize=(9, 3.8), sharex=True)
for ax, name in zip(axes.flat, names[25::50], strict=True):
    ax.plot(train[name], color=nnts.plots.INK, linewidth=1.2)
    ax.set_title(name)
fig.supxlabel("month")
fig.supylabel("value (own units)")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# They differ in level, unit and length. What they may share is the form of their trends, seasons and
# noise.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask how many windows of three years one such series gives: a few dozen, fewer than a small network
# has weights. Then ask what stops us from simply stacking all the series: their levels and units.
# The rest of the lesson solves those two problems.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One score for series of all sizes
#
# An RMSE would be dominated by the series with the largest numbers. The competition used the
# **sMAPE**, which compares each error with the size of the value $y_t$ and of its forecast
# $\hat{y}_t$, in per cent:
#
# $$\text{sMAPE} = \text{mean of } \frac{200\,|y_t - \hat{y}_t|}{|y_t| + |\hat{y}_t|} .$$

# %% [markdown]
# The name stands for symmetric mean absolute percentage error. We keep one score for each series,
# and start with the two naive forecasts.


# %%
def score(forecasts, outcomes=validation):
    """The sMAPE of each series in a dict of forecasts."""
    return pd.Series({name: nnts.smape(outcomes[name], f) for name, f in forecasts.items()})


# %% slideshow={"slide_type": "-"} tags=["hide-code"]
baselines = {
    "naive": score({name: np.full(H, y[-1]) for name, y in train.items()}).mean(),
    "seasonal naive": score({name: np.resize(y[-12:], H) for name, y in train.items()}).mean(),
}
pd.Series(baselines).to_frame("validation sMAPE (%)").round(1)

# %% [markdown] slideshow={"slide_type": "-"}
# A model must do better than these to be of any use.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for the score of a forecast of 0, whatever the outcome: 200, the largest possible. The measure
# therefore suits only series that stay well above zero. Seasonal naive is no better than naive
# here, since many of the series have more trend or noise than season.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## One network for all
#
# A **local** model is fitted to the one series that it forecasts. A **global** model, like lesson 09's
# networks for 20 stations, has a single set of weights, fitted to the windows of all the series.

# %% slideshow={"slide_type": "-"} alt="Left: three series each pass through their own model. Right: the same three pass through one shared model."
nnts.diagrams.local_and_global()

# %% [markdown] slideshow={"slide_type": "notes"}
# A global model is easily confused with a multivariate one. Ask whether the forecast for one series
# reads the values of another: it does not. The other series act only through the weights, in
# training.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Pool the windows
#
# - The global model still forecasts each series from its own past. Only the rule is shared.
# - Ours reads $p = 36$ months, and gives all 18 forecasts directly.
# - One series gives about 50 such windows. Together they give over 15,000.

# %% [markdown] slideshow={"slide_type": "-"}
# So that the shortest series can take part, we **pad** the start of every series with 24 missing
# values. Over a third of the windows contain some. We will **mask** them: they count in no mean or
# standard deviation, and reach the network as zeros.

# %%
p = 36


def padded(y):
    return np.append(np.full(24, np.nan), y)


def cut(series):
    windows = np.concatenate([sliding_window_view(padded(y), p + H) for y in series.values()])
    return windows[:, :p], windows[:, p:]


# %%
past, future = cut(train)
past.shape, future.shape

# %% tags=["claim"]
assert len(names) == 300 and max(map(len, known.values())) < 130
assert 15_000 < len(past) < 55 * 300
assert 1 / 3 < np.isnan(past).any(axis=1).mean() < 0.4 and not np.isnan(past[:, -12:]).any()
assert all((y[-1] == cut({0: y})[1][-1, -1]) for y in train.values())

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Window normalisation
#
# Give each window its own centre $c$ and scale $s$, **computed from its inputs alone**:
#
# $$\begin{gathered}
# z_t = \frac{y_t - c}{s}, \\
# \hat{y}_{T+1}, \dots, \hat{y}_{T+H} = c + s \cdot \text{network}(z_{T-p+1}, \dots, z_T).
# \end{gathered}$$
#
# Here $T$ is the origin. We take $c$ as the mean of the last year, and $s$ as the window's standard
# deviation plus 1% of $|c|$, so that a flat window does not divide by zero.


# %% slideshow={"slide_type": "-"}
def by_window(past):
    centre = past[:, -12:].mean(axis=1, keepdims=True)
    return centre, np.nanstd(past, axis=1, keepdims=True) + 0.01 * np.abs(centre)


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Windows before and after normalising


# %% slideshow={"slide_type": "-"} alt="Left: windows from three series differ in level and in the size of their swings. Right: after normalisation all three move within a few units of zero, and so do their targets."
def draw_windows(origin=50):
    long = [y for y in train.values() if len(y) >= 90][::70][:3]
    windows = np.array([y[origin - p : origin + H] for y in long])
    centre, scale = by_window(windows[:, :p])
    _, axes = plt.subplots(1, 2)
    views = {"value (own units)": windows, "normalised value": (windows - centre) / scale}
    for ax, (label, values) in zip(axes, views.items(), strict=True):
        ax.plot(np.arange(1 - p, H + 1), values.T, linewidth=1.4)
        ax.axvspan(0.5, H, color=nnts.plots.GREY, alpha=0.15)
        ax.set(xlabel="months after the origin", ylabel=label)


nnts.slider(draw_windows, origin=(36, 72, 3))

# %% [markdown] slideshow={"slide_type": "-"}
# Level and size have gone, and shape is left. The shaded targets use the $c$ and $s$ of the inputs.

# %% [markdown] slideshow={"slide_type": "notes"}
# Move the origin, and compare the two panels. Ask why a target on the right can lie far from zero:
# its window's scale knew nothing of what came later. Papers call the method reversible instance
# normalisation, or RevIN.

# %% [markdown]
# Move the origin: however far a series climbs, its normalised window stays near zero. That also
# solves the problem of lesson 03, where a trend carried the inputs out of the training range. But
# the network can no longer know the level, even where the level matters.
#
# Papers call this **reversible instance normalisation (RevIN)**. The published version centres on
# the mean of all the inputs, and adds a learned scale and shift.

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### Which values may set the scale?
#
# **Pause and think.** A colleague computes $c$ and $s$ from all 54 values of each window, inputs
# and targets together. The validation error falls. Why is that bad news?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# It is a leak: the centre contains the future. If the inputs lie below it, the targets must lie above
# it, and the network learns that. At a real origin, this $c$ cannot be computed.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for a test that would catch it: change the values after the origin, and the forecast must not
# move. A leak does not need the target itself among the inputs. Any number computed from it will
# do.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Train it
#
# We minimise the absolute error, which a few extreme windows cannot dominate. Every network gets
# 800 mini-batches, drawn at random, and a learning rate that falls smoothly to zero.

# %% [markdown]
# The argument `build` turns the inputs into features, and a linear layer turns those into the 18
# outputs.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `cut` gives the padded windows, and `build` makes the hidden layers.


# %% slideshow={"slide_type": "-"}
def fit_global(build, series, seed, normalise=by_window, steps=800):
    past, future = cut(series)
    centre, scale = normalise(past)
    X, target = np.nan_to_num((past - centre) / scale), (future - centre) / scale
    rows = np.random.default_rng(seed).integers(len(X), size=128 * steps)

    keras.utils.set_random_seed(seed)
    inputs = keras.Input((p,))
    model = keras.Model(inputs, layers.Dense(H)(build(inputs)))
    rate = keras.optimizers.schedules.CosineDecay(0.01, steps)
    model.compile(keras.optimizers.Adam(rate), "mae")
    nnts.fit(model, X[rows], target[rows], epochs=1, batch_size=128, verbose=0)
    return model


# %% [markdown]
# To forecast, we normalise the last window of each series, and reverse that on the outputs. The
# function `validate` trains a design from three seeds, and returns the mean sMAPE of each run.


# %%
def forecast_global(model, series, normalise=by_window):
    past = np.array([padded(y)[-p:] for y in series.values()])
    centre, scale = normalise(past)
    outputs = np.asarray(model(np.nan_to_num((past - centre) / scale)))
    return dict(zip(series, centre + scale * outputs, strict=True))


def fit_and_forecast(build, series, seed, normalise=by_window):
    return forecast_global(fit_global(build, series, seed, normalise), series, normalise)


seeds = range(3)


def validate(build, method=fit_and_forecast, **options):
    runs = [method(build, train, seed, **options) for seed in nnts.progress(seeds, "seeds")]
    return [score(forecasts).mean() for forecasts in runs]


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Does the normalisation matter?
#
# We train an MLP with 64 hidden units both ways: with normalised windows, and with one mean and one
# standard deviation for the whole collection. Each dot is a seed.


# %%
def mlp(x):
    return layers.Dense(64, "relu")(x)


def one_scale(_):
    return np.nanmean(past), np.nanstd(past)


one_scale_scores, mlp_scores = validate(mlp, normalise=one_scale), validate(mlp)

# %% slideshow={"slide_type": "-"} alt="Validation sMAPE. The MLP with one scale beats both naive forecasts, and with normalised windows it is better again."
by_scaling = {"one scale for all": one_scale_scores, "normalised windows": mlp_scores}
nnts.plots.spread(baselines | by_scaling, "validation sMAPE (%)")

# %% [markdown] slideshow={"slide_type": "-"}
# Both beat the naive forecasts. Normalising each window helps, from every seed.

# %% [markdown] slideshow={"slide_type": "notes"}
# Compare the gap between the two rows of dots with the spread within each. Ask what one scale does
# to the loss: the largest series have the largest errors and take most of the attention, while the
# sMAPE counts all series alike.

# %% tags=["claim"]
assert max(mlp_scores) < min(one_scale_scores)
assert max(one_scale_scores) < min(baselines.values())

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): a change of units
#
# A window has $c = 200$ and $s = 10$, and the network's first output is 1.5. What is the forecast?
# The same series is now recorded in units a thousand times smaller, so that 200 becomes 200,000.
# What are the network's first output and the forecast now?

# %% [markdown] tags=["hint"]
# Work out what happens to $c$ and $s$, and then to the inputs $z_t$.

# %% tags=["stub", "numbers"]
first_forecast = ...
new_output = ...
new_forecast = ...

# %% tags=["wrong"]
first_forecast, new_output, new_forecast = 215, 1500, 215_000

# %% tags=["solution"]
first_forecast = 200 + 10 * 1.5
new_output = 1.5
new_forecast = 200_000 + 10_000 * 1.5


# %% tags=["check"]
@nnts.check
def exercise_1(first_forecast, new_output, new_forecast):
    assert np.isclose(first_forecast, 215), "Undo the normalisation: scale first, then shift."
    assert np.isclose(new_output, 1.5), "Do the network's inputs change when the units do?"
    assert np.isclose(new_forecast, 215_000), "Both c and s are in the new units."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The forecast is 215. In the new units $c$ and $s$ are both a thousand times larger, so the inputs
# and the output stay as they were, and the forecast is 215,000. The network never learns the units.

# %% [markdown] slideshow={"slide_type": "notes"}
# An output of 1,500 comes from thinking that the network sees the raw values. Ask where this
# property would do harm: wherever the level itself matters, as for a percentage that is near 100.

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 2 (pencil): what padding gives
#
# A series has 60 months to train on. How many windows of 36 inputs and 18 targets does it give without
# padding, and how many with our 24 missing values in front?

# %% [markdown] tags=["hint"]
# A series of exactly 54 values gives one window.

# %% tags=["stub", "numbers"]
without_padding = ...
with_padding = ...

# %% tags=["wrong"] says="targets"
without_padding, with_padding = 25, 49

# %% tags=["solution"]
without_padding = 60 - (36 + 18) + 1
with_padding = without_padding + 24


# %% tags=["check"]
@nnts.check
def exercise_2(without_padding, with_padding):
    assert without_padding == 7, "A window needs all its targets as well as its inputs."
    assert with_padding == 31, "Each value in front allows one more window."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# It gives 7 without padding, and 31 with it. The earliest of those has only twelve real inputs, which is
# just enough for our centre.

# %% [markdown] slideshow={"slide_type": "notes"}
# The answers 25 and 49 count the inputs and forget the 18 targets. Ask why we do not pad the end as
# well: those windows would have missing targets, and the loss would need a mask too.

# %% tags=["claim"]
assert len(cut({0: np.ones(60)})[0]) == 31

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Forecasting series that it has never seen
#
# Hold out 100 series, and train only on some of the other 200.

# %%
held_out = {name: train[name] for name in names[::3]}
others = [name for name in names if name not in held_out]

by_count = {10: [], 50: [], 200: []}
for count, scores in nnts.progress(by_count.items(), "collections"):
    for seed in seeds:
        chosen = np.random.default_rng(seed).permutation(others)[:count]
        model = fit_global(mlp, {name: train[name] for name in chosen}, seed)
        scores.append(score(forecast_global(model, held_out)).mean())

# %% slideshow={"slide_type": "-"} alt="sMAPE on the held-out series. Networks trained on 10 other series are far worse than naive, and those trained on 200 are clearly better."
held_out_naive = score({name: np.full(H, y[-1]) for name, y in held_out.items()}).mean()
rows = {f"trained on {count} other series": scores for count, scores in by_count.items()}
nnts.plots.spread({"naive": held_out_naive} | rows, "validation sMAPE, held-out series (%)")

# %% [markdown] slideshow={"slide_type": "-"}
# With ten series the network overfits, and loses to naive. With 200, **what it learned from some
# series carries over to others**. Such a forecast, with no training on its series, is **zero-shot**.

# %% [markdown] slideshow={"slide_type": "notes"}
# No network in this figure has seen any series on which it is scored. All get the same number of
# training steps, so ask what ten series lack: variety, since the same few hundred windows come
# round again and again. Lesson 22 continues this curve with simulated series.

# %% tags=["claim"]
assert max(by_count[200]) < 0.95 * held_out_naive and held_out_naive < min(by_count[10])
assert np.mean(by_count[200]) < np.mean(by_count[50]) < np.mean(by_count[10])

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### When does sharing fail?
#
# **Pause and think.** Our global MLP sees only a normalised window. Two series show the same
# window, but one always goes on rising and the other always falls back. What will it forecast?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The same for both, in normalised units. To tell them apart it needs a longer window, or an input
# that says which kind of series this is: a **static covariate**.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what the common forecast will be: with the absolute error, the median of what followed such
# windows. More hidden units cannot help, because the difference is not in the inputs. Lesson 09's
# embedding of the station is such a covariate.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Beside a linear model
#
# With no hidden layer, each forecast is a weighted sum of the 36 normalised inputs.


# %% slideshow={"slide_type": "-"} alt="Validation sMAPE. The linear model and the MLP lie within a point of each other, well ahead of the naive forecasts. The MLP is lower."
def linear(x):
    return x


by_design = {"linear": validate(linear), "MLP": mlp_scores}
nnts.plots.spread(baselines | by_design, "validation sMAPE (%)")

# %% [markdown] slideshow={"slide_type": "-"}
# **The linear model gets most of the gain over naive.** The hidden units add a little.

# %% [markdown]
# Such linear models have names. **NLinear** centres each window on its last value. **DLinear** splits
# it into a moving average and the rest, and gives each part a linear layer. Ask of any new
# architecture: how did a linear model do, with the same normalisation?
# [Lesson 21](21_long_memories.ipynb) asks it of convolutions and transformers.

# %% tags=["claim"]
means = {name: np.mean(scores) for name, scores in by_design.items()}
assert baselines["naive"] - means["linear"] > 0.6 * (baselines["naive"] - min(means.values()))
assert np.ptp(list(means.values())) < 1 and means["MLP"] < means["linear"], means

# %% [markdown] slideshow={"slide_type": "notes"}
# Before you show the figure, have the room guess how much of the MLP's gain over naive needs hidden
# units. It is a small part. Ask what a report that left out the linear row would have seemed to
# prove: that the series are strongly nonlinear.

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (code): centre on the last value
#
# Write `by_last_value(past)`, to take the place of `by_window`. Its centre is each window's last value, as
# in NLinear. Its scale is the window's mean absolute change from month to month, plus 1% of $|c|$. Mask
# the padding. Then try `validate(linear, normalise=by_last_value)`.

# %% [markdown] tags=["hint"]
# Use `np.diff` and `np.nanmean` along axis 1. Both results have the shape `(n, 1)`.


# %% tags=["stub"]
def by_last_value(past):
    raise NotImplementedError


# %% tags=["wrong"] says="padding"
def by_last_value(past):
    changes = np.abs(np.diff(np.nan_to_num(past)))
    return past[:, -1:], changes.mean(axis=1, keepdims=True) + 0.01 * np.abs(past[:, -1:])


# %% tags=["solution"]
def by_last_value(past):
    changes = np.abs(np.diff(past))
    return past[:, -1:], np.nanmean(changes, axis=1, keepdims=True) + 0.01 * np.abs(past[:, -1:])


# %% tags=["check"]
@nnts.check
def exercise_3(by_last_value):
    examples = np.array([[90, 96, 94, 101, 100], [-5] * 5, [np.nan, np.nan, 20, 24, 22]])
    centre, scale = by_last_value(examples.copy())
    assert np.shape(centre) == np.shape(scale) == (3, 1), "Return two (n, 1) arrays."
    assert np.allclose(centre, examples[:, -1:]), "The centre is each window's last value."
    assert np.allclose(scale[:2], [[5], [0.05]]), "Average the absolute changes, and add 1% of |c|."
    assert np.allclose(scale[2], 3.22), "The padding must count in no change, and in no mean."


# %% [markdown] tags=["answer"]
# With this centre, a network whose outputs are all zero gives the naive forecast. But one noisy last
# month moves every input, where the mean of a year would hardly move.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Prepare the series first
#
# A window shows each month only three times, and the whole series shows it more often. So estimate
# twelve **seasonal factors** for each series, divide by them, and multiply the forecasts by them.
#
# Noise alone also produces factors. **Shrinkage** pulls them towards 1, the more so the weaker the
# evidence for a season.


# %% slideshow={"slide_type": "-"}
def adjusted(build, series, seed, shrink=True):
    factors = {}
    for name, y in series.items():
        effects = nnts.Deseason(12, shrink=shrink).fit(np.log(y)).effects
        factors[name] = np.resize(np.exp(effects), len(y) + H)
    without_season = {name: y / factors[name][:-H] for name, y in series.items()}
    forecasts = fit_and_forecast(build, without_season, seed)
    return {name: forecast * factors[name][-H:] for name, forecast in forecasts.items()}


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `fit_and_forecast` trains the global network, and forecasts every series.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Seasonal factors help only with shrinkage

# %% slideshow={"slide_type": "-"} alt="Validation sMAPE. Seasonal factors without shrinkage make the linear model worse. With shrinkage they improve both the linear model and the MLP, and the adjusted MLP is best."
by_preparation = {
    "linear": by_design["linear"],
    "linear, adjusted without shrinkage": validate(linear, adjusted, shrink=False),
    "linear, adjusted": validate(linear, adjusted),
    "MLP": mlp_scores,
    "MLP, adjusted": validate(mlp, adjusted),
}
nnts.plots.spread(by_preparation, "validation sMAPE (%)")

# %% [markdown] slideshow={"slide_type": "-"}
# Without shrinkage the adjustment does harm. With it, **preparation gains more than the
# hidden units did**. The adjusted MLP is our validation winner.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why the plain factors do harm. Twelve numbers fitted to a few noisy years copy the noise, and
# repeat it in every forecast. That is overfitting, with no network involved.

# %% tags=["claim"]
level = {name: np.mean(scores) for name, scores in by_preparation.items()}
assert level["linear, adjusted without shrinkage"] > level["linear"] + 0.5, level
for design in ("linear", "MLP"):
    gain = level[design] - level[f"{design}, adjusted"]
    assert gain > level["linear"] - level["MLP"], level
assert level["MLP, adjusted"] < min(level["linear, adjusted"], *mlp_scores)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The test
#
# We refit on all that is known. The winner meets its linear version, and these rivals:
#
# - automatic **ETS**, and **Theta**: seasonal adjustment, smoothing and half of the linear trend;
# - `nnts.NNAR`, a local model, which prepares each series further: logs, level, season and shrinkage;
# - `nnts.GlobalNNAR`, which prepares them similarly, and trains one network on all.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# These test months have long been public, and other designs have been scored on them. Read a small
# lead with caution.

# %% [markdown]
# **These test months are not untouched.** They have been public since the competition, and other
# designs of both NNARs, and of this lesson's networks, have been scored on them. Settings were
# chosen on validation data, but read a small lead with caution.
#
# Every forecaster in `nnts` takes a dict of series. With `k=0`, an NNAR has no hidden units.

# %%
rivals = {
    "naive": nnts.Naive(),
    "ETS": nnts.ETS(period=12),
    "Theta": nnts.Theta(period=12),
    "NNAR, linear": nnts.NNAR(period=12, k=0),
    "NNAR": nnts.NNAR(period=12),
    "GlobalNNAR, linear": nnts.GlobalNNAR(horizon=H, period=12, k=0),
    "GlobalNNAR": nnts.GlobalNNAR(horizon=H, period=12),
}
test = part("test")
final = pd.DataFrame()  # a row for each series, a column for each model
for label, rival in rivals.items():
    forecasts = rival.fit(known).forecast(H, level=())["forecast"]
    final[label] = score({name: forecasts.loc[name] for name in names}, test)

# %% [markdown]
# Our own two models run from three seeds, and each series gets the mean of its three scores.

# %%
for label, design in {"linear, adjusted": linear, "MLP, adjusted": mlp}.items():
    by_seed = pd.DataFrame([score(adjusted(design, known, seed), test) for seed in seeds])
    final[label] = by_seed.mean()
    print(f"{label}: sMAPE by seed", by_seed.mean(axis=1).round(2).tolist())

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Is a lead real?
#
# Subtract two models' scores, series by series. The **standard error** of the mean difference is the
# standard deviation of the differences, divided by $\sqrt{300}$.


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `final` holds the test sMAPE, with a row for each series and a column for each model.


# %% slideshow={"slide_type": "-"}
def paired(model, rival):
    differences = final[model] - final[rival]
    return {"difference": differences.mean(), "standard error": differences.sem()}


# %% [markdown] slideshow={"slide_type": "-"}
# Pairing removes the large differences between easy and hard series. The formula assumes independent
# series. If they share shocks, the true standard error is larger.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Test scores on all 300 series, against Theta

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
tested = pd.DataFrame({m: {"sMAPE": final[m].mean()} | paired(m, "Theta") for m in final}).T
tested.round(2)

# %% [markdown] slideshow={"slide_type": "-"}
# Our own two models lose to Theta. ETS and all four NNARs are within about two standard errors of it:
# **among those there is no clear winner**.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the class divide each difference by its standard error, and name the rows beyond two. The
# lowest sMAPE invites the word "winner", which these standard errors do not support. Our adjusted
# MLP won on validation data, but Theta was not in that contest.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What do the hidden units add?

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
linear_version = {
    "MLP, adjusted": "linear, adjusted",
    "GlobalNNAR": "GlobalNNAR, linear",
    "NNAR": "NNAR, linear",
}
hidden = pd.DataFrame({f"{a} minus {b}": paired(a, b) for a, b in linear_version.items()}).T
hidden.round(2)

# %% [markdown] slideshow={"slide_type": "-"}
# After our simple preparation they help a little. **After that of the NNARs, they add almost nothing.**

# %% [markdown]
# So are 300 short series enough for a network? With careful preparation they are enough to tie with
# Theta, as `GlobalNNAR` does. But a linear model with such preparation, fitted to one series at a time,
# does as well.

# %% [markdown] slideshow={"slide_type": "notes"}
# Cover the last two rows and ask for a conclusion: "these series are nonlinear". Then uncover them.
# What hidden units add depends on how good the linear rival is.

# %% tags=["claim"]
assert abs(tested.loc["Theta", "sMAPE"] - 14.59) < 0.2
ratios = (tested["difference"] / tested["standard error"]).drop("Theta")
ours = ["linear, adjusted", "MLP, adjusted"]
assert ratios[ours].min() > 2 and ratios.drop(["naive", *ours]).abs().max() < 2.6, tested
assert tested.loc["NNAR, linear", "sMAPE"] < tested.loc["GlobalNNAR", "sMAPE"] + 0.3, tested
by_hand, *packaged = hidden["difference"]
assert -1.3 < by_hand < 0 and min(packaged) > -0.3, hidden

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (interpretation): five series
#
# A colleague's new model is slow, so she scores it on five of the series. Its sMAPE is 11, the best
# in the table. What is wrong? Would scoring Theta on the same five settle it?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Series differ far more than models do: Theta's own mean over five series moves by several points
# from one sample to the next. On the same five the comparison is fair, but its standard error is
# about eight times that on 300.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask where the eight comes from: $\sqrt{300 / 5}$. There are two separate faults, an unfair sample
# and a small one, and scoring Theta on the same five repairs only the first.

# %% tags=["claim"]
assert final["Theta"].std() / np.sqrt(5) > 3 and tested["sMAPE"].min() > 11

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Intervals from many series

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `GlobalNNAR` takes its intervals from held-out errors, pooled over all the series.

# %% slideshow={"slide_type": "-"} alt="GlobalNNAR's forecasts with 80% and 95% intervals for two of the series, against what happened."
table = rivals["GlobalNNAR"].forecast(H, level=(80, 95))
fig, axes = plt.subplots(2, 1, figsize=(9, 4.2))
for ax, name in zip(axes, names[125::100], strict=True):
    nnts.plots.forecast(known[name], table.loc[name], test[name], name, ax=ax)
    ax.set_xlabel("month")
axes[1].get_legend().remove()
plt.show()

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
outcomes = np.concatenate([test[name] for name in names])
covered = {n: nnts.coverage(outcomes, table[f"lo_{n}"], table[f"hi_{n}"]) for n in (80, 95)}
print(f"Over all series, the 80% and 95% intervals held {covered[80]:.0%} and {covered[95]:.0%}.")

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask whether the lower panel shows that the intervals are wrong. It does not: one outcome in five
# should leave an 80% interval, and the misses of one series come together. The coverage describes
# the collection, and promises nothing for a single series.

# %% [markdown]
# `GlobalNNAR` trains a second network without the end of each series, and takes quantiles of its
# scaled errors there. This is the idea of **split conformal** prediction. One short series could not
# show the size of a one-in-twenty error, but 300 can.
#
# Split conformal guarantees its coverage if held-out and future errors are **exchangeable**: equally
# likely in any order. Time series seldom are, and here the network changes too, so we measure the
# coverage. It describes the collection, not each series. In the lower panel a long climb ends just
# after the origin, and the series falls out of the 80% interval.

# %% tags=["claim"]
assert test[names[225]][-1] < table.loc[names[225], "lo_80"].iloc[-1]
assert 0.75 < covered[80] < 0.85 and 0.92 < covered[95] < 0.975

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Beyond these 300 series
#
# - A **pretrained forecaster**, or foundation model, such as Chronos or TimesFM, is our zero-shot
#   experiment at a large scale: one network, trained once on a vast collection. You will train one in
#   [lesson 22](22_pretrain_a_forecaster.ipynb).
# - Series share booms and recessions, so the training months of one can reveal the test months of
#   another. M3 cuts each series at its own end. With your own, **cut every series at the same date**.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## One idea runs through the course
#
# - Autoregression, exponential smoothing, GARCH and the Kalman filter are all small networks, with
#   their weights tied by assumptions.
# - A neural network is their **semi-parametric** extension. It keeps the structure that we trust,
#   such as lags, a state or a likelihood, and learns a flexible function for the rest.
# - That helps where the classical model misses something, and there are enough examples of it.
#   Elsewhere a tie is a good result.

# %% [markdown]
# [Lesson 23](23_foundation_model.ipynb) has the table of what won where in this course.

# %% [markdown] slideshow={"slide_type": "notes"}
# Name the airline, lynx and ridership data in turn. For each, ask which assumption of the classical
# model was false, and how many examples the network had from which to find that out.

# %% [markdown]
# ## Build your own
#
# For the last exercise we cut windows from the daily riders at 15 Chicago stations, in 2013 and
# 2014.


# %%
def rider_windows(first_year, last_year, stations):
    riders = nnts.load("ridership").loc[first_year:last_year].iloc[:, stations].astype(float)
    return sliding_window_view(riders, 35, axis=0).reshape(-1, 35)  # in order of time


station_windows = rider_windows("2013", "2014", slice(0, 15))
station_windows.shape

# %% [markdown] tags=["exercise", "build"] slideshow={"slide_type": "slide"}
# ### Exercise 5 (build): stations that it has never seen
#
# Each row of `station_windows` holds 35 days of riders at one station: 28 inputs, and then 7 targets.
#
# - Write `my_normalise(windows)`. From rows of shape `(n, 35)` it returns a centre and a scale, each
#   `(n, 1)`.
# - Define, compile and train `my_model`, from normalised inputs `(n, 28)` to normalised targets `(n, 7)`.
#
# The check forecasts five other stations, in later years. Beat the sMAPE of seasonal naive by 5%.

# %% [markdown] tags=["hint"]
# Which columns are known at the origin? One hidden layer and the loss `"mae"` are enough.


# %% tags=["stub"]
def my_normalise(windows):
    raise NotImplementedError


my_model = ...  # define, compile and fit


# %% tags=["wrong", "untrained"] says="Train for longer"
def my_normalise(windows):
    return windows[:, :28].mean(axis=1, keepdims=True), windows[:, :28].std(axis=1, keepdims=True)


my_model = keras.Sequential([keras.Input((28,)), layers.Dense(64, "relu"), layers.Dense(7)])


# %% tags=["wrong", "leak"] says="leak"
def my_normalise(windows):
    return windows.mean(axis=1, keepdims=True), windows.std(axis=1, keepdims=True)


my_centre, my_scale = my_normalise(station_windows)
my_z = (station_windows - my_centre) / my_scale
my_model = keras.Sequential([keras.Input((28,)), layers.Dense(64, "relu"), layers.Dense(7)])
my_model.compile(keras.optimizers.Adam(0.002), "mae")
nnts.fit(my_model, my_z[:, :28], my_z[:, 28:], epochs=12, batch_size=128, verbose=0)
my_errors = my_model(my_z[:, :28]).numpy() - my_z[:, 28:]
assert np.abs(my_errors).mean() < 0.75 * np.abs(my_z[:, 21:28] - my_z[:, 28:]).mean()


# %% tags=["solution"]
def my_normalise(windows):
    inputs = windows[:, :28]
    return inputs.mean(axis=1, keepdims=True), inputs.std(axis=1, keepdims=True)


my_centre, my_scale = my_normalise(station_windows)
my_z = (station_windows - my_centre) / my_scale

my_model = keras.Sequential([keras.Input((28,)), layers.Dense(64, "relu"), layers.Dense(7)])
my_model.compile(keras.optimizers.Adam(0.002), loss="mae")
my_history = my_model.fit(
    my_z[:, :28],
    my_z[:, 28:],
    epochs=15,
    batch_size=128,
    validation_split=0.2,
    callbacks=[keras.callbacks.EarlyStopping(patience=5, restore_best_weights=True)],
    verbose=0,
)


# %% tags=["solution"]
def my_normalise(windows):
    level = np.median(windows[:, :28], axis=1, keepdims=True)
    return level, level / 3


my_centre, my_scale = my_normalise(station_windows)
my_z = (station_windows - my_centre) / my_scale
by_weekday = [layers.Reshape((4, 7)), layers.Permute((2, 1))]  # one rule for every weekday
my_model = keras.Sequential([keras.Input((28,)), *by_weekday, layers.Dense(32, "relu")])
my_model.add(layers.Dense(1))
my_model.add(layers.Flatten())
my_model.compile(keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(0.02, 820)), "mae")
nnts.fit(my_model, my_z[:, :28], my_z[:, 28:], epochs=10, batch_size=128, verbose=0)


# %% tags=["check"]
@nnts.check
def exercise_5(my_normalise, my_model):
    assert isinstance(my_model, keras.Model), "Store the model itself, not what fit returns."
    windows = rider_windows("2015", "2016", slice(15, 20))
    inputs, targets = windows[:, :28], windows[:, 28:]
    centre, scale = my_normalise(windows.copy())
    assert np.shape(centre) == np.shape(scale) == (len(windows), 1), "Return two (n, 1) arrays."
    assert np.isfinite(centre).all() and np.all(scale > 0), "Avoid NaN, and keep the scale above 0."
    moved = my_normalise(np.hstack([inputs, 2 * targets + 100]))
    assert np.allclose(moved, (centre, scale)), (
        "Your centre or scale changes with the targets. That is a leak: use the 28 inputs alone."
    )
    assert my_model.built and my_model.input_shape[1:] == (28,), "Start with keras.Input((28,))."
    outputs = np.asarray(my_model((inputs - centre) / scale))
    assert outputs.shape == targets.shape, "The output must have the shape (n, 7)."
    yours = nnts.smape(targets.ravel(), (centre + scale * outputs).ravel())
    baseline = nnts.smape(targets.ravel(), inputs[:, -7:].ravel())
    print(f"sMAPE: yours {yours:.2f}, seasonal naive {baseline:.2f}")
    assert yours < 0.95 * baseline, 'Train for longer, on normalised targets, with the loss "mae".'


# %% [markdown] tags=["answer"]
# Seasonal naive repeats whatever was unusual last week. A harder rival is the median of each weekday
# over the four weeks, at 9.7: compare your score with that too.

# %% [markdown] slideshow={"slide_type": "notes"}
# The function gets all 35 columns on purpose. Ask which it may read: the first 28. The check
# changes the last seven, and refuses a centre or scale that moves with them.

# %% tags=["claim"]
unseen = rider_windows("2015", "2016", slice(15, 20))
median = np.median(unseen[:, :28].reshape(-1, 4, 7), axis=1)
assert abs(nnts.smape(unseen[:, 28:].ravel(), median.ravel()) - 9.7) < 0.05

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - A global model shares one rule among many series, and can forecast series that it never saw.
# - Normalise each window by its own inputs, never by its targets.
# - Put a linear model with the same preparation beside every network.
# - On short, noisy series, preparation and shrinkage matter more than hidden units.
# - Compare models on the same series, with the standard error of the difference.

# %% [markdown]
# ### Further reading
#
# - Montero-Manso and Hyndman, "Principles and algorithms for forecasting groups of time series:
#   locality and globality", *International Journal of Forecasting* 37(4), 2021.
# - RevIN: Kim and others, "Reversible instance normalization for accurate time-series forecasting
#   against distribution shift" (2022).
# - NLinear and DLinear: Zeng and others, "Are transformers effective for time series forecasting?"
#   (2023).
# - Ansari and others, "Chronos: learning the language of time series" (2024).
#
# **Next:** in [lesson 18](18_your_own_data.ipynb) the series is your own.
