"""Where the desktop bundle starts. Its own folder may be read-only."""

import multiprocessing
import os

import platformdirs

from cutline import __version__
from cutline_app.cli.main import main

if __name__ == "__main__":
    multiprocessing.freeze_support()
    kernels = platformdirs.user_cache_path("cutline", appauthor=False, version=__version__)
    os.environ.setdefault("NUMBA_CACHE_DIR", str(kernels / "kernels"))
    main()
