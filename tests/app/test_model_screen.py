import numpy as np
import pyarrow.csv
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QAbstractButton

from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.spec.edits import revise
from cutline.spec.spec import Spec
from cutline.synthetic.people import people
from cutline.synthetic.pilot import pilot_pairs, pilot_spec
from cutline_app.screens.model.independence import IndependencePanel
from cutline_app.screens.model.patterns import PatternsPanel
from cutline_app.screens.model.versions import VersionsPanel
from cutline_app.widgets.sections import Sections
from tests.support.modelled import CLUMSY, linked_project
from tests.support.planted import SPEC, planted


@pytest.fixture
def screen(ui, tmp_path):
    return ui.open(linked_project(tmp_path / "p", truth=True), "model")


def go(ui, screen, tab, section=None):
    bar = screen.tabs.tabBar()
    position = [bar.tabText(n) for n in range(bar.count())].index(tab)
    ui.qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(position).center())
    ui.wait()
    if section:
        ui.click(section)


def visit_everything(ui, screen):
    """The text of every tab and section, each of which must fit the window and paint."""
    texts = []
    for position in range(screen.tabs.count()):
        go(ui, screen, screen.tabs.tabText(position))
        page, own = screen.tabs.currentWidget(), Qt.FindChildOption.FindDirectChildrenOnly
        sections = page.findChild(Sections, options=own)
        for switch in sections.findChildren(QAbstractButton, options=own) if sections else [None]:
            if switch:
                ui.click(switch)
            assert not screen.grab().isNull() and screen.height() < ui.window.height()
            texts.append(ui.text())
    assert ui.session.last_error == ""
    return "\n".join(texts)


def test_the_weights_say_where_they_came_from(ui, screen):
    fit = ui.session.run.model.levels["first_name"][-1]
    assert screen.weights.table.cell(0, "Weight") == f"{fit.weight:+.2f}"
    assert screen.weights.table.cell(0, "Origin") == "estimated"
    assert "by Methodologist, for register (900 records)" in ui.text()
    assert "Matches lost" in visit_everything(ui, screen)
    assert screen.unsaved() == ""


def test_the_bayes_picture_follows_a_level_a_slider_and_a_pair(ui, screen):
    run = ui.session.run
    screen.weights.table.setFocus()
    ui.press(Qt.Key.Key_Return)
    first = screen.bayes.picture.evidence
    assert screen.bayes.isVisible() and first.m == run.model.levels["first_name"][-1].m.value
    ui.field("Prior λ").setFocus()
    ui.press(Qt.Key.Key_PageUp)
    moved = screen.bayes.picture.evidence
    assert moved.prior_bits == pytest.approx(first.prior_bits + 1, abs=0.06) and moved.m == first.m
    assert f"= {moved.posterior:.2%}" in ui.text()

    row = run.pairs.first_at(0)
    ui.click("A pair")
    ui.type("First id", run.records.key(int(run.pairs.left[row]))[1])
    ui.type("Second id", "nobody")
    ui.click("Show")
    assert "no record “nobody”" in ui.text()
    ui.type("Second id", run.records.key(int(run.pairs.right[row]))[1])
    ui.click("Show")
    assert screen.bayes.picture.evidence.posterior == pytest.approx(run.probability[row], rel=1e-4)


def test_a_pattern_has_examples_and_a_picture(ui, screen):
    go(ui, screen, "Explore", "Patterns")
    counts = screen.findChild(PatternsPanel).table.table["Pairs"].to_pylist()
    assert sum(counts) == ui.session.run.scored.kept
    assert screen.findChild(PatternsPanel).examples.table.num_rows == min(counts[0], 50)
    ui.click("Picture this pattern")
    assert screen.bayes.choice.currentText() == f"A pattern of {counts[0]:,} pairs"


