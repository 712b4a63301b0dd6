# %% [markdown] slideshow={"slide_type": "slide"}
# # 05 · The basic RNN
#
# **When a leading indicator rises, a firm's sales follow, but only some periods later. Can a network
# work out for itself what to remember, and for how long?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - write down a recurrent network, run it by hand and count its weights;
# - read its folded and unfolded diagrams, and tell Elman's network from Jordan's;
# - shape data as `(batch, time, features)`, with covariates;
# - train a `SimpleRNN`, and find out what it remembers.
#
# *About 90 minutes. You need the Keras workflow of [lesson 01](01_neural_networks.ipynb), NNAR from
# [lesson 03](03_nnar_airline.ipynb), the kinds of forecast in [lesson 04](04_forecasting_ahead.ipynb),
# and matrix products.*

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

import nnts_course as nnts

nnts.start()

import keras

# %% [markdown]
# ## Sales and their leading indicator
#
# Our data are 150 periods of sales and of an indicator that tends to move before them, from Box and
# Jenkins. We keep the last 40 periods out of sight for the test.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Sales follow the indicator
#
# Box and Jenkins's sales data. We keep the last 40 of 150 periods for the test.

# %% slideshow={"slide_type": "-"} alt="Sales and the leading indicator over 110 periods. The indicator is jagged; sales follow its broad movements smoothly, a few periods later."
data = nnts.load("bjsales")

fig, (top, bottom) = plt.subplots(2, sharex=True)
nnts.plots.series(data["lead"].loc[:110], "indicator", ax=top)
nnts.plots.series(data["sales"].loc[:110], "sales", "period", ax=bottom)
top.set_xlabel("")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Sales look like a late, smoothed copy of the indicator. To forecast them, a model needs a memory.

# %% [markdown] slideshow={"slide_type": "notes"}
# Pick a turn in the indicator, and find it again in the sales. Collect guesses of the delay, and
# write them down. Later a network that was told nothing about it will give its own answer.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Two ways to remember
#
# **Explicit lags.** NNAR is handed the last $p$ values. We choose $p$, and each lag costs a weight
# in every hidden unit.
#
# **A hidden state.** A **recurrent neural network** (RNN) reads one value at a time. It keeps a
# running summary $h_t$, and learns what to put in it:
#
# $$(\text{new value},\, \text{old summary}) \;\to\; \text{new summary}.$$

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The equations
#
# $$\begin{aligned}
# h_t &= f(U x_t + W h_{t-1} + b) && \text{state} \\
# \hat{y}_t &= \beta_0 + \beta_1 h_t && \text{forecast} \\
# y_t &= \hat{y}_t + \varepsilon_t && \text{observation}
# \end{aligned}$$
#
# The input is the last value, $x_t = y_{t-1}$, and the state starts at $h_0 = 0$. As in NNAR, $U$
# is an input weight, $b$ a bias, $f$ an activation function and $\varepsilon_t$ noise, and
# $\beta_0$ and $\beta_1$ make the forecast $\hat{y}_t$. The only new thing is the **recurrent
# weight** $W$.

# %% [markdown] slideshow={"slide_type": "notes"}
# What is left if $W$ is zero? NNAR with one lag and one hidden unit. With any other $W$, each state
# depends on the one before, so the forecast depends on every earlier value. Warn that some books
# swap the letters $U$ and $W$.

# %% [markdown]
# We number the data from $y_0$, and for now every weight is a single number. With $W = 0$ the
# model is NNAR(1, 1). With any other $W$, the state $h_t$ depends on $h_{t-1}$, which depends on
# $h_{t-2}$, and so on: the forecast depends on *every* earlier value. Some books, such as Chollet's
# *Deep Learning with Python*, swap the letters $U$ and $W$.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The mean and the variance of the forecast
#
# The state is not random once the past is known, because we compute it from the data. So if the
# noise $\varepsilon_t$ is independent of the past, with mean 0 and variance $\sigma^2$, then
#
# $$\mathbb{E}[y_t \mid \text{past}] = \hat{y}_t, \qquad \mathrm{Var}[y_t \mid \text{past}] = \sigma^2 .$$
#
# The network moves the mean of the forecast. Its variance stays the same at all times, until
# [lesson 10](10_forecasting_distributions.ipynb).

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One network, folded and unfolded

# %% tags=["steps"] slideshow={"slide_type": "-"} alt="Left: one hidden state with a loop through a delay. Right: the same network unfolded over three steps, with the same weights U, W and beta 1 at every step."
nnts.slider(nnts.diagrams.unfolded_rnn, steps=(0, 3, 1))

# %% [markdown] slideshow={"slide_type": "-"}
# The delay holds the state for one step. Unfolded, each value adds a copy of the network.

# %% [markdown] slideshow={"slide_type": "notes"}
# Before you add each step, have the room say which two things the next state needs: the last value
# and the last state. The input under $h_1$ is $y_0$, so no forecast sees its own target. Unfolded,
# this is a feed-forward network as deep as the series is long.

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### How many weights?
#
# **Pause and think.** Unfold this network over 100 steps. How many weights and biases has it now?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Still five: $U$, $W$, $b$, $\beta_0$ and $\beta_1$. **Every step shares the same weights.**

# %% [markdown] slideshow={"slide_type": "notes"}
# Counting the arrows gives 300 or more. Go back to the picture, and point at the labels. Sharing is
# what lets one network read a series of any length.

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): one step
#
# $$\begin{aligned}
# h_t &= \operatorname{sigmoid}(0.4\, y_{t-1} + 0.3\, h_{t-1} + 0.01) \\
# \hat{y}_t &= 0.02 + 0.5\, h_t
# \end{aligned}$$
#
# The last forecast was 0.4, and then the value 0.9 was observed. What is the next forecast,
# to three decimals? Recall that $\operatorname{sigmoid}(a) = 1 / (1 + e^{-a})$.

