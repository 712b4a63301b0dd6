# %% [markdown] slideshow={"slide_type": "slide"}
# # 06 · Exponential smoothing is an RNN
#
# **One of the oldest forecasting methods in daily use fits on a single line. What if it has been a
# recurrent neural network all along?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - write down the weights that make an RNN equal to simple, Holt or Holt-Winters smoothing;
# - build each as a Keras cell, and train it to the textbook's own estimates;
# - join a smoother to a network, and train the two as one.
#
# *About 100 minutes, or 75 without the optional sections. You need the RNN of
# [lesson 05](05_basic_rnn.ipynb), the dynamic forecasts of [lesson 04](04_forecasting_ahead.ipynb),
# and Python classes.*

# %% [markdown]
# We expect the same digits as statsmodels, so this lesson computes in double precision (`float64`).

# %%
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from statsmodels.tsa.holtwinters import ExponentialSmoothing

import nnts_course as nnts

nnts.start(dtype="float64")

import keras
from keras import ops

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Simple exponential smoothing
#
# Keep one number, the **level** $\ell_t$. When $y_t$ arrives, move the level part of the way
# towards it. The level is the forecast of the next value:
#
# $$\ell_t = \alpha\, y_t + (1 - \alpha)\, \ell_{t-1}, \qquad \hat{y}_{t+1} = \ell_t .$$
#
# The **smoothing parameter** $\alpha$, from 0 to 1, says how far to move. This method is called **SES**.


# %% slideshow={"slide_type": "-"}
def ses(y, alpha, level):
    forecasts = []
    for value in y:
        forecasts.append(level)
        level = alpha * value + (1 - alpha) * level
    return np.array(forecasts)


# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ### Why it is called exponential
#
# The level is the next forecast, so each forecast mixes the last value with the last forecast. Put
# that equation into itself again and again, back to the first forecast $\hat{y}_0$:
#
# $$\begin{aligned}
# \hat{y}_t &= \alpha\, y_{t-1} + (1 - \alpha)\, \hat{y}_{t-1} \\
# &= \alpha\, y_{t-1} + (1 - \alpha) \big(\alpha\, y_{t-2} + (1 - \alpha)\, \hat{y}_{t-2}\big) \\
# &= \alpha\, y_{t-1} + \alpha (1 - \alpha)\, y_{t-2} + (1 - \alpha)^2\, \hat{y}_{t-2} \\
# &= \sum_{j=1}^{t} \alpha (1 - \alpha)^{j-1}\, y_{t-j} + (1 - \alpha)^t\, \hat{y}_0
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# The forecast is a weighted sum of the whole past, and **the weights fall exponentially** with the
# lag $j$.

# %% [markdown] slideshow={"slide_type": "notes"}
# Stop at the third line, and have the room predict the weight of lag 3. With $\alpha = 0.5$ the
# weights are a half, a quarter, an eighth and so on. Do not let the last term be dropped: it makes
# the weights add up to 1, and it returns as a trap.

# %% [markdown]
# ### Smoothing Saudi Arabia's oil production
#
# The data are yearly, from 1996 to 2013. Use the slider to look for the $\alpha$ with the smallest
# sum of squared one-step errors, or **SSE**.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Smoothing Saudi Arabia's oil production
#
# Which $\alpha$ gives the smallest sum of squared one-step errors, or **SSE**?

# %% slideshow={"slide_type": "-"} alt="Left: oil production and its smoothed forecasts at alpha 0.3, which follow the data slowly. Right: the weights of past values, falling exponentially with the lag."
oil = nnts.load("oil").loc[1996:]


def draw_ses(alpha=0.3):
    forecast = pd.Series(ses(oil, alpha, level=oil.iloc[0]), index=oil.index)
    fig, (left, right) = plt.subplots(1, 2, width_ratios=[2, 1], layout="none")
    fig.subplots_adjust(0.09, 0.16, 0.98, 0.9, wspace=0.25)  # fixed margins redraw faster
    nnts.plots.series({"observed": oil, "forecast": forecast}, "million tonnes", ax=left)
    left.set_xticks(range(1996, 2014, 4))
    right.bar(np.arange(1, 11), alpha * (1 - alpha) ** np.arange(10))
    right.set(xlabel="lag", ylabel="weight", ylim=(0, 1), xticks=[1, 5, 10])
    right.set_title(rf"$\alpha$ = {alpha:.2f}, SSE {((oil - forecast) ** 2).sum():,.0f}")


nnts.slider(draw_ses, alpha=(0.05, 1.0, 0.05))

# %% [markdown] slideshow={"slide_type": "-"}
# A small $\alpha$ has a long memory and reacts slowly. At $\alpha = 1$ we have the naive forecast.

# %% [markdown] slideshow={"slide_type": "notes"}
# The bars on the right are the weights that we have just derived. Let the room direct the search,
# and write down their best $\alpha$; it is a little above 0.8. Gradient descent will repeat this
# search shortly.

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### Look again
#
# $$\begin{aligned}
# \text{SES:} \quad \ell_{t-1} &= \alpha\, y_{t-1} + (1 - \alpha)\, \ell_{t-2} \\
# \hat{y}_t &= \ell_{t-1} \\
# \text{RNN:} \quad\;\;\; h_t &= f(U x_t + W h_{t-1} + b) \\
# \hat{y}_t &= \beta_0 + \beta_1 h_t
# \end{aligned}$$
#
# **Pause and think.** The RNN's input is $x_t = y_{t-1}$. Which activation $f$ and which weights
# make the two models the same?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The identity for $f$, with $U = \alpha$ and $W = 1 - \alpha$. The biases $b$ and $\beta_0$ are 0,
# and $\beta_1 = 1$. The hidden state is the level: $h_t = \ell_{t-1}$.

# %% [markdown] slideshow={"slide_type": "notes"}
# Give them a full minute, in pairs; the lesson rests on their finding this themselves. The index is
# the place to slip: the state at time $t$ has seen the data only up to $t - 1$.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The smallest recurrent network

# %% slideshow={"slide_type": "-"} alt="The folded and unfolded RNN with input weight alpha, recurrent weight one minus alpha and output weight one."
nnts.diagrams.unfolded_rnn(U=r"$\alpha$", W=r"$1 - \alpha$", readout="1")

# %% [markdown] slideshow={"slide_type": "-"}
# SES is an RNN with **one linear unit**, whose two weights are **tied**: they must add up to 1.

# %% [markdown] slideshow={"slide_type": "notes"}
# This is lesson 05's diagram with new labels. Trace the path from $y_0$ to the third forecast, and
# multiply the weights along it. The product is $\alpha (1 - \alpha)^2$, the weight of lag 3 in our
# sum.

# %% [markdown]
# ### Three ways to the same forecasts
#
# So Keras's own `SimpleRNN` must do exponential smoothing once we set its (transposed) weights. The
# first forecast is $\hat{y}_0 = h_0$, made before any input. The module `ops` is Keras's counterpart
# of NumPy: it works on tensors, the arrays inside a network, and Keras can differentiate it.


# %%
def as_sequence(y):
    return np.asarray(y, float).reshape(1, -1, 1)  # (batch, time, features)


def simple_rnn_states(y, U, W, h_0):
    """The states h_0, h_1, ... of a linear SimpleRNN that reads y, one to a row."""
    layer = keras.layers.SimpleRNN(len(U), activation=None, use_bias=False, return_sequences=True)
    layer.build((1, None, 1))
    layer.set_weights([np.array([U]), np.array(W).T])
    states = layer(as_sequence(y), initial_state=[ops.convert_to_tensor([h_0], "float64")])
    return np.vstack([h_0, states[0]])


# %% slideshow={"slide_type": "slide"} tags=["hide-code"]
reference = ExponentialSmoothing(oil.to_numpy(), initialization_method="known", initial_level=445)
reference = reference.fit(smoothing_level=0.3, optimized=False).fittedvalues

from_keras = simple_rnn_states(oil, U=[0.3], W=[[0.7]], h_0=[445.0])[:-1, 0]
three_ways = {"our loop": ses(oil, 0.3, 445), "SimpleRNN": from_keras, "statsmodels": reference}
pd.DataFrame(three_ways, index=oil.index).tail(4).map("{:.8f}".format)

