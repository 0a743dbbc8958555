"""The guided demo's data: a register, and its latest release after a change of system."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.errors import Refused
from cutline.progress import Progress, silent
from cutline.project import Project
from cutline.queues import Queues
from cutline.records.read import read_records
from cutline.records.write import write_table
from cutline.review.answers import Answers
from cutline.review.events import Verdict
from cutline.synthetic.dataset import Dataset
from cutline.synthetic.people import changed_register, people

SIZE = 4000
EARLIER, LATEST = "register-earlier", "register-latest"
SIMULATED = "Simulated reviewer"


@cache
def _releases() -> dict[str, Dataset]:
    def reissue_ids(table: pa.Table) -> pa.Table:
        return table.set_column(0, "id", pc.replace_substring(table["id"], "R", "N"))

    releases = {EARLIER: people(SIZE, 1), LATEST: changed_register(SIZE, 1).reshaped(reissue_ids)}
    return {name: Dataset({name: data.table}, data.entities) for name, data in releases.items()}


def path_of(project: Project, name: str) -> Path:
    return project.folder / "files" / f"{name}.csv"


def write_files(project: Project) -> None:
    """Both releases and their truth, as files that the user can look at and import."""
    path_of(project, EARLIER).parent.mkdir()
    for name, data in _releases().items():
        write_table(data.table, path_of(project, name))
        write_table(data.truth(), path_of(project, f"{name}.truth"))


def score_release(project: Project, name: str = LATEST, progress: Progress = silent) -> None:
    """Link a release with the current model, which is estimated if there is none."""
    project.runs.link(read_records([path_of(project, name)], "id"), progress=progress)


def simulate_review(project: Project, progress: Progress = silent) -> int:
    """Answer the sample, any search and their second opinions from the generator's truth.

    The ledger shows each verdict as imported, by a simulated reviewer. Returns their number.
    """
    run = project.quality.run
    data = _releases().get(run.records.sources[0].name)
    if not project.governance.is_demo or data is None or data.records().ids != run.records.ids:
        raise Refused("The simulated reviewer knows only the demo's own registers.")
    progress("Reviewing", 0.0)
    queues, review, count = (
        Queues(project.governance, project.review, project.quality),
        project.review,
        0,
    )
    for name in ("sample", "search", "second"):
        while (undecided := (queue := queues.named(name)).open(review.state(run))).any():
            left, right = queue.left[undecided], queue.right[undecided]
            same = np.asarray(data.entities[left] == data.entities[right])
            who = f"Second {SIMULATED.lower()}" if name == "second" else SIMULATED
            said: list[Verdict] = ["match" if is_match else "non-match" for is_match in same]
            answers = Answers(run, left, right, said, ["simulated"] * len(said), [who] * len(said))
            review.record_import(replace(answers, file="the demo's simulation", asked=name))
            count += len(said)
    return count
