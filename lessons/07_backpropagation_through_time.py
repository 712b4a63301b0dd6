# %% [markdown] slideshow={"slide_type": "slide"}
# # 07 · Backpropagation through time
#
# **A recurrent network misjudges this year's flow of the Nile. Every earlier year has passed
# through its state. How far back does the gradient reach, and how far back can the network learn?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - derive the gradient of a recurrent network, code it, and check it in two ways;
# - say when a gradient vanishes or explodes, and why $W$ alone does not tell you;
# - explain what clipping and truncation cure, and what they do not.
#
# *About 110 minutes, or 85 without the optional sections. You need the chain rule, backpropagation from [lesson 01](01_neural_networks.ipynb) and the
# recurrent network of [lesson 05](05_basic_rnn.ipynb).*

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import expit as sigmoid
from sklearn.linear_model import LinearRegression

import nnts_course as nnts

nnts.start()

import keras
import tensorflow as tf
from keras.layers import Dense, Flatten, Normalization, SimpleRNN

# %% [markdown]
# ## The flow of the Nile
#
# Our series is the yearly flow of the Nile at Aswan. We study gradients and score no
# forecasts, so we hold nothing back and standardise all hundred years.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### A hundred years of the Nile
#
# The yearly flow at Aswan, standardised. We forecast each year from those before it.

# %% slideshow={"slide_type": "-"} alt="The standardised yearly flow of the Nile from 1871 to 1970. It is noisy, and runs higher before 1899 than after."
nile = nnts.load("nile")
flow = nnts.Standardize().fit(nile).transform(nile)
x, y = flow.to_numpy()[:-1], flow.to_numpy()[1:]  # each year's input is the year before

nnts.plots.series(flow, "flow (standard deviations)")

# %% [markdown] slideshow={"slide_type": "-"}
# Wet years and dry years come in runs, so a forecast has reason to look back more than one year.

# %% [markdown] slideshow={"slide_type": "notes"}
# Point out the drop at the end of the nineteenth century, after which the mean of recent years is a
# better guide than the mean of all. Why is nothing held back for a test? Today we study gradients,
# and score no forecasts of the Nile.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The objective
#
# Take a network with one hidden unit, the input $x_t = y_{t-1}$, and $h_0 = 0$:
#
# $$\begin{gathered}
# a_t = U x_t + W h_{t-1} + b, \qquad h_t = f(a_t), \\
# \hat{y}_t = \beta_0 + \beta_1 h_t .
# \end{gathered}$$
#
# The net input $a_t$ is also called the **pre-activation**. Training minimises the mean of the squared
# residuals $e_t = y_t - \hat{y}_t$ over $T$ steps:
#
# $$L = \frac{1}{T} \sum_{t=1}^{T} L_t, \qquad L_t = e_t^2 .$$

# %% [markdown]
# The slope $f'(a_t)$ follows from the state itself. It is 1 for the linear unit, $h_t (1 - h_t)$ for
# the sigmoid and $1 - h_t^2$ for tanh.

# %%
activations = {"linear": lambda a: a, "sigmoid": sigmoid, "tanh": np.tanh}
slopes = {"linear": np.ones_like, "sigmoid": lambda h: h * (1 - h), "tanh": lambda h: 1 - h**2}


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The forward pass in NumPy
#
# `x` and `y` hold the Nile's inputs and targets. `weights` is a dict of the five weights, and
# `activations` a dict of three choices of $f$.


# %% slideshow={"slide_type": "-"}
def states(weights, x, f="tanh", h0=0.0):
    """The states h_0, h_1, ..., h_T."""
    h = [h0]
    for x_t in x:
        h.append(activations[f](weights["U"] * x_t + weights["W"] * h[-1] + weights["b"]))
    return np.array(h)


def residuals(weights, h):
    return y - weights["beta0"] - weights["beta1"] * h[1:]


def loss(weights, f="tanh", h0=0.0):
    return np.mean(residuals(weights, states(weights, x, f, h0)) ** 2)


# %% [markdown]
# To test a derivative, avoid weights of zero and one, which can hide mistakes.

# %%
weights = {"U": 0.3, "W": 0.8, "b": 0.1, "beta0": -0.2, "beta1": 1.2}
loss(weights)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## One weight, used again and again
#
# Write out the fourth state, without the bias:
#
# $$h_4 = f\Big(U x_4 + W f\big(U x_3 + W f(U x_2 + W f(U x_1 + W h_0))\big)\Big).$$
#
# It is a composite function in which $W$ appears four times. Change $W$, and all four move.

# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ### Partial and total derivatives
#
# The state is $h_t = f(a_t)$, with $a_t = U x_t + W h_{t-1} + b$. Its **partial** derivative holds
# $h_{t-1}$ fixed. The **total** derivative lets it move too, through the factor $J_t$:
#
# $$\begin{aligned}
# \frac{\partial h_t}{\partial W} &= f'(a_t)\, h_{t-1} \\
# J_t = \frac{\partial h_t}{\partial h_{t-1}} &= W f'(a_t) \\
# \frac{d h_t}{d W} &= \frac{\partial h_t}{\partial W} + J_t\, \frac{d h_{t-1}}{d W}
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# Everything in this lesson depends on $J_t$, which links one step to the one before.

# %% [markdown] slideshow={"slide_type": "notes"}
# The product $W h_{t-1}$ has two factors that depend on $W$, so this is only the product rule.
# Stopping at the first line treats the old state as data. Many texts write both derivatives with
# the same symbol, which hides the difference.

# %% [markdown]
# Gradient descent needs the total derivative, though many texts write both with $\partial$.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### One term for each use of the weight

# %% [markdown] tags=["steps"] slideshow={"slide_type": "-"}
# Apply the rule for the total derivative to $h_4$, then to $h_3$, and so on down to $h_0$, which
# does not depend on $W$:
#
# $$\begin{aligned}
# \frac{d h_4}{d W} &= \frac{\partial h_4}{\partial W} + J_4\, \frac{d h_3}{d W} \\
# &= \frac{\partial h_4}{\partial W} + J_4\, \frac{\partial h_3}{\partial W}
# + J_4 J_3\, \frac{d h_2}{d W} \\
# &= \frac{\partial h_4}{\partial W} + J_4\, \frac{\partial h_3}{\partial W}
# + J_4 J_3\, \frac{\partial h_2}{\partial W} + J_4 J_3 J_2\, \frac{\partial h_1}{\partial W}
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# The weight is used four times, and we get four terms.

# %% [markdown] slideshow={"slide_type": "notes"}
# In each line only the last term still has a total derivative, and that is the one to expand next.
# Let the room dictate the third line. The expansion stops because the first state is fixed.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The four paths from $h_4$ back to $W$

