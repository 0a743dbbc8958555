"""Time and peak memory of a whole process. Peak memory needs Linux or macOS."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

CUTLINE = (sys.executable, "-c", "from cutline_app.cli.main import main; main()")

# A child's peak starts from its parent's size, so a small process stands between the two.
_STOPWATCH = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
out = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True, check=True).stdout
seconds = time.perf_counter() - start
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(json.dumps([out, seconds, peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)]))
"""


@dataclass(frozen=True)
class Timed:
    out: str
    seconds: float
    gigabytes: float


def timed(*command):
    # An installed package has its bytecode, so a checkout must be allowed to keep its own.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    watched = [sys.executable, "-S", "-c", _STOPWATCH, *map(str, command)]
    done = subprocess.run(watched, capture_output=True, text=True, env=environment)
    if done.returncode:
        raise SystemExit(done.stderr)
    return Timed(*json.loads(done.stdout))
