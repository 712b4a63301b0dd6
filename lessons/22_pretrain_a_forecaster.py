# %% [markdown] slideshow={"slide_type": "slide"}
# # 22 · Pretrain your own forecaster
#
# **Can a network that has never seen a real series forecast 300 of them as well as the classical
# methods, which are fitted to each?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - write a simulator, and pretrain a quantile network on it;
# - explain why that network makes a Bayesian forecast;
# - find out what a pretrained model does not know;
# - fine-tune it on real series.
#
# *About 100 minutes. You need the direct forecasts of [lesson 04](04_forecasting_ahead.ipynb), the
# smoothing and functional API of [lesson 06](06_exponential_smoothing.ipynb), and the quantile loss
# of [lesson 10](10_forecasting_distributions.ipynb). [Lesson 17](17_many_series.ipynb) helps. The
# code runs for about a minute.*

# %%
import inspect

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

import nnts_course as nnts

nnts.start()

import keras
from keras import layers, ops

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Train once, forecast anything
#
# Networks need many examples, and a business series has about a hundred values. But we know what
# such series are made of, so we can simulate as many as we like.

# %% slideshow={"slide_type": "-"} alt="Upper row, done once: draw a recipe, simulate a past, and train one network to fit its future. Lower row, for every new series: a real past goes through the same network, which forecasts its future."
nnts.diagrams.pretraining()

# %% [markdown] slideshow={"slide_type": "-"}
# The upper row is **pretraining**. The lower is a **zero-shot** forecast: no weight changes.

# %% [markdown] slideshow={"slide_type": "notes"}
# Take a vote: will it beat seasonal naive? ETS? If someone says that invented data cannot teach
# anything about real data, ask where ETS got its equations from. They were invented too.

# %% [markdown]
# Every simulated series follows a recipe of its own, and the network is never told which. To forecast
# well, it must work the recipe out from the past values alone. So it learns a *method* of forecasting.
# Before we trust that, let us try it where the best possible method is known.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A world where the answer is known
#
# In the **local level** model, each surprise $\varepsilon_t$ moves the level $\ell_t$ by a share $\alpha$:
#
# $$y_t = \ell_{t-1} + \varepsilon_t, \qquad \ell_t = \ell_{t-1} + \alpha\,\varepsilon_t .$$
#
# The level starts at 0, and the surprises are standard normal. Each series draws its own $\alpha$,
# uniformly between 0 and 1.


# %% slideshow={"slide_type": "-"}
def local_level(count, seed, length=13):
    random = np.random.default_rng(seed)
    alpha = random.uniform(0, 1, (count, 1))
    surprises = random.normal(size=(count, length))
    return surprises + alpha * (surprises.cumsum(axis=1) - surprises), alpha


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# A series' *recipe* is its $\alpha$. The distribution of the recipes is the **prior**.

# %% [markdown]
# That is a whole simulator. The distribution of its recipes, here just that of $\alpha$, is called the
# **prior**: what we believe before we see any values. With $\alpha = 0$ a series is pure noise, and
# with $\alpha = 1$ it is a random walk.
#
# If we knew $\alpha$, the best forecast would be the level, which is lesson 06's exponential smoothing.
# We do not know it, so we smooth with 50 candidates at once, and note how well each has forecast so far.

# %%
alphas = np.linspace(0.01, 0.99, 50)


def smooth(past, alpha):
    """For each series and each alpha: the last level, and the sum of the squared errors."""
    level, squares = 0, 0
    for y in past.T:
        error = y[:, None] - level
        level, squares = level + alpha * error, squares + error**2
    return level, squares


# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ### The Bayesian forecast
#
# Bayes' rule gives each $\alpha$ its **posterior** probability: the prior times the likelihood,
# scaled to add up to 1. Our prior is flat. Smoothing with $\alpha$ gives the surprises
# $\varepsilon_t$, whose squares add up to $S(\alpha)$, and ends at the level $\ell_T(\alpha)$:
#
# $$\begin{aligned}
# P(\alpha \mid \text{past}) &\propto P(\alpha)\; P(\text{past} \mid \alpha) \\
# &\propto e^{-\varepsilon_1^2/2} \cdots e^{-\varepsilon_T^2/2} \\
# &= e^{-S(\alpha)/2} \\
# \hat{y}_{T+1} &= \textstyle\sum_\alpha P(\alpha \mid \text{past})\; \ell_T(\alpha) .
# \end{aligned}$$


# %%
def posterior(past):
    levels, squares = smooth(past, alphas)
    likelihood = np.exp(-(squares - squares.min(axis=1, keepdims=True)) / 2)
    return levels, likelihood / likelihood.sum(axis=1, keepdims=True)


# %% [markdown] slideshow={"slide_type": "notes"}
# The forecast is a vote of all the smoothers, weighted by their record. The classical habit is to
# pick the best alpha. Ask what is lost by that when two values fit almost equally well: chance
# decides between them, and the other's forecast is thrown away.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What a few values say about $\alpha$

# %% slideshow={"slide_type": "-"} alt="Left: the first twelve values of one simulated series. Right: the posterior of alpha, which is broad and covers the true value."
example, example_alpha = local_level(1, seed=0, length=200)


def draw_posterior(values_seen=12):
    _, (left, right) = plt.subplots(1, 2, figsize=(9, 3))
    left.plot(np.arange(1, values_seen + 1), example[0, :values_seen], ".-", color=nnts.plots.INK)
    left.set(xlabel="time step", ylabel="value")
    left.locator_params(axis="x", integer=True)
    right.fill_between(alphas, posterior(example[:, :values_seen])[1][0], alpha=0.6)
    right.axvline(example_alpha.item(), color=nnts.plots.RED)
    right.set(xlabel=r"$\alpha$ (red: the true one)", ylabel="posterior", ylim=(0, 0.16))


