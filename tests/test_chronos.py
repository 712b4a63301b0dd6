"""Chronos: on a tiny random network, and in `test_published_*` on the real weights."""

import json
import pickle
import re
import shutil
from statistics import NormalDist

import keras
import numpy as np
import pandas as pd
import pytest
from huggingface_hub import constants
from safetensors import safe_open
from safetensors.numpy import save_file

import nnts_course as nnts
from nnts_course.forecasting.chronos import download, tokens
from nnts_course.forecasting.chronos.network import rotate
from nnts_course.forecasting.chronos.tokens import Group, one_pass
from nnts_course.forecasting.chronos.weights import assemble, read_design
from nnts_course.forecasting.quantiles import quantiles_at
from tests.forecasters import monthly, noise, wave

TINY = {
    "architectures": ["Chronos2Model"],
    "chronos_config": {
        "context_length": 64,
        "input_patch_size": 4,
        "output_patch_size": 4,
        "max_output_patches": 3,
        "quantiles": [0.01, 0.1, 0.5, 0.9, 0.99],
        "time_encoding_scale": 64,
        "use_arcsinh": True,
        "use_reg_token": True,
    },
    "d_model": 8,
    "d_kv": 6,
    "num_heads": 2,
    "num_layers": 2,
    "dense_act_fn": "relu",
    "layer_norm_epsilon": 1e-6,
    "rope_theta": 10000.0,
}
SHAPES = {
    "norm": (8,),
    "shared": (2, 8),
    r"\.[qkv]\.": (12, 8),
    r"\.o\.": (8, 12),
    r"\.wi\.|output_patch.*hidden": (16, 8),
    r"\.wo\.|input_patch.*output": (8, 16),
    "input_patch.*hidden": (16, 12),
    "input_patch.*residual": (8, 12),
    "output_patch.*output": (20, 16),
    "output_patch.*residual": (20, 8),
}
Y = monthly(wave(50) + noise(0, 50))
X = pd.DataFrame({"a": monthly(noise(1, 90)), "b": monthly(noise(2, 90))})


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder, random, tensors = tmp_path_factory.mktemp("tiny"), np.random.default_rng(0), {}
    (folder / "config.json").write_text(json.dumps(TINY))

    def draw(name):
        shape = next(shape for part, shape in SHAPES.items() if re.search(part, name))
        values = random.normal(1 if "norm" in name else 0, 0.2, shape[: 1 if "bias" in name else 2])
        return tensors.setdefault(name, values.astype("float32"))

    assemble(read_design(folder), draw)
    save_file(tensors, folder / "model.safetensors")
    return folder


def test_the_weights_are_read_once_and_are_not_pickled(tiny):
    model = nnts.Chronos(tiny).fit(Y)
    copy = pickle.loads(pickle.dumps(model))
    assert copy.network is model.network is nnts.Chronos(str(tiny)).network
    assert copy.forecast(3).equals(model.forecast(3))


def test_after_rotation_only_the_distance_matters():
    q, k = np.random.default_rng(0).normal(size=(2, 1, 6)).astype("float32").repeat(9, axis=1)
    similarity = np.asarray(rotate(q, 100)) @ np.asarray(rotate(k, 100)).T
    np.testing.assert_allclose(similarity[1:, 1:], similarity[:-1, :-1], atol=1e-5)
    assert np.ptp(similarity[0]) > 0.5


def test_a_group_of_one_gives_what_full_attention_gives(tiny):
    """Two equal rows go through the queries and keys, and average two equal values."""
    groups = [Group(np.tile(Y, (rows, 1)), np.full((rows, 5), np.nan)) for rows in (1, 2)]
    np.testing.assert_allclose(*one_pass(nnts.Chronos(tiny).network, groups), atol=1e-3)


def test_patches_with_nothing_in_them_are_not_read(tiny):
    pasts = [np.append(np.full(blank, np.nan), Y)[None] for blank in (0, 9)]
    groups = [Group(past, np.full((1, 5), np.nan)) for past in pasts]
    np.testing.assert_allclose(*one_pass(nnts.Chronos(tiny).network, groups), atol=1e-3)


