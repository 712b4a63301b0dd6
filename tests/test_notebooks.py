"""The stored notebooks. Their code, claims and exercises run under nbval, from tests/solved."""

import shutil
from itertools import pairwise

import pytest

from tools import editions
from tools.build import is_stale, stored
from tools.execution import blemishes, pictures
from tools.lesson import ROOT, Lesson, is_spare, lessons, role

every_lesson = pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.name)


@every_lesson
def test_notebook_is_current_executed_and_clean(lesson):
    assert not is_stale(lesson), "Run: python -m tools.build"
    notebook = stored(lesson)
    assert blemishes(notebook) == []
    assert any(map(pictures, notebook.cells))
    assert not {"claim", "notes", "wrong"} & set(map(role, notebook.cells))
    assert lesson.notebook.stat().st_size < 1_300_000


@every_lesson
def test_lesson_is_complete_and_linked(lesson):
    roles = [role(cell) for cell in lesson.cells()]
    assert roles.count("exercise") >= 3 and "claim" in roles and "notes" in roles
    assert f"notebooks/{lesson.notebook.name}" in (ROOT / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("lesson", lessons()[1:], ids=lambda lesson: lesson.name)
def test_the_last_exercise_is_built_from_scratch(lesson):
    cells = lesson.cells()
    start = max(i for i, cell in enumerate(cells) if role(cell) == "exercise")
    assert "build" in cells[start].metadata.tags
    assert [role(cell) for cell in cells[start:]].count("solution") == 2
    wrong = [cell.metadata for cell in cells[start:] if role(cell) == "wrong"]
    for kind in ("untrained", "leak"):
        assert any(kind in cell.tags and cell.get("says") for cell in wrong), kind


@every_lesson
def test_a_second_solution_is_tested_and_reaches_no_reader(lesson):
    def text(edition):
        return "\n".join(cell.source for cell in edition(lesson).cells)

    spare = [cell.source for before, cell in pairwise(lesson.cells()) if is_spare(cell, before)]
    assert all(source in text(editions.solved) for source in spare)
    for name in ("student", "published", "for_colab", "instructor", "without_solutions"):
        assert not any(source in text(getattr(editions, name)) for source in spare), name


def test_every_notebook_has_a_source():
    assert set(ROOT.glob("notebooks/*.ipynb")) == {lesson.notebook for lesson in lessons()}


def test_an_edit_makes_a_notebook_stale(tmp_path):
    original = lessons(["03"])[0]
    for path in (original.path, original.notebook):
        (tmp_path / path.parent.name).mkdir()
        shutil.copy(path, tmp_path / path.parent.name)
    copy = Lesson(tmp_path / "lessons" / original.path.name)
    assert not is_stale(copy)
    copy.path.write_bytes(copy.path.read_bytes() + b"\n# %%\nmore = 1\n")
    assert is_stale(copy)


def test_an_exercise_without_its_wrong_answer_is_refused(tmp_path):
    parts = ["exercise", "hint", "stub", "solution", "check"]
    (tmp_path / "x.py").write_text("".join(f'# %% tags=["{part}"]\nx = 1\n\n' for part in parts))
    with pytest.raises(ValueError, match="expected exercise, hint, stub, wrong"):
        Lesson(tmp_path / "x.py").cells()
