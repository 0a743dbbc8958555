"""The workers of a Dask cluster."""

import asyncio
import gc
import pickle
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import ExitStack
from typing import Any, TypeVar, cast

from cutline.errors import InputError
from cutline.version import __version__

R = TypeVar("R")

PATIENCE = 20
"""Seconds without a result after which a cluster with no worker left is given up."""
_WARNING_SIZE = "distributed.admin.large-graph-warning-threshold"


class Cluster:
    """A connection to a scheduler. Dask repeats the work of a worker that is lost."""

    def __init__(self, address: str) -> None:
        try:
            import dask
            from distributed import Client
        except ImportError as error:
            raise InputError(
                "A scheduler needs Dask. Install Cutline with pip and its cluster extra; "
                "the desktop bundle has no Dask."
            ) from error
        self._address = address
        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach the Dask scheduler at {address}: {error}") from error
        with ExitStack() as opened:
            opened.callback(self._client.close)
            # Work goes by way of the scheduler, which can then give it again to another worker.
            opened.enter_context(dask.config.set({_WARNING_SIZE: "1TB"}))
            self.threads = self._count_threads()
            self.close = opened.pop_all().close

    def call(self, work: Callable[[], R]) -> R:
        from distributed import KilledWorker

        # In this protocol every array arrives writable, as the compiled kernels expect.
        packed = pickle.dumps(work, protocol=4)
        try:
            future = self._client.submit(_unpack_and_do, packed, __version__, pure=False)
            del packed
            try:
                return cast(R, self._result_of(future))
            finally:
                future.release()  # Left to the collector, it would keep its parcel on the worker.
        except KilledWorker as error:
            raise InputError(
                f"Dask's workers keep dying; add workers, or give them more memory. {error}"
            ) from error
        except (CancelledError, OSError) as error:
            raise InputError(
                f"The Dask scheduler at {self._address} was lost. Nothing is stored."
            ) from error
        except (ImportError, RuntimeError) as error:
            raise InputError(
                f"The cluster at {self._address} could not run the job. Install Cutline "
                f"{__version__} on its scheduler and on every worker."
            ) from error

    def _result_of(self, future: Any) -> Any:
        """`Future.result` ignores its timeout when a finished result dies with its worker."""
        while True:
            try:
                return self._client.sync(asyncio.wait_for, future, PATIENCE)
            except TimeoutError:
                self._count_threads()

    def _count_threads(self) -> int:
        if not (threads := sum(self._client.nthreads().values())):
            raise InputError(
                f"The Dask scheduler at {self._address} has no workers. Start one that has Cutline."
            )
        return int(threads)


def _unpack_and_do(packed: bytes, version: str) -> Any:
    if version != __version__:
        raise InputError(f"A worker has Cutline {__version__}, not {version}. Install the same.")
    gc.collect()  # Dask's records of earlier tasks hold their parcels, in cycles.
    return pickle.loads(packed)()
