# %% [markdown] slideshow={"slide_type": "slide"}
# # 19 · Is the lead real?
#
# **Over a year of forecasts, a network and a simple rule have slightly different errors. Would the
# same one be ahead next year? And can we believe a network's intervals?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - test a lead when horizons overlap, series share shocks, or many models were tried;
# - score a forecast distribution at each step ahead;
# - repair intervals by conformal prediction, also after a break;
# - test a value at risk.
#
# *About 100 minutes. You need the backtest of [lesson 04](04_forecasting_ahead.ipynb), the quantile
# loss of [lesson 10](10_forecasting_distributions.ipynb), and the idea of a p-value. The optional
# section uses [lesson 11](11_volatility.ipynb).*

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from arch import arch_model
from scipy import fft, signal, special, stats
from statsmodels.graphics.tsaplots import plot_acf

import nnts_course as nnts

nnts.start()

import keras
from keras import ops

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A lead
#
# Each day for a year, we forecast the next $H = 7$ days of riders at a station in Chicago.

# %% slideshow={"slide_type": "-"}
stations = nnts.load("ridership")["2012":"2015"] / 1000
y = stations["clark_lake"]
models = {"seasonal naive": nnts.SeasonalNaive(), "NNAR": nnts.NNAR()}
runs = nnts.rolling_forecasts(models, y, horizon=7, folds=359, step=1, refit=False)
nnts.score_forecasts(runs)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# In thousands of riders, NNAR has by far the lower RMSE, but the MAEs are close. Our score is the
# MAE.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why the two scores tell different stories: seasonal naive is close on ordinary days and far
# off around holidays, and the RMSE squares those misses. Take a vote on whether the lead in MAE
# would hold next year. Keep for later that another seed for NNAR can be enough to reverse it.

# %% [markdown]
# The errors are in thousands of riders. NNAR has by far the lower RMSE, but the two MAEs are close,
# which is why you fix the score before you look. Ours is the MAE. Another year would bring other
# storms and other events, and we want to know how much the difference could change.
#
# Both models faced the same days, so we compare them day by day. The **loss differential** $d_t$ is
# NNAR's mean absolute error from origin $t$, minus that of seasonal naive. It is negative where
# NNAR did better. Whatever makes a week equally hard for both models cancels out.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The loss differential: NNAR's error minus its rival's

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# $d_t$ is NNAR's mean absolute error from origin $t$, minus that of seasonal naive.

# %% slideshow={"slide_type": "-"} alt="Left: the loss differential over 2015 swings to both sides of zero in runs of about a week. Right: its autocorrelation starts above 0.8 and fades over one to two weeks."
loss = runs.assign(loss=(runs["actual"] - runs["forecast"]).abs())
loss = loss.pivot_table("loss", index="origin", columns="model")
d = loss["NNAR"] - loss["seasonal naive"]

fig, (left, right) = plt.subplots(1, 2, width_ratios=[3, 2])
nnts.plots.series(d, "differential (thousand riders)", ax=left)
left.axhline(0, color=nnts.plots.GREY)
plot_acf(d, right, lags=20, zero=False, title="", alpha=None)
right.set(xlabel="lag (days)", ylabel="autocorrelation", xticks=[1, 7, 14, 20], ylim=(-0.2, 1))
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Neighbouring origins share six of their seven days. We have far fewer than 359 separate results.

# %% [markdown] slideshow={"slide_type": "notes"}
# Below zero, NNAR did better. Ask how many origins one snowstorm affects: at least the seven whose
# horizon contains it. That is why the differential moves in runs, and why 359 is the wrong number
# to put under a square root.

# %% tags=["claim"]
assert abs(d.mean()) < 0.15 * loss["seasonal naive"].mean() and d.autocorr(1) > 0.7
rmse = nnts.score_forecasts(runs)["RMSE"]
assert rmse["NNAR"] < 0.85 * rmse["seasonal naive"]

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The Diebold-Mariano test
#
# Divide the mean $\bar d$ of the $n$ differentials by its standard error:
#
# $$\frac{\bar d}{\sqrt{\operatorname{Var}(\bar d)}} .$$
#
# If the models are equally good, this ratio is about standard normal. The hard part is the
# variance, because the $d_t$ are not independent.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The variance of the mean, step by step

# %% [markdown] tags=["steps"] slideshow={"slide_type": "-"}
# Add the covariances of all pairs. Those $k$ steps apart have the autocovariance $\gamma_k$, and
# there are $n - k$ of them in each order:
#
# $$\begin{aligned}
# \operatorname{Var}(\bar d) &= \tfrac{1}{n^2} \textstyle\sum_{s} \sum_{t} \operatorname{Cov}(d_s, d_t) \\
# &= \tfrac{1}{n^2} \big(n \gamma_0 + 2 \textstyle\sum_{k=1}^{n-1} (n - k)\, \gamma_k\big) \\
# &= \tfrac{1}{n} \big(\gamma_0 + 2 \textstyle\sum_{k=1}^{n-1} (1 - \tfrac{k}{n})\, \gamma_k\big) \\
# &\approx \tfrac{1}{n} \big(\gamma_0 + 2 \textstyle\sum_{k=1}^{K} (1 - \tfrac{k}{K+1})\, \gamma_k\big) .
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# The last row stops at lag $K$, since distant lags are mostly noise. It is the **Newey-West**
# estimate. With $K = 0$ it is the ordinary one, for independent values.

# %% [markdown] slideshow={"slide_type": "notes"}
# Draw the $n$ by $n$ table of covariances, and count its diagonals. The first three rows are exact
# for a stationary series, and only the last is a choice. Ask what the third row gives if all the
# $d_t$ are copies of one value: $\gamma_0$, as for a single observation.

