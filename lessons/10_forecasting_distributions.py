# %% [markdown] slideshow={"slide_type": "slide"}
# # 10 · Forecasting a distribution
#
# **Nobody can tell you whether the stock market will rise tomorrow. Can a network at least tell
# you how far it is likely to move?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - turn any density into a Keras loss, and say which one squared error assumes;
# - train networks that forecast a spread, heavy tails, quantiles or several modes;
# - judge such forecasts by log score, CRPS and calibration.
#
# *About 110 minutes. You need the Keras workflow of [lesson 01](01_neural_networks.ipynb), the windows
# of [lesson 03](03_nnar_airline.ipynb), the smoothing and `keras.ops` of
# [lesson 06](06_exponential_smoothing.ipynb), and the idea of maximum likelihood.*

# %%
import inspect

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.tsa.stattools import acf

import nnts_course as nnts

nnts.start()

import keras
from keras import ops

from nnts_course.networks.likelihoods import gaussian_nll, mixture_nll, student_t_nll

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Ten years of the S&P 500
#
# Our series $y_t$ is the index's daily **return**: roughly its percentage change.

# %% [markdown]
# More exactly, it is 100 times the change in the log of the closing price. We train on 1999–2008 and
# score on 2009–12. The later years are kept for the next lesson.

# %% slideshow={"slide_type": "-"} alt="Daily returns from 1999 to 2008 with a constant band of 1.96 standard deviations. Returns stay far inside it from 2004 to 2006 and burst out of it in 2002 and 2008."
returns = 100 * np.log(nnts.load("sp500")).diff().dropna()[:"2012"]
train, held_out = returns[:"2008"], returns["2009":]

fig, ax = plt.subplots()
ax.plot(train, color=nnts.plots.INK, linewidth=0.5)
ax.axhspan(-1.96 * train.std(), 1.96 * train.std(), alpha=0.25, label="constant 95% interval")
ax.set(xlabel="date", ylabel="daily return (%)")
ax.legend(loc="upper left")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The best point forecast is a flat line near zero. What changes is the **spread**: the constant
# interval is far too wide in 2005, and far too narrow in 2008.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask whether the band is wrong, given that it holds about 95% of all these days. It is right on
# average, and wrong in almost every single year. A better point forecast would not help, since what
# can be forecast here is the size of a move.

# %% tags=["claim"]
outside = train.abs() > 1.96 * train.std()
assert outside["2005"].mean() == 0 and outside["2008"].mean() > 0.15

# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ## Regression is density estimation
#
# A full forecast is a density $p_t(y)$ for $y_t$, given the past. The **likelihood** of $n$ values
# is the product of these densities. We take its logarithm, and then change the sign and average:
#
# $$\begin{aligned}
# p(y_1, \dots, y_n) &= p_1(y_1)\, p_2(y_2) \cdots p_n(y_n) \\
# \log p(y_1, \dots, y_n) &= \sum_t \log p_t(y_t) \\
# \text{NLL} &= -\frac1n \sum_t \log p_t(y_t)
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# Maximum likelihood minimises this mean **negative log-likelihood** (NLL). It has one term for each
# sample, so it can be a loss.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask whether the product assumes that the days are independent. It does not, because each factor is
# conditional on all that came before. Neither the logarithm nor the division moves the best
# weights, and the minus sign turns a maximum into a minimum.

# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ### From the likelihood to squared error
#
# Take a Gaussian with mean $\hat{y}_t$ and standard deviation $\sigma$, and write
# $e_t = y_t - \hat{y}_t$:
#
# $$\begin{aligned}
# p_t(y_t) &= \frac{1}{\sqrt{2\pi}\, \sigma} \exp\Big(-\frac{e_t^2}{2\sigma^2}\Big) \\
# -\log p_t(y_t) &= \tfrac12 \log 2\pi + \log \sigma + \frac{e_t^2}{2\sigma^2} \\
# \text{NLL} &= \tfrac12 \log 2\pi + \log \sigma + \frac{\text{MSE}}{2\sigma^2}
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# With $\sigma$ constant, only the mean squared error (MSE) depends on the weights. **Squared error
# is the Gaussian likelihood with a constant variance.**

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room take the logarithm, and then the mean over the days. Ask at which row we used that
# sigma is constant: only the last. The middle row is therefore the loss for a network that
# forecasts its own sigma.

# %% [markdown]
# Each density is conditional on the past, so the product does not assume that the values are
# independent. Here is one day's Gaussian NLL in the course's package, where `_aligned` only checks
# types and shapes.

# %%
print(inspect.getsource(gaussian_nll))

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The log score
#
# On held-out data, the mean NLL is called the **log score**. We keep the minus sign, so **lower is
# better**.
#
# - The term $\log\sigma$ penalises a wide forecast, and the squared term an overconfident one.
# - The score is **proper**: on average the true density scores best.
# - A score lower by 0.1 means that what happened was given $e^{0.1} \approx 1.1$ times the density.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Heavy tails
#
# **Student's $t$** has a **scale** $s$ and **degrees of freedom**
# $\nu$. Its tails are heavy when $\nu$ is small, and it turns Gaussian as $\nu$ grows.

# %% [markdown]
# Move the sliders, and find the lowest mean NLL that you can with each shape.


# %% slideshow={"slide_type": "-"} alt="Left: the histogram of returns on a log axis. A Student t follows its tails, while the Gaussian falls away. Right: the Gaussian NLL rises as a parabola, and that of the t flattens."
def draw_densities(sigma=1.3, scale=0.9, nu=3):
    grid = np.linspace(-10, 10, 301)
    fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.2), layout="none")
    fig.subplots_adjust(0.1, 0.18, 0.98, 0.96, wspace=0.25)
    left.hist(train, bins=60, density=True, log=True, histtype="stepfilled", color="lightgrey")
    for name, shape in {"Gaussian": stats.norm(0, sigma), "t": stats.t(nu, 0, scale)}.items():
        left.plot(grid, shape.pdf(grid))
        right.plot(grid, -shape.logpdf(grid), label=f"{name}: {-shape.logpdf(train).mean():.3f}")
    left.set(xlabel="daily return (%)", ylabel="density", ylim=(3e-4, 1))
    left.set_yticks([0.001, 0.01, 0.1, 1], ["0.001", "0.01", "0.1", "1"])
    left.minorticks_off()
    right.set(xlabel="daily return (%)", ylabel="NLL of one day", ylim=(0, 30))
    right.legend(title="mean NLL", loc="upper center", frameon=True)


nnts.slider(draw_densities, sigma=(0.5, 3.0, 0.1), scale=(0.5, 2.0, 0.1), nu=(1, 30, 1))

# %% [markdown] slideshow={"slide_type": "-"}
# Only the $t$ follows the tails of the returns (left). To a Gaussian a crash is almost impossible,
# so one such day can dominate the fit (right).

# %% [markdown] slideshow={"slide_type": "notes"}
# The left axis is logarithmic, which turns the Gaussian into a parabola. Ask for a sigma that fits
# both the peak and the tails, and try it: there is none. The scale of the t is easily mistaken for
# its standard deviation, which is larger.

