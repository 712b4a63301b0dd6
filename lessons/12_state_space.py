# %% [markdown] slideshow={"slide_type": "slide"}
# # 12 · State-space models
#
# **The flow of the Nile jumps from year to year. How much of a jump is a lasting change in
# the river, and how much is only that year's weather?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - write a series as a hidden state and a noisy measurement of it;
# - build the Kalman filter as a Keras cell, and train it by likelihood, even with gaps;
# - show that it settles into a linear Elman network, and say how the two still differ;
# - train a network as a nonlinear filter.
#
# *About 100 minutes. This lesson is an elective. You need matrix products, the RNN of [lesson 05](05_basic_rnn.ipynb), the cells of
# [lesson 06](06_exponential_smoothing.ipynb) and the likelihoods of
# [lesson 10](10_forecasting_distributions.ipynb).*

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import scipy.signal
import scipy.special
from statsmodels.regression.linear_model import OLS
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.statespace.structural import UnobservedComponents
from threadpoolctl import threadpool_limits

import nnts_course as nnts

nnts.start(dtype="float64")
threadpool_limits(1)  # our matrices are tiny, and spare threads would only wait for one another

import keras
from keras import ops

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A century of the Nile at Aswan

# %% slideshow={"slide_type": "-"} alt="The yearly flow of the Nile from 1871 to 1970. It is very ragged, and it is lower on the whole after about 1898."
nile = nnts.load("nile")
FLOW = "flow (10⁸ m³ a year)"
nnts.plots.series(nile, FLOW)

# %% [markdown] slideshow={"slide_type": "-"}
# This is the river's total flow in each year from 1871 to 1970. Most jumps are undone within a year
# or two, but the drop near 1898 lasted.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for a forecast of 1971: the last value, the mean of the century, or something between. The
# last value is right if every jump lasts, and the mean if none does. The lesson finds the best
# point between those two.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A state that we never see
#
# A **state-space model** has one equation for how the world moves, and one for how we measure it:
#
# $$\begin{aligned}
# s_t &= A\, s_{t-1} + B\, w_t \\
# y_t &= C\, s_t + \varepsilon_t
# \end{aligned}$$
#
# - The **state** $s_t$ is a vector of $d$ numbers, which the matrix $A$ carries forward.
# - The **shocks** $w_t$ are standard normal. Multiplied by the matrix $B$, they have variance
#   $Q = B B^\top$.
# - The row $C$ reads off what we measure, with a normal error $\varepsilon_t$ of variance $R$.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Two kinds of noise

# %% slideshow={"slide_type": "-"} alt="A chain of hidden states, each made from the last by A and hit by a shock through B. Each state gives an observation through C, to which an error is added."
nnts.diagrams.state_space()

# %% [markdown] slideshow={"slide_type": "-"}
# A shock $w_t$ enters the chain and is passed on. An error $\varepsilon_t$ spoils one measurement
# and is gone.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for an example of each kind on the Nile: a change of climate, and one wet summer. Have the
# room trace where each goes in the diagram. No arrow joins one measurement to the next, so they are
# related only through the states.

# %% [markdown]
# All shocks and errors are independent. Here $\varepsilon_t$ is only the error of measurement: a forecast
# also misses because it does not know the state.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The local level model
#
# The simplest case has $d = 1$ and $A = C = 1$. The state is a level that wanders as a random walk:
#
# $$s_t = s_{t-1} + B\, w_t, \qquad y_t = s_t + \varepsilon_t .$$
#
# Our question is now about two numbers. How large is $Q$, the variance
# of a lasting change, and how large is $R$, that of a passing one?

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The Kalman filter
#
# We cannot know the state, but we can track its distribution. Before $y_t$ arrives, this **predicted
# state** is normal, with mean $h_t$ and variance $P_t$. It gives a forecast and its variance:
#
# $$\hat{y}_t = C h_t, \qquad \sigma_t^2 = C P_t C^\top + R .$$

# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ### The update is a regression
#
# When $y_t$ arrives, we regress the state on the forecast error $e_t = y_t - \hat{y}_t$, the
# **innovation**:
#
# $$\begin{aligned}
# e_t &= C\,(s_t - h_t) + \varepsilon_t && \text{two causes} \\
# \operatorname{Var}(e_t) &= C P_t C^\top + R = \sigma_t^2 && \text{independent} \\
# \operatorname{Cov}(s_t, e_t) &= P_t C^\top && \text{no part from } \varepsilon_t \\
# K_t &= P_t C^\top / \sigma_t^2 && \text{the slope} \\
# \operatorname{Var}(K_t e_t) &= K_t \sigma_t^2 K_t^\top = K_t C P_t && \text{explained}
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# The slope $K_t$ is the **Kalman gain**. The fitted value $K_t e_t$ corrects the state's mean, and
# the variance that it explains is no longer uncertain.

# %% [markdown] slideshow={"slide_type": "notes"}
# Begin from the slope of a simple regression: a covariance divided by a variance. Ask why the
# measurement error is in the variance and not in the covariance: it is independent of the state. If
# the matrices get in the way, set C to 1, and the gain becomes P over P plus R.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Update, then predict
#
# **Update** by the innovation, to get the **filtered state**:
#
# $$\begin{aligned}
# h_t^+ &= h_t + K_t\,(y_t - \hat{y}_t) \\
# P_t^+ &= P_t - K_t C P_t
# \end{aligned}$$
#
# Then **predict**, by sending that through the state equation:
#
# $$\begin{aligned}
# h_{t+1} &= A\, h_t^+ \\
# P_{t+1} &= A P_t^+ A^\top + Q
# \end{aligned}$$

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# For the local level, the gain is $K_t = P_t / (P_t + R)$.

# %% [markdown]
# Because everything is jointly normal, the regression gives the exact conditional mean. If the
# model is true, no forecast has a smaller mean squared error.
#
# For the local level the gain is $P_t / (P_t + R)$. An uncertain state and a precise measurement
# give a gain near 1, and the reverse a gain near 0.

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): one step of the filter
#
# A local level has $Q = 1$ and $R = 6$. The predicted state has mean $h_t = 10$ and variance $P_t = 2$,
# and you observe $y_t = 14$. Find the next forecast $\hat{y}_{t+1}$ and its variance $\sigma_{t+1}^2$.

# %% [markdown] tags=["hint"]
# Go in order: $\sigma_t^2$, $K_t$, $h_t^+$, $P_t^+$, $P_{t+1}$. With $A = C = 1$ all are plain numbers.

# %% tags=["stub", "numbers"]
next_forecast = ...
next_variance = ...

# %% tags=["wrong"]
next_forecast = 11
next_variance = 2.5