# %% [markdown]
# The falling weights keep the estimate from being negative. Forecasts of $H$ steps overlap up to
# lag $H - 1$. The weights shrink those lags too, so we take $K = 2H$. The function works along the
# last axis, so that it can test thousands of simulated contests at once.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Newey-West in code

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Forecasts of $H$ steps overlap up to lag $H - 1$. The weights shrink those lags too, so we take
# $K = 2H$.


# %% slideshow={"slide_type": "-"}
def newey_west(d, lags):
    n = d.shape[-1]
    centred = d - d.mean(axis=-1, keepdims=True)
    total = (centred**2).sum(axis=-1)
    for k in range(1, lags + 1):
        products = centred[..., k:] * centred[..., :-k]
        total += 2 * (1 - k / (lags + 1)) * products.sum(axis=-1)
    return np.sqrt(total) / n


def normal_p(d, lags):
    return 2 * stats.norm.sf(np.abs(d.mean(axis=-1)) / newey_west(d, lags))


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### One lead, two standard errors

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
by_hand = {
    name: [d.mean(), newey_west(d.to_numpy(), lags), normal_p(d.to_numpy(), lags)]
    for name, lags in {"naive": 0, "Newey-West": 14}.items()
}
by_hand = pd.DataFrame(by_hand, ["difference", "standard_error", "p_value"]).T
by_hand.round(3)

# %% [markdown] slideshow={"slide_type": "-"}
# The naive standard error, which treats the origins as independent, is much the smaller, and so
# makes the lead look more certain than it is. By Newey-West's measure, luck can explain the lead.
#
# The p-value is the chance of a difference at least this large between equally good models. It is
# not the chance that they are equally good.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask how many independent origins would give Newey-West's standard error. Divide 359 by the squared
# ratio of the two: about one for each week of the year. The word "naive" names the test here, and
# not a forecast.

# %% tags=["claim"]
from statsmodels.api import OLS

reference = OLS(d.to_numpy(), np.ones(len(d))).fit(cov_type="HAC", cov_kwds={"maxlags": 14})
assert np.allclose(by_hand.loc["Newey-West"][1:], [reference.bse[0], reference.pvalues[0]])
assert by_hand["standard_error"].iloc[1] > 1.4 * by_hand["standard_error"].iloc[0]

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What `nnts.compare` does
#
# It measures how much $d_t$ moves along its $B$ slowest cosine waves, and allows for so small a
# sample with Student's $t$ on $B$ degrees of freedom.

# %% [markdown]
# Newey-West is itself an estimate, and the normal distribution ignores its error. The
# **equal-weighted cosine** estimator repairs that. The mean is the slowest wave of all, so the next
# slowest show how large it could be by chance. Their coefficients are nearly independent, even when
# the $d_t$ are not. The more the horizons overlap, the fewer waves count as slow.


# %% slideshow={"slide_type": "-"}
def cosine_p(d, horizon):
    n = d.shape[-1]
    waves = min(round(n ** (2 / 3)), n // (3 * horizon - 2))
    slowest = fft.dct(d, norm="ortho")[..., 1 : waves + 1]
    error = np.sqrt((slowest**2).mean(axis=-1) / n)
    return 2 * stats.t.sf(np.abs(d.mean(axis=-1)) / error, waves)


print(f"By hand: p = {cosine_p(d.to_numpy(), 7):.3f}")
nnts.compare(runs, against="seasonal naive")

# %% [markdown] slideshow={"slide_type": "-"}
# The two agree. **A whole year of forecasts cannot tell this lead from luck.**

# %% [markdown] slideshow={"slide_type": "notes"}
# The mean is the slowest wave of all, so the next slowest show how large it could be by chance. In
# the code, `waves` is $B$, and `dct` gives the waves' coefficients. Ask why the p-value is above
# Newey-West's: mostly because the standard error is larger, and partly because Student's $t$ admits
# that it is an estimate.

# %% [markdown]
# Before we accept that, we should check which of the tests deserves our trust.

# %% tags=["claim"]
compared = nnts.compare(runs, against="seasonal naive").loc["NNAR"]
assert np.isclose(compared["p_value"], cosine_p(d.to_numpy(), 7))
assert min(by_hand.loc["Newey-West", "p_value"], compared["p_value"]) > 0.05

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Test the test
#
# Between equally good models, a test at the 5% level should find a difference in 5% of contests.
# The share in which it does is its **size**.

# %% [markdown]
# We can measure the size, because in a simulation we know the truth. Each model's error is the sum
# of the next $H$ shocks, as when a random walk is forecast $H$ steps ahead. Half of the variance is
# common to both models, and half is each model's own. Neither is better.


# %%
def equal_contests(horizon, origins=250, contests=2000):
    common, *own = np.random.default_rng(0).normal(size=(3, contests, origins + horizon))
    sums = np.cumsum(common + np.array(own), axis=-1)
    errors = sums[..., horizon:] - sums[..., :-horizon]
    return np.abs(errors[0]) - np.abs(errors[1])


def false_alarms(horizon, origins=250):
    d = equal_contests(horizon, origins)
    p = {"naive": normal_p(d, 0), "Newey-West": normal_p(d, 2 * horizon)}
    return 100 * (pd.DataFrame(p | {"cosine": cosine_p(d, horizon)}) < 0.05).mean()


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# We simulate 2,000 contests between two equal models, with overlapping horizons.


# %% slideshow={"slide_type": "-"} alt="Bars of the share of contests between equal models in which each test finds a difference. The naive test does so in about a third, Newey-West somewhat above 5%, and the cosine test close to 5%."
def show_size(horizon=7, origins=250):
    rates = false_alarms(horizon, origins)
    _, ax = plt.subplots(figsize=(9, 2.6))
    ax.bar_label(ax.barh(rates.index, rates), fmt="%.1f%%", padding=4)
    ax.axvline(5, color=nnts.plots.INK, linestyle="--")
    ax.set(xlabel="false alarms (% of contests); the dashed line is 5%", xlim=(0, 70))
    ax.invert_yaxis()


nnts.slider(show_size, horizon=(1, 14, 1), origins=(50, 500, 50))

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# **The naive test finds a difference in about a third of them.** The cosine test is close to 5%.

# %% [markdown]
# **The naive test finds a difference in about a third of the contests, and there is none.**
# Newey-West is far better, and the cosine test is close to 5%. Set the horizon to 1, and all three
# agree. Then take a long horizon and 50 origins, where Newey-West also gives too many false alarms.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the class guess the naive test's size before you show it. Then ask whether more origins will
# cure it, and move the slider: they do not, since the standard error stays too small by the same
# factor. At a horizon of 1 nothing overlaps, and all three agree.

# %% tags=["claim"]
size = false_alarms(7)
assert 26 < size["naive"] < 42 and 3 < size["cosine"] < 7.5 and size["Newey-West"] < 12
assert false_alarms(1).between(3, 7.5).all() and false_alarms(14, 50)["Newey-West"] > 15
assert false_alarms(7, 500)["naive"] > 26

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): how long must we wait?
#
# After 26 weekly origins, a model leads by 40 riders with a standard error of 50. If that lead is
# the true one, how many origins in all would make it two standard errors?

