"""Pairs that were scored or compared elsewhere."""

import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import splink.comparison_library as cl

from cutline.errors import InputError
from cutline.interop.readers.pairs import PairFiles, read_pairs
from cutline.project import Project
from cutline.records.write import write_table
from cutline.synthetic.pilot import FIELDS, pilot_pairs, pilot_spec
from tests.support import splink


@pytest.fixture
def file(tmp_path):
    def write(text, name="pairs.csv"):
        (tmp_path / name).write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
        return tmp_path / name

    return write


def weights(read):
    keys = splink.weights_of_cutline(read.records, read.pairs)
    return {"".join(sorted(key for _, key in pair)): weight for pair, weight in keys.items()}


def test_the_pilot_study_gives_its_reference_figures(cli, file, tmp_path):
    write_table(pilot_pairs(), tmp_path / "pilot.csv")
    spec, folder = file(pilot_spec(), "spec.toml"), tmp_path / "project"
    assert cli("import", folder, "pairs", tmp_path / "pilot.csv", "--spec", spec).code == 0
    for bits, links, true in ((0, 505, 392), (4, 386, 368), (8, 338, 335)):
        found = cli("quality", folder, "--threshold", bits, "--json").json
        assert (found["basis"], found["accepted"]) == ("truth", links)
        assert found["precision"]["estimate"] == pytest.approx(true / links)
        assert found["recall"]["estimate"] == pytest.approx(true / 400)


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".xlsx", ".jsonl"])
def test_exported_pairs_import_again_unchanged(suffix, cli, file, tmp_path):
    write_table(pilot_pairs().slice(350, 100), tmp_path / "pilot.csv")
    spec = file(pilot_spec(), "spec.toml")
    cli("import", tmp_path / "a", "pairs", tmp_path / "pilot.csv", "--spec", spec)
    cli("export", tmp_path / "a", "pairs", "--out", tmp_path / f"out{suffix}")
    assert cli("import", tmp_path / "b", "pairs", tmp_path / f"out{suffix}").code == 0
    tables = []
    for name in "ab":
        cli("export", tmp_path / name, "pairs", "--out", tmp_path / f"{name}.parquet")
        tables.append(pd.read_parquet(tmp_path / f"{name}.parquet").set_index("id_l").sort_index())
    pd.testing.assert_frame_equal(*tables)


def test_levels_with_no_m_and_u_are_estimated(tmp_path):
    write_table(pilot_pairs(), tmp_path / "pilot.parquet")
    model = read_pairs(PairFiles(tmp_path / "pilot.parquet")).model
    for name, (m, u) in FIELDS.items():
        agreement = model.levels[name][1]
        assert (agreement.m.value, agreement.u.value) == pytest.approx((m, u), abs=0.07)


@pytest.mark.parametrize("write", [pd.DataFrame.to_csv, pd.DataFrame.to_parquet])
def test_a_recordlinkage_feature_table_is_weighed(write, tmp_path):
    pilot = pilot_pairs().to_pandas()
    features = pilot.set_index(["id_l", "id_r"]).rename_axis([None, None]).drop(columns="is_match")
    features = features.rename(columns=lambda name: name.removeprefix("gamma_")).astype(float)
    features["name"] = features["name"] * 0.5 + np.resize([0.45, 0.5], len(features))
    path = tmp_path / f"features.{write.__name__.removeprefix('to_')}"
    write(features, path)
    read = read_pairs(PairFiles(path))
    assert [len(levels) for levels in read.model.levels.values()] == [3, 2, 2]
    assert ((read.pairs.weight > 0) == pilot["is_match"]).mean() > 0.97


@pytest.mark.parametrize(
    "text",
    [
        "id_l,id_r,match_weight / a,b,2 / c,a,-1",
        "Scores for May / ID L;ID R;Match Weight / a;b;2,0 /  / c;a;-1,0",
        "left_id,right_id,probability / a,b,0.8 / c,a,0.3333333333333",
        "rec_1,rec_2,score / a,b,2 / c,a,-1",
        "id1,id2,likeness / a,b,0.8 / c,a,0.3333333333333",
        "id_l,id_r,match_weight / a,b,2 / c,a,-1 / b,a,2",
        "source_l,id_l,source_r,id_r,weight / s,a,s,b,2 / s,c,s,a,-1 / s,c,s,c,9",
    ],
)
def test_tables_that_say_the_same_give_the_same_weights(text, file):
    assert weights(read_pairs(PairFiles(file(text)))) == pytest.approx({"ab": 2, "ac": -1})


