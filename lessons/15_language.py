# %% [markdown] slideshow={"slide_type": "slide"}
# # 15 · Language
#
# **"To be, or not to b…" You know the next letter. Can a network that has read nothing but a few
# plays learn to guess as you do, and then write on by itself?**

# %% [markdown] slideshow={"slide_type": "-"}
# By the end of this lesson you can
#
# - treat text as a time series, and score a forecast of it in bits per character;
# - train a character LSTM, and test it against models that only count;
# - make it suggest words and write, and control its randomness with a temperature;
# - build an encoder-decoder that translates one sequence into another.
#
# *About 110 minutes. This lesson is an elective. You need the LSTM of [lesson 08](08_lstm.ipynb), the encoder-decoder of
# [lesson 09](09_when_lstm_pays.ipynb) and the Markov chains of [lesson 13](13_symbolic_series.ipynb).*

# %%
import re
from collections import Counter
from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import softmax

import nnts_course as nnts

nnts.start()

import keras
import tensorflow as tf
from keras import layers

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Text is a time series
#
# Our series is six of Shakespeare's tragedies, one character a step. We hold out the last tenth.

# %% slideshow={"slide_type": "-"}
text = nnts.load("shakespeare")
cut = int(0.9 * len(text))
train, test = text[:cut], text[cut:]

alphabet = sorted(set(train))
print(f"{len(train):,} characters to train on, of {len(alphabet)} kinds\n")
print(train[111:190])

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what counts as a symbol here: spaces, line breaks and capitals as well as letters. Then ask
# why we hold out the end, and not random lines. Neighbouring lines share names and phrases, so a
# random split would flatter any model that memorises.

# %% [markdown]
# The test text is most of *Timon of Athens*, with people and events of its own. We give each
# character its place in the alphabet as a **code**.

# %%
code_of = {character: code for code, character in enumerate(alphabet)}


def encode(string):
    return np.array([code_of[character] for character in string], "int32")


codes = encode(text)
encode("To be")

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A forecast is a list of probabilities
#
# There is no average of "e" and "q". A **language model** gives each character $a$ a probability
# $p_t(a)$ of coming next, and is scored by its surprise at the $n$ characters $y_t$ that did come:
#
# $$\text{bits per character} = -\frac{1}{n} \sum_{t=1}^{n} \log_2 p_t(y_t) .$$
#
# A uniform guess among 65 characters costs 6.02 bits.


# %% slideshow={"slide_type": "-"}
def bits(probabilities):
    return -np.mean(np.log2(probabilities))


# %% [markdown]
# This is the log score of [lesson 10](10_forecasting_distributions.ipynb), in base 2. Keras calls it
# cross-entropy and uses natural logarithms, so divide its loss by $\ln 2$ to get bits. Two to the
# power of the bits is the **perplexity**.

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 1 (pencil): score a word
#
# Reading "thee", a model gives its four letters the probabilities 1/8, 1/2, 1 and 1/16 in turn.
# What is its probability for the whole word, and what is its score in bits per character?

# %% [markdown] tags=["hint"]
# Each probability is conditional on the letters before it. A probability of 1/8 costs 3 bits.

# %% tags=["stub", "numbers"]
word_probability = ...
word_bits = ...

# %% tags=["wrong"]
word_probability = 1 / 256
word_bits = 8

# %% tags=["solution"]
word_probability = 1 / 8 * 1 / 2 * 1 * 1 / 16
word_bits = (3 + 1 + 0 + 4) / 4


# %% tags=["check"]
@nnts.check
def exercise_1(word_probability, word_bits):
    assert np.isclose(word_probability, 2**-8, rtol=0.03), "Conditional probabilities multiply."
    assert not np.isclose(word_bits, 8), "That is the total. We want the bits per character."
    assert np.isclose(word_bits, 2), "Take minus the base-2 logarithm of each, and then the mean."


# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The word has probability 1/256, which is 8 bits, or 2 bits per character.

# %% [markdown] slideshow={"slide_type": "notes"}
# An answer of 8 bits is the total, not the mean. Then play the game: write a sentence one letter at
# a time, and count the guesses that the room needs for each. Ask where they needed most, for the
# network will struggle in the same places.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The baseline: count
#
# An **n-gram model** is a Markov chain, whose context $c$ is the last $m$ characters. In training,
#
# - the context occurred $N(c)$ times;
# - it was followed $N(c, a)$ times by the character $a$;
# - it was followed by $D(c)$ different characters.
#
# The plain estimate $N(c, a) / N(c)$ is often zero, and one zero makes the score infinite.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The counts for one context

# %% slideshow={"slide_type": "-"}
after_lov = Counter(re.findall(" lov(.)", train))  # N(c, a) for the context " lov"
print(after_lov, f"N(c) = {after_lov.total()}, D(c) = {len(after_lov)}")

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# After " lov", plain counting gives every character but two a probability of zero.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room guess the two letters before you show them. Ask what a test text with the word
# "lov'd" would score: infinitely many bits, from that one character. Seeing only two kinds in so
# many cases is evidence that a third is rare, which the next formula uses.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Fall back on a shorter context
#
# **Witten–Bell smoothing** blends the counts with $p^{(m-1)}$, the forecast from one character
# less:
#
# $$p^{(m)}(a) = \frac{N(c, a) + D(c)\, p^{(m-1)}(a)}{N(c) + D(c)} .$$
#
# A stronger rival, **modified Kneser–Ney smoothing**, subtracts a discount from every count, and
# shares that out by the shorter context.

# %% [markdown]
# Under Witten–Bell, a context that has been followed by many different characters relies more on the
# shorter one, and an unseen context relies on it entirely. The empty context falls back on a uniform
# guess.
#
# Kneser–Ney makes a second change. In the shorter contexts it counts not how *often* a string
# occurred, but after how many *different* characters. The string "amlet" is common, but only after
# "H", which is a poor reason to expect it anywhere else.

