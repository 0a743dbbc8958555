import pyarrow.csv
import pytest
from PySide6.QtCore import Qt

from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.quality.events import AcceptancePlanned
from cutline.quality.truth import EntityTruth
from cutline.synthetic.pilot import pilot_pairs, pilot_spec
from cutline_app.screens.thresholds.screen import TABS
from tests.support.sampling import Population
from tests.support.scored import adopt, answer, true_entities

PAIRS = Population.invented(3000, shift=2, noise=2)
LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def project(tmp_path):
    return Project.create(tmp_path / "project", Identity.generate("Methodologist"))


@pytest.fixture
def screen(ui, project):
    adopt(project, PAIRS)
    return ui.open(project, "thresholds")


def open_tab(ui, screen, title):
    ui.qtbot.mouseClick(
        screen.tabs, LEFT, pos=screen.tabs.tabRect(list(TABS).index(title)).center()
    )
    ui.wait()
    return screen.panel


def drag(ui, plot, start, stop):
    points = [plot.pixel(weight, 0.5).toPoint() for weight in (start, stop)]
    ui.qtbot.mousePress(plot.viewport(), LEFT, pos=points[0])
    ui.qtbot.mouseMove(plot.viewport(), points[1])
    ui.qtbot.mouseRelease(plot.viewport(), LEFT, pos=points[1])


def set_number(ui, name, text):
    ui.type(name, text)
    ui.press(Qt.Key.Key_Tab)


def with_truth(ui, project):
    project.quality.set_truth(EntityTruth(true_entities(PAIRS)))
    ui.session.sync()
    ui.wait()


def test_an_empty_project_points_to_the_data_screen(ui, project):
    ui.open(project, "thresholds")
    assert ui.button("Go to Data").isEnabled()


def test_typed_thresholds_give_live_counts(ui, screen):
    set_number(ui, "Accept from", "3")
    set_number(ui, "Reject below", "-2.25")
    weight = PAIRS.frame.weight
    assert screen.tiles.links.value.text() == f"{(weight >= 3).sum():,}"
    assert screen.tiles.to_review.value.text() == f"{((weight >= -2.25) & (weight < 3)).sum():,}"
    set_number(ui, "Reject below", "5")
    assert (ui.session.thresholds.accept, ui.session.thresholds.reject) == (5, 5)


def test_lines_that_lie_together_part_in_the_direction_of_the_drag(ui, screen):
    drag(ui, screen.panel.histogram, 0, 6)
    drag(ui, screen.panel.histogram, 0, -4)
    assert (ui.session.thresholds.accept, ui.session.thresholds.reject) == pytest.approx(
        (6, -4), abs=0.11
    )
    assert ui.field("Accept from").value() == ui.session.thresholds.accept


def test_figures_say_what_they_rest_on(ui, screen, project):
    assert "only the model" in screen.tiles.precision.detail.text()
    with_truth(ui, project)
    assert "truth" in screen.tiles.precision.detail.text()
    assert screen.tiles.precision.value.text() == PAIRS.truth().assess(0).precision.text()


def test_a_clicked_bar_lists_its_pairs_and_opens_them_in_review(ui, screen):
    plot, weight = screen.panel.histogram, PAIRS.frame.weight
    ui.qtbot.mouseClick(plot.viewport(), LEFT, pos=plot.pixel(-4.6, 0.5).toPoint())
    ui.wait()
    assert ui.dialog.table.table.num_rows == ((weight >= -5) & (weight < -4)).sum()
    ui.click("Open in Review")
    assert not screen.isVisible()


def test_a_sample_is_planned_drawn_and_tightens_the_figures(ui, screen, project):
    ui.click("Measure with a sample")
    set_number(ui, "Wanted margin", "6")
    ui.click("Work out the size")
    size = ui.field("Sample size").value()
    ui.click("Draw a sample")
    assert f"0 of {size:,} pairs reviewed" in ui.text()
    answer(project, PAIRS, project.quality.sample_queue())
    ui.session.sync()
    ui.wait()
    assert " to " in screen.tiles.precision.detail.text()
    ui.click("Draw a further wave")
    assert "2 waves" in ui.text()
    table = open_tab(ui, screen, "Results").table
    assert table.cell(1, "Accepted pairs") == str(project.quality.assess(0).precision)
    assert " to " in table.cell(1, "The result, by entity")


