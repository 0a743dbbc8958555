import json
import shutil

import pandas as pd
import pytest

from cutline.errors import InputError, Refused
from cutline.governance.rules import Rules
from cutline.project import Project
from cutline.queues import Queues
from cutline.register.merges import merges
from cutline.releases.releases import Releases
from cutline.store.backup import back_up, restore
from cutline.store.memory import Memory
from cutline.thresholds import Thresholds
from tests.formats.support import unpack
from tests.support.register import load

NEXT = "x hgab cd e"
"""1 and 4 merge, 2 splits, 3 goes and one is new."""


def test_ids_last_through_a_renamed_and_reordered_extract(keeper):
    keeper.extract(NEXT, source="february")
    assert keeper.ids() == dict(zip("xhgabcde", (105, 1, 1, 1, 1, 2, 2, 106), strict=True))
    assert keeper.changes() == {
        ("new", 105, None),
        ("merged", 1, 4),
        ("grown", 1, 1),
        ("split", 106, 2),
        ("shrunk", 2, 2),
        ("retired", None, 3),
    }


def test_a_retired_id_leads_to_its_successor_and_is_never_given_again(keeper, cli):
    keeper.extract(NEXT)
    keeper.release()
    keeper.extract("ab gh cd f")
    assert keeper.ids() == dict(zip("abghcdf", (1, 1, 107, 107, 2, 2, 108), strict=True))
    register = keeper.owner.register
    assert [register.successor(entity) for entity in (1, 3, 4, 106)] == [1, None, 1, None]
    changes = register.entity_history(1)["change"].to_pylist()
    assert changes == ["new", "merged", "grown", "split", "shrunk"]
    with pytest.raises(InputError, match="No release has had an entity 500"):
        register.entity_history(500)
    answer = cli("entity", keeper.folder, 4, "--json").json
    assert answer["successor"] == 1 and [row["change"] for row in answer["history"]] == [
        "new",
        "merged",
    ]


def test_drafts_use_up_no_ids(keeper):
    keeper.extract("ab cde f gh y z")
    assert keeper.ids(draft=True)["z"] == 106
    keeper.extract("ab cde f gh z")
    assert keeper.ids()["z"] == 105


def test_changes_count_from_the_previous_extract_however_often_it_is_released(keeper):
    assert {change for change, _, _ in keeper.changes()} == {"new"}
    keeper.extract("ab cde f gh xy", weight=4)
    assert keeper.changes() == keeper.changes() == {("new", 105, None)}
    keeper.sign_off(5.0)
    assert {("new", 105, None), ("split", 106, 1), ("new", 110, None)} < keeper.changes()
    releases = keeper.owner.exports.releases
    assert all("identically" in releases.rederive(e.sequence) for e in releases.history())


def test_ids_survive_a_restore(keeper, tmp_path):
    keeper.extract(NEXT)
    keeper.release()
    back_up(keeper.owner.store, tmp_path / "backup.zip")
    restore(tmp_path / "backup.zip", tmp_path / "restored", Rules)
    with Project.open(tmp_path / "restored", keeper.owner.governance.identity) as restored:
        assert restored.exports.frame("entities").equals(keeper.release())


def test_no_copy_restored_from_an_older_backup_gives_out_an_id_again(keeper, tmp_path):
    back_up(keeper.owner.store, tmp_path / "backup.zip")
    keeper.extract("ab cde f gh x")
    given = [keeper.ids()["x"]]
    for new in "yz":
        restore(tmp_path / "backup.zip", tmp_path / new, Rules)
        copy = keeper.in_copy(tmp_path / new)
        copy.extract(f"ab cde f gh {new} v")
        given.append((ids := copy.ids())[new])
        assert ids["f"] == 3 and copy.changes() == {("new", ids[n], None) for n in (new, "v")}
        copy.extract(f"ab cde f gh {new}v w")
        assert len(merges(copy.owner.next_release())) == 1
        assert copy.ids()["w"] == ids["v"] + 1
        assert copy.owner.register.successor(ids["v"]) == ids[new]
        assert "identically" in copy.owner.exports.releases.rederive()
    assert len(set(given)) == 3


def test_a_folder_put_back_by_hand_gives_out_no_id_again(keeper, cli, tmp_path):
    shutil.copytree(keeper.folder, tmp_path / "copy")
    keeper.extract("ab cde f gh x")
    lost = keeper.ids()["x"]
    Memory(tmp_path / "copy").keep(keeper.owner.store.head)
    assert cli("verify", tmp_path / "copy", "--trust").code == 0
    copy = keeper.in_copy(tmp_path / "copy")
    copy.extract("ab cde f gh y")
    assert copy.ids()["y"] > lost


def test_why_names_the_lasting_id(keeper):
    first = keeper.owner.register.find().sequence
    keeper.extract(NEXT)
    assert "in entity 1." in keeper.owner.exports.why("g", "h").verdict
    assert "in entity 4." in keeper.owner.exports.why("g", "h", first).verdict