nnts.slider(draw_posterior, values_seen=[1, 3, 6, 12, 25, 50, 100, 200])

# %% [markdown] slideshow={"slide_type": "-"}
# Twelve values leave much doubt. With more, the posterior narrows round the truth.

# %% [markdown] slideshow={"slide_type": "notes"}
# Start at one value, where the posterior is the prior, since every alpha forecasts the first value
# by zero. Ask how many values are needed to be sure of alpha to within 0.1, then move the slider. A
# hundred, the length of a business series, are not enough.

# %% tags=["claim"]
doubts = [
    np.sqrt(np.cov(alphas, aweights=posterior(example[:, :n])[1][0], ddof=0)) for n in (12, 200)
]
assert doubts[0] > 0.12 and doubts[1] < 0.5 * doubts[0], doubts

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): two recipes
#
# Suppose that $\alpha$ is 0 or 1, with equal prior probability. We observe $y_1 = 2$ and $y_2 = 2$.
# What is the posterior probability that $\alpha = 1$, and what is the Bayesian forecast of $y_3$?

# %% [markdown] tags=["hint"]
# With $\alpha = 0$ the level stays at 0. With $\alpha = 1$ it is the last value. Find both $S(\alpha)$.

# %% tags=["stub", "numbers"]
probability = ...
bayesian_forecast = ...

# %% tags=["wrong"] says="Weigh"
probability, bayesian_forecast = 0.881, 2

# %% tags=["solution"]
probability = np.exp(-4 / 2) / (np.exp(-4 / 2) + np.exp(-8 / 2))
bayesian_forecast = probability * 2 + (1 - probability) * 0


# %% tags=["check"]
@nnts.check
def exercise_1(probability, bayesian_forecast):
    assert abs(probability - 0.881) < 0.005, (
        "The errors are 2 and 2 for one, 2 and 0 for the other."
    )
    assert abs(bayesian_forecast - 1.762) < 0.01, "Weigh both last levels by their probabilities."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# $S(0) = 8$ and $S(1) = 4$, so the probability is $e^{-2} / (e^{-2} + e^{-4}) = 0.88$. The forecast is
# $0.88 \cdot 2 + 0.12 \cdot 0 = 1.76$. Picking the likelier recipe would give 2.

# %% [markdown] slideshow={"slide_type": "notes"}
# Both recipes forecast $y_1$ by 0, so only the second value tells them apart. Ask how the forecast
# can be 1.76 when neither recipe would say so: it is the mean over our doubt, and has the least
# expected squared error.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Now a network, which knows none of this
#
# It sees twelve values of each of 200,000 series, and learns the thirteenth by least squares.

# %% slideshow={"slide_type": "-"}
walks, _ = local_level(200_000, seed=1)

keras.utils.set_random_seed(0)
hidden = [layers.Dense(64, "gelu"), layers.Dense(64, "gelu")]
small = keras.Sequential([keras.Input((12,)), *hidden, layers.Dense(1)])
small.compile(keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(0.01, 4000)), "mse")
history = nnts.fit(small, walks[:, :12], walks[:, 12], epochs=5, batch_size=250, verbose=0)

# %% [markdown]
# The activation `gelu` is a ReLU with a rounded corner. We compare the network on new series with the
# Bayesian forecast, with the classical choice of the likeliest $\alpha$, and with the best rule that is
# linear in the twelve values.

# %%
fresh, _ = local_level(50_000, seed=2)
levels, probabilities = posterior(fresh[:, :12])
guesses = {
    "last value": fresh[:, 11],
    "best linear rule": fresh[:, :12] @ np.linalg.lstsq(walks[:, :12], walks[:, 12])[0],
    "likeliest alpha": levels[np.arange(len(fresh)), probabilities.argmax(axis=1)],
    "network": small.predict(fresh[:, :12], batch_size=10_000, verbose=0)[:, 0],
    "Bayesian forecast": (probabilities * levels).sum(axis=1),
}
squared = pd.Series({name: np.mean((fresh[:, 12] - guess) ** 2) for name, guess in guesses.items()})

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The network against Bayes, on 50,000 new series

# %% slideshow={"slide_type": "-"} alt="Left: the mean squared error of five forecasts; the network is almost level with the Bayesian forecast, and ahead of the others. Right: the network's forecasts against the Bayesian ones lie on the diagonal."
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.4), width_ratios=(3, 2))
nnts.plots.spread(squared.to_dict(), "mean squared error", ax=left)
changes = [(guesses[name] - fresh[:, 11])[:400] for name in ("Bayesian forecast", "network")]
right.axline((0, 0), slope=1, color=nnts.plots.GREY)
right.plot(*changes, ".", alpha=0.5)
right.set(xlabel="Bayesian", ylabel="network", title="forecast minus last value")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# **The network has found the Bayesian forecast**, and beats fitting $\alpha$ to each series.

# %% [markdown] slideshow={"slide_type": "notes"}
# The network never saw an alpha, a likelihood or Bayes' rule. Ask why the linear rule cannot get
# there: it must use the same weights for a noisy series and for a random walk.

# %% tags=["claim"]
assert squared["Bayesian forecast"] < squared["network"] < 1.01 * squared["Bayesian forecast"], (
    squared
)
assert squared["network"] < squared.drop(["network", "Bayesian forecast"]).min(), squared
assert np.corrcoef(changes)[0, 1] > 0.98

# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ### Why it must
#
# Take all the simulated series with a given past. The network gives them one forecast $\hat{y}$,
# and their next values $y$ have the mean $\mu$. With $E$ for the mean over these series,
#
# $$\begin{aligned}
# E[(y - \hat{y})^2] &= E[(y - \mu + \mu - \hat{y})^2] \\
# &= E[(y - \mu)^2] + (\mu - \hat{y})^2 \\
# \text{best } \hat{y} &= \mu \\
# &= \textstyle\sum_\text{recipes} P(\text{recipe} \mid \text{past})\; E[y \mid \text{recipe}] \\
# &= \textstyle\sum_\alpha P(\alpha \mid \text{past})\; \ell_T(\alpha) .
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# That is the Bayesian forecast. With the quantile loss, the network finds its quantiles instead.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask where the cross term went: $y - \mu$ has mean zero. The fourth row is the heart of the
# argument, since each recipe's share of these series is its posterior probability. Only the last
# row is special to the local level. A real network has limited size and data, and so only comes
# near this optimum.

# %% [markdown]
# The cross term in the square vanishes, because $y - \mu$ has mean zero. Only the last row uses the
# local level model.
#
# Recipes that often produce a past like ours are common among these series, and the network
# averages what came next. It never computes a likelihood, so the recipes may be as complicated as
# we like. Such a model is called a **prior-data fitted network**. The work is done once, in
# training, and each later forecast costs one forward pass.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A simulator of business series
#
# Now we need a richer prior. On a log scale, each series of `nnts.simulate` is a sum of five parts.

# %% slideshow={"slide_type": "-"} alt="One simulated series, built up in four panels: its trend, then with a cycle and jumps, then with a season, and then with noise."
stages = {
    "trend": ["cycle", "jumps", "season", "noise"],
    "+ cycle + jumps": ["season", "noise"],
    "+ season": ["noise"],
    "+ noise": [],
}


def draw_parts(series=0):
    fig, axes = plt.subplots(1, 4, figsize=(9, 2.9), sharey=True)
    for ax, (title, without) in zip(axes, stages.items(), strict=True):
        ax.plot(nnts.simulate(20, 84, without=without)[series], color=nnts.plots.INK, lw=1.2)
        ax.set(title=title, xlabel="month")
    axes[0].set_ylabel("value")


nnts.slider(draw_parts, series=(0, 19, 1))

# %% [markdown] slideshow={"slide_type": "-"}
# Each series draws its own size for each part. Some are nearly all trend, and some all noise.

# %% [markdown] slideshow={"slide_type": "notes"}
# Go through several series, and have the room name a product or statistic that looks like each. Ask
# what they know from real data that is missing: promotions, Easter, a launch, a closure.

# %% [markdown]
# Here is the source of three parts. The `dice` give a number for each series (`uniform`, `normal`,
# `chance`, and `size`, which is log-normal), or one for each step of each series (`shocks`). Time runs
# down the rows.

# %%
simulator = inspect.getmodule(nnts.simulate)
for part in (simulator.trend, simulator.jumps, simulator.noise):
    print(inspect.getsource(part))

# %% [markdown]
# Every number states a belief. Most series drift, by about 5% a year and more often up than down. The
# slope wanders and returns. Two series in five have jumps, about once in six years. The noise may be
# autocorrelated, and may have outliers. The season, which you can print in the same way, is a sum of
# sine waves that change slowly.
#
# We chose these numbers by comparing simulated series with those of the M1 competition, and with the
# training parts of this course's data. So knowledge of real series does get in, through a few dozen
# numbers. Our real series are lesson 17's: 300 from the M3 competition, whose last $H = 18$ months are
# the test. We validate on the 18 months before.

# %%
p, H = 72, 18
m3 = nnts.load("m3_monthly")
whole = [y.to_numpy() for _, y in m3["value"].groupby("series")]
train = [y[: -2 * H] for y in whole]
validation = np.array([y[-2 * H : -H] for y in whole])

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The real series
#
# - They are lesson 17's: 300 monthly series from the M3 competition.
# - The last $H = 18$ months are the test. We validate on the 18 before.
# - The score is the sMAPE, an error in per cent. The classical rival is Theta, which won M3.
#
# The simulator's few dozen numbers were chosen by looking at real series, among them the training
# parts of these.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Real or simulated?

# %% slideshow={"slide_type": "-"} alt="Eight series of six years, labelled A to H. Real and simulated ones alike show trends, seasons and noise in varying amounts."
real, invented = [y[-p:] for y in train if len(y) >= p][::50], list(nnts.simulate(4, p, seed=1))
fig, axes = plt.subplots(2, 4, figsize=(9, 3.6), sharex=True)
for ax, letter in zip(axes.flat, "ABCDEFGH", strict=True):
    ax.plot((real if letter in "ADFG" else invented).pop(0), color=nnts.plots.INK, lw=1.2)
    ax.set(title=letter, yticks=[])
fig.supxlabel("month")
fig.supylabel("value (own units)")
plt.show()

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** Four of these eight series are real. Which?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# A, D, F and G. If that were easy, the simulator would need more work.

# %% [markdown] slideshow={"slide_type": "notes"}
# Vote on each panel. Looking at draws from a prior is called a prior predictive check, and it is
# the quickest way to find a fault in a simulator. Ask why the vertical axes are hidden: the network
# will not see levels or units either.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Pretrain
#
# A sample is the logs of $p = 72$ months and of the 18 after. Real histories may be shorter, so we
# hide the start of many simulated ones.


