"""Files that come back late, retyped or by mistake never give a wrong result."""

import numpy as np
import pandas as pd
import pytest

from cutline.errors import InputError
from cutline.project import Project
from cutline.records.read import read_records
from cutline.review import queues
from cutline.synthetic.people import linked_people, people

DATA = people(400)
PEOPLE = DATA.table.to_pandas().assign(id=lambda frame: frame.index + 1, person=DATA.entities)


def link(project, frame, name):
    """A run in which the records of each person are paired, and a tenth with their neighbour."""
    first, second = np.nonzero(np.triu(np.equal.outer(*[frame["person"].to_numpy()] * 2), 1))
    some, ids = np.arange(0, len(frame) - 1, 10), frame["id"].to_numpy()
    pairs = pd.DataFrame(
        {"id_l": ids[np.append(first, some)], "id_r": ids[np.append(second, some + 1)]}
    )
    records = {name: frame.drop(columns="person")}
    project.imports.pairs(pairs.drop_duplicates().assign(match_weight=1.0), records=records)


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "project") as project:
        link(project, PEOPLE, "april")
        yield project


def shifted():
    """Next month: the first record has left, one has come, and the ids have closed up."""
    newcomer = people(20, seed=5).table.to_pandas()[:1].assign(person=-1)
    frame = pd.concat([PEOPLE[1:], newcomer], ignore_index=True)
    return frame.assign(id=frame.index + 1)


def said(left, right):
    person = PEOPLE.set_index("id")["person"]
    return (person[left].to_numpy() == person[right].to_numpy()).astype(int)


def answered(project, what):
    """A sheet that is exported in April and answered rightly, under another name."""
    folder = project.folder.parent
    project.quality.draw_sample(60, seed=1)
    path = folder / ("out.parquet" if what == "crow2" else "out.csv")
    project.exports.write(what if what.startswith("crow") else "queue", path)
    sheet = pd.read_parquet(path) if what == "crow2" else pd.read_csv(path)
    if what == "crow-pairs":
        sheet["Match"] = said(sheet["id_1_l"], sheet["id_1_r"])
    elif what.startswith("crow"):
        ids, keys = sheet["id_1"].astype(int), sheet["record_id"].to_numpy().reshape(-1, 2)
        same = said(ids[::2], ids[1::2])
        sheet["Match"] = np.repeat(
            np.where(same, list(map(",".join, keys)), "No match in cluster"), 2
        )
    else:
        sheet["decision"] = said(sheet["id_l"], sheet["id_r"])
    if what == "plain":
        sheet = sheet[["id_l", "id_r", "decision"]]
    if what == "labels":
        sheet = sheet[["source_l", "id_l", "source_r", "id_r", "decision"]].set_axis(
            [
                "source_dataset_l",
                "unique_id_l",
                "source_dataset_r",
                "unique_id_r",
                "clerical_match_score",
            ],
            axis=1,
        )
    sheet.to_csv(folder / "back.csv", index=False)
    return folder / "back.csv"


@pytest.mark.parametrize("name", ["april", "may"])
@pytest.mark.parametrize(
    "what", ["queue", "plain", "labels", "crow-pairs", "crow-clusters", "crow2"]
)
def test_a_late_sheet_goes_on_the_records_that_its_reviewer_saw(project, what, name):
    sheet, may = answered(project, what), shifted()
    link(project, may, name)
    assert "earlier extract" in project.imports.decisions(str(sheet)).notes[0]
    verdicts, person = project.review.verdicts(project.runs.current), may["person"].to_numpy()
    assert len(verdicts) >= 58
    assert (verdicts.is_match == (person[verdicts.left] == person[verdicts.right])).all()
    assert project.quality.sample().left == 0


def test_a_late_verdict_on_a_changed_record_joins_changed_records(project):
    sheet = answered(project, "queue")
    edited = pd.read_csv(sheet)["id_l"][0]
    link(project, PEOPLE.assign(email=PEOPLE["email"].mask(PEOPLE["id"] == edited, "a@b.c")), "may")
    lapsed = project.imports.decisions(sheet).effect.lapsed
    assert len(queues.changed(project.review, project.runs.current)) == lapsed > 0


def test_a_plain_table_on_the_current_ids_still_imports(project):
    answered(project, "queue")
    link(project, shifted(), "april")
    project.imports.decisions(pd.DataFrame({"id_l": [3], "id_r": [300], "decision": ["match"]}))
    verdicts = project.review.verdicts(project.runs.current)
    assert (verdicts.left.tolist(), verdicts.right.tolist()) == ([2], [299])


def test_ids_that_fit_two_extracts_are_refused_until_one_is_named(project):
    april = project.runs.current.event.sequence
    answered(project, "queue")
    link(project, shifted(), "april")
    plain = pd.DataFrame({"id_l": [11, 21], "id_r": [12, 22], "decision": "non-match"})
    with pytest.raises(InputError, match="which run"):
        project.imports.decisions(plain)
    project.imports.decisions(plain, run=april)
    assert project.review.verdicts(project.runs.current).left.tolist() == [9, 19]


@pytest.mark.parametrize("kind", ["decisions", "truth"])
def test_a_sheet_that_shows_other_people_is_refused(project, kind):
    sheet = pd.read_csv(answered(project, "queue"))
    sheet.loc[5, "id_l"] = 399
    with pytest.raises(InputError, match=r"Row 6 .* does not show the record with the id “399”"):
        getattr(project.imports, kind)(sheet.assign(is_match=sheet["decision"]))


