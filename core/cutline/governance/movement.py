"""How far the result has moved from the one that was last signed for.

Both results are formed on the current run, one with the decisions that the signers saw and one with
today's. So only what people did is measured here. What new data does is drift, but for
the churn that it brings to released entities.

Each number in `moves` is held against the policy's limit of the same name. To watch something more,
measure it here and give it a limit in `policy.Limits`: status, the second signature, the
certificate and the policy's screens then follow.
"""

from dataclasses import replace

import numpy as np

from cutline.arrays import Ints
from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.scoring.pairs import pair_keys, sides
from cutline.governance.changes import changes
from cutline.governance.evidence import Evidence
from cutline.governance.governance import Governance
from cutline.governance.measures import ResultMeasured
from cutline.governance.policy import Move
from cutline.governance.preview import targets_of
from cutline.governance.state import Signed
from cutline.quality.quality import Quality
from cutline.quality.truth import pairs_within
from cutline.register.register import Register
from cutline.review.queues import band_rows
from cutline.review.result import Result
from cutline.review.review import Review

FEWEST_PAIRS = 100
"""A smaller result counts as this large, or a single decision would be a great move."""


def measure(
    governance: Governance, review: Review, quality: Quality, result: Result, until: int
) -> ResultMeasured:
    """`result` is that of the approval in force, with the decisions up to the event `until`."""
    state, store = governance.state, governance.store
    signed = state.require_signed()
    seen = store.artifacts.document(signed.evidence, Evidence)
    before = replace(result, verdicts=review.verdicts(result.run, signed.until))
    changed = np.unique(
        np.setxor1d(_statements(before.verdicts), _statements(result.verdicts)) // 2
    )
    moves: dict[Move, float] = {}
    gained = lost = 0
    if len(changed):
        moves = {
            "outside": _outside(before, result, changed, seen),
            "change": _unforeseen(before, result, seen),
        }
        links = changes(before, result)
        gained, lost = len(links.gained), len(links.lost)
    else:
        before = result
    if churn := _churn(Register(store, review.runs), signed, before, result):
        moves["churn"] = churn
    missed: list[str] = []
    if state.targets and governance.watch.has_news(signed.until, signed.run):
        released = quality.released(result)
        now = seen.model_copy(update={"released": released, "targets": targets_of(state)})
        missed = [rate for rate in now.missed() if rate not in seen.missed()]
    return ResultMeasured(
        signed=signed.event.sequence,
        run=result.run.event.sequence,
        until=until,
        result=result.digest,
        decisions=len(changed),
        gained=gained,
        lost=lost,
        moves=moves,
        missed=tuple(missed),
        authors=tuple(sorted(set(governance.watch.authors(signed.until, until)))),
    )


def _churn(register: Register, signed: Signed, before: Result, now: Result) -> float:
    """The next release's churn, if it has an extract that no signer has seen.

    It is counted from the last release, so it includes verdicts and thresholds signed for since.
    """
    if not register.history() or signed.run == now.run.event.sequence:
        return 0.0
    return 0.0 if signed.result == before.digest else register.number(now).churn


def _statements(verdicts: Verdicts) -> Ints:
    """A number for each verdict, which halves to its pair's key."""
    return verdicts.keys * 2 + verdicts.is_match


def _outside(before: Result, now: Result, changed: Ints, seen: Evidence) -> int:
    """The decisions outside the band without which the result would be another."""
    pairs, band = now.run.pairs, band_rows(now.run, seen)
    outside = np.setdiff1d(changed, pair_keys(pairs.left[band], pairs.right[band]))
    if not len(outside):
        return 0
    old, new = before.verdicts, now.verdicts
    verdicts = old.take(np.isin(old.keys, outside)).joined(new.take(~np.isin(new.keys, outside)))
    covered = replace(now, verdicts=verdicts).entities
    if np.array_equal(covered.labels, now.entities.labels):
        return 0
    ends = sides(outside)
    return max(1, int(np.sum(covered.together(*ends) != now.entities.together(*ends))))


def _unforeseen(before: Result, now: Result, seen: Evidence) -> float:
    """Pairs of records parted, or joined beyond what review was expected to, in per cent.

    Counting every pair within an entity makes one runaway entity weigh as much as it harms.
    """
    old, new = before.entities.labels, now.entities.labels
    signed, kept = pairs_within(old), pairs_within(old.astype(np.int64) * len(old) + new)
    parted, joined = signed - kept, pairs_within(new) - kept
    expected = max(pairs_within(_foreseen(before, seen)) - signed, 0) if joined else 0
    return 100 * (parted + max(joined - expected, 0)) / max(signed + expected, FEWEST_PAIRS)


def _foreseen(before: Result, seen: Evidence) -> Ints:
    """The entities at the threshold that takes as much of the band as the evidence expected."""
    band = band_rows(before.run, seen)
    share = (seen.after_review.accepted - seen.quality.accepted) / max(seen.workload.pairs, 1)
    likely = before.run.pairs.weight[band[: round(share * len(band))]]
    # As verdicts, the wrong ones among them would chain entities, and excuse almost anything.
    return (replace(before, accept=likely[-1]) if len(likely) else before).entities.labels