# %% [markdown]
# The variance of the $t$ is $s^2 \nu / (\nu - 2)$ when $\nu > 2$, so its scale is *not* its standard
# deviation. In code, with `lgamma` for the logarithm of the gamma function:

# %%
print(inspect.getsource(student_t_nll))

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): the best constant spread
#
# A model leaves the residuals $1, -1, 1, -5$. Differentiate the mean Gaussian NLL,
# $\frac12\log 2\pi + \log\sigma + \text{MSE} / 2\sigma^2$, with respect to $\sigma$. Which $\sigma$
# minimises it, and what is the mean NLL there?

# %% [markdown] tags=["hint"]
# The MSE is the mean of the four squares, and does not depend on $\sigma$.

# %% tags=["stub", "numbers"]
best_sigma = ...
best_nll = ...

# %% tags=["wrong"]
best_sigma = 7
best_nll = 2.94

# %% tags=["solution"]
best_sigma = np.sqrt((1 + 1 + 1 + 25) / 4)
best_nll = 0.5 * np.log(2 * np.pi) + np.log(best_sigma) + 0.5


# %% tags=["check"]
@nnts.check
def exercise_1(best_sigma, best_nll):
    assert not np.isclose(best_sigma, 7), "That is the variance, and sigma is its square root."
    assert abs(best_sigma - 7**0.5) < 0.05, "Set the derivative to zero, and solve for sigma."
    assert abs(best_nll - 2.392) < 0.02, "Put sigma back into all three terms. Logs are natural."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The derivative $1/\sigma - \text{MSE}/\sigma^3$ vanishes at $\sigma = \text{RMSE} = \sqrt 7$. There
# the NLL is $\frac12\log 2\pi + \frac12 + \log\text{RMSE} = 2.39$: ranking such models by NLL is
# ranking them by RMSE.

# %% [markdown] slideshow={"slide_type": "notes"}
# An answer of 7 is the variance. Ask what sigma would be without the last residual: 1, so a single
# day has more than doubled it. That is the Gaussian's sensitivity to outliers, in numbers.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Let the parameters depend on the past
#
# Choose a density, give the network an output for each of its parameters, and use the NLL as the
# loss. A variance that changes with time is called **heteroskedastic**.

# %% slideshow={"slide_type": "-"} alt="The past feeds hidden units, which feed three outputs: the mean through a linear activation, the scale and the degrees of freedom through softplus. Together they define a density."
heads = {r"$\hat{y}_t$": "linear", "$s_t$": "softplus", r"$\nu_t$": "softplus"}
nnts.diagrams.density_network(heads, "density\n$p_t(y)$")

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# For Student's $t$ there are three outputs: the centre, the scale and the degrees of freedom.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask where the targets for the scale come from. There are none: the data hold one return a day, and
# the loss alone tells each output what to be. Then ask which of the three outputs may be negative,
# which is only the first.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### From raw outputs to a loss
#
# A raw output $a$ can be any number, and a spread must be positive. The **softplus** function,
# $\log(1 + e^a)$, makes it so. A small **floor** keeps it away from zero.


# %% slideshow={"slide_type": "-"}
def positive(raw):
    return 0.01 + ops.softplus(raw)


def gaussian_loss(y, out):
    return gaussian_nll(y[:, 0], out[:, 0], positive(out[:, 1]))


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `gaussian_nll(y, mean, sigma)` is one day's NLL. A **$t$ network** has the NLL of the $t$ in its
# place, and a third output.

# %% [markdown]
# A Keras loss is any function of the targets and the outputs, and the two need not have the same
# width. The Gaussian needs two outputs for each target, and the $t$ needs three. Below, the 2 keeps
# the variance of the $t$ finite, and the 8 starts $\nu$ near a plausible value.


# %%
def t_loss(y, out):
    nu = 2 + 8 * positive(out[:, 2])
    return student_t_nll(y[:, 0], out[:, 0], positive(out[:, 1]), nu)


# %% [markdown]
# The spread of returns is called their **volatility**. As inputs we offer two measures of its recent
# size: the log of the mean absolute return over the last 5 trading days, and over the last 22. The
# `shift` keeps each day out of its own inputs.

# %%
recent = pd.DataFrame({days: returns.abs().rolling(days).mean().shift(1) for days in (5, 22)})
X = np.log(recent).dropna()
X_train, X_held = X[:"2008"].to_numpy(), X["2009":].to_numpy()
y_train = returns[X[:"2008"].index].to_frame().to_numpy()
X_train.shape, y_train.shape

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Train it like any other model
#
# Only the loss and the number of outputs are new. `evaluate` returns the log score.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The two inputs are the log of the mean absolute return over the last 5 days, and the last 22.

# %% slideshow={"slide_type": "-"}
keras.utils.set_random_seed(0)
first = keras.Sequential([keras.Input((2,)), keras.layers.Dense(4, "tanh"), keras.layers.Dense(2)])
first.compile(keras.optimizers.Adam(0.02), loss=gaussian_loss)
stop = keras.callbacks.EarlyStopping(patience=5, restore_best_weights=True)
first.fit(
    X_train, y_train, epochs=30, batch_size=128, validation_split=0.2, callbacks=[stop], verbose=0
)
first_score = first.evaluate(X_held, held_out.to_numpy()[:, None], verbose=0)
print(f"log score on 2009–12: {first_score:.2f}")


# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why the last layer has two units when the target has one column: they are the mean and the raw
# spread. Keras does not mind, as long as the loss knows which is which. The printed score means
# nothing until we have baselines.

# %% [markdown]
# We need many such tiny networks, and `nnts.minimize` trains them faster, by a quasi-Newton method
# that uses all the data at every step. We stop it after 60 iterations, which `warn=False` acknowledges.
# The output layer begins with zero weights and the biases `start`: one constant density.


# %%
def train_network(X, y, n_outputs, loss, start=0.0, seed=0, units=4):
    keras.utils.set_random_seed(seed)
    output = keras.layers.Dense(n_outputs, kernel_initializer="zeros")
    hidden = [keras.layers.Dense(units, "tanh")] if units else []
    model = keras.Sequential([keras.Input(X.shape[1:]), *hidden, output])
    output.bias.assign(np.zeros(n_outputs) + start)
    model.compile(loss=loss)
    nnts.minimize(model, X, y, max_iterations=60, warn=False)
    return model


# %%
seeds = range(3)
gaussian_nets = [train_network(X_train, y_train, 2, gaussian_loss, seed=s) for s in seeds]
t_nets = [train_network(X_train, y_train, 3, t_loss, seed=s) for s in nnts.progress(seeds)]
linear_t = train_network(X_train, y_train, 3, t_loss, units=0)

# %% [markdown]
# Each SciPy object below holds one distribution for every held-out day.


# %%
def as_gaussian(out):
    return stats.norm(out[:, 0], positive(out[:, 1]))


def as_t(out):
    return stats.t(np.array(2 + 8 * positive(out[:, 2])), out[:, 0], positive(out[:, 1]))


gaussians = [as_gaussian(model(X_held).numpy()) for model in gaussian_nets]
ts = [as_t(model(X_held).numpy()) for model in t_nets]

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A fan chart of the $t$ network
#
# A **fan chart** shades nested intervals. Each day's are forecast from the evening before.

