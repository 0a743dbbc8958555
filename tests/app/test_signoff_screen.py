from contextlib import closing

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QTabBar

from cutline.governance.identity import Identity
from cutline.governance.policy import Limits
from cutline.project import Project
from tests.support.signoff import Team, adopt_pairs, decide_between


@pytest.fixture
def team(tmp_path, window):
    with closing(Team(tmp_path / "project")) as people:
        yield people
        window.session.tasks.shut_down()


def click_tab(ui, title):
    for bar in ui.visible(QTabBar):
        for place in range(bar.count()):
            if bar.tabText(place) == title:
                spot = bar.tabRect(place).center()
                ui.qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=spot)
                return ui.wait()
    raise AssertionError(f"no tab {title!r}")


def fill(ui, button, **fields):
    for name, text in fields.items():
        ui.type(name.replace("_", " "), text)
    ui.click(button)


def test_a_proposer_proposes_but_cannot_approve(ui, team):
    ui.open(team.owner, "signoff")
    assert "Nothing to sign" in ui.text()
    ui.click("Propose thresholds…")
    ui.type("Accept from", "4")
    ui.click("Propose")
    assert "Give a reason" in ui.text()
    fill(ui, "Propose", Reason="<b>Best</b> F1")
    assert "accepting from 4 bits" in ui.text() and "<b>Best</b> F1" in ui.text()
    assert "own proposal" in ui.text() and not ui.button("Approve…").isEnabled()
    ui.click("Withdraw…")
    fill(ui, "Withdraw", Reason="Second thoughts")
    assert "is withdrawn" in ui.text()


def test_an_approver_acknowledges_doubts_sets_a_passphrase_signs_and_revokes(ui, team):
    team.owner.governance.grant(Identity.load().public_key, "Second", "approver")
    adopt_pairs(team.owner, version=1, doubts=("The m of surname is a default.",))
    team.owner.governance.register_targets(0.98, 0.9)
    team.owner.signoff.propose(3, 0, reason="Why")
    ui.open(Project.open(team.folder), "signoff")
    ui.will_sign("secret")
    ui.click("Approve…")
    assert "Precision of 98.0%: not yet shown" in ui.text()
    fill(ui, "Sign and approve", Reason="Agreed")
    assert "Tick the box" in ui.text()
    ui.click("I acknowledge")
    ui.click("Sign and approve")
    assert team.status().approval.approved_by == "Second" and Identity.load().has_passphrase
    ui.go("overview")
    assert all(words in ui.text() for words in ("Approved.", "3.0 bits", "Second", "No owner"))
    ui.go("signoff")
    ui.click("Revoke…")
    fill(ui, "Revoke", Reason="A fault")
    assert team.status().state == "unapproved"
    click_tab(ui, "History and inherited")
    assert all(f": {reason}" in ui.text() for reason in ("Why", "Agreed", "A fault"))


def test_a_change_while_the_approver_reads_stops_the_signature_until_they_look_again(ui, team):
    team.owner.signoff.propose(3, reason="Why")
    team.approver.store.refresh()
    ui.open(team.approver, "signoff")
    ui.click("Approve…")
    team.owner.review.decide(team.owner.runs.current, 0, 1, "match")
    ui.click("I acknowledge")
    fill(ui, "Sign and approve", Reason="Agreed")
    assert "changed after you opened" in ui.text()
    ui.click("Cancel")
    assert not ui.button("Approve…").isEnabled()
    ui.click("Show it as it is now")
    ui.click("Approve…")
    ui.click("I acknowledge")
    fill(ui, "Sign and approve", Reason="Agreed")
    assert team.status().state == "approved"


def test_the_approver_browses_what_a_proposal_would_change_and_rejects_it(ui, team):
    team.sign_off(10)
    team.owner.signoff.propose(0, reason="More links")
    team.approver.store.refresh()
    weight = team.owner.runs.current.pairs.weight
    gained = int(((weight >= 0) & (weight < 10)).sum())
    ui.open(team.approver, "signoff")
    assert f"+{gained} / −0" in ui.text()
    click_tab(ui, "Links gained and lost")
    assert ui.field("Changed links").table.num_rows == gained
    click_tab(ui, "Published figures")
    assert ui.field("Published figures").cell(0, "Change") == f"−{gained}"
    click_tab(ui, "Subgroups")
    assert set(ui.field("Subgroups").table["Group"].to_pylist()) == {"North", "South"}
    click_tab(ui, "Linked and unlinked")
    assert f"{2 * (weight >= 0).sum()} records are linked" in ui.text()
    ui.click("Reject…")
    fill(ui, "Reject", Reason="Too many false links")
    assert "In force: accepting from 10 bits" in ui.text()


def test_overview_leads_to_naming_an_owner_and_registering_targets(ui, team):
    ui.open(team.owner, "overview")
    ui.click("Decision rights")
    ui.click("Name an owner…")
    fill(ui, "Save", Owning_team="Methods", Mandate="Charter", Reason="Agreed")
    assert ui.field("Decision rights").cell(3, "Owner") == "Methods"
    ui.go("overview")
    assert "No owner" not in ui.text()
    ui.click("Pre-registration")
    ui.click("Register targets…")
    fill(ui, "Register", Sampling_plan="One wave")
    ui.click("Amend…")
    fill(ui, "Amend", Precision_at_least="95", Reason="Too strict")
    assert [e.action.precision for e in team.owner.governance.state.targets] == [0.98, 0.95]


