# %% [markdown] slideshow={"slide_type": "slide"}
# # 11 · Shocks and volatility
#
# **You hold the S&P 500 overnight. How much could you lose by tomorrow evening, and can a network
# answer better than the classical models of volatility?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - build a network that feeds back its own errors, and say when that fails;
# - write GARCH as a recurrent cell, and check it against a published benchmark;
# - extend it with hidden units and a mixture, and test which of the two helps;
# - backtest a value at risk.
#
# *About 150 minutes, in two sittings of 60 and 90. You need the RNN of
# [lesson 05](05_basic_rnn.ipynb), the custom cells of [lesson 06](06_exponential_smoothing.ipynb),
# and the likelihoods, mixtures and PIT of [lesson 10](10_forecasting_distributions.ipynb).*

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from arch import arch_model
from scipy import special, stats
from statsmodels.regression.linear_model import OLS
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.stattools import acf

import nnts_course as nnts

nnts.start(dtype="float64")  # we shall compare likelihoods to many digits

import keras
from keras import ops

from nnts_course.networks.likelihoods import gaussian_nll, mixture_nll, student_t_nll

# %% [markdown] slideshow={"slide_type": "slide"}
# ## First sitting: from shocks to GARCH
#
# Our series $y_t$ is the daily return of the S&P 500. We train on 1999–2012, and test on 2013–18.

# %% slideshow={"slide_type": "-"} alt="Daily S&P 500 returns from 1999 to 2012. Calm years alternate with volatile ones, and the largest swings come in late 2008."
returns = 100 * np.log(nnts.load("sp500")).diff().dropna()
train = returns[:"2012"]  # 2013–18 is kept for the test

fig, ax = plt.subplots()
ax.plot(train, color=nnts.plots.INK, linewidth=0.5)
ax.set(xlabel="date", ylabel="daily S&P 500 return (%)")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# A **shock** is the part of a value that nobody could forecast, $\varepsilon_t = y_t - \hat{y}_t$.
# Here large shocks come in groups. We first let shocks move the next *mean*, and then the next
# *variance*.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room point out the calm years and the crises. Ask whether a large fall today says
# anything about tomorrow: little about its direction, and much about its size. With a forecast near
# zero, the shock is almost the return itself.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Shocks that move the mean
#
# In a **moving average** model, MA$(q)$, the last $q$ shocks enter with weights $\theta_i$:
#
# $$\begin{aligned}
# y_t &= \hat{y}_t + \varepsilon_t \\
# \hat{y}_t &= \theta_1 \varepsilon_{t-1} + \dots + \theta_q \varepsilon_{t-q}
# \end{aligned}$$
#
# Adding $p$ past values gives **ARMA$(p, q)$**.
#
# Nobody observes the shocks. We estimate each by the forecast error $e_t$, which needs the forecast
# before it. So **when the mean depends on past shocks, the model is recurrent**.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A network that reads its own errors
#
# With $q = 1$, and a network $g$ in place of the weight,
# $\hat{y}_t = g(e_{t-1}) = g(y_{t-1} - \hat{y}_{t-1})$.

# %% slideshow={"slide_type": "-"} alt="The last forecast returns through a delay and is subtracted from the last value. The resulting error enters a network, which gives the new forecast."
nnts.diagrams.shock_feedback()

# %% [markdown] slideshow={"slide_type": "-"}
# A **Jordan network** feeds its output back. This one subtracts that output from the value that came,
# which makes it a nonlinear MA(1).


# %% [markdown] slideshow={"slide_type": "notes"}
# Follow the loop once with a finger, from the forecast through the delay to the subtraction. Ask
# what the state is: the last forecast, a single number. Despite its name, an MA model is not an
# average of past values.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The Jordan cell in Keras


# %% slideshow={"slide_type": "-"}
class JordanCell(keras.layers.Layer):
    state_size = 1  # the last forecast

    def __init__(self, units=0):
        super().__init__()
        hidden = [keras.layers.Dense(units, "tanh")] if units else []
        output = keras.layers.Dense(1, kernel_initializer="zeros")
        self.g = keras.Sequential([keras.Input((1,)), *hidden, output])

    def call(self, last_value, states):
        forecast = self.g(last_value - states[0])
        return forecast, [forecast]


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# With `units=0`, the network $g$ is one weight and a bias.

# %% [markdown]
# The whole series goes in as one sequence, of shape `(1, time, 1)`. Models this small are best fitted
# by `nnts.minimize`, a quasi-Newton method that uses all the data at every step.


# %%
def as_sequence(y):
    return np.asarray(y).reshape(1, -1, 1)


def fit_recurrent(cell, y, **options):
    layer = keras.layers.RNN(cell, return_sequences=True)
    model = keras.Sequential([keras.Input((None, 1)), layer])
    model.compile(loss="mse")
    return model, nnts.minimize(model, as_sequence(y[:-1]), as_sequence(y[1:]), **options)


# %% [markdown] slideshow={"slide_type": "slide"}
# ### A linear Jordan network is MA(1)
#
# We simulate $y_t = \varepsilon_t + 0.6\, \varepsilon_{t-1}$ and fit the cell without hidden units.

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
noise = np.random.default_rng(0).normal(size=3001)
linear_ma = noise[1:] + 0.6 * noise[:-1]

jordan, ma_fit = fit_recurrent(JordanCell(), linear_ma[:1500])
theta = jordan.get_weights()[0].item()
classical_theta = ARIMA(linear_ma[:1500], order=(0, 0, 1)).fit().params[1]
thetas = {"truth": 0.6, f"Jordan cell ({ma_fit.message})": theta, "statsmodels": classical_theta}
pd.Series(thetas).to_frame("θ")

# %% [markdown] slideshow={"slide_type": "-"}
# The cell's one weight agrees with the classical estimate.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why neither estimate is exactly 0.6: both come from the same 1,500 noisy values. Their
# agreement with each other is the test of our cell. They differ slightly because statsmodels treats
# the unknown first shock more carefully.

# %% tags=["claim"]
assert ma_fit.converged and abs(theta - 0.6) < 0.05 and abs(theta - classical_theta) < 0.005

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): feeding back outputs is not MA
#
# The usual Jordan network gives the last value and the last output a weight each:
# $\hat{y}_t = U y_{t-1} + W \hat{y}_{t-1}$. Substitute
# $\hat{y}_{t-1} = y_{t-1} - \varepsilon_{t-1}$. Which model is this, and when is it MA(1)?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# $\hat{y}_t = (U + W)\, y_{t-1} - W \varepsilon_{t-1}$, which is ARMA(1, 1). It is MA(1) only if
# $W = -U$, and our subtraction enforces that.

# %% [markdown] slideshow={"slide_type": "notes"}
# Many diagrams label an output loop "MA". Ask the room where in such a diagram the shock is
# computed. It is computed nowhere, unless the two weights happen to be equal and opposite.

# %% tags=["claim"]
forecast, gaps = 0.0, []
for value in linear_ma[:20]:
    shock, forecast = value - forecast, 0.7 * value + 0.2 * forecast
    gaps.append(forecast - (0.9 * value - 0.2 * shock))
assert np.allclose(gaps, 0)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A nonlinear one finds what MA cannot
#
# Now only the *size* of a shock matters: $y_t = \varepsilon_t + 0.8\, |\varepsilon_{t-1}|$. This series
# has no autocorrelation at all.

# %% slideshow={"slide_type": "-"} alt="Held-out values against the true previous shock form a V. The linear Jordan network's function is flat. Those of the three networks with hidden units follow the V."
bent_ma = noise[1:] + 0.8 * abs(noise[:-1])
grid, seeds, ma_rmse = np.linspace(-3, 3, 61), range(3), {0: [], 4: []}

fig, ax = plt.subplots(figsize=(9, 3.3))
ax.plot(noise[1500:-1], bent_ma[1500:], ".", color="lightgrey")
for units, seed in nnts.progress([(0, 0)] + [(4, seed) for seed in seeds]):
    keras.utils.set_random_seed(seed)
    cell = JordanCell(units)
    model, _ = fit_recurrent(cell, bent_ma[:1500], max_iterations=60, warn=False)
    forecasts = model.predict_on_batch(as_sequence(bent_ma[:-1])).ravel()
    ma_rmse[units].append(nnts.rmse(bent_ma[1500:], forecasts[-1500:]))
    label = f"{units} hidden units: RMSE {ma_rmse[units][-1]:.3f}"
    ax.plot(grid, cell.g(grid[:, None]), color="C1" if units else "C0", label=label)
