# %% [markdown] slideshow={"slide_type": "slide"}
# # 01 · Neural networks
#
# **People use more electricity on cold days, and also on hot ones. Can a machine learn that curve
# without being told its shape?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - compute a network's output, and its gradient by backpropagation;
# - build, train and evaluate a network in Keras;
# - recognise overfitting, and limit it;
# - say what universal approximation does not promise.
#
# *About 100 minutes, and 15 more with the optional sections. You need linear regression and the
# chain rule, as tested in [lesson 00](00_start_here.ipynb).*

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import expit as sigmoid

import nnts_course as nnts

nnts.start(dtype="float64")  # double precision, to compare Keras with NumPy digit by digit

import keras
import tensorflow as tf

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A curve to learn
#
# Our data are the working days of 2014 in Victoria, Australia, each with its highest temperature
# and its mean demand for electricity. We split them in time: **training** days to learn from,
# **validation** days to compare designs, and **test** days for one final score.

# %%
half_hours = nnts.load("electricity").query("workday == 1")
days = half_hours.resample("D").agg({"temperature_c": "max", "demand_gw": "mean"}).dropna()
days.columns = ["temperature", "demand"]
train, valid, test = days[:"2014-07"], days["2014-08":"2014-09"], days["2014-10":"2014-12-19"]


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Demand against temperature


# %% slideshow={"slide_type": "-"} alt="Demand against temperature forms an uneven U, lowest near 22 degrees and highest above 40. A straight line misses the shape."
def draw_days():
    plt.plot(train["temperature"], train["demand"], ".", color=nnts.plots.GREY)
    plt.gca().set(xlabel="highest temperature (°C)", ylabel="mean demand (GW)")


degrees = np.linspace(9, 44, 200)
line = np.polynomial.Polynomial.fit(train["temperature"], train["demand"], deg=1)

draw_days()
plt.plot(degrees, line(degrees))
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Each dot is a working day. Heaters run on the left and air conditioners on the right, and the best
# straight line misses both.

# %% [markdown] slideshow={"slide_type": "notes"}
# These are the training days, January to July. Invite a formula for the shape. A parabola is a
# reasonable guess, and will be a rival at the end; but with ten inputs we could neither draw the
# picture nor guess the formula.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The unit

# %% slideshow={"slide_type": "-"} alt="Three inputs, each multiplied by a weight, are summed with a bias and passed through an activation function. Below, the matching parts of a nerve cell: synapses, cell body, firing and axon."
nnts.diagrams.unit()

# %% [markdown] slideshow={"slide_type": "-"}
# A **unit**, or **neuron**, multiplies its inputs $x_i$ by **weights** $U_i$, adds a **bias** $b$, and
# passes this **net input** $a$ through an **activation function** $f$ to give its output $h$.

# %% [markdown] slideshow={"slide_type": "notes"}
# Read the diagram from left to right: multiply, add, bend. Which familiar model is left if $f$ does
# nothing? Linear regression, with the bias as its intercept. The nerve cell explains the
# vocabulary, and is not a claim about brains.

# %% [markdown]
# The design imitates a nerve cell, which collects signals through synapses of different strengths,
# and fires when their sum is large enough. We keep the vocabulary, but make no claim about brains:
# for us a unit is a linear regression with a bend at the end.
#
# ### Activation functions
#
# Older books call these *transfer functions*.

# %% slideshow={"slide_type": "slide"} alt="Six activation functions: a step, a straight line, the S-shaped sigmoid and tanh, a Gaussian bump, and the ReLU, which is zero and then rises."
activations = {
    "threshold": lambda a: 1.0 * (a > 0),
    "linear: $a$": lambda a: a,
    "sigmoid: $1 / (1 + e^{-a})$": sigmoid,
    "tanh": np.tanh,
    "Gaussian: $e^{-a^2}$": lambda a: np.exp(-(a**2)),
    r"ReLU: $\max(0, a)$": lambda a: np.maximum(0, a),
}
a = np.linspace(-4, 4, 401)
fig, axes = plt.subplots(2, 3, sharex=True, figsize=(9, 4.2))
for ax, (name, f) in zip(axes.flat, activations.items(), strict=True):
    ax.plot(a, f(a))
    ax.set_title(name)
fig.supxlabel("net input $a$")
fig.supylabel("output $f(a)$")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The threshold fires or stays silent. The sigmoid is its smooth version, with a slope to learn from.

# %% [markdown] slideshow={"slide_type": "notes"}
# Training follows slopes, and the threshold's slope is zero wherever it exists, so it gives no hint
# of how to improve. The tanh is a rescaled sigmoid. The ReLU, or rectified linear unit, is the
# usual choice today, because it does not level off on the right.

# %% [markdown]
# The tanh is a rescaled sigmoid. The *rectified linear unit*, or ReLU, does not level off on the
# right, and is the usual choice today.

# %% tags=["claim"]
assert np.allclose(np.tanh(a), 2 * sigmoid(2 * a) - 1)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The multilayer perceptron
#
# Feed $d$ inputs to $k$ **hidden units**, and combine their outputs with weights $\beta_j$ and a
# bias $\beta_0$ into a prediction $\hat{y}$ of the **target** $y$:
#
# $$\begin{gathered}
# a_j = b_j + \sum_{i=1}^{d} U_{ji}\, x_i, \qquad h_j = f(a_j), \\
# \hat{y} = \beta_0 + \sum_{j=1}^{k} \beta_j h_j .
# \end{gathered}$$
#
# This is a **multilayer perceptron** (MLP): a linear regression on learned features $h_j$.
# **Deep learning** stacks many such layers.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Two inputs and three hidden units

# %% slideshow={"slide_type": "-"} alt="Two inputs, each joined to three hidden units, which are joined to one output."
nnts.diagrams.network(["$x_1$", "$x_2$"], ["$h_1$", "$h_2$", "$h_3$"], [r"$\hat{y}$"])

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** What could this network do if $f$ were linear?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# No more than linear regression. A weighted sum of weighted sums is a weighted sum.

# %% [markdown] slideshow={"slide_type": "notes"}
# Count the weights together: six arrows into the hidden layer, three out of it, and four biases
# that are not drawn, which makes 13. More layers look as if they must add power. Substitute one
# linear equation into the other on the board to show that, without a bend, they add none.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The forward pass
#
# Signals flow one way only, so the network is **feed-forward**. Each row of `X` holds the inputs
# of one **sample**, and each column of `U` belongs to a hidden unit.


