"""Set Cutline up in .venv and run one job. This needs only Python 3.11 or later.

demo [DIR] [--no-window]   build the demo project and open it
test [PYTEST ARGUMENTS]    run the tests
lowest [PYTEST ARGUMENTS]  run them on the lowest versions that pyproject.toml allows
check                      run ruff, mypy and import-linter
bundle                     build the wheel and the desktop bundle in dist/
"""

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")

QT_PACKAGES = [
    "fonts-dejavu-core",
    "fonts-inter",
    "libdbus-1-3",
    "libegl1",
    "libfontconfig1",
    "libgl1",
    "libglib2.0-0",
    "libx11-xcb1",
    "libxcb-cursor0",
    "libxcb-icccm4",
    "libxcb-image0",
    "libxcb-keysyms1",
    "libxcb-randr0",
    "libxcb-render-util0",
    "libxcb-shape0",
    "libxcb-util1",
    "libxcb-xkb1",
    "libxkbcommon-x11-0",
    "libxkbcommon0",
]


def run(*command: str | Path, cwd: Path | None = ROOT, **variables: str) -> None:
    """Run a command, and stop with its exit code if it fails."""
    if code := subprocess.call(command, cwd=cwd, env=os.environ | variables):
        sys.exit(code)


def missing_packages(wanted: list[str]) -> list[str]:
    """A package counts as installed when another provides it, as newer releases' t64 ones do."""
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Provides}\n"]
    lines = subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()
    present = {
        name
        for line in lines
        if line.startswith("installed ")
        for name in line.replace(",", " ").split()
    }
    return [package for package in wanted if package not in present]


def install_system_packages(wanted: list[str]) -> None:
    """On Debian and its relatives. On Windows and macOS, Qt's wheels hold all that it needs."""
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return
    if not (missing := missing_packages(wanted)):
        return
    names = " ".join(missing)
    print(f"Installing {names}", flush=True)
    script = (
        "apt-get update -qq; DEBIAN_FRONTEND=noninteractive "
        f"apt-get install -y -qq --no-install-recommends {names}"
    )
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    if (as_root and not shutil.which("sudo")) or subprocess.call([*as_root, "sh", "-c", script]):
        print(f"Going on without them. An administrator can run: apt-get install {names}")


def set_up(extra: str = "", packages: tuple[str, ...] = ()) -> None:
    """Install whatever is missing. With nothing missing, this is quick and needs no network."""
    needs_pip = () if importlib.util.find_spec("ensurepip") else ("python3-venv",)
    install_system_packages([*QT_PACKAGES, *needs_pip, *packages])
    if not shutil.which("pip", path=BIN):
        print(f"Making {VENV}", flush=True)
        run(sys.executable, "-m", "venv", "--clear", VENV)
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = VENV / f"installed-{extra or 'base'}"
    if not stamp.exists() or stamp.read_text() != wanted:
        print("Installing Cutline and its Python packages, which takes a minute or two", flush=True)
        target = f".[{extra}]" if extra else "."
        run(
            BIN / "python",
            "-m",
            "pip",
            "install",
            "-q",
            "--disable-pip-version-check",
            "-e",
            target,
        )
        stamp.write_text(wanted)
    # Where Python may not write bytecode, it would otherwise compile the source at every start.
    run(BIN / "python", "-m", "compileall", "-q", "core", "app", "resources")


def demo(arguments: list[str]) -> None:
    set_up()
    run(BIN / "cutline", "demo", *arguments, cwd=None)


def test(arguments: list[str]) -> None:
    set_up("test", ("postgresql",))
    run(BIN / "python", "-m", "pytest", *arguments, QT_QPA_PLATFORM="offscreen")


def lowest(arguments: list[str]) -> None:
    install_system_packages([*QT_PACKAGES, "postgresql"])
    folder = (ROOT / "build" / "lowest").resolve()
    python, pins = folder / BIN.name / "python", folder / "lowest.txt"
    run(sys.executable, "-m", "venv", folder)
    run(python, "-m", "pip", "install", "-q", "--disable-pip-version-check", "uv")
    uv = (python, "-m", "uv", "--quiet", "pip")
    pins.unlink(missing_ok=True)  # uv would prefer the versions in it.
    product = ("pyproject.toml", "--extra=postgres", "--extra=cluster")
    run(*uv, "compile", *product, "--resolution=lowest-direct", "--output-file", pins)
    # The tools that run the tests have no bounds, and take the newest versions that fit.
    run(*uv, "install", "--editable", ".[test]", "--constraints", pins)
    run(python, "-m", "pytest", *arguments, QT_QPA_PLATFORM="offscreen")


def check(arguments: list[str]) -> None:
    set_up("test")
    run(BIN / "ruff", "check")
    run(BIN / "ruff", "format", "--check")
    run(BIN / "lint-imports")
    run(BIN / "mypy")


def bundle(arguments: list[str]) -> None:
    set_up("bundle", ("binutils",))
    run(BIN / "python", "-m", "build", "--wheel")
    run(BIN / "python", "packaging/icons.py", "build/icons")
    run(BIN / "pyinstaller", "--noconfirm", *arguments, "packaging/cutline.spec")


def main() -> None:
    jobs = {job.__name__: job for job in (demo, test, lowest, check, bundle)}
    if sys.version_info < (3, 11):  # noqa: UP036  This is what tells the user.
        sys.exit("Cutline needs Python 3.11 or later.")
    if len(sys.argv) < 2 or sys.argv[1] not in jobs:
        print(__doc__, file=sys.stderr)
        sys.exit(2)
    jobs[sys.argv[1]](sys.argv[2:])


if __name__ == "__main__":
    main()
