# %% [markdown] slideshow={"slide_type": "slide"}
# # 14 · Recurrent networks and automata
#
# **A recurrent network can learn to forecast a laser. But what has it learned? Can we get the
# rule back out, in a form that we can read, and even prove right?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - write a second-order recurrent cell, and wire it to be any finite automaton;
# - train it on examples of a language, and cluster its states into an automaton;
# - prove that two automata are equivalent;
# - extract a stochastic automaton from a network that forecasts.
#
# *About 110 minutes. This lesson is an elective. You need the custom cells of [lesson 06](06_exponential_smoothing.ipynb),
# the softmax of [lesson 10](10_forecasting_distributions.ipynb) and the fractal prediction machine of
# [lesson 13](13_symbolic_series.ipynb).*

# %%
from collections import namedtuple
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

import nnts_course as nnts

nnts.start()
limits = threadpool_limits(1, "openmp")  # our clusterings are too small to gain from threads

import keras
from keras import ops

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ## Guess the rule
#
# | accepted | rejected |
# |---|---|
# | `1001101001` | `1000110101` |
# | `0010011111` | `0111101000` |
# | `1111111111` | `0000111111` |
# | `0100100100` | `1101100011` |
#
# **Pause and think.** What separates the strings on the left from those on the right?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# An accepted string never has three 0s in a row.

# %% [markdown] slideshow={"slide_type": "notes"}
# Allow a minute, and collect several rules. Ask whether eight examples can single one out: they
# cannot, since many rules fit them. The network will face the same task with 128 strings, and we
# shall want to know which rule it chose.

# %% [markdown]
# A set of accepted strings is called a **language**. This is the fourth of seven that Tomita set as
# tests for learning programs in 1982. Here, unlike on the laser, we know the truth exactly.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Finite automata
#
# A **deterministic finite automaton** has a few states, and each symbol moves it from one to the
# next. It accepts a string that ends in an **accepting** state, and its language is called
# **regular**. The one for our rule is known as *Tomita 4*.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# A **language** is simply a set of accepted strings.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### Tomita 4: never three 0s in a row

# %% slideshow={"slide_type": "-"} tags=["show-code"] alt="An automaton with states 0 to 3 in a row. A 0 moves one state to the right. A 1 leads back to state 0, except from state 3, which is never left. States 0, 1 and 2 are accepting."
Automaton = namedtuple("Automaton", "moves accepts start")

next_state = np.array([[1, 0], [2, 0], [3, 0], [3, 3]])  # [state, symbol]
tomita_4 = Automaton(next_state, accepts=np.array([1, 1, 1, 0]), start=0)
nnts.diagrams.automaton(*tomita_4)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The grey arrow marks the start, and a double rim accepts. State 3 is **dead**: no string leaves
# it.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what each state means in words: the number of 0s just read, or that it is too late. Then ask
# how long a window would have to be to do the same job. None is long enough, since 000 may lie any
# distance back.

# %% [markdown]
# The grey arrow marks the start, and a double rim an accepting state. The state counts the latest
# 0s. State 3 is **dead**: no string leaves it. Three 0s must thus be remembered for ever, which no
# window can do, and nor can a state that fades like the fractal map's.
#
# `run` takes one string to a row. `verdicts` says after each symbol whether the string so far is
# accepted.


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Follow a string through the states


# %% slideshow={"slide_type": "-"}
def run(automaton, strings):
    """The start state, and the state after each symbol."""
    visited = [np.full(len(strings), automaton.start)]
    for symbols in strings.T:
        visited.append(automaton.moves[visited[-1], symbols])
    return np.stack(visited, axis=1)


def verdicts(automaton, strings):
    return automaton.accepts[run(automaton, strings)]


example = np.array([[1, 0, 0, 1, 0, 0, 0, 1]])
print(run(tomita_4, example), verdicts(tomita_4, example), sep="\n")

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The first row holds the states, and the second the verdicts: 1 until the third 0 in a row.

# %% [markdown] slideshow={"slide_type": "notes"}
# Follow the string 10010001 on the diagram while the room reads the first row. Ask why eight
# symbols give nine states: the first is the start. The last 1 does not rescue the string, because
# the dead state has no exit.

# %% tags=["claim"]
every = [np.array(list(product((0, 1), repeat=n)), int) for n in range(11)]
said = np.concatenate([verdicts(tomita_4, group)[:, -1] for group in every])
assert (said.sum(), len(said)) == (1103, 2047)
assert said.tolist() == ["000" not in "".join(map(str, s)) for group in every for s in group]

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): design an automaton
#
# Draw an automaton that accepts the strings with an even number of 1s, counting none as even.
# Let it start in state 0, and write down its moves and its accepting states.

# %% [markdown] tags=["hint"]
# What is the least that you must remember while someone reads the string out to you?

# %% tags=["stub"]
even_moves = ...  # a row for each state: [where 0 leads, where 1 leads]
even_accepts = ...  # 1 or 0 for each state

# %% tags=["wrong"]
even_moves = [[0, 1], [0, 0]]
even_accepts = [1, 0]

# %% tags=["solution"]
even_moves = [[0, 1], [1, 0]]
even_accepts = [1, 0]


# %% tags=["check"]
@nnts.check
def exercise_1(even_moves, even_accepts):
    yours = Automaton(np.array(even_moves), np.array(even_accepts), 0)
    for length in range(13):
        trials = np.array(list(product((0, 1), repeat=length)), int)
        wrong = trials[verdicts(yours, trials)[:, -1] != (trials.sum(axis=1) % 2 == 0)]
        assert len(wrong) == 0, f"It misjudges the string '{''.join(map(str, wrong[0]))}'."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Two states are enough, "even so far" and "odd so far". A 0 keeps the state and a 1 swaps it.