# %% [markdown] slideshow={"slide_type": "-"}
# A `SimpleRNN` with $U = 0.3$ and $W = 0.7$ gives the forecasts of SES with $\alpha = 0.3$, digit for digit.

# %% [markdown] slideshow={"slide_type": "notes"}
# These are forecasts of the oil series by our loop, by Keras and by a statistics package. Nothing
# was trained: we only set two weights and the first state. The agreement is exact because the three
# do the same arithmetic, and not because a network approximates well.

# %% tags=["claim"]
assert np.abs(from_keras - reference).max() < 1e-6
assert np.abs(ses(oil, 0.3, 445) - reference).max() < 1e-6

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A trap: $h_0$ is the initial level
#
# Keras starts every RNN at $h_0 = 0$. Here that says that no oil was being produced.

# %% slideshow={"slide_type": "-"} alt="Forecasts from a zero initial state start at zero and take about ten years to reach the forecasts that started from the right level."
from_zero = simple_rnn_states(oil, U=[0.3], W=[[0.7]], h_0=[0.0])[:-1, 0]

curves = {"observed": oil, "started at 445": from_keras, "started at 0": from_zero}
nnts.plots.series(pd.DataFrame(curves), "million tonnes")
plt.xticks(range(1996, 2014, 4))
plt.show()

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The mistake fades as $(1 - \alpha)^t$. The remedy is to treat $h_0$ as one more weight.

# %% [markdown] slideshow={"slide_type": "notes"}
# The gap between the two forecasts is the last term of our weighted sum. What would training do to
# $\alpha$ with this start? It would push it up, only to forget the zero sooner. On a long
# standardised series a start at zero does little harm, which is why Keras can use it.

# %% [markdown]
# The mistake fades as $(1 - \alpha)^t$, but on a short series it dominates the SSE, and training would
# push $\alpha$ up just to forget it sooner. The remedy is to treat $h_0$ as one more weight.

# %% tags=["claim"]
assert np.allclose(from_keras - from_zero, 445 * 0.7 ** np.arange(len(oil)))
grid = np.linspace(0, 1, 101)
best_alpha = [min(grid, key=lambda a: nnts.rmse(oil, ses(oil, a, start))) for start in (0, 445)]
assert best_alpha[0] > best_alpha[1] + 0.1

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Learn $\alpha$ by gradient
#
# `SimpleRNN` would train $U$ and $W$ separately. To keep them tied we write our own **cell**: a
# layer that makes one step, and that `keras.layers.RNN` runs along a sequence.
#
# | A cell supplies | Ours |
# |---|---|
# | its weights | $h_0$, and a free number $a$, with $\alpha = \operatorname{sigmoid}(a)$ |
# | `get_initial_state` | $h_0$, once for each series in the batch |
# | `call` | forecast from the state, **then** read $y_t$ and update the state |

# %% [markdown] slideshow={"slide_type": "notes"}
# Why not simply start a `SimpleRNN` from $U = 0.3$ and $W = 0.7$? The first update would move them
# separately, and their sum would leave 1. The sigmoid keeps $\alpha$ in range whatever the
# optimiser does. Stress the order in the last row, since a cell that reads first has seen its own
# target.

# %% [markdown]
# The sigmoid keeps $\alpha$ between 0 and 1 whatever the optimiser does to its *logit* $a$. All our
# smoothers share this code, so we write it once, as a subclass of `Layer`. Whatever a layer makes with
# `add_weight` is trained. For short, the code calls the smoothing parameters `gains`. The cell
# begins in the state `start`, and each subclass supplies its own `forecast` and `update`.
#
# Where $y_t$ is missing (NaN), `call` reads its own forecast instead. So to forecast five steps ahead,
# we append five NaNs to the data.


# %%
class Smoother(keras.layers.Layer):
    def __init__(self, start, gains=(), **kwargs):
        super().__init__(**kwargs)
        self.state_size, self.output_size = len(start), 1
        self.h_0 = self.weight(start)
        self.logits = [self.weight(np.log(gain / (1 - gain))) for gain in gains]

    def weight(self, value):
        weight = self.add_weight(shape=np.shape(value), initializer="zeros")
        weight.starting_value = np.array(value, float)  # kept, to tell whether training moved it
        weight.assign(weight.starting_value)
        return weight

    def gains(self):
        return [ops.sigmoid(logit) for logit in self.logits]

    def get_initial_state(self, batch_size):
        return [ops.tile(self.h_0[None], (batch_size, 1))]

    def call(self, y, states):
        y_hat = self.forecast(states[0])
        y = ops.where(ops.isnan(y), y_hat, y)
        return y_hat, [self.update(states[0], y)]

    def get_config(self):  # enough to make a cell of this shape, when a saved model is loaded
        shape = {"start": [0.0] * self.state_size, "gains": [0.5] * len(self.logits)}
        return super().get_config() | shape


# %% [markdown]
# The decorator below tells Keras the name of the class, so that it can load a saved model later.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### SES as a cell
#
# The parent class `Smoother` holds the weights. A method is then just its two equations.


# %% slideshow={"slide_type": "-"}
@keras.saving.register_keras_serializable("smoothing")
class SES(Smoother):
    def forecast(self, h):
        return h

    def update(self, h, y):
        (alpha,) = self.gains()
        return alpha * y + (1 - alpha) * h


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `self.gains()` lists the smoothing parameters, here only $\alpha$.

# %% [markdown]
# The model returns a forecast of each value that it reads, so the target is the series itself. Its
# mean squared error is the SSE divided by the length. `model.fit` would work, but for so few weights
# `nnts.minimize` is more exact: it is a quasi-Newton method, which also uses the loss's curvature.


# %%
def as_model(cell):
    rnn = keras.layers.RNN(cell, return_sequences=True)
    model = keras.Sequential([keras.Input((None, 1)), rnn])
    model.compile(loss="mse")
    return model


def train(cell, y, **options):
    model = as_model(cell)
    nnts.minimize(model, as_sequence(y), as_sequence(y), **options)
    return model


def run(model, y, ahead=0):
    """One-step forecasts of all of y, and then dynamic forecasts of `ahead` more values."""
    return model.predict_on_batch(as_sequence([*y, *[np.nan] * ahead])).ravel()


# %% [markdown]
# ### Training finds the textbook's estimates
#
# We start from a poor guess on purpose. As with any network, the data should be of about unit size,
# so we train in hundreds of millions of tonnes.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Training finds the textbook's estimates
#
# `train` runs the cell along a series, and minimises its squared one-step error. We start from a
# poor guess, with the oil scaled to about unit size.

# %% slideshow={"slide_type": "-"}
ses_cell = SES(start=[4.0], gains=[0.3])
ses_model = train(ses_cell, oil / 100)

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
*fitted, next_year = 100 * run(ses_model, oil / 100, ahead=1)
learned = [float(ses_cell.gains()[0]), 100 * float(ses_cell.h_0[0]), sum((oil - fitted) ** 2)]

ses_fit = ExponentialSmoothing(oil.to_numpy() / 100).fit(method="least_squares")
estimates = [ses_fit.params["smoothing_level"], 100 * ses_fit.params["initial_level"]]
pd.DataFrame(
    [[*learned, next_year], [*estimates, 1e4 * ses_fit.sse, 100 * ses_fit.forecast(1)[0]]],
    index=["Keras", "statsmodels"],
    columns=["alpha", "initial level", "SSE", "forecast for 2014"],
)

# %% [markdown] slideshow={"slide_type": "-"}
# Minimising the network's squared error gives the estimates of statsmodels.

# %% [markdown] slideshow={"slide_type": "notes"}
# Compare $\alpha$ with the room's best value from the slider. The initial level was learned as
# well, from a start at 400. `train` uses a quasi-Newton method, which for two weights is more exact
# than Adam.

# %% [markdown]
# The second edition of Hyndman and Athanasopoulos's textbook has the same estimates: $\alpha = 0.83$
# and a level of 446.6.
#
# ### The SSE over both weights
#
# With only two weights, we can draw the whole surface.

