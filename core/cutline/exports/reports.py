"""The sign-off certificate and the linkage quality report."""

from cutline.releases.export import Export, ExportJob, Written


def _certificate(job: ExportJob) -> Written:
    from cutline.reports.certificate import certificate
    from cutline.reports.render import render

    render(certificate(job), job.path, job.progress)
    return Written()


def _report(job: ExportJob) -> Written:
    from cutline.reports.render import render
    from cutline.reports.report import report

    render(report(job), job.path, job.progress)
    return Written()


CERTIFICATE = Export(
    "certificate",
    "Sign-off certificate",
    "Who approved which thresholds, when, why and on what evidence, with the ledger’s head.",
    (".pdf", ".html"),
    _certificate,
    options=("approval",),
    audit=True,
)
REPORT = Export(
    "report",
    "Linkage quality report",
    "Method, results and error rates for users of the linked data. It holds no identifiers or "
    "comments, and small cells are suppressed.",
    (".pdf", ".html"),
    _report,
    options=("by",),
)