# %% [markdown] tags=["hint"]
# The last forecast is not the last state. Solve the second equation for the state first.

# %% tags=["stub", "numbers"]
next_forecast = ...

# %% tags=["wrong"]
next_forecast = 0.330

# %% tags=["solution"]
last_state = (0.4 - 0.02) / 0.5
next_forecast = 0.02 + 0.5 / (1 + np.exp(-(0.4 * 0.9 + 0.3 * last_state + 0.01)))


# %% tags=["check"]
@nnts.check
def exercise_1(next_forecast):
    assert abs(next_forecast - 0.330) > 3e-3, "It is the state that is fed back, not the forecast."
    assert abs(next_forecast - 0.645) > 6e-3, "That is the new state. Turn it into a forecast."
    assert abs(next_forecast - 0.3426) < 3e-3, "Recover the state, update it, and then forecast."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The last state was $(0.4 - 0.02) / 0.5 = 0.76$. The new one is
# $\operatorname{sigmoid}(0.598) = 0.645$, and the forecast is 0.343.

# %% [markdown] slideshow={"slide_type": "notes"}
# Feeding back the forecast in place of the state gives 0.330, and stopping at the new state gives
# 0.645. Keep 0.330 on the board. Feeding back the forecast returns shortly, as Jordan's network.

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### An impossible forecast
#
# **Pause and think.** With a last forecast of 0.7, the same arithmetic gives 0.363. Why could that
# never happen? Look at $\hat{y}_t = 0.02 + 0.5\, h_t$.

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# It needs a state of 1.36, and a sigmoid lies between 0 and 1. This network can only forecast
# values between 0.02 and 0.52. Bounded units make bounded forecasts, in an RNN as in NNAR.

# %% [markdown] slideshow={"slide_type": "notes"}
# The arithmetic goes through without complaint, so the only protection is to ask whether each
# number is in range. This is the ceiling that stopped lesson 03's tanh network on a straight line.
# A state does not remove it, so a trend must still be taken out first.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## An RNN in NumPy
#
# Now let there be $k$ hidden units, each with a state, and $d$ numbers, or **features**, in each
# input. Then $U$ is $k \times d$ and $W$ is $k \times k$. The state $h_t$, $b$ and $\beta_1$ are vectors, and
# $\hat{y}_t = \beta_0 + \beta_1^\top h_t$. The code is one loop.


# %% slideshow={"slide_type": "-"}
def rnn_states(x, U, W, b, f=np.tanh):
    """The state after each row of x, which has the shape (time, features)."""
    h, states = np.zeros(len(b)), []
    for x_t in x:
        h = f(U @ x_t + W @ h + b)
        states.append(h)
    return np.array(states)


# %% tags=["claim"]
for last, expected in [(0.4, 0.3426), (0.7, 0.3626)]:
    state = 1 / (1 + np.exp(-(0.4 * 0.9 + 0.3 * (last - 0.02) / 0.5 + 0.01)))
    assert abs(0.02 + 0.5 * state - expected) < 1e-4

# %% [markdown]
# ### The memory of one pulse
#
# To see the memory, give one tanh unit a single pulse and then silence. Move the slider: try a $W$
# near 0, near 1, below 0 and above 1.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### One tanh unit reads a single pulse

# %% slideshow={"slide_type": "-"} alt="After a single pulse, the state of a unit with W = 0.8 fades gradually over about fifteen steps. A window of four lags holds the pulse for four steps and then loses it at once."
pulse = np.zeros((25, 1))
pulse[2] = 0.5


def draw_memory(W=0.8):
    h = rnn_states(pulse, U=np.ones((1, 1)), W=np.array([[W]]), b=np.zeros(1))
    fig, ax = plt.subplots()
    ax.axvspan(-0.5, 3.5, color=nnts.plots.GREY, alpha=0.2, label="in a window of 4 lags")
    ax.plot(np.arange(-2, 23), h, "o-", label=f"the state, with $W$ = {W:.1f}")
    ax.set(xlabel="steps since the pulse was read", ylabel="state $h_t$", ylim=(-1, 1))
    ax.legend(loc="lower right")


nnts.slider(draw_memory, W=(-1.5, 1.5, 0.1))

# %% [markdown] slideshow={"slide_type": "-"}
# The weight $W$ sets how slowly the pulse fades. A network on a window of $p$ lags has a memory too,
# but a **finite** one: perfect for $p$ steps, and then nothing.

# %% [markdown] slideshow={"slide_type": "notes"}
# Set $W$ to zero first, and the pulse is gone after one step. A negative $W$ makes the sign
# alternate. Above 1, take a guess before moving: the state does not explode, because tanh bounds
# it, but settles away from zero and remembers the pulse for ever.

# %% [markdown]
# For $|W| < 1$ the pulse fades, with alternating signs if $W$ is negative. For $W > 1$ the state
# settles away from zero, and keeps the sign of the pulse.

# %% tags=["claim"]
fading, flipping, latched = (
    rnn_states(pulse, np.ones((1, 1)), np.array([[W]]), np.zeros(1))[2:, 0]
    for W in (0.8, -0.8, 1.3)
)
assert (np.diff(fading) < 0).all() and 0 < fading[-1] < 0.01 and latched[-1] > 0.7
assert (flipping[1:] * flipping[:-1] < 0).all()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The same in Keras
#
# `SimpleRNN` is the state equation, and a `Dense` layer is the output equation.

# %% slideshow={"slide_type": "-"}
keras.utils.set_random_seed(1)
layer = keras.layers.SimpleRNN(2, bias_initializer="random_normal")
two_states = keras.Sequential([keras.Input((None, 1)), layer, keras.layers.Dense(1)])

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Two states, eleven parameters

# %% slideshow={"slide_type": "-"}
two_states.summary()

# %% [markdown] slideshow={"slide_type": "-"}
# Two states with a scalar input and output make 11 parameters: 2 in $U$, 4 in $W$, 2 in $b$, 2 in
# $\beta_1$ and 1 in $\beta_0$. Books that leave out the biases count 8.