# %% [markdown] tags=["hint"]
# A standard error falls with the square root of the number of origins.

# %% tags=["stub", "numbers"]
origins_needed = ...

# %% tags=["wrong"]
origins_needed = 26 * 50 / 20

# %% tags=["solution"]
origins_needed = 26 * (50 / 20) ** 2


# %% tags=["check"]
@nnts.check
def exercise_1(origins_needed):
    assert abs(origins_needed - 65) > 1, "Halving a standard error takes four times the origins."
    assert abs(origins_needed - 162.5) <= 1, "The standard error must fall from 50 to 20."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# About 163, or three years, and even then the test would find the lead only half of the time. A
# large p-value means "cannot tell". It does not show that the models are equal.

# %% [markdown] slideshow={"slide_type": "notes"}
# The answer 65 forgets the square root. Ask why the test would still fail half of the time: the
# measured lead scatters round the true one, and so falls below two standard errors as often as
# above.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Series that share shocks
#
# Twenty stations seem to give twenty times the evidence. But one snowstorm closes them all.

# %% [markdown]
# We simulate differentials with mean zero for 20 series and 26 origins. A share of their variance
# comes from a shock that is common to all series at that origin. One test pools the 520 values as
# though they were independent. The other first averages the series at each origin, as
# `nnts.compare` does.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# We simulate two equal models on 20 series, with a shock that is common to all at each origin.

# %% slideshow={"slide_type": "-"} alt="False alarms against the share of variance that 20 series have in common. The pooled test rises from 5% to over 60%. The test that averages each origin stays at 5%."
noise = np.random.default_rng(1).normal(size=(2000, 26, 21))
alarms = {}
for share in np.arange(0, 0.91, 0.1):
    panel = np.sqrt(share) * noise[..., :1] + np.sqrt(1 - share) * noise[..., 1:]
    alarms[share] = {
        "pool all values": 100 * np.mean(normal_p(panel.reshape(2000, -1), 0) < 0.05),
        "average each origin": 100 * np.mean(cosine_p(panel.mean(axis=-1), 1) < 0.05),
    }
alarms = pd.DataFrame(alarms).T
nnts.plots.series(alarms, "false alarms (%)", "share of the variance that is common")

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Even a small common share misleads the pooled test. Averaging each origin first keeps it at 5%.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what the right-hand end means: twenty near copies of one series, counted as twenty pieces of
# evidence. Averaging does not throw the other series away. Whatever is independent in them still
# makes the average less noisy.

# %% [markdown]
# Even a small common share misleads the pooled test. Here is the same choice on real data: eight
# stations, forecast two weeks ahead from 26 origins. `independent=True` counts each station as a
# separate piece of evidence.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Eight stations, counted in two ways

# %% slideshow={"slide_type": "-"}
plan = {"horizon": 14, "folds": 26, "refit": False, "level": (80, 95)}
many = nnts.rolling_forecasts(models, stations.iloc[:, :8], **plan)
counted = {
    name: nnts.compare(many, "seasonal naive", "scaled", independent).loc["NNAR"]
    for name, independent in {"by station": True, "by origin": False}.items()
}
pd.DataFrame(counted).T.round(3)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The first row asks about another station in the same year, and the second about another year.

# %% [markdown] slideshow={"slide_type": "notes"}
# The difference in MASE is the same in both rows, and only its standard error changes. Ask which
# row a planner of next year needs: the second. Neither finds a lead here, but the first would be
# the quicker to claim one.

# %% [markdown]
# The difference in MASE is the same, and its standard error is not. The first row asks whether a
# lead would hold at another station *in the same year*. The second asks about another year, which
# is what a forecaster needs to know. Use `independent=True` only for unrelated series.

# %% tags=["claim"]
assert (
    alarms.iloc[:, 1].between(3, 7.5).all() and alarms.iloc[1, 0] > 20 and alarms.iloc[-1, 0] > 60
)
assert counted["by origin"]["standard_error"] > 1.1 * counted["by station"]["standard_error"]

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Many comparisons
#
# You try $M$ models against a baseline, and report the smallest p-value. None is really different.
# **Bonferroni's correction** multiplies each p-value by $M$.