# %% tags=["solution"]
next_forecast = 10 + 2 / (2 + 6) * (14 - 10)
next_variance = (2 - 2 / (2 + 6) * 2) + 1 + 6


# %% tags=["check"]
@nnts.check
def exercise_1(next_forecast, next_variance):
    assert np.isclose(next_forecast, 11), "Move from 10 towards 14 by the share P / (P + R)."
    assert not np.isclose(next_variance, 2.5), "That is the state's variance. What else is noisy?"
    assert np.isclose(next_variance, 8.5), "Shrink P by the update, then add both variances."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The gain is $2/8$, so the forecast moves to 11. The state's variance shrinks to 1.5 and grows to
# 2.5, and the measurement adds 6, which makes 8.5.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what the variance would have been had we observed 140. It is the same: the variances never
# look at the data. That is the opposite of GARCH, and it is why the gain can settle later on.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The local level by hand
#
# Knowing nothing at the start, we take the first measurement as the level, with variance $R$.


# %% slideshow={"slide_type": "-"}
def local_level(y, Q, R):
    """The predicted state (h, P) before each value of y but the first."""
    h, P, predicted = y.iloc[0], R + Q, []
    for value in y.iloc[1:]:
        predicted.append((h, P))
        K = P / (P + R)
        h, P = h + K * (value - h), P - K * P + Q
    return pd.DataFrame(predicted, y.index[1:], ["h", "P"])


# %% [markdown] slideshow={"slide_type": "slide"}
# ### One ratio decides the forecasts
#
# Only $Q / R$ affects the means $h_t$. The larger it is, the faster they move.

# %% [markdown]
# Look for the ratio with the smallest error.


# %% slideshow={"slide_type": "-"} alt="The Nile with the filter's forecasts for a variance ratio of 0.1. They ignore most jumps, and follow the drop of 1898 within a few years."
def draw_filter(ratio=0.1):
    forecast = local_level(nile, Q=ratio, R=1)["h"]
    label = f"forecast with Q / R = {ratio}: RMSE {nnts.rmse(nile.iloc[1:], forecast):.0f}"
    nnts.plots.series({"observed": nile, label: forecast}, FLOW)


nnts.slider(draw_filter, ratio=[0, 0.001, 0.01, 0.03, 0.1, 0.3, 1, 10, 100])

# %% [markdown] slideshow={"slide_type": "-"}
# A ratio of 0 gives the mean of the past, and a huge one the naive forecast.

# %% [markdown] slideshow={"slide_type": "notes"}
# Move to both ends first, and have the room name each forecast before you read the caption. Then
# look for the smallest RMSE, which is near a ratio of 0.1. Ask why doubling both variances changes
# no forecast: the gain depends only on their ratio, though the intervals would widen.

# %% tags=["claim"]
assert np.allclose(local_level(nile, 0, 1)["h"], nile.expanding().mean().iloc[:-1])
assert np.allclose(local_level(nile, 1e9, 1)["h"], nile.iloc[:-1])
errors = [nnts.rmse(nile.iloc[1:], local_level(nile, q, 1)["h"]) for q in (0, 0.1, 100)]
assert errors[1] < 0.9 * min(errors[0], errors[2])

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The filter as a Keras cell
#
# A loop that carries something forward and reads one value a step is a recurrent network.
#
# | Part of the cell | In the Kalman filter |
# |---|---|
# | input | $x_t = y_{t-1}$ |
# | state | $h_t$ and $P_t$ |
# | output | $\hat{y}_t$ and $\sigma_t$ |
# | weights | the variances: the diagonal of $Q$, and $R$ |

# %% [markdown]
# We give the cell $A$ and $C$, and it learns the logarithms of the variances. The first state has a
# huge variance, a **diffuse** start. An input of NaN gets a gain of zero. Vectors are rows in Keras, so
# $A h$ is written `h @ A.T`, and $P$ is flattened between steps.


# %%
class KalmanCell(keras.layers.Layer):
    def __init__(self, A, C, **kwargs):
        super().__init__(**kwargs)
        self.A, self.C, self.d = np.array(A, float), np.ravel(C).astype(float), len(A)
        self.state_size, self.output_size = [self.d, self.d**2], 2

    def build(self, input_shape):
        self.log_Q = self.add_weight(shape=(self.d,), initializer="zeros")
        self.log_R = self.add_weight(shape=(1,), initializer="zeros")

    def get_initial_state(self, batch_size):
        diffuse = 1e6 * np.eye(self.d).ravel()
        return [ops.zeros((batch_size, self.d)), ops.ones((batch_size, 1)) * diffuse]

    def call(self, x, states):
        A, C, R = self.A, self.C[:, None], ops.exp(self.log_R)
        h, P = states[0], ops.reshape(states[1], (-1, self.d, self.d))
        PC = (P @ C)[:, :, 0]
        K = ops.where(ops.isnan(x), 0.0, PC / (PC @ C + R))
        h = h + K * (ops.nan_to_num(x) - h @ C)  # update
        P = P - K[:, :, None] * PC[:, None, :]
        h, P = h @ A.T, A @ P @ A.T + np.eye(self.d) * ops.exp(self.log_Q)  # predict
        sigma = ops.sqrt((P @ C)[:, :, 0] @ C + R)
        return ops.concatenate([h @ C, sigma], axis=1), [h, ops.reshape(P, (-1, self.d**2))]


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Train it by likelihood
#
# The Gaussian loss of lesson 10 is the model's negative log-likelihood, per step. We minimise it
# over $Q$ and $R$.


# %%
def make_kalman(A, C):
    def loss(y, output):
        nll = nnts.likelihoods.gaussian_nll(ops.nan_to_num(y), output[..., :1], output[..., 1:])
        return ops.where(ops.isnan(y), 0.0, nll)  # a missing target costs nothing

    layer = keras.layers.RNN(KalmanCell(A, C), return_sequences=True)
    model = keras.Sequential([keras.Input((None, 1)), layer])
    model.compile(loss=loss)
    return model


# %% [markdown]
# The whole series is one sample, and the target is the same series one step later. We divide the flows
# by 100, so that the variances are near their starting value of 1.


# %%
def as_sample(y):
    values = np.asarray(y, float).reshape(1, -1, 1)
    return values[:, :-1], values[:, 1:]


# %% slideshow={"slide_type": "-"} tags=["hide-code"]
kalman = make_kalman(A=[[1]], C=[1])
result = nnts.minimize(kalman, *as_sample(nile / 100))
Q, R = np.exp(kalman.get_weights()).ravel() * 100**2

