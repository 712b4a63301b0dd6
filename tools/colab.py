"""What a notebook needs in order to run on Colab: a set-up cell, a badge and absolute links."""

import base64
import copy
import inspect
import io
import json
import re
import textwrap
import zipfile
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from nnts_course.classroom.workspace import ANCHOR
from nnts_course.resources import ARCHIVE, uploads
from tools import address
from tools.lesson import ROOT

SET_UP_ID, BADGE_ID = "set-up", "badge"
_PRETRAINED = "nnts_course/forecasting/pretrained"
# Colab lacks arch, and a notebook that does not import it need not wait for pip.
_ONLY_IF_NAMED = {"arch": r"(from|import) arch\b"}
# The long line stands first, where no traceback will quote it.
_SET_UP = """\
# @title Run this cell first. It installs the course if it is missing, as on Colab.
_carried = "{carried}"


def _set_up(carried, url="{url}"):
    import base64, importlib.metadata, importlib.util, io, subprocess, sys
    import tempfile, urllib.request, zipfile
    from pathlib import Path

{uploads}
    if getattr(importlib.util.find_spec("nnts_course"), "origin", None):  # not a bare folder
        return
    if carried:
        archive = io.BytesIO(base64.b64decode(carried))
    elif url:
        archive = io.BytesIO(urllib.request.urlopen(url).read())
    else:
        if not uploads() and "google.colab" in sys.modules:
            print("Upload the file {archive} from the course's hand-out.")
            importlib.import_module("google.colab.files").upload()
        if not uploads():
            raise RuntimeError(
                "The course is not installed. Put the file {archive} from its hand-out in "
                "this notebook's folder (on Colab: upload it), and run this cell again."
            )
        archive = uploads()[0]

    print("Installing the course ...")
    installed = [(d.metadata["Name"], d.version) for d in importlib.metadata.distributions()]
    present = {{n.lower().replace("_", "-"): version for n, version in reversed(installed) if n}}
    needed = "{needed}"
    folder = tempfile.mkdtemp()
    if missing := [name for name in needed.split() if name not in present]:
        with open(folder + "/pins.txt", "w") as pins:  # what is installed stays as it is
            pins.writelines(f"{{name}}==={{version}}\\n" for name, version in present.items())
        command = [sys.executable, "-m", "pip", "install", "--constraint", pins.name, *missing]
        pip = subprocess.run(command, capture_output=True, text=True)
        if pip.returncode:
            raise RuntimeError("The installation failed:\\n" + pip.stderr)
    with zipfile.ZipFile(archive) as files:
        files.extractall(folder)
    sys.path.append(folder)
    importlib.invalidate_caches()
    print("Done.")


_set_up(_carried)
del _carried"""


def self_contained(notebook: NotebookNode) -> NotebookNode:
    """A copy of any notebook that needs no other file, since its first cell carries the package.

    It also carries the data sets whose names the notebook quotes, and the weights if it names
    `Pretrained`. Where the course is installed, that cell does nothing.
    """
    whole = copy.deepcopy(notebook)
    cells = [cell for cell in whole.cells if cell.get("id") != SET_UP_ID]
    text = _text(cells) + json.dumps(whole.metadata)
    whole.cells = [_set_up_cell(text, carried=base64.b64encode(archive(text)).decode()), *cells]
    return whole


def opening_cells(name: str, cells: list[NotebookNode]) -> list[NotebookNode]:
    """A small set-up cell, which fetches the package, and the badge if there is an address."""
    opening = [_set_up_cell(_text(cells), url=address.archive_url())]
    if url := address.colab_url(name):
        picture = "https://colab.research.google.com/assets/colab-badge.svg"
        opening.append(new_markdown_cell(f"[![Open in Colab]({picture})]({url})", id=BADGE_ID))
    return opening


def archive(text: str | None = None) -> bytes:
    """The package and its data as a zip. A file that `text` has no use for is left empty."""
    folders = {"nnts_course": ROOT / "nnts_course", "nnts_course/datasets": ROOT / "datasets"}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as files:
        for name, folder in folders.items():
            for path in sorted(folder.rglob("[!.]*")):
                if path.is_file() and path.suffix != ".pyc":
                    member = zipfile.ZipInfo(f"{name}/{path.relative_to(folder).as_posix()}")
                    data = path.read_bytes() if text is None or _is_used(path, text) else b""
                    files.writestr(member, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def with_absolute_links(text: str) -> str:
    """Colab has no folder of notebooks, so a link to another lesson must be a full address."""
    return re.sub(
        rf"\]\((\d\d_\w+\.ipynb)({ANCHOR})?\)",
        lambda link: f"]({address.colab_url(link[1])})" if address.repository() else link[0],
        text,
    )


def _set_up_cell(text: str, carried: str = "", url: str = "") -> NotebookNode:
    names = [re.split(r"[^\w-]", line)[0] for line in address.PYPROJECT["project"]["dependencies"]]
    needed = [n for n in names if n != "jupyterlab" and re.search(_ONLY_IF_NAMED.get(n, ""), text)]
    # The cell runs before the package can be imported, so it gets this function as text.
    search = textwrap.indent(inspect.getsource(uploads), "    ")
    source = _SET_UP.format(
        carried=carried, url=url, archive=ARCHIVE, needed=" ".join(needed), uploads=search
    )
    folded = {"jupyter": {"source_hidden": True}, "cellView": "form"}
    return new_code_cell(source, id=SET_UP_ID, metadata=folded)


def _text(cells: list[NotebookNode]) -> str:
    """What the cells say, with their encoded checks spelled out."""
    return re.sub(
        r'exec\(b64decode\("([\w+/=]+)"\)\)',
        lambda check: base64.b64decode(check[1]).decode(),
        "\n".join(cell.source for cell in cells),
    )


def _is_used(path: Path, text: str) -> bool:
    if path.is_relative_to(ROOT / "datasets"):
        name = re.escape(path.stem.removesuffix("_yearly"))
        return bool(re.search(rf"""["']{name}(_yearly)?(\.\w+)?\\?["']""", text))
    is_weights = path.suffix != ".py" and path.is_relative_to(ROOT / _PRETRAINED)
    return not is_weights or "Pretrained" in text
