"""Drawing a project's quality sample, and reading it back from the ledger."""

import secrets
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Ints
from cutline.engine.scoring.pairs import pair_keys
from cutline.errors import InputError, Refused
from cutline.progress import Progress, silent
from cutline.quality.design import Frame, Wave, draw, first_wave, further_wave
from cutline.quality.events import SampleDrawn
from cutline.quality.labels import counted
from cutline.quality.sample import Design, Sample
from cutline.quality.strata import Strata
from cutline.review.log import IMPORTED
from cutline.review.queue import Queue
from cutline.review.review import Review
from cutline.review.state import UNDECIDED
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


def frame_of(run: Run) -> Frame:
    """Reviewers' verdicts are left out, so that a seed always gives the same sample."""
    entities, pairs = run.entities(run.suggested), run.pairs
    first, second = entities.labels[pairs.left], entities.labels[pairs.right]
    between = entities.sizes[first].astype(float) * entities.sizes[second]
    pooled, rows = run.probability / between, np.flatnonzero((between > 1) & (first != second))
    couples = pc.dictionary_encode(pa.array(pair_keys(first[rows], second[rows]))).indices
    pooled[rows] = np.bincount(couples, pooled[rows])[couples]
    return Frame(pairs.weight, run.probability, first == second, pooled)


class Sampling:
    """A project has one sample at a time, which grows in waves."""

    def __init__(self, store: Store, runs: Runs, review: Review) -> None:
        self._store = store
        self._runs = runs
        self._review = review
        self._design = lru_cache(maxsize=1)(self._load)
        self.frame = lru_cache(maxsize=1)(frame_of)

    def sample(self, run: Run) -> Sample | None:
        """The latest sample, unless it is spent or none of its pairs can be traced into `run`."""
        waves = self._waves()
        design = self._design(run, waves[-1].action) if waves and not self.spent(run) else None
        if design is None or len(design.rows) == 0:
            return None
        left, right = run.pairs.left[design.rows], run.pairs.right[design.rows]
        verdicts = self._review.labels(run, left, right, decisions_used(self._runs, run))
        in_turn = self._in_turn(run, pair_keys(left, right), waves[0].sequence)
        labels = counted(design.rows, design.waves, verdicts, in_turn)
        seeds = tuple(wave.action.seed for wave in waves)
        return Sample(design, labels, seeds, int((verdicts == UNDECIDED).sum()))

    def spent(self, run: Run) -> bool:
        """Whether the latest sample's verdicts may have fed this run's m."""
        waves = self._waves()
        return bool(waves) and waves[0].sequence < decisions_used(self._runs, run)

    def queue(self, run: Run) -> Queue | None:
        sample = self.sample(run)
        if sample is None:
            return None
        used = decisions_used(self._runs, run)
        return Queue.of_rows(
            run, sample.design.rows, QUEUE, "Quality sample", blind=True, after=used
        )

    def to_extend(self, run: Run) -> Sample | None:
        """The sample that a draw adds to. One that nobody has begun is simply replaced."""
        sample = self.sample(run)
        return sample if sample is not None and len(sample.labels.rows) else None

    def wave(self, run: Run, size: int, earlier: Sample | None) -> Wave:
        """Where `size` more labels would go."""
        if earlier is None:
            return first_wave(self.frame(run), size)
        return further_wave(self.frame(run), earlier, size)

    def draw(
        self, run: Run, size: int, seed: int | None, fresh: bool, progress: Progress = silent
    ) -> SampleDrawn:
        seed, waves = choose_seed(seed), self._waves()
        earlier = None if fresh else self.to_extend(run)
        rows = np.zeros(0, np.int64) if earlier is None else earlier.design.rows
        if len(rows) == len(run.pairs):
            raise InputError("No kept pair is left to sample.")
        if not 1 <= size <= MOST_LABELS - len(rows):
            raise InputError(f"Give a size from 1 to {MOST_LABELS - len(rows):,}, not {size:,}.")
        progress("Forming strata", 0.1)
        wave, number = self.wave(run, size, earlier), 1 if earlier is None else len(waves) + 1
        new = draw(wave, rows, np.random.default_rng([seed, number]))
        numbers = np.zeros(0, np.int64) if earlier is None else earlier.design.waves
        design = Design(wave.strata, np.append(rows, new), np.append(numbers, [number] * len(new)))
        progress("Recording the design", 0.8)
        action = SampleDrawn(
            run=run.event.sequence,
            wave=number,
            size=len(new),
            seed=seed,
            strata=self._store.artifacts.put_table(pa.table({"stratum": design.strata.of_row})),
            picks=self._store.artifacts.put_table(design.picks()),
            stratum_sizes=design.strata.sizes.tolist(),
            stratum_picks=design.picked.tolist(),
            stratum_claims=design.strata.claimed.tolist(),
        )

        def unchanged() -> None:
            if self._waves() != waves:
                raise Refused("Somebody has just drawn a sample. Look at it before drawing more.")

        self._store.record(action, check=unchanged)
        return action

    def _waves(self) -> list[Event[SampleDrawn]]:
        events = self._store.events(SampleDrawn)
        return events[-events[-1].action.wave :] if events else []

    def _load(self, run: Run, action: SampleDrawn) -> Design | None:
        of_row = np.asarray(self._store.artifacts.table(action.strata)["stratum"])
        picks = self._store.artifacts.table(action.picks)
        strata = Strata(of_row, np.array(action.stratum_claims))
        design = Design(strata, np.asarray(picks["row"]), np.asarray(picks["wave"]))
        if action.run == run.event.sequence:
            return design
        old = self._runs.run(next(e for e in self._runs.history() if e.sequence == action.run))
        return design.carry(old, run)

    def _in_turn(self, run: Run, keys: Ints, drawn: int) -> Bools:
        """Which pairs were answered in the sample's queue, or in a file imported since the draw."""
        state = self._review.state(run)
        log = state.log
        if not len(log):
            return np.zeros(len(keys), bool)
        asked = np.asarray(pc.equal(log.table["queue"], QUEUE)) | (log.how == IMPORTED)
        return np.isin(keys, state.key[state.live & asked & (log.sequence > drawn)])