# %% slideshow={"slide_type": "-"}
def forward(weights, X):
    U, b, beta, beta_0 = weights  # shapes (d, k), (k,), (k, 1) and (1,)
    h = sigmoid(X @ U + b)
    return h, h @ beta + beta_0


# %% [markdown]
# So the array `U` is the transpose of the matrix $U_{ji}$, as in Keras.

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): XOR with an MLP
#
# **Exclusive or** (XOR) is 1 if exactly one of two binary inputs is 1. Two threshold units give
# $h_j = 1$ if $b_j + x_1 + x_2 > 0$, and otherwise 0. Choose their biases and output weights so that
# $\hat{y} = \beta_1 h_1 + \beta_2 h_2$ is XOR.

# %% [markdown] tags=["hint"]
# Let one unit detect "at least one input is on", and the other "both are on".

# %% tags=["stub"]
my_biases = ...  # two numbers
my_betas = ...  # two numbers

# %% tags=["wrong"]
my_biases = [-0.5, -1.5]
my_betas = [1, 1]

# %% tags=["solution"]
my_biases = [-0.5, -1.5]
my_betas = [1, -1]


# %% tags=["check"]
@nnts.check
def exercise_1(my_biases, my_betas):
    assert np.shape(my_biases) == np.shape(my_betas) == (2,), "Give two lists of two numbers."
    for total, wanted in ((0, 0), (1, 1), (2, 0)):
        output = (total + np.array(my_biases) > 0) @ np.array(my_betas, float)
        assert np.isclose(output, wanted), f"With {total} of the inputs on, you get {output:g}."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# For instance biases −0.5 and −1.5, and weights 1 and −1: "at least one" minus "both".

# %% [markdown] slideshow={"slide_type": "notes"}
# Only the sum of the inputs matters, so there are three cases to try: 0, 1 and 2. With both output
# weights positive, the case 2 comes out wrong. A single threshold unit cannot do this, since its
# output never falls again as the sum grows.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Any curve from sigmoids
#
# With one input, a hidden unit adds a smooth step $\beta_j f(U_j x + b_j)$ to the output.
#
# - The bias **moves** the step: its middle is at $x = -b_j / U_j$.
# - A small $|U_j|$ **stretches** it sideways, and $\beta_j$ sets its height.
# - A negative $U_j$ **mirrors** it.

# %% [markdown]
# The wave below falls three times and rises twice. We put one step on each of these five stretches,
# and let least squares find the heights. A step's `slope` is $U_j$ and its `height` is $\beta_j$.

# %%
x = np.linspace(0, 5, 101)
wave = np.exp(-x / 4) * np.cos(np.pi * x)

middles, slopes = np.array([0.5, 1.5, 2.5, 3.5, 4.5]), np.array([-6, 6, -6, 6, -6])
steps = sigmoid(slopes * (x[:, None] - middles))
offset, *heights = np.linalg.lstsq(np.column_stack([np.ones(101), steps]), wave, rcond=None)[0]
by_hand = offset + steps @ heights


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Five steps make a wave


# %% slideshow={"slide_type": "-"} alt="Left: five sigmoid steps, alternately falling and rising, with the third highlighted. Right: their sum follows a damped wave closely."
def draw_steps(middle=2.5, slope=-6.0, height=1.3):
    parts = steps * heights
    parts[:, 2] = height * sigmoid(slope * (x - middle))

    fig, (left, right) = plt.subplots(1, 2, figsize=(10.5, 3.8), layout="none")
    left.plot(x, parts, color=nnts.plots.GREY)
    left.plot(x, parts[:, 2], color=nnts.plots.RED, linewidth=3)
    left.set(xlabel="$x$", ylabel=r"$\beta_j h_j$", title="five units", yticks=[0, 1, 2])
    right.plot(x, wave, "--", color=nnts.plots.INK, label="wave")
    right.plot(x, offset + parts.sum(axis=1), label="network")
    right.set(xlabel="$x$", ylabel=r"$\hat{y}$", title="their sum, plus a bias")
    right.set(ylim=(-1.6, 1.6), yticks=[-1, 0, 1])
    right.legend(loc="lower right", ncols=2)


nnts.slider(draw_steps, middle=(0.0, 5.0, 0.1), slope=(-12.0, 12.0, 0.5), height=(0.0, 2.5, 0.1))

# %% [markdown] slideshow={"slide_type": "-"}
# Each hidden unit adds one step. Move, stretch and mirror the red one, and watch the sum.

# %% [markdown] slideshow={"slide_type": "notes"}
# We placed these steps by hand, and least squares found their heights. Take a prediction before
# each move of a slider. With the height at zero the whole left half drops, since a sigmoid affects
# everything on one side of its middle.

# %% tags=["claim"]
assert nnts.rmse(wave, by_hand) < 0.15 * wave.std() and abs(heights[2] - 1.3) < 0.05

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Universal approximation
#
# > Take any continuous function on a closed, bounded region, and any tolerance. **There is** an
# > MLP with one hidden layer of sigmoids that stays within that tolerance **on the region**.

# %% [markdown] slideshow={"slide_type": "notes"}
# The last slide suggests why: more steps make a finer staircase. The theorem does not say how many
# units are needed. Leave the two phrases in bold unexplained for now, since each returns as a
# warning later in the lesson.

# %% [markdown]
# The picture suggests why: more steps make a finer staircase. The theorem holds for any number of
# inputs, but does not say how many units we need. We will return to the words in bold.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Learning the weights
#
# First **standardise** inputs and targets: subtract the training mean, and divide by the training
# standard deviation. Then start from small random weights.

# %% slideshow={"slide_type": "-"}
x_scaler = nnts.Standardize().fit(train["temperature"])
y_scaler = nnts.Standardize().fit(train["demand"])


def standardised(part):
    inputs, targets = part[["temperature"]].to_numpy(), part[["demand"]].to_numpy()
    return x_scaler.transform(inputs), y_scaler.transform(targets)


X, target = standardised(train)


