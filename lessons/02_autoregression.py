# %% [markdown] slideshow={"slide_type": "slide"}
# # 02 · Time series and autoregression
#
# **Airline passengers, share prices and sunspots all rise and fall. Which of them can be
# forecast from its own past?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - make a series roughly stationary, and read its autocorrelations;
# - fit an autoregression by least squares, and as a network;
# - say what the best possible forecast is;
# - score a forecast against the naive ones, by RMSE, MAE and MASE.
#
# *About 90 minutes. You need linear regression, and the Keras workflow of
# [lesson 01](01_neural_networks.ipynb).*

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from statsmodels.tsa.stattools import acf, pacf

import nnts_course as nnts

nnts.start(dtype="float64")

import keras

# %% [markdown]
# ## Three series
#
# A **time series** is a sequence of values $y_1, y_2, \dots, y_n$, observed at regular steps. Its
# order matters: shuffle the rows of a regression and nothing is lost, but shuffle a series and its
# structure is gone. We plot only the early part of each of ours, and keep the rest for testing.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Passengers, share prices and sunspots
#
# A **time series** is a sequence of values $y_1, y_2, \dots, y_n$, observed at regular steps.

# %% slideshow={"slide_type": "-"} alt="Airline passengers rise with a yearly wave. The S&P 500 wanders up and down. Sunspots cycle about every eleven years, with peaks of varying height."
airline = nnts.load("airline")[:"1956"]
prices = nnts.load("sp500")[:"2012"]
sunspots = nnts.load("sunspots").loc[:1920]

fig, axes = plt.subplots(1, 3, figsize=(9.5, 3.4), width_ratios=[1, 1, 1.3])
nnts.plots.series(airline, "passengers (thousands)", ax=axes[0])
nnts.plots.series(prices, "S&P 500 (points)", ax=axes[1])
nnts.plots.series(sunspots, "sunspot number", ax=axes[2])

# %% [markdown] slideshow={"slide_type": "-"}
# Monthly passengers have a **trend** and a **season** of fixed length. Daily share prices wander.
# Yearly sunspots have a **cycle**, whose length and height vary.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room rank the three from easiest to hardest to forecast, and keep the vote for the last
# table. If somebody sees a cycle in the share prices, ask how many repeats of it they can count.
# Two are no evidence, as the random walks will show.

# %% [markdown]
# ### Other kinds of series
#
# These three are **univariate**, with one number at each time. A **multivariate** series has
# several, like the demand and the temperature of lesson 01. A **signal** is a physical
# quantity measured at a high rate, such as sound or the light of a laser.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Other kinds of series
#
# Two weeks of electricity demand with the air temperature, and the light of a laser.

# %% slideshow={"slide_type": "-"} alt="Left: two weeks of electricity demand and temperature, which peak together in a heatwave. Right: a laser's intensity oscillates quickly, growing and then collapsing."
fortnight = nnts.load("electricity")["2014-01-08":"2014-01-21"]

fig, axes = plt.subplot_mosaic("AC;BC")
nnts.plots.series(fortnight["demand_gw"], "demand (GW)", ax=axes["A"])
nnts.plots.series(fortnight["temperature_c"], "air (°C)", ax=axes["B"])
nnts.plots.series(nnts.load("santafe_laser").iloc[:300], "laser intensity", "step", axes["C"])

# %% [markdown] slideshow={"slide_type": "-"}
# Left, a **multivariate** series: the temperature helps to explain the demand. Right, a **signal**.

# %% [markdown] slideshow={"slide_type": "notes"}
# Multivariate means several numbers at each time, and a signal is a physical quantity measured at a
# high rate. Find the heatwave in both panels on the left. To use the temperature in a real
# forecast, what else would we need? A forecast of the temperature.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What we may want from a series

# %% slideshow={"slide_type": "-"} alt="Six sketches: continuing a curve, drawing a band round noise, generating a similar series, labelling two series, smoothing a noisy one, and splitting two mixtures into their sources."
nnts.diagrams.tasks()

# %% [markdown] slideshow={"slide_type": "-"}
# In each sketch we are given the black lines and want the orange.

# %% [markdown] slideshow={"slide_type": "notes"}
# Invite a real example of each task, such as recognising a heart condition from its trace.
# Forecasting and filtering are easily confused: one estimates a value that is yet to come, and the
# other a present value that noise hides. Most of this course is about the first two sketches.

# %% [markdown]
# | Task | The question | Where |
# |---|---|---|
# | Forecasting | What comes next? | From here on |
# | Noise modelling | How far off may the forecast be? | Lessons [10](10_forecasting_distributions.ipynb) and [11](11_volatility.ipynb) |
# | Modelling | What mechanism could generate such a series? | Lessons [12](12_state_space.ipynb) and [14](14_automata.ipynb) |
# | Recognition | Which kind of series is this? | [Lesson 16](16_signals.ipynb) |
# | Filtering | What lies under the noise? | Lessons 12 and 16 |
# | Separation | Which sources were mixed? | Lesson 16 |

# %% [markdown]
# Lessons 12 to 16 are electives. One more task, finding **anomalies**, is the subject of
# [lesson 24](24_anomalies.ipynb).

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Stationarity
#
# To learn from the past, we need the future to be like it. A series is (weakly) **stationary** if
#
# - its mean and its variance are the same at all times, and
# - the correlation of two values depends only on how far apart they are.
#
# The values keep changing, but the rules do not.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Three remedies
#
# The airline series has growing swings, a season and a rising mean. Each has a remedy.
#
# - **Logs** turn swings in proportion to the level into swings of a steady size.
# - **De-seasoning** subtracts each month's average distance from the trend.
# - **Differencing** replaces $y_t$ by the change $y_t - y_{t-1}$, which turns a steady climb into a
#   constant.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The three remedies, one after another

# %% slideshow={"slide_type": "-"} alt="Four panels. The raw series has a growing wave, its log a steady wave, the de-seasoned log only a trend, and the differences of that scatter round a constant."
logs = np.log(airline)
adjusted = nnts.Deseason(period=12).fit(logs).transform(logs)
changes = adjusted.diff().dropna()