def test_a_merge_of_released_entities_is_asked_about_and_can_be_undone(keeper):
    run, project = keeper.extract(NEXT), keeper.owner
    queues = Queues(project.governance, project.review, project.quality, Thresholds.of(3))
    queue = queues.named("merges")
    assert [[run.records.key(side[0])[1] for side in (queue.left, queue.right)]] == [["g", "a"]]
    assert len(queue) == 1
    project.review.decide(run, queue.left, queue.right, "non-match")
    assert not len(queues.named("merges")) and keeper.ids()["g"] == 4


def test_churn_past_the_limit_needs_a_signature(keeper, tmp_path):
    keeper.owner.governance.set_limits(churn=2, reason="A steady register")
    keeper.owner.governance.set_limits(weights=9, values=9, reason="Only churn counts here")
    keeper.approver.store.refresh()
    approver = keeper.approver
    approver.governance.approve_policy(approver.governance.policy_change(), reason="Yes")
    keeper.extract("ab cde gh")
    assert keeper.status().state == "approved"
    keeper.extract(NEXT)
    assert list(keeper.status().moved) == ["moved:churn"]
    with pytest.raises(Refused, match=r"merged, split or retired.* 2\.9%.* 2%"):
        keeper.owner.exports.write("entities", tmp_path / "entities.csv")
    assert "churn" in keeper.owner.signoff.preview(3.0).evidence.codes
    approver.signoff.approve_release(reason="The merges are right", acknowledge=True)
    assert keeper.status().state == "approved"
    assert (
        "1 merged, 1 split, 1 retired"
        in keeper.owner.exports.write("entities", tmp_path / "entities.csv").notes[1]
    )


def test_churn_from_earlier_verdicts_is_not_put_down_to_the_extract(keeper):
    keeper.extract("ab cde gh")
    keeper.release()
    keeper.owner.review.decide(keeper.owner.runs.current, [0], [1], "non-match")
    keeper.sign_off()
    keeper.extract("ab cde gh z")
    assert keeper.status().state == "approved"
    measured = keeper.owner.governance.state.measured.action
    assert not measured.decisions and measured.moves["churn"] > 0
    assert "all that was decided since the last release" in measured.sentence()


def test_two_releases_at_once_cannot_give_one_id_twice(keeper, monkeypatch):
    record = Releases.record

    def late(self, released):
        monkeypatch.undo()
        keeper.extract("ab cde f gh y z")
        keeper.release()
        record(self, released)

    keeper.extract("ab cde f gh x")
    monkeypatch.setattr(Releases, "record", late)
    with pytest.raises(Refused, match="meanwhile"):
        keeper.release()


def test_a_format_1_project_continues_from_its_last_release(tmp_path):
    old = unpack("deduplication", tmp_path)
    last = pd.read_csv(tmp_path / old.facts["releases"][-1]["file"])
    with old.open() as project, old.open("Demo approver") as approver:
        assert project.exports.frame("entities")["entity"].equals(last["entity"])
        assert project.exports.frame("changes").empty
        run = project.runs.current
        kept = run.records.take(last.index[50:].to_numpy())
        project.runs.link(kept)
        project.signoff.propose(1.0, reason="The next month")
        approver.signoff.approve(reason="Checked", acknowledge=True)
        both = project.exports.frame("entities").merge(last, on="id")
        moved = both[both["entity_x"] != both["entity_y"]]
        assert len(moved) < 0.01 * len(both)
        assert not set(moved["entity_x"]) & (set(range(7801)) - set(last["entity"]))


def test_a_file_is_checked_from_storage_whatever_the_engine_does(
    keeper, tmp_path, cli, monkeypatch
):
    file, releases = tmp_path / "entities.csv", keeper.owner.exports.releases
    keeper.owner.exports.write("entities", file)
    manifest = json.loads((tmp_path / "entities.csv.manifest.json").read_text())
    assert manifest["entities"] == releases.find().action.entities
    assert {"basis", "precision", "recall", "recall_overall"} <= manifest["quality"].keys()
    run = load(keeper.owner, {"other": {"id": ["a", "b"]}}, [("a", "b", 9)])
    grouped = type(run).entities
    monkeypatch.setattr(type(run), "entities", lambda self, _, said: grouped(self, 99.0, said))
    assert "byte for byte" in cli("check-file", keeper.folder, file).out
    with pytest.raises(Refused, match="NOT what its run"):
        releases.rederive()
    assert "linked directly" in keeper.owner.exports.why("a", "b", releases.find().sequence).verdict

    table = pd.read_csv(file)
    table[::-1].to_csv(file, index=False)
    sorted_again = cli("check-file", keeper.folder, file)
    assert sorted_again.code == 1 and "does give every record the entity" in sorted_again.err
    table.loc[0, "entity"] = 2
    table[:-2].to_csv(file, index=False)
    with pytest.raises(Refused, match="1 row with another record or entity, and lacks 2 records"):
        releases.check_file(file)