# %% slideshow={"slide_type": "-"}
def simulated(count, seed, without=()):
    y = nnts.simulate(count, p + H, seed=seed, without=without)
    logs = np.log(y[y.min(axis=1) > 0])  # about one in seven has zeros or negative values
    lengths = np.random.default_rng(seed).integers(26, 110, (len(logs), 1))
    return np.where(np.arange(p, 0, -1) > lengths, np.nan, logs[:, :p]), logs[:, p:]


past, future = simulated(200_000, seed=0)
past.shape, future.shape

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Each window is then normalised by its own past, as in lesson 17.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why fewer than 200,000 samples are left: series with a zero or a negative value have no logs.
# Each series gives just one window, so no two samples overlap. With real data we could never afford
# that.

# %% [markdown]
# So that all series look alike to the network, each window is centred on its last year and divided by
# its standard deviation, as in lesson 17. Both come from the past alone. A hidden month becomes zero.


# %%
def normalise(past):
    centre = past[:, -12:].mean(axis=1, keepdims=True)
    scale = np.nanstd(past, axis=1, keepdims=True) + 1e-3
    return np.nan_to_num((past - centre) / scale), centre, scale


# %% [markdown] slideshow={"slide_type": "slide"}
# ### A network in the shape of the answer
#
# The Bayesian forecast was a weighted sum of linear rules, with weights that depend on the past.

# %% slideshow={"slide_type": "-"} alt="The window feeds 16 linear rules and an MLP. The MLP's gates weigh the rules. Its offsets are added to their weighted sum, and give five quantiles for each of 18 months."
nnts.diagrams.gated_rules(p, 16, H, 5)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# A softmax gives each rule a **gate**, and offsets place five quantiles round the weighted sum.

# %% [markdown] slideshow={"slide_type": "notes"}
# Point to the parts of the Bayesian forecast: the rules are the smoothers, and the gates are the
# posterior. Here both are learned. The numbers in brackets are shapes, without the batch.

# %% [markdown]
# Each rule is a linear map from 72 values to 18 forecasts. An MLP reads the window, and a softmax turns
# its output into **gates**, which are positive and add up to 1. The design is a **mixture of experts**.
# The MLP also gives offsets, which place five quantiles round the weighted sum.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### A mixture of experts, in Keras

# %% slideshow={"slide_type": "-"}
taus = np.array([0.025, 0.1, 0.5, 0.9, 0.975], "float32")


def build(rules=16, width=128):
    window = keras.Input((p,))
    h = layers.Dense(width, "relu")(ops.tanh(window / 2))  # tanh limits the effect of outliers
    h = h + layers.Dense(width, "relu")(h)
    gates = layers.Dense(rules, "softmax", name="gates")(h)
    offsets = layers.Reshape((H, 5))(layers.Dense(H * 5, kernel_initializer="zeros")(h))

    near_zero = keras.initializers.RandomNormal(stddev=0.01)
    linear = layers.Dense(rules * H, use_bias=False, kernel_initializer=near_zero)(window)
    weighted = ops.sum(gates[:, :, None] * layers.Reshape((rules, H))(linear), axis=1)
    return keras.Model(window, weighted[:, :, None] + offsets)


# %% [markdown]
# The loss is lesson 10's quantile loss. We draw mini-batches of 256 at random, and let the learning
# rate fall to zero. For a forecast we sort the quantiles, and undo the normalisation.


# %%
def quantile_loss(target, quantiles):
    error = target[:, :, None] - quantiles
    return ops.mean(ops.maximum(taus * error, (taus - 1) * error), axis=(1, 2))


def trained(model, past, future, steps=800, rate=0.005, seed=0):
    X, centre, scale = normalise(past)
    target = (future - centre) / scale
    rows = np.random.default_rng(seed).integers(len(X), size=256 * steps)
    schedule = keras.optimizers.schedules.CosineDecay(rate, steps)
    model.compile(keras.optimizers.Adam(schedule, global_clipnorm=1.0), quantile_loss)
    nnts.fit(model, X[rows], target[rows], epochs=1, batch_size=256, verbose=0)
    return model


def log_quantiles(model, past):
    X, centre, scale = normalise(past)
    return centre[:, :, None] + scale[:, :, None] * np.sort(model(X))


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Three networks, from three seeds

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `trained` minimises lesson 10's quantile loss, on random mini-batches of 256 normalised windows.


# %% slideshow={"slide_type": "-"}
def pretrain(past, future, steps=800, seed=0):
    keras.utils.set_random_seed(seed)
    return trained(build(), past, future, steps, seed=seed)


networks = [pretrain(past, future, 2400, seed) for seed in nnts.progress(range(3), "seeds")]
network = networks[0]
network.count_params()

# %% [markdown] slideshow={"slide_type": "notes"}
# The output is the number of weights. Ask how that compares with the real data: the 300 series hold
# only about half as many values. The three networks share their simulations, and differ in their
# starting weights and mini-batches.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Zero-shot, on real series


# %%
def last_windows(series):
    return np.log([np.append(np.full(p, np.nan), y)[-p:] for y in series])


def forecast(model, series):
    """Shape (series, months, quantiles), in each series' own units."""
    return np.exp(log_quantiles(model, last_windows(series)))


