"""A team's progress, as the window and the command line show it."""

from cutline.supervision.progress import ReviewerProgress, forecast
from cutline_app import formatting


def progress_cells(row: ReviewerProgress) -> dict[str, str]:
    work, dash = row.work, formatting.DASH
    finish = formatting.when(row.finish) if row.finish else "not started" if row.left else dash
    return {
        "Reviewer": row.name,
        "Assigned": f"{row.assigned - row.left:,} of {row.assigned:,} done"
        if row.assigned
        else dash,
        "Finish": finish,
        "Decisions": formatting.count(work.decisions) if work else "none yet",
        "Unsure": formatting.count(work.unsure if work else None),
        "In bulk": formatting.count(work.in_bulk if work else None),
        "An hour": formatting.count(3600 / work.seconds if work and work.seconds else None),
        "Judged twice": formatting.count(work.agreement.pairs if work else None),
        "Agreed": formatting.percent(work.agreement.share if work else None),
        "Kappa": formatting.number(work.agreement.kappa if work else None, 2),
        "Known answers": row.score.text() if row.score else dash,
    }


def forecast_text(rows: list[ReviewerProgress]) -> tuple[str, str]:
    """The forecast finish, and a remark on it."""
    finish, idle = forecast(rows)
    left = f"{formatting.plural(sum(row.left for row in rows), 'question')} left"
    if idle:
        return "Unknown", f"{left}; not started: {', '.join(idle)}"
    if finish:
        return formatting.when(finish), f"{left}, at the pace so far"
    assigned = any(row.assigned for row in rows)
    return (
        ("Done", "every share is answered")
        if assigned
        else (formatting.DASH, "nothing is assigned")
    )
