"""The fit does not depend on accidents of a file, and its numbers are possible."""

import numpy as np
import pytest

from cutline.engine.blocking import choose
from cutline.engine.blocking.blocks import all_pairs
from cutline.engine.estimation import sample
from cutline.engine.estimation.fit import fit
from cutline.engine.model import census
from cutline.engine.scoring.scorer import prepare
from cutline.records.lots import COPIES
from cutline.records.records import Records, Source
from cutline.spec.draft import draft_spec
from cutline.spec.priors import Priors
from cutline.synthetic.cases import CASES
from cutline.synthetic.people import linked_people, people
from tests.support.engine import every_pair, link_unaided, pair_counts, records_of


def f1(records, labels, truth):
    both, found, true = pair_counts(records, labels, truth)
    return 2 * both / (found + true)


def partition(labels):
    return np.unique(labels, return_index=True)[1][np.unique(labels, return_inverse=True)[1]]


@pytest.mark.parametrize("case", ["people", "two files", "businesses"])
def test_the_order_of_rows_changes_nothing(case, monkeypatch):
    # Limits so low that everything which can be sampled is.
    monkeypatch.setattr(choose, "EXHAUSTIVE", 100_000)
    monkeypatch.setattr(census, "JOIN_SIDE", 200)
    monkeypatch.setattr(census, "SAMPLE_SIDE", 200)
    monkeypatch.setattr(sample, "DRAWN", 1000)
    records = CASES[case](800, 3).records()
    numbers = np.arange(len(records))
    order = np.lexsort((np.random.default_rng(0).random(len(records)), records.source_of(numbers)))
    one, grouped = link_unaided(records)
    other, regrouped = link_unaided(records.rearranged(order, records.sources))
    assert one.scorer.model.spec == other.scorer.model.spec
    np.testing.assert_allclose(one.pairs.weight, other.pairs.weight, atol=1e-6)
    assert one.lost == other.lost
    assert (partition(grouped.labels[order]) == partition(regrouped.labels)).all()


def test_a_block_of_identical_rows_is_one_entity_and_spoils_nothing_else():
    data, copies = people(800, 2), 20_000
    records, rows = data.records(), np.append(np.arange(800), np.full(copies, 5))
    ids = records_of(a=[None] * len(rows)).ids
    swollen = Records((Source("register", len(rows)),), ids, records.table.take(rows), "id")
    outcome, entities = link_unaided(swollen)
    assert set(entities.labels[800:]) == {entities.labels[5]}
    assert len(outcome.pairs) < 2 * copies and outcome.lost < 100
    before = f1(records, link_unaided(records)[1].labels, data.entities)
    assert f1(records, entities.labels[:800], data.entities) == pytest.approx(before, abs=0.01)


def test_identical_rows_that_say_nothing_stay_apart():
    records = people(300, 2).records()
    columns = {
        name: records.table[name].to_pylist() + [None] * 5 * COPIES for name in records.columns
    }
    columns["region"][300:] = ["North"] * 5 * COPIES
    _, entities = link_unaided(records_of(**columns))
    assert len(set(entities.labels[300:])) == 5 * COPIES


@pytest.mark.parametrize("others", [0, 1, 4])
@pytest.mark.parametrize("sizes", [None, "two files"])
def test_a_few_rows_link_their_evident_matches(others, sizes):
    rows = [
        ("Amelia", "Thornton", "1984-03-12", "Leeds"),
        ("Rashid", "Okafor", "1961-11-30", "Bristol"),
        ("Mei", "Kowalski", "1999-07-04", "York"),
        ("Duncan", "Fairley", "1975-01-23", "Hull"),
        ("Ines", "Baptista", "1990-09-17", "Derby"),
        ("Tomas", "Vega", "1958-05-08", "Bath"),
    ][: 2 + others]
    rows += [("Amelia", "Thorntom", "1984-03-12", "Leeds"), rows[1]]
    columns = dict(
        zip(("first_name", "surname", "dob", "city"), zip(*rows, strict=True), strict=True)
    )
    _, entities = link_unaided(records_of(sizes and [2 + others, 2], **columns), False)
    assert entities.labels.tolist() == [*range(2 + others), 0, 1]


def test_the_census_of_two_files_counts_only_the_pairs_between_them():
    records = linked_people(150, 1).records()
    spec = draft_spec(records)
    counted = prepare(records, spec, by_lot=True)
    gammas = counted.comparer.gammas(*every_pair(records))
    for c, comparison in enumerate(spec.comparisons):
        direct = np.bincount(gammas[:, c] + 1, minlength=len(comparison.levels) + 1)[1:]
        np.testing.assert_allclose(counted.of(c).compared, direct)
    for fits in fit(records, spec).levels.values():
        assert sum(each.u.count for each in fits) <= all_pairs(records)


def test_a_pair_has_one_weight_wherever_it_is_shown(tmp_path):
    from cutline.project import Project

    with Project.create(tmp_path / "p") as project:
        run = project.runs.link(linked_people(200, 1).records(), one_to_one=True).run
        record, partner = int(run.pairs.left[-1]), int(run.pairs.right[-1])
        others = np.arange(200, 400, dtype=np.int32)
        weights = run.weigh(np.full(200, record), others).weight
        assert weights[partner - 200] == run.pairs.weight[-1]
        for other in (partner, *others[:5].tolist()):
            bits = {term.name: term.bits for term in run.explain(record, other)}
            assert sum(bits.values()) == pytest.approx(weights[other - 200])
            assert (bits["rivals"] < -5) == (other != partner)


def test_names_are_common_or_rare_within_a_nationality():
    data = CASES["nationalities"](6000, 1)
    outcome, entities = link_unaided(data.records())
    assert outcome.scorer.model.origins.comparison == "nationality"
    both, found, _ = pair_counts(data.records(), entities.labels, data.entities)
    assert both / found > 0.95
    assert link_unaided(people(1500).records())[0].scorer.model.origins is None


def test_a_model_stores_its_priors_and_classic_em_has_only_m_and_u():
    records = people(600).records()
    spec = draft_spec(records)
    full = fit(records, spec.model_copy(update={"priors": Priors(twins=0)}))
    assert (full.spec.priors.twins, full.twins) == (0, None)
    assert full.lookalikes and full.corrections
    classic = fit(records, spec.model_copy(update={"classic_em": True}))
    assert not (classic.alike_classes or classic.corrections)
    assert classic.spec.priors.sharpness == 1
    assert classic.rounds[-1].matches > 1.3 * full.rounds[-1].matches
