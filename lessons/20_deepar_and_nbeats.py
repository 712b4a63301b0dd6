# %% [markdown] slideshow={"slide_type": "slide"}
# # 20 · DeepAR and N-BEATS
#
# **Forecasting libraries offer networks with famous names. What is inside them, and how well do
# they forecast Chicago's riders, for each day and for a whole fortnight?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - give a network past, future and static covariates;
# - build DeepAR, and draw sample paths from it;
# - build N-BEATS and N-HiTS, and read a decomposition with care;
# - choose between paths and direct quantiles.
#
# *About 120 minutes. You need the LSTM of [lesson 08](08_lstm.ipynb), the task and the functional
# API of [lesson 09](09_when_lstm_pays.ipynb), the likelihoods and quantiles of
# [lesson 10](10_forecasting_distributions.ipynb), the window scaling of
# [lesson 17](17_many_series.ipynb) and the scores of [lesson 19](19_is_the_lead_real.ipynb). The
# code runs for about a minute.*

# %%
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from pandas.tseries.holiday import USFederalHolidayCalendar
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

import nnts_course as nnts

nnts.start()

import keras
from keras import layers, ops

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The task of lesson 09, with uncertainty
#
# The data are the daily riders at 20 railway stations in Chicago. Each Sunday night, forecast
# $H = 14$ days. This time, give five quantiles for each day: 10%, 30%, 50%, 70% and 90%.

# %%
riders = nnts.load("ridership")
days = riders.index
PAST, H = 56, 14
taus = np.array([0.1, 0.3, 0.5, 0.7, 0.9], "float32")

# An origin is the row of the first day to be forecast. The first year only supplies covariates.
mondays = np.arange(7 * 62, len(days) - H + 1, 7)
train_origins, valid_origins, test_origins = mondays[:-104], mondays[-207:-104], mondays[-103:]

# %% slideshow={"slide_type": "-"} alt="Daily riders at three stations in autumn 2013. Clark/Lake has over ten times the riders of California. All fall at weekends and at Thanksgiving."
shown = riders.loc["2013-10":"2013-12", ["clark_lake", "belmont", "california"]]
nnts.plots.series(shown, "riders a day")

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The stations differ in size, but share the week and the holidays.

# %% [markdown]
# The stations differ greatly in size, but they share the week and the holidays. Both architectures
# of this lesson are **global models**, made for such collections of related series.
#
# The test is the last two years, as in lesson 09. The hyperparameters below were chosen on the two
# validation years before them, with networks trained on still earlier data. Here we train the
# chosen designs on everything before the test.

# %% [markdown] slideshow={"slide_type": "notes"}
# One global network will serve all the stations, and the last two years are the test. Ask what it
# could learn at Clark/Lake that is of use at California: the shape of a week and of a holiday. Then
# ask what it needs to keep them apart: the name of the station, and a scale.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Three kinds of covariate

# %% slideshow={"slide_type": "-"} alt="Four rows cut at the origin. The target and a past covariate are known only before it. A future covariate and a static covariate are also known for the next 14 days."
nnts.diagrams.covariate_kinds()

# %% [markdown] slideshow={"slide_type": "-"}
# A past covariate is known for all 14 days ahead only if we **delay it by at least 14 days**.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask where tomorrow's temperature belongs. It is tempting to say future, but only its forecast is
# known ahead. The observed temperature is a past covariate, and in the wrong row it is a leak.

# %% [markdown]
# Every forecasting library asks you to sort your columns in this way, and a column in the wrong
# list is a leak. Our **future covariates** come from the calendar. The **static covariate** is the
# station. Our **past covariate** says how unusual a day was at all stations together. We delay it
# by 52 weeks, so that it tells the network what happened on the same weekday last year.

# %%
holidays = USFederalHolidayCalendar().holidays(days[0], days[-1], return_name=True)
is_major = holidays.str.contains("New Year|Memorial|Independence|Labor|Thanksgiving|Christmas")
everyone = riders.sum(axis=1)
usual = everyone.groupby(days.day_of_week).transform(lambda same: same.rolling(8).median())

known = pd.DataFrame(index=days)
known["major"] = days.isin(holidays.index[is_major])
known["minor"] = days.isin(holidays.index[~is_major])
known["year_end"] = (days.month == 12) & (days.day >= 24)
known["last_year"] = (everyone / usual - 1).shift(364).fillna(0)
angle = 2 * np.pi * days.day_of_year / 365.25
known["sin"], known["cos"] = np.sin(angle), np.cos(angle)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### What our networks are told
#
# | Kind | Covariates |
# |---|---|
# | Future | major holiday, minor holiday, end of the year, sine and cosine of the date |
# | Past | how unusual the same day was 52 weeks ago, at all stations together |
# | Static | the station, as an **embedding**: eight learned numbers |
#
# The six future and past covariates are the columns of the table `known`.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One scale for each window
#
# With $y_t$ the riders, and $\bar y$ their mean over the 56 days up to the origin $T$,
#
# $$s = 1 + \bar y, \qquad z_t = \frac{y_t}{s} - 1 .$$
#
# The networks read $z$, and $\hat z$ is their forecast. A value of $-0.5$ means half of the recent
# level, at any station.

# %% [markdown]
# This is lesson 17's window normalisation, in a form that suits counts. Adding 1 protects a window
# of zeros. After scaling, a small station would count as much as a large one, but our errors are
# measured in riders. So $s$ is also the sample weight.


# %%
def windows(origins):
    """The riders round each origin at each station: (origins × 20, PAST + H)."""
    rows = origins[:, None] + np.arange(-PAST, H)
    return riders.to_numpy("float32")[rows].swapaxes(1, 2).reshape(-1, PAST + H)


def make_samples(origins):
    y, rows = windows(origins), origins[:, None] + np.arange(-PAST, H)
    scale = 1 + y[:, :PAST].mean(axis=1)
    z = y / scale[:, None] - 1
    inputs = {
        "past": z[:, :PAST],
        "covariates": known.to_numpy("float32")[rows].repeat(20, axis=0),
        "station": np.tile(np.arange(20), len(origins)),
    }
    return inputs, z[:, PAST:], scale


def in_riders(z, scale):
    return (z + 1) * scale[:, None, None]


train, (test_inputs, _, test_scale) = make_samples(train_origins), make_samples(test_origins)
actual = windows(test_origins)[:, PAST:]
{name: values.shape for name, values in train[0].items()}

# %% tags=["claim"]
assert len(test_origins) == 103 and set(days[mondays].day_name()) == {"Monday"}
assert train_origins[-1] + H <= test_origins[0] == len(days) - 7 * 104
assert shown["clark_lake"].mean() > 10 * shown["california"].mean()

# %% [markdown]
# All our networks train by lesson 09's recipe: weight decay, and a learning rate that falls to
# zero.


