"""What workers are sent, and that it is enough. A worker here is a trip through pickle."""

import pickle

import numpy as np
import pyarrow as pa
import pytest

from cutline.engine.scoring import scorer as scoring
from cutline.engine.scoring.scorer import Scorer
from cutline.records import portions
from cutline.records.clean import clean
from cutline.records.fields import Field, Key
from cutline.spec.blocking import BlockingRule
from cutline.synthetic.businesses import businesses
from cutline.synthetic.people import linked_people, people
from cutline.workers import working_with
from tests.support.engine import PickledWorkers, link_unaided

ANY_WORD = Key(field="surname", steps=("any_word",))


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(scoring, "CHUNK_RECORDS", 100)
    monkeypatch.setattr(portions, "FEWEST", 10)


@pytest.mark.parametrize("make", [people, linked_people, businesses])
def test_workers_clean_count_and_score_as_one_process_does(make):
    here, _ = link_unaided(make(500).records())
    with working_with(workers := PickledWorkers(3)):
        there, _ = link_unaided(make(500).records())
    assert {work.args[0].__name__ for work in workers.sent} == {"_clean", "count", "score_chunk"}
    assert there.scorer.model == here.scorer.model
    assert there.pairs.to_table().equals(here.pairs.to_table())
    assert there.candidates == here.candidates


@pytest.fixture(scope="module")
def scorer():
    """With a rule of several keys a record between two of one."""
    fitted = link_unaided(people(1500).records())[0].scorer
    rules = [BlockingRule(keys=[key]) for key in ("postcode", ANY_WORD, "first_name")]
    spec = fitted.model.spec.model_copy(update={"blocking": tuple(rules)})
    return Scorer(fitted.records, fitted.model.model_copy(update={"spec": spec}))


def test_the_more_workers_there_are_the_less_each_is_sent(scorer):
    here = scorer.score()
    largest = []
    for count in (1, 2, 4):
        with working_with(workers := PickledWorkers(count)):
            there = scorer.score()
        assert there.pairs.to_table().equals(here.pairs.to_table())
        assert there.candidates == here.candidates
        programs = [work.args[1].program for work in workers.sent]
        largest.append(max(len(pickle.dumps(program)) for program in programs))
    assert largest[1] < 0.8 * largest[0]
    assert largest[2] < 0.8 * largest[1]


def test_a_worker_gets_only_the_records_of_its_blocks_and_their_values(scorer):
    with working_with(workers := PickledWorkers(8)):
        scorer.score()
    for work in workers.sent:
        _, job, chunks = work.args
        listed = np.concatenate([side for _, b in chunks for side in (b.members, b.lefts)])
        assert len(np.unique(listed)) == len(job.program.readings.codes) < 500
        assert len(job.program.lexicon.cells) == len(np.unique(job.program.readings.cells))


def test_a_portion_of_a_column_goes_without_the_rest():
    values = pa.array([f"name{i:03}" for i in range(100)])
    with working_with(workers := PickledWorkers(4)):
        portions.clean_in_portions(values, Field(name="name"))
    assert [b"name099" in pickle.dumps(work) for work in workers.sent].count(True) == 1


def test_one_date_settles_the_order_of_all_that_are_cleaned_with_it():
    values = pa.array([*(f"{day:02}/03/1980" for day in range(1, 13)), "25/03/1980"])
    field = Field(name="born", kind="date")
    with working_with(PickledWorkers(4)):
        cleaned = portions.clean_in_portions(values, field)
    assert cleaned.text.equals(clean(values, field).text)
    assert cleaned.text[0].as_py() == "1980-03-01"
