# %% [markdown] slideshow={"slide_type": "slide"}
# # 23 · Inside a foundation model
#
# **A file of 120 million numbers is said to forecast any series, with no training. Can it forecast
# tomorrow's electricity as well as a model that we train on ten months of it?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - build Chronos-2 in Keras, load its published weights, and get its makers' forecasts;
# - explain rotary positions, and how attention across series brings in covariates;
# - test a pretrained model fairly, and decide when it is worth its cost.
#
# *About 110 minutes. You need the attention and patches of [lesson 21](21_long_memories.ipynb), the
# pretraining of [lesson 22](22_pretrain_a_forecaster.ipynb) and `nnts.compare` from
# [lesson 19](19_is_the_lead_real.ipynb). The code runs for about a minute, in 3 GB of memory. This is the
# only lesson that needs the internet: it downloads 478 MB, once.*

# %%
import time
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from safetensors import safe_open
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

import nnts_course as nnts

nnts.start()
threadpool_limits(1)  # on jobs this small, scikit-learn's threads mostly wait for one another

from keras import layers, ops

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The plan
#
# A **foundation model** is a large network, pretrained once on many kinds of data, and then used for
# tasks that it never saw. **Chronos-2**, which Amazon published in 2025, is one for time series.

# %% slideshow={"slide_type": "-"} alt="Each row is scaled, cut into patches and embedded. Twelve blocks follow, each with attention over time, attention over rows and an MLP. A head gives 21 quantiles for each step."
nnts.diagrams.chronos_steps()

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Each series is a row. Only two ideas are new: rotary positions, and attention over rows.

# %% [markdown]
# You know most of these parts. Lesson 22's network was also pretrained, and also gave quantiles. Lesson
# 21's transformer also read patches. Only two ideas are new: how the network knows the order of the
# patches, and how it reads one series beside another.
#
# We will write each step as a short function, and put the published weights into it. There is a strict
# test at the end. If every line is right, we get the same forecast as the makers' own software, to five digits.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have everyone run the download before the class. Ask how many lines of code they expect the model to
# need, and write the guesses down. It takes about seventy.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What is in the file?

# %% [markdown]
# The weights are on the Hugging Face hub, under the Apache 2.0 licence. A **safetensors** file holds named
# arrays and no code, so opening it runs nothing. Without a connection, give `nnts.Chronos` the path of a
# folder that holds `config.json` and `model.safetensors`.

# %%
source = "amazon/chronos-2"  # or a folder
path = nnts.Chronos(source).download() / "model.safetensors"
with safe_open(path, "numpy") as file:
    names = file.keys()
    shapes = pd.Series({name: tuple(file.get_slice(name).get_shape()) for name in names})


def tensor(name):
    with safe_open(path, "numpy") as file:
        return file.get_tensor(name)


# %% slideshow={"slide_type": "-"} tags=["hide-code"]
print(f"{len(shapes)} arrays, {shapes.map(np.prod).sum():,} weights. Those of the first block:")
print(shapes.filter(like="block.0.").to_string())

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# A block has two attentions, and an MLP with 3,072 hidden units.

# %% [markdown]
# The names almost give the design away. A block has two attentions, each with a normalisation and four
# matrices: `q`, `k` and `v` make the queries, keys and values, and `o` mixes the heads' outputs. Then comes
# an MLP with 3,072 hidden units. Every token is a vector of 768 numbers.

# %% [markdown] slideshow={"slide_type": "notes"}
# Let the room read the architecture from the names: two attentions, each with queries, keys, values
# and an output matrix, and then an MLP. Every token has 768 numbers. Ask what is missing: there are
# no biases in a block, and no position embedding anywhere.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### From a name to a layer
#
# The file comes from PyTorch, which stores a kernel as (outputs, inputs). Keras wants its transpose.


# %% slideshow={"slide_type": "-"}
@cache  # make each layer once
def dense(name):
    kinds = [kind for kind in ("weight", "bias") if f"{name}.{kind}" in names]
    weights = [tensor(f"{name}.{kind}").T for kind in kinds]
    inputs, units = weights[0].shape
    layer = layers.Dense(units, use_bias="bias" in kinds, kernel_initializer="zeros")
    layer.build((inputs,))
    layer.set_weights(weights)
    return layer


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `tensor(name)` reads one array from the file. `norm(name)` loads a normalisation layer in the same
# way.

# %% [markdown]
# The normalisation is a simpler relative of lesson 21's. **RMS normalisation** divides a token by the root
# mean square of its 768 numbers, without subtracting their mean, and multiplies each by a learned weight.


# %%
@cache
def norm(name):
    layer = layers.RMSNormalization(epsilon=1e-6)
    layer.build((768,))
    layer.set_weights([tensor(f"{name}.weight")])
    return layer


# %% [markdown] slideshow={"slide_type": "slide"}
# ## Step 1: scale
#
# $$z_t = \operatorname{asinh}\!\left(\frac{y_t - m}{s}\right), \quad y_t = m + s \sinh(z_t)$$
#
# Here $m$ and $s$ are the mean and standard deviation of the series up to the origin.

# %% slideshow={"slide_type": "-"} alt="The inverse hyperbolic sine follows the diagonal near zero, and flattens like a logarithm on both sides."
standardised = np.linspace(-12, 12, 200)
fig, ax = plt.subplots(figsize=(9, 2.6))
ax.plot(standardised, standardised, "--", color=nnts.plots.GREY, label="unchanged")
ax.plot(standardised, np.arcsinh(standardised), label="asinh")
ax.set(xlabel="standard deviations from the mean", ylabel="$z$", ylim=(-4, 4))
ax.legend()
plt.show()

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Ordinary values pass almost unchanged, and a spike of ten standard deviations becomes 3.

# %% [markdown]
# Ordinary values pass almost unchanged, and a spike of ten standard deviations becomes 3. The inverse
# hyperbolic sine does the job of a logarithm, and also accepts zeros and negative values.
#
# Our input is an array `rows`, with a row for each series and a column for each time, past and future.
# Whatever is unknown is NaN, and that includes the future of the target. `origin` is the number of past
# columns. We start with one row: ten years of airline passengers, and two years to forecast.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why the quantiles can be transformed back with sinh, when a mean could not: an increasing function
# keeps the order of the outcomes. It is the same argument as for logarithms in lesson 04.


# %%
def scale(rows, origin):
    mean = np.nanmean(rows[:, :origin], axis=1, keepdims=True)
    spread = np.nanstd(rows[:, :origin], axis=1, keepdims=True) + 1e-9  # a row may be constant
    return np.arcsinh((rows - mean) / spread), mean[0], spread[0]


