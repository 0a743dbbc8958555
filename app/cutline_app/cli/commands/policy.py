"""Commands for decision rights and drift limits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

from cutline.errors import InputError
from cutline.governance.policy import MEASURES, SUBJECTS, Measure, Subject
from cutline_app.cli.arguments import AsJson, ProjectDir, Reason, open_project
from cutline_app.cli.output import print_columns, print_json, say
from cutline_app.cli.signing import passphrase_of

if TYPE_CHECKING:
    from cutline.governance.governance import Governance

app = typer.Typer()


Names = Annotated[
    list[str] | None,
    typer.Option(metavar="PERSON", help="May be given more than once. `anyone` lifts the list."),
]


def _drift_in(measure: Measure) -> Any:
    return typer.Option(metavar="BITS", help=f"The drift allowed in {MEASURES[measure]}.")


@app.command()
def policy(folder: ProjectDir, as_json: AsJson = False) -> None:
    """Show the decision rights, the limits and any change that awaits approval."""
    from cutline_app import policy_text

    with open_project(folder) as project:
        state = project.governance.state
    if as_json:
        waiting = state.policy_change and state.policy_change.event.action
        print_json(dict(state.policy) | {"self_approval": state.self_approval, "waiting": waiting})
        return
    print_columns(policy_text.matrix(state))
    print_columns(policy_text.limits(state), "\nLimits")
    say(f"Self-approval: {'allowed' if state.self_approval else 'not allowed'}.")
    _report_waiting(project.governance)


@app.command()
def rights(
    folder: ProjectDir,
    reason: Reason,
    decisions: Annotated[
        list[Subject] | None, typer.Argument(help="Which rows to change. Default: all.")
    ] = None,
    team: Annotated[str | None, typer.Option(help="The owning team.")] = None,
    mandate: Annotated[str | None, typer.Option(help="The written mandate.")] = None,
    proposer: Names = None,
    approver: Names = None,
    approvals: Annotated[int | None, typer.Option(help="How many must sign.")] = None,
    review_months: Annotated[
        int | None, typer.Option(help="The review interval; for `model`, the age of m and u.")
    ] = None,
) -> None:
    """Change the decision rights. A change that loosens them waits for `approve-policy`."""
    with open_project(folder) as project:
        governance = project.governance
        changes = _given(
            team=team,
            mandate=mandate,
            proposers=_ids(governance, proposer),
            approvers=_ids(governance, approver),
            approvals=approvals,
            review_months=review_months,
        )
        if governance.set_right(decisions or list(SUBJECTS), reason=reason, **changes):
            say("The decision rights are changed.")
        _report_waiting(governance)


@app.command()
def limits(
    folder: ProjectDir,
    reason: Reason,
    missing: Annotated[float | None, _drift_in("missing")] = None,
    values: Annotated[float | None, _drift_in("values")] = None,
    u: Annotated[float | None, _drift_in("u")] = None,
    weights: Annotated[float | None, _drift_in("weights")] = None,
    size: Annotated[float | None, _drift_in("size")] = None,
    outside: Annotated[
        int | None, typer.Option(metavar="N", help="Decisions outside the band that change links.")
    ] = None,
    change: Annotated[
        float | None, typer.Option(metavar="PERCENT", help="Unforeseen change in the result.")
    ] = None,
    churn: Annotated[
        float | None,
        typer.Option(metavar="PERCENT", help="Released entities merged, split or retired."),
    ] = None,
) -> None:
    """Change how far data may drift or a result move. A wider limit waits for `approve-policy`."""
    changes = _given(
        missing=missing,
        values=values,
        u=u,
        weights=weights,
        size=size,
        outside=outside,
        change=change,
        churn=churn,
    )
    with open_project(folder) as project:
        if project.governance.set_limits(reason=reason, **changes):
            say("The limits are changed.")
        _report_waiting(project.governance)


@app.command()
def approve_policy(folder: ProjectDir, reason: Reason) -> None:
    """Sign for the waiting change that loosens the policy. Asks for your passphrase."""
    with open_project(folder) as project:
        governance = project.governance
        change = governance.policy_change()
        _report_waiting(governance)
        governance.require_policy_signable(change)
        governance.approve_policy(change, reason=reason, passphrase=passphrase_of(governance))
        say("Signed." if governance.state.policy_change else "Signed. The policy is changed.")


@app.command()
def decline_policy(folder: ProjectDir, reason: Reason) -> None:
    """Drop the waiting change to the policy."""
    with open_project(folder) as project:
        project.governance.decline_policy(project.governance.policy_change(), reason=reason)
    say("The policy stays as it is.")


def _given(**options: object) -> dict[str, object]:
    given = {name: value for name, value in options.items() if value is not None}
    if not given:
        raise InputError("Nothing to change was given. Add --help to see the options.")
    return given


def _ids(governance: Governance, names: list[str] | None) -> tuple[str, ...] | None:
    if not names:
        return None
    return () if names == ["anyone"] else tuple(governance.state.people.find(n).id for n in names)


def _report_waiting(governance: Governance) -> None:
    from cutline_app.policy_text import waiting

    if text := waiting(governance.state):
        say(text)