reference = UnobservedComponents(nile.to_numpy(), "local level", use_exact_diffuse=True)
variances = {
    "Keras": [R, Q],
    "statsmodels": reference.fit(disp=False, pgtol=1e-9, factr=10).params,
}
pd.DataFrame(variances, ["R", "Q"]).round().astype(int)

# %% [markdown] slideshow={"slide_type": "-"}
# The estimate of the passing noise's variance is ten times that of the lasting change.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask which of the two numbers answers the opening question: their ratio. Gradient descent through
# the cell and the classical library reach the same maximum of the same likelihood. A ratio of ten
# in variance is only about three in the size of a typical jump.

# %% [markdown]
# At equal variances the two filters also agree step by step, apart from a trace of the diffuse start.


# %%
def run_filter(model, y):
    """Forecasts and their standard deviations, in the units of y."""
    output = model.predict_on_batch(as_sample(y / 100)[0])[0]
    return pd.DataFrame(100 * output, y.index[1:], ["forecast", "sigma"])


ours, theirs = run_filter(kalman, nile), reference.filter([R, Q]).filter_results
print(f"largest relative gap: {np.abs(ours['forecast'] / theirs.forecasts[0, 1:] - 1).max():.1e}")

# %% tags=["claim"]
assert result.converged and np.allclose([R, Q], [15099, 1469.1], rtol=0.002)
assert np.allclose(variances["Keras"], variances["statsmodels"], rtol=0.01) and 9.5 < R / Q < 11
assert np.allclose(ours["forecast"], theirs.forecasts[0, 1:], rtol=3e-6, atol=0)
assert np.allclose(ours["forecast"], local_level(nile, Q, R)["h"], rtol=3e-6, atol=0)
assert np.isclose(99 * (result.loss + np.log(100)), -theirs.llf_obs[1:].sum(), atol=1e-3)
same_start = UnobservedComponents(nile.to_numpy(), "local level")
same_start.ssm.initialize_known(np.zeros(1), np.array([[1e6 * 100**2]]))
same_start = same_start.filter([R, Q]).filter_results
assert np.abs(ours["forecast"] - same_start.forecasts[0, 1:]).max() < 1e-6
assert np.allclose(ours["sigma"] ** 2, same_start.forecasts_error_cov[0, 0, 1:], rtol=1e-6)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### How sure is that ratio?
#
# The **profile log-likelihood** is the highest log-likelihood at each fixed $R / Q$. Ratios within
# 1.92 of its top form a 95% interval.
#
# The **Kalman smoother** estimates each year's level from the whole record, later years included.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# We also fit a second model, in which the level may step down once, after 1898.

# %% [markdown]
# So a smoother describes the past, and must never be used to forecast. We also fit a second model, in
# which the level may step down once, after 1898.


# %%
def profile(ratio):
    predicted = local_level(nile, 1 / ratio, 1)
    spread = predicted["P"] + 1  # the forecast's variance, in units of R
    best_R = np.mean((nile.iloc[1:] - predicted["h"]) ** 2 / spread)
    return -0.5 * np.log(best_R * spread).sum()


ratios = np.geomspace(0.5, 300, 80)
log_likelihood = pd.Series(map(profile, ratios), ratios) - profile(R / Q)
after_1898 = np.asarray(nile.index > 1898, float)
with_break = UnobservedComponents(
    nile.to_numpy(), "local level", exog=after_1898, use_exact_diffuse=True
).fit(disp=False)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A wide interval, and a step

# %% slideshow={"slide_type": "-"} alt="Left: the profile log-likelihood is above the 95% line for ratios from about 2 to 70. Right: the smoothed level of the Nile drifts down around 1898. With a step allowed there, the level is flat on both sides."
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3), width_ratios=(2, 3))
left.semilogx(log_likelihood)
left.axhline(-1.92, color=nnts.plots.GREY, linestyle="--")
left.set(xlabel="R / Q", ylabel="relative log-likelihood")
right.plot(nile, ".", color=nnts.plots.GREY)
right.plot(nile.index, reference.smooth([R, Q]).smoothed_state[0], label="smoother")
stepped = with_break.smoothed_state[0] + with_break.params[2] * after_1898
right.plot(nile.index, stepped, label="with a step")
right.set(xlabel="year", ylabel=FLOW)
right.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Most of a jump passes, but $R / Q$ could be anywhere from about 2 to 70. With the step as a
# covariate, $Q$ falls to zero: one **structural break** may be the only lasting change.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask which of the two curves they believe. We chose the year of the step after seeing the data, so the
# second model has an advantage that its likelihood does not count.

# %% tags=["claim"]
plausible = ratios[log_likelihood > -1.92]
assert 1.5 < plausible[0] < 2.5 and 60 < plausible[-1] < 80 and log_likelihood.max() < 1e-4
assert with_break.params[1] < 0.01 * Q and with_break.params[2] < -200

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Missing values
#
# Suppose that the records of 1891–1910 and 1931–50 had been lost.

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** With no measurement, which half of "update, then predict" can the filter
# still do? What happens to $h_t$ and to $P_t$ during a gap?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# It can only predict. For the local level $h_t$ stays where it is, and $P_t$ grows by $Q$ a year.

# %% [markdown] slideshow={"slide_type": "notes"}
# Filling the gap with zeros or by interpolation is the natural first idea. Ask what the filter
# would then believe: that it had seen real measurements, so its variance would shrink. A missing
# value is simply a gain of zero.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The filter bridges the gaps

# %% slideshow={"slide_type": "-"} alt="The Nile with two gaps of twenty years. In each gap the forecast is flat and its 95% band widens; afterwards the band narrows within a few years. Nearly all the hidden values lie inside it."
gappy = nile.copy()
gappy.loc[1891:1910] = gappy.loc[1931:1950] = np.nan
bridged = run_filter(kalman, gappy)
lower, upper = (bridged["forecast"] + z * bridged["sigma"] for z in (-1.96, 1.96))

table = pd.DataFrame({"forecast": bridged["forecast"], "lo_95": lower, "hi_95": upper})
nnts.plots.forecast(gappy, table, actual=nile[gappy.isna()], ylabel=FLOW)

# %% [markdown] slideshow={"slide_type": "-"}
# Nothing was filled in. The band widens through each gap, and tightens when the data return.

# %% [markdown] slideshow={"slide_type": "notes"}
# The values in the gaps are drawn, but the filter never saw them. Ask why the band widens so
# slowly: most of its width is measurement noise, which does not add up over the years. A forecast
# many steps ahead is the same computation, with the gap at the end.

# %% [markdown]
# A window network would lose every sample that touches a gap. Our loss skips only the missing targets,
# so we can also train on the damaged record.

