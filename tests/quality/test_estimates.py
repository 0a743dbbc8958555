import numpy as np
import pytest
from scipy import stats

from cutline.engine.scoring.pairs import probability
from cutline.quality.design import draw
from cutline.quality.estimator import SampleEvidence
from cutline.quality.figures import Figures
from cutline.quality.gamma import lower_limit, upper_limit
from cutline.quality.labels import Labels, reached_labels
from cutline.quality.planner import Planner
from cutline.quality.rates import rates
from cutline.quality.strata import Strata
from cutline.quality.tally import Tally
from cutline.review.log import MATCH, NON_MATCH, UNSURE
from cutline.review.state import UNDECIDED
from tests.support.sampling import NOTHING_LOST, RATES, Population, frame_at, said_once

THRESHOLDS = (-5, 0, 4, 12)


@pytest.fixture(scope="module")
def good():
    return Population.invented(40_000)


@pytest.fixture(scope="module")
def bad():
    return Population.invented(40_000, shift=6, noise=5)


@pytest.mark.parametrize("model", ["good", "bad"])
@pytest.mark.parametrize(
    "plan",
    [{}, {"finished": 0.5}, {"further": 400}, {"hesitant": 0.4}],
    ids=["whole", "half", "two waves", "skips"],
)
def test_intervals_cover_the_truth(request, model, plan):
    population = request.getfixturevalue(model)
    covered, widths = population.coverage(population.samples(200, 400, **plan), THRESHOLDS)
    assert covered.min() >= 0.93
    assert np.median(widths) < 0.2


def test_estimates_are_unbiased_under_a_bad_model(bad):
    estimates = [
        bad.figures(sample).assess(0).precision.estimate for sample in bad.samples(200, 400)
    ]
    assert np.mean(estimates) == pytest.approx(bad.truth().assess(0).precision.estimate, abs=0.005)


def test_intervals_narrow_as_labels_arrive(good):
    widths = [
        good.coverage(good.samples(10, 600, **plan), [0])[1][:2, 0]
        for plan in ({"finished": 0.25}, {"finished": 0.5}, {}, {"further": 600})
    ]
    assert (np.diff(widths, axis=0) < 0).all()


def test_a_census_is_exact():
    population = Population.invented(300, noise=3)
    found = population.figures(next(population.samples(1, 1000))).assess(1)
    for name in RATES:
        rate, true = getattr(found, name), getattr(population.truth().assess(1), name)
        assert [rate.low, rate.estimate, rate.high] == pytest.approx([true.estimate] * 3)


def test_an_unsampled_stratum_is_unknown():
    strata = Strata(np.repeat([0, 1], 100), np.array([0.0, 1.0]))
    evidence = SampleEvidence(strata, Labels(np.arange(100, 200), np.full(100, MATCH)))
    tally = evidence.between(np.array([0]), np.array([100]))
    assert (tally.low[0], tally.high[0]) == (0, 100)


def test_a_clean_stratum_is_not_taken_to_be_free_of_errors():
    strata = Strata(np.zeros(100_000, np.int16), np.ones(1))
    evidence = SampleEvidence(strata, Labels(np.arange(100), np.full(100, MATCH)))
    assert evidence.within(np.ones(100_000, bool)).low[0] == pytest.approx(96_500, abs=100)


def test_unsure_counts_both_ways():
    verdicts = np.repeat([MATCH, NON_MATCH, UNSURE], [6, 2, 2])
    evidence = SampleEvidence(Strata(np.zeros(10), np.ones(1)), Labels(np.arange(10), verdicts))
    tally = evidence.within(np.ones(10, bool))
    assert (tally.low[0], tally.matches[0], tally.high[0]) == (6, 7.5, 8)


def test_a_mask_and_a_range_agree(bad):
    evidence = bad.figures(next(bad.samples(1, 300, hesitant=0.3))).evidence
    by_range = evidence.between(np.array([12_345]), np.array([40_000]))
    by_mask = evidence.within(np.arange(40_000) >= 12_345)
    assert np.allclose(list(vars(by_mask).values()), list(vars(by_range).values()))


