"""For bots that ask a language model."""

from croupier.llm.answers import read_action
from croupier.llm.headers import headers_for

__all__ = ["headers_for", "read_action"]