# %% slideshow={"slide_type": "-"} alt="The chance of at least one false alarm against the number of models tried. Uncorrected, it rises to about 40% at 20 models. With Bonferroni's correction it stays near or below 5%."
losses = np.abs(np.random.default_rng(2).normal(size=(2000, 21, 52)))  # model 0 is the baseline
smallest = np.minimum.accumulate(cosine_p(losses[:, 1:] - losses[:, :1], 1), axis=1)
tried = np.arange(1, 21)
found = {"uncorrected": smallest < 0.05, "Bonferroni": smallest * tried < 0.05}
found = pd.DataFrame({name: 100 * hit.mean(axis=0) for name, hit in found.items()}, tried)
nnts.plots.series(found, "at least one false alarm (%)", "models tried")
plt.xticks([1, 5, 10, 15, 20])
plt.show()

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# With 20 models and no correction, a false alarm comes in about four projects out of ten.

# %% [markdown]
# With 20 models, a false alarm comes in about four projects out of ten. Every seed, window and learning
# rate that you scored on the test data counts towards $M$, whether or not you report it. The
# correction works, but makes real leads harder to find. The better remedy is that of
# [lesson 18](18_your_own_data.ipynb): choose on validation data, and take one model to the test.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask how many models each student tried in the last exercise, and how many they would have
# reported. Every seed and learning rate that was scored on the test counts towards $M$. The curve
# stays below $1 - 0.95^M$ because all the comparisons share one baseline.

# %% tags=["claim"]
assert 35 < found.loc[20, "uncorrected"] < 48 and found["Bonferroni"].max() < 7.5

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): Holm's correction
#
# Holm's method gives Bonferroni's protection and finds more. Compare the smallest of $M$ p-values
# with $0.05/M$, the next with $0.05/(M-1)$, and so on. Stop at the first that is too large. Write
# `holm(p)`, which returns True for each p-value that passed, in the original order.

# %% [markdown] tags=["hint"]
# `np.argsort(p)` gives the order in which to visit them.


# %% tags=["stub"]
def holm(p):
    raise NotImplementedError


# %% tags=["wrong"] says="Stop"
def holm(p):
    return p <= 0.05 / (len(p) - np.argsort(np.argsort(p)))


# %% tags=["solution"]
def holm(p):
    passed = np.zeros(len(p), bool)
    for rank, i in enumerate(np.argsort(p)):
        if p[i] > 0.05 / (len(p) - rank):
            break
        passed[i] = True
    return passed


# %% tags=["check"]
@nnts.check
def exercise_2(holm):
    passed = list(holm(np.array([0.3, 0.001, 0.02, 0.015])))
    assert passed == [False, True, True, True], "Loosen the limit at each step, and keep the order."
    passed = list(holm(np.array([0.04, 0.03, 0.001])))
    assert passed == [False, False, True], "Stop at the first p-value that is too large."


# %% [markdown] slideshow={"slide_type": "slide"}
# ## Scoring a distribution over the horizon
#
# The **pinball loss** scores a forecast $q$ of the $\tau$-quantile. Twice its mean over all $\tau$
# is the **CRPS**, which scores the whole distribution, in the units of $y$.
#
# $$L_\tau(y, q) = \max\big(\tau\,(y - q),\; (\tau - 1)(y - q)\big)$$

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "fragment"}
# Our network forecasts ten quantiles for each of 14 days. It trains on 2012 and 2013, with no early
# stopping. We keep 2014 for **calibration**, and test on 2015.

# %% [markdown]
# We train a network on this loss. From 28 days, it forecasts ten quantiles, 5%, 15%, ..., 95%, for
# each of the next 14 days. It trains on 2012 and 2013. We keep 2014 for **calibration**, which comes
# below, and test on 2015. We also make a common mistake: a large network, and no early stopping.

# %%
taus = np.linspace(0.05, 0.95, 10, dtype="float32")


def samples(first, last):
    """Windows, outcomes and the windows' means, for outcomes within these years."""
    start = max(y.index.get_loc(f"{first}-01-01") - 28, 0)
    X, target = nnts.make_windows(y.iloc[start:][: str(last)], 28, horizon=14)
    return X[..., 0], target, X.mean(axis=1)


def pinball_loss(target, quantiles):
    error = target[..., None] - quantiles
    return ops.mean(ops.maximum(taus * error, (taus - 1) * error), axis=(1, 2))


training, calibration, test = samples(2012, 2013), samples(2014, 2014), samples(2015, 2015)

# %%
hidden = [keras.layers.Dense(128, "relu") for _ in range(2)]
network = keras.Sequential(
    [keras.Input((28,)), *hidden, keras.layers.Dense(14 * 10), keras.layers.Reshape((14, 10))]
)
network.compile("adam", pinball_loss)
X, target, level = training
history = nnts.fit(network, (X - level) / 5, (target - level) / 5, epochs=200, verbose=0)


def quantiles_of(part):
    X, _, level = part
    return np.sort(level[..., None] + 5 * network((X - level) / 5).numpy(), axis=-1)


# %% [markdown]
# The rival is seasonal naive, plus the quantiles of its own training errors at each step.
# `nnts.crps` takes a row of simulated values for each outcome, and evenly spaced quantiles serve as
# such a row. We also score the 95% quantile alone, which is what a planner of capacity would use.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Scores at each step ahead

# %% slideshow={"slide_type": "-"} alt="CRPS and the pinball loss of the 95% quantile against the step ahead, for the network and seasonal naive. The network's scores are lower, and rise with the step. Those of seasonal naive are nearly flat, with a step up after a week."
spread = np.quantile(target - np.tile(X[:, -7:], 2), taus, axis=0).T
forecasts = {
    "network": quantiles_of(test),
    "seasonal naive": np.tile(test[0][:, -7:], 2)[..., None] + spread,
}
actual, steps = test[1], pd.RangeIndex(1, 15, name="days ahead")