# %%
def random_weights(seed, k=5):
    U, beta = np.random.default_rng(seed).uniform(-1, 1, (2, k))
    return [U[None, :], np.zeros(k), beta[:, None], np.zeros(1)]


# %% [markdown]
# The net inputs then lie near zero, where a sigmoid is steepest. The `seed` fixes the random numbers,
# so that a run can be repeated. (Keras can also standardise inputs inside a model, with its
# `Normalization` layer.)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The starting weights

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** Why not start all the hidden units with the same weights?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# They would get the same corrections, and stay identical. Five could do no more than one.

# %% [markdown] slideshow={"slide_type": "notes"}
# Zero is a natural starting value for anyone who knows regression, and it is the worst case of
# this. Random weights are there to make the units differ. The price is that the result depends on
# the seed, so we will always train more than once.

# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ### Backpropagation
#
# The **loss** $L$ is the mean over the $n$ samples of the squared error $E = (y - \hat{y})^2$. A
# unit's **delta** is the derivative of $E$ with respect to that unit's net input. The chain rule
# gives the deltas, from the output backwards:
#
# $$\begin{aligned}
# \delta_{\text{out}} &= \frac{\partial E}{\partial \hat{y}} = -2\,(y - \hat{y}) \\
# \frac{\partial E}{\partial h_j} &= \delta_{\text{out}}\, \frac{\partial \hat{y}}{\partial h_j}
# = \delta_{\text{out}}\, \beta_j \\
# \delta_j &= \frac{\partial E}{\partial h_j}\, \frac{\partial h_j}{\partial a_j}
# = \delta_{\text{out}}\, \beta_j\, f'(a_j)
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "notes"}
# Keep the three equations of the MLP on the board, and let the room supply each new factor before
# you show its line. The output unit is linear, so its net input is the prediction itself. The minus
# sign in the first line is easily lost, and then training climbs the loss.

# %% [markdown]
# Read the last line from right to left: $a_j$ changes $h_j$ at the rate $f'(a_j)$, $h_j$ changes
# $\hat{y}$ at the rate $\beta_j$, and $\hat{y}$ changes the squared error at the rate
# $\delta_{\text{out}}$.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### From the deltas to the weights

# %% [markdown] tags=["steps"] slideshow={"slide_type": "-"}
# One more use of the chain rule reaches the weights:
#
# $$\begin{aligned}
# \frac{\partial E}{\partial \beta_j} &= \delta_{\text{out}}\, \frac{\partial \hat{y}}{\partial \beta_j}
# = \delta_{\text{out}}\, h_j \\
# \frac{\partial E}{\partial U_{ji}} &= \delta_j\, \frac{\partial a_j}{\partial U_{ji}} = \delta_j\, x_i
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# A weight's derivative is **the delta at the head of its arrow times the signal at the tail**. A
# bias is a weight whose signal is always 1. So one backward pass gives every derivative.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The backward pass
#
# The sigmoid has the slope $f'(a_j) = h_j (1 - h_j)$. Averaging over the samples gives the
# **gradient** $\nabla L$, the list of all the derivatives of the loss.


# %% slideshow={"slide_type": "-"}
def loss_and_gradient(weights, X, target):
    U, b, beta, beta_0 = weights
    h, y_hat = forward(weights, X)

    delta_out = -2 * (target - y_hat)  # shape (n, 1)
    delta = delta_out @ beta.T * h * (1 - h)  # shape (n, k)

    n = len(X)
    gradient = [X.T @ delta / n, delta.mean(0), h.T @ delta_out / n, delta_out.mean(0)]
    return np.mean((target - y_hat) ** 2), gradient


# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 2 (pencil): one backward pass
#
# A network has one input and one sigmoid unit, with $U = 0.5$, $b = -1$, $\beta_1 = 4$ and
# $\beta_0 = 1$. For the sample $x = 2$, $y = 6$, find the derivatives of the squared error with
# respect to $\beta_1$ and $U$.

# %% [markdown] tags=["hint"]
# Go forwards through $a$, $h$ and $\hat{y}$, then backwards through the two deltas. The sigmoid of
# zero is one half.

# %% tags=["stub", "numbers"]
grad_beta = ...
grad_U = ...

# %% tags=["wrong"]
grad_beta = -3
grad_U = -48

# %% tags=["solution"]
grad_beta = -6 * 0.5
grad_U = (-6 * 4 * 0.25) * 2


# %% tags=["check"]
@nnts.check
def exercise_2(grad_beta, grad_U):
    tiny = [np.array(w) for w in ([[0.5]], [-1.0], [[4.0]], [1.0])]
    right = [g.item() for g in loss_and_gradient(tiny, np.array([[2.0]]), np.array([[6.0]]))[1]]
    assert np.isclose(grad_beta, right[2]), (
        "grad_beta is the output's delta, with its sign, times h."
    )
    assert not np.isclose(grad_U, 4 * right[0]), "On the way back, multiply by the sigmoid's slope."
    assert np.isclose(grad_U, right[0]), "grad_U is the hidden unit's delta times x."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Forwards, $a = 0$, $h = 0.5$ and $\hat{y} = 3$. Backwards, $\delta_{\text{out}} = -6$ and
# $\delta_1 = -6 \cdot 4 \cdot 0.25 = -6$. The derivatives are $-3$ and $-12$.

# %% [markdown] slideshow={"slide_type": "notes"}
# An answer of −48 for $U$ has left out the sigmoid's slope of one quarter. Both derivatives are
# negative: what should happen to the two weights? They should grow, because the prediction of 3 is
# below the target of 6.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Gradient descent
#
# The gradient points uphill. So move all the weights $\theta$ the other way, again and again, by
# an amount set by the **learning rate** $\gamma$:
#
# $$\theta \leftarrow \theta - \gamma\, \nabla L(\theta) .$$


# %% slideshow={"slide_type": "-"}
def descend(weights, X, target, rate, iterations=200):
    losses = []
    for _ in range(iterations):
        loss, gradient = loss_and_gradient(weights, X, target)
        weights = [w - rate * g for w, g in zip(weights, gradient, strict=True)]
        losses.append(loss)
    return weights, np.array(losses)


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The learning rate matters
#
# We train five hidden units three times, from the same starting weights.