def test_covariates_matter_and_their_order_does_not(tiny):
    model = nnts.Chronos(tiny).fit(Y, X)
    table = model.forecast(4, X)
    swapped = nnts.Chronos(tiny).fit(Y, X[["b", "a"]]).forecast(4, X)
    np.testing.assert_allclose(swapped, table, atol=1e-3)
    assert not np.allclose(model.forecast(4, X + 3), table, atol=0.01)


def test_a_covariate_that_is_constant_in_the_context_is_held_there(tiny):
    early = monthly(np.arange(54) % 7 * (np.arange(54) < 20))
    model = nnts.Chronos(tiny, context=24).fit(Y, early)
    assert model.forecast(4, early + 5).equals(model.forecast(4, early))


@pytest.mark.parametrize("batch", [1, 1024])
@pytest.mark.parametrize("horizon", [3, 26])
def test_a_series_in_a_table_is_forecast_as_if_alone(tiny, batch, horizon, monkeypatch):
    monkeypatch.setattr(tokens, "_TOKENS_IN_A_BATCH", batch)
    series = {"long": Y, "short": Y[30:] * 1e6, "gaps": -Y.mask(Y.index.month == 5)}
    exog = {"long": X, "short": None, "gaps": -X}
    table = nnts.Chronos(tiny).fit(series, exog).forecast(horizon, exog)
    for name, y in series.items():
        alone = nnts.Chronos(tiny).fit(y, exog[name]).forecast(horizon, exog[name])
        np.testing.assert_allclose(table.loc[name], alone, atol=1e-3 * y.std())


def test_only_the_context_is_read(tiny):
    model = nnts.Chronos(tiny, context=20).fit(Y)
    np.testing.assert_allclose(
        model.forecast(4), nnts.Chronos(tiny).fit(Y[-20:]).forecast(4), atol=1e-3
    )
    assert "20 steps" in str(model)


def test_a_horizon_beyond_the_network_s_continues_its_forecast(tiny):
    model = nnts.Chronos(tiny).fit(Y, X)
    far = model.forecast(30, X)
    pd.testing.assert_frame_equal(far[:12], model.forecast(12, X))
    assert (np.diff(far[["lo_95", "lo_80", "forecast", "hi_80", "hi_95"]]) > 0).all()
    later = X.mask(X.index.to_series() > far.index[23], X + 3)
    changed = (model.forecast(30, later) - far).abs().max(axis=1) > 1e-3
    assert changed.tolist() == [False] * 24 + [True] * 6


def test_quantiles_are_sorted_interpolated_and_given_gaussian_tails():
    grid, normal = np.array([0.01, 0.1, 0.5, 0.9, 0.99]), NormalDist(5, 2).inv_cdf
    crossed = np.array([[normal(p)] for p in grid[[1, 0, 2, 3, 4]]])
    found = quantiles_at(np.array([1e-4, 0.01, 0.3, 0.99, 0.999]), grid, crossed)
    between = (normal(0.1) + 5) / 2
    expected = [normal(1e-4), normal(0.01), between, normal(0.99), normal(0.999)]
    np.testing.assert_allclose(found.ravel(), expected)
    assert quantiles_at([0.3], grid, crossed, gaussian=True).item() == pytest.approx(normal(0.3))


def test_keras_s_default_precision_does_not_matter(tiny, tmp_path):
    expected, copy = (
        nnts.Chronos(tiny).fit(Y, X).forecast(2, X),
        shutil.copytree(tiny, tmp_path / "a"),
    )
    keras.config.set_floatx("float64")
    keras.config.set_dtype_policy("float64")
    try:
        np.testing.assert_allclose(nnts.Chronos(copy).fit(Y, X).forecast(2, X), expected, atol=1e-3)
    finally:
        keras.config.set_floatx("float32")
        keras.config.set_dtype_policy("float32")