fig, axes = plt.subplots(2, 2, sharex=True, figsize=(9, 4.2))
stages = {
    "1. as observed": airline,
    "2. logs": logs,
    "3. de-seasoned": adjusted,
    "4. differenced": changes,
}
units = ["thousands", "log", "log", "change of log"]
for ax, (title, stage), unit in zip(axes.flat, stages.items(), units, strict=True):
    nnts.plots.series(stage, unit, ax=ax)
    ax.set_title(title)

# %% [markdown] slideshow={"slide_type": "-"}
# The last panel looks stationary. Forecast that, then undo the steps in reverse order.

# %% [markdown] slideshow={"slide_type": "notes"}
# For each of the first three panels, have someone say what still breaks stationarity. The answers
# are the growing swings, then the season, then the trend. The order matters, since a fixed amount
# for each month can be subtracted only once the swings have a steady size.

# %% [markdown]
# A **seasonal difference**, $y_t - y_{t-m}$ for a season of $m$ steps, removes a season and a
# straight trend together. The length $m$ is the season's **period**. Lesson 03 will use $m = 12$.

# %% tags=["claim"]
swing = [s.groupby(s.index.year).std() for s in (airline, logs)]
assert swing[0].iloc[-1] > 3 * swing[0].iloc[0] and swing[1].iloc[-1] < 1.5 * swing[1].iloc[0]
assert acf(logs.diff().dropna(), nlags=12)[12] > 0.6 > 0.3 > abs(acf(changes, nlags=12)[12])
assert abs(changes[:"1952"].mean() - changes["1953":].mean()) < 0.2 * changes.std()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A trap: differences are not returns
#
# A **return** is a relative change. Differences give returns only when they are taken of *log*
# prices, because $\log y_t - \log y_{t-1} \approx (y_t - y_{t-1}) / y_{t-1}$ for small changes.

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
returns = 100 * np.log(prices).diff().dropna()

falls = {"points": prices.diff(), "per cent": 100 * prices.pct_change(), "100 × log": returns}
pd.DataFrame(falls).loc[pd.to_datetime(["2000-04-14", "2008-11-20"])]

# %% [markdown] slideshow={"slide_type": "-"}
# Two bad days for the S&P 500. The first lost far more points, but the second lost a larger share,
# because by then the index stood at about half its earlier level.

# %% [markdown] slideshow={"slide_type": "notes"}
# Which day was worse for somebody with all their savings in the index? The second, although it lost
# fewer points. The last two columns are close but not equal, and the gap grows with the size of the
# move. Changes of logs have the advantage that they add up over days.

# %% [markdown]
# From here on, "returns" means the last column: 100 times the change in the log price.

# %% tags=["claim"]
first, second = (pd.DataFrame(falls).loc[day] for day in ("2000-04-14", "2008-11-20"))
assert first["points"] < 1.5 * second["points"] and second["per cent"] < first["per cent"] < 0
assert 0.5 < prices["2008-11-20"] / prices["2000-04-14"] < 0.6

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A trap: a cycle is not a season (optional)

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** Sunspots peak about every 11 years. Will $y_t - y_{t-11}$ remove the cycle?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Only where it lasts almost exactly 11 years. The difference multiplies a wave of period $T$ by
# $2\,|\sin(11\pi / T)|$. That is 0 for $T = 11$, but **more than 1** for $T = 9$ and $T = 14$.

# %% [markdown] slideshow={"slide_type": "notes"}
# A season is tied to the calendar, so its length is exact. A cycle has only a typical length. When
# it lasts 14 years, the value 11 years ago comes from a different phase, and subtracting it adds a
# swing of its own.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### An 11-year difference leaves the cycle in

# %% slideshow={"slide_type": "-"} alt="Left: the factor by which an 11-year difference multiplies a wave is zero at period 11 and above one at 9 and 14. Right: the differenced sunspots still swing widely."
periods = np.linspace(8, 15, 141)

fig, (left, right) = plt.subplots(1, 2, width_ratios=[2, 3])
left.plot(periods, 2 * np.abs(np.sin(11 * np.pi / periods)))
left.axhline(1, color=nnts.plots.GREY, linestyle="--")
left.set(xlabel="period $T$ (years)", ylabel="factor on the wave's height", xticks=[9, 11, 14])
nnts.plots.series(sunspots.diff(11), "sunspot number, 11-year change", ax=right)

# %% [markdown] slideshow={"slide_type": "-"}
# The cycles in these data last from 9 to 14 years, so the 11-year differences swing almost as
# widely as the series itself.

# %% [markdown] slideshow={"slide_type": "notes"}
# On the left, anything above the dashed line is made larger by the difference. Only a narrow range
# of periods round 11 is nearly removed. A cycle is better left to the lags of a model, which come
# next.

# %% tags=["claim"]
from scipy.signal import argrelmin

lengths = np.diff(argrelmin(sunspots.to_numpy(), order=3)[0])
assert (lengths.min(), lengths.max()) == (9, 14)
assert 0.9 < sunspots.diff(11).std() / sunspots.std() < 1
for period in (9, 11, 14):
    pure = np.sin(2 * np.pi * np.arange(1386 + 11) / period)
    factor = np.std(pure[11:] - pure[:-11]) / np.std(pure[11:])
    assert np.isclose(factor, 2 * abs(np.sin(11 * np.pi / period)), atol=1e-9)
    assert factor < 1e-9 if period == 11 else factor > 1.2

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How much does the past tell us?
#
# The value $\ell$ steps back, $y_{t-\ell}$, is called **lag** $\ell$.
#
# - The **autocorrelation function** (ACF) gives the correlation of $y_t$ with each lag.
# - The **partial** autocorrelation function (PACF) gives what that lag adds to the nearer ones:
#   its coefficient in a regression of $y_t$ on lags 1 to $\ell$.


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The ACF and PACF of two series


