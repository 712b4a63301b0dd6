# %% [markdown] slideshow={"slide_type": "slide"}
# # 16 · Signals
#
# **The readings from a laser reach us with noise and occasional large spikes. Can a network
# recover the clean signal, as it arrives?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - write a linear filter as an ARMA model and as an RNN, and read its frequency response;
# - test that a filter never reads the future;
# - say when a network beats classical filters;
# - separate mixed signals without knowing how they were mixed;
# - classify whole series, beside nearest-neighbour baselines.
#
# *About 120 minutes. This lesson is an elective. You need the smoothing of [lesson 06](06_exponential_smoothing.ipynb) and the GRU
# of [lesson 08](08_lstm.ipynb). The Kalman filter of [lesson 12](12_state_space.ipynb) helps.*

# %%
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal, stats
from sklearn.decomposition import PCA, FastICA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

import nnts_course as nnts

nnts.start()
limits = threadpool_limits(1)  # our regressions are too small to gain from threads

import keras
from keras import layers

# %% [markdown]
# Engineers call a time series a **signal**. Besides forecasting it, they remove its noise
# (*filtering*), split it into sources (*separation*) and say what kind it is (*recognition*).

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Linear filters
#
# A **filter** turns an input signal $x_t$ into an output $\hat{y}_t$. A linear one weighs recent
# inputs by $\theta_i$ and its own recent outputs by $\phi_j$:
#
# $$\hat{y}_t = \sum_{i=0}^{q} \theta_i\, x_{t-i} + \sum_{j=1}^{p} \phi_j\, \hat{y}_{t-j} .$$
#
# Feed it white noise, and the output is an **ARMA$(p, q)$** series. With $p = 0$ it is a moving
# average, **MA$(q)$**.

# %% [markdown] slideshow={"slide_type": "notes"}
# Engineers call a time series a signal. Point out that the sum starts at $i = 0$: a filter
# estimates the present, so it may read $x_t$ itself. Ask which weights give exponential smoothing:
# $\theta_0 = \alpha$ and $\phi_1 = 1 - \alpha$.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Two kinds of filter: FIR and IIR

# %% slideshow={"slide_type": "-"} alt="A block diagram. The input and two delayed inputs, weighted by thetas, and two delayed outputs, weighted by phis, are summed to give the output."
nnts.diagrams.filter_taps()

# %% [markdown] slideshow={"slide_type": "-"}
# Without feedback a single pulse is forgotten after $q$ steps: a **finite impulse response** (FIR).
# With feedback it echoes for ever: an **infinite impulse response** (IIR).

# %% [markdown] slideshow={"slide_type": "notes"}
# Send a single 1 through the diagram, one delay at a time. Ask which arrows must go for the echo to
# end: those weighted by $\phi$. "Infinite" describes how long the response lasts, and not how large
# it is.

# %% [markdown]
# Here $x_t$ is the reading at time $t$ itself, since a filter estimates the present. SciPy runs any
# such filter as `signal.lfilter(theta, [1, -phi_1, ..., -phi_p], x)`.
# The signs flip because it writes all the outputs on the left of the equation.
#
# Below, a mean of $N$ values and exponential smoothing with $\alpha = 2 / (N + 1)$ smooth Melbourne's
# temperature. The **impulse response** is the output for a single 1 followed by zeros.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A running mean (FIR) and exponential smoothing (IIR)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# A week of hourly temperature, smoothed by a mean of $N$ hours, and with $\alpha = 2 / (N + 1)$.

# %% slideshow={"slide_type": "-"} alt="Left: a week of hourly temperature with two smoothed versions, both late. The 24-hour mean has lost the daily wave, and exponential smoothing keeps a small one. Right: their impulse responses, a flat block and a decaying curve."
temperature = nnts.load("electricity")["temperature_c"].resample("h").mean().to_numpy()
week, days = slice(12 * 24, 19 * 24), np.arange(7 * 24) / 24


def draw_smoothers(N=24):
    alpha = 2 / (N + 1)
    filters = {f"FIR, mean of {N}": (np.ones(N) / N, [1]), "IIR": ([alpha], [1, alpha - 1])}
    fig, (left, right) = plt.subplots(1, 2, width_ratios=[2, 1], layout="none")
    left.plot(days, temperature[week], color=nnts.plots.INK, linewidth=1.2, label="observed")
    for name, weights in filters.items():
        left.plot(days, signal.lfilter(*weights, temperature)[week], label=name)
        right.plot(signal.lfilter(*weights, signal.unit_impulse(60)), ".")
    left.set(xlabel="days", ylabel="temperature (°C)", xticks=[0, 2, 4, 6], yticks=[20, 30, 40])
    right.set(xlabel="hours after a pulse", ylabel="impulse response", xticks=[0, 24, 48])
    right.locator_params(axis="y", nbins=3)
    fig.legend(loc="upper center", ncols=3)
    fig.subplots_adjust(left=0.08, right=0.99, bottom=0.15, wspace=0.35)


nnts.slider(draw_smoothers, N=(2, 48, 1))

# %% [markdown] slideshow={"slide_type": "-"}
# Smoothing causes delay. The mean of 24 hours cancels any wave that repeats daily.

# %% [markdown] slideshow={"slide_type": "notes"}
# The right panel is each filter's output for a single pulse. This $\alpha$ gives the inputs of both
# the same mean age. Ask at which other $N$ the mean will lose the daily wave, and then move the
# slider there: 48, two whole cycles. Exponential smoothing weakens the wave at every setting, and
# never cancels it.

# %% tags=["claim"]
noise = np.random.default_rng(0).normal(size=100_000)
moving = pd.Series(signal.lfilter([1, 0.5], [1], noise))
assert abs(moving.autocorr(1) - 0.4) < 0.02 and abs(moving.autocorr(2)) < 0.02
daily_wave = np.sin(2 * np.pi * np.arange(200) / 24)
assert np.abs(signal.lfilter(np.ones(24) / 24, [1], daily_wave)[24:]).max() < 1e-12
ages = np.arange(2000)
assert np.isclose(ages @ signal.lfilter([0.08], [1, -0.92], ages == 0), np.mean(range(24)))

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Spectrum and frequency response
#
# A **spectrum** splits a signal's variance by frequency. A linear filter multiplies each wave by a
# factor, its **frequency response**. Take an electrocardiogram (ECG), read 360 times a second.
# Frequencies are in hertz (Hz), or cycles a second.

# %% slideshow={"slide_type": "-"} alt="Left: the ECG's spectrum falls with frequency, apart from a narrow peak at 60 hertz, which is gone after the notch filter. Right: a mean of six values is zero at 60 hertz but weakens most other frequencies too. The notch filter stays at one except near 60 hertz."
ecg = nnts.load("ecg").to_numpy()[:72_000]  # the rest is kept for the last exercise
notch = signal.iirnotch(60, Q=10, fs=360)

fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.2))
left.semilogy(*signal.welch(ecg, fs=360), color=nnts.plots.INK, label="ECG")
left.semilogy(*signal.welch(signal.lfilter(*notch, ecg), fs=360), "C1--")
for name, weights in {"mean of 6 (FIR)": (np.ones(6) / 6, 1), "notch (IIR)": notch}.items():
    hertz, response = signal.freqz(*weights, fs=360, worN=720)
    right.plot(hertz, np.abs(response), "--" if "IIR" in name else "-", label=name)
left.set(xlabel="frequency (Hz)", ylabel="spectrum (mV² / Hz)", xticks=[0, 60, 120, 180])
right.set(xlabel="frequency (Hz)", ylabel="size of the response", xticks=[0, 60, 120, 180])
fig.legend(loc="outside upper center", ncols=3)
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The peak at 60 Hz comes from the power line. Both filters cancel it, but only the **notch filter**
# preserves the other frequencies.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why a mean of six cancels 60 Hz: six readings are one whole cycle. Then ask what spectrum a
# single spike has. It is flat, so no choice of frequencies removes it.

# %% tags=["claim"]
hertz, power = signal.welch(ecg, fs=360, nperseg=360)
assert power[60] > 2 * max(power[55], power[65])
mean_of_6, notched = (
    np.abs(signal.freqz(*weights, worN=[40, 60, 90], fs=360)[1])
    for weights in [(np.ones(6) / 6, 1), notch]
)
assert max(mean_of_6[1], notched[1]) < 1e-9 and mean_of_6.max() < 0.5 < 0.95 < notched[::2].min()

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): follow a pulse
#
# The filter $\hat{y}_t = x_t + x_{t-1} + 0.5\, \hat{y}_{t-1}$ starts at rest, and gets the input
# $1, 0, 0, 0$. What are its four outputs? At what value would the output settle if the input
# stayed at 1 for ever?

# %% [markdown] tags=["hint"]
# At rest, all earlier inputs and outputs are zero. Once the output has settled,
# $\hat{y}_t = \hat{y}_{t-1}$.

# %% tags=["stub", "numbers"]
pulse_response = ...  # a list of four numbers
settled = ...

# %% tags=["wrong"]
pulse_response = [1, 1, 0.5, 0.25]
settled = 2

# %% tags=["solution"]
pulse_response = [1, 1.5, 0.75, 0.375]
settled = (1 + 1) / (1 - 0.5)


# %% tags=["check"]
@nnts.check
def exercise_1(pulse_response, settled):
    assert np.shape(pulse_response) == (4,), "Give four outputs."
    right = signal.lfilter([1, 1], [1, -0.5], [1, 0, 0, 0])
    close = np.allclose(pulse_response, right, atol=0.006)
    assert close, "Each output adds the input, the input before it, and half the output before it."
    assert np.isclose(settled, 4), "Put 1 for both inputs and one unknown for both outputs."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The outputs are 1, 1.5, 0.75 and 0.375, halving for ever after. A steady input gives
# $\hat{y} = 2 + 0.5\, \hat{y}$, so $\hat{y} = 4$.

# %% [markdown] slideshow={"slide_type": "notes"}
# Write the three terms in columns on the board. A second output of 1 means that the feedback was
# forgotten. Ask what the whole impulse response adds up to: 4, the settled value, since a steady
# input is a pulse at every step.

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### Can a filter explode?
#
# **Pause and think.** The input to a filter always stays between −1 and 1. Can the output of an FIR
# filter grow without limit? Can that of an IIR filter?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# An FIR output never exceeds $\sum_i |\theta_i|$. An IIR output can explode, as $\hat{y}_t = x_t +
# 1.1\, \hat{y}_{t-1}$ does. Feedback gives a long memory at the risk of instability.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for the borderline case. With $\phi_1 = 1$ the filter is a running sum, and a steady input
# makes it grow without limit. A bounded input therefore proves nothing about the output.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Every such filter is a linear RNN
#
# $$\begin{aligned}
# h_t &= \underbrace{\begin{pmatrix} \theta_0 \\ \theta_1 \\ \theta_2 \end{pmatrix}}_{U} x_t +
# \underbrace{\begin{pmatrix} \phi_1 & 1 & 0 \\ \phi_2 & 0 & 1 \\ 0 & 0 & 0 \end{pmatrix}}_{W} h_{t-1}, \\
# \hat{y}_t &= \begin{pmatrix} 1 & 0 & 0 \end{pmatrix} h_t .
# \end{aligned}$$
#
# The first state is the output. The other two hold parts of the next two outputs.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### From the RNN back to the filter

# %% [markdown] tags=["steps"] slideshow={"slide_type": "-"}
# Write $h_{t,i}$ for row $i$ of the state, and substitute each row into the one above it:
#
# $$\begin{aligned}
# h_{t,3} &= \theta_2 x_t \\
# h_{t,2} &= \theta_1 x_t + \phi_2 \hat{y}_{t-1} + h_{t-1,3} \\
# &= \theta_1 x_t + \theta_2 x_{t-1} + \phi_2 \hat{y}_{t-1} \\
# \hat{y}_t &= \theta_0 x_t + \phi_1 \hat{y}_{t-1} + h_{t-1,2} \\
# &= \theta_0 x_t + \theta_1 x_{t-1} + \theta_2 x_{t-2} + \phi_1 \hat{y}_{t-1} + \phi_2 \hat{y}_{t-2} .
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# That is the filter with $p = q = 2$.

# %% [markdown] slideshow={"slide_type": "notes"}
# Let the class give each row before you show it. The step that is easy to get wrong is the last:
# every time index in the second state moves back by one.

# %% [markdown]
# We try a Butterworth high-pass filter, which removes the ECG's slow drift. We use
# `predict_on_batch`, because `predict` would round the input to `float32`.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A SimpleRNN equals SciPy's filter

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# A high-pass filter removes the ECG's slow drift. Do SciPy's `lfilter` and our RNN agree?

# %% slideshow={"slide_type": "-"}
theta, bottom = signal.butter(2, 1, "highpass", fs=360)  # bottom is [1, -phi_1, -phi_2]
phi = -bottom[1:]
W = np.array([[phi[0], 1, 0], [phi[1], 0, 1], [0, 0, 0]])

linear = layers.SimpleRNN(3, None, use_bias=False, return_sequences=True, dtype="float64")
rnn = keras.Sequential([keras.Input((None, 1), dtype="float64"), linear])
rnn.set_weights([theta[None], W.T])  # Keras stores W transposed