# %% slideshow={"slide_type": "-"} alt="Returns in 2011 inside the 50, 80 and 98 per cent intervals of the t network. The fan is narrow until July, opens wide after the falls of early August and narrows slowly."
fig, ax = plt.subplots(figsize=(9, 3.2))
for level in (98, 80, 50):
    shade = {"color": nnts.plots.BLUE, "alpha": 0.9 - level / 130, "linewidth": 0}
    ax.fill_between(held_out.index, *ts[0].interval(level / 100), label=f"{level}%", **shade)
ax.plot(held_out, ".", color=nnts.plots.INK, markersize=4, label="observed")
ax.set(xlim=pd.to_datetime(["2011-01-01", "2011-12-31"]), xlabel="date", ylabel="daily return (%)")
ax.legend(ncols=2, loc="upper left", borderaxespad=0)
plt.show()

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** Did the network foresee the falls of August 2011?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# No: the first falls land outside the fan. It knows only that volatility lasts.

# %% [markdown] slideshow={"slide_type": "notes"}
# Cover the chart from August on, and ask for the next month's interval. It is tempting to credit
# the network with the timing, so have the room find the points below the fan first. The fan opens
# on the days after them.

# %% tags=["claim"]
low = pd.Series(ts[0].ppf(0.01), held_out.index)
assert held_out["2011-08-04"] < low["2011-08-04"] and low["2011-08-15"] < 2 * low["2011-07-01"]

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Judging a distribution
#
# We train on 1999–2008, and hold out 2009–12. There the networks must beat three baselines:
#
# - a **constant** density, fitted to the training years;
# - the $t$ network with **no hidden units**;
# - an exponentially weighted moving average (**EWMA**) of the squared returns, as in RiskMetrics:
#
# $$\sigma_t^2 = \alpha\, y_{t-1}^2 + (1 - \alpha)\, \sigma_{t-1}^2 .$$

# %% [markdown]
# That is simple exponential smoothing. We choose $\alpha$, and fit its $t$, on the training years.


# %%
def smoothed_sigma(weight):
    return np.sqrt((returns**2).ewm(alpha=weight).mean().shift(1)).iloc[22:]


def training_nll(weight):
    return -stats.norm.logpdf(train.iloc[22:], 0, smoothed_sigma(weight)[:"2008"]).mean()


smoothed = smoothed_sigma(min(np.arange(0.01, 0.2, 0.01), key=training_nll))
nu, centre, scale = stats.t.fit((train / smoothed).dropna())
forecasts = {
    "constant, Gaussian": [stats.norm(train.mean(), train.std())],
    "constant, t": [stats.t(*stats.t.fit(train))],
    "EWMA, Gaussian": [stats.norm(0, smoothed["2009":])],
    "EWMA, t": [stats.t(nu, centre * smoothed["2009":], scale * smoothed["2009":])],
    "no hidden units, t": [as_t(linear_t(X_held).numpy())],
    "network, Gaussian": gaussians,
    "network, t": ts,
}

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Log scores on four held-out years

# %% slideshow={"slide_type": "-"} alt="Held-out log scores. The constant Gaussian is worst. Each t model beats its Gaussian twin, and the networks are about level with the EWMA and with the model without hidden units."
log_score = {
    name: np.squeeze([-forecast.logpdf(held_out).mean() for forecast in runs])
    for name, runs in forecasts.items()
}
nnts.plots.spread(log_score, "log score on 2009–12 (lower is better)")

# %% [markdown] slideshow={"slide_type": "-"}
# A moving spread helps a great deal, and **the $t$ beats the Gaussian** in every pair. But the
# networks are only level with the EWMA, and **the hidden units add nothing**.

# %% [markdown] slideshow={"slide_type": "notes"}
# Read the rows in pairs, Gaussian against t, and then from pair to pair. Ask what a report with
# only the constant baseline would have claimed: that the network is a great advance. One line of
# smoothing does as well.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Could the gaps be luck?

# %% [markdown] slideshow={"slide_type": "-"}
# A gap under two standard errors could be luck. These are the Newey-West standard errors of
# [lesson 09](09_when_lstm_pays.ipynb), which allow for correlated days.

# %% tags=["hide-code"] slideshow={"slide_type": "-"}
nll = {name: np.mean([-f.logpdf(held_out) for f in runs], 0) for name, runs in forecasts.items()}
gaps = {}
for rival in ("constant, t", "EWMA, t", "no hidden units, t"):
    gap = nll["network, t"] - nll[rival]
    mean = OLS(gap, np.ones(len(gap))).fit(cov_type="HAC", cov_kwds={"maxlags": 10})
    gaps[f"network, t − {rival}"] = mean.params.item(), mean.bse.item()
pd.DataFrame(gaps, ["difference", "standard error"]).T.round(3)

# %% [markdown] slideshow={"slide_type": "-"}
# A negative difference favours the network. Only its gain over the constant density is beyond
# chance.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room divide each difference by its standard error. Ask why the three seeds could not
# answer this question: they share the same held-out days, so they show only the luck of training.
# The standard error measures the luck of the days.

# %% tags=["claim"]
over_constant, *over_others = (difference / error for difference, error in gaps.values())
assert over_constant < -2 and np.abs(over_others).max() < 2
assert abs(first_score - log_score["network, Gaussian"].mean()) < 0.05
for kind in ("constant", "EWMA", "network"):
    assert np.mean(log_score[f"{kind}, t"]) < np.mean(log_score[f"{kind}, Gaussian"]) - 0.005
for noise in ("Gaussian", "t"):
    assert log_score[f"network, {noise}"].max() < log_score[f"constant, {noise}"] - 0.05
    assert abs(log_score[f"network, {noise}"].mean() - log_score[f"EWMA, {noise}"]) < 0.03
assert np.isclose(
    np.mean(t_loss(held_out.to_numpy()[:, None], t_nets[0](X_held))), log_score["network, t"][0]
)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Calibration and the PIT
#
# Let $F_t$ be the forecast's cumulative distribution function. The **probability integral
# transform** (PIT) is the probability that it gave to values below the one that came:
#
# $$u_t = F_t(y_t) .$$
#
# Forecasts are **calibrated** if $u_t$ is uniform between 0 and 1. A hump in its histogram means that
# they are too wide, a U that they are too narrow, and a slope that they are biased.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### PIT histograms on the held-out years

# %% slideshow={"slide_type": "-"} alt="Three PIT histograms. The constant Gaussian has a tall hump in the middle. Those of the Gaussian network and the t network are flatter, with a smaller hump."
pit = {name: runs[0].cdf(held_out) for name, runs in forecasts.items()}

fig, axes = plt.subplots(1, 3, sharey=True, figsize=(9, 3.3))
for ax, name in zip(axes, ["constant, Gaussian", "network, Gaussian", "network, t"], strict=True):
    ax.hist(pit[name], bins=10, range=(0, 1), density=True, rwidth=0.9)
    ax.axhline(1, color=nnts.plots.INK, linestyle="--")
    ax.set(title=name, xlabel="PIT", xticks=[0, 0.5, 1], xticklabels=["0", "0.5", "1"])