# %% slideshow={"slide_type": "-"} alt="The ACF of sunspots is a slowly fading wave, and their PACF has two large spikes and some small ones up to lag 9. Both functions are near zero at all lags for returns."
def draw_correlations(y, axes, name=""):
    for ax, function in zip(axes, (acf, pacf), strict=True):
        ax.vlines(range(1, 25), 0, function(np.asarray(y), nlags=24)[1:], linewidth=5)
        ax.axhspan(-2 / len(y) ** 0.5, 2 / len(y) ** 0.5, color=nnts.plots.GREY, alpha=0.3, lw=0)
        ax.set(xlabel="lag", ylabel=function.__name__.upper(), ylim=(-1.05, 1.05), title=name)


fig, axes = plt.subplots(2, 2, figsize=(9, 4.2))
draw_correlations(sunspots, axes[:, 0], "sunspots")
draw_correlations(returns, axes[:, 1], "S&P 500 returns")
for ax in axes[1]:
    ax.set_title("")

# %% [markdown] slideshow={"slide_type": "-"}
# Sunspots remember a lot, and two lags carry most of it. Returns remember almost nothing.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Bars inside the grey band could be chance.

# %% [markdown] slideshow={"slide_type": "notes"}
# Why is the ACF of the sunspots negative near lag 5? Half a cycle after a peak comes a trough. The
# band is narrower for the returns because there are many more of them. No correlation does not mean
# independence: the sizes of returns do depend on the past, as lesson 11 shows.

# %% [markdown]
# Uncorrelated values with a fixed mean and variance are called **white noise**. Even $n$ independent
# values show small correlations by chance, and about 95% of those lie within $\pm 2 / \sqrt{n}$, the
# grey band. For the returns, a few tiny bars leave that band. But correlation sees only straight-line relations: the *sizes* of returns do
# depend on the past, as [lesson 11](11_volatility.ipynb) shows.

# %% tags=["claim"]
partial = pacf(sunspots.to_numpy(), nlags=24)
assert partial[1] > 0.75 and partial[2] < -0.6 and np.abs(partial[3:]).max() < 0.3
assert 2 / len(returns) ** 0.5 < np.abs(acf(returns, nlags=24)[1:]).max() < 0.1
assert acf(returns.abs(), nlags=5)[1:].min() > 0.2

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Autoregression
#
# An **autoregression** of order $p$, or **AR$(p)$**, regresses a series on its own last $p$ values:
#
# $$\begin{aligned}
# \hat{y}_t &= b + \phi_1 y_{t-1} + \dots + \phi_p y_{t-p}, \\
# y_t &= \hat{y}_t + \varepsilon_t .
# \end{aligned}$$
#
# The forecast $\hat{y}_t$ has a bias $b$ and coefficients $\phi_i$. The noise $\varepsilon_t$ has
# mean zero whatever the past, and variance $\sigma^2$.

# %% [markdown]
# ### Simulating an AR(1)
#
# We run the rule $y_t = \phi\, y_{t-1} + \varepsilon_t$ forwards. The
# slider changes $\phi$ and keeps the noise. Try 0, then −0.8, then 1, and go a little beyond.


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Simulating an AR(1): $y_t = \phi\, y_{t-1} + \varepsilon_t$


# %% slideshow={"slide_type": "-"} alt="A simulated AR(1) series with coefficient 0.8. Its ACF fades geometrically, and its PACF has a single spike at lag 1."
def simulate(phi, n, seed=0, start=0.0):
    y = [start]
    for noise in np.random.default_rng(seed).normal(size=n - 1):
        y.append(phi * y[-1] + noise)
    return np.array(y)


def draw_ar1(phi=0.8):
    y = simulate(phi, 400)
    fig, axes = plt.subplot_mosaic("AB;AC", width_ratios=[3, 2], figsize=(10.5, 4), layout="none")
    nnts.plots.series(y, "value", "step", axes["A"])
    axes["A"].set_title(f"φ = {phi:.2f}")
    draw_correlations(y, [axes["B"], axes["C"]])
    axes["B"].set(xlabel="", xticks=[])


nnts.slider(draw_ar1, phi=[-0.95, -0.8, -0.5, 0.0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 1.0, 1.02])

# %% [markdown] slideshow={"slide_type": "-"}
# For $|\phi| < 1$ the effect of each **shock** $\varepsilon_t$ fades, the series is stationary, and
# its ACF is $\phi^\ell$. At $\phi = 1$ shocks last for ever, and beyond 1 the series explodes.

# %% [markdown] slideshow={"slide_type": "notes"}
# The noise is the same at every position, so all that changes is due to $\phi$. A negative value
# makes the series zigzag, and the bars of the ACF alternate. Stop near 1, and ask which of the
# three real series this resembles: the share prices.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Lag 2 of an AR(1)

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** Lag 2 is not in the AR(1) rule. Why is its autocorrelation large, while its
# partial autocorrelation is near zero?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# It acts through $y_{t-1}$, and once we know $y_{t-1}$ it adds nothing. In the same way the PACF of
# an AR$(p)$ stops after lag $p$, which gives us a first guess at the order.

# %% [markdown] slideshow={"slide_type": "notes"}
# Substitute the rule into itself once, and lag 2 appears with the coefficient $\phi^2$. Choosing
# lags from the ACF is the mistake to warn of, since it would suggest many lags for a series that
# needs one.

# %% tags=["claim"]
long_run = simulate(0.8, 50_000)
assert np.allclose(acf(long_run, nlags=5), 0.8 ** np.arange(6), atol=0.03)
assert np.abs(pacf(long_run, nlags=5)[2:]).max() < 0.03

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): look ahead
#
# A series follows $y_t = 1 + 0.5\, y_{t-1} + \varepsilon_t$, and its last value is 10. Forecast the
# next four values. Where do the forecasts settle in the long run?

# %% [markdown] tags=["hint"]
# Replace the noise by its mean, and each unknown value by its forecast. The long-run level is the
# value that the rule leaves unchanged.

