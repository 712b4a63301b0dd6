# %% [markdown] slideshow={"slide_type": "slide"}
# # 08 · LSTM and its relatives
#
# **Electricity demand at this hour resembles the demand of a week ago, 168 steps back. A simple
# RNN seldom learns to carry a number for even 50. What kind of cell can?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - write an LSTM and a GRU in NumPy, and count their weights;
# - explain why gates keep a gradient alive, and set their biases so that they do;
# - read the gates of a trained network;
# - stack recurrent layers, and catch a bidirectional one that reads the answer.
#
# *About 110 minutes. You need the smoothing of [lesson 06](06_exponential_smoothing.ipynb), and the
# vanishing gradient and the adding problem of [lesson 07](07_backpropagation_through_time.ipynb).*

# %%
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import expit as sigmoid
from sklearn.linear_model import LinearRegression

import nnts_course as nnts

nnts.start()

import keras
import tensorflow as tf
from keras.layers import GRU, LSTM, Bidirectional, Dense, Flatten, Normalization, SimpleRNN

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Electricity demand remembers last week
#
# The series is the hourly demand in Victoria, Australia, from January to October 2014.

# %% slideshow={"slide_type": "-"} alt="The autocorrelation of hourly electricity demand in Victoria peaks every 24 hours. The peaks sink for a few days and then rise again at 168 hours."
demand = nnts.load("electricity")["demand_gw"].resample("h").mean()[:"2014-10"]
correlation = pd.Series([demand.autocorr(lag) for lag in range(200)])

nnts.plots.series(correlation, "autocorrelation of demand", "lag (hours)")
plt.xticks(range(0, 200, 24))
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Demand has more in common with a week ago than with three days ago. Memory should fade when it is
# no longer needed, not merely because it is old.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room count the daily peaks, and say where they rise again. Ask why lag 168 beats lag 72:
# it is always the same day of the week, while three days back often pairs a working day with a
# weekend. A state that fades at one fixed rate cannot prefer the older value.

# %% tags=["claim"]
assert correlation[168] > correlation[72] + 0.1

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A memory with gates
#
# Exponential smoothing keeps a fixed share of its state, and lets in a fixed share of the news:
#
# $$h_t = (1 - \alpha)\, h_{t-1} + \alpha\, x_t .$$
#
# The **long short-term memory** (LSTM) lets the network choose both shares, afresh at every step:
#
# $$c_t = f_t \odot c_{t-1} + i_t \odot g_t .$$
#
# The memory $c_t$ is the **cell state**, and the news $g_t$ is the **candidate**. The shares $f_t$
# and $i_t$ are **gates**, from 0 (shut) to 1 (open). The sign $\odot$ multiplies entry by entry.

# %% [markdown] slideshow={"slide_type": "notes"}
# Match the two equations term by term. Ask what the LSTM may do that smoothing may not: its two
# shares need not add up to 1, and they depend on the data. The gates are easily mistaken for
# weights, but they are outputs, computed anew at each step.

# %% [markdown]
# All four are vectors, with one entry for each of $k$ units. In this lesson the letter $f$ always
# means a gate, and we call activations by their names.
#
# The LSTM also has the state $h_t$ that we know, from which the forecast is made. Every gate is a
# sigmoid layer that reads the input $x_t$ and $h_{t-1}$, through weights of its own. We build the cell in three steps.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Two states, three gates
#
# - The cell state $c_t$ is the memory. It has one entry for each of $k$ units.
# - The state $h_t$ is what the cell shows. The forecast is made from it.
# - Every gate is a sigmoid layer that reads the input $x_t$ and the last state $h_{t-1}$.
# - Each has its own input weights $U$, recurrent weights $W$ and bias $b$.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The forget gate: what to keep
#
# $$f_t = \operatorname{sigmoid}(U_f x_t + W_f h_{t-1} + b_f)$$

# %% slideshow={"slide_type": "-"} alt="The cell state runs from left to right along a line, and is multiplied on the way by the forget gate, which reads the input and the last state."
nnts.diagrams.lstm_cell(up_to="forget")

# %% [markdown] slideshow={"slide_type": "-"}
# The green line carries the cell state from one step to the next. Despite the gate's name,
# $f_t = 1$ keeps everything, and $f_t = 0$ erases the memory.

# %% [markdown] slideshow={"slide_type": "notes"}
# Trace the green line, and point out that no weight matrix lies on it. Ask why the gate is a
# sigmoid and not a tanh: a share must lie between 0 and 1, and a negative one would reverse the
# memory. The name misleads, so suggest reading it as the "keep gate".

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The input gate: what to write
#
# $$\begin{aligned}
# i_t &= \operatorname{sigmoid}(U_i x_t + W_i h_{t-1} + b_i) \\
# g_t &= \tanh(U_g x_t + W_g h_{t-1} + b_g)
# \end{aligned}$$

# %% slideshow={"slide_type": "-"} alt="The same diagram with two more boxes. The input gate multiplies the candidate, and their product is added to the cell state."
nnts.diagrams.lstm_cell(up_to="input")

# %% [markdown] slideshow={"slide_type": "-"}
# The candidate is a simple RNN's new state. It is *added* to the memory, as far as $i_t$ allows.

# %% [markdown] slideshow={"slide_type": "notes"}
# The candidate says what to write, and the gate says whether. Ask which two settings make the cell
# ignore its inputs for ever: the forget gate at 1 and the input gate at 0. The candidate is not a
# fourth gate, since it can be negative.

# %% [markdown]
# With $f_t = 1$ and $i_t = 0$ the cell ignores the world, and $c_t = c_{t-1}$.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The output gate: what to show
#
# $$\begin{aligned}
# o_t &= \operatorname{sigmoid}(U_o x_t + W_o h_{t-1} + b_o) \\
# h_t &= o_t \odot \tanh(c_t)
# \end{aligned}$$

# %% slideshow={"slide_type": "-"} alt="The whole LSTM cell. A copy of the new cell state passes through tanh and is multiplied by the output gate, which gives the state h."
nnts.diagrams.lstm_cell()

# %% [markdown] slideshow={"slide_type": "-"}
# The cell can now hold something that is of no use yet, without disturbing today's forecast.

# %% [markdown] slideshow={"slide_type": "notes"}
# This is the whole cell: four layers that read the same two things. Ask whether shutting the output
# gate loses the memory. It does not, because only a copy of the cell state passes through the tanh
# and the gate.

