import json
import socket
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import timedelta
from importlib.resources import files

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from cryptography.exceptions import InvalidSignature

from cutline.errors import InputError, Refused
from cutline.governance.audit import EventFilter
from cutline.governance.events import Exported
from cutline.governance.identity import Identity
from cutline.governance.verification import origin, verify
from cutline.project import Project
from cutline.register.manifest import content_hash
from cutline.releases import releases
from cutline.releases.export import Options
from cutline.review.result import Result, input_names
from cutline.runs.linking import Outcome
from cutline.store.chain import Head
from cutline.store.ledger import RECENT
from cutline.synthetic.people import linked_people
from tests.store.support import sql
from tests.support.register import load
from tests.support.releasing import approved_team, rows_of
from tests.support.signoff import SIZE, Team, adopt_pairs, pass_time


@pytest.fixture
def team(tmp_path):
    with closing(approved_team(tmp_path / "project")) as team:
        yield team


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def test_links_are_the_accepted_pairs_and_the_decided_matches(team, out):
    project, run = team.owner, team.owner.runs.current
    project.review.decide(run, SIZE - 2, SIZE - 1, "non-match")
    team.approver.signoff.approve_release(reason="Seen", acknowledge=True)
    project.exports.write("links", out / "links.csv")
    links = {(row["id_l"], row["id_r"]): row for row in rows_of(out / "links.csv")}
    accepted = {(f"r{n}", f"r{n + 1}") for n in run.pairs.left[run.pairs.weight >= 3][:-1]}
    assert {pair for pair, row in links.items() if row["basis"] == "threshold"} == accepted
    assert set(links) - accepted == {("r0", "r1"), ("r1", "r2")}
    assert links["r1", "r2"]["match_weight"] == ""
    assert {row["approval"] for row in links.values()} == {project.governance.in_force().id}


def test_entities_and_records_list_every_record_once(team, out):
    team.owner.exports.write("entities", out / "entities.csv")
    team.owner.exports.write("records", out / "records.parquet")
    rows, records = rows_of(out / "entities.csv"), pq.read_table(out / "records.parquet")
    assert list(rows[0]) == ["source", "id", "entity"]
    assert [row["id"] for row in rows] == [f"r{n}" for n in range(SIZE)]
    assert [row["entity"] for row in rows[:4]] == ["1", "1", "1", "2"]
    assert records.column_names == ["source", "id", "entity", "region", "staff"]
    assert records["staff"].equals(team.owner.runs.current.records.table["staff"])


@pytest.mark.parametrize("draft", [False, True])
def test_stata_gets_the_inputs_numbers_and_the_file_derives_again(team, out, draft):
    exports, records = team.owner.exports, team.owner.runs.current.records
    exports.write("records", out / "records.dta", Options(draft=draft))
    frame = pd.read_stata(out / "records.dta")
    assert frame["staff"].tolist() == list(map(float, records.table["staff"].to_pylist()))
    assert frame["id"].tolist() == records.ids.to_pylist()
    assert draft or "identically" in exports.releases.rederive(file=out / "records.dta")


def test_one_sources_dates_do_not_settle_anothers_and_joined_ids_stay_text(tmp_path):
    ours = [f"{day}/01/2020" for day in range(13, 19)]
    theirs = [f"0{month}/01/2020" for month in range(2, 8)]
    tables = {
        "a": {"id": list("123456"), "began": ours, "ended": ours},
        "b": {"id": [f"1{n}" for n in range(6)], "began": theirs, "ended": ours},
    }
    with closing(Team(tmp_path / "project")) as team:
        load(team.owner, tables, [("1", "10", 10)])
        for what, columns in (("records", None), ("golden", None), ("joined", ("id", "began"))):
            options = Options(draft=True, columns=columns)
            team.owner.exports.write(what, tmp_path / f"{what}.dta", options)
    for what in ("records", "golden"):
        frame = pd.read_stata(tmp_path / f"{what}.dta")
        assert "03/01/2020" in frame["began"].tolist()
        assert frame["ended"][0] == pd.Timestamp(2020, 1, 13)
    joined = pd.read_stata(tmp_path / "joined.dta")
    assert joined.loc[0, ["id_a", "id_b", "began_b"]].tolist() == ["1", "10", "02/01/2020"]


def test_an_input_column_never_takes_the_name_of_an_added_one():
    names = input_names(["Entity", "input_entity", "city"], {"entity"})
    assert list(names.values()) == ["input_input_Entity", "input_entity", "city"]


@pytest.mark.parametrize("what", ["links", "entities", "records"])
def test_without_an_approval_only_a_marked_draft_leaves(tmp_path, out, what):
    with closing(Team(tmp_path / "project")) as team:
        with pytest.raises(Refused, match="No valid approval"):
            team.owner.exports.write(what, out / "a.csv")
        assert not list(out.iterdir())
        team.owner.exports.write(what, out / "a.csv", Options(draft=True))
        assert {row["draft"] for row in rows_of(out / "a.csv")} == {"true"}
        logged = team.owner.store.latest(Exported).action
        assert (logged.draft, logged.accept) == (True, 0)


