# %% [markdown] slideshow={"slide_type": "slide"}
# # 13 · Symbolic series
#
# **The genome of the virus lambda is a string of 48,502 letters. Is there a pattern in their
# order, and how would we see it?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - turn a series into symbols, and score forecasts of symbols in bits;
# - fit Markov chains of fixed and of variable length;
# - draw a sequence as a fractal, and read the picture;
# - build a fractal prediction machine, and read an automaton off it.
#
# *About 100 minutes. This lesson is an elective. You need the exponential smoothing of
# [lesson 06](06_exponential_smoothing.ipynb) and the log score of
# [lesson 10](10_forecasting_distributions.ipynb). No network is trained.*

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

import nnts_course as nnts

nnts.start()
limits = threadpool_limits(1, "openmp")  # our clusterings are too small to gain from threads

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Series without numbers
#
# In a **symbolic series** each value $y_t$ comes from an **alphabet** of $A$ symbols. We number
# them $0, \dots, A - 1$, but the numbers are only names: C is not halfway between A and G.

# %% slideshow={"slide_type": "-"}
genome = nnts.load("phage_lambda")
dna = np.array(["ACGT".index(letter) for letter in genome])
print(genome[:24], dna[:24], sep="\n")

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for the mean of this series, and let the room object. Any other numbering of the four letters
# would be as good, so a method that adds or subtracts the codes is wrong. That rules out squared
# error and the autocorrelation.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Text and prices as symbols
#
# Text is symbolic too. A numerical series becomes so once it is **quantised**, or cut into a few
# ranges. The simplest cut keeps only whether the stock market closed up or not.

# %% slideshow={"slide_type": "-"}
plays = nnts.load("shakespeare")[: len(dna)]  # as long as the genome
letters, text = np.unique(list(plays), return_inverse=True)
updown = (np.diff(nnts.load("sp500")) > 0).astype(int)

print(len(letters), "different characters:", text[:12])
print("S&P 500, where 1 is up:", updown[:12])

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what the up-or-down series has lost: the sizes, and so the volatility clustering of lesson 11.
# Quantising is a choice about what to forecast. The text is cut to the length of the genome, so
# that we can compare the two fairly.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A laser in four symbols
#
# We cut the changes of the Santa Fe laser into a large fall, a small fall, a small rise and a
# large rise. "Large" means the outer tenth at each end, judged on the early part of the series.

# %% slideshow={"slide_type": "-"}
change = np.diff(nnts.load("santafe_laser"))
low, high = np.quantile(change[:6000], [0.1, 0.9])
laser = np.digitize(change, [low, 0, high])
laser[130:150]

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room read the rhythm in the printed symbols: up, up, down, down. Ask why the cuts come
# from the early part alone. They are fitted quantities, so taking them from the whole series would
# be a leak.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Three cuts make four symbols

# %% slideshow={"slide_type": "-"} alt="The laser's changes oscillate with a period of about eight steps and grow, then collapse and start again. Three horizontal lines cut them into symbols 0 to 3."
steps = np.arange(130, 250)
fig, ax = plt.subplots()
ax.plot(steps, change[steps], color=nnts.plots.GREY, linewidth=1)
for symbol, marker in enumerate("voos"):
    chosen = steps[laser[steps] == symbol]
    ax.plot(chosen, change[chosen], marker, label=f"symbol {symbol}")
ax.hlines([low, 0, high], steps[0], steps[-1], color=nnts.plots.INK, linewidth=0.8, linestyle="--")
ax.set(xlabel="step", ylabel="change in intensity")
fig.legend(loc="outside upper center", ncols=4)
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The symbols forget the exact sizes, but keep the rhythm, the growth and the collapse.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask how the symbols show that the swings are growing: the outer two appear, and become more
# frequent. Then ask what more cuts would bring. They would keep more detail, but each pattern would
# occur less often.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Forecasts are scored in bits
#
# Symbols have no mean, so a forecast is a probability for each of them. Over $n$ forecasts, the
# **bits per symbol** are
#
# $$-\frac{1}{n} \sum_t \log_2 P(y_t \mid y_{t-1}, y_{t-2}, \dots) .$$
#
# This is the log score of lesson 10 in base 2, and lower is better. A uniform guess costs
# $\log_2 A$: one bit for up or down, and two for DNA.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Markov chains
#
# A **Markov chain of order $p$** is the autoregression of symbols. It looks at the last $p$ of
# them, the **context** $c$. If $c$ has occurred $N(c)$ times, and the symbol $a$ has followed it
# $N(c, a)$ times, then
#
# $$P(a \mid c) = \frac{N(c, a) + 1/A}{N(c) + 1} .$$
#
# We have added one imaginary observation, shared equally among the symbols.

# %% [markdown]
# Without this **smoothing**, a symbol that had never followed its context would get probability
# zero, and its first appearance would cost infinitely many bits. With it, a context that we have
# never met gives a uniform guess. (Despite the name, this is not exponential smoothing.)

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): count and score
#
# In some DNA the context GT was followed 4 times by A, 3 times by C and never by G or T. What
# probability does the chain give to T after GT? How many bits does T cost?

# %% [markdown] tags=["hint"]
# Here $A = 4$. The cost of one symbol is minus the logarithm, to base 2, of its probability.

# %% tags=["stub", "numbers"]
chance_of_t = ...
cost_of_t = ...

