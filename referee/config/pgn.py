"""Splits PGN into games, as it is read. It knows the notation, and nothing of the rules."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

_VALUE = r'[^"\n]*+(?:"(?![ \t]*\])[^"\n]*+)*'
"""Not every program escapes a quotation mark in it. No group here may be possessive: Python before
3.11.5, as in Debian 12, matches those wrongly."""
_TAG = re.compile(rf'\[\s*+(\w++)\s*+"({_VALUE})"[ \t]*\]')
_ONE_TAG = rf'\[\s*+\w++\s*+"{_VALUE}"[ \t]*\]\s*+'
_TAGS = re.compile(f"(?:{_ONE_TAG})+")
_ESCAPE = re.compile(r'\\([\\"])')


class PgnGame(NamedTuple):
    line: int
    """Where it begins."""
    tags: dict[str, str]
    """As written. See `unescaped`."""
    moves: str
    """All that follows the tags, with its comments and the result."""
    moves_line: int


def read_games(pieces: Iterable[str]) -> Iterator[PgnGame]:
    """The text may be cut anywhere. What comes before the first tag is a game with no tags."""
    rest, line = "", 1
    for piece in pieces:
        rest += piece
        # The last game may go on in the next piece.
        if sections := list(_TAGS.finditer(rest)):
            end = sections.pop().start()
            yield from _games(rest[:end], sections, line)
            rest, line = rest[end:], line + rest.count("\n", 0, end)
    yield from _games(rest, list(_TAGS.finditer(rest)), line)


def unescaped(value: str) -> str:
    return _ESCAPE.sub(r"\1", value)


def _games(text: str, sections: list[re.Match[str]], line: int) -> Iterator[PgnGame]:
    first, *ends = [*(section.start() for section in sections), len(text)]
    if text[:first].strip():
        yield PgnGame(line, {}, text[:first], line)
    line += text.count("\n", 0, first)
    for section, end in zip(sections, ends, strict=True):
        head, moves = section[0], text[section.end() : end]
        parts, moves_line = head.split('"'), line + head.count("\n")
        if names := _tag_names('"'.join(parts[::2])):
            tags = dict(zip(names, parts[1::2]))  # noqa: B905
        else:
            *moveless, (line, tags) = _split_tags(head, line)
            yield from (PgnGame(at, earlier, "", at) for at, earlier in moveless)
        yield PgnGame(line, tags, moves, moves_line)
        line = moves_line + moves.count("\n")


@lru_cache(maxsize=1024)
def _tag_names(layout: str) -> list[str] | None:
    """Of plain tags, each given once, whose values have been cut out. Most games share a layout."""
    names = re.findall(r'\[(\w+) "\]', layout)
    return names if len(set(names)) == layout.count('"') else None


def _split_tags(head: str, line: int) -> Iterator[tuple[int, dict[str, str]]]:
    """Games with no moves run together. The next begins where the first tag comes again."""
    tags: dict[str, str] = {}
    begun = 0
    for tag in _TAG.finditer(head):
        if tag[1] == next(iter(tags), None):
            yield line, tags
            tags, line, begun = {}, line + head.count("\n", begun, tag.start()), tag.start()
        tags[tag[1]] = tag[2]
    yield line, tags
