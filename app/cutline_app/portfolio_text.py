"""The portfolio's columns, as the window and the command line show them."""

from cutline.governance.portfolio import ProjectSummary
from cutline_app import formatting

STATES = {
    "unreadable": "Cannot be read",
    "stale": "Stale",
    "inherited": "Never approved",
    "unapproved": "Unapproved",
    "due": "Due soon",
    "approved": "Approved",
}


def cells(project: ProjectSummary) -> dict[str, str]:
    status, measured, cuts = project.status, project.measured, project.thresholds
    approval, dash = status and status.approval, formatting.DASH
    ends = dict.fromkeys((cuts.reject, cuts.accept)) if cuts else {}
    unmeasured = "not measured" if approval else dash
    return {
        "Project": project.name,
        "Status": STATES[project.state],
        "Thresholds": f"{' to '.join(map(formatting.number, ends))} bits" if ends else dash,
        "Owner": project.owner or ("nobody" if status else dash),
        "Approved by": approval.approved_by if approval else dash,
        "On": formatting.date(approval.approved_at if approval else None),
        "Review due": formatting.date(status.review_due if status else None),
        "m and u": formatting.ago(project.estimated_at),
        "Precision": measured.precision.text() if measured else unmeasured,
        "Recall": measured.recall.text() if measured else unmeasured,
        "Waiting": ", ".join(project.waiting),
    }
