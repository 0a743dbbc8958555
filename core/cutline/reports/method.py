"""How a run's records were cleaned, blocked, compared and grouped."""

from collections.abc import Iterator

from cutline.engine.model.description import describe_terms
from cutline.governance.in_force import estimated
from cutline.records.fields import Field
from cutline.records.findings import preparation
from cutline.releases.export import ExportJob
from cutline.reports import common
from cutline.reports.sheet import Block, Facts, Grid, Heading, Notice, Sheet, SheetColumn, words
from cutline.teaching.examples import teachers_of

_SCORED_HERE = "Fellegi-Sunter. A pair’s weight is the sum of the terms below."
_SCORED_ELSEWHERE = "The pairs were scored or compared elsewhere, and imported."


def model_sheet(job: ExportJob) -> Sheet:
    return common.sheet(job, "Linkage model", job.governance.store.head, list(method(job)))


def method(job: ExportJob) -> Iterator[Block]:
    run, version = job.run, job.governance.state.versions[-1]
    model, spec = run.model, run.model.spec
    blocking = (
        "\n".join(rule.in_words() for rule in spec.blocking)
        or "Not known: the pairs were chosen elsewhere."
    )
    grouping = {
        "average": "Groups of records merge while their pairs agree on average.",
        "components": "Records that a chain of links joins form one entity.",
    }[spec.clustering]
    if spec.cardinality.limited:
        grouping += f" An entity has {spec.cardinality.rule}."
    facts = [
        ("Method", _SCORED_ELSEWHERE if run.scored.imported else _SCORED_HERE),
        ("m and u estimated", f"{estimated(version)}; {version.event.action.method}"),
        ("Estimated on", version.event.action.data),
        ("Blocking rules", blocking),
        ("Pairs kept", "All" if run.scored.imported else f"From {spec.floor:g} bits"),
        ("Entities", f"{grouping} Clerical decisions outrank weights."),
    ]
    if teachers := teachers_of(job.review, run):
        counts = (f"{name}: {verdicts:,}" for name, verdicts in teachers)
        facts.insert(3, ("Verdicts that it learned from", "\n".join(counts)))
    if spec.matchkeys:
        keys = "\n".join(f"{number}. {key}" for number, key in enumerate(spec.matchkeys, 1))
        facts.insert(1, ("Matchkeys, which link before the model does", keys))
    yield Heading("How the records were linked")
    yield Facts(facts)
    if model.doubts:
        yield Notice("The model has default or doubtful values.", [*map(str, model.doubts)])
    if spec.fields:
        yield Grid(
            [words("Field"), words("Kind", 1), words("Preparation", 5)],
            [[field.name, field.kind, _preparation(field)] for field in spec.fields],
        )
    for term in describe_terms(model):
        yield Facts([(term.name, term.text)])
        if term.rows:
            worded = map(words, term.header[:2], (2, 3.5))
            yield Grid([*worded, *(SheetColumn(t, 1.4) for t in term.header[2:])], term.rows)


def _preparation(field: Field) -> str:
    steps = ["standardised for its kind" if field.clean else "compared as typed"]
    if field.inputs != (field.name,):
        steps.insert(0, f"read from {', '.join(field.inputs)}")
    steps += preparation(field)
    if field.missing:
        steps.append(f"placeholders treated as missing: {len(field.missing)}")
    return "; ".join(steps)
