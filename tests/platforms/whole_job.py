"""The whole job, from a file to a release, a backup and every screen.

python -m tests.platforms.whole_job FOLDER          do it in a new folder
python -m tests.platforms.whole_job FOLDER --check  on another system, derive its releases again
"""

import argparse
import csv
import io
import json
import os
import subprocess
import sys
import threading
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from cutline_app.cli.main import run

PROJECT = "Zählung 2031"
"""A space, and a letter that code pages spell differently."""
RELEASES = (
    *("links.csv", "entities.parquet", "records.xlsx", "golden.dta", "changes.csv"),
    "entities.sav",
)
EXPORTS = (
    *("report.pdf", "certificate.pdf", "audit.jsonl", "pairs.parquet", "decisions.csv"),
    *("spec.toml", "model.json", "splink-model.json", "splink-labels.csv", "crow-pairs.csv"),
)


def cutline(*arguments, user="first", passphrase="a long passphrase", expect=0, alone=False):
    """Run a command. `alone`, it is a process of its own with nothing on its standard input."""
    print("cutline", *map(ascii, arguments), flush=True)
    os.environ.update(CUTLINE_HOME=str(Path(user).absolute()), CUTLINE_PASSPHRASE=passphrase)
    if alone:
        program = [sys.executable, "-m", "cutline_app", *arguments]
        done = subprocess.run(program, stdin=subprocess.DEVNULL, capture_output=True, timeout=3600)
        code, out, err = done.returncode, done.stdout.decode(), done.stderr.decode()
    else:
        with redirect_stdout(io.StringIO()) as said, redirect_stderr(io.StringIO()) as noted:
            code = run(arguments)
        out, err = said.getvalue(), noted.getvalue()
    assert code == expect, ascii((code, out, err))
    return err if expect else out


def review():
    """Answers the sample from the generator's truth."""
    cutline("export", PROJECT, "queue", "--queue", "sample", "--out", "queue.csv")
    with Path("truth.csv").open(encoding="utf-8-sig", newline="") as file:
        entity = {row["id"]: row["entity"] for row in csv.DictReader(file)}
    with Path("queue.csv").open(encoding="utf-8-sig", newline="") as file:
        pairs = list(csv.DictReader(file))
    with Path("answers.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(pairs[0]))
        writer.writeheader()
        for pair in pairs:
            same = entity[pair["id_l"]] == entity[pair["id_r"]]
            writer.writerow(pair | {"decision": "match" if same else "non-match"})
    cutline("import", PROJECT, "decisions", "answers.csv", "--reviewer", "Simulated")


def sign_off():
    key = json.loads(cutline("whoami", "--name", "Zoë", "--json", user="second"))["public_key"]
    cutline("grant", PROJECT, key, "--name", "Zoë", "--role", "approver")
    cutline("propose", PROJECT, "--accept", "3", "--reject", "-2", "--reason", "The sample")
    cutline("status", PROJECT, expect=1)
    approve = ("approve", PROJECT, "--reason", "Agreed", "--acknowledge")
    assert "no terminal" in cutline(*approve, user="second", passphrase="", expect=2, alone=True)
    cutline(*approve, user="second")
    assert json.loads(cutline("status", PROJECT, "--json"))["approved_by"] == "Zoë"


def open_every_screen():
    from PySide6.QtWidgets import QApplication

    from cutline.project import Project
    from cutline_app.screens.registry import SCREENS
    from cutline_app.window.launch import start
    from tests.manual.screenshots import take

    os.environ["CUTLINE_HOME"] = str(Path("first").absolute())
    QApplication.setDesktopSettingsAware(False)  # Wine 8 cannot say what the theme is.
    application = QApplication(["cutline"])
    window = start(Project.open(Path(PROJECT)))
    window.resize(1366, 768)
    Path("screens").mkdir(exist_ok=True)
    for entry in SCREENS:
        print("screen", entry.name, "on", application.platformName(), flush=True)
        take(window, entry.name, Path("screens"))
        assert not window.session.last_error, window.session.last_error
    for thread in threading.enumerate():
        if thread.name == "warm":
            thread.join()
    window.close_now()
    assert not Path("first", "errors.log").exists()


def work():
    from cutline.synthetic.people import people

    (extract,) = people(1000).write(Path())
    cutline("link", extract.name, "--project", PROJECT, "--id", "id", alone=True)
    cutline("sample", PROJECT, "--size", "200")
    review()
    sign_off()
    for name in (*RELEASES, *EXPORTS):
        cutline("export", PROJECT, Path(name).stem, "--out", name, alone=name == "golden.dta")
    cutline("lookup", PROJECT, extract.name, "--out", "found.csv")
    cutline("verify", "audit.jsonl")
    cutline("backup", PROJECT, "--out", "backup.zip")
    cutline("restore", "backup.zip", "restored")
    cutline("share", "restored", *(("--group", "Users") if os.name == "nt" else ()))
    cutline("sample", "restored", "--size", "250")
    cutline("verify", "restored")
    open_every_screen()


def check():
    cutline("restore", "backup.zip", "elsewhere", user="auditor")
    for project in (PROJECT, "restored", "elsewhere"):
        cutline("verify", project, user="auditor")
    for name in RELEASES:
        print(cutline("rederive", "elsewhere", "--file", name, user="auditor"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--check", action="store_true")
    asked = parser.parse_args()
    asked.folder.mkdir(parents=True, exist_ok=asked.check)
    os.chdir(asked.folder)
    check() if asked.check else work()