# %% slideshow={"slide_type": "-"} alt="Loss against iteration for three learning rates. At 0.05 it stalls near 1, at 0.5 it falls after a wobble and a plateau, and at 1 it jumps far above its start and stays there."
start = random_weights(seed=0)
for rate in (0.05, 0.5, 1.0):
    plt.semilogy(descend(start, X, target, rate)[1], label=f"learning rate {rate}")
plt.gca().set(xlabel="iteration", ylabel="loss (standardised units)")
plt.legend()
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# A small rate is slow, and a large one overshoots. Always predicting the mean gives a loss of 1.

# %% [markdown] slideshow={"slide_type": "notes"}
# The vertical axis is logarithmic. Why does predicting the mean give exactly 1? The target is
# standardised, so its variance is 1. The slow run looks as if it had converged, which shows that a
# flat curve is no proof of a minimum.

# %% tags=["claim"]
slow, good, wild = (descend(start, X, target, rate)[1] for rate in (0.05, 0.5, 1.0))
assert good[-1] < 0.3 and 0.7 < slow[-1] < slow[0] < wild[-1]
twins = descend([np.full_like(w, 0.3) for w in start], X, target, 0.3)[0]
assert np.ptp(twins[0]) < 1e-6

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (code): skip the standardising
#
# Run `descend` from `start` at rate 0.5 with the same `target`, but with the temperatures in
# degrees as input (call them `raw_X`). Store the losses in `raw_losses`. Why do they stay high?

# %% [markdown] tags=["hint"]
# `train[["temperature"]].to_numpy()` has the right shape. Look at the hidden outputs,
# `forward(weights, raw_X)[0]`.

# %% tags=["stub"]
raw_losses = ...

# %% tags=["wrong"]
raw_losses = descend(start, X, target, rate=0.5)[1]

# %% tags=["solution"]
raw_X = train[["temperature"]].to_numpy()
raw_weights, raw_losses = descend(start, raw_X, target, rate=0.5)
print(raw_losses[-1], forward(raw_weights, raw_X)[0][:3], sep="\n")


# %% tags=["check"]
@nnts.check
def exercise_3(raw_losses):
    assert len(raw_losses) == 200, "Store the 200 losses only, without the weights."
    right = descend(start, train[["temperature"]].to_numpy(), target, 0.5, iterations=3)[1]
    assert np.isclose(raw_losses[0], right[0]), "Use degrees as input, and keep start and target."
    assert np.allclose(raw_losses[:3], right), "Use a learning rate of 0.5."


# %% [markdown] tags=["answer"]
# Inputs of 20 or 30 push the sigmoids to 0 or 1, where they are flat, or **saturated**. With
# $f'(a_j)$ near zero, the deltas vanish.

# %% tags=["claim"]
in_degrees = train[["temperature"]].to_numpy()
stuck, stuck_losses = descend(start, in_degrees, target, 0.5)
hidden = forward(stuck, in_degrees)[0]
assert stuck_losses.min() > 0.9 and np.mean(hidden * (1 - hidden)) < 0.02

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The same in Keras
#
# **Define** the model: `Dense` is a layer of units, and `Sequential` chains layers. Then **compile**
# it with an **optimiser** that changes the weights, a loss to minimise, and **metrics** to report.


# %% slideshow={"slide_type": "-"}
def make_mlp(seed=0):
    keras.utils.set_random_seed(seed)
    hidden = keras.layers.Dense(5, activation="sigmoid", name="hidden")
    output = keras.layers.Dense(1, name="output")  # no activation: linear
    model = keras.Sequential([keras.Input(shape=(1,)), hidden, output], name="mlp")
    model.compile(
        optimizer=keras.optimizers.Adam(learning_rate=0.03),
        loss="mse",
        metrics=[keras.metrics.RootMeanSquaredError(name="rmse")],
    )
    return model


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The model's summary

# %% slideshow={"slide_type": "-"}
make_mlp().summary()

# %% [markdown] slideshow={"slide_type": "-"}
# There are 16 weights, biases included. `None` stands for any number of samples.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room account for both rows. The hidden layer has five weights and five biases, and the
# output has five weights and one bias. Comparing this count with one made by hand is the quickest
# test that a model is the one you meant.

# %% [markdown]
# ### Automatic differentiation
#
# Keras leaves the arithmetic to a **backend**: JAX, PyTorch or, in this course, TensorFlow. The
# backend also finds gradients. We give it our starting weights, and compare.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Automatic differentiation
#
# We give a Keras model our starting weights, `start`, and compare the gradients.

# %% slideshow={"slide_type": "-"}
twin = make_mlp()
twin.set_weights(start)

with tf.GradientTape() as tape:
    loss = tf.reduce_mean((target - twin(X)) ** 2)
automatic = tape.gradient(loss, twin.trainable_weights)
ours = loss_and_gradient(start, X, target)[1]

print("grad_U from the tape:", automatic[0].numpy())
print("grad_U by hand:      ", ours[0])
print("all agree:", all(map(np.allclose, automatic, ours)))

# %% [markdown] slideshow={"slide_type": "-"}
# The tape records the forward pass and backpropagates through it, for any model.

# %% [markdown] slideshow={"slide_type": "notes"}
# This is not a numerical approximation: TensorFlow applies the chain rule as we did, one operation
# at a time. Only what is computed inside the `with` block is recorded. From here on we write
# forward passes, and leave the backward ones to the tape.

# %% tags=["claim"]
anywhere = [w + np.random.default_rng(1).normal(size=w.shape) for w in start]
twin.set_weights(anywhere)
with tf.GradientTape() as tape:
    loss = tf.reduce_mean((target - twin(X)) ** 2)
taped = [*automatic, *tape.gradient(loss, twin.trainable_weights)]
for theirs, mine in zip(taped, ours + loss_and_gradient(anywhere, X, target)[1], strict=True):
    np.testing.assert_allclose(theirs, mine, rtol=0, atol=1e-9)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Training with `fit`
#
# - **Stochastic gradient descent** (SGD) takes each step on a small random **mini-batch** of samples.
# - One pass through all the samples is an **epoch**.
# - **Adam** is SGD with a running mean of the gradients, and a step size for each weight.

# %% slideshow={"slide_type": "-"}
validation = standardised(valid)

model = make_mlp()
history = model.fit(X, target, epochs=50, batch_size=16, validation_data=validation, verbose=0)

