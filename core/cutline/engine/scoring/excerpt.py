"""A scoring job cut down to the records of some of its chunks, for a cluster's worker."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cutline.arrays import Ints
from cutline.engine.blocking.membership import Membership
from cutline.engine.compare.excerpt import program_for, renumber, renumber_each, runs_of
from cutline.engine.scoring.ceilings import find_ceilings
from cutline.engine.scoring.chunks import RuleChunk, ScoringJob
from cutline.engine.scoring.weigh import Weigher


def job_for(job: ScoringJob, chunks: Sequence[RuleChunk]) -> tuple[ScoringJob, list[RuleChunk]]:
    """The smaller job, and the chunks in its numbering. They give the same pairs and weights."""
    records, own = renumber_each([side for _, b in chunks for side in (b.members, b.lefts)])
    chunks = [
        (rule, replace(blocks, members=members, lefts=lefts))
        for (rule, blocks), members, lefts in zip(chunks, own[::2], own[1::2], strict=True)
    ]
    weigher = _weigher_for(job.weigher, records)
    smaller = replace(
        job,
        program=program_for(job.program, records),
        weigher=weigher,
        ceilings=find_ceilings(weigher.bound[0], job.probes),
        membership=_membership_for(job.membership, records, max(rule for rule, _ in chunks)),
        records=records,
    )
    return smaller, chunks


def _weigher_for(weigher: Weigher, records: Ints) -> Weigher:
    columns = {id(each.codes): each.codes for each in weigher.adjustments}
    own = {key: renumber(codes[records]) for key, codes in columns.items()}
    adjustments = []
    for each in weigher.adjustments:
        values, codes = own[id(each.codes)]
        adjustments.append(replace(each, codes=codes, bits=each.bits[values]))
    return Weigher(weigher.model, adjustments)


def _membership_for(whole: Membership, records: Ints, rules: int) -> Membership:
    """With the keys of the first so many rules."""
    entered = whole.entered[:rules].copy()
    rows = len(np.trim_zeros(entered, "b"))
    left_keys = right_keys = whole.right_keys[:rows].take(records, axis=1)
    if whole.left_keys is not whole.right_keys:
        left_keys = whole.left_keys[:rows].take(records, axis=1)
    spans, listed = whole.spans, whole.listed
    if len(spans):
        starts = spans[records].T.ravel()
        lengths = spans[records + 1].T.ravel() - starts
        edges, listed = np.append(0, np.cumsum(lengths)), runs_of(listed, starts, lengths)
        spans = np.stack([edges[: len(records) + 1], edges[len(records) :]], axis=1)
    return Membership(left_keys, right_keys, entered, whole.offsets, spans, listed)