# %% slideshow={"slide_type": "-"} alt="The network's median and intervals for six real series. It continues seasons where there are any and trends where they are steady, and its intervals are wider for the noisy series."
quantiles = forecast(network, train)
fig, axes = plt.subplots(2, 3, figsize=(9, 4), sharex=True)
for ax, row in zip(axes.flat, range(25, 300, 50), strict=True):
    seen, ahead = train[row][-48:], np.arange(1, H + 1)
    ax.plot(np.arange(1 - len(seen), 1), seen, color=nnts.plots.INK, lw=1.2)
    for low, high in ((0, 4), (1, 3)):
        ax.fill_between(ahead, *quantiles[row].T[[low, high]], color=nnts.plots.BLUE, alpha=0.2)
    ax.plot(ahead, quantiles[row, :, 2], color=nnts.plots.BLUE)
    ax.plot(ahead, validation[row], ".", color=nnts.plots.RED, ms=4)
fig.supxlabel("months after the origin")
fig.supylabel("value (own units)")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# One set of weights gives each series its own season, trend and intervals (80% and 95%). The red dots
# show what happened.

# %% [markdown]
# In the middle of the lower row, a quiet series starts a steep climb and leaves the interval. Such
# turns are rare in the simulator, and the network does not expect them.

# %% [markdown] slideshow={"slide_type": "notes"}
# The red dots are the validation months. Ask where the series' own parameters are stored. Nowhere:
# they are worked out again in every forward pass. This is called in-context learning.

# %% [markdown]
# We score each series by M3's measure, the sMAPE: the mean of $200\,|y - \hat{y}| / (|y| + |\hat{y}|)$,
# in per cent. The classical rival is Theta, which won that competition. To see what the hidden units
# do, we also pretrain a single linear rule on the same simulations.


# %%
def smapes(medians, outcomes=validation):
    return pd.Series([nnts.smape(y, f) for y, f in zip(outcomes, medians, strict=True)])


def validate(model):
    return smapes(forecast(model, train)[:, :, 2]).mean()


def quantiles_by(forecaster, series):
    table = forecaster.fit(dict(enumerate(series))).forecast(H)
    return table[["lo_95", "lo_80", "forecast", "hi_80", "hi_95"]].to_numpy().reshape(-1, H, 5)


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Against Theta, on the validation months

# %% slideshow={"slide_type": "-"} alt="Validation sMAPE. The three pretrained networks are level with Theta. The single linear rule is behind them, and seasonal naive far behind."
one_rule = keras.Sequential([keras.Input((p,)), layers.Dense(H * 5), layers.Reshape((H, 5))])
validated = {
    "seasonal naive": smapes([np.resize(y[-12:], H) for y in train]).mean(),
    "Theta": smapes(quantiles_by(nnts.Theta(period=12), train)[:, :, 2]).mean(),
    "pretrained, one linear rule": validate(trained(one_rule, past, future, 2400)),
    "pretrained network": [validate(model) for model in networks],
}
nnts.plots.spread(validated, "validation sMAPE (%)")

# %% [markdown] slideshow={"slide_type": "-"}
# **Having seen no real series, it is level with Theta.** One rule for all series is not enough.

# %% [markdown] slideshow={"slide_type": "notes"}
# Return to the vote. Then ask why hidden units help here, when they added nothing to NNAR: choosing
# a rule for each series is the nonlinear step, and for NNAR our preparation had already done it.

# %% tags=["claim"]
zero_shot = np.array(validated["pretrained network"])
assert np.abs(zero_shot / validated["Theta"] - 1).max() < 0.03, validated
assert (
    zero_shot.max() + 0.3 < validated["pretrained, one linear rule"] < validated["seasonal naive"]
)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### How many series does it need?
#
# Each of these networks gets 800 steps. Only the number of different series changes.

# %% slideshow={"slide_type": "-"} alt="Validation sMAPE against the number of simulated series, on a log axis. It is high for 100 and 1,000 series, falls steeply to 10,000, and then flattens near Theta's."
counts = [100, 1000, 10_000, 100_000]
by_count = [validate(pretrain(past[:n], future[:n])) for n in nnts.progress(counts, "sizes")]

fig, ax = plt.subplots(figsize=(9, 3))
ax.semilogx(counts, by_count, "o-", label="pretrained network")
ax.axhline(validated["Theta"], color=nnts.plots.GREY, linestyle="--", label="Theta")
ax.set(xlabel="simulated series", ylabel="validation sMAPE (%)")
ax.legend()
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# With few series it overfits. It needs tens of thousands, far more than most firms have.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what limits the right-hand end. More series now gain little: what is left is noise that nobody
# can forecast, the size of the network, and the distance between the simulator and reality.

# %% tags=["claim"]
assert min(by_count[:2]) > 1.15 * by_count[3] and by_count[2] > by_count[3], by_count
assert by_count[1] - by_count[2] > 2 * (by_count[2] - by_count[3]), by_count

# %% [markdown] slideshow={"slide_type": "slide"}
# ## It knows only its prior
#
# We pretrain in four worlds. The last has no trend, cycle or jumps, so its level never moves.

# %% slideshow={"slide_type": "-"}
priors = {"full prior": [], "no seasons": ["season"], "no jumps": ["jumps"]}
priors["fixed level"] = ["trend", "cycle", "jumps"]
in_world = {
    name: pretrain(*simulated(50_000, seed=0, without=without))
    for name, without in nnts.progress(priors.items(), "priors")
}

# %% [markdown] slideshow={"slide_type": "-"}
# We test them on new simulated series of three kinds, which differ in one thing only. The first kind is
# a steady level with 3% noise. The second adds a season to it, and the third a jump of 30%, up or down,
# four months before the origin.

# %%
random = np.random.default_rng(3)
months = np.arange(p + H)
steady = random.normal(0, 0.03, (1000, p + H))
kinds = {
    "steady": steady,
    "seasonal": steady + 0.15 * np.sin(np.pi * months / 6 + random.uniform(0, 7, (1000, 1))),
    "with a jump": steady + np.where(months >= p - 4, random.choice([-0.3, 0.3], (1000, 1)), 0),
}