# %%
damaged = make_kalman(A=[[1]], C=[1])
nnts.minimize(damaged, *as_sample(gappy / 100))
pd.DataFrame(np.exp(damaged.get_weights()) * 100**2, ["Q", "R"], ["with gaps"]).round().astype(int)

# %% [markdown]
# The estimate of $Q$ has halved, because the break falls in a gap.
#
# The cell and the loss replace NaN *before* they compute. `where` alone would give a gradient of NaN,
# because backpropagation multiplies the unused branch by zero, and zero times NaN is NaN.

# %% tags=["claim"]
assert np.ptp(bridged["forecast"].loc[1891:1911]) < 1e-9
assert np.allclose(np.diff(bridged["sigma"].loc[1891:1911] ** 2), Q)
assert nile.iloc[1:].between(lower, upper)[gappy.iloc[1:].isna()].mean() >= 0.9
with_gaps = UnobservedComponents(gappy.to_numpy(), "local level", use_exact_diffuse=True)
assert np.allclose(bridged["forecast"], with_gaps.filter([R, Q]).forecasts[0, 1:], rtol=3e-6)
gap_Q, gap_R = np.exp(damaged.get_weights()).ravel() * 100**2
assert np.allclose([gap_R, gap_Q], with_gaps.fit(disp=False, pgtol=1e-9, factr=10).params, 0.01)
assert 0.4 < gap_Q / Q < 0.6

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): add a slope
#
# In the **local linear trend** model the state is (level, slope). Each step adds the old slope to
# the level, and keeps the slope; both get shocks. We measure the level. Build this model with
# `make_kalman`, and call it `trend`. There is no need to train it.

# %% [markdown] tags=["hint"]
# Row 1 of $A$ makes the new level from the old level and slope. Row 2 makes the new slope.

# %% tags=["stub"]
trend = ...

# %% tags=["wrong"]
trend = make_kalman(A=[[1, 0], [1, 1]], C=[1, 0])

# %% tags=["solution"]
trend = make_kalman(A=[[1, 1], [0, 1]], C=[1, 0])


# %% tags=["check"]
@nnts.check
def exercise_2(trend):
    forecast = trend.predict_on_batch(np.array([[[3], [5], [7], [np.nan], [np.nan]]]))[0, 2:, 0]
    assert np.ptp(forecast) > 0.1, "The forecast is flat in a gap: the slope never reaches it."
    assert np.allclose(forecast, [9, 11, 13], atol=0.01), "It should continue 3, 5, 7 in a line."


# %% tags=["claim"]
two_states = make_kalman(A=[[1, 1], [0, 1]], C=[1, 0])
two_states.set_weights([np.log([0.2, 0.01]), np.log([1.5])])
sloped = UnobservedComponents(gappy.to_numpy(), "local linear trend", use_exact_diffuse=True)
sloped = sloped.filter([15000, 2000, 100]).forecasts[0, 2:]
assert np.allclose(run_filter(two_states, gappy)["forecast"].iloc[1:], sloped, rtol=1e-4)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The steady state is an Elman network
#
# The recursion for $P_t$ never looks at the values of $y$. Without gaps it settles, and so does
# the gain, which for the local level is $K_t = 1 - R / \sigma_t^2$.

# %% slideshow={"slide_type": "-"} alt="The gain falls from one half to 0.267 within ten years. In the damaged record it is zero during each gap, jumps above 0.6 just after, and settles again."
gain = 1 - R / ours["sigma"] ** 2
gain_with_gaps = (1 - R / bridged["sigma"] ** 2) * gappy.iloc[1:].notna()
_, ax = plt.subplots(figsize=(9, 3))
nnts.plots.series({"with gaps": gain_with_gaps, "full record": gain}, "gain", ax=ax)

# %% [markdown] slideshow={"slide_type": "-"}
# It reaches 0.267 within about ten years. After a gap the state is uncertain, so the first new
# measurement gets more than twice that weight.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why the first gain is about one half: the first two measurements are almost equally good
# evidence of the level. Then ask why it jumps after a gap. This whole figure could be drawn from
# the two variances and the places of the gaps, without one value of the flow.

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### What is left of the filter?
#
# **Pause and think.** For the local level, put a constant gain $K$ into
# $h_{t+1} = h_t + K\,(y_t - h_t)$. Where have you met this rule before?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# It is $h_{t+1} = K y_t + (1 - K)\, h_t$: the simple exponential smoothing of lesson 06.

# %% [markdown] slideshow={"slide_type": "notes"}
# If nobody recognises it, rename the gain alpha. Ask what the filter adds to lesson 06: a model
# under which smoothing is the best forecast, and a meaning for its parameter. A large alpha says
# that most of a jump lasts.

# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ### Freeze the gain
#
# For any $A$ and $C$, with a constant gain $K$ and $x_t = y_{t-1}$, the two steps become one:
#
# $$\begin{aligned}
# h_t &= A\, h_{t-1}^+ && \text{predict} \\
# &= A\, \big(h_{t-1} + K (x_t - C h_{t-1})\big) && \text{update} \\
# &= \underbrace{A K}_{U}\, x_t + \underbrace{(A - A K C)}_{W}\, h_{t-1} && \text{collect}
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# With $\hat{y}_t = C h_t$, this is an **Elman network with the identity as its activation**.
#
# For the local level, $U = K$ and $W = 1 - K$: **simple exponential smoothing**, with $\alpha = K$.

# %% [markdown] slideshow={"slide_type": "notes"}
# Let the room collect the terms before you show the last row. Ask what has been lost: the variance
# P, and with it the intervals and the handling of gaps. For the local linear trend the same algebra
# gives Holt's method, as in lesson 06.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A one-unit `SimpleRNN` becomes the filter

# %% slideshow={"slide_type": "-"} alt="The Kalman forecasts and those of a one-unit linear SimpleRNN. The network starts far too low, and from about 1890 the two cannot be told apart."
K = gain.iloc[-1]
linear_rnn = keras.layers.SimpleRNN(1, activation=None, use_bias=False, return_sequences=True)
steady = keras.Sequential([keras.Input((None, 1)), linear_rnn])
steady.set_weights([np.array([[K]]), np.array([[1 - K]])])

smoothed = pd.Series(steady.predict_on_batch(as_sample(nile)[0]).ravel(), ours.index)
nnts.plots.series({"Kalman filter": ours["forecast"], "SimpleRNN, from h = 0": smoothed}, FLOW)

# %% [markdown] slideshow={"slide_type": "-"}
# The network needs twenty years to forget its start at zero. From then on it is the filter.

# %% [markdown]
# So the smoothing parameter is the best gain for a certain ratio of lasting to passing noise. What the
# full filter adds is knowing when to use another gain: at the start, and after a gap.