axes[0].set_ylabel("density")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The constant Gaussian is too wide on most days. The networks are closer to flat, though even they
# see more quiet days than they expect.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why a forecast that is too wide gives a hump: nearly every return then falls in the middle of
# it. The shape is easily read the wrong way round, as if a hump meant a narrow forecast. The dashed
# line is what calibration would give.

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### Is a flat PIT enough?
#
# **Pause and think.** Someone issues the long-run histogram of returns as the forecast for every
# day. What does their PIT look like, over many years?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# It is flat. We also want **sharpness**: forecasts as narrow as calibration allows. A proper score
# rewards both.

# %% [markdown] slideshow={"slide_type": "notes"}
# The forecast ignores everything that is known today, so a bad histogram seems certain. But the
# calm years pile up in the middle and the crises at the ends, and together they are flat. Ask how
# to expose it: look at the PIT in the order of time.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The PIT must also be independent

# %% slideshow={"slide_type": "-"} alt="Autocorrelations of the PIT's distance from one half, up to lag 30. For the constant t they are near 0.15 at most lags. For the t network they scatter around zero, mostly inside the band of chance."
pit_acf = {name: acf(abs(pit[name] - 0.5), nlags=30)[1:] for name in ("constant, t", "network, t")}
chance = 1.96 / np.sqrt(len(held_out))
_, ax = plt.subplots(figsize=(9, 3))
ax.axhspan(-chance, chance, color="lightgrey")
nnts.plots.series(pd.DataFrame(pit_acf, range(1, 31)), "ACF of |PIT − 0.5|", "lag (days)", ax=ax)

# %% [markdown] slideshow={"slide_type": "-"}
# Under the constant forecast, extreme days follow each other. The network is mostly inside the grey band
# of chance.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why we take the distance from one half. The PIT itself would show a wrong mean, and this shows
# a wrong spread. One or two lags in thirty will leave the band by chance, so look for a run of
# them.

# %% tags=["claim"]
assert np.mean(pit_acf["constant, t"] > chance) > 0.9
assert np.mean(abs(pit_acf["network, t"]) < chance) > 0.7
middle = {name: np.mean(abs(u - 0.5) < 0.1) for name, u in pit.items()}
assert middle["constant, Gaussian"] > middle["network, Gaussian"] + 0.02
assert middle["constant, Gaussian"] > middle["network, t"] + 0.02 and middle["network, t"] > 0.2

# %% [markdown] slideshow={"slide_type": "slide"}
# ## No density at all: quantiles
#
# The **$\tau$-quantile** $q$ is the value that $y$ falls below with probability $\tau$. It minimises
# the expected **quantile loss**, or pinball loss,
#
# $$L_\tau(y, q) = \max\big(\tau\,(y - q),\; (\tau - 1)(y - q)\big) .$$

# %% slideshow={"slide_type": "-"} alt="The quantile loss against the error y minus q. For tau 0.5 it is a symmetric V. For tau 0.05 it is steep where the quantile is too high and nearly flat where it is too low."
miss = np.array([-2, 0, 2])
fig, ax = plt.subplots(figsize=(9, 2.4))
for tau in (0.05, 0.5):
    ax.plot(miss, np.maximum(tau * miss, (tau - 1) * miss), label=f"τ = {tau}")
ax.set(xlabel="$y - q$ (negative when $q$ is too high)", ylabel="loss")
ax.legend(loc="upper center")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# With $\tau = 0.05$, a quantile that is too high costs 19 times as much as one that is too low.

# %% [markdown] slideshow={"slide_type": "notes"}
# Start from the symmetric V, which is half the absolute error and finds the median. Ask which way
# the lopsided loss pushes the forecast: down, away from its steep side. Check the sign of the
# horizontal axis together, since reversing it turns the 5% quantile into the 95%.

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### Why does that loss find the quantile?
#
# **Pause and think.** Take $\tau = 0.05$ and raise $q$ by a little. What does each value below $q$
# add to the loss, and what does each value above it save? When do the two balance?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Per unit that $q$ rises, each value below adds 0.95 and each value above saves 0.05. They balance
# when there are 19 values above for every one below, which is at the 5% quantile.

# %% [markdown] slideshow={"slide_type": "notes"}
# Draw twenty dots on a line, and slide a mark along it from the left. Ask whether moving the lowest
# dot far down changes the best place for the mark. It does not, for only the numbers on each side
# count.

# %% [markdown]
# We give a network 50 outputs, for $\tau = 0.01, 0.03, \dots, 0.99$. Nothing forces them to come out
# in order, so we sort each day's quantiles afterwards.

# %%
taus = np.linspace(0.01, 0.99, 50, dtype="float32")


def quantile_loss(y, quantiles):
    error = y - quantiles
    return ops.mean(ops.maximum(taus * error, (taus - 1) * error), axis=-1)


quantile_nets = [train_network(X_train, y_train, 50, quantile_loss, seed=s) for s in seeds]

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A score for every kind of forecast
#
# Quantiles have no log score. The **continuous ranked probability score** needs no density:
#
# $$\begin{aligned}
# \text{CRPS} &= \int \big(F_t(v) - \mathbf 1[v \ge y_t]\big)^2\, dv \\
# &= 2 \int_0^1 L_\tau\big(y_t, F_t^{-1}(\tau)\big)\, d\tau .
# \end{aligned}$$
#
# Here $\mathbf 1[\cdot]$ is 1 if its condition holds, and otherwise 0. The CRPS is proper, has the
# units of $y$, and for a point forecast is the absolute error.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# So we can score a **quantile network**, with an output for each of 50 values of $\tau$.

# %% [markdown]
# So twice our quantile loss approximates the CRPS of any model. Beside it we count how often the
# return fell between the 5% and 95% quantiles. The networks' rows are means over their seeds.


# %%
def judge(quantiles):
    y = held_out.to_numpy("float32")[:, None]
    inside = (quantiles[:, [2]] < y) & (y < quantiles[:, [-3]])
    return 2 * np.mean(quantile_loss(y, quantiles.astype("float32"))), inside.mean()


quantiles = {name: [f.ppf(taus[:, None]).T for f in runs] for name, runs in forecasts.items()}
quantiles["network, quantiles"] = [np.sort(model(X_held)) for model in quantile_nets]

# %% [markdown] slideshow={"slide_type": "slide"}
# ### CRPS and coverage on the held-out years

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
rows = {name: np.mean([judge(q) for q in runs], axis=0) for name, runs in quantiles.items()}
table = pd.DataFrame(rows, index=["CRPS (%)", "inside the 90% interval"]).T
table

# %% [markdown] slideshow={"slide_type": "-"}
# The quantile network does about as well as the others. The CRPS hardly separates the $t$ from the
# Gaussian, since it gives little weight to the tails.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask how the constant Gaussian can cover almost exactly 90% of the days, and yet have the worst
# CRPS. Coverage checks calibration and ignores sharpness. The networks' intervals are all a little
# too narrow.

# %% [markdown]
# The networks' 90% intervals are a little too narrow. They hold about 88% of the days, with a standard
# error of one point, while the EWMA with a $t$ holds 90%.

