"""Teaching and adopting a model in the window, by keys."""

import numpy as np
from PySide6.QtCore import Qt

from cutline.engine.model.description import describe_terms
from cutline.synthetic.people import people
from cutline_app.screens.model.learned import LearnedPanel

Key = Qt.Key


def answer(ui, screen, truth):
    ui.wait_until(lambda: screen.desk.isVisible())
    left, right = pair = screen.desk.review_session.pair
    ui.press(Key.Key_M if truth[left] == truth[right] else Key.Key_N)
    return pair


def test_keys_teach_a_model_and_adopt_it(ui, linked):
    # Sixteen answers leave a sound model as it is, so give them something to correct.
    model = linked.runs.current.model
    prior = model.prior.model_copy(update={"value": model.prior.value / 2**14})
    linked.runs.link(model=model.model_copy(update={"prior": prior}))
    truth, before = np.asarray(people().entities), linked.runs.current
    screen = ui.open(linked, "review")
    screen.setFocus()
    ui.press(Key.Key_L)
    asked = [answer(ui, screen, truth) for _ in range(16)]
    ui.press(Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert answer(ui, screen, truth) == asked[-1] and len(set(asked)) == 16
    ui.wait_until(lambda: "Learning from 16 answers would change" in ui.text())
    assert linked.runs.current.id == before.id

    ui.press(Key.Key_A)
    ui.press(Key.Key_Return)
    assert "needs a reason" in ui.text()
    ui.type("Reason", "Sixteen answers")
    ui.press(Key.Key_Return)
    action = linked.runs.current.model_event.action
    assert (action.reason, action.method) == ("Sixteen answers", "learned from 16 verdicts")
    ui.wait_until(lambda: "already learned from the 16 answers" in ui.text())
    assert answer(ui, screen, truth) not in asked

    model = ui.go("model")
    model.show_tab("Learned")
    ui.wait()
    panel = model.findChild(LearnedPanel)
    assert panel.table.table.num_rows and panel.teachers.table["Verdicts"].to_pylist() == [16]


def test_the_model_screen_leads_to_teaching(ui, linked):
    ui.open(linked, "model").show_tab("Learned")
    ui.wait()
    ui.click("Teach the model")
    ui.wait_until(lambda: "Each answer teaches the model" in ui.text() and "0 of 10" in ui.text())


def test_a_lesson_that_caution_withholds_says_why(ui, linked, monkeypatch):
    def nothing(pool, *_):
        return 0.0, pool.model.grouping.cohesion

    monkeypatch.setattr("cutline.engine.learning.lesson.safe_share", nothing)
    screen = ui.open(linked, "review")
    screen.setFocus()
    ui.press(Key.Key_L)
    answer(ui, screen, np.asarray(people().entities))
    ui.wait_until(lambda: "would change no link" in ui.text())
    assert "not yet enough to make a change safe" in ui.text()

    run = linked.teaching.learn("One answer")
    ui.session.sync()
    model = ui.go("model")
    model.show_tab("Learned")
    ui.wait()
    panel = model.findChild(LearnedPanel)
    assert not panel.table.table.num_rows and "too few" in panel.table.empty_text
    assert panel.notes.text() == "Nothing else has changed."
    assert any("too few" in term.text for term in describe_terms(run.model))
