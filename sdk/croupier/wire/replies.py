"""Packs a bot's answers into messages that stay within the referee's limit."""

from collections.abc import Iterator
from typing import Any

from croupier.v1 import referee_pb2 as pb

_ROOM_FOR_TEXT = 500_000
_ROOM_FOR_FAILURES = 100_000


def replies(
    tables: list[int],
    choices: list[Any],
    failures: dict[int, pb.Failure],
    notes: dict[int, str],
    has_text: bool,
) -> Iterator[pb.PlayRequest]:
    """One or more. Each choice is a number or, only if `has_text`, a str."""
    if not (has_text or notes or failures):
        reply = pb.PlayRequest()
        reply.answers.tables.extend(tables)
        reply.answers.actions.extend(choices)
        yield reply
        return
    reply, size = pb.PlayRequest(), 0
    longest_failure = min(8000, _ROOM_FOR_FAILURES // max(len(failures), 1))
    for table, choice in zip(tables, choices, strict=True):
        if size > _ROOM_FOR_TEXT:
            yield reply
            reply, size = pb.PlayRequest(), 0
        answers = reply.answers
        answers.tables.append(table)
        if isinstance(choice, str):
            size += answers.texts.add(table=table, text=choice).ByteSize()
            choice = 0
        answers.actions.append(choice)
        if table in notes:
            note = notes[table].encode(errors="replace").decode()
            size += answers.notes.add(table=table, text=note).ByteSize()
        if failure := failures.get(table):
            failure.text = failure.text[-longest_failure:]
            answers.failures.append(failure)
    yield reply