heartbeat = signal.lfilter(theta, bottom, ecg)
by_rnn = rnn.predict_on_batch(ecg[None, :3600, None])[0, :, 0]
np.allclose(by_rnn, heartbeat[:3600], rtol=0, atol=1e-9)

# %% tags=["claim"]
assert np.abs(by_rnn - heartbeat[:3600]).max() < 1e-9

# %% [markdown] slideshow={"slide_type": "notes"}
# This is lesson 06 again with a bigger matrix. Ask what an exploding state is called in filter
# design (an unstable filter), and which kind can never be unstable (FIR).

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Networks as nonlinear filters
#
# Put hidden units on the window of inputs, and you have a **nonlinear FIR** filter. Give an RNN a
# nonlinear activation, and you have a **nonlinear IIR** filter.
#
# We train them on pairs: a noisy input $x_t$, and the clean signal $s_t$ as the target.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The laser, with impulsive noise


# %% [markdown] slideshow={"slide_type": "-"}
# Our clean signal is the Santa Fe laser. Every reading gets a little Gaussian noise, and one in
# twenty a large spike: **impulsive noise**. We train on 8,000 readings and test on the next 2,000.


# %% slideshow={"slide_type": "-"} alt="The laser's oscillation, and the same signal with a little noise and a few large spikes in both directions."
def add_noise(clean, spike_rate, sigma=0.2, seed=0):
    random, n = np.random.default_rng(seed), len(clean)
    spikes = np.where(random.random(n) < spike_rate, random.normal(0, 4, n), 0)
    return clean + random.normal(0, sigma, n) + spikes


laser = nnts.load("santafe_laser").to_numpy()[:10_000]
clean = nnts.Standardize().fit(laser[:8000]).transform(laser)
noisy = add_noise(clean, spike_rate=0.05)

plt.plot(noisy[:120], color=nnts.plots.RED, linewidth=1.2, label="noisy input")
plt.plot(clean[:120], color=nnts.plots.INK, linewidth=1.5, label="clean signal")
plt.gca().set(xlabel="step", ylabel="standardised intensity")
plt.legend()
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Most readings are nearly right, and a few are far off.

# %% [markdown] slideshow={"slide_type": "notes"}
# Cover the black line, and ask the class to point at the spikes. Ask how they knew, when the laser
# has tall peaks of its own: a true peak comes at the right moment in the cycle. A good filter must
# learn that rhythm.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Classical rivals
#
# The FIR filter with the least squared error, the **Wiener filter**, is a regression of $s_t$ on
# the recent inputs. The usual remedy for spikes is the **running median**.


# %% slideshow={"slide_type": "-"}
def recent(x, width):
    """A row for each time, with the last `width` inputs. Zeros stand in before the start."""
    return sliding_window_view(np.pad(x, (width - 1, 0)), width)


def fit_wiener(x, s, width=64):
    taps = np.linalg.lstsq(recent(x, width)[:8000], s[:8000])[0]
    return lambda x: recent(x, width) @ taps


def running_median(x, width=3):
    return np.median(recent(x, width), axis=1)


# %% [markdown] slideshow={"slide_type": "-"}
# The strongest is a **robust Kalman filter**. It forecasts the signal by an autoregression, and
# ignores a reading that is probably a spike. We give it the true noise parameters.

# %% [markdown]
# ### The robust Kalman filter in code (optional)
#
# The state holds the signal's last 24 values, an order chosen on validation data, and `P` is its
# covariance. The filter makes lesson 12's update twice, once for an ordinary reading and once for a
# spike, and averages the two by their probabilities.
# Where they disagree, it becomes less certain.


# %%
def fit_kalman(s, spike_rate=0.05, sigma=0.2, order=24):
    rows = recent(s[:8000], order + 1)[order:, ::-1]  # newest first
    phi, (squared_error,) = np.linalg.lstsq(rows[:, 1:], rows[:, 0])[:2]
    transition = np.vstack([phi, np.eye(order)[:-1]])
    prior, noise = np.array([1 - spike_rate, spike_rate]), sigma**2 + np.array([0, 4**2])

    def apply(x):
        state, P, outputs = np.zeros(order), np.eye(order), []
        for reading in x:
            state, P = transition @ state, transition @ P @ transition.T
            P[0, 0] += squared_error / len(rows)
            innovation, variance = reading - state[0], P[0, 0] + noise
            chance = prior * np.exp(-(innovation**2) / (2 * variance)) / np.sqrt(variance)
            chance /= chance.sum()
            precision = chance @ (1 / variance)
            disagreement = innovation**2 * chance @ (1 / variance - precision) ** 2
            state = state + P[0] * precision * innovation
            P = P - np.outer(P[0], P[0]) * (precision - disagreement)
            outputs.append(state[0])
        return np.array(outputs)

    return apply


# %% [markdown] slideshow={"slide_type": "slide"}
# ### A causal convolution, and a GRU
#
# `Conv1D` is a set of FIR filters, each followed by an activation. With `padding="causal"`, each
# window ends at the present. A GRU in its place makes an IIR filter.

# %% slideshow={"slide_type": "-"}
fir = partial(layers.Conv1D, 32, kernel_size=12, padding="causal", activation="relu")
iir = partial(layers.GRU, 16, return_sequences=True)


def fit_network(first_layer, x, s, seed=0):
    keras.utils.set_random_seed(seed)
    head = [layers.Dense(16, "relu"), layers.Dense(1)]
    model = keras.Sequential([keras.Input((None, 1)), first_layer(), *head])
    model.compile(keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(0.02, 600)), "mse")
    x_pieces, s_pieces = (series[:8000].reshape(80, 100, 1) for series in (x, s))
    nnts.fit(model, x_pieces, s_pieces, epochs=60, batch_size=8, verbose=0)
    return lambda x: model.predict_on_batch(x[None, :, None])[0, :, 0]


# %%
seeds = range(3)
convolutions = [fit_network(fir, noisy, clean, seed) for seed in nnts.progress(seeds)]
grus = [fit_network(iir, noisy, clean, seed) for seed in nnts.progress(seeds)]
wiener, kalman = fit_wiener(noisy, clean), fit_kalman(clean)

# %% [markdown]
# Each of the 32 filters sees the last 12 inputs, and the `Dense` layers act on each time step by
# itself. We cut the training part into 80 pieces only to have mini-batches. The time axis is `None`,
# so a trained filter takes a signal of any length. [Lesson 21](21_long_memories.ipynb) stacks such
# convolutions into a forecaster, the temporal convolutional network (TCN).

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Two filters on the noisiest test stretch

