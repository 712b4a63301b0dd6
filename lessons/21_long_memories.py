# %% [markdown] slideshow={"slide_type": "slide"}
# # 21 · Long memories
#
# **How much electricity will Victoria use 24 hours from now? We have hundreds of past hours to read.
# Which network reads them best, and how far back is it worth reading?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - build a TCN, a transformer, PatchTST and a linear recurrent unit from their equations;
# - measure what a longer context gains, and what it costs;
# - tell a forecast that used tomorrow's weather from one that could have been made.
#
# *About 130 minutes. You need the encoder-decoder and boosted trees of
# [lesson 09](09_when_lstm_pays.ipynb), the window normalisation of [lesson 17](17_many_series.ipynb)
# and `nnts.compare` from [lesson 19](19_is_the_lead_real.ipynb). The code runs for over a minute.*

# %%
import time
import timeit

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_limits

import nnts_course as nnts

nnts.start()
threadpool_limits(1)  # on jobs this small, scikit-learn's threads mostly wait for one another

import keras
from keras import layers, ops

# %%
hourly = nnts.load("electricity").resample("h").mean()
hourly.columns = ["demand", "workday", "temperature"]
times = hourly.index

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Three weeks of summer
#
# The data are hourly: demand in gigawatts (GW) and temperature, in Victoria, Australia, in 2014.

# %% slideshow={"slide_type": "-"} alt="Hourly demand and temperature for three weeks of January 2014. Demand has a daily cycle, is lower at weekends, and almost doubles during four days above 40 degrees."
fig, (top, bottom) = plt.subplots(2, 1, sharex=True, figsize=(9, 3.8))
january = hourly["2014-01-06":"2014-01-26"]
nnts.plots.series(january["demand"], "demand (GW)", ax=top)
nnts.plots.series(january["temperature"], "temperature (°C)", ax=bottom)
top.set_xlabel("")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Demand follows the clock, the working week and the heat.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what they would want to know to forecast 14 January. Collect two lists: things in the past, and
# things about the day itself. The lesson measures which list matters more.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The rules
#
# - **Task:** at every hour, forecast demand 24 hours ahead. The score is the MAE.
# - **Test:** November and December.
# - **Validation:** September and October, and three weeks of February, since spring has no heat wave.
# - For now, every model with covariates is told **tomorrow's observed temperature**.

# %%
hours = np.arange(len(hourly))
february = (times >= "2014-02-05") & (times < "2014-02-26")
train = hours[(times >= "2014-01-04") & (times < "2014-09") & ~february & ~np.roll(february, 24)]
valid = hours[february | (times >= "2014-09-01 23:00") & (times < "2014-11")]
refit = hours[(times >= "2014-01-04") & (times < "2014-11")]
test = hours[times >= "2014-11-01 23:00"][:-1]  # 60 days; the first origin ends October

# %% [markdown]
# These arrays hold the hours to be forecast. February is forecast by models that have seen later
# months, which is acceptable for choosing hyperparameters, but would not be for the test.
#
# The covariates describe the weather, the kind of day, the time on the clock and the length of the day.
# We standardise each column once. Centring each window, as in lesson 17, was worse on the validation hours.

# %%
summer_time = (times < "2014-04-06 02:00") | (times >= "2014-10-05 02:00")
clock = 2 * np.pi * (times.hour.to_numpy() + summer_time) / 24
hourly["heat"] = (hourly["temperature"] - 20).clip(lower=0)  # lets a linear model bend
hourly["saturday"] = (times.day_of_week == 5).astype(float)
for k in (1, 2):
    hourly[f"sin {k}"], hourly[f"cos {k}"] = np.sin(k * clock), np.cos(k * clock)
hourly["daylight"] = np.cos(2 * np.pi * (times.day_of_year + 10) / 365)

centre, spread = hourly.iloc[train].mean(), hourly.iloc[train].std()
scaled = ((hourly - centre) / spread).astype("float32")
demand = scaled["demand"].to_numpy()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One row for each hour

# %% slideshow={"slide_type": "-"} alt="A window of 168 rows. The covariates cover days 1 to 7, and the demand beside them covers days 0 to 6. The target is the demand of day 7."
nnts.diagrams.shifted_window()

# %% [markdown] slideshow={"slide_type": "-"}
# Row $x_t$ holds the covariates of hour $t$ (weather, calendar and clock), and the demand
# $y_{t-24}$. The number of rows in a window is the **context length** $L$.

# %% [markdown] slideshow={"slide_type": "notes"}
# Read the last column downwards: the demand of day 6 and the weather of day 7 give the demand of
# day 7. Ask for the latest demand in the window: it is that of the origin, so no demand leaks. The
# temperature of day 7 is another matter, and the end of the lesson returns to it.

# %% [markdown]
# This shift puts the past and the future into one sequence, which any of our networks can read. A row
# also repeats yesterday's weather and kind of day, to explain yesterday's demand. The networks learn
# the last 24 hours of each window, and we score the very last.

# %%
yesterday = scaled[["demand", "workday", "saturday", "temperature", "heat"]].shift(24, fill_value=0)
table = yesterday.add_suffix(" yesterday").join(scaled.drop(columns="demand"))


def windows(ends, days=7):
    """The rows up to each hour in `ends`, with zeros before 1 January: (samples, L, 14)."""
    rows = np.pad(table.to_numpy("float32"), [(24 * days - 1, 0), (0, 0)])
    return sliding_window_view(rows, 24 * days, axis=0).swapaxes(1, 2)[ends]


def mae(forecast, ends=valid):
    return float(np.abs(demand[ends] - forecast).mean() * spread["demand"])


# %% tags=["claim"]
assert windows(test[:1]).shape == (1, 168, 14) and len(test) == 60 * 24
assert np.array_equal(windows(test[:1])[0, :, 0], demand[test[0] - 191 : test[0] - 23])
assert [name for name in table if "demand" in name] == ["demand yesterday"]
assert refit[-1] == test[0] - 24 and not np.isin(train[:, None] - np.arange(24), valid).any()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Rivals first
#
# - **Seasonal naive** repeats the same hour of last week.
# - **Ridge**, one for each hour of the day, and **boosted trees** read lag features from the same window.
# - So does an **MLP**: a network, but with its memory designed by hand.

# %% [markdown]
# The trees' features, loss (squared error) and settings are the best of 47 trials on the validation hours. The networks
# of this lesson had about as many between them. Trees cannot extrapolate, and did best when half of
# yesterday's demand was subtracted from the target.


