import numpy as np
import pyarrow as pa
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QShortcut
from PySide6.QtWidgets import QApplication

from cutline.engine.scoring.explain import Term
from cutline.errors import InputError
from cutline.project import Project
from cutline.records.records import Records, Source
from cutline.releases.export import Options
from cutline.review import queues
from cutline.thresholds import Thresholds
from cutline_app.charts.waterfall import Waterfall
from tests.support.reviewing import adopt, colleague, live_verdicts, records, separate_pairs

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "project") as project:
        yield project


def pick(ui, title):
    box = ui.field("Queue")
    box.showPopup()
    index = box.model().index(box.findText(title, Qt.MatchFlag.MatchStartsWith), 0)
    assert index.isValid()
    box.view().setCurrentIndex(index)
    ui.qtbot.keyClick(box.view(), Key.Key_Return)
    ui.wait()


def open_band(ui, project, accept=2, reject=-2):
    ui.open(project)
    ui.session.set_thresholds(Thresholds.of(accept, reject))
    return ui.go("review")


def test_without_a_run_it_says_what_to_do(ui, project):
    ui.open(project, "review")
    assert "No scored pairs yet" in ui.text()


def test_keys_decide_comment_skip_undo_and_finish(ui, project):
    run = separate_pairs(project, 4)
    screen = open_band(ui, project)
    ui.press(Key.Key_M)
    ui.press(Key.Key_Right)
    ui.press(Key.Key_C)
    for key in (Key.Key_N, Key.Key_U, Key.Key_M, Key.Key_Return, Key.Key_N, Key.Key_1, Key.Key_U):
        ui.press(key)
    table = project.review.decisions(run)
    assert table["decision"].to_pylist() == ["match", "non-match", "unsure"]
    assert table["comment"].to_pylist() == ["", "num", "Typing error"]
    assert "1 skipped question left" in ui.text()
    ui.press(Key.Key_M)
    ui.press(Key.Key_Z, CTRL)
    assert screen.desk.view.headers == ["people · r6", "people · r7"]
    ui.click("Match")
    ui.click("Ask them again")
    ui.click("Not a match")
    assert "This queue is finished" in ui.text() and "4 of 4" in ui.text()
    assert live_verdicts(project) == {(0, 1): True, (2, 3): False, (4, 5): False, (6, 7): True}


def test_a_held_key_decides_one_pair(ui, project):
    separate_pairs(project, 4)
    screen = open_band(ui, project)
    ui.press(Key.Key_M)
    repeat = QKeyEvent(QEvent.Type.KeyPress, Key.Key_M, Qt.KeyboardModifier.NoModifier, "m", True)
    QApplication.sendEvent(ui.window.windowHandle(), repeat)
    assert len(live_verdicts(project)) == 1
    assert not any(shortcut.autoRepeat() for shortcut in screen.findChildren(QShortcut))


def test_a_failed_write_keeps_the_pair_and_the_comment(ui, project, monkeypatch):
    def full(*_, **__):
        raise InputError("The disk is full.")

    separate_pairs(project, 2)
    screen = open_band(ui, project)
    ui.press(Key.Key_1)
    monkeypatch.setattr(project.store, "record", full)
    ui.press(Key.Key_M)
    assert ui.session.last_error == "The disk is full."
    assert screen.desk.view.headers[0] == "people · r0" and screen.unsaved()


def test_pairs_without_fields_and_awkward_values_can_be_reviewed(ui, project):
    bare = Records((Source("<b>x</b>", 2),), pa.array(["1", "2"]), pa.table({}), "id")
    adopt(project, bare, {(0, 1): 0.5})
    screen = open_band(ui, project)
    assert screen.desk.view.lines == [] and "+0.5 bits" in ui.text()
    for key in (Key.Key_Slash, Key.Key_G, Key.Key_F, Key.Key_D, Key.Key_H, Key.Key_R):
        ui.press(key)
        ui.dialog.grab()
        ui.press(Key.Key_Escape)
    ui.press(Key.Key_M)
    assert live_verdicts(project) == {(0, 1): True}
    adopt(project, records(["<b>محمد</b> 😀" + "x" * 10**6, "<b>محمود</b> 😀\n王"]), {(0, 1): 0.5})
    ui.session.sync()
    ui.wait()
    screen.grab()
    assert screen.desk.view.lines[0].values[1].text == "<b>محمود</b> 😀↵王"


def test_the_waterfall_adds_up_and_a_sample_is_blind(ui, linked):
    screen, run = open_band(ui, linked, 15, -10), linked.runs.current
    left, right = screen.desk.review_session.pair
    weight = run.pairs.weight[run.rows_of(np.array([left]), np.array([right]))[0]]
    if not ui.visible(Waterfall):
        ui.press(Key.Key_W)
    assert ui.visible(Waterfall)[0].bars[-1].end == pytest.approx(weight)
    assert "entit" in ui.text() or "Matching joins" in ui.text()
    linked.quality.draw_sample(40, 0)
    queue = linked.quality.sample_queue()
    linked.review.decide(run, queue.left[:1], queue.right[:1], "match", how="bulk", comment="hint")
    ui.go("review", queue)
    assert screen.desk.review_session.pair == (queue.left[0], queue.right[0])
    assert not ui.visible(Waterfall) and "bits" not in ui.text() and "hint" not in ui.text()
    assert "bits" not in screen.desk.view.accessibleDescription()
    for key in (Key.Key_Slash, Key.Key_G):
        ui.press(key)
        assert ui.dialog is None
    ui.press(Key.Key_N)
    assert linked.review.state(run).outcome(queue.left[:1], queue.right[:1]).tolist() == [0]


