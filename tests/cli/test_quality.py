import numpy as np
import pandas as pd
import pyarrow.csv
import pytest

from cutline.project import Project
from cutline.synthetic.pilot import pilot_pairs, pilot_spec
from tests.support.sampling import Population
from tests.support.scored import adopt, answer

PAIRS = Population.invented(2000, shift=2)
RATES = ["precision", "recall", "recall_overall", "f1", "mcc"]


@pytest.fixture
def pilot(tmp_path, cli):
    pairs, spec, folder = tmp_path / "pilot.csv", tmp_path / "pilot.toml", tmp_path / "pilot"
    pyarrow.csv.write_csv(pilot_pairs(), pairs)
    spec.write_text(pilot_spec())
    assert cli("import", folder, "pairs", pairs, "--spec", spec).code == 0
    return folder


@pytest.fixture
def folder(tmp_path):
    with Project.create(tmp_path / "project") as project:
        adopt(project, PAIRS)
        return project.folder


def test_the_pilot_study_gives_its_reference_values(cli, pilot):
    for threshold, linked, true in [(0, 505, 392), (4, 386, 368), (8, 338, 335)]:
        found = cli("quality", pilot, "--threshold", threshold, "--json").json
        assert list(found) == ["basis", "accepted", *RATES]
        assert (found["basis"], found["accepted"]) == ("truth", linked)
        assert found["precision"] == {"estimate": true / linked, "low": None, "high": None}
        assert found["recall"]["estimate"] == true / 400


def test_tune_gives_a_threshold_and_its_quality(cli, pilot):
    tuned = cli("tune", pilot, "--metric", "f1", "--json").json
    assert tuned == {"threshold": tuned["threshold"]} | (
        cli("quality", pilot, "--threshold", tuned["threshold"], "--json").json
    )
    assert tuned["accepted"] == 386
    rare = cli("tune", pilot, "--match-share", 0.001, "--json").json
    assert rare["threshold"] > tuned["threshold"]
    assert cli("tune", pilot, "--grid", "0:8:4", "--json").json["threshold"] == 4
    assert cli("tune", pilot, "--grid", "probability", "--json").json["accepted"] == 386
    assert "368" in cli("tune", pilot, "--all-pairs").out


def test_a_reviewed_sample_gives_intervals(cli, folder):
    assert "more labels" in cli("sample", folder, "--margin", 0.05).out
    assert "seed 3" in cli("sample", folder, "--size", 200, "--seed", 3).out
    with Project.open(folder) as project:
        answer(project, PAIRS, project.quality.sample_queue())
    for options in ([], ["--entities"], ["--reject", -4]):
        found = cli("quality", folder, "--threshold", -1, *options, "--json").json
        assert found["basis"] == "sample"
        assert found.pop("recall_overall")["low"] is None
        rates = [found[name] for name in RATES if name in found]
        assert all(rate["low"] <= rate["estimate"] <= rate["high"] for rate in rates)
    assert "clerical sample of 200" in cli("quality", folder, "--threshold", 0).out
    assert cli("suggest", folder, "--precision", 0.8, "--json").json["precision"]["low"] >= 0.8
    assert cli("suggest", folder, "--precision", 0.9999).code == 1


def test_a_failed_acceptance_test_exits_1(cli, folder):
    assert "open" in cli("acceptance", folder, "--band", -3, 2, "--seed", 1).out
    with Project.open(folder) as project:
        answer(project, PAIRS, project.quality.acceptance_queues()[0])
    result = cli("acceptance", folder)
    assert (result.code, "failed" in result.out) == (1, True)


@pytest.mark.parametrize(
    "arguments",
    [
        "quality --threshold nan",
        "quality --threshold 0 --reject 1",
        "sample",
        "sample --size 0",
        "sample --size 10 --seed -1",
        "sample --margin 2",
        "tune --match-share 0",
        "tune --grid 1:2",
        "tune --all-pairs",
        "suggest --hours 1 --best f1",
        "acceptance --band 3 1",
    ],
)
def test_bad_input_exits_2_and_changes_nothing(cli, folder, arguments):
    command, *options = arguments.split()
    with Project.open(folder) as project:
        head = project.store.head
    assert cli(command, folder, *options).code == 2
    with Project.open(folder) as project:
        assert project.store.head == head


def test_a_run_with_no_pairs_has_undefined_rates_and_no_sample(cli, folder):
    with Project.open(folder) as project:
        run = project.runs.current
        project.runs.adopt(run.records, run.model, run.pairs.take(slice(0)), method="invented")
    assert cli("quality", folder, "--threshold", 0, "--json").json["precision"]["estimate"] == 0
    assert cli("tune", folder, "--json").json["accepted"] == 0
    assert cli("sample", folder, "--size", 10).code == 2


def test_a_filled_in_queue_counts_for_its_sample(cli, folder, tmp_path):
    file = tmp_path / "queue.csv"
    cli("sample", folder, "--size", 200, "--seed", 1)
    assert cli("export", folder, "queue", "--out", file).code == 0
    queue = pd.read_csv(file, dtype=str)
    same = PAIRS.is_match[queue["id_l"].astype(int) // 2]
    queue["decision"] = np.where(same, "match", "non-match")
    queue[:120].to_csv(file, index=False)
    assert cli("import", folder, "decisions", file).code == 0
    result = cli("quality", folder, "--threshold", 0)
    assert "clerical sample of 120" in result.out
    assert "skipped" not in result.err
