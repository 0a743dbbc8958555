"""Make the project that every later version must open. Run it once for each new format.

python -m tests.formats.make_fixture
"""

import os
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from cutline.demo.roles import act_as
from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.store import clock
from cutline.store.lease import LEASES
from cutline.store.settings import FORMAT
from cutline.synthetic.people import people

HERE = Path(__file__).parent


def make(folder, scratch):
    """A short but whole history: a run, a simulated sample, two signatures and two releases."""
    data, approver = people(150, 1), Identity.demo("Demo approver")
    with Project.create(folder, Identity.demo("Demo methodologist"), demo=True) as project:
        project.governance.grant(approver.public_key, approver.name, "approver")
        project.governance.set_right(["thresholds"], team="Methods", reason="Named at the start")
        project.governance.register_targets(0.95, 0.8)
        run = project.runs.link(data.records()).run
        project.quality.draw_sample(20, 1)
        queue = project.quality.sample_queue()
        for left, right in zip(queue.left, queue.right, strict=True):
            verdict = "match" if data.entities[left] == data.entities[right] else "non-match"
            last = project.review.decide(
                run, left, right, verdict, comment="Simulated", queue=queue.name
            )
        project.review.undo(last.sequence)
        project.signoff.propose(3.0, -2.0, reason="An example")
        with act_as(project, approver.name) as other:
            other.signoff.approve(reason="An example", acknowledge=True)
        for what in ("links", "entities"):
            project.exports.write(what, scratch / f"{what}.csv")
    shutil.rmtree(folder / LEASES)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CUTLINE_HOME"] = str(Path(scratch) / "home")
        # An invented date, long past: on a computer with a slow clock, today's would not verify.
        clock.now = lambda: datetime(2020, 1, 1, tzinfo=UTC)
        make(HERE / f"format-{FORMAT}", Path(scratch))


if __name__ == "__main__":
    main()