ax.set(xlabel="previous shock", ylabel="value, and forecast $g$", xlim=(-3, 3))
fig.legend(loc="outside right center")
plt.show()

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The linear cell can only forecast the mean. The hidden units recover the V.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what the lowest possible RMSE is: about 1, the standard deviation of the new shock. The
# networks never saw the horizontal axis, and had to rebuild the shocks from their own errors. "No
# autocorrelation" is often taken to mean "nothing to forecast", and here it does not.

# %% [markdown]
# The linear model can only forecast the mean. The hidden units recover the V, and their held-out RMSE
# is close to 1, that of the noise. We stop short of convergence, which `warn=False` acknowledges.

# %% tags=["claim"]
floor = nnts.rmse(noise[1501:], np.zeros(1500))
assert max(ma_rmse[4]) < 1.03 * floor and ma_rmse[0][0] > 1.07 * floor
assert ma_rmse[0][0] > 0.99 * bent_ma[1500:].std() and abs(acf(bent_ma, nlags=3)[1:]).max() < 0.07

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Do the errors converge to the shocks? (optional)
#
# We do not know the first shock, so we guess it. Each step multiplies our mistake by
# $-\theta$. If $|\theta| < 1$ the mistake dies away, and the model is called **invertible**.


# %% slideshow={"slide_type": "-"} alt="Forecast errors against the true shocks, from a wrong start. At theta 0.8 the errors zigzag onto the shocks. At 1.1, even with the true coefficient, they swing ever further away."
def draw_inversion(theta=0.8):
    fig, axes = plt.subplots(1, 2, figsize=(9, 3.1), sharey=True, layout="none")
    fig.subplots_adjust(0.09, 0.18, 0.98, 0.89, wspace=0.08)
    for ax, weight in zip(axes, (theta, 1.1), strict=True):
        computed = [noise[0] + 3]
        for value in noise[1:25] + weight * noise[:24]:
            computed.append(value - weight * computed[-1])
        ax.plot(noise[:25], color=nnts.plots.INK, label="shock")
        ax.plot(computed, label="forecast error")
        ax.set(title=f"θ = {weight:.2f}", xlabel="step", ylim=(-15, 15))
    axes[0].set_ylabel("value")
    axes[0].legend(ncols=2, loc="upper right")


nnts.slider(draw_inversion, theta=(-1.2, 1.2, 0.05))

# %% [markdown] slideshow={"slide_type": "-"}
# The slider sets $\theta$ on the left. On the right, even the true coefficient never finds the
# shocks.

# %% [markdown] slideshow={"slide_type": "notes"}
# Both panels start from a guess that is wrong by 3. Ask why the error zigzags, and what a negative
# theta will do: the factor is minus theta, so the zigzag disappears. The series itself is
# stationary for every theta, and only our estimate of the shocks explodes.

# %% [markdown]
# For a network, the factor on the mistake is minus the slope of $g$, and nothing in training keeps
# that below 1 in size. Where the product of these slopes grows, the gradient explodes too, as in
# [lesson 07](07_backpropagation_through_time.ipynb).

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): a series that is not invertible
#
# Build $y_t = \varepsilon_t + 2\, \varepsilon_{t-1}$ from `noise`, fit a linear `JordanCell` to its first
# 1,500 values, and call the model `steep`. Why is its weight not 2?

# %% [markdown] tags=["hint"]
# The autocorrelation of MA(1) at lag 1 is
# $\theta / (1 + \theta^2)$. Which other $\theta$ gives the same?

# %% tags=["stub"]
steep = ...

# %% tags=["wrong"] says="Store the model"
steep = 0.5

# %% tags=["wrong"] says="Fit the new series"
steep = jordan

# %% tags=["solution"]
steep, _ = fit_recurrent(JordanCell(), (noise[1:] + 2 * noise[:-1])[:1500])
steep.get_weights()[0]


# %% tags=["check"]
@nnts.check
def exercise_2(steep):
    assert isinstance(steep, keras.Model), "Store the model, which `fit_recurrent` returns first."
    weight = steep.get_weights()[0]
    assert weight.size == 1, "Use a cell without hidden units."
    right = ARIMA((noise[1:] + 2 * noise[:-1])[:1500], order=(0, 0, 1)).fit().params[1]
    assert abs(weight.item() - right) < 0.02, "Fit the new series, with its coefficient of 2."


# %% [markdown] tags=["answer"]
# It learns about $1/2$. With Gaussian noise, $\theta$ and $1/\theta$ describe the same process once the
# noise is rescaled. Only the invertible version has bounded errors, so training finds that one.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Shocks that move the variance
#
# The standard deviation $\sigma_t$ of a return is called its **volatility**.

# %% slideshow={"slide_type": "-"} alt="Autocorrelations up to lag 100. Those of the returns are near zero. Those of the squared returns are positive at every lag and fade slowly."
fig, ax = plt.subplots(figsize=(9, 3.2))
for name, series in {"returns": train, "squared returns": train**2}.items():
    ax.plot(range(1, 101), acf(series, nlags=100)[1:], label=name)
ax.set(xlabel="lag (trading days)", ylabel="autocorrelation")
ax.legend()
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The direction of a move is soon forgotten, but its size is remembered for months. This is
# **volatility clustering**.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask whether the returns are independent, given the flat curve. They are not, or their squares
# would be uncorrelated too. Note how far the upper curve reaches, since a window would have to be
# as long.

# %% tags=["claim"]
assert abs(acf(train, nlags=100)[1:]).max() < 0.1 and acf(train**2, nlags=100)[1:].min() > 0
assert acf(train**2, nlags=40)[1:].mean() > 0.2

# %% [markdown] slideshow={"slide_type": "slide"}
# ### ARCH: a window of squared shocks
#
# Take a constant mean $\mu$, so that $\varepsilon_t = y_t - \mu$. **ARCH$(p)$**, for autoregressive
# conditional heteroskedasticity, forecasts the variance with a constant $\omega$ and weights $\alpha_i$:
#
# $$\sigma_t^2 = \omega + \alpha_1 \varepsilon_{t-1}^2 + \dots + \alpha_p \varepsilon_{t-p}^2 .$$
#
# That is one linear unit on a window, with positive weights. A hidden layer makes it a **nonlinear
# ARCH**.

# %% [markdown]
# ### Three models on a window (optional)
#
# We take ten lags, train to 2008 and validate on 2009–12. Beside ARCH, one L2-regularised network sees
# the squared shocks, and another sees their signed values as well. Every model outputs a variance.
# ARCH's unit keeps it positive by learning the square roots of its weights, and the networks by a
# softplus.

# %%
window, shock = nnts.make_patterns(train - train[:"2008"].mean(), range(1, 11))
n_valid = len(train["2009":])


def variance_loss(shock, variance):
    return gaussian_nll(shock, 0, ops.sqrt(0.01 + variance))


def window_score(X, layers):
    model = keras.Sequential([keras.Input(X.shape[1:]), *layers])
    model.compile(loss=variance_loss)
    nnts.minimize(model, X[:-n_valid], shock[:-n_valid, None], max_iterations=150, warn=False)
    return np.mean(variance_loss(shock[-n_valid:, None], model(X[-n_valid:])))


# %%
class ARCHUnit(keras.layers.Layer):
    def build(self, shape):
        start = keras.initializers.Constant(0.3)
        self.roots = self.add_weight(shape=(1 + shape[-1], 1), initializer=start)

    def call(self, squares):
        return self.roots[0] ** 2 + squares @ self.roots[1:] ** 2  # squared, so never negative


def arch_network(seed):
    keras.utils.set_random_seed(seed)
    penalty = keras.regularizers.L2(0.01)
    return [keras.layers.Dense(n, "softplus", kernel_regularizer=penalty) for n in (3, 1)]