crps, upper = pd.DataFrame(index=steps), pd.DataFrame(index=steps)
for name, q in forecasts.items():
    crps[name] = [nnts.crps(actual[:, j], q[:, j]) for j in range(14)]
    upper[name] = [nnts.pinball(actual[:, j], q[:, j, -1], 0.95) for j in range(14)]

fig, (left, right) = plt.subplots(1, 2, subplot_kw={"xticks": [1, 7, 14]})
nnts.plots.series(crps, "CRPS (thousand riders)", ax=left)
nnts.plots.series(upper, "pinball loss at 95%", ax=right)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Lower is better. The rival is seasonal naive, plus the quantiles of its training errors. The
# network is ahead, most clearly on the first days.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why seasonal naive has a step after day 7: from there on it repeats a value that is two weeks
# old. The right panel scores only the 95% quantile, which a planner of capacity would use. One mean
# over the horizon would hide both shapes.

# %% [markdown]
# Lower is better. The network is ahead, most clearly on the first days, when the latest values
# say most. A mean over the horizon would hide that. We trained one seed, since our subject is the
# scores and not the contest.
#
# These scores are losses like any other, so the Diebold-Mariano test applies to their differentials
# too. They judge each step by itself, however. For the total of a fortnight, add up simulated paths
# and score the totals: quantiles cannot be added.

# %% tags=["claim"]
ratio = crps["network"] / crps["seasonal naive"]
assert ratio.mean() < 0.92 and ratio.iloc[:3].mean() < ratio.iloc[-3:].mean()
assert upper["network"].mean() < upper["seasonal naive"].mean()

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Split conformal intervals
#
# 1. Forecast $n$ calibration outcomes on which the model was not trained.
# 2. Sort the absolute errors. For a miss rate $\alpha$, let $q$ be the one of rank
#    $\lceil (n + 1)(1 - \alpha) \rceil$.
# 3. The interval is $\hat{y} \pm q$.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Why that rank?

# %% [markdown] tags=["steps"] slideshow={"slide_type": "-"}
# Call that rank $r$. Suppose that the next error $e$ and the $n$ old ones are **exchangeable**:
# every order of them is equally likely. Then the rank $R$ of $|e|$ among all $n + 1$ is equally
# likely to be any, if there are no ties:
#
# $$\begin{aligned}
# P(\text{the interval holds}) &= P(|e| \le q) \\
# &= P(R \le r) \\
# &= \frac{r}{n + 1} \\
# &\ge 1 - \alpha .
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# We assumed nothing about the model or the shape of its errors. A bad model just gets wide
# intervals.

# %% [markdown] slideshow={"slide_type": "notes"}
# Mark nine old errors on a line, and count the ten gaps in which the next can fall. Ask how many of
# the gaps lie below the ninth: nine, so with $\alpha = 0.1$ the rank is 9. Using $n$ in place of
# $n + 1$ forgets that the next error has a rank too.

# %% [markdown]
# Errors can grow with the horizon, so each step gets its own $q$. As the point forecast we take the
# middle of the network's quantiles.


# %%
def conformal_width(errors, alpha=0.1):
    rank = int(np.ceil((len(errors) + 1) * (1 - alpha)))
    return np.sort(np.abs(errors), axis=0)[rank - 1]


width = conformal_width(calibration[1] - np.median(quantiles_of(calibration), axis=-1))

# %% [markdown] slideshow={"slide_type": "slide"}
# ### How often does the 90% interval hold?


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The network's own interval runs from its 5% to its 95% quantile. The conformal one is calibrated
# on 2014.


# %% slideshow={"slide_type": "-"} alt="Coverage against the step ahead. The network's own 90% intervals hold about 90% of the training outcomes but far fewer test outcomes. The conformal intervals hold about 90% of the test outcomes."
def inside(outcomes, low, high):
    return 100 * np.mean((low <= outcomes) & (outcomes <= high), axis=0)


seen, unseen = quantiles_of(training), forecasts["network"]
y_hat = np.median(unseen, axis=-1)
held = pd.DataFrame(index=steps)
held["own, training"] = inside(target, seen[..., 0], seen[..., -1])
held["own, test"] = inside(actual, unseen[..., 0], unseen[..., -1])
held["conformal, test"] = inside(actual, y_hat - width, y_hat + width)

nnts.plots.series(held, "coverage (%)")
plt.axhline(90, color=nnts.plots.INK, linestyle="--")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The network learned the spread of its *residuals*. Conformal intervals use its forecast *errors*.

# %% [markdown] slideshow={"slide_type": "notes"}
# Show the training line first, and ask whether the intervals are ready for use. The test line says
# no: the network overfitted, so its residuals are smaller than its errors. Ask what calibrating on
# the training years would have given: intervals that are too narrow again.

# %% [markdown]
# On the training years the network's intervals look right. On the test year they are much too
# narrow, and **the conformal intervals repair that** without any further training.
#
# The promise is about the average over all days. It does not hold for each kind of day: these
# intervals are as wide on an ordinary Tuesday as at Christmas. A time series is also never quite
# exchangeable, so always measure the coverage.

# %% tags=["claim"]
assert held["own, training"].mean() > 83 and held["own, test"].mean() < 81
assert abs(held["conformal, test"].mean() - 90) < 4

# %% [markdown] slideshow={"slide_type": "slide"}
# ### For any forecaster: `nnts.Conformal`

# %% slideshow={"slide_type": "-"}
wrapped = {"conformal": nnts.Conformal(nnts.NNAR())}
bounded = nnts.rolling_forecasts(wrapped, stations.iloc[:, :8], **plan)
bounded = pd.concat([many.query("model == 'NNAR'"), bounded])
nnts.score_forecasts(bounded)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The point forecasts stay the same. Both kinds of interval come from held-out errors, and are near
# their levels.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why the wrapper gains nothing here, after it repaired the last network: NNAR already takes its
# intervals from errors on unseen data. These coverages are means over eight stations. Single
# stations can be well off.

