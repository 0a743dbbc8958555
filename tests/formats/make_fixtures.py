"""Make the projects that every later version must open, with the version that releases a format.

    PYTHONPATH=CHECKOUT/core:CHECKOUT/app:CHECKOUT/resources python tests/formats/make_fixtures.py

Format 1 was written by commit 27e1890, with its own copy of this script, and format 2 by version
0.2.0. Every record is invented, and every review is simulated.
"""

import json
import os
import shutil
import tarfile
import tempfile
from contextlib import redirect_stdout
from datetime import UTC, datetime, timedelta
from io import StringIO
from itertools import count
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pyarrow as pa

from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.records.write import write_table
from cutline.store import clock
from cutline.store.backup import ABOUT
from cutline.store.settings import FORMAT
from cutline.synthetic.dataset import Dataset
from cutline.synthetic.people import linked_people, people
from cutline_app.cli.main import run as run_command

HERE = Path(__file__).parent
OWNER, ANALYST, APPROVER = "Demo methodologist", "Demo analyst", "Demo approver"
CENTURY = 1200
"""Months. The approvals must still be valid whenever the tests run."""
WHY = {"reason": "An example"}


def cutline(*arguments):
    with redirect_stdout(StringIO()) as out:
        code = run_command([str(argument) for argument in arguments])
    assert code == 0, out.getvalue()


