"""The local-process backend of the executor."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import as_completed
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from typing import Any

from verify.errors import WorkerLostError

from .garbage import configure_collector
from .supervisor import exit_with_parent

# ProcessPoolExecutor rejects more on Windows.
MAX_WINDOWS_WORKERS = 61


def map_on_processes(
    job_count: int, function: Callable[[Any], Any], tasks: Sequence[Any]
) -> Generator[tuple[int, Any], None, None]:
    """Yield `(index, function(tasks[index]))` in order of completion, from `job_count` workers.

    Raises:
        WorkerLostError: A worker process died.
    """
    # Forking keeps the imports, which would otherwise cost each worker half a second.
    default_method = "fork" if sys.platform == "linux" else "spawn"
    start_method = multiprocessing.get_start_method(allow_none=True) or default_method
    if sys.platform == "win32":
        job_count = min(job_count, MAX_WINDOWS_WORKERS)
    unrelated_children = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(
        job_count, multiprocessing.get_context(start_method), _initialize_worker
    )
    try:
        indices = {pool.submit(function, task): index for index, task in enumerate(tasks)}
        for future in as_completed(indices):
            yield indices[future], future.result()
    except BaseException as error:
        for child in set(multiprocessing.active_children()) - unrelated_children:
            child.kill()
        if isinstance(error, BrokenProcessPool):
            raise WorkerLostError("a worker process died before its work was done") from None
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _initialize_worker() -> None:
    configure_collector()
    # The parent handles Ctrl-C.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    exit_with_parent(os.getppid())