# %% [markdown] slideshow={"slide_type": "notes"}
# A first design often counts the 1s, and needs ever more states. Ask what must be remembered to go
# on: only whether the count is even. The start state accepts, since the empty string has no 1s.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The second-order network
#
# In an automaton, what a symbol does depends on the state. So give **each symbol its own
# recurrent matrix** $W^{(a)}$. With $x_{t,a} = 1$ if $y_{t-1} = a$, and 0 otherwise,
#
# $$h_t = f\Big(\sum_a x_{t,a}\, W^{(a)} h_{t-1} + U x_t + b\Big) .$$

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# A basic RNN only *adds* the input to the state's contribution. Here the input *multiplies* the
# state, hence "second order".

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "slide"}
# ### The symbol chooses the matrix

# %% slideshow={"slide_type": "-"} alt="The last symbol works a switch, which sends the old state through one of two weight matrices to give the new state. The output is read from the new state."
nnts.diagrams.second_order_cell()

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# The diagram omits $U$, $b$ and the activation $f$. A softmax layer turns the state into
# probabilities.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask how many terms of the sum are not zero: one, so the sum is a switch. "Second order" refers to
# products of an input and a state, and not to two lags or second derivatives. Compare the LSTM,
# whose gates also let the input multiply the state.

# %% [markdown]
# The vector $x_t$ is the **one-hot** code of the last symbol. The basic RNN only *adds* the input
# to the state's contribution. Here each recurrent weight multiplies a product of an input and a
# state, hence "second order". The diagram omits $U$, $b$ and the activation $f$. A softmax
# layer turns the state into the probabilities $\hat{y}_t$.
#
# Before the first symbol there is nothing to read, so we set $x_1 = 0$. That makes $h_1 = f(b)$
# the start state, and the network can learn it like any other weight.


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The cell in Keras


# %% slideshow={"slide_type": "-"}
class SecondOrderCell(keras.layers.Layer):
    def __init__(self, units, activation="tanh", **kwargs):
        super().__init__(**kwargs)
        self.state_size, self.f = units, keras.activations.get(activation)

    def build(self, input_shape):
        A, units = input_shape[-1], self.state_size
        self.W = self.add_weight((A, units, units), keras.initializers.RandomUniform(-0.5, 0.5))
        self.U = self.add_weight((A, units), keras.initializers.RandomUniform(-0.5, 0.5))
        self.b = self.add_weight((units,), "zeros")

    def call(self, x, states):
        options = ops.einsum("aij,nj->nai", self.W, states[0])  # each W[a] @ h
        h = self.f(ops.sum(x[:, :, None] * options, axis=1) + x @ self.U + self.b)
        return h, [h]


# %% [markdown]
# Since $x_t$ is one-hot, the sum picks out one matrix. This NumPy loop does so directly, and lets us
# look inside. It takes the list from `get_weights`, which begins with $W$, $U$ and $b$. As in
# lesson 13, `A` is the size of the alphabet. `einsum` multiplies arrays, and sums over each index that
# is missing after the arrow.


# %%
def one_hot(strings, A=2):
    """The inputs x: a row of zeros, and then the code of each symbol."""
    return np.pad(np.eye(A, dtype="float32")[strings], [(0, 0), (1, 0), (0, 0)])


def hidden(weights, strings, f=np.tanh):
    """The start state, and the state after each symbol: (strings, time, units)."""
    W, U, b = weights[:3]
    h = [np.tile(f(b), (len(strings), 1))]
    for a in strings.T:
        h.append(f(np.einsum("nij,nj->ni", W[a], h[-1]) + U[a] + b))
    return np.stack(h, axis=1)


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The fractal map is a linear case
#
# Leave out the activation. With $W^{(a)} = \rho I$ for every symbol, and $U$ pulling towards the
# corners, the cell is **the fractal map**. Here it reads 1, 0, 1.


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `one_hot` turns the symbols into the inputs $x_t$.


# %% slideshow={"slide_type": "-"}
def fractal_weights(corners, rho=0.5):
    A, d = corners.shape
    W, b = np.tile(rho * np.eye(d), (A, 1, 1)), np.full(d, 0.5)  # b is the start
    U = (1 - rho) * corners - b  # U cancels b once symbols arrive
    return [W, U, b]


linear = keras.layers.RNN(SecondOrderCell(1, "linear"), return_sequences=True)
linear.build((None, None, 2))
linear.set_weights(fractal_weights(np.array([[0], [1]])))
linear(one_hot(np.array([[1, 0, 1]]))).numpy().ravel()

# %% [markdown] slideshow={"slide_type": "notes"}
# These are the positions of the walk on the line in lesson 13, after the start at one half. Ask
# what the switch does here: nothing, since both symbols have the same matrix. The first input is a
# row of zeros, so the first state is the bias.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### So is every automaton
#
# Give each state of an automaton one unit, and let $W^{(a)}_{ij} = 1$ if symbol $a$ moves
# state $j$ to state $i$. A single 1 moves from unit to unit: the cell is **the automaton**.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `hidden` is the cell as a NumPy loop. Each row below is a unit, as the cell reads 10010001.

# %% slideshow={"slide_type": "-"}
hops = np.stack([np.eye(4)[tomita_4.moves[:, a]].T for a in (0, 1)])
begin = np.eye(4)[tomita_4.start]
wired = [hops, -np.stack([begin, begin]), begin]  # W, U and b

hidden(wired, example, f=lambda z: z)[0].T.astype(int)  # units by time

# %% tags=["claim"]
walk = linear(one_hot(np.array([[1, 0, 1]]))).numpy().ravel()
assert np.allclose(walk, [0.5, 0.75, 0.375, 0.6875])
assert np.array_equal(hidden(wired, every[10], lambda z: z), np.eye(4)[run(tomita_4, every[10])])

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room follow the 1 along the printed rows while you point at the automaton. Then ask
# how the two cases differ: one set of matrices shrinks everything, the other loses nothing
# that matters. Training has to travel from the first kind to the second.

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): count without listing
#
# The matrix `hops[0] + hops[1]` follows both symbols at once, so applying it $n$ times to `begin`
# counts the strings of length $n$ that end in each state. Write `accepted(n)`, the number of
# strings of length $n$ that Tomita 4 accepts. How many of the 2,047 strings of lengths 0 to 10
# does it accept, and what share of those of length 100?

