"""A proposal's evidence in words, so that the window and the command line show the same."""

from cutline.governance.evidence import Evidence
from cutline.quality.assessment import Assessment, ResultQuality
from cutline.thresholds import Thresholds
from cutline_app import formatting
from cutline_app.formatting import DASH


def threshold(weight: float) -> str:
    """Like `formatting.bits`, but never rounded: this is the number that is signed."""
    return f"{weight + 0.0} bits".replace("-", "−")


def thresholds(value: Thresholds) -> str:
    return value.text().replace("-", "−")


def file_figures(links: int | None, quality: Assessment) -> dict[str, str]:
    """A released file's size and rates. Evidence of format 1 has only its accepted pairs."""
    size = {"Accepted pairs": quality.accepted} if links is None else {"Links": links}
    if isinstance(quality, ResultQuality):
        size["Entities"] = quality.entities
    return {name: formatting.count(count) for name, count in size.items()} | {
        name: str(rate) for name, rate in quality.rates().items()
    }


def comparison(evidence: Evidence) -> dict[str, list[str]]:
    """Columns that set the file to be released beside the one in force, and the targets."""

    def cells(value: Thresholds, links: int | None, quality: Assessment | None) -> dict[str, str]:
        cuts = {"Accept from": threshold(value.accept), "Reject below": threshold(value.reject)}
        return cuts | (file_figures(links, quality) | {"Basis": quality.basis} if quality else {})

    new = cells(evidence, evidence.links, evidence.headline)
    rows, old = list(new), evidence.in_force
    table = {"Measure": rows}
    if old:
        title = "Signed result" if old.is_own else "In force" if old.approval else "Inherited"
        before = cells(old, old.links, old.quality)
        before["Entities"] = formatting.count(old.entities) if old.entities else DASH
        table[title if old.same_model else f"{title} (older model)"] = [
            before.get(row, DASH) for row in rows
        ]
    table["Now" if old and old.is_own else "Proposed"] = list(new.values())
    if targets := evidence.against_targets():
        goals = {t.name: f"{formatting.percent(t.goal)}: {t.verdict}" for t in targets}
        table["Target"] = [goals.get(row, "") for row in rows]
    return table


def sensitivity(evidence: Evidence) -> dict[str, list[str]]:
    """Columns for thresholds either side of the proposed one."""
    points = evidence.sensitivity
    return {
        "Accept from": [
            formatting.bits(p.accept) + (" (this)" if p.accept == evidence.accept else "")
            for p in points
        ],
        "Accepted pairs": [formatting.count(p.quality.accepted) for p in points],
        "Precision": [str(p.quality.precision) for p in points],
        "Recall among kept pairs": [str(p.quality.recall) for p in points],
        "F1": [str(p.quality.f1) for p in points],
    }


def notes(evidence: Evidence) -> list[str]:
    """Where m and u came from, what review should bring, and whatever else the evidence notes."""
    when = f"{formatting.date(evidence.estimated_at)} by {evidence.estimated_by}"
    found = [
        f"m and u were estimated on {when} ({evidence.method})."
        if evidence.estimates_verified
        else f"m and u are dated {when} ({evidence.method}; unverified)."
    ]
    if evidence.workload.undecided:
        after = evidence.after_review
        found.append(
            f"With the band rightly decided, the pairs are expected to have a precision of "
            f"{after.precision} and a recall of {after.recall}, before grouping."
        )
    return [*found, *evidence.notes]