airline = nnts.load("airline")
passengers = np.append(airline[:120], np.full(24, np.nan))[None]

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Step 2: patches and tokens
#
# A patch covers 16 steps, and holds 48 numbers: the **times** from the origin, the **values** $z_t$, and a
# **mask** that is 1 where the value is known.

# %% [markdown]
# We pad both ends with NaN, so that the origin falls between two patches. Times are divided by 8,192, the
# longest context that the model was trained on.


# %%
def patches(z, origin):
    """From (row, time) to (row, patch, 48)."""
    before, after = -origin % 16, -(z.shape[1] - origin) % 16
    z = np.pad(z, [(0, 0), (before, after)], constant_values=np.nan)
    times = (np.arange(z.shape[1]) - before - origin) / 8192
    parts = np.broadcast_arrays(times, np.nan_to_num(z), ~np.isnan(z))
    return np.concatenate([part.reshape(len(z), -1, 16) for part in parts], -1, dtype="float32")


# %% slideshow={"slide_type": "-"} alt="The scaled airline series and its mask, cut into ten patches. Both are zero in the padding on the left, and in the two patches after the origin."
cut = patches(scale(passengers, 120)[0], 120)[0]
months = 8192 * cut[:, :16].ravel()
fig, ax = plt.subplots(figsize=(9, 2.9))
ax.plot(months, cut[:, 16:32].ravel(), label="value")
ax.step(months, cut[:, 32:].ravel(), where="mid", label="mask")
ax.set(xlabel="months from the origin; a patch lies between two lines", ylabel="input")
ax.set_xticks(np.arange(-128, 33, 16))
ax.grid(axis="x", alpha=0.9)
ax.legend(ncols=2, loc="upper left")
plt.show()

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Ten years of airline passengers, and two years to forecast. To this network, **a forecast is a gap
# to fill**.

# %% [markdown]
# The last two patches are the future: they hold times, and nothing else. The mask tells an unknown value
# from a true zero. It serves for the padding and for gaps in the data too, so to this network **a
# forecast is a gap to fill**. The network is told neither the dates nor the length of the season.
#
# A small MLP, with a linear path beside it, turns each patch into a token. One more token, learned and
# always the same, goes between the past and the future. We call it the **separator**.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask how the network can tell a missing month from an average one, since both have z = 0: by the mask.
# Then point out that 16 is no multiple of 12: every patch starts in a different season from the last.


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### From patches to tokens

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# A small MLP turns each patch into a token. One more token, the **separator**, goes between the
# past and the future.


# %% slideshow={"slide_type": "-"}
def residual_mlp(x, name):
    hidden = ops.relu(dense(f"{name}.hidden_layer")(x))
    return dense(f"{name}.output_layer")(hidden) + dense(f"{name}.residual_layer")(x)


def embed(z, origin):
    """The tokens, as (row, token, 768), and the place of the separator."""
    tokens = residual_mlp(patches(z, origin), "input_patch_embedding")
    place = int(np.ceil(origin / 16))
    return np.insert(tokens, place, tensor("shared.weight")[1], axis=1), place


# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): count the tokens
#
# We will forecast 24 hours of electricity demand from the last four weeks. Two covariates get a row each,
# cut up in the same way. How many tokens are there in all?

# %% [markdown] tags=["hint"]
# Four weeks are 672 hours. A patch that is only partly filled is still a token.

# %% tags=["stub", "numbers"]
token_count = ...

# %% tags=["wrong"] says="separator"
token_count = 3 * (42 + 2)

# %% tags=["solution"]
token_count = 3 * (42 + 1 + 2)


# %% tags=["check"]
@nnts.check
def exercise_1(token_count):
    assert token_count != 45, "That is one row, and there are three."
    assert token_count == 135, "A row has its past patches, a separator, and its future patches."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# There are 135. Each meets nearly all of the 120 million weights, so one forecast takes about 15 billion
# multiplications. Every covariate costs as much as the target.

# %% [markdown] slideshow={"slide_type": "notes"}
# Count one row together: 42 past patches, the separator, and two future patches, since 24 hours
# fill one and a half. Ask what a token for each hour would cost: about sixteen times as much in the
# dense layers, and far more in the attention.

# %% tags=["claim"]
assert embed(np.zeros((3, 696)), 672)[0].shape == (3, 45, 768) and cut.shape == (10, 48)
assert round(shapes.map(np.prod).sum() / 1e7) == 12 and round(np.arcsinh(10)) == 3
assert round(135 * shapes.filter(like="block").map(np.prod).sum() / 1e9) == 15

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Step 3: rotary positions
#
# Take a pair of numbers $(a, b)$ from a query or key. At token $j$, turn it by the angle $j\theta$:
#
# $$(a, b) \;\to\; (a \cos j\theta - b \sin j\theta,\;\; a \sin j\theta + b \cos j\theta).$$

# %% slideshow={"slide_type": "-"} alt="Three dials, each with a query and a key as arrows. Further along the series both arrows have turned, but the angle between them is the same."
nnts.diagrams.rotating_pair()

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# A dot product depends on the angle *between* two arrows, and so on the distance between their
# tokens.

# %% [markdown]
# Attention ignores order, so lesson 21 learned a vector for each position. That fixes the length of the
# window, and a rule such as "look one week back" must be learned again at every position.
#
# A **rotary position embedding** (RoPE) has neither fault. A dot product depends on the angle between two
# arrows. If the query is at token $j$ and the key at token $i$, rotation changes that angle by
# $(j - i)\theta$. So **only the distance matters**, and not the place.
#
# One dial repeats itself after a full turn. Each head therefore has 32 pairs, with speeds $\theta$ that fall
# from 1 to nearly 1/10,000, like the hands of a clock. Fast pairs tell neighbours apart, and slow pairs
# tell near from far.

# %% [markdown] slideshow={"slide_type": "notes"}
# The angle between the arrows is the same on all three dials, so the dot product is too. One dial
# repeats after a full turn, so each head has 32, at different speeds. Unlike lesson 21's position
# embedding, this adds nothing to the token, and the values are not rotated.

# %% [markdown]
# ### Only the distance matters


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The rotation in code


