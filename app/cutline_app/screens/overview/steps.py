"""What needs doing next, most pressing first."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from cutline.governance import flags, quorum, releasing, retention, staleness
from cutline.governance.governance import Governance
from cutline.governance.staleness import Status
from cutline.governance.state import State
from cutline.governance.waiting import Awaited
from cutline.quality.review_quality import Finding
from cutline_app.formatting import ago, plural
from cutline_app.screens.overview.unfinished import Unfinished
from cutline_app.screens.registry import entry_of


@dataclass(frozen=True)
class NextStep:
    """A thing to do, why, and the button that goes there."""

    title: str
    why: str
    button: str
    screen: str
    request: Awaited | str | int | None = None


_QUEUES = {
    "borderline": ("Review the borderline pairs", "{} in the approved band, undecided."),
    "changed": ("Review the changed records", "{} to judge again, since a record changed."),
    "disagreements": ("Settle the disagreements", "{} on which reviewers disagree."),
    "conflicts": ("Settle the conflicts", "{} of one source, matched to the same partner."),
}
_TEACH = NextStep(
    "Teach the model, if you wish",
    "Your answers to well-chosen pairs improve its weights. Do this before the sample.",
    "Teach the model",
    "review",
    "teach",
)
_FINDINGS: dict[Finding, tuple[str, str, str, str | None]] = {
    "sample_open": ("Review the quality sample", "Go to Review", "review", "sample"),
    "sample_outgrown": ("Draw a further wave", "Draw a sample", "thresholds", "Sample"),
    "disputes_open": ("Settle the disagreements", "Go to Review", "review", "disagreements"),
    "second_opinions_open": ("Give the second opinions", "Go to Review", "review", "second"),
    "search_open": ("Finish the clerical search", "Go to Search", "search", None),
}


def next_steps(governance: Governance, status: Status, work: Unfinished | None) -> list[NextStep]:
    """Until `work` is known, nothing is said that it could contradict."""
    state = governance.state
    if state.run is None:
        why = "Choose one file to deduplicate, or several to link."
        return [
            NextStep("Link your records", why, "Go to Data", "data"),
            *_targets(state),
            *_set_up(state),
        ]
    steps = (*_towards_release(governance, status, work), *_set_up(state), *_targets(state))
    return [*_retention(governance), *{step.title: step for step in steps}.values()]


def _retention(governance: Governance) -> Iterator[NextStep]:
    if overdue := retention.overdue(governance.state, governance.store.now()):
        why = f"The retention period has passed for {plural(len(overdue), 'extract')}."
        yield NextStep("Erase the old extracts", why, "Confidential data", "signoff", "privacy")


_ANSWERS = {
    "proposal": ("Review and sign…", ""),
    "result": ("Review and sign…", "proposal"),
    "policy": ("See the change", "rights"),
    "request": ("See the request…", "people"),
}
"""For what is awaited: its button, and the page of the step that it stands in for."""


def mine_and_others(
    governance: Governance, status: Status, awaited: list[Awaited], work: Unfinished | None
) -> tuple[list[NextStep], list[NextStep]]:
    """What waits for this user, and the rest."""
    mine = [NextStep(a.title, a.detail, _ANSWERS[a.kind][0], "signoff", a) for a in awaited]
    covered = {("signoff", _ANSWERS[a.kind][1] or a.reference) for a in awaited}
    if work:
        open_work = (*_reviewing(work), *_sampling(work, approved=status.signable))
        own = (step for step in open_work if step.screen == "review" and step.request in work.mine)
        mine += {step.title: step for step in own}.values()
    steps = next_steps(governance, status, work) if governance.roles else []
    steps = [step for step in steps if governance.access.may(entry_of(step.screen).scope)]
    rest = (s for s in steps if s not in mine and (s.screen, s.request) not in covered)
    return mine, [_for_others(s) if s.screen == "review" and s != _TEACH else s for s in rest]


def _for_others(step: NextStep) -> NextStep:
    """Review in which this user has no question to answer."""
    return replace(step, why=f"{step.why} It waits for an analyst other than you.", button="")


def _towards_release(
    governance: Governance, status: Status, work: Unfinished | None
) -> Iterator[NextStep]:
    state, now = governance.state, governance.store.now()
    old = staleness.too_old(state, state.versions[-1], now)
    drifted = list(staleness.drifted(state).values())
    if drifted:
        title = "Look at the drift" if state.drift else "Measure the drift"
        why = "The data is not what these m and u were trusted on." if state.drift else drifted[0]
        yield NextStep(title, why, "See drift", "signoff", "drift")
    for proposal in state.open_proposals:
        subjects = quorum.subjects_of_sign_off(state)
        lacking = "; ".join(quorum.lacking(state, proposal.signatures, subjects)) or "a signature"
        title = f"Sign or reject proposal {proposal.id}"
        yield NextStep(title, f"It needs {lacking}.", "Go to Sign-off", "signoff", proposal.id)
    due = status.review_due is not None and status.review_due <= now + flags.NOTICE
    if old or (drifted and state.drift):
        why = old[0] if old else "Weights from other data may misjudge these pairs."
        yield NextStep("Re-estimate m and u", why, "Go to Model", "model")
    elif not state.open_proposals and (not status.signable or due):
        yield from _targets(state)
        if work:
            yield from _sampling(work, approved=False)
        if work and work.model_only and not (work.review.drawn or work.lapsed):
            if work.teachable and "analyst" in governance.roles:
                yield _TEACH
            why = "Without one, precision and recall are only what the model claims."
            yield NextStep("Draw a quality sample", why, "Draw a sample", "thresholds", "Sample")
        why = status.reasons[0] if status.reasons else "The approval is nearly due for review."
        yield NextStep("Choose and propose thresholds", why, "Go to Thresholds", "thresholds")
    if status.signable and status.moved:
        why = next(iter(status.moved.values()))
        yield NextStep("Have the change signed for", why, "See the change", "signoff", "proposal")
    if not status.signable or work is None:
        return
    review = [*_reviewing(work), *_sampling(work, approved=True)]
    yield from review
    if review or status.moved:
        return
    if released := work.released:
        why = f"This result was released {ago(released.time)}, as {released.action.file}."
        yield NextStep("Take in the next extract when it comes", why, "Go to Data", "data")
    elif short := releasing.lacking(state, governance.identity.public_key, status, now):
        why = f"It needs {short[0]}."
        yield NextStep("Have the release signed for", why, "Go to Sign-off", "signoff", "proposal")
    else:
        why = "A valid approval is in force, so links and entities can be released."
        yield NextStep("Export the result", why, "Go to Export", "export")


def _reviewing(work: Unfinished) -> Iterator[NextStep]:
    for name, (title, why) in _QUEUES.items():
        if count := work.queues.get(name):
            yield NextStep(title, why.format(plural(count, "pair")), "Go to Review", "review", name)


def _sampling(work: Unfinished, *, approved: bool) -> Iterator[NextStep]:
    if work.lapsed:
        why = "The last sample says nothing about this run."
        yield NextStep("Draw a new sample", why, "Draw a sample", "thresholds", "Sample")
    for finding in work.review.findings:
        # An approver who signed without these saw that they were lacking.
        if finding in _FINDINGS and not (
            approved and finding in ("second_opinions_open", "search_open")
        ):
            title, button, screen, request = _FINDINGS[finding]
            yield NextStep(title, work.review.describe(finding), button, screen, request)


def _set_up(state: State) -> Iterator[NextStep]:
    if state.policy_change:
        why = "It loosens a rule, so it waits for that rule’s approvers."
        yield NextStep("Decide on a policy change", why, "See the change", "signoff", "rights")
    if flags.unowned(state):
        why = "A threshold that nobody owns is one that nobody revisits."
        yield NextStep("Name an owner and a mandate", why, "Decision rights", "signoff", "rights")
    active = [person for person in state.people.everyone() if person.roles]
    if not state.self_approval and (len(active) < 2 or not state.people.holding("approver")):
        why = "Sign-off takes two people. If you work alone, allow self-approval."
        yield NextStep("Add an approver", why, "People", "signoff", "people")


def _targets(state: State) -> Iterator[NextStep]:
    """They come before any step that would show results."""
    if not (state.targets or state.first_results or state.approvals):
        why = "Fix the precision and recall that you need before you see results."
        yield NextStep(
            "Register targets, if you have any", why, "Pre-registration", "signoff", "targets"
        )