# %%
arch_unit = ARCHUnit()
windowed = {"ARCH(10)": window_score(window**2, [arch_unit])}
inputs = {"squares": window**2, "squares and shocks": np.c_[window**2, window]}
for name, X in nnts.progress(inputs.items()):
    windowed[f"network on {name}"] = [window_score(X, arch_network(seed)) for seed in seeds]

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Does a hidden layer improve on ARCH? (optional)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# All read ten lags. One network sees the squared shocks, and the other their signed values too.

# %% slideshow={"slide_type": "-"} alt="Validation log scores. The network on squared shocks is slightly worse than ARCH. The network that also sees the signed shocks is clearly better than both."
nnts.plots.spread(windowed, "log score on 2009–12 (lower is better)")

# %% [markdown] slideshow={"slide_type": "-"}
# On squares alone, hidden units gain nothing. **Squaring the inputs throws the sign away**, and the
# sign matters.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what the better network knows that the other cannot: whether each shock was a rise or a fall.
# No number of hidden units can recover what the inputs have lost. Choosing the inputs mattered more
# here than choosing the model.

# %% tags=["claim"]
on_squares, with_signs = list(windowed.values())[1:]
assert -0.005 < np.mean(on_squares) - windowed["ARCH(10)"] < 0.02
assert max(with_signs) < min(*on_squares, windowed["ARCH(10)"]) - 0.008
reference = arch_model(shock[:-n_valid], mean="Zero", vol="ARCH", p=10).fit(disp="off")
alphas = arch_unit.get_weights()[0].ravel()[:0:-1] ** 2
assert np.allclose(alphas, reference.params.iloc[1:], atol=0.01)

# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ## GARCH is a recurrent cell
#
# Give ARCH a constant $c$ and an endless window, whose weights fade by a factor $\beta$ a day.
# Write the same for the day before, multiply it by $\beta$, and subtract:
#
# $$\begin{aligned}
# \sigma_t^2 &= c + \alpha\, \varepsilon_{t-1}^2 + \alpha\beta\, \varepsilon_{t-2}^2 + \alpha\beta^2 \varepsilon_{t-3}^2 + \dots \\
# \beta\, \sigma_{t-1}^2 &= \beta c + \alpha\beta\, \varepsilon_{t-2}^2 + \alpha\beta^2 \varepsilon_{t-3}^2 + \dots \\
# \sigma_t^2 - \beta\, \sigma_{t-1}^2 &= (1 - \beta)\, c + \alpha\, \varepsilon_{t-1}^2 \\
# \sigma_t^2 &= \omega + \alpha\, \varepsilon_{t-1}^2 + \beta\, \sigma_{t-1}^2
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# This is **GARCH**, the generalised ARCH, with $\omega = (1 - \beta)\, c$. Feedback has replaced
# the window's many weights.

# %% [markdown] slideshow={"slide_type": "notes"}
# After the second row, have the room strike out the terms that the two rows share. Ask where they
# have seen this step before: it turns the weighted sum of exponential smoothing into a recursion.
# Three numbers now describe a window of any length.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### GARCH, unfolded in time

# %% slideshow={"slide_type": "-"} alt="GARCH unfolded over three steps. Each variance receives the last variance with weight beta, the last squared shock with weight alpha, and the constant omega."
nnts.diagrams.garch_unfolded()

# %% [markdown] slideshow={"slide_type": "-"}
# Every step uses the same three weights, and passes on one number.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for the weight of a shock on the variance three days later, by following the arrows: alpha
# times beta squared. The variances in the chain are never observed. They are forecasts, and only
# the likelihood of the returns can train them.

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### Which network is this?
#
# **Pause and think.** Compare
# $\sigma_t^2 = \omega + \alpha\, \varepsilon_{t-1}^2 + \beta\, \sigma_{t-1}^2$ with the RNN of
# [lesson 05](05_basic_rnn.ipynb), $h_t = f(U x_t + W h_{t-1} + b)$.
# What are the state, the input, the weights and the activation?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# It is one linear unit. Its state is $\sigma_t^2$ and its input is $\varepsilon_{t-1}^2$, with
# $U = \alpha$, $W = \beta$ and $b = \omega$.

# %% [markdown] slideshow={"slide_type": "notes"}
# The return is the tempting answer for the input, but the cell reads its squared shock. Ask why
# there is no tanh: a variance must be positive, and may be very large. Once GARCH is a cell,
# backpropagation through time can fit it, and we can change any part.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The constant matters
#
# On average a squared shock equals its variance. So if $\alpha + \beta < 1$, the variance keeps returning
# to a **long-run level** of $\omega / (1 - \alpha - \beta)$.

# %% [markdown]
# Both paths below use the same random numbers. Watch how $\alpha + \beta$ sets the length of a
# volatile period.


# %% slideshow={"slide_type": "-"} alt="Two simulated GARCH series. With omega the series keeps alternating between calm and volatile periods. Without it the series dies away to zero."
def draw_garch(alpha=0.1, beta=0.88):
    fig, axes = plt.subplots(1, 2, sharey=True, figsize=(9, 3.1), layout="none")
    fig.subplots_adjust(0.09, 0.18, 0.98, 0.89, wspace=0.08)
    for ax, omega in zip(axes, (0.02, 0), strict=True):
        variance = [1.0]
        for z in noise[:799]:
            variance.append(omega + alpha * variance[-1] * z**2 + beta * variance[-1])
        ax.plot(np.sqrt(variance) * noise[:800], color=nnts.plots.GREY, linewidth=0.6)
        ax.plot(2 * np.sqrt(variance), label="twice the volatility")
        ax.set(title=f"ω = {omega},  α + β = {alpha + beta:.2f}", xlabel="day", ylim=(-6, 6))
    axes[0].set_ylabel("simulated return (%)")
    axes[1].legend(loc="upper right")


nnts.slider(draw_garch, alpha=(0.0, 0.2, 0.01), beta=(0.5, 0.9, 0.01))

# %% [markdown] slideshow={"slide_type": "-"}
# Without $\omega$ that level is zero, and the simulated returns die away.

# %% [markdown] slideshow={"slide_type": "notes"}
# Lower beta, and ask what happens to the volatile periods: they get shorter. Then take alpha plus
# beta above 1, where no long-run level exists. A constant as small as 0.02 looks safe to drop, and
# the right panel shows that it is not.

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 3 (pencil): one step of GARCH
#
# Let $\omega = 0.02$, $\alpha = 0.1$ and $\beta = 0.88$. Today's volatility was forecast as 2, and
# the shock was $-3$. What is tomorrow's volatility? To what volatility does the model return in the
# long run?

# %% [markdown] tags=["hint"]
# The recursion works on variances, and both questions ask for standard deviations.

# %% tags=["stub", "numbers"]
tomorrow = ...
long_run = ...

# %% tags=["wrong"]
tomorrow = 0.02 + 0.1 * 9 + 0.88 * 2
long_run = 1.0

# %% tags=["solution"]
tomorrow = np.sqrt(0.02 + 0.1 * 3**2 + 0.88 * 2**2)
long_run = np.sqrt(0.02 / (1 - 0.1 - 0.88))


# %% tags=["check"]
@nnts.check
def exercise_3(tomorrow, long_run):
    assert abs(tomorrow - 4.44) > 0.01, "That is tomorrow's variance. One more step."
    assert abs(tomorrow - 2.107) < 0.01, "Square the volatility going in, and take a root after."
    assert abs(long_run - 1) < 0.01, "Set both variances and the squared shock equal, and solve."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The variance is $0.02 + 0.9 + 3.52 = 4.44$, so the volatility is 2.11. The long-run level is 1. A shock
# of $+3$ would have given the same answer.

# %% [markdown] slideshow={"slide_type": "notes"}
# An answer of 2.68, or its root, comes from feeding in the volatility where the variance belongs.
# Ask whether the room would be equally worried after a 3% rise and a 3% fall. Keep their answer for
# the news-impact curve.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The GARCH cell in Keras
#
# `exp` keeps $\omega$ positive, and the sigmoid keeps $\alpha$ and $\beta$ between 0 and 1.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The argument `k` runs several recursions side by side, for the mixtures later.

