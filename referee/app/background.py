"""Runs a job in a child process, for a program that uses Croupier as a library.

Ray sets signal handlers and environment variables, and starts once in a process. The coordinator
would also compete with the caller's threads for the interpreter. A child keeps all that from the
caller, and stops when the caller's end of their socket closes, however the caller has ended.
"""

import gc
import logging
import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, Generic, TypeVar, cast

from referee.app.events import Event, EventHandler
from referee.app.league_run import RunOptions
from referee.cluster.existing_ray import callers_ray
from referee.domain.errors import CroupierError

log = logging.getLogger("referee")

T = TypeVar("T")

Job = Callable[[RunOptions, Callable[[], bool], Callable[[Any], None]], T]
"""Called with options, `should_stop` and `watch`. It, its progress and its result are pickled."""

_STOP_SECONDS = 120.0
_LAST_OUTPUT = 4000
_START = f"import gc; gc.set_threshold(20_000); from {__name__} import _child; _child()"


@dataclass(frozen=True)
class JobEnded:
    result: Any = None
    error: BaseException | None = None


class BackgroundJob(Generic[T]):
    """It starts at once, on the caller's Ray if there is one.

    The callbacks are called on a thread of its own, and may call `stop`.
    """

    def __init__(
        self,
        job: Job[T],
        options: RunOptions,
        on_progress: Callable[[Any], object] | None = None,
        on_event: Callable[[Event], object] | None = None,
    ) -> None:
        if options.ray is None and (ray := callers_ray()):
            # Half, so that the caller's own tasks can still be scheduled.
            workers = options.workers or max(1, ray.cpus // 2)
            options = replace(options, ray=ray.address, workers=workers)
        self._on_progress, self._on_event = on_progress, on_event
        self._ended: JobEnded | None = None
        self._done = threading.Event()
        self._output = tempfile.TemporaryFile()  # noqa: SIM115 (closed when the child has ended)
        self._socket, theirs = socket.socketpair()
        self._socket.setblocking(True)
        with theirs, tempfile.TemporaryFile() as job_file:
            theirs.setblocking(True)
            pickle.dump(partial(job, options), job_file)
            job_file.seek(0)
            self._child = subprocess.Popen(
                # -P, since a bot in the current folder may be called random.py.
                [sys.executable, "-P", "-c", _START, str(theirs.fileno())],
                stdin=job_file,
                stdout=self._output,
                stderr=self._output,
                pass_fds=[theirs.fileno()],
                env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
                # Ctrl-C is the caller's to handle.
                start_new_session=True,
            )
        self._thread = threading.Thread(target=self._follow, name="croupier", daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return not self._done.is_set()

    @property
    def in_callback(self) -> bool:
        return threading.current_thread() is self._thread

    def stop(self) -> None:
        """Asks it to stop, and waits until it has, unless this is one of its callbacks."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)
        if not self.in_callback and not self._done.wait(_STOP_SECONDS):
            self._child.kill()
            self._done.wait(_STOP_SECONDS)

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it has ended."""
        return self._done.wait(seconds)

    def result(self) -> T:
        """Waits for it, and raises what it or a callback raised. Ctrl-C stops it."""
        try:
            self._done.wait()
        finally:
            self.stop()
        assert self._ended is not None
        if self._ended.error:
            raise self._ended.error
        return cast(T, self._ended.result)

    def _follow(self) -> None:
        with self._socket, self._output, Connection(os.dup(self._socket.fileno())) as connection:
            try:
                with suppress(EOFError, OSError):
                    while not isinstance(message := connection.recv(), JobEnded):
                        self._pass_on(message)
                    self._ended = self._ended or message
            except Exception as error:
                self._ended = JobEnded(error=error)
                self._socket.shutdown(socket.SHUT_RDWR)
            finally:
                status = self._child.wait()
                self._ended = self._ended or JobEnded(error=self._died(status))
                self._done.set()

    def _pass_on(self, message: object) -> None:
        callback = self._on_event if isinstance(message, Event) else self._on_progress
        if isinstance(message, Event):
            log.log(message.level, message.message, extra={"event": message.kind})
        if callback and not self._ended:
            try:
                callback(message)  # type: ignore[arg-type]
            except BaseException as error:
                self._ended = JobEnded(error=error)
                self.stop()

    def _died(self, status: int) -> CroupierError:
        self._output.seek(max(0, self._output.seek(0, os.SEEK_END) - _LAST_OUTPUT))
        said = self._output.read().decode(errors="replace").strip()
        return CroupierError(
            f"The league's process ended with status {status}. What was finished is kept.\n{said}"
        )


def _child() -> None:
    """Its job is on stdin, and its argument is the socket."""
    gc.set_threshold(20_000)
    connection = Connection(int(sys.argv[1]))
    os.set_inheritable(connection.fileno(), False)
    stop, sending = threading.Event(), threading.Lock()

    def send(message: object) -> None:
        with sending, suppress(OSError):
            connection.send(message)

    def wait_for_stop() -> None:
        connection.poll(None)
        stop.set()

    threading.Thread(target=wait_for_stop, name="stop", daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    log.addHandler(EventHandler(send))
    log.setLevel(logging.DEBUG)
    log.propagate = False
    try:
        ended = JobEnded(pickle.load(sys.stdin.buffer)(stop.is_set, send))
    except CroupierError as error:
        ended = JobEnded(error=error)
    except Exception:
        ended = JobEnded(error=RuntimeError(f"Croupier failed:\n{traceback.format_exc()}"))
    send(ended)
    gc.freeze()