# %% tags=["stub", "numbers"]
next_four = ...  # a list
settles_at = ...

# %% tags=["wrong"]
next_four = [6, 4, 3, 2.5]
settles_at = 1

# %% tags=["solution"]
next_four = [6, 4, 3, 2.5]
settles_at = 1 / (1 - 0.5)


# %% tags=["check"]
@nnts.check
def exercise_1(next_four, settles_at):
    assert np.shape(next_four) == (4,), "Give four forecasts, without the 10."
    before = np.array([10, *next_four][:-1])
    assert np.allclose(next_four, 1 + 0.5 * before), "Apply the rule to 10, then to each result."
    assert np.isclose(settles_at, 1 + 0.5 * settles_at), "The rule would still move that level."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# 6, 4, 3 and 2.5. The distance to the mean, $b / (1 - \phi) = 2$, halves at each step.

# %% [markdown] slideshow={"slide_type": "notes"}
# The bias of 1 is easily taken for the mean. To find the mean, put the same number on both sides of
# the rule. Every stationary autoregression forgets its last values in this way, so its distant
# forecasts are flat.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Fitting is least squares
#
# Slide a window along the series. Each position gives a **sample**: $p$ inputs, oldest first, and
# the next value as target. Older books say *pattern*, and so does our function.

# %% slideshow={"slide_type": "-"}
X, target = nnts.make_patterns(np.arange(10), lags=3)
np.column_stack([X, target])

# %% tags=["claim"]
assert (
    X.shape == (7, 3)
    and [*X[0], target[0]] == [0, 1, 2, 3]
    and [*X[-1], target[-1]] == [6, 7, 8, 9]
)

# %% [markdown] slideshow={"slide_type": "-"}
# Ten values give seven samples, shown here with the target in the last column.

# %% [markdown] slideshow={"slide_type": "notes"}
# Read down a column to see the same series, shifted by one step each time. How many samples do $n$
# values give with $p$ lags? There are $n - p$, since the first $p$ values have no full window. Note
# that the last input column is lag 1, not the first.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### An AR(2) for the sunspots
#
# The rest is ordinary regression. The coefficients come oldest first.


# %% slideshow={"slide_type": "-"}
def least_squares(X, target):
    """The bias, and one coefficient for each column of X."""
    design = np.column_stack([np.ones(len(X)), X])
    solution = np.linalg.lstsq(design, target, rcond=None)[0]
    return solution[0], solution[1:]


b, phi = least_squares(*nnts.make_patterns(sunspots, lags=2))
print(f"forecast = {b:.1f} {phi[1]:+.2f} y[t-1] {phi[0]:+.2f} y[t-2]")

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The rule continues the latest change, and pulls the series back towards its mean.

# %% [markdown] slideshow={"slide_type": "notes"}
# A coefficient above 1 looks explosive, but that test holds only for one lag. Regroup the rule on
# the board as about 0.7 times the last value plus about 0.7 times the last change. Momentum and a
# pull to the centre make a swing, as in a pendulum.

# %% [markdown]
# To read this rule, regroup it as $b + (\phi_1 + \phi_2)\, y_{t-1} - \phi_2\, (y_{t-1} - y_{t-2})$.
# Since $\phi_2$ is negative, the last term continues the latest change. Since $\phi_1 + \phi_2$ is
# below 1, the rest pulls the series back towards its mean. Together they make a cycle of about
# eleven years.

# %% tags=["claim"]
assert phi[1] > 1 and phi[0] < -0.5 and 0 < phi.sum() < 0.8
root = np.roots([1, -phi[1], -phi[0]])[0]
assert abs(root) < 1 and 10 < 2 * np.pi / abs(np.angle(root)) < 12

# %% [markdown] slideshow={"slide_type": "slide"}
# ### How many lags?
#
# Another lag can only lower the mean squared error (MSE) on the training samples. **Akaike's
# information criterion** adds a penalty for each coefficient. With $N$ samples,
#
# $$\text{AIC} = N \log(\text{MSE}) + 2\,(p + 1) .$$
#
# Choose the order with the lowest AIC. All orders must be scored on the same targets.


# %%
def aic_by_order(y, most=15):
    X, target = nnts.make_patterns(y, lags=most)
    aic = {}
    for p in range(1, most + 1):
        b, phi = least_squares(X[:, -p:], target)
        mse = np.mean((target - b - X[:, -p:] @ phi) ** 2)
        aic[p] = len(target) * np.log(mse) + 2 * (p + 1)
    return pd.Series(aic)


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The AIC of the sunspots, by order

# %% slideshow={"slide_type": "-"} alt="The AIC for sunspots drops sharply from order 1 to order 2, and is lowest at order 9."
aic = aic_by_order(sunspots)

plt.figure(figsize=(9, 3.2))
plt.plot(aic, "o-")
plt.plot(aic.idxmin(), aic.min(), "o", color=nnts.plots.RED, markersize=12)
plt.gca().set(xlabel="order $p$", ylabel="AIC", xticks=aic.index)
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# For the sunspots, the second lag brings most of the improvement, as the PACF suggested. Order 9 narrowly
# beats order 8.

# %% [markdown] slideshow={"slide_type": "notes"}
# Only differences in AIC mean anything, and not its level. The training error keeps falling after
# order 9, so why does the curve rise? Each further lag gains less than its penalty of 2.

# %% tags=["claim"]
assert list(aic.nsmallest(2).index) == [9, 8] and aic[1] - aic[2] > 0.8 * (aic[1] - aic[9])

# %% [markdown] slideshow={"slide_type": "slide"}
# ## An autoregression is a network
#
# One linear unit, with no hidden layer, computes a bias plus a weighted sum of its inputs. Trained
# on squared error, it solves the same problem as least squares.


