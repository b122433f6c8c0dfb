"""Worker processes that take one job at a time. A job that kills or hangs one costs no other."""

from __future__ import annotations

import multiprocessing
import signal
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection, wait
from typing import Generic, TypeVar

Job = TypeVar("Job")
Answer = TypeVar("Answer")

# A job's limit is on CPU time, so that a busy machine fails nothing. This is for one that sleeps.
_WALL_FACTOR = 10


def in_workers(
    work: Callable[[Job], Answer], take: Callable[[], Job | None], count: int, seconds: float
) -> Iterator[tuple[Job, Answer | str]]:
    """Yield each job with its answer, or with how it ended its worker.

    `take` is asked for a job whenever a worker is idle. The end comes when it has none, and no
    worker is busy.
    """
    idle: list[_Worker[Job, Answer]] = []
    busy: dict[object, tuple[_Worker[Job, Answer], Job]] = {}
    try:
        while True:
            while len(busy) < count and (job := take()) is not None:
                worker = idle.pop() if idle else _Worker(work, seconds)
                busy[worker.pipe] = worker, job
                worker.pipe.send(job)
            if not busy:
                return
            for pipe in wait([worker.pipe for worker, _ in busy.values()]):
                worker, job = busy.pop(pipe)
                try:
                    answer: Answer | str = worker.pipe.recv()
                    idle.append(worker)
                except EOFError:
                    answer = worker.stop()
                yield job, answer
    finally:
        for worker in [*idle, *[worker for worker, _ in busy.values()]]:
            worker.stop()


class _Worker(Generic[Job, Answer]):
    def __init__(self, work: Callable[[Job], Answer], seconds: float) -> None:
        context = multiprocessing.get_context("fork")
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=self._serve, args=(work, theirs, seconds))
        self._process.start()
        theirs.close()

    def stop(self) -> str:
        """End the process, and say how it had ended if it had."""
        self._process.kill()
        self._process.join()
        self.pipe.close()
        status = self._process.exitcode or 0
        if -status in (signal.SIGPROF, signal.SIGALRM):
            return "it did not end"
        return (
            f"it died ({signal.strsignal(-status)})" if status < 0 else f"it exited with {status}"
        )

    def _serve(self, work: Callable[[Job], Answer], pipe: Connection, seconds: float) -> None:
        self.pipe.close()
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends it.
        for number in (signal.SIGPROF, signal.SIGALRM):
            signal.signal(number, signal.SIG_DFL)
        try:
            while True:
                job = pipe.recv()
                signal.setitimer(signal.ITIMER_PROF, seconds)
                signal.setitimer(signal.ITIMER_REAL, seconds * _WALL_FACTOR)
                answer = work(job)
                signal.setitimer(signal.ITIMER_REAL, 0)
                pipe.send(answer)
        except (EOFError, BrokenPipeError):
            pass  # The parent is gone.
