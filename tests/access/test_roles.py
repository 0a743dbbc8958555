import pytest

from cutline.errors import InputError, Refused
from cutline.exports.registry import EXPORTS
from cutline.governance.identity import Identity
from cutline.releases.export import Options, ReleaseForm
from cutline.store.backup import back_up
from cutline.thresholds import Thresholds
from tests.support.signoff import Team

FOR_ANALYSTS = {"queue", "decisions", "audit", "certificate", "splink-labels", "splink-matches"}


@pytest.fixture
def team(tmp_path):
    team = Team(tmp_path / "project")
    yield team
    team.close()


def test_an_analyst_exports_no_records_and_no_drafts(team, tmp_path):
    analyst = team.join("Analyst", "analyst")
    for export in EXPORTS:
        if export.name not in FOR_ANALYSTS and not export.name.startswith("crow"):
            path = tmp_path / f"out{export.formats[0]}"
            with pytest.raises(Refused, match="role"):
                options = Options(draft=isinstance(export, ReleaseForm))
                analyst.exports.write(export.name, path, options)
            assert not path.exists()
    assert analyst.exports.write("decisions", tmp_path / "decisions.csv").rows == 0


def test_an_analyst_cannot_widen_a_queue_to_all_records_and_columns(team):
    analyst = team.join("Analyst", "analyst")
    assert len(analyst.exports.frame("queue", queue="borderline", thresholds=Thresholds.of(3, 0)))
    with pytest.raises(Refused, match="Whole extracts"):
        analyst.exports.frame("queue", queue="borderline", thresholds=Thresholds.of(99, -99))
    team.owner.governance.inherit(2, 1)
    with pytest.raises(Refused, match="Whole extracts"):
        analyst.exports.frame("queue", queue="borderline", thresholds=Thresholds.of(3, 0))
    run = team.owner.runs.current
    team.owner.review.change_context(run, hide=["staff"])
    analyst.store.refresh()
    with pytest.raises(Refused, match="role"):
        analyst.review.change_context(run, show=["staff"])
    with pytest.raises(Refused, match="role"):
        analyst.review.change_context(run, household=["staff"])
    with pytest.raises(Refused, match="Whole extracts"):
        analyst.exports.frame("queue", queue="merges", thresholds=Thresholds.of(-99))


def test_an_auditor_exports_drafts_without_values(team):
    auditor = team.join("Auditor", "auditor")
    assert len(auditor.exports.frame("entities", draft=True)) == 400
    with pytest.raises(Refused, match="Whole extracts"):
        auditor.exports.frame("records", draft=True)


def test_a_backup_needs_the_right_to_see_everything(team, tmp_path):
    with pytest.raises(Refused, match="role"):
        back_up(team.join("Analyst", "analyst").store, tmp_path / "backup.zip")
    back_up(team.approver.store, tmp_path / "backup.zip")
    team.owner.restrict("staff", reason="Private")
    with pytest.raises(Refused, match="restricted"):
        back_up(team.approver.store, tmp_path / "later.zip")


def test_with_no_role_no_record_is_shown(team):
    visitor = team.open(Identity.generate("Visitor"))
    with pytest.raises(Refused, match="Ask to join"):
        visitor.exports.why("r0", "r1")
    assert visitor.governance.status().state != "approved"


def test_only_an_owner_restricts_and_never_the_ids(team):
    with pytest.raises(Refused, match="owner"):
        team.approver.restrict("staff", reason="Private")
    with pytest.raises(InputError, match="holds the ids"):
        team.owner.restrict("id", reason="Private")
    with pytest.raises(InputError, match="wage"):
        team.owner.restrict("wage", reason="Private")
    assert team.owner.restrict("Staff", "region", reason="Private") == ("staff", "region")
    assert team.owner.restrict(lift=["region"], reason="Published") == ("staff",)


def test_a_release_without_a_restricted_column_derives_again(team):
    team.sign_off()
    team.owner.restrict("staff", reason="Private")
    assert "staff" not in team.approver.exports.frame("records")
    assert "identically" in team.owner.exports.releases.rederive()
    assert "staff" in team.owner.exports.frame("records")
    with pytest.raises(Refused, match="restricted"):
        team.approver.exports.frame("golden", draft=True, columns=["staff"])