# %% [markdown] slideshow={"slide_type": "notes"}
# Which of these counts grows fastest with the number of states? That of $W$, since every state
# feeds every state. The length of the sequence appears nowhere in the count.

# %% [markdown]
# The `None` in the input's shape allows sequences of any length. Biases normally start at zero; random
# ones make the next comparison test them too. The layer takes a batch of sequences, such as `x[None]`,
# and returns the last state of each.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A trap: Keras stores the transposes
#
# Keras calls $U$ the `kernel` and $W$ the `recurrent_kernel`. It keeps states in rows and computes
# `h @ recurrent_kernel`, so **it stores both matrices transposed**.

# %% slideshow={"slide_type": "-"}
x = np.random.default_rng(0).normal(size=(20, 1))
from_keras = layer(x[None]).numpy()[0]
kernel, recurrent_kernel, bias = layer.get_weights()

by_hand = rnn_states(x, U=kernel.T, W=recurrent_kernel.T, b=bias)[-1]
print("our loop:", by_hand, "  SimpleRNN:", from_keras)

# %% [markdown] slideshow={"slide_type": "-"}
# Forget to transpose $W$ and no error is raised, since it is square. You just get another network.

# %% [markdown] slideshow={"slide_type": "notes"}
# Our loop and Keras end on the same two numbers, so the layer holds nothing beyond the equation.
# `x[None]` adds the batch axis, which a layer needs even for one sequence. With a single unit the
# transpose changes nothing, so test such code with at least two.

# %% tags=["claim"]
assert np.abs(by_hand - from_keras).max() < 1e-5
assert two_states.count_params() == 11
assert sum(w.numpy().size for w in two_states.weights if w.name != "bias") == 8
relay = keras.layers.SimpleRNN(2, return_sequences=True)
relay.build((1, None, 1))
first_to_second = np.array([[0.0, 0.0], [1.0, 0.0]])
for stored, arrives in [(first_to_second.T, [3]), (first_to_second, [])]:
    relay.set_weights([np.array([[1.0, 0.0]]), stored, np.zeros(2)])
    assert np.flatnonzero(relay(pulse[None, :6]).numpy()[0, :, 1]).tolist() == arrives

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Elman and Jordan
#
# Older papers draw the delay as a **context layer**: units that hold a copy from the last step.

# %% slideshow={"slide_type": "-"} alt="Two networks with a context layer feeding the hidden layer. In Elman's the context is a copy of the hidden layer; in Jordan's it is a copy of the output."
nnts.diagrams.elman_and_jordan()

# %% [markdown] slideshow={"slide_type": "-"}
# **Elman's** network copies the hidden layer, and is our basic RNN. **Jordan's** copies the output.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room find the one arrow that differs. The copying has no weights to learn, and is the
# delay of our folded diagram. The answer 0.330 in Exercise 1 is what Jordan's network would have
# computed.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### What each one feeds back
#
# $$\begin{aligned}
# \text{Elman:} \quad h_t &= f(U x_t + W h_{t-1} + b) \\
# \text{Jordan:} \quad h_t &= f(U x_t + W \hat{y}_{t-1} + b)
# \end{aligned}$$
#
# Elman's context has a number for each hidden unit. Jordan's has one for each output.

# %% [markdown]
# The copying has no weights to learn. The state equation of Jordan's network is
#
# $$h_t = f(U x_t + W \hat{y}_{t-1} + b).$$
#
# (In his original design each context unit also feeds itself. We leave that out, as is common.)

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### Which one suits our sales?
#
# **Pause and think.** News from the indicator must be held for some periods before it changes the
# forecast of sales. Which of the two networks is better placed to do that?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Elman's. It can keep things in its state that the forecast does not show yet. All that a Jordan
# network remembers must pass through its forecast, which is a single number.

# %% [markdown] slideshow={"slide_type": "notes"}
# Suppose that the indicator jumps today, and sales will not move for two periods. A correct
# forecast must stay put meanwhile, so Jordan's context holds no trace of the jump. We will see a
# trained Elman network keep such news hidden.

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): a Jordan network
#
# Write `jordan(x, U, W, b, beta_0, beta_1)`, with tanh units, to return the forecast after each row
# of `x`. `U` has the shape `(k, features)`. `W`, `b` and `beta_1` are vectors of length `k`. Start
# from $\hat{y}_0 = 0$.

# %% [markdown] tags=["hint"]
# Copy `rnn_states`, and carry the number `y_hat` from step to step in place of the vector `h`.


# %% tags=["stub"]
def jordan(x, U, W, b, beta_0, beta_1):
    raise NotImplementedError


# %% tags=["wrong"]
def jordan(x, U, W, b, beta_0, beta_1):
    return beta_0 + rnn_states(x, U, np.diag(W), b) @ beta_1


# %% tags=["solution"]
def jordan(x, U, W, b, beta_0, beta_1):
    y_hat, forecasts = 0.0, []
    for x_t in x:
        y_hat = beta_0 + beta_1 @ np.tanh(U @ x_t + W * y_hat + b)
        forecasts.append(y_hat)
    return np.array(forecasts)


# %% tags=["check"]
@nnts.check
def exercise_2(jordan):
    random = np.random.default_rng(0)
    x, U, (W, b, beta_1) = (random.normal(size=shape) for shape in [(6, 2), (3, 2), (3, 3)])
    y_hat = np.ravel(jordan(x, U, W, b, 0.5, beta_1))
    assert y_hat.shape == (6,), "Return one forecast for each row of x."
    right = 0.5 + np.tanh(x @ U.T + np.outer([0, *y_hat[:-1]], W) + b) @ beta_1
    assert np.isclose(y_hat[0], right[0]), "The first forecast is off. The context starts at zero."
    assert np.allclose(y_hat, right), (
        "The first step is right. Feed back the forecast, not the state."
    )


