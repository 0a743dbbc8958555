"""Teaching a project's model. Only `learn` changes it."""

import threading
from dataclasses import dataclass

import numpy as np

from cutline.arrays import Ints
from cutline.engine.entities.entities import Entities
from cutline.engine.learning.further import further_comparisons
from cutline.engine.learning.learner import Learner
from cutline.engine.learning.lesson import Lesson
from cutline.engine.learning.pool import sides
from cutline.engine.learning.questions import DOUBTED
from cutline.errors import InputError, Refused
from cutline.progress import Progress, silent
from cutline.quality.quality import Quality
from cutline.quality.sampling import decisions_used
from cutline.records.headers import counted
from cutline.records.records import Records
from cutline.review.queue import Queue, settled
from cutline.review.review import Review
from cutline.review.state import ReviewState
from cutline.runs.linking import scored_by
from cutline.runs.run import Run
from cutline.teaching.events import QuestionsChosen
from cutline.teaching.examples import Examples
from cutline.teaching.outlook import FEWEST, RECENT, Outlook
from cutline.teaching.queue import teach_queue
from cutline.teaching.search import resembling_pairs

MOST_QUESTIONS = 2000


@dataclass(frozen=True, eq=False)
class _Refit:
    run: Run
    state: ReviewState
    evidence: Ints
    examples: Examples
    learner: Learner
    lesson: Lesson

    @property
    def doubted(self) -> Ints:
        """Keys, the likeliest slip first."""
        wrong = self.lesson.wrong * self.examples.unconfirmed
        order = np.argsort(-wrong, kind="stable")
        return self.examples.keys[order[wrong[order] >= DOUBTED]]

    @property
    def adopted(self) -> bool:
        """Whether the run's model was learned from these very verdicts."""
        event, learned = self.run.model_event, self.run.model.learned
        if not (event.action.taught_by and learned and learned.verdicts == len(self.examples)):
            return False
        latest = self.state.judged(*sides(self.examples.keys)).max(initial=self.state.log.last_undo)
        return bool(latest < event.sequence)


class Teaching:
    """Any thread may call it. The first call for a run takes longest."""

    def __init__(self, review: Review, quality: Quality) -> None:
        self._review, self._quality = review, quality
        self._latest: _Refit | None = None
        self._lock = threading.Lock()

    def queue(self) -> Queue:
        return teach_queue(self._review.store, self._quality.run)

    def ask(self, size: int, progress: Progress = silent) -> Queue:
        """Put the questions that would teach most in the Teach queue, in place of those there."""
        if not 1 <= size <= MOST_QUESTIONS:
            raise InputError(f"Ask for 1 to {MOST_QUESTIONS:,} questions, not {size:,}.")
        refit = self._refit(progress)
        progress("Choosing questions", 0.0)
        pool, examples = refit.learner.pool, refit.examples
        barred = np.append(refit.evidence, pool.keys[settled(refit.state, *pool.sides)])
        open_ = examples.unconfirmed & np.isin(examples.keys, self._unsealed(examples.keys))
        again, new = refit.learner.questions(refit.lesson, examples.verdicts, open_, barred, size)
        left, right = (side.tolist() for side in sides(np.append(again, new)))
        records = refit.run.scored.records
        chosen = QuestionsChosen(records=records, left=left, right=right, again=len(again))
        self._review.store.record(chosen)
        return teach_queue(self._review.store, refit.run)

    def outlook(self, progress: Progress = silent) -> Outlook:
        """Refit to the verdicts, and say what `learn` would change. Nothing is recorded."""
        refit = self._refit(progress)
        run, learner, examples = refit.run, refit.learner, refit.examples
        records, draft = run.records, self._quality.result(run.suggested)
        after = learner.entities(refit.lesson, draft.verdicts)
        gained, lost = _changes(records, draft.entities, after)
        recent = None
        if len(examples) >= FEWEST:
            earlier = examples.before(RECENT)
            recent = sum(
                _changes(
                    records,
                    learner.entities(learner.learn(earlier), earlier),
                    learner.entities(refit.lesson, examples.verdicts),
                )
            )
        doubted = sides(self._unsealed(refit.doubted))
        linked, withheld = after.pairs(records).size, not refit.lesson.share
        return Outlook(
            len(examples), linked, gained, lost, recent, doubted, withheld, refit.adopted
        )

    def doubted(self, progress: Progress = silent) -> tuple[Ints, Ints]:
        """The pairs whose verdicts the others contradict, the likeliest slip first."""
        return sides(self._unsealed(self._refit(progress).doubted))

    def learn(self, reason: str, progress: Progress = silent) -> Run:
        """Fit to the verdicts, score again and adopt the model. Any approval goes stale.

        With no verdict changed since the last time, nothing is stored, and the run stays.
        """
        if not reason.strip():
            raise InputError("A learned model needs a reason. It goes in the audit log.")
        self._review.store.outbox.flush()
        refit, runs = self._refit(progress), self._review.runs
        run, learner, examples = refit.run, refit.learner, refit.examples
        if not len(examples):
            raise InputError(
                "There are no verdicts to learn from. Answer the Teach queue first. Bulk verdicts, "
                "and those of the quality sample and the clerical search, are not used."
            )
        if refit.adopted:
            return run
        progress("Widening the blocking", 0.0)
        model = learner.model(refit.lesson, examples.verdicts)
        outcome = scored_by(learner.scorer.with_model(model), run.spec, progress)
        if run.id != self._quality.run.id:
            raise Refused("The records were linked again meanwhile. Learn again.")
        method = f"learned from {counted(len(examples), 'verdict')}"
        used = decisions_used(runs, run)
        return runs.keep(outcome, method, reason.strip(), used, progress, examples.teachers).run

    def _unsealed(self, keys: Ints) -> Ints:
        return keys[~np.isin(keys, self._review.sealed(self._quality.run).keys)]

    def _refit(self, progress: Progress) -> _Refit:
        with self._lock:
            run, held = self._quality.run, self._latest
            state, evidence = self._review.state(run), self._quality.evidence_pairs(run)
            examples = Examples.of(state, evidence)
            if held is None or held.run.id != run.id:
                learner = _learner(run, progress)
            elif held.state is state and np.array_equal(held.evidence, evidence):
                return held
            else:
                learner = held.learner
            progress("Learning", 0.0)
            learner = learner.with_pairs(examples.verdicts)
            lesson = learner.learn(examples.verdicts)
            self._latest = _Refit(run, state, evidence, examples, learner, lesson)
            return self._latest


def _learner(run: Run, progress: Progress) -> Learner:
    if run.scored.imported or not run.can_score:
        raise InputError(
            "These pairs were scored elsewhere, so there is no model here to teach. "
            "Link the records here first."
        )
    progress("Preparing values", 0.0)
    if run.model.learned is None:
        blank = further_comparisons(run.model.spec)
        blank = blank.model_copy(update={"cohesion_before": run.model.grouping.cohesion})
        scorer = run.scorer_for(run.records, model=run.model.model_copy(update={"learned": blank}))
    else:
        scorer = run.scorer
    found = resembling_pairs(run, progress)
    progress("Comparing more finely", 0.0)
    return Learner.of(scorer, run.pairs, run.entities(run.suggested), found)


def _changes(records: Records, before: Entities, after: Entities) -> tuple[int, int]:
    """The pairs that come together, and those that part."""
    both = np.unique(before.labels.astype(np.int64) << 32 | after.labels, return_inverse=True)[1]
    kept = Entities(both).pairs(records).size
    return after.pairs(records).size - kept, before.pairs(records).size - kept