def test_a_new_sample_is_offered_first_but_only_once(ui, project):
    separate_pairs(project, 200)
    screen = open_band(ui, project)
    ui.go("signoff")
    project.quality.draw_sample(40, 0)
    assert ui.go("review").desk.review_session.queue.blind
    pick(ui, "Borderline pairs")
    ui.go("signoff")
    ui.go("review")
    assert screen.queues.value == "borderline"


def test_entities_are_rearranged_and_joined_by_keys(ui, project):
    weights = dict.fromkeys([(0, 1), (0, 2), (1, 2), (3, 4)], 9.0) | {(0, 3): -1.0, (1, 4): -1.0}
    run = adopt(project, records(["ann", "ann", "bo", "anne", "anne"]), weights)
    screen = open_band(ui, project)
    pick(ui, "Borderline entities")
    assert screen.desk.view.headers == ["Group A · 3 records", "Group B · 2 records"]
    ui.field("Records of the groups").setFocus()
    ui.field("Records of the groups").select_row(1)
    for key in (Key.Key_Up, Key.Key_S, Key.Key_M):
        ui.press(key)
    assert run.entities(0, project.review.verdicts(run)).labels.tolist() == [0, 0, 1, 0, 0]
    assert "This queue is finished" in ui.text()


def test_a_disagreement_shows_both_verdicts_and_is_adjudicated(ui, project):
    run = separate_pairs(project, 3)
    with colleague(project, "Second analyst") as other:
        other.review.decide(run, 0, 1, "non-match", comment="<i>twins</i>")
    project.review.decide(run, 0, 1, "match")
    open_band(ui, project)
    pick(ui, "Disagreements (1)")
    assert "Second analyst: non-match (<i>twins</i>)" in ui.text()
    assert len(project.review.claims.mine(run)) == 1
    ui.press(Key.Key_M)
    assert live_verdicts(project) == {(0, 1): True}
    ui.press(Key.Key_R)
    assert ui.field("Reviewers").table["Judged twice"].to_pylist() == ["1", "1"]
    ui.type("Double review", "20")
    ui.click("Save")
    assert project.review.double_share == 0.2
    pick(ui, "Borderline pairs")
    ui.go("signoff")
    assert not len(project.review.claims.mine(run))


def test_overview_asks_about_verdicts_that_give_a_record_two_partners(ui, project):
    data = records(list("abcde"), sources=[("register", 2), ("survey", 3)])
    run = adopt(project, data, {(0, 2): 9, (0, 3): 8, (1, 4): 9}, one_to_one=True)
    project.review.decide(run, 0, 2, "match")
    assert "conflicts" not in project.queues.unfinished()
    project.review.decide(run, 0, 3, "match")
    ui.open(project, "overview")
    ui.wait_until(lambda: "1 pair of one source, matched to the same partner" in ui.text())
    ui.click("Go to Review")
    desk = ui.window.pages.current.desk
    assert desk.review_session.queue.name == "conflicts"
    assert "compete for the same partner" in ui.text()
    assert [len(row.records) for row in desk.editor.variants.rows] == [1, 1, 1]


def test_only_a_lead_can_edit_the_team_page(ui, project):
    separate_pairs(project, 2)
    open_band(ui, colleague(project, "Second analyst"))
    ui.press(Key.Key_R)
    assert not ui.field("Double review").isEnabled()
    ui.click("Close")
    assert ui.dialog is None


def test_somebody_who_is_no_analyst_can_only_look(ui, project):
    separate_pairs(project, 2)
    open_band(ui, colleague(project, "Auditor", "auditor"))
    ui.press(Key.Key_M)
    assert "only an analyst can decide" in ui.text() and live_verdicts(project) == {}


def test_the_grid_decides_the_ticked_pairs_as_one_event(ui, project):
    run = separate_pairs(project, 3)
    screen = open_band(ui, project)
    ui.press(Key.Key_G)
    grid = ui.field("Like pairs")
    spot = grid.visualRect(grid.model().index(1, 1)).center()
    ui.qtbot.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    ui.field("Verdict").choose("match")
    ui.click("Decide 2 pairs")
    assert live_verdicts(project) == {(0, 1): True, (4, 5): True}
    assert project.review.decisions(run)["how"].to_pylist() == ["bulk"] * 2
    assert screen.desk.view.headers[0] == "people · r2"
    ui.press(Key.Key_Z, CTRL)
    assert live_verdicts(project) == {}


