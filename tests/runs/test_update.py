from contextlib import closing

import numpy as np
import pyarrow as pa
import pytest

from cutline.errors import InputError, Refused
from cutline.project import Project
from cutline.records.read import load_records
from cutline.records.write import write_table
from cutline.runs import extracts
from cutline.runs.revision import require_own_source
from cutline.runs.update import UpdateJob
from cutline.synthetic.months import months
from cutline.synthetic.people import linked_people, people
from tests.support.register import Keeper
from tests.support.reviewing import live_verdicts

TABLE = people().table


def ids(*numbers):
    return TABLE.select([0]).take(list(numbers))


def changed(number, **values):
    return pa.Table.from_pylist([TABLE.to_pylist()[number] | values], TABLE.schema)


def decide_best(project):
    run = project.runs.current
    pair = run.pairs.take(slice(-1, None))
    project.review.decide(run, pair.left, pair.right, "match")
    return int(pair.left[0]), int(pair.right[0])


def test_the_command_adds_replaces_and_removes(linked, cli, tmp_path):
    rows = pa.concat_tables([changed(3, surname="Other"), changed(4), changed(5, id="N1")])
    write_table(rows, tmp_path / "month.csv")
    (tmp_path / "gone.csv").write_text("R0000001\nR0000002\nnobody\n")
    done = cli(
        "update", linked.folder, tmp_path / "month.csv", "--remove", tmp_path / "gone.csv", "--json"
    )
    assert [done.json[key] for key in ("records", "added", "changed", "removed")] == [999, 1, 1, 2]
    assert done.json["candidates"] < linked.runs.current.scored.candidates / 10
    assert "No record has the id “nobody”" in done.err
    assert "nothing was stored" in cli("update", linked.folder, tmp_path / "month.csv").out
    assert cli("verify", linked.folder).code == 0
    linked.store.refresh()
    assert len(linked.runs.history()) == 2 and linked.governance.state.drift.action.within_limits


def test_a_verdict_lapses_with_a_change_and_stands_again_when_that_is_undone(linked):
    pair = decide_best(linked)
    linked.runs.update(changed(pair[0], surname="Other"))
    assert live_verdicts(linked) == {}
    linked.runs.update(changed(pair[0]))
    assert live_verdicts(linked) == {pair: True}


def test_removing_the_same_ids_again_changes_nothing(linked, cli, tmp_path):
    (tmp_path / "gone.csv").write_text("\n".join(["id", *ids(3, 4)["id"].to_pylist()]))
    first, again = (cli("update", linked.folder, "--remove", tmp_path / "gone.csv") for _ in "12")
    assert "2 removed" in first.out
    assert again.code == 0 and "nothing was stored" in again.out and "2 records had" in again.err


def test_a_record_that_was_removed_by_mistake_gets_its_verdict_back(linked):
    left, right = decide_best(linked)
    linked.runs.update(remove=ids(left))
    linked.runs.update(changed(right, id="N1"))
    assert live_verdicts(linked) == {}
    linked.runs.update(changed(left))
    assert live_verdicts(linked) == {(right - 1, len(TABLE)): True}


def test_no_command_traces_a_reviewed_extract_again(linked, monkeypatch):
    left, right = decide_best(linked)
    linked.runs.link(TABLE[:10])
    linked.runs.link(TABLE.take(np.arange(len(TABLE))[::-1]))
    linked.runs.update(changed(0, id="N1"))
    monkeypatch.setattr(extracts, "map_records", None)
    with Project.open(linked.folder) as project:
        assert live_verdicts(project) == {(999 - right, 999 - left): True}


def test_shifted_ids_are_refused(linked):
    shifted = TABLE[1:40].set_column(0, "id", TABLE["id"][:39])
    with pytest.raises(InputError, match="bear no likeness"):
        linked.runs.update(shifted)
    assert len(linked.runs.history()) == 1
    assert linked.runs.update(shifted, ids_reused=True).update.changed == 39


def test_columns_that_a_file_lacks_do_not_hide_shifted_ids(tmp_path):
    extras = {name: pa.array(f"{name}{n}" for n in range(len(TABLE))) for name in "abcde"}
    with Project.create(tmp_path / "project") as project:
        project.runs.link(pa.table(TABLE.to_pydict() | extras), ignore=list(extras))
        with pytest.raises(InputError, match="bear no likeness"):
            project.runs.update(TABLE[1:21].set_column(0, "id", TABLE["id"][:20]))


def test_new_rows_with_the_columns_of_another_source_are_refused(tmp_path):
    tables = {
        name: table.append_column(extra, [["some"] * len(table)])
        for (name, table), extra in zip(
            linked_people(150).tables.items(), ("tenure", "pay"), strict=True
        )
    }
    row = tables["survey"][:1].set_column(0, "id", [["new"]])
    with Project.create(tmp_path / "project") as project:
        project.runs.link(tables)
        with pytest.raises(InputError, match="has columns of “survey”"):
            project.runs.update(row, source="register")
        assert project.runs.update(row, source="survey").update.added == 1


def test_a_stranger_under_a_known_id_is_named_and_takes_over_nothing(linked):
    left, _ = decide_best(linked)
    first, id_ = linked.runs.current, TABLE["id"][left].as_py()
    done = linked.runs.update(changed(left + 1, id=id_))
    assert id_ in done.notes[-1]
    assert done.run.map_from(first.scored.records).forward[left] == -1