# %% [markdown] slideshow={"slide_type": "slide"}
# ## Sequences in, sequences out

# %% slideshow={"slide_type": "-"} alt="Three unfolded networks. One-to-many has one input and three outputs, many-to-one has three inputs and one output, and many-to-many has an input and an output at each step."
nnts.diagrams.sequence_tasks()

# %% [markdown] slideshow={"slide_type": "-"}
# **One-to-many** grows a sequence from one input, as in a dynamic forecast. **Many-to-one** reads a
# window and forecasts the next value. **Many-to-many** forecasts at every step.

# %% [markdown] slideshow={"slide_type": "notes"}
# Many-to-many is the one to look at twice: each output has seen only the inputs up to its own step.
# Which kind would label a heartbeat as normal or not? Many-to-one, which is also what we use for
# the sales.

# %% [markdown]
# ### One layer does all three
#
# For one-to-many, repeat the one input at every step. Calling a layer on a `keras.Input` computes
# nothing, but shows the shape of the result; `None` is the size of the batch.

# %% slideshow={"slide_type": "slide"}
one, many = keras.Input((1,)), keras.Input((10, 1))
repeated = keras.layers.RepeatVector(10)(one)

{
    "one-to-many": keras.layers.SimpleRNN(4, return_sequences=True)(repeated).shape,
    "many-to-one": keras.layers.SimpleRNN(4)(many).shape,
    "many-to-many": keras.layers.SimpleRNN(4, return_sequences=True)(many).shape,
}

# %% [markdown] slideshow={"slide_type": "-"}
# With `return_sequences=True` the result keeps its ten time steps. Without it, only the last state is left.

# %% [markdown] slideshow={"slide_type": "notes"}
# The 4 is the number of states, the 10 the number of steps, and `None` the size of the batch. What
# must the first of two stacked recurrent layers return? Sequences, or the second has no time axis
# to read.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The three axes: `(batch, time, features)`

# %% slideshow={"slide_type": "-"} alt="One window of four time steps as a table. With a scalar input it has one column, with a vector of three lags it has three, and with a covariate it has two."
nnts.diagrams.window_shapes()

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# A **covariate** $v$ is another series, such as our indicator.

# %% [markdown] slideshow={"slide_type": "-"}
# A batch is a stack of such windows. The RNN **loops over time**, and reads all the features of a
# step at once.

# %% [markdown] slideshow={"slide_type": "notes"}
# Rows are time steps, and columns are features. Adding a column gives $U$ more weights, while
# adding a row adds none. Even a single series needs the last axis, of length 1, and leaving it out
# is a quick way to a shape error.

# %% [markdown]
# The input $x_t$ can be a vector of lags. Or it can include a **covariate** $v$, also called an
# exogenous variable: another series, such as advertising or our indicator.
#
# Both of our series wander, so we use their changes, standardised on the training periods. Those
# end at period 85, and periods 86 to 110 are for validation.

# %%
changes = data.diff().dropna()
scaler = nnts.Standardize().fit(changes.loc[:85])
scaled = scaler.transform(changes)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### From a table to windows, in Keras
#
# `timeseries_dataset_from_array` pairs the window that **starts** at row $i$ with `targets[i]`.
# So we must shift the targets by the window's length.


# %% slideshow={"slide_type": "-"}
def as_dataset(table):
    rows = table.to_numpy("float32")
    return keras.utils.timeseries_dataset_from_array(
        rows[:-1], targets=rows[10:, :1], sequence_length=10, batch_size=25
    )


first_windows, first_targets = next(iter(as_dataset(scaled)))
print(first_windows.shape, first_targets.shape)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `scaled` holds the standardised changes of the sales and of the indicator.

# %% [markdown] slideshow={"slide_type": "notes"}
# The window of rows 0 to 9 needs row 10 as its target. What would it get from unshifted targets?
# Row 0, which is inside the window: a leak that raises no error.

# %% [markdown]
# The result is a `tf.data.Dataset`, which yields mini-batches of windows and targets. Without the
# shift, each target would lie inside its own window: a **leak**.
#
# `nnts.make_windows` returns the same windows as NumPy arrays, with the shifted first column as
# the target. Here are the diagram's three kinds of input.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The same windows as NumPy arrays
#
# `nnts.make_windows` does the shifting itself. Here are the diagram's three kinds of input.

# %% slideshow={"slide_type": "-"}
three_lags = scaled["sales"].shift([2, 1, 0]).dropna()
print("scalar    ", nnts.make_windows(scaled["sales"], length=10)[0].shape)
print("lag vector", nnts.make_windows(three_lags, length=10, target="sales_0")[0].shape)

X, target = nnts.make_windows(scaled, length=10)
print("covariate ", X.shape, " as in Keras:", np.allclose(X[:25], first_windows))

# %% [markdown] slideshow={"slide_type": "notes"}
# Only the last axis tells the three kinds apart. Why has the lag vector two windows fewer? Its
# first row already needs two earlier values.

# %% tags=["claim"]
for ours, batches in zip((X, target), zip(*as_dataset(scaled), strict=True), strict=True):
    assert np.allclose(ours, np.concatenate(batches))

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A trap: lags passed as features
#
# Many tutorials reshape ten lags to `(batch, 1, 10)`. Does the output change if we set $W$ to zero?

# %% slideshow={"slide_type": "-"}
windows, _ = nnts.make_windows(scaled["sales"], length=10)
w_matters = {}
for batch in (windows, windows.reshape(-1, 1, 10)):
    rnn = keras.layers.SimpleRNN(4)
    before = rnn(batch)
    rnn.cell.recurrent_kernel.assign(np.zeros((4, 4)))
    w_matters[batch.shape] = not np.allclose(rnn(batch), before)
w_matters

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# $W$ matters with ten time steps, and not with one.