# %% [markdown] tags=["hint"]
# Use `np.linalg.matrix_power`, and add up the counts of the accepting states.


# %% tags=["stub"]
def accepted(n):
    raise NotImplementedError


# %% tags=["wrong"]
def accepted(n):
    return (np.linalg.matrix_power(hops[0] + hops[1], n) @ begin)[0]


# %% tags=["solution"]
def accepted(n):
    return tomita_4.accepts @ np.linalg.matrix_power(hops[0] + hops[1], n) @ begin


print(sum(accepted(n) for n in range(11)), accepted(100) / 2**100)


# %% tags=["check"]
@nnts.check
def exercise_2(accepted):
    assert accepted(3) == 7, "Of the 8 strings of length 3, only 000 is rejected."
    counts = [1, 2, 4]
    while len(counts) <= 100:
        counts.append(sum(counts[-3:]))
    for n in (0, 1, 10, 100):
        assert np.isclose(float(accepted(n)), float(counts[n])), f"accepted({n}) is off."


# %% [markdown] tags=["answer"]
# It accepts 1,103 of the short strings, but only about one in 3,800 of length 100.

# %% tags=["claim"]
share = tomita_4.accepts @ np.linalg.matrix_power((hops[0] + hops[1]) / 2, 100) @ begin
assert 3750 < 1 / share < 3850

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Learn the language from examples
#
# - The network gets 128 random strings of ten symbols.
# - Its target after each symbol is the verdict on the string so far.
# - It is told nothing about states.
# - We give it only **two units**, so that we can draw them.


# %%
def make_network(A=2, units=2, seed=0, rate=0.015):
    keras.utils.set_random_seed(seed)
    recurrent = keras.layers.RNN(SecondOrderCell(units), return_sequences=True)
    model = keras.Sequential([keras.Input((None, A)), recurrent, keras.layers.Dense(A, "softmax")])
    optimizer = keras.optimizers.Adam(rate, clipnorm=1.0)
    model.compile(optimizer, "sparse_categorical_crossentropy", metrics=["accuracy"])
    return model


strings = np.random.default_rng(0).integers(2, size=(128, 10))
labels = verdicts(tomita_4, strings)

# %% [markdown]
# A label after every symbol tells the network much more than the usual single label for each
# whole string. The loss, cross-entropy, is minus the log probability of the right
# verdict. We pause the training a few times to copy the weights.

# %%
network = make_network()
snapshots = {0: network.get_weights()}
for epoch in nnts.progress([25, 40, 300]):
    nnts.fit(network, one_hot(strings), labels, epochs=epoch - max(snapshots), verbose=0)
    snapshots[epoch] = network.get_weights()
trained = snapshots[300]

network.evaluate(one_hot(strings), labels, verbose=0, return_dict=True)


# %%
def network_verdicts(weights, strings):
    """What `predict(...).argmax(axis=-1)` gives, for any saved weights."""
    *_, kernel, bias = weights
    return (hidden(weights, strings) @ kernel + bias).argmax(axis=-1)


# %% [markdown] slideshow={"slide_type": "-"} tags=["question"]
# **Pause and think.** States 0, 1 and 2 all accept. Does the network need to tell them apart?

# %% [markdown] slideshow={"slide_type": "fragment"} tags=["answer"]
# Yes. They have the same verdict now, but not after one or two more 0s.

# %% [markdown] slideshow={"slide_type": "notes"}
# "No" is tempting, since the three have the same label. Ask for the shortest continuation that
# separates state 1 from state 2: a single 0. A state must hold all that matters for the future, and
# not only today's output.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The hidden states gather in clusters

# %% slideshow={"slide_type": "-"} alt="The hidden states at four stages of training, coloured by the true automaton's state. At first the colours are mixed near the centre. By epoch 300 each colour has a region of its own, with the dead state far from the other three."
true_states = run(tomita_4, strings)
fig, axes = plt.subplots(1, 4, figsize=(10, 3.3))
for ax, (epoch, weights) in zip(axes, snapshots.items(), strict=True):
    nnts.diagrams.hidden_states(ax, hidden(weights, strings), true_states, f"epoch {epoch}")
    ax.label_outer()
for name in ["state 0", "state 1", "state 2", "state 3 (dead)"]:
    ax.plot([], "o", label=name)
fig.legend(loc="outside upper center", ncols=4)
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Each dot is a hidden state $h_t$, coloured by the true automaton's state at that moment.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Training gives each of the four states a region of its own.

# %% [markdown] slideshow={"slide_type": "notes"}
# The colours are ours, and the network never saw them. Ask which separation the labels demand
# directly: only the dead state from the rest. The other three come apart because the loss at later
# steps depends on them.

# %% [markdown]
# The untrained network has small weights, so it contracts like a fractal map, and groups its states
# by the last few symbols. Training separates the dead strings from the rest. It also keeps the other
# three colours apart, although they share a label: the network has found the automaton's states.

# %% tags=["claim"]
assert np.array_equal(network_verdicts(trained, strings), labels)
assert np.array_equal(network.predict_on_batch(one_hot(strings)).argmax(axis=-1), labels)
assert np.allclose(network.layers[0](one_hot(strings)), hidden(trained, strings), atol=1e-4)


