"""Run a notebook, and leave it with clean outputs."""

import os
import tempfile
import time
from collections.abc import Callable

from nbclient import NotebookClient
from nbformat import NotebookNode

STATIC = {"NNTS_STATIC": "1", "TQDM_DISABLE": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
LIVE = {"NNTS_STATIC": "0"}


def execute(
    notebook: NotebookNode, live: bool = False, after_cell: Callable[[], object] = lambda: None
) -> list[tuple[float, str]]:
    """Run `notebook` in place, alone in an empty folder. Returns each cell's seconds and source.

    With `live`, it has sliders and progress bars, as a student does.
    """
    timings, started = [], time.perf_counter()

    def clock(cell: NotebookNode, **_: object) -> None:
        nonlocal started
        timings.append((time.perf_counter() - started, cell.source))
        started = time.perf_counter()
        after_cell()

    with tempfile.TemporaryDirectory() as folder:
        client = NotebookClient(
            notebook,
            timeout=900,
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            on_cell_executed=clock,
        )
        client.comm_open_handlers.clear()  # its stand-in for widgets can miss a cell's reply
        plain = {name: value for name, value in os.environ.items() if name not in STATIC}
        client.execute(cwd=folder, env=plain | (LIVE if live else STATIC))
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        for output in pictures(cell):
            output.metadata.setdefault("image/png", {})["alt"] = cell.metadata.get("alt", "")
            output.data["text/plain"] = cell.metadata.get("alt", "")
    return timings


def pictures(cell: NotebookNode) -> list[NotebookNode]:
    return [output for output in cell.get("outputs", []) if "image/png" in output.get("data", {})]


def blemishes(notebook: NotebookNode) -> list[str]:
    """What a stored notebook must not hold."""
    found = []
    for cell in notebook.cells:
        faults = []
        if pictures(cell) and not cell.metadata.get("alt"):
            faults.append("a figure without alt text")
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            text = output.get("text", "") + data.get("text/plain", "")
            if output.get("name") == "stderr" or output.output_type == "error":
                faults.append(f"a warning or error ({text[:200]!r})")
            if any(mark in text for mark in ("\r", " at 0x", "<Axes", "Text(", "site-packages")):
                faults.append(f"stray output ({text[:80]!r})")
            if any("widget" in kind for kind in data):
                faults.append("a live widget")
        found += [f"{fault} in the cell {cell.source[:60]!r}" for fault in faults]
    return found
