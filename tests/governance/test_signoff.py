import pytest

from cutline.errors import InputError, Refused
from cutline.governance.evidence import Evidence
from cutline.spec.draft import draft_spec
from cutline.synthetic.people import linked_people
from tests.support.signoff import adopt_pairs, key_of


def test_an_approval_binds_the_model_the_run_the_thresholds_and_the_evidence_shown(team):
    team.owner.signoff.propose(3, 0, reason="Best F1")
    request = team.approver.signoff.open()
    approval = team.approver.signoff.approve(request, reason="Agreed", acknowledge=True)
    signed, run = approval.signatures[0].action, team.owner.runs.current
    assert (signed.model, signed.run) == (run.scored.model, run.event.sequence)
    assert (approval.accept, approval.thresholds.reject, approval.evidence) == (
        3,
        0,
        request.digest,
    )
    assert team.owner.store.artifacts.document(approval.evidence, Evidence) == request.evidence
    assert team.status().state == "approved"
    assert (approval.approved_by, approval.caveats) == ("Approver", ())


def test_zero_is_a_threshold(team):
    team.sign_off(0.0)
    assert team.status().to_json()["accept"] == 0


@pytest.mark.parametrize(
    ("accept", "reject", "reason"),
    [(1, 2, "why"), (float("nan"), None, "why"), (float("inf"), 0, "why"), (1, 0, "  ")],
)
def test_a_bad_proposal_changes_nothing(team, accept, reject, reason):
    head = team.owner.store.head
    with pytest.raises(InputError):
        team.owner.signoff.propose(accept, reject, reason=reason)
    assert team.owner.store.head == head


def test_nobody_approves_their_own_proposal(team):
    team.owner.signoff.propose(3, reason="Mine")
    with pytest.raises(Refused, match="own proposal"):
        team.owner.signoff.approve(reason="Mine too", acknowledge=True)


@pytest.mark.parametrize(
    "change",
    [
        lambda p: p.review.decide(p.runs.current, 0, 1, "match"),
        lambda p: p.governance.register_targets(0.9, 0.9),
        lambda p: p.governance.name_owner("Methods", "Charter", reason="Named"),
        lambda p: adopt_pairs(p, seed=1),
    ],
)
def test_a_signature_is_refused_if_anything_changed_after_opening(team, change):
    team.owner.signoff.propose(3, reason="Why")
    request = team.approver.signoff.open()
    change(team.owner)
    with pytest.raises(Refused, match="changed"):
        team.approver.signoff.approve(request, reason="Agreed", acknowledge=True)
    assert team.status().state == "unapproved"


def test_opening_again_shows_and_signs_the_newer_evidence(team):
    team.owner.signoff.propose(3, -10, reason="Why")
    team.owner.review.decide(team.owner.runs.current, 0, 1, "match")
    request = team.approver.signoff.open()
    assert request.updated
    assert request.evidence.workload.undecided == request.evidence.workload.pairs - 1
    assert (
        team.approver.signoff.approve(request, reason="Agreed", acknowledge=True).evidence
        == request.digest
    )


def test_doubts_are_listed_and_must_be_acknowledged(team):
    adopt_pairs(team.owner, version=1, doubts=("The m of surname is a default.",))
    team.owner.signoff.propose(3, reason="Why")
    with pytest.raises(Refused, match="m of surname is a default"):
        team.approver.signoff.approve(reason="Agreed")
    approval = team.approver.signoff.approve(reason="Agreed", acknowledge=True)
    assert approval.signatures[0].action.acknowledged[0] == "unmeasured"


def test_a_rejected_or_withdrawn_proposal_cannot_be_approved(team):
    for close, word in (
        (team.approver.signoff.reject, "rejected"),
        (team.owner.signoff.withdraw, "withdrawn"),
    ):
        team.owner.signoff.propose(3, reason="Why")
        close(reason="No")
        with pytest.raises(Refused, match=word):
            team.approver.signoff.approve(reason="Agreed", acknowledge=True)
    assert "rejected by Approver" in team.sign_off(3).caveats[0]


def test_with_several_proposals_open_one_must_be_named_and_the_rest_lapse(team):
    first, second = (team.owner.signoff.propose(bits, reason="Why").id for bits in (1, 2))
    with pytest.raises(InputError, match="Several"):
        team.approver.signoff.open()
    team.approver.signoff.approve(
        team.approver.signoff.open(first), reason="Agreed", acknowledge=True
    )
    with pytest.raises(Refused, match="outdated"):
        team.approver.signoff.open(second)


def test_revoking_does_not_bring_back_an_earlier_approval(team):
    team.sign_off(3)
    team.sign_off(4)
    team.approver.signoff.revoke(reason="A fault was found")
    assert team.status().state == "unapproved"
    assert "A fault was found" in team.status().reasons[0]
    with pytest.raises(Refused):
        team.owner.governance.require_approval()


def test_the_past_is_answered_as_it_stood(team):
    first = team.sign_off(3)
    team.sign_off(4)
    assert team.owner.governance.status(at=first.approved_at).approval.accept == 3


def test_targets_show_beside_results_and_amendments_need_a_reason(team):
    governance = team.owner.governance
    governance.register_targets(0.99, 0.9, sample_size=100)
    assert team.owner.signoff.preview(3).evidence.targets.blind
    team.owner.review.decide(team.owner.runs.current, 0, 1, "match")
    with pytest.raises(Refused, match="reason"):
        governance.register_targets(0.5, 0.5)
    governance.register_targets(0.5, 0.5, reason="Too ambitious")
    evidence = team.owner.signoff.preview(3).evidence
    assert (evidence.targets.amendments, evidence.targets.blind) == (1, False)
    # The model's own claim is far above these targets, and still proves nothing.
    assert [row[-1] for row in evidence.against_targets()] == ["not yet shown"] * 2


def test_a_release_needs_the_signature_that_the_matrix_asks_for(team):
    governance = team.owner.governance
    governance.set_right(["release"], approvals=1, reason="Four eyes")
    team.sign_off()
    team.owner.signoff.approve_release(reason="My own")
    with pytest.raises(Refused, match="1 signature"):
        governance.require_approval()
    team.approver.signoff.approve_release(reason="Go ahead")
    assert governance.require_approval()
    adopt_pairs(team.owner, seed=1)
    with pytest.raises(Refused, match="1 signature"):
        governance.require_approval()


def test_only_the_named_people_release(team):
    team.owner.governance.set_right(["release"], proposers=(key_of(team.owner),), reason="Ours")
    team.sign_off()
    with pytest.raises(Refused, match="only Owner"):
        team.approver.governance.require_approval()


def test_verdicts_that_break_a_limit_on_partners_are_a_doubt(team):
    records = linked_people(200, 1).records()
    run = team.owner.runs.link(records, spec=draft_spec(records, one_to_one=True)).run
    assert "partners" not in team.owner.signoff.preview(0.0).evidence.codes
    for right in run.pairs.right[-2:]:
        team.owner.review.decide(run, run.pairs.left[-1], right, "match")
    assert "partners" in team.owner.signoff.preview(0.0).evidence.codes