# %% slideshow={"slide_type": "-"}
def rotate(x):
    """x is (..., token, 64). Number i is paired with number i + 32."""
    angle = np.outer(np.arange(x.shape[-2]), 10_000 ** (-np.arange(32) / 32)).astype("float32")
    a, b, cos, sin = x[..., :32], x[..., 32:], np.cos(angle), np.sin(angle)
    return ops.concatenate([a * cos - b * sin, a * sin + b * cos], axis=-1)


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Each head has 32 such pairs. Their speeds $\theta$ fall from 1 to nearly 1/10,000, like those of
# the hands of a clock.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Only the distance matters

# %% [markdown] slideshow={"slide_type": "-"}
# To test it, give four tokens the same query and the same key, and take all the dot products.

# %% slideshow={"slide_type": "-"}
query, key = np.random.default_rng(0).normal(size=(2, 1, 64)).repeat(4, axis=1)
products = np.asarray(rotate(query)) @ np.asarray(rotate(key)).T
products.round(1)

# %% [markdown] slideshow={"slide_type": "-"}
# Without rotation, all sixteen would be equal. With it, each diagonal has a value of its own.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for the pattern in the table before showing it. A diagonal is one distance between query and
# key. The table is not symmetric, so the network can tell before from after.

# %% tags=["claim"]
assert np.allclose(products[1:, 1:], products[:-1, :-1], atol=1e-4) and np.ptp(products[0]) > 0.5

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Step 4: attention, twice

# %% slideshow={"slide_type": "-"} alt="A grid of tokens, with rows for demand, workday and temperature, and columns for the past patches, the separator and the future patches. One future token of demand reads its row by attention over time, and its column by attention over the group."
nnts.diagrams.token_grid()

# %% [markdown] slideshow={"slide_type": "-"}
# A target and its covariates form a **group**. Each token reads its own row, and then its own column.

# %% [markdown]
# The attention is lesson 21's, with 12 heads of 64 numbers each. We write it out because Keras's
# `MultiHeadAttention` has no place for the rotation. One detail differs: the products are not divided by
# $\sqrt{64}$. Training can put any such constant into the weights, but to use those weights we must
# follow their convention exactly.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask how the orange token could learn of last Tuesday's temperature. It takes two moves, one along a row
# and one along a column. That is why the two kinds of attention alternate.


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Attention, with a place for the rotation


# %% slideshow={"slide_type": "-"}
def heads(h, name, part):
    """Queries, keys or values, as (row, head, token, 64)."""
    x = dense(f"{name}.self_attention.{part}")(norm(f"{name}.layer_norm")(h))
    return ops.swapaxes(ops.reshape(x, (*h.shape[:2], 12, 64)), 1, 2)


def attention_weights(h, name, rotary):
    queries, keys = heads(h, name, "q"), heads(h, name, "k")
    if rotary:
        queries, keys = rotate(queries), rotate(keys)
    return ops.softmax(queries @ ops.swapaxes(keys, 2, 3))


def attention(h, name, rotary):
    values = heads(h, name, "v")
    if h.shape[1] > 1:  # a token that is alone gives itself the weight 1
        values = attention_weights(h, name, rotary) @ values
    return dense(f"{name}.self_attention.o")(ops.reshape(ops.swapaxes(values, 1, 2), h.shape))


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The block
#
# **Group attention** is the same function, with the axes of rows and tokens swapped.


# %% slideshow={"slide_type": "-"}
def block(h, number, rotary=True):
    name = f"encoder.block.{number}.layer"
    h = h + attention(h, f"{name}.0", rotary)
    columns = ops.swapaxes(h, 0, 1)
    h = h + ops.swapaxes(attention(columns, f"{name}.1", rotary=False), 0, 1)
    hidden = ops.relu(dense(f"{name}.2.mlp.wi")(norm(f"{name}.2.layer_norm")(h)))
    return h + dense(f"{name}.2.mlp.wo")(hidden)


# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** Why is there no rotation across the rows?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Rows have no order. Listing temperature before workday must not change the forecast. No weight belongs to
# a particular row either, so one network accepts any number of covariates.

# %% [markdown] slideshow={"slide_type": "notes"}
# Compare this with a regression, which has a coefficient for each covariate. Here nothing in the weights
# can mean "temperature".

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Step 5: quantiles
#
# The head turns each future token of the target into 21 quantiles for each of its 16 steps.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `scale` is step 1, and `encode` embeds the patches and runs the 12 blocks.

# %% [markdown]
# It was trained with the pinball loss, as lesson 22's network was. All steps come out at once, so these are
# direct forecasts. `encode` keeps the tokens after every block, because we want to look at them later.

# %%
LEVELS = np.array([1, *range(5, 100, 5), 99]) / 100  # the median is number 10


def encode(z, origin, rotary=True):
    h, separator = embed(z, origin)
    states = [h]
    for number in range(12):
        states.append(block(states[-1], number, rotary))
    return states, separator


# %% slideshow={"slide_type": "-"}
def chronos(rows, origin, blocks=12, rotary=True):
    """The quantiles of the first row after the origin, as (21, step)."""
    z, mean, spread = scale(rows, origin)
    states, separator = encode(z, origin, rotary)
    future = norm("encoder.final_layer_norm")(states[blocks][0, separator + 1 :])
    outputs = np.reshape(residual_mlp(future, "output_patch_embedding"), (-1, 21, 16))
    return mean + spread * np.sinh(np.hstack(outputs)[:, : rows.shape[1] - origin])


# %% [markdown] slideshow={"slide_type": "notes"}
# That is the whole model. Have the room call out the shape after each line, for the airline series:
# (1, 144), then (1, 11, 768), (2, 768), (2, 21, 16) and (21, 24).

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Is it really Chronos-2?
#
# We forecast the airline passengers. The last column comes from the makers' PyTorch library,
# `chronos-forecasting`.

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
quantiles = chronos(passengers, origin=120)
both = pd.DataFrame(
    {
        "months ahead": [1, 1, 1, 24, 24, 24],
        "quantile": [0.1, 0.5, 0.9] * 2,
        "ours": quantiles[[2, 10, 18]][:, [0, -1]].T.ravel(),
        "the makers'": [327.103, 345.096, 363.046, 335.964, 399.134, 458.338],
    }
)
both.round(2)

# %% [markdown] slideshow={"slide_type": "-"}
# **They agree. You have built a foundation model.**

# %% [markdown]
# We left out dropout, which acts only in training, and one rule for long gaps: no token reads a past patch
# that is wholly missing. `nnts.Chronos` is the same network with that rule, and with the `fit` and `forecast` of
# our other forecasters.