# %% [markdown]
# After each epoch, `fit` scores the validation days without learning from them, and records the
# result in its **history**. `verbose=0` hides its progress bars. A second call of `fit` continues
# from the current weights, so make a new model to start again.

# %%
log = pd.DataFrame(history.history)
log.tail(3)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### `evaluate` and `predict`
#
# `evaluate` returns the loss and the metrics, here the **root mean squared error** (RMSE). `predict`
# returns the outputs, which we convert back to gigawatts.


# %% slideshow={"slide_type": "-"}
def demand_at(model, temperatures):
    inputs = x_scaler.transform(np.asarray(temperatures)[:, None])
    return y_scaler.inverse(model.predict(inputs, verbose=0)[:, 0])


model.evaluate(*validation, return_dict=True, verbose=0)

# %% [markdown] slideshow={"slide_type": "notes"}
# `evaluate` reports in the units that the model was trained in, so this RMSE is in standard
# deviations and not in gigawatts. To convert it, multiply by the standard deviation of the training
# demand. Forgetting to scale new inputs raises no error, and gives nonsense.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Five units learn the curve

# %% slideshow={"slide_type": "-"} alt="Left: the training and validation losses fall and level off. Right: the network's curve follows the U shape of the data."
fig, (left, right) = plt.subplots(1, 2, width_ratios=[2, 3])
nnts.plots.loss(log[["loss", "val_loss"]].to_dict("list"), "loss (standardised units)", ax=left)
draw_days()
right.plot(degrees, demand_at(model, degrees))
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The network has found the curve. Its loss stays above zero, because days with the same temperature
# differ in demand. The validation days vary less, so their loss is lower.

# %% [markdown] slideshow={"slide_type": "notes"}
# A validation loss below the training loss can look like a bug. Here it only means that August and
# September had no heatwave and varied less. Could more units bring the training loss to zero? No,
# because one temperature goes with several demands.

# %% tags=["claim"]
assert model.count_params() == 16 and log["val_loss"].iloc[-10:].mean() < log["loss"].min() < 0.25
assert valid["demand"].std() < train["demand"].std()
assert train.groupby("temperature")["demand"].std().max() > 0.2
cold, mild, hot = demand_at(model, [12.0, 22.0, 42.0])
assert mild + 0.5 < cold < hot - 0.5

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Overfitting
#
# Layers, units, learning rate, batch size and epochs are **hyperparameters**: we choose them, and
# training does not. Let us choose badly, with over 4,000 weights for 19 of the days.


# %% slideshow={"slide_type": "-"}
def make_large(seed=0, l2=0.0, dropout=0.0):
    keras.utils.set_random_seed(seed)
    model = keras.Sequential([keras.Input(shape=(1,))])
    for _ in range(2):
        model.add(keras.layers.Dense(64, "relu", kernel_regularizer=keras.regularizers.L2(l2)))
        model.add(keras.layers.Dropout(dropout))
    model.add(keras.layers.Dense(1))
    model.compile(keras.optimizers.Adam(learning_rate=0.003), loss="mse")
    return model


# %% [markdown] slideshow={"slide_type": "-"}
# `l2` and `dropout` are switched off for now. For many epochs we use `nnts.fit(model, ...)`, which
# takes the arguments of `model.fit(...)` and is much faster. You can swap them in any cell.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### A network that learns the noise

# %% slideshow={"slide_type": "-"} alt="Left: the training loss keeps falling, while the validation loss reaches a minimum early and then rises. Right: the final curve bends to pass near each of the 19 training days."
few_X, few_target = X[::8], target[::8]
large = make_large()
overfit = nnts.fit(large, few_X, few_target, epochs=800, validation_data=validation, verbose=0)

fig, (left, right) = plt.subplots(1, 2, width_ratios=[2, 3])
nnts.plots.loss(overfit, "loss (standardised units)", ax=left)
left.set(yscale="linear", ylim=(0, 0.3))
draw_days()
right.plot(degrees, demand_at(large, degrees))
right.plot(*train[::8].to_numpy().T, "o", color=nnts.plots.RED, label="the 19 days")
right.legend()
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# **The training loss keeps falling while the validation loss rises.** The network is learning the
# noise of its 19 days. This is **overfitting**.

# %% [markdown] slideshow={"slide_type": "notes"}
# Cover the validation curve, and ask when to stop. The training curve alone always says "later". On
# the right, find a bend that serves one red point and that the grey days do not support.

# %% tags=["claim"]
seen, unseen = (np.array(overfit.history[name]) for name in ("loss", "val_loss"))
assert len(few_X) == 19 and large.count_params() > 4000 and unseen.argmin() < 300
assert unseen[-20:].mean() > 1.3 * unseen.min() and seen[-20:].mean() < 0.5 * seen[unseen.argmin()]

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Two high losses

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** Another network's training and validation losses are both high, and both still
# falling at the last epoch. Is it overfitting?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# No, it is **underfitting**. Train for longer, or try a higher learning rate or more units.

# %% [markdown] slideshow={"slide_type": "notes"}
# A high validation loss alone does not show overfitting. The sign is a validation loss that rises
# while the training loss falls. The diagnosis matters because the remedies are opposite:
# regularising this network would make it worse.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Early stopping
#
# A **callback** is an object that `fit` calls as it trains. `EarlyStopping` ends training after
# `patience` epochs without a lower validation loss, and can restore the best weights.


# %% slideshow={"slide_type": "-"}
def fit_and_stop(model, X, target):
    stop = keras.callbacks.EarlyStopping(patience=30, restore_best_weights=True)
    nnts.fit(model, X, target, epochs=800, validation_data=validation, callbacks=[stop], verbose=0)
    return model


# %% [markdown]
# `epochs` is then only an upper limit. Look at the curves before you trust the result: with too
# little patience, training can stop on a flat stretch before the network has learned anything.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Regularisation
#
# **Regularisation** makes it harder to fit noise. Early stopping is one kind. Here are two more.
#
# - An **L2 penalty** adds a multiple of the sum of squared weights to the loss, as in ridge regression.
# - **Dropout** sets a random share of a layer's outputs to zero, during training only.