# %% tags=["claim"]
crps = table["CRPS (%)"]
assert (
    crps.iloc[2:].max() < crps.iloc[:2].min() and crps.iloc[2:].max() < 1.02 * crps.iloc[2:].min()
)
coverage = table["inside the 90% interval"]
assert coverage.filter(like="network").between(0.865, 0.892).all()
assert abs(coverage["EWMA, t"] - 0.9) < 0.005
z = held_out.to_numpy() / smoothed["2009":].to_numpy()
exact = smoothed["2009":] * (z * (2 * stats.norm.cdf(z) - 1) + 2 * stats.norm.pdf(z) - np.pi**-0.5)
assert np.isclose(exact.mean(), crps["EWMA, Gaussian"], rtol=0.005)

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): the density behind absolute error
#
# The **Laplace** density with centre $\mu$ and scale $s$ is $e^{-|y - \mu| / s} / 2s$. Write its
# NLL with `ops`, one value per observation. Which familiar loss does it give when $s$ is constant,
# and what does that loss forecast?

# %% [markdown] tags=["hint"]
# Take minus the logarithm by hand. One term is for the width, and one for the error.


# %% tags=["stub"]
def laplace_nll(y, centre, scale):
    raise NotImplementedError


# %% tags=["wrong"]
def laplace_nll(y, centre, scale):
    return ops.abs(y - centre) / scale


# %% tags=["solution"]
def laplace_nll(y, centre, scale):
    return ops.log(2 * scale) + ops.abs(y - centre) / scale


# %% tags=["check"]
@nnts.check
def exercise_2(laplace_nll):
    arguments = np.array([[0.5, -3, 400], [1, 1, 0], [0.5, 2, 3]], "float32")
    yours = np.asarray(laplace_nll(*map(ops.convert_to_tensor, arguments)))
    right = -stats.laplace.logpdf(*arguments.astype(float))
    assert yours.shape == (3,), "Return one value per observation, without averaging."
    assert np.isfinite(yours).all(), "An outlier gives inf. Take the logarithm by hand."
    assert np.allclose(yours, right, atol=1e-4), "Check the sign, and the density's denominator."


# %% [markdown] tags=["answer"]
# With $s$ constant it is the absolute error, which is twice the quantile loss at $\tau = 0.5$. It
# forecasts the median.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## When the mean never happens
#
# Now a series whose truth we know. At each step a fair coin sends it up or down:
#
# $$y_t = 0.5\, y_{t-1} \pm 2 + \varepsilon_t .$$
#
# The noise $\varepsilon_t$ is Gaussian, with standard deviation 0.5.

# %%
rng = np.random.default_rng(0)
forked = np.zeros(4001)
for t in range(1, len(forked)):
    forked[t] = 0.5 * forked[t - 1] + rng.choice([-2, 2]) + 0.5 * rng.normal()

before, after = forked[:-1, None], forked[1:, None]  # the first 2,000 pairs are for training

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** The last value was 0. What will a network trained on squared error forecast,
# and how often will the next value be near that?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# It will forecast the mean, which is 0. But the next value is near $-2$ or $2$, and almost never near 0.

# %% [markdown] slideshow={"slide_type": "notes"}
# A common guess is that the network will choose one of the two branches. Have the room compute the
# expected squared error of forecasting 2, and of forecasting 0: about 8 against 4. More units or
# more data cannot help, since the loss asks for the mean.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The mixture density network
#
# A **mixture** of $k$ Gaussians can have several modes. Component $j$ has a probability
# $w_{j,t}$, a mean $\mu_{j,t}$ and a standard deviation $\sigma_{j,t}$:
#
# $$p_t(y) = \sum_{j=1}^{k} w_{j,t}\; \mathcal N\big(y;\, \mu_{j,t},\, \sigma_{j,t}^2\big) .$$
#
# Here $\mathcal N$ is the Gaussian density. A **mixture density network** (MDN) forecasts all three
# for each component, so it has $3k$ outputs.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Three groups of outputs
#
# The first $k$ outputs are called **logits**. The **softmax** function exponentiates them and divides
# by the total, which makes probabilities that sum to 1.

# %% slideshow={"slide_type": "-"} alt="The past feeds hidden units, which feed k probabilities through softmax, k means and k standard deviations through softplus. Together they define a mixture."
heads = {"$w_{j,t}$": "softmax", r"$\mu_{j,t}$": "linear", r"$\sigma_{j,t}$": "softplus"}
nnts.diagrams.density_network(heads, "mixture of\n$k$ Gaussians")


# %% [markdown] slideshow={"slide_type": "notes"}
# Ask how many outputs two components need, and how many of them are free: six, and five, since the
# probabilities sum to 1. The outputs describe one forecast, and are not rival forecasts. Components
# that start alike get the same gradients, so we start their means apart.

# %% [markdown]
# Components that start alike get the same gradients, and may never separate. So we **start the two
# means apart**, at $-1$ and $1$.


# %%
def mixture_loss(y, out):
    logits, means, raw = ops.split(out, 3, axis=-1)
    return mixture_nll(y[:, 0], logits, means, positive(raw))


pairs = before[:2000], after[:2000]
apart = [0, 0, -1, 1, 0, 0]  # two logits, two means, two raw spreads
single = train_network(*pairs, 2, gaussian_loss)
mdns = [train_network(*pairs, 6, mixture_loss, apart, seed=s) for s in nnts.progress(seeds)]

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One Gaussian against a mixture

# %% slideshow={"slide_type": "-"} alt="The data lie in two parallel bands. The Gaussian network puts its highest density in the empty gap between them. The mixture network puts a ridge on each band."
last, value = np.meshgrid(np.linspace(-4.5, 4.5, 60), np.linspace(-5.5, 5.5, 120))
panels = {"one Gaussian": (single, gaussian_loss), "mixture of two": (mdns[0], mixture_loss)}

fig, axes = plt.subplots(1, 2, sharey=True)
for ax, (name, (model, loss)) in zip(axes, panels.items(), strict=True):
    density = np.exp(-loss(value.reshape(-1, 1), model(last.reshape(-1, 1)))).reshape(last.shape)
    shades = ax.contourf(last, value, density, np.linspace(0, 0.5, 11), cmap="Blues", extend="max")
    ax.plot(before[2000:2300], after[2000:2300], ".", color=nnts.plots.RED, markersize=3)
    ax.set(title=name, xlabel="$y_{t-1}$", xlim=(-4.5, 4.5), ylim=(-5.5, 5.5))
axes[0].set_ylabel("$y_t$")
fig.colorbar(shades, label="forecast density")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The Gaussian network has the mean right, and **the mean is a value that never occurs**. The
# mixture puts its probability where the held-out points are.

# %% [markdown] slideshow={"slide_type": "notes"}
# Each vertical slice of a panel is one forecast density. Ask whether the left network is badly
# trained: no, it is about the best Gaussian there is. A car that can pass a tree on the left or on
# the right makes the point, for the average plan hits the tree.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### How close to the truth?

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
x, y = before[2000:], after[2000:]
fork_scores = {
    "the true density": np.mean(mixture_nll(y, [0, 0], 0.5 * x + [-2, 2], [0.5, 0.5])),
    "one Gaussian": np.mean(gaussian_loss(y, single(x))),
} | {f"mixture, seed {s}": np.mean(mixture_loss(y, mdns[s](x))) for s in seeds}
pd.Series(fork_scores).to_frame("held-out log score")