# %% slideshow={"slide_type": "slide"} alt="Contours of the SSE over alpha and the initial level form one long valley. The start, at alpha 0.3 and level 400, is high on its side; the trained weights are at the bottom."
alphas, levels = np.meshgrid(np.linspace(0.1, 1, 60), np.linspace(385, 510, 60))
surface = ((ses(oil, alphas, levels).T - oil.to_numpy()) ** 2).sum(axis=-1).T

fig, ax = plt.subplots()
heights = [14_300, 14_600, 15_200, 16_500, 19_000, 23_000, 30_000]
ax.clabel(ax.contour(alphas, levels, surface, heights, colors=nnts.plots.GREY), fontsize=10)
ax.plot(0.3, 400, "o", markersize=10, label="start")
ax.plot(*learned[:2], "*", markersize=18, color=nnts.plots.RED, label="trained")
ax.set(xlabel=r"smoothing parameter $\alpha$", ylabel="initial level (million tonnes)")
ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Training ends at the bottom. **Fitting a smoother and training an RNN are the same job.**

# %% [markdown] slideshow={"slide_type": "notes"}
# Each contour joins weights with the same SSE. Why does the initial level matter less on the right?
# A large $\alpha$ forgets it sooner. Every network has such a surface, with too many dimensions to
# draw.

# %% tags=["claim"]
assert np.allclose([*learned, next_year], [0.8338, 446.58, 14235.59, 542.68], rtol=1e-4)
assert np.allclose(learned[:2], estimates, rtol=5e-3) and learned[2] <= surface.min()
assert np.abs(run(as_model(SES([445.0], [0.3])), oil) - reference).max() < 1e-6

# %% [markdown] tags=["exercise"]
# ### Exercise 1 (code): is the model cheating?
#
# Its input and its target are the same array, which ought to alarm you. Write a test for leaks.
# `first_affected(predict, y, t)` should add 1 to `y[t]` in a copy of `y`, and return the position of
# the first forecast that changes. `predict` maps an array to the forecasts of its values. What must
# an honest model give? Try `lambda y: run(ses_model, y)`.

# %% [markdown] tags=["hint"]
# Compare the two arrays of forecasts with `np.isclose`. `np.flatnonzero` lists where an array is true.


# %% tags=["stub"]
def first_affected(predict, y, t):
    raise NotImplementedError


# %% tags=["wrong"]
def first_affected(predict, y, t):
    nudged = y
    nudged[t] += 1
    return np.argmax(~np.isclose(predict(nudged), predict(y)))


# %% tags=["solution"]
def first_affected(predict, y, t):
    nudged = np.array(y, float)
    nudged[t] += 1
    return np.flatnonzero(~np.isclose(predict(nudged), predict(y)))[0]


print(first_affected(lambda y: run(ses_model, y), oil.to_numpy() / 100, t=5))


# %% tags=["check"]
@nnts.check
def exercise_1(first_affected):
    cases = [
        ("SES", lambda y: ses(y, 0.5, 0.0), 6),
        ("a model that copies its target", lambda y: 1 * y, 5),
        ("a model that subtracts the overall mean", lambda y: y - np.mean(y), 0),
    ]
    for name, predict, right in cases:
        y = np.arange(10.0)
        position = first_affected(predict, y, 5)
        assert np.array_equal(y, np.arange(10.0)), "Change a copy, and leave y as it was."
        assert position == right, f"For {name} and t = 5, position {position} is not the first."


# %% [markdown] tags=["answer"]
# An honest model gives $t + 1$ or later, and ours does, because the cell forecasts before it reads.
# The test also catches scaling on future data, but only if `predict` refits the scaler.

# %% tags=["claim"]
moved = run(ses_model, oil / 100 + np.eye(len(oil))[5]) != run(ses_model, oil / 100)
assert np.flatnonzero(moved)[0] == 6

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### Further ahead
#
# **Pause and think.** To look ten years ahead, we feed SES its own forecasts in place of data. What
# do the ten forecasts look like?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# A flat line, since $\alpha\, \ell + (1 - \alpha)\, \ell = \ell$. To follow a trend takes a second state.

# %% [markdown] slideshow={"slide_type": "notes"}
# After a run of rising values, a rising forecast feels right. But the state is one number, and
# cannot hold both where the series is and where it is going. The forecast is flat for every
# $\alpha$.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Holt's method: two states
#
# For a series with a trend, keep a **slope** $d_t$ beside the level, with its own smoothing parameter $\beta$:
#
# $$\begin{aligned}
# \ell_t &= \alpha\, y_t + (1 - \alpha)(\ell_{t-1} + d_{t-1}) \\
# d_t &= \beta\, (\ell_t - \ell_{t-1}) + (1 - \beta)\, d_{t-1} \\
# \hat{y}_{t+1} &= \ell_t + d_t
# \end{aligned}$$

# %% [markdown]
# The new slope uses the *new* level, but an RNN computes all of its state from the old one.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Holt's method, written with the error

# %% [markdown] tags=["steps"] slideshow={"slide_type": "-"}
# Write the level with the error $e_t = y_t - \hat{y}_t$, and substitute it into the slope:
#
# $$\begin{aligned}
# e_t &= y_t - (\ell_{t-1} + d_{t-1}) \\
# \ell_t &= \ell_{t-1} + d_{t-1} + \alpha\, e_t \\
# d_t &= \beta\, (d_{t-1} + \alpha\, e_t) + (1 - \beta)\, d_{t-1} \\
# &= d_{t-1} + \alpha\beta\, e_t
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# Both updates now need only the old state and the new value.

# %% [markdown] slideshow={"slide_type": "notes"}
# Holt's slope uses the new level, whereas an RNN computes all of its state from the old one; that
# is why we substitute. The level moves by the old slope plus $\alpha$ times the error. The slope
# sees the error only through that move, and hence the product.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Holt's method in matrix form
#
# Collect the terms, with the state $h_t = (\ell_{t-1}, d_{t-1})$. Since $\beta$ is taken, we call
# the output's weights $c$:
#
# $$\begin{aligned}
# h_t &= \underbrace{\begin{pmatrix} \alpha \\ \alpha\beta \end{pmatrix}}_{U} y_{t-1} +
# \underbrace{\begin{pmatrix} 1 - \alpha & 1 - \alpha \\ -\alpha\beta & 1 - \alpha\beta
# \end{pmatrix}}_{W} h_{t-1} \\
# \hat{y}_t &= \underbrace{\begin{pmatrix} 1 & 1 \end{pmatrix}}_{c} h_t
# \end{aligned}$$
#
# **A trap:** the slope's input weight is $\alpha\beta$, not $\beta$.

# %% [markdown]
# Hyndman and Athanasopoulos write $b_t$ for our slope and $\beta^*$ for our $\beta$. In their ETS
# models, $\beta$ means the product $\alpha\beta^*$.

# %% [markdown] slideshow={"slide_type": "notes"}
# Derive the second row on the board, by writing out the error in the slope's update. The old level
# then enters with the weight $-\alpha\beta$. So Holt's method is a linear RNN with two states, and
# six weights that depend on two numbers.

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 2 (pencil): one step of Holt's method
#
# Let $\alpha = 0.5$ and $\beta = 0.3$. Write down $U$ and $W$. Start from level 10 and slope 1, and
# read the value 12. What is the next forecast?

# %% [markdown] tags=["hint"]
# Compute $h_1 = 12\, U + W h_0$ and add its two entries. Check it with Holt's own three equations.

# %% tags=["stub", "numbers"]
quiz_U = ...  # two numbers
quiz_W = ...  # two rows of two numbers
quiz_forecast = ...

# %% tags=["wrong"]
quiz_U = [0.5, 0.3]
quiz_W = [[0.5, 0.5], [-0.3, 0.7]]
quiz_forecast = 12.8

# %% tags=["solution"]
quiz_U = [0.5, 0.15]
quiz_W = [[0.5, 0.5], [-0.15, 0.85]]
quiz_forecast = 11.5 + 1.15