def purity(weights):
    """How often the nearest state from another set of strings has the same colour."""
    others = np.random.default_rng(5).integers(2, size=(100, 12))
    points, probes = hidden(weights, strings).reshape(-1, 2), hidden(weights, others)[:, -1]
    nearest = np.linalg.norm(points - probes[:, None], axis=2).argmin(axis=1)
    return np.mean(true_states.ravel()[nearest] == run(tomita_4, others)[:, -1])


assert purity(trained) > 0.97 and purity(snapshots[0]) < 0.95

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Extract the automaton
#
# In practice nobody colours the dots for us. So proceed as in lesson 13:
#
# 1. **Cluster** the hidden states. Each of the $M$ clusters becomes a state.
# 2. For each state and symbol, the **move** is to the cluster that most often came next.
# 3. A state **accepts** if the network accepts at its centre.


# %%
def extract(weights, strings, M):
    """An automaton with M states, and the cluster of each hidden state."""
    h = hidden(weights, strings)
    clusters = KMeans(M, n_init=5, random_state=0).fit(h.reshape(-1, h.shape[-1]))
    q = clusters.labels_.reshape(h.shape[:2])

    votes = np.zeros((M, 2, M))
    np.add.at(votes, (q[:, :-1], strings, q[:, 1:]), 1)
    *_, kernel, bias = weights
    accepts = (clusters.cluster_centers_ @ kernel + bias).argmax(axis=1)
    return Automaton(votes.argmax(axis=2), accepts, start=q[0, 0]), q


extractions = {M: extract(trained, strings, M) for M in range(2, 9)}


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Each cluster becomes a state


# %% slideshow={"slide_type": "-"} alt="Left: the trained network's hidden states in six clusters. Right: the automaton with six states that is read off them, which is right on all the training examples."
def draw_extraction(M=6):
    automaton, q = extractions[M]
    fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.8), width_ratios=[2, 3], layout="none")
    fig.subplots_adjust(left=0.08, right=0.99, bottom=0.14, top=0.92, wspace=0.05)
    nnts.diagrams.hidden_states(left, hidden(trained, strings), q, f"{M} clusters")
    nnts.diagrams.automaton(*automaton, ring=True, ax=right)
    right_share = (verdicts(automaton, strings) == labels).mean()
    right.set_title(f"right on {right_share:.1%} of the examples", loc="center")


nnts.slider(draw_extraction, M=(2, 8, 1))

# %% [markdown] slideshow={"slide_type": "-"}
# Too few clusters merge states that differ. Too many only make copies.

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# We keep the smallest $M$ that gets every example right, and call its automaton `found`.

# %% [markdown] slideshow={"slide_type": "notes"}
# Start at two clusters, and raise the number until the title reaches 100%. Ask why three can never
# be enough: the smallest automaton for this language has four states. The colours are now clusters,
# so nothing here uses the true automaton.

# %% [markdown]
# The colours are now the clusters. With three, the automaton makes mistakes. We need a rule that
# does not use the true automaton: **take the smallest $M$ whose automaton gets every training example
# right**. It gives four or, if k-means splits a wide cloud first, a few more.


# %%
def smallest_automaton(weights, strings, labels):
    for M in range(2, 13):
        automaton, _ = extract(weights, strings, M)
        if np.array_equal(verdicts(automaton, strings), labels):
            return automaton
    return None  # no small automaton describes the network


found = smallest_automaton(trained, strings, labels)
print(len(found.moves), "states")

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Prove it right
#
# Two automata are **equivalent** if they agree on every one of the infinitely many strings.
#
# An *impostor* is like Tomita 4, but forgets 000 after thirty 1s in a row. Can 10,000 random
# strings of 100 symbols detect the difference?

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
# States 3 to 32 reject, and count the 1s in a row. The thirtieth 1 leads back to state 0.
counting = [[3, q + 1] for q in range(3, 32)] + [[3, 0]]
impostor = Automaton(np.vstack([tomita_4.moves[:3], counting]), np.repeat([1, 0], [3, 30]), 0)

trials = np.random.default_rng(1).integers(2, size=(10_000, 100))
print("disagreements:", (verdicts(impostor, trials) != verdicts(tomita_4, trials)).sum())

# %% [markdown] tags=["question"] slideshow={"slide_type": "-"}
# **Pause and think.** A million verdicts, and no error. How could a finite check ever be enough?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Run both automata side by side. However long the string, there are only finitely many **pairs
# of states** that they can be in.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask how often a random string has thirty 1s in a row at a given place: once in about a billion.
# More random tests are the natural proposal, and a longer impostor defeats any number of them. The
# way out is to search the states instead of the strings.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The product construction
#
# The pairs are the states of a new automaton, the **product**. Visit every pair that can be
# reached, and note the shortest string that leads there.


# %% slideshow={"slide_type": "-"}
def reachable_pairs(one, other):
    paths = {(one.start, other.start): ""}
    queue = list(paths)
    for p, q in queue:  # the queue grows as we go: a breadth-first search
        for a in (0, 1):
            pair = (one.moves[p, a], other.moves[q, a])
            if pair not in paths:
                paths[pair] = paths[p, q] + str(a)
                queue.append(pair)
    return paths


# %% [markdown] slideshow={"slide_type": "slide"}
# ### A proof, or a counterexample
#
# Every string ends in one of those pairs. If the two verdicts agree in each pair, they agree on
# **every string of every length**. If not, we hold a shortest counterexample.


# %% slideshow={"slide_type": "-"}
def counterexample(one, other):
    """A shortest string on which they disagree, or None if there is none."""
    for (p, q), path in reachable_pairs(one, other).items():
        if one.accepts[p] != other.accepts[q]:
            return path
    return None


print("impostor: ", counterexample(impostor, tomita_4))
print("extracted:", counterexample(found, tomita_4))

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask for the most pairs that the search could visit for the impostor: 33 times 4. Set that beside
# the million verdicts that found nothing. The answer None is a theorem, and not a score.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Minimise (optional)
#
# Too many clusters give copies of states, as $M = 6$ did on the slider. To merge them:
#
# 1. Start with two groups of states, accepting and rejecting.
# 2. Split a group whenever some symbol sends its members to different groups.
# 3. When no group splits, each group becomes one state.