def forget_folder(backup):
    """A backup notes where its project was, which is a path of this computer."""
    with ZipFile(backup) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[ABOUT] = json.dumps(json.loads(members[ABOUT]) | {"folder": "elsewhere"})
    with ZipFile(backup, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


class Story:
    """One project and its three people. `folder` holds the project and all that it exports."""

    def __init__(self, folder):
        self.folder, self.project = folder, folder / "project"
        folder.mkdir()
        self.owner = Project.create(self.project, Identity.demo(OWNER), demo=True)
        governance = self.owner.governance
        for name, role in ((ANALYST, "analyst"), (APPROVER, "approver")):
            governance.grant(Identity.demo(name).public_key, name, role)
        user = Identity.load()
        governance.grant(user.public_key, "Pipeline", "proposer", "analyst")
        self.analyst, self.approver = (
            Project.open(self.project, Identity.demo(name)) for name in (ANALYST, APPROVER)
        )
        governance.set_right(["thresholds", "model"], team="Methods", mandate="The register", **WHY)
        governance.set_limits(values=0.04, **WHY)
        approver = self.approver.governance
        for months, answer in ((24, approver.decline_policy), (CENTURY, approver.approve_policy)):
            governance.set_right(["thresholds", "model"], review_months=months, **WHY)
            approver.store.refresh()
            answer(approver.policy_change(), **WHY)
            governance.store.refresh()
        governance.register_targets(0.95, 0.8)
        self.releases = []

    def review(self, truth, seed):
        """A sample, a dispute that is settled, an undo, an unsure pair and an imported sheet."""
        self.owner.store.refresh()
        self.owner.quality.draw_sample(60, seed)
        self.analyst.store.refresh()
        run, queue = self.owner.runs.current, self.owner.quality.sample_queue()

        def verdict(left, right):
            return "match" if truth[left] == truth[right] else "non-match"

        for pair in zip(queue.left, queue.right, strict=True):
            self.analyst.review.decide(run, *pair, verdict(*pair), queue=queue.name, seconds=3)
        rows = np.argsort(np.abs(run.pairs.weight - 2), kind="stable")[:150]
        pairs = list(zip(run.pairs.left[rows], run.pairs.right[rows], strict=True))
        owner, analyst = self.owner.review, self.analyst.review
        analyst.decide(run, *pairs[0], "match", comment="Simulated")
        owner.decide(run, *pairs[0], "non-match")
        analyst.undo(analyst.decide(run, *pairs[1], "match").sequence)
        analyst.decide(run, *pairs[2], "unsure")
        owner.decide(run, *pairs[2], "match", adjudicates=True)
        owner.decide(run, 0, 1 + len(truth) // 2, "match", comment="A pair that was not kept")
        left, right = np.array(pairs[3:]).T
        verdicts = [verdict(*pair) for pair in pairs[3:]]
        owner.import_decisions(run, left, right, verdicts, None, ["Simulated"] * len(left), "a.csv")

    def approve(self, accept, reject):
        self.owner.signoff.propose(accept, reject, **WHY)
        self.approver.signoff.approve(acknowledge=True, **WHY)
        self.owner.store.refresh()

    def sign_release(self):
        self.approver.store.refresh()
        self.approver.signoff.approve_release(acknowledge=True, **WHY)
        self.owner.store.refresh()

    def release(self, *kinds):
        for what in kinds:
            path = self.folder / f"{len(self.releases) + 1}-{what}.csv"
            self.owner.exports.write(what, path)
            self.releases.append({"event": self.owner.store.head.sequence, "file": path.name})
            if what != "entities":
                path.unlink()  # It is large, and its manifest has its hash.

    def finish(self):
        """Note what this version makes of the project, for later ones to agree with."""
        run, approval = self.owner.runs.current, self.owner.governance.in_force()
        facts = {
            "records": len(run.records),
            "decisions": len(self.owner.review.decisions(run)),
            "verdicts": len(self.owner.review.verdicts(run)),
            "accept": approval.accept,
            "approval": approval.id,
            "basis": self.owner.quality.assess(approval.accept).basis,
            "acknowledged": sum(
                len(signature.action.acknowledged)
                for each in self.owner.governance.state.approvals
                for signature in each.signatures
            ),
            "releases": self.releases,
        }
        for project in (self.owner, self.analyst, self.approver):
            project.close()
        cutline("export", self.project, "audit", "--out", self.folder / "audit.jsonl")
        cutline("backup", self.project, "--out", self.folder / "backup.zip")
        forget_folder(self.folder / "backup.zip")
        (self.folder / "facts.json").write_text(json.dumps(facts))
        shutil.rmtree(self.project / "leases")


def next_extract(data):
    """A month later: some rows are gone, some surnames changed, and a field is often empty."""
    tables, kept = {}, []
    for name, table in data.tables.items():
        rows = np.arange(len(table))
        kept.append(rows % 40 != 7)
        for column, every, value in (("surname", 90, "Changed"), ("city", 3, None)):
            values = [
                value if row % every == 1 else old
                for row, old in enumerate(table[column].to_pylist())
            ]
            table = table.set_column(table.column_names.index(column), column, pa.array(values))
        tables[name] = table.filter(kept[-1])
    return Dataset(tables, data.entities[np.concatenate(kept)])


def deduplication(story, size=7800):
    """Messy enough for grouping to matter, with more distinct values than are counted exactly."""
    data = people(size, 1, duplicates=0.45, mess=3.0)
    story.owner.runs.link(data.records())
    story.owner.governance.inherit(12.0, source="An older system")
    story.review(data.entities, 1)
    story.owner.signoff.propose(9.0, **WHY)
    story.approver.signoff.reject(**WHY)
    story.approve(-3.0, -6.0)
    story.release("entities", "links")
    run = story.owner.runs.current
    story.owner.review.decide(run, run.pairs.left[-1], run.pairs.right[-1], "non-match")
    story.sign_release()
    story.release("entities")
    story.owner.runs.link(next_extract(data).records())
    story.approve(1.0, -2.0)
    story.release("links", "entities")


def one_to_one(story, size=1200):
    """The second extract drifts, and the last release has a signature of its own."""
    data = linked_people(size, 2, mess=2.5)
    story.owner.runs.link(data.records(), one_to_one=True)
    story.review(data.entities, 2)
    story.approve(-2.0, -5.0)
    story.release("links", "records")
    story.owner.signoff.revoke(**WHY)
    story.owner.runs.link(next_extract(data).records())
    story.approve(0.0, 0.0)
    story.owner.governance.set_right(["release"], approvals=1, **WHY)
    story.sign_release()
    story.release("links", "entities")


def imported(story, size=3000):
    """Scores that tangle neighbouring entities, grouped in each of the ways that a spec allows."""
    rng, truth = np.random.default_rng(3), np.arange(size) // 12
    left = rng.integers(size - 20, size=3 * size)
    left, right = np.unique([left, left + rng.integers(1, 20, len(left))], axis=1)
    scores = np.round(rng.normal(np.where(truth[left] == truth[right], 4, -1), 4), 1)
    ids = np.char.add("r", np.arange(size).astype(str))
    files = {
        "firms.csv": {"id": ids, "region": np.array(["North", "South"])[truth % 2]},
        "pairs.csv": {"id_l": ids[left], "id_r": ids[right], "score": scores},
        "truth.csv": {"id": ids, "entity": truth},
    }
    for name, columns in files.items():
        write_table(pa.table(columns), Path(name), overwrite=True)
    cutline("import", story.project, "pairs", "pairs.csv", "--records", "firms.csv", "--id", "id")
    story.review(truth, 3)
    cutline("import", story.project, "truth", "truth.csv")
    story.owner.store.refresh()
    run = story.owner.runs.current
    for choice in ({"clustering": "components"}, {"one_to_one": True}, {}):
        model = run.model.model_copy(update={"spec": run.model.spec.model_copy(update=choice)})
        story.owner.runs.adopt(run.records, model, run.pairs, method="imported")
        story.approve(1.0, -1.0)
        story.release("links", "entities")


def register(story, size=1500):
    """From format 2: a matchkey, a learned model, an update, and the files made from entities."""
    data = people(size, 4, duplicates=0.3, mess=2.5)
    (table,) = data.tables.values()
    known, later = table.slice(0, size - 40), table.slice(size - 40)
    for name, rows in (("people", known), ("new", later), ("gone", known.select(["id"])[:10])):
        write_table(rows, Path(f"{name}.csv"), overwrite=True)
    story.owner.runs.link("people.csv", id="id", matchkeys=["surname+dob+postcode+first_name"])
    story.review(data.entities[: size - 40], 4)
    story.owner.store.refresh()
    story.owner.teaching.learn(**WHY)
    story.approve(0.0, -2.0)
    story.release("entities")
    cutline("update", story.project, "new.csv", "--remove", "gone.csv")
    story.owner.store.refresh()
    story.approve(1.0, -2.0)
    story.release("changes", "golden", "links", "entities")


def anonymous(member):
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


def main():
    # Invented dates, long past: on a computer with a slow clock, today's would not verify.
    ticks = count()
    clock.now = lambda: datetime(2020, 1, 1, tzinfo=UTC) + timedelta(seconds=next(ticks))
    clock.of_drive = lambda folder: clock.now()
    (target := HERE.absolute() / f"format-{FORMAT}").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["CUTLINE_HOME"] = str(Path(scratch) / "home")
        cutline("whoami", "--name", "Pipeline")
        for tell in (deduplication, one_to_one, imported, register):
            story = Story(Path(scratch) / tell.__name__)
            tell(story)
            story.finish()
            with tarfile.open(target / f"{tell.__name__}.tar.xz", "w:xz") as archive:
                archive.add(story.folder, ".", filter=anonymous)


if __name__ == "__main__":
    main()
