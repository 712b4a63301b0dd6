"""The package's public names, for the API reference."""

import inspect
import pkgutil
from collections.abc import Iterator
from importlib import import_module
from typing import Any

import nnts_course as nnts

_SECTIONS = {
    "data": "Data",
    "series": "Samples, transforms and scores",
    "networks": "Training",
    "forecasting": "Forecasting",
    "classroom": "In the notebook",
}


def sections() -> dict[str, dict[str, str]]:
    """Under each title, the names and whether each is a "class" or a "function"."""
    found: dict[str, dict[str, str]] = {title: {} for title in _SECTIONS.values()}
    for name, thing in public():
        title = _SECTIONS.get(thing.__module__.split(".")[1], _SECTIONS["classroom"])
        if "." in name:
            title = f"The module {name.split('.')[0]}"
        found.setdefault(title, {})[name] = "class" if inspect.isclass(thing) else "function"
    return found


def public() -> Iterator[tuple[str, Any]]:
    """Every function and class that `nnts.` leads to, with its name."""
    for name in nnts.__all__:
        thing = getattr(nnts, name)
        if not inspect.ismodule(thing):
            yield name, thing
            continue
        children = pkgutil.iter_modules(getattr(thing, "__path__", []), f"{thing.__name__}.")
        for home in [thing, *(import_module(child.name) for child in children)]:
            for inner, member in list(vars(home).items()):
                is_own = callable(member) and getattr(member, "__module__", "") == home.__name__
                if is_own and inner[0] != "_" and getattr(thing, inner, None) is member:
                    yield f"{name}.{inner}", member