# %% tags=["steps"] slideshow={"slide_type": "-"} alt="Four unfolded steps. Four red paths lead from the state h4 back to the four uses of W. Each is labelled with its term, and each step further back adds one factor J."
nnts.slider(nnts.diagrams.bptt_paths, steps=(0, 4, 1))

# %% [markdown] slideshow={"slide_type": "-"}
# $dh_4/dW$ adds up the four paths. Each step further back costs one more factor $J$.

# %% [markdown] slideshow={"slide_type": "notes"}
# Begin with the forward pass alone, in black. Each key press adds a red path, and its label can be
# predicted: one $J$ for each step that it passes, then the slope and the state at its end. What is
# the last term if $h_0 = 0$? It is zero.

# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ### The general case
#
# The use of $W$ at step $s$ reaches $h_t$ through $t - s$ factors. We call $t - s$ its **lag**. The
# loss $L$, the mean of $T$ squared residuals $e_t$, depends on $W$ through every state:
#
# $$\begin{aligned}
# \frac{d h_t}{d W} &= \sum_{s=1}^{t} \underbrace{J_t J_{t-1} \cdots J_{s+1}}_{\text{1 if } s = t}
# \; f'(a_s)\, h_{s-1} \\
# \frac{d L}{d W} &= -\frac{2 \beta_1}{T} \sum_{t=1}^{T} e_t\, \frac{d h_t}{d W}
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# For $U$, put $x_s$ in the place of $h_{s-1}$. For $b$, put 1.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The terms in NumPy


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `states` runs a network with these `weights` along the inputs `x`, and `slopes[f]` gives $f'(a_s)$
# from the state: for tanh, it is $1 - h_s^2$.


# %% slideshow={"slide_type": "-"}
def terms(W, h, t, f="tanh"):
    """The terms of dh_t/dW, at lags 0, 1, ..., t - 1."""
    slope, product, found = slopes[f](h), 1.0, []
    for s in range(t, 0, -1):
        found.append(product * slope[s] * h[s - 1])
        product *= W * slope[s]
    return np.array(found)


four = terms(weights["W"], states(weights, x), t=4)
print("terms:", four, " sum:", four.sum().round(4))

# %% [markdown] slideshow={"slide_type": "notes"}
# The loop walks backwards as the red paths did, and picks up one factor at each step. The first
# number is the partial derivative, and the last is zero because the first state is. Keep the sum on
# the board for the next slide.

# %% [markdown]
# The first term is the partial derivative, and the last is zero because $h_0 = 0$.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A check with no calculus
#
# Move the weight slightly up and down, and divide the change in $h_4$ by the change in the weight. This is a
# **finite difference**.


# %% slideshow={"slide_type": "-"}
def finite_difference(function, weights, name, nudge=1e-6):
    up = function(weights | {name: weights[name] + nudge})  # a copy, one entry changed
    down = function(weights | {name: weights[name] - nudge})
    return (up - down) / (2 * nudge)


finite_difference(lambda w: states(w, x)[4], weights, "W").round(4)

# %% [markdown] slideshow={"slide_type": "-"}
# It equals the sum of the four terms. The partial derivative alone is much smaller.

# %% [markdown] slideshow={"slide_type": "notes"}
# This test runs the network twice and knows nothing of our algebra, which is why it is worth
# having. Would a far smaller nudge be better? No, because rounding errors then swamp the
# difference. Test at weights other than 0 and 1, which can hide a missing factor.

# %% tags=["claim"]
assert abs(four.sum() - finite_difference(lambda w: states(w, x)[4], weights, "W")) < 1e-8
assert 0 < four[0] < 0.7 * four.sum() and four[3] == 0

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): four steps by hand
#
# A linear unit has $U = 1$, $W = 0.5$, $b = 0$ and $h_0 = 0$. Its inputs are 1, 2, 3 and 4.
# Find the partial derivative $\partial h_4 / \partial W$ and the total derivative $d h_4 / d W$.

# %% [markdown] tags=["hint"]
# Work out $h_1$, $h_2$ and $h_3$ first. For a linear unit $f' = 1$, so every $J_t$ is $W$.

# %% tags=["stub", "numbers"]
partial = ...
total = ...

# %% tags=["wrong"]
partial = 4.25
total = 4.25 + 2.5 + 1

# %% tags=["solution"]
partial = 4.25
total = 4.25 + 0.5 * 2.5 + 0.5**2 * 1


# %% tags=["check"]
@nnts.check
def exercise_1(partial, total):
    assert np.isclose(partial, 4.25), "With h_3 held fixed, what multiplies W in h_4?"
    assert not np.isclose(total, partial), "The total derivative lets h_3, h_2 and h_1 move too."
    assert not np.isclose(total, 7.75), "Each step back multiplies a term by one more J."
    assert np.isclose(total, 5.75), "Add up the four terms of the diagram."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The states are 1, 2.5 and 4.25. The partial derivative is $h_3 = 4.25$, and the total is
# $h_3 + W h_2 + W^2 h_1 = 5.75$. As a check, differentiate $h_4 = 4 + 3W + 2W^2 + W^3$.

# %% [markdown] slideshow={"slide_type": "notes"}
# Treating the old state as fixed gives 4.25 for both, and forgetting the factors gives 7.75. Write
# the cubic on the board: it shows that there is nothing here but school calculus.

# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ## The algorithm: one sweep backwards
#
# Let $\delta_t = dL / da_t$ be the gradient with respect to step $t$'s pre-activation. The state
# $h_t$ acts on its own forecast and on the next step, so the chain rule gives two terms:
#
# $$\begin{aligned}
# \delta_t &= f'(a_t)\, \frac{dL}{dh_t} \\
# &= f'(a_t) \Big( \frac{1}{T}\, \frac{\partial L_t}{\partial h_t}
# + \frac{\partial a_{t+1}}{\partial h_t}\, \delta_{t+1} \Big) \\
# &= f'(a_t) \Big( -\frac{2}{T}\, e_t\, \beta_1 + W \delta_{t+1} \Big)
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# Start from $\delta_{T+1} = 0$. One sweep from $t = T$ back to 1 then gives every delta.

# %% [markdown] slideshow={"slide_type": "notes"}
# Sketch one state with its two outgoing arrows, up to the forecast and on to the next step. The
# first term is lesson 01's delta, and only the second is new. Why must the sweep run backwards?
# Each delta needs the one after it.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### From the deltas to the gradient

