"""Many series through one network, a batch at a time."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

from nnts_course.progress_bar import progress


def batches_by_shape(
    shapes: Mapping[Any, tuple[int, ...]], size: Callable[..., int]
) -> Iterable[list[Any]]:
    """The keys of `shapes`, up to `size(*shape)` at a time. A batch has one shape: no padding."""
    alike: dict[tuple[int, ...], list[Hashable]] = defaultdict(list)
    for key, shape in shapes.items():
        alike[shape].append(key)
    batches = []
    for shape, keys in alike.items():
        step = max(size(*shape), 1)
        batches += [keys[start : start + step] for start in range(0, len(keys), step)]
    return progress(batches, "forecasting", unit="batch", disable=len(batches) == 1)
