"""Remake the weights of nnts.Pretrained, from simulated series alone."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import norm

import nnts_course as nnts
from nnts_course.forecasting.pretrained.inputs import context_length, describe
from nnts_course.forecasting.pretrained.model import WEIGHTS
from nnts_course.forecasting.pretrained.network import KNOTS, PROBABILITIES, layer_sizes, quantiles
from nnts_course.quiet import import_keras

keras = import_keras()

HORIZON = int(KNOTS[-1])
MEMBERS, WIDTH, BATCH_SIZE = 3, 160, 512
SERIES_PER_DRAW, PASSES = 1024, 2
COMMON_PERIODS = [12] * 8 + [4] * 5 + [7] * 3 + [1, 1, 24, 52]
OTHER_PERIODS = [2, 3, 5, 5, 6, 8, 10, 13, 26, 30, 48, 96, 168, 168]
DRAWS = len(COMMON_PERIODS) + 2
USUAL_LENGTHS = {1: (8, 150), 4: (12, 110), 12: (28, 220)}


def draw(period: int, random: np.random.Generator) -> dict[str, np.ndarray]:
    """Inputs, targets and the targets' weights, for fresh series of one period."""
    count, context = SERIES_PER_DRAW, context_length(period)
    y = nnts.simulate(count, context + HORIZON, period, random)
    shortest, longest = USUAL_LENGTHS.get(period, (2 * period, 3 * context))
    usual = random.uniform(np.log(shortest), np.log(longest), count)
    unusual = random.uniform(1, np.log(1.5 * context), count)
    lengths = np.exp(np.where(random.random(count) < 0.85, usual, unusual))
    past = np.where(np.arange(context, 0, -1) > lengths[:, None], np.nan, y[:, :context])
    inputs, scale = describe(past, period, HORIZON)

    # The usual horizons count most, and series whose errors are many per cent a little more.
    ahead, reach = np.arange(HORIZON), np.clip(1.5 * period, 6, 24)
    by_step = 1 / (1 + (ahead / reach) ** 2) / np.sqrt(1 + ahead / 4)
    by_series = np.where(scale.unit > 0, np.sqrt(np.clip(scale.unit / 0.05, 0.3, 2)), 0)
    target = scale.apply(y[:, context:]).clip(-300, 300)
    weight = by_series * by_step / by_step.sum()
    return inputs | {"target": np.stack([target, weight], axis=1).astype("float32")}


def batches(rounds: int, random: np.random.Generator) -> Iterator[tuple]:
    """Each round simulates new series, and goes through them twice."""
    for _ in nnts.progress(range(rounds), "pretraining"):
        periods = [*COMMON_PERIODS, *random.choice(OTHER_PERIODS, 2).tolist()]
        draws = [draw(period, random) for period in periods]
        arrays = {name: np.concatenate([one[name] for one in draws]) for name in draws[0]}
        order = np.concatenate([random.permutation(DRAWS * SERIES_PER_DRAW) for _ in range(PASSES)])
        for rows in order.reshape(-1, BATCH_SIZE):
            inputs = {name: values[rows] for name, values in arrays.items()}
            target = inputs.pop("target")
            yield inputs, (target,) * MEMBERS


class Ensemble(keras.Model):  # type: ignore[name-defined]
    """Networks that start differently, and learn side by side from the same series."""

    def __init__(self, facts: int) -> None:
        super().__init__()
        self.members = [self._new_member(facts) for _ in range(MEMBERS)]
        self.built = True

    def _new_member(self, facts: int) -> dict[str, Any]:
        weights = {}
        for name, size in layer_sizes(facts, WIDTH).items():
            is_output = name in ("mix", "gates", "gaps", "tuning")
            variance = 0.0004 if is_output else 0.1 if name.startswith("residual") else 1.0
            weights[name] = self.add_weight(size, keras.initializers.VarianceScaling(variance))
            weights[f"{name}_bias"] = self.add_weight(size[1:], "zeros")
        return weights

    def call(self, inputs: dict[str, Any]) -> tuple:
        return tuple(quantiles(weights, inputs, keras.ops) for weights in self.members)


def pinball(packed: Any, predicted: Any) -> Any:
    """The tails weigh more, since their loss is small, and the median most."""
    importance = norm.pdf(norm.ppf(PROBABILITIES)) ** -0.7 * np.where(PROBABILITIES == 0.5, 6, 1)
    importance = (4 * importance / importance.sum()).astype("float32")[:, None]
    below, errors = PROBABILITIES.astype("float32")[:, None], packed[:, :1] - predicted
    losses = keras.ops.maximum(errors * below, errors * (below - 1))
    return keras.ops.sum(losses * importance * packed[:, 1:], axis=(1, 2))


def train(rounds: int, seed: int) -> dict[str, np.ndarray]:
    """Each layer's weights, stacked over the members."""
    nnts.start(seed)
    random = np.random.default_rng(seed)
    model = Ensemble(facts=draw(12, random)["facts"].shape[1])
    steps = rounds * PASSES * DRAWS * SERIES_PER_DRAW // BATCH_SIZE
    rate = keras.optimizers.schedules.CosineDecay(0.0, steps, warmup_target=0.002, warmup_steps=60)
    optimizer = keras.optimizers.AdamW(rate, 0.03, beta_2=0.98, global_clipnorm=1.0)
    model.compile(optimizer, [pinball] * MEMBERS, jit_compile=True)
    for inputs, targets in batches(rounds, random):
        if not np.isfinite(model.train_on_batch(inputs, targets, return_dict=True)["loss"]):
            raise SystemExit("The loss is not a number. The weights were not changed.")
    return {
        name: np.stack([weights[name].numpy() for weights in model.members]).astype("float16")
        for name in model.members[0]
    }


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=120, help="each of 22,528 fresh series")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=WEIGHTS, help="default: the package's file")
    options = parser.parse_args(arguments)
    weights: dict[str, Any] = train(options.rounds, options.seed)
    np.savez_compressed(options.output, **weights)


if __name__ == "__main__":
    main()