# %% [markdown] slideshow={"slide_type": "-"}
# In the long run the truth scores 1.419 and the best single Gaussian 2.142. The mixture networks
# close nearly all of that gap.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what the gap between the truth and the Gaussian means: about twice the density on what
# happened. A model may beat the true density by a little on a finite sample, but not in the long
# run. Only a simulation lets us know how much is left to gain.

# %% tags=["claim"]
truth = fork_scores["the true density"]
assert all(abs(fork_scores[f"mixture, seed {s}"] - truth) < 0.05 for s in seeds)
assert abs(fork_scores["one Gaussian"] - 2.142) < 0.05 and abs(truth - 1.419) < 0.05
assert np.mean(abs(y - single(x).numpy()[:, :1]) < 0.4) < 0.01
assert np.mean(abs(0.5 * x - single(x).numpy()[:, :1])) < 0.3
fine = np.linspace(-8, 8, 1601)
nll = mixture_nll(fine, [0, 0], [-2, 2], [0.5, 0.5]).numpy()
assert abs(0.01 * np.exp(-nll) @ nll - 1.419) < 5e-4
assert abs(0.01 * np.exp(-nll) @ gaussian_nll(fine, 0, 4.25**0.5).numpy() - 2.142) < 5e-4

# %% [markdown]
# ### Separate networks (optional)
#
# Each group of outputs can have its own hidden units, so that the means are flexible while the spreads
# stay smooth.

# %%
keras.utils.set_random_seed(0)
inputs, Dense = keras.Input((1,)), keras.layers.Dense
groups = [Dense(2, kernel_initializer="zeros")(Dense(n, "tanh")(inputs)) for n in (1, 4, 1)]
separate = keras.Model(inputs, ops.concatenate(groups, axis=-1) + np.float32(apart))
separate.compile(loss=mixture_loss)
nnts.minimize(separate, *pairs, max_iterations=60, warn=False)
print(f"held-out log score: {np.mean(mixture_loss(y, separate(x))):.2f}")

# %% tags=["claim"]
assert np.mean(mixture_loss(y, separate(x))) < truth + 0.1

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (code): draw from a mixture
#
# To simulate paths further ahead, we must sample. Write `sample_mixture`, which
# returns `n` draws from one mixture. Its first three arguments are arrays of length $k$.

# %% [markdown] tags=["hint"]
# First choose a component for each draw, with `rng.choice(k, size=n, p=...)`. Then draw from that
# component alone. `rng.normal` takes a standard deviation.


# %% tags=["stub"]
def sample_mixture(probabilities, means, sigmas, n):
    raise NotImplementedError


# %% tags=["wrong"]
def sample_mixture(probabilities, means, sigmas, n):
    chosen = rng.choice(len(means), size=n, p=probabilities)
    return rng.normal(means[chosen], np.sqrt(sigmas[chosen]))


# %% tags=["wrong"] says="own component's sigma"
def sample_mixture(probabilities, means, sigmas, n):
    return rng.normal(rng.choice(means, size=n, p=probabilities), sigmas[-1])


# %% tags=["solution"]
def sample_mixture(probabilities, means, sigmas, n):
    chosen = rng.choice(len(means), size=n, p=probabilities)
    return rng.normal(means[chosen], sigmas[chosen])


# %% tags=["check"]
@nnts.check
def exercise_3(sample_mixture):
    draws = np.ravel(sample_mixture(*np.array([[0.25, 0.75], [-50, 50], [1, 3]]), 10_000))
    assert len(draws) == 10_000, "Return n draws."
    assert np.mean(draws < 0) > 0, "Choose one component for each draw. Do not average them."
    assert abs(np.mean(draws < 0) - 0.25) < 0.03, "Choose the components by their probabilities."
    spread = draws[draws > 0].std()
    assert abs(spread - 3) < 0.2, f"A sigma of 3 gave a spread of {spread:.1f}. It is no variance."
    assert abs(draws[draws < 0].std() - 1) < 0.1, "Give each draw its own component's sigma."
    centres = draws[draws < 0].mean(), draws[draws > 0].mean()
    assert np.allclose(centres, [-50, 50], atol=0.3), "Centre each draw on its component's mean."


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Why a loss becomes NaN: underflow
#
# Far from every component, each density rounds to zero, and $-\log 0$ is infinite.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `mixture_nll` is the package's NLL of a mixture. Here two equal components lie at $-1$ and $1$.

# %% slideshow={"slide_type": "-"}
densities = stats.norm.pdf(100, loc=[-1, 1])
as_written = -ops.log(0.5 * densities.sum())
in_logs = mixture_nll(100, [0, 0], means=[-1, 1], sigmas=[1, 1])
print(f"NLL of y = 100: {as_written:.1f} as written, {in_logs:.1f} in logs")

# %% [markdown] slideshow={"slide_type": "-"}
# The remedy is to stay in logarithms. **Log-sum-exp** adds terms $e^{a_j}$ by first taking out the
# largest exponent, $a_{\max}$, which leaves a sum of at least 1:
#
# $$\log \sum_j e^{a_j} = a_{\max} + \log \sum_j e^{a_j - a_{\max}} .$$

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for the exponent of the nearer density: minus half of 99 squared, far below what a computer
# can hold. Adding a small constant inside the logarithm is the tempting repair. It hides the
# infinity, but leaves that sample with no gradient.

# %% [markdown]
# One infinite loss makes the gradient NaN, and one such step ruins every weight. Our `mixture_nll`
# never forms a density at all. (`_column` lines each observation up with its $k$ means.)

# %%
print(inspect.getsource(mixture_nll))

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Why a loss becomes NaN: collapse (optional)
#
# A component can sit exactly on a value and shrink, and then the NLL falls without limit. Repeated
# values make this likely. Suppose that a market was shut on one day in ten, with a return of 0.

# %% slideshow={"slide_type": "-"} alt="Mean NLL against the standard deviation of a component at zero, on a log axis. It falls without limit as the standard deviation shrinks. A dashed line marks the floor at 0.01."
with_zeros = train.where(np.arange(len(train)) % 10 > 0, 0)
widths = np.logspace(-8, 0, 9)
collapse = [np.mean(mixture_nll(with_zeros, np.log([1, 9]), [0, 0], [s, 1.3])) for s in widths]

fig, ax = plt.subplots(figsize=(9, 2.9))
ax.semilogx(widths, collapse)
ax.axvline(0.01, color=nnts.plots.GREY, linestyle="--", label="our floor")
ax.set(xlabel="standard deviation of the component at 0 (%)", ylabel="mean NLL")
ax.legend()
plt.show()

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Training would follow this slope to the left for ever. The floor stops it.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask whether a loss that keeps falling is good news here. It is not: one component has become a
# spike on the repeated zeros, and the forecast for the other days is no better. Rounded prices and
# days without sales set the same trap.

# %% [markdown]
# Training follows this slope until it divides zero by zero. The floor prevents that. Set it well below
# any plausible spread, in the units of your data.