# %%
def minimise(automaton):
    moves, accepts, _ = automaton
    states = [q for q, _ in reachable_pairs(automaton, automaton)]  # those that can be reached
    group = {q: accepts[q] for q in states}
    for _ in states:  # there cannot be more rounds of splitting than states
        # States stay together if they share a group, and both symbols keep them together.
        looks = {q: (group[q], group[moves[q, 0]], group[moves[q, 1]]) for q in states}
        kinds = list(dict.fromkeys(looks.values()))
        group = {q: kinds.index(looks[q]) for q in states}
    members = list({group[q]: q for q in states}.values())  # one state from each group
    return Automaton(np.array([[group[r] for r in moves[q]] for q in members]), accepts[members], 0)


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Six states become four (optional)

# %% slideshow={"slide_type": "-"} tags=["show-code"] alt="The minimised automaton has four states in a row, and is identical to the automaton of Tomita 4 drawn earlier."
minimal = minimise(extractions[6][0])  # the slider's automaton for M = 6
print("counterexample:", counterexample(minimal, tomita_4))
nnts.diagrams.automaton(*minimal)

# %% [markdown] slideshow={"slide_type": "-"}
# From 128 strings, by way of 20 weights, **the automaton that we began with**.

# %% [markdown] slideshow={"slide_type": "notes"}
# Count the weights together: 8 in the two matrices, 4 for the inputs, 2 biases and 6 in the output.
# Ask whether it is luck that we got the same picture. It is not, since the smallest automaton of a
# language is unique apart from the names of its states.

# %% [markdown]
# This way of merging is Moore's algorithm. The smallest automaton for a language is unique, apart
# from the names of its states, so every correct extraction ends in this same picture.

# %% tags=["claim"]
assert counterexample(found, tomita_4) is None and counterexample(minimal, tomita_4) is None
assert np.array_equal(minimal.moves, tomita_4.moves) and minimal.accepts.tolist() == [1, 1, 1, 0]
assert network.count_params() == 20
assert counterexample(impostor, tomita_4) == "000" + 30 * "1"
assert np.array_equal(verdicts(impostor, trials), verdicts(tomita_4, trials))
assert len(minimise(impostor).moves) == 33
assert all((verdicts(extractions[M][0], strings) != labels).any() for M in (2, 3))
assert np.array_equal(minimise(found).moves, tomita_4.moves)
random = np.random.default_rng(0)
for _ in range(100):
    # Automata of four states that differ at all do so within six symbols.
    one, other = (
        Automaton(random.integers(4, size=(4, 2)), random.integers(2, size=4), 0) for _ in "ab"
    )
    differ = (verdicts(one, every[6]) != verdicts(other, every[6])).any(axis=0)
    witness = counterexample(one, other)
    assert len(witness) == differ.argmax() if differ.any() else witness is None
    assert counterexample(one, minimise(one)) is None

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Far longer strings
#
# We trained on ten symbols, and now we test on 1,000.
#
# **A trap:** nearly every long random string contains 000, so "always reject" would look perfect.
#
# So we break up every 000 in our test strings, and then insert a single 000 in half of them.

# %% [markdown] slideshow={"slide_type": "-"}
# One baseline always rejects. Another knows the rule, but sees only a window of the last ten
# symbols. Since training depends on its random start, we repeat it all with three seeds.

# %%
random = np.random.default_rng(2)
long = random.integers(2, size=(400, 1000))
for t in range(2, 1000):
    long[(long[:, t - 2] == 0) & (long[:, t - 1] == 0), t] = 1
for string, place in zip(long[:200], random.integers(998, size=200), strict=True):
    string[place : place + 3] = 0


# %%
def learn(truth, seed):
    """Train a network on the verdicts of `truth`. Return its weights and its automaton."""
    model, labels = make_network(seed=seed), verdicts(truth, strings)
    nnts.fit(model, one_hot(strings), labels, epochs=300, verbose=0)
    return model.get_weights(), smallest_automaton(model.get_weights(), strings, labels)


learned = [learn(tomita_4, seed=seed) for seed in nnts.progress([1, 2])] + [(trained, found)]
automata = [automaton for _, automaton in learned if automaton is not None]
print(sum(counterexample(a, tomita_4) is None for a in automata), "of 3 are proved equivalent")


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Three networks and their automata, on long strings


# %% slideshow={"slide_type": "-"} alt="Accuracy on strings of 1,000 symbols. Always rejecting and the window of ten both score about 50 per cent. The networks and their automata score 100 per cent."
def accuracy(said):
    return 100 * np.mean(said[:, -1] == verdicts(tomita_4, long)[:, -1])


scores = {
    "always reject": accuracy(np.zeros_like(long)),
    "window of ten": accuracy(verdicts(tomita_4, long[:, -10:])),
    "networks": [accuracy(network_verdicts(weights, long)) for weights, _ in learned],
    "their automata": [accuracy(verdicts(automaton, long)) for automaton in automata],
}
nnts.plots.spread(scores, "right on strings of 1,000 symbols (%)")

# %% [markdown] slideshow={"slide_type": "-"}
# The rule holds at a hundred times the training length. Only for the automata was that guaranteed.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why the window scores only a half, though it knows the rule: the one 000 is almost never among
# the last ten symbols. The networks and the automata have the same score here, but not the same
# standing. One is a result on 400 strings, and the other a proof.

# %% tags=["claim"]
assert len(automata) >= 2 and all(counterexample(a, tomita_4) is None for a in automata)
assert scores["always reject"] == 50 and scores["window of ten"] < 53
assert min(scores["their automata"]) == 100 and np.median(scores["networks"]) > 99

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A network can drift
#
# *Tomita 6* accepts a string if its numbers of 0s and of 1s differ by a multiple of 3.
#
# This time we stop training at the first moment when every example is right, and extract the
# automaton. Which will do better on long strings, the network or its automaton?

