"""The documents: the certificate, the quality report, and why two records are linked."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from cutline.releases.export import Export, ExportJob, Written

if TYPE_CHECKING:
    from cutline.releases.why import Answer
    from cutline.reports.sheet import Sheet


def rendered(job: ExportJob, sheet: Sheet, rows: int | None = None) -> Written:
    from cutline.reports.render import render

    render(sheet, job.path, job.progress)
    return Written(rows)


def _certificate(job: ExportJob) -> Written:
    from cutline.reports.certificate import certificate

    return rendered(job, certificate(job))


def _report(job: ExportJob) -> Written:
    from cutline.reports.report import report

    return rendered(job, report(job))


def explanation_of(answer: Callable[[], Answer]) -> Export:
    """It needs two records, so it is asked for beside the question and is in no registry."""

    def write(job: ExportJob) -> Written:
        from cutline.reports.explanation import explanation

        return rendered(job, explanation(job, answer()))

    return Export("why", "Why linked?", "", (".pdf", ".html"), write, scope="questions")


CERTIFICATE = Export(
    "certificate",
    "Sign-off certificate",
    "Who approved which thresholds, when, why and on what evidence, with the ledger’s head.",
    (".pdf", ".html"),
    _certificate,
    options=("approval",),
    audit=True,
    scope="ledger",
)
REPORT = Export(
    "report",
    "Linkage quality report",
    "Method, results and error rates for users of the linked data. It holds no identifiers or "
    "comments, and small cells are suppressed.",
    (".pdf", ".html"),
    _report,
    options=("by",),
    scope="results",
)