# %% [markdown] slideshow={"slide_type": "-"}
# As in lesson 01, each use of a weight contributes its delta times its signal:
#
# $$\begin{gathered}
# \frac{dL}{dU} = \sum_t \delta_t\, x_t, \qquad \frac{dL}{dW} = \sum_t \delta_t\, h_{t-1}, \\
# \frac{dL}{db} = \sum_t \delta_t .
# \end{gathered}$$
#
# This is **backpropagation through time** (BPTT). It is ordinary backpropagation on the unfolded
# network, with the gradients of all the copies of a weight added up.

# %% [markdown]
# The double sum of the general case has about $T^2 / 2$ terms, but they share their products, and
# the sweep collects them in $T$ steps. The price is memory: every state must be kept until the
# sweep has passed it.


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Backpropagation through time (BPTT) in NumPy


# %% slideshow={"slide_type": "-"}
def deltas(weights, h, f="tanh"):
    """delta_1, ..., delta_T."""
    from_forecast = -2 * residuals(weights, h) * weights["beta1"] / len(y)
    slope, delta = slopes[f](h[1:]), np.zeros(len(y) + 1)
    for t in reversed(range(len(y))):
        delta[t] = slope[t] * (from_forecast[t] + weights["W"] * delta[t + 1])
    return delta[:-1]


def bptt(weights, f="tanh"):
    h = states(weights, x, f)
    e, delta = residuals(weights, h), deltas(weights, h, f)
    recurrent = {"U": delta @ x, "W": delta @ h[:-1], "b": delta.sum()}
    return recurrent | {"beta0": -2 * e.mean(), "beta1": -2 * np.mean(e * h[1:])}


# %% [markdown]
# ### Three routes to one gradient
#
# Keras never sees these formulas. A `GradientTape` records the forward pass and applies the chain
# rule backwards through the record. We give a `SimpleRNN` our weights, in double precision, and
# compare the three gradients.

# %%
rnn = SimpleRNN(1, return_sequences=True, dtype="float64")
output = Dense(1, dtype="float64")
output(rnn(x[None, :1, None]))  # a first call makes the weights

names = ["U", "W", "b", "beta1", "beta0"]  # in the order in which Keras keeps them
variables = rnn.weights + output.weights
for name, variable in zip(names, variables, strict=True):
    variable.assign(np.full(variable.shape, weights[name]))

# %%
with tf.GradientTape() as tape:
    mse = tf.reduce_mean((y - output(rnn(x[None, :, None]))[0, :, 0]) ** 2)
taped = [gradient.numpy().item() for gradient in tape.gradient(mse, variables)]

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Three routes to one gradient
#
# For the last column, a `SimpleRNN` gets our weights and TensorFlow differentiates it.

# %% tags=["hide-code"] slideshow={"slide_type": "-"}
gradients = pd.DataFrame(
    {
        "our BPTT": bptt(weights),
        "finite differences": {name: finite_difference(loss, weights, name) for name in names},
        "GradientTape": dict(zip(names, taped, strict=True)),
    }
)
gradients.map("{:.8f}".format)

# %% [markdown] slideshow={"slide_type": "-"}
# All three agree, for every weight.

# %% [markdown] slideshow={"slide_type": "notes"}
# The three columns come from our algebra, from nudging each weight, and from automatic
# differentiation. So what Keras does when it trains an RNN is the sweep that we have just written.
# The positive entry for $W$ says that gradient descent would shorten this network's memory.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The cost of a gradient

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** Finite differences need no algebra. Why not train with them?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# They take two forward passes for *each* weight. BPTT takes one forward and one back, for all.

# %% [markdown] slideshow={"slide_type": "notes"}
# Put numbers on it: a network with 10,000 weights would need 20,000 passes for one update. BPTT
# pays in memory instead, since it keeps every state until the sweep has passed it. Finite
# differences remain the right tool for testing.

# %% tags=["claim"]
assert gradients.shape == (5, 3) and gradients.abs().to_numpy().min() > 1e-3
assert np.ptp(gradients.to_numpy(), axis=1).max() < 1e-7
for f in ("linear", "sigmoid"):
    for name, value in bptt(weights, f).items():
        assert abs(value - finite_difference(lambda w, f=f: loss(w, f), weights, name)) < 1e-6

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): learn the first state
#
# In exponential smoothing, $h_0$ is the initial level and is estimated like a weight. Write
# `h0_gradient(weights, h0)`, which returns $dL/dh_0$ for the tanh network. Use `states` and
# `deltas`, not finite differences.

# %% [markdown] tags=["hint"]
# $h_0$ makes no forecast of its own. It reaches the loss only through $a_1 = U x_1 + W h_0 + b$.


# %% tags=["stub"]
def h0_gradient(weights, h0):
    raise NotImplementedError


# %% tags=["wrong"]
def h0_gradient(weights, h0):
    return deltas(weights, states(weights, x, h0=h0))[0]


# %% tags=["solution"]
def h0_gradient(weights, h0):
    return weights["W"] * deltas(weights, states(weights, x, h0=h0))[0]


# %% tags=["check"]
@nnts.check
def exercise_2(h0_gradient):
    for W, h0 in [(0.8, 0.0), (-0.6, 0.7)]:
        trial = weights | {"W": W}
        right = finite_difference(lambda w: loss(w, h0=w["h0"]), trial | {"h0": h0}, "h0")
        found = h0_gradient(trial, h0)
        assert np.size(found) == 1, "Return one number."
        assert not np.isclose(found * W, right), "That is dL/da_1. Go one link further back."
        assert np.isclose(found, right), f"Finite differences disagree at W = {W}, h0 = {h0}."


# %% [markdown] slideshow={"slide_type": "slide"}
# ## Vanishing and exploding gradients
#
# Whatever happened $\ell$ steps ago reaches the gradient through a product of $\ell$ factors:
#
# $$\begin{gathered}
# \frac{d h_t}{d h_{t-\ell}} = J_t J_{t-1} \cdots J_{t-\ell+1}, \\
# J_s = W f'(a_s) .
# \end{gathered}$$
#
# If they are mostly smaller than 1 in size, the product **vanishes**. If larger, it **explodes**.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### A large recurrent weight

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** A tanh unit with $W = 3$ is fed the constant input 0.5. Does the product
# vanish or explode?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# It vanishes, and very fast. A large $W$ drives the state to nearly 1, where tanh is flat.

# %% [markdown] slideshow={"slide_type": "notes"}
# Take a vote before showing the answer. "Explode" comes from thinking of 3 to the power of the lag.
# Ask one of its voters what the state is after two steps, and what the slope of tanh is there.

# %% [markdown]
# ### The product of factors, by lag
#
# Let us measure it. We feed a unit with $U = 1$ and $b = 0$ the same input twenty times, and
# multiply the factors backwards from the last step.