# %% slideshow={"slide_type": "-"}
def linear_network(X, target):
    model = keras.Sequential([keras.Input((X.shape[1],)), keras.layers.Dense(1)])
    model.compile(keras.optimizers.SGD(learning_rate=0.1), loss="mse")
    nnts.fit(model, X, target, epochs=3000, batch_size=len(X), verbose=0)
    weights, bias = model.get_weights()
    return bias[0], weights[:, 0]


# %% [markdown]
# With all the samples in one batch, `SGD` is plain gradient descent. We standardise the series
# first, which changes the bias but not the $\phi_i$.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The network finds the same coefficients

# %% tags=["hide-code"] slideshow={"slide_type": "-"}
scaled = nnts.Standardize().fit(sunspots).transform(sunspots)
X, target = nnts.make_patterns(scaled, lags=9)

fits = {"least squares": least_squares(X, target), "network": linear_network(X, target)}
coefficients = {name: phi[::-1] for name, (b, phi) in fits.items()}
pd.DataFrame(coefficients, index=pd.RangeIndex(1, 10, name="lag")).T

# %% [markdown] slideshow={"slide_type": "-"}
# AR(9) on the sunspots. From random weights, the network arrives at the coefficients of least
# squares, because its loss has only one minimum.

# %% [markdown] slideshow={"slide_type": "notes"}
# Would another seed give another row? Not here, unlike the networks of lesson 01, because this loss
# is a single bowl. Nobody should fit an AR by thousands of gradient steps; the point is that a
# hidden layer is now one more line of code.

# %% tags=["claim"]
assert np.allclose(np.hstack(fits["network"]), np.hstack(fits["least squares"]), rtol=0, atol=1e-6)
assert np.allclose(nnts.AR(9).fit(sunspots).result.params[1:], coefficients["network"], atol=1e-5)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Nothing keeps it stationary (optional)
#
# Statistics packages often fit AR as a special case of a larger family, **ARIMA**, and confine the
# coefficients to stationary values. A network does not. We simulate an AR(1) with $\phi = 1.05$,
# and fit it both ways.

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
explosive = simulate(1.05, 60, start=10.0)

estimates = {
    "network": linear_network(*nnts.make_patterns(explosive / explosive.std(), lags=1))[1][0],
    "stationary ARIMA": nnts.ARIMA((1, 0, 0)).fit(explosive).result.arparams[0],
}
pd.Series(estimates).to_frame("estimate of phi")

# %% [markdown] slideshow={"slide_type": "-"}
# Here that freedom finds the truth. On other data it is a danger: a coefficient that lands just
# above 1 by chance gives forecasts that grow without limit, and no warning.

# %% [markdown] slideshow={"slide_type": "notes"}
# The true coefficient is 1.05. The ARIMA fit stops just under 1, at the edge of what it is allowed.
# To feel the danger, work out 1.05 to the power 100, which is about 130.

# %% tags=["claim"]
assert abs(estimates["network"] - 1.05) < 0.015 and estimates["stationary ARIMA"] <= 1

# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ## The best possible forecast
#
# Given the past, let $y_t$ have mean $\mu_t$ and variance $\sigma_t^2$. Any forecast $\hat{y}_t$
# has the error $e_t = y_t - \hat{y}_t$. Add and subtract $\mu_t$, and take the expectation given
# the past:
#
# $$\begin{aligned}
# \mathbb{E}[e_t^2] &= \mathbb{E}\big[(y_t - \mu_t + \mu_t - \hat{y}_t)^2\big] \\
# &= \sigma_t^2 + 2\,(\mu_t - \hat{y}_t)\, \mathbb{E}[y_t - \mu_t] + (\mu_t - \hat{y}_t)^2 \\
# &= \sigma_t^2 + (\mu_t - \hat{y}_t)^2
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# We can do nothing about the first term, and the second is zero at $\hat{y}_t = \mu_t$. **Under
# squared loss, the best forecast is the conditional mean.**

# %% [markdown] slideshow={"slide_type": "notes"}
# Given the past, the mean and the forecast are fixed numbers, so they come out of the expectation.
# Let the room say why the middle term goes: a value's distance from its own mean averages zero. No
# model, however large, gets below the variance.

# %% [markdown]
# The middle term dropped out because $y_t - \mu_t$ has mean zero. So whatever we train on squared
# error is an estimate of $\mu_t$. An autoregression assumes that $\mu_t$ is linear in the lags, and
# a hidden layer will drop that assumption.
#
# ### The loss decides what a model learns
#
# We collect the years that followed a quiet year, one with a sunspot number
# below 20. Besides the root of the mean squared error (RMSE) we measure the mean absolute error
# (MAE).

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The loss decides what a model learns
#
# We collect the years that followed a quiet year, one with a sunspot number below 20.

# %% slideshow={"slide_type": "-"} alt="Left: a histogram of sunspot numbers after a quiet year, skewed to the right. Right: RMSE is lowest when the forecast is their mean, and MAE when it is their smaller median."
after_quiet = sunspots[sunspots.shift(1) < 20]
candidates = np.arange(5, 30, 0.1)
scores = pd.DataFrame(
    [{"RMSE": nnts.rmse(after_quiet, c), "MAE": nnts.mae(after_quiet, c)} for c in candidates],
    index=candidates,
)

fig, (left, right) = plt.subplots(1, 2)
left.hist(after_quiet, bins=15, color=nnts.plots.GREY)
left.set(xlabel="sunspot number after a quiet year", ylabel="years")
right.axvline(after_quiet.mean(), color=nnts.plots.BLUE, linestyle="--", label="mean")
right.axvline(after_quiet.median(), color=nnts.plots.ORANGE, linestyle=":", label="median")
right.plot(scores, label=scores.columns)
right.set(xlabel="forecast (sunspot number)", ylabel="error (sunspot number)")
fig.legend(loc="outside upper right", ncols=4)
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# We try every constant as the forecast of the years on the left. Squared error (RMSE) is least at
# their mean, and absolute error (MAE) at their median.

# %% [markdown] slideshow={"slide_type": "notes"}
# The mean lies above the median because a few quiet years were followed by a sharp rise. Which loss
# should a model be trained on? The one by which its forecasts will be judged. Two models can swap
# places when the score changes, and neither is faulty.

