"""What the governance commands share: reasons, passphrases and the evidence as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cutline_app import formatting
from cutline_app.cli.arguments import ask_passphrase
from cutline_app.cli.output import print_columns, say

if TYPE_CHECKING:
    from cutline.governance.evidence import Evidence
    from cutline.governance.governance import Governance


def passphrase_of(governance: Governance) -> str:
    """Ask for the user's passphrase, or for a new one at first need."""
    governance.require_role("approver")
    return ask_passphrase(new=not governance.identity.has_passphrase)


def print_evidence(evidence: Evidence) -> None:
    from cutline_app import evidence_text

    for doubt in evidence.doubts:
        say(f"Doubt: {doubt}")
    print_columns(evidence_text.comparison(evidence))
    say(f"Data: {evidence.data}. Basis: {evidence.headline.rests_on()}.")
    if in_force := evidence.in_force:
        say(f"Links gained: {in_force.gained:,}. Links lost: {in_force.lost:,}.")
    work = evidence.workload
    if work.pairs:
        left = formatting.plural(work.undecided, "pair")
        say(f"To review: {left}, about {formatting.duration(work.seconds)}.")
    for name, fact in evidence.review_facts().items():
        say(f"{name}: {fact}")
    for note in evidence_text.notes(evidence):
        say(f"Note: {note}")
