"""Finds the move in what a model wrote."""

import re
from collections.abc import Sequence

from croupier.cards import Card
from croupier.view import Action

_THINKING = re.compile(r"\A.*</think(?:ing)?>", re.DOTALL | re.IGNORECASE)
_MARKER = re.compile(
    r"""(?:\b(?:move|action|answer)(?:\s+is)?["'*_\s]{0,6}[:=][*_]{0,3}"""
    r"|\\boxed(?=\{)|<answer>)\s*",
    re.IGNORECASE,
)
_WRAPPED = re.compile(r"(\*{1,2}|`{1,3}|\")(.+?)\1\.?", re.DOTALL)
_WORDS = "two three four five six seven eight nine ten jack queen king ace 10"
_RANKS = dict(zip(_WORDS.split(), "23456789TJQKAT", strict=True))
_SUITS = {"♣": "C", "♦": "D", "♥": "H", "♠": "S"}
_CARD = re.compile(
    rf"\b({'|'.join(_RANKS)}|[2-9TJQKA])(?: ?([♣♦♥♠])|(?: of)? ([cdhs])(?:lub|iamond|eart|pade)s?\b"
    r"|(?<=10)([CDHS])\b)",
    re.IGNORECASE,
)


def read_action(text: str, legal: Sequence[Action]) -> Action | None:
    """The legal action that `text` chooses, or None if it names none or leaves a doubt.

    What follows the last "Move:" decides. Without one, the last line must name just one action.
    """
    text = _THINKING.sub("", text)
    if any(isinstance(action, Card) for action in legal):
        text = _CARD.sub(_card_name, text)
    marked = _after_marker(text)
    lines = (marked if marked is not None else text).strip().splitlines() or [""]
    line = lines[0 if marked is not None else -1]
    for flags in re.NOFLAG, re.IGNORECASE:
        if named := _named(line, legal, flags):
            # After a marker, an explanation may follow, as in "Move: 5H, to keep the 9H".
            at, first = named[0]
            leads = marked is not None and not re.search(r"\w", line[:at])
            return first if leads or {action for _, action in named} == {first} else None
    return None


def read_text(text: str) -> str:
    """The move, in a game whose moves are text: all that follows the last "Move:".

    The rest is left out, since the other seats may be shown the move.
    """
    text = _THINKING.sub("", text)
    marked = _after_marker(text)
    move = (text if marked is None else marked).removesuffix("</answer>").strip()
    wrapped = _WRAPPED.fullmatch(move)
    return wrapped[2].strip() if wrapped else move


def _after_marker(text: str) -> str | None:
    markers = list(_MARKER.finditer(text))
    return text[markers[-1].end() :] if markers else None


def _named(line: str, legal: Sequence[Action], flags: re.RegexFlag) -> list[tuple[int, Action]]:
    """The actions in the line, each with its place. A longer name hides one that is part of it."""
    fold = str.lower if flags else str
    by_name = {fold(action.name): action for action in legal if action.name}
    names = "|".join(map(re.escape, sorted(by_name, key=len, reverse=True)))
    found = re.finditer(rf"(?<![^\W_])(?<!\d\.)(?:{names})(?![^\W_]|\.\d)", fold(line))
    return [(each.start(), by_name[each[0]]) for each in found]


def _card_name(found: re.Match[str]) -> str:
    rank, suit = found[1].lower(), found[2] or found[3] or found[4]
    return _RANKS.get(rank, rank.upper()) + _SUITS.get(suit, suit.upper())