# %%
def train_network(model, loss, x, y, scale, epochs, batch_size, rate, decay):
    schedule = keras.optimizers.schedules.CosineDecay(rate, epochs * len(y) // batch_size)
    model.compile(keras.optimizers.AdamW(schedule, weight_decay=decay), loss)
    weight = scale / scale.mean()
    nnts.fit(model, x, y, sample_weight=weight, epochs=epochs, batch_size=batch_size, verbose=0)


# %% [markdown] slideshow={"slide_type": "slide"}
# ## DeepAR: an LSTM that outputs a density
#
# The LSTM reads yesterday's value, today's covariates $v_t$ and the station's embedding $g$. From
# its state $h_t$, an MLP gives the centre $\mu_t$, the scale $\sigma_t$ and the degrees of freedom
# $\nu_t$ of a Student's $t$ density for $z_t$.

# %% slideshow={"slide_type": "-"} alt="Three steps of an LSTM. Each reads the previous observed value, the covariates and the station's embedding, and gives the three parameters of a density, under which the next observed value is scored."
nnts.diagrams.deepar_steps()

# %% [markdown] slideshow={"slide_type": "notes"}
# Follow one column upwards, from the inputs to the score. Ask which lesson gave us each part: the
# LSTM is from lesson 08, the density from lesson 10, and one network for many series from lesson
# 17. The output is three numbers that describe a density, and is easily mistaken for three
# forecasts.

# %% [markdown]
# In symbols,
#
# $$\begin{aligned}
# h_t &= \operatorname{LSTM}(h_{t-1};\ z_{t-1},\ v_t,\ g), \\
# (\mu_t, \sigma_t, \nu_t) &= \operatorname{MLP}(h_t).
# \end{aligned}$$
#
# You have met every part: the LSTM in lesson 08, the density in lesson 10, and one network for all
# series in lesson 17. The **embedding** $g$ is eight learned numbers that describe the station.
# Together they are **DeepAR**, for *deep autoregression*.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### DeepAR in two equations
#
# $$\begin{aligned}
# h_t &= \operatorname{LSTM}(h_{t-1};\ z_{t-1},\ v_t,\ g) \\
# (\mu_t, \sigma_t, \nu_t) &= \operatorname{MLP}(h_t)
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "-"}
# An LSTM could learn to carry last Monday's value for seven steps, but it is easier to give it that
# value. So it reads the weekday too, and five `LAGS`: 1, 7, 14, 21 and 28. It then needs only two
# weeks before the origin to **warm up** its state.

# %%
LAGS = np.array([1, 7, 14, 21, 28])
warm_up, ahead = np.arange(PAST - 14, PAST), np.arange(PAST, PAST + H)


def step_inputs(z, inputs, t, copies=1):
    """What the LSTM reads on the days `t` (0 is a Monday). `z` has `copies` rows per window."""
    weekday = np.tile(np.eye(7, dtype="float32")[t % 7], (len(z), 1, 1))
    covariates = inputs["covariates"][:, t].repeat(copies, axis=0)
    station = inputs["station"].repeat(copies)[:, None].repeat(len(t), axis=1)
    return [np.concatenate([z[:, t[:, None] - LAGS], covariates, weekday], axis=-1), station]


# %% [markdown]
# As in lesson 10, softplus turns raw outputs into a positive scale, and into more than two degrees
# of freedom. The factor 0.1 starts the scale at a plausible size.


# %%
def t_parameters(raw):
    return raw[..., 0], 0.005 + 0.1 * ops.softplus(raw[..., 1]), 2 + ops.softplus(raw[..., 2])


# %% [markdown] slideshow={"slide_type": "slide"}
# ### DeepAR in Keras


# %% slideshow={"slide_type": "-"}
def build_deepar(units=32):
    x = keras.Input((None, len(LAGS) + known.shape[1] + 7))
    station = keras.Input((None,), dtype="int32")
    state = [keras.Input((units,)), keras.Input((units,))]
    lstm = layers.LSTM(units, return_sequences=True, return_state=True)
    head = keras.Sequential([layers.Dense(units, "relu"), layers.Dense(3)])

    joined = layers.Concatenate()([x, layers.Embedding(20, 8)(station)])
    network = keras.Model([x, station], head(lstm(joined)[0]))
    outputs, h, c = lstm(joined, initial_state=state)
    return network, keras.Model([x, station, *state], [*t_parameters(head(outputs)), h, c])


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# We train the first model. The second, the *stepper*, also takes and returns the state, so that it
# can run one day at a time. `t_parameters` keeps $\sigma$ positive and $\nu$ above 2.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask how many sets of weights the two models hold. Students often say two. A layer that is called
# twice shares its weights, so training the first model trains the second.

# %% [markdown]
# The two models share their layers, and so their weights. We train the first. The second, the
# *stepper*, also takes and returns the LSTM's two states, so that we can run it one day at a time.
# `None` in a shape allows a sequence of any length.

# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ### Training: one step ahead, on every day
#
# Split the likelihood of $n$ days into one factor for each day. The network summarises all that came
# before in three numbers. The loss $L$ is the mean negative logarithm.
#
# $$\begin{aligned}
# p(z_1, \dots, z_n) &= \textstyle\prod_t p(z_t \mid z_1, \dots, z_{t-1}) \\
# &= \textstyle\prod_t p(z_t \mid \mu_t, \sigma_t, \nu_t) \\
# L &= -\tfrac{1}{n} \textstyle\sum_t \log p(z_t \mid \mu_t, \sigma_t, \nu_t)
# \end{aligned}$$
#
# The lags are always the *observed* values. This is called **teacher forcing**.

# %% [markdown] slideshow={"slide_type": "notes"}
# The first line is the product rule, and is true of any series. Ask where the model enters: in the
# second line, where $p$ becomes a $t$ density. No term scores a forecast of more than one step,
# although we will ask for fourteen.


# %%
def t_loss(z, raw):
    return ops.mean(nnts.student_t_nll(z, *t_parameters(raw)), axis=-1)


def fit_deepar(samples, seed=0):
    keras.utils.set_random_seed(seed)
    inputs, target, scale = samples
    z, t = np.hstack([inputs["past"], target]), np.append(warm_up, ahead)
    network, stepper = build_deepar()
    x = step_inputs(z, inputs, t)
    train_network(network, t_loss, x, z[:, t], scale, epochs=8, batch_size=64, rate=0.02, decay=0.1)
    stepper.compile(jit_compile=True)  # no loss: this only makes its predictions faster
    return stepper


# %%
deepar = fit_deepar(train)
print(f"{deepar.count_params():,} weights")

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Forecasting: draw, feed back, repeat

# %% slideshow={"slide_type": "-"} alt="The same three steps after the origin. A value is drawn from each step's density and becomes an input of the next step."
nnts.diagrams.deepar_steps(sampling=True)

