"""Finds the move in what a model wrote."""

import re
from collections.abc import Sequence

from croupier.cards import PACK, Card
from croupier.view import Action

_THINKING = re.compile(r"\A.*</think(?:ing)?>", re.DOTALL | re.IGNORECASE)
_MARKER = re.compile(
    r"""(?:\b(?:move|action|answer)(?:\s+is)?["'*_\s]{0,6}[:=][*_]{0,3}"""
    r"|\\boxed(?=\{)|<answer>)\s*",
    re.IGNORECASE,
)
_TEXT_MARKER = re.compile(r"(?<![^\s*#])(\**)move(\**):(\**)", re.IGNORECASE)
"""It is stricter, because a text move may itself hold such words, as JSON does."""
_WRAPPED = re.compile(r"(?:(```)\w*\n|(\*\*|`))(.+?)(?:\1|\2)\.?", re.DOTALL)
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
    has_cards = any(isinstance(action, Card) for action in legal)
    if has_cards:
        text = _CARD.sub(_card_name, text)
    markers = list(_MARKER.finditer(text))
    lines = text[markers[-1].end() if markers else 0 :].strip().splitlines() or [""]
    line = lines[0 if markers else -1]
    names = {action.name for action in legal}
    # A card that it may not play is still the card that it chose.
    names |= {card.name for card in PACK} if has_cards else set()
    for fold in str, str.lower:
        if found := _find(fold(line), {fold(name): name for name in names}):
            # After a marker, an explanation may follow, as in "Move: 5H, to keep the 9H".
            at, first = found[0]
            leads = markers and not re.search(r"\w", line[:at])
            is_clear = leads or {name for _, name in found} == {first}
            return next((action for action in legal if is_clear and action.name == first), None)
    return None


def read_text(text: str) -> str:
    """The move, in a game whose moves are text: all that follows the last "Move:".

    The rest is left out, since the other seats may be shown the move.
    """
    text = _THINKING.sub("", text)
    if markers := list(_TEXT_MARKER.finditer(text)):
        opened, *closed = markers[-1].groups()
        text = text[markers[-1].end() :].strip().removesuffix("" if any(closed) else opened)
    wrapped = _WRAPPED.fullmatch(text.strip())
    return (wrapped[3] if wrapped else text).strip()


def _find(line: str, names: dict[str, str]) -> list[tuple[int, str]]:
    """The names in the line, each with its place. A longer one hides one that is part of it."""
    any_name = "|".join(map(re.escape, sorted(filter(None, names), key=len, reverse=True)))
    whole = rf"(?<![^\W_])(?<!\d\.)(?!(?<=-)\d)(?:{any_name})(?![^\W_]|\.\d)"
    return [(each.start(), names[each[0]]) for each in re.finditer(whole, line)]


def _card_name(found: re.Match[str]) -> str:
    rank, suit = found[1].lower(), found[2] or found[3] or found[4]
    return _RANKS.get(rank, rank.upper()) + _SUITS.get(suit, suit.upper())
