"""What a Splink model file may hold, and what is refused."""

import pyarrow as pa
import pytest
import splink.comparison_level_library as cll
import splink.comparison_library as cl
from splink import block_on

from cutline.errors import InputError
from cutline.interop.splink.model import SplinkModel
from cutline.records.read import read_records
from cutline.runs.linking import link_records
from tests.support import splink


def read_splink_model(path):
    return SplinkModel.read(path).model


def with_level(condition):
    settings = splink.settings_of([cl.ExactMatch("surname")])
    settings["comparisons"][0]["comparison_levels"][1]["sql_condition"] = condition
    return settings


@pytest.mark.parametrize(
    ("condition", "named"),
    [
        ("hamming(a_l, a_r) <= 1", "HAMMING"),
        ("array_cosine_similarity(a_l, a_r) >= 0.9", "COSINE"),
        ("soundex(a_l) = soundex(a_r)", "SOUNDEX"),
        ("levenshtein(a_l, a_r) >= 2", ">= 2"),
        ("levenshtein(a_l, a_l) <= 2", "a_l, a_l"),
        ("lower(a_l) = a_r", "LOWER"),
        ("NOT a_l = a_r", "NOT"),
        ("a_l = 'x' AND a_r = 'x'", "'x'"),
        ("regexp_extract(a_l, '^x') = regexp_extract(a_r, '^x')", "REGEXP_EXTRACT"),
        ("trim(a_l, 'x') = trim(a_r, 'x')", "TRIM"),
        ("b_l IS NOT NULL AND a_l = a_r", "b_l"),
        ("abs(a_l - a_r) / a_l < 0.1", "ABS"),
        ("(SELECT 1) = 1", "SELECT"),
        ("a_l = a_r; DROP TABLE people", "surname"),
        ("a_l = = (", "cannot be parsed"),
        ("", "cannot be parsed"),
        ("substr(a_l, 1e999, 4) = substr(a_r, 1e999, 4)", "SUBSTRING"),
        ("substr(a_l, 1.5, 4) = substr(a_r, 1.5, 4)", "SUBSTRING"),
        ("left(a_l, 99999999999999999999) = left(a_r, 99999999999999999999)", "LEFT"),
    ],
)
def test_a_condition_with_no_exact_equivalent_is_refused_by_name(condition, named, tmp_path):
    with pytest.raises(InputError, match="comparison “surname”") as refusal:
        read_splink_model(splink.save(with_level(condition), tmp_path))
    assert named in str(refusal.value)


@pytest.mark.parametrize(
    ("rule", "named"),
    [
        ("l.a = r.a AND levenshtein(l.b, r.b) < 3", "LEVENSHTEIN"),
        (block_on("lower(tags)", arrays_to_explode=["tags"]), "LOWER"),
    ],
)
def test_a_blocking_rule_with_no_exact_equivalent_is_refused_by_name(rule, named, tmp_path):
    settings = splink.settings_of([cl.ExactMatch("surname")], [rule])
    with pytest.raises(InputError, match=named):
        read_splink_model(splink.save(settings, tmp_path))


def test_sql_that_trips_the_parser_is_refused(tmp_path):
    settings = with_level("abs(date_diff()) <= 5") | {"sql_dialect": "spark"}
    with pytest.raises(InputError, match="comparison “surname”"):
        read_splink_model(splink.save(settings, tmp_path))


def test_a_null_level_that_is_not_first_is_refused(tmp_path):
    levels = [cll.ExactMatchLevel("a"), cll.NullLevel("b"), cll.ElseLevel()]
    with pytest.raises(InputError, match="null level"):
        read_splink_model(
            splink.save(splink.settings_of([cl.CustomComparison(levels, "a")]), tmp_path)
        )


@pytest.mark.parametrize("text", ["", "[]", "{", '{"link_type": "dedupe_only"}'])
def test_a_file_that_is_no_model_says_what_to_use(text, tmp_path):
    (tmp_path / "model.json").write_text(text)
    with pytest.raises(InputError, match="save_model_to_json"):
        read_splink_model(tmp_path / "model.json")


def test_a_version_4_file_reads_as_version_5_does(tmp_path):
    new = splink.settings_of([cl.NameComparison("forename")], [block_on("dob")])
    expected = read_splink_model(splink.save(new, tmp_path))
    del new["match_weight_column_prefix"]
    old = new | {
        "bayes_factor_column_prefix": "bf_",
        "blocking_rules_to_generate_predictions": ["l.dob = r.dob"],
    }
    assert read_splink_model(splink.save(old, tmp_path)) == expected


def test_a_frequency_weight_of_zero_counts_as_one(tmp_path):
    settings = splink.settings_of([cl.NameComparison("forename")])
    settings["comparisons"][0]["comparison_levels"][1]["tf_adjustment_weight"] = 0
    levels = read_splink_model(splink.save(settings, tmp_path)).spec.comparisons[0].levels
    assert [level.frequency_weight for level in levels[:2]] == [1, 0]


def scored(settings, folder):
    imported = SplinkModel.read(splink.save(settings, folder))
    return link_records(read_records({"people": splink.typed_people(20, seed=1)}), imported.model)


def test_a_model_that_links_refuses_a_single_file(tmp_path):
    with pytest.raises(InputError, match="link_only"):
        scored(splink.settings_of([cl.ExactMatch("surname")], link_type="link_only"), tmp_path)


def test_a_gap_between_numbers_refuses_a_column_of_words(tmp_path):
    with pytest.raises(InputError, match="“surname” as a number"):
        scored(with_level("abs(surname_l - surname_r) <= 3"), tmp_path)


def test_a_percentage_refuses_the_numbers_on_which_splink_goes_astray(tmp_path):
    with pytest.raises(InputError, match="negative"):
        level = cll.PercentageDifferenceLevel("lon", 0.1).get_comparison_level("duckdb")
        scored(with_level(level.sql_condition), tmp_path)


def test_a_start_refuses_the_empty_strings_that_begin_everything_in_splink(tmp_path):
    sql = "starts_with(surname_l, surname_r) OR starts_with(surname_r, surname_l)"
    records = read_records({"people": pa.table({"id": ["a", "b"], "surname": ["", "Lee"]})})
    with pytest.raises(InputError, match="any empty string"):
        link_records(records, read_splink_model(splink.save(with_level(sql), tmp_path)))
