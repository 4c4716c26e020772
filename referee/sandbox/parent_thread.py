"""A sandbox dies with the thread that started it, so all are started by one that lasts."""

import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue

Child = subprocess.Popen[bytes]


class ParentThread:
    """An executor would not do: its threads end with the main one, while others may play on."""

    def __init__(self) -> None:
        self._requests: SimpleQueue[tuple[Callable[[], Child], Future[Child]]] = SimpleQueue()
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    def start(self, spawn: Callable[[], Child]) -> Child:
        with self._lock:
            if self._thread is None:
                self._thread = threading.Thread(
                    target=self._serve, name="croupier-starter", daemon=True
                )
                self._thread.start()
        answer: Future[Child] = Future()
        self._requests.put((spawn, answer))
        return answer.result()

    def _serve(self) -> None:
        while True:
            spawn, answer = self._requests.get()
            try:
                answer.set_result(spawn())
            except Exception as error:
                answer.set_exception(error)
