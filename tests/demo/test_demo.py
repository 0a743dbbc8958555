import pytest

from cutline.demo import registers
from cutline.demo.build import build_demo
from cutline.demo.roles import APPROVER, act_as
from cutline.errors import Cancelled, Refused
from cutline.governance.identity import DEMO_NAMES, Identity
from cutline.thresholds import Thresholds


def test_the_demo_command_builds_a_flagged_project_that_verifies(cli, tmp_path):
    folder = tmp_path / "demo"
    outcome = cli("demo", folder, "--no-window")
    assert outcome.code == 0
    assert "No owner is named" in outcome.out
    assert "the policy allows 12" in outcome.out
    assert f'open "{folder}"' in outcome.out
    assert (cli("status", folder).code, cli("verify", folder).code) == (1, 0)
    assert cli("sample", folder, "--size", 50).code == 0


@pytest.mark.parametrize(
    ("bits", "links", "precision", "recall"),
    [(0, 505, 0.776, 0.980), (4, 386, 0.953, 0.920), (8, 338, 0.991, 0.8375)],
)
def test_the_pilot_study_shows_its_reference_values(cli, ui, bits, links, precision, recall):
    ui.click("Pilot study")
    found = cli("quality", ui.session.project.folder, "--threshold", bits, "--json").json
    assert (found["basis"], found["accepted"]) == ("truth", links)
    assert found["precision"]["estimate"] == pytest.approx(precision, abs=5e-4)
    assert found["recall"]["estimate"] == pytest.approx(recall, abs=5e-4)
    ui.session.set_thresholds(Thresholds.of(bits, bits))
    ui.go("thresholds")
    assert {str(links), f"{precision:.1%}", f"{recall:.1%}"} <= set(ui.text().splitlines())


def test_a_demo_never_replaces_a_project_or_other_files(cli, linked, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "mine.txt").write_text("keep")
    assert cli("demo", tmp_path / "notes", "--no-window").code == 2
    assert (tmp_path / "notes" / "mine.txt").read_text() == "keep"
    assert cli("demo", linked.folder, "--no-window").code == 2
    with build_demo(pilot=True) as first, build_demo(pilot=True) as second:
        assert first.folder != second.folder
    assert "kept as it is" in cli("demo", first.folder, "--no-window").err


def test_a_cancelled_build_leaves_nothing(tmp_path):
    def cancel(step, share):
        raise Cancelled("Cancelled.")

    with pytest.raises(Cancelled):
        build_demo(tmp_path / "demo", progress=cancel)
    assert not (tmp_path / "demo").exists()


def test_demo_roles_and_the_simulated_reviewer_have_no_place_in_a_real_project(linked):
    with pytest.raises(Refused):
        act_as(linked, APPROVER)
    with pytest.raises(Refused):
        registers.simulate_review(linked)
    for name in DEMO_NAMES:
        with pytest.raises(Refused):
            linked.governance.grant(Identity.demo(name).public_key, "Colleague", "approver")