# %% tags=["check"]
@nnts.check
def exercise_2(quiz_U, quiz_W, quiz_forecast):
    assert not np.allclose(np.ravel(quiz_U), [0.5, 0.3]), "The slope's weight is not beta alone."
    assert np.allclose(np.ravel(quiz_U), [0.5, 0.15]), "U holds the weights of the new value."
    assert np.allclose(np.ravel(quiz_W), [0.5, 0.5, -0.15, 0.85]), (
        "W's first row makes the new level, and its second the new slope."
    )
    assert np.isclose(quiz_forecast, 12.65), "Add the new level and the new slope."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# $U = (0.5, 0.15)$, and $W$ has the rows $(0.5, 0.5)$ and $(-0.15, 0.85)$. The new state is
# $(11.5, 1.15)$, so the forecast is 12.65.

# %% [markdown] slideshow={"slide_type": "notes"}
# A forecast of 12.8 comes from using $\beta$ where $\alpha\beta$ belongs. Confirm the result with
# the error form: the forecast was 11, so the error is 1. The level gains the old slope and 0.5, and
# the slope gains 0.15.

# %% [markdown]
# A `SimpleRNN` with these weights forecasts 11 before it reads anything, then 12.65, and carries on
# through the values 13 and 15.

# %%
alpha, beta = 0.5, 0.3
U = [alpha, alpha * beta]
W = [[1 - alpha, 1 - alpha], [-alpha * beta, 1 - alpha * beta]]

holt_states = simple_rnn_states([12, 13, 15], U, W, h_0=[10.0, 1.0])
holt_states @ [1, 1]


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Holt's method as a cell
#
# The form with the error ties the six weights in $U$ and $W$ to two parameters.


# %% slideshow={"slide_type": "-"}
@keras.saving.register_keras_serializable("smoothing")
class Holt(Smoother):
    def forecast(self, h):
        return h[:, :1] + h[:, 1:]

    def update(self, h, y):
        alpha, beta = self.gains()
        level, slope, e = h[:, :1], h[:, 1:], y - self.forecast(h)
        return ops.hstack([level + slope + alpha * e, slope + alpha * beta * e])


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The module `ops` is Keras's counterpart of NumPy.

# %% [markdown]
# ### Holt's cell on Australian air passengers
#
# We train it on another example from that second edition, the years from 1990 to 2016.

# %%
ausair = nnts.load("ausair").loc[1990:]
holt_cell = Holt(start=[ausair.iloc[0], 1.0], gains=[0.5, 0.3])
holt_model = train(holt_cell, ausair)

holt_forecast = pd.Series(run(holt_model, ausair, ahead=5), index=range(1990, 2022))
holt_sse = ((ausair - holt_forecast) ** 2).sum()
print("alpha and beta:", np.round(holt_cell.gains(), 3), f"  SSE: {holt_sse:.2f}")

# %% slideshow={"slide_type": "slide"} alt="Australian air passengers rise from 1990 to 2016. The one-step forecasts follow them, and the five forecasts after 2016 continue in a straight line."
curves = {"observed": ausair, "one step ahead": holt_forecast.loc[:2016]}
curves["five years ahead"] = holt_forecast.loc[2017:]
nnts.plots.series(curves, "passengers (millions)", "year")

# %% [markdown] slideshow={"slide_type": "-"}
# Fed its own forecasts, the cell sees no errors, and continues along its last slope.

# %% [markdown] slideshow={"slide_type": "notes"}
# Contrast this with the flat line of SES. Training has driven $\beta$ to zero, so where does the
# slope come from? It is part of the learned $h_0$, and never changes. Few trends last for ever,
# which is the reason for the damped method of Exercise 3.

# %% [markdown]
# Training drives $\beta$ to zero: the best slope is a constant one, learned as part of $h_0$. R's
# `holt`, which the textbook uses, stops at $\alpha = 0.83$ with an SSE of 128.59. Ours is slightly lower.

# %% tags=["claim"]
assert np.allclose((holt_states @ [1, 1])[1:], [12.65, 14.0275, 15.862125], atol=1e-9, rtol=0)
assert 0.999 * 128.59 < holt_sse < 128.59 and abs(holt_sse - 128.50) < 0.01
assert np.allclose(holt_cell.gains(), [0.821, 0], atol=2e-3)
assert np.allclose(holt_forecast[[2017, 2021]], [74.60, 83.01], rtol=1e-3)
start = {"initialization_method": "known", "initial_level": 17, "initial_trend": 1}
exact = ExponentialSmoothing(ausair.to_numpy(), trend="add", **start).fit(0.5, 0.3, optimized=False)
exact = exact.predict(0, len(ausair) + 4)
assert np.abs(run(as_model(Holt([17.0, 1.0], [0.5, 0.3])), ausair, ahead=5) - exact).max() < 1e-6
assert np.abs(simple_rnn_states(ausair, U, W, [17.0, 1.0]).sum(axis=1) - exact[:28]).max() < 1e-6

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Holt-Winters: fourteen states
#
# Add a seasonal effect $s_t$ for each of $m$ seasons (12 for monthly data), with a third parameter $\gamma$:
#
# $$\hat{y}_t = \ell_{t-1} + d_{t-1} + s_{t-m}, \qquad s_t = s_{t-m} + \gamma\, e_t .$$
#
# Level and slope are corrected as before. The $m$ effects wait in the state as a **queue**: the one
# at the front is used, corrected, and sent to the back.


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Holt-Winters as a cell
#
# The state holds the level, the slope, this season's effect, and then the rest of the queue.


# %% slideshow={"slide_type": "-"}
@keras.saving.register_keras_serializable("smoothing")
class HoltWinters(Smoother):
    def forecast(self, h):
        return h[:, :1] + h[:, 1:2] + h[:, 2:3]

    def update(self, h, y):
        alpha, beta, gamma = self.gains()
        level, slope, season, queue = h[:, :1], h[:, 1:2], h[:, 2:3], h[:, 3:]
        e = y - self.forecast(h)
        trend = [level + slope + alpha * e, slope + alpha * beta * e]
        return ops.hstack([*trend, queue, season + gamma * e])


# %% [markdown]
# These effects are added, while the airline's seasonal swings grow with its level, so we model the
# logs. The first year supplies a rough start. Before training, we check the cell against statsmodels.

# %%
passengers = nnts.load("airline")
logs = np.log(passengers[:"1958"]).to_numpy()
level, seasons = logs[:12].mean(), logs[:12] - logs[:12].mean()
hw_start = [level, 0.0, *seasons]
hw_cell = HoltWinters(hw_start, gains=[0.5, 0.3, 0.4])

start = {"initial_level": level, "initial_trend": 0.0, "initial_seasonal": seasons}
form = {"trend": "add", "seasonal": "add", "seasonal_periods": 12}
classical = ExponentialSmoothing(logs, **form, initialization_method="known", **start)
classical = classical.fit(0.5, 0.3, 0.4, optimized=False)

hw_gap = np.abs(run(as_model(hw_cell), logs) - classical.fittedvalues).max()
print("All 120 forecasts agree to ten decimals:", hw_gap < 1e-10)

# %% [markdown]
# ### Holt-Winters as `SimpleRNN(14)` (optional)
#
# Is this still a plain RNN? The update is linear in the state and the input, so it must be
# $U y + W h$ for some $U$ and $W$, and we need no algebra to find them. Feed the cell a state with a
# single 1 in it, and out comes a column of $W$. Feed it a zero state and $y = 1$, and out comes $U$.


# %%
def matrices(cell):
    """U, W and the output weights c of a linear cell."""
    n = cell.state_size
    U = cell.update(ops.zeros((1, n)), ops.ones((1, 1)))
    W = cell.update(ops.eye(n), ops.zeros((n, 1)))
    return np.ravel(U), np.transpose(W), np.ravel(cell.forecast(ops.eye(n)))


hw_U, hw_W, hw_c = matrices(hw_cell)
hw_states = simple_rnn_states(logs, hw_U, hw_W, h_0=hw_cell.h_0.numpy())
print("SimpleRNN(14) agrees too:", np.allclose(hw_states[:-1] @ hw_c, classical.fittedvalues))

