"""The answers of a stdio bot that begins each with `@TABLE `, and so gets many turns at once."""

import time
from collections.abc import Callable, Iterable

_NAP = 0.0005
_MANY = 16
"""With so many turns out, a nap lets answers gather. Waking for each costs more than the turn."""


class TaggedAnswers:
    def __init__(self, read_lines: Callable[[], list[bytes]], log: Callable[[bytes], None]) -> None:
        self._read_lines = read_lines
        self._log = log
        self._awaited: set[bytes] = set()
        self._answers: dict[bytes, bytes] = {}

    def expect(self, tags: Iterable[bytes]) -> None:
        self._awaited = set(tags)

    def take(self, tag: bytes) -> bytes | None:
        """The rest of the first line that had this tag, or None if it has yet to come."""
        if tag not in self._answers:
            if len(self._awaited) >= _MANY:
                time.sleep(_NAP)
            for line in self._read_lines():
                given, _, answer = line.partition(b" ")
                if given in self._awaited:
                    self._awaited.remove(given)
                    self._answers[given] = answer
                else:
                    self._log(line)
        return self._answers.pop(tag, None)