def test_search_matches_a_pair_that_was_not_kept_and_history_revises_it(ui, project):
    separate_pairs(project, 4)
    open_band(ui, project)
    ui.press(Key.Key_Slash)
    ui.type("Holding", "NAME 7")
    ui.wait()
    for key in (Key.Key_Return, Key.Key_M, Key.Key_Escape):
        ui.press(key)
    assert live_verdicts(project) == {(0, 7): True}
    for key in (Key.Key_H, Key.Key_Return, Key.Key_N):
        ui.press(key)
    assert ui.field("Verdicts").table["State"].to_pylist() == ["stands", "superseded"]
    ui.click("Undo this event")
    ui.click("Close")
    assert live_verdicts(project) == {(0, 7): True}


def test_a_filter_or_another_screen_supplies_the_queue(ui, project):
    run = separate_pairs(project, 4)
    screen = open_band(ui, project)
    ui.press(Key.Key_F)
    ui.type("Value", "name 5")
    ui.click("Review these pairs")
    assert screen.desk.view.headers[0] == "people · r4"
    ui.press(Key.Key_M)
    ui.go("review", queues.listed(project.review, run, np.array([5]), np.array([4]), "Chosen"))
    assert screen.desk.view.headers[0] == "people · r4" and ": match" in ui.text()


def test_the_queue_and_the_display_are_remembered(ui, project):
    data = records(list("abcd"), town=list("wxyz"), note=list("klmn"))
    adopt(project, data, {(0, 1): -1, (2, 3): -1.5})
    open_band(ui, project)
    pick(ui, "Borderline entities")
    ui.press(Key.Key_N)
    ui.press(Key.Key_D)
    ui.click("Move down")
    ui.field("Fields shown").item(2).setCheckState(Qt.CheckState.Unchecked)
    ui.click("Save")
    ui.session.set_project(None)
    ui.wait()
    screen = open_band(ui, Project.open(project.folder))
    assert (screen.queues.value, screen.desk.review_session.pair) == ("entities", (2, 3))
    assert [line.name for line in screen.desk.view.lines] == ["town", "name"]


def test_a_filtered_queue_resumes_and_its_text_stays_in_the_project(ui, project, home):
    separate_pairs(project, 8)
    open_band(ui, project)
    ui.press(Key.Key_F)
    ui.type("Value", "name 1")
    ui.click("Review these pairs")
    ui.press(Key.Key_M)
    open_band(ui, Project.open(project.folder))
    assert ui.field("Queue").currentText() == "Filtered pairs"
    assert "1 of 4" in ui.text()
    assert "name 1" not in (home / "review.json").read_text()


def test_a_queue_that_others_have_finished_puts_its_question_away(ui, project):
    run = separate_pairs(project, 2)
    open_band(ui, project)
    project.review.import_decisions(run, run.pairs.left, run.pairs.right, ["match"] * 2)
    ui.session.sync()
    ui.wait()
    ui.window.sidebar.screens.setFocus()
    ui.press(Key.Key_M)
    assert "This queue is finished" in ui.text()


def test_the_waterfall_names_every_bar_in_full_and_leaves_out_missing_values(qtbot):
    chart = Waterfall()
    qtbot.addWidget(chart)
    names = ["surname", "postcode × surname", "dob", "look-alikes"]
    chart.show_terms([Term("email", 0.0, "email", -1), *(Term(name, 2.0) for name in names)])
    assert [bar.name for bar in chart.bars] == [*names, "total"]
    for width, slanted in ((340, False), (150, True)):
        chart.resize(width, 200)
        layout = chart._layout()
        assert (layout.slanted, layout.edges[-1]) == (slanted, pytest.approx(width))


def test_the_smallest_of_many_terms_share_a_bar_and_still_add_up(qtbot):
    chart = Waterfall()
    qtbot.addWidget(chart)
    chart.show_terms([Term(f"field {n}", float(n)) for n in range(1, 41)])
    assert [bar.name for bar in chart.bars[-3:]] == ["field 40", "23 smaller terms", "total"]
    assert chart.bars[-2].end == chart.bars[-1].end == 820


def test_search_shows_records_that_have_a_weight_of_their_own(ui, project):
    adopt(project, records(["Ann", "Anna"], weight=["61 kg", "62 kg"]), {(0, 1): 1.0})
    open_band(ui, project)
    ui.press(Key.Key_Slash)
    ui.type("Holding", "anna")
    ui.wait()
    assert ui.field("Records found").cell(0, "Weight (field)") == "62 kg"


def test_review_and_the_export_hold_the_same_borderline_pairs(ui, project, tmp_path):
    separate_pairs(project, 5)
    for accept, reject, pairs in ((0, 0, 0), (2, -2, 5)):
        screen = open_band(ui, project, accept, reject)
        options = Options(thresholds=ui.session.thresholds, queue="borderline", overwrite=True)
        assert project.exports.write("queue", tmp_path / "queue.csv", options).rows == pairs
        assert screen.desk.review_session.total == pairs
        ui.go("signoff")
