"""The public names: exported, documented, and true to their examples."""

import doctest
import inspect
import re
from functools import partial

import keras
import numpy as np
import pandas as pd
import pytest
from tqdm import tqdm

import nnts_course as nnts
from tools.lesson import lessons

# A diagram's arguments are the labels that it draws, and its lesson is its example.
PUBLIC = {name: getattr(nnts, name) for name in nnts.__all__ if callable(getattr(nnts, name))}
PUBLIC |= {
    f"{module}.{name}": thing
    for module in ("plots", "likelihoods")
    for name, thing in vars(getattr(nnts, module)).items()
    if name[0] != "_" and getattr(thing, "__module__", "").endswith(f".{module}")
}
METHODS = ("fit", "update", "forecast", "simulate", "transform", "inverse")
MAIN = "load read_series make_patterns make_windows fit minimize NNAR GlobalNNAR KerasForecaster"
MAIN += " ETS ARIMA Forecaster Conformal backtest rolling_forecasts compare calendar"


@pytest.mark.parametrize("name", PUBLIC)
def test_every_argument_is_documented(name):
    thing = PUBLIC[name]
    for member in [
        thing,
        *(getattr(thing, method) for method in METHODS if hasattr(thing, method)),
    ]:
        section = re.search(r"Parameters\n-+\n(.*?)(\n\n|$)", inspect.getdoc(member) or "", re.S)
        entries = re.findall(r"^(\S[^:\n]*)", section[1], re.M) if section else []
        documented = set(re.findall(r"\w+", " ".join(entries)))
        assert set(inspect.signature(member).parameters) - {"self"} <= documented, member


@pytest.mark.parametrize("name", PUBLIC)
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A bar appears only when the machine is slow, and would count as output.
    monkeypatch.setattr("nnts_course.progress_bar.tqdm", partial(tqdm, disable=True))
    names = {"nnts": nnts, "np": np, "pd": pd, "keras": keras}
    test = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, names, name, None, None)
    assert test.examples or name not in MAIN.split()
    assert doctest.DocTestRunner().run(test).failed == 0


def test_what_a_lesson_imports_is_exported():
    source = "".join(lesson.path.read_text(encoding="utf-8") for lesson in lessons())
    lines = re.findall(r"^from nnts_course\S* import (.+)", source, re.M)
    assert set(re.findall(r"\w+", " ".join(lines))) <= set(nnts.__all__)
