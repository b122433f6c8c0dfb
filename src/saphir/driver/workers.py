"""Running jobs in forked processes.

Only bytes cross between processes, since pickling IR costs more than compiling it. As a rule a
worker takes job after job, so that it imports the compiler and warms it up once.
"""

from __future__ import annotations

import gc
import marshal
import os
import select
import signal

from saphir.driver.slots import Slots

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from typing import Any

    Result = Any  # Whatever `marshal` can carry, except None.

# In seconds: how often a worker looks for its parent, and the parent for a free slot.
_WATCH_INTERVAL = 0.25


class _Worker:
    def __init__(self, work: Callable[[int], Result], siblings: list[_Worker]) -> None:
        request_reader, request_writer = os.pipe()
        reply_reader, reply_writer = os.pipe()
        self.job = -1
        self.requests = request_writer
        self.replies = reply_reader
        parent = os.getpid()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                # A worker sees its requests end only once no other process holds that pipe.
                for worker in (self, *siblings):
                    worker.close()
                _end_with(parent)
                _serve(work, request_reader, reply_writer)
            finally:
                os._exit(0)
        os.close(request_reader)
        os.close(reply_writer)

    def start(self, job: int) -> None:
        self.job = job
        try:
            os.write(self.requests, job.to_bytes(4, "little"))
        except BrokenPipeError:
            pass  # It has died, which `result` will say.

    def result(self) -> Result | None:
        """Wait for the job to end. None means that the worker died."""
        with open(self.replies, "rb", closefd=False) as replies:
            size = int.from_bytes(replies.read(8), "little")
            reply = replies.read(size)
        return marshal.loads(reply) if len(reply) == size > 0 else None

    def close(self) -> None:
        os.close(self.requests)
        os.close(self.replies)

    def stop(self) -> None:
        """Let it remove its temporary files and stop its own workers, and wait for that."""
        self.close()
        os.kill(self.pid, signal.SIGUSR1)
        os.waitpid(self.pid, 0)


def _end_with(parent: int) -> None:
    """Make this process unwind when its parent says so, or has been killed outright."""

    def watch(number: int, frame: object) -> None:
        if number == signal.SIGUSR1 or os.getppid() != parent:
            signal.signal(signal.SIGALRM, signal.SIG_IGN)
            signal.signal(signal.SIGUSR1, signal.SIG_IGN)
            raise KeyboardInterrupt

    # Ctrl-C reaches the parent too, and a second exception would cut the tidying short.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGUSR1, watch)
    signal.signal(signal.SIGALRM, watch)
    signal.setitimer(signal.ITIMER_REAL, _WATCH_INTERVAL, _WATCH_INTERVAL)


def _serve(work: Callable[[int], Result], requests: int, reply_pipe: int) -> None:
    gc.freeze()  # What the parent made is not ours to walk.
    with open(reply_pipe, "wb") as replies:
        while request := os.read(requests, 4):
            gc.collect(0)  # The previous job's cycles. With the collector off, all are young.
            reply = marshal.dumps(work(int.from_bytes(request, "little")))
            replies.write(len(reply).to_bytes(8, "little") + reply)
            replies.flush()


def run_in_parallel(
    work: Callable[[int], Result], sizes: list[int], slots: Slots, is_isolated: bool = False
) -> Generator[Result | None, None, None]:
    """Yield `work(0)`, `work(1)` and so on, with None for a job whose process was killed.

    Larger jobs start first, so that the workers finish together. An isolated job has a process
    of its own, so it cannot see what another has done. Closing the generator stops the workers.
    """
    waiting = sorted(range(len(sizes)), key=lambda job: (sizes[job], -job))
    results: dict[int, Result | None] = {}
    workers: list[_Worker] = []
    tokens: list[bytes] = []  # One for each worker but the first, which has our own slot.
    try:
        for job in range(len(sizes)):
            while job not in results:
                while waiting:
                    if len(workers) > len(tokens):
                        if not (token := slots.take()):
                            break
                        tokens.append(token)
                    workers.append(_Worker(work, workers))
                    workers[-1].start(waiting.pop())
                while len(tokens) >= len(workers):
                    slots.put_back(tokens.pop())
                poll = select.poll()
                for worker in workers:
                    poll.register(worker.replies, select.POLLIN)
                for ready, _ in poll.poll(1000 * _WATCH_INTERVAL if waiting else None):
                    worker = next(worker for worker in workers if worker.replies == ready)
                    results[worker.job] = worker.result()
                    if waiting and not is_isolated and results[worker.job] is not None:
                        worker.start(waiting.pop())
                    else:
                        workers.remove(worker)
                        worker.stop()
            yield results.pop(job)
    finally:
        for worker in workers:
            worker.stop()
        for token in tokens:
            slots.put_back(token)
