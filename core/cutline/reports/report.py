"""The linkage quality report, for the people who will analyse the linked data.

It follows the data linker's part of the GUILD guidance (Gilbert and others, 2018): the process,
record-level indicators, aggregate results, accuracy and disclosure control. It quotes no id, no
comment and no identifying value.
"""

from collections.abc import Iterator

import numpy as np

from cutline.governance import flags
from cutline.governance.in_force import moment
from cutline.governance.policy import SUBJECTS
from cutline.governance.preview import ProposalPreview
from cutline.releases.export import ExportJob
from cutline.reports import charts, common, disclosure
from cutline.reports.bias import bias
from cutline.reports.method import method
from cutline.reports.sheet import (
    Block,
    Chart,
    Facts,
    Grid,
    Heading,
    Notice,
    Sheet,
    SheetColumn,
    Text,
    words,
)
from cutline.review.agreement import agreement
from cutline.store.verify import verify_store
from cutline.thresholds import Thresholds


def report(job: ExportJob) -> Sheet:
    governance, run = job.governance, job.run
    head = verify_store(governance.store, job.progress).head
    job.progress("Working out the figures", 0)
    approval = governance.in_force()
    # Bits that were approved for another model are on another scale.
    if approval and approval.version.model == run.scored.model:
        thresholds = approval.thresholds
    else:
        thresholds = Thresholds.of(run.suggested)
    preview = ProposalPreview.of(governance, job.runs, job.review, job.quality, thresholds)
    blocks = [
        *_summary(job, preview),
        *_headline(preview),
        *_accuracy(job, preview),
        *_results(preview),
        *bias(preview, job.options.by),
        *method(job),
        *_review(job, preview),
        *_governance(job),
        Heading("Using the linked data"),
        Text(
            "Each released link has its weight and its basis (threshold or decision). The export "
            "of scored pairs adds each pair’s probability and agreement pattern, with the pairs "
            "that were not linked, so an analysis can be repeated at other thresholds. The "
            "population, coverage and collection of each source are for its provider to describe."
        ),
        Heading("Disclosure control"),
        Text(f"This report holds no identifiers or comments. {disclosure.RULE}"),
    ]
    return common.sheet(job, "Linkage quality report", head, blocks)


def _summary(job: ExportJob, preview: ProposalPreview) -> Iterator[Block]:
    status, thresholds = job.governance.status(), preview.thresholds
    used = f"Figures are for {thresholds.text()}."
    if status.approval and status.state == "approved":
        approval = status.approval
        signed = f"by {approval.approved_by} on {moment(approval.approved_at)}"
        yield Notice(f"Approved {signed} (approval {approval.id}).", [used], "good")
    else:
        # The reason for a revocation is somebody's free text.
        reasons = (
            ["The approval was revoked."] if job.governance.state.revocation else status.reasons
        )
        yield Notice("Draft: no valid approval is in force.", [*reasons, used])
    caveats = [
        *(status.approval.caveats if status.approval else ()),
        *flags.unowned(job.governance.state),
        *preview.caveats,
    ]
    if preview.figures.basis == "model":
        caveats.append("No truth or clerical sample tests the error rates, which may be far out.")
    if caveats:
        yield Notice("Read with these caveats.", caveats)


def _headline(preview: ProposalPreview) -> Iterator[Block]:
    yield Heading("Accuracy of the linked file")
    yield Text(
        "These figures describe the file itself, after clerical decisions and grouping. Precision "
        "is the share of the pairs inside its entities that are true matches. Recall is the share "
        "of true matches that it puts together. Overall recall also counts the matches that were "
        "never kept as pairs."
    )
    yield from common.accuracy(preview.evidence)