# %% [markdown]
# Raw weights of zero give $\omega = 1$ and $\alpha = \beta = 0.5$. The argument `k` runs several
# recursions side by side, for the mixtures later.


# %% slideshow={"slide_type": "-"}
class GARCHCell(keras.layers.Layer):
    def __init__(self, k=1):
        super().__init__()
        self.state_size = k
        self.raw = self.add_weight(shape=(3, k), initializer="zeros")

    def coefficients(self):
        return ops.exp(self.raw[0]), ops.sigmoid(self.raw[1]), ops.sigmoid(self.raw[2])

    def call(self, shock, states):
        omega, alpha, beta = self.coefficients()
        variance = omega + alpha * shock**2 + beta * states[0]
        return variance, [variance]


# %% [markdown]
# One function wraps any such cell in a model. It subtracts the mean, and delays the shocks by a day so
# that no forecast sees its own target. The recursion starts from the mean squared shock of the
# `n_train` training days. Each day's outputs are $\mu$, the degrees of freedom $\nu$ (which a Gaussian
# ignores) and the cell's output. A `Dense` layer whose input is always 1 learns the two constants.


# %%
def gaussian_loss(y, out):
    return gaussian_nll(y[..., 0], out[..., 0], ops.sqrt(out[..., 2]))


def make_volatility_model(cell, n_train, loss=gaussian_loss):
    y = keras.Input((None, 1))
    constants = keras.layers.Dense(2, use_bias=False, kernel_initializer="zeros")(ops.ones_like(y))
    mu, nu = constants[..., :1], 2 + 6 * ops.exp(constants[..., 1:])
    shocks = y - mu
    start = ops.mean(shocks[:, :n_train] ** 2, axis=1)
    delayed = ops.concatenate([ops.sqrt(start)[:, None], shocks[:, :-1]], axis=1)
    recurrent = keras.layers.RNN(cell, return_sequences=True)
    outputs = recurrent(delayed, initial_state=ops.tile(start, (1, cell.state_size)))
    model = keras.Model(y, ops.concatenate([mu, nu, outputs], axis=-1))
    model.compile(loss=loss)
    return model


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Is it really GARCH?
#
# GARCH software has a standard test: the published estimates for 1,974 daily returns of the German
# mark against the pound.

# %%
exchange = as_sequence(nnts.load("dem2gbp"))
garch_cell = GARCHCell()
garch = make_volatility_model(garch_cell, n_train=1974)
garch_fit = nnts.minimize(garch, exchange, exchange)
garch_fit.message

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
mu = garch.predict_on_batch(exchange)[0, 0, 0]
ours = [mu, *np.ravel(garch_cell.coefficients()), -1974 * garch_fit.loss]
published = [-0.00619041, 0.0107613, 0.153134, 0.805974, -1106.608]
columns = ["μ", "ω", "α", "β", "log-likelihood"]
pd.DataFrame([ours, published], ["our cell", "published"], columns).map("{:.7g}".format)

# %% [markdown] slideshow={"slide_type": "-"}
# Backpropagation through time has reproduced the benchmark of Fiorentini, Calzolari and Panattoni.
# **The first sitting ends here.**

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room compare the rows digit by digit. Ask why we check before extending: a later gain or
# loss could otherwise be a bug. Agreement this close needs 64-bit numbers, and the benchmark's own
# rule for the first variance.

# %% tags=["claim"]
assert garch_fit.converged and np.allclose(ours[:4], published[:4], rtol=3e-4, atol=0)
assert abs(ours[4] - published[4]) < 0.01

# %% [markdown] tags=["notebook-only"]
# If you restart the notebook before the second sitting, run the cells above again.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Second sitting: can a network do better?
#
# GARCH treats a rise and a fall alike, but in stock markets a fall raises the volatility more. This
# is the **leverage effect**.
#
# The **standardised shock** $z_t = \varepsilon_t / \sigma_t$ says how surprising a day was, and
# keeps its sign.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Three classical rivals
#
# Each lets the sign in through one more weight, $\gamma$:
#
# $$\begin{aligned}
# \textbf{GJR:}\quad && \sigma_t^2 &= \omega + \alpha\, \varepsilon_{t-1}^2
# + \gamma \min(\varepsilon_{t-1}, 0)^2 + \beta\, \sigma_{t-1}^2 \\
# \textbf{NGARCH:}\quad && \sigma_t^2 &= \omega + \alpha\, (\varepsilon_{t-1} - \gamma\, \sigma_{t-1})^2
# + \beta\, \sigma_{t-1}^2 \\
# \textbf{EGARCH:}\quad && \log\sigma_t^2 &= \omega + \alpha\, |z_{t-1}| + \gamma\, z_{t-1}
# + \beta \log\sigma_{t-1}^2
# \end{aligned}$$
#
# GJR adds a term after a fall, NGARCH moves the parabola sideways, and EGARCH works in logarithms.

# %% [markdown]
# The `arch` package has GJR and EGARCH. We write NGARCH (also called NAGARCH) ourselves, and start it
# at values that are usual for daily returns, which saves many iterations.


# %%
def typical_start(k):
    """Raw weights near omega = 0.02, alpha = 0.08, beta = 0.9, different for each recursion."""
    spread = np.arange(k) - (k - 1) / 2
    return np.array([-4 + spread, -2.5 + spread / 2, np.full(k, 2.2)])


class NGARCHCell(GARCHCell):
    def __init__(self, k=1):
        super().__init__(k)
        self.raw.assign(typical_start(k))
        self.gamma = self.add_weight(shape=(k,), initializer="zeros")

    def call(self, shock, states):
        return super().call(shock - self.gamma * ops.sqrt(states[0]), states)


# %% [markdown] tags=["exercise"]
# ### Exercise 4 (code): GJR as a cell
#
# Complete `call`, so that the cell adds $\gamma\, \varepsilon_{t-1}^2$ after a negative shock only. Take
# $\gamma$ to be the sigmoid of `self.raw_gamma`.

# %% [markdown] tags=["hint"]
# `super().call(shock, states)` gives the GARCH part, and `ops.relu(-shock)` is zero after a rise.


# %% tags=["stub"]
class GJRCell(GARCHCell):
    def __init__(self):
        super().__init__()
        self.raw_gamma = self.add_weight(shape=(), initializer="zeros")

    def call(self, shock, states):
        raise NotImplementedError


# %% tags=["wrong"] says="feeds back"
class GJRCell(GARCHCell):
    def __init__(self):
        super().__init__()
        self.raw_gamma = self.add_weight(shape=(), initializer="zeros")

    def call(self, shock, states):
        plain, new_states = super().call(shock, states)
        return plain + ops.sigmoid(self.raw_gamma) * ops.relu(-shock) ** 2, new_states


# %% tags=["wrong"] says="learned gamma"
class GJRCell(GARCHCell):
    def __init__(self):
        super().__init__()
        self.raw_gamma = self.add_weight(shape=(), initializer="zeros")

    def call(self, shock, states):
        variance = super().call(shock, states)[0] + 0.5 * ops.relu(-shock) ** 2
        return variance, [variance]


# %% tags=["solution"]
class GJRCell(GARCHCell):
    def __init__(self):
        super().__init__()
        self.raw_gamma = self.add_weight(shape=(), initializer="zeros")

    def call(self, shock, states):
        gamma = ops.sigmoid(self.raw_gamma)
        variance = super().call(shock, states)[0] + gamma * ops.relu(-shock) ** 2
        return variance, [variance]


# %% tags=["check"]
@nnts.check
def exercise_4(GJRCell):
    shocks = ops.convert_to_tensor(np.array([[3.0], [-3.0]]))
    cell = GJRCell()
    cell.raw_gamma.assign(np.log(2))  # gamma = 2/3
    variance, states = cell.call(shocks, [ops.ones((2, 1))])
    after_rise, after_fall = np.ravel(variance)
    assert np.isclose(after_rise, 6), "After a rise, the cell should be plain GARCH."
    assert np.isclose(after_fall, 12), (
        "After a fall, add the learned gamma times the squared shock."
    )
    assert np.allclose(states[0], variance), "The new term must be in the state that feeds back."


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Let a network correct GARCH
#
# In place of a formula, a small network $g$ turns $z_{t-1}$ into a factor on the variance:
#
# $$\sigma_t^2 = \big(\omega + \alpha\, \varepsilon_{t-1}^2 + \beta\, \sigma_{t-1}^2\big)\; e^{g(z_{t-1})} .$$
#
# This is a **nonlinear recurrent GARCH**, or neural GARCH for short. With $g = 0$ it is plain
# GARCH. Training starts there, and L2 regularisation pulls it back there.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Even $z_t$ has heavy tails, so we use Student's $t$ as the noise, and add "-t" to a model's name.