# %% [markdown]
# That forecast is $\hat{y}_t = \beta_0 + \beta_1^\top h_t$, as before. The cell state can grow beyond $\pm 1$, so a
# copy of it is squashed by tanh before it is shown. Both $c_0$ and $h_0$ are zero.

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): one step
#
# An LSTM has one unit, and $c_{t-1} = 1$. All four pre-activations, the sums inside the brackets,
# happen to equal 1. Find $c_t = f_t c_{t-1} + i_t g_t$ and $h_t = o_t \tanh(c_t)$ to three
# decimals. You will need $\operatorname{sigmoid}(1) = 0.7311$ and $\tanh(1) = 0.7616$.

# %% [markdown] tags=["hint"]
# The three gates have the same value, but the candidate has another. Find $c_t$ first, and take
# its tanh with a calculator.

# %% tags=["stub", "numbers"]
new_c = ...
new_h = ...

# %% tags=["wrong"]
new_c = 1.288
new_h = 0.7311 * 1.288

# %% tags=["solution"]
new_c = 0.7311 * 1 + 0.7311 * 0.7616
new_h = 0.7311 * np.tanh(new_c)


# %% tags=["check"]
@nnts.check
def exercise_1(new_c, new_h):
    assert abs(new_c - 1.2655) > 0.002, "The candidate is a tanh, not a sigmoid."
    assert abs(new_c - 1.28783) < 0.002, "Add what is kept of the old cell to what is written."
    assert abs(new_h - 0.9415) > 0.002, "Squash the cell state before the output gate acts on it."
    assert abs(new_h - 0.62766) < 0.002, "Multiply the output gate by tanh of the new cell state."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# $c_t = 0.7311 + 0.7311 \times 0.7616 = 1.288$, and $h_t = 0.7311 \times \tanh(1.288) = 0.628$.

# %% [markdown] slideshow={"slide_type": "notes"}
# A cell state of 1.266 means that the candidate was taken for a sigmoid. A state of 0.94 means that
# the second tanh was left out. Point out that the cell state has passed 1, which leads to the next
# question.

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### How large can the cell grow?
#
# **Pause and think.** A simple RNN's tanh state never passes 1. Starting from zero, how large can
# $c_t$ be after 100 steps?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Nearly 100, if both gates stay open and each candidate is nearly 1. So an LSTM can count.

# %% [markdown] slideshow={"slide_type": "notes"}
# Expect the answer 1, from those who remember the tanh but not where it acts. Ask what the state h
# shows when the cell holds 50, and when it holds 100: the same, since tanh is flat there. That
# flatness returns when we set the biases.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The cell in NumPy
#
# Keras keeps the four sets of weights transposed and side by side, in the order $i, f, g, o$. So one
# product gives all four pre-activations, which we then split.


# %% slideshow={"slide_type": "-"}
def lstm_step(x, h, c, U, W, b):
    a_i, a_f, a_g, a_o = np.split(x @ U + h @ W + b, 4, axis=-1)
    i, f, g, o = sigmoid(a_i), sigmoid(a_f), np.tanh(a_g), sigmoid(a_o)
    c = f * c + i * g
    return {"i": i, "f": f, "g": g, "o": o, "c": c, "h": o * np.tanh(c)}


# %%
def run_lstm(X, U, W, b):
    """Every gate and state, each of shape (batch, time, units)."""
    zeros = np.zeros((len(X), len(W)))
    steps = [{"h": zeros, "c": zeros}]
    for t in range(X.shape[1]):
        steps.append(lstm_step(X[:, t], steps[-1]["h"], steps[-1]["c"], U, W, b))
    return {name: np.stack([step[name] for step in steps[1:]], axis=1) for name in "ifgoch"}


# %% [markdown]
# To test it, we give a Keras layer random weights and run both on the same random sequences. The
# biases must be random too: they mostly start at zero, where a misplaced one would go unnoticed.

# %%
sample = np.random.default_rng(0).normal(size=(4, 12, 2))  # (batch, time, features)


def randomised(layer):
    layer.build(sample.shape)
    rng = np.random.default_rng(1)
    layer.set_weights([rng.normal(scale=0.5, size=w.shape) for w in layer.weights])
    return layer


# %% slideshow={"slide_type": "-"} tags=["hide-code"]
lstm = randomised(LSTM(3, return_sequences=True))
lstm_gap = np.abs(run_lstm(sample, *lstm.get_weights())["h"] - lstm(sample).numpy()).max()
print("shapes of U, W and b:", [w.shape for w in lstm.get_weights()])
print(f"largest difference from Keras's LSTM: {lstm_gap:.0e}")

# %% [markdown] slideshow={"slide_type": "-"}
# That is the rounding error of 32-bit numbers. Our equations are the ones that Keras runs.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why the weights have 12 columns: four blocks of three units. The test gives both versions the
# same random weights and inputs. Splitting in the order of the lecture, with the forget gate first,
# raises no error and gives wrong numbers.

# %% tags=["claim"]
assert lstm_gap < 1e-5
unit = lstm_step(np.zeros(1), np.zeros(1), np.ones(1), *np.zeros((2, 1, 4)), np.ones(4))
assert np.allclose([unit["c"], unit["h"]], [[1.28783], [0.62766]], atol=1e-5)

# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ## Why the cell keeps its gradient
#
# Follow one unit's cell state back $\ell$ steps, holding the gates and candidates fixed:
#
# $$\begin{aligned}
# c_t &= f_t\, c_{t-1} + i_t\, g_t && \text{the cell} \\
# \frac{\partial c_t}{\partial c_{t-1}} &= f_t && \text{one step} \\
# \frac{\partial c_t}{\partial c_{t-2}} &= \frac{\partial c_t}{\partial c_{t-1}}\, \frac{\partial c_{t-1}}{\partial c_{t-2}} = f_t\, f_{t-1} && \text{chain rule} \\
# \frac{\partial c_t}{\partial c_{t-\ell}} &= f_t\, f_{t-1} \cdots f_{t-\ell+1} && \ell \text{ steps}
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# There is no weight matrix in this product, and no slope of tanh. It cannot explode, and the
# network can hold it near 1 for as long as it likes.

