"""No sequence of commands yields a final export without a valid approval, or denies one with it.

The machine keeps its own plain account of what is valid, and never asks the program.
"""

import tempfile
from collections import Counter
from contextlib import ExitStack, closing
from datetime import timedelta
from pathlib import Path
from unittest import mock

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from cutline.errors import CutlineError
from cutline.governance.rules import Rules
from cutline.store import clock
from cutline.store.verify import verify_folder
from tests.support.signoff import Team, adopt_pairs, key_of

WHO = st.sampled_from(["Owner", "Approver", "Other"])
ROLE = st.sampled_from(["proposer", "approver"])
YEAR = 365
outcomes = Counter()


def works(command, *arguments, **options):
    try:
        command(*arguments, **options)
    except CutlineError:
        return False
    return True


class Commands(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack, self.day, start = ExitStack(), 0, clock.now()
        self.stack.enter_context(
            mock.patch.object(clock, "now", lambda: start + timedelta(days=self.day))
        )
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.team = self.stack.enter_context(closing(Team(self.folder / "project")))
        other = self.team.join("Other", "analyst")
        self.people = {"Owner": self.team.owner, "Approver": self.team.approver, "Other": other}
        self.roles = {
            "Owner": {"owner", "proposer", "approver"},
            "Approver": {"approver"},
            "Other": {"analyst"},
        }
        self.alone = False
        self.run = (0, 0)
        """The version of the model, and how far the weights are shifted."""
        self.born = {0: 0}
        self.proposers = {}
        self.approved = None

    def acting(self, who):
        self.people[who].store.refresh()
        return self.people[who]

    @property
    def valid(self):
        if self.approved is None:
            return False
        run, day = self.approved
        return run == self.run and self.day - min(day, self.born[run[0]]) <= YEAR

    @initialize(signed=st.booleans())
    def begin(self, signed):
        if signed:
            self.propose("Owner", "Approver")

    @rule(who=WHO, version=st.integers(0, 1), shift=st.sampled_from([0, 25]))
    def link(self, who, version, shift):
        if works(adopt_pairs, self.acting(who), version=version, shift=shift):
            assert "proposer" in self.roles[who]
            self.born.setdefault(version, self.day)
            if self.run != (version, shift):
                self.run, self.proposers = (version, shift), {}
        self.export("Owner")

    @rule(who=st.sampled_from(["Owner", "Owner", "Other"]), then=WHO | st.none())
    def propose(self, who, then):
        project = self.acting(who)
        if works(project.signoff.propose, 3, reason="Why"):
            assert "proposer" in self.roles[who]
            self.proposers[project.store.head.sequence] = who
        if then:
            self.approve(then)

    @rule(who=WHO)
    def approve(self, who):
        signoff, number = self.acting(who).signoff, max(self.proposers, default=None)
        if works(lambda: signoff.approve(signoff.open(number), reason="Yes", acknowledge=True)):
            assert "approver" in self.roles[who]
            assert self.proposers[number] != who or self.alone
            self.approved, self.proposers = (self.run, self.day), {}
        self.export("Owner")

    @rule(who=WHO, withdraw=st.booleans())
    def turn_down(self, who, withdraw):
        signoff, number = self.acting(who).signoff, max(self.proposers, default=None)
        if works(signoff.withdraw if withdraw else signoff.reject, number, reason="No"):
            del self.proposers[number]

    @rule(who=WHO)
    def revoke(self, who):
        if works(self.acting(who).signoff.revoke, reason="Faulty"):
            self.approved = None
        self.export("Owner")

    @rule(who=WHO, to=WHO, role=ROLE)
    def grant(self, who, to, role):
        if works(self.acting(who).governance.grant, key_of(self.people[to]), to, role):
            assert who == "Owner"
            self.roles[to].add(role)
            self.alone &= to == "Owner"

    @rule(who=WHO, remove=st.sets(WHO))
    def work_alone(self, who, remove):
        governance = self.acting(who).governance
        for name in sorted(remove):
            if works(governance.revoke_roles, name, reason="Gone"):
                self.roles[name] = set()
        if works(governance.allow_self_approval, reason="Alone"):
            assert not self.roles["Approver"] | self.roles["Other"]
            self.alone = True

    @rule(who=WHO)
    def ask_for_a_looser_policy(self, who):
        governance = self.acting(who).governance
        works(governance.set_right, ["thresholds", "model"], review_months=120, reason="Easier")
        works(governance.set_limits, weights=5, reason="Easier")

    @rule(days=st.sampled_from([100, 300]))
    def wait(self, days):
        self.day += days
        self.export("Owner")

    @rule(who=WHO, what=st.sampled_from(["links", "entities"]))
    def export(self, who, what="links"):
        path = self.folder / f"result-{outcomes.total()}.csv"
        # Through a window that was left open, which has not seen the others' events.
        written = works(self.people[who].exports.write, what, path)
        assert written == path.exists() == (self.valid and bool(self.roles[who] - {"analyst"}))
        assert (self.team.status().state == "approved") == self.valid
        outcomes[self.team.status().state] += 1

    def teardown(self):
        with self.stack:
            verify_folder(self.team.folder, Rules)


def test_a_final_export_is_written_exactly_when_a_valid_approval_is_in_force():
    run_state_machine_as_test(Commands, settings=settings(max_examples=12, stateful_step_count=20))
    assert set(outcomes) == {"approved", "stale", "unapproved"}
