"""What `import cutline` offers."""

import subprocess
import sys

import pandas as pd
import pytest

import cutline
from cutline.synthetic.people import people


@pytest.fixture(scope="module")
def register():
    data = people(400, seed=1)
    frame = data.table.to_pandas()
    return frame.assign(id=range(1000, 1000 + len(frame))), data.entities


def test_every_declared_name_exists_and_importing_loads_nothing_heavy():
    assert all(getattr(cutline, name) for name in cutline.__all__)
    code = "import sys, cutline; print({'numba', 'pandas', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("indexed", [False, True])
def test_a_frame_links_with_no_project_and_merges_back(register, indexed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame, truth = register
    result = cutline.link(frame.set_index("id") if indexed else frame, id="id")
    merged = frame.assign(truth=truth).merge(result.entities, on="id", validate="1:1")
    assert len(merged) == len(frame)
    assert (merged.groupby("entity").truth.nunique() == 1).mean() > 0.98
    assert merged.entity.nunique() == pytest.approx(len(set(truth)), rel=0.03)
    entity = merged.set_index("id").entity
    assert entity[result.links.id_l].tolist() == entity[result.links.id_r].tolist()
    assert result.pairs.match_weight.is_monotonic_decreasing
    assert result.links.match_weight.min() >= result.threshold
    assert len(result.at(25).links) < len(result.links) <= len(result.pairs)
    assert not list(tmp_path.iterdir())


def test_frames_and_files_give_what_a_project_gives(register, tmp_path):
    frame, _ = register
    left, right = frame.iloc[::2], frame.iloc[1::2]
    result = cutline.link({"a": left, "b": right}, id="id", one_to_one=True)
    for name, part in (("a", left), ("b", right)):
        part.to_csv(tmp_path / f"{name}.csv", index=False)
    files = str(tmp_path / "a.csv"), str(tmp_path / "b.csv")
    from_files = cutline.link(*files, one_to_one=True).entities
    pd.testing.assert_frame_equal(from_files.astype({"id": "int64"}), result.entities)
    with cutline.Project.create(str(tmp_path / "project")) as project:
        project.runs.link({"a": left, "b": right}, id="id", one_to_one=True)
        project.exports.write("pairs", str(tmp_path / "pairs.csv"))
    written = pd.read_csv(tmp_path / "pairs.csv")
    assert written.id_l.tolist() == result.pairs.id_l.tolist()
    assert cutline.link(left, right).entities.source.unique().tolist() == ["table_1", "table_2"]


def test_something_that_is_no_table_is_named():
    with pytest.raises(cutline.InputError, match="Cannot read the int"):
        cutline.link(7)


def test_a_project_gives_frames_under_the_rules_for_files(linked):
    before = set(linked.folder.iterdir())
    assert len(linked.exports.frame("pairs")) == linked.runs.current.scored.kept
    loose, strict = (linked.exports.frame("entities", draft=True, accept=a) for a in (0, 25))
    assert loose.draft.all() and loose.entity.nunique() < strict.entity.nunique()
    with pytest.raises(cutline.Refused):
        linked.exports.frame("entities")
    assert set(linked.folder.iterdir()) == before


def test_one_column_to_ignore_needs_no_list():
    frame = people(300).table.to_pandas()
    assert "surname" not in cutline.link(frame, id="id", ignore="surname").model.spec.columns


def test_a_frame_of_the_band_takes_both_thresholds_as_numbers(linked):
    band = linked.exports.frame("queue", queue="borderline", accept=20, reject=-5)
    weight = linked.runs.current.pairs.weight
    assert len(band) == ((weight >= -5) & (weight < 20)).sum() > 0
