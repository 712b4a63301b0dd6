"""Install the course into an empty environment, away from the checkout, and use it."""

import json
import re
import subprocess
import sys
import urllib.request

import nbformat
import pytest

from tests.publishing.kernel import run_notebook, slider_errors
from tools.lesson import ROOT

LESSON = "03_nnar_airline.ipynb"


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", ".", cwd=folder)
    return folder / "bin"


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_lab_opens_and_a_lesson_runs(origin, wheel, programs, lab, tmp_path):
    python, mine = programs / "python", tmp_path / "my notebooks"
    source = wheel if origin == "wheel" else f"git+{ROOT.resolve().as_uri()}"
    run(python, "-m", "pip", "uninstall", "-y", "nnts-course", cwd=tmp_path)
    run(python, "-m", "pip", "install", source, cwd=tmp_path)
    home = run(python, "-c", "import nnts_course; print(nnts_course.__file__)", cwd=tmp_path)
    assert home.startswith(str(programs.parent))

    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with lab(programs / "nnts", mine) as url:
        assert b"JupyterLab" in direct.open(f"{url}/lab?token=test").read()
        assert json.load(direct.open(f"{url}/api/contents/{LESSON}?token=test"))["content"]["cells"]
    pages = [mine / page for page in ("final-project.md", "glossary.md", "troubleshooting.md")]
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    links = re.findall(r"\]\(([^#:)]+)[#)]", text)
    assert LESSON in links and all((mine / link).is_file() for link in links)
    original = (mine / LESSON).read_bytes()
    notebook = run_notebook(nbformat.read(mine / LESSON, as_version=4), python, mine)
    assert slider_errors(notebook) == []
    nbformat.write(notebook, mine / LESSON)
    changed = (mine / LESSON).read_bytes()
    assert changed != original

    with lab(programs / "nnts", mine):
        assert (mine / LESSON).read_bytes() == changed
    run(programs / "nnts", "fresh", "03", mine, cwd=tmp_path)
    assert (mine / "03_nnar_airline_fresh.ipynb").read_bytes() == original