# %% [markdown] slideshow={"slide_type": "-"}
# Each draw $\tilde z_t$ takes the place of the unknown value. Fourteen draws make one **sample
# path**.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what has changed since the training diagram. The weights have not: only the inputs have.
# Follow the arrow from the first draw into the second step, since that is how a busy Monday makes a
# busy Tuesday more likely.

# %% [markdown]
# The density for Tuesday depends on what happens on Monday, which we do not know. So we simulate,
# as in lesson 04. The network reads the past once, and every path starts from the state that it
# reached. All the paths then move forward together, as the rows of one large batch.


# %%
def sample_paths(stepper, inputs, count=100):
    """Possible futures of each window: (windows, H, count)."""
    rng = np.random.default_rng(0)
    z = np.pad(inputs["past"], [(0, 0), (0, H)])  # with room for the draws
    zeros = [np.zeros((len(z), state.shape[1]), "float32") for state in stepper.inputs[2:]]
    *_, h, c = stepper(step_inputs(z, inputs, warm_up) + zeros)
    z, h, c = (np.repeat(rows, count, axis=0) for rows in (z, h, c))  # a row for each path
    for t in ahead[:, None]:
        mu, sigma, nu, h, c = stepper.predict_on_batch([*step_inputs(z, inputs, t, count), h, c])
        z[:, t] = np.maximum(mu + sigma * rng.standard_t(nu), -1)  # -1 is no riders
    return z[:, PAST:].reshape(-1, count, H).swapaxes(1, 2)


def quantiles_of(values, axis=-1):
    return np.moveaxis(np.quantile(values, taus, axis), 0, -1)


# %%
paths = in_riders(sample_paths(deepar, test_inputs), test_scale)
forecasts = {"DeepAR": quantiles_of(paths)}
paths.shape, forecasts["DeepAR"].shape

# %% [markdown] slideshow={"slide_type": "slide"}
# ### From paths to quantiles


# %% slideshow={"slide_type": "-"} alt="Two weeks round Thanksgiving 2014 at Clark/Lake. Left: 20 sample paths, which all fall on the holiday. Right: their median and 80% interval, with the observed riders."
def draw_paths(station="clark_lake", week=14, count=20):
    row, steps = 20 * week + riders.columns.get_loc(station), np.arange(1, H + 1)
    low, _, median, _, high = forecasts["DeepAR"][row].T
    _, (left, right) = plt.subplots(1, 2, sharey=True, subplot_kw={"xticks": [1, 7, 14]})
    left.plot(steps, paths[row, :, :count], color=nnts.plots.BLUE, alpha=0.4, linewidth=1)
    right.fill_between(steps, low, high, alpha=0.3, label="80%")
    curves = pd.DataFrame({"median": median, "observed": actual[row]}, steps)
    nnts.plots.series(curves, "", "days ahead", ax=right)
    left.set(xlabel="days ahead", ylabel="riders a day", ylim=(0, None))
    left.set_title(f"from {days[test_origins[week]]:%d %B %Y}")


nnts.slider(draw_paths, station=list(riders.columns), week=(0, 102, 1), count=(1, 100, 1))

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Left: sample paths. Right: the median and 80% interval of 100 paths, day by day.

# %% [markdown]
# Day 4 is Thanksgiving, and the paths fall there because a covariate says so. The quantiles on the
# right are simply those of the 100 paths on each day. Move `count` to 1 to see that a single path is
# one possible future, with its own noise. Then try other weeks, and look for days that leave the
# band.
#
# The published DeepAR stacks several LSTM layers, and uses a Gaussian density or, for counts, a
# negative binomial. It draws windows from large series more often, where we weight them. Student's
# $t$ and the extra lags are common in the libraries.

# %% [markdown] slideshow={"slide_type": "notes"}
# Day 4 is Thanksgiving. Move `count` from 1 upwards.
# Ask why we do not feed back the centre, which is 100 times cheaper:
# Monday's uncertainty would then never reach Tuesday.

# %% tags=["claim"]
thanksgiving = 20 * 14 + riders.columns.get_loc("clark_lake")
assert holidays[days[test_origins[14] + 3]].startswith("Thanksgiving")
assert forecasts["DeepAR"][thanksgiving, 3, 2] < 0.5 * forecasts["DeepAR"][thanksgiving, 10, 2]

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): observed or drawn?
#
# DeepAR reads the lags 1, 7, 14, 21 and 28. Over the 14 days of one path, that makes 70 lagged
# inputs. How many of them are its own draws?

# %% [markdown] tags=["hint"]
# On day $j$ ahead, lag $\ell$ is a draw if $j - \ell \ge 1$.

# %% tags=["stub", "numbers"]
drawn_inputs = ...

# %% tags=["wrong"] says="Lag 7"
drawn_inputs = 13

# %% tags=["solution"]
drawn_inputs = 13 + 7


# %% tags=["check"]
@nnts.check
def exercise_1(drawn_inputs):
    assert drawn_inputs != 13, "That is lag 1. Lag 7 also passes the origin, in the second week."
    assert drawn_inputs == 20, "For each lag, count the days on which it points after the origin."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Lag 1 on days 2 to 14, and lag 7 on days 8 to 14: 20. In training all 70 were observed, so the
# network has never practised on its own draws.

# %% [markdown] slideshow={"slide_type": "notes"}
# The likely wrong answer is 13, which forgets that lag 7 passes the origin in the second week. Ask
# why lag 14 never does: on day 14 it points at the origin itself, which was observed.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## N-BEATS: explain the past, then subtract it

# %% slideshow={"slide_type": "-"} alt="The past passes three blocks: trend, season and generic. Each block's backcast is subtracted from the input before the next block reads it. The three blocks' forecasts are added."
nnts.diagrams.nbeats_blocks()

# %% [markdown] slideshow={"slide_type": "-"}
# Each block is an MLP. Its **backcast** is subtracted from the past, and its **forecast** is added
# to the others.

# %% [markdown]
# **N-BEATS** (neural basis expansion analysis for time series) has no recurrence, and feeds nothing
# back. A forecast covers the 14 days ahead. A backcast covers the past, and is the part of the input
# that its block has dealt with.

# %% [markdown] slideshow={"slide_type": "notes"}
# Follow the top line, which loses a backcast at each block, and then the bottom line, which gains a
# forecast. Ask which term of the loss makes a backcast resemble the past. There is none: only the
# forecast is scored. Come back to this at the decomposition.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Two residual connections

