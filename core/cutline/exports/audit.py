"""The audit log: whole and self-verifying as JSON Lines, or in sentences for people."""

from cutline.errors import InputError, Refused
from cutline.exports.reports import rendered
from cutline.governance.audit import EventFilter
from cutline.records.write import FORMATS
from cutline.releases.export import Export, ExportJob, Written
from cutline.store.log import write_log


def _write(job: ExportJob) -> Written:
    store, suffix = job.governance.store, job.path.suffix.lower()
    if suffix == ".jsonl":
        if job.options.events != EventFilter():
            raise InputError("A .jsonl log verifies only when whole. Clear the filters.")
        run = job.runs.current
        if job.governance.roles == ("analyst",) and run and job.review.sealed(run):
            raise Refused(
                "The signed log holds verdicts on pairs where you may give a blind first or second "
                "opinion. Give those first, or ask the project’s owner for the log."
            )
        length = store.head.sequence
        with job.path.open("wb") as file:
            write_log(store.ledger.pages(until=length), file)
        return Written(length)
    events = job.options.events.apply(job.log.table(job.progress))
    if suffix in FORMATS:
        return job.write(events)

    from cutline.reports.log import log_sheet

    return rendered(job, log_sheet(job, events), len(events))


AUDIT = Export(
    "audit",
    "Audit log",
    "One event a row. The JSON Lines form carries every signature and verifies by itself.",
    (".jsonl", ".csv", ".xlsx", ".parquet", ".pdf", ".html"),
    _write,
    audit=True,
    scope="ledger",
)