# %%
def lag_features(X):
    last, earlier_days = X[:, -1], X[:, -25::-24]
    parts = [last, earlier_days[:, :, :4], X[:, -24:, [0, 3, 6]]]  # demand and temperatures
    parts += [X[:, -span:, [0, 3, 5, 6, 7]].mean(axis=1) for span in (6, 24, 72, 168)]
    parts += [last[:, 5:8] - last[:, [1, 3, 4]], (X[:, -6:, 6] - X[:, -6:, 3]).mean(axis=1)]
    parts += [earlier_days[:, :, 0] - last[:, :1]]  # these last three are differences
    return np.hstack([part.reshape(len(X), -1) for part in parts])


def fit_trees(ends, seed=0):
    settings = {"max_iter": 400, "learning_rate": 0.03, "min_samples_leaf": 30, "max_bins": 63}
    trees = HistGradientBoostingRegressor(max_features=0.1, random_state=seed, **settings)
    rows = lag_features(windows(ends))
    trees.fit(rows, demand[ends] - rows[:, 0] / 2)
    return lambda X: trees.predict(lag_features(X)) + X[:, -1, 0] / 2


# %%
def fit_ridge(ends):
    rows = lag_features(windows(ends))
    fits = [Ridge(3).fit(rows[ends % 24 == k], demand[ends[ends % 24 == k]]) for k in range(24)]
    weights, biases = np.array([f.coef_ for f in fits]), np.array([f.intercept_ for f in fits])
    return lambda new: (lag_features(windows(new)) * weights[new % 24]).sum(1) + biases[new % 24]


# %% [markdown]
# All the networks share one recipe: 500 mini-batches, absolute loss, weight decay, and a learning rate
# that falls to zero. The function `design` turns a network's inputs into its outputs.

# %%
EPOCHS = 2  # of 250 mini-batches each


def fit_network(design, X, target, seed=0, weight_decay=0.4):
    keras.utils.set_random_seed(seed)
    inputs = keras.Input(X.shape[1:])
    model = keras.Model(inputs, design(inputs))
    rate = keras.optimizers.schedules.CosineDecay(0.01, decay_steps=250 * EPOCHS)
    model.compile(keras.optimizers.AdamW(rate, weight_decay=weight_decay), "mae")
    nnts.fit(model, X, target, epochs=EPOCHS, batch_size=len(X) // 250, verbose=0)
    return model


def draw_samples(ends, batch_size, seed=0):
    """The ends of 250 mini-batches of windows, and the last 24 demands of each."""
    chosen = np.random.default_rng(seed).choice(ends, 250 * batch_size)
    return chosen, demand[chosen[:, None] + np.arange(-23, 1)]


# %%
def head(x):
    x = layers.Dense(48, "gelu")(layers.Dense(48, "gelu")(x))  # GELU is a smooth ReLU
    return layers.Dense(1, kernel_initializer="zeros")(x)[..., 0]


def fit_mlp(ends, seed=0, cut=windows):
    chosen, _ = draw_samples(np.arange(len(ends)), 128, seed)
    rows, target = lag_features(cut(ends))[chosen], demand[ends[chosen]]
    model = fit_network(lambda x: x[:, 0] + head(x), rows, target, seed, weight_decay=1.5)
    return lambda X: np.asarray(model(lag_features(X)))


# %% slideshow={"slide_type": "-"} tags=["hide-code"]
scores = {
    "seasonal naive": mae(demand[valid - 168]),
    "ridge": mae(fit_ridge(train)(valid)),
    "boosted trees": mae(fit_trees(train)(windows(valid))),
    "MLP on lag features": mae(fit_mlp(train)(windows(valid))),
}
pd.DataFrame(scores, ["validation MAE (GW)"]).round(3)

# %% [markdown] slideshow={"slide_type": "-"}
# All three models have less than half the error of seasonal naive. These are the scores to beat.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why ridge is fitted once for each hour of the day: heat raises demand more in the afternoon
# than at night, and one linear model cannot say so. The trees and the MLP can find that interaction
# by themselves.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## One head, four memories

# %% slideshow={"slide_type": "-"} alt="The window goes through a memory, which gives a vector for each of the last 24 hours. An MLP reads that vector and the hour's own row, and gives the change from yesterday."
nnts.diagrams.memory_and_head()

# %% [markdown] slideshow={"slide_type": "-"}
# $$\hat{y}_t = y_{t-24} + \text{MLP}(x_t, h_t)$$
#
# Only the **memory** changes: the way in which $h_t$, a vector of $d$ numbers, summarises the window.
# With **no memory**, the MLP, called the **head**, reads only the row $x_t$.


# %% [markdown] slideshow={"slide_type": "notes"}
# The head is the same in every model, so a difference in score is due to the memory. Ask what the
# model forecasts if the MLP gives zero: yesterday's demand, which is where training starts. A fifth
# model has no memory at all, and shows what the others add.


# %%
def fit_memory(memory, ends, days=7, seed=0):
    def design(x):
        last_day = x[:, -24:]
        return last_day[:, :, 0] + head(ops.concatenate([last_day, memory(x)[:, -24:]], axis=-1))

    chosen, target = draw_samples(ends, 16, seed)
    model = fit_network(design, windows(chosen, days), target, seed)
    # Forecasting in three parts saves memory.
    return lambda X: np.concatenate([model(part)[:, -1] for part in np.array_split(X, 3)])


def no_memory(x):
    return x  # the head sees its own row, and nothing else


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Memory 1: the encoder-decoder
#
# As in lesson 09, one LSTM reads the past, a whole day at each step. Its state starts a second LSTM,
# which steps through tomorrow's hours.


# %% slideshow={"slide_type": "-"}
def encoder_decoder(x, d=16):
    by_day = layers.Reshape((-1, 24 * x.shape[-1]))(x[:, :-24])
    _, h, c = layers.LSTM(d, return_state=True)(by_day)
    return layers.LSTM(d, return_sequences=True)(x[:, -24:], initial_state=[h, c])


# %% [markdown] slideshow={"slide_type": "-"}
# Each step must wait for the one before. The next three memories compute all times at once.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Memory 2: causal convolutions
#
# A convolution applies one small layer at every time:
#
# $$h_t = f(U_1 x_{t-\delta} + U_0\, x_t + b).$$
#
# Here $U_0$, $U_1$ and $b$ are its weights, and $f$ is ReLU. The **dilation** $\delta$ says how far back
# it reaches. It is **causal**: $h_t$ uses nothing after $t$.


# %% slideshow={"slide_type": "-"}
def delay(x, steps):
    """x has the shape (batch, time, features). Zeros enter from the left."""
    return ops.pad(x, [(0, 0), (steps, 0), (0, 0)])[:, :-steps]


def causal_convolution(x, units, dilation):
    return layers.Dense(units, "relu")(ops.concatenate([delay(x, dilation), x], axis=-1))


# %% [markdown]
# Keras's `Conv1D(units, 2, padding="causal", dilation_rate=dilation, activation="relu")` computes the same.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Double the dilation at each layer
#
# The inputs that can reach an output are its **receptive field**.


# %% slideshow={"slide_type": "-"} alt="Four layers with dilations 1, 2, 4 and 8. The paths into the last output form a binary tree over the last 16 inputs."
def draw_stack(depth=4, doubling=True):
    nnts.diagrams.dilated_stack([2**layer if doubling else 1 for layer in range(depth)])


nnts.slider(draw_stack, depth=(1, 4, 1), doubling=True)

# %% [markdown] slideshow={"slide_type": "-"}
# Four layers see 16 steps, where without dilation they would see five.

# %% [markdown] slideshow={"slide_type": "notes"}
# Trace the path from the oldest input: four layers, against fifteen steps in an RNN. Ask what that
# does for the gradient: it passes through far fewer factors. Dilation looks as if it must leave
# gaps, so let the room check that every input has a path.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A temporal convolutional network (TCN)
#
# A **TCN** is such a stack, with each layer's output added to its input. This **residual connection**
# leaves a direct path for the gradient.


# %% slideshow={"slide_type": "-"}
def doublings(length):
    return [2**k for k in range(int(np.ceil(np.log2(length))))]  # 1, 2, 4, ... below the length


def tcn(x, d=8):
    h = layers.Dense(d)(x)
    for dilation in doublings(x.shape[1]):
        h = h + causal_convolution(h, d, dilation)
    return h


# %% [markdown]
# The published TCN has two convolutions in each residual block, with weight normalisation and dropout.

# %% tags=["claim"]
probe = np.random.default_rng(0).normal(size=(2, 20, 3)).astype("float32")
entry = keras.Input((20, 3))
ours = keras.Model(entry, causal_convolution(entry, 5, 4))
theirs = layers.Conv1D(5, 2, padding="causal", dilation_rate=4, activation="relu")
theirs.build(probe.shape)
theirs.set_weights([ours.get_weights()[0].reshape(2, 3, 5), ours.get_weights()[1]])
assert np.allclose(ours(probe), theirs(probe), atol=1e-4)

entry = keras.Input((32, 1))
stack = keras.Model(entry, tcn(entry))
stack.set_weights([np.full_like(weight, 0.1) for weight in stack.get_weights()])
response = np.asarray(stack(np.vstack([np.zeros(32), np.eye(32)])[:, :, None]))[:, :, 0]
assert np.array_equal(response[1:] > response[0] + 1e-3, np.tri(32).T)

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): how far back?
#
# How many rows does one output see through the dilations 1, 2, 4, 8, 24 and 48? And how many doubling
# layers does it need to see four weeks, 672 rows?