# %% tags=["claim"]
assert abs(K - 0.267) < 0.0005 and abs(gain.loc[1881] - K) < 0.002
assert gain_with_gaps.loc[1911] > max(2 * K, 0.6)
apart = (smoothed - ours["forecast"]).abs()
assert apart.loc[1891:].max() < 3 and apart.iloc[-1] < 1e-6 and apart.iloc[0] > 500
assert np.allclose(smoothed, pd.Series([0, *nile.iloc[:-1]]).ewm(alpha=K, adjust=False).mean()[1:])

# %% [markdown] slideshow={"slide_type": "notes"}
# This network was not trained: we set its two weights from the gain. Ask why its early error fades,
# and how fast: each year multiplies it by one minus the gain. The filter avoids that error by
# taking the first measurement as the level.

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (pencil, then code): the steady gain
#
# For the local level, find the $P$ for which $P_{t+1} = P_t$. Then write `steady_gain(ratio)`,
# which gives $K$ from the ratio $Q / R$.

# %% [markdown] tags=["hint"]
# Take $R = 1$, so that $Q$ is the ratio. In the steady state the update removes just as much
# variance, $P^2 / (P + 1)$, as the prediction adds. That is a quadratic in $P$.


# %% tags=["stub"]
def steady_gain(ratio):
    raise NotImplementedError


# %% tags=["wrong"]
def steady_gain(ratio):
    return ratio / (ratio + 1)


# %% tags=["solution"]
def steady_gain(ratio):
    P = (ratio + np.sqrt(ratio**2 + 4 * ratio)) / 2
    return P / (P + 1)


# %% tags=["check"]
@nnts.check
def exercise_3(steady_gain):
    for ratio in (0.1, 1, 5):
        P, answer = local_level(nile, ratio, 1)["P"].iloc[-1], steady_gain(ratio)
        assert not np.isclose(answer, ratio / (ratio + 1)), (
            "P is more than Q: old uncertainty remains."
        )
        assert np.isclose(answer, P / (P + 1), atol=1e-4), f"The gain is off for ratio {ratio}."


# %% [markdown] tags=["answer"]
# With $R = 1$, the condition $P^2 / (P + 1) = Q$ gives $P^2 - Q P - Q = 0$, and we take the positive
# root. The Nile's ratio of 0.097 gives the gain of 0.267 that we saw.

# %% tags=["claim"]
root = np.roots([1, -Q / R, -Q / R]).max()
assert round(Q / R, 3) == 0.097 and abs(root / (root + 1) - K) < 1e-6

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A trap: two things called "state"
#
# - The state $s_t$ of a state-space model is **random**. Even with all the data, we do not know it.
# - The state $h_t$ of an Elman network is a **function of the data**. Run it twice, and you get
#   the same numbers.
#
# The network corresponds to the *filter*, and not to the system. In a simulation we can see both.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The true state and the predicted state

# %% slideshow={"slide_type": "-"} alt="A simulated true level wanders around the filter's mean, and stays mostly inside the band given by the filter's variance. The measurements scatter far more widely."
rng = np.random.default_rng(0)
level = pd.Series(1000 + np.cumsum(rng.normal(0, np.sqrt(Q), 5000)))
measured = level + rng.normal(0, np.sqrt(R), 5000)
tracked = local_level(measured, Q, R)

shown = tracked.loc[:100]
nnts.plots.series({"filter's mean h": shown["h"], "true state s": level.loc[:100]}, FLOW, "step")
band = (shown["h"] + z * np.sqrt(shown["P"]) for z in (-1.96, 1.96))
plt.fill_between(shown.index, *band, alpha=0.15, lw=0)
plt.plot(measured.loc[:100], ".", color=nnts.plots.GREY)
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The dots are the data. However long we watch them, $h_t$ never converges to $s_t$. The band
# $h_t \pm 1.96 \sqrt{P_t}$ says how far off it may be; an Elman network has no such band.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask whether a million more years would close the gap between the two lines. They would not, since
# every year brings a new shock. The dots often lie outside the band, which is no fault, and is the
# subject of the next exercise.

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (interpretation): whose interval?
#
# A colleague reports $h_t \pm 1.96 \sqrt{P_t}$ as a 95% interval for next year's measured flow. For the
# Nile, $P_t$ settles near 5,500 and $R$ is about 15,100. Roughly how often will the flow fall inside?
# What is it a 95% interval for?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Only about 70% of the time. It is an interval for the level $s_t$. One for $y_t$ needs
# $\sigma_t^2 = P_t + R$, and is nearly twice as wide.

# %% [markdown] slideshow={"slide_type": "notes"}
# The answer "95%" overlooks the measurement error. Have the room compute both standard deviations,
# about 74 and 144, and then how many of the second fit in the half-width: about one. It is the
# difference between a confidence interval and a prediction interval in regression.

# %% tags=["claim"]
half_width = 1.96 * np.sqrt(tracked["P"])
assert 0.93 < ((level.iloc[1:] - tracked["h"]).abs() < half_width).mean() < 0.97
assert 0.65 < ((measured.iloc[1:] - tracked["h"]).abs() < half_width).mean() < 0.73
assert abs(tracked["P"].iloc[-1] - 5500) < 20
assert 1.85 < np.sqrt(1 + R / tracked["P"].iloc[-1]) < 2

# %% [markdown] slideshow={"slide_type": "slide"}
# ## When the system is not linear
#
# So far the state has moved by a matrix. Now we simulate a system that needs both a curve and a
# memory:
#
# $$\begin{aligned}
# s_t &= 2.5 \cos s_{t-1} - 0.7\, s_{t-2} + B\, w_t \\
# y_t &= s_t + \varepsilon_t
# \end{aligned}$$
#
# Its state is the pair $(s_t, s_{t-1})$. The state's distribution is not normal, and the best
# filter has no formula.

# %%
SHOCK, NOISE, N_TRAIN, N_TEST = 0.15, 0.5, 4000, 2000


def F(last, before):
    return 2.5 * np.cos(last) - 0.7 * before


def simulate(n, seed):
    rng, s = np.random.default_rng(seed), np.zeros(n)
    for t in range(2, n):
        s[t] = F(s[t - 1], s[t - 2]) + rng.normal(0, SHOCK)
    return s, s + rng.normal(0, NOISE, n)


s, y = simulate(1 + N_TRAIN + N_TEST, seed=1)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The last value is not enough