# %%
def penalised(n_inputs, n_outputs, **options):
    layer = keras.layers.Dense(n_outputs, kernel_regularizer=keras.regularizers.L2(1e-3), **options)
    layer.build((None, n_inputs))
    return layer


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The neural GARCH cell
#
# The `correction` layer starts at zero, so the factor starts at 1.


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `penalised` makes a `Dense` layer with an L2 penalty, and `typical_start` gives usual GARCH
# weights.


# %% slideshow={"slide_type": "-"}
class NeuralGARCHCell(GARCHCell):
    def __init__(self, k=1, units=3):
        super().__init__(k)
        self.raw.assign(typical_start(k))
        self.hidden = penalised(k, units, activation="tanh")
        self.correction = penalised(units, k, use_bias=False, kernel_initializer="zeros")

    def call(self, shock, states):
        plain, _ = super().call(shock, states)
        z = shock / ops.sqrt(states[0])
        variance = plain * ops.exp(self.correction(self.hidden(z)))
        return variance, [variance]


# %% [markdown]
# Even $z_t$ has heavy tails, so we use Student's $t$ as the noise, and add "-t" to the model's name.
# The cell forecasts a variance, which must be converted to the scale of the $t$.


# %%
def t_parameters(out):
    mu, nu, variance = out[..., 0], out[..., 1], out[..., 2]
    return mu, ops.sqrt(variance * (nu - 2) / nu), nu


def t_loss(y, out):
    return student_t_nll(y[..., 0], *t_parameters(out))


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The recurrent mixture density network
#
# Now let the *shape* move as well. Mix $k$ Gaussians, as in lesson 10:
#
# - each component has its own neural GARCH variance, which **feeds back**;
# - the hidden units also give the components' probabilities, and shift their means.
#
# A rare, wide component with a low mean makes a long *left* tail, which no symmetric $t$ can do.


# %% [markdown]
# The cell returns the variances, the logits and the shifts. Shifts are measured in standard deviations,
# and centred so that the mixture's mean stays $\mu$.


# %%
class MixtureCell(NeuralGARCHCell):
    def __init__(self, k=3, units=3):
        super().__init__(k, units)
        self.output_size = 3 * k
        self.logits_and_shifts = penalised(units, 2 * k, kernel_initializer="zeros")

    def call(self, shock, states):
        variances, new_states = super().call(shock, states)
        shape = self.logits_and_shifts(self.hidden(shock / ops.sqrt(states[0])))
        return ops.concatenate([variances, shape], axis=-1), new_states


# %%
def mixture_parameters(out):
    variances, logits, shifts = ops.split(out[..., 2:], 3, axis=-1)
    shifts = shifts * ops.sqrt(variances)  # from standard deviations to per cent
    centre = ops.sum(ops.softmax(logits) * shifts, axis=-1, keepdims=True)
    return logits, out[..., :1] + shifts - centre, ops.sqrt(variances)


def mixture_loss(y, out):
    return mixture_nll(y[..., 0], *mixture_parameters(out))


# %% tags=["claim"]
import warnings

single = make_volatility_model(one := MixtureCell(k=1), 1974, mixture_loss)
one.raw.assign(garch_cell.raw)
single.trainable_weights[0].assign(garch.trainable_weights[0])
with warnings.catch_warnings(action="ignore"):  # Keras queries a softmax over one component
    as_mixture = np.mean(mixture_loss(exchange, single.predict_on_batch(exchange)))
assert abs(as_mixture - garch_fit.loss) < 1e-9

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The same mixture without hidden units
#
# If the mixture wins, is that due to its network? An **ablation** removes one part to find out.
# Here each variance follows NGARCH, and the probabilities and shifts are constants.


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# We call this the **NGARCH mixture**, and the one with hidden units the **recurrent mixture**.


# %%
class NGARCHMixtureCell(NGARCHCell):
    def __init__(self, k=3):
        super().__init__(k)
        self.output_size = 3 * k
        self.logits_and_shifts = self.add_weight(shape=(2 * k,), initializer="zeros")

    def call(self, shock, states):
        variances, new_states = super().call(shock, states)
        shape = ops.ones_like(shock) * self.logits_and_shifts
        return ops.concatenate([variances, shape], axis=-1), new_states


# %% [markdown]
# Time to train. The input of $g$, the L2 penalty, the three components and the limit of 60 iterations
# are hyperparameters, chosen on the years before 2013. The limit is a form of early stopping, and
# Exercise 5 repeats its validation. A `sample_weight` of zero leaves the first `skip` days out of the
# loss, which we shall use later.

# %%
designs = {
    "NGARCH-t": (NGARCHCell, t_loss),
    "neural GARCH-t": (NeuralGARCHCell, t_loss),
    "NGARCH mixture": (NGARCHMixtureCell, mixture_loss),
    "recurrent mixture": (MixtureCell, mixture_loss),
}


def fit_design(name, train, seed=0, skip=0, iterations=60):
    keras.utils.set_random_seed(seed)
    make_cell, loss = designs[name]
    cell, y = make_cell(), as_sequence(train)
    model = make_volatility_model(cell, len(train), loss)
    used = np.arange(len(train))[None] >= skip
    options = {"max_iterations": iterations, "warn": False, "verbose": False}
    nnts.minimize(model, y, y, sample_weight=used / used.mean(), **options)
    return model, cell


# %%
def fit_all(train, runs, skip=0):
    return {(name, seed): fit_design(name, train, seed, skip) for name, seed in nnts.progress(runs)}


runs = [("NGARCH-t", 0), ("NGARCH mixture", 0)]  # these have no random start
runs += [(name, seed) for name in ("neural GARCH-t", "recurrent mixture") for seed in seeds]
fitted = fit_all(train, runs)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What did it learn?
#
# A **news-impact curve** draws tomorrow's volatility against today's shock, with today's volatility
# fixed at 1%.


# %% slideshow={"slide_type": "-"} alt="News-impact curves. GARCH is a symmetric bowl. GJR, NGARCH and the three neural cells rise steeply after falls and stay low after rises. NGARCH and the neural cells almost coincide."
def news_impact(cell, shocks):
    return np.sqrt(cell(shocks[:, None], [ops.ones((len(shocks), 1))])[0]).ravel()


def classical_impact(shocks, **options):
    fit = arch_model(train, dist="t", **options).fit(disp="off").params
    weight = fit["alpha[1]"] + np.where(shocks < 0, fit.get("gamma[1]", 0), 0)
    return np.sqrt(fit["omega"] + weight * shocks**2 + fit["beta[1]"])


fig, ax = plt.subplots(figsize=(9, 3.3))
ax.plot(grid, classical_impact(grid), label="GARCH-t")
ax.plot(grid, classical_impact(grid, o=1), "--", label="GJR-t")
curves = np.array([news_impact(fitted["neural GARCH-t", seed][1], grid) for seed in seeds])
ax.plot(grid, curves.T, color=nnts.plots.GREEN)[0].set_label("neural GARCH-t, three seeds")
ax.plot(grid, news_impact(fitted["NGARCH-t", 0][1], grid), "k:", label="NGARCH-t")
ax.set(xlabel="today's shock (%)", ylabel="tomorrow's volatility (%)")
fig.legend(loc="outside right center")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The network has found the leverage effect by itself. Its curve is almost that of NGARCH: a moderate
# rise lowers the volatility, which GJR cannot express.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have them sketch the curves first. NGARCH needed a researcher to think of the asymmetry, and the
# network needed only the sign. Ask how far they would trust the ends of the green curves.