def log_error(model, y):
    return 100 * np.abs(y[:, p:] - log_quantiles(model, y[:, :p])[:, :, 2]).mean()


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Four priors, on three kinds of series

# %% tags=["hide-code"] slideshow={"slide_type": "-"}
by_prior = pd.DataFrame(
    {kind: {name: log_error(m, y) for name, m in in_world.items()} for kind, y in kinds.items()}
)
by_prior.rename_axis(columns="mean absolute error (%)").round(1)

# %% [markdown] slideshow={"slide_type": "-"}
# Without seasons it fails on the seasonal series. With a fixed level it fails on the jump, and only there.

# %% [markdown]
# The last network has never seen a change that lasts, so it expects the series to return. On the other
# two kinds it is the best of the four, because there its narrow prior is true.
#
# Leaving out only the jumps does little harm. That world still has levels that wander, and from those
# the network has learned to follow the latest values. What matters is whether the prior holds
# *something like* your series, whatever that part is called.

# %% [markdown] slideshow={"slide_type": "notes"}
# Cover the table, and ask for the cells that will be large. The natural guess is "no jumps, with a
# jump", and it is wrong: levels that wander have taught that network to follow the latest values.
# Then ask why the full prior is not the best everywhere: it must allow for things that these series
# never do.

# %% tags=["claim"]
worse = by_prior / by_prior.loc["full prior"]
assert (
    worse.loc["no seasons", "seasonal"] > 2.5 and worse.loc["fixed level", "with a jump"] > 2.5
), worse
assert worse["steady"].max() < 1.15 and worse.loc["no jumps"].max() < 1.7, worse
assert worse.loc["no seasons", "with a jump"] < 1.7, worse
assert (by_prior[["steady", "seasonal"]].idxmin() == "fixed level").all(), by_prior

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 2 (code): add to the prior
#
# Write `promote(logs, seed)`. It returns a copy of the array `logs` in which each value, with
# probability 0.1, is a promotion: that month's sales are 50% higher.

# %% [markdown] tags=["hint"]
# The values are logs, so multiplying sales means adding. Draw a random number for every value.


# %% tags=["stub"]
def promote(logs, seed):
    raise NotImplementedError


# %% tags=["wrong"] says="logs"
def promote(logs, seed):
    return np.where(np.random.default_rng(seed).random(logs.shape) < 0.1, 1.5 * logs, logs)


# %% tags=["wrong"] says="own months"
def promote(logs, seed):
    return logs + np.where(np.random.default_rng(seed).random(logs.shape[1]) < 0.1, np.log(1.5), 0)


# %% tags=["solution"]
def promote(logs, seed):
    promoted = np.random.default_rng(seed).random(logs.shape) < 0.1
    return logs + np.where(promoted, np.log(1.5), 0)


# %% tags=["check"]
@nnts.check
def exercise_2(promote):
    logs = np.full((400, 90), 2.0)
    rise = np.exp(promote(logs, 0) - 2)
    assert np.all(logs == 2), "Return a new array, and leave the argument as it is."
    assert rise.shape == logs.shape, "Keep the shape of the argument."
    promoted = np.isclose(rise, 1.5)
    assert np.all(promoted | np.isclose(rise, 1)), "These are logs: what do you add for 50% more?"
    assert promoted.mean(axis=0).max() < 0.5, "Give each series its own months of promotion."
    assert 0.09 < promoted.mean() < 0.11, "About one value in ten should be a promotion."


# %% [markdown] tags=["answer"]
# Pretrained on such series, a network would learn to pass over a single high month, and to keep its
# upper quantiles high. It could not say *when* the next promotion comes: that needs a covariate.

# %% [markdown] slideshow={"slide_type": "notes"}
# Multiplying the logs by 1.5 is one slip, and giving all the series the same months is another. Ask
# what a network would learn from the second: that certain places in the window are always high,
# which no real series obeys.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Fine-tuning
#
# **Fine-tuning** goes on training a pretrained network on real data, briefly and at a low learning rate.


# %% slideshow={"slide_type": "-"}
def real_windows(series):
    padded = [np.append(np.full(p - 24, np.nan), np.log(y)) for y in series if len(y) >= 24 + H]
    windows = np.concatenate([sliding_window_view(y, p + H) for y in padded])
    return windows[:, :p].astype("float32"), windows[:, p:].astype("float32")


def fine_tuned(model, series):
    twin = build()
    twin.set_weights(model.get_weights())
    return trained(twin, *real_windows(series), steps=200, rate=0.0005)


# %% [markdown]
# The rival is the same design trained from nothing on the same real windows. That is a global model,
# as in lesson 17. We give both the training months of 30 series, and then of all 300.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Pretrained, fine-tuned, or trained from nothing

# %% slideshow={"slide_type": "-"} alt="Validation sMAPE. Networks trained from nothing on real windows are behind the zero-shot network, by far with 30 series. The network fine-tuned on 300 series is level with it, and that on 30 a little behind."
tuning = {"zero-shot": validate(network)}
for series in (train[::10], train):
    tuning[f"from nothing, {len(series)} series"] = validate(pretrain(*real_windows(series)))
    tuning[f"fine-tuned, {len(series)} series"] = validate(fine_tuned(network, series))
nnts.plots.spread(tuning, "validation sMAPE, all 300 series (%)")

