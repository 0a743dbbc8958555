"""Truth, and decisions that come back from a spreadsheet, CROW or Splink."""

import configparser

import pandas as pd
import pytest
import splink.comparison_library as cl
import xlsxwriter
from splink import DuckDBAPI, Linker

from cutline.errors import InputError
from cutline.interop.readers.pairs import PairFiles, read_pairs
from cutline.project import Project
from cutline.records.read import read_table
from tests.support import splink

IDS = ["001", "01", "1", "123456789012345678", "=1+1", "é", "1e3", "x,y"]


@pytest.fixture
def file(tmp_path):
    def write(text, name="answers.csv"):
        (tmp_path / name).write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def project(tmp_path):
    """Seven pairs in a chain, between records whose ids a spreadsheet would spoil."""
    people = pd.DataFrame({"id": IDS, "Prénom (usuel)": [*"abcdefg", None], "Match": "x"})
    people.to_parquet(tmp_path / "people.parquet")
    pairs = pd.DataFrame({"id_l": IDS[:-1], "id_r": IDS[1:], "match_weight": range(-3, 4)})
    pairs.to_parquet(tmp_path / "pairs.parquet")
    with Project.create(tmp_path / "project") as project:
        files = PairFiles(tmp_path / "pairs.parquet", [tmp_path / "people.parquet"])
        project.imports.pairs(read_pairs(files))
        yield project


def outcomes(project):
    table = project.review.decisions(project.runs.current).to_pylist()
    return {(row["id_l"], row["id_r"]): row["decision"] for row in table}


def exported(project, what, name):
    if project.quality.sample() is None:
        project.quality.draw_sample(7, seed=1)
    path = project.folder.parent / name
    project.exports.write(what, path)
    return path


@pytest.mark.parametrize(
    "text",
    [
        "id,entity / 001,7 / 01,7.0 / 1,8 / é,9",
        "Source;ID;Cluster / register;001;a / register;01;a / register;1;b / register;é;c",
        "id,entity / 001,7 / 01,7 / 1,8 / 001,7 / gone,7 / é,9",
        "id_l,id_r,is_match / 01,001,TRUE / 01,1,no / 1,é,",
        "id_l,id_r,is_match / 01,001,1.000e+00 / 01,1,0E+00",
        "id_l;id_r;is_match / 01;001;1,0 / 01;1;０",
        "id_l,id_r / 01,001",
    ],
)
def test_truth_may_come_in_several_forms(text, project, file):
    project.imports.truth(file(text))
    pairs = project.runs.current.pairs
    known, is_match = project.quality.truth.label(pairs.left[:2], pairs.right[:2])
    assert (known.tolist(), is_match.tolist()) == ([True, True], [True, False])


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("truth", "id,entity / 001,1 / 001,2", "Rows 2 and 3"),
        ("truth", "id_l,id_r,is_match / 001,01,0.5", "Write 1 or 0"),
        ("truth", "id,entity / 9,1", "the id “9”"),
        ("truth", "id,entity / 001,", "no answers"),
        ("truth", "who,what / 001,1", "“id” and “entity”"),
        ("truth", "id_l,id_r,match_weight / 001,01,3", "“is_match”"),
        ("decisions", "id_l,id_r,decision / 001,01,match / 01,1,perhaps", "“perhaps” on row 3"),
        ("decisions", "id_l,id_r,decision / 001,01,match / 01,001,no", "Rows 2 and 3"),
        ("decisions", "id_l,id_r,decision / 001,9,match", "the id “9”"),
        ("decisions", "id_l,id_r,decision / 001,001,match", "two records"),
        ("decisions", "id_l,id_r,decision / 001,01,", "no decisions"),
        ("decisions", "source_l,id_l,source_r,id_r,decision / x,001,x,01,match", "“x”, but"),
        ("decisions", "cutline_key_l,cutline_key_r,Match / K00,Kzz,1", "as Cutline wrote it"),
        ("decisions", "id_l,id_r / 001,01", "“decision”"),
    ],
)
def test_a_faulty_file_is_named_and_records_nothing(kind, text, message, project, file):
    head, importer = project.store.head, {"truth": project.imports.truth}
    with pytest.raises(InputError, match=message):
        importer.get(kind, project.imports.decisions)(file(text))
    assert project.store.head == head


def test_a_queue_comes_back_from_a_spreadsheet_and_counts_for_the_sample(project, cli):
    path = exported(project, "queue", "queue.xlsx")
    sheet = read_table(path).table.to_pandas().fillna("")
    sheet["decision"] = ["Match", "non-match", "NON MATCH", "unsure", "y", "0", ""]
    sheet.loc[0, ["comment", "reviewer"]] = ["=twins?", "Outside reviewer"]
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
        page = book.add_worksheet()
        for number, cells in enumerate([sheet.columns, *sheet.to_numpy()]):
            page.write_row(number, 0, cells)
    assert project.imports.decisions(path, "Deputy").count == 6
    rows = project.review.decisions(project.runs.current).to_pandas().set_index("id_l")
    first = rows.loc[sheet["id_l"][0]]
    assert (first["comment"], first["reviewer"]) == ("=twins?", "Outside reviewer (claimed)")
    assert set(rows["how"]) == {"imported"}
    assert rows.loc[sheet["id_l"][:6], "decision"].tolist() == [
        *("match", "non-match", "non-match", "unsure", "match", "non-match")
    ]
    assert project.quality.assess(0).basis == "sample"
    head = project.store.head
    assert (project.imports.decisions(path, "Deputy").count, project.store.head) == (0, head)
    assert cli("verify", project.folder).code == 0


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".jsonl"])
def test_exported_decisions_are_no_second_opinion(suffix, project, file):
    run = project.runs.current
    project.review.decide(run, 3, 4, "match")
    project.imports.decisions(file("id_l,id_r,decision,reviewer / 001,01,no,Far / 1,01,?,"))
    path = exported(project, "decisions", f"decisions{suffix}")
    assert project.imports.decisions(path).count == 0