@pytest.mark.parametrize("with_values", [True, False])
@pytest.mark.parametrize("order", [1, -1])
def test_splinks_unnamed_sources_are_told_apart_in_either_order(tmp_path, order, with_values):
    data = linked_people(200)
    a, b = (t.to_pandas().assign(id=lambda frame: frame.index) for t in data.tables.values())
    left, right = np.nonzero(np.equal.outer(data.entities[: len(a)], data.entities[len(a) :]))
    both = np.maximum(left, right) < min(len(a), len(b))
    sides = [
        frame.iloc[rows[both]]
        .reset_index(drop=True)
        .assign(source_dataset=f"__splink__input_table_{n}")
        for n, (frame, rows) in enumerate([(a, left), (b, right)])
    ]
    shown = slice(None) if with_values else ["id", "source_dataset"]
    pairs = sides[0].loc[:, shown].add_suffix("_l").join(sides[1].loc[:, shown].add_suffix("_r"))
    with Project.create(tmp_path / "project") as project:
        records = dict([("a", a), ("b", b)][::order])
        imported = project.imports.pairs(pairs.assign(match_weight=5.0), records=records)
    assert "“__splink__input_table_0” to be “a”" in " ".join(imported.notes)


@pytest.mark.parametrize(
    "blank", ["NA", "#N/A", "n/a", " NULL", "None", "nan", "-", "?", "0", "-1"]
)
def test_a_word_for_no_entity_is_no_entity(project, blank):
    entity = (PEOPLE["person"] + 1).astype(str).mask(PEOPLE["id"] <= 60, blank)
    project.imports.truth(pd.DataFrame({"id": PEOPLE["id"], "entity": entity}))
    assert (project.quality.truth.entities < 0).tolist() == (PEOPLE["id"] <= 60).tolist()


@pytest.mark.parametrize("source", [" april ", "April", "april.csv"])
def test_ids_and_sources_may_be_as_a_spreadsheet_left_them(project, source):
    ids = ["1.0", " 2", "3 "]
    project.imports.truth(pd.DataFrame({"source": source, "id": ids, "entity": ["7", " 7.0", "8"]}))
    first, second, third = project.quality.truth.entities[:3]
    assert first == second != third
    sheet = {"source_l": source, "id_l": ids[:2], "source_r": source, "id_r": ids[2]}
    assert project.imports.decisions(pd.DataFrame(sheet).assign(decision="n")).count == 2


@pytest.mark.parametrize("what", ["entities", "links"])
def test_the_projects_own_export_is_not_truth(project, cli, tmp_path, what):
    path = tmp_path / "out.csv"
    assert cli("export", project.folder, what, "--draft", "--out", path).code == 0
    cut = pd.read_csv(path).filter(["id", "entity", "id_l", "id_r"])[:100]
    for copy in (path, cut) if what == "entities" else (cut,):
        with pytest.raises(InputError, match="own export"):
            project.imports.truth(copy)
    assert project.imports.truth(PEOPLE[["id"]].assign(entity=PEOPLE["person"])).count == 400


def test_an_import_shows_its_effect_and_is_undone_whole(project, cli, tmp_path):
    wrong, folder = tmp_path / "wrong.csv", project.folder
    pd.DataFrame({"id_l": 1, "id_r": range(2, 401), "decision": "match"}).to_csv(wrong, index=False)
    head, before = project.store.head, len(project.exports.draft().entities.sizes)
    tried = cli("import", folder, "decisions", wrong, "--dry-run", "--json").json
    assert (tried["event"], tried["effect"]["entities"]) == (None, [before, 1])
    assert not project.store.refresh() and project.store.head == head
    event = cli("import", folder, "decisions", wrong, "--json").json["event"]
    project.store.refresh()
    assert len(project.exports.draft().entities.sizes) == 1
    assert cli("undo", folder, event, "--reason", "The wrong file").code == 0
    assert cli("undo", folder, event, "--reason", "Again").code == 2
    project.store.refresh()
    assert len(project.exports.draft().entities.sizes) == before
    assert cli("verify", folder).code == 0


def test_undoing_truth_brings_back_the_one_before(project):
    def truth(size):
        return project.imports.truth(PEOPLE[["id"]].assign(entity=PEOPLE["person"])[:size]).event

    first, second = truth(100), truth(50)
    project.imports.undo(second, "The wrong file")
    assert len(project.quality.truth) == 100
    project.imports.undo(first, "Also wrong")
    assert (project.quality.truth, project.quality.assess(0).basis) == (None, "model")


def test_a_crow_file_may_name_the_sources_that_a_column_of_one_file_holds(project):
    frame = PEOPLE.assign(Source=np.where(PEOPLE["id"] % 2, "cen", "pes"))
    link(project, frame, "both")
    sheet = frame[:2].drop(columns="person").assign(Cluster_Number=201, Match="1,2,")
    assert project.imports.decisions(sheet).effect.matches == 1


def test_ids_that_repeat_between_the_sources_of_one_file_divide_it():
    frame = pd.DataFrame({"id": [1, 1, 2], "source_dataset": [*"aba"], "name": [*"xyz"]})
    records = read_records(frame)
    assert [records.key(n) for n in range(3)] == [("a", "1"), ("a", "2"), ("b", "1")]
    assert records.table.to_pydict() == {"name": [*"xzy"]}
    assert len(read_records(frame.assign(id=[1, 2, 3])).sources) == 1
    with pytest.raises(InputError, match="rows 1, 3"):
        read_records(frame.assign(id=1))
