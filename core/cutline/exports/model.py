"""The current spec and model, as documents."""

from cutline.exports.reports import rendered
from cutline.releases.export import Export, ExportJob, Written


def _spec(job: ExportJob) -> Written:
    job.path.write_text(job.run.model.spec.to_toml(), encoding="utf-8")
    return Written()


def _model(job: ExportJob) -> Written:
    if job.path.suffix.lower() != ".json":
        from cutline.reports.method import model_sheet

        return rendered(job, model_sheet(job))
    job.path.write_text(job.run.model.model_dump_json(indent=2) + "\n", encoding="utf-8")
    return Written()


SPEC = Export(
    "spec",
    "Spec",
    "The fields, cleaning, comparison levels and blocking, ready to use on other data.",
    (".toml",),
    _spec,
    scope="results",
)
MODEL = Export(
    "model",
    "Model",
    "The spec with m, u and the prior, each marked as estimated, fixed or default.",
    (".json", ".html", ".pdf"),
    _model,
    scope="results",
)