# %% slideshow={"slide_type": "-"} alt="Each value against the one before, coloured by the one before that. Left: the hidden values fill a wide cosine-shaped band, ordered by colour. Right: the measurements form a blurred version of it."
fig, axes = plt.subplots(1, 2, sharex=True, sharey=True, figsize=(9, 3.3))
for ax, values, name in zip(axes, (s, y), "sy", strict=True):
    dots = ax.scatter(values[1:1501], values[2:1502], 6, values[:1500], vmin=-4, vmax=4)
    ax.set(xlabel=f"${name}_{{t-1}}$", ylabel=f"${name}_t$")
fig.colorbar(dots, label="value at $t - 2$")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# In the hidden values (left), each colour follows its own cosine. In the measurements (right),
# noise blurs them all.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what the best forecast from the last value alone would be: the middle of a wide band. The
# colour shows that the width is not noise, but the value before. On the right, even two lags are
# measured badly, so older ones still help.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Learn the filter

# %% slideshow={"slide_type": "-"} alt="An Elman step goes from the input and the old state straight to the new state, and straight on to the forecast. The deep cell has a hidden layer before the state and another after it."
nnts.diagrams.deep_transition()

# %% [markdown] slideshow={"slide_type": "-"}
# The **deep cell** has one hidden layer to update the state, and another to forecast from it.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask whether one tanh unit can rise and then fall as its input grows. It cannot, so a small Elman
# state cannot follow a cosine. This is depth within one step, and differs from stacking two
# recurrent layers, which gives two states.

# %% [markdown]
# An Elman network is nonlinear too, but each of its state units is a single neuron. It can rise
# or fall with the input, but never rise and then fall as a cosine does. Universal approximation needs a
# hidden layer *between* the old state and the new one.


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The deep cell in Keras


# %% slideshow={"slide_type": "-"}
class DeepCell(keras.layers.Layer):
    def __init__(self, state_size, units, **kwargs):
        super().__init__(**kwargs)
        self.state_size = state_size
        self.hidden = keras.layers.Dense(units, "tanh")
        self.to_state = keras.layers.Dense(state_size)

    def build(self, input_shape):
        self.hidden.build((None, input_shape[-1] + self.state_size))
        self.to_state.build((None, self.hidden.units))

    def call(self, x, states):
        h = self.to_state(self.hidden(ops.concatenate([x, states[0]], axis=1)))
        return h, [h]


# %% [markdown] slideshow={"slide_type": "slide"}
# ### A contest: curve, memory or both?
#
# - **Memory alone:** a linear Kalman filter, for AR(20).
# - **A curve alone:** an MLP on the last value.
# - **Both:** an MLP on a window, Elman networks, and the deep cell.
# - **Told the true system:** an extended Kalman filter and a particle filter.
#
# We train on 4,000 steps, and test on the next 2,000.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# In a name, the number is the size of the state. A *read-out* is a hidden layer after the state.

# %% [markdown]
# The number after a recurrent network's name is the size of its state. A *read-out* is a hidden
# layer between the state and the forecast. A causal `Conv1D` is a `Dense` layer applied to a
# sliding window. All the networks train alike, on sequences of 50 steps.

# %%
RNN, Dense, SimpleRNN = keras.layers.RNN, keras.layers.Dense, keras.layers.SimpleRNN
designs = {
    "MLP, last value": lambda: [Dense(16, "tanh"), Dense(16, "tanh")],
    "MLP, window of 8": lambda: [
        keras.layers.Conv1D(16, 8, padding="causal", activation="tanh"),
        Dense(16, "tanh"),
    ],
    "Elman 2": lambda: [SimpleRNN(2, return_sequences=True)],
    "Elman 2, read-out": lambda: [SimpleRNN(2, return_sequences=True), Dense(16, "tanh")],
    "Elman 16, read-out": lambda: [SimpleRNN(16, return_sequences=True), Dense(16, "tanh")],
    "deep cell 2, read-out": lambda: [
        RNN(DeepCell(2, 16), return_sequences=True),
        Dense(16, "tanh"),
    ],
}


# %%
def test_errors(design, seed):
    keras.utils.set_random_seed(seed)
    model = keras.Sequential([keras.Input((None, 1)), *design(), Dense(1)])
    rate = keras.optimizers.schedules.CosineDecay(0.03, decay_steps=1000)
    model.compile(keras.optimizers.Adam(rate, clipnorm=1.0), "mse")
    X, target = (part[0, :N_TRAIN].reshape(-1, 50, 1) for part in as_sample(y))
    nnts.fit(model, X, target, epochs=100, batch_size=8, verbose=0)
    inputs = as_sample(y)[0][:, -N_TEST - 50 :]  # 50 steps early, so that the state settles
    return y[-N_TEST:] - model.predict_on_batch(inputs)[0, 50:, 0]


misses = {name: [] for name in designs}
for name, seed in nnts.progress([(name, seed) for name in designs for seed in range(3)]):
    misses[name].append(test_errors(designs[name], seed))


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Two classical nonlinear filters
#
# - The **extended Kalman filter** (EKF) replaces $A$ by the derivative of the system at the filtered
#   state.
# - The **particle filter** moves many possible states, or **particles**, and resamples those that
#   explain the measurement. With enough of them it approaches the best possible filter.


# %%
def extended_kalman(y):
    h, P, forecasts = np.zeros(2), np.eye(2), []
    for value in y:
        forecasts.append(h[0])
        K = P[0] / (P[0, 0] + NOISE**2)
        h, P = h + K * (value - h[0]), P - np.outer(K, P[0])  # update
        A = np.array([[-2.5 * np.sin(h[0]), -0.7], [1, 0]])
        h, P = np.array([F(*h), h[0]]), A @ P @ A.T + np.diag([SHOCK**2, 0])  # predict
    return np.array(forecasts)


# %%
def particle_filter(y, n=2000):
    rng = np.random.default_rng(0)
    (last, before), forecasts = rng.normal(0, 3, (2, n)), []
    for value in y:
        last, before = F(last, before) + rng.normal(0, SHOCK, n), last  # predict
        forecasts.append(last.mean())
        likelihood = scipy.special.softmax(-0.5 * ((value - last) / NOISE) ** 2)
        kept = rng.choice(n, n, p=likelihood)  # update
        last, before = last[kept], before[kept]
    return np.array(forecasts)


# %%
linear = ARIMA(y[:-N_TEST], order=(20, 0, 0)).fit(method="burg", cov_type="none")
tested = y[-N_TEST - 50 :]
filters = {
    "linear Kalman filter": linear.apply(tested).fittedvalues,
    "EKF, true system": extended_kalman(tested),
    "particles, true system": particle_filter(tested),
}

# %% [markdown]
# ### A good forecast needs both

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### A curve alone is as poor as a memory alone

