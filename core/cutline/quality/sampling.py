"""Drawing a project's quality sample, and reading it back from the ledger."""

import secrets
from collections.abc import Callable
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints, marked
from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.scoring.matchkeys import pass_numbers
from cutline.engine.scoring.pairs import pair_keys, sides
from cutline.errors import InputError, Refused
from cutline.quality.baselines import Baselines
from cutline.quality.checking import Inquiry
from cutline.quality.design import Frame, Wave, plan_wave
from cutline.quality.events import SampleDrawn
from cutline.quality.moves import NO_PAIRS, Known, Moves
from cutline.quality.opinions import Questions
from cutline.quality.sample import Design, Sample
from cutline.quality.strata import Strata
from cutline.review.review import Review
from cutline.review.state import ReviewState
from cutline.runs.run import Run
from cutline.runs.runs import Runs
from cutline.store.events import Event
from cutline.store.store import Store

QUEUE = "sample"
MOST_LABELS = 100_000


def choose_seed(seed: int | None) -> int:
    if seed is not None and not 0 <= seed < 2**53:
        raise InputError(f"The seed must be a whole number from 0 to 2^53 − 1, not {seed}.")
    return secrets.randbelow(10**9) if seed is None else seed


def decisions_used(runs: Runs, run: Run) -> int:
    """The last decision that fed the run's m, also by way of values that were carried over."""
    used = 0
    for version in runs.models():
        if version.sequence <= run.model_event.sequence:
            used = max(version.action.decisions_used, used if version.action.carried_over else 0)
    return used


def frame_of(run: Run, verdicts: Verdicts | None = None) -> Frame:
    unaided, pairs = run.entities(run.suggested), run.pairs
    entities = run.entities(run.suggested, verdicts) if verdicts else unaided
    first, second = entities.labels[pairs.left], entities.labels[pairs.right]
    between = entities.sizes[first].astype(float) * entities.sizes[second]
    pooled, rows = run.probability / between, np.flatnonzero((between > 1) & (first != second))
    couples = pc.dictionary_encode(pa.array(pair_keys(first[rows], second[rows]))).indices
    pooled[rows] = np.bincount(couples, pooled[rows])[couples]
    decided = (first == second) != unaided.together(pairs.left, pairs.right)
    passes = pass_numbers(run.model, pairs.weight)
    return Frame(pairs.weight, run.probability, first == second, pooled, decided, passes)


def unchanged_numbers(run: Run, snapshot: str) -> Ints:
    """Each stored record's number in a run, or -1 if it is gone or a compared value has changed."""
    records, spec = run.map_from(snapshot), run.model.telling_spec
    same = records.unchanged(np.arange(records.size), spec.columns, spec.fields)
    return np.where(same, records.forward, -1)