# %% [markdown] slideshow={"slide_type": "notes"}
# Let the room supply each row before you show it. Ask what the factor was for the simple RNN: a
# weight times the slope of tanh. This is one path and not the whole derivative, for the gates
# depend on the past too, and so we still clip the gradient.

# %% [markdown]
# Compare the simple RNN's factor, a weight times a slope. To hold a state against noisy inputs, that
# network usually learns to push it to where tanh is flat, and there the gradient dies. In the LSTM, the gate
# that keeps the memory keeps the gradient too. The total derivative has further paths, through $h$
# and the gates, and those can vanish or explode as before. But one good path is enough, and we keep
# clipping for the rest.

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### Where the forget gate starts
#
# The network has to *learn* to hold $f_t$ near 1, and it needs a gradient to learn that from. Keras
# starts the **forget bias** at $b_f = 1$, so at first $f_t \approx \operatorname{sigmoid}(1) = 0.73$.
#
# **Pause and think.** What share of the gradient is left after 100 steps?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# About $0.73^{100}$, under $10^{-13}$, along the cell path. A very long memory needs a better start.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for an order of magnitude, with the help that seven steps cost about a factor of ten. A gate
# of 0.73 sounds mostly open, which is why the answer surprises. The difficulty is circular: the
# gate would open if a gradient arrived, and none arrives until it opens.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The forget bias sets the length of the memory
#
# Each curve is $f^\ell$, with $f = \operatorname{sigmoid}(b_f)$. Move the bias until something is
# left at lag 100.


# %% slideshow={"slide_type": "-"} alt="The share of the gradient left against lag. With a forget bias of 0 or 1 it is gone within 15 steps. With a bias of 3 it lasts about 20 steps, and almost nothing reaches lag 100."
def draw_memory(forget_bias=3.0):
    lags = np.arange(151)
    for bias, style in [(0, ":"), (1, "--"), (forget_bias, "-")]:
        f = sigmoid(bias)
        plt.plot(lags, f**lags, style, label=f"bias {bias:g}: f = {f:.3f}")
    plt.gca().set(xlabel="lag (steps)", ylabel="share of the gradient left")
    plt.legend(loc="upper right")


nnts.slider(draw_memory, forget_bias=(-1, 7, 0.25))

# %% [markdown] slideshow={"slide_type": "-"}
# The memory lasts about $1 / (1 - f) = 1 + e^{b_f}$ steps, so $b_f = \log D$ gives about $D$ steps.

# %% [markdown]
# That length is the sum $1 + f + f^2 + \dots$ of the shares that are left. For $b_f = 1$ it is
# under four steps.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for guesses before moving the slider: which bias leaves a third at lag 100? It is about 4.6.
# Point out that each extra unit of bias multiplies the length of the memory by about e.

# %% tags=["claim"]
default = LSTM(3)
default.build(sample.shape)
assert default.get_weights()[2].tolist() == [0] * 3 + [1] * 3 + [0] * 6
assert sigmoid(1) ** 100 < 1e-13
assert 1 / (1 - sigmoid(1)) < 4 and 1 / 3 < sigmoid(np.log(100)) ** 100 < 0.4

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The GRU: one state, two gates
#
# The **gated recurrent unit** has no separate cell state, and it ties writing to forgetting:
#
# $$h_t = z_t \odot h_{t-1} + (1 - z_t) \odot g_t ,$$
#
# $$g_t = \tanh\big(U_g x_t + b_g + r_t \odot (W_g h_{t-1} + b'_g)\big).$$
#
# The **update gate** $z_t$ says how much to keep. The **reset gate** $r_t$ says how much of the past
# the candidate may see. Both are sigmoid layers of $x_t$ and $h_{t-1}$.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The GRU cell

# %% slideshow={"slide_type": "-"} alt="The GRU cell. The state runs along the top, is multiplied by the update gate, and receives the candidate times one minus that gate. The reset gate scales the past before it enters the candidate."
nnts.diagrams.gru_cell()

# %% [markdown] slideshow={"slide_type": "-"}
# The green line is there again, and $z_t$ plays the part of the forget gate.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room find the LSTM's parts in this picture. Ask which are missing: the output gate and
# the separate cell state, while the input gate has become one minus the update gate. The reset gate
# sounds like the forget gate, but it acts only inside the candidate.

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### A familiar method
#
# $$h_t = z_t \odot h_{t-1} + (1 - z_t) \odot g_t$$
#
# **Pause and think.** Suppose that $z_t$ is always 0.7, and that the candidate is just the input.
# Which forecasting method is this?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Simple exponential smoothing with $\alpha = 0.3$. A GRU smooths its candidate, with a smoothing parameter
# $\alpha = 1 - z_t$ that it chooses afresh at every step.

# %% [markdown] slideshow={"slide_type": "notes"}
# The tempting answer for alpha is 0.7, but in Keras the gate is the share that is kept. Ask whether
# a GRU's state can count to 100 as the LSTM's cell did. It cannot: an average of values between -1
# and 1 stays between them.

# %% [markdown]
# Some books swap $z_t$ and $1 - z_t$; we follow Keras. Notice also the candidate's second bias $b'_g$.
# Keras gives each of $z$, $r$ and $g$ one bias on the input side and
# another on the recurrent side, so its bias array has two rows. For the gates the two just add up.
# For the candidate they differ, because the reset gate multiplies one and not the other.


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The GRU in NumPy
#
# The order is $z, r, g$. Keras's `b` has two rows: one for the input and one for the state.


# %% slideshow={"slide_type": "-"}
def run_gru(X, U, W, b):
    h = [np.zeros((len(X), len(W)))]
    for t in range(X.shape[1]):
        x_z, x_r, x_g = np.split(X[:, t] @ U + b[0], 3, axis=-1)
        h_z, h_r, h_g = np.split(h[-1] @ W + b[1], 3, axis=-1)
        z, r = sigmoid(x_z + h_z), sigmoid(x_r + h_r)
        h.append(z * h[-1] + (1 - z) * np.tanh(x_g + r * h_g))
    return np.stack(h[1:], axis=1)


