import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cutline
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
    monkeypatch.setattr(main.startup, "trim", lambda: None)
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


def run_python(script, *arguments, flags=0, **variables):
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.run(
        command, capture_output=True, env=os.environ | variables, timeout=300, creationflags=flags
    )


MAIN = "from cutline_app.cli.main import main; main()"


def test_the_help_lists_every_command_under_a_heading(cli):
    listed = cli("--help").out
    assert all(f"\n  {name} " in listed for name in main.build().commands)
    assert listed.index("The main job:") < listed.index("People:")
    assert "Other:" not in listed


def test_a_window_that_qt_cannot_open_is_refused_in_words():
    # On Windows, a program with no console is also given Qt's message box, which waits for OK.
    console = getattr(subprocess, "CREATE_NEW_CONSOLE", 0)
    done = run_python(MAIN, flags=console, QT_QPA_PLATFORM="absent")
    assert done.returncode == 2
    assert b"The window cannot open" in done.stderr


def test_output_is_utf8_whatever_the_code_page():
    done = run_python(MAIN, "whoami", "--name", "王 Łukasz", PYTHONIOENCODING="cp1252")
    assert "王 Łukasz" in done.stdout.decode()


def test_the_command_says_once_when_it_compiles(tmp_path):
    script = """
from cutline_app.cli import startup
from cutline.jit import kernel
startup.trim()
assert kernel(lambda: 1)() == 1
assert kernel(lambda: 2)() == 2
"""
    (path := tmp_path / "kernels.py").write_text(script, encoding="utf-8")
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    runs = [
        subprocess.run([sys.executable, path], capture_output=True, env=environment) for _ in "12"
    ]
    assert [(run.returncode, run.stderr.count(b"Compiling")) for run in runs] == [(0, 1), (0, 0)]


@pytest.mark.parametrize("suffix", [".csv", ".dta"])
def test_linking_loads_pandas_only_for_a_library_that_needs_it(tmp_path, suffix):
    from cutline.records.write import write_table
    from cutline.synthetic.people import people

    path = tmp_path / f"people{suffix}"
    write_table(people(200).table, path)
    script = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {MAIN}"
    done = run_python(script, "link", path, "--project", tmp_path / "project")
    assert done.returncode == 0
    assert (b"pandas" in done.stdout.split()) == (suffix == ".dta")


def test_no_message_of_the_library_names_an_option():
    """The window shows them too. A failure names its `Setting`, and the command adds the option."""
    root = Path(cutline.__file__).parent
    texts = (path.read_text(encoding="utf-8") for path in root.rglob("*.py"))
    assert not [found for text in texts for found in re.findall(r"\(--[a-z]+", text)]


def test_nanoseconds_inside_a_cell_are_read_without_pandas():
    script = """
from cutline_app.cli import startup
startup.trim()
import pyarrow as pa
from cutline.records.typed import as_text
time = pa.timestamp("ns")
kind = pa.struct({"at": time, "all": pa.list_(time), "by": pa.map_(pa.string(), time)})
print(as_text(pa.array([{"at": 1001, "all": [1001], "by": [("a", 1001)]}, None], kind))[0])
"""
    assert run_python(script).stdout.count(b"1970-01-01 00:00:00.000001") == 3
