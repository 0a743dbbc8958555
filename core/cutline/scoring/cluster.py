"""Running the scoring chunks on a Dask cluster."""

from collections.abc import Iterator, Sequence

from cutline import __version__
from cutline.blocking.blocks import Blocks
from cutline.errors import InputError
from cutline.scoring.chunks import Job, Scored, score_chunk


def score_on_cluster(
    address: str, job: Job, chunks: Sequence[tuple[int, Blocks]]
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
    with client:
        if not client.nthreads():
            raise InputError(f"The Dask scheduler at {address} has no workers. Start one.")
        # Submitted, not scattered: the scheduler can then give the job again to a new worker.
        shared = client.submit(_accept, job, __version__, pure=False)
        futures = [client.submit(score_chunk, shared, *chunk, pure=False) for chunk in chunks]
        try:
            for future in futures:
                yield future.result()
        except KilledWorker as error:
            raise InputError(
                f"Dask's workers keep dying; give them more memory. {error}"
            ) from error


def _accept(job: Job, version: str) -> Job:
    if version != __version__:
        raise InputError(f"A worker has Cutline {__version__}, not {version}. Install the same.")
    return job
