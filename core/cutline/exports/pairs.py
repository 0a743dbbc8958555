"""Every kept pair, the heaviest first."""

from cutline.records.write import FORMATS
from cutline.releases.export import Export, ExportJob, Written
from cutline.runs.tables import pairs_table


def _write(job: ExportJob) -> Written:
    run = job.run
    return job.write(pairs_table(run.records, run.model, run.pairs))


PAIRS = Export(
    "pairs",
    "Scored pairs",
    "Every kept pair, with its weight, its probability and the level of each comparison.",
    FORMATS,
    _write,
    scope="results",
)
