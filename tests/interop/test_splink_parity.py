"""An imported model against the real Splink, and the same model exported again."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import splink.comparison_level_library as cll
import splink.comparison_library as cl
from splink import ColumnExpression, block_on

from cutline.interop.splink.model import SplinkModel
from cutline.interop.splink.writing import prepared_records, to_splink
from cutline.project import Project
from cutline.records.read import read_records
from cutline.runs.job import LinkJob
from tests.support import splink


def custom(name, *levels):
    return cl.CustomComparison([*levels, cll.ElseLevel()], name)


def sql(condition, **options):
    return {"sql_condition": condition, **options}


LIBRARY = {
    "exact": cl.ExactMatch("surname").configure(term_frequency_adjustments=True),
    "exact number": cl.ExactMatch("amount").configure(term_frequency_adjustments=True),
    "levenshtein": cl.LevenshteinAtThresholds("surname", [1, 2]),
    "damerau": cl.DamerauLevenshteinAtThresholds("forename", [1, 2]),
    "jaro": cl.JaroAtThresholds("forename", [0.9, 0.7]),
    "jaro-winkler": cl.JaroWinklerAtThresholds("forename", [0.9, 0.8, 0.6]),
    "jaccard": cl.JaccardAtThresholds("whole_name", [0.8, 0.5]),
    "name": cl.NameComparison("forename", dmeta_col_name="tags"),
    "forename and surname": cl.ForenameSurnameComparison("forename", "surname"),
    "joined names": cl.ForenameSurnameComparison(
        "forename", "surname", forename_surname_concat_col_name="whole_name"
    ),
    "birth date as text": cl.DateOfBirthComparison("dob", input_is_string=True),
    "bad dates kept": cl.DateOfBirthComparison(
        "dob", input_is_string=True, invalid_dates_as_null=False
    ),
    "birth date, day first": cl.DateOfBirthComparison(
        "uk_dob", input_is_string=True, datetime_format="%d/%m/%Y"
    ),
    "typed birth date": cl.DateOfBirthComparison("born", input_is_string=False),
    "date gap": cl.AbsoluteDateDifferenceAtThresholds(
        "born", input_is_string=False, metrics=["day", "month"], thresholds=[1, 1]
    ),
    "time gap": cl.AbsoluteTimeDifferenceAtThresholds(
        "seen", input_is_string=True, metrics=["minute", "hour"], thresholds=[20, 1]
    ),
    "typed time gap": cl.AbsoluteTimeDifferenceAtThresholds(
        "stamp", input_is_string=False, metrics=["minute", "hour"], thresholds=[20, 1]
    ),
    "date arithmetic": custom(
        "days apart",
        cll.NullLevel("born"),
        sql("abs(born_l - born_r) <= 1"),
        sql("abs(date_diff('day', born_l, born_r)) < 30"),
        sql("year(born_l) = year(born_r) AND date_part('day', born_l) = date_part('day', born_r)"),
        sql("extract(month FROM born_l) = extract(month FROM born_r)"),
        sql("abs(CAST(born_l AS DATE) - CAST(born_r AS DATE)) <= 3000"),
    ),
    "email": cl.EmailComparison("email"),
    "postcode": cl.PostcodeComparison("postcode"),
    "postcode and place": cl.PostcodeComparison(
        "postcode", invalid_postcodes_as_null=True, lat_col="lat", long_col="lon"
    ),
    "arrays": cl.ArrayIntersectAtSizes("tags", [2, 1]),
    "km": cl.DistanceInKMAtThresholds("lat", "lon", [0.5, 10]),
    "number gaps": custom(
        "amount",
        cll.NullLevel("amount"),
        cll.AbsoluteDifferenceLevel("amount", 1),
        cll.PercentageDifferenceLevel("amount", 0.1),
    ),
    "no null level": custom("surname", cll.ExactMatchLevel("surname")),
    "functions": custom(
        "start of name",
        cll.NullLevel("forename"),
        cll.ExactMatchLevel(ColumnExpression("forename").lower().substr(1, 3)),
        cll.Or(
            cll.ExactMatchLevel(ColumnExpression("surname").substr(4, 2)),
            sql("right(trim(upper(surname_l)), 2) = right(trim(upper(surname_r)), 2)"),
        ),
        sql("3 > levenshtein(surname_r, surname_l)"),
    ),
    "shortened": custom(
        "forename",
        cll.NullLevel("forename"),
        sql("starts_with(forename_l, forename_r) OR starts_with(forename_r, forename_l)"),
    ),
    "later": custom(
        "born", cll.NullLevel("born"), sql("EPOCH(born_r) - EPOCH(born_l) BETWEEN 0 AND 864000")
    ),
    "one-sided": custom(
        "swap", cll.NullLevel("forename"), cll.ColumnsReversedLevel("forename", "surname")
    ),
    "frequency options": custom(
        "surname",
        cll.NullLevel("surname"),
        cll.ExactMatchLevel("surname").configure(
            tf_adjustment_column="surname", tf_minimum_u_value=0.1
        ),
        cll.LevenshteinLevel("surname", 1).configure(
            tf_adjustment_column="surname", tf_adjustment_weight=0.5
        ),
        cll.LevenshteinLevel("surname", 3).configure(
            tf_adjustment_column="forename", disable_tf_exact_match_detection=True
        ),
    ),
}
ONE = {"people": splink.typed_people(70, seed=1)}
TWO = {"second": splink.typed_people(40, seed=2), "first": splink.typed_people(45, seed=3)}
RULES = [
    block_on("surname", "substr(forename, 1, 2)"),
    block_on("born"),
    "l.forename = r.surname AND l.surname = r.forename",
    "(l.email = r.email OR l.lat = r.lat) AND lower(l.postcode) = lower(r.postcode)",
]
MIXED = [LIBRARY[name] for name in ("joined names", "birth date as text", "email", "postcode")]


def scored_by_both(settings, tables, folder):
    imported = SplinkModel.read(splink.save(settings, folder))
    outcome = imported.applied_to(LinkJob(tables)).score()
    ours = splink.weights_of_cutline(outcome.scorer.records, outcome.pairs)
    return ours, splink.weights_of_splink(splink.predict(settings, tables), next(iter(tables)))


def assert_alike(ours, theirs):
    assert len({round(weight, 6) for weight in theirs.values()}) > 1
    assert ours == pytest.approx(theirs, abs=1e-6)


@pytest.mark.parametrize("name", LIBRARY)
def test_each_comparison_weighs_every_pair_as_splink_does(name, tmp_path):
    settings = splink.settings_of([LIBRARY[name]])
    assert_alike(*scored_by_both(settings, ONE, tmp_path))


@pytest.mark.parametrize(
    ("link_type", "tables"), [("dedupe_only", ONE), ("link_only", TWO), ("link_and_dedupe", TWO)]
)
@pytest.mark.parametrize(
    "more_rules",
    [
        [],
        ["l.forename = r.surname"],
        [
            block_on("year(born)", "forename"),
            block_on("year(try_strptime(uk_dob, '%d/%m/%Y'))", "lat"),
        ],
        [block_on("tags", "substr(surname, 1, 1)", arrays_to_explode=["tags"])],
    ],
)
def test_blocking_and_the_floor_keep_the_same_pairs(link_type, tables, more_rules, tmp_path):
    settings = splink.settings_of(MIXED, RULES + more_rules, link_type)
    settings["probability_two_random_records_match"] = 0.001
    ours, theirs = scored_by_both(settings, tables, tmp_path)
    assert len(theirs) < len(splink.predict(settings, tables, floor=None))
    assert_alike(ours, theirs)


def test_an_untrained_model_takes_splinks_defaults_and_says_so(tmp_path):
    comparisons = [*MIXED, LIBRARY["exact number"], LIBRARY["arrays"]]
    settings = splink.settings_of(comparisons, trained=False)
    assert_alike(*scored_by_both(settings, ONE, tmp_path))
    model = SplinkModel.read(tmp_path / "model.json").model
    fits = [fit for levels in model.levels.values() for fit in levels]
    assert {model.prior.origin} | {fit.m.origin for fit in fits} == {"default"}
    assert len(model.doubts) > len(comparisons)


def test_an_imported_model_goes_back_to_splink_unchanged(tmp_path):
    names = ["frequency options", "jaccard", "birth date as text", "time gap", "number gaps"]
    comparisons = [LIBRARY[name] for name in (*names, "postcode and place", "arrays", "functions")]
    imported = SplinkModel.read(splink.save(splink.settings_of(comparisons, RULES), tmp_path))
    with Project.create(tmp_path / "project") as project:
        run = project.runs.link(read_records(ONE), model=imported.model).run
        ours = splink.weights_of_cutline(run.records, run.pairs)
        translation = to_splink(run)
        assert len(translation.notes) == 1
        for table in (ONE["people"], prepared_records(run)):
            theirs = splink.predict(translation.settings, {"people": table})
            assert_alike(ours, splink.weights_of_splink(theirs, "people"))
    assert_alike(ours, scored_by_both(translation.settings, ONE, tmp_path)[0])


def test_ids_that_are_text_order_a_one_sided_test_as_text(tmp_path):
    table = ONE["people"]
    ids = pa.array([f"p{number}" for number in table["unique_id"].to_pylist()])
    tables = {"people": table.set_column(0, "unique_id", ids)}
    assert_alike(*scored_by_both(splink.settings_of([LIBRARY["one-sided"]]), tables, tmp_path))


def with_blanks(table):
    """Some missing text as the empty string, and some as a space."""
    for name in ("forename", "surname", "whole_name", "dob", "postcode", "email"):
        values = table[name].to_pylist()
        values = [("", "", " ", None)[n % 4] if v is None else v for n, v in enumerate(values)]
        table = table.set_column(table.column_names.index(name), name, pa.array(values))
    return table


BLANKS = {
    name: LIBRARY[name]
    for name in (
        *("exact", "levenshtein", "jaro", "jaro-winkler", "name", "joined names", "email"),
        *("postcode", "birth date as text", "functions", "frequency options"),
    )
} | {
    "nullif": cl.ExactMatch(ColumnExpression("surname").nullif("")),
    "empty is null": custom(
        "surname",
        sql(
            "surname_l IS NULL OR surname_r IS NULL OR surname_l = '' OR surname_r = ''",
            is_null_level=True,
        ),
        cll.ExactMatchLevel("surname"),
    ),
    "no exact level": custom(
        "surname", cll.NullLevel("surname"), cll.JaroWinklerLevel("surname", 0.9)
    ),
}


@pytest.mark.parametrize("name", BLANKS)
def test_blank_text_is_a_value_as_it_is_in_splink(name, tmp_path):
    tables = {"people": with_blanks(ONE["people"])}
    assert_alike(*scored_by_both(splink.settings_of([BLANKS[name]]), tables, tmp_path))


def test_blank_text_blocks_and_survives_in_a_project_that_ignored_it(tmp_path):
    tables = {name: with_blanks(table) for name, table in TWO.items()}
    settings = splink.settings_of(MIXED, RULES, "link_only")
    imported = SplinkModel.read(splink.save(settings, tmp_path))
    with Project.create(tmp_path / "project") as project:
        project.runs.link(read_records(tables))
    with Project.open(tmp_path / "project") as project:
        assert "" not in project.runs.current.records.table["surname"].to_pylist()
        run = project.runs.link(model=imported.model).run
        ours = splink.weights_of_cutline(run.records, run.pairs)
    assert_alike(ours, splink.weights_of_splink(splink.predict(settings, tables), ""))


def test_a_later_link_needs_no_option_to_score_as_splink_does(cli, tmp_path):
    settings, file = splink.settings_of([LIBRARY["one-sided"]]), tmp_path / "people.parquet"
    pq.write_table(ONE["people"], file)
    link = ("link", file, "--project", tmp_path / "project")
    assert cli(*link, "--splink-model", splink.save(settings, tmp_path)).code == 0
    later = with_blanks(splink.typed_people(60, seed=5))
    pq.write_table(later, file)
    assert "blank text, which counts as a value" in cli(*link).err
    with Project.open(tmp_path / "project") as project:
        run = project.runs.current
        ours = splink.weights_of_cutline(run.records, run.pairs)
    assert cli(*link, "--re-estimate").code == 0
    theirs = splink.predict(settings, {"people": later})
    assert_alike(ours, splink.weights_of_splink(theirs, "people"))


@pytest.mark.parametrize("link_type", ["link_only", "link_and_dedupe"])
def test_one_table_with_a_source_column_is_linked_and_imported_as_in_splink(link_type, tmp_path):
    named = (t.append_column("source_dataset", pa.repeat(n, len(t))) for n, t in TWO.items())
    stacked = pa.concat_tables(named)
    stacked = {"stacked": stacked.take(np.random.default_rng(0).permutation(len(stacked)))}
    settings = splink.settings_of(MIXED, RULES, link_type)
    ours, theirs = scored_by_both(settings, stacked, tmp_path)
    assert_alike(ours, theirs)
    with Project.create(tmp_path / "project") as project:
        project.imports.pairs(splink.predict(settings, stacked), records=stacked)
        run = project.runs.current
        assert_alike(splink.weights_of_cutline(run.records, run.pairs), theirs)