# %% tags=["claim"]
for seed in seeds:
    fall, calm, rise = news_impact(fitted["neural GARCH-t", seed][1], np.array([-2.0, 0, 2]))
    assert fall > calm + 0.15 and calm - 0.15 < rise < calm
assert abs(curves - news_impact(fitted["NGARCH-t", 0][1], grid)).mean() < 0.025
assert np.ptp(news_impact(garch_cell, np.array([-2.0, 2]))) < 1e-12

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The test
#
# We freeze the weights at the end of 2012, and forecast each day of 2013–18 from the days before
# it, keeping its negative log-likelihood (NLL) and its PIT. The rivals come from the `arch`
# package, and one has a **skewed** $t$, which is asymmetric as a mixture can be.


# %%
def network_days(model, y):
    out = model.predict_on_batch(as_sequence(y))[0]
    values = y.to_numpy()
    if model.loss is mixture_loss:
        logits, means, sigmas = mixture_parameters(out)
        pit = np.sum(special.softmax(logits, 1) * stats.norm.cdf(values[:, None], means, sigmas), 1)
    else:
        mu, scale, nu = map(np.asarray, t_parameters(out))
        pit = stats.t.cdf(values, nu, mu, scale)
    return pd.DataFrame({"NLL": np.array(model.loss(values[:, None], out)), "PIT": pit}, y.index)


# %%
def classical_days(y, train, **options):
    estimates = arch_model(train, **options).fit(disp="off").params
    run = arch_model(y, **options).fix(estimates)
    density = run.model.distribution
    shape = estimates[density.parameter_names()].to_numpy()
    log_density = density.loglikelihood(shape, run.resid, run.conditional_volatility**2, True)
    return pd.DataFrame({"NLL": -log_density, "PIT": density.cdf(run.std_resid, shape)}, y.index)


rivals = {
    "constant variance": {"vol": "Constant"},
    "GARCH": {},
    "GARCH-t": {"dist": "t"},
    "GJR-t": {"o": 1, "dist": "t"},
    "EGARCH-t": {"vol": "EGARCH", "o": 1, "dist": "t"},
    "EGARCH-skewed-t": {"vol": "EGARCH", "o": 1, "dist": "skewt"},
}


# %%
def backtest(y, n_train, fitted, skip=0):
    """Each model's NLL and PIT on the days after the first n_train."""
    days = {(name, 0): classical_days(y, y.iloc[skip:n_train], **rivals[name]) for name in rivals}
    days |= {key: network_days(model, y) for key, (model, _) in fitted.items()}
    tested = {key: frame.iloc[n_train:] for key, frame in days.items()}
    return pd.concat(tested, names=["model", "seed", "day"]).sort_index()


def log_scores(days):
    return days.NLL.groupby(["model", "seed"]).mean()


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Six years of one-day forecasts

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
days = backtest(returns, len(train), fitted)
by_model = log_scores(days).groupby("model")
table = pd.DataFrame({"log score": by_model.mean(), "worst seed": by_model.max()})
table.loc[[*rivals, *designs]].rename_axis(None)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Lower is better. A moving variance is by far the largest gain, and the mixtures score best.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for the largest step down the table: it is the first, from a constant variance to GARCH. Then
# have the room find what heavy tails, the sign and the mixture each add. The lowest score is easily
# declared the winner, but we have no standard errors yet.

# %% [markdown]
# Lower is better, and each network's score is a mean over three seeds. A moving variance is by far
# the largest gain. Heavy tails, the sign and the mixture each add a few hundredths.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Could a gap be luck?
#
# The **Diebold-Mariano test** divides the mean daily difference in loss by its standard error. A
# ratio beyond about 2 in size is significant.
#
# Neighbouring days are correlated, so we use the **Newey-West** standard error, which includes the
# autocovariances of the differences, here up to lag 10. [Lesson 19](19_is_the_lead_real.ipynb)
# explains this test, and checks how far it can be trusted.


# %%
def diebold_mariano(days, model, rival):
    daily = days.NLL.groupby(["model", "day"]).mean()  # the mean over seeds
    gap = (daily[model] - daily[rival]).to_numpy()
    fit = OLS(gap, np.ones(len(gap))).fit(cov_type="HAC", cov_kwds={"maxlags": 10})
    return {"difference": gap.mean().round(3), "in standard errors": fit.tvalues[0].round(1)}


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The mixture helps, and the hidden units do not

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
pairs = [("neural GARCH-t", rival) for rival in ("GARCH-t", "GJR-t", "EGARCH-t", "NGARCH-t")]
pairs += [("recurrent mixture", rival) for rival in ("EGARCH-skewed-t", "NGARCH mixture")]
luck = pd.DataFrame({" − ".join(pair): diebold_mariano(days, *pair) for pair in pairs}).T
luck

# %% [markdown] slideshow={"slide_type": "-"}
# A negative difference favours the first model. The neural cell beats GARCH, but NGARCH does
# slightly better with one extra weight. The mixtures score best, **with or without hidden units**.

# %% [markdown]
# The last row is our ablation: a shape that moves from day to day adds nothing measurable. The gain
# comes from mixing several variance recursions, an idea of Haas, Mittnik and Paolella. The network
# was still useful in one way: it showed which curve the data ask for, without our having to guess a
# formula.

# %% [markdown] slideshow={"slide_type": "notes"}
# Cover the NGARCH rows and ask for a conclusion: "networks win". Then uncover them. A difference of
# 0.03 means about 3% more density on what happened.

# %% tags=["claim"]
score, worst = table["log score"], table["worst seed"]
assert np.allclose(score[["GARCH", "GARCH-t", "GJR-t"]], [1.108, 1.068, 1.056], atol=0.001)
control = make_volatility_model(GARCHCell(), len(train), t_loss)  # both ways of scoring must agree
nnts.minimize(control, as_sequence(train), as_sequence(train))
assert abs(network_days(control, returns).NLL["2013":].mean() - score["GARCH-t"]) < 0.001
assert worst["neural GARCH-t"] < min(score["GARCH-t"] - 0.015, score["GJR-t"] - 0.005)
assert 0 < score["neural GARCH-t"] - score["NGARCH-t"] < 0.006
assert score["constant variance"] - score["GARCH"] > 2 * (score["GARCH"] - score.min())
mixtures = ["NGARCH mixture", "recurrent mixture"]
assert worst[mixtures].max() < score.drop(mixtures).min() - 0.005
ratios = luck["in standard errors"]
assert ratios["neural GARCH-t − GARCH-t"] < -2
assert abs(ratios["recurrent mixture − NGARCH mixture"]) < 2

# %% [markdown] tags=["exercise"]
# ### Exercise 5 (code and interpretation): validate the limit
#
# Train the recurrent mixture to 2008 with `fit_design`, for 15, 60 and 240 iterations. Which is best
# on 2009–12?

# %% [markdown] tags=["answer"]
# ```python
# for limit in (15, 60, 240):
#     model, _ = fit_design("recurrent mixture", train[:"2008"], iterations=limit)
#     print(limit, network_days(model, train).NLL["2009":].mean())
# ```
#
# Usually 60. After that the mixture begins to overfit.

# %% tags=["claim"]
validation = {}
for limit in (15, 60, 240):
    model, _ = fit_design("recurrent mixture", train[:"2008"], iterations=limit)
    validation[limit] = network_days(model, train).NLL["2009":].mean()
assert validation[60] < min(validation[15], validation[240]) + 0.005, validation

# %% [markdown] slideshow={"slide_type": "slide"}
# ### How much data does the lead need?
#
# We keep the test days, and train on only the last 500 or 1,300 days before them.

# %% [markdown]
# To save time we refit only the two mixtures, the recurrent one from two seeds, and the neural cell.

# %%
fewer_runs = [(name, 0) for name in list(designs)[1:]] + [("recurrent mixture", 1)]
recent = returns.iloc[len(train) - 1300 :]
by_length = {len(train): log_scores(days)}
for length in (500, 1300):
    models = fit_all(recent.iloc[:1300], fewer_runs, skip=1300 - length)
    by_length[length] = log_scores(backtest(recent, 1300, models, skip=1300 - length))
curve = pd.DataFrame(by_length).sort_index(axis=1)