# %%
def product_by_lag(W, f, level=0.5, steps=20):
    h = states({"U": 1.0, "W": W, "b": 0.0}, np.full(steps, level), f)
    J = W * slopes[f](h[1:])
    return pd.Series(np.abs(np.cumprod(J[::-1])), index=range(1, steps + 1))


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The product of factors, by lag
#
# One unit, with $U = 1$ and $b = 0$, reads the input 0.5 twenty times.

# %% slideshow={"slide_type": "-"} alt="The product of factors against lag, on a log scale. For a linear unit it falls, stays level or rises as W is 0.5, 1 or 3. For sigmoid and tanh units it falls for all three, and for tanh it falls fastest at W = 3."
fig, axes = plt.subplots(1, 3, sharey=True)
for ax, f in zip(axes, activations, strict=True):
    for W in (0.5, 1, 3):
        ax.semilogy(product_by_lag(W, f), label=f"W = {W}")
    ax.set(title=f, xlabel="lag (steps)")
axes[0].set_ylabel("size of the product")
axes[0].legend(loc="lower left")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Only for the linear unit is the product a power of $W$. For tanh, the largest $W$ vanishes fastest.

# %% [markdown] slideshow={"slide_type": "notes"}
# On this logarithmic axis, a straight line means the same factor at every step. Follow $W = 3$
# across the panels: it is the highest line on the left, and the lowest on the right. The large
# weight has pushed the tanh unit to where its slope is almost zero.

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### A trap: the slope counts too
#
# **Pause and think.** A popular rule says "vanishing for $|W| < 1$, exploding for $|W| > 1$". A
# sigmoid's slope is at most $1/4$. What is the true rule for a sigmoid unit?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Its gradient vanishes for **every** $|W| < 4$, whatever the data. A larger $|W|$ is necessary for an
# explosion, but it is not enough: the unit must also stay where its curve is steep.

# %% [markdown] slideshow={"slide_type": "notes"}
# Each factor is at most a quarter of $|W|$ in size. The popular rule is exact only for a linear
# unit. What is the matching bound for tanh? Its slope is at most 1, so it vanishes for every $|W| <
# 1$, and may still vanish above that.

# %% [markdown]
# For tanh, whose slope is at most 1, the same holds with $|W| < 1$. In the figure, the tanh unit's
# product at lag 20 is about $10^{-12}$ for $W = 1$, and under $10^{-35}$ for $W = 3$.
#
# ### The product is not a power of $W$
#
# Now try to make the tanh unit explode. You will have to keep it on the steep part of its curve.


# %% slideshow={"slide_type": "slide"} alt="For a tanh unit with W = 1.5 and input 0.5, the power of W climbs with the lag while the true product falls by many orders of magnitude."
def draw_product(W=1.5, activation="tanh", input_level=0.5):
    digits = np.log10(product_by_lag(W, activation, input_level))
    plt.plot(digits, "o-", label="product of the factors")
    plt.plot(digits.index, digits.index * np.log10(abs(W)), "--", label="power of W")
    plt.gca().set(xlabel="lag (steps)", ylabel="size (as a power of ten)", xticks=[1, 10, 20])
    plt.ylim(-30, 15)
    plt.legend(loc="lower left")


nnts.slider(
    draw_product, W=[0.5, 1, 1.5, 3, 5], activation=[*activations], input_level=[0, 0.1, 0.5]
)

# %% [markdown] slideshow={"slide_type": "-"}
# For tanh with $W = 1.5$, the product vanishes. With an input of zero the slope is 1, and it
# explodes.

# %% [markdown] slideshow={"slide_type": "notes"}
# Challenge the room to make the tanh unit explode. It takes an input of exactly zero, so that the
# state stays on the steep part of the curve. Then switch to the linear unit, for which the two
# lines coincide.

# %% tags=["claim"]
for W, f, value in [(1, "sigmoid", 6.2e-16), (1, "tanh", 9.2e-13), (3, "tanh", 4.8e-36)]:
    assert abs(product_by_lag(W, f)[20] / value - 1) < 0.02
for W in (-3.9, -1, 0.5, 2, 3.9):
    for level in (-2, -0.5, 0, 0.5, 2):
        assert product_by_lag(W, "sigmoid", level)[20] <= (abs(W) / 4) ** 20 < 1
assert np.isclose(product_by_lag(3, "linear")[20], 3**20)
assert np.isclose(product_by_lag(1.5, "tanh", level=0)[20], 1.5**20)
assert product_by_lag(3, "tanh")[20] < min(product_by_lag(W, "tanh")[20] for W in (0.5, 1))

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Many hidden units (optional)
#
# With a vector of states, $W$ is a matrix and each factor is a **Jacobian** matrix:
#
# $$J_t = \operatorname{diag}\big(f'(a_t)\big)\, W .$$
#
# A matrix stretches some directions and shrinks others; the amounts are its **singular values**.
# So a gradient can explode in one direction while it vanishes in another.
#
# An **orthogonal** matrix, $W^\top W = I$, changes no length: all its singular values are 1.

# %% [markdown]
# If the largest singular value of $W$, times the largest slope of $f$, is below 1, then every
# direction vanishes. For a linear network the product is $W^\ell$, and its growth in the long run is
# set by the largest absolute eigenvalue of $W$. A gradient vector that travels backwards is
# multiplied at each step by the transpose $J_t^\top$, which has the same singular values.
#
# ### Gaussian against orthogonal weights
#
# We take eight units. One matrix has independent Gaussian weights, scaled so that its largest absolute
# eigenvalue is 1.4; the other is orthogonal. Each line of the figure is one singular value.


# %%
def singular_values(W, f, inputs):
    """Those of the product of the first 1, 2, ... Jacobians. `inputs` holds U x_t + b."""
    h, product, found = np.zeros(len(W)), np.eye(len(W)), []
    for drive in inputs:
        h = activations[f](drive + W @ h)
        product = np.diag(slopes[f](h)) @ W @ product
        found.append(np.linalg.svd(product, compute_uv=False))
    return np.array(found)


rng = np.random.default_rng(0)
gaussian = rng.normal(size=(8, 8))
gaussian *= 1.4 / np.abs(np.linalg.eigvals(gaussian)).max()
orthogonal = np.linalg.qr(gaussian)[0]
drives = np.outer(x[:30], rng.normal(scale=0.5, size=8))  # the Nile, through a random U

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Gaussian against orthogonal weights
#
# Eight units. Each line is one singular value of the product of the Jacobians.