# %% [markdown] slideshow={"slide_type": "notes"}
# Break it live: remove the transpose, or divide the products by 8. Square matrices hide a missing transpose
# from every check of shapes, which is why a port is tested against reference numbers.

# %% tags=["claim"]
assert np.allclose(both["ours"], both["the makers'"], rtol=2e-5), both

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): a 95% interval
#
# `LEVELS` holds neither 0.025 nor 0.975. Write `quantile_at(p, quantiles)`, which interpolates along a
# straight line between the two nearest levels. It gets an array of shape `(21, steps)`, and returns `(steps,)`.

# %% [markdown] tags=["hint"]
# Call `np.interp` for each step. The levels are not evenly spaced.


# %% tags=["stub"]
def quantile_at(p, quantiles):
    raise NotImplementedError


# %% tags=["wrong"] says="LEVELS"
def quantile_at(p, quantiles):
    return np.quantile(quantiles, p, axis=0)


# %% tags=["solution"]
def quantile_at(p, quantiles):
    return np.array([np.interp(p, LEVELS, step) for step in quantiles.T])


# %% tags=["check"]
@nnts.check
def exercise_2(quantile_at):
    table = np.random.default_rng(0).uniform(1, 2, (21, 3)).cumsum(axis=0)
    assert np.shape(quantile_at(0.5, table)) == (3,), "Return one number for each step."
    for p, below, share in [(0.025, 0, 0.375), (0.52, 10, 0.4), (0.975, 19, 0.625)]:
        right = (1 - share) * table[below] + share * table[below + 1]
        assert np.allclose(quantile_at(p, table), right), f"Wrong at {p}. Row i is at LEVELS[i]."


# %% [markdown] tags=["answer"]
# This is how the makers' library and `nnts.Chronos` do it. Beyond 1% and 99% the network says nothing, so
# a wider interval rests on an assumption about the tails.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Look inside
#
# Apply the head early, after fewer than 12 blocks. Or switch the rotation off.


# %% slideshow={"slide_type": "-"} alt="The airline series with a two-year forecast and its 80% interval. With all 12 blocks and rotary positions, the forecast follows the season and is somewhat too low."
def draw_depth(blocks=12, rotary=True):
    low, median, high = chronos(passengers, 120, blocks, rotary)[[2, 10, 18]]
    table = pd.DataFrame({"forecast": median, "lo_80": low, "hi_80": high}, airline.index[120:])
    nnts.plots.forecast(airline[60:120], table, airline[120:], "passengers (thousands)")


nnts.slider(draw_depth, blocks=(0, 12, 1), rotary=True)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# With all 12 blocks it has found the season. With few, or without rotation, the forecast is nearly
# flat.

# %% [markdown]
# The network has found a season of 12 in patches of 16, although it expects too little growth. Move the
# slider. After a few blocks the forecast is nearly flat, and the season grows as blocks are added. Each
# block only adds a correction to the tokens, so the head can read them at any depth.
#
# Without rotation the season disappears, although every patch still holds its times. That shows what *these*
# weights rely on. A network trained without rotation might have learned another way.

# %% [markdown] slideshow={"slide_type": "notes"}
# Slide from 0 to 12, and then clear the box. The head was trained on the last block only, so early
# outputs are a view of the tokens, and not the best forecast that a smaller network could give.

# %% tags=["claim"]
full, early, unturned = (
    chronos(passengers, 120, *how)[10] for how in [(12, True), (3, True), (12, False)]
)
assert np.mean(full - airline[120:]) < -15 and np.corrcoef(full, airline[120:])[0, 1] > 0.9
assert max(np.ptp(early), np.ptp(unturned)) < np.ptp(full) / 3

# %% [markdown]
# Now for electricity. `group` cuts out four weeks before a midnight and the day after it, and hides that
# day's demand. The covariates keep their future values.

# %%
hourly = nnts.load("electricity").resample("h").mean()
hourly.columns = ["demand", "workday", "temperature"]
CONTEXT = 4 * 168


def group(day):
    midnight = hourly.index.get_loc(pd.Timestamp(day))
    rows = hourly[midnight - CONTEXT : midnight + 24].to_numpy().T.copy()
    rows[0, CONTEXT:] = np.nan
    return rows


# %% [markdown]
# We give the network the demand alone, and average a block's attention weights over its heads, for each distance
# between query and key. As a control, we do the same with the hours shuffled, so that there is nothing to find.

# %%
in_order = scale(group("2014-10-22")[:1], CONTEXT)[0]
shuffled = in_order.copy()
np.random.default_rng(0).shuffle(shuffled[0, :CONTEXT])
traces = {"demand": encode(in_order, CONTEXT)[0], "shuffled": encode(shuffled, CONTEXT)[0]}


def mean_weights(states, number):
    """(query, key), for the attention over time of block `number`, counted from 1."""
    name = f"encoder.block.{number - 1}.layer.0"
    return np.mean(attention_weights(states[number - 1], name, rotary=True)[0], axis=0)


def by_distance(states, number):
    past = mean_weights(states, number)[:42, :42]
    return pd.Series({16 * k: np.diagonal(past, -k).mean() for k in range(1, 31)})


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Where does it look?
#
# Attention over four weeks of electricity demand, and over the same hours shuffled.


# %% slideshow={"slide_type": "-"} alt="Attention weight by distance. Block 3 has peaks at 96, 160 and 288 hours, for real and shuffled demand alike. Block 12 is flat for shuffled demand, and for real demand has peaks about one week and exactly two weeks back."
def draw_attention(first=3, second=12):
    _, axes = plt.subplots(1, 2, figsize=(9, 3.4), sharey=True)
    for ax, number in zip(axes, (first, second), strict=True):
        for (label, states), style in zip(traces.items(), ("o-", "--"), strict=True):
            ax.plot(by_distance(states, number), style, markersize=4, label=label)
        ax.set(title=f"block {number}", xlabel="hours back", xticks=[0, 168, 336])
    axes[0].set_ylabel("mean weight")
    axes[1].legend()


nnts.slider(draw_attention, first=(1, 12, 1), second=(1, 12, 1))

# %% [markdown] slideshow={"slide_type": "-"}
# Block 3 reads **fixed distances**, whatever the data. Block 12 has **found the week**.

# %% [markdown]
# Without the control, we might have told a story about the sharp peaks of block 3. They stay when the data are
# shuffled, so they come from the rotation and the weights: the block acts like a convolution with fixed lags.
#
# The peaks of block 12 vanish with the shuffle, so they come from the content. One week is ten and a half
# patches, and its weight is spread over the patches nearby. Two weeks are exactly 21, and give the highest
# peak. Nobody told the network that these are hours.
#
# The figure leaves out the token that gets the most weight of all: the separator. A softmax must put its weight
# somewhere, so a head with nothing to read needs a harmless place for it, called an **attention sink**.

