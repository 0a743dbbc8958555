"""No sequence of updates, releases and restores misuses an id, or lets churn out unsigned.

The machine judges by the released files alone. `CUTLINE_SEQUENCES` sets how many are tried.
"""

import os
import shutil
import tempfile
from contextlib import ExitStack, closing
from functools import cache
from itertools import count
from pathlib import Path

import pyarrow as pa
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from cutline.errors import Refused
from cutline.governance.restoring import restore
from cutline.runs.job import LinkJob
from cutline.store.backup import back_up
from cutline.synthetic.people import people
from tests.support.register import Keeper

LIMIT, FIRST = 4, 200
TABLE = people(400).table


@cache
def model():
    return LinkJob(TABLE).score().scorer.model


def entities(frame):
    return {entity: frozenset(ids) for entity, ids in frame.groupby("entity")["id"]}


class Months(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack, self.serial = ExitStack(), count()
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.team = self.stack.enter_context(closing(Keeper(self.folder / "project")))
        self.team.owner.governance.set_limits(churn=LIMIT, reason="A steady register")
        self.team.owner.runs.link({"register": TABLE[:FIRST]}, model=model())
        self.team.sign_off()
        self.waiting = TABLE[FIRST:]
        self.used, self.last, self.backup = set(), {}, None
        self.unseen = self.unconfirmed = False
        """Whether the extract, or the restore, came after the last signature."""
        self.outcomes = []
        self.release()

    @rule(added=st.integers(0, 6), left=st.sampled_from([0, 1, 12]))
    def update(self, added, left):
        rows, self.waiting = self.waiting[:added], self.waiting[added:]
        gone = sorted(id_ for ids in list(self.draft().values())[:left] for id_ in ids)
        self.team.owner.runs.update(rows, remove=pa.table({"id": pa.array(gone, pa.string())}))
        self.unseen |= bool(added or left)
        self.release()

    def draft(self):
        return entities(self.team.owner.exports.frame("entities", draft=True))

    def churn(self):
        """At least the ids that are gone, and at most those whose records have parted too."""
        draft = self.draft()
        home = {record: entity for entity, ids in draft.items() for record in ids}
        gone = self.last.keys() - draft.keys()
        parted = {e for e, ids in self.last.items() if len({home.get(r) for r in ids} - {None}) > 1}
        return (100 * len(each) / max(len(self.last), 100) for each in (gone, gone | parted))

    def release(self):
        least, most = self.churn() if self.unseen else (0, 0)
        try:
            now = entities(self.team.owner.exports.frame("entities"))
        except Refused:
            assert self.unconfirmed or most > LIMIT
            self.outcomes.append("refused")
            return
        assert not self.unconfirmed and least <= LIMIT
        for entity, ids in now.items():
            assert ids & self.last[entity] if entity in self.last else entity not in self.used
            assert self.last.get(entity) == ids or ids not in self.last.values()
        self.last, self.used = now, self.used | set(now)
        self.outcomes.append("released")

    @rule()
    def sign(self):
        self.team.approver.store.refresh()
        self.team.approver.signoff.approve_release(reason="Seen", acknowledge=True)
        self.team.owner.store.refresh()
        self.unseen = self.unconfirmed = False
        self.release()

    @rule()
    def back_up(self):
        back_up(self.team.owner.store, path := self.folder / f"{next(self.serial)}.zip")
        self.backup = path, self.last, self.unseen

    @precondition(lambda self: self.backup)
    @rule()
    def lose_the_project(self):
        path, self.last, self.unseen = self.backup
        self.team.close()
        for folder in self.folder.glob("project*"):
            shutil.rmtree(folder)
        restore(path, folder := self.folder / f"project{next(self.serial)}")
        self.team.projects.clear()
        self.team, self.unconfirmed = self.team.in_copy(folder), True
        self.release()

    def teardown(self):
        self.stack.close()


def test_ids_last_and_churn_is_signed_for():
    examples = int(os.environ.get("CUTLINE_SEQUENCES", "2"))
    run_state_machine_as_test(
        Months, settings=settings(max_examples=examples, stateful_step_count=8)
    )


def test_the_account_holds_through_churn_and_a_restore():
    months = Months()
    months.back_up()
    months.update(added=6, left=12)
    months.sign()
    months.lose_the_project()
    months.update(added=6, left=0)
    months.sign()
    months.teardown()
    assert months.outcomes == ["released", "refused", "released", "refused", "refused", "released"]
