"""Slips are caught by blind second opinions, in a team or alone."""

import numpy as np
import pytest

from cutline.errors import Refused
from cutline.quality.estimator import SampleEvidence
from cutline.quality.labels import Labels
from cutline.quality.opinions import Opinions
from cutline.quality.slips import to_check
from cutline.quality.strata import Strata
from cutline.review.state import UNDECIDED
from tests.quality.conftest import TRUTH
from tests.support.clerks import import_verdicts, waiting, work
from tests.support.reviewing import colleague


def review(project):
    return project.quality.review_quality(project.quality.result(0))


@pytest.fixture
def bob(register):
    with colleague(register, "Bob") as project:
        yield project


def test_the_plan_takes_every_rare_exception_and_hides_them_among_others():
    exception = np.arange(1000) % 25 == 0
    chosen = to_check(exception, np.zeros(1000, int), np.random.default_rng(0).random(1000), 300)
    assert chosen.sum() == 300 and chosen[exception].all()


def test_two_reviewers_who_slip_alike_do_not_condemn_a_clean_stratum():
    strata, random, held = Strata(np.zeros(50_000), np.ones(1)), np.random.default_rng(0), []
    for _ in range(100):
        one, two, three = (random.random((3, 1000)) > 0.03).astype(int)
        checked = to_check(one == 0, np.zeros(1000, int), random.random(1000), 300)
        said = Opinions(one, *np.where([checked, checked & (one != two)], [two, three], UNDECIDED))
        found = SampleEvidence(strata, Labels(np.arange(1000), said.final, said))
        held.append(found.within(np.ones(50_000, bool)).high[0] == 50_000)
    assert np.mean(held) >= 0.95


def test_a_team_catches_the_slips_through_files(register, bob):
    register.quality.draw_sample(400, seed=1)
    work(register, "sample", TRUTH, slip=0.05)
    unchecked = register.quality.assess(10).precision
    assert not len(waiting(register, "second")[0])
    assert review(register).findings == ("one_reviewer", "second_opinions_open")
    bob.store.refresh()
    assert work(bob, "second", TRUTH) == 120
    assert not len(waiting(bob, "disagreements")[0])
    register.store.refresh()
    disputes = review(register).disputes
    assert disputes == 120 - review(register).agreed > 5
    assert work(register, "disagreements", TRUTH) == disputes
    assert register.quality.assess(10).precision.estimate > 0.995 > unchecked.high
    assert not {"one_reviewer", "second_opinions_open", "disputes_open"} & {
        *review(register).findings
    }


def test_a_lone_reviewer_looks_again_and_is_shown_as_one(register):
    register.quality.draw_sample(400, seed=1)
    left, right = waiting(register, "sample")
    said = (TRUTH[left] == TRUTH[right]) ^ (np.arange(400) % 20 == 0)
    import_verdicts(register, left, right, said)
    assert import_verdicts(register, left, right, said).count == 0
    assert work(register, "second", TRUTH) == review(register).second_own == 120
    assert work(register, "disagreements", TRUTH) > 5
    assert register.quality.assess(10).precision.estimate > 0.995
    assert "one_reviewer" in review(register).findings and not review(register).disputes


@pytest.mark.parametrize("queue", ["sample", "borderline"])
def test_nothing_shows_the_first_verdict_to_the_second_reviewer(register, bob, tmp_path, queue):
    run = register.runs.current
    register.quality.draw_sample(20, seed=1)
    register.review.set_double_share(1.0 if queue == "borderline" else 0.0)
    left, right = (int(side[0]) for side in waiting(register, "sample"))
    register.review.decide(run, left, right, "match", queue=queue, comment="plain twins")
    bob.store.refresh()
    names = [":".join(run.records.key(record)) for record in (left, right)]
    assert "plain twins" in str(register.exports.log.table()["action"].to_pylist())
    for log in (bob.exports.log.table(), bob.exports.log.latest(5)):
        assert not [said for said in log["action"].to_pylist() if "a match" in said]
    assert not len(bob.review.decisions(bob.runs.current, everything=True))
    with pytest.raises(Refused, match="second opinion"):
        bob.exports.why(*names)
    with pytest.raises(Refused, match="second opinion"):
        bob.exports.write("audit", tmp_path / "log.jsonl")
    assert work(bob, "second", TRUTH) == 1
    # After a borderline verdict, the sample has yet to ask about the pair.
    assert len(bob.review.decisions(bob.runs.current)) == 1 + (queue == "sample")


def test_verdicts_faster_than_reading_are_counted(register):
    register.quality.draw_sample(10, seed=1)
    for left, right in zip(*waiting(register, "sample"), strict=True):
        register.review.decide(
            register.runs.current, left, right, "match", queue="sample", seconds=0.1
        )
    assert review(register).hasty == 10 and "hasty" in review(register).findings