# %% tags=["claim"]
assert abs(scores["RMSE"].idxmin() - after_quiet.mean()) < 0.1
assert np.isclose(scores["MAE"].min(), nnts.mae(after_quiet, after_quiet.median()), atol=0.02)
assert after_quiet.median() < after_quiet.mean() - 2

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Up or down

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** A series will jump up by 10 or down by 10, with equal chances. What does a
# perfectly trained model forecast under squared loss?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# No change, the one thing that cannot happen. The mean is the best single number, and
# [lesson 10](10_forecasting_distributions.ipynb) is for when one number is not enough.

# %% [markdown] slideshow={"slide_type": "notes"}
# Work out both options. Forecasting no change always costs 100. Guessing "up" costs 0 or 400, which
# is 200 on average. So a forecast that looks too smooth to be real may still be the best one.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Baselines and scores
#
# The **naive** forecast repeats the last value, $\hat{y}_t = y_{t-1}$. The **seasonal naive** forecast
# repeats the value one season of $m$ steps ago, $\hat{y}_t = y_{t-m}$. From the **forecast errors**
# $e_t = y_t - \hat{y}_t$ of a test period,
#
# $$\text{RMSE} = \sqrt{\operatorname{mean}(e_t^2)}, \qquad \text{MAE} = \operatorname{mean}|e_t|,$$
#
# $$\text{MASE} = \frac{\text{MAE}}{\text{naive MAE on the training data}} .$$

# %% [markdown]
# Errors on the training data are called **residuals**, and are usually smaller.
# RMSE and MAE are in the units of the series, and RMSE weighs large errors more heavily. The *mean
# absolute scaled error*, MASE, has no units, so it can be compared across series. For seasonal data
# its denominator uses the seasonal naive forecast.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A test on the sunspots
#
# We fit to the sunspots up to 1920 and test on the next 35 years. Each forecast looks **one step**
# ahead: the coefficients stay fixed, but the inputs are the true past values.


# %% slideshow={"slide_type": "-"}
def ar_forecasts(y, n_test, p):
    """One-step forecasts of the last n_test values, from a fit to the rest."""
    X, target = nnts.make_patterns(y, lags=p)
    b, phi = least_squares(X[:-n_test], target[:-n_test])
    return pd.Series(b + X[-n_test:] @ phi, index=y.index[-n_test:])


# %%
spots = nnts.load("sunspots").loc[:1955]
actual = spots.loc[1921:]
forecasts = {
    "training mean": sunspots.mean(),
    "naive": spots.shift(1).loc[1921:],
    "11 years ago": spots.shift(11).loc[1921:],
    "AR(2)": ar_forecasts(spots, 35, p=2),
    "AR(9)": ar_forecasts(spots, 35, p=9),
}

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Two forecasts of the test years

# %% slideshow={"slide_type": "-"} alt="Sunspots from 1921 to 1955. The naive forecast is the same curve one year late, and the AR(9) forecast follows the rises and falls more closely."
curves = {"observed": actual, "naive": forecasts["naive"], "AR(9)": forecasts["AR(9)"]}
nnts.plots.series(curves, "sunspot number")

# %% [markdown] slideshow={"slide_type": "-"}
# Both look convincing, but the naive forecast is always a year late. We need the numbers.

# %% [markdown] slideshow={"slide_type": "notes"}
# Pick a year on a steep rise, and measure each error vertically. The eye judges the shortest
# distance between two curves, which makes a late copy look accurate. Lesson 03 meets a network that
# does little more than this.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Five forecasts, three scores

# %% tags=["hide-code"] slideshow={"slide_type": "-"}
rows = {
    name: [nnts.rmse(actual, f), nnts.mae(actual, f), nnts.mase(actual, f, train=sunspots)]
    for name, f in forecasts.items()
}
table = pd.DataFrame(rows, index=["RMSE", "MAE", "MASE"]).T
table

# %% [markdown] slideshow={"slide_type": "-"}
# AR(9) wins on all three scores, and cuts the naive RMSE by more than a third.

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** Why is the MASE of the naive forecast not exactly 1?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Its denominator comes from the training years, when the series moved less.

# %% [markdown] slideshow={"slide_type": "notes"}
# A MASE above 1 need not mean "worse than naive", so score the naive forecast on the test too.
# Notice that two lags already give most of the gain. RMSE is above MAE in every row, and can never
# be below it.

# %% tags=["claim"]
assert (table.idxmin() == "AR(9)").all() and table.loc["naive", "MASE"] > 1
assert table.loc["AR(9)", "RMSE"] < 2 / 3 * table.loc["naive", "RMSE"]
later = nnts.load("sunspots").loc[:1979]
squared = (later - ar_forecasts(later, 59, p=12)).dropna() ** 2 / 1495.6
assert np.allclose(
    [squared.loc[:1955].mean(), squared.loc[1956:].mean()], [0.130, 0.368], atol=1e-3
)

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): write MASE
#
# Write `my_mase(actual, forecast, train, m)` for NumPy arrays, without calling `nnts.mase`. Its
# denominator is the MAE, within `train`, of repeating the value `m` steps back.

# %% [markdown] tags=["hint"]
# Compare `train[m:]` with `train[:-m]`.


# %% tags=["stub"]
def my_mase(actual, forecast, train, m):
    raise NotImplementedError


# %% tags=["wrong"]
def my_mase(actual, forecast, train, m):
    return np.mean(np.abs(actual - forecast)) / np.mean(np.abs(np.diff(train, m)))


# %% tags=["solution"]
def my_mase(actual, forecast, train, m):
    return np.mean(np.abs(actual - forecast)) / np.mean(np.abs(train[m:] - train[:-m]))