# %% slideshow={"slide_type": "-"} alt="Two panels on the noisiest stretch of the test data. The Wiener filter's output jumps at each spike. The GRU's output stays close to the clean signal."
end = pd.Series(np.abs(noisy - clean))[8000:].rolling(70).sum().idxmax()
shown = np.arange(end - 69, end + 6)  # the noisiest stretch of the test data
fig, axes = plt.subplots(2, 1, figsize=(9, 4.2), sharex=True, sharey=True)
for ax, (name, apply) in zip(axes, {"Wiener": wiener, "GRU": grus[0]}.items(), strict=True):
    ax.plot(shown, noisy[shown], ".", color=nnts.plots.RED, markersize=6, label="noisy input")
    ax.plot(shown, clean[shown], color=nnts.plots.INK, linewidth=1.2, label="clean signal")
    ax.plot(shown, apply(noisy)[shown], color=nnts.plots.BLUE, linewidth=1.5, label="output")
    ax.set(ylabel=name, ylim=(-4.5, 5.5))  # the largest spikes are off the scale
axes[0].legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0)
axes[1].set_xlabel("step")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# A linear filter must treat a spike like any other reading. The network ignores implausible ones.


# %% [markdown] slideshow={"slide_type": "notes"}
# Follow one large spike down both panels. Ask why the Wiener filter also cuts the true peaks: to
# limit the damage of a spike, it must trust every reading only partly. The largest spikes are off
# the scale.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The filters' errors on the test data


# %% slideshow={"slide_type": "-"} alt="Test RMSE. The running median barely improves on the noisy input, the Wiener filter is better, and the robust Kalman filter better again. The convolutions beat all three, and the GRUs are best by far."
def test_rmse(apply, x=noisy, s=clean):
    return nnts.rmse(s[8000:], apply(x)[8000:])


filter_rmse = {
    "no filter": test_rmse(lambda x: x),
    "running median": test_rmse(running_median),
    "Wiener filter": test_rmse(wiener),
    "robust Kalman filter": test_rmse(kalman),
    "convolution (FIR)": [test_rmse(network) for network in convolutions],
    "GRU (IIR)": [test_rmse(network) for network in grus],
}
nnts.plots.spread(filter_rmse, "test RMSE (standard deviations of the clean signal)")

# %% [markdown] slideshow={"slide_type": "-"}
# Each dot of a network is a seed. Both networks beat every classical filter, and the GRU is best by far.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why the median, the usual remedy for spikes, does so badly: it runs a step late and flattens
# the laser's sharp peaks. The robust Kalman filter was even told the true noise. It loses because
# its model of the laser is linear.

# %% [markdown]
# The median runs a step late and flattens the peaks. The Kalman filter handles the spikes, but its
# model of the laser is linear. A longer window does not bring the convolution near the GRU.

# %% tags=["claim"]
assert filter_rmse["robust Kalman filter"] < filter_rmse["Wiener filter"]
assert max(filter_rmse["convolution (FIR)"]) < 0.95 * filter_rmse["robust Kalman filter"]
longer = test_rmse(fit_network(partial(fir, kernel_size=32), noisy, clean))
assert max(filter_rmse["GRU (IIR)"]) < 0.8 * min(longer, *filter_rmse["convolution (FIR)"])
assert filter_rmse["Wiener filter"] < filter_rmse["running median"]
assert all(
    test_rmse(lambda x, w=w: running_median(x, w)) > filter_rmse["running median"] for w in (5, 7)
)

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### Does the network always win?
#
# **Pause and think.** Suppose that the signal is a linear autoregression with Gaussian shocks, and
# that the noise is Gaussian too. How much will the network gain?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Nothing. When signal and noise are jointly Gaussian, the conditional mean of $s_t$ is linear in
# the inputs. No filter can beat the best linear one.

# %% [markdown] slideshow={"slide_type": "notes"}
# A tempting answer is that a network can represent more functions, so it must gain a little. Ask
# what the best function is: the conditional mean, which is linear here. Further flexibility can
# only fit noise.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A Gaussian signal, under two kinds of noise

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
shocks = np.random.default_rng(1).normal(0, 0.12, 10_000)
gaussian = signal.lfilter([1], [1, -1.8, 0.85], shocks)  # an AR(2) series

noises = {"Gaussian noise": (0, 0.9), "impulsive noise": (0.05, 0.2)}  # spike rate and sigma
control = pd.DataFrame(index=["Wiener filter", "robust Kalman filter", "convolution", "GRU"])
for name, settings in nnts.progress(noises.items()):
    readings = add_noise(gaussian, *settings)
    filters = [fit_wiener(readings, gaussian), fit_kalman(gaussian, *settings, order=2)]
    filters += [fit_network(layer, readings, gaussian) for layer in (fir, iir)]
    control[name] = [test_rmse(apply, readings, gaussian) for apply in filters]
control.rename_axis(columns="test RMSE on an AR(2) signal")

# %% [markdown] slideshow={"slide_type": "-"}
# With Gaussian signal *and* noise, a network can at best tie. With spikes it beats the Wiener filter,
# but **not the Kalman filter, whose model is now right**.

# %% [markdown] slideshow={"slide_type": "notes"}
# Read the left column first, where all four tie. Then ask what changed between the laser and the
# right column: the noise is the same, but the signal is now the autoregression that the Kalman
# filter assumes. The networks had to learn from examples what that filter was told.

# %% tags=["claim"]
ratio = control.loc[["convolution", "GRU"]] / control.loc["Wiener filter"]
assert ratio["Gaussian noise"].between(0.97, 1.3).all() and ratio["impulsive noise"].max() < 0.7
assert control["impulsive noise"].idxmin() == "robust Kalman filter"
assert abs(control.iloc[1, 0] / control.iloc[0, 0] - 1) < 0.03  # without spikes it is linear

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A trap: filters that read the future
#
# A filter is **causal** if its output never depends on later input. To test one, add 1 to the input
# from step 100 on.

# %% slideshow={"slide_type": "-"} alt="The change in three filters' outputs when the input is raised from step 100 on. The causal convolution does not move before step 100, and does not settle at 1 afterwards. The network with same padding and filtfilt both move earlier."
candidates = {
    'padding="causal"': convolutions[0],
    'padding="same"': fit_network(partial(fir, padding="same"), noisy, clean),
    "filtfilt": lambda x: signal.filtfilt(*signal.butter(2, 0.2), x),
}
before = noisy[:200]
after = before + (np.arange(200) >= 100)

moved = pd.DataFrame({name: f(after) - f(before) for name, f in candidates.items()})
nnts.plots.series(moved.loc[88:108], "change in the output", "step")
plt.axvspan(88, 99, color=nnts.plots.GREY, alpha=0.15)
plt.xticks(range(88, 109, 4))
plt.show()

# %% [markdown]
# Any movement in the shaded part comes from the future.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Movement in the shaded part comes from the future. `padding="same"` centres each window, and
# SciPy's `filtfilt` runs forwards and then backwards.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask when a filter that reads the future is acceptable: on a finished recording, and never before a
# forecast. Such a leak raises no error, and improves the validation score too. The networks do not
# settle at 1, because they saw no level shift in training.