# %% [markdown] slideshow={"slide_type": "notes"}
# Both batches hold exactly the same numbers. We run a layer, wipe its recurrent weights, and run it
# again. Use this test on any recurrent model whose shapes you doubt.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### A recurrent weight that does nothing

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** Why does $W$ make no difference to a batch of shape `(batch, 1, 10)`?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# With one time step, $W$ only ever multiplies $h_0 = 0$. Nothing recurs: it is NNAR(10, 4).

# %% [markdown] slideshow={"slide_type": "notes"}
# Stress that the wrong shape runs, trains and may even forecast well. The fault is in the report
# that says "we used an RNN". An LSTM given this shape has the same fault.

# %% tags=["claim"]
assert list(w_matters.values()) == [True, False]

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Forecasting the sales
#
# How does a change in sales correlate with earlier changes in the indicator, in the training data?

# %% slideshow={"slide_type": "-"} alt="Correlation of the change in sales with the change in the indicator, by lag from 1 to 10. Lag 3 stands far above the rest."
early = changes.loc[:85]
correlation = pd.Series(
    {lag: early["sales"].corr(early["lead"].shift(lag)) for lag in range(1, 11)}
)

fig, ax = plt.subplots(figsize=(9, 3))
ax.bar(correlation.index, correlation)
ax.set(xlabel="lag of the indicator (periods)", ylabel="correlation", xticks=correlation.index)
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Lag 3 stands out. We do not tell the network.

# %% [markdown] slideshow={"slide_type": "notes"}
# Compare this with the guesses from the first plot. We correlate changes, because two wandering
# series are correlated at every lag. The dip at lag 2 arises because the jagged indicator tends to
# undo its last change.

# %% [markdown]
# The dip at lag 2 arises because the jagged indicator tends to undo its last change.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A small network for a short series
#
# With only 74 training windows, we guard against overfitting twice: **L2 regularisation** (weight
# decay) keeps $U$ and $W$ small, and **early stopping** restores the best epoch's weights.


# %% slideshow={"slide_type": "-"}
def make_rnn(activation="tanh"):
    penalty = keras.regularizers.L2(0.01)
    penalties = {"kernel_regularizer": penalty, "recurrent_regularizer": penalty}
    rnn = keras.layers.SimpleRNN(4, activation, **penalties)
    return keras.Sequential([keras.Input((10, 2)), rnn, keras.layers.Dense(1)])


def early_stopping():
    return keras.callbacks.EarlyStopping(patience=40, restore_best_weights=True)


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Training on a dataset
#
# The dataset supplies the targets, the batch size and the shuffling. The validation windows begin
# ten periods before their first target.

# %% slideshow={"slide_type": "-"}
training = as_dataset(scaled.loc[:85]).cache().shuffle(3)  # three mini-batches, kept in memory
validation = as_dataset(scaled.loc[76:110]).cache()

keras.utils.set_random_seed(0)
first_rnn = make_rnn()
first_rnn.compile(keras.optimizers.Adam(0.02), loss="mse", metrics=["mae"])
stop = {"validation_data": validation, "callbacks": [early_stopping()]}
history = first_rnn.fit(training, epochs=60, shuffle=False, verbose=0, **stop)
first_rnn.evaluate(validation, return_dict=True, verbose=0)

# %% [markdown] slideshow={"slide_type": "notes"}
# The loss includes the L2 penalty, so it is more than the mean squared error; the MAE has no
# penalty in it. Why do the validation rows start at period 76, inside the training data? Those ten
# rows are only inputs, and the first target is period 86.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The RNN's learning curves

# %% slideshow={"slide_type": "-"} alt="Training and validation loss against the epoch. Both fall steeply and then level off."
nnts.plots.loss({name: history.history[name] for name in ("loss", "val_loss")}, "MSE plus penalty")

# %% [markdown] slideshow={"slide_type": "-"}
# Both losses fall and level off: the network has learned something that holds on later data.

# %% [markdown] slideshow={"slide_type": "notes"}
# The targets are standardised, so always forecasting the mean would give a loss of about 1. An
# epoch here is only three updates. The validation curve rests on 25 windows, so do not read much
# into its small bumps.

# %% tags=["claim"]
assert min(history.history["val_loss"]) < 0.6 * history.history["val_loss"][0]

# %% [markdown]
# ### Does the indicator help?
#
# We train the network from three seeds, with the indicator and with its column set to zero. For so
# many runs we use the faster `nnts.fit`. The rivals are the naive forecast, ARIMA on the sales
# alone, and a linear regression and an MLP on the same windows.

# %%
# The windows whose targets are in periods 12-85, 86-110 and 111-150.
TRAIN, VALID, TEST = slice(None, -65), slice(-65, -40), slice(-40, None)


def train(make_model, table, seed):
    """A trained model, and its one-step forecasts of the sales themselves."""
    X, target = nnts.make_windows(table, length=10)
    keras.utils.set_random_seed(seed)
    model = make_model()
    model.compile(keras.optimizers.Adam(0.02), loss="mse")
    stop = {"validation_data": (X[VALID], target[VALID]), "callbacks": [early_stopping()]}
    nnts.fit(model, X[TRAIN], target[TRAIN], epochs=400, batch_size=25, verbose=0, **stop)
    return model, as_sales(model(X))


def as_sales(outputs):
    """Undo the scaling, and add each forecast change to the last period's sales."""
    change = scaler.mean[0] + scaler.scale[0] * np.ravel(outputs)
    return data["sales"].shift(1).iloc[-len(change) :] + change


# %%
def make_mlp():
    hidden = keras.layers.Dense(4, "tanh", kernel_regularizer=keras.regularizers.L2(0.01))
    layers = [keras.layers.Flatten(), hidden, keras.layers.Dense(1)]
    return keras.Sequential([keras.Input((10, 2)), *layers])


designs = {
    "RNN, sales only": (make_rnn, scaled.assign(lead=0.0)),
    "RNN, with indicator": (make_rnn, scaled),
    "MLP, with indicator": (make_mlp, scaled),
}
runs = {
    name: [train(*design, seed) for seed in range(3)]
    for name, design in nnts.progress(designs.items())
}