def config_beside(path, name):
    config = configparser.ConfigParser()
    assert config.read(path.with_name(name))
    return config


def test_crow_pairs_come_back_though_crow_retypes_the_file(project):
    path = exported(project, "crow-pairs", "batch_one.csv")
    config, table = config_beside(path, "Config_pairwise.ini"), pd.read_csv(path)
    for place in config["columnfile_info_and_order"].values():
        column, dataset, _ = place.replace(" ", "").split(",")
        assert column in table and column.isidentifier()
        assert dataset in config["dataset_names"].values()
    assert config["custom_settings"]["comment_values"]
    table["Match"], table["Comments"] = [1.0, 0.0, *[None] * 5], ["sure", *[""] * 6]
    table.to_csv(path.with_name("batch_one_john_smith_DONE.csv"), index=False)
    project.imports.decisions(path.with_name("batch_one_john_smith_DONE.csv"))
    decisions = project.review.decisions(project.runs.current)
    assert set(decisions["reviewer"].to_pylist()) == {"john_smith (claimed)"}
    assert set(decisions["comment"].to_pylist()) == {"sure", ""}
    assert sorted(outcomes(project).values()) == ["match", "non-match"]
    assert len(pd.read_csv(exported(project, "queue", "rest.csv"))) == 5


@pytest.mark.parametrize("version", [1, 2])
def test_crow_clusters_come_back_as_verdicts_on_their_pairs(version, project):
    path = exported(project, *[("crow-clusters", "b.csv"), ("crow2", "b.parquet")][version - 1])
    queue, ids = project.quality.sample_queue(), project.runs.current.records.ids
    asked = [(ids[a].as_py(), ids[b].as_py()) for a, b in zip(queue.left, queue.right, strict=True)]
    table = pd.read_csv(path) if version == 1 else pd.read_parquet(path)
    rows = table["record_id"].tolist()
    assert not [a for a in rows for b in rows if a is not b and a in b]
    if version == 1:
        shown = config_beside(path, "Config_clusters.ini")["columnfile_info_and_order"]
        table["Match"] = [f"{rows[0]},{rows[1]},"] * 2 + ["No match in cluster"] * 2 + [""] * 10
        table.to_csv(done := path.with_name("b_kim_DONE.csv"), index=False)
    else:
        shown = config_beside(path, "config_flow.ini")["display_columns"]
        alone = [f"['No Match In Cluster For {row}']" for row in rows[2:4]]
        table["Match"] = [str(rows[:2])] * 2 + alone + ["[]"] * 10
        table.to_parquet(done := path.with_name("b.parquet_kim_done"))
    assert set(shown.values()) <= set(table)
    project.imports.decisions(done)
    assert outcomes(project) == {asked[0]: "match", asked[1]: "non-match"}


def test_a_crow_cluster_of_four_splits_into_its_groups(project, file):
    text = 'Cluster_Number,id,Match / 1,001,"001,01," / 1,01,"001,01," / 1,1,No match in cluster'
    project.imports.decisions(file(f"{text} / 1,é,"))
    assert outcomes(project) == {("001", "01"): "match"} | dict.fromkeys(
        [("001", "1"), ("01", "1"), ("1", "é")], "non-match"
    )


def test_splink_trains_on_the_exported_labels(project, file):
    text = "id_l,id_r,decision / 001,01,match / 01,1,non-match / 1,é,unsure"
    project.imports.decisions(file(text))
    labels = pd.read_parquet(exported(project, "splink-labels", "labels.parquet"))
    assert labels.to_numpy().tolist() == [
        ["people", "001", "people", "01", 1.0],
        ["people", "01", "people", "1", 0.0],
    ]
    project.exports.write("splink-matches", path := project.folder.parent / "matches.parquet")
    people = pd.DataFrame({"unique_id": IDS, "name": [*"aabcdefg"]})
    database, settings = DuckDBAPI(), splink.settings_of([cl.ExactMatch("name")])
    linker = Linker(database.register(people), settings, log_level="ERROR")
    matches = database.register(pd.read_parquet(path))
    linker.training.estimate_m_from_pairwise_labels(matches)
    levels = linker.misc.save_model_to_json()["comparisons"][0]["comparison_levels"]
    assert levels[1]["m_probability"] == 1


def test_an_empty_queue_says_so_on_the_way_out_and_on_the_way_back(linked, cli, tmp_path):
    sheet = tmp_path / "second.csv"
    sent = cli("export", linked.folder, "queue", "--queue", "second", "--out", sheet)
    assert sent.code == 0
    assert "nothing for you to answer" in sent.out + sent.err
    assert "has no rows" in cli("import", linked.folder, "decisions", sheet).err
