"""Text as people save it, and as it is quoted back to them."""

import codecs

# UTF-32's marks begin with UTF-16's, so they come first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def marked_encoding(data: bytes) -> str | None:
    """The wide encoding that a byte order mark announces."""
    return next((name for mark, name in _MARKS if data.startswith(mark)), None)


def decode(data: bytes) -> str:
    """UTF-8, -16 or -32 as text with plain line ends. Raises UnicodeDecodeError."""
    unmarked = {0: "utf-16-be", 1: "utf-16-le"}.get(data.find(0, 0, 2), "utf-8")
    text = data.decode(marked_encoding(data) or unmarked)
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def quote(value: object) -> str:
    """A value for a message: short, and with nothing that a terminal would obey."""
    if isinstance(value, dict):
        return "keys and values"
    if isinstance(value, list | tuple):
        return "a list"
    if value is None:
        return "nothing"
    text = str(value)
    return repr(text if len(text) <= 100 else f"{text[:60]}...{text[-37:]}")


def printable(text: str) -> str:
    """`text` without what a terminal would obey, but for line ends and tabs."""
    return "".join(letter for letter in text if letter.isprintable() or letter in "\n\t")


def fold(key: str) -> str:
    """One spelling for `per_move`, `Per-Move`, `per move` and `perMove`."""
    return "".join(letter for letter in key.casefold() if letter not in "_- ")
