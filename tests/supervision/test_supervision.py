"""Guidance, known answers, assignments and progress."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt

from cutline.errors import InputError, Refused
from cutline.project import Project
from cutline.queues import Queues
from cutline.releases.export import Options
from cutline.supervision.known import KnownAnswers, scores
from cutline.supervision.session import SupervisedSession
from cutline.thresholds import Thresholds
from tests.support.reviewing import colleague, live_verdicts, separate_pairs

BAND = Thresholds.of(50, -50)


@pytest.fixture
def lead(tmp_path):
    """The lead has decided eight pairs of sixty: the even ones match."""
    with Project.create(tmp_path / "project") as project:
        run = separate_pairs(project, 60)
        project.governance.inherit(BAND.accept, BAND.reject)
        for n in range(8):
            project.review.decide(run, 2 * n, 2 * n + 1, truth(2 * n), comment="Look at both lines")
        yield project


def truth(left):
    return "non-match" if left % 4 else "match"


def queues(project):
    project.store.refresh()
    return Queues(project.governance, project.review, project.quality)


def test_guidance_has_versions_and_only_a_lead_writes_it(lead, cli, tmp_path):
    (tmp_path / "g.txt").write_text("Twins are two people.", encoding="utf-8-sig")
    cli("guidance", lead.folder, "--text", tmp_path / "g.txt")
    said = cli("guidance", lead.folder, "--code", "Twins", "--code", "Moved").out
    assert "Version 2" in said and "Twins are two people." in said and "Key 2: Moved" in said
    lead.store.refresh()
    with colleague(lead, "Analyst") as analyst, pytest.raises(Refused):
        analyst.supervision.set_guidance("Anything goes")


def test_known_answers_are_scored_and_reach_no_result(lead):
    with pytest.raises(InputError, match="you have 8"):
        lead.supervision.set_known_answers(5, 5)
    lead.supervision.set_known_answers(practice=2, checks=6, every=1)
    with colleague(lead, "Analyst") as analyst:
        session = SupervisedSession(analyst.review, queues(analyst).named("borderline"))
        session.advance()
        session.decide("match")
        check = session.pair
        assert check[0] < 16 and session.hides_verdicts
        session.decide("unsure")
        session.undo()
        assert session.pair == check
        for _ in range(15):
            session.decide("match")
        assert not session.hides_verdicts and len(live_verdicts(analyst)) == 8 + 10
        assert not len(queues(analyst).named("disagreements"))
    lead.store.refresh()
    (score,) = scores(lead.store)
    assert (score.name, score.text()) == ("Analyst", "3 of 6")
    signed = lead.quality.review_quality(lead.quality.result(0))
    assert signed.lines()["Known answers right"] == "Analyst: 3 of 6"


def test_shares_divide_a_queue_and_progress_names_who_has_not_started(lead, cli, tmp_path):
    with colleague(lead, "Analyst") as analyst, colleague(lead, "Idle") as idle:
        assert cli("assign", lead.folder, "borderline", "--to", "Nobody").code == 2
        cli("assign", lead.folder, "borderline", "--to", "analyst=2", "--outside", "Agency")
        whole = queues(analyst).named("borderline")
        mine = analyst.supervision.mine(whole, leads=False)
        assert not len(idle.supervision.mine(queues(idle).named("borderline"), leads=False))
        waiting = mine.left[mine.open(analyst.review.state(whole.run))]
        band = Options(queue="borderline")
        assert analyst.exports.write("queue", tmp_path / "mine.csv", band).rows == len(waiting)
        assert idle.exports.write("queue", tmp_path / "none.csv", band).rows == 0
        analyst.review.decide(whole.run, waiting[0], waiting[0] + 1, "match")
    rows = {row.name: row for row in queues(lead).progress()}
    assert rows["Analyst"].assigned + rows["Agency"].assigned == 60
    assert rows["Analyst"].assigned > rows["Agency"].assigned > 0
    assert rows["Analyst"].finish and rows["Idle"].work is None
    assert "not started: Agency" in cli("progress", lead.folder).out

    sheet = tmp_path / "agency.csv"
    share = ("--queue", "borderline", "--reviewer", "Agency", "--out", sheet)
    assert cli("export", lead.folder, "queue", *share).code == 0
    answers = pd.read_csv(sheet, dtype=str).assign(decision="match")
    assert len(answers) + len(waiting) == 52
    lead.imports.decisions(answers)
    agency = {row.name: row for row in queues(lead).progress()}["Agency"]
    assert (agency.left, agency.work.decisions) == (0, len(answers))


def test_a_pair_stays_with_its_assignee_when_an_update_renumbers_the_records(linked):
    def share():
        whole = replace(queues(linked), chosen=BAND).named("borderline")
        part, ids = linked.supervision.part_for(whole, "North"), whole.run.records.ids
        return set(
            zip(ids.take(part.left).to_pylist(), ids.take(part.right).to_pylist(), strict=True)
        )

    linked.supervision.assign("borderline", {}, {"North": 1, "South": 1})
    before, first = share(), linked.runs.current.records.ids[0].as_py()
    linked.runs.update(remove=pd.DataFrame({"id": [first]}))
    assert share() == {pair for pair in before if first not in pair} != set()


def test_a_lead_instructs_and_assigns_and_an_analyst_practises_by_keys(ui, lead, tmp_path):
    with colleague(lead, "Analyst") as analyst:
        ui.open(lead, "review")
        ui.press(Qt.Key.Key_I)
        ui.dialog.text.setPlainText("<b>Twins</b> are two people.")
        ui.dialog.reasons.setPlainText("Twins")
        ui.click("Save a new version")
        ui.press(Qt.Key.Key_R)
        ui.click("Practice and known answers")
        ui.field("Practice").setValue(2)
        ui.field("Known answers").setValue(2)
        ui.click("Set them")
        ui.click("Assign a queue")
        ui.field("Analyst").setValue(1)
        ui.type("Outside reviewers", "Agency")
        ui.click("Assign")
        assert "not started: Analyst, Agency" in ui.text()
        ui.will_choose(tmp_path)
        ui.click("Write outside")
        assert (tmp_path / "borderline-Agency.xlsx").exists()
        ui.click("Close")

        analyst.store.refresh()
        screen = ui.open(analyst, "review")
        session = screen.desk.review_session
        assert session.queue.name == "practice"
        ui.press(Qt.Key.Key_I)
        assert ui.dialog.text.toPlainText() == "<b>Twins</b> are two people."
        ui.click("Close")
        first = session.pair
        right, wrong = np.roll([Qt.Key.Key_M, Qt.Key.Key_N], truth(first[0]) != "match")
        ui.press(Qt.Key(wrong))
        assert session.pair == first and "Look again" in ui.text()
        assert "Look at both lines" in ui.text()
        ui.press(Qt.Key(right))
        assert session.pair != first and "Right:" in ui.text()
        ui.press(Qt.Key.Key_1)
        assert screen.desk.bar.comment.text() == "Twins"
        screen.desk.bar.comment.clear()
        known = KnownAnswers.of(analyst.review, session.run)
        assert known.practice().waiting(session.state) == 1 and len(live_verdicts(analyst)) == 8
