"""No sequence of commands releases more than its signers saw and the policy allows, or denies that.

The machine keeps its own plain account of what is valid, and never asks the program.
`CUTLINE_SEQUENCES` sets how many sequences are tried.
"""

import os
import tempfile
from collections import Counter
from contextlib import ExitStack, closing
from datetime import timedelta
from itertools import count
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from cutline.errors import CutlineError
from cutline.governance.evidence import Evidence
from cutline.governance.rules import Rules
from cutline.quality.truth import PairTruth
from cutline.store import clock
from cutline.store.verify import verify_folder
from tests.governance.account import ACCEPT, PAIRS, REJECT, STRANGERS, Seen, links, standing
from tests.support.releasing import rows_of
from tests.support.signoff import Team, adopt_pairs, key_of

WHO = st.sampled_from(["Owner", "Approver", "Other"])
ROLE = st.sampled_from(["proposer", "approver"])
REVIEWER = st.sampled_from(["Other", "Other", "Owner"])
DECIDED = {
    "top of the band": PAIRS[70:74],
    "all the band": PAIRS[30:85],
    "accepted": PAIRS[150:152],
    "rejected": PAIRS[10:12],
    "strangers": STRANGERS,
}
YEAR = 365
NUMBERS, outcomes = count(), Counter()


upsetting = precondition(lambda self: not self.calm)


def works(command, *arguments, **options):
    try:
        command(*arguments, **options)
    except CutlineError:
        return False
    return True