# %% slideshow={"slide_type": "-"} alt="Test RMSE. The MLP on the last value and the linear filter are far behind. The two-state Elman networks are in between. The window MLP, the wide Elman network and the deep cell are close to the particle filter."
rmse = {name: np.sqrt(np.mean(np.square(runs), axis=1)) for name, runs in misses.items()}
rmse |= {name: nnts.rmse(tested[50:], forecast[50:]) for name, forecast in filters.items()}
nnts.plots.spread(rmse, "test RMSE, one step ahead")

# %% [markdown]
# A curve alone is as poor as a memory alone.

# %% [markdown] slideshow={"slide_type": "notes"}
# Start at the particle filter, which shows about how well anyone could do. Ask why the EKF is
# behind it, though it knows the system: it treats the cosine as a straight line. The networks were
# told nothing, and the best of them come close.

# %% [markdown]
# The three best networks have both, and come within about 15% of the particle filter without being told
# the system. The EKF is told, but falls short of the particles too: it treats the cosine as a straight
# line, and the state as normal. (The *unscented* Kalman filter avoids the straight line by passing a
# few chosen points through the system.)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What does depth add?
#
# Here is each rival's MSE minus the deep cell's. A gap of more than two standard errors is unlikely to be
# luck. We use Newey-West standard errors, which allow for autocorrelation.

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
squared = pd.DataFrame({name: np.mean(np.square(runs), axis=0) for name, runs in misses.items()})
deep, gaps = squared.pop("deep cell 2, read-out"), {}
for name, values in squared.items():
    fit = OLS(values - deep, np.ones(N_TEST)).fit(cov_type="HAC", cov_kwds={"maxlags": 10})
    gaps[name] = fit.params.item(), fit.tvalues.round(1).item()
pd.DataFrame(gaps, ["extra MSE", "in standard errors"]).T.round(3)

# %% [markdown] slideshow={"slide_type": "-"}
# With the same two states and read-out, the deep cell clearly beats the Elman network. But a wide state,
# or a plain window, does about as well or better. **Depth lets the state stay small.**

# %% [markdown] slideshow={"slide_type": "notes"}
# We chose this system so that memory matters, and eight lags hold nearly all of it. Ask what would
# defeat the window: a state that changes slowly, under heavy noise. The cell's two numbers are not
# estimates of the true state, since any rescaling, undone by the next layer, forecasts just as
# well.

# %% tags=["claim"]
typical = pd.Series({name: np.median(scores) for name, scores in rmse.items()})
floor, good = typical["particles, true system"], typical["deep cell 2, read-out"]
assert typical[["MLP, last value", "linear Kalman filter"]].min() > 1.5 * good
assert typical[["Elman 2", "Elman 2, read-out"]].min() > 1.12 * good
assert gaps["Elman 2, read-out"][1] > 4 and 0.98 * floor < good < 1.17 * floor
assert np.allclose(typical[["MLP, window of 8", "Elman 16, read-out"]], good, rtol=0.1)
assert floor < typical["EKF, true system"] < typical["linear Kalman filter"]

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### And if the system were linear?
#
# **Pause and think.** Where would the deep cell finish on a series from the local level model?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Level with the Kalman filter at best. That filter is already the conditional mean.

# %% [markdown] slideshow={"slide_type": "notes"}
# We chose a system that is far from linear, and gave the networks 4,000 points. Ask which of the
# two holds for the Nile. Neither is known to.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Linear recurrences (optional)
#
# Some of today's networks for very long sequences keep the recurrence
# **linear** and its matrix **diagonal**, so that each unit has one recurrent weight $\lambda$:
#
# $$h_t = \lambda\, h_{t-1} + U x_t = \sum_{k=0}^{t-1} \lambda^k\, U x_{t-k} .$$
#
# The sum is a convolution. It can be computed for all $t$ at once, with no loop over time.

# %% [markdown]
# Almost every matrix $W$ is diagonal in the coordinates of its complex eigenvectors, so little is lost.
# We check this on a random linear Elman network, with a loop and with eight convolutions.

# %%
rng = np.random.default_rng(2)
W, U, x = rng.normal(size=(8, 8)), rng.normal(size=8), rng.normal(size=1000)
W *= 0.99 / np.abs(np.linalg.eigvals(W)).max()  # a long memory, but a stable one

looped = [np.zeros(8)]
for value in x:
    looped.append(W @ looped[-1] + U * value)

lambdas, V = np.linalg.eig(W)
kernels = lambdas ** np.arange(len(x))[:, None] * np.linalg.solve(V, U)
at_once = scipy.signal.fftconvolve(x[:, None], kernels, axes=0)[: len(x)] @ V.T
np.allclose(at_once, looped[1:])

# %% tags=["claim"]
assert np.abs(at_once - looped[1:]).max() < 1e-8 and np.iscomplex(lambdas).any()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What one unit remembers
#
# We allow a complex $\lambda$. At each step it shrinks the state by $|\lambda|$, and turns it by an
# angle.


# %% slideshow={"slide_type": "-"} alt="The weight of an input against its lag. For a real lambda of 0.97 it decays smoothly; for a complex lambda of the same modulus it swings with period 12 inside that decay."
def draw_memory(modulus=0.97, period=12):
    lags = np.arange(100)
    turning = (modulus * np.exp(2j * np.pi / period)) ** lags
    curves = {"real λ": modulus**lags, "complex λ (real part)": turning.real}
    nnts.plots.series(curves, "weight of the input", "lag (steps)")


nnts.slider(draw_memory, modulus=[0.5, 0.8, 0.9, 0.97, 0.99, 1.0, 1.02], period=(2, 50, 1))

# %% [markdown] slideshow={"slide_type": "-"}
# A real $\lambda$ between 0 and 1 is exponential smoothing. A complex one is a fading memory of a
# cycle.

# %% [markdown] slideshow={"slide_type": "notes"}
# Push the modulus past 1 and let them say what would happen to training. Then ask for the lambda
# that would remember a yearly season in monthly data for about five years: period 12, modulus 0.98.


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Train one
#
# A **linear recurrent unit** (LRU) learns each $\lambda$, and leaves all the nonlinearity to the
# layers after it. We train a small version, with eight units and $U = 1$.


# %%
class LRUCell(keras.layers.Layer):
    def __init__(self, units, **kwargs):
        super().__init__(**kwargs)
        self.state_size, self.output_size = [units, units], 2 * units  # real and imaginary parts
        self.raw_modulus = self.add_weight(shape=(units,), initializer="zeros")
        angles = keras.initializers.RandomUniform(0, np.pi)
        self.angle = self.add_weight(shape=(units,), initializer=angles)

    def call(self, x, states):
        modulus = ops.sigmoid(self.raw_modulus)  # below 1, so that the state cannot explode
        a, b = modulus * ops.cos(self.angle), modulus * ops.sin(self.angle)
        h = [a * states[0] - b * states[1] + x, b * states[0] + a * states[1]]
        return ops.concatenate(h, axis=1), h