# %% [markdown]
# The penalty, also called *weight decay*, prefers small weights and so smooth curves. Dropout stops
# the network from relying on any one unit. Their strengths are two more hyperparameters, to compare
# on the validation days. Results depend on the seed, so we try three. Calling `model(x)` is a quick
# form of `predict` for small arrays.


# %%
def fit_to_the_end(model):
    nnts.fit(model, few_X, few_target, epochs=800, verbose=0)
    return model


def rmse_on(part, model):
    outputs = model(standardised(part)[0]).numpy()[:, 0]
    return nnts.rmse(part["demand"], y_scaler.inverse(outputs))


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Three kinds of regularisation, compared
#
# The large network, trained on the 19 days. Each dot is one seed.

# %% slideshow={"slide_type": "-"} alt="Validation RMSE for three seeds. Early stopping, an L2 penalty and dropout each give a lower error than no regularisation."
remedies = {
    "none": [fit_to_the_end(make_large(seed)) for seed in range(3)],
    "early stopping": [fit_and_stop(make_large(seed), few_X, few_target) for seed in range(3)],
    "L2 penalty 0.01": [fit_to_the_end(make_large(seed, l2=0.01)) for seed in range(3)],
    "dropout 0.3": [fit_to_the_end(make_large(seed, dropout=0.3)) for seed in range(3)],
}
by_remedy = {name: [rmse_on(valid, net) for net in nets] for name, nets in remedies.items()}
nnts.plots.spread(by_remedy, "validation RMSE (GW)")

# %% [markdown] slideshow={"slide_type": "-"}
# All three help here. Early stopping has an unfair advantage, because it chose its epoch on these
# same days. That is why we keep a test set.

# %% [markdown] slideshow={"slide_type": "notes"}
# Compare the gaps between the rows with the spread within a row before naming a winner. Three seeds
# show that regularising helps, and are too few to rank the three kinds finely. Any days that guide
# a choice give a score that is slightly too good.

# %% tags=["claim"]
means = {name: np.mean(values) for name, values in by_remedy.items()}
assert all(means[name] < 0.93 * means["none"] for name in list(means)[1:]), by_remedy

# %% [markdown]
# ## The test
#
# We return to five units and all the training days. That network did not overfit, so we keep its
# settings, and train from five seeds. The rivals are the straight line, a parabola, and the previous
# working day's demand. The curves get each test day's true temperature, which a real forecaster
# would not have.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The network beside three rivals
#
# Five units, trained on all the training days, and scored on October to December.

# %% slideshow={"slide_type": "-"} alt="Test RMSE. The five networks are near the parabola and far better than the straight line. Repeating the previous working day is best."
networks = [make_mlp(seed) for seed in range(5)]
for net in networks:
    nnts.fit(net, X, target, epochs=50, batch_size=16, verbose=0)

parabola = np.polynomial.Polynomial.fit(train["temperature"], train["demand"], deg=2)
heat, demand = test["temperature"].to_numpy(), test["demand"]
rmse = {
    "straight line": nnts.rmse(demand, line(heat)),
    "parabola": nnts.rmse(demand, parabola(heat)),
    "MLP, five seeds": [rmse_on(test, net) for net in networks],
    "previous working day": nnts.rmse(demand, days["demand"].shift(1)[test.index]),
}
nnts.plots.spread(rmse, "test RMSE (GW)")

# %% [markdown] slideshow={"slide_type": "-"}
# The network comes near the parabola, whose shape we had to guess. **But repeating the
# previous day's demand beats both.** We have ignored the order of the days.

# %% [markdown] slideshow={"slide_type": "notes"}
# What does yesterday's demand know that today's temperature does not? It carries the season, the
# daylight and whatever else changes slowly. The curves even had the true temperature of each test
# day, which a forecaster would lack. This defeat is the reason for lesson 02.

# %% tags=["claim"]
assert np.mean(rmse["MLP, five seeds"]) < 0.75 * rmse["straight line"], rmse
assert 0.85 < np.mean(rmse["MLP, five seeds"]) / rmse["parabola"] < 1.3, rmse
assert rmse["previous working day"] < min(rmse["parabola"], np.mean(rmse["MLP, five seeds"])), rmse

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What the theorem does not promise
#
# **It does not promise that training finds the weights.** Five sigmoids can draw the wave. Here
# gradient descent tries from five random starts.

# %% slideshow={"slide_type": "-"} alt="Five networks trained by gradient descent stay nearly flat and miss the wave."
wave_X = ((x - x.mean()) / x.std())[:, None]
found = [descend(random_weights(s), wave_X, wave[:, None], 0.3, 2000)[0] for s in range(5)]
attempts = np.hstack([forward(weights, wave_X)[1] for weights in found])

plt.figure(figsize=(9, 3))
plt.plot(x, attempts, color=nnts.plots.BLUE, label=["after 2,000 iterations", *[None] * 4])
plt.plot(x, wave, "--", color=nnts.plots.INK, label="wave")
plt.gca().set(xlabel="$x$", ylabel=r"$\hat{y}$")
plt.legend(ncols=2)
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# None comes near our fit by hand. Unlike that of linear regression, a network's loss has flat
# regions and local minima.

# %% [markdown] slideshow={"slide_type": "notes"}
# These networks have five sigmoids, like the one that we set by hand, so size is not the trouble.
# The theorem says that good weights exist, and nothing about finding them. A poor fit therefore
# does not prove that a network is too small.

# %% tags=["claim"]
assert min(nnts.rmse(wave, attempt) for attempt in attempts.T) > 2 * nnts.rmse(wave, by_hand)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Predicting a heatwave

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** We train five networks again, but only on the days below 32 °C. What will
# they predict for a heatwave of 43 °C?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Far too little. Away from the data every sigmoid levels off, and so does their sum.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have everybody sketch the curve from 32 to 43 °C before you show the answer. It is natural to
# continue it upwards, because we know about air conditioners. The network knows only its training
# days and the shape of its units.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Outside the training range

# %% slideshow={"slide_type": "-"} alt="Networks trained only below 32 degrees all level off near 5 gigawatts, while the true demand above 40 degrees is near 7."
cool = train["temperature"].to_numpy() < 32
sheltered = [make_mlp(seed) for seed in range(5)]

