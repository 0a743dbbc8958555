"""Pairs to review elsewhere, and the decisions made so far."""

import pyarrow as pa

from cutline.records.write import FORMATS
from cutline.releases.export import Export, ExportJob, Written
from cutline.review.result import input_names
from cutline.runs.tables import pair_columns


def _queue(job: ExportJob) -> Written:
    """It shows no weight, so that a sample stays blind."""
    records, (left, right) = job.shown.records, job.questions
    columns = pair_columns(records, left, right)
    for column, name in input_names(records.columns, {"source", "id"}).items():
        columns[f"{name}_l"] = records.table[column].take(left)
        columns[f"{name}_r"] = records.table[column].take(right)
    blank = pa.nulls(len(left), pa.string())
    reviewer = pa.repeat(pa.scalar(job.options.reviewer, pa.string()), len(left))
    return job.write(
        pa.table(columns | {"decision": blank, "comment": blank, "reviewer": reviewer}),
        "Fill in each decision as match, non-match or unsure, then import the file as decisions."
        if len(left)
        else "This queue has nothing for you to answer.",
    )


def _decisions(job: ExportJob) -> Written:
    table = job.review.decisions(job.run).drop_columns(["left", "right"])
    return job.write(table, *job.review.sealed(job.run).notes)


QUEUE = Export(
    "queue",
    "Review queue",
    "The undecided pairs of a queue, side by side, with an empty decision to fill in.",
    FORMATS,
    _queue,
    options=("queue",),
    scope="questions",
)
DECISIONS = Export(
    "decisions",
    "Decisions",
    "Each reviewer’s standing verdicts, with their times and comments.",
    FORMATS,
    _decisions,
    scope="questions",
)
