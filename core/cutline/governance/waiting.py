"""What waits for the current user's signature or answer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from cutline.errors import Refused
from cutline.governance import approvals, releasing
from cutline.governance.governance import Governance
from cutline.governance.joining import Joining
from cutline.governance.staleness import Status


@dataclass(frozen=True)
class Awaited:
    kind: Literal["proposal", "result", "policy", "request"]
    title: str
    detail: str
    reference: int | str | None = None
    """A proposal's number, or a request's code."""


def waiting_for_me(governance: Governance, status: Status) -> list[Awaited]:
    """Only what the rules would let this user act on now."""
    return [*_signatures(governance, status), *_requests(governance)]


def _signatures(governance: Governance, status: Status) -> Iterator[Awaited]:
    state, me, now = governance.state, governance.key, governance.store.now()
    name_of = state.people.name_of
    for proposal in state.open_proposals:
        if _allowed(partial(approvals.require_signable, state, proposal, me, now)):
            title = f"{name_of(proposal.event.actor)} proposes {proposal.thresholds.text()}"
            yield Awaited("proposal", title, f"“{proposal.event.action.reason}”", proposal.id)
    if not state.open_proposals and _allowed(
        partial(releasing.require_signable, state, me, status)
    ):
        # A signature is wanted if a release by somebody else would lack this user's.
        lacking = partial(releasing.lacking, state, status=status, now=now)
        unsigned = lacking(releaser="") and lacking(releaser="") == lacking(releaser=me)
        if status.moved or unsigned:
            why = next(iter(status.moved.values()), "The policy asks for it before a release.")
            yield Awaited("result", "The result needs a signature", why)
    change = state.policy_change
    if change and _allowed(partial(governance.require_policy_signable, change)):  # noqa: SIM102
        if all(signature.actor != me for signature in change.signatures):
            title = f"{name_of(change.event.actor)} wants to loosen the policy"
            yield Awaited("policy", title, f"“{change.event.action.reason}”")


def _requests(governance: Governance) -> Iterator[Awaited]:
    for request in Joining(governance).requests() if "owner" in governance.roles else ():
        detail = f"Their code should be {request.code}."
        yield Awaited("request", f"{request.name} asks to join", detail, request.code)


def _allowed(require: Callable[[], object]) -> bool:
    try:
        require()
    except Refused:
        return False
    return True