# %% [markdown]
# `nnts.Conformal` fits a copy of the model to the earlier data, and collects its errors on the
# rest. It divides them by each series' recent error of seasonal naive, so that many series can
# share them, and it calibrates again as new values arrive. The point forecasts stay the same.
#
# Over the eight stations, both kinds of interval are near their levels: NNAR's own also come from
# held-out errors. But some single stations are well off, as
# `nnts.score_forecasts(bounded, ["model", "series"])` would show. Their errors differ from the
# pooled ones, and from their own of the year before.

# %% tags=["claim"]
overall = nnts.score_forecasts(bounded)
assert np.allclose(overall[["coverage_80", "coverage_95"]], [0.8, 0.95], atol=0.055)
assert np.isclose(*overall["MAE"])
assert np.ptp(nnts.score_forecasts(bounded, ["model", "series"])["coverage_80"]["conformal"]) > 0.08

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 3 (pencil): how few errors are enough?
#
# What is the smallest number of calibration errors that gives a 95% split conformal interval?

# %% [markdown] tags=["hint"]
# The rank in step 2 must not be larger than $n$.

# %% tags=["stub", "numbers"]
fewest_errors = ...

# %% tags=["wrong"]
fewest_errors = 20

# %% tags=["solution"]
fewest_errors = 19


# %% tags=["check"]
@nnts.check
def exercise_3(fewest_errors):
    assert fewest_errors >= 19, "With so few, the rank is larger than n."
    assert fewest_errors == 19, "That is enough, but fewer will do. The next error has a rank too."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# With 19, the next error is the largest of 20 with probability 5%. The width is then the largest
# error seen, which varies greatly from sample to sample.

# %% [markdown] slideshow={"slide_type": "notes"}
# Solve $0.95\,(n + 1) \le n$ on the board. The answer 20 leaves out the next error. Ask what a 99%
# interval needs: 99 errors, which is over eight years of a monthly series.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## After a break: adaptive conformal intervals
#
# If the errors grow, the old ones mislead. So let the half-width learn, at a rate $\lambda$:
#
# $$q_{t+1} = q_t + \lambda\,(m_t - \alpha),$$
#
# where $m_t$ is 1 if the interval missed at time $t$, and otherwise 0.

# %% [markdown]
# With $\alpha = 0.1$, a miss widens the interval nine times as much as a success narrows it. The
# width is therefore steady when one outcome in ten is missed. You have met this rule before: it is
# gradient descent on the pinball loss, one observation at a time. This form is called **quantile
# tracking**. The original adaptive method moves the level of the quantile by the same kind of rule.


# %% slideshow={"slide_type": "-"}
def adaptive_widths(scores, start, rate, alpha=0.1):
    widths, q = np.empty_like(scores), start
    for t, score in enumerate(scores):
        widths[t] = q  # set before the outcome is seen
        q = q + rate * ((score > q) - alpha)
    return widths


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The `scores` are absolute errors. With $\alpha = 0.1$, one miss cancels nine successes.

# %% [markdown]
# We simulate the one-step errors of 500 series. After 200 errors for calibration, and 200 more of
# the same kind, their standard deviation triples.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The errors triple at time 200

# %% slideshow={"slide_type": "-"} alt="Left: one series of absolute errors with the fixed split width and the adaptive width, which climbs after the break. Right: coverage over 500 series. Split conformal falls from 90% to about 40% and stays there; adaptive falls and returns to 90%."
shocks = np.random.default_rng(3).normal(size=(800, 500))
split = conformal_width(shocks[:200])
sizes = np.abs(shocks[200:]) * np.where(np.arange(600) < 200, 1, 3)[:, None]


def show_break(rate=0.2):
    widths = {"split": np.tile(split, (600, 1)), "adaptive": adaptive_widths(sizes, split, rate)}
    _, (left, right) = plt.subplots(1, 2)
    left.plot(sizes[:, 0], ".", color=nnts.plots.GREY, markersize=3)
    first = {name: w[:, 0] for name, w in widths.items()}
    nnts.plots.series(first, "absolute error, half-width", ax=left)
    covered = {name: 100 * (sizes <= w).mean(axis=1) for name, w in widths.items()}
    nnts.plots.series(covered, "coverage over 500 series (%)", ax=right)


nnts.slider(show_break, rate=[0.02, 0.05, 0.2, 0.5, 1.0, 2.0])

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# On 500 simulated series, **split conformal never recovers, and the adaptive interval does**.

# %% [markdown]
# **Split conformal never recovers, and the adaptive interval does.** The rate has the units of the
# errors. A small one recovers slowly, and a large one makes the width jump at every miss.
#
# Add up the rule over $n$ steps: the miss rate differs from $\alpha$ by exactly
# $(q_{n+1} - q_1)/(\lambda n)$. If the errors are bounded, this tends to zero, whatever their
# order. But it is only a long-run average, as the dip shows. And for forecasts $H$ steps ahead, you
# learn of each miss $H$ steps late.

# %% [markdown] slideshow={"slide_type": "notes"}
# Move the rate: a small one recovers slowly, and a large one makes the width jump at every miss.
# Then ask for a useless rule with exactly 90% coverage: an infinite interval on nine days, and an
# empty one on the tenth. That is why coverage needs a score beside it.