def test_overview_asks_for_a_sample_and_then_for_its_review(ui, team):
    ui.open(team.owner, "overview")
    assert "Draw a quality sample" in ui.text()
    team.owner.quality.draw_sample(80, 1)
    ui.go("overview")
    assert "0 of the sample’s 80" in ui.text() and "Draw a quality sample" not in ui.text()


def test_a_looser_right_waits_for_an_approver(ui, team):
    ui.open(team.owner)
    ui.go("signoff", "rights")
    ui.click("Edit the selected decision…")
    fill(ui, "Save", Review_after="36", Reason="Less work")
    assert "12 months → 36 months" in ui.text()
    team.approver.store.refresh()
    ui.open(team.approver)
    ui.go("signoff", "rights")
    ui.click("Approve the change…")
    fill(ui, "Sign", Reason="Agreed")
    assert ui.field("Decision rights").cell(0, "Review after") == "36 months"


def test_an_owner_adds_a_person_replaces_their_key_and_revokes_them(ui, team):
    first, second = (Identity.generate("").public_key for _ in range(2))
    ui.open(team.owner)
    ui.go("signoff", "people")
    ui.click("Add a person…")
    ui.click("Analyst")
    fill(ui, "Grant", Name="Newcomer", Public_key=first)
    ui.click("Replace a lost key…")
    fill(ui, "Replace", New_public_key=second, Reason="Lost")
    assert team.owner.governance.state.people.roles_of(second) == {"analyst"}
    ui.click("Revoke roles…")
    ui.click("Analyst")
    fill(ui, "Revoke", Reason="Left")
    assert ui.field("People").cell(2, "Roles") == "none"
    ui.click("Allow self-approval…")
    fill(ui, "Allow", Reason="Quicker")
    assert "others hold roles" in ui.text()
    ui.click("Cancel")


def test_inherited_values_and_drift_are_flagged(ui, team):
    ui.open(team.owner)
    ui.go("signoff", "history")
    ui.click("Enter inherited values…")
    fill(ui, "Enter", Accept_from="8", m_and_u_estimated_on="2015-03-01")
    adopt_pairs(team.owner, shift=15)
    ui.go("overview")
    assert all(words in ui.text() for words in ("8.0 bits", "unverified", "the policy allows 12"))
    ui.click("See drift")
    assert ui.field("Drift").cell(0, "Verdict") == "past the limit"


def test_overview_leads_through_the_band_and_disputes_before_it_offers_the_export(ui, team):
    analyst = team.join("Analyst", "analyst")
    team.sign_off(3, 0)
    ui.open(team.owner, "overview")
    assert "Review the borderline pairs" in ui.text() and "Export the result" not in ui.text()
    ui.click("Go to Review")
    assert ui.window.pages.current.queues.value == "borderline"
    decide_between(team.owner, 0, 3, "match")
    decide_between(analyst, 0, 1, "non-match")
    team.owner.store.refresh()
    ui.go("overview")
    assert "Settle the disagreements" in ui.text() and "Export the result" not in ui.text()
    analyst.review.undo(analyst.store.head.sequence)
    team.owner.store.refresh()
    ui.go("signoff")
    ui.go("overview")
    assert "Export the result" in ui.text()
    team.owner.exports.write("entities", team.folder.parent / "may.csv")
    ui.go("signoff")
    ui.go("overview")
    assert "released just now, as may.csv" in ui.text() and "Export the result" not in ui.text()


def test_overview_sends_nobody_to_a_queue_in_which_they_have_no_question(ui, team):
    team.sign_off(3, 0)
    team.approver.store.refresh()
    ui.open(team.approver, "overview")
    assert "It waits for an analyst other than you" in ui.text()
    assert "Go to Review" not in [button.text() for button in ui.visible(QPushButton)]


def test_an_approver_sees_a_change_to_the_result_and_signs_for_it(ui, team):
    team.sign_off(3)
    lost = decide_between(team.owner, 19, 20, "non-match")
    team.approver.store.refresh()
    ui.open(team.approver, "overview")
    assert "The approval is stale" in ui.text() and "Export the result" not in ui.text()
    ui.click("Review and sign…")
    assert f"0 gained and {lost} lost" in ui.text()
    ui.click("Cancel")
    assert f"+0 / −{lost}" in ui.text()
    click_tab(ui, "Links gained and lost")
    assert ui.field("Changed links").table.num_rows == lost
    ui.click("Sign for this result…")
    ui.click("I acknowledge")
    fill(ui, "Sign", Reason="They are different firms")
    assert team.status().state == "approved"
    assert "stale" not in ui.text()


def test_thresholds_approved_for_another_model_are_not_put_on_this_ones_scale(ui, team):
    team.sign_off(7, 2)
    ui.open(team.owner, "thresholds")
    assert ui.session.thresholds.accept == 7
    run = adopt_pairs(team.owner, version=1, shift=-4)
    ui.go("overview")
    ui.go("thresholds")
    assert ui.session.thresholds.accept == run.suggested != 7
    assert "against the threshold in force" not in ui.text()


def test_an_owner_tightens_the_limit_on_change(ui, team):
    ui.open(team.owner, "signoff")
    click_tab(ui, "Decision rights")
    ui.click("Change limits…")
    fill(ui, "Save", Unforeseen_change_in_the_result="5", Reason="Stricter")
    assert team.owner.governance.state.policy.limits == Limits(change=5)