# %% [markdown]
# ### Counting quickly (optional)
#
# For speed, we read each string as one number in base 65. Dividing by 65 drops its last character,
# and leaves the context. Counts of one, two and more each have their own discount, chosen with the
# last tenth of the training text as validation data.

# %%
A, LONGEST = len(alphabet), 7
grams = [codes.astype("int64")]  # grams[m][t] stands for text[t - m : t + 1]
for _ in range(LONGEST + 1):
    grams.append(A * np.roll(grams[-1], 1) + codes)


# %%
def look_up(seen, m, discounts=(0, 0.9, 1.3, 1.6)):
    """Counts for each test character, among the strings of m + 1 characters that were `seen`."""
    asked, N_a = grams[m][cut:], pd.Series(seen).value_counts(sort=False)
    strings = pd.DataFrame({"N": N_a, "D": 1, "discount": np.take(discounts, N_a.clip(upper=3))})
    contexts = strings.groupby(strings.index // A, sort=False).sum()
    N_a, _, discount = strings.reindex(asked, fill_value=0).to_numpy().T
    N, D, freed = contexts.reindex(asked // A, fill_value=0).to_numpy().T
    return pd.DataFrame({"N_a": N_a, "N": N, "D": D, "kept": N_a - discount, "freed": freed})


found = [look_up(grams[m][m:cut], m) for m in range(LONGEST + 1)]

# %%
p, witten_bell = 1 / A, []
for c in found:
    p = np.where(c.N > 0, (c.N_a + c.D * p) / (c.N + c.D), p)
    witten_bell.append(p)


# %%
def discounted(c, shorter):
    return np.where(c.N > 0, (c.kept + c.freed * shorter) / c.N, shorter)


shorter, kneser_ney = 1 / A, []
for m in range(LONGEST + 1):
    kneser_ney.append(discounted(found[m], shorter))
    if m < LONGEST:
        endings = pd.unique(grams[m + 1][m + 1 : cut]) % A ** (m + 1)  # drop the first character
        shorter = discounted(look_up(endings, m), shorter)

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### Is more context always better?
#
# **Pause and think.** Our alphabet has 65 characters, and we train on about 750,000. What happens
# to the counts when the context grows to ten characters?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Most contexts in the test text will never have been seen, and most of the others only once.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask how many contexts of ten characters there are: more than a billion billion. English uses very
# few of them, but still far more than six plays can show. More context is more information only if
# we can estimate what it implies.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### How much context can counting use?

# %% slideshow={"slide_type": "-"} alt="Left: test bits per character against context length. Witten-Bell is best at four characters and then worsens; Kneser-Ney levels off a little lower. Right: the share of test strings never seen in training climbs to about a half at seven characters of context."
counting = pd.DataFrame(
    {"Witten–Bell": map(bits, witten_bell), "Kneser–Ney": map(bits, kneser_ney)}
)
unseen = [100 * np.mean(c.N_a == 0) for c in found]

fig, (left, right) = plt.subplots(1, 2, width_ratios=[3, 2])
nnts.plots.series(counting, "test bits per character", "characters of context", ax=left)
nnts.plots.series(unseen, "never seen in training (%)", "characters of context", ax=right)

# %% [markdown] slideshow={"slide_type": "-"}
# Context helps, until the counts run out (right). Witten–Bell is best with four characters, and
# Kneser–Ney gains almost nothing beyond six.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why Witten–Bell gets worse, though it can fall back on shorter contexts. It trusts a context
# that was seen only once too much. Both methods have the same counts, so the gap between the curves
# is all due to smoothing.

# %% tags=["claim"]
assert len(alphabet) == 65 and round(np.log2(65), 2) == 6.02
assert counting["Witten–Bell"].idxmin() == 4 and abs(counting["Witten–Bell"][4] - 2.30) < 0.005
assert counting["Kneser–Ney"][6] - 0.005 < counting["Kneser–Ney"].min() < 2.16
for m, t in [(0, 5), (3, 100), (4, test.index(" lord") + 4), (7, 2000)]:
    followers = re.findall(f"(?={re.escape(text[cut + t - m : cut + t])}(.))", train, re.DOTALL)
    by_search = [followers.count(test[t]), len(followers), len(set(followers))]
    assert found[m].loc[t, ["N_a", "N", "D"]].tolist() == by_search
    freed = sum([0.9, 1.3, 1.6][min(n, 3) - 1] for n in Counter(followers).values())
    assert np.isclose(found[m].freed[t], freed)
assert 40 < unseen[7] < 60 and set(re.findall("(.)amlet", train)) == {"H"}

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A character LSTM

# %% slideshow={"slide_type": "-"} alt="A recurrent network reads the characters of 'To be' one by one. Each passes through an embedding, the LSTM and a softmax, and the target at each step is the next character."
nnts.diagrams.next_symbol("To be,")

# %% [markdown] slideshow={"slide_type": "-"}
# The input is $x_t = y_{t-1}$, as always. Every step has a target: the text, moved on by one.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask how many training examples one window gives: one for each of its characters. Then ask why the
# network cannot copy its targets, which are also its inputs. Each target enters one step later, and
# the LSTM only reads forwards.

# %% [markdown]
# To a table of counts, two contexts are either equal or unrelated. A network can give *similar*
# contexts similar states, so that what it learns from one serves for the other.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A new first layer, and a new last one
#
# The characters' codes are labels, not sizes: "q" is not more than "e". An **embedding** is a table
# that holds a learned vector for each code, and the LSTM reads those vectors.
#
# From the state $h_t$ the network computes a number $z_t(a)$ for each character, its **logit**. The
# **softmax** of lesson 10 turns the logits into probabilities:
#
# $$p_t(a) = \frac{e^{z_t(a)}}{\sum_{a'} e^{z_t(a')}} .$$

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The model in Keras


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `A` is the size of the alphabet. The model ends at the logits, so its loss needs
# `from_logits=True`.


# %% slideshow={"slide_type": "-"}
def make_language_model(batch_size=None, stateful=False):
    return keras.Sequential(
        [
            keras.Input((None,), batch_size, dtype="int32"),
            layers.Embedding(A, 32, keras.initializers.RandomNormal(stddev=1)),
            layers.LSTM(128, return_sequences=True, stateful=stateful),
            layers.LayerNormalization(),
            layers.Dense(256, "relu"),
            layers.Dense(A, name="logits"),
        ]
    )


# %% [markdown]
# `LayerNormalization` standardises the state across its units at each step, which speeds up
# training. The model ends at the logits, so the loss needs `from_logits=True`. Without it Keras
# raises no error, and learns badly.

# %% [markdown] slideshow={"slide_type": "-"}
# We train on windows of 32 characters, in four passes over the text.

# %% [markdown]
# Each pass cuts the text in new places, and shuffles the windows. Joined, the passes make one epoch.

# %%
PASSES, LENGTH, BATCH = 4, 32, 32

every_window = sliding_window_view(codes[:cut], LENGTH + 1)
offsets, random = np.arange(PASSES) * LENGTH // PASSES, np.random.default_rng(0)
windows = np.concatenate([random.permutation(every_window[start::LENGTH]) for start in offsets])
windows = windows[: len(windows) // BATCH * BATCH]  # whole batches only
windows.shape

# %% [markdown]
# The learning rate falls to zero. The optimiser, **Muon** (see Further reading), replaces the update
# of each weight matrix by a nearby orthogonal one, so that no direction dominates. The design was
# chosen with the last 12,000 characters of the training text as validation data. Training takes about
# a minute.

# %%
keras.utils.set_random_seed(0)
model = make_language_model()
model.summary()

# %%
rate = keras.optimizers.schedules.PolynomialDecay(0.01, len(windows) // BATCH, end_learning_rate=0)
optimizer = keras.optimizers.Muon(rate, weight_decay=0.05, momentum=0.9, exclude_layers=["logits"])
model.compile(optimizer, keras.losses.SparseCategoricalCrossentropy(from_logits=True))

inputs, targets = windows[:, :-1], windows[:, 1:]
history = nnts.fit(model, inputs, targets, epochs=1, batch_size=BATCH, shuffle=False, verbose=1)

# %% [markdown] slideshow={"slide_type": "notes"}
# If you run the lesson live, start the training before the n-gram slides. Ask what is odd about
# its windows: each starts from an empty state, often in the middle of a word.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The test
#
# The n-grams always had their context, so the LSTM must have its own. We score the test text in
# rows of 500 characters, and let the network **warm up** on the 50 before each row.


# %%
def lstm_probabilities(first, last, warm=50, length=500):
    """The probability that the LSTM gave to each of text[first:last]."""
    places = np.arange(first, last, length)[:, None] + np.arange(-warm, length)
    rows = codes.take(places, mode="clip")
    p = softmax(model.predict_on_batch(rows[:, :-1]), axis=-1)
    p = np.take_along_axis(p, rows[:, 1:, None], axis=-1)
    return p[:, -length:].ravel()[: last - first]


lstm = lstm_probabilities(cut, len(text))

# %% slideshow={"slide_type": "-"} alt="Test bits per character. The LSTM is clearly ahead of Witten-Bell and level with Kneser-Ney. The average of the LSTM and Kneser-Ney is best."
forecasts = {"Witten–Bell": witten_bell[4], "Kneser–Ney": kneser_ney[7], "LSTM": lstm}
forecasts["mean of LSTM and Kneser–Ney"] = (lstm + kneser_ney[7]) / 2
scores = {name: bits(p) for name, p in forecasts.items()}

nnts.plots.spread(scores, "test bits per character")
for row, score in enumerate(scores.values()):
    plt.annotate(f"{score:.2f}", (score, row), xytext=(10, -5), textcoords="offset points")
plt.margins(x=0.12)

# %% [markdown] slideshow={"slide_type": "-"}
# The mean of two forecasts needs the fewest bits. Validation chose four characters of context for
# Witten–Bell, and seven for Kneser–Ney.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask how a mean of two forecasts can beat both. They are surprised by different characters, and
# averaging the probabilities removes the worst surprises. The axis does not start at zero, so read
# the numbers as well as the distances.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Is the difference real?
#
# Neighbouring characters are dependent, so we take paired differences over 80 long blocks.

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
blocks = pd.DataFrame({name: map(bits, np.array_split(p, 80)) for name, p in forecasts.items()})
gaps = blocks.drop(columns="LSTM").sub(blocks["LSTM"], axis=0)
pd.DataFrame({"bits more than the LSTM": gaps.mean(), "standard error": gaps.sem()})

# %% [markdown] slideshow={"slide_type": "-"}
# The LSTM clearly beats Witten–Bell, and is **about level with Kneser–Ney**. Their mean beats both.

# %% [markdown] slideshow={"slide_type": "notes"}
# Cover all but the first row, and ask for a headline: "LSTM beats n-grams". Then uncover the
# second. The choice of baseline decides the story.

# %% [markdown]
# The mean wins because the two err differently. Counting does better on strings that it has met, and
# the network on new ones. We trained one seed, so the standard errors omit the spread over seeds.

# %% tags=["claim"]
lead = gaps.mean() / gaps.sem()
assert lead["Witten–Bell"] > 5 and lead["mean of LSTM and Kneser–Ney"] < -5
assert abs(scores["LSTM"] - scores["Kneser–Ney"]) < 0.025
assert scores["mean of LSTM and Kneser–Ney"] < min(scores["LSTM"], scores["Kneser–Ney"]) - 0.02
novel, familiar = found[4].N_a == 0, found[6].N_a > 0
assert bits(lstm[novel]) < bits(kneser_ney[7][novel]) - 0.1
assert bits(kneser_ney[7][familiar]) < bits(lstm[familiar]) - 0.05
assert all("".join(alphabet[code] for code in window) in train for window in windows[::500])

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### Where do the bits go?
#
# **Pause and think.** Which is harder to forecast: the first letter of a word, or its fourth?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# The first, by far. Spelling is nearly solved; the hard part is knowing *which word* comes next.

# %% [markdown] slideshow={"slide_type": "notes"}
# Try it aloud: ask for the letter after "my good ", and then after "my good lor". The average score
# hides this difference. A model can lower its bits a long way by spelling alone, before it knows
# any grammar.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The surprise at each character

# %% slideshow={"slide_type": "-"} alt="The LSTM's surprise at each character of a line from the test text. The first letters of words have tall bars; most later letters and spaces have short ones."
first = test.index("I will use the olive with my sword")
line = slice(first, first + 34)

_, ax = plt.subplots(figsize=(9, 3))
colours = [nnts.plots.ORANGE if c == " " else nnts.plots.BLUE for c in " " + test[line][:-1]]
ax.bar(range(34), -np.log2(lstm[line]), color=colours, tick_label=list(test[line]))
ax.set(xlabel="test text (first letters in orange)", ylabel="surprise (bits)")
ax.grid(False, axis="x")

# %% [markdown] slideshow={"slide_type": "-"}
# A line from the test text. Once a common word has begun, the rest of it costs little. A rare word,
# such as "olive", surprises later.

# %% [markdown] slideshow={"slide_type": "notes"}
# Have the room find the tallest bar, and say whether they would have guessed that character. Ask
# what the mean height of the bars is: this line's bits per character. A tall bar is not always a
# fault, since some characters cannot be known.

# %% tags=["claim"]
word_starts = np.array([match.start() for match in re.finditer("[A-Za-z]{4,}", test)])
assert bits(lstm[word_starts]) > 2 * bits(lstm[word_starts + 3])

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): a cold start
#
# Score the first 20,000 test characters again, but in rows of 10, with only the one character
# before each row as context. Store the bits per character in `cold_bits`, and compare them with
# `bits(lstm[:20000])`. What does that say about scoring a recurrent model on short windows?

# %% [markdown] tags=["hint"]
# `lstm_probabilities` takes places in the whole text, where the test begins at `cut`.

# %% tags=["stub"]
cold_bits = ...

# %% tags=["wrong"]
cold_bits = bits(lstm[:20000])

# %% tags=["solution"]
cold_bits = bits(lstm_probabilities(cut, cut + 20000, warm=1, length=10))
print(cold_bits, bits(lstm[:20000]))


# %% tags=["check"]
@nnts.check
def exercise_2(cold_bits):
    assert np.ndim(cold_bits) == 0, "Store one number: pass the probabilities to bits."
    right = bits(lstm_probabilities(cut, cut + 20000, 1, 10))
    assert abs(cold_bits - right) < 0.006, "Check the stretch of text, and both warm and length."


# %% [markdown] tags=["answer"]
# The same network now loses to both n-grams. Every row starts from an empty state, so its first few
# characters have almost no context. Such a score measures the cutting as much as the model.

# %% tags=["claim"]
rivals = [bits(p[:20000]) for p in (witten_bell[4], kneser_ney[7])]
assert bits(lstm_probabilities(cut, cut + 20000, 1, 10)) > max(rivals) + 0.05

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The next word (optional)
#
# A phone's keyboard suggests words. We could make each word a symbol and change nothing else, but
# the counts become sparse.

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
words, test_words = (re.findall("[a-z]+", part.lower()) for part in (train, test))
vocabulary, pairs = Counter(words), Counter(pairwise(words))

new_words = np.mean([word not in vocabulary for word in test_words])
new_pairs = np.mean([pair not in pairs for pair in pairwise(test_words)])
print(f"{len(vocabulary):,} different words in training")
print(f"never seen: {new_words:.0%} of the test's words, {new_pairs:.0%} of its pairs of words")

# %% [markdown] slideshow={"slide_type": "-"}
# The softmax would need thousands of outputs, and would still have none for a new word.
#
# But our character model already forecasts words. The probability of a word is the product of the
# probabilities of its letters, times that of the word ending there.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what probability a model of whole words would give to a name that it has never met: zero,
# unless it keeps a symbol for "unknown". A character model can spell any word. Tokens are the
# compromise between the two.

# %% [markdown]
# That is the rule of exercise 1, and we apply it to the 500 commonest words. Large language models
# use pieces of words, called **tokens**, as their symbols.

# %%
candidates = [word for word, _ in vocabulary.most_common(500)]
ends_word = np.array([not character.isalpha() for character in alphabet])


def next_words(prompt):
    width = max(map(len, candidates))
    rows = np.array([encode(prompt + word.ljust(width)) for word in candidates])
    next_characters = softmax(model.predict_on_batch(rows), axis=-1)[:, len(prompt) - 1 :]
    chances = {
        word: p[range(len(word)), encode(word)].prod() * p[len(word), ends_word].sum()
        for word, p in zip(candidates, next_characters, strict=True)
    }
    return pd.Series(chances).sort_values(ascending=False)


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The LSTM suggests the next word

# %% slideshow={"slide_type": "-"} alt="The six likeliest next words after three prompts. After 'Ay, my good' the word 'lord' leads; after 'I do beseech' it is 'you'; after 'What dost' it is 'thou'."
suggestions = {
    prompt: next_words(prompt + " ") for prompt in ("Ay, my good", "I do beseech", "What dost")
}

fig, axes = plt.subplots(1, 3, sharex=True)
for ax, (prompt, chances) in zip(axes, suggestions.items(), strict=True):
    ax.barh(chances.index[5::-1], chances.iloc[5::-1])
    ax.set(title=f"{prompt} …", xlabel="probability")

# %% [markdown] slideshow={"slide_type": "-"}
# Nobody told the network what a word is, or that "dost" goes with "thou".

# %% [markdown] slideshow={"slide_type": "notes"}
# Let the room complete each prompt before you show the bars. Ask why the probabilities do not add
# up to 1: these are six words out of all that could be spelt. The word must also end, or "the"
# would take the credit for "thee" and "there".

# %% tags=["claim"]
for word, chances in zip(["lord", "you", "thou"], suggestions.values(), strict=True):
    assert word in chances.index[:2]
assert all(chances.sum() < 1 for chances in suggestions.values())
assert len(vocabulary) > 5000 and new_words > 0.03 and new_pairs > 0.4

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Let it write
#
# Sample a character from $p_t$, feed it back as the next input, and repeat. This is a simulated path,
# as in [lesson 04](04_forecasting_ahead.ipynb).
#
# Before sampling, we may divide the logits by a **temperature** $\tau$:
#
# $$p_t(a) \propto e^{z_t(a) / \tau} .$$
#
# With $\tau = 1$ we sample from the model as it was trained.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What the temperature does to a forecast

# %% slideshow={"slide_type": "-"} alt="The probabilities of the twelve likeliest characters after 'Give me the', as trained and at temperature 0.5. Cooling makes the likeliest characters more likely still."
logits = model.predict_on_batch(encode("Give me the ")[None])[0, -1]
top = np.argsort(-logits)[:12]


def draw_temperature(temperature=0.5):
    _, ax = plt.subplots()
    for shift, tau, label in [(-0.2, 1, "as trained"), (0.2, temperature, f"τ = {temperature}")]:
        ax.bar(np.arange(12) + shift, softmax(logits / tau)[top], width=0.4, label=label)
    ax.set_xticks(range(12), [alphabet[code] for code in top])
    ax.set(xlabel='the character after "Give me the "', ylabel="probability")
    ax.legend(loc="upper right")


nnts.slider(draw_temperature, temperature=[0.05, 0.2, 0.5, 0.8, 1.0, 1.5, 3.0, 10.0])

# %% [markdown] slideshow={"slide_type": "-"}
# A low temperature makes likely characters likelier, and a high one makes all more equal.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask whether any temperature can change the order of the bars. None can, since all the logits are
# divided by the same positive number. Go to both ends: one gives almost always the likeliest
# character, and the other nearly a uniform guess.

# %% [markdown]
# To write, we load the weights into a stateful copy of the model, as in
# [lesson 05](05_basic_rnn.ipynb). It keeps its state between calls, so each new character costs one
# step. `tf.function` compiles that step.

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### Always the likeliest?
#
# **Pause and think.** What would the network write if it always took its likeliest character, which
# is called **greedy decoding**?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Its path would be fixed by the prompt, and would soon circle through a few common words. The
# likeliest character at each step does not make typical text.

# %% [markdown] slideshow={"slide_type": "notes"}
# It seems that the best guess at every step should give the best text. Ask what happens once the
# state comes back to where it has been: with no randomness, the same characters follow again. A
# point forecast fed back does the same, and looks smoother than any real series.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Write one character at a time

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# A stateful copy keeps its state between calls. `encode` turns characters into codes.

# %% slideshow={"slide_type": "-"}
writer = make_language_model(batch_size=1, stateful=True)
writer.set_weights(model.get_weights())
step = tf.function(writer, jit_compile=True, autograph=False)


def write(prompt, temperature, n=500, seed=0):
    rng, written = np.random.default_rng(seed), list(prompt)
    writer.layers[1].reset_state()
    for t in range(len(prompt) + n - 1):
        z = step(encode(written[t])[None]).numpy()[0, 0]
        if t == len(written) - 1:  # the prompt has been read
            written.append(rng.choice(alphabet, p=softmax(z.astype(float) / temperature)))
    return "".join(written)


# %% [markdown] slideshow={"slide_type": "slide"}
# ### A sample at temperature 0.7

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
samples = {tau: write("\n\nHAMLET:\n", tau) for tau in nnts.progress([0.1, 0.7, 1.0, 1.6])}
print(samples[0.7][2:260])

# %% [markdown] slideshow={"slide_type": "-"}
# It has the layout, the names, most of the spelling and some grammar, but no meaning.

# %% [markdown] slideshow={"slide_type": "notes"}
# Read it aloud, and ask over how many words it stays sensible. Someone may ask whether it copies,
# so search the training text for a line of the sample. Then ask what separates this from a chat
# assistant: the task of pretraining is the same, but the network, the symbols and the amount of
# text are not.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Too cold and too hot

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
for temperature in (0.1, 1.6):
    print(f"τ = {temperature}:", " / ".join(filter(None, samples[temperature][:190].split("\n"))))
    print()

# %% [markdown] slideshow={"slide_type": "-"}
# Too cold, and it repeats a few safe words. Too hot, and it makes words up.


# %% [markdown] slideshow={"slide_type": "notes"}
# Both samples come from the same weights and the same prompt, and a slash marks a line break. Ask
# why the hot one rarely recovers within a word. Each unlikely character is fed back, and gives the
# network a context that it has never seen.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Correctness against variety


# %% slideshow={"slide_type": "-"} alt="As the temperature rises, the share of written words that are real falls, and the share that are different from each other rises."
def describe(sample):
    written = re.findall("[a-z]+", sample.lower())
    real = np.mean([word in vocabulary for word in written])
    return {"known words": 100 * real, "different words": 100 * len(set(written)) / len(written)}


quality = pd.DataFrame(map(describe, samples.values()), samples.keys())
nnts.plots.series(quality, "share of the words written (%)", "temperature")

# %% [markdown] slideshow={"slide_type": "-"}
# Temperature trades correctness for variety. It adds no knowledge.

# %% [markdown] slideshow={"slide_type": "notes"}
# A word is "known" if it occurs in the training text. Ask whether the share of known words would be
# a good score by itself. It would not, since writing "the" for ever would get 100%.

# %% tags=["claim"]
assert quality["known words"][0.1] > quality["known words"][1.6] + 15
assert quality["known words"][0.7] > 80
assert quality["different words"][0.1] < quality["different words"][1.6] - 20
again = write("\n\nHAMLET:\n", 0.7)
assert again == samples[0.7] and len(again) == 510
coldest = encode(write("Give me the ", 1e-6, n=20))
assert (model.predict_on_batch(coldest[None])[0, 11:-1].argmax(axis=-1) == coldest[12:]).all()

# %% [markdown] tags=["exercise"] slideshow={"slide_type": "slide"}
# ### Exercise 3 (interpretation): better text, better model?
#
# Text written at $\tau = 0.7$ tends to look tidier than text written at $\tau = 1$. Would dividing
# the logits by 0.7 also improve the test score in bits per character?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# No, it makes the score worse. Real text does contain unlikely characters, and each now costs
# more bits. A sample only shows that what the model writes is plausible; the score also asks
# whether the model finds *all* real text plausible.

# %% tags=["claim"]
rows = codes[cut : cut + 10000].reshape(20, 500)
z = model.predict_on_batch(rows[:, :-1])
cooled, plain = (
    -np.take_along_axis(
        np.log(softmax(z.astype(float) / tau, axis=-1)), rows[:, 1:, None], -1
    ).mean()
    for tau in (0.7, 1)
)
assert cooled > plain + 0.05

# %% [markdown] slideshow={"slide_type": "notes"}
# Tidy samples make "yes" the tempting answer. Ask which temperature the training loss chose: 1,
# because any better factor could have been learned by the last layer. This is a proper score at
# work, as in lesson 10: a forecast gains nothing by being too confident.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Translation
#
# A translation differs from its source in length and order, so we cannot give one output for each
# input. An **encoder** reads the source; its last state starts a **decoder**, a language model.

# %% slideshow={"slide_type": "-"} alt="An encoder reads '3 May' and hands its state to a decoder. Fed a start mark and then its own earlier symbols, the decoder writes '05-03'."
nnts.diagrams.translator("3 May", "05-03")

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what the decoder knows of the source: only the state that it is handed. The month comes last
# in this source and first in the target, so no step-by-step mapping would do. Lesson 09 used the
# same design, with past riders as the source.

# %% [markdown]
# All that the decoder knows of the source must pass through that one state.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A small language: dates
#
# Real languages need far more data, so we translate written dates to the ISO form, year-month-day.
# We train on the years 1950 to 2049.

# %% [markdown]
# Each day is written at most once, in a random style. These examples are not a series in time, so
# for once a shuffled split is right.

# %% slideshow={"slide_type": "-"} tags=["hide-code"]
STYLES = ["{day} %B %Y", "%B {day}, %Y", "%a {day} %b %Y", "%d/%m/%Y", "%Y, %b {day}"]


def make_dates(first, last, n):
    rng = np.random.default_rng(0)
    days = pd.DatetimeIndex(rng.choice(pd.date_range(first, last), n, replace=False))
    styles = zip(days, rng.choice(STYLES, n).tolist(), strict=True)
    written = [day.strftime(style).format(day=day.day) for day, style in styles]
    return pd.DataFrame({"written": written, "iso": days.strftime("%Y-%m-%d")})


dates = make_dates("1950-01-01", "2049-12-31", 25000)
known, unseen_dates = dates[:24000], dates[24000:]
known.head(4)

# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# Five styles are mixed, and the network is not told which it is reading.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what must be learned: to copy digits, to reorder them, to turn a month's name into a number
# and to ignore the weekday. Then ask why a shuffled split is right here, after so many warnings.
# The examples are independent, and no day occurs twice.

# %% [markdown]
# The dates get their own alphabet, with `^` as the decoder's start mark. We pad the sources on the
# left, so that the encoder ends on a real character. Targets of varying length would need an end mark.

# %%
symbols = sorted(set("".join(known["written"] + known["iso"]) + "^"))


def to_codes(strings, width):
    return np.array(
        [[symbols.index(c) for c in string.rjust(width)] for string in strings], "int32"
    )


source, target = to_codes(known["written"], 18), to_codes(known["iso"], 10)
previous = to_codes("^" + known["iso"].str[:-1], 10)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Train with a teacher
#
# In training the decoder is fed the *true* previous symbol. This is called **teacher forcing**.
#
# So an early mistake does not spoil the rest, and each step is an ordinary one-step forecast.

# %%
keras.utils.set_random_seed(0)
source_in, previous_in = keras.Input((18,), dtype="int32"), keras.Input((10,), dtype="int32")
embed = layers.Embedding(len(symbols), 16, keras.initializers.RandomNormal(stddev=1))

_, *state = layers.LSTM(64, return_state=True)(embed(source_in))
decoded = layers.LSTM(64, return_sequences=True)(embed(previous_in), initial_state=state)
translator = keras.Model([source_in, previous_in], layers.Dense(len(symbols))(decoded))

rate = keras.optimizers.schedules.PolynomialDecay(0.02, len(source) // 32, end_learning_rate=0)
loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
translator.compile(keras.optimizers.Muon(rate, momentum=0.9), loss)
history = nnts.fit(translator, [source, previous], target, epochs=1, batch_size=32, verbose=1)

# %% [markdown] tags=["question"] slideshow={"slide_type": "slide"}
# ### A fair test?
#
# **Pause and think.** Fed the true previous symbols, a decoder gets 99% of single symbols right.
# Will it get 99% of whole dates right?

# %% [markdown] tags=["answer"] slideshow={"slide_type": "fragment"}
# Not necessarily. A date has ten symbols, and one error spoils it, so as few as 90% of the dates may
# be right. In use an error is also fed back, and can cause more.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask when 99% of symbols would mean 99% of dates: only if the wrong symbols all fell in the same
# few dates. Accuracy with a teacher is what training reports, so it is the number most easily
# quoted. It is a one-step score, and use needs ten steps.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Test without the teacher
#
# In use there is no teacher. The decoder takes its likeliest symbol, and is fed that.


# %% [markdown] tags=["slides-only"] slideshow={"slide_type": "-"}
# `to_codes` pads and encodes the strings, and `^` is the start mark.


# %% slideshow={"slide_type": "-"}
def translate(strings):
    source, written = to_codes(strings, 18), to_codes(["^" * 11] * len(strings), 11)
    for t in range(10):
        z = translator.predict_on_batch([source, written[:, :-1]])
        written[:, t + 1] = z[:, t].argmax(axis=-1)
    return np.array(["".join(symbols[code] for code in row[1:]) for row in written])


exact = translate(unseen_dates["written"]) == unseen_dates["iso"]
print(f"{exact.mean():.1%} of 1,000 unseen dates are exactly right")

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask why the start marks after place t do no harm: the decoder's output at a step depends only on
# earlier inputs. Before going on, take a vote on whether it will translate "14 July 1923".

# %% [markdown]
# The places after `t` still hold start marks, but the output at step `t` does not depend on them.
# Decoding with and without a teacher are the one-step and the dynamic forecast of lesson 04. Only the
# dynamic one tells us how the translator will do in use.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Has it learned how dates work?
#
# We try years from outside its century.

# %% slideshow={"slide_type": "-"} alt="The share of dates translated exactly, by decade from 1900 to 2099. It is near 100% from 1950 to 2049, and far lower on either side."
outside = [make_dates("1900", "1949-12-31", 500), make_dates("2050", "2099-12-31", 500)]
trial = pd.concat([unseen_dates, *outside], ignore_index=True)
trial["right"] = np.r_[exact, translate(trial["written"][1000:]) == trial["iso"][1000:]]
by_decade = 100 * trial["right"].groupby(trial["iso"].str[:3].astype(int) * 10).mean()

_, ax = plt.subplots()
ax.axvspan(1950, 2050, color=nnts.plots.GREY, alpha=0.2, lw=0)
ax.bar(by_decade.index + 5, by_decade, width=8)
ax.set(xlabel="decade (training years shaded)", ylabel="exactly right (%)")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Almost perfect on new dates from the years it knows, and mostly wrong outside them.

# %% tags=["claim"]
assert exact.mean() > 0.95 and not set(known["iso"]) & set(unseen_dates["iso"])
assert trial["right"].iloc[1000:].mean() < 0.5
parsed = pd.to_datetime(trial["written"], format="mixed", dayfirst=True)
assert (parsed.dt.strftime("%Y-%m-%d") == trial["iso"]).all()

# %% [markdown]
# The errors are fluent: most are valid dates, often moved into the training years. The decoder has
# learned what dates look like, as well as how to copy them.

# %% tags=["claim"]
guesses = pd.Series(translate(outside[0]["written"]))
assert guesses.str[:4].between("1950", "2049").mean() > 0.3
assert pd.to_datetime(guesses, format="%Y-%m-%d", errors="coerce").notna().mean() > 0.7

# %% [markdown]
# The classical baseline wins this contest: `pd.to_datetime`, with `format="mixed"` and
# `dayfirst=True`, gets every one of these dates right. Learn a translation from examples only when
# nobody can write down its rules.

# %% [markdown] slideshow={"slide_type": "notes"}
# Ask what the network writes for a year that it has not seen: usually a valid date, often moved
# into the training years. Tie this to the tanh network that could not follow a trend. A test set
# drawn like the training set says nothing about extrapolation.

# %% [markdown]
# ## Build your own
#
# The last exercise translates the time of day, such as ` 7:45 pm` to `19:45`. It has 16 symbols.


# %%
def clock_data(minutes):
    """The source, the decoder's input and the target, for these minutes after midnight."""
    rows = []
    for hour, minute in zip(*np.divmod(minutes, 60), strict=True):
        written = f"{hour % 12 or 12:2}:{minute:02} {'am' if hour < 12 else 'pm'}"
        rows.append(["0123456789: apm^".index(c) for c in f"{written}^{hour:02}:{minute:02}"])
    rows = np.array(rows, "int32")
    return rows[:, :8], rows[:, 8:13], rows[:, 9:]


minutes = np.random.default_rng(0).permutation(24 * 60)[:1200]  # the other 240 are for the check
clock_source, clock_previous, clock_target = clock_data(minutes)

# %% [markdown] tags=["exercise", "build"]
# ### Exercise 4 (build): a translator for the clock
#
# Define, compile and train `my_model`. It takes `[clock_source, clock_previous]`, codes of shapes
# `(batch, 8)` and `(batch, 5)`, and returns logits for `clock_target`, of shape `(batch, 5, 16)`.
# The check translates unseen times without a teacher. Copying the digits gets about half exactly
# right, and you need 85%.

# %% [markdown] tags=["hint"]
# Follow the date translator. Adam at 0.01 needs about ten epochs.

# %% tags=["stub"]
my_model = ...  # define, compile and train

# %% tags=["wrong", "untrained"] says="85%"
pair = [keras.Input((8,), dtype="int32"), keras.Input((5,), dtype="int32")]
my_model = keras.Model(pair, layers.Embedding(16, 16)(pair[0][:, :5] + 0 * pair[1]))

# %% tags=["wrong", "leak"] says="copies"
keras.utils.set_random_seed(0)
my_model = keras.Model(pair, layers.Embedding(16, 16)(pair[1] + 0 * pair[0][:, :5]))
my_model.compile(keras.optimizers.Adam(0.1), loss)
nnts.fit(my_model, [clock_source, clock_target], clock_target, epochs=2, verbose=0)  # not shifted

# %% tags=["wrong", "leak"] says="later"
keras.utils.set_random_seed(0)
both = layers.Flatten()(layers.Embedding(16, 8)(layers.Concatenate()(pair)))
my_model = keras.Model(pair, layers.Reshape((5, 16))(layers.Dense(80)(both)))
my_model.compile(keras.optimizers.Adam(0.02), loss)
nnts.fit(my_model, [clock_source, clock_previous], clock_target, epochs=5, verbose=0)

# %% tags=["solution"]
keras.utils.set_random_seed(0)
pair = [keras.Input((8,), dtype="int32"), keras.Input((5,), dtype="int32")]
table = layers.Embedding(16, 16, keras.initializers.RandomNormal(stddev=1))
_, *summary = layers.LSTM(64, return_state=True)(table(pair[0]))
states = layers.LSTM(64, return_sequences=True)(table(pair[1]), initial_state=summary)
my_model = keras.Model(pair, layers.Dense(16)(states))
cross_entropy = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
my_model.compile(keras.optimizers.Adam(0.01), cross_entropy, metrics=["accuracy"])
my_model.fit([clock_source, clock_previous], clock_target, epochs=10, verbose=2)

# %% tags=["solution"]
keras.utils.set_random_seed(0)
read = layers.Dense(64, "relu")(layers.Flatten()(layers.Embedding(16, 8)(pair[0])))
by_place = layers.Reshape((5, 16))(layers.Dense(80)(read))
my_model = keras.Model(pair, by_place + layers.Embedding(16, 16)(pair[1]))
my_model.compile(keras.optimizers.Adam(0.01), loss)
nnts.fit(my_model, [clock_source, clock_previous], clock_target, epochs=10, verbose=0)


# %% tags=["check"]
@nnts.check
def exercise_4(my_model):
    source, previous, target = clock_data(np.setdiff1d(range(24 * 60), minutes))

    def outputs(fed):
        return my_model.predict_on_batch([source, fed])

    z = outputs(previous)
    assert z.shape == (240, 5, 16), f"The output should have shape (240, 5, 16), not {z.shape}."
    copied = np.mean(z.argmax(axis=-1) == previous)
    assert copied < 0.8, "A leak: the decoder copies its input. Train it on clock_previous."
    written = np.full((240, 6), 15, "int32")  # start marks
    for t in range(5):
        hidden_future = np.c_[previous[:, : t + 1], written[:, t + 1 : 5]]
        unmoved = np.allclose(outputs(hidden_future)[:, t], z[:, t], atol=1e-4)
        assert unmoved, "A leak: the decoder reads its later inputs, which hold the answer."
        written[:, t + 1] = outputs(written[:, :5])[:, t].argmax(axis=-1)
    score = (written[:, 1:] == target).all(axis=1).mean()
    baseline = (source[:, :5] % 11 == target).all(axis=1).mean()  # a space, code 11, becomes 0
    print(f"exactly right: yours {score:.0%}, copying the digits {baseline:.0%}")
    assert score >= 0.85, "You need 85%. Train longer, and check from_logits."


# %% [markdown] tags=["answer"]
# The decoder's input must be the target *delayed by one step*. Otherwise it learns only to copy.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Take-aways
#
# - A language model is a one-step forecast of a distribution over symbols. Score it in bits.
# - Counts run out as the context grows. A network shares what it learns between contexts.
# - On little text, well-smoothed counts match a small LSTM, and their mean beats both.
# - Writing is simulation. Temperature changes the samples, and does not improve the model.
# - An encoder-decoder is a language model started from a summary of another sequence.
# - Train it with teacher forcing, but test it on its own output.

# %% [markdown]
# Large language models are trained once on a vast amount of text, and then used for many tasks.
# [Lesson 22](22_pretrain_a_forecaster.ipynb) and [lesson 23](23_foundation_model.ipynb) do the same
# for time series.
#
# ### Further reading
#
# - Karpathy (2015), "The Unreasonable Effectiveness of Recurrent Neural Networks", shows what larger
#   character models write.
# - Chen and Goodman (1999), "An empirical study of smoothing techniques for language modeling",
#   compares Witten–Bell, Kneser–Ney and others.
# - Jordan, "Muon: An optimizer for hidden layers in neural networks", a blog post, and
#   [Keras's page on Muon](https://keras.io/api/optimizers/muon).
# - Sutskever, Vinyals and Le (2014), "Sequence to Sequence Learning with Neural Networks", applies
#   the LSTM encoder-decoder to real languages.
#
# **Next:** in [lesson 16](16_signals.ipynb) we return to numbers, to clean signals, pull them apart
# and recognise them.