@pytest.mark.parametrize("context", [1, 65, 2.5])
def test_a_context_that_cannot_be_read_is_refused(tiny, context):
    with pytest.raises(ValueError, match="context"):
        nnts.Chronos(tiny, context).fit(Y)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", None, "no model.safetensors in the folder"),
        ("model.safetensors", "half a download", "damaged"),
        ("config.json", "<html>", "damaged"),
        ("config.json", json.dumps(TINY | {"num_layers": 3}), "damaged"),
        ("config.json", '{"architectures": ["Bolt"]}', "not a Chronos-2 model.*Bolt"),
    ],
)
def test_a_bad_folder_is_named(tiny, tmp_path, file, content, message):
    folder = shutil.copytree(tiny, tmp_path / "copy")
    (folder / file).unlink()
    if content:
        (folder / file).write_text(content)
    with pytest.raises((OSError, ValueError), match=message):
        nnts.Chronos(folder).fit(Y)


def test_without_a_network_the_error_says_what_to_do(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(OSError, match="could not be downloaded.*478 MB.*that/folder"):
        nnts.Chronos().fit(Y)
    assert "Downloading" not in capsys.readouterr().out


@pytest.mark.parametrize("cached", [False, True])
def test_a_download_states_its_size_and_has_a_fixed_revision(tiny, cached, monkeypatch, capsys):
    def fetch(name, file, revision):
        assert len(revision) == 40
        return str(tiny / file)

    monkeypatch.setattr(download, "hf_hub_download", fetch)
    found = str(tiny / "model.safetensors") if cached else None
    monkeypatch.setattr(download, "try_to_load_from_cache", lambda *_, revision: found)
    assert nnts.Chronos().download() == tiny
    assert ("478 MB" in capsys.readouterr().out) is not cached


def test_published_tensors_are_all_used():
    model = nnts.Chronos()
    with safe_open(model.download() / "model.safetensors", "numpy") as file:
        published = sum(np.prod(file.get_slice(name).get_shape()) for name in file.keys())  # noqa: SIM118
    assert model.network.count_params() == published - 768  # the padding token


def test_published_weights_need_no_network_once_they_are_here(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    size = (nnts.Chronos().download() / "model.safetensors").stat().st_size
    assert round(size / 1e6) == 478


# From chronos-forecasting 3.0.0: the median and the 80% and 95% bounds, at the first and last step.
REFERENCE = {
    "plain": [
        [345.096, 327.103, 363.046, 310.671, 377.523],
        [399.134, 335.964, 458.338, 269.25, 517.005],
    ],
    "gaps": [
        [341.162, 319.475, 362.148, 292.695, 381.751],
        [377.456, 299.761, 444.523, 195.258, 526.021],
    ],
    "context": [
        [337.921, 321.886, 350.526, 283.016, 365.644],
        [346.015, 291.489, 387.099, 177.91, 445.994],
    ],
    "covariates and gaps": [
        [387.136, 359.849, 416.293, 331.97, 440.29],
        [384.183, 329.707, 438.701, 248.939, 492.619],
    ],
    "table": [
        [342.237, 323.873, 360.837, 307.508, 375.611],
        [370247.812, 347712.875, 391453.656, 312491.406, 412396.625],
    ],
    "1,030 steps": [
        [15.85, -4.565, 35.756, -18.524, 52.737],
        [-48.251, -243.452, 56.249, -261.654, 68.27],
    ],
}


@pytest.mark.parametrize("case", REFERENCE)
def test_published_weights_give_the_makers_quantiles(case, airline):
    t, y = np.arange(144), airline.astype(float)
    x = pd.DataFrame({"offer": t * t % 7 < 2, "price": np.sin(t * t)}, y.index)
    gaps = y.mask((t >= 46) & (t < 75))
    series, exog, horizon = {
        "plain": (y[:120], None, 24),
        "gaps": (gaps[:120], None, 24),
        "context": (y[:120], None, 24),
        "covariates and gaps": ((gaps + 40 * x["offer"] - 15 * x["price"])[:120], x, 24),
        "table": (pd.DataFrame({"a": y[:120], "b": 1000 * y[70:120]}), None, 5),
        "1,030 steps": (np.diff(y), None, 1030),
    }[case]
    model = nnts.Chronos(context=40 if case == "context" else None).fit(series, exog)
    table = model.forecast(horizon, exog)
    np.testing.assert_allclose(table.iloc[[0, -1]], REFERENCE[case], rtol=1e-3)
