"""The Teach queue: the questions that were chosen last."""

import numpy as np

from cutline.arrays import Bools, Ints
from cutline.engine.scoring.pairs import pair_keys
from cutline.review.queue import Queue, settled
from cutline.review.state import ReviewState
from cutline.runs.run import Run
from cutline.store.store import Store
from cutline.teaching.events import QuestionsChosen

QUEUE, TITLE = "teach", "Teach the model"


def teach_queue(store: Store, run: Run) -> Queue:
    event = store.latest(QuestionsChosen)
    if event is None:
        return Queue.empty(run, QUEUE, TITLE)
    chosen = np.array([event.action.left, event.action.right], np.int64)
    sides = np.sort(run.map_from(event.action.records).forward[chosen], axis=0)
    again = pair_keys(*sides[:, : event.action.again])

    def done(state: ReviewState, left: Ints, right: Ints) -> Bools:
        doubted = np.isin(pair_keys(left, right), again)
        anew = state.judged(left, right) > event.sequence
        return np.where(doubted, anew, settled(state, left, right))

    left, right = sides[:, sides[0] >= 0]
    return Queue(run, QUEUE, TITLE, left, right, done)