# %% slideshow={"slide_type": "-"} alt="Eight singular values against lag in three panels. With Gaussian weights some explode while others vanish. With orthogonal weights and linear units they all stay at 1. With orthogonal weights and tanh units they all fall."
cases = {
    "Gaussian, linear": singular_values(gaussian, "linear", drives),
    "orthogonal, linear": singular_values(orthogonal, "linear", drives),
    "orthogonal, tanh": singular_values(orthogonal, "tanh", drives),
}
fig, axes = plt.subplots(1, 3, sharey=True)
for ax, (title, values) in zip(axes, cases.items(), strict=True):
    ax.semilogy(range(1, 31), values, color=nnts.plots.BLUE, linewidth=1.5)
    ax.set(title=title, xlabel="lag (steps)", ylim=(1e-9, 1e6))
axes[0].set_ylabel("singular values of the product")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The Gaussian $W$ explodes and vanishes at once. An orthogonal $W$ treats all directions alike, but
# it cannot undo the slope of tanh.

# %% [markdown] slideshow={"slide_type": "notes"}
# The middle panel does have eight lines, all at 1. Could rescaling the Gaussian matrix repair the
# left panel? It would tilt all the lines together, and leave the fan as wide. This is why Keras
# starts $W$ orthogonal, though training is then free to change it.

# %% [markdown]
# This is why Keras starts its recurrent layers with `recurrent_initializer="orthogonal"`. Training
# is then free to change $W$.

# %% tags=["claim"]
assert cases["Gaussian, linear"][-1, 0] > 1e4 and cases["Gaussian, linear"][-1, -1] < 0.01
assert np.allclose(cases["orthogonal, linear"], 1) and cases["orthogonal, tanh"][-1, 0] < 0.5
assert isinstance(rnn.cell.recurrent_initializer, keras.initializers.Orthogonal)

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (code): the backward sweep with matrices
#
# A tanh network has the states $h_1, \dots, h_T$, given as the rows of `h`, and
# $a_t = U x_t + W h_{t-1} + b$. Its loss depends on the last state only, with the gradient vector
# `last`. Write `carry_back(last, W, h)`, which returns the gradient with respect to $h_0$.

# %% [markdown] tags=["hint"]
# For tanh, $J_t^\top = W^\top \operatorname{diag}(1 - h_t^2)$. Start from the last step. You need
# no product of matrices, only a vector that you update once for each step.


# %% tags=["stub"]
def carry_back(last, W, h):
    raise NotImplementedError


# %% tags=["wrong"]
def carry_back(last, W, h):
    for h_t in h[::-1]:
        last = W @ ((1 - h_t**2) * last)
    return last


# %% tags=["solution"]
def carry_back(last, W, h):
    for h_t in h[::-1]:
        last = W.T @ ((1 - h_t**2) * last)
    return last


# %% tags=["check"]
@nnts.check
def exercise_3(carry_back):
    last, h = np.linspace(-1, 2, 8), [tf.zeros(8, "float64")]
    with tf.GradientTape() as tape:
        tape.watch(h[0])
        for drive in drives[:5]:
            h.append(tf.tanh(drive + tf.linalg.matvec(gaussian, h[-1])))
    right = tape.gradient(h[-1], h[0], tf.constant(last)).numpy()
    found, flipped = (carry_back(last.copy(), W, np.array(h[1:])) for W in (gaussian, gaussian.T))
    assert np.shape(found) == (8,), "Return a vector with one entry for each unit."
    assert not np.allclose(flipped, right), "Nearly: going backwards needs the transpose of W."
    assert np.allclose(found, right), "Start at the last state; apply its slope, then the weights."


# %% [markdown] slideshow={"slide_type": "slide"}
# ## Clipping: a cure for explosions
#
# Forecast the Nile with the linear unit $\hat{y}_t = h_t = U x_t + W h_{t-1}$. As $W$ reaches 1 the old
# terms stop fading, the gradient becomes huge, and the loss rises like a cliff.
#
# **Clipping** keeps the direction of the gradient $g$ and caps its length at a limit $c$:
#
# $$g \;\leftarrow\; g \cdot \min\big(1,\; c / \lVert g \rVert\big) .$$

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Gradient descent from the cliff, unclipped
#
# We start on the cliff on purpose, at $W = 1$: a network that forgets nothing.

# %%
start = {"U": 0.8, "W": 1.0, "b": 0.0, "beta0": 0.0, "beta1": 1.0}


# %%
@np.errstate(all="ignore")  # a run that diverges will overflow
def descend(rate, limit=np.inf, steps=60):
    now, path = dict(start), []
    for _ in range(steps + 1):
        path.append({"U": now["U"], "W": now["W"], "loss": loss(now, "linear")})
        gradient = bptt(now, "linear")
        g = np.array([gradient["U"], gradient["W"]])
        g *= min(1, limit / np.linalg.norm(g))
        now["U"], now["W"] = now["U"] - rate * g[0], now["W"] - rate * g[1]
    return pd.DataFrame(path)


# %% tags=["hide-code"] slideshow={"slide_type": "-"}
descend(rate=0.05).head(3).rename_axis(columns="step")

# %% [markdown] slideshow={"slide_type": "-"}
# At a learning rate of 0.05, a single step has sent $W$ below $-100$, and the loss has overflowed.
# We can either make the learning rate tiny, or clip.

# %% [markdown] slideshow={"slide_type": "notes"}
# The gradient pointed the right way, towards a smaller $W$, and only its length was wrong. Once a
# weight is NaN, every later update is too. A loss that turns to NaN in the middle of training is
# the sign to remember.

# %%
paths = {"rate 0.00005": descend(0.00005), "rate 0.05, clipped": descend(0.05, limit=1.0)}

grid = np.meshgrid(np.linspace(0, 1.05, 50), np.linspace(0, 1, 30))
surface = np.vectorize(lambda W, U: loss(start | {"U": U, "W": W}, "linear"))(*grid)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A tiny rate against clipping

# %% slideshow={"slide_type": "-"} alt="Left: the loss over W and U has a wide valley and a cliff near W = 1. The clipped run walks from the cliff to the bottom; the run with a tiny rate jumps once and stalls. Right: the clipped run ends at the lower loss."
fig, (left, right) = plt.subplots(1, 2, width_ratios=[5, 4])
levels = [0.7, 0.72, 0.76, 0.85, 1, 2, 10, 100]
filled = left.contourf(
    *grid, surface, levels, colors=plt.cm.Greys(np.linspace(0, 0.8, 8)), extend="max"
)
fig.colorbar(filled, format="%g")
for name, path in paths.items():
    left.plot(path["W"], path["U"], ".-", linewidth=1)
    right.semilogy(path["loss"], label=name)