# %% tags=["check"]
@nnts.check
def exercise_2(my_mase):
    data = np.random.default_rng(0).normal(size=(3, 20))
    assert np.isclose(my_mase(*data, 1), nnts.mase(*data, 1)), (
        "Divide the MAE of the forecast by the naive MAE on train."
    )
    assert np.isclose(my_mase(*data, 4), nnts.mase(*data, 4)), (
        "Right for m = 1. In general, take one difference, between values m steps apart."
    )


# %% [markdown] slideshow={"slide_type": "slide"}
# ## The random walk
#
# At $\phi = 1$ and $b = 0$, each value is the last one plus fresh noise:
#
# $$y_t = y_{t-1} + \varepsilon_t .$$
#
# Its conditional mean is $y_{t-1}$. **The naive forecast is the best there is.**

# %% slideshow={"slide_type": "-"} alt="Five random walks. Some seem to have trends and some seem to have cycles."
walks = [pd.Series(simulate(1.0, 1500, seed)) for seed in range(5)]

plt.figure(figsize=(9, 2.6))
plt.plot(np.transpose(walks), linewidth=1)
plt.gca().set(xlabel="step", ylabel="$y_t$")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The eye finds trends and cycles in these curves, but we know that there are none.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have somebody pick the curve that they would invest in, and give a reason. All five come from one
# rule, in which the next step is as likely to go up as down. A random walk is not stationary,
# because its variance grows with time.

# %% [markdown]
# ### Can a model beat naive on a random walk?
#
# We train on the first 500 steps of each walk, and test on the other 1,000. The rivals are the mean
# of the last five values, an AR(5), and an MLP that predicts the next change from the last five.
# `validation_split` holds back the last fifth of its samples for early stopping, and `nnts.progress`
# only adds a progress bar to a loop.


# %%
def mlp_forecasts(y, n_test, seed):
    X, target = nnts.make_patterns(np.diff(y), lags=5)  # already of unit size
    keras.utils.set_random_seed(seed)
    model = keras.Sequential(
        [keras.Input((5,)), keras.layers.Dense(20, "tanh"), keras.layers.Dense(1)]
    )
    model.compile(keras.optimizers.Adam(learning_rate=0.01), loss="mse")
    stop = keras.callbacks.EarlyStopping(patience=10, restore_best_weights=True)
    X, target, X_test = X[:-n_test], target[:-n_test], X[-n_test:]
    nnts.fit(model, X, target, epochs=100, validation_split=0.2, callbacks=[stop], verbose=0)
    return y.shift(1).iloc[-n_test:] + model.predict(X_test, verbose=0)[:, 0]


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Can a model beat naive on a random walk?
#
# Each model is fitted to the first 500 steps of each walk.

# %% slideshow={"slide_type": "-"} alt="Test RMSE relative to naive on five random walks. The moving average is far worse than naive, and AR(5) and the MLP are level with it or worse."
ratios = {"mean of the last 5": [], "AR(5)": [], "MLP": []}
for seed, walk in enumerate(nnts.progress(walks)):
    average = walk.rolling(5).mean().shift(1).iloc[-1000:]
    rivals = [average, ar_forecasts(walk, 1000, p=5), mlp_forecasts(walk, 1000, seed)]
    naive = nnts.rmse(walk.iloc[-1000:], walk.shift(1).iloc[-1000:])
    for name, forecast in zip(ratios, rivals, strict=True):
        ratios[name].append(nnts.rmse(walk.iloc[-1000:], forecast) / naive)

nnts.plots.spread(ratios, "test RMSE relative to naive (one dot for each walk)")
plt.axvline(1, color=nnts.plots.INK, linestyle="--")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# No. On 1,000 unseen steps, the best that any model manages is a tie. Whatever the models learned
# was noise.

# %% [markdown] slideshow={"slide_type": "notes"}
# Why is the mean of the last five values so poor? It is centred two steps before the last value,
# and a walk has no level to return to. If a model ever wins clearly on a random walk, information
# from the future has leaked into its inputs.

# %% [markdown]
# On a short test a model may win narrowly by luck. If one wins clearly on a random walk, look for a
# **leak**: information from the future in its inputs.

# %% tags=["claim"]
assert all(min(values) > 0.99 and np.mean(values) > 1 for values in ratios.values())

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 3 (interpretation): a wonderful fit
#
# A start-up's network forecasts tomorrow's S&P 500. Over six unseen years, its forecasts have a
# correlation of 0.999 with the outcomes. Do you invest? What would you ask to see?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Not on that evidence: today's price has the same correlation with tomorrow's. Ask for the RMSE
# beside that of the naive forecast, or for the correlation of predicted and actual *changes*.

# %% [markdown] slideshow={"slide_type": "notes"}
# The correlation is high because the index moves far over six years, and little in a day. A plot of
# forecasts over outcomes would be just as impressive, and just as empty. The habit to form is to
# ask what the naive forecast scores.

# %% tags=["claim"]
assert nnts.load("sp500")["2013":].autocorr() > 0.9985

# %% [markdown] slideshow={"slide_type": "slide"}
# ## So which series can be forecast?
#
# For each, the AIC picks an order on the training data, and we forecast a test period one step
# ahead. We model the logs of the passengers and the returns of the index, and score in the original
# units. The passengers' baseline is seasonal naive, which is the harder one to beat.


# %%
def by_aic(y, n_test):
    return ar_forecasts(y, n_test, p=aic_by_order(y.iloc[:-n_test]).idxmin())


flights, sp500 = nnts.load("airline")[:"1958"], nnts.load("sp500")
predicted_returns = by_aic(np.log(sp500).diff().dropna(), n_test=len(sp500["2013":]))
contests = {
    "airline, 1957–58": (flights, 12, np.exp(by_aic(np.log(flights), 24))),
    "sunspots, 1921–55": (spots, 1, by_aic(spots, 35)),
    "S&P 500, 2013–18": (sp500, 1, (sp500.shift(1) * np.exp(predicted_returns)).dropna()),
}

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
verdict = pd.DataFrame(columns=["baseline RMSE", "AR RMSE"], dtype=float)
for name, (y, m, forecast) in contests.items():
    outcome, last = y.loc[forecast.index], y.shift(m).loc[forecast.index]
    verdict.loc[name] = nnts.rmse(outcome, last), nnts.rmse(outcome, forecast)