# %% [markdown] slideshow={"slide_type": "notes"}
# Cover the dashed lines and ask the room to explain the left panel. Then show the control: the same
# peaks, with nothing to find. We chose the two clearest blocks, so go through the others. Weights
# say where a token reads, and not why it is right.

# %% tags=["claim"]
for trace in traces.values():
    assert set(by_distance(trace, 3).nlargest(3).index) == {96, 160, 288}
real, control = (by_distance(trace, 12) for trace in traces.values())
assert real.idxmax() == 336 and real.std() > 3 * control.std()
assert real.loc[144:192].min() > 1.3 * real.median()
assert sum(mean_weights(traces["demand"], n) for n in range(1, 13)).mean(axis=0).argmax() == 42

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What if tomorrow were ten degrees cooler?


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The rows are demand, workday and temperature, for four weeks and the coming day. Both days were
# above 30 °C.


# %% slideshow={"slide_type": "-"} alt="Two hot days. In February the forecast follows the afternoon peak, and falls far if the day is made cooler. In October it misses the peak, and rises slightly if the day is made cooler."
def what_if(day, degrees):
    rows = group(day)
    rows[2, CONTEXT:] += degrees
    return chronos(rows, CONTEXT)[10]


hot_days = {"2014-02-06": "February, after a heat wave", "2014-10-22": "October, after mild weeks"}
as_it_was = {day: what_if(day, 0) for day in hot_days}


def draw_what_if(degrees=-10):
    _, axes = plt.subplots(1, 2, figsize=(9, 3.5), sharey=True)
    for ax, (day, title) in zip(axes, hot_days.items(), strict=True):
        ax.plot(hourly.loc[day, "demand"].to_numpy(), color=nnts.plots.INK, label="observed")
        ax.plot(as_it_was[day], label="forecast")
        ax.plot(what_if(day, degrees), "--", label=f"with {degrees:+} °C")
        ax.set(xlabel="hour", title=title)
    axes[0].set_ylabel("demand (GW)")
    axes[1].legend()


nnts.slider(draw_what_if, degrees=(-15, 10, 5))

# %% [markdown] slideshow={"slide_type": "-"}
# The same weights give opposite answers. The network learns the effect **from the context**.

# %% [markdown]
# Both days were above 30 °C. By February, the four weeks of context hold a heat wave, and the network
# infers that heat raises demand. In October they hold mostly cool days, on which heating matters more. It
# infers that warmth lowers demand, and misses the afternoon peak.
#
# Learning from the inputs, with no change to any weight, is called **in-context learning**. The network
# does not know what temperature is. It knows how rows tend to depend on one another, and according to its
# makers it learned that wholly from simulated groups.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for the right panel before showing it. Ask what would help in October: a context that reaches back to
# the summer, at ten times the cost. Warn that a what-if shows an association, and not a cause.

# %% tags=["claim"]
february, october = (what_if(day, -10) - as_it_was[day] for day in hot_days)
assert february[12:18].mean() < -1 and october[6:18].mean() > 0.05
missed = [hourly.loc[day, "demand"].max() - as_it_was[day][12:18].max() for day in hot_days]
assert missed[0] < 0.5 < missed[1]
assert all(hourly.loc[day, "temperature"].max() > 30 for day in hot_days)
assert np.allclose(chronos(group("2014-02-06")[[0, 2, 1]], CONTEXT)[10], as_it_was["2014-02-06"])
packaged = nnts.Chronos(source).fit(
    group("2014-10-22")[0, :CONTEXT], group("2014-10-22")[1:, :CONTEXT].T
)
packaged = packaged.forecast(24, group("2014-10-22")[1:, CONTEXT:].T)["forecast"]
assert np.allclose(packaged, as_it_was["2014-10-22"], rtol=1e-3)

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (code): many groups in one batch
#
# The makers' library stacks the rows of several unrelated groups, and gives each row a group number. Write
# `group_weights(products, groups)`. From the dot products of queries and keys, of shape `(rows, rows)`, and
# numbers such as `[0, 0, 1]`, it returns attention weights with which a row reads only its own group.

# %% [markdown] tags=["hint"]
# `groups[:, None] == groups` says who may read whom. Lesson 21's causal attention had a mask too.


# %% tags=["stub"]
def group_weights(products, groups):
    raise NotImplementedError


# %% tags=["wrong"] says="sum to 1"
def group_weights(products, groups):
    return np.asarray(ops.softmax(products)) * (groups[:, None] == groups)


# %% tags=["solution"]
def group_weights(products, groups):
    return ops.softmax(np.where(groups[:, None] == groups, products, -1e9))


# %% tags=["check"]
@nnts.check
def exercise_3(group_weights):
    table, groups = np.random.default_rng(0).normal(size=(6, 6)), np.array([0, 1, 0, 2, 1, 1])
    yours, same = np.asarray(group_weights(table, groups)), groups[:, None] == groups
    assert yours.shape == (6, 6), "Return the shape (rows, rows)."
    assert np.allclose(yours[~same], 0, atol=1e-6), "Some row still reads another group."
    assert np.allclose(yours.sum(axis=1), 1, atol=1e-4), "Each row's weights must sum to 1."
    right = np.exp(table) * same / (np.exp(table) * same).sum(axis=1, keepdims=True)
    assert np.allclose(yours, right, atol=1e-4), "Within a group, take the usual softmax."


# %% [markdown] tags=["answer"]
# The row that is alone in its group gets the weight 1, whatever its query and key. That is why our
# `attention` does not compute them for a group of one, and saves an eighth of the work.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Against a trained model
#
# - **Task:** at each midnight of November and December, forecast the next 24 hours.
# - **Chronos-2** reads the last four weeks, with and without the covariates. Nothing is trained.
# - **Boosted trees** are trained on January to October. We average three seeds, since one can be lucky.
# - Both are told tomorrow's observed temperature, so these are ex post forecasts.

# %% [markdown]
# The test months are lesson 21's, so they are not untouched. Here we forecast once a day, 1 to 24 hours ahead,
# because a forecast from every hour would take too long. That is an easier task than always looking 24 hours ahead.
#
# We chose four weeks for speed, and did not tune it. The trees have the settings of lesson 21 and nearly the same
# lag features. They also get the last hour before midnight, which improved them on the validation months.