# %% slideshow={"slide_type": "-"} alt="Test log score against 500, 1,300 and 3,520 training days. GJR, EGARCH and the neural cell change little. The recurrent mixture is worst with 500 days, no better than EGARCH with 1,300, and far ahead of it with 3,520, beside the NGARCH mixture."
shown = ["GJR-t", "EGARCH-skewed-t", "neural GARCH-t", "NGARCH mixture", "recurrent mixture"]
ceiling = 1.08  # worse scores are drawn at this height
fig, ax = plt.subplots(figsize=(9, 3.3))
for number, name in enumerate(shown):
    scores, colour = curve.loc[name], f"C{number}"
    ax.plot(scores.mean().clip(upper=ceiling), color=colour, label=name)
    ax.plot(scores.T.clip(upper=ceiling), "o", color=colour, markersize=5)
if (largest := curve.loc[shown].max(axis=None)) > ceiling:
    ax.text(600, ceiling, f"off the scale, up to {largest:.2f}", va="center")
ax.set(xlabel="training days", ylabel="test log score", xticks=curve.columns)
fig.legend(loc="outside right center")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# With two or five years of data, the recurrent mixture has no clear lead over EGARCH. With fourteen
# it has.

# %% [markdown]
# Each dot is one fit. GJR and EGARCH gain nothing from the older years. The recurrent mixture
# has the most weights, and with 500 days a fit can fail completely, while the NGARCH mixture does well.
# The curves are not smooth, because a longer history also holds different years.

# %% [markdown] slideshow={"slide_type": "notes"}
# The right-hand end is the test that we have just seen. Ask what else changes along the axis: the
# 1,300 days begin just before the crisis of 2008. Length is therefore not the only possible cause.

# %% tags=["claim"]
means = curve.groupby("model").mean()
lead = means.loc["EGARCH-skewed-t"] - means.loc["recurrent mixture"]
assert means.loc["NGARCH mixture", 1300] > means.loc["EGARCH-skewed-t", 1300] - 0.01
assert means.loc["NGARCH mixture", 500] < means.loc["GJR-t", 500]
assert lead[[500, 1300]].max() < 0.012 and lead[len(train)] > 0.018, lead
assert (means.loc[shown[:2], len(train)] > means.loc[shown[:2], 500]).all()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Other markets
#
# For the Swiss SMI and the French CAC of 1991–98, we train on 1,300 days and test on the other 559.

# %%
europe = 100 * np.log(nnts.load("europe_stocks")).diff().dropna()
abroad = {
    market: backtest(y, 1300, fit_all(y.iloc[:1300], fewer_runs)) for market, y in europe.items()
}

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
against_gjr = {
    f"{market.upper()}: log score minus GJR-t's": pd.DataFrame(
        {name: diebold_mariano(tested, name, "GJR-t") for name in shown[1:]}
    ).T
    for market, tested in abroad.items()
}
pd.concat(against_gjr, axis=1)

# %% [markdown] slideshow={"slide_type": "-"}
# A positive difference favours GJR-t, and none of the four beats it. **One market is one
# experiment.**

# %% [markdown]
# The mixtures, which won on the S&P 500, are clearly behind on both indices. We cannot tell how much of
# that is due to the market, and how much to the short history.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask which model the room would choose for a new market with five years of data. GJR-t is the one to beat, and a validation period on that market should decide. The lead on the S&P 500 was significant, but its standard error said nothing about other markets.

# %% tags=["claim"]
assert len(europe) == 1859
assert all((gaps.loc[mixtures, "difference"] > 0.01).all() for gaps in against_gjr.values())
assert all((gaps["difference"] > -0.002).all() for gaps in against_gjr.values()), against_gjr

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Value at risk
#
# The 1% **value at risk** (VaR) is minus the forecast's 1% quantile. A day with a larger loss is a
# **hit**: its PIT is below 0.01. The **expected shortfall** is the mean loss beyond the VaR.

# %% slideshow={"slide_type": "-"} alt="S&P 500 returns from 2013 to 2018 with the 1% quantile of the neural GARCH-t, which is near minus 1.5 in calm periods and drops after falls. The mean beyond it runs a little lower. The hits are marked, and some come on consecutive days."
test = returns["2013":]
out = fitted["neural GARCH-t", 0][0].predict_on_batch(as_sequence(returns))[0, len(train) :]
mu, scale, nu = map(np.asarray, t_parameters(out))
value_at_risk = -stats.t.ppf(0.01, nu, mu, scale)
shortfall = -mu - scale * stats.t(nu[0]).expect(ub=stats.t.ppf(0.01, nu[0]), conditional=True)

fig, ax = plt.subplots(figsize=(9, 3.4))
ax.plot(test, color=nnts.plots.GREY, linewidth=0.5)
ax.plot(test.index, -shortfall, color="C1", linewidth=0.8, label="minus expected shortfall")
ax.plot(test.index, -value_at_risk, color="C0", linewidth=1.2, label="minus VaR, neural GARCH-t")
ax.plot(test[test < -value_at_risk], "o", color=nnts.plots.RED, markersize=5, label="hits")
ax.set(xlabel="date", ylabel="S&P 500 return (%)", ylim=(None, 2))
fig.legend(ncols=3, loc="outside upper center")
plt.show()

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The VaR grows only after a fall has happened. Some hits come on consecutive days.

# %% [markdown] slideshow={"slide_type": "notes"}
# This answers the opening question, day by day. Ask how many hits six years should bring: about 15,
# one day in a hundred. The VaR is often called the worst possible loss, but it is the smallest loss
# on those bad days.

# %% [markdown]
# That answers our opening question: the VaR is under 2% on a calm day, and can pass 5% after large
# falls. It says nothing about how large the loss is on the day of a hit. The expected shortfall
# does.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Two tests of the hits
#
# - **Kupiec's test** asks whether their number is right.
# - **Christoffersen's test** of independence asks whether a hit changes the chance of another
#   the next day.
#
# Both are likelihood-ratio tests, and only rough with few hits.


# %%
def hit_tests(pit, level):
    hits = pit.to_numpy() < level
    counts, expected = np.bincount(hits), len(hits) * np.array([1 - level, level])
    kupiec = stats.power_divergence(counts, expected, lambda_="log-likelihood")
    transitions = pd.crosstab(hits[:-1], hits[1:])
    independence = stats.chi2_contingency(transitions, correction=False, lambda_="log-likelihood")
    return {"hits": hits.sum(), "Kupiec p": kupiec.pvalue, "Christoffersen p": independence.pvalue}


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The best log score is not the best VaR

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
names = ["constant variance", "GARCH", "EGARCH-skewed-t", *designs]
by_level = {
    f"{level:.0%} VaR: expect {level * len(test):.1f} hits": pd.DataFrame(
        [hit_tests(days.PIT[name][0], level) for name in names], names
    )
    for level in (0.01, 0.05)
}
pd.concat(by_level, axis=1).round(3)

# %% [markdown] slideshow={"slide_type": "-"}
# A p-value below 0.05 counts against a model. At 1%, GARCH has too many hits, and those of the $t$
# models come in clusters. At 5% the mixtures have too few.

# %% [markdown]
# The networks' rows are for one seed. No row passes all four tests comfortably. Too few hits are a
# fault too: a bank with such a VaR holds more capital than it needs. Among 28 tests, one or two
# small p-values are expected by chance.

# %% [markdown] slideshow={"slide_type": "notes"}
# Few hits are easily taken for safety, so ask what a VaR that is too large costs a bank: it holds
# capital that it does not need. Then ask how the best log score can fail here. The log score judges
# the whole density, and these tests one quantile.