verdict["ratio"] = verdict["AR RMSE"] / verdict["baseline RMSE"]
verdict

# %% [markdown] slideshow={"slide_type": "-"}
# Passengers and sunspots have much to tell about their future. The index behaves like a
# random walk.

# %% [markdown] slideshow={"slide_type": "notes"}
# Return to the opening vote. A ratio below 1 means that the autoregression beats its baseline. It
# is tempting to conclude that a bigger model would forecast the index; recall the variance term,
# which no forecast can reduce.

# %% tags=["claim"]
assert verdict["ratio"].iloc[:2].max() < 0.65 and 0.995 < verdict["ratio"].iloc[2] < 1.03
assert verdict["baseline RMSE"].iloc[0] < nnts.rmse(flights["1957":], flights.shift(1)["1957":])

# %% [markdown]
# ## Build your own
#
# `riders` holds the daily entries at a Chicago railway station up to 2012, standardised.


# %%
def station(start, end):
    entries = nnts.load("ridership")["clark_lake"]
    return nnts.Standardize().fit(entries[:"2012"]).transform(entries)[start:end]


riders = station("2001", "2012")

# %% [markdown] tags=["exercise", "build"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (build): tomorrow's riders
#
# Choose an order $p$ for the station's daily `riders`. Then define, compile and train `my_model`,
# which maps the last $p$ values, oldest first, with shape `(n, p)`, to the next, `(n, 1)`. The
# check uses later years. Beat the RMSE of seasonal naive ($m = 7$) by 10%.

# %% [markdown] tags=["hint"]
# Use `draw_correlations` or `aic_by_order`. One week of lags is not enough.

# %% tags=["stub"]
my_model = ...  # make the samples, then define, compile and fit

# %% tags=["wrong", "untrained"] says="train for longer"
my_model = keras.Sequential([keras.Input((22,)), keras.layers.Dense(1)])

# %% tags=["wrong", "leak"] says="leak"
my_X = nnts.make_patterns(riders, lags=8)[0]
my_model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(1)])
my_model.compile(keras.optimizers.Adam(0.01), loss="mse")
nnts.fit(my_model, my_X, my_X[:, -1], epochs=10, verbose=0)
assert nnts.rmse(my_X[:, -1], my_model(my_X).numpy()[:, 0]) < 0.05

# %% tags=["solution"]
my_X, my_target = nnts.make_patterns(riders, lags=22)
my_model = keras.Sequential([keras.Input(shape=(22,)), keras.layers.Dense(1)])
my_model.compile(keras.optimizers.Adam(learning_rate=0.01), loss="mse", metrics=["mae"])
my_history = my_model.fit(
    my_X, my_target, epochs=20, batch_size=128, validation_split=0.2, verbose=0
)

# %% tags=["solution"]
my_model = keras.Sequential([keras.Input((15,)), keras.layers.Dense(16, "relu")])
my_model.add(keras.layers.Dense(1))
my_model.compile("adam", loss="mae")
nnts.fit(my_model, *nnts.make_patterns(riders, lags=15), epochs=30, verbose=0)


# %% tags=["check"]
@nnts.check
def exercise_4(my_model):
    assert isinstance(my_model, keras.Model), "Store the model itself, not what fit returns."
    assert my_model.built, "Start the model with keras.Input, and train it."
    y, n = station("2001", "2016").to_numpy(), len(station("2013", "2016"))
    windows = nnts.make_patterns(y, lags=my_model.input_shape[1])[0][-n:]
    outputs = my_model.predict(windows, batch_size=n, verbose=0)
    assert outputs.shape == (n, 1), "End with a layer of one unit."
    yours, baseline = nnts.rmse(y[-n:], outputs[:, 0]), nnts.rmse(y[-n:], y[-n - 7 : -7])
    print(f"RMSE: yours {yours:.3f}, seasonal naive {baseline:.3f}")
    assert nnts.rmse(windows[:, -1], outputs[:, 0]) > 0.15, (
        "The model copies its last input. Was the target inside the window? That is a leak."
    )
    assert yours < 0.9 * baseline, "Use more lags, oldest first, or train for longer."


# %% [markdown] tags=["answer"]
# Seasonal naive copies every holiday into the next week. A model with several weeks of lags can
# average them.

# %% [markdown] slideshow={"slide_type": "notes"}
# Seven lags look like enough for a weekly season, but do not pass; about three weeks do. No hidden
# layer is needed. A training loss near zero means that the target has slipped into its own window.

# %% tags=["claim"]
whole, n_later = station("2001", "2016"), len(station("2013", "2016"))
weekly = nnts.rmse(whole.iloc[-n_later:], whole.shift(7).iloc[-n_later:])
short, long = (nnts.rmse(whole.iloc[-n_later:], ar_forecasts(whole, n_later, p)) for p in (7, 22))
assert short > 0.9 * weekly > 1.05 * long, (short, long, weekly)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - Logs, de-seasoning and differences bring a series closer to stationary.
# - The ACF and PACF show its linear memory, and the AIC chooses an order.
# - AR$(p)$ is least squares on windows of lags, and also a network with no hidden layer.
# - Training on squared error estimates the conditional mean.
# - Always score the naive forecasts too. On a random walk nothing beats the last value.

# %% [markdown]
# ### Further reading
#
# - Hyndman and Athanasopoulos, [*Forecasting: Principles and Practice*](https://otexts.com/fpp3/),
#   3rd edition: sections 5.8 (scores), 9.1 (stationarity) and 9.3 (autoregression).
# - Hyndman and Koehler, "Another look at measures of forecast accuracy", *International Journal of
#   Forecasting* 22 (2006), introduced MASE.
#
# **Next:** we have a network that bends, and a regression on the past.
# [Lesson 03](03_nnar_airline.ipynb) puts them together.
