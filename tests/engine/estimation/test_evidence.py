"""Evidence counts once, and near agreement is not taken for somebody else."""

import numpy as np

from cutline.engine.blocking import choose
from cutline.engine.estimation import sample
from cutline.engine.model import census
from cutline.engine.scoring.scorer import prepare
from cutline.records.values import Values
from cutline.runs.linking import link_records
from cutline.spec.draft import draft_spec
from cutline.spec.priors import Priors
from cutline.synthetic.people import people
from tests.support.engine import link_unaided, pair_counts, records_of


def words(rng, size, length):
    return np.array(
        ["".join(row) for row in rng.choice([*"abcdefghiklmnoprstuvwy"], (size, length))]
    )


def test_namesakes_whose_emails_are_made_of_their_names_stay_apart():
    rng, size, copies = np.random.default_rng(0), 4000, 300
    first, last = rng.choice(words(rng, 12, 6), size), rng.choice(words(rng, 60, 7), size)
    numbers = rng.permutation(np.arange(10_000, 10_000 + size * 2))[:size]
    emails = [f"{a}.{b}{n}@mail.example" for a, b, n in zip(first, last, numbers, strict=True)]
    born = (np.datetime64("1940-01-01") + rng.integers(25_000, size=size)).astype(str)
    rows = np.append(np.arange(size), np.arange(copies))
    columns = {"first_name": first, "surname": last, "dob": born, "email": np.array(emails)}
    records = records_of(**{name: cells[rows].tolist() for name, cells in columns.items()})
    outcome, entities = link_unaided(records)
    both, found, true = pair_counts(records, entities.labels, rows)
    assert both == true
    assert both / found > 0.97
    corrected = {frozenset(each.names) for each in outcome.scorer.model.corrections}
    assert {"email", "surname"} in corrected


def test_a_name_with_two_slips_is_not_at_the_last_level():
    data = people(300, 1).records()
    records = records_of(first_name=["molly", "moiiy", "mia", "ava"])
    spec = draft_spec(data)
    named = tuple(c for c in spec.comparisons if c.name == "first_name")
    named = tuple(c.model_copy(update={"levels": c.levels[:-2] + c.levels[-1:]}) for c in named)
    comparer = prepare(records, spec.model_copy(update={"comparisons": named})).comparer
    slipped, other = comparer.gammas(np.array([0, 2]), np.array([1, 3]))[:, 0]
    assert named[0].level(slipped).title == "two edits"
    assert other == 0


def test_pairs_drawn_from_a_pool_stand_for_as_many_as_agree(monkeypatch):
    monkeypatch.setattr(sample, "POOL", 1500)
    records = people(4000, 1).records()
    spec = draft_spec(records)
    taken = prepare(records, spec, by_lot=True)
    drawn = sample.TrainingPairs.draw(taken.comparer, spec)
    np.testing.assert_allclose(drawn.pairs.weight.sum(), drawn.total, rtol=0.05)
    for name in ("first_name", "city"):
        c = [each.name for each in spec.comparisons].index(name)
        agreeing = drawn.pairs.gammas[name] == len(spec.comparisons[c].levels) - 1
        np.testing.assert_allclose(
            drawn.pairs.weight[agreeing].sum(), taken.of(c).pairs[-1], rtol=0.2
        )


def test_a_field_of_many_values_is_counted_from_a_sample_of_records(monkeypatch):
    records = people(3000, 1).records()
    spec = draft_spec(records)
    c = [each.name for each in spec.comparisons].index("dob")
    whole = prepare(records, spec, by_lot=True).of(c).pairs
    monkeypatch.setattr(census, "MAX_ADJUSTED", 100)
    sampled = prepare(records, spec, by_lot=True).of(c)
    assert sampled.pairs[-1] == whole[-1]
    assert sampled.near is None
    np.testing.assert_allclose(sampled.pairs[whole > 2000], whole[whole > 2000], rtol=0.15)


def test_no_rule_is_bought_for_matches_that_would_not_be_kept(monkeypatch):
    monkeypatch.setattr(choose, "EXHAUSTIVE", 1000)
    records = people(3000, 1).records()
    fields = ["first_name", "surname", "dob", "postcode"]
    chooser = choose.RuleChooser(Values(records, draft_spec(records).fields), fields, False, 0)
    rules = chooser.choose(are_kept=lambda agreement: agreement["dob"] == 2)
    assert [str(rule) for rule in rules] == ["dob"]
    assert len(chooser.choose()) > 1


def test_pairs_that_others_join_show_that_matches_can_disagree():
    records = people(2000, 2, duplicates=0.7, mess=3.0).records()
    spec = draft_spec(records)
    found = [
        link_records(
            records, spec.model_copy(update={"priors": Priors(joined=joined)})
        ).scorer.model
        for joined in (0, 0.5)
    ]
    assert found[1].prior.count > found[0].prior.count
    assert found[1].levels["dob"][0].m.value > found[0].levels["dob"][0].m.value


def test_a_name_with_a_word_more_outranks_one_with_another_word():
    rng, size, twice = np.random.default_rng(1), 400, 60
    names = [f"{a} & {b} no 1 grill" for a, b in words(rng, 2 * size, 8).reshape(-1, 2)]
    streets = [f"{n} {word} street" for n, word in enumerate(words(rng, size, 7), 1)]
    neighbour, longer = names[-1].replace("grill", "cafes"), f"{names[-2]} house"
    records = records_of(
        title=[*names, *names[:twice], neighbour, longer],
        address=[*streets, *streets[:twice], streets[-1], streets[-2]],
    )
    scorer = link_unaided(records)[0].scorer
    pairs = scorer.score_pairs(np.array([size - 1, size - 2]), size + twice + np.arange(2))
    titles = [
        scorer.model.spec.comparisons[0].level(gamma).title for gamma in pairs.gammas["title"]
    ]
    assert titles[0].startswith("spelling 80%")
    assert titles[1] == "one is part of the other"
    assert pairs.gammas["title"][0] < pairs.gammas["title"][1]


def test_small_whole_numbers_are_codes():
    (table,) = people(400, 1).tables.values()
    regions = np.random.default_rng(0).integers(1, 21, 400).astype(str).tolist()
    spec = draft_spec(records_of(surname=table["surname"].to_pylist(), v7=regions))
    assert spec.field("v7").kind == "category"