# %% [markdown] slideshow={"slide_type": "notes"}
# Take a vote before the result. The trees have seen a summer and have over a hundred features, and
# Chronos-2 sees only the last four weeks. Ex post means that nobody would know tomorrow's
# temperature so well in practice.

# %%
times, demand = hourly.index, hourly["demand"]
summer_time = (times < "2014-04-06 02:00") | (times >= "2014-10-05 02:00")
clock = 2 * np.pi * (times.hour.to_numpy() + summer_time) / 24
inputs = hourly.assign(demand=demand.shift(24), saturday=1.0 * (times.day_of_week == 5))
inputs["heat"] = (inputs["temperature"] - 20).clip(lower=0)
latest = pd.concat([demand, demand.diff(24), demand.diff(168)], axis=1).shift()

parts = [inputs.shift(lag) for lag in range(0, 168, 24)]
parts += [inputs[["demand", "temperature"]].shift(lag) for lag in range(1, 24)]
parts += [inputs["temperature"].shift(lag) for lag in range(25, 48)]
parts += [inputs.rolling(span).mean() for span in (6, 24, 72, 168)]
parts += [inputs.diff(24), inputs.diff(24).rolling(6).mean()]
parts += [inputs["demand"].diff(lag) for lag in range(48, 168, 24)]
parts += [wave(k * clock) for wave in (np.sin, np.cos) for k in (1, 2)]
parts += [np.cos(2 * np.pi * (times.day_of_year + 10) / 365)]
parts += [latest[times.hour == 0].reindex(times, method="ffill"), times.hour]  # known at midnight
features = pd.DataFrame(np.column_stack(parts), times)

# %%
train, test, half = slice("2014-01-04", "2014-10"), slice("2014-11", None), demand.shift(24) / 2
settings = {"max_iter": 400, "learning_rate": 0.03, "min_samples_leaf": 30, "max_bins": 63}
by_seed = []
for seed in nnts.progress(range(3), "trees"):
    trees = HistGradientBoostingRegressor(max_features=0.1, random_state=seed, **settings)
    by_seed.append(trees.fit(features[train], (demand - half)[train]).predict(features[test]))
by_trees = half[test] + np.mean(by_seed, axis=0)

# %% [markdown]
# `nnts.Chronos` goes into a backtest like any other forecaster. This is the slow cell of the lesson.

# %%
model = nnts.Chronos(source, context=CONTEXT)
covariates = hourly[["workday", "temperature"]]
rules = {"horizon": 24, "folds": 61, "refit": False, "level": 80}
alone = {"seasonal naive": nnts.SeasonalNaive(168), "Chronos-2, demand only": model}
informed = nnts.rolling_forecasts({"Chronos-2": model}, demand, exog=covariates, **rules)
points = informed.drop(columns=["lo_80", "hi_80"])
runs = pd.concat(
    [
        nnts.rolling_forecasts(alone, demand, **rules),
        informed,
        points.assign(model="boosted trees", forecast=by_trees),
        points.assign(model="mean of the two", forecast=(by_trees + points["forecast"]) / 2),
    ]
)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Test error, and the difference from the trees, in GW

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
errors = (runs["actual"] - runs["forecast"]).abs().groupby(runs["model"].to_numpy(), sort=False)
result = errors.mean().to_frame("MAE").join(nnts.compare(runs, against="boosted trees"))
held = nnts.coverage(informed["actual"], informed["lo_80"], informed["hi_80"])
print(f"The 80% intervals of Chronos-2 held {held:.0%} of the hours.")
result.round(3)

# %% [markdown] slideshow={"slide_type": "-"}
# **With no training, it ties with the trees.** The mean of the two forecasts beats both.

# %% [markdown]
# Four weeks of context and two plain columns do about as well as ten months of training on over a hundred features.
# The difference is small beside its standard error, so we cannot tell which is better. The ablation shows how much
# is due to group attention: without the covariates, Chronos-2 is clearly behind.
#
# Its intervals are too narrow here. Pretraining does not guarantee calibration, so measure the coverage, and
# if needed repair it with lesson 19's `nnts.Conformal`.

# %% [markdown] slideshow={"slide_type": "notes"}
# Compare the two rows of Chronos-2: the gap is what group attention gains from the covariates. Ask
# why we say "ties" when one MAE is lower: the difference is within about one standard error.
# Do not pass over the first line, since the intervals are too narrow.

# %% tags=["claim"]
assert informed.index.equals(demand[test].index)
mae = result["MAE"]
assert abs(result.loc["Chronos-2", "difference"]) < 1.5 * result.loc["Chronos-2", "standard_error"]
assert mae.idxmin() == "mean of the two" and result.loc["mean of the two", "p_value"] < 0.1, result
assert result.loc["Chronos-2, demand only", "p_value"] < 0.02 and 0.65 < held < 0.76
assert mae["Chronos-2, demand only"] > 1.2 * mae["Chronos-2"] and features.shape[1] > 100

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Day by day

# %% slideshow={"slide_type": "-"} alt="Daily MAE in November and December. Both models have their largest errors on 3 November and around Christmas. Only Chronos-2 also has a peak at the end of November."
misses = pd.DataFrame({"Chronos-2": informed["forecast"], "boosted trees": by_trees})
daily = misses.sub(demand[test], axis=0).abs().resample("D").mean()
nnts.plots.series(daily, "MAE of the day (GW)")

# %% [markdown] slideshow={"slide_type": "-"}
# Both fail around holidays. Only Chronos-2 fails on the hot days at the end of November.

# %% [markdown]
# The Monday before the Melbourne Cup holiday and the days around Christmas are marked as workdays, but many people
# stay at home. No model can read what is not in its rows. On 30 November it was nearly 34 °C: the trees have seen a
# whole summer, and Chronos-2 a few warm days. Two models that fail on different days make a good average.

# %% [markdown] slideshow={"slide_type": "notes"}
# Link the peak at the end of November to the October what-if: the context held too few hot days.
# Ask which new row would help on 3 November: one that marks a workday between a weekend and a
# holiday. It would work only if the context held such a day.

# %% tags=["claim"]
behind = daily["Chronos-2"] - daily["boosted trees"]
assert (
    behind.idxmax() == pd.Timestamp("2014-11-30")
    and hourly.loc["2014-11-30", "temperature"].max() > 33
)
for day in ("2014-11-03", "2014-12-24", "2014-12-29"):
    assert daily.loc[day].min() > 0.3 and hourly.loc[day, "workday"].all(), daily.loc[day]

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Against a small pretrained model
#
# Lesson 17's 300 monthly series are short, and have no covariates. `nnts.Pretrained` is lesson 22's kind of
# network: small, and trained on simulations alone.