# %% tags=["wrong"]
chance_of_t = 1 / 32
cost_of_t = -np.log(chance_of_t)

# %% tags=["solution"]
chance_of_t = (0 + 1 / 4) / (7 + 1)
cost_of_t = -np.log2(chance_of_t)


# %% tags=["check"]
@nnts.check
def exercise_1(chance_of_t, cost_of_t):
    assert abs(chance_of_t - 1 / 32) < 5e-4, "Add 1/A to the count of T, and 1 to the total."
    assert abs(cost_of_t - np.log(32)) > 0.05, "That is a natural logarithm. Bits use base 2."
    assert abs(cost_of_t - 5) < 0.05, "The cost is minus log2 of the probability."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The probability is $0.25 / 8 = 1/32$, and the cost is 5 bits, against 2 for a uniform guess.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what T would cost without the imaginary observation: infinitely many bits, however good the
# other forecasts were. An answer of 1/11 adds a whole observation to each symbol, which is another
# common rule. A cost of 3.47 used the natural logarithm.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Give each time a context

# %% [markdown] slideshow={"slide_type": "-"}
# A model has two jobs. The first is to give each time $t$ a context, as a whole number that
# depends only on the symbols *before* $t$.


# %% slideshow={"slide_type": "-"}
def markov_contexts(y, order):
    """For each time, a number that stands for the `order` symbols before it."""
    symbols, numbers = y.tolist(), {}
    pasts = (tuple(symbols[max(t - order, 0) : t]) for t in range(len(y)))
    return np.array([numbers.setdefault(past, len(numbers)) for past in pasts])


markov_contexts(np.array([0, 1, 1, 0, 1, 1, 0]), order=2)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The first two pasts are too short. Then come 01, 11 and 10, and 01 and 11 again.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room write the context above each of the seven symbols. Ask why the slice stops before t:
# otherwise the context would hold its own answer. Every model in this lesson differs only in how it
# gives out these numbers.

# %% [markdown]
# The first two pasts are too short. Then come the contexts 01, 11 and 10, and 01 and 11 again.
#
# The second job is to count and to score. Every model here learns from the first four fifths of
# the series that it is given, and is scored on the rest.


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Count on the first four fifths, and score the rest