draw_days()
for net in sheltered:
    nnts.fit(net, X[cool], target[cool], epochs=100, verbose=0)
    outputs = net(x_scaler.transform(degrees[:, None])).numpy()[:, 0]
    plt.plot(degrees, y_scaler.inverse(outputs), color=nnts.plots.BLUE, alpha=0.6)
plt.axvspan(32, 44, color=nnts.plots.ORANGE, alpha=0.15, label="not seen in training")
plt.legend()
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# **The theorem promises nothing outside the region.** The networks fail on the days that matter most.

# %% [markdown] slideshow={"slide_type": "notes"}
# Compare the curves with the grey days at the far right, which these networks never saw. A series
# with a trend leaves its training range every year. Lesson 03 meets exactly this problem.

# %% tags=["claim"]
heatwave = train[train["temperature"] > 40]
guesses = np.array([demand_at(net, heatwave["temperature"]) for net in sheltered])
miss = heatwave["demand"].to_numpy() - guesses
assert miss.min() > 0.8 and np.ptp(guesses, axis=0).max() < 0.4 * miss.mean()

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (interpretation): when networks agree
#
# A colleague trusts a prediction whenever five seeds agree on it. What does the heatwave say about
# that?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The five agree, and are all wrong. Their spread shows only the effect of the random start. Check
# whether the input lies within the training range.

# %% [markdown] slideshow={"slide_type": "notes"}
# All five share their data and their design, so they share the faults of both. Would fifty seeds
# help? They would measure the effect of the start more exactly, and miss the heatwave by as much.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Radial basis functions (optional)
#
# A **radial** unit stores a **centre** $c_j$, and takes the Euclidean distance from it as net
# input. A Gaussian of width $s$ turns that into a similarity:
#
# $$a_j = \lVert x - c_j \rVert / s, \qquad h_j = e^{-a_j^2} .$$
#
# A hidden layer of these makes a **radial basis function (RBF) network**.


# %% slideshow={"slide_type": "-"}
def radial(X, centres, width=1.0):
    distance = np.linalg.norm(X[:, None] - centres, axis=-1)
    return np.exp(-((distance / width) ** 2))


# %% [markdown]
# A sigmoid unit asks on which side of a line the input lies, and a radial unit asks how near it is
# to a point. Far from every centre only the bias is left, so this network cannot extrapolate either.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### An RBF network solves XOR
#
# With centres fixed at $(0, 0)$ and $(1, 1)$, least squares finds the output weights.

# %% slideshow={"slide_type": "-"}
corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
xor = np.array([0, 1, 1, 0])
similarity = radial(corners, centres=corners[[0, 3]])

design = np.column_stack([np.ones(4), similarity])
xor_beta = np.linalg.lstsq(design, xor, rcond=None)[0]
print("bias and weights:", xor_beta, " outputs:", design @ xor_beta)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The four outputs are exactly 0, 1, 1 and 0.

# %% [markdown] slideshow={"slide_type": "notes"}
# No gradient descent was needed: once the centres are fixed, the rest is a linear regression. Why
# are both weights negative? The centres are the two corners whose answer is 0, so being near either
# must lower the output.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The hidden layer moves the points

# %% slideshow={"slide_type": "-"} alt="Left: the four XOR inputs, with equal answers on opposite corners, so that no line separates them. Right: after the two radial units, a straight line does."
fig, (left, right) = plt.subplots(1, 2)
for ax, points in ((left, corners), (right, similarity)):
    ax.plot(*points[xor == 0].T, "o", markersize=13, label="answer 0")
    ax.plot(*points[xor == 1].T, "s", markersize=13, label="answer 1")
    ax.set(xlim=(-0.15, 1.15), ylim=(-0.15, 1.15), aspect="equal")
right.axline((0, (0.5 - xor_beta[0]) / xor_beta[2]), slope=-1, color=nnts.plots.GREY)
left.set(xlabel="$x_1$", ylabel="$x_2$", title="inputs")
right.set(xlabel="$h_1$", ylabel="$h_2$", title="hidden units")
right.legend(loc="upper left", bbox_to_anchor=(1, 1))
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# No line separates the answers on the left. The hidden layer moves the points, two of them to the
# same place, so that one does.

# %% [markdown] slideshow={"slide_type": "notes"}
# Let someone try to draw the line on the left. Then count the points on the right: there seem to be
# three, because (0, 1) and (1, 0) are equally far from both centres. Every hidden layer has this
# job, to find features in which the problem is linear.

# %% tags=["claim"]
assert np.allclose(xor_beta, [2.84135, -2.50265, -2.50265], atol=1e-5)
assert np.allclose(design @ xor_beta, xor) and np.allclose(similarity[1], similarity[2])
plain = np.column_stack([np.ones(4), corners])
assert np.allclose(plain @ np.linalg.lstsq(plain, xor, rcond=None)[0], 0.5)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Faster optimisers for small problems (optional)
#
# - **Conjugate gradient** mixes the last direction into the new one, to avoid zigzags.
# - **Quasi-Newton** methods, such as BFGS, estimate the curvature of the loss from the changes in
#   its gradient.
#
# Both search for a good step, so they need no learning rate.

# %% [markdown]
# `nnts.minimize` hands a Keras model's loss and gradient to SciPy, which has both.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Three optimisers from one start

# %% slideshow={"slide_type": "-"} alt="Loss against iteration. Conjugate gradient and BFGS reach a low level within a few dozen iterations, and gradient descent needs several times as many."
curves = {"gradient descent": descend(start, X, target, rate=0.5)[1]}
for name, method in {"conjugate gradient": "CG", "quasi-Newton": "BFGS"}.items():
    twin.set_weights(start)
    result = nnts.minimize(twin, X, target, method=method, max_iterations=200, warn=False)
    curves[name] = result.history

nnts.plots.loss(curves, "loss (standardised units)")
plt.gca().set(xlabel="iteration", yscale="linear", ylim=(0, 1.2))
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# From the same start, both need far fewer iterations than gradient descent. But each iteration uses
# all the data, often several times.

# %% [markdown] slideshow={"slide_type": "notes"}
# Is an iteration a fair unit of cost? Not quite, since the search for a good step may take several
# gradients. These methods suit a few weights and an exact loss, as in lesson 06; with mini-batches
# and many weights, Adam is the usual choice.