left.set(title="loss", xlabel="$W$", ylabel="$U$")
right.set(xlabel="step", ylabel="loss")
right.legend()
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# A rate small enough for the cliff is too small for the valley. The clipped run copes with both.

# %% [markdown] slideshow={"slide_type": "notes"}
# Both runs start at the top right, on the cliff. Even the tiny rate makes one long jump there, and
# then hardly moves. Clipping limits the step only where the gradient is long, so the valley keeps
# the large rate.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Clipping in Keras
#
# `SGD` is (stochastic) gradient descent, and `global_clipnorm` is the limit $c$. This run ends where ours did.

# %% slideshow={"slide_type": "-"}
linear = SimpleRNN(1, "linear", use_bias=False, return_sequences=True)
smoother = keras.Sequential([keras.Input((None, 1)), linear])
smoother.set_weights([np.array([[start["U"]]]), np.array([[start["W"]]])])
smoother.compile(keras.optimizers.SGD(0.05, global_clipnorm=1.0), "mse")
history = smoother.fit(x[None, :, None], y[None, :, None], epochs=60, verbose=0)

print("Keras:", np.ravel(smoother.get_weights()))
print("ours: ", paths["rate 0.05, clipped"][["U", "W"]].to_numpy()[-1])

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `start` is our point on the cliff, and `paths` holds our own runs.

# %% [markdown] slideshow={"slide_type": "notes"}
# The two numbers are $U$ and $W$. Clipping is an argument of the optimiser, and not of the layer.
# Keras also has `clipnorm` and `clipvalue`, which clip each array or each number separately, and so
# can change the direction of the step.

# %% [markdown]
# The arguments `clipnorm` and `clipvalue` clip each weight array or
# each number on its own, and so they can change the direction of the step as well.

# %% tags=["claim"]
plain, (crawl, clipped) = descend(0.05), paths.values()
assert -1000 < plain["W"][1] < -100 and not np.isfinite(plain["loss"][1:]).any()
assert clipped["loss"].iloc[-1] < 1.005 * surface.min()
assert crawl["loss"].iloc[-1] > 1.2 * surface.min()
assert np.allclose(np.ravel(smoother.get_weights()), clipped[["U", "W"]].iloc[-1], atol=1e-4)

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### What clipping leaves alone
#
# **Pause and think.** The limit is 1. What does clipping do to a gradient of length 600? And to one
# that has vanished to $10^{-12}$?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# It shortens the first to length 1, and leaves the second as it is. So it does not slow us in the
# valley, and it is no cure for vanishing.

# %% [markdown] slideshow={"slide_type": "notes"}
# Clipping is easily confused with normalising, which would stretch the short gradient to length 1.
# Point at the minimum in the formula: the multiplier is never above 1. The two faults of this
# lesson need different cures.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Truncation: a cure for cost
#
# A sweep through a million steps gives one update and fills the memory.
#
# **Truncated BPTT** keeps only the terms at lags below some $K$, and drops the rest.
#
# Training on windows of length $K$ truncates too, and also restarts the state at zero.
# A stateful layer carries the state from one window to the next, but not the gradient.

# %% [markdown]
# ### How much does truncation lose? (optional)
#
# We have the terms lag by lag, so we can add up the first $K$ of them and compare
# with the whole gradient, for the linear unit with a short and with a long memory.


# %%
def share_kept(W):
    """The truncated dL/dW as a share of the full one, for K = 1, 2, ..."""
    trial, by_lag = start | {"W": W}, np.zeros(len(y))
    h = states(trial, x, "linear")
    for t, e in enumerate(residuals(trial, h), 1):
        by_lag[:t] += -2 * trial["beta1"] * e * terms(W, h, t, "linear") / len(y)
    return pd.Series(by_lag.cumsum() / bptt(trial, "linear")["W"], index=range(1, len(y) + 1))


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### How much does truncation lose? (optional)
#
# The linear unit on the Nile. The larger $W$ is, the longer its memory.

# %% slideshow={"slide_type": "-"} alt="The share of the gradient that truncation keeps, against K. For W = 0.5 it is nearly all by K = 5; for W = 0.95 it climbs slowly, overshoots, and has not settled by K = 50."
shares = {f"W = {W}": share_kept(W).loc[:50] for W in (0.5, 0.8, 0.95)}
nnts.plots.series(shares, "share of dL/dW kept", "lags kept, K")

# %% [markdown] slideshow={"slide_type": "-"}
# Truncation is harmless only if $K$ is longer than the memory. (Terms can cancel, so a share can
# pass 1.)

# %% [markdown] slideshow={"slide_type": "notes"}
# A linear unit remembers for about $1 / (1 - W)$ steps, which here is 2, 5 and 20. Compare those
# with the points at which the curves approach 1. In practice we do not know the memory beforehand,
# so the length of the window is chosen on validation data.

# %% tags=["claim"]
assert all(abs(share_kept(W).iloc[-1] - 1) < 1e-9 for W in (0.5, 0.8, 0.95))
assert shares["W = 0.5"][5] > 0.9 and shares["W = 0.95"][5] < 0.5

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How long a memory can it learn?
#
# In the **adding problem** each window holds random values, and a second feature flags one in each
# half. The target is the sum of the two flagged values, standardised.


