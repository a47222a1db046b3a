"""Spread seeded jobs over the processor's cores, behind a progress bar."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import TypeVar
from zlib import crc32

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

Job = TypeVar("Job")
Result = TypeVar("Result")

_CHUNK = 8


def generator(seed: int, purpose: str, index: int) -> Generator:
    """Return one job's own random numbers, so that no result depends on the number of workers."""
    return np.random.default_rng([seed, crc32(purpose.encode()), index])


class Workers:
    """A pool of processes for a `with` block. With a count of 1, jobs run in this process."""

    def __init__(self, count: int) -> None:
        # Each worker has one core, for which the threads of its matrix library would only fight.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # A forked process would inherit FFmpeg's resamplers without their threads, and crash.
        self._pool = ProcessPoolExecutor(count, get_context("spawn")) if count > 1 else None

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def map(self, work: Callable[[Job], Result], jobs: Sequence[Job], title: str) -> list[Result]:
        """Return the result of each job, in order."""
        chunk = min(_CHUNK, len(jobs) // _CHUNK + 1)
        results = self._pool.map(work, jobs, chunksize=chunk) if self._pool else map(work, jobs)
        return list(tqdm(results, title, len(jobs), mininterval=1))
