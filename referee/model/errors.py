"""Errors that are shown to the user as they are, without a traceback."""

import difflib
from collections.abc import Iterable


class CroupierError(Exception):
    """Something could not be done. The message names the cause and what to do."""

    exit_status = 1


class BadInputError(CroupierError):
    """A file, argument or request is wrong."""

    exit_status = 2


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of `known`, or else lists them."""
    choices = list(known)
    if near := difflib.get_close_matches(word.lower(), choices, n=1):
        return f"Did you mean {near[0]!r}?"
    return f"Choose from: {', '.join(choices)}."
