import numpy as np
import pyarrow.compute as pc
import pytest

from cutline.governance import extract_sample, staleness
from cutline.governance.identity import Identity
from cutline.governance.staleness import past_limits
from cutline.project import Project
from cutline.records.read import read_records
from cutline.synthetic import noise
from cutline.synthetic.people import changed_register, people


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with Project.create(tmp_path_factory.mktemp("drift"), Identity.generate("Owner")) as made:
        made.runs.link(people(2000).records())
        yield made


def alarms(project, dataset):
    project.runs.link(dataset.records())
    state = project.governance.state
    past = past_limits(state.drift.action.shifts, state.policy.limits)
    return {(shift.field, shift.measure) for shift in past}


def altered(column, change):
    def reshape(table):
        values = change(np.random.default_rng(1), table[column].combine_chunks())
        return table.set_column(table.column_names.index(column), column, values)

    return people(2000, 7).reshaped(reshape)


@pytest.mark.parametrize(("size", "seed"), [(60, 1), (60, 2), (300, 3), (2000, 4), (5000, 5)])
def test_a_fresh_sample_of_any_size_raises_no_alarm_but_for_shrinking(project, size, seed):
    assert alarms(project, people(size, seed)) == ({("register", "size")} if size < 2000 else set())


@pytest.mark.parametrize(("size", "drifted"), [(1200, False), (1000, True), (1, True)])
def test_a_source_that_shrinks_by_half_or_to_one_record_has_drifted(project, size, drifted):
    project.runs.link(read_records({"register": people(2000).table.slice(0, size)}))
    assert ("drift:size" in staleness.drifted(project.governance.state)) == drifted


def test_households_with_many_duplicates_raise_no_alarm(tmp_path):
    with Project.create(tmp_path, Identity.generate("Owner")) as project:
        project.runs.link(people(500, duplicates=0.7).records())
        for seed in range(1, 6):
            assert alarms(project, people(500, seed, duplicates=0.7)) == set()


def test_a_changed_register_raises_the_alarm(project):
    assert ("email", "missing") in alarms(project, changed_register(2000, 3))


def test_a_field_that_empties_is_named_and_no_other_is(project):
    found = alarms(project, altered("postcode", lambda rng, v: noise.blank(rng, v, 0.3)))
    assert {item for item in found if item[1] != "weights"} == {("postcode", "missing")}


def test_a_value_that_takes_over_moves_frequencies_and_u(project):
    found = alarms(project, altered("surname", lambda rng, v: noise.replace(rng, v, 0.3, "Novak")))
    assert {("surname", "values"), ("surname", "u")} <= found


def test_a_shift_among_rare_values_is_seen(project):
    def younger(_, dates):
        return pc.replace_substring_regex(dates, "^19[3-6]", "200")

    assert ("dob", "values") in alarms(project, altered("dob", younger))


@pytest.mark.parametrize("change", ["swapped", "cut short"])
def test_a_small_release_shows_a_column_that_was_swapped_or_cut_short(project, change):
    def reshape(table):
        short = pc.utf8_slice_codeunits(table["first_name"], 0, 3)
        return table.set_column(1, "first_name", table["surname"] if change == "swapped" else short)

    assert ("first_name", "values") in alarms(project, people(1000, 8).reshaped(reshape))


def test_a_large_release_is_judged_on_a_part_of_its_entities(project, monkeypatch):
    monkeypatch.setattr(extract_sample, "MOST_RECORDS", 1000)
    assert alarms(project, people(5000, 9)) == set()
    assert ("email", "missing") in alarms(project, changed_register(5000, 9))


def test_a_trial_estimate_shows_the_weights_that_would_move_and_records_nothing(project):
    alarms(project, altered("surname", lambda rng, v: noise.replace(rng, v, 0.3, "Novak")))
    head = project.store.head
    changes = project.drift.re_estimate()
    assert min(c.re_estimated - c.now for c in changes if c.comparison == "surname") < -2
    assert project.store.head == head


def test_re_estimating_starts_afresh(tmp_path):
    with Project.create(tmp_path, Identity.generate("Owner")) as project:
        project.runs.link(people(600).records())
        project.runs.link(changed_register(600, 3).records(), re_estimate=True)
        assert project.governance.state.baseline is None