# %%
m3 = nnts.load("m3_monthly")
known, outcomes = (
    {name: y.to_numpy() for name, y in m3[m3["split"] == part].groupby("series")["value"]}
    for part in ("train", "test")
)
rivals = {
    "Theta": nnts.Theta(period=12),
    "Pretrained": nnts.Pretrained(period=12),
    "Chronos-2": nnts.Chronos(source, period=12),
}
smape, seconds = pd.DataFrame(), {}
for label, rival in rivals.items():
    started = time.process_time()
    forecasts = rival.fit(known).forecast(18, level=())["forecast"]
    seconds[label] = time.process_time() - started
    smape[label] = [nnts.smape(outcomes[name], forecasts.loc[name]) for name in known]

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
gaps = smape.sub(smape["Chronos-2"], axis=0)
columns = {"sMAPE": smape.mean(), "less Chronos-2": gaps.mean(), "standard error": gaps.sem()}
short = pd.DataFrame(columns | {"processor seconds": seconds})
short.round(2)

# %% [markdown] slideshow={"slide_type": "-"}
# On short series, the small network is **at least a match**, in a fraction of the time.

# %% [markdown]
# Ten years of months are only eight patches. There is little to attend to, and much depends on what the model
# assumes before it sees the data. A small network with a prior that suits business series has enough for that. The
# large one is worth its cost where the context is long, or covariates matter.
#
# Its makers report better scores on short series when many are put into one group. We forecast each alone.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for the ranking first, and whether the largest model must win. Read the standard errors, and
# not only the order. Note also that we tell the small network the period, and Chronos-2 has to find
# it.

# %% tags=["claim"]
assert abs(short.loc["Chronos-2", "sMAPE"] - 14.47) < 0.15
assert short.loc["Pretrained", "less Chronos-2"] < short.loc["Pretrained", "standard error"], short
assert abs(short.loc["Theta", "less Chronos-2"]) < 2 * short.loc["Theta", "standard error"], short

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Had it seen the test?
#
# A forecast is **zero-shot** only if the series was not in the training data. The makers report these:
#
# - simulated series, and 23 public data sets: energy, transport, weather, web and cloud data, and parts of M4;
# - **not M3, and not Victoria's demand**, which were among the benchmarks on which they tested it.

# %% [markdown]
# A model that was trained on its test has **data contamination**: it is a leak that no care with our own
# split can prevent. We cannot find it in the weights, so we depend on the list in the makers' report.
#
# That list is good news for us, with three cautions. It has a data set named "Electricity", but that has 370
# series, and is not ours. It has M4's 48,000 monthly series, which are of the same kind as M3's, and we have
# not checked whether any overlap. And designers look at well-known benchmarks while they work. The same is true of
# us: `nnts.Pretrained` saw no real series in training, but the training parts of these 300 helped to
# design its simulator.
#
# The test that needs no trust is on **values that were observed after the model was published**.

# %% [markdown] slideshow={"slide_type": "notes"}
# The list is Table 6 of the report. Ask who has data that cannot have been in it: anything private, or
# anything newer than October 2025.

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (interpretation): a remarkable result
#
# A colleague backtests Chronos-2 on the monthly series of M4, with a strict split in time. It beats ETS
# clearly. She concludes that it will beat ETS on the company's sales. What would you tell her?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# M4's monthly series were in its training data. The makers say that they removed some final stretches, but her
# earlier origins may forecast values that it was trained on. Backtest on the company's own sales, beside ETS
# and seasonal naive, with a standard error.

# %% [markdown] slideshow={"slide_type": "notes"}
# Her split in time is correct, which makes this leak hard to see: it happened before she got the
# model. Ask whether a clean result on M4 would settle the question. It would not, since the
# company's sales may be unlike those series.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What won where
#
# ### Classical models against networks
#
# | Data | What came out ahead | Lesson |
# |---|---|---|
# | airline: short, nearly linear | SARIMA, ahead of networks trained on it | [03](03_nnar_airline.ipynb) |
# | lynx: an asymmetric cycle | NNAR, ahead of linear AR on one test | [03](03_nnar_airline.ipynb) |
# | riders at 20 stations | a mean of networks ties with trees; linear models far behind | [09](09_when_lstm_pays.ipynb) |
# | a chaotic laser | MLP and LSTM alike: nonlinearity, not recurrence | [09](09_when_lstm_pays.ipynb) |
# | S&P 500 volatility | mixtures, with or without hidden units, but only on a long history | [11](11_volatility.ipynb) |
# | a little text | the mean of an LSTM and smoothed counts | [15](15_language.ipynb) |
# | a signal with spikes | a GRU, unless the Kalman filter's model is right | [16](16_signals.ipynb) |
# | 300 short series | a tie: Theta, ETS and the NNARs, linear or not | [17](17_many_series.ipynb) |

# %% [markdown] slideshow={"slide_type": "notes"}
# Cover the middle column and have the room fill it in. Ask what the lynx, the laser and the spiky
# signal share: a relation that is clearly nonlinear, and little noise to hide it. Each row is one
# experiment, so it suggests what to try first and is no law.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Today's methods
#
# | Data | What came out ahead | Lesson |
# |---|---|---|
# | a network's narrow intervals | conformal intervals; after a break, adaptive ones | [19](19_is_the_lead_real.ipynb) |
# | riders, as a distribution | N-BEATS and an MLP alike, then DeepAR; ETS far behind | [20](20_deepar_and_nbeats.ipynb) |
# | electricity, 24 hours ahead | a mean of networks, slightly ahead of trees | [21](21_long_memories.ipynb) |
# | 300 short series | `nnts.Pretrained`: ahead of Theta and ETS, a match for Chronos-2 | [22](22_pretrain_a_forecaster.ipynb), 23 |
# | electricity, the next day | the mean of Chronos-2 and trees; alone, a tie | 23 |
# | anomalies | no one score; a nearest neighbour is a serious rival | [24](24_anomalies.ipynb) |

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask in which rows the newest architecture won alone: in none. Both contests on electricity went to
# an average of different models. Their errors are not comparable with each other, since lesson 21
# always looks 24 hours ahead.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What each costs
#
# | Model | Weights | Needs | Time for 300 short series |
# |---|---|---|---|
# | Theta, ETS | a few for each series | one series | seconds |
# | NNAR | hundreds for each series | one series | tens of seconds |
# | trees, or a network of your own | thousands or more | much data, features, tuning | seconds for each trial |
# | `nnts.Pretrained` | half a million | nothing | under a second |
# | Chronos-2 | 120 million | 478 MB | seconds; more with covariates |