def test_a_stale_approval_releases_nothing(team, out, monkeypatch):
    pass_time(monkeypatch, 400)
    with pytest.raises(Refused, match="review date"):
        team.owner.exports.write("links", out / "links.csv")


def test_a_release_verifies_even_the_decisions(team, out):
    sql(team.owner.store, "UPDATE {events} SET payload = replace(payload, 'single', 'bulk')")
    with pytest.raises(Refused, match="fails at event 6"):
        team.owner.exports.write("links", out / "links.csv")
    assert not list(out.iterdir())


@contextmanager
def first_decision_reversed(team):
    """The project as somebody reads it while an old decision is forged, and later put back."""
    said = team.owner.review.decide(team.owner.runs.current, 8, 9, "match").action
    team.owner.store.record_all([said] * RECENT)
    team.approver.signoff.approve_release(reason="Seen", acknowledge=True)
    swap = "UPDATE {events} SET payload = replace(payload, :old, :new) WHERE sequence = 6"
    sql(team.owner.store, swap, old='"match"', new='"unsure"')
    yield
    sql(team.owner.store, swap, old='"unsure"', new='"match"')


def test_a_release_uses_no_decision_that_was_read_before_it_verified(team, out):
    with first_decision_reversed(team):
        project = team.open(team.owner.governance.identity)
        assert len(project.review.verdicts(project.runs.current)) == 2
    project.exports.write("links", out / "links.csv")
    assert ("r0", "r1") in {(row["id_l"], row["id_r"]) for row in rows_of(out / "links.csv")}


def test_no_approval_is_signed_on_a_forged_decision(team):
    team.owner.signoff.propose(5, reason="Stricter")
    with first_decision_reversed(team):
        signoff = team.open(team.approver.governance.identity).signoff
        approval_request = signoff.open()
        with pytest.raises(Refused, match="fails at event 6"):
            signoff.approve(approval_request, reason="Checked", acknowledge=True)
    with pytest.raises(Refused, match="does not follow from the verified log"):
        signoff.approve(approval_request, reason="Checked", acknowledge=True)
    assert team.status().approval.accept == 3


def test_a_release_says_what_is_undecided_and_what_was_decided_since_sign_off(team, out):
    team.owner.review.decide(team.owner.runs.current, SIZE - 2, SIZE - 1, "match")
    weight = team.owner.runs.current.pairs.weight
    between = ((weight >= -2) & (weight < 3)).sum()
    notes = team.owner.exports.write("links", out / "links.csv").notes
    assert notes[-1].endswith(f"not accepted: {between} of {between}.")
    assert "Pairs decided by reviewers: 3. The approvers saw 2." in notes
    team.approver.signoff.approve_release(reason="Seen", acknowledge=True)
    notes = team.owner.exports.write("links", out / "again.csv").notes
    assert not [note for note in notes if "approvers saw" in note]


@pytest.mark.parametrize("one_to_one", [False, True])
def test_deriving_again_scores_the_records_again(tmp_path, out, one_to_one):
    with Project.create(tmp_path / "alone", Identity.generate("Alone")) as project:
        project.governance.allow_self_approval(reason="Alone")

        def release(name):
            project.signoff.propose(0, reason="Even odds")
            project.signoff.approve(reason="Checked", acknowledge=True)
            project.exports.write("links", out / name)
            return project.exports.releases.rederive()

        run = project.runs.link(linked_people(600).records(), one_to_one=one_to_one).run
        assert "scored again" in release("honest.csv")
        raised = replace(run.pairs, weight=run.pairs.weight + 0.01)
        project.runs.keep(Outcome(None, run.scorer, raised, run.scored.candidates, 0.0, {}))
        with pytest.raises(Refused, match="records and model do NOT give"):
            release("raised.csv")


def test_a_revocation_during_the_export_leaves_no_file(team, out):
    def revoke_once(step, share):
        if step == "Forming entities":
            team.approver.signoff.revoke(reason="Second thoughts")

    with pytest.raises(Refused, match="revoked"):
        team.owner.exports.write("links", out / "links.csv", progress=revoke_once)
    assert not list(out.iterdir())


def test_a_past_release_derives_again_after_the_project_has_moved_on(team, out):
    project = team.owner
    project.exports.write("links", out / "links.xlsx")
    manifest = json.loads((out / "links.xlsx.manifest.json").read_text())
    verify(project.folder, heads=[Head.parse(manifest["head"])])
    project.review.undo(6)
    project.review.decide(project.runs.current, SIZE - 2, SIZE - 1, "non-match")
    adopt_pairs(project, seed=1, version=1)
    team.sign_off(8.0)
    project.exports.write("links", out / "later.csv")
    answer = project.exports.releases.rederive(file=out / "links.xlsx")
    assert f"identically: {manifest['rows']} rows" in answer and "byte for byte" in answer
    (out / "later.csv").write_text((out / "later.csv").read_text().replace(",r3", ",r9"))
    with pytest.raises(Refused, match="not the file"):
        project.exports.releases.rederive(file=out / "later.csv")