# %% slideshow={"slide_type": "slide"} alt="The 14 by 14 matrix W and the vector U of Holt-Winters as coloured squares. W is nearly empty: a small block for level and slope, a diagonal line of ones that moves the seasonal queue, and three entries in the last row."
names = ["level", "slope", "season", *[""] * 10, "queue's end"]
fig, axes = plt.subplots(1, 2, figsize=(7.5, 4.2), width_ratios=[14, 1], sharey=True)
for ax, title, weights in zip(axes, "WU", [hw_W, hw_U[:, None]], strict=True):
    image = ax.imshow(weights, cmap="RdBu", vmin=-1, vmax=1, aspect="auto")
    ax.set(title=f"${title}$", xticks=[])
    ax.grid(False)
axes[0].set(xlabel="old state, in the same order", ylabel="new state")
axes[0].set_yticks(range(14), names)
fig.colorbar(image, ax=axes, label="weight", ticks=[-1, 0, 1])
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Three smoothing parameters fix all 210 weights of this `SimpleRNN`.

# %% [markdown] slideshow={"slide_type": "notes"}
# Each row makes one entry of the new state from the old one, and white is zero. Have the room find
# Holt's matrix in the top left corner. Point out the long diagonal before you move on, since the
# next question is about it.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### A diagonal of ones

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** What does the long diagonal of ones in $W$ do?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# It moves the queue along, and carries each month's effect, unchanged, to the next year.

# %% [markdown] slideshow={"slide_type": "notes"}
# A weight of exactly 1 neither fades a memory nor amplifies it. Keep this in mind for lesson 08.
# The LSTM's cell state is another path along which a memory travels untouched.

# %% tags=["claim"]
assert hw_gap < 1e-10 and np.abs(hw_states[:-1] @ hw_c - classical.fittedvalues).max() < 1e-6
assert np.allclose(hw_W[:2, :2], W) and hw_W.size + hw_U.size == 210

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Two years of airline passengers
#
# We train the cell on 1949–58, and let it forecast 1959 and 1960 with no further data.

# %% slideshow={"slide_type": "-"} alt="The trained Holt-Winters cell forecasts 1959 and 1960. It has the right seasonal shape and trend, and falls somewhat short of the summer peaks."
hw_model = train(HoltWinters(hw_start, gains=[0.5, 0.3, 0.4]), logs)

test = passengers["1959":]
hw_forecast = pd.Series(np.exp(run(hw_model, logs, ahead=24)[-24:]), index=test.index)
curves = {"observed": passengers["1955":], "Holt-Winters cell, dynamic": hw_forecast}
nnts.plots.series(curves, "passengers (thousands)")

# %% [markdown] slideshow={"slide_type": "-"}
# The season has the right shape, though the forecasts run somewhat low.

# %% [markdown] slideshow={"slide_type": "notes"}
# The cell adds its seasonal effects, so why do the forecast swings grow? We trained it on the logs,
# where adding means multiplying. To forecast we append 24 missing values, and the cell reads its
# own forecast in place of each.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Beside the classical methods

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
rivals = {"seasonal naive": nnts.SeasonalNaive(), "ETS(AAA) on logs": nnts.ETS("AAA", log=True)}
rivals["SARIMA"] = nnts.ARIMA((0, 1, 1), (0, 1, 1), log=True)

airline_rmse = nnts.backtest(rivals, passengers, horizon=24, folds=1)[["RMSE"]].rename_axis(None)
airline_rmse.loc["Holt-Winters cell"] = nnts.rmse(test, hw_forecast)
airline_rmse

# %% [markdown] slideshow={"slide_type": "-"}
# Dynamic forecasts of 1959–60. With 17 trained numbers, a recurrent network matches the
# classical methods, because it is one.

# %% [markdown] slideshow={"slide_type": "notes"}
# ETS(AAA), for additive error, trend and season, is the same model as our cell, so those two scores
# should agree. The 17 numbers are 14 initial states and three smoothing parameters. SARIMA won in
# lesson 03 and loses here, but one origin is too few to rank them.

# %% [markdown]
# ETS(AAA), for additive error, trend and season, is the same model, and the two scores agree.
# Training sets $\beta$ and $\gamma$ to zero, so the slope and the season stay as $h_0$ has them. One
# origin is too few to rank the methods.

# %% tags=["claim"]
airline = airline_rmse["RMSE"]
assert 0.85 < (hw_forecast / test).mean() < 0.99
assert airline["Holt-Winters cell"] < min(0.6 * airline["seasonal naive"], 1.2 * airline["SARIMA"])
assert abs(airline["Holt-Winters cell"] / airline["ETS(AAA) on logs"] - 1) < 0.05
assert hw_model.count_params() == 17 and np.max(hw_model.layers[0].cell.gains()[1:]) < 0.01
assert sum((logs - run(hw_model, logs)) ** 2) < 1.001 * ExponentialSmoothing(logs, **form).fit().sse

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (code): a damped trend
#
# Few trends last for ever. The damped method multiplies the old slope by a number $\phi$ between 0
# and 1 wherever Holt's method uses it, in the forecast and in both updates. Write it as a cell whose
# `gains` are $\alpha$, $\beta$ and $\phi$, in that order. What do its distant forecasts do?

# %% [markdown] tags=["hint"]
# Copy `Holt`. Both methods can get the three numbers from `self.gains()`.


# %% tags=["stub"]
class Damped(Smoother):
    def forecast(self, h):
        raise NotImplementedError

    def update(self, h, y):
        raise NotImplementedError


# %% tags=["wrong"]
class Damped(Smoother):
    def forecast(self, h):
        return h[:, :1] + h[:, 1:]

    def update(self, h, y):
        alpha, beta, phi = self.gains()
        level, slope, e = h[:, :1], phi * h[:, 1:], y - self.forecast(h)
        return ops.hstack([level + slope + alpha * e, slope + alpha * beta * e])


# %% tags=["solution"]
class Damped(Smoother):
    def forecast(self, h):
        return h[:, :1] + self.gains()[2] * h[:, 1:]

    def update(self, h, y):
        alpha, beta, phi = self.gains()
        level, slope, e = h[:, :1], phi * h[:, 1:], y - self.forecast(h)
        return ops.hstack([level + slope + alpha * e, slope + alpha * beta * e])


# %% tags=["check"]
@nnts.check
def exercise_3(Damped):
    cell = Damped(start=[17.0, 1.0], gains=[0.5, 0.3, 0.9])
    first = np.ravel(cell.forecast(ops.convert_to_tensor([[17.0, 1.0]], "float64")))
    assert np.allclose(first, 17.9), "The forecast should use the damped slope too."
    cell.update(ops.ones((1, 2)), ops.ones((1, 1)))
    start = {"initialization_method": "known", "initial_level": 17, "initial_trend": 1}
    right = ExponentialSmoothing(ausair.to_numpy(), trend="add", damped_trend=True, **start)
    right = right.fit(0.5, 0.3, damping_trend=0.9, optimized=False).fittedvalues
    same = np.allclose(run(as_model(cell), ausair), right)
    assert same, "The forecasts differ from statsmodels'. Damp the old slope in both updates."


# %% [markdown] tags=["answer"]
# They level off, since the slope shrinks by $\phi$ at every step. `train` works on the new cell unchanged.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Untie the weights (optional)
#
# We can go from Holt's method to an ordinary RNN in two stages:
#
# | Model with two states | Update | Trained numbers |
# |---|---|---|
# | Holt | tied to $\alpha$ and $\beta$ | 4 |
# | untied | $U y + W h + b$ | 13 |
# | untied, with tanh | $\tanh(U y + W h + b)$ | 13 |

# %% [markdown] slideshow={"slide_type": "notes"}
# The thirteen are lesson 05's eleven weights and the two entries of $h_0$. Can the untied model fit
# the training data worse than Holt's method? Not if it starts from Holt's weights, since they are
# one of its possible settings.

# %% [markdown]
# The thirteen are the eleven weights of lesson 05's two-state network, and the two entries of
# $h_0$. In the code, `c` holds the output's weights and `c_0` its bias.


# %%
@keras.saving.register_keras_serializable("smoothing")
class Untied(Smoother):
    def __init__(self, start, gains=(), activation="linear", **kwargs):
        super().__init__(start, **kwargs)
        n, self.activation = len(start), activation
        self.U, self.W, self.c = (self.weight(np.zeros(shape)) for shape in [n, (n, n), n])
        self.b, self.c_0 = self.weight(np.zeros(n)), self.weight(0.0)

    def forecast(self, h):
        return self.c_0 + ops.sum(self.c * h, axis=1, keepdims=True)

    def update(self, h, y):
        f = keras.activations.get(self.activation)
        return f(y * self.U + h @ ops.transpose(self.W) + self.b)

    def get_config(self):
        return super().get_config() | {"activation": self.activation}


