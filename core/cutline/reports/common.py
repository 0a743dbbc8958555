"""Parts that several documents share."""

from collections.abc import Iterator

from cutline.governance.evidence import Evidence
from cutline.governance.in_force import moment
from cutline.governance.state import Approval
from cutline.releases.export import ExportJob
from cutline.reports import disclosure
from cutline.reports.sheet import Block, Grid, Notice, Sheet, SheetColumn, words
from cutline.store import clock
from cutline.store.chain import Head
from cutline.version import __version__


def sheet(job: ExportJob, title: str, head: Head, blocks: list[Block]) -> Sheet:
    """A document that carries the ledger's head on every page."""
    made = f"Made on {moment(clock.now())} by Cutline {__version__}"
    if job.governance.is_demo:
        demo = "Anyone can sign as its roles, and its reviews are simulated. It proves nothing."
        blocks = [Notice("This is a demo project.", [demo]), *blocks]
    return Sheet(title, f"{job.governance.store.folder.name} · {made}", f"Head {head}", blocks)


def second_person(approval: Approval) -> str:
    if approval.self_approved:
        return "Yes. The same person proposed and approved, with no second person."
    return "No. The proposer and the approver signed with different keys."


def accuracy(evidence: Evidence) -> Iterator[Block]:
    """The rates of the file itself, and against any targets."""
    quality = evidence.headline
    # Evidence of format 1 has the rates of its accepted pairs only.
    title = "The file" if evidence.released else "Accepted pairs"
    intervals = ", with 95% intervals" if quality.basis == "sample" else ""
    few = disclosure.is_small(quality.accepted)
    yield Grid(
        [words("Measure"), SheetColumn(title, 2)],
        [[name, disclosure.WITHHELD if few else str(r)] for name, r in quality.rates().items()],
        f"The figures rest on {quality.rests_on()}{intervals}.",
    )
    if targets := evidence.targets:
        timing = "before" if targets.blind else "after"
        yield Grid(
            [words("Registered target"), SheetColumn("Target"), SheetColumn("Verdict")],
            [[t.name, f"{t.goal:.1%}", t.verdict] for t in evidence.against_targets()],
            f"Registered on {moment(targets.registered_at)}, {timing} results were in the "
            f"project. Amendments: {targets.amendments}.",
        )