def test_proposed_cuts_change_nothing_until_they_are_adopted(ui, screen):
    project, head = ui.session.project, ui.session.project.store.head
    go(ui, screen, "Improve")
    assert not ui.button("Fit and compare").isEnabled()
    ui.click("Propose cuts")
    ui.click("Fit and compare")
    assert screen.compare.isVisible() and project.store.head == head
    assert screen.compare.pairs.table.num_rows > 0 and "on the truth" in ui.text()
    for view in range(3):
        screen.compare.view.setCurrentIndex(view)
        assert len(screen.compare.chart.plotItem.listDataItems()) == 4

    proposed = screen.compare.trial.spec
    ui.click("Adopt")
    ui.click("Adopt")
    assert ui.session.run.spec == proposed != CLUMSY and screen.weights.isVisible()
    go(ui, screen, "Versions")
    assert screen.findChild(VersionsPanel).table.table["No."].to_pylist() == [2, 1]
    assert "surname: Jaro-Winkler ≥ 0.99 →" in ui.text()
    screen.findChild(VersionsPanel).table.select_row(1)
    ui.click("Compare with the current model")
    assert screen.compare.trial.spec.comparisons == CLUMSY.comparisons


def test_a_simplified_spec_is_saved_as_a_draft_and_opened_again(ui, screen, tmp_path):
    go(ui, screen, "Improve", "Simplify")
    ui.click("Test the levels")
    assert "needs re-estimation" in ui.text()
    ui.click("Edit as a draft")
    simplified = screen.draft.editor.spec
    assert simplified != CLUMSY and screen.unsaved()
    ui.click("Save draft")
    ui.click("Save")
    assert ui.session.project.runs.drafts()[0].action.title == "Simplified levels"
    assert not screen.unsaved() and ui.session.run.spec == CLUMSY
    ui.click("Undo")
    ui.click("Open…")
    ui.field("Start from").setCurrentIndex(1)
    ui.click("Open")
    ui.will_choose(tmp_path / "out.toml")
    ui.click("Write TOML")
    assert Spec.read(tmp_path / "out.toml") == simplified


def test_a_fixed_value_needs_a_reason(ui, screen):
    go(ui, screen, "Draft")
    screen.draft.open_spec(revise(CLUMSY, prior=0.001), "Census prior")
    ui.click("Fit and compare")
    ui.click("Adopt")
    ui.click("Adopt")
    assert "needs a reason" in ui.text()
    ui.type("Reason", "From the census")
    ui.click("Adopt")
    assert ui.session.run.model_event.action.reason == "From the census"
    assert not ui.window.projects.at_stake()


def test_re_estimation_from_labels(ui, screen):
    ui.click("Re-estimate…")
    ui.field("Count m from").setCurrentText("The imported truth")
    ui.click("Re-estimate")
    assert ui.dialog is None and "matches from the truth" in ui.text()


def test_the_heat_map_leads_to_a_remedy(ui, tmp_path):
    screen = ui.open(linked_project(tmp_path / "p", spec=SPEC, dataset=planted("matches")), "model")
    go(ui, screen, "Improve", "Independence")
    ui.click("Measure dependence")
    panel = screen.findChild(IndependencePanel)
    assert panel.table.cell(0, "Comparisons") == "d and e"
    other = ui.session.project.workshop.independence().couples[5]
    spot = panel.maps[0].cell(other).center().toPoint()
    ui.qtbot.mouseClick(panel.maps[0], Qt.MouseButton.LeftButton, pos=spot)
    assert panel.remedy.currentText() == f"Correct {other.first} × {other.second}"
    ui.field("Remedy").setCurrentText(f"Drop {other.second}")
    ui.click("Edit as a draft")
    assert f"Comparison {other.second} removed" in ui.text()


def test_pairs_compared_elsewhere_show_their_fixed_model(ui, cli, tmp_path):
    pyarrow.csv.write_csv(pilot_pairs(), tmp_path / "pairs.csv")
    (tmp_path / "spec.toml").write_text(pilot_spec())
    cli("import", tmp_path / "p", "pairs", tmp_path / "pairs.csv", "--spec", tmp_path / "spec.toml")
    screen = ui.open(Project.open(tmp_path / "p"), "model")
    assert screen.weights.table.table["Weight"][0].as_py() == pytest.approx(np.log2(95))
    assert "came without their fields" in visit_everything(ui, screen)
    go(ui, screen, "Improve", "Simplify")
    ui.click("Test the levels")
    assert "0 merges on 4,000 candidates" in ui.text() and not screen.re_estimate.isVisible()


