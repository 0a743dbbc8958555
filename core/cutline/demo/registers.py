"""The guided demo's data: a register, an extract after a change of system, and a month more."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.errors import Refused
from cutline.progress import Progress, silent
from cutline.project import Project
from cutline.records.read import read_records
from cutline.records.write import write_table
from cutline.review.answers import Answers
from cutline.review.events import Verdict
from cutline.review.importing import record_import
from cutline.synthetic.dataset import Dataset
from cutline.synthetic.months import months
from cutline.synthetic.people import changed_register, people

SIZE = 4000
TAUGHT = 50
EARLIER, LATEST = "register-earlier", "register-latest"
MONTH, LEAVERS = "next-month", "next-month-removed"
SIMULATED = "Simulated reviewer"


@cache
def _extracts() -> dict[str, Dataset]:
    def reissue_ids(table: pa.Table) -> pa.Table:
        return table.set_column(0, "id", pc.replace_substring(table["id"], "R", "N"))

    extracts = {EARLIER: people(SIZE, 1), LATEST: changed_register(SIZE, 1).reshaped(reissue_ids)}
    return {name: Dataset({name: data.table}, data.entities) for name, data in extracts.items()}


@cache
def _with_arrivals() -> Dataset:
    """The latest extract, and then 30 newcomers and 10 people who register a second time."""
    latest, others = _extracts()[LATEST], changed_register(SIZE, 2)
    rows = pa.concat_tables([others.table[:30], latest.table[:10]])
    ids = pa.array([f"N{SIZE + number + 1:07}" for number in range(len(rows))])
    table = pa.concat_tables([latest.table, rows.set_column(0, "id", ids)])
    entities = latest.entities, others.entities[:30] + SIZE, latest.entities[:10]
    return Dataset({LATEST: table}, np.concatenate(entities))


def path_of(project: Project, name: str) -> Path:
    return project.folder / "files" / f"{name}.csv"


def write_files(project: Project) -> None:
    """Both extracts and their truth, as files that the user can look at and import."""
    path_of(project, EARLIER).parent.mkdir()
    for name, data in _extracts().items():
        write_table(data.table, path_of(project, name))
        write_table(data.truth(), path_of(project, f"{name}.truth"))
    _, month = months(_with_arrivals().table, 1, share=0.02)
    write_table(month.rows, path_of(project, MONTH))
    write_table(month.removed, path_of(project, LEAVERS))


def score_extract(project: Project, name: str = LATEST, progress: Progress = silent) -> None:
    """Link an extract with the current model, which is estimated if there is none."""
    project.runs.link(read_records([path_of(project, name)], "id"), progress=progress)


def apply_month(project: Project, progress: Progress = silent) -> None:
    project.runs.update(
        path_of(project, MONTH), remove=path_of(project, LEAVERS), progress=progress
    )


def simulate_review(project: Project, progress: Progress = silent) -> int:
    """Answer the sample, any search and their second opinions."""
    return _simulate(project, ("sample", "search", "second"), progress)


def simulate_teaching(project: Project, progress: Progress = silent) -> None:
    """Answer a round of the Teach queue, and adopt what the model learns."""
    project.teaching.ask(TAUGHT, progress)
    _simulate(project, ("teach",), progress)
    project.teaching.learn("Taught by a simulated reviewer", progress)


def _simulate(project: Project, names: tuple[str, ...], progress: Progress) -> int:
    """Answer these queues from the generator's truth.

    The ledger shows each verdict as imported, by a simulated reviewer. Returns their number.
    """
    run = project.quality.run
    data = (_extracts() | {LATEST: _with_arrivals()}).get(run.records.sources[0].name)
    rows = None if data is None else pc.index_in(run.records.ids, data.records().ids)
    if not project.governance.is_demo or data is None or rows is None or rows.null_count:
        raise Refused("The simulated reviewer knows only the demo's own registers.")
    entities = data.entities[np.asarray(rows)]
    progress("Reviewing", 0.0)
    queues, review, count = project.queues, project.review, 0
    for name in names:
        while (undecided := (queue := queues.named(name)).open(review.state(run))).any():
            left, right = queue.left[undecided], queue.right[undecided]
            same = np.asarray(entities[left] == entities[right])
            who = f"Second {SIMULATED.lower()}" if name == "second" else SIMULATED
            said: list[Verdict] = ["match" if is_match else "non-match" for is_match in same]
            answers = Answers(run, left, right, said, ["simulated"] * len(said), [who] * len(said))
            record_import(review, replace(answers, file="the demo's simulation", asked=name))
            count += len(said)
    return count
