"""A proposal's evidence in words, so that the window and the command line show the same."""

from cutline.governance.evidence import Evidence
from cutline.quality.assessment import Assessment
from cutline.thresholds import Thresholds
from cutline_app import formatting
from cutline_app.formatting import DASH


def threshold(weight: float) -> str:
    """Like `formatting.bits`, but never rounded: this is the number that is signed."""
    return f"{weight + 0.0} bits".replace("-", "−")


def thresholds(value: Thresholds) -> str:
    return value.text().replace("-", "−")


def comparison(evidence: Evidence) -> dict[str, list[str]]:
    """Columns that set the proposal beside what is in force and the targets."""
    names = list(evidence.quality.rates())

    def cells(value: Thresholds, quality: Assessment | None) -> list[str]:
        cuts = [threshold(value.accept), threshold(value.reject)]
        if quality is None:
            return cuts + [DASH] * (len(names) + 2)
        rates = map(str, quality.rates().values())
        return [*cuts, formatting.count(quality.accepted), *rates, quality.basis]

    rows = ["Accept from", "Reject below", "Accepted pairs", *names, "Basis"]
    table = {"Measure": rows}
    if old := evidence.in_force:
        title = "In force" if old.approval else "Inherited"
        table[title if old.same_model else f"{title} (older model)"] = cells(old, old.quality)
    table["Proposed"] = cells(evidence, evidence.quality)
    if evidence.workload.pairs:
        table["After review"] = ["", "", *cells(evidence, evidence.after_review)[2:]]
    if targets := evidence.against_targets():
        goals = {name: f"{formatting.percent(goal)}: {met}" for name, goal, _, met in targets}
        table["Target"] = [goals.get(row, "") for row in rows]
    return table


def sensitivity(evidence: Evidence) -> dict[str, list[str]]:
    """Columns for thresholds either side of the proposed one."""
    points, proposed = evidence.sensitivity, evidence.quality.accepted
    return {
        "Accept from": [
            formatting.bits(p.accept) + (" (this)" if p.accept == evidence.accept else "")
            for p in points
        ],
        "Accepted pairs": [formatting.count(p.quality.accepted) for p in points],
        "Change": [formatting.count(p.quality.accepted - proposed, signed=True) for p in points],
        "Precision": [str(p.quality.precision) for p in points],
        "Recall among kept pairs": [str(p.quality.recall) for p in points],
        "F1": [str(p.quality.f1) for p in points],
    }


def estimates(evidence: Evidence) -> str:
    """Where m and u came from."""
    when = f"{formatting.date(evidence.estimated_at)} by {evidence.estimated_by}"
    if evidence.estimates_verified:
        return f"m and u were estimated on {when} ({evidence.method})."
    return f"m and u are dated {when} ({evidence.method}; unverified)."
