"""A pytest plugin: keep xdist's workers out of each other's way, and all busy until the end."""

import gc
import os

import pytest

# Each takes as long as a lesson, or longer.
SLOW_FILES = ["test_forecaster_properties.py", "test_fit.py", "test_forecasters.py"]
SLOW_FILES += ["test_lesson_18.py", "test_nnar.py"]


def pytest_configure(config):
    """Each worker has one core, where spare threads only spin. Its kernels inherit this."""
    if config.getoption("numprocesses"):
        for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            os.environ.setdefault(name, "1")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """The libraries that the tests import live for good, so do not search them for garbage."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_collection_modifyitems(config, items):
    """The slow files, then the notebooks, and then the quick files, which fill the gaps."""
    if hasattr(config, "workerinput"):
        items.sort(key=lambda item: (item.path.name not in SLOW_FILES, item.path.suffix == ".py"))
