"""The columns whose values a report may print."""

from cutline.runs.run import Run

IDENTIFYING = ("name", "code", "postcode", "email", "date", "point")


def printable_columns(run: Run) -> list[str]:
    """Every column but those that the spec knows to identify a person or firm."""
    fields = run.model.spec.fields
    private = {
        column for field in fields if field.kind in IDENTIFYING for column in field.all_inputs
    }
    return [column for column in run.records.columns if column not in private]