# %% slideshow={"slide_type": "-"}
def early(values):
    return values[: 4 * len(values) // 5]


def probabilities(context, y):
    """P(symbol | context), with a row for each context, from the early part of y."""
    counts = np.full((context.max() + 1, y.max() + 1), 1 / (y.max() + 1))
    np.add.at(counts, (early(context), early(y)), 1)
    return counts / counts.sum(axis=1, keepdims=True)


def costs(context, y):
    return -np.log2(probabilities(context, y)[context, y])


def bits(context, y):
    return costs(context, y)[len(early(y)) :].mean()


# %% [markdown]
# We pass only `early(y)`, whose own last fifth serves for validation. The rest is kept for the test.

# %%
known = {"DNA": early(dna), "text": early(text), "laser": early(laser)}
chain_bits, unseen = pd.DataFrame(), pd.DataFrame()
for name, past in known.items():
    for order in range(11):
        seen = markov_contexts(past, order)
        chain_bits.loc[order, name] = bits(seen, past)
        unseen.loc[order, name] = 1 - np.isin(seen[len(early(past)) :], early(seen)).mean()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Long contexts are rare

# %% slideshow={"slide_type": "-"} alt="Left: validation bits against the order. Text is best at order 2, the laser at about 7, and DNA stays at two bits or above. Right: the share of contexts never seen in training climbs to near 100 per cent for text and DNA, but stays small for the laser."
fig, (left, right) = plt.subplots(1, 2)
nnts.plots.series(chain_bits, "validation bits per symbol", "order", ax=left)
nnts.plots.series(100 * unseen, "contexts new to the chain (%)", "order", ax=right)

# %% [markdown] slideshow={"slide_type": "-"}
# There are $A^p$ possible contexts. Memory helps only while the data can fill the table.

# %% [markdown]
# For text the best order is 2, although English has a longer memory. DNA has a million contexts of
# order 10, and only about 31,000 letters to learn from. Its score returns to two bits because nearly
# every context is new. The laser repeats itself, so its few contexts occur often.

# %% tags=["claim"]
assert len(genome) == 48502 and round(len(early(known["DNA"])), -3) == 31000
assert chain_bits["text"].idxmin() == 2 and chain_bits["laser"].idxmin() in (7, 8)
assert unseen.loc[10, ["DNA", "text"]].min() > 0.8 and unseen.loc[10, "laser"] < 0.1
assert chain_bits["DNA"].min() > 1.98 and chain_bits.loc[10, "DNA"] < 2.05
assert np.allclose(
    probabilities(np.zeros(9, int), np.array([0] * 4 + [1] * 3 + [3, 3]))[0, 3], 1 / 32
)

# %% [markdown] slideshow={"slide_type": "notes"}
# Before showing the figure, ask for the best order for English. A guess of 5 or more describes the
# language, and the answer describes the amount of data. Then ask why DNA returns to two bits: a new
# context gets a uniform guess.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Long contexts only where they help
#
# A **variable-length Markov model** starts from the empty context. It adopts a longer one only if
# that saves more than a threshold of bits on the training data.
#
# Its contexts form a **context tree**. The threshold is a hyperparameter.


# %% slideshow={"slide_type": "-"}
def tree_contexts(y, threshold):
    context = markov_contexts(y, 0)
    for order in range(1, 11):
        longer = markov_contexts(y, order)
        saving = costs(context, y) - costs(longer, y)
        total = np.bincount(early(longer), early(saving), minlength=longer.max() + 1)
        context = np.where(total[longer] > threshold, context.max() + 1 + longer, context)
    return context


# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what a threshold of zero would do: a context seen once always saves bits on its one example.
# The tree returns in the contest. First comes a second way to vary the memory, by geometry.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The fractal map
#
# Give each symbol $a$ a corner $v_a$ of a square. Start a point in the centre, and let each symbol
# pull it towards its own corner:
#
# $$h_t = \rho\, h_{t-1} + (1 - \rho)\, v_{y_{t-1}}, \qquad h_1 = (\tfrac12, \tfrac12) .$$
#
# With the **contraction** $\rho = \frac12$ the point moves half of the way.

# %% [markdown]
# This map is known as the **chaos game representation**, a kind of **iterated function system**. It
# is also exponential smoothing of the corners, with $\alpha = 1 - \rho$, and so a linear recurrent
# network with fixed weights. Two symbols need only a line, and $2^d$ symbols a cube in $d$ dimensions.

# %% slideshow={"slide_type": "-"}
square = np.array([[0, 0], [0, 1], [1, 1], [1, 0]])  # the corners of A, C, G and T


def fractal_map(y, corners, contraction=0.5):
    """The point before each symbol of y, and then the point after the last."""
    pulls = (1 - contraction) * corners[y]
    h = np.full((len(y) + 1, corners.shape[1]), 0.5)
    for t in range(len(y)):
        h[t + 1] = contraction * h[t] + pulls[t]
    return h


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Two walks, each starting at the star

# %% slideshow={"slide_type": "-"} alt="Two walks in the square, for GATTAG and CGATAG. They take different routes, but both end in the same small shaded cell, since both end in TAG."
fig, axes = plt.subplots(1, 2, figsize=(9, 4.1))
for ax, word in zip(axes, ["GATTAG", "CGATAG"], strict=True):
    walk = fractal_map(["ACGT".index(letter) for letter in word], square)
    nnts.diagrams.symbol_square(ax, "ACGT", square)
    ax.add_patch(plt.Rectangle((5 / 8, 4 / 8), 1 / 8, 1 / 8, color=nnts.plots.ORANGE, alpha=0.4))
    ax.quiver(*walk[:-1].T, *np.diff(walk, axis=0).T, angles="xy", scale_units="xy", scale=1)
    ax.plot(*walk.T, "o")
    ax.plot(*walk[0], "*", color=nnts.plots.RED, markersize=18)
    ax.set_title(word, loc="center")

# %% [markdown] slideshow={"slide_type": "-"}
# Both words have the ending, or **suffix**, TAG. Both walks finish in the shaded cell.

# %% [markdown] slideshow={"slide_type": "notes"}
# Draw the first walk on the board, half way to a corner at each letter. Ask where the start has
# gone after six letters: its effect has been halved six times. The walks end near each other, but
# not at one point, so the older letters are still recorded.

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 2 (pencil): walk the line
#
# For two symbols the corners are $v_0 = 0$ and $v_1 = 1$. Start at $\frac12$, with
# $\rho = \frac12$, and read 1, 0, 1, 0. Where is the point after each symbol? Write the last
# position in binary: what do you notice?

# %% [markdown] tags=["hint"]
# Each new position is the average of the old position and the symbol.

# %% tags=["stub", "numbers"]
positions = ...  # four numbers

# %% tags=["wrong"]
positions = [0.5, 0.25, 0.625, 0.3125]

# %% tags=["solution"]
positions = [(0.5 + 1) / 2, (0.75 + 0) / 2, (0.375 + 1) / 2, (0.6875 + 0) / 2]


# %% tags=["check"]
@nnts.check
def exercise_2(positions):
    assert np.size(positions) == 4, "Give the four positions after the start."
    right = fractal_map([1, 0, 1, 0], np.array([[0], [1]]))[1:, 0]
    assert np.allclose(np.ravel(positions), right, atol=0.006), "Start at 1/2, and go half way."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# At 0.75, 0.375, 0.6875 and 0.34375. In binary the last is 0.01011: the symbols themselves,
# **newest first**, and then a 1 left over from the start.

# %% [markdown] slideshow={"slide_type": "notes"}
# Halving a binary number moves its digits one place to the right, and the new symbol fills the
# first place. Ask how many symbols one 64-bit number can remember in this way: about 53. The order
# is easily reversed, but the newest symbol has the largest weight.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Every suffix has an address

# %% slideshow={"slide_type": "-"} alt="The square cut into 4, 16 and 64 cells, each labelled with the suffix that leads there. All suffixes that end in the same letter share that letter's quarter."
fig, axes = plt.subplots(1, 3, figsize=(9.6, 3.3))
for depth, ax in enumerate(axes, 1):
    nnts.diagrams.symbol_square(ax, "ACGT", square, depth)

# %% [markdown] slideshow={"slide_type": "-"}
# The last letter picks a quarter, the one before it a quarter of that, and so on.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room find TAG in three moves: the quarter of G, then of A within it, then of T. Ask which
# model uses the middle grid as its contexts: the Markov chain of order 2. The picture holds the
# chains of every order at once.

# %% [markdown] tags=["steps"] slideshow={"slide_type": "slide"}
# ### A shared suffix brings points together
#
# Let two walks, $h$ and $h'$, read the same last $p$ symbols. The latest has the corner $v$:
#
# $$\begin{aligned}
# h_t &= \rho\, h_{t-1} + (1 - \rho)\, v \\
# h'_t &= \rho\, h'_{t-1} + (1 - \rho)\, v \\
# h_t - h'_t &= \rho\, (h_{t-1} - h'_{t-1}) && \text{subtract} \\
# &= \rho^p\, (h_{t-p} - h'_{t-p}) && \text{repeat}
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# Both were inside the unit square $p$ steps ago. So they now lie within $\rho^p$ of each other
# along each axis, whatever came before.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask where we used that the symbols are the same: the corners cancel in the subtraction. The
# converse is tempting, and false at a contraction of one half. Two points on either side of a
# border can be very close, and differ in their last symbol.

# %% tags=["claim"]
assert np.allclose(fractal_map([1, 0, 1], np.array([[0], [1]]))[1:, 0], [0.75, 0.375, 0.6875])
assert fractal_map([1, 0, 1, 0], np.array([[0], [1]]))[-1, 0] == 0b01011 / 2**5 == 0.34375
for rho in (0.3, 0.5, 0.8):
    one, other = (fractal_map([a] * 30 + [3, 0, 2], square, rho)[-1] for a in (0, 2))
    assert 0.99 * rho**3 < np.abs(one - other).max() < rho**3 + 1e-12
after_tag = fractal_map(dna, square)[[genome[:t].endswith("TAG") for t in range(len(dna) + 1)]]
assert (np.abs(after_tag - [11 / 16, 9 / 16]) <= 1 / 16).all()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A genome at a glance
#
# Now let the whole genome walk, and leave a dot at every step.
#
# - The number of dots in a cell is the number of times that its word occurs.
# - To see what chance alone would give, we also shuffle the same letters.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The genome has holes

# %% slideshow={"slide_type": "-"} alt="The genome's 48,502 points form a woven texture with a pale square hole right of the centre, a second at the lower left, and smaller copies elsewhere. The shuffled genome is an even grey."
shuffled = np.random.default_rng(0).permutation(dna)

fig, axes = plt.subplots(1, 2, figsize=(9, 4))
for ax, title, bases in zip(axes, ["lambda", "shuffled"], [dna, shuffled], strict=True):
    ax.plot(*fractal_map(bases, square).T, "s", ms=0.7, mew=0, color=nnts.plots.INK)
    nnts.diagrams.symbol_square(ax, "ACGT", square)
    ax.set_title(title, loc="center")

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** Which word is the pale hole to the right of the centre?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# TAG, the cell in which our two walks ended. The hole at the lower left is CTA.

# %% [markdown] slideshow={"slide_type": "notes"}
# Go back to the addresses, so that the room can look it up. It is easy to read it as GAT, but the
# biggest cell is the newest letter. Then have them hunt for the half-size copies of the hole.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Why the holes repeat

# %% [markdown] slideshow={"slide_type": "-"}
# If TAG is rare, then so are TAGA, TAGC, TAGG and TAGT. The hole therefore has a half-size copy in
# each quarter, and each copy has four more. A shape made of smaller copies of itself is a
# **fractal**. The emptiest spot of all joins the two rare words:

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
words = pd.Series([genome[t : t + 4] for t in range(len(genome) - 3)]).value_counts()
print(f"An average word of four letters occurs {words.mean():.0f} times. The rarest:")
print(words.tail(3).to_dict())

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask where the copy for TAGA lies: in the quarter of A, at the place that TAG has in the whole
# square. The rarest word, CTAG, contains both CTA and TAG. The nesting comes from the map, so one
# rare word is enough to make a fractal.

# %% tags=["claim"]
triples = pd.Series([genome[t : t + 3] for t in range(len(genome) - 2)]).value_counts()
assert list(triples.index[-2:]) == ["CTA", "TAG"] and words.index[-1] == "CTAG"
assert triples[["TAG", "CTA"]].max() < 0.4 * triples.mean()
assert words[["TAGA", "TAGC", "TAGG", "TAGT"]].max() < 0.5 * words.mean()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A smaller contraction opens gaps (optional)

# %% [markdown]
# Below $\rho = \frac12$, gaps open between the cells. Above it they overlap, so that different
# suffixes can land on the same spot.


# %% slideshow={"slide_type": "-"} alt="At a contraction of 0.45 the genome fills a grid of nested squares with gaps between them, while the laser's points lie in a few dozen small clumps."
def draw_maps(contraction=0.45):
    fig, (left, right) = plt.subplots(1, 2, figsize=(9, 4.2))
    for ax, name, symbols, size in [(left, "DNA", "ACGT", 0.8), (right, "laser", "0123", 4)]:
        points = fractal_map(known[name][:20_000], square, contraction)
        ax.plot(*points.T, "o", ms=size, mew=0, color=nnts.plots.INK)
        nnts.diagrams.symbol_square(ax, symbols, square)
        ax.set_title(name, loc="center")


nnts.slider(draw_maps, contraction=(0.2, 0.8, 0.05))

# %% [markdown] slideshow={"slide_type": "-"}
# A Markov chain lays an even grid over the square. For the laser, most of that grid is wasted.

# %% [markdown] slideshow={"slide_type": "notes"}
# Move the contraction above one half, and ask what is lost: the cells overlap, so a point no longer
# tells its suffix. Then compare the panels. The laser uses a small part of the square, which
# suggests putting the contexts where the points are.

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (code): read the past from a point
#
# With $\rho = \frac12$ the map can be reversed. Write
# `last_letters(point, n)`, which returns as a string the last `n` letters, oldest first, of the
# DNA that led to `point`.

# %% [markdown] tags=["hint"]
# The nearest corner is the newest letter. Solve the map's equation for $h_{t-1}$, and repeat.


# %% tags=["stub"]
def last_letters(point, n):
    raise NotImplementedError


# %% tags=["wrong"]
def last_letters(point, n):
    found = ""
    for _ in range(n):
        symbol = np.linalg.norm(square - point, axis=1).argmin()
        found, point = found + "ACGT"[symbol], 2 * point - square[symbol]
    return found


# %% tags=["solution"]
def last_letters(point, n):
    found = ""
    for _ in range(n):
        symbol = np.linalg.norm(square - point, axis=1).argmin()
        found, point = "ACGT"[symbol] + found, 2 * point - square[symbol]
    return found


# %% tags=["check"]
@nnts.check
def exercise_3(last_letters):
    for end, n in [(40, 1), (100, 5), (200, 20)]:
        found, right = last_letters(fractal_map(dna[:end], square)[-1], n), genome[end - n : end]
        found = "".join(found)
        assert n == 1 or found != right[::-1], "Nearly: put the oldest letter first."
        assert found == right, f"After ...{right} your function gave {found!r}."


# %% [markdown] slideshow={"slide_type": "slide"}
# ## The fractal prediction machine
#
# Tiňo and Dorffner's idea is to let the data draw the cells.
#
# 1. **Map** each past to a point.
# 2. **Cluster** the training points around $M$ centres, by k-means.
# 3. Use the **nearest centre** as the context, and **count** what follows it.

# %% [markdown]
# **k-means** moves the centres until the mean squared distance from a point to its nearest centre
# stops falling. It cuts a crowded region into small cells, which stand for long suffixes, and leaves
# a sparse region as one large cell, a short suffix.


# %% slideshow={"slide_type": "-"}
def machine_contexts(h, n_contexts, seed=0, starts=1):
    """The number of the nearest centre at each time."""
    before = h[:-1]  # the last point has no symbol to forecast
    clusters = KMeans(n_contexts, n_init=starts, random_state=seed)
    return clusters.fit(early(before)).predict(before)


# %% [markdown] slideshow={"slide_type": "slide"}
# ### First, a source that we know
#
# This source emits 0 or 1, by its last two symbols:
#
# | last two, oldest first | 00 | 01 | 10 | 11 |
# |---|---|---|---|---|
# | probability of a 1 | 0.9 | 0.2 | 0.6 | 0.3 |

# %% slideshow={"slide_type": "-"}
chance_of_one = [[0.9, 0.2], [0.6, 0.3]]
source = [0, 0]
for uniform in np.random.default_rng(0).random(250_000):
    source.append(int(uniform < chance_of_one[source[-2]][source[-1]]))
source = np.array(source)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The entropy rate
#
# The lowest possible average cost, that of a forecaster who knows the source, is the
# **entropy rate**:
#
# $$-\sum_c \pi_c \sum_a P(a \mid c) \log_2 P(a \mid c) ,$$
#
# where $\pi_c$ is the share of the time that the source spends in context $c$.

# %% [markdown]
# A high power of the matrix of moves between contexts gives these shares.

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
truth = np.array([[1 - one, one] for one in np.ravel(chance_of_one)])
step = np.zeros((4, 4))
for c, a in np.ndindex(4, 2):
    step[c, (2 * c + a) % 4] = truth[c, a]  # drop the older symbol, and append a
shares = np.linalg.matrix_power(step, 200)[0]
entropy_rate = -shares @ (truth * np.log2(truth)).sum(axis=1)
print(f"entropy rate: {entropy_rate:.4f} bits")

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for bounds before showing the number: above 0, and below the one bit of a fair coin. The four
# contexts are not equally common, so a plain average of their entropies is wrong. This number is
# the target for the machine, and a score far below it would mean a leak.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### How many clusters?
#
# We use $\rho = 0.4$, which leaves gaps between the cells for k-means to cut along. The machine is
# not told the source's order: we take the smallest $M$ within 0.002 bits of the best validation
# score.

# %% tags=["hide-code"] slideshow={"slide_type": "-"}
line, trial = np.array([[0], [1]]), early(source)
trial_points = fractal_map(trial, line, contraction=0.4)
by_size = pd.Series(
    {m: bits(machine_contexts(trial_points, m, starts=3), trial) for m in (2, 3, 4, 6, 8)}
)
M = by_size.index[by_size < by_size.min() + 0.002][0]
print(f"validation bits: {by_size.round(3).to_dict()}\nchosen: M = {M}")

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The score stops improving at four clusters, where it has almost reached the entropy rate.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why more than four clusters gain nothing: they only split contexts that continue alike. Three
# come close, because two of the source's contexts have similar probabilities. Taking the smallest
# size near the best keeps chance from choosing a larger one.

# %%
source_points = fractal_map(source, line, contraction=0.4)
cluster = machine_contexts(source_points, n_contexts=4, starts=3)

position = source_points[:-1, 0]
centres = [position[cluster == c].mean() for c in range(4)]
context = np.argsort(np.argsort(centres))[cluster]  # numbered from left to right
table = probabilities(context, source)
print(f"machine: {bits(context, source):.4f} bits, entropy rate: {entropy_rate:.4f} bits")

# %% [markdown]
# With four clusters the machine reaches the entropy rate, apart from sampling error.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The machine's four clusters, and what follows each

# %% slideshow={"slide_type": "-"} alt="A histogram of the points on the line from 0 to 1 falls into four groups, one for each cluster. From left to right they stand for 00, 10, 01 and 11, and their probabilities of a 1 are about 0.9, 0.6, 0.2 and 0.3."
fig, ax = plt.subplots(figsize=(9, 3.4))
for c in range(4):
    heights, edges = np.histogram(position[context == c], np.linspace(0, 1, 201))
    ax.stairs(heights, edges, fill=True, label=f"P(1) = {table[c, 1]:.2f}")
ax.set(xlabel="position $h_t$", ylabel="number of points")
fig.legend(loc="outside upper center", ncols=4)
plt.show()

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** The source had 0.9, 0.2, 0.6, 0.3. Why have two changed places?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The newest symbol picks the half. From the left, the cells are 00, 10, 01 and 11.

# %% [markdown] slideshow={"slide_type": "notes"}
# Remind the room of the walk on the line, whose binary digits were the symbols with the newest
# first. Our table lists the oldest first, so 01 and 10 change places. The gaps within each colour
# are older symbols, which the clusters rightly ignore.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Read off an automaton
#
# Call each cluster a **state**, and record where each symbol usually takes it. States, moves and
# probabilities together make a **stochastic automaton**.

# %%
votes = np.zeros((4, 2, 4))  # how often each state and symbol led to each next state
np.add.at(votes, (context[:-1], source[:-1], context[1:]), 1)
moves = votes.argmax(axis=2)  # moves[state, symbol] is the next state

# %% slideshow={"slide_type": "-"} alt="An automaton with the four states 00, 10, 01 and 11. Each has an arrow for 0 and an arrow for 1, labelled with probabilities that match the source's table."
nnts.diagrams.automaton(moves, probability=table, names=["00", "10", "01", "11"])

# %% [markdown] slideshow={"slide_type": "-"}
# Each arrow shows a symbol and its probability. The machine has **recovered the source**.

# %% tags=["claim"]
assert round(entropy_rate, 4) == 0.7886 and M == 4
assert abs(bits(context, source) - entropy_rate) < 0.01
assert np.allclose(table[:, 1], [0.9, 0.6, 0.2, 0.3], atol=0.015)
assert moves.tolist() == [[0, 2], [0, 2], [1, 3], [1, 3]]
assert votes.max(axis=2).sum() > 0.999 * votes.sum()
halves = fractal_map(source[:100_000], line)[:-1, 0]
cells = np.minimum((4 * halves).astype(int), 3)
assert np.allclose(probabilities(cells, source[:100_000])[:, 1], [0.9, 0.6, 0.2, 0.3], atol=0.02)

# %% [markdown] slideshow={"slide_type": "notes"}
# Walk the automaton with a die: roll for the symbol, follow the arrow, roll again. It generates
# as well as forecasts.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Chain, tree and machine
#
# Back to the laser. **With equally many contexts, which model forecasts best?**

# %% [markdown]
# We count only the contexts met in training. The machine has $\rho = \frac12$, and five seeds for
# each size.

# %%
waves = known["laser"]
wave_points = fractal_map(waves, square)
sizes = [len(set(early(markov_contexts(waves, order))[order:])) for order in range(11)]
machine_bits = {
    size: [bits(machine_contexts(wave_points, size, seed), waves) for seed in range(5)]
    for size in nnts.progress(sizes[1:9])
}
trees = [tree_contexts(waves, 2**power) for power in range(9)]
tree_bits = pd.Series({len(set(early(tree))): bits(tree, waves) for tree in trees})

# %% slideshow={"slide_type": "-"} alt="Validation bits against the number of contexts. The machine's dots lie below the chain's curve from about 30 to 120 contexts, by up to a third. The context tree lies below both, and reaches about 0.35 bits with 50 contexts, where the others need over 100."
fig, ax = plt.subplots()
ax.semilogx(sizes[1:], chain_bits["laser"][1:], "D-", color=nnts.plots.INK, label="Markov chain")
for order in range(1, 11):
    ax.text(1.07 * sizes[order], chain_bits.loc[order, "laser"] + 0.03, order)
ax.plot(np.repeat(sizes[1:9], 5), np.ravel(list(machine_bits.values())), "o", label="machine")
ax.plot(tree_bits, "s-", label="context tree")
ax.set_xticks([4, 10, 30, 100, 300], [4, 10, 30, 100, 300])
ax.set(xlabel="contexts (each chain is marked with its order)", ylabel="validation bits per symbol")
ax.legend()
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# From about 30 to 120 contexts the machine beats the chain. **The context tree needs fewer contexts
# than either.**

# %% [markdown] slideshow={"slide_type": "notes"}
# Read the figure in both directions: at a fixed number of contexts, and at a fixed score. Ask what
# the tree uses that k-means does not: the symbol that comes next. Without the tree in this contest,
# the machine would have looked like the best method.

# %% [markdown]
# One oscillation of the laser takes seven or eight steps. To reach that far back, the chain must
# lengthen every context. The machine lengthens the *common* ones, but k-means never sees what comes
# next. The tree lengthens those that *change the forecast*.

# %% tags=["claim"]
for order in (3, 4, 5, 6):
    assert np.mean(machine_bits[sizes[order]]) < 0.92 * chain_bits.loc[order, "laser"]
assert np.mean(machine_bits[sizes[2]]) > 0.95 * chain_bits.loc[2, "laser"]
assert 25 < sizes[3] < 35 and 110 < sizes[6] < 135
assert abs(np.mean(machine_bits[sizes[8]]) - chain_bits["laser"].min()) < 0.03
assert np.mean(machine_bits[sizes[5]]) < chain_bits["laser"].min() + 0.08
for order in (3, 4, 5):
    smaller_trees = tree_bits[tree_bits.index <= sizes[order]]
    assert smaller_trees.min() < 0.95 * np.mean(machine_bits[sizes[order]])
assert 7 < 1 / np.mean((change[:-1] > 0) & (change[1:] <= 0)) < 8

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The test, on three series

# %% [markdown]
# We choose each model's size on validation data, refit, and score the last fifth. The baseline knows
# only how common each symbol is.


# %%
def contest(y, corners):
    past, h = early(y), fractal_map(y, corners)
    order = min(range(1, 11), key=lambda p: bits(markov_contexts(past, p), past))
    threshold = min([2, 8, 32], key=lambda t: bits(tree_contexts(past, t), past))
    points = h[: len(past) + 1]
    size = min([4, 16, 64, 256], key=lambda m: bits(machine_contexts(points, m), past))
    return {
        "frequencies": bits(markov_contexts(y, 0), y),
        f"chain, order {order}": bits(markov_contexts(y, order), y),
        f"tree, threshold {threshold}": bits(tree_contexts(y, threshold), y),
        f"machine, M = {size}": [bits(machine_contexts(h, size, seed), y) for seed in range(5)],
    }


# %%
series = {"laser": (laser, square), "DNA": (dna, square), "up or down": (updown, line)}
final = {name: contest(*series[name]) for name in nnts.progress(series)}

# %% slideshow={"slide_type": "-"} alt="Test bits on three series. On the laser the chain, the tree and the machine all cut about 1.6 bits to under 0.4. On DNA all models are within a few hundredths of two bits, and on the stock market all are at one bit."
fig, axes = plt.subplots(3, 1, figsize=(9, 4.6), sharex=True)
for ax, (name, scores) in zip(axes, final.items(), strict=True):
    nnts.plots.spread(scores, "", ax=ax)
    ax.axvline(np.log2(len(series[name][1])), color=nnts.plots.GREY, linestyle="--")
    ax.text(0.02, 0, name, weight="bold", va="center")
    for row, score in enumerate(scores.values()):
        ax.text(np.max(score) + 0.03, row, f"{np.mean(score):.3f}", va="center", size=12)
ax.set(xlim=(0, 2.2), xlabel="test bits per symbol (dashed: a uniform guess)")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The laser is largely predictable, DNA barely, and the market's direction not at all.

# %% [markdown] slideshow={"slide_type": "notes"}
# The dashed line is a uniform guess, and "frequencies" knows only how common each symbol is. Ask
# which matters more here, the choice of model or the series: the series, by far. A model that saved
# a tenth of a bit on the market should be searched for a leak.

# %% [markdown]
# On the laser, with sizes free to grow, the three models are within a few hundredths of a bit.
# The machine's value is its idea: a recurrent state, once clustered, becomes an automaton. On the
# S&P 500 nothing beats a coin by a hundredth of a bit. A much better score would suggest a leak.

# %% tags=["claim"]
chain_of_5 = markov_contexts(laser, 5)
size, points = len(set(early(chain_of_5)[5:])), fractal_map(laser, square)
same_size = [bits(machine_contexts(points, size, seed), laser) for seed in range(5)]
assert max(same_size) < 0.85 * bits(chain_of_5, laser)
base, chain, tree, machine = final["laser"].values()
assert max(chain, *machine) < 0.3 * base and abs(np.mean(machine) - chain) < 0.04
assert all(abs(rival - tree) < 0.04 for rival in (chain, np.mean(machine)))
assert all(1.95 < np.mean(score) < 2.02 for score in final["DNA"].values())
assert all(0.99 < np.min(score) < 1.01 for score in final["up or down"].values())
altered = np.concatenate([waves[:-500], 3 - waves[-500:]])
for contexts_of in (
    lambda s: markov_contexts(s, 3),
    lambda s: machine_contexts(fractal_map(s, square), 16),
):
    assert np.array_equal(contexts_of(waves)[:-499], contexts_of(altered)[:-499])

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 4 (interpretation): a pattern, but no forecast
#
# The genome's picture was full of structure, yet no model saves more than a few hundredths of a
# bit. How can both be true? Suppose that a model ruled out G after TA altogether, and guessed
# uniformly elsewhere. About how much could it save?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# After TA the cost would be $\log_2 3$ bits instead of 2, a saving of 0.42. But fewer than one context
# in 16 is TA, so the average saving is below 0.03. The picture pools 48,502 letters, which makes
# a small bias visible.

# %% tags=["claim"]
assert genome.count("TA") / len(genome) < 1 / 16 and round(2 - np.log2(3), 2) == 0.42

# %% [markdown] slideshow={"slide_type": "notes"}
# The same holds for returns: with enough data a pattern can be beyond doubt and still be worth
# almost nothing. To lead into lesson 14, ask how the map could tell whether a long run of 1s has
# odd or even length.

# %% [markdown] tags=["exercise", "build"]
# ### Exercise 5 (build): your own prediction machine
#
# Write `my_forecasts(train, new)`. Both arguments are arrays of the symbols 0 to 3, and `new`
# continues `train`. Learn from `train`, and return an array of shape `(len(new), 4)`, whose row `t`
# holds the probabilities of `new[t]`, given only earlier symbols. Fix any seeds.
#
# The check quantises the laser in its own way. You need 20% fewer bits than a chain of order 3.

# %% [markdown] tags=["hint"]
# Map both parts as one series. Fit about 100 centres, and the counts, on the training points.


# %% tags=["stub"]
def my_forecasts(train, new):
    # Map, cluster, count and smooth.
    raise NotImplementedError


# %% tags=["wrong", "untrained"] says="20% fewer"
def my_forecasts(train, new):
    return np.full((len(new), 4), 0.25)


# %% tags=["wrong", "leak"] says="leak"
def my_forecasts(train, new):
    y = np.concatenate([train, new])
    after = fractal_map(y, square)[1:]  # each point has already read its target
    context = KMeans(16, n_init=1, random_state=0).fit(after[: len(train)]).predict(after)
    return probabilities(context, y)[context[len(train) :]]


# %% tags=["wrong", "leak"] says="leak"
def my_forecasts(train, new):
    context = markov_contexts(np.concatenate([train, new]), 12)[len(train) :]
    counts = np.full((context.max() + 1, 4), 0.01)
    np.add.at(counts, (context, new), 1)  # counted on the symbols to be forecast
    return (counts / counts.sum(axis=1, keepdims=True))[context]


# %% tags=["solution"]
def my_forecasts(train, new):
    h = fractal_map(np.concatenate([train, new]), square)[:-1]
    clusters = KMeans(128, n_init=1, random_state=0).fit(h[: len(train)])
    counts = np.full((128, 4), 1 / 4)
    np.add.at(counts, (clusters.labels_, train), 1)
    table = counts / counts.sum(axis=1, keepdims=True)
    return table[clusters.predict(h[len(train) :])]


# %% tags=["solution"]
def my_forecasts(train, new):
    context = markov_contexts(np.concatenate([train, new]), 7)
    counts, rows = np.full((context.max() + 1, 4), 0.1), []
    for c, symbol in zip(context, [*train, *new], strict=True):  # it goes on learning
        rows.append(counts[c] / counts[c].sum())
        counts[c, symbol] += 1
    return rows[len(train) :]


# %% tags=["check"]
@nnts.check
def exercise_5(my_forecasts):
    steps = np.diff(nnts.load("santafe_laser"))
    cuts = np.quantile(steps[:6000], [0.15, 0.5, 0.85])
    y = np.array([2, 0, 3, 1])[np.digitize(steps, cuts)]
    train, new = np.split(y, [len(early(y))])

    def forecasts(symbols):
        return np.asarray(my_forecasts(train.copy(), symbols.copy()), float)

    p = forecasts(new)
    assert p.shape == (len(new), 4), f"The shape should be {(len(new), 4)}, not {p.shape}."
    assert np.allclose(p.sum(axis=1), 1, atol=1e-3), "Each row should add up to 1."
    assert p.min() > 0, "A probability of zero can cost infinitely many bits. Smooth the counts."
    assert np.allclose(p, forecasts(new), atol=1e-4), "Two calls disagree. Fix the seeds."
    for t in (100, 1001):
        altered = forecasts(np.r_[new[:t], (new[t:] + 1) % 4])
        unmoved = np.allclose(p[: t + 1], altered[: t + 1], atol=1e-4)
        assert unmoved, "A leak: a forecast depends on its own symbol, or on later ones."
    score, baseline = -np.log2(p[range(len(new)), new]).mean(), bits(markov_contexts(y, 3), y)
    print(f"bits per symbol: yours {score:.3f}, chain of order 3 {baseline:.3f}")
    assert score < 0.8 * baseline, "You need 20% fewer bits. Try more contexts."


# %% [markdown] tags=["answer"]
# The slice `[:-1]` matters. With `[1:]` each point has already read its target, and the score is
# nearly zero bits.

# %% tags=["claim"]
assert bits(machine_contexts(np.roll(wave_points, -1, axis=0), 128), waves) < 0.05

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - A forecast of a symbol is a set of probabilities. Score it in bits, and smooth your counts.
# - A Markov chain has up to $A^p$ contexts, and the data soon run out. A context tree keeps the useful ones.
# - The fractal map is exponential smoothing of corners. Shared suffixes land close together.
# - Clustering its points gives long contexts where data are plentiful, and an automaton.
# - On the laser the machine needs fewer contexts than a chain, but more than a tree.

# %% [markdown]
# ### Further reading
#
# - Tiňo and Dorffner, "Predicting the future of discrete sequences from fractal representations of
#   the past", *Machine Learning* 45, 2001, develops the machine, from blocks of a fixed length, and
#   compares it with variable-length Markov models.
# - Jeffrey, "Chaos game representation of gene structure", *Nucleic Acids Research* 18, 1990,
#   introduced these pictures of DNA.
#
# **Next:** the fractal map forgets at a fixed rate, whatever it reads. In
# [lesson 14](14_automata.ipynb) a network learns what to remember.
