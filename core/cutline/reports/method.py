"""How a run's records were cleaned, blocked, compared and grouped."""

from collections.abc import Iterator

from cutline.engine.model.model import Model, Parameter
from cutline.governance.in_force import estimated
from cutline.records.fields import Field
from cutline.records.findings import preparation
from cutline.releases.export import ExportJob
from cutline.reports import common
from cutline.reports.sheet import Block, Facts, Grid, Heading, Notice, Sheet, SheetColumn, words


def model_sheet(job: ExportJob) -> Sheet:
    return common.sheet(job, "Linkage model", job.governance.store.head, list(method(job)))


def method(job: ExportJob) -> Iterator[Block]:
    run, version = job.run, job.governance.state.versions[-1]
    model, spec = run.model, run.model.spec
    blocking = "\n".join(map(str, spec.blocking)) or "Not known: the pairs were chosen elsewhere."
    grouping = {
        "average": "Groups of records merge while their pairs agree on average.",
        "components": "Records that a chain of links joins form one entity.",
    }[spec.clustering]
    if spec.cardinality.limited:
        grouping += f" An entity has {spec.cardinality.rule}."
    facts = [
        ("Method", "Fellegi-Sunter. A pair’s weight adds up log2(m / u) over its comparisons."),
        ("m and u estimated", f"{estimated(version)}; {version.event.action.method}"),
        ("Estimated on", version.event.action.data),
        ("Blocking rules", blocking),
        ("Entities", f"{grouping} Clerical decisions outrank weights."),
    ]
    if model.prior:
        included = "included in" if spec.weight_includes_prior else "left out of"
        facts.append(("Prior", f"{_value(model.prior)}, {included} the weight"))
    if adjusted := [c.name for c in spec.comparisons if c.frequency != "none"]:
        facts.append(("Value frequencies", f"Rare values weigh more in {', '.join(adjusted)}."))
    if model.corrections:
        pairs = "; ".join(f"{c.first} with {c.second}" for c in model.corrections)
        facts.append(("Dependence corrected", pairs))
    yield Heading("How the records were linked")
    yield Facts(facts)
    if model.doubts:
        yield Notice("The model has default or doubtful values.", model.doubts)
    if spec.fields:
        yield Grid(
            [words("Field"), words("Kind", 1), words("Preparation", 5)],
            [[field.name, field.kind, _preparation(field)] for field in spec.fields],
        )
    if model.levels:
        yield _weights(model)


def _preparation(field: Field) -> str:
    steps = ["standardised for its kind" if field.clean else "compared as typed"]
    if field.inputs != (field.name,):
        steps.insert(0, f"read from {', '.join(field.inputs)}")
    steps += preparation(field)
    if field.missing:
        steps.append(f"placeholders treated as missing: {len(field.missing)}")
    return "; ".join(steps)


def _value(parameter: Parameter) -> str:
    origin = "" if parameter.origin == "estimated" else f" ({parameter.origin})"
    return f"{parameter.value:.3g}{origin}"


def _weights(model: Model) -> Grid:
    rows = []
    for comparison in model.spec.comparisons:
        fits = reversed(model.levels[comparison.name])
        for place, (level, fit) in enumerate(zip(comparison.levels, fits, strict=True)):
            name = "" if place else comparison.name
            rows.append([name, level.title, _value(fit.m), _value(fit.u), f"{fit.weight:+.1f}"])
    columns = [
        words("Comparison"),
        words("Level", 3.5),
        SheetColumn("m", 1.6),
        SheetColumn("u", 1.6),
    ]
    return Grid([*columns, SheetColumn("Bits")], rows, "A missing value adds no weight.")
