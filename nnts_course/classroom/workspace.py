"""The student's own folder of notebooks."""

import hashlib
import itertools
import os
import re
from collections.abc import Collection
from pathlib import Path

from nnts_course.resources import bundled

PAGES = ("final-project.md", "glossary.md", "notation.md", "troubleshooting.md")
# The end of a Markdown link to a heading, which may hold brackets: "(optional)".
ANCHOR = r"#(?:\([^()]*\)|[^()])*"
# One line per file ever handed out: its SHA-256 and its name.
_RECORD = ".handed-out"


def copy_lessons(folder: Path) -> list[str]:
    """Add missing lessons and pages, and update untouched ones. Returns outdated, edited ones."""
    if not folder.exists():
        folder.mkdir(parents=True)
        (folder / ".gitignore").write_text("*\n")
    record = folder / _RECORD
    handed_out = record.read_text(errors="replace").splitlines() if record.exists() else []
    kept = []
    for name, content in _files().items():
        mine, newest = folder / name, _entry(name, content)
        present = _entry(name, mine.read_bytes()) if mine.exists() else None
        if present and present not in [*handed_out, newest]:
            if newest not in handed_out:
                kept.append(name)
            continue
        if newest not in handed_out:  # first, or a copy might later pass for the student's work
            handed_out.append(newest)
            _write_whole(record, "".join(line + "\n" for line in handed_out).encode())
        if present != newest:
            _write_whole(mine, content)
    return kept


def fresh_copy(which: str, folder: Path) -> Path:
    """Write a lesson, such as "03", or a page into `folder` under a name that is not yet taken."""
    files = _files()
    names = {short_name(name): Path(name) for name in files}
    name = names.get(short_name(which).zfill(2))
    if name is None:
        raise ValueError(f"There is no lesson {which!r}. Choose from {', '.join(names)}.")
    if not folder.is_dir():
        raise ValueError(f"There is no folder {folder}. Name the one that you gave to `nnts lab`.")
    stems = (f"{name.stem}_fresh{n if n > 1 else ''}" for n in itertools.count(1))
    paths = (folder / name.with_stem(stem) for stem in stems)
    path = next(path for path in paths if not path.exists())
    _write_whole(path, files[name.name])
    return path


def short_name(name: str) -> str:
    """Such as "03" or "glossary"."""
    return re.split(r"[_.]", name)[0]


def with_local_links(text: str, names: Collection[str]) -> str:
    """A page for a folder that holds just the files `names`. Links to others become plain text."""
    return re.sub(
        rf"\[([^\[\]]*)\]\((?:[\w.]+/)*([\w.-]+)({ANCHOR})?\)",
        lambda link: f"[{link[1]}]({link[2]}{link[3] or ''})" if link[2] in names else link[1],
        text,
    )


def lessons() -> list[Path]:
    return sorted(bundled("notebooks").glob("[0-9]*.ipynb"))


def holds_lessons(folder: Path) -> bool:
    return (folder / _RECORD).exists()


def _write_whole(path: Path, content: bytes) -> None:
    """Half a notebook would look like the student's own work, and be kept for good."""
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def _files() -> dict[str, bytes]:
    files = {path.name: path.read_bytes() for path in lessons()}
    for name in PAGES:
        text = (bundled("docs") / name).read_text(encoding="utf-8")
        files[name] = with_local_links(text, [*files, *PAGES]).encode()
    return files


def _entry(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()} {name}"