# %% [markdown] slideshow={"slide_type": "-"}
# For this network, pretraining is worth more than 300 real series. Fine-tuning on them adds
# almost nothing, and on 30 it does harm.

# %% [markdown]
# The windows of one series overlap, so they hold far fewer different examples than it seems, and a
# network of this size overfits them. A smaller one, as in lesson 17, would suffer less. Fine-tuning
# helps when your series share a pattern that the prior lacks, and you have enough of them to show it.
# Always keep the zero-shot model as a candidate.

# %% [markdown] slideshow={"slide_type": "notes"}
# It is natural to assume that real data can only help. Connect the rows for 30 series to the left
# end of the curve of sizes. Ask what would limit the harm: fewer steps, a lower rate, or early
# stopping.

# %% tags=["claim"]
assert tuning["from nothing, 300 series"] > 1.05 * tuning["zero-shot"], tuning
assert tuning["from nothing, 30 series"] > tuning["from nothing, 300 series"], tuning
assert abs(tuning["fine-tuned, 300 series"] / tuning["zero-shot"] - 1) < 0.025, tuning
assert tuning["fine-tuned, 30 series"] > tuning["zero-shot"], tuning

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The test
#
# `nnts.Pretrained` is this lesson's idea with more care: three networks, nearly three million
# simulated series, any period, and inputs that summarise the season and the noise.

# %%
known, test = [y[:-H] for y in whole], np.array([y[-H:] for y in whole])
final = {
    "ETS": quantiles_by(nnts.ETS(period=12), known),
    "Theta": quantiles_by(nnts.Theta(period=12), known),
    "nnts.Pretrained": quantiles_by(nnts.Pretrained(period=12), known),
}
final |= {f"ours, seed {seed}": forecast(model, known) for seed, model in enumerate(networks)}

# %% [markdown] slideshow={"slide_type": "-"}
# We subtract Theta's sMAPE series by series, and give the standard error of the mean difference. It
# takes the series as independent, so it is somewhat too small. Other lessons score these test months
# too, but no choice in this one was made on them.


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Test sMAPE and coverage, in per cent


# %% tags=["hide-code"] slideshow={"slide_type": "-"}
def judge(q):
    scores = smapes(q[:, :, 2], test)
    differences = scores - smapes(final["Theta"][:, :, 2], test)
    row = {"sMAPE": scores.mean(), "minus Theta": differences.mean(), "s.e.": differences.sem()}
    for name, low, high in (("80% held", 1, 3), ("95% held", 0, 4)):
        row[name] = 100 * np.mean((q[:, :, low] <= test) & (test <= q[:, :, high]))
    return row


tested = pd.DataFrame({name: judge(q) for name, q in final.items()}).T
tested.round(2)

# %% [markdown] slideshow={"slide_type": "-"}
# Our networks are level with Theta, and their intervals hold where the classical ones are too narrow.
# `nnts.Pretrained` is ahead of both methods.

# %% [markdown]
# Our three seeds lie between Theta and ETS or near them, and no such difference is beyond two standard
# errors. The validation months made them look a little better, as months that guided a design do.
#
# You can use `nnts.Pretrained` like any other forecaster, and it needs no training time. It also takes
# zeros, negative values and covariates. The Benchmarks page of the documentation scores it on
# thousands of other series.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why the networks' intervals hold better than those of ETS. ETS treats its fitted form and
# parameters as true. A Bayesian forecast includes the doubt about the recipe.

# %% tags=["claim"]
ours = tested.filter(like="ours", axis=0)
assert (ours["minus Theta"].abs() < 2.5 * ours["s.e."]).all(), tested
assert ours["sMAPE"].mean() < tested.loc["ETS", "sMAPE"], tested
assert ours["95% held"].between(93, 97.5).all() and ours["80% held"].between(76, 84).all(), tested
assert tested.loc[["ETS", "Theta"], "95% held"].max() < 92.5
assert tested.loc["nnts.Pretrained", "minus Theta"] < -2 * tested.loc["nnts.Pretrained", "s.e."]

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 3 (interpretation): where would you not use it?
#
# A colleague wants to use `nnts.Pretrained` for (a) 5,000 products with three years of monthly sales,
# and (b) a chaotic laser with 1,000 measurements. What do you expect? How would you find out?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The products are like its prior, and too short for a model of their own, so expect it to do well. The
# laser follows a nonlinear law that the simulator never produces, and has enough values to train on,
# so expect an NNAR to win. In both cases run `nnts.backtest`, with baselines beside it.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask the same two questions of each case: does the prior hold something like it, and are there
# enough data to do without a prior? Lesson 00 showed the failure on the laser. A thousand values do
# not help a network that was never shown such a law.

# %% tags=["claim"]
on_laser = {"pretrained": nnts.Pretrained(), "NNAR": nnts.NNAR()}
on_laser = nnts.backtest(on_laser, nnts.load("santafe_laser").loc[:1200], 10, 20, refit=False)
assert on_laser.loc["NNAR", "RMSE"] < 0.7 * on_laser.loc["pretrained", "RMSE"], on_laser

# %% [markdown]
# ## Build your own
#
# In the last exercise you write the prior as well as the network.

# %% [markdown] tags=["exercise", "build"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (build): pretrain for a world of waves
#
# A sensor records $y_t = \sin(2\pi t / m + \phi) + \varepsilon_t$. Each recording has its own period
# $m$ between 4 and 16, not a whole number, and its own phase $\phi$. The noise has standard deviation 0.3.
#
# You get no data. Write a simulator, and define, compile and train `my_model`, from 24 values `(n, 24)`
# to the next `(n, 1)`. Beat an AR(6) that is fitted to each recording.