def _accuracy(job: ExportJob, preview: ProposalPreview) -> Iterator[Block]:
    evidence, weights = preview.evidence, preview.figures.weight
    yield Heading("How the threshold was chosen")
    yield Text("These figures are for the weights of pairs alone, before review and grouping.")
    if len(weights) < disclosure.SMALLEST:
        return
    yield Chart(
        charts.rates(job.quality.curve(), evidence.accept),
        f"Pairs at each threshold, resting on {evidence.quality.rests_on()}.",
    )
    rows = [
        [f"{point.accept:g} bits", disclosure.cell(found.accepted)]
        + [str(rate) for rate in (found.precision, found.recall)]
        for point in evidence.sensitivity
        if (found := point.quality).accepted >= disclosure.SMALLEST
    ]
    columns = [
        words("Accept from", 1),
        *map(SheetColumn, ("Accepted pairs", "Precision", "Recall")),
    ]
    yield Grid(columns, rows, "Sensitivity to the accept threshold, before decisions and grouping.")


def _results(preview: ProposalPreview) -> Iterator[Block]:
    run, labels = preview.run, preview.new_entities
    sizes = np.bincount(labels)
    linked, starts = sizes[labels] > 1, run.records.starts
    yield Heading("Data and results")
    rows = []
    for source, start in zip(run.records.sources, starts, strict=False):
        size, count = source.size, int(linked[start : start + source.size].sum())
        cells = disclosure.cell(size), disclosure.part(count, size), disclosure.rate(count, size)
        rows.append([source.name, *cells])
    yield Grid([words("Source"), *map(SheetColumn, ("Records", "Linked", "Link rate"))], rows)
    by_size = np.bincount(np.minimum(sizes, 4), minlength=5)[1:].tolist()
    names = ("one record", "two", "three", "four or more")
    entities = (f"{name}: {disclosure.cell(n)}" for name, n in zip(names, by_size, strict=True))
    yield Facts(
        [
            ("Scored", moment(run.event.time)),
            ("Candidate pairs", disclosure.cell(run.scored.candidates)),
            ("Kept pairs", disclosure.cell(run.scored.kept)),
            ("Accepted by threshold", disclosure.cell(preview.evidence.quality.accepted)),
            ("Entities", f"{disclosure.cell(len(sizes))} ({'; '.join(entities)})"),
        ]
    )
    if len(run.pairs) >= disclosure.SMALLEST:
        yield Chart(
            charts.histogram(preview.figures.weight, preview.thresholds),
            f"Kept pairs by weight, on a log scale. Bars of under {disclosure.SMALLEST} pairs "
            "are left out.",
        )


def _review(job: ExportJob, preview: ProposalPreview) -> Iterator[Block]:
    workload, verdicts, sample = preview.evidence.workload, preview.verdicts, job.quality.sample()
    matches = int(verdicts.is_match.sum())
    facts = [
        ("Borderline pairs", disclosure.cell(workload.pairs)),
        ("Undecided, so not accepted", disclosure.part(workload.undecided, workload.pairs)),
        ("Decided as matches", disclosure.cell(matches)),
        ("Decided as non-matches", disclosure.cell(len(verdicts) - matches)),
    ]
    if sample is not None:
        drawn = f"{disclosure.total(sample.size)} pairs, stratified by weight and reviewed blind"
        facts.append(
            ("Quality sample", f"{drawn}; awaiting review: {disclosure.cell(sample.left)}")
        )
    double = agreement(job.review.state(preview.run))
    if double.pairs >= disclosure.SMALLEST:
        kappa = "" if double.kappa is None else f", kappa {double.kappa:.2f}"
        agreed = f"{double.share:.0%} of {disclosure.cell(double.pairs)} pairs judged twice"
        facts.append(("Reviewers agree on", agreed + kappa))
    yield Heading("Clerical review")
    yield Facts(facts)


def _governance(job: ExportJob) -> Iterator[Block]:
    state = job.governance.state
    yield Heading("Governance")
    rows = [
        [
            SUBJECTS[subject].removeprefix("the "),
            right.team or "No owner",
            right.mandate or "No mandate",
            str(right.approvals),
            f"{right.review_months} months" if right.review_months else "–",
        ]
        for subject, right in state.policy.rights.items()
    ]
    columns = [words("Decision", 1.5), words("Owner", 1.7), words("Mandate", 3.5)]
    yield Grid([*columns, SheetColumn("Approvals", 1.1), SheetColumn("Review", 1.2)], rows)
    if state.approval:
        yield Facts([("Self-approved", common.second_person(state.approval))])