@pytest.mark.parametrize(
    "text",
    [
        "id_l,id_r,probability / a,b,1 / a,c,0 / a,d,0.999999999 / a,e,0.5",
        f"id_l,id_r,weight / a,b,inf / a,c,-Infinity / a,d,{math.log2(999999999)} / a,e,0",
    ],
)
def test_certain_pairs_get_finite_weights_beyond_all_others(text, file):
    read = read_pairs(PairFiles(file(text)))
    found = weights(read)
    assert -25 < found["ac"] < found["ae"] == 0 < found["ad"] < found["ab"] < 35
    assert any("2 pairs said to be certain" in note for note in read.notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id_l,id_r,match_weight", "no pairs"),
        ("who,match_weight / a,1", "two columns of ids"),
        ("id_l,id_r,remark / a,b,x", "no “match_weight”"),
        ("id_l,id_r,match_weight / a,b,1 / a,c,NaN", "“NaN” on row 3"),
        ("id_l,id_r,match_weight / a,b,1 / a,c,", "blank on row 3"),
        ("id_l,id_r,match_weight / a,b,1 / ,c,2", "“id_l” of pairs.csv is blank on row 3"),
        ("id_l,id_r,probability / a,b,85", "between 0 and 1"),
        ("id_l,id_r,match_weight / a,b,1 / c,d,1 / b,a,2", "Rows 2 and 4"),
        ("id_l,id_r,match_weight,is_match / a,b,1,1 / b,a,1,0", "Rows 2 and 3"),
        ("id_l,id_r,match_weight / 1,2,1 / 1,1,2", "--two-sources"),
        ("id_l,id_r,gamma_name / a,b,1.5", "whole number"),
        ("id_l,id_r,gamma_name / a,b,-2", "“-2” on row 2"),
        ("id_l,id_r,match_weight,is_match / a,b,1,-1", "Write 1 or 0"),
    ],
)
def test_a_faulty_table_is_named_and_leaves_no_project(text, message, cli, file, tmp_path):
    outcome = cli("import", tmp_path / "project", "pairs", file(text))
    assert (outcome.code, (tmp_path / "project").exists()) == (2, False)
    assert message in outcome.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id_l,id_r,gamma_name,gamma_postcode,gamma_sector / a,b,2,1,1", "from 0 to 1"),
        ("id_l,id_r,gamma_name,gamma_postcode / a,b,1,1", "no column “gamma_sector”"),
        ("id_l,id_r,gamma_name,gamma_postcode,gamma_sector,gamma_x / a,b,1,1,1,1", "“gamma_x”"),
    ],
)
def test_levels_must_fit_the_spec(text, message, file):
    with pytest.raises(InputError, match=message):
        read_pairs(PairFiles(file(text), spec=file(pilot_spec(), "spec.toml")))


def test_a_missing_level_weighs_nothing(file):
    path = file("id_l,id_r,gamma_name,gamma_postcode,gamma_sector / a,b,1,,-1")
    read = read_pairs(PairFiles(path, spec=file(pilot_spec(), "spec.toml")))
    assert weights(read) == pytest.approx({"ab": math.log2(95)})


def test_two_files_may_share_their_ids(file):
    path = file("id_l,id_r,match_weight / 1,1,5 / 1,002,3")
    records = [file("id,name / 1,Ann", "z.csv"), file("id,name / 002,Bo / 1,Anne", "a.csv")]
    read = read_pairs(PairFiles(path, records))
    assert splink.weights_of_cutline(read.records, read.pairs) == {
        frozenset({("z", "1"), ("a", "1")}): 5,
        frozenset({("z", "1"), ("a", "002")}): 3,
    }
    assert len(read_pairs(PairFiles(path, two_sources=True)).records) == 3


def test_an_id_that_is_not_among_the_records_is_named(file):
    path = file("person_l,person_r,match_weight / 001,002,5 / 001,3,3")
    records = file("name,person / Ann,001 / Bo,002 / Cy,003", "people.csv")
    with pytest.raises(InputError, match=r"Row 3 of pairs\.csv has the id “3”"):
        read_pairs(PairFiles(path, [records]))


def test_row_numbers_are_not_taken_for_ids_unasked(file):
    path, records = file("id_l,id_r,weight / 1,2,5"), [file("name / Ann / Bo / Cy", "people.csv")]
    with pytest.raises(InputError, match="counted from 1"):
        read_pairs(PairFiles(path, records))
    assert read_pairs(PairFiles(path, records, id_column="")).pairs.left.tolist() == [0]


def test_fields_called_id_and_source_do_not_displace_splinks_ids(file):
    header = "match_weight,match_probability,nhs_l,nhs_r,id_l,id_r,source_l,source_r"
    records = read_pairs(PairFiles(file(f"{header} / 0,0.5,a,b,7,7,GP,hospital"))).records
    assert (records.key(1), records.row(1)) == (("pairs", "b"), {"id": "7", "source": "hospital"})