# %% [markdown] tags=["hint"]
# An output sees its own row, and each layer reaches back by its dilation. Are there any gaps?

# %% tags=["stub", "numbers"]
rows_seen = ...
layers_needed = ...

# %% tags=["wrong"] says="gaps"
rows_seen, layers_needed = 88, 10

# %% tags=["solution"]
rows_seen = 2**6
layers_needed = len(doublings(672))


# %% tags=["check"]
@nnts.check
def exercise_1(rows_seen, layers_needed):
    assert rows_seen not in (87, 88), "That is how far it reaches, but there are gaps: try lag 20."
    assert rows_seen == 64, "The first four layers see lags 0 to 15. What do 24 and 48 add?"
    assert layers_needed == 10, "Each layer doubles the field. Find the first depth that is enough."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# It sees 64 rows: lags 0 to 15, 24 to 39, 48 to 63 and 72 to 87. Nine doubling layers see 512 rows, and
# ten see 1,024.

# %% [markdown] slideshow={"slide_type": "notes"}
# Adding the dilations gives the reach, 88 rows with the present one, and is the likely wrong
# answer. Ask for a lag that has no path, such as 20. Six layers of two inputs each can never see
# more than 64 rows.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Memory 3: attention
#
# A convolution looks at fixed lags. **Attention** chooses where to look from the content. A **query**
# $q$ is compared with a **key** $k_j$ for each position $j$, and the result is an average of the
# positions' **values** $v_j$.

# %% slideshow={"slide_type": "-"} alt="A query is multiplied with each of three keys. A softmax turns the products into weights, and the weighted values are added to give the output."
nnts.diagrams.query_keys_values()

# %% [markdown] slideshow={"slide_type": "notes"}
# Go from left to right: compare, turn the scores into weights, and average. Ask what happens with a
# fourth key: one more row, and no new parameter. The weights $a_j$ are computed anew for each
# input, and are not among the trained weights.

# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ### The weights are a softmax
#
# $$\begin{aligned}
# s_j &= q \cdot k_j / \sqrt{d} \\
# a_j &= \exp(s_j) \big/ \textstyle\sum_i \exp(s_i) \\
# \text{output} &= \textstyle\sum_j a_j v_j
# \end{aligned}$$
#
# The similarities $s_j$ become weights $a_j$ that are positive and sum to 1. Queries and keys have $d$
# entries, and $\sqrt{d}$ keeps the similarity of unrelated ones at about unit size.


# %% slideshow={"slide_type": "fragment"}
def attention_weights(queries, keys):
    """From (batch, positions, d) to (batch, queries, keys)."""
    d = keys.shape[-1]
    similarity = queries @ ops.swapaxes(keys, 1, 2) / d**0.5
    return ops.softmax(similarity, axis=-1)


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Attention with no training
#
# The query is a Sunday's demand, standardised. Every earlier run of 24 hours is a key.

# %% slideshow={"slide_type": "-"} alt="Top: three weeks of demand, with the last Sunday marked as the query. Bottom: the attention weights peak at runs that end at midnight, and most of all on earlier weekends."
winter = hourly.loc["2014-07-14":"2014-08-03", "demand"].to_numpy()
runs = sliding_window_view(winter, 24)
runs = (runs - runs.mean(axis=1, keepdims=True)) / runs.std(axis=1, keepdims=True)


def look_back(sharpness):
    weights = attention_weights(ops.array(sharpness * runs[None, -1:]), runs[None, :-24])
    return np.asarray(weights)[0, 0]


def draw_attention(sharpness=4.0):
    _, (top, bottom) = plt.subplots(2, 1, sharex=True, figsize=(9, 3.6))
    days = np.arange(1 - len(winter), 1) / 24
    top.plot(days, winter, color=nnts.plots.INK, linewidth=1.5)
    top.plot(days[-24:], winter[-24:], color=nnts.plots.ORANGE, linewidth=3)
    top.set_ylabel("demand (GW)")
    bottom.vlines(days[23:-24], 0, look_back(sharpness), linewidth=2.5)
    bottom.set(xlabel="day on which the key ends (0 is now)", xticks=[-21, -14, -7, 0])
    bottom.set(ylabel="weight", ylim=(0, 0.8))


nnts.slider(draw_attention, sharpness=(0.0, 20.0, 1.0))

