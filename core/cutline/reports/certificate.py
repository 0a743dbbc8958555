"""The sign-off certificate: who approved what, when, why and on what evidence."""

from collections.abc import Iterator

from cutline.errors import InputError, Refused
from cutline.governance import flags
from cutline.governance.events import ReleaseApproved, Revoked
from cutline.governance.evidence import Evidence
from cutline.governance.governance import Governance
from cutline.governance.in_force import estimated, moment
from cutline.governance.state import Approval
from cutline.releases.export import ExportJob
from cutline.reports import common
from cutline.reports.sheet import Block, Facts, Heading, Notice, Sheet, Text
from cutline.store.verify import verify_store


def certificate(job: ExportJob) -> Sheet:
    governance = job.governance
    head = verify_store(governance.store, job.progress).head
    approval = _chosen(governance, job.options.approval)
    evidence = governance.store.artifacts.document(approval.evidence, Evidence)
    then = governance.state_at(approval.approved_at)
    right, proposal = then.policy.thresholds, approval.proposal
    blocks: list[Block] = [_status(governance, approval)]
    if evidence.doubts:
        blocks.append(Notice("The approver acknowledged these doubts.", evidence.doubts))
    if caveats := (*approval.caveats, *flags.unowned(then)):
        blocks.append(Notice("Read with these caveats.", caveats))
    blocks += [
        Heading("The decision"),
        Facts(
            [
                ("Thresholds", approval.thresholds.text().capitalize()),
                ("Data", evidence.data),
                ("m and u estimated", f"{estimated(approval.version)}; {evidence.method}"),
                ("Owner", right.team or "None was named."),
                ("Mandate", right.mandate or "None was written."),
                ("Self-approved", common.second_person(approval)),
            ]
        ),
        Heading("Signatures"),
        Facts(
            [
                (
                    f"{verb} (event {event.sequence})",
                    f"{name}, {moment(event.time)}, key {event.actor[:16]}\n“{reason}”",
                )
                for verb, name, event, reason in (
                    ("Proposed", approval.proposed_by, proposal, proposal.action.reason),
                    *(
                        ("Approved", name, event, event.action.reason)
                        for name, event in zip(approval.approvers, approval.signatures, strict=True)
                    ),
                )
            ]
        ),
        Heading("The evidence that was signed"),
        *_evidence(evidence),
        *_later_signatures(governance, approval),
    ]
    run = approval.run.action
    blocks += [
        Heading("Proof"),
        Facts(
            [
                ("Records", run.records),
                ("Model", run.model),
                ("Scored pairs", run.pairs),
                *([("Result", evidence.result)] if evidence.result else []),
                ("Evidence", approval.evidence),
                ("Ledger head", str(head)),
            ]
        ),
        Text(
            "Each value is a SHA-256 hash. The whole ledger verified when this certificate was "
            "made. To check it, have Cutline verify the project or its exported log against the "
            "ledger head above."
        ),
    ]
    return common.sheet(job, "Sign-off certificate", head, blocks)


def _evidence(evidence: Evidence) -> Iterator[Block]:
    yield from common.accuracy(evidence)
    facts = evidence.review_facts()
    if undecided := evidence.workload.undecided:
        facts["Borderline pairs still to review"] = f"{undecided:,}"
    if facts:
        yield Facts(list(facts.items()))


def _later_signatures(governance: Governance, approval: Approval) -> Iterator[Block]:
    """Each result that was signed for under this approval, and the figures of the last."""
    store, evidence = governance.store, None
    for event in store.events(ReleaseApproved):
        signed = event.action
        if signed.approval != approval.id or not signed.evidence:
            continue
        if evidence is None:
            yield Heading("Results signed for since")
        evidence = store.artifacts.document(signed.evidence, Evidence)
        who = f"{store.name_of(event.actor)}, {moment(event.time)}, key {event.actor[:16]}"
        yield Facts(
            [
                (f"Signed (event {event.sequence})", f"{who}\n“{signed.reason}”"),
                *(("Acknowledged", doubt) for doubt in evidence.doubts),
                ("Result", signed.result),
            ]
        )
    if evidence is not None and evidence.result != approval.signatures[-1].action.result:
        yield from _evidence(evidence)


def _chosen(governance: Governance, wanted: str | None) -> Approval:
    approvals = governance.state.approvals
    if not approvals:
        raise Refused("No thresholds have been approved, so there is nothing to certify.")
    for approval in reversed(approvals):
        if wanted in (None, approval.id):
            return approval
    known = ", ".join(approval.id for approval in approvals)
    raise InputError(f"There is no approval {wanted}. Use one of {known}.")


def _status(governance: Governance, approval: Approval) -> Notice:
    """Whether the approval still holds, which a reader must learn first."""
    status, name = governance.status(), f"Approval {approval.id}"
    for event in governance.store.events(Revoked):
        if event.action.approval == approval.id:
            who = f"{governance.store.name_of(event.actor)}, {moment(event.time)}"
            return Notice(f"{name} was revoked.", [f"{who}: {event.action.reason}"])
    if status.approval is None or status.approval.id != approval.id:
        return Notice(f"{name} is no longer in force.", ["A later approval replaced it."])
    if status.reasons:
        return Notice(f"{name} is stale, and allows no release.", status.reasons)
    return Notice(
        f"{name} is in force.", [f"Review is due by {status.review_due:%Y-%m-%d}."], "good"
    )
