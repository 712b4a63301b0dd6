"""Lesson 20's models beside neuralforecast's: python -m benchmarks.architectures PEER_PYTHON

Both sides are the lesson's own text. Each trains once, forecasts the same 103 origins, and has one
core. Times include cutting windows, compiling and forecasting, but not importing. The peer's
scaler, covariates and series per mini-batch were chosen on the lesson's validation years.

Our DeepAR draws 100 paths, where the peer feeds back one mean. Ours trains on 28 LSTM steps, and
the peer on 42, which forecasts better. So a last row gives it 28, for a time at equal work.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import nnts_course as nnts
from benchmarks.lesson_code import definitions
from benchmarks.measure import fresh, report
from tools.lesson import lessons

DATA = ["riders = nnts.load", "known = pd.DataFrame", "def make_samples("]
FUNCTIONS = "train_network step_inputs t_parameters build_deepar fit_deepar sample_paths trend"
FUNCTIONS += " block build_nbeats fit_nbeats"


def scores(actual: np.ndarray, quantiles: np.ndarray) -> dict[str, float]:
    y, q = actual.ravel(), np.sort(quantiles.reshape(-1, 5))
    return {
        "MAE": nnts.mae(y, q[:, 2]),
        "CRPS": nnts.crps(y, q),
        "80% coverage": nnts.coverage(y, q[:, 0], q[:, -1]),
    }


def ours(model: str, seed: int) -> dict[str, float]:
    lesson = definitions("20", *DATA, *(f"def {name}(" for name in FUNCTIONS.split()))
    train_network = lesson["train_network"]
    sizes: dict[str, float] = {}

    def train_and_count(network: Any, *data: Any, **recipe: Any) -> None:
        train_network(network, *data, **recipe)
        sizes.update(weights=network.count_params(), steps=int(network.optimizer.iterations))

    lesson["train_network"] = train_and_count
    wall, processor = time.perf_counter(), time.process_time()
    fitted = lesson[f"fit_{model}"](lesson["make_samples"](lesson["train_origins"]), seed)
    inputs, _, scale = lesson["make_samples"](lesson["test_origins"])
    if model == "deepar":
        paths = lesson["in_riders"](lesson["sample_paths"](fitted, inputs), scale)
        quantiles = lesson["quantiles_of"](paths)
    else:
        quantiles = lesson["direct_quantiles"](fitted, inputs, scale)
    times = {
        "seconds": time.perf_counter() - wall,
        "processor seconds": time.process_time() - processor,
    }
    return times | sizes | scores(lesson["actual"], quantiles)


def long_table(lesson: dict[str, Any]) -> pd.DataFrame:
    """A row for each station and day, from the first day that the lesson's windows hold."""
    days, first = lesson["days"], lesson["train_origins"][0] - lesson["PAST"]
    weekdays = pd.get_dummies(days.day_name()).set_index(days)
    covariates = lesson["known"].join(weekdays).astype(float)
    return pd.concat(
        covariates.assign(unique_id=number, ds=days, y=y).iloc[first:]
        for number, (_, y) in enumerate(lesson["riders"].items())
    )


def peer(python: str, model: str, lesson: dict[str, Any], warm_up: int = 28) -> dict[str, float]:
    prose = "\n".join(cell.source for cell in lessons(["20"])[0].cells())
    (code,) = re.findall(r"(?s)```python\n(.*?)```", prose)
    code = code.replace("input_size=28,", f"input_size={warm_up},")
    script = Path(__file__).with_name("peer_architectures.py")
    with tempfile.TemporaryDirectory() as folder:
        long_table(lesson).to_csv(Path(folder, "table.csv"), index=False)
        job = json.dumps({"code": code, "model": model})
        subprocess.run([python, script], input=job, text=True, check=True, cwd=folder)
        result = json.loads(Path(folder, "result.json").read_text())
    if not np.array_equal(result["actual"], lesson["actual"].ravel()):
        raise SystemExit("The peer forecast other days than the lesson does.")
    return result["figures"] | scores(lesson["actual"], np.array(result["quantiles"]))


if __name__ == "__main__":
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # the contestants inherit it
    os.environ["OMP_NUM_THREADS"] = "1"
    data, python = definitions("20", *DATA), os.path.abspath(sys.argv[1])
    for model, title in {"deepar": "DeepAR", "nbeats": "N-BEATS with covariates"}.items():
        rows: dict = {f"lesson, seed {seed}": fresh(ours, model, seed, runs=1) for seed in range(3)}
        rows["neuralforecast"] = pd.Series(peer(python, model, data))
        if model == "deepar":
            rows["neuralforecast, 28 LSTM steps"] = pd.Series(peer(python, model, data, warm_up=14))
        report(title, rows)