class Sampling:
    """A project has one sample at a time, which grows in waves."""

    def __init__(self, store: Store, runs: Runs, review: Review, baselines: Baselines) -> None:
        self._store = store
        self._runs = runs
        self._review = review
        self._baselines = baselines
        self._design = lru_cache(maxsize=1)(self._load)
        self._read = lru_cache(maxsize=1)(self._read_replies)

    @property
    def drawn(self) -> int | None:
        """The event that began the latest sample."""
        return waves[0].sequence if (waves := self._waves()) else None

    def sample(self, run: Run) -> Sample | None:
        """The latest sample, unless it is spent or none of its pairs can be traced into `run`."""
        return found[0] if (found := self._current(run)) else None

    def inquiry(self, run: Run) -> Inquiry | None:
        return found[1] if (found := self._current(run)) else None

    def spent(self, run: Run) -> bool:
        """Whether the latest sample's verdicts may have fed this run's m."""
        return self.drawn is not None and self.drawn < decisions_used(self._runs, run)

    def to_extend(self, run: Run) -> Sample | None:
        """The sample that a draw adds to. One that nobody has begun is simply replaced."""
        sample = self.sample(run)
        return sample if sample is not None and len(sample.labels.rows) else None

    def waves(
        self, run: Run, accept: float, earlier: Sample | None, known: Known
    ) -> Callable[[int], Wave]:
        """Where any number of further labels would go, for the result at `accept`."""
        verdicts = self._review.verdicts(run)
        result = run.entities(accept, verdicts)
        if earlier is None:
            unplaced = Moves.between(run, result, result).unplaced(NO_PAIRS, Known.none())
        else:
            baseline = self._baselines.for_sample(run, accept, self.drawn, earlier).entities
            unplaced = Moves.between(run, baseline, result).unplaced(earlier.design.listed, known)
            verdicts = self._baselines.verdicts(run, self.drawn)
        frame = frame_of(run, verdicts)
        return lambda size: plan_wave(frame, unplaced, size, earlier)

    def draw(self, run: Run, wave: Wave, seed: int | None) -> SampleDrawn:
        seed, waves, artifacts = choose_seed(seed), self._waves(), self._store.artifacts
        if not wave.counts.any():
            raise InputError("No kept pair is left to sample.")
        number = len(waves) + 1 if len(wave.design.rows) else 1
        design = wave.drawn(number, np.random.default_rng([seed, number]))
        listed = pa.table(dict(zip(("left", "right"), sides(design.listed), strict=True)))
        action = SampleDrawn(
            run=run.event.sequence,
            wave=number,
            size=int(wave.counts.sum()),
            seed=seed,
            strata=artifacts.put_table(pa.table({"stratum": design.strata.of_row})),
            picks=artifacts.put_table(design.picks()),
            stratum_sizes=design.strata.sizes.tolist(),
            stratum_picks=design.picked.tolist(),
            stratum_claims=design.strata.claimed.tolist(),
            listed=artifacts.put_table(listed) if len(listed) else None,
        )

        def unchanged() -> None:
            if self._waves() != waves:
                raise Refused("Somebody has just drawn a sample. Look at it before drawing more.")

        self._store.record(action, check=unchanged)
        return action

    def _waves(self) -> list[Event[SampleDrawn]]:
        events = self._store.events(SampleDrawn)
        return events[-events[-1].action.wave :] if events else []

    def _current(self, run: Run) -> tuple[Sample, Inquiry] | None:
        waves = self._waves()
        if not waves or self.spent(run) or not len(self._design(run, waves[-1].action).rows):
            return None
        drawn = tuple((wave.sequence, wave.action) for wave in waves)
        return self._read(run, self._review.state(run), drawn)

    def _read_replies(
        self, run: Run, state: ReviewState, waves: tuple[tuple[int, SampleDrawn], ...]
    ) -> tuple[Sample, Inquiry]:
        drawn, actions = zip(*waves, strict=True)
        design = self._design(run, actions[-1])
        keys = design.keys(run.pairs)
        questions = Questions.of(QUEUE, keys, np.array(drawn)[design.waves - 1])
        replies, places = questions.replies(state), questions.find(keys)
        sample = Sample(design, replies.opinions.take(places), tuple(a.seed for a in actions))
        planned = marked(len(questions), places[sample.to_check(replies.luck[places])])
        return sample, Inquiry(questions, replies, planned, np.ones(len(questions), bool))

    def _load(self, run: Run, action: SampleDrawn) -> Design:
        table = self._store.artifacts.table
        picks, claims = table(action.picks), np.array(action.stratum_claims)
        strata = Strata(np.asarray(table(action.strata)["stratum"]), claims)
        listed = NO_PAIRS
        if action.listed:
            listed = pair_keys(*map(np.asarray, table(action.listed).columns))
        design = Design(strata, np.asarray(picks["row"]), np.asarray(picks["wave"]), listed)
        if action.run == run.event.sequence:
            return design
        old = self._runs.run(next(e for e in self._runs.history() if e.sequence == action.run))
        numbers = unchanged_numbers(run, old.scored.records)

        def carried(left: Ints, right: Ints) -> Ints:
            left, right = numbers[left], numbers[right]
            return np.where(np.minimum(left, right) < 0, -1, pair_keys(left, right))

        keys, before = carried(old.pairs.left, old.pairs.right), np.full(len(run.pairs), -1)
        there = np.flatnonzero(keys >= 0)
        rows = run.rows_of(*sides(keys[there]))
        before[rows[rows >= 0]] = there[rows >= 0]
        return design.moved(before, run.probability, carried(*sides(listed)))[0]