# %% slideshow={"slide_type": "-"} tags=["hide-code"]
gru = randomised(GRU(3, return_sequences=True))
gru_gap = np.abs(run_gru(sample, *gru.get_weights()) - gru(sample).numpy()).max()
print("shapes of U, W and b:", [w.shape for w in gru.get_weights()])
print(f"largest difference from Keras's GRU: {gru_gap:.0e}")

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# With the same random weights, our loop and Keras differ only by rounding.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why both rows of biases are needed: the reset gate multiplies the candidate's second bias, but
# not its first. Many books apply the reset gate before the recurrent weights, so code copied from
# them will not match. Exercise 2 in the notebook writes that version.

# %% tags=["claim"]
assert gru_gap < 1e-5 and gru.get_weights()[2].shape == (2, 9)

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): the textbook GRU
#
# Most books give the GRU one bias per block, and reset the state *before* the weights act on it:
# $g_t = \tanh(U_g x_t + W_g (r_t \odot h_{t-1}) + b_g)$. Keras does so with `reset_after=False`.
# Write one step of it, `textbook_step(x, h, U, W, b)`, returning the new state. As in
# `run_gru`, `x` and `h` have a row for each sequence, and the weights come in Keras's layout, in the
# order $z, r, g$. But `b` is now a vector.

# %% [markdown] tags=["hint"]
# You need $r_t$ before you can apply $W_g$, so split the matrix itself:
# `W_z, W_r, W_g = np.split(W, 3, axis=-1)`.


# %% tags=["stub"]
def textbook_step(x, h, U, W, b):
    raise NotImplementedError


# %% tags=["wrong"]
def textbook_step(x, h, U, W, b):
    x_z, x_r, x_g = np.split(x @ U + b, 3, axis=-1)
    W_z, W_r, W_g = np.split(W, 3, axis=-1)
    z, r = sigmoid(x_z + h @ W_z), sigmoid(x_r + h @ W_r)
    return z * h + (1 - z) * np.tanh(x_g + r * (h @ W_g))


# %% tags=["solution"]
def textbook_step(x, h, U, W, b):
    x_z, x_r, x_g = np.split(x @ U + b, 3, axis=-1)
    W_z, W_r, W_g = np.split(W, 3, axis=-1)
    z, r = sigmoid(x_z + h @ W_z), sigmoid(x_r + h @ W_r)
    return z * h + (1 - z) * np.tanh(x_g + (r * h) @ W_g)


# %% tags=["check"]
@nnts.check
def exercise_2(textbook_step):
    layer = randomised(GRU(3, reset_after=False, return_sequences=True))
    right = layer(sample).numpy()
    first = textbook_step(sample[:, 0], np.zeros((4, 3)), *layer.get_weights())
    assert np.shape(first) == (4, 3), "Return the new state, of shape (batch, units)."
    assert np.allclose(first, right[:, 0], atol=1e-5), "Check the order z, r, g, and what z keeps."
    last = textbook_step(sample[:, -1], right[:, -2].copy(), *layer.get_weights())
    assert np.allclose(last, right[:, -1], atol=1e-5), (
        "Right from a zero state, but not from others. Does the reset come before the weights?"
    )


# %% [markdown] slideshow={"slide_type": "slide"}
# ## The adding problem, again
#
# Each window holds random values, and a second feature flags one in each half. The target is the
# standardised sum of those two. At 50 steps, lesson 07's tanh RNN learned nothing.


