"""Lesson 21's PatchTST against neuralforecast's: python -m benchmarks.patchtst PYTHON

Both read a week of electricity demand, train on the hours before November with the same size,
optimiser, schedule and mini-batches, and forecast 24 hours ahead from the lesson's test origins.
Times cover building, compiling, training and forecasting, but not imports. Each has one core.
neuralforecast pads the window with a 29th patch, and normalises after each sum, not before it.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.lesson_code import definitions
from benchmarks.measure import fresh, report

CELLS = (
    "hourly = nnts.load",
    "refit = hours",
    "scaled = (",
    "def windows",
    "def fit_network",
    "def tokens",
    "def transformer_block",
    "def patchtst",
    "def fit_demand_only",
)


def ours(steps: int, seed: int) -> dict[str, float]:
    lesson = definitions("21", *CELLS)
    lesson["EPOCHS"] = steps // 250
    wall, processor = time.perf_counter(), time.process_time()
    predict = lesson["fit_demand_only"](lesson["patchtst"], lesson["refit"], seed=seed)
    forecast = predict(lesson["windows"](lesson["test"]))
    return {
        "seconds": time.perf_counter() - wall,
        "processor seconds": time.process_time() - processor,
        "MAE": lesson["mae"](forecast, lesson["test"]),
    }


def theirs(python: str, steps: int, seed: int) -> dict[str, float]:
    lesson = definitions("21", *CELLS[:4])
    test = lesson["test"]
    job = {"y": lesson["demand"][: test[-1] + 1].tolist(), "origins": len(test)}
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.run(
            [python, Path(__file__).with_name("peer_patchtst.py").resolve()],
            input=json.dumps(job | {"steps": steps, "seed": seed}),
            stdout=subprocess.PIPE,
            text=True,
            check=True,
            cwd=folder,
        ).stdout
    result = json.loads(output.splitlines()[-1])
    forecast = np.array(result.pop("forecast"))
    return result | {"MAE": lesson["mae"](forecast, test)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="the Python of an environment that has neuralforecast")
    parser.add_argument("--steps", type=int, default=500, choices=(500, 2000, 5000))
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # XLA compiles on every core it has
    for name in ("OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"):
        os.environ[name] = "1"

    seeds, steps = range(options.seeds), options.steps
    runs = {
        "lesson 21": pd.DataFrame([fresh(ours, steps, seed, runs=1) for seed in seeds]),
        "neuralforecast": pd.DataFrame([theirs(options.python, steps, seed) for seed in seeds]),
    }
    rows = {
        name: table.mean().to_dict() | {"best": table["MAE"].min(), "worst": table["MAE"].max()}
        for name, table in runs.items()
    }
    report(f"PatchTST, {steps} steps: MAE in GW at lead 24, mean of {len(seeds)} seeds", rows)


if __name__ == "__main__":
    main()