@pytest.mark.parametrize("same_ids", [False, True])
def test_one_row_under_the_wrong_source_is_refused(tmp_path, same_ids):
    tables = dict(linked_people(150).tables)
    if same_ids:
        tables["survey"] = tables["survey"].set_column(0, "id", tables["register"]["id"])
    row = tables["survey"][:1].set_column(1, tables["survey"].column_names[1], [["Other"]])
    with Project.create(tmp_path / "project") as project:
        project.runs.link(tables)
        with pytest.raises(InputError, match="Say which source"):
            project.runs.update(row)
        with pytest.raises(InputError, match="does not seem to belong to “register”"):
            project.runs.update(row, source="register")
        named = row.append_column("source_dataset", [["survey"]])
        assert project.runs.update(named).update.changed == 1


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({}, "Give a file"),
        ({"records": changed(0), "source": "other"}, "no source “other”"),
        ({"records": changed(0).drop_columns("id")}, "no column “id”"),
        ({"records": changed(0).drop_columns("surname")}, "lacks “surname”"),
        ({"records": pa.concat_tables([changed(0)] * 2)}, "repeated id"),
        ({"records": ids(0, 1)}, "only ids"),
        ({"records": changed(0), "remove": ids(0)}, "both replaced and removed"),
        ({"remove": pa.table({"id": ["nobody"]})}, "No id in"),
        ({"remove": TABLE}, "every record"),
    ],
)
def test_bad_input_changes_nothing(linked, choices, message):
    with pytest.raises(InputError, match=message):
        linked.runs.update(**choices)
    assert len(linked.runs.history()) == 1


def test_row_numbers_are_no_ids(linked):
    linked.runs.link(TABLE.drop_columns("id"))
    with pytest.raises(InputError, match="row numbers"):
        linked.runs.update(changed(0).drop_columns("id"))


def test_a_bare_list_of_numbers_removes_them_all(linked, tmp_path):
    linked.runs.link(TABLE[:200].set_column(0, "id", [[f"{n:03}" for n in range(200)]]))
    (gone := tmp_path / "gone.txt").write_text("007\n110\n")
    left = linked.runs.update(remove=gone).run.records.ids.to_pylist()
    assert len(left) == 198 and not {"007", "110"} & set(left)
    gone.write_text("008,2020\n111,2021\n")
    with pytest.raises(InputError, match="should name the columns"):
        linked.runs.update(remove=gone)


def test_an_update_planned_before_another_is_refused(linked):
    planned = UpdateJob(remove=ids(0)).plan(linked.runs.current)
    linked.runs.update(remove=ids(1))
    with pytest.raises(Refused, match="meanwhile"):
        linked.runs.apply(planned)


def test_only_the_difference_is_stored_and_a_new_model_shares_it(tmp_path):
    first, month = months(people(6000).table, 1)
    with Project.create(tmp_path / "project") as project:
        before = project.runs.link(first.rows).run.scored
        after = project.runs.update(month.rows, remove=month.removed).run.scored
        sizes = [
            sum(project.store.artifacts.path(digest).stat().st_size for digest in digests)
            for digests in (before.artifacts(), set(after.artifacts()) - set(before.artifacts()))
        ]
        assert sizes[1] < sizes[0] / 10
        assert project.runs.link().run.scored.records == after.records


def test_columns_are_matched_to_those_that_the_source_had(linked):
    row = changed(0, city="Elsewhere").rename_columns({"surname": "Last name", "city": "Town"})
    assert (
        linked.runs.update(row).run.records.row(0)
        == (changed(0, city="Elsewhere").drop_columns("id").to_pylist()[0])
    )


def test_released_ids_are_stored_as_their_difference_and_read_back(tmp_path):
    first, *later = months(people(3000).table, 2)
    with closing(Keeper(tmp_path / "project")) as team:
        project = team.owner
        project.runs.link(first.rows)
        frames = [team.release()]
        for month in later:
            project.runs.update(month.rows, remove=month.removed)
            frames.append(team.release())
        releases, artifacts = project.register.history(), project.store.artifacts
        for release, frame in zip(releases, frames, strict=True):
            assert project.register.ids_of(release).tolist() == frame["entity"].tolist()
        sizes = [len(artifacts.table(release.action.entities)) for release in releases]
        assert max(sizes[1:]) < sizes[0] / 20


def test_a_change_to_a_column_that_weighs_nothing_lapses_no_verdict(tmp_path):
    (table,) = people(600, 3).tables.values()
    shifts = np.random.default_rng(0).choice(["early", "late"], len(table))
    table = table.append_column("shift", pa.array(shifts))
    with Project.create(tmp_path / "project") as project:
        run = project.runs.link(table, id="id").run
        assert "shift" in run.model.spec.columns
        pair = run.pairs.left[-1], run.pairs.right[-1]
        project.review.decide(run, *pair, "match")
        for column, standing in (("shift", 1), ("surname", 0)):
            place = table.column_names.index(column)
            table = table.set_column(place, column, table[column][::-1])
            assert len(project.review.verdicts(project.runs.link(table).run)) == standing


def test_rows_that_are_like_another_sources_by_chance_are_taken_in():
    random = np.random.default_rng(1)
    first, second = (
        pa.table({"id": np.arange(3000)} | {name: random.integers(0, 4, 3000) for name in "abcdef"})
        for _ in range(2)
    )
    old = load_records({"first": first, "second": second[:2500]}, "id").records
    require_own_source(old, load_records({"second": second[2500:]}, "id").records, "late")
    with pytest.raises(InputError, match="does not seem to belong"):
        require_own_source(old, load_records({"second": first[2500:]}, "id").records, "late")
