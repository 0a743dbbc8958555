import math
import tomllib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from rapidfuzz.distance import DamerauLevenshtein

from cutline.spec.spec import Spec
from cutline.synthetic import noise
from cutline.synthetic.cases import CASES
from cutline.synthetic.people import linked_people, people
from cutline.synthetic.pilot import FIELDS, pilot_pairs, pilot_spec
from cutline.synthetic.workload import workload


@pytest.mark.parametrize("case", CASES)
def test_a_seed_fixes_the_records_and_their_truth(case):
    first, again, other = (CASES[case](300, seed) for seed in (1, 1, 2))
    assert first.table == again.table != other.table
    assert first.truth() == again.truth()
    records = first.records()
    assert len(records) == len(first.entities) == len(pc.unique(records.ids))
    assert set(first.table.schema.types) == {pa.string()}


@pytest.mark.parametrize("share", [0, 0.01, 0.25])
def test_the_share_of_duplicates_is_as_asked(share):
    assert len(set(people(400, duplicates=share).entities)) == 400 * (1 - share)


def test_two_files_overlap_and_hold_nobody_twice():
    register, survey = map(set, np.split(linked_people(200, overlap=0.6).entities, 2))
    assert (len(register), len(survey), len(register & survey)) == (200, 200, 120)


def test_households_share_a_surname_and_postcode_without_being_one_person():
    table = people(1000, duplicates=0).table.drop_null()
    assert table.group_by(["surname", "postcode"]).aggregate([]).num_rows < 0.95 * table.num_rows


def test_a_typo_is_one_edit_in_any_script():
    names = ["Margaret", "Фёдорова", "建华", "سليمان", "x", None] * 200
    typed = noise.mistype(np.random.default_rng(0), pa.array(names), 1).to_pylist()
    edits = [DamerauLevenshtein.distance(a, b) for a, b in zip(names, typed, strict=True) if a]
    assert max(edits) == 1
    assert sum(edits) > 600


def test_the_wide_rules_give_about_85_million_pairs_at_a_million_records():
    size = 30_000
    data = workload(size)
    pairs = {}
    for name in ("surname", "dob", "postcode", "email"):
        counts = np.asarray(pc.value_counts(data.table[name].drop_null()).field("counts"))
        pairs[name] = (counts * (counts - 1) // 2).sum()
    # Pairs on names and dates grow as n². Postcodes and emails multiply with the records.
    scale = 1_000_000 / size
    chance = pairs["surname"] + pairs["dob"] - 1.5 * (size // 10)
    expected = chance * scale**2 + (pairs["postcode"] + pairs["email"]) * scale
    assert expected == pytest.approx(85e6, rel=0.05)


@pytest.mark.parametrize(
    ("threshold", "linked", "true"), [(0, 505, 392), (4, 386, 368), (8, 338, 335)]
)
def test_the_pilot_study_has_its_reference_counts(threshold, linked, true):
    def weight(pair):
        return sum(
            math.log2(m / u if pair[f"gamma_{field}"] else (1 - m) / (1 - u))
            for field, (m, u) in FIELDS.items()
        )

    links = [pair for pair in pilot_pairs().to_pylist() if weight(pair) >= threshold]
    assert (len(links), sum(pair["is_match"] for pair in links)) == (linked, true)


def test_the_pilot_spec_fixes_every_value():
    spec = Spec.model_validate(tomllib.loads(pilot_spec()))
    assert [(c.levels[0].m, c.levels[0].u) for c in spec.comparisons] == list(FIELDS.values())
