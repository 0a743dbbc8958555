# The PyInstaller recipe for Linux, Windows and macOS. Run it with `packaging/run.py bundle`.
import shutil
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from cutline import __version__

here = Path(SPECPATH)
icons = here.parent / "build" / "icons"
ours = ("cutline", "cutline_app", "cutline_resources")

analysis = Analysis(
    [str(here.parent / "app" / "cutline_app" / "__main__.py")],
    pathex=[str(here.parent / folder) for folder in ("core", "app", "resources")],
    # Commands, screens and database drivers are imported by name.
    hiddenimports=[
        *(module for package in ours for module in collect_submodules(package)),
        *collect_submodules("sqlglot.dialects"),
        *collect_submodules("pyreadstat"),
        "pandas",
        "psycopg",
        "psycopg_binary",
    ],
    datas=[
        *collect_data_files("cutline_resources"),
        *collect_data_files("nicknames"),
        *copy_metadata("nicknames"),  # It warns if it cannot find its own version.
        *collect_data_files("reportlab", includes=["fonts/Vera*.ttf", "fonts/*license*"]),
    ],
    # Numba caches a kernel only when its source file exists.
    module_collection_mode={package: "py" for package in ours},
    # Libraries import these if they find them. Dask needs the same Python and packages here as on
    # its workers.
    excludes=[
        *("tkinter", "matplotlib", "IPython", "pytest", "hypothesis", "mypy", "sklearn"),
        *("splink", "duckdb", "dask", "distributed"),
    ],
)
archive = PYZ(analysis.pure)
icon = {"win32": str(icons / "cutline.ico"), "darwin": str(icons / "cutline.icns")}.get(sys.platform)


def program(name, console):
    return EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)


# On Windows and macOS a program either has a console or has none, so there are two.
programs = [program("cutline", console=True)]
if sys.platform != "linux":
    programs.insert(0, program("cutline-window", console=False))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="cutline")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Cutline.app",
        icon=icon,
        version=__version__,
        info_plist={"LSBackgroundOnly": False, "NSHighResolutionCapable": True},
    )
if sys.platform == "linux":
    for extra in (here / "add-to-menu", icons / "cutline.png"):
        shutil.copy(extra, Path(DISTPATH) / "cutline")
shutil.copy(here.parent / "LICENSE", Path(DISTPATH) / "cutline")