# %% [markdown]
# We use two series. The sunspots to 1920 are long and have a cycle; we test on the next 35 years. The
# Australian passengers from 1970 are short and have a trend; we hold out the last ten years. For
# speed, statsmodels fits Holt's method.


# %%
def fitted_holt(z):
    found = ExponentialSmoothing(z, trend="add").fit().params
    gains = np.clip([found["smoothing_level"], found["smoothing_trend"]], 1e-6, 1 - 1e-6)
    return Holt([found["initial_level"], found["initial_trend"]], gains)


# %% [markdown]
# Each stage starts from the weights of the one before. We add a little noise to the starting $W$,
# from three seeds.


# %%
def climb(holt, z, seed):
    """Train an untied cell from a trained Holt cell, and then a tanh cell from that."""
    U, W, c = matrices(holt)
    W = W + np.random.default_rng(seed).normal(0, 0.01, W.shape)
    weights, models = [holt.h_0.numpy(), U, W, c, np.zeros(2), np.zeros(())], {}
    for name, activation in {"untied": "linear", "untied, tanh": "tanh"}.items():
        cell = Untied(start=[0.0, 0.0], activation=activation)
        cell.set_weights(weights)
        models[name] = train(cell, z, max_iterations=200, warn=False)
        weights = cell.get_weights()
    return models


# %%
def ladder(y, n_test):
    """A row for each trained model, with its one-step RMSE in the units of y."""
    scaler = nnts.Standardize().fit(y.iloc[:-n_test])
    z = scaler.transform(y).to_numpy()
    holt = fitted_holt(z[:-n_test])
    models = [("Holt", as_model(holt))]
    for seed in nnts.progress(range(3)):
        models += climb(holt, z[:-n_test], seed).items()

    rows = []
    for name, model in models:
        errors = scaler.scale * (z - run(model, z))
        rows.append([name, model, *(nnts.rmse(e, 0) for e in np.split(errors, [-n_test]))])
    return pd.DataFrame(rows, columns=["stage", "model", "training", "test"])


# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### Where does untying help?
#
# **Pause and think.** We try Holt's method and its untied forms on 221 years of sunspots, and on 37 years of rising
# passenger numbers. Which will improve?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# In training, on both. On new data, only where Holt's assumptions are wrong and there are enough
# data to learn better ones.

# %% [markdown] slideshow={"slide_type": "notes"}
# Take separate votes for the two series. Holt's method assumes a local straight line, which suits
# the passengers and not a cycle. Thirteen weights are few for 221 values, and many for 37.

# %%
tasks = {
    "sunspots": (nnts.load("sunspots").loc[:1955], 35),
    "passengers": (nnts.load("ausair"), 10),
}
climbed = {title: ladder(*task) for title, task in tasks.items()}

training = pd.DataFrame(
    {title: rows.groupby("stage")["training"].mean() for title, rows in climbed.items()}
)
training.rename_axis(columns="training RMSE")

# %% [markdown]
# On the training data, untying helps on both series.
#
# ### Tied and untied, on new data
#
# Now the held-out years, with the naive forecast and a linear autoregression beside them. Each
# seed has a dot, and dots that agree hide one another.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Tied and untied, on new data
#
# One-step forecasts of later years. The untied models have a dot for each of three seeds.

# %% slideshow={"slide_type": "-"} alt="Test RMSE on two series. On sunspots Holt is close to naive, the untied networks are better, and those with tanh are level with a long autoregression. On the passengers Holt is good, the untied runs scatter, and the tanh runs are far worse."
fig, axes = plt.subplots(1, 2, figsize=(9, 3.4), sharey=True)
baselines, tested = {"naive": nnts.Naive(), "AR, order by AIC": nnts.AR()}, {}
for ax, (title, (y, n_test)), unit in zip(axes, tasks.items(), ["spots", "millions"], strict=True):
    scores = nnts.backtest(baselines, y, horizon=1, folds=n_test, refit=False)["RMSE"].to_dict()
    tested[title] = scores | {
        stage: rmse.squeeze() for stage, rmse in climbed[title].groupby("stage")["test"]
    }
    nnts.plots.spread(tested[title], f"test RMSE ({unit})", ax=ax)
    ax.set(title=title, xlim=(0, 1.05 * ax.get_xlim()[1]))

# %% [markdown] slideshow={"slide_type": "-"}
# **Gained:** a cycle, which Holt's method cannot describe. **Lost:** safety on a short series with
# a trend.

# %% [markdown] slideshow={"slide_type": "notes"}
# Untying lowered the training error on both series, so that error could not have warned us. Why
# does tanh help on the left and fail on the right? A bounded state suits a cycle, and cannot follow
# a trend. Dots that agree hide one another.

# %% [markdown]
# On the sunspots, Holt's method is little better than the naive forecast. Untied, the same two states
# learn to swing with the cycle, and the error falls by a quarter or more.
# The tanh lowers it again, to that of a long autoregression.
#
# On the passengers, thirteen weights are too many for 37 values. The untied runs start almost alike
# and end with different errors. They tend to find a $W$ that *amplifies* its state. The tanh network
# fails because a bounded state cannot follow a trend. And the state no longer means a level and a slope.

# %% tags=["claim"]
sun, air = tested["sunspots"], tested["passengers"]
assert (training.drop("Holt") < training.loc["Holt"]).all(axis=None)
assert training.loc["untied, tanh", "sunspots"] < training.loc["untied", "sunspots"]
assert 0.88 < sun["Holt"] / sun["naive"] < 1 and 0.55 < sun["untied"].median() / sun["Holt"] < 0.75
assert 0.9 < sun["untied, tanh"].median() / sun["AR, order by AIC"] < 1.1
assert sun["untied, tanh"].median() < sun["untied"].min()
assert air["Holt"] < air["naive"]
assert air["untied, tanh"].mean() > 2 * air["Holt"]
assert [model.count_params() for model in climbed["sunspots"]["model"][:3]] == [4, 13, 13]
scaler = nnts.Standardize().fit(tasks["passengers"][0].iloc[:-10])
z = scaler.transform(tasks["passengers"][0]).to_numpy()
free = [*climbed["passengers"].query("stage == 'untied'")["model"]]
free += [climb(fitted_holt(z[:-10]), z[:-10], seed)["untied"] for seed in range(3, 8)]
luck = np.ravel([scaler.scale * nnts.rmse(z[-10:], run(m, z)[-10:]) for m in free])
growth = [np.abs(np.linalg.eigvals(m.layers[0].cell.W.numpy())).max() for m in free]
assert luck.max() > max(air["Holt"], 1.5 * luck.min()) and np.median(growth) > 1, (luck, growth)
linear = climbed["sunspots"].query("stage == 'untied'").sort_values("training")
cell = linear["model"].iloc[0].layers[0].cell  # fed back, a cycle needs complex eigenvalues
assert np.iscomplex(np.linalg.eigvals(cell.W.numpy() + np.outer(cell.U, cell.c))).all()

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (interpretation): what the tie was for
#
# A one-unit linear RNN without biases has learned $U = 0.5$ and $W = 0.4$, with $\hat{y}_t = h_t$. The
# series now stays at 100 for a long time. Where does the forecast settle? What if $W = 1.1$? Why can
# neither fault arise in SES?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# It settles where $h = 0.5 \cdot 100 + 0.4\, h$, at about 83, and stays wrong for ever. With
# $W = 1.1$ it never settles. SES has $U + W = 1$ and $0 \le W < 1$, so it finds **any** level, even
# one that it never met in training.

# %% [markdown] slideshow={"slide_type": "notes"}
# For the fixed point, put the same $h$ on both sides of the update. A network trained near one
# level could hide this fault in a bias, and would show it when the level moved. The tie is
# knowledge that would otherwise have to be learned from data.

