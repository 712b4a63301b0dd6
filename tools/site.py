"""Write the web site: pages, search, decks and downloads."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from tools import assets, decks, pack, settings
from tools.excerpts import lost_links
from tools.lesson import ROOT
from tools.website.sources import documents, write_sources


def write_pages(course: settings.Course, folder: Path) -> list[str]:
    """Returns Sphinx's warnings."""
    if not find_spec("myst_nb"):
        raise SystemExit(
            "Sphinx is not installed. Run: python -m pip install -r requirements-publish.txt"
        )
    with tempfile.TemporaryDirectory() as temporary:
        source, pages = Path(temporary, "source"), Path(temporary, "pages")
        write_sources(course, source)
        options = ["--quiet", "--no-color", "--doctree-dir", f"{temporary}/doctrees"]
        options += ["--warning-file", f"{temporary}/warnings"]
        command = [sys.executable, "-m", "sphinx", *options, str(source), str(pages)]
        sphinx = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        if sphinx.returncode:
            raise SystemExit(f"Sphinx failed:\n{sphinx.stderr}")
        unused = shutil.ignore_patterns("_sources", "*.map", ".buildinfo")
        shutil.copytree(pages, folder, ignore=unused, dirs_exist_ok=True)
        # The extension's own script is older than our KaTeX styles, and uses other class names.
        shutil.copy(assets.library("katex/dist/katex.min.js"), folder / "_static")
        warnings = Path(temporary, "warnings").read_text(encoding="utf-8")
        return warnings.replace(f"{source}/", "").splitlines()


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m tools site", description=__doc__)
    parser.add_argument("--still", action="store_true", help="run no lesson; sliders stay still")
    settings.add_option(parser)
    options = parser.parse_args(arguments)
    course, folder = settings.load(options.course), ROOT / "build" / "site"
    shown = course if options.still else course.recorded()  # downloads keep the stored outputs
    shutil.rmtree(folder, ignore_errors=True)
    warnings = write_pages(shown, folder)
    pack.write_downloads(course, folder)
    faults = decks.write_pdfs(
        [decks.write_html(one, folder / "decks", course, on_site=True) for one in shown.lessons]
    )
    lost = lost_links([*course.lessons, *documents()], course.lessons)
    print(*lost, *faults, f"Wrote {folder / 'index.html'}", sep="\n")
    if warnings:
        raise SystemExit("\n".join(["Sphinx found these faults:", *warnings]))


if __name__ == "__main__":
    main()