# %% slideshow={"slide_type": "-"} tags=["hide-code"]
def lru():
    return [RNN(LRUCell(8), return_sequences=True), Dense(16, "tanh"), Dense(16, "tanh")]


lru_rmse = [np.sqrt(np.mean(test_errors(lru, seed) ** 2)) for seed in range(3)]
pd.DataFrame({"LRU": lru_rmse, "deep cell": rmse["deep cell 2, read-out"]}).rename_axis("seed").T

# %% [markdown] slideshow={"slide_type": "-"}
# On the cosine system its test RMSE is close to the deep cell's.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask how a linear recurrence can follow a cosine. It does not: it only stores the past, and the
# layers after it supply the curve. Three seeds on one series show that the two are close, and not
# which is better.

# %% [markdown]
# With no activation in the loop, the gradient over $k$ steps is exactly $\lambda^k$, so a modulus
# just under 1 gives a long memory that cannot explode. S4 is a close relative. Mamba lets the
# recurrent weights depend on the input, as the network of [lesson 14](14_automata.ipynb) does.
# These are called "deep state-space models", but their state is a function of the data, with no
# variance. [Lesson 21](21_long_memories.ipynb) trains one on weeks of electricity demand.

# %% tags=["claim"]
assert abs(np.median(lru_rmse) / good - 1) < 0.1

# %% [markdown]
# ## Your own filter
#
# Now one measurement in five of the cosine system is lost. Each step has two inputs: the last value (0
# if lost), and a flag that is 1 if it was seen.


# %%
def simulate_gaps(n_sequences, seed):
    values = simulate(50 * n_sequences + 1, seed)[1]
    seen = np.random.default_rng(seed + 1).random(50 * n_sequences) > 0.2
    inputs = np.c_[np.where(seen, values[:-1], 0), seen]
    return inputs.reshape(-1, 50, 2), values[1:].reshape(-1, 50, 1)


X_gaps, y_next = simulate_gaps(200, seed=20)

# %% [markdown] tags=["exercise", "build"]
# ### Exercise 5 (build): a filter for a record with gaps
#
# Define, compile and train `my_model` on `X_gaps`, of shape `(batch, 50, 2)`, to forecast `y_next`,
# of shape `(batch, 50, 1)`. On fresh data its RMSE must be 20% below the linear Kalman filter's.

# %% [markdown] tags=["hint"]
# It needs a curve and a memory, and it must be a filter, not a smoother.

# %% tags=["stub"]
my_model = ...  # define, compile and train it here

# %% tags=["wrong", "untrained"] says="Train for longer"
layers = [keras.layers.SimpleRNN(16, return_sequences=True), keras.layers.Dense(1)]
my_model = keras.Sequential([keras.Input((50, 2)), *layers])

# %% tags=["wrong", "leak"] says="smoother"
centred = keras.layers.Conv1D(8, 3, padding="same", activation="relu")
my_model = keras.Sequential([keras.Input((50, 2)), centred, keras.layers.Dense(1)])
my_model.compile(keras.optimizers.Adam(0.02), "mse")
nnts.fit(my_model, X_gaps, y_next, epochs=20, batch_size=20, verbose=0)

# %% tags=["solution"]
keras.utils.set_random_seed(0)
layers = [keras.layers.GRU(24, return_sequences=True), keras.layers.Dense(16, "tanh")]
my_model = keras.Sequential([keras.Input((50, 2)), *layers, keras.layers.Dense(1)])
my_model.compile(keras.optimizers.Adam(0.02), "mse")
stop = keras.callbacks.EarlyStopping(patience=5, restore_best_weights=True)
my_model.fit(
    X_gaps, y_next, epochs=20, batch_size=16, validation_split=0.2, callbacks=[stop], verbose=0
)

# %% tags=["solution"]
keras.utils.set_random_seed(0)
window = keras.layers.Conv1D(32, 5, padding="causal", activation="tanh")
my_model = keras.Sequential([keras.Input((50, 2)), window, Dense(32, "tanh"), Dense(1)])
my_model.compile(keras.optimizers.Adam(0.02), "mse")
nnts.fit(my_model, X_gaps, y_next, epochs=25, batch_size=20, verbose=0)


# %% tags=["check"]
@nnts.check
def exercise_5(my_model):
    X, target = simulate_gaps(60, seed=512)
    forecast = my_model.predict_on_batch(X)
    assert forecast.shape == target.shape, f"Give one forecast a step, not {forecast.shape}."
    altered = my_model.predict_on_batch(np.concatenate([X[:, :25], X[::-1, 25:]], axis=1))
    causal = np.allclose(altered[:, :25], forecast[:, :25], atol=1e-5)
    assert causal, "A leak: this is a smoother. Its forecasts depend on later inputs."
    record = np.append(np.where(X[..., 1], X[..., 0], np.nan), np.nan)
    kalman_forecast = linear.apply(record).fittedvalues[1:].reshape(target.shape)
    yours, baseline = (  # the first 10 steps let a state settle
        np.sqrt(np.mean((target - f)[:, 10:] ** 2)) for f in (forecast, kalman_forecast)
    )
    print(f"RMSE: yours {yours:.3f}, linear Kalman filter {baseline:.3f}")
    assert yours < 0.8 * baseline, "Train for longer, with hidden units and a memory."


# %% [markdown] tags=["answer"]
# The flag lets the network tell a lost value from a true zero.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - A state-space model separates shocks that last from errors that pass.
# - The Kalman filter is a recurrent cell whose state is a mean and a variance.
# - It trains by likelihood, and at a missing value it skips the update.
# - With its gain settled it is a linear Elman network; for a local level, exponential smoothing.
# - A network's state is computed from the data. The system's state is random.
# - A nonlinear system needs hidden layers round the state, a wider state, or a window.

# %% [markdown]
# ### Further reading
#
# - Durbin and Koopman, *Time Series Analysis by State Space Methods*, 2nd edition (2012).
# - The particle filter: Gordon, Salmond and Smith (1993), "Novel approach to nonlinear/non-Gaussian
#   Bayesian state estimation".
# - The LRU: Orvieto and others (2023), "Resurrecting Recurrent Neural Networks for Long Sequences".
# - Gu and Dao (2023), "Mamba: Linear-Time Sequence Modeling with Selective State Spaces".
#
# **Next:** in [lesson 13](13_symbolic_series.ipynb) the series is made of symbols.