# %% [markdown]
# The times are orders of magnitude, with no GPU. The largest cost is often not in the last column: it
# is the days that you spend on features and tuning, and a pretrained model needs few of those.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what changes with a million series: multiply the last column by about three thousand, and
# seconds become hours. The largest cost is often not in the table. It is the days spent on features
# and tuning.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One idea runs through the tables
#
# - As lesson 17 said, a network is a classical model with fewer assumptions.
# - That helps where the classical model misses something, and there are enough examples of it.
# - Pretraining takes those examples from elsewhere.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for an order of work on a new problem. One good answer: seasonal naive, a classical model and a
# pretrained one on the first day; trees or a network of your own only if there are data to justify them.

# %% [markdown]
# ## Build your own
#
# With a foundation model, the design is in the rows that you give it. Here are Chicago's 20 stations, and the
# six holidays on which most offices close.

# %%
riders = nnts.load("ridership").astype(float)
major = "New Year|Memorial|Independence|Labor|Thanksgiving|Christmas"
day_off = nnts.calendar(riders.index, "US", seasons=(), around=0).filter(regex=major).max(axis=1)

# %% [markdown] tags=["exercise", "build"] slideshow={"slide_type": "slide"}
# ### Exercise 5 (build): a holiday week
#
# Write `my_forecast(riders, station, origin)`. It gets the **whole** table, a column's name, and the row number of
# a Monday. It returns that station's riders on the seven days from that Monday, with the shape `(7,)`.
#
# Build the rows yourself, and call your own `chronos`. The check tries holiday weeks, with altered numbers. Make
# the error a third smaller than that of seasonal naive.

# %% [markdown] tags=["hint"]
# The network learns a holiday's effect from the context, so the context must hold that holiday. Which rows
# are known for the coming week? Write NaN over all that is not.


# %% tags=["stub"]
def my_forecast(riders, station, origin):
    raise NotImplementedError  # choose the rows and the context, and return the median


# %% tags=["wrong", "untrained"] says="holiday"
def my_forecast(riders, station, origin):
    return riders[station].to_numpy()[origin - 7 : origin]


# %% tags=["wrong", "leak"] says="leak"
def my_forecast(riders, station, origin):
    rows = riders[[station, "clinton"]].to_numpy()[origin - 400 : origin + 7].T.copy()
    rows[0, 400:] = np.nan
    return chronos(rows, 400)[10]


my_origin = riders.index.get_loc("2014-05-26")
my_week, my_next = riders["clark_lake"].to_numpy()[my_origin - 7 : my_origin + 7].reshape(2, 7)
my_error = nnts.mae(my_next, my_forecast(riders, "clark_lake", my_origin))
assert my_error < nnts.mae(my_next, my_week) / 2


# %% tags=["solution"]
def my_forecast(riders, station, origin):
    context = 400  # more than a year, so that every holiday is in it
    rows = np.stack([riders[station], day_off])[:, origin - context : origin + 7]
    rows[0, context:] = np.nan
    return chronos(rows, context)[10]


# %% tags=["solution"]
def my_forecast(riders, station, origin):
    usual = np.median(riders[station].to_numpy()[origin - 28 : origin].reshape(4, 7), axis=0)
    return np.where(day_off[origin : origin + 7], usual[6], usual)


# %% tags=["check"]
@nnts.check
def exercise_5(my_forecast):
    table = 1.7 * nnts.load("ridership")
    weeks = {"clark_lake": "2015-05-25", "polk": "2015-09-07"}
    weeks |= {"merchandise_mart": "2015-11-23", "austin": "2016-07-04"}
    yours, baseline = [], []
    for station, monday in weeks.items():
        origin = table.index.get_loc(monday)
        forecast = np.asarray(my_forecast(table.copy(), station, origin), float)
        assert forecast.shape == (7,) and np.isfinite(forecast).all(), "Return seven numbers."
        if not yours:
            altered = pd.concat([table[:origin], 3 * table[origin:] + 500])
            assert np.allclose(my_forecast(altered, station, origin), forecast, rtol=1e-3), (
                "Your forecast changes with the riders from the origin on. That is a leak: "
                "the coming week is unknown at every station."
            )
        last_week, actual = table[station].to_numpy()[origin - 7 : origin + 7].reshape(2, 7)
        yours.append(nnts.mae(actual, forecast) / actual.mean())
        baseline.append(nnts.mae(actual, last_week) / actual.mean())
    print(f"MAE over the week's mean: yours {np.mean(yours):.0%}, naive {np.mean(baseline):.0%}")
    assert np.mean(yours) < 2 / 3 * np.mean(baseline), (
        "Give the network a row that marks each holiday, and a context that holds last year's."
    )


# %% [markdown] tags=["answer"]
# Another station is a fine covariate for the past, but its future must be NaN too. Now try a rule with no
# network: take each weekday's median over four weeks, and treat a holiday as a Sunday. It does about as well.
# The simple rival belongs in every contest, even against 120 million weights.

# %% [markdown] slideshow={"slide_type": "notes"}
# Nothing is trained here, so the design is all in the rows and the length of the context. Ask how
# long the context must be for Thanksgiving: over a year, to hold the last one. Handing over the
# whole table is deliberate, and the check changes its future to catch a leak.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - A foundation model is made of parts that you know: scaling, patches, attention, MLPs and quantiles.
# - Rotary positions make attention depend on distance, so one network reads any length.
# - Group attention learns a covariate's effect from the context, and only from the context.
# - With no training it tied with tuned trees on electricity. On short series a small network was as good.
# - Ask what it was trained on, and test it on your own data.

# %% [markdown]
# ### Further reading
#
# - Ansari and others, "Chronos-2: from univariate to universal forecasting" (2025), arXiv:2510.15821. Section 3
#   is this lesson's model, and Table 6 lists its training data. Its makers have since published a successor.
# - Su and others, "RoFormer: enhanced transformer with rotary position embedding" (2021), arXiv:2104.09864.
# - The folder `nnts_course/forecasting/chronos` holds the same network as Keras layers, with batches and long gaps.
#
# **Next:** [lesson 24](24_anomalies.ipynb) looks for the moments at which a series stops behaving as usual.