# %% [markdown] tags=["hint"]
# Simulate an array of shape `(50_000, 25)`, with a column of periods and a column of phases. Two hidden
# layers of 64 units and the loss `"mse"` are enough.

# %% tags=["stub"]
my_model = ...  # simulate, then define, compile and fit

# %% tags=["wrong", "untrained"] says="more series"
my_model = keras.Sequential([keras.Input((24,)), layers.Dense(64, "relu"), layers.Dense(1)])

# %% tags=["wrong", "leak"] says="leak"
my_random = np.random.default_rng(0)
my_angles = 2 * np.pi * np.arange(25) / my_random.uniform(4, 16, (10_000, 1))
my_y = np.sin(my_angles + my_random.uniform(0, 2 * np.pi, (10_000, 1)))
my_y += my_random.normal(0, 0.3, my_y.shape)
my_model = keras.Sequential([keras.Input((24,)), layers.Dense(1)])
my_model.compile(keras.optimizers.Adam(0.02), "mse")
my_history = nnts.fit(my_model, my_y[:, -24:], my_y[:, -1], epochs=5, batch_size=100, verbose=0)
assert my_history.history["loss"][-1] < 0.01

# %% tags=["solution"]
my_random, my_count = np.random.default_rng(0), 50_000
my_periods = my_random.uniform(4, 16, (my_count, 1))
my_phases = my_random.uniform(0, 2 * np.pi, (my_count, 1))
my_y = np.sin(2 * np.pi * np.arange(25) / my_periods + my_phases)
my_y += my_random.normal(0, 0.3, my_y.shape)

my_model = keras.Sequential(
    [keras.Input((24,)), layers.Dense(64, "relu"), layers.Dense(64, "relu"), layers.Dense(1)]
)
my_model.compile(keras.optimizers.Adam(0.003), "mse")
my_history = my_model.fit(
    my_y[:, :24], my_y[:, 24], epochs=6, batch_size=256, validation_split=0.1, verbose=0
)

# %% tags=["solution"]
my_random = np.random.default_rng(1)
my_angles = np.arange(25) * my_random.uniform(2 * np.pi / 16, 2 * np.pi / 4, (40_000, 1))
my_clean = np.cos(my_angles + my_random.uniform(-np.pi, np.pi, (40_000, 1)))
my_noisy = my_clean[:, :24] + my_random.normal(0, 0.3, (40_000, 24))
my_window = keras.Input((24,))
my_product = layers.Dense(64)(my_window) * layers.Dense(64, "softplus")(my_window) ** 2
my_model = keras.Model(my_window, layers.Dense(1)(layers.Dense(32, "tanh")(my_product)))
my_model.compile(keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(0.01, 2000)), "mae")
nnts.fit(my_model, my_noisy, my_clean[:, 24], epochs=10, batch_size=200, verbose=0)


# %% tags=["check"]
@nnts.check
def exercise_4(my_model):
    assert isinstance(my_model, keras.Model), "Store the model itself, not what fit returns."
    assert my_model.built and my_model.input_shape[1:] == (24,), "Start with keras.Input((24,))."
    dice = np.random.default_rng(2204)
    angles = 2 * np.pi * np.arange(25) / dice.uniform(4, 16, (2000, 1))
    y = np.sin(angles + dice.uniform(0, 2 * np.pi, (2000, 1))) + dice.normal(0, 0.3, (2000, 25))
    outputs = np.asarray(my_model(y[:, :24].astype("float32")))
    assert outputs.shape == (2000, 1), "The output must have the shape (n, 1)."
    assert np.mean((outputs[:, 0] - y[:, 23]) ** 2) > 0.05, (
        "Your model repeats its last input. That is a leak: the target was among the 24 inputs."
    )
    lags = sliding_window_view(y[:, :24], 6, axis=1)
    ar = (lags[:, -1:] @ np.linalg.pinv(lags[:, :-1]) @ y[:, 6:24, None])[:, 0]
    yours, baseline = (np.mean((y[:, 24:] - guess) ** 2) for guess in (outputs, ar))
    print(f"Mean squared error: yours {yours:.3f}, AR(6) {baseline:.3f}, the noise alone 0.090")
    assert yours < baseline, "Train for longer on more series, each with its own period and phase."


# %% [markdown] tags=["answer"]
# The AR must estimate six coefficients from 18 samples, and knows nothing of sine waves. Your network
# knows that only two numbers are unknown. A narrow prior is a great advantage, as long as it is true.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for the lowest error that any model can reach: the variance of the noise, 0.09. A training
# loss far below that means that the target is among the inputs. One period for all the simulated
# series is the other trap, since the network then learns that wave and no method.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - A simulator is a prior, and a network trained on it approximates the Bayesian forecast.
# - Pretrained for seconds on simulations, a small network is level with Theta on real series.
# - Its intervals include the doubt about the recipe, so they hold.
# - It fails on what its prior lacks. Backtest it on your own data, beside baselines.
# - With few real series, start from a pretrained network, and validate any fine-tuning.

# %% [markdown]
# ### Further reading
#
# - Müller, Hollmann, Pineda Arango, Grabocka and Hutter, "Transformers can do Bayesian inference",
#   ICLR 2022, introduces prior-data fitted networks.
# - Dooley, Khurana, Mohapatra, Naidu and White, "ForecastPFN: synthetically-trained zero-shot
#   forecasting", NeurIPS 2023, applies them to time series.
#
# **Next:** in [lesson 23](23_foundation_model.ipynb) we open a pretrained forecaster that is two
# thousand times the size of ours.