# %%
actual = data["sales"].iloc[TEST]
baselines = {"naive": nnts.Naive(), "ARIMA, sales only": nnts.ARIMA((1, 1, 1))}
rmse = nnts.backtest(baselines, data["sales"], horizon=1, folds=40, refit=False)["RMSE"].to_dict()

for name, results in runs.items():
    rmse[name] = [nnts.rmse(actual, forecast.iloc[TEST]) for _, forecast in results]

flat = X.reshape(len(X), -1)
regression = LinearRegression().fit(flat[TRAIN], target[TRAIN])
by_regression = as_sales(regression.predict(flat[TEST]))
rmse["regression, with indicator"] = nnts.rmse(actual, by_regression)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Does the indicator help?
#
# Forecasts of the last 40 periods. Each network has a dot for each of three seeds.

# %% slideshow={"slide_type": "-"} alt="Test RMSE. Naive, ARIMA and the RNN on sales alone are close together. With the indicator, the RNN and the MLP have less than half their error, and the linear regression has the least."
nnts.plots.spread(rmse, "test RMSE, one step ahead (units of sales)")

# %% [markdown] slideshow={"slide_type": "-"}
# **The indicator cuts the error by more than half**, with or without recurrence. The linear
# regression does best.

# %% [markdown] slideshow={"slide_type": "notes"}
# Sort the rows into two groups, and ask what separates them: the information, and not the
# architecture. Without the MLP and the regression, we might have credited the gain to recurrence.
# These data are a textbook linear response, so the regression has the right form from the start.

# %%
rnn_errors = pd.concat([actual - f.iloc[TEST] for _, f in runs["RNN, with indicator"]], axis=1)
excess = (rnn_errors**2).mean(axis=1) - (actual - by_regression) ** 2
print(f"RNN's MSE minus regression's: {excess.mean():.2f}, standard error {excess.sem():.2f}")

# %% [markdown]
# Information matters more than architecture. These data are a textbook *linear* response, and the
# RNN must build from tanh states the delay that the regression is given.

# %% tags=["claim"]
assert early["lead"].autocorr() < -0.3
assert correlation.idxmax() == 3 and len(X[TRAIN]) == 74
for name in ("RNN, with indicator", "MLP, with indicator"):
    assert np.mean(rmse[name]) < 0.5 * np.mean(rmse["RNN, sales only"]), rmse
    assert max(rmse[name]) < 0.7 * min(rmse["naive"], rmse["ARIMA, sales only"]), rmse
    assert rmse["regression, with indicator"] < np.mean(rmse[name]), rmse
assert np.mean(rmse["RNN, sales only"]) > 0.9 * rmse["ARIMA, sales only"]

# %% [markdown]
# ### The forecast and its 95% interval (optional)
#
# If the noise is normal, $\hat{y}_t \pm 1.96\, \sigma$ is a 95% interval. We estimate $\sigma$ from the
# validation errors. That may be optimistic, since early stopping chose the weights that made them
# small. We plot changes, because on the sales themselves even the naive forecast looks good.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The forecast and its 95% interval (optional)
#
# The band is $\hat{y}_t \pm 1.96\, \sigma$, with $\sigma$ estimated from the validation errors.

# %% slideshow={"slide_type": "-"} alt="The RNN's one-step forecasts of the change in sales over the 40 test periods, in a band of constant width. The observed changes follow the forecast, and nearly all lie inside the band."
model, forecast = runs["RNN, with indicator"][0]
sigma = nnts.rmse(data["sales"].iloc[VALID], forecast.iloc[VALID])

y_hat = (forecast - data["sales"].shift(1)).iloc[TEST]
band = pd.DataFrame(
    {"forecast": y_hat, "lo_95": y_hat - 1.96 * sigma, "hi_95": y_hat + 1.96 * sigma}
)
nnts.plots.forecast(
    changes["sales"].loc[100:110], band, changes["sales"].iloc[TEST], "change in sales"
)
plt.xlabel("period")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The mean $\hat{y}_t$ turns when the sales do. The band has one width throughout, as the model says.

# %% [markdown] slideshow={"slide_type": "notes"}
# We plot changes, because on the sales themselves even the naive forecast looks good. How many of
# the 40 dots should fall outside? About two. The band may be a little narrow, since early stopping
# chose the weights that made the validation errors small.

# %% tags=["claim"]
assert nnts.coverage(changes["sales"].iloc[TEST], band["lo_95"], band["hi_95"]) >= 0.85
assert y_hat.corr(changes["sales"]) > 0.85

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What did it learn to remember?
#
# Put one rise of the indicator into a window of zeros. How far does the forecast move?

# %% slideshow={"slide_type": "-"} alt="The response of the forecast to a rise in the indicator, by lag. For all three networks and the regression it is near zero at lags 1 and 2 and jumps to about the same height at lag 3. After that the curves fall at different rates."
probes = np.zeros((11, 10, 2))  # row 0 stays quiet
for lag in range(1, 11):
    probes[lag, -lag, 1] = 1

answers = {f"seed {i}": rnn(probes) for i, (rnn, _) in enumerate(runs["RNN, with indicator"])}
answers["regression"] = regression.predict(probes.reshape(11, -1))
response = pd.DataFrame({name: np.ravel(a - a[0]) for name, a in answers.items()}).loc[1:]
nnts.plots.series(response, "response (standardised)", "periods since the indicator rose")

# %% [markdown] slideshow={"slide_type": "-"}
# Each network holds the news for two periods, and releases it in the third.

# %% [markdown]
# That delay is in the trained $W$. At longer lags the curves disagree: by then the news has reached
# the sales, so a model can read it from either column.

