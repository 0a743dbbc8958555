"""The time to redraw under a threshold drag, and to tune on labelled pairs."""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np

from cutline.engine.model.model import Model
from cutline.engine.scoring.pairs import Pairs
from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.quality.tuning import Labelled, tune
from cutline.spec.spec import Spec
from tests.support.sampling import Population
from tests.support.scored import numbered_records


def time_tuner(population):
    order = np.random.default_rng(0).permutation(len(population.is_match))
    scores, labels = population.frame.weight[order], population.is_match[order]
    for metric in ("mcc", "f1"):
        started = time.perf_counter()
        tune(Labelled.of(scores, labels), metric, match_share=0.001)
        print(f"tune {metric} on unsorted scores: {time.perf_counter() - started:.2f} s")


def sampled_project(folder, population):
    """Ten pairs to a record, and a sample of 1,000 with reviewers simulated from the truth."""
    project, rows = (
        Project.create(folder, Identity.generate("Benchmark")),
        np.arange(len(population.is_match), dtype=np.int32),
    )
    pairs = Pairs(rows // 10, rows // 10 + 1 + rows % 10, population.frame.weight)
    records = numbered_records(np.arange(len(rows) // 10 + 11))
    run = project.runs.adopt(records, Model(spec=Spec()), pairs, method="invented")
    started = time.perf_counter()
    project.quality.draw_sample(1000, seed=0)
    print(f"draw a sample: {time.perf_counter() - started:.2f} s")
    picks = project.quality.sample().design.rows
    verdicts = np.where(population.is_match[picks], "match", "non-match").tolist()
    project.review.import_decisions(run, pairs.left[picks], pairs.right[picks], verdicts)
    return project


def time_drag(project):
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from cutline_app.theme import apply_theme
    from cutline_app.window.main_window import MainWindow

    application = QApplication([])
    apply_theme("light")
    window = MainWindow()
    window.resize(1440, 900)
    window.show()
    window.session.set_project(project)
    started, screen = time.perf_counter(), window.show_screen("thresholds")
    while not window.session.tasks.idle:
        application.processEvents()
        time.sleep(0.005)
    print(f"open the screen: {time.perf_counter() - started:.2f} s")
    QTest.qWait(200)
    plot, seconds = screen.panel.histogram, []
    QTest.mousePress(plot.viewport(), Qt.MouseButton.LeftButton, pos=plot.pixel(0, 1).toPoint())
    for weight in np.arange(0.2, 20, 0.2):
        started = time.perf_counter()
        QTest.mouseMove(plot.viewport(), plot.pixel(weight, 1).toPoint())
        application.processEvents()
        seconds.append(time.perf_counter() - started)
    assert window.session.thresholds.accept > 19
    median, slow = 1000 * np.percentile(seconds, [50, 95])
    print(f"drag, move to repaint: median {median:.1f} ms, 95th percentile {slow:.1f} ms")
    window.close()
    window.session.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=10_000_000)
    population = Population.invented(parser.parse_args().pairs)
    time_tuner(population)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CUTLINE_HOME"] = folder
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        time_drag(sampled_project(Path(folder) / "project", population))


if __name__ == "__main__":
    main()
