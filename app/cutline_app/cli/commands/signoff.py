"""Commands that propose, sign and report on thresholds."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from cutline.errors import Refused
from cutline_app import formatting
from cutline_app.cli.arguments import AsJson, ProjectDir, Reason, open_project
from cutline_app.cli.output import note, print_columns, print_json, print_table, say, show_progress
from cutline_app.cli.signing import passphrase_of, print_evidence

if TYPE_CHECKING:
    from cutline.governance.request import SigningRequest
    from cutline.project import Project

app = typer.Typer()
T = TypeVar("T")

Number = Annotated[
    int | None, typer.Argument(metavar="[PROPOSAL]", help="Needed only when several are open.")
]
Acknowledge = Annotated[
    bool, typer.Option("--acknowledge", help="Accept the doubts that the evidence lists.")
]
Digest = Annotated[
    str | None, typer.Option(help="Sign only if the evidence still has this digest.")
]


@app.command()
def propose(
    folder: ProjectDir,
    accept: Annotated[float, typer.Option(metavar="BITS", help="Accept from this weight.")],
    reason: Reason,
    reject: Annotated[
        float | None, typer.Option(metavar="BITS", help="Reject below this. Default: --accept.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Propose thresholds for the current run."""
    from cutline.governance.evidence import Evidence

    with open_project(folder) as project:
        with show_progress() as progress:
            proposal = project.signoff.propose(accept, reject, reason=reason, progress=progress)
        digest = proposal.event.action.evidence
        evidence = project.store.artifacts.document(digest, Evidence)
        if as_json:
            print_json({"proposal": proposal.id, "digest": digest, "evidence": evidence})
            return
        say(f"Proposal {proposal.id} needs {'; '.join(project.signoff.lacking(proposal))}.")
        print_evidence(evidence)


@app.command()
def proposals(folder: ProjectDir) -> None:
    """List every proposal and what became of it."""
    with open_project(folder) as project:
        rows = [
            (
                p.id,
                p.outcome,
                p.thresholds.accept,
                p.thresholds.reject,
                project.store.name_of(p.event.actor),
                formatting.when(p.event.time),
                p.event.action.reason,
            )
            for p in project.governance.state.proposals.values()
        ]
    print_table(("Proposal", "State", "Accept", "Reject", "By", "When", "Reason"), rows)


@app.command()
def evidence(folder: ProjectDir, number: Number = None, as_json: AsJson = False) -> None:
    """Show the evidence for an open proposal, or else the approved result, and its digest."""
    from cutline_app.evidence_text import sensitivity

    with open_project(folder) as project:
        state, signoff = project.governance.state, project.signoff
        for_result = number is None and state.approval and not state.open_proposals
        request = signoff.open_result() if for_result else signoff.open(number)
    if as_json:
        shown = {"digest": request.digest, "evidence": request.evidence}
        print_json({"proposal": request.proposal.id} | shown)
        return
    print_evidence(request.evidence)
    print_columns(sensitivity(request.evidence), "\nSensitivity to the threshold")
    say(f"\nDigest: {request.digest}")


@app.command()
def approve(
    folder: ProjectDir,
    reason: Reason,
    number: Number = None,
    acknowledge: Acknowledge = False,
    digest: Digest = None,
) -> None:
    """Sign a proposal. Asks for your passphrase."""
    with open_project(folder) as project:
        signoff = project.signoff
        signoff.require_signable(signoff.proposal(number))
        request = signoff.open(number)
        _present(request, digest)
        if request.updated:
            note("The evidence has changed since the proposal. The signature covers the above.")
        approval = _sign(project, signoff.approve, request, reason, acknowledge)
        if approval is None:
            lacking = signoff.lacking(signoff.proposal(request.proposal.id))
            say(f"Signed. Proposal {request.proposal.id} still needs {'; '.join(lacking)}.")
            return
        say(f"Approved. Approval {approval.id} is in force.")
        say(*approval.caveats)


@app.command()
def reject(folder: ProjectDir, reason: Reason, number: Number = None) -> None:
    """Turn down somebody else's proposal."""
    with open_project(folder) as project:
        project.signoff.reject(number, reason=reason)
    say("The proposal is rejected.")


@app.command()
def withdraw(folder: ProjectDir, reason: Reason, number: Number = None) -> None:
    """Take back your proposal."""
    with open_project(folder) as project:
        project.signoff.withdraw(number, reason=reason)
    say("The proposal is withdrawn.")


@app.command()
def revoke(folder: ProjectDir, reason: Reason) -> None:
    """End the approval in force."""
    with open_project(folder) as project:
        project.signoff.revoke(reason=reason)
    say("The approval is revoked. Final exports are refused until the next one.")


@app.command()
def approve_release(
    folder: ProjectDir, reason: Reason, acknowledge: Acknowledge = False, digest: Digest = None
) -> None:
    """Sign for the result as it stands: for its release, or because it has changed."""
    with open_project(folder) as project:
        _present(request := project.signoff.open_result(), digest)
        _sign(project, project.signoff.approve_release, request, reason, acknowledge)
    say(f"Signed for the release of the current run, with result {request.evidence.result[:12]}.")


def _sign(
    project: "Project", sign: Callable[..., T], request: "SigningRequest", reason: str, agreed: bool
) -> T:
    """The passphrase is asked for only once nothing else stands in the way."""
    project.signoff.require_ready(request, reason=reason, acknowledge=agreed)
    signing = partial(sign, request, reason=reason, acknowledge=agreed)
    passphrase = passphrase_of(project.governance)
    with show_progress() as progress:
        return signing(passphrase=passphrase, progress=progress)


def _present(request: "SigningRequest", digest: str | None) -> None:
    if digest is not None and digest != request.digest:
        raise Refused("The evidence has changed since that digest. Read it again, then sign.")
    print_evidence(request.evidence)