# %%
tomita_6 = Automaton(np.array([[1, 2], [2, 0], [0, 1]]), np.array([1, 0, 0]), start=0)
labels_6, kept = verdicts(tomita_6, strings), []

for seed in nnts.progress(range(3)):
    model = make_network(seed=seed, rate=0.03)
    for _ in range(500):
        model.train_on_batch(one_hot(strings), labels_6)
        weights = model.get_weights()
        if np.array_equal(network_verdicts(weights, strings), labels_6):
            kept.append((weights, smallest_automaton(weights, strings, labels_6)))
            break
proved = [a for _, a in kept if a is not None and counterexample(a, tomita_6) is None]
print(f"{len(kept)} of 3 networks fit the examples; {len(proved)} automata are proved right")

# %%
endless = np.random.default_rng(3).integers(2, size=(1000, 1000))
truth, lengths = verdicts(tomita_6, endless), np.geomspace(3, 1000, 16).astype(int)
curves = [100 * (network_verdicts(w, endless) == truth).mean(axis=0)[lengths] for w, _ in kept]
exact = [100 * (verdicts(a, endless) == truth).mean(axis=0)[lengths] for _, a in kept if a]
worst, _ = kept[np.argmin([curve[-1] for curve in curves])]

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The networks lose count, and their automata do not

# %% slideshow={"slide_type": "-"} alt="Left: as strings grow beyond the training length, the networks' accuracy falls from 100 per cent to that of always rejecting, or below, while the extracted automata stay at 100. Right: after 1,000 symbols, one network's states have all three colours mixed together."
fig, (left, right) = plt.subplots(1, 2, width_ratios=[3, 2])
left.semilogx(lengths, np.transpose(exact), "k--")[0].set_label("their automata")
left.semilogx(lengths, np.transpose(curves), "C0", alpha=0.7)[0].set_label("networks")
left.axhline(200 / 3, color=nnts.plots.GREY, linestyle=":", label="always reject")
left.set(xlabel="length of the string", ylabel="right (%)", ylim=(30, 103))
left.legend(loc="lower left")
last = hidden(worst, endless)[:, -1], run(tomita_6, endless)[:, -1]
nnts.diagrams.hidden_states(right, *last, "the worst, at step 1,000")

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# After 1,000 symbols the true states are mixed (right).

# %% [markdown] slideshow={"slide_type": "-"}
# **The automaton can be better than the network that it came from.**

# %% [markdown]
# Training on ten steps does not penalise a state that lands a little off its cluster. Over many
# steps these errors add up, and in this language a lost count is never recovered. The automaton in
# effect rounds the state after every symbol.

# %% tags=["claim"]
assert len(proved) == len(exact) >= 2 and np.min(exact) == 100
assert np.median([curve[-1] for curve in curves]) < 75
assert np.array_equal(verdicts(tomita_6, strings)[:, -1], (2 * strings.sum(axis=1) - 10) % 3 == 0)

# %% [markdown] slideshow={"slide_type": "notes"}
# Compare a tape copied again and again with a file copied again and again: the automaton rounds its
# state at every step. Ask why Tomita 4 was easier. There a 1 resets the count, and the dead state
# only has to be a trap.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Stochastic automata, from forecasts
#
# A time series comes with no verdicts, but the **next symbol** can be the target.
#
# Try the **even process**: toss a coin, and write 0 for tails and 11 for heads.


# %% slideshow={"slide_type": "-"} tags=["hide-code"]
def even_process(n, random):
    tosses = random.integers(2, size=n)
    return np.repeat(tosses, 1 + tosses)[:n]


random = np.random.default_rng(4)
samples = np.array([even_process(11, random) for _ in range(512)])
samples[:3]

# %% [markdown] slideshow={"slide_type": "-"} tags=["question"]
# **Pause and think.** What order does a Markov chain need to forecast this as well as possible?

# %% [markdown] slideshow={"slide_type": "fragment"} tags=["answer"]
# No order is enough. A window full of 1s cannot tell whether their number is odd or even.

# %% [markdown] slideshow={"slide_type": "notes"}
# Order 2 is the tempting answer, because the 1s come in pairs. Point to a long run of 1s in the
# samples, and ask whether the next symbol is certain. That depends on where the run began, which
# two states can remember and no window can.

# %% [markdown]
# After an odd number of 1s in a row the next symbol is certain, and otherwise it is a coin toss.
# A toss costs one bit and yields one and a half symbols on average, so the entropy rate is 2/3 of
# a bit. We train the same network to forecast, extract the moves as before, and run the automaton
# along a long, fresh series.

# %%
forecaster = make_network(rate=0.03)
nnts.fit(forecaster, one_hot(samples)[:, :-1], samples, epochs=40, verbose=0)
machine, _ = extract(forecaster.get_weights(), samples, M=2)

fresh = even_process(100_000, np.random.default_rng(5))
state = run(machine, fresh[None])[0, :-1]

# %% [markdown]
# In place of verdicts we count what follows each state, as lesson 13 did for each context. Its
# rival is again the Markov chain, whose context is the last few symbols read as one number.


# %%
def bits(context, y):
    """Count what follows each context in the first four fifths of y, and score the rest."""
    A, cut = y.max() + 1, 4 * len(y) // 5
    counts = np.full((context.max() + 1, A), 1 / A)
    np.add.at(counts, (context[:cut], y[:cut]), 1)
    return -np.log2(counts[context, y] / counts.sum(axis=1)[context])[cut:].mean()


def chain_bits(y, order):
    return bits(np.convolve(y, [0, *(y.max() + 1) ** np.arange(order)])[: len(y)], y)


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The automaton of the even process

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# We train the network to forecast, extract two states, and count what follows each.