# %% slideshow={"slide_type": "-"}
def adding_problem(n, length, seed):
    rng = np.random.default_rng(seed)
    values, flags = rng.random((n, length), "float32"), np.zeros((n, length), "float32")
    for start, stop in [(0, length // 2), (length // 2, length)]:
        flags[np.arange(n), rng.integers(start, stop, n)] = 1
    total = (values * flags).sum(axis=1, keepdims=True)  # mean 1, variance 1/6
    return np.stack([values, flags], axis=-1), (total - 1) * 6**0.5


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### One window of fifty steps

# %% slideshow={"slide_type": "-"} alt="A window of 50 random values between 0 and 1, drawn as bars. Two are flagged, one in each half."
values, flags = adding_problem(1, length=50, seed=3)[0][0].T

plt.bar(np.arange(1, 51), values, color=nnts.plots.GREY, label="value")
plt.bar(np.arange(1, 51), values * flags, color=nnts.plots.ORANGE, label="flagged value")
plt.gca().set(xlabel="step in the window", ylabel="value", ylim=(0, 1.2))
plt.legend(loc="upper center", ncols=2)
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The flags move from window to window, so no fixed lag is the right one. Forecasting zero gives an MSE of 1.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have someone estimate the sum from the two orange bars. A person needs to remember only one
# number, however long the window is. The task is built so that nothing is hard about it except the
# distance.

# %% [markdown]
# ### Ten steps, and fifty
#
# A simple RNN with 16 tanh units gets 1,000 clipped updates, with no truncation. Its rivals read the
# whole window at once: a linear regression, and an MLP with the same training. The MLP needs its
# values centred.


# %%
def make_network(kind, length, seed):
    keras.utils.set_random_seed(seed)
    if kind == "MLP":
        layers = [Normalization(mean=[0.5, 0], variance=[1, 1]), Flatten(), Dense(128, "relu")]
    else:
        layers = [SimpleRNN(16)]
    model = keras.Sequential([keras.Input((length, 2)), *layers, Dense(1)])
    model.compile(keras.optimizers.Adam(0.01, global_clipnorm=1.0), "mse")
    return model


# %%
def contest(length):
    """The test MSE of the regression, and of each network from three seeds."""
    X, target = adding_problem(32_000, length, seed=0)
    X_test, target_test = adding_problem(1000, length, seed=1)
    line = LinearRegression().fit(X.reshape(len(X), -1), target)
    errors = target_test - line.predict(X_test.reshape(1000, -1))
    mse = {"regression": np.mean(errors**2), "MLP": [], "simple RNN": []}
    for kind in ("MLP", "simple RNN"):
        for seed in range(3):
            model = make_network(kind, length, seed)
            nnts.fit(model, X, target, epochs=1, batch_size=32, verbose=0)
            mse[kind].append(model.evaluate(X_test, target_test, batch_size=1000, verbose=0))
    return mse


scores = {length: contest(length) for length in nnts.progress([10, 50])}

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Ten steps, and fifty
#
# A simple RNN of 16 tanh units, and two rivals that read the whole window at once. Each network
# gets 1,000 clipped updates, from three seeds.

# %% slideshow={"slide_type": "-"} alt="Test MSE on the adding problem. At 10 steps the MLP and the simple RNN are far below the regression. At 50 steps the simple RNN is near 1, like the regression, and the MLP is about half way."
fig, axes = plt.subplots(1, 2, figsize=(9, 2.8), sharex=True, sharey=True)
for ax, (length, rows) in zip(axes, scores.items(), strict=True):
    nnts.plots.spread(rows, "test MSE (the target has variance 1)", ax=ax)
    ax.set_title(f"{length} steps")

# %% [markdown] slideshow={"slide_type": "-"}
# The RNN learns ten steps. **At fifty, the same training teaches it nothing.**

# %% [markdown] slideshow={"slide_type": "notes"}
# An MSE of 1 is no better than forecasting zero. Why does the regression fail even at ten steps?
# The target is a sum of products, value times flag. The MLP can multiply, but must learn each
# position separately, so it suffers from the length too.

# %% [markdown]
# The regression cannot multiply a value by its flag. The MLP can, and has a direct weight on every
# lag, but it must learn each position separately, so it too suffers from the length.

# %% tags=["claim"]
short, long = scores[10], scores[50]
assert short["regression"] > 0.7 and long["regression"] > 0.85, scores
assert np.median(short["simple RNN"]) < 0.3 and np.median(long["simple RNN"]) > 0.85, scores
assert np.median(short["MLP"]) < 0.1 and 0.25 < np.median(long["MLP"]) < 0.85, scores

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### Is the network too small?
#
# **Pause and think.** Are 16 units too few for 50 steps? How could you find out?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Look for weights that solve the task, by any means. If they exist, the fault lies with the training.

# %% [markdown] slideshow={"slide_type": "notes"}
# Trying more units is the obvious proposal, but a second failure would prove nothing. There are two
# separate questions: whether the network can represent the answer, and whether training finds it.
# Lesson 01's wave made the same distinction.

# %% [markdown]
# ### A solution set by hand
#
# Three units are enough. A large negative bias holds units 0 and 1 at $-1$ unless the flag cancels it.
# Unit 0 also reads the value, scaled down to where tanh is nearly a straight line. Their difference is
# therefore zero, except at a flag. Unit 2 adds that difference to its own last state, which is so
# small that tanh hardly shrinks it.

# %% slideshow={"slide_type": "slide"}
U, W = np.zeros((16, 2)), np.zeros((16, 16))
b, beta = np.zeros(16), np.zeros((16, 1))
U[:2, 1], b[:2] = 20, -20  # units 0 and 1 respond only at a flag
U[0, 0] = 0.01  # unit 0 reads the value
W[2, :3] = 1, -1, 1  # unit 2 adds their difference to itself
beta[:3, 0] = 100 * 6**0.5 * W[2, :3]  # the output does so once more, and rescales

by_hand = make_network("simple RNN", 50, seed=0)
by_hand.set_weights([U.T, W.T, b, beta, np.array([-(6**0.5)])])
X_test, target_test = adding_problem(1000, 50, seed=1)
hand_mse = by_hand.evaluate(X_test, target_test, verbose=0)
print(f"test MSE at 50 steps: {hand_mse:.4f}")

# %% [markdown] slideshow={"slide_type": "-"}
# The same network can solve the task, with three of its units. Gradient descent did not find these
# weights.

# %% [markdown] slideshow={"slide_type": "notes"}
# A large negative bias holds units 0 and 1 at −1 until a flag cancels it, so their difference is
# zero except at a flag. Unit 2 adds that difference to its own state, which is so small that tanh
# hardly shrinks it. One unit that keeps, and others that decide when to write: lesson 08 builds
# this into the cell.

# %% [markdown]
# ### What the gradient sees before training
#
# We ask the tape how strongly the output of an untrained network responds to the value at each lag.


# %%
def response_by_lag(model, X):
    X = tf.constant(X)
    with tf.GradientTape() as tape:
        tape.watch(X)
        forecast = model(X)
    return np.abs(tape.gradient(forecast, X).numpy()[:, ::-1, 0]).mean(axis=0)


untrained = [make_network("simple RNN", 50, seed) for seed in range(3)]
responses = np.array([response_by_lag(model, X_test[:64]) for model in untrained])

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### What the gradient sees before training
#
# How strongly the outputs of three untrained RNNs respond to the value at each lag.

# %% slideshow={"slide_type": "-"} alt="The response of three untrained networks to an input falls with its lag, on a log scale. Over lags 25 to 49, where the first flag lies, it is a small fraction of the response at lag 0."
plt.semilogy(responses.T, color=nnts.plots.BLUE, linewidth=1.5)
plt.axvspan(25, 49, color=nnts.plots.ORANGE, alpha=0.2, label="where the first flag lies")
plt.gca().set(xlabel="lag (steps)", ylabel="mean |d output / d value|")
plt.legend(loc="lower left")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The first half of the window holds half of the answer, but gets a small share of the gradient.

# %% [markdown] slideshow={"slide_type": "notes"}
# The gradient as a whole is not small, since the recent lags supply plenty. So watching its length
# would not reveal the problem. What vanishes is the share of the long lags, which makes them hard
# to learn, though not impossible.

# %% [markdown]
# So "vanishing" does not mean that the whole gradient is small, but that the long lags have little
# *share* in it. They are hard to learn, though not impossible.

# %% tags=["claim"]
assert hand_mse < 0.01
assert np.median(responses[:, 25:].sum(axis=1) / responses.sum(axis=1)) < 0.25

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (interpretation): three pieces of advice
#
# Your network fails at 50 steps. One friend says "clip harder". Another says "the gradient at long
# lags is too small, so raise the learning rate a thousandfold". A third says "truncate at 20 steps, so
# that it cannot vanish". What will each do?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# None will help. Clipping and the learning rate scale all the lags alike, so the long lags' share
# stays as it was, and the larger rate makes training unstable. Truncation turns a
# tiny term into no term. What must change is the factor $J_t$ itself.

# %% [markdown] slideshow={"slide_type": "notes"}
# Adam rescales small gradients, so why did it not help, although we used it? It rescales each
# weight's gradient after the lags have been added up, and cannot favour one lag over another. Close
# by asking what they would like $J$ to be: 1 while remembering, and 0 when it is time to forget.

# %% [markdown]
# ## Change the factor
#
# `my_X` and `my_target` hold 2,000 new samples of the adding problem.

# %%
my_X, my_target = adding_problem(2000, length=50, seed=2)

# %% [markdown] tags=["exercise", "build"] slideshow={"slide_type": "slide"}
# ### Exercise 5 (build): fifty steps
#
# Define, compile and train `my_model` on the adding problem's `my_X` and `my_target`. It maps
# `(batch, 50, 2)` to `(batch, 1)`. On new windows its MSE must be below 0.4, where the regression's
# is about 1.
#
# Any design counts, but a `SimpleRNN` can do it if its factors $J_t$ start at 1.

# %% [markdown] tags=["hint"]
# An active ReLU has slope 1, and `recurrent_initializer="identity"` makes each unit copy its last
# state. Try 32 units, Adam at 0.003, clipping and 40 epochs.

# %% tags=["stub"]
# Define, compile and train.
my_model = ...

# %% tags=["wrong", "untrained"] says="Has it been trained"
my_model = make_network("simple RNN", 50, seed=0)

# %% tags=["wrong", "leak"] says="memorised"
my_model = make_network("MLP", 50, seed=0)
also_trained_on = my_X[-400:], my_target[-400:]
leaky = nnts.fit(my_model, my_X, my_target, epochs=30, validation_data=also_trained_on, verbose=0)
assert leaky.history["val_loss"][-1] < 0.2

# %% tags=["solution"]
keras.utils.set_random_seed(0)
layer = SimpleRNN(32, activation="relu", recurrent_initializer="identity")
my_model = keras.Sequential([keras.Input((50, 2)), layer, Dense(1)])
my_model.compile(keras.optimizers.Adam(0.003, global_clipnorm=1.0), loss="mse")
stop = keras.callbacks.EarlyStopping(patience=15, restore_best_weights=True)
nnts.fit(my_model, my_X, my_target, epochs=40, validation_split=0.1, callbacks=[stop], verbose=0)

# %% tags=["solution"]
keras.utils.set_random_seed(0)
each_step = [Dense(16, "relu"), keras.layers.GlobalAveragePooling1D(), keras.layers.Rescaling(50)]
my_model = keras.Sequential([keras.Input((50, 2)), *each_step, Dense(1)])
my_model.compile(keras.optimizers.Adam(0.01), loss="mse")
nnts.fit(my_model, my_X, my_target, epochs=40, verbose=0)


# %% tags=["check"]
@nnts.check
def exercise_5(my_model):
    seen, seen_sums = adding_problem(2000, 50, seed=2)
    new, sums = adding_problem(2000, 50, seed=907)
    forecast = np.asarray(my_model(new))
    assert forecast.shape == sums.shape, f"Return the shape (batch, 1), not {forecast.shape}."
    line = LinearRegression().fit(seen.reshape(-1, 100), seen_sums)
    baseline = np.mean((sums - line.predict(new.reshape(-1, 100))) ** 2)
    score, on_seen = (
        np.mean((sums - forecast) ** 2),
        np.mean((seen_sums - my_model(seen).numpy()) ** 2),
    )
    print(f"MSE on new windows: yours {score:.3f}, regression {baseline:.3f}")
    assert score < max(0.4, 2 * on_seen), (
        f"It scores {on_seen:.3f} on my_X, so it has memorised those windows. "
        "Validate on windows that it does not train on."
    )
    assert score < 0.4, "Not below 0.4. Has it been trained for long enough, with factors near 1?"


# %% [markdown] tags=["answer"]
# With ReLU units and the identity for $W$, the cell is still a simple RNN, but its gradient starts
# by reaching every lag. Nothing keeps the factors at 1 during training.

# %% [markdown] slideshow={"slide_type": "notes"}
# Both parts of the factor must start at 1: an identity matrix for $W$, and a ReLU for the slope.
# With only 2,000 windows, a large MLP can memorise them and fail on new ones. Have students compare
# their training and validation losses.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - A shared weight's gradient is a sum over all its uses. BPTT collects them in one backward sweep.
# - Test any gradient that you write against finite differences.
# - Lag $\ell$ is weighted by a product of $\ell$ factors $W f'(a_t)$, not by a power of $W$.
# - Clipping cures explosions, and truncation cuts the cost.
# - Neither stops the vanishing: a tanh RNN can hold a long memory, but seldom learns to.

# %% [markdown]
# ### Further reading
#
# - Werbos (1990), "Backpropagation through time: what it does and how to do it", *Proceedings of
#   the IEEE* 78(10).
# - Bengio, Simard and Frasconi (1994), "Learning long-term dependencies with gradient descent is
#   difficult", *IEEE Transactions on Neural Networks* 5(2), on the conflict between storing
#   information and passing gradients.
# - Pascanu, Mikolov and Bengio (2012), "On the difficulty of training recurrent neural networks",
#   arXiv:1211.5063, on cliffs and clipping.
# - Le, Jaitly and Hinton (2015), "A simple way to initialize recurrent networks of rectified linear
#   units", arXiv:1504.00941.
#
# **Next:** our hand-made network worked because one unit kept its state and others decided when to
# write to it. In [lesson 08](08_lstm.ipynb) that design is built into the cell.