# %% [markdown] slideshow={"slide_type": "-"}
# Block $k$ reads $r_{k-1}$, which is what the earlier blocks have left of the 56 past values $r_0$:
#
# $$\begin{aligned}
# r_k &= r_{k-1} - \text{backcast}_k, \\
# \hat z &= \text{forecast}_1 + \text{forecast}_2 + \text{forecast}_3.
# \end{aligned}$$
#
# A line that goes round a layer and is then added to its output, or subtracted, is a **residual
# connection**. Like the LSTM's cell, it gives the gradient a short way back. N-BEATS has one such
# line for the past and one for the future, so its authors call it *doubly residual*.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A block chooses coefficients, not values
#
# A **basis** is a set of fixed curves $B_1, B_2, \dots$, and the MLP gives their coefficients
# $\theta_i$:
#
# $$\text{forecast}(j) = \sum_i \theta_i\, B_i(j), \qquad j = 1, \dots, H.$$


# %%
def trend(length, degree=2):
    return np.linspace(0, 1, length) ** np.arange(degree + 1)[:, None]


def season(length, period=7):
    angles = 2 * np.pi * np.arange(1, period // 2 + 1)[:, None] * np.arange(length) / period
    return np.array([wave(angle) for angle in angles for wave in (np.cos, np.sin)])


def generic(length):
    return np.eye(length)


# %% slideshow={"slide_type": "-"} alt="Three bases over 14 days: a constant, a line and a parabola; waves with a period of a week; and spikes that each cover one day."
def draw_bases(bases, most=3):
    _, axes = plt.subplots(1, 3, figsize=(9, 2.6), sharey=True)
    for ax, (name, basis) in zip(axes, bases.items(), strict=True):
        ax.plot(np.arange(1, H + 1), basis(H)[:most].T)
        ax.set(title=f"{name}: {len(basis(H))} curves", xlabel="days ahead", xticks=[1, 7, 14])
    axes[0].set_ylabel("basis curve")


draw_bases({"trend": trend, "season": season, "generic": generic})

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# A trend block can draw only a parabola, and a seasonal block only a weekly pattern. A generic
# block can draw anything.

# %% [markdown] slideshow={"slide_type": "notes"}
# Each panel shows only the first three curves. Ask which basis can draw a holiday: only the generic
# one, which has a curve for each day. The curves are not learned: only their coefficients are.

# %% [markdown]
# Each panel shows the first three curves. Whatever its MLP learns, a trend block can only draw a
# parabola, and a seasonal block only a pattern that repeats each week and sums to zero. A generic
# block can draw anything. The backcast is made in the same way, from its own coefficients and
# 56-day curves.
#
# The original N-BEATS reads nothing but the series, and gives one value for each day. We extend it
# in two ways. Every block also reads the covariates of the days ahead and the station's embedding,
# much as in the variant called **NBEATSx**. And every block gives coefficients for each of our five
# quantiles. Ignore `pool` until the section on N-HiTS.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One block in Keras


# %% slideshow={"slide_type": "-"}
def block(residual, context, basis, width, pool):
    x = ops.max(layers.Reshape((-1, pool))(residual), axis=-1) if pool > 1 else residual
    x = layers.Concatenate()([x, *context]) if context else x
    x = layers.Dense(width, "relu")(layers.Dense(width, "relu")(x))

    back, fore = basis(PAST).astype("float32"), basis(H).astype("float32")
    backcast = ops.matmul(layers.Dense(len(back))(x), back)
    theta = layers.Dense(len(fore) * len(taus), kernel_initializer="zeros")(x)
    theta = layers.Reshape((len(fore), len(taus)))(theta)
    return backcast, ops.einsum("niq,ij->njq", theta, fore)  # sum over the curves i


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `context` holds the covariates, `basis(n)` gives the curves over `n` days, and `taus` are the five
# quantile levels. `pool` is 1 until N-HiTS.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The chain of blocks


# %% slideshow={"slide_type": "-"}
def build_nbeats(bases=(trend, season, generic), pools=(1, 1, 1), width=128, covariates=True):
    inputs, context = {"past": keras.Input((PAST,), name="past")}, []
    if covariates:
        inputs["covariates"] = keras.Input((PAST + H, known.shape[1]), name="covariates")
        inputs["station"] = keras.Input((), dtype="int32", name="station")
        context.append(layers.Flatten()(inputs["covariates"][:, PAST:]))
        context.append(layers.Embedding(20, 8)(inputs["station"]))

    residual, parts = inputs["past"], []
    for basis, pool in zip(bases, pools, strict=True):
        backcast, forecast = block(residual, context, basis, width, pool)
        residual = residual - backcast
        parts.append(forecast)
    return keras.Model(inputs, ops.stack(parts, axis=1))


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The sum of the parts gives **direct quantiles**, trained by the pinball loss.

# %% [markdown]
# The model returns each block's part, with shape `(windows, blocks, 14, 5)`, so that we can look at
# them later. Their sum is the forecast, and the loss is its pinball loss. These are **direct
# quantiles**: one pass gives all of them for all 14 days. Nothing stops them from crossing, so we
# sort them.


# %%
def pinball_loss(z, parts):
    error = z[..., None] - ops.sum(parts, axis=1)
    return ops.mean(ops.maximum(taus * error, (taus - 1) * error), axis=(1, 2))


def fit_nbeats(samples, seed=0, **design):
    keras.utils.set_random_seed(seed)
    (inputs, target, scale), model = samples, build_nbeats(**design)
    x = {name: inputs[name] for name in model.input}
    recipe = {"epochs": 15, "batch_size": 128, "rate": 0.005, "decay": 0.5}
    train_network(model, pinball_loss, x, target, scale, **recipe)
    return model


def direct_quantiles(model, inputs, scale):
    parts = model({name: inputs[name] for name in model.input}).numpy()
    return in_riders(np.sort(parts.sum(axis=1), axis=-1), scale)


# %%
nbeats, other_seed = fit_nbeats(train), fit_nbeats(train, seed=1)
forecasts["N-BEATS"] = direct_quantiles(nbeats, test_inputs, test_scale)
forecasts["N-BEATS, other seed"] = direct_quantiles(other_seed, test_inputs, test_scale)
print(f"{nbeats.count_params():,} weights")

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What each block forecasts, from two seeds

# %% slideshow={"slide_type": "-"} alt="The parts of the median forecast for Thanksgiving 2014 at Clark/Lake, from two seeds: a smooth trend, a weekly pattern, and a generic part that holds the fall on the holiday. The generic part also holds some of the fall at the weekend."
medians = np.array([model(test_inputs)[..., 2] for model in (nbeats, other_seed)])


def draw_parts(station="clark_lake", week=14):
    row, steps = 20 * week + riders.columns.get_loc(station), np.arange(1, H + 1)
    parts = test_scale[row] * medians[:, row] / 1000  # seed, block, day
    parts[:, 0] += test_scale[row] / 1000  # the level belongs to the trend
    _, axes = plt.subplots(1, 4, sharey=True, subplot_kw={"xticks": [1, 7, 14]})
    curves = [*parts.swapaxes(0, 1), parts.sum(axis=1)]
    for ax, title, pair in zip(
        axes, ["trend", "+ season", "+ generic", "= forecast"], curves, strict=True
    ):
        ax.plot(steps, pair.T)
        ax.set(title=title, xlabel="days ahead")
    axes[3].plot(steps, actual[row] / 1000, ".", color=nnts.plots.INK, label="observed")
    axes[3].legend(loc="lower center", handletextpad=0)
    axes[0].set_ylabel("thousand riders")


nnts.slider(draw_parts, station=list(riders.columns), week=(0, 102, 1))

# %% [markdown] slideshow={"slide_type": "-"}
# Each colour is a seed. The bases fix the shape of each part, but not its share of the forecast.

# %% [markdown]
# The parts look like a classical decomposition: a slow curve, a weekly pattern, and a remainder.
# The fall on Thanksgiving is in the generic part, since no other basis can draw a single day.
# However, the generic block can draw trends and seasons too, and the loss sees only the sum. Look
# at the ordinary weekend on days 13 and 14: **some of the weekly pattern is in the generic part**,
# so the seasonal part understates it. The two seeds are close here, but over
# all the test windows they agree on the sum better than on the parts.
#
# The published N-BEATS is far larger. Its interpretable version has three trend blocks and three
# seasonal blocks, of four layers each, and no generic block; its other version has only generic
# blocks. Its published scores come from ensembles of up to 180 networks.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask which panel holds Thanksgiving, on day 4: the generic one, since no other basis can draw a
# single day. Then ask why the weekend appears in two panels. The loss sees only the sum, so nothing
# keeps the weekly pattern in the seasonal block, and "interpretable" promises less than it seems
# to.

# %% tags=["claim"]
disagreement = medians[0] - medians[1]
assert np.abs(disagreement[:, 2]).mean() > 1.3 * np.abs(disagreement.sum(axis=1)).mean()
assert (medians[:, thanksgiving, 2, 3] < medians[:, thanksgiving, 2, 10] - 0.4).all()
assert medians[0, thanksgiving, 2, 12:].mean() < medians[0, thanksgiving, 2, 7:12].mean() - 0.05
assert np.allclose(medians[:, :, 1, :7], medians[:, :, 1, 7:], atol=1e-4)
assert np.allclose(medians[:, :, 1].sum(axis=-1), 0, atol=1e-4)

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 2 (interpretation): a falling trend
#
# A manager sees the trend part fall over the fortnight, and concludes that the station is losing
# its riders. What would you check first?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Whether the *sum* falls, since another block may cancel the trend. Whether other seeds agree. And
# whether a holiday lies in those days: a parabola over two weeks says nothing about the long run.

# %% [markdown] slideshow={"slide_type": "notes"}
# The word "trend" suggests years, and this curve covers fourteen days. Ask what would show a real
# loss of riders: the observed series, compared with the same weeks of earlier years.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What N-HiTS adds: a resolution for each block
#
# A block reads the past after **pooling**, and forecasts a few **knots**, joined by straight lines.


# %%
def knots(length, every):
    places = np.linspace(0, length - 1, int(np.ceil(length / every)))
    return np.array([np.interp(range(length), places, peak) for peak in np.eye(len(places))])


resolutions = {"coarse": 7, "medium": 2, "fine": 1}
coarse_to_fine = {name: partial(knots, every=every) for name, every in resolutions.items()}

# %% slideshow={"slide_type": "-"} alt="Three interpolation bases over 14 days, from coarse to fine: two straight lines, seven wide triangles, and fourteen narrow ones."
draw_bases(coarse_to_fine, most=H)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Pooling keeps the largest value of every few days. The first block draws the outline, and the
# later blocks add the detail.

# %% [markdown] slideshow={"slide_type": "notes"}
# Each triangle is the curve of one knot, so the coarse block can draw only a straight line. Ask how
# many outputs each block would need for 720 hours, with a knot each week, day and hour: 5, 30 and
# 720. The saving is large only for long horizons.

# %% [markdown]
# Interpolation is just another basis, made of triangles. Max pooling keeps the largest value of
# every `pool` days. So the first block of **N-HiTS** (neural hierarchical interpolation for time
# series) sees 8 numbers of the past and forecasts 2, and the later blocks add the detail. It was
# designed for horizons of hundreds of steps, where that saves many weights. With only 14 days, we
# should expect little from it.

# %%
nhits = fit_nbeats(train, bases=coarse_to_fine.values(), pools=resolutions.values())
forecasts["N-HiTS"] = direct_quantiles(nhits, test_inputs, test_scale)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The test: the rivals
#
# - **Seasonal naive**, **ETS**, and the **weekday median** of the last eight weeks.
# - An **MLP** with the inputs of N-BEATS and about as many weights: a single generic block.
# - N-BEATS with **no covariates**, which reads only the series, as the original does.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The test is the last two years. MAE scores the median, CRPS scores all five quantiles, and
# coverage is the share of days in the 80% interval.

# %% [markdown] slideshow={"slide_type": "notes"}
# Take a vote on the order before the result, and keep it on the board. Ask what each of the last
# two rivals tests: the MLP removes the architecture and keeps the inputs, and the other does the
# reverse.

# %%
mlp = fit_nbeats(train, bases=[generic], pools=[1], width=256)
forecasts["MLP"] = direct_quantiles(mlp, test_inputs, test_scale)
series_only = fit_nbeats(train, covariates=False)
forecasts["N-BEATS, no covariates"] = direct_quantiles(series_only, test_inputs, test_scale)

# %% [markdown]
# ETS has a level and an additive season, which did better on validation than a multiplicative one.
# Its Gaussian intervals would suit these data badly, because of the holidays. So each simple rival
# gets the quantiles of its own errors in the validation years, for each station and each day ahead.


# %%
def ets(origins):
    """Estimate on the five years before the first origin, and then only update the states."""
    first, result = origins[0] - 5 * 364, []
    form = {"seasonal": "add", "seasonal_periods": 7, "initialization_method": "heuristic"}
    for y in riders.to_numpy(float)[first:].T:
        estimates = ETSModel(y[: 5 * 364], **form).fit(disp=False, return_params=True)
        states, last = ETSModel(y, **form).smooth(estimates), origins[:, None] - first - 1
        result.append(states.level[last] + states.season[last - 6 + np.arange(H) % 7])
    return np.stack(result, axis=1).reshape(-1, H)


def weekday_median(origins, weeks=8):
    recent = windows(origins)[:, PAST - 7 * weeks : PAST]
    return np.tile(np.median(recent.reshape(-1, weeks, 7), axis=1), 2)


# %%
simple = {"weekday median": weekday_median, "ETS": ets}
simple["seasonal naive"] = partial(weekday_median, weeks=1)
for name, rule in simple.items():
    errors = (windows(valid_origins)[:, PAST:] - rule(valid_origins)).reshape(-1, 20, H)
    spread = np.tile(quantiles_of(errors, axis=0), (len(test_origins), 1, 1))
    forecasts[name] = rule(test_origins)[..., None] + spread

# %% [markdown]
# We score the median by its MAE, and the whole distribution by its CRPS, approximated by twice the
# mean pinball loss of the five quantiles. The outer two quantiles make an 80% interval.

# %%
absolute, crps, scores = {}, {}, {}
for name, q in forecasts.items():
    error = actual[..., None] - q
    absolute[name] = np.abs(error[..., 2])
    crps[name] = 2 * np.maximum(taus * error, (taus - 1) * error).mean(axis=-1)
    held = 100 * nnts.coverage(actual, q[..., 0], q[..., -1])
    scores[name] = {"MAE": absolute[name].mean(), "CRPS": crps[name].mean(), "coverage": held}
scores = pd.DataFrame(scores).T

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Two years of forecasts

# %% slideshow={"slide_type": "-"} alt="MAE, CRPS and coverage of nine forecasts. The five networks with covariates are close together, at about half the error of ETS. N-BEATS without covariates lies between. The networks' 80% intervals hold less than 80%."
_, axes = plt.subplots(1, 3, sharey=True)
labels = ["MAE (riders)", "CRPS (riders)", "in the 80% interval (%)"]
for ax, column, label in zip(axes, scores, labels, strict=True):
    ax.bar_label(ax.barh(scores.index, scores[column]), fmt="%.0f", padding=-32, color="white")
    ax.set_xlabel(label)
axes[2].axvline(80, color=nnts.plots.INK, linestyle="--")
axes[0].invert_yaxis()

# %% [markdown] slideshow={"slide_type": "-"}
# **DeepAR and N-BEATS both have about half the error of ETS**, in MAE and in CRPS.

# %% [markdown] slideshow={"slide_type": "notes"}
# Compare with the vote: the five networks with covariates can hardly be told apart. Then point at
# the dashed line, and ask whether their intervals are too wide or too narrow. They are too narrow:
# a good CRPS does not promise good coverage.

# %% [markdown]
# ETS is even behind the weekday median, which ignores past holidays as ETS cannot. The networks'
# intervals are too narrow, however. Calibrate them on held-out errors, as in lesson 19.
#
# On these same origins, lesson 09's boosted trees had an MAE of about 170. Our networks are a
# little behind them, but need only six covariates in place of that lesson's many lag features.
#
# To test the differences we use `nnts.compare`. It expects a table of outcomes and forecasts, so we
# give it each loss as the error of a forecast of zero.


# %%
def compare_losses(losses, against):
    origin, step = test_origins.repeat(H), np.tile(np.arange(H), len(test_origins))
    frame = pd.DataFrame({"origin": origin, "ahead": step, "forecast": 0}, days[origin + step])
    runs = [
        frame.assign(model=name, actual=loss.reshape(-1, 20, H).mean(axis=1).ravel())
        for name, loss in losses.items()
    ]
    return nnts.compare(pd.concat(runs), against)


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Each model's CRPS minus that of N-BEATS

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
against_nbeats = compare_losses(crps, "N-BEATS")
against_nbeats.round({"difference": 1, "standard_error": 1, "p_value": 3})

# %% [markdown] slideshow={"slide_type": "-"}
# The covariates matter far more than the architecture. **A plain MLP is about as good as N-BEATS.**

# %% [markdown]
# Read the table as a set of ablations. Without the covariates and the station, N-BEATS loses about
# a third of its lead over ETS. Without its chain of blocks and its bases, it loses next to nothing:
# the MLP, N-HiTS and a second seed are all within a few riders of it. DeepAR is a few per cent
# behind, with under a tenth of the weights.
#
# Be careful with a small p-value beside a small difference. The standard error covers the luck of
# these two years, and not the luck of training, so even two seeds of one model can differ
# "significantly".
#
# None of this says that blocks never help. N-BEATS was designed for tens of thousands of very
# different series, and we have 20 similar ones.

# %% [markdown] slideshow={"slide_type": "notes"}
# A positive difference is a loss to N-BEATS, in riders. Cover the names, and ask which of the rows
# near zero is only another seed: the table cannot tell us. Then ask what a paper that compared only
# with ETS would have concluded: that the blocks halve the error.

# %% tags=["claim"]
over_ets = scores[["MAE", "CRPS"]] / scores.loc["ETS", ["MAE", "CRPS"]]
assert over_ets.loc[["DeepAR", "N-BEATS"]].stack().between(0.4, 0.56).all()
assert (over_ets.loc["weekday median"] < 1).all()
for losses in (absolute, crps):
    leads = compare_losses(losses, "ETS").loc[["DeepAR", "N-BEATS"]]
    assert (leads["difference"] < -3 * leads["standard_error"]).all()
assert scores["coverage"].iloc[:6].between(65, 79.5).all()
assert scores["MAE"].iloc[:5].between(168, 195).all()
gap = against_nbeats["difference"]
assert 0.22 < gap["N-BEATS, no covariates"] / gap["ETS"] < 0.42
assert against_nbeats.loc["N-BEATS, no covariates", "p_value"] < 0.01
assert gap[["MLP", "N-HiTS", "N-BEATS, other seed"]].abs().max() < 5
assert 0 < gap["DeepAR"] < 0.11 * scores.loc["N-BEATS", "CRPS"]
assert 10 * deepar.count_params() < nbeats.count_params()
assert abs(mlp.count_params() / nbeats.count_params() - 1) < 0.02
assert np.isclose(crps["MLP"].mean(), nnts.crps(actual.ravel(), forecasts["MLP"].reshape(-1, 5)))

# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ## Paths or quantiles? The total of a fortnight
#
# A budget needs an interval for the *sum* $S$ of the $H$ days. Suppose that each day has the
# variance $V$, and each pair of days the correlation $\rho$. Then
#
# $$\begin{aligned}
# \operatorname{Var}(S) &= \textstyle\sum_i \sum_j \operatorname{Cov}(y_{T+i}, y_{T+j}) \\
# &= H V + H (H - 1)\, \rho V \\
# &= \begin{cases} H V & \text{if } \rho = 0, \\ H^2 V & \text{if } \rho = 1. \end{cases}
# \end{aligned}$$
#
# Paths contain the correlations. Daily quantiles do not.

# %% [markdown] slideshow={"slide_type": "notes"}
# Draw the square of covariances: the diagonal gives the first term, and all the other cells give
# the second. Ask how much wider the interval is in the second case than in the first: by the square
# root of 14, which is nearly four.

# %% [markdown]
# With daily quantiles alone, we would have to guess. We could treat the days as independent, or we
# could add up the quantiles, which assumes that all days are high or low together. To try both
# guesses fairly, we rearrange DeepAR's own paths. Shuffling each day's values makes the days
# independent, and sorting them makes the days move together. Neither changes any daily quantile.

# %%
arrangements = {
    "independent days": np.random.default_rng(0).permuted(paths, axis=-1),
    "DeepAR's paths": paths,
    "quantiles added": np.sort(paths, axis=-1),
}
totals = {}
for name, arranged in arrangements.items():
    low, *_, high = quantiles_of(arranged.sum(axis=1)).T
    totals[name] = {
        "width (riders)": np.mean(high - low),
        "coverage (%)": 100 * nnts.coverage(actual.sum(axis=1), low, high),
    }
totals = pd.DataFrame(totals).T

# %% [markdown] slideshow={"slide_type": "slide"}
# ### 80% intervals for the total, from the same daily quantiles

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
totals.round().astype(int)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# DeepAR's paths are shuffled on each day for the first row, and sorted for the last.

# %% [markdown] slideshow={"slide_type": "-"}
# One guess is far too narrow, and the other too wide. **Only paths say how the days move
# together.**

# %% [markdown]
# The three rows have identical scores on every single day, yet the widest interval is about three
# times the narrowest. Errors persist: if a station is busier than expected on Monday, it is usually
# busier on Tuesday too. Independence ignores that, and covers only about half of the totals. The
# paths lie between the two guesses. They are somewhat too narrow, as DeepAR's daily intervals were.
#
# | | Paths (DeepAR) | Direct quantiles (N-BEATS) |
# |---|---|---|
# | Assumes | a family of densities | no density |
# | Trains on | one step ahead | every step of the horizon |
# | A forecast takes | 14 steps for each path | one pass |
# | Answers | any question about the days | the quantiles that it was trained for |

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask first whether we can add up the 90% quantiles of 14 days. That sum describes a fortnight in
# which every single day is unusually busy, so it is too high. All three rows have the same daily
# scores, so no daily score could have chosen between them.

# %% tags=["claim"]
independent, sampled, added = totals["coverage (%)"]
assert 38 < independent < 56 and 64 < sampled < 80 and added > 85
assert 2.5 < totals["width (riders)"].max() / totals["width (riders)"].min() < 3.8
assert all(np.allclose(quantiles_of(a), forecasts["DeepAR"]) for a in arrangements.values())

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 3 (code): a crowded day
#
# Write `crowding_risk(paths, limit)`. For each window, it returns the probability that the riders
# exceed `limit` on **at least one** of the days. `paths` has the shape `(windows, days, count)`.

# %% [markdown] tags=["hint"]
# Answer the question for each path, with yes or no. Then average over the paths.


# %% tags=["stub"]
def crowding_risk(paths, limit):
    raise NotImplementedError


# %% tags=["wrong"] says="independent"
def crowding_risk(paths, limit):
    return 1 - np.prod((paths <= limit).mean(axis=2), axis=1)


# %% tags=["solution"]
def crowding_risk(paths, limit):
    return (paths.max(axis=1) > limit).mean(axis=1)


# %% tags=["check"]
@nnts.check
def exercise_3(crowding_risk):
    walks = np.random.default_rng(0).normal(size=(3, 14, 200)).cumsum(axis=1)
    for limit in (2, 4):
        risk = np.asarray(crowding_risk(walks.copy(), limit))
        assert risk.shape == (3,), "Return one probability for each window."
        assert np.allclose(risk, (walks > limit).any(axis=1).mean(axis=1)), (
            "Count the paths that pass the limit. The days of a path are not independent."
        )


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# It is the share of paths whose maximum is over the limit. Any question about several days can be
# answered by counting paths.

# %% [markdown] slideshow={"slide_type": "notes"}
# The tempting answer multiplies the daily chances of staying under the limit, which treats the days
# as independent. Ask which way that errs: crowded days come together, so it overstates the risk.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The same experiment in a library
#
# This is neuralforecast, which runs on PyTorch. `recipe` holds the horizon, the embedding and our
# optimiser.
#
# ```python
# deepar = DeepAR(
#     input_size=28, h_train=14, lstm_n_layers=1, lstm_hidden_size=32, lstm_dropout=0,
#     decoder_hidden_layers=1, decoder_hidden_size=32, scaler_type="standard",
#     futr_exog_list=[*holiday_columns, "sin", "cos", *weekday_columns],
#     loss=DistributionLoss("StudentT", level=[40, 80]), valid_loss=MQLoss(level=[40, 80]),
#     batch_size=5, windows_batch_size=64, **recipe(steps=1624, rate=0.02, decay=0.1))
# nbeats = NBEATSx(
#     input_size=56, stack_types=["trend", "seasonality", "identity"], mlp_units=2 * [[70, 70]],
#     scaler_type="minmax", futr_exog_list=holiday_columns, loss=MQLoss(level=[40, 80]),
#     batch_size=10, windows_batch_size=128, **recipe(steps=1530, rate=0.005, decay=0.5))
#
# def backtest(model):
#     library = NeuralForecast([model], freq="D")
#     return library.cross_validation(table, stations, n_windows=103, step_size=7)
# ```

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room match each argument to a line of our code. `batch_size` is easy to misread: it
# counts series, and the mini-batch is `windows_batch_size`.

# %% [markdown]
# This code is not run here, since the course does not install PyTorch. `table` has a row for each
# station and day, with the columns `unique_id`, `ds` (the date), `y` and the covariates. `stations`
# gives each `unique_id` its number, and `holiday_columns` are the first four of `known`.
# `batch_size` counts the series from which a mini-batch is drawn.
#
# `benchmarks/architectures.py`, in the course's repository, runs exactly these lines beside our two
# models, with about as many weights and the same number of steps. With neuralforecast 3.3, the
# library's errors were about a tenth higher than ours. **The same name does not mean the same
# model.** The library also scales the covariates in each window, and its DeepAR reads only lag 1
# and feeds back the mean in place of a draw. What it offers is dozens of architectures behind one
# interface, which is a quick way to try them.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Your turn
#
# If you know the question in advance, direct quantiles can answer it: make the total the target.
# `practice` holds the riders of the early years, and `holiday_flag` marks their major holidays.

# %%
practice = riders.iloc[: valid_origins[0]].copy()
holiday_flag = known["major"].iloc[: valid_origins[0]].to_numpy("float32")

# %% [markdown] tags=["exercise", "build"] slideshow={"slide_type": "-"}
# ### Exercise 4 (build): quantiles of the fortnight
#
# From `practice`, train one `my_model` for all stations, with origins on Sunday nights.
#
# - **Input** `(n, 70)`: 56 days of riders as $z$, then `holiday_flag` for the next 14 days.
# - **Output** `(n, 5)`: the quantiles `taus` of the *mean* of $z$ over those 14 days.
#
# On two later years, your CRPS must be 40% below that of a baseline: the last fortnight's mean, plus
# the quantiles of its past errors.

# %% [markdown] tags=["hint"]
# `practice` starts on a Monday, so take every seventh window of 70 days from
# `np.lib.stride_tricks.sliding_window_view`. Scale as in the lesson. An MLP will do, or try
# residual blocks. With targets of shape `(n, 1)`, the error `target - quantiles` has the shape
# `(n, 5)`.

# %% tags=["stub"]
my_model = ...  # cut the windows, then define, compile and train

# %% tags=["wrong", "untrained"] says="trained"
my_model = keras.Sequential([keras.Input((70,)), layers.Dense(32, "relu"), layers.Dense(5)])

# %% tags=["wrong", "leak"] says="leak"
cuts = windows(train_origins[:400])
scaled = cuts / (1 + cuts.mean(axis=1, keepdims=True)) - 1
my_x = np.hstack([scaled[:, :56], np.zeros((len(cuts), 14))])
my_y = scaled[:, 56:].mean(axis=1, keepdims=True).repeat(5, axis=1)
my_model = keras.Sequential([keras.Input((70,)), layers.Dense(5, kernel_initializer="zeros")])
my_model.compile(keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(0.01, 1260)), "mse")
leaky = nnts.fit(my_model, my_x, my_y, epochs=20, batch_size=128, verbose=0)
assert leaky.history["loss"][-1] < 0.05 * my_y.var()