# %% tags=["claim"]
assert np.isclose(simple_rnn_states([100] * 30, [0.5], [[0.4]], [0.0])[-1, 0], 250 / 3)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A hybrid: keep the ties, add a network
#
# Let a network $g$ learn what a smoother cannot know: the effect of covariates $v_t$. The smoother
# follows the level and season of the remainder $r_t$, and makes its forecast $\hat{r}_t$:
#
# $$r_t = y_t - g(v_t), \qquad \hat{y}_t = g(v_t) + \hat{r}_t .$$
#
# Both parts are Keras layers, so **one gradient trains them together**.

# %% [markdown]
# Daily electricity demand in Victoria, Australia, has a weekly season and a drifting level. The
# covariates are the day's mean temperature and whether it is a working day. We use the *observed*
# temperature; in practice it would be a forecast, and the errors larger. We train on January to October 2014.

# %%
days = nnts.load("electricity").resample("D").mean()
demand, n_train = days["demand_gw"], len(days[:"2014-10"])
covariates = np.column_stack([(days["temperature_c"] - 20) / 10, days["workday"]])


def weekly_cell():
    return HoltWinters(start=[demand.iloc[:7].mean(), *np.zeros(8)], gains=[0.5, 0.1, 0.1])


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The hybrid in Keras
#
# A model with two inputs is not a simple stack. In Keras's **functional API** we call layers on the
# inputs, and tell `keras.Model` where the computation starts and ends.


# %% slideshow={"slide_type": "-"}
def make_hybrid(activation="tanh"):
    y, v = keras.Input((None, 1)), keras.Input((None, 2))
    layers = [keras.layers.Dense(3, activation), keras.layers.Dense(1)]
    g = keras.Sequential(layers, name="g")
    smoother = keras.layers.RNN(weekly_cell(), return_sequences=True)

    effect = g(v)
    model = keras.Model([y, v], effect + smoother(y - effect))
    model.compile(loss="mse")
    return model


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `weekly_cell()` makes a Holt-Winters cell with a season of seven days.

# %%
inputs = [as_sequence(demand), covariates[None]]
seen = [array[:, :n_train] for array in inputs]

hybrids = []
for seed in nnts.progress(range(3)):
    keras.utils.set_random_seed(seed)
    hybrids.append(make_hybrid())
    nnts.minimize(hybrids[-1], seen, seen[0], max_iterations=200, warn=False)

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### What should the network find?
#
# **Pause and think.** We train the hybrid on daily electricity demand, with the temperature among
# the covariates. Sketch the effect of temperature, from 8 to 33 °C.

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Demand should be lowest on mild days, and rise towards both ends.

# %% [markdown] slideshow={"slide_type": "notes"}
# Those who did lesson 01 have seen this curve, so press for detail: which end is steeper? The
# network is never shown the effect itself. It gets only the error of the combined forecast, passed
# back through the smoother.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The learned effect of temperature

# %% slideshow={"slide_type": "-"} alt="The effect of temperature learned from three seeds is the same lopsided U: demand is lowest on mild days, rises gently on cold ones and steeply on hot ones."
degrees = np.linspace(8, 33, 100)
working_day = np.column_stack([(degrees - 20) / 10, np.ones(100)])[None]
effects = [np.ravel(model.get_layer("g")(working_day)) for model in hybrids]

lines = {f"seed {i}": pd.Series(e - e.min(), degrees) for i, e in enumerate(effects)}
nnts.plots.series(lines, "extra demand (GW)", "mean temperature of a working day (°C)")

# %% [markdown] slideshow={"slide_type": "-"}
# Nobody gave the network this shape. It has found the heaters and the air conditioners.

# %% [markdown] slideshow={"slide_type": "notes"}
# The three seeds agree, so the shape comes from the data. Each curve is shifted to have its minimum
# at zero. Its height alone means nothing, because the smoother's level can absorb any constant.

# %% [markdown]
# ### The hybrid and its rivals
#
# We forecast each day of November and December, one day ahead. The rivals are the smoother alone,
# the hybrid with a linear $g$, and a regression with ARIMA errors. Its `exog`, for exogenous variables,
# holds the covariates and the square of the temperature.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The hybrid and its rivals
#
# Daily demand in November and December, after training on the ten months before.

# %% slideshow={"slide_type": "-"} alt="Test RMSE of daily demand. The three hybrids have a clearly lower error than the smoother alone, the hybrid with a linear g and seasonal naive, and about the same as the regression with ARIMA errors."
actual = demand.iloc[n_train:]
rivals = {"seasonal naive": nnts.SeasonalNaive(period=7)}
rivals["regression with ARIMA errors"] = nnts.ARIMA((1, 1, 1), (0, 1, 1), period=7)
with_square = np.column_stack([covariates, covariates[:, 0] ** 2])
one_step = {"horizon": 1, "folds": len(actual), "refit": False}
power = nnts.backtest(rivals, demand, exog=with_square, **one_step)["RMSE"].to_dict()

alone = train(weekly_cell(), demand.iloc[:n_train])
power["Holt-Winters alone"] = nnts.rmse(actual, run(alone, demand)[n_train:])
linear_g = make_hybrid("linear")
nnts.minimize(linear_g, seen, seen[0], max_iterations=200, warn=False)
power["hybrid, linear g"] = nnts.rmse(actual, linear_g.predict_on_batch(inputs)[0, n_train:])
power["hybrid"] = [nnts.rmse(actual, m.predict_on_batch(inputs)[0, n_train:]) for m in hybrids]
nnts.plots.spread(power, "test RMSE, one day ahead (GW)")

# %% [markdown] slideshow={"slide_type": "-"}
# The network **about halves the smoother's error**, and comes close to the regression. A linear $g$
# achieves most of that, and the curved shape gives the rest.

# %% [markdown] slideshow={"slide_type": "notes"}
# The regression was given the square of the temperature, so we chose its curve, whereas the network
# found its own. What is unrealistic in this test? The models with covariates get the observed
# temperature, and in practice would have only a forecast of it.

# %% [markdown]
# In 2018 the M4 forecasting competition, on 100,000 series, was won by a hybrid of
# this family: smoothing equations for the level and season of each series, and a recurrent network
# shared between the series, all trained together by gradient. [Lesson 17](17_many_series.ipynb)
# shares a network between series too.

# %% tags=["claim"]
assert np.mean(power["hybrid"]) < 0.58 * power["Holt-Winters alone"]
assert 0.9 < np.mean(power["hybrid"]) / power["regression with ARIMA errors"] < 1.2
assert np.mean(power["hybrid"]) < 0.9 * power["hybrid, linear g"]
assert power["hybrid, linear g"] < (power["Holt-Winters alone"] + np.mean(power["hybrid"])) / 2
assert power["Holt-Winters alone"] < power["seasonal naive"]
for effect in effects:
    assert 14 < degrees[effect.argmin()] < 21
    assert effect[-1] > effect[0] > effect.min() + 0.2

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Save it like any other network
#
# A `.keras` file holds the weights and the name of each class, but **not its code**. In a new
# notebook, run the cells that define `Smoother` and `HoltWinters` first, and then load.

# %% slideshow={"slide_type": "-"}
with tempfile.TemporaryDirectory() as folder:
    file = Path(folder) / "holt_winters.keras"
    hw_model.save(file)
    reloaded = keras.models.load_model(file, compile=False)  # only to forecast

print("the same forecasts:", np.array_equal(run(reloaded, logs), run(hw_model, logs)))

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `hw_model` is our airline model, and `run` returns a model's one-step forecasts.

# %% [markdown] slideshow={"slide_type": "notes"}
# "Could not locate class" is the error to expect at home. It means that the class was not defined,
# or not registered, before the load. The decorator above each of our cells does the registering.

# %% tags=["claim"]
import inspect
import linecache
import os
import subprocess
import sys

assert np.array_equal(run(reloaded, logs, ahead=24), run(hw_model, logs, ahead=24))