# %% slideshow={"slide_type": "-"} alt="Left: the extracted automaton has two states. One emits 0 or 1 with probability one half each, and after a 1 the other emits a certain 1. Right: Markov chains approach two thirds of a bit only slowly as their order grows; the automaton is already there."
follows = pd.crosstab(state, fresh, normalize="index").to_numpy()
names = ["even", "odd"] if machine.start == 0 else ["odd", "even"]
chains = [chain_bits(fresh, order) for order in range(9)]

fig, (left, right) = plt.subplots(1, 2)
nnts.diagrams.automaton(machine.moves, probability=follows, names=names, ax=left)
right.plot(chains, "D-", color=nnts.plots.INK, label="Markov chain")
right.axhline(bits(state, fresh), label="extracted automaton")
right.set(xlabel="order of the chain", ylabel="test bits per symbol")
right.legend()
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# **Two states beat a chain of order 8**, and reach the entropy rate of 2/3 of a bit.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask where two thirds comes from: a toss costs one bit, and writes one and a half symbols on
# average. Then ask how many contexts a chain of order 8 has room for: 256, against two states. The
# chain keeps improving because long runs of 1s are rare, but it never arrives.

# %% tags=["claim"]
assert abs(bits(state, fresh) - 2 / 3) < 0.01 and min(chains) > bits(state, fresh) + 0.01
assert np.allclose(np.sort(follows[:, 1]), [0.5, 1], atol=0.01)
free, bound = machine.start, 1 - machine.start
assert machine.moves[free].tolist() == [free, bound] and machine.moves[bound, 1] == free

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Back to the laser (optional)
#
# Lesson 13 clustered the points of the fractal map, which is **fixed**.
#
# Now we cluster the states of a **learned** map: a second-order network of six units, trained to
# forecast the laser's four symbols.
#
# Which map needs fewer clusters to forecast well?

# %%
change = np.diff(nnts.load("santafe_laser"))
low, high = np.quantile(change[:6000], [0.1, 0.9])
laser = np.digitize(change, [low, 0, high])
pieces = laser[:8000].reshape(-1, 50)  # all within the first four fifths

laser_weights = []
for seed in nnts.progress(range(3)):
    model = make_network(A=4, units=6, seed=seed, rate=0.03)
    nnts.fit(model, one_hot(pieces, A=4)[:, :-1], pieces, epochs=150, verbose=0)
    laser_weights.append(model.get_weights())

# %% [markdown]
# First, how good are the networks themselves, with their own softmax and no clustering?