@pytest.mark.parametrize("aim", range(6))
def test_each_suggestion_moves_the_thresholds(ui, screen, project, aim):
    with_truth(ui, project)
    ui.click("Suggest…")
    for _ in range(aim):
        ui.press(Qt.Key.Key_Down)
    shown = ui.text()
    ui.click("Use these thresholds")
    assert ui.session.thresholds.accept != 0
    assert f"Accept from {ui.session.thresholds.accept:.1f} bits" in shown.replace("−", "-")


def test_the_tuners_threshold_accepts_the_pairs_that_it_counted(ui, screen, project):
    with_truth(ui, project)
    open_tab(ui, screen, "Tuner")
    set_number(ui, "Match share in the real data", "1")
    ui.click("Use this threshold")
    tuned = project.quality.tune(match_share=0.01)
    assert screen.tiles.links.value.text() == f"{tuned.tp + tuned.fp:,.0f}"


def test_an_acceptance_test_is_fixed_and_then_judged(ui, screen, project):
    tab = open_tab(ui, screen, "Acceptance")
    set_number(ui, "Seed", "7")
    ui.click("Fix the rule and draw")
    assert [event.action.seed for event in project.store.events(AcceptancePlanned)] == [7]
    assert tab.table.cell(0, "Outcome") == "open"
    answer(project, PAIRS, project.quality.acceptance_queues()[0])
    ui.session.sync()
    ui.wait()
    assert tab.table.cell(0, "Outcome") == "failed"


def test_propose_opens_the_form(ui, screen):
    ui.click("Propose for sign-off…")
    assert "Propose" in ui.dialog.windowTitle()
    ui.click("Cancel")


def test_a_verdict_given_in_review_counts_for_the_sample(ui, screen, project):
    open_tab(ui, screen, "Sample")
    ui.click("Draw a sample")
    ui.click("Review the sample")
    ui.click("Match")
    ui.go("thresholds")
    assert project.quality.assess(0).labels == 1
    assert "count as unknown" in ui.text()


def test_the_pilot_study_shows_its_reference_values(ui, cli, tmp_path):
    pairs, spec, folder = tmp_path / "pilot.csv", tmp_path / "pilot.toml", tmp_path / "pilot"
    pyarrow.csv.write_csv(pilot_pairs(), pairs)
    spec.write_text(pilot_spec())
    cli("import", folder, "pairs", pairs, "--spec", spec)
    screen = ui.open(Project.open(folder), "thresholds")
    for threshold, shown in [
        ("0", ["505", "77.6%", "98.0%"]),
        ("4", ["386", "95.3%", "92.0%"]),
        ("8", ["338", "99.1%", "83.8%"]),
    ]:
        set_number(ui, "Accept from", threshold)
        tiles = (screen.tiles.links, screen.tiles.precision, screen.tiles.recall)
        assert [tile.value.text() for tile in tiles] == shown


def test_decided_pairs_are_no_longer_counted_as_work(ui, screen, project):
    set_number(ui, "Reject below", "-2")
    run = project.runs.current
    band = run.pairs.take(slice(run.pairs.first_at(-2), run.pairs.first_at(0)))
    project.review.decide(run, band.left[:7], band.right[:7], "non-match", how="bulk")
    ui.session.sync()
    ui.wait()
    assert screen.tiles.to_review.value.text() == f"{len(band) - 7:,}"
    assert f"of {len(band):,} · " in screen.tiles.to_review.detail.text()


def test_matchkeys_share_a_last_bar_and_leave_the_axis_to_the_model(ui, linked):
    linked.runs.link(matchkeys=["first_name+surname+dob"])
    panel, weight = ui.open(linked, "thresholds").panel, linked.runs.current.pairs.weight
    bars, keyed = panel.snapshot.bars, int((weight > 100).sum())
    assert bars.edges[-1] < weight[-keyed - 1] + 5
    assert bars.rows[-1] - bars.rows[-2] == keyed > 0
    panel.histogram.clicked.emit(float(bars.edges[-1]))
    ui.wait()
    assert ui.field("Weights").currentText() == "the matchkeys"
    ui.press(Qt.Key.Key_Escape)
    table = open_tab(ui, ui.window.pages.current, "Results").table
    ui.wait_until(lambda: "probabilistic" in str(table.table.column(0)))
    ui.wait()
    assert table.verticalScrollBar().maximum() == 0