# %% [markdown]
# `padding="same"` centres each window, and SciPy's `filtfilt` filters forwards and then backwards.
# Both suit a finished recording, but before a forecast they leak the answer into the inputs.
#
# Notice also that the networks' outputs do not settle at 1. They never saw a level shift in training,
# and cannot follow one.

# %% tags=["claim"]
assert (moved.loc[:99, ['padding="same"', "filtfilt"]].abs().max() > 0.01).all()
assert ((moved.iloc[120:190, :2] - 1).abs().mean() > 0.3).all()
causal = [convolutions[0], grus[0], wiener, kalman, running_median]
for apply in causal:
    for time in (1, 57, 199):
        change = np.abs(apply(before + 3 * (np.arange(200) >= time)) - apply(before))
        assert change[:time].max() < 1e-6
    assert np.abs(apply(after) - apply(before)).max() > 0.1

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): a test for causality
#
# Write `is_causal(apply)`, where `apply` maps an array of 50 values to 50 outputs. It should return
# `True` only if no output depends on a later input, even by one step.

# %% [markdown] tags=["hint"]
# Draw a random input. For each time `t`, change the values from `t` on, and compare the outputs
# before `t` with `np.allclose`.


# %% tags=["stub"]
def is_causal(apply):
    raise NotImplementedError


# %% tags=["wrong"]
def is_causal(apply):
    x = np.random.default_rng(0).normal(size=50)
    return np.allclose(apply(x)[:20], apply(x + (np.arange(50) >= 25))[:20])


# %% tags=["wrong"] says="every time"
def is_causal(apply):
    x, other = np.random.default_rng(0).normal(size=(2, 50))
    return np.allclose(apply(x)[:25], apply(np.r_[x[:25], other[25:]])[:25])


# %% tags=["solution"]
def is_causal(apply):
    x, other = np.random.default_rng(0).normal(size=(2, 50))
    return all(np.allclose(apply(x)[:t], apply(np.r_[x[:t], other[t:]])[:t]) for t in range(1, 50))


print(is_causal(running_median), is_causal(lambda x: x - x.mean()))


# %% tags=["check"]
@nnts.check
def exercise_2(is_causal):
    for honest in (np.cumsum, np.tanh, running_median):
        assert is_causal(honest), "A causal filter may use the present input, and all earlier ones."
    assert not is_causal(lambda x: x - x.mean()), "The mean of the whole series reads the future."
    assert not is_causal(lambda x: np.r_[x[1:], 0]), "You miss a filter that looks one step ahead."
    for t in (0, 17, 48):
        passed = is_causal(lambda x, t=t: np.where(np.arange(50) == t, x[t + 1], x))
        assert not passed, f"You miss a filter that looks ahead only at step {t}. Try every time."


# %% [markdown] slideshow={"slide_type": "slide"}
# ## Separating sources (optional)
#
# Electrodes on a pregnant woman each record a mixture of her heartbeat, her baby's and the power line:
#
# $$x_t = A\, s_t .$$
#
# Now $s_t$ is a vector of **sources**, $x_t$ a vector of recordings, and $A$ the **mixing matrix**.
# We know neither $A$ nor $s_t$, and there are no targets to train on.

# %% [markdown]
# This is **blind source separation**. One assumption is nearly enough: that the sources are
# independent. To know the truth, we simulate the mixing. A later part of our ECG, at double speed,
# stands for the baby's.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Three sources and three mixtures

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# To know the truth, we mix the sources ourselves. The baby's is our ECG at double speed.

# %% slideshow={"slide_type": "-"} alt="Left: a slow heartbeat, a fast heartbeat and a 60 hertz wave. Right: three mixtures of them, in which the wave covers both heartbeats."
n = 5000
sources = pd.DataFrame(
    {
        "mother": heartbeat[:n],
        "baby": heartbeat[54_000::2][:n],
        "power line": np.sin(2 * np.pi * 59.9 * np.arange(n) / 360),
    }
).apply(stats.zscore)
A = np.array([[1.0, 0.8, 0.6], [0.5, 1.0, 0.9], [0.9, 0.4, 1.0]])
mixtures = sources.to_numpy() @ A.T


def draw_signals(groups):
    _, axes = plt.subplots(3, len(groups), figsize=(9, 3.7), sharex=True)
    for column, (title, signals) in zip(axes.T, groups.items(), strict=True):
        for ax, values in zip(column, np.asarray(signals).T, strict=True):
            ax.plot(np.arange(400) / 360, values[:400], linewidth=1)
            ax.set_yticks([])
        column[0].set_title(title)
        column[1].set_ylabel("arbitrary units")
        column[2].set_xlabel("seconds")


draw_signals({"sources: mother, baby, power line": sources, "recordings": mixtures})

# %% [markdown] slideshow={"slide_type": "-"}
# Every recording holds all three sources, and none shows either heartbeat clearly.

# %% [markdown] slideshow={"slide_type": "notes"}
# The method will see only the right-hand column. Ask whether a notch filter would be enough: it
# would remove the power line, but the two hearts share their frequencies and would stay mixed.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Uncorrelated is not enough
#
# Principal component analysis (**PCA**) can **whiten** the mixtures: make them uncorrelated, with
# variance 1. But any rotation of whitened signals is still whitened. Which rotation gives the sources?
#
# A sum of independent signals tends to be more Gaussian than its parts. So **turn until the outputs
# are least Gaussian**. That is independent component analysis (**ICA**).

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### What can never be recovered?
#
# **Pause and think.** We observe only $x_t = A s_t$. Could any method tell whether the first source
# is strong and far away, or weak and near?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# No. Double that source and halve the first column of $A$, and the recordings are the same. Nor can
# we know the signs of the sources, or their order.

# %% [markdown] slideshow={"slide_type": "notes"}
# Write $A s = (A D^{-1})(D s)$ for a diagonal matrix $D$. Ask what follows for scoring a method: we
# must compare shapes, by absolute correlation, and not values.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Turn until the output is least Gaussian
#
# An output $v$ with mean zero has **excess kurtosis** $\mathrm{E}[v^4] - 3\, \mathrm{E}[v^2]^2$,
# which is zero for a Gaussian. Two sources leave one angle to find.

# %% [markdown] slideshow={"slide_type": "-"}
# We mix only the mother and the power line. Move the slider until the cloud lines up with the axes.

# %% slideshow={"slide_type": "-"} alt="Left: two whitened mixtures form a slanted cloud. Middle: the kurtosis of the first output against the angle has one high peak, far from the present angle. Right: the first output is still a mixture."
pair = PCA(whiten=True).fit_transform(sources[["mother", "power line"]].to_numpy() @ A[:2, :2].T)