# %% tags=["claim"]
assert np.isinf(as_written) and abs(mixture_nll(100, [0, 0], [-1, 1], [1, 1]) - 4902.112) < 1e-3
assert (np.diff(collapse) > 0).all() and collapse[0] < collapse[-1] - 1
assert np.isnan(gaussian_nll(0, 0, ops.softplus(-200.0))) and np.isfinite(
    gaussian_nll(0, 0, positive(-200.0))
)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What the data cannot tell you (optional)
#
# A model is **identifiable** if different parameters always give different distributions. A network
# is not. Three moves change its weights and leave every forecast as it was:
#
# - **permute** the hidden units;
# - **mirror** a unit, by changing the sign of its weights in and out, since $\tanh(-a) = -\tanh a$;
# - swap the components of a mixture, which is called **label switching**.

# %%
U, b, beta, beta_0 = mdns[0].get_weights()
order, signs, swap = [2, 0, 3, 1], np.array([1, -1, -1, 1]), [1, 0, 3, 2, 5, 4]

twin = keras.Sequential([keras.Input((1,)), keras.layers.Dense(4, "tanh"), keras.layers.Dense(6)])
twin.layers[0].set_weights([U[:, order] * signs, b[order] * signs])
twin.layers[1].set_weights([(beta[order] * signs[:, None])[:, swap], beta_0[swap]])
for name, network in {"original": mdns[0], "twin": twin}.items():
    print(f"{name}: {np.mean(mixture_loss(y, network(x))):.5f}")

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (interpretation): averaging two networks
#
# By permuting, mirroring and switching labels, how many versions can you make of an MDN with 4 tanh
# units and 2 components? A colleague makes an ensemble of MDNs by averaging their
# six outputs. What can go wrong, and what should they average?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# There are $4! \times 2^4 \times 2! = 768$, so one weight or one label means nothing by itself. If
# component 1 is the upper band in one network and the lower in another, both averaged means land in
# the empty gap. Average the **densities**, which makes a larger mixture.

# %% [markdown] slideshow={"slide_type": "notes"}
# It is easy to find the 24 orders and forget the signs. Ask why averaging was safe in lesson 03:
# there we averaged forecasts, and a forecast, unlike a label, is identifiable.

# %% tags=["claim"]
assert np.allclose(mixture_loss(y, twin(x)), mixture_loss(y, mdns[0](x)), atol=1e-3)
assert np.mean(mixture_loss(y, (twin(x) + mdns[0](x)) / 2)) > truth + 3

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Model or noise?
#
# Noise is whatever a model leaves unexplained. The **logistic map**,
# $y_t = 4\, y_{t-1} (1 - y_{t-1})$, has no noise at all, yet to a linear model it is nothing but noise.


# %%
def least_squares_network(X, target, units, seed=0):
    keras.utils.set_random_seed(seed)
    layers = [keras.layers.Dense(units, "tanh"), keras.layers.Dense(1)]
    model = keras.Sequential([keras.Input(X.shape[1:]), *layers])
    model.compile(loss="mse")
    nnts.minimize(model, X, target, max_iterations=600, warn=False)  # we accept an unfinished fit
    return lambda inputs: model(inputs).numpy()[:, 0]


def least_squares_line(X, target):
    weights = np.linalg.lstsq(np.c_[np.ones(len(X)), X], target, rcond=None)[0]
    return lambda inputs: weights[0] + inputs @ weights[1:]


# %% slideshow={"slide_type": "-"} alt="Left: the logistic map looks like noise in time. Right: against the last value its points lie on a parabola, which the network follows, while the linear fit is flat."
chaos = [0.3]
for _ in range(500):
    chaos.append(4 * chaos[-1] * (1 - chaos[-1]))
past, present = nnts.make_patterns(np.array(chaos), [1])
fits = {
    "line": least_squares_line(past, present),
    "network": least_squares_network(past, present, 4),
}

fig, (left, right) = plt.subplots(1, 2, sharey=True, figsize=(9, 3.2))
nnts.plots.series(chaos[:80], "value", "step", ax=left)
right.plot(past, present, "o", color="lightgrey")
for name, fit in fits.items():
    label = rf"{name}: $\sigma$ = {nnts.rmse(present, fit(past)):.3f}"
    right.plot(np.sort(past, axis=0), fit(np.sort(past, axis=0)), label=label)
right.set_xlabel("last value")
right.legend(loc="lower center")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The series has no autocorrelation. The network finds the rule, and the noise almost vanishes.

# %% [markdown] slideshow={"slide_type": "notes"}
# Cover the right panel, and ask whether the left one can be forecast. Its autocorrelations would
# say no, but they measure only straight-line dependence. The two sigmas in the legend describe the
# same data, so sigma is not a property of the data alone.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Noise taken for a model
#
# We fit the yearly sunspot numbers up to 1920 from
# nine lags, with a linear model and with networks of 2 and 20 hidden units. Each claims that $\sigma$
# is its training RMSE, and the years 1921–55 test that claim.

# %% tags=["claim"]
assert nnts.rmse(present, fits["line"](past)) > 0.98 * present.std()
assert nnts.rmse(present, fits["network"](past)) < 0.05 * present.std()
assert all(abs(pd.Series(chaos).autocorr(lag)) < 0.15 for lag in range(1, 6))

# %%
windows, spots = nnts.make_patterns(nnts.load("sunspots").loc[:1955] / 100, range(1, 10))
early = windows[:-35], spots[:-35]

candidates = {("AR(9)", 0): least_squares_line(*early)}
for units, seed in nnts.progress([(units, seed) for units in (2, 20) for seed in seeds]):
    candidates[f"{units} units", seed] = least_squares_network(*early, units, seed)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The noise claimed, and the noise found

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
rows = {}
for key, fit in candidates.items():
    errors = 100 * (spots - fit(windows))
    claimed, found = np.sqrt(np.mean(errors[:-35] ** 2)), np.sqrt(np.mean(errors[-35:] ** 2))
    rows[key] = claimed, found, np.mean(gaussian_nll(errors[-35:], 0, claimed))
verdict = pd.DataFrame(rows, index=["claimed σ", "held-out RMSE", "log score"]).T
verdict.rename_axis(["sunspot model", "seed"]).round(1)

# %% [markdown] slideshow={"slide_type": "-"}
# The large network claims the least noise, and has the worst forecasts. It is both wrong and sure
# of itself, which the log score penalises heavily.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask which row gives the true noise level of the sun. None does: sigma belongs to a model and its
# inputs. With the logistic map the flexible model was right, and here it is wrong.

# %% tags=["claim"]
large, others = verdict.loc["20 units"], verdict.drop(index="20 units", level=0)
assert len(early[1]) == 212 and large["claimed σ"].max() < 0.7 * others["claimed σ"].min()
assert large["held-out RMSE"].mean() > others["held-out RMSE"].max()
assert large["log score"].mean() > others["log score"].max() + 1

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A mixture for the sunspots
#
# An MDN forecasts its own noise. With only 212 samples it needs early stopping.