# %% tags=["claim"]
one, five = by_level.values()
assert one.loc["GARCH", "hits"] > 24 and one.loc["GARCH", "Kupiec p"] < 0.05
assert (one.loc[["EGARCH-skewed-t", "NGARCH-t", "neural GARCH-t"], "Christoffersen p"] < 0.05).all()
assert (pd.concat([one, five], axis=1).drop(columns="hits").min(axis=1) < 0.1).all()
assert (five.loc[mixtures, "hits"] < 64).all() and five.loc["NGARCH mixture", "Kupiec p"] < 0.05
n_hits = one.loc["GARCH", "hits"]
ratio = stats.binom.logpmf(n_hits, 1510, n_hits / 1510) - stats.binom.logpmf(n_hits, 1510, 0.01)
assert np.isclose(one.loc["GARCH", "Kupiec p"], stats.chi2.sf(2 * ratio, 1))
assert (test < -value_at_risk).sum() == one.loc["neural GARCH-t", "hits"]
assert np.median(value_at_risk) < 2 and value_at_risk.max() > 5
assert (shortfall > value_at_risk).all()
crashed = returns.copy()
crashed.iloc[-100] = -23  # a day like 19 October 1987
for name in designs:
    model = fitted[name, 0][0]
    real, altered = (model.predict_on_batch(as_sequence(y))[0] for y in (returns, crashed))
    assert np.array_equal(real[:-99], altered[:-99]) and altered[-99, 2] > 5 * real[-99, 2]
    assert np.isfinite(model.loss(crashed.to_numpy()[:, None], altered)).all()

# %% [markdown]
# ## Your own model
#
# Here is a simulated market with a strong leverage effect.


# %%
def simulate_market(n, seed):
    log_variance, values = 0.0, []
    for z in np.random.default_rng(seed).normal(size=n):
        values.append(np.exp(log_variance / 2) * z)
        log_variance = 0.85 * log_variance - 0.45 * z
    return np.array(values)


market = simulate_market(10_001, seed=1)

# %% [markdown] tags=["exercise", "build"]
# ### Exercise 6 (build): beat GARCH
#
# Define, compile and train `my_model` on `market`. It takes returns of shape `(batch, 50, 1)`, and
# gives the same shape: at each step, the *next* day's volatility. The mean is zero and the noise
# Gaussian. On fresh data, its log score must beat GARCH's by 0.05.

# %% [markdown] tags=["hint"]
# Reshape `market[:-1]` and `market[1:]` into inputs and targets. Try a recurrent layer with
# `return_sequences=True`, a softplus output, and `gaussian_nll` in the loss. A tiny volatility gives a
# huge gradient, so pass `clipnorm=1.0` to the optimiser.

# %% tags=["stub"]
my_model = ...  # define, compile and train it here

# %% tags=["wrong", "untrained"] says="Train for longer"
my_model = keras.Sequential([keras.Input((50, 1)), keras.layers.Dense(1, "softplus")])

# %% tags=["wrong", "leak"] says="Shift the targets"
keras.utils.set_random_seed(0)
layers = [keras.layers.Dense(8, "relu"), keras.layers.Dense(1, "softplus")]
my_model = keras.Sequential([keras.Input((50, 1)), *layers])
optimizer = keras.optimizers.Adam(0.02, clipnorm=1.0)
my_model.compile(optimizer, lambda y, sigma: gaussian_nll(y, 0, sigma + 0.1))
same_day = market[1:].reshape(-1, 50, 1)
nnts.fit(my_model, same_day, same_day, epochs=40, batch_size=20, verbose=0)

# %% tags=["wrong", "leak"] says="later returns"
keras.utils.set_random_seed(0)
layers = [keras.layers.Conv1D(8, 3, padding="same", activation="relu")]
my_model = keras.Sequential([keras.Input((50, 1)), *layers, keras.layers.Dense(1, "softplus")])
optimizer = keras.optimizers.Adam(0.02, clipnorm=1.0)
my_model.compile(optimizer, lambda y, sigma: gaussian_nll(y, 0, sigma + 0.1))
today, next_day = market[:-1].reshape(-1, 50, 1), market[1:].reshape(-1, 50, 1)
nnts.fit(my_model, today, next_day, epochs=20, batch_size=20, verbose=0)

# %% tags=["solution"]
today, next_day = market[:-1].reshape(-1, 50, 1), market[1:].reshape(-1, 50, 1)

keras.utils.set_random_seed(0)
layers = [keras.layers.SimpleRNN(8, return_sequences=True), keras.layers.Dense(1, "softplus")]
my_model = keras.Sequential([keras.Input((50, 1)), *layers])
optimizer = keras.optimizers.Adam(0.02, clipnorm=1.0)
my_model.compile(optimizer, lambda y, sigma: gaussian_nll(y, 0, sigma))
stop = keras.callbacks.EarlyStopping(patience=5, restore_best_weights=True)
my_model.fit(
    today, next_day, epochs=30, batch_size=16, validation_split=0.2, callbacks=[stop], verbose=0
)

# %% tags=["solution"]
today, next_day = market[:-1].reshape(-1, 50, 1), market[1:].reshape(-1, 50, 1)
inputs = keras.Input((50, 1))
variances = keras.layers.RNN(NGARCHCell(), return_sequences=True)(
    inputs, initial_state=ops.ones_like(inputs[:, 0])
)
my_model = keras.Model(inputs, ops.sqrt(variances))
my_model.compile(loss=lambda y, sigma: gaussian_nll(y, 0, sigma))
nnts.minimize(my_model, today, next_day, max_iterations=60, warn=False)


# %% tags=["check"]
@nnts.check
def exercise_6(my_model):
    fresh = simulate_market(20_001, seed=611)
    x, y = fresh[:-1].reshape(-1, 50, 1), fresh[1:].reshape(-1, 50, 1)
    sigma = my_model.predict_on_batch(x)
    assert sigma.shape == y.shape, f"Give one volatility a step, not the shape {sigma.shape}."
    assert (sigma >= 0).all(), "A volatility must be a positive number."
    altered = my_model.predict_on_batch(np.concatenate([x[:, :25], -2 * x[:, 25:]], axis=1))
    assert np.allclose(altered[:, :25], sigma[:, :25]), "A leak: forecasts use later returns."

    def score(values, sigma):  # the first 20 steps let a state settle
        return np.mean(gaussian_nll(values, 0, np.maximum(sigma, 0.01))[:, 20:])

    estimates = arch_model(market, mean="Zero").fit(disp="off").params
    garch_sigma = arch_model(fresh, mean="Zero").fix(estimates).conditional_volatility
    yours, baseline = score(y, sigma), score(y, garch_sigma[1:].reshape(y.shape))
    print(f"Log score: yours {yours:.3f}, GARCH {baseline:.3f}")
    copies = yours > baseline and score(x, sigma) < baseline - 0.3
    assert not copies, "A leak: it describes the day that it has just read. Shift the targets."
    assert yours < baseline - 0.05, "Train for longer, on signed returns and next-day targets."


# %% [markdown] tags=["answer"]
# A standard layer is enough here, because the data are plentiful and the asymmetry is strong.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - A Jordan network is an MA model only if it feeds back its errors.
# - GARCH is a one-unit RNN on squared shocks. Keep its $\omega$.
# - Start a network at a classical model that you have checked, and let it learn a correction.
# - Given the sign, a network finds the leverage effect. NGARCH does as well.
# - The mixture's lead needed no hidden units, and vanished with 1,300 training days, in all three markets.
# - Test a lead with Diebold-Mariano, and a VaR with Kupiec and Christoffersen.

# %% [markdown]
# ### Further reading
#
# - GARCH: Bollerslev, *Journal of Econometrics* 31, 1986. The benchmark: Fiorentini, Calzolari and
#   Panattoni, *Journal of Applied Econometrics* 11, 1996.
# - EGARCH: Nelson, *Econometrica* 59, 1991. GJR: Glosten, Jagannathan and Runkle, *Journal of
#   Finance* 48, 1993. NGARCH and news impact: Engle and Ng, in the same volume.
# - Mixtures: Haas, Mittnik and Paolella, *Journal of Financial Econometrics* 2, 2004, 211–250. With
#   networks: Nikolaev, Tino and Smirnov, *Neurocomputing*, 2013.
# - The tests: Diebold and Mariano, *Journal of Business & Economic Statistics* 13, 1995; Kupiec,
#   *Journal of Derivatives* 3, 1995; Christoffersen, *International Economic Review* 39, 1998.
#
# **Next:** lessons 12 to 16 are electives. In [lesson 12](12_state_space.ipynb) the state has noise of
# its own. To skip them, go to [lesson 17](17_many_series.ipynb), which forecasts many series at once.
