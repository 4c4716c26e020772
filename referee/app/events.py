"""What happens in a run, as data."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from referee.league.json_log import details_of


@dataclass(frozen=True)
class Event:
    """Something that the commands would print, such as that a bot has been benched."""

    kind: str
    """Such as `bot_benched`. Decide by this, and never by the message."""
    message: str
    level: int
    """As in `logging`."""
    details: dict[str, Any]


class EventHandler(logging.Handler):
    """Turns what is logged into events."""

    def __init__(self, send: Callable[[Event], object]) -> None:
        super().__init__(logging.INFO)
        self._send = send

    def emit(self, record: logging.LogRecord) -> None:
        details = details_of(record)
        kind = details.pop("event", "note")
        self._send(Event(kind, record.getMessage(), record.levelno, details))


@contextmanager
def events_to(callback: Callable[[Event], object] | None) -> Iterator[None]:
    """Calls back with what this thread logs within the block."""
    handler, thread = EventHandler(callback or (lambda event: None)), threading.get_ident()
    handler.addFilter(lambda record: record.thread == thread)
    logger = logging.getLogger("referee")
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