# %% [markdown] slideshow={"slide_type": "-"}
# Nobody chose these lags, yet the weight falls on the same time of day, and most on earlier Sundays.

# %% [markdown]
# The slider multiplies the query. At 0 the output is a plain mean. As it grows, the weight gathers on the
# best matches. If each value were "what came next", the limit would be a nearest-neighbour forecast.
# Attention is a smooth form of that search, so it can be trained.

# %% [markdown] slideshow={"slide_type": "notes"}
# The sharpness multiplies the query. Ask what the weights will be at 0: all equal, so that the
# output is a plain mean. Then raise it to 20, where the best matches take nearly all the weight, as
# in a nearest-neighbour forecast.

# %% tags=["claim"]
assert np.allclose(look_back(0.0), 1 / (len(runs) - 24))
assert sorted(len(runs) - 1 - np.argsort(look_back(4.0))[-2:]) == [168, 336]
reference = layers.Attention()([probe / 3**0.5, probe, probe])
assert np.allclose(attention_weights(ops.array(probe), probe) @ probe, reference, atol=1e-4)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Patches and tokens

# %% slideshow={"slide_type": "-"} alt="The window is cut into patches of six hours. Each becomes a token of d numbers. Self-attention mixes the tokens, and then an MLP works on each token alone."
nnts.diagrams.patch_transformer()

# %% [markdown] slideshow={"slide_type": "-"}
# A linear layer turns each **patch** of six hours into a **token**. In **self-attention**, every token
# makes its own query, key and value, through three more linear layers.

# %% [markdown] slideshow={"slide_type": "notes"}
# Read from the bottom upwards. Ask in which layer two patches meet: only in self-attention, since
# the MLP works on each token alone. A week has 168 hours but only 28 patches, which will matter for
# the cost.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Does attention know the order?
#
# `tokens` applies one linear layer to every patch, with a different bias for each patch `j`.

# %% [markdown]
# One hour says little about the shape of a day, and a patch says more. Patches also save work: comparing
# every hour with every other takes $168^2$ products, and comparing patches takes $28^2$.
#
# The letters in `EinsumDense` name the axes. For each window `n` and patch `j`, it turns the `m` numbers
# of the patch into `d`, and adds a bias that is different for each `j`.


# %% slideshow={"slide_type": "-"}
def tokens(x, d, patch):
    count = x.shape[1] // patch
    patches = layers.Reshape((count, -1))(x)
    return layers.EinsumDense("njm,md->njd", (count, d), bias_axes="jd")(patches)


# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** Shuffle the keys and their values together. What happens to the output for a
# query? Why, then, does each patch get a bias of its own?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Nothing happens, because an average ignores order. The bias tells each token where it stands in the
# window, and is called a **position embedding**.

# %% [markdown] slideshow={"slide_type": "notes"}
# Go back to the sum over $j$, in which no term depends on its place. Ask what that would mean here:
# the network could not tell yesterday's peak from last week's. An RNN and a convolution get the
# order from their wiring.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A transformer block
#
# $$\begin{aligned}
# h &\leftarrow h + \text{attention}(\text{norm}(h)) \\
# h &\leftarrow h + \text{MLP}(\text{norm}(h))
# \end{aligned}$$
#
# **Layer normalisation** standardises each token over its $d$ numbers. **Multi-head** attention runs
# several small attentions side by side, so that each can look for something else.


