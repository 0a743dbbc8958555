import gc
import json
import math
import subprocess
import sys

import numpy as np
import pytest

from cutline.errors import InputError, Refused
from cutline_app.cli import main, output
from cutline_app.cli.arguments import ask_passphrase
from cutline_app.cli.commands import open as open_command


def fail_with(monkeypatch, error):
    def fail(folder):
        raise error

    monkeypatch.setattr(open_command, "open_project", fail)


@pytest.mark.parametrize(
    ("error", "code", "message"),
    [
        (Refused("[bold]Ann[/bold] may not."), 1, "[bold]Ann[/bold] may not."),
        (InputError("Row 3 repeats an id."), 2, "Row 3 repeats an id."),
        (PermissionError(13, "Permission denied", "a.csv"), 2, "a.csv: Permission denied"),
    ],
)
def test_a_failure_is_a_sentence_and_an_exit_code(cli, monkeypatch, error, code, message):
    fail_with(monkeypatch, error)
    outcome = cli("open", "anywhere")
    assert (outcome.code, outcome.out) == (code, "")
    assert message in outcome.err


def test_bad_usage_exits_2(cli):
    assert cli("no-such-command").code == cli("open").code == 2


def test_a_bug_is_logged_without_its_message(monkeypatch, capsys, home):
    fail_with(monkeypatch, KeyError("Margaret Okafor"))
    monkeypatch.setattr(sys, "argv", ["cutline", "open", "anywhere"])
    monkeypatch.setattr(gc, "set_threshold", lambda threshold: None)
    with pytest.raises(SystemExit) as stop:
        main.main()
    told = capsys.readouterr().err + (home / "errors.log").read_text()
    assert stop.value.code == 3
    assert "KeyError" in told and "test_main.py" in told
    assert "Okafor" not in told


def test_with_no_display_the_window_is_refused_in_words(cli, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(sys, "platform", "linux")
    outcome = cli()
    assert outcome.code == 2
    assert "no display" in outcome.err


def test_json_holds_numpy_numbers_and_no_nan(capsys):
    output.print_json({"n": np.int64(3), "low": math.nan, "all": np.array([0.5, np.inf])})
    assert json.loads(capsys.readouterr().out) == {"n": 3, "low": None, "all": [0.5, None]}


def test_text_cannot_send_control_codes_to_the_terminal(capsys):
    output.print_table(["name", "n"], [["\x1b[2Jx", "1,200"], ["王", "7"]])
    assert capsys.readouterr().out.splitlines()[2:] == ["\ufffd[2Jx  1,200", "王         7"]


def test_a_script_gives_the_passphrase_in_the_environment(monkeypatch):
    with pytest.raises(InputError, match="CUTLINE_PASSPHRASE"):
        ask_passphrase()
    monkeypatch.setenv("CUTLINE_PASSPHRASE", "sesame")
    assert ask_passphrase(new=True) == "sesame"


def test_finding_the_commands_loads_nothing_heavy():
    script = "import sys; from cutline_app.cli.main import build; build(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pyarrow", "pandas", "scipy", "numba", "PySide6"} & set(loaded)