@pytest.mark.parametrize("events", [1, 5, 40])
def test_equal_weights_give_the_poisson_limits(events):
    weight = np.array([1e6])
    low = lower_limit(events * weight, events * weight**2, 0.025)[0] / 1e6
    high = upper_limit(events * weight, events * weight**2, weight, 0.025)[0] / 1e6
    assert stats.poisson.sf(events - 1, low) == pytest.approx(0.025, abs=1e-4)
    mid_p = stats.poisson.cdf(events, high) - stats.poisson.pmf(events, high) / 2
    assert mid_p == pytest.approx(0.025, abs=1e-4)


def test_a_skipped_pair_is_unsure_and_a_stray_answer_waits():
    verdicts = np.array([MATCH, UNDECIDED, NON_MATCH, *[UNDECIDED] * 20, MATCH])
    labels = reached_labels(np.arange(24), np.ones(24, int), said_once(verdicts))
    assert labels.verdicts.tolist() == [MATCH, UNSURE, NON_MATCH]


@pytest.mark.parametrize("size", [1, 7, 100, 1000])
def test_a_wave_has_its_size_and_no_repeats(good, size):
    sample = next(good.samples(1, size, further=size))
    assert len(set(sample.design.rows)) == 2 * size


def test_every_pair_can_be_picked_with_its_recorded_probability():
    population = Population.invented(400)
    samples = list(population.samples(500, 60))
    design = samples[0].design
    picked = np.bincount(np.concatenate([s.design.rows for s in samples]), minlength=400)
    assert picked.min() > 0
    assert (1 / design.inclusion).sum() == pytest.approx(400)
    assert picked[design.rows] / 500 == pytest.approx(design.inclusion, abs=0.08)


def test_the_first_half_of_the_order_takes_half_of_each_stratum(good):
    wave = good.wave(600)
    rows = draw(wave, np.random.default_rng(0))
    assert np.abs(wave.design.strata.count(rows[:300]) - wave.counts / 2).max() <= 1.5


def test_equal_weights_share_a_stratum():
    weight = np.repeat([-8.0, -1.0, 3.0, 9.0], [5000, 300, 200, 500])
    strata = Population(frame_at(weight), weight > 0).wave(900).design.strata
    assert sorted(strata.sizes) == [200, 300, 500, 5000]


def test_a_further_wave_goes_where_the_model_proved_wrong():
    weight = np.repeat([-9.0, 9.0], 20_000)
    is_match = (weight > 0) & (np.arange(40_000) % 2 == 0)
    population = Population(frame_at(weight), is_match)
    wave = population.wave(400, next(population.samples(1, 200)))
    assert wave.counts[wave.design.strata.of_row[-1]] > 350


def test_the_planned_size_gives_about_the_wanted_margin(good):
    planner = Planner(good.truth(), 0, good.wave, None, 40_000)
    plan = planner.plan(0.015)
    widths = good.coverage(good.samples(20, plan.size), [0])[1]
    assert 0.009 < widths[:2].max() < 0.018


def test_newly_kept_pairs_are_guessed_at_by_their_own_probability(good):
    sample, added = next(good.samples(1, 300)), np.repeat([-9.9, 60.0], [50_000, 5_000])
    order = np.argsort(np.append(good.frame.weight, added), kind="stable")
    weight = np.append(good.frame.weight, added)[order]
    before = np.where(order < len(good.is_match), order, -1)
    evidence = sample.over(before, probability(weight)).evidence
    found = Figures(weight, evidence, NOTHING_LOST).match_share(weight == 60)
    assert (found.estimate, found.low) == (pytest.approx(1), 0)


def tally(pairs, low, matches, high):
    return Tally(*np.array([[pairs], [matches], [matches], [matches], [low], [high]], float))


def test_a_limit_does_not_stop_just_short_of_whole_counts_that_are_both_possible():
    found = rates(tally(891, 860, 862, 863), tally(527, 11, 11.6, 25), NOTHING_LOST)
    assert found.recall.high[0] == pytest.approx(863 / (863 + 11), abs=1e-12)
    assert found.f1.high[0] == pytest.approx(2 * 863 / (863 + 11 + 891), abs=1e-12)


def test_a_rate_estimated_at_zero_allows_for_doubt_about_its_denominator():
    found = rates(tally(31, 0, 0, 31), tally(130_000, 5000, 10_000, 20_000), NOTHING_LOST)
    assert found.recall.high[0] > 31 / 9000
