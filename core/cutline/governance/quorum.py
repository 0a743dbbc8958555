"""Whose signatures a decision needs, and what a reader of the result should be told about them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from cutline.errors import Refused
from cutline.governance.people import Person
from cutline.governance.policy import SUBJECTS, Subject
from cutline.governance.state import Proposal, State
from cutline.records.headers import counted
from cutline.store.events import Action, Event

A = TypeVar("A", bound=Action)


def require_proposer(state: State, key: str, subject: Subject) -> None:
    """Refuse unless the matrix lets this person put `subject` forward."""
    named = state.policy.rights[subject].proposers
    if named and state.people[key].id not in named:
        verb = "make a release" if subject == "release" else f"change {SUBJECTS[subject]}"
        raise Refused(f"The decision rights let only {_names(state, named)} {verb}.")


def subjects_of_sign_off(state: State) -> tuple[Subject, ...]:
    """The decisions that approving thresholds on the current model would take."""
    approval, version = state.approval, state.version
    if approval is None or version is None:
        return ("thresholds", "model", "spec")
    subjects: list[Subject] = ["thresholds"]
    if (version.model, version.estimated_at) != (
        approval.version.model,
        approval.version.estimated_at,
    ):
        subjects.append("model")
    # A sign-off restarts the spec's review interval, so its approvers must be in on it.
    if version.spec != approval.version.spec or state.policy.spec.review_months:
        subjects.append("spec")
    return tuple(subjects)


def require_approver(state: State, key: str, author: str, subjects: Sequence[Subject]) -> None:
    """Refuse unless this person's signature counts towards what `author` put forward."""
    state.people.require(key, ("approver",))
    person = state.people[key]
    if person.id == state.people[author].id and not state.self_approval:
        raise Refused(
            f"{person.name} cannot approve their own proposal. Ask another approver; somebody "
            "who works alone can allow self-approval."
        )
    pools = [state.policy.rights[subject].approvers for subject in subjects]
    if all(pool and person.id not in pool for pool in pools):
        named = dict.fromkeys(key for pool in pools for key in pool)
        raise Refused(f"The decision rights let only {_names(state, named)} approve this.")


def lacking(
    state: State, signatures: Iterable[Event[Action]], subjects: Sequence[Subject]
) -> list[str]:
    """The signatures still needed, a phrase for each decision. Empty when all are there."""
    signers = {state.people[event.actor].id for event in still_valid(state, signatures)}
    short: dict[tuple[int, tuple[str, ...]], list[str]] = {}
    for subject in subjects:
        right = state.policy.rights[subject]
        valid = signers & set(right.approvers) if right.approvers else signers
        if len(valid) < right.approvals:
            waiting = tuple(key for key in right.approvers if key not in signers)
            short.setdefault((right.approvals - len(valid), waiting), []).append(SUBJECTS[subject])
    return [
        f"{counted(count, 'signature')} from {_names(state, waiting) or 'any approver'} "
        f"for {', '.join(titles)}"
        for (count, waiting), titles in short.items()
    ]


def still_valid(state: State, signatures: Iterable[Event[A]]) -> list[Event[A]]:
    """On an unfinished decision, a signature counts only while its key is an approver's."""
    return [event for event in signatures if "approver" in state.people.roles_of(event.actor)]


def caveats(state: State, proposal: Proposal, signers: Sequence[Person]) -> Iterator[str]:
    """The ways in which this approval may be one person's doing.

    An owner must be able to remove people and replace lost keys, and no program can tell a
    colleague's key from a second key of the owner's. So these steps are allowed, and made plain.
    """
    people = state.people
    proposer = people[proposal.event.actor]

    def by(event: Event[Action]) -> str:
        return f"{people.name_of(event.actor)} on {event.time:%Y-%m-%d}"

    for signer in signers:
        granted = signer.made_approver
        if signer.id == proposer.id:
            yield f"Self-approved: {signer.name} both proposed and approved, with no second person."
        if any(p.name == signer.name and p.id != signer.id for p in people.everyone()):
            yield f"Several people here are called {signer.name}. Key {signer.key[:12]} signed."
        if granted and granted.sequence > proposal.id:
            yield f"{signer.name} was made an approver after the proposal, by {by(granted)}."
        if signer.replaced:
            yield f"{signer.name} signed with a replacement key, entered by {by(signer.replaced)}."
    previous = state.approvals[-1].signatures[-1].sequence if state.approvals else 0
    since = 0 if proposer in signers else previous
    for person in people.everyone():
        if person.removed and person.removed.sequence > since and "approver" not in person.roles:
            yield f"{person.name} was removed as an approver by {by(person.removed)}."
    for change in state.loosenings:
        if change.signatures[-1].sequence > previous:
            what = change.event.action.loosened
            yield f"The policy was loosened ({what}), signed by {by(change.signatures[-1])}."
    for earlier in state.proposals.values():
        same = (earlier.thresholds.accept, earlier.event.action.model) == (
            proposal.thresholds.accept,
            proposal.event.action.model,
        )
        if same and earlier.outcome == "rejected" and earlier.closed:
            yield f"The same threshold was rejected by {by(earlier.closed)}."


def _names(state: State, keys: Iterable[str]) -> str:
    return " or ".join(state.people.name_of(key) for key in keys)