# %%
laser_states = [hidden(weights, laser[None])[0, :-1] for weights in laser_weights]
own_bits = []
for h, (*_, kernel, bias) in zip(laser_states, laser_weights, strict=True):
    chances = ops.softmax(h @ kernel + bias).numpy()[np.arange(len(laser)), laser]
    own_bits.append(-np.log2(chances)[4 * len(laser) // 5 :].mean())

best_chain = chain_bits(laser, order=8)  # the order chosen in lesson 13
print(f"test bits: networks {np.round(own_bits, 3)}, best fixed-order chain {best_chain:.3f}")

# %% [markdown]
# On average they are slightly behind the chain, and so behind the context tree of lesson 13 too.
# Now we cluster the states of both maps, and count what follows each cluster.


# %%
def clustered_bits(h, seed):
    fits = {M: KMeans(M, n_init=1, random_state=seed).fit(h[:8000]) for M in (8, 16, 32, 64, 128)}
    return pd.Series({M: bits(fit.predict(h), laser) for M, fit in fits.items()})


square = np.array([[0, 0], [0, 1], [1, 1], [1, 0]])
points = hidden(fractal_weights(square), laser[None], f=lambda z: z)[0, :-1]
by_map = {
    "fractal map": pd.concat([clustered_bits(points, seed) for seed in range(3)], axis=1),
    "learned map": pd.concat([clustered_bits(h, 0) for h in laser_states], axis=1),
}

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A learned map against the fractal map (optional)

# %% slideshow={"slide_type": "-"} alt="Test bits on the laser against the number of clusters. With 8 or 16 clusters the learned map is far below the fractal map. By 128 both are level with the best fixed-order chain."
fig, ax = plt.subplots()
for (name, table), style in zip(by_map.items(), ["C1s-", "C0o-"], strict=True):
    ax.semilogx(table, style, alpha=0.7)[0].set_label(name)
ax.axhline(best_chain, color=nnts.plots.INK, linestyle="--", label="best fixed-order chain")
ax.set_xticks(table.index, table.index)
ax.set(xlabel="clusters (a line for each seed)", ylabel="test bits per symbol")
ax.minorticks_off()
ax.legend()
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# With few clusters the learned map is far ahead. With plenty, the three methods tie.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what each map puts close together: the fixed one, pasts that end alike, and the learned one,
# pasts that continue alike. That is why the learned map needs fewer clusters. Its score goes on
# improving as we add them, so the laser is not a small automaton.

# %% [markdown]
# The fractal map puts pasts together if they *end* alike, and the network, like the context tree,
# if they *continue* alike. But the score goes on improving as we add clusters, so the laser is no
# small automaton: these clusters only summarise the network.

# %% tags=["claim"]
fixed, taught = (table.mean(axis=1) for table in by_map.values())
assert all(taught[M] < 0.8 * fixed[M] for M in (8, 16))
assert max(abs(taught[128] - best_chain), abs(fixed[128] - best_chain)) < 0.05
assert 0 < np.mean(own_bits) - best_chain < 0.07
assert taught[8] > taught[16] > taught[64]

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 3 (interpretation): what was proved?
#
# A colleague sums up: "We have proved that the network learned the language, so let us train it to
# accept strings with *equally many* 0s and 1s, and extract that automaton too." Find two mistakes.

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The proof is about the **automaton**. The network may still drift, as it did on Tomita 6.
#
# And the new language is not regular: an automaton would need a state for every possible surplus of
# 1s. An extracted one might fit all the short examples, but must fail on some longer string.

# %% [markdown] slideshow={"slide_type": "notes"}
# Add that the proof needed the true automaton. With real data there is none, and an extracted
# automaton is a model like any other, to be scored on held-out data.

# %% [markdown]
# ## Build your own
#
# Read a string as a binary number, and accept it if that is a multiple of 3.


# %%
def multiple_of_3(strings):
    """The verdict on the empty string, and after each symbol."""
    numbers = [strings[:, :t] @ 2 ** np.arange(t)[::-1] for t in range(strings.shape[1] + 1)]
    return (np.stack(numbers, axis=1) % 3 == 0).astype(int)


digits = np.random.default_rng(6).integers(2, size=(1000, 8))
x_digits, y_digits = one_hot(digits), multiple_of_3(digits)
x_digits.shape, y_digits.shape

# %% [markdown] tags=["exercise", "build"]
# ### Exercise 4 (build): learn to divide by three
#
# Define, compile and train `my_model` on `x_digits` and `y_digits`. It takes one-hot inputs of shape
# `(batch, time, 2)`, for any length of time, and returns the probabilities of rejecting and of
# accepting, also `(batch, time, 2)`.
#
# The check uses new strings of 9 to 20 symbols. Always rejecting is right on two thirds of them, and
# you need 90%.

# %% [markdown] tags=["hint"]
# Try eight units of `SecondOrderCell` or sixteen of a GRU, with `return_sequences=True` and a
# learning rate of 0.02.

# %% tags=["stub"]
my_model = ...  # define, compile and train

# %% tags=["wrong", "untrained"] says="even on the training strings"
my_model = make_network(units=8)

# %% tags=["wrong", "leak"] says="validation split"
keras.utils.set_random_seed(0)
window = keras.layers.Conv1D(128, 9, padding="causal", activation="relu")
my_model = keras.Sequential([keras.Input((None, 2)), window, keras.layers.Dense(2, "softmax")])
my_model.compile(keras.optimizers.Adam(0.02), "sparse_categorical_crossentropy")
nnts.fit(my_model, x_digits[:800], y_digits[:800], epochs=40, verbose=0)
assert np.mean(my_model.predict_on_batch(x_digits[800:]).argmax(axis=-1) == y_digits[800:]) > 0.97

# %% tags=["solution"]
keras.utils.set_random_seed(0)
my_model = keras.Sequential(
    [
        keras.Input((None, 2)),
        keras.layers.RNN(SecondOrderCell(8), return_sequences=True),
        keras.layers.Dense(2, "softmax"),
    ]
)
my_model.compile(keras.optimizers.Adam(0.02), "sparse_categorical_crossentropy")
my_model.fit(x_digits, y_digits, epochs=20, verbose=0)

# %% tags=["solution"]
keras.utils.set_random_seed(0)
gru = keras.layers.GRU(16, return_sequences=True)
my_model = keras.Sequential([keras.Input((None, 2)), gru, keras.layers.Dense(2, "softmax")])
my_model.compile(keras.optimizers.Adam(0.02), "sparse_categorical_crossentropy")
nnts.fit(my_model, x_digits, y_digits, epochs=30, verbose=0)


# %% tags=["check"]
@nnts.check
def exercise_4(my_model):
    assert my_model.input_shape == (None, None, 2), "Start with keras.Input((None, 2))."

    def right(strings):
        x = one_hot(strings)
        p = np.asarray(my_model(x))
        assert p.shape == x.shape, f"The output should have shape {x.shape}, not {p.shape}."
        return p.argmax(axis=-1) == multiple_of_3(strings)

    new = np.random.default_rng(7).integers(2, size=(1000, 20))
    seen, score = right(digits).mean(), right(new)[:, 9:].mean()
    print(f"right: yours {score:.1%}, always reject {1 - multiple_of_3(new)[:, 9:].mean():.1%}")
    assert seen > 0.9, f"It is right on only {seen:.0%} even on the training strings. Train more."
    assert score > 0.9, (
        f"It is right on {seen:.0%} of the training strings, but has memorised them or drifts. "
        "A validation split leaks here: only 256 different strings exist, so it repeats them."
    )


# %% [markdown] tags=["answer"]
# Three states are enough: the remainders. A window network can memorise all 256 strings of eight
# symbols, and so pass a random validation split, yet fail on longer ones.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - In a second-order network each symbol chooses the recurrent matrix.
# - The fractal map and every finite automaton are linear cases of it.
# - Trained on a regular language, its states gather in clusters, which give back an automaton.
# - Tests can miss a difference between automata. The product construction cannot.
# - A network may drift on long strings where its automaton stays right.
# - Trained to forecast, the same network yields a stochastic automaton.

# %% [markdown]
# ### Further reading
#
# - Giles, Miller, Chen, Chen, Sun and Lee, "Learning and extracting finite state automata with
#   second-order recurrent neural networks", *Neural Computation* 4, 1992. They quantise the states
#   on a grid, where we use k-means, and also find automata that outdo their networks.
# - Omlin and Giles, "Extraction of rules from discrete-time recurrent neural networks", *Neural
#   Networks* 9, 1996.
# - Tomita, "Dynamic construction of finite automata from examples using hill-climbing",
#   *Proceedings of the Fourth Annual Conference of the Cognitive Science Society*, 1982.
# - Tiňo, Čerňanský and Beňušková, "Markovian architectural bias of recurrent neural networks",
#   *IEEE Transactions on Neural Networks* 15, 2004, on why untrained networks group by suffix.
#
# **Next:** no small automaton describes English. In [lesson 15](15_language.ipynb) an LSTM forecasts
# the next letter of Shakespeare.