# %% [markdown] slideshow={"slide_type": "notes"}
# Nobody gave the networks the number 3; the delay is stored in the trained $W$. Recall Jordan's
# network, whose only memory is a forecast that must stay put at lags 1 and 2. At longer lags the
# curves disagree, because by then the news can also be read from the sales.

# %% tags=["claim"]
assert (response.loc[3] > 0.7).all()
assert (response.loc[1:2].abs().max() < 0.3 * response.loc[3]).all()

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (code): a linear RNN
#
# Use `train` to fit the RNN with the indicator and `activation="linear"`. Store the model in
# `linear_rnn`, and its test RMSE, in units of sales, in `linear_rmse`.

# %% [markdown] tags=["hint"]
# Pass `lambda: make_rnn("linear")`. Score `.iloc[TEST]` of the forecasts against `actual`.

# %% tags=["stub"]
linear_rnn = ...
linear_rmse = ...

# %% tags=["wrong"]
linear_rnn = runs["RNN, with indicator"][0][0]
linear_rmse = rmse["RNN, with indicator"][0]

# %% tags=["solution"]
linear_rnn, linear_forecast = train(lambda: make_rnn("linear"), scaled, seed=0)
linear_rmse = nnts.rmse(actual, linear_forecast.iloc[TEST])
print(linear_rmse)


# %% tags=["check"]
@nnts.check
def exercise_3(linear_rnn, linear_rmse):
    assert isinstance(linear_rnn, keras.Model), "Store the model alone, without its forecasts."
    X, target = nnts.make_windows(scaled, length=10)
    zero, once, twice = (linear_rnn(size * X).numpy() for size in (0, 1, 2))
    assert np.allclose(twice - once, once - zero, atol=1e-3), "This network is not linear."
    assert nnts.rmse(target, once) < 0.7 * target.std(), "Train it on `scaled`, with the indicator."
    right = nnts.rmse(data["sales"].iloc[TEST], as_sales(once).iloc[TEST])
    assert abs(linear_rmse - right) < 0.006, "Score the 40 test periods only, in units of sales."


# %% [markdown] tags=["answer"]
# It beats the tanh networks, and comes close to the regression. But we thought of it after seeing
# the test scores, so a fair verdict needs fresh data.

# %% tags=["claim"]
straight = nnts.rmse(actual, train(lambda: make_rnn("linear"), scaled, 1)[1].iloc[TEST])
assert straight < min(
    np.mean(rmse["RNN, with indicator"]), 1.5 * rmse["regression, with indicator"]
)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Stateful layers
#
# Keras starts every window from $h_0 = 0$, so an RNN on windows has a finite memory after all. With
# `stateful=True`, each call starts where the last one ended. This unit has $U = W = 0.5$.

# %% slideshow={"slide_type": "-"}
stream = keras.layers.SimpleRNN(1, activation=None, use_bias=False, stateful=True)
stream.build((1, None, 1))  # one series, any number of steps, one feature
stream.set_weights([np.array([[0.5]]), np.array([[0.5]])])


def read(*values):
    return stream(np.reshape(values, (1, -1, 1)).astype("float32")).numpy().item()


print("after 10 and 12:", read(10, 12), "  then 11:", read(11))
stream.reset_state()
print("11 after a reset:", read(11))

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# It averages its state with each new value: 5, then 8.5, then 9.75.

# %% [markdown] slideshow={"slide_type": "notes"}
# The same input, 11, gives two different outputs. That suits a deployed model, which reads each new
# value once. In training it forbids shuffling, since each batch must continue the last. Remember
# this averaging unit, which opens lesson 06.

# %% [markdown]
# This unit averages its state with each new value: 5, then 8.5, then 9.75. A stateful layer suits a
# deployed model, which reads each new value once. But row $i$ of each batch must continue row $i$
# of the last, so nothing may be shuffled, and you must reset the state before each new series.

# %% tags=["claim"]
stream.reset_state()
assert [read(10, 12), read(11)] == [8.5, 9.75]
stream.reset_state()
assert read(11) == 5.5

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (pencil): count the weights
#
# A many-to-one RNN has 8 states and one output. It reads windows of 24 steps with 3 features. How
# many parameters has it, biases included? How many if the windows have 48 steps?

# %% [markdown] tags=["hint"]
# Write down the shapes of $U$, $W$, $b$, $\beta_1$ and $\beta_0$.

# %% tags=["stub", "numbers"]
with_24_steps = ...
with_48_steps = ...

# %% tags=["wrong"]
with_24_steps = 105
with_48_steps = 201

# %% tags=["solution"]
with_24_steps = with_48_steps = 8 * 3 + 8 * 8 + 8 + 8 + 1


# %% tags=["check"]
@nnts.check
def exercise_4(with_24_steps, with_48_steps):
    layers = [keras.Input((24, 3)), keras.layers.SimpleRNN(8), keras.layers.Dense(1)]
    right = keras.Sequential(layers).count_params()
    assert with_24_steps == right, "Every state feeds every state. Count the output layer too."
    assert with_48_steps == right, "Which of the five shapes depends on the length of the window?"


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# $24 + 64 + 8 + 8 + 1 = 105$, for windows of any length. An NNAR with 8 units on the same inputs
# would need 593 and 1,169.

# %% [markdown] slideshow={"slide_type": "notes"}
# The 64 is the term to check, since one recurrent weight for each state would give only 8. Any
# answer that changes with the window has forgotten that the steps share their weights. A longer
# window does cost more computing, though no more parameters.

# %% [markdown] slideshow={"slide_type": "slide"} tags=["exercise"]
# ### Exercise 5 (interpretation): the order of the calls
#
# A colleague has a stateful RNN. She calls `predict` twice on the same test inputs, and gets
# different forecasts. They differ most at the start. What has happened, and what should she do?

# %% [markdown] tags=["answer"]
# The second call began from the state in which the first had ended, as though the test stretch
# followed itself. The difference fades as that state is forgotten. She should reset the state, run
# the network over the data that come before the test stretch, and only then forecast.