# %% tags=["claim"]
arrival = {name: np.flatnonzero(np.array(curve) < 0.25)[0] for name, curve in curves.items()}
assert arrival["gradient descent"] > 2 * max(arrival["conjugate gradient"], arrival["quasi-Newton"])
assert all(0.12 < curve[-1] < 0.25 for curve in curves.values())


# %% [markdown]
# ## Build your own
#
# The table `hours` has a row for every hour from January to September: three standardised inputs,
# and the demand in GW.


# %%
def hourly(start, end):
    table = nnts.load("electricity").resample("h").mean()
    inputs = table.assign(hour=table.index.hour)[["hour", "temperature_c", "workday"]]
    inputs = (inputs - inputs[:"2014-09"].mean()) / inputs[:"2014-09"].std()
    return inputs.assign(demand=table["demand_gw"])[start:end]


hours = hourly("2014-01", "2014-09")
hours.head(3)

# %% [markdown] tags=["exercise", "build"] slideshow={"slide_type": "slide"}
# ### Exercise 5 (build): demand by the hour
#
# Define, compile and train `my_model` on the table `hours`. It maps the standardised hour,
# temperature and working day, in that order and with shape `(n, 3)`, to the demand in GW, `(n, 1)`,
# not standardised. The check uses later months. Beat the mean demand for each hour of the day by
# 15% in RMSE.

# %% [markdown] tags=["hint"]
# Try two layers of 32 ReLU units. `validation_split=0.2` makes `fit` validate on the last fifth of
# the rows.

# %% tags=["stub"]
my_model = ...  # define, compile and fit

# %% tags=["wrong", "untrained"] says="Train for longer"
my_model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(32, "relu")])
my_model.add(keras.layers.Dense(1))

# %% tags=["wrong", "leak"] says="leak"
my_model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
my_model.compile(keras.optimizers.Adam(0.03), loss="mse")
nnts.fit(my_model, hours.to_numpy(), hours[["demand"]].to_numpy(), epochs=10, verbose=0)
assert nnts.rmse(hours["demand"], my_model(hours.to_numpy()).numpy()[:, 0]) < 0.1

# %% tags=["wrong"] says="hidden layer"
my_model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
my_model.compile(keras.optimizers.Adam(0.03), loss="mse")
nnts.fit(my_model, hours.to_numpy()[:, :3], hours[["demand"]].to_numpy(), epochs=10, verbose=0)

# %% tags=["solution"]
my_model = keras.Sequential(
    [
        keras.Input(shape=(3,)),
        keras.layers.Dense(32, activation="relu"),
        keras.layers.Dense(32, activation="relu"),
        keras.layers.Dense(1),
    ]
)
my_model.compile(keras.optimizers.Adam(learning_rate=0.01), loss="mse", metrics=["mae"])
my_history = my_model.fit(
    hours.drop(columns="demand").to_numpy(),
    hours[["demand"]].to_numpy(),
    epochs=30,
    batch_size=128,
    validation_split=0.2,
    callbacks=[keras.callbacks.EarlyStopping(patience=10, restore_best_weights=True)],
    verbose=0,
)

# %% tags=["solution"]
my_model = keras.Sequential([keras.layers.Dense(20, "tanh"), keras.layers.Dense(1)])
my_model.build((None, 3))
my_model.compile(keras.optimizers.SGD(0.02, momentum=0.9), loss="huber")
nnts.fit(my_model, hours.to_numpy()[:, :3], hours[["demand"]].to_numpy(), epochs=40, verbose=0)


# %% tags=["check"]
@nnts.check
def exercise_5(my_model):
    assert isinstance(my_model, keras.Model), "Store the model itself, not what fit returns."
    assert my_model.built, "Start the model with keras.Input, and train it."
    assert my_model.input_shape[1:] != (4,), (
        "Four inputs: the demand is among them. That is a leak, since it is unknown when we predict."
    )
    assert my_model.input_shape[1:] == (3,), "The model needs three inputs."
    earlier, later = hourly("2014-01", "2014-09"), hourly("2014-10", "2014-12-19")
    outputs = my_model.predict(later.to_numpy()[:, :3], batch_size=len(later), verbose=0)
    assert outputs.shape == (len(later), 1), "End with a layer of one unit."
    usual = later["hour"].map(earlier.groupby("hour")["demand"].mean())
    yours, baseline = nnts.rmse(later["demand"], outputs[:, 0]), nnts.rmse(later["demand"], usual)
    print(f"RMSE in GW: yours {yours:.3f}, mean for the hour {baseline:.3f}")
    assert yours < 0.85 * baseline, "Train for longer, on the demand in GW, with a hidden layer."


# %% [markdown] tags=["answer"]
# The hidden layers matter: a linear model loses even to the baseline.

# %% [markdown] slideshow={"slide_type": "notes"}
# The table also holds the demand, so passing all of it as input gives a nearly perfect and useless
# model. Why does a linear model fail? Demand is not a straight line in the hour or in the
# temperature. Two layers of 32 ReLU units are enough.

# %% tags=["claim"]
later = hourly("2014-10", "2014-12-19")
rows = [np.column_stack([np.ones(len(part)), part.to_numpy()[:, :3]]) for part in (hours, later)]
linear = rows[1] @ np.linalg.lstsq(rows[0], hours["demand"], rcond=None)[0]
usual = later["hour"].map(hours.groupby("hour")["demand"].mean())
assert nnts.rmse(later["demand"], linear) > nnts.rmse(later["demand"], usual)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - An MLP is a regression on learned features, and backpropagation is the chain rule.
# - The workflow is: standardise, define, `compile`, `fit`, `evaluate`, `predict`.
# - Watch the validation loss. Stop early, or regularise.
# - Test beside baselines, with several seeds. Distrust a network outside its training range.

# %% [markdown]
# ### Further reading
#
# - Bishop, *Neural Networks for Pattern Recognition* (1995).
# - Hornik, Stinchcombe and White, "Multilayer feedforward networks are universal approximators",
#   *Neural Networks* 2 (1989).
# - Srivastava and others, "Dropout: a simple way to prevent neural networks from overfitting",
#   *Journal of Machine Learning Research* 15 (2014).
#
# **Next:** in [lesson 02](02_autoregression.ipynb) the past of a series becomes the input.