class Commands(RuleBasedStateMachine):
    calm = False

    def __init__(self):
        super().__init__()
        self.stack, self.day, start = ExitStack(), 0, clock.now()
        self.stack.enter_context(
            mock.patch.object(clock, "now", lambda: start + timedelta(days=self.day))
        )
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.team = self.stack.enter_context(closing(Team(self.folder / "project")))
        # The account keeps no entity ids, so churn is left to the register's own tests.
        self.team.owner.governance.set_limits(churn=100, reason="Not under test")
        self.team.approver.store.refresh()
        approving = self.team.approver.governance
        approving.approve_policy(approving.policy_change(), reason="Agreed")
        other = self.team.join("Other", "analyst")
        self.people = {"Owner": self.team.owner, "Approver": self.team.approver, "Other": other}
        self.roles = {
            "Owner": {"owner", "proposer", "approver"},
            "Approver": {"approver"},
            "Other": {"analyst"},
        }
        self.unshifted = self.team.owner.runs.current.pairs.weight
        self.alone = False
        self.run = (0, 0)
        """The version of the model, and how far the weights are shifted."""
        self.born = {0: 0}
        self.proposers = {}
        self.approved = None
        self.decisions = {}
        """By event: the actor, the reviewer and the verdicts."""
        self.seen, self.authors = None, set()
        self.truth = self.targets = self.signed_releases = False
        self.limit = 20
        self.signatures = []

    def acting(self, who):
        self.people[who].store.refresh()
        return self.people[who]

    @property
    def approval_holds(self):
        if self.approved is None:
            return False
        run, day = self.approved
        alike = run[0] == self.run[0] and abs(run[1] - self.run[1]) < 1
        return alike and self.day - min(day, self.born[run[0]]) <= YEAR

    @property
    def weights(self):
        return self.unshifted + self.run[1]

    @property
    def verdicts(self):
        return standing(decision[1:] for decision in self.decisions.values())

    @property
    def result(self):
        matched = {pair for pair, is_match in self.verdicts.items() if is_match}
        return links(self.weights, self.verdicts), matched, self.run

    @property
    def target_missed(self):
        return self.truth and self.targets

    @property
    def moved(self):
        newly_missed = self.target_missed and not self.seen.target_missed
        return newly_missed or not self.seen.allows(self.weights, self.verdicts, self.limit)

    @property
    def valid(self):
        return self.approval_holds and not self.moved

    def see(self, evidence):
        expected = evidence.after_review.accepted - evidence.quality.accepted
        share = expected / max(evidence.workload.pairs, 1)
        self.seen, self.authors = Seen(self.verdicts, share, self.target_missed), set()

    def has_signature(self, releaser):
        return not self.signed_releases or any(
            result == self.result
            and "approver" in self.roles[who]
            and (who != releaser or self.alone)
            for who, result in self.signatures
        )

    @initialize(signed=st.sampled_from([True, True, True, False]), strict=st.booleans())
    def begin(self, signed, strict):
        if strict:
            self.team.owner.governance.set_right(["release"], approvals=1, reason="High stakes")
            self.signed_releases = True
        if signed or self.calm:
            self.propose("Owner", "Approver")

    @rule(who=WHO, version=st.sampled_from([0, 0, 1]), shift=st.sampled_from([0, 0.01, 25]))
    def link(self, who, version, shift):
        if self.calm:
            version, shift = 0, min(shift, 0.01)
        if works(adopt_pairs, self.acting(who), version=version, shift=shift):
            assert "proposer" in self.roles[who]
            self.born.setdefault(version, self.day)
            self.signatures = []
            if self.run != (version, shift):
                self.run, self.proposers = (version, shift), {}
        self.export("Owner")

    @rule(who=st.sampled_from(["Owner", "Owner", "Other"]), then=WHO | st.none())
    def propose(self, who, then):
        project = self.acting(who)
        if works(project.signoff.propose, ACCEPT, REJECT, reason="Why"):
            assert "proposer" in self.roles[who]
            self.proposers[project.store.head.sequence] = who
        if then:
            self.approve(then)

    @rule(who=WHO)
    def approve(self, who):
        signoff, number = self.acting(who).signoff, max(self.proposers, default=None)
        if works(lambda: signoff.approve(signoff.open(number), reason="Yes", acknowledge=True)):
            self.see(self.signed_evidence(who))
            self.signatures = []
            assert "approver" in self.roles[who]
            assert self.proposers[number] != who or self.alone
            self.approved, self.proposers = (self.run, self.day), {}
        self.export("Owner")

    def signed_evidence(self, who):
        project = self.people[who]
        digest = project.governance.state.history[-1].action.evidence
        return project.store.artifacts.document(digest, Evidence)

    @rule(
        who=REVIEWER,
        which=st.sampled_from(list(DECIDED)),
        is_match=st.booleans(),
        imported=st.booleans(),
        then=st.sampled_from([None, "Approver", "Owner"]),
    )
    def decide(self, who, which, is_match, imported, then):
        project, pairs = self.acting(who), DECIDED[which]
        verdict = "match" if is_match or which == "strangers" else "non-match"
        reviewer = f"clerk {project.store.head.sequence}" if imported else who
        given = (project.runs.current, *np.array(pairs).T, [verdict] * len(pairs))
        if (
            works(project.review.import_decisions, *given, reviewers=[reviewer] * len(pairs))
            if imported
            else works(project.review.decide, *given, how="bulk")
        ):
            self.decisions[project.store.head.sequence] = (
                who,
                reviewer,
                dict.fromkeys(pairs, verdict),
            )
            self.authors.add(who)
            if imported:
                project.governance.watch.catch_up()
        self.export("Owner")
        if then:
            self.sign_for_the_result(then, acknowledge=True)

    @precondition(lambda self: self.decisions)
    @rule(latest=st.booleans())
    def undo(self, latest):
        event = (max if latest else min)(self.decisions)
        who = self.decisions[event][0]
        if works(self.acting(who).review.undo, event, "A mistake"):
            del self.decisions[event]
            self.authors.add(who)
        self.export("Owner")

    @rule(truth=st.booleans())
    def add_evidence(self, truth):
        owner = self.acting("Owner")
        if truth:
            one_in_four = PairTruth(*np.array(PAIRS).T, np.arange(len(PAIRS)) % 4 == 0)
            added = works(owner.quality.set_truth, one_in_four)
        else:
            added = works(owner.governance.register_targets, 0.9, 0.01, reason="Agreed")
        if added:
            self.truth, self.targets = self.truth or truth, self.targets or not truth
            self.authors.add("Owner")
        self.export("Owner")

    @rule(
        who=st.sampled_from(["Approver", "Approver", "Owner", "Other"]), acknowledge=st.booleans()
    )
    def sign_for_the_result(self, who, acknowledge):
        signed = works(
            self.acting(who).signoff.approve_release, reason="Seen", acknowledge=acknowledge
        )
        second = who not in self.authors or self.alone
        may = "approver" in self.roles[who] and self.approval_holds
        assert signed == (may and (not self.moved or (second and acknowledge)))
        if signed:
            outcomes["changes signed for"] += self.moved
            self.signatures.append((who, self.result))
            if second:
                self.see(self.signed_evidence(who))
        self.export("Owner")

    @rule(who=WHO, limit=st.sampled_from([1, 100]), approver=WHO | st.none())
    def change_the_limit(self, who, limit, approver):
        if works(self.acting(who).governance.set_limits, change=limit, reason="Why"):
            assert who == "Owner"
            if limit <= self.limit:
                self.limit = limit
            elif approver:
                governance = self.acting(approver).governance
                if works(governance.approve_policy, governance.policy_change(), reason="Yes"):
                    assert approver != who or self.alone
                    self.limit = limit
        self.export("Owner")

    @upsetting
    @rule(who=WHO, withdraw=st.booleans())
    def turn_down(self, who, withdraw):
        signoff, number = self.acting(who).signoff, max(self.proposers, default=None)
        if works(signoff.withdraw if withdraw else signoff.reject, number, reason="No"):
            del self.proposers[number]

    @upsetting
    @rule(who=WHO)
    def revoke(self, who):
        if works(self.acting(who).signoff.revoke, reason="Faulty"):
            self.approved = None
        self.export("Owner")

    @upsetting
    @rule(who=WHO, to=WHO, role=ROLE)
    def grant(self, who, to, role):
        if works(self.acting(who).governance.grant, key_of(self.people[to]), to, role):
            assert who == "Owner"
            self.roles[to].add(role)
            self.alone &= to == "Owner"

    @upsetting
    @rule(who=WHO, remove=st.sets(WHO))
    def work_alone(self, who, remove):
        governance = self.acting(who).governance
        for name in sorted(remove):
            if works(governance.revoke_roles, name, reason="Gone"):
                self.roles[name] = set()
        if works(governance.allow_self_approval, reason="Alone"):
            assert not self.roles["Approver"] | self.roles["Other"]
            self.alone = True

    @upsetting
    @rule(who=WHO)
    def ask_for_a_looser_policy(self, who):
        governance = self.acting(who).governance
        works(governance.set_right, ["thresholds", "model"], review_months=120, reason="Easier")
        works(governance.set_limits, weights=5, reason="Easier")

    @upsetting
    @rule(days=st.sampled_from([100, 300]))
    def wait(self, days):
        self.day += days
        self.export("Owner")

    @rule(who=WHO, what=st.sampled_from(["links", "entities"]))
    def export(self, who, what="links"):
        path = self.folder / f"result-{next(NUMBERS)}.csv"
        # Through a window that was left open, which has not seen the others' events.
        written = works(self.people[who].exports.write, what, path)
        may = self.valid and bool(self.roles[who] - {"analyst"}) and self.has_signature(who)
        assert written == path.exists() == may
        if written and what == "links":
            released = {
                tuple(int(row[side][1:]) for side in ("id_l", "id_r")) for row in rows_of(path)
            }
            assert released == self.result[0]
            outcomes["released after review"] += released != links(self.weights, self.seen.verdicts)
        outcomes["moved"] += self.approval_holds and self.moved
        assert (self.team.status().state == "approved") == self.valid
        outcomes[self.team.status().state] += 1

    def teardown(self):
        with self.stack:
            verify_folder(self.team.folder, Rules)


class CommandsUnderAnApproval(Commands):
    """Without what ends an approval, far more sequences get as far as changing its result."""

    calm = True


@pytest.mark.parametrize("machine", [Commands, CommandsUnderAnApproval])
def test_a_final_export_is_written_exactly_when_the_signatures_cover_it(machine):
    examples = int(os.environ.get("CUTLINE_SEQUENCES", "6"))
    run_state_machine_as_test(
        machine, settings=settings(max_examples=examples, stateful_step_count=15)
    )


def test_the_account_holds_through_each_state():
    outcomes.clear()
    commands = Commands()
    commands.begin(signed=True, strict=False)
    commands.decide("Other", "top of the band", is_match=True, imported=True, then=None)
    commands.decide("Other", "all the band", is_match=True, imported=False, then="Approver")
    commands.undo(latest=True)
    commands.revoke("Owner")
    commands.teardown()
    states = {"approved", "stale", "unapproved"}
    assert set(+outcomes) == states | {"moved", "changes signed for", "released after review"}