# %% tags=["solution"]
slide = np.lib.stride_tricks.sliding_window_view
cuts = slide(practice.to_numpy("float32"), 70, axis=0)[::7].reshape(-1, 70)
flags = slide(holiday_flag, 70)[::7, 56:].repeat(20, axis=0)
scaled = cuts / (1 + cuts[:, :56].mean(axis=1, keepdims=True)) - 1
my_x, my_y = np.hstack([scaled[:, :56], flags]), scaled[:, 56:].mean(axis=1, keepdims=True)


def my_loss(target, quantiles):
    error = target - quantiles
    return ops.mean(ops.maximum(taus * error, (taus - 1) * error), axis=-1)


hidden = [layers.Dense(64, "relu"), layers.Dense(64, "relu")]
my_model = keras.Sequential([keras.Input((70,)), *hidden, layers.Dense(5)])
rate = keras.optimizers.schedules.CosineDecay(0.005, decay_steps=15 * len(my_x) // 128)
my_model.compile(keras.optimizers.Adam(rate), my_loss, steps_per_execution=32)
my_history = my_model.fit(my_x, my_y, epochs=15, batch_size=128, verbose=0)

# %% tags=["solution"]
my_input = keras.Input((70,))
rest, my_parts = my_input, []
for _ in range(2):
    units = layers.Dense(48, "relu")(rest)
    rest = rest - layers.Dense(70)(units)
    my_parts.append(layers.Dense(2, kernel_initializer="zeros")(units))
centre, width = ops.split(layers.Add()(my_parts), 2, axis=-1)
logistic = np.log(taus / (1 - taus))[None]  # a density's quantiles, in place of five free outputs
my_model = keras.Model(my_input, centre + ops.matmul(0.03 * ops.exp(width), logistic))
rate = keras.optimizers.schedules.CosineDecay(0.005, decay_steps=15 * len(my_x) // 128)
my_model.compile(keras.optimizers.Adam(rate), my_loss)
nnts.fit(my_model, my_x, my_y, epochs=15, batch_size=128, verbose=0)


# %% tags=["check"]
@nnts.check
def exercise_4(my_model):
    y = windows(valid_origins)
    flags = known["major"].to_numpy()[valid_origins[:, None] + np.arange(14)].repeat(20, axis=0)

    def score(scale):
        z = y / scale - 1
        q = np.asarray(my_model(np.hstack([z[:, :56], flags])))
        assert q.shape == (len(y), 5), f"The output must have shape (n, 5), not {q.shape}."
        return nnts.crps(y[:, 56:].sum(axis=1), 14 * scale * (q + 1))

    scale, earlier = 1 + y[:, :56].mean(axis=1, keepdims=True), windows(valid_origins - 728)
    changes = (earlier[:, 56:] - earlier[:, 42:56]).sum(axis=1) / earlier[:, :56].mean(axis=1)
    naive = y[:, 42:56].sum(axis=1, keepdims=True) + scale * quantiles_of(changes)
    yours, baseline = score(scale), nnts.crps(y[:, 56:].sum(axis=1), naive)
    print(f"CRPS of the total, in riders: yours {yours:,.0f}, baseline {baseline:,.0f}")
    assert score(1 + y.mean(axis=1, keepdims=True)) > 0.4 * yours, (
        "Your model relies on a scale that includes the target days: a leak. Use the 56 past days."
    )
    assert yours <= 0.6 * baseline, "Was it trained, on the pinball loss, with the holiday flags?"


# %% [markdown] tags=["answer"]
# One output for each quantile of the total needs no assumption about how the days move together.
# But this model answers only that question, and a new question needs a new model.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask which days may enter the scale $s$: only the 56 past ones. A scale from all 70 days reveals
# the target, and gives a training loss near zero. A small MLP with the pinball loss is enough to
# pass.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - Sort covariates into past, future and static. Scale each window by its own past.
# - **DeepAR** is a global LSTM with a density as its output. It trains one step ahead, and forecasts by
#   drawing paths.
# - **N-BEATS** is a chain of MLPs that subtract backcasts and add forecasts. **N-HiTS** gives each block
#   its own resolution.
# - Bases fix the shape of each part of a forecast, but not its share.
# - Here the covariates mattered far more than the architecture. Always try a plain MLP.
# - Daily quantiles cannot be added. Use paths, or forecast the total directly.

# %% [markdown]
# ### Further reading
#
# - Salinas, Flunkert, Gasthaus and Januschowski, "DeepAR: probabilistic forecasting with autoregressive
#   recurrent networks", *International Journal of Forecasting*, 2020.
# - Oreshkin, Carpov, Chapados and Bengio, ["N-BEATS: neural basis expansion analysis for interpretable
#   time series forecasting"](https://arxiv.org/abs/1905.10437), ICLR 2020.
# - Olivares and others, ["Neural basis expansion analysis with exogenous variables: forecasting
#   electricity prices with NBEATSx"](https://arxiv.org/abs/2104.05522), 2021.
# - Challu and others, ["N-HiTS: neural hierarchical interpolation for time series
#   forecasting"](https://arxiv.org/abs/2201.12886), 2022.
#
# **Next:** [lesson 21](21_long_memories.ipynb) gives networks weeks of hourly values to remember.
