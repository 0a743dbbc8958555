import re

import pytest

from cutline_app.window.manual import read_pages


def test_the_library_example_runs_as_written(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for cell in re.findall(r"```python\n(.*?)```", read_pages()["library"], re.S):
        exec(cell, names)
    first = names["trial"].run
    assert sum(term.bits for term in names["terms"]) == pytest.approx(first.pairs.weight[-1])
    assert names["quality"].basis == "truth" and names["quality"].f1.estimate > 0.9
    assert names["run"].spec == names["simpler"].spec
    assert names["status"].state == "unapproved"
    assert names["entities"].entity.nunique() == names["draft"].entity.nunique() < 1000
    assert len(names["queue"]) and (tmp_path / "entities.csv.manifest.json").exists()
    assert "links gained" in capsys.readouterr().out