# %% [markdown] slideshow={"slide_type": "notes"}
# Randomness is the first suspect, but a trained network without dropout has none. The clue is that
# the difference fades along the series. Resetting alone makes the two calls agree, and yet starts
# both from an empty memory.

# %% [markdown]
# ## A shop that advertises
#
# This simulated shop's advertising raises its sales after a delay. The effect fades slowly, and it
# saturates: twice the advertising does not sell twice as much.


# %%
def simulate_shop(days, seed):
    rng = np.random.default_rng(seed)
    advertising = rng.exponential(size=days) * (rng.random(days) < 0.2)
    awareness = np.convolve(advertising, [0, 0, *0.7 ** np.arange(10)])[:days]
    sales = 2 * np.tanh(2 * awareness) - 1 + rng.normal(0, 0.2, days)
    return pd.DataFrame({"sales": sales, "advertising": advertising})


shop = simulate_shop(1500, seed=0)

# %% [markdown] tags=["exercise", "build"] slideshow={"slide_type": "slide"}
# ### Exercise 6 (build): forecast the shop's sales
#
# Make windows from `shop`, which holds daily sales and advertising. Define, compile and train
# `my_model`, which maps the last 12 days of both columns, `(batch, 12, 2)`, to the next day's
# sales, `(batch, 1)`. The data need no scaling.
#
# On new days, its RMSE must be 10% below that of a linear regression on the same windows.

# %% [markdown] tags=["hint"]
# Try 16 states, Adam at 0.01 and 20 epochs. `as_dataset` makes windows of 10 steps, not 12.

# %% tags=["stub"]
# Make the windows, then define, compile and train.
my_model = ...

# %% tags=["wrong", "untrained"] says="epochs"
my_model = keras.Sequential(
    [keras.Input((12, 2)), keras.layers.SimpleRNN(8), keras.layers.Dense(1)]
)

# %% tags=["wrong", "leak"] says="inside its own window"
shop_X, _ = nnts.make_windows(shop, length=12)
one_day_early = shop[["sales"]].to_numpy()[11:-1]
my_model = keras.Sequential(
    [keras.Input((12, 2)), keras.layers.SimpleRNN(8), keras.layers.Dense(1)]
)
my_model.compile(keras.optimizers.Adam(0.02), loss="mse")
leaky = nnts.fit(my_model, shop_X, one_day_early, epochs=10, verbose=0)
assert leaky.history["loss"][-1] < 0.2**2  # below the noise

# %% tags=["solution"]
shop_X, shop_target = nnts.make_windows(shop, length=12)

keras.utils.set_random_seed(0)
my_model = keras.Sequential(
    [keras.Input((12, 2)), keras.layers.SimpleRNN(16), keras.layers.Dense(1)]
)
my_model.compile(keras.optimizers.Adam(0.01), loss="mse")
stop = keras.callbacks.EarlyStopping(patience=5, restore_best_weights=True)
my_model.fit(
    shop_X, shop_target, epochs=20, batch_size=64, validation_split=0.2, callbacks=[stop], verbose=0
)

# %% tags=["solution"]
keras.utils.set_random_seed(0)
hidden = keras.layers.Dense(8, "tanh")
my_model = keras.Sequential(
    [keras.Input((12, 2)), keras.layers.Flatten(), hidden, keras.layers.Dense(1)]
)
my_model.compile(keras.optimizers.Adam(0.01), loss="mse")
nnts.fit(my_model, *nnts.make_windows(shop, length=12), epochs=60, batch_size=64, verbose=0)


# %% tags=["check"]
@nnts.check
def exercise_6(my_model):
    seen, seen_sales = nnts.make_windows(simulate_shop(1500, seed=0), length=12)
    new, sales = nnts.make_windows(simulate_shop(3000, seed=905), length=12)
    forecast = np.asarray(my_model(new.astype("float32")))
    assert forecast.shape == sales.shape, f"Return the shape (batch, 1), not {forecast.shape}."
    line = LinearRegression().fit(seen.reshape(-1, 24), seen_sales)
    score, baseline = (
        nnts.rmse(sales, forecast),
        nnts.rmse(sales, line.predict(new.reshape(-1, 24))),
    )
    print(f"RMSE on new days: yours {score:.3f}, regression {baseline:.3f}")
    nearest_input = min(nnts.rmse(day, forecast[:, 0]) for day in new[:, :, 0].T)
    assert nearest_input > 0.5 * min(score, sales.std()), (
        "The model copies a day that it has read. Was each target inside its own window?"
    )
    assert score < 0.9 * sales.std(), "Little better than a constant. Train it, for more epochs."
    assert score < 0.9 * baseline, "Not 10% below the regression. Try more epochs or more units."


# %% [markdown] tags=["answer"]
# This response is nonlinear, so the network beats the regression. So can an MLP, since 12 days
# cover the whole effect. The noise keeps every model's RMSE above about 0.2.

# %% [markdown] slideshow={"slide_type": "notes"}
# The advertising acts after a delay, fades, and saturates, which is what a straight line cannot
# follow. A training loss below 0.04, the variance of the noise, is a warning and not a success.
# Look then for a target that lies inside its own window.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - An RNN replaces a window of lags by a state: $h_t = f(U x_t + W h_{t-1} + b)$.
# - All steps share their weights, so a longer past costs no more of them.
# - Elman's network feeds back its state, and Jordan's its output.
# - Shape the data as `(batch, time, features)`. With one time step, nothing recurs.
# - An RNN can find a delay by itself. If the response is linear, a regression may still win.

# %% [markdown]
# ### Further reading
#
# - Elman (1990), "Finding structure in time", *Cognitive Science* 14, introduces the network and its
#   context layer, and describes Jordan's.
# - Box and Jenkins, *Time Series Analysis: Forecasting and Control*, is the source of the sales data.
#
# **Next:** our stateful unit is a famous forecasting method, as
# [lesson 06](06_exponential_smoothing.ipynb) shows.
