"""Times every command, each as a whole process, on one project of invented people.

python -m tests.benchmarks.commands --size 100000
"""

import argparse
import csv
import io
import json
import os
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from cutline.synthetic.people import changed_register, people
from cutline_app.cli.main import build
from cutline_app.cli.output import print_table

NOT_TIMED = {
    "open": "see tests.benchmarks.window",
    "login": "needs a database server",
    "logout": "needs a database server",
    "share": "needs a database server",
    "passphrase": "needs a terminal",
}


class Stopwatch:
    def __init__(self, folder):
        self.folder, self.rows, self.names = folder, [], set()

    def run(self, line, user="first", expect=0, timed=True):
        """Run a command, given as words without quoting, and return what it printed."""
        variables = {"CUTLINE_HOME": str(self.folder / user), "CUTLINE_PASSPHRASE": "benchmark"}
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "cutline_app", *line.split()],
            cwd=self.folder,
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
        seconds = time.perf_counter() - start
        if timed:
            fault = (
                "" if done.returncode == expect else f"exit {done.returncode}: {done.stderr[-200:]}"
            )
            self.rows.append(
                [" ".join(word[:24] for word in line.split()), f"{seconds:.2f}", fault]
            )
            self.names.add(line.split()[0])
            print(*self.rows[-1], file=sys.stderr)
        return done.stdout

    def key_of(self, user):
        return json.loads(self.run(f"whoami --name {user} --json", user, timed=False))["public_key"]


def whole_job(watch):
    run = watch.run
    run("demo warm --no-window", timed=False)
    run("demo demo --no-window")
    run("whoami")
    run("link data/register.parquet --project p")
    run("status p", expect=1)
    run("preregister p --precision 0.98 --recall 0.9")
    run("inherit p --accept 8")
    for line in ("quality p --threshold 0", "tune p", "suggest p", "sample p --size 400"):
        run(line)
    run("export p queue --out queue.csv")
    queue = watch.folder / "queue.csv"
    queue.write_text(filled_in(queue), encoding="utf-8")
    run("import p decisions queue.csv")
    for line in ("quality p --threshold 0", "acceptance p --band 0 99", "levels p", "simplify p"):
        run(line)
    run("independence p")
    run("import p truth data/truth.csv")
    run("quality p --threshold 0")
    sign_off(watch)
    for what, suffix in EXPORTS:
        run(f"export p {what} --out {what}.{suffix}")
    for line in (
        "rederive p",
        "why p R0000001 R0000002",
        f"in-force p {datetime.now(UTC):%Y-%m-%d}",
    ):
        run(line)
    for line in ("log p", "releases p", "verify p"):
        run(line)
    run("verify audit.jsonl")
    run("backup p --out p.zip")
    run("restore p.zip restored")
    run("import imported pairs pairs.parquet")
    run("link later/register.parquet --project p")
    run("drift p", expect=1)
    run("link later/register.parquet --project p --re-estimate")
    run("compare p --version 1")
    run("unlock p")
    run("revoke p --reason timing", "second")


EXPORTS = (
    ("pairs", "parquet"),
    ("links", "csv"),
    ("entities", "csv"),
    ("decisions", "xlsx"),
    ("audit", "jsonl"),
    ("report", "html"),
    ("report", "pdf"),
)


def sign_off(watch):
    run = watch.run
    run("self-approval p --reason timing")
    run(f"grant p {watch.key_of('second')} --name second --role approver")
    run(f"grant p {watch.key_of('third')} --name third --role analyst")
    run(f"replace-key p third {watch.key_of('fourth')} --reason timing")
    run("revoke-role p third --reason timing")
    run("rights p --team Methods --mandate timing --reason timing")
    for answer in ("decline-policy", "approve-policy"):
        run("limits p --u 2 --reason timing")
        run(f"{answer} p --reason timing", "second")
    for answer, user in (("withdraw", "first"), ("reject", "second")):
        run("propose p --accept 1 --reason timing", timed=False)
        run(f"{answer} p --reason timing", user)
    run("propose p --accept 0 --reject -2 --reason timing")
    for line in (
        "people p",
        "policy p",
        "proposals p",
        "evidence p",
        "impact p --accept 0 --by region",
    ):
        run(line)
    run("approve p --reason timing --acknowledge", "second")
    run("approve-release p --reason timing", "second")
    run("status p")


def filled_in(queue):
    with queue.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(row | {"decision": "match"} for row in rows)
    return text.getvalue()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000, help="records")
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as scratch:
        watch = Stopwatch(Path(scratch))
        people(size).write(watch.folder / "data", ".parquet")
        changed_register(size).write(watch.folder / "later", ".parquet")
        whole_job(watch)
    print_table(["command", "seconds", "fault"], watch.rows, f"{size:,} records")
    for name in sorted(set(build().commands) - watch.names):
        print(f"Not timed: {name} ({NOT_TIMED.get(name, 'missing from this benchmark')})")


if __name__ == "__main__":
    main()