# %%
def sunspot_score(k, seed):
    keras.utils.set_random_seed(seed)
    output = keras.layers.Dense(3 * k, kernel_initializer="zeros")
    model = keras.Sequential([keras.Input((9,)), keras.layers.Dense(4, "tanh"), output])
    output.bias.assign(np.r_[np.zeros(k), np.linspace(0.3, 0.7, k), -np.ones(k)])
    model.compile(keras.optimizers.Adam(0.01), loss=mixture_loss)
    stop = keras.callbacks.EarlyStopping(patience=30, restore_best_weights=True)
    X, target = early[0], early[1][:, None]
    nnts.fit(
        model,
        X,
        target,
        epochs=500,
        batch_size=32,
        validation_split=0.2,
        callbacks=[stop],
        verbose=0,
    )
    nll = mixture_loss(spots[-35:, None], model(windows[-35:]))
    return np.mean(nll) + np.log(100)  # we divided the sunspot numbers by 100


# %% slideshow={"slide_type": "-"} alt="Log scores on the sunspots of 1921 to 1955. The networks that forecast their own spread score a little better than AR(9). Those with one and with two components overlap."
sunspot_scores = {
    "AR(9), constant σ": verdict["log score"]["AR(9)", 0],
    "2 units, constant σ": verdict["log score"]["2 units"].to_numpy(),
    "MDN, 1 component": [sunspot_score(1, seed) for seed in seeds],
    "MDN, 2 components": [sunspot_score(2, seed) for seed in seeds],
}
nnts.plots.spread(sunspot_scores, "log score on 1921–55 (lower is better)")

# %% [markdown] slideshow={"slide_type": "-"}
# The MDNs avoid the large network's failure. A second component brings no clear gain, and 35 test
# years cannot settle such small gaps.

# %% [markdown] slideshow={"slide_type": "notes"}
# Compare the spread over seeds with the gaps between rows. Ask what we had in the coin-toss series that
# we lack here: two real modes, and ten times the data.

# %% tags=["claim"]
one, two = (np.mean(sunspot_scores[name]) for name in list(sunspot_scores)[2:])
assert abs(one - two) < 0.15 and max(one, two) < sunspot_scores["AR(9), constant σ"] + 0.05

# %% [markdown]
# ## Your own model
#
# This series climbs steadily and sometimes drops, more often when it is high.


# %%
def chance_of_drop(level):
    return 0.05 + 0.5 / (1 + np.exp(-level))


def simulate_drops(n, seed):
    rng, values = np.random.default_rng(seed), [0.0]
    while len(values) < n:
        step = -2.4 if rng.random() < chance_of_drop(values[-1]) else 0.6
        values.append(values[-1] + step + rng.normal(0, 0.2))
    return np.array(values)


drops = simulate_drops(3000, seed=1)

# %% [markdown] tags=["exercise", "build"]
# ### Exercise 5 (build): beat every Gaussian
#
# Define, compile and train `my_model` on `drops`. Its input is the last three values, oldest first, of
# shape `(batch, 3)`. Its output is what `mixture_loss` reads, of shape `(batch, 3 * k)`, for any $k$. On
# fresh data its log score must be 0.5 below that of the best possible Gaussian forecast.

# %% [markdown] tags=["hint"]
# `nnts.make_patterns(drops, [1, 2, 3])` gives windows and targets. The loss needs the targets as a
# column.

# %% tags=["stub"]
my_model = ...  # define, compile and train it here

# %% tags=["wrong", "untrained"] says="train for longer"
my_model = keras.Sequential(
    [keras.Input((3,)), keras.layers.Dense(16, "tanh"), keras.layers.Dense(6)]
)

# %% tags=["wrong", "leak"] says="inside its own window"
too_late = np.lib.stride_tricks.sliding_window_view(drops, 3).copy()
my_model = train_network(too_late, too_late[:, -1:], 3, mixture_loss, units=0)

# %% tags=["solution"]
X_drops, y_drops = nnts.make_patterns(drops, [1, 2, 3])

keras.utils.set_random_seed(0)
my_model = keras.Sequential(
    [keras.Input((3,)), keras.layers.Dense(16, "tanh"), keras.layers.Dense(3 * 3)]
)
my_model.compile(keras.optimizers.Adam(0.02), loss=mixture_loss)
stopping = keras.callbacks.EarlyStopping(patience=5, restore_best_weights=True)
my_model.fit(
    X_drops, y_drops[:, None], epochs=15, validation_split=0.2, callbacks=[stopping], verbose=0
)

# %% tags=["solution"]
X_drops, y_drops = nnts.make_patterns(drops, [1, 2, 3])
window = keras.Input((3,))
changes = keras.layers.Dense(6, kernel_initializer="zeros")(window) + np.float32(apart)
my_model = keras.Model(window, changes + window[:, -1:] * np.float32([0, 0, 1, 1, 0, 0]))
my_model.compile(loss=mixture_loss)
nnts.minimize(my_model, X_drops, y_drops[:, None], max_iterations=60, warn=False)


# %% tags=["check"]
@nnts.check
def exercise_5(my_model):
    X, target = nnts.make_patterns(simulate_drops(3000, seed=510), [1, 2, 3])
    out = my_model.predict_on_batch(X)
    assert out.ndim == 2 and out.shape[1] % 3 == 0, f"Give 3k outputs, not the shape {out.shape}."
    last, p = X[:, -1], chance_of_drop(X[:, -1])
    baseline = np.mean(gaussian_nll(target, last + 0.6 - 3 * p, np.sqrt(0.04 + 9 * p * (1 - p))))
    yours = np.mean(mixture_loss(target[:, None], out))
    print(f"Log score: yours {yours:.3f}, the best Gaussian {baseline:.3f}")
    copies = np.mean(mixture_loss(last[:, None], out)) < 0
    assert not copies, "A leak: it copies its last input. Was each target inside its own window?"
    assert yours < baseline - 0.5, "Use two or more components, and train for longer."


# %% [markdown] tags=["answer"]
# Two components are enough. A third costs little, and helps if two start alike.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - Every loss assumes something about the noise. Squared error assumes a constant Gaussian.
# - To forecast a density, output its parameters and minimise the NLL.
# - Use the $t$ for heavy tails, a mixture for several modes, quantiles to assume no shape.
# - Rank by log score or CRPS, on held-out data. Check calibration with the PIT.
# - Stay in logarithms, put a floor under $\sigma$, and never take it for the variance.

# %% [markdown]
# These losses return in the last part of the course. DeepAR, in [lesson 20](20_deepar_and_nbeats.ipynb),
# puts a density on an LSTM. The pretrained forecasters of [lesson 22](22_pretrain_a_forecaster.ipynb) and
# [lesson 23](23_foundation_model.ipynb) learn quantiles. [Lesson 24](24_anomalies.ipynb) uses the NLL to find
# anomalies.
#
# ### Further reading
#
# - Bishop, *Mixture density networks*, Aston University report NCRG/94/004, 1994, introduced the MDN.
# - Gneiting and Raftery, "Strictly proper scoring rules, prediction, and estimation", *Journal of the
#   American Statistical Association* 102, 2007, covers the log score, the CRPS and quantile scores.
#
# **Next:** in [lesson 11](11_volatility.ipynb) the variance becomes the state of a recurrent network.