def test_sources_under_other_names_are_not_guessed_when_both_ways_fit(file):
    path = file("source_l,id_l,source_r,id_r,weight / x,1,y,2,5")
    records = [file("id,name / 1,Ann / 2,Bo", f"{name}.csv") for name in "ab"]
    with pytest.raises(InputError, match="Name each file"):
        read_pairs(PairFiles(path, records))


def test_new_scores_keep_the_projects_records_and_decisions(cli, file, tmp_path):
    folder, records = tmp_path / "project", file("id,name / a,Ann / b,Anne / c,Cy", "people.csv")
    cli("import", folder, "pairs", file("id_l,id_r,weight / a,b,1"), "--records", records)
    cli("import", folder, "decisions", file("id_l,id_r,decision / a,b,match", "done.csv"))
    cli("import", folder, "pairs", file("id_l,id_r,weight / b,a,4", "june.csv"))
    with Project.open(folder) as project:
        run = project.runs.current
        assert (len(run.records), run.pairs.weight.tolist()) == (3, [4])
        assert project.review.verdicts(run).is_match.tolist() == [True]


TABLES = {"b": splink.typed_people(30, seed=1), "a": splink.typed_people(25, seed=2)}
COMPARISONS = [
    cl.NameComparison("forename"),
    cl.DateOfBirthComparison("born", input_is_string=False),
]


@pytest.mark.parametrize("sources", ["a", "ab"])
@pytest.mark.parametrize("with_model", [False, True])
def test_splink_predictions_bring_their_records(sources, with_model, tmp_path):
    tables = {name: TABLES[name] for name in sources}
    link_type = "link_only" if sources[1:] else "dedupe_only"
    settings = splink.settings_of(
        COMPARISONS, [], link_type, retain_intermediate_calculation_columns=True
    )
    predictions, parts = splink.predict(settings, tables, None), tmp_path / "a"
    parts.mkdir()
    for start in range(0, len(predictions), 200):
        pq.write_table(predictions.slice(start, 200), parts / f"part-{start}.parquet")
    model = splink.save(settings, tmp_path) if with_model else None
    with Project.create(tmp_path / "project") as project:
        project.imports.pairs(read_pairs(PairFiles(parts, splink_model=model)))
        run = project.runs.current
        records, left, right = run.records, run.pairs.left[-1], run.pairs.right[-1]
        terms = run.explain(left, right)
    assert splink.weights_of_cutline(records, run.pairs) == splink.weights_of_splink(
        predictions, "a"
    )
    assert {records.key(n): records.row(n) for n in range(len(records))} == {
        (name, str(row["unique_id"])): {
            "forename": row["forename"],
            "born": row["born"] and str(row["born"]),
        }
        for name, table in tables.items()
        for row in table.to_pylist()
    }
    assert sum(term.bits for term in terms) == pytest.approx(run.pairs.weight[-1])
    assert ("born" in [term.name for term in terms]) == with_model


def test_bare_predictions_get_their_levels_from_the_records(tmp_path):
    full = splink.predict(splink.settings_of(COMPARISONS, [], "link_only"), TABLES)
    names = {"a": "__splink__input_table_1", "b": "__splink__input_table_0"}
    bare = {name: full[name] for name in ("unique_id_l", "unique_id_r", "match_weight")} | {
        name: [names[source] for source in full[name].to_pylist()]
        for name in ("source_dataset_l", "source_dataset_r")
    }
    pq.write_table(pa.table(bare), tmp_path / "bare.parquet")
    for name, table in TABLES.items():
        pq.write_table(table, tmp_path / f"{name}.parquet")
    model = splink.save(splink.settings_of(COMPARISONS, [], "link_only"), tmp_path)
    records = [tmp_path / f"{name}.parquet" for name in TABLES]
    read = read_pairs(PairFiles(tmp_path / "bare.parquet", records, splink_model=model))
    assert read.pairs.gammas["born"].tolist() == full["gamma_born"].to_pylist()
    alone = read_pairs(PairFiles(tmp_path / "bare.parquet", splink_model=model))
    assert not alone.model.levels
    assert any("left out" in note for note in alone.notes)


def test_a_model_that_cannot_be_followed_still_explains_its_predictions(tmp_path):
    odd = cl.DistanceFunctionAtThresholds("uk_dob", "hamming", [1], False)
    settings = splink.settings_of([odd])
    pq.write_table(splink.predict(settings, {"a": TABLES["a"]}), tmp_path / "pairs.parquet")
    files = PairFiles(tmp_path / "pairs.parquet", splink_model=splink.save(settings, tmp_path))
    with Project.create(tmp_path / "project") as project:
        project.imports.pairs(read_pairs(files))
        run = project.runs.current
        terms = run.explain(run.pairs.left[0], run.pairs.right[0])
        assert ([term.name for term in terms], run.can_score) == (["prior", "uk_dob"], False)
