# %% [markdown] slideshow={"slide_type": "slide"}
# # 24 · Anomalies
#
# **We have six normal heartbeats from a record of blood pressure. Somewhere in the rest of the
# record, something is wrong. Can a model that has never seen a fault find it?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - score anomalies by a forecast error, a likelihood, an autoencoder and a nearest neighbour;
# - set a threshold, and find out what a score misses, without any labels;
# - watch many series at once;
# - recognise an evaluation that makes random numbers look good.
#
# *About 100 minutes. You need the windows of [lesson 03](03_nnar_airline.ipynb) and the Gaussian
# network of [lesson 10](10_forecasting_distributions.ipynb).*

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal, stats
from sklearn.covariance import EmpiricalCovariance
from sklearn.metrics import f1_score, pairwise_distances_argmin_min, roc_auc_score
from threadpoolctl import threadpool_limits

import nnts_course as nnts

nnts.start()
threadpool_limits(1)  # on jobs this small, scikit-learn's threads mostly wait for one another

import keras
from keras import layers, ops

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Learn what is normal
#
# Faults are rare, and the next may be of a new kind. So we model the normal data, and give each
# time an **anomaly score** $s_t$: how badly that model fits.

# %% [markdown]
# The record comes from a study of internal bleeding, by way of the UCR anomaly archive. The
# archive's authors state that the first 1,200 values are clean, and have labelled one anomaly in
# the rest. We train on 800 clean values, and keep 400 for validation. We shall not look at the rest,
# or at the label, until every choice is made.

# %%
record = nnts.load("bleeding")
pressure = record["value"].to_numpy()
pressure = (pressure - pressure[:800].mean()) / pressure[:800].std()
train, valid, test = np.split(pressure, [800, 1200])

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The first 1,200 values of the blood pressure are known to be clean. One labelled anomaly lies in
# the rest.

# %% slideshow={"slide_type": "-"} alt="Six smooth beats of blood pressure, about 180 steps each and of slightly different heights. The first four are for training and the last two for validation."
clean = {"training": pd.Series(train), "validation": pd.Series(valid, range(800, 1200))}
nnts.plots.series(clean, "pressure (standardised)", "step", plt.subplots(figsize=(9, 2.8))[1])

# %% [markdown] slideshow={"slide_type": "-"}
# No two beats have the same height, so "different from before" is not enough to make an anomaly.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what could go wrong with this signal, and list the answers on the board. Then ask how a
# classifier would be trained with no example of any of them. Keep the list for the planted anomalies.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Score 1: the forecast error
#
# $$s_t = |y_t - \hat{y}_t|$$

# %% slideshow={"slide_type": "-"} alt="The last 16 values enter a model of normal data, which gives a forecast. The forecast and the outcome give a score, and a score above the threshold q raises an alarm."
nnts.diagrams.forecast_detector()

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Every forecaster is also a detector. Ours forecasts the next change from the last 16 changes.

# %% [markdown] slideshow={"slide_type": "notes"}
# Cover the last two boxes: what is left is any forecaster of this course. Ask why we can compute
# this score only after the outcome arrives, and whether that matters. A detector reports a fault
# that has begun, and does not foresee it.

# %% [markdown]
# Every forecaster in this course is therefore also a detector. Ours forecasts the next change from
# the last 16 changes. Its rivals are a linear autoregression on the same inputs, and the naive
# forecast, whose error is simply the size of the change.
#
# Each detector below is a function that learns from clean data and returns another function, `score`.
# That one takes a series, and gives a score for the last step of every complete window. All our
# networks come from `trained`, where `CosineDecay` lowers the learning rate gradually to zero.