def rotate(degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return pair @ np.array([[cos, -sin], [sin, cos]])


kurtosis = [np.mean(np.square(rotate(degrees)[:, 0]) ** 2) - 3 for degrees in range(181)]


def draw_rotation(degrees=0):
    outputs = rotate(degrees)
    fig, (left, middle, right) = plt.subplots(1, 3, figsize=(9, 2.9), layout="none")
    fig.subplots_adjust(left=0.07, right=0.99, bottom=0.2, top=0.97, wspace=0.35)
    left.plot(*outputs.T, ".", markersize=2, alpha=0.4)
    left.set(xlabel="output 1", ylabel="output 2", xlim=(-6, 6), ylim=(-6, 6), aspect="equal")
    left.set(xticks=[-5, 0, 5], yticks=[-5, 0, 5])
    middle.plot(kurtosis)
    middle.plot(degrees, kurtosis[degrees], "o", color=nnts.plots.RED)
    middle.set(xlabel="angle (degrees)", ylabel="excess kurtosis")
    middle.set(xticks=[0, 90, 180], yticks=[0, 5, 10])
    right.plot(outputs[:200, 0], linewidth=1)
    right.set(xlabel="step", ylabel="output 1", xticks=[0, 100, 200], yticks=[-4, 0, 4])


nnts.slider(draw_rotation, degrees=(0, 180, 1))

# %% [markdown] slideshow={"slide_type": "-"}
# At the peak of the kurtosis, output 1 is the mother's heartbeat alone.

# %% [markdown] slideshow={"slide_type": "notes"}
# Let a student call out angles while you move the slider, with the middle panel covered. Ask at
# each angle what the correlation of the two outputs is. It is always zero.

# %% tags=["claim"]
best = rotate(np.argmax(kurtosis))
assert abs(np.corrcoef(best[:, 0], sources["mother"])[0, 1]) > 0.99
assert abs(np.corrcoef(best[:, 1], sources["power line"])[0, 1]) > 0.99
assert abs(np.corrcoef(rotate(33).T)[0, 1]) < 1e-9 and kurtosis[0] < 0.6 * max(kurtosis)

# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ### A layer that learns without targets
#
# Give each output a linear unit, $v = u^\top z$, where $z$ is the whitened input. Its variance is
# then $\lVert u \rVert^2$, so its excess kurtosis $\kappa$ has a simple gradient:
#
# $$\begin{aligned}
# \kappa &= \mathrm{E}[v^4] - 3\, \mathrm{E}[v^2]^2 \\
# &= \mathrm{E}[(u^\top z)^4] - 3\, \lVert u \rVert^4 \\
# \tfrac{1}{4} \nabla_u \kappa &= \mathrm{E}[z\, (u^\top z)^3] - 3\, \lVert u \rVert^2\, u \\
# &= \mathrm{E}[z\, (u^\top z)^3] - 3u \quad \text{if } \lVert u \rVert = 1 .
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# At an extreme of $\kappa$, turning $u$ gains nothing, so the gradient lies along $u$.

# %% [markdown] slideshow={"slide_type": "notes"}
# Whitening is used in the second row, and nowhere else. Ask why the length of $u$ must be held at
# 1: otherwise the kurtosis could be raised just by making the output larger.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### FastICA

# %% [markdown] slideshow={"slide_type": "-"}
# **FastICA** therefore repeats the step
#
# $$u \leftarrow \operatorname{mean}\big[z_t\, (u^\top z_t)^3\big] - 3u$$
#
# until $u$ stops turning. After each step it makes the units' weights **orthonormal**, of length 1
# and at right angles, so that no two find the same source. Each row of `U` is one unit.

# %% slideshow={"slide_type": "-"}
white = PCA(whiten=True).fit_transform(mixtures)
U = stats.ortho_group.rvs(3, random_state=0)
for _ in range(50):
    U = ((white @ U.T) ** 3).T @ white / n - 3 * U
    left, _, right = np.linalg.svd(U)
    U = left @ right  # the nearest matrix with orthonormal rows
separated = white @ U.T

# %% [markdown] slideshow={"slide_type": "slide"}
# ### PCA leaves mixtures, and ICA finds the sources

# %% slideshow={"slide_type": "-"} alt="Left: the three principal components are still mixtures. Right: the three independent components are the two heartbeats and the power line again, up to order and sign."
draw_signals({"PCA": white, "ICA": separated})

# %% [markdown] slideshow={"slide_type": "-"}
# ICA gives back both heartbeats and the power line, up to order, sign and scale.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the class name each row on the right. The rows on the left are exactly uncorrelated, and each
# is still a mixture: uncorrelated does not mean independent.

# %% [markdown]
# In practice, use scikit-learn's `FastICA`. With `fun="cube"` it takes our step.


# %% [markdown] slideshow={"slide_type": "slide"}
# ### How well is each source recovered?
#
# The score is the source's largest absolute correlation with any of a method's outputs.


# %% slideshow={"slide_type": "-"} tags=["hide-code"]
def recovery(sources, outputs):
    k = sources.shape[1]
    return np.abs(np.corrcoef(sources, outputs, rowvar=False)[:k, k:]).max(axis=1)


library = FastICA(fun="cube", random_state=0).fit_transform(mixtures)
methods = {"PCA": white, "our ICA": separated, "FastICA": library}
recovered = pd.DataFrame({m: recovery(sources, methods[m]) for m in methods}, sources.columns)
recovered

# %% [markdown] slideshow={"slide_type": "-"}
# Our loop and scikit-learn's `FastICA` recover every source almost perfectly. PCA recovers none.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask whether this table could be made for a real patient. It could not, since it needs the true
# sources, and that is why we simulated the mixing. Real recordings also have noise, and may hold
# more sources than electrodes.

# %% tags=["claim"]
assert (recovered[["our ICA", "FastICA"]] > 0.99).all(axis=None)
assert recovered["PCA"].max() < 0.9
assert np.abs(recovered["our ICA"] - recovered["FastICA"]).max() < 0.005

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 3 (interpretation): what does ICA need?
#
# Would ICA still learn to separate the sources
#
# 1. if the time steps were shuffled, alike in all recordings?
# 2. if the three sources were Gaussian autoregressions with quite different cycles?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# 1. Yes. Every step of the algorithm is a mean over time, so the order plays no part.
# 2. No. Whitened Gaussian sources form a round cloud, which looks the same at every angle.

# %% [markdown] slideshow={"slide_type": "notes"}
# The first answer is surprising in a course on time series: nothing in this algorithm uses time.
# Ask what could still tell the three Gaussian sources apart: their autocorrelations, which this ICA
# never looks at.

# %% tags=["claim"]
import warnings

random = np.random.default_rng(0)
shuffled = FastICA(fun="cube", random_state=0).fit(random.permutation(mixtures))
assert recovery(sources, shuffled.transform(mixtures)).min() > 0.99
worst = []
with warnings.catch_warnings(action="ignore"):
    for _ in range(7):
        normal = [signal.lfilter([1], [1, -f, 0.5], random.normal(size=n)) for f in (-1, 0, 1)]
        normal = stats.zscore(np.column_stack(normal))
        worst.append(
            recovery(normal, FastICA(fun="cube", random_state=0).fit_transform(normal @ A.T)).min()
        )
assert np.median(worst) < 0.92

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Recognising a whole series
#
# Now each example is a whole series, and the target is its class. Did this hand draw a gun or only
# point? Is this day's demand for power from the winter or the summer?

# %% [markdown] slideshow={"slide_type": "-"}
# Both data sets come from the UCR archive, with official splits. **GunPoint**, the position of a hand in
# each frame of a video, has 50 series for training and 150 for the test. **Italy power**, the demand in
# each hour of a day, has 67 and 1,029.


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Six training series of each class


# %% slideshow={"slide_type": "-"} alt="Six training series of each class. GunPoint's curves rise to a plateau and fall, with small differences at the foot. Italy power's daily curves differ mainly in the evening."
def load_split(name, split):
    rows = nnts.load(name).groupby("split").get_group(split)
    return rows.drop(columns=["split", "label"]).to_numpy(), rows["label"].to_numpy() - 1


titles = {"gunpoint": "GunPoint", "italy_power": "Italy power"}
fig, axes = plt.subplots(1, 2, figsize=(9, 3.3))
for ax, name, xlabel in zip(axes, titles, ["frame", "hour"], strict=True):
    X, label = load_split(name, "train")
    for k, colour in enumerate([nnts.plots.BLUE, nnts.plots.ORANGE]):
        lines = ax.plot(X[label == k][:6].T, color=colour, linewidth=1.2)
        lines[0].set_label(f"class {k}")
    ax.set(title=titles[name], xlabel=xlabel, ylabel="standardised value")
axes[1].legend()
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# GunPoint's classes differ in small shapes at the foot, and Italy power's mainly in the evening.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for a rule for each panel, in words. One rule names a shape, wherever it comes, and the other
# names an hour. That difference will decide which classifier wins.

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### Same gesture, different time
#
# **Pause and think.** The **nearest neighbour** classifier copies the class of the closest training
# series, compared frame by frame. What if the actor starts half a second late?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The same gesture is then far from its own earlier recording.

# %% [markdown] slideshow={"slide_type": "notes"}
# Sketch two equal plateaus, one shifted, and shade the area between them. The steep sides make that
# area far larger than the small difference between the classes. More training series would help
# only if they covered every delay.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Dynamic time warping
#
# **Dynamic time warping** (DTW) is the classical remedy. It pairs the frames of two series in order,
# lets either series wait, and takes the pairing with the least total squared difference.


# %% slideshow={"slide_type": "-"}
def dtw_distances(X, known):
    """The distance from each row of X to each row of `known`."""
    X, known = np.float32(X.T[:, :, None]), np.float32(known.T[:, None, :])
    above = [0] + [np.inf] * len(known)  # least totals, up to the previous frame of X
    for frame in X:
        row = [np.inf]
        for j, other in enumerate(known):
            cheapest = np.minimum(np.minimum(above[j], above[j + 1]), row[j])
            row.append(cheapest + (frame - other) ** 2)
        above = row
    return above[-1]


def fit_dtw(known, label):
    return lambda X: label[dtw_distances(X, known).argmin(axis=1)]


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Learn the filters, and keep their peaks
#
# Each filter responds to some local shape. **Global max pooling** keeps only its strongest response,
# wherever that was. A sigmoid unit turns the peaks into a class probability.


# %% slideshow={"slide_type": "-"}
def fit_classifier(X, label, seed):
    keras.utils.set_random_seed(seed)
    model = keras.Sequential([keras.Input((X.shape[1], 1))])
    model.add(layers.Conv1D(16, 7, strides=2, activation="relu"))
    model.add(layers.Conv1D(16, 7, activation="relu"))
    model.add(layers.GlobalMaxPooling1D())
    model.add(layers.Dense(1, "sigmoid"))
    model.compile(keras.optimizers.Adam(0.01), "binary_crossentropy")
    nnts.fit(model, X[..., None], label, epochs=100, batch_size=10, verbose=0)
    return lambda X: model(X[..., None]).numpy()[:, 0] > 0.5


# %% [markdown]
# Binary cross-entropy is minus the log probability of the right class. The filters need not be causal,
# because the whole series is there before we decide. `strides=2` evaluates the first layer at every
# second step only.
#
# Logistic regression on the raw values is the linear rival. We also test on GunPoint series that
# start 15 frames late, without training again.


# %%
def fit_all(X, label):
    penalties = {"alpha": [10, 1, 0.1, 0.01]}
    if "alpha" not in LogisticRegression().get_params():  # Colab's scikit-learn takes C = 1 / alpha
        penalties = {"C": [0.1, 1, 10, 100]}
    logistic = GridSearchCV(LogisticRegression(max_iter=1000), penalties)
    return {
        "nearest neighbour": [KNeighborsClassifier(1).fit(X, label).predict],
        "nearest by DTW": [fit_dtw(X, label)],
        "logistic regression": [logistic.fit(X, label).predict],
        "network": [fit_classifier(X, label, seed) for seed in nnts.progress(seeds)],
    }


def test_accuracy(classifiers, X, label):
    scores = {name: [np.mean(f(X) == label) for f in fits] for name, fits in classifiers.items()}
    return {name: np.squeeze(score) for name, score in scores.items()}


# %%
fitted = {name: fit_all(*load_split(name, "train")) for name in titles}
accuracy = {titles[name]: test_accuracy(fitted[name], *load_split(name, "test")) for name in titles}

gun_X, gun_label = load_split("gunpoint", "test")
late = np.pad(gun_X, [(0, 0), (15, 0)], mode="edge")[:, :-15]
accuracy["GunPoint, delayed"] = test_accuracy(fitted["gunpoint"], late, gun_label)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The network against three classical classifiers

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# "Delayed" means that the test series start 15 frames late, and nothing is trained again.

# %% slideshow={"slide_type": "-"} alt="Test accuracy in three panels. On GunPoint the networks lead. On Italy power all four methods are close together. On delayed GunPoint series the nearest neighbour and logistic regression fall far behind, while DTW and the networks stay accurate."
fig, axes = plt.subplots(1, 3, figsize=(9, 2.8), sharey=True)
for ax, (title, scores) in zip(axes, accuracy.items(), strict=True):
    nnts.plots.spread(scores, "test accuracy", ax=ax)
    lowest = 0.5 if "delayed" in title else 0.9
    ax.set(title=title, xticks=np.linspace(lowest, 1, 3))
    ax.set_xlim(lowest - (1 - lowest) / 7, 1 + (1 - lowest) / 7)

# %% [markdown] slideshow={"slide_type": "-"}
# The network wins on GunPoint, and gains nothing on Italy power. Only DTW and the network withstand
# the delay (note the wider axis).

# %% [markdown]
# In Italy power the classes differ at fixed hours, and a linear model can read that directly. The
# delay shows what pooling is for: the network asks whether a shape occurs, and hardly cares when.
# The GunPoint test set is small, so that one series is worth 0.007 of accuracy.

# %% tags=["claim"]
gun, italy, delayed = accuracy.values()
assert abs(gun["nearest neighbour"] - 0.913) < 1e-3 and abs(gun["nearest by DTW"] - 0.907) < 1e-3
assert abs(italy["nearest neighbour"] - 0.955) < 1e-3
assert np.median(gun["network"]) > max(gun[name] for name in gun if name != "network")
assert 0.9 < np.mean(italy["network"]) < italy["logistic regression"] + 0.01
by_frame = max(delayed["nearest neighbour"], delayed["logistic regression"])
assert min(delayed["nearest by DTW"], np.median(delayed["network"])) > by_frame + 0.1

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask whether ignoring position is a virtue for Italy power. It is not: a peak at 19:00 and a peak
# at 11:00 mean different things. An architecture is an assumption about the data.

# %% [markdown]
# ## Build your own
#
# For the last exercise we add the laser's kind of noise to the ECG.

# %%
clean_ecg = heartbeat[:36_000:3] / 0.3  # 120 readings a second, with a variance near 1
x_ecg = add_noise(clean_ecg, spike_rate=0.05).reshape(-1, 100, 1)
s_ecg = clean_ecg.reshape(-1, 100, 1)

# %% [markdown] tags=["exercise", "build"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (build): clean an ECG as it arrives
#
# Define, compile and train `my_model`, a causal filter from the noisy `x_ecg` to the clean `s_ecg`.
# Both have shape `(batch, 100, 1)`. On a later part of the recording, with new noise, its RMSE must be
# 25% below the Wiener filter's.

# %% [markdown] tags=["hint"]
# Start with a causal `Conv1D` or a GRU, and end with `Dense(1)`.

# %% tags=["stub"]
my_model = ...  # define, compile and train

# %% tags=["wrong", "untrained"] says="25% below"
my_model = keras.Sequential([keras.Input((100, 1)), fir(), layers.Dense(1)])

# %% tags=["wrong", "leak"] says="later inputs"
my_model = keras.Sequential(
    [keras.Input((100, 1)), fir(padding="same"), layers.Dense(16, "relu"), layers.Dense(1)]
)
my_model.compile(keras.optimizers.Adam(0.01), "mse")
nnts.fit(my_model, x_ecg, s_ecg, epochs=40, batch_size=8, verbose=0)

# %% tags=["solution"]
keras.utils.set_random_seed(0)
my_model = keras.Sequential([keras.Input((None, 1))])
my_model.add(layers.Conv1D(32, 5, padding="causal", activation="relu"))
my_model.add(layers.Conv1D(16, 5, padding="causal", activation="relu"))
my_model.add(layers.Dense(1))
my_model.compile(keras.optimizers.Adam(0.01), "mse")
stop = keras.callbacks.EarlyStopping(patience=8, restore_best_weights=True)
my_model.fit(
    x_ecg, s_ecg, epochs=40, batch_size=8, validation_split=0.2, callbacks=[stop], verbose=0
)

# %% tags=["solution"]
keras.utils.set_random_seed(0)
my_model = keras.Sequential([keras.Input((100, 1)), iir(), layers.Dense(1)])
my_model.compile(keras.optimizers.Adam(0.02), "mse")
nnts.fit(my_model, x_ecg, s_ecg, epochs=30, batch_size=8, verbose=0)


# %% tags=["check"]
@nnts.check
def exercise_4(my_model):
    s = signal.lfilter(theta, bottom, nnts.load("ecg"))[84_000::3] / 0.3
    x = add_noise(s, spike_rate=0.05, seed=1)
    pieces = x.reshape(-1, 100, 1)
    output = my_model.predict_on_batch(pieces)
    assert output.shape == pieces.shape, f"The output has shape {output.shape}, not {pieces.shape}."
    for t in (10, 51, 99):
        altered = my_model.predict_on_batch(pieces + (np.arange(100) >= t)[:, None])
        unmoved = np.allclose(altered[:, :t], output[:, :t], atol=1e-4)
        assert unmoved, 'A leak: outputs depend on later inputs. Is there a padding="same"?'
    score = nnts.rmse(s, output.ravel())
    baseline = nnts.rmse(s, fit_wiener(x_ecg.ravel(), s_ecg.ravel())(x))
    print(f"RMSE: yours {score:.3f}, Wiener filter {baseline:.3f}")
    assert score < 0.75 * baseline, "That is not 25% below. Train longer, or add a hidden layer."


# %% [markdown] tags=["answer"]
# The hard part is that a beat begins like a spike. A causal filter cannot wait to see which it is.

# %% [markdown] slideshow={"slide_type": "notes"}
# The check has new noise on a later part of the recording, and also tests causality. Ask why
# `padding="same"` would score so well: it sees whether the next readings go on rising, which tells
# a beat from a spike.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - FIR and IIR filters are the MA and ARMA equations, and both are linear RNNs.
# - A network beats the best linear filter only if the signal or the noise is not Gaussian.
# - If you know the right model, a Kalman filter is hard to beat.
# - Test causality: change the later inputs, and the earlier outputs must not move.
# - PCA removes correlation. ICA goes on to find independent, non-Gaussian sources.
# - Pooled filters recognise a shape wherever it occurs. Compare them with DTW.

# %% [markdown]
# ### Further reading
#
# - Hyvärinen and Oja, "Independent Component Analysis: Algorithms and Applications", *Neural
#   Networks* 13 (2000), derives FastICA.
# - Wang, Yan and Oates, "Time Series Classification from Scratch with Deep Neural Networks: A Strong
#   Baseline" (IJCNN 2017), tests larger convolutional classifiers.
# - Dempster, Petitjean and Webb, "ROCKET", *Data Mining and Knowledge Discovery* 34 (2020), gets
#   excellent accuracy from *random* filters and a linear classifier.
# - Dorffner's 2003 tutorial, "Neural Computation and Applications in Time Series and Signal
#   Processing", surveys networks as extensions of the classical models.
#
# **Next:** [lesson 17](17_many_series.ipynb) trains one network on hundreds of short series.
