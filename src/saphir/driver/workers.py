"""Running jobs in forked processes, one for each CPU.

Only bytes cross between processes, since pickling IR costs more than compiling it. A worker
takes job after job, so that it imports the compiler and warms it up once.
"""

from __future__ import annotations

import gc
import marshal
import os
import select
import signal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    Result = Any  # Whatever `marshal` can carry, except None.


class _Worker:
    def __init__(self, work: Callable[[int], Result], siblings: list[_Worker]) -> None:
        request_reader, request_writer = os.pipe()
        reply_reader, reply_writer = os.pipe()
        self.job = -1
        self.requests = request_writer
        self.replies = reply_reader
        self.pid = os.fork()
        if self.pid == 0:
            try:
                # A worker sees its requests end only once no other process holds that pipe.
                for worker in (self, *siblings):
                    worker.close()
                _serve(work, request_reader, reply_writer)
            finally:
                os._exit(0)
        os.close(request_reader)
        os.close(reply_writer)

    def start(self, job: int) -> None:
        self.job = job
        os.write(self.requests, job.to_bytes(4, "little"))

    def result(self) -> Result | None:
        """Wait for the job to end. None means that the worker died."""
        with open(self.replies, "rb", closefd=False) as replies:
            size = int.from_bytes(replies.read(8), "little")
            reply = replies.read(size)
        result: Result | None = marshal.loads(reply) if len(reply) == size > 0 else None
        return result

    def close(self) -> None:
        os.close(self.requests)
        os.close(self.replies)

    def stop(self) -> None:
        self.close()
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)


def _serve(work: Callable[[int], Result], requests: int, reply_pipe: int) -> None:
    with open(reply_pipe, "wb") as replies:
        while request := os.read(requests, 4):
            gc.collect(0)  # The previous job's cycles. With the collector off, all are young.
            reply = marshal.dumps(work(int.from_bytes(request, "little")))
            replies.write(len(reply).to_bytes(8, "little") + reply)
            replies.flush()


def run_in_parallel(work: Callable[[int], Result], sizes: list[int]) -> Iterator[Result | None]:
    """Yield `work(0)`, `work(1)` and so on, with None for a job whose process was killed.

    Larger jobs start first, so that the workers finish together.
    """
    waiting = sorted(range(len(sizes)), key=lambda job: (sizes[job], -job))
    cpus = len(os.sched_getaffinity(0))
    results: dict[int, Result | None] = {}
    workers: list[_Worker] = []
    try:
        for job in range(len(sizes)):
            while job not in results:
                while waiting and len(workers) < cpus:
                    workers.append(_Worker(work, workers))
                    workers[-1].start(waiting.pop())
                ready = select.select([worker.replies for worker in workers], [], [])[0]
                worker = next(worker for worker in workers if worker.replies == ready[0])
                results[worker.job] = worker.result()
                if waiting and results[worker.job] is not None:
                    worker.start(waiting.pop())
                else:
                    workers.remove(worker)
                    worker.stop()
            yield results.pop(job)
    finally:
        for worker in workers:
            worker.stop()