# %%
def trained(hidden, X, target, outputs, loss="mse", epochs=300):
    keras.utils.set_random_seed(0)
    stack = [layers.Dense(units, activation) for units, activation in hidden]
    model = keras.Sequential([keras.Input(X.shape[1:]), *stack, layers.Dense(outputs)])
    schedule = keras.optimizers.schedules.CosineDecay(0.01, epochs * (len(X) // 64 + 1))
    model.compile(keras.optimizers.Adam(schedule), loss)
    nnts.fit(model, X, target, epochs=epochs, batch_size=64, verbose=0)
    return model


def changes(y, clean):
    X, target = nnts.make_patterns(np.diff(y) / np.diff(clean).std(), lags=16)
    return X, target[:, None]


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### A detector learns from clean data, and returns a score

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `changes` cuts the windows and their targets, and `trained` fits an MLP to them.


# %% slideshow={"slide_type": "-"}
def forecast_error(clean, hidden=((32, "relu"),)):
    model = trained(hidden, *changes(clean, clean), outputs=1)

    def score(y):
        X, target = changes(y, clean)
        return np.abs(target - model.predict_on_batch(X))[:, 0]

    return score


def naive_error(y):
    return np.abs(np.diff(y))


# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what `hidden=()` gives: the linear autoregression. Then ask where the labels enter the
# training. They never do.

# %%
scores = {
    "naive error": naive_error,
    "AR error": forecast_error(train, hidden=()),
    "MLP error": forecast_error(train),
}

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A good forecast leaves only noise

# %% slideshow={"slide_type": "-"} alt="Absolute errors on the two validation beats. The naive error is large on the steep sides of each beat. The MLP's error is small and about the same everywhere."
errors = {
    "naive error": naive_error(valid)[16:],
    "MLP error": scores["MLP error"](valid) * np.diff(train).std(),
}
errors = pd.DataFrame(errors, range(817, 1200))
nnts.plots.series(errors, "absolute error", "step", plt.subplots(figsize=(9, 2.8))[1])

# %% [markdown] slideshow={"slide_type": "-"}
# A fault must stand out from the *largest* normal error. The better the forecast, the smaller the
# faults that can be seen.

# %% [markdown] slideshow={"slide_type": "notes"}
# These are the two validation beats. Ask where the naive error's humps come from: the rise and the
# fall of each beat, which are normal. A threshold must lie above them, so a small fault between the
# humps would pass unseen.

# %% tags=["claim"]
assert errors["naive error"].max() > 3 * errors["MLP error"].max()

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Score 2: the likelihood
#
# An error is surprising only if the model expected a small one. So forecast $\sigma_t$ too, and
# use the negative log-likelihood:
#
# $$s_t = -\log p_t(y_t) = \frac{(y_t - \hat{y}_t)^2}{2\sigma_t^2} + \log \sigma_t + \text{constant}.$$

# %% slideshow={"slide_type": "-"} alt="Two forecast densities centred on zero, one narrow and one wide. The same error of 1.5 lies far in the tail of the narrow one, and well inside the wide one."
grid = np.linspace(-4, 4, 200)
densities = {f"σ = {sigma}": stats.norm.pdf(grid, scale=sigma) for sigma in (0.4, 1.5)}
fig, ax = plt.subplots(figsize=(9, 2.3))
nnts.plots.series(pd.DataFrame(densities, grid), "density", "forecast error", ax)
ax.axvline(1.5, color=nnts.plots.INK, linestyle="--")
plt.show()

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The dashed error is ordinary under the wide density $p_t$, and almost impossible under the narrow
# one.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for the first term of the score under each density: the error is one standard deviation of the
# wide one, and nearly four of the narrow. With a constant sigma this score would rank the times
# exactly as the forecast error does.

# %% [markdown]
# The error at the dashed line is ordinary under the wide forecast density $p_t$, and almost impossible
# under the narrow one. The network is that of lesson 10, and its training loss is also its score.


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The training loss is also the score


# %% slideshow={"slide_type": "-"}
def gaussian_loss(target, out):
    return nnts.gaussian_nll(target[:, 0], out[:, 0], 0.01 + ops.softplus(out[:, 1]))


def likelihood(clean):
    model = trained([(32, "relu")], *changes(clean, clean), outputs=2, loss=gaussian_loss)

    def score(y):
        X, target = changes(y, clean)
        return gaussian_loss(target, model.predict_on_batch(X)).numpy()

    return score


# %%
scores["likelihood"] = likelihood(train)

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask which term stops the network from making every sigma huge: the log of sigma. Then ask what
# happens when the network is too sure of itself: ordinary errors get enormous scores, and raise
# false alarms.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Score 3: an autoencoder
#
# An **autoencoder** is trained to copy its input, a window $x_t$, through a narrow layer: the
# **code** $h_t$.

# %% slideshow={"slide_type": "-"} alt="A window with a beat and a small extra bump passes through an encoder, a narrow code and a decoder. The reconstruction has the beat but not the bump."
nnts.diagrams.autoencoder()

# %% [markdown] slideshow={"slide_type": "-"}
# $$\begin{gathered}
# h_t = \text{encoder}(x_t), \qquad \hat{x}_t = \text{decoder}(h_t), \\
# s_t = \lVert x_t - \hat{x}_t \rVert
# \end{gathered}$$

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why the bump is missing on the right: the code has room only for shapes that were common in
# training. The score is large because the copy fails. That is a hope and no guarantee, since a
# network may also copy shapes that it never saw.

# %% [markdown]
# A one-step forecast judges one value at a time. A wrong *shape*, made of small and smooth steps, may
# never surprise it. So here $x_t$ is a whole window, which ends with $y_t$ and has its own mean
# subtracted. Eight numbers cannot describe every window of 64 values. The network must use them for
# the shapes that it meets in training, and we hope that it copies other shapes badly. The score is
# the **reconstruction error**.
#
# In Keras, the only new thing is that the input is also the target. With no activation functions,
# the network would learn the same reconstruction as principal component analysis.


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The input is also the target


# %% slideshow={"slide_type": "-"}
def windows(y, length):
    cut = sliding_window_view(y, length)
    return cut - cut.mean(axis=1, keepdims=True)


def autoencoder(clean, length, code=8):
    X = windows(clean, length)
    model = trained([(32, "tanh"), (code, None), (32, "tanh")], X, X, outputs=length)

    def score(y):
        X = windows(y, length)
        return np.linalg.norm(X - model.predict_on_batch(X), axis=1)

    return score


# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why the code must be narrow. With 64 units throughout, the network could learn to copy
# anything, and a lower training loss would mean a worse detector.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Score 4: the nearest neighbour
#
# Train nothing. Keep every training window $x_j$, and measure the distance to the closest:
#
# $$s_t = \min_j \lVert x_t - x_j \rVert$$

# %% slideshow={"slide_type": "-"} alt="Training windows drawn as points along a loop. A new window close to the loop is normal. One in the middle of the loop is far from every training window, and is an anomaly."
nnts.diagrams.nearest_neighbour()

# %% [markdown] slideshow={"slide_type": "-"}
# Each window is a point, and a repeating signal goes round a loop. The anomaly in the picture is
# close to the *average* window, but far from every real one.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what one Gaussian, fitted to these points, would say of the anomaly: that it is the most
# normal point of all. The picture has two dimensions, and our windows have 32.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The matrix profile
#
# If each window is also divided by its standard deviation, only its shape counts. The series of
# distances is then called the **matrix profile**, and its highest point a **discord**. This is the rival
# that any network for anomalies must face, so we enter both versions.


# %% slideshow={"slide_type": "-"}
def neighbour(clean, length, shape_only=False):
    def points(y):
        X = windows(y, length)
        return X / (X.std(axis=1, keepdims=True) + 1e-8) if shape_only else X

    known = points(clean)
    return lambda y: pairwise_distances_argmin_min(points(y), known)[1]


# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what it costs: nothing to train, but every new window is compared with every old one. Ask what
# dividing by the standard deviation does to a flat window: it magnifies the noise.

# %%
scores["autoencoder, 16"] = autoencoder(train, length=16)
scores["autoencoder, 64"] = autoencoder(train, length=64)
scores["neighbour, 32"] = neighbour(train, length=32)
scores["matrix profile, 32"] = neighbour(train, length=32, shape_only=True)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A threshold from clean data
#
# Raise an alarm when $s_t$ exceeds a **threshold** $q$. Take the range of the scores on the
# *validation* data, and add a quarter as a margin:
#
# $$q = s_{\min} + 1.25\,(s_{\max} - s_{\min}).$$

# %% [markdown]
# The training data will not do, since a model fits them too well: there, every nearest-neighbour
# distance is zero. The margin is a judgement. Raise it if false alarms are costly, and lower it if
# missed faults are. We rescale every score so that its threshold is 1.


# %% slideshow={"slide_type": "-"}
def calibrated(score, clean):
    low, high = score(clean).min(), score(clean).max()

    def detector(y):
        s = (score(y) - low) / (1.25 * (high - low))
        return np.pad(s, (len(y) - len(s), 0))  # no score until the first window is complete

    return detector


detectors = {name: calibrated(score, valid) for name, score in scores.items()}

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `scores` holds our eight scores by name. Each is rescaled so that its threshold is 1.

# %% [markdown] slideshow={"slide_type": "notes"}
# Two tempting sources for a threshold are the training errors, and the test scores that look best.
# Ask what is wrong with each. The first gives too many alarms, since every training window is its
# own nearest neighbour, and the second is a leak.

# %% tags=["claim"]
assert scores["neighbour, 32"](train).max() < 1e-5
assert all(np.isclose(detector(valid).max(), 0.8) for detector in detectors.values())
altered = np.append(valid[:300], valid[300:] + 1)
assert all(np.allclose(d(valid)[:300], d(altered)[:300], atol=1e-4) for d in detectors.values())

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): count the false alarms
#
# Your threshold is the largest of 99 clean scores, with no margin. All scores are independent, and
# come from one continuous distribution. A sensor gives 86,400 new scores a day, and nothing is wrong.
# How many alarms do you expect in a day?

# %% [markdown] tags=["hint"]
# Put one new score with the 99. Each of them is equally likely to be the largest.

# %% tags=["stub", "numbers"]
alarms_a_day = ...

# %% tags=["wrong"] says="new score counts"
alarms_a_day = 86_400 / 99

# %% tags=["solution"]
alarms_a_day = 86_400 / (99 + 1)


# %% tags=["check"]
@nnts.check
def exercise_1(alarms_a_day):
    assert abs(alarms_a_day - 86_400 / 99) > 1, "Close. The new score counts among the candidates."
    assert abs(alarms_a_day - 864) < 1, "What is the chance that one new score is the largest?"


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# One in 100, or 864 a day, and nobody will read them. A low rate of false alarms needs a long clean
# record. The argument is that of the conformal intervals in [lesson 19](19_is_the_lead_real.ipynb).

# %% [markdown] slideshow={"slide_type": "notes"}
# One per cent sounds small until it is turned into alarms a day. Ask how many clean scores would
# bring that down to one a day: about a whole day of them. Real scores are correlated, so their
# alarms come in bursts.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What does each score miss?
#
# We have no faults to test with, so we **plant** some in the validation data.

# %% [markdown] slideshow={"slide_type": "-"}
# Five kinds stand for a sensor or a heart that goes wrong: one value slightly too high, faint noise,
# a reading that is stuck, a smooth bump, and a rhythm that slows down.


# %%
def planted(kind, start, size=1.0):
    y, steps = valid.copy(), np.arange(len(valid) - start)
    part = y[start : start + 40]  # a view: changing it changes y
    if kind == "spike":
        part[0] += 0.03 * size
    elif kind == "noise":
        part += np.random.default_rng(start).normal(0, 0.01 * size, 40)
    elif kind == "stuck":
        y[start : start + round(40 * size)] = y[start]
    elif kind == "bump":
        part += 0.3 * size * np.hanning(40)
    elif kind == "slow":
        y[start:] = np.interp(0.7**size * steps, steps, valid[start:])
    return y


kinds = ["spike", "noise", "stuck", "bump", "slow"]


# %%
def show_scores(times, y, detectors, ylabel, xlabel="step"):
    _, axes = plt.subplots(
        1 + len(detectors), sharex=True, figsize=(9, 1.15 + 0.7 * len(detectors))
    )
    axes[0].plot(times, y, color=nnts.plots.INK, linewidth=1)
    for ax, detector in zip(axes[1:], detectors.values(), strict=True):
        s = detector(y)
        ax.plot(times, s, linewidth=1)
        ax.set(ylim=(0, 2.6), yticks=[0, 1, 2])  # higher scores are cut off
        ax.axhline(1, color=nnts.plots.RED, linestyle="--", linewidth=1)
    for ax, name in zip(axes, [ylabel, *detectors], strict=True):
        ax.set_ylabel(name, rotation=0, ha="right", va="center")
    axes[-1].set_xlabel(f"{xlabel}; the dashed line is the threshold")
    return axes


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Plant an anomaly

# %% slideshow={"slide_type": "-"} alt="The validation beats with a smooth bump planted between them, and four scores. The MLP's error stays below its threshold. The nearest neighbour rises well above its own."
shown = ["MLP error", "likelihood", "autoencoder, 64", "neighbour, 32"]
shown = {name: detectors[name] for name in shown}


def show_planted(kind="bump", size=1.0):
    y = planted(kind, 150, size)
    show_scores(np.arange(400), y, shown, "pressure")[0].plot(valid, ":", color=nnts.plots.GREY)


nnts.slider(show_planted, kind=kinds, size=[0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 2.5, 3.0])

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The forecasts follow the smooth bump near step 170. The two long windows see its shape.

# %% [markdown]
# The bump can be seen, but each of its steps is small, and the forecast simply follows it. Now
# choose the spike, which you can hardly see, and raise its size until a score crosses the line. One
# example proves little, so next we plant every kind at 25 places.

# %% [markdown] slideshow={"slide_type": "notes"}
# The number after a name is the length of its window. Before each move of the slider, take a vote
# on which scores will cross the line. Try the spike next: the eye can hardly find it, but a
# one-step forecast can.

# %%
found = pd.DataFrame(index=list(detectors), columns=kinds, dtype=float)
for kind in kinds:
    copies = [planted(kind, start) for start in range(140, 340, 8)]
    for name, detector in detectors.items():
        found.loc[name, kind] = 100 * np.mean([detector(y).max() > 1 for y in copies])

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Planted anomalies found (%)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Each kind is planted at 25 places. A number after a name is the length of the window.

# %% slideshow={"slide_type": "-"} alt="A shaded table of eight scores against five kinds of anomaly. Forecast errors and the short autoencoder find spikes and noise but few bumps or slow rhythms. The long autoencoder and the nearest neighbours do the opposite. Nearly all find a stuck reading."
fig, ax = plt.subplots(figsize=(9, 3.9))
ax.imshow(found, cmap="Blues", vmin=0, vmax=170, aspect="auto")
for (row, column), share in np.ndenumerate(found):
    ax.text(column, row, f"{share:.0f}", ha="center", va="center")
ax.set(xticks=range(5), xticklabels=kinds, yticks=range(len(found)), yticklabels=found.index)
ax.set_xlabel("kind of anomaly")
ax.grid(False)

# %% [markdown] slideshow={"slide_type": "-"}
# **No score finds everything.** Forecast errors see sudden faults, and long windows see wrong shapes.

# %% [markdown]
# A stuck reading is easy, since it ends with a jump. For the rest, compare the rows.
#
# - The two autoencoders differ only in their window, and they find opposite kinds. In a long
#   window, one slightly wrong value is lost among the ordinary errors of the others.
# - Hidden units add little to the forecast error: the linear model finds about as much.
# - The nearest neighbour finds about as much as the long autoencoder, or more. It also has no seed.
#   With another seed in `trained`, the autoencoder may find only half as many wrong shapes.
#
# We chose the windows (from 16, 32, 64 and 128) and the code (from 2, 4 and 8) with such a table.
# It rests on two beats, one seed and faults of our own invention, so trust only its large
# differences. Nor can it show false alarms, because the same two beats set the thresholds.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask which two rows they would run together in a hospital: a forecast error and a nearest
# neighbour, at the price of the false alarms of both. The two autoencoders differ only in their
# window, so the window matters more than the kind of model. Return to the list on the board: which
# of its faults did we not plant?

# %% tags=["claim"]
sudden, shapes = found[["spike", "noise"]].mean(axis=1), found[["bump", "slow"]].mean(axis=1)
for name in ("AR error", "MLP error", "autoencoder, 16"):
    assert sudden[name] > shapes[name] + 10, found
for name in ("autoencoder, 64", "neighbour, 32", "matrix profile, 32"):
    assert shapes[name] > sudden[name] + 10, found
assert found["stuck"].min() > 60 and found.min(axis=1).max() < 50, found
overall = found.mean(axis=1)
assert abs(overall["MLP error"] - overall["AR error"]) < 15, found
assert overall["neighbour, 32"] > overall["autoencoder, 64"] - 15, found
bump = {name: detector(planted("bump", 150)).max() for name, detector in shown.items()}
assert bump["MLP error"] < 1 < bump["neighbour, 32"], bump

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The test
#
# The choices are made. Every score crosses its threshold at the labelled anomaly, which is shaded.

# %% slideshow={"slide_type": "-"} alt="About 35 test beats and four scores. Every score has its highest peak at the labelled anomaly near step 4,190. Some also cross the threshold briefly elsewhere."
steps = record.index[1200:].to_numpy()
labelled = steps[record["anomaly"][1200:] == 1]
for ax in show_scores(steps, test, shown, "pressure"):
    ax.axvspan(labelled[0] - 20, labelled[-1] + 20, color=nnts.plots.ORANGE, alpha=0.4)

# %% [markdown] slideshow={"slide_type": "notes"}
# The shading is 20 steps wider on each side, so that it can be seen, and high scores are cut off.
# Ask what the class would want to see before publishing this result: the false alarms, and a naive
# score. The next table has both.

# %% [markdown]
# To rank the alarms, we keep only peaks that are at least 100 steps apart, so that one event counts
# once. A peak belongs to the anomaly if its window could contain a labelled step.


# %%
def verdict(s):
    peaks = signal.find_peaks(s, distance=100)[0]
    peaks = peaks[np.argsort(-s[peaks])]
    is_hit = (steps[peaks] >= labelled[0]) & (steps[peaks] < labelled[-1] + 64)
    return {
        "rank of the anomaly": 1 + np.flatnonzero(is_hit)[0],
        "its score": s[peaks[is_hit]].max(),
        "highest other score": s[peaks[~is_hit]].max(),
        "false alarms": np.sum(s[peaks[~is_hit]] > 1),
    }


results = pd.DataFrame(
    [verdict(detector(test)) for detector in detectors.values()], list(detectors)
)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Every score ranks it first

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
results.round(1)

# %% [markdown] slideshow={"slide_type": "-"}
# **The networks find the anomaly. So do the nearest neighbour and `np.abs(np.diff(y))`, and those
# two raise no false alarm.**

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what a paper would have concluded with only the autoencoder's row. The scores have different
# scales, so a larger "its score" does not mean a better detector.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The anomaly
#
# A closer look explains why it was so easy.

# %% slideshow={"slide_type": "-"} alt="One beat enlarged. On its smooth falling side, twelve labelled values jump up and down."
fig, ax = plt.subplots(figsize=(9, 2.8))
nnts.plots.series(pd.Series(pressure)[4080:4280], "pressure (standardised)", "step", ax)
ax.axvspan(labelled[0], labelled[-1], color=nnts.plots.ORANGE, alpha=0.4)
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# It is a burst of strong noise. Always try one line of NumPy first.

# %% [markdown]
# This record cannot tell a good detector from a crude one, whereas our planted faults could. Wu and
# Keogh found that many published benchmarks have the same weakness. Notice the false alarms too: two
# clean beats did not show all that a normal beat can do. The likelihood gains little here, since the
# normal errors have about the same size everywhere.

# %% [markdown] slideshow={"slide_type": "notes"}
# Compare the size of these jumps with the planted noise, which was too faint to see. Ask which
# experiment said more about the detectors: the planted faults, because a test that every method
# passes cannot rank them.

# %% tags=["claim"]
assert (results["rank of the anomaly"] == 1).all() and (results["its score"] > 1).all(), results
alarms = results["false alarms"]
assert alarms["naive error"] == alarms["neighbour, 32"] == 0 < alarms.sum(), results
assert overall["naive error"] < overall.drop("naive error").min(), found

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 2 (code): no clean data at all
#
# The matrix profile is often computed from a series against itself. Write `self_join(X, gap)`. For
# each row of `X`, return the distance to the nearest row that is at least `gap` rows away from it.

# %% [markdown] tags=["hint"]
# `np.linalg.norm(X[:, None] - X, axis=2)` gives all the distances. Set those that must not count
# to `np.inf`.


# %% tags=["stub"]
def self_join(X, gap):
    raise NotImplementedError


# %% tags=["wrong"] says="almost the same window"
def self_join(X, gap):
    distances = np.linalg.norm(X[:, None] - X, axis=2)
    np.fill_diagonal(distances, np.inf)
    return distances.min(axis=1)


# %% tags=["solution"]
def self_join(X, gap):
    distances = np.linalg.norm(X[:, None] - X, axis=2)
    rows = np.arange(len(X))
    distances[np.abs(rows[:, None] - rows) < gap] = np.inf
    return distances.min(axis=1)


# %% tags=["check"]
@nnts.check
def exercise_2(self_join):
    X = np.random.default_rng(0).normal(size=(40, 3)).cumsum(axis=0)
    for gap in (3, 8):
        yours = np.asarray(self_join(X.copy(), gap))
        right = [
            min(np.linalg.norm(X[i] - X[j]) for j in range(40) if abs(i - j) >= gap)
            for i in range(40)
        ]
        assert yours.shape == (40,), "Return one distance for each row."
        assert np.all(yours > np.array(right) - 1e-5), (
            "Some are too small. A row fewer than `gap` rows away is almost the same window."
        )
        assert np.allclose(yours, right, atol=1e-5), (
            "Some are too large. Take the root, look both ways, and allow a row exactly `gap` away."
        )


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Without the gap, each window would match the one that starts a step later. With it, an anomaly
# stands out, unless it happens twice: then each copy is the other's neighbour.

# %% [markdown] slideshow={"slide_type": "notes"}
# Removing only the diagonal is the usual slip. Ask how large the gap should be: about the length of
# a window, so that the two share few values or none. This score reads later windows too, so it
# suits a finished record and not a live alarm.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Unusual is not the same as important
#
# An **electrocardiogram** (ECG) records the heart's electrical activity. This one has no labels.

# %% [markdown] slideshow={"slide_type": "-"}
# Its first 15 seconds have only narrow, regular beats. We train on ten seconds and calibrate on five.
# After averaging to 120 values a second, a window of 64 holds about one beat. One more detector
# stands for a careless user, whose "clean" data include the next seven seconds, with their wide beats.

# %%
ecg = nnts.load("ecg").to_numpy().reshape(-1, 3).mean(axis=1)
ecg_train, ecg_valid, ecg_mixed, ecg_test, _ = np.split(ecg, 120 * np.array([10, 15, 22, 32]))
ecg_scores = {
    "MLP error": forecast_error(ecg_train),
    "likelihood": likelihood(ecg_train),
    "autoencoder": autoencoder(ecg_train, length=64),
    "neighbour": neighbour(ecg_train, length=64),
    "neighbour,\nnot clean": neighbour(np.append(ecg_train, ecg_mixed), length=64),
}
ecg_detectors = {name: calibrated(score, ecg_valid) for name, score in ecg_scores.items()}

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Two wide beats, and then noise

# %% slideshow={"slide_type": "-"} alt="Ten seconds of ECG, with wide beats near 24 and 25.5 seconds and noise after 28 seconds. The forecast error and the likelihood peak in the noise. The autoencoder and the nearest neighbour rise at the wide beats. The neighbour whose training data held wide beats does not."
seconds = 22 + np.arange(len(ecg_test)) / 120
axes = show_scores(seconds, ecg_test, ecg_detectors, "ECG (mV)", "time (s)")

# %% [markdown]
# The two scores from forecasts react only briefly to the wide beats. They are highest in the noise,
# which probably says more about the electrodes than about the heart. The autoencoder and the
# nearest neighbour are highest at the wide beats, which a doctor would want to see. No score knows
# which matters: you decide that when you choose it.

# %% [markdown] slideshow={"slide_type": "-"}
# In the last row the wide beats raise no alarm. **Whatever is in the training data counts as
# normal.**

# %% [markdown] slideshow={"slide_type": "notes"}
# Cover the scores, and ask the class to mark the anomalies in the top row. Then uncover them: the
# two scores from forecasts are highest in the noise, and the autoencoder and the neighbour at the
# wide beats. Ask which is right. That depends on whether the alarm goes to a technician or to a
# doctor.

# %% tags=["claim"]
is_noise = (seconds > 28) & (seconds < 30.3)
wide_beats = [(seconds > start) & (seconds < start + 0.75) for start in (23.7, 25.35)]
ecg_s = {name: detector(ecg_test) for name, detector in ecg_detectors.items()}
assert all(is_noise[ecg_s[name].argmax()] for name in ("MLP error", "likelihood"))
for name in ("autoencoder", "neighbour"):
    assert min(ecg_s[name][beat].max() for beat in wide_beats) > max(1, ecg_s[name][is_noise].max())
assert max(ecg_s["neighbour,\nnot clean"][beat].max() for beat in wide_beats) < 1

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 3 (interpretation): always up to date
#
# A factory retrains its detector every night on the last week, and resets the threshold. A bearing
# wears out slowly over six months. When does the alarm come, and what would you change?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Perhaps never: each day resembles the week before, so the wear is learned as normal. Keep a second
# detector fixed on a period that is known to be healthy, and plot its score over the months.

# %% [markdown] slideshow={"slide_type": "notes"}
# This is the last row of the ECG figure, happening a little every night. Ask what the fixed
# detector costs: it also reacts to harmless changes, such as the season or a new product, so
# somebody must read its plot.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Twenty series at once
#
# When all the Chicago stations of lesson 09 are quiet, it is a holiday. When only one is, something has
# happened there. Now $x_t$ holds the 20 stations on one weekday.

# %% [markdown] slideshow={"slide_type": "-"}
# For each station we take the relative change from its usual value, the median of that weekday over
# the eight weeks before. This is the error of a simple forecast. We train on 2011 to 2013, and test
# on 2015 and 2016.

# %%
riders = nnts.load("ridership")["2010":]
riders = riders[riders.index.day_of_week < 5]
usual = riders.groupby(riders.index.day_of_week).transform(lambda y: y.shift().rolling(8).median())
change = riders / usual - 1
known, new = change["2011":"2013"].to_numpy(), change["2015":]

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Stations move together

# %% slideshow={"slide_type": "-"} alt="A map of the change at 20 stations on the weekdays of 2015 and 2016. Holidays are vertical stripes across all stations. A few horizontal bars, each at one station, last for weeks."
fig, ax = plt.subplots(figsize=(9, 4.4))
image = ax.pcolormesh(new.index, new.columns, 100 * new.T, cmap="RdBu", vmin=-50, vmax=50)
fig.colorbar(image, label="change from the usual (%)")
ax.tick_params(axis="y", labelsize=10)
ax.set_xlabel("date")
plt.show()

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Vertical stripes are mostly holidays, and horizontal bars are events at one station.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for the stripes and the bars. Then ask why a blue bar follows some red ones: after weeks of
# low numbers, the median has learned them, and the recovery looks like an anomaly.

# %% [markdown]
# The vertical stripes are mostly holidays, and the horizontal bars are events at one station. A score
# that looks at each station alone must tolerate the stripes, so it will miss a small bar.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A likelihood for all stations
#
# For a Gaussian with mean $\mu$ and covariance matrix $\Sigma$, the negative log-likelihood grows
# with the squared **Mahalanobis distance**:
#
# $$s_t = (x_t - \mu)^\top \Sigma^{-1} (x_t - \mu).$$
#
# It is small in the directions in which the stations usually move, and large in the others.

# %% [markdown] slideshow={"slide_type": "fragment"}
# Beside it we put the largest standardised change, an autoencoder with a code of three numbers, and
# the nearest neighbour. These training years are not clean, so the autoencoder is trained on the
# absolute error, which gives a few wild days less influence.

# %%
network = trained([(32, "tanh"), (3, None), (32, "tanh")], known, known, outputs=20, loss="mae")
station_scores = {
    "each station alone": lambda X: np.abs((X - known.mean(0)) / known.std(0)).max(axis=1),
    "Mahalanobis": EmpiricalCovariance().fit(known).mahalanobis,
    "autoencoder": lambda X: np.linalg.norm(X - network.predict_on_batch(X), axis=1),
    "neighbour": lambda X: pairwise_distances_argmin_min(X, known)[1],
}

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Comparing scores without a threshold
#
# We plant a fault in a copy of every test day: one station, chosen at random, counts a fifth too
# few riders. The **area under the ROC curve** (AUC) is the chance that a faulty day scores higher than
# an untouched one. It needs no threshold: 0.5 is guessing, and 1 is perfect. We compute it for each month,
# so that the comparison has a standard error.

# %%
broken = np.random.default_rng(0).integers(20, size=len(new))
faulty = (1 + new) * np.where(np.arange(20) == broken[:, None], 0.8, 1) - 1


def monthly_auc(score):
    days = pd.concat([new, faulty])
    table = pd.DataFrame({"s": score(days.to_numpy()), "fault": np.repeat([0, 1], len(new))})
    months = table.groupby(days.index.to_period("M"))
    return pd.Series({month: roc_auc_score(rows["fault"], rows["s"]) for month, rows in months})


auc = pd.DataFrame({name: monthly_auc(score) for name, score in station_scores.items()})
lead = auc.sub(auc["Mahalanobis"], axis=0)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One station counts a fifth too few

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
summary = {"AUC": auc.mean(), "lead over Mahalanobis": lead.mean(), "standard error": lead.sem()}
pd.DataFrame(summary).round(3)

# %% [markdown] slideshow={"slide_type": "-"}
# Looking at the stations together helps. The network, the Gaussian and the neighbour tie.

# %% [markdown]
# A covariance matrix knows only linear relations, and the network gains nothing clear from others. No
# score is near 1, partly because the untouched days have real anomalies of their own. Those last for
# weeks and link neighbouring months, so the standard errors are a little too small.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask how to tell the operator which station to visit: take the largest term of the reconstruction
# error. An alarm without a place is of little use.

# %% tags=["claim"]
assert (auc.mean().drop("each station alone") > auc["each station alone"].mean() + 0.02).all()
assert lead["each station alone"].mean() < -3 * lead["each station alone"].sem()
assert all(abs(lead[name].mean()) < 2 * lead[name].sem() for name in ("autoencoder", "neighbour"))
assert auc.mean().max() < 0.9

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A trap: point adjustment
#
# **Precision** is the share of alarms that are true, and **recall** the share of anomalous steps that
# have an alarm. **F1** is their harmonic mean, $2 \cdot \text{precision} \cdot \text{recall} \,/\,
# (\text{precision} + \text{recall})$.
#
# **Point adjustment:** if one step of a labelled stretch has an alarm, count *all* its steps as found.

# %% [markdown]
# The rule sounds fair, since one alarm is enough to call an engineer, and many papers have used it.
# As in lesson 19, we test the test. A tenth of 100,000 steps are anomalous. Our detector ignores the
# data, and raises an alarm on a random 1% of the steps.


# %% slideshow={"slide_type": "-"}
def point_adjusted(alarm, is_anomaly):
    stretch = np.cumsum(np.diff(is_anomaly, prepend=False))  # a new number at each start and end
    return alarm | np.isin(stretch, stretch[alarm & is_anomaly])


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The F1 of random alarms


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# A tenth of the steps are anomalous. The detector ignores the data, and raises alarms at random.


# %% slideshow={"slide_type": "-"} alt="F1 of random alarms against the length of each anomaly. Plain F1 stays near zero. With point adjustment it rises to above 0.9 for anomalies of 500 steps."
def random_f1(length, rate):
    is_anomaly = np.arange(100_000) % (10 * length) < length
    alarm = np.random.default_rng(0).random(100_000) < rate
    counted = {"plain": alarm, "point-adjusted": point_adjusted(alarm, is_anomaly)}
    return {name: f1_score(is_anomaly, flags) for name, flags in counted.items()}


def show_f1(alarm_rate=0.01):
    lengths = [1, 5, 20, 50, 100, 200, 500, 1000]
    f1 = pd.DataFrame([random_f1(length, alarm_rate) for length in lengths], lengths)
    nnts.plots.series(f1, "F1", "length of each anomaly (steps)")
    plt.gca().set(xscale="log", ylim=(0, 1))


nnts.slider(show_f1, alarm_rate=[0.001, 0.003, 0.01, 0.03, 0.1])

# %% [markdown] slideshow={"slide_type": "-"}
# **With long anomalies, random numbers get an F1 above 0.9.**

# %% [markdown]
# A stretch of 500 steps escapes with
# probability $0.99^{500}$, which is under 1%. Each lucky alarm then counts as 500 successes, while each
# false alarm counts once.
#
# So count events on both sides, as our test did: anomalies found, and false alarms. Put a random score
# and a naive one in every table. And be wary of a "best F1", whose threshold was chosen with the
# test labels.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the class guess the F1 first. One lucky alarm in a stretch of 500 counts as 500 successes,
# while each false alarm counts once. Then move the rate: at every setting, long anomalies make the
# random detector look good.

# %% tags=["claim"]
assert random_f1(500, 0.01)["point-adjusted"] > 0.9 and random_f1(500, 0.01)["plain"] < 0.03
example = point_adjusted(np.array([0, 1, 0, 1, 0, 0]) > 0, np.array([1, 1, 0, 0, 1, 1]) > 0)
assert example.tolist() == [True, True, False, True, False, False] and 0.99**500 < 0.01

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Your turn
#
# Four sensors watch a pump, and all depend on its speed in curved ways. A faulty sensor reports
# values that would be normal at another time.


# %% slideshow={"slide_type": "-"}
def pump(steps, seed, faults=0):
    rng = np.random.default_rng(seed)
    speed = np.tanh(signal.lfilter([0.4], [1, -0.9], rng.normal(size=steps)))
    X = np.column_stack([speed, 2 * speed**2 - 1, np.sin(4 * speed), np.cos(5 * speed)])
    X, is_fault = X + rng.normal(0, 0.03, X.shape), np.zeros(steps, bool)
    for start in rng.choice(np.arange(0, steps, 10), faults, replace=False):
        sensor = rng.integers(4)
        X[start : start + 10, sensor] = np.roll(X[:, sensor], steps // 2)[start : start + 10]
        is_fault[start : start + 10] = True
    return X, is_fault


healthy, _ = pump(2000, seed=0)

# %% [markdown] tags=["exercise", "build"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (build): watch the pump
#
# Train a Keras model on `healthy`, once. Then write `my_score(X)`, which takes new readings of shape
# `(n, 4)` and returns `n` anomaly scores. It must work live: a score may use its own row and earlier
# ones. On a new record with faults, reach an AUC of 0.85. The baseline is the Mahalanobis distance,
# with about 0.6. To try your detector, plant faults with `pump(2000, seed=1, faults=20)`.

# %% [markdown] tags=["hint"]
# One hidden quantity drives all four sensors, so a code of one or two numbers is enough. The
# relations are curved, so both the encoder and the decoder need a hidden layer.


# %% tags=["stub"]
def my_score(X):  # first define, compile and fit a model, outside this function
    raise NotImplementedError


# %% tags=["wrong", "untrained"] says="trained"
my_model = keras.Sequential([keras.Input((4,)), layers.Dense(2, "tanh"), layers.Dense(4)])


def my_score(X):
    return np.linalg.norm(X - my_model.predict_on_batch(X), axis=1)


# %% tags=["wrong", "leak"] says="leak"
def my_score(X):
    distance = pd.Series(pairwise_distances_argmin_min(X, healthy)[1])
    return distance.rolling(5, min_periods=1, center=True).median()  # reads two rows ahead


my_X, my_faults = pump(2000, seed=1, faults=20)
assert roc_auc_score(my_faults, my_score(my_X)) > 0.93

# %% tags=["solution"]
keras.utils.set_random_seed(0)
my_model = keras.Sequential(
    [
        keras.Input((4,)),
        layers.Dense(32, "tanh"),
        layers.Dense(2),
        layers.Dense(32, "tanh"),
        layers.Dense(32, "tanh"),
        layers.Dense(4),
    ]
)
my_model.compile(keras.optimizers.Adam(0.005), "mse")
my_stop = keras.callbacks.EarlyStopping(patience=5, restore_best_weights=True)
my_history = my_model.fit(
    healthy, healthy, epochs=30, validation_split=0.2, callbacks=[my_stop], verbose=0
)


def my_score(X):
    return np.linalg.norm(X - my_model.predict(X, batch_size=1024, verbose=0), axis=1)


# %% tags=["solution"]
my_model = trained([(32, "tanh")], healthy[:, :1], healthy[:, 1:], outputs=3, epochs=100)


def my_score(X):
    return np.abs(X[:, 1:] - my_model.predict_on_batch(X[:, :1])).max(axis=1)


# %% tags=["check"]
@nnts.check
def exercise_4(my_score):
    X, is_fault = pump(4000, seed=2024, faults=60)
    s = np.ravel(my_score(X.copy()))
    assert s.shape == (4000,) and np.isfinite(s).all(), "Return one finite score for each row."
    for t in (500, 1500, 2500, 3500):
        again = np.ravel(my_score(np.vstack([X[:t], X[t:] + 5])))
        assert np.allclose(again[:t], s[:t], rtol=1e-4, atol=1e-5), (
            "A score changed with later rows: a leak. Is a window centred, or a scale taken from X?"
        )
    yours = roc_auc_score(is_fault, s)
    baseline = roc_auc_score(is_fault, EmpiricalCovariance().fit(healthy).mahalanobis(X))
    print(f"AUC: yours {yours:.2f}, Mahalanobis {baseline:.2f}")
    assert yours >= 0.85, (
        "Faults do not stand out. Is the model trained, nonlinear, and unable to copy everything?"
    )


# %% [markdown] tags=["answer"]
# The healthy readings lie along a curve, and a Gaussian can only draw an ellipse round it. Here,
# unlike at the stations, a nonlinear model is needed. Try the nearest neighbour too.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why no threshold on a single sensor can work: every faulty value is normal at some other time.
# Only the combination is wrong. A code of four numbers or more could copy the faults too, and a
# centred smoothing of the score reads the future.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - Any model of normal data is a detector. Whatever it was trained on counts as normal.
# - Forecast errors find sudden faults. Autoencoders and neighbours on long windows find wrong shapes.
# - Set the threshold on clean data that the model has not seen, and plant faults to learn what it misses.
# - Compare with a naive score and a nearest neighbour. Count events, without point adjustment.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The end of the course
#
# You began with one unit, and have built networks that remember, forecast distributions and learn
# from many series. Architectures will keep changing. These questions will not:
#
# 1. What was known at the time of the forecast?
# 2. What does the simplest serious rival achieve?
# 3. Is the lead larger than its standard error?
# 4. Which part of the model causes it?

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask each student for the result in the course that surprised them most, and for the question that
# uncovered it.

# %% [markdown]
# ### Further reading
#
# - Yeh and others, "Matrix Profile I: all pairs similarity joins for time series", ICDM 2016. The
#   library STUMPY computes the matrix profile quickly for long series.
# - Wu and Keogh, "Current time series anomaly detection benchmarks are flawed and are creating the
#   illusion of progress", *IEEE Transactions on Knowledge and Data Engineering* 35, 2023.
# - Kim and others, "Towards a rigorous evaluation of time-series anomaly detection", AAAI 2022, shows
#   what point adjustment does to random scores.
#
# **Next:** take the four questions to a series of your own, with the final project of
# [lesson 18](18_your_own_data.ipynb). The table in [lesson 23](23_foundation_model.ipynb) says which
# models to try first.
