"""Running the scoring chunks on a Dask cluster."""

import asyncio
from collections.abc import Awaitable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import cast

from cutline.engine.blocking.blocks import Blocks
from cutline.engine.scoring.chunks import Scored, ScoringJob, score_chunk
from cutline.errors import InputError
from cutline.version import __version__

PATIENCE = 20
"""Seconds without a result after which a cluster with no worker left is given up."""


def score_on_cluster(
    address: str, job: ScoringJob, chunks: Sequence[tuple[int, Blocks]]
) -> Iterator[Scored]:
    """Each chunk's result, in order. Dask repeats the chunks of a worker that is lost."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError(
            "A scheduler needs Dask. Install Cutline with pip and its cluster extra; "
            "the desktop bundle has no Dask."
        ) from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach the Dask scheduler at {address}: {error}") from error

    def require_workers() -> None:
        if not client.nthreads():
            raise InputError(
                f"The Dask scheduler at {address} has no workers. Start one that has Cutline."
            )

    def result_of(future: Awaitable[Scored]) -> Scored:
        """`Future.result` ignores its timeout when a finished result dies with its worker."""
        while True:
            try:
                return cast(Scored, client.sync(asyncio.wait_for, future, PATIENCE))
            except TimeoutError:
                require_workers()

    try:
        require_workers()
        # Submitted, not scattered: the scheduler can then give the job again to a new worker.
        shared = client.submit(_accept, job, __version__, pure=False)
        for future in [client.submit(score_chunk, shared, *chunk, pure=False) for chunk in chunks]:
            yield result_of(future)
    except KilledWorker as error:
        raise InputError(f"Dask's workers keep dying; give them more memory. {error}") from error
    except (CancelledError, OSError) as error:
        raise InputError(f"The Dask scheduler at {address} was lost. Nothing is stored.") from error
    except (ImportError, RuntimeError) as error:
        raise InputError(
            f"The cluster at {address} could not run the job. Install Cutline {__version__} on its "
            "scheduler and on every worker."
        ) from error
    finally:
        client.close()


def _accept(job: ScoringJob, version: str) -> ScoringJob:
    if version != __version__:
        raise InputError(f"A worker has Cutline {__version__}, not {version}. Install the same.")
    return job