# %% tags=["claim"]
tracked = adaptive_widths(sizes, split, 0.2)
assert abs(np.mean(sizes[:200] <= split) - 0.9) < 0.01 and np.mean(sizes[400:] <= split) < 0.45
assert abs(np.mean(sizes[400:] <= tracked[400:]) - 0.9) < 0.015
assert np.allclose((sizes > tracked)[:-1].mean(0) - 0.1, (tracked[-1] - split) / (0.2 * 599))

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Are the misses as promised? (optional)
#
# The 1% value at risk of lesson 11 is a one-sided interval, and a miss is called a **hit**.
#
# - **Kupiec:** does the observed hit rate fit better than the promised one?
# - **Christoffersen:** do two rates, after a hit and after none, fit better than one?

# %% [markdown] slideshow={"slide_type": "-"}
# Each test compares two Bernoulli log-likelihoods, of which one has a single extra parameter. If
# that parameter is not needed, twice the gain is about $\chi^2$ with one degree of freedom.


# %%
def log_likelihood(hits, rate=None):
    rate = hits.sum() / max(len(hits), 1) if rate is None else rate
    return special.xlogy(hits.sum(), rate) + special.xlogy((~hits).sum(), 1 - rate)


def hit_tests(hits, alpha=0.01):
    count = log_likelihood(hits) - log_likelihood(hits, alpha)
    before, after = hits[:-1], hits[1:]
    apart = log_likelihood(after[before]) + log_likelihood(after[~before])
    return stats.chi2.sf([2 * count, 2 * (apart - log_likelihood(after))], 1)


# %% [markdown]
# We fit a constant variance and a Gaussian GARCH to the S&P 500 up to 2012, and test on 2013 to
# 2018. A third forecast lets quantile tracking choose the multiple of GARCH's volatility.

# %%
returns = 100 * np.log(nnts.load("sp500")).diff().dropna()
estimates = arch_model(returns[:"2012"]).fit(disp="off").params
sigma = arch_model(returns).fix(estimates).conditional_volatility["2013":]
fall = estimates["mu"] - returns["2013":]
standardised, z = (fall / sigma).to_numpy(), stats.norm.ppf(0.99)

hits = {
    "constant": fall.to_numpy() > z * returns[:"2012"].std(),
    "GARCH": standardised > z,
    "GARCH, adaptive": standardised > adaptive_widths(standardised, z, rate=0.2, alpha=0.01),
}

# %% [markdown] slideshow={"slide_type": "slide"}
# ### When the hits came: 15 are expected

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Three forecasts for the S&P 500, fitted up to 2012: a constant variance, a Gaussian GARCH, and
# GARCH with an adaptive multiple of its volatility.

# %% slideshow={"slide_type": "-"} alt="The dates of the hits of three forecasts of value at risk, from 2013 to 2018. GARCH has nearly twice the expected number. The adaptive version has fewer, but some still come on consecutive days."
fig, ax = plt.subplots(figsize=(9, 2.2))
for name, hit in hits.items():
    ax.plot(fall.index[hit], [name] * hit.sum(), "o", alpha=0.5, markersize=9)
ax.set(xlabel="date of the hit", ylim=(2.5, -0.5))
plt.show()

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# GARCH has too many hits. The darker dots are clusters: several hits within a few days.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what a correct row would look like: about fifteen dots, scattered without any pattern. Have
# the class judge each row twice, for its count and for its clusters, before the tests do.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The right number of hits, at the wrong times

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
backtests = {name: [hit.sum(), *hit_tests(hit)] for name, hit in hits.items()}
backtests = pd.DataFrame.from_dict(
    backtests, "index", columns=["hits", "Kupiec p", "Christoffersen p"]
)
backtests.round(3)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Tracking repairs the number of hits (Kupiec), but not their clustering (Christoffersen).

# %% [markdown] slideshow={"slide_type": "notes"}
# A small p-value rejects the forecast, so here a large one is the good result. Ask why tracking
# cannot prevent a second hit on the next day: it moves by one small step, whatever the size of the
# fall. With so few hits, one pair more or less can change the last column.

# %% [markdown]
# The constant variance, fitted to more turbulent years, has too few hits. GARCH has too many,
# because returns have heavier tails than its Gaussian. **Tracking repairs the number of hits, but not
# their clustering**: the right coverage on average is not the right coverage on every day.
#
# With about 15 hits, both tests are rough: one pair of consecutive hits more or less can change
# Christoffersen's verdict.

# %% tags=["claim"]
pairs = pd.crosstab(hits["GARCH"][:-1], hits["GARCH"][1:])
reference = stats.chi2_contingency(pairs, correction=False, lambda_="log-likelihood")
assert np.isclose(backtests.loc["GARCH", "Christoffersen p"], reference.pvalue)
assert backtests.loc["GARCH", "Kupiec p"] < 0.05 < backtests.loc["GARCH, adaptive", "Kupiec p"]
assert backtests.loc["GARCH, adaptive", "Christoffersen p"] < 0.05
assert backtests.loc["constant", "hits"] < 10 and backtests.loc["GARCH", "hits"] > 24

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Your turn
#
# A machine vibrates, and its noise may change at any time.


# %% slideshow={"slide_type": "-"}
def vibration(noise_level, seed):
    noise = np.random.default_rng(seed).normal(0, noise_level)
    return signal.lfilter([1], [1, -1, 0.9], noise)


readings = vibration(np.ones(1000), seed=0)

# %% [markdown] tags=["exercise", "build"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (build): intervals that survive a break
#
# Train a Keras model on `readings`, once. Then write `my_intervals(y)`, which takes an array of
# 1,500 new readings and returns `low, high`: one-step 90% intervals for its last 1,000 values. The
# noise changes somewhere among them. Cover 86% to 94%, and beat by 40% the `nnts.interval_score` of
# the naive forecast with adaptive widths. That score is the width plus a penalty for each miss.

