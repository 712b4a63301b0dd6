import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools import answers, decks, frames, recording
from tools.lesson import Lesson, lessons
from tools.slides import without_notes

SOURCE = "# %% [markdown]\n# # Trial\n\n# %%\nx = 1\n"


@given(st.lists(st.tuples(st.integers(1, 200), st.floats(0, 1)), min_size=1, max_size=3))
def test_a_thinned_grid_keeps_the_ends_and_the_default_in_order(controls):
    full = {str(i): list(range(size)) for i, (size, _) in enumerate(controls)}
    defaults = {str(i): round(share * (size - 1)) for i, (size, share) in enumerate(controls)}
    grid = frames.thinned(full, defaults, 48)
    assert math.prod(map(len, grid.values())) <= 48
    assert grid == full or math.prod(map(len, full.values())) > 48
    for name, values in grid.items():
        assert values == sorted(set(values))
        assert {0, defaults[name], full[name][-1]} <= set(values) <= set(full[name])


def test_positions_are_those_of_the_live_control():
    assert frames.positions((0.1, 0.4, 0.1), 0.3) == [0.1, 0.2, 0.3, 0.4]
    assert frames.positions((0, 7, 3), 1) == [0, 1, 3, 6]
    assert all(type(value) is int for value in frames.positions((0, 7, 3), 1))
    assert frames.positions(True, True) == [False, True]
    assert frames.positions(["b", "a"], "a") == ["b", "a"]


@given(st.floats(-100, 100) | st.sampled_from([2.0, 2.009, 2.011, 7.0, -2.0, 1.0]))
def test_the_rules_give_the_message_of_the_check(answer):
    def verdict(x):
        if x == 7:
            return "That is the variance."
        if abs(x + 2) < 0.1:
            return "Check the sign."
        return "Correct." if abs(x - 2) < 0.01 else ["Too large.", "Too small."][x < 2]

    rules = answers.rules(verdict, 2.0, [7.0, 0.01, 0.1])
    at_an_edge = min(abs(answer - edge) for edge in (-2.1, -1.9, 1.99, 2.01)) < 1e-9
    said = next(message for low, high, message in rules if low <= answer <= high)
    assert said == verdict(answer) or at_an_edge


def test_a_lesson_runs_again_for_new_code_but_not_for_new_prose(tmp_path, monkeypatch):
    runs = []
    monkeypatch.setattr(recording, "FOLDER", tmp_path / "recordings")
    monkeypatch.setattr(recording, "execute", lambda notebook, **_: runs.append(notebook))
    lesson = Lesson(tmp_path / "99_trial.py")
    for text, expected in [
        (SOURCE, 1),
        (SOURCE.replace("Trial", "Other"), 1),
        (SOURCE.replace("x = 1", "x = 2"), 2),
    ]:
        lesson.path.write_text(text)
        recording.recording(lesson)
        assert len(runs) == expected
    assert len(list(recording.FOLDER.iterdir())) == 1


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.name)
def test_every_figure_result_and_question_has_speaker_notes(lesson):
    deck = decks.lesson_slides(lesson)
    assert sum(slide.needs_notes for slide in deck) >= 3
    assert without_notes(deck) == []