def test_pairs_scored_elsewhere_say_what_is_missing(ui, cli, tmp_path):
    (tmp_path / "pairs.csv").write_text("id_l,id_r,match_weight\na,b,3\nc,d,-1\n")
    cli("import", tmp_path / "p", "pairs", tmp_path / "pairs.csv")
    assert "came without m and u" in visit_everything(
        ui, ui.open(Project.open(tmp_path / "p"), "model")
    )
    refused = cli("simplify", tmp_path / "p")
    assert refused.code == 2 and "without m and u" in refused.err


def test_an_empty_project_points_to_the_data(ui, tmp_path):
    ui.open(Project.create(tmp_path / "p", Identity.generate("Methodologist")), "model")
    assert ui.button("Go to Data").isEnabled()


def test_imported_scores_with_records_are_compared_with_a_model_made_here(ui, cli, tmp_path):
    dataset = people(200)
    (records,) = dataset.write(tmp_path)
    first, second = dataset.table["id"][:2].to_pylist()
    (tmp_path / "pairs.csv").write_text(f"id_l,id_r,match_weight\n{first},{second},3\n")
    cli("import", tmp_path / "p", "pairs", tmp_path / "pairs.csv", "--records", records)
    screen = ui.open(Project.open(tmp_path / "p"), "model")
    go(ui, screen, "Draft")
    ui.click("Fit and compare")
    assert set(screen.compare.pairs.table["Side"].to_pylist()) == {"gained", "lost"}
    ui.will_choose(tmp_path / "moved.csv")
    ui.click("Save table…")
    assert len(pyarrow.csv.read_csv(tmp_path / "moved.csv")) == len(screen.compare.pairs.table)


def test_a_fixed_m_only_weighs_the_kept_pairs_again_until_it_is_adopted(ui, screen):
    run = ui.session.run
    go(ui, screen, "Draft")
    ui.click("Edit…")
    ui.type("Fix m at", "0.05")
    ui.click(ui.dialog.ok)
    ui.click("Fit and compare")
    tried = screen.compare.trial.outcome
    assert "weighed again" in ui.text() and "could lift pairs that were not kept" in ui.text()
    assert tried.scorer.model.levels["first_name"][-1].m.value == 0.05
    assert tried.scorer.model.levels["surname"] == run.model.levels["surname"]
    assert (run.rows_of(tried.pairs.left, tried.pairs.right) >= 0).all()
    assert screen.compare.trial.changes == ["Fixed m of first_name, same at 0.05"]

    ui.click("Estimate the rest afresh")
    assert "weighed again" not in ui.text() and screen.compare.trial.outcome.scorer.model.rounds

    go(ui, screen, "Draft")
    ui.click("Fit and compare")
    ui.click("Adopt")
    ui.type("Reason", "From an earlier study")
    ui.click("Adopt")
    assert ui.session.run.model == tried.scorer.model
    assert len(ui.session.run.pairs) == len(tried.scorer.score().pairs) > len(tried.pairs)


def test_a_click_on_the_chart_of_all_comparisons_shows_that_comparison(ui, screen):
    chart, last = screen.weights.all_weights, ui.session.run.model.spec.comparisons[-1]
    row = len(ui.session.run.model.spec.comparisons) - 1
    place = chart.mapFromScene(chart.plotItem.vb.mapViewToScene(QPointF(0, row)))
    ui.qtbot.mouseClick(chart.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert screen.weights.bars_card.hint.text() == last.name
    assert f"{last.name} from" in chart.accessibleDescription()


@pytest.mark.parametrize("name", ["model", "data", "overview"])
def test_a_failed_fit_is_said_with_its_remedy(ui, tmp_path, name):
    project = Project.create(tmp_path / "p")
    project.runs.link(people(100, duplicates=0).records())
    ui.open(project, name)
    assert "The fit found no matches" in ui.text()