# %% slideshow={"slide_type": "-"}
def transformer_block(h, heads=2):
    d = h.shape[-1]
    z = layers.LayerNormalization()(h)
    h = h + layers.MultiHeadAttention(heads, key_dim=d // heads)(z, z)
    z = layers.LayerNormalization()(h)
    return h + layers.Dense(d)(layers.Dense(2 * d, "gelu")(z))


# %% [markdown] slideshow={"slide_type": "-"}
# A **transformer** is a stack of these blocks. Ours has one. Its last four tokens cover tomorrow, and each
# serves as $h_t$ for its six hours.


# %%
def transformer(x, d=16, patch=6):
    h = transformer_block(tokens(x, d, patch))
    return ops.repeat(h[:, -24 // patch :], patch, axis=1)


# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 2 (code): causal attention
#
# Our tokens may all see each other, because the window holds no demand from after the origin. A
# transformer that forecasts at *every* position must not look ahead. Write `causal_weights(queries, keys)`,
# like `attention_weights`, but with no weight on keys later than the query. Rows must still sum to 1.

# %% [markdown] tags=["hint"]
# `np.tri(n)` has ones on and below the diagonal. Which similarity does the softmax turn into 0?


# %% tags=["stub"]
def causal_weights(queries, keys):
    raise NotImplementedError


# %% tags=["wrong"] says="sum to 1"
def causal_weights(queries, keys):
    return np.asarray(attention_weights(queries, keys)) * np.tri(keys.shape[1])


# %% tags=["solution"]
def causal_weights(queries, keys):
    similarity = queries @ ops.swapaxes(keys, 1, 2) / keys.shape[-1] ** 0.5
    allowed = np.tri(keys.shape[1], dtype=bool)
    return ops.softmax(ops.where(allowed, similarity, -1e9), axis=-1)


# %% tags=["check"]
@nnts.check
def exercise_2(causal_weights):
    queries, keys = ops.array(np.random.default_rng(0).normal(size=(2, 3, 5, 4)), "float32")
    weights = np.asarray(causal_weights(queries, keys))
    assert weights.shape == (3, 5, 5), "Return the shape (batch, queries, keys)."
    assert np.allclose(np.triu(weights, 1), 0, atol=1e-6), "Some query still sees a later key."
    assert np.allclose(weights.sum(axis=-1), 1, atol=1e-4), "Each row must still sum to 1."
    for t in range(1, 5):
        right = np.asarray(attention_weights(queries, keys[:, : t + 1]))[:, t]
        same = np.allclose(weights[:, t, : t + 1], right, atol=1e-4)
        assert same, "Over the keys that it may see, a query should get the usual weights."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Mask before the softmax, not after it. `MultiHeadAttention` does this when called with
# `use_causal_mask=True`.

# %% [markdown] slideshow={"slide_type": "notes"}
# Setting the later weights to zero after the softmax leaves rows that sum to less than 1. It also
# leaks, since the later keys are still in the denominator. Ask what the first query gets under a
# correct mask: all its weight on itself.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### PatchTST
#
# **PatchTST** is window normalisation, patches, a transformer, and one linear layer from all the tokens to
# all the forecasts. It reads each series alone (**channel independence**), so it takes no covariates.


# %% slideshow={"slide_type": "-"}
def patchtst(y, d=16, patch=6):
    """From past demand, (batch, L), to the next 24 hours."""
    mean, sd = ops.mean(y, axis=1, keepdims=True), ops.std(y, axis=1, keepdims=True) + 0.001
    h = transformer_block(tokens((y - mean) / sd, d, patch))
    return mean + sd * layers.Dense(24)(layers.Flatten()(h))


# %% [markdown]
# The published model is larger. Its patches overlap, and it has several blocks, with dropout and with batch
# normalisation after each sum.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Its linear rival, DLinear
#
# **DLinear** splits the window into a moving average and the rest, and gives each a linear layer. It became
# known for beating the forecasting transformers that came before PatchTST.


# %% slideshow={"slide_type": "-"}
def dlinear(y):
    padded = ops.concatenate([ops.repeat(y[:, :1], 12, 1), y, ops.repeat(y[:, -1:], 12, 1)], 1)
    trend = layers.AveragePooling1D(25, strides=1)(padded[:, :, None])[:, :, 0]
    first, second = (layers.Dense(24, kernel_initializer="zeros") for _ in range(2))
    return first(trend) + second(y - trend)


# %%
def fit_demand_only(design, ends, days=7, seed=0):
    chosen, target = draw_samples(ends, 64, seed)
    past = sliding_window_view(np.pad(demand, (24 * days + 23, 0)), 24 * days)[chosen]
    model = fit_network(design, past, target, seed)
    return lambda X: np.asarray(model(X[:, :, 0]))[:, -1]


# %% tags=["claim"]
assert np.array_equal(
    sliding_window_view(np.pad(demand, (168 + 23, 0)), 168)[train[::99]],
    windows(train[::99])[..., 0],
)

# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ## Memory 4: a linear recurrence
#
# Remove the activation from an RNN, and give each unit one recurrent weight $\lambda$. With $u_t$ the
# unit's input,
#
# $$\begin{aligned}
# h_t &= u_t + \lambda\, h_{t-1} \\
# &= u_t + \lambda\, u_{t-1} + \lambda^2 h_{t-2} \\
# &= u_t + \lambda\, u_{t-1} + \lambda^2 u_{t-2} + \dots
# \end{aligned}$$
#
# Because it is linear, this sum needs no loop over time.

# %% [markdown] slideshow={"slide_type": "notes"}
# Each line replaces the remaining state by its own equation. Ask where the room has seen weights
# that fall by a constant factor: in exponential smoothing. With a tanh round the right-hand side,
# the second line could not be multiplied out.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The parallel scan
#
# Suppose that every $h_t$ already holds the last $\delta$ terms of its sum. Then
#
# $$h_t \leftarrow h_t + \lambda^\delta\, h_{t-\delta}$$
#
# gives it the last $2\delta$, for all $t$ at once. This is the TCN's tree again: eight rounds cover a week.


# %% slideshow={"slide_type": "-"}
def scan(u, decay):
    h = u
    for steps in doublings(u.shape[1]):
        h = h + decay * delay(h, steps)
        decay = decay * decay
    return h


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The scan equals the loop

# %% slideshow={"slide_type": "-"} alt="January's temperature, smoothed with lambda 0.8 and 0.98. The dots from the loop lie on the lines from the scan. The slower unit builds up through the heat wave."
decays = np.array([0.8, 0.98])
u = (1 - decays) * scaled.loc[january.index, ["temperature"]].to_numpy()
scanned, looped = np.asarray(scan(ops.array(u[None]), decays))[0], u.copy()
for t in range(1, len(u)):
    looped[t] += decays * looped[t - 1]

plt.plot(scanned, label=[f"scan, λ = {decay}" for decay in decays])
dots = plt.plot(range(0, len(u), 9), looped[::9], ".", color=nnts.plots.INK)
dots[0].set_label("loop")
plt.gca().set(xlabel="hour", ylabel="state (standard deviations)")
plt.legend()
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The input is January's temperature. Each unit is an exponential smoother, and the slow one
# stores the heat wave, as the walls of a house do.

# %% [markdown] slideshow={"slide_type": "notes"}
# Do four values on the board: two rounds. Ask why the same trick fails for a tanh RNN. The scan does more
# arithmetic than the loop, so it gains only where there are many processors.

# %% tags=["claim"]
assert np.abs(scanned - looped).max() < 1e-5 and len(doublings(168)) == 8

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A linear recurrent unit (LRU)
#
# An **LRU** learns each $\lambda$, and leaves the nonlinearity to the layers after it. A sigmoid keeps
# $\lambda$ below 1, so that the state cannot explode.


# %% slideshow={"slide_type": "-"}
class LinearRecurrence(layers.Layer):
    def build(self, shape):
        spans = np.geomspace(2, shape[1], shape[2])  # 1 / (1 - decay): from 2 hours to L
        start = keras.initializers.Constant(np.log(spans - 1))
        self.logit = self.add_weight(shape=shape[2:], initializer=start)

    def call(self, u):
        decay = ops.sigmoid(self.logit)
        return scan((1 - decay) * u, decay)


def lru(x, d=16):
    return LinearRecurrence()(layers.Dense(d)(x))


# %% [markdown]
# Our $\lambda$ is real. The published LRU has a complex one, which can also remember a cycle, as the last
# section of [lesson 12](12_state_space.ipynb) shows. **S4** is an earlier layer of the same family, which
# computes its sum as one long convolution.

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 3 (code): Mamba's idea
#
# **Mamba** computes $\lambda_t$ from the input, so that a unit can choose when to forget:
# $h_t = \lambda_t h_{t-1} + u_t$. Write `selective_scan(u, decay)`, in which `decay` has the shape of `u`,
# `(batch, time, units)`. Use rounds, and no loop over time.

# %% [markdown] tags=["hint"]
# One line of `scan` changes. Going back $2\delta$ steps multiplies the decay over the last $\delta$ steps by
# the decay over the $\delta$ before them.


# %% tags=["stub"]
def selective_scan(u, decay):
    raise NotImplementedError


# %% tags=["wrong"] says="earlier"
def selective_scan(u, decay):
    return scan(u, decay)


# %% tags=["solution"]
def selective_scan(u, decay):
    h = u
    for steps in doublings(u.shape[1]):
        h = h + decay * delay(h, steps)
        decay = decay * delay(decay, steps)
    return h


# %% tags=["check"]
@nnts.check
def exercise_3(selective_scan):
    u, decay = np.random.default_rng(0).uniform(0.5, 1, size=(2, 3, 21, 4)).astype("float32")
    yours, right = np.asarray(selective_scan(ops.array(u), ops.array(decay))), u.copy()
    for t in range(1, 21):
        right[:, t] += decay[:, t] * right[:, t - 1]
    assert yours.shape == right.shape, "Return a state for every time, in the shape of u."
    assert np.allclose(yours, right, atol=1e-4), (
        "That differs from the loop. Multiply each decay by an earlier one, not by itself."
    )


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Use `decay * delay(decay, steps)`. Now $\lambda_t$ is a forget gate, like the LSTM's. But it does not depend
# on $h_{t-1}$, so all the gates are known before the scan starts.

# %% [markdown] slideshow={"slide_type": "notes"}
# Squaring the decay is right only while it is the same at every time. Write out two steps: the
# state from two steps ago is multiplied by $\lambda_t \lambda_{t-1}$. Ask what a decay of zero
# does: it erases all that came before.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Which memory is best?

# %%
memories = {
    "no memory": no_memory,
    "encoder-decoder": encoder_decoder,
    "TCN": tcn,
    "transformer": transformer,
    "LRU": lru,
}
demand_only = {"DLinear (demand only)": dlinear, "PatchTST (demand only)": patchtst}

for name, memory in nnts.progress(memories.items(), "networks"):
    scores[name] = mae(fit_memory(memory, train)(windows(valid)))
for name, design in demand_only.items():
    scores[name] = mae(fit_demand_only(design, train)(windows(valid)))

# %% slideshow={"slide_type": "-"} alt="Validation MAE. Seasonal naive, DLinear and PatchTST are above 0.2 GW. All the models with covariates are below 0.15."
ax = pd.Series(scores).sort_values().plot.barh(figsize=(9, 4), xlabel="validation MAE (GW)")
ax.bar_label(ax.containers[0], fmt="%.3f", padding=3)
ax.margins(x=0.08)

# %% [markdown] slideshow={"slide_type": "-"}
# **Good covariates matter far more than the architecture.** The four memories are close to each other.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why PatchTST is so far behind our transformer, which has the same block. Neither it nor DLinear
# reads the weather, so they cannot see a heat wave coming.
# These are single seeds, so do not let the room rank the four memories.

# %% tags=["claim"]
rivals = [scores[name] for name in ("ridge", "boosted trees", "MLP on lag features")]
assert max(rivals) < scores["seasonal naive"] / 2, scores
four = [scores[name] for name in list(memories)[1:]]
assert max(four) < 1.13 * min(four) and np.mean(four) < scores["no memory"] < 0.155, scores
assert min(scores[name] for name in demand_only) > 1.5 * max(four), scores

# %% [markdown] slideshow={"slide_type": "slide"}
# ### How much context?
#
# We give DLinear and the encoder-decoder two days, one week and four weeks.

# %%
by_context = pd.DataFrame({7: scores}).loc[["DLinear (demand only)", "encoder-decoder"]].T
for days in nnts.progress((2, 28), "contexts"):
    fits = fit_demand_only(dlinear, train, days), fit_memory(encoder_decoder, train, days)
    by_context.loc[days] = [mae(predict(windows(valid, days))) for predict in fits]
by_context = by_context.sort_index()

# %% slideshow={"slide_type": "-"} alt="Validation MAE against context. DLinear's error falls from two days to seven, and no further. The encoder-decoder's is level, and far lower."
ax = by_context.plot(marker="o", logx=True, figsize=(9, 3.2), ylim=(0, 0.4))
ax.set(xlabel="context (days)", ylabel="validation MAE (GW)")
ax.set_xticks(by_context.index, labels=by_context.index)
ax.minorticks_off()

# %% [markdown] slideshow={"slide_type": "-"}
# From demand alone, a whole week helps. **With covariates, more than two days adds little.**

# %% [markdown]
# Last week tells DLinear what kind of day tomorrow is, and the calendar tells the other model directly. A
# longer context also adds inputs, but no samples: we still have only about 200 training days.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for a series on which four weeks would help: one with a slow state that no covariate reports, such as
# the water in a reservoir.

# %% tags=["claim"]
relative = by_context / by_context.loc[7]
assert relative.iloc[0, 0] > 1.2 and (relative.loc[28] > 0.92).all(), by_context
assert relative.iloc[0, 1] < 1.1 and 190 < len(train) / 24 < 230, by_context

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What does context cost?
#
# We time each memory on four windows, and add a transformer with a token for every hour.


# %%
def milliseconds(memory, days):
    X, inputs = windows(train[-4:], days), keras.Input((24 * days, 14))
    run = keras.Model(inputs, memory(inputs)).predict_on_batch
    return 1000 * min(timeit.repeat(lambda: run(X), timer=time.process_time, number=1, repeat=4))


timed = dict(list(memories.items())[1:])
timed["transformer, no patches"] = lambda x: transformer(x, patch=1)
cost = {name: {n: milliseconds(memory, n) for n in (7, 28, 84)} for name, memory in timed.items()}

# %% slideshow={"slide_type": "-"} alt="Processor time against context, on log scales. At twelve weeks the transformer without patches is far slower than the other four."
ax = pd.DataFrame(cost).plot(marker="o", loglog=True, figsize=(9, 3.2))
ax.set(xlabel="context (days)", ylabel="processor time (ms)")
ax.set_xticks([7, 28, 84], labels=[7, 28, 84])
ax.minorticks_off()
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Attention's work grows as $L^2$. **Patches of six hours divide it by 36.**

# %% [markdown]
# The encoder-decoder's work grows as $L$, and that of the TCN and the scan as $L \log L$. The shortest times
# are mostly the cost of calling Keras. On a CPU, doing all times at once saves little. On a GPU, which does
# thousands of things together, it is the reason for these designs.

# %% [markdown] slideshow={"slide_type": "notes"}
# The times depend on the computer, so read slopes and not heights. Ask what a year of context would cost
# without patches: 77 million comparisons for each head and window.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The test
#
# The choices are made, and we refit on all the hours before November, from two seeds.
#
# Our entry is an **ensemble**: the mean forecast of the four memories and the MLP on lag features. Its rival
# is the mean forecast of the two sets of trees.

# %% [markdown]
# These two months are not untouched: lesson 08's last exercise is scored on them, and we knew some simpler
# models' scores there. No setting of this lesson was chosen on them.

# %%
fitted = {"boosted trees": [], "MLP on lag features": []} | {name: [] for name in memories}
for seed in nnts.progress(range(2), "seeds"):
    fitted["boosted trees"].append(fit_trees(refit, seed))
    fitted["MLP on lag features"].append(fit_mlp(refit, seed))
    for name, memory in memories.items():
        fitted[name].append(fit_memory(memory, refit, seed=seed))
fitted |= {name: [fit_demand_only(design, refit)] for name, design in demand_only.items()}

# %%
members = ["MLP on lag features", "encoder-decoder", "TCN", "transformer", "LRU"]
ex_post = windows(test)
by_seed = {name: [predict(ex_post) for predict in fits] for name, fits in fitted.items()}
by_seed |= {"ridge": [fit_ridge(refit)(test)], "seasonal naive": [demand[test - 168]]}
by_seed["ensemble"] = [np.mean([by_seed[name] for name in members], axis=(0, 1))]
forecasts = {name: np.mean(each, axis=0) for name, each in by_seed.items()}
test_mae = pd.Series({name: mae(forecast, test) for name, forecast in forecasts.items()})

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Test error, 24 hours ahead

# %% slideshow={"slide_type": "-"} alt="Test MAE, with a dot for each seed. Seasonal naive is above 0.3 GW, and the two models of demand alone are near 0.25. The others are between 0.14 and 0.17, with the ensemble at the low end."
order = test_mae.sort_values(ascending=False).index
dots = {name: [mae(forecast, test) for forecast in by_seed[name]] for name in order}
_, ax = plt.subplots(figsize=(9, 4.2))
nnts.plots.spread(dots, "test MAE (GW), with observed temperature", ax=ax)

# %% [markdown] slideshow={"slide_type": "-"}
# The covariates halve the error of seasonal naive. The four memories are all close to the trees.

# %% [markdown] slideshow={"slide_type": "notes"}
# Each dot is a seed. Compare with the validation figure: the three groups stay, and the order
# within a group does not. Ask whether the gap between two neighbouring memories is larger than that
# between two seeds of one; mostly it is not.

# %% tags=["claim"]
assert 0.42 < test_mae[members].mean() / test_mae["seasonal naive"] < 0.54, test_mae
assert test_mae[list(demand_only)].between(0.22, 0.28).all(), test_mae
assert (test_mae[members] / test_mae["boosted trees"]).between(0.89, 1.12).all(), test_mae

# %% [markdown]
# Errors in neighbouring hours are alike, so for `nnts.compare` we count each day as one origin. Every model's
# forecast is now the mean of its seeds.


# %%
def as_runs(name):
    day, hour = np.divmod(np.arange(len(test)), 24)
    values = pd.DataFrame({"actual": demand[test], "forecast": forecasts[name]}, times[test])
    return (centre["demand"] + spread["demand"] * values).assign(model=name, origin=day, ahead=hour)


all_runs = pd.concat(map(as_runs, forecasts))

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Against the trees, in GW

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
over_trees = nnts.compare(all_runs, against="boosted trees").loc[["ensemble", *members]]
over_trees.assign(MAE=test_mae).round(3)

# %% [markdown] slideshow={"slide_type": "-"}
# **The ensemble is about two standard errors ahead of the trees.** No single design is clearly ahead.

# %% [markdown]
# The networks make different errors, which partly cancel. The two sets of trees make almost the same ones, so
# they gain little from averaging. Sixty days make the ensemble's lead likely, but do not settle it.

# %% [markdown] slideshow={"slide_type": "notes"}
# A negative difference is a lead over the trees; compare each with twice its standard error. Ask
# whether we may now drop the worst member. We may not: the test months would have chosen the model.

# %% tags=["claim"]
gap = over_trees["difference"] / over_trees["standard_error"]
assert test_mae["ensemble"] < 0.152 and -3.6 < gap["ensemble"] < -1 and gap[members].min() > -2.3, (
    gap
)
assert test_mae["ensemble"] < 0.96 * np.mean([dots[name] for name in members])
assert test_mae["boosted trees"] > 0.98 * np.mean(dots["boosted trees"])

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What is a memory worth, in GW?

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
over_none = nnts.compare(all_runs, against="no memory").loc[members]
over_none.round(3)

# %% [markdown] slideshow={"slide_type": "-"}
# Against the head alone, a memory gains up to about a tenth. **Lag features made by hand gain as much.**

# %% [markdown]
# So the past helps, and it matters little who summarises it. Here we knew which lags to offer. A learned memory
# saves that work, which counts when one network must serve series of many kinds.

# %% [markdown] slideshow={"slide_type": "notes"}
# This is the ablation: a negative difference is what a model gains over the head alone. Ask why the
# gains are so small. "No memory" still has yesterday's demand and weather in its own row, and those
# are the most useful lags.

# %% tags=["claim"]
gain = -over_none["difference"] / test_mae["no memory"]
assert 0.05 < gain.max() < 0.16 and gain.iloc[0] > gain.iloc[1:].mean() - 0.02 > 0, gain

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Nobody knows tomorrow's temperature
#
# - An **ex post** forecast uses covariates that were observed later, as ours have done.
# - An **ex ante** forecast uses only what was known at the origin.
#
# Having no archive of weather forecasts, we suppose that tomorrow's temperatures will repeat today's.


# %%
def ex_ante_windows(ends):
    X, weather = windows(ends), table.columns.isin(["temperature", "heat"])
    X[:, -24:, weather] = X[:, -48:-24, weather]
    return X


ex_ante = ex_ante_windows(test)
blind = {
    "ensemble": np.mean([predict(ex_ante) for name in members for predict in fitted[name]], axis=0),
    "boosted trees": np.mean([predict(ex_ante) for predict in fitted["boosted trees"]], axis=0),
    "PatchTST (demand only)": forecasts["PatchTST (demand only)"],
    "MLP, trained ex ante": fit_mlp(refit, cut=ex_ante_windows)(ex_ante),
}

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Test MAE in GW, both ways

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
ex_ante_mae = pd.Series({name: mae(forecast, test) for name, forecast in blind.items()})
both = pd.DataFrame({"ex post MAE": test_mae, "ex ante MAE": ex_ante_mae}).loc[list(blind)]
both.map("{:.3f}".format).replace("nan", "")

# %% [markdown] slideshow={"slide_type": "-"}
# **Ex ante, the lead over PatchTST is gone.** It came from knowing tomorrow's weather.

# %% [markdown]
# Is the only trouble that the models were trained on true temperatures, and trust our guess too much? The
# last row is the MLP on lag features, trained on the guesses too, and the lead does not return. With a real
# weather forecast, expect a score between the two columns.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask which number belongs in a report to the grid operator. Students call the first column wrong; it answers
# another question, namely how good the model is when the weather is known.

# %% tags=["claim"]
assert (ex_ante_mae > 0.97 * ex_ante_mae["PatchTST (demand only)"]).all(), both

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A week of forecasts


# %% slideshow={"slide_type": "-"} alt="A week of November. The ex post forecast follows demand closely. The ex ante forecast misses a hot day's peak, and expects it on the next day."
def draw_week(week=1):
    part = slice(168 * week, 168 * week + 168)
    curves = {
        "observed": demand[test],
        "ex post": forecasts["ensemble"],
        "ex ante": blind["ensemble"],
    }
    in_gw = centre["demand"] + spread["demand"] * pd.DataFrame(curves, times[test])
    nnts.plots.series(in_gw.iloc[part], "demand (GW)")
    plt.ylim(in_gw.min(axis=None) - 0.1, in_gw.max(axis=None) + 0.1)


nnts.slider(draw_week, week=(0, 8, 1))

# %% [markdown] slideshow={"slide_type": "-"}
# Ex ante, the ensemble expects each hot day one day late.

# %% [markdown] slideshow={"slide_type": "notes"}
# Find the hottest day, and follow the ex ante line through the next one. Then move to week 7, which
# holds Christmas, and ask which covariate is missing. The workday flag marks the public holidays,
# but nothing marks the days round them, when many businesses close.

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (interpretation): a supplier's claim
#
# A supplier says: "Our transformer has 40% less error than PatchTST on your data." Its inputs include
# the weather. What two things do you ask for?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The score with the weather forecasts that were issued at each origin, and the score of boosted trees on the
# same inputs. Our own transformer could make that claim, and its architecture is not the reason.

# %% [markdown] slideshow={"slide_type": "notes"}
# The supplier has changed two things at once: the model and its inputs. Ask which of our results
# separates them: the trees on the same inputs, and the ex ante column.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What the TFT adds
#
# The **temporal fusion transformer (TFT)** joins parts that you know, and adds gates:
#
# - an LSTM encoder-decoder, with self-attention over its states;
# - separate inputs for static, past and future covariates;
# - **variable selection**: a softmax that weights the covariates at each time;
# - gates that can switch off a layer, and quantiles as outputs.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask which part would be of no use here: the static inputs, since there is one series. It is
# tempting to read selection and attention weights as causes, but they show only what this one fit
# used.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Build your own
#
# Scoring only the end of a window wastes work. A causal network can learn from every row at once.
# `practice_X` holds windows of four days from before November, and `practice_y` a target for each row.

# %%
practice_X = windows(refit[96::5], days=4)
practice_y = demand[refit[96::5, None] + np.arange(-95, 1)]
practice_X.shape, practice_y.shape

# %% [markdown] tags=["exercise", "build"] slideshow={"slide_type": "-"}
# ### Exercise 5 (build): a forecast at every row
#
# Define, compile and train `my_model`, from `(batch, 96, 14)` to `(batch, 96)`. Each output must be a true
# forecast, 24 hours ahead, of its row's demand.
#
# On November and December, the MAE of the last output must be 25% below that of seasonal naive.

# %% [markdown] tags=["hint"]
# Use any causal memory that returns a sequence, then `head`. Where in the window is the target of row 10?

# %% tags=["stub"]
my_model = ...  # define, compile and train

# %% tags=["wrong", "untrained"] says="trained"
my_model = keras.Sequential([keras.Input((96, 14)), layers.Dense(1), layers.Flatten()])

# %% tags=["wrong", "leak"] says="later rows"
centred = layers.Conv1D(1, 3, padding="same", dilation_rate=24)
my_model = keras.Sequential([keras.Input((96, 14)), centred, layers.Flatten()])
my_model.compile(keras.optimizers.Adam(0.02), "mae")
nnts.fit(my_model, practice_X, practice_y, epochs=8, batch_size=32, verbose=0)
assert np.abs(np.asarray(my_model(practice_X)) - practice_y)[:, :72].mean() < 0.1

# %% tags=["solution"]
my_inputs = keras.Input((96, 14))
my_features = layers.Concatenate()([my_inputs, lru(my_inputs, d=8)])
my_model = keras.Model(my_inputs, my_inputs[:, :, 0] + head(my_features))
my_rate = keras.optimizers.schedules.CosineDecay(0.01, decay_steps=3 * len(practice_X) // 8)
my_model.compile(keras.optimizers.AdamW(my_rate, weight_decay=0.4), "mae")
my_history = my_model.fit(practice_X, practice_y, epochs=3, batch_size=8, verbose=0)

# %% tags=["solution"]
causal = layers.Conv1D(32, 2, padding="causal", activation="relu")
my_model = keras.Sequential([keras.Input((96, 14)), causal, layers.Dense(1), layers.Flatten()])
my_model.compile(keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(0.02, 360)), "mae")
nnts.fit(my_model, practice_X, practice_y, epochs=4, batch_size=16, verbose=0)


# %% tags=["check"]
@nnts.check
def exercise_5(my_model):
    assert isinstance(my_model, keras.Model), "Store the model itself, not what fit returns."
    X = windows(test, days=4)
    outputs = np.asarray(my_model(X))
    assert outputs.shape == (len(X), 96), f"The output should be (batch, 96), not {outputs.shape}."
    assert np.isfinite(outputs).all(), "Some outputs are NaN. Try a lower learning rate."
    for cut in (10, 50, 90):
        altered = np.concatenate([X[:32, :cut], X[:32, cut:] + 1], axis=1)
        assert np.allclose(np.asarray(my_model(altered))[:, :cut], outputs[:32, :cut], atol=1e-3), (
            "An output depends on later rows. That is a leak: its target is written 24 rows further on."
        )
    yours, naive = mae(outputs[:, -1], test), mae(demand[test - 168], test)
    print(f"MAE in GW: yours {yours:.3f}, seasonal naive {naive:.3f}")
    assert yours < 0.75 * naive, "You are not 25% ahead. Is the model trained, with hidden units?"


# %% [markdown] tags=["answer"]
# A causal `Conv1D` passes too. With `padding="same"` or unmasked attention, the training loss can be far lower,
# because the network reads its target 24 rows further on.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask where the target of row 10 can be found: in row 34, as the demand of a day earlier. A layer
# that is not causal will copy it, and a training loss near zero is the sign. The check alters later
# rows, and requires the earlier outputs to stay the same.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - A TCN reads fixed lags, attention chooses by content, and a linear recurrence keeps fading averages. All
#   three compute every time at once.
# - Patches make a long context cheap. PatchTST is a transformer on patches of one normalised series.
# - The right covariates can matter more than the architecture or the length of the context.
# - An average of different networks came slightly ahead of tuned trees. An MLP on lag features matched
#   any one of them.
# - Observed weather flatters a forecast. Always say which inputs were known at the origin.

# %% [markdown]
# ### Further reading
#
# - TCN: Bai, Kolter and Koltun, "An empirical evaluation of generic convolutional and recurrent
#   networks for sequence modeling" (2018).
# - Transformers: Vaswani and others, "Attention is all you need" (2017). PatchTST: Nie and others,
#   "A time series is worth 64 words" (2023).
# - DLinear: Zeng and others, "Are transformers effective for time series forecasting?" (2023).
# - LRU: Orvieto and others, "Resurrecting recurrent neural networks for long sequences" (2023).
# - Gu and Dao, "Mamba: linear-time sequence modeling with selective state spaces" (2023).
# - TFT: Lim and others, "Temporal fusion transformers for interpretable multi-horizon time series
#   forecasting" (2019).
# - Hyndman and Athanasopoulos, *Forecasting: Principles and Practice*, 3rd edition,
#   [section 7.6](https://otexts.com/fpp3/forecasting-regression.html), on ex ante and ex post forecasts.
#
# **Next:** these networks had less than a year from which to learn. In [lesson 22](22_pretrain_a_forecaster.ipynb) we
# simulate as much as we like.