def test_a_release_made_at_another_threshold_is_found_out(team, out, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(releases, "Result", lambda *parts: replace(Result(*parts), accept=-5))
        team.owner.exports.write("entities", out / "entities.csv")
    with pytest.raises(Refused, match="NOT what"):
        team.owner.exports.releases.rederive()


def test_the_content_hash_tells_apart_what_a_naive_one_would_not():
    columns = [["ab", "c"], ["a", "bc"], ["abc", ""], ["abc", None], [0.0, 1.0], [None, 1.0]]
    assert len({content_hash(pa.table({"x": column})) for column in columns}) == len(columns)
    chunked = pa.table({"x": pa.chunked_array([["ab"], ["c"]])})
    assert content_hash(chunked) == content_hash(pa.table({"x": ["ab", "c"]}))


def test_nothing_is_overwritten_unasked(team, out):
    write, path = team.owner.exports.write, out / "links.csv"
    path.touch()
    write("links", path)
    released = path.read_bytes()
    team.owner.review.undo(6)
    team.approver.signoff.approve_release(reason="Seen", acknowledge=True)
    for what, options in (("links", Options()), ("links", Options(draft=True))):
        with pytest.raises(InputError, match="already exists"):
            write(what, path, options)
    assert path.read_bytes() == released
    write("links", path, Options(overwrite=True))
    assert path.read_bytes() != released
    path.unlink()
    with pytest.raises(InputError, match=r"manifest\.json already exists"):
        write("links", path)
    with pytest.raises(InputError, match="belongs to the project"):
        write("model", team.folder / "project.json", Options(overwrite=True))


def test_a_queue_is_blind_undecided_and_comes_back_as_decisions(team, out):
    project = team.owner
    project.quality.draw_sample(30, 1)
    project.exports.write("queue", out / "queue.csv")
    rows = rows_of(out / "queue.csv")
    assert len(rows) == 30 and not any("weight" in name for name in rows[0])
    assert {row["decision"] for row in rows} == {""} and "region_l" in rows[0]
    queue = project.quality.sample_queue()
    project.review.decide(queue.run, queue.left[0], queue.right[0], "unsure", comment="=1+1")
    project.exports.write("queue", out / "queue.csv", Options(overwrite=True))
    assert rows_of(out / "queue.csv") == rows[1:]
    project.exports.write("decisions", out / "decisions.csv")
    last = rows_of(out / "decisions.csv")[-1]
    assert (last["decision"], last["reviewer"], last["comment"]) == ("unsure", "Owner", "'=1+1")


def test_the_log_filters_by_person_kind_time_and_text(team):
    log = team.owner.exports.log.table()

    def kinds(**chosen):
        return EventFilter(**chosen).apply(log)["kind"].to_pylist()

    assert kinds(person="Approver") == kinds(text="APPROVED checked") == ["thresholds.approved"]
    assert kinds(kind="thresholds") == ["thresholds.proposed", "thresholds.approved"]
    assert kinds(before=log["time"][1].as_py()) == ["project.created"]
    last = log["time"][-1].as_py()
    assert kinds(since=last) and kinds(since=last + timedelta(microseconds=1)) == []


def test_an_exported_log_verifies_alone_and_vouches_for_later_ones(team, out):
    length = team.owner.store.head.sequence
    for name in ("first.jsonl", "second.jsonl"):
        team.owner.exports.write("audit", out / name)
    assert verify(out / "second.jsonl", out / "first.jsonl").head.sequence == length + 1
    with pytest.raises(Refused, match="cut"):
        verify(out / "first.jsonl", out / "second.jsonl")


def test_a_true_head_does_not_hide_a_false_one_for_the_same_event(team):
    head = team.owner.store.head
    with pytest.raises(Refused, match="rewritten"):
        verify(team.folder, heads=[Head(head.sequence, "0" * 64), head])


def test_verifying_says_whose_project_it_is_and_whether_it_is_a_demo(team, tmp_path):
    assert "created by Owner" in origin(verify(team.folder))
    with Project.create(tmp_path / "demo", demo=True) as demo:
        assert "demo project" in origin(verify(demo.folder))
        assert any("demo project" in flag for flag in demo.governance.flags())


def test_a_read_only_project_gives_its_log_but_no_data(team, out, monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "elsewhere")
    exports = team.open(team.owner.governance.identity).exports
    assert "not logged" in exports.write("audit", out / "audit.csv").notes[0]
    with pytest.raises(Refused, match="read-only"):
        exports.write("pairs", out / "pairs.csv")
    assert [path.name for path in out.iterdir()] == ["audit.csv"]


def test_the_manuals_own_check_accepts_an_exported_log_and_not_an_edit(team, out):
    page = (files("cutline_resources") / "manual" / "security.md").read_text(encoding="utf-8")
    example = {}
    exec(page.partition("```python")[2].partition("```")[0], example)
    team.owner.exports.write("audit", out / "audit.jsonl")
    lines = (out / "audit.jsonl").read_text().splitlines()
    for line in lines:
        example["check"](line)
    with pytest.raises(InvalidSignature):
        example["check"](lines[0].replace("Owner", "Other"))