# %% [markdown] tags=["hint"]
# A few lags are enough. Calibrate on the errors before the last 1,000, and adapt from there. After
# the break the inputs may be larger than any in training, so prefer ReLU or linear units to tanh.


# %% tags=["stub"]
def my_intervals(y):  # first define, compile and fit a model, outside this function
    raise NotImplementedError


# %% tags=["wrong", "untrained"] says="train for longer"
my_model = keras.Sequential(
    [keras.Input((4,)), keras.layers.Dense(8, "tanh"), keras.layers.Dense(1)]
)


def my_intervals(y):
    forecast = my_model(nnts.make_patterns(y, 4)[0][-1000:]).numpy()[:, 0]
    q = adaptive_widths(np.abs(y[-1000:] - forecast), 5, rate=0.5)
    return forecast - q, forecast + q


# %% tags=["wrong", "leak"] says="leak"
def my_intervals(y):
    forecast = y[-1001:-1] - 0.9 * y[-1002:-2]
    q = pd.Series(np.abs(y[-1000:] - forecast)).rolling(9, min_periods=1).max().to_numpy()
    return forecast - q, forecast + q  # each window ends with the error that it is to cover


assert nnts.coverage(readings[-1000:], *my_intervals(np.append([0, 0], readings))) > 0.85


# %% tags=["wrong"] says="adapt"
def my_intervals(y):
    forecast = y[1:-1] - 0.9 * y[:-2]
    q = conformal_width((y[2:] - forecast)[:-1000])
    return forecast[-1000:] - q, forecast[-1000:] + q


# %% tags=["solution"]
my_X, my_target = nnts.make_patterns(readings, lags=4)
my_model = keras.Sequential(
    [keras.Input((4,)), keras.layers.Dense(16, "relu"), keras.layers.Dense(1)]
)
my_model.compile(keras.optimizers.Adam(learning_rate=0.01), loss="mse")
my_history = my_model.fit(my_X, my_target, epochs=10, verbose=0)


def my_intervals(y):
    windows, outcomes = nnts.make_patterns(y, lags=4)
    forecast = my_model.predict(windows, verbose=0)[:, 0]
    errors = np.abs(outcomes - forecast)
    q = adaptive_widths(errors[-1000:], conformal_width(errors[:-1000]), rate=0.3)
    return forecast[-1000:] - q, forecast[-1000:] + q


# %% tags=["solution"]
my_model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
my_model.compile(keras.optimizers.Adam(0.02), "mae")
nnts.fit(my_model, *nnts.make_patterns(readings, 2), epochs=30, verbose=0)


def my_intervals(y):
    forecast = my_model(nnts.make_patterns(y, 2)[0]).numpy()[:, 0]
    q = 1.68 * np.sqrt(pd.Series((y[2:] - forecast) ** 2).ewm(span=50).mean().shift().to_numpy())
    return (forecast - q)[-1000:], (forecast + q)[-1000:]


# %% tags=["check"]
@nnts.check
def exercise_4(my_intervals):
    y = vibration(np.repeat([1, 3], [850, 650]), seed=1)
    bounds = np.reshape(my_intervals(y.copy()), (2, -1))
    assert bounds.shape == (2, 1000) and np.isfinite(bounds).all(), "Return two arrays of 1,000."
    for t in (100, 500, 900):
        again = np.reshape(my_intervals(y + 50 * (np.arange(1500) >= 500 + t)), (2, -1))
        assert np.allclose(again[:, : t + 1], bounds[:, : t + 1], atol=1e-3), (
            "An interval changed with its own outcome or a later one: a leak. Use earlier errors only."
        )
    naive, q = y[499:-1], adaptive_widths(np.abs(np.diff(y)), 4, rate=0.5)[-1000:]
    yours, baseline = (
        nnts.interval_score(y[500:], *b, 90) for b in (bounds, (naive - q, naive + q))
    )
    covered = nnts.coverage(y[500:], *bounds)
    print(f"Coverage {covered:.1%}. Interval score: yours {yours:.1f}, naive {baseline:.1f}")
    assert 0.86 <= covered <= 0.94, "The coverage is off. Does the width adapt, and fast enough?"
    assert yours < 0.6 * baseline, (
        "The intervals are wide. Use two lags or more, or train for longer."
    )


# %% [markdown] tags=["answer"]
# Adaptive widths give even an untrained network the right coverage. Only a good model makes them
# narrow.

# %% [markdown] slideshow={"slide_type": "notes"}
# The task has two parts, and the check has a number for each: coverage for the widths, and the
# interval score for the model. The easy leak is a width that has already seen the error that it is
# to cover. Ask how to test for it: change one outcome, and its own interval must not move.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - Compare models origin by origin, with a standard error that allows for autocorrelation.
# - Series that share shocks are not separate evidence. Average them at each origin.
# - Count every model that saw the test data. A large p-value means "cannot tell".
# - Score distributions by pinball loss or CRPS, at each step ahead.
# - Conformal intervals come from errors on unseen data. After a break they must adapt.
# - When you doubt a test, simulate a case in which you know the truth.

# %% [markdown]
# ### Further reading
#
# - Diebold and Mariano, "Comparing predictive accuracy", *Journal of Business and Economic
#   Statistics* 13, 1995, is the source of the test.
# - Gibbs and Candès, "Adaptive conformal inference under distribution shift", NeurIPS 2021,
#   introduces adaptive intervals.
# - Hyndman and Athanasopoulos, [*Forecasting: Principles and Practice*](https://otexts.com/fpp3/),
#   3rd edition, section 5.9, covers the scores of distributions.
#
# **Next:** [lesson 20](20_deepar_and_nbeats.ipynb) puts two well-known networks to these tests. On
# the core route, go on to [lesson 22](22_pretrain_a_forecaster.ipynb).