# A new process knows the classes only from the text of the cells that define them.
methods = [Smoother.call, SES.update, Holt.update, HoltWinters.update, Untied.update]
definitions = ["".join(linecache.getlines(inspect.getfile(method))) for method in methods]
opening = "import numpy as np, keras\nfrom keras import ops"
closing = """
for i in range(5):
    inputs = list(np.load(f"{i}.npz").values())
    model = keras.models.load_model(f"{i}.keras", compile=False)
    np.save(f"{i}.npy", model.predict_on_batch(inputs if len(inputs) > 1 else inputs[0]))
"""
probe = as_sequence([*logs, np.nan, np.nan])
saved = [(m, [probe]) for m in (ses_model, holt_model, hw_model, climbed["sunspots"]["model"][2])]
saved.append((hybrids[0], inputs))
with tempfile.TemporaryDirectory() as folder:
    for i, (model, arrays) in enumerate(saved):
        model.save(f"{folder}/{i}.keras")
        np.savez(f"{folder}/{i}.npz", *arrays)
    Path(folder, "load.py").write_text("\n".join([opening, *definitions, closing]), "utf-8")
    options = {"cwd": folder, "env": os.environ | {"KERAS_BACKEND": "tensorflow"}, "text": True}
    process = subprocess.run([sys.executable, "load.py"], capture_output=True, **options)
    assert process.returncode == 0, process.stderr[-2000:]
    for i, (model, arrays) in enumerate(saved):
        here = model.predict_on_batch(arrays if len(arrays) > 1 else arrays[0])
        assert np.abs(np.load(f"{folder}/{i}.npy") - here).max() < 1e-9, i

# %% [markdown]
# ## A season that multiplies
#
# A simulated website has a wandering level, and each weekday multiplies it by a fixed factor.


# %%
def simulate_visits(days):
    """Thousands of visits. A longer series starts with the same values."""
    growth, noise = np.random.default_rng(6).normal(size=(days, 2)).T
    level = np.exp(np.cumsum(0.003 + 0.04 * growth))
    return level * np.resize([1.0, 1.5, 1.8, 1.4, 0.9, 0.2, 0.2], days) * (1 + 0.02 * noise)


visits = simulate_visits(140)

# %% [markdown] tags=["exercise", "build"] slideshow={"slide_type": "slide"}
# ### Exercise 5 (build): a multiplicative smoother
#
# Define, compile and train `my_model` on a website's daily `visits`, in which each weekday
# multiplies the level. Like our other smoothers, it maps a series of any length, `(batch, time,
# 1)`, to the one-step forecast of each value, in the same shape.
#
# Over the next 280 days, its mean absolute percentage error (MAPE) must be 20% below that of
# additive Holt-Winters.

# %% [markdown] tags=["hint"]
# Write a cell that forecasts level times season. Divide the error by the season to correct the
# level, and by the level to correct the season. Start from the first week.

# %% tags=["stub"]
# Define a cell and a model, then compile and train.
my_model = ...

# %% tags=["wrong", "untrained"] says="Has it been trained"
my_model = as_model(HoltWinters([1.0, *np.zeros(8)], gains=[0.1, 0.1, 0.01]))

# %% tags=["wrong", "untrained"] says="starting values"
week = np.log(visits[:7])
cell = HoltWinters([week.mean(), 0.0, *week - week.mean()], gains=[0.5, 0.01, 0.1])
series = keras.Input((None, 1))
my_model = keras.Model(series, ops.exp(as_model(cell)(ops.log(series))))
assert np.abs(1 - run(my_model, visits) / visits).mean() < 0.06  # good enough, with no training

# %% tags=["wrong", "leak"] says="reads each value before"
layer = keras.layers.SimpleRNN(1, activation=None, return_sequences=True)
my_model = keras.Sequential([keras.Input((None, 1)), layer])
layer.set_weights([np.array([[0.5]]), np.array([[0.5]]), np.zeros(1)])
my_model.compile(loss="mse")
nnts.minimize(my_model, as_sequence(visits), as_sequence(visits), warn=False)
assert nnts.rmse(visits, run(my_model, visits)) < 0.01


# %% tags=["solution"]
class Multiplicative(Smoother):
    def forecast(self, h):
        return h[:, :1] * h[:, 1:2]

    def update(self, h, y):
        alpha, gamma = self.gains()
        level, season, queue, e = h[:, :1], h[:, 1:2], h[:, 2:], y - self.forecast(h)
        return ops.hstack([level + alpha * e / season, queue, season + gamma * e / level])


week = visits[:7]
cell = Multiplicative([week.mean(), *week / week.mean()], gains=[0.5, 0.1])
my_model = keras.Sequential([keras.Input((None, 1)), keras.layers.RNN(cell, return_sequences=True)])
my_model.compile(keras.optimizers.Adam(0.01), loss="mape")
my_model.fit(as_sequence(visits), as_sequence(visits), epochs=60, verbose=0)

# %% tags=["solution"]
week = np.log(visits[:7])
cell = HoltWinters([week.mean(), 0.0, *week - week.mean()], gains=[0.5, 0.1, 0.1])
series = keras.Input((None, 1))
on_logs = keras.layers.RNN(cell, return_sequences=True)(ops.log(series))
my_model = keras.Model(series, ops.exp(on_logs))
my_model.compile(loss="mse")
nnts.minimize(my_model, as_sequence(visits), as_sequence(visits), max_iterations=50, warn=False)


# %% tags=["check"]
@nnts.check
def exercise_5(my_model):
    y = simulate_visits(420)
    forecast = run(my_model, y)
    assert forecast.shape == y.shape, "Return one forecast for each value: `return_sequences=True`."
    assert np.isfinite(forecast).all(), "Some forecasts are not finite. Does a state start at zero?"
    changed = run(my_model, np.where(np.arange(420) < 300, y, 2 * y))
    assert np.allclose(changed[:301], forecast[:301]), (
        "A leak: the model reads each value before it forecasts it. Forecast first, then update."
    )
    additive = {"seasonal": "add", "seasonal_periods": 7}
    rival = ExponentialSmoothing(y, **additive).fit().fittedvalues  # even fitted to the test days
    score, baseline = (100 * np.abs(1 - f / y)[140:].mean() for f in (forecast, rival))
    print(f"MAPE on new days: yours {score:.1f}%, additive Holt-Winters {baseline:.1f}%")
    assert score < 2 * baseline, "That is far behind the baseline. Has it been trained?"
    assert score < 0.8 * baseline, (
        "Not 20% below the baseline. Does your season scale with the level?"
    )
    weights = my_model.trainable_weights
    assert not all(
        np.array_equal(w.numpy(), getattr(w, "starting_value", None)) for w in weights
    ), "A good design, but its weights still have their starting values. Now train it."


# %% [markdown] tags=["answer"]
# An additive season must be relearned whenever the level moves; a multiplicative one need not.
# `HoltWinters` between `ops.log` and `ops.exp` works too.

# %% [markdown] slideshow={"slide_type": "notes"}
# A plain `SimpleRNN` with the series as both input and target learns to copy, and scores almost
# perfectly. A cell avoids that by forecasting before it reads. Multiplicative states must not start
# at zero, because the updates divide by them.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# | In smoothing | In an RNN |
# |---|---|
# | level, slope and seasonal effects | the hidden state $h_t$ |
# | smoothing parameters $\alpha$, $\beta$ and $\gamma$ | $U$ and $W$, tied, with no activation |
# | initial values | a trained $h_0$, not zero |
# | minimising the SSE | training on squared error |
#
# The ties are knowledge about time series. Keep them, and **add a network for what the smoother cannot know**.

# %% [markdown] slideshow={"slide_type": "notes"}
# Cover the right column, and have the room translate each row. Then ask what an ordinary RNN gains
# and loses by dropping the ties. It can learn other dynamics, but it needs more data, and may not
# follow a level that it has never seen.

# %% [markdown]
# ### Further reading
#
# - Hyndman and Athanasopoulos, *Forecasting: Principles and Practice*, 3rd edition,
#   [chapter 8](https://otexts.com/fpp3/expsmooth.html), has the whole family of smoothing methods.
# - Smyl (2020), "A hybrid method of exponential smoothing and recurrent neural networks for time
#   series forecasting", *International Journal of Forecasting* 36, describes the winner of M4.
#
# **Next:** Keras found the gradient of a loss through hundreds of steps of a loop.
# [Lesson 07](07_backpropagation_through_time.ipynb) shows how, and why it sometimes fails.