# %% slideshow={"slide_type": "-"}
def adding_problem(n, length, seed):
    rng = np.random.default_rng(seed)
    values, flags = rng.random((n, length), "float32"), np.zeros((n, length), "float32")
    for start, stop in [(0, length // 2), (length // 2, length)]:
        flags[np.arange(n), rng.integers(start, stop, n)] = 1
    total = (values * flags).sum(axis=1, keepdims=True)  # mean 1, variance 1/6
    return np.stack([values, flags], axis=-1), (total - 1) * 6**0.5


# %% [markdown]
# The recurrent networks get the same 16 units and 1,000 updates as there. An MLP's updates are cheap,
# so we also give it ten times as many.


# %%
def make_network(kind, length, seed):
    keras.utils.set_random_seed(seed)
    if kind == "MLP":
        layers = [Normalization(mean=[0.5, 0], variance=[1, 1]), Flatten(), Dense(128, "relu")]
    else:
        layers = [kind(16)]
    model = keras.Sequential([keras.Input((length, 2)), *layers, Dense(1)])
    model.compile(keras.optimizers.Adam(0.01, global_clipnorm=1.0), "mse")
    return model


# %%
def contest(designs, length, updates, seeds):
    """Test MSEs and trained models. A design is a function of length and seed, and its epochs."""
    X, target = adding_problem(32 * updates, length, seed=0)
    X_test, target_test = adding_problem(1000, length, seed=1)
    line = LinearRegression().fit(X.reshape(len(X), -1), target)
    mse = {"regression": np.mean((target_test - line.predict(X_test.reshape(1000, -1))) ** 2)}
    models = {}
    for name, (make, epochs) in nnts.progress(designs.items()):
        models[name] = [make(length, seed) for seed in range(seeds)]
        mse[name] = []
        for model in models[name]:
            nnts.fit(model, X, target, epochs=epochs, batch_size=32, verbose=0)
            mse[name].append(np.mean((target_test - model.predict_on_batch(X_test)) ** 2))
    return mse, models


# %%
defaults = {
    "MLP": (partial(make_network, "MLP"), 1),
    "MLP, 10 epochs": (partial(make_network, "MLP"), 10),
    "simple RNN": (partial(make_network, SimpleRNN), 1),
    "LSTM": (partial(make_network, LSTM), 1),
    "GRU": (partial(make_network, GRU), 1),
}
at_50, networks = contest(defaults, length=50, updates=1000, seeds=3)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Gates solve it at 50 steps
#
# Each recurrent network has 16 units and gets 1,000 updates. A dot is one seed.

# %% slideshow={"slide_type": "-"} alt="Test MSE at 50 steps, three seeds each. The regression and the simple RNN are near 1. The MLP is about half way, and better with ten epochs. Every LSTM and GRU is near 0."
nnts.plots.spread(at_50, "test MSE at 50 steps (the target has variance 1)")

# %% [markdown] slideshow={"slide_type": "-"}
# **The LSTM and the GRU solve the task**, as Keras starts them. They learn one rule for all
# positions, while the MLP must learn each separately.

# %% [markdown] slideshow={"slide_type": "notes"}
# An MSE of 1 is what forecasting the mean scores. Ask what the one rule is: write at a flag, and
# otherwise keep. The regression fails because the task needs a value times its flag, and a gate is
# just such a product.

# %% tags=["claim"]
assert max(at_50["LSTM"] + at_50["GRU"]) < 0.1, at_50
assert min(at_50["regression"], np.median(at_50["simple RNN"])) > 0.85, at_50
worse_gated = max(np.median(at_50["LSTM"]), np.median(at_50["GRU"]))
assert np.median(at_50["MLP"]) > np.median(at_50["MLP, 10 epochs"]) > 2 * worse_gated, at_50

# %% [markdown]
# ### Inside a trained LSTM
#
# We run our NumPy cell with the trained weights, on 40 windows flagged at steps 11 and 36. We follow
# the unit whose last cell state is most correlated with the sum.

# %%
probes = adding_problem(40, 50, seed=2)[0]
probes[:, :, 1] = np.isin(np.arange(50), [10, 35])
sums = probes[:, 10, 0] + probes[:, 35, 0]


def adding_unit(model):
    inside = run_lstm(probes, *model.layers[0].get_weights())
    unit = np.abs(np.corrcoef(sums, inside["c"][:, -1].T)[0, 1:]).argmax()
    return {name: values[:, :, unit] for name, values in inside.items()}


inside = adding_unit(networks["LSTM"][0])

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Inside a trained LSTM: one unit, 40 windows

# %% slideshow={"slide_type": "-"} alt="Four panels follow one unit through 40 windows, coloured by the sum of the flagged values. Between the flags the forget gate stays near 1. The amount written spikes at the two flags, where the cell state jumps. It ends in the order of the colours."
panels = {
    "forget gate $f_t$": inside["f"],
    "input gate $i_t$": inside["i"],
    "written, $i_t g_t$": inside["i"] * inside["g"],
    "cell state $c_t$": inside["c"],
}
shade = plt.cm.ScalarMappable(plt.Normalize(0, 2))
fig, axes = plt.subplots(2, 2, sharex=True, figsize=(9, 4.2))
for ax, (title, lines) in zip(axes.flat, panels.items(), strict=True):
    ax.set_prop_cycle(color=shade.to_rgba(sums))
    ax.plot(range(1, 51), lines.T, linewidth=1)
    ax.set_title(title)
for ax in axes[0]:
    ax.set_ylim(0, 1.05)
fig.supxlabel("step in the window (the flags are at 11 and 36)", fontsize=13)
fig.colorbar(shade, ax=axes, label="sum of the flagged values")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The unit writes most at the two flags, and keeps what it wrote. Its cell ends in the order of the sums.

# %% [markdown] slideshow={"slide_type": "notes"}
# Each line is one window, and all have their flags at the same two steps. Ask for a sketch of the
# ideal cell state first: flat, a jump, flat, a jump, flat. We chose the unit that follows the sum
# best, with either sign, and from other seeds the work may be spread over several units.

# %% [markdown]
# Nothing forces so tidy a solution. From some other seeds, no single unit shows all three signs.

# %% tags=["claim"]
as_described = 0
for seen in map(adding_unit, networks["LSTM"]):
    written = (seen["i"] * seen["g"]).std(axis=0)
    writes = written[[10, 35]].min() > 2 * np.median(written)
    keeps = np.median(seen["f"][:, 11:]) > 0.9
    as_described += writes and keeps and abs(np.corrcoef(seen["c"][:, -1], sums)[0, 1]) > 0.9
assert as_described >= 1

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Further back: chrono initialisation
#
# Give each unit a memory of $D$ steps, drawn at random up to the window's length, and set **both** biases:
#
# $$b_f = \log D, \qquad b_i = -\log D .$$
#
# Then $i_t \approx 1 - f_t$, and the cell starts as an *average* of its candidates. With the input gate left
# half open it would *add up* $D$ of them, and grow to where tanh is flat.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for the input gate when D is 100: about one hundredth, so that a hundred candidates add up to
# one. It is easy to set the forget bias and leave the other alone. The contest at 168 steps tries
# exactly that.

# %% [markdown]
# A GRU needs only $b_z = \log D$, since it writes $1 - z_t$.


# %%
def chrono(layer, length, input_gate=True):
    """Set the gate biases of a built LSTM or GRU layer."""
    U, W, b = layer.get_weights()
    k = layer.units
    log_D = np.log(np.random.uniform(1, length - 1, k))
    if isinstance(layer, GRU):
        b[0, :k] = log_D
    else:
        b[:k], b[k : 2 * k] = -log_D if input_gate else 0, log_D
    layer.set_weights([U, W, b])


def make_chrono(kind, length, seed, input_gate=True):
    model = make_network(kind, length, seed)
    chrono(model.layers[0], length, input_gate)
    return model


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The gradient by lag, before training
#
# How strongly does the output respond to each of 168 values, a week of hours?


# %%
def response_by_lag(model, X):
    X = tf.constant(X)
    with tf.GradientTape() as tape:
        tape.watch(X)
        output = tf.function(model, autograph=False)(X)  # the same as model(X), but quicker
    return np.abs(tape.gradient(output, X).numpy()[:, ::-1, 0]).mean(axis=0)


week = adding_problem(32, 168, seed=2)[0]
untrained = {kind.__name__: make_network(kind, 168, 0) for kind in (SimpleRNN, LSTM, GRU)}
untrained |= {f"{kind.__name__}, chrono": make_chrono(kind, 168, 0) for kind in (LSTM, GRU)}
responses = {name: response_by_lag(model, week) for name, model in untrained.items()}

# %% slideshow={"slide_type": "-"} alt="The response to an input against its lag, on a log scale, before training. As Keras starts them, the simple RNN and the LSTM fall by many orders of magnitude, and the GRU by far more. With chrono initialisation the LSTM and GRU fall far more slowly."
colours = {"SimpleRNN": nnts.plots.GREY, "LSTM": nnts.plots.BLUE, "GRU": nnts.plots.ORANGE}
for name, response in responses.items():
    style = "-" if "chrono" in name else "--"
    plt.semilogy(response, style, color=colours[name.split(",")[0]], label=name)
plt.gca().set(xlabel="lag (steps)", ylabel="mean |d output / d value|")
plt.legend(loc="lower left")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Gates alone do not stop the vanishing. With chrono initialisation, far more of the gradient reaches the long lags.

# %% [markdown] slideshow={"slide_type": "notes"}
# Read the vertical axis aloud, since each gridline is many powers of ten. It is often said that the
# LSTM solves the vanishing gradient, so ask how it learned 50 steps from this start. The flags near
# the end teach it to keep, and that lets the gradient reach the earlier ones.

# %% [markdown]
# The default LSTM keeps more than $0.73^\ell$, because the paths through $h$ add to the
# cell path. The default GRU loses most, since its update gate starts at $0.5$. Both still learned 50
# steps, because training can open the gates.

# %% tags=["claim"]
left = {name: response[95:105].mean() / response[:5].mean() for name, response in responses.items()}
chrono_left = min(left["LSTM, chrono"], left["GRU, chrono"])
assert chrono_left > max(1e-3, 10 * max(left[name] for name in colours)), left
assert left["LSTM"] > 10 * sigmoid(1) ** 100 and left["GRU"] < min(
    left["LSTM"], left["SimpleRNN"]
), left

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Who learns 168 steps?
#
# We allow only 500 updates, and start the same LSTM in three ways. (Here more epochs only make the
# MLP overfit.)

# %%
starts = {
    "MLP": defaults["MLP"],
    "LSTM": defaults["LSTM"],
    "LSTM, forget bias only": (partial(make_chrono, LSTM, input_gate=False), 1),
    "LSTM, chrono": (partial(make_chrono, LSTM), 1),
}
at_168, _ = contest(starts, length=168, updates=500, seeds=2)

# %% slideshow={"slide_type": "-"} alt="Test MSE at 168 steps, two seeds each. The regression, the MLP, the default LSTM and the LSTM with only its forget bias set are near 1. The LSTM with chrono initialisation is near 0."
nnts.plots.spread(at_168, "test MSE at 168 steps (the target has variance 1)")

# %% [markdown] slideshow={"slide_type": "-"}
# **Chrono initialisation learns it in 500 updates.** The forget bias alone is not enough.

# %% [markdown] slideshow={"slide_type": "notes"}
# The three LSTMs have the same design, data and number of weights, and differ only in where two
# biases start. Ask why the forget bias alone fails: the half-open input gate fills the cell until
# tanh is flat. Do not let this be read as "a default LSTM cannot learn 168 steps", for we allowed
# only 500 updates.

# %% [markdown]
# With longer training the other LSTMs may succeed too. When a gated network is slow to learn the distant
# past, look at its biases before you add units.

# %% tags=["claim"]
middle = {name: np.median(scores) for name, scores in at_168.items()}
assert middle.pop("LSTM, chrono") < 0.15 and min(middle.values()) > 0.5, at_168
longer, _ = contest({"MLP": defaults["MLP, 10 epochs"]}, length=168, updates=500, seeds=1)
assert longer["MLP"][0] > middle["MLP"], longer
largest = [
    np.abs(
        run_lstm(week, *make_chrono(LSTM, 168, 0, both).layers[0].get_weights())["c"][:, -1]
    ).max()
    for both in (True, False)
]
assert largest[0] < 1 and largest[1] > 3, largest

# %% [markdown]
# ## Relatives
#
# Recurrent layers can be stacked, given extra connections, or run in both directions. Each of these
# costs weights, so we first learn to count them.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Counting weights
#
# With $d$ input features and $k$ units, one block of $U$, $W$ and $b$ has $k(d + k + 1)$ weights.
# A simple RNN has one block, a GRU three and an LSTM four. Keras's GRU has $3k$ extra biases.


# %% slideshow={"slide_type": "-"} tags=["hide-code"]
def count(*layers, features=2):
    return keras.Sequential([keras.Input((None, features)), *layers]).count_params()


counts = {
    "SimpleRNN(8)": count(SimpleRNN(8)),
    "GRU(8, reset_after=False)": count(GRU(8, reset_after=False)),
    "GRU(8)": count(GRU(8)),
    "LSTM(8)": count(LSTM(8)),
}
pd.Series(counts).to_frame("weights, with 2 features")

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# With $d = 2$ and $k = 8$, a block has 88 weights.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room split one block into its parts: 16 input weights, 64 recurrent weights and 8 biases.
# Ask how the counts change if the window grows from 24 steps to 168. They do not, since every step
# uses the same weights.

# %% [markdown]
# The length of the window appears nowhere in these counts. And weights alone do not explain our
# results: the three LSTMs at 168 steps had equally many.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Stacked layers
#
# A second layer can read the states of the first as its input series. The first must then hand on
# every step, not only the last: `return_sequences=True`.

# %% slideshow={"slide_type": "-"}
layers = [LSTM(8, return_sequences=True), LSTM(4), Dense(1)]
stacked = keras.Sequential([keras.Input((24, 2)), *layers])

# %%
stacked.summary()

# %% [markdown] slideshow={"slide_type": "-"}
# Stacking adds depth within each step. It does nothing for the gradient across steps.
# Start with one layer.

# %% tags=["claim"]
assert list(counts.values()) == [88, 3 * 88, 3 * 88 + 24, 4 * 88]
assert [layer.count_params() for layer in stacked.layers] == [352, 4 * 4 * (8 + 4 + 1), 5]

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 3 (pencil): count them
#
# A series has 3 features. It goes into `LSTM(16, return_sequences=True)`, then `GRU(8)`, then
# `Dense(1)`. How many weights has each of the two recurrent layers?

# %% [markdown] tags=["hint"]
# The features of the second layer are the states of the first. The GRU has Keras's default form.

# %% tags=["stub", "numbers"]
lstm_weights = ...
gru_weights = ...

# %% tags=["wrong"]
lstm_weights = 1280
gru_weights = 600

# %% tags=["solution"]
lstm_weights = 4 * 16 * (3 + 16 + 1)
gru_weights = 3 * 8 * (16 + 8 + 2)


# %% tags=["check"]
@nnts.check
def exercise_3(lstm_weights, gru_weights):
    assert lstm_weights == count(LSTM(16), features=3), "An LSTM has four blocks of k(d + k + 1)."
    assert gru_weights != 600, "That is the textbook GRU. Keras's has a second row of biases."
    assert gru_weights == count(GRU(8), features=16), "How many features does the GRU receive?"


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The LSTM has $4 \cdot 16 \cdot (3 + 16 + 1) = 1280$, and the GRU $3 \cdot 8 \cdot (16 + 8 + 2) = 624$.

# %% [markdown] slideshow={"slide_type": "notes"}
# The usual slip is to give the GRU 3 features, when it reads the LSTM's 16 states. An answer of 600
# is right for the textbook GRU, and lacks Keras's second row of biases. Settle any dispute with
# `model.summary()`.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Peepholes (optional)
#
# The gates see the cell only through $h_{t-1}$, so a shut output gate blinds them. **Peepholes** let
# each gate look at its own unit's cell, through $3k$ more weights $p_i$, $p_f$ and $p_o$:
#
# $$f_t = \operatorname{sigmoid}(U_f x_t + W_f h_{t-1} + p_f \odot c_{t-1} + b_f).$$
#
# The input gate is changed in the same way. The output gate looks at the new cell, $c_t$.


# %%
def peephole_step(x, h, c, U, W, b, p):
    a_i, a_f, a_g, a_o = np.split(x @ U + h @ W + b, 4, axis=-1)
    c = sigmoid(a_f + p[1] * c) * c + sigmoid(a_i + p[0] * c) * np.tanh(a_g)
    return sigmoid(a_o + p[2] * c) * np.tanh(c), c  # the output gate sees the new cell


# %% [markdown]
# That is useful for timing. Here is one unit with no input and no recurrent weights. Large biases
# make it add 1 to its cell at every step. With the peephole, its forget gate receives $130 - 20\, c_{t-1}$,
# and so shuts once the count has reached 7.

# %%
b_clock = np.array([20, 130, 20, 0])  # i, f, g, o


def clock(p_f):
    h, c, cells = np.zeros(1), np.zeros(1), []
    for _ in range(16):
        h, c = peephole_step(np.zeros(1), h, c, *np.zeros((2, 1, 4)), b_clock, [0, p_f, 0])
        cells.append(round(c.item()))
    return cells


print("no peephole:", clock(p_f=0))
print("peephole:   ", clock(p_f=-20))

# %% [markdown]
# It has become a calendar that counts the days of the week. Keras has no peephole layer; if you want
# one, put this step in a custom cell, as in [lesson 06](06_exponential_smoothing.ipynb).

# %% tags=["claim"]
assert clock(0) == list(range(1, 17)) and clock(-20) == [t % 7 + 1 for t in range(16)]
now = sample[:, 0], *np.random.default_rng(2).normal(size=(2, 4, 3)), *lstm.get_weights()
assert np.allclose(peephole_step(*now, np.zeros((3, 3))), [lstm_step(*now)[name] for name in "hc"])

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Bidirectional layers
#
# `Bidirectional` runs a recurrent layer of any kind forwards and a second one backwards, and joins
# their states at each step.
#
# Let us try it on something hard, the daily returns of the S&P 500. At each of the 20 steps of a
# window, the target is the next day's return.

# %%
returns = 100 * np.log(nnts.load("sp500")).diff().dropna()
early = nnts.make_windows(returns[:"2012"], length=21)[0][-3200:]  # 100 batches
late = nnts.make_windows(returns["2013":], length=21)[0]

keras.utils.set_random_seed(0)
both_ways = Bidirectional(SimpleRNN(8, return_sequences=True))
oracle = keras.Sequential([keras.Input((20, 1)), both_ways, Dense(1)])
oracle.compile(keras.optimizers.Adam(0.01), "mse")
history = nnts.fit(oracle, early[:, :-1], early[:, 1:], epochs=3, verbose=0)

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
errors = (late[:, 1:] - oracle(late[:, :-1]).numpy())[:, :, 0] ** 2
zero_errors = late[:, 1:, 0] ** 2
print(f"test MSE: network {errors.mean():.2f}, always zero {zero_errors.mean():.2f}")

# %% [markdown] slideshow={"slide_type": "-"} tags=["question"]
# **Pause and think.** The network removes most of the error, on six later years that it has never
# seen. Can it forecast the market?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# No. The target at step $t$ is the input at step $t + 1$, and the backward layer has just read it.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask who would trade on these scores before you show the answer. Overfitting is the natural guess,
# but it would make the test error worse, not better. A result this good on market returns is a
# reason to look for a leak.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A trap: reading the answer

# %% slideshow={"slide_type": "-"} alt="Test MSE at each step of the window. The bidirectional network's error is near zero for steps 1 to 19, and jumps to the level of the zero forecast at step 20."
plt.plot(range(1, 21), errors.mean(axis=0), "o-", label="bidirectional network")
plt.plot(range(1, 21), zero_errors.mean(axis=0), "--", label="always zero")
plt.gca().set(xlabel="step in the window", ylabel="test MSE (squared per cent)")
plt.xticks([1, 5, 10, 15, 20])
plt.legend(loc="center left")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Only the last step is a real forecast, and there the network has no skill at all.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what is special about step 20: the backward layer has no later input to read. A held-out test
# did not catch this leak, because it is inside the model. The test that does is to change a later
# input, and see whether an earlier output moves.

# %% tags=["claim"]
assert errors.mean() < 0.25 * zero_errors.mean()
assert errors[:, -1].mean() > 0.95 * zero_errors[:, -1].mean()
assert both_ways.count_params() == 2 * count(SimpleRNN(8), features=1)

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (interpretation): reading backwards
#
# In which of these is a bidirectional layer legitimate?
#
# 1. Reading the last 48 hours of demand, and giving one forecast for the hour after them.
# 2. Marking the faulty readings in last year's records of a sensor.
# 3. Raising an alarm as each reading arrives, after training on whole days with a label at each step.

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# In 1 and 2: all that the network reads is known when its answer is needed. In 3 it learns to rely
# on later readings, which it will not have when the alarm is due.

# %% [markdown] slideshow={"slide_type": "notes"}
# Case 1 is often rejected, on the belief that reading backwards always means reading the future.
# Ask for the latest value that the network sees, and the moment at which its answer is due. That
# comparison decides every case.

# %% [markdown]
# ## Back to electricity

# %%
standardised = (demand - demand.mean()) / demand.std()  # January to October

# %% [markdown] tags=["exercise", "build"] slideshow={"slide_type": "slide"}
# ### Exercise 5 (build): tomorrow's demand
#
# Make windows from `standardised`, the hourly demand. Define, compile and train `my_model`, which
# maps the last week, `(batch, 168, 1)`, to the next 24 hours, `(batch, 24)`, both standardised. The
# model may group the hours into days with a `Reshape` layer.
#
# In November and December, its MAE must be 10% below that of "the same hour last week".

# %% [markdown] tags=["hint"]
# Use `nnts.make_windows(standardised, length=168, horizon=24)`. A short sequence is easier to
# learn: `keras.layers.Reshape((7, 24))` turns the week into seven steps of a day each.

# %% tags=["stub"]
# Make the windows, then define, compile and train.
my_model = ...

# %% tags=["wrong", "untrained"] says="Has it been trained"
my_model = keras.Sequential([keras.Input((168, 1)), GRU(8), Dense(24)])

# %% tags=["wrong", "leak"] says="inside the windows"
weeks, _ = nnts.make_windows(standardised, length=168, horizon=24)
my_model = keras.Sequential([keras.Input((168, 1)), Flatten(), Dense(24)])
my_model.compile(keras.optimizers.Adam(0.003), loss="mse")
leaky = nnts.fit(my_model, weeks, weeks[:, -24:, 0], epochs=10, validation_split=0.2, verbose=0)
assert leaky.history["val_loss"][-1] < 0.02

# %% tags=["solution"]
weeks, next_days = nnts.make_windows(standardised, length=168, horizon=24)

keras.utils.set_random_seed(0)
by_day = keras.layers.Reshape((7, 24))
my_model = keras.Sequential([keras.Input((168, 1)), by_day, LSTM(32), Dense(24)])
my_model.compile(keras.optimizers.Adam(0.005), loss="mae")
stop = keras.callbacks.EarlyStopping(patience=3, restore_best_weights=True)
my_model.fit(
    weeks, next_days, epochs=10, batch_size=64, validation_split=0.2, callbacks=[stop], verbose=0
)

# %% tags=["solution"]
keras.utils.set_random_seed(0)
my_model = keras.Sequential([keras.Input((168, 1)), Flatten(), Dense(128, "relu"), Dense(24)])
my_model.compile("adam", loss="mae")
nnts.fit(my_model, *nnts.make_windows(standardised, length=168, horizon=24), epochs=5, verbose=0)


# %% tags=["check"]
@nnts.check
def exercise_5(my_model):
    hourly = nnts.load("electricity")["demand_gw"].resample("h").mean()
    mean, scale = hourly[:"2014-10"].mean(), hourly[:"2014-10"].std()
    new, actual = nnts.make_windows((hourly["2014-10-25":] - mean) / scale, length=168, horizon=24)
    forecast = np.asarray(my_model(new.astype("float32")))
    assert forecast.shape == actual.shape, f"Return the shape (batch, 24), not {forecast.shape}."
    score, baseline = (scale * np.abs(actual - f).mean() for f in (forecast, new[:, :24, 0]))
    print(f"MAE in November and December: yours {score:.3f} GW, last week's {baseline:.3f} GW")
    assert scale * np.abs(forecast - new[:, -24:, 0]).mean() > 0.3 * baseline, (
        "The model copies the last day that it has read. Were the targets inside the windows?"
    )
    assert score < 1.5 * baseline, (
        "That is far behind the baseline. Has it been trained, on `standardised`?"
    )
    assert score < 0.9 * baseline, "Not 10% below the baseline. Try a day for each time step."


# %% [markdown] tags=["answer"]
# An MLP passes too. On the last two training months, a small GRU that reads hour by hour does better with
# `chrono` than without, but worse than the MLP. Gates suit a lag that moves. **If you know which lag
# matters, give it a short path.** [Lesson 21](21_long_memories.ipynb) returns to these data, with
# convolutions and attention, which shorten the path to every lag.

# %% [markdown] slideshow={"slide_type": "notes"}
# Set this as homework, and keep the answer for the next meeting. Ask how many steps lie between a
# target and the same hour last week: 168 hour by hour, and 7 day by day. A training loss near zero
# means that the targets were cut from inside the windows.

# %% tags=["claim"]
fitting = nnts.make_windows(standardised[:"2014-08"], length=168, horizon=24)
held_out = nnts.make_windows(standardised["2014-08-25":], length=168, horizon=24)
hour_by_hour = {}
for name in ("GRU", "chrono", "MLP"):
    keras.utils.set_random_seed(0)
    body = [Flatten(), Dense(128, "relu")] if name == "MLP" else [GRU(16)]
    rival = keras.Sequential([keras.Input((168, 1)), *body, Dense(24)])
    if name == "chrono":
        chrono(body[0], 168)
    rival.compile(
        keras.optimizers.Adam(0.001 if name == "MLP" else 0.01, global_clipnorm=1.0), "mae"
    )
    nnts.fit(rival, *fitting, epochs=4, verbose=0)
    hour_by_hour[name] = rival.evaluate(*held_out, batch_size=2000, verbose=0)
assert hour_by_hour["MLP"] < hour_by_hour["chrono"] < hour_by_hour["GRU"], hour_by_hour

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - An LSTM adds to its memory instead of rewriting it. Gates choose what to keep, write and show.
# - A GRU is exponential smoothing with a learned, changing $\alpha$.
# - Along the cell path the gradient is a product of forget gates, which can stay near 1.
# - For a long memory of $D$ steps, start with both $b_f = \log D$ and $b_i = -\log D$.
# - An LSTM has $4k(d + k + 1)$ weights, and Keras's GRU has $3k(d + k + 2)$.
# - A bidirectional layer must never be able to read its own target.

# %% [markdown]
# ### Further reading
#
# - Hochreiter and Schmidhuber (1997), "Long short-term memory", *Neural Computation* 9(8), also has
#   the adding problem. The forget gate came later, in Gers, Schmidhuber and Cummins (2000), "Learning to forget: continual
#   prediction with LSTM", *Neural Computation* 12(10).
# - Gers and Schmidhuber (2000), "Recurrent nets that time and count", IJCNN, for peepholes.
# - Cho and others (2014), "Learning phrase representations using RNN encoder-decoder for
#   statistical machine translation", EMNLP, for the GRU.
# - Tallec and Ollivier (2018), "Can recurrent neural networks warp time?", ICLR, for gate biases as
#   time scales and the chrono initialisation.
#
# **Next:** the adding problem was made so that memory would matter. [Lesson 09](09_when_lstm_pays.ipynb)
# asks whether an LSTM is worth its cost on real data.
